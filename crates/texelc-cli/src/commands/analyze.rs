//! `texelc analyze`: figures, live registers, control flow and hazards of any compiler's code.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use texelc::analysis::{self, Analysis, Format, Options};
use texelc::{Gpu, parallel};

use super::disasm;
use crate::assembler_flags::AssemblerFlags;
use crate::compiler_flags::CompilerFlags;
use crate::failure::{Failure, Style};
use crate::input::{Input, is_stream};
use crate::spirv_flags::SpirvFlags;
use crate::target::Features;
use crate::{output, progress};

/// The status for bad input, since 1 means a finding.
const TROUBLE: u8 = 2;

/// Show the figures, live registers and control flow of machine code, and check its waits and hazards
#[derive(clap::Args)]
#[command(after_help = "\
The exit status is 1 if a wait or a hazard's cure is missing, and 2 if an input is bad.

Examples:
  texelc analyze shader.o                                        any compiler's object
  texelc analyze shader.spv --gpu vega,rdna2,rdna3 -o page.html  three GPUs side by side
  texelc analyze dump.bin --gpu liverpool --emit summary         only figures and findings
  texelc analyze shader.o --emit dot | dot -Tsvg > graph.svg")]
pub struct Args {
    /// An object, assembly, raw bytes, hex, SPIR-V or LLVM IR; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The GPUs, such as gfx900,gfx1030 [default: the object's]
    #[arg(long, value_delimiter = ',', value_parser = Gpu::from_name)]
    gpu: Vec<Gpu>,
    #[command(flatten)]
    features: Features,
    /// Take the input as machine code in this form [default: told from the content]
    #[arg(long, value_enum)]
    format: Option<disasm::Format>,
    /// Analyze only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// What to write [default: by the output's extension, otherwise text]
    #[arg(long, value_enum)]
    emit: Option<Emit>,
    /// The same as --emit json
    #[arg(long, conflicts_with = "emit")]
    json: bool,
    /// Where to write
    #[arg(short, long, value_name = "PATH", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    flags: CompilerFlags,
    #[command(flatten)]
    assembler: AssemblerFlags,
    #[command(flatten)]
    spirv: SpirvFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Emit {
    /// The figures and the findings
    Summary,
    /// The same, and the listing with its live registers
    Text,
    Json,
    /// The control-flow graph, for Graphviz
    Dot,
    /// One page with the listing, the plot and the graph
    Html,
}

impl Args {
    fn form(&self) -> Format {
        match (self.emit, self.output.extension().and_then(|extension| extension.to_str())) {
            _ if self.json => Format::Json,
            (Some(Emit::Summary), _) => Format::Summary,
            (Some(Emit::Json), _) | (None, Some("json")) => Format::Json,
            (Some(Emit::Dot), _) | (None, Some("dot" | "gv")) => Format::Dot,
            (Some(Emit::Html), _) | (None, Some("html" | "htm")) => Format::Html,
            _ => Format::Text,
        }
    }

    fn analyze(&self, file: &Path) -> Result<Vec<Analysis>, Failure> {
        output::refuse_overwrite(file, &self.output)?;
        let (input, mut options) = (Input::read(file)?, Options::default());
        (options.compile, options.assemble) = (self.flags.options(), self.assembler.options(file));
        (options.compile.features, options.compile.spirv) =
            (self.features.list(), self.spirv.options());
        (options.format, options.function) = (self.format.map(Into::into), self.function.clone());
        let gpus = self.gpu.iter().copied().map(Some).chain(self.gpu.is_empty().then_some(None));
        let analyses = gpus.map(|gpu| {
            options.compile.gpu = gpu;
            analysis::analyze(&input.name, &input.bytes, &options)
                .map_err(|errors| Failure::in_file(&input.name, errors))
        });
        analyses.collect()
    }
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let mut workers = vec![(); parallel::thread_count(0, args.files.len())];
    let bar = (args.files.len() > 1).then(|| progress::bar(args.files.len(), "files"));
    let results = parallel::map(&mut workers, &args.files, |(), file| {
        let result = args.analyze(file);
        bar.iter().for_each(|bar| bar.inc(1));
        result
    });
    drop(bar);
    let (mut analyses, mut has_failed) = (Vec::new(), false);
    for result in results {
        has_failed |= result.is_err();
        analyses.extend(
            result.inspect_err(|failure| failure.print(Style::Annotated)).unwrap_or_default(),
        );
    }
    for each in &analyses {
        Failure::in_file(&each.file, each.warnings.clone()).print(Style::Annotated);
    }
    // A file is written whole or not at all.
    if !analyses.is_empty() && (!has_failed || is_stream(&args.output)) {
        let report = analysis::render(&analyses, args.form());
        output::write(&args.output, report).map_err(|failure| failure.with_status(TROUBLE))?;
    }
    let count: usize =
        analyses.iter().flat_map(|each| &each.functions).map(|each| each.findings.len()).sum();
    if count > 0
        && !matches!(args.form(), Format::Summary | Format::Text if is_stream(&args.output))
    {
        output::note(&format!("findings: {count}; `--emit summary` lists them\n"));
    }
    Ok(ExitCode::from(if has_failed { TROUBLE } else { u8::from(count > 0) }))
}
