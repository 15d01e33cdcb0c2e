//! What is known of each value: its range, whether it may differ between lanes, and where it is made.

use crate::loops::Loops;
use texelc_ir::address_space::{CONSTANT, CONSTANT_32BIT};
use texelc_ir::{
    BinaryOp, BlockId, CastOp, EntityRef, Flags, Flow, FunctionBuilder, InstId, IntPredicate,
    Intrinsic, Op, Type, Value,
};

/// The least and the greatest value of an integer, read as signed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Range(pub i64, pub i64);

impl Range {
    const ANY: Range = Range(i64::MIN, i64::MAX);

    fn of_width(bits: u32) -> Range {
        Range(i64::MIN >> (64 - bits), i64::MAX >> (64 - bits))
    }

    fn holds(self, inner: Range) -> bool {
        self.0 <= inner.0 && inner.1 <= self.1
    }

    fn or(self, other: Range) -> Range {
        Range(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn plus(self, other: Range) -> Option<Range> {
        Some(Range(self.0.checked_add(other.0)?, self.1.checked_add(other.1)?))
    }

    pub fn times(self, factor: i64) -> Option<Range> {
        let (a, b) = (self.0.checked_mul(factor)?, self.1.checked_mul(factor)?);
        Some(Range(a.min(b), a.max(b)))
    }

    fn constant(self) -> Option<i64> {
        (self.0 == self.1).then_some(self.0)
    }
}

#[derive(Clone, Copy)]
pub struct Fact {
    pub range: Range,
    /// Its operation does not overflow as signed.
    pub is_exact: bool,
    /// A guess, on which only the choice of registers depends.
    pub varies: bool,
    pub block: BlockId,
}

pub struct Facts<'a> {
    loops: &'a Loops,
    flow: &'a Flow,
    of_insts: Vec<Option<Fact>>,
    highest_ids: [u32; 3],
}

/// A header's phi that grows by `step` in each round.
pub struct Counter {
    pub start: Value,
    pub next: InstId,
    pub step: Value,
}

fn width(b: &FunctionBuilder, value: Value) -> Option<u32> {
    if let Type::Int(bits @ 1..=64) = b.module.types[b.ty(value)] { Some(bits) } else { None }
}

impl<'a> Facts<'a> {
    pub fn new(b: &FunctionBuilder, flow: &'a Flow, loops: &'a Loops) -> Self {
        let highest_ids = b.header().highest_workitem_ids();
        let mut facts = Facts { loops, flow, of_insts: vec![None; b.inst_count()], highest_ids };
        for &block in &flow.order {
            for &id in b[block].phis.iter().chain(&b[block].body) {
                facts.of_insts[id.index()] = Some(facts.derive(b, id, block));
            }
        }
        facts
    }

    /// Of a value that comes along a back edge, or that is new, nothing is known.
    #[inline(always)]
    pub fn of(&self, b: &FunctionBuilder, value: Value) -> Fact {
        #[inline(never)]
        fn by_itself(b: &FunctionBuilder, value: Value) -> Range {
            let any = || width(b, value).map_or(Range::ANY, Range::of_width);
            b.signed_of(value).map_or_else(any, |number| Range(number, number))
        }
        self.of_insts.get(value.index()).copied().flatten().unwrap_or_else(|| Fact {
            range: by_itself(b, value),
            is_exact: false,
            varies: false,
            block: BlockId::ENTRY,
        })
    }

    #[inline]
    pub fn varies(&self, value: Value) -> bool {
        matches!(self.of_insts.get(value.index()), Some(Some(Fact { varies: true, .. })))
    }

    fn derive(&self, b: &FunctionBuilder, id: InstId, block: BlockId) -> Fact {
        let inst = &b[id];
        let varies = match inst.op {
            Op::Call(intrinsic) => {
                use Intrinsic::*;
                let is_scalar = matches!(
                    intrinsic,
                    WorkgroupIdX
                        | WorkgroupIdY
                        | WorkgroupIdZ
                        | ImplicitArgPtr
                        | DispatchPtr
                        | KernargSegmentPtr
                        | SMin
                        | SMax
                        | UMin
                        | UMax
                        | ReadFirstLane
                );
                !is_scalar
            }
            Op::Load(_) => {
                let space = b.module.types.address_space(b.ty(b.arg(id, 0)));
                !matches!(space, Some(CONSTANT | CONSTANT_32BIT))
                    && !inst.flags.intersects(Flags::INVARIANT | Flags::NOCLOBBER)
            }
            Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Cast(CastOp::FpToSi | CastOp::FpToUi) => true,
            _ => false,
        };
        let varies = varies || b.args(id).iter().any(|&arg| self.varies(b.resolve(arg)));
        let Some(any) = width(b, id.into()).map(Range::of_width) else {
            return Fact { range: Range::ANY, is_exact: false, varies, block };
        };
        let found = self.range(b, id, block);
        let exact = found.filter(|&range| any.holds(range));
        let promised = found.filter(|range| {
            inst.flags.contains(Flags::NSW) && range.0 <= any.1 && any.0 <= range.1
        });
        let range = promised.map(|range| Range(range.0.max(any.0), range.1.min(any.1))).or(exact);
        Fact { range: range.unwrap_or(any), is_exact: exact.is_some(), varies, block }
    }

    /// The range that the result would have if its type were wide enough.
    fn range(&self, b: &FunctionBuilder, id: InstId, block: BlockId) -> Option<Range> {
        use BinaryOp::*;
        let arg = |index| self.of(b, b.arg(id, index)).range;
        let unsigned = |index: usize| match arg(index) {
            range @ Range(0.., _) => Some(range),
            _ => Some(Range(0, (u64::MAX >> (64 - width(b, b.arg(id, index))?)).try_into().ok()?)),
        };
        let amount = || arg(1).constant().filter(|&amount| (0..63).contains(&amount));
        let divisor = || arg(1).constant().filter(|&divisor| divisor > 0);
        Some(match b[id].op {
            Op::Binary(Add) => arg(0).plus(arg(1))?,
            Op::Binary(Sub) => arg(0).plus(arg(1).times(-1)?)?,
            Op::Binary(Mul) => arg(0).times(arg(1).0)?.or(arg(0).times(arg(1).1)?),
            Op::Binary(Shl) => arg(0).times(1 << amount()?)?,
            Op::Binary(AShr) => Range(arg(0).0 >> amount()?, arg(0).1 >> amount()?),
            Op::Binary(LShr) => Range(0, unsigned(0)?.1 >> amount()?),
            Op::Binary(UDiv) => Range(0, unsigned(0)?.1 / divisor()?),
            Op::Binary(SDiv) => Range(arg(0).0 / divisor()?, arg(0).1 / divisor()?),
            Op::Binary(URem) => Range(0, divisor()? - 1),
            Op::Binary(SRem) => {
                Range(if arg(0).0 < 0 { 1 - divisor()? } else { 0 }, divisor()? - 1)
            }
            Op::Binary(And) => Range(
                0,
                [arg(0), arg(1)].iter().filter(|range| range.0 >= 0).map(|range| range.1).min()?,
            ),
            Op::Binary(Or | Xor) if arg(0).or(arg(1)).0 >= 0 => {
                Range(0, i64::MAX >> ((arg(0).1 | arg(1).1 | 1).leading_zeros() - 1))
            }
            Op::Cast(CastOp::ZExt) => unsigned(0)?,
            Op::Cast(CastOp::SExt | CastOp::Trunc) if width(b, b.arg(id, 0)).is_some() => arg(0),
            Op::Select => arg(1).or(arg(2)),
            Op::Call(Intrinsic::SMin) => Range(arg(0).0.min(arg(1).0), arg(0).1.min(arg(1).1)),
            Op::Call(Intrinsic::SMax) => Range(arg(0).0.max(arg(1).0), arg(0).1.max(arg(1).1)),
            Op::Call(Intrinsic::UMin) => Range(0, unsigned(0)?.1.min(unsigned(1)?.1)),
            Op::Call(Intrinsic::WorkitemIdX) => Range(0, self.highest_ids[0].into()),
            Op::Call(Intrinsic::WorkitemIdY) => Range(0, self.highest_ids[1].into()),
            Op::Call(Intrinsic::WorkitemIdZ) => Range(0, self.highest_ids[2].into()),
            Op::Phi(_) => match self.loops.headed_by(block) {
                Some(index) => self.counted(b, id, index)?,
                None => (0..b.args(id).len()).map(arg).reduce(Range::or)?,
            },
            _ => return None,
        })
    }

    pub fn counter(&self, b: &FunctionBuilder, phi: InstId, index: usize) -> Option<Counter> {
        let (before, latch) = self.loops.all[index].edges?;
        let from = |block| b.incoming(phi).find(|entry| entry.0 == block).map(|entry| entry.1);
        let (next, Op::Binary(BinaryOp::Add)) = b.definition(from(latch)?)? else { return None };
        let side = (0..2).find(|&side| b.arg(next, side) == phi.into())?;
        Some(Counter { start: from(before)?, next, step: b.arg(next, 1 - side) })
    }

    /// The range of a counter that rises until the header's or the latch's test ends the loop.
    fn counted(&self, b: &FunctionBuilder, phi: InstId, index: usize) -> Option<Range> {
        use IntPredicate::*;
        let Counter { start, next, step } = self.counter(b, phi, index)?;
        let (start, step) = (self.of(b, start).range, b.signed_of(step).filter(|&step| step > 0)?);
        let (header, latch) = (self.loops.all[index].header, self.loops.all[index].edges?.1);
        let greatest = Range::of_width(width(b, phi.into())?).1;
        let last_next = |block: BlockId| {
            let branch = b[block].terminator.filter(|&end| b[end].op == Op::CondBr)?;
            let exit = b[block].successors.iter().position(|&to| !self.loops.holds(index, to))?;
            let (test, Op::ICmp(predicate)) = b.definition(b.arg(branch, 0))? else { return None };
            let (tested, bound) = (b.arg(test, 0), self.of(b, b.arg(test, 1)).range);
            // What is added to the tested value to get the next round's.
            let lag =
                if tested == phi.into() { step } else { (tested == next.into()).then_some(0)? };
            let lands_on = |end: i64| {
                let distance = end.checked_sub(start.constant()?)?;
                (distance >= step - lag && distance % step == 0).then_some(end - step)
            };
            let last_passed = match (predicate, exit) {
                (Slt, 1) | (Sge, 0) => bound.1.checked_sub(1)?,
                (Ult, 1) | (Uge, 0) if bound.0 >= 0 => bound.1 - 1,
                (Ne, 1) | (Eq, 0) => lands_on(bound.constant()?)?,
                _ => return None,
            };
            // The step that is tested next must not wrap around to a value that passes.
            last_passed.checked_add(lag).filter(|&last| last.max(start.1) <= greatest - step)
        };
        let promised = b[next].flags.contains(Flags::NSW).then_some(greatest);
        let last = [header, latch]
            .into_iter()
            .filter(|_| start.0 >= 0)
            .find_map(last_next)
            .or(promised)?;
        Some(Range(start.0, last.max(start.1)))
    }

    pub fn depth(&self, b: &FunctionBuilder, value: Value) -> u32 {
        self.loops.depth(self.of(b, value).block)
    }

    /// Whether a value that was there from the start is known before a loop.
    pub fn precedes(&self, b: &FunctionBuilder, value: Value, index: usize) -> bool {
        let (block, header) = (self.of(b, value).block, self.loops.all[index].header);
        block != header && self.flow.dominates(block, header)
    }
}
