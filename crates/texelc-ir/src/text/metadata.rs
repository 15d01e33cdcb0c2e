//! Metadata. Nodes are passed over, and the few that matter are read at the end.

use super::Reader;
use crate::build::{Attachment, MAX_TAGS, PAL_METADATA, PRINTF_FORMATS};
use crate::error::{Result, ensure};
use crate::{EntityRef, Error, InstId, Metadata};

impl Reader<'_, '_> {
    pub(super) fn metadata_definition(&mut self) -> Result<()> {
        let name = self.cursor.name(b'!')?;
        self.cursor.expect(b'=')?;
        self.cursor.eat_word("distinct");
        if self.nodes.is_empty() {
            // They come last, and few take fewer bytes than this.
            self.nodes.reserve(self.cursor.rest().len().min(1 << 16) / 24);
        }
        self.nodes.insert(name, self.cursor.offset());
        self.skip_node()
    }

    /// Passes `!7`, `!{...}` or `!DIKind(...)`.
    fn skip_node(&mut self) -> Result<()> {
        if let Some((_, end)) = self.cursor.small_number(1).filter(|_| self.cursor.peek() == b'!') {
            self.cursor.advance(end);
            return Ok(());
        }
        self.cursor.expect(b'!')?;
        self.cursor.word();
        if !matches!(self.cursor.peek(), b'{' | b'(') {
            return Err(self.cursor.expected("a metadata node"));
        }
        self.cursor.skip_group()
    }

    /// Reads `!kind !node`. Gives the node's offset with the kind.
    pub(super) fn attachment(&mut self) -> Result<(Attachment, u32)> {
        let kind = Attachment::from_name(self.cursor.name(b'!')?);
        let node = self.cursor.offset();
        self.skip_node()?;
        Ok((kind, node))
    }

    #[inline(always)]
    pub(super) fn attachments(&mut self, inst: Option<InstId>) -> Result<()> {
        while self.cursor.eat(b',') {
            let (kind, node) = self.attachment()?;
            if let Some(inst) = inst {
                self.builder.attach(inst, kind, node);
            }
        }
        Ok(())
    }

    pub(super) fn apply_metadata(&mut self) -> Result<()> {
        let mut cache = rustc_hash::FxHashMap::default();
        for note in std::mem::take(&mut self.builder.notes) {
            self.cursor = self.cursor.at(note.node);
            self.follow_reference()?;
            if note.kind == Attachment::Tags {
                let tags = self.tags_of_node().unwrap_or_default();
                self.builder.apply_note(note, &tags);
                continue;
            }
            let node = self.cursor.offset();
            if let std::collections::hash_map::Entry::Vacant(entry) = cache.entry(node) {
                entry.insert(self.operands_of_node()?);
            }
            self.builder.apply_note(note, &cache[&node]);
        }

        for (index, node) in std::mem::take(&mut self.builder.text_nodes).into_iter().enumerate() {
            self.cursor = self.cursor.at(node);
            self.follow_reference()?;
            // The string stands alone, or first in a node.
            _ = self.cursor.eat(b'!') && self.cursor.eat(b'{') && self.cursor.eat(b'!');
            let text = self.cursor.string()?;
            self.builder.charge(text.len())?;
            self.builder.module.texts[index] = text;
        }

        for (global, node) in std::mem::take(&mut self.builder.placed_globals) {
            self.cursor = self.cursor.at(node);
            self.follow_reference()?;
            let range = self.operands_of_node()?;
            self.builder.module.globals[global.index()].confine_to(&range);
        }

        for (function, kind, node) in std::mem::take(&mut self.builder.kernel_notes) {
            self.cursor = self.cursor.at(node);
            self.follow_reference()?;
            let operands = self.operands_of_node()?;
            self.builder.add_kernel_note(function, kind, operands)?;
        }

        for node in self.members_of("llvm.module.flags")? {
            self.cursor = self.cursor.at(node);
            // The flags that hold further nodes are of no use here.
            if let Ok(operands) = self.operands_of_node() {
                self.builder.charge_operands(&operands)?;
                self.builder.module_flag(&operands);
            }
        }
        for node in self.members_of(PRINTF_FORMATS)? {
            self.cursor = self.cursor.at(node);
            let operands = self.operands_of_node()?;
            self.builder.add_printf_formats(operands)?;
        }

        if let Some(&list) = PAL_METADATA.iter().find_map(|name| self.nodes.get(name)) {
            self.cursor = self.cursor.at(list);
            self.cursor.expect(b'!')?;
            self.cursor.expect(b'{')?;
            if self.cursor.peek() != b'}' {
                self.follow_reference()?;
                self.builder.module.pal_metadata = self.operands_of_node()?;
            }
        }
        Ok(())
    }

    /// Where the nodes of a named list are defined. One that is not defined is left out.
    fn members_of(&mut self, name: &str) -> Result<Vec<u32>> {
        let mut members = Vec::new();
        let Some(&list) = self.nodes.get(name) else { return Ok(members) };
        self.cursor = self.cursor.at(list);
        self.cursor.expect(b'!')?;
        self.cursor.expect(b'{')?;
        self.list(b'}', |reader| {
            let member = reader.cursor;
            members.extend(reader.follow_reference().ok().map(|()| reader.cursor.offset()));
            reader.cursor = member;
            reader.skip_node()
        })?;
        Ok(members)
    }

    /// Moves from `!7` to its definition.
    fn follow_reference(&mut self) -> Result<()> {
        if self.cursor.byte(1).is_ascii_digit() {
            let offset = self.cursor.offset();
            let name = self.cursor.name(b'!')?;
            let definition = self
                .nodes
                .get(name)
                .ok_or_else(|| Error::at(offset, format!("`!{name}` is not defined")))?;
            self.cursor = self.cursor.at(*definition);
        }
        Ok(())
    }

    /// The strings of one tag, or of a list of tags. Nothing if the node is anything else.
    fn tags_of_node(&mut self) -> Option<Vec<Metadata>> {
        if let Some(tag) = self.tag() {
            return Some(tag.into());
        }
        let mut strings = Vec::new();
        (self.cursor.eat(b'!') && self.cursor.eat(b'{')).then_some(())?;
        for _ in 0..MAX_TAGS {
            let member = self.cursor;
            self.follow_reference().ok()?;
            strings.extend(self.tag()?);
            self.cursor = member;
            self.skip_node().ok()?;
            if !self.cursor.eat(b',') {
                return Some(strings);
            }
        }
        None
    }

    /// Looks at `!{!"prefix", !"suffix"}` without passing it.
    fn tag(&self) -> Option<[Metadata; 2]> {
        let mut cursor = self.cursor;
        let mut string_after = |before: &[u8]| {
            (before.iter().all(|&byte| cursor.eat(byte)) && cursor.peek() == b'"').then_some(())?;
            Some(Metadata::string(&cursor.bytes().ok()?))
        };
        Some([string_after(b"!{!")?, string_after(b",!")?])
    }

    fn operands_of_node(&mut self) -> Result<Vec<Metadata>> {
        let mut operands = Vec::new();
        self.cursor.expect(b'!')?;
        self.cursor.expect(b'{')?;
        self.list(b'}', |reader| {
            reader.builder.offset = reader.cursor.offset();
            if reader.cursor.eat(b'!') {
                operands.push(Metadata::string(&reader.cursor.bytes()?));
                return Ok(());
            }
            let ty = reader.ty()?;
            reader.builder.expect_value_type(ty)?;
            let value = reader.constant(ty)?.value;
            ensure!(value.as_const().is_some(), reader.builder.offset, "expected a number");
            operands.extend(reader.builder.module.bits_of(value).map(Metadata::Int));
            Ok(())
        })?;
        Ok(operands)
    }
}
