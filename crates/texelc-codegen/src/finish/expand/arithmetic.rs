//! Two short cuts for [`Expander::real`], which serve most instructions. `tests/short_cuts.rs` holds
//! them equal to it on every ALU opcode.

use super::super::node::{Unit, lanes};
use super::super::shrink;
use super::Expander;
use super::operands::{hardware, modifiers};
use crate::machine::{self, OperandFlags as Marks, OperandKind as Kind};
use texelc_isa::{Class, Form, Inst, Modifiers, Opcode, Operand, OperandType, Target};

/// What is known about an opcode on one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    Unknown,
    Other,
    /// Its sources are all that it reads, apart from exec.
    Plain {
        unit: Unit,
        has_short_form: bool,
        /// The opcode with a short form that takes the two sources the other way round.
        twin: Option<Opcode>,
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
        let twin = opcode
            .commuted()
            .filter(|twin| opcode.src_types().len() == 2 && twin.has_form(Form::E32, target));
        Shape::Plain { unit, has_short_form: opcode.has_form(Form::E32, target), twin }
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
        let Shape::Plain { unit, has_short_form, twin } = *shape else { return false };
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
        let is_unmodified = inst.modifiers == Modifiers::NONE;
        if marks.intersects(Marks::NEG | Marks::ABS) {
            node.inst
                .srcs
                .iter_mut()
                .zip(sources)
                .for_each(|(operand, source)| operand.flags = modifiers(source.flags));
            node.inst.form = Form::E64;
        } else if has_short_form
            && (node.inst.srcs[1].is_vgpr() || sources.len() < 2)
            && is_unmodified
        {
            // The blank node is in the short form already.
        } else if let Some(twin) = twin
            && node.inst.srcs[0].is_vgpr()
            && !node.inst.srcs[1].is_vgpr()
            && is_unmodified
        {
            node.inst.opcode = twin;
            node.inst.srcs.swap(0, 1);
        } else {
            // None of the shorter opcodes reads or writes other registers.
            shrink::shorten(&mut node.inst, target);
        }
        true
    }

    /// The same for other ALU instructions, if each of their slots is one operand.
    #[inline(never)]
    pub(super) fn simple_alu(&mut self, opcode: Opcode, inst: &machine::Inst) -> bool {
        const KINDS: u8 = Kind::Temp as u8 | Kind::Fixed as u8 | Kind::Constant as u8;
        let operands = &self.function.operands[inst.first as usize..inst.source_range().end];
        let (defs, sources) = operands.split_at(inst.def_count as usize);
        let types = opcode.src_types();
        let is_single = |it: &machine::Operand| {
            (it.kind as u8 & KINDS != 0) & !it.has(Marks::JOINED | Marks::TIED)
        };
        if !(opcode.is_salu() || opcode.class() == Class::Valu)
            || sources.len() != types.len()
            || !operands.iter().all(is_single)
        {
            return false;
        }
        let mut built = Inst::new(opcode, &[], &[]).with_mods(inst.modifiers);
        for (operand, def) in built.defs.iter_mut().zip(defs) {
            *operand = hardware(def.register, self.width(def)).with(modifiers(def.flags));
        }
        for ((operand, source), &ty) in built.srcs.iter_mut().zip(sources).zip(types) {
            let Ok(single) = self.operand(std::slice::from_ref(source), ty) else { return false };
            *operand = single;
        }
        shrink::shorten(&mut built, self.target);
        self.code.push(built, self.target);
        true
    }
}
