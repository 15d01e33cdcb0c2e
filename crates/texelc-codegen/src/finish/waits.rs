//! Wait counts: each instruction waits for the results that it needs, and for no later ones.
//!
//! Accesses fall into queues. One that completes in order is done once its counter is at most the
//! number of later accesses in the same queue, whatever else shares the counter. On GFX10:
//!
//! ```text
//! ds_read_b32 v1, v0            LDS queue: v1 has age 0
//! s_load_dword s4, s[0:1]       scalar queue, on the same counter, in any order
//! ds_read_b32 v2, v0            LDS queue: v1 has age 1, v2 age 0
//! s_waitcnt lgkmcnt(1)          were v1 still out, v2 would be too, and the counter at least 2
//! v_mov_b32 v3, v1
//! s_waitcnt lgkmcnt(0)          an unordered queue's accesses keep the age 0
//! v_mov_b32 v3, s4
//! ```

use super::code::{BlockId, Code, NodeId};
use super::counters::{Counter, Counts};
use super::dataflow::{Solver, State};
use super::node::{Node, Note, Unit, immediate};
use super::registers::{EXEC, RegSet};
use texelc_isa::{Class, Feature, Flags, Generation, Opcode, Target, cache};

/// `s_sendmsg`'s message that frees the wave's VGPRs.
pub const DEALLOC_VGPRS: u16 = 3;
/// Before GFX11, the message by which a geometry shader says that its output is written.
const GS_DONE: u16 = 3;

#[derive(Debug, Default)]
pub struct Waits(Solver<InFlight>);

impl Waits {
    /// With `release_vgprs`, a wave that ends with stores outstanding gives up its VGPRs at once.
    pub fn insert(
        &mut self,
        code: &mut Code,
        target: Target,
        release_vgprs: bool,
        general_paths: bool,
    ) {
        self.0.solve(code, target, general_paths);
        code.blocks.keys().for_each(|block| join_neighbours(code, block, self.0.needs_in(block)));
        self.0.meet_needs(code, |code, _, id, mut counts| {
            let node = &mut code.nodes[id];
            let is_request = matches!(node.note, Note::Wait(_));
            if node.inst.opcode.class() == Class::Vinterp
                && let Some(count) = counts.take(Counter::Export)
            {
                node.inst.mods = node.inst.mods.with_wait_exp(count);
            }
            if node.inst.opcode != Opcode::s_endpgm {
                counts.instructions(target, |wait| code.push_control(wait, target));
            } else if release_vgprs {
                code.push(immediate(Opcode::s_sendmsg, DEALLOC_VGPRS), target);
            }
            !is_request
        });
    }
}

/// Lets a wait do the work of those for the same counters that follow within a few ALU instructions.
/// Loads that started together end together, so the later waits would only cost their own time.
fn join_neighbours(code: &Code, block: BlockId, mut needs: &mut [(usize, Counts)]) {
    const WINDOW: usize = 16;
    let is_plain =
        |&id: &NodeId| code[id].unit.is_alu() && code[id].inst.opcode.class() != Class::Vinterp;
    while let [(start, first), later @ ..] = needs {
        let mut checked = *start;
        for (position, need) in later.iter_mut().take_while(|need| need.0 <= *start + WINDOW) {
            if *first == Counts::NONE || !code.ids(block)[checked..=*position].iter().all(is_plain)
            {
                break;
            }
            checked = *position;
            if let Some(both) = first.tightened(*need) {
                (*first, *need) = (both, Counts::NONE);
            }
        }
        needs = later;
    }
}

/// Accesses of one queue that complete together, as far as the code can tell.
#[derive(Clone, Copy, Debug)]
struct Access {
    queue: Queue,
    /// How many later accesses of the queue there are, at least.
    age: u8,
    /// The kinds of vector load that it may be. Loads of one kind write registers in order.
    kinds: u8,
    registers: RegSet,
}

const PLAIN: u8 = 1;
const SAMPLE: u8 = 2;
const BVH: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Queue {
    /// The results on a counter, named as on GFX12 but folded for vector memory.
    Results(Counter),
    /// A flat access that may land in LDS. It counts on the LDS counter and on a memory counter,
    /// and leaves the one that it turns out not to need early, so out of order.
    Flat(Counter),
    /// Exports and GFX6's stores read their data late.
    ExportData,
    StoreData,
}

impl Queue {
    fn counter(self, generation: Generation) -> Counter {
        match self {
            Queue::Results(counter) | Queue::Flat(counter) => counter.on(generation),
            Queue::ExportData | Queue::StoreData => Counter::Export,
        }
    }

    fn is_ordered(self) -> bool {
        !matches!(self, Queue::Results(Counter::Scalar) | Queue::Flat(_) | Queue::ExportData)
    }

    fn writes(self) -> bool {
        matches!(self, Queue::Results(_) | Queue::Flat(_))
    }
}

#[derive(Debug, Default)]
struct InFlight {
    accesses: Vec<Access>,
    /// The union of the accesses' registers.
    registers: RegSet,
    /// A bit for each counter that may not be zero, [`READS_MUTABLE`] and [`FILLS_LDS`].
    busy: u16,
}

/// A scalar load of memory that may be overwritten is under way.
const READS_MUTABLE: u16 = 1 << Counter::ALL.len();
/// A vector load into LDS is under way. It counts with the loads, and not with LDS.
const FILLS_LDS: u16 = READS_MUTABLE << 1;

impl Clone for InFlight {
    fn clone(&self) -> InFlight {
        InFlight { accesses: self.accesses.clone(), ..*self }
    }

    fn clone_from(&mut self, other: &InFlight) {
        self.accesses.clone_from(&other.accesses);
        (self.registers, self.busy) = (other.registers, other.busy);
    }
}

impl State for InFlight {
    type Need = Counts;

    #[inline(always)]
    fn step(&mut self, node: &Node, target: Target) -> Counts {
        self.wait_and_start(node, target)
    }

    #[inline(always)]
    fn step_quickly(&mut self, node: &Node, _: Target) -> bool {
        node.unit.is_alu()
            && (self.accesses.is_empty() || !self.registers.overlaps(&(node.reads | node.writes)))
    }

    fn merge(&mut self, other: &InFlight) -> bool {
        let mut changed = other.busy & !self.busy != 0;
        self.busy |= other.busy;
        self.registers |= other.registers;
        for new in &other.accesses {
            let alike = |old: &Access| old.queue == new.queue && old.kinds == new.kinds;
            let covering = self.accesses.iter().filter(|old| alike(old) && old.age <= new.age);
            let registers = covering.fold(new.registers, |rest, old| rest - old.registers);
            if registers.is_empty() {
                continue;
            }
            changed = true;
            match self.accesses.iter_mut().find(|old| alike(old) && old.age == new.age) {
                Some(old) => old.registers |= registers,
                None => self.accesses.push(Access { registers, ..*new }),
            }
        }
        changed
    }

    fn worst() -> InFlight {
        let queues = Counter::ALL.map(Queue::Results).into_iter();
        let access = |queue| Access { queue, age: 0, kinds: u8::MAX, registers: RegSet::ALL };
        InFlight { accesses: queues.map(access).collect(), registers: RegSet::ALL, busy: u16::MAX }
    }
}

impl InFlight {
    #[inline(never)]
    fn wait_and_start(&mut self, node: &Node, target: Target) -> Counts {
        let mut counts = Counts::NONE;
        if node.unit == Unit::Control {
            match node.note {
                Note::Wait(request) => counts = self.still_needed(request, target),
                Note::Epilog => {
                    let mut all = Counts::zero(&Counter::ALL);
                    all.take(Counter::Store);
                    counts = self.still_needed(all, target);
                }
                _ if node.inst.opcode == Opcode::s_endpgm => {
                    return self.still_needed(Counts::zero(&[Counter::Store]), target);
                }
                Note::Branch(_) => {}
                _ => {
                    counts = self.before_signal(node, target);
                    self.note_own_wait(node, target);
                }
            }
        } else if node.unit.is_vector_memory() && node.stored_data().is_some() {
            counts = self.before_store(node, target);
        }
        if self.busy & FILLS_LDS != 0 && needs_filled_lds(node) {
            counts = counts.with(Counter::Load, 0);
        }
        if self.registers.overlaps(&(node.reads | node.writes)) {
            counts = self.conflicts(counts, node, target);
        }
        if counts != Counts::NONE {
            self.retire(counts, target.generation());
        }
        if !node.unit.is_alu() {
            self.start(node, target);
        }
        if matches!(node.note, Note::Wait(_)) { counts.marked() } else { counts }
    }

    /// A wait instruction that the program itself has.
    fn note_own_wait(&mut self, node: &Node, target: Target) {
        let counts = Counts::of(&node.inst, target);
        // A count in a register is not known.
        if counts != Counts::NONE && node.reads.is_empty() {
            self.retire(counts, target.generation());
        }
    }

    /// Scalar loads take another way to memory than stores, which could overtake them.
    fn mutable_reads(&self) -> Counts {
        Counts::zero(if self.busy & READS_MUTABLE != 0 { &[Counter::Scalar] } else { &[] })
    }

    /// What must be complete before other waves, or the hardware, hear from this one.
    fn before_signal(&self, node: &Node, target: Target) -> Counts {
        let has_old_geometry = target.generation() < Generation::Gfx11;
        let request = match node.inst.opcode {
            Opcode::s_barrier | Opcode::s_barrier_signal => self.mutable_reads(),
            // *gs-done*
            Opcode::s_sendmsg | Opcode::s_sendmsghalt
                if has_old_geometry && node.inst.mods.simm16() & 0xf == GS_DONE =>
            {
                Counts::zero(&[Counter::Load, Counter::Store])
            }
            _ => return Counts::NONE,
        };
        self.still_needed(request, target)
    }

    /// On GFX12 a store at system scope may overtake the wave's earlier accesses.
    fn before_store(&self, node: &Node, target: Target) -> Counts {
        use Counter::*;
        let is_atomic = || match node.image_op() {
            Some(op) => op.is_atomic(),
            None => node.inst.opcode.access() == Some(texelc_isa::Access::Atomic),
        };
        let overtakes = target.generation() >= Generation::Gfx12
            && node.inst.mods.cache() & cache::SCOPE == cache::SCOPE
            && !is_atomic();
        if overtakes {
            self.still_needed(Counts::zero(&[Load, Store, Sample, Bvh, Scalar]), target)
        } else if self.busy & READS_MUTABLE != 0 {
            self.still_needed(self.mutable_reads(), target)
        } else {
            Counts::NONE
        }
    }

    /// The part of a requested wait whose counters may not be zero already.
    fn still_needed(&self, request: Counts, target: Target) -> Counts {
        let generation = target.generation();
        Counter::ALL.into_iter().fold(Counts::NONE, |counts, counter| {
            let folded = counter.on(generation);
            match request.get(counter) {
                Some(count)
                    if self.busy >> folded as u8 & 1 != 0 && count < folded.limit(generation) =>
                {
                    counts.with(folded, count)
                }
                _ => counts,
            }
        })
    }

    fn conflicts(&self, mut counts: Counts, node: &Node, target: Target) -> Counts {
        let generation = target.generation();
        let own = result_queue(node, target);
        let in_order = node.unit == Unit::Lds || target.has(Feature::VmemWriteVgprInOrder);
        for access in &self.accesses {
            let lands_later = in_order
                && own == Some((access.queue, access.kinds))
                && access.queue.is_ordered()
                && access.kinds.count_ones() <= 1
                && node.unit != Unit::ParamLoad;
            if access.queue.writes() && access.registers.overlaps(&node.reads)
                || !lands_later && access.registers.overlaps(&node.writes)
            {
                let counter = access.queue.counter(generation);
                counts = counts.with(counter, access.age.min(counter.limit(generation) - 1));
            }
        }
        counts
    }

    fn retire(&mut self, counts: Counts, generation: Generation) {
        self.registers = RegSet::EMPTY;
        self.accesses.retain(|access| {
            let count = counts.get(access.queue.counter(generation));
            let stays = count.is_none_or(|count| access.age < count);
            if stays {
                self.registers |= access.registers;
            }
            stays
        });
        for counter in Counter::ALL {
            self.busy &= !(u16::from(counts.get(counter) == Some(0)) << counter as u8);
        }
        if counts.get(Counter::Scalar.on(generation)) == Some(0) {
            self.busy &= !READS_MUTABLE;
        }
        if counts.get(Counter::Load) == Some(0) {
            self.busy &= !FILLS_LDS;
        }
    }

    fn start(&mut self, node: &Node, target: Target) {
        let generation = target.generation();
        if let Some((queue, kinds)) = result_queue(node, target) {
            self.push(Access { queue, age: 0, kinds, registers: node.writes }, generation);
            if let Queue::Flat(_) = queue {
                let queue = Queue::Flat(Counter::Lds);
                self.push(Access { queue, age: 0, kinds, registers: node.writes }, generation);
            } else if matches!(node.note, Note::ReadsMutable) {
                self.busy |= READS_MUTABLE;
            } else if node.loads_into_lds() {
                self.busy |= FILLS_LDS;
            }
        } else if node.unit.is_vector_memory() && node.inst.defs[0].is_none() {
            // Cache controls and samples without a result may not count, so they age nothing.
            use Opcode::{buffer_wbl2, global_inv, global_wb, image};
            let counter = match node.inst.opcode {
                buffer_wbl2 | global_wb => Counter::Store,
                global_inv => Counter::Load,
                image => Counter::Sample,
                _ => return,
            };
            self.busy |= 1 << counter.on(generation) as u8;
        }
        let (queue, mut registers) = match node.unit {
            Unit::Export => (Queue::ExportData, node.reads.vectors()),
            Unit::Lds if node.inst.mods.has(Flags::GDS) => {
                (Queue::ExportData, node.reads.vectors())
            }
            _ if generation == Generation::Gfx6 && node.stored_data().is_some() => {
                (Queue::StoreData, RegSet::of(node.stored_data()))
            }
            _ => return,
        };
        if queue == Queue::ExportData {
            registers.insert_scalars(EXEC);
        }
        self.push(Access { queue, age: 0, kinds: 0, registers }, generation);
    }

    fn push(&mut self, new: Access, generation: Generation) {
        self.busy |= 1 << new.queue.counter(generation) as u8;
        self.registers |= new.registers;
        if !new.queue.is_ordered() {
            if let Some(old) = self.accesses.iter_mut().find(|old| old.queue == new.queue) {
                old.registers |= new.registers;
                return;
            }
        } else {
            self.accesses.retain_mut(|old| {
                if old.queue == new.queue {
                    old.age = (old.age + 1).min(63);
                    old.registers -= new.registers;
                }
                !old.registers.is_empty()
            });
        }
        if !new.registers.is_empty() {
            self.accesses.push(new);
        }
    }
}

/// Whether it may reach LDS, or is a fence for it.
fn needs_filled_lds(node: &Node) -> bool {
    match node.note {
        Note::Wait(request) => request.get(Counter::Lds) == Some(0),
        Note::MissesLds => false,
        _ => {
            matches!(node.unit, Unit::Lds | Unit::ParamLoad)
                || node.inst.opcode.class() == Class::Flat
        }
    }
}

/// The queue in which an instruction completes, and its kinds of load.
fn result_queue(node: &Node, target: Target) -> Option<(Queue, u8)> {
    let (counter, kinds) = match node.unit {
        Unit::ScalarMemory => return Some((Queue::Results(Counter::Scalar), 0)),
        Unit::Control if node.is_message() => return Some((Queue::Results(Counter::Scalar), 0)),
        // The global data share answers out of order with LDS.
        Unit::Lds if node.inst.mods.has(Flags::GDS) && target.generation() < Generation::Gfx12 => {
            return Some((Queue::Results(Counter::Scalar), 0));
        }
        Unit::Lds => (Counter::Lds, 0),
        Unit::ParamLoad => (Counter::Export, 0),
        Unit::Buffer | Unit::Flat | Unit::Image
            if node.inst.defs[0].is_none() && !node.loads_into_lds() =>
        {
            node.stored_data().is_some().then_some((Counter::Store, 0))?
        }
        Unit::Buffer | Unit::Flat => (Counter::Load, PLAIN),
        Unit::Image => match node.image_op()? {
            op if op.is_ray() => (Counter::Bvh, BVH),
            // Such a GPU may serve a point sample as a load.
            op if op.uses_sampler_unit() && target.has(Feature::PointSampleAccel) => {
                (Counter::Sample, SAMPLE | PLAIN)
            }
            op if op.uses_sampler_unit() => (Counter::Sample, SAMPLE),
            _ => (Counter::Load, PLAIN),
        },
        _ => return None,
    };
    let counter = counter.on(target.generation());
    let may_reach_lds = node.inst.opcode.class() == Class::Flat && node.note != Note::MissesLds;
    Some((if may_reach_lds { Queue::Flat(counter) } else { Queue::Results(counter) }, kinds))
}

/// The counter that an instruction raises, for the cycle estimate.
pub fn counter_of(node: &Node, target: Target) -> Option<Counter> {
    let queue = match node.unit {
        Unit::Export => Queue::ExportData,
        _ => result_queue(node, target)?.0,
    };
    Some(queue.counter(target.generation()))
}
