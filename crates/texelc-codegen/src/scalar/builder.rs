//! Makes nodes at any place in a graph, folded and numbered: an equal node that dominates the place
//! is used again.

use super::bits::low_bits;
use super::numbering::Key;
use super::{BlockId, Graph, Kind, Marks, Mods, Node, Numbering, Op, Value};
use texelc_isa::Opcode::{self, *};
use texelc_isa::OperandType;

pub struct Builder<'a> {
    pub graph: &'a mut Graph,
    /// Given to the arithmetic nodes made from now on.
    pub marks: Marks,
    numbering: &'a mut Numbering,
    block: BlockId,
    /// The node that new ones follow.
    position: Value,
}

impl<'a> Builder<'a> {
    /// A builder that knows no node yet, and stands nowhere.
    pub fn new(graph: &'a mut Graph, numbering: &'a mut Numbering, expected_nodes: usize) -> Self {
        numbering.reset(expected_nodes);
        Builder {
            graph,
            marks: Marks::empty(),
            numbering,
            block: BlockId::NONE,
            position: Value::ABSENT,
        }
    }

    pub fn block(&self) -> BlockId {
        self.block
    }

    pub fn position(&self) -> Value {
        self.position
    }

    /// Goes to the start of a block. Those that were started before, and not hidden since, must
    /// dominate it.
    pub fn start_block(&mut self, block: BlockId) {
        self.numbering.set_visible(block, true);
        self.move_after(self.graph.blocks[block].start);
    }

    /// The block's nodes may no longer be used again.
    pub fn hide_block(&mut self, block: BlockId) {
        self.numbering.set_visible(block, false);
    }

    /// Whether a node that the builder has passed dominates its place.
    pub fn sees(&self, value: Value) -> bool {
        self.numbering.is_visible(self.graph[value].block)
    }

    /// Goes on after `value`. Every node that the builder knows must dominate that place.
    pub fn move_after(&mut self, value: Value) {
        (self.block, self.position) = (self.graph[value].block, value);
    }

    #[inline(always)]
    fn place(&mut self, node: Node, args: &[Value]) -> Value {
        let value = self.graph.nodes.next_key();
        let previous = std::mem::replace(&mut self.position, value);
        let next = std::mem::replace(&mut self.graph[previous].next, value);
        self.graph.add_node(Node { block: self.block, next, ..node }, args)
    }

    /// A node that is never merged with another.
    #[inline]
    pub fn unique(&mut self, op: Op, kind: Kind, args: &[Value]) -> Value {
        let marks = if self.graph.is_convergent(op) { Marks::CONVERGENT } else { Marks::empty() };
        self.place(Node { marks, ..Node::new(op, kind) }, args)
    }

    /// A node that has an effect and no result.
    pub fn root(&mut self, op: Op, args: &[Value]) -> Value {
        let value = self.unique(op, Kind::Tuple, args);
        self.graph[value].marks |= Marks::ROOT;
        value
    }

    pub fn pure(&mut self, op: Op, kind: Kind, args: &[Value]) -> Value {
        self.numbered(op, kind, Mods::NONE, Marks::empty(), args)
    }

    #[inline(always)]
    fn numbered(&mut self, op: Op, kind: Kind, mods: Mods, marks: Marks, args: &[Value]) -> Value {
        let vacancy = match self.numbering.find(self.graph, Key { op, mods, args }) {
            Ok(known) => return self.shared(known, marks),
            Err(vacancy) => vacancy,
        };
        let value = self.place(Node { mods, marks, ..Node::new(op, kind) }, args);
        self.numbering.fill(vacancy, value);
        if kind == Kind::Tuple {
            self.add_arithmetic_parts(value);
        }
        value
    }

    /// `known` now also stands for a node with these marks.
    fn shared(&mut self, known: Value, marks: Marks) -> Value {
        self.graph[known].marks &= marks | !Marks::PROMISES;
        known
    }

    /// An earlier node that equals one which is in the graph already. Without one, that node may be
    /// used again from here on.
    pub(super) fn number(&mut self, value: Value) -> Option<Value> {
        let Node { op, mods, marks, .. } = self.graph[value];
        match self.numbering.find(self.graph, Key { op, mods, args: self.graph.args(value) }) {
            Ok(known) => return Some(self.shared(known, marks)),
            Err(vacancy) => self.numbering.fill(vacancy, value),
        }
        None
    }

    /// A word that [`Op::is_constant`].
    #[inline(always)]
    pub fn constant(&mut self, op: Op) -> Value {
        self.numbering.find(self.graph, Key { op, mods: Mods::NONE, args: &[] }).unwrap_or_else(
            |vacancy| {
                let value = self.graph.add(op, Kind::Word, &[]);
                self.numbering.fill(vacancy, value);
                value
            },
        )
    }

    pub fn word(&mut self, bits: u32) -> Value {
        if bits == 0 { Value::ZERO } else { self.constant(Op::Const(bits)) }
    }

    pub fn float(&mut self, value: f32) -> Value {
        self.word(value.to_bits())
    }

    /// Follows the node just made with its parts, where [`Value::part`] finds them.
    pub fn add_parts(&mut self, tuple: Value, words: u32) {
        for index in 0..words {
            self.place(Node::new(Op::Part(index as u8), Kind::Word), &[tuple]);
        }
    }

    fn add_arithmetic_parts(&mut self, tuple: Value) {
        let (words, has_flag) = match self.graph[tuple].op {
            Op::Alu(opcode) => {
                (2 - u32::from(opcode.def_type() == Some(OperandType::F32)), opcode.has_carry_out())
            }
            _ => (2, false),
        };
        self.add_parts(tuple, words);
        if has_flag {
            self.place(Node::new(Op::Part(words as u8), Kind::Bool), &[tuple]);
        }
    }

    pub fn alu(&mut self, opcode: Opcode, args: &[Value]) -> Value {
        self.alu_with(opcode, args, Mods::NONE)
    }

    /// A short cut of [`Self::alu`] for an operation on 32-bit floats, where no rule would apply.
    #[inline(always)]
    pub fn float_alu<const N: usize>(&mut self, opcode: Opcode, args: [Value; N]) -> Value {
        // No rule applies to a constant that is the second of two operands.
        let may_fold = |(at, &arg): (usize, &Value)| match self.graph[arg].op {
            Op::Const(_) => (at, N) != (1, 2),
            op => matches!(op, Op::Neg(_) | Op::Abs(_)),
        };
        if args.iter().enumerate().any(may_fold) {
            return self.alu(opcode, &args);
        }
        self.numbered(Op::Alu(opcode), Kind::Word, Mods::NONE, self.marks, &args)
    }

    /// A 32-bit addition that makes no promise but, maybe, that it does not wrap.
    pub fn add(&mut self, a: Value, b: Value, never_wraps: bool) -> Value {
        let promise = if never_wraps { Marks::NO_WRAP } else { Marks::empty() };
        let marks = std::mem::replace(&mut self.marks, promise);
        let sum = self.alu(v_add_nc_u32, &[a, b]);
        self.marks = marks;
        sum
    }

    /// An operation whose second operand is a constant.
    pub fn alu_imm(&mut self, opcode: Opcode, a: Value, bits: u32) -> Value {
        let b = self.word(bits);
        self.alu(opcode, &[a, b])
    }

    #[inline(never)]
    pub fn alu_with(&mut self, opcode: Opcode, args: &[Value], mut mods: Mods) -> Value {
        let (mut buffer, mut any_constant, mut any_sign) = ([Value::UNDEFINED; 7], false, false);
        let own = &mut buffer[..args.len()];
        for (own, &arg) in own.iter_mut().zip(args) {
            *own = arg;
            let op = self.graph[arg].op;
            any_constant |= matches!(op, Op::Const(_));
            any_sign |= matches!(op, Op::Neg(_) | Op::Abs(_));
        }
        if any_sign {
            self.absorb_signs(opcode, own, &mut mods);
        }
        if any_constant && mods == Mods::NONE {
            if own.len() == 2
                && self.graph.constant(own[0]).is_some()
                && opcode.commuted() == Some(opcode)
            {
                own.swap(0, 1);
            }
            if let Some(simpler) = self.fold(opcode, own) {
                return simpler;
            }
        }
        let kind = match opcode.def_type() {
            Some(OperandType::LaneMask) => Kind::Bool,
            Some(OperandType::B64 | OperandType::I64 | OperandType::F64) => Kind::Tuple,
            _ if opcode.has_carry_out() => Kind::Tuple,
            _ => Kind::Word,
        };
        self.numbered(Op::Alu(opcode), kind, mods, self.marks, own)
    }

    /// Turns negations and absolute values of the arguments into modifiers.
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
                *arg = self.graph.arg(*arg, 0);
            }
        }
    }

    /// `sign` is the sign bit.
    pub fn neg(&mut self, x: Value, sign: u32) -> Value {
        match self.graph[x].op {
            Op::Const(bits) => self.word(bits ^ sign),
            op if op == Op::Neg(sign) => self.graph.arg(x, 0),
            _ => self.pure(Op::Neg(sign), Kind::Word, &[x]),
        }
    }

    pub fn abs(&mut self, mut x: Value, sign: u32) -> Value {
        while matches!(self.graph[x].op, Op::Neg(own) | Op::Abs(own) if own == sign) {
            x = self.graph.arg(x, 0);
        }
        match self.graph.constant(x) {
            Some(bits) => self.word(bits & !sign),
            None => self.pure(Op::Abs(sign), Kind::Word, &[x]),
        }
    }

    pub fn shift(&mut self, opcode: Opcode, x: Value, amount: u32) -> Value {
        let amount = self.word(amount);
        self.alu(opcode, &[amount, x])
    }

    pub fn zero_extend(&mut self, x: Value, bits: u32) -> Value {
        if bits >= 32 { x } else { self.alu_imm(v_and_b32, x, low_bits(bits)) }
    }

    pub fn sign_extend(&mut self, x: Value, bits: u32) -> Value {
        if bits >= 32 || self.graph.possible_bits(x) >> (bits - 1) == 0 {
            return x;
        }
        if let Some([amount, whole]) = self.graph.plain(x, v_lshrrev_b32)
            && self.graph.constant(amount) == Some(32 - bits)
        {
            return self.alu(v_ashrrev_i32, &[amount, whole]);
        }
        let width = self.word(bits);
        self.alu(v_bfe_i32, &[x, Value::ZERO, width])
    }

    /// The simplest word with the same low half.
    pub fn low_half(&mut self, x: Value) -> Value {
        match self.graph[x].op {
            Op::Pack => self.graph.arg(x, 0),
            Op::Const(bits) => self.word(bits & 0xffff),
            _ => x,
        }
    }

    pub fn high_half(&mut self, x: Value) -> Value {
        match self.graph[x].op {
            Op::Pack => self.graph.arg(x, 1),
            Op::Undefined => x,
            _ => self.shift(v_lshrrev_b32, x, 16),
        }
    }

    pub fn pack(&mut self, low: Value, high: Value) -> Value {
        if high == Value::UNDEFINED {
            return low;
        }
        if let Some([amount, whole]) = self.graph.plain(high, v_lshrrev_b32)
            && self.graph.constant(amount) == Some(16)
            && (whole == low || low == Value::UNDEFINED)
        {
            return whole;
        }
        let (low, high) = (self.low_half(low), self.low_half(high));
        match (self.graph.constant(low), self.graph.constant(high)) {
            (Some(low), Some(high)) => self.word(low | high << 16),
            _ if low == Value::UNDEFINED => self.shift(v_lshlrev_b32, high, 16),
            _ => self.pure(Op::Pack, Kind::Word, &[low, high]),
        }
    }
}
