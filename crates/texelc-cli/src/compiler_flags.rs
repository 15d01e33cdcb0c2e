//! The flags that `compile` and `llc` share.

use texelc::{Dialect, Dim, DimHint, OptLevel, Options};

#[derive(clap::Args)]
pub struct CompilerFlags {
    /// How hard to optimize
    #[arg(short = 'O', value_name = "0-3", default_value = "2", value_parser = opt_level)]
    opt_level: OptLevel,

    /// The dimension of retired image calls that name none, for the file or for one function
    #[arg(long = "dim", value_name = "[FUNCTION=]DIM", value_parser = dim_hint)]
    dim_hints: Vec<DimHint>,

    /// The LLVM release whose MIR is printed
    #[arg(long, value_name = "14|19|22", env = "TEXELC_LLVM_COMPAT", default_value = "22", value_parser = dialect)]
    pub llvm_compat: Dialect,
}

impl CompilerFlags {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.opt_level = self.opt_level;
        options.dim_hints = self.dim_hints.clone();
        options
    }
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
