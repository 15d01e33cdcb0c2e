//! Writes out the operations that the code generator has no instruction for and that need a loop, a
//! branch or another type.

mod bfloat;
mod flat_atomic;
mod reduce;
mod transfer;

use crate::branches::rename_predecessor;
use texelc_ir::address_space::PRIVATE;
use texelc_ir::{BlockId, CastOp, FunctionBuilder, InstId, Op, Value};

/// It needs blocks without replaced instructions.
pub fn expand(b: &mut FunctionBuilder) -> bool {
    let order = &b.flow().order;
    let flattens_scratch = |&id: &InstId| {
        b[id].op == Op::Cast(CastOp::AddrSpaceCast)
            && b.module.types.address_space(b.ty(b.arg(id, 0))) == Some(PRIVATE)
    };
    let has_flat_scratch = order.iter().any(|&block| b[block].body.iter().any(flattens_scratch));
    let is_odd = |b: &FunctionBuilder, id: InstId| {
        b[id].op.stands_for_loop() || b.module.names_bfloat || has_flat_scratch
    };
    let mut has_changed = false;
    for &block in order {
        if !b[block].body.iter().any(|&id| is_odd(b, id)) {
            continue;
        }
        let (terminator, successors) =
            (b[block].terminator, std::mem::take(&mut b[block].successors));
        b.block = block;
        for id in std::mem::take(&mut b[block].body) {
            b.offset = b[id].offset;
            b.refresh(id);
            let expanded = transfer::expand(b, id)
                .or_else(|| reduce::expand(b, id))
                .or_else(|| bfloat::expand(b, id))
                .or_else(|| has_flat_scratch.then(|| flat_atomic::expand(b, id))?);
            let current = b.block;
            b[current].body.extend(expanded.is_none().then_some(id));
            has_changed |= expanded.is_some();
        }
        let last = b.block;
        (b[last].terminator, b[last].successors) = (terminator, successors);
        rename_predecessor(b, block, last);
    }
    has_changed
}

/// Adds a loop of one block that runs at least once, and goes on after it. `round` gets the loop's
/// variables, and gives their next values and whether to go round again. Returns the last values.
fn repeat<const N: usize>(
    b: &mut FunctionBuilder,
    start: [Value; N],
    round: impl FnOnce(&mut FunctionBuilder, [Value; N]) -> ([Value; N], Value),
) -> [Value; N] {
    let (before, body, after) = (b.block, b.add_block(""), b.add_block(""));
    b.branch(body);
    b.block = body;
    let phis = start.map(|value| b.empty_phi(body, b.ty(value)));
    let (next, goes_on) = round(b, phis.map(Value::from));
    for ((phi, first), next) in phis.into_iter().zip(start).zip(next) {
        b.set_incoming(phi, &[(before, first), (b.block, next)]);
    }
    b.branch_if(goes_on, body, after);
    b.block = after;
    next
}

/// Adds a branch, whose two sides `side` fills, and goes on after it. Returns where each side ends,
/// with what it gave.
fn either<T>(
    b: &mut FunctionBuilder,
    condition: Value,
    mut side: impl FnMut(&mut FunctionBuilder, bool) -> T,
) -> [(BlockId, T); 2] {
    let (first, second, after) = (b.add_block(""), b.add_block(""), b.add_block(""));
    b.branch_if(condition, first, second);
    let ends = [(first, true), (second, false)].map(|(block, holds)| {
        b.block = block;
        let result = side(b, holds);
        b.branch(after);
        (b.block, result)
    });
    b.block = after;
    ends
}
