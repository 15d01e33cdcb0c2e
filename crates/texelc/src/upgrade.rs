//! Rewrites IR that calls retired intrinsics as today's.

use crate::{Diagnostic, DimHint, Source};

/// Rewrites LLVM IR, as text or bitcode, as text that LLVM 22 reads. `hints` give the dimension of
/// the image calls that leave it open.
///
/// ```
/// let old = "define amdgpu_ps float @main(<8 x i32> inreg %image, <2 x i32> %at) {
///   %texel = call float @llvm.amdgcn.image.load.f32.v2i32.v8i32(
///       <2 x i32> %at, <8 x i32> %image, i32 1, i1 0, i1 0, i1 0, i1 0)
///   ret float %texel
/// }";
/// assert!(texelc::upgrade(old, &[]).unwrap_err().message.ends_with("the choices are 1d, 2d"));
/// let new = texelc::upgrade(old, &[texelc::DimHint::new(None, texelc::Dim::D2)]).unwrap();
/// assert!(new.contains("%texel = call float @llvm.amdgcn.image.load.2d."));
/// ```
pub fn upgrade(source: impl AsRef<[u8]>, hints: &[DimHint]) -> Result<String, Diagnostic> {
    upgrade_with_warnings(source.as_ref(), hints).map(|(text, _)| text)
}

/// [`upgrade`], with a warning for each call that means little.
#[doc(hidden)]
pub fn upgrade_with_warnings(
    source: &[u8],
    hints: &[DimHint],
) -> Result<(String, Vec<Diagnostic>), Diagnostic> {
    crate::guard(|| {
        let source = Source::new(source)?;
        let text = if let Source::Text(text) = &source { text } else { "" };
        let module = source.read_upgraded(hints)?;
        Ok((module.display(text).to_string(), source.reader_warnings(&module)))
    })?
}
