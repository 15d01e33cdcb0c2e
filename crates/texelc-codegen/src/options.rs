//! What the caller chooses about a compilation.

use texelc_isa::Target;

/// The operating-system part of the triple. It sets the calling convention and the object's notes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Os {
    #[default]
    None,
    Mesa3d,
    AmdPal,
}

impl Os {
    /// The whole triple, as LLVM normalises it.
    pub fn triple(self) -> &'static str {
        match self {
            Self::None => "amdgcn",
            Self::Mesa3d => "amdgcn-mesa-mesa3d",
            Self::AmdPal => "amdgcn-amd-amdpal",
        }
    }
}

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
    pub opt_level: OptLevel,
    pub dialect: Dialect,
    /// Run the checkers between passes. Debug builds always do.
    pub verify: bool,
    pub register_limits: RegisterLimits,
    /// Keep the time of each pass in the context's [`PassTimer`](crate::PassTimer).
    pub time_passes: bool,
}

impl Options {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            os: Os::default(),
            opt_level: OptLevel::default(),
            dialect: Dialect::default(),
            verify: false,
            register_limits: RegisterLimits::default(),
            time_passes: false,
        }
    }

    /// Whether the checkers run.
    pub fn checks(&self) -> bool {
        self.verify || cfg!(debug_assertions)
    }
}
