//! Translates one IR instruction.

use texelc_ir::{self as ir, Access, CastOp, EntityRef, Flags, InstId, Intrinsic, TypeId};

use super::Walk;
use crate::generic::builder::Regs;
use crate::generic::legalize::{Call, Legalizer};
use crate::generic::{Op, Reg, StackSlot, Type};
use crate::image_plan::ImagePlan;
use crate::{Error, Result};

fn not_exported(what: &str) -> Error {
    Error::unsupported(format!("MIR is not exported for {what}"))
        .with_remedy("compile it to machine code, or with llc")
}

impl Walk<'_> {
    #[inline(always)]
    pub fn instruction(&mut self, id: InstId) -> Result<()> {
        let inst = &self.source[id];
        self.state.builder.offset = inst.offset;
        self.state.builder.pointer = self.whole_access(id).and_then(ir::Value::as_inst);
        match inst.op {
            ir::Op::Binary(op) => self.one_to_one(id, Op::Binary(op)),
            _ => self.other_instruction(id)?,
        }
        if self.has_met_odd_type.get() { self.refuse_unsupported(id) } else { Ok(()) }
    }

    /// The address of an access that stays one instruction.
    fn whole_access(&self, id: InstId) -> Option<ir::Value> {
        let (inst, args) = (&self.source[id], self.source.args(id));
        match inst.op {
            ir::Op::Load(_) if !self.is_aggregate(inst.ty) => Some(args[0]),
            ir::Op::Store(_) if !self.is_aggregate(self.type_of(args[0])) => Some(args[1]),
            ir::Op::AtomicRmw(..) | ir::Op::CmpXchg(..) => Some(args[0]),
            _ => None,
        }
    }

    #[inline(always)]
    fn other_instruction(&mut self, id: InstId) -> Result<()> {
        let (inst, args) = (&self.source[id], self.source.args(id));
        match inst.op {
            ir::Op::Cast(CastOp::Bitcast) => self.bitcast(id),
            ir::Op::Freeze | ir::Op::Select | ir::Op::Load(_) if self.is_aggregate(inst.ty) => {
                self.leaf_by_leaf(id)
            }
            ir::Op::Store(access) if self.is_aggregate(self.type_of(args[0])) => {
                self.store_leaves(id, access)
            }
            ir::Op::ExtractElement | ir::Op::InsertElement if self.lanes_of(args[0]) == 1 => {
                let only_lane = self.reg(args[args.len() - 2]);
                self.alias(id, only_lane);
            }
            ir::Op::ExtractValue(index) | ir::Op::InsertValue(index) => self.member(id, index),
            ir::Op::PtrAdd { stride } => {
                let base = self.reg(args[0]);
                let pointer = self.index_pointer(base, args[1], stride, inst.flags);
                self.alias(id, pointer);
            }
            ir::Op::Call(Intrinsic::Image(image)) => self.image(id, image)?,
            ir::Op::Phi(_) => self.start_phi(id),
            ir::Op::Ret => self.return_values(args.first().copied()),
            _ => {
                let op = self.counterpart(id)?;
                self.one_to_one(id, op);
            }
        }
        Ok(())
    }

    /// The generic operation of an instruction that keeps its operands and results.
    #[inline]
    fn counterpart(&mut self, id: InstId) -> Result<Op> {
        let function = &mut self.state.builder.function;
        Ok(match self.source[id].op {
            ir::Op::Cast(cast) => Op::Cast(cast),
            ir::Op::FNeg => Op::FNeg,
            ir::Op::ICmp(predicate) => Op::ICmp(predicate),
            ir::Op::FCmp(predicate) => Op::FCmp(predicate),
            ir::Op::Freeze => Op::Freeze,
            ir::Op::Select => Op::Select,
            ir::Op::ExtractElement => Op::ExtractElement,
            ir::Op::InsertElement => Op::InsertElement,
            ir::Op::Shuffle(_) => {
                let start = function.masks.len() as u32;
                function.masks.extend_from_slice(self.source.shuffle_mask(id));
                Op::Shuffle(start)
            }
            ir::Op::Alloca { size, align_log2 } => {
                function.stack_slots.push(StackSlot { size, align: 1 << align_log2 });
                Op::FrameIndex(function.stack_slots.len() as u32 - 1)
            }
            ir::Op::Load(access) => Op::Load(access),
            ir::Op::Store(access) => Op::Store(access),
            ir::Op::AtomicRmw(op, access) => Op::AtomicRmw(op, access),
            ir::Op::CmpXchg(access, failure) => Op::CmpXchg(access, failure),
            ir::Op::Fence(ordering, scope) => Op::Fence(ordering, scope),
            ir::Op::Call(intrinsic) if intrinsic.takes_text() => {
                return Err(not_exported(&intrinsic.full_name()));
            }
            ir::Op::Call(Intrinsic::Buffer(buffer)) if buffer.op == ir::BufferOp::AtomicLoad => {
                return Err(not_exported("an atomic buffer load"));
            }
            ir::Op::Call(intrinsic) => Op::Intrinsic(intrinsic),
            ir::Op::Asm(index) if self.module.inline_asm[index as usize].has_instructions() => {
                return Err(not_exported("inline assembly with instructions"));
            }
            ir::Op::Asm(index) => Op::InlineAsm(index),
            ir::Op::CallFunction(_) => {
                return Err(Error::unsupported("calls between functions are not supported here")
                    .with_remedy("inline the callee first, as `opt -passes=always-inline` does"));
            }
            ir::Op::Br => Op::Br,
            ir::Op::CondBr => Op::CondBr,
            ir::Op::Switch => Op::Switch,
            ir::Op::Unreachable => Op::Unreachable,
            other => {
                return Err(Error::internal(format_args!("{other:?} has no generic counterpart")));
            }
        })
    }

    #[inline(always)]
    fn one_to_one(&mut self, id: InstId, op: Op) {
        let (inst, args) = (&self.source[id], self.source.args(id));
        let first_operand = self.append_operands(args);
        if inst.ty == TypeId::FLOAT || !self.is_aggregate(inst.ty) {
            let ty = self.low_type(inst.ty);
            let reg = self.state.builder.push_in_place(op, inst.flags, &[ty], first_operand);
            self.alias(id, reg);
        } else {
            self.define_leaves(id, op, first_operand);
        }
    }

    #[inline(never)]
    fn define_leaves(&mut self, id: InstId, op: Op, first_operand: usize) {
        let inst = &self.source[id];
        if inst.ty == TypeId::VOID {
            self.state.builder.push_in_place(op, inst.flags, &[], first_operand);
            return;
        }
        let types = self.leaf_types(inst.ty);
        let first = self.state.builder.push_in_place(op, inst.flags, &types, first_operand);
        self.define(id, &(first.0..).take(types.len()).map(Reg).collect::<Regs>());
    }

    #[inline]
    fn alias(&mut self, id: InstId, reg: Reg) {
        self.state.values[id.index()] = reg.0;
    }

    #[inline]
    fn type_of(&self, value: ir::Value) -> TypeId {
        self.module.type_of(self.source, value)
    }

    fn lanes_of(&self, value: ir::Value) -> u32 {
        self.module.types.lanes(self.type_of(value))
    }

    /// Refuses what generic MIR cannot say: its types do not tell `bfloat` from `half`, and an
    /// operand is one register.
    #[inline(never)]
    fn refuse_unsupported(&self, id: InstId) -> Result<()> {
        let (inst, args) = (&self.source[id], self.source.args(id));
        match inst.op {
            ir::Op::Cast(CastOp::Bitcast) | ir::Op::Call(Intrinsic::Image(_)) => return Ok(()),
            ir::Op::Binary(_) | ir::Op::Cast(_) | ir::Op::FCmp(_) | ir::Op::AtomicRmw(..) => {}
            ir::Op::Call(_) | ir::Op::Asm(_) => {}
            _ => return Ok(()),
        }
        let arg_types = args.iter().map(|&arg| self.type_of(arg));
        for ty in arg_types.clone().chain([inst.ty]) {
            if self.module.types.scalar(ty) == TypeId::BFLOAT {
                return Err(Error::unsupported("this operation is not supported on bfloat")
                    .with_remedy(
                        "bitcast the value to i16, and shift it left by 16 to get a float",
                    ));
            }
            if ty != TypeId::VOID && self.is_aggregate(ty) && arg_types.clone().any(|arg| arg == ty)
            {
                return Err(Error::unsupported(
                    "a structure or an array cannot be an argument here",
                )
                .with_remedy("make one call for each member"));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn bitcast(&mut self, id: InstId) {
        let (ty, operand) = (self.low_type(self.source[id].ty), self.reg(self.source.args(id)[0]));
        let reg = self.state.builder.bitcast(ty, operand);
        self.alias(id, reg)
    }

    /// `extractvalue` and `insertvalue`, which only rename registers.
    #[inline(never)]
    fn member(&mut self, id: InstId, index: u32) {
        let args = self.source.args(id);
        let mut leaves = self.leaves(args[0]);
        let first = self.first_leaf(self.type_of(args[0]), index);
        if let Some(&member) = args.get(1) {
            let member = self.leaves(member);
            leaves[first..][..member.len()].copy_from_slice(&member);
            self.define(id, &leaves);
        } else {
            self.define(id, &leaves[first..][..self.leaf_count(self.source[id].ty)]);
        }
    }

    /// A `freeze`, `select` or `load` of a structure or an array.
    #[inline(never)]
    fn leaf_by_leaf(&mut self, id: InstId) {
        let (inst, args) = (&self.source[id], self.source.args(id));
        let sources = args.iter().map(|&arg| self.leaves(arg)).collect::<Vec<_>>();
        let mut results = Regs::new();
        for (leaf, (ty, offset)) in self.leaf_places(inst.ty).into_iter().enumerate() {
            let (op, operands): (Op, &[Reg]) = match inst.op {
                ir::Op::Load(access) => (
                    Op::Load(at_offset(access, offset)),
                    &[self.offset_pointer(sources[0][0], offset, Flags::INBOUNDS)],
                ),
                ir::Op::Select => {
                    (Op::Select, &[sources[0][0], sources[1][leaf], sources[2][leaf]])
                }
                _ => (Op::Freeze, &[sources[0][leaf]]),
            };
            let ty = self.low_type(ty);
            results.push(self.state.builder.push(op, inst.flags, &[ty], operands));
        }
        self.define(id, &results);
    }

    #[inline(never)]
    fn store_leaves(&mut self, id: InstId, access: Access) {
        let args = self.source.args(id);
        let (leaves, base) = (self.leaves(args[0]), self.reg(args[1]));
        for (leaf, (_, offset)) in leaves.into_iter().zip(self.leaf_places(self.type_of(args[0]))) {
            let pointer = self.offset_pointer(base, offset, Flags::INBOUNDS);
            let store = Op::Store(at_offset(access, offset));
            self.state.builder.push(store, self.source[id].flags, &[], &[leaf, pointer]);
        }
    }

    #[inline(never)]
    fn image(&mut self, id: InstId, intrinsic: ir::ImageIntrinsic) -> Result<()> {
        let call = self.module.image_call(self.source, id, intrinsic);
        let target = self.abi.info.target;
        let plan = ImagePlan::new(self.module, self.source, id, intrinsic, &call, target)?;
        // llc refuses an operation that the GPU lacks only when it selects.
        if plan.op.exists_on(&target) {
            plan.check_operation(target)?;
        }
        let mut address = Regs::new();
        for &argument in call.address {
            address.push(self.reg(argument));
        }
        let results: &[Type] = &self.leaf_types(self.source[id].ty);
        let call = Call {
            plan,
            flags: self.source[id].flags,
            data: call.data.map(|data| self.reg(data)),
            compare: call.compare.map(|compare| self.reg(compare)),
            address: &address,
            resource: self.reg(call.resource),
            sampler: call.sampler.map(|sampler| self.reg(sampler)),
            results,
        };
        let regs =
            Legalizer::new(&mut self.state.builder, self.abi, self.options.dialect).image(&call);
        self.define(id, &regs);
        Ok(())
    }
}

fn at_offset(access: Access, offset: u64) -> Access {
    Access { align_log2: access.align_log2.min(offset.trailing_zeros() as u8), ..access }
}
