//! Scalar, buffer, flat, global and scratch memory.

use super::alu::Ty;
use super::journal::{Deed, Reached};
use super::launch::{FindingKind, SCRATCH_POINTER, SCRATCH_WAVE_OFFSET};
use super::machine::{Machine, Stop};
use super::memory_op::{Channels, MemoryOp, Width};
use super::object::IMAGE_BASE;
use super::state::{FLAT_SCRATCH, M0, Reach, lanes_of, scalar_index};
use crate::world::{Atomic, AtomicOp, BufferPlace, FormatAccess, Place};
use texelc_isa::{Access, Class, Feature, Flags, Generation, Inst, Operand};

/// The high halves of the generic addresses that mean LDS and scratch.
pub const SHARED_APERTURE: u32 = 0x7e01_0000;
pub const PRIVATE_APERTURE: u32 = 0x7e02_0000;

const ADDRESS_BITS: u64 = (1 << 48) - 1;
/// Where the scratch memory of the running wave starts.
const WAVE_SCRATCH: u64 = (SCRATCH_POINTER & ADDRESS_BITS) + SCRATCH_WAVE_OFFSET as u64;
/// The bit of a descriptor's last word that gives each lane its own element.
const ADD_LANE_ID: u32 = 1 << 23;

/// The buffer descriptor of scratch memory.
pub const SCRATCH_DESCRIPTOR: u128 =
    ((ADD_LANE_ID | 3 << 21) as u128) << 96 | (u32::MAX as u128) << 64 | SCRATCH_POINTER as u128;

/// Where one lane's access goes.
#[derive(Clone, Copy)]
pub(super) enum Location {
    World(Place),
    Lds(u32),
    /// A byte of the lane's own scratch memory.
    Scratch(u32),
}

fn base_address(descriptor: [u32; 4]) -> u64 {
    (u64::from(descriptor[0]) | u64::from(descriptor[1]) << 32) & ADDRESS_BITS
}

impl Machine<'_> {
    pub(super) fn memory(&mut self, inst: &Inst, op: &MemoryOp) -> Result<(), Stop> {
        let (class, def, exec) = (inst.opcode.class(), inst.defs[0], self.wave.exec());
        let is_buffer = matches!(class, Class::Buffer | Class::TypedBuffer);
        let data = inst.srcs[if is_buffer { 3 } else { 2 }];
        if let (Class::Smem, MemoryOp::Load { width, .. }) = (class, op) {
            self.scalar_load(inst, *width);
            return Ok(());
        }
        let by_lane = matches!(
            op,
            MemoryOp::Load { by_lane: true, .. } | MemoryOp::Store { by_lane: true, .. }
        );
        let descriptor = self.wave.descriptor(inst.srcs[1]);
        let undefined = self.wave.undefined_in(inst.srcs[0]);
        for lane in lanes_of(exec) {
            let location = match is_buffer {
                true => self.buffer_location(inst, descriptor, lane),
                false => self.flat_location(inst, by_lane, lane),
            };
            if let (Class::Flat, MemoryOp::Load { width, .. } | MemoryOp::Store { width, .. }) =
                (class, op)
            {
                self.check_flat_width(location, width.bytes);
            }
            if self.wave.journal.watches(lane) {
                self.record_memory(inst, op, location);
            }
            match *op {
                MemoryOp::Load { width, .. } => {
                    let bytes = self.read(location, width.bytes, lane);
                    if def.is_none() || inst.mods.has(Flags::LDS) {
                        let address =
                            (self.wave.sgprs[M0] & 0xffff).wrapping_add_signed(inst.mods.offset());
                        let start = address
                            .wrapping_add((width.bytes.next_power_of_two().max(4) * lane) as u32);
                        if self.wave.journal.watches(lane) {
                            self.record_access(
                                inst,
                                Access::Store,
                                Location::Lds(start),
                                width.bytes.max(4),
                            );
                        }
                        for at in 0..width.bytes.div_ceil(4) {
                            let word = width.loaded_word(&bytes, at, 0).to_le_bytes();
                            self.write(
                                Location::Lds(start.wrapping_add(4 * at as u32)),
                                &word,
                                lane,
                            );
                        }
                    } else {
                        width.unpack(&bytes, self.wave, def, 0, lane);
                    }
                }
                MemoryOp::Store { width, .. } => {
                    self.write(location, &width.pack(self.wave, data, lane)[..width.bytes], lane);
                }
                MemoryOp::Format { store, count, d16, high } => {
                    let Location::World(Place::Buffer(place)) = location else {
                        return Err(Stop::Unsupported);
                    };
                    let format = (class == Class::TypedBuffer).then(|| inst.mods.format());
                    let access = FormatAccess { place, format, d16 };
                    let unpacked = self.program.target().has(Feature::UnpackedD16);
                    let layout =
                        if high { Channels::HighHalf } else { Channels::new(d16, unpacked) };
                    if store {
                        self.check_helper_store();
                        let channels = layout.read(self.wave, data, count, lane);
                        self.world.store_format(
                            self.wave.thread(lane),
                            &access,
                            &channels[..count],
                        );
                    } else {
                        layout.write(
                            self.wave,
                            def,
                            &self.world.load_format(&access)[..count],
                            lane,
                        );
                    }
                }
                MemoryOp::Atomic { op, wide } => {
                    let words = 1 + usize::from(wide);
                    let compares = matches!(op, AtomicOp::CompareSwap | AtomicOp::FCompareSwap);
                    let compare =
                        if compares { self.wave.lane_value(data, words, wide, lane) } else { 0 };
                    let data = self.wave.lane_value(data, 0, wide, lane);
                    let old = self.atomic(location, Atomic { op, wide, data, compare }, lane);
                    (0..words).for_each(|at| {
                        self.wave.set_lane(def, at, lane, (old >> (32 * at)) as u32)
                    });
                }
            }
            if let (true, Location::World(Place::Buffer(place))) =
                (inst.mods.has(Flags::TFE), location)
            {
                let status = self.world.buffer_status(place);
                self.wave.set_lane(def, usize::from(def.dwords.max(1)) - 1, lane, status);
            }
        }
        self.wave.mark_written(def, exec, undefined);
        if let MemoryOp::Atomic { .. } = op {
            self.wave.excuse_helpers(def);
        }
        Ok(())
    }

    fn record_memory(&mut self, inst: &Inst, op: &MemoryOp, location: Location) {
        match (*op, location) {
            (MemoryOp::Load { width, .. }, _) => {
                self.record_access(inst, Access::Load, location, width.bytes)
            }
            (MemoryOp::Store { width, .. }, _) => {
                self.record_access(inst, Access::Store, location, width.bytes)
            }
            (MemoryOp::Atomic { wide, .. }, _) => {
                self.record_access(inst, Access::Atomic, location, 4 << usize::from(wide))
            }
            (MemoryOp::Format { store, count, d16, .. }, Location::World(Place::Buffer(place))) => {
                let format =
                    (inst.opcode.class() == Class::TypedBuffer).then(|| inst.mods.format());
                let reached = Reached::Formatted {
                    access: FormatAccess { place, format, d16 },
                    channels: count,
                };
                self.record(
                    inst,
                    Deed::Access(if store { Access::Store } else { Access::Load }, reached),
                );
            }
            (MemoryOp::Format { .. }, _) => {}
        }
    }

    pub(super) fn record_access(
        &mut self,
        inst: &Inst,
        access: Access,
        location: Location,
        bytes: usize,
    ) {
        let reached = match location {
            Location::World(place) => Reached::Memory { place, bytes },
            Location::Lds(address) => Reached::Lds { address, bytes },
            Location::Scratch(_) => return,
        };
        self.record(inst, Deed::Access(access, reached));
    }

    fn scalar_load(&mut self, inst: &Inst, width: Width) {
        let [base, register, ..] = inst.srcs;
        let register = self.wave.word(register);
        // The low bits of a dword's address are ignored.
        let aligned = !(width.bytes.min(4) as u64 - 1);
        let place = if base.dwords == 4 {
            let offset = register.wrapping_add_signed(inst.mods.offset()) & aligned as u32;
            Place::Buffer(BufferPlace {
                descriptor: self.wave.descriptor(base),
                index: None,
                offset,
            })
        } else {
            let offset = i64::from(inst.mods.offset()).cast_unsigned();
            let terms = [self.wave.scalar(base, Ty::U64), register.into(), offset];
            // From GFX9 on the manuals say so of each term.
            let each =
                if self.program.target().generation() >= Generation::Gfx9 { aligned } else { !0 };
            Place::Global(
                terms.iter().fold(0u64, |sum, term| sum.wrapping_add(term & each)) & aligned,
            )
        };
        self.record_access(inst, Access::Load, Location::World(place), width.bytes);
        let bytes = self
            .driver_table(place)
            .unwrap_or_else(|| self.read(Location::World(place), width.bytes, 0));
        let Some(first) = scalar_index(inst.defs[0]) else { return };
        for (at, index) in (first..self.wave.sgprs.len()).take(width.bytes.div_ceil(4)).enumerate()
        {
            self.wave.sgprs[index] = width.loaded_word(&bytes, at, 0);
            self.wave.reach[index] = Reach::Unknown;
        }
    }

    /// The scratch descriptor, which Mesa keeps behind a pointer and PAL in a table near the code.
    fn driver_table(&self, place: Place) -> Option<[u8; 64]> {
        let Place::Global(address) = place else { return None };
        let near_code =
            address >> 32 == IMAGE_BASE >> 32 && self.program.image.at(address).is_none();
        let is_shader = self.program.kernel_entry.is_none();
        (is_shader && (near_code || address == SCRATCH_POINTER)).then(|| {
            let mut bytes = [0xff; 64];
            bytes[..16].copy_from_slice(&SCRATCH_DESCRIPTOR.to_le_bytes());
            bytes
        })
    }

    fn buffer_location(&self, inst: &Inst, descriptor: [u32; 4], lane: usize) -> Location {
        let (wave, mods, address) = (&*self.wave, inst.mods, inst.srcs[0]);
        let scalar = wave.word(inst.srcs[2]);
        let index = mods.has(Flags::IDXEN).then(|| wave.lane(address, 0, lane));
        let vector = if mods.has(Flags::OFFEN) {
            wave.lane(address, index.is_some().into(), lane)
        } else {
            0
        };
        let offset = vector.wrapping_add_signed(mods.offset());
        let base = base_address(descriptor);
        if descriptor[3] & ADD_LANE_ID != 0 && base >> 32 == WAVE_SCRATCH >> 32 {
            // The base and the scalar offset count the bytes of all lanes together.
            let shared = (base.wrapping_sub(WAVE_SCRATCH) as u32).wrapping_add(scalar) as i32;
            return Location::Scratch(offset.wrapping_add_signed(shared / wave.size as i32));
        }
        // GFX6 and GFX7 reach global memory through a descriptor without a size.
        let is_pointer = !mods.has(Flags::IDXEN | Flags::OFFEN)
            && match descriptor {
                [_, _, 0 | u32::MAX, 0xf000 | 0x100_f000 | 0x1100_f000]
                    if self.generation() < Generation::Gfx8 =>
                {
                    true
                }
                // With `-flat-for-global`, llc's kernels do so on later GPUs too.
                [_, _, u32::MAX, 0xf000 | 0x1100_f000 | 0x3101_6000 | 0x3100_4000] => {
                    self.program.kernel_entry.is_some()
                }
                _ => false,
            };
        if mods.has(Flags::ADDR64) || is_pointer {
            let base = u64::from(descriptor[0]) | u64::from(descriptor[1]) << 32;
            let vector =
                if mods.has(Flags::ADDR64) { wave.lane_value(address, 0, true, lane) } else { 0 };
            let address =
                base.wrapping_add(vector).wrapping_add(u64::from(scalar) + u64::from(offset));
            return Location::World(Place::Global(address));
        }
        Location::World(Place::Buffer(BufferPlace {
            descriptor,
            index,
            offset: offset.wrapping_add(scalar),
        }))
    }

    fn flat_location(&mut self, inst: &Inst, by_lane: bool, lane: usize) -> Location {
        let (wave, [vector, scalar, ..]) = (&*self.wave, inst.srcs);
        let scalar = if scalar == Operand::NULL { Operand::NONE } else { scalar };
        let offset = inst.mods.offset();
        if inst.opcode.class() == Class::Scratch {
            let address = wave.lane(vector, 0, lane).wrapping_add(wave.word(scalar));
            self.check_flat_scratch();
            return Location::Scratch(address.wrapping_add_signed(offset));
        }
        let address = match (scalar.is_some(), by_lane) {
            (_, true) => wave.scalar(scalar, Ty::U64).wrapping_add(4 * lane as u64),
            (true, _) => {
                wave.scalar(scalar, Ty::U64).wrapping_add(wave.lane(vector, 0, lane).into())
            }
            _ => wave.lane_value(vector, 0, true, lane),
        };
        let moved = address.wrapping_add_signed(offset.into());
        match (inst.opcode.class(), (address >> 32) as u32) {
            (Class::Flat, SHARED_APERTURE) => Location::Lds(moved as u32),
            (Class::Flat, PRIVATE_APERTURE) => {
                self.check_flat_scratch();
                Location::Scratch(moved as u32)
            }
            _ => Location::World(Place::Global(moved)),
        }
    }

    fn check_flat_width(&mut self, location: Location, bytes: usize) {
        match location {
            Location::Lds(address) => self.check_lds_alignment(address, bytes),
            Location::Scratch(_) if bytes > 4 && self.generation() < Generation::Gfx9 => {
                self.report(FindingKind::Hazard("flat-scratch-width"), || {
                    "before GFX9 a flat access moves one word of scratch memory; split it"
                        .to_owned()
                });
            }
            _ => {}
        }
    }

    fn check_flat_scratch(&mut self) {
        let [low, high] = self.wave.flat_scratch.map(u64::from);
        let base = if self.generation() >= Generation::Gfx10 {
            low | high << 32
        } else {
            self.wave.pair(FLAT_SCRATCH)
        };
        // Before GFX9 it holds a work-item's size, and the wave's offset in units of 256 bytes.
        let is_set = match self.generation() {
            Generation::Gfx7 | Generation::Gfx8 if self.program.kernel_entry.is_some() => {
                let size = u64::from(self.program.config().scratch_bytes);
                base == u64::from(SCRATCH_WAVE_OFFSET >> 8) << 32 | size
            }
            _ => base & ADDRESS_BITS == WAVE_SCRATCH,
        };
        // Without scratch memory the access is out of bounds, which is a finding of its own.
        if !is_set
            && self.program.config().scratch_bytes > 0
            && !self.program.target().has(Feature::ArchitectedFlatScratch)
        {
            self.report(FindingKind::Hazard("flat-scratch-base"), || {
                "flat_scratch does not hold the wave's scratch base; set it up first".to_owned()
            });
        }
    }

    /// The bytes of LDS or scratch memory at a location, if all of them exist.
    fn local(&mut self, location: Location, count: usize, lane: usize) -> Option<&mut [u8]> {
        match location {
            Location::Lds(address) => {
                let end = (address as usize).checked_add(count)?;
                let size =
                    self.launch.lds_limit.unwrap_or(self.program.target().lds_size()) as usize;
                let lds = &mut self.group.lds;
                if lds.len() < end && end <= size {
                    lds.extend(self.group.junk.bytes((end - lds.len()).next_multiple_of(1024)));
                }
                lds.get_mut(address as usize..end).filter(|_| end <= size)
            }
            Location::Scratch(address) => {
                let size = self.program.config().scratch_bytes as usize;
                self.wave.scratch[lane * size..][..size]
                    .get_mut(address as usize..)?
                    .get_mut(..count)
            }
            Location::World(_) => None,
        }
    }

    /// What lies outside LDS or scratch memory reads as 0.
    pub(super) fn read(&mut self, location: Location, count: usize, lane: usize) -> [u8; 64] {
        let mut bytes = [0; 64];
        let constant = match location {
            Location::World(Place::Global(address)) => self.program.image.constant_at(address),
            _ => None,
        };
        if let Some(constant) = constant {
            let count = count.min(constant.len());
            bytes[..count].copy_from_slice(&constant[..count]);
        } else if let Location::World(place) = location {
            self.world.load(place, &mut bytes[..count]);
        } else if let Some(local) = self.local(location, count, lane) {
            bytes[..count].copy_from_slice(local);
        } else if self.launch.is_strict {
            let overrun = self.overrun("loads", location, lane);
            self.group.fault.get_or_insert(overrun);
        }
        bytes
    }

    /// Describes an access beyond LDS or scratch memory.
    fn overrun(&self, verb: &str, location: Location, lane: usize) -> String {
        let (address, memory, size) = match location {
            Location::Scratch(address) => {
                (address, "scratch memory", self.program.config().scratch_bytes)
            }
            Location::Lds(address) => (address, "LDS", self.launch.lds_limit.unwrap_or_default()),
            Location::World(_) => return String::new(),
        };
        format!(
            "lane {lane} {verb} at byte {address} of {memory}, but the object declares {size} bytes"
        )
    }

    pub(super) fn write(&mut self, location: Location, bytes: &[u8], lane: usize) {
        if let Location::World(place) = location {
            self.check_helper_store();
            self.world.store(self.wave.thread(lane), place, bytes);
        } else if let Some(local) = self.local(location, bytes.len(), lane) {
            local.copy_from_slice(bytes);
        } else {
            let overrun = self.overrun("stores", location, lane);
            match location {
                _ if self.launch.is_strict => _ = self.group.fault.get_or_insert(overrun),
                Location::Scratch(_) => self.report(FindingKind::ScratchOverrun, || overrun),
                _ if self.launch.lds_limit.is_some() => {
                    self.report(FindingKind::LdsOverrun, || overrun)
                }
                _ => {}
            }
        }
    }

    /// Returns the old value.
    pub(super) fn atomic(&mut self, location: Location, atomic: Atomic, lane: usize) -> u64 {
        if let Location::World(place) = location {
            self.check_helper_store();
            return self.world.atomic(self.wave.thread(lane), place, atomic);
        }
        self.modify(location, atomic.wide, lane, |old| atomic.apply(old))
    }

    /// Changes one or two dwords of LDS or scratch memory, and returns the old value.
    pub(super) fn modify(
        &mut self,
        location: Location,
        wide: bool,
        lane: usize,
        change: impl Fn(u64) -> u64,
    ) -> u64 {
        let count = 4 << usize::from(wide);
        let old = u64::from_le_bytes(self.read(location, count, lane).as_chunks().0[0]);
        self.write(location, &change(old).to_le_bytes()[..count], lane);
        old
    }
}
