//! GFX11, whose forwarding paths fail in a few patterns.

use super::super::counters::Depctr;
use super::super::dataflow::State;
use super::super::node::{Node, Unit};
use super::super::registers::{EXEC, RegSet, Scalars};
use super::gfx12::{ScalarWrites, Shared};
use super::{Cure, update};
use texelc_isa::{Feature, Target};

/// The longest hazard, in vector instructions.
const DEPTH: usize = 8;

/// In the masks, bit *n* stands for the vector instruction with *n* later ones.
#[derive(Clone, Debug, Default)]
pub struct Recent {
    /// The VGPRs that the last vector instructions wrote.
    ring: [RegSet; DEPTH],
    newest: usize,
    /// The entries of the ring whose results may be outstanding.
    outstanding: u8,
    /// Those that are transcendental on some path, and on all paths.
    may_be_transcendental: u8,
    is_transcendental: u8,
    /// Those that a scalar write of exec follows.
    before_exec_write: u8,
    /// The lane masks that have not been written since they were read.
    read_as_mask: Scalars,
    /// The mask that the vector unit holds until it reads another SGPR, whatever it writes there.
    last_mask: Scalars,
    scalar_writes: ScalarWrites,
    shared: Shared,
}

impl Recent {
    fn written(&self, age: usize) -> &RegSet {
        &self.ring[(self.newest + age) % DEPTH]
    }

    fn feeds(&self, age: usize, node: &Node) -> bool {
        self.outstanding >> age & 1 != 0 && self.written(age).overlaps(&node.reads)
    }

    /// *trans-use*: its result is read within five vector instructions, of which at most
    /// one is another transcendental.
    #[inline(always)]
    fn uses_transcendental(&self, node: &Node) -> bool {
        let mut ages = self.may_be_transcendental & 0x3f;
        while ages != 0 {
            let age = ages.trailing_zeros() as usize;
            let later = self.is_transcendental & ((1 << age) - 1);
            if later & later.wrapping_sub(1) == 0 && self.feeds(age, node) {
                return true;
            }
            ages &= ages - 1;
        }
        false
    }

    /// *partial-forwarding* (wave64): two sources were written on either side of a scalar write of
    /// exec, at most two vector instructions apart and the later at most four ago.
    ///
    /// After `v0 = ..; exec = ..; v1 = ..`, the write of v1 has age 0 and that of v0 age 1, and bit 1
    /// of `before_exec_write` is set. A reader of both has `later` 0 and `earlier` 1, and is at risk.
    fn is_partly_forwarded(&self, node: &Node) -> bool {
        let separated = |later: usize, earlier: usize| {
            self.before_exec_write >> (later + 1) & ((1 << (earlier - later)) - 1) != 0
        };
        self.before_exec_write > 1
            && (0..5).any(|later| {
                self.feeds(later, node)
                    && (later + 1..later + 4)
                        .any(|earlier| separated(later, earlier) && self.feeds(earlier, node))
            })
            && node.reads.vectors().len() > 1
    }

    /// The masks, turned so that more bits are worse.
    fn masks(&self) -> [u8; 4] {
        [
            self.outstanding,
            self.may_be_transcendental,
            self.before_exec_write,
            !self.is_transcendental,
        ]
    }

    fn drain_vector_alu(&mut self) {
        self.outstanding = 0;
        self.may_be_transcendental = 0;
        self.before_exec_write = 0;
    }

    #[inline(always)]
    fn record_vector(&mut self, node: &Node) {
        let transcendental = u8::from(node.unit == Unit::Transcendental);
        self.newest = (self.newest + DEPTH - 1) % DEPTH;
        self.ring[self.newest] = node.writes.vectors();
        self.outstanding = self.outstanding << 1 | 1;
        self.may_be_transcendental = self.may_be_transcendental << 1 | transcendental;
        self.is_transcendental = self.is_transcendental << 1 | transcendental;
        self.before_exec_write <<= 1;
    }

    #[inline(never)]
    fn any_step(&mut self, node: &Node, target: Target) -> Cure {
        let mut cure = self.shared.step(node, target);
        if !target.is_wave32() && (node.reads.scalars() | node.writes.scalars()) & !EXEC != 0 {
            cure.depctr |= self.mask_rewrite(node);
        }
        if node.unit.is_vector_alu() {
            if target.has(Feature::ValuTransUseHazard) && self.uses_transcendental(node)
                || self.is_partly_forwarded(node)
            {
                cure.depctr |= Depctr::VA_VDST;
                self.drain_vector_alu();
            }
            self.record_vector(node);
        } else if node.waits_for_vector_alu() {
            self.drain_vector_alu();
        } else if node.writes_exec() && !target.is_wave32() {
            self.before_exec_write |= self.outstanding & 1;
        }
        cure
    }

    /// *lane-mask-write* (wave64): an SGPR is read as a mask, written, and read again.
    fn mask_rewrite(&mut self, node: &Node) -> Depctr {
        let depctr = self.scalar_writes.before_read(node);
        if node.unit == Unit::ScalarMemory {
            // A load into the mask does not end the risk for the write after it.
            return depctr;
        }
        let mut at_risk = self.read_as_mask;
        if !node.unit.is_vector_alu() {
            at_risk |= self.last_mask;
            self.last_mask &= !node.writes.scalars();
        } else if node.reads.scalars() & !EXEC != 0 {
            self.last_mask = RegSet::of(node.lane_mask()).scalars();
            at_risk |= self.last_mask;
            self.read_as_mask = at_risk;
        }
        self.scalar_writes.record(node, node.writes.scalars() & at_risk);
        self.read_as_mask &= !node.writes.scalars();
        depctr
    }
}

impl State for Recent {
    type Need = Cure;

    #[inline(always)]
    fn step(&mut self, node: &Node, target: Target) -> Cure {
        self.any_step(node, target)
    }

    #[inline(always)]
    fn step_quickly(&mut self, node: &Node, _: Target) -> bool {
        let is_harmless = (node.unit == Unit::VectorAlu)
            & (node.reads.scalars() & !EXEC | node.writes.scalars() == 0)
            & (self.before_exec_write <= 1)
            & !self.shared.follows_cmpx()
            && !self.uses_transcendental(node);
        if is_harmless {
            self.shared = Shared::default();
            self.record_vector(node);
        }
        is_harmless
    }

    fn merge(&mut self, other: &Recent) -> bool {
        let mut changed =
            self.shared.merge(&other.shared) | self.scalar_writes.merge(&other.scalar_writes);
        for age in (0..DEPTH).filter(|age| other.outstanding >> age & 1 != 0) {
            let own =
                if self.outstanding >> age & 1 != 0 { *self.written(age) } else { RegSet::EMPTY };
            changed |=
                update(&mut self.ring[(self.newest + age) % DEPTH], own | *other.written(age));
        }
        let (own, theirs) = (self.masks(), other.masks());
        let merged: [u8; 4] = std::array::from_fn(|index| own[index] | theirs[index]);
        [self.outstanding, self.may_be_transcendental, self.before_exec_write, _] = merged;
        self.is_transcendental = !merged[3];
        let read_as_mask = self.read_as_mask | other.read_as_mask;
        let last_mask = self.last_mask | other.last_mask;
        changed |= update(&mut self.last_mask, last_mask);
        changed | (merged != own) | update(&mut self.read_as_mask, read_as_mask)
    }

    fn worst() -> Recent {
        Recent {
            ring: [RegSet::ALL.vectors(); DEPTH],
            newest: 0,
            outstanding: u8::MAX,
            may_be_transcendental: u8::MAX,
            is_transcendental: 0,
            before_exec_write: u8::MAX,
            read_as_mask: Scalars::MAX,
            last_mask: Scalars::MAX,
            scalar_writes: ScalarWrites::WORST,
            shared: Shared::WORST,
        }
    }
}
