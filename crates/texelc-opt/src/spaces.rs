//! Finds the memory that a flat pointer leads into (address-space inference). Each such pointer gets
//! a twin in that address space, which its accesses then use.
//!
//! As in LLVM, a flat pointer that the host gives a kernel is taken to be a global one: the host has
//! no address in LDS or scratch memory to give.

use crate::origins::{Origin, Origins, address_operands, sources};
use smallvec::SmallVec;
use texelc_ir::address_space::{CONSTANT, FLAT, GLOBAL, LOCAL, PRIVATE};
use texelc_ir::{
    CallConv, CastOp, Constant, EntityRef, FunctionBuilder, Intrinsic, Op, Type, Value,
};

fn space_of(b: &FunctionBuilder, value: Value) -> Option<u32> {
    if let Type::Ptr(space) = b.module.types[b.ty(value)] { Some(space) } else { None }
}

fn root(b: &FunctionBuilder, pointer: Value) -> Option<Origin<u32>> {
    let Some((id, op)) = b.definition(pointer) else {
        let Constant::Address(global, _) = b.module.constants[pointer.as_const()?] else {
            return None;
        };
        return Some(Origin::One(b.module[global].address_space));
    };
    let is_from_host = match op {
        _ if b.header().call_conv != CallConv::Kernel => false,
        Op::Param => true,
        Op::Load(_) => space_of(b, b.arg(id, 0)) == Some(CONSTANT),
        Op::ExtractValue(_) => matches!(b.definition(b.arg(id, 0)), Some((_, Op::Param))),
        _ => false,
    };
    match space_of(b, pointer)? {
        FLAT => is_from_host.then_some(Origin::One(GLOBAL)),
        space @ (GLOBAL | CONSTANT | LOCAL | PRIVATE) => Some(Origin::One(space)),
        _ => Some(Origin::Unknown),
    }
}

/// It needs blocks without replaced instructions.
pub fn infer_spaces(b: &mut FunctionBuilder) -> bool {
    let flat = b.module.types.intern(Type::Ptr(FLAT));
    if b.header().insts.iter().all(|inst| inst.ty != flat) {
        return false;
    }
    let order = &b.flow().order;
    let origins = Origins::trace(b, order, root);
    let space = |b: &FunctionBuilder, pointer: Value| match origins.of(b, pointer) {
        Origin::One(space) if b.ty(pointer) == flat && space != FLAT => Some(space),
        _ => None,
    };
    let mut twins: Vec<Option<Value>> = vec![None; b.inst_count()];
    // A pointer of no origin is undefined, and has no twin.
    let twin = |b: &mut FunctionBuilder, twins: &[Option<Value>], pointer: Value, space: u32| {
        let ty = b.module.types.intern(Type::Ptr(space));
        match (pointer.as_inst(), pointer.as_const().map(|id| b.module.constants[id])) {
            _ if b.ty(pointer) == ty => pointer,
            (Some(id), _) => twins[id.index()].unwrap_or_else(|| b.undef(ty)),
            (_, form) => b.module.constants.intern(ty, form.unwrap_or(Constant::Undef)).into(),
        }
    };
    let (mut phis, mut has_changed) = (Vec::new(), false);
    for (position, &block) in order.iter().enumerate() {
        b.block = block;
        let params = if position == 0 { b.params().to_vec() } else { b[block].phis.clone() };
        let (before_body, body) = (params.len(), std::mem::take(&mut b[block].body));
        for (index, id) in params.into_iter().chain(body).enumerate() {
            let inst = b[id];
            b.offset = inst.offset;
            b.refresh(id);
            let known: SmallVec<[_; 2]> =
                b.args(id).iter().take(2).map(|&arg| space(b, arg)).collect();
            let taken = match (inst.op, &known[..]) {
                (Op::ICmp(_), &[first, second]) if first == second => 0..2,
                (
                    Op::Call(query @ (Intrinsic::IsShared | Intrinsic::IsPrivate)),
                    &[Some(space)],
                ) if !matches!(space, LOCAL | PRIVATE) || is_never_null(b, b.arg(id, 0)) => {
                    let answer =
                        b.bool(space == if query == Intrinsic::IsShared { LOCAL } else { PRIVATE });
                    b.replace(id, answer);
                    has_changed = true;
                    continue;
                }
                (Op::Cast(CastOp::AddrSpaceCast), &[Some(space)])
                    if space_of(b, id.into()) == Some(space) =>
                {
                    let same = twin(b, &twins, b.arg(id, 0), space);
                    b.replace(id, same);
                    has_changed = true;
                    continue;
                }
                (op, _) => address_operands(op),
            };
            for (operand, space) in taken.filter_map(|operand| Some((operand, known[operand]?))) {
                b.args_mut(id)[operand] = twin(b, &twins, b.arg(id, operand), space);
                has_changed = true;
            }
            if index >= before_body {
                b[block].body.push(id);
            }
            let Some(space) = space(b, id.into()) else { continue };
            let ty = b.module.types.intern(Type::Ptr(space));
            twins[id.index()] = Some(match inst.op {
                Op::Phi(_) => {
                    let phi = b.empty_phi(block, ty);
                    phis.push((id, phi, space));
                    phi.into()
                }
                Op::Cast(_) => twin(b, &twins, b.arg(id, 0), space),
                _ if sources(b, id).is_empty() => b.cast(CastOp::AddrSpaceCast, id.into(), ty),
                _ => {
                    let mut args = SmallVec::<[Value; 3]>::from_slice(b.args(id));
                    sources(b, id)
                        .for_each(|source| args[source] = twin(b, &twins, args[source], space));
                    b.push(inst.op, ty, inst.flags, &args)
                }
            });
        }
    }
    for (old, new, space) in phis {
        let mut entries: SmallVec<[_; 4]> = b.incoming(old).collect();
        entries.iter_mut().for_each(|entry| entry.1 = twin(b, &twins, entry.1, space));
        b.set_incoming(new, &entries);
    }
    has_changed
}

/// Whether a flat pointer is the cast of a variable's address. That of a null pointer is in no aperture.
fn is_never_null(b: &FunctionBuilder, pointer: Value) -> bool {
    let Some((cast, Op::Cast(_))) = b.definition(pointer) else { return false };
    let source = b.arg(cast, 0);
    let is_global =
        source.as_const().is_some_and(|id| matches!(b.module.constants[id], Constant::Address(..)));
    is_global || matches!(b.definition(source), Some((_, Op::Alloca { .. })))
}
