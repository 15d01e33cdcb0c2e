//! Finds the dimension that a retired image call leaves out, or says why it cannot be known.

use super::image::OldCall;
use crate::build::Builder;
use crate::error::Result;
use texelc_isa::image::{Dim, Packing};

/// A dimension for the retired image calls of one function, or with `None` of any.
pub type DimHint = (Option<String>, Dim);

/// What one of Mesa's TGSI texture targets means to `llvm.SI.sample`.
pub(super) struct TextureTarget {
    pub dim: Option<Dim>,
    pub shadow: bool,
    /// Whether it sets da. The old compilers left it clear for a single cube.
    pub array: bool,
    /// Whether it sets unorm. They left it clear for a shadow rectangle.
    pub rectangle: bool,
}

pub(super) fn texture_target(number: u32) -> TextureTarget {
    let dim = match number {
        1 | 6 => Some(Dim::D1),
        2 | 5 | 7 | 8 => Some(Dim::D2),
        3 => Some(Dim::D3),
        4 | 13 | 16 | 17 => Some(Dim::Cube),
        9 | 11 => Some(Dim::D1Array),
        10 | 12 => Some(Dim::D2Array),
        14 => Some(Dim::D2Msaa),
        15 => Some(Dim::D2ArrayMsaa),
        _ => None,
    };
    TextureTarget {
        dim,
        shadow: matches!(number, 6..=8 | 11..=13 | 17),
        array: matches!(number, 9..=12 | 16 | 17),
        rectangle: number == 5,
    }
}

impl Builder {
    /// Callers pad addresses freely, so a width rules out only the dimensions that need more.
    pub(super) fn choose_dim(&self, call: &OldCall) -> Result<Dim> {
        if let Some(dim) = call.target {
            return Ok(dim);
        }
        let fits =
            |dim: Dim| call.op.address_layout(dim, Packing::default()).dwords() <= call.width;
        let mut choices: Vec<Dim> = Dim::ALL
            .into_iter()
            .filter(|&dim| call.op.takes_dim(dim) && dim.da() == call.bits.da)
            .collect();
        let is_wide_enough = choices.iter().any(|&dim| fits(dim));
        if is_wide_enough {
            choices.retain(|&dim| fits(dim));
        }
        // Some front ends left da clear for a single cube, so a hint may ask for one.
        let is_allowed = |dim: Dim| {
            choices.contains(&dim) || dim == Dim::Cube && call.op.takes_dim(dim) && fits(dim)
        };
        let hints = self.dim_hints.as_deref().unwrap_or_default();
        let hinted = |scope: Option<&str>| -> Vec<Dim> {
            let in_scope =
                |&dim: &Dim| hints.iter().any(|hint| hint.0.as_deref() == scope && hint.1 == dim);
            Dim::ALL.into_iter().filter(in_scope).filter(|&dim| is_allowed(dim)).collect()
        };
        let function = self.function.name.as_str();
        let has_own_hints = hints.iter().any(|hint| hint.0.as_deref() == Some(function));
        let mut asked = hinted(has_own_hints.then_some(function));
        if asked.len() > 1 {
            asked.retain(|dim| choices.contains(dim));
        }
        let verdict = match (&asked[..], &choices[..]) {
            (&[dim], _) => return Ok(dim),
            ([], &[dim]) if is_wide_enough => return Ok(dim),
            ([], _) if has_own_hints || hints.iter().any(|hint| hint.0.is_none()) => {
                "no --dim given suits"
            }
            ([], _) => "cannot tell the dimension of",
            _ => "more than one --dim given suits",
        };
        let names: Vec<_> = choices.iter().map(|dim| dim.name()).collect();
        let width = format!(
            "{}{}-dword address",
            if is_wide_enough { "" } else { "too short, " },
            call.width
        );
        let da = if call.bits.da { "set" } else { "clear" };
        let message = format!(
            "{verdict} this `{}` ({width}, da {da}); the choices are {}",
            call.name,
            names.join(", ")
        );
        Err(self.error(message).help(format!(
            "name one with `--dim DIM` for the file, or `--dim {}=DIM` for this function",
            function.escape_debug()
        )))
    }
}
