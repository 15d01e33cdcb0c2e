//! `memcpy`, `memmove` and `memset` of a long or variable length: a loop over 16 bytes at a time,
//! and one over the bytes that are left.

use super::{either, repeat};
use texelc_ir::address_space::{FLAT, LOCAL, PRIVATE};
use texelc_ir::{
    Access, BinaryOp, CastOp, Flags, FunctionBuilder, InstId, IntPredicate, Intrinsic, Op, Type,
    TypeId, Value,
};

/// The code generator does shorter ones itself, with all bytes in registers at once.
const UNROLLED_BYTES: u64 = 256;
const CHUNK_BYTES: u64 = 16;

#[derive(Clone, Copy)]
struct Transfer {
    to: Value,
    /// A pointer, or the byte of a `memset`.
    from: Value,
    align: u32,
    flags: Flags,
}

pub fn expand(b: &mut FunctionBuilder, id: InstId) -> Option<()> {
    let (Op::Call(intrinsic), &[to, from, length, is_volatile]) = (b[id].op, b.args(id)) else {
        return None;
    };
    let known = b.bits_of(length);
    if intrinsic.transfer_pointers() == 0 || known.is_some_and(|bytes| bytes <= UNROLLED_BYTES) {
        return None;
    }
    let mut flags = b[id].flags & Flags::NONTEMPORAL;
    flags.set(Flags::VOLATILE, b.bits_of(is_volatile) != Some(0));
    let transfer = Transfer { to, from, align: b[id].flags.transfer_align(), flags };
    let bits = |b: &FunctionBuilder, value| b.module.types.bits(b.ty(value));
    let is_short =
        known.is_some_and(|bytes| bytes < 1 << 31) || bits(b, to) == 32 || bits(b, from) == 32;
    let ty = if is_short { TypeId::I32 } else { TypeId::I64 };
    let length = b.cast(
        if bits(b, length) > b.module.types.bits(ty) { CastOp::Trunc } else { CastOp::ZExt },
        length,
        ty,
    );
    match (intrinsic == Intrinsic::MemMove).then(|| lies_after(b, to, from)).flatten() {
        Some(is_after) => {
            _ = either(b, is_after, |b, downward| transfer.all(b, length, downward));
        }
        None => transfer.all(b, length, false),
    }
    Some(())
}

/// Whether `to` is the higher address, unless the two cannot overlap.
fn lies_after(b: &mut FunctionBuilder, to: Value, from: Value) -> Option<Value> {
    let spaces = [to, from].map(|pointer| b.module.types.address_space(b.ty(pointer)));
    let is_apart = spaces.iter().any(|space| matches!(space, Some(LOCAL | PRIVATE)));
    let common = match spaces {
        [first, second] if first == second => b.ty(to),
        _ if is_apart && !spaces.contains(&Some(FLAT)) => return None,
        _ => b.module.types.intern(Type::Ptr(FLAT)),
    };
    let [to, from] = [to, from].map(|pointer| b.cast(CastOp::AddrSpaceCast, pointer, common));
    Some(b.icmp(IntPredicate::Ugt, to, from))
}

impl Transfer {
    fn all(self, b: &mut FunctionBuilder, length: Value, downward: bool) {
        let (zero, mask) = (b.bits(b.ty(length), 0), b.bits(b.ty(length), !(CHUNK_BYTES - 1)));
        let whole = b.binary(BinaryOp::And, length, mask);
        let mut parts = [(zero, whole, TypeId::V4I32), (whole, length, TypeId::I8)];
        if downward {
            parts.reverse();
        }
        for (start, end, ty) in parts {
            let has_any = b.icmp(IntPredicate::Ne, start, end);
            either(b, has_any, |b, has_any| {
                has_any.then(|| self.pieces(b, [start, end], ty, downward))
            });
        }
    }

    fn pieces(self, b: &mut FunctionBuilder, [start, end]: [Value; 2], ty: TypeId, downward: bool) {
        let size = b.module.types.size(ty);
        let (step, access) =
            (b.bits(b.ty(start), size), Access::plain(self.align.min(size as u32)));
        let filler = (b.ty(self.from) == TypeId::I8).then(|| {
            if ty == TypeId::I8 {
                return self.from;
            }
            let (byte, ones) = (b.cast(CastOp::ZExt, self.from, TypeId::I32), b.i32(0x0101_0101));
            let word = b.binary(BinaryOp::Mul, byte, ones);
            b.vector(&[word; 4])
        });
        let (first, last, op) =
            if downward { (end, start, BinaryOp::Sub) } else { (start, end, BinaryOp::Add) };
        repeat(b, [first], |b, [position]| {
            let next = b.binary(op, position, step);
            let at = if downward { next } else { position };
            let piece = filler.unwrap_or_else(|| {
                let source = b.ptr_add(self.from, at, 1);
                b.push(Op::Load(access), ty, self.flags, &[source])
            });
            let destination = b.ptr_add(self.to, at, 1);
            b.push(Op::Store(access), TypeId::VOID, self.flags, &[piece, destination]);
            ([next], b.icmp(IntPredicate::Ne, next, last))
        });
    }
}
