//! The registers and memory that a function must declare.

use super::code::Code;
use super::node::Node;
use super::registers::{RegSet, VCC};
use crate::abi::FunctionInfo;
use crate::machine;
use texelc_isa::{Feature, Generation, Opcode, Operand, Target};

/// What a function needs from the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The count to declare, with VCC and the other registers that the hardware keeps among them.
    pub sgprs: u32,
    /// The count without those.
    pub numbered_sgprs: u32,
    pub uses_vcc: bool,
    pub uses_flat_base: bool,
    pub vgprs: u32,
    /// Per lane.
    pub scratch_bytes: u32,
    /// Without the LDS globals that the loader places.
    pub lds_bytes: u32,
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
}

/// `used` holds every register that the code names.
pub fn usage(
    resources: &machine::Resources,
    info: &FunctionInfo,
    code: &Code,
    used: RegSet,
) -> Usage {
    let target = info.target;
    let numbered = used.sgpr_end().max(resources.sgprs.max(resources.input_sgprs).into());
    let mut vgprs = used.vgpr_end().max(resources.vgprs.max(resources.input_vgprs).into());
    if resources.has_open_addresses {
        vgprs = code.nodes.values().filter_map(longest_address_end).fold(vgprs, u32::max);
    }
    // *shift64-high-register* is sure only of gfx90a, but LLVM now guards its successors too.
    if target.has(Feature::Gfx90aInsts) && shifts_by_last_register(code, vgprs) {
        vgprs += 1;
    }
    let uses_vcc = used.scalars() & VCC != 0;
    let uses_flat_base = info.scratch.sets_flat_base() && resources.scratch_bytes > 0;
    Usage {
        sgprs: declared_sgprs(numbered, uses_vcc, uses_flat_base, target),
        numbered_sgprs: numbered,
        uses_vcc,
        uses_flat_base,
        vgprs,
        scratch_bytes: resources.scratch_bytes,
        lds_bytes: resources.lds_bytes,
        spilled_sgprs: resources.spilled_sgprs,
        spilled_vgprs: resources.spilled_vgprs,
    }
}

/// The VGPR after the last that an image instruction reads, for the descriptor that needs most.
fn longest_address_end(node: &Node) -> Option<u32> {
    use texelc_isa::image::{Dim, Packing};
    let (op, first) = (node.image_op()?, node.inst.addresses.iter().next()?.value);
    let dims = Dim::ALL.into_iter().filter(|&dim| op.takes_dim(dim));
    let longest = dims.map(|dim| op.address_layout(dim, Packing::default()).dwords()).max()?;
    Some((first + longest).min(256))
}

/// Up to GFX9, VCC, the replay mask and the scratch base lie at the top of a wave's SGPRs.
fn declared_sgprs(numbered: u32, uses_vcc: bool, uses_flat_base: bool, target: Target) -> u32 {
    match target.generation() {
        // *sgpr-init*
        _ if target.has(Feature::SgprInitBug) => 96,
        _ if target.generation() >= Generation::Gfx10 => numbered + 2 * u32::from(uses_vcc),
        Generation::Gfx7 if uses_flat_base => numbered + 4,
        _ if uses_flat_base || target.has(Feature::ArchitectedFlatScratch) => numbered + 6,
        _ if target.has(Feature::Xnack) => numbered + 4,
        _ => numbered + 2 * u32::from(uses_vcc),
    }
}

/// *shift64-high-register* (gfx90a): the hardware reads one register too many, and fails if the count
/// is in the last one that the wave has.
fn shifts_by_last_register(code: &Code, vgprs: u32) -> bool {
    use Opcode::{v_ashrrev_i64, v_lshlrev_b64, v_lshrrev_b64};
    vgprs.is_multiple_of(8)
        && code.nodes.values().any(|node| {
            matches!(node.inst.opcode, v_lshlrev_b64 | v_lshrrev_b64 | v_ashrrev_i64)
                && node.inst.srcs[0] == Operand::vgpr(vgprs.wrapping_sub(1))
        })
}
