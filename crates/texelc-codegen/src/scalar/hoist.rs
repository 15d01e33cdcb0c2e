//! Moves what is the same in every turn of a loop to the block before it (loop-invariant code
//! motion), while registers last.

use super::writes::Writes;
use super::{AccessFlags, Action, BlockId, Class, Graph, Kind, Op, Value};
use crate::flow::layout::Layout;
use crate::table::Table;
use std::cell::OnceCell;

/// The SGPRs and the VGPRs that hoisted values may hold throughout a nest of loops. That is a
/// quarter of the SGPRs, and a quarter of the 64 VGPRs at which RDNA still runs all its waves.
const BUDGET: [i32; 2] = [24, 16];
/// The loops around a node that it may leave. A bound keeps the pass linear.
const MAX_LEVELS: usize = 8;

struct Hoister<'a> {
    graph: &'a mut Graph,
    layout: &'a Layout,
    writes: OnceCell<Writes>,
    /// The last node of each block that has been passed, in a loop or before one.
    last: Table<BlockId, Value>,
    /// The innermost loop's header, while no edge has led around the current block or out.
    surely_run: BlockId,
    /// What is left of [`BUDGET`].
    room: [i32; 2],
}

pub fn hoist(graph: &mut Graph, layout: &Layout) {
    if !layout.places.values().any(|place| place.is_header()) {
        return;
    }
    let (writes, last) = (OnceCell::new(), Table::filled(graph.blocks.len(), Value::ABSENT));
    let mut hoister =
        Hoister { graph, layout, writes, last, surely_run: BlockId::NONE, room: BUDGET };
    for (id, place) in layout.places.iter() {
        if place.is_header() {
            hoister.surely_run = id;
        }
        if place.in_loop == BlockId::NONE {
            hoister.room = BUDGET;
        }
        let starts_loop = |&next: &BlockId| layout.places[next].is_header();
        if place.in_loop != BlockId::NONE
            || hoister.graph.blocks[id].end.targets().iter().any(starts_loop)
        {
            hoister.block(id);
        }
    }
}

impl Hoister<'_> {
    fn block(&mut self, id: BlockId) {
        let block = &self.graph.blocks[id];
        let goes_on = block.end.targets() == [id.next()];
        if block.kills {
            self.surely_run = BlockId::NONE;
        }
        let mut previous = block.start;
        while let Some(value) = self.graph.next(previous) {
            let Some(header) = self.loop_to_leave(value) else {
                previous = value;
                continue;
            };
            let last = &mut self.last[self.graph.blocks[header].preds[0]];
            *last = self.graph.move_next(previous, *last);
        }
        self.last[id] = previous;
        if !goes_on {
            self.surely_run = BlockId::NONE;
        }
    }

    /// The outermost loop that the node can do without. Its registers are then charged.
    fn loop_to_leave(&mut self, value: Value) -> Option<BlockId> {
        let (graph, node) = (&*self.graph, &self.graph[value]);
        let innermost = self.layout.places[node.block].in_loop.some().filter(|_| node.uses > 0)?;
        let levels = match node.op {
            // A branch on it would need a comparison all the same.
            _ if node.kind == Kind::Bool && node.class == Class::Scalar => return None,
            _ if graph.is_free_to_move(value) => MAX_LEVELS,
            Op::Memory(_) if self.is_steady_load(value, innermost) => 1,
            _ => return None,
        };
        let variables = || graph.args(value).iter().filter(|&&arg| !graph[arg].op.is_constant());
        let latest = variables().map(|&arg| graph[arg].block).max();
        let around = |&header: &BlockId| self.layout.places[header].outer_loop.some();
        let loops = std::iter::successors(Some(innermost), around).take(levels);
        let header = loops.take_while(|&header| latest < Some(header)).last()?;

        let mut room = self.room;
        let (file, count) = graph.registers(value);
        room[file] -= count;
        for &arg in variables().filter(|&&arg| graph[arg].uses == 1) {
            let (file, count) = graph.registers(arg);
            room[file] += count;
        }
        self.room = Some(room).filter(|room| room.iter().all(|&left| left >= 0))?;
        Some(header)
    }

    /// A load may fault, so it leaves only a loop whose first turn would run it.
    fn is_steady_load(&self, value: Value, header: BlockId) -> bool {
        let Op::Memory(access) = self.graph[value].op else { return false };
        let access = &self.graph.accesses[access];
        let writes = || self.writes.get_or_init(|| Writes::new(self.graph));
        self.surely_run == header
            && self.graph[value].marks.is_empty()
            && !self.graph.has_escaping_part(value)
            && !access.flags.contains(AccessFlags::ALONE)
            && matches!(access.action, Action::Load | Action::Single { .. })
            && writes().within(header, self.layout.places[header].latch).changing(access) == 0
    }
}
