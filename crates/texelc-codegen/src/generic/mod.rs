//! The export to LLVM's generic MIR, for `-stop-after=legalizer`. No machine code is made from it.
//!
//! `translate` makes a function of operations on typed virtual registers, with the calling convention
//! and the image instructions laid out by the same [`Abi`](crate::abi::Abi) and [`ImagePlan`] that
//! lowering follows, and `print` spells it for llc.
//!
//! - [`Function::prologue`] runs first. It holds every argument and constant.
//! - Blocks are the reachable ones, in reverse post-order, so a definition comes before all its
//!   uses but those in phis. A block is phis, then other instructions, then one terminator.
//! - There are no aggregates, and no vectors of one lane. A type does not tell floats from
//!   integers, so a bitcast between them leaves no instruction. Nothing computes on `bfloat`.
//! - Arithmetic keeps the IR's widths and vectors, and dead code stays.

mod builder;

mod inst;
mod legalize;
mod print;
mod translate;

use crate::table::{Table, position_id};
use crate::types::Type;
use inst::{ImageOperands, Inst, Op, PhysReg};
pub use print::{PrintedMir, print_mir};
use translate::Translator;

use crate::image_plan::ImagePlan;
use std::ops::Range;

/// A virtual register: an index into [`Function::regs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg(pub u32);

impl Reg {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

position_id! {
    /// A block's position in [`Function::blocks`].
    BlockId "block"
}

#[derive(Clone, Copy, Debug)]
pub struct RegInfo {
    pub ty: Type,
    /// The defining instruction's position; with [`IN_PROLOGUE`], in the prologue.
    def: u32,
}

const IN_PROLOGUE: u32 = 1 << 31;

#[derive(Clone, Debug)]
pub struct Block {
    /// Positions in [`Function::insts`].
    pub insts: Range<u32>,
    successors: Range<u32>,
    /// The IR block that this one translates.
    pub source: texelc_ir::BlockId,
}

/// Scratch memory of one lane, from an `alloca`. Both figures are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct StackSlot {
    pub size: u32,
    pub align: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub regs: Vec<RegInfo>,
    pub prologue: Vec<Inst>,
    pub insts: Vec<Inst>,
    pub blocks: Table<BlockId, Block>,
    pub stack_slots: Vec<StackSlot>,
    operands: Vec<Reg>,
    /// Successors of blocks, and predecessors named by phis.
    targets: Vec<BlockId>,
    masks: Vec<u32>,
    images: Vec<ImagePlan>,
    /// The undefined pointers that the IR calls `poison`; a memory operand repeats the word.
    poison_pointers: Vec<Reg>,
    /// The addresses of image calls that an empty dmask removed; llc keeps their copies.
    dropped_addresses: Vec<Reg>,
}

impl Function {
    /// A lane of a shuffle mask that selects nothing.
    pub const UNDEFINED_LANE: u32 = texelc_ir::Function::UNDEFINED_LANE;

    fn clear(&mut self) {
        self.regs.clear();
        self.prologue.clear();
        self.insts.clear();
        self.blocks.clear();
        self.stack_slots.clear();
        self.operands.clear();
        self.targets.clear();
        self.masks.clear();
        self.images.clear();
        self.poison_pointers.clear();
        self.dropped_addresses.clear();
    }

    #[inline]
    pub fn ty(&self, reg: Reg) -> Type {
        self.regs[reg.index()].ty
    }

    /// The instruction that defines `reg`.
    #[inline]
    pub fn def(&self, reg: Reg) -> &Inst {
        match self.regs[reg.index()].def {
            position if position & IN_PROLOGUE == 0 => &self.insts[position as usize],
            position => &self.prologue[(position ^ IN_PROLOGUE) as usize],
        }
    }

    /// The bits of `reg`, if it is a scalar constant. An intrinsic's immediates always are.
    #[inline]
    pub fn constant(&self, reg: Reg) -> Option<u64> {
        if let Op::Constant(bits) = self.def(reg).op { Some(bits) } else { None }
    }

    /// The operands, in the order that [`Op`] documents.
    #[inline]
    pub fn operands(&self, inst: &Inst) -> &[Reg] {
        &self.operands[inst.operand_range()]
    }

    #[inline]
    pub fn block_insts(&self, block: BlockId) -> &[Inst] {
        let Range { start, end } = self.blocks[block].insts;
        &self.insts[start as usize..end as usize]
    }

    /// Where the block's terminator may go, in the order that [`Op`] documents, with repeats.
    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        let Range { start, end } = self.blocks[block].successors;
        &self.targets[start as usize..end as usize]
    }

    /// The predecessor that each operand of a phi comes from; empty for other instructions.
    #[inline]
    pub fn incoming(&self, inst: &Inst) -> &[BlockId] {
        let Op::Phi(start) = inst.op else { return &[] };
        &self.targets[start as usize..][..inst.operand_range().len()]
    }

    /// For each result lane of a shuffle, an index into both operands' lanes or
    /// [`Self::UNDEFINED_LANE`]; empty for other instructions.
    pub fn shuffle_mask(&self, inst: &Inst) -> &[u32] {
        let Op::Shuffle(start) = inst.op else { return &[] };
        &self.masks[start as usize..][..self.ty(inst.def).lanes() as usize]
    }

    /// The descriptor and the operands of `inst`, whose operation is `Op::Image(index)`.
    pub fn image(&self, index: u32, inst: &Inst) -> (ImagePlan, ImageOperands<'_>) {
        let image = self.images[index as usize];
        let (data, rest) = self.operands(inst).split_at(image.op.writes_memory().into());
        let (address, descriptors) =
            rest.split_at(rest.len() - 1 - usize::from(image.op.has_sampler()));
        let operands = ImageOperands {
            data: data.first().copied(),
            address,
            resource: descriptors[0],
            sampler: descriptors.get(1).copied(),
        };
        (image, operands)
    }
}
