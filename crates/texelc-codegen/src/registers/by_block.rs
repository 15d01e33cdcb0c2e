//! Items grouped by a block, in one vector.

use super::reset;
use crate::machine::BlockId;

pub struct ByBlock<T> {
    items: Vec<T>,
    /// Where each block's items start, and where the last one's end.
    starts: Vec<u32>,
}

impl<T> Default for ByBlock<T> {
    fn default() -> Self {
        ByBlock { items: Vec::new(), starts: Vec::new() }
    }
}

impl<T: Copy> ByBlock<T> {
    /// A counting sort, which keeps the order within a block.
    #[inline]
    pub fn fill(
        &mut self,
        blocks: usize,
        items: impl DoubleEndedIterator<Item = (BlockId, T)> + Clone,
    ) {
        reset(&mut self.starts, blocks + 1, 0);
        self.items.clear();
        let Some((_, any)) = items.clone().next() else { return };
        let starts = &mut self.starts[..];
        items.clone().for_each(|(block, _)| starts[block.0 as usize] += 1);
        let mut count = 0;
        for end in &mut *starts {
            count += *end;
            *end = count;
        }
        self.items.resize(count as usize, any);
        for (block, item) in items.rev() {
            let start = &mut starts[block.0 as usize];
            *start -= 1;
            self.items[*start as usize] = item;
        }
    }

    #[inline(always)]
    pub fn of(&self, block: BlockId) -> &[T] {
        let ends = &self.starts[block.0 as usize..block.0 as usize + 2];
        &self.items[ends[0] as usize..ends[1] as usize]
    }
}
