//! A world that needs no set-up: whatever a shader reads is a function of a seed and a place.
//!
//! The IR runs first and says how it uses each value that it reads. That fixes the value in
//! [`Inputs`] as a float, a small integer or a descriptor, and the machine code then finds the same.

mod edges;
mod image;
mod location;
mod machine;
mod races;
mod steering;
mod values;

pub use location::{Location, STAND_INS, Space};
pub use races::Races;
pub use steering::{Choice, Draw, Steering};
pub use values::{Kind, Style, Usage, loader_constant, mix, unit};

use crate::wave::{Image, lanes_of};
use crate::word::{FloatFields, Word, ones};
use crate::world::{Atomic, AtomicOp, Export, FormatAccess};
use races::Touch;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;
use texelc_isa::{Feature, Target};

/// The memory that an object brings with it.
pub struct Statics {
    pub image: Arc<Image>,
    /// The parts of it that hold seeded values all the same.
    pub seeded: Vec<Range<u64>>,
}

impl Statics {
    fn word(&self, at: Location) -> Option<u32> {
        let rest = self.image.at(at.offset).filter(|_| at.space == Space::Global)?;
        let word = rest.iter().take(4).rfold(0, |word, &byte| word << 8 | u32::from(byte));
        let is_seeded = |range: &Range<u64>| range.start <= at.offset && at.offset + 4 <= range.end;
        (!self.seeded.iter().any(is_seeded)).then_some(word)
    }
}

/// What all runs of one trial read.
pub struct Inputs {
    pub seed: u64,
    pub style: Style,
    target: Target,
    /// If present, it overrides the seed, and [`Self::draws`] is kept.
    pub steering: Option<Steering>,
    pub draws: Vec<Draw>,
    pub statics: Option<Arc<Statics>>,
    /// Whether LDS starts as zeros, not as junk.
    pub clears_lds: bool,
    /// The code has been given its LDS, so a word that is first read now holds junk.
    is_lds_given: bool,
    /// The first contents of each word that has been read.
    words: FxHashMap<Location, u32>,
    images: image::Images,
}

impl Inputs {
    pub fn new(seed: u64, target: Target) -> Self {
        Self {
            seed,
            style: Style::of(seed, !target.has(Feature::Insts16Bit)),
            target,
            steering: None,
            draws: Vec::new(),
            statics: None,
            clears_lds: false,
            is_lds_given: false,
            words: FxHashMap::default(),
            images: Default::default(),
        }
    }

    /// One word of the value at `place`: see [`Style::word`].
    pub fn draw(&mut self, place: u64, usage: &Usage, upper: bool) -> u32 {
        let Some(steering) = &self.steering else { return self.style.word(place, usage, upper) };
        let draw = steering.draw(self.style, place, usage, upper);
        self.draws.push(draw);
        draw.word
    }

    fn word(&mut self, at: Location, usage: &Usage, upper: bool) -> u32 {
        if let Some(&word) = self.words.get(&at) {
            return word;
        }
        if self.is_lds_given && at.space == Space::Lds {
            return self.lds_junk(at.offset);
        }
        let start = if upper { at.plus(4u64.wrapping_neg()) } else { at };
        let given = self.statics.as_ref().and_then(|statics| statics.word(at));
        let word = given.unwrap_or_else(|| self.draw(start.hash(), usage, upper));
        self.words.insert(at, word);
        word
    }

    /// Makes `width` bits of global memory, from this bit on, start as `value`.
    pub fn preset(&mut self, mut bit: u64, mut width: u32, mut value: u64) {
        while width > 0 {
            let (at, shift) = (Location::flat(Space::Global, bit / 32 * 4), bit as u32 % 32);
            let count = width.min(32 - shift);
            let mask = (ones(count) << shift) as u32;
            let word = self.words.entry(at).or_insert_with(|| mix(self.seed, at.offset) as u32);
            *word = *word & !mask | (value << shift) as u32 & mask;
            (bit, width, value) = (bit + u64::from(count), width - count, value >> count);
        }
    }

    /// LDS at the start, as far as the run with these `effects` touched it and `limit` allows:
    /// junk, but for the words that were read before being written.
    pub fn lds(&mut self, effects: &Effects, limit: u32) -> Vec<u8> {
        self.is_lds_given = true;
        let touched = self.words.keys().chain(effects.memory.keys());
        let touched = touched.filter(|at| at.space == Space::Lds && at.offset < limit.into());
        let size = touched.map(|at| at.offset as usize + 4).fold(0, usize::max);
        let junk = (0..size as u64).step_by(4).flat_map(|at| self.lds_junk(at).to_le_bytes());
        let mut bytes: Vec<u8> = junk.collect();
        for (at, word) in self.words.iter().filter(|(at, _)| at.space == Space::Lds) {
            if let Some(place) = bytes.get_mut(at.offset as usize..at.offset as usize + 4) {
                place.copy_from_slice(&word.to_le_bytes());
            }
        }
        bytes
    }

    /// Zeros would hide a missing store of 0.
    fn lds_junk(&self, address: u64) -> u32 {
        if self.clears_lds { 0 } else { mix(!self.seed, address) as u32 }
    }
}

/// A word that has been stored to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    pub value: Word,
    /// The bits that have been written.
    pub written: u64,
    /// The last thread to write.
    pub thread: u32,
}

/// What one thread gave to one export.
#[derive(Clone, Copy, Debug)]
pub struct Exported {
    pub compressed: bool,
    /// `None` for a word that is not enabled.
    pub words: [Option<Word>; 4],
}

/// All that a run has changed.
#[derive(Default)]
pub struct Effects {
    pub memory: FxHashMap<Location, Cell>,
    /// By thread and target, in order.
    pub exports: FxHashMap<(u32, u8), Vec<Exported>>,
    /// The first thread of the wave and the target, for each export that is marked `done`.
    pub done: Vec<(u32, u8)>,
    /// The wave, the message and m0.
    pub messages: Vec<(u32, u16, Word)>,
    /// A sample saw other coordinates in its quad than the IR has there.
    pub wrong_derivative: bool,
}

/// The world of one run.
pub struct SeededWorld<'a> {
    pub inputs: &'a mut Inputs,
    pub effects: Effects,
    /// If present, races are recorded, and the words that they affect read as unknown.
    pub races: Option<&'a mut Races>,
}

impl<'a> SeededWorld<'a> {
    pub fn new(inputs: &'a mut Inputs, races: Option<&'a mut Races>) -> Self {
        Self { inputs, effects: Effects::default(), races }
    }

    /// The word at `at` as it is now, if `first` gives what it held at the start.
    fn current(&mut self, at: Location, first: impl FnOnce(&mut Inputs) -> u32) -> Word {
        let cell = self.effects.memory.get(&at).copied().unwrap_or_default();
        let rest = !cell.written & ones(32);
        let mut value = cell.value;
        if at.space == Space::Scratch || at.is_stand_in() {
            value.unknown |= rest;
        } else if rest != 0 {
            value.bits |= u64::from(first(self.inputs)) & rest;
        }
        if self.races.as_ref().is_some_and(|races| races.is_racy(at)) {
            value.unknown = ones(32);
        }
        value
    }

    /// The word at `at` when the run has ended.
    pub fn last(&mut self, at: Location) -> Word {
        self.current(at, |inputs| inputs.first(at))
    }

    fn touch(&mut self, thread: Option<u32>, at: Location, touch: Touch) {
        if let (Some(races), Some(thread)) = (&mut self.races, thread) {
            races.touch(thread, at, touch);
        }
    }

    fn peek(&mut self, at: Location, bytes: u32, usage: &Usage) -> Word {
        let mut value = Word::default();
        for (word, shift, done, mask) in words(at, bytes) {
            let part = self.current(word, |inputs| match word.space {
                Space::Image | Space::Formatted => inputs.texel(word, usage),
                _ => inputs.word(word, usage, done >= 32),
            });
            value.bits |= (part.bits >> shift & mask) << done;
            value.unknown |= (part.unknown >> shift & mask) << done;
        }
        value
    }

    fn poke(&mut self, thread: u32, at: Location, bytes: u32, value: Word) {
        for (word, shift, done, mask) in words(at, bytes) {
            let cell = self.effects.memory.entry(word).or_default();
            let merge = |old: u64, new: u64| old & !(mask << shift) | (new >> done & mask) << shift;
            cell.value = Word {
                bits: merge(cell.value.bits, value.bits),
                unknown: merge(cell.value.unknown, value.unknown),
            };
            cell.written |= mask << shift;
            cell.thread = thread;
        }
    }

    /// Reads 1 to 8 bytes. A helper lane has no `thread`, since it is party to no race.
    pub fn read(&mut self, thread: Option<u32>, at: Location, bytes: u32, usage: &Usage) -> Word {
        if self.races.is_some() {
            words(at, bytes).for_each(|(word, ..)| self.touch(thread, word, Touch::Read));
        }
        self.peek(at, bytes, usage)
    }

    /// Notes that the IR promises that nothing ever writes these bytes.
    pub fn promise_invariant(&mut self, at: Location, bytes: u32) {
        if let Some(races) = &mut self.races {
            words(at, bytes).for_each(|(word, ..)| races.promise_invariant(word));
        }
    }

    /// Notes that these bytes may or may not have been written.
    pub fn doubt(&mut self, at: Location, bytes: u32) {
        if let Some(races) = &mut self.races {
            words(at, bytes).for_each(|(word, ..)| races.doubt(word));
        }
    }

    /// Writes 1 to 8 bytes.
    pub fn write(&mut self, thread: u32, at: Location, bytes: u32, value: Word) {
        if self.races.is_some() {
            for (word, shift, done, mask) in words(at, bytes) {
                let old = self.effects.memory.get(&word).copied().unwrap_or_default();
                let differences =
                    (old.value.bits >> shift ^ value.bits >> done) | old.value.unknown >> shift;
                let changes =
                    (differences | value.unknown >> done) & old.written >> shift & mask != 0;
                self.touch(Some(thread), word, Touch::Write { changes });
            }
        }
        self.poke(thread, at, bytes, value);
    }

    /// Applies an atomic, whose operands are guesses unless `known`, and returns the old value.
    pub fn update(&mut self, thread: u32, at: Location, atomic: Atomic, known: bool) -> Word {
        let bytes = if atomic.wide { 8 } else { 4 };
        self.modify(thread, at, bytes, (atomic.op, 0), |old| {
            Word::known(atomic.apply(old)).doubted_if(!known)
        })
    }

    /// Replaces 1 to 8 bytes atomically, and returns the old value. `op` says how the change commutes
    /// with others, and `site` is that of the result.
    pub fn modify(
        &mut self,
        thread: u32,
        at: Location,
        bytes: u32,
        (op, site): (AtomicOp, u32),
        change: impl Fn(u64) -> Word,
    ) -> Word {
        use AtomicOp::*;
        words(at, bytes).for_each(|(word, ..)| self.touch(Some(thread), word, Touch::Atomic(op)));
        let kind = match op {
            FAdd | FMin | FMax | FCompareSwap => Kind::float(8 * bytes),
            PackedAddF16 | PackedAddBf16 => Kind::Half,
            _ => Kind::Integer,
        };
        let old = self.peek(at, bytes, &Usage { site, ..Usage::of(kind) });
        let mut new = change(old.bits).doubted_if(!old.is_known());
        let lanes = match op {
            FAdd | FMin | FMax => Some(8 * bytes),
            PackedAddF16 => Some(16),
            _ => None,
        };
        if let Some(width) = lanes.filter(|_| self.races.is_some()) {
            new.unknown |= open_after_float_atomic(width, 8 * bytes, [old.bits, new.bits]);
        }
        self.poke(thread, at, bytes, new);
        let contended = self.races.as_ref().is_some_and(|races| races.is_contended(at.word()));
        old.doubted_if(contended)
    }

    pub fn read_formatted(
        &mut self,
        thread: Option<u32>,
        access: &FormatAccess,
        channel: u32,
        usage: &Usage,
    ) -> Word {
        let at = Location::of_channel(access, channel, self.inputs.target.generation());
        self.read_channel(thread, at, access.d16, usage)
    }

    /// Returns where the value went.
    pub fn write_formatted(
        &mut self,
        thread: u32,
        access: &FormatAccess,
        channel: u32,
        value: Word,
    ) -> Location {
        let at = Location::of_channel(access, channel, self.inputs.target.generation());
        self.write(thread, at, 4, image::widen_channel(value, access.d16));
        at
    }

    /// P0, P10 or P20 of an attribute's channel. Every 16 threads share a primitive.
    pub fn vertex(
        &mut self,
        thread: u32,
        m0: u32,
        [attribute, channel, vertex]: [u8; 3],
        usage: &Usage,
    ) -> u32 {
        let primitive = thread / self.inputs.style.coherence.max(16);
        let element = [primitive, attribute.into(), channel.into(), vertex.into()];
        self.inputs.word(
            Location { space: Space::Attribute, resource: m0.into(), element, offset: 0 },
            usage,
            false,
        )
    }

    /// Records an export of `word(lane, index)` for the lanes in `active`.
    pub fn record_export(
        &mut self,
        export: &Export,
        active: u64,
        word: impl Fn(usize, usize) -> Word,
    ) {
        if export.done {
            self.effects.done.push((export.first_thread, export.target));
        }
        let enabled = |index: usize| match export.compressed {
            true => index < 2 && export.enabled >> (2 * index) & 3 != 0,
            false => export.enabled >> index & 1 != 0,
        };
        for lane in lanes_of(if export.enabled == 0 { 0 } else { active }) {
            let words = std::array::from_fn(|index| enabled(index).then(|| word(lane, index)));
            let list = self
                .effects
                .exports
                .entry((export.first_thread + lane as u32, export.target))
                .or_default();
            list.push(Exported { compressed: export.compressed, words });
        }
    }
}

impl Inputs {
    /// What a word held at the start.
    pub fn first(&mut self, at: Location) -> u32 {
        match at.space {
            Space::Image | Space::Formatted => self.texel(at, &Usage::default()),
            Space::Lds => self.words.get(&at).copied().unwrap_or_else(|| self.lds_junk(at.offset)),
            _ => self.word(at, &Usage::default(), false),
        }
    }
}

/// The bits that a float atomic leaves open: units differ in how they treat NaNs, denormals and
/// zeros. `values` hold `total` bits of floats of this `width`.
pub fn open_after_float_atomic<const N: usize>(width: u32, total: u32, values: [u64; N]) -> u64 {
    let fields = FloatFields::of(width);
    let open = |bits: u64| match bits & !fields.sign {
        0 => fields.sign,
        magnitude if magnitude & fields.exponent == 0 || magnitude > fields.exponent => ones(width),
        _ => 0,
    };
    let each = |shift| {
        values.iter().fold(0, |all, value| all | open(value >> shift & ones(width))) << shift
    };
    (0..total).step_by(width as usize).map(each).sum()
}

/// The words that an access covers: each with the access's first bit in it, the bits of the access
/// before it, and a mask as wide as the overlap.
fn words(at: Location, bytes: u32) -> impl Iterator<Item = (Location, u32, u32, u64)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let next = (done < bytes).then(|| at.plus(done.into()))?;
        let start = next.offset as u32 % 4;
        let length = (4 - start).min(bytes - done);
        done += length;
        Some((next.word(), 8 * start, 8 * (done - length), ones(8 * length)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn split_and_unaligned_accesses_agree_with_whole_ones() {
        let mut inputs = Inputs::new(1, Target::from_name("gfx900").unwrap());
        let mut world = SeededWorld::new(&mut inputs, None);
        let (at, usage) = (Location::flat(Space::Global, 0x1000), Usage::default());
        let before = world.read(None, at, 8, &usage).bits;
        assert_eq!(world.read(None, at.plus(3), 2, &usage), Word::known(before >> 24 & 0xffff));
        world.write(0, at.plus(3), 2, Word::known(0xabcd_u32));
        assert_eq!(
            world.read(None, at, 8, &usage),
            Word::known(before & !(0xffff << 24) | 0xabcd << 24)
        );
    }
}
