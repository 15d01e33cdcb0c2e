//! How a function reaches its scratch memory, the private memory of each lane.

use super::{Launch, Settings};
use crate::Os;
use texelc_ir::CallConv;
use texelc_isa::hsa::Field;
use texelc_isa::{Feature, Generation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScratchSetup {
    /// The hardware sets up the base, and scratch instructions use it.
    Hardware,
    /// The function builds a buffer descriptor, and adds the offset in the SGPR `wave_offset`.
    Descriptor { source: DescriptorSource, wave_offset: u16 },
    /// The function sets up the base for scratch instructions, likewise.
    Base { source: DescriptorSource, wave_offset: u16 },
}

/// Where a scratch descriptor comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DescriptorSource {
    /// All of it is in `s[0:3]`. Where flat pointers lead into scratch memory, their base is set up
    /// from the SGPR pair `flat_base`.
    Given { flat_base: Option<u16> },
    /// Its address is in the pair of SGPRs from this one on.
    Pointer(u16),
    /// Its address lies in memory, where `s[0:1]` points.
    BehindPointer,
    /// The loader fills in its address, at two symbols.
    Symbols,
    /// All of it lies `offset` bytes into PAL's global table. The table's address has its low half in
    /// the SGPR `low`, and the program counter's high half unless another is given.
    Table { low: u16, high: Option<u32>, offset: i32 },
}

impl ScratchSetup {
    pub(super) fn new(
        settings: &Settings,
        argument_sgprs: u16,
        os: Os,
        launch: Option<&Launch>,
    ) -> ScratchSetup {
        let Settings { target, call_conv, .. } = *settings;
        if target.has(Feature::ArchitectedFlatScratch) {
            return ScratchSetup::Hardware;
        }
        // A merged stage gets eight SGPRs of system values before the driver's own.
        let is_merged = target.generation() >= Generation::Gfx9
            && matches!(call_conv, CallConv::Hs | CallConv::Gs);
        let is_compute = call_conv == CallConv::Cs;
        let source = match os {
            Os::AmdHsa => DescriptorSource::Given {
                flat_base: launch.and_then(|launch| launch.user_sgpr(Field::FlatScratchBase)),
            },
            Os::Mesa3d if settings.has_flat_scratch => DescriptorSource::Pointer(2),
            Os::None if settings.has_flat_scratch => DescriptorSource::Pointer(0),
            Os::None => DescriptorSource::Symbols,
            Os::Mesa3d if is_compute => DescriptorSource::Pointer(0),
            Os::Mesa3d => DescriptorSource::BehindPointer,
            Os::AmdPal => DescriptorSource::Table {
                low: if is_merged { 8 } else { 0 },
                high: settings.global_table_high_bits,
                offset: if is_compute { 16 } else { 0 },
            },
        };
        let wave_offset = if is_merged { 5 } else { argument_sgprs };
        match settings.has_flat_scratch {
            true => ScratchSetup::Base { source, wave_offset },
            false => ScratchSetup::Descriptor { source, wave_offset },
        }
    }

    /// Whether the function sets up the base through which flat pointers reach scratch memory.
    pub fn sets_flat_base(self) -> bool {
        matches!(
            self,
            ScratchSetup::Descriptor { source: DescriptorSource::Given { flat_base: Some(_) }, .. }
                | ScratchSetup::Base { .. }
        )
    }

    /// The last SGPR that the set-up reads. The descriptor must lie above it.
    pub(super) fn last_sgpr(self) -> u16 {
        match self {
            ScratchSetup::Hardware => 0,
            ScratchSetup::Descriptor { source, wave_offset }
            | ScratchSetup::Base { source, wave_offset } => match source {
                DescriptorSource::Table { low, .. } => low.max(wave_offset),
                _ => wave_offset,
            },
        }
    }
}
