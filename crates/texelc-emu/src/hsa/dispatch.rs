//! One launch as a kernel sees it: the packet, the hidden arguments and each wave's first registers.

use super::descriptor::{Descriptor, UserValue};
use crate::wave::{
    FIRST_TTMP, PRIVATE_APERTURE, SCRATCH_DESCRIPTOR, SCRATCH_POINTER, SCRATCH_WAVE_OFFSET,
    SHARED_APERTURE, WaveLaunch,
};
use crate::word::ones;
use texelc_isa::{Feature, Generation};

/// The queue follows the packet, this far on.
pub const QUEUE_OFFSET: u64 = 256;
const QUEUE_BYTES: usize = 256;
/// A kernel dispatch with fences of system scope.
const PACKET_HEADER: u64 = 2 | 2 << 9 | 2 << 11;

#[derive(Clone, Copy, Debug)]
pub struct Dispatch {
    pub groups: [u32; 3],
    pub group_size: [u32; 3],
    pub global_offset: [u64; 3],
    pub dimensions: u32,
    pub dynamic_lds: u32,
    /// Counts the queue's packets.
    pub id: u64,
    /// The addresses of [`Dispatch::packet_and_queue`] and of the kernarg segment.
    pub packet: u64,
    pub kernarg: u64,
}

impl Dispatch {
    pub fn threads(&self) -> u32 {
        self.group_size.iter().product()
    }

    /// A work-item's ids within its workgroup.
    pub fn local_id(&self, thread: u32) -> [u32; 3] {
        let [width, height, _] = self.group_size;
        [thread % width, thread / width % height, thread / width / height]
    }

    /// The value of a hidden argument. Those of services that the emulator lacks are null.
    pub fn hidden(&self, kind: &str) -> u64 {
        let name = kind.trim_start_matches("hidden_");
        let axis = ["_x", "_y", "_z"].iter().position(|suffix| name.ends_with(suffix));
        match (axis.map_or(name, |_| &name[..name.len() - 2]), axis) {
            ("block_count", Some(axis)) => self.groups[axis].into(),
            ("group_size", Some(axis)) => self.group_size[axis].into(),
            ("global_offset", Some(axis)) => self.global_offset[axis],
            ("grid_dims", _) => self.dimensions.into(),
            ("dynamic_lds_size", _) => self.dynamic_lds.into(),
            ("private_base", _) => PRIVATE_APERTURE.into(),
            ("shared_base", _) => SHARED_APERTURE.into(),
            ("queue_ptr", _) => self.packet + QUEUE_OFFSET,
            _ => 0,
        }
    }

    /// The AQL packet, and then the queue, of which only the apertures are filled in.
    pub fn packet_and_queue(&self, descriptor: &Descriptor) -> Vec<u8> {
        let mut bytes = vec![0; QUEUE_OFFSET as usize + QUEUE_BYTES];
        let mut put = |offset: usize, size: usize, value: u64| {
            bytes[offset..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
        };
        put(0, 2, PACKET_HEADER);
        put(2, 2, self.dimensions.into());
        for (axis, (groups, size)) in self.groups.into_iter().zip(self.group_size).enumerate() {
            put(4 + 2 * axis, 2, size.into());
            put(12 + 4 * axis, 4, u64::from(groups) * u64::from(size));
        }
        put(24, 4, descriptor.scratch_bytes.into());
        put(28, 4, (descriptor.lds_bytes + self.dynamic_lds).into());
        put(32, 8, descriptor.address);
        put(40, 8, self.kernarg);
        put(QUEUE_OFFSET as usize + 0x40, 4, SHARED_APERTURE.into());
        put(QUEUE_OFFSET as usize + 0x44, 4, PRIVATE_APERTURE.into());
        bytes
    }

    /// The user SGPRs, which all waves share. `kernarg` gives a dword of that segment by its index.
    pub fn user_sgprs(&self, descriptor: &Descriptor, kernarg: impl FnMut(u32) -> u32) -> Vec<u32> {
        let mut sgprs = Vec::new();
        for (value, dwords) in descriptor.user_values() {
            let bits: u128 = match value {
                UserValue::ScratchDescriptor => SCRATCH_DESCRIPTOR,
                UserValue::DispatchPointer => self.packet.into(),
                UserValue::QueuePointer => (self.packet + QUEUE_OFFSET).into(),
                UserValue::KernargPointer => self.kernarg.into(),
                UserValue::DispatchId => self.id.into(),
                // Before GFX9 it is an offset, here 0, and a size.
                UserValue::FlatScratchInit if descriptor.target.generation() < Generation::Gfx9 => {
                    u128::from(descriptor.scratch_bytes) << 32
                }
                UserValue::FlatScratchInit => (SCRATCH_POINTER & ones(48)).into(),
                UserValue::ScratchSize => descriptor.scratch_bytes.next_multiple_of(4).into(),
            };
            sgprs.extend((0..dwords).map(|at| (bits >> (32 * at)) as u32));
        }
        sgprs.extend(descriptor.preloaded.clone().map(kernarg));
        sgprs
    }

    /// The state in which wave `index` of the workgroup `group` starts.
    pub fn wave(
        &self,
        descriptor: &Descriptor,
        user_sgprs: &[u32],
        group: [u32; 3],
        index: u32,
    ) -> WaveLaunch {
        let (target, size) = (descriptor.target, descriptor.target.wave_size());
        let mut sgprs: Vec<(u16, u32)> = (0..).zip(user_sgprs.iter().copied()).collect();
        let enabled = descriptor.workgroup_ids();
        let mut ids = [0, 1, 2].map(|axis| enabled[axis].then_some(group[axis]));
        if target.has(Feature::ArchitectedSgprs) {
            let [x, y, z] = std::mem::take(&mut ids);
            let y_and_z = z.or(y).map(|_| group[1] | z.unwrap_or(0) << 16);
            let trap_registers = (FIRST_TTMP + 7..).zip([y_and_z, Some(index << 25), x]);
            sgprs.extend(trap_registers.filter_map(|(number, value)| Some((number, value?))));
        }
        let info = u32::from(index == 0) << 31 | index << 6 | self.threads().div_ceil(size);
        let needs_offset = descriptor.has_scratch() && !target.has(Feature::ArchitectedFlatScratch);
        let system = ids.into_iter().chain([
            descriptor.has_workgroup_info().then_some(info),
            needs_offset.then_some(SCRATCH_WAVE_OFFSET),
        ]);
        sgprs.extend((descriptor.user_sgprs() as u16..).zip(system.flatten()));

        let (axes, first) = (descriptor.workitem_axes(), index * size);
        let ids: [[u32; 3]; 64] = std::array::from_fn(|lane| self.local_id(first + lane as u32));
        let vgprs = match target.has(Feature::PackedTid) {
            true => vec![(0, ids.map(|id| (0..axes).map(|at| id[at] << (10 * at)).sum()))],
            false => (0..axes).map(|axis| (axis as u16, ids.map(|id| id[axis]))).collect(),
        };
        WaveLaunch { sgprs, vgprs, exec: ones((self.threads() - first).min(size)) }
    }
}
