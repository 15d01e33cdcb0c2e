//! Scalar ALU instructions. A scalar compare is emitted where it is used, since SCC cannot be kept.

use super::{Operands, Selector};
use crate::machine::{Operand, OperandKind};
use crate::scalar::{Class, Kind, Op, Value, scalar_opcode};
use texelc_isa::Opcode::{self, *};
use texelc_isa::OperandType;

impl Selector<'_> {
    /// Leaves at most one literal.
    pub(super) fn fit_scalar_sources(&mut self, sources: &mut [Operand]) {
        let is_literal = |source: Operand| {
            matches!(source.kind, OperandKind::Constant | OperandKind::LdsSymbol)
                && !self.is_inline(source, OperandType::B32)
        };
        if let [a, b] = sources
            && is_literal(*a)
            && is_literal(*b)
            && a != b
        {
            *a = self.in_sgpr(*a);
        }
    }

    /// A 32-bit scalar operation into a new register.
    pub(super) fn scalar<const N: usize>(
        &mut self,
        opcode: Opcode,
        mut sources: [Operand; N],
    ) -> Operand {
        self.fit_scalar_sources(&mut sources);
        let result = self.new_sgpr();
        self.emit(opcode, &[result], &sources);
        result
    }

    #[inline(never)]
    pub(super) fn scalar_alu(&mut self, value: Value) {
        let (node, args) = (&self.graph[value], self.graph.args(value));
        let Some(opcode) =
            scalar_opcode(self.graph, value, self.target).filter(|_| node.kind != Kind::Bool)
        else {
            return;
        };
        let arg = |index: usize| self.defined(args[index]);
        let result = match opcode {
            s_cselect_b32 => {
                let mut choices = [arg(1), arg(0)];
                self.fit_scalar_sources(&mut choices);
                self.set_scc(args[2]);
                let result = self.scalar(s_cselect_b32, choices);
                self.scc = Some(args[2]);
                result
            }
            s_lshl_b32 | s_lshr_b32 | s_ashr_i32 => self.scalar(opcode, [arg(1), arg(0)]),
            s_lshl1_add_u32 | s_lshl2_add_u32 | s_lshl3_add_u32 | s_lshl4_add_u32 => {
                self.scalar(opcode, [arg(0), arg(2)])
            }
            s_lshl_b64 | s_lshr_b64 | s_ashr_i64 => return self.scalar_wide_shift(value, opcode),
            s_bfe_u32 | s_bfe_i32 => {
                let field = arg(1).value & 31 | (arg(2).value & 31) << 16;
                self.scalar(opcode, [arg(0), Operand::constant(field)])
            }
            s_bcnt1_i32_b32 => {
                let (bits, base) = (arg(0), arg(1));
                let count = self.scalar(opcode, [bits]);
                if base == Operand::constant(0) {
                    count
                } else {
                    self.scalar(s_add_i32, [count, base])
                }
            }
            _ if args.len() == 1 => self.scalar(opcode, [arg(0)]),
            _ => self.scalar(opcode, [arg(0), arg(1)]),
        };
        self.define(value, result);
    }

    fn scalar_wide_shift(&mut self, value: Value, opcode: Opcode) {
        let args = self.graph.args(value);
        let amount_is_last =
            matches!(self.graph[value].op, Op::Alu(v_lshl_b64 | v_lshr_b64 | v_ashr_i64));
        let (shifted, amount) =
            if amount_is_last { (&args[..2], args[2]) } else { (&args[1..], args[0]) };
        let (mut defs, mut sources) = (Operands::new(), Operands::new());
        self.push_scalar_pair(&mut sources, shifted);
        sources.push(self.defined(amount));
        self.push_new(&mut defs, 2, true);
        self.emit(opcode, &defs, &sources);
        self.define_all(value, &defs);
    }

    pub(super) fn push_scalar_pair(&mut self, list: &mut Operands, pair: &[Value]) {
        let low = self.defined(pair[0]);
        let is_extended = self.graph.constant(pair[1]) == Some((low.value as i32 >> 31) as u32);
        if is_extended && self.is_inline(low, OperandType::B64) {
            list.push(low);
        } else {
            self.push_sgprs(list, pair);
        }
    }

    /// The scalar compare behind a boolean, if it is one.
    pub(super) fn scalar_compare(&self, value: Value) -> Option<Opcode> {
        (self.graph[value].class == Class::Scalar)
            .then(|| scalar_opcode(self.graph, value, self.target))?
    }

    /// Puts a uniform boolean in SCC, for the very next instruction.
    pub(super) fn set_scc(&mut self, value: Value) {
        if self.scc == Some(value) {
            return;
        }
        let args = self.graph.args(value);
        let mut sources = Operands::new();
        match self.scalar_compare(value) {
            Some(opcode) if args.len() == 4 => {
                args.chunks(2).for_each(|pair| self.push_scalar_pair(&mut sources, pair));
                self.emit(opcode, &[], &sources);
            }
            Some(opcode) => {
                sources.extend(args.iter().map(|&arg| self.defined(arg)));
                self.fit_scalar_sources(&mut sources);
                self.emit(opcode, &[], &sources);
            }
            None => {
                let mask = self.mask(value);
                self.mask_op(self.mask_ops.and, mask, self.exec());
            }
        }
        self.scc = Some(value);
    }
}
