//! Makes nodes at any place in a graph, folded and numbered: an equal node that dominates the place
//! is used again.

use super::bits::low_bits;
use super::node::short_args;
use super::numbering::Key;
use super::{BlockId, Graph, Kind, Marks, Mods, Node, Numbering, Op, ShortArgs, Value};
use texelc_isa::Opcode::{self, *};
use texelc_isa::OperandType;

pub struct Builder<'a> {
    pub graph: &'a mut Graph,
    /// Given to the arithmetic nodes made from now on.
    pub marks: Marks,
    pub(super) numbering: &'a mut Numbering,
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
    pub(super) fn place(&mut self, node: Node) -> Value {
        let (nodes, previous) = (&mut self.graph.nodes, self.position);
        let value = nodes.push(Node { block: self.block, next: nodes[previous].next, ..node });
        (nodes[previous].next, self.position) = (value, value);
        value
    }

    /// A node that is never merged with another.
    #[inline(always)]
    pub fn unique(&mut self, op: Op, kind: Kind, args: &[Value]) -> Value {
        let marks = if self.graph.is_convergent(op) { Marks::CONVERGENT } else { Marks::empty() };
        let node = self.graph.reading(Node { marks, ..Node::new(op, kind) }, args);
        self.place(node)
    }

    /// A node that has an effect and no result.
    pub fn root(&mut self, op: Op, args: &[Value]) -> Value {
        let value = self.unique(op, Kind::Tuple, args);
        self.graph[value].marks |= Marks::ROOT;
        value
    }

    #[inline(always)]
    pub fn pure(&mut self, op: Op, kind: Kind, args: &[Value]) -> Value {
        match short_args(args) {
            Some([a, b, c]) => self.short_pure(op, kind, a, b, c),
            None => self.long_numbered(Node::new(op, kind), args),
        }
    }

    #[inline(never)]
    fn short_pure(&mut self, op: Op, kind: Kind, a: Value, b: Value, c: Value) -> Value {
        self.short_numbered(Node::new(op, kind), [a, b, c])
    }

    #[inline(always)]
    pub(super) fn short_numbered(&mut self, node: Node, args: ShortArgs) -> Value {
        self.numbered(node, &args, |_| node.with_short_args(args))
    }

    #[inline(never)]
    pub(super) fn long_numbered(&mut self, node: Node, args: &[Value]) -> Value {
        self.numbered(node, args, |graph| graph.reading(node, args))
    }

    /// `whole` gives the node with its arguments, if it is new.
    #[inline(always)]
    fn numbered(
        &mut self,
        node: Node,
        args: &[Value],
        whole: impl FnOnce(&mut Graph) -> Node,
    ) -> Value {
        let Node { op, kind, mods, marks, .. } = node;
        let vacancy = match self.numbering.find(self.graph, Key { op, mods, args }) {
            Ok(known) => return self.shared(known, marks),
            Err(vacancy) => vacancy,
        };
        let node = whole(self.graph);
        let value = self.place(node);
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
        let (Node { op, mods, marks, .. }, args) =
            (self.graph[value], self.graph.padded_args(value));
        match self.numbering.find(self.graph, Key { op, mods, args }) {
            Ok(known) => return Some(self.shared(known, marks)),
            Err(vacancy) => self.numbering.fill(vacancy, value),
        }
        None
    }

    /// A word that [`Op::is_constant`].
    #[inline(always)]
    pub fn constant(&mut self, op: Op) -> Value {
        let key = Key { op, mods: Mods::NONE, args: &[Value::ABSENT; 3] };
        self.numbering.find(self.graph, key).unwrap_or_else(|vacancy| {
            let value = self.graph.add_unplaced(op, Kind::Word, &[]);
            self.numbering.fill(vacancy, value);
            value
        })
    }

    #[inline(always)]
    pub fn word(&mut self, bits: u32) -> Value {
        if bits == 0 { Value::ZERO } else { self.nonzero_word(bits) }
    }

    #[inline(never)]
    fn nonzero_word(&mut self, bits: u32) -> Value {
        self.constant(Op::Const(bits))
    }

    pub fn float(&mut self, value: f32) -> Value {
        self.word(value.to_bits())
    }

    /// Follows the node just made with its parts, where [`Value::part`] finds them.
    pub fn add_parts(&mut self, tuple: Value, words: u32) {
        let Some(last) = words.checked_sub(1) else { return };
        let (nodes, block) = (&mut self.graph.nodes, self.block);
        let after = std::mem::replace(&mut nodes[tuple].next, tuple.part(0));
        let args = [tuple, Value::ABSENT, Value::ABSENT];
        nodes.extend((0..words).map(|index| {
            let part = Node::new(Op::Part(index as u8), Kind::Word).with_short_args(args);
            Node { block, next: if index == last { after } else { tuple.part(index + 1) }, ..part }
        }));
        self.position = tuple.part(last);
    }

    #[inline(never)]
    fn add_arithmetic_parts(&mut self, tuple: Value) {
        let (words, has_flag) = match self.graph[tuple].op {
            Op::Alu(opcode) => {
                (2 - u32::from(opcode.def_type() == Some(OperandType::F32)), opcode.has_carry_out())
            }
            _ => (2, false),
        };
        self.add_parts(tuple, words + u32::from(has_flag));
        if has_flag {
            self.graph[tuple.part(words)].kind = Kind::Bool;
        }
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

    #[inline(never)]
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
