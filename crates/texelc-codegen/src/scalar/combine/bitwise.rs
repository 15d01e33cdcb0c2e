//! Fields, shifts and choices between the bits of two words.

use super::{Combiner, Source, either_way};
use crate::scalar::prune::release;
use crate::scalar::{Class, Marks, Value, is_low_mask};
use texelc_isa::Opcode::{self, *};

impl Combiner<'_> {
    pub(super) fn bit_field(&mut self, value: Value) -> Option<()> {
        let [shifted, mask] = self.graph.plain(value, v_and_b32)?;
        let mask = self.graph.constant(mask).filter(|&mask| is_low_mask(mask))?;
        let [amount, x] = self.only_use(value, shifted, v_lshrrev_b32)?;
        self.constant(amount)?;
        let width = self.graph.add_word(mask.count_ones());
        self.rewrite(value, v_bfe_u32, &[x, amount, width.into()])
    }

    /// A shift reads only five bits of its amount, which shading languages mask themselves.
    pub(super) fn unmasked_amount(&mut self, value: Value) -> Option<()> {
        let masked = self.graph.arg(value, 0);
        let [amount, mask] = self.graph.plain(masked, v_and_b32)?;
        let [own, inner, source] = [value, masked, amount].map(|node| &self.graph[node]);
        let is_plain = !(own.marks | inner.marks).contains(Marks::WHOLE_WAVE)
            && (own.class != Class::Scalar || source.class == Class::Scalar);
        self.graph.constant(mask).filter(|mask| mask & 31 == 31 && is_plain)?;
        self.graph.args_mut(value)[0] = amount;
        self.graph[amount].uses += 1;
        release(self.graph, masked, &mut self.work);
        Some(())
    }

    /// `(x << a) >> b`, with the sign.
    pub(super) fn signed_field(&mut self, value: Value) -> Option<()> {
        let [down, raised] = self.graph.plain(value, v_ashrrev_i32)?;
        // Even where the first shift stays, the field no longer waits for it.
        let [up, x] = self.graph.plain(raised, v_lshlrev_b32)?;
        let (near, own) = (self.graph[raised], self.graph[value]);
        let is_alike = (near.block, near.class, near.marks) == (own.block, own.class, own.marks);
        (is_alike || self.absorbs(value, raised)).then_some(())?;
        let (up, down) = (self.graph.constant(up)?, self.graph.constant(down)?);
        (0 < up && up <= down && down < 32).then_some(())?;
        let [offset, width] = [down - up, 32 - down].map(|bits| self.graph.add_word(bits));
        self.rewrite(value, v_bfe_i32, &[x.into(), offset.into(), width.into()])
    }

    /// `a << n` joined with `b >> (32 - n)`.
    pub(super) fn funnel_shift(&mut self, value: Value, opcode: Opcode) -> Option<()> {
        either_way(self.graph.plain(value, opcode)?).find_map(|[high, low]| {
            let [up, a] = self.only_use(value, high, v_lshlrev_b32)?;
            let [down, b] = self.only_use(value, low, v_lshrrev_b32)?;
            let is_whole = matches!((self.constant(up)?, self.constant(down)?), (up @ 1..32, down) if down == 32 - up);
            let is_vector = [high, low].iter().all(|&half| self.graph[half].class != Class::Scalar);
            (is_whole && is_vector).then(|| self.rewrite(value, v_alignbit_b32, &[a, b, down]))?
        })
    }

    pub(super) fn byte_to_float(&mut self, value: Value) -> Option<()> {
        let [field] = self.graph.plain(value, v_cvt_f32_u32)?;
        let constant = |value| self.graph.constant(value);
        let (x, offset) = if let Some([x, mask]) = self.graph.plain(field, v_and_b32) {
            (x, (constant(mask)? == 0xff).then_some(0)?)
        } else if let Some([amount, x]) = self.graph.plain(field, v_lshrrev_b32) {
            (x, constant(amount).filter(|&amount| amount == 24)?)
        } else {
            let [x, offset, width] = self.graph.plain(field, v_bfe_u32)?;
            (x, constant(offset).filter(|&offset| offset % 8 == 0 && constant(width) == Some(8))?)
        };
        let opcodes = [v_cvt_f32_ubyte0, v_cvt_f32_ubyte1, v_cvt_f32_ubyte2, v_cvt_f32_ubyte3];
        let opcode = *opcodes.get(offset as usize / 8).filter(|_| self.absorbs(value, field))?;
        self.rewrite(value, opcode, &[x.into()])
    }

    /// `!x & y` and `!x | y`.
    pub(super) fn with_complement(&mut self, value: Value, opcode: Opcode) -> Option<()> {
        either_way(self.graph.plain(value, opcode)?).find_map(|[negated, y]| {
            let [x] = self.graph.plain(negated, v_not_b32)?;
            (self.graph[negated].class != Class::Scalar && self.absorbs(value, negated))
                .then_some(())?;
            let args = match opcode {
                v_and_b32 => [x, Value::ZERO, y],
                _ => [x, y, self.graph.add_word(!0)],
            };
            self.rewrite(value, v_bfi_b32, &args.map(Source::from))
        })
    }

    /// Takes each bit from one of two words, as a third says. `opcode` is an addition, `or` or `xor`.
    pub(super) fn bit_choice(&mut self, value: Value, opcode: Opcode) -> Option<()> {
        either_way(self.graph.plain(value, opcode)?).find_map(|[masked, other]| {
            let factors = self.only_use(value, masked, v_and_b32)?.map(|source| source.value);
            let args = either_way(factors).find_map(|[mask, x]| {
                let difference = || self.graph.plain(x, v_xor_b32);
                if opcode == v_xor_b32
                    && let Some([a, b]) = difference()
                    && (a == other || b == other)
                {
                    // `mask & (a ^ b) ^ b`
                    return Some([mask, if a == other { b } else { a }, other]);
                }
                Some([mask, x, self.outside_mask(value, other, mask)?])
            })?;
            self.rewrite(value, v_bfi_b32, &args.map(Source::from))
        })
    }

    /// A word whose bits `term` has where `mask` has none, if it has no others.
    fn outside_mask(&self, user: Value, term: Value, mask: Value) -> Option<Value> {
        let graph = &*self.graph;
        self.absorbs(user, term).then_some(())?;
        if let Some([own, Value::ZERO, y]) = graph.plain(term, v_bfi_b32) {
            return (own == mask).then_some(y);
        }
        either_way(graph.plain(term, v_and_b32)?).find_map(|[other_mask, y]| {
            let is_complement = graph.plain(other_mask, v_not_b32) == Some([mask])
                || graph.constant(mask).is_some_and(|bits| graph.constant(other_mask) == Some(!bits))
                // Outside `a ^ b` the two are equal, as in the majority `(a ^ b) & c | a & b`.
                || graph.plain(mask, v_xor_b32) == Some([other_mask, y]);
            is_complement.then_some(y)
        })
    }
}
