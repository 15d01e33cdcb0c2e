//! Dead-code elimination, by marking what the effects need.

use crate::effects::{Freedom, freedom};
use texelc_ir::{EntityRef, FunctionBuilder, InstId};

/// Also takes the replaced instructions out of their blocks, and applies the replacements.
pub fn remove_dead(b: &mut FunctionBuilder) -> bool {
    let (order, mut is_live) = (b.reverse_post_order(), vec![false; b.inst_count()]);
    let mut work: Vec<InstId> = Vec::new();
    for &block in &order {
        let effects = b[block]
            .body
            .iter()
            .filter(|&&id| !b.is_replaced(id) && freedom(b, id) == Freedom::None);
        work.extend(effects.chain(&b[block].terminator));
    }
    work.iter().for_each(|id| is_live[id.index()] = true);
    while let Some(id) = work.pop() {
        b.refresh(id);
        let needed = b.args(id).iter().filter_map(|arg| arg.as_inst());
        work.extend(needed.filter(|arg| !std::mem::replace(&mut is_live[arg.index()], true)));
    }
    for block in order {
        b[block].phis.retain(|id| is_live[id.index()]);
        b[block].body.retain(|id| is_live[id.index()]);
    }
    false
}
