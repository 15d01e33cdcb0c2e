//! Building vectors, taking them apart, and choosing between values.

use super::values::{Lanes, check_lanes};
use super::{Inst, Lowerer, Pair, narrow};
use crate::Result;
use crate::scalar::Value;
use crate::types::Type;
use texelc_ir::{self as ir, IntPredicate};
use texelc_isa::Opcode::{v_cmp_eq_u32, v_lshlrev_b32, v_lshrrev_b32};

fn undefined_lane(vector: Type) -> Pair {
    narrow(Value::undefined(vector.kind()))
}

impl Lowerer<'_> {
    pub(super) fn is_index(&mut self, index: ir::Value, lane: usize) -> Result<Value> {
        let (bits, index) = (self.ty(index).bits(), self.lanes(index)?[0]);
        if bits < 32 && lane >> bits != 0 {
            return Ok(Value::FALSE);
        }
        // An index beyond 32 bits is out of range, and may pick any lane.
        let lane = self.constant(lane as u64);
        Ok(self.compare_integers(IntPredicate::Eq, bits.min(32), index, lane))
    }

    pub(super) fn extract_element(&mut self, inst: &Inst) -> Result<()> {
        let (vector, index) = (inst.operands[0], inst.operands[1]);
        let ty = self.ty(vector);
        if !ty.is_vector() {
            self.define(inst, &self.words(vector));
            return Ok(());
        }
        check_lanes(ty)?;
        let lane = match self.module.bits_of(index) {
            Some(index) if index < ty.lanes().into() => self.lane(vector, index as u32),
            Some(_) => undefined_lane(ty),
            None if self.is_indexed_in_memory(ty) => self.extract_in_memory(vector, index)?,
            None if let bits @ (8 | 16) = ty.element_bits() => {
                self.narrow_lane(vector, index, bits)?
            }
            None => {
                let lanes = self.lanes(vector)?;
                let mut chosen = lanes[0];
                for (number, &lane) in lanes.iter().enumerate().skip(1) {
                    let is_chosen = self.is_index(index, number)?;
                    chosen = self.choose(is_chosen, lane, chosen);
                }
                chosen
            }
        };
        self.define(inst, &lane[..inst.ty.words()]);
        Ok(())
    }

    /// Picks the word, and then shifts the lane down.
    fn narrow_lane(&mut self, vector: ir::Value, index: ir::Value, bits: u32) -> Result<Pair> {
        let (index_bits, index) = (self.ty(index).bits(), self.lanes(index)?[0]);
        let index = self.extend(index, index_bits.min(32), false)[0];
        let (words, number) =
            (self.words(vector), self.b.shift(v_lshrrev_b32, index, (32 / bits).ilog2()));
        let mut chosen = words[0];
        for (own, &word) in (0..).zip(&words).skip(1) {
            let is_chosen = self.b.alu_imm(v_cmp_eq_u32, number, own);
            chosen = self.b.select(is_chosen, word, chosen);
        }
        // A shift reads five bits of its amount.
        let amount = self.b.shift(v_lshlrev_b32, index, bits.ilog2());
        Ok(narrow(self.b.alu(v_lshrrev_b32, &[amount, chosen])))
    }

    pub(super) fn insert_element(&mut self, inst: &Inst) -> Result<()> {
        let [vector, element, index] = [0, 1, 2].map(|index| inst.operands[index]);
        if !inst.ty.is_vector() {
            self.define(inst, &self.words(element));
            return Ok(());
        }
        if self.module.bits_of(index).is_none() && self.is_indexed_in_memory(inst.ty) {
            return self.insert_in_memory(inst);
        }
        if let (32, Some(index)) = (inst.ty.element_bits(), self.module.bits_of(index)) {
            let mut words = self.words(vector);
            words
                .get_mut(index as usize)
                .into_iter()
                .for_each(|word| *word = self.operand(inst, 1));
            self.define(inst, &words);
            return Ok(());
        }
        let (mut lanes, element) = (self.lanes(vector)?, self.lanes(element)?[0]);
        if let Some(index) = self.module.bits_of(index) {
            lanes.get_mut(index as usize).into_iter().for_each(|lane| *lane = element);
        } else {
            for (number, lane) in lanes.iter_mut().enumerate() {
                let is_chosen = self.is_index(index, number)?;
                *lane = self.choose(is_chosen, element, *lane);
            }
        }
        self.define_lanes(inst, &lanes);
        Ok(())
    }

    pub(super) fn shuffle(&mut self, inst: &Inst) -> Result<()> {
        let operands = inst.operands;
        let mut sources = self.lanes(operands[0])?;
        sources.extend(self.lanes(operands[1])?);
        let undefined = undefined_lane(inst.ty);
        let mask = self.function.shuffle_mask(inst.id).iter();
        let lanes: Lanes =
            mask.map(|&index| sources.get(index as usize).copied().unwrap_or(undefined)).collect();
        self.define_lanes(inst, &lanes);
        Ok(())
    }

    pub(super) fn select(&mut self, inst: &Inst) -> Result<()> {
        let operands = inst.operands;
        if self.ty(operands[0]).is_vector() {
            return self
                .map_lanes(inst, |this, _, [condition, a, b]| Ok(this.choose(condition[0], a, b)));
        }
        self.map_words(inst, |this, [condition, a, b]| this.b.select(condition, a, b));
        Ok(())
    }
}
