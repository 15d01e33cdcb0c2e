//! A function's `"key"="value"` attributes. Each is honoured, refused, or known to be a hint;
//! `docs/attributes.md` has the same lists.

use super::features::{self, FeatureLists};
use crate::{Dialect, Error, Options, Result};
use texelc_ir::{self as ir, CallConv};
use texelc_isa::{Generation, Target};

/// Attributes of the AMDGPU back end that only steer its choices, or speak of what is refused where
/// it is used (accumulation registers). A name that ends in `-` is a prefix.
const HINTS: &[&str] = &[
    UNUSED_INPUT,
    "amdgpu-agpr-alloc",
    "amdgpu-cluster-dims",
    "amdgpu-expand-waitcnt-profiling",
    "amdgpu-max-memory-cluster-dwords",
    "amdgpu-max-num-workgroups",
    "amdgpu-max-work-group-size",
    "amdgpu-memory-bound",
    "amdgpu-post-ra-direction",
    "amdgpu-promote-alloca-",
    "amdgpu-sched-strategy",
    "amdgpu-sgpr-hazard-",
    "amdgpu-unroll-threshold",
    "amdgpu-wave-limiter",
    "amdgpu-wave-priority-threshold",
    "amdgpu-waves-per-eu",
    "amdgpu-work-group-info-arg-no",
];

/// Starts most attributes of a kernel.
const UNUSED_INPUT: &str = "amdgpu-no-";

/// The most that M0 can say.
const MAX_GDS_BYTES: u32 = 0xffff;

/// Whether denormal floats are kept, rather than flushed to zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Denormals {
    pub input: bool,
    pub output: bool,
}

impl Denormals {
    /// Whether a result may be a denormal that the next instruction reads as zero.
    pub fn are_lost_between(self) -> bool {
        self.output && !self.input
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode {
    pub f32: Denormals,
    pub f16_f64: Denormals,
    /// Minimum and maximum see signalling NaNs, and output modifiers do nothing.
    pub ieee: bool,
    /// The clamp bit turns a NaN into 0.
    pub dx10_clamp: bool,
}

impl FloatMode {
    /// The FLOAT_MODE field of a shader's first resource word. Rounding is to nearest even.
    pub fn bits(self) -> u32 {
        let field = |mode: Denormals| u32::from(mode.input) | u32::from(mode.output) << 1;
        field(self.f32) << 4 | field(self.f16_f64) << 6
    }

    /// Whether 32-bit denormals are both read and written as zero.
    pub fn flushes_f32(self) -> bool {
        !self.f32.input && !self.f32.output
    }
}

/// What the attributes settle.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub(super) target: Target,
    pub(super) call_conv: CallConv,
    pub(super) float_mode: FloatMode,
    pub(super) workgroup_size: (u32, u32),
    pub(super) color_export: bool,
    pub(super) depth_export: bool,
    pub(super) max_sgprs: Option<u32>,
    pub(super) max_vgprs: Option<u32>,
    /// PAL: the high half of the global table's address, where it is not the program counter's.
    pub(super) global_table_high_bits: Option<u32>,
    /// The pixel-shader inputs that get registers even if they are not used.
    pub(super) initial_ps_inputs: u32,
    /// LDS that is taken before the function's own variables.
    pub(super) reserved_lds: u32,
    /// The bytes of a kernel's hidden arguments, if it reads any.
    pub(super) hidden_bytes: u32,
    /// A feature under which the driver expects scratch memory to be reached in another way.
    pub(super) other_scratch_layout: Option<&'static str>,
    /// A shader for GFX9 or GFX10 reaches scratch memory without a descriptor.
    pub(super) has_flat_scratch: bool,
    /// The high half of the address behind a 32-bit constant pointer.
    pub address_high_bits: u32,
    /// How much of the global data share the shader may reach.
    pub gds_bytes: u32,
    /// Returned values must be computed in whole-quad mode.
    pub wqm_outputs: bool,
    /// The fewest words of an image's address that are scattered, where they need not be.
    pub nsa_threshold: u32,
}

impl Settings {
    pub(super) fn read(
        function: &ir::Function,
        options: &Options,
        lists: &mut FeatureLists,
        warnings: &mut Vec<Error>,
    ) -> Result<Settings> {
        let list = function.attribute("target-features").unwrap_or_default();
        let (target, other_scratch_layout) = lists.settle(list, options, warnings)?;
        let mut settings =
            Settings { other_scratch_layout, ..Self::usual(function, target, options) };
        if function.call_conv.is_shader() {
            let layout =
                settings.other_scratch_layout.take_if(|name| *name == features::FLAT_SCRATCH);
            settings.has_flat_scratch = layout.is_some();
        }
        let mut f32_denormals = None;
        for (key, value) in &function.attributes {
            let attribute = Attribute { key, value };
            match &**key {
                key if key.starts_with(UNUSED_INPUT) => {}
                "denormal-fp-math" => {
                    settings.float_mode.f16_f64 = attribute.denormals(warnings)?
                }
                "denormal-fp-math-f32" => f32_denormals = Some(attribute.denormals(warnings)?),
                _ => settings.apply(attribute, warnings)?,
            }
        }
        if let Some(size) =
            function.required_size().filter(|_| function.call_conv == CallConv::Kernel)
        {
            settings.workgroup_size = (size.iter().product(), size.iter().product());
        }
        settings.float_mode.f32 = f32_denormals.unwrap_or(settings.float_mode.f16_f64);
        if target.generation() >= Generation::Gfx12 {
            // The two mode bits are gone.
            (settings.float_mode.ieee, settings.float_mode.dx10_clamp) = (false, true);
        }
        Ok(settings)
    }

    fn usual(function: &ir::Function, target: Target, options: &Options) -> Settings {
        let is_kernel = function.call_conv == CallConv::Kernel;
        let call_conv = if is_kernel { CallConv::Cs } else { function.call_conv };
        let kept = Denormals { input: true, output: true };
        Settings {
            target,
            call_conv,
            float_mode: FloatMode { f32: kept, f16_f64: kept, ieee: is_kernel, dx10_clamp: true },
            workgroup_size: (1, if call_conv == CallConv::Cs { 1024 } else { target.wave_size() }),
            color_export: call_conv == CallConv::Ps,
            depth_export: false,
            global_table_high_bits: None,
            initial_ps_inputs: 0,
            reserved_lds: 0,
            hidden_bytes: 256,
            other_scratch_layout: None,
            address_high_bits: 0,
            gds_bytes: MAX_GDS_BYTES,
            has_flat_scratch: false,
            max_sgprs: None,
            max_vgprs: None,
            wqm_outputs: false,
            // Two scattered registers cost no more than the move that would join them.
            nsa_threshold: if options.dialect >= Dialect::Llvm22 { 2 } else { 3 },
        }
    }

    fn apply(&mut self, attribute: Attribute, warnings: &mut Vec<Error>) -> Result<()> {
        let positive = || attribute.number().map(|count| (count > 0).then_some(count));
        match attribute.key {
            "amdgpu-ieee" => self.float_mode.ieee = attribute.value == "true",
            "amdgpu-dx10-clamp" => self.float_mode.dx10_clamp = attribute.value != "false",
            "amdgpu-flat-work-group-size" => self.workgroup_size = attribute.workgroup_size()?,
            "amdgpu-gds-size" => {
                self.gds_bytes = Some(attribute.number()?)
                    .filter(|bytes| (1..MAX_GDS_BYTES).contains(bytes))
                    .unwrap_or(MAX_GDS_BYTES)
            }
            "amdgpu-32bit-address-high-bits" => self.address_high_bits = attribute.number()?,
            "amdgpu-git-ptr-high" => {
                self.global_table_high_bits = Some(attribute.number()?).filter(|&bits| bits != !0)
            }
            "amdgpu-num-sgpr" => self.max_sgprs = positive()?,
            "amdgpu-num-vgpr" => self.max_vgprs = positive()?,
            "amdgpu-color-export" => self.color_export = attribute.number()? != 0,
            "amdgpu-depth-export" => self.depth_export = attribute.number()? != 0,
            "amdgpu-ps-wqm-outputs" => self.wqm_outputs = true,
            "amdgpu-nsa-threshold" => {
                self.nsa_threshold = positive()?.map_or(self.nsa_threshold, |count| count.max(2))
            }
            "amdgpu-lds-size" => self.reserved_lds = attribute.first_number()?,
            "amdgpu-implicitarg-num-bytes" => self.hidden_bytes = attribute.number()?.min(1 << 20),
            "InitialPSInputAddr" => self.initial_ps_inputs = attribute.number()?,
            "amdgpu-dynamic-vgpr-block-size" if attribute.number()? != 0 => {
                return Err(features::dynamic_vgprs());
            }
            // The reader has turned the second into each atomic's metadata.
            "amdgpu-dynamic-vgpr-block-size" | "amdgpu-unsafe-fp-atomics" => {}
            key if key.starts_with("amdgpu-") && !is_hint(key) => warnings.push(
                Error::invalid(format!("the unknown attribute {key:?} is ignored"))
                    .with_remedy("check its spelling; texelc knows the attributes of LLVM 22"),
            ),
            _ => {}
        }
        Ok(())
    }
}

fn is_hint(key: &str) -> bool {
    HINTS.iter().any(|hint| if hint.ends_with('-') { key.starts_with(hint) } else { key == *hint })
}

#[derive(Clone, Copy)]
struct Attribute<'a> {
    key: &'a str,
    value: &'a str,
}

impl Attribute<'_> {
    fn parse<T>(self, form: &str, read: impl Fn(&str) -> Option<T>) -> Result<T> {
        read(self.value).ok_or_else(|| {
            Error::invalid(format!("the attribute {:?} cannot be {:?}", self.key, self.value))
                .with_remedy(format!("it takes {form}"))
        })
    }

    fn number(self) -> Result<u32> {
        self.parse("a 32-bit number", number)
    }

    fn first_number(self) -> Result<u32> {
        self.parse("\"least\" or \"least,most\"", |text| number(text.split(',').next()?))
    }

    fn workgroup_size(self) -> Result<(u32, u32)> {
        self.parse("\"least,most\", each from 1 to 1024", |text| {
            let (least, most) = text.split_once(',')?;
            Some((number(least)?, number(most)?))
                .filter(|&(least, most)| least <= most && most <= 1024)
        })
    }

    /// The hardware's flushing keeps the sign, so under `positive-zero` it is left off, as in llc.
    fn denormals(self, warnings: &mut Vec<Error>) -> Result<Denormals> {
        let keeps = |mode: &str| match mode.trim() {
            "" | "ieee" | "dynamic" | "positive-zero" => Some(true),
            "preserve-sign" => Some(false),
            _ => None,
        };
        let (output, input) = self.value.split_once(',').unwrap_or((self.value, self.value));
        if input.trim() == "positive-zero" {
            warnings.push(
                Error::unsupported(
                    "the GPU cannot read denormals as +0, so they keep their values",
                )
                .with_remedy("write preserve-sign to have them flushed"),
            );
        }
        self.parse("\"output,input\", each ieee or preserve-sign", |_| {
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
