//! The way in: picks a reader by the file's content.

use crate::build::{AddressSpaces, Builder};
use crate::error::Result;
use crate::{DimHint, Error, Module, bitcode, limits, text};

/// A module as a file holds it.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// UTF-8 text or bitcode.
    Bytes(&'a [u8]),
    /// Text that needs no second check of its encoding.
    Text(&'a str),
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
        self.read_with(None).map_err(|error| *error)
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
        self.read_with(Some(hints)).map_err(|error| *error)
    }

    fn read_with(self, hints: Option<&[DimHint]>) -> Result<Module> {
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
        let build = |reader: &dyn Fn(&mut Builder) -> Result<()>| {
            let attempt = |spaces| {
                let mut builder = Builder::new(spaces, hints.map(<[_]>::to_vec));
                reader(&mut builder).map(|()| builder)
            };
            // The signs of old address space numbers may come last, and are rare.
            let builder = attempt(AddressSpaces::CURRENT)?;
            match builder.address_spaces() {
                AddressSpaces::CURRENT => builder.finish(),
                old => attempt(old)?.finish(),
            }
        };
        if bitcode::is_bitcode(bytes) {
            let module = build(&|builder| bitcode::read(bytes, builder));
            return module.map_err(|error| Box::new(Error { offset: None, ..*error }));
        }
        let module = match text.map_or_else(|| str::from_utf8(bytes), Ok) {
            Ok(source) => build(&|builder| text::read(source, builder)),
            Err(error) => Err(Error::at(error.valid_up_to() as u32, "the text is not UTF-8")),
        };
        module.map_err(|error| other_language(bytes).unwrap_or(error))
    }
}

/// Names the kind of a file that is a shader, but not in LLVM IR.
fn other_language(input: &[u8]) -> Option<Box<Error>> {
    let lines = || input.split(|&byte| byte == b'\n').take(200).map(<[u8]>::trim_ascii_start);
    let starts = |words: &[&str]| {
        lines().any(|line| words.iter().any(|word| line.starts_with(word.as_bytes())))
    };
    let front_end = "texelc starts from LLVM IR: a driver's front end, such as Mesa's RADV or AMD's LLPC, makes that from SPIR-V";
    let (kind, help) = match input {
        [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => ("SPIR-V", front_end),
        _ if starts(&["define ", "declare "]) => return None,
        _ if starts(&["OpCapability", "; SPIR-V"]) => ("SPIR-V assembly", front_end),
        _ if starts(&["#version", "layout(", "layout (", "void main", "uniform "]) => {
            ("GLSL source", front_end)
        }
        _ if starts(&["cbuffer ", "Texture2D", "[numthreads", "float4 "]) => {
            ("HLSL source", front_end)
        }
        _ if starts(&["@fragment", "@vertex", "@compute ", "@group("]) => {
            ("WGSL source", front_end)
        }
        _ if starts(&["s_", "v_", "image_", ".text", ".amdgcn_target"]) => {
            ("GPU assembly", "assemble it with `texelc asm`")
        }
        _ => return None,
    };
    Some(Error::of_file(format!("this is {kind}, not LLVM IR")).help(help))
}
