//! Image operations: their names, opcodes, address layout, result width and legality.
//!
//! ```
//! use texelc_isa::image::{AddressArg, Dim, ImageOp, Packing};
//!
//! let (op, dim) = ImageOp::from_intrinsic("llvm.amdgcn.image.sample.l.2d.v4f32.f16").unwrap();
//! assert_eq!(dim, Some(Dim::D2));
//! let layout = op.address_layout(Dim::D2, Packing::new(true, false));
//! assert_eq!(layout.dwords(), 2);
//! assert_eq!(layout.find(AddressArg::Lod).unwrap().dword, 1);
//! ```

mod address;
mod codec;
mod dim;
mod fields;
mod inst;
mod legality;
mod op;
mod parse;
mod print;
mod rules;
mod table;

pub use address::{AddressArg, AddressLayout, AddressSlot, Packing, Part};
pub(crate) use codec::{decode, decode_like_llvm, encode};
pub use dim::Dim;
pub(crate) use fields::is_image;
pub use fields::{BitField, bit_fields};
pub use inst::ImageInst;
pub use legality::{Illegal, ImageUse};
pub use op::{AtomicOp, ImageKind, ImageMods, ImageOp, RayOp};
pub(crate) use parse::parse;
pub(crate) use print::print;

#[cfg(test)]
mod tests;
