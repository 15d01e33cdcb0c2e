//! The words behind each IR value. Lanes narrower than a word are packed as in memory, but a vector
//! of booleans has one value per lane.

use super::homes::Home;
use super::{Inst, Lowerer, Pair, Words, narrow};
use crate::scalar::{Kind, Value};
use crate::types::Type;
use crate::{Error, Result};
use smallvec::SmallVec;
use texelc_ir::{self as ir, EntityRef};
use texelc_isa::Opcode::*;

/// One line of IR on a large structure can stand for a thousand words, so they have a limit too.
const MAX_WORDS: usize = 1 << 23;

pub(super) type Lanes = SmallVec<[Pair; 8]>;

/// Fails unless the lanes can be taken apart.
#[inline(always)]
pub(super) fn check_lanes(ty: Type) -> Result<()> {
    #[cold]
    fn refusal(ty: Type) -> Error {
        Error::unsupported(format!("this operation is not supported on the type {ty}"))
            .with_remedy("use a scalar, or lanes of 1, 8, 16, 32 or 64 bits")
    }
    match ty.element_bits() {
        1 | 8 | 16 | 32 | 64 => Ok(()),
        ..64 if !ty.is_vector() => Ok(()),
        _ => Err(refusal(ty)),
    }
}

#[cold]
fn too_many_words() -> Error {
    Error::limit(format!(
        "the function has more than {MAX_WORDS} words once its structures are split"
    ))
    .with_remedy("keep large structures and arrays in memory")
}

impl Lowerer<'_> {
    #[inline(always)]
    pub(super) fn check_size(&self) -> Result<()> {
        if self.homes.word_count() <= MAX_WORDS { Ok(()) } else { Err(too_many_words()) }
    }

    /// How many operands name the instruction's result, up to 255.
    pub(super) fn use_count(&self, inst: &Inst) -> u8 {
        self.use_counts.get_or_init(|| {
            let mut counts = vec![0u8; self.function.insts.len()];
            let results = self.function.all_args().iter().filter_map(|operand| operand.as_inst());
            results.for_each(|id| counts[id.index()] = counts[id.index()].saturating_add(1));
            counts
        })[inst.id.index()]
    }

    #[inline(always)]
    pub(super) fn ty(&self, value: ir::Value) -> Type {
        self.homes.of(value).ty
    }

    #[inline]
    pub(super) fn word_at(&self, value: ir::Value, index: usize) -> Value {
        self.homes.word_at(value, index)
    }

    /// The first word of the instruction's operand number `index`.
    #[inline]
    pub(super) fn operand(&self, inst: &Inst, index: usize) -> Value {
        self.homes.of(inst.operands[index]).first
    }

    #[inline]
    pub(super) fn push_words(&self, list: &mut Words, value: ir::Value) {
        self.homes.words(value).iter().for_each(|&word| list.push(word));
    }

    #[inline]
    pub(super) fn words(&self, value: ir::Value) -> Words {
        Words::from_slice(self.homes.words(value))
    }

    #[inline(always)]
    pub(super) fn define(&mut self, inst: &Inst, words: &[Value]) {
        self.homes.define(inst.id, inst.whole, words);
    }

    /// Gives the node just made its parts.
    pub(super) fn parts(&mut self, tuple: Value, count: u32) -> Words {
        self.b.add_parts(tuple, count);
        (0..count).map(|index| tuple.part(index)).collect()
    }

    /// The same, where they are the instruction's result.
    #[inline]
    pub(super) fn define_parts(&mut self, inst: &Inst, tuple: Value) {
        let count = inst.whole.words() as u32;
        self.b.add_parts(tuple, count);
        self.homes.define_from(inst.id, inst.whole, (0..count).map(|index| tuple.part(index)));
    }

    /// The type must have passed [`check_lanes`].
    #[inline]
    pub(super) fn lane(&mut self, value: ir::Value, index: u32) -> Pair {
        self.lane_among(self.ty(value), index, |this, word| this.word_at(value, word))
    }

    #[inline(always)]
    fn lane_among(&mut self, ty: Type, index: u32, word: impl Fn(&Self, usize) -> Value) -> Pair {
        match (ty.element_bits() as usize, index as usize) {
            (1 | 32, index) => narrow(word(self, index)),
            (33.., index) => [word(self, 2 * index), word(self, 2 * index + 1)],
            (bits, index) => narrow(self.bits_from(
                word(self, index * bits / 32),
                (index * bits % 32) as u32,
                bits as u32,
            )),
        }
    }

    pub(super) fn lanes(&mut self, value: ir::Value) -> Result<Lanes> {
        let ty = self.ty(value);
        check_lanes(ty)?;
        if ty.element_bits() == 8
            && let Some(lanes) = self.homes.bytes.get(&value)
        {
            return Ok(lanes.clone());
        }
        Ok((0..ty.lanes()).map(|index| self.lane(value, index)).collect())
    }

    pub(super) fn split_lanes(&mut self, ty: Type, words: &[Value]) -> Result<Lanes> {
        check_lanes(ty)?;
        Ok((0..ty.lanes()).map(|index| self.lane_among(ty, index, |_, word| words[word])).collect())
    }

    /// The inverse of [`Self::split_lanes`].
    pub(super) fn join_lanes(&mut self, ty: Type, lanes: &[Pair]) -> Words {
        match ty.element_bits() {
            33.. => Words::from_slice(lanes.as_flattened()),
            bits @ (8 | 16) => lanes
                .chunks(32 / bits as usize)
                .map(|lanes| self.join_narrow(lanes, bits))
                .collect(),
            _ => lanes.iter().map(|lane| lane[0]).collect(),
        }
    }

    pub(super) fn define_lanes(&mut self, inst: &Inst, lanes: &[Pair]) {
        let words = self.join_lanes(inst.ty, lanes);
        if inst.ty.element_bits() == 8 && lanes.len() <= 64 {
            self.homes.bytes.insert(inst.id.into(), lanes.into());
        }
        self.define(inst, &words);
    }

    /// Defines the result lane by lane. `compute` gets the width of the first operand's lanes, and
    /// that lane of the first three operands; a scalar operand is the same for every lane.
    #[inline]
    pub(super) fn map_lanes(
        &mut self,
        inst: &Inst,
        mut compute: impl FnMut(&mut Self, u32, [Pair; 3]) -> Result<Pair>,
    ) -> Result<()> {
        if inst.ty.bits() <= 64 && !inst.ty.is_vector() {
            let (bits, args) = self.lane_of_operands(inst, 0)?;
            let lane = compute(self, bits, args)?;
            self.define(inst, &lane[..1 + usize::from(inst.ty.bits() > 32)]);
            return Ok(());
        }
        self.map_many_lanes(inst, &mut |this, bits, args| {
            Ok([compute(this, bits, args)?, narrow(Value::UNDEFINED)])
        })
    }

    /// [`Self::map_lanes`] for a function of one operand.
    pub(super) fn unary(
        &mut self,
        inst: &Inst,
        compute: fn(&mut Self, u32, Pair) -> Pair,
    ) -> Result<()> {
        self.map_lanes(inst, |this, bits, [x, ..]| Ok(compute(this, bits, x)))
    }

    /// Like [`Self::map_lanes`], for one or two results.
    pub(super) fn map_many_lanes(
        &mut self,
        inst: &Inst,
        compute: &mut LaneFunction<'_, Self>,
    ) -> Result<()> {
        let mut results = [Lanes::new(), Lanes::new()];
        for index in 0..inst.ty.lanes() {
            let (bits, args) = self.lane_of_operands(inst, index)?;
            let lane = compute(self, bits, args)?;
            results.iter_mut().zip(lane).for_each(|(lanes, lane)| lanes.push(lane));
        }
        let mut words = Words::new();
        for (ty, lanes) in [inst.ty].into_iter().chain(self.second_type(inst)).zip(&results) {
            check_lanes(ty)?;
            words.extend(self.join_lanes(ty, lanes));
        }
        self.define(inst, &words);
        Ok(())
    }

    fn lane_of_operands(&mut self, inst: &Inst, index: u32) -> Result<(u32, [Pair; 3])> {
        let mut args = [narrow(Value::UNDEFINED); 3];
        for (arg, &operand) in args.iter_mut().zip(inst.operands) {
            let &Home { ty, first, .. } = self.homes.of(operand);
            if ty == Type::S32 || ty == Type::S1 {
                arg[0] = first;
                continue;
            } else if ty == Type::S64 {
                *arg = [first, self.word_at(operand, 1)];
                continue;
            }
            check_lanes(ty)?;
            *arg = self.lane(operand, if ty.is_vector() { index } else { 0 });
        }
        Ok((self.ty(inst.operands[0]).element_bits(), args))
    }

    /// Defines the result word by word, from the same word of the first `N` operands. An operand of
    /// one word serves for all.
    pub(super) fn map_words<const N: usize>(
        &mut self,
        inst: &Inst,
        mut compute: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) {
        if inst.whole.words() == 1 {
            let args = std::array::from_fn(|operand| self.operand(inst, operand));
            let word = compute(self, args);
            return self.define(inst, &[word]);
        }
        let result = (0..inst.whole.words()).map(|index| {
            let args = std::array::from_fn(|operand| self.word_at(inst.operands[operand], index));
            compute(self, args)
        });
        let words: Words = result.collect();
        self.define(inst, &words);
    }

    /// A value's bits as they lie in memory.
    pub(super) fn raw_words(&mut self, value: ir::Value) -> Words {
        self.pack_raw(self.ty(value), self.words(value))
    }

    pub(super) fn pack_raw(&mut self, ty: Type, words: Words) -> Words {
        if ty.kind() == Kind::Word {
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

    /// The inverse of [`Self::pack_raw`].
    pub(super) fn unpack_raw(&mut self, ty: Type, words: &[Value]) -> Words {
        if ty.kind() == Kind::Word {
            return Words::from_slice(words);
        }
        let booleans = (0..ty.lanes()).map(|lane| {
            let bit = self.b.alu_imm(v_and_b32, words[lane as usize / 32], 1 << (lane % 32));
            self.b.alu(v_cmp_ne_u32, &[bit, Value::ZERO])
        });
        booleans.collect()
    }

    pub(super) fn define_raw(&mut self, inst: &Inst, words: &[Value]) {
        if inst.ty.kind() == Kind::Word {
            return self.define(inst, words);
        }
        let booleans = self.unpack_raw(inst.ty, words);
        self.define(inst, &booleans);
    }

    /// A word whose low `bits` are those of `word` from `offset` on.
    pub(super) fn bits_from(&mut self, word: Value, offset: u32, bits: u32) -> Value {
        match offset {
            _ if word == Value::UNDEFINED => word,
            0 if bits <= 16 => self.b.low_half(word),
            16 => self.b.high_half(word),
            _ => self.b.shift(v_lshrrev_b32, word, offset),
        }
    }

    /// One word from up to two halves or four bytes.
    pub(super) fn join_narrow(&mut self, lanes: &[Pair], bits: u32) -> Value {
        match *lanes {
            [only] => only[0],
            [low, high] if bits == 16 => self.b.pack(low[0], high[0]),
            [first, ..] if self.are_bytes_of(first[0], lanes) => first[0],
            _ => (0..).step_by(8).zip(lanes).fold(Value::ZERO, |word, (offset, &[byte, _])| {
                if byte == Value::UNDEFINED {
                    return word;
                }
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

    pub(super) fn choose(&mut self, condition: Value, a: Pair, b: Pair) -> Pair {
        [0, 1].map(|half| self.b.select(condition, a[half], b[half]))
    }
}

type LaneFunction<'f, L> = dyn FnMut(&mut L, u32, [Pair; 3]) -> Result<[Pair; 2]> + 'f;
