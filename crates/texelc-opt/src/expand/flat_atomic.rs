//! A flat atomic of 64 bits does not work in scratch memory, so where it may land there it is tested.

use super::either;
use smallvec::SmallVec;
use texelc_ir::address_space::{FLAT, PRIVATE};
use texelc_ir::{CastOp, FunctionBuilder, InstId, Intrinsic, Op, Type, TypeId, Value};

pub fn expand(b: &mut FunctionBuilder, id: InstId) -> Option<()> {
    let (inst, args) = (b[id], SmallVec::<[Value; 3]>::from_slice(b.args(id)));
    let types = &b.module.types;
    if !matches!(inst.op, Op::AtomicRmw(..) | Op::CmpXchg(..))
        || types.address_space(b.ty(args[0])) != Some(FLAT)
        || types.bits(b.ty(args[1])) != 64
    {
        return None;
    }
    let (private, is_private) = (
        b.module.types.intern(Type::Ptr(PRIVATE)),
        b.call(Intrinsic::IsPrivate, TypeId::I1, &args[..1]),
    );
    let sides = either(b, is_private, |b, is_private| {
        let mut args = args.clone();
        if is_private {
            args[0] = b.cast(CastOp::AddrSpaceCast, args[0], private);
        }
        b.push(inst.op, inst.ty, inst.flags, &args)
    });
    let result = b.phi(inst.ty, &sides);
    b.replace(id, result);
    Some(())
}
