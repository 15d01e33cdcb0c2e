//! *xnack-clause*: after a page fault the hardware repeats a whole run of memory instructions, so
//! none of them may overwrite an input of the run, and a store may not follow a load in it.

use super::super::node::{Node, Unit};
use super::super::registers::RegSet;
use texelc_isa::{Feature, Target};

/// The run of memory instructions that the last instruction is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    /// Bit 0: scalar memory. Bit 1: vector memory.
    kinds: u8,
    reads: RegSet,
    writes: RegSet,
}

impl Run {
    pub const WORST: Run = Run { kinds: 3, reads: RegSet::ALL, writes: RegSet::ALL };

    /// Whether a wait state must end the run before `node`. `broken` says that one comes anyway.
    #[inline]
    pub fn step(&mut self, node: &Node, broken: bool, target: Target) -> bool {
        let kind =
            u8::from(node.unit == Unit::ScalarMemory) | u8::from(node.unit.is_vector_memory()) << 1;
        if kind == 0 || !target.has(Feature::Xnack) {
            self.end();
            return false;
        }
        let (reads, writes) = (self.reads | node.reads, self.writes | node.writes);
        let continues = self.kinds & kind != 0 && !broken;
        let must_break = continues
            && (reads.overlaps(&writes) || !self.writes.is_empty() && node.stored_data().is_some());
        *self = if continues && !must_break {
            Run { kinds: kind, reads, writes }
        } else {
            Run { kinds: kind, reads: node.reads, writes: node.writes }
        };
        must_break
    }

    #[inline(always)]
    pub fn end(&mut self) {
        if self.kinds != 0 {
            *self = Run::default();
        }
    }

    pub fn merged(self, other: Run) -> Run {
        let (reads, writes) = (self.reads | other.reads, self.writes | other.writes);
        Run { kinds: self.kinds | other.kinds, reads, writes }
    }
}
