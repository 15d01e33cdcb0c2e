//! AMD GCN and RDNA instructions (GFX6 to GFX12): encode, decode, parse and print.

#[doc(hidden)]
pub mod suggest;
mod target;

pub use target::{Feature, Generation, Gpu, Target, TargetError};
