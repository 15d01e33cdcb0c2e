//! The flags of the commands that read assembly.

use std::path::{Path, PathBuf};

use texelc::AssembleOptions;

#[derive(clap::Args)]
#[command(next_help_heading = "Assembly")]
pub struct AssemblerFlags {
    /// A folder for .include and .incbin, searched after the current one and before the file's own
    #[arg(short = 'I', value_name = "FOLDER")]
    include: Vec<PathBuf>,

    /// Set a symbol before the first line
    #[arg(long, value_name = "NAME=NUMBER", value_parser = definition)]
    defsym: Vec<(String, i64)>,
}

impl AssemblerFlags {
    pub fn options(&self, file: &Path) -> AssembleOptions {
        let mut options = AssembleOptions::default();
        options.include_folders.push(".".into());
        options
            .include_folders
            .extend(self.include.iter().cloned().chain(file.parent().map(PathBuf::from)));
        options.symbols = self.defsym.clone();
        options
    }
}

/// A decimal number, or a hexadecimal one after `0x`.
pub fn number(text: &str) -> Result<usize, &'static str> {
    let parsed =
        text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| usize::from_str_radix(hex, 16));
    parsed.map_err(|_| "give a whole number, such as 256 or 0x100")
}

fn definition(text: &str) -> Result<(String, i64), &'static str> {
    let (name, value) = text
        .split_once('=')
        .filter(|parts| !parts.0.is_empty())
        .ok_or("write a name, `=` and a number")?;
    let value = texelc_isa::assembler::constant(value).ok_or("the value must be a whole number")?;
    Ok((name.to_owned(), value))
}
