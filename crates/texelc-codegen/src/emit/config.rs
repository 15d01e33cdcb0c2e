//! The hardware registers that launch a shader, and `.AMDGPU.config`, which lists them.

use crate::finish::CompiledFunction;
use smallvec::SmallVec;
use texelc_ir::CallConv;
use texelc_isa::{Feature, Generation};

pub const SPI_PS_INPUT_ENA: u32 = 0x286cc;
pub const SPI_PS_INPUT_ADDR: u32 = 0x286d0;
const SPI_TMPRING_SIZE: u32 = 0x286e8;
const COMPUTE_TMPRING_SIZE: u32 = 0xb860;
/// Not registers: Mesa reads these two keys for its statistics.
const SPILLED_SGPRS: u32 = 4;
const SPILLED_VGPRS: u32 = 8;

/// The byte address of a stage's first resource register. The second follows it.
pub fn resource_register(stage: CallConv) -> u32 {
    match stage {
        CallConv::Ps => 0xb028,
        CallConv::Vs => 0xb128,
        CallConv::Gs => 0xb228,
        CallConv::Es => 0xb328,
        CallConv::Hs => 0xb428,
        CallConv::Ls => 0xb528,
        _ => 0xb848,
    }
}

/// The name of a register that [`words`] lists.
pub fn register_name(register: u32) -> String {
    let number = if register & 4 == 0 { 1 } else { 2 };
    match register {
        SPI_PS_INPUT_ENA => "SPI_PS_INPUT_ENA".into(),
        SPI_PS_INPUT_ADDR => "SPI_PS_INPUT_ADDR".into(),
        SPI_TMPRING_SIZE => "SPI_TMPRING_SIZE".into(),
        COMPUTE_TMPRING_SIZE => "COMPUTE_TMPRING_SIZE".into(),
        SPILLED_SGPRS => "spilled SGPRs".into(),
        SPILLED_VGPRS => "spilled VGPRs".into(),
        _ => match ["PS", "VS", "GS", "ES", "HS", "LS"].get(register as usize >> 8 & 15) {
            Some(stage) => format!("SPI_SHADER_PGM_RSRC{number}_{stage}"),
            None => format!("COMPUTE_PGM_RSRC{number}"),
        },
    }
}

/// The register counts of the first resource word.
fn register_blocks(function: &CompiledFunction) -> u32 {
    let target = function.info.target;
    let blocks = |count: u32, granule: u32| count.max(1).div_ceil(granule) - 1;
    let sgprs =
        if target.generation() < Generation::Gfx10 { blocks(function.usage.sgprs, 8) } else { 0 };
    blocks(function.usage.vgprs, target.vgpr_encoding_granule()) | sgprs << 6
}

/// The whole first resource word.
pub fn first_resource_word(function: &CompiledFunction) -> u32 {
    let (target, mode) = (function.info.target, function.info.float_mode);
    let mut word = register_blocks(function) | mode.bits() << 12;
    if target.generation() < Generation::Gfx12 {
        word |= u32::from(mode.dx10_clamp) << 21 | u32::from(mode.ieee) << 23;
    }
    if target.generation() >= Generation::Gfx10 {
        let whole_processor = u32::from(!target.has(Feature::CuMode));
        // Memory results in order, and in compute shaders forward progress.
        word |= match function.info.call_conv {
            CallConv::Ps => 1 << 25,
            CallConv::Vs => 1 << 27,
            CallConv::Gs => 1 << 25 | whole_processor << 27,
            CallConv::Hs => 1 << 24 | whole_processor << 26,
            CallConv::Cs => 3 << 30 | whole_processor << 29,
            _ => 0,
        };
    }
    word
}

/// The unit in which a shader's resource words count LDS, in bytes.
pub fn lds_granule(function: &CompiledFunction) -> u32 {
    let target = function.info.target;
    match target.generation() {
        Generation::Gfx6 => 256,
        _ if target.has(Feature::Gfx950Insts) => 1280,
        Generation::Gfx11 | Generation::Gfx12 if function.info.call_conv == CallConv::Ps => 1024,
        _ => 512,
    }
}

/// The second resource word, without the bit that enables scratch.
pub fn second_resource_word(function: &CompiledFunction) -> u32 {
    const WORKGROUP_IDS: u32 = 7 << 7;
    let info = &function.info;
    let lds_blocks = function.usage.lds_bytes.div_ceil(lds_granule(function));
    match info.call_conv {
        CallConv::Ps => lds_blocks << 8,
        CallConv::Cs => {
            let ids = if info.target.has(Feature::ArchitectedSgprs) { WORKGROUP_IDS } else { 0 };
            u32::from(info.user_sgprs) << 1 | ids | lds_blocks << 15
        }
        _ => 0,
    }
}

/// The words of `.AMDGPU.config`: register, value, register, value.
pub fn words(function: &CompiledFunction) -> SmallVec<[u32; 16]> {
    let CompiledFunction { info, usage, .. } = function;
    let granule = if info.target.generation() >= Generation::Gfx11 { 256 } else { 1024 };
    let scratch = (u64::from(usage.scratch_bytes) * u64::from(info.target.wave_size()))
        .div_ceil(granule) as u32;
    let first = resource_register(info.call_conv);
    let mut words = SmallVec::new();
    if info.call_conv == CallConv::Cs {
        words.extend([first, first_resource_word(function)]);
        words.extend([first + 4, second_resource_word(function) | u32::from(scratch > 0)]);
        words.extend([COMPUTE_TMPRING_SIZE, scratch << 12]);
    } else {
        words.extend([first, register_blocks(function), SPI_TMPRING_SIZE, scratch << 12]);
    }
    if info.call_conv == CallConv::Ps {
        words.extend([first + 4, second_resource_word(function)]);
        words.extend([
            SPI_PS_INPUT_ENA,
            info.ps_input_enable,
            SPI_PS_INPUT_ADDR,
            info.ps_input_addr,
        ]);
    }
    words.extend([SPILLED_SGPRS, usage.spilled_sgprs, SPILLED_VGPRS, usage.spilled_vgprs]);
    words
}
