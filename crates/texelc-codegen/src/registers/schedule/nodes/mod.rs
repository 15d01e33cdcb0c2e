//! What hoisting needs to know about each instruction of a block.

mod floors;
mod sources;

use super::profile::Profile;
use crate::machine::{Bank, Block, Condition, Exit, Function, Inst, Op};
use crate::machine::{OperandFlags, Pseudo, Summary, Traits};
use crate::registers::liveness::Liveness;
use crate::registers::reset;
use floors::Floors;
use sources::Sources;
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
        let [sgprs, vgprs] =
            profile.each_ref().map(|it| it.counts()[..=insts.len()].array_windows());
        let blank = |(&[sgprs, next_sgprs], &[vgprs, next_vgprs]): (&[i16; 2], &[i16; 2])| Node {
            // A descriptor is rarely free once its last use has moved up: the others remain.
            change: [(next_sgprs - sgprs).max(-2), next_vgprs - vgprs],
            ..Node::BLANK
        };
        self.all.clear();
        self.all.extend(sgprs.zip(vgprs).map(blank));
        let mut floors = Floors::default();
        // How many moves stand right before the instruction.
        let mut moves = 0;
        let mut index = 0;
        while let Some(inst) = insts.get(index as usize) {
            if inst.summary.has(Traits::UNCONSTRAINED) && moves == 0 {
                let (insts, nodes) = (&insts[index as usize..], &mut self.all[index as usize..]);
                if let done @ 1.. =
                    sources.plain_run(insts, operands, nodes, index, floors.place_unconstrained())
                {
                    index += done;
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
        // The follower after the node: its floor, feeds, followers and change.
        let mut reader: Option<(u32, u32, u32, [i16; 2])> = None;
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
            if let Some((floor, feeds, followers, change)) = reader.take() {
                node.floor = node.floor.max(floor).min(index as u32);
                (node.feeds, node.followers) = (node.feeds.max(feeds), followers + 1);
                node.change = add(node.change, change);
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
                reader = Some((node.floor, node.feeds, node.followers, node.change));
                node.floor = index as u32;
            } else if let Some(feeds) = node.feeds.checked_sub(1) {
                let load = &mut self.loads[feeds as usize];
                node.next_for_load = std::mem::replace(&mut load.first, index as u32);
                load.floor = load.floor.max(node.floor);
                load.change = add(load.change, node.change);
            }
            if let [earlier @ .., node] = &mut all[..=index]
                && node.feeds != 0
            {
                for &input in node.inputs(&self.many_inputs) {
                    if let Some(input) = earlier.get_mut((input as usize).wrapping_sub(1)) {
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
