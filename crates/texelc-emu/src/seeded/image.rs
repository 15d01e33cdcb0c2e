//! Seeded images: a texel is a hash of the descriptors and of every operand that should matter.
//!
//! Forms that a compiler may exchange hash alike: a zero level and `_lz` or no `_mip`, a zero bias or
//! offset and none, 16-bit operands and their widened values, any dmask that covers a channel.

use super::values::{mix, mix_all};
use super::{Inputs, Kind, Location, SeededWorld, Space, Usage};
use crate::float::{Float, Half};
use crate::wave::lanes_of;
use crate::word::Word;
use crate::world::{Atomic, AtomicOp, ImageAccess, ImageLane, Ray};
use rustc_hash::{FxHashMap, FxHashSet};
use texelc_isa::Feature;
use texelc_isa::image::{Dim, ImageKind, ImageMods, ImageOp};

type OperationDims = Vec<(ImageOp, Dim)>;

/// Four channels, and then the status word.
pub type Texels = [Word; 5];

/// What the IR has said about the images of a trial.
#[derive(Default)]
pub struct Images {
    /// By resource and channel.
    usages: FxHashMap<(u64, u32), Usage>,
    /// By descriptor and `da` bit, with each operation.
    dims: FxHashMap<([u32; 8], bool), OperationDims>,
    /// Samples with implicit derivatives, each with whether any quad will do.
    samples: FxHashMap<u64, bool>,
    /// Those samples, each combined with the coordinates of its quad.
    quads: FxHashSet<u64>,
}

impl Inputs {
    /// A word of a channel of an image. The channel's first user decides what kind all of it is.
    fn draw_texel(&mut self, resource: u64, channel: u32, place: u64, usage: &Usage) -> u32 {
        // Texels are kept as 32-bit values, and narrowed for a 16-bit access.
        let kind = if usage.kind == Kind::Half { Kind::Single } else { usage.kind };
        let first = self.images.usages.entry((resource, channel));
        let usage = first.or_insert_with(|| Usage { kind, ..usage.clone() }).clone();
        self.draw(place, &usage, false)
    }

    /// The first contents of a channel of an image or a formatted buffer.
    pub(super) fn texel(&mut self, at: Location, usage: &Usage) -> u32 {
        match at.space {
            Space::Image => self.draw_texel(at.resource, channel_of(at), at.hash(), usage),
            _ if usage.kind == Kind::Half => self.word(at, &Usage::of(Kind::Single), false),
            _ => self.word(at, usage, false),
        }
    }

    /// Notes the dimension that the IR gives an image. False if it has had another, which no
    /// descriptor could express.
    pub fn declare_dim(&mut self, access: &ImageAccess, array: bool) -> bool {
        let uses = self.images.dims.entry((access.resource, array)).or_default();
        if !uses.contains(&(access.op, access.dim)) {
            uses.push((access.op, access.dim));
        }
        uses[0].1 == access.dim
    }

    pub(super) fn dim(&self, op: ImageOp, resource: &[u32; 8], array: bool) -> Dim {
        let uses = self.images.dims.get(&(*resource, array)).map_or(&[][..], Vec::as_slice);
        let found = uses.iter().find(|(used, _)| *used == op).or(uses.first());
        found.map_or(if array { Dim::D1Array } else { Dim::D1 }, |&(_, dim)| dim)
    }

    /// Notes the quad from which the IR takes a sample's derivatives; `None` if they are undefined.
    pub fn declare_quad(
        &mut self,
        access: &ImageAccess,
        lane: &ImageLane,
        thread: u32,
        quad: Option<&[ImageLane]>,
    ) {
        let sample = mix(sample_hash(access, lane), thread.into());
        *self.images.samples.entry(sample).or_default() |= quad.is_none();
        self.images.quads.extend(quad.map(|quad| quad_hash(sample, access.dim, quad)));
    }

    /// Whether the IR takes this sample, but never with this quad.
    pub(super) fn is_wrong_quad(
        &self,
        access: &ImageAccess,
        lane: &ImageLane,
        thread: u32,
        quad: &[ImageLane],
    ) -> bool {
        let sample = mix(sample_hash(access, lane), thread.into());
        self.images.samples.get(&sample) == Some(&false)
            && !self.images.quads.contains(&quad_hash(sample, access.dim, quad))
    }

    pub fn ray(&self, descriptor: [u32; 4], ray: &Ray) -> [u32; 4] {
        let floats = [[ray.extent; 3], ray.origin, ray.direction, ray.inverse_direction];
        let hash =
            mix_floats(mix(mix_all(self.seed, &descriptor), ray.node), floats.as_flattened());
        [0, 1, 2, 3].map(|word| mix(hash, word) as u32)
    }
}

fn channel_of(at: Location) -> u32 {
    at.offset as u32 / 4 % 4
}

/// Hashes floats as the texture unit sees them: all NaNs alike, and zeros and denormals alike.
fn mix_floats(hash: u64, floats: &[f32]) -> u64 {
    floats.iter().fold(hash, |hash, &x| match x {
        _ if x.is_nan() => mix(hash, 1),
        _ if x.abs() < f32::MIN_POSITIVE => mix(hash, 0),
        _ => mix(hash, x.to_bits().into()),
    })
}

fn resource_hash(access: &ImageAccess) -> u64 {
    mix_all(access.dim as u64, &access.resource)
}

fn sample_hash(access: &ImageAccess, lane: &ImageLane) -> u64 {
    let op = access.op;
    let explicit = op.has(ImageMods::LOD) || op.has(ImageMods::LOD_ZERO);
    let significant =
        ImageMods::COMPARE | ImageMods::GRADIENTS | ImageMods::COARSE | ImageMods::CLAMP;
    let form = [op.gathers(), op.kind() == ImageKind::GetLod, explicit, access.unorm];
    let hash = mix_all(mix_all(resource_hash(access), &access.sampler), &form.map(u32::from));
    let hash = mix_all(hash, &[(op.mods() & significant).bits().into(), lane.offset & 0x3f_3f3f]);
    let level = f32::from_bits(lane.level);
    let level = if explicit && level < 0.0 { 0.0 } else { level };
    let hash = mix_floats(
        mix_floats(hash, &[lane.bias, lane.compare, level]),
        &lane.coords.map(f32::from_bits),
    );
    if op.has(ImageMods::GRADIENTS) || op.has(ImageMods::COARSE) {
        mix_floats(hash, lane.gradients.as_flattened())
    } else {
        hash
    }
}

fn quad_hash(sample: u64, dim: Dim, quad: &[ImageLane]) -> u64 {
    quad.iter().fold(sample, |hash, lane| {
        mix_floats(hash, &lane.coords.map(f32::from_bits)[..dim.gradients()])
    })
}

/// A channel as it is kept, from what a store gives.
pub(super) fn widen_channel(value: Word, d16: bool) -> Word {
    let wide = Half(value.bits as u16).widen() as f32;
    match d16 {
        false => value,
        true if wide.is_nan() && value.is_usable_float(16) => Word::nan(32),
        true => Word::known(wide.to_bits()).doubted_if(value.unknown as u16 != 0),
    }
}

/// A channel as a load returns it. Small integers, which would all round to zero, are truncated.
fn narrow_channel(value: Word, d16: bool) -> Word {
    let wide = f32::from_bits(value.bits as u32);
    match d16 {
        false => value,
        true if wide.is_subnormal() => Word::known(value.bits as u16).doubted_if(!value.is_known()),
        true => Word::known(Half::narrow(wide.into()).0).doubted_if(!value.is_known()),
    }
}

impl Location {
    /// The first channel of the texel that an operation without a sampler names.
    pub fn of_texel(access: &ImageAccess, lane: &ImageLane) -> Self {
        Self {
            space: Space::Image,
            resource: resource_hash(access),
            element: lane.coords,
            offset: u64::from(lane.level) * 16,
        }
    }
}

impl SeededWorld<'_> {
    pub(super) fn read_channel(
        &mut self,
        thread: Option<u32>,
        at: Location,
        d16: bool,
        usage: &Usage,
    ) -> Word {
        narrow_channel(self.read(thread, at, 4, usage), d16)
    }

    /// One lane of an image operation that writes no memory. `usages` has an entry for each result.
    pub fn fetch(
        &mut self,
        thread: Option<u32>,
        access: &ImageAccess,
        lane: &ImageLane,
        usages: &[&Usage; 4],
    ) -> Texels {
        let texel = Location::of_texel(access, lane);
        let place = if access.op.has_sampler() { sample_hash(access, lane) } else { texel.hash() };
        let seed = self.inputs.seed;
        let dmask = u64::from(access.dmask.max(1));
        let mut channels = lanes_of(dmask).map(|channel| channel as u32);
        let mut result = [Word::UNKNOWN; 5];
        for (index, usage) in (0..4).zip(usages) {
            let (channel, neighbour) = match access.op.gathers() {
                true => (dmask.trailing_zeros(), index),
                false => match channels.next() {
                    Some(channel) => (channel, 0),
                    None => break,
                },
            };
            let place = mix(place, (channel * 4 + neighbour).into());
            result[index as usize] = match access.op.kind() {
                ImageKind::GetResInfo => Word::known(1 + (mix(seed, place) >> 40) % 12),
                _ if access.op.has_sampler() => {
                    let value = self.inputs.draw_texel(texel.resource, channel, place, usage);
                    narrow_channel(Word::known(value), access.d16)
                }
                _ => {
                    let mut at = texel.plus((4 * channel).into());
                    if access.op.gathers() {
                        let fragment = &mut at.element[access.dim.coordinates().len() - 1];
                        *fragment = *fragment & !3 | neighbour;
                    }
                    self.read_channel(thread, at, access.d16, usage)
                }
            };
        }
        let enabled = u64::from(access.tfe) | u64::from(access.lwe) << 1;
        result[4] = Word::known(mix(seed, place) >> 32 & enabled);
        result
    }

    /// One lane of an image store or atomic. Returns an atomic's old value.
    pub fn change(
        &mut self,
        thread: u32,
        access: &ImageAccess,
        lane: &ImageLane,
        data: [Word; 4],
    ) -> Word {
        let texel = Location::of_texel(access, lane);
        if let ImageKind::Atomic(op) = access.op.kind() {
            let words = access.dmask.count_ones() as usize;
            let wide = words == if op.compares() { 4 } else { 2 };
            let pair = |index: usize| data[index].bits | data[index + 1].bits << 32;
            let (operand, compare) =
                if wide { (pair(0), pair(2)) } else { (data[0].bits, data[1].bits) };
            let atomic = Atomic {
                op: AtomicOp::from(op),
                wide,
                data: operand,
                compare: if op.compares() { compare } else { 0 },
            };
            return self.update(
                thread,
                texel,
                atomic,
                data.iter().take(words).all(|word| word.is_known()),
            );
        }
        let broadcasts = self.inputs.target.has(Feature::DefaultComponentBroadcast);
        let omitted = if broadcasts { data[0] } else { Word::default() };
        let mut given = data.into_iter();
        for channel in 0..4 {
            let value = if access.dmask.max(1) >> channel & 1 != 0 { given.next() } else { None };
            self.write(
                thread,
                texel.plus(4 * channel),
                4,
                widen_channel(value.unwrap_or(omitted), access.d16),
            );
        }
        Word::UNKNOWN
    }
}
