//! Runs vector ALU instructions: reads sources through their modifiers, calls the operation's
//! kernel on all lanes at once, and writes the active lanes back.

use super::alu::{Alu, Operands, Shape, Ty, Values, extend, read_float, write_float};
use super::cross_lane::dpp_source;
use super::machine::Machine;
use super::state::{EXEC, M0, Reach, Wave, vector_index};
use crate::float::{self, Float, FloatMode, Half};
use texelc_isa::{Flags, Form, Generation, Inst, Operand, OperandFlags, OperandKind, OperandType};

/// SDWA's selector of a whole register.
const WHOLE_DWORD: u8 = 6;

/// The lanes that an operation writes, and those of them whose value is undefined.
#[derive(Clone, Copy)]
struct Written {
    lanes: u64,
    undefined: u64,
}

/// The part of a register that a source reads: its lowest bit, its width, and its signedness.
#[derive(Clone, Copy)]
struct Field(u32, u32, bool);

impl Field {
    fn of_sdwa(selector: u8, signed: bool) -> Option<Field> {
        match u32::from(selector) {
            byte @ 0..=3 => Some(Field(8 * byte, 8, signed)),
            word @ 4..=5 => Some(Field(16 * (word - 4), 16, signed)),
            _ => None,
        }
    }
}

/// Reads an operand as `ty` from bit `shift` on, without its modifiers.
#[inline]
fn read(wave: &Wave, operand: Operand, ty: Ty, shift: u32, values: &mut Values) {
    let values = &mut values[..wave.size];
    let Some(index) = vector_index(operand) else {
        let scalar = wave.scalar(operand, ty);
        if ty == Ty::Mask {
            values.iter_mut().enumerate().for_each(|(lane, value)| *value = scalar >> lane & 1);
        } else {
            values.fill(ty.extend(scalar >> shift));
        }
        return;
    };
    let low = &wave.vgprs[index];
    match ty {
        Ty::U32 | Ty::F32 => values.iter_mut().zip(low).for_each(|(to, &from)| *to = from.into()),
        Ty::U64 | Ty::I64 | Ty::F64 => {
            for ((to, &low), &high) in values.iter_mut().zip(low).zip(&wave.vgprs[index + 1]) {
                *to = u64::from(low) | u64::from(high) << 32;
            }
        }
        _ => {
            let (bits, signed) = (ty.bits(), ty.is_signed());
            for (to, &from) in values.iter_mut().zip(low) {
                *to = extend((from >> shift).into(), bits, signed);
            }
        }
    }
}

fn apply_signs(values: &mut [u64], ty: Ty, absolute: bool, negate: bool) {
    if absolute || negate {
        let sign = 1 << (ty.bits() - 1);
        let (keep, flip) = (if absolute { !sign } else { !0 }, if negate { sign } else { 0 });
        values.iter_mut().for_each(|value| *value = ty.extend(*value & keep ^ flip));
    }
}

fn half_shift(high: bool) -> u32 {
    16 * u32::from(high)
}

/// Source `position` of an operation, counting those that the instruction leaves implicit.
fn source(inst: &Inst, alu: &Alu, position: usize) -> Operand {
    match inst.srcs[position] {
        _ if alu.accumulates && position + 1 == alu.sources.len() => inst.defs[0],
        operand if operand.is_none() && alu.sources[position] == Ty::Mask => Operand::VCC,
        operand => operand,
    }
}

/// Reads one half of a packed source.
fn read_packed(wave: &Wave, operand: Operand, ty: Ty, high: bool, values: &mut Values) {
    if ty.bits() == 32 {
        let is_register = !operand.is_constant() && operand.kind != OperandKind::Special;
        let value = operand.value + u32::from(high && is_register);
        return read(wave, Operand { value, ..operand }, ty, 0, values);
    }
    let constants = if ty.is_float() { OperandType::PackedF16 } else { OperandType::PackedB16 };
    let operand = operand.constant_value(constants).map_or(operand, |c| Operand::literal(c as u32));
    read(wave, operand, ty, half_shift(high), values);
}

/// Reads a source of a packed instruction for one half of the result.
fn read_for_half(
    wave: &Wave,
    inst: &Inst,
    at: usize,
    operand: Operand,
    ty: Ty,
    high: bool,
    values: &mut Values,
) {
    let (from_high, negate) = match high {
        true => (inst.mods.op_sel_hi() >> at & 1 != 0, OperandFlags::NEG_HI),
        false => (operand.has(OperandFlags::HI), OperandFlags::NEG),
    };
    read_packed(wave, operand, ty, from_high, values);
    apply_signs(&mut values[..wave.size], ty, false, operand.has(negate));
}

fn read_mixed(wave: &Wave, inst: &Inst, at: usize, values: &mut Values) {
    let operand = inst.srcs[at];
    if inst.mods.op_sel_hi() >> at & 1 == 0 {
        read(wave, operand, Ty::F32, 0, values);
    } else {
        read(wave, operand, Ty::F16, half_shift(operand.has(OperandFlags::HI)), values);
        for value in &mut values[..wave.size] {
            *value = (wave.mode.input(Half::from_raw(*value)) as f32).raw();
        }
    }
    let absolute = operand.has(OperandFlags::ABS | OperandFlags::NEG_HI);
    apply_signs(&mut values[..wave.size], Ty::F32, absolute, operand.has(OperandFlags::NEG));
}

/// Applies the output modifier and the clamp.
fn finish(mode: FloatMode, inst: &Inst, ty: Ty, omod: u8, values: &mut [u64]) {
    let denormals = if ty == Ty::F32 { mode.single } else { mode.half_and_double };
    // The hardware ignores the output modifier in IEEE mode, and where results may be denormal.
    if omod != 0 && ty.is_float() && denormals.flush_outputs && !mode.ieee_bit {
        let factor = [1.0, 2.0, 4.0, 0.5][usize::from(omod & 3)];
        for value in values.iter_mut() {
            *value = write_float(mode, ty, read_float(mode, ty, *value) * factor + 0.0);
        }
    }
    if inst.mods.has(Flags::CLAMP) {
        for value in values {
            *value = match ty {
                Ty::F16 => float::clamp(mode, Half::from_raw(*value)).raw(),
                Ty::F32 => float::clamp(mode, f32::from_raw(*value)).raw(),
                Ty::F64 => float::clamp(mode, f64::from_raw(*value)).raw(),
                Ty::Mask | Ty::U64 | Ty::I64 => *value,
                _ => ty.saturate(*value as i64) as u64,
            };
        }
    }
}

fn mask_of(values: &[u64]) -> u64 {
    values.iter().enumerate().fold(0, |mask, (lane, value)| mask | (value & 1) << lane)
}

impl Machine<'_> {
    pub(super) fn vector(&mut self, inst: &Inst, alu: &Alu, operands: &mut Operands) {
        let moved;
        let inst = if self.wave.indexed_operands == 0 {
            inst
        } else {
            moved = self.with_indexed_operands(inst);
            &moved
        };
        if alu.shape == Shape::Quad {
            return self.by_pairs(inst, alu, operands);
        }
        let written = self.evaluate(inst, alu, operands);
        self.write_back(inst, alu, operands, written);
    }

    fn by_pairs(&mut self, inst: &Inst, alu: &Alu, operands: &mut Operands) {
        for pair in 0..2 {
            let mut part = *inst;
            for operand in [&mut part.defs[0], &mut part.srcs[2]] {
                *operand = Operand { value: operand.value + 2 * pair, dwords: 2, ..*operand };
            }
            operands[3].fill(pair.into());
            let written = self.evaluate(&part, alu, operands);
            self.write_back(&part, alu, operands, written);
        }
    }

    /// Both halves read their sources before either writes.
    pub(super) fn dual(&mut self, halves: [(&Inst, &Alu); 2], operands: &mut Operands) {
        let [(x, x_alu), (y, y_alu)] = halves;
        let x_written = self.evaluate(x, x_alu, operands);
        let x_result = operands[0];
        let y_written = self.evaluate(y, y_alu, operands);
        self.write_back(y, y_alu, operands, y_written);
        operands[0] = x_result;
        self.write_back(x, x_alu, operands, x_written);
    }

    /// An operation whose sources and result are scalar registers.
    pub(super) fn scalar_float(&mut self, inst: &Inst, alu: &Alu, operands: &mut Operands) {
        for (at, &ty) in alu.sources.iter().enumerate() {
            let operand = source(inst, alu, at);
            operands[at][0] = ty.extend(self.wave.scalar(operand, ty));
            let (absolute, negate) = (OperandFlags::ABS, OperandFlags::NEG);
            apply_signs(&mut operands[at][..1], ty, operand.has(absolute), operand.has(negate));
        }
        (alu.kernel)(self.wave.mode, operands, 1);
        finish(self.wave.mode, inst, alu.result, inst.mods.omod(), &mut operands[0][..1]);
        let result = extend(operands[0][0], alu.result.bits(), false);
        if alu.result == Ty::Mask {
            self.wave.scc = result != 0;
        }
        self.wave.set_scalar(inst.defs[0], result, Reach::Unknown);
    }

    fn with_indexed_operands(&self, inst: &Inst) -> Inst {
        let mut inst = *inst;
        let operands = inst.srcs[..3].iter_mut().chain(&mut inst.defs[..1]);
        for (bit, operand) in operands.enumerate() {
            if self.wave.indexed_operands >> bit & 1 != 0 && operand.is_vgpr() {
                *operand = self.relative(*operand, self.wave.sgprs[M0] & 0xff, bit == 3);
            }
        }
        inst
    }

    /// The register `index` places after `operand`. Past the allocation, a source is v0 and a
    /// result is dropped.
    pub(super) fn relative(&self, operand: Operand, index: u32, is_result: bool) -> Operand {
        let value = operand.value.wrapping_add(index);
        match value.checked_add(operand.dwords.into()) {
            Some(end) if end <= self.program.config().vgprs => Operand { value, ..operand },
            _ if is_result => Operand::NONE,
            _ => Operand { value: 0, ..operand },
        }
    }

    fn evaluate(&mut self, inst: &Inst, alu: &Alu, operands: &mut Operands) -> Written {
        let (size, mode) = (self.wave.size, self.wave.mode);
        let mut undefined = [0; 4];
        for (at, lanes) in undefined.iter_mut().enumerate().take(alu.sources.len()) {
            *lanes = self.wave.undefined_in(source(inst, alu, at));
        }
        let mut lanes = self.wave.exec();
        if alu.shape == Shape::Packed {
            let mut low = [0; 64];
            for high in [false, true] {
                for (at, &ty) in alu.sources.iter().enumerate() {
                    let operand = source(inst, alu, at);
                    read_for_half(self.wave, inst, at, operand, ty, high, &mut operands[at]);
                }
                lanes &= self.move_across_lanes(
                    inst,
                    alu.sources[0],
                    &mut operands[0],
                    &mut undefined[0].clone(),
                );
                (alu.kernel)(mode, operands, size);
                finish(mode, inst, alu.result, 0, &mut operands[0][..size]);
                if !high {
                    low = operands[0];
                }
            }
            let bits = alu.result.bits();
            for (high, low) in operands[0].iter_mut().zip(low) {
                *high = *high << bits | extend(low, bits, false);
            }
        } else {
            self.read_sources(inst, alu, operands);
            lanes &=
                self.move_across_lanes(inst, alu.sources[0], &mut operands[0], &mut undefined[0]);
            if alu.selects {
                let second = mask_of(&operands[2][..size]);
                undefined = [undefined[0] & !second, undefined[1] & second, 0, 0];
            }
            (alu.kernel)(mode, operands, size);
            let (mut ty, result) = (alu.result, &mut operands[0][..size]);
            if let Shape::MixToHalf { .. } = alu.shape {
                ty = Ty::F16;
                for value in result.iter_mut() {
                    *value = write_float(mode, ty, f32::from_raw(*value).into());
                }
            }
            finish(mode, inst, ty, inst.mods.omod(), result);
        }
        Written { lanes, undefined: undefined.into_iter().fold(0, |all, one| all | one) }
    }

    fn read_sources(&self, inst: &Inst, alu: &Alu, operands: &mut Operands) {
        let (wave, size) = (&*self.wave, self.wave.size);
        for (at, &ty) in alu.sources.iter().enumerate() {
            let (mut operand, values) = (source(inst, alu, at), &mut operands[at]);
            if let (Shape::Dot { .. }, Some(&stated)) = (alu.shape, inst.opcode.src_types().get(at))
                && let Some(bits) = operand.constant_value(stated)
            {
                operand = Operand { flags: operand.flags, ..Operand::literal(bits as u32) };
            }
            match alu.shape {
                // Without the packed encoding, one modifier serves both halves.
                Shape::Dot { .. } if alu.result.bits() == 16 => {
                    let (mut high, is_sum) = ([0; 64], at == 2);
                    let shift = half_shift(is_sum && operand.has(OperandFlags::HI));
                    read(wave, operand, Ty::U16, shift, values);
                    read(wave, operand, Ty::U16, 16, &mut high);
                    for half in [&mut *values, &mut high] {
                        let (absolute, negate) = (OperandFlags::ABS, OperandFlags::NEG);
                        apply_signs(half, Ty::U16, operand.has(absolute), operand.has(negate));
                    }
                    if !is_sum {
                        values.iter_mut().zip(high).for_each(|(low, high)| *low |= high << 16);
                    }
                    continue;
                }
                Shape::Mix | Shape::MixToHalf { .. } => {
                    read_mixed(wave, inst, at, values);
                    continue;
                }
                Shape::Dot { element }
                    if at < 2 && element.bits() == 16 && alu.result.bits() == 32 =>
                {
                    let mut high = [0; 64];
                    read_for_half(wave, inst, at, operand, element, false, values);
                    read_for_half(wave, inst, at, operand, element, true, &mut high);
                    values.iter_mut().zip(high).for_each(|(low, high)| *low |= high << 16);
                    continue;
                }
                // An integer dot product uses the negation bits to say which sources are signed.
                Shape::Dot { .. } if !alu.result.is_float() => {
                    read(wave, operand, ty, 0, values);
                    let signed = |at: usize| u64::from(inst.srcs[at].has(OperandFlags::NEG)) << at;
                    operands[3].fill(signed(0) | signed(1));
                    continue;
                }
                _ => {}
            }
            let selector = match at {
                0 if inst.form == Form::Sdwa => inst.mods.src0_sel(),
                1 if inst.form == Form::Sdwa => inst.mods.src1_sel(),
                _ => WHOLE_DWORD,
            };
            if let Some(Field(shift, bits, signed)) =
                Field::of_sdwa(selector, operand.has(OperandFlags::SEXT))
            {
                let constant = operand.constant_value(ty.of_constants());
                read(
                    wave,
                    constant.map_or(operand, |c| Operand::literal(c as u32)),
                    Ty::U32,
                    0,
                    values,
                );
                for value in &mut values[..size] {
                    *value = ty.extend(extend(*value >> shift, bits, signed));
                }
            } else {
                read(
                    wave,
                    operand,
                    ty,
                    half_shift(ty.bits() == 16 && operand.has(OperandFlags::HI)),
                    values,
                );
            }
            let (absolute, negate) = (OperandFlags::ABS, OperandFlags::NEG);
            apply_signs(&mut values[..size], ty, operand.has(absolute), operand.has(negate));
        }
    }

    /// Applies DPP to the first source, and returns the lanes that it leaves enabled.
    fn move_across_lanes(
        &mut self,
        inst: &Inst,
        ty: Ty,
        values: &mut Values,
        undefined: &mut u64,
    ) -> u64 {
        let eights = match inst.form {
            Form::Dpp16 | Form::E64Dpp16 => false,
            Form::Dpp8 | Form::E64Dpp8 => true,
            _ => return !0,
        };
        let (mods, exec, before, was_undefined) =
            (inst.mods, self.wave.exec(), *values, *undefined);
        let readable = if mods.has(Flags::FI) { self.wave.all_lanes() } else { exec };
        // A source that is switched off reads as 0, which then goes through the modifiers.
        let zero = u64::from(inst.srcs[0].has(OperandFlags::NEG)) << (ty.bits() - 1);
        let (mut enabled, mut sources) = (0, 0);
        *undefined = 0;
        for (lane, value) in values.iter_mut().enumerate().take(self.wave.size) {
            let from = match eights {
                true => Some(lane & !7 | (mods.dpp8() >> (3 * (lane & 7)) & 7) as usize),
                false => dpp_source(mods.dpp_ctrl(), lane, self.generation()),
            };
            sources |= from.map_or(0, |from| (exec >> lane & 1) << from);
            let from = from.filter(|from| readable >> from & 1 != 0);
            *value = from.map_or(zero, |from| before[from]);
            *undefined |= from.map_or(0, |from| (was_undefined >> from & 1) << lane);
            let unmasked =
                (mods.row_mask() >> (lane / 16) & mods.bank_mask() >> (lane / 4 % 4)) & 1;
            if eights || unmasked != 0 && (from.is_some() || mods.has(Flags::BOUND_CTRL)) {
                enabled |= 1 << lane;
            }
        }
        if !eights && mods.dpp_ctrl() <= 0xff {
            self.check_quad_sources(sources, was_undefined | !readable);
        }
        enabled
    }

    /// Whether a 16-bit result leaves the other half of its register alone.
    fn keeps_other_half(&self, inst: &Inst, alu: &Alu) -> bool {
        match self.generation() {
            Generation::Gfx9 => {
                let name = inst.opcode.name();
                (alu.sources.len() == 3 || name.ends_with("_nc_i16")) && !name.contains("legacy")
            }
            generation => generation > Generation::Gfx9,
        }
    }

    fn write_back(&mut self, inst: &Inst, alu: &Alu, operands: &mut Operands, written: Written) {
        let (size, reach, def) = (self.wave.size, self.wave.reach[EXEC], inst.defs[0]);
        let [result, carry, ..] = operands;
        if alu.result == Ty::Mask {
            let mask = mask_of(&result[..size]) & written.lanes;
            self.wave.set_scalar(def, mask, reach);
            if alu.writes_exec {
                self.wave.set_exec(mask, reach);
            }
            return;
        }
        if inst.defs[1].is_some() {
            self.wave.set_scalar(inst.defs[1], mask_of(&carry[..size]) & written.lanes, reach);
        }
        let Some(index) = vector_index(def) else { return };
        let bits = alu.result.bits() << u32::from(alu.shape == Shape::Packed);
        let sdwa = Field::of_sdwa(inst.mods.dst_sel(), inst.mods.dst_unused() == 1);
        let (Field(shift, bits, signed), keep_rest) = match (alu.shape, sdwa) {
            (Shape::MixToHalf { high }, _) => (Field(half_shift(high), 16, false), true),
            (_, Some(field)) if inst.form == Form::Sdwa => (field, inst.mods.dst_unused() == 2),
            _ if bits == 16 && inst.form != Form::Sdwa => {
                let high = def.has(OperandFlags::HI);
                (Field(half_shift(high), 16, false), high || self.keeps_other_half(inst, alu))
            }
            _ => (Field(0, bits, false), false),
        };
        let mut undefined = written.undefined;
        if bits < 32 {
            let kept = if keep_rest { !(((1u32 << bits) - 1) << shift) } else { 0 };
            for (value, &old) in result.iter_mut().zip(&self.wave.vgprs[index]) {
                *value = extend(*value, bits, signed) << shift | u64::from(old & kept);
            }
            // A register counts as defined as soon as a part of it is.
            undefined &= if keep_rest { self.wave.undefined[index] } else { !0 };
        }
        for part in 0..bits.div_ceil(32) as usize {
            let register = self.wave.vgprs[index + part].iter_mut().zip(&result[..size]);
            if written.lanes == u64::MAX >> (64 - size) {
                register.for_each(|(to, from)| *to = (from >> (32 * part)) as u32);
            } else {
                for (lane, (to, from)) in register.enumerate() {
                    *to = if written.lanes >> lane & 1 != 0 {
                        (from >> (32 * part)) as u32
                    } else {
                        *to
                    };
                }
            }
        }
        self.wave.mark_written(def, written.lanes, undefined);
    }
}
