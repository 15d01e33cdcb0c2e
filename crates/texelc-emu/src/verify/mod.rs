//! Checks machine code against its IR by running both on seeded inputs.

mod campaign;
mod compare;
mod convention;
mod kernel;
mod ordering;
mod search;
mod start;
mod trial;
mod variables;

use crate::float::{Denormals, FloatMode};
use crate::interpret::{self, Placement, Unsupported};
use crate::seeded::{STAND_INS, loader_constant};
use crate::wave::{Config, IMAGE_BASE, Loaded};
use convention::{Convention, Interface};
use kernel::Kernel;
use rustc_hash::FxHashMap;
use start::Shape;
use texelc_ir::{CallConv, Function, Module};
use texelc_isa::Target;
use texelc_isa::elf::OsAbi;
use trial::Subject;

/// The interpreter's work for one trial, in operations on one lane: this much, and some for each step.
const BASE_WORK: u64 = 6_000_000;
const WORK_PER_STEP: u64 = 2_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Of the first trial; each further one takes the next.
    pub seed: u64,
    /// `None` goes on while trials reach new blocks.
    pub trials: Option<u32>,
    /// Records [`Report::trace`].
    pub trace: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Agrees,
    Wrong {
        seed: u64,
        mistake: String,
    },
    /// `offset` points at the cause in the source text.
    Undecided {
        reason: String,
        offset: Option<u32>,
    },
}

#[derive(Clone, Debug)]
pub struct Report {
    pub verdict: Verdict,
    pub trials: u32,
    /// The trials in which the code agreed with the IR.
    pub agreed: u32,
    /// Those of them in which races or undefined values had to be left out.
    pub discounted: u32,
    /// The blocks that the entry leads to.
    pub blocks: u32,
    pub blocks_reached: u32,
    /// The machine instructions of the last trial, one to a line.
    pub trace: String,
}

/// A module and the object that was compiled from it.
pub struct Verifier<'a> {
    module: &'a Module,
    target: Target,
    /// Or why it cannot be loaded.
    object: Result<Loaded, String>,
    /// The addresses that the variables of other objects get.
    outside: FxHashMap<&'a str, u64>,
}

fn undecided(reason: impl ToString) -> Verdict {
    Verdict::Undecided { reason: reason.to_string(), offset: None }
}

impl<'a> Verifier<'a> {
    /// `object` is an ELF file. Each function's own features are added to `target`.
    pub fn new(module: &'a Module, object: &[u8], target: Target) -> Self {
        let declared = module.globals.iter().filter(|global| global.initializer.is_none());
        let places = (1..).map(|index: u64| IMAGE_BASE.next_multiple_of(1 << 32) + (index << 24));
        let mut outside: FxHashMap<&str, u64> = declared.map(|it| &*it.name).zip(places).collect();
        outside.extend(module.texts.iter().map(|name| (&**name, loader_constant(name))));
        let object = Loaded::at(IMAGE_BASE, object, target, &|name| outside.get(name).copied());
        Self { module, target, outside, object: object.map_err(|error| error.to_string()) }
    }

    pub fn verify(&self, function: &Function, options: Options) -> Report {
        let mut report = Report {
            verdict: Verdict::Agrees,
            trials: 0,
            agreed: 0,
            discounted: 0,
            blocks: function.reverse_post_order().len() as u32,
            blocks_reached: 0,
            trace: String::new(),
        };
        report.verdict = match self.prepare(function) {
            Ok(subject) => match misdeclared(&subject).or_else(|| {
                variables::misinitialized(self.module, &subject.program, self.object.as_ref().ok()?)
            }) {
                Some(mistake) => Verdict::Wrong { seed: options.seed, mistake },
                None => campaign::run(&subject, options, &mut report),
            },
            Err(verdict) => verdict,
        };
        report
    }

    fn prepare<'f>(&self, function: &'f Function) -> Result<Subject<'f>, Verdict> {
        let (module, object) = (self.module, self.object.as_ref().map_err(undecided)?);
        let features = function.attribute("target-features").unwrap_or("");
        let target = self.target.with_features(features).map_err(undecided)?;
        let is_kernel = function.call_conv == CallConv::Kernel;
        if is_kernel && object.os_abi != OsAbi::Hsa {
            return Err(undecided("a kernel can only be run from an object for amdhsa"));
        }
        let (code, launcher) = if is_kernel {
            let kernel = object.kernel(&function.name, target).map_err(undecided)?;
            (Ok(kernel.program), Some((kernel.descriptor, kernel.signature)))
        } else {
            (object.program(&function.name, target), None)
        };
        // A descriptor has the last word on the wave size and on the workgroup's mode.
        let descriptor = launcher.as_ref().map(|launcher| &launcher.0);
        let target = descriptor.map_or(target, |descriptor| descriptor.target);
        let placement = Placement {
            lds_symbol: &|name| object.lds_address(name),
            variable: &|name| {
                object.variable(name).map(|it| it.start).or(self.outside.get(name).copied())
            },
            own_lds: descriptor.map_or(0, |descriptor| descriptor.lds_bytes),
        };
        let program = interpret::lower(module, function, target, placement);
        let program = program.map_err(|Unsupported { offset, what }| Verdict::Undecided {
            reason: format!("the interpreter cannot run {what}"),
            offset: Some(offset),
        })?;
        let code = code.map_err(undecided)?;
        let config = code.config();
        let interface = Interface {
            implicit_pointer: object.os_abi == OsAbi::Mesa3d,
            scratch_base: convention::has_flat_scratch(function, target)
                && object.os_abi != OsAbi::Pal,
            uses_scratch: config.scratch_bytes > 0,
            pixel_inputs: config.ps_input_addr.zip(config.ps_input_ena),
        };
        let variables = &program.lds_variables;
        let is_symbol = |name: &str| object.lds_address(name).is_some();
        let has_symbols = variables.iter().any(|each| is_symbol(&each.name));
        let has_own = variables
            .iter()
            .any(|each| !is_symbol(&each.name) && STAND_INS.contains(&each.range.start));
        if has_symbols && has_own && config.lds_bytes.is_none() {
            return Err(undecided(
                "the object does not say how much LDS lies before its LDS symbols",
            ));
        }
        // The driver adds what dynamic LDS needs, and what a pointer from outside may reach.
        let is_closed = !variables.is_empty()
            && !program.traits.takes_lds
            && !variables.iter().any(|each| each.is_dynamic);
        let lds_limit = config
            .lds_bytes
            .filter(|_| is_closed)
            .map(|bytes| bytes.max(object.lds_end() as u32).min(target.lds_size()));
        let kernel = launcher
            .map(|(descriptor, signature)| Kernel::new(function, &program, descriptor, signature));
        let (convention, shape) = match &kernel {
            Some(kernel) => (Convention::default(), Shape::of_kernel(kernel, &program)),
            None => (
                Convention::new(module, function, target, interface),
                Shape::new(module, function, &program),
            ),
        };
        let statics = variables::statics(module, &program, object).into();
        let max_work = BASE_WORK + WORK_PER_STEP * program.steps.len() as u64;
        Ok(Subject {
            function,
            program,
            code,
            convention,
            kernel,
            statics,
            shape,
            lds_limit,
            max_work,
        })
    }
}

/// What the object declares against the IR's attributes.
fn misdeclared(subject: &Subject) -> Option<String> {
    let (config, program): (&Config, _) = (subject.code.config(), &subject.program);
    if let Some(mistake) = subject.kernel.as_ref().and_then(|it| it.misdeclared(program)) {
        return Some(mistake);
    }
    let least = subject
        .function
        .attribute("amdgpu-lds-size")
        .and_then(|text| text.split(',').next()?.parse::<u32>().ok());
    if let Some((declared, least)) =
        config.lds_bytes.zip(least).filter(|(declared, least)| declared < least)
    {
        return Some(format!(
            "the object declares {declared} bytes of LDS, but the IR reserves {least}"
        ));
    }
    let (declared, wanted) =
        (config.float_mode(program.mode).on(program.target.generation()), program.mode);
    let spell = |mode: FloatMode| {
        let denormals =
            |denormals: Denormals| match (denormals.flush_inputs, denormals.flush_outputs) {
                (false, false) => "kept",
                (true, true) => "flushed",
                (true, false) => "flushed in operands",
                (false, true) => "flushed in results",
            };
        [
            format!("single-precision denormals {}", denormals(mode.single)),
            format!("half- and double-precision denormals {}", denormals(mode.half_and_double)),
            format!("DX10 clamping {}", if mode.dx10_clamp { "on" } else { "off" }),
            format!("IEEE mode {}", if mode.ieee_bit { "on" } else { "off" }),
        ]
    };
    let mut pairs = spell(declared).into_iter().zip(spell(wanted));
    let (declared, wanted) =
        pairs.find(|pair| pair.0 != pair.1 && program.traits.computes_floats)?;
    Some(format!("the object declares {declared}, but the IR asks for {wanted}"))
}
