//! Moves phis to memory in blocks that have more of them than there are registers.
//!
//! Each predecessor stores its source in a slot that only the phi has, and the block loads it. No
//! store can thus overwrite what another phi has yet to read, and critical edges need no care.

use super::{Slots, head_len, load, new_like, rebuild, store};
use crate::machine::{Bank, Function, Operand, OperandFlags, OperandKind, Pseudo, Temp};
use crate::registers::graph::{Outputs, phis};
use rustc_hash::FxHashMap;

/// Copies the scalar sources of vector phis into VGPRs one by one, so that they need not all be in
/// SGPRs at once.
pub fn copy_scalar_sources(function: &mut Function, outputs: &Outputs) {
    rebuild(function, |function, id, old, insts| {
        insts.extend_from_slice(old);
        for input in outputs.of(id) {
            let (phi, source) =
                (Temp(function.operands[input.def()].value), function.operands[input.source()]);
            let is_scalar = |temp| function.temp(temp).bank == Bank::Scalar;
            if !is_scalar(phi) && source.temp().is_some_and(is_scalar) {
                let copy = new_like(function, phi).into();
                insts.push(function.make(Pseudo::Copy, &[copy], &[source]));
                function.operands[input.source()] = copy;
            }
        }
    });
}

/// Leaves each block with phis of `bank` for at most `most` registers.
pub fn move_to_memory(
    function: &mut Function,
    outputs: &mut Outputs,
    bank: Bank,
    most: u32,
    slots: &mut Slots,
) {
    let mut slot_of = FxHashMap::default();
    for block in function.blocks.keys() {
        let mut registers = 0;
        for phi in phis(function, block) {
            let temp = Temp(function.defs(phi)[0].value);
            let info = function.temp(temp);
            registers += if info.bank == bank { u32::from(info.size) } else { 0 };
            if info.bank == bank && registers > most {
                slot_of.insert(temp.0, slots.add(info.size));
            }
        }
    }
    if slots.sizes.is_empty() {
        return;
    }
    let mut loads = Vec::new();
    rebuild(function, |function, id, old, insts| {
        let (head, body) = old.split_at(head_len(function, old, bank));
        for inst in head {
            let def = inst.is(Pseudo::Phi).then(|| function.defs(inst)[0]);
            match def.and_then(|def| Some((def, *slot_of.get(&def.value)?))) {
                Some((def, slot)) => loads.push(load(function, def, slot)),
                None => insts.push(*inst),
            }
        }
        insts.append(&mut loads);
        insts.extend_from_slice(body);
        for input in outputs.of(id) {
            let phi = Temp(function.operands[input.def()].value);
            let mut source =
                Operand { flags: OperandFlags::empty(), ..function.operands[input.source()] };
            let Some(&slot) = slot_of.get(&phi.0).filter(|_| source.kind != OperandKind::Undefined)
            else {
                continue;
            };
            if source.temp().is_none_or(|temp| function.temp(temp).bank != bank) {
                let copy = new_like(function, phi).into();
                insts.push(function.make(Pseudo::Copy, &[copy], &[source]));
                source = copy;
            }
            insts.push(store(function, source, slot));
        }
    });
    outputs.find(function);
}
