//! A short cut for `Expander::real`, which serves most instructions: ordinary vector and scalar
//! arithmetic. It also encodes them, since a register's number is its source code.
//! `tests/short_cuts.rs` holds it equal to the general path and to the encoder on every ALU opcode.
//!
//! Operands are written straight into the node. Passing them through `Option` costs a third more.

use super::super::code::Code;
use super::super::node::{Bits, Node, Unit, lanes};
use super::super::registers::{RegSet, Scalars};
use super::super::shrink;
use super::operands::{hardware, modifiers, width};
use super::recipes::{Recipe, Recipes, Scalar, Vector};
use crate::machine::{self, Function, Op, OperandFlags as Marks, OperandKind as Kind, Register};
use std::hint::select_unpredictable;
use texelc_isa::template::{FIRST_INLINE_CODE, FIRST_VGPR_CODE, LITERAL_CODE};
use texelc_isa::{Form, Modifiers, Operand, OperandKind, OperandType, Target};

const UNUSUAL_MARKS: Marks = Marks::JOINED.union(Marks::TIED).union(Marks::HIGH);
const SIGNS: Marks = Marks::NEG.union(Marks::ABS);
const UNUSUAL_KINDS: u8 = Kind::LdsSymbol as u8 | Kind::Absent as u8;

/// [`hardware`] for each register.
static SINGLES: [Operand; 512] = {
    let (mut operands, mut number) = ([Operand::NONE; 512], 0);
    while number < operands.len() {
        operands[number] = hardware(Register(number as u16), 1);
        number += 1;
    }
    operands
};

pub struct Arithmetic<'a> {
    function: &'a Function,
    target: Target,
    lanes: Scalars,
    sgprs: u16,
}

/// A constant has the register 0.
#[inline(always)]
fn is_vgpr(operand: &machine::Operand) -> bool {
    operand.register.vgpr_index().is_some()
}

/// Puts registers in their place and in a set, and gives their code.
#[inline(always)]
fn put_registers(first: Register, dwords: u8, place: &mut Operand, set: &mut RegSet) -> u32 {
    *place = SINGLES[usize::from(first.0) % SINGLES.len()];
    if dwords != 1 {
        place.dwords = dwords;
    }
    set.insert_numbered(first.0, dwords);
    first.0.into()
}

#[inline(always)]
fn code_of(constant: &Operand) -> u32 {
    if constant.kind == OperandKind::Inline { constant.value } else { LITERAL_CODE }
}

impl<'a> Arithmetic<'a> {
    pub fn new(function: &'a Function, target: Target) -> Self {
        let sgprs = target.addressable_sgprs() as u16;
        Arithmetic { function, target, lanes: lanes(target), sgprs }
    }

    /// Expands instructions as long as they are that ordinary, and gives their number.
    #[inline(never)]
    pub fn expand(&self, insts: &[machine::Inst], recipes: &Recipes, code: &mut Code) -> usize {
        let operands = &self.function.operands[..];
        for (done, inst) in insts.iter().enumerate() {
            let Op::Real(opcode) = inst.op else { return done };
            let recipe = recipes.of(opcode);
            if matches!(recipe, Recipe::Unknown | Recipe::Other)
                || !machine::InstFlags::EARLY_CLOBBER.contains(inst.flags)
                || inst.modifiers != Modifiers::NONE
            {
                return done;
            }
            let (defs, sources) = inst.split(operands);
            let node = code.push_blank(opcode);
            let is_ordinary = match (recipe, defs, sources) {
                (Recipe::Plain(recipe), [def], [a, b]) => {
                    self.vector::<2, false>(node, recipe, (def, None), [a, b])
                }
                _ => self.rarer(node, recipe, defs, sources),
            };
            if !is_ordinary {
                code.pop();
                return done;
            }
        }
        insts.len()
    }

    #[inline(never)]
    fn rarer(
        &self,
        node: &mut Node,
        recipe: &Recipe,
        defs: &[machine::Operand],
        sources: &[machine::Operand],
    ) -> bool {
        match (recipe, defs, sources) {
            (Recipe::Plain(recipe), [def], [a]) => {
                self.vector::<1, false>(node, recipe, (def, None), [a])
            }
            (Recipe::Plain(recipe), [def], [a, b, c]) => {
                self.vector::<3, false>(node, recipe, (def, None), [a, b, c])
            }
            (Recipe::Masked(recipe), [def, carry @ ..], [a, b, mask @ ..])
                if carry.len() == recipe.has_carry.into() =>
            {
                match mask {
                    [] => self.vector::<2, true>(node, recipe, (def, carry.first()), [a, b]),
                    [c] => self.vector::<3, true>(node, recipe, (def, carry.first()), [a, b, c]),
                    _ => false,
                }
            }
            (Recipe::Scalar(recipe), ..) => self.scalar(node, recipe, defs, sources),
            _ => false,
        }
    }

    /// Whether it is a VGPR, a numbered SGPR or a constant.
    #[inline(always)]
    fn is_dword(&self, own: &machine::Operand) -> bool {
        own.register.0.wrapping_sub(self.sgprs) >= Register::vgpr(0).0 - self.sgprs
    }

    /// Whether it is so many scalar registers whose number is their code.
    #[inline(always)]
    fn are_scalars(&self, own: &machine::Operand, dwords: u8) -> bool {
        let first = own.register;
        (first.0 < self.sgprs || matches!(first, Register::VCC | Register::EXEC))
            && matches!(own.kind, Kind::Temp | Kind::Fixed)
            && width(self.function, own) == dwords
            && (dwords == 1 || dwords == 2 && first.0.is_multiple_of(2))
    }

    #[inline(always)]
    fn put_dword(&self, own: &machine::Operand, place: &mut Operand, reads: &mut RegSet) -> u32 {
        if own.kind != Kind::Constant {
            return put_registers(own.register, 1, place, reads);
        }
        *place = Operand::literal(own.value);
        let Some(inline) = Operand::inline(own.value.into(), OperandType::B32, self.target) else {
            return LITERAL_CODE;
        };
        *place = inline;
        inline.value
    }

    /// With `MASKED`, a third source is a lane mask.
    #[inline(always)]
    fn vector<const N: usize, const MASKED: bool>(
        &self,
        node: &mut Node,
        recipe: &Vector,
        (def, carry): (&machine::Operand, Option<&machine::Operand>),
        mut sources: [&machine::Operand; N],
    ) -> bool {
        let marks = sources.iter().fold(Marks::empty(), |marks, source| marks | source.flags);
        let kinds = sources.iter().fold(def.kind as u8, |kinds, source| kinds | source.kind as u8);
        let def_marks = def.flags | carry.map_or(Marks::empty(), |carry| carry.flags);
        let (is_compare, mask_dwords) =
            (MASKED && recipe.is_compare, OperandType::LaneMask.dwords(self.target));
        let is_mask = |own| self.are_scalars(own, mask_dwords);
        let fits = |at: usize| match MASKED && at == 2 {
            true => is_mask(sources[at]),
            false => self.is_dword(sources[at]),
        };
        let is_ordinary = !marks.intersects(UNUSUAL_MARKS)
            && !def_marks.intersects(UNUSUAL_MARKS | SIGNS)
            && kinds & UNUSUAL_KINDS == 0
            && usize::from(recipe.sources) == N
            && if is_compare { is_mask(def) } else { is_vgpr(def) }
            && carry.is_none_or(is_mask)
            && (0..N).all(fits);
        if !is_ordinary {
            return false;
        }

        let is_vcc = |mask: &machine::Operand| mask.register == Register::VCC;
        let third_allows = match sources.get(2) {
            Some(mask) if MASKED => is_vcc(mask),
            addend => addend.is_none_or(|addend| addend.register == def.register),
        };
        // The second source of a short form is a VGPR.
        let swaps = N > 1 && !is_vgpr(sources[1]);
        let may_be_short = !marks.intersects(SIGNS)
            & third_allows
            & carry.is_none_or(is_vcc)
            & (!is_compare || is_vcc(def))
            & (!swaps | is_vgpr(sources[0]));

        let Node { unit, reads, writes, inst, .. } = node;
        let (mut results, mut codes) = ([0; 2], [FIRST_VGPR_CODE; 3]);
        *unit = recipe.unit;
        reads.insert_scalars(self.lanes);
        let dwords = if is_compare { mask_dwords } else { 1 };
        results[0] = put_registers(def.register, dwords, &mut inst.defs[0], writes);
        if let Some(carry) = carry {
            results[1] = put_registers(carry.register, mask_dwords, &mut inst.defs[1], writes);
        }
        if let (Some(mask), true) = (sources.get(2), MASKED) {
            codes[2] = put_registers(mask.register, mask_dwords, &mut inst.srcs[2], reads);
        }
        let on_bus = |code: &&u32| **code < FIRST_INLINE_CODE || **code == LITERAL_CODE;
        let fits_bus = |codes: [u32; 3]| codes.iter().filter(on_bus).count() <= recipe.bus.into();
        if may_be_short && let Some((opcode, template)) = &recipe.short[usize::from(swaps)] {
            if let [a, b, ..] = &mut sources[..] {
                (*a, *b) =
                    (select_unpredictable(swaps, *b, *a), select_unpredictable(swaps, *a, *b));
                codes[1] = put_registers(b.register, 1, &mut inst.srcs[1], reads);
            }
            if N == 3 && !MASKED {
                reads.insert_numbered(def.register.0, 1);
            }
            inst.opcode = *opcode;
            codes[0] = self.put_dword(sources[0], &mut inst.srcs[0], reads);
            let word = template.short(results[0], codes[0], codes[1]);
            node.set_bits(Bits::one(word, (codes[0] == LITERAL_CODE, sources[0].value)));
            return !MASKED || fits_bus(codes);
        }

        inst.form = Form::E64;
        let (mut neg, mut abs) = (0, 0);
        for (at, source) in sources.into_iter().enumerate() {
            if !(MASKED && at == 2) {
                codes[at] = self.put_dword(source, &mut inst.srcs[at], reads);
            }
            if marks.intersects(SIGNS) {
                inst.srcs[at].flags = modifiers(source.flags & SIGNS);
                neg |= u8::from(source.has(Marks::NEG)) << at;
                abs |= u8::from(source.has(Marks::ABS)) << at;
            }
        }
        if codes.into_iter().any(|code| code == LITERAL_CODE) {
            // None of the shorter opcodes reads or writes other registers.
            shrink::shorten(inst, self.target);
        } else if fits_bus(codes) && neg & !recipe.negates | abs & !recipe.takes_abs == 0 {
            node.set_bits(Bits::two(recipe.long.long(results, codes, neg.into(), abs.into())));
        }
        true
    }

    #[inline(always)]
    fn scalar(
        &self,
        node: &mut Node,
        recipe: &Scalar,
        defs: &[machine::Operand],
        sources: &[machine::Operand],
    ) -> bool {
        let Node { unit, reads, writes, inst, .. } = node;
        let is_marked = |own: &machine::Operand| own.has(UNUSUAL_MARKS | SIGNS);
        *unit = Unit::ScalarAlu;
        reads.insert_scalars(recipe.reads);
        writes.insert_scalars(recipe.writes);
        let result = match defs {
            [] if recipe.result == 0 => 0,
            [def] if !is_marked(def) && self.are_scalars(def, recipe.result) => {
                put_registers(def.register, recipe.result, &mut inst.defs[0], writes)
            }
            _ => return false,
        };
        let mut codes = [0; 2];
        for (at, dwords) in recipe.sources.into_iter().enumerate() {
            let place = &mut inst.srcs[at];
            codes[at] = match sources.get(at) {
                None if dwords == 0 => 0,
                Some(source) if is_marked(source) || dwords == 0 => return false,
                Some(source) if self.are_scalars(source, dwords) => {
                    put_registers(source.register, dwords, place, reads)
                }
                Some(source) if source.kind == Kind::Constant => {
                    let (bits, ty) = (i64::from(source.value as i32), inst.opcode.src_types()[at]);
                    *place = Operand::constant(bits as u64, ty, self.target).unwrap_or_default();
                    if place.is_none() {
                        return false;
                    }
                    code_of(place)
                }
                _ => return false,
            };
        }
        if codes[0] == LITERAL_CODE || codes[1] == LITERAL_CODE {
            shrink::shorten(inst, self.target);
            node.describe(self.target);
        } else {
            node.set_bits(Bits::one(recipe.template.scalar(result, codes), (false, 0)));
        }
        sources.len() <= codes.len()
    }
}
