//! Assembly to machine code.

use std::path::PathBuf;

use texelc_ir::FileKind;
use texelc_isa::assembler::{self, Echo, Environment};
use texelc_isa::elf::{Object, OsAbi};
use texelc_isa::{ParseError, Target};

use crate::{Diagnostic, Locator, decode_text};

/// What assembly may refer to outside itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AssembleOptions {
    /// Where `.include` and `.incbin` look, in this order. With none, no file is read.
    pub include_folders: Vec<PathBuf>,
    /// Variables that are set before the first line.
    pub symbols: Vec<(String, i64)>,
}

impl AssembleOptions {
    fn read(&self, name: &str, is_text: bool) -> Result<Vec<u8>, String> {
        let mut paths = self.include_folders.iter().map(|folder| folder.join(name));
        let Some(path) = paths.find(|path| path.is_file()) else {
            return Err(format!(
                "no folder that is searched has the file {name:?}; name one with -I"
            ));
        };
        let refusal = |cause: String| format!("cannot include {name:?}: {cause}");
        let length = path.metadata().map_or(0, |metadata| metadata.len());
        crate::check_input_size(length.try_into().unwrap_or(usize::MAX))
            .map_err(|error| refusal(error.message))?;
        let bytes = std::fs::read(path).map_err(|error| refusal(error.to_string()))?;
        match is_text.then(|| decode_text(&bytes)) {
            Some(text) => {
                text.map(|text| text.as_bytes().to_vec()).map_err(|error| refusal(error.message))
            }
            None => Ok(bytes),
        }
    }
}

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
    assemble_with(source, target, &AssembleOptions::default())
}

/// [`assemble`], with files to include and symbols that are set from outside.
pub fn assemble_with(
    source: impl AsRef<[u8]>,
    target: Target,
    options: &AssembleOptions,
) -> Result<Assembly, Vec<Diagnostic>> {
    assemble_with_echo(source.as_ref(), target, OsAbi::None, Echo::Nothing, options).1
}

/// [`assemble`], with the text that `llvm-mc` prints for the statements that are right.
#[doc(hidden)]
pub fn assemble_with_echo(
    source: &[u8],
    target: Target,
    os_abi: OsAbi,
    echo: Echo,
    options: &AssembleOptions,
) -> (String, Result<Assembly, Vec<Diagnostic>>) {
    crate::guard(|| assemble_unguarded(source, target, os_abi, echo, options))
        .unwrap_or_else(|error| (String::new(), Err(vec![error])))
}

fn assemble_unguarded(
    source: &[u8],
    target: Target,
    os_abi: OsAbi,
    echo: Echo,
    options: &AssembleOptions,
) -> (String, Result<Assembly, Vec<Diagnostic>>) {
    let text = match wrong_kind(source, "assembly").map_or_else(|| decode_text(source), Err) {
        Ok(text) => text,
        Err(error) => return (String::new(), Err(vec![error])),
    };
    let read_file = |name: &str, is_text| options.read(name, is_text);
    let environment = Environment { read_file: &read_file, symbols: &options.symbols };
    let assembled = assembler::assemble_in(&text, target, os_abi, echo, &environment);
    if assembled.errors.is_empty() {
        return (assembled.text, Ok(Assembly { object: assembled.object }));
    }
    if let Some(error) = other_language(&text) {
        return (String::new(), Err(vec![error]));
    }
    let mut locator = Locator::new(&text);
    let place = |(ParseError { span, message, .. }, chain)| {
        locator.place(Diagnostic::error(message).with_help(chain), span)
    };
    (assembled.text, Err(assembled.errors.into_iter().zip(assembled.chains).map(place).collect()))
}

/// Names a file of another kind, where `wanted` was expected.
#[doc(hidden)]
pub fn wrong_kind(bytes: &[u8], wanted: &str) -> Option<Diagnostic> {
    FileKind::of_binary(bytes).map(|kind| mismatch(kind, wanted))
}

/// Names a text in another language, so that it gets one message instead of one for each line.
pub(crate) fn other_language(text: &str) -> Option<Diagnostic> {
    let kind = FileKind::of_text(text.as_bytes()).filter(|&kind| kind != FileKind::GpuAssembly)?;
    Some(mismatch(kind, "machine code or its assembly"))
}

pub(crate) fn mismatch(kind: FileKind, wanted: &str) -> Diagnostic {
    Diagnostic::error(format!("this is {}, not {wanted}", kind.name())).with_help(kind.advice())
}
