//! Why an input was refused.

/// A refusal that points into the input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// Byte offset of the cause in the text; `None` for bitcode and for the file as a whole.
    pub offset: Option<u32>,
    /// The cause.
    pub message: String,
    /// The remedy, where the cause does not imply it.
    pub help: Option<String>,
}

impl Error {
    #[cold]
    pub(crate) fn new(offset: u32, message: impl Into<String>) -> Self {
        Self { offset: Some(offset), message: message.into(), help: None }
    }
}
