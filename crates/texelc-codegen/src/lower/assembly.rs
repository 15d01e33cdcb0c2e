//! Inline assembly. Its text is assembled here with stand-in registers, to find its mistakes and
//! learn what it touches, and again once its operands have their own.

use super::{Inst, Lowerer, Words};
use crate::machine::assembly::{Assembly, AssemblyOperand, Piece, Run, Seat, Step};
use crate::machine::{Effects, Pseudo, Register};
use crate::scalar::{Class, Kind, MachineOp, Marks, Op, Value};
use crate::types::{Type, leaves};
use crate::{Error, Result};
use std::collections::BTreeSet;
use texelc_ir::{AsmPlace, InlineAsm};
use texelc_isa::{Access, Opcode, OperandKind};

/// The characters and instructions of all of a function's statements, which unrolling multiplies.
const MAX_SIZE: usize = 1 << 21;

/// What `$n` stands for.
#[derive(Clone, Copy)]
enum Meaning {
    Operand(u16),
    /// Zero-extended and sign-extended.
    Number(u64, i64),
}

impl Lowerer<'_> {
    pub(super) fn inline_assembly(&mut self, inst: &Inst, index: u32) -> Result<()> {
        let (types, asm) = (&self.module.types, &self.module.inline_asm[index as usize]);
        let outputs: Vec<Type> = leaves(types, self.function[inst.id].ty)
            .iter()
            .map(|leaf| Type::of(types, leaf.0))
            .collect();
        let words = match asm.has_instructions() {
            true => self.instructions(inst, asm, &outputs)?,
            false => self.comments(inst, asm, &outputs),
        };
        self.define(inst, &words);
        Ok(())
    }

    /// Front ends use them to stop LLVM from moving a wave-wide operation, which texelc never does.
    fn comments(&mut self, inst: &Inst, asm: &InlineAsm, outputs: &[Type]) -> Words {
        let mut result = Words::new();
        for (output, ty) in outputs.iter().enumerate() {
            let mut words = asm
                .input_in(output)
                .map_or_else(Words::new, |tied| self.words(inst.operands[tied]));
            for word in words
                .iter_mut()
                .filter(|_| asm.outputs[output].is_scalar() && ty.kind() == Kind::Word)
            {
                *word = self.b.unique(Op::ReadFirstLane, Kind::Word, &[*word]);
            }
            words.resize(ty.words(), Value::undefined(ty.kind()));
            result.extend(words);
        }
        result
    }

    fn instructions(&mut self, inst: &Inst, asm: &InlineAsm, outputs: &[Type]) -> Result<Words> {
        let mut assembly = Assembly {
            offset: self.function[inst.id].offset,
            outputs: outputs.len(),
            ..Assembly::default()
        };
        let mut args = Words::from_elem(self.b.word(self.b.graph.assemblies.len() as u32), 1);
        let mut meanings: Vec<Meaning> = (0..outputs.len() as u16).map(Meaning::Operand).collect();
        for (place, &ty) in asm.outputs.iter().zip(outputs) {
            assembly.operands.push(self.assembly_operand(place, ty, &[])?);
        }
        for (place, &value) in asm.inputs.iter().zip(inst.operands) {
            let ty = self.ty(value);
            if *place == AsmPlace::Immediate {
                let bits = self.module.bits_of(value).ok_or_else(|| {
                    Error::invalid("an immediate operand of inline assembly is no number")
                        .with_remedy("pass it in a register, with `s` or `v`")
                })?;
                let unused = 64u32.saturating_sub(ty.bits()) * u32::from(ty.bits() > 1);
                meanings.push(Meaning::Number(bits, (bits << unused).cast_signed() >> unused));
                continue;
            }
            let operand = self.assembly_operand(place, ty, &assembly.operands)?;
            if matches!(operand.seat, Seat::Fixed(run) if (Register::ttmp(0).0..=Register::EXEC_HI.0).contains(&run.first.0) && run.first != Register::M0)
            {
                return Err(Error::unsupported(
                    "an input of inline assembly cannot lie in exec or a trap temporary",
                )
                .with_remedy("pass it with `s`, and move it there and back in the text"));
            }
            args.extend(match ty == Type::S1 && operand.is_scalar {
                true => self.lanes_where(self.word_at(value, 0)),
                false => self.raw_words(value),
            });
            meanings.push(Meaning::Operand(assembly.operands.len() as u16));
            assembly.operands.push(operand);
        }
        assembly.text = pieces(asm, &meanings, assembly.offset)?;
        let steps = self.rehearse(&mut assembly, asm)?;
        self.assembly_size += assembly.text.len() + steps.len();
        if self.assembly_size > MAX_SIZE {
            return Err(Error::limit("the function has more than 2 MiB of inline assembly")
                .with_remedy("assemble it by itself"));
        }

        let results = assembly.operands[..outputs.len()].to_vec();
        let opcodes = || steps.iter().map(|step| step.0.opcode);
        let only_computes = opcodes().all(|opcode| {
            opcode.is_valu()
                || opcode.is_salu() && (opcode.def_type().is_some() || opcode.writes_scc())
        }) && !asm.clobbers.iter().any(|name| name == "memory");
        let op = MachineOp {
            effects: if only_computes { Effects::empty() } else { Effects::all() },
            results: results.iter().map(|result| result.words).sum(),
            class: if results.iter().all(|result| result.is_scalar) {
                Class::Scalar
            } else {
                Class::Divergent
            },
            exact: steps.iter().any(changes_memory),
            ..MachineOp::vector(Pseudo::Assembly, &[])
        };
        self.b.graph.assemblies.push(assembly);
        let node = self.machine(op, &args);
        if asm.side_effects || op.exact {
            self.b.graph[node].marks |= Marks::ROOT;
        }
        let mut parts = (0..).map(|index| if op.results == 1 { node } else { node.part(index) });
        let mut all = Words::new();
        for (result, &ty) in results.iter().zip(outputs) {
            let mut words: Words = parts.by_ref().take(result.words.into()).collect();
            for word in words.iter_mut().filter(|_| result.is_scalar && op.class != Class::Scalar) {
                *word = self.b.unique(Op::ReadFirstLane, Kind::Word, &[*word]);
            }
            match ty == Type::S1 && result.is_scalar {
                true => all.push(self.b.unique(Op::FromMask, Kind::Bool, &words)),
                false => all.extend(self.unpack_raw(ty, &words)),
            }
        }
        Ok(all)
    }

    /// `earlier` starts with the outputs. A boolean in SGPRs is a lane mask.
    fn assembly_operand(
        &self,
        place: &AsmPlace,
        ty: Type,
        earlier: &[AssemblyOperand],
    ) -> Result<AssemblyOperand> {
        let is_scalar = if let AsmPlace::Output(output) = *place {
            earlier[output as usize].is_scalar
        } else {
            place.is_scalar()
        };
        let words = if ty == Type::S1 && is_scalar {
            self.target.wave_size() / 32
        } else {
            ty.bits().div_ceil(32)
        };
        let too_wide = || {
            Error::invalid(format!("{ty} does not fit the registers that its constraint gives"))
                .with_remedy("name as many as it has words")
        };
        let words = u8::try_from(words).ok().filter(|&words| words <= 32).ok_or_else(too_wide)?;
        let seat = match place {
            AsmPlace::Output(output) if earlier[*output as usize].words < words => {
                return Err(too_wide());
            }
            AsmPlace::Output(output) => Seat::Output(*output as usize),
            AsmPlace::Register(name) => match Run::parse(name, self.target) {
                Some(run) if run.count < words => return Err(too_wide()),
                Some(run) => Seat::Fixed(run),
                None => {
                    return Err(Error::unsupported(format!(
                        "an operand of inline assembly cannot lie in {name:?}"
                    ))
                    .with_remedy("name VGPRs, SGPRs that the GPU has, vcc, m0 or exec"));
                }
            },
            AsmPlace::Accumulator => {
                return Err(Error::unsupported("accumulation registers are not supported")
                    .with_remedy("use the constraint `v`"));
            }
            _ => Seat::Own,
        };
        Ok(AssemblyOperand { is_scalar, words, seat })
    }

    /// Settles the clobbers: those that are declared, fixed operands, VCC, and whatever else the text
    /// is seen to write. A register that it writes with two sets of stand-ins is named in the text.
    fn rehearse(&self, assembly: &mut Assembly, asm: &InlineAsm) -> Result<Vec<Step>> {
        let mut next = [0, 0];
        let mut stand_ins = || {
            let run = |operand: &AssemblyOperand| {
                let next = &mut next[usize::from(operand.is_scalar)];
                let first = u16::next_multiple_of(
                    *next,
                    u16::from(operand.words).next_power_of_two().min(4),
                );
                *next = first + u16::from(operand.words);
                Run {
                    first: if operand.is_scalar {
                        Register::sgpr(first)
                    } else {
                        Register::vgpr(first)
                    },
                    count: operand.words,
                }
            };
            assembly.operands.iter().map(run).collect::<Vec<_>>()
        };
        let sets = [stand_ins(), stand_ins()];
        let result_words: u32 = assembly.operands[..assembly.outputs]
            .iter()
            .map(|output| u32::from(output.words))
            .sum();
        if result_words > 32 || next[0] > 256 || next[1] > 96 {
            return Err(Error::limit("inline assembly has at most 32 words of outputs, and 128 VGPRs and 48 SGPRs of operands")
                .with_remedy("split it into several statements"));
        }
        let [first, second] =
            [assembly.assemble(&sets[0], self.target)?, assembly.assemble(&sets[1], self.target)?];
        let fixed = assembly.operands.iter().filter_map(|operand| {
            if let Seat::Fixed(run) = operand.seat { Some(run) } else { None }
        });
        let declared = asm
            .clobbers
            .iter()
            .map(String::as_str)
            .chain(["vcc"])
            .filter_map(|name| Run::parse(name, self.target));
        let mut clobbers = &written(&first) & &written(&second);
        clobbers.extend(fixed.chain(declared).flat_map(Run::registers));
        // The others are not allocated.
        clobbers
            .retain(|register| *register < Register::ttmp(0) || register.vgpr_index().is_some());
        assembly.clobbers = clobbers.into_iter().collect();
        Ok(first)
    }
}

fn changes_memory((inst, _): &Step) -> bool {
    matches!(inst.opcode.access(), Some(Access::Store | Access::Atomic))
        || inst.opcode == Opcode::exp
        || inst.image().is_some_and(|image| image.op().writes_memory())
}

/// The SGPRs and VGPRs that instructions write.
fn written(steps: &[Step]) -> BTreeSet<Register> {
    let results = steps.iter().flat_map(|(inst, _)| {
        inst.results().chain(inst.sources().filter(|_| inst.opcode == Opcode::v_swap_b32))
    });
    let run = |operand: texelc_isa::Operand| {
        let first = match operand.kind {
            OperandKind::Sgpr => Register::sgpr(operand.value as u16),
            _ => operand.is_vgpr().then(|| Register::vgpr(operand.value as u16))?,
        };
        Some(Run { first, count: operand.dwords })
    };
    results.filter_map(run).flat_map(Run::registers).collect()
}

/// Finds the operands in the text: `$0`, `${0}`, or `${0:c}` and `${0:n}` for a number and its negation.
fn pieces(asm: &InlineAsm, meanings: &[Meaning], whole: u32) -> Result<Vec<(Piece, u32)>> {
    let (mut pieces, mut rest) = (Vec::new(), asm.text.as_str());
    while let Some(next) = rest.chars().next() {
        let offset = asm.offsets.get(asm.text.len() - rest.len()).copied().unwrap_or(whole);
        rest = &rest[next.len_utf8()..];
        if next != '$' {
            pieces.push((Piece::Char(next), offset));
            continue;
        }
        let name;
        (name, rest) = match rest.strip_prefix('{').and_then(|inner| inner.split_once('}')) {
            Some(parts) => parts,
            None if rest.starts_with(['$', '|']) => rest.split_at(1),
            None => rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len())),
        };
        let (number, modifier) = name.split_once(':').unwrap_or((name, ""));
        let text =
            match (number.parse().ok().and_then(|index: usize| meanings.get(index)), modifier) {
                (Some(&Meaning::Operand(index)), "" | "r") => {
                    pieces.push((Piece::Operand(index), offset));
                    continue;
                }
                (Some(&Meaning::Number(bits, value)), "") if !(-16..=64).contains(&value) => {
                    format!("{bits:#x}")
                }
                (Some(&Meaning::Number(_, value)), "" | "c") => value.to_string(),
                (Some(&Meaning::Number(_, value)), "n") => value.wrapping_neg().to_string(),
                _ => match name {
                    "$" | "|" => name,
                    // Each statement is assembled by itself, so its labels need no number of their own.
                    ":uid" => "0",
                    ":comment" => ";",
                    ":private" => ".L",
                    _ => {
                        return Err(Error::invalid(format!(
                            "this names none of the {} operands of the inline assembly",
                            meanings.len()
                        ))
                        .with_remedy("write `$0` for the first, and `$$` for a dollar sign")
                        .or_at(offset));
                    }
                }
                .to_owned(),
            };
        pieces.extend(text.chars().map(|c| (Piece::Char(c), offset)));
    }
    Ok(pieces)
}
