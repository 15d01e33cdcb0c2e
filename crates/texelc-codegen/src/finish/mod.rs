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
mod compiled;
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
mod usage;
mod waits;

pub use compiled::CompiledFunction;
pub use encode::Binary;
pub use node::{Reference, Symbol};
pub use statistics::{Measurement, measure};
pub use usage::Usage;

use crate::abi::FunctionInfo;
use crate::{Error, OptLevel, Options, PassTimer, Result, machine};
use code::Code;
use texelc_isa::{Feature, Generation, Operand};

/// The most that the scratch size fields of every GPU can say, for 64 lanes.
const MAX_SCRATCH_BYTES: u32 = 8191 * 1024 / 64;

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
            return Err(Error::limit(cause).with_remedy("keep large arrays in a buffer instead"));
        }
        let optimizes = options.opt_level > OptLevel::O0;
        let code = &mut self.code;
        expand::run(function, info, options, code, &mut self.expand)?;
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
        self.waits.insert(code, target, release_vgprs, options.general_paths);
        timer.lap("waits");
        self.hazards.insert(code, target, options.general_paths);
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
        let usage = usage::usage(resources, info, code, self.encoder.used);
        timer.lap("encode");
        Ok(CompiledFunction { binary, usage, info: *info, warnings: Vec::new() })
    }
}
