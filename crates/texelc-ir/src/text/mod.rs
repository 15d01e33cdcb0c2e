//! The reader of LLVM IR text: one pass over the bytes, with no tokens in between.

mod attributes;
mod body;
mod constants;
mod cursor;
mod digits;
mod inst;
mod line;
mod locals;
mod metadata;
mod patterns;
mod piece;
mod repeats;
mod short_names;
mod symbols;
mod types;

use crate::build::{Builder, CalleeId, Operand};
use crate::error::{Result, ensure};
use crate::{Error, GlobalId, TypeId, limits};
use cursor::Cursor;
use rustc_hash::FxHashMap;

struct Reader<'a, 'b> {
    cursor: Cursor<'a>,
    builder: &'b mut Builder,
    /// How many types, constants or nodes are open around the cursor.
    depth: u32,
    locals: locals::Locals<'a>,
    repeats: &'b mut repeats::Repeats,
    /// Where each named type is defined, and the type once it has been used.
    named_types: FxHashMap<&'a str, (u32, Option<TypeId>)>,
    /// Each global, and whether its definition has been read.
    globals: FxHashMap<String, (GlobalId, bool)>,
    callees: FxHashMap<&'a str, CalleeId>,
    /// Each group's definitions, which add up.
    attribute_groups: FxHashMap<u64, smallvec::SmallVec<[attributes::Group; 1]>>,
    known_groups: &'b mut attributes::KnownGroups,
    /// Each function's use of an attribute group.
    group_uses: Vec<(usize, u64)>,
    /// Where each metadata node is defined. Few are ever read.
    nodes: FxHashMap<&'a str, u32>,
    operands: Vec<Operand>,
    labels: Vec<Operand>,
    offsets: Vec<u32>,
}

/// What one reader leaves to the next.
#[derive(Default)]
pub(crate) struct Memory {
    repeats: Option<Box<repeats::Repeats>>,
    names: locals::Tables,
    groups: attributes::KnownGroups,
}

/// Reads `text` into `builder`.
pub(crate) fn read(text: &str, builder: &mut Builder, memory: &mut Memory) -> Result<()> {
    let repeats = memory.repeats.get_or_insert_default();
    repeats.start_module();
    let mut reader = Reader {
        cursor: Cursor::new(text),
        builder,
        depth: 0,
        locals: locals::Locals::new(std::mem::take(&mut memory.names)),
        repeats,
        named_types: Default::default(),
        globals: Default::default(),
        callees: FxHashMap::with_capacity_and_hasher(28, Default::default()),
        attribute_groups: Default::default(),
        known_groups: &mut memory.groups,
        group_uses: Vec::new(),
        nodes: Default::default(),
        operands: Vec::with_capacity(32),
        labels: Vec::new(),
        offsets: Vec::with_capacity(32),
    };
    while !reader.cursor.at_end() {
        reader.builder.offset = reader.cursor.offset();
        reader.top_level()?;
    }
    reader.check_globals()?;
    reader.apply_attribute_groups()?;
    reader.apply_metadata()?;
    memory.names = reader.locals.into_tables();
    Ok(())
}

/// The name of the value that is defined at `offset`, unless it is a number.
pub fn value_name_at(source: &str, offset: u32) -> Option<String> {
    let mut cursor = Cursor::new(source.get(offset as usize..)?);
    cursor
        .small_number(1)
        .is_none()
        .then(|| cursor.name(b'%').ok())
        .flatten()
        .map(|name| cursor::unescape(name).into_owned())
}

impl Reader<'_, '_> {
    fn top_level(&mut self) -> Result<()> {
        let start = self.cursor;
        match self.cursor.peek() {
            b'@' => return self.global(),
            b'%' => return self.type_definition(),
            b'!' => return self.metadata_definition(),
            b'$' => {
                self.cursor.name(b'$')?;
                self.cursor.expect(b'=')?;
                self.cursor.expect_word("comdat")?;
                return self.cursor.skip_group();
            }
            _ => {}
        }
        match self.cursor.word() {
            "define" => self.function_definition(),
            "declare" => self.function_declaration(),
            "attributes" => self.attribute_group(),
            "source_filename" => {
                self.assigned_string().map(|name| self.builder.module.source_filename = name)
            }
            "target" if self.cursor.eat_word("triple") => {
                let triple = self.assigned_string()?;
                self.builder.set_triple(triple)
            }
            "target" if self.cursor.eat_word("datalayout") => {
                self.cursor.expect(b'=')?;
                self.cursor.text().map(|layout| self.builder.set_data_layout(&layout))
            }
            "module" => Err(self
                .builder
                .error("`module asm` is not supported")
                .help("assemble that text with `texelc asm`")),
            "uselistorder" | "uselistorder_bb" => self.skip_use_list_order(),
            _ => Err(start.expected("`define`, `declare`, a global or metadata")),
        }
    }

    fn assigned_string(&mut self) -> Result<String> {
        self.cursor.expect(b'=')?;
        self.cursor.string()
    }

    /// The directive ends with `, { indices }`.
    fn skip_use_list_order(&mut self) -> Result<()> {
        while !(self.cursor.eat(b',') && self.cursor.peek() == b'{') {
            self.cursor.skip_group()?;
        }
        self.cursor.skip_group()
    }

    /// Runs a rule that may lead back to itself, within the limit on nesting.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        ensure!(
            self.depth < limits::NESTING,
            self.cursor.offset(),
            "types and constants nest at most {} deep, and a type cannot hold itself",
            limits::NESTING
        );
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// Reads items between commas, up to and including `close`.
    #[inline]
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.cursor.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.cursor.eat(b',') {
                return if self.cursor.eat(close) {
                    Ok(())
                } else {
                    Err(self.cursor.expected(&format!("`,` or `{}`", char::from(close))))
                };
            }
        }
    }
}

/// Points an error of the builder at a part of what is being read.
fn moved_to(offset: u32) -> impl FnOnce(Box<Error>) -> Box<Error> {
    move |mut error| {
        error.offset = Some(offset);
        error
    }
}
