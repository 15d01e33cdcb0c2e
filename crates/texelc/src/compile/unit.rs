//! One input on its way through the compiler.

use texelc_codegen::{CompiledFunction, Job, Outcome, Pass, PassTimer, emit, generic};
use texelc_ir as ir;

use super::{Emit, Memory, Options, Output, Prepared, Shader, Source, lines, spirv};
use crate::Diagnostic;

type Result<T> = std::result::Result<T, Vec<Diagnostic>>;

pub(super) struct Unit<'a> {
    source: Source<'a>,
    prepared: Prepared,
    timer: PassTimer,
    /// The listing after the optimizer, if that is asked for.
    trace: String,
}

impl<'a> Unit<'a> {
    pub fn read(bytes: &'a [u8], options: &Options, memory: &mut Memory) -> Result<Self> {
        let mut timer = PassTimer::default();
        timer.start(options.time_passes);
        let source = Source::new(bytes).map_err(|error| vec![error])?;
        let spirv = source.spirv().filter(|_| options.emit != Emit::Ir);
        let prepared = match spirv {
            Some(bytes) => source.prepare_spirv(bytes, options, memory, Some(&mut timer))?,
            None => source.prepare(options, memory)?,
        };
        timer.lap(if spirv.is_some() { Pass::Optimize.name() } else { "read" });
        Ok(Self { source, prepared, timer, trace: String::new() })
    }

    pub fn optimize(&mut self, options: &Options, memory: &mut Memory) -> Result<()> {
        let Self { source, prepared, timer, trace } = self;
        let Prepared { module, settled, reflection, warnings } = prepared;
        // The MIR of LLVM IR is to be what llc makes of it.
        let is_mir_of_ir = matches!(options.emit, Emit::Mir(_)) && reflection.is_none();
        if options.emit == Emit::Ir || is_mir_of_ir {
            return Ok(());
        }
        // SPIR-V was optimized as it was read.
        if reflection.is_none() {
            timer.start(options.time_passes);
            module.warnings.clear();
            let optimized = spirv::optimize(module, memory, settled);
            optimized.map_err(|error| vec![source.reader_error(error)])?;
            warnings.extend(source.reader_warnings(module));
            timer.lap(Pass::Optimize.name());
        }
        // A retired image call has no text.
        if options.print_after.contains(Pass::Optimize) && !module.calls_retired_images {
            let heading = Pass::Optimize.heading("the module");
            *trace = format!("{heading}{}\n", module.display(source.text()));
        }
        Ok(())
    }

    /// The functions that need machine code.
    pub fn jobs(&self, options: &Options) -> impl Iterator<Item = Job<'_>> {
        let Prepared { module, settled, .. } = &self.prepared;
        let has_code = !matches!(options.emit, Emit::Ir | Emit::Mir(_));
        let functions = if has_code { &module.functions[..] } else { &[] };
        functions.iter().map(move |function| Job { module, function, options: settled })
    }

    /// Takes the outcomes of its [jobs](Self::jobs), and appends all listings to `trace`.
    pub fn collect(
        &mut self,
        outcomes: impl Iterator<Item = Outcome>,
        options: &Options,
        trace: &mut String,
    ) -> Result<Vec<CompiledFunction>> {
        let count = self.jobs(options).count();
        let (mut compiled, mut errors) = (Vec::with_capacity(count), Vec::new());
        trace.push_str(&self.trace);
        for mut outcome in outcomes.take(count) {
            trace.push_str(&outcome.trace);
            outcome.timer.take().into_iter().for_each(|(pass, time)| self.timer.add(pass, time));
            match outcome.result {
                Ok(function) => compiled.push(function),
                Err(error) => errors.push(error),
            }
        }
        if errors.is_empty() {
            Ok(compiled)
        } else {
            Err(self.source.diagnostics(errors, Diagnostic::error))
        }
    }

    pub fn emit(self, mut compiled: Vec<CompiledFunction>, options: &Options) -> Result<Output> {
        let Self { source, prepared, mut timer, .. } = self;
        let Prepared { module, settled, mut reflection, mut warnings } = prepared;
        let noted = compiled.iter_mut().flat_map(|function| function.warnings.drain(..));
        warnings.extend(source.diagnostics(noted, Diagnostic::warning));
        if options.lines && !compiled.is_empty() {
            lines::mark(&source, &module, &mut compiled);
        }
        timer.start(options.time_passes);
        let bytes = match options.emit {
            Emit::Ir => Ok(module.display(source.text()).to_string().into_bytes()),
            Emit::Mir(_) => generic::print_mir(&module, source.text(), &settled).map(|mir| {
                warnings.extend(source.diagnostics(mir.warnings, Diagnostic::warning));
                mir.text.into_bytes()
            }),
            Emit::Object => emit::object(&module, &compiled, &settled),
            Emit::CodeObject => emit::linked_object(&module, &compiled, &settled),
            form => {
                emit::assembly(&module, &compiled, &settled, form == Emit::AssemblyWithEncoding)
                    .map(String::into_bytes)
            }
        };
        timer.lap("emit");
        let bytes = bytes.map_err(|error| source.diagnostics([error], Diagnostic::error))?;
        let size = |function: &ir::Function| function.insts.len() - function.params.len();
        let ir_instructions = module.functions.iter().map(size).sum();
        let occupancies: Vec<u32> = compiled.iter().map(|each| each.occupancy(&module)).collect();
        let shaders = module.functions.into_iter().zip(compiled).zip(occupancies);
        let shaders = shaders.map(|((function, compiled), occupancy)| Shader {
            name: function.name,
            reflection: reflection.take().map(|own| spirv::completed(own, &compiled)),
            compiled,
            occupancy,
        });
        let (shaders, pass_times) = (shaders.collect(), timer.take());
        Ok(Output { bytes, shaders, warnings, pass_times, ir_instructions })
    }
}
