//! Parses an instruction's mnemonic and operands, and chooses its form.

use std::ops::Range;

use super::cursor::{Cursor, ParseError, Result};
use super::operand::Style;
use super::slots::{self, Slot, Slots};
use super::{format, parse_modifiers};
use crate::expr::{NoSymbols, Symbols};
use crate::suggest::closest;
use crate::table::{Imm, by_name, traits::*};
use crate::{
    Access, Class, EncodeError, Encoded, Flags, Form, Generation, Inst, Opcode, Operand,
    OperandType, Place, Target, cache, encode,
};

/// Parses one instruction, without a label or a comment. A mnemonic without a suffix gets the
/// shortest form that its operands allow. What it returns can be encoded.
///
/// # Errors
/// With the place in `text` and the cause, if it is not an instruction of `target`.
pub fn parse(text: &str, target: Target) -> std::result::Result<Inst, ParseError> {
    parse_with(text, target, &NoSymbols).map(|parsed| parsed.inst)
}

pub(crate) struct Parsed {
    pub inst: Inst,
    pub words: Encoded,
    /// The expression, in a literal or a branch offset, that counts as 0 until it has a value.
    pub unknown: Option<Range<usize>>,
}

/// Where each part of an instruction stands in the text.
#[derive(Default)]
struct Spans {
    mnemonic: Range<usize>,
    defs: [Range<usize>; 2],
    srcs: [Range<usize>; 6],
    modifiers: Range<usize>,
}

impl Spans {
    #[cold]
    fn locate(&self, error: EncodeError) -> ParseError {
        let span = match error.place {
            Place::Opcode => None,
            Place::Def(at) => self.defs.get(usize::from(at)),
            Place::Src(at) => self.srcs.get(usize::from(at)),
            Place::Modifiers => Some(&self.modifiers),
        };
        let span = span.filter(|span| span.start < span.end).unwrap_or(&self.mnemonic);
        ParseError { span: span.clone(), message: error.reason.into() }
    }
}

pub(crate) fn parse_with(text: &str, target: Target, symbols: &dyn Symbols) -> Result<Parsed> {
    let cursor = &mut Cursor::new(text, target, symbols);
    let (start, mnemonic) = (cursor.start(), cursor.word());
    let lower;
    let mnemonic = if cursor.byte_at(start).is_ascii_uppercase() {
        lower = mnemonic.to_ascii_lowercase();
        &lower
    } else {
        mnemonic
    };
    let (known, end) = (look_up(mnemonic, target), cursor.at);
    if let Some((opcode, suffix)) = known
        && opcode.shape().is_plain
    {
        if let Some(parsed) = plain(cursor, opcode, suffix) {
            return Ok(parsed);
        }
        (cursor.at, cursor.unknown) = (end, None);
    }
    let spans = &mut Spans { mnemonic: start..end, ..Spans::default() };
    let (mut inst, longer) = if let Some((opcode, suffix)) = known {
        single(cursor, opcode, suffix, spans)?
    } else if mnemonic.starts_with("image_") || mnemonic.starts_with("bvh") {
        (crate::image::parse(mnemonic, cursor)?, None)
    } else if mnemonic.starts_with("v_dual_") {
        cursor.at = start;
        (pair(cursor, spans)?, None)
    } else if mnemonic.is_empty() {
        return cursor.expected("an instruction");
    } else {
        return cursor.fail(start, unknown_mnemonic(mnemonic, target));
    };
    let words = encode(&inst, target).or_else(|short_error| {
        inst.form = longer.ok_or(short_error)?;
        encode(&inst, target)
    });
    Ok(Parsed {
        words: words.map_err(|error| spans.locate(error))?,
        inst,
        unknown: cursor.unknown.take(),
    })
}

/// A short cut for 32-bit vector arithmetic that has its operands and nothing more. `None` leaves
/// the instruction, and any error, to the general rules.
#[inline(always)]
fn plain(cursor: &mut Cursor, opcode: Opcode, suffix: Suffix) -> Option<Parsed> {
    let form = match suffix {
        Suffix::None => opcode.usual_form(),
        Suffix::E32 => Form::E32,
        Suffix::E64 => Form::E64,
        _ => return None,
    };
    // Without a suffix the short form comes first.
    if suffix == Suffix::None && form == Form::E64 && opcode.has_form(Form::E32, cursor.target) {
        return None;
    }
    let mut inst = Inst::bare(opcode, form);
    inst.defs[0] = cursor.single_register_after(b" ")?;
    for (src, &ty) in inst.srcs.iter_mut().zip(opcode.src_types()) {
        *src = match cursor.single_register_after(b", ") {
            Some(register) => register,
            None if cursor.eat(b',') => {
                cursor.operand(Style { ty, is_k: false, names_half: false }).ok()?
            }
            None => return None,
        };
    }
    (cursor.at == cursor.text.len()).then_some(())?;
    Some(Parsed { words: encode(&inst, cursor.target).ok()?, inst, unknown: cursor.unknown.take() })
}

/// The forms that a mnemonic's suffix leaves open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Suffix {
    None,
    E32,
    E64,
    Sdwa,
    Dpp,
    E64Dpp,
}

#[inline]
fn split_suffix(mnemonic: &str) -> (&str, Suffix) {
    let (suffix, length) = match mnemonic.as_bytes() {
        [.., b'_', b'e', b'3', b'2'] => (Suffix::E32, 4),
        [.., b'_', b'e', b'6', b'4'] => (Suffix::E64, 4),
        [.., b'_', b's', b'd', b'w', b'a'] => (Suffix::Sdwa, 5),
        [.., b'_', b'e', b'6', b'4', b'_', b'd', b'p', b'p'] => (Suffix::E64Dpp, 8),
        [.., b'_', b'd', b'p', b'p'] => (Suffix::Dpp, 4),
        _ => (Suffix::None, 0),
    };
    (&mnemonic[..mnemonic.len() - length], suffix)
}

/// From GFX11 on, an instruction that was renamed keeps its earlier names.
#[inline]
fn look_up(mnemonic: &str, target: Target) -> Option<(Opcode, Suffix)> {
    let (name, suffix) = split_suffix(mnemonic);
    let mut alias = None;
    for opcode in by_name(name).filter(|opcode| opcode.number(target).is_some()) {
        if opcode.mnemonic(target) == name {
            return Some((opcode, suffix));
        }
        // The additions without a carry took over the names that GFX8 gave to those with one.
        if target.generation() >= Generation::Gfx11
            && !(opcode.has_carry_out() && opcode.name() != name)
        {
            alias = Some((opcode, suffix));
        }
    }
    alias
}

#[cold]
fn unknown_mnemonic(mnemonic: &str, target: Target) -> String {
    let (name, gpu) = (split_suffix(mnemonic).0, target.gpu().name());
    if ["v_mfma_", "v_smfmac_", "v_swmmac_"].iter().any(|prefix| name.starts_with(prefix))
        || name.starts_with("v_wmma_") && (name.ends_with("fp8") || name.ends_with("bf8"))
    {
        return format!(
            "`{name}` is not supported: of the matrix instructions, only dense WMMA without 8-bit floats is"
        );
    }
    let present = |opcode: &Opcode| opcode.number(target).is_some();
    if let Some(renamed) = by_name(name).find(present) {
        return format!("on {gpu} `{name}` is called `{}`", renamed.mnemonic(target));
    }
    if by_name(name).any(|opcode| opcode != Opcode::image) {
        return format!("{gpu} does not have `{name}`");
    }
    let names =
        Opcode::ALL.iter().filter(|opcode| present(opcode)).map(|opcode| opcode.mnemonic(target));
    match closest(name, names) {
        Some(similar) => format!("unknown instruction `{name}`; did you mean `{similar}`?"),
        None => format!("unknown instruction `{name}`"),
    }
}

/// An instruction in its shortest possible form, and the form to try if it does not fit that.
#[inline]
fn single(
    cursor: &mut Cursor,
    opcode: Opcode,
    suffix: Suffix,
    spans: &mut Spans,
) -> Result<(Inst, Option<Form>)> {
    let (shape, target) = (opcode.shape(), cursor.target);
    let mut inst = Inst::bare(opcode, Form::E32);
    if shape.has(MIX) {
        inst.mods = inst.mods.with_op_sel_hi(0);
    } else if shape.class == Class::TypedBuffer {
        inst.mods = inst.mods.with_format(format::DEFAULT);
    } else if shape.class == Class::Export {
        inst.mods = inst.mods.with_export_target(export_target(cursor)?);
        cursor.eat(b',');
    }
    operands(cursor, &mut inst, spans)?;
    let start = cursor.start();
    parse_modifiers::parse(cursor, &mut inst, suffix)?;
    spans.modifiers = start..cursor.at;

    let is_tied_atomic =
        shape.access == Some(Access::Atomic) && matches!(shape.class, Class::Buffer | Class::Smem);
    if is_tied_atomic && inst.mods.cache() & cache::GLC != 0 {
        let at = if shape.class == Class::Smem { 2 } else { 3 };
        (inst.defs[0], spans.defs[0]) =
            (Operand { dwords: shape.result, ..inst.srcs[at] }, spans.srcs[at].clone());
    }
    if inst.mods.has(Flags::COMPR) {
        let [first, _, second, ..] = inst.srcs;
        inst.srcs[..4].copy_from_slice(&[first, second, Operand::NONE, Operand::NONE]);
        spans.srcs[1] = spans.srcs[2].clone();
    }

    let long = match inst.form {
        Form::E32 => Form::E64,
        Form::Dpp16 => Form::E64Dpp16,
        Form::Dpp8 => Form::E64Dpp8,
        other => other,
    };
    let fits = match suffix {
        Suffix::None => true,
        Suffix::E32 => inst.form == Form::E32,
        Suffix::E64 => inst.form == Form::E32 && opcode.is_valu(),
        Suffix::Sdwa => inst.form == Form::Sdwa,
        Suffix::Dpp | Suffix::E64Dpp => matches!(inst.form, Form::Dpp16 | Form::Dpp8),
    };
    if !fits {
        let message = match suffix {
            Suffix::Dpp | Suffix::E64Dpp => {
                "DPP needs a lane pattern, such as `row_shr:1` or `quad_perm:[1,0,3,2]`"
            }
            _ => "the suffix names another form than the instruction or its modifiers have",
        };
        return Err(ParseError { span: spans.mnemonic.clone(), message: message.into() });
    }
    Ok(match suffix {
        Suffix::E64 | Suffix::E64Dpp => (inst.with_form(long), None),
        Suffix::None | Suffix::Dpp if opcode.is_valu() && opcode.has_form(long, target) => {
            if opcode.has_form(inst.form, target) {
                (inst, Some(long))
            } else {
                (inst.with_form(long), None)
            }
        }
        _ => (inst, None),
    })
}

#[inline]
fn operands(cursor: &mut Cursor, inst: &mut Inst, spans: &mut Spans) -> Result<()> {
    let (opcode, shape, target) = (inst.opcode, inst.opcode.shape(), cursor.target);
    let mut all = Slots::of(opcode, true, target);
    let may_omit_result = match shape.class {
        Class::Flat | Class::Global | Class::Scratch => shape.result > 0,
        _ => shape.has(TO_LDS) || opcode.is_compare() && !opcode.writes_only_exec(target),
    };
    let mut skipped = 0;
    if may_omit_result && cursor.operands_left() + 1 == all.as_slice().len() {
        if opcode.is_compare() {
            (inst.defs[0], skipped) = (Operand::vcc(target), 1);
        } else {
            all = Slots::of(opcode, false, target);
        }
    }
    for (count, &slot) in all.as_slice()[skipped..].iter().enumerate() {
        let follows_comma = count > 0 && cursor.eat(b',');
        let is_mask = slot == Slot::Src(2) && shape.srcs().get(2) == Some(&OperandType::LaneMask);
        if is_mask && !follows_comma {
            inst.srcs[2] = Operand::vcc(target);
        } else if cursor.is_done() {
            if shape.imm != Imm::Optional && slot != Slot::RegisterOrOffset {
                let needed = all.as_slice().len();
                let message = format!(
                    "`{}` needs {needed} operand{}",
                    opcode.mnemonic(target),
                    if needed == 1 { "" } else { "s" }
                );
                return cursor.fail(spans.mnemonic.start, message);
            }
        } else {
            if shape.class == Class::TypedBuffer && slot == Slot::Src(2) {
                parse_modifiers::early_format(cursor, inst)?;
            }
            let start = cursor.start();
            operand(cursor, inst, slot)?;
            match slot {
                Slot::Def(at) => spans.defs[usize::from(at)] = start..cursor.at,
                Slot::Src(at) => spans.srcs[usize::from(at)] = start..cursor.at,
                Slot::RegisterOrOffset => spans.srcs[1] = start..cursor.at,
                _ => {}
            }
        }
    }
    Ok(())
}

#[inline]
fn operand(cursor: &mut Cursor, inst: &mut Inst, slot: Slot) -> Result<()> {
    let (shape, mods) = (inst.opcode.shape(), inst.mods);
    let (start, unknown) = (cursor.start(), cursor.unknown.is_some());
    match slot {
        Slot::Def(at) => {
            inst.defs[usize::from(at)] =
                cursor.operand(slots::style(shape, Place::Def(at), false))?
        }
        Slot::Src(at) => {
            let src = cursor.operand(slots::style(shape, Place::Src(at), false))?;
            if !src.flags.is_empty() && shape.class == Class::Vop3p && !shape.has(MIX) {
                return cursor.fail(start, "a packed source takes `neg_lo:[...]`, `neg_hi:[...]` and `op_sel:[...]` instead");
            }
            if !unknown && cursor.unknown.is_some() && shape.access.is_some() {
                return cursor.fail(start, "expected a register");
            }
            inst.srcs[usize::from(at)] = src;
        }
        Slot::Immediate => inst.mods = mods.with_simm16(cursor.immediate(shape.imm)?),
        Slot::Attribute => {
            let Some(attribute) =
                cursor.word().strip_prefix("attr").and_then(|digits| digits.parse().ok())
            else {
                return cursor.fail(start, "expected an attribute, such as `attr0.x`");
            };
            cursor.expect(b'.')?;
            inst.mods = mods
                .with_attr(attribute)
                .with_attr_chan(cursor.index_in(&slots::CHANNELS, "a channel")? as u8);
        }
        Slot::Parameter => {
            inst.mods =
                mods.with_interp_param(cursor.index_in(&slots::PARAMETERS, "a parameter")? as u8)
        }
        Slot::RegisterOrOffset | Slot::Offset => match cursor.register()? {
            Some(register) if slot == Slot::RegisterOrOffset => inst.srcs[1] = register,
            Some(_) => return cursor.fail(start, "expected the offset as a number"),
            None if cursor.target.generation() < Generation::Gfx8 => {
                inst.mods =
                    mods.with_offset((cursor.unsigned(u32::MAX / 4, "the offset")? * 4) as i32);
            }
            None => inst.mods = mods.with_offset(cursor.offset()?),
        },
        Slot::Count => {
            inst.mods = mods.with_scalar_count(cursor.unsigned(127, "this number")? as u8)
        }
    }
    Ok(())
}

fn export_target(cursor: &mut Cursor) -> Result<u8> {
    let (start, word) = (cursor.start(), cursor.word());
    let found = slots::EXPORT_TARGETS.iter().find_map(|&(name, first, count)| {
        match word.strip_prefix(name)? {
            "" if count == 0 => Some(first),
            digits => {
                digits.parse().ok().filter(|&index| index < count).map(|index: u8| first + index)
            }
        }
    });
    found.map_or_else(
        || cursor.fail(start, "expected an export target, such as `mrt0`, `pos0` or `param0`"),
        Ok,
    )
}

fn pair(cursor: &mut Cursor, spans: &mut Spans) -> Result<Inst> {
    let x = half(cursor, 0, spans)?;
    if !(cursor.eat(b':') && cursor.eat(b':')) {
        return cursor.expected("`::` and a second instruction");
    }
    let y = half(cursor, 1, spans)?;
    if cursor.is_done() { Ok(Inst::dual(&x, &y)) } else { cursor.expected("the end of the line") }
}

fn half(cursor: &mut Cursor, half: usize, spans: &mut Spans) -> Result<Inst> {
    let (start, target) = (cursor.start(), cursor.target);
    let name = cursor.word().strip_prefix("v_dual_").unwrap_or_default();
    let mut opcodes = (0..32).filter_map(crate::table::by_dual_number);
    let is_named = |opcode: &Opcode| slots::dual_name(*opcode, target) == name;
    let Some(opcode) = opcodes
        .clone()
        .find(is_named)
        .or_else(|| opcodes.find(|opcode| opcode.name()["v_".len()..] == *name))
    else {
        return cursor.fail(
            start,
            "expected an instruction that can issue in a pair, such as `v_dual_mov_b32`",
        );
    };
    let mut inst = Inst::bare(opcode, Form::E32);
    let start = cursor.start();
    operand(cursor, &mut inst, Slot::Def(0))?;
    spans.defs[half] = start..cursor.at;
    for (at, &ty) in opcode.src_types().iter().enumerate() {
        if ty == OperandType::LaneMask {
            inst.srcs[at] = Operand::VCC_LO;
        } else {
            cursor.expect(b',')?;
            let start = cursor.start();
            operand(cursor, &mut inst, Slot::Src(at as u8))?;
            spans.srcs[3 * half + at] = start..cursor.at;
        }
    }
    Ok(inst)
}
