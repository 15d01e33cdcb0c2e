//! A function that is ready to be written out.

use super::{Binary, Measurement, Reference, Symbol, Usage, measure};
use crate::Error;
use crate::abi::FunctionInfo;
use std::collections::BTreeSet;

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
            Symbol::ScratchDescriptor(_) | Symbol::Named(_) => None,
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
