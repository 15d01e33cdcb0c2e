//! A function's body: its blocks, and the numbering of its values.

use super::inst::{is_remark, is_terminator};
use super::stream::{Block, Entry};
use super::{Reader, Record, Slot, block, damaged, lossy};
use crate::TypeId;
use crate::build::{Attachment, Builder, Operand};
use crate::error::Result;

/// The records that give the instruction before them a source line.
const SAME_PLACE: u64 = 33;
const PLACE: u64 = 35;

impl<'a> Reader<'a, '_> {
    pub(super) fn function(&mut self, body: Block<'a>) -> Result<()> {
        let module_level = (self.values.mark(), self.deferred.len(), self.metadata.nodes.len());
        let attributes = self.begin_function()?;
        // Bitcode has no lines, so a message names the function.
        self.body(body).and_then(|()| self.builder.end_function()).map_err(|mut error| {
            error.message =
                format!("in `@{}`: {}", self.builder.function.name.escape_debug(), error.message);
            error
        })?;
        self.add_function_attributes(attributes)?;
        for note in std::mem::take(&mut self.builder.notes) {
            let operands = match note.kind {
                Attachment::Tags => self.metadata.tags_of(note.node).unwrap_or_default(),
                _ => self.operands_of_node(note.node.into(), 2)?,
            };
            self.builder.apply_note(note, &operands);
        }
        for (function, kind, node) in std::mem::take(&mut self.builder.kernel_notes) {
            let operands = self.operands_of_node(node.into(), usize::MAX)?;
            self.builder.add_kernel_note(function, kind, operands)?;
        }
        self.values.truncate(module_level.0);
        self.deferred.truncate(module_level.1);
        self.metadata.nodes.truncate(module_level.2);
        Ok(())
    }

    #[inline(never)]
    fn body(&mut self, mut body: Block<'a>) -> Result<()> {
        self.builder.expect_instructions(body.size() / 4);
        self.values.reserve(body.size().min(1 << 16) / 4);
        for index in 0..self.builder.function.params.len() {
            self.values.push_plain(self.builder.parameter(index)?);
        }
        let (mut operands, mut in_block) = (self.record_buffer(), false);
        self.memory.results.clear();
        while let Some(entry) = body.next(&mut operands)? {
            match entry {
                Entry::Record(code, record) if is_remark(code) => self.remark(code, record),
                Entry::Record(code, record) => {
                    if !in_block {
                        self.builder.begin_block("")?;
                    }
                    self.builder.module.debug_lines.count += 1;
                    self.builder.offset = self.builder.module.debug_lines.count;
                    let result = self.instruction(code, record)?;
                    self.builder.expect_room()?;
                    self.memory.results.push(result.value);
                    in_block = !is_terminator(code);
                    if result.ty != TypeId::VOID {
                        self.define(result)?;
                    }
                }
                Entry::Block => {
                    body.enter(&mut self.memory.info).and_then(|inner| self.inner_block(inner))?
                }
            }
        }
        self.memory.records.push(operands);
        let function = &self.builder.function;
        let has_targets =
            function.targets.iter().all(|target| (target.0 as usize) < function.blocks.len());
        if in_block || self.memory.results.is_empty() || !has_targets || !self.early_uses.is_empty()
        {
            Err(damaged("a function is incomplete"))
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    fn remark(&mut self, code: u64, record: Record) {
        match (code, record.0) {
            (SAME_PLACE, _) => self.builder.module.debug_lines.repeat(),
            (PLACE, &[line, _, scope, ..]) => {
                let file = self.metadata.file_of(scope).unwrap_or_default();
                self.builder.module.debug_lines.add(file, line as u32);
            }
            _ => {}
        }
    }

    #[inline(never)]
    fn inner_block(&mut self, inner: Block<'a>) -> Result<()> {
        match inner.kind {
            block::VALUE_NAMES => {
                self.records(inner, |reader, code, record, _| reader.name_block(code, record))
            }
            block::ATTACHMENTS => self.records(inner, |reader, _, record, _| reader.attach(record)),
            block::CONSTANTS | block::METADATA if self.memory.results.is_empty() => {
                self.table(inner)
            }
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn define(&mut self, result: Operand) -> Result<()> {
        if self.early_bits >> (self.values.len() % 64) & 1 != 0 {
            self.resolve_early_use(result)?;
        }
        if self.builder.is_value_type(result.ty) {
            self.values.push_plain(result);
        } else {
            self.values.push(Slot::Ready(result));
        }
        Ok(())
    }

    #[inline(never)]
    fn resolve_early_use(&mut self, result: Operand) -> Result<()> {
        if let Some(stand_in) = self.early_uses.remove(&self.values.len()) {
            let role = "a value that is used before its definition";
            self.builder.expect_type(result, stand_in.ty, role)?;
            self.builder.resolve(stand_in.value, result.value);
        }
        if self.early_uses.is_empty() {
            self.early_bits = 0;
        }
        Ok(())
    }

    fn name_block(&mut self, code: u64, mut record: Record) -> Result<()> {
        const BLOCK_NAME: u64 = 2;
        if code == BLOCK_NAME {
            self.builder.name_block(record.next()? as usize, &lossy(&record.bytes()));
        }
        Ok(())
    }

    /// A record of even length belongs to the function itself.
    fn attach(&mut self, mut record: Record) -> Result<()> {
        let subject = if record.0.len() % 2 == 1 {
            Some(record.entry(&self.memory.results)?.as_inst())
        } else {
            None
        };
        for pair in record.0.chunks_exact(2) {
            match (self.metadata.kinds.get(&pair[0]), subject) {
                (Some(&kind), Some(Some(inst))) => self.builder.attach(inst, kind, pair[1] as u32),
                (Some(&kind), None) => self.builder.attach_to_function(kind, pair[1] as u32),
                _ => {}
            }
        }
        Ok(())
    }

    /// Operands count back from the next value's number, in 32 bits.
    #[inline]
    pub(super) fn absolute(&self, relative: u64) -> usize {
        (self.values.len() as u32).wrapping_sub(relative as u32) as usize
    }

    #[inline(never)]
    fn defined(&mut self, number: usize) -> Result<Operand> {
        let value = self.value_at(number as u64, 0)?;
        self.builder.expect_value_type(value.ty).map(|()| value)
    }

    /// An operand whose type follows it if it is defined later.
    #[inline(always)]
    pub(super) fn typed(&mut self, record: &mut Record) -> Result<Operand> {
        let number = self.absolute(record.next()?);
        // With the `?` inside, a plain operand stays in registers.
        Ok(match self.values.plain(number) {
            Some(operand) => operand,
            None if number < self.values.len() => self.defined(number)?,
            None => self.unusual(number, self.type_at(record.next()?)?)?,
        })
    }

    /// An operand whose type the instruction implies.
    #[inline(always)]
    pub(super) fn untyped(&mut self, record: &mut Record, ty: TypeId) -> Result<Operand> {
        self.numbered(self.absolute(record.next()?), ty)
    }

    #[inline(always)]
    pub(super) fn numbered(&mut self, number: usize, ty: TypeId) -> Result<Operand> {
        let value = match self.values.plain(number) {
            Some(operand) if operand.ty == ty => operand.value,
            _ => self.unusual(number, ty)?.value,
        };
        Ok(Operand { value, ty })
    }

    /// For a value that is deferred, defined later, or wrong.
    #[inline(never)]
    fn unusual(&mut self, number: usize, ty: TypeId) -> Result<Operand> {
        let value = if number < self.values.len() {
            self.defined(number)?
        } else {
            self.builder.expect_value_type(ty)?;
            self.early_bits |= 1 << (number % 64);
            *self.early_uses.entry(number).or_insert_with(|| self.builder.forward(ty))
        };
        self.builder.expect_type(value, ty, "an operand").map(|()| value)
    }
}

/// The block that the next operand numbers. The end of the function checks that it exists.
pub(super) fn label(record: &mut Record) -> Result<Operand> {
    record
        .next()
        .map(|number| Builder::block(number.min(crate::limits::INSTRUCTIONS as u64) as u32))
}
