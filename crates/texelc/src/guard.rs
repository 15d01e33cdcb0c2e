//! Turns a panic into a diagnostic, so that a bug in texelc does not take its caller down.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::Diagnostic;

/// Runs `work`. If it panics, gives an internal error instead. What `work` was changing may then be
/// half done, so the caller must not rely on it.
#[doc(hidden)]
pub fn guard<T>(work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        let error = texelc_codegen::Error::internal(text.lines().next().unwrap_or_default());
        Diagnostic::of_codegen(&error, Diagnostic::error)
    })
}

/// [`guard`] for work that can fail with a list of diagnostics.
pub(crate) fn guard_list<T>(
    work: impl FnOnce() -> Result<T, Vec<Diagnostic>>,
) -> Result<T, Vec<Diagnostic>> {
    guard(work).map_err(|error| vec![error])?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_on_any_thread_becomes_an_internal_error() {
        let work = |(): &mut (), &item: &u32| assert!(item != 7, "no {item}");
        let error = guard(|| crate::parallel::map(&mut [(); 3], &[7; 9], work)).unwrap_err();
        assert_eq!(error.message, "internal compiler error: no 7");
        assert_eq!(error.kind, Some(crate::ErrorKind::Internal));
        assert_eq!(
            guard(|| panic!("fixed")).unwrap_err().message,
            "internal compiler error: fixed"
        );
        assert_eq!(guard(|| 1), Ok(1));
    }
}
