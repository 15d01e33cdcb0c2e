//! Dead-code elimination, by marking what the effects need.

use crate::effects::{Freedom, least_freedom};
use texelc_ir::{EntityRef, FunctionBuilder, InstId, Op, Pool, refill};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    /// Nothing needed it when the walk came by.
    Passed,
    Needed,
}

#[derive(Default)]
pub struct Buffers {
    states: Vec<State>,
}

/// What a function may hold that only some passes look for.
#[derive(Clone, Copy, Default)]
pub struct Rarities {
    pub allocas: bool,
    /// Operations that may need [expanding](crate::expand), `bfloat` apart.
    pub unexpanded: bool,
}

impl Rarities {
    pub const ALL: Self = Self { allocas: true, unexpanded: true };

    #[inline(always)]
    fn note(&mut self, op: Op) {
        self.allocas |= matches!(op, Op::Alloca { .. });
        self.unexpanded |= op.may_need_expanding();
    }
}

/// Also takes the replaced instructions out of their blocks, and applies the replacements. Tells
/// what is left.
///
/// A backward walk meets every use before its definition, but for a phi's along a back edge. Only
/// what such a use revives needs the work list.
#[inline(never)]
pub fn remove_dead(b: &mut FunctionBuilder, buffers: &mut Buffers) -> Rarities {
    let (flow, states) = (b.flow(), refill(&mut buffers.states, b.inst_count() + 1, State::Unseen));
    let ((blocks, mut pool), mut left, mut missed) = (b.split(), Rarities::default(), Vec::new());
    for &block in flow.order.iter().rev() {
        let draft = &blocks[block.index()];
        if let Some(end) = draft.terminator {
            pool.refresh_and_visit(end, |arg| states[arg.index_in(states)] = State::Needed);
        }
        mark_body(&mut pool, &draft.body, states, &mut left);
        for &phi in &draft.phis {
            match states[phi.index()] {
                State::Needed => missed.push(phi),
                _ => states[phi.index()] = State::Passed,
            }
        }
        while let Some(id) = missed.pop() {
            left.note(pool[id].op);
            pool.refresh_and_visit(id, |arg| {
                let state = &mut states[arg.index_in(states)];
                if std::mem::replace(state, State::Needed) == State::Passed {
                    missed.push(InstId::new(arg.index()));
                }
            });
        }
    }
    for &block in &flow.order {
        let draft = &mut blocks[block.index()];
        for list in [&mut draft.phis, &mut draft.body] {
            let (ids, mut kept) = (&mut list[..], 0);
            for position in 0..ids.len() {
                ids[kept] = ids[position];
                kept += usize::from(states[ids[position].index()] == State::Needed);
            }
            list.truncate(kept);
        }
    }
    left
}

#[inline(never)]
fn mark_body(pool: &mut Pool, body: &[InstId], states: &mut [State], left: &mut Rarities) {
    for &id in body.iter().rev() {
        if states[id.index()] != State::Needed {
            if least_freedom(pool.module, &pool[id], || pool.args(id)) != Freedom::None
                || pool.is_replaced(id)
            {
                states[id.index()] = State::Passed;
                continue;
            }
            states[id.index()] = State::Needed;
        }
        left.note(pool[id].op);
        pool.refresh_and_visit(id, |arg| states[arg.index_in(states)] = State::Needed);
    }
}
