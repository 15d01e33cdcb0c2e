//! The names of a function's values and blocks.

use super::Reader;
use super::cursor::{Cursor, is_name_byte, unescape};
use super::digits::leading_number;
use super::line::Window;
use super::short_names::{Key, ShortNames};
use crate::build::{Builder, Operand};
use crate::error::{Result, ensure};
use crate::{Error, TypeId, limits};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub(super) enum Name<'a> {
    Number(u32),
    Short(Key),
    /// Any other, still escaped.
    Text(&'a str),
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    operand: Operand,
    /// The function that filled the slot, so that the next need not clear it.
    pub function: u32,
}

#[derive(Default)]
pub(super) struct Locals<'a> {
    /// Counts from 1.
    function: u32,
    numbered: Vec<Slot>,
    short: ShortNames,
    /// The names that are neither of those.
    others: FxHashMap<&'a str, Slot>,
    next_number: u32,
    /// Where names were used before their definitions.
    early_uses: Vec<u32>,
    undefined: usize,
}

/// The slots of numbered and of short names, and the last function that has filled any.
#[derive(Default)]
pub(super) struct Tables(Vec<Slot>, ShortNames, u32);

pub(super) const VACANT: Slot = Slot { operand: Operand::UNKNOWN, function: 0 };

/// The name of a result as it is read at a glance: a number, or one of two marks.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ResultName(u32);

impl ResultName {
    pub const NONE: Self = Self(u32::MAX);
    const SHORT: Self = Self(u32::MAX - 1);

    /// The name of the line that `text` starts with, and where its instruction starts.
    #[inline(always)]
    pub fn read(text: &Window) -> Option<(Self, usize)> {
        let [b'%', name @ ..] = text.first_chunk::<17>()? else { return Some((Self::NONE, 0)) };
        let (name, length) = match leading_number(name) {
            Some((number, length)) => (Self(number), length),
            None => (Self::SHORT, Key::read(name)?.1),
        };
        // A lower-case letter follows, or another character that is no space.
        let after = u32::from_le_bytes(*text[1 + length..].first_chunk()?);
        (after & 0x40ff_ffff == u32::from_le_bytes(*b" = @")).then_some((name, length + 4))
    }
}

impl<'a> Locals<'a> {
    pub fn new(earlier: Tables) -> Self {
        // No module has so many functions that the count could come round.
        let Tables(numbered, short, function) =
            if earlier.2 < u32::MAX / 2 { earlier } else { Tables::default() };
        Locals { function, numbered, short, ..Locals::default() }
    }

    pub fn into_tables(self) -> Tables {
        Tables(self.numbered, self.short, self.function)
    }

    pub fn begin_function(&mut self) {
        self.function += 1;
        self.next_number = 0;
        self.early_uses.clear();
        self.short.begin_function();
        self.others.clear();
        // Clearing costs as much as the table has room.
        self.others.shrink_to(1024);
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
            Name::Short(key) => self.short.slot(key, self.function),
            Name::Text(text) => self.other_slot(text),
        }
    }

    #[inline(always)]
    fn held_by(&self, slot: Option<&Slot>) -> Operand {
        slot.filter(|slot| slot.function == self.function)
            .map_or(Operand::UNKNOWN, |slot| slot.operand)
    }

    /// What the name at the cursor stands for so far, and its length without the sigil. `text` follows
    /// the sigil. The caller checks that no name goes on after a number.
    #[inline(always)]
    pub fn so_far<'c>(
        &self,
        text: &[u8; 16],
        cursor: impl FnOnce() -> Cursor<'c>,
    ) -> Option<(Operand, usize)> {
        if let Some((number, length)) = leading_number(text) {
            return Some((self.held_by(self.numbered.get(number as usize)), length));
        }
        self.named_so_far(text, cursor())
    }

    #[inline(never)]
    fn named_so_far(&self, text: &[u8; 16], cursor: Cursor) -> Option<(Operand, usize)> {
        if let Some((key, length)) = Key::read(text) {
            return Some((self.held_by(self.short.get(key, self.function)), length));
        }
        cursor.peek_bare_name().map(|name| (self.held_by(self.others.get(name)), name.len()))
    }

    /// Gives a value the name that `text` starts with, unless that is wrong or has been used already.
    #[inline(always)]
    pub fn define_new(&mut self, name: ResultName, operand: Operand, text: &Window) -> Option<()> {
        let (function, ResultName(number)) = (self.function, name);
        match self.numbered.get_mut(number as usize) {
            Some(slot) if number >= self.next_number && slot.function != function => {
                (*slot, self.next_number) = (Slot { operand, function }, number + 1);
                Some(())
            }
            _ if name == ResultName::SHORT => self.define_short(operand, text),
            _ => (name == ResultName::NONE).then_some(()),
        }
    }

    #[inline(never)]
    fn define_short(&mut self, operand: Operand, text: &Window) -> Option<()> {
        let (key, function) = (Key::read(text[1..].first_chunk()?)?.0, self.function);
        let slot = self.short.slot(key, function);
        (slot.function != function).then(|| *slot = Slot { operand, function })
    }

    #[inline(never)]
    fn other_slot(&mut self, text: &'a str) -> &mut Slot {
        self.others.entry(text).or_insert(VACANT)
    }
}

impl<'a> Name<'a> {
    #[inline(always)]
    pub fn read(cursor: &mut Cursor<'a>) -> Result<Self> {
        let Some([b'%', text @ ..]) = cursor.window::<17>() else { return Self::read_any(cursor) };
        let (name, length) = match leading_number(text) {
            Some((number, length)) if !is_name_byte(text[length]) => (Self::Number(number), length),
            _ if let Some((key, length)) = Key::read(text) => (Self::Short(key), length),
            _ => return Self::read_any(cursor),
        };
        cursor.advance(1 + length);
        Ok(name)
    }

    pub fn spelt(text: &'a str) -> Self {
        Key::of(text).map_or(Self::Text(text), Self::Short)
    }

    #[inline(never)]
    fn read_any(cursor: &mut Cursor<'a>) -> Result<Self> {
        match cursor.small_number(1) {
            Some((number, end)) if cursor.peek() == b'%' => {
                let name = Self::numbered(number, cursor.offset());
                cursor.advance(end);
                name
            }
            _ => cursor.name(b'%').map(Name::spelt),
        }
    }

    #[inline]
    pub fn numbered(number: u64, offset: u32) -> Result<Self> {
        let limit = limits::VALUE_NUMBER;
        ensure!(number < limit.into(), offset, "values are numbered below {limit}");
        Ok(Name::Number(number as u32))
    }
}

impl<'a> Locals<'a> {
    /// Reads a use of a value, or with [`TypeId::LABEL`] of a block.
    pub fn read_use(
        &mut self,
        cursor: &mut Cursor<'a>,
        ty: TypeId,
        builder: &mut Builder,
    ) -> Result<Operand> {
        let (offset, function) = (cursor.offset(), self.function);
        let name = Name::read(cursor)?;
        let slot = self.slot(name);
        if slot.function == function && slot.operand.ty == ty {
            return Ok(slot.operand);
        }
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
        self.early_uses.push(offset);
        self.undefined += 1;
        Ok(operand)
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn local(&mut self, ty: TypeId) -> Result<Operand> {
        self.locals.read_use(&mut self.cursor, ty, self.builder)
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
            for offset in std::mem::take(&mut self.locals.early_uses) {
                let name = Name::read(&mut self.cursor.at(offset))?;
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
            Name::Short(key) => key.fmt(f),
            Name::Text(text) => unescape(text).escape_debug().fmt(f),
        }
    }
}
