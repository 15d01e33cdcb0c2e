//! Compute shaders.

use crate::error::{Result, ensure, error, invalid};
use crate::translator::Translator;
use crate::{UserValue, limits};
use spirv::BuiltIn;
use texelc_ir::{BinaryOp, Intrinsic, TypeId, Value};
use texelc_isa::Feature;

/// The bits of `COMPUTE_PGM_RSRC2` that load the workgroup's three ids.
const WORKGROUP_IDS: u32 = 7 << 7;

impl Translator<'_, '_> {
    pub(super) fn begin_compute(&mut self) -> Result<()> {
        if let Some(id) = self.interface.size_constant {
            let sizes = self.fixed::<3>(id)?;
            let size =
                |value| self.b.bits_of(value).and_then(|size| size.try_into().ok()).unwrap_or(0);
            self.reflection.workgroup_size = Some(sizes.map(size));
        }
        let size =
            self.reflection.workgroup_size.ok_or_else(|| invalid("the workgroup has no size"))?;
        if !(1..=limits::WORKGROUP).contains(&self.workgroup_invocations()) {
            let message = format!("a workgroup has 1 to {} invocations", limits::WORKGROUP);
            return Err(error(message, format!("its size is {size:?}; change that")));
        }
        self.add_system_values(true, &[TypeId::I32; 3][..self.workgroup_id_sgprs()]);
        let packs = self.target.has(Feature::PackedTid);
        self.add_system_values(false, &[TypeId::I32; 3][..if packs { 1 } else { self.axes() }]);
        Ok(())
    }

    fn workgroup_id_sgprs(&self) -> usize {
        if self.target.has(Feature::ArchitectedSgprs) { 0 } else { 3 }
    }

    fn size_along(&self, axis: usize) -> u32 {
        self.reflection.workgroup_size.map_or(1, |size| size[axis])
    }

    /// How many of the local ids the hardware must supply.
    fn axes(&self) -> usize {
        1 + (0..3).rfind(|&axis| self.size_along(axis) > 1).unwrap_or(0)
    }

    pub fn workgroup_invocations(&self) -> u32 {
        (0..3).fold(1, |count, axis| self.size_along(axis).saturating_mul(count))
    }

    fn local_id(&mut self, axis: usize) -> Value {
        let first = self.workgroup_id_sgprs();
        if self.size_along(axis) == 1 {
            self.b.i32(0)
        } else if self.target.has(Feature::PackedTid) {
            self.field(self.system_value(first), 10 * axis as u64, 10)
        } else {
            self.system_value(first + axis)
        }
    }

    pub fn local_index(&mut self) -> Value {
        let last = self.local_id(2);
        [1, 0].into_iter().fold(last, |index, axis| {
            let (rows, id) = (
                self.with(BinaryOp::Mul, index, self.size_along(axis).into()),
                self.local_id(axis),
            );
            self.b.binary(BinaryOp::Add, rows, id)
        })
    }

    fn workgroup_id(&mut self, axis: usize) -> Value {
        let ids = [Intrinsic::WorkgroupIdX, Intrinsic::WorkgroupIdY, Intrinsic::WorkgroupIdZ];
        match self.workgroup_id_sgprs() {
            0 => self.b.call(ids[axis], TypeId::I32, &[]),
            _ => self.system_value(axis),
        }
    }

    pub(super) fn compute_input(&mut self, built_in: BuiltIn, index: u32) -> Result<Value> {
        use BuiltIn::*;
        let (axis, wave_size) = (index as usize, self.target.wave_size());
        Ok(match built_in {
            _ if axis > 2 => return self.common_built_in(built_in, index),
            LocalInvocationId => self.local_id(axis),
            LocalInvocationIndex => self.local_index(),
            WorkgroupId => self.workgroup_id(axis),
            WorkgroupSize => self.b.i32(self.size_along(axis)),
            GlobalInvocationId => {
                let (group, own) = (self.workgroup_id(axis), self.local_id(axis));
                let first = self.with(BinaryOp::Mul, group, self.size_along(axis).into());
                self.b.binary(BinaryOp::Add, first, own)
            }
            NumWorkgroups => {
                let counts = self.user_value(UserValue::WorkgroupCount);
                self.b.extract(counts, index)
            }
            NumSubgroups => self.b.i32(self.workgroup_invocations().div_ceil(wave_size)),
            // Waves take the invocations in the order of their index.
            SubgroupId => {
                let index = self.local_index();
                let first = self.apply(Intrinsic::ReadFirstLane, [index]);
                self.with(BinaryOp::LShr, first, wave_size.ilog2().into())
            }
            _ => return self.common_built_in(built_in, index),
        })
    }

    pub(super) fn finish_compute(&mut self) -> Result<()> {
        ensure!(self.interface.variables.outputs.is_empty(), "a compute shader has no outputs");
        let (user_sgprs, count) = (self.add_params(0), self.workgroup_invocations());
        self.b.set_attribute("amdgpu-flat-work-group-size", &format!("{count},{count}"));
        self.reflection.set("COMPUTE_PGM_RSRC1", 0);
        self.reflection.set(
            "COMPUTE_PGM_RSRC2",
            user_sgprs << 1 | WORKGROUP_IDS | (self.axes() as u32 - 1) << 11,
        );
        let names = ["COMPUTE_NUM_THREAD_X", "COMPUTE_NUM_THREAD_Y", "COMPUTE_NUM_THREAD_Z"];
        for (axis, name) in names.into_iter().enumerate() {
            self.reflection.set(name, self.size_along(axis));
        }
        Ok(())
    }
}
