//! Assembly text. It is printed from the encoded bytes, so the two cannot differ.

use super::pal::Metadata;
use super::{FUNCTION_ALIGN, Storage, config, globals, is_local, isa_name, padding, symbol_name};
use crate::finish::{CompiledFunction, PLACEHOLDER, Reference, Symbol};
use crate::{Error, Options, Os, Result};
use std::fmt::{self, Display, Write};
use texelc_ir::{Linkage, Module, Visibility};
use texelc_isa::{Inst, Opcode, OperandKind, Target, decode, print};

/// Writing to a `String` cannot fail.
macro_rules! line {
    ($out:expr, $($format:tt)*) => {
        _ = writeln!($out, $($format)*)
    };
}

/// `functions` stand in the module's order. With `show_encoding`, a comment gives each
/// instruction's bytes.
pub fn assembly(
    module: &Module,
    functions: &[CompiledFunction],
    options: &Options,
    show_encoding: bool,
) -> Result<String> {
    let bytes: usize = functions.iter().map(|function| function.binary.code.len()).sum();
    let mut out = String::with_capacity(1024 + 8 * bytes);
    for (index, (source, function)) in module.functions.iter().zip(functions).enumerate() {
        if options.os != Os::AmdPal {
            line!(out, "\t.section\t.AMDGPU.config,\"\",@progbits");
            config::words(function).iter().for_each(|word| line!(out, "\t.long\t{word}"));
        }
        let name = Name(&source.name);
        line!(out, "\t.text");
        declare(&mut out, name, source.linkage, source.visibility);
        line!(out, "\t.p2align\t{}\n\t.type\t{name},@function\n{name}:", FUNCTION_ALIGN.ilog2());
        Listing { out: &mut out, module, function, index, show_encoding }.write()?;
        line!(out, ".Lfunc_end{index}:\n\t.size\t{name}, .Lfunc_end{index}-{name}");
        let usage = function.usage;
        line!(out, "; codeLenInByte = {}", function.binary.code.len());
        line!(out, "; TotalNumSgprs: {}\n; NumVgprs: {}", usage.sgprs, usage.vgprs);
        line!(out, "; ScratchSize: {}\n; Occupancy: {}", usage.scratch_bytes, function.occupancy());
    }
    if let Some(padding) = padding(options).filter(|_| !functions.is_empty()) {
        line!(out, "\t.p2alignl {}, {}", padding.align.ilog2(), padding.word);
        line!(out, "\t.fill {}, 4, {}", padding.count, padding.word);
    }
    for (_, global, storage) in globals(module, functions, options)? {
        let name = Name(&global.name);
        match storage {
            Storage::Lds { size } => {
                line!(out, "\t.globl\t{name}\n\t.amdgpu_lds {name}, {size}, {}", global.align)
            }
            Storage::External => declare(&mut out, name, global.linkage, global.visibility),
            Storage::Data { section, bytes } => {
                line!(
                    out,
                    "\t.section\t{section},\"{}\",@progbits",
                    if global.is_constant { "a" } else { "aw" }
                );
                declare(&mut out, name, global.linkage, global.visibility);
                line!(
                    out,
                    "\t.p2align\t{}, 0x0\n\t.type\t{name},@object\n{name}:",
                    global.align.max(1).ilog2()
                );
                bytes.chunks(16).for_each(|row| line!(out, "\t.byte\t{}", Bytes(row)));
                line!(out, "\t.size\t{name}, {}", bytes.len());
            }
        }
    }
    line!(out, "\t.section\t\".note.GNU-stack\",\"\",@progbits");
    if options.os != Os::None {
        // An assembler refuses this line unless its own triple is spelt the same.
        line!(out, "\t.amd_amdgpu_isa \"{}\"", isa_name(options));
    }
    if options.os == Os::AmdPal {
        Metadata::new(module, functions)?.write_directive(&mut out);
    }
    Ok(out)
}

fn declare(out: &mut String, name: Name, linkage: Linkage, visibility: Visibility) {
    match visibility {
        Visibility::Default => {}
        Visibility::Hidden => line!(out, "\t.hidden\t{name}"),
        Visibility::Protected => line!(out, "\t.protected\t{name}"),
    }
    if !is_local(linkage) {
        line!(out, "\t.{}\t{name}", if linkage == Linkage::Weak { "weak" } else { "globl" });
    }
}

struct Listing<'a> {
    out: &'a mut String,
    module: &'a Module,
    function: &'a CompiledFunction,
    index: usize,
    show_encoding: bool,
}

/// An instruction, with its offset and its end.
type Decoded = (Inst, usize, usize);

fn decode_all(code: &[u8], target: Target) -> Result<Vec<Decoded>> {
    let (mut list, mut offset) = (Vec::with_capacity(code.len() / 5), 0);
    while offset < code.len() {
        let (inst, length) = decode(&code[offset..], target).map_err(|error| {
            Error::internal(format_args!("the code at {offset:#x} does not decode: {error}"))
        })?;
        list.push((inst, offset, offset + length));
        offset += length;
    }
    Ok(list)
}

fn branch_target(&(inst, _, end): &Decoded) -> Option<usize> {
    inst.opcode
        .is_branch()
        .then(|| end.wrapping_add_signed(4 * isize::from(inst.mods.simm16() as i16)))
}

impl Listing<'_> {
    fn write(mut self) -> Result<()> {
        let (binary, target, index) =
            (&self.function.binary, self.function.info.target, self.index);
        let decoded = decode_all(&binary.code, target)?;
        let mut labels: Vec<usize> = decoded.iter().filter_map(branch_target).collect();
        labels.sort_unstable();
        labels.dedup();
        let mut unplaced = labels.iter().zip(1..).peekable();
        let mut place_label = |out: &mut String, offset: usize| {
            if let Some((_, number)) = unplaced.next_if(|&(&at, _)| at == offset) {
                line!(out, ".LBB{index}_{number}:");
            }
        };
        let mut references = binary.references.iter().peekable();
        let mut addresses = binary.addresses.iter();
        for item @ &(mut inst, offset, end) in &decoded {
            place_label(self.out, offset);
            let start = self.out.len();
            self.out.push('\t');
            if inst.opcode == Opcode::image {
                inst.addresses = addresses.next().map_or(inst.addresses, |&(_, list)| list);
            }
            if let Some(to) = branch_target(item) {
                let number = labels.partition_point(|&at| at <= to);
                _ = write!(self.out, "{} .LBB{index}_{number}", inst.opcode.mnemonic(target));
            } else if let Some(&(_, reference)) =
                references.next_if(|&&(at, _)| (at as usize) < end)
            {
                self.write_with_reference(inst, reference);
            } else {
                print(&inst, target, self.out);
            }
            if self.show_encoding {
                // The tab takes eight columns.
                let pad = 33usize.saturating_sub(self.out.len() - start).max(1);
                _ = write!(
                    self.out,
                    "{:pad$}; encoding: [{}]",
                    "",
                    Bytes(&binary.code[offset..end])
                );
            }
            self.out.push('\n');
        }
        place_label(self.out, binary.code.len());
        Ok(())
    }

    fn write_with_reference(
        &mut self,
        mut inst: Inst,
        Reference { symbol, kind, addend }: Reference,
    ) {
        let literals = inst.srcs.iter_mut().filter(|source| source.kind == OperandKind::Literal);
        literals.for_each(|source| source.value = PLACEHOLDER.value);
        let mut text = String::new();
        print(&inst, self.function.info.target, &mut text);
        let suffix = if matches!(symbol, Symbol::Global(_)) { kind.suffix() } else { "" };
        let mut expression = format!("{}{suffix}", Name(symbol_name(symbol, self.module)));
        if addend != 0 {
            _ = write!(expression, "+{addend}");
        }
        self.out.push_str(&text.replace(&format!("{:#x}", PLACEHOLDER.value), &expression));
    }
}

struct Bytes<'a>(&'a [u8]);

impl Display for Bytes<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let separators = std::iter::once("").chain(std::iter::repeat(","));
        self.0
            .iter()
            .zip(separators)
            .try_for_each(|(byte, separator)| write!(out, "{separator}{byte:#04x}"))
    }
}

/// A symbol's name, quoted unless an assembler can only read it as a symbol.
#[derive(Clone, Copy)]
struct Name<'a>(&'a str);

impl Name<'_> {
    fn needs_quotes(self) -> bool {
        const NUMBERED: [&str; 6] = ["v", "s", "a", "m", "acc", "ttmp"];
        const NAMED: &str = "vcc vccz exec execz scc null off tba tma flat_scratch xnack_mask lds_direct \
            shared_base shared_limit private_base private_limit pops_exiting_wave_id";
        let name = self.0.strip_prefix("src_").unwrap_or(self.0);
        let stem = name.trim_end_matches(".l").trim_end_matches(".h");
        let stem = stem.trim_end_matches(|c: char| c.is_ascii_digit());
        let whole = name.trim_end_matches("_lo").trim_end_matches("_hi");
        !self.0.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            || !self
                .0
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))
            || stem.len() < name.len() && NUMBERED.contains(&stem)
            || NAMED.split_whitespace().any(|register| register == whole)
    }
}

impl Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if !self.needs_quotes() {
            return out.write_str(self.0);
        }
        out.write_char('"')?;
        for character in self.0.chars() {
            match character {
                '"' | '\\' => write!(out, "\\{character}")?,
                _ if character.is_ascii_control() => write!(out, "\\{:03o}", character as u32)?,
                _ => out.write_char(character)?,
            }
        }
        out.write_char('"')
    }
}

#[cfg(test)]
mod tests {
    use super::Name;

    #[test]
    fn names_stay_symbols() {
        let names = ["main", "a.b", "v0", "vcc_lo", "1st", "a\"b\n\t.text", "shared"];
        let expected = r#"main a.b "v0" "vcc_lo" "1st" "a\"b\012\011.text" shared"#;
        assert_eq!(names.map(|name| Name(name).to_string()).join(" "), expected);
    }
}
