//! Which temporaries are live where, and how many registers that takes.

mod between;
mod within;

use super::Pressure;
use super::bit_set::BitSet;
use crate::machine::{BlockId, Temp, TempInfo};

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
    def_block: BlockId,
    /// Its entry in [`Liveness::crossing`].
    crossing: u32,
    /// When the backward walk met its last use.
    seen: u32,
    bit: u16,
    info: TempInfo,
}

/// A temporary that is live at the end of some block.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub temp: Temp,
    pub def_block: BlockId,
    last_block: BlockId,
    /// The latest block known to use it.
    used_in: BlockId,
}

#[derive(Clone, Copy, Default)]
pub struct BlockLiveness {
    /// Without the block's phis. Within a loop, it includes all that is live around the loop.
    pub live_in: BitSet,
    /// With the sources of the successors' phis.
    pub live_out: BitSet,
    at_exit: Pressure,
    pub peak: Pressure,
}

#[derive(Default)]
pub struct Liveness {
    lives: Vec<Life>,
    /// In the order of their definitions.
    pub crossing: Vec<Crossing>,
    /// Where each one's last block comes in the layout.
    by_last_block: Vec<(BlockId, Temp)>,
    /// Blocks that use a temporary of another block, and whether a successor's phi does it for them.
    uses: Vec<(BlockId, Temp, bool)>,
    /// The first and last blocks of the loops around a block, outermost first.
    loops: Vec<(BlockId, BlockId)>,
    tick: u32,
    pub blocks: Vec<BlockLiveness>,
    pub spans: Vec<Span>,
    /// SGPRs and VGPRs in use before each instruction.
    pub before: Vec<[i16; 2]>,
}

impl Liveness {
    /// The temporary's bit in live sets. Those whose spans share no block may have the same.
    #[inline]
    pub fn bit(&self, temp: Temp) -> u16 {
        self.lives[temp.index()].bit
    }

    pub fn peak(&self) -> Pressure {
        let mut peak = Pressure::default();
        self.blocks.iter().for_each(|block| peak.raise(block.peak));
        peak
    }
}
