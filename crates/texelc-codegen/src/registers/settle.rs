//! Turns checked, allocated code into what expansion reads.

use super::Pressure;
use super::slot::{bank_of, first_register};
use super::spill::Lanes;
use crate::machine::{Bank, Function, Op, Operand, OperandFlags, OperandKind, Pseudo, Register};
use texelc_isa::{Feature, Target};

pub fn run(function: &mut Function, target: Target, used: Pressure, lanes: Lanes) {
    let mut vgprs = used[Bank::Vector].max(1) as u16;
    if used[Bank::WholeWave] > 0 {
        vgprs = vgprs.next_multiple_of(1 + u16::from(target.has(Feature::AlignedVgprTuples)));
        place_whole_wave(function, Register::vgpr(vgprs));
        vgprs += used[Bank::WholeWave] as u16;
    }
    drop_idle_copies(function);
    if lanes.vgprs > 0 {
        lanes.expand(function, target, vgprs);
        vgprs += lanes.vgprs as u16;
    }
    let resources = &mut function.resources;
    resources.destinations = resources.has_destinations.then(|| Register::vgpr(vgprs));
    resources.vgprs = (vgprs + u16::from(resources.has_destinations)).max(resources.input_vgprs);
    resources.sgprs = resources.input_sgprs.max(used[Bank::Scalar] as u16);
    if resources.scratch_bytes > 0 && !target.has(Feature::ArchitectedFlatScratch) {
        // The wave's scratch offset arrives in the SGPR after the inputs.
        let first = resources.sgprs.max(resources.input_sgprs + 1).next_multiple_of(4);
        resources.scratch_descriptor = Some(Register::sgpr(first));
        resources.sgprs = first + 4;
    }
}

fn place_whole_wave(function: &mut Function, first: Register) {
    for operand in &mut function.operands {
        if bank_of(operand.register.0) == Bank::WholeWave {
            operand.register.0 = operand.register.0 - first_register(Bank::WholeWave) + first.0;
        }
    }
}

/// Removes phis, and the parts of copies that change nothing.
fn drop_idle_copies(function: &mut Function) {
    let mut idle = Vec::new();
    for (position, inst) in (0..).zip(&mut function.insts) {
        match inst.op {
            Op::Pseudo(Pseudo::Phi) => idle.push(position),
            Op::Pseudo(Pseudo::Copy) => {
                let own = &mut function.operands[inst.first as usize..inst.source_range().end];
                let kept = keep_changes(own) as u32;
                (inst.def_count, inst.source_count) = (kept, kept);
                idle.extend((kept == 0).then_some(position));
            }
            _ => {}
        }
    }
    function.remove(&idle);
}

/// Moves the parts of a copy that change something to the front, and gives their number.
fn keep_changes(operands: &mut [Operand]) -> usize {
    let (count, mut kept) = (operands.len() / 2, 0);
    for index in 0..count {
        let (def, source) = (operands[index], operands[count + index]);
        let idle = match source.kind {
            OperandKind::Temp => source.register == def.register,
            kind => kind == OperandKind::Undefined,
        };
        if !idle && !def.has(OperandFlags::LAST) {
            (operands[kept], operands[count + kept]) = (def, source);
            kept += 1;
        }
    }
    if kept < count {
        operands.copy_within(count..count + kept, kept);
    }
    kept
}
