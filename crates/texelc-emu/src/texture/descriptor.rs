//! Image, sampler and buffer descriptors in each generation's bit layout.

use super::{ADDRESS_BITS, Format, Texel};
use texelc_isa::Generation::{self, Gfx8, Gfx9, Gfx10, Gfx11, Gfx12};
use texelc_isa::image::Dim;

/// A field's lowest bit, counted through the whole descriptor, and its width: 0 if it is absent.
#[derive(Clone, Copy)]
struct Field(usize, u32);

const ABSENT: Field = Field(0, 0);

impl Field {
    fn get(self, words: &[u32]) -> u32 {
        let word = |at: usize| u64::from(words.get(at).copied().unwrap_or(0));
        ((word(self.0 / 32) | word(self.0 / 32 + 1) << 32) >> (self.0 % 32) & ((1 << self.1) - 1))
            as u32
    }

    fn set(self, words: &mut [u32], value: u32) {
        let bits = (u64::from(value) & ((1 << self.1) - 1)) << (self.0 % 32);
        for (word, part) in words[self.0 / 32..].iter_mut().zip([bits, bits >> 32]) {
            *word |= part as u32;
        }
    }

    /// A number with eight fraction bits.
    fn get_fixed(self, words: &[u32]) -> f32 {
        self.get(words) as f32 / 256.0
    }

    fn set_fixed(self, words: &mut [u32], value: f32) {
        self.set(words, ((value * 256.0).round() as u32).min((1 << self.1) - 1));
    }
}

/// What each channel of a result is: 0, 1, or from 4 on a channel of the texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle(pub [u8; 4]);

const SWIZZLE: Field = Field(96, 12);

impl Swizzle {
    /// The format's own channels, then 0, and 1 for alpha.
    pub fn plain(format: Format) -> Swizzle {
        Swizzle(std::array::from_fn(|at| {
            if at < format.channels() { 4 + at as u8 } else { u8::from(at == 3) }
        }))
    }

    fn from_bits(bits: u32) -> Swizzle {
        Swizzle(std::array::from_fn(|at| (bits >> (3 * at) & 7) as u8))
    }

    fn bits(self) -> u32 {
        self.0.iter().rev().fold(0, |all, &select| all << 3 | u32::from(select))
    }

    #[inline]
    pub fn apply(self, texel: Texel, format: Format) -> Texel {
        self.0.map(|select| match select {
            4.. => texel[usize::from(select & 3)],
            1 => format.one(),
            _ => 0,
        })
    }

    /// The texel that a store of `channels` writes.
    pub fn undo(self, channels: Texel) -> Texel {
        [4, 5, 6, 7].map(|wanted| {
            self.0.iter().position(|&select| select == wanted).map_or(0, |at| channels[at])
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Image {
    pub address: u64,
    pub format: Format,
    pub dim: Dim,
    /// Width, height, and the depth or the layers (six for each cube), at level 0.
    pub size: [u32; 3],
    pub base_level: u32,
    pub last_level: u32,
    pub base_layer: u32,
    pub samples: u32,
    pub swizzle: Swizzle,
    pub min_lod: f32,
}

/// The fields of an image descriptor that move between generations.
struct ImageFields {
    min_lod: Field,
    format: Field,
    width: Field,
    height: Field,
    base_level: Field,
    last_level: Field,
    max_level: Field,
    depth: Field,
    pitch: Field,
    base_layer: Field,
    last_layer: Field,
}

const ADDRESS_LOW: Field = Field(0, 32);
const ADDRESS_HIGH: Field = Field(32, 8);
const TILING: Field = Field(116, 5);
const TYPE: Field = Field(124, 4);
/// The type of a one-dimensional image; the others follow in the order of [`Dim`].
const FIRST_IMAGE_TYPE: u32 = 8;
/// The kernel's two linear entries in the tiling table of GFX6 to GFX8.
const LINEAR_INDICES: [u32; 2] = [8, 31];

impl ImageFields {
    fn of(generation: Generation) -> ImageFields {
        let gfx6 = ImageFields {
            min_lod: Field(40, 12),
            format: Field(52, 10),
            width: Field(64, 14),
            height: Field(78, 14),
            base_level: Field(108, 4),
            last_level: Field(112, 4),
            max_level: ABSENT,
            depth: Field(128, 13),
            pitch: Field(141, 14),
            base_layer: Field(160, 13),
            last_layer: Field(173, 13),
        };
        let gfx9 = ImageFields {
            max_level: Field(188, 4),
            pitch: Field(141, 16),
            last_layer: ABSENT,
            ..gfx6
        };
        let gfx10 = ImageFields {
            format: Field(52, 9),
            width: Field(62, 14),
            max_level: Field(164, 4),
            pitch: ABSENT,
            base_layer: Field(144, 13),
            ..gfx9
        };
        let gfx11 = ImageFields {
            min_lod: Field(187, 12),
            format: Field(52, 8),
            max_level: Field(48, 4),
            ..gfx10
        };
        match generation {
            Gfx9 => gfx9,
            Gfx10 => gfx10,
            Gfx11 => gfx11,
            Gfx12 => ImageFields {
                min_lod: Field(186, 13),
                format: Field(49, 8),
                width: Field(62, 16),
                height: Field(78, 16),
                base_level: Field(57, 5),
                last_level: Field(111, 5),
                max_level: Field(44, 5),
                depth: Field(128, 14),
                base_layer: Field(144, 14),
                ..gfx11
            },
            _ => gfx6,
        }
    }
}

/// The name of a tiling other than the linear one.
fn tiling_name(mode: u32, generation: Generation) -> Option<String> {
    let at = mode as usize;
    match generation {
        _ if generation < Gfx9 => {
            (!LINEAR_INDICES.contains(&mode)).then(|| format!("tiling index {mode}"))
        }
        _ if mode == 0 => None,
        Gfx12 => {
            let names =
                ["256B_2D", "4KB_2D", "64KB_2D", "256KB_2D", "4KB_3D", "64KB_3D", "256KB_3D"];
            Some(
                names
                    .get(at - 1)
                    .map_or(format!("swizzle mode {mode}"), |name| format!("SW_{name}")),
            )
        }
        _ => {
            let largest = if generation == Gfx11 { "256KB" } else { "VAR" };
            let block = ["256B", "4KB", "64KB", "VAR", "64KB", "4KB", "64KB", largest][at / 4];
            let suffix = ["", "", "", "", "_T", "_X", "_X", "_X"][at / 4];
            Some(format!("SW_{block}_{}{suffix}", ["Z", "S", "D", "R"][at % 4]))
        }
    }
}

impl Image {
    /// The dimension that a descriptor names, if it is an image's.
    pub fn dim_of(words: &[u32; 8]) -> Option<Dim> {
        Dim::ALL.get(TYPE.get(words).checked_sub(FIRST_IMAGE_TYPE)? as usize).copied()
    }

    /// The bytes from one row of blocks to the next, at a level of this width.
    pub fn row_bytes(&self, width: u32, generation: Generation) -> u64 {
        let blocks = u64::from(width.div_ceil(self.format.block_size()) * self.samples);
        (blocks * u64::from(self.format.block_bytes())).next_multiple_of(if generation >= Gfx12 {
            128
        } else {
            256
        })
    }

    pub fn encode(&self, generation: Generation) -> [u32; 8] {
        let (fields, mut words, [width, height, depth]) =
            (ImageFields::of(generation), [0; 8], self.size);
        let last_level = if self.dim.is_msaa() { self.samples.ilog2() } else { self.last_level };
        let counts_cubes = self.dim == Dim::Cube && generation < Gfx9;
        let blocks =
            self.row_bytes(width, generation) as u32 / self.format.block_bytes() / self.samples;
        let address = (self.address & ADDRESS_BITS) >> 8;
        for (field, value) in [
            (ADDRESS_LOW, address as u32),
            (ADDRESS_HIGH, (address >> 32) as u32),
            (fields.format, self.format.code(generation)),
            (fields.width, width - 1),
            (fields.height, height - 1),
            (fields.depth, if counts_cubes { depth / 6 } else { depth } - 1),
            (fields.pitch, blocks * self.format.block_size() - 1),
            (fields.base_level, self.base_level),
            (fields.last_level, last_level),
            (fields.max_level, last_level),
            (fields.base_layer, self.base_layer),
            (fields.last_layer, depth - 1),
            (SWIZZLE, self.swizzle.bits()),
            (TILING, if generation < Gfx9 { LINEAR_INDICES[0] } else { 0 }),
            (TYPE, FIRST_IMAGE_TYPE + self.dim as u32),
            // GFX10 wants this bit, the resource level, set.
            (Field(95, 1), (generation == Gfx10).into()),
        ] {
            field.set(&mut words, value);
        }
        fields.min_lod.set_fixed(&mut words, self.min_lod);
        words
    }

    pub fn decode(words: &[u32; 8], generation: Generation) -> Result<Image, String> {
        let fields = ImageFields::of(generation);
        let dim = Image::dim_of(words).ok_or("the descriptor is not an image's")?;
        if let Some(name) = tiling_name(TILING.get(words), generation) {
            return Err(format!("the image uses {name}, but only linear tiling is supported"));
        }
        let code = fields.format.get(words);
        let format = Format::from_code(code, generation)
            .ok_or_else(|| format!("image format {code} is not supported"))?;
        let depth = match dim {
            Dim::D1 | Dim::D2 | Dim::D2Msaa if generation >= Gfx9 => ABSENT,
            _ if dim == Dim::D3 || generation >= Gfx9 => fields.depth,
            _ => fields.last_layer,
        };
        let last_level = fields.last_level.get(words).min(15);
        let (last_level, samples) =
            if dim.is_msaa() { (0, 1 << last_level.min(4)) } else { (last_level, 1) };
        Ok(Image {
            address: (u64::from(ADDRESS_LOW.get(words)) | u64::from(ADDRESS_HIGH.get(words)) << 32)
                << 8,
            format,
            dim,
            size: [fields.width, fields.height, depth].map(|field| field.get(words) + 1),
            base_level: fields.base_level.get(words).min(last_level),
            last_level,
            base_layer: if dim == Dim::D3 {
                0
            } else {
                fields.base_layer.get(words).min(depth.get(words))
            },
            samples,
            swizzle: Swizzle::from_bits(SWIZZLE.get(words)),
            min_lod: fields.min_lod.get_fixed(words),
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    /// Between levels: the base level only. Along z: the same as along x and y.
    #[default]
    None,
    Nearest,
    Linear,
}

/// Numbered fields hold the hardware's codes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sampler {
    /// Repeat and mirror; then clamp to edge, to half border and to border, each followed by the
    /// same after mirroring once.
    pub wrap: [u32; 3],
    pub log2_anisotropy: u32,
    /// The outcomes that pass: less (1), equal (2), greater (4).
    pub compare: u32,
    pub unnormalized: bool,
    pub cube_seams: bool,
    /// Blend, minimum or maximum.
    pub reduction: u32,
    pub min_lod: f32,
    pub max_lod: f32,
    pub lod_bias: f32,
    pub linear_magnification: bool,
    pub linear_minification: bool,
    pub z_filter: Filter,
    pub mip_filter: Filter,
    /// Transparent black, opaque black, opaque white, or the table's entry `border_index`.
    pub border: u32,
    pub border_index: u32,
}

const WRAP: [Field; 3] = [Field(0, 3), Field(3, 3), Field(6, 3)];
const ANISOTROPY: Field = Field(9, 3);
const COMPARE: Field = Field(12, 3);
const UNNORMALIZED: Field = Field(15, 1);
const CUBE_SEAMS: Field = Field(28, 1);
const REDUCTION: Field = Field(29, 2);
const LOD_BIAS: Field = Field(64, 14);
/// In both, bit 0 means linear and bit 1 anisotropic.
const MAGNIFICATION: Field = Field(84, 2);
const MINIFICATION: Field = Field(86, 2);
const Z_FILTER: Field = Field(88, 2);
const MIP_FILTER: Field = Field(90, 2);
const BORDER: Field = Field(126, 2);

/// The lowest and the highest level of detail, and the border colour's index.
fn moving_sampler_fields(generation: Generation) -> [Field; 3] {
    let bits = if generation >= Gfx12 { 13 } else { 12 };
    [
        Field(32, bits),
        Field(32 + bits as usize, bits),
        Field(if generation >= Gfx11 { 114 } else { 96 }, 12),
    ]
}

impl Sampler {
    pub fn encode(&self, generation: Generation) -> [u32; 4] {
        let ([min_lod, max_lod, border_index], mut words) =
            (moving_sampler_fields(generation), [0; 4]);
        let anisotropic = u32::from(self.log2_anisotropy > 0) << 1;
        for (field, value) in WRAP.into_iter().zip(self.wrap).chain([
            (ANISOTROPY, self.log2_anisotropy),
            (COMPARE, self.compare),
            (UNNORMALIZED, self.unnormalized.into()),
            (CUBE_SEAMS, self.cube_seams.into()),
            (REDUCTION, self.reduction),
            (LOD_BIAS, (self.lod_bias * 256.0).round() as i32 as u32),
            (MAGNIFICATION, anisotropic | u32::from(self.linear_magnification)),
            (MINIFICATION, anisotropic | u32::from(self.linear_minification)),
            (Z_FILTER, self.z_filter as u32),
            (MIP_FILTER, self.mip_filter as u32),
            (BORDER, self.border),
            (border_index, self.border_index),
        ]) {
            field.set(&mut words, value);
        }
        min_lod.set_fixed(&mut words, self.min_lod);
        max_lod.set_fixed(&mut words, self.max_lod);
        words
    }

    pub fn decode(words: &[u32; 4], generation: Generation) -> Sampler {
        let [min_lod, max_lod, border_index] = moving_sampler_fields(generation);
        let filter = |field: Field| {
            [Filter::None, Filter::Nearest, Filter::Linear, Filter::Nearest]
                [field.get(words) as usize]
        };
        Sampler {
            wrap: WRAP.map(|field| field.get(words)),
            log2_anisotropy: if MINIFICATION.get(words) & 2 != 0 {
                ANISOTROPY.get(words).min(4)
            } else {
                0
            },
            compare: COMPARE.get(words),
            unnormalized: UNNORMALIZED.get(words) != 0,
            cube_seams: CUBE_SEAMS.get(words) != 0,
            reduction: REDUCTION.get(words),
            min_lod: min_lod.get_fixed(words),
            max_lod: max_lod.get_fixed(words),
            lod_bias: ((LOD_BIAS.get(words) << 18) as i32 >> 18) as f32 / 256.0,
            linear_magnification: MAGNIFICATION.get(words) & 1 != 0,
            linear_minification: MINIFICATION.get(words) & 1 != 0,
            z_filter: filter(Z_FILTER),
            mip_filter: filter(MIP_FILTER),
            border: BORDER.get(words),
            border_index: border_index.get(words),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Buffer {
    pub address: u64,
    pub bytes: u64,
    pub stride: u32,
    /// As a typed instruction would give it: before GFX10, `data format | number format << 4`.
    pub format: u32,
    pub swizzle: Swizzle,
}

const BUFFER_ADDRESS_HIGH: Field = Field(32, 16);
const STRIDE: Field = Field(48, 14);
const RECORDS: Field = Field(64, 32);
const BUFFER_FORMAT: Field = Field(108, 7);

impl Buffer {
    pub fn new(
        address: u64,
        bytes: u64,
        stride: u32,
        format: Format,
        generation: Generation,
    ) -> Buffer {
        let code = format.code(generation);
        let code = if generation < Gfx10 { code & 15 | code >> 6 << 4 } else { code };
        Buffer { address, bytes, stride, format: code, swizzle: Swizzle::plain(format) }
    }

    /// The format that [`Buffer::format`] or a typed instruction names.
    pub fn format_of(code: u32, generation: Generation) -> Option<Format> {
        Format::from_code(
            if generation < Gfx10 { code & 15 | code >> 4 << 6 } else { code },
            generation,
        )
    }

    /// The bytes that one count of the size field stands for.
    fn record_bytes(stride: u32, generation: Generation) -> u64 {
        if generation == Gfx8 { 1 } else { stride.max(1).into() }
    }

    pub fn encode(&self, generation: Generation) -> [u32; 4] {
        let mut words = [0; 4];
        let bounds_check = if self.stride == 0 { 3 } else { 1 };
        for (field, value) in [
            (ADDRESS_LOW, self.address as u32),
            (BUFFER_ADDRESS_HIGH, (self.address >> 32) as u32),
            (STRIDE, self.stride),
            (RECORDS, (self.bytes / Buffer::record_bytes(self.stride, generation)) as u32),
            (SWIZZLE, self.swizzle.bits()),
            (
                BUFFER_FORMAT,
                if generation < Gfx10 {
                    self.format >> 4 | (self.format & 15) << 3
                } else {
                    self.format
                },
            ),
            (Field(120, 1), (generation == Gfx10).into()),
            (Field(124, 2), if generation >= Gfx10 { bounds_check } else { 0 }),
        ] {
            field.set(&mut words, value);
        }
        words
    }

    pub fn decode(words: &[u32; 4], generation: Generation) -> Buffer {
        let (stride, format) = (STRIDE.get(words), BUFFER_FORMAT.get(words));
        Buffer {
            address: u64::from(words[0]) | u64::from(BUFFER_ADDRESS_HIGH.get(words)) << 32,
            bytes: u64::from(RECORDS.get(words)) * Buffer::record_bytes(stride, generation),
            stride,
            format: if generation < Gfx10 { format >> 3 | (format & 7) << 4 } else { format },
            swizzle: Swizzle::from_bits(SWIZZLE.get(words)),
        }
    }
}
