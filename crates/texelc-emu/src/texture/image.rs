//! Where an image's texels lie in memory.
//!
//! Levels follow one another. Each holds its layers or slices in turn, each of those its rows, and
//! the samples of a texel lie side by side.

use super::{Image, Storage, Texel};
use texelc_isa::Generation;
use texelc_isa::image::Dim;

#[derive(Clone, Copy, Default)]
pub struct Level {
    pub address: u64,
    pub size: [u32; 3],
    pub row_bytes: u64,
    /// Rows of blocks in a layer.
    pub rows: u32,
}

impl Level {
    pub fn end(&self) -> u64 {
        self.address + self.row_bytes * u64::from(self.rows) * u64::from(self.size[2])
    }
}

/// A texel that an operation used, before the swizzle.
pub struct TexelRead {
    pub level: u32,
    /// x, y and the layer or slice; `None` for the border.
    pub position: Option<[u32; 3]>,
    pub value: Texel,
    /// For a filter: which of its samples reads the texel, and the texel's weight in the result.
    pub share: Option<(u32, f32)>,
}

/// How a sample chose its level and its filter.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    /// The derivatives across and down, and their lengths in texels, if they decide the level.
    pub gradients: Option<([[f32; 3]; 2], [f32; 2])>,
    /// The level of detail before the biases, after them, and after the clamps.
    pub lods: [f32; 3],
    /// The level that is read, with a fraction if two are blended.
    pub level: f32,
    pub samples: u32,
}

/// What one lane's image operation did.
#[derive(Default)]
pub struct Log {
    pub choice: Option<Choice>,
    pub texels: Vec<TexelRead>,
    /// That of the next texels.
    pub(super) share: Option<(u32, f32)>,
}

/// An image with its levels laid out.
#[derive(Clone)]
pub struct View {
    pub image: Image,
    levels: [Level; 16],
    /// The block size as a shift, and the bytes of a block.
    block: (u32, u32),
}

impl View {
    pub fn new(image: Image, generation: Generation) -> View {
        let (mut levels, mut address) = ([Level::default(); 16], image.address);
        for (at, level) in levels.iter_mut().enumerate().take(image.last_level as usize + 1) {
            let mut size = image.size.map(|side| (side >> at).max(1));
            if image.dim != Dim::D3 {
                size[2] = image.size[2];
            }
            let (row_bytes, rows) =
                (image.row_bytes(size[0], generation), size[1].div_ceil(image.format.block_size()));
            *level = Level { address, size, row_bytes, rows };
            address = level.end();
        }
        View {
            image,
            levels,
            block: (image.format.block_size().ilog2(), image.format.block_bytes()),
        }
    }

    /// Levels count from the image's first, not from the descriptor's base level.
    #[inline]
    pub fn level(&self, level: u32) -> &Level {
        &self.levels[level as usize]
    }

    /// The address and the bytes of each row of the first `levels` levels, without padding.
    pub fn rows(&self, levels: u32) -> impl Iterator<Item = (u64, usize)> + '_ {
        let Image { format, samples, .. } = self.image;
        self.levels[..levels as usize].iter().flat_map(move |level| {
            let length =
                level.size[0].div_ceil(format.block_size()) * format.block_bytes() * samples;
            let starts = (level.address..level.end()).step_by(level.row_bytes as usize);
            starts.map(move |address| (address, length as usize))
        })
    }

    /// The address of a texel's block, if the texel exists.
    #[inline]
    pub fn address(&self, level: u32, [x, y, z]: [u32; 3], sample: u32) -> Option<u64> {
        let at = self.levels.get(level as usize)?;
        let inside =
            x < at.size[0] && y < at.size[1] && z < at.size[2] && sample < self.image.samples;
        inside.then(|| {
            let row = u64::from(z) * u64::from(at.rows) + u64::from(y >> self.block.0);
            let column = (x >> self.block.0) * self.image.samples + sample;
            at.address + row * at.row_bytes + u64::from(column * self.block.1)
        })
    }

    /// The texel whose block is at `address`.
    #[inline]
    pub fn read(&self, memory: &impl Storage, address: u64, [x, y, _]: [u32; 3]) -> Texel {
        let words = (0..u64::from(self.block.1.div_ceil(4))).rev();
        let block = words.fold(0, |all, at| all << 32 | u128::from(memory.word(address + 4 * at)));
        self.image.format.decode(block, x % 4, y % 4)
    }

    /// Does nothing in a block format.
    pub fn write(&self, memory: &impl Storage, address: u64, texel: Texel) {
        if let Some(bits) = self.image.format.encode(texel) {
            memory.write(address, &bits.to_le_bytes()[..self.block.1 as usize]);
        }
    }
}

/// Reads texels for one lane, and keeps track of what it met.
pub(super) struct Fetcher<'a, S> {
    pub view: &'a View,
    pub memory: &'a S,
    /// Some texel was not resident.
    pub missed: bool,
    pub log: Option<&'a mut Log>,
}

impl<S: Storage> Fetcher<'_, S> {
    /// A texel that is out of range, or not resident, is 0.
    #[inline]
    pub fn texel(&mut self, level: u32, position: [u32; 3], sample: u32) -> Texel {
        let value = match self.view.address(level, position, sample) {
            Some(address) if self.memory.is_resident(address) => {
                self.view.read(self.memory, address, position)
            }
            address => {
                self.missed |= address.is_some();
                [0; 4]
            }
        };
        self.note(level, Some(position), value)
    }

    #[inline]
    pub fn note(&mut self, level: u32, position: Option<[u32; 3]>, value: Texel) -> Texel {
        if let Some(log) = &mut self.log {
            log.texels.push(TexelRead { level, position, value, share: log.share });
        }
        value
    }
}
