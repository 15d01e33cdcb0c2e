//! Which temporaries are live where, and how many registers that takes.

mod between;
pub mod sets;
mod within;

use super::Pressure;
use super::by_block::ByBlock;
use super::graph::Outputs;
use super::pressure::Packed;
use crate::machine::{BlockId, Temp};
use crate::table::Table;
use sets::LiveSets;

/// The bit of a temporary that no live set has.
pub const LOCAL: u16 = u16::MAX;

/// The stretch of the layout outside which a temporary is not live, as instruction positions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy)]
struct Life {
    weight: Packed,
    span: Span,
    /// In the backward walk through a block, the position up to which it is known to be live; or 0.
    until: u32,
    bit: u16,
}

/// A temporary that is live at the end of some block.
#[derive(Clone, Copy)]
struct Crossing {
    temp: Temp,
    def_block: BlockId,
    last_block: BlockId,
}

#[derive(Clone, Copy, Default)]
pub struct BlockLiveness {
    at_exit: Pressure,
    pub peak: Pressure,
}

#[derive(Default)]
pub struct Liveness {
    lives: Vec<Life>,
    crossing: Vec<Crossing>,
    /// For each temporary, its place in `crossing` plus 1; or 0.
    places: Vec<u32>,
    /// The crossing temporaries by the block that defines them, and by the last that they span.
    pub defined: ByBlock<Temp>,
    ended: ByBlock<Temp>,
    /// The temporaries of other blocks that a block uses, but for phis.
    used: ByBlock<Temp>,
    pub outputs: Outputs,
    /// The first and last blocks of the loops around a block, outermost first.
    loops: Vec<(BlockId, BlockId)>,
    pub sets: LiveSets,
    pub blocks: Table<BlockId, BlockLiveness>,
    /// The registers in use before each instruction.
    pub before: Vec<Packed>,
}

/// [`Liveness::span`] for a walk, which can keep this in registers.
#[derive(Clone, Copy)]
pub struct Spans<'a>(&'a [Life]);

impl Spans<'_> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn of(self, temp: Temp) -> Span {
        self.0[temp.index()].span
    }
}

impl Liveness {
    /// The temporary's bit in live sets. Those whose spans share no block may have the same.
    #[inline]
    pub fn bit(&self, temp: Temp) -> u16 {
        self.lives[temp.index()].bit
    }

    #[inline]
    pub fn span(&self, temp: Temp) -> Span {
        self.lives[temp.index()].span
    }

    /// Like [`Self::span`], for what may be a register's holder and no temporary.
    #[inline]
    pub fn span_if_any(&self, temp: Temp) -> Option<Span> {
        self.lives.get(temp.index()).map(|life| life.span)
    }

    #[inline]
    pub fn spans(&self) -> Spans<'_> {
        Spans(&self.lives)
    }

    pub fn peak(&self) -> Pressure {
        let mut peak = Pressure::default();
        self.blocks.values().for_each(|block| peak.raise(block.peak));
        peak
    }
}
