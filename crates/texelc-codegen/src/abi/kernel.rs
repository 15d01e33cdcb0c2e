//! How an HSA kernel is launched. It gets only the registers that it reads:
//!
//! ```text
//! SGPRs     | pointers (the user SGPRs) | workgroup ids | the wave's scratch offset |
//! VGPRs     | work-item ids, one to a register or all in the first |
//! kernargs  | explicit arguments | hidden arguments, from a multiple of 8 |
//! ```

use super::{Lds, Settings};
use crate::machine::Register;
use crate::{Error, Result};
use smallvec::SmallVec;
use std::ops::Range;
use texelc_ir::{self as ir, CastOp, Intrinsic, Op, address_space};
use texelc_isa::hsa::Field;
use texelc_isa::{Feature, Generation, Target};

/// The bits of a work-item id, where all three share a register.
const ID_BITS: u32 = 10;

/// Where an explicit argument lies among them all.
#[derive(Clone, Copy, Debug)]
pub struct ArgumentPlace {
    pub offset: u32,
    pub size: u32,
    pub align: u32,
}

pub fn argument_places(
    types: &ir::Types,
    function: &ir::Function,
) -> Result<SmallVec<[ArgumentPlace; 16]>> {
    const MAX_BYTES: u64 = 1 << 20;
    let (mut end, mut places) = (0u64, SmallVec::new());
    for param in &function.params {
        let stored = param.byref.unwrap_or(param.ty);
        let stated = param.byref.map(|_| param.align).filter(|&align| align > 0);
        let align = stated.unwrap_or(types.align(stored));
        let offset = end.next_multiple_of(align.into());
        end = offset.saturating_add(types.size(stored));
        if end > MAX_BYTES {
            return Err(Error::limit("a kernel's arguments take at most 1 MiB")
                .with_remedy("pass a pointer to them instead"));
        }
        places.push(ArgumentPlace { offset: offset as u32, size: (end - offset) as u32, align });
    }
    Ok(places)
}

#[derive(Clone, Copy, Debug)]
pub struct Launch {
    target: Target,
    /// Whether each of [`Field::USER_SGPRS`] is loaded.
    enabled: [bool; Field::USER_SGPRS.len()],
    pub user_sgprs: u16,
    pub workgroup_ids: [bool; 3],
    /// The hardware gives the work-item ids up to this axis.
    pub last_axis: u8,
    pub highest_ids: [u32; 3],
    /// Where the hidden arguments start, whether or not there are any.
    pub hidden_start: u32,
    pub kernarg_bytes: u32,
    pub kernarg_align: u32,
    pub has_dynamic_lds: bool,
}

impl Launch {
    pub(super) fn new(
        module: &ir::Module,
        function: &ir::Function,
        settings: &Settings,
        lds: &Lds,
    ) -> Result<Launch> {
        let (target, places) = (settings.target, argument_places(&module.types, function)?);
        let end = places.last().map_or(0, |last| last.offset + last.size);
        let mut launch = Launch {
            target,
            enabled: [false; _],
            user_sgprs: 0,
            workgroup_ids: [true, false, false],
            last_axis: 0,
            highest_ids: function.highest_workitem_ids(),
            hidden_start: end.next_multiple_of(8),
            kernarg_bytes: end.next_multiple_of(4),
            kernarg_align: places.iter().fold(4, |align, place| place.align.max(align)),
            has_dynamic_lds: lds.is_dynamic,
        };
        // Whether registers are spilled is not known yet.
        launch.enable(Field::ScratchDescriptor);
        if launch.note_uses(module, function) {
            launch.enable(Field::KernargPointer);
            launch.kernarg_bytes =
                (launch.hidden_start + settings.hidden_bytes).next_multiple_of(4);
            launch.kernarg_align = launch.kernarg_align.max(8);
        } else if !places.is_empty() {
            launch.enable(Field::KernargPointer);
        }
        launch.user_sgprs = launch.sgprs_before(Field::USER_SGPRS.len());
        // *user-sgpr-init*: these GPUs load wrong values unless they load 16.
        if target.has(Feature::UserSgprInit16Bug) && target.is_wave32() {
            launch.user_sgprs = launch.user_sgprs.max(16 - launch.ids_before(3));
        }
        Ok(launch)
    }

    /// Enables what the function reads, and says whether that includes the hidden arguments.
    fn note_uses(&mut self, module: &ir::Module, function: &ir::Function) -> bool {
        use Intrinsic::*;
        // Before GFX9 the hidden arguments say where flat pointers lead into LDS and scratch memory.
        let (has_hidden_apertures, mut reads_hidden) =
            (self.target.generation() < Generation::Gfx9, false);
        for (inst, id) in function.insts.iter().zip((0..).map(ir::InstId::from_u32)) {
            match inst.op {
                Op::Call(DispatchPtr) => self.enable(Field::DispatchPointer),
                Op::Call(QueuePtr) => self.enable(Field::QueuePointer),
                Op::Call(KernargSegmentPtr) => self.enable(Field::KernargPointer),
                Op::Call(DispatchId) => self.enable(Field::DispatchId),
                Op::Call(ImplicitArgPtr) => reads_hidden = true,
                Op::Call(IsShared | IsPrivate) => reads_hidden |= has_hidden_apertures,
                Op::Call(WorkgroupIdY) => self.workgroup_ids[1] = true,
                Op::Call(WorkgroupIdZ) => self.workgroup_ids[2] = true,
                Op::Call(WorkitemIdY) if self.highest_ids[1] > 0 => {
                    self.last_axis = self.last_axis.max(1)
                }
                Op::Call(WorkitemIdZ) if self.highest_ids[2] > 0 => self.last_axis = 2,
                Op::Cast(CastOp::AddrSpaceCast) => {
                    let from =
                        module.types.address_space(module.type_of(function, function.args(id)[0]));
                    if from == Some(address_space::PRIVATE) {
                        self.enable(Field::FlatScratchBase);
                    }
                    reads_hidden |= has_hidden_apertures
                        && matches!(from, Some(address_space::PRIVATE | address_space::LOCAL));
                }
                _ => {}
            }
        }
        reads_hidden
    }

    fn enable(&mut self, input: Field) {
        for (enabled, (field, _)) in self.enabled.iter_mut().zip(Field::USER_SGPRS) {
            *enabled |= field == input && input.exists_on(self.target);
        }
    }

    fn sgprs_before(&self, position: usize) -> u16 {
        let inputs = Field::USER_SGPRS.iter().zip(self.enabled).take(position);
        inputs.map(|(&(_, count), enabled)| count as u16 * u16::from(enabled)).sum()
    }

    fn ids_before(&self, axis: usize) -> u16 {
        self.workgroup_ids[..axis].iter().copied().map(u16::from).sum()
    }

    /// The first SGPR of one of [`Field::USER_SGPRS`], if it is loaded.
    pub fn user_sgpr(&self, input: Field) -> Option<u16> {
        let position = Field::USER_SGPRS.iter().position(|&(field, _)| field == input)?;
        self.enabled[position].then(|| self.sgprs_before(position))
    }

    /// The SGPR of a workgroup id. GFX12 has them in trap temporaries instead.
    pub fn workgroup_id(&self, axis: usize) -> Option<u16> {
        (!self.target.has(Feature::ArchitectedSgprs))
            .then(|| self.user_sgprs + self.ids_before(axis))
    }

    /// The VGPR of a work-item id, and its bits there.
    pub fn workitem_id(&self, axis: usize) -> (Register, Range<u32>) {
        let (register, start) = match self.target.has(Feature::PackedTid) {
            true => (0, ID_BITS * axis as u32),
            false => (axis as u16, 0),
        };
        (Register::vgpr(register), start..start + (32 - self.highest_ids[axis].leading_zeros()))
    }

    /// The bits that may be set in the first VGPRs. An id that is not asked for is 0.
    pub fn vgpr_bits(&self) -> [u32; 3] {
        let mut bits = [0; 3];
        for (register, field) in (0..=self.last_axis.into()).map(|axis| self.workitem_id(axis)) {
            bits[usize::from(register.0 - Register::vgpr(0).0)] |=
                (1 << field.end) - (1 << field.start);
        }
        bits
    }

    /// The registers that hold something at entry, without the scratch offset.
    pub(super) fn sgprs(&self) -> u16 {
        self.workgroup_id(3).unwrap_or(self.user_sgprs)
    }

    pub(super) fn vgprs(&self) -> u16 {
        if self.target.has(Feature::PackedTid) { 1 } else { u16::from(self.last_axis) + 1 }
    }

    pub fn reads_hidden_arguments(&self) -> bool {
        self.kernarg_bytes > self.hidden_start
    }
}
