//! Everything after register allocation: from machine IR with registers to a function's bytes.
//!
//! ```text
//! expand -> peephole -> blocks -> dual issue -> branches -> waits -> hazards -> clauses -> delays
//!   -> encode
//! ```

mod branches;
mod check;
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
mod idle_moves;
mod node;
mod peephole;
mod print;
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
use crate::pass::{Form, Pass};
use crate::{Error, OptLevel, Options, Result, machine};
use code::Code;
use texelc_isa::{Generation, Operand, Target};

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

/// One function on its way through the passes, which are the methods.
pub(crate) struct Finishing<'a> {
    function: &'a machine::Function,
    buffers: &'a mut Finisher,
    info: &'a FunctionInfo,
    options: &'a Options,
    binary: Binary,
}

impl<'a> Finishing<'a> {
    pub fn new(
        function: &'a machine::Function,
        buffers: &'a mut Finisher,
        info: &'a FunctionInfo,
        options: &'a Options,
    ) -> Result<Self> {
        let resources = &function.resources;
        if resources.scratch_bytes > MAX_SCRATCH_BYTES {
            let cause = format!(
                "allocas and spills take {} bytes per lane, and the limit is {MAX_SCRATCH_BYTES}",
                resources.scratch_bytes
            );
            return Err(Error::limit(cause).with_remedy("keep large arrays in a buffer instead"));
        }
        Ok(Finishing { function, buffers, info, options, binary: Binary::default() })
    }

    pub fn target(&self) -> Target {
        self.info.target
    }

    pub fn expand(&mut self) -> Result<()> {
        let Finisher { code, expand, .. } = self.buffers;
        expand::run(self.function, self.info, self.options, code, expand)
    }

    pub fn peephole(&mut self) -> Result<()> {
        self.buffers.peephole.run(&mut self.buffers.code, self.info.target);
        Ok(())
    }

    pub fn simplify_blocks(&mut self) -> Result<()> {
        self.buffers.branches.simplify(&mut self.buffers.code);
        Ok(())
    }

    pub fn pair(&mut self) -> Result<()> {
        dual::pair(&mut self.buffers.code, self.info.target);
        Ok(())
    }

    pub fn place_branches(&mut self) -> Result<()> {
        branches::place(&mut self.buffers.code, self.info.target);
        Ok(())
    }

    pub fn insert_waits(&mut self) -> Result<()> {
        let (target, resources) = (self.target(), &self.function.resources);
        // Stores to scratch must land before its memory is handed on with the registers.
        let release_vgprs = self.options.opt_level > OptLevel::O0
            && target.generation() >= Generation::Gfx11
            && resources.scratch_bytes == 0
            && target.occupancy(0, resources.vgprs.into()) < target.max_waves();
        let Finisher { code, waits, .. } = self.buffers;
        waits.insert(code, target, release_vgprs, self.options.general_paths);
        Ok(())
    }

    pub fn cure_hazards(&mut self) -> Result<()> {
        let Finisher { code, hazards, .. } = self.buffers;
        hazards.insert(code, self.info.target, self.options.general_paths);
        Ok(())
    }

    pub fn form_clauses(&mut self) -> Result<()> {
        clauses::insert(&mut self.buffers.code, self.info.target);
        Ok(())
    }

    pub fn insert_delays(&mut self) -> Result<()> {
        delays::insert(&mut self.buffers.code, self.info.target);
        Ok(())
    }

    pub fn encode(&mut self) -> Result<()> {
        let (target, resources) = (self.target(), &self.function.resources);
        let spare = expand::spare_sgprs(resources);
        let has_pair = spare + 2 <= target.addressable_sgprs() && resources.exec_save.is_none();
        let Finisher { code, encoder, .. } = self.buffers;
        self.binary = encoder.run(code, has_pair.then(|| Operand::sgprs(spare, 2)), target)?;
        Ok(())
    }

    pub fn into_compiled(self) -> CompiledFunction {
        let Finisher { code, encoder, .. } = self.buffers;
        let usage = usage::usage(&self.function.resources, self.info, code, encoder.used);
        CompiledFunction { binary: self.binary, usage, info: *self.info, warnings: Vec::new() }
    }
}

impl Form for Finishing<'_> {
    fn print(&self, after: Pass, out: &mut String) -> std::fmt::Result {
        match after {
            Pass::Encode => print::binary(&self.binary, self.target(), out),
            _ => print::code(&self.buffers.code, after >= Pass::Branches, self.target(), out),
        }
    }

    fn check(&self, after: Pass) -> Result<()> {
        // Encoding may replace branches, and refuses whatever has no encoding.
        let has_branches = (Pass::Branches..Pass::Encode).contains(&after);
        check::check(&self.buffers.code, has_branches, self.target())
    }
}
