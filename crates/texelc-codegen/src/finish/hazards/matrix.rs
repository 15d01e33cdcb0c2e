//! *wmma*: a vector instruction must stand between a matrix product and another that takes its
//! result as a factor.

use super::super::dataflow::State;
use super::super::node::Node;
use super::super::registers::RegSet;
use super::{Cure, Steps, update};
use texelc_isa::Target;

/// What the last vector instruction wrote, if it was a product.
#[derive(Clone, Debug, Default)]
pub struct Recent(RegSet);

impl State for Recent {
    type Need = Cure;

    fn step(&mut self, node: &Node, _: Target) -> Cure {
        let mut cure = Cure::default();
        if node.inst.opcode.is_matrix() {
            let factors = RegSet::of(node.inst.srcs[0]) | RegSet::of(node.inst.srcs[1]);
            cure.steps.set(Steps::VECTOR_NOP, self.0.overlaps(&factors));
            self.0 = node.writes;
        } else if node.unit.is_vector_alu() {
            self.0 = RegSet::EMPTY;
        }
        cure
    }

    fn merge(&mut self, other: &Recent) -> bool {
        let both = self.0 | other.0;
        update(&mut self.0, both)
    }

    fn worst() -> Recent {
        Recent(RegSet::ALL)
    }
}
