//! Reads PNG and KTX2 files.

use crate::memory::MAX_BYTES;
use crate::texture::Format;
use std::io::Cursor;
use texelc_isa::image::Dim;

/// The texels of a file: level by level, then layer by layer and row by row, without gaps.
pub struct Texels {
    pub format: Format,
    pub dim: Dim,
    pub size: [u32; 3],
    pub levels: u32,
    pub bytes: Vec<u8>,
}

/// `None` if the file is neither PNG nor KTX2.
pub fn read(file: &[u8]) -> Option<Result<Texels, String>> {
    match file {
        [0x89, b'P', b'N', b'G', ..] => Some(
            read_png(file).map_err(|error| format!("is a PNG file that cannot be read: {error}")),
        ),
        [0xab, b'K', b'T', b'X', ..] => Some(read_ktx2(file)),
        _ => None,
    }
}

/// Grey and opaque pictures become RGBA too.
fn read_png(file: &[u8]) -> Result<Texels, Box<dyn std::error::Error>> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info()?;
    let (width, height) = reader.info().size();
    if u64::from(width) * u64::from(height) > MAX_BYTES / 16 {
        return Err(format!("it has more than {} pixels", MAX_BYTES / 16).into());
    }
    let mut pixels = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    let frame = reader.next_frame(&mut pixels)?;
    if (frame.width, frame.height) != (width, height) {
        return Err("its first frame does not fill the picture".into());
    }
    let (depth, channels) = (frame.bit_depth as usize / 8, frame.color_type.samples());
    let mut bytes = Vec::new();
    for pixel in pixels[..frame.buffer_size()].chunks(depth * channels) {
        let colours = if channels < 3 { [0; 3] } else { [0, 1, 2] };
        for channel in
            colours.map(Some).into_iter().chain([(channels % 2 == 0).then(|| channels - 1)])
        {
            bytes.extend(
                channel.map_or(&[255; 2][..depth], |at| &pixel[at * depth..][..depth]).iter().rev(),
            );
        }
    }
    let format = Format::from_name(["rgba8_unorm", "rgba16_unorm"][depth - 1])
        .ok_or("it has no matching format")?;
    Ok(Texels { format, dim: Dim::D2, size: [width, height, 1], levels: 1, bytes })
}

fn read_ktx2(file: &[u8]) -> Result<Texels, String> {
    let reader =
        ktx2::Reader::new(file).map_err(|error| format!("is not a readable KTX2 file: {error}"))?;
    let header = reader.header();
    if let Some(scheme) = header.supercompression_scheme {
        return Err(format!("is supercompressed ({scheme:?}); save it without supercompression"));
    }
    let named = header.format.ok_or("names no Vulkan format; transcode it first")?;
    let format = Format::from_vulkan(named.value())
        .ok_or(format!("has the unsupported format {named:?}"))?;
    let is_array = header.layer_count > 0;
    let dim = match (header.pixel_height, header.pixel_depth, header.face_count) {
        (_, 0, 6) => Dim::Cube,
        (_, 1.., 1) if !is_array => Dim::D3,
        (0, 0, 1) => [Dim::D1, Dim::D1Array][usize::from(is_array)],
        (_, 0, 1) => [Dim::D2, Dim::D2Array][usize::from(is_array)],
        _ => return Err("has a shape that no GPU image has".into()),
    };
    let depth = header.pixel_depth.max(header.layer_count.max(1).saturating_mul(header.face_count));
    if reader.levels().map(|level| level.data.len()).sum::<usize>() > file.len() {
        return Err("has levels that overlap".into());
    }
    let bytes = reader.levels().map(|level| level.data).collect::<Vec<_>>().concat();
    Ok(Texels {
        format,
        dim,
        size: [header.pixel_width, header.pixel_height.max(1), depth],
        levels: header.level_count.max(1),
        bytes,
    })
}
