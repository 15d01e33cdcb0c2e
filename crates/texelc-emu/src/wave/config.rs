//! The resources that an object declares, from `.AMDGPU.config` or from PAL's metadata.

use crate::float::{Denormals, FloatMode};
use rmpv::Value;
use texelc_isa::{Feature, Generation, Target};

/// The first resource register of each hardware stage, and the stage's name in PAL's metadata.
const STAGES: [(u32, &str); 7] = [
    (0xb028, ".ps"),
    (0xb128, ".vs"),
    (0xb228, ".gs"),
    (0xb328, ".es"),
    (0xb428, ".hs"),
    (0xb528, ".ls"),
    (COMPUTE_RSRC1, ".cs"),
];
const COMPUTE_RSRC1: u32 = 0xb848;
const COMPUTE_RSRC2: u32 = 0xb84c;
const COMPUTE_SCRATCH: u32 = 0xb860;
const GRAPHICS_SCRATCH: u32 = 0x286e8;
const PS_INPUT_ENA: u32 = 0x286cc;
const PS_INPUT_ADDR: u32 = 0x286d0;

/// The bits of the two pixel-shader input registers, as newer PAL metadata names them.
#[rustfmt::skip]
const PS_INPUTS: [&str; 16] = [
    ".persp_sample_ena", ".persp_center_ena", ".persp_centroid_ena", ".persp_pull_model_ena",
    ".linear_sample_ena", ".linear_center_ena", ".linear_centroid_ena", ".line_stipple_tex_ena",
    ".pos_x_float_ena", ".pos_y_float_ena", ".pos_z_float_ena", ".pos_w_float_ena",
    ".front_face_ena", ".ancillary_ena", ".sample_coverage_ena", ".pos_fixed_pt_ena",
];

/// The most scratch memory that the emulator gives a lane, in bytes.
pub const MAX_SCRATCH_BYTES: u32 = 1 << 18;

/// What a function asks of the driver. What the object leaves open has no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// With `vcc`; 128 where the hardware gives every wave all of them.
    pub sgprs: u32,
    pub vgprs: u32,
    /// Per lane.
    pub scratch_bytes: u32,
    /// The LDS that the compiler laid out itself, if the stage states it. LDS symbols come after it.
    pub lds_bytes: Option<u32>,
    /// For single precision, and for half and double. The driver sets what the object leaves open.
    pub denormals: Option<[Denormals; 2]>,
    pub dx10_clamp: Option<bool>,
    pub ieee_bit: Option<bool>,
    /// The pixel-shader inputs that get values.
    pub ps_input_ena: Option<u32>,
    /// The pixel-shader inputs that get registers.
    pub ps_input_addr: Option<u32>,
}

impl Default for Config {
    fn default() -> Self {
        Config {
            sgprs: 128,
            vgprs: 256,
            scratch_bytes: 0,
            lds_bytes: None,
            denormals: None,
            dx10_clamp: None,
            ieee_bit: None,
            ps_input_ena: None,
            ps_input_addr: None,
        }
    }
}

fn denormals(field: u32) -> Option<[Denormals; 2]> {
    Some([4, 6].map(|shift| Denormals::from_field(field >> shift)))
}

/// The unit in which the resource registers count LDS, in bytes.
fn lds_granule(target: Target) -> u32 {
    match target.generation() {
        Generation::Gfx6 => 256,
        _ if target.has(Feature::Gfx950Insts) => 1280,
        _ => 512,
    }
}

fn register_pairs(bytes: &[u8]) -> impl Iterator<Item = (u32, u32)> {
    let words = bytes.as_chunks::<8>().0.iter().map(|pair| u64::from_le_bytes(*pair));
    words.map(|pair| (pair as u32, (pair >> 32) as u32))
}

fn starts_stage(register: u32) -> bool {
    STAGES.iter().any(|stage| stage.0 == register)
}

impl Config {
    /// The mode in which a wave starts, if the driver would choose `default`.
    pub fn float_mode(&self, default: FloatMode) -> FloatMode {
        let [single, half_and_double] =
            self.denormals.unwrap_or([default.single, default.half_and_double]);
        FloatMode {
            single,
            half_and_double,
            dx10_clamp: self.dx10_clamp.unwrap_or(default.dx10_clamp),
            ieee_bit: self.ieee_bit.unwrap_or(default.ieee_bit),
        }
    }

    /// The runs of registers in the section `.AMDGPU.config`, one for each function.
    pub(super) fn mesa_runs(section: &[u8]) -> Vec<Vec<(u32, u32)>> {
        let pairs: Vec<_> =
            register_pairs(section).skip_while(|pair| !starts_stage(pair.0)).collect();
        pairs.chunk_by(|_, next| !starts_stage(next.0)).map(<[_]>::to_vec).collect()
    }

    pub(super) fn from_mesa(run: &[(u32, u32)], target: Target) -> Config {
        let mut config = Config::default();
        for &(register, value) in run {
            // Mesa sets the float mode of the graphics stages itself.
            config.set_register(register, value, register == COMPUTE_RSRC1, target);
        }
        config
    }

    /// From a kernel descriptor's first resource word.
    pub(crate) fn from_compute(rsrc1: u32, target: Target) -> Config {
        Config::from_mesa(&[(COMPUTE_RSRC1, rsrc1)], target)
    }

    /// From the MessagePack of PAL's note; `None` if that is damaged.
    pub(super) fn from_pal(note: &[u8], function: &str, target: Target) -> Option<Config> {
        let document = texelc_isa::elf::read_message_pack(note)?;
        let tokens = tokens(&document);
        let stage_of =
            |token: &Token| STAGES.iter().find(|s| *token == Token::Text(s.1.as_bytes()));
        let entry = [Token::Text(b".entry_point_symbol"), Token::Text(function.as_bytes())];
        let named = tokens.windows(2).position(|pair| pair == entry);
        let own = match named {
            Some(at) => tokens[..at].iter().rev().find_map(stage_of),
            None => tokens.iter().find_map(stage_of),
        };
        let (mut config, mut stage, mut inputs_enabled) = (Config::default(), None, false);
        for (at, token) in tokens.iter().enumerate() {
            stage = stage_of(token).or(stage);
            match (token, tokens.get(at + 1)) {
                (Token::Text(b".registers"), Some(&Token::Map(count))) => {
                    for pair in tokens[at + 2..].chunks(2).take(count as usize) {
                        let &[Token::Number(register), Token::Number(value)] = pair else { break };
                        let register = register.wrapping_mul(4);
                        let first = match register {
                            COMPUTE_RSRC2 => COMPUTE_RSRC1,
                            register => register,
                        };
                        if !starts_stage(first) || own.is_some_and(|own| own.0 == first) {
                            config.set_register(register, value, true, target);
                        }
                    }
                }
                (Token::Text(b".spi_ps_input_ena"), _) => inputs_enabled = true,
                (Token::Text(b".spi_ps_input_addr"), _) => inputs_enabled = false,
                (Token::Text(key), Some(&Token::Number(value))) => {
                    if let Some(bit) = PS_INPUTS.iter().position(|name| name.as_bytes() == *key) {
                        let Config { ps_input_ena: ena, ps_input_addr: addr, .. } = &mut config;
                        *if inputs_enabled { ena } else { addr }.get_or_insert(0) |=
                            (value & 1) << bit;
                    } else if stage == own {
                        config.set_key(key, value, target);
                    }
                }
                _ => {}
            }
        }
        Some(config)
    }

    fn set_key(&mut self, key: &[u8], value: u32, target: Target) {
        match key {
            b".scratch_memory_size" => self.scratch_bytes = value.min(MAX_SCRATCH_BYTES),
            b".lds_size" => self.lds_bytes = Some(value),
            b".float_mode" => self.denormals = denormals(value),
            b".ieee_mode" => self.ieee_bit = Some(value != 0),
            b".vgpr_count" => {
                self.vgprs = value.clamp(1, 512).next_multiple_of(target.vgpr_encoding_granule());
            }
            _ => {}
        }
    }

    fn set_register(&mut self, register: u32, value: u32, has_float_mode: bool, target: Target) {
        let generation = target.generation();
        match register {
            _ if starts_stage(register) => {
                self.vgprs = ((value & 0x3f) + 1) * target.vgpr_encoding_granule();
                if generation < Generation::Gfx10 {
                    self.sgprs = ((value >> 6 & 15) + 1) * 8;
                }
                if has_float_mode {
                    self.denormals = denormals(value >> 12);
                    self.dx10_clamp = Some(value >> 21 & 1 != 0);
                    self.ieee_bit = Some(value >> 23 & 1 != 0);
                }
            }
            COMPUTE_RSRC2 => self.lds_bytes = Some((value >> 15 & 0x1ff) * lds_granule(target)),
            COMPUTE_SCRATCH | GRAPHICS_SCRATCH => {
                let granule = if generation >= Generation::Gfx11 { 256 } else { 1024 };
                self.scratch_bytes =
                    ((value >> 12) * (granule / target.wave_size())).min(MAX_SCRATCH_BYTES);
            }
            PS_INPUT_ENA => self.ps_input_ena = Some(value),
            PS_INPUT_ADDR => self.ps_input_addr = Some(value),
            _ => {}
        }
    }
}

/// A MessagePack value, or the head of a container.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Token<'a> {
    Text(&'a [u8]),
    Number(u32),
    Map(u32),
    Other,
}

/// The values in the order of the file. Nesting is not needed to find the keys.
fn tokens(document: &Value) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), vec![document]);
    while let Some(value) = rest.pop() {
        tokens.push(match value {
            Value::String(text) => Token::Text(text.as_bytes()),
            Value::Boolean(flag) => Token::Number((*flag).into()),
            Value::Integer(number) => {
                number.as_u64().map_or(Token::Other, |n| Token::Number(n as u32))
            }
            Value::Map(entries) => {
                rest.extend(entries.iter().rev().flat_map(|(key, value)| [value, key]));
                Token::Map(entries.len() as u32)
            }
            Value::Array(items) => {
                rest.extend(items.iter().rev());
                Token::Other
            }
            _ => Token::Other,
        });
    }
    tokens
}
