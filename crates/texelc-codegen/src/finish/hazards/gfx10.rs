//! GFX10. The hardware waits for data, but GFX10.1 lets some writes overtake earlier reads.

use super::super::code::Code;
use super::super::counters::{Counter, Counts, Depctr};
use super::super::dataflow::State;
use super::super::node::{Node, Unit};
use super::super::registers::{EXEC, Scalars};
use super::replay::Run;
use super::{Cure, Steps, permlane_follows_cmpx, update};
use texelc_isa::{Feature, Opcode, Target};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    struct Previous: u8 {
        const LONG_NSA = 1;
        const WRITELANE = 2;
        const SCALAR_EXEC_WRITE = 4;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    struct Memory: u8 {
        const LDS = 1;
        const VECTOR = 2;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recent {
    read_by_vector_memory: Scalars,
    read_by_scalar_memory: Scalars,
    exec_read_outside_vector_alu: bool,
    after_cmpx: bool,
    last_memory: Memory,
    memory_before_branch: Memory,
    previous: Previous,
    /// Wait states that must pass before `s_denorm_mode`.
    atomic_shadow: u8,
    run: Run,
}

/// More than five scattered addresses make an instruction four dwords long.
fn is_long_nsa(node: &Node) -> bool {
    node.inst.addresses.len() > 5
}

/// A short cut. GFX10.3 has only two, and few shaders have the instruction that either needs.
pub fn may_have_hazards(code: &Code, target: Target) -> bool {
    target.has(Feature::VmemToScalarWriteHazard)
        || target.has(Feature::Xnack)
        || code.nodes.values().any(|node| {
            node.unit > Unit::ScalarAlu
                && (is_long_nsa(node) || node.inst.opcode == Opcode::s_denorm_mode)
        })
}

impl Recent {
    /// The hazards of GFX10.1 in which a write overtakes a read.
    fn overtaking(&mut self, node: &Node, cure: &mut Cure, target: Target) {
        let (reads, writes) = (node.reads.scalars(), node.writes.scalars());
        if node.unit.is_vector_alu() {
            // *smem-vector-write*
            cure.steps.set(Steps::SCALAR_FILLER, writes & self.read_by_scalar_memory != 0);
            // *exec-read-vector-write*
            if node.writes_exec() && self.exec_read_outside_vector_alu {
                cure.depctr |= Depctr::SA_SDST;
            }
            self.exec_read_outside_vector_alu &= writes == 0;
            self.read_by_vector_memory = 0;
        } else {
            // *vmem-scalar-write*
            if writes & self.read_by_vector_memory != 0 {
                cure.depctr |= Depctr::VM_VSRC;
                self.read_by_vector_memory = 0;
            }
            self.exec_read_outside_vector_alu |= reads & EXEC != 0;
        }
        let waits = || Counts::of(&node.inst, target);
        if cure.steps.contains(Steps::SCALAR_FILLER)
            || node.unit == Unit::ScalarAlu
            || node.unit == Unit::Control && waits().get(Counter::Lds) == Some(0)
        {
            self.read_by_scalar_memory = 0;
        }
        let memory = match node.unit {
            Unit::ScalarMemory => return self.read_by_scalar_memory |= reads,
            Unit::Control if node.inst.opcode.is_branch() => {
                return self.memory_before_branch |= self.last_memory;
            }
            Unit::Lds => Memory::LDS,
            // A flat access is neither kind, and hides no earlier one.
            Unit::Flat if node.inst.opcode.class() == texelc_isa::Class::Flat => {
                return self.read_by_vector_memory |= reads;
            }
            Unit::Buffer | Unit::Image | Unit::Flat => Memory::VECTOR,
            _ => return,
        };
        self.read_by_vector_memory |= reads;
        // *lds-branch-vmem*
        cure.steps.set(Steps::DRAIN_STORES, self.memory_before_branch.intersects(!memory));
        (self.last_memory, self.memory_before_branch) = (memory, Memory::empty());
    }

    /// The hazards between a scattered-address instruction and its neighbour: *exec-nsa* on
    /// GFX10.3, and before it *nsa-buffer* and *writelane-nsa*.
    fn next_to_nsa(&self, node: &Node, target: Target) -> bool {
        if !target.has(Feature::NsaToVmemBug) {
            return self.previous.contains(Previous::SCALAR_EXEC_WRITE) && is_long_nsa(node);
        }
        let odd_offset = node.unit == Unit::Buffer && node.inst.mods.offset() & 6 != 0;
        self.previous.contains(Previous::LONG_NSA) && odd_offset
            || self.previous.contains(Previous::WRITELANE) && node.inst.addresses.len() > 1
    }
}

impl State for Recent {
    type Need = Cure;

    #[inline]
    fn step(&mut self, node: &Node, target: Target) -> Cure {
        let mut cure = Cure::default();
        if target.has(Feature::VmemToScalarWriteHazard) {
            self.overtaking(node, &mut cure, target);
            cure.steps.set(
                Steps::VECTOR_FILLER,
                permlane_follows_cmpx(&mut self.after_cmpx, node, target),
            );
        }
        cure.wait_states = (!self.previous.is_empty() && self.next_to_nsa(node, target)).into();
        // *float-atomic-denorm-mode*. Any store is taken for a float atomic.
        if node.inst.opcode == Opcode::s_denorm_mode {
            cure.wait_states = self.atomic_shadow;
        }
        if self.run.step(node, cure != Cure::default(), target) {
            cure.wait_states = 1;
        }
        if node.inst.opcode != Opcode::s_branch {
            self.atomic_shadow = match node.unit {
                Unit::VectorAlu | Unit::Transcendental => 0,
                _ if node.stored_data().is_some() => 3,
                _ => self.atomic_shadow.saturating_sub(1 + cure.wait_states),
            };
            self.previous = match node.unit {
                Unit::Image if is_long_nsa(node) => Previous::LONG_NSA,
                Unit::ScalarAlu if node.writes_exec() => Previous::SCALAR_EXEC_WRITE,
                _ if node.inst.opcode == Opcode::v_writelane_b32 => Previous::WRITELANE,
                _ => Previous::empty(),
            };
        }
        cure
    }

    fn merge(&mut self, other: &Recent) -> bool {
        let merged = Recent {
            read_by_vector_memory: self.read_by_vector_memory | other.read_by_vector_memory,
            read_by_scalar_memory: self.read_by_scalar_memory | other.read_by_scalar_memory,
            exec_read_outside_vector_alu: self.exec_read_outside_vector_alu
                | other.exec_read_outside_vector_alu,
            after_cmpx: self.after_cmpx | other.after_cmpx,
            last_memory: self.last_memory | other.last_memory,
            memory_before_branch: self.memory_before_branch | other.memory_before_branch,
            previous: self.previous | other.previous,
            atomic_shadow: self.atomic_shadow.max(other.atomic_shadow),
            run: self.run.merged(other.run),
        };
        update(self, merged)
    }

    fn worst() -> Recent {
        Recent {
            read_by_vector_memory: Scalars::MAX,
            read_by_scalar_memory: Scalars::MAX,
            exec_read_outside_vector_alu: true,
            after_cmpx: true,
            last_memory: Memory::all(),
            memory_before_branch: Memory::all(),
            previous: Previous::all(),
            atomic_shadow: 3,
            run: Run::WORST,
        }
    }
}
