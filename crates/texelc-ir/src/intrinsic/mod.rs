//! Intrinsics: what a callee's name means, and the arguments that it takes.

mod buffer;
mod image;
pub(crate) mod lacking;
pub(crate) mod relations;
pub(crate) mod signature;
mod table;

pub use buffer::{BufferCall, BufferFormat, BufferIntrinsic, BufferOp};
pub use image::{ImageCall, ImageIntrinsic, Retired};
pub use table::Intrinsic;

use std::borrow::Cow;
use texelc_isa::image::{Dim, ImageOp};

impl Intrinsic {
    /// For `memcpy`, `memmove` and `memset`, how many pointers they take; otherwise 0.
    #[inline]
    pub fn transfer_pointers(self) -> usize {
        match self {
            Self::MemCpy | Self::MemMove => 2,
            Self::MemSet => 1,
            _ => 0,
        }
    }

    /// Whether it computes with a float of whatever type it is given, and does not just move bits.
    /// This reads the signature, so it is not quick.
    pub fn computes_in_any_float(self) -> bool {
        match self {
            Self::Buffer(buffer) => matches!(buffer.op, BufferOp::Atomic(_) | BufferOp::CmpSwap),
            _ => signature::split(&self.signature())
                .1
                .any(|parameter| matches!(parameter.pattern, "F" | "S")),
        }
    }

    /// The intrinsic that a callee's name stands for. Types come from the call, so the name's
    /// suffixes need only look like types.
    pub(crate) fn resolve(name: &str) -> Option<Self> {
        if let Some((op, dim)) = ImageOp::from_intrinsic(name) {
            return Some(Self::Image(ImageIntrinsic { op, dim, retired: None }));
        }
        stems(name.strip_prefix("llvm.")?).find_map(|stem| {
            Self::from_stem(stem).or_else(|| BufferIntrinsic::from_stem(stem).map(Self::Buffer))
        })
    }

    /// The signature, in the notation that [`Intrinsic`] documents.
    pub(crate) fn signature(self) -> Cow<'static, str> {
        match self {
            Self::Image(image) => image.signature().into(),
            Self::Buffer(buffer) => buffer.signature().into(),
            _ => self.listed_signature().into(),
        }
    }

    /// Whether argument `index` is an immediate. This reads the signature, so it is not quick.
    pub fn is_immediate(self, index: usize) -> bool {
        signature::split(&self.signature())
            .1
            .nth(index)
            .is_some_and(|parameter| parameter.immediate)
    }

    /// The whole name without type suffixes, such as `llvm.amdgcn.image.load.2d`.
    pub fn full_name(self) -> String {
        match self {
            Self::Image(image) => image.op.intrinsic_name(image.dim.unwrap_or_default()),
            Self::Buffer(buffer) => format!("llvm.{}", buffer.stem()),
            _ => format!("llvm.{}", self.name()),
        }
    }

    /// The known name nearest to a misspelt one.
    pub(crate) fn suggest(name: &str) -> Option<String> {
        let images = ImageOp::all().filter(|op| op.has_intrinsic()).flat_map(|op| {
            let dims = Dim::ALL.into_iter().filter(move |&dim| op.takes_dim(dim) || op.is_ray());
            dims.map(move |dim| op.intrinsic_name(dim))
        });
        let others = Self::LISTED.iter().copied().chain(BufferIntrinsic::all().map(Self::Buffer));
        texelc_isa::suggest::closest(stems(name).last()?, others.map(Self::full_name).chain(images))
    }
}

/// `name`, then what is left of it as each type suffix is taken away.
pub(crate) fn stems(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| {
        let (stem, suffix) = name.rsplit_once('.')?;
        is_type_suffix(suffix).then_some(stem)
    })
}

/// Old files end some names in a bare dot, so the empty suffix counts. tinygrad writes a type's
/// keyword.
fn is_type_suffix(word: &str) -> bool {
    matches!(
        word.as_bytes(),
        [] | [b'i' | b'f' | b'v' | b'p' | b'a', b'0'..=b'9', ..] | b"bf16" | [b's', b'l', b'_', ..]
    ) || matches!(word, "half" | "bfloat" | "float" | "double")
}
