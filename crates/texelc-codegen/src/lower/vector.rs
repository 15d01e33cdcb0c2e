//! Building vectors, taking them apart, and choosing between values.

use super::values::{Lanes, check_lanes, kind_of};
use super::{Lowerer, Pair, Words, narrow};
use crate::Result;
use crate::generic::{self, Inst, Reg, Type};
use crate::scalar::Value;
use texelc_ir::IntPredicate;

fn is_whole_words(ty: Type) -> bool {
    ty.element_bits() == 1 || ty.bits().is_multiple_of(32)
}

impl Lowerer<'_> {
    /// Joins the operands, or splits the one operand among the results.
    pub(super) fn regroup(&mut self, inst: &Inst) -> Result<()> {
        let operands = self.function.operands(inst);
        if inst.op == generic::Op::Unmerge {
            if is_whole_words(self.function.ty(inst.def)) {
                let words = self.words(operands[0]);
                let parts = words.chunks(self.word_count(inst.def));
                inst.defs().zip(parts).for_each(|(def, part)| self.define(def, part));
            } else {
                let lanes = self.lanes(operands[0])?;
                let parts = lanes.chunks(self.function.ty(inst.def).lanes() as usize);
                inst.defs().zip(parts).for_each(|(def, part)| self.define_lanes(def, part));
            }
        } else if is_whole_words(self.function.ty(operands[0])) {
            let mut words = Words::new();
            operands.iter().for_each(|&operand| self.push_words(&mut words, operand));
            self.define(inst.def, &words);
        } else {
            check_lanes(self.function.ty(inst.def))?;
            let mut lanes = Lanes::new();
            for &operand in operands {
                lanes.extend(self.lanes(operand)?);
            }
            self.define_lanes(inst.def, &lanes);
        }
        Ok(())
    }

    fn undefined_lane(&self, vector: Reg) -> Pair {
        narrow(Value::undefined(kind_of(self.function.ty(vector))))
    }

    fn is_index(&mut self, index: Reg, lane: usize) -> Result<Value> {
        let (bits, index) = (self.function.ty(index).bits(), self.lanes(index)?[0]);
        if bits < 32 && lane >> bits != 0 {
            return Ok(Value::FALSE);
        }
        // An index beyond 32 bits is out of range, and may pick any lane.
        let lane = self.constant(lane as u64);
        Ok(self.compare_integers(IntPredicate::Eq, bits.min(32), index, lane))
    }

    pub(super) fn extract_element(&mut self, inst: &Inst) -> Result<()> {
        let &[vector, index] = self.function.operands(inst) else { return Ok(()) };
        let ty = self.function.ty(vector);
        check_lanes(ty)?;
        let lane = match self.function.constant(index) {
            Some(index) if index < ty.lanes().into() => self.lane(vector, index as u32),
            Some(_) => self.undefined_lane(vector),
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
        self.define(inst.def, &lane[..self.word_count(inst.def)]);
        Ok(())
    }

    pub(super) fn insert_element(&mut self, inst: &Inst) -> Result<()> {
        let &[vector, element, index] = self.function.operands(inst) else { return Ok(()) };
        let (mut lanes, element) = (self.lanes(vector)?, self.lanes(element)?[0]);
        if let Some(index) = self.function.constant(index) {
            lanes.get_mut(index as usize).into_iter().for_each(|lane| *lane = element);
        } else {
            for (number, lane) in lanes.iter_mut().enumerate() {
                let is_chosen = self.is_index(index, number)?;
                *lane = self.choose(is_chosen, element, *lane);
            }
        }
        self.define_lanes(inst.def, &lanes);
        Ok(())
    }

    pub(super) fn shuffle(&mut self, inst: &Inst) -> Result<()> {
        let operands = self.function.operands(inst);
        let mut sources = self.lanes(operands[0])?;
        sources.extend(self.lanes(operands[1])?);
        let undefined = self.undefined_lane(inst.def);
        let mask = self.function.shuffle_mask(inst).iter();
        let lanes: Lanes =
            mask.map(|&index| sources.get(index as usize).copied().unwrap_or(undefined)).collect();
        self.define_lanes(inst.def, &lanes);
        Ok(())
    }

    pub(super) fn select(&mut self, inst: &Inst) -> Result<()> {
        let operands = self.function.operands(inst);
        if self.function.ty(operands[0]).is_vector() {
            return self
                .map_lanes(inst, |this, _, [condition, a, b]| Ok(this.choose(condition[0], a, b)));
        }
        self.map_words(inst, |this, [condition, a, b]| this.b.select(condition, a, b));
        Ok(())
    }
}
