//! What hoisting needs to know about each instruction of a block.

use super::state::{Access, State};
use crate::machine::{Block, Condition, Exit, Function, Inst, InstFlags, OperandKind, Pseudo};
use crate::registers::liveness::Liveness;
use crate::registers::traits::Traits;
use texelc_isa::Target;

pub const NEVER: u32 = u32::MAX;

/// An instruction. Nodes name each other by their index in the block.
#[derive(Clone, Copy)]
pub struct Node {
    pub traits: Traits,
    pub changes_state: bool,
    /// The readers of SCC that follow it, and move with it.
    pub followers: u32,
    /// It may move once all before this index are issued; never if that is its own.
    pub floor: u32,
    /// Its part of [`Nodes::inputs`].
    inputs: (u32, u32),
    /// The last of its inputs, or itself if it has none.
    pub latest_input: u32,
    /// The first load that depends on it, as a position in [`Nodes::loads`] from the end.
    feeds: Option<u32>,
    /// The next node that the same load depends on.
    pub next_for_load: u32,
    /// The SGPRs and VGPRs that it and its followers add.
    pub change: [i16; 2],
    /// When its results are there, once it is issued.
    pub done_at: u32,
}

/// A load, with the nodes that it is the first to depend on.
#[derive(Clone, Copy)]
pub struct Load {
    pub index: u32,
    pub first: u32,
    /// Those of all the nodes together.
    pub floor: u32,
    pub change: [i16; 2],
}

#[derive(Default)]
pub struct Nodes {
    pub all: Vec<Node>,
    pub loads: Vec<Load>,
    /// The nodes whose results a node reads.
    inputs: Vec<u32>,
}

fn add(a: [i16; 2], b: [i16; 2]) -> [i16; 2] {
    [a[0].saturating_add(b[0]), a[1].saturating_add(b[1])]
}

/// For each state, the index after its last change.
#[derive(Default)]
struct Floors {
    changed: State,
    after: [u32; 8],
}

impl Floors {
    #[inline]
    fn of(&self, reads: State) -> u32 {
        let (mut states, mut floor) = ((reads & self.changed).bits(), 0);
        while states != 0 {
            floor = floor.max(self.after[states.trailing_zeros() as usize]);
            states &= states - 1;
        }
        floor
    }

    #[inline]
    fn after_narrowing(&self) -> bool {
        let after = |state: State| self.after[state.bits().trailing_zeros() as usize];
        after(State::EXEC) > after(State::MORE_LANES)
    }

    #[inline]
    fn note(&mut self, changes: State, index: u32) {
        if !changes.is_empty() {
            self.changed |= changes;
            for (bit, after) in self.after.iter_mut().enumerate() {
                *after = if changes.bits() >> bit & 1 != 0 { index + 1 } else { *after };
            }
        }
    }
}

/// Whether nothing about this use of a lane-wise opcode shows which lanes run it.
#[inline]
fn is_plain(function: &Function, inst: &Inst) -> bool {
    (InstFlags::SCATTERED | InstFlags::EARLY_CLOBBER | InstFlags::SDWA).contains(inst.flags)
        && inst.effects.is_empty()
        && function.sources(inst).iter().all(|source| source.kind != OperandKind::Fixed)
}

impl Nodes {
    pub fn describe(
        &mut self,
        function: &Function,
        liveness: &Liveness,
        block: &Block,
        target: Target,
    ) {
        self.all.clear();
        self.inputs.clear();
        let before = &liveness.before[block.insts.start as usize..block.insts.end as usize];
        let (mut floors, mut after_vectors) = (Floors::default(), false);
        for (index, inst) in (0..).zip(function.block_insts(block)) {
            let mut access = Access::of(function, inst, target);
            if after_vectors && access.changes == State::EXEC | State::MORE_LANES {
                access.changes = State::EXEC;
            }
            after_vectors |= access.traits.intersects(Traits::VECTOR_ALU | Traits::VECTOR_MEMORY)
                && access.traits.contains(Traits::READS_EXEC)
                && !inst.flags.contains(InstFlags::WHOLE_WAVE);
            if floors.after_narrowing()
                && access.traits.contains(Traits::LANE_WISE)
                && is_plain(function, inst)
            {
                access.reads = access.reads.difference(State::EXEC).union(State::MORE_LANES);
            }
            let floor = if access.is_movable() { floors.of(access.reads) } else { index };
            floors.note(access.changes, index);
            let (first_input, mut previous, mut latest) = (self.inputs.len() as u32, NEVER, None);
            let sources = if inst.is(Pseudo::Phi) { &[] } else { function.sources(inst) };
            for temp in sources.iter().filter_map(|source| source.temp()) {
                let input = liveness.spans[temp.index()].start.wrapping_sub(block.insts.start);
                if input < index && std::mem::replace(&mut previous, input) != input {
                    self.inputs.push(input);
                    latest = latest.max(Some(input));
                }
            }
            let now = before[index as usize];
            let next = before.get(index as usize + 1).copied().unwrap_or(now);
            self.all.push(Node {
                traits: access.traits,
                changes_state: !access.changes.is_empty(),
                followers: 0,
                // The last instruction's effect on pressure is not known.
                floor: if index as usize + 1 == before.len() && !access.is_load() {
                    index
                } else {
                    floor
                },
                inputs: (first_input, self.inputs.len() as u32),
                latest_input: latest.unwrap_or(index),
                feeds: None,
                next_for_load: NEVER,
                // A descriptor is rarely free once its last use has moved up: the others remain.
                change: [(next[0] - now[0]).max(-2), next[1] - now[1]],
                done_at: NEVER,
            });
        }
        self.group(matches!(block.exit, Exit::Branch { condition: Condition::Scc, .. }));
    }

    /// Joins readers of SCC to its writer, and nodes to the first load that needs them.
    fn group(&mut self, branches_on_scc: bool) {
        self.loads.clear();
        let mut reader: Option<Node> = None;
        let last = self.all.len() - 1;
        for index in (0..=last).rev() {
            let node = &mut self.all[index];
            let movable = (node.floor as usize) < index;
            if let Some(reader) = reader.take() {
                node.floor = node.floor.max(reader.floor).min(index as u32);
                (node.feeds, node.followers) = (node.feeds.max(reader.feeds), reader.followers + 1);
                node.change = add(node.change, reader.change);
            } else if index == last && branches_on_scc {
                node.floor = index as u32;
            } else if node.traits.intersects(Traits::MEMORY) && movable {
                node.feeds = Some(self.loads.len() as u32);
                self.loads.push(Load {
                    index: index as u32,
                    first: NEVER,
                    floor: 0,
                    change: [0; 2],
                });
            }
            if node.traits.contains(Traits::READS_SCC) {
                reader = Some(*node);
                node.floor = index as u32;
            } else if let Some(feeds) = node.feeds {
                let load = &mut self.loads[feeds as usize];
                node.next_for_load = std::mem::replace(&mut load.first, index as u32);
                load.floor = load.floor.max(node.floor);
                load.change = add(load.change, node.change);
            }
            let Node { feeds, inputs, .. } = *node;
            if feeds.is_some() {
                for &input in &self.inputs[inputs.0 as usize..inputs.1 as usize] {
                    let input = &mut self.all[input as usize];
                    input.feeds = input.feeds.max(feeds);
                }
            }
        }
        self.loads.reverse();
    }

    #[inline]
    fn latest_of(&self, first: usize, last: usize) -> u32 {
        let inputs =
            &self.inputs[self.all[first].inputs.0 as usize..self.all[last].inputs.1 as usize];
        inputs.iter().fold(0, |latest, &input| latest.max(self.all[input as usize].done_at))
    }

    /// When a node's inputs are there; never if one is not issued.
    #[inline]
    pub fn ready_at(&self, index: usize) -> u32 {
        self.latest_of(index, index)
    }

    /// The same for a node and its followers.
    #[inline]
    pub fn group_ready_at(&self, index: usize) -> u32 {
        self.latest_of(index, index + self.all[index].followers as usize)
    }
}
