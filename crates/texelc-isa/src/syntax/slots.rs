//! The order of an instruction's operands in text, and the names of their values. The printer and
//! the parser both follow it.

use super::operand::Style;
use crate::table::{Imm, Shape, traits::*};
use crate::{Access, Class, Flags, Opcode, OperandType, Place, Target};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slot {
    Def(u8),
    Src(u8),
    Immediate,
    Attribute,
    Parameter,
    /// Scalar memory: the offset register, or without one the offset.
    RegisterOrOffset,
    Offset,
    Count,
}

pub(super) const PARAMETERS: [&str; 3] = ["p10", "p20", "p0"];
pub(super) const CHANNELS: [&str; 4] = ["x", "y", "z", "w"];
pub(super) const SELECTS: [&str; 7] =
    ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
pub(super) const UNUSED: [&str; 3] = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];

/// A name, the first target that it stands for, and how many are numbered after it (0 for a
/// name without a number).
pub(super) const EXPORT_TARGETS: [(&str, u8, u8); 7] = [
    ("mrt", 0, 8),
    ("mrtz", 8, 0),
    ("null", 9, 0),
    ("pos", 12, 5),
    ("prim", 20, 0),
    ("dual_src_blend", 21, 2),
    ("param", 32, 32),
];

/// The modifiers that are one word.
pub(super) const FLAG_NAMES: [(&str, Flags); 14] = [
    ("high", Flags::HIGH),
    ("clamp", Flags::CLAMP),
    ("idxen", Flags::IDXEN),
    ("offen", Flags::OFFEN),
    ("addr64", Flags::ADDR64),
    ("scale_offset", Flags::SCALE_OFFSET),
    ("nv", Flags::NV),
    ("lds", Flags::LDS),
    ("tfe", Flags::TFE),
    ("gds", Flags::GDS),
    ("done", Flags::DONE),
    ("compr", Flags::COMPR),
    ("vm", Flags::VM),
    ("row_en", Flags::ROW_EN),
];

/// The name in a pair, without its `v_dual_`.
pub(super) fn dual_name(opcode: Opcode, target: Target) -> &'static str {
    match opcode {
        Opcode::v_dot2c_f32_bf16 => "dot2acc_f32_bf16",
        _ => &opcode.mnemonic(target)["v_".len()..],
    }
}

#[inline]
pub(super) fn style(shape: &Shape, place: Place, names_halves: bool) -> Style {
    let (ty, is_k) = match place {
        Place::Src(at) => {
            (shape.srcs().get(usize::from(at)).copied(), shape.is_k(at.into()) && at < 3)
        }
        _ => (shape.def, false),
    };
    Style {
        ty: ty.unwrap_or(OperandType::B32),
        is_k,
        names_half: names_halves && shape.is_half(place),
    }
}

pub(super) struct Slots {
    all: [Slot; 5],
    len: usize,
}

impl Slots {
    #[inline]
    fn add(&mut self, is_present: bool, slot: Slot) {
        if is_present {
            self.all[self.len] = slot;
            self.len += 1;
        }
    }

    #[inline]
    pub fn as_slice(&self) -> &[Slot] {
        &self.all[..self.len]
    }

    /// Without `has_result`, a load or an atomic of vector memory leaves its result out.
    #[inline]
    pub fn of(opcode: Opcode, has_result: bool, target: Target) -> Self {
        use Slot::*;
        let shape = opcode.shape();
        let mut slots = Self { all: [Immediate; 5], len: 0 };
        let (has_address, has_data) = (!shape.has(NO_ADDRESS), shape.data[0] > 0);
        let has_result = has_result && shape.result > 0;
        match shape.class {
            Class::Smem => {
                slots.add(has_data, Src(2));
                slots.add(!has_data && shape.result > 0, Def(0));
                slots.add(shape.has(PROBE), Count);
                slots.add(has_address, Src(0));
                slots.add(has_address && !shape.has(PREFETCH), RegisterOrOffset);
                for slot in [Offset, Src(1), Count] {
                    slots.add(shape.has(PREFETCH), slot);
                }
            }
            Class::Ds => {
                slots.add(shape.result > 0, Def(0));
                slots.add(has_address, Src(0));
                slots.add(has_data, Src(1));
                slots.add(shape.data[1] > 0, Src(2));
            }
            Class::Buffer | Class::TypedBuffer => {
                slots.add(has_data, Src(3));
                slots.add(!has_data && has_result, Def(0));
                slots.add(has_data || shape.result > 0, Src(0));
                slots.add(has_address, Src(1));
                slots.add(has_address, Src(2));
            }
            Class::Flat | Class::Global | Class::Scratch => {
                slots.add(has_result, Def(0));
                slots.add(has_address, Src(0));
                slots.add(has_data, Src(2));
                slots
                    .add(shape.class != Class::Flat && shape.access != Some(Access::Other), Src(1));
            }
            Class::Export => (0..4).for_each(|at| slots.add(true, Src(at))),
            Class::LdsDirect => {
                slots.add(true, Def(0));
                slots.add(opcode == Opcode::lds_param_load, Attribute);
            }
            Class::Interp => {
                slots.add(true, Def(0));
                slots.add(true, if shape.srcs().is_empty() { Parameter } else { Src(0) });
                slots.add(true, Attribute);
                slots.add(shape.srcs().len() > 1, Src(1));
            }
            _ => {
                let leads = shape.imm == Imm::HardwareRegister && shape.def.is_none();
                slots.add(leads, Immediate);
                slots.add(shape.def.is_some() && !opcode.writes_only_exec(target), Def(0));
                slots.add(shape.has(CARRY_OUT), Def(1));
                (0..shape.srcs().len() as u8).for_each(|at| slots.add(true, Src(at)));
                slots.add(shape.imm != Imm::None && !leads, Immediate);
            }
        }
        slots
    }
}
