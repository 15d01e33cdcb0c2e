//! Sends each IR instruction to its lowering, and has the checks that all of them share.

use super::{Inst, Lowerer, atomic, narrow};
use crate::scalar::{Kind, MachineOp, Marks, Op, Value};
use crate::types::{Type, is_aggregate, leaves};
use crate::{Error, Result};
use texelc_ir::{self as ir, CastOp, Flags, Intrinsic, TypeId};
use texelc_isa::Opcode;

impl<'a> Lowerer<'a> {
    /// Lowers instructions that are no terminators.
    #[inline(never)]
    pub(super) fn body(
        &mut self,
        function: &ir::Function,
        ids: impl Iterator<Item = ir::InstId>,
    ) -> Result<()> {
        let takes_short_cuts = !self.options.general_paths && !self.options.lines;
        for id in ids {
            let source = &function[id];
            self.set_flags(source.flags);
            if !(takes_short_cuts && self.word_operation(id, source, function.args(id))) {
                self.operation(id, source).map_err(|error| error.or_at(source.offset))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn set_flags(&mut self, flags: Flags) {
        let mark = |flag, mark| if flags.contains(flag) { mark } else { Marks::empty() };
        self.flags = flags;
        self.b.marks =
            mark(Flags::CONTRACT, Marks::CONTRACT) | mark(Flags::NSZ, Marks::NO_SIGNED_ZERO);
    }

    #[inline(always)]
    fn describe(&self, id: ir::InstId) -> Inst<'a> {
        let (ty, operands) = (self.function[id].ty, self.function.args(id));
        if let Some(ty) = self.homes.usual_type(ty) {
            return Inst { id, operands, whole: ty, ty };
        }
        let whole = self.whole_type(ty);
        Inst { id, operands, whole, ty: self.member_type(ty, 0).unwrap_or(whole) }
    }

    /// The type of a structure's leaf number `index`.
    pub(super) fn member_type(&self, ty: TypeId, index: usize) -> Option<Type> {
        let types = &self.module.types;
        let leaf = is_aggregate(types, ty).then(|| leaves(types, ty).get(index).copied())??;
        Some(Type::of(types, leaf.0))
    }

    /// The type of the second result, if the instruction has a structure of them.
    #[inline]
    pub(super) fn second_type(&self, inst: &Inst) -> Option<Type> {
        (inst.whole != inst.ty).then(|| self.member_type(self.function[inst.id].ty, 1))?
    }

    #[inline(never)]
    fn operation(&mut self, id: ir::InstId, source: &ir::Inst) -> Result<()> {
        use ir::Op as I;
        self.b.graph.origins.mark(self.b.graph.nodes.len(), || Some(source.offset));
        let inst = &self.describe(id);
        if self.has_met_odd_type.get() {
            self.refuse_odd_types(inst, source)?;
            if self.multiword(inst, source.op)? {
                return self.check_size();
            }
        }
        match source.op {
            I::Binary(op) if op.is_float() => self.float_binary(inst, op)?,
            I::Binary(op) => self.integer_binary(inst, op)?,
            I::Call(intrinsic) => self.intrinsic(inst, intrinsic)?,
            I::Cast(cast) => self.cast(inst, cast)?,
            I::FNeg => self.change_sign(inst, true)?,
            I::ICmp(predicate) => self.map_lanes(inst, |this, bits, [a, b, _]| {
                Ok(narrow(this.compare_integers(predicate, bits, a, b)))
            })?,
            I::FCmp(predicate) => self.map_lanes(inst, |this, bits, [a, b, _]| {
                Ok(narrow(this.compare_floats(predicate, bits, a, b)))
            })?,
            I::Select => self.select(inst)?,
            I::Freeze => {
                self.map_words(
                    inst,
                    |_, [word]| if word == Value::UNDEFINED { Value::ZERO } else { word },
                )
            }
            I::ExtractElement => self.extract_element(inst)?,
            I::InsertElement => self.insert_element(inst)?,
            I::Shuffle(_) => self.shuffle(inst)?,
            I::ExtractValue(index) | I::InsertValue(index) => self.member(inst, index),
            I::PtrAdd { stride } => self.pointer_add(inst, stride)?,
            I::Alloca { size, align_log2 } => self.stack_slot(inst, size, 1 << align_log2),
            I::Load(access) => self.load(inst, access)?,
            I::Store(access) => self.store(inst, access)?,
            I::AtomicRmw(op, access) => self.atomic(inst, Some(op), access)?,
            I::CmpXchg(access, failure) => {
                let ordering = atomic::strongest(access.ordering, failure);
                self.atomic(inst, None, ir::Access { ordering, ..access })?
            }
            I::Fence(ordering, scope) => self.fence(ordering, scope),
            I::Asm(index) => self.inline_assembly(inst, index)?,
            I::Phi(_) => self.start_phi(inst),
            I::CallFunction(_) => {
                return Err(Error::unsupported("calls between functions are not supported here")
                    .with_remedy("inline the callee first, as `opt -passes=always-inline` does"));
            }
            I::Param | I::Br | I::CondBr | I::Switch | I::Ret | I::Unreachable => {
                return Err(Error::internal("a terminator or a parameter stands within a block"));
            }
        }
        self.check_size()
    }

    /// Words do not tell `bfloat` from `half`, and only a few operations take a structure.
    #[cold]
    fn refuse_odd_types(&self, inst: &Inst, source: &ir::Inst) -> Result<()> {
        use ir::Op as I;
        match source.op {
            I::Cast(CastOp::Bitcast) | I::Call(Intrinsic::Image(_)) => return Ok(()),
            I::AtomicRmw(ir::AtomicOp::Xchg, _) => return Ok(()),
            I::Binary(_) | I::Cast(_) | I::FCmp(_) | I::AtomicRmw(..) | I::Call(_) | I::Asm(_) => {}
            _ => return Ok(()),
        }
        let types = &self.module.types;
        let mut operands =
            inst.operands.iter().map(|&operand| self.module.type_of(self.function, operand));
        // The optimizer has expanded the arithmetic. The hardware's own has no form for it.
        let is_arithmetic = match source.op {
            I::Call(intrinsic) => intrinsic.computes_in_any_float(),
            op => !matches!(op, I::Asm(_)),
        };
        if is_arithmetic
            && operands.clone().chain([source.ty]).any(|ty| types.scalar(ty) == TypeId::BFLOAT)
        {
            return Err(Error::unsupported("this operation is not supported on bfloat")
                .with_remedy("extend the value to float"));
        }
        if operands.any(|ty| is_aggregate(types, ty)) {
            return Err(Error::unsupported("a structure or an array cannot be an argument here")
                .with_remedy("make one call for each member"));
        }
        Ok(())
    }

    /// An instruction that selection takes as it is. Without results it is kept.
    pub(super) fn machine(&mut self, record: MachineOp, args: &[Value]) -> Value {
        let op = Op::Machine(self.b.graph.machine_ops.push(record));
        let kind = if record.results == 1 { Kind::Word } else { Kind::Tuple };
        let node = self.b.unique(op, kind, args);
        match record.results {
            0 => self.b.graph[node].marks |= Marks::ROOT,
            1 => {}
            words => self.b.add_parts(node, words.into()),
        }
        node
    }

    #[cold]
    pub(super) fn lacks(&self, what: impl std::fmt::Display) -> Error {
        Error::invalid(format!("{} has no {what}", self.target.gpu())).with_remedy(
            "choose a GPU that has it (`texelc gpus` lists them), or avoid the operation",
        )
    }

    #[inline]
    pub(super) fn require(&self, opcode: Opcode) -> Result<Opcode> {
        match opcode.is_available(self.target) {
            true => Ok(opcode),
            false => Err(self.lacks(format_args!("{}, which this needs", opcode.name()))),
        }
    }

    /// The value of an intrinsic's immediate argument.
    pub(super) fn immediate(&self, inst: &Inst, index: usize) -> u32 {
        self.module.immediate(inst.operands[index])
    }

    /// An immediate argument for a field that holds at most `most`.
    #[inline]
    pub(super) fn immediate_up_to(
        &self,
        inst: &Inst,
        index: usize,
        name: &str,
        most: u8,
    ) -> Result<u8> {
        let value = self.immediate(inst, index);
        u8::try_from(value).ok().filter(|&value| value <= most).ok_or_else(|| {
            Error::invalid(format!("there is no {name} {}", value as i32))
                .with_remedy(format!("pass a number from 0 to {most}"))
        })
    }
}
