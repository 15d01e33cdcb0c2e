//! Steps in which a lane sees other lanes.

use super::Caution;
use super::program::{Matrix, Reach, Step};
use super::pure::Operands;
use super::wave::Wave;
use super::{floats, integers};
use crate::wave::{lanes_of, whole_quads};
use crate::word::{Word, ones};
use texelc_ir::{BinaryOp, Flags, Intrinsic};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cross {
    /// `[condition]`
    Ballot,
    /// `[condition]`: whether it holds in any lane of the quad.
    QuadVote,
    /// `[]`
    IsLive,
    /// `[value]`
    ReadFirst,
    /// `[value]`: an operand that must be the same in all lanes, and is undefined if it is not.
    Uniform,
    /// `[value, lane]`
    Read,
    /// `[value, for_inactive_lanes]`
    SetInactive,
    /// `[value]`: from this lane of the quad, active or not.
    QuadLane(usize),
    /// `[value, old]`
    Dpp { control: u32, rows: u32, banks: u32, zero_if_invalid: bool },
    /// `[value]`
    Dpp8(u32),
    /// `[value, old, low_selectors, high_selectors]`
    Permlane16 { other_row: bool, fetch_inactive: bool, zero_if_invalid: bool },
    /// `[value]`
    Permlane64,
    /// `[value]`
    Swizzle(u32),
    /// `[value, address]`: pulls from a lane of the same group of this many.
    Pull(usize),
    /// `[value, address]`: pushes to a lane of the same group of this many.
    Push(usize),
    /// `[value]`: one of `llvm.amdgcn.wave.reduce`.
    Reduce(Intrinsic),
}

/// How a reduction takes in one more lane, and whether it starts from 0 and not from the first.
pub fn reduction(intrinsic: Intrinsic) -> Option<(super::pure::Pure, bool)> {
    use Intrinsic::*;
    let pure = match intrinsic {
        WaveReduceAdd => integers::binary(BinaryOp::Add),
        WaveReduceSub => integers::binary(BinaryOp::Sub),
        WaveReduceAnd => integers::binary(BinaryOp::And),
        WaveReduceOr => integers::binary(BinaryOp::Or),
        WaveReduceXor => integers::binary(BinaryOp::Xor),
        WaveReduceUMin => integers::intrinsic(UMin),
        WaveReduceUMax => integers::intrinsic(UMax),
        WaveReduceSMin => integers::intrinsic(SMin),
        WaveReduceSMax => integers::intrinsic(SMax),
        WaveReduceFAdd => Some(floats::binary(BinaryOp::FAdd, Flags::empty())),
        WaveReduceFSub => Some(floats::binary(BinaryOp::FSub, Flags::empty())),
        WaveReduceFMin => floats::intrinsic(MinNum),
        WaveReduceFMax => floats::intrinsic(MaxNum),
        _ => None,
    };
    Some((pure?, matches!(intrinsic, WaveReduceSub | WaveReduceFSub)))
}

/// The lane that a DPP control reads, if it is in range.
fn dpp_source(control: u32, lane: usize) -> Option<usize> {
    let (row, column, count) = (lane & !15, lane % 16, control as usize % 16);
    match control {
        0..=0xff => Some(lane & !3 | (control as usize >> (lane % 4 * 2) & 3)),
        0x101..=0x10f => (column + count < 16).then_some(lane + count),
        0x111..=0x11f => column.checked_sub(count).map(|column| row + column),
        0x121..=0x12f => Some(row + (column + 16 - count) % 16),
        0x130 => (lane < 63).then_some(lane + 1),
        0x134 => Some((lane + 1) % 64),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + 63) % 64),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        0x150..=0x15f => Some(row + count),
        0x160..=0x16f => Some(lane ^ count),
        _ => None,
    }
}

/// The lane that `ds_swizzle` reads; `None` for the rotating and FFT patterns.
pub fn swizzle_source(pattern: u32, lane: usize) -> Option<usize> {
    let field = |index: u32| (pattern >> (5 * index) & 31) as usize;
    match pattern {
        0..0x8000 => Some(lane & 32 | ((lane & field(0) | field(1)) ^ field(2))),
        0x8000..0xc000 => dpp_source(pattern & 0xff, lane),
        _ => None,
    }
}

impl Wave<'_> {
    /// Runs a step for `lanes`. Unless it feeds a derivative, it is open whether helpers take part.
    pub(super) fn cross(&mut self, cross: Cross, step: &Step, lanes: u64) {
        let exact = if step.reach >= Reach::Quads || lanes & self.live == 0 {
            lanes
        } else {
            lanes & self.live
        };
        let (likely, other) =
            if step.reach == Reach::Any { (exact, lanes) } else { (lanes, exact) };
        let in_quad = matches!(
            cross,
            Cross::Dpp { control: 0..=0xff, .. } | Cross::Swizzle(0x8000..) | Cross::QuadVote
        );
        // A compiler may find the derivative dead, and then keeps the step without its helpers.
        let only_feeds_derivative = step.reach == Reach::Helpers && !step.has_plain_use;
        let open = self.caution != Caution::Guess
            && likely != other
            && !(in_quad && only_feeds_derivative);
        if in_quad
            && (step.has_plain_use && step.reach < Reach::Quads || lanes != whole_quads(lanes))
        {
            self.notes.partial_quad = true;
        }
        let (output, mut last) = (step.outputs[0], None);
        let uniform = matches!(
            cross,
            Cross::Ballot | Cross::ReadFirst | Cross::Uniform | Cross::Read | Cross::Reduce(_)
        );
        for lane in lanes_of(if cross == Cross::SetInactive { self.all_lanes() } else { lanes }) {
            let result = last.filter(|_| uniform).unwrap_or_else(|| {
                let result = self.cross_lane(cross, step, likely, lane);
                if open { result.or(self.cross_lane(cross, step, other, lane)) } else { result }
            });
            last = Some(result);
            self.set(output, lane, result.doubted_if(self.may_leave_loop));
        }
    }

    /// A product needs every lane of the wave.
    pub(super) fn matrix(&mut self, Matrix { product, is_tied }: Matrix, step: &Step, lanes: u64) {
        let target = self.program.target;
        let words =
            |&slot: &u32| std::array::from_fn(|lane| self.registers.bits(slot, lane) as u32);
        let inputs: Vec<[u32; 64]> = step.inputs.iter().map(words).collect();
        let (factors, c) = inputs.split_at(inputs.len() - step.outputs.len());
        let ((a, b), mut d) = (factors.split_at(factors.len() / 2), c.to_vec());
        product.multiply(target, [a, b, c], &mut d);
        let is_partial = lanes != ones(target.wave_size());
        let is_open = is_partial
            || self.caution != Caution::Guess
                && self.registers.any_tainted(&step.inputs) & lanes != 0;
        let has_gaps = product.sum_stride(target) > product.sum.bits() && !is_tied;
        let unknown = if has_gaps { 0xffff << if product.high { 0 } else { 16 } } else { 0 };
        for (&slot, words) in step.outputs.iter().zip(d) {
            for lane in lanes_of(lanes) {
                self.set(
                    slot,
                    lane,
                    Word { bits: words[lane].into(), unknown }.doubted_if(is_open),
                );
            }
        }
    }

    fn reduce(&self, intrinsic: Intrinsic, slot: u32, exec: u64) -> Option<Word> {
        let ((pure, starts_at_zero), width) = (reduction(intrinsic)?, self.program.width(slot));
        let values = lanes_of(exec).map(|lane| self.registers.bits(slot, lane));
        let total = starts_at_zero.then_some(0).into_iter().chain(values).reduce(|a, b| {
            let (mode, flags) = (self.program.mode, Flags::empty());
            (pure.evaluate)(&Operands { a, b, c: 0, width, to: width, mode, flags }) & ones(width)
        })?;
        Some(Word::known(total).doubted_if(self.registers.tainted(slot) & exec | self.lost != 0))
    }

    /// The result in `lane` if the lanes in `exec` are enabled.
    fn cross_lane(&self, cross: Cross, step: &Step, exec: u64, lane: usize) -> Word {
        let input = |index: usize, lane: usize| self.registers.get(step.inputs[index], lane);
        let has = |lanes: u64, lane: usize| lanes >> lane & 1 != 0;
        let from = |source: Option<usize>, otherwise: Word| match source {
            Some(source) if has(self.lost, source) => Word::UNKNOWN,
            Some(source) if has(exec, source) => input(0, source),
            _ => otherwise,
        };
        let ballot = |lanes: u64| {
            let bits = lanes_of(lanes).map(|lane| (input(0, lane).bits & 1) << lane).sum();
            Word { bits, unknown: self.registers.tainted(step.inputs[0]) & lanes | self.lost }
        };
        let (first, zero) = (exec.trailing_zeros() as usize, Word::default());
        let size = self.program.target.wave_size() as usize;
        match cross {
            Cross::Ballot => ballot(exec),
            Cross::Reduce(how) => self.reduce(how, step.inputs[0], exec).unwrap_or(Word::UNKNOWN),
            Cross::QuadVote => {
                let quad = 15 << (lane & !3);
                let votes = ballot(exec & quad);
                Word::known(votes.bits != 0).doubted_if(votes.unknown & quad != 0)
            }
            Cross::IsLive => Word::known(has(self.live, lane)),
            Cross::ReadFirst => {
                input(0, first).doubted_if((self.lost.trailing_zeros() as usize) < first)
            }
            Cross::Uniform => {
                let differs = || lanes_of(exec).any(|lane| input(0, lane) != input(0, first));
                input(0, first).doubted_if(self.caution != Caution::Guess && differs())
            }
            Cross::Read => {
                let index = input(1, first);
                let source = index.bits as usize % size;
                input(0, source).doubted_if(!index.is_known() || !has(exec, source))
            }
            Cross::SetInactive => {
                input(usize::from(!has(exec, lane)), lane).doubted_if(has(self.lost, lane))
            }
            Cross::QuadLane(index) => input(0, lane & !3 | index),
            Cross::Dpp { rows, banks, .. }
                if rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 == 0 =>
            {
                input(1, lane)
            }
            Cross::Dpp { control, zero_if_invalid, .. } => {
                from(dpp_source(control, lane), if zero_if_invalid { zero } else { input(1, lane) })
            }
            Cross::Dpp8(selectors) => {
                from(Some(lane & !7 | (selectors as usize >> (lane % 8 * 3) & 7)), zero)
            }
            Cross::Permlane16 { other_row, fetch_inactive, zero_if_invalid } => {
                let selectors = input(2 + lane / 8 % 2, first);
                let source = (lane & !15 ^ usize::from(other_row) << 4)
                    | (selectors.bits >> (lane % 8 * 4) & 15) as usize;
                let otherwise = if zero_if_invalid { zero } else { input(1, lane) };
                from(Some(source), otherwise.doubted_if(fetch_inactive))
                    .doubted_if(!selectors.is_known())
            }
            Cross::Permlane64 => from(Some((lane + 32) % size), Word::UNKNOWN),
            Cross::Swizzle(pattern) => from(swizzle_source(pattern, lane), zero),
            Cross::Pull(group) => {
                let address = input(1, lane);
                from(Some(lane / group * group + address.bits as usize / 4 % group), zero)
                    .doubted_if(!address.is_known())
            }
            Cross::Push(group) => {
                let aims_here = |&source: &usize| {
                    source / group * group + input(1, source).bits as usize / 4 % group == lane
                };
                let unsure = self.registers.tainted(step.inputs[1]) & exec | self.lost;
                from(lanes_of(exec).filter(aims_here).last(), zero).doubted_if(unsure != 0)
            }
        }
    }
}
