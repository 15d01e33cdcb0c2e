//! The contract between a function and its driver (the ABI): the modes that it runs in, and where
//! its arguments, results, LDS variables and scratch memory lie. Other passes ask this module.

mod attributes;
mod convention;
mod features;
mod frame;
mod kernel;
mod lds;
mod scratch;

pub use attributes::{Denormals, FloatMode, Settings};
pub use convention::{Argument, Passing, Signature, Source};
pub use features::FeatureLists;
pub use frame::{StackSlot, lay_out_frame};
pub use kernel::{ArgumentPlace, Launch, argument_places};
pub use lds::{Lds, LdsPlace};
pub use scratch::{DescriptorSource, ScratchSetup};

use crate::{Error, Options, Os, Result};
use std::ops::Range;
use texelc_ir::{self as ir, CallConv};
use texelc_isa::{Feature, Generation, Target};

/// What stays with a function's code, for the last passes and for the object's notes.
#[derive(Clone, Copy, Debug)]
pub struct FunctionInfo {
    /// The options' target with the function's `"target-features"`.
    pub target: Target,
    /// Always a shader's: a kernel is a compute shader that loads its arguments.
    pub call_conv: CallConv,
    pub float_mode: FloatMode,
    /// The least and the most lanes in a workgroup.
    pub workgroup_size: (u32, u32),
    /// Whether a pixel shader has colour or depth targets, and so must end with an export.
    pub color_export: bool,
    pub depth_export: bool,
    /// SGPRs that the compiler itself claims, before the arguments, and that the USER_SGPR field
    /// counts. They hold a pointer in `s[0:1]`: mesa3d's implicit buffer, or a kernel's arguments.
    pub user_sgprs: u16,
    /// Register counts to stay within.
    pub max_sgprs: Option<u32>,
    pub max_vgprs: Option<u32>,
    pub scratch: ScratchSetup,
    /// For an HSA kernel.
    pub launch: Option<Launch>,
    /// SPI_PS_INPUT_ADDR: the pixel-shader inputs that have VGPRs.
    pub ps_input_addr: u32,
    /// SPI_PS_INPUT_ENA: those that the hardware fills.
    pub ps_input_enable: u32,
}

/// What the hardware tells a compute shader about its place in the grid.
#[derive(Clone, Copy, Debug)]
pub enum SystemValue {
    /// Along axis 0, 1 or 2.
    WorkgroupId(u8),
    /// The wave's number in its workgroup.
    WaveId,
}

#[derive(Clone, Debug)]
pub struct Abi {
    pub info: FunctionInfo,
    pub settings: Settings,
    pub signature: Signature,
    pub lds: Lds,
    /// What the function asks for and does not get.
    pub warnings: Vec<Error>,
}

impl Abi {
    pub fn new(module: &ir::Module, function: &ir::Function, options: &Options) -> Result<Abi> {
        Abi::with_lists(module, function, options, &mut FeatureLists::default())
    }

    pub fn with_lists(
        module: &ir::Module,
        function: &ir::Function,
        options: &Options,
        lists: &mut FeatureLists,
    ) -> Result<Abi> {
        require_entry_point(function, options.os)?;
        let mut warnings = Vec::new();
        let settings = Settings::read(function, options, lists, &mut warnings)?;
        let lds = Lds::new(module, function, &settings, options.os)?;
        let launch =
            (options.os == Os::AmdHsa).then(|| Launch::new(module, function, &settings, &lds));
        let launch = launch.transpose()?;
        let signature = Signature::new(module, function, &settings, options.os, launch.as_ref())?;
        let scratch = ScratchSetup::new(&settings, signature.sgprs, options.os, launch.as_ref());
        // The base takes four more of the SGPRs that GFX7 and GFX8 can declare.
        let is_tight = scratch.sets_flat_base() && settings.target.generation() < Generation::Gfx9;
        let call_conv = settings.call_conv;
        let info = FunctionInfo {
            target: settings.target,
            call_conv,
            float_mode: settings.float_mode,
            workgroup_size: settings.workgroup_size,
            color_export: settings.color_export,
            depth_export: settings.depth_export,
            user_sgprs: signature.user_sgprs,
            max_sgprs: settings.max_sgprs.into_iter().chain(is_tight.then_some(80)).min(),
            max_vgprs: settings.max_vgprs,
            scratch,
            launch,
            ps_input_addr: signature.ps_input_addr,
            ps_input_enable: signature.ps_input_enable,
        };
        let warnings = warnings.into_iter().map(|warning| warning.or_at(function.offset)).collect();
        Ok(Abi { info, settings, signature, lds, warnings })
    }

    /// The SGPRs that hold something at entry. One more may hold the wave's scratch offset.
    pub fn input_sgprs(&self) -> u16 {
        self.signature.sgprs.max(self.info.scratch.last_sgpr())
    }

    /// The trap temporary, and the bits of it, in which GFX12 passes a system value. Before, the
    /// driver chooses its SGPR.
    pub fn architected(&self, value: SystemValue) -> Option<(u32, Range<u32>)> {
        let is_passed =
            self.info.target.has(Feature::ArchitectedSgprs) && self.info.call_conv == CallConv::Cs;
        is_passed.then_some(match value {
            SystemValue::WorkgroupId(0) => (9, 0..32),
            SystemValue::WorkgroupId(1) => (7, 0..16),
            SystemValue::WorkgroupId(_) => (7, 16..32),
            SystemValue::WaveId => (8, 25..30),
        })
    }

    /// Refuses scratch memory that the function's features lay out in another way. Spills decide
    /// this, so it is asked after allocation.
    pub fn check_scratch(&self, bytes: u32) -> Result<()> {
        match self.settings.other_scratch_layout.filter(|_| bytes > 0) {
            None => Ok(()),
            Some(feature) => Err(Error::unsupported(format!(
                "the function needs scratch memory, which is not supported with +{feature}"
            ))
            .with_remedy("leave the feature out, here and in the driver")),
        }
    }
}

/// Refuses callable functions, and entry points that the driver cannot launch.
pub fn require_entry_point(function: &ir::Function, os: Os) -> Result<()> {
    let (kind, remedy) = match (function.call_conv, os) {
        (CallConv::Kernel, Os::None | Os::AmdHsa) => return Ok(()),
        (CallConv::Kernel, _) => (
            "a kernel, and this driver runs only shaders",
            "compile it for amdhsa, or make it an amdgpu_cs compute shader",
        ),
        (shader, Os::AmdHsa) if shader.is_shader() => (
            "a shader, and HSA runs only kernels",
            "compile it for mesa3d or amdpal, or make it an amdgpu_kernel",
        ),
        (shader, _) if shader.is_shader() => return Ok(()),
        _ => (
            "a callable function, and only shaders and kernels are supported",
            "give it a calling convention such as amdgpu_ps, amdgpu_cs or amdgpu_kernel, \
             or call it from such a function",
        ),
    };
    let cause = format!("{:?} is {kind}", function.name);
    Err(Error::unsupported(cause).or_at(function.offset).with_remedy(remedy))
}
