//! The YAML around the instructions: the IR module that a MIR file starts with, and each function's
//! properties. llc needs no IR bodies after its legalizer, so the module has only stand-ins.

use std::fmt::{self, Write};

use texelc_ir::{self as ir, escaped, quoted_name};

use super::body::Speller;
use crate::abi::ScratchSetup;
use crate::generic::BlockId;
use crate::{Dialect, Options, Os};

/// Whether a name needs no quotes, in MIR and in YAML.
pub fn is_plain(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
}

fn yaml_string(text: &str) -> String {
    if is_plain(text) {
        return text.into();
    }
    let escape = |c: char| match c {
        ' '..='~' if c != '"' && c != '\\' => c.to_string(),
        _ => format!("\\U{:08X}", u32::from(c)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// The first document of the file.
pub fn ir_module(module: &ir::Module, options: &Options, stubs: &str) -> String {
    let globals =
        module.globals.iter().map(|global| format!("  {}\n", module.display_global(global)));
    let (triple, globals) = (options.os.triple(), globals.collect::<String>());
    format!("--- |\n  target triple = \"{triple}\"\n{globals}{stubs}...\n")
}

impl Speller<'_> {
    fn block_name(&self, block: BlockId) -> Option<&str> {
        Some(self.source.block_name(self.function.blocks[block].source))
            .filter(|name| is_plain(name))
    }

    /// An IR function with this one's name, attributes, registers and labels.
    fn write_stub(&self, out: &mut String) -> fmt::Result {
        let (source, info) = (self.source, self.info);
        // No label or pointer that it names has a `-`, and named parameters leave the number 0 to
        // the entry block.
        let sgprs =
            (info.user_sgprs..self.abi.signature.sgprs).map(|sgpr| format!("i32 inreg %s-{sgpr}"));
        let params: Vec<String> = sgprs
            .chain((0..self.abi.signature.vgprs).map(|vgpr| format!("float %v-{vgpr}")))
            .collect();
        out.push_str("  define ");
        ir::write_binding(out, source.linkage, source.visibility)?;
        let name = quoted_name(&source.name);
        write!(out, "{} void @{name}({})", info.call_conv.name(), params.join(", "))?;
        for (key, value) in source.attributes.iter().filter(|(key, _)| &**key != "target-cpu") {
            write!(out, " \"{}\"=\"{}\"", escaped(key.as_bytes()), escaped(value.as_bytes()))?;
        }
        writeln!(out, " \"target-cpu\"=\"{}\" {{", info.target.gpu())?;
        if let Some(name) = self.block_name(BlockId::ENTRY) {
            writeln!(out, "  {name}:")?;
        }
        // A loaded pointer may alias any other, and its register says whether it is uniform.
        for (name, space) in &self.named_pointers {
            let (ty, place) = match self.options.dialect {
                Dialect::Llvm14 => {
                    (format!("i8 addrspace({space})*"), format!("i8 addrspace({space})**"))
                }
                _ => (format!("ptr addrspace({space})"), "ptr".into()),
            };
            writeln!(out, "    %{name} = load {ty}, {place} undef, !amdgpu.uniform !{{}}")?;
        }
        writeln!(out, "    unreachable")?;
        let blocks = self.function.blocks.keys().skip(1);
        for name in blocks.filter_map(|block| self.block_name(block)) {
            writeln!(out, "  {name}:\n    unreachable")?;
        }
        writeln!(out, "  }}")
    }

    /// Adds the function's stand-in to `stubs`, and its document to `documents`.
    pub fn write(&self, failed: bool, stubs: &mut String, documents: &mut String) -> fmt::Result {
        self.write_stub(stubs)?;
        self.write_properties(failed, documents)?;
        self.write_blocks(documents)
    }

    fn write_properties(&self, failed: bool, out: &mut String) -> fmt::Result {
        let (info, dialect) = (self.info, self.options.dialect);
        writeln!(out, "---\nname:            {}", yaml_string(&self.source.name))?;
        writeln!(
            out,
            "legalized:       {}\nfailedISel:      {failed}\ntracksRegLiveness: true",
            !failed
        )?;
        let buffer_pointer =
            (self.options.os == Os::Mesa3d).then(|| ("implicitBufferPtr", "$sgpr0_sgpr1".into()));
        let scratch_offset = match info.scratch {
            ScratchSetup::Descriptor { wave_offset, .. }
            | ScratchSetup::Base { wave_offset, .. } => {
                Some(("privateSegmentWaveByteOffset", format!("$sgpr{wave_offset}")))
            }
            ScratchSetup::Hardware => None,
        };
        let inputs: Vec<(&str, String)> =
            buffer_pointer.into_iter().chain(scratch_offset).collect();
        if !inputs.is_empty() {
            writeln!(out, "liveins:")?;
            inputs.iter().try_for_each(|input| writeln!(out, "  - {{ reg: '{}' }}", input.1))?;
        }
        if !self.function.stack_slots.is_empty() {
            writeln!(out, "stack:")?;
            for (id, slot) in self.function.stack_slots.iter().enumerate() {
                writeln!(
                    out,
                    "  - {{ id: {id}, size: {}, alignment: {} }}",
                    slot.size.max(1),
                    slot.align
                )?;
            }
        }
        writeln!(out, "machineFunctionInfo:\n  isEntryFunction: true")?;
        if dialect >= Dialect::Llvm22 {
            writeln!(out, "  numWaveDispatchSGPRs: {}", self.abi.signature.sgprs)?;
            writeln!(out, "  numWaveDispatchVGPRs: {}", self.abi.signature.vgprs)?;
        }
        if dialect >= Dialect::Llvm19 {
            writeln!(out, "  returnsVoid:     {}", self.abi.signature.results.is_empty())?;
            writeln!(
                out,
                "  psInputAddr:     {}\n  psInputEnable:   {}",
                info.ps_input_addr, info.ps_input_enable
            )?;
        }
        if !inputs.is_empty() {
            writeln!(out, "  argumentInfo:")?;
            inputs.iter().try_for_each(|(name, register)| {
                writeln!(out, "    {name}: {{ reg: '{register}' }}")
            })?;
        }
        let mode = info.float_mode;
        writeln!(
            out,
            "  mode:\n    ieee:            {}\n    dx10-clamp:      {}",
            mode.ieee, mode.dx10_clamp
        )?;
        for (name, denormals) in [("fp32", mode.f32), ("fp64-fp16", mode.f16_f64)] {
            writeln!(out, "    {name}-input-denormals: {}", denormals.input)?;
            writeln!(out, "    {name}-output-denormals: {}", denormals.output)?;
        }
        writeln!(out, "  highBitsOf32BitAddress: {}", self.abi.settings.address_high_bits)
    }

    fn write_blocks(&self, out: &mut String) -> fmt::Result {
        writeln!(out, "body:             |")?;
        let mut start = 0;
        for (block, &end) in self.block_ends.iter() {
            match self.block_name(block) {
                Some(name) => writeln!(out, "  bb.{}.{name}:", block.next().0)?,
                None if block == BlockId::ENTRY => writeln!(out, "  bb.1 (%ir-block.0):")?,
                None => writeln!(out, "  bb.{}:", block.next().0)?,
            }
            if block == BlockId::ENTRY && !self.live_in.is_empty() {
                let registers: Vec<String> = self.live_in.iter().map(ToString::to_string).collect();
                writeln!(out, "    liveins: {}\n  ", registers.join(", "))?;
            }
            self.lines.write(start..end, out)?;
            start = end;
        }
        writeln!(out, "...")
    }
}
