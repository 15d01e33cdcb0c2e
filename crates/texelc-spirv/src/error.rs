//! Refusals. They are made without a place, which the walk over the instructions adds.

use texelc_ir::Error;

pub type Result<T> = std::result::Result<T, Box<Error>>;

#[cold]
pub fn error(message: impl Into<String>, help: impl Into<String>) -> Box<Error> {
    Box::new(Error { offset: None, message: message.into(), help: Some(help.into()) })
}

/// The module breaks a rule of SPIR-V or Vulkan.
#[cold]
pub fn invalid(message: impl Into<String>) -> Box<Error> {
    error(message, "the module is not valid; `spirv-val --target-env vulkan1.3` can tell more")
}

/// The module may be valid, but `what` is not translated.
#[cold]
pub fn unsupported(what: impl std::fmt::Display) -> Box<Error> {
    error(format!("{what} is not supported"), "docs/spirv.md lists what is; do without it")
}

/// Gives an error that has no place yet this one.
pub fn at(offset: u32) -> impl Fn(Box<Error>) -> Box<Error> {
    move |mut error| {
        error.offset.get_or_insert(offset);
        error
    }
}

/// Returns an [`invalid`] error unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(crate::error::invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
