//! *dot-result* (gfx90a and its successors): three wait states must pass before a dot product's
//! register is used again, unless another product of its kind adds to it.

use super::super::dataflow::State;
use super::super::node::{Node, Unit};
use super::super::registers::RegSet;
use super::{Cure, update};
use texelc_isa::{Opcode, Target};

const WAIT_STATES: usize = 3;

/// What a dot product wrote in one wait state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Product {
    result: RegSet,
    /// `None` where paths with different ones have met.
    opcode: Option<Opcode>,
}

/// The latest first.
#[derive(Clone, Debug, Default)]
pub struct Recent([Product; WAIT_STATES]);

impl Recent {
    fn advance(&mut self, product: Product) {
        self.0.rotate_right(1);
        self.0[0] = product;
    }
}

impl State for Recent {
    type Need = Cure;

    fn step(&mut self, node: &Node, _: Target) -> Cure {
        let (opcode, sources) = (node.inst.opcode, &node.inst.srcs);
        let is_in_the_way = |earlier: &Product| match earlier.opcode == Some(opcode) {
            true => earlier.result.overlaps(&(RegSet::of(sources[0]) | RegSet::of(sources[1]))),
            false => earlier.result.overlaps(&(node.reads | node.writes)),
        };
        let missing = self.0.iter().position(is_in_the_way).map_or(0, |age| WAIT_STATES - age);
        (0..missing).for_each(|_| self.advance(Product::default()));
        if node.unit == Unit::VectorAlu && opcode.is_dot_product() {
            self.advance(Product { result: node.writes, opcode: Some(opcode) });
        } else if opcode != Opcode::s_branch {
            // A jump may follow a conditional branch, whose taken path then does not pass it.
            self.advance(Product::default());
        }
        Cure { wait_states: missing as u8, ..Cure::default() }
    }

    fn merge(&mut self, other: &Recent) -> bool {
        let news = self.0.iter_mut().zip(&other.0).filter(|(_, new)| !new.result.is_empty());
        news.fold(false, |changed, (old, new)| {
            let opcode = new.opcode.filter(|_| old.result.is_empty() || old.opcode == new.opcode);
            changed | update(old, Product { result: old.result | new.result, opcode })
        })
    }

    fn worst() -> Recent {
        Recent([Product { result: RegSet::ALL.vectors(), opcode: None }; WAIT_STATES])
    }
}
