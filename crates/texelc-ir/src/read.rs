//! The way in: picks a reader by the file's content.

use crate::build::{AddressSpaces, Builder, Legacy};
use crate::error::Result;
use crate::{DimHint, Error, FileKind, Module, bitcode, limits, text};

/// A module as a file holds it.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// UTF-8 text or bitcode.
    Bytes(&'a [u8]),
    /// Text that needs no second check of its encoding.
    Text(&'a str),
}

/// What the readers have learnt from earlier modules: intrinsics with their signatures, the
/// meaning of lines of text, and the tables that start a bitcode file. It makes them quicker, and
/// changes no result.
#[derive(Default)]
pub struct Memory {
    builder: Legacy,
    text: text::Memory,
    bitcode: bitcode::Memory,
    /// For the functions that are built or edited.
    pub spares: crate::Spares,
}

/// Reads and checks a module, given as UTF-8 text or as bitcode. Retired image calls keep their
/// laid-out address, which GFX6 to GFX9 can run.
pub fn read(input: &[u8]) -> std::result::Result<Module, Error> {
    Input::Bytes(input).read()
}

/// Like [`read`], but retired image calls become today's, as GFX10 and later and LLVM need them.
pub fn read_upgraded(input: &[u8], hints: &[DimHint]) -> std::result::Result<Module, Error> {
    Input::Bytes(input).read_upgraded(hints)
}

impl Input<'_> {
    /// See [`read`].
    pub fn read(self) -> std::result::Result<Module, Error> {
        self.read_remembering(&mut Memory::default())
    }

    /// Like [`Self::read`], for one of many modules.
    pub fn read_remembering(self, memory: &mut Memory) -> std::result::Result<Module, Error> {
        self.read_with(None, memory).map_err(|error| *error)
    }

    /// See [`read_upgraded`].
    pub fn read_upgraded(self, hints: &[DimHint]) -> std::result::Result<Module, Error> {
        // Without this, a misspelt name would show as a missing hint.
        let functions = self.read()?.functions;
        let names = || functions.iter().map(|function| function.name.as_str());
        let mut named = hints.iter().filter_map(|hint| hint.0.as_deref());
        if let Some(unknown) = named.find(|&name| !names().any(|known| known == name)) {
            let help = texelc_isa::suggest::closest(unknown, names())
                .map(|near| format!("did you mean {near:?}?"));
            let message =
                format!("--dim names the function {unknown:?}, which this file does not define");
            return Err(Error { offset: None, message, help });
        }
        self.read_with(Some(hints), &mut Memory::default()).map_err(|error| *error)
    }

    fn read_with(self, hints: Option<&[DimHint]>, memory: &mut Memory) -> Result<Module> {
        let (bytes, text) = match self {
            Input::Bytes(bytes) => (bytes, None),
            Input::Text(text) => (text.as_bytes(), Some(text)),
        };
        if bytes.len() > limits::FILE_BYTES {
            return Err(Error::of_file(format!(
                "the input is larger than the limit of {} MiB",
                limits::FILE_BYTES >> 20
            )));
        }
        let mut build = |reader: &dyn Fn(&mut Builder, &mut Memory) -> Result<()>| {
            let attempt = |spaces, legacy, memory: &mut Memory| {
                let mut builder =
                    Builder::new(spaces, hints.map(<[_]>::to_vec), legacy, bytes.len());
                reader(&mut builder, memory).map(|()| builder)
            };
            let legacy = std::mem::take(&mut memory.builder);
            let builder = attempt(AddressSpaces::CURRENT, legacy, memory)?;
            // The signs of old address space numbers may come last, and are rare.
            match builder.address_spaces() {
                AddressSpaces::CURRENT => builder.finish().map(|(module, legacy)| {
                    memory.builder = legacy;
                    module
                }),
                old => Ok(attempt(old, Legacy::default(), &mut Default::default())?.finish()?.0),
            }
        };
        if FileKind::of_binary(bytes) == Some(FileKind::Bitcode) {
            let module =
                build(&|builder, memory| bitcode::read(bytes, builder, &mut memory.bitcode));
            let module = module.map(|mut module| {
                module.warnings.iter_mut().for_each(|warning| warning.offset = None);
                module
            });
            return module.map_err(|error| Box::new(Error { offset: None, ..*error }));
        }
        let module = match text.map_or_else(|| str::from_utf8(bytes), Ok) {
            Ok(source) => build(&|builder, memory| text::read(source, builder, &mut memory.text)),
            Err(error) => Err(Error::at(error.valid_up_to() as u32, "the text is not UTF-8")),
        };
        module.map_err(|error| other_language(bytes).unwrap_or(error))
    }
}

/// Names the kind of a file that is a shader, but not in LLVM IR.
fn other_language(input: &[u8]) -> Option<Box<Error>> {
    let kind = FileKind::of_binary(input).or_else(|| FileKind::of_text(input));
    let kind = kind.filter(|&kind| kind != FileKind::LlvmIr)?;
    Some(Error::of_file(format!("this is {}, not LLVM IR", kind.name())).help(kind.advice()))
}
