//! Labels and variables, and the values that they have at each place in the file.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::source::{Statement, name_of};
use super::{Outcome, fail};
use crate::elf::{Binding, Symbol};
use crate::expr::{Symbols, Value};

/// The symbol of an address that is known only by its section and offset.
pub(super) const NAMELESS: u32 = u32::MAX;

/// A place in the source, and the place in the output that goes with it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Position {
    pub source: usize,
    pub section: u32,
    pub offset: i64,
}

impl Position {
    fn address(self, symbol: u32) -> Value {
        Value::Address { symbol, section: Some((self.section, self.offset)), addend: 0, kind: None }
    }
}

/// When an expression is evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// In an operand. Labels count as unknown, so that backward and forward references give
    /// instructions of the same size.
    Instruction,
    /// In a directive, during the pass.
    Directive,
    /// After the pass. A name that is still undefined is the loader's to supply.
    End,
}

#[derive(Default)]
pub(super) struct Entry {
    /// The name and the attributes; the place too, for LDS.
    pub symbol: Symbol<'static>,
    /// Each definition's place in the source, and its value. Variables and numbered labels can
    /// have several.
    pub definitions: Vec<(usize, Value)>,
    pub is_variable: bool,
}

impl Entry {
    /// Whether it stays out of the object's symbol table.
    pub fn is_private(&self) -> bool {
        self.symbol.binding == Binding::Local
            && (self.symbol.name.starts_with(".L")
                || self.symbol.name.starts_with(".amdgcn.")
                || is_numbered(&self.symbol.name))
    }
}

/// A variable whose expression was unknown when it was read.
pub(super) struct Pending {
    pub symbol: u32,
    pub definition: usize,
    pub span: Range<usize>,
    pub position: Position,
}

#[derive(Default)]
struct Entries {
    list: Vec<Entry>,
    by_name: FxHashMap<Box<str>, u32>,
}

impl Entries {
    fn intern(&mut self, name: &str) -> u32 {
        if let Some(&id) = self.by_name.get(name) {
            return id;
        }
        let id = self.list.len() as u32;
        self.list.push(Entry {
            symbol: Symbol { name: name.to_owned().into(), ..Symbol::default() },
            ..Entry::default()
        });
        self.by_name.insert(name.into(), id);
        id
    }
}

#[derive(Default)]
pub(super) struct SymbolTable {
    /// In a cell because evaluating an expression can meet a new name.
    entries: RefCell<Entries>,
    pub pending: Vec<Pending>,
}

fn is_numbered(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}

impl SymbolTable {
    pub fn id(&mut self, name: Statement) -> u32 {
        self.entries.get_mut().intern(&name_of(name.text))
    }

    pub fn entries(&mut self) -> &mut [Entry] {
        &mut self.entries.get_mut().list
    }

    pub fn entry(&mut self, name: Statement) -> &mut Entry {
        let id = self.id(name);
        &mut self.entries()[id as usize]
    }

    pub fn is_defined(&self, name: &str) -> bool {
        let entries = self.entries.borrow();
        entries
            .by_name
            .get(name)
            .is_some_and(|&id| !entries.list[id as usize].definitions.is_empty())
    }

    pub fn define_label(&mut self, name: Statement, position: Position) -> Outcome {
        let id = self.id(name);
        self.define(name, position.address(id), false)
    }

    pub fn define(&mut self, name: Statement, value: Value, is_variable: bool) -> Outcome {
        let entry = self.entry(name);
        let repeatable = entry.is_variable && is_variable || is_numbered(name.text);
        if name.text == "." {
            return fail(
                name.span(),
                "`.` is the current address and cannot be set; pad with .space or .p2align",
            );
        }
        if !entry.definitions.is_empty() && !repeatable {
            return fail(
                name.span(),
                format!("{} is already defined; rename one of the two", name.text),
            );
        }
        entry.is_variable = is_variable;
        entry.definitions.push((name.start, value));
        Ok(())
    }

    /// The names as an expression at `position` sees them.
    pub fn at(&self, position: Position, stage: Stage) -> Scope<'_> {
        Scope { table: self, position, stage }
    }
}

pub(super) struct Scope<'a> {
    table: &'a SymbolTable,
    position: Position,
    stage: Stage,
}

impl Symbols for Scope<'_> {
    fn value(&self, spelling: &str) -> Option<Value> {
        let value =
            if spelling == "." { self.position.address(NAMELESS) } else { self.look_up(spelling)? };
        let hidden = self.stage == Stage::Instruction && matches!(value, Value::Address { .. });
        Some(if hidden { Value::Unknown } else { value })
    }
}

impl Scope<'_> {
    fn look_up(&self, spelling: &str) -> Option<Value> {
        let numbered = spelling.strip_suffix(['b', 'f']).filter(|number| is_numbered(number));
        let mut entries = self.table.entries.borrow_mut();
        let name = name_of(numbered.unwrap_or(spelling));
        let known = entries
            .by_name
            .get(&*name)
            .map(|&id| &entries.list[id as usize].definitions[..])
            .unwrap_or_default();
        let (before, after) =
            known.split_at(known.partition_point(|&(at, _)| at < self.position.source));
        let found = match numbered {
            Some(_) if spelling.ends_with('b') => Some(before.last()?),
            Some(_) => after.first(),
            None => before.last().or(after.first()),
        };
        match found {
            Some(&(_, value)) => Some(value),
            None if self.stage != Stage::End => Some(Value::Unknown),
            None if numbered.is_some() || name.starts_with(".L") => None,
            None => Some(Value::Address {
                symbol: entries.intern(&name),
                section: None,
                addend: 0,
                kind: None,
            }),
        }
    }
}
