//! The error that every pass returns.

/// Why a function could not be compiled. Boxed, so that a `Result` stays small on hot paths.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.cause)]
pub struct Error(Box<Details>);

/// Whose fault an error is, which tells the caller what may help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The input or the options are wrong, or ask for what the GPU lacks.
    Invalid,
    /// The input is valid, and another compiler may take it.
    Unsupported,
    /// The function needs more registers, memory or code than there can be.
    Limit,
    /// A bug in texelc.
    Internal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    offset: Option<u32>,
    cause: String,
    remedy: Option<String>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error is reported at its function, unless [`Self::or_at`] gives it a place.
    #[cold]
    pub fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, offset: None, cause: cause.into(), remedy: None }))
    }

    pub fn invalid(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, cause)
    }

    pub fn unsupported(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, cause)
    }

    pub fn limit(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, cause)
    }

    /// A broken invariant: the fault is the compiler's, not the input's.
    #[cold]
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, format!("internal compiler error: {cause}"))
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

    /// Places the error at a byte offset of the source, unless it has a place.
    #[must_use]
    pub fn or_at(mut self, offset: u32) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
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
