//! Image dimensions.

use super::AddressArg::{self, Face, Fragment, R, S, Slice, T};

/// The shape of an image, in the order of the encoding's `dim` field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dim {
    /// One-dimensional.
    #[default]
    D1,
    /// Two-dimensional.
    D2,
    /// Three-dimensional.
    D3,
    /// A cube, or an array of cubes.
    Cube,
    /// An array of one-dimensional images.
    D1Array,
    /// An array of two-dimensional images.
    D2Array,
    /// Two-dimensional and multisampled.
    D2Msaa,
    /// An array of multisampled images.
    D2ArrayMsaa,
}

impl Dim {
    /// Every dimension, indexed by its encoding.
    pub const ALL: [Dim; 8] = [
        Dim::D1,
        Dim::D2,
        Dim::D3,
        Dim::Cube,
        Dim::D1Array,
        Dim::D2Array,
        Dim::D2Msaa,
        Dim::D2ArrayMsaa,
    ];

    /// The word in an intrinsic's name, such as `2darray`.
    pub const fn name(self) -> &'static str {
        ["1d", "2d", "3d", "cube", "1darray", "2darray", "2dmsaa", "2darraymsaa"][self as usize]
    }

    /// The inverse of [`Dim::name`].
    pub fn from_name(name: &str) -> Option<Dim> {
        Dim::ALL.into_iter().find(|dim| dim.name() == name)
    }

    /// What follows `SQ_RSRC_IMG_` in assembly, such as `2D_ARRAY`.
    pub const fn assembly_name(self) -> &'static str {
        ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"]
            [self as usize]
    }

    /// The coordinates, in address order.
    pub const fn coordinates(self) -> &'static [AddressArg] {
        match self {
            Dim::D1 => &[S],
            Dim::D2 => &[S, T],
            Dim::D3 => &[S, T, R],
            Dim::Cube => &[S, T, Face],
            Dim::D1Array => &[S, Slice],
            Dim::D2Array => &[S, T, Slice],
            Dim::D2Msaa => &[S, T, Fragment],
            Dim::D2ArrayMsaa => &[S, T, Slice, Fragment],
        }
    }

    /// Gradients per screen direction.
    pub const fn gradients(self) -> usize {
        match self {
            Dim::D1 | Dim::D1Array => 1,
            Dim::D3 => 3,
            _ => 2,
        }
    }

    /// Whether GFX6 to GFX9 set the `da` bit: for arrays and cubes.
    pub const fn da(self) -> bool {
        matches!(self, Dim::Cube | Dim::D1Array | Dim::D2Array | Dim::D2ArrayMsaa)
    }

    /// Whether a texel has several samples.
    pub const fn is_msaa(self) -> bool {
        matches!(self, Dim::D2Msaa | Dim::D2ArrayMsaa)
    }
}
