//! What hoisting needs to know about each instruction of a block.

use super::profile::Profile;
use crate::machine::{Bank, Block, Condition, Exit, Function, Inst, InstFlags, Op, Operand};
use crate::machine::{OperandFlags, Pseudo, State, Summary, TempInfo, Traits};
use crate::registers::liveness::{Liveness, Spans};
use crate::registers::reset;
use texelc_isa::Opcode;

pub const NEVER: u32 = u32::MAX;

/// Where a result comes from: a node's index plus 1, or 0 for another block.
type Input = u32;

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
    /// With `has_many_inputs`, the first two are its part of [`Nodes::many_inputs`].
    inputs: [Input; 3],
    has_many_inputs: bool,
    /// The last of its inputs. Once it is issued, one that is never there.
    latest_input: Input,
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
    /// When each input is there; never, until its node is issued. One more entry stays so.
    done_at: Vec<u32>,
    many_inputs: Vec<Input>,
    /// For each temporary, its latest reader. Nodes are counted on from block to block.
    readers: Vec<u32>,
    described: u32,
}

fn add(a: [i16; 2], b: [i16; 2]) -> [i16; 2] {
    [a[0].saturating_add(b[0]), a[1].saturating_add(b[1])]
}

/// Whether it frees an SGPR right after the arguments. That is often the register that a descriptor's
/// address needs next.
fn holds_back(function: &Function, insts: &[Inst], index: u32) -> bool {
    (1..=2).contains(&index)
        && insts[0].is(Pseudo::Arguments)
        && frees_sgpr(function, &insts[index as usize])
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
    /// What a lane-wise vector instruction must stay behind.
    lane_wise: u32,
    after_vectors: bool,
}

impl Floors {
    /// The floor of the next instruction.
    #[inline(always)]
    fn place(&mut self, inst: &Inst, index: u32) -> u32 {
        let mut summary = inst.summary;
        if summary.has(Traits::UNCONSTRAINED) {
            self.after_vectors = true;
            return self.lane_wise;
        }
        if self.after_vectors && summary.changes == State::EXEC | State::MORE_LANES {
            summary.changes = State::EXEC;
        }
        self.after_vectors |= summary.has(Traits::VECTOR_ALU | Traits::VECTOR_MEMORY)
            && summary.has(Traits::READS_EXEC)
            && !inst.flags.contains(InstFlags::WHOLE_WAVE);
        if summary.is_movable() {
            return self.of(summary.reads, summary.has(Traits::LANE_WISE));
        }
        if !summary.changes.is_empty() {
            self.note(summary.changes, index);
        }
        index
    }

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

    #[inline(never)]
    fn note(&mut self, changes: State, index: u32) {
        self.changed |= changes;
        for (bit, after) in self.after.iter_mut().enumerate() {
            *after = if changes.bits() >> bit & 1 != 0 { index + 1 } else { *after };
        }
        self.lane_wise = self.of(State::REST | State::EXEC, true);
    }
}

/// Follows the sources of a block's instructions to their nodes.
struct Sources<'a> {
    spans: Spans<'a>,
    temps: &'a [TempInfo],
    readers: &'a mut [u32],
    /// The block's first position, and what `readers` calls its first node.
    start: u32,
    first: u32,
}

impl Sources<'_> {
    /// Nodes from `outside` on do not count as earlier readers.
    #[inline(always)]
    fn read(&mut self, source: &Operand, node: &mut Node, index: u32, outside: u32) -> Input {
        let Some(temp) = source.temp() else { return 0 };
        let input = (self.spans.of(temp).start + 1).saturating_sub(self.start);
        let reader = std::mem::replace(&mut self.readers[temp.index()], self.first + index);
        let reader = reader.wrapping_sub(self.first);
        if (reader < outside) & source.has(OperandFlags::LAST)
            && self.temps[temp.index()].bank == Bank::Vector
        {
            (node.shared, node.sharer) = (node.shared + 1, node.sharer.max(reader));
        }
        input
    }

    #[inline(always)]
    fn read_few(&mut self, sources: &[Operand], node: &mut Node, index: u32) {
        let mut latest = 0;
        for (at, source) in sources.iter().enumerate() {
            node.inputs[at] = self.read(source, node, index, index);
            latest = latest.max(node.inputs[at]);
        }
        node.latest_input = latest;
    }

    /// Describes unconstrained instructions other than moves, from the node `first` on, and gives their
    /// number.
    #[inline(never)]
    fn plain_run(
        &mut self,
        insts: &[Inst],
        operands: &[Operand],
        nodes: &mut [Node],
        first: u32,
        floor: u32,
    ) -> u32 {
        let count = self.spans.len();
        let mut own =
            Sources { temps: &self.temps[..count], readers: &mut self.readers[..count], ..*self };
        let mut index = first;
        for (inst, node) in insts.iter().zip(nodes) {
            let Some((_, sources)) = inst.unconstrained(operands) else { break };
            if inst.op == Op::Real(Opcode::v_mov_b32) {
                break;
            }
            (node.traits, node.floor) = (inst.summary.traits, floor);
            own.read_few(sources, node, index);
            index += 1;
        }
        index - first
    }

    /// Leaves out the nodes from `outside` on.
    #[inline(never)]
    fn read_many(
        &mut self,
        sources: &[Operand],
        node: &mut Node,
        (index, outside): (u32, u32),
        inputs: &mut Vec<Input>,
    ) {
        let (first, mut previous) = (inputs.len() as u32, 0);
        for source in sources {
            let input = self.read(source, node, index, outside);
            if (1..=outside).contains(&input) && std::mem::replace(&mut previous, input) != input {
                inputs.push(input);
                node.latest_input = node.latest_input.max(input);
            }
        }
        (node.inputs, node.has_many_inputs) = ([first, inputs.len() as u32, 0], true);
    }
}

impl Node {
    const BLANK: Node = Node {
        traits: Traits::empty(),
        changes_state: false,
        is_move: false,
        follows_moves: false,
        followers: 0,
        floor: 0,
        inputs: [0; 3],
        has_many_inputs: false,
        latest_input: 0,
        feeds: 0,
        next_for_load: NEVER,
        change: [0; 2],
        shared: 0,
        sharer: 0,
    };

    fn inputs<'a>(&'a self, many: &'a [Input]) -> &'a [Input] {
        let [first, end, _] = self.inputs;
        if self.has_many_inputs { &many[first as usize..end as usize] } else { &self.inputs }
    }
}

impl Nodes {
    /// `profile` holds the SGPRs, and the VGPRs.
    #[inline(never)]
    pub fn describe(
        &mut self,
        function: &Function,
        liveness: &Liveness,
        block: &Block,
        profile: &[Profile; 2],
    ) {
        let (insts, operands) = (function.block_insts(block), &function.operands[..]);
        if self.described > u32::MAX / 2 {
            (self.readers, self.described) = Default::default();
        }
        let spans = liveness.spans();
        self.readers.resize(self.readers.len().max(spans.len()), 0);
        // Tables of one length share the check of an index.
        let mut sources = Sources {
            spans,
            temps: &function.temps[..spans.len()],
            readers: &mut self.readers[..spans.len()],
            start: block.insts.start,
            first: self.described + 1,
        };
        self.described += insts.len() as u32;
        reset(&mut self.done_at, insts.len() + 2, NEVER);
        self.done_at[0] = 0;
        self.many_inputs.clear();
        reset(&mut self.all, insts.len(), Node::BLANK);
        let [sgprs, vgprs] = profile.each_ref().map(|it| it.counts().array_windows());
        for (node, (&[sgprs, next_sgprs], &[vgprs, next_vgprs])) in
            self.all.iter_mut().zip(sgprs.zip(vgprs))
        {
            // A descriptor is rarely free once its last use has moved up: the others remain.
            node.change = [(next_sgprs - sgprs).max(-2), next_vgprs - vgprs];
        }
        let mut floors = Floors::default();
        // How many moves stand right before the instruction.
        let mut moves = 0;
        let mut index = 0;
        while let Some(inst) = insts.get(index as usize) {
            if inst.summary.has(Traits::UNCONSTRAINED) && moves == 0 {
                let (insts, nodes) = (&insts[index as usize..], &mut self.all[index as usize..]);
                if let done @ 1.. =
                    sources.plain_run(insts, operands, nodes, index, floors.lane_wise)
                {
                    (index, floors.after_vectors) = (index + done, true);
                    continue;
                }
            }
            let (node, next) = (&mut self.all[index as usize], index + 1);
            let index = std::mem::replace(&mut index, next);
            let Summary { traits, changes, .. } = inst.summary;
            (node.traits, node.changes_state) = (traits, !changes.is_empty());
            node.floor = floors.place(inst, index);
            let own = &operands[inst.source_range()];
            if (inst.op == Op::Real(Opcode::v_mov_b32)) | (moves > 0) {
                node.is_move = inst.op == Op::Real(Opcode::v_mov_b32)
                    && inst.summary.is_plain_vector()
                    && !holds_back(function, insts, index);
                node.follows_moves = traits.contains(Traits::VECTOR_MEMORY | Traits::BOUND_SOURCES);
                let outside = index - moves;
                moves = if node.is_move { moves + 1 } else { 0 };
                if node.follows_moves {
                    sources.read_many(own, node, (index, outside), &mut self.many_inputs);
                    continue;
                }
            }
            if inst.is(Pseudo::Phi) {
                continue;
            } else if own.len() > node.inputs.len() {
                sources.read_many(own, node, (index, index), &mut self.many_inputs);
                continue;
            }
            sources.read_few(own, node, index);
        }
        for (index, node) in (0..3).zip(&mut self.all) {
            if holds_back(function, insts, index) {
                node.traits |= Traits::BARRIER;
            }
        }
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
            let node = *node;
            if node.feeds != 0 {
                for &input in node.inputs(&self.many_inputs) {
                    if let Some(input) = all.get_mut((input as usize).wrapping_sub(1)) {
                        input.feeds = input.feeds.max(node.feeds);
                    }
                }
            }
        }
        self.loads.reverse();
    }

    /// When a node's results are there; never if it is not issued.
    #[inline(always)]
    pub fn done_at(&self, index: usize) -> u32 {
        self.done_at[index + 1]
    }

    #[inline(always)]
    pub fn is_issued(&self, index: usize) -> bool {
        self.done_at(index) != NEVER
    }

    #[inline(always)]
    pub fn issue(&mut self, index: usize, done_at: u32) {
        self.all[index].latest_input = self.done_at.len() as u32 - 1;
        self.done_at[index + 1] = done_at;
    }

    /// False for a node that is issued, and for most that are not ready by `time`.
    #[inline(always)]
    pub fn may_be_ready(&self, node: &Node, time: u32) -> bool {
        self.done_at[node.latest_input as usize] <= time
    }

    /// When a node's inputs are there; never if one is not issued.
    #[inline(always)]
    pub fn ready_at(&self, node: &Node) -> u32 {
        let done_at = |input: Input| self.done_at[input as usize];
        if node.has_many_inputs {
            return self.ready_with_many_at(node);
        }
        done_at(node.inputs[0]).max(done_at(node.inputs[1])).max(done_at(node.inputs[2]))
    }

    #[inline(never)]
    fn ready_with_many_at(&self, node: &Node) -> u32 {
        let inputs = node.inputs(&self.many_inputs).iter();
        inputs.fold(0, |latest, &input| latest.max(self.done_at[input as usize]))
    }

    /// The same for a node and its followers.
    #[inline(always)]
    pub fn group_ready_at(&self, index: usize) -> u32 {
        let leader = &self.all[index];
        let own = self.ready_at(leader);
        if leader.followers == 0 { own } else { own.max(self.followers_ready_at(index)) }
    }

    #[inline(never)]
    fn followers_ready_at(&self, index: usize) -> u32 {
        let followers = &self.all[index + 1..][..self.all[index].followers as usize];
        followers.iter().fold(0, |latest, node| latest.max(self.ready_at(node)))
    }
}
