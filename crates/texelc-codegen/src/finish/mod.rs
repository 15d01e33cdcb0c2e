//! Everything after register allocation: from machine IR with registers to a function's bytes.
//!
//! ```text
//! expand -> peephole -> branches -> dual issue -> waits -> hazards -> clauses -> delays -> encode
//! ```
//!
//! Each pass from the waits on may only add instructions that leave the earlier ones' work intact.

mod branches;
mod clauses;
mod code;
mod counters;
mod dataflow;
mod delays;
mod dual;
mod encode;
mod expand;
mod hazards;
mod node;
mod peephole;
mod registers;
mod shrink;
mod statistics;
#[cfg(test)]
mod tests;
mod waits;

pub use encode::Binary;
pub use node::{Reference, Symbol};
pub use statistics::{Measurement, measure};

use crate::abi::FunctionInfo;
use crate::{Error, OptLevel, Options, PassTimer, Result, machine};
use code::Code;
use registers::{RegSet, VCC};
use std::collections::BTreeSet;
use texelc_isa::{Feature, Generation, Opcode, Operand, Target};

/// The most that the scratch size fields of every GPU can say, for 64 lanes.
const MAX_SCRATCH_BYTES: u32 = 8191 * 1024 / 64;

/// What a function needs from the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The count to declare, with VCC and the other registers that the hardware keeps among them.
    pub sgprs: u32,
    pub vgprs: u32,
    /// Per lane.
    pub scratch_bytes: u32,
    /// Without the LDS globals that the loader places.
    pub lds_bytes: u32,
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
}

#[derive(Clone, Debug)]
pub struct CompiledFunction {
    pub binary: Binary,
    pub usage: Usage,
    pub info: FunctionInfo,
    /// What the function asked for and does not get.
    pub warnings: Vec<Error>,
}

impl CompiledFunction {
    /// Waves per SIMD that the function's registers, LDS and workgroup leave room for. `module` has
    /// the sizes of the LDS globals that the loader places.
    pub fn occupancy(&self, module: &texelc_ir::Module) -> u32 {
        let global = |(_, reference): &(u32, Reference)| match reference.symbol {
            Symbol::Global(index) => Some(index as usize),
            Symbol::ScratchDescriptor(_) => None,
        };
        let used: BTreeSet<usize> = self.binary.references.iter().filter_map(global).collect();
        let loaded = used.into_iter().map(|index| &module.globals[index]);
        let loaded =
            loaded.filter(|global| global.address_space == texelc_ir::address_space::LOCAL);
        let lds_bytes = loaded
            .map(|global| module.types.size(global.ty))
            .fold(self.usage.lds_bytes.into(), u64::saturating_add);
        let (target, (least, most)) = (self.info.target, self.info.workgroup_size);
        let by_groups = target.workgroup_occupancy(lds_bytes, least..=most);
        target.occupancy(self.usage.sgprs, self.usage.vgprs).min(by_groups)
    }

    /// Decodes the function to count its instructions and estimate its cycles.
    pub fn measure(&self) -> Measurement {
        measure(&self.binary.code, self.info.target)
    }
}

/// The buffers of the passes, kept between functions.
#[derive(Debug, Default)]
pub struct Finisher {
    code: Code,
    expand: expand::Buffers,
    peephole: peephole::Peephole,
    branches: branches::Branches,
    waits: waits::Waits,
    hazards: hazards::Hazards,
    encoder: encode::Encoder,
}

impl Finisher {
    pub fn run(
        &mut self,
        function: &machine::Function,
        info: &FunctionInfo,
        options: &Options,
        timer: &mut PassTimer,
    ) -> Result<CompiledFunction> {
        let (target, resources) = (info.target, &function.resources);
        if resources.scratch_bytes > MAX_SCRATCH_BYTES {
            let cause = format!(
                "allocas and spills take {} bytes per lane, and the limit is {MAX_SCRATCH_BYTES}",
                resources.scratch_bytes
            );
            return Err(Error::new(cause).with_remedy("keep large arrays in a buffer instead"));
        }
        let optimizes = options.opt_level > OptLevel::O0;
        let code = &mut self.code;
        expand::run(function, info, options.os, code, &mut self.expand)?;
        timer.lap("expand");
        if optimizes {
            self.peephole.run(code, target);
        }
        self.branches.simplify(code);
        if optimizes && target.has(Feature::Vopd) && target.is_wave32() {
            dual::pair(code, target);
        }
        branches::place(code, target);
        timer.lap("peephole");
        // Stores to scratch must land before its memory is handed on with the registers.
        let release_vgprs = optimizes
            && target.generation() >= Generation::Gfx11
            && resources.scratch_bytes == 0
            && target.occupancy(0, resources.vgprs.into()) < target.max_waves();
        self.waits.insert(code, target, release_vgprs);
        timer.lap("waits");
        self.hazards.insert(code, target);
        if optimizes && target.generation() >= Generation::Gfx10 {
            clauses::insert(code, target);
        }
        if optimizes && target.generation() >= Generation::Gfx11 {
            delays::insert(code, target);
        }
        timer.lap("hazards");
        let spare = expand::spare_sgprs(resources);
        let has_pair = spare + 2 <= target.addressable_sgprs() && resources.exec_save.is_none();
        let binary = self.encoder.run(code, has_pair.then(|| Operand::sgprs(spare, 2)), target)?;
        let usage = usage(resources, info, code, self.encoder.used);
        timer.lap("encode");
        Ok(CompiledFunction { binary, usage, info: *info, warnings: Vec::new() })
    }
}

fn usage(resources: &machine::Resources, info: &FunctionInfo, code: &Code, used: RegSet) -> Usage {
    let target = info.target;
    let numbered = used.sgpr_end().max(resources.sgprs.max(resources.input_sgprs).into());
    let mut vgprs = used.vgpr_end().max(resources.vgprs.max(resources.input_vgprs).into());
    if resources.has_open_addresses {
        vgprs = code.nodes.iter().filter_map(longest_address_end).fold(vgprs, u32::max);
    }
    if target.has(Feature::Shift64HighRegBug) && shifts_by_last_register(code, vgprs) {
        vgprs += 1;
    }
    Usage {
        sgprs: declared_sgprs(numbered, used.scalars() & VCC != 0, target),
        vgprs,
        scratch_bytes: resources.scratch_bytes,
        lds_bytes: resources.lds_bytes,
        spilled_sgprs: resources.spilled_sgprs,
        spilled_vgprs: resources.spilled_vgprs,
    }
}

/// The VGPR after the last that an image instruction reads, for the descriptor that needs most.
fn longest_address_end(node: &node::Node) -> Option<u32> {
    use texelc_isa::image::{Dim, Packing};
    let (op, first) = (node.image_op()?, node.inst.addresses.iter().next()?.value);
    let dims = Dim::ALL.into_iter().filter(|&dim| op.takes_dim(dim));
    let longest = dims.map(|dim| op.address_layout(dim, Packing::default()).dwords()).max()?;
    Some((first + longest).min(256))
}

/// Up to GFX9, VCC, the replay mask and the scratch base lie at the top of a wave's SGPRs.
fn declared_sgprs(numbered: u32, uses_vcc: bool, target: Target) -> u32 {
    match target.generation() {
        _ if target.has(Feature::SgprInitBug) => 96,
        _ if target.generation() >= Generation::Gfx10 => numbered + 2 * u32::from(uses_vcc),
        _ if target.has(Feature::ArchitectedFlatScratch) => numbered + 6,
        _ if target.has(Feature::Xnack) => numbered + 4,
        _ => numbered + 2 * u32::from(uses_vcc),
    }
}

/// *64-bit shift count* (gfx90a): the hardware reads one register too many, and fails if the count
/// is in the last one that the wave has.
fn shifts_by_last_register(code: &Code, vgprs: u32) -> bool {
    use Opcode::{v_ashrrev_i64, v_lshlrev_b64, v_lshrrev_b64};
    vgprs.is_multiple_of(8)
        && code.nodes.iter().any(|node| {
            matches!(node.inst.opcode, v_lshlrev_b64 | v_lshrrev_b64 | v_ashrrev_i64)
                && node.inst.srcs[0] == Operand::vgpr(vgprs.wrapping_sub(1))
        })
}
