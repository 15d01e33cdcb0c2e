//! A listing of machine IR, for `--print-after` and for checkers' messages.
//!
//! `%s1`, `%v2` and `%w3` are scalar, vector and whole-wave temporaries, `%v2:v0` is one in its
//! register, and `[..]` is a tuple.

use super::{
    Bank, Block, BlockId, Condition, Exit, Function, Inst, InstFlags, Op, Operand, OperandFlags,
    OperandKind, Register, Temp, slots,
};
use std::fmt::{Display, Formatter, Result, from_fn};
use texelc_isa::{Class, Generation, Modifiers};

/// What the passes so far have filled in, and so what a listing shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Temporaries,
    LastUses,
    /// Temporaries with their registers.
    Assigned,
    Registers,
}

/// The items, with commas between.
fn list<T: Display>(items: impl Iterator<Item = T>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn registers(first: Register, count: u32) -> String {
    match (first, first.vgpr_index()) {
        _ if count == 1 && first == Register::EXEC => "exec_lo".into(),
        _ if count == 1 && first == Register::VCC => "vcc_lo".into(),
        // Whole-wave temporaries get their VGPRs last.
        (_, Some(index @ 256..)) => format!("w{}", index - 256),
        (_, Some(index)) if count > 1 => format!("v[{index}:{}]", u32::from(index) + count - 1),
        (Register(index @ ..106), _) if count > 1 => {
            format!("s[{index}:{}]", u32::from(index) + count - 1)
        }
        _ => first.to_string(),
    }
}

impl Function {
    fn size_of(&self, operand: Operand) -> u32 {
        operand.temp().map_or(1, |temp| self.temp(temp).size.into())
    }

    fn operand_text(&self, operand: Operand, stage: Stage) -> String {
        let place = || registers(operand.register, self.size_of(operand));
        let mut text = match operand.kind {
            OperandKind::Temp if stage == Stage::Registers => place(),
            OperandKind::Temp => {
                let bank = match self.temp(Temp(operand.value)).bank {
                    Bank::Scalar => 's',
                    Bank::Vector => 'v',
                    Bank::WholeWave => 'w',
                };
                let has_place = stage == Stage::Assigned || operand.has(OperandFlags::PINNED);
                let place = if has_place { format!(":{}", place()) } else { String::new() };
                let is_last = stage == Stage::LastUses && operand.has(OperandFlags::LAST);
                format!("%{bank}{}{place}{}", operand.value, if is_last { "!" } else { "" })
            }
            OperandKind::Fixed => registers(operand.register, operand.value),
            OperandKind::Constant => match operand.value.cast_signed() {
                small @ -16..=64 => small.to_string(),
                _ => format!("{:#x}", operand.value),
            },
            OperandKind::LdsSymbol => format!("global{}", operand.value),
            OperandKind::Undefined => "undef".into(),
            OperandKind::Absent => "off".into(),
        };
        for (flag, before, after) in [
            (OperandFlags::HIGH, "", ".h"),
            (OperandFlags::ABS, "|", "|"),
            (OperandFlags::NEG, "-", ""),
            (OperandFlags::TIED, "tied ", ""),
        ] {
            if operand.has(flag) {
                text = format!("{before}{text}{after}");
            }
        }
        text
    }

    fn slots_text(&self, operands: &[Operand], stage: Stage) -> String {
        list(slots(operands).map(|slot| match slot {
            [only] => self.operand_text(*only, stage),
            _ if stage == Stage::Registers => {
                registers(slot[0].register, slot.iter().map(|&part| self.size_of(part)).sum())
            }
            _ => format!("[{}]", list(slot.iter().map(|&part| self.operand_text(part, stage)))),
        }))
    }

    /// One instruction's line of the listing.
    pub fn show(&self, inst: &Inst, stage: Stage) -> String {
        let [defs, sources] =
            [self.defs(inst), self.sources(inst)].map(|slots| self.slots_text(slots, stage));
        let equals = if defs.is_empty() { "" } else { " = " };
        let image =
            texelc_isa::Inst::new(texelc_isa::Opcode::image, &[], &[]).with_mods(inst.modifiers);
        let name = match inst.op {
            Op::Real(opcode) if opcode == image.opcode => image
                .image()
                .map_or("image", |access| access.op().mnemonic(Generation::Gfx10))
                .to_owned(),
            op => op.to_string(),
        };
        let line = format!("{defs}{equals}{name} {sources}");
        line.trim_end().to_owned() + &modifiers(inst.op, inst.flags, inst.modifiers)
    }

    pub fn listing(&self, stage: Stage) -> impl Display {
        from_fn(move |out| {
            for (id, block) in self.blocks.iter() {
                write_heading(out, id, block)?;
                for inst in self.block_insts(block) {
                    writeln!(out, "  {}", self.show(inst, stage))?;
                }
                match block.exit {
                    Exit::EndProgram => writeln!(out, "  end")?,
                    Exit::Epilog => writeln!(out, "  run on into the epilog")?,
                    Exit::Jump(to) => writeln!(out, "  jump {to}")?,
                    Exit::Branch { condition, taken, otherwise } => {
                        let test = if condition == Condition::Scc { "scc1" } else { "execz" };
                        writeln!(out, "  branch {test}, {taken}, {otherwise}")?;
                    }
                }
            }
            Ok(())
        })
    }
}

fn write_heading(out: &mut Formatter, id: BlockId, block: &Block) -> Result {
    let mut notes = Vec::new();
    if !block.linear_preds.is_empty() {
        notes.push(format!("the wave comes from {}", list(block.linear_preds.iter())));
    }
    if !block.logical {
        notes.push("no lane's work".into());
    } else if block.logical_preds != block.linear_preds {
        notes.push(format!("lanes from {}", list(block.logical_preds.iter())));
    }
    notes.extend(block.loop_end.map(|last| format!("loop to {last}")));
    write!(out, "{id}:")?;
    notes.iter().try_for_each(|note| write!(out, " ; {note}"))?;
    writeln!(out)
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
        _ if flags.contains(InstFlags::SDWA) => {
            vec![("first", all.src0_sel().into()), ("second", all.src1_sel().into())]
        }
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
