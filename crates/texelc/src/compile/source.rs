//! Reads a compiler's input, and settles what it is compiled for.

use std::borrow::Cow;
use std::sync::LazyLock;

use texelc_codegen as codegen;
use texelc_ir as ir;
use texelc_isa::{Feature, Generation, Gpu, Target, hsa, suggest};

use super::{DimHint, Emit, Options, Os};
use crate::{Diagnostic, Locator, check_input_size, decode_text};

/// LLVM IR, ready for the reader.
#[doc(hidden)]
pub enum Source<'a> {
    Text(Cow<'a, str>),
    /// Bitcode, or something that the reader names in its refusal.
    Binary(&'a [u8]),
}

/// What the front ends and the optimizer keep from one input to the next.
#[derive(Default)]
pub(crate) struct Memory {
    pub readers: ir::Memory,
    pub spirv: texelc_spirv::Memory,
    pub optimizer: texelc_opt::Memory,
}

/// A module, and what it is compiled for.
pub(crate) struct Prepared {
    pub module: ir::Module,
    pub settled: codegen::Options,
    /// Present for SPIR-V.
    pub reflection: Option<crate::spirv::Reflection>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        check_input_size(bytes.len())?;
        if let Some(ir::FileKind::Bitcode | ir::FileKind::SpirV) = ir::FileKind::of_binary(bytes) {
            return Ok(Self::Binary(bytes));
        }
        decode_text(bytes).map(Self::Text)
    }

    fn input(&self) -> ir::Input<'_> {
        match self {
            Self::Text(text) => ir::Input::Text(text),
            Self::Binary(bytes) => ir::Input::Bytes(bytes),
        }
    }

    pub fn read(&self) -> Result<ir::Module, Diagnostic> {
        self.input().read().map_err(|error| self.reader_error(error))
    }

    /// Reads the module with today's image calls in place of retired ones.
    pub fn read_upgraded(&self, hints: &[DimHint]) -> Result<ir::Module, Diagnostic> {
        let hints: Vec<_> = hints.iter().map(|hint| (hint.function.clone(), hint.dim)).collect();
        self.input().read_upgraded(&hints).map_err(|error| self.reader_error(error))
    }

    /// Reads the module as `options` compile it.
    pub(crate) fn prepare(
        &self,
        options: &Options,
        memory: &mut Memory,
    ) -> Result<Prepared, Vec<Diagnostic>> {
        if let Some(bytes) = self.spirv() {
            return self.prepare_spirv(bytes, options, memory, None);
        }
        let module = self.input().read_remembering(&mut memory.readers);
        let mut module = module.map_err(|error| vec![self.reader_error(error)])?;
        let mut warnings = Vec::new();
        let settled = settle(&module, options, &mut warnings).map_err(|error| {
            // Whoever has not named a GPU yet should also hear what else is in the way.
            let refusal = |function| codegen::abi::require_entry_point(function, Os::None).err();
            let refusals = module.functions.iter().filter_map(refusal);
            self.diagnostics([error].into_iter().chain(refusals), Diagnostic::error)
        })?;
        let upgrades = settled.target.generation() >= Generation::Gfx10 || options.emit == Emit::Ir;
        if module.calls_retired_images && upgrades {
            module = self.read_upgraded(&options.dim_hints).map_err(|error| vec![error])?;
        }
        append_features(&mut module, &options.features, &mut memory.readers.spares);
        if module.functions.is_empty() {
            warnings.push(codegen::Error::invalid("the input defines no function"));
        }
        let mut warnings = self.diagnostics(warnings, Diagnostic::warning);
        warnings.extend(self.reader_warnings(&module));
        warnings.extend(feature_warnings(&options.features));
        Ok(Prepared { module, settled, reflection: None, warnings })
    }

    pub(super) fn spirv(&self) -> Option<&'a [u8]> {
        match *self {
            Self::Binary(bytes) if texelc_spirv::is_spirv(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// With a `timer` it also optimizes; see [`translate`](super::spirv::translate).
    pub(super) fn prepare_spirv(
        &self,
        bytes: &[u8],
        options: &Options,
        memory: &mut Memory,
        timer: Option<&mut codegen::PassTimer>,
    ) -> Result<Prepared, Vec<Diagnostic>> {
        static EMPTY: LazyLock<ir::Module> = LazyLock::new(ir::Module::default);
        let settled = settle(&EMPTY, options, &mut Vec::new());
        let mut settled = settled.map_err(|error| self.diagnostics([error], Diagnostic::error))?;
        settled.os = Os::Mesa3d;
        let translation = super::spirv::translate(bytes, options, &settled, memory, timer);
        let texelc_spirv::Translation { mut module, reflection, warnings } =
            translation.map_err(|error| vec![self.reader_error(error)])?;
        append_features(&mut module, &options.features, &mut memory.readers.spares);
        let mut warnings: Vec<_> = warnings.into_iter().map(Diagnostic::warning).collect();
        warnings.extend(feature_warnings(&options.features));
        Ok(Prepared { module, settled, reflection: Some(reflection), warnings })
    }

    /// The text that the module's values have their names from.
    pub(crate) fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    /// What the reader took although it means little.
    pub fn reader_warnings(&self, module: &ir::Module) -> Vec<Diagnostic> {
        let mut locator = self.locator();
        let convert = |ir::Error { offset, message, help }| {
            let warning = Diagnostic::warning(message).with_help(Option::unwrap_or_default(help));
            self.place(&mut locator, warning, offset)
        };
        module.warnings.iter().cloned().map(convert).collect()
    }

    pub(crate) fn reader_error(&self, error: ir::Error) -> Diagnostic {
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
        if let Some((bytes, offset)) = self.spirv().zip(offset) {
            let message =
                format!("{}: {}", texelc_spirv::locate(bytes, offset), diagnostic.message);
            return Diagnostic { message, ..diagnostic };
        }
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
            let diagnostic = Diagnostic::of_codegen(&error, new);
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

/// A warning for each name in a feature list that is unknown.
#[doc(hidden)]
pub fn feature_warnings(list: &str) -> Vec<Diagnostic> {
    let warning = |unknown| {
        let names = Feature::ALL.iter().map(|feature| feature.name());
        let near = suggest::closest(unknown, names.chain(["wavefrontsize32", "wavefrontsize64"]));
        Diagnostic::warning(format!("the unknown feature {unknown:?} is ignored"))
            .with_help(near.map(|name| format!("did you mean {name}?")).unwrap_or_default())
    };
    Target::unknown_features(list).map(warning).collect()
}

/// Puts the caller's features after each function's own, so that they win.
fn append_features(module: &mut ir::Module, features: &str, spares: &mut ir::Spares) {
    for function in module.functions.iter_mut().filter(|_| !features.is_empty()) {
        let own = function.attribute("target-features");
        let both = own.map_or_else(|| features.into(), |own| [own, ",", features].concat());
        function.attributes.remove("target-features");
        function.attributes.push(spares.attribute("target-features", &both));
    }
}

fn settle(
    module: &ir::Module,
    options: &Options,
    warnings: &mut Vec<codegen::Error>,
) -> codegen::Result<codegen::Options> {
    let gpu = choose_gpu(module, options, warnings)?;
    let target = Target::new(gpu).with_features(&options.features);
    let target = target.map_err(|error| codegen::Error::invalid(error.to_string()))?;
    let os = choose_os(module, options)?;
    let defaults = codegen::Options::new(target);
    Ok(codegen::Options {
        os,
        code_object_version: match os {
            Os::AmdHsa => choose_version(module, options, gpu)?,
            _ => defaults.code_object_version,
        },
        opt_level: options.opt_level,
        dialect: if let Emit::Mir(dialect) = options.emit {
            dialect
        } else {
            codegen::Dialect::default()
        },
        verify: options.self_check,
        embed_listing: options.embed_listing,
        register_limits: options.register_limits,
        time_passes: options.time_passes,
        print_after: options.print_after,
        skip: options.skip,
        general_paths: options.general_paths,
        lines: options.lines,
        ..defaults
    })
}

fn choose_os(module: &ir::Module, options: &Options) -> codegen::Result<Os> {
    let os = options.os.map_or_else(|| Os::from_triple(&module.triple), Ok)?;
    let is_named = options.os.is_some() || !module.triple.is_empty();
    match (options.emit, os) {
        (Emit::CodeObject, _) if !is_named => Ok(Os::AmdHsa),
        (Emit::CodeObject, Os::AmdHsa) => Ok(os),
        (Emit::CodeObject, _) => Err(codegen::Error::invalid("only HSA loads linked code objects")
            .with_remedy("compile a kernel with `--os amdhsa`, or write a relocatable object")),
        (Emit::Mir(_), Os::AmdHsa) => {
            Err(codegen::Error::unsupported("MIR is not exported for HSA")
                .with_remedy("use the triple amdgcn, or llc"))
        }
        _ => Ok(os),
    }
}

fn choose_version(module: &ir::Module, options: &Options, gpu: Gpu) -> codegen::Result<u8> {
    let stated = module.code_object_version.map(|hundreds| hundreds / 100);
    // As in llc, the module's flag wins: its code has the hidden arguments of that version built in.
    let version = stated
        .or(options.code_object_version.map(u64::from))
        .unwrap_or((*hsa::VERSIONS.end()).into());
    match u8::try_from(version) {
        Ok(5) if gpu.is_generic() => {
            Err(codegen::Error::invalid(format!("{gpu} needs code object version 6"))
                .with_remedy("choose that version, or name one GPU"))
        }
        Ok(version) if hsa::VERSIONS.contains(&version) => Ok(version),
        _ => Err(codegen::Error::unsupported(format!(
            "code object version {version} is not supported"
        ))
        .with_remedy("use version 5 or 6; clang takes -mcode-object-version=6")),
    }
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
        (None, Some((offset, name))) => Gpu::from_name(name)
            .map_err(|error| codegen::Error::invalid(error.to_string()).or_at(offset))?,
        (None, None) => {
            return Err(codegen::Error::invalid("no GPU is given").with_remedy(
                "name one with --gpu or -mcpu, such as tonga, gfx900, gfx1030, gfx1100 or gfx1201; \
                 `texelc gpus` lists all",
            ));
        }
    };
    let is_other = |name: &str| name != gpu.name() && Gpu::from_name(name) != Ok(gpu);
    if let Some((offset, name)) = named.find(|(_, name)| is_other(name)) {
        let cause =
            format!("this function's \"target-cpu\" is {name:?}, but it is compiled for {gpu}");
        warnings.push(
            codegen::Error::invalid(cause)
                .or_at(offset)
                .with_remedy("IR that is made for one GPU may not suit another"),
        );
    }
    Ok(gpu)
}
