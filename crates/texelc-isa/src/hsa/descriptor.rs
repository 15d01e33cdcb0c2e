//! The kernel descriptor: the 64 bytes from which the hardware launches a kernel. One table gives
//! each field's directive, its bits and the GPUs that have it.

use std::fmt::Write;

use crate::{Feature, Generation, Target};

/// Where the words of a descriptor start, in bits.
const RSRC3: u32 = 44 * 8;
const RSRC1: u32 = 48 * 8;
const RSRC2: u32 = 52 * 8;
const PROPERTIES: u32 = 56 * 8;
const PRELOAD: u32 = 58 * 8;

/// The GPUs that have a field.
#[derive(Clone, Copy)]
enum On {
    All,
    /// The first and the last generation's number.
    Generations(u32, u32),
    With(Feature),
    Without(Feature),
}

macro_rules! fields {
    ($($field:ident $name:literal $start:expr, $width:literal, $on:expr;)*) => {
        /// A field, or a figure from which one is worked out.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field { $($field,)* }

        impl Field {
            pub const ALL: &[Field] = &[$(Field::$field,)*];

            pub fn directive(self) -> &'static str {
                match self { $(Field::$field => concat!(".amdhsa_", $name),)* }
            }

            /// Unrolled, so that each field's row is a constant.
            #[inline(always)]
            fn each(mut visit: impl FnMut(Field)) {
                $(visit(Field::$field);)*
            }

            fn row(self) -> (u32, u32, On) {
                use {Feature::*, On::*};
                const ROWS: &[(u32, u32, On)] = &[$(($start, $width, $on),)*];
                ROWS[self as usize]
            }
        }
    };
}

// A field of no width has no bits of its own.
fields! {
    LdsBytes "group_segment_fixed_size" 0, 32, All;
    ScratchBytes "private_segment_fixed_size" 32, 32, All;
    KernargBytes "kernarg_size" 64, 32, All;
    UserSgprs "user_sgpr_count" RSRC2 + 1, 5, All;
    ScratchDescriptor "user_sgpr_private_segment_buffer" PROPERTIES, 1, Without(ArchitectedFlatScratch);
    DispatchPointer "user_sgpr_dispatch_ptr" PROPERTIES + 1, 1, All;
    QueuePointer "user_sgpr_queue_ptr" PROPERTIES + 2, 1, All;
    KernargPointer "user_sgpr_kernarg_segment_ptr" PROPERTIES + 3, 1, All;
    DispatchId "user_sgpr_dispatch_id" PROPERTIES + 4, 1, All;
    FlatScratchBase "user_sgpr_flat_scratch_init" PROPERTIES + 5, 1, Without(ArchitectedFlatScratch);
    PreloadWords "user_sgpr_kernarg_preload_length" PRELOAD, 7, With(Gfx90aInsts);
    PreloadStart "user_sgpr_kernarg_preload_offset" PRELOAD + 7, 9, With(Gfx90aInsts);
    ScratchSize "user_sgpr_private_segment_size" PROPERTIES + 6, 1, All;
    Wave32 "wavefront_size32" PROPERTIES + 10, 1, Generations(10, 12);
    DynamicStack "uses_dynamic_stack" PROPERTIES + 11, 1, All;
    WaveOffset "system_sgpr_private_segment_wavefront_offset" RSRC2, 1, Without(ArchitectedFlatScratch);
    HasScratch "enable_private_segment" RSRC2, 1, With(ArchitectedFlatScratch);
    WorkgroupIdX "system_sgpr_workgroup_id_x" RSRC2 + 7, 1, All;
    WorkgroupIdY "system_sgpr_workgroup_id_y" RSRC2 + 8, 1, All;
    WorkgroupIdZ "system_sgpr_workgroup_id_z" RSRC2 + 9, 1, All;
    WorkgroupInfo "system_sgpr_workgroup_info" RSRC2 + 10, 1, All;
    LastWorkitemAxis "system_vgpr_workitem_id" RSRC2 + 11, 2, All;
    Vgprs "next_free_vgpr" RSRC1, 6, All;
    Sgprs "next_free_sgpr" RSRC1 + 6, 4, All;
    AccumulatorStart "accum_offset" RSRC3, 6, With(Gfx90aInsts);
    ReservesVcc "reserve_vcc" 0, 0, All;
    ReservesFlatScratch "reserve_flat_scratch" 0, 0, Without(ArchitectedFlatScratch);
    ReservesXnackMask "reserve_xnack_mask" 0, 0, Generations(8, 12);
    Rounding32 "float_round_mode_32" RSRC1 + 12, 2, All;
    Rounding16And64 "float_round_mode_16_64" RSRC1 + 14, 2, All;
    Denormals32 "float_denorm_mode_32" RSRC1 + 16, 2, All;
    Denormals16And64 "float_denorm_mode_16_64" RSRC1 + 18, 2, All;
    Dx10Clamp "dx10_clamp" RSRC1 + 21, 1, Generations(6, 11);
    IeeeMode "ieee_mode" RSRC1 + 23, 1, Generations(6, 11);
    HalfOverflow "fp16_overflow" RSRC1 + 26, 1, Generations(9, 12);
    SplitsWorkgroups "tg_split" RSRC3 + 16, 1, With(Gfx90aInsts);
    WholeProcessor "workgroup_processor_mode" RSRC1 + 29, 1, Generations(10, 12);
    MemoryOrdered "memory_ordered" RSRC1 + 30, 1, Generations(10, 12);
    ForwardProgress "forward_progress" RSRC1 + 31, 1, Generations(10, 12);
    SharedVgprs "shared_vgpr_count" RSRC3, 4, Generations(10, 11);
    PrefetchLines "inst_pref_size" RSRC3 + 4, 8, Generations(11, 12);
    RoundRobin "round_robin_scheduling" RSRC1 + 21, 1, Generations(12, 12);
    TrapsInvalid "exception_fp_ieee_invalid_op" RSRC2 + 24, 1, All;
    TrapsDenormal "exception_fp_denorm_src" RSRC2 + 25, 1, All;
    TrapsDivision "exception_fp_ieee_div_zero" RSRC2 + 26, 1, All;
    TrapsOverflow "exception_fp_ieee_overflow" RSRC2 + 27, 1, All;
    TrapsUnderflow "exception_fp_ieee_underflow" RSRC2 + 28, 1, All;
    TrapsInexact "exception_fp_ieee_inexact" RSRC2 + 29, 1, All;
    TrapsIntegerDivision "exception_int_div_zero" RSRC2 + 30, 1, All;
}

impl Field {
    /// The user SGPRs in the order in which they are loaded, each with its number of registers.
    pub const USER_SGPRS: [(Field, u32); 7] = [
        (Field::ScratchDescriptor, 4),
        (Field::DispatchPointer, 2),
        (Field::QueuePointer, 2),
        (Field::KernargPointer, 2),
        (Field::DispatchId, 2),
        (Field::FlatScratchBase, 2),
        (Field::ScratchSize, 1),
    ];

    #[inline(always)]
    pub fn exists_on(self, target: Target) -> bool {
        match self.row().2 {
            _ if self == Field::ReservesFlatScratch && !target.has(Feature::Flat) => false,
            On::All => true,
            On::Generations(first, last) => (first..=last).contains(&target.generation().number()),
            On::With(feature) => target.has(feature),
            On::Without(feature) => !target.has(feature),
        }
    }

    fn width(self, target: Target) -> u32 {
        match (self, target.generation()) {
            (Field::PrefetchLines, Generation::Gfx11) => 6,
            _ => self.row().1,
        }
    }

    /// The highest value that its directive takes.
    pub fn most(self, target: Target) -> u32 {
        match self {
            Field::Vgprs if target.has(Feature::Gfx90aInsts) => 512,
            Field::Vgprs | Field::AccumulatorStart => 256,
            Field::Sgprs if target.generation() >= Generation::Gfx10 => 128,
            Field::Sgprs => target.addressable_sgprs(),
            Field::LastWorkitemAxis => 2,
            _ => u32::MAX >> (32 - self.width(target).max(1)),
        }
    }
}

/// A descriptor as its directives state it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Descriptor {
    target: Target,
    values: [Option<u32>; Field::ALL.len()],
}

impl Descriptor {
    pub const BYTES: usize = 64;
    /// Where the distance from the descriptor to the code lies, in 8 bytes.
    pub const ENTRY_AT: usize = 16;

    pub fn new(target: Target) -> Self {
        Descriptor { target, values: [None; _] }
    }

    pub fn is_set(&self, field: Field) -> bool {
        self.values[field as usize].is_some()
    }

    /// Does nothing if the GPU lacks the field.
    #[inline]
    pub fn set(&mut self, field: Field, value: impl Into<u32>) {
        self.values[field as usize] = field.exists_on(self.target).then_some(value.into());
    }

    /// The value that is set, or else the default.
    #[inline(always)]
    pub fn get(&self, field: Field) -> u32 {
        use Field::*;
        let target = self.target;
        match field {
            _ if let Some(value) = self.values[field as usize] => value,
            _ if !field.exists_on(target) => 0,
            UserSgprs => self.enabled_user_sgprs(),
            WorkgroupIdX | Dx10Clamp | IeeeMode | MemoryOrdered | ForwardProgress => 1,
            ReservesVcc | ReservesFlatScratch => 1,
            ReservesXnackMask => target.has(Feature::Xnack).into(),
            Wave32 => target.is_wave32().into(),
            WholeProcessor => (!target.has(Feature::CuMode)).into(),
            Denormals16And64 => 3,
            _ => 0,
        }
    }

    #[inline(never)]
    fn enabled_user_sgprs(&self) -> u32 {
        let counts = Field::USER_SGPRS.iter().map(|&(field, count)| count * self.get(field));
        counts.sum::<u32>() + self.get(Field::PreloadWords)
    }

    /// Up to GFX9, VCC, the replay mask and the scratch base lie after a wave's other SGPRs.
    #[inline(never)]
    fn reserved_sgprs(&self) -> u32 {
        let has_scratch_base = self.get(Field::ReservesFlatScratch) != 0
            || self.target.has(Feature::ArchitectedFlatScratch);
        match self.target.generation() {
            Generation::Gfx7 if has_scratch_base => 4,
            Generation::Gfx8 | Generation::Gfx9 if has_scratch_base => 6,
            Generation::Gfx8 | Generation::Gfx9 if self.get(Field::ReservesXnackMask) != 0 => 4,
            _ => 2 * self.get(Field::ReservesVcc),
        }
    }

    fn vgpr_granule(&self) -> u32 {
        if self.target.has(Feature::Gfx90aInsts) || self.get(Field::Wave32) != 0 { 8 } else { 4 }
    }

    /// What is missing, or does not agree with the rest.
    fn check(&self) -> Result<(), String> {
        use Field::*;
        let required = [Vgprs, Sgprs, AccumulatorStart];
        let is_missing = |&field: &Field| field.exists_on(self.target) && !self.is_set(field);
        if let Some(field) = required.into_iter().find(is_missing) {
            return Err(format!("the kernel needs {}", field.directive()));
        }
        let (enabled, start) = (self.enabled_user_sgprs(), self.get(AccumulatorStart));
        if !(enabled..=16).contains(&self.get(UserSgprs)) {
            let count = UserSgprs.directive();
            return Err(format!(
                "{enabled} user SGPRs are enabled; {count} must cover them, and 16 is the most"
            ));
        }
        let vgprs = self.get(Vgprs).max(1).next_multiple_of(4);
        if self.is_set(AccumulatorStart) && !(start % 4 == 0 && (4..=vgprs).contains(&start)) {
            return Err(format!(
                "{} must be a multiple of 4, from 4 to {vgprs}",
                AccumulatorStart.directive()
            ));
        }
        let sgprs = self.get(Sgprs) + self.reserved_sgprs();
        let most = match self.target.generation() {
            _ if self.target.has(Feature::SgprInitBug) => 96,
            Generation::Gfx6 | Generation::Gfx7 => 104,
            _ => u32::MAX,
        };
        if sgprs > most {
            return Err(format!(
                "with those that are reserved the kernel has {sgprs} SGPRs, and {most} is the most"
            ));
        }
        Ok(())
    }

    /// The bytes, with 0 for the distance to the code.
    pub fn encode(&self) -> Result<[u8; Self::BYTES], String> {
        self.check()?;
        let blocks = |count: u32, granule: u32| count.max(1).div_ceil(granule) - 1;
        let mut words = [0u32; Self::BYTES / 4];
        Field::each(
            #[inline(always)]
            |field| {
                let value = match (field, self.get(field)) {
                    _ if !field.exists_on(self.target) => return,
                    (Field::Vgprs, count) => blocks(count, self.vgpr_granule()),
                    (Field::Sgprs, _) if self.target.generation() >= Generation::Gfx10 => 0,
                    (Field::Sgprs, _) if self.target.has(Feature::SgprInitBug) => blocks(96, 8),
                    (Field::Sgprs, count) => blocks(count + self.reserved_sgprs(), 8),
                    (Field::AccumulatorStart, start) => blocks(start, 4),
                    (_, value) => value,
                };
                // No field spans two words.
                let (start, mask) = (field.row().0, (1u64 << field.width(self.target)) - 1);
                words[start as usize / 32] |= (value & mask as u32) << (start % 32);
            },
        );
        let mut bytes = [0; Self::BYTES];
        bytes.copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
        Ok(bytes)
    }

    /// Register counts are rounded up to what is allocated.
    pub fn decode(bytes: &[u8; Self::BYTES], target: Target) -> Self {
        use Field::*;
        let mut descriptor = Self::new(target);
        for &field in Field::ALL.iter().filter(|&&field| field != ReservesXnackMask) {
            let bits = (0..field.width(target)).rev().map(|bit| field.row().0 + bit);
            let bit = |at: u32| u32::from(bytes[at as usize / 8] >> (at % 8) & 1);
            descriptor.set(field, bits.fold(0, |value, at| value << 1 | bit(at)));
        }
        let count = |field, granule| (descriptor.get(field) + 1) * granule;
        let (vgprs, start) = (count(Vgprs, descriptor.vgpr_granule()), count(AccumulatorStart, 4));
        let sgprs = count(Sgprs, 8) - descriptor.reserved_sgprs();
        if sgprs > Sgprs.most(target) {
            // Only the reserved ones can have taken the count so high.
            descriptor.set(ReservesFlatScratch, true);
        }
        descriptor.set(Vgprs, vgprs);
        descriptor.set(AccumulatorStart, start);
        let is_counted = target.generation() < Generation::Gfx10;
        descriptor.set(
            Sgprs,
            if is_counted { sgprs } else { target.addressable_sgprs() }.min(Sgprs.most(target)),
        );
        descriptor
    }

    /// Appends the directives, in `.rodata`. `kernel` is the name as assembly spells it.
    pub fn write(&self, kernel: &str, out: &mut String) {
        _ = writeln!(
            out,
            "\t.section\t.rodata,\"a\",@progbits\n\t.p2align\t6, 0x0\n\t.amdhsa_kernel {kernel}"
        );
        for &field in Field::ALL.iter().filter(|&&field| self.is_set(field)) {
            _ = writeln!(out, "\t\t{} {}", field.directive(), self.get(field));
        }
        out.push_str("\t.end_amdhsa_kernel\n");
    }
}
