//! Checks that the registers of one instruction are ones that the hardware accepts.

use crate::machine::{
    Bank, Function, Inst, Operand, OperandFlags, OperandKind, Pseudo, Register, slots,
};
use crate::registers::Pressure;
use crate::registers::slot::{Alignment, bank_of, clobbers_early, width};
use std::ops::Range;

pub fn placement(
    function: &Function,
    inst: &Inst,
    alignment: Alignment,
    used: Pressure,
) -> Result<(), &'static str> {
    let (defs, sources) = (function.defs(inst), function.sources(inst));
    if inst.is(Pseudo::Arguments) {
        return Ok(());
    }
    let is_copy = inst.is(Pseudo::Copy) || inst.is(Pseudo::Phi);
    let registers =
        |operand: &Operand| operand.register.0..operand.register.0 + width(function, *operand);
    let checked_sources = if is_copy { &[] } else { sources };
    for slot in slots(defs).chain(slots(checked_sources)) {
        let shape = alignment.shape(function, inst, slot);
        let (head, mut next) = (slot[0], slot[0].register.0);
        if shape.size == 0 || slot.len() == 1 && head.kind == OperandKind::Undefined {
            continue;
        }
        for operand in slot {
            if std::mem::replace(&mut next, registers(operand).end) != operand.register.0 {
                return Err("a tuple is not contiguous");
            }
        }
        let bank = bank_of(head.register.0);
        let in_vcc = (Register::VCC.0..Register::VCC.0 + 2).contains(&(next - 1));
        if bank != shape.bank && !head.has(OperandFlags::TIED | OperandFlags::PINNED) {
            return Err("an operand is in the wrong register file");
        }
        if u32::from((next - 1) % 256) >= used[bank] && !(bank == Bank::Scalar && in_vcc) {
            return Err("a register is beyond the count");
        }
        let aligned = alignment.of(shape.bank, shape.size).align;
        if !head.register.0.is_multiple_of(aligned) {
            return Err("a tuple is not aligned");
        }
    }
    let overlap = |a: Range<u16>, b: Range<u16>| a.start.max(b.start) < a.end.min(b.end);
    for (index, def) in defs.iter().enumerate() {
        if defs[..index].iter().any(|other| overlap(registers(def), registers(other))) {
            return Err("two results share a register");
        }
    }
    for slot in slots(sources) {
        if slot[0].has(OperandFlags::TIED) {
            if slot[0].register != defs[0].register && width(function, defs[0]) > 0 {
                return Err("a tied source is not where the result is");
            }
        } else if clobbers_early(inst) {
            let mut read = slot.iter().filter(|source| source.kind == OperandKind::Temp);
            if read.any(|source| defs.iter().any(|def| overlap(registers(def), registers(source))))
            {
                return Err("an early result overwrites a source");
            }
        }
    }
    Ok(())
}
