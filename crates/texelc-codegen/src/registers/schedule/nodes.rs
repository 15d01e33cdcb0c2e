//! What hoisting needs to know about each instruction of a block.

use crate::machine::{Bank, Block, Condition, Exit, Function, Inst, InstFlags, Op};
use crate::machine::{OperandFlags, Pseudo, State, Traits};
use crate::registers::liveness::Liveness;
use texelc_isa::Opcode;

pub const NEVER: u32 = u32::MAX;

/// An instruction. Nodes name each other by their index in the block.
#[derive(Clone, Copy)]
pub struct Node {
    pub traits: Traits,
    pub changes_state: bool,
    /// It moves a constant or a scalar into a VGPR.
    pub is_move: bool,
    /// It is a memory instruction with tuples that follows such a move.
    follows_moves: bool,
    /// Those that follow it and move with it: readers of SCC, or other moves and the memory
    /// instruction that they are for. Alone, a move would take its place in the tuple too early.
    pub followers: u32,
    /// It may move once all before this index are issued; never if that is its own.
    pub floor: u32,
    /// Its part of [`Nodes::inputs`].
    inputs: (u32, u32),
    /// The last of its inputs, or itself if it has none.
    pub latest_input: u32,
    /// The first load that depends on it, as a position in [`Nodes::loads`] that counts from 1 at the
    /// end; or 0.
    feeds: u32,
    /// The next node that the same load depends on.
    pub next_for_load: u32,
    /// The SGPRs and VGPRs that it and its followers add.
    pub change: [i16; 2],
    /// So many of the VGPRs that it frees are read before it too, last by the node `sharer`.
    pub shared: i16,
    pub sharer: u32,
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
    /// For each temporary, its latest reader. Nodes are counted on from block to block.
    readers: Vec<u32>,
    described: u32,
}

fn add(a: [i16; 2], b: [i16; 2]) -> [i16; 2] {
    [a[0].saturating_add(b[0]), a[1].saturating_add(b[1])]
}

fn frees_sgpr(function: &Function, inst: &Inst) -> bool {
    let dying = function.sources(inst).iter().filter(|source| source.has(OperandFlags::LAST));
    let mut banks = dying.filter_map(|source| Some(function.temp(source.temp()?).bank));
    !inst.summary.has(Traits::MEMORY) && banks.any(|bank| bank == Bank::Scalar)
}

/// For each state, the index after its last change. With a store to LDS at index 3 and a write of M0
/// at 5, an LDS load that reads M0 has the floor 6, one that does not has 4, and a buffer load has 0.
#[derive(Default)]
struct Floors {
    changed: State,
    after: [u32; 8],
}

impl Floors {
    /// A lane-wise instruction may rise above a write of exec that only turned lanes off.
    #[inline]
    fn of(&self, mut reads: State, is_lane_wise: bool) -> u32 {
        let after = |state: State| self.after[state.bits().trailing_zeros() as usize % 8];
        if is_lane_wise && after(State::EXEC) > after(State::MORE_LANES) {
            reads = reads.difference(State::EXEC).union(State::MORE_LANES);
        }
        let (mut states, mut floor) = ((reads & self.changed).bits(), 0);
        while states != 0 {
            floor = floor.max(after(State::from_bits_retain(states)));
            states &= states - 1;
        }
        floor
    }

    #[inline]
    fn note(&mut self, changes: State, index: u32) {
        self.changed |= changes;
        for (bit, after) in self.after.iter_mut().enumerate() {
            *after = if changes.bits() >> bit & 1 != 0 { index + 1 } else { *after };
        }
    }
}

impl Nodes {
    /// `profile` holds the SGPRs, and the VGPRs, in use before each instruction.
    pub fn describe(
        &mut self,
        function: &Function,
        liveness: &Liveness,
        block: &Block,
        profile: &[Vec<i16>; 2],
    ) {
        let insts = function.block_insts(block);
        let (mut floors, mut after_vectors) = (Floors::default(), false);
        // What a lane-wise vector instruction must stay behind.
        let mut lane_wise_floor = 0;
        // Where the moves right before an instruction start.
        let mut moves_from = 0;
        if self.described > u32::MAX / 2 {
            (self.readers, self.described) = Default::default();
        }
        self.readers.resize(self.readers.len().max(function.temps.len()), 0);
        let (inputs, readers, first) =
            (&mut self.inputs, &mut self.readers[..], self.described + 1);
        self.described += insts.len() as u32;
        let steps = profile[0].array_windows().zip(profile[1].array_windows());
        inputs.clear();
        self.all.clear();
        self.all.extend((0..insts.len() as u32).zip(insts).zip(steps).map(
            |((index, inst), step)| {
                let mut summary = inst.summary;
                let floor = if summary.has(Traits::UNCONSTRAINED) {
                    after_vectors = true;
                    lane_wise_floor
                } else {
                    if after_vectors && summary.changes == State::EXEC | State::MORE_LANES {
                        summary.changes = State::EXEC;
                    }
                    after_vectors |= summary.has(Traits::VECTOR_ALU | Traits::VECTOR_MEMORY)
                        && summary.has(Traits::READS_EXEC)
                        && !inst.flags.contains(InstFlags::WHOLE_WAVE);
                    let floor = match summary.is_movable() {
                        true => floors.of(summary.reads, summary.has(Traits::LANE_WISE)),
                        false => index,
                    };
                    if !summary.changes.is_empty() {
                        floors.note(summary.changes, index);
                        lane_wise_floor = floors.of(State::REST | State::EXEC, true);
                    }
                    floor
                };
                // The register that this frees is often the one that a descriptor's address needs next.
                if (1..=2).contains(&index)
                    && insts[0].is(Pseudo::Arguments)
                    && frees_sgpr(function, inst)
                {
                    summary.traits |= Traits::BARRIER;
                }
                let is_move = inst.op == Op::Real(Opcode::v_mov_b32) && summary.is_plain_vector();
                let follows_moves = moves_from < index
                    && summary.traits.contains(Traits::VECTOR_MEMORY | Traits::BOUND_SOURCES);
                let outside = if follows_moves { moves_from } else { index };
                moves_from = if is_move { moves_from } else { index + 1 };
                let (first_input, mut previous, mut latest) = (inputs.len() as u32, NEVER, 0);
                let sources = if inst.is(Pseudo::Phi) { &[] } else { function.sources(inst) };
                let (mut shared, mut sharer) = (0, 0);
                for source in sources {
                    let Some(temp) = source.temp() else { continue };
                    let reader = std::mem::replace(&mut readers[temp.index()], first + index)
                        .wrapping_sub(first);
                    let is_shared = (reader < outside)
                        & source.has(OperandFlags::LAST)
                        & (function.temp(temp).bank == Bank::Vector);
                    shared += i16::from(is_shared);
                    sharer = sharer.max(if is_shared { reader } else { 0 });
                    let input = liveness.span(temp).start.wrapping_sub(block.insts.start);
                    if input < outside && std::mem::replace(&mut previous, input) != input {
                        inputs.push(input);
                        latest = latest.max(input);
                    }
                }
                let (&[sgprs, next_sgprs], &[vgprs, next_vgprs]) = step;
                Node {
                    traits: summary.traits,
                    changes_state: !summary.changes.is_empty(),
                    is_move,
                    follows_moves,
                    followers: 0,
                    floor,
                    inputs: (first_input, inputs.len() as u32),
                    latest_input: if previous == NEVER { index } else { latest },
                    feeds: 0,
                    next_for_load: NEVER,
                    // A descriptor is rarely free once its last use has moved up: the others remain.
                    change: [(next_sgprs - sgprs).max(-2), next_vgprs - vgprs],
                    shared,
                    sharer,
                    done_at: NEVER,
                }
            },
        ));
        // The last instruction's effect on pressure is not known.
        if let Some(last) =
            self.all.last_mut().filter(|last| !last.traits.intersects(Traits::MEMORY))
        {
            last.floor = insts.len() as u32 - 1;
        }
        self.group(matches!(block.exit, Exit::Branch { condition: Condition::Scc, .. }));
    }

    /// Joins followers to their leaders, and nodes to the first load that needs them.
    ///
    /// In `p = ..; q = p + 4; a = load p; b = load q`, the list of `a` is `p, a` and that of `b` is
    /// `q, b`: `p` is issued by the time that `b` is looked at. The walk goes backwards, so each node
    /// has heard from all its users, and the earliest load has the highest number.
    fn group(&mut self, branches_on_scc: bool) {
        self.loads.clear();
        let mut reader: Option<Node> = None;
        let all = &mut self.all[..];
        let last = all.len() - 1;
        for index in (0..all.len()).rev() {
            let node = &all[index];
            let is_alone = !node.traits.intersects(Traits::READS_SCC | Traits::MEMORY);
            if is_alone && node.feeds == 0 && reader.is_none() && index != last {
                continue;
            }
            let after_move = index > 0 && all[index - 1].is_move;
            let node = &mut all[index];
            let is_follower = node.traits.contains(Traits::READS_SCC)
                || node.follows_moves
                || node.is_move && after_move && reader.is_some();
            let movable = (node.floor as usize) < index;
            if let Some(reader) = reader.take() {
                node.floor = node.floor.max(reader.floor).min(index as u32);
                (node.feeds, node.followers) = (node.feeds.max(reader.feeds), reader.followers + 1);
                node.change = add(node.change, reader.change);
            } else if index == last && branches_on_scc {
                node.floor = index as u32;
            } else if node.traits.intersects(Traits::MEMORY) && movable {
                node.feeds = self.loads.len() as u32 + 1;
                self.loads.push(Load {
                    index: index as u32,
                    first: NEVER,
                    floor: 0,
                    change: [0; 2],
                });
            }
            if is_follower {
                reader = Some(*node);
                node.floor = index as u32;
            } else if let Some(feeds) = node.feeds.checked_sub(1) {
                let load = &mut self.loads[feeds as usize];
                node.next_for_load = std::mem::replace(&mut load.first, index as u32);
                load.floor = load.floor.max(node.floor);
                load.change = add(load.change, node.change);
            }
            let Node { feeds, inputs, .. } = *node;
            if feeds != 0 {
                for &input in &self.inputs[inputs.0 as usize..inputs.1 as usize] {
                    let input = &mut all[input as usize];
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
