//! Assembly to machine code.

use texelc_isa::assembler::{self, Echo};
use texelc_isa::elf::{Object, OsAbi};
use texelc_isa::{ParseError, Target};

use crate::{Diagnostic, Locator, decode_text};

/// An assembled file.
#[derive(Clone, Debug)]
pub struct Assembly {
    object: Object<'static>,
}

impl Assembly {
    /// The bytes of `.text`. Fields that a loader must fill in are zero.
    pub fn code(&self) -> &[u8] {
        &self.object.sections[0].data
    }

    /// Whether [`Assembly::code`] has fields that a loader must fill in.
    pub fn needs_relocation(&self) -> bool {
        !self.object.sections[0].relocations.is_empty()
    }

    /// The whole file as a relocatable ELF object.
    pub fn to_elf(&self) -> Vec<u8> {
        self.object.write()
    }
}

/// Assembles a file, given in UTF-8 or UTF-16. On failure it reports every faulty statement.
///
/// ```
/// let target = texelc::Target::from_name("gfx1030").unwrap();
/// let assembly = texelc::assemble("again: s_branch again", target).unwrap();
/// assert_eq!(assembly.code(), [0xff, 0xff, 0x82, 0xbf]);
///
/// let errors = texelc::assemble("s_nop 0\ns_endpmg", target).unwrap_err();
/// assert_eq!(errors[0].location.as_ref().unwrap().line, 2);
/// ```
pub fn assemble(source: impl AsRef<[u8]>, target: Target) -> Result<Assembly, Vec<Diagnostic>> {
    assemble_with_echo(source.as_ref(), target, OsAbi::None, Echo::Nothing).1
}

/// [`assemble`], with the text that `llvm-mc` prints for the statements that are right.
#[doc(hidden)]
pub fn assemble_with_echo(
    source: &[u8],
    target: Target,
    os_abi: OsAbi,
    echo: Echo,
) -> (String, Result<Assembly, Vec<Diagnostic>>) {
    let text = match not_assembly(source).map_or_else(|| decode_text(source), Err) {
        Ok(text) => text,
        Err(error) => return (String::new(), Err(vec![error])),
    };
    let assembled = assembler::assemble(&text, target, os_abi, echo);
    if assembled.errors.is_empty() {
        return (assembled.text, Ok(Assembly { object: assembled.object }));
    }
    if let Some(error) = other_language(&text) {
        return (String::new(), Err(vec![error]));
    }
    let mut locator = Locator::new(&text);
    let place = |ParseError { span, message, .. }| locator.place(Diagnostic::error(message), span);
    (assembled.text, Err(assembled.errors.into_iter().map(place).collect()))
}

const COMPILE_IT: &str = "compile it with `texelc compile`";
const NEEDS_A_DRIVER: &str =
    "texelc starts from LLVM IR or assembly; have a driver such as Mesa's RADV translate it first";

fn not_assembly(bytes: &[u8]) -> Option<Diagnostic> {
    let (what, help) = match bytes {
        [0x7f, b'E', b'L', b'F', ..] => ("an ELF object", "list it with `texelc disasm`"),
        _ => return compiler_input(bytes, "assembly"),
    };
    Some(Diagnostic::error(format!("this is {what}, not assembly")).with_help(help))
}

/// Names a binary file that a compiler would take, when `wanted` was expected.
pub(crate) fn compiler_input(bytes: &[u8], wanted: &str) -> Option<Diagnostic> {
    let (what, help) = match bytes {
        [b'B', b'C', 0xc0, 0xde, ..] => ("LLVM bitcode", COMPILE_IT),
        [0x03, 0x02, 0x23, 0x07, ..] => ("SPIR-V", NEEDS_A_DRIVER),
        _ => return None,
    };
    Some(Diagnostic::error(format!("this is {what}, not {wanted}")).with_help(help))
}

/// Names a text in another language, so that it gets one message instead of one for each line.
pub(crate) fn other_language(text: &str) -> Option<Diagnostic> {
    let (what, help) = text.lines().find_map(|line| {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
        if starts(&["define ", "target triple", "target datalayout"]) {
            Some(("LLVM IR", COMPILE_IT))
        } else {
            starts(&["#version "]).then_some(("GLSL", NEEDS_A_DRIVER))
        }
    })?;
    Some(
        Diagnostic::error(format!("this is {what}, not machine code or its assembly"))
            .with_help(help),
    )
}
