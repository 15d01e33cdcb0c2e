//! GPUs and their generations, found by name or by ELF flags.

use std::fmt;
use std::str::FromStr;

use super::names::{NAMES, key};
use super::table::{GPUS, OUT_OF_SCOPE, Row};
use super::{Feature, TargetError};
use crate::suggest::closest;

/// An instruction-set generation. Later ones compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Generation {
    /// GCN 1.
    Gfx6,
    /// GCN 2.
    Gfx7,
    /// GCN 3 and 4.
    Gfx8,
    /// GCN 5 and CDNA.
    Gfx9,
    /// RDNA 1 and 2; [`Feature::Gfx10_3Insts`] tells them apart.
    Gfx10,
    /// RDNA 3 and 3.5.
    Gfx11,
    /// RDNA 4.
    Gfx12,
}

impl Generation {
    /// The number in the name: 6 to 12.
    pub const fn number(self) -> u32 {
        self as u32 + 6
    }
}

impl fmt::Display for Generation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GFX{}", self.number())
    }
}

/// A GPU, or a generic target that stands for a family of them.
///
/// ```
/// use texelc_isa::{Feature, Gpu};
///
/// let gpu: Gpu = "Tonga".parse()?;
/// assert_eq!(gpu.name(), "gfx802");
/// assert!(gpu.has(Feature::UnpackedD16));
/// # Ok::<(), texelc_isa::TargetError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Gpu(u8);

impl Gpu {
    /// Every supported GPU, oldest first.
    pub fn all() -> impl Iterator<Item = Gpu> + Clone {
        (0..GPUS.len() as u8).map(Gpu)
    }

    /// Finds a GPU by its `gfx` name, or by that of its chip (`navi21`), its family (`rdna2`) or a
    /// product (`RX 6800`), in any letter case.
    pub fn from_name(name: &str) -> Result<Gpu, TargetError> {
        let name = name.trim();
        let matches = |known: &str| known.eq_ignore_ascii_case(name);
        if let Some(gpu) = Gpu::all().find(|gpu| gpu.names().any(matches)) {
            return Ok(gpu);
        }
        if let Some(&(name, _)) = OUT_OF_SCOPE.iter().find(|(known, _)| matches(known)) {
            return Err(TargetError::UnsupportedGpu { name });
        }
        let wanted = key(name);
        let spellings = |gpu: Gpu| gpu.names().chain(gpu.popular_names());
        if let Some(gpu) = Gpu::all().find(|&gpu| spellings(gpu).any(|known| key(known) == wanted))
        {
            return Ok(gpu);
        }
        let all = || Gpu::all().flat_map(spellings);
        let suggestion = closest(&name.to_ascii_lowercase(), Gpu::all().flat_map(Gpu::names))
            .or_else(|| {
                let near = closest(&wanted, all().map(key))?;
                all().find(|known| key(known) == near)
            });
        Err(TargetError::UnknownGpu { name: name.to_owned(), suggestion })
    }

    /// The GPU that an ELF header's `e_flags` names.
    pub fn from_elf_flags(flags: u32) -> Result<Gpu, TargetError> {
        let machine = flags as u8;
        Gpu::all().find(|gpu| gpu.row().machine == machine).ok_or_else(|| {
            match OUT_OF_SCOPE.iter().find(|&&(_, known)| known == machine) {
                Some(&(name, _)) => TargetError::UnsupportedGpu { name },
                None => TargetError::UnknownElfMachine { machine },
            }
        })
    }

    /// The `gfx` name, such as `gfx1030`.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// Code names, such as `tahiti`.
    pub fn aliases(self) -> &'static [&'static str] {
        self.row().aliases
    }

    /// The names of its chips, families and products that LLVM does not know, such as `navi21`.
    pub fn popular_names(self) -> impl Iterator<Item = &'static str> {
        let rows = NAMES.iter().filter(move |row| row.0 == self.name());
        rows.flat_map(|row| row.1.iter().chain(row.2)).copied()
    }

    /// The instruction-set generation.
    pub fn generation(self) -> Generation {
        self.row().generation
    }

    /// Whether the GPU has `feature` by default. See [`Target::has`](super::Target::has).
    pub fn has(self, feature: Feature) -> bool {
        self.row().features.has(feature)
    }

    /// Whether this stands for a family of GPUs.
    pub fn is_generic(self) -> bool {
        self.name().ends_with("-generic")
    }

    fn names(self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name()).chain(self.aliases().iter().copied())
    }

    pub(super) fn row(self) -> &'static Row {
        &GPUS[usize::from(self.0)]
    }
}

impl FromStr for Gpu {
    type Err = TargetError;

    fn from_str(name: &str) -> Result<Gpu, TargetError> {
        Gpu::from_name(name)
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
