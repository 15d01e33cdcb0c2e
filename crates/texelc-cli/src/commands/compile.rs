//! `texelc compile`: LLVM IR to assembly, an object or MIR, for one file or a batch.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rustc_hash::FxHashMap;
use texelc::report::{Row, statistics_json, statistics_table};
use texelc::{Compiler, Emit, Gpu, Options, Os, Output, parallel};

use crate::compiler_flags::{self, CompilerFlags};
use crate::failure::{Failure, Style};
use crate::input::{Input, is_stream};
use crate::spirv_flags::SpirvFlags;
use crate::target::Features;
use crate::{output, progress};

/// The bytes of the files that are compiled together, and what a file counts for besides its own.
const GROUP_BYTES: u64 = 200_000;
const FILE_WEIGHT: u64 = 4096;

/// Compile SPIR-V or LLVM IR, shaders or kernels, to machine code
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  texelc compile shader.spv --gpu gfx1030                    print the assembly
  texelc compile shader.spv --gpu gfx900 --reflect           say where its resources go, as JSON
  texelc compile shader.bc --gpu gfx1100 -o shader.o         write an ELF object
  texelc compile kernel.ll --gpu gfx1100 -o kernel.hsaco     write a code object for ROCm
  texelc compile *.ll --gpu gfx900 --emit obj -o objects     compile a batch on all cores
  texelc compile *.ll --gpu gfx1201 --stats                  show registers, occupancy and spills")]
pub struct Args {
    /// SPIR-V, or LLVM IR as text or bitcode; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The GPU, such as gfx1030 or tonga [default: the input's "target-cpu"]
    #[arg(long, value_parser = Gpu::from_name)]
    gpu: Option<Gpu>,

    #[command(flatten)]
    features: Features,

    /// The driver that loads the code [default: from the input's triple]
    #[arg(long)]
    os: Option<Driver>,

    /// The output file, or the folder for a batch; `-` is standard output
    ///
    /// Without it, one file's text goes to standard output, and other results go beside their inputs.
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,

    /// What to make [default: by the output's extension, otherwise asm]
    #[arg(long)]
    emit: Option<Form>,

    /// Show each instruction's bytes in the assembly
    #[arg(long)]
    show_encoding: bool,

    /// Mark the assembly with the lines of the source; the code stays the same
    #[arg(long)]
    lines: bool,

    /// The most threads to use [default: one for each core]
    #[arg(short, long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    jobs: usize,

    /// Print each shader's figures; code is then written only where -o says
    #[arg(long, value_name = "FORMAT", require_equals = true, num_args = 0..=1, default_missing_value = "text")]
    stats: Option<Report>,

    /// The same as --stats=json
    #[arg(long)]
    json: bool,

    /// Print, as JSON, where a SPIR-V shader's resources go; code is then written only where -o says
    ///
    /// In a batch, each file's JSON goes beside its code, or else beside the input.
    #[arg(long, conflicts_with_all = ["stats", "json"])]
    reflect: bool,

    /// Run the compiler's own checkers between its passes
    #[arg(long)]
    self_check: bool,

    #[command(flatten)]
    flags: CompilerFlags,

    #[command(flatten)]
    spirv: SpirvFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Driver {
    None,
    Mesa3d,
    Amdpal,
    Amdhsa,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Form {
    /// Assembly text
    Asm,
    /// An ELF object
    Obj,
    /// A linked code object, for an HSA runtime
    Hsaco,
    /// Legalized generic MIR, for llc
    Mir,
    /// LLVM IR, before any optimization
    Ir,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Report {
    Text,
    Json,
}

/// An input, and where its result goes.
struct Job<'a> {
    input: &'a Path,
    output: Option<PathBuf>,
    reflection: Option<PathBuf>,
    /// In a batch, the input's length, and the output's entry if that is known to be another file.
    length: u64,
    replaced: Option<output::Entry>,
}

impl Args {
    fn form(&self) -> Form {
        let extension =
            self.output.as_deref().and_then(Path::extension).and_then(|text| text.to_str());
        self.emit.unwrap_or(match extension {
            Some("o" | "obj" | "elf" | "co") => Form::Obj,
            Some("hsaco") => Form::Hsaco,
            Some("mir") => Form::Mir,
            Some("ll") => Form::Ir,
            _ => Form::Asm,
        })
    }

    fn report(&self) -> Option<Report> {
        if self.json { Some(Report::Json) } else { self.stats }
    }

    fn options(&self) -> Options {
        let mut options = self.flags.options();
        (options.gpu, options.spirv) = (self.gpu, self.spirv.options());
        options.features = self.features.list();
        (options.self_check, options.lines) = (self.self_check, self.lines);
        options.os = self.os.map(|driver| match driver {
            Driver::None => Os::None,
            Driver::Mesa3d => Os::Mesa3d,
            Driver::Amdpal => Os::AmdPal,
            Driver::Amdhsa => Os::AmdHsa,
        });
        options.emit = match self.form() {
            Form::Asm if self.show_encoding => Emit::AssemblyWithEncoding,
            Form::Asm => Emit::Assembly,
            Form::Obj => Emit::Object,
            Form::Hsaco => Emit::CodeObject,
            Form::Ir => Emit::Ir,
            Form::Mir => Emit::Mir(self.flags.llvm_compat),
        };
        options
    }

    /// The folder that -o names, if it does not name a file.
    fn folder(&self) -> Option<&Path> {
        let names_folder = |path: &Path| path.is_dir() || output::ends_as_folder(path);
        self.output.as_deref().filter(|path| self.files.len() > 1 || names_folder(path))
    }

    fn destination(&self, input: &Path) -> Option<PathBuf> {
        let name = if is_stream(input) { Path::new("stdin") } else { input };
        let beside = name.with_extension(match self.form() {
            Form::Asm => "s",
            Form::Obj => "o",
            Form::Hsaco => "hsaco",
            Form::Mir => "mir",
            Form::Ir => "ll",
        });
        let to_stream = self.files.len() == 1
            && (!matches!(self.form(), Form::Obj | Form::Hsaco) || is_stream(input));
        match (self.folder(), &self.output) {
            (Some(folder), _) => Some(folder.join(beside.file_name().unwrap_or_default())),
            (None, Some(file)) => Some(file.clone()),
            (None, None) if self.report().is_some() || self.reflect => None,
            (None, None) => Some(if to_stream { "-".into() } else { beside }),
        }
    }

    fn job<'a>(&self, input: &'a Path) -> Job<'a> {
        let output = self.destination(input);
        let reflection = self.reflect.then(|| match self.files.len() {
            1 => "-".into(),
            _ => output.as_deref().unwrap_or(input).with_extension("json"),
        });
        Job { input, output, reflection, length: 0, replaced: None }
    }

    fn plan(&self) -> Result<Vec<Job<'_>>, Failure> {
        if self.form() == Form::Mir && self.report().is_some() {
            return Err(Failure::new(
                "MIR has no statistics",
                "leave out --stats, or emit asm or obj",
            ));
        }
        let has_no_code = matches!(self.form(), Form::Mir | Form::Ir);
        if has_no_code && (self.reflect || self.report().is_some()) {
            let message = "statistics and reflection describe machine code";
            return Err(Failure::new(message, "emit asm or obj"));
        }
        if self.reflect && self.output.as_deref().is_some_and(is_stream) {
            let message = "the code and the reflection cannot share standard output";
            return Err(Failure::new(message, "name a file with -o"));
        }
        let mut jobs: Vec<Job> = self.files.iter().map(|input| self.job(input)).collect();
        if jobs.len() > 1 {
            check_batch(&mut jobs)?;
        }
        if let Some(folder) = self.folder() {
            if is_stream(folder) {
                return Err(Failure::new(
                    "several files cannot share standard output",
                    "name a folder with -o",
                ));
            }
            std::fs::create_dir_all(folder).map_err(|error| {
                Failure::new(
                    format!("cannot create the folder {}: {error}", folder.display()),
                    "with several inputs, -o names a folder",
                )
            })?;
        }
        Ok(jobs)
    }
}

/// Refuses, before any work, a batch in which one result would replace another.
fn check_batch(jobs: &mut [Job]) -> Result<(), Failure> {
    let (mut files, mut inputs, mut writers) =
        (output::Destinations::default(), FxHashMap::default(), FxHashMap::default());
    // A path that cannot be resolved fails later, by itself.
    let unresolved = |path| (usize::MAX, Path::as_os_str(path).into());
    for job in jobs.iter_mut() {
        let (file, entry) = files.of(job.input);
        inputs.insert(file.unwrap_or_else(|| unresolved(job.input)), job.input);
        job.length = entry.length();
    }
    for job in jobs {
        let Some(output) = &job.output else { continue };
        let (file, entry) = files.of(output);
        job.replaced =
            file.as_ref().is_some_and(|file| !inputs.contains_key(file)).then_some(entry);
        let file = file.unwrap_or_else(|| unresolved(output));
        if let Some(input) = inputs.get(&file).filter(|&&input| input != job.input) {
            let (own, other) = (job.input.display(), input.display());
            let message = format!("the output of {own} would replace the input {other}");
            return Err(Failure::new(message, "name a folder with -o"));
        }
        if let Some(other) = writers.insert(file, job.input) {
            let (first, second, output) = (other.display(), job.input.display(), output.display());
            return Err(Failure::new(
                format!("{first} and {second} would both be written to {output}"),
                "compile them in separate runs",
            ));
        }
    }
    Ok(())
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let (jobs, options) = (args.plan()?, args.options());
    let is_batch = jobs.len() > 1;
    let threads = parallel::thread_count(args.jobs, jobs.len());
    let compiler = || Compiler::with_threads(if is_batch { 1 } else { args.jobs });
    let mut compilers: Vec<Compiler> = std::iter::repeat_with(compiler).take(threads).collect();
    let bar = is_batch.then(|| progress::bar(jobs.len(), "files"));
    let size = |job: &Job| job.length + FILE_WEIGHT;
    // Several threads need several groups each, or they would not end together.
    let share = jobs.iter().map(size).sum::<u64>() / (4 * threads as u64);
    let most = if threads > 1 { GROUP_BYTES.min(share) } else { GROUP_BYTES };
    let results = parallel::map_in_groups(&mut compilers, &jobs, size, most, |compiler, group| {
        let results = compile(compiler, group, &options, args.report().is_some());
        bar.iter().for_each(|bar| bar.inc(group.len() as u64));
        results
    });
    drop(bar);

    // Messages come in the order of the files, however the threads finished.
    let (mut rows, mut failed) = (Vec::new(), 0);
    for result in results {
        match result {
            Ok((file_rows, warnings)) => {
                rows.extend(file_rows);
                warnings.print(Style::Annotated);
            }
            Err(failure) => {
                failed += 1;
                failure.print(Style::Annotated);
            }
        }
    }
    if let Some(report) = args.report() {
        let text = if let Report::Json = report {
            statistics_json(&rows)
        } else {
            statistics_table(&rows)
        };
        if args.output.as_deref().is_some_and(is_stream) {
            output::note(&text)
        } else {
            output::print(text)?
        }
    }
    match failed {
        0 => Ok(ExitCode::SUCCESS),
        _ if is_batch => {
            Err(Failure::new(format!("{failed} of {} files did not compile", jobs.len()), ""))
        }
        _ => Ok(ExitCode::FAILURE),
    }
}

/// For each file, its figures and its warnings.
fn compile(
    compiler: &mut Compiler,
    jobs: &[&Job],
    options: &Options,
    measure: bool,
) -> Vec<Result<(Vec<Row>, Failure), Failure>> {
    let inputs: Vec<_> = jobs.iter().map(|job| Input::read(job.input)).collect();
    let readable: Vec<&[u8]> = inputs.iter().flatten().map(|input| &input.bytes[..]).collect();
    let mut outputs = compiler_flags::compile(compiler, &readable, options).into_iter();
    let finish = |(job, input): (&&Job, Result<Input, Failure>)| {
        let input = input?;
        let compiled = outputs.next().expect("each input has a result");
        let compiled = compiled.map_err(|errors| Failure::in_file(&input.name, errors))?;
        save(job, &input, compiled, options, measure)
    };
    jobs.iter().zip(inputs).map(finish).collect()
}

fn save(
    job: &Job,
    input: &Input,
    compiled: Output,
    options: &Options,
    measure: bool,
) -> Result<(Vec<Row>, Failure), Failure> {
    let reflection = compiled.shaders.first().and_then(|shader| shader.reflection());
    if job.reflection.is_some() && reflection.is_none() {
        let message = format!("{} is not SPIR-V, so it has no resources to reflect", input.name);
        return Err(Failure::new(message, "leave out --reflect"));
    }
    if let Some((path, entry)) = job.output.as_ref().zip(job.replaced.as_ref()) {
        output::write_over(path, entry, &compiled.bytes)?;
    } else if let Some(path) = &job.output {
        output::refuse_overwrite(job.input, path)?;
        let is_binary = matches!(options.emit, Emit::Object | Emit::CodeObject);
        let write = if is_binary { output::write_binary } else { output::write };
        write(path, &compiled.bytes)?;
    }
    if let Some((path, reflection)) = job.reflection.as_ref().zip(reflection) {
        output::refuse_overwrite(job.input, path)?;
        output::write(path, reflection.to_json().as_bytes())?;
    }
    let rows = compiled
        .shaders
        .iter()
        .filter(|_| measure)
        .map(|shader| Row::new(&input.name, shader))
        .collect();
    Ok((rows, Failure::in_file(&input.name, compiled.warnings)))
}
