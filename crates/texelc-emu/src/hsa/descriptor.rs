//! The 64 bytes that tell the command processor how to start a kernel.

use crate::wave::{Config, MAX_SCRATCH_BYTES};
use std::ops::Range;
use texelc_isa::{Feature, Generation, Target};

/// The stack that a kernel gets beside its fixed frame if it does not know how much it needs.
const DYNAMIC_STACK_BYTES: u32 = 16 << 10;
/// A kernel with preloaded arguments starts after the code that loads them on old firmware.
const PRELOAD_PROLOGUE_BYTES: u64 = 256;

/// What the first SGPRs can be asked to hold, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UserValue {
    ScratchDescriptor,
    DispatchPointer,
    QueuePointer,
    KernargPointer,
    DispatchId,
    FlatScratchInit,
    ScratchSize,
}

const USER_VALUES: [(UserValue, u32); 7] = [
    (UserValue::ScratchDescriptor, 4),
    (UserValue::DispatchPointer, 2),
    (UserValue::QueuePointer, 2),
    (UserValue::KernargPointer, 2),
    (UserValue::DispatchId, 2),
    (UserValue::FlatScratchInit, 2),
    (UserValue::ScratchSize, 1),
];

#[derive(Clone, Debug)]
pub struct Descriptor {
    /// Its own address.
    pub address: u64,
    /// With the kernel's wave size and workgroup mode.
    pub target: Target,
    /// The address of the first instruction that runs.
    pub entry: u64,
    pub lds_bytes: u32,
    /// For each work-item.
    pub scratch_bytes: u32,
    pub kernarg_bytes: u32,
    /// The dwords of the kernarg segment that follow the user values in SGPRs.
    pub preloaded: Range<u32>,
    /// `COMPUTE_PGM_RSRC1` to 3.
    resources: [u32; 3],
    properties: u32,
}

impl Descriptor {
    pub fn decode(bytes: &[u8; 64], address: u64, target: Target) -> Result<Descriptor, String> {
        let word = |offset: usize| u32::from_le_bytes(bytes.as_chunks().0[offset / 4]);
        let (resources, properties, preload) =
            ([48, 52, 44].map(word), word(56) & 0xffff, word(56) >> 16);
        let target = target
            .with_wave_size(if properties >> 10 & 1 != 0 { 32 } else { 64 })
            .map_err(|error| error.to_string())?;
        let shares_processor = resources[0] >> 29 & 1 != 0;
        let entry = address.wrapping_add(u64::from_le_bytes(bytes.as_chunks().0[2]));
        let stack = if properties >> 11 & 1 != 0 { DYNAMIC_STACK_BYTES } else { 0 };
        let preloaded = preload >> 7..(preload >> 7) + (preload & 127);
        let skipped = if preloaded.is_empty() { 0 } else { PRELOAD_PROLOGUE_BYTES };
        let descriptor = Descriptor {
            address,
            target: match target.generation() >= Generation::Gfx10 {
                true => target.with_feature(Feature::CuMode, !shares_processor),
                false => target,
            },
            entry: entry.wrapping_add(skipped),
            lds_bytes: word(0),
            scratch_bytes: word(4).saturating_add(stack),
            kernarg_bytes: word(8),
            preloaded,
            resources,
            properties,
        };
        descriptor.flaw(entry).map_or(Ok(descriptor), Err)
    }

    /// Why the kernel cannot start at all.
    fn flaw(&self, entry: u64) -> Option<String> {
        let values: u32 = self.user_values().map(|(_, dwords)| dwords).sum();
        let (asked, counted) = (values + self.preloaded.len() as u32, self.user_sgprs());
        let (lds, scratch, gpu) = (self.lds_bytes, self.scratch_bytes, self.target.gpu());
        Some(if !entry.is_multiple_of(256) {
            "the code does not start on a multiple of 256".into()
        } else if asked > counted {
            format!("it asks for {asked} user SGPRs, but counts {counted}")
        } else if lds > self.target.lds_size() {
            format!("it asks for {lds} bytes of LDS, but {gpu} has {}", self.target.lds_size())
        } else if scratch > MAX_SCRATCH_BYTES {
            format!("it asks for {scratch} bytes of scratch; the limit is {MAX_SCRATCH_BYTES}")
        } else if self.resources[0] >> 12 & 15 != 0 {
            "the emulator only rounds to nearest".into()
        } else {
            return None;
        })
    }

    /// A rule of the hardware that it breaks without stopping the kernel.
    pub fn hazard(&self) -> Option<String> {
        let system = self.workgroup_ids().into_iter().chain([self.has_workgroup_info()]);
        let enabled = self.user_sgprs() + system.map(u32::from).sum::<u32>();
        let is_affected = self.target.has(Feature::UserSgprInit16Bug) && self.target.is_wave32();
        (is_affected && enabled < 16).then(|| {
            format!("hazard user-sgpr-init: the descriptor enables {enabled} SGPRs, and fewer than 16 may not be set; count more user SGPRs")
        })
    }

    pub fn config(&self) -> Config {
        let mut config = Config::from_compute(self.resources[0], self.target);
        if self.target.has(Feature::Gfx90aInsts) {
            // The accumulation registers take the rest.
            config.vgprs = config.vgprs.min(((self.resources[2] & 63) + 1) * 4);
        }
        config.scratch_bytes = if self.has_scratch() { self.scratch_bytes } else { 0 };
        config.lds_bytes = Some(self.lds_bytes);
        config
    }

    /// Those that are asked for, each with its number of SGPRs.
    pub fn user_values(&self) -> impl Iterator<Item = (UserValue, u32)> {
        let rows = (0..).zip(USER_VALUES);
        rows.filter(|(bit, _)| self.properties >> bit & 1 != 0).map(|(_, row)| row)
    }

    /// The number of the first SGPR that the hardware itself sets.
    pub fn user_sgprs(&self) -> u32 {
        self.resources[1] >> 1 & 31
    }

    pub fn has_scratch(&self) -> bool {
        self.resources[1] & 1 != 0
    }

    pub fn workgroup_ids(&self) -> [bool; 3] {
        [7, 8, 9].map(|bit| self.resources[1] >> bit & 1 != 0)
    }

    pub fn has_workgroup_info(&self) -> bool {
        self.resources[1] >> 10 & 1 != 0
    }

    /// How many of a work-item's ids it gets.
    pub fn workitem_axes(&self) -> usize {
        1 + (self.resources[1] >> 11 & 3).min(2) as usize
    }
}
