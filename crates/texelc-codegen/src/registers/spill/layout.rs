//! Positions in the layout, and the loops around them.
//!
//! Each instruction has a position, and so has the end of each block, where phis read their sources.

use crate::machine::{BlockId, Function};
use std::ops::RangeInclusive;

#[derive(Default)]
pub struct Layout {
    /// The loops around the current block, outermost first.
    loops: Vec<RangeInclusive<u32>>,
}

/// The positions of a block's instructions and, last, of its end.
pub fn positions(function: &Function, block: BlockId) -> RangeInclusive<u32> {
    let insts = &function.blocks[block].insts;
    insts.start + block.0..=insts.end + block.0
}

impl Layout {
    /// Steps to the next block, and returns its [`positions`].
    pub fn enter(&mut self, function: &Function, block: BlockId) -> RangeInclusive<u32> {
        let own = positions(function, block);
        while self.loops.pop_if(|inner| inner.end() < own.start()).is_some() {}
        if let Some(last) = function.blocks[block].loop_end {
            self.loops.push(*own.start()..=*positions(function, last).end());
        }
        own
    }

    /// The outermost loop around the current block that begins after `def`.
    pub fn loop_after(&self, def: u32) -> Option<&RangeInclusive<u32>> {
        self.loops.get(self.loops.partition_point(|outer| *outer.start() <= def))
    }

    /// How long a use in the current block keeps alive what is defined at `def`.
    pub fn end_of_use(&self, def: u32, position: u32) -> u32 {
        self.loop_after(def).map_or(position, |around| *around.end())
    }
}
