//! A function's blocks.

use super::Reader;
use super::cursor::unescape;
use super::locals::Name;
use super::short_names::Key;
use crate::TypeId;
use crate::build::Operand;
use crate::error::{Result, ensure};

impl Reader<'_, '_> {
    pub(super) fn body(&mut self) -> Result<()> {
        self.cursor.expect(b'{')?;
        loop {
            self.block()?;
            while self.cursor.eat_word("uselistorder") {
                self.skip_use_list_order()?;
            }
            if self.cursor.eat(b'}') {
                self.check_locals()?;
                return self.builder.end_function();
            }
        }
    }

    #[inline(never)]
    fn new_instruction(&mut self) -> Result<Operand> {
        let before = self.before_instruction();
        let result = self.instruction()?;
        self.attachments(result.value.as_inst())?;
        self.remember_line(before);
        Ok(result)
    }

    fn block(&mut self) -> Result<()> {
        let start = self.cursor;
        self.builder.offset = start.offset();
        let (name, text) = match (self.cursor.label(), start.small_number(0)) {
            (Some(_), Some((number, _))) => {
                (Some(Name::numbered(number, self.cursor.offset())?), "".into())
            }
            (Some(text), _) if start.peek() == b'"' => (Some(Name::spelt(text)), unescape(text)),
            (Some(text), _) => {
                let key = start.window().and_then(Key::read);
                (
                    Some(key.map_or_else(|| Name::spelt(text), |(key, _)| Name::Short(key))),
                    text.into(),
                )
            }
            (None, _) => (None, "".into()),
        };
        let block = self.builder.begin_block(&text)?;
        self.define(name, block)?;
        loop {
            self.repeats.plain_lines(&mut self.cursor, &mut self.locals, self.builder);
            self.builder.offset = self.cursor.offset();
            let mut name = None;
            if self.cursor.peek() == b'%' {
                name = Some(Name::read(&mut self.cursor)?);
                self.cursor.expect(b'=')?;
            } else if self.cursor.rest().starts_with(b"#dbg_") {
                self.cursor.name(b'#')?;
                self.cursor.skip_group()?;
                continue;
            }
            let result = match self.repeated_instruction()? {
                Some(result) => result,
                None => self.new_instruction()?,
            };
            self.builder.expect_room()?;
            if result.ty != TypeId::VOID {
                self.define(name, result)?;
                continue;
            }
            ensure!(name.is_none(), self.builder.offset, "this instruction has no result to name");
            let inst = result.value.as_inst();
            if inst.is_some_and(|inst| self.builder.function[inst].op.is_terminator()) {
                return Ok(());
            }
        }
    }
}
