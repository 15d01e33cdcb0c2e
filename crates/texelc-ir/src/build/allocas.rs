//! Gives an `alloca` without an address space, and the pointers made from it, that of scratch memory.
//! Where one of those is used as a flat pointer, as in a call, the `alloca` is cast instead. Other
//! pointers without an address space stay flat.

use crate::address_space::{FLAT, PRIVATE};
use crate::error::Result;
use crate::{BlockId, Type, TypeId, Types, Value};
use crate::{CastOp, EntityRef, Function, FunctionBuilder, InstId, Intrinsic, Module, Op};

pub(super) fn make_private(module: &mut Module) -> Result<()> {
    for index in 0..module.functions.len() {
        if !retype(&mut module.functions[index], &mut module.types) {
            let function = std::mem::replace(&mut module.functions[index], Function::empty());
            module.functions[index] =
                cast_allocas(FunctionBuilder::edit(module, &mut Default::default(), function))?;
        }
    }
    Ok(())
}

fn cast_allocas(mut b: FunctionBuilder) -> Result<Function> {
    let private = b.module.types.intern(Type::Ptr(PRIVATE));
    for block in (0..b.block_count()).map(BlockId::new) {
        b.block = block;
        for id in std::mem::take(&mut b[block].body) {
            let inst = b[id];
            if matches!(inst.op, Op::Alloca { .. }) && inst.ty != private {
                b.offset = inst.offset;
                let alloca = b.push(inst.op, private, inst.flags, &[]);
                let pointer = b.cast(CastOp::AddrSpaceCast, alloca, inst.ty);
                b.replace(id, pointer);
            } else {
                b[block].body.push(id);
            }
        }
    }
    Ok(b.finish_trusted()?)
}

/// Changes nothing, and says so, unless all uses keep their meaning.
fn retype(function: &mut Function, types: &mut Types) -> bool {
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
    let (mut users, mut changed) = (Vec::new(), Vec::new());
    while let Some(pointer) = work.pop() {
        if std::mem::replace(&mut function.insts[pointer.index()].ty, private) != flat {
            continue;
        }
        changed.push(pointer);
        let own = uses[uses.partition_point(|&(arg, _)| arg < pointer)..].iter();
        for &(_, user) in own.take_while(|&&(arg, _)| arg == pointer) {
            users.push((pointer, user));
            work.extend(passes_pointer_on(function, user, flat).then_some(user));
        }
    }
    let fits = users.into_iter().all(|(pointer, user)| keeps_meaning(function, pointer, user));
    if !fits {
        changed.into_iter().for_each(|pointer| function.insts[pointer.index()].ty = flat);
    }
    fits
}

fn passes_pointer_on(function: &Function, user: InstId, flat: TypeId) -> bool {
    let inst = &function[user];
    inst.ty == flat
        && matches!(
            inst.op,
            Op::PtrAdd { .. } | Op::Cast(CastOp::Bitcast) | Op::Freeze | Op::Select | Op::Phi(_)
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
        Op::Cast(CastOp::Bitcast) => inst.ty == private,
        Op::Select => args[1..].iter().all(is_private),
        Op::Phi(_) | Op::ICmp(_) => args.iter().all(is_private),
        _ => false,
    }
}
