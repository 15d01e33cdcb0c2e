//! The result of a run.

use crate::texture::encode_srgb;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub size: [u32; 2],
    /// Row by row: the bits of four floats, or four integers.
    pub pixels: Vec<[u32; 4]>,
    pub(crate) integers: bool,
    /// The colours are linear, and a PNG gets them sRGB-encoded.
    pub(crate) srgb: bool,
}

impl Picture {
    /// Eight bits for each of red, green, blue and alpha.
    pub fn bytes(&self) -> Vec<u8> {
        let byte = |(at, &word): (usize, &u32)| match f32::from_bits(word) {
            _ if self.integers => word.min(255) as u8,
            value if self.srgb && at % 4 < 3 => (encode_srgb(value) * 255.0).round() as u8,
            value => (value * 255.0).round() as u8,
        };
        self.pixels.as_flattened().iter().enumerate().map(byte).collect()
    }

    pub fn to_png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header()?.write_image_data(&self.bytes())?;
        Ok(file)
    }

    /// Every channel's 32 bits, little-endian.
    pub fn to_words(&self) -> Vec<u8> {
        self.pixels.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}
