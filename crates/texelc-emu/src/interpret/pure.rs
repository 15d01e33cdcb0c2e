//! Steps that compute one slot from up to three, lane by lane, and how unknown bits pass through.

use super::Caution;
use super::program::{Program, Step};
use super::registers::Registers;
use crate::float::{self, Float, FloatMode, Half};
use crate::wave::lanes_of;
use crate::word::{FloatFields, Word, ones};
use texelc_ir::Flags;

/// One lane's operands, zero-extended.
#[derive(Clone, Copy)]
pub struct Operands {
    pub a: u64,
    pub b: u64,
    pub c: u64,
    /// Of `a`.
    pub width: u32,
    /// Of the result.
    pub to: u32,
    pub mode: FloatMode,
    pub flags: Flags,
}

impl Operands {
    pub fn signed(&self, bits: u64) -> i64 {
        (bits << (64 - self.width)) as i64 >> (64 - self.width)
    }

    /// An operand as a float, after flushing.
    #[inline]
    pub fn float(&self, bits: u64) -> f64 {
        match self.width {
            16 => self.mode.input(Half::from_raw(bits)),
            32 => self.mode.input(f32::from_raw(bits)),
            _ => self.mode.input(f64::from_raw(bits)),
        }
    }

    /// A float as the result, rounded and flushed.
    #[inline]
    pub fn round(&self, value: f64) -> u64 {
        match self.to {
            16 => self.mode.output::<Half>(value).raw(),
            32 => self.mode.output::<f32>(value).raw(),
            _ => self.mode.output::<f64>(value).raw(),
        }
    }

    /// `a * b + c` as the result, rounded once.
    pub fn fused(&self, a: f64, b: f64, c: f64) -> u64 {
        self.round(if self.to == 64 {
            a.mul_add(b, c)
        } else {
            float::sum_rounded_to_odd(a * b, c)
        })
    }
}

pub type Evaluate = fn(&Operands) -> u64;

/// An operation, with what it leaves open.
#[derive(Clone, Copy)]
pub struct Pure {
    /// The result; where the IR leaves it open, the one that hardware is likely to give.
    pub evaluate: Evaluate,
    /// The bits of the result that the IR leaves open.
    pub open: Option<Evaluate>,
    /// The operands of which each bit affects the result independently of the others.
    pub bitwise: u8,
    /// The operands that are floats.
    pub floats: u8,
    pub float_result: bool,
    /// Denormals must be flushed if the mode says so; elsewhere they merely may be.
    pub must_flush: bool,
    pub approximate: bool,
    /// The operands that are floats, but are only moved. Fast-math flags still speak of them.
    pub moved_floats: u8,
    /// A signalling NaN is treated as any other; elsewhere it may come out changed or not.
    pub takes_signalling: bool,
    /// An operand that is wholly unknown may be poison, and then so is all of the result.
    pub passes_poison: bool,
    pub flags: Flags,
}

impl Pure {
    pub const fn integer(evaluate: Evaluate) -> Self {
        Self {
            evaluate,
            open: None,
            bitwise: 0,
            floats: 0,
            float_result: false,
            must_flush: false,
            approximate: false,
            moved_floats: 0,
            takes_signalling: false,
            passes_poison: false,
            flags: Flags::empty(),
        }
    }

    pub const fn bitwise(operands: u8, evaluate: Evaluate) -> Self {
        Self { bitwise: operands, ..Self::integer(evaluate) }
    }

    pub const fn float(evaluate: Evaluate) -> Self {
        Self { floats: 0b111, float_result: true, ..Self::integer(evaluate) }
    }

    /// An operation on floats whose result is none.
    pub const fn of_floats(evaluate: Evaluate) -> Self {
        Self { floats: 0b111, ..Self::integer(evaluate) }
    }

    pub const fn open(self, open: Evaluate) -> Self {
        Self { open: Some(open), ..self }
    }

    pub const fn approximate(self) -> Self {
        Self { approximate: true, ..self }
    }

    pub const fn floats(self, floats: u8) -> Self {
        Self { floats, ..self }
    }

    pub const fn moves_floats(self, moved_floats: u8) -> Self {
        Self { moved_floats, ..self }
    }

    pub(super) fn run(
        &self,
        program: &Program,
        step: &Step,
        lanes: u64,
        caution: Caution,
        registers: &mut Registers,
    ) {
        let inputs = [0, 1, 2].map(|index| *step.inputs.get(index).unwrap_or(&step.inputs[0]));
        let (output, widths) = (step.outputs[0], inputs.map(|slot| program.width(slot)));
        let to = program.width(output);
        let mut operands = Operands {
            a: 0,
            b: 0,
            c: 0,
            width: widths[0],
            to,
            mode: FloatMode { ieee_bit: false, ..program.mode },
            flags: self.flags,
        };
        let (mask, fields) = (ones(to), FloatFields::of(to));
        let mut slow = inputs.iter().fold(0, |lanes, &slot| lanes | registers.tainted(slot));
        if caution != Caution::Guess {
            slow = u64::MAX;
        }
        registers.untaint(output, lanes);
        for lane in lanes_of(lanes & !slow) {
            operands.a = registers.bits(inputs[0], lane);
            operands.b = registers.bits(inputs[1], lane);
            operands.c = registers.bits(inputs[2], lane);
            let result = (self.evaluate)(&operands) & mask;
            slow |= u64::from(self.float_result && fields.is_nan(result)) << lane;
            registers.set_bits(output, lane, result);
        }
        for lane in lanes_of(lanes & slow) {
            let words = [0, 1, 2].map(|index| {
                let word = registers.get(inputs[index], lane);
                Word { unknown: word.unknown & ones(widths[index]), ..word }
            });
            let result = self.with_unknowns(operands, &words[..step.inputs.len()], widths, caution);
            registers.set(output, lane, result, to);
        }
    }

    /// Evaluates with the unknown bits of each operand all clear and all set. That covers every case
    /// for a bitwise operand, and for a float that is surely a NaN or surely next to zero.
    fn with_unknowns(
        &self,
        mut operands: Operands,
        words: &[Word],
        widths: [u32; 3],
        caution: Caution,
    ) -> Word {
        let mut unknown_operands = 0;
        let mut hopeless = self.approximate && caution == Caution::Approximate;
        for (index, word) in words.iter().enumerate().filter(|(_, word)| !word.is_known()) {
            unknown_operands |= 1 << index;
            let usable = self.floats >> index & 1 != 0 && word.is_usable_float(widths[index]);
            hopeless |= self.passes_poison
                && caution != Caution::Guess
                && word.unknown == ones(widths[index]);
            hopeless |= self.bitwise >> index & 1 == 0 && !usable;
        }
        let mut evaluate = |fill: &dyn Fn(usize, Word) -> u64| {
            [operands.a, operands.b, operands.c] =
                [0, 1, 2].map(|index| words.get(index).map_or(0, |&word| fill(index, word)));
            self.outcome(&operands, &widths[..words.len()], caution)
        };
        let mut result = evaluate(&|_, word| word.bits);
        if unknown_operands != 0 && !hopeless {
            for set in (0..8).filter(|set| set & !unknown_operands == 0) {
                let fill = |index, word: Word| {
                    if set >> index & 1 != 0 {
                        word.bits | word.unknown
                    } else {
                        word.bits & !word.unknown
                    }
                };
                result = result.or(evaluate(&fill));
            }
        }
        let spreads = match (self.floats, self.float_result) {
            (_, true) => !result.is_usable_float(operands.to),
            (0, false) => false,
            (_, false) => !result.is_known(),
        };
        result.doubted_if(hopeless || spreads)
    }

    /// The results that the IR allows for these operands.
    fn outcome(&self, operands: &Operands, widths: &[u32], caution: Caution) -> Word {
        let fields = FloatFields::of(operands.to);
        let evaluate = |operands: &Operands| match (self.evaluate)(operands) & ones(operands.to) {
            bits if self.float_result && fields.is_nan(bits) => Word::nan(operands.to),
            bits => Word::known(bits),
        };
        let mut result = evaluate(operands);
        if caution == Caution::Guess {
            return result;
        }
        result.unknown |= self.open.map_or(0, |open| open(operands));
        if (self.floats != 0 || self.float_result) && !self.must_flush {
            result = result.or(evaluate(&Operands { mode: FloatMode::IEEE, ..*operands }));
        }
        let inputs = [operands.a, operands.b, operands.c].into_iter().zip(widths).enumerate();
        let inputs =
            inputs.filter(|(index, _)| (self.floats | self.moved_floats) >> index & 1 != 0);
        let floats = inputs.map(|(_, (bits, &width))| (bits, FloatFields::of(width)));
        for (bits, of) in floats.chain(self.float_result.then_some((result.bits, fields))) {
            let magnitude = bits & !of.sign;
            let excluded = match magnitude.cmp(&of.exponent) {
                std::cmp::Ordering::Greater => {
                    let signals =
                        bits & of.quiet == 0 && self.float_result && !self.takes_signalling;
                    self.flags.contains(Flags::NNAN) || signals
                }
                std::cmp::Ordering::Equal => self.flags.contains(Flags::NINF),
                std::cmp::Ordering::Less => false,
            };
            result = result.doubted_if(excluded);
            let is_float = self.float_result || self.moved_floats != 0;
            if magnitude == 0 && is_float && self.flags.contains(Flags::NSZ) {
                result.unknown |= fields.sign;
            }
        }
        result
    }
}
