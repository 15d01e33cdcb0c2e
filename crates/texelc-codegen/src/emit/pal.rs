//! PAL's pipeline metadata: what the module brings, with each shader's resources added.

use super::config::{self, SPI_PS_INPUT_ADDR, SPI_PS_INPUT_ENA};
use crate::finish::CompiledFunction;
use crate::{Error, Result};
use rmpv::Value;
use std::collections::BTreeMap;
use std::fmt::Write;
use texelc_ir::{self as ir, CallConv, Module};
use texelc_isa::elf::document::{self, Document};
use texelc_isa::elf::{Object, message_pack};
use texelc_isa::{Feature, Generation};

/// The note that holds plain pairs of register and value.
const LEGACY_NOTE: u32 = 12;

/// The bits of `SPI_PS_INPUT_ENA` and `SPI_PS_INPUT_ADDR`, as version 3 names them.
#[rustfmt::skip]
const PIXEL_INPUTS: [&str; 16] = [
    "persp_sample", "persp_center", "persp_centroid", "persp_pull_model", "linear_sample",
    "linear_center", "linear_centroid", "line_stipple_tex", "pos_x_float", "pos_y_float",
    "pos_z_float", "pos_w_float", "front_face", "ancillary", "sample_coverage", "pos_fixed_pt",
];

pub struct Metadata {
    root: Value,
    /// The module gave register pairs, so the loader expects them back.
    is_legacy: bool,
}

impl Metadata {
    pub fn new(module: &Module, functions: &[CompiledFunction]) -> Result<Metadata> {
        let mut metadata = Metadata { root: Value::Nil, is_legacy: false };
        match &module.pal_metadata[..] {
            [ir::Metadata::Bytes(bytes), ..] => {
                metadata.root = document::read(bytes).ok_or_else(|| {
                    Error::invalid("`!amdgpu.pal.metadata.msgpack` cannot be read").with_remedy(
                        "it must be MessagePack of maps, arrays, strings, integers and booleans",
                    )
                })?;
            }
            pairs => {
                metadata.is_legacy = !pairs.is_empty();
                let mut registers = BTreeMap::<u32, u32>::new();
                for pair in pairs.chunks(2) {
                    if let &[ir::Metadata::Int(register), ir::Metadata::Int(value)] = pair {
                        *registers.entry(register as u32).or_default() |= value as u32;
                    }
                }
                registers
                    .into_iter()
                    .for_each(|(register, bits)| metadata.set_bits(register, bits));
            }
        }
        for (source, function) in module.functions.iter().zip(functions) {
            metadata.add_shader(&source.name, function)?;
        }
        Ok(metadata)
    }

    fn pipeline(&mut self) -> &mut Value {
        self.root.entry("amdpal.pipelines").first()
    }

    /// Registers are numbered in dwords.
    fn set_bits(&mut self, register: u32, bits: u32) {
        let value = self.pipeline().entry(".registers").entry(register);
        *value = (value.as_u64().unwrap_or_default() | u64::from(bits)).into();
    }

    fn version(&self) -> (u64, u64) {
        const DEFAULT: (u64, u64) = (2, 6);
        match self.root["amdpal.version"].as_array().map(Vec::as_slice) {
            Some([major, minor]) => major.as_u64().zip(minor.as_u64()).unwrap_or(DEFAULT),
            _ => DEFAULT,
        }
    }

    fn add_shader(&mut self, name: &str, function: &CompiledFunction) -> Result<()> {
        const STAGES: [(CallConv, &str); 7] = [
            (CallConv::Ls, "ls"),
            (CallConv::Hs, "hs"),
            (CallConv::Es, "es"),
            (CallConv::Gs, "gs"),
            (CallConv::Vs, "vs"),
            (CallConv::Ps, "ps"),
            (CallConv::Cs, "cs"),
        ];
        let CompiledFunction { info, usage, .. } = function;
        let index = STAGES.iter().position(|stage| stage.0 == info.call_conv);
        let index = index.ok_or_else(|| Error::internal("a shader has no hardware stage"))?;
        let (short, version) = (STAGES[index].1, self.version());
        let scratch_bytes = usage.scratch_bytes.next_multiple_of(16);
        if version.0 < 3 {
            self.add_registers(function);
        } else if info.call_conv == CallConv::Ps {
            self.add_pixel_inputs(function);
        }
        if self.is_legacy {
            for (first, value) in [
                (0x1000_0021, usage.vgprs),
                (0x1000_0028, usage.sgprs),
                (0x1000_0044, scratch_bytes),
            ] {
                self.set_bits(first + index as u32, value);
            }
            return Ok(());
        }
        let stage = self.pipeline().entry(".hardware_stages").entry(format!(".{short}").as_str());
        let mut set = |key: &str, value: Value| *stage.entry(key) = value;
        if version < (3, 6) {
            set(".entry_point", format!("_amdgpu_{short}_main").as_str().into());
        }
        set(".entry_point_symbol", name.into());
        set(".scratch_memory_size", scratch_bytes.into());
        set(".sgpr_count", usage.sgprs.max(1).into());
        set(".vgpr_count", usage.vgprs.max(1).into());
        if version.0 >= 3 {
            let is_rdna = info.target.generation() >= Generation::Gfx10;
            set(".debug_mode", false.into());
            set(".scratch_en", (scratch_bytes > 0).into());
            set(".wgp_mode", (is_rdna && !info.target.has(Feature::CuMode)).into());
            set(".mem_ordered", is_rdna.into());
            set(".forward_progress", is_rdna.into());
            set(
                ".lds_size",
                usage.lds_bytes.next_multiple_of(config::lds_granule(function)).into(),
            );
            if info.target.generation() < Generation::Gfx12 {
                set(".ieee_mode", info.float_mode.ieee.into());
            }
            if info.call_conv == CallConv::Cs {
                set(".trap_present", false.into());
                set(".excp_en", 0.into());
            }
        }
        Ok(())
    }

    /// Up to version 2, the metadata holds whole registers.
    fn add_registers(&mut self, function: &CompiledFunction) {
        const COMPUTE_DISPATCH_INITIATOR: u32 = 0x2e00;
        const SPI_PS_IN_CONTROL: u32 = 0xa1b6;
        const VGT_SHADER_STAGES_EN: u32 = 0xa2d5;
        let info = &function.info;
        let first = config::resource_register(info.call_conv) / 4;
        self.set_bits(first, config::first_resource_word(function));
        self.set_bits(
            first + 1,
            config::second_resource_word(function) | u32::from(function.usage.scratch_bytes > 0),
        );
        if info.call_conv == CallConv::Ps {
            self.set_bits(SPI_PS_INPUT_ENA / 4, info.ps_input_enable);
            self.set_bits(SPI_PS_INPUT_ADDR / 4, info.ps_input_addr);
        }
        match info.call_conv {
            _ if !info.target.is_wave32() => {}
            CallConv::Hs => self.set_bits(VGT_SHADER_STAGES_EN, 1 << 21),
            CallConv::Gs => self.set_bits(VGT_SHADER_STAGES_EN, 1 << 22),
            CallConv::Vs => self.set_bits(VGT_SHADER_STAGES_EN, 1 << 23),
            CallConv::Ps => self.set_bits(SPI_PS_IN_CONTROL, 1 << 15),
            CallConv::Cs => self.set_bits(COMPUTE_DISPATCH_INITIATOR, 1 << 15),
            _ => {}
        }
    }

    fn add_pixel_inputs(&mut self, function: &CompiledFunction) {
        let (info, granule) = (&function.info, config::lds_granule(function));
        let registers = self.pipeline().entry(".graphics_registers");
        *registers.entry(".ps_extra_lds_size") =
            function.usage.lds_bytes.next_multiple_of(granule).into();
        for (key, bits) in [
            (".spi_ps_input_ena", info.ps_input_enable),
            (".spi_ps_input_addr", info.ps_input_addr),
        ] {
            for (bit, input) in PIXEL_INPUTS.iter().enumerate() {
                *registers.entry(key).entry(format!(".{input}_ena").as_str()) =
                    (bits >> bit & 1 != 0).into();
            }
        }
    }

    /// Register, value, register, value.
    fn legacy_words(mut self) -> Vec<u32> {
        let Value::Map(registers) = self.pipeline().entry(".registers") else { return Vec::new() };
        let word = |value: &Value| value.as_u64().unwrap_or_default() as u32;
        registers.iter().flat_map(|(register, value)| [word(register), word(value)]).collect()
    }

    pub fn add_note(self, object: &mut Object) {
        if self.is_legacy {
            let bytes: Vec<u8> =
                self.legacy_words().into_iter().flat_map(u32::to_le_bytes).collect();
            object.add_note("AMD", LEGACY_NOTE, &bytes);
        } else if self.root != Value::Nil {
            object.add_metadata_note(&message_pack(&self.root));
        }
    }

    pub fn write_directive(self, out: &mut String) {
        if self.is_legacy {
            let words: Vec<String> =
                self.legacy_words().iter().map(|word| format!("{word:#x}")).collect();
            _ = writeln!(out, "\t.amd_amdgpu_pal_metadata {}", words.join(","));
        } else if self.root != Value::Nil {
            out.push_str("\t.amdgpu_pal_metadata\n---\n");
            document::write_yaml(&self.root, out, 0, document::Radix::Hexadecimal);
            out.push_str("\n...\n\t.end_amdgpu_pal_metadata\n");
        }
    }
}
