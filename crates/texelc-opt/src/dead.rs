//! Dead-code elimination, by marking what the effects need.

use crate::effects::{Freedom, freedom};
use texelc_ir::{DraftBlock, EntityRef, FunctionBuilder, InstId};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    /// Nothing needed it when the walk came by.
    Passed,
    Needed,
}

/// Also takes the replaced instructions out of their blocks, and applies the replacements.
///
/// A backward walk meets every use before its definition, but for a phi's along a back edge. Only
/// what such a use revives needs the work list.
pub fn remove_dead(b: &mut FunctionBuilder) -> bool {
    let (order, mut states) = (b.reverse_post_order(), vec![State::Unseen; b.inst_count()]);
    let mut missed = Vec::new();
    for &block in order.iter().rev() {
        let DraftBlock { phis, body, terminator, .. } = &mut b[block];
        let (lists, terminator) = ([std::mem::take(body), std::mem::take(phis)], *terminator);
        terminator.into_iter().for_each(|end| keep(b, end, &mut states, &mut missed));
        for list in &lists {
            for &id in list.iter().rev() {
                if states[id.index()] == State::Needed
                    || freedom(b, id) == Freedom::None && !b.is_replaced(id)
                {
                    keep(b, id, &mut states, &mut missed);
                } else {
                    states[id.index()] = State::Passed;
                }
            }
        }
        let draft = &mut b[block];
        [draft.body, draft.phis] = lists;
    }
    while let Some(id) = missed.pop() {
        keep(b, id, &mut states, &mut missed);
    }
    for block in order {
        b[block].phis.retain(|id| states[id.index()] == State::Needed);
        b[block].body.retain(|id| states[id.index()] == State::Needed);
    }
    false
}

#[inline(always)]
fn keep(b: &mut FunctionBuilder, id: InstId, states: &mut [State], missed: &mut Vec<InstId>) {
    states[id.index()] = State::Needed;
    b.refresh_and_visit(id, |arg| {
        if let Some(arg) = arg.as_inst()
            && std::mem::replace(&mut states[arg.index()], State::Needed) == State::Passed
        {
            missed.push(arg);
        }
    });
}
