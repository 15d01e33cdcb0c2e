//! Reads a compiler's input, and settles what it is compiled for.

use std::borrow::Cow;

use texelc_codegen as codegen;
use texelc_ir as ir;
use texelc_isa::{Feature, Gpu, Target, suggest};

use super::{Emit, Options, Os};
use crate::{Diagnostic, Locator, check_input_size, decode_text};

/// LLVM IR, ready for the reader.
#[doc(hidden)]
pub enum Source<'a> {
    Text(Cow<'a, str>),
    /// Bitcode, or something that the reader names in its refusal.
    Binary(&'a [u8]),
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        check_input_size(bytes.len())?;
        let bitcode_or_spirv =
            [b"BC\xc0\xde", b"\xde\xc0\x17\x0b", b"\x03\x02\x23\x07", b"\x07\x23\x02\x03"];
        if bitcode_or_spirv.iter().any(|magic| bytes.starts_with(*magic)) {
            return Ok(Self::Binary(bytes));
        }
        decode_text(bytes).map(Self::Text)
    }

    pub fn read(&self) -> Result<ir::Module, Diagnostic> {
        let bytes = match self {
            Self::Text(text) => text.as_bytes(),
            Self::Binary(bytes) => bytes,
        };
        ir::read(bytes).map_err(|error| self.reader_error(error))
    }

    pub fn reader_error(&self, error: ir::Error) -> Diagnostic {
        let diagnostic = Diagnostic::error(error.message).with_help(error.help.unwrap_or_default());
        self.place(&mut self.locator(), diagnostic, error.offset)
    }

    pub(crate) fn locator(&self) -> Option<Locator<'_>> {
        if let Self::Text(text) = self { Some(Locator::new(text)) } else { None }
    }

    pub(crate) fn place(
        &self,
        locator: &mut Option<Locator>,
        diagnostic: Diagnostic,
        offset: Option<u32>,
    ) -> Diagnostic {
        match locator.as_mut().zip(offset) {
            Some((locator, offset)) => locator.place(diagnostic, offset as usize..offset as usize),
            None => diagnostic,
        }
    }

    /// Turns the code generator's errors into diagnostics of the severity that `new` gives.
    pub(crate) fn diagnostics(
        &self,
        errors: impl IntoIterator<Item = codegen::Error>,
        new: fn(String) -> Diagnostic,
    ) -> Vec<Diagnostic> {
        let mut locator = self.locator();
        let convert = |error: codegen::Error| {
            let diagnostic =
                new(error.cause().into()).with_help(error.remedy().unwrap_or_default());
            self.place(&mut locator, diagnostic, error.offset())
        };
        errors.into_iter().map(convert).collect()
    }
}

/// The driver that a triple such as `amdgcn-mesa-mesa3d` names.
#[doc(hidden)]
pub fn os_of_triple(triple: &str) -> Result<Os, Diagnostic> {
    Os::from_triple(triple).map_err(|error| {
        Diagnostic::error(error.cause()).with_help(error.remedy().unwrap_or_default())
    })
}

/// The code generator's options for `module`, whose functions get the caller's features.
pub(crate) fn settle(
    module: &mut ir::Module,
    options: &Options,
    warnings: &mut Vec<codegen::Error>,
) -> codegen::Result<codegen::Options> {
    let gpu = choose_gpu(module, options, warnings)?;
    let target = Target::new(gpu).with_features(&options.features);
    let target = target.map_err(|error| codegen::Error::new(error.to_string()))?;
    for unknown in Target::unknown_features(&options.features) {
        let names = Feature::ALL.iter().map(|feature| feature.name());
        let near = suggest::closest(unknown, names.chain(["wavefrontsize32", "wavefrontsize64"]));
        let warning = codegen::Error::new(format!("the unknown feature {unknown:?} is ignored"));
        warnings.push(
            warning
                .with_remedy(near.map(|name| format!("did you mean {name}?")).unwrap_or_default()),
        );
    }
    if !options.features.is_empty() {
        for function in &mut module.functions {
            let own = function.attribute("target-features").map(|own| format!("{own},"));
            let features = own.unwrap_or_default() + &options.features;
            function.attributes.retain(|(key, _)| key != "target-features");
            function.attributes.push(("target-features".into(), features));
        }
    }
    Ok(codegen::Options {
        os: options.os.map_or_else(|| Os::from_triple(&module.triple), Ok)?,
        opt_level: options.opt_level,
        dialect: if let Emit::Mir(dialect) = options.emit {
            dialect
        } else {
            codegen::Dialect::default()
        },
        verify: options.self_check,
        register_limits: options.register_limits,
        time_passes: options.time_passes,
        ..codegen::Options::new(target)
    })
}

fn choose_gpu(
    module: &ir::Module,
    options: &Options,
    warnings: &mut Vec<codegen::Error>,
) -> codegen::Result<Gpu> {
    let mut named = module.functions.iter().filter_map(|function| {
        Some((function.offset, function.attribute("target-cpu").filter(|name| !name.is_empty())?))
    });
    let gpu = match (options.gpu, named.clone().next()) {
        (Some(gpu), _) => gpu,
        (None, Some((offset, name))) => {
            Gpu::from_name(name).map_err(|error| codegen::Error::at(offset, error.to_string()))?
        }
        (None, None) => {
            return Err(codegen::Error::new("no GPU is given").with_remedy(
                "name one with --gpu or -mcpu, such as tonga, gfx900, gfx1030, gfx1100 or gfx1201; \
                 `texelc gpus` lists all",
            ));
        }
    };
    if let Some((offset, name)) = named.find(|(_, name)| Gpu::from_name(name) != Ok(gpu)) {
        let cause =
            format!("this function's \"target-cpu\" is {name:?}, but it is compiled for {gpu}");
        warnings.push(
            codegen::Error::at(offset, cause)
                .with_remedy("IR that is made for one GPU may not suit another"),
        );
    }
    Ok(gpu)
}
