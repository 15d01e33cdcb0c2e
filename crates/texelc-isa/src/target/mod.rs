//! What code is made for: a GPU, its features and a wave size.

mod feature;
mod gpu;
mod names;
mod table;

use std::ops::RangeInclusive;

pub use feature::Feature;
use feature::Features;
pub use gpu::{Generation, Gpu};

/// Why a GPU name or a feature list is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TargetError {
    /// No GPU has this name.
    #[error("unknown GPU {name:?}; {}", match suggestion {
        Some(near) => format!("did you mean {near}?"),
        None => "try one such as gfx900, gfx1030 or gfx1200 (`texelc gpus` lists all)".to_owned(),
    })]
    UnknownGpu {
        /// The name as given.
        name: String,
        /// A known name that is close to it.
        suggestion: Option<&'static str>,
    },
    /// The GPU exists, but is out of scope.
    #[error("{name} is not supported; the supported GPUs are gfx600 to gfx1201")]
    UnsupportedGpu {
        /// The GPU's name.
        name: &'static str,
    },
    /// An ELF header names no known GPU.
    #[error("the ELF header names no known GPU (machine {machine:#x})")]
    UnknownElfMachine {
        /// The low byte of `e_flags`.
        machine: u8,
    },
    /// The GPU cannot run waves of this size.
    #[error("{gpu} has no wave{size}; waves have 64 lanes, or 32 from GFX10 on")]
    WaveSize {
        /// The GPU.
        gpu: Gpu,
        /// The size asked for.
        size: u32,
    },
}

/// LLVM features that front ends commonly pass and that change nothing here.
const NEUTRAL_FEATURES: [&str; 14] = [
    "DumpCode",
    "dumpcode",
    "promote-alloca",
    "load-store-opt",
    "si-scheduler",
    "enable-ds128",
    "enable-flat-scratch",
    "flat-for-global",
    "unaligned-access-mode",
    "unsafe-ds-offset-folding",
    "wavefrontsize16",
    "wavefrontsize32",
    "wavefrontsize64",
    "trap-handler",
];

/// A GPU with its features and wave size settled.
///
/// ```
/// use texelc_isa::{Feature, Target};
///
/// let target = Target::from_name("gfx1030")?.with_features("+wavefrontsize64,-nsa-encoding")?;
/// assert_eq!(target.wave_size(), 64);
/// assert!(!target.has(Feature::Nsa));
/// # Ok::<(), texelc_isa::TargetError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    features: Features,
    gpu: Gpu,
    generation: Generation,
    wave32: bool,
}

impl From<Gpu> for Target {
    fn from(gpu: Gpu) -> Target {
        Target::new(gpu)
    }
}

impl Target {
    /// The GPU with its default features: wave64 up to GFX9, wave32 after.
    pub fn new(gpu: Gpu) -> Target {
        let generation = gpu.generation();
        Target {
            features: gpu.row().features,
            gpu,
            generation,
            wave32: generation >= Generation::Gfx10,
        }
    }

    /// [`Target::new`] for [`Gpu::from_name`].
    pub fn from_name(name: &str) -> Result<Target, TargetError> {
        Gpu::from_name(name).map(Target::new)
    }

    /// Applies a `-mattr` or `"target-features"` list such as `+wavefrontsize64,-nsa-encoding`.
    ///
    /// Unknown names are ignored, as in LLVM; [`Target::unknown_features`] finds them.
    pub fn with_features(mut self, list: &str) -> Result<Target, TargetError> {
        for (enable, name) in feature_switches(list) {
            match name {
                "wavefrontsize32" if enable => self = self.with_wave_size(32)?,
                "wavefrontsize64" if enable => self = self.with_wave_size(64)?,
                _ => {
                    if let Some(feature) = Feature::named(name) {
                        self = self.with_feature(feature, enable);
                    }
                }
            }
        }
        Ok(self)
    }

    /// The names in a feature list that [`Target::with_features`] does not know.
    pub fn unknown_features(list: &str) -> impl Iterator<Item = &str> {
        feature_switches(list)
            .map(|(_, name)| name)
            .filter(|name| Feature::named(name).is_none() && !NEUTRAL_FEATURES.contains(name))
    }

    /// Turns one feature on or off. A mode that the GPU lacks stays off.
    #[must_use]
    pub fn with_feature(mut self, feature: Feature, enable: bool) -> Target {
        let possible = match feature {
            Feature::Xnack | Feature::Sramecc => self.gpu.has(feature),
            Feature::RealTrue16 => self.has(Feature::True16),
            _ => true,
        };
        self.features = if enable && possible {
            self.features.with(&[feature])
        } else {
            self.features.without(&[feature])
        };
        self
    }

    /// Sets the wave size to 32 or 64 lanes.
    pub fn with_wave_size(mut self, size: u32) -> Result<Target, TargetError> {
        self.wave32 = match size {
            32 if self.generation >= Generation::Gfx10 => true,
            64 => false,
            _ => return Err(TargetError::WaveSize { gpu: self.gpu, size }),
        };
        Ok(self)
    }

    /// The GPU.
    #[inline]
    pub fn gpu(&self) -> Gpu {
        self.gpu
    }

    /// The instruction-set generation.
    #[inline]
    pub fn generation(&self) -> Generation {
        self.generation
    }

    /// Whether `feature` is on.
    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    /// Lanes in a wave: 32 or 64.
    #[inline]
    pub fn wave_size(&self) -> u32 {
        if self.wave32 { 32 } else { 64 }
    }

    /// Whether a wave has 32 lanes.
    #[inline]
    pub fn is_wave32(&self) -> bool {
        self.wave32
    }

    /// An ELF header's `e_flags` for this target, outside HSA.
    pub fn elf_flags(&self) -> u32 {
        u32::from(self.gpu.row().machine)
            | u32::from(self.has(Feature::Xnack)) << 8
            | u32::from(self.has(Feature::Sramecc)) << 9
    }
}

/// Limits that a code generator needs.
#[doc(hidden)]
impl Target {
    /// The bits of the constant that a global or `addr64` access can add to its address.
    pub fn global_offset_bits(&self) -> u32 {
        match self.generation() {
            Generation::Gfx10 => 11,
            Generation::Gfx12 => 23,
            _ => 12,
        }
    }

    /// The features that are not as the GPU has them.
    pub fn switched_features(&self) -> impl Iterator<Item = Feature> + use<> {
        let (now, own) = (self.features, self.gpu.row().features);
        let candidates = if now == own { &[] } else { Feature::ALL };
        candidates.iter().copied().filter(move |&feature| now.has(feature) != own.has(feature))
    }

    /// Address operands of a scattered-address image instruction; 0 without NSA.
    /// `vsample` is whether GFX12 gives the instruction the sampler encoding.
    pub fn nsa_max_size(&self, vsample: bool) -> u32 {
        match self.generation {
            Generation::Gfx12 => 5 - u32::from(vsample),
            _ if !self.has(Feature::Nsa) => 0,
            Generation::Gfx10 if self.has(Feature::Gfx10_3Insts) => 13,
            Generation::Gfx10 | Generation::Gfx11 => 5,
            _ => 0,
        }
    }

    /// Scalar registers and literals that one vector instruction may read (64-bit shifts: 1).
    pub fn constant_bus_limit(&self) -> u32 {
        if self.generation >= Generation::Gfx10 { 2 } else { 1 }
    }

    /// Numbered scalar registers that the encoding has.
    pub fn addressable_sgprs(&self) -> u32 {
        match self.generation {
            Generation::Gfx6 | Generation::Gfx7 => 104,
            Generation::Gfx8 | Generation::Gfx9 => 102,
            _ => 106,
        }
    }

    /// Scalar registers that the waves of one SIMD share, up to GFX9.
    pub fn total_sgprs(&self) -> u32 {
        if self.generation >= Generation::Gfx8 { 800 } else { 512 }
    }

    /// Scalar registers are handed out in blocks of this many, up to GFX9.
    pub fn sgpr_alloc_granule(&self) -> u32 {
        if self.generation >= Generation::Gfx8 { 16 } else { 8 }
    }

    /// Vector registers that the waves of one SIMD share.
    pub fn total_vgprs(&self) -> u32 {
        if self.generation >= Generation::Gfx10 {
            let wave64 = if self.has(Feature::LargeVgprFile) { 768 } else { 512 };
            wave64 << u32::from(self.wave32)
        } else {
            256 << u32::from(self.has(Feature::Gfx90aInsts))
        }
    }

    /// Vector registers are handed out in blocks of this many.
    pub fn vgpr_alloc_granule(&self) -> u32 {
        let wave64 = if self.has(Feature::LargeVgprFile) {
            12
        } else if self.has(Feature::Gfx10_3Insts) || self.has(Feature::Gfx90aInsts) {
            8
        } else {
            4
        };
        wave64 << u32::from(self.wave32)
    }

    /// The unit in which a shader's resource word counts vector registers.
    pub fn vgpr_encoding_granule(&self) -> u32 {
        if self.wave32 || self.has(Feature::Gfx90aInsts) { 8 } else { 4 }
    }

    /// Waves that one SIMD can hold.
    pub fn max_waves(&self) -> u32 {
        match self.generation {
            _ if self.has(Feature::Gfx90aInsts) => 8,
            _ if self.has(Feature::Gfx10_3Insts) => 16,
            Generation::Gfx10 => 20,
            _ => 10,
        }
    }

    /// Waves per SIMD for a shader with these register counts (`sgprs` includes vcc and the like).
    pub fn occupancy(&self, sgprs: u32, vgprs: u32) -> u32 {
        let by_vgprs =
            self.total_vgprs() / vgprs.max(1).next_multiple_of(self.vgpr_alloc_granule());
        let by_sgprs = if self.generation >= Generation::Gfx10 {
            u32::MAX
        } else {
            self.total_sgprs() / sgprs.max(1).next_multiple_of(self.sgpr_alloc_granule())
        };
        by_vgprs.min(by_sgprs).clamp(1, self.max_waves())
    }

    /// Waves per SIMD that whole workgroups leave room for, at the best of their possible `sizes`.
    /// The workgroups of a compute unit, or of a pair of them, share its LDS and its barriers.
    pub fn workgroup_occupancy(&self, lds_bytes: u64, sizes: RangeInclusive<u32>) -> u32 {
        let is_rdna = self.generation >= Generation::Gfx10;
        let units = if is_rdna && !self.has(Feature::CuMode) { 2 } else { 1 };
        let simds = units * if is_rdna { 2 } else { 4 };
        let by_lds = (u64::from(units * self.lds_size()) / lds_bytes.max(1)) as u32;
        let waves_of = |size: &u32| size.div_ceil(self.wave_size()).max(1);
        let resident = (waves_of(sizes.start())..=waves_of(sizes.end())).map(|waves| {
            // A workgroup of one wave needs no barrier.
            let barriers = if waves == 1 { u32::MAX } else { 16 * units };
            waves * (simds * self.max_waves() / waves).min(barriers).min(by_lds)
        });
        resident.max().unwrap_or_default().div_ceil(simds).clamp(1, self.max_waves())
    }

    /// The most vector registers that leave room for `waves` waves per SIMD.
    pub fn vgprs_for_occupancy(&self, waves: u32) -> u32 {
        let granule = self.vgpr_alloc_granule();
        (self.total_vgprs() / waves.clamp(1, self.max_waves()) / granule * granule).min(256)
    }

    /// Bytes of LDS that one workgroup can address.
    pub fn lds_size(&self) -> u32 {
        match self.generation {
            Generation::Gfx6 => 32 << 10,
            _ if self.has(Feature::Gfx950Insts) => 160 << 10,
            _ => 64 << 10,
        }
    }
}

fn feature_switches(list: &str) -> impl Iterator<Item = (bool, &str)> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty()).map(|item| {
        match item.strip_prefix('-') {
            Some(name) => (false, name),
            None => (true, item.strip_prefix('+').unwrap_or(item)),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_gpu_is_found_by_name_and_by_flags() {
        for gpu in Gpu::all() {
            assert_eq!(Gpu::from_name(&gpu.name().to_uppercase()), Ok(gpu));
            assert_eq!(Gpu::from_elf_flags(Target::new(gpu).elf_flags()), Ok(gpu));
        }
    }

    #[test]
    fn refusals_say_what_to_do() {
        let message = |name| Gpu::from_name(name).unwrap_err().to_string();
        assert!(message("tahitti").ends_with("did you mean tahiti?"));
        assert!(message("gfx1250").starts_with("gfx1250 is not supported"));
        assert!(Target::from_name("gfx900").unwrap().with_features("+wavefrontsize32").is_err());
    }

    #[test]
    fn feature_lists_apply_in_order() {
        let list = "+DumpCode,-xnack,+wavefrontsize64,-wavefrontsize32,+nope";
        let target = Target::from_name("gfx1010").unwrap().with_features(list).unwrap();
        assert_eq!((target.wave_size(), target.elf_flags()), (64, 0x33));
        assert_eq!(Target::unknown_features(list).collect::<Vec<_>>(), ["nope"]);
    }

    #[test]
    fn occupancy_follows_register_counts() {
        let target = Target::from_name("gfx900").unwrap();
        assert_eq!([24, 25, 256].map(|vgprs| target.occupancy(16, vgprs)), [10, 9, 1]);
        assert_eq!(target.vgprs_for_occupancy(4), 64);
    }
}
