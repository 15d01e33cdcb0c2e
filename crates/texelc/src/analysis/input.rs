//! Turns each kind of input into functions.

use texelc_emu::wave::{LoadError, Loaded};
use texelc_ir::FileKind;
use texelc_isa::elf::{Object, OsAbi, Place, Section, Stated};

use super::survey::{Code, survey};
use super::{Function, MAX_ANALYZED_BYTES, Options, figures};
use crate::disassemble::{choose_target, read_object};
use crate::functions::{self, leaves_wave_size, with_wave_size};
use crate::{CodeFormat, Diagnostic, Emit, Listing, Shader, Target, decode_text, parse_hex};

type Outcome = Result<(Vec<Function>, Vec<Diagnostic>), Vec<Diagnostic>>;

pub(super) fn functions(input: &[u8], options: &Options) -> Outcome {
    let one = |error| vec![error];
    let is_guessed = options.format.is_none();
    let code = match options.format.unwrap_or_else(|| CodeFormat::of(input)) {
        CodeFormat::Elf => return of_object(input, &[], options).map_err(one),
        _ if is_guessed
            && matches!(FileKind::of_binary(input), Some(FileKind::Bitcode | FileKind::SpirV)) =>
        {
            return of_source(input, options);
        }
        CodeFormat::Raw => match crate::wrong_kind(input, "machine code").filter(|_| is_guessed) {
            Some(error) => return Err(vec![error]),
            None => input.to_vec(),
        },
        CodeFormat::Hex => {
            let text = decode_text(input).map_err(one)?;
            match (parse_hex(&text), FileKind::of_text(text.as_bytes())) {
                (Ok(code), _) => code,
                (Err(error), _) if !is_guessed => return Err(vec![error]),
                (Err(_), Some(FileKind::LlvmIr)) => return of_source(input, options),
                (Err(_), _) => return of_assembly(input, options),
            }
        }
    };
    let target =
        choose_target(None, options.compile.gpu, &options.compile.features).map_err(one)?;
    let mut object = Object::new(&target, OsAbi::None);
    let section = object.add_section(Section::named(".text", 4, code));
    object.add_symbol(texelc_isa::elf::Symbol::function("code", section, 0, 0));
    of_object(&object.write(), &[], options).map_err(one)
}

fn of_source(input: &[u8], options: &Options) -> Outcome {
    let output = crate::compile(
        input,
        &crate::Options { emit: Emit::Object, lines: true, ..options.compile.clone() },
    )?;
    let (functions, warnings) =
        of_object(&output.bytes, &output.shaders, options).map_err(|error| vec![error])?;
    Ok((functions, [output.warnings, warnings].concat()))
}

fn of_assembly(input: &[u8], options: &Options) -> Outcome {
    let features = &options.compile.features;
    let target = choose_target(None, options.compile.gpu, features).map_err(|error| {
        vec![
            decode_text(input)
                .ok()
                .and_then(|text| crate::assemble::other_language(&text))
                .unwrap_or(error),
        ]
    })?;
    let assemble = |target| crate::assemble_with(input, target, &options.assemble);
    // The text names `vcc` or `vcc_lo`, and so fits only one wave size if it matters.
    let (assembly, features) = match assemble(target) {
        Err(errors) if target.is_wave32() && leaves_wave_size(features) => {
            let fewer =
                |others: Vec<Diagnostic>| if others.len() < errors.len() { others } else { errors };
            (
                assemble(with_wave_size(target, Some(64))).map_err(fewer)?,
                format!("{features},+wavefrontsize64"),
            )
        }
        result => (result?, features.clone()),
    };
    let compile = crate::Options { features, ..options.compile.clone() };
    of_object(&assembly.to_elf(), &[], &Options { compile, ..options.clone() })
        .map_err(|error| vec![error])
}

/// Nothing runs, so what the object leaves undefined may lie anywhere.
fn load(bytes: &[u8], object: &Object, target: Target) -> Result<Loaded, LoadError> {
    Loaded::new(bytes, target).or_else(|error| {
        let (LoadError::UndefinedSymbol(_), mut whole) = (&error, object.clone()) else {
            return Err(error);
        };
        let undefined = whole.symbols.iter_mut().filter(|symbol| symbol.place == Place::Undefined);
        undefined.for_each(|symbol| symbol.place = Place::Absolute(0));
        Loaded::new(&whole.write(), target)
    })
}

/// `shaders` are the object's functions, if texelc has just made it.
fn of_object(
    bytes: &[u8],
    shaders: &[Shader],
    options: &Options,
) -> Result<(Vec<Function>, Vec<Diagnostic>), Diagnostic> {
    let (object, features) = (read_object(bytes)?, &options.compile.features);
    let target = choose_target(Some(&object), options.compile.gpu, features)?;
    if let Some(own) = object.gpu().ok().filter(|&own| own != target.gpu()) {
        return Err(Diagnostic::error(format!(
            "the object is for {own}, not for {}",
            target.gpu()
        ))
        .with_help("leave out --gpu, or give the source"));
    }
    let mut extents = functions::functions(&object);
    let size: usize =
        object.sections.iter().filter(|it| it.is_code()).map(|it| it.data.len()).sum();
    if size > MAX_ANALYZED_BYTES {
        let message = format!(
            "{size} bytes of code are more than the limit of {} MiB",
            MAX_ANALYZED_BYTES >> 20
        );
        return Err(
            Diagnostic::error(message).with_help("split it; `texelc disasm` can list a part")
        );
    } else if size == 0 && shaders.is_empty() {
        return Err(Diagnostic::error("the file holds no code"));
    }
    if let Some(name) = &options.function {
        let present: Vec<_> =
            extents.iter().take(20).map(|extent| format!("{:?}", extent.name)).collect();
        extents.retain(|extent| extent.name == *name);
        if extents.is_empty() {
            return Err(Diagnostic::error(format!("there is no function {name:?}"))
                .with_help(format!("choose from {}", present.join(", "))));
        }
    }
    let loaded =
        load(bytes, &object, target).map_err(|error| Diagnostic::error(error.to_string()))?;
    let shaders: std::collections::HashMap<_, _> =
        shaders.iter().map(|shader| (shader.name(), shader)).collect();
    let (stated, mut warnings) = (Stated::read(&object), Vec::new());
    let analyze = |extent: &functions::Extent| {
        let shader = shaders.get(&*extent.name).copied();
        let told = || {
            leaves_wave_size(features)
                .then(|| functions::wave_size(&object, &stated, extent, target))
        };
        let target =
            shader.map_or_else(|| with_wave_size(target, told().flatten()), Shader::target);
        let (target, config) = loaded.declared(&extent.name, target);
        let listing = Listing::of_function(&object, extent.section, extent.bytes.clone(), target);
        let code = Code {
            bytes: extent.code(&object),
            target,
            config,
            listing,
            lines: shader.map_or(&[], Shader::lines),
        };
        let declared =
            figures::Declared { extent, stated: &stated, lds_end: loaded.lds_end(), shader };
        survey(&code, &declared, &mut warnings)
    };
    Ok((extents.iter().map(analyze).collect(), warnings))
}
