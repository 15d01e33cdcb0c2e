//! Appends instructions to a generic function.

use smallvec::SmallVec;
use texelc_ir::{CastOp, Flags};

use super::{Function, IN_PROLOGUE, Inst, Op, Reg, RegInfo, Type};

pub(super) type Regs = SmallVec<[Reg; 16]>;

#[derive(Default)]
pub(super) struct Builder {
    pub function: Function,
    /// The source offset that new instructions get.
    pub offset: u32,
    /// Likewise; see [`Inst::pointer`].
    pub pointer: Option<texelc_ir::InstId>,
    /// Whether new instructions go to the prologue.
    pub in_prologue: bool,
}

impl Builder {
    #[inline]
    pub fn ty(&self, reg: Reg) -> Type {
        self.function.ty(reg)
    }

    /// Appends an instruction with any number of results, and returns the first.
    #[inline(always)]
    pub fn push(&mut self, op: Op, flags: Flags, results: &[Type], operands: &[Reg]) -> Reg {
        let first_operand = self.function.operands.len();
        self.function.operands.extend(operands.iter().copied());
        self.push_in_place(op, flags, results, first_operand)
    }

    /// The same, for operands that are the function's last already.
    #[inline(always)]
    pub fn push_in_place(
        &mut self,
        op: Op,
        flags: Flags,
        results: &[Type],
        first_operand: usize,
    ) -> Reg {
        let function = &mut self.function;
        let first = Reg(function.regs.len() as u32);
        let (list, tag) = match self.in_prologue {
            true => (&mut function.prologue, IN_PROLOGUE),
            false => (&mut function.insts, 0),
        };
        let def = list.len() as u32 | tag;
        list.push(Inst {
            op,
            flags,
            offset: self.offset,
            pointer: self.pointer,
            def: first,
            def_count: results.len() as u32,
            first_operand: first_operand as u32,
            operand_count: (function.operands.len() - first_operand) as u32,
        });
        results.iter().for_each(|&ty| function.regs.push(RegInfo { ty, def }));
        first
    }

    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Reg]) -> Reg {
        self.push(op, Flags::empty(), &[ty], operands)
    }

    pub fn undef(&mut self, ty: Type) -> Reg {
        self.emit(Op::Undef, ty, &[])
    }

    /// A conversion, unless `reg` has the type already.
    pub fn cast(&mut self, cast: CastOp, ty: Type, reg: Reg) -> Reg {
        if self.ty(reg) == ty { reg } else { self.emit(Op::Cast(cast), ty, &[reg]) }
    }

    pub fn bitcast(&mut self, ty: Type, reg: Reg) -> Reg {
        self.cast(CastOp::Bitcast, ty, reg)
    }

    pub fn any_extend(&mut self, ty: Type, reg: Reg) -> Reg {
        if self.ty(reg) == ty { reg } else { self.emit(Op::AnyExt, ty, &[reg]) }
    }

    /// A vector of these lanes, or the only one.
    pub fn vector(&mut self, lanes: &[Reg]) -> Reg {
        let ty = self.ty(lanes[0]).with_lanes(lanes.len() as u32);
        if ty.is_vector() { self.emit(Op::BuildVector, ty, lanes) } else { lanes[0] }
    }

    /// One value of these parts, which are all scalars or all vectors.
    pub fn join(&mut self, parts: &[Reg]) -> Reg {
        let part = self.ty(parts[0]);
        if parts.len() == 1 || !part.is_vector() {
            return self.vector(parts);
        }
        self.emit(Op::ConcatVectors, part.with_lanes(part.lanes() * parts.len() as u32), parts)
    }

    /// The lanes of a vector, or a scalar alone.
    pub fn lanes(&mut self, reg: Reg) -> Regs {
        self.split(reg, self.ty(reg).element())
    }

    /// The lanes of a vector or the dwords of a wide scalar, as `part` says.
    pub fn split(&mut self, reg: Reg, part: Type) -> Regs {
        let count = self.ty(reg).bits() / part.bits();
        if count == 1 {
            return Regs::from_elem(reg, 1);
        }
        let types = SmallVec::<[Type; 16]>::from_elem(part, count as usize);
        let first = self.push(Op::Unmerge, Flags::empty(), &types, &[reg]);
        (first.0..first.0 + count).map(Reg).collect()
    }

    /// The dwords of a value whose size is a multiple of 32 bits.
    pub fn dwords(&mut self, reg: Reg) -> Regs {
        let ty = self.ty(reg);
        if !ty.is_vector() {
            return self.split(reg, Type::S32);
        }
        let dwords = self.bitcast(Type::S32.with_lanes(ty.bits() / 32), reg);
        self.lanes(dwords)
    }

    /// See [`Op::Pairs`].
    pub fn pairs(&mut self, reg: Reg) -> Regs {
        let types = vec![Type::V2S16; self.ty(reg).lanes().div_ceil(2) as usize];
        let first = self.push(Op::Pairs, Flags::empty(), &types, &[reg]);
        (first.0..).take(types.len()).map(Reg).collect()
    }

    /// Cuts `lanes` to `count`, or pads it with one undefined value.
    pub fn resize(&mut self, lanes: &mut Regs, count: u32) {
        if lanes.len() < count as usize {
            let padding = self.undef(self.ty(lanes[0]));
            lanes.resize(count as usize, padding);
        }
        lanes.truncate(count as usize);
    }

    /// The first `count` lanes of `reg`, with undefined ones where it has too few.
    pub fn with_lanes(&mut self, reg: Reg, count: u32) -> Reg {
        let ty = self.ty(reg);
        if ty.lanes() == count {
            return reg;
        }
        if ty.is_vector() && ty.element() == Type::S16 && count > 1 {
            return self.emit(Op::Resize, ty.with_lanes(count), &[reg]);
        }
        let mut lanes = self.lanes(reg);
        self.resize(&mut lanes, count);
        self.vector(&lanes)
    }
}
