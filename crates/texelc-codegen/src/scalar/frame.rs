//! Gives the stack slots that are still used their addresses, and moves the constant part of each
//! scratch address into its access.

use super::number::renumber;
use super::{Builder, Graph, Numbering, Op, SlotId, Space, Value};
use crate::abi::lay_out_frame;
use crate::flow::{dominators::Dominators, layout::Layout};
use crate::table::Table;
use crate::{Error, Result};

pub fn has_frame(graph: &Graph) -> bool {
    graph.slots.len() > 0 || graph.accesses.values().any(|access| access.space == Space::Scratch)
}

/// The graph must be pruned before and after.
pub fn place_slots(
    graph: &mut Graph,
    layout: &Layout,
    numbering: &mut Numbering,
    dominators: &mut Dominators,
) -> Result<()> {
    let mut addresses = Table::<SlotId, u32>::filled(graph.slots.len(), 0);
    for (id, place) in layout.places.iter() {
        let mut cursor = graph.blocks[id].start;
        while let Some(value) =
            graph.advance(&mut cursor, |node| matches!(node.op, Op::StackSlot(_)))
        {
            let Op::StackSlot(slot) = graph[value].op else { continue };
            if place.in_loop.some().is_some() {
                // It would need new memory on every trip.
                return Err(Error::unsupported("an alloca inside a loop is not supported")
                    .or_at(graph.slots[slot].offset)
                    .with_remedy("move it to the entry block"));
            }
            addresses[slot] = lay_out_frame(&mut graph.scratch_bytes, graph.slots[slot])?;
        }
    }
    renumber(graph, numbering, dominators, |b, value| match b.graph[value].op {
        Op::StackSlot(slot) => Some(b.word(addresses[slot])),
        _ => {
            split_scratch_address(b, value);
            None
        }
    });
    Ok(())
}

fn split_scratch_address(b: &mut Builder, value: Value) {
    let Op::Memory(access) = b.graph[value].op else { return };
    if b.graph.accesses[access].space != Space::Scratch {
        return;
    }
    // A pointer that no alloca made still needs the memory set up.
    b.graph.scratch_bytes = b.graph.scratch_bytes.max(4);
    let (base, offset) = b.peel_checked_offset(b.graph.arg(value, 0));
    b.graph.args_mut(value)[0] = base;
    b.graph.accesses[access].offset += offset as i32;
}
