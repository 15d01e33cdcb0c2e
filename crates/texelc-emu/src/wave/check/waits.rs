//! Tracks the memory operations in flight, and finds registers that are used too early.

use super::{Cause, Host};
use crate::wave::control::GS_DONE;
use crate::wave::launch::FindingKind;
use crate::wave::program::Step;
use crate::wave::registers::{EXEC_BITS, Registers};
use texelc_isa::{Access, Class, Feature, Generation, Opcode, Target, Waitcnt};

/// Past this many operations, unordered ones that add no register are not recorded.
const MANY_OPERATIONS: usize = 256;

/// GFX12's counters. Earlier generations merge some of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Counter {
    Load,
    Store,
    Sample,
    Bvh,
    Export,
    Lds,
    Scalar,
}

impl Counter {
    fn on(self, generation: Generation) -> Counter {
        match self {
            Counter::Store if generation < Generation::Gfx10 => Counter::Load,
            Counter::Sample | Counter::Bvh if generation < Generation::Gfx12 => Counter::Load,
            Counter::Scalar if generation < Generation::Gfx12 => Counter::Lds,
            counter => counter,
        }
    }

    fn name(self, generation: Generation) -> &'static str {
        let names = match generation {
            Generation::Gfx12 => {
                ["loadcnt", "storecnt", "samplecnt", "bvhcnt", "expcnt", "dscnt", "kmcnt"]
            }
            _ => ["vmcnt", "vscnt", "vmcnt", "vmcnt", "expcnt", "lgkmcnt", "lgkmcnt"],
        };
        names[self as usize]
    }

    /// The highest count. The hardware stalls rather than pass it.
    fn limit(self, target: Target) -> u16 {
        let limits = Waitcnt::max(target);
        match self {
            Counter::Bvh | Counter::Export => 7,
            Counter::Scalar => 31,
            Counter::Lds => limits.lgkm.into(),
            _ => limits.vm.into(),
        }
    }
}

/// Operations of one counter and one queue finish in the order of their issue.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    Unordered,
    Main,
    Positions,
    Parameters,
    StoreData,
}

/// One count of one counter.
#[derive(Clone)]
struct Operation {
    counter: Counter,
    queue: Queue,
    /// The counter that the operation would have on GFX12: its results are ordered within that.
    unit: Counter,
    offset: u32,
    /// How many operations of its counter and queue have started since.
    behind: u16,
    /// How many instructions the workgroup had run when it started.
    step: u64,
    /// It is the part of an LDS or flat instruction that works in LDS.
    in_lds: bool,
    is_store: bool,
    /// What it has yet to write.
    results: Registers,
    /// What it has yet to read.
    inputs: Registers,
}

#[derive(Clone, Default)]
pub(in crate::wave) struct InFlight {
    operations: Vec<Operation>,
    results: Registers,
    inputs: Registers,
    /// The step and `in_lds` of the finished operations that the journal has yet to hear of.
    finished: Vec<(u64, bool)>,
}

/// The unit that runs a memory instruction.
fn unit_of(step: &Step) -> Option<Counter> {
    let (opcode, returns) = (step.inst.opcode, step.inst.defs[0].is_some());
    Some(match opcode.class() {
        Class::Smem => Counter::Scalar,
        Class::Ds => Counter::Lds,
        Class::Export | Class::LdsDirect => Counter::Export,
        Class::Image => match step.inst.image()?.op() {
            op if op.is_ray() => Counter::Bvh,
            op if op.uses_sampler_unit() => Counter::Sample,
            _ if returns => Counter::Load,
            _ => Counter::Store,
        },
        _ if opcode == Opcode::global_inv => Counter::Load,
        _ if matches!(opcode, Opcode::global_wb | Opcode::global_wbinv | Opcode::buffer_wbl2) => {
            Counter::Store
        }
        _ if opcode.is_vmem() => match opcode.access()? {
            Access::Load => Counter::Load,
            Access::Store | Access::Atomic if returns => Counter::Load,
            Access::Store | Access::Atomic => Counter::Store,
            _ => return None,
        },
        _ if matches!(
            opcode,
            Opcode::s_sendmsg | Opcode::s_sendmsg_rtn_b32 | Opcode::s_sendmsg_rtn_b64
        ) =>
        {
            Counter::Scalar
        }
        _ => return None,
    })
}

impl Operation {
    /// Whether one can stand for both. Those without registers matter only by their kind.
    fn is_like(&self, other: &Operation) -> bool {
        let kind = |o: &Operation| (o.counter, o.queue, o.unit, o.is_store, o.results, o.inputs);
        let is_bare = || self.results.is_empty() && self.inputs.is_empty();
        (self.offset == other.offset || is_bare()) && kind(self) == kind(other)
    }
}

impl InFlight {
    pub fn count(&self) -> usize {
        self.operations.len()
    }

    /// Adds what may be in flight on another path, and tells whether any of it is new.
    pub fn join(&mut self, other: &InFlight) -> bool {
        let mut has_grown = false;
        for new in &other.operations {
            match self.operations.iter_mut().find(|old| old.is_like(new)) {
                Some(old) if old.behind <= new.behind => continue,
                Some(old) => old.clone_from(new),
                None => self.operations.push(new.clone()),
            }
            has_grown = true;
        }
        (self.results, self.inputs) = (self.results | other.results, self.inputs | other.inputs);
        has_grown
    }

    /// Whether an operation of this unit may be unfinished.
    pub(super) fn has(&self, unit: Counter) -> bool {
        self.operations.iter().any(|operation| operation.unit == unit)
    }

    /// Whether a vector-memory or LDS operation may be unfinished.
    pub fn has_vector_access(&self) -> bool {
        self.operations
            .iter()
            .any(|operation| !matches!(operation.unit, Counter::Scalar | Counter::Export))
    }

    pub fn before(&mut self, host: &mut impl Host, step: &Step) {
        let target = host.target();
        if !self.operations.is_empty() {
            self.apply_waits(step, target);
        }
        for (step, in_lds) in self.finished.drain(..) {
            host.journal().into_iter().for_each(|journal| journal.finish(step, in_lds));
        }
        if step.inst.opcode == Opcode::s_sendmsg && target.generation() < Generation::Gfx11 {
            let is_done = step.inst.mods.simm16() & 15 == GS_DONE;
            let cure = "a store to the ring may be unfinished; wait for it before the message";
            if let Some(store) = self.operations.iter().rfind(|o| o.is_store && is_done) {
                host.report_hazard("gs-done", cure, Cause::At(store.offset));
            }
        }
        let unit = unit_of(step);
        if step.reads.meets(&self.results)
            || step.writes.meets(&self.results)
            || step.writes.meets(&self.inputs)
        {
            self.report_conflict(host, step, unit);
        }
        if let Some(unit) = unit {
            let is_memory =
                |o: &Operation| !o.in_lds && !matches!(o.unit, Counter::Scalar | Counter::Export);
            if let Some(journal) = host.journal() {
                journal.memory_is_busy = self.operations.iter().any(is_memory);
            }
            let reaches_lds = step.is(Class::Flat) && host.reaches_lds(step);
            self.issue(step, host.now(), unit, reaches_lds, target);
        }
    }

    pub fn at_return(&self, host: &mut impl Host) {
        if let Some(load) = self.operations.iter().find(|operation| !operation.results.is_empty()) {
            let counter = load.counter.name(host.target().generation());
            host.found(FindingKind::MissingWait, Cause::At(load.offset), || {
                format!(
                    "the function returns while {} is still being loaded; wait for {counter}",
                    load.results
                )
            });
        }
    }

    fn apply_waits(&mut self, step: &Step, target: Target) {
        use Opcode::*;
        let (count, generation) = (step.inst.mods.simm16(), target.generation());
        let mut wait = |counter: Counter, count: u16| {
            let counter = counter.on(generation);
            if count < counter.limit(target) {
                self.retire(counter, count);
            }
        };
        match step.inst.opcode {
            s_waitcnt if generation < Generation::Gfx12 => {
                let counts = Waitcnt::unpack(count, target);
                wait(Counter::Load, counts.vm.into());
                wait(Counter::Export, counts.exp.into());
                wait(Counter::Lds, counts.lgkm.into());
            }
            // On GFX12 the old instruction waits for everything.
            s_waitcnt | s_wait_idle => {
                self.finished.extend(self.operations.drain(..).map(|o| (o.step, o.in_lds)));
                (self.results, self.inputs) = Default::default();
            }
            s_waitcnt_vmcnt | s_wait_loadcnt => wait(Counter::Load, count),
            s_waitcnt_vscnt | s_wait_storecnt => wait(Counter::Store, count),
            s_waitcnt_expcnt | s_wait_expcnt => wait(Counter::Export, count),
            s_waitcnt_lgkmcnt | s_wait_dscnt => wait(Counter::Lds, count),
            s_wait_samplecnt => wait(Counter::Sample, count),
            s_wait_bvhcnt => wait(Counter::Bvh, count),
            s_wait_kmcnt => wait(Counter::Scalar, count),
            s_wait_loadcnt_dscnt | s_wait_storecnt_dscnt => {
                let is_load = step.inst.opcode == s_wait_loadcnt_dscnt;
                wait(if is_load { Counter::Load } else { Counter::Store }, count >> 8 & 63);
                wait(Counter::Lds, count & 63);
            }
            _ if step.is(Class::Vinterp) => wait(Counter::Export, step.inst.mods.wait_exp().into()),
            _ => {}
        }
    }

    /// Drops what must have finished once the counter is down to `count`.
    fn retire(&mut self, counter: Counter, count: u16) {
        let before = self.operations.len();
        for index in (0..before).rev() {
            let Operation { counter: own, queue, behind, .. } = self.operations[index];
            // If it were unfinished, so would be all that queue behind it.
            if own == counter && (count == 0 || queue != Queue::Unordered && behind >= count) {
                let operation = self.operations.remove(index);
                if queue != Queue::StoreData {
                    self.finished.push((operation.step, operation.in_lds));
                }
            }
        }
        if self.operations.len() != before {
            (self.results, self.inputs) = Default::default();
            for operation in &self.operations {
                self.results = self.results.union(operation.results);
                self.inputs = self.inputs.union(operation.inputs);
            }
        }
    }

    fn report_conflict(&self, host: &mut impl Host, step: &Step, unit: Option<Counter>) {
        let target = host.target();
        let writes_in_order = match unit {
            Some(Counter::Lds | Counter::Export) => true,
            Some(Counter::Scalar) | None => false,
            _ => target.has(Feature::VmemWriteVgprInOrder),
        };
        let conflicts = self.operations.iter().filter_map(|operation| {
            let ordered = writes_in_order
                && Some(operation.unit) == unit
                && operation.queue != Queue::Unordered;
            let (registers, verb, state) = if step.reads.meets(&operation.results) {
                (step.reads.common(operation.results), "reads", "write")
            } else if step.writes.meets(&operation.results) && !ordered {
                (step.writes.common(operation.results), "overwrites", "write")
            } else if step.writes.meets(&operation.inputs) {
                (step.writes.common(operation.inputs), "overwrites", "read")
            } else {
                return None;
            };
            Some((operation, registers, verb, state))
        });
        // A wait for the youngest serves the others of its queue too.
        let Some((operation, registers, verb, state)) =
            conflicts.min_by_key(|found| found.0.behind)
        else {
            return;
        };
        let (counter, offset, count) =
            (operation.counter.name(target.generation()), operation.offset, operation.behind);
        host.found(FindingKind::MissingWait, Cause::At(offset), || {
            format!("it {verb} {registers}, which the instruction at {offset:#x} has yet to {state}; wait for {counter}({count}) first")
        });
    }

    fn issue(&mut self, step: &Step, now: u64, unit: Counter, reaches_lds: bool, target: Target) {
        let (generation, none) = (target.generation(), Registers::default());
        let mut add = |counter: Counter, queue, results: Registers, inputs: Registers| {
            let (in_lds, is_store) = (counter == Counter::Lds, counter == Counter::Store);
            let counter = counter.on(generation);
            let limit = counter.limit(target);
            let crowded = self.operations.len() > MANY_OPERATIONS;
            if queue == Queue::Unordered && crowded && results.without(self.results).is_empty() {
                return self.finished.push((now, in_lds));
            }
            let mut is_full = false;
            for earlier in self
                .operations
                .iter_mut()
                .filter(|o| o.counter == counter && o.queue == queue && queue != Queue::Unordered)
            {
                earlier.behind += 1;
                is_full |= earlier.behind >= limit;
            }
            self.operations.push(Operation {
                behind: 0,
                counter,
                queue,
                unit,
                offset: step.offset,
                step: now,
                in_lds,
                is_store,
                results,
                inputs,
            });
            (self.results, self.inputs) = (self.results.union(results), self.inputs.union(inputs));
            if is_full {
                self.retire(counter, limit);
            }
        };
        match step.inst.opcode.class() {
            Class::Export => {
                let queue = match step.inst.mods.export_target() {
                    12..=16 => Queue::Positions,
                    32.. => Queue::Parameters,
                    _ => Queue::Main,
                };
                let mut inputs = step.reads;
                inputs.scalar = EXEC_BITS;
                add(unit, queue, none, inputs);
            }
            Class::LdsDirect => add(unit, Queue::Parameters, step.writes, none),
            // Both counters count a flat access: in order from GFX10 on, while before that the one
            // that it does not need drops at once.
            Class::Flat if generation >= Generation::Gfx10 => {
                add(unit, Queue::Main, step.writes, none);
                add(Counter::Lds, Queue::Main, if reaches_lds { step.writes } else { none }, none);
            }
            Class::Flat if reaches_lds => {
                add(unit, Queue::Unordered, step.writes, none);
                add(Counter::Lds, Queue::Unordered, step.writes, none);
            }
            _ if unit == Counter::Scalar => add(unit, Queue::Unordered, step.writes, none),
            _ => add(unit, Queue::Main, step.writes, none),
        }
        let data = step.inst.srcs[3];
        if generation == Generation::Gfx6 && step.is_vmem() && data.is_some() {
            add(Counter::Export, Queue::StoreData, none, Registers::of([data]));
        }
    }
}
