//! Prints names, strings and constants.

use super::separated;
use crate::{ConstId, Constant, GlobalId, Module, Type, TypeId, address_space};
use std::fmt::{self, Display, Formatter, Write};

/// A name as it follows `%` or `@`: bare if it can be, otherwise quoted and escaped.
pub fn quoted_name(name: &str) -> impl Display + '_ {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-$".contains(&byte);
    let is_bare =
        name.bytes().all(is_plain) && name.starts_with(|first: char| !first.is_ascii_digit());
    fmt::from_fn(move |f| {
        if is_bare { f.write_str(name) } else { write!(f, "\"{}\"", escaped(name.as_bytes())) }
    })
}

/// The inside of a string.
pub fn escaped(bytes: &[u8]) -> impl Display + '_ {
    fmt::from_fn(move |f| {
        bytes.iter().try_for_each(|&byte| match byte {
            b'"' | b'\\' | ..b' ' | 0x7f.. => write!(f, "\\{byte:02X}"),
            _ => f.write_char(byte.into()),
        })
    })
}

impl Module {
    /// A constant without its type.
    pub fn display_constant(&self, id: ConstId) -> impl Display + '_ {
        fmt::from_fn(move |f| self.write_constant(f, id))
    }

    fn write_constant(&self, f: &mut Formatter, id: ConstId) -> fmt::Result {
        let ty = self.constants.ty(id);
        match self.constants[id] {
            Constant::Undef => f.write_str("undef"),
            Constant::Poison => f.write_str("poison"),
            Constant::Zero => f.write_str("zeroinitializer"),
            Constant::Bits(bits) => self.write_bits(f, ty, bits),
            Constant::Address(global, offset) => self.write_address(f, ty, global, offset),
            Constant::Bytes(..) => write!(f, "c\"{}\"", escaped(self.constants.bytes(id))),
            Constant::Aggregate(..) => {
                let (open, close) = match self.types[ty] {
                    Type::Vector(..) => ("<", ">"),
                    Type::Array(..) => ("[", "]"),
                    _ if self.types.is_packed(ty) => ("<{ ", " }>"),
                    _ => ("{ ", " }"),
                };
                let members = separated(self.constants.members(id), |f, &member| {
                    write!(f, "{} ", self.types.display(self.constants.ty(member)))?;
                    self.write_constant(f, member)
                });
                write!(f, "{open}{members}{close}")
            }
        }
    }

    pub(super) fn write_bits(&self, f: &mut Formatter, ty: TypeId, bits: u128) -> fmt::Result {
        match self.types[ty] {
            Type::Int(1) => write!(f, "{}", bits != 0),
            Type::Int(width @ ..=128) => {
                write!(f, "{}", (bits as i128) << (128 - width) >> (128 - width))
            }
            Type::Half => write!(f, "0xH{bits:04X}"),
            Type::BFloat => write!(f, "0xR{bits:04X}"),
            Type::Float => write_double(f, widen(bits as u32)),
            Type::Double => write_double(f, bits as u64),
            Type::Ptr(_) if bits == 0 => f.write_str("null"),
            Type::Ptr(_) => write!(
                f,
                "inttoptr (i{} {bits} to {})",
                self.types.bits(ty),
                self.types.display(ty)
            ),
            _ => write!(f, "{bits}"),
        }
    }

    fn write_address(
        &self,
        f: &mut Formatter,
        ty: TypeId,
        global: GlobalId,
        offset: i64,
    ) -> fmt::Result {
        let (name, space) = (quoted_name(&self[global].name), self[global].address_space);
        let (own, bits) = (format!("ptr addrspace({space})"), address_space::pointer_bits(space));
        let address = match offset {
            0 => format!("@{name}"),
            _ => format!("getelementptr (i8, {own} @{name}, i64 {offset})"),
        };
        match self.types[ty] {
            Type::Ptr(same) if same == space => f.write_str(&address),
            Type::Ptr(_) if bits == 64 => {
                write!(f, "addrspacecast ({own} {address} to {})", self.types.display(ty))
            }
            Type::Ptr(_) => write!(
                f,
                "inttoptr (i{bits} ptrtoint ({own} {address} to i{bits}) to {})",
                self.types.display(ty)
            ),
            _ => write!(f, "ptrtoint ({own} {address} to i{bits})"),
        }
    }
}

/// A float's bits as a double's. A conversion would make a signalling NaN quiet.
fn widen(bits: u32) -> u64 {
    match f32::from_bits(bits) {
        value if value.is_nan() => {
            u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29
        }
        value => f64::from(value).to_bits(),
    }
}

fn write_double(f: &mut Formatter, bits: u64) -> fmt::Result {
    let value = f64::from_bits(bits);
    let is_short = (value * 1024.0).fract() == 0.0 && value.abs() < 1e9;
    if is_short { write!(f, "{value:?}") } else { write!(f, "0x{bits:016X}") }
}
