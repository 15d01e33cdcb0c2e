//! Whether a GPU can do an image operation, and why not.

use std::fmt;

use super::{ImageKind, ImageMods, ImageOp, RayOp};
use crate::{Feature, Generation, Gpu, Target};

/// The options that an image operation is used with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ImageUse {
    /// The coordinates are 16-bit.
    pub a16: bool,
    /// The gradients, if any, are 16-bit.
    pub g16: bool,
    /// The data is 16-bit.
    pub d16: bool,
    /// A status dword reports missing texels.
    pub tfe: bool,
    /// A status dword reports a clamped level of detail.
    pub lwe: bool,
}

impl ImageUse {
    /// Options from the widths of the arguments and an intrinsic's `texfailctrl` (1: TFE, 2: LWE).
    pub const fn new(a16: bool, g16: bool, d16: bool, texfailctrl: u32) -> ImageUse {
        ImageUse { a16, g16, d16, tfe: texfailctrl & 1 != 0, lwe: texfailctrl & 2 != 0 }
    }
}

/// Why a GPU cannot do an image operation. It prints as a sentence with a remedy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Illegal {
    op: ImageOp,
    gpu: Gpu,
    lack: Lack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Lack {
    Images,
    Operation,
    A16,
    MixedGradients,
    D16,
    D16Form,
    Tfe,
    Lwe,
}

impl ImageOp {
    /// Whether `target` has this operation.
    pub fn exists_on(self, target: &Target) -> bool {
        let needs = match self.kind() {
            ImageKind::Ray(RayOp::Dual | RayOp::Bvh8) => Feature::BvhDualAndBvh8,
            ImageKind::Ray(_) => Feature::Gfx10AEncoding,
            _ if self.has(ImageMods::MSAA) => Feature::Gfx10AEncoding,
            _ if self.has(ImageMods::G16) => Feature::G16,
            ImageKind::Sample if self.mods().is_empty() => Feature::Images,
            _ if self.has_sampler() => Feature::ExtendedImages,
            _ => Feature::Images,
        };
        target.has(Feature::Images)
            && target.has(needs)
            && self.opcode(target.generation()).is_some()
    }

    /// Whether it [takes derivatives](Self::takes_derivatives) on `target`. The GPUs for compute
    /// alone sample at level 0.
    #[doc(hidden)]
    pub fn takes_derivatives_on(self, target: &Target) -> bool {
        self.takes_derivatives() && target.has(Feature::ExtendedImages)
    }

    /// Checks that `target` has this operation with these options. Where GFX12 has no LWE bit,
    /// LWE beside TFE passes, as in LLVM: the status dword is there, and the bit is left out.
    pub fn check(self, options: ImageUse, target: &Target) -> Result<(), Illegal> {
        let lack = if !target.has(Feature::Images) {
            Lack::Images
        } else if !self.exists_on(target) {
            Lack::Operation
        } else if options.a16 && !target.has(Feature::A16) {
            Lack::A16
        } else if self.has(ImageMods::GRADIENTS)
            && options.g16 != options.a16
            && !target.has(Feature::G16)
        {
            Lack::MixedGradients
        } else if options.d16 && !self.takes_d16() {
            Lack::D16Form
        } else if options.d16 && !target.has(Feature::D16) {
            Lack::D16
        } else if options.tfe && !target.has(Feature::ImageTfe) {
            Lack::Tfe
        } else if options.lwe
            && !options.tfe
            && target.generation() >= Generation::Gfx12
            && !self.uses_sampler_unit()
        {
            Lack::Lwe
        } else {
            return Ok(());
        };
        Err(Illegal { op: self, gpu: target.gpu(), lack })
    }
}

impl fmt::Display for Illegal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Illegal { op, gpu, lack } = *self;
        match lack {
            Lack::Images => write!(
                f,
                "{gpu} has no image instructions; use buffer instructions, or another GPU"
            ),
            Lack::Operation => write!(f, "{gpu} has no {op:?}; it exists on {}", gpus_with(op)),
            Lack::A16 => write!(
                f,
                "{gpu} has no 16-bit image addresses (A16), which came with GFX9; use 32-bit coordinates"
            ),
            Lack::MixedGradients => write!(
                f,
                "{gpu} needs gradients as wide as the coordinates; separate widths (G16) came with GFX10"
            ),
            Lack::D16 => write!(
                f,
                "{gpu} has no 16-bit image data (D16), which came with GFX8; use 32-bit data"
            ),
            Lack::D16Form => write!(f, "{op:?} has no 16-bit data (D16) form; use 32-bit data"),
            Lack::Tfe => {
                write!(f, "{gpu} has no TFE (the status dword for missing texels); turn TFE off")
            }
            Lack::Lwe => {
                write!(f, "{gpu} has LWE only for sampler operations, not for {op:?}; turn LWE off")
            }
        }
    }
}

impl std::error::Error for Illegal {}

/// The GPUs that have `op`, as ranges: "gfx600 to gfx705, gfx1010 to gfx1036".
fn gpus_with(op: ImageOp) -> String {
    let gpus: Vec<Gpu> = Gpu::all().filter(|gpu| !gpu.is_generic()).collect();
    let runs = gpus.split(|&gpu| !op.exists_on(&gpu.into())).filter_map(|run| match run {
        [] => None,
        [only] => Some(only.to_string()),
        [first, .., last] => Some(format!("{first} to {last}")),
    });
    runs.collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(name: &str, options: ImageUse, gpu: &str) -> String {
        let result =
            ImageOp::from_dotted(name).unwrap().check(options, &Target::from_name(gpu).unwrap());
        result.map_or_else(|illegal| illegal.to_string(), |()| String::new())
    }

    #[test]
    fn refusals_name_the_gpu_and_the_feature() {
        assert_eq!(
            refusal("atomic.fmin", ImageUse::default(), "gfx900"),
            "gfx900 has no image_atomic_fmin; it exists on gfx600 to gfx705, gfx1010 to gfx1036"
        );
        assert!(
            refusal("load", ImageUse::new(false, false, false, 1), "gfx90a")
                .starts_with("gfx90a has no TFE")
        );
        let g16 = ImageUse::new(false, true, false, 0);
        assert!(refusal("sample.d", g16, "gfx900").contains("G16"));
        assert_eq!(refusal("sample.d", g16, "gfx1010"), "");
    }
}
