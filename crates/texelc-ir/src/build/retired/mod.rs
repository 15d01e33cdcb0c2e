//! Intrinsics that LLVM has retired. Their calls are rewritten as they are read, so that no later
//! pass knows their names.

mod dimension;
mod helpers;
mod image;

pub use dimension::DimHint;

use super::{Builder, Operand};
use crate::error::Result;
use crate::intrinsic::{signature, stems};
use crate::{CastOp, Flags, Intrinsic, Op, Type, TypeId};
use helpers::Helper;
use image::OldImage;

#[derive(Clone, Copy)]
enum Kind {
    Image(OldImage),
    Helper(Helper),
}

/// A retired intrinsic that a file calls.
pub(super) struct RetiredCallee {
    kind: Kind,
    name: String,
    signature: String,
}

impl RetiredCallee {
    pub fn resolve(name: &str) -> Option<Self> {
        let (kind, stem) =
            stems(name.strip_prefix("llvm.")?).enumerate().find_map(|(suffixes, stem)| {
                let kind = OldImage::from_stem(stem, suffixes).map(Kind::Image);
                Some((kind.or_else(|| Helper::from_stem(stem).map(Kind::Helper))?, stem))
            })?;
        let signature = match kind {
            Kind::Image(image) => image.signature(),
            Kind::Helper(helper) => helper.signature(),
        };
        Some(Self { kind, name: format!("llvm.{stem}"), signature })
    }

    /// Whether a call dates the file to LLVM 6 or earlier.
    pub fn is_ancient(&self) -> bool {
        matches!(self.kind, Kind::Image(_))
            || self.name.starts_with("llvm.SI.")
            || self.name.starts_with("llvm.AMD")
    }
}

/// A call's arguments by the names in its signature.
struct Arguments<'a> {
    names: Vec<&'a str>,
    values: &'a [Operand],
}

impl Arguments<'_> {
    fn get(&self, name: &str) -> Option<Operand> {
        self.names.iter().position(|&known| known == name).map(|index| self.values[index])
    }
}

impl Builder {
    pub(super) fn call_retired(
        &mut self,
        callee: &RetiredCallee,
        ty: TypeId,
        args: &[Operand],
        offsets: &[u32],
    ) -> Result<Operand> {
        let RetiredCallee { kind, name, signature } = callee;
        let types: Vec<_> = args.iter().map(|arg| arg.ty).collect();
        let immediates =
            signature::check(&self.module.types, signature, ty, &types).map_err(|cause| {
                self.wrong_signature(
                    name,
                    signature,
                    &format!("is a retired intrinsic that {cause}"),
                )
            })?;
        let names: Vec<_> = signature::split(signature).1.map(|parameter| parameter.name).collect();
        let dmask = names.iter().position(|&name| name == "dmask").filter(|_| ty != TypeId::VOID);
        let dmask = dmask.map_or(0, |index| 1 << index);
        if let Some(index) = self.first_variable(immediates & !dmask, args) {
            return Err(self.not_immediate(name, signature, index, offsets));
        }
        if self.first_variable(dmask, args).is_some() {
            let cause = format!("the dmask of `{name}` is no constant, so its result is undefined");
            self.warn(cause, "write a number; as in the old compilers, no instruction is emitted");
            return Ok(self.undef(ty));
        }
        let args = Arguments { names, values: args };
        match *kind {
            Kind::Image(image) => self.retired_image(image, name, ty, &args),
            Kind::Helper(helper) => self.retired_helper(helper, ty, &args),
        }
    }

    fn warn(&mut self, cause: String, remedy: &str) {
        self.module.warnings.push(*self.error(cause).help(remedy));
    }

    /// An immediate's value; 0 if the intrinsic has no such argument.
    fn number(&self, args: &Arguments, name: &str) -> u32 {
        args.get(name).map_or(0, |arg| self.module.immediate(arg.value))
    }

    /// Only the lowest bit of a flag counts.
    fn flag(&self, args: &Arguments, name: &str) -> bool {
        self.number(args, name) & 1 != 0
    }

    /// The `glc` and `slc` arguments as today's cache policy.
    fn cache_policy(&self, args: &Arguments) -> u32 {
        u32::from(self.flag(args, "glc")) | u32::from(self.flag(args, "slc")) << 1
    }

    fn boolean(&mut self, value: bool) -> Operand {
        self.bits(TypeId::I1, value.into())
    }

    fn emit(&mut self, intrinsic: Intrinsic, ty: TypeId, args: &[Operand]) -> Operand {
        self.push(Op::Call(intrinsic), ty, Flags::empty(), args)
    }

    fn reinterpret(&mut self, value: Operand, ty: TypeId) -> Result<Operand> {
        if value.ty == ty {
            Ok(value)
        } else {
            self.cast(CastOp::Bitcast, Flags::empty(), value, ty)
        }
    }

    /// The first `limit` elements of a vector, or a scalar alone.
    fn elements(&mut self, value: Operand, limit: u32) -> Result<Vec<Operand>> {
        let Type::Vector(_, len) = self.module.types[value.ty] else { return Ok(vec![value]) };
        let extract = |lane| {
            let index = self.i32(lane);
            self.extract_element(value, index)
        };
        (0..len.min(limit)).map(extract).collect()
    }

    /// A value of type `ty` whose first elements are `elements`.
    fn gather(&mut self, ty: TypeId, elements: &[Operand]) -> Result<Operand> {
        if elements[0].ty == ty {
            return Ok(elements[0]);
        }
        let empty = self.undef(ty);
        (0..).zip(elements).try_fold(empty, |vector, (lane, &element)| {
            let index = self.i32(lane);
            self.insert_element([vector, element, index])
        })
    }
}
