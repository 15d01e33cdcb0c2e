//! Assembly text. It is printed from the encoded bytes, so the two cannot differ.

use super::pal::Metadata;
use super::{
    FUNCTION_ALIGN, Storage, config, globals, has_config, hsa, is_local, isa_name, padding,
    symbol_name,
};
use crate::finish::{CompiledFunction, Reference, Symbol};
use crate::{Error, Options, Os, Result};
use std::fmt::Write;
use texelc_ir::{Linkage, Module, Visibility};
use texelc_isa::hsa::{target_id, write_metadata};
use texelc_isa::listing::{print_symbolic, push_encoding_comment, push_name, push_operand_name};
use texelc_isa::{Inst, Opcode, Target, decode, encode, print};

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
    if options.os == Os::AmdHsa {
        line!(out, "\t.amdgcn_target \"{}\"", target_id(hsa::common_target(functions, options)));
        line!(out, "\t.amdhsa_code_object_version {}", options.code_object_version);
    }
    for (index, (source, function)) in module.functions.iter().zip(functions).enumerate() {
        if has_config(options) {
            line!(out, "\t.section\t.AMDGPU.config,\"\",@progbits");
            for &[register, value] in config::words(function).as_chunks().0 {
                line!(
                    out,
                    "\t.long\t{register:<16}; {}\n\t.long\t{value}",
                    config::register_name(register)
                );
            }
        }
        let name = &quoted(&source.name);
        line!(out, "\t.text");
        declare(&mut out, name, source.linkage, source.visibility);
        line!(out, "\t.p2align\t{}\n\t.type\t{name},@function\n{name}:", FUNCTION_ALIGN.ilog2());
        let comment = if show_encoding { Comment::Bytes } else { Comment::None };
        Listing { out: &mut out, module, function, index, comment }.write()?;
        line!(out, ".Lfunc_end{index}:\n\t.size\t{name}, .Lfunc_end{index}-{name}");
        let usage = function.usage;
        line!(out, "; codeLenInByte = {}", function.binary.code.len());
        line!(out, "; TotalNumSgprs: {}\n; NumVgprs: {}", usage.sgprs, usage.vgprs);
        line!(
            out,
            "; ScratchSize: {}\n; Occupancy: {}",
            usage.scratch_bytes,
            function.occupancy(module)
        );
        if let Some(descriptor) = hsa::descriptor(function) {
            descriptor.write(name, &mut out);
            line!(out, "\t.text");
        }
    }
    if let Some(padding) = padding(options).filter(|_| !functions.is_empty()) {
        line!(out, "\t.p2alignl {}, {}", padding.align.ilog2(), padding.word);
        line!(out, "\t.fill {}, 4, {}", padding.count, padding.word);
    }
    for (_, global, storage) in globals(module, functions, options)? {
        let name = &quoted(&global.name);
        match storage {
            Storage::Lds { size } => {
                line!(out, "\t.globl\t{name}\n\t.amdgpu_lds {name}, {size}, {}", global.align)
            }
            Storage::External => declare(&mut out, name, global.linkage, global.visibility),
            Storage::Data { section, bytes, addresses } => {
                line!(
                    out,
                    "\t.section\t{section},\"{}\",@progbits",
                    if section == ".rodata" { "a" } else { "aw" }
                );
                declare(&mut out, name, global.linkage, global.visibility);
                line!(
                    out,
                    "\t.p2align\t{}, 0x0\n\t.type\t{name},@object\n{name}:",
                    global.align.max(1).ilog2()
                );
                let mut done = 0;
                for (at, target, offset) in addresses {
                    write_bytes(&mut out, &bytes[done..at as usize]);
                    out.push_str("\t.quad\t");
                    push_operand_name(&module[target].name, &mut out);
                    line!(out, "{offset:+}");
                    done = at as usize + 8;
                }
                write_bytes(&mut out, &bytes[done..]);
                line!(out, "\t.size\t{name}, {}", bytes.len());
            }
        }
    }
    line!(out, "\t.section\t\".note.GNU-stack\",\"\",@progbits");
    if options.os == Os::Mesa3d {
        // An assembler refuses this line unless it spells the triple alike, and the others vary.
        line!(out, "\t.amd_amdgpu_isa \"{}\"", isa_name(options));
    }
    if options.os == Os::AmdPal {
        Metadata::new(module, functions)?.write_directive(&mut out);
    }
    if options.os == Os::AmdHsa {
        let note = texelc_isa::elf::read_message_pack(&hsa::metadata(module, functions, options)?);
        write_metadata(&note.ok_or_else(|| Error::internal("the note is malformed"))?, &mut out);
    }
    Ok(out)
}

/// The text of `.AMDGPU.disasm`. Drivers take a line with a `;` for an instruction, and tell its
/// size from the dwords that follow.
pub fn driver_listing(module: &Module, functions: &[CompiledFunction]) -> Result<String> {
    let mut out = String::new();
    for (index, (source, function)) in module.functions.iter().zip(functions).enumerate() {
        line!(out, "{}:", quoted(&source.name));
        Listing { out: &mut out, module, function, index, comment: Comment::Dwords }.write()?;
    }
    Ok(out)
}

fn write_bytes(out: &mut String, bytes: &[u8]) {
    if bytes.len() > 16 && bytes.iter().all(|&byte| byte == 0) {
        return line!(out, "\t.zero\t{}", bytes.len());
    }
    for row in bytes.chunks(16) {
        line!(out, "\t.byte\t{}", row.iter().map(u8::to_string).collect::<Vec<_>>().join(", "));
    }
}

fn declare(out: &mut String, name: &str, linkage: Linkage, visibility: Visibility) {
    match visibility {
        Visibility::Default => {}
        Visibility::Hidden => line!(out, "\t.hidden\t{name}"),
        Visibility::Protected => line!(out, "\t.protected\t{name}"),
    }
    if !is_local(linkage) {
        line!(out, "\t.{}\t{name}", if linkage == Linkage::Weak { "weak" } else { "globl" });
    }
}

/// What follows each instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Comment {
    None,
    Bytes,
    Dwords,
}

/// Where [`Comment::Dwords`] starts.
const DWORDS_COLUMN: usize = 51;

struct Listing<'a> {
    out: &'a mut String,
    module: &'a Module,
    function: &'a CompiledFunction,
    index: usize,
    comment: Comment,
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
    fn write(self) -> Result<()> {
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
        let mut remarks =
            binary.remarks.iter().filter(|_| self.comment != Comment::Dwords).peekable();
        let mut addresses = binary.addresses.iter();
        for item @ &(mut inst, offset, end) in &decoded {
            place_label(self.out, offset);
            if let Some((_, remark)) = remarks.next_if(|remark| remark.0 as usize == offset) {
                line!(self.out, "; {remark}");
            }
            let start = self.out.len();
            self.out.push('\t');
            let bytes = &binary.code[offset..end];
            let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
            if inst.opcode == Opcode::image {
                inst.addresses = addresses.next().map_or(inst.addresses, |&(_, list)| list);
            }
            if let Some(to) = branch_target(item) {
                let number = labels.partition_point(|&at| at <= to);
                print_symbolic(&inst, target, &format!(".LBB{index}_{number}"), self.out);
            } else if let Some(&(_, reference)) =
                references.next_if(|&&(at, _)| (at as usize) < end)
            {
                print_symbolic(&inst, target, &self.expression(reference), self.out);
            } else {
                if inst.opcode == Opcode::exp
                    && self.comment != Comment::Dwords
                    && encode(&inst, target)
                        .is_ok_and(|again| words.clone().ne(again.iter().copied()))
                {
                    // Assembly enables both halves of a compressed source, or neither.
                    let words: Vec<_> = words.clone().map(|word| format!("{word:#010x}")).collect();
                    _ = write!(self.out, ".long {} ; ", words.join(", "));
                }
                print(&inst, target, self.out);
            }
            match self.comment {
                Comment::None => {}
                Comment::Bytes => {
                    push_encoding_comment(self.out, start, bytes.iter().copied().map(Some))
                }
                Comment::Dwords => {
                    let room = DWORDS_COLUMN.saturating_sub(self.out.len() - start);
                    _ = write!(self.out, "{:room$} ;", "");
                    words.for_each(|word| _ = write!(self.out, " {word:08X}"));
                }
            }
            self.out.push('\n');
        }
        place_label(self.out, binary.code.len());
        Ok(())
    }

    fn expression(&self, Reference { symbol, kind, addend }: Reference) -> String {
        let mut text = String::new();
        push_operand_name(symbol_name(symbol, self.module), &mut text);
        if let Symbol::Global(_) | Symbol::Named(_) = symbol {
            text.push_str(kind.suffix());
        }
        if addend != 0 {
            _ = write!(text, "+{addend}");
        }
        text
    }
}

fn quoted(name: &str) -> String {
    let mut text = String::new();
    push_name(name, &mut text);
    text
}
