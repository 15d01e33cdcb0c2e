//! The error that every pass returns.

/// Why a function could not be compiled. Boxed, so that a `Result` stays small on hot paths.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.cause)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    offset: Option<u32>,
    cause: String,
    remedy: Option<String>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error at a byte offset of the source.
    #[cold]
    pub fn at(offset: u32, cause: impl Into<String>) -> Self {
        Self::new(cause).or_at(offset)
    }

    /// An error with no place of its own. It is reported at the function.
    #[cold]
    pub fn new(cause: impl Into<String>) -> Self {
        Self(Box::new(Details { offset: None, cause: cause.into(), remedy: None }))
    }

    /// A broken invariant: the fault is the compiler's, not the input's.
    #[cold]
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Self::new(format!("internal compiler error: {cause}"))
            .with_remedy("this is a bug in texelc; please report it with the input")
    }

    #[must_use]
    pub fn with_remedy(mut self, remedy: impl Into<String>) -> Self {
        self.0.remedy = Some(remedy.into());
        self
    }

    /// Names the pass whose result a checker refused.
    #[must_use]
    pub(crate) fn after(mut self, pass: crate::Pass) -> Self {
        self.0.cause += &format!(" (after the pass {})", pass.name());
        self
    }

    /// Gives the error a place, unless it has one.
    #[must_use]
    pub fn or_at(mut self, offset: u32) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    pub fn offset(&self) -> Option<u32> {
        self.0.offset
    }

    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    pub fn remedy(&self) -> Option<&str> {
        self.0.remedy.as_deref()
    }
}
