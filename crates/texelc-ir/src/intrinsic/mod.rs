//! Intrinsics: what a callee's name means, and the arguments that it takes.

mod buffer;
mod image;
mod table;

pub use buffer::{BufferCall, BufferFormat, BufferIntrinsic, BufferOp};
pub use image::{ImageCall, ImageIntrinsic, Retired};
pub use table::Intrinsic;
