//! What the hardware asks of the registers of an operand slot.
//!
//! Until the last pass, whole-wave temporaries have a register file of their own, numbered from 512.
//! It then goes on top of the VGPRs that the other temporaries took.

use crate::machine::{Bank, Function, Inst, InstFlags, Op, Operand, OperandFlags, OperandKind};
use std::ops::Range;
use texelc_isa::{Feature, Opcode, Target};

/// Registers in all three files.
pub const REGISTERS: usize = 768;

pub fn first_register(bank: Bank) -> u16 {
    bank as u16 * 256
}

pub fn bank_of(register: u16) -> Bank {
    match register {
        ..256 => Bank::Scalar,
        256..512 => Bank::Vector,
        _ => Bank::WholeWave,
    }
}

/// The slot that starts at `first`, among operands that end at `end`.
#[inline]
pub fn slot_at(function: &Function, first: usize, end: usize) -> Range<usize> {
    let rest = function.operands[first + 1..end].iter();
    first..first + 1 + rest.take_while(|next| next.has(OperandFlags::JOINED)).count()
}

/// Registers that the allocator provides for an operand.
#[inline]
pub fn width(function: &Function, operand: Operand) -> u16 {
    match operand.kind {
        OperandKind::Temp => function.temps[operand.value as usize].size.into(),
        OperandKind::Undefined => 1,
        _ => 0,
    }
}

pub fn clobbers_early(inst: &Inst) -> bool {
    inst.flags.intersects(InstFlags::EARLY_CLOBBER | InstFlags::WATERFALL)
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub bank: Bank,
    pub size: u16,
    pub align: u16,
}

/// The alignment rules of a target.
#[derive(Clone, Copy, Debug, Default)]
pub struct Alignment {
    even_vectors: bool,
}

impl Alignment {
    pub fn new(target: Target) -> Alignment {
        Alignment { even_vectors: target.has(Feature::AlignedVgprTuples) }
    }

    /// Whether even a one-register source of the instruction must be aligned.
    pub fn binds_singles(self, inst: &Inst) -> bool {
        self.even_vectors && inst.op == Op::Real(Opcode::image)
    }

    #[inline]
    pub fn of(self, bank: Bank, size: u16) -> Shape {
        let align = match (bank, size) {
            (_, ..2) => 1,
            (Bank::Scalar, 2) => 2,
            (Bank::Scalar, _) => 4,
            _ => 1 + u16::from(self.even_vectors),
        };
        Shape { bank, size, align }
    }

    /// A tuple that mixes banks goes into ordinary VGPRs, or whole-wave ones in a whole-wave
    /// instruction.
    pub fn shape(self, function: &Function, inst: &Inst, slot: &[Operand]) -> Shape {
        let (mut size, mut banks) = (0, [false; 3]);
        for &operand in slot {
            size += width(function, operand);
            if let Some(temp) = operand.temp() {
                banks[function.temp(temp).bank as usize] = true;
            }
        }
        let bank = match banks {
            [true, false, false] => Bank::Scalar,
            [_, false, true] => Bank::WholeWave,
            [_, _, true] if inst.flags.contains(InstFlags::WHOLE_WAVE) => Bank::WholeWave,
            _ => Bank::Vector,
        };
        let mut shape = self.of(bank, size);
        if bank != Bank::Scalar && self.binds_singles(inst) {
            shape.align = 2;
        }
        shape
    }
}
