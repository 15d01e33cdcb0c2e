//! Parses what follows an instruction's operands.
//!
//! A modifier that selects a form, such as a lane pattern, sets the short variant of that form.

use super::cursor::{Cursor, Result};
use super::format;
use super::parse::Suffix;
use super::print_modifiers::op_sel_sources;
use super::slots::{FLAG_NAMES, SELECTS, UNUSED};
use crate::table::traits::*;
use crate::{
    Access, Class, Feature, Flags, Form, Generation, Inst, Opcode, OperandFlags, lane_pattern,
};

#[inline]
pub(super) fn parse(cursor: &mut Cursor, inst: &mut Inst, suffix: Suffix) -> Result<()> {
    let extends = inst.source_mask(OperandFlags::SEXT) != 0;
    if inst.opcode.class() == Class::Valu
        && (suffix == Suffix::Sdwa || extends && suffix == Suffix::None)
    {
        start_sdwa(inst);
    }
    if cursor.is_done() { Ok(()) } else { modifiers(cursor, inst) }
}

fn modifiers(cursor: &mut Cursor, inst: &mut Inst) -> Result<()> {
    let (first, mut seen) = (cursor.start(), smallvec::SmallVec::<[&str; 8]>::new());
    while !cursor.is_done() {
        cursor.eat(b',');
        let (start, name) = (cursor.start(), cursor.word());
        if seen.contains(&name) {
            return cursor.fail(start, format!("`{name}` is given twice"));
        }
        seen.push(name);
        if !modifier(cursor, inst, name)? {
            cursor.at = start;
            if name.is_empty()
                || cursor.register().is_ok_and(|register| register.is_some())
                || name.starts_with(char::is_numeric)
            {
                cursor.at = cursor.text.len();
                return cursor.fail(start, "the instruction has no more operands");
            }
            cursor.word();
            let (mnemonic, gpu) = (inst.opcode.mnemonic(cursor.target), cursor.target.gpu().name());
            return cursor.fail(start, format!("`{mnemonic}` has no modifier `{name}` on {gpu}"));
        }
    }
    let has_masks =
        seen.iter().any(|name| matches!(*name, "row_mask" | "bank_mask" | "bound_ctrl"));
    if has_masks && inst.form != Form::Dpp16 {
        return cursor.fail(first, "these modifiers need a lane pattern, such as `row_shr:1`");
    }
    Ok(())
}

/// Assembly keeps the rest of a partly written result unless it says otherwise.
fn start_sdwa(inst: &mut Inst) {
    if inst.form != Form::Sdwa {
        inst.form = Form::Sdwa;
        let has_result = inst.opcode.def_type().is_some() && !inst.opcode.is_compare();
        inst.mods =
            inst.mods.with_dst_unused(if has_result && !inst.opcode.widens_fp8() { 2 } else { 0 });
    }
}

/// Reads the rest of the modifier `name`, if the instruction has one of that name.
fn modifier(cursor: &mut Cursor, inst: &mut Inst, name: &str) -> Result<bool> {
    if let Some(&(_, flag)) = FLAG_NAMES.iter().find(|(known, _)| *known == name) {
        inst.mods.flags |= flag;
        return Ok(true);
    }
    match (inst.opcode.class(), inst.opcode.access()) {
        (Class::LdsDirect | Class::Vinterp, _) if name.starts_with("wait_") => {
            wait(cursor, inst, name)
        }
        (Class::LdsDirect, _) => Ok(false),
        (_, Some(access)) => memory(cursor, inst, name, access),
        _ if inst.opcode.is_valu() => Ok(arithmetic(cursor, inst, name)?
            || sub_dword(cursor, inst, name)?
            || lanes(cursor, inst, name)?),
        _ => Ok(false),
    }
}

impl Cursor<'_> {
    /// `:` and a number up to `most`.
    fn value(&mut self, most: u8, name: &str) -> Result<u8> {
        self.expect(b':')?;
        self.unsigned(most.into(), name).map(|value| value as u8)
    }

    /// `:` and a list of at most four bits.
    fn bits(&mut self, name: &str) -> Result<u32> {
        self.expect(b':')?;
        self.list(1..=4, 1, name).map(|(bits, _)| bits)
    }

    /// An offset in bytes. The encoder knows each instruction's range.
    pub(super) fn offset(&mut self) -> Result<i32> {
        self.integer(i32::MIN.into()..=i32::MAX.into(), "the offset").map(|offset| offset as i32)
    }
}

fn wait(cursor: &mut Cursor, inst: &mut Inst, name: &str) -> Result<bool> {
    let is_load = inst.opcode.class() == Class::LdsDirect;
    inst.mods = match (name, is_load, cursor.target.generation() >= Generation::Gfx12) {
        ("wait_exp", false, _) => inst.mods.with_wait_exp(cursor.value(7, name)?),
        ("wait_vdst", true, false) | ("wait_va_vdst", true, true) => {
            inst.mods.with_wait_vdst(cursor.value(15, name)?)
        }
        ("wait_vm_vsrc", true, true) => inst.mods.with_wait_vsrc(cursor.value(1, name)?),
        _ => return Ok(false),
    };
    Ok(true)
}

fn memory(cursor: &mut Cursor, inst: &mut Inst, name: &str, access: Access) -> Result<bool> {
    let (shape, mods) = (inst.opcode.shape(), inst.mods);
    let is_scalar = shape.class == Class::Smem;
    inst.mods = match name {
        "offset"
            if !shape.has(TWO_OFFSETS | PREFETCH) && (!is_scalar || inst.srcs[1].is_some()) =>
        {
            cursor.expect(b':')?;
            let is_swizzle = inst.opcode == Opcode::ds_swizzle_b32 && cursor.eat_call("swizzle");
            let offset = if is_swizzle { cursor.swizzle()? as i32 } else { cursor.offset()? };
            let is_spelled =
                is_scalar && offset == 0 && cursor.target.generation() == Generation::Gfx9;
            mods.with_offset(offset).with(if is_spelled {
                Flags::ZERO_OFFSET
            } else {
                Flags::empty()
            })
        }
        "offset0" if shape.has(TWO_OFFSETS) => mods.with_offset(cursor.value(255, name)?.into()),
        "offset1" if shape.has(TWO_OFFSETS) => mods.with_offset1(cursor.value(255, name)?),
        "format" if shape.class == Class::TypedBuffer => {
            cursor.expect(b':')?;
            mods.with_format(cursor.format()?)
        }
        _ => match cursor.cache_bits(name, access, is_scalar)? {
            Some(bits) => mods.with_cache(mods.cache() | bits),
            None => return Ok(false),
        },
    };
    Ok(true)
}

/// The older spelling of a typed buffer's format, which stands before the scalar offset.
pub(super) fn early_format(cursor: &mut Cursor, inst: &mut Inst) -> Result<()> {
    let (start, mut data, mut number) = (cursor.start(), format::DEFAULT, 0);
    loop {
        if cursor.eat_word("format") {
            cursor.expect(b':')?;
            inst.mods = inst.mods.with_format(cursor.format()?);
        } else {
            if cursor.eat_word("dfmt") {
                data = cursor.value(15, "dfmt")?;
            } else if cursor.eat_word("nfmt") {
                number = cursor.value(7, "nfmt")?;
            } else {
                return Ok(());
            }
            if cursor.target.generation() >= Generation::Gfx10 {
                return cursor
                    .fail(start, "this GPU has one `format:` instead of `dfmt:` and `nfmt:`");
            }
            inst.mods = inst.mods.with_format(data | number << 4);
        }
        cursor.eat(b',');
    }
}

fn arithmetic(cursor: &mut Cursor, inst: &mut Inst, name: &str) -> Result<bool> {
    let (shape, start) = (inst.opcode.shape(), cursor.at - name.len());
    let is_packed = shape.class == Class::Vop3p;
    match name {
        "mul" | "div" => {
            let omod = match (name, cursor.value(255, name)?) {
                (_, 1) => 0,
                ("mul", 2) => 1,
                ("mul", 4) => 2,
                ("div", 2) => 3,
                _ => {
                    return cursor
                        .fail(start, "the output modifiers are `mul:2`, `mul:4` and `div:2`");
                }
            };
            inst.mods = inst.mods.with_omod(omod);
        }
        "op_sel"
            if shape.has(PERMLANE | BYTE_SELECT)
                || cursor.target.has(Feature::True16)
                || inst.opcode.takes_op_sel(cursor.target) =>
        {
            op_sel(inst, cursor.bits(name)?);
        }
        "op_sel_hi" if is_packed => {
            let absent = 7 << shape.srcs().len();
            inst.mods = inst.mods.with_op_sel_hi((cursor.bits(name)? | absent) as u8 & 7);
        }
        "neg_lo" if is_packed && !shape.has(MIX) => {
            inst.set_source_mask(OperandFlags::NEG, cursor.bits(name)?)
        }
        "neg_hi" if is_packed && !shape.has(MIX) => {
            inst.set_source_mask(OperandFlags::NEG_HI, cursor.bits(name)?)
        }
        "byte_sel" if shape.has(BYTE_SELECT) && cursor.target.generation() >= Generation::Gfx12 => {
            inst.mods = inst.mods.with_byte_sel(cursor.value(3, name)?);
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn op_sel(inst: &mut Inst, bits: u32) {
    let shape = inst.opcode.shape();
    if shape.has(PERMLANE) {
        inst.mods.flags.set(Flags::FI, bits & 1 != 0);
        inst.mods.flags.set(Flags::BOUND_CTRL, bits & 2 != 0);
    } else if shape.has(BYTE_SELECT) {
        inst.mods = inst.mods.with_byte_sel((bits >> 2) as u8);
    } else {
        inst.set_source_mask(OperandFlags::HI, bits);
        if shape.class != Class::Vop3p && bits >> op_sel_sources(inst.opcode) & 1 != 0 {
            inst.defs[0].flags |= OperandFlags::HI;
        }
    }
}

fn sub_dword(cursor: &mut Cursor, inst: &mut Inst, name: &str) -> Result<bool> {
    let sources = inst.opcode.src_types().len();
    let exists = match name {
        "dst_sel" | "dst_unused" => sources > 0 && !inst.opcode.is_compare(),
        "src0_sel" => sources > 0,
        "src1_sel" => sources > 1,
        _ => false,
    };
    if !exists || inst.opcode.class() != Class::Valu || !matches!(inst.form, Form::E32 | Form::Sdwa)
    {
        return Ok(false);
    }
    start_sdwa(inst);
    cursor.expect(b':')?;
    let names = if name == "dst_unused" { &UNUSED[..] } else { &SELECTS };
    let value = cursor.index_in(names, "a select")? as u8;
    inst.mods = match name {
        "dst_sel" => inst.mods.with_dst_sel(value),
        "dst_unused" => inst.mods.with_dst_unused(value),
        "src0_sel" => inst.mods.with_src0_sel(value),
        _ => inst.mods.with_src1_sel(value),
    };
    Ok(true)
}

fn lanes(cursor: &mut Cursor, inst: &mut Inst, name: &str) -> Result<bool> {
    let (mods, start) = (inst.mods, cursor.at - name.len());
    if !matches!(inst.opcode.class(), Class::Valu | Class::Vop3p) {
        return Ok(false);
    }
    (inst.form, inst.mods) = match (name, inst.form) {
        ("row_mask", form) => (form, mods.with_row_mask(cursor.value(15, name)?)),
        ("bank_mask", form) => (form, mods.with_bank_mask(cursor.value(15, name)?)),
        // Older assemblers wrote the set bit as `bound_ctrl:0`.
        ("bound_ctrl", form) => {
            cursor.value(1, name).map(|_| (form, mods.with(Flags::BOUND_CTRL)))?
        }
        ("fi", form) => {
            (form, if cursor.value(1, name)? == 1 { mods.with(Flags::FI) } else { mods })
        }
        ("dpp8", Form::E32) => {
            cursor.expect(b':')?;
            (Form::Dpp8, mods.with_dpp8(cursor.list(8..=8, 3, "a lane")?.0))
        }
        ("quad_perm", Form::E32) => {
            cursor.expect(b':')?;
            (Form::Dpp16, mods.with_dpp_ctrl(cursor.list(4..=4, 2, "a lane")?.0 as u16))
        }
        (_, Form::E32) => {
            let mut patterns =
                lane_pattern::all(cursor.target).filter(|pattern| pattern.name == name).peekable();
            let Some(first) = patterns.peek() else { return Ok(false) };
            let argument =
                if first.arguments.is_some() { cursor.value(255, name)?.into() } else { 0 };
            let control = patterns.find_map(|pattern| {
                let step = pattern
                    .arguments
                    .clone()
                    .unwrap_or(0..=0)
                    .position(|known| known == argument)?;
                Some(pattern.first + step as u16)
            });
            let Some(control) = control else {
                return cursor.fail(start, format!("`{name}` cannot move by {argument}"));
            };
            (Form::Dpp16, mods.with_dpp_ctrl(control))
        }
        _ => return Ok(false),
    };
    Ok(true)
}
