//! A listing of machine IR, for checkers' messages and for debugging.

use super::{
    Bank, Function, Inst, InstFlags, Op, Operand, OperandFlags, OperandKind, Register, Temp, slots,
};
use std::fmt::{Display, Formatter, Result};
use texelc_isa::{Class, Modifiers};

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

impl Display for Register {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match (*self, self.vgpr_index()) {
            (_, Some(index)) => write!(out, "v{index}"),
            (Register::VCC, _) => out.write_str("vcc"),
            (Register::M0, _) => out.write_str("m0"),
            (Register::NULL, _) => out.write_str("null"),
            (Register::EXEC, _) => out.write_str("exec"),
            (Register::EXEC_HI, _) => out.write_str("exec_hi"),
            (Register(index @ 108..), _) => write!(out, "ttmp{}", index - 108),
            (Register(index), _) => write!(out, "s{index}"),
        }
    }
}

impl Display for Op {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Op::Real(opcode) => out.write_str(opcode.name()),
            Op::Pseudo(pseudo) => write!(out, "{pseudo:?}"),
        }
    }
}

/// The fields that an instruction of this kind has, unless they are 0, and its flags. Each follows a
/// space.
pub fn modifiers(op: Op, flags: InstFlags, all: Modifiers) -> String {
    let class = if let Op::Real(opcode) = op { Some(opcode.class()) } else { None };
    let fields: Vec<(&str, i64)> = match class {
        _ if flags.contains(InstFlags::DPP) => vec![
            ("control", all.dpp_ctrl().into()),
            ("rows", all.row_mask().into()),
            ("banks", all.bank_mask().into()),
        ],
        _ if flags.contains(InstFlags::DPP8) => vec![("lanes", all.dpp8().into())],
        Some(Class::Valu | Class::Vop3p) => vec![("omod", all.omod().into())],
        Some(Class::Image) => vec![
            ("dmask", all.dmask().into()),
            ("dim", all.dim().into()),
            ("cache", all.cache().into()),
        ],
        Some(Class::Export) => {
            vec![("target", all.export_target().into()), ("gaps", all.export_gaps().into())]
        }
        Some(Class::Interp | Class::LdsDirect) => vec![
            ("attribute", all.attr().into()),
            ("channel", all.attr_chan().into()),
            ("vertex", all.interp_param().into()),
        ],
        Some(Class::Ds) => vec![("offset", all.offset().into()), ("offset1", all.offset1().into())],
        _ if matches!(op, Op::Real(opcode) if opcode.is_salu()) => {
            vec![("immediate", all.simm16().into())]
        }
        _ => vec![
            ("offset", all.offset().into()),
            ("format", all.format().into()),
            ("cache", all.cache().into()),
        ],
    };
    let fields = fields
        .into_iter()
        .filter(|field| field.1 != 0)
        .map(|(name, value)| format!(" {name}:{value}"));
    let names =
        all.flags.iter_names().map(|flag| flag.0).chain(flags.iter_names().map(|flag| flag.0));
    fields.chain(names.map(|name| format!(" {}", name.to_lowercase().replace('_', "-")))).collect()
}
