//! The `textures` and `samplers` of a scene.

use super::files::{self, Texels};
use super::keys::{Item, Result, Table};
use super::{Binder, no_room};
use crate::memory::Memory;
use crate::texture::{Filter, Format, Image, Sampler, Storage, Swizzle, View};
use texelc_isa::image::Dim;

const MAX_SIDE: u32 = 16384;
const MAX_LAYERS: u32 = 2048;
/// The hardware's table of border colours has this many entries.
const MAX_BORDERS: usize = 4096;

#[rustfmt::skip]
pub const WRAPS: [&str; 8] = [
    "repeat", "mirror", "edge", "mirror_once_edge", "half_border", "mirror_once_half_border",
    "border", "mirror_once_border",
];
pub const COMPARISONS: [&str; 8] =
    ["never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal", "always"];

pub fn format(item: &Item) -> Result<Format> {
    let formats: Vec<_> = Format::all().collect();
    let names: Vec<_> = formats.iter().map(Format::to_string).collect();
    Ok(formats[item.choice(&names.iter().map(String::as_str).collect::<Vec<_>>())?])
}

fn swizzle(item: &Item, format: Format) -> Result<Swizzle> {
    let select = |letter: u8| match b"rgba".iter().position(|&channel| channel == letter) {
        Some(channel) => Some(Swizzle::plain(format).0[channel]),
        None => letter.checked_sub(b'0').filter(|&constant| constant < 2),
    };
    let selects: Option<Vec<u8>> = item.text()?.bytes().map(select).collect();
    let selects = selects.and_then(|selects| selects.try_into().ok());
    selects
        .map(Swizzle)
        .ok_or_else(|| item.error("must be four of the letters r, g, b, a, 0 and 1"))
}

impl Binder<'_> {
    pub(super) fn texture(&mut self, item: &Item) -> Result<View> {
        #[rustfmt::skip]
        let table = item.table(&[
            "file", "format", "dim", "size", "levels", "samples", "mipmaps", "swizzle", "base_level",
            "base_layer", "min_lod", "first_resident_level",
        ])?;
        let Texels { format, dim, size, levels: given, bytes } = self.texels(&table)?;
        let full_chain = check_shape(item, dim, size)?;
        let samples =
            table.or("samples", 1, |item| item.power_of_two(if dim.is_msaa() { 16 } else { 1 }))?;
        let mipmaps = table.or("mipmaps", false, Item::flag)?;
        if mipmaps && (format.block_size() > 1 || format.is_integer()) {
            return Err(table
                .need("mipmaps")?
                .error(format!("cannot be made for {format}"))
                .with_help("put the levels in a KTX2 file"));
        }
        if given > full_chain {
            return Err(item.error(format!("has {given} levels, but its size allows {full_chain}")));
        }
        let last_level = if mipmaps { full_chain } else { given } - 1;
        let mut image = Image {
            address: 0,
            format,
            dim,
            size,
            base_level: table.or("base_level", 0, |item| item.count(0..=last_level))?,
            last_level,
            base_layer: table.or("base_layer", 0, |item| {
                item.count(0..=if dim.da() { size[2] - 1 } else { 0 })
            })?,
            samples,
            swizzle: table.or("swizzle", Swizzle::plain(format), |item| swizzle(item, format))?,
            min_lod: table.or("min_lod", 0.0, |item| item.number(0.0..=15.0))?,
        };
        let needed = View::new(image, self.generation).level(last_level).end();
        image.address = self.memory.allocate(needed).ok_or_else(|| no_room(item))?;
        let view = View::new(image, self.generation);
        if let Some(file) = table.get("file") {
            upload(&view, &self.memory, given, &bytes).map_err(|wanted| {
                file.error(format!(
                    "holds {} bytes of texels, but the texture's shape takes {wanted}",
                    bytes.len()
                ))
            })?;
        }
        (given..=last_level).for_each(|level| make_level(&view, &self.memory, level));
        if let Some(item) = table.get("first_resident_level") {
            self.memory.unmap(image.address..view.level(item.count(0..=last_level)?).address);
        }
        Ok(view)
    }

    /// What the file says about the texture, with what the table adds or changes.
    fn texels(&self, table: &Table) -> Result<Texels> {
        let dim = |item: &Item| Ok(Dim::ALL[item.choice(&Dim::ALL.map(Dim::name))?]);
        let bytes = table.or("file", Vec::new(), |item| self.file(item))?;
        let Some(read) = files::read(&bytes) else {
            if let (Some(file), None) = (table.get("file"), table.get("size")) {
                return Err(file
                    .error("is neither PNG nor KTX2")
                    .with_help("for raw texels, give `size` and `format`"));
            }
            let mut size = [1; 3];
            for (side, item) in size.iter_mut().zip(table.need("size")?.list(1..=3)?) {
                *side = item.count(1..=MAX_SIDE)?;
            }
            let (format, levels) =
                (format(table.need("format")?)?, table.or("levels", 1, |item| item.count(1..=15))?);
            return Ok(Texels { format, dim: table.or("dim", Dim::D2, dim)?, size, levels, bytes });
        };
        let file = table.need("file")?;
        let mut texels = read.map_err(|reason| file.error(reason))?;
        if let Some(item) = ["size", "levels", "dim"].iter().find_map(|key| table.get(key)) {
            return Err(item.error("comes from the file").with_help("remove the key"));
        }
        if let Some(item) = table.get("format") {
            let (own, wanted) = (texels.format, format(item)?);
            if (own.block_size(), own.block_bytes()) != (wanted.block_size(), wanted.block_bytes())
            {
                return Err(
                    item.error(format!("must have texels of the same size as the file's {own}"))
                );
            }
            texels.format = wanted;
        }
        Ok(texels)
    }

    pub(super) fn sampler(&mut self, item: &Item) -> Result<Sampler> {
        #[rustfmt::skip]
        let table = item.table(&[
            "filter", "min_filter", "mip_filter", "wrap", "border", "compare", "anisotropy", "reduction",
            "lod_bias", "min_lod", "max_lod", "unnormalized", "seamless",
        ])?;
        let is_linear = |item: &Item| Ok(item.choice(&["nearest", "linear"])? == 1);
        let code = |key, names: &[&str]| table.or(key, 0, |item| Ok(item.choice(names)? as u32));
        let wrap = |item: &Item| Ok(item.choice(&WRAPS)? as u32);
        let linear_magnification = table.or("filter", false, is_linear)?;
        let (border, border_index) = match table.get("border") {
            Some(item) if item.value.as_str().is_none() => {
                if self.memory.borders.len() == MAX_BORDERS {
                    return Err(item.error(format!(
                        "is one more than the {MAX_BORDERS} custom colours there is room for"
                    )));
                }
                self.memory.borders.push(item.array(Item::word)?);
                (3, self.memory.borders.len() as u32 - 1)
            }
            _ => (code("border", &["transparent", "black", "white"])?, 0),
        };
        Ok(Sampler {
            wrap: table.or("wrap", [0; 3], |item| match item.value.as_str() {
                Some(_) => Ok([wrap(item)?; 3]),
                None => item.array(wrap),
            })?,
            log2_anisotropy: table.or("anisotropy", 1, |item| item.power_of_two(16))?.ilog2(),
            compare: code("compare", &COMPARISONS)?,
            unnormalized: table.or("unnormalized", false, Item::flag)?,
            cube_seams: !table.or("seamless", true, Item::flag)?,
            reduction: code("reduction", &["blend", "min", "max"])?,
            min_lod: table.or("min_lod", 0.0, |item| item.number(0.0..=15.0))?,
            max_lod: table.or("max_lod", 15.0, |item| item.number(0.0..=15.0))?,
            lod_bias: table.or("lod_bias", 0.0, |item| item.number(-16.0..=16.0))?,
            linear_magnification,
            linear_minification: table.or("min_filter", linear_magnification, is_linear)?,
            z_filter: Filter::None,
            mip_filter: [Filter::Nearest, Filter::Linear, Filter::None]
                [code("mip_filter", &["nearest", "linear", "none"])? as usize],
            border,
            border_index,
        })
    }
}

/// The number of levels in a full chain, if the size suits the dimension.
fn check_shape(item: &Item, dim: Dim, size @ [width, height, depth]: [u32; 3]) -> Result<u32> {
    let rule = match dim {
        _ if size.contains(&0) || width.max(height) > MAX_SIDE || depth > MAX_LAYERS => {
            format!("may be 1 to {MAX_SIDE} texels wide and high, and up to {MAX_LAYERS} deep")
        }
        Dim::D1 | Dim::D1Array if height > 1 => "has a height of 1".into(),
        Dim::D1 | Dim::D2 | Dim::D2Msaa if depth > 1 => "has one layer".into(),
        Dim::Cube if width != height || depth % 6 != 0 => {
            "is square and has six layers for each cube".into()
        }
        Dim::D2Msaa | Dim::D2ArrayMsaa => return Ok(1),
        _ => return Ok(width.max(height).max(if dim == Dim::D3 { depth } else { 1 }).ilog2() + 1),
    };
    Err(item.error(format!("is {width}x{height}x{depth}, but a {} texture {rule}", dim.name())))
}

/// Copies the first `levels` levels from gapless rows. The error is how many bytes that takes.
fn upload(
    view: &View,
    memory: &Memory,
    levels: u32,
    bytes: &[u8],
) -> std::result::Result<(), usize> {
    let wanted = view.rows(levels).map(|row| row.1).sum();
    if wanted != bytes.len() {
        return Err(wanted);
    }
    let mut start = 0;
    for (address, length) in view.rows(levels) {
        memory.write(address, &bytes[start..][..length]);
        start += length;
    }
    Ok(())
}

/// Fills a level with the means of the texels above it, in linear light.
fn make_level(view: &View, memory: &Memory, level: u32) {
    let ([width, height, depth], above) = (view.level(level).size, view.level(level - 1).size);
    let corners = if view.image.dim == Dim::D3 { 8 } else { 4 };
    for at in 0..width * height * depth {
        let position = [at % width, at / width % height, at / width / height];
        let mut sum = [0.0; 4];
        for corner in 0..corners {
            let source = [0, 1, 2].map(|axis| match axis {
                2 if corners == 4 => position[2],
                _ => (2 * position[axis] + (corner >> axis & 1)).min(above[axis] - 1),
            });
            let texel = view
                .address(level - 1, source, 0)
                .map(|address| view.read(memory, address, source));
            sum.iter_mut()
                .zip(texel.unwrap_or_default())
                .for_each(|(sum, channel)| *sum += f32::from_bits(channel));
        }
        let mean = sum.map(|sum| (sum / corners as f32).to_bits());
        view.address(level, position, 0).inspect(|&address| view.write(memory, address, mean));
    }
}
