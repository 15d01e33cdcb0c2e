//! The figures of `compile --stats` for any code, and what limits its occupancy.

use texelc_codegen::finish::measure;
use texelc_isa::elf::Stated;
use texelc_isa::{Generation, OperandKind, Special, Target};

use super::survey::Code;
use super::{Function, Limit};
use crate::functions::Extent;
use crate::{Shader, Statistics};

/// The keys of `.AMDGPU.config` that count spills.
const SPILLED_SGPRS: u32 = 4;
const SPILLED_VGPRS: u32 = 8;

/// What is known of a function besides its code.
pub(super) struct Declared<'a> {
    pub extent: &'a Extent,
    pub stated: &'a Stated,
    /// The end of the LDS that the loader gives to symbols.
    pub lds_end: u64,
    pub shader: Option<&'a Shader>,
}

/// The highest SGPR named, plus one, plus `vcc` if that is.
fn named_sgprs(code: &Code) -> u32 {
    let (mut end, mut vcc) = (0, 0);
    for (inst, _) in
        code.listing.lines().filter_map(|line| texelc_isa::decode(line.bytes, code.target).ok())
    {
        for operand in inst.results().chain(inst.sources()) {
            if operand.kind == OperandKind::Sgpr {
                end = end.max(operand.value + u32::from(operand.dwords));
            } else if let Some(Special::VccLo | Special::VccHi) = operand.as_special() {
                vcc = 2;
            }
        }
    }
    end + vcc
}

pub(super) fn statistics(code: &Code, declared: &Declared) -> (Statistics, Option<Limit>) {
    let (target, measured) = (code.target, measure(code.bytes, code.target));
    let stated = |key| declared.stated.get(&declared.extent.name, key);
    let listed =
        |key| declared.extent.config.iter().find(|pair| pair[0] == key).map(|pair| pair[1]);
    let mut statistics = declared.shader.map(Shader::statistics).unwrap_or_else(|| Statistics {
        instructions: measured.instructions,
        sgprs: stated(".sgpr_count").unwrap_or_else(|| named_sgprs(code)).min(128),
        vgprs: stated(".vgpr_count").unwrap_or(measured.vgprs).min(512),
        occupancy: 0,
        cycles: measured.cycles,
        scratch_bytes: code.config.map_or(0, |config| config.scratch_bytes),
        lds_bytes: code.config.and_then(|config| config.lds_bytes).unwrap_or(0),
        spilled_sgprs: stated(".sgpr_spill_count").or(listed(SPILLED_SGPRS)).unwrap_or(0),
        spilled_vgprs: stated(".vgpr_spill_count").or(listed(SPILLED_VGPRS)).unwrap_or(0),
    });
    let counts_sgprs = |config: &texelc_emu::wave::Config| {
        target.generation() < Generation::Gfx10 && config.sgprs < 128
    };
    let sgprs =
        code.config.filter(counts_sgprs).map_or(0, |config| config.sgprs).max(statistics.sgprs);
    let vgprs = code.config.map_or(0, |config| config.vgprs).max(statistics.vgprs);
    let exact = stated(".reqd_workgroup_size")
        .or(stated(".threadgroup_dimensions"))
        .map(|size| size.clamp(1, 1024));
    let sizes = exact.unwrap_or(1)
        ..=exact.or(stated(".max_flat_workgroup_size")).unwrap_or(1024).clamp(1, 1024);
    let lds_bytes = declared.lds_end.max(statistics.lds_bytes.into());
    let by_groups = match declared.shader {
        Some(_) => statistics.occupancy,
        None => target.workgroup_occupancy(lds_bytes, sizes.clone()),
    };
    let fills_lds = lds_bytes > 0 && by_groups < target.workgroup_occupancy(0, sizes);
    let bounds = [
        (target.max_waves(), None),
        (target.occupancy(0, vgprs), Some(Limit::Vgprs)),
        (target.occupancy(sgprs, 0), Some(Limit::Sgprs)),
        (by_groups, Some(if fills_lds { Limit::Lds } else { Limit::Workgroup })),
    ];
    let limit;
    (statistics.occupancy, limit) =
        bounds.into_iter().min_by_key(|bound| bound.0).unwrap_or_default();
    (statistics, limit)
}

/// The most VGPRs that would leave room for more waves, where they are the limit.
pub(super) fn vgprs_for_more_waves(function: &Function) -> Option<u32> {
    let target: Target = function.target;
    (function.limit == Some(Limit::Vgprs))
        .then(|| target.vgprs_for_occupancy(function.statistics.occupancy + 1))
}

/// The numbers that every report has, under their names.
pub(super) fn numbers(function: &Function) -> impl Iterator<Item = (&'static str, u64)> {
    let bytes = function.instructions.iter().map(|each| each.bytes.len()).sum();
    let own = [
        ("most_live_sgprs", function.most_live_sgprs().into()),
        ("most_live_vgprs", function.most_live_vgprs().into()),
    ];
    crate::report::statistics::figures(function.target, bytes, function.statistics)
        .into_iter()
        .chain(own)
}

/// A column of the table of figures, with each row's heading.
pub(super) fn column(function: &Function) -> Vec<(&'static str, String)> {
    let limit = match (function.limit, vgprs_for_more_waves(function)) {
        (_, Some(vgprs)) => format!("vgprs > {vgprs}"),
        (limit, _) => limit.map_or("nothing", Limit::name).to_owned(),
    };
    let mut rows = Vec::new();
    for (name, number) in numbers(function) {
        rows.push((name, number.to_string()));
        rows.extend((name == "occupancy").then(|| ("limited_by", limit.clone())));
    }
    let counts = [
        ("blocks", function.blocks.len()),
        ("loops", function.loops.len()),
        ("findings", function.findings.len()),
    ];
    rows.extend(counts.map(|(name, count)| (name, count.to_string())));
    rows
}
