//! What a function's attributes and calling convention settle.

use texelc_ir::{self as ir, CallConv};
use texelc_isa::{Generation, Target};

use super::PhysReg;
use crate::{Dialect, Error, Options, Os, Result};

/// Whether denormal floats are kept, rather than flushed to zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Denormals {
    pub input: bool,
    pub output: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode {
    pub f32: Denormals,
    pub f16_f64: Denormals,
    pub ieee: bool,
    pub dx10_clamp: bool,
}

impl FloatMode {
    /// The FLOAT_MODE field of a shader's first resource word. Rounding is to nearest even.
    pub fn bits(self) -> u32 {
        let field = |mode: Denormals| u32::from(mode.input) | u32::from(mode.output) << 1;
        field(self.f32) << 4 | field(self.f16_f64) << 6
    }
}

#[derive(Clone, Debug)]
pub struct FunctionInfo {
    /// The options' target with the function's `"target-features"`.
    pub target: Target,
    /// Always a shader's: a kernel is a compute shader that loads its arguments.
    pub call_conv: CallConv,
    pub float_mode: FloatMode,
    /// The least and the most lanes in a workgroup.
    pub workgroup_size: (u32, u32),
    /// The high half of the address behind a 32-bit constant pointer.
    pub address_high_bits: u32,
    /// PAL: the high half of the global table's address, where it is not the program counter's.
    pub global_table_high_bits: Option<u32>,
    /// `"amdgpu-num-sgpr"` and `"amdgpu-num-vgpr"`: register counts to stay within.
    pub max_sgprs: Option<u32>,
    pub max_vgprs: Option<u32>,
    /// Whether a pixel shader has colour or depth targets, and so must end with an export.
    pub color_export: bool,
    pub depth_export: bool,
    /// Returned values must be computed in whole-quad mode.
    pub wqm_outputs: bool,
    /// The fewest address dwords that llc scatters.
    pub nsa_threshold: u32,

    /// SGPRs that the compiler itself claims, before the arguments, and that the USER_SGPR field
    /// counts. They hold a pointer in `s[0:1]`: mesa3d's implicit buffer, or a kernel's arguments.
    pub user_sgprs: u16,
    /// Registers that hold something at entry, used or not; the scratch offset is not counted.
    pub input_sgprs: u16,
    pub input_vgprs: u16,
    /// The SGPR with the wave's scratch offset, where the hardware does not set up scratch.
    pub scratch_offset: Option<u16>,
    /// SPI_PS_INPUT_ADDR: the pixel-shader inputs that have VGPRs.
    pub ps_input_addr: u32,
    /// SPI_PS_INPUT_ENA: those that the hardware fills.
    pub ps_input_enable: u32,
    /// Where each operand of a return goes.
    pub returns: Vec<PhysReg>,
}

impl FunctionInfo {
    /// Reads the attributes. The calling convention's fields are left for the translator.
    pub(super) fn new(function: &ir::Function, options: &Options) -> Result<Self> {
        require_entry_point(function, options.os)?;
        let call_conv =
            if function.call_conv == CallConv::Kernel { CallConv::Cs } else { function.call_conv };
        let features = function.attribute("target-features").unwrap_or_default();
        let target = options
            .target
            .with_features(features)
            .map_err(|error| Error::new(error.to_string()))?;
        let attributes = Attributes(function);
        let is_pixel = function.call_conv == CallConv::Ps;
        let f16_f64 = attributes.denormals("denormal-fp-math")?;
        let f16_f64 = f16_f64.unwrap_or(Denormals { input: true, output: true });
        let largest_group = if call_conv == CallConv::Cs { 1024 } else { target.wave_size() };
        let nsa_threshold = attributes.number("amdgpu-nsa-threshold")?.filter(|&count| count > 0);
        let usual_threshold = if options.dialect >= Dialect::Llvm22 { 2 } else { 3 };
        let always_scattered = target.generation() >= Generation::Gfx12;
        Ok(Self {
            target,
            call_conv,
            float_mode: FloatMode {
                f32: attributes.denormals("denormal-fp-math-f32")?.unwrap_or(f16_f64),
                f16_f64,
                ieee: function.attribute("amdgpu-ieee") == Some("true"),
                dx10_clamp: function.attribute("amdgpu-dx10-clamp").is_none_or(|on| on == "true"),
            },
            workgroup_size: attributes.workgroup_size()?.unwrap_or((1, largest_group)),
            address_high_bits: attributes.number("amdgpu-32bit-address-high-bits")?.unwrap_or(0),
            global_table_high_bits: attributes
                .number("amdgpu-git-ptr-high")?
                .filter(|&bits| bits != u32::MAX),
            max_sgprs: attributes.number("amdgpu-num-sgpr")?.filter(|&count| count > 0),
            max_vgprs: attributes.number("amdgpu-num-vgpr")?.filter(|&count| count > 0),
            color_export: attributes.number("amdgpu-color-export")?.map_or(is_pixel, |on| on != 0),
            depth_export: attributes.number("amdgpu-depth-export")?.is_some_and(|on| on != 0),
            wqm_outputs: function.attribute("amdgpu-ps-wqm-outputs").is_some(),
            nsa_threshold: if always_scattered {
                0
            } else {
                nsa_threshold.unwrap_or(usual_threshold).max(2)
            },
            user_sgprs: 0,
            input_sgprs: 0,
            input_vgprs: 0,
            scratch_offset: None,
            ps_input_addr: attributes
                .number("InitialPSInputAddr")?
                .filter(|_| is_pixel)
                .unwrap_or(0),
            ps_input_enable: 0,
            returns: Vec::new(),
        })
    }
}

/// Refuses callable functions, and kernels for a driver that wants a kernel descriptor.
pub fn require_entry_point(function: &ir::Function, os: Os) -> Result<()> {
    let (kind, remedy) = match function.call_conv {
        shader if shader.is_shader() => return Ok(()),
        CallConv::Kernel if os == Os::None => return Ok(()),
        CallConv::Kernel => ("a kernel", "make it an amdgpu_cs compute shader, or use llc"),
        _ => (
            "a callable function",
            "give it a shader's calling convention, such as amdgpu_ps, amdgpu_vs or amdgpu_cs, \
             or inline it into its callers",
        ),
    };
    let cause = format!("{:?} is {kind}, and only shaders are supported", function.name);
    Err(Error::at(function.offset, cause).with_remedy(remedy))
}

struct Attributes<'a>(&'a ir::Function);

impl Attributes<'_> {
    fn parse<T>(
        &self,
        key: &str,
        form: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(text) = self.0.attribute(key) else { return Ok(None) };
        read(text).map(Some).ok_or_else(|| {
            Error::new(format!("the attribute {key:?} cannot be {text:?}"))
                .with_remedy(format!("it takes {form}"))
        })
    }

    fn number(&self, key: &str) -> Result<Option<u32>> {
        self.parse(key, "a 32-bit number", number)
    }

    fn workgroup_size(&self) -> Result<Option<(u32, u32)>> {
        self.parse("amdgpu-flat-work-group-size", "\"least,most\", each from 1 to 1024", |text| {
            let (least, most) = text.split_once(',')?;
            Some((number(least)?, number(most)?))
                .filter(|&(least, most)| least <= most && most <= 1024)
        })
    }

    fn denormals(&self, key: &str) -> Result<Option<Denormals>> {
        let keeps = |mode: &str| match mode.trim() {
            "" | "ieee" | "dynamic" => Some(true),
            "preserve-sign" | "positive-zero" => Some(false),
            _ => None,
        };
        self.parse(key, "\"output,input\", each ieee or preserve-sign", |text| {
            let (output, input) = text.split_once(',').unwrap_or((text, text));
            Some(Denormals { input: keeps(input)?, output: keeps(output)? })
        })
    }
}

fn number(text: &str) -> Option<u32> {
    let text = text.trim();
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().or_else(|_| text.parse().map(i32::cast_unsigned)).ok(),
    }
}
