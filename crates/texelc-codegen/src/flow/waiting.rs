//! Sets of blocks that lanes may be waiting for, as sorted lists that share their tails, so that
//! deep nesting costs a link per block and not a copy of the set.

use crate::scalar::BlockId;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Waiting(u32);

impl Waiting {
    pub const EMPTY: Waiting = Waiting(u32::MAX);
}

#[derive(Default)]
pub struct WaitingSets {
    links: Vec<(BlockId, Waiting)>,
    prefix: Vec<BlockId>,
}

impl WaitingSets {
    pub fn clear(&mut self) {
        self.links.clear();
    }

    /// The first block and the rest; [`BlockId::NONE`], which sorts last, for an empty set.
    pub fn split_first(&self, set: Waiting) -> (BlockId, Waiting) {
        self.links.get(set.0 as usize).copied().unwrap_or((BlockId::NONE, Waiting::EMPTY))
    }

    pub fn with(&mut self, set: Waiting, block: BlockId) -> Waiting {
        if block < self.split_first(set).0 {
            return self.link(block, set);
        }
        let single = self.link(block, Waiting::EMPTY);
        self.union(set, single)
    }

    #[inline(always)]
    pub fn union(&mut self, left: Waiting, right: Waiting) -> Waiting {
        if left == right || left == Waiting::EMPTY { right } else { self.merged(left, right) }
    }

    fn merged(&mut self, left: Waiting, right: Waiting) -> Waiting {
        let (mut a, mut b) = (left, right);
        let (mut only_left, mut only_right) = (false, false);
        while a != b && a != Waiting::EMPTY && b != Waiting::EMPTY {
            let ((first_a, rest_a), (first_b, rest_b)) = (self.split_first(a), self.split_first(b));
            self.prefix.push(first_a.min(first_b));
            only_left |= first_a < first_b;
            only_right |= first_b < first_a;
            a = if first_a <= first_b { rest_a } else { a };
            b = if first_b <= first_a { rest_b } else { b };
        }
        only_left |= a != b && b == Waiting::EMPTY;
        only_right |= a != b && a == Waiting::EMPTY;
        if !(only_left && only_right) {
            self.prefix.clear();
            return if only_right { right } else { left };
        }
        let mut set = if a == Waiting::EMPTY { b } else { a };
        while let Some(block) = self.prefix.pop() {
            set = self.link(block, set);
        }
        set
    }

    fn link(&mut self, block: BlockId, rest: Waiting) -> Waiting {
        self.links.push((block, rest));
        Waiting(self.links.len() as u32 - 1)
    }
}
