//! One way to name a word of any memory, so that merged, split and narrowed accesses agree.

use super::values::{mix, mix_all};
use crate::world::{BufferPlace, FormatAccess, Place};
use std::fmt;
use texelc_isa::Generation;

/// The addresses that stand in for those that a compiler chooses, in LDS and in scratch memory.
pub const STAND_INS: std::ops::Range<u64> = 0x4000_0000..0x8000_0000;

/// A kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Space {
    Global,
    Buffer,
    Formatted,
    Image,
    Lds,
    /// The resource is the thread.
    Scratch,
    Attribute,
}

/// A byte of some memory. Different resources and elements never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub space: Space,
    /// A hash of the descriptor.
    pub resource: u64,
    /// A buffer's index, or a texel's coordinates.
    pub element: [u32; 4],
    /// For a texel: 16 times its level plus 4 times its channel.
    pub offset: u64,
}

impl Location {
    pub fn flat(space: Space, offset: u64) -> Self {
        Self { space, resource: 0, element: [0; 4], offset }
    }

    pub fn of(place: Place) -> Self {
        match place {
            Place::Global(address) => Self::flat(Space::Global, address),
            Place::Buffer(BufferPlace { descriptor, index, offset }) => Self {
                space: Space::Buffer,
                resource: mix_all(0, &descriptor),
                element: [index.unwrap_or(0), index.is_some().into(), 0, 0],
                offset: offset.into(),
            },
        }
    }

    /// The word that holds a channel of a formatted access. Channels of a plain format are named by
    /// their own byte offset, because a compiler may merge two loads into one of a wider format.
    pub fn of_channel(access: &FormatAccess, channel: u32, generation: Generation) -> Self {
        let element = Self::of(Place::Buffer(access.place));
        let (format, offset) = match access
            .format
            .and_then(|format| plain_format(format, generation))
        {
            Some((bytes, channels, number)) if channel < channels => {
                (bytes << 4 | number, access.place.offset.wrapping_add(channel * bytes))
            }
            _ => (access.format.map_or(0x100, u32::from) << 10 | channel << 8, access.place.offset),
        };
        let resource = mix(element.resource, format.into());
        Self { space: Space::Formatted, resource, offset: u64::from(offset) * 4, ..element }
    }

    pub fn plus(self, bytes: u64) -> Self {
        let offset = self.offset.wrapping_add(bytes);
        let wraps = matches!(self.space, Space::Buffer | Space::Lds | Space::Scratch);
        Self { offset: if wraps { offset & 0xffff_ffff } else { offset }, ..self }
    }

    /// The start of the word that holds this byte.
    pub fn word(self) -> Self {
        Self { offset: self.offset & !3, ..self }
    }

    /// Whether it belongs to an LDS variable whose place is the compiler's choice.
    pub fn is_stand_in(&self) -> bool {
        self.space == Space::Lds && STAND_INS.contains(&self.offset)
    }

    pub fn hash(&self) -> u64 {
        mix(mix_all(mix(self.space as u64, self.resource), &self.element), self.offset)
    }
}

/// The bytes in a channel, the channels and the kind of number of a format whose channels are alike.
fn plain_format(format: u8, generation: Generation) -> Option<(u32, u32, u32)> {
    let format = u32::from(format);
    // Bytes, channels, the data format before GFX10, and the first format on GFX10 and from GFX11.
    const FORMATS: [[u32; 5]; 10] = [
        [1, 1, 1, 1, 1],
        [2, 1, 2, 7, 7],
        [1, 2, 3, 14, 14],
        [4, 1, 4, 20, 20],
        [2, 2, 5, 23, 23],
        [1, 4, 10, 56, 42],
        [4, 2, 11, 62, 48],
        [2, 4, 12, 65, 51],
        [4, 3, 13, 72, 58],
        [4, 4, 14, 75, 61],
    ];
    FORMATS.into_iter().find_map(|[bytes, channels, old, gfx10, gfx11]| {
        if generation < Generation::Gfx10 {
            return (format & 15 == old).then_some((bytes, channels, format >> 4));
        }
        let number =
            format.checked_sub(if generation < Generation::Gfx11 { gfx10 } else { gfx11 })?;
        (number < [6, 7, 3][bytes as usize / 2]).then_some((bytes, channels, number))
    })
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { offset, element, .. } = *self;
        let resource = self.resource as u16;
        let index =
            if element[1] == 1 { format!("element {} of ", element[0]) } else { String::new() };
        match self.space {
            Space::Global => write!(f, "address {offset:#x}"),
            Space::Buffer => write!(f, "offset {offset:#x} of {index}buffer {resource:04x}"),
            Space::Formatted => {
                write!(f, "offset {:#x} of {index}formatted buffer {resource:04x}", offset / 4)
            }
            Space::Image => {
                let (level, channel) = (offset / 16, offset / 4 % 4);
                write!(
                    f,
                    "channel {channel} of texel {element:?} at level {level} of image {resource:04x}"
                )
            }
            Space::Lds => write!(f, "LDS address {offset:#x}"),
            Space::Scratch => write!(f, "scratch address {offset:#x}"),
            Space::Attribute => write!(f, "attribute {}", element[1]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merged_typed_load_names_the_same_words() {
        let channel = |format, offset, channel| {
            let place = BufferPlace { descriptor: [1, 2, 3, 4], index: Some(5), offset };
            Location::of_channel(
                &FormatAccess { place, format: Some(format), d16: false },
                channel,
                Generation::Gfx10,
            )
        };
        let (one_float, two_floats, two_integers) = (22, 64, 62);
        assert_eq!(channel(one_float, 12, 0), channel(two_floats, 8, 1));
        assert_ne!(channel(one_float, 12, 0), channel(two_integers, 8, 1));
        assert_ne!(channel(one_float, 12, 0), channel(one_float, 8, 1));
    }
}
