//! Random shaders: drawn from a seed, compiled, verified and, if they fail, reduced.

mod generate;
mod helpers;
mod interface;
mod print;
mod reduce;
mod shader;
mod statements;
mod templates;

pub use templates::Features;

use shader::Shader;
use std::path::{Path, PathBuf};
use std::process::Command;
use texelc::{Gpu, OptLevel, Target, Verdict, VerifyOptions};
use texelc_isa::Generation;

/// GPUs of every generation, with those whose hazards or instructions differ within one.
pub const GPUS: &str = "tahiti,hawaii,tonga,gfx810,gfx900,gfx906,gfx90a,gfx942,gfx1010,gfx1030,gfx1100,gfx1151,gfx1200";

/// Trials for each shader. They start at one of several seeds, so that all styles of values come up.
const TRIALS: u32 = 4;

/// Whose code is checked.
#[derive(Clone, Debug)]
pub enum Compiler {
    Texelc,
    /// This llc. Its code checks the generator and the verifier themselves.
    Llc(PathBuf),
}

/// One shader and how to compile it, all decided by a seed.
#[derive(Clone)]
pub struct Case {
    pub seed: u64,
    pub gpu: Gpu,
    shader: Shader,
    options: VerifyOptions,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Agrees,
    Undecided(String),
    Refused(String),
    Wrong(String),
}

impl Outcome {
    /// The outcome without its particulars, so that failures with one cause look alike.
    pub fn kind(&self) -> String {
        let general = |message: &str| {
            let outside_quotes: String = message.split('`').step_by(2).collect();
            let words = outside_quotes
                .split_whitespace()
                .filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
            words.take(14).collect::<Vec<_>>().join(" ")
        };
        match self {
            Self::Agrees => "ok".into(),
            Self::Undecided(reason) => format!("undecided: {}", general(reason)),
            Self::Refused(error) => format!("refused: {}", general(error)),
            Self::Wrong(mistake) if mistake.starts_with("lane") => {
                "wrong: an output differs".into()
            }
            Self::Wrong(mistake) => format!("wrong: {}", general(mistake)),
        }
    }
}

impl Case {
    /// The case for `seed`, on one of `gpus`, with some of the `allowed` features.
    pub fn new(seed: u64, gpus: &[Gpu], allowed: Features) -> Self {
        let gpu = gpus[(seed % gpus.len() as u64) as usize];
        let mut rng = fastrand::Rng::with_seed(!seed);
        let target = Target::new(gpu);
        let size = if rng.bool() && target.generation() >= Generation::Gfx10 { 32 } else { 64 };
        let (shader, features) =
            generate::generate(seed, target.with_wave_size(size).unwrap_or(target), allowed);
        let mut options = VerifyOptions::new(gpu);
        (options.seed, options.trials) =
            ([0, 4, 4, 12 + 16 * rng.u64(..32)][rng.usize(..4)], Some(TRIALS));
        options.compile.self_check = true;
        if rng.u8(..8) == 0 {
            options.compile.opt_level = OptLevel::O0;
        }
        if features.contains(Features::PRESSURE) {
            options.compile.register_limits.vgprs =
                rng.choice([24, 32, 48, 64]).filter(|_| rng.u8(..4) != 0);
            options.compile.register_limits.sgprs =
                rng.choice([40, 48, 64]).filter(|_| rng.u8(..4) != 0);
        }
        Self { seed, gpu, shader, options }
    }

    /// The shader as LLVM IR, under a comment that says how it is compiled.
    pub fn text(&self) -> String {
        let compile = &self.options.compile;
        let limits =
            [("vgprs", compile.register_limits.vgprs), ("sgprs", compile.register_limits.sgprs)];
        let limits: String = limits
            .iter()
            .filter_map(|&(name, limit)| Some(format!(" {name}={}", limit?)))
            .collect();
        let level = if compile.opt_level == OptLevel::O0 { " opt=0" } else { "" };
        format!("; gpu={}{level}{limits} seed={}\n{}", self.gpu, self.options.seed, self.shader)
    }

    pub fn check(&self, compiler: &Compiler) -> Outcome {
        check(&self.text(), &self.options, compiler)
    }

    /// A smaller case whose outcome is of the same kind.
    pub fn reduce(&self, compiler: &Compiler) -> Self {
        let kind = self.check(compiler).kind();
        let fails = |shader: &Shader| {
            shader.can_end() && check(&shader.to_string(), &self.options, compiler).kind() == kind
        };
        Self { shader: reduce::reduce(self.shader.clone(), fails), ..self.clone() }
    }
}

/// Checks a file that [`Case::text`] wrote, as its first line says.
pub fn replay(text: &str, compiler: &Compiler) -> Result<Outcome, String> {
    let mut options = VerifyOptions::default();
    (options.compile.self_check, options.trials) = (true, Some(2 * TRIALS));
    for setting in text.lines().next().unwrap_or("").split_whitespace().skip(1) {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        let number = || value.parse::<u32>().map_err(|_| format!("`{setting}` needs a number"));
        match key {
            "gpu" => {
                options.compile.gpu =
                    Some(Gpu::from_name(value).map_err(|error| error.to_string())?)
            }
            "opt" if value == "0" => options.compile.opt_level = OptLevel::O0,
            "vgprs" => options.compile.register_limits.vgprs = Some(number()?),
            "sgprs" => options.compile.register_limits.sgprs = Some(number()?),
            "seed" => options.seed = number()?.into(),
            _ => return Err(format!("the first line has the unknown setting `{setting}`")),
        }
    }
    Ok(check(text, &options, compiler))
}

fn check(text: &str, options: &VerifyOptions, compiler: &Compiler) -> Outcome {
    let object = match compiler {
        Compiler::Texelc => None,
        Compiler::Llc(llc) => match run_llc(llc, text, options.compile.gpu.map_or("", Gpu::name)) {
            Ok(object) => Some(object),
            Err(error) => return Outcome::Refused(error.to_string()),
        },
    };
    let verifications = match texelc::verify(text, object.as_deref(), options) {
        Ok(verifications) => verifications,
        Err(errors) => return Outcome::Refused(errors[0].message.clone()),
    };
    let failure = verifications.into_iter().find_map(|verification| match verification.verdict {
        Verdict::Agrees => None,
        Verdict::Wrong { seed, mistake, .. } => {
            Some(Outcome::Wrong(format!("{mistake} (seed={seed})")))
        }
        Verdict::Undecided(reason) => Some(Outcome::Undecided(reason.message)),
        verdict => Some(Outcome::Undecided(format!("{verdict:?}"))),
    });
    failure.unwrap_or(Outcome::Agrees)
}

fn run_llc(llc: &Path, text: &str, gpu: &str) -> std::io::Result<Vec<u8>> {
    let source = tempfile::NamedTempFile::new()?;
    std::fs::write(&source, text)?;
    // llc 22 pairs instructions against the dual-issue rule of GFX11.
    let output = Command::new(llc)
        .args(["-O2", "-amdgpu-enable-vopd=0", "-filetype=obj", "-o", "-", &format!("-mcpu={gpu}")])
        .arg(source.path())
        .output()?;
    let complaint = || {
        String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("llc fails").to_string()
    };
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(std::io::Error::other(complaint()))
    }
}
