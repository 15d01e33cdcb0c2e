//! Instructions that lowering has already chosen, and the return.

use super::{Operands, Selector};
use crate::machine::{InstFlags, Op, Operand, OperandFlags, OperandKind, Pseudo, Register};
use crate::scalar::{Class, Kind, MachineOp, Need, Value};
use texelc_isa::{Opcode, OperandType};

impl Selector<'_> {
    #[inline(never)]
    pub(super) fn machine_op(&mut self, value: Value, record: &MachineOp) {
        let (mut sources, mut m0) = (Operands::new(), None);
        let mut args = self.graph.args(value);
        // A copy of a scalar would reach only the active lanes.
        if record.op == Op::Real(Opcode::v_readlane_b32) && !self.is_vgpr(self.defined(args[0])) {
            return self.define(value, self.defined(args[0]));
        }
        for (index, need) in record.needs.iter().enumerate() {
            let Some(&arg) = args.first() else { break };
            let (word, first, own);
            (own, args) = args.split_at(match *need {
                Need::Vgprs(count) | Need::Sgprs(count) => count.into(),
                Need::TiedRest => args.len(),
                _ => 1,
            });
            (word, first) = (self.word(arg), sources.len());
            let source = match need {
                Need::Vgprs(_) | Need::TiedRest => {
                    let push =
                        if *need == Need::TiedRest { Self::push_tied } else { Self::push_vgprs };
                    push(self, &mut sources, own);
                    Self::modify(&mut sources[first], record, index);
                    continue;
                }
                Need::Sgprs(_) => {
                    self.push_sgprs(&mut sources, own);
                    continue;
                }
                _ if arg == Value::ABSENT => Operand::ABSENT,
                Need::Vgpr => self.in_vgpr(word),
                Need::Tied => self.own_vgpr(word).with(OperandFlags::TIED),
                Need::SgprOrInline if self.is_inline(word, OperandType::B32) => word,
                Need::Sgpr | Need::SgprOrInline => self.in_sgpr(word),
                Need::Constant => word,
                Need::TrapTemporary => Operand::fixed(Register::ttmp(word.value as u16), 1),
                Need::M0 | Need::M0Operand => {
                    m0 = Some(word);
                    if *need == Need::M0 { continue } else { Operand::fixed(Register::M0, 1) }
                }
            };
            sources.push(source);
            if record.high_halves | record.negated != 0 {
                Self::modify(&mut sources[first], record, index);
            }
        }
        if let Some(m0) = m0 {
            self.set_m0(m0);
        }
        let exact =
            if record.exact { self.without_helpers(&mut sources) } else { InstFlags::empty() };
        let (first, is_scalar) = (self.out.operands.len(), record.class == Class::Scalar);
        if record.results == 1 && self.graph[value].kind != Kind::Tuple {
            let result = if is_scalar { self.new_sgpr() } else { self.new_vgpr() };
            self.out.operands.push(result);
            self.define(value, result);
        } else {
            let mut defs = Operands::new();
            self.push_new(&mut defs, record.results.into(), is_scalar);
            self.out.operands.extend_from_slice(&defs);
            self.define_all(value, &defs);
        }
        sources.iter().for_each(|&source| self.out.operands.push(source));
        let inst = self.emit_pushed(record.op, first, record.results.into());
        inst.flags |= record.flags | exact;
        (inst.modifiers, inst.effects) = (record.modifiers, record.effects);
    }

    fn modify(source: &mut Operand, record: &MachineOp, index: usize) {
        source.flags.set(OperandFlags::HIGH, record.high_halves >> index & 1 != 0);
        source.flags.set(OperandFlags::NEG, record.negated >> index & 1 != 0);
    }

    #[inline(never)]
    pub(super) fn return_values(&mut self, value: Value) {
        let mut sources = Operands::new();
        for (&arg, &register) in
            self.graph.args(value).iter().zip(&self.abi.signature.result_registers)
        {
            let word = self.word(arg);
            let source = match word.kind {
                OperandKind::Undefined => continue,
                _ if register.vgpr_index().is_some() => self.own_vgpr(word),
                OperandKind::Temp if !self.is_vgpr(word) => word,
                _ => self.fresh_sgpr(word),
            };
            sources.push(source.pinned(register));
        }
        self.emit(Pseudo::Return, &[], &sources);
    }
}
