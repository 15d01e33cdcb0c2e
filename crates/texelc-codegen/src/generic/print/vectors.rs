//! Spells vectors and bit casts. llc takes 16-bit lanes only in pairs, and narrower ones not at all;
//! a vector that is only taken apart again leaves no line, whatever its type.

use texelc_isa::Feature;

use super::body::Speller;
use super::lines::{Operand, Origin, Value};
use crate::Dialect;
use crate::generic::{Function, Inst, Op, Type};

/// Whether llc has a register class for `ty`.
pub fn fills_registers(ty: Type) -> bool {
    let lanes_fit = !ty.is_vector() || matches!(ty.element_bits(), 16 | 32 | 64);
    lanes_fit && ty.bits().is_multiple_of(32) && matches!(ty.bits() / 32, 1..=12 | 16 | 32)
}

impl Speller<'_> {
    pub fn undef(&mut self, ty: Type) -> Value {
        let value = self.lines.undef(ty);
        self.lines.require(fills_registers(ty) || ty == Type::S1 || ty == Type::S16);
        value
    }

    pub fn truncate(&mut self, ty: Type, wide: Value) -> Value {
        let wide = match *self.lines.origin(wide) {
            Origin::Truncated(dword) => dword,
            _ if ty.bits() < 32 && self.lines.ty(wide).bits() > 32 => {
                self.truncate(Type::S32, wide)
            }
            _ => wide,
        };
        let value = self.lines.typed("G_TRUNC", ty, &[wide]);
        self.lines.require(matches!(ty.bits(), 1 | 16 | 32));
        if self.lines.ty(wide) == Type::S32 {
            self.lines.set_origin(value, Origin::Truncated(wide));
        }
        value
    }

    pub fn any_extend(&mut self, ty: Type, narrow: Value) -> Value {
        match *self.lines.origin(narrow) {
            Origin::Truncated(dword) if ty == Type::S32 => dword,
            Origin::Undef if ty == Type::S32 => {
                *self.undefined_dword.get_or_insert_with(|| self.lines.undef(ty))
            }
            _ => {
                let value = self.lines.typed("G_ANYEXT", ty, &[narrow]);
                self.lines
                    .require(matches!((self.lines.ty(narrow).bits(), ty.bits()), (1 | 16, 32)));
                value
            }
        }
    }

    pub fn bitcast(&mut self, ty: Type, value: Value) -> Value {
        let from = self.lines.ty(value);
        if from == ty {
            return value;
        }
        let cast = self.lines.typed("G_BITCAST", ty, &[value]);
        self.lines.require(fills_registers(ty) && fills_registers(from));
        cast
    }

    /// A shift of a dword by a constant.
    pub fn shift(&mut self, opcode: &'static str, dword: Value, amount: u32) -> Value {
        let amount = self.lines.constant(Type::S32, amount.into());
        self.lines.once(opcode, Type::S32, vec![Operand::Bare(dword), Operand::Typed(amount)])
    }

    /// A vector of these lanes, or the only one.
    pub fn vector(&mut self, lanes: &[Value]) -> Value {
        let ty = self.lines.ty(lanes[0]).with_lanes(lanes.len() as u32);
        let vector = match *lanes {
            [only] => return only,
            [low, high] if ty == Type::V2S16 => self.pair(low, high),
            _ if ty.element() == Type::S16 && lanes.len().is_multiple_of(2) => {
                let pairs: Vec<Value> = lanes.chunks(2).map(|pair| self.vector(pair)).collect();
                return self.concatenate(&pairs);
            }
            _ => {
                let vector = self.lines.typed("G_BUILD_VECTOR", ty, lanes);
                self.lines.require(fills_registers(ty));
                vector
            }
        };
        self.lines.set_origin(vector, Origin::Joined(lanes.to_vec()))
    }

    fn pair(&mut self, low: Value, high: Value) -> Value {
        let can_pack = self.info.target.has(Feature::PackedMath);
        if can_pack && self.options.dialect > Dialect::Llvm14 {
            return self.lines.typed("G_BUILD_VECTOR", Type::V2S16, &[low, high]);
        }
        if can_pack {
            let [low, high] = [low, high].map(|half| self.any_extend(Type::S32, half));
            return self.lines.typed("G_BUILD_VECTOR_TRUNC", Type::V2S16, &[low, high]);
        }
        let [low, high] = [low, high].map(|half| self.zero_extend(half));
        let halves = [low, self.shift("G_SHL", high, 16)];
        let dword = self.lines.once("G_OR", Type::S32, halves.map(Operand::Bare).into());
        self.bitcast(Type::V2S16, dword)
    }

    fn zero_extend(&mut self, half: Value) -> Value {
        if let Origin::Undef = self.lines.origin(half) {
            return self.lines.constant(Type::S32, 0);
        }
        let dword = self.any_extend(Type::S32, half);
        if let Origin::HighHalf = self.lines.origin(dword) {
            return dword;
        }
        let operands = [dword, self.lines.constant(Type::S32, 0xffff)];
        self.lines.once("G_AND", Type::S32, operands.map(Operand::Bare).into())
    }

    /// See [`Op::Pairs`].
    pub fn pairs(&mut self, value: Value) -> Vec<Value> {
        let ty = self.lines.ty(value);
        let count = ty.lanes().div_ceil(2) as usize;
        match self.lines.origin(value).clone() {
            _ if ty == Type::V2S16 => vec![value],
            Origin::Shortened(whole) => self.pairs(whole),
            Origin::Joined(parts) if self.lines.ty(parts[0]) == Type::V2S16 => parts,
            Origin::Undef if ty.lanes() == 4 => vec![self.undef(Type::V2S16); count],
            Origin::Other if fills_registers(ty) => self.lines.push(
                "G_UNMERGE_VALUES",
                &vec![Type::V2S16; count],
                vec![Operand::Typed(value)],
            ),
            _ => {
                let mut lanes = self.lanes(value);
                if lanes.len() < 2 * count {
                    lanes.push(self.undef(Type::S16));
                }
                lanes.chunks(2).map(|pair| self.vector(pair)).collect()
            }
        }
    }

    /// See [`Op::Resize`]. An odd length has no line of its own that llc takes.
    pub fn resize(&mut self, value: Value, ty: Type) -> Value {
        let even = ty.with_lanes(ty.lanes().next_multiple_of(2));
        let mut whole = match *self.lines.origin(value) {
            Origin::Shortened(whole) => whole,
            _ => value,
        };
        if self.lines.ty(whole) != even {
            let (mut pairs, count) = (self.pairs(whole), even.lanes() as usize / 2);
            if pairs.len() < count {
                let half = self.undef(Type::S16);
                let padding =
                    if ty == even { self.undef(Type::V2S16) } else { self.vector(&[half; 2]) };
                pairs.resize(count, padding);
            }
            whole = if count == 1 { pairs[0] } else { self.concatenate(&pairs[..count]) };
        }
        if ty == even {
            return whole;
        }
        let lanes = self.lanes(whole)[..ty.lanes() as usize].to_vec();
        let shortened = self.vector(&lanes);
        self.known_lanes.insert(shortened, lanes);
        self.lines.set_origin(shortened, Origin::Shortened(whole))
    }

    pub fn concatenate(&mut self, parts: &[Value]) -> Value {
        let part = self.lines.ty(parts[0]);
        let ty = part.with_lanes(part.lanes() * parts.len() as u32);
        let vector = self.lines.typed("G_CONCAT_VECTORS", ty, parts);
        self.lines.require(fills_registers(ty));
        self.lines.set_origin(vector, Origin::Joined(parts.to_vec()))
    }

    /// The lanes of a vector or the dwords of a wide scalar, as `part` says.
    pub fn unmerge(&mut self, value: Value, part: Type) -> Vec<Value> {
        let ty = self.lines.ty(value);
        let count = (ty.bits() / part.bits()) as usize;
        match self.lines.origin(value).clone() {
            _ if count == 1 => return vec![value],
            Origin::Joined(parts) => {
                return parts.into_iter().flat_map(|part| self.lanes(part)).collect();
            }
            Origin::Shortened(whole) => return self.lanes(whole)[..count].to_vec(),
            Origin::Undef if part.bits() < 32 || self.options.dialect >= Dialect::Llvm22 => {
                return vec![self.undef(part); count];
            }
            _ => {}
        }
        if part == Type::S16 && fills_registers(ty) {
            let halves = self.dwords(value).into_iter().flat_map(|dword| {
                let high = self.shift("G_LSHR", dword, 16);
                [dword, self.lines.set_origin(high, Origin::HighHalf)]
                    .map(|half| self.truncate(Type::S16, half))
            });
            return halves.collect();
        }
        let parts =
            self.lines.push("G_UNMERGE_VALUES", &vec![part; count], vec![Operand::Typed(value)]);
        self.lines.require(fills_registers(ty) && fills_registers(part));
        parts
    }

    /// The lanes of a vector, or a scalar alone.
    pub fn lanes(&mut self, value: Value) -> Vec<Value> {
        if let Some(lanes) = self.known_lanes.get(&value) {
            return lanes.clone();
        }
        let lanes = self.unmerge(value, self.lines.ty(value).element());
        self.known_lanes.insert(value, lanes.clone());
        lanes
    }

    /// The dwords of a value that fills registers.
    pub fn dwords(&mut self, value: Value) -> Vec<Value> {
        let dwords = self.bitcast(Type::S32.with_lanes(self.lines.ty(value).bits() / 32), value);
        self.lanes(dwords)
    }

    /// Spells each lane with `scalar`. Scalar operands serve every lane.
    pub fn lane_by_lane(
        &mut self,
        ty: Type,
        operands: &[Value],
        mut scalar: impl FnMut(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let operands: Vec<Vec<Value>> =
            operands.iter().map(|&operand| self.lanes(operand)).collect();
        let lane = |lane: usize| {
            let operands: Vec<Value> =
                operands.iter().map(|lanes| lanes[lane % lanes.len()]).collect();
            scalar(self, &operands)
        };
        let results: Vec<Value> = (0..ty.lanes() as usize).map(lane).collect();
        self.vector(&results)
    }

    /// An extraction or an insertion. A variable index becomes a chain of selections.
    pub fn element(&mut self, inst: &Inst, operands: &[Value]) -> Value {
        let last = operands.len() - 1;
        let index = self.function.constant(self.function.operands(inst)[last]);
        if let (Op::ExtractElement, Some(lane @ ..2), Origin::Other) =
            (inst.op, index, self.lines.origin(operands[0]))
            && self.lines.ty(operands[0]) == Type::V2S16
        {
            let dword = self.bitcast(Type::S32, operands[0]);
            let shifts = lane == 1 || self.options.dialect >= Dialect::Llvm22;
            let half = if shifts { self.shift("G_LSHR", dword, 16 * lane as u32) } else { dword };
            return self.truncate(Type::S16, half);
        }
        let mut lanes = self.lanes(operands[0]);
        let inserted = (inst.op == Op::InsertElement).then_some(operands[1]);
        if let Some(index) = index {
            let lane = (index % lanes.len() as u64) as usize;
            let Some(inserted) = inserted else { return lanes[lane] };
            lanes[lane] = inserted;
            return self.vector(&lanes);
        }
        let (index, mut extracted) = (operands[last], lanes[0]);
        let index_type = self.lines.ty(index);
        let reachable = 1usize.checked_shl(index_type.bits()).unwrap_or(usize::MAX);
        for (number, lane) in (0..).zip(&mut lanes).take(reachable) {
            let number = self.lines.constant(Type::scalar(index_type.bits().min(64)), number);
            let chosen = self.compare("G_ICMP", "intpred(eq)", index, number);
            match inserted {
                Some(inserted) => *lane = self.select(chosen, inserted, *lane),
                None => extracted = self.select(chosen, *lane, extracted),
            }
        }
        if inserted.is_some() { self.vector(&lanes) } else { extracted }
    }

    pub fn shuffle(&mut self, inst: &Inst, operands: &[Value]) -> Value {
        let lanes = [self.lanes(operands[0]), self.lanes(operands[1])].concat();
        let undefined = self.undef(self.lines.ty(lanes[0]));
        let pick = |&lane: &u32| {
            if lane == Function::UNDEFINED_LANE { undefined } else { lanes[lane as usize] }
        };
        let picked: Vec<Value> = self.function.shuffle_mask(inst).iter().map(pick).collect();
        self.vector(&picked)
    }
}
