//! What the passes that move nodes between blocks have in common.

use super::{Class, Graph, Kind, Marks, Op, Value};

/// Which of a pair of figures is for the VGPRs. The other is for the SGPRs.
pub(super) const VGPRS: usize = 1;

impl Graph {
    /// Whether the node gives the same wherever its arguments are at hand. Convergent nodes, and
    /// those of whole-quad and whole-wave sections, have marks that hold them in place.
    pub(super) fn is_free_to_move(&self, value: Value) -> bool {
        let node = &self[value];
        (node.op.is_arithmetic() || node.op == Op::Copy)
            && Marks::PROMISES.contains(node.marks)
            && !self.crosses_escape(value)
    }

    /// Whether the node reads an [`Op::Escape`], or one reads a part of it.
    pub(super) fn crosses_escape(&self, value: Value) -> bool {
        self.has_escaping_part(value) || self.any_arg(value, |arg| matches!(arg.op, Op::Escape))
    }

    pub(super) fn has_escaping_part(&self, value: Value) -> bool {
        self.parts_after(value).any(|part| self[part].marks.contains(Marks::ESCAPES))
    }

    fn parts_after(&self, tuple: Value) -> impl Iterator<Item = Value> {
        let is_own =
            move |&part: &Value| matches!(self[part].op, Op::Part(_)) && self.arg(part, 0) == tuple;
        std::iter::successors(self.next(tuple), |&part| self.next(part)).take_while(is_own)
    }

    /// The file and the number of the registers that hold a node's result.
    pub(super) fn registers(&self, value: Value) -> (usize, i32) {
        let node = &self[value];
        let file = if node.class == Class::Scalar { 1 - VGPRS } else { VGPRS };
        match node.kind {
            Kind::Bool => (1 - VGPRS, 2),
            Kind::Word => (file, 1),
            Kind::Tuple => (file, node.used_parts.count_ones() as i32),
        }
    }

    /// Moves the node after `previous`, with its parts, to after `place`. Gives the last one moved.
    pub(super) fn move_next(&mut self, previous: Value, mut place: Value) -> Value {
        for _ in 0..=self.parts_after(self[previous].next).count() {
            let value = self[previous].next;
            self.remove_after(previous);
            self.insert_after(place, value);
            place = value;
        }
        place
    }
}
