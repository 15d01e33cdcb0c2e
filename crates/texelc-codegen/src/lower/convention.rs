//! A function's arguments and results, in the places that its [`Signature`](crate::abi::Signature)
//! gives them.

use super::values::{Lanes, check_lanes};
use super::{Inst, Lowerer, Words, narrow};
use crate::abi::{Argument, Passing, Source};
use crate::machine::Register;
use crate::scalar::{BlockId, Class, Kind, Marks, Op, Value};
use crate::types::Type;
use crate::{Error, Result};
use texelc_ir::{self as ir, CastOp, EntityRef, Intrinsic};
use texelc_isa::Opcode::{v_lshlrev_b32, v_lshrrev_b32};

impl Lowerer<'_> {
    /// The start of the entry block.
    pub(super) fn prologue(&mut self) -> Result<()> {
        let signature = &self.abi.signature;
        for argument in &signature.arguments {
            if let Source::Registers(first, passing) = argument.source {
                let registers = (first.0..).take(passing.registers(argument.ty) as usize);
                registers.for_each(|register| self.new_argument(Register(register)));
            }
        }
        let received = Words::from_slice(&self.b.graph.arguments);
        self.set_up_exec()?;
        let (mut arguments, mut rest) = (&signature.arguments[..], &received[..]);
        for parameter in (0..self.function.params.len()).map(ir::InstId::new) {
            let count = arguments.iter().take_while(|next| next.parameter == parameter).count();
            let (own, whole);
            ((own, arguments), whole) =
                (arguments.split_at(count), self.whole_type(self.function[parameter].ty));
            match *own {
                [Argument { ty, source: Source::Skipped, .. }] => {
                    let words = std::iter::repeat_n(Value::undefined(ty.kind()), ty.words());
                    self.homes.define_from(parameter, whole, words);
                }
                [Argument { ty, source: Source::Registers(_, Passing::Lanes), .. }]
                    if ty.element_bits().is_multiple_of(32) =>
                {
                    let words;
                    (words, rest) = rest.split_at(ty.words());
                    self.homes.define(parameter, whole, words);
                }
                [Argument { ty, source: Source::Memory(offset), .. }] if ty == whole => {
                    let place = self.argument_place(offset)?;
                    self.read_result(&Inst { id: parameter, operands: &[], whole, ty }, &place);
                }
                _ => {
                    let mut words = Words::new();
                    own.iter().try_for_each(|argument| {
                        self.push_argument(&mut words, argument, &mut rest)
                    })?;
                    self.homes.define(parameter, whole, &words);
                }
            }
        }
        self.constants()
    }

    fn new_argument(&mut self, register: Register) {
        let argument = self.b.unique(Op::Argument(register), Kind::Word, &[]);
        if register.vgpr_index().is_some() {
            self.b.graph[argument].class = Class::Divergent;
        }
        self.b.graph.arguments.push(argument);
    }

    pub(super) fn entry_sgpr(&mut self, index: u16) -> Value {
        self.entry_register(Register::sgpr(index))
    }

    /// What a register holds at entry. Its node stands first, so that any block may ask.
    pub(super) fn entry_register(&mut self, register: Register) -> Value {
        let (graph, op) = (&mut *self.b.graph, Op::Argument(register));
        if let Some(&known) = graph
            .arguments
            .iter()
            .find(|&&argument| matches!(graph[argument].op, Op::Argument(own) if own == register))
        {
            return known;
        }
        let argument = self.add_at_entry(op, &[]);
        if register.vgpr_index().is_some() {
            self.b.graph[argument].class = Class::Divergent;
        }
        self.b.graph.arguments.push(argument);
        argument
    }

    /// A word that is made before all else.
    pub(super) fn add_at_entry(&mut self, op: Op, args: &[Value]) -> Value {
        let graph = &mut *self.b.graph;
        let (value, start) = (graph.add(op, Kind::Word, args), graph.blocks[BlockId::ENTRY].start);
        graph.insert_after(start, value);
        let is_convergent = graph.is_convergent(op);
        graph[value].marks.set(Marks::CONVERGENT, is_convergent);
        if self.b.position() == start {
            self.b.move_after(value);
        }
        value
    }

    /// Exec is set before anything else runs, wherever in the first block the call stands.
    fn set_up_exec(&mut self) -> Result<()> {
        for id in self.function.block_insts(ir::BlockId::ENTRY) {
            match self.function[id].op {
                ir::Op::Call(Intrinsic::InitExec) => {
                    let lanes = self.module.bits_of(self.function.args(id)[0]);
                    let lanes = self
                        .constant(lanes.ok_or_else(|| Error::internal("a mask is no constant"))?);
                    self.init_exec(lanes);
                }
                ir::Op::Call(Intrinsic::InitExecFromInput) => {
                    let args = self.function.args(id);
                    let input = self.lane_count_input(args[0]).ok_or_else(|| {
                        Error::invalid(
                            "the lane count must come straight from an `inreg` parameter",
                        )
                        .or_at(self.function[id].offset)
                        .with_remedy("pass the parameter itself, and its bit position")
                    })?;
                    let lanes = self.first_lanes(input, self.module.immediate(args[1]));
                    self.init_exec(lanes);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn lane_count_input(&mut self, mut input: ir::Value) -> Option<Value> {
        while let Some(cast) =
            input.as_inst().filter(|&id| self.function[id].op == ir::Op::Cast(CastOp::Bitcast))
        {
            input = self.function.args(cast)[0];
        }
        if let Some(bits) = self.module.bits_of(input) {
            return Some(self.b.word(bits as u32));
        }
        let argument = self
            .abi
            .signature
            .arguments
            .iter()
            .find(|argument| input == argument.parameter.into())?;
        match argument.source {
            Source::Registers(register, _)
                if register.vgpr_index().is_none() && argument.ty == Type::S32 =>
            {
                Some(self.entry_sgpr(register.0))
            }
            _ => None,
        }
    }

    /// Appends an argument's words. `received` are the registers that no argument has taken yet.
    fn push_argument(
        &mut self,
        words: &mut Words,
        argument: &Argument,
        received: &mut &[Value],
    ) -> Result<()> {
        let ty = argument.ty;
        match argument.source {
            Source::Skipped => {
                words.extend(std::iter::repeat_n(Value::undefined(ty.kind()), ty.words()))
            }
            Source::Registers(_, passing) => {
                let registers;
                (registers, *received) = received.split_at(passing.registers(ty) as usize);
                words.extend(self.unpack_argument(ty, passing, registers)?);
            }
            Source::Address(offset) => words.extend(self.kernel_address(offset)?),
            Source::Memory(offset) => {
                let place = self.argument_place(offset)?;
                let raw = self.read(&place, ty.bits().div_ceil(8));
                words.extend(self.unpack_raw(ty, &raw));
            }
        }
        Ok(())
    }

    fn unpack_argument(
        &mut self,
        ty: Type,
        passing: Passing,
        registers: &[Value],
    ) -> Result<Words> {
        let lane = |this: &mut Self, word: Value| match passing {
            Passing::HalfAsFloat => this.narrow_float(narrow(word), 32, 16),
            Passing::BfloatAsFloat => narrow(this.b.shift(v_lshrrev_b32, word, 16)),
            _ if ty.kind() == Kind::Bool => narrow(this.as_bool(word)),
            _ => narrow(word),
        };
        if passing == Passing::Pairs
            || ty.element_bits() >= 32 && (!ty.is_vector() || ty.element().is_whole_words())
        {
            let word = |index| registers[passing.register_of_word(ty, index) as usize];
            return Ok((0..registers.len() as u32).map(word).collect());
        }
        check_lanes(ty)?;
        let lanes: Lanes = registers.iter().map(|&word| lane(self, word)).collect();
        Ok(self.join_lanes(ty, &lanes))
    }

    /// A word for each of the result registers.
    pub(super) fn results(&mut self, value: ir::Value) -> Result<Words> {
        let (words, mut results) = (self.words(value), Words::new());
        let mut rest = &words[..];
        for &(ty, passing) in &self.abi.signature.results {
            let leaf;
            (leaf, rest) = rest.split_at(ty.words());
            if passing == Passing::Pairs || ty.element_bits().is_multiple_of(32) {
                results.extend(passing.in_register_order(ty, leaf));
            } else if ty.is_vector() {
                for lane in self.split_lanes(ty, leaf)? {
                    results.push(self.widen_result(ty.element_bits(), passing, lane[0]));
                }
            } else if let [low @ .., last] = leaf {
                results.extend_from_slice(low);
                results.push(self.widen_result(ty.bits() % 32, passing, *last));
            }
        }
        Ok(results)
    }

    /// A whole register from the low `bits` of a word.
    fn widen_result(&mut self, bits: u32, passing: Passing, word: Value) -> Value {
        match passing {
            Passing::HalfAsFloat => self.widen_float(narrow(word), 16, 32)[0],
            Passing::BfloatAsFloat => self.b.shift(v_lshlrev_b32, word, 16),
            _ => {
                let is_signed = self.function.return_extension.map(|cast| cast == CastOp::SExt);
                self.resize_lane(narrow(word), bits, 32, is_signed)[0]
            }
        }
    }
}
