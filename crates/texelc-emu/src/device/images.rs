//! Images and samplers as ROCm hands them to a kernel: a pointer to a descriptor in memory.

use super::{Device, Result, error};
use crate::texture::{self, Filter, Format, Swizzle, View};
use texelc_isa::Feature;
use texelc_isa::image::Dim;

const MAX_SIDE: u32 = 16384;
const MAX_DEPTH: u32 = 2048;
/// The room for the descriptor before the texels, which must lie on a multiple of it.
const HEAD_BYTES: u64 = 256;

/// The ends of the formats' names, in the order of HSA's numbers for channel types.
#[rustfmt::skip]
const CHANNEL_TYPES: [&str; 16] = [
    "8_snorm", "16_snorm", "8_unorm", "16_unorm", "24_unorm", "555", "565", "10a2_unorm", "8_sint",
    "16_sint", "32_sint", "8_uint", "16_uint", "32_uint", "16_float", "32_float",
];

/// An image in an emulator's memory: linear, with one level.
#[derive(Clone, Debug)]
pub struct Image {
    address: u64,
    texture: texture::Image,
}

impl Image {
    /// What a kernel's image parameter takes: the address of the 32-byte descriptor. Freeing it
    /// frees the image.
    pub fn address(&self) -> u64 {
        self.address
    }
}

/// What a sampler gives outside an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// The image repeats.
    Repeat = 0,
    /// It repeats, mirrored every other time.
    Mirror = 1,
    /// The nearest texel.
    #[default]
    Edge = 2,
    /// Transparent black.
    Border = 6,
}

/// How a kernel samples an image. The default takes the nearest texel, at coordinates from 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Sampler {
    /// Blends the neighbouring texels.
    pub linear: bool,
    /// Coordinates count texels.
    pub unnormalized: bool,
    /// The same along every axis.
    pub wrap: Wrap,
}

/// HSA's channel type and channel order, which OpenCL's queries read after the descriptor.
fn hsa_format(format: Format) -> [u32; 2] {
    let name = format.to_string().replace("srgb", "unorm");
    let channel_type = CHANNEL_TYPES.iter().position(|end| name.ends_with(end)).unwrap_or(0);
    [channel_type as u32, if format.is_srgb() { 14 } else { [1, 3, 6, 8][format.channels() - 1] }]
}

impl Device {
    /// `size` is the width, the height, and the depth or the number of layers.
    pub fn image(
        &mut self,
        dim: Dim,
        size: [u32; 3],
        format: &str,
        texels: &[u8],
    ) -> Result<Image> {
        let generation = self.target.generation();
        if !self.target.has(Feature::Images) {
            return Err(error(format!("{} has no images", self.target.gpu()), ""));
        }
        let format = Format::from_name(format).ok_or_else(|| {
            let remedy = "use a name such as rgba8_unorm, rg16_uint or r32_float";
            error(format!("{format:?} is no image format"), remedy)
        })?;
        let limits = match dim {
            Dim::D1 => [MAX_SIDE, 1, 1],
            Dim::D1Array => [MAX_SIDE, 1, MAX_DEPTH],
            Dim::D2 => [MAX_SIDE, MAX_SIDE, 1],
            Dim::D2Array | Dim::D3 => [MAX_SIDE, MAX_SIDE, MAX_DEPTH],
            _ => return Err(error(format!("a kernel's image cannot be {}", dim.name()), "")),
        };
        if size.iter().zip(limits).any(|(side, limit)| !(1..=limit).contains(side)) {
            let remedy = format!("its sides go from 1 to {limits:?}");
            return Err(error(
                format!("a {} image cannot have the size {size:?}", dim.name()),
                remedy,
            ));
        }
        let blocks = |side: u32| u64::from(side.div_ceil(format.block_size()));
        let needed = blocks(size[0]) * blocks(size[1]) * u64::from(size[2] * format.block_bytes());
        if needed != texels.len() as u64 {
            let given = texels.len();
            return Err(error(
                format!("{size:?} texels of {format} take {needed} bytes, not {given}"),
                "",
            ));
        }
        let texture = texture::Image {
            address: self.memory.next_address() + HEAD_BYTES,
            format,
            dim,
            size,
            base_level: 0,
            last_level: 0,
            base_layer: 0,
            samples: 1,
            swizzle: Swizzle::plain(format),
            min_lod: 0.0,
        };
        let view = View::new(texture, generation);
        let address = self.memory.allocate(view.level(0).end() - self.memory.next_address())?;
        let head =
            texture.encode(generation).into_iter().chain(hsa_format(format)).chain([size[0]]);
        self.memory.write(address, &head.flat_map(u32::to_le_bytes).collect::<Vec<_>>())?;
        for (index, (row, length)) in view.rows(1).enumerate() {
            self.memory.write(row, &texels[index * length..][..length])?;
        }
        Ok(Image { address, texture })
    }

    /// The texels, row after row with nothing between.
    pub fn read_image(&self, image: &Image) -> Result<Vec<u8>> {
        let mut texels = Vec::new();
        for (row, length) in View::new(image.texture, self.target.generation()).rows(1) {
            texels.extend(self.memory.read(row, length as u64)?);
        }
        Ok(texels)
    }

    /// The address of a new descriptor.
    pub fn sampler(&mut self, Sampler { linear, unnormalized, wrap }: Sampler) -> Result<u64> {
        let sampler = texture::Sampler {
            wrap: [wrap as u32; 3],
            unnormalized,
            linear_magnification: linear,
            linear_minification: linear,
            z_filter: if linear { Filter::Linear } else { Filter::Nearest },
            ..Default::default()
        };
        let words = sampler.encode(self.target.generation()).map(u32::to_le_bytes);
        let address = self.memory.allocate(32)?;
        self.memory.write(address, words.as_flattened())?;
        Ok(address)
    }
}
