//! Which temporaries are live where, and how many registers that takes.

mod between;
mod within;

use super::Pressure;
use super::bit_set::BitSet;
use super::pressure::Packed;
use crate::machine::{BlockId, Temp};
use crate::table::Table;

const NONE: u32 = u32::MAX;
/// The bit of a temporary that no live set has.
pub const LOCAL: u16 = BitSet::BITS - 1;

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

#[derive(Clone, Copy)]
struct Origin {
    def_block: BlockId,
    /// The latest block known to define or use the temporary.
    seen_in: BlockId,
    /// Its entry in [`Liveness::crossing`].
    crossing: u32,
}

/// A temporary that is live at the end of some block.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub temp: Temp,
    pub def_block: BlockId,
    last_block: BlockId,
}

#[derive(Clone, Copy, Default)]
pub struct BlockLiveness {
    /// Without the block's phis. Within a loop, it includes all that is live around the loop.
    pub live_in: BitSet,
    /// With the sources of the successors' phis.
    pub live_out: BitSet,
    at_exit: Pressure,
    /// Its parts of [`Liveness::crossing`], and of [`Liveness::uses`].
    defined: (u32, u32),
    used: (u32, u32),
    pub peak: Pressure,
}

#[derive(Default)]
pub struct Liveness {
    lives: Vec<Life>,
    origins: Vec<Origin>,
    /// In the order of their definitions.
    pub crossing: Vec<Crossing>,
    /// Where each one's last block comes in the layout.
    by_last_block: Vec<(BlockId, Temp)>,
    /// Blocks that use a temporary of another block.
    uses: Vec<(BlockId, Temp)>,
    /// Blocks for which a successor's phi uses a temporary.
    outputs: Vec<(BlockId, Temp)>,
    /// The first and last blocks of the loops around a block, outermost first.
    loops: Vec<(BlockId, BlockId)>,
    block_counts: Vec<u32>,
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
