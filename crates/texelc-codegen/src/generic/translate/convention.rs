//! Takes the arguments from their registers, and splits the results among theirs.

use texelc_ir::{self as ir, BinaryOp, CastOp, EntityRef, Flags};

use super::Walk;
use crate::abi::{Argument, Passing, Source};
use crate::generic::builder::Regs;
use crate::generic::{Op, PhysReg, Reg, Type};
use crate::machine::Register;

impl Walk<'_> {
    pub fn arguments(&mut self) {
        let is_kernel = self.source.call_conv == ir::CallConv::Kernel;
        let segment = is_kernel.then(|| self.kernel_segment());
        // A kernel's loads belong to the entry block.
        self.state.builder.in_prologue = !is_kernel;
        let mut arguments = self.abi.signature.arguments.iter().peekable();
        for parameter in (0..self.source.params.len()).map(ir::InstId::new) {
            let mut leaves = Regs::new();
            while let Some(argument) = arguments.next_if(|next| next.parameter == parameter) {
                leaves.push(self.argument(argument, segment));
            }
            self.low_type(self.source[parameter].ty);
            self.define(parameter, &leaves);
        }
    }

    fn kernel_segment(&mut self) -> Reg {
        let builder = &mut self.state.builder;
        let halves =
            [0, 1].map(|sgpr| builder.emit(Op::Argument(PhysReg::Sgpr(sgpr)), Type::S32, &[]));
        builder.emit(Op::Merge, Type::pointer(ir::address_space::CONSTANT), &halves)
    }

    fn argument(&mut self, argument: &Argument, segment: Option<Reg>) -> Reg {
        match (argument.source, segment) {
            (Source::Registers(first, passing), _) => self.receive(argument.ty, first, passing),
            (Source::Memory(offset), Some(segment)) => {
                let pointer = self.offset_pointer(segment, offset.into(), Flags::INBOUNDS);
                let access = ir::Access {
                    align_log2: offset.trailing_zeros().min(4) as u8,
                    ordering: ir::Ordering::NotAtomic,
                    scope: ir::Scope::System,
                };
                self.state.builder.push(
                    Op::Load(access),
                    Flags::INVARIANT,
                    &[argument.ty],
                    &[pointer],
                )
            }
            (Source::Address(offset), Some(segment)) => {
                let pointer = self.offset_pointer(segment, offset.into(), Flags::INBOUNDS);
                self.state.builder.cast(CastOp::AddrSpaceCast, argument.ty, pointer)
            }
            _ => self.state.builder.undef(argument.ty),
        }
    }

    fn receive(&mut self, ty: Type, first: Register, passing: Passing) -> Reg {
        let registers = |walk: &mut Self, part: Type, words: std::ops::Range<u32>| -> Regs {
            let register = |word| Register(first.0 + passing.register_of_word(ty, word) as u16);
            let builder = &mut walk.state.builder;
            words.map(|word| builder.emit(Op::Argument(register(word).into()), part, &[])).collect()
        };
        if passing == Passing::Pairs {
            let pairs = registers(self, Type::V2S16, 0..passing.registers(ty));
            let padded = self.state.builder.join(&pairs);
            return self.state.builder.with_lanes(padded, ty.lanes());
        }
        let (element, count) = (ty.element(), ty.element_bits().div_ceil(32));
        let part = if element.bits() == 32 { element } else { Type::S32 };
        let mut lanes = Regs::new();
        for lane in 0..ty.lanes() {
            let dwords = registers(self, part, lane * count..(lane + 1) * count);
            lanes.push(self.join_dwords(element, passing, &dwords));
        }
        self.state.builder.vector(&lanes)
    }

    fn join_dwords(&mut self, ty: Type, passing: Passing, dwords: &[Reg]) -> Reg {
        let whole = match (passing, dwords) {
            (Passing::HalfAsFloat, _) => {
                return self.state.builder.cast(CastOp::FpTrunc, ty, dwords[0]);
            }
            (Passing::BfloatAsFloat, _) => self.shift_by_half(BinaryOp::LShr, dwords[0]),
            (_, &[only]) => only,
            _ => {
                let bits = 32 * dwords.len() as u32;
                let merged = if ty.bits() == bits { ty } else { Type::scalar(bits) };
                self.state.builder.emit(Op::Merge, merged, dwords)
            }
        };
        self.state.builder.cast(CastOp::Trunc, ty, whole)
    }

    fn shift_by_half(&mut self, shift: BinaryOp, dword: Reg) -> Reg {
        let amount = self.constant(Type::S32, 16);
        self.state.builder.emit(Op::Binary(shift), Type::S32, &[dword, amount])
    }

    pub fn return_values(&mut self, value: Option<ir::Value>) {
        let leaves = value.map(|value| self.leaves(value)).unwrap_or_default();
        let mut returned = Regs::new();
        for (leaf, &(ty, passing)) in leaves.into_iter().zip(&self.abi.signature.results) {
            let mut dwords = Regs::new();
            if passing == Passing::Pairs {
                dwords = self.state.builder.pairs(leaf);
            } else {
                for lane in self.state.builder.lanes(leaf) {
                    let wide = self.widen(lane, passing);
                    dwords.extend(self.state.builder.dwords(wide));
                }
            }
            returned.extend(passing.in_register_order(ty, &dwords));
        }
        self.state.builder.push(Op::Return, Flags::empty(), &[], &returned);
    }

    /// A scalar as whole dwords.
    fn widen(&mut self, reg: Reg, passing: Passing) -> Reg {
        let builder = &mut self.state.builder;
        let bits = builder.ty(reg).bits();
        let whole = Type::scalar(bits.next_multiple_of(32));
        match (passing, self.source.return_extension) {
            _ if bits == whole.bits() => reg,
            (Passing::HalfAsFloat, _) => builder.cast(CastOp::FpExt, whole, reg),
            (Passing::BfloatAsFloat, _) => {
                let wide = builder.any_extend(whole, reg);
                self.shift_by_half(BinaryOp::Shl, wide)
            }
            (_, Some(extension)) => builder.cast(extension, whole, reg),
            (_, None) => builder.any_extend(whole, reg),
        }
    }
}
