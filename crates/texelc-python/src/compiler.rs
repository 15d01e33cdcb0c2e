//! Compiling, assembling, disassembling and verifying.

use std::cell::RefCell;

use pyo3::prelude::*;
use texelc::{CodeFormat, Compiler, Emit, Gpu, OptLevel, Options, Target, Verdict, VerifyOptions};

use crate::{DiagnosticFields, Result, choose, fields};

thread_local! {
    /// It keeps its buffers from call to call.
    static COMPILER: RefCell<Compiler> = RefCell::new(Compiler::new());
}

/// The keyword arguments that `compile` and `verify` share: GPU, OS, features, level, entry point.
type Choices = (Option<String>, Option<String>, String, i64, Option<String>);

fn options((gpu, os, features, level, entry): Choices) -> Result<Options> {
    use OptLevel::*;
    let triples = [
        ("none", "amdgcn"),
        ("mesa3d", "amdgcn-mesa-mesa3d"),
        ("amdpal", "amdgcn-amd-amdpal"),
        ("amdhsa", "amdgcn-amd-amdhsa"),
    ];
    let levels = [("0", O0), ("1", O1), ("2", O2), ("3", O3)];
    let mut options = Options::default();
    options.gpu = gpu.as_deref().map(Gpu::from_name).transpose()?;
    if let Some(os) = os {
        options.os = Some(texelc::os_of_triple(choose("os", &os, &triples)?)?);
    }
    options.features = features;
    options.opt_level = choose("opt_level", &level.to_string(), &levels)?;
    options.spirv.entry_point = entry;
    Ok(options)
}

#[derive(IntoPyObject)]
pub struct Shader {
    name: String,
    code: Vec<u8>,
    wave_size: u32,
    instructions: u32,
    sgprs: u32,
    vgprs: u32,
    occupancy: u32,
    scratch_bytes: u32,
    lds_bytes: u32,
    spilled_sgprs: u32,
    spilled_vgprs: u32,
}

impl From<&texelc::Shader> for Shader {
    fn from(shader: &texelc::Shader) -> Self {
        let figures = shader.statistics();
        Shader {
            name: shader.name().into(),
            code: shader.code().into(),
            wave_size: shader.target().wave_size(),
            instructions: figures.instructions,
            sgprs: figures.sgprs,
            vgprs: figures.vgprs,
            occupancy: figures.occupancy,
            scratch_bytes: figures.scratch_bytes,
            lds_bytes: figures.lds_bytes,
            spilled_sgprs: figures.spilled_sgprs,
            spilled_vgprs: figures.spilled_vgprs,
        }
    }
}

#[pyfunction]
pub fn compile(
    py: Python<'_>,
    source: &[u8],
    choices: Choices,
    emit: &str,
) -> Result<(Vec<u8>, Vec<Shader>, Vec<DiagnosticFields>)> {
    let mut options = options(choices)?;
    let forms = [
        ("obj", Emit::Object),
        ("hsaco", Emit::CodeObject),
        ("asm", Emit::Assembly),
        ("ir", Emit::Ir),
    ];
    options.emit = choose("emit", emit, &forms)?;
    py.detach(|| {
        let output = COMPILER.with_borrow_mut(|compiler| compiler.compile(source, &options))?;
        let shaders = output.shaders.iter().map(Shader::from).collect();
        Ok((output.bytes, shaders, output.warnings.iter().map(fields).collect()))
    })
}

#[pyfunction]
pub fn assemble(py: Python<'_>, source: &[u8], gpu: &str, features: &str) -> Result<Vec<u8>> {
    let target = Target::from_name(gpu)?.with_features(features)?;
    py.detach(|| Ok(texelc::assemble(source, target)?.to_elf()))
}

#[pyfunction]
pub fn disassemble(
    py: Python<'_>,
    code: &[u8],
    gpu: Option<&str>,
    features: &str,
) -> Result<String> {
    let format = if code.starts_with(b"\x7fELF") { CodeFormat::Elf } else { CodeFormat::Raw };
    let target = match gpu {
        None if format == CodeFormat::Elf && !features.is_empty() => {
            Some(texelc::object_target(code)?)
        }
        gpu => gpu.map(Target::from_name).transpose()?,
    };
    let target = target.map(|target| target.with_features(features)).transpose()?;
    py.detach(|| {
        Ok(texelc::disassemble(code, format, target)?.iter().map(ToString::to_string).collect())
    })
}

#[derive(IntoPyObject)]
pub struct Verification {
    function: String,
    verdict: &'static str,
    reason: Option<String>,
    seed: Option<u64>,
    trials: u32,
    agreed: u32,
    blocks: u32,
    blocks_reached: u32,
}

impl From<texelc::Verification> for Verification {
    fn from(found: texelc::Verification) -> Self {
        let texelc::Verification { function, trials, agreed, blocks, blocks_reached, .. } = found;
        let (verdict, reason, seed) = match found.verdict {
            Verdict::Agrees => ("agrees", None, None),
            Verdict::Wrong { seed, mistake, .. } => ("wrong", Some(mistake), Some(seed)),
            Verdict::Undecided(reason) => ("undecided", Some(reason.message), None),
            _ => ("undecided", None, None),
        };
        Verification { function, verdict, reason, seed, trials, agreed, blocks, blocks_reached }
    }
}

#[pyfunction]
pub fn verify(
    py: Python<'_>,
    source: &[u8],
    code: Option<&[u8]>,
    choices: Choices,
    trials: (Option<String>, u64, Option<u32>),
) -> Result<Vec<Verification>> {
    let mut settings = VerifyOptions::default();
    settings.compile = options(choices)?;
    (settings.function, settings.seed, settings.trials) = trials;
    py.detach(|| Ok(texelc::verify(source, code, &settings)?.into_iter().map(Into::into).collect()))
}
