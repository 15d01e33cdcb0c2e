//! Reads a command's input from a file or from standard input.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use texelc::{Diagnostic, MAX_INPUT_BYTES};

use crate::failure::Failure;

pub struct Input {
    /// What messages call it: the path, or `<stdin>`.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Whether a path stands for standard input or standard output.
pub fn is_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Input {
    /// Reads the whole file, or standard input for `-`, up to the limit on an input's size.
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let name = if is_stream(path) { "<stdin>".into() } else { path.display().to_string() };
        let mut input = Self { name, bytes: Vec::new() };
        let length = input.fill(path).map_err(|error| {
            let help = match error.kind() {
                io::ErrorKind::NotFound => "check the path; `-` reads standard input",
                io::ErrorKind::IsADirectory => "name the files in it",
                _ => "",
            };
            Failure::new(format!("cannot read {}: {error}", input.name), help)
        })?;
        texelc::check_input_size(length).map_err(|error| input.failure(error))?;
        Ok(input)
    }

    /// Returns the input's length; a file that is known to be too long is left unread.
    fn fill(&mut self, path: &Path) -> io::Result<usize> {
        let limit = MAX_INPUT_BYTES as u64 + 1;
        let mut bytes = Vec::new();
        if is_stream(path) {
            io::stdin().lock().take(limit).read_to_end(&mut bytes)?;
        } else {
            let file = File::open(path)?;
            let length = file.metadata()?.len().min(limit) as usize;
            if length > MAX_INPUT_BYTES {
                return Ok(length);
            }
            bytes.try_reserve_exact(length)?;
            file.take(limit).read_to_end(&mut bytes)?;
        }
        self.bytes = bytes;
        Ok(self.bytes.len())
    }

    /// The input as clean text, whatever its encoding and line endings.
    pub fn text(&self) -> Result<Cow<'_, str>, Failure> {
        texelc::decode_text(&self.bytes).map_err(|error| self.failure(error))
    }

    pub fn failure(&self, diagnostic: Diagnostic) -> Failure {
        Failure::in_file(&self.name, [diagnostic])
    }
}
