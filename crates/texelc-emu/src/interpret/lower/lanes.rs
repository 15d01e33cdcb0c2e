//! Intrinsics that choose which lanes run, or that work across lanes.

use super::Lowering;
use crate::interpret::cross::{Cross, reduction, swizzle_source};
use crate::interpret::program::{Action, InitialExec, Program, Reach, Slot, Slots};
use crate::interpret::pure::Pure;
use crate::interpret::{floats, integers};
use crate::seeded::Kind;
use crate::word::ones;
use texelc_ir::{IntPredicate, Intrinsic};
use texelc_isa::Generation;

impl Lowering<'_> {
    /// Applies `cross` to each slot of `value`, with the same slot of `other` and then `rest`.
    fn cross_each(&mut self, cross: Cross, value: &[Slot], other: &[Slot], rest: &[Slot]) -> Slots {
        let inputs = |index: usize| {
            [&value[index..=index], other.get(index..=index).unwrap_or(&[]), rest].concat()
        };
        (0..value.len())
            .map(|index| self.cross(cross, &inputs(index), self.program.width(value[index])))
            .collect()
    }

    /// An operand that must be the same in all lanes.
    pub fn uniform(&mut self, value: &[Slot]) -> Slots {
        match value.iter().all(|slot| self.uniform_slots.contains(slot)) {
            true => value.into(),
            false => self.cross_each(Cross::Uniform, value, &[], &[]),
        }
    }

    /// `None` if the intrinsic is of another kind, or in a form that the interpreter lacks.
    pub fn lanes(&mut self, intrinsic: Intrinsic, args: &[Slots], widths: &[u32]) -> Option<Slots> {
        use Intrinsic::*;
        let number = |this: &Self, index: usize| this.immediate(&args[index]) as u32;
        let target = self.program.target;
        // Between GFX10 and GFX11 the LDS permutes do not cross the halves of a wave.
        let group = if (Generation::Gfx10..=Generation::Gfx11).contains(&target.generation()) {
            32
        } else {
            target.wave_size() as usize
        };
        let dpp = |this: &Self, first: usize| Cross::Dpp {
            control: number(this, first),
            rows: number(this, first + 1),
            banks: number(this, first + 2),
            zero_if_invalid: number(this, first + 3) != 0,
        };
        if let Some((pure, _)) = reduction(intrinsic) {
            self.note(
                &args[0],
                if pure.float_result { Kind::float(widths[0]) } else { Kind::Packed },
            );
            let total = self.step(Action::Cross(Cross::Reduce(intrinsic)), &args[0], widths);
            // Floats may be taken in any order.
            let result =
                if pure.float_result { floats::CONVERT.approximate() } else { integers::COPY };
            return Some(self.each(result, &[total], widths));
        }
        Some(match intrinsic {
            Kill | WqmDemote => {
                self.program.traits.kills = true;
                self.step(Action::Kill { demote: intrinsic == WqmDemote }, &args[0], &[])
            }
            EndPgm | Trap => self.step(Action::EndWave, &[], &[]),
            InitExec | InitExecFromInput => {
                let count = || InitialExec::Count(args[0][0], number(self, 1));
                self.program.initial_exec = Some(if intrinsic == InitExec {
                    InitialExec::Mask(self.immediate(&args[0]))
                } else {
                    count()
                });
                self.note(&args[0], Kind::Packed);
                Slots::new()
            }
            SoftWqm => args[0].clone(),
            Wqm => {
                self.need(&args[0], Reach::Helpers);
                let (first, results) =
                    (self.program.steps.len(), self.each_moved(integers::COPY, args, widths));
                self.program.steps[first..].iter_mut().for_each(|step| step.is_derivative = true);
                results
            }
            StrictWqm | StrictWwm => {
                self.need(
                    &args[0],
                    if intrinsic == StrictWwm { Reach::Wave } else { Reach::Quads },
                );
                self.each_moved(integers::COPY, args, widths)
            }
            SetInactive => self.cross_each(Cross::SetInactive, &args[0], &args[1], &[]),
            ReadFirstLane => self.cross_each(Cross::ReadFirst, &args[0], &[], &[]),
            ReadLane => {
                self.note(&args[1], Kind::Integer);
                let lane = self.uniform(&args[1]);
                self.cross_each(Cross::Read, &args[0], &[], &lane)
            }
            WriteLane => {
                let size = self.constant(target.wave_size().into(), 32);
                let (value, lane) = (self.uniform(&args[0]), self.uniform(&args[1]));
                self.note(&args[1], Kind::Integer);
                let here = self.pure(
                    Pure::integer(|x| (x.a == x.b % x.c).into()),
                    &[Program::LANE, lane[0], size],
                    1,
                );
                value.iter().zip(&args[2]).map(|(&new, &old)| self.select(here, new, old)).collect()
            }
            MovDpp => {
                let old: Slots = widths.iter().map(|&width| self.undefined(width)).collect();
                self.cross_each(dpp(self, 1), &args[0], &old, &[])
            }
            UpdateDpp => self.cross_each(dpp(self, 2), &args[1], &args[0], &[]),
            MovDpp8 => self.cross_each(Cross::Dpp8(number(self, 1)), &args[0], &[], &[]),
            Permlane16 | PermlaneX16 => {
                let cross = Cross::Permlane16 {
                    other_row: intrinsic == PermlaneX16,
                    fetch_inactive: number(self, 4) != 0,
                    zero_if_invalid: number(self, 5) != 0,
                };
                let selectors = self.uniform(&[args[2][0], args[3][0]]);
                self.cross_each(cross, &args[1], &args[0], &selectors)
            }
            Permlane64 => self.cross_each(Cross::Permlane64, &args[0], &[], &[]),
            DsSwizzle => {
                swizzle_source(number(self, 1) & 0xffff, 0)?;
                self.cross_each(Cross::Swizzle(number(self, 1) & 0xffff), &args[0], &[], &[])
            }
            DsBpermute => self.cross_each(Cross::Pull(group), &args[1], &[], &args[0]),
            DsPermute => self.cross_each(Cross::Push(group), &args[1], &[], &args[0]),
            _ => Slots::from_elem(self.lane_mask(intrinsic, args, widths)?, 1),
        })
    }

    /// The intrinsics that make or read a mask of lanes.
    fn lane_mask(&mut self, intrinsic: Intrinsic, args: &[Slots], widths: &[u32]) -> Option<Slot> {
        use Intrinsic::*;
        let with_lane = |count: usize| {
            args[..count].iter().map(|slots| slots[0]).chain([Program::LANE]).collect::<Slots>()
        };
        Some(match intrinsic {
            PsLive | LiveMask => {
                self.program.traits.reads_live_mask = true;
                self.cross(Cross::IsLive, &[], 1)
            }
            WqmVote => self.cross(Cross::QuadVote, &args[0], 1),
            Ballot => self.cross(Cross::Ballot, &args[0], widths[0]),
            ICmpMask | FCmpMask => {
                let condition = if intrinsic == FCmpMask {
                    self.pure(floats::COMPARE, &args.concat(), 1)
                } else {
                    let predicate = IntPredicate::ALL
                        .get((self.immediate(&args[2]) as usize).checked_sub(32)?)?;
                    self.note_comparison(args, Kind::Integer);
                    self.pure(integers::compare(*predicate), &[args[0][0], args[1][0]], 1)
                };
                self.cross(Cross::Ballot, &[condition], widths[0])
            }
            InverseBallot => {
                let mask = self.uniform(&args[0]);
                self.pure(integers::FIELD, &[mask[0], Program::LANE], 1)
            }
            MbcntLo => self.pure(
                Pure::integer(|x| u64::from((x.a & ones(x.c as u32)).count_ones()) + x.b),
                &with_lane(2),
                32,
            ),
            MbcntHi => self.pure(
                Pure::integer(|x| u64::from((x.a << 32 & ones(x.c as u32)).count_ones()) + x.b),
                &with_lane(2),
                32,
            ),
            _ => return None,
        })
    }
}
