//! Loads, stores and atomics.

use super::program::{Address, Allocation, Step};
use super::pure::{Evaluate, Operands};
use super::wave::Wave;
use super::{Caution, Stop, is_constant, is_static};
use crate::seeded::{Location, SeededWorld, Space, open_after_float_atomic};
use crate::wave::{PRIVATE_APERTURE, SCRATCH_POINTER, SHARED_APERTURE, lanes_of};
use crate::word::{Word, ones};
use crate::world::{Atomic, AtomicOp, BufferPlace, FormatAccess, Place};
use texelc_ir::Flags;
use texelc_isa::Access;

impl<'a> Wave<'a> {
    fn buffer_place(&self, indexed: bool, step: &Step, lane: usize) -> BufferPlace {
        let [descriptor @ .., index, offset] = self.registers.words::<6>(&step.inputs, lane);
        BufferPlace { descriptor, index: indexed.then_some(index), offset }
    }

    pub(super) fn location(&self, address: Address, step: &Step, lane: usize) -> Location {
        match address {
            Address::Buffer { indexed } => {
                Location::of(Place::Buffer(self.buffer_place(indexed, step, lane)))
            }
            _ => self.pointed_at(address, self.registers.bits(step.inputs[0], lane), lane),
        }
    }

    pub(super) fn pointed_at(&self, address: Address, pointer: u64, lane: usize) -> Location {
        let (space, offset) = match (address, (pointer >> 32) as u32) {
            (Address::Pointer(space), _) => (space, pointer),
            (_, SHARED_APERTURE) => (Space::Lds, pointer & ones(32)),
            (_, PRIVATE_APERTURE) => (Space::Scratch, pointer & ones(32)),
            _ => (Space::Global, pointer),
        };
        let thread = u64::from(self.first_thread) + lane as u64;
        Location {
            resource: if space == Space::Scratch { thread } else { 0 },
            ..Location::flat(space, offset)
        }
    }

    /// The variable that holds these bytes; an error if they lie outside the memory that has variables.
    fn allocation(&mut self, at: Location, bytes: u32) -> Result<Option<&'a Allocation>, ()> {
        if !is_constant(at) && !is_static(at) && !matches!(at.space, Space::Lds | Space::Scratch) {
            return Ok(None);
        }
        let all = &self.program.allocations;
        let before =
            all.partition_point(|each| (each.space, each.range.start) <= (at.space, at.offset));
        let found = all[..before].last().filter(|Allocation { space, range, .. }| {
            *space == at.space && at.offset + u64::from(bytes) <= range.end
        });
        self.notes.out_of_bounds |= found.is_none();
        found.map(Some).ok_or(())
    }

    fn bytes(&self, slot: u32) -> u32 {
        self.program.width(slot).div_ceil(8)
    }

    pub(super) fn load(
        &mut self,
        address: Address,
        offsets: &[u32],
        step: &Step,
        lanes: u64,
        world: &mut SeededWorld,
    ) {
        let unsure = self.registers.any_tainted(&step.inputs) & lanes;
        let mut previous: Option<(Location, usize)> = None;
        for lane in lanes_of(lanes) {
            let base = self.location(address, step, lane);
            if !offsets.is_empty() {
                self.record_access(step, Access::Load, lane, base, unsure >> lane & 1 == 0);
            }
            if self.watched == Some(lane) && !self.end.journal.has_gaps {
                let others = self.other_words(base, &step.outputs, offsets);
                self.end.journal.also_loaded.extend(others);
            }
            let twin =
                previous.filter(|&(at, _)| at == base && unsure == 0 && world.races.is_none());
            for (&slot, &offset) in step.outputs.iter().zip(offsets) {
                let value = match twin {
                    Some((_, twin)) => self.registers.get(slot, twin),
                    None => self.read(base.plus(offset.into()), step, slot, lane, world),
                };
                self.set(slot, lane, value.doubted_if(unsure >> lane & 1 != 0));
            }
            previous = Some((base, lane));
        }
    }

    /// The words of an access that its event does not stand for.
    fn other_words(&self, base: Location, parts: &[u32], offsets: &[u32]) -> Vec<Location> {
        let words_of_part = |(&slot, &offset): (&u32, &u32)| {
            let ends = [offset, offset + self.bytes(slot) - 1];
            let words = ends.map(|end| base.plus(end.into()).word());
            words.into_iter().filter(move |&word| word != base.word() || offset != 0)
        };
        parts.iter().zip(offsets).flat_map(words_of_part).collect()
    }

    pub(super) fn read(
        &mut self,
        at: Location,
        step: &Step,
        slot: u32,
        lane: usize,
        world: &mut SeededWorld,
    ) -> Word {
        let bytes = self.bytes(slot);
        match self.allocation(at, bytes) {
            Err(()) => Word::UNKNOWN,
            Ok(Some(Allocation { range, contents: Some(contents), .. })) => {
                let bytes = &contents[(at.offset - range.start) as usize..][..bytes as usize];
                Word::known(bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)))
            }
            // What the driver keeps there is its own business.
            Ok(_) if at.space == Space::Global && at.offset.wrapping_sub(SCRATCH_POINTER) < 64 => {
                Word::UNKNOWN
            }
            Ok(_) => {
                let was_written = || world.effects.memory.contains_key(&at.word());
                if step.order.is_invariant()
                    || (step.order.flags.contains(Flags::NOCLOBBER)
                        && world.races.is_some()
                        && was_written())
                {
                    world.promise_invariant(at, bytes);
                }
                let value = world.read(self.live_thread(lane), at, bytes, self.program.usage(slot));
                // An `i1` is defined only if it was stored as one.
                value.doubted_if(
                    value.bits.checked_shr(self.program.width(slot)).is_some_and(|rest| rest != 0),
                )
            }
        }
    }

    /// Notes that a write may have gone elsewhere than to `at`, or even to another resource.
    pub(super) fn stray_write(
        &self,
        at: Location,
        resource_known: bool,
        world: &mut SeededWorld,
    ) -> Result<(), Stop> {
        if self.caution != Caution::Guess && !resource_known {
            return Err(Stop::Undefined("a store goes to an undefined place"));
        }
        if let Some(races) = &mut world.races {
            races.clobber(at);
        }
        Ok(())
    }

    /// A helper lane leaves memory alone, but may write LDS.
    fn helper_write(&self, at: Location, bytes: u32, world: &mut SeededWorld) {
        if at.space == Space::Lds {
            world.doubt(at, bytes);
        }
    }

    fn check_write(
        &mut self,
        address: Address,
        step: &Step,
        lane: usize,
        at: Location,
        bytes: u32,
        world: &mut SeededWorld,
    ) -> Result<(), Stop> {
        let is_known =
            |count: usize| self.registers.any_tainted(&step.inputs[..count]) >> lane & 1 == 0;
        let place_known = is_known(address.inputs());
        // Beyond its own scratch memory, a lane may overwrite spilled registers.
        let resource_known = match address {
            Address::Buffer { .. } => is_known(4),
            Address::Flat if !place_known => false,
            _ => at.space != Space::Scratch,
        };
        if self.allocation(at, bytes).is_err() || !place_known {
            self.stray_write(at, resource_known, world)?;
        }
        Ok(())
    }

    pub(super) fn store(
        &mut self,
        address: Address,
        offsets: &[u32],
        step: &Step,
        lanes: u64,
        world: &mut SeededWorld,
    ) -> Result<(), Stop> {
        let unsure = self.registers.any_tainted(&step.inputs[..address.inputs()]);
        for lane in lanes_of(lanes) {
            let base = self.location(address, step, lane);
            if !offsets.is_empty() {
                self.record_access(step, Access::Store, lane, base, unsure >> lane & 1 == 0);
            }
            let parts = &step.inputs[address.inputs()..];
            if self.watched == Some(lane) && !self.end.journal.has_gaps {
                let others = self.other_words(base, parts, offsets);
                self.end.journal.also_stored.extend(others);
            }
            for (&slot, &offset) in parts.iter().zip(offsets) {
                let place = (base.plus(offset.into()), self.bytes(slot));
                self.write(address, step, lane, place, self.registers.get(slot, lane), world)?;
            }
        }
        Ok(())
    }

    pub(super) fn write(
        &mut self,
        address: Address,
        step: &Step,
        lane: usize,
        (at, bytes): (Location, u32),
        value: Word,
        world: &mut SeededWorld,
    ) -> Result<(), Stop> {
        if self.live_thread(lane).is_none() && at.space != Space::Scratch {
            self.helper_write(at, bytes, world);
        } else {
            self.check_write(address, step, lane, at, bytes, world)?;
            world.write(self.first_thread + lane as u32, at, bytes, value);
        }
        Ok(())
    }

    pub(super) fn atomic(
        &mut self,
        address: Address,
        op: AtomicOp,
        evaluate: Option<Evaluate>,
        step: &Step,
        lanes: u64,
        world: &mut SeededWorld,
    ) -> Result<(), Stop> {
        let (output, unsure) = (step.outputs[0], self.registers.any_tainted(&step.inputs));
        for lane in lanes_of(lanes) {
            let mut old = Word::UNKNOWN;
            let (at, bytes) = (self.location(address, step, lane), self.bytes(output));
            if let Some(thread) = self.live_thread(lane) {
                let unplaced = self.registers.any_tainted(&step.inputs[..address.inputs()]);
                self.record_access(step, Access::Atomic, lane, at, unplaced >> lane & 1 == 0);
                self.check_write(address, step, lane, at, bytes, world)?;
                let [data, compare] = [0, 1]
                    .map(|index| self.registers.bits(step.inputs[address.inputs() + index], lane));
                let (width, mode) = (8 * bytes, self.program.mode);
                let open = match op {
                    _ if self.caution == Caution::Guess => 0,
                    AtomicOp::FAdd | AtomicOp::FMin | AtomicOp::FMax => {
                        open_after_float_atomic(width, width, [data])
                    }
                    AtomicOp::PackedAddF16 => open_after_float_atomic(16, width, [data]),
                    _ => 0,
                };
                old = world.modify(thread, at, bytes, (op, output), |old| {
                    let operands = Operands {
                        a: old,
                        b: data,
                        c: 0,
                        width,
                        to: width,
                        mode,
                        flags: Default::default(),
                    };
                    let atomic = Atomic { op, wide: bytes == 8, data, compare };
                    let new =
                        evaluate.map_or_else(|| atomic.apply(old), |evaluate| evaluate(&operands));
                    Word { bits: new, unknown: open }.doubted_if(unsure >> lane & 1 != 0)
                });
            } else {
                self.helper_write(at, bytes, world);
            }
            self.set(output, lane, old);
        }
        Ok(())
    }

    pub(super) fn formatted(
        &mut self,
        indexed: bool,
        format: Option<u8>,
        d16: bool,
        step: &Step,
        lanes: u64,
        world: &mut SeededWorld,
    ) -> Result<(), Stop> {
        let (address, data) = step.inputs.split_at(Address::Buffer { indexed }.inputs());
        let unsure = self.registers.any_tainted(address);
        for lane in lanes_of(lanes) {
            let access =
                FormatAccess { place: self.buffer_place(indexed, step, lane), format, d16 };
            let (thread, unsure) = (self.live_thread(lane), unsure >> lane & 1 != 0);
            if self.watched == Some(lane) {
                let at = Location::of_channel(&access, 0, self.program.target.generation());
                self.record_access(
                    step,
                    if data.is_empty() { Access::Load } else { Access::Store },
                    lane,
                    at,
                    !unsure,
                );
            }
            for (channel, &slot) in (0..).zip(&step.outputs) {
                let value =
                    world.read_formatted(thread, &access, channel, self.program.usage(slot));
                self.set(slot, lane, value.doubted_if(unsure));
            }
            let Some(thread) = thread else { continue };
            for (channel, &slot) in (0..).zip(data) {
                let at =
                    world.write_formatted(thread, &access, channel, self.registers.get(slot, lane));
                if unsure {
                    self.stray_write(
                        at,
                        self.registers.any_tainted(&address[..4]) >> lane & 1 == 0,
                        world,
                    )?;
                }
            }
        }
        Ok(())
    }
}
