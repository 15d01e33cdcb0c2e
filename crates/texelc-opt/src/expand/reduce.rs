//! `llvm.amdgcn.wave.reduce.*`: a loop over the active lanes, lowest first.

use super::repeat;
use texelc_ir::{
    BinaryOp, CastOp, Flags, FunctionBuilder, InstId, IntPredicate, Intrinsic, Op, TypeId,
};

#[derive(Clone, Copy)]
enum Start {
    Zero,
    Ones,
    Least,
    Greatest,
    Float(f64),
}

/// What a reduction does with each lane's value, and what it starts from.
fn step(intrinsic: Intrinsic) -> Option<(Op, Start)> {
    use Intrinsic::*;
    Some(match intrinsic {
        WaveReduceAdd => (Op::Binary(BinaryOp::Add), Start::Zero),
        WaveReduceSub => (Op::Binary(BinaryOp::Sub), Start::Zero),
        WaveReduceAnd => (Op::Binary(BinaryOp::And), Start::Ones),
        WaveReduceOr => (Op::Binary(BinaryOp::Or), Start::Zero),
        WaveReduceXor => (Op::Binary(BinaryOp::Xor), Start::Zero),
        WaveReduceUMin => (Op::Call(UMin), Start::Ones),
        WaveReduceUMax => (Op::Call(UMax), Start::Zero),
        WaveReduceSMin => (Op::Call(SMin), Start::Greatest),
        WaveReduceSMax => (Op::Call(SMax), Start::Least),
        WaveReduceFAdd => (Op::Binary(BinaryOp::FAdd), Start::Float(-0.0)),
        WaveReduceFSub => (Op::Binary(BinaryOp::FSub), Start::Zero),
        WaveReduceFMin => (Op::Call(MinNum), Start::Float(f64::NAN)),
        WaveReduceFMax => (Op::Call(MaxNum), Start::Float(f64::NAN)),
        _ => return None,
    })
}

pub fn expand(b: &mut FunctionBuilder, id: InstId) -> Option<()> {
    let Op::Call(intrinsic) = b[id].op else { return None };
    let ((op, start), ty, value) = (step(intrinsic)?, b[id].ty, b.arg(id, 0));
    let sign = 1 << (b.module.types.bits(ty) - 1);
    let start = match start {
        Start::Zero => b.bits(ty, 0),
        Start::Ones => b.bits(ty, !0),
        Start::Least => b.bits(ty, sign),
        Start::Greatest => b.bits(ty, sign - 1),
        Start::Float(number) => b.float(ty, number),
    };
    let (always, none, all) = (b.bool(true), b.bits(TypeId::I64, 0), b.bits(TypeId::I64, !0));
    let active = b.call(Intrinsic::Ballot, TypeId::I64, &[always]);
    let [_, result] = repeat(b, [active, start], |b, [left, total]| {
        let lane = b.call(Intrinsic::Cttz, TypeId::I64, &[left, always]);
        let lane = b.cast(CastOp::Trunc, lane, TypeId::I32);
        let own = b.call(Intrinsic::ReadLane, ty, &[value, lane]);
        let total = b.push(op, ty, Flags::empty(), &[total, own]);
        let below = b.binary(BinaryOp::Add, left, all);
        let left = b.binary(BinaryOp::And, left, below);
        ([left, total], b.icmp(IntPredicate::Ne, left, none))
    });
    b.replace(id, result);
    Some(())
}
