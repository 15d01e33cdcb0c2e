//! The retired image intrinsics: kept with their address laid out, or upgraded to today's.

use super::Arguments;
use super::dimension::texture_target;
use crate::build::{Builder, Operand};
use crate::error::{Result, ensure};
use crate::{ImageIntrinsic, Intrinsic, Retired, Type, TypeId};
use texelc_isa::image::{AddressArg, Dim, ImageKind, ImageMods, ImageOp, Packing};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    /// `llvm.amdgcn.image.*` from LLVM 4 to 6.
    Dimensionless,
    /// Its loads and stores in LLVM 3.9, whose flags differ.
    Llvm39,
    /// `llvm.SI.image.*` and its kin, with an argument for each bit of the instruction.
    ExplicitBits,
    /// `llvm.SI.sample*`, with a texture target.
    Targeted,
}

#[derive(Clone, Copy)]
pub(super) struct OldImage {
    op: ImageOp,
    family: Family,
}

/// A retired call in terms of its instruction.
pub(super) struct OldCall<'a> {
    pub name: &'a str,
    pub op: ImageOp,
    /// The dimension that a texture target gives.
    pub target: Option<Dim>,
    /// The address's width in dwords.
    pub width: u32,
    pub bits: Retired,
    data: Vec<Operand>,
    address: Operand,
    /// The resource, and the sampler if there is one.
    descriptors: Vec<Operand>,
    dmask: u32,
    unorm: bool,
    texture_fail: u32,
    cache_policy: u32,
}

impl OldImage {
    /// `suffixes` counts the type suffixes that followed `stem`.
    pub fn from_stem(stem: &str, suffixes: usize) -> Option<Self> {
        let (words, family) = match stem {
            "SI.sample" => ("sample", Family::Targeted),
            "SI.sampleb" => ("sample.b", Family::Targeted),
            "SI.sampled" => ("sample.d", Family::Targeted),
            "SI.samplel" => ("sample.l", Family::Targeted),
            _ => match stem.strip_prefix("SI.") {
                Some(words) => {
                    (words.strip_prefix("image.").unwrap_or(words), Family::ExplicitBits)
                }
                None => (stem.strip_prefix("amdgcn.image.")?, Family::Dimensionless),
            },
        };
        let op = ImageOp::from_dotted(words)
            .filter(|op| op.has_intrinsic() && !op.is_ray() && !op.has(ImageMods::MSAA))?;
        match family {
            Family::ExplicitBits if op.writes_memory() => None,
            Family::Dimensionless
                if suffixes == 1 && matches!(op.kind(), ImageKind::Load | ImageKind::Store) =>
            {
                Some(Self { op, family: Family::Llvm39 })
            }
            _ => Some(Self { op, family }),
        }
    }

    pub fn signature(self) -> String {
        let data = match self.op.kind() {
            ImageKind::Atomic(atomic) if atomic.compares() => "i32 data:i32 compare:i32",
            ImageKind::Atomic(_) => "i32 data:i32",
            ImageKind::Store => "void data:D",
            _ => "D",
        };
        let sampler = if self.op.has_sampler() { " sampler:O" } else { "" };
        let immediates = match self.family {
            Family::Targeted => "target:#i32",
            Family::ExplicitBits => {
                "dmask:#i32 unorm:#i32 r128:#i32 da:#i32 glc:#i32 slc:#i32 tfe:#i32 lwe:#i32"
            }
            Family::Llvm39 => "dmask:#i32 r128:#i1 da:#i1 glc:#i1 slc:#i1",
            _ if self.op.is_atomic() => "r128:#i1 da:#i1 slc:#i1",
            _ if self.op.has_sampler() => "dmask:#i32 unorm:#i1 glc:#i1 slc:#i1 lwe:#i1 da:#i1",
            _ => "dmask:#i32 glc:#i1 slc:#i1 lwe:#i1 da:#i1",
        };
        format!("{data} address:Z resource:U{sampler} {immediates}")
    }
}

impl Builder {
    pub(super) fn retired_image(
        &mut self,
        image: OldImage,
        name: &str,
        ty: TypeId,
        args: &Arguments,
    ) -> Result<Operand> {
        let mut call = self.describe(image, name, args)?;
        if call.op.gathers() && call.dmask.count_ones() > 1 {
            let cause = format!("a gather reads one channel, but dmask is {:#x}", call.dmask);
            if self.dim_hints.is_some() {
                call.dmask = 1 << call.dmask.trailing_zeros();
                self.warn(cause, "pass 1, 2, 4 or 8; the lowest bit is taken");
            } else {
                self.warn(
                    cause,
                    "pass 1, 2, 4 or 8; it is emitted as given, and no assembler reads that",
                );
            }
        }
        if self.dim_hints.is_some() {
            return self.upgrade_image(call, ty);
        }
        self.module.calls_retired_images = true;
        let OldCall { op, data: mut operands, .. } = call;
        if !op.is_atomic() {
            operands.push(self.i32(call.dmask));
        }
        operands.extend(self.elements(call.address, call.width)?);
        operands.extend(call.descriptors);
        // The old compilers set glc on an atomic even if nothing used its result.
        let cache_policy = call.cache_policy | u32::from(op.is_atomic());
        operands.extend([
            self.boolean(call.unorm),
            self.i32(call.texture_fail),
            self.i32(cache_policy),
        ]);
        Ok(self.emit(
            Intrinsic::Image(ImageIntrinsic { op, dim: None, retired: Some(call.bits) }),
            ty,
            &operands,
        ))
    }

    fn describe<'a>(
        &mut self,
        OldImage { op, family }: OldImage,
        name: &'a str,
        args: &Arguments,
    ) -> Result<OldCall<'a>> {
        let (data, rest) =
            args.values.split_at(ImageIntrinsic { op, dim: None, retired: None }.data_count());
        let mut descriptors = vec![self.reinterpret(rest[1], TypeId::V8I32)?];
        if op.has_sampler() {
            descriptors.push(self.reinterpret(rest[2], TypeId::V4I32)?);
        }
        let mut call = OldCall {
            name,
            op,
            target: None,
            width: self.module.types.lanes(rest[0].ty),
            bits: Retired { da: self.flag(args, "da"), r128: self.flag(args, "r128") },
            data: data.to_vec(),
            address: rest[0],
            descriptors,
            dmask: self.number(args, "dmask") & 0xf,
            unorm: self.flag(args, "unorm") || !op.has_sampler() && family != Family::ExplicitBits,
            texture_fail: u32::from(self.flag(args, "tfe"))
                | u32::from(self.flag(args, "lwe")) << 1,
            cache_policy: self.cache_policy(args),
        };
        if family == Family::Targeted {
            let is_plain = op.mods().is_empty();
            // With one coordinate, a plain sample ignores its target.
            let target = texture_target(if is_plain && call.width == 1 {
                1
            } else {
                self.number(args, "target")
            });
            let compare = if target.shadow { ImageMods::COMPARE } else { ImageMods::empty() };
            call.op = ImageOp::find(op.kind(), op.mods() | compare).unwrap_or(op);
            (call.target, call.bits.da, call.unorm, call.dmask) =
                (target.dim, target.array, target.rectangle && is_plain, 0xf);
        }
        Ok(call)
    }

    fn upgrade_image(&mut self, call: OldCall, ty: TypeId) -> Result<Operand> {
        self.check_upgradable(&call, ty)?;
        let (op, dim) = (call.op, self.choose_dim(&call)?);
        let layout = op.address_layout(dim, Packing::default());
        let words = self.elements(call.address, layout.dwords())?;
        let mut operands = call.data;
        let channels = op.channels(call.dmask as u8);
        if op.kind() == ImageKind::Store {
            let wide = self.widened(operands[0].ty, channels);
            operands[0] = self.resize(operands[0], wide)?;
        }
        if !op.is_atomic() {
            operands.push(self.i32(call.dmask));
        }
        for (index, slot) in layout.slots().iter().enumerate() {
            let ty = if op.has_sampler() && slot.arg != AddressArg::Offset {
                TypeId::FLOAT
            } else {
                TypeId::I32
            };
            // Past the end of a short address, the hardware read whatever the next register held.
            let word = words.get(index).copied().unwrap_or_else(|| self.undef(ty));
            operands.push(self.reinterpret(word, ty)?);
        }
        operands.extend(call.descriptors);
        if op.has_sampler() {
            operands.push(self.boolean(call.unorm));
        }
        operands.extend([self.i32(call.texture_fail), self.i32(call.cache_policy)]);
        let intrinsic = Intrinsic::Image(ImageIntrinsic { op, dim: Some(dim), retired: None });
        if op.writes_memory() {
            return Ok(self.emit(intrinsic, ty, &operands));
        }
        let wide = self.widened(ty, channels);
        // LLVM gives a query no status to return, even where the hardware writes one.
        let result = if call.texture_fail == 0 || !op.takes_d16() {
            self.emit(intrinsic, wide, &operands)
        } else {
            let with_status = self.struct_type(&[wide, TypeId::I32], false)?;
            let pair = self.emit(intrinsic, with_status, &operands);
            self.extract_value(pair, &[0])?
        };
        self.resize(result, ty)
    }

    fn check_upgradable(&self, call: &OldCall, ty: TypeId) -> Result<()> {
        let types = &self.module.types;
        let lost = if call.bits.r128 {
            "r128"
        } else if types.bits(types.scalar(ty)) == 16 && !call.op.takes_d16() {
            "a 16-bit result"
        } else if call.texture_fail != 0 && call.op.writes_memory() {
            "lwe"
        } else {
            ensure!(
                call.target.is_none_or(|dim| call.op.takes_dim(dim)),
                self.offset,
                "`{}` cannot sample a multisampled texture target",
                call.name
            );
            return Ok(());
        };
        let message = format!("`{}` with {lost} has no form that LLVM 22 compiles", call.name);
        Err(self.error(message).help(format!(
            "rewrite the call without {lost}, or compile the file as it is for GFX6 to GFX9"
        )))
    }

    /// `ty`, or a longer vector if it has fewer lanes than the instruction has channels.
    fn widened(&mut self, ty: TypeId, channels: u32) -> TypeId {
        let types = &mut self.module.types;
        if types.lanes(ty) < channels {
            types.intern(Type::Vector(types.scalar(ty), channels))
        } else {
            ty
        }
    }

    fn resize(&mut self, value: Operand, ty: TypeId) -> Result<Operand> {
        if value.ty == ty {
            return Ok(value);
        }
        let elements = self.elements(value, self.module.types.lanes(ty))?;
        self.gather(ty, &elements)
    }
}
