//! The registers of IR values. A structure or an array has one for each *leaf*: each scalar or
//! vector in it. The readers limit how large a value is.

use smallvec::SmallVec;
use texelc_ir::{self as ir, BinaryOp, CastOp, Constant, EntityRef, TypeId, ValueKind};

use super::{Translator, Walk};
use crate::generic::builder::Regs;
use crate::generic::{Op, Reg, Type};
use crate::types::{Leaves, is_aggregate, leaves};

pub(super) type LeafTypes = SmallVec<[Type; 4]>;

impl Walk<'_> {
    pub fn is_aggregate(&self, ty: TypeId) -> bool {
        is_aggregate(&self.module.types, ty)
    }

    pub fn low_type(&self, ty: TypeId) -> Type {
        if self.module.types.scalar(ty) == TypeId::BFLOAT {
            self.has_met_odd_type.set(true);
        }
        Type::of(&self.module.types, ty)
    }

    pub fn leaf_places(&self, ty: TypeId) -> Leaves {
        leaves(&self.module.types, ty)
    }

    pub fn leaf_types(&self, ty: TypeId) -> LeafTypes {
        if !self.is_aggregate(ty) {
            return SmallVec::from_elem(self.low_type(ty), 1);
        }
        self.leaf_places(ty).iter().map(|place| self.low_type(place.0)).collect()
    }

    pub fn leaf_count(&self, ty: TypeId) -> usize {
        self.leaf_places(ty).len()
    }

    /// Where member `index` starts among the leaves of `ty`.
    pub fn first_leaf(&self, ty: TypeId, index: u32) -> usize {
        let types = &self.module.types;
        match types[ty] {
            ir::Type::Array(element, _) => self.leaf_count(element) * index as usize,
            _ => {
                types.fields(ty)[..index as usize].iter().map(|&field| self.leaf_count(field)).sum()
            }
        }
    }

    /// Records the registers of an instruction's result.
    pub fn define(&mut self, id: ir::InstId, regs: &[Reg]) {
        self.state.values[id.index()] = self.handle(self.source[id].ty, regs);
    }

    fn handle(&mut self, ty: TypeId, regs: &[Reg]) -> u32 {
        if !self.is_aggregate(ty) {
            return regs[0].0;
        }
        if ty != TypeId::VOID {
            self.has_met_odd_type.set(true);
        }
        self.state.leaves.extend_from_slice(regs);
        (self.state.leaves.len() - regs.len()) as u32
    }

    #[inline(always)]
    fn handle_of(&mut self, value: ir::Value) -> u32 {
        match value.kind() {
            ValueKind::Inst(id) => self.state.values[id.index()],
            ValueKind::Const(id) => match self.state.constants[id.index()] {
                Some(handle) => handle,
                None => self.new_constant(id),
            },
        }
    }

    /// Appends the registers of scalars and vectors to the operands, and gives where they start.
    #[inline(always)]
    pub fn append_operands(&mut self, values: &[ir::Value]) -> usize {
        let Translator { builder, values: of_insts, constants, .. } = self.state;
        let operands = &mut builder.function.operands;
        let first = operands.len();
        for &value in values {
            let handle = match value.kind() {
                ValueKind::Inst(id) => Some(of_insts[id.index()]),
                ValueKind::Const(id) => constants[id.index()],
            };
            let Some(handle) = handle else { return self.append_with_new_constants(values, first) };
            operands.push(Reg(handle));
        }
        first
    }

    /// A new constant may have operands of its own, so the list starts again after them.
    #[inline(never)]
    fn append_with_new_constants(&mut self, values: &[ir::Value], first: usize) -> usize {
        self.state.builder.function.operands.truncate(first);
        values.iter().for_each(|&value| _ = self.reg(value));
        self.append_operands(values)
    }

    /// The register of a scalar or a vector.
    #[inline(always)]
    pub fn reg(&mut self, value: ir::Value) -> Reg {
        Reg(self.handle_of(value))
    }

    /// The registers of a value of any type.
    pub fn leaves(&mut self, value: ir::Value) -> Regs {
        let (handle, ty) = (self.handle_of(value), self.module.type_of(self.source, value));
        if !self.is_aggregate(ty) {
            return Regs::from_elem(Reg(handle), 1);
        }
        self.state.leaves[handle as usize..][..self.leaf_count(ty)].into()
    }

    fn new_constant(&mut self, id: ir::ConstId) -> u32 {
        let was_in_prologue = std::mem::replace(&mut self.state.builder.in_prologue, true);
        let ty = self.module.constants.ty(id);
        let handle = match self.module.constants[id] {
            Constant::Bits(bits) => self.wide_constant(self.low_type(ty), bits).0,
            _ => {
                let regs = self.constant_leaves(id);
                self.handle(ty, &regs)
            }
        };
        self.state.builder.in_prologue = was_in_prologue;
        self.state.constants[id.index()] = Some(handle);
        self.state.used_constants.push(id);
        handle
    }

    fn constant_leaves(&mut self, id: ir::ConstId) -> Regs {
        let ir::Module { constants, types, .. } = self.module;
        let leaf_types = self.leaf_types(constants.ty(id));
        let mut scalars = SmallVec::<[ir::Scalar; 16]>::new();
        constants.for_each_scalar(types, id, &mut |_, _, scalar| scalars.push(scalar));
        let mut rest = &scalars[..];
        let mut regs = Regs::new();
        for ty in leaf_types {
            let leaf;
            (leaf, rest) = rest.split_at(ty.lanes() as usize);
            regs.push(if leaf.iter().all(|&scalar| scalar == ir::Scalar::Undef) {
                self.state.builder.undef(ty)
            } else {
                let lanes: Regs =
                    leaf.iter().map(|&scalar| self.scalar(ty.element(), scalar)).collect();
                self.state.builder.vector(&lanes)
            });
        }
        if constants[id] == Constant::Poison && types.address_space(constants.ty(id)).is_some() {
            self.state.builder.function.poison_pointers.push(regs[0]);
        }
        regs
    }

    fn scalar(&mut self, ty: Type, scalar: ir::Scalar) -> Reg {
        match scalar {
            ir::Scalar::Undef => self.state.builder.undef(ty),
            ir::Scalar::Bits(bits) => self.wide_constant(ty, bits),
            ir::Scalar::Address(global, offset) => {
                let pointer = Type::pointer(self.module[global].address_space);
                let mut address = self.state.builder.emit(Op::GlobalValue(global), pointer, &[]);
                address = self.offset_pointer(address, offset as u64, ir::Flags::empty());
                let cast = if ty.address_space().is_some() {
                    CastOp::AddrSpaceCast
                } else {
                    CastOp::PtrToInt
                };
                self.state.builder.cast(cast, ty, address)
            }
        }
    }

    fn wide_constant(&mut self, ty: Type, bits: u128) -> Reg {
        if ty.bits() <= 64 {
            return self.constant(ty, bits as u64);
        }
        let dword = |index: u32| bits.checked_shr(32 * index).unwrap_or(0) as u64;
        let count = ty.bits().div_ceil(32);
        let dwords: Regs = (0..count).map(|index| self.constant(Type::S32, dword(index))).collect();
        let whole = if ty.bits() == 32 * count { ty } else { Type::scalar(32 * count) };
        let merged = self.state.builder.emit(Op::Merge, whole, &dwords);
        self.state.builder.cast(CastOp::Trunc, ty, merged)
    }

    /// The low bits of `bits`, as a scalar of at most 64 bits.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Reg {
        let bits = bits & u64::MAX >> (64 - ty.bits());
        let builder = &mut self.state.builder;
        *self.state.scalars.entry((ty, bits)).or_insert_with(|| {
            let was_in_prologue = std::mem::replace(&mut builder.in_prologue, true);
            let reg = builder.emit(Op::Constant(bits), ty, &[]);
            builder.in_prologue = was_in_prologue;
            reg
        })
    }

    /// `pointer + bytes`.
    pub fn offset_pointer(&mut self, pointer: Reg, bytes: u64, flags: ir::Flags) -> Reg {
        if bytes == 0 {
            return pointer;
        }
        let ty = self.state.builder.ty(pointer);
        let bytes = self.constant(offset_type(ty), bytes);
        self.state.builder.push(Op::PtrAdd, flags, &[ty], &[pointer, bytes])
    }

    /// `pointer + index * stride`, with a signed index of any width.
    pub fn index_pointer(
        &mut self,
        pointer: Reg,
        index: ir::Value,
        stride: u32,
        flags: ir::Flags,
    ) -> Reg {
        let index_bits = self.module.types.bits(self.module.type_of(self.source, index));
        if let Some(bits) = self.module.bits_of(index) {
            let unused = 64u32.saturating_sub(index_bits);
            let index = (bits << unused).cast_signed() >> unused;
            return self.offset_pointer(pointer, index.wrapping_mul(stride.into()) as u64, flags);
        }
        let ty = self.state.builder.ty(pointer);
        let offset = offset_type(ty);
        let resize = if index_bits < offset.bits() { CastOp::SExt } else { CastOp::Trunc };
        let index = self.reg(index);
        let mut bytes = self.state.builder.cast(resize, offset, index);
        if stride != 1 {
            let (op, factor) = match stride.is_power_of_two() {
                true => (BinaryOp::Shl, stride.ilog2()),
                false => (BinaryOp::Mul, stride),
            };
            let operands = [bytes, self.constant(offset, factor.into())];
            let wraps = flags & (ir::Flags::NUW | ir::Flags::NSW);
            bytes = self.state.builder.push(Op::Binary(op), wraps, &[offset], &operands);
        }
        self.state.builder.push(Op::PtrAdd, flags, &[ty], &[pointer, bytes])
    }
}

fn offset_type(pointer: Type) -> Type {
    if pointer.bits() == 64 { Type::S64 } else { Type::S32 }
}
