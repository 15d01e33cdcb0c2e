//! A listing of machine IR, for checkers' messages and for debugging.

use super::{Bank, Function, Inst, Op, Operand, OperandFlags, OperandKind, Temp, slots};
use std::fmt::{Display, Formatter, Result};

impl Function {
    fn write_operand(&self, out: &mut Formatter, operand: Operand) -> Result {
        match operand.kind {
            OperandKind::Temp => {
                let bank = match self.temp(Temp(operand.value)).bank {
                    Bank::Scalar => 's',
                    Bank::Vector => 'v',
                    Bank::WholeWave => 'w',
                };
                write!(out, "%{bank}{}@{}", operand.value, operand.register.0)?;
            }
            OperandKind::Fixed => write!(out, "@{}", operand.register.0)?,
            OperandKind::Constant => write!(out, "{:#x}", operand.value)?,
            kind => write!(out, "{kind:?}")?,
        }
        let flags = operand.flags - OperandFlags::JOINED;
        flags.iter_names().try_for_each(|(name, _)| write!(out, ".{}", name.to_lowercase()))
    }

    fn write_slots(&self, out: &mut Formatter, operands: &[Operand]) -> Result {
        for slot in slots(operands) {
            for (position, &operand) in slot.iter().enumerate() {
                out.write_str(if position == 0 { " " } else { ":" })?;
                self.write_operand(out, operand)?;
            }
        }
        Ok(())
    }

    fn write_inst(&self, out: &mut Formatter, inst: &Inst) -> Result {
        self.write_slots(out, self.defs(inst))?;
        match inst.op {
            Op::Real(opcode) => write!(out, " = {opcode:?}")?,
            Op::Pseudo(pseudo) => write!(out, " = {pseudo:?}")?,
        }
        self.write_slots(out, self.sources(inst))?;
        inst.flags.iter_names().try_for_each(|(name, _)| write!(out, " {name}"))
    }
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter) -> Result {
        for (id, block) in self.blocks.iter().enumerate() {
            let (linear, logical) = (&block.linear_preds, &block.logical_preds);
            writeln!(out, "block {id}: linear {linear:?}, logical {logical:?}")?;
            for inst in self.block_insts(block) {
                self.write_inst(out, inst)?;
                writeln!(out)?;
            }
            writeln!(out, " {:?}", block.exit)?;
        }
        Ok(())
    }
}

impl Function {
    /// One instruction's line of the listing.
    pub fn show<'a>(&'a self, inst: &'a Inst) -> impl Display + 'a {
        std::fmt::from_fn(move |out| self.write_inst(out, inst))
    }
}
