//! Adds nodes to a graph, simplified and numbered: an equal node that dominates is used again.

use super::bits::low_bits;
use super::{Block, BlockId, Graph, Kind, Marks, Mods, Node, Op, Value};
use texelc_isa::Opcode::{self, *};
use texelc_isa::OperandType;

/// The value-numbering table. A slot keeps only the latest node that hashes to it, so a collision
/// costs a duplicate node and no search.
#[derive(Default)]
pub struct Numbering {
    /// Each node with more bits of its hash.
    slots: Vec<(Value, u32)>,
    /// Whether each block dominates the one being built.
    visible: Vec<bool>,
}

pub struct Builder<'a> {
    pub graph: &'a mut Graph,
    pub block: BlockId,
    /// Given to the arithmetic nodes made from now on.
    pub marks: Marks,
    numbering: &'a mut Numbering,
}

impl<'a> Builder<'a> {
    pub fn new(graph: &'a mut Graph, numbering: &'a mut Numbering, expected_nodes: usize) -> Self {
        graph.clear();
        numbering.slots.clear();
        numbering
            .slots
            .resize((expected_nodes * 2).next_power_of_two().max(1024), (Value::UNDEFINED, 0));
        numbering.visible.clear();
        Builder { graph, block: 0, marks: Marks::empty(), numbering }
    }

    pub fn add_block(&mut self) -> BlockId {
        self.graph.blocks.push(Block::default());
        self.numbering.visible.push(false);
        self.graph.blocks.len() as BlockId - 1
    }

    pub fn start_block(&mut self, block: BlockId) {
        self.block = block;
        self.numbering.visible[block as usize] = true;
        let next = self.graph.nodes.len() as u32;
        self.graph.blocks[block as usize].nodes = next..next;
    }

    /// The block's nodes may no longer be used again.
    pub fn hide_block(&mut self, block: BlockId) {
        self.numbering.visible[block as usize] = false;
    }

    /// A node that is never merged with another.
    #[inline]
    pub fn unique(&mut self, op: Op, kind: Kind, imm: u32, args: &[Value]) -> Value {
        self.graph.add_node(Node { block: self.block, ..Node::new(op, kind, imm) }, args)
    }

    pub fn root(&mut self, op: Op, imm: u32, args: &[Value]) -> Value {
        let value = self.unique(op, Kind::Tuple, imm, args);
        self.graph[value].marks |= Marks::ROOT;
        value
    }

    pub fn pure(&mut self, op: Op, kind: Kind, imm: u32, args: &[Value]) -> Value {
        self.numbered(op, kind, imm, Mods::NONE, args)
    }

    #[inline(always)]
    fn numbered(&mut self, op: Op, kind: Kind, imm: u32, mods: Mods, args: &[Value]) -> Value {
        let mix =
            |hash: u64, word: u32| (hash ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (code, marks) = match op {
            Op::Alu(opcode) => (opcode as u32 ^ u32::from(mods.neg) << 16, self.marks),
            _ => (imm ^ (args.len() as u32) << 29, Marks::empty()),
        };
        let hash = args.iter().fold(mix(0, code), |hash, arg| mix(hash.rotate_left(23), arg.0));
        let slot = (hash >> 36) as usize & (self.numbering.slots.len() - 1);
        let (known, known_tag) = self.numbering.slots[slot];
        // The tag spares nearly every search that would fail a look at the node.
        let tag = (hash >> 32) as u32;
        if known_tag == tag
            && let node = &self.graph[known]
            && node.op == op
            && node.imm == imm
            && node.mods == mods
            && (op.is_constant() || self.numbering.visible[node.block as usize])
            && self.graph.args(known).iter().eq(args)
        {
            self.graph[known].marks &= marks;
            return known;
        }
        let value = self
            .graph
            .add_node(Node { mods, marks, block: self.block, ..Node::new(op, kind, imm) }, args);
        self.numbering.slots[slot] = (value, tag);
        if kind == Kind::Tuple {
            self.add_arithmetic_parts(value);
        }
        value
    }

    pub fn word(&mut self, bits: u32) -> Value {
        if bits == 0 { Value::ZERO } else { self.pure(Op::Const, Kind::Word, bits, &[]) }
    }

    pub fn float(&mut self, value: f32) -> Value {
        self.word(value.to_bits())
    }

    /// Follows the node just made with its parts, where [`Value::part`] finds them.
    pub fn add_parts(&mut self, tuple: Value, words: u32) {
        for index in 0..words {
            self.unique(Op::Part, Kind::Word, index, &[tuple]);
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
            self.unique(Op::Part, Kind::Bool, words, &[tuple]);
        }
    }

    pub fn alu(&mut self, opcode: Opcode, args: &[Value]) -> Value {
        self.alu_with(opcode, args, Mods::NONE)
    }

    /// [`Self::alu`] for an operation on 32-bit floats, without its general steps where they would
    /// find nothing.
    #[inline(always)]
    pub fn float_alu<const N: usize>(&mut self, opcode: Opcode, args: [Value; N]) -> Value {
        let ops = args.map(|arg| self.graph[arg].op);
        // No rule applies to a constant that is the second of two operands.
        let may_fold = |(at, op): (usize, &Op)| {
            matches!(op, Op::Neg | Op::Abs) || matches!(op, Op::Const) && (at, N) != (1, 2)
        };
        if ops.iter().enumerate().any(may_fold) {
            return self.alu(opcode, &args);
        }
        self.numbered(Op::Alu(opcode), Kind::Word, 0, Mods::NONE, &args)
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
            any_constant |= matches!(op, Op::Const);
            any_sign |= matches!(op, Op::Neg | Op::Abs);
        }
        if any_sign {
            self.absorb_signs(opcode, own, &mut mods);
        }
        if any_constant && mods == Mods::NONE {
            if own.len() == 2
                && self.graph[own[0]].op == Op::Const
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
        self.numbered(Op::Alu(opcode), kind, 0, mods, own)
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
            while self.graph[*arg].imm == sign {
                match self.graph[*arg].op {
                    Op::Neg => mods.neg ^= bit & !mods.abs,
                    Op::Abs => mods.abs |= bit,
                    _ => break,
                }
                *arg = self.graph.arg(*arg, 0);
            }
        }
    }

    /// `sign` is the sign bit.
    pub fn neg(&mut self, x: Value, sign: u32) -> Value {
        match self.graph[x] {
            node if node.op == Op::Const => self.word(node.imm ^ sign),
            node if node.op == Op::Neg && node.imm == sign => self.graph.arg(x, 0),
            _ => self.pure(Op::Neg, Kind::Word, sign, &[x]),
        }
    }

    pub fn abs(&mut self, mut x: Value, sign: u32) -> Value {
        while matches!(self.graph[x].op, Op::Neg | Op::Abs) && self.graph[x].imm == sign {
            x = self.graph.arg(x, 0);
        }
        match self.graph.constant(x) {
            Some(bits) => self.word(bits & !sign),
            None => self.pure(Op::Abs, Kind::Word, sign, &[x]),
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
            Op::Const => self.word(self.graph[x].imm & 0xffff),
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
            _ => self.pure(Op::Pack, Kind::Word, 0, &[low, high]),
        }
    }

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
            _ => self.pure(Op::Not, Kind::Bool, 1, &[x]),
        }
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (Value::FALSE, _) | (_, Value::FALSE) => Value::FALSE,
            (Value::TRUE, other) | (other, Value::TRUE) => other,
            _ if a == b => a,
            _ if self.graph[b].op == Op::Not => {
                self.pure(Op::AndNot, Kind::Bool, 2, &[a, self.graph.arg(b, 0)])
            }
            _ if self.graph[a].op == Op::Not => self.and(b, a),
            _ => self.pure(Op::And, Kind::Bool, 3, &[a, b]),
        }
    }

    pub fn or(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (Value::TRUE, _) | (_, Value::TRUE) => Value::TRUE,
            (Value::FALSE, other) | (other, Value::FALSE) => other,
            _ if a == b => a,
            _ => self.pure(Op::Or, Kind::Bool, 4, &[a, b]),
        }
    }

    pub fn xor(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (Value::TRUE, other) | (other, Value::TRUE) => self.not(other),
            (Value::FALSE, other) | (other, Value::FALSE) => other,
            _ if a == b => Value::FALSE,
            _ => self.pure(Op::Xor, Kind::Bool, 5, &[a, b]),
        }
    }
}
