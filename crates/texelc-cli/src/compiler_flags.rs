//! The flags that `compile` and `llc` share.

use clap::builder::{PossibleValue, PossibleValuesParser};
use texelc::{
    Compiler, Diagnostic, Dialect, Dim, DimHint, OptLevel, Options, Output, Pass, PassSet,
};

use crate::output;

#[derive(clap::Args)]
pub struct CompilerFlags {
    /// How hard to optimize
    #[arg(short = 'O', value_name = "0-3", default_value = "2", value_parser = opt_level)]
    opt_level: OptLevel,

    /// The dimension of retired image calls that name none, for the file or for one function
    #[arg(long = "dim", value_name = "[FUNCTION=]DIM", value_parser = dim_hint)]
    dim_hints: Vec<DimHint>,

    /// The version of a kernel's object, unless the input names one [default: 6]
    #[arg(long, value_name = "5|6", alias = "amdhsa-code-object-version")]
    code_object_version: Option<u32>,

    /// The LLVM release whose MIR is printed
    #[arg(long, value_name = "14|19|22", env = "TEXELC_LLVM_COMPAT", default_value = "22", value_parser = dialect)]
    pub llvm_compat: Dialect,

    /// List each function on standard error after these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass_names(false), help_heading = "Debugging")]
    print_after: Vec<String>,

    /// Leave out these optional passes
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass_names(true), help_heading = "Debugging")]
    skip: Vec<String>,

    /// Show on standard error how long each pass took
    #[arg(long, help_heading = "Debugging")]
    time_passes: bool,
}

impl CompilerFlags {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.opt_level = self.opt_level;
        options.code_object_version = self.code_object_version;
        options.dim_hints = self.dim_hints.clone();
        (options.print_after, options.skip) = (passes(&self.print_after), passes(&self.skip));
        options.time_passes = self.time_passes;
        options
    }
}

/// Compiles each input, and shows the listings and the times that the options ask for.
pub fn compile(
    compiler: &mut Compiler,
    inputs: &[&[u8]],
    options: &Options,
) -> Vec<Result<Output, Vec<Diagnostic>>> {
    let results = compiler.compile_together(inputs, options);
    let mut report = compiler.trace().to_owned();
    for Output { pass_times: times, .. } in results.iter().flatten().filter(|_| options.time_passes)
    {
        let total = times.iter().map(|pass| pass.1).sum();
        for (name, time) in times.iter().copied().chain([("total", total)]) {
            let (micros, share) = (time.as_secs_f64() * 1e6, time.div_duration_f64(total) * 100.0);
            report += &format!("{name:16}{micros:>12.1} us{share:>7.1}%\n");
        }
    }
    output::note(&report);
    results
}

fn pass_names(only_optional: bool) -> PossibleValuesParser {
    let passes = Pass::ALL.iter().filter(|pass| pass.is_optional() || !only_optional);
    let values = passes.map(|pass| PossibleValue::new(pass.name()).help(pass.job()));
    PossibleValuesParser::new(values.chain([PossibleValue::new("all")]))
}

fn passes(names: &[String]) -> PassSet {
    let is_named = |pass: &Pass| names.iter().any(|name| name == "all" || name == pass.name());
    Pass::ALL.iter().copied().filter(is_named).collect()
}

fn opt_level(text: &str) -> Result<OptLevel, &'static str> {
    match text {
        "0" => Ok(OptLevel::O0),
        "1" => Ok(OptLevel::O1),
        "2" => Ok(OptLevel::O2),
        "3" => Ok(OptLevel::O3),
        _ => Err("the levels are 0, 1, 2 and 3"),
    }
}

fn dialect(text: &str) -> Result<Dialect, &'static str> {
    match text {
        "14" => Ok(Dialect::Llvm14),
        "19" => Ok(Dialect::Llvm19),
        "22" | "" => Ok(Dialect::Llvm22),
        _ => Err("the dialects are 14, 19 and 22"),
    }
}

pub fn dim_hint(text: &str) -> Result<DimHint, String> {
    let (function, name) =
        text.rsplit_once('=').map_or((None, text), |(function, name)| (Some(function), name));
    let dim = Dim::from_name(&name.to_lowercase())
        .ok_or_else(|| format!("the dimensions are {}", Dim::ALL.map(Dim::name).join(", ")))?;
    Ok(DimHint::new(function.map(|function| function.trim_start_matches('@').into()), dim))
}
