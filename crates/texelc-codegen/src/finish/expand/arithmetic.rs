//! A short way for most instructions: vector arithmetic whose operands are all 32 bits wide.

use super::super::node::{Unit, lanes};
use super::super::shrink;
use super::Expander;
use super::operands::{hardware, modifiers};
use crate::machine::{self, OperandFlags as Marks, OperandKind as Kind};
use texelc_isa::{Class, Form, Modifiers, Opcode, Operand, OperandType, Target};

/// What is known about an opcode on one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    Unknown,
    Other,
    /// Its sources are all that it reads, apart from exec.
    Plain {
        unit: Unit,
        has_short_form: bool,
    },
}

/// By opcode, filled in on demand.
#[derive(Debug, Default)]
pub struct Shapes {
    target: Option<Target>,
    shapes: Vec<Shape>,
}

impl Shapes {
    pub fn prepare(&mut self, target: Target) {
        if self.target.replace(target) != Some(target) {
            self.shapes.clear();
            self.shapes.resize(Opcode::ALL.len(), Shape::Unknown);
        }
    }
}

#[cold]
fn shape_of(opcode: Opcode, target: Target) -> Shape {
    let is_dword = |ty: &OperandType| matches!(ty, OperandType::B32 | OperandType::F32);
    let has_implied =
        opcode.is_tied() || opcode.reads_vcc() || opcode.reads_m0(target) || opcode.writes_exec();
    let is_plain = opcode.class() == Class::Valu
        && opcode.has_form(Form::E64, target)
        && opcode.def_type().as_ref().is_some_and(is_dword)
        && opcode.src_types().iter().all(is_dword)
        && opcode.reads_exec()
        && !(has_implied || opcode.has_scalar_result() || opcode.has_carry_out());
    let unit = if opcode.is_transcendental() { Unit::Transcendental } else { Unit::VectorAlu };
    if is_plain {
        Shape::Plain { unit, has_short_form: opcode.has_form(Form::E32, target) }
    } else {
        Shape::Other
    }
}

impl Expander<'_> {
    /// Does what [`Expander::real`] does, for an instruction without flags, if it is plain.
    #[inline(always)]
    pub(super) fn plain_arithmetic(&mut self, opcode: Opcode, inst: &machine::Inst) -> bool {
        let target = self.target;
        let shape = &mut self.buffers.shapes.shapes[opcode as usize];
        if *shape == Shape::Unknown {
            *shape = shape_of(opcode, target);
        }
        let Shape::Plain { unit, has_short_form } = *shape else { return false };
        let first = inst.first as usize;
        let [def, sources @ ..] =
            &self.function.operands[first..=first + inst.source_count as usize]
        else {
            return false;
        };
        let Some(result) = def.register.vgpr_index().filter(|_| inst.def_count == 1) else {
            return false;
        };

        let node = self.code.push_blank(opcode);
        (node.unit, node.inst.mods, node.inst.defs[0]) =
            (unit, inst.modifiers, Operand::vgpr(result.into()));
        node.writes.insert_vgpr(result);
        node.reads.insert_scalars(lanes(target));
        let mut marks = def.flags;
        for (operand, source) in node.inst.srcs.iter_mut().zip(sources) {
            marks |= source.flags;
            match (source.kind, source.register.vgpr_index()) {
                (Kind::Constant, _) => {
                    let inline = Operand::inline(source.value.into(), OperandType::B32, target);
                    *operand = inline.unwrap_or(Operand::literal(source.value));
                }
                (Kind::LdsSymbol | Kind::Absent, _) => marks |= Marks::TIED,
                (_, Some(index)) => {
                    *operand = Operand::vgpr(index.into());
                    node.reads.insert_vgpr(index);
                }
                (_, None) => {
                    *operand = hardware(source.register, 1);
                    node.reads.insert(*operand);
                }
            }
        }
        if marks.intersects(Marks::TIED | Marks::HIGH) {
            self.code.pop();
            return false;
        }
        if marks.intersects(Marks::NEG | Marks::ABS) {
            node.inst
                .srcs
                .iter_mut()
                .zip(sources)
                .for_each(|(operand, source)| operand.flags = modifiers(source.flags));
            node.inst.form = Form::E64;
        } else if !(has_short_form
            && (node.inst.srcs[1].is_vgpr() || sources.len() < 2)
            && inst.modifiers == Modifiers::NONE)
        {
            // None of the shorter opcodes reads or writes other registers.
            shrink::shorten(&mut node.inst, target);
        }
        true
    }
}
