//! The directives of HSA kernels: `.amdhsa_kernel` with its fields, and the code object's version.

use std::ops::Range;

use super::fixups::{self, Fixup};
use super::source::{Statement, name_of};
use super::{Assembler, Outcome, fail};
use crate::elf::{Object, OsAbi, Place, Symbol, SymbolKind, Visibility};
use crate::expr::Value;
use crate::hsa::{DESCRIPTOR_SUFFIX, Descriptor, Field, VERSIONS};
use crate::suggest::closest;
use crate::{Inst, OperandKind};

const END: &str = ".end_amdhsa_kernel";
/// The symbols that count the SGPRs and the VGPRs of the instructions so far.
const NEXT_FREE: [&str; 2] = [".amdgcn.next_free_sgpr", ".amdgcn.next_free_vgpr"];

#[derive(Default)]
pub(super) struct Kernels {
    /// The block that is being read, and where its kernel is named.
    open: Option<(Descriptor, Range<usize>)>,
    /// Each descriptor's place, with its kernel's symbol.
    placed: Vec<(u32, Place)>,
    next_free: [u32; 2],
}

impl Kernels {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    #[inline]
    pub fn count_registers(&mut self, inst: &Inst) {
        for operand in inst.defs.into_iter().chain(inst.srcs).chain(inst.addresses.iter()) {
            if let OperandKind::Sgpr | OperandKind::Vgpr = operand.kind {
                let count = &mut self.next_free[usize::from(operand.is_vgpr())];
                *count = (operand.value + u32::from(operand.dwords)).max(*count);
            }
        }
    }

    /// A file of several kernels sets the counts back between them.
    pub fn note_assignment(&mut self, name: &str, value: Value) {
        if let (Some(file), Value::Number(count)) =
            (NEXT_FREE.iter().position(|&own| own == name), value)
        {
            self.next_free[file] = count as u32;
        }
    }
}

impl Assembler {
    /// These directives mean nothing to another loader.
    pub(super) fn require_hsa(&mut self, directive: Statement) -> Outcome {
        match self.object.os_abi {
            OsAbi::Hsa => {}
            OsAbi::None => {
                self.object.os_abi = OsAbi::Hsa;
                self.object.flags = Object::new(&self.target, OsAbi::Hsa).flags;
            }
            _ => {
                return fail(directive.span(), "this directive needs the triple amdgcn-amd-amdhsa");
            }
        }
        Ok(())
    }

    pub(super) fn code_object_version(&mut self, rest: &mut Statement) -> Outcome {
        let (version, span) = self.number(rest)?;
        match u8::try_from(version).ok().filter(|version| (4..=*VERSIONS.end()).contains(version)) {
            Some(version) => self.object.code_object_version = version,
            None => return fail(span, "the code object versions are 4, 5 and 6"),
        }
        Ok(())
    }

    pub(super) fn begin_kernel(&mut self, rest: &mut Statement) -> Outcome {
        let name = rest.expect_name()?;
        self.kernels.open = Some((Descriptor::new(self.target), name.span()));
        for (text, count) in NEXT_FREE.into_iter().zip(self.kernels.next_free) {
            self.symbols.define(
                Statement { text, start: name.start },
                Value::Number(count.into()),
                true,
            )?;
        }
        Ok(())
    }

    /// A statement between `.amdhsa_kernel` and its end.
    pub(super) fn kernel_statement(&mut self, mut statement: Statement) -> Outcome {
        self.echo_line(format_args!("\t{}", statement.text));
        let name = statement.expect_name()?;
        if name.text == END {
            self.end_kernel(name)?;
            return statement.expect_end();
        }
        let Some(&field) = Field::ALL.iter().find(|field| field.directive() == name.text) else {
            let near = closest(name.text, Field::ALL.iter().map(|field| field.directive()));
            if near.is_none() && !name.text.starts_with(".amdhsa") {
                self.kernels.open = None;
                return fail(name.span(), format!("{END} must come before this"));
            }
            let advice = near.map(|near| format!("; did you mean {near}?")).unwrap_or_default();
            return fail(name.span(), format!("a kernel descriptor has no such field{advice}"));
        };
        let ((value, span), most) = (self.number(&mut statement)?, field.most(self.target));
        let Some((descriptor, _)) = &mut self.kernels.open else { return Ok(()) };
        if !field.exists_on(self.target) {
            return fail(
                name.span(),
                format!("{} has no such field; leave it out", self.target.gpu()),
            );
        } else if descriptor.is_set(field) {
            return fail(name.span(), "this field is given twice");
        }
        // Set even so, or the kernel would be said to lack it.
        descriptor.set(field, value.clamp(0, most.into()) as u32);
        if !(0..=most.into()).contains(&value) {
            return fail(span, format!("the value must be 0 to {most}"));
        }
        statement.expect_end()
    }

    fn end_kernel(&mut self, end: Statement) -> Outcome {
        let Some((descriptor, span)) = self.kernels.open.take() else { return Ok(()) };
        let bytes = descriptor.encode().or_else(|cause| fail(end.span(), cause))?;
        let position = self.position(span.start);
        if position.offset % Descriptor::BYTES as i64 != 0 {
            return fail(
                span,
                "a descriptor starts at a multiple of 64; put `.p2align 6` before it",
            );
        }
        let section = &mut self.object.sections[self.section];
        section.align = section.align.max(Descriptor::BYTES as u64);
        self.data().extend(bytes);
        let kernel =
            self.symbols.id(Statement { text: &self.source[span.clone()], start: span.start });
        let place = Place::Section { section: self.section, offset: position.offset as u64 };
        self.kernels.placed.push((kernel, place));
        let offset = position.offset as usize + Descriptor::ENTRY_AT;
        self.fixups.push(Fixup { field: fixups::Field::Entry, offset, span, position });
        Ok(())
    }

    /// Gives each descriptor a symbol that is seen where its kernel's is.
    pub(super) fn finish_kernels(&mut self) {
        if let Some((_, span)) = self.kernels.open.take() {
            let message = format!("{} has no {END}", name_of(&self.source[span.clone()]));
            self.errors.push(crate::ParseError { span, message });
        }
        for (kernel, place) in std::mem::take(&mut self.kernels.placed) {
            let kernel = &mut self.symbols.entries()[kernel as usize].symbol;
            let (name, size) =
                (format!("{}{DESCRIPTOR_SUFFIX}", kernel.name), Descriptor::BYTES as u64);
            self.object.add_symbol(Symbol {
                name: name.into(),
                place,
                size,
                kind: SymbolKind::Data,
                ..*kernel
            });
            // A linker resolves the distance only to code that no other object can replace.
            if kernel.visibility == Visibility::Default {
                kernel.visibility = Visibility::Protected;
            }
        }
    }
}
