//! The way in: picks a reader by the file's content.

use crate::build::{AddressSpaces, Builder};
use crate::error::Result;
use crate::{Error, Module, limits, text};

/// Reads and checks a module, given as UTF-8 text.
pub fn read(input: &[u8]) -> std::result::Result<Module, Error> {
    read_boxed(input).map_err(|error| *error)
}

fn read_boxed(input: &[u8]) -> Result<Module> {
    if input.len() > limits::FILE_BYTES {
        return Err(Error::of_file(format!(
            "the input is larger than the limit of {} MiB",
            limits::FILE_BYTES >> 20
        )));
    }
    let text = str::from_utf8(input)
        .map_err(|error| Error::at(error.valid_up_to() as u32, "the text is not UTF-8"))?;
    let attempt = |spaces| {
        let mut builder = Builder::new(spaces);
        text::read(text, &mut builder).map(|()| builder)
    };
    // The signs of old address space numbers may come last, and are rare.
    let builder = attempt(AddressSpaces::CURRENT)?;
    match builder.address_spaces() {
        AddressSpaces::CURRENT => builder.finish(),
        old => attempt(old)?.finish(),
    }
}
