//! What a pipeline tells the compiler about a shader.

use std::str::FromStr;

/// How a SPIR-V module is compiled. Start from [`Options::default`], and set fields.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The name of the entry point; `None` takes the only one.
    pub entry_point: Option<String>,
    /// The entry point's stage, where several entry points have one name.
    pub stage: Option<crate::Stage>,
    /// Values for specialisation constants, by id. The last one for an id counts.
    pub spec_constants: Vec<(u32, SpecValue)>,
    /// How colours are exported, by location. The others are [`ColorFormat::Rgba32`].
    pub color_formats: Vec<(u32, ColorFormat)>,
    /// The locations of the vertex attributes that advance with the instance.
    pub instance_attributes: Vec<u32>,
    /// No index into a buffer, however large, wraps round to an offset within its bounds.
    pub robust_buffer_access: bool,
}

/// The value of a specialisation constant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum SpecValue {
    /// Its bits, as `VkSpecializationInfo` gives them. A boolean is true unless they are 0.
    Bits(u64),
    /// A whole number, for a constant of any type that can hold it.
    Integer(i64),
    /// A number for a floating-point constant.
    Float(f64),
}

impl FromStr for SpecValue {
    type Err = String;

    /// Reads `true`, `false`, a number, or bits after `0x`.
    fn from_str(text: &str) -> Result<Self, String> {
        let value = match (text, text.strip_prefix("0x")) {
            ("true" | "false", _) => Some(Self::Integer((text == "true").into())),
            (_, Some(digits)) => u64::from_str_radix(digits, 16).ok().map(Self::Bits),
            _ => text.parse().map(Self::Integer).or_else(|_| text.parse().map(Self::Float)).ok(),
        };
        value.ok_or_else(|| format!("{text:?} is not true, false, a number, or bits after 0x"))
    }
}

/// The form in which a fragment shader hands a colour to the hardware.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColorFormat {
    /// The colour has no attachment, and is dropped.
    None,
    /// 32 bits of red.
    R32,
    /// 32 bits each of red and green.
    Rg32,
    /// Four channels of 32 bits. It suits every attachment.
    #[default]
    Rgba32,
    /// Four halves: for 16-bit floats, and for normalized formats of up to 10 bits.
    Float16,
    /// For 16-bit unsigned normalized formats.
    Unorm16,
    /// For 16-bit signed normalized formats.
    Snorm16,
    /// For 16-bit unsigned integers.
    Uint16,
    /// For 16-bit signed integers.
    Sint16,
}

/// Each format's name, and its number in `SPI_SHADER_COL_FORMAT`.
const COLOR_FORMATS: [(ColorFormat, &str, u32); 9] = [
    (ColorFormat::None, "none", 0),
    (ColorFormat::R32, "r32", 1),
    (ColorFormat::Rg32, "rg32", 2),
    (ColorFormat::Rgba32, "rgba32", 9),
    (ColorFormat::Float16, "float16", 4),
    (ColorFormat::Unorm16, "unorm16", 5),
    (ColorFormat::Snorm16, "snorm16", 6),
    (ColorFormat::Uint16, "uint16", 7),
    (ColorFormat::Sint16, "sint16", 8),
];

impl ColorFormat {
    /// The name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        COLOR_FORMATS[self as usize].1
    }

    pub(crate) fn number(self) -> u32 {
        COLOR_FORMATS[self as usize].2
    }
}

impl FromStr for ColorFormat {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = COLOR_FORMATS.iter().find(|row| row.1 == text).map(|row| row.0);
        found
            .ok_or_else(|| format!("the formats are {}", COLOR_FORMATS.map(|row| row.1).join(", ")))
    }
}
