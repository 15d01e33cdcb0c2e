//! Gives every cycle one entry. The edges into a cycle's entries are led to a new header, with a
//! number that says which entry each was meant for. No code is copied.

use crate::scalar::{BlockId, End, Graph, Kind, Op, Value};
use crate::table::Table;
use crate::{Error, Result};
use texelc_isa::Opcode;

/// A block is searched once for each cycle around it, so deep nests take the square of their size.
const MOST_VISITS: usize = 1 << 27;

/// `blocks` are the reachable ones.
pub fn make_reducible(graph: &mut Graph, blocks: &[BlockId]) -> Result<()> {
    let mut regions = vec![blocks.to_vec()];
    let (mut member, mut visits) = (Table::default(), 0);
    while let Some(region) = regions.pop() {
        visits += region.len();
        if visits > MOST_VISITS {
            let cause = format!(
                "a cycle has several entries, and the blocks times the cycles around them pass {MOST_VISITS}"
            );
            return Err(Error::limit(cause)
                .with_remedy("nest the cycles less deeply, or give each one entry"));
        }
        for mut cycle in cycles(graph, &region, &mut member) {
            member.grow(graph.blocks.len(), false);
            cycle.iter().for_each(|&block| member[block] = true);
            let is_entry =
                |block: &BlockId| graph.blocks[*block].preds.iter().any(|&pred| !member[pred]);
            let entries: Vec<BlockId> = cycle.iter().copied().filter(is_entry).collect();
            cycle.iter().for_each(|&block| member[block] = false);
            if entries.len() > 1 {
                dispatch(graph, &entries);
            }
            cycle.retain(|block| !entries.contains(block));
            regions.push(cycle);
        }
    }
    Ok(())
}

/// The strongly connected components of `region` that have several blocks (Kosaraju).
/// `member` is all false before and after.
fn cycles(
    graph: &Graph,
    region: &[BlockId],
    member: &mut Table<BlockId, bool>,
) -> Vec<Vec<BlockId>> {
    member.grow(graph.blocks.len(), false);
    region.iter().for_each(|&block| member[block] = true);
    let (mut finished, mut stack) = (Vec::new(), Vec::new());
    for &root in region {
        if std::mem::take(&mut member[root]) {
            stack.push((root, 0));
        }
        while let Some((block, next)) = stack.pop() {
            let Some(&target) = graph.blocks[block].end.targets().get(next) else {
                finished.push(block);
                continue;
            };
            stack.push((block, next + 1));
            if std::mem::take(&mut member[target]) {
                stack.push((target, 0));
            }
        }
    }

    region.iter().for_each(|&block| member[block] = true);
    let mut found = Vec::new();
    for &root in finished.iter().rev() {
        if !std::mem::take(&mut member[root]) {
            continue;
        }
        let (mut component, mut next) = (vec![root], 0);
        while let Some(&block) = component.get(next) {
            let preds = graph.blocks[block].preds.iter();
            component.extend(preds.filter(|&&pred| std::mem::take(&mut member[pred])));
            next += 1;
        }
        if component.len() > 1 {
            found.push(component);
        }
    }
    found
}

fn dispatch(graph: &mut Graph, entries: &[BlockId]) {
    let header = graph.add_block(End::Return);
    let mut numbers = Vec::new();
    let mut first_edge = Vec::new();
    for (number, &entry) in entries.iter().enumerate() {
        first_edge.push(numbers.len());
        let number = graph.add_word(number as u32);
        for index in 0..graph.blocks[entry].preds.len() {
            // One block may branch to two entries, and phis need an edge for each.
            let edge = graph.split_edge(entry, index);
            graph.redirect(edge, entry, header);
            graph.blocks[header].preds.push(edge);
            numbers.push(number);
        }
    }
    // Each edge is meant for one entry, so the entries' phis can share those of the header.
    let mut shared: [Vec<Value>; 2] = Default::default();
    for (&entry, &first) in entries.iter().zip(&first_edge) {
        let mut taken = [0, 0];
        for phi in graph.blocks[entry].phis.clone() {
            let kind = graph[phi].kind;
            let (shared, taken) = (
                &mut shared[usize::from(kind == Kind::Bool)],
                &mut taken[usize::from(kind == Kind::Bool)],
            );
            if *taken == shared.len() {
                shared.push(graph.add_phi(
                    header,
                    kind,
                    &vec![Value::undefined(kind); numbers.len()],
                ));
            }
            let merged = shared[std::mem::replace(taken, *taken + 1)];
            for index in 0..graph[phi].arg_count() {
                graph.args_mut(merged)[first + index] = graph.arg(phi, index);
            }
            graph.set_args(phi, &[merged]);
        }
    }

    let selector = graph.add_phi(header, Kind::Word, &numbers);
    let (mut test, last) = (header, entries.len() - 1);
    for (number, &entry) in entries[..last].iter().enumerate() {
        let args = [selector, numbers[first_edge[number]]];
        let condition = graph.add(Op::Alu(Opcode::v_cmp_eq_u32), Kind::Bool, &args);
        let next = match number + 1 == last {
            true => entries[last],
            false => graph.add_block(End::Jump(BlockId::NONE)),
        };
        graph.insert_after(graph.blocks[test].start, condition);
        graph.blocks[test].end = End::Branch { condition, targets: [entry, next] };
        for target in [entry, next] {
            graph.blocks[target].preds = [test].into_iter().collect();
        }
        test = next;
    }
}
