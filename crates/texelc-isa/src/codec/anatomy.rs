//! The length and the named fields of an encoding, which hold even where it does not decode.

use super::field::{Field, bits};
use super::registers::LITERAL;
use super::vector_fields::{dpp, long, sdwa, short};
use super::{Family, MAX_DWORDS, Reader, buffer, dual, export, flat, interp, lds, scalar, smem};
use crate::image::{self, BitField, ImageOp};
use crate::table::{VOP2_BASE, by_number, vop1_base};
use crate::{Class, Feature, Generation, Opcode, Target};

/// What a family's file tells about an encoding.
pub(super) struct Parts {
    pub name: &'static str,
    pub number: u32,
    pub opcode: Option<Opcode>,
    pub dwords: usize,
    /// Without the opcode.
    pub fields: Vec<(&'static str, Field)>,
}

impl Reader {
    pub(super) fn parts(
        &self,
        name: &'static str,
        class: Class,
        number: u32,
        dwords: usize,
    ) -> Parts {
        let opcode = by_number(class, number, self.target);
        Parts { name, number, opcode, dwords, fields: Vec::new() }
    }
}

impl Parts {
    pub fn with(mut self, fields: impl IntoIterator<Item = (&'static str, Field)>) -> Self {
        self.fields.extend(fields);
        self
    }

    pub fn has_constant(&self) -> bool {
        self.opcode.is_some_and(|opcode| (0..3).any(|at| opcode.shape().is_k(at)))
    }
}

pub(crate) struct Anatomy {
    /// The encoding's name in AMD's manuals.
    pub name: &'static str,
    pub number: u32,
    /// None if the GPU has no instruction of that number.
    pub mnemonic: Option<&'static str>,
    pub dwords: usize,
    pub fields: Vec<BitField>,
}

impl Anatomy {
    /// Of the instruction that `words` start with. None if no encoding starts so.
    pub fn of(words: &[u32; MAX_DWORDS], target: Target) -> Option<Anatomy> {
        if image::is_image(words[0], target) {
            return Some(of_image(words, target));
        }
        let bits = words[..3].iter().rev().fold(0, |bits, &word| bits << 32 | u128::from(word));
        let reader = &Reader { bits, dwords: 1, target };
        let family = Family::of(words[0], target)?;
        let Parts { name, number, opcode, dwords, fields } = match family {
            Family::Short => of_short(reader),
            Family::Long | Family::Packed => of_long(reader, family == Family::Packed),
            Family::Scalar => scalar::parts(reader),
            Family::Smem => smem::parts(reader),
            Family::Export => export::parts(reader),
            Family::Dual => dual::parts(reader),
            Family::Interp | Family::Vinterp | Family::LdsDirect => interp::parts(reader, family),
            Family::Lds => lds::parts(reader),
            Family::Flat => flat::parts(reader),
            Family::Buffer { is_typed } => buffer::parts(reader, is_typed),
        };
        let fields = fields.into_iter().map(|(name, field)| field.named(name, reader.get(field)));
        let fields = fields.filter(|field| field.width > 0).collect();
        let mnemonic = opcode.map(|opcode| opcode.mnemonic(target));
        Some(Anatomy { name, number, mnemonic, dwords, fields })
    }
}

/// The first five dwords, with zeros past the end.
pub(crate) fn padded_words(bytes: &[u8]) -> [u32; MAX_DWORDS] {
    let words = bytes.as_chunks().0;
    std::array::from_fn(|at| words.get(at).map_or(0, |&word| u32::from_le_bytes(word)))
}

/// How many bytes to pass over where [`decode`](super::decode) fails: all that the encoding takes,
/// as far as there are whole dwords.
#[doc(hidden)]
pub fn refused_length(bytes: &[u8], target: Target) -> usize {
    let dwords = Anatomy::of(&padded_words(bytes), target).map_or(1, |anatomy| anatomy.dwords);
    4 * dwords.min(bytes.len() / 4).max(1)
}

fn of_image(words: &[u32], target: Target) -> Anatomy {
    let all = image::bit_fields(words, target);
    let value = |name| all.iter().find(|field| field.name == name).map_or(0, |field| field.value);
    let (number, generation) = (value("op") | value("op.hi") << 7, target.generation());
    let dwords = if generation >= Generation::Gfx12 { 3 } else { 2 + value("nsa") as usize };
    let op = ImageOp::from_opcode(number as u8, generation).filter(|op| op.exists_on(&target));
    let mut fields = image::bit_fields(&words[..dwords], target);
    fields.retain(|field| !matches!(field.name, "op" | "op.hi" | "encoding"));
    Anatomy {
        name: "image",
        number,
        mnemonic: op.map(|op| op.mnemonic(generation)),
        dwords,
        fields,
    }
}

fn is_dpp(code: u32, target: Target) -> bool {
    code == dpp::MARK16 && target.has(Feature::Dpp)
        || matches!(code, dpp::MARK8 | dpp::MARK8_FI) && target.has(Feature::Dpp8)
}

fn of_short(reader: &Reader) -> Parts {
    let (target, first) = (reader.target, reader.get(short::SRC0));
    let (result, second) = (("vdst", short::VDST), ("src1", short::SRC1));
    let (name, base, opcode, fields) = match reader.get(short::VOP2_OP) {
        short::VOP1 => ("VOP1", vop1_base(target), short::VOP1_OP, vec![result]),
        short::VOPC => ("VOPC", 0, short::VOPC_OP, vec![second]),
        _ => ("VOP2", VOP2_BASE, short::VOP2_OP, vec![result, second]),
    };
    let number = reader.get(opcode);
    let mut parts = Parts { number, ..reader.parts(name, Class::Valu, base + number, 1) };
    parts.opcode = parts.opcode.filter(|_| base == 0 || number < 0x80);
    let is_sdwa = first == sdwa::MARK && target.has(Feature::Sdwa);
    if is_sdwa {
        use sdwa::*;
        let pairs = [
            (["src0_sel", "src1_sel"], SEL),
            (["src0_sext", "src1_sext"], SEXT),
            (["src0_neg", "src1_neg"], NEG),
            (["src0_abs", "src1_abs"], ABS),
            (["s0", "s1"], IS_SCALAR),
        ];
        parts =
            parts.with(pairs.into_iter().flat_map(|(names, fields)| names.into_iter().zip(fields)));
        parts = match name == "VOPC" && target.has(Feature::SdwaScalar) {
            true => parts.with([("sdst", SDST)]),
            false => parts.with([
                ("dst_sel", DST_SEL),
                ("dst_unused", DST_UNUSED),
                ("clamp", CLAMP),
                ("omod", OMOD),
            ]),
        };
        parts = parts.with([("src0", SRC0)]);
    } else if first == dpp::MARK16 && is_dpp(first, target) {
        use dpp::*;
        let fields = [
            ("src0", SRC0),
            ("dpp_ctrl", CONTROL),
            ("src0_neg", NEG[0]),
            ("src0_abs", ABS[0]),
            ("src1_neg", NEG[1]),
            ("src1_abs", ABS[1]),
        ];
        parts = parts.with(fields.map(|(name, field)| (name, field.in_next_dword())));
    }
    let is_long = is_sdwa || is_dpp(first, target) || first == LITERAL || parts.has_constant();
    Parts { dwords: 1 + usize::from(is_long), ..parts }.with(fields).with([("src0", short::SRC0)])
}

fn of_long(reader: &Reader, is_packed: bool) -> Parts {
    let target = reader.target;
    let mut parts = match is_packed {
        true => reader.parts("VOP3P", Class::Vop3p, reader.get(long::PACKED_OP), 2),
        false => reader.parts("VOP3", Class::Valu, reader.get(long::opcode(target)), 2),
    };
    let count = parts.opcode.map_or(3, |opcode| opcode.src_types().len());
    let has_literal = long::SRCS.iter().take(count).any(|&field| reader.get(field) == LITERAL);
    let has_lanes =
        is_dpp(reader.get(long::SRCS[0]), target) && target.generation() >= Generation::Gfx11;
    let is_interp = parts.opcode.is_some_and(|opcode| opcode.class() == Class::Interp);
    parts.dwords +=
        usize::from(has_literal && target.has(Feature::Vop3Literal) && !is_interp || has_lanes);
    let has_carry = parts.opcode.is_some_and(Opcode::has_carry_out);
    let op_sel =
        if target.generation() >= Generation::Gfx9 { long::OP_SEL } else { super::field::ABSENT };
    let middle = match (is_packed, has_carry) {
        (true, _) => {
            vec![("neg_hi", long::ABS), ("op_sel", bits(13, 11)), ("op_sel_hi", long::OP_SEL_HI[0])]
        }
        (_, true) => vec![("sdst", long::SDST), ("omod", long::OMOD)],
        _ => vec![("abs", long::ABS), ("op_sel", op_sel), ("omod", long::OMOD)],
    };
    let sources = ["src0", "src1", "src2"].into_iter().zip(long::SRCS);
    let rest = [("neg", long::NEG), ("clamp", long::clamp(has_carry, target))];
    parts.with([("vdst", long::VDST)]).with(sources).with(middle).with(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_length_and_the_name_are_the_decoders() {
        let (mut random, mut compared) = (fastrand::Rng::with_seed(5), 0);
        for target in crate::Gpu::all().map(Target::new) {
            for _ in 0..4000 {
                let mut words = [0; MAX_DWORDS].map(|_| random.u32(..) & random.u32(..));
                words[0] |= random.u32(..) << 23;
                let at = random.usize(..6);
                if at < 2 {
                    words[at] =
                        words[at] & !0x1ff | random.choice([0xe9, 0xf9, 0xfa, 0xff]).unwrap();
                }
                let code = words.map(u32::to_le_bytes);
                let Ok((inst, length)) = crate::decode(code.as_flattened(), target) else {
                    continue;
                };
                // The decoder takes no literal for a source that the instruction lacks.
                if inst.opcode.is_valu() && inst.sources().next().is_none() {
                    continue;
                }
                let anatomy = Anatomy::of(&words, target).unwrap();
                let name = inst.image().map_or(inst.opcode.mnemonic(target), |image| {
                    image.op().mnemonic(target.generation())
                });
                assert_eq!(
                    (4 * anatomy.dwords, anatomy.mnemonic),
                    (length, Some(name)),
                    "{words:x?} on {}",
                    target.gpu()
                );
                compared += 1;
            }
        }
        assert!(compared > 50_000, "{compared}");
    }
}
