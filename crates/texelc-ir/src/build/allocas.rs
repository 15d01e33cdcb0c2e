//! Gives an `alloca` without an address space, and the pointers made from it, that of scratch memory.
//! Other pointers without an address space stay flat.

use crate::address_space::{FLAT, PRIVATE};
use crate::error::Result;
use crate::{EntityRef, Error, Function, InstId, Intrinsic, Op, Type, TypeId, Types, Value};

pub(super) fn make_private(function: &mut Function, types: &mut Types) -> Result<()> {
    let (flat, private) = (types.intern(Type::Ptr(FLAT)), types.intern(Type::Ptr(PRIVATE)));
    let ids = (0..function.insts.len()).map(InstId::new);
    let mut uses: Vec<(InstId, InstId)> = Vec::new();
    for user in ids.clone() {
        let args = function.args(user).iter().filter_map(|arg| arg.as_inst());
        uses.extend(args.filter(|&arg| function[arg].ty == flat).map(|arg| (arg, user)));
    }
    uses.sort_unstable();

    let is_alloca = |id: &InstId| matches!(function[*id].op, Op::Alloca { .. });
    let mut work: Vec<InstId> = ids.filter(is_alloca).collect();
    let mut users = Vec::new();
    while let Some(pointer) = work.pop() {
        if std::mem::replace(&mut function.insts[pointer.index()].ty, private) != flat {
            continue;
        }
        let own = uses[uses.partition_point(|&(arg, _)| arg < pointer)..].iter();
        for &(_, user) in own.take_while(|&&(arg, _)| arg == pointer) {
            users.push((pointer, user));
            work.extend(passes_pointer_on(function, user, flat).then_some(user));
        }
    }
    match users.into_iter().find(|&(pointer, user)| !keeps_meaning(function, pointer, user)) {
        None => Ok(()),
        Some((_, user)) => Err(Error::at(
            function[user].offset,
            "a pointer to an `alloca` is used here as a flat pointer",
        )
        .help("write `addrspace(5)` on the `alloca` and on the pointers made from it")),
    }
}

fn passes_pointer_on(function: &Function, user: InstId, flat: TypeId) -> bool {
    use crate::CastOp::Bitcast;
    let inst = &function[user];
    inst.ty == flat
        && matches!(
            inst.op,
            Op::PtrAdd { .. } | Op::Cast(Bitcast) | Op::Freeze | Op::Select | Op::Phi(_)
        )
}

/// Whether `user` does the same with a 32-bit `pointer`: it takes it as an address, or together with
/// its like.
fn keeps_meaning(function: &Function, pointer: InstId, user: InstId) -> bool {
    let (inst, args, private) = (&function[user], function.args(user), function[pointer].ty);
    let is_private = |arg: &Value| arg.as_inst().is_some_and(|arg| function[arg].ty == private);
    match inst.op {
        Op::Load(_) | Op::PtrAdd { .. } | Op::Freeze => true,
        Op::Call(Intrinsic::MemCpy | Intrinsic::MemMove | Intrinsic::MemSet) => true,
        Op::Store(_) => args[0] != pointer.into(),
        Op::AtomicRmw(..) | Op::CmpXchg(..) => !args[1..].contains(&pointer.into()),
        Op::Cast(crate::CastOp::Bitcast) => inst.ty == private,
        Op::Select => args[1..].iter().all(is_private),
        Op::Phi(_) | Op::ICmp(_) => args.iter().all(is_private),
        _ => false,
    }
}
