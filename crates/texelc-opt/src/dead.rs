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
}

struct Marker<'a> {
    pool: Pool<'a>,
    states: &'a mut [State],
    missed: Vec<InstId>,
    left: Rarities,
}

/// Also takes the replaced instructions out of their blocks, and applies the replacements. Tells
/// what is left.
///
/// A backward walk meets every use before its definition, but for a phi's along a back edge. Only
/// what such a use revives needs the work list.
#[inline(never)]
pub fn remove_dead(b: &mut FunctionBuilder, buffers: &mut Buffers) -> Rarities {
    let (flow, states) = (b.flow(), refill(&mut buffers.states, b.inst_count(), State::Unseen));
    let (blocks, pool) = b.split();
    let mut marker = Marker { pool, states, missed: Vec::new(), left: Rarities::default() };
    for &block in flow.order.iter().rev() {
        let draft = &blocks[block.index()];
        for list in [draft.terminator.as_slice(), &draft.body, &draft.phis] {
            list.iter().rev().for_each(|&id| marker.visit(id));
        }
    }
    while let Some(id) = marker.missed.pop() {
        marker.keep(id);
    }
    let Marker { states, left, .. } = marker;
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

impl Marker<'_> {
    #[inline(always)]
    fn visit(&mut self, id: InstId) {
        let pool = &self.pool;
        if self.states[id.index()] == State::Needed
            || least_freedom(pool.module, &pool[id], || pool.args(id)) == Freedom::None
                && !pool.is_replaced(id)
        {
            self.states[id.index()] = State::Needed;
            self.keep(id);
        } else {
            self.states[id.index()] = State::Passed;
        }
    }

    #[inline(always)]
    fn keep(&mut self, id: InstId) {
        let op = self.pool[id].op;
        if op.is_rare() {
            let left = &mut self.left;
            *if let Op::Alloca { .. } = op { &mut left.allocas } else { &mut left.unexpanded } =
                true;
        }
        self.pool.refresh_and_visit(id, |arg| {
            if let Some(state) = self.states.get_mut(arg.index())
                && std::mem::replace(state, State::Needed) == State::Passed
            {
                self.missed.push(InstId::new(arg.index()));
            }
        });
    }
}
