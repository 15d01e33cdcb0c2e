//! Machine IR: the GPU's instructions on SSA temporaries, and later on registers.
//!
//! # Two graphs over one list of blocks
//!
//! *Logical* edges are what one lane does. Vector temporaries live, and their phis merge, along
//! them. *Linear* edges are what the wave does; they carry scalar and whole-wave temporaries. A
//! block that only sets the exec mask is on the linear graph alone and touches no vector temporary.
//!
//! - Blocks stand in layout order. Every edge goes forward, but for a loop's one back edge, from
//!   its last block to its header. A loop's blocks are contiguous.
//! - No logical edge is critical, and no block changes exec on its way out. A copy at the end of a
//!   logical predecessor thus moves exactly the lanes that take the edge.
//! - Linear edges may be critical.
//!
//! # Operands
//!
//! A temporary is one register, or an aligned scalar pair (a wave64 lane mask). A hardware operand
//! of several registers is a *tuple*: a run of operands, each after the first marked
//! [`OperandFlags::JOINED`], that the allocator must place side by side. An operand or tuple is a
//! *slot*; slots stand in the order of [`texelc_isa::Inst`]'s definitions and sources.
//!
//! Vector ALU instructions list every operand, carries and masks too, and are encodable in at least
//! one form whatever registers they get. SCC is implicit, and read only right after its writer, at
//! most with other readers between. M0 and exec are [`OperandKind::Fixed`] operands where they are
//! explicit, and otherwise implied by the opcode.

pub mod assembly;
mod inst;
mod operand;
pub(crate) mod print;
mod summary;

pub use inst::{Effects, Inst, InstFlags, Op, Pseudo, SCALAR_OFFSET_LIMIT, fits_scalar_load};
pub use operand::{
    Bank, Operand, OperandFlags, OperandKind, Register, Temp, TempInfo, for_each_temp, slots,
};
pub use print::Stage;
pub use summary::{State, Summary, Traits};

use crate::table::{Table, position_id, reserve};
use smallvec::SmallVec;
use std::ops::Range;

position_id! {
    /// A block's position in [`Function::blocks`].
    BlockId "block"
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Exit {
    /// `s_endpgm`.
    #[default]
    EndProgram,
    /// Runs on into the driver's epilog; the block's last instruction is [`Pseudo::Return`].
    Epilog,
    Jump(BlockId),
    Branch {
        condition: Condition,
        taken: BlockId,
        otherwise: BlockId,
    },
}

impl Exit {
    pub fn successors(self) -> impl Iterator<Item = BlockId> {
        let (pair, count) = match self {
            Exit::EndProgram | Exit::Epilog => ([BlockId::ENTRY; 2], 0),
            Exit::Jump(target) => ([target; 2], 1),
            Exit::Branch { taken, otherwise, .. } => ([taken, otherwise], 2),
        };
        pair.into_iter().take(count)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// SCC is set, by the block's last instruction.
    Scc,
    /// No lane is active. Never taking this branch is harmless if all that it skips is plain
    /// vector or scalar arithmetic.
    ExecZero,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Positions in [`Function::insts`]; phis come first.
    pub insts: Range<u32>,
    pub exit: Exit,
    pub linear_preds: SmallVec<[BlockId; 2]>,
    pub logical_preds: SmallVec<[BlockId; 2]>,
    pub logical_succs: SmallVec<[BlockId; 2]>,
    /// Whether the block is on the logical graph.
    pub logical: bool,
    pub loop_depth: u16,
    /// For a loop header, the loop's last block.
    pub loop_end: Option<BlockId>,
}

/// What the function uses beyond its instructions. Selection starts it and allocation completes it.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    /// Scalar and vector registers that hold arguments at entry, used or not.
    pub input_sgprs: u16,
    pub input_vgprs: u16,
    /// Bytes per lane of stack slots and spills.
    pub scratch_bytes: u32,
    /// Bytes of LDS that the function places itself.
    pub lds_bytes: u32,
    /// Whether an instruction needs [`Resources::exec_save`].
    pub needs_exec_save: bool,
    /// Whether lanes may be killed or demoted.
    pub kills: bool,
    /// Whether an image instruction may read past its address, by as much as its descriptor says.
    pub has_open_addresses: bool,
    /// A lane mask's worth of SGPRs that allocation sets aside for the expansion of
    /// [`InstFlags::EXACT`], [`InstFlags::WHOLE_WAVE`], [`InstFlags::WATERFALL`] and copies.
    pub exec_save: Option<Register>,
    /// Whether an instruction needs [`Resources::destinations`].
    pub has_destinations: bool,
    /// A VGPR set aside for the block that each lane waits for.
    pub destinations: Option<Register>,
    /// Four aligned SGPRs set aside for the scratch descriptor, on GPUs that need one.
    pub scratch_descriptor: Option<Register>,
    /// Highest register used, plus one; VCC is not counted.
    pub sgprs: u16,
    pub vgprs: u16,
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub blocks: Table<BlockId, Block>,
    pub insts: Vec<Inst>,
    /// A buffer for the passes that write a new list of instructions.
    pub spare_insts: Vec<Inst>,
    /// Every instruction's definitions, then its sources.
    pub operands: Vec<Operand>,
    pub temps: Vec<TempInfo>,
    pub assemblies: Vec<assembly::Assembly>,
    pub resources: Resources,
    /// By [`Inst::first`].
    pub origins: crate::Origins,
}

impl Function {
    /// Empties the function and keeps its buffers.
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.insts.clear();
        self.operands.clear();
        self.temps.clear();
        self.assemblies.clear();
        self.resources = Resources::default();
    }

    /// Makes room for about so many instructions. Growing by steps would leave holes in the heap.
    pub fn reserve(&mut self, insts: usize) {
        reserve(&mut self.insts, insts);
        reserve(&mut self.operands, 3 * insts);
        reserve(&mut self.temps, insts);
    }

    #[inline]
    pub fn new_temp(&mut self, bank: Bank, size: u8) -> Temp {
        self.temps.push(TempInfo { bank, size });
        Temp(self.temps.len() as u32 - 1)
    }

    #[inline]
    pub fn temp(&self, temp: Temp) -> TempInfo {
        self.temps[temp.index()]
    }

    /// Stores the operands and returns an instruction that is in no block yet.
    #[inline]
    pub fn make(&mut self, op: impl Into<Op>, defs: &[Operand], sources: &[Operand]) -> Inst {
        let first = self.operands.len() as u32;
        // For so few, this is quicker than a call of `memcpy`.
        defs.iter().for_each(|&def| self.operands.push(def));
        sources.iter().for_each(|&source| self.operands.push(source));
        Inst::new(op.into(), first, defs.len() as u32, sources.len() as u32)
    }

    /// An empty list for [`Self::replace_insts`].
    pub fn new_insts(&mut self) -> Vec<Inst> {
        let mut insts = std::mem::take(&mut self.spare_insts);
        insts.clear();
        insts
    }

    /// Puts a new list in place of the instructions, whose buffer becomes the spare one.
    pub fn replace_insts(&mut self, insts: Vec<Inst>) {
        self.spare_insts = std::mem::replace(&mut self.insts, insts);
    }

    /// Removes the instructions at some positions, which rise.
    pub fn remove(&mut self, positions: &[u32]) {
        let Some(&first) = positions.first() else { return };
        let mut kept = first as usize;
        let ends = positions[1..].iter().map(|&next| next as usize).chain([self.insts.len()]);
        for (&position, end) in positions.iter().zip(ends) {
            let between = position as usize + 1..end;
            if !between.is_empty() {
                self.insts.copy_within(between.clone(), kept);
                kept += between.len();
            }
        }
        self.insts.truncate(kept);
        let mut removed = 0;
        for Block { insts, .. } in self.blocks.values_mut() {
            insts.start -= removed as u32;
            removed += positions[removed..].iter().take_while(|&&at| at < insts.end).count();
            insts.end -= removed as u32;
        }
    }

    #[inline]
    pub fn block_insts(&self, block: &Block) -> &[Inst] {
        &self.insts[block.insts.start as usize..block.insts.end as usize]
    }

    #[inline]
    pub fn defs(&self, inst: &Inst) -> &[Operand] {
        &self.operands[inst.def_range()]
    }

    #[inline]
    pub fn sources(&self, inst: &Inst) -> &[Operand] {
        &self.operands[inst.source_range()]
    }
}
