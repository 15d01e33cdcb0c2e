//! Rewrites the accesses of allocas as loads and stores of one scalar at a known offset.

use super::{Address, Analysis};
use smallvec::SmallVec;
use texelc_ir::{
    Access, BinaryOp, CastOp, EntityRef, FunctionBuilder, InstId, IntPredicate, Intrinsic, Op,
    Type, TypeId, Value,
};

pub fn split(b: &mut FunctionBuilder, analysis: &Analysis) {
    let mut is_access = vec![false; b.inst_count()];
    analysis.accesses.iter().for_each(|access| is_access[access.1.index()] = true);
    for accesses in analysis.accesses.chunk_by(|x, y| x.0 == y.0) {
        let block = accesses[0].0;
        b.block = block;
        for id in std::mem::take(&mut b[block].body) {
            b.offset = b[id].offset;
            if !is_access[id.index()] || rewrite(b, analysis, id).is_none() {
                b[block].body.push(id);
            }
        }
    }
}

fn rewrite(b: &mut FunctionBuilder, analysis: &Analysis, id: InstId) -> Option<()> {
    let args: SmallVec<[Value; 4]> = SmallVec::from_slice(b.args(id));
    match (b[id].op, &args[..]) {
        (Op::Load(_), &[pointer]) => {
            let address = analysis.promoted(pointer)?;
            let mut result = None;
            for (place, is_chosen) in places(b, analysis, pointer, address, b[id].ty) {
                let value = load(b, place, b[id].ty);
                result = Some(
                    result
                        .zip(is_chosen)
                        .map_or(value, |(other, is_chosen)| b.select(is_chosen, value, other)),
                );
            }
            let result = result.unwrap_or_else(|| b.undef(b[id].ty));
            b.replace(id, result);
        }
        (Op::Store(_), &[value, pointer]) => {
            let address = analysis.promoted(pointer)?;
            let object = analysis.objects[address.object as usize];
            // The places that are not chosen are written too, and must keep all their bits.
            let may_clobber = address.step != 0 && object.holds_more_than_flags;
            let value = if may_clobber { in_whole_bytes(b, value) } else { value };
            if object.is_read {
                for (place, is_chosen) in places(b, analysis, pointer, address, b.ty(value)) {
                    let new = is_chosen.map_or(value, |is_chosen| {
                        let old = load(b, place, b.ty(value));
                        b.select(is_chosen, value, old)
                    });
                    store(b, place, new);
                }
            }
        }
        (op, &[to, from, bytes, _]) => {
            analysis.promoted(to).or(analysis.promoted(from))?;
            // The side that stays in memory sets the size of the pieces.
            let align_of = |index: usize| {
                if analysis.promoted(args[index]).is_some() {
                    4
                } else {
                    b[id].flags.transfer_align()
                }
            };
            let (bytes, fills) = (b.bits_of(bytes)?, op == Op::Call(Intrinsic::MemSet));
            let align = align_of(0).min(if fills { 4 } else { align_of(1) });
            transfer(b, [to, from], bytes as u32, align, fills);
        }
        _ => return None,
    }
    Some(())
}

/// An integer that ends within a byte, extended to that byte's end.
fn in_whole_bytes(b: &mut FunctionBuilder, value: Value) -> Value {
    let Type::Int(bits) = b.module.types[b.ty(value)] else { return value };
    let whole = b.module.types.intern(Type::Int(bits.next_multiple_of(8)));
    b.cast(CastOp::ZExt, value, whole)
}

fn advance(b: &mut FunctionBuilder, pointer: Value, bytes: i64) -> Value {
    let bytes = b.i32(bytes as u32);
    b.ptr_add(pointer, bytes, 1)
}

/// The places that an access of type `ty` may go to, each with its condition if there are several.
fn places(
    b: &mut FunctionBuilder,
    analysis: &Analysis,
    pointer: Value,
    address: Address,
    ty: TypeId,
) -> Vec<(Value, Option<Value>)> {
    if address.step == 0 {
        return vec![(pointer, None)];
    }
    // Walks back to the last pointer with a known offset, and counts the steps on the way.
    let (mut base, mut steps) = (pointer, None);
    while let Some((id, op)) =
        b.definition(base).filter(|_| analysis.address(base).is_some_and(|at| at.step != 0))
    {
        if let Op::PtrAdd { stride } = op
            && b.signed_of(b.arg(id, 1)).is_none()
        {
            let (index, factor) = (b.arg(id, 1), b.i32(stride / address.step));
            let is_wide = b.module.types.bits(b.ty(index)) > 32;
            let index =
                b.cast(if is_wide { CastOp::Trunc } else { CastOp::SExt }, index, TypeId::I32);
            let term = b.binary(BinaryOp::Mul, index, factor);
            steps = Some(steps.map_or(term, |sum| b.binary(BinaryOp::Add, sum, term)));
        }
        base = b.arg(id, 0);
    }
    let (start, step) =
        (analysis.address(base).map_or(0, |at| i64::from(at.offset)), i64::from(address.step));
    let last = i64::from(analysis.objects[address.object as usize].size)
        - b.module.types.store_size(ty) as i64;
    let place = |offset: i64| {
        let count = b.i32(((offset - i64::from(address.offset)) / step) as u32);
        (
            advance(b, base, offset - start),
            steps.map(|steps| b.icmp(IntPredicate::Eq, steps, count)),
        )
    };
    (i64::from(address.offset).rem_euclid(step)..=last).step_by(step as usize).map(place).collect()
}

/// Recurses as deep as the type nests.
fn load(b: &mut FunctionBuilder, pointer: Value, ty: TypeId) -> Value {
    let types = &b.module.types;
    if types.bits(ty) != 0 && types.scalar(ty) == ty {
        return b.load(ty, pointer, Access::plain(1));
    }
    let mut whole = b.undef(ty);
    for index in
        0..if b.module.types.scalar_count(ty) == 0 { 0 } else { b.module.types.member_count(ty) }
    {
        let Some((member, offset)) = b.module.types.member(ty, index) else { break };
        let place = advance(b, pointer, offset as i64);
        let part = load(b, place, member);
        whole = b.insert(whole, part, index);
    }
    whole
}

fn store(b: &mut FunctionBuilder, pointer: Value, value: Value) {
    let (ty, types) = (b.ty(value), &b.module.types);
    if types.bits(ty) != 0 && types.scalar(ty) == ty {
        b.store(value, pointer, Access::plain(1));
        return;
    }
    for index in 0..if types.scalar_count(ty) == 0 { 0 } else { types.member_count(ty) } {
        let Some((_, offset)) = b.module.types.member(ty, index) else { break };
        let (place, part) = (advance(b, pointer, offset as i64), b.extract(value, index));
        store(b, place, part);
    }
}

/// A copy or a fill as words, or as bytes. All is read before anything is written.
fn transfer(b: &mut FunctionBuilder, [to, from]: [Value; 2], bytes: u32, align: u32, fills: bool) {
    let whole = if align == 4 { bytes & !3 } else { 0 };
    let pieces = (0..whole)
        .step_by(4)
        .map(|at| (at, TypeId::I32, 4))
        .chain((whole..bytes).map(|at| (at, TypeId::I8, 1)));
    let read = |(at, ty, size): (u32, TypeId, u32)| {
        let value = if fills {
            let (byte, ones) = (b.cast(CastOp::ZExt, from, ty), b.bits(ty, 0x0101_0101));
            b.binary(BinaryOp::Mul, byte, ones)
        } else {
            let place = advance(b, from, at.into());
            b.load(ty, place, Access::plain(size))
        };
        (at, value, size)
    };
    for (at, value, size) in pieces.map(read).collect::<Vec<_>>() {
        let place = advance(b, to, at.into());
        b.store(value, place, Access::plain(size));
    }
}
