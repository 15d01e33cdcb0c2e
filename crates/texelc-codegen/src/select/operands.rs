//! Brings a value into the kind of place that an instruction needs it in.

use super::places::{Place, load};
use super::{Operands, Selector};
use crate::machine::{Bank, Operand, OperandFlags, OperandKind, Register};
use crate::scalar::{Class, Kind, Mods, Op, Value, is_low_mask};
use texelc_isa::Opcode::*;
use texelc_isa::OperandType;

/// Instructions for which a copy is used again. Longer, and it would hold a register for too long.
/// These three are round guesses.
const VGPR_COPY_LIFE: u32 = 40;
const SGPR_COPY_LIFE: u32 = 150;
const REMEMBERED_COPIES: usize = 24;

/// What a remembered copy is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Copied {
    ToVgpr(OperandKind, u32),
    ToSgpr(OperandKind, u32),
    Mask(Value),
    /// A VGPR with a value plus a constant.
    Sum(Value, u32),
    /// An SGPR for one of the two words of this 64-bit constant.
    InPair(u32, u32, u8),
    /// A VGPR for a scalar that stands at this place in a tuple of scalars.
    InTuple(Value, u8),
    /// A word of the descriptor through which GFX6 and GFX7 reach all memory.
    Addr64(u32),
}

/// The recent copies of the current block.
#[derive(Default)]
pub(super) struct Copies(Vec<(Copied, Operand, u32)>);

impl Copies {
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

pub(super) fn joined(operand: Operand, is_joined: bool) -> Operand {
    if is_joined { operand.with(OperandFlags::JOINED) } else { operand }
}

impl Selector<'_> {
    /// A word, wherever it is.
    #[inline]
    pub(super) fn word(&self, value: Value) -> Operand {
        let place = self.state.places[value].operand;
        if place.kind == OperandKind::Absent { self.escaped(value) } else { place }
    }

    #[cold]
    fn escaped(&self, value: Value) -> Operand {
        self.state.escaped[&self.graph.arg(value, 0)].into()
    }

    /// Like [`Self::word`], with 0 for an undefined one.
    #[inline]
    pub(super) fn defined(&self, value: Value) -> Operand {
        let word = self.word(value);
        if word.kind == OperandKind::Undefined { Operand::constant(0) } else { word }
    }

    #[inline]
    pub(super) fn is_vgpr(&self, operand: Operand) -> bool {
        operand.temp().is_some_and(|temp| self.out.temp(temp).bank != Bank::Scalar)
    }

    #[inline]
    pub(super) fn is_inline(&self, operand: Operand, ty: OperandType) -> bool {
        let bits = i64::from(operand.value as i32) as u64;
        operand.kind == OperandKind::Constant
            && texelc_isa::Operand::inline(bits, ty, self.target).is_some()
    }

    /// Calls `make`, unless it was called for the same `key` a short while ago.
    pub(super) fn remembered(
        &mut self,
        key: Copied,
        make: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        if self.in_whole_wave {
            return make(self);
        }
        let now = self.out.insts.len() as u32;
        let life = if matches!(key, Copied::ToVgpr(..) | Copied::Sum(..) | Copied::InTuple(..)) {
            VGPR_COPY_LIFE
        } else {
            SGPR_COPY_LIFE
        };
        let copies = &mut self.state.copies.0;
        if let Some(index) = copies.iter().rposition(|entry| entry.0 == key) {
            let (_, copy, last_use) = copies.remove(index);
            if now - last_use <= life {
                copies.push((key, copy, now));
                return copy;
            }
        }
        if copies.len() == REMEMBERED_COPIES {
            copies.remove(0);
        }
        let copy = make(self);
        self.state.copies.0.push((key, copy, now));
        copy
    }

    pub(super) fn has_vgpr_copy(&self, source: Operand) -> bool {
        let (key, now) = (Copied::ToVgpr(source.kind, source.value), self.out.insts.len() as u32);
        self.state.copies.0.iter().any(|entry| entry.0 == key && now - entry.2 <= VGPR_COPY_LIFE)
    }

    #[inline(never)]
    pub(super) fn fresh_vgpr(&mut self, source: Operand) -> Operand {
        let copy = self.new_vgpr();
        self.emit(v_mov_b32, &[copy], &[Operand::new(source.kind, source.value)]);
        copy
    }

    pub(super) fn fresh_sgpr(&mut self, source: Operand) -> Operand {
        let copy = self.new_sgpr();
        let opcode = if self.is_vgpr(source) { v_readfirstlane_b32 } else { s_mov_b32 };
        let source =
            if source.kind == OperandKind::Undefined { Operand::constant(0) } else { source };
        // A uniform VGPR is valid only in the active lanes.
        let whole_wave = std::mem::take(&mut self.in_whole_wave);
        self.emit(opcode, &[copy], &[Operand::new(source.kind, source.value)]);
        self.in_whole_wave = whole_wave;
        copy
    }

    /// Keeps the operand's flags.
    #[inline(always)]
    pub(super) fn in_vgpr(&mut self, source: Operand) -> Operand {
        let stays = self.is_vgpr(source) || source.kind == OperandKind::Undefined;
        if stays { source } else { self.shared_vgpr(source) }
    }

    fn shared_vgpr(&mut self, source: Operand) -> Operand {
        let key = Copied::ToVgpr(source.kind, source.value);
        self.remembered(key, |this| this.fresh_vgpr(source)).with(source.flags)
    }

    /// For a VGPR, gives the first active lane. Keeps the operand's flags.
    #[inline(always)]
    pub(super) fn in_sgpr(&mut self, source: Operand) -> Operand {
        let stays = source.kind == OperandKind::Temp && !self.is_vgpr(source);
        if stays { source } else { self.shared_sgpr(source) }
    }

    fn shared_sgpr(&mut self, source: Operand) -> Operand {
        let key = Copied::ToSgpr(source.kind, source.value);
        self.remembered(key, |this| this.fresh_sgpr(source)).with(source.flags)
    }

    #[inline]
    pub(super) fn vgpr(&mut self, value: Value) -> Operand {
        self.remade_in_vgpr(value).unwrap_or_else(|| self.in_vgpr(self.word(value)))
    }

    /// A scalar that is needed only in a VGPR is as cheaply computed there as copied. Its scalar
    /// instruction is then dead.
    #[inline(always)]
    fn remade_in_vgpr(&mut self, value: Value) -> Option<Operand> {
        (self.graph[value].class == Class::Scalar).then(|| self.remake(value))?
    }

    fn remake(&mut self, value: Value) -> Option<Operand> {
        let node = &self.graph[value];
        let (Op::Alu(opcode), &[a, b]) = (node.op, self.graph.args(value)) else { return None };
        let is_simple = node.uses == 1
            && node.mods == Mods::NONE
            && node.marks.is_empty()
            && node.block == self.block
            && !self.in_whole_wave
            // A wave's sum stands in for its step, whose node then says nothing about the place.
            && self.chosen_lanes.is_none();
        let [a, b] = is_simple.then(|| [a, b].map(|arg| self.defined(arg)))?;
        let is_free = |operand| self.is_inline(operand, OperandType::B32);
        match opcode {
            v_and_b32 if self.graph.constant(self.graph.arg(value, 1)).is_some_and(is_low_mask) => {
                let [offset, width] = [0, b.value.count_ones()].map(Operand::constant);
                Some(self.vector(v_bfe_u32, [a, offset, width]))
            }
            v_and_b32 | v_or_b32 | v_xor_b32 | v_lshlrev_b32 | v_lshrrev_b32 | v_ashrrev_i32
            | v_add_nc_u32
                if is_free(a) || is_free(b) =>
            {
                Some(self.vector(opcode, [a, b]))
            }
            _ => None,
        }
    }

    /// Whether the operand can stand, as it is, in a vector tuple or a tied slot.
    #[inline(always)]
    fn suits_tuple(&self, operand: Operand) -> bool {
        operand.kind == OperandKind::Undefined
            || operand.temp().is_some_and(|temp| self.out.temp(temp).bank == self.vector_bank())
    }

    /// A VGPR that may be given a place of its own. Sharing a copy would only cost another.
    #[inline(always)]
    pub(super) fn own_vgpr(&mut self, source: Operand) -> Operand {
        if self.suits_tuple(source) { source } else { self.fresh_vgpr(source).with(source.flags) }
    }

    pub(super) fn push_vgprs(&mut self, list: &mut Operands, values: &[Value]) {
        if let &[only] = values {
            return list.push(self.vgpr(only));
        }
        // Without a VGPR that has a place already, the same tuple is free to stay where it is.
        let is_scalar = values.iter().all(|&value| !self.suits_tuple(self.word(value)));
        for (index, &value) in values.iter().enumerate() {
            let own = |this: &mut Self| {
                this.remade_in_vgpr(value).unwrap_or_else(|| this.own_vgpr(this.word(value)))
            };
            let copy = match is_scalar {
                true => self.remembered(Copied::InTuple(value, index as u8), own),
                false => own(self),
            };
            list.push(joined(copy, index > 0));
        }
    }

    /// Like [`Self::push_vgprs`], for a slot that the result overwrites.
    pub(super) fn push_tied(&mut self, list: &mut Operands, values: &[Value]) {
        for (index, &value) in values.iter().enumerate() {
            let flag = if index == 0 { OperandFlags::TIED } else { OperandFlags::JOINED };
            list.push(self.own_vgpr(self.word(value)).with(flag));
        }
    }

    /// The values must be uniform.
    pub(super) fn push_sgprs(&mut self, list: &mut Operands, values: &[Value]) {
        let start = list.len();
        for (index, &value) in values.iter().enumerate() {
            let operand = match self.state.places[value] {
                Place { operand, load: load::SGPR, .. } => operand,
                _ => self.sgpr_beside(&list[start..], value),
            };
            list.push(joined(operand, index > 0));
        }
    }

    /// An SGPR with `value`, for a tuple. A copy cannot stand in it twice.
    #[inline(never)]
    fn sgpr_beside(&mut self, others: &[Operand], value: Value) -> Operand {
        let word = self.word(value);
        let operand = self.in_sgpr(word);
        let is_there = word != operand && others.iter().any(|other| other.value == operand.value);
        if is_there { self.fresh_sgpr(word) } else { operand }
    }

    pub(super) fn diverges(&self, values: &[Value]) -> bool {
        values.iter().any(|&value| self.graph[value].class == Class::Divergent)
    }

    pub(super) fn set_m0(&mut self, source: Operand) {
        let source =
            if source.kind == OperandKind::Constant { source } else { self.in_sgpr(source) };
        if self.m0.replace(source) != Some(source) {
            self.emit(s_mov_b32, &[Operand::fixed(Register::M0, 1)], &[source]);
        }
    }

    /// A boolean as 1 or 0 in a VGPR.
    pub(super) fn as_number(&mut self, value: Value) -> Operand {
        let (number, mask) = (self.new_vgpr(), self.mask_in_register(value));
        self.emit_vector(
            v_cndmask_b32,
            &[number],
            &mut [Operand::constant(0), Operand::constant(1), mask],
        );
        number
    }

    /// Copies a value, in each iteration of its loop, to where lanes that have left keep their own.
    pub(super) fn keep_per_lane(&mut self, value: Value) {
        let copy = if self.graph[value].kind == Kind::Bool {
            self.as_number(value)
        } else {
            match self.defined(value) {
                word if self.suits_tuple(word) => word,
                word => self.fresh_vgpr(word),
            }
        };
        self.state.escaped.extend(copy.temp().map(|temp| (value, temp)));
    }
}
