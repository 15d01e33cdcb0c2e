//! Sampling: the level of detail, wrapping, filters, comparison and gathering.

use super::image::Fetcher;
use super::{Choice, Filter, Sampler, Storage, Texel};
use crate::float::{self, FloatMode};
use crate::world::{ImageAccess, ImageLane};
use texelc_isa::Generation;
use texelc_isa::image::{Dim, ImageMods};

/// Texel positions and levels have this many steps between whole numbers, as in hardware.
const FRACTIONS: f32 = 256.0;

// The codes of the wrap modes. From `EDGE` on, bit 0 means "mirror once first".
const REPEAT: u32 = 0;
const MIRROR: u32 = 1;
const EDGE: u32 = 2;
const HALF_BORDER: u32 = 4;

/// One lane's sample.
pub(super) struct Sample<'a, 'f, S> {
    fetcher: &'a mut Fetcher<'f, S>,
    sampler: &'a Sampler,
    generation: Generation,
    /// How many coordinates are filtered.
    axes: usize,
    is_cube: bool,
    unnormalized: bool,
    coords: [f32; 3],
    /// Counted from the image's first layer.
    layer: u32,
    offsets: [i32; 3],
    reference: Option<f32>,
    /// Before any clamp.
    pub raw_lod: f32,
    /// After the clamps, from the base level on.
    lod: f32,
    /// How many samples to take along `line`, for anisotropic filtering.
    taps: u32,
    line: [f32; 3],
}

impl<'a, 'f, S: Storage> Sample<'a, 'f, S> {
    pub fn new(
        fetcher: &'a mut Fetcher<'f, S>,
        sampler: &'a Sampler,
        access: &ImageAccess,
        lane: &ImageLane,
        gradients: [[f32; 3]; 2],
        generation: Generation,
    ) -> Self {
        let (image, mods, axes) = (&fetcher.view.image, access.op.mods(), access.dim.gradients());
        let (given, is_cube) = (lane.coords.map(f32::from_bits), access.dim == Dim::Cube);
        let unnormalized = sampler.unnormalized || access.unorm;
        let index = if access.dim.da() { given[axes].round_ties_even() } else { 0.0 };
        // From GFX9 on, a cube before the first keeps its face.
        let keeps_face = is_cube && index < 0.0 && generation >= Generation::Gfx9;
        let index = if keeps_face { index.rem_euclid(8.0) } else { index } as u32;
        let layers = image.size[2] - image.base_layer;
        let layer = match is_cube {
            true => (index / 8).min((layers / 6).max(1) - 1) * 6 + (index % 8).min(5),
            false => index.min(layers - 1),
        };
        // The coordinates on a cube's face run from 1 to 2.
        let coords = std::array::from_fn(|at| {
            if at < axes { given[at] - f32::from(u8::from(is_cube)) } else { 0.0 }
        });

        let (mut taps, mut line, mut lengths) = (1, [0.0; 3], None);
        let derived = if mods.contains(ImageMods::LOD) {
            f32::from_bits(lane.level)
        } else if mods.contains(ImageMods::LOD_ZERO) || unnormalized {
            0.0
        } else {
            let size = fetcher.view.level(image.base_level).size;
            let length = |by: [f32; 3]| {
                (0..axes).map(|at| (by[at] * size[at] as f32).powi(2)).sum::<f32>().sqrt()
            };
            let [x, y] = gradients.map(length);
            lengths = Some([x, y]);
            let (major, minor) = if x > y { (x, y) } else { (y, x) };
            taps =
                ((major / minor).min(major).ceil() as u32).clamp(1, 1 << sampler.log2_anisotropy);
            line = gradients[usize::from(x <= y)];
            (major / taps as f32).log2()
        };
        let raw_lod = derived + sampler.lod_bias + lane.bias;
        let clamp = if mods.contains(ImageMods::CLAMP) { f32::from_bits(lane.level) } else { 0.0 };
        let lowest = sampler.min_lod.max(clamp).max(image.min_lod - image.base_level as f32);
        let reference =
            if image.format.is_unorm() { lane.compare.clamp(0.0, 1.0) } else { lane.compare };
        let sample = Sample {
            sampler,
            generation,
            axes,
            is_cube,
            unnormalized,
            coords,
            layer: image.base_layer + layer,
            offsets: [0, 8, 16].map(|shift| ((lane.offset >> shift) as i32) << 26 >> 26),
            reference: mods.contains(ImageMods::COMPARE).then_some(reference),
            raw_lod,
            lod: (raw_lod.max(lowest).min(sampler.max_lod.max(lowest)) * FRACTIONS).round()
                / FRACTIONS,
            taps,
            line,
            fetcher,
        };
        if sample.fetcher.log.is_none() {
            return sample;
        }
        let choice = Choice {
            gradients: lengths.map(|lengths| (gradients, lengths)),
            lods: [derived, raw_lod, sample.lod],
            level: sample.fetcher.view.image.base_level as f32 + sample.level(),
            samples: taps,
        };
        sample.fetcher.log.iter_mut().for_each(|log| log.choice = Some(choice));
        sample
    }

    /// The level that is sampled, from the base level on, with a fraction if two are blended.
    pub fn level(&self) -> f32 {
        let image = &self.fetcher.view.image;
        let lod = self.lod.min((image.last_level - image.base_level) as f32);
        match self.sampler.mip_filter {
            Filter::None => 0.0,
            Filter::Linear if !image.format.is_integer() => lod,
            _ => (lod + 0.5).ceil() - 1.0,
        }
    }

    /// The filtered texel, before the swizzle.
    pub fn filtered(&mut self) -> Texel {
        let (image, sampler, level) = (&self.fetcher.view.image, self.sampler, self.level());
        let (first, fraction) = (image.base_level + level as u32, level.fract());
        if image.format.is_integer() {
            let position = self.footprint(first, self.coords, [false; 3]).map(|axis| axis.0);
            return self.texel(first, position);
        }
        let linear =
            if self.lod > 0.0 { sampler.linear_minification } else { sampler.linear_magnification };
        let linear_z = if sampler.z_filter == Filter::None {
            linear
        } else {
            sampler.z_filter == Filter::Linear
        };
        let mut total =
            [[0.0, f32::INFINITY, f32::NEG_INFINITY, 0.0][sampler.reduction as usize]; 4];
        for tap in 0..self.taps {
            let along = (tap as f32 + 0.5) / self.taps as f32 - 0.5;
            let moved = |at: usize| self.coords[at] + along * self.line[at];
            let coords = if self.taps == 1 { self.coords } else { [0, 1, 2].map(moved) };
            for (level, share) in [(first, 1.0 - fraction), (first + 1, fraction)] {
                if share > 0.0 {
                    let footprint = self.footprint(level, coords, [linear, linear, linear_z]);
                    self.accumulate(level, footprint, (tap, share / self.taps as f32), &mut total);
                }
            }
        }
        total.map(f32::to_bits)
    }

    fn accumulate(
        &mut self,
        level: u32,
        footprint: [(i32, f32); 3],
        (tap, share): (u32, f32),
        total: &mut [f32; 4],
    ) {
        for corner in 0..1 << self.axes {
            let (mut weight, mut position) = (share, [0; 3]);
            for (axis, (first, fraction)) in footprint.into_iter().enumerate() {
                let far = corner >> axis & 1;
                weight *= if far == 1 { fraction } else { 1.0 - fraction };
                position[axis] = first + far;
            }
            if weight > 0.0 {
                self.fetcher.log.iter_mut().for_each(|log| log.share = Some((tap, weight)));
                for (total, value) in
                    total.iter_mut().zip(self.texel(level, position).map(f32::from_bits))
                {
                    *total = match self.sampler.reduction {
                        1 => total.min(value),
                        2 => total.max(value),
                        _ => *total + weight * value,
                    };
                }
            }
        }
    }

    /// The four texels of a linear filter, anticlockwise from the lower left, before the swizzle.
    /// Before GFX9, integers are gathered from half a texel further on.
    pub fn gathered(&mut self) -> [Texel; 4] {
        let level = self.fetcher.view.image.base_level + self.level().round() as u32;
        let mut coords = self.coords;
        if self.generation < Generation::Gfx9 && self.fetcher.view.image.format.is_integer() {
            for (coord, size) in coords.iter_mut().zip(self.fetcher.view.level(level).size).take(2)
            {
                *coord += if self.unnormalized { 0.5 } else { 0.5 / size as f32 };
            }
        }
        let [(x, _), (y, _), _] = self.footprint(level, coords, [true; 3]);
        [[x, y + 1, 0], [x + 1, y + 1, 0], [x + 1, y, 0], [x, y, 0]].map(|at| self.texel(level, at))
    }

    /// Along each axis, the first texel and the weight of the one after it.
    fn footprint(&self, level: u32, coords: [f32; 3], linear: [bool; 3]) -> [(i32, f32); 3] {
        let (size, mut footprint) = (self.fetcher.view.level(level).size, [(0, 0.0); 3]);
        for axis in 0..self.axes {
            let (size, wrap) = (size[axis] as f32, self.sampler.wrap[axis]);
            let mut position = coords[axis] * if self.unnormalized { 1.0 } else { size }
                + self.offsets[axis] as f32;
            if self.is_cube || wrap & !1 == HALF_BORDER {
                let lowest = if !self.is_cube && wrap & 1 != 0 { -size } else { 0.0 };
                position = position.clamp(lowest, if linear[axis] { size } else { size - 0.5 });
            }
            footprint[axis] = if linear[axis] {
                let fixed = (f64::from(position - 0.5) * f64::from(FRACTIONS)).round() as i64;
                ((fixed >> 8).clamp(-1 << 30, 1 << 30) as i32, (fixed & 255) as f32 / FRACTIONS)
            } else {
                (position.floor().clamp(-1e9, 1e9) as i32, 0.0)
            };
        }
        footprint
    }

    /// The texel at an unwrapped position, or the outcome of its comparison.
    fn texel(&mut self, level: u32, position: [i32; 3]) -> Texel {
        let size = self.fetcher.view.level(level).size.map(|side| side as i32);
        if self.is_cube && !self.sampler.cube_seams {
            return self.cube_texel(level, position[0], position[1], size[0]);
        }
        let mut wrapped = Some([0, 0, self.layer]);
        for axis in 0..self.axes {
            let mode = if self.is_cube { EDGE } else { self.sampler.wrap[axis] };
            wrapped = wrapped.zip(wrap(mode, position[axis], size[axis])).map(|(mut all, one)| {
                all[axis] = one;
                all
            });
        }
        let value = match wrapped {
            Some(position) => self.fetcher.texel(level, position, 0),
            None => self.fetcher.note(level, None, self.border()),
        };
        self.compared(value)
    }

    fn border(&self) -> Texel {
        let one = self.fetcher.view.image.format.one();
        match self.sampler.border {
            0 => [0; 4],
            1 => [0, 0, 0, one],
            2 => [one; 4],
            _ => self
                .fetcher
                .memory
                .borders()
                .get(self.sampler.border_index as usize)
                .copied()
                .unwrap_or_default(),
        }
    }

    fn compared(&self, texel: Texel) -> Texel {
        let Some(reference) = self.reference else { return texel };
        let depth = f32::from_bits(texel[0]);
        let outcome = u32::from(reference < depth)
            | u32::from(reference == depth) << 1
            | u32::from(reference > depth) << 2;
        [f32::from(u8::from(self.sampler.compare & outcome != 0)).to_bits(); 4]
    }

    /// A texel past a face's edge comes from the next face; past a corner, it is the mean of three.
    fn cube_texel(&mut self, level: u32, x: i32, y: i32, size: i32) -> Texel {
        let (inner_x, inner_y) = (x.clamp(0, size - 1), y.clamp(0, size - 1));
        if x != inner_x && y != inner_y {
            let shares = self.fetcher.log.iter_mut().filter_map(|log| log.share.as_mut());
            shares.for_each(|share| share.1 /= 3.0);
            let three = [(inner_x, inner_y), (x, inner_y), (inner_x, y)]
                .map(|(x, y)| self.cube_texel(level, x, y, size));
            let mean = |at: usize| {
                (three.iter().map(|texel| f32::from_bits(texel[at])).sum::<f32>() / 3.0).to_bits()
            };
            return if self.fetcher.view.image.format.is_integer() {
                three[0]
            } else {
                [0, 1, 2, 3].map(mean)
            };
        }
        let face = (self.layer - self.fetcher.view.image.base_layer) % 6;
        let mut position = [x as u32, y as u32, self.layer];
        if (x, y) != (inner_x, inner_y) {
            let ([s, t], m) = ([x, y].map(|at| (2 * at + 1 - size) as f32), size as f32);
            let [x, y, z] =
                [[m, -t, -s], [-m, -t, s], [s, m, t], [s, -m, -t], [s, -t, m], [-s, -t, -m]]
                    [face as usize];
            let next = float::cube(FloatMode::IEEE, x, y, z);
            let index = |along: f32| {
                ((f64::from(along) / f64::from(next.ma.abs()) + 0.5) * f64::from(size)) as u32
            };
            position = [index(next.sc), index(next.tc), self.layer - face + next.id as u32];
        }
        let value = self.fetcher.texel(level, position, 0);
        self.compared(value)
    }
}

/// The texel that an index stands for, or `None` for the border.
#[inline]
fn wrap(mode: u32, index: i32, size: i32) -> Option<u32> {
    let mirrored = if mode & 1 != 0 && index < 0 { -1 - index } else { index };
    let wrapped = match mode {
        _ if (0..size).contains(&index) => index,
        REPEAT => index.rem_euclid(size),
        MIRROR => (mirrored % (2 * size)).min(2 * size - 1 - mirrored % (2 * size)),
        _ if mode & !1 == EDGE => mirrored.clamp(0, size - 1),
        _ => Some(mirrored).filter(|at| (0..size).contains(at))?,
    };
    Some(wrapped as u32)
}
