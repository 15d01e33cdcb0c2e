//! What the caller chooses about a compilation.

use texelc_isa::elf::OsAbi;
use texelc_isa::{Generation, Target};

use crate::{Error, PassSet, Result};

/// The operating-system part of the triple. It sets the calling convention and the object's notes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Os {
    /// No driver's conventions: `amdgcn`.
    #[default]
    None,
    /// Mesa: arguments start at `s2`, and registers are set from `.AMDGPU.config`.
    Mesa3d,
    /// AMD's PAL: registers are set from a metadata note.
    AmdPal,
    /// The HSA runtimes of ROCm and their like, which launch kernels from a descriptor.
    AmdHsa,
}

impl Os {
    /// The driver that a triple names. An empty triple names none.
    #[doc(hidden)]
    pub fn from_triple(triple: &str) -> Result<Self> {
        let remedy = "use amdgcn, amdgcn-mesa-mesa3d, amdgcn-amd-amdpal or amdgcn-amd-amdhsa";
        if !matches!(triple.split('-').next(), Some("amdgcn" | "")) {
            return Err(Error::invalid(format!(
                "the triple {triple:?} is not for AMD GCN or RDNA GPUs"
            ))
            .with_remedy(remedy));
        }
        match OsAbi::from_triple(triple) {
            OsAbi::None => Ok(Self::None),
            OsAbi::Mesa3d => Ok(Self::Mesa3d),
            OsAbi::Pal => Ok(Self::AmdPal),
            OsAbi::Hsa => Ok(Self::AmdHsa),
        }
    }

    /// The whole triple, as LLVM normalises it.
    pub fn triple(self) -> &'static str {
        match self {
            Self::None => "amdgcn",
            Self::Mesa3d => "amdgcn-mesa-mesa3d",
            Self::AmdPal => "amdgcn-amd-amdpal",
            Self::AmdHsa => "amdgcn-amd-amdhsa",
        }
    }

    /// Whether the loader places external LDS variables, which are otherwise the compiler's to place.
    pub(crate) fn places_lds(self) -> bool {
        matches!(self, Self::None | Self::Mesa3d)
    }
}

/// How hard to optimize, with llc's names. The default is `O2`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum OptLevel {
    O0,
    O1,
    #[default]
    O2,
    O3,
}

/// The LLVM release whose generic MIR is imitated. Machine code is always made from 22's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Dialect {
    Llvm14,
    Llvm19,
    #[default]
    Llvm22,
}

/// Register counts to stay within, below the hardware's. Tests use them to force spills.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterLimits {
    pub sgprs: Option<u32>,
    pub vgprs: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The caller's target. A function's own `"target-features"` apply on top of it, so passes
    /// read the target in the function's info instead.
    pub target: Target,
    pub os: Os,
    /// For [`Os::AmdHsa`].
    pub code_object_version: u8,
    pub opt_level: OptLevel,
    pub dialect: Dialect,
    /// Run the checkers between passes. Debug builds always do.
    pub verify: bool,
    pub register_limits: RegisterLimits,
    /// Give an object the section `.AMDGPU.disasm`.
    pub embed_listing: bool,
    /// Keep the time of each pass in the context's [`PassTimer`](crate::PassTimer).
    pub time_passes: bool,
    /// The passes after which the function is listed in the context's trace.
    pub print_after: PassSet,
    /// The optional passes to leave out.
    pub skip: PassSet,
    /// Take no short cut. A test holds the code equal to what the short cuts give.
    pub general_paths: bool,
    /// Keep the [`Origins`](crate::Origins) of the machine code.
    pub lines: bool,
}

impl Options {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            os: Os::default(),
            code_object_version: *texelc_isa::hsa::VERSIONS.end(),
            opt_level: OptLevel::default(),
            dialect: Dialect::default(),
            verify: false,
            register_limits: RegisterLimits::default(),
            embed_listing: false,
            time_passes: false,
            print_after: PassSet::EMPTY,
            skip: PassSet::EMPTY,
            general_paths: false,
            lines: false,
        }
    }

    /// Whether a vector access to global memory may have any address. HSA runtimes turn the checks of
    /// alignment off.
    pub fn takes_unaligned(&self) -> bool {
        self.os == Os::AmdHsa && self.target.generation() >= Generation::Gfx9
    }

    /// Whether the checkers run.
    pub fn checks(&self) -> bool {
        self.verify || cfg!(debug_assertions)
    }
}
