//! Which image instructions are well formed. The encoder, the decoder and the parser all ask here.

use std::ops::RangeInclusive;

use super::fields::encodable;
use super::inst::{DATA, ImageInst, RESOURCE, SAMPLER};
use super::{ImageKind, ImageMods, ImageOp, RayOp};
use crate::{EncodeError, Feature, Flags, Generation, Operand, OperandKind, Place, Target};

/// The rule that an instruction breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    Operation,
    Flag(Flags),
    Cache,
    Dmask,
    Dim,
    Data,
    DataWidth,
    Address,
    AddressWidth,
    Resource,
    Sampler,
}

impl Fault {
    pub fn reason(self) -> &'static str {
        match self {
            Fault::Operation => "the GPU lacks this image operation",
            Fault::Flag(_) => "the GPU lacks one of the modifiers for this image operation",
            Fault::Cache => "the GPU lacks this cache policy for this image operation",
            Fault::Dmask => "the operation cannot take this dmask",
            Fault::Dim => "the operation needs a multisampled dimension",
            Fault::Data => {
                "the data must be vector registers; on gfx90a a tuple starts on an even one, and an atomic returns into its data"
            }
            Fault::DataWidth => "the data's width does not match dmask, d16 and tfe",
            Fault::Address => {
                "the address must be vector registers; on gfx90a a tuple starts on an even one"
            }
            Fault::AddressWidth => "the address registers do not match the operation, dim and a16",
            Fault::Resource => {
                "the descriptor must be 8 scalar registers (4 with r128, and for rays) from a multiple of 4"
            }
            Fault::Sampler => "the sampler must be 4 scalar registers from a multiple of 4",
        }
    }

    pub fn into_error(self, op: ImageOp) -> EncodeError {
        let place = match self {
            Fault::Operation => Place::Opcode,
            Fault::Flag(_) | Fault::Cache | Fault::Dmask | Fault::Dim => Place::Modifiers,
            Fault::Data | Fault::DataWidth if op.writes_memory() => Place::Src(DATA as u8),
            Fault::Data | Fault::DataWidth => Place::Def(0),
            Fault::Address | Fault::AddressWidth => Place::Src(0),
            Fault::Resource => Place::Src(RESOURCE as u8),
            Fault::Sampler => Place::Src(SAMPLER as u8),
        };
        EncodeError { place, reason: self.reason() }
    }
}

fn require(holds: bool, fault: Fault) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(fault) }
}

/// The retired intrinsics can set d16 on a query. LLVM refuses that, so it has a name of its own.
pub(super) const QUERY_D16: &str = "query_d16";

pub(super) fn is_query(op: ImageOp) -> bool {
    matches!(op.kind(), ImageKind::GetLod | ImageKind::GetResInfo)
}

/// The flags and cache-policy bits that `op` can take.
pub(super) fn allowed_modifiers(op: ImageOp, target: &Target) -> (Flags, u8) {
    match op.kind() {
        ImageKind::Ray(RayOp::Bvh | RayOp::Bvh64) => (Flags::A16, 0),
        ImageKind::Ray(_) => (Flags::empty(), 0),
        _ => {
            let (mut flags, cache) = encodable(op.uses_sampler_unit(), target);
            let is_old_query = is_query(op) && target.generation() < Generation::Gfx10;
            flags.set(Flags::D16, (op.takes_d16() || is_old_query) && target.has(Feature::D16));
            (flags, cache)
        }
    }
}

pub(super) fn check(image: ImageInst, target: &Target) -> Result<(), Fault> {
    let (op, mods) = (image.op, image.inst.mods);
    require(op.exists_on(target), Fault::Operation)?;
    let (flags, cache) = allowed_modifiers(op, target);
    let surplus = mods.flags - flags - Flags::ANY_DMASK;
    require(surplus.is_empty(), Fault::Flag(surplus))?;
    require(mods.cache() & !cache == 0, Fault::Cache)?;
    let dmask_fits = match op.kind() {
        ImageKind::Atomic(atomic) => {
            matches!((mods.dmask(), atomic.compares()), (3, _) | (1, false) | (15, true))
                || mods.dmask() == 1 && image.has(Flags::TFE)
        }
        _ if op.gathers() && !mods.has(Flags::ANY_DMASK) => matches!(mods.dmask(), 1 | 2 | 4 | 8),
        _ => mods.dmask() <= 15,
    };
    require(dmask_fits, Fault::Dmask)?;
    require(
        !op.has(ImageMods::MSAA) || image.dim(target).is_some_and(|dim| dim.is_msaa()),
        Fault::Dim,
    )?;

    if !op.has(ImageMods::NO_RETURN) {
        let (data, result) = (image.data(), image.inst.defs[0]);
        let accumulators = data.kind == OperandKind::Agpr && target.has(Feature::Gfx90aInsts);
        // A lone register need not be even, although LWE puts a status after it.
        let written = Operand { dwords: data.dwords.min(image.written_width(target)), ..data };
        let in_file = data.value.saturating_add(data.dwords.into()) <= 256;
        require(
            (data.is_vgpr() || accumulators) && in_file && is_tuple(written, target),
            Fault::Data,
        )?;
        require(
            result.is_none() || (result.kind, result.value) == (data.kind, data.value),
            Fault::Data,
        )?;
        require(image.has_sound_width(target), Fault::DataWidth)?;
    }
    require(image.inst.addresses.iter().all(|address| is_tuple(address, target)), Fault::Address)?;
    require(address_fits(image, target), Fault::AddressWidth)?;

    let width = image.resource().dwords;
    let width_fits =
        if op.is_ray() { width == 4 } else { width == 8 || width == 4 && image.has(Flags::R128) };
    require(width_fits && descriptor_code(image.resource(), target).is_some(), Fault::Resource)?;
    let sampler = image.sampler();
    require(
        if op.has_sampler() {
            sampler.dwords == 4 && descriptor_code(sampler, target).is_some()
        } else {
            sampler.is_none()
        },
        Fault::Sampler,
    )
}

fn is_tuple(registers: Operand, target: &Target) -> bool {
    let aligned = registers.dwords == 1
        || registers.value.is_multiple_of(2)
        || !target.has(Feature::AlignedVgprTuples);
    aligned
        && registers.flags.is_empty()
        && registers.dwords > 0
        && registers.value.saturating_add(registers.dwords.into()) <= 256
}

/// The operand code of `ttmp0`, and how many trap temporaries there are.
pub(super) fn trap_temporaries(target: &Target) -> (u32, u32) {
    if target.generation() >= Generation::Gfx9 { (108, 16) } else { (112, 12) }
}

/// The operand code of a descriptor's first register, if these registers can be a descriptor.
pub(super) fn descriptor_code(registers: Operand, target: &Target) -> Option<u16> {
    let (base, count) = match registers.kind {
        OperandKind::Sgpr => (0, target.addressable_sgprs()),
        OperandKind::Ttmp => trap_temporaries(target),
        _ => return None,
    };
    let fits = registers.value.is_multiple_of(4)
        && registers.value.saturating_add(registers.dwords.into()) <= count;
    (fits && registers.flags.is_empty()).then(|| (base + registers.value) as u16)
}

/// The shortest and the longest address of `op`, over every dimension and packing.
pub(super) fn address_range(op: ImageOp) -> RangeInclusive<u32> {
    if !op.has_sampler() {
        return 1..=4;
    }
    let extra = (op.mods() & (ImageMods::OFFSET | ImageMods::BIAS | ImageMods::COMPARE))
        .bits()
        .count_ones();
    let level = u32::from(op.mods().intersects(ImageMods::LOD | ImageMods::CLAMP));
    let (shortest, longest) = match (op.has(ImageMods::GRADIENTS), op.has(ImageMods::G16)) {
        (true, true) => (2, 7),
        (true, false) => (2, 9),
        (false, _) => (1, 3),
    };
    extra + shortest..=extra + longest + level
}

/// Whether one tuple of this width can be the address of `op`. Assembly from before tuples of 3,
/// 5, 6 and 7 registers existed rounds the width up to 4 or 8.
pub(super) fn takes_tuple(op: ImageOp, dwords: u32) -> bool {
    let range = address_range(op);
    range.contains(&dwords) || matches!((dwords, *range.end()), (4, 3) | (8, 5..=7))
}

fn address_fits(image: ImageInst, target: &Target) -> bool {
    let (op, addresses) = (image.op, image.inst.addresses);
    let widths = || addresses.iter().map(|address| address.dwords);
    let count = addresses.len() as u32;
    let total: u32 = widths().map(u32::from).sum();
    let generation = target.generation();
    if generation < Generation::Gfx10 {
        return count == 1 && takes_tuple(op, total);
    }
    let needed = image.address_layout(target).dwords();
    if count == 1 && generation < Generation::Gfx12 {
        return op.is_ray() && total == needed
            || takes_tuple(op, total)
                && (total == needed || !op.is_ray() && total == 8 && (5..=7).contains(&needed));
    }
    if generation < Generation::Gfx12 && !target.has(Feature::Nsa) {
        return false;
    }
    if !op.is_ray() && !address_range(op).contains(&total) {
        return false;
    }
    if generation == Generation::Gfx10 {
        return count == needed && total == needed;
    }
    if op.is_ray() {
        return widths().eq(op.ray_operand_dwords(image.has(Flags::A16)).iter().copied());
    }
    // Only the last slot can be a tuple, and it may run past the address's end if that is there.
    let slots = target.nsa_max_size(op.uses_sampler_unit());
    let singles = widths().take(slots as usize - 1).all(|width| width == 1);
    singles && count == needed.min(slots) && (total == needed || needed == slots)
}
