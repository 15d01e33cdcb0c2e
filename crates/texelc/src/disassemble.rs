//! Machine code to assembly, from raw bytes, hex text or an ELF object.

use texelc_ir::FileKind;
use texelc_isa::elf::{ElfError, Object};
use texelc_isa::{Listing, Target};

use crate::assemble::{mismatch, other_language};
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
        let is_text = |text: &str| {
            !text.contains(|c: char| {
                c.is_control() && !c.is_whitespace() && c != '\x1a' || c == '\u{fffd}'
            })
        };
        if FileKind::of_binary(input) == Some(FileKind::Elf) {
            CodeFormat::Elf
        } else if decode_text(input)
            .is_ok_and(|text| is_text(&text) || parse_hex(&text).is_ok_and(|code| !code.is_empty()))
        {
            CodeFormat::Hex
        } else {
            CodeFormat::Raw
        }
    }
}

/// Disassembles each code section of an ELF file, or raw or hex code as one listing.
///
/// An ELF file names its GPU, so there `target` may be `None`. It does not name the wave size:
/// from GFX10 on, pass a target for wave64 code. Words that are no instruction are listed as data.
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
    crate::guard(|| disassemble_unguarded(input, format, target))?
}

fn disassemble_unguarded(
    input: &[u8],
    format: CodeFormat,
    target: Option<Target>,
) -> Result<Vec<Listing>, Diagnostic> {
    let parsed;
    let code = match format {
        CodeFormat::Elf => return disassemble_object(input, target),
        CodeFormat::Raw => match FileKind::of_binary(input) {
            Some(kind @ (FileKind::Bitcode | FileKind::SpirV)) => {
                return Err(mismatch(kind, "machine code"));
            }
            _ => input,
        },
        CodeFormat::Hex => {
            let text = decode_text(input)?;
            parsed = parse_hex(&text).map_err(|error| other_language(&text).unwrap_or(error))?;
            &parsed
        }
    };
    check_size(code.len())?;
    let target = target.ok_or_else(|| {
        Diagnostic::error("only an ELF object names its GPU")
            .with_help("give the GPU, as in `--gpu gfx1030`")
    })?;
    Ok(vec![Listing::new(code, target)])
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

fn read_object(input: &[u8]) -> Result<Object<'_>, Diagnostic> {
    Object::read(input).map_err(|error| {
        let help = if matches!(error, ElfError::OtherMachine(_)) {
            "if it embeds GPU code, extract that first"
        } else {
            ""
        };
        Diagnostic::error(error.to_string()).with_help(help)
    })
}

fn disassemble_object(input: &[u8], target: Option<Target>) -> Result<Vec<Listing>, Diagnostic> {
    let object = read_object(input)?;
    let target = target.map_or_else(|| header_target(&object), Ok)?;
    check_size(
        object
            .sections
            .iter()
            .filter(|section| section.is_code())
            .map(|section| section.data.len())
            .sum(),
    )?;
    Ok(Listing::of_object(&object, target))
}

fn check_size(bytes: usize) -> Result<(), Diagnostic> {
    if bytes <= MAX_CODE_BYTES {
        return Ok(());
    }
    let message =
        format!("{bytes} bytes of code are more than the limit of {} MiB", MAX_CODE_BYTES >> 20);
    Err(Diagnostic::error(message)
        .with_help("split it, or decode it with texelc_isa::decode, which has no limit"))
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
