//! The texture unit: descriptors, formats, addressing and filtering.

mod descriptor;
mod format;
mod image;
mod operation;
mod sample;
#[cfg(test)]
mod tests;

pub use descriptor::{Buffer, Filter, Image, Sampler, Swizzle};
pub use format::{Format, Texel, encode_srgb};
pub use image::{TexelRead, View};
pub use operation::{from_register, image_dim, run_image, to_register};
