//! The fixed bits of common ALU instructions, for a compiler that has its operands' codes at hand.
//!
//! Only opcodes without special rules have a template, and the general encoder supplies its bits. The
//! caller answers for the operands: registers that exist, of the right width, within the constant bus.

use super::registers::{FIRST_VGPR, LITERAL};
use super::scalar::{self, DESTINATION, SOURCES};
use super::vector_fields::{long, short};
use crate::table::{Imm, traits::*};
use crate::{Class, Form, Inst, Opcode, Operand, OperandType, Target, encode};

/// The source code of a literal.
pub const LITERAL_CODE: u32 = LITERAL;
/// That of `v0`.
pub const FIRST_VGPR_CODE: u32 = FIRST_VGPR;
/// That of the first inline constant. The scalar registers lie below it.
pub const FIRST_INLINE_CODE: u32 = 128;

/// One encoding of one opcode.
#[derive(Clone, Copy, Debug)]
pub struct Template {
    fixed: u64,
    /// The fields that operands go into.
    fields: u64,
}

impl Template {
    /// For vector arithmetic on dwords and lane masks, in [`Form::E32`] or [`Form::E64`].
    pub fn of_vector(opcode: Opcode, form: Form, target: Target) -> Option<Template> {
        const HARMLESS: u64 =
            CLAMP | OMOD | TIED | NO_SDWA | NO_DPP | TRANSCENDENTAL | CARRY_OUT | SELECT;
        let shape = opcode.shape();
        (shape.class == Class::Valu && shape.traits & !HARMLESS == 0).then_some(())?;
        let sample = |ty: OperandType| match ty {
            OperandType::B32 | OperandType::F32 => Some(Operand::vgpr(0)),
            ty => (ty == OperandType::LaneMask).then(|| Operand::vcc(target)),
        };
        let mut inst = Inst::bare(opcode, form);
        inst.defs[0] = sample(shape.def?)?;
        inst.defs[1] = if shape.has(CARRY_OUT) { Operand::vcc(target) } else { Operand::NONE };
        for (source, &ty) in inst.srcs.iter_mut().zip(shape.srcs()) {
            *source = sample(ty)?;
        }
        let sources = [0, 1, 2].map(|at| has(at < shape.srcs().len()));
        let fields = match form {
            Form::E32 => short_fields(has(!opcode.is_compare()), sources[0], sources[1]),
            _ => long_fields([u32::MAX, has(shape.has(CARRY_OUT))], sources),
        };
        Template::around(fields, &inst, target)
    }

    /// For scalar arithmetic that takes any register and any constant.
    pub fn of_scalar(opcode: Opcode, target: Target) -> Option<Template> {
        const HARMLESS: u64 = READS_SCC | WRITES_SCC | READS_EXEC | WRITES_EXEC;
        let shape = opcode.shape();
        let is_arithmetic = matches!(shape.class, Class::Sop1 | Class::Sop2 | Class::Sopc);
        (is_arithmetic && shape.imm == Imm::None && shape.traits & !HARMLESS == 0).then_some(())?;
        let sample = |source: &dyn Fn(OperandType) -> Operand| {
            let mut inst = Inst::bare(opcode, Form::E32);
            inst.defs[0] =
                shape.def.map_or(Operand::NONE, |ty| Operand::sgprs(0, ty.dwords(target)));
            inst.srcs.iter_mut().zip(shape.srcs()).for_each(|(src, &ty)| *src = source(ty));
            inst
        };
        encode(&sample(&|_| Operand::int(0)), target).ok()?;
        let fields =
            scalar_fields(has(shape.def.is_some()), [0, 1].map(|at| has(at < shape.srcs().len())));
        Template::around(fields, &sample(&|ty| Operand::sgprs(0, ty.dwords(target))), target)
    }

    fn around(fields: u64, sample: &Inst, target: Target) -> Option<Template> {
        let words = encode(sample, target).ok()?;
        let bits = words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        Some(Template { fixed: bits & !fields, fields })
    }

    /// VOP1, VOP2 or VOPC. Operands are source codes here and below. Those without a field are ignored.
    #[inline(always)]
    pub fn short(self, result: u32, first: u32, second: u32) -> u32 {
        (self.fixed | self.fields & short_fields(result, first, second)) as u32
    }

    /// VOP3. `neg` and `abs` have a bit for each source.
    #[inline(always)]
    pub fn long(self, results: [u32; 2], sources: [u32; 3], neg: u32, abs: u32) -> u64 {
        let signs = (long::NEG.put(neg) | long::ABS.put(abs)) as u64;
        self.fixed | self.fields & long_fields(results, sources) | signs
    }

    /// SOP1, SOP2 or SOPC.
    #[inline(always)]
    pub fn scalar(self, result: u32, sources: [u32; 2]) -> u32 {
        (self.fixed | self.fields & scalar_fields(result, sources)) as u32
    }
}

/// The dword of a program-control instruction that takes any immediate and nothing else.
#[inline]
pub fn control(opcode: Opcode, immediate: u16, target: Target) -> Option<u32> {
    let shape = opcode.shape();
    let is_plain = shape.class == Class::Sopp
        && shape.traits == 0
        && !matches!(shape.imm, Imm::None | Imm::IndexMode);
    let (prefix, field) = scalar::layout(Class::Sopp);
    let number = opcode.number(target).filter(|_| is_plain)?;
    Some(prefix | field.put(number) as u32 | u32::from(immediate))
}

/// An operand code that fills its field if the instruction has that operand.
fn has(operand: bool) -> u32 {
    if operand { u32::MAX } else { 0 }
}

#[inline(always)]
fn short_fields(result: u32, first: u32, second: u32) -> u64 {
    (short::VDST.put(result) | short::SRC0.put(first) | short::SRC1.put(second)) as u64
}

#[inline(always)]
fn long_fields([result, carry]: [u32; 2], sources: [u32; 3]) -> u64 {
    (long::VDST.put(result) | long::SDST.put(carry) | long::sources(sources)) as u64
}

#[inline(always)]
fn scalar_fields(result: u32, sources: [u32; 2]) -> u64 {
    (DESTINATION.put(result) | SOURCES[0].put(sources[0]) | SOURCES[1].put(sources[1])) as u64
}
