//! Where each value is, once it is selected.

use super::Selector;
use crate::machine::{Bank, Operand, OperandKind};
use crate::scalar::{Graph, Kind, Op, Value};
use crate::table::Table;
use texelc_isa::{OperandType, Target};

/// What a 32-bit source puts on the constant bus. The figures are such that a sum tells whether
/// the sources fit.
pub(super) mod load {
    /// A VGPR or an inline constant.
    pub const NONE: u32 = 0;
    pub const SGPR: u32 = 2;
    pub const LITERAL: u32 = 3;
    /// Anything else, which needs a closer look.
    pub const UNKNOWN: u32 = 8;
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Absent for an [`Op::Escape`], which has no place of its own.
    pub operand: Operand,
    /// One of [`load`].
    pub load: u32,
    /// For a boolean, the [`Selector::exec_epoch`] during which its mask has no inactive lane set.
    pub within_exec: u32,
}

/// Gives the places from before any node is selected.
pub(super) fn reset(places: &mut Table<Value, Place>, graph: &Graph, target: Target) {
    let undefined = Place { operand: Operand::UNDEFINED, load: load::UNKNOWN, within_exec: 0 };
    places.reset(graph.nodes.len(), undefined);
    for &value in &graph.unplaced {
        let (node, place) = (&graph[value], &mut places[value]);
        place.operand = match node.op {
            Op::Const(bits) => Operand::constant(bits),
            Op::LdsSymbol { global, .. } => Operand::new(OperandKind::LdsSymbol, global),
            Op::Escape => Operand::ABSENT,
            _ => continue,
        };
        if let (Op::Const(bits), Kind::Word, 1..) = (node.op, node.kind, node.uses) {
            let is_inline =
                texelc_isa::Operand::inline(bits.into(), OperandType::B32, target).is_some();
            place.load = if is_inline { load::NONE } else { load::LITERAL };
        }
    }
    places[Value::ABSENT].load = load::NONE;
}

impl Selector<'_> {
    #[inline(always)]
    pub(super) fn define(&mut self, value: Value, operand: Operand) {
        let load = match operand.temp() {
            Some(temp) if self.out.temp(temp).bank == Bank::Scalar => load::SGPR,
            Some(_) => load::NONE,
            None => load::UNKNOWN,
        };
        let place = &mut self.state.places[value];
        (place.operand, place.load) = (operand, load);
    }
}
