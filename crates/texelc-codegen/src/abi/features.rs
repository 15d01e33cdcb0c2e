//! Which feature switches a function may carry. The code must run on the GPU that is named, so no
//! switch gives it an instruction or takes away a hazard.

use crate::{Error, Options, Os, Result};
use texelc_isa::Feature::{self, *};
use texelc_isa::{Generation, Target};

/// The driver's choice, or a matter of tuning.
const MODES: &[Feature] = &[Xnack, Sramecc, CuMode, RealTrue16, PrtStrictNull, FastFmaF32];

/// Instructions that the compiler can do without, or refuses where the input needs them.
#[rustfmt::skip]
const OPTIONAL: &[Feature] = &[
    Images, ExtendedImages, A16, G16, Nsa, PartialNsa, BvhDualAndBvh8, Mai, PackedFp32, PkFmacF16,
    Sdwa, SdwaScalar, Dpp, Dpp8, Vopd, MadMacF32, FmacF32, FmacF64, MadMix, FmaMix, Fp8Conversion,
    IeeeMinimumMaximum, SaluFloat, PseudoScalarTrans, Movrel, VgprIndexMode, Dot1, Dot2, Dot3, Dot4,
    Dot5, Dot6, Dot7, Dot8, Dot9, Dot10, Dot11, Dot12, ScalarStores, ScalarAtomics, DsSrc2, Gds,
    ScalarDwordx3Loads, SMemTime, AtomicFaddNoReturn, AtomicFaddReturn, AtomicFminFmaxF32,
    AtomicFminFmaxF64, BackOffBarrier,
];

pub const FLAT_SCRATCH: &str = "enable-flat-scratch";

/// A target, and any feature in its list that lays out scratch memory in another way.
type Settled = (Target, Option<&'static str>);

/// Remembers the last list that gave no warning. A producer writes the same long one on every
/// function.
#[derive(Default)]
pub struct FeatureLists {
    list: String,
    /// What it was read for, and what it gave.
    last: Option<((Target, Os), Settled)>,
}

impl FeatureLists {
    pub(super) fn settle(
        &mut self,
        list: &str,
        options: &Options,
        warnings: &mut Vec<Error>,
    ) -> Result<Settled> {
        let (given, earlier_warnings) = ((options.target, options.os), warnings.len());
        if let Some((_, settled)) = self.last.filter(|last| last.0 == given && self.list == list) {
            return Ok(settled);
        }
        let settled = settle(list, options, warnings)?;
        if warnings.len() == earlier_warnings {
            list.clone_into(&mut self.list);
            self.last = Some((given, settled));
        }
        Ok(settled)
    }
}

/// Reads a function's `"target-features"`.
fn settle(list: &str, options: &Options, warnings: &mut Vec<Error>) -> Result<Settled> {
    let asked =
        options.target.with_features(list).map_err(|error| Error::invalid(error.to_string()))?;
    let target = within_gpu(asked, warnings)?;
    // Clang's lists are long, and seldom have any of these names.
    let is_on = |name: &str| {
        let is_named = |switch: &&str| switch.trim_start_matches(['+', '-']) == name;
        let last = || list.rsplit(',').map(str::trim).find(is_named);
        list.contains(name) && last().is_some_and(|switch| !switch.starts_with('-'))
    };
    let refused =
        [("precise-memory", true), ("wavefrontsize16", true), ("tgsplit", target.has(Gfx90aInsts))];
    if let Some((name, _)) = refused.into_iter().find(|&(name, applies)| applies && is_on(name)) {
        return Err(unsupported(name));
    }
    if is_on("dynamic-vgpr") {
        return Err(dynamic_vgprs());
    }
    // Without PAL the shader makes the descriptor itself, for elements of 4 bytes.
    let layouts = [
        ("max-private-element-size-8", options.os == Os::AmdPal),
        ("max-private-element-size-16", options.os == Os::AmdPal),
        (FLAT_SCRATCH, target.generation() >= Generation::Gfx9),
    ];
    let has_descriptor = !target.has(ArchitectedFlatScratch);
    let asked =
        layouts.into_iter().filter(|&(name, applies)| has_descriptor && applies && is_on(name));
    // The last in the list wins.
    Ok((target, asked.map(|layout| layout.0).max_by_key(|name| list.rfind(name))))
}

fn within_gpu(mut target: Target, warnings: &mut Vec<Error>) -> Result<Target> {
    let gpu = target.gpu();
    for feature in target.switched_features().filter(|feature| !MODES.contains(feature)) {
        let name = feature.name();
        match (OPTIONAL.contains(&feature), gpu.has(feature)) {
            (true, true) => {}
            (true, false) => {
                target = target.with_feature(feature, false);
                warnings.push(
                    Error::invalid(format!(
                        "{gpu} lacks the feature {name}, so +{name} is ignored"
                    ))
                    .with_remedy("IR that is made for one GPU may not suit another"),
                );
            }
            (false, has) => {
                let cause = match has {
                    true => format!("code for {gpu} cannot be made without the feature {name}"),
                    false => format!("{gpu} cannot have the feature {name}"),
                };
                return Err(Error::invalid(cause).with_remedy(
                    "leave the switch out, or choose another GPU; `texelc gpus --json` lists their features",
                ));
            }
        }
    }
    Ok(target)
}

fn unsupported(name: &str) -> Error {
    Error::unsupported(format!("the feature {name} is not supported"))
        .with_remedy("leave it out, here and in the driver")
}

pub fn dynamic_vgprs() -> Error {
    Error::unsupported("dynamic VGPR allocation is not supported")
        .with_remedy("leave it out, and have the driver allocate all of the shader's VGPRs")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remembered_list_gives_what_a_new_one_would() {
        let mut lists = FeatureLists::default();
        let all =
            ["", "+wavefrontsize32", "+max-private-element-size-8", "+mai-insts", "+dynamic-vgpr"];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let target = Target::from_name(["gfx900", "gfx1030"][rng.usize(..2)]).unwrap();
            let options =
                Options { os: [Os::Mesa3d, Os::AmdPal][rng.usize(..2)], ..Options::new(target) };
            let (list, mut warnings) = (all[rng.usize(..all.len())], [Vec::new(), Vec::new()]);
            let remembered = lists.settle(list, &options, &mut warnings[0]);
            assert_eq!(remembered, settle(list, &options, &mut warnings[1]));
            assert_eq!(warnings[0], warnings[1]);
        }
    }
}
