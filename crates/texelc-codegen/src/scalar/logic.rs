//! Builds boolean operations and choices, simplified.

use super::{Builder, Kind, Op, Value};
use texelc_isa::Opcode::v_cndmask_b32;

impl Builder<'_> {
    /// The words or booleans `a` where `condition` holds, and otherwise `b`.
    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        if condition == Value::TRUE || a == b || b == Value::UNDEFINED {
            return a;
        }
        if condition == Value::FALSE || a == Value::UNDEFINED {
            return b;
        }
        if self.graph[condition].op == Op::Not {
            return self.select(self.graph.arg(condition, 0), b, a);
        }
        if self.graph[a].kind != Kind::Bool {
            return self.alu(v_cndmask_b32, &[b, a, condition]);
        }
        match (a, b) {
            (Value::TRUE, _) => self.or(condition, b),
            (_, Value::TRUE) => {
                let otherwise = self.not(condition);
                self.or(otherwise, a)
            }
            _ => {
                let otherwise = self.not(condition);
                let (a, b) = (self.and(condition, a), self.and(otherwise, b));
                self.or(a, b)
            }
        }
    }

    pub fn not(&mut self, x: Value) -> Value {
        match x {
            Value::TRUE => Value::FALSE,
            Value::FALSE => Value::TRUE,
            _ if self.graph[x].op == Op::Not => self.graph.arg(x, 0),
            _ => self.pure(Op::Not, Kind::Bool, &[x]),
        }
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (Value::FALSE, _) | (_, Value::FALSE) => Value::FALSE,
            (Value::TRUE, other) | (other, Value::TRUE) => other,
            _ if a == b => a,
            _ if self.graph[b].op == Op::Not => {
                self.pure(Op::AndNot, Kind::Bool, &[a, self.graph.arg(b, 0)])
            }
            _ if self.graph[a].op == Op::Not => self.and(b, a),
            _ => self.pure(Op::And, Kind::Bool, &[a, b]),
        }
    }

    pub fn or(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (Value::TRUE, _) | (_, Value::TRUE) => Value::TRUE,
            (Value::FALSE, other) | (other, Value::FALSE) => other,
            _ if a == b => a,
            _ => self.pure(Op::Or, Kind::Bool, &[a, b]),
        }
    }

    pub fn xor(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (Value::TRUE, other) | (other, Value::TRUE) => self.not(other),
            (Value::FALSE, other) | (other, Value::FALSE) => other,
            _ if a == b => Value::FALSE,
            _ => self.pure(Op::Xor, Kind::Bool, &[a, b]),
        }
    }
}
