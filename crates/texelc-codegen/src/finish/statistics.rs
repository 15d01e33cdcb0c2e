//! Figures about machine code. They come from the bytes alone, so any compiler's code can be measured.

use super::counters::{Counter, Counts};
use super::delays::{SCALAR_LATENCY, TRANSCENDENTAL_LATENCY, VECTOR_LATENCY};
use super::node::{Node, Unit};
use super::registers::{RegSet, SCC};
use super::waits::counter_of;
use std::collections::VecDeque;
use texelc_isa::{Class, Generation, Opcode, Target, decode};

/// Cycles from issue until a memory instruction completes.
const VECTOR_MEMORY_LATENCY: u64 = 320;
const SCALAR_MEMORY_LATENCY: u64 = 40;
const LDS_LATENCY: u64 = 40;
const EXPORT_LATENCY: u64 = 16;

/// What decoding a function tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Measurement {
    /// Waits and hints included. Bytes that do not decode count too.
    pub instructions: u32,
    /// An estimate for one wave that runs alone, through each instruction once.
    pub cycles: u64,
    /// The highest VGPR named, plus one.
    pub vgprs: u32,
}

pub fn measure(mut code: &[u8], target: Target) -> Measurement {
    let mut clock = Clock {
        target,
        now: 0,
        ready: [0; RegSet::CAPACITY],
        vector_done: 0,
        outstanding: Default::default(),
    };
    let (mut instructions, mut used) = (0, RegSet::EMPTY);
    while !code.is_empty() {
        let length = if let Ok((inst, bytes)) = decode(code, target) {
            let mut node = Node::blank(inst);
            node.describe(target);
            clock.run(&node);
            used |= node.reads | node.writes;
            bytes
        } else {
            texelc_isa::refused_length(code, target)
        };
        instructions += 1;
        code = code.get(length..).unwrap_or_default();
    }
    Measurement { instructions, cycles: clock.now, vgprs: used.vgpr_end() }
}

struct Clock {
    target: Target,
    now: u64,
    /// When each register's last ALU result can be read.
    ready: [u64; RegSet::CAPACITY],
    vector_done: u64,
    /// For each counter, when its accesses complete, oldest first.
    outstanding: [VecDeque<u64>; Counter::ALL.len()],
}

impl Clock {
    fn wait(&mut self, counter: Counter, count: u8) {
        let queue = &mut self.outstanding[counter as usize];
        let done = queue.drain(..queue.len().saturating_sub(count.into())).max();
        self.now = self.now.max(done.unwrap_or(0));
    }

    fn run(&mut self, node: &Node) {
        let inst = &node.inst;
        let counts = Counts::of(inst, self.target);
        for counter in Counter::ALL {
            counts.get(counter).into_iter().for_each(|count| self.wait(counter, count));
        }
        if inst.opcode.class() == Class::Vinterp {
            self.wait(Counter::Export, inst.mods.wait_exp());
        }
        if inst.opcode == Opcode::s_waitcnt_depctr && node.waits_for_vector_alu() {
            self.now = self.now.max(self.vector_done);
        }
        let mut reads = node.reads;
        reads.remove_scalars(SCC);
        self.now = reads.members().map(|register| self.ready[register]).fold(self.now, u64::max);

        let (issue, latency) = self.cost(node);
        let done = self.now + issue.max(latency);
        if let Some(counter) = counter_of(node, self.target) {
            self.outstanding[counter as usize].push_back(done);
        } else {
            node.writes.members().for_each(|register| self.ready[register] = done);
            if node.unit.is_vector_alu() {
                self.vector_done = self.vector_done.max(done);
            }
        }
        self.now += issue;
    }

    /// The cycles until the next instruction can issue, and until the result is there.
    fn cost(&self, node: &Node) -> (u64, u64) {
        let is_gcn = self.target.generation() < Generation::Gfx10;
        let slot = if is_gcn { 4 } else { 1 };
        let vector_slot = if is_gcn { 4 } else { u64::from(self.target.wave_size() / 32) };
        let pipelined = |latency: u32| if is_gcn { 0 } else { latency.into() };
        let is_wide = node.inst.srcs[0].is_vgpr() && node.inst.srcs[0].dwords > 1;
        match node.unit {
            Unit::VectorAlu if !is_wide => (vector_slot, pipelined(VECTOR_LATENCY)),
            Unit::VectorAlu | Unit::Transcendental => {
                (4 * vector_slot, pipelined(TRANSCENDENTAL_LATENCY))
            }
            Unit::ScalarAlu => (slot, pipelined(SCALAR_LATENCY)),
            Unit::Control => match node.inst.opcode {
                Opcode::s_delay_alu | Opcode::s_clause => (0, 0),
                Opcode::s_nop => (slot * (u64::from(node.inst.mods.simm16() & 15) + 1), 0),
                _ => (slot, 0),
            },
            Unit::ScalarMemory => (slot, SCALAR_MEMORY_LATENCY),
            Unit::Lds | Unit::ParamLoad => (vector_slot, LDS_LATENCY),
            Unit::Export => (vector_slot, EXPORT_LATENCY),
            Unit::Buffer | Unit::Image | Unit::Flat => (vector_slot, VECTOR_MEMORY_LATENCY),
        }
    }
}
