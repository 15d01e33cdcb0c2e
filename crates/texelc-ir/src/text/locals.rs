//! The names of a function's values and blocks.

use super::Reader;
use super::cursor::{Cursor, numbered_local, unescape};
use crate::build::{Builder, Operand};
use crate::error::{Result, ensure};
use crate::{Error, TypeId, limits};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub(super) enum Name<'a> {
    Number(u32),
    Text(&'a str),
}

#[derive(Clone, Copy)]
struct Slot {
    operand: Operand,
    /// The function that filled the slot, so that the next need not clear it.
    function: u32,
}

#[derive(Default)]
pub(super) struct Locals<'a> {
    /// Counts from 1.
    function: u32,
    numbered: Vec<Slot>,
    named: FxHashMap<&'a str, Slot>,
    next_number: u32,
    /// Each name that was used before its definition, and where.
    early_uses: Vec<(Name<'a>, u32)>,
    undefined: usize,
}

/// The slots of numbered names, and the last function that has filled any.
#[derive(Default)]
pub(super) struct Numbered(Vec<Slot>, u32);

const VACANT: Slot = Slot { operand: Operand::UNKNOWN, function: 0 };

impl<'a> Locals<'a> {
    pub fn new(earlier: Numbered) -> Self {
        // No module has so many functions that the count could come round.
        let Numbered(numbered, function) =
            if earlier.1 < u32::MAX / 2 { earlier } else { Numbered::default() };
        let named = FxHashMap::with_capacity_and_hasher(56, Default::default());
        Locals { function, numbered, named, ..Locals::default() }
    }

    pub fn into_numbered(self) -> Numbered {
        Numbered(self.numbered, self.function)
    }

    pub fn begin_function(&mut self) {
        self.function += 1;
        self.next_number = 0;
        self.early_uses.clear();
        self.named.clear();
        // Clearing costs as much as the table has room.
        self.named.shrink_to(1024);
    }

    #[inline(always)]
    fn slot(&mut self, name: Name<'a>) -> &mut Slot {
        match name {
            Name::Number(number) => {
                if number as usize >= self.numbered.len() {
                    self.numbered.resize(number as usize + 256, VACANT);
                }
                &mut self.numbered[number as usize]
            }
            Name::Text(text) => self.named_slot(text),
        }
    }

    #[inline(always)]
    fn held_by(&self, slot: Option<&Slot>) -> Operand {
        let slot = slot.filter(|slot| slot.function == self.function);
        slot.map_or(Operand::UNKNOWN, |slot| slot.operand)
    }

    /// What the name at the cursor stands for so far, and its length with the sigil. `head` is the
    /// text there.
    #[inline(always)]
    pub fn so_far(&self, head: &[u8; 8], cursor: Cursor) -> Option<(Operand, usize)> {
        match numbered_local(head) {
            Some((number, length)) => {
                Some((self.held_by(self.numbered.get(number as usize)), length))
            }
            None => self.named_so_far(cursor),
        }
    }

    #[inline(never)]
    fn named_so_far(&self, cursor: Cursor) -> Option<(Operand, usize)> {
        let name = cursor.peek_bare_name()?;
        Some((self.held_by(self.named.get(name)), 1 + name.len()))
    }

    fn named_slot(&mut self, text: &'a str) -> &mut Slot {
        self.named.entry(text).or_insert(VACANT)
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn local_name(&mut self) -> Result<Name<'a>> {
        match self.cursor.small_number(1) {
            Some((number, end)) if self.cursor.peek() == b'%' => {
                let name = self.numbered(number);
                self.cursor.advance(end);
                name
            }
            _ => self.cursor.name(b'%').map(Name::Text),
        }
    }

    #[inline]
    pub(super) fn numbered(&self, number: u64) -> Result<Name<'a>> {
        ensure!(
            number < limits::VALUE_NUMBER.into(),
            self.cursor.offset(),
            "values are numbered below {}",
            limits::VALUE_NUMBER
        );
        Ok(Name::Number(number as u32))
    }

    /// A use of a value, or with [`TypeId::LABEL`] of a block.
    pub(super) fn local(&mut self, ty: TypeId) -> Result<Operand> {
        let offset = self.cursor.offset();
        let name = self.local_name()?;
        let slot = *self.locals.slot(name);
        let fits = slot.function == self.locals.function && slot.operand.ty == ty;
        if fits { Ok(slot.operand) } else { self.early_or_wrong_use(name, ty, offset) }
    }

    #[inline(never)]
    fn early_or_wrong_use(&mut self, name: Name<'a>, ty: TypeId, offset: u32) -> Result<Operand> {
        let (function, builder) = (self.locals.function, &mut *self.builder);
        let slot = self.locals.slot(name);
        ensure!(
            slot.function != function,
            offset,
            "`%{name}` is {}, but is used as {}",
            builder.show(slot.operand.ty),
            builder.show(ty)
        );
        if ty != TypeId::LABEL {
            builder.expect_value_type(ty)?;
        }
        let operand = builder.forward(ty);
        *slot = Slot { operand, function };
        self.locals.early_uses.push((name, offset));
        self.locals.undefined += 1;
        Ok(operand)
    }

    /// Names a value or block; one without a name takes the next number.
    #[inline(always)]
    pub(super) fn define(&mut self, name: Option<Name<'a>>, operand: Operand) -> Result<()> {
        let (locals, builder) = (&mut self.locals, &mut *self.builder);
        let name = name.unwrap_or(Name::Number(locals.next_number));
        if let Name::Number(number) = name {
            ensure!(
                number >= locals.next_number,
                builder.offset,
                "numbers must increase: expected `%{}` or higher, found `%{number}`",
                locals.next_number
            );
            locals.next_number = number + 1;
        }
        let function = locals.function;
        let earlier = std::mem::replace(locals.slot(name), Slot { operand, function });
        if earlier.function == function {
            let Operand { value, ty } = earlier.operand;
            ensure!(Builder::is_forward(value), builder.offset, "`%{name}` is defined twice");
            ensure!(
                ty == operand.ty,
                builder.offset,
                "`%{name}` is {}, but was used above as {}",
                builder.show(operand.ty),
                builder.show(ty)
            );
            builder.resolve(value, operand.value);
            locals.undefined -= 1;
        }
        Ok(())
    }

    pub(super) fn check_locals(&mut self) -> Result<()> {
        if self.locals.undefined != 0 {
            for (name, offset) in std::mem::take(&mut self.locals.early_uses) {
                if Builder::is_forward(self.locals.slot(name).operand.value) {
                    return Err(Error::at(
                        offset,
                        format!("`%{name}` is not defined in this function"),
                    ));
                }
            }
        }
        Ok(())
    }
}

impl std::fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Name::Number(number) => number.fmt(f),
            Name::Text(text) => unescape(text).escape_debug().fmt(f),
        }
    }
}
