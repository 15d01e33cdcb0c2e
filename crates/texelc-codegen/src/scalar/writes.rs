//! How many nodes may write each kind of memory, in any range of blocks.

use super::{Access, AccessFlags, Action, BlockId, Graph, Value};
use crate::machine::Effects;
use crate::table::Table;

/// What reading, and what writing, each kind of memory is called.
const KINDS: [(Effects, Effects); 3] = [
    (Effects::READS_MEMORY, Effects::WRITES_MEMORY),
    (Effects::READS_LDS, Effects::WRITES_LDS),
    (Effects::READS_SCRATCH, Effects::WRITES_SCRATCH),
];

/// A number of writes for each of [`KINDS`]. A barrier, a fence and an atomic count as writes.
#[derive(Clone, Copy)]
pub struct Count([u32; 3]);

impl Count {
    pub fn plus(self, other: Count) -> Count {
        Count([0, 1, 2].map(|kind| self.0[kind] + other.0[kind]))
    }

    /// With the writes of one more node.
    #[inline(always)]
    pub fn after(self, graph: &Graph, value: Value) -> Count {
        let effects = graph.effects(&graph[value]);
        self.plus(Count(KINDS.map(|(_, write)| effects.contains(write).into())))
    }

    /// The writes that may change what a load gives.
    pub fn changing(self, load: &Access) -> u32 {
        let reads = load.effects(false);
        KINDS.iter().zip(self.0).filter(|(kind, _)| reads.contains(kind.0)).map(|kind| kind.1).sum()
    }
}

/// The count before each block, and after the last.
pub struct Writes(Table<BlockId, Count>);

impl Writes {
    pub const NONE: Count = Count([0; 3]);

    pub fn new(graph: &Graph) -> Writes {
        let (mut before, mut count) = (Table::default(), Self::NONE);
        before.reserve(graph.blocks.len() + 1);
        before.push(count);
        for id in graph.blocks.keys() {
            let mut cursor = graph.blocks[id].start;
            while let Some(value) = graph.advance(&mut cursor, |node| node.op.may_have_effects()) {
                count = count.after(graph, value);
            }
            before.push(count);
        }
        Writes(before)
    }

    /// In the blocks from `first` to `last`, both included.
    pub fn within(&self, first: BlockId, last: BlockId) -> Count {
        Count([0, 1, 2].map(|kind| self.0[last.next()].0[kind] - self.0[first].0[kind]))
    }
}

impl Graph {
    /// Replaces [`AccessFlags::PLAIN`]. A function that neither writes memory nor waits for others
    /// sees it as it was at the start.
    pub fn settle_plain_loads(&mut self) {
        if !self.accesses.values().any(|access| access.flags == AccessFlags::PLAIN) {
            return;
        }
        let of_access = |access: &Access| {
            access
                .effects(matches!(access.action, Action::Store | Action::Single { results: 0, .. }))
        };
        let mut effects = (self.accesses.values().map(of_access))
            .chain(self.images.values().map(|image| image.effects))
            .chain(self.machine_ops.values().map(|record| record.effects));
        let settled = match effects.any(|effects| effects.contains(Effects::WRITES_MEMORY)) {
            true => AccessFlags::empty(),
            false => AccessFlags::INVARIANT | AccessFlags::SCALAR,
        };
        for access in self.accesses.values_mut().filter(|it| it.flags == AccessFlags::PLAIN) {
            access.flags = settled;
        }
    }
}
