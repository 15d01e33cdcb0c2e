//! Translates an IR function to generic MIR in one walk, legalizing image calls as it meets them.

mod convention;
mod operations;
mod values;

use std::cell::Cell;

use rustc_hash::FxHashMap;
use texelc_ir::{self as ir, EntityRef};

use super::builder::{Builder, Regs};
use super::{Block, BlockId, Function, Op, Reg, Type};
use crate::abi::Abi;
use crate::{Error, Options, Result};

const UNREACHABLE: BlockId = BlockId(u32::MAX);
const MAX_OPERANDS: usize = 1 << 23;

/// The translator's buffers, which it keeps between functions.
#[derive(Default)]
pub struct Translator {
    builder: Builder,
    /// For each IR instruction, where its registers start in `leaves`, or its only register.
    values: Vec<u32>,
    /// The same for each IR constant, if this function has used it.
    constants: Vec<Option<u32>>,
    used_constants: Vec<ir::ConstId>,
    /// Scalar constants by their low-level type, which several IR types share.
    scalars: FxHashMap<(Type, u64), Reg>,
    /// The registers of structures and arrays.
    leaves: Vec<Reg>,
    /// For each IR block, its position.
    positions: Vec<BlockId>,
    /// Each IR phi, with the position of the first generic phi that it became.
    phis: Vec<(ir::InstId, u32)>,
}

/// One function's translation.
struct Walk<'a> {
    module: &'a ir::Module,
    source: &'a ir::Function,
    options: &'a Options,
    abi: &'a Abi,
    /// Whether any value so far is a `bfloat`, a structure or an array, which few operations take.
    has_met_odd_type: Cell<bool>,
    state: &'a mut Translator,
}

impl Translator {
    /// Translates and legalizes a shader of a checked module.
    pub fn translate(
        &mut self,
        module: &ir::Module,
        source: &ir::Function,
        abi: &Abi,
        options: &Options,
    ) -> Result<&Function> {
        self.reset(module, source);
        let mut walk =
            Walk { module, source, options, abi, has_met_odd_type: Cell::new(false), state: self };
        walk.function().map_err(|error| error.or_at(walk.state.builder.offset))?;
        Ok(&self.builder.function)
    }

    fn reset(&mut self, module: &ir::Module, source: &ir::Function) {
        self.builder.function.clear();
        self.builder.offset = source.offset;
        self.values.clear();
        self.values.resize(source.insts.len(), 0);
        for constant in self.used_constants.drain(..) {
            self.constants[constant.index()] = None;
        }
        self.constants.resize(module.constants.count(), None);
        self.scalars.clear();
        self.leaves.clear();
        self.positions.clear();
        self.positions.resize(source.blocks.len(), UNREACHABLE);
        self.phis.clear();
    }
}

impl Walk<'_> {
    fn function(&mut self) -> Result<()> {
        let order = self.source.reverse_post_order();
        for (position, block) in (0..).map(BlockId).zip(&order) {
            self.state.positions[block.index()] = position;
        }
        self.state.builder.in_prologue = true;
        self.arguments();
        self.state.builder.in_prologue = false;
        for block in order {
            self.block(block)?;
        }
        self.complete_phis()
    }

    fn block(&mut self, block: ir::BlockId) -> Result<()> {
        // The entry starts with the loads of a kernel's arguments.
        let first_inst =
            self.state.builder.function.blocks.values().last().map_or(0, |last| last.insts.end);
        for id in self.source.block_insts(block) {
            self.instruction(id)?;
            self.check_size()?;
        }
        let Translator { builder: Builder { function, .. }, positions, .. } = self.state;
        let first_successor = function.targets.len() as u32;
        let successors = self.source.successors(block);
        function.targets.extend(successors.iter().map(|successor| positions[successor.index()]));
        function.blocks.push(Block {
            insts: first_inst..function.insts.len() as u32,
            successors: first_successor..function.targets.len() as u32,
            source: block,
        });
        Ok(())
    }

    /// One line of IR on a large structure can stand for a thousand registers.
    #[inline]
    fn check_size(&self) -> Result<()> {
        let Translator { builder, leaves, .. } = &*self.state;
        if leaves.len() + builder.function.operands.len() <= MAX_OPERANDS {
            return Ok(());
        }
        Err(Error::limit(format!(
            "the function has more than {MAX_OPERANDS} operands once its structures are split"
        ))
        .with_remedy("keep large structures and arrays in memory"))
    }

    /// Emits a phi without operands: values that come along a back edge do not exist yet.
    fn start_phi(&mut self, id: ir::InstId) {
        let inst = &self.source[id];
        let Translator { builder, positions, phis, .. } = self.state;
        phis.push((id, builder.function.insts.len() as u32));
        let op = Op::Phi(builder.function.targets.len() as u32);
        let incoming = self.source.incoming(id).iter().map(|block| positions[block.index()]);
        builder.function.targets.extend(incoming.filter(|&position| position != UNREACHABLE));
        if self.is_aggregate(inst.ty) {
            let types = self.leaf_types(inst.ty).into_iter();
            let regs: Regs =
                types.map(|ty| self.state.builder.push(op, inst.flags, &[ty], &[])).collect();
            self.define(id, &regs);
        } else {
            let ty = self.low_type(inst.ty);
            self.state.values[id.index()] = self.state.builder.push(op, inst.flags, &[ty], &[]).0;
        }
    }

    fn complete_phis(&mut self) -> Result<()> {
        let mut operands = Vec::new();
        for index in 0..self.state.phis.len() {
            let (id, first) = self.state.phis[index];
            let leaf_count = self.leaf_count(self.source[id].ty);
            operands.clear();
            for (&value, block) in self.source.args(id).iter().zip(self.source.incoming(id)) {
                if self.state.positions[block.index()] == UNREACHABLE {
                    continue;
                }
                if self.is_aggregate(self.source[id].ty) {
                    operands.extend(self.leaves(value));
                } else {
                    operands.push(self.reg(value));
                }
            }
            let function = &mut self.state.builder.function;
            for leaf in 0..leaf_count {
                let phi = &mut function.insts[first as usize + leaf];
                phi.first_operand = function.operands.len() as u32;
                phi.operand_count = (operands.len() / leaf_count) as u32;
                function.operands.extend(operands[leaf..].iter().step_by(leaf_count));
            }
            self.check_size()?;
        }
        Ok(())
    }
}
