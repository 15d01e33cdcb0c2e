//! A flat atomic of 64 bits does not work in scratch memory, so where it may land there it is tested.
//! Loads and stores fail only before GFX9, but are rare, and this crate does not know the GPU.

use super::either;
use smallvec::SmallVec;
use texelc_ir::address_space::{FLAT, PRIVATE};
use texelc_ir::{
    Access, CastOp, FunctionBuilder, InstId, Intrinsic, Op, Ordering, Type, TypeId, Value,
};

pub fn expand(b: &mut FunctionBuilder, id: InstId) -> Option<()> {
    let (inst, args) = (b[id], SmallVec::<[Value; 3]>::from_slice(b.args(id)));
    let is_atomic = |access: Access| access.ordering >= Ordering::Unordered;
    let (address, ty) = match inst.op {
        Op::AtomicRmw(..) | Op::CmpXchg(..) => (0, b.ty(args[1])),
        Op::Load(access) if is_atomic(access) => (0, inst.ty),
        Op::Store(access) if is_atomic(access) => (1, b.ty(args[0])),
        _ => return None,
    };
    let types = &b.module.types;
    if types.address_space(b.ty(args[address])) != Some(FLAT) || types.bits(ty) != 64 {
        return None;
    }
    let (private, is_private) = (
        b.module.types.intern(Type::Ptr(PRIVATE)),
        b.call(Intrinsic::IsPrivate, TypeId::I1, &[args[address]]),
    );
    let sides = either(b, is_private, |b, is_private| {
        let mut args = args.clone();
        if is_private {
            args[address] = b.cast(CastOp::AddrSpaceCast, args[address], private);
        }
        b.push(inst.op, inst.ty, inst.flags, &args)
    });
    if inst.ty != TypeId::VOID {
        let result = b.phi(inst.ty, &sides);
        b.replace(id, result);
    }
    Some(())
}
