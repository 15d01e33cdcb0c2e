//! Machine code to assembly, from raw bytes, hex text or an ELF object.

use std::borrow::Cow;
use std::ops::Range;

use texelc_ir::FileKind;
use texelc_isa::elf::{ElfError, Object, Stated};
use texelc_isa::{Gpu, Listing, Opcode, Target};

use crate::assemble::{mismatch, other_language};
use crate::functions::{functions, leaves_wave_size, wave_size, wave_size_of_code, with_wave_size};
use crate::{Diagnostic, decode_text};

/// The most code that is disassembled at once, in bytes.
pub const MAX_CODE_BYTES: usize = 16 << 20;

/// How machine code is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CodeFormat {
    /// A relocatable or linked ELF file.
    Elf,
    /// The bytes themselves.
    Raw,
    /// Text: bytes (`0x00,0x00,0x81,0xbf`), dwords (`bf810000`) or longer runs of bytes.
    Hex,
}

impl CodeFormat {
    /// Tells the format from the content: what is neither ELF nor text is raw.
    pub fn of(input: &[u8]) -> CodeFormat {
        // Text stays text with colour codes or a stray NUL, so that its reader can point at them.
        let strays = if str::from_utf8(input).is_ok() { input.len() / 32 } else { 0 };
        let is_odd = |c: char| {
            c.is_control() && !c.is_whitespace() && !"\x1a\x1b".contains(c) || c == '\u{fffd}'
        };
        let is_text = |text: &str| text.matches(is_odd).nth(strays).is_none();
        if FileKind::of_binary(input) == Some(FileKind::Elf) {
            CodeFormat::Elf
        } else if str::from_utf8(input).is_ok_and(is_text)
            || decode_text(input).is_ok_and(|text| {
                is_text(&text) || parse_hex(&text).is_ok_and(|code| !code.is_empty())
            })
        {
            CodeFormat::Hex
        } else {
            CodeFormat::Raw
        }
    }
}

/// Disassembles each code section of an ELF file, or raw or hex code as one listing.
///
/// An ELF file names its GPU, so there `target` may be `None`. The wave size is the target's;
/// [`disassemble_with`] can tell it from the input. Words that are no instruction are listed as data.
///
/// ```
/// use texelc::{CodeFormat, Target};
///
/// let target = Target::from_name("bonaire").ok();
/// let listings = texelc::disassemble(b"bf82ffff bf810000", CodeFormat::Hex, target)?;
/// assert_eq!(listings[0].to_string(), ".L0:\n\ts_branch .L0\n\ts_endpgm\n");
/// # Ok::<(), texelc::Diagnostic>(())
/// ```
pub fn disassemble(
    input: &[u8],
    format: CodeFormat,
    target: Option<Target>,
) -> Result<Vec<Listing>, Diagnostic> {
    let options = DisassembleOptions { format: Some(format), ..DisassembleOptions::default() };
    Ok(crate::guard(|| list(input, target, &options, false))??.listings)
}

/// Which code [`disassemble_with`] lists, and for what.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DisassembleOptions {
    /// `None` tells it from the content.
    pub format: Option<CodeFormat>,
    /// `None` takes the one that an ELF file names.
    pub gpu: Option<Gpu>,
    /// Feature switches. Unless they give the wave size, it comes from the object or the code.
    pub features: String,
    /// The bytes to pass over, of raw code or of each code section.
    pub offset: usize,
    /// The most bytes to list after those.
    pub length: Option<usize>,
    /// Stops after the first `s_endpgm` that no branch leads past.
    pub until_end: bool,
}

/// What [`disassemble_with`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Disassembly {
    /// What the code was decoded for.
    pub target: Target,
    /// One for each code section.
    pub listings: Vec<Listing>,
    /// The directives that make an HSA object's descriptors and metadata again.
    pub directives: String,
}

/// [`disassemble`] for a part of a dump, or for code whose wave size is unknown.
///
/// ```
/// let mut options = texelc::DisassembleOptions::default();
/// (options.gpu, options.offset, options.until_end) = (texelc::Gpu::from_name("navi21").ok(), 4, true);
/// let found = texelc::disassemble_with(b"ffffffff befe0a7e bf810000 ffffffff", &options)?;
/// assert_eq!(found.listings[0].to_string(), "\ts_wqm_b64 exec, exec\n\ts_endpgm\n");
/// assert_eq!(found.target.wave_size(), 64);
/// # Ok::<(), texelc::Diagnostic>(())
/// ```
pub fn disassemble_with(
    input: &[u8],
    options: &DisassembleOptions,
) -> Result<Disassembly, Diagnostic> {
    crate::guard(|| list(input, None, options, leaves_wave_size(&options.features)))?
}

impl DisassembleOptions {
    fn part(&self, code: &[u8], target: Target) -> Range<usize> {
        let start = self.offset.min(code.len());
        let end = start.saturating_add(self.length.unwrap_or(usize::MAX)).min(code.len());
        let (mut at, mut furthest) = (start, 0);
        // Wave32 has every instruction of wave64.
        let target = with_wave_size(target, Some(32));
        while self.until_end && at < end.min(start + MAX_CODE_BYTES) {
            let Ok((inst, length)) = texelc_isa::decode(&code[at..end], target) else {
                at += texelc_isa::refused_length(&code[at..end], target);
                continue;
            };
            at += length;
            if inst.opcode.is_branch() {
                furthest = furthest
                    .max(at.saturating_add_signed(4 * isize::from(inst.mods.simm16() as i16)));
            } else if inst.opcode == Opcode::s_endpgm && furthest < at {
                return start..at;
            }
        }
        start..end
    }
}

/// The GPU that is asked for, or else the object's, with `features`.
pub(crate) fn choose_target(
    object: Option<&Object>,
    gpu: Option<Gpu>,
    features: &str,
) -> Result<Target, Diagnostic> {
    let target = match (gpu, object) {
        (Some(gpu), _) => Target::new(gpu),
        (None, Some(object)) => header_target(object)?,
        (None, None) => {
            return Err(Diagnostic::error("only an ELF object names its GPU")
                .with_help("give the GPU, as in `--gpu gfx1030`"));
        }
    };
    target.with_features(features).map_err(|error| Diagnostic::error(error.to_string()))
}

fn list(
    input: &[u8],
    target: Option<Target>,
    options: &DisassembleOptions,
    tells_wave_size: bool,
) -> Result<Disassembly, Diagnostic> {
    let choose =
        |object| target.map_or_else(|| choose_target(object, options.gpu, &options.features), Ok);
    let code: Cow<[u8]> = match options.format.unwrap_or_else(|| CodeFormat::of(input)) {
        CodeFormat::Elf => {
            let object = read_object(input)?;
            return list_object(&object, choose(Some(&object))?, options, tells_wave_size);
        }
        CodeFormat::Raw => match FileKind::of_binary(input) {
            Some(kind @ (FileKind::Bitcode | FileKind::SpirV)) => {
                return Err(mismatch(kind, "machine code"));
            }
            _ => input.into(),
        },
        CodeFormat::Hex => {
            let text = decode_text(input)?;
            parse_hex(&text).map_err(|error| other_language(&text).unwrap_or(error))?.into()
        }
    };
    let target = choose(None)?;
    let part = options.part(&code, target);
    check_size(part.len())?;
    let told = tells_wave_size.then(|| wave_size_of_code(&code[part.clone()], target));
    let target = with_wave_size(target, told.flatten());
    Ok(Disassembly {
        target,
        listings: vec![Listing::of_part(&code, part, target)],
        directives: String::new(),
    })
}

/// The GPU that an ELF file names, with its default features.
#[doc(hidden)]
pub fn object_target(input: &[u8]) -> Result<Target, Diagnostic> {
    header_target(&read_object(input)?)
}

fn header_target(object: &Object) -> Result<Target, Diagnostic> {
    object.gpu().map(Target::new).map_err(|error| {
        Diagnostic::error(error.to_string())
            .with_help("to decode it for another GPU, give that with `--gpu`")
    })
}

pub(crate) fn read_object(input: &[u8]) -> Result<Object<'_>, Diagnostic> {
    Object::read(input).map_err(|error| {
        let help = if matches!(error, ElfError::OtherMachine(_)) {
            "if it embeds GPU code, extract that first"
        } else {
            ""
        };
        Diagnostic::error(error.to_string()).with_help(help)
    })
}

fn list_object(
    object: &Object,
    mut target: Target,
    options: &DisassembleOptions,
    tells_wave_size: bool,
) -> Result<Disassembly, Diagnostic> {
    let code = object.sections.iter().filter(|section| section.is_code());
    check_size(code.map(|section| options.part(&section.data, target).len()).sum())?;
    if tells_wave_size {
        let stated = Stated::read(object);
        let told = functions(object)
            .iter()
            .find_map(|function| wave_size(object, &stated, function, target));
        target = with_wave_size(target, told);
    }
    let listings = Listing::of_sections(object, target, |code| options.part(code, target));
    let is_whole = options.offset == 0 && options.length.is_none() && !options.until_end;
    let directives =
        if is_whole { texelc_isa::hsa::directives(object, target) } else { String::new() };
    Ok(Disassembly { target, listings, directives })
}

fn check_size(bytes: usize) -> Result<(), Diagnostic> {
    if bytes <= MAX_CODE_BYTES {
        return Ok(());
    }
    let message =
        format!("{bytes} bytes of code are more than the limit of {} MiB", MAX_CODE_BYTES >> 20);
    Err(Diagnostic::error(message).with_help("list a part with --offset and --length"))
}

/// The words of a byte list, each with its offset: what is not a separator or in a comment.
#[doc(hidden)]
pub fn hex_words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let code = text.lines().filter_map(|line| line.split(['#', ';']).next()?.split("//").next());
    let words = code.flat_map(|line| line.split(|c: char| c.is_whitespace() || c == ','));
    let words = words.flat_map(|word| word.split_inclusive(['[', ']'])).flat_map(|word| {
        let (before, bracket) = word.split_at(word.find(['[', ']']).unwrap_or(word.len()));
        [before, bracket]
    });
    words
        .filter(|word| !word.is_empty())
        .map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

/// Reads [`CodeFormat::Hex`].
#[doc(hidden)]
pub fn parse_hex(text: &str) -> Result<Vec<u8>, Diagnostic> {
    let words = || hex_words(text).filter(|(_, word)| !matches!(*word, "[" | "]"));
    // The last line of a plain dump can look like a dword.
    let is_dump = words().any(|(_, word)| word.len() > 8 && !word.contains(['x', 'X']));
    let mut code = Vec::new();
    for (at, word) in words() {
        let prefixed = word.strip_prefix("0x").or_else(|| word.strip_prefix("0X"));
        let digits = prefixed.unwrap_or(word);
        let number = |digits| u64::from_str_radix(digits, 16).unwrap_or_default();
        match digits.len() * usize::from(digits.bytes().all(|byte| byte.is_ascii_hexdigit())) {
            length @ 2.. if is_dump && prefixed.is_none() && length % 2 == 0 => {
                code.extend((0..length).step_by(2).map(|at| number(&digits[at..at + 2]) as u8));
            }
            length @ (1 | 2 | 8 | 16) => {
                code.extend(&number(digits).to_le_bytes()[..length.div_ceil(2)])
            }
            _ => {
                let help = "write bytes (0x81,0xbf) or dwords of 8 digits (bf810000); assembly goes to `texelc asm`, and `--format raw` reads a file as binary";
                return Err(Diagnostic::error("this is not a hex byte or dword")
                    .at(text, at..at + word.len())
                    .with_help(help));
            }
        }
    }
    Ok(code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hex_comes_in_several_spellings() {
        let spellings = [
            "[0x00,0x00,0x80,0xbf],[0,0,81,BF] # two",
            "bf800000\n0xBF810000 // two",
            "000080bf00\n0081bf",
            "0xbf810000bf800000",
        ];
        for text in spellings {
            assert_eq!(parse_hex(text).unwrap(), [0, 0, 0x80, 0xbf, 0, 0, 0x81, 0xbf], "{text}");
            assert_eq!(CodeFormat::of(text.as_bytes()), CodeFormat::Hex);
        }
        assert_eq!(CodeFormat::of(&[0, 0, 0x81, 0xbf]), CodeFormat::Raw);
    }

    #[test]
    fn a_bad_word_is_pointed_at() {
        let location = parse_hex("00 01\n02 bf8").unwrap_err().location.unwrap();
        assert_eq!((location.line, location.column), (2, 4));
    }
}
