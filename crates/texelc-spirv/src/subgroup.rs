//! Operations across the lanes of a wave: derivatives and the subgroup instructions.

use crate::Stage;
use crate::error::{Result, ensure, invalid, unsupported};
use crate::translator::{Scalars, Translator};
use crate::words::{Inst, known};
use spirv::{GlslStd450Op, GroupOperation, Op};
use texelc_ir::{BinaryOp, FloatPredicate, IntPredicate, Intrinsic, TypeId, Value};
use texelc_isa::{Feature, Generation};

/// DPP controls that reverse each 8 or 16 lanes.
const ROW_HALF_MIRROR: u32 = 0x141;
const ROW_MIRROR: u32 = 0x140;

impl Translator<'_, '_> {
    fn mask_type(&self) -> TypeId {
        self.int_type(self.target.wave_size())
    }

    pub fn ballot(&mut self, condition: Value) -> Value {
        self.b.call(Intrinsic::Ballot, self.mask_type(), &[condition])
    }

    /// How many bits of `mask` lie below this lane's.
    fn bits_below(&mut self, mask: Value) -> Value {
        let (words, zero) = (self.split_into_words(mask), self.b.i32(0));
        let counts = words.into_iter().zip([Intrinsic::MbcntLo, Intrinsic::MbcntHi]);
        counts.fold(zero, |sum, (word, count)| self.apply(count, [word, sum]))
    }

    pub fn lane(&mut self) -> Value {
        let all = self.b.bits(self.mask_type(), u64::MAX);
        self.bits_below(all)
    }

    /// A mask of lanes as four words.
    pub fn mask_vector(&mut self, mask: Value) -> Scalars {
        let mut words: Scalars = self.split_into_words(mask).into_iter().collect();
        words.resize(4, self.b.i32(0));
        words
    }

    fn mask_operand(&mut self, id: u32) -> Result<Value> {
        let words = self.fixed::<4>(id)?;
        Ok(self.of_words(&words[..self.target.wave_size() as usize / 32], self.mask_type()))
    }

    fn mask_bit(&mut self, mask: Value, lane: Value) -> Value {
        let lane = self.resize(lane, self.b.ty(mask), false);
        let shifted = self.b.binary(BinaryOp::LShr, mask, lane);
        self.resize(shifted, TypeId::I1, false)
    }

    /// Moves a scalar of any type word by word.
    fn by_words(&mut self, x: Value, mut moved: impl FnMut(&mut Self, Value) -> Value) -> Value {
        let words: Scalars =
            self.split_into_words(x).into_iter().map(|word| moved(self, word)).collect();
        self.of_words(&words, self.b.ty(x))
    }

    fn dpp(&mut self, word: Value, control: u32) -> Value {
        let [control, all] = [control, 15].map(|bits| self.b.i32(bits));
        let (old, writes_zero) = (self.b.undef(TypeId::I32), self.b.bool(true));
        self.apply(Intrinsic::UpdateDpp, [old, word, control, all, all, writes_zero])
    }

    fn swizzle(&mut self, word: Value, pattern: u32) -> Value {
        let pattern = self.b.i32(pattern);
        self.apply(Intrinsic::DsSwizzle, [word, pattern])
    }

    /// Each lane of a quad gets the value of the lane that `sources` names for it.
    pub fn in_quad(&mut self, x: Value, sources: [u32; 4]) -> Value {
        let pattern = sources.iter().rev().fold(0, |pattern, source| pattern << 2 | source);
        self.by_words(x, |this, word| match this.target.has(Feature::Dpp) {
            true => this.dpp(word, pattern),
            false => this.swizzle(word, 1 << 15 | pattern),
        })
    }

    /// Makes the helper lanes compute `x` too.
    pub fn in_whole_quads(&mut self, x: Value) -> Value {
        match self.outline.stage {
            Stage::Fragment => self.by_words(x, |this, word| this.apply(Intrinsic::Wqm, [word])),
            _ => x,
        }
    }

    pub fn differentiate(&mut self, op: Op, x: Value) -> Value {
        let (from, to) = match op {
            Op::DPdxFine => ([0, 0, 2, 2], [1, 1, 3, 3]),
            Op::DPdyFine => ([0, 1, 0, 1], [2, 3, 2, 3]),
            Op::DPdx | Op::DPdxCoarse => ([0; 4], [1; 4]),
            Op::DPdy | Op::DPdyCoarse => ([0; 4], [2; 4]),
            _ => {
                let axes = if op == Op::FwidthFine {
                    [Op::DPdxFine, Op::DPdyFine]
                } else {
                    [Op::DPdx, Op::DPdy]
                };
                let slopes = axes.map(|axis| self.differentiate(axis, x));
                let [across, down] = slopes.map(|slope| self.apply(Intrinsic::Fabs, [slope]));
                return self.add(across, down);
            }
        };
        let (from, to) = (self.in_quad(x, from), self.in_quad(x, to));
        let difference = self.b.binary(BinaryOp::FSub, to, from);
        self.in_whole_quads(difference)
    }

    pub fn derivative(&mut self, inst: Inst) -> Result<Scalars> {
        ensure!(self.outline.stage == Stage::Fragment, "only a fragment shader has derivatives");
        self.each(inst.from(2), |this, [x]| this.differentiate(inst.op, x))
    }

    fn first_lane(&mut self, x: Value) -> Value {
        self.by_words(x, |this, word| this.apply(Intrinsic::ReadFirstLane, [word]))
    }

    fn of_lane(&mut self, x: Value, lane: Value) -> Value {
        self.by_words(x, |this, word| this.apply(Intrinsic::ReadLane, [word, lane]))
    }

    fn all(&mut self, condition: Value) -> Value {
        let fails = self.not(condition);
        let failures = self.ballot(fails);
        self.compare(IntPredicate::Eq, failures, 0)
    }

    pub fn subgroup(&mut self, inst: Inst) -> Result<Scalars> {
        use Op::*;
        self.calls.loops.note_wave_operation();
        let op = inst.op;
        let has_scope =
            op == GroupNonUniformRotateKHR || op as u32 <= GroupNonUniformQuadSwap as u32;
        if has_scope {
            ensure!(
                self.constant(inst.at(2)?)? == spirv::Scope::Subgroup as u32,
                "the scope must be Subgroup"
            );
        }
        let rest = Inst { operands: inst.from(2 + usize::from(has_scope)), ..inst };
        let args = rest.operands;
        let scalar = match op {
            GroupNonUniformElect => {
                let always = self.b.bool(true);
                let active = self.ballot(always);
                let before = self.bits_below(active);
                self.compare(IntPredicate::Eq, before, 0)
            }
            GroupNonUniformAll | SubgroupAllKHR => return self.each(args, |t, [x]| t.all(x)),
            GroupNonUniformAny | SubgroupAnyKHR => {
                let holders = self.scalar(rest.at(0)?).map(|condition| self.ballot(condition))?;
                self.compare(IntPredicate::Ne, holders, 0)
            }
            GroupNonUniformAllEqual | SubgroupAllEqualKHR => {
                let matches = self.each(args, |t, [x]| {
                    match (t.first_lane(x), t.b.module.types.is_float(t.b.ty(x))) {
                        (first, true) => t.b.fcmp(FloatPredicate::Oeq, x, first),
                        (first, false) => t.b.icmp(IntPredicate::Eq, x, first),
                    }
                })?;
                let is_same = matches[1..]
                    .iter()
                    .fold(matches[0], |a, &b| self.b.binary(BinaryOp::And, a, b));
                self.all(is_same)
            }
            GroupNonUniformBroadcastFirst | SubgroupFirstInvocationKHR => {
                return self.each(args, |t, [x]| t.first_lane(x));
            }
            GroupNonUniformBroadcast | SubgroupReadInvocationKHR => {
                let lane = self.word(rest.at(1)?)?;
                let lane = if lane.as_const().is_some() { lane } else { self.first_lane(lane) };
                return self.each(args, |t, [x]| t.of_lane(x, lane));
            }
            GroupNonUniformBallot | SubgroupBallotKHR => {
                let mask = self.scalar(rest.at(0)?).map(|condition| self.ballot(condition))?;
                return Ok(self.mask_vector(mask));
            }
            GroupNonUniformInverseBallot | GroupNonUniformBallotBitExtract => {
                let mask = self.mask_operand(rest.at(0)?)?;
                let lane = if op == GroupNonUniformInverseBallot {
                    self.lane()
                } else {
                    self.word(rest.at(1)?)?
                };
                self.mask_bit(mask, lane)
            }
            GroupNonUniformBallotBitCount => self.count_bits(rest)?,
            GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB => {
                let which = if op == GroupNonUniformBallotFindLSB {
                    GlslStd450Op::FindILsb
                } else {
                    GlslStd450Op::FindUMsb
                };
                let position =
                    self.mask_operand(rest.at(0)?).map(|mask| self.find_bit(which, mask))?;
                self.resize(position, TypeId::I32, false)
            }
            GroupNonUniformShuffle
            | GroupNonUniformShuffleXor
            | GroupNonUniformShuffleUp
            | GroupNonUniformShuffleDown
            | GroupNonUniformRotateKHR => return self.shuffle(rest),
            GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap => return self.quad(rest),
            _ => return self.reduce(rest),
        };
        Ok(Scalars::from_elem(scalar, 1))
    }

    fn count_bits(&mut self, inst: Inst) -> Result<Value> {
        let mask = self.mask_operand(inst.at(1)?)?;
        let count = match known(GroupOperation::from_u32, inst.at(0)?, "group operation")? {
            GroupOperation::Reduce => self.apply(Intrinsic::Ctpop, [mask]),
            GroupOperation::ExclusiveScan => self.bits_below(mask),
            GroupOperation::InclusiveScan => {
                let (below, lane) = (self.bits_below(mask), self.lane());
                let own = self.mask_bit(mask, lane);
                let own = self.resize(own, TypeId::I32, false);
                self.b.binary(BinaryOp::Add, below, own)
            }
            other => return Err(invalid(format!("bits cannot be counted with {other:?}"))),
        };
        Ok(self.resize(count, TypeId::I32, false))
    }

    fn quad(&mut self, inst: Inst) -> Result<Scalars> {
        let (selector, swaps) = (self.word(inst.at(1)?)?, inst.op == Op::GroupNonUniformQuadSwap);
        let constant = self.b.bits_of(selector).map(|bits| bits as u32 & 3);
        ensure!(
            !swaps || constant.is_some_and(|direction| direction < 3),
            "the direction must be 0, 1 or 2"
        );
        self.each(inst.operands, |t, [x]| {
            let moved = match constant {
                Some(direction) if swaps => {
                    t.in_quad(x, [0, 1, 2, 3].map(|lane| lane ^ (direction + 1)))
                }
                Some(lane) => t.in_quad(x, [lane; 4]),
                None => {
                    let all = [0, 1, 2, 3].map(|lane| t.in_quad(x, [lane; 4]));
                    t.choose(selector, &all).unwrap_or(x)
                }
            };
            t.in_whole_quads(moved)
        })
    }

    fn shuffle(&mut self, inst: Inst) -> Result<Scalars> {
        let (operand, lane, last) =
            (self.word(inst.at(1)?)?, self.lane(), self.target.wave_size() - 1);
        let source = match (inst.op, self.b.bits_of(operand)) {
            (Op::GroupNonUniformShuffleXor, Some(mask @ ..32)) => {
                let pattern = (mask as u32) << 10 | 31;
                return self.each(inst.operands, |t, [x]| match mask {
                    ..4 => t.in_quad(x, [0, 1, 2, 3].map(|lane| lane ^ mask as u32)),
                    _ => t.by_words(x, |t, word| t.swizzle(word, pattern)),
                });
            }
            (Op::GroupNonUniformShuffle, _) => operand,
            (Op::GroupNonUniformShuffleXor, _) => self.b.binary(BinaryOp::Xor, lane, operand),
            (Op::GroupNonUniformShuffleUp, _) => self.b.binary(BinaryOp::Sub, lane, operand),
            _ => self.b.binary(BinaryOp::Add, lane, operand),
        };
        let cluster = inst.from(2).first().map(|&id| self.constant(id)).transpose()?;
        let within = cluster.map_or(last, |size| size.wrapping_sub(1) & last);
        let (inner, outer) = (
            self.with(BinaryOp::And, source, within.into()),
            self.with(BinaryOp::And, lane, (last ^ within).into()),
        );
        let source = self.b.binary(BinaryOp::Or, inner, outer);
        let values = self.each(inst.operands, |_, [x]| x)?;
        // From GFX10 on, `ds_bpermute` stays within 32 lanes.
        if matches!(self.generation(), Generation::Gfx8 | Generation::Gfx9)
            || self.target.is_wave32()
        {
            let address = self.with(BinaryOp::Shl, source, 2);
            let fetch = |t: &mut Self, word| t.apply(Intrinsic::DsBpermute, [address, word]);
            return Ok(values.iter().map(|&x| self.by_words(x, fetch)).collect());
        }
        Ok(self.shuffle_by_loop(&values, source))
    }

    /// Serves one source lane in each round. All lanes stay in the loop, so each can be read.
    fn shuffle_by_loop(&mut self, values: &[Value], source: Value) -> Scalars {
        let always = self.b.bool(true);
        let (active, before) = (self.ballot(always), self.b.block);
        let (round, after) = (self.b.add_block("shuffle"), self.b.add_block(""));
        self.b.branch(round);
        self.b.block = round;
        let waiting = self.b.empty_phi(round, self.mask_type());
        let first = self.apply(Intrinsic::Cttz, [waiting.into(), always]);
        let first = self.resize(first, TypeId::I32, false);
        let wanted = self.of_lane(source, first);
        let is_served = self.b.icmp(IntPredicate::Eq, source, wanted);
        let serve = |&x: &Value| {
            let (old, nothing) =
                (self.b.empty_phi(round, self.b.ty(x)), self.b.bits(self.b.ty(x), 0));
            let fetched = self.of_lane(x, wanted);
            let new = self.b.select(is_served, fetched, old.into());
            self.b.set_incoming(old, &[(before, nothing), (round, new)]);
            new
        };
        let results = values.iter().map(serve).collect();
        let served = self.ballot(is_served);
        let unserved = self.not(served);
        let left = self.b.binary(BinaryOp::And, waiting.into(), unserved);
        self.b.set_incoming(waiting, &[(before, active), (round, left)]);
        let goes_on = self.compare(IntPredicate::Ne, left, 0);
        self.b.branch_if(goes_on, round, after);
        self.b.block = after;
        results
    }

    fn combine(&mut self, op: Op, a: Value, b: Value) -> Value {
        use Op::*;
        match op {
            GroupNonUniformIAdd => self.b.binary(BinaryOp::Add, a, b),
            GroupNonUniformFAdd => self.b.binary(BinaryOp::FAdd, a, b),
            GroupNonUniformIMul => self.b.binary(BinaryOp::Mul, a, b),
            GroupNonUniformFMul => self.b.binary(BinaryOp::FMul, a, b),
            GroupNonUniformSMin => self.apply(Intrinsic::SMin, [a, b]),
            GroupNonUniformUMin => self.apply(Intrinsic::UMin, [a, b]),
            GroupNonUniformFMin => self.apply(Intrinsic::MinNum, [a, b]),
            GroupNonUniformSMax => self.apply(Intrinsic::SMax, [a, b]),
            GroupNonUniformUMax => self.apply(Intrinsic::UMax, [a, b]),
            GroupNonUniformFMax => self.apply(Intrinsic::MaxNum, [a, b]),
            GroupNonUniformBitwiseAnd | GroupNonUniformLogicalAnd => {
                self.b.binary(BinaryOp::And, a, b)
            }
            GroupNonUniformBitwiseOr | GroupNonUniformLogicalOr => {
                self.b.binary(BinaryOp::Or, a, b)
            }
            _ => self.b.binary(BinaryOp::Xor, a, b),
        }
    }

    fn identity(&mut self, op: Op, ty: TypeId) -> Value {
        use Op::*;
        let sign = 1 << (self.width(ty).clamp(1, 64) - 1);
        match op {
            GroupNonUniformFMul => self.b.float(ty, 1.0),
            GroupNonUniformFMin => self.b.float(ty, f64::INFINITY),
            GroupNonUniformFMax => self.b.float(ty, f64::NEG_INFINITY),
            GroupNonUniformIMul => self.b.bits(ty, 1),
            GroupNonUniformSMin => self.b.bits(ty, sign - 1),
            GroupNonUniformSMax => self.b.bits(ty, sign),
            GroupNonUniformUMin | GroupNonUniformBitwiseAnd | GroupNonUniformLogicalAnd => {
                self.b.bits(ty, u64::MAX)
            }
            _ => self.b.bits(ty, 0),
        }
    }

    /// What the neighbouring cluster of `size` lanes holds, where each cluster holds one value.
    fn of_neighbour(&mut self, x: Value, size: u32) -> Value {
        let has_dpp = self.target.has(Feature::Dpp);
        self.by_words(x, |t, word| match size {
            1 | 2 => t.in_quad(word, [0, 1, 2, 3].map(|lane| lane ^ size)),
            4 if has_dpp => t.dpp(word, ROW_HALF_MIRROR),
            8 if has_dpp => t.dpp(word, ROW_MIRROR),
            16 if t.generation() >= Generation::Gfx10 => {
                let (zero, no) = (t.b.i32(0), t.b.bool(false));
                t.apply(Intrinsic::PermlaneX16, [word, word, zero, zero, no, no])
            }
            _ => t.swizzle(word, size << 10 | 31),
        })
    }

    /// Reductions and scans join clusters of twice the size in each step, with all lanes on.
    fn reduce(&mut self, inst: Inst) -> Result<Scalars> {
        let (op, kind) =
            (inst.op, known(GroupOperation::from_u32, inst.at(0)?, "group operation")?);
        let size = match kind {
            GroupOperation::ClusteredReduce => {
                self.constant(inst.at(2)?)?.min(self.target.wave_size())
            }
            GroupOperation::Reduce
            | GroupOperation::InclusiveScan
            | GroupOperation::ExclusiveScan => self.target.wave_size(),
            other => return Err(unsupported(format_args!("the group operation {other:?}"))),
        };
        ensure!(size.is_power_of_two(), "a cluster's size must be a power of two");
        let lane = self.lane();
        let whole_wave =
            |t: &mut Self, x| t.by_words(x, |t, word| t.apply(Intrinsic::StrictWwm, [word]));
        self.each(inst.from(1), |t, [x]| {
            let ty = t.b.ty(x);
            let own = if ty == TypeId::I1 { t.resize(x, TypeId::I32, false) } else { x };
            let identity = t.identity(op, t.b.ty(own));
            let words = t.split_into_words(own).into_iter().zip(t.split_into_words(identity));
            let words: Scalars =
                words.map(|pair| t.apply::<2>(Intrinsic::SetInactive, pair.into())).collect();
            let mut total = t.of_words(&words, t.b.ty(own));
            let mut prefix = match kind {
                GroupOperation::InclusiveScan => Some(own),
                GroupOperation::ExclusiveScan => Some(identity),
                _ => None,
            };
            for step in (0..size.ilog2()).map(|power| 1 << power) {
                let (other, same) = match step {
                    32 => {
                        let [low, high] = [0, 32].map(|lane| t.b.i32(lane));
                        (t.of_lane(total, low), t.of_lane(total, high))
                    }
                    _ => (t.of_neighbour(total, step), total),
                };
                if let Some(sum) = &mut prefix {
                    let (earlier, bit) =
                        (whole_wave(t, other), t.with(BinaryOp::And, lane, step.into()));
                    let (longer, is_later) =
                        (t.combine(op, earlier, *sum), t.compare(IntPredicate::Ne, bit, 0));
                    *sum = t.b.select(is_later, longer, *sum);
                }
                total = t.combine(op, other, same);
            }
            let result = prefix.unwrap_or_else(|| whole_wave(t, total));
            if ty == TypeId::I1 { t.resize(result, ty, false) } else { result }
        })
    }
}
