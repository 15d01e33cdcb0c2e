//! A function's blocks.

use super::Reader;
use super::cursor::unescape;
use super::locals::Name;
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
        let name = match (self.cursor.label(), start.small_number(0)) {
            (Some(_), Some((number, _))) => Some(self.numbered(number)?),
            (label, _) => label.map(Name::Text),
        };
        let block = self.builder.begin_block(&unescape(if let Some(Name::Text(text)) = name {
            text
        } else {
            ""
        }))?;
        self.define(name, block)?;
        loop {
            self.builder.offset = self.cursor.offset();
            let mut name = self.cursor.numbered_result().map(Name::Number);
            if name.is_none() {
                if self.cursor.peek() == b'%' {
                    name = Some(self.local_name()?);
                    self.cursor.expect(b'=')?;
                } else if self.cursor.rest().starts_with(b"#dbg_") {
                    self.cursor.name(b'#')?;
                    self.cursor.skip_group()?;
                    continue;
                }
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
