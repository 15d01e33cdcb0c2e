//! Makes the nodes of ALU operations: signs become modifiers, constants are folded, and what is
//! left is numbered.

use super::node::short_args;
use super::numbering::Key;
use super::{Builder, Kind, Mods, Node, Op, Value};
use texelc_isa::Opcode::{self, v_cndmask_b32};
use texelc_isa::OperandType;

/// What making a node needs to know of its opcode.
#[derive(Clone, Copy)]
struct Facts {
    kind: Kind,
    /// Floats are folded only if all operands are constants.
    reads_floats: bool,
}

static FACTS: [Facts; Opcode::ALL.len()] = {
    let mut table = [Facts { kind: Kind::Word, reads_floats: false }; Opcode::ALL.len()];
    let mut index = 0;
    while index < table.len() {
        let opcode = Opcode::ALL[index];
        let kind = match opcode.def_type() {
            Some(OperandType::LaneMask) => Kind::Bool,
            Some(OperandType::B64 | OperandType::I64 | OperandType::F64) => Kind::Tuple,
            _ if opcode.has_carry_out() => Kind::Tuple,
            _ => Kind::Word,
        };
        let reads_floats = matches!(opcode.src_types(), [first, ..] if first.is_float());
        table[index] = Facts { kind, reads_floats };
        index += 1;
    }
    table
};

impl Builder<'_> {
    #[inline(always)]
    pub fn alu(&mut self, opcode: Opcode, args: &[Value]) -> Value {
        self.alu_with(opcode, args, Mods::NONE)
    }

    #[inline(always)]
    pub fn alu_with(&mut self, opcode: Opcode, args: &[Value], mods: Mods) -> Value {
        match short_args(args) {
            Some([a, b, c]) if mods == Mods::NONE => self.short_alu(opcode, a, b, c),
            Some([a, b, c]) => self.modified_alu(opcode, a, b, c, mods),
            None => self.long_alu(opcode, args, mods),
        }
    }

    /// Takes [`ShortArgs`](super::ShortArgs) one by one. Every rare case ends in a call, so that the usual one keeps
    /// all in registers.
    #[inline(never)]
    fn short_alu(&mut self, opcode: Opcode, a: Value, b: Value, c: Value) -> Value {
        let graph = &*self.graph;
        let is_sign = |arg: Value| matches!(graph[arg].op, Op::Neg(_) | Op::Abs(_));
        let is_constant = |arg: Value| matches!(graph[arg].op, Op::Const(_));
        if is_sign(a) || is_sign(b) || is_sign(c) {
            self.modified_alu(opcode, a, b, c, Mods::NONE)
        } else if is_constant(a) || !FACTS[opcode as usize].reads_floats && is_constant(b) {
            self.folded_alu(opcode, a, b, c)
        } else {
            self.unmodified_alu(opcode, a, b, c)
        }
    }

    #[inline(never)]
    fn modified_alu(
        &mut self,
        opcode: Opcode,
        a: Value,
        b: Value,
        c: Value,
        mut mods: Mods,
    ) -> Value {
        let mut args = [a, b, c];
        self.absorb_signs(opcode, &mut args, &mut mods);
        let [a, b, c] = args;
        if mods == Mods::NONE {
            self.folded_alu(opcode, a, b, c)
        } else {
            self.alu_as_it_is(opcode, a, b, c, mods)
        }
    }

    #[inline(never)]
    fn folded_alu(&mut self, opcode: Opcode, mut a: Value, mut b: Value, c: Value) -> Value {
        let (mut first, mut second) = (self.graph.constant(a), self.graph.constant(b));
        let is_binary = b != Value::ABSENT && c == Value::ABSENT;
        if first.is_some() && is_binary && opcode.commuted() == Some(opcode) {
            (a, b, first, second) = (b, a, second, first);
        }
        self.fold(opcode, [a, b, c], [first, second])
            .unwrap_or_else(|| self.unmodified_alu(opcode, a, b, c))
    }

    /// Most operations equal no other.
    #[inline(always)]
    fn unmodified_alu(&mut self, opcode: Opcode, a: Value, b: Value, c: Value) -> Value {
        let node = self.alu_node(opcode, Mods::NONE);
        match self.numbering.sure_vacancy(Key { op: node.op, mods: node.mods, args: &[a, b, c] }) {
            Some(vacancy) if node.kind != Kind::Tuple && self.graph.nodes.has_room() => {
                let value = self.place(node.with_short_args([a, b, c]));
                self.numbering.fill_sure(vacancy, value);
                value
            }
            _ => self.alu_as_it_is(opcode, a, b, c, Mods::NONE),
        }
    }

    #[inline(never)]
    fn alu_as_it_is(&mut self, opcode: Opcode, a: Value, b: Value, c: Value, mods: Mods) -> Value {
        self.short_numbered(self.alu_node(opcode, mods), [a, b, c])
    }

    /// No rule folds an operation with so many arguments.
    #[inline(never)]
    fn long_alu(&mut self, opcode: Opcode, args: &[Value], mut mods: Mods) -> Value {
        let own = &mut [Value::ABSENT; 7][..args.len()];
        own.copy_from_slice(args);
        self.absorb_signs(opcode, own, &mut mods);
        self.long_numbered(self.alu_node(opcode, mods), own)
    }

    #[inline(always)]
    fn alu_node(&self, opcode: Opcode, mods: Mods) -> Node {
        Node { mods, marks: self.marks, ..Node::new(Op::Alu(opcode), FACTS[opcode as usize].kind) }
    }

    /// Turns negations and absolute values of the arguments into modifiers.
    #[inline(always)]
    fn absorb_signs(&self, opcode: Opcode, args: &mut [Value], mods: &mut Mods) {
        if opcode.has_carry_out() {
            return;
        }
        let mut end = 0;
        for (index, &ty) in opcode.src_types().iter().enumerate() {
            end += 1 + usize::from(matches!(
                ty,
                OperandType::F64 | OperandType::B64 | OperandType::I64
            ));
            let sign = match ty {
                OperandType::F16 => 1 << 15,
                OperandType::F32 | OperandType::F64 => 1 << 31,
                OperandType::B32 if opcode == v_cndmask_b32 => 1 << 31,
                _ => continue,
            };
            let (arg, bit) = (&mut args[end - 1], 1 << index);
            loop {
                match self.graph[*arg].op {
                    Op::Neg(own) if own == sign => mods.neg ^= bit & !mods.abs,
                    Op::Abs(own) if own == sign => mods.abs |= bit,
                    _ => break,
                }
                *arg = self.graph[*arg].only_arg();
            }
        }
    }
}
