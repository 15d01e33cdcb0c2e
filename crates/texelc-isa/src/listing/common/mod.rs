//! A short cut from bits to text for most of a shader: 32-bit vector arithmetic.
//! What it prints is pieced together from what the general printer gave for the first such word.

mod long;

use crate::codec::{FIRST_VGPR, LITERAL, ShortFields};
use crate::{Inst, Opcode, Operand, OperandKind, OperandType, Target};

const FIRST_CONSTANT: u32 = 128;

/// Text that is copied whole, which is quicker than copying its length.
#[derive(Clone, Copy)]
struct Padded<const N: usize> {
    bytes: [u8; N],
    length: u8,
}

impl<const N: usize> Padded<N> {
    fn new(text: &str) -> Option<Self> {
        let mut bytes = [0; N];
        bytes.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        Some(Self { bytes, length: text.len() as u8 })
    }

    #[inline(always)]
    fn append_to(&self, out: &mut Vec<u8>) {
        let end = out.len() + usize::from(self.length);
        out.extend_from_slice(&self.bytes);
        out.truncate(end);
    }
}

/// What is known about an opcode or an operand.
#[derive(Clone, Copy)]
enum Known<T> {
    NotYet,
    Uncommon,
    Common(T),
}

impl<T> Known<T> {
    #[inline(always)]
    fn get(&mut self, learn: impl FnOnce() -> Option<T>) -> Option<&T> {
        if matches!(self, Known::NotYet) {
            *self = learn().map_or(Known::Uncommon, Known::Common);
        }
        if let Known::Common(known) = self { Some(known) } else { None }
    }
}

#[derive(Clone, Copy)]
struct Pattern {
    /// The text before the first operand that has a field.
    head: Padded<28>,
    has_result: bool,
    has_second_source: bool,
    /// The lane mask that it reads, which leaves the scalar bus no sure room.
    tail: Option<Padded<8>>,
}

pub(super) struct Common {
    target: Target,
    patterns: Vec<Known<Pattern>>,
    /// By source code.
    operands: Vec<Known<Padded<8>>>,
    long: long::Tables,
}

impl Common {
    pub fn new(target: Target) -> Self {
        let patterns = vec![Known::NotYet; ShortFields::OPCODES];
        Self {
            target,
            patterns,
            operands: vec![Known::NotYet; 2 * FIRST_VGPR as usize],
            long: long::Tables::new(),
        }
    }

    /// Appends the instruction that `code` starts with and gives its length, if it is common.
    #[inline(always)]
    pub fn print(&mut self, code: &[u8], out: &mut Vec<u8>) -> Option<usize> {
        let (&word, rest) = code.split_first_chunk()?;
        let (fields, target) = (ShortFields::of(u32::from_le_bytes(word))?, self.target);
        let pattern = self.patterns[fields.opcode].get(|| learn_pattern(fields, target))?;
        let mut operand =
            |code: u32| self.operands[code as usize].get(|| learn_operand(code, target)).copied();
        if pattern.tail.is_some() && (fields.first < FIRST_CONSTANT || fields.first == LITERAL) {
            return None;
        }
        let (result, second) = (operand(fields.result)?, operand(fields.second)?);
        let first = match fields.first {
            LITERAL => Err(plain_literal(u32::from_le_bytes(*rest.first_chunk()?), target)?),
            code => Ok(operand(code)?),
        };
        pattern.head.append_to(out);
        if pattern.has_result {
            result.append_to(out);
            out.extend_from_slice(b", ");
        }
        match first {
            Ok(text) => text.append_to(out),
            Err(text) => text.append_to(out),
        }
        if pattern.has_second_source {
            out.extend_from_slice(b", ");
            second.append_to(out);
        }
        pattern.tail.inspect(|tail| tail.append_to(out));
        Some(if first.is_ok() { 4 } else { 8 })
    }
}

/// A literal that does not have the value of an inline constant.
#[inline]
fn plain_literal(bits: u32, target: Target) -> Option<Padded<10>> {
    if Operand::inline(bits.into(), OperandType::B32, target).is_some() {
        return None;
    }
    let digits = 8 - bits.leading_zeros() / 4;
    let mut bytes = *b"0x________";
    bytes[2..].copy_from_slice(&super::write::hex_digits(bits << (32 - 4 * digits)));
    Some(Padded { bytes, length: 2 + digits as u8 })
}

/// The instruction and its text, if it is legal.
fn probe(code: &[u8], target: Target) -> Option<(Inst, String)> {
    let (inst, length) = crate::decode(code, target).ok()?;
    let again = crate::encode(&inst, target).ok()?;
    super::notes::omissions(&code[..length], &again, target).is_none().then_some(())?;
    let mut text = String::new();
    crate::print(&inst, target, &mut text);
    Some((inst, text))
}

fn is_common(opcode: Opcode) -> bool {
    let is_dword = |ty: &OperandType| matches!(ty, OperandType::B32 | OperandType::F32);
    opcode.shape().is_plain && !opcode.src_types().is_empty()
        || opcode == Opcode::v_cndmask_b32
        || opcode.is_compare() && opcode.src_types().iter().all(is_dword)
}

#[cold]
fn learn_pattern(fields: ShortFields, target: Target) -> Option<Pattern> {
    let (inst, text) = probe(&fields.with_v0_everywhere().to_le_bytes(), target)?;
    let (opcode, types) = (inst.opcode, inst.opcode.src_types());
    is_common(opcode).then_some(())?;
    let (selects, compares) = (opcode == Opcode::v_cndmask_b32, opcode.is_compare());
    Some(Pattern {
        head: Padded::new(&text[..text.find(" v0")? + 1])?,
        has_result: !compares,
        has_second_source: types.len() > 1,
        tail: if selects { Some(Padded::new(&text[text.rfind(',')?..])?) } else { None },
    })
}

#[cold]
fn learn_operand(code: u32, target: Target) -> Option<Padded<8>> {
    let (inst, text) = probe(&ShortFields::move_from(code).to_le_bytes(), target)?;
    matches!(inst.srcs[0].kind, OperandKind::Vgpr | OperandKind::Sgpr | OperandKind::Inline)
        .then(|| Padded::new(text.rsplit_once(' ')?.1))?
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Gpu;

    #[test]
    fn the_short_cut_prints_what_the_general_way_does() {
        let (mut random, mut taken) = (fastrand::Rng::with_seed(7), 0);
        for target in Gpu::all().map(Target::new) {
            let mut common = Common::new(target);
            for _ in 0..4000 {
                let family = random.choice([0, 0x7c00_0000, 0x7e00_0000]).unwrap();
                let literal = if random.u8(..8) == 0 { LITERAL } else { random.u32(..512) };
                let word = random.u32(..) & 0x7fff_fe00 | family | literal;
                let next = [random.u32(..) >> random.u8(..32), 1f32.to_bits()][random.usize(..2)];
                let (code, mut quick) = ([word, next].map(u32::to_le_bytes), Vec::new());
                let Some(length) = common.print(code.as_flattened(), &mut quick) else {
                    assert_eq!(quick, []);
                    continue;
                };
                let (inst, decoded) = crate::decode(code.as_flattened(), target).unwrap();
                let mut text = String::new();
                crate::print(&inst, target, &mut text);
                assert_eq!((str::from_utf8(&quick).unwrap(), length), (&*text, decoded));
                assert!(crate::encode(&inst, target).is_ok(), "{text} on {}", target.gpu());
                taken += 1;
            }
        }
        assert!(taken > 20_000, "{taken}");
    }
}
