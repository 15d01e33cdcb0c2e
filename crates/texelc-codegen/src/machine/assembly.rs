//! Inline assembly, from lowering until its operands have registers.

use super::Register;
use crate::{Error, Result};
use std::fmt::Write;
use texelc_isa::assembler::{self, Echo};
use texelc_isa::elf::OsAbi;
use texelc_isa::{Inst, Opcode, Target};

/// The most code that one statement may give.
const MAX_BYTES: usize = 1 << 16;

/// Registers that follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub first: Register,
    pub count: u8,
}

impl Run {
    const NAMED: [(&str, Register, u8); 7] = [
        ("vcc", Register::VCC, 2),
        ("vcc_lo", Register::VCC, 1),
        ("vcc_hi", Register(Register::VCC.0 + 1), 1),
        ("m0", Register::M0, 1),
        ("exec", Register::EXEC, 2),
        ("exec_lo", Register::EXEC, 1),
        ("exec_hi", Register::EXEC_HI, 1),
    ];

    /// Reads a name such as `v7`, `s[4:5]` or `vcc`.
    pub fn parse(name: &str, target: Target) -> Option<Run> {
        if let Some(&(_, first, count)) = Self::NAMED.iter().find(|row| row.0 == name) {
            return Some(Run { first, count });
        }
        let (file, numbers) = name.split_at(name.find(|c: char| !c.is_ascii_lowercase())?);
        let numbers = numbers.trim_start_matches('[').trim_end_matches(']');
        let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
        let [first, last] = [first.parse::<u8>().ok()?, last.parse().ok()?];
        let (register, end) = match file {
            "v" => (Register::vgpr(first.into()), 256),
            "s" => (Register::sgpr(first.into()), target.addressable_sgprs()),
            "ttmp" => (Register::ttmp(first.into()), 16),
            _ => return None,
        };
        (u32::from(last) < end)
            .then_some(Run { first: register, count: last.checked_sub(first)?.checked_add(1)? })
    }

    pub fn registers(self) -> impl Iterator<Item = Register> {
        (self.first.0..).take(self.count.into()).map(Register)
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(row) = Self::NAMED.iter().find(|row| (row.1, row.2) == (self.first, self.count))
        {
            return f.write_str(row.0);
        }
        let (file, first) =
            match (self.first.vgpr_index(), self.first.0.checked_sub(Register::ttmp(0).0)) {
                (Some(index), _) => ("v", index),
                (_, Some(index)) => ("ttmp", index),
                _ => ("s", self.first.0),
            };
        match self.count {
            1 => write!(f, "{file}{first}"),
            count => write!(f, "{file}[{first}:{}]", first + u16::from(count) - 1),
        }
    }
}

/// Where the text finds an operand. Allocation chooses freely for every operand, apart from all
/// others; one that must lie elsewhere is moved there before the text, or from there after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seat {
    Own,
    Fixed(Run),
    /// Where the output with this index has its seat.
    Output(usize),
}

/// An operand that lies in registers.
#[derive(Clone, Copy, Debug)]
pub struct AssemblyOperand {
    pub is_scalar: bool,
    pub words: u8,
    pub seat: Seat,
}

#[derive(Clone, Copy, Debug)]
pub enum Piece {
    Char(char),
    /// An index into [`Assembly::operands`].
    Operand(u16),
}

#[derive(Clone, Debug, Default)]
pub struct Assembly {
    /// Each piece has its place in the source.
    pub text: Vec<(Piece, u32)>,
    /// The place of the whole.
    pub offset: u32,
    /// The outputs, and then the inputs.
    pub operands: Vec<AssemblyOperand>,
    pub outputs: usize,
    /// The registers that no other value may be in.
    pub clobbers: Vec<Register>,
}

/// An instruction, and for a branch the index of the one that it goes to.
pub type Step = (Inst, Option<usize>);

impl Assembly {
    /// Where the text finds an operand, given the registers that allocation chose for each.
    pub fn seat(&self, operand: usize, own: &[Run]) -> Run {
        match self.operands[operand].seat {
            Seat::Own => own[operand],
            Seat::Fixed(run) => run,
            Seat::Output(output) => self.seat(output, own),
        }
    }

    pub fn assemble(&self, own: &[Run], target: Target) -> Result<Vec<Step>> {
        let (mut text, mut offsets) = (String::new(), Vec::new());
        for &(piece, offset) in &self.text {
            match piece {
                Piece::Char(c) => text.push(c),
                Piece::Operand(index) => _ = write!(text, "{}", self.seat(index.into(), own)),
            }
            offsets.resize(text.len(), offset);
        }
        let assembled = assembler::assemble(&text, target, OsAbi::None, Echo::Nothing);
        if let Some(error) = assembled.errors.first() {
            let start = error.span.start.min(text.len());
            let line = text
                .lines()
                .nth(text.as_bytes()[..start].iter().filter(|&&byte| byte == b'\n').count());
            return Err(Error::invalid(format!("in inline assembly: {}", error.message))
                .with_remedy(format!(
                    "with its operands, the line reads {:?}",
                    line.unwrap_or_default().trim()
                ))
                .or_at(offsets.get(start).or(offsets.last()).copied().unwrap_or(self.offset)));
        }
        let steps = match &assembled.object.sections[..] {
            [code, ..] if code.data.len() > MAX_BYTES => Err("has more than 64 KiB of code"),
            [code, others @ ..] if others.iter().all(|other| other.data.is_empty()) => {
                match code.relocations.is_empty() {
                    true => decode(&code.data, target),
                    false => Err("names a symbol that it does not define"),
                }
            }
            _ => Err("puts data in another section"),
        };
        steps.map_err(|cause| {
            Error::unsupported(format!("this inline assembly {cause}"))
                .with_remedy("keep to instructions, and to branches between its own labels")
                .or_at(self.offset)
        })
    }
}

fn decode(code: &[u8], target: Target) -> std::result::Result<Vec<Step>, &'static str> {
    use Opcode::*;
    let (mut insts, mut starts, mut start) = (Vec::new(), vec![0], 0);
    while start < code.len() {
        let decoded = texelc_isa::decode(&code[start..], target).ok();
        let decoded = decoded.filter(|(inst, _)| texelc_isa::encode(inst, target).is_ok());
        let (inst, length) = decoded.ok_or("holds bytes that are no instruction")?;
        start += length;
        insts.push(inst);
        starts.push(start);
    }
    let step = |(inst, &end): (Inst, &usize)| match inst.opcode {
        s_branch | s_cbranch_scc0 | s_cbranch_scc1 | s_cbranch_vccz | s_cbranch_vccnz
        | s_cbranch_execz | s_cbranch_execnz => {
            let to = end.wrapping_add_signed(4 * isize::from(inst.mods.simm16() as i16));
            Ok((
                inst,
                Some(
                    starts
                        .binary_search(&to)
                        .map_err(|_| "branches to no instruction of its own")?,
                ),
            ))
        }
        s_setpc_b64 | s_swappc_b64 | s_rfe_b64 | s_cbranch_g_fork | s_cbranch_join => {
            Err("jumps to a computed address")
        }
        opcode if opcode.is_branch() => {
            Err("has a call, or a branch of a kind that the compiler cannot follow")
        }
        _ => Ok((inst, None)),
    };
    insts.into_iter().zip(&starts[1..]).map(step).collect()
}
