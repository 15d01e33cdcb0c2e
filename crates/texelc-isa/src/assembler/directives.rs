//! Directives: sections, symbols, data, alignment and the AMDGPU notes.

use std::ops::Range;
use std::rc::Rc;

use object::elf;

use super::fixups::{Field, Fixup, narrowed};
use super::source::{Statement, name_of, next_line};
use super::symbols::{Pending, Stage};
use super::{Assembler, Outcome, fail, floats, macros, metadata};
use crate::elf::{Binding, OsAbi, Place, Section, SymbolKind, Visibility};
use crate::expr::{self, Value};
use crate::suggest::closest;
use crate::{Feature, Gpu};

/// The most bytes that a file's fill and alignment directives may make together.
const MAX_PADDING: usize = 64 << 20;
const MAX_SECTIONS: usize = 1000;
const S_NOP: u32 = 0xbf80_0000;

#[derive(Clone, Copy)]
enum Directive {
    /// The directive is the section's name.
    Shorthand,
    Section,
    Bind(Binding),
    Show(Visibility),
    Type,
    Size,
    Set,
    Lds,
    /// Integers of this many bytes.
    Integers(usize),
    /// Strings, each followed by this many NULs.
    Strings(usize),
    /// Floats of this many bytes.
    Floats(usize),
    /// Ends the assembly with a message.
    Error,
    Space,
    Fill,
    /// Takes the alignment's logarithm, and a filler of this many bytes.
    AlignLog(usize),
    AlignBytes,
    Target,
    Isa,
    PalMetadata,
    HsaMetadata,
    Kernel,
    CodeObjectVersion,
    /// Describes the source, and changes no section.
    Remark,
}

#[rustfmt::skip]
const DIRECTIVES: &[(&str, Directive)] = {
    use Directive::*;
    &[
        (".long", Integers(4)), (".int", Integers(4)), (".4byte", Integers(4)), (".byte", Integers(1)),
        (".short", Integers(2)), (".2byte", Integers(2)), (".quad", Integers(8)), (".8byte", Integers(8)),
        (".set", Set), (".equ", Set), (".type", Type), (".size", Size), (".amdgpu_lds", Lds),
        (".section", Section), (".text", Shorthand), (".data", Shorthand), (".rodata", Shorthand), (".bss", Shorthand),
        (".globl", Bind(Binding::Global)), (".global", Bind(Binding::Global)), (".weak", Bind(Binding::Weak)), (".local", Bind(Binding::Local)),
        (".hidden", Show(Visibility::Hidden)), (".protected", Show(Visibility::Protected)), (".internal", Show(Visibility::Internal)),
        (".ascii", Strings(0)), (".asciz", Strings(1)), (".string", Strings(1)),
        (".float", Floats(4)), (".single", Floats(4)), (".double", Floats(8)), (".error", Error), (".err", Error),
        (".zero", Space), (".space", Space), (".skip", Space), (".fill", Fill),
        (".p2align", AlignLog(1)), (".p2alignw", AlignLog(2)), (".p2alignl", AlignLog(4)), (".balign", AlignBytes), (".align", AlignBytes),
        (".amdgcn_target", Target), (".amd_amdgpu_isa", Isa), (".amdgpu_pal_metadata", PalMetadata),
        (".amdgpu_metadata", HsaMetadata), (".amdhsa_kernel", Kernel), (".amdhsa_code_object_version", CodeObjectVersion),
        (".file", Remark), (".ident", Remark), (".addrsig", Remark), (".addrsig_sym", Remark),
    ]
};

fn unknown_directive(name: &str) -> String {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let known = DIRECTIVES.iter().map(|row| row.0).chain(macros::KEYWORDS.iter().map(|row| row.0));
    let advice = if starts(&[".amdhsa", ".end_amdhsa"]) {
        "a descriptor's fields stand between .amdhsa_kernel and its end"
    } else if starts(&[".amd_kernel", ".amdgpu_hsa", ".hsa_"]) {
        "it is of code object version 2; describe the kernel with .amdhsa_kernel"
    } else if starts(&[".loc", ".cfi_"]) && name != ".locl" {
        "texelc writes no debug information; compile without it"
    } else if let Some(near) = closest(name, known) {
        return format!("unknown directive {name}; did you mean {near}?");
    } else {
        "if it is meant as a label, end it with a colon"
    };
    format!("{name} is not supported: {advice}")
}

impl Assembler {
    pub(super) fn directive(&mut self, name: Statement, mut rest: Statement) -> Outcome {
        let Some(&(_, directive)) =
            DIRECTIVES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.text))
        else {
            if macros::keyword(name.text).is_none() {
                return fail(name.span(), unknown_directive(name.text));
            }
            self.first_expansion = Some(name.start);
            return Ok(());
        };
        let source = Rc::clone(&self.source);
        let (whole, next_line) = (&source[name.start..rest.span().end], self.next_line);
        let rest = &mut rest;
        match directive {
            Directive::Shorthand => {
                self.enter_section(&name.text.to_ascii_lowercase(), name).map(drop)
            }
            Directive::Section => self.section(rest),
            Directive::Bind(binding) => self.each(rest, |this, rest| {
                rest.expect_name().map(|name| this.symbols.entry(name).symbol.binding = binding)
            }),
            Directive::Show(visibility) => self.each(rest, |this, rest| {
                rest.expect_name()
                    .map(|name| this.symbols.entry(name).symbol.visibility = visibility)
            }),
            Directive::Type => self.symbol_type(rest),
            Directive::Size => self.size(rest),
            Directive::Set => name_and_comma(rest).and_then(|name| self.assign(name, rest)),
            Directive::Lds => self.lds(rest),
            Directive::Integers(width) => self.each(rest, |this, rest| this.integer(rest, width)),
            Directive::Strings(nuls) => self.each(rest, |this, rest| {
                rest.expect_string()
                    .map(|bytes| this.data().extend(bytes.iter().chain(&[0][..nuls])))
            }),
            Directive::Floats(width) => self.each(rest, |this, rest| {
                floats::float(rest, width).map(|bytes| this.data().extend(&bytes[..width]))
            }),
            Directive::Error => {
                let text =
                    if rest.text.is_empty() { name.text.into() } else { rest.expect_string()? };
                fail(name.span(), String::from_utf8_lossy(&text))
            }
            Directive::Space => self.space(rest),
            Directive::Fill => self.fill(rest),
            Directive::AlignLog(width) => self.align(rest, true, width),
            Directive::AlignBytes => self.align(rest, false, 1),
            Directive::Target => self.target_name(rest).map(drop),
            Directive::Isa => self.target_name(rest).map(|isa| self.object.add_isa_note(&isa)),
            Directive::PalMetadata => self.metadata(name, ".end_amdgpu_pal_metadata"),
            Directive::HsaMetadata => {
                self.require_hsa(name).and(self.metadata(name, ".end_amdgpu_metadata"))
            }
            Directive::Kernel => self.require_hsa(name).and(self.begin_kernel(rest)),
            Directive::CodeObjectVersion => {
                self.require_hsa(name).and(self.code_object_version(rest))
            }
            Directive::Remark => {
                rest.take(rest.text.len());
                Ok(())
            }
        }?;
        rest.expect_end()?;
        self.echo_line(format_args!("\t{whole}"));
        if self.next_line > next_line {
            self.echo_line(format_args!(
                "{}",
                source[next_line..self.next_line.min(source.len())].trim_end()
            ));
        }
        Ok(())
    }

    /// Reads a list with commas between its items.
    fn each(
        &mut self,
        rest: &mut Statement,
        item: impl Fn(&mut Self, &mut Statement) -> Outcome,
    ) -> Outcome {
        item(self, rest)?;
        while rest.eat(',') {
            item(self, rest)?;
        }
        Ok(())
    }

    fn expression(&self, rest: &mut Statement) -> Outcome<(Value, Range<usize>)> {
        let symbols = self.symbols.at(self.position(rest.start), Stage::Directive);
        let (value, end) =
            expr::evaluate(rest.text, 0, &symbols, false).map_err(|error| rest.locate(error))?;
        Ok((value, rest.take(end).span()))
    }

    /// An expression whose value is needed now.
    pub(super) fn number(&self, rest: &mut Statement) -> Outcome<(i64, Range<usize>)> {
        match self.expression(rest)? {
            (Value::Number(number), span) => Ok((number, span)),
            (_, span) => {
                fail(span, "this must be a number that is known here; define its symbols above")
            }
        }
    }

    /// The next argument, which may be empty or absent.
    pub(super) fn optional_number(
        &self,
        rest: &mut Statement,
    ) -> Outcome<Option<(i64, Range<usize>)>> {
        let present = rest.eat(',') && !rest.text.starts_with(',');
        present.then(|| self.number(rest)).transpose()
    }

    pub(super) fn assign(&mut self, name: Statement, rest: &mut Statement) -> Outcome {
        let (value, span) = self.expression(rest)?;
        // The old value holds until the statement ends, as in `.set n, n + 1`.
        let position = self.position(name.start);
        self.symbols.define(name, value, true)?;
        self.kernels.note_assignment(name.text, value);
        if value == Value::Unknown {
            let (symbol, definition) =
                (self.symbols.id(name), self.symbols.entry(name).definitions.len() - 1);
            self.symbols.pending.push(Pending { symbol, definition, span, position });
        }
        Ok(())
    }

    /// Switches to a section, and tells whether it is new.
    fn enter_section(&mut self, name: &str, spelling: Statement) -> Outcome<bool> {
        let known = self.object.sections.iter().position(|section| section.name == name);
        if known.is_none() && self.object.sections.len() == MAX_SECTIONS {
            return fail(spelling.span(), format!("a file may have {MAX_SECTIONS} sections"));
        }
        self.section = known.unwrap_or_else(|| {
            self.object.add_section(Section::named(name.to_owned(), 1, Vec::new()))
        });
        Ok(known.is_none())
    }

    fn section(&mut self, rest: &mut Statement) -> Outcome {
        let name = match rest.text.find([',', ' ', '\t']).unwrap_or(rest.text.len()) {
            length @ 1.. if !rest.text.starts_with('"') => rest.take(length),
            _ => rest.expect_name()?,
        };
        let new = self.enter_section(&name_of(name.text), name)?;
        if !rest.eat(',') {
            return Ok(());
        }
        let (letters, mut flags) = (*rest, 0);
        for letter in rest.expect_string()? {
            flags |= match letter {
                b'a' => elf::SHF_ALLOC,
                b'w' => elf::SHF_WRITE,
                b'x' => elf::SHF_EXECINSTR,
                // These only let a linker merge equal constants.
                b'M' | b'S' => 0,
                _ => return letters.expected("section flags from a, w, x, M and S"),
            };
        }
        let mut kind = self.object.sections[self.section].kind;
        if rest.eat(',') {
            kind = match type_word(rest)? {
                "progbits" | "nobits" => elf::SHT_PROGBITS,
                "note" => elf::SHT_NOTE,
                _ => {
                    return fail(
                        letters.span(),
                        "the section's type must be @progbits, @nobits or @note",
                    );
                }
            };
            self.optional_number(rest)?;
        }
        if new {
            let section = &mut self.object.sections[self.section];
            (section.flags, section.kind) = (section.flags | u64::from(flags), kind);
        }
        Ok(())
    }

    fn symbol_type(&mut self, rest: &mut Statement) -> Outcome {
        let name = name_and_comma(rest)?;
        let word = *rest;
        self.symbols.entry(name).symbol.kind = match type_word(rest)? {
            "function" | "STT_FUNC" => SymbolKind::Function,
            "object" | "STT_OBJECT" => SymbolKind::Data,
            "notype" | "STT_NOTYPE" => SymbolKind::None,
            _ => return word.expected("@function, @object or @notype"),
        };
        Ok(())
    }

    fn size(&mut self, rest: &mut Statement) -> Outcome {
        let field = Field::Size(self.symbols.id(name_and_comma(rest)?));
        let (_, span) = self.expression(rest)?;
        self.fixups.push(Fixup { field, offset: 0, position: self.position(span.start), span });
        Ok(())
    }

    fn lds(&mut self, rest: &mut Statement) -> Outcome {
        let name = name_and_comma(rest)?;
        let (size, span) = self.number(rest)?;
        let most = self.target.lds_size();
        if !(0..=most.into()).contains(&size) {
            return fail(
                span,
                format!("the size must be 0 to {most} bytes on {}", self.target.gpu()),
            );
        }
        let align = match self.optional_number(rest)? {
            Some((align, span)) => alignment(align, span)?,
            None => 4,
        };
        let symbol = self.symbols.id(name);
        self.symbols.define(
            name,
            Value::Address { symbol, section: None, addend: 0, kind: None },
            false,
        )?;
        let symbol = &mut self.symbols.entry(name).symbol;
        (symbol.place, symbol.size, symbol.kind) =
            (Place::Lds { align }, size as u64, SymbolKind::Data);
        Ok(())
    }

    fn integer(&mut self, rest: &mut Statement, width: usize) -> Outcome {
        let bytes = match self.expression(rest)? {
            (Value::Number(number), span) => narrowed(number, width, span)?,
            (_, span) => {
                let position = self.position(span.start);
                self.fixups.push(Fixup {
                    field: Field::Data(width),
                    offset: position.offset as usize,
                    span,
                    position,
                });
                [0; 8]
            }
        };
        self.data().extend_from_slice(&bytes[..width]);
        Ok(())
    }

    fn filler(&self, rest: &mut Statement, width: usize) -> Outcome<Option<[u8; 8]>> {
        self.optional_number(rest)?.map(|(value, span)| narrowed(value, width, span)).transpose()
    }

    fn repeat(&mut self, pattern: &[u8], (count, span): (i64, Range<usize>)) -> Outcome {
        let bytes = usize::try_from(count).ok().and_then(|count| count.checked_mul(pattern.len()));
        let Some(bytes) = bytes.filter(|&bytes| bytes <= MAX_PADDING - self.padding) else {
            return fail(
                span,
                format!(
                    "the count must not be negative, and a file's padding may come to {} MiB",
                    MAX_PADDING >> 20
                ),
            );
        };
        self.padding += bytes;
        self.data().extend(pattern.repeat(bytes / pattern.len()));
        Ok(())
    }

    fn space(&mut self, rest: &mut Statement) -> Outcome {
        let count = self.number(rest)?;
        let filler = self.filler(rest, 1)?.unwrap_or_default();
        self.repeat(&filler[..1], count)
    }

    fn fill(&mut self, rest: &mut Statement) -> Outcome {
        let count = self.number(rest)?;
        let width = match self.optional_number(rest)? {
            None => 1,
            Some((width @ 1..=8, _)) => width as usize,
            Some((_, span)) => return fail(span, "the size must be 1 to 8 bytes"),
        };
        // The value has 32 bits, however wide the items are.
        let mut filler = self.filler(rest, width.min(4))?.unwrap_or_default();
        filler[4..].fill(0);
        self.repeat(&filler[..width], count)
    }

    fn align(&mut self, rest: &mut Statement, logarithm: bool, width: usize) -> Outcome {
        let (given, span) = self.number(rest)?;
        let bytes = if logarithm {
            u32::try_from(given).ok().and_then(|shift| 1i64.checked_shl(shift)).unwrap_or(0)
        } else {
            given.max(1)
        };
        let align = alignment(bytes, span.clone())?;
        let filler = self.filler(rest, width)?;
        let most = self.optional_number(rest)?.map_or(i64::MAX, |(most, _)| most);
        let section = &mut self.object.sections[self.section];
        section.align = section.align.max(align);
        let gap = ((section.data.len() as u64).wrapping_neg() % align) as i64;
        let (filler, width) = match filler {
            None if section.is_code() => (u64::from(S_NOP).to_le_bytes(), 4),
            filler => (filler.unwrap_or_default(), width),
        };
        if gap > most {
            return Ok(());
        }
        self.repeat(&[0], (gap % width as i64, span.clone()))?;
        self.repeat(&filler[..width], (gap / width as i64, span))
    }

    /// Reads `"amdgcn-mesa-mesa3d--gfx1030"`, checks the GPU, and takes the loader from it.
    fn target_name(&mut self, rest: &mut Statement) -> Outcome<String> {
        let span = rest.span();
        let name = String::from_utf8_lossy(&rest.expect_string()?).into_owned();
        let mut parts = name.splitn(5, '-').nth(4).unwrap_or_default().split(':');
        let gpu = Gpu::from_name(parts.next().unwrap_or_default())
            .or_else(|error| fail(span.clone(), error.to_string()))?;
        if gpu != self.target.gpu() {
            return fail(
                span,
                format!(
                    "the file is written for {gpu}, not for {}; assemble it for {gpu}",
                    self.target.gpu()
                ),
            );
        }
        let (mut target, mut required) = (self.target, 0);
        for mode in parts {
            let feature = if mode.starts_with("xnack") { Feature::Xnack } else { Feature::Sramecc };
            target = target.with_feature(feature, !mode.ends_with('-'));
            required |=
                u32::from(mode.ends_with('+')) << if feature == Feature::Xnack { 9 } else { 11 };
        }
        if self.object.os_abi == OsAbi::None {
            self.object.os_abi = OsAbi::from_triple(&name);
        }
        self.object.flags = crate::elf::Object::new(&target, self.object.os_abi).flags;
        if self.object.os_abi == OsAbi::Hsa {
            (self.object.flags, self.target) = (self.object.flags | required, target);
        }
        Ok(name)
    }

    fn metadata(&mut self, name: Statement, last: &str) -> Outcome {
        let start = self.next_line;
        loop {
            let end = self.next_line;
            match next_line(&self.source, &mut self.next_line) {
                Some(line) if line.trim_start().starts_with(last) => {
                    self.object
                        .add_metadata_note(&metadata::to_message_pack(&self.source[..end], start)?);
                    return Ok(());
                }
                Some(_) => {}
                None => return fail(name.span(), format!("the metadata has no {last}")),
            }
        }
    }
}

fn name_and_comma<'a>(rest: &mut Statement<'a>) -> Outcome<Statement<'a>> {
    let name = rest.expect_name()?;
    rest.expect_comma().map(|()| name)
}

/// Reads `@word`, `%word` or `word`.
fn type_word<'a>(rest: &mut Statement<'a>) -> Outcome<&'a str> {
    let _ = rest.eat('@') || rest.eat('%');
    rest.expect_name().map(|name| name.text.trim_matches('"'))
}

fn alignment(bytes: i64, span: Range<usize>) -> Outcome<u64> {
    match u32::try_from(bytes) {
        Ok(bytes) if bytes.is_power_of_two() => Ok(bytes.into()),
        _ => fail(span, "the alignment must be a power of two below 2^32"),
    }
}
