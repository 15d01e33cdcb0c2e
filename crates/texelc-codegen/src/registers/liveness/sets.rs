//! Sets of the temporaries that are live between blocks, as wide as the function needs.
//!
//! A set is a few [`Chunk`]s, mostly one. The lower half of each has the temporaries of the logical
//! graph, and the upper half those of the linear one.

use crate::machine::BlockId;
use crate::registers::graph::Graph;
use crate::registers::reset;

pub type Chunk = u128;

/// Beyond this, far more is live than the registers could hold.
pub const MOST_CHUNKS: usize = 6;
pub const MOST_BITS: usize = MOST_CHUNKS * Chunk::BITS as usize;

impl Graph {
    /// Its half of a chunk.
    #[inline(always)]
    pub fn half(self) -> Chunk {
        Chunk::from(u64::MAX) << (64 * self as u32)
    }

    #[inline(always)]
    pub fn of_bit(bit: u16) -> Graph {
        if bit & 64 == 0 { Graph::Logical } else { Graph::Linear }
    }
}

/// The chunk that has a bit, and the bit within it.
#[inline(always)]
pub fn locate(bit: u16) -> (usize, Chunk) {
    (usize::from(bit / 128), 1 << (bit % 128))
}

/// Visits the members of the chunk with this index, in rising order.
#[inline(always)]
pub fn for_each_bit(index: usize, chunk: Chunk, mut visit: impl FnMut(u16)) {
    for (half, mut word) in [(0, chunk as u64), (64, (chunk >> 64) as u64)] {
        while word != 0 {
            visit(index as u16 * 128 + half + word.trailing_zeros() as u16);
            word &= word - 1;
        }
    }
}

/// The same chunk of a block's two sets.
#[derive(Clone, Copy, Default)]
pub struct Live {
    /// Without the block's phis. Within a loop, it includes all that is live around the loop.
    pub entering: Chunk,
    /// With the sources of the successors' phis.
    pub leaving: Chunk,
}

#[derive(Default)]
pub struct LiveSets {
    width: usize,
    chunks: Vec<Live>,
}

impl LiveSets {
    pub fn reset(&mut self, blocks: usize, width: usize) {
        self.width = width;
        reset(&mut self.chunks, blocks * width, Live::default());
    }

    #[inline(always)]
    pub fn of(&self, block: BlockId) -> &[Live] {
        &self.chunks[block.0 as usize * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn at(&mut self, block: BlockId, index: usize) -> &mut Live {
        &mut self.chunks[block.0 as usize * self.width + index]
    }
}
