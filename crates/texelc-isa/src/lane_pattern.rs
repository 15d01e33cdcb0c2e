//! The lane patterns of DPP16: their names, numbers and GPUs.

use std::ops::RangeInclusive;

use crate::{Feature, Generation, Target};

/// The patterns below this number are `quad_perm`.
pub const QUAD_PERM_END: u16 = 0x100;

pub struct Pattern {
    pub name: &'static str,
    /// The number that the first argument gives.
    pub first: u16,
    /// The arguments that it takes, if any.
    pub arguments: Option<RangeInclusive<u16>>,
    exists: fn(Target) -> bool,
}

const fn pattern(
    name: &'static str,
    first: u16,
    arguments: Option<RangeInclusive<u16>>,
    exists: fn(Target) -> bool,
) -> Pattern {
    Pattern { name, first, arguments, exists }
}

fn is_gcn(target: Target) -> bool {
    target.generation() < Generation::Gfx10
}

const BROADCAST: u16 = 0x150;

static PATTERNS: [Pattern; 14] = [
    pattern("row_shl", 0x101, Some(1..=15), |_| true),
    pattern("row_shr", 0x111, Some(1..=15), |_| true),
    pattern("row_ror", 0x121, Some(1..=15), |_| true),
    pattern("wave_shl", 0x130, Some(1..=1), is_gcn),
    pattern("wave_rol", 0x134, Some(1..=1), is_gcn),
    pattern("wave_shr", 0x138, Some(1..=1), is_gcn),
    pattern("wave_ror", 0x13c, Some(1..=1), is_gcn),
    pattern("row_mirror", 0x140, None, |_| true),
    pattern("row_half_mirror", 0x141, None, |_| true),
    pattern("row_bcast", 0x142, Some(15..=15), is_gcn),
    pattern("row_bcast", 0x143, Some(31..=31), is_gcn),
    pattern("row_newbcast", BROADCAST, Some(0..=15), |target| target.has(Feature::Gfx90aInsts)),
    pattern("row_share", BROADCAST, Some(0..=15), |target| !is_gcn(target)),
    pattern("row_xmask", 0x160, Some(0..=15), |target| !is_gcn(target)),
];

/// The patterns of `target`, apart from `quad_perm`.
pub fn all(target: Target) -> impl Iterator<Item = &'static Pattern> {
    PATTERNS.iter().filter(move |pattern| (pattern.exists)(target))
}

/// The name and argument of a pattern other than `quad_perm`.
pub fn describe(control: u16, target: Target) -> Option<(&'static str, Option<u16>)> {
    all(target).find_map(|pattern| {
        let step = control.checked_sub(pattern.first)?;
        let argument = pattern.arguments.clone().unwrap_or(0..=0).nth(step.into())?;
        Some((pattern.name, pattern.arguments.is_some().then_some(argument)))
    })
}

/// Whether `target` has the pattern. A 64-bit operand can only be broadcast.
pub fn exists(control: u16, is_wide: bool, target: Target) -> bool {
    (!is_wide || control & !15 == BROADCAST)
        && (control < QUAD_PERM_END || describe(control, target).is_some())
}
