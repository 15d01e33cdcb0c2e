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
    /// A refusal at `offset`, boxed so that results stay small on the hot path.
    #[cold]
    pub(crate) fn at(offset: u32, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { offset: Some(offset), message: message.into(), help: None })
    }

    /// A refusal of the file as a whole.
    #[cold]
    pub(crate) fn of_file(message: impl Into<String>) -> Box<Self> {
        Box::new(Self { offset: None, message: message.into(), help: None })
    }

    #[cold]
    pub(crate) fn help(mut self: Box<Self>, help: impl Into<String>) -> Box<Self> {
        self.help = Some(help.into());
        self
    }
}

pub(crate) type Result<T> = std::result::Result<T, Box<Error>>;

/// Returns an error at an offset, with a formatted message, unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $offset:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(crate::Error::at($offset, format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
