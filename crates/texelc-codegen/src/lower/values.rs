//! The words behind each generic register. Lanes narrower than a word are packed as in memory,
//! but a vector of booleans has one value per lane.

use super::{Lowerer, Pair, Words, narrow};
use crate::generic::{Inst, Reg, Type};
use crate::scalar::{Kind, Value};
use crate::{Error, Result};
use smallvec::SmallVec;
use texelc_isa::Opcode::*;

pub(super) const NOT_LOWERED: u32 = u32::MAX;

pub(super) type Lanes = SmallVec<[Pair; 8]>;

#[inline]
pub(super) fn word_count(ty: Type) -> usize {
    (if ty.element_bits() == 1 { ty.lanes() } else { ty.bits().div_ceil(32) }) as usize
}

pub(super) fn kind_of(ty: Type) -> Kind {
    if ty.element_bits() == 1 { Kind::Bool } else { Kind::Word }
}

/// Fails unless the lanes can be taken apart.
#[inline]
pub(super) fn check_lanes(ty: Type) -> Result<()> {
    match ty.element_bits() {
        1 | 8 | 16 | 32 | 64 => Ok(()),
        ..64 if !ty.is_vector() => Ok(()),
        _ => Err(Error::new(format!("this operation is not supported on the type {ty}"))
            .with_remedy("use scalars of at most 64 bits, or lanes of 1, 8, 16, 32 or 64 bits")),
    }
}

impl Lowerer<'_> {
    #[inline]
    pub(super) fn word_count(&self, reg: Reg) -> usize {
        word_count(self.function.ty(reg))
    }

    #[inline]
    pub(super) fn word_at(&self, reg: Reg, index: usize) -> Value {
        let home = self.homes[reg.index()];
        if self.word_count(reg) == 1 { Value(home) } else { self.words[home as usize + index] }
    }

    /// The first word of the instruction's operand number `index`.
    #[inline]
    pub(super) fn operand(&self, inst: &Inst, index: usize) -> Value {
        self.word_at(self.function.operands(inst)[index], 0)
    }

    #[inline]
    pub(super) fn push_words(&self, list: &mut Words, reg: Reg) {
        let home = self.homes[reg.index()];
        match self.word_count(reg) {
            1 => list.push(Value(home)),
            count => list.extend(self.words[home as usize..][..count].iter().copied()),
        }
    }

    #[inline]
    pub(super) fn words(&self, reg: Reg) -> Words {
        let mut list = Words::new();
        self.push_words(&mut list, reg);
        list
    }

    #[inline]
    pub(super) fn define(&mut self, reg: Reg, words: &[Value]) {
        if let &[only] = words {
            self.homes[reg.index()] = only.0;
        } else {
            self.homes[reg.index()] = self.words.len() as u32;
            self.words.extend_from_slice(words);
        }
    }

    pub(super) fn define_undefined(&mut self, reg: Reg) {
        let word = Value::undefined(kind_of(self.function.ty(reg)));
        self.define(reg, &Words::from_elem(word, self.word_count(reg)));
    }

    pub(super) fn define_constant(&mut self, reg: Reg, bits: u64) {
        match self.function.ty(reg).bits() {
            1 => self.define(reg, &[if bits & 1 == 0 { Value::FALSE } else { Value::TRUE }]),
            ..=32 => self.homes[reg.index()] = self.b.word(bits as u32).0,
            _ => {
                let mut words = Words::from_slice(&self.constant(bits));
                words.resize(self.word_count(reg), Value::ZERO);
                self.define(reg, &words);
            }
        }
    }

    pub(super) fn constant(&mut self, bits: u64) -> Pair {
        [self.b.word(bits as u32), self.b.word((bits >> 32) as u32)]
    }

    /// The type must have passed [`check_lanes`].
    #[inline]
    pub(super) fn lane(&mut self, reg: Reg, index: u32) -> Pair {
        let (bits, index) = (self.function.ty(reg).element_bits() as usize, index as usize);
        match bits {
            1 | 32 => narrow(self.word_at(reg, index)),
            33.. => [self.word_at(reg, 2 * index), self.word_at(reg, 2 * index + 1)],
            _ => narrow(self.bits_from(
                self.word_at(reg, index * bits / 32),
                (index * bits % 32) as u32,
                bits as u32,
            )),
        }
    }

    /// A word whose low `bits` are those of `word` from `offset` on.
    pub(super) fn bits_from(&mut self, word: Value, offset: u32, bits: u32) -> Value {
        match offset {
            0 if bits <= 16 => self.b.low_half(word),
            16 => self.b.high_half(word),
            _ => self.b.shift(v_lshrrev_b32, word, offset),
        }
    }

    pub(super) fn lanes(&mut self, reg: Reg) -> Result<Lanes> {
        let ty = self.function.ty(reg);
        check_lanes(ty)?;
        Ok((0..ty.lanes()).map(|index| self.lane(reg, index)).collect())
    }

    pub(super) fn define_lanes(&mut self, reg: Reg, lanes: &[Pair]) {
        let ty = self.function.ty(reg);
        let words: Words = match ty.element_bits() {
            33.. => lanes.as_flattened().into(),
            bits @ (8 | 16) => lanes
                .chunks(32 / bits as usize)
                .map(|lanes| self.join_narrow(lanes, bits))
                .collect(),
            _ => lanes.iter().map(|lane| lane[0]).collect(),
        };
        self.define(reg, &words);
    }

    /// One word from up to two halves or four bytes.
    pub(super) fn join_narrow(&mut self, lanes: &[Pair], bits: u32) -> Value {
        match *lanes {
            [only] => only[0],
            [low, high] if bits == 16 => self.b.pack(low[0], high[0]),
            [first, ..] if self.are_bytes_of(first[0], lanes) => first[0],
            _ => (0..).step_by(8).zip(lanes).fold(Value::ZERO, |word, (offset, &[byte, _])| {
                let byte = if offset == 24 { byte } else { self.b.zero_extend(byte, 8) };
                let byte = self.b.shift(v_lshlrev_b32, byte, offset);
                self.b.alu(v_or_b32, &[word, byte])
            }),
        }
    }

    /// Whether the lanes were taken, in order, from `word`.
    fn are_bytes_of(&self, word: Value, lanes: &[Pair]) -> bool {
        (0..).step_by(8).zip(lanes).skip(1).all(|(offset, lane)| {
            let shifted = self.b.graph.plain(lane[0], v_lshrrev_b32);
            lane[0] == Value::UNDEFINED
                || shifted.is_some_and(|[amount, whole]| {
                    whole == word && self.b.graph.constant(amount) == Some(offset)
                })
        })
    }

    /// Defines the result lane by lane. `compute` gets the width of the first operand's lanes, and
    /// that lane of the first three operands; a scalar operand is the same for every lane.
    #[inline]
    pub(super) fn map_lanes(
        &mut self,
        inst: &Inst,
        mut compute: impl FnMut(&mut Self, u32, [Pair; 3]) -> Result<Pair>,
    ) -> Result<()> {
        let result = self.function.ty(inst.def);
        if result.bits() <= 32 && !result.is_vector() {
            let (bits, args) = self.lane_of_operands(inst, 0)?;
            self.homes[inst.def.index()] = compute(self, bits, args)?[0].0;
            return Ok(());
        }
        self.map_many_lanes(inst, &mut |this, bits, args| {
            Ok([compute(this, bits, args)?, narrow(Value::UNDEFINED)])
        })
    }

    /// Like [`Self::map_lanes`], for one or two results.
    pub(super) fn map_many_lanes(
        &mut self,
        inst: &Inst,
        compute: &mut LaneFunction<'_, Self>,
    ) -> Result<()> {
        let mut results = [Lanes::new(), Lanes::new()];
        for index in 0..self.function.ty(inst.def).lanes() {
            let (bits, args) = self.lane_of_operands(inst, index)?;
            let lane = compute(self, bits, args)?;
            results.iter_mut().zip(lane).for_each(|(lanes, lane)| lanes.push(lane));
        }
        for (def, lanes) in inst.defs().zip(&results) {
            check_lanes(self.function.ty(def))?;
            self.define_lanes(def, lanes);
        }
        Ok(())
    }

    fn lane_of_operands(&mut self, inst: &Inst, index: u32) -> Result<(u32, [Pair; 3])> {
        let operands = self.function.operands(inst);
        let mut args = [narrow(Value::UNDEFINED); 3];
        for (arg, &reg) in args.iter_mut().zip(operands) {
            let ty = self.function.ty(reg);
            if ty.bits() == 32 && !ty.is_vector() {
                arg[0] = Value(self.homes[reg.index()]);
                continue;
            }
            check_lanes(ty)?;
            *arg = self.lane(reg, if ty.is_vector() { index } else { 0 });
        }
        Ok((self.function.ty(operands[0]).element_bits(), args))
    }

    /// Defines the result word by word, from the same word of the first `N` operands.
    pub(super) fn map_words<const N: usize>(
        &mut self,
        inst: &Inst,
        mut compute: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) {
        let operands = self.function.operands(inst);
        if self.word_count(inst.def) == 1 {
            let args = std::array::from_fn(|operand| Value(self.homes[operands[operand].index()]));
            self.homes[inst.def.index()] = compute(self, args).0;
            return;
        }
        let result = (0..self.word_count(inst.def)).map(|index| {
            let args = std::array::from_fn(|operand| self.word_at(operands[operand], index));
            compute(self, args)
        });
        let words: Words = result.collect();
        self.define(inst.def, &words);
    }

    /// 1 or 0 for a boolean; any other value as it is.
    pub(super) fn as_word(&mut self, value: Value) -> Value {
        if self.b.graph[value].kind != Kind::Bool {
            return value;
        }
        let one = self.b.word(1);
        self.b.select(value, one, Value::ZERO)
    }

    /// The word's lowest bit.
    pub(super) fn as_bool(&mut self, word: Value) -> Value {
        let bit = self.b.zero_extend(word, 1);
        self.b.alu(v_cmp_ne_u32, &[bit, Value::ZERO])
    }

    /// The register's bits as they lie in memory.
    pub(super) fn raw_words(&mut self, reg: Reg) -> Words {
        let words = self.words(reg);
        if kind_of(self.function.ty(reg)) == Kind::Word {
            return words;
        }
        let mut join = |booleans: &[Value]| {
            booleans.iter().zip(0..).fold(Value::ZERO, |word, (&boolean, bit)| {
                let bit = self.b.word(1 << bit);
                let bit = self.b.select(boolean, bit, Value::ZERO);
                self.b.alu(v_or_b32, &[word, bit])
            })
        };
        words.chunks(32).map(&mut join).collect()
    }

    /// The inverse of [`Self::raw_words`].
    pub(super) fn define_raw(&mut self, reg: Reg, words: &[Value]) {
        let ty = self.function.ty(reg);
        if kind_of(ty) == Kind::Word {
            return self.define(reg, words);
        }
        let booleans = (0..ty.lanes()).map(|lane| {
            let bit = self.b.alu_imm(v_and_b32, words[lane as usize / 32], 1 << (lane % 32));
            self.b.alu(v_cmp_ne_u32, &[bit, Value::ZERO])
        });
        let booleans: Words = booleans.collect();
        self.define(reg, &booleans);
    }

    pub(super) fn choose(&mut self, condition: Value, a: Pair, b: Pair) -> Pair {
        [0, 1].map(|half| self.b.select(condition, a[half], b[half]))
    }
}

type LaneFunction<'f, L> = dyn FnMut(&mut L, u32, [Pair; 3]) -> Result<[Pair; 2]> + 'f;
