//! GFX12, and the parts that GFX11 shares with it.

use super::super::counters::Depctr;
use super::super::dataflow::State;
use super::super::node::{Node, Note, Unit};
use super::super::registers::{RegSet, SGPRS, Scalars, VCC};
use super::super::waits::DEALLOC_VGPRS;
use super::{Cure, Steps, permlane_follows_cmpx, update};
use texelc_isa::{Opcode, Target};

/// The hazards that GFX11 and GFX12 both have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shared {
    /// The VGPRs of the memory instructions since the last vector instruction or export.
    used_by_memory: RegSet,
    after_cmpx: bool,
}

impl Shared {
    pub const WORST: Shared = Shared { used_by_memory: RegSet::ALL, after_cmpx: true };

    #[inline]
    pub fn step(&mut self, node: &Node, target: Target) -> Cure {
        let mut cure = Cure::default();
        cure.steps
            .set(Steps::VECTOR_FILLER, permlane_follows_cmpx(&mut self.after_cmpx, node, target));
        cure.steps.set(Steps::PARAMETER_WAITS, node.unit == Unit::ParamLoad);
        match node.unit {
            Unit::VectorAlu | Unit::Transcendental | Unit::Export => {
                self.used_by_memory = RegSet::EMPTY
            }
            Unit::Buffer | Unit::Image | Unit::Flat | Unit::Lds => {
                self.used_by_memory |= node.reads | node.writes;
            }
            // *lds-direct-vmem*: the load may overtake a read of its destination.
            Unit::ParamLoad if self.used_by_memory.overlaps(&node.writes) => {
                cure.depctr = Depctr::VM_VSRC;
                self.used_by_memory = RegSet::EMPTY;
            }
            // *free-vgprs*: the message needs an `s_nop` right before it, whoever sends it.
            Unit::Control if frees_vgprs(node) => cure.wait_states = 1,
            _ => {}
        }
        cure
    }

    #[inline]
    pub fn follows_cmpx(&self) -> bool {
        self.after_cmpx
    }

    pub fn merge(&mut self, other: &Shared) -> bool {
        let used_by_memory = self.used_by_memory | other.used_by_memory;
        update(self, Shared { used_by_memory, after_cmpx: self.after_cmpx | other.after_cmpx })
    }
}

fn frees_vgprs(node: &Node) -> bool {
    node.inst.opcode == Opcode::s_sendmsg && node.inst.mods.simm16() == DEALLOC_VGPRS
}

/// Writes of SGPRs that the next reader must wait for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScalarWrites {
    by_scalar_alu: Scalars,
    by_vector_alu: Scalars,
}

impl ScalarWrites {
    pub const WORST: ScalarWrites =
        ScalarWrites { by_scalar_alu: SGPRS | VCC, by_vector_alu: SGPRS | VCC };

    /// The wait that the reads of `node` need.
    #[inline]
    pub fn before_read(&mut self, node: &Node) -> Depctr {
        let reads = node.reads.scalars();
        let mut depctr = Depctr::empty();
        if reads & (self.by_scalar_alu | self.by_vector_alu) == 0
            || !(node.unit.is_alu() || node.unit == Unit::Control)
        {
            return depctr;
        }
        if reads & self.by_scalar_alu != 0 {
            depctr |= Depctr::SA_SDST;
            self.by_scalar_alu = 0;
        }
        for (class, field) in [(SGPRS, Depctr::VA_SDST), (VCC, Depctr::VA_VCC)] {
            if reads & self.by_vector_alu & class != 0 {
                // The scalar unit waits for the vector unit's writes by itself.
                depctr.set(field, node.unit.is_vector_alu() || node.note == Note::Epilog);
                self.by_vector_alu &= !class;
            }
        }
        depctr
    }

    #[inline]
    pub fn record(&mut self, node: &Node, registers: Scalars) {
        if node.unit.is_vector_alu() {
            self.by_vector_alu |= registers & (SGPRS | VCC);
        } else if node.unit == Unit::ScalarAlu {
            self.by_scalar_alu |= registers & (SGPRS | VCC);
        }
    }

    pub fn merge(&mut self, other: &ScalarWrites) -> bool {
        let by_scalar_alu = self.by_scalar_alu | other.by_scalar_alu;
        let by_vector_alu = self.by_vector_alu | other.by_vector_alu;
        update(self, ScalarWrites { by_scalar_alu, by_vector_alu })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Recent {
    /// Both halves of each aligned pair of which a vector instruction has read one.
    read_by_vector_alu: Scalars,
    writes: ScalarWrites,
    shared: Shared,
}

impl State for Recent {
    type Need = Cure;

    /// *sgpr-read-write*: once a vector instruction has read an SGPR, each write of it needs a wait before a read.
    #[inline]
    fn step(&mut self, node: &Node, target: Target) -> Cure {
        const EVEN: Scalars = Scalars::MAX / 3;
        let mut cure = self.shared.step(node, target);
        // These wait for all writes of SGPRs.
        if matches!(node.unit, Unit::ScalarMemory | Unit::Buffer | Unit::Image) {
            self.writes = ScalarWrites::default();
        }
        cure.depctr |= self.writes.before_read(node);
        if node.unit.is_vector_alu() {
            let pairs = (node.reads.scalars() | node.reads.scalars() >> 1) & EVEN;
            self.read_by_vector_alu |= pairs | pairs << 1;
        }
        self.writes.record(node, node.writes.scalars() & self.read_by_vector_alu);
        cure
    }

    fn merge(&mut self, other: &Recent) -> bool {
        let read = self.read_by_vector_alu | other.read_by_vector_alu;
        update(&mut self.read_by_vector_alu, read)
            | self.writes.merge(&other.writes)
            | self.shared.merge(&other.shared)
    }

    fn worst() -> Recent {
        Recent {
            read_by_vector_alu: Scalars::MAX,
            writes: ScalarWrites::WORST,
            shared: Shared::WORST,
        }
    }
}
