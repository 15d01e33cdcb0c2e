//! Globals and the headers of functions.

use super::Reader;
use super::cursor::unescape;
use super::locals::Name;
use crate::build::{Alias, Attachment, Operand};
use crate::error::{Result, ensure};
use crate::{
    Constant, EntityRef, Error, Global, GlobalId, Linkage, Param, Type, TypeId, Visibility,
};

/// The keywords before a symbol's type.
struct Binding {
    linkage: Linkage,
    visibility: Visibility,
    is_declaration: bool,
}

impl<'a> Reader<'a, '_> {
    fn binding(&mut self) -> Binding {
        let mut binding = Binding {
            linkage: Linkage::External,
            visibility: Visibility::Default,
            is_declaration: false,
        };
        loop {
            let word = self.cursor.peek_word();
            match word {
                "external" | "extern_weak" => binding.is_declaration = true,
                "internal" => binding.linkage = Linkage::Internal,
                "private" => binding.linkage = Linkage::Private,
                "weak"
                | "weak_odr"
                | "linkonce"
                | "linkonce_odr"
                | "common"
                | "available_externally" => binding.linkage = Linkage::Weak,
                "hidden" => binding.visibility = Visibility::Hidden,
                "protected" => binding.visibility = Visibility::Protected,
                "appending"
                | "default"
                | "dso_local"
                | "dso_preemptable"
                | "dllimport"
                | "dllexport"
                | "unnamed_addr"
                | "local_unnamed_addr"
                | "externally_initialized" => {}
                _ => return binding,
            }
            self.cursor.advance(word.len());
        }
    }

    /// The global with this name, which starts as a stand-in if it is new.
    fn global_named(
        &mut self,
        name: &str,
        address_space: u32,
        offset: u32,
    ) -> Result<&mut (GlobalId, bool)> {
        let globals = &mut self.builder.module.globals;
        let entry = self.globals.entry(name.to_owned()).or_insert_with(|| {
            globals.push(Global::external(name.to_owned(), address_space, offset));
            (GlobalId::new(globals.len() - 1), false)
        });
        let earlier = globals[entry.0.index()].address_space;
        ensure!(
            earlier == address_space,
            offset,
            "this global is in address space {earlier} above, and in {address_space} here"
        );
        Ok(entry)
    }

    pub(super) fn global_address(&mut self, ty: TypeId) -> Result<Operand> {
        let offset = self.cursor.offset();
        let name = unescape(self.cursor.name(b'@')?);
        let Type::Ptr(space) = self.builder.module.types[ty] else {
            return Err(Error::at(
                offset,
                format!("a global's name is a pointer, not {}", self.builder.show(ty)),
            ));
        };
        let id = self.global_named(&name, space, offset)?.0;
        Ok(self.builder.constant(ty, Constant::Address(id, 0)))
    }

    pub(super) fn global(&mut self) -> Result<()> {
        let offset = self.cursor.offset();
        let name = unescape(self.cursor.name(b'@')?);
        self.cursor.expect(b'=')?;
        let Binding { linkage, visibility, is_declaration } = self.binding();
        if self.cursor.eat_word("alias") {
            return self.alias(name.into_owned(), offset);
        }
        let address_space =
            self.address_space().map(|space| self.builder.spaces.renumber(space))?;
        self.cursor.eat_word("externally_initialized");
        let is_constant = self.cursor.eat_word("constant");
        if !is_constant && !self.cursor.eat_word("global") {
            return Err(self.cursor.expected("`global` or `constant`"));
        }
        let ty = self.ty()?;
        ensure!(ty != TypeId::VOID, offset, "a global cannot have type `void`");
        if name.starts_with("llvm.") {
            // Lists such as `llvm.used` speak to the optimizer.
            self.cursor.skip_group()?;
            return self.global_options(None).map(drop);
        }
        let (id, defined) = self.global_named(&name, address_space, offset)?;
        ensure!(!std::mem::replace(defined, true), offset, "this global is defined twice");
        let id = *id;
        let initializer = if is_declaration {
            None
        } else {
            Some(self.constant(ty).and_then(|value| self.builder.initializer(value))?)
        };
        let align = 1
            << self
                .global_options(Some(id))
                .and_then(|align| self.builder.align_log2(align, ty))?;
        self.builder.module.globals[id.index()] = Global {
            name: name.into_owned(),
            offset,
            ty,
            address_space,
            align,
            is_constant,
            linkage,
            visibility,
            initializer,
            fixed_address: None,
        };
        Ok(())
    }

    fn alias(&mut self, name: String, offset: u32) -> Result<()> {
        self.ty()?;
        self.cursor.expect(b',')?;
        let word = self.cursor.peek_word();
        // An expression has no type before it.
        let (target, bytes) = if matches!(word, "getelementptr" | "addrspacecast" | "bitcast") {
            self.cursor.advance(word.len());
            let place =
                self.expression(word, TypeId::VOID)?.and_then(|place| place.value.as_const());
            let Some(Constant::Address(id, bytes)) =
                place.map(|id| self.builder.module.constants[id])
            else {
                return Err(Error::at(
                    offset,
                    "an alias must name a function or a place in a variable",
                ));
            };
            (self.builder.module[id].name.clone(), bytes)
        } else {
            self.ty()?;
            (unescape(self.cursor.name(b'@')?).into_owned(), 0)
        };
        let is_new = !self.globals.get(&name).is_some_and(|&(_, defined)| defined)
            && self.builder.aliases.insert(name, Alias { target, bytes, offset }).is_none();
        ensure!(is_new, offset, "this global is defined twice");
        self.global_options(None).map(drop)
    }

    /// Gives the alignment, or 0. `global` is `None` for one that is left out.
    fn global_options(&mut self, global: Option<GlobalId>) -> Result<u64> {
        let mut align = 0;
        while self.cursor.eat(b',') {
            if self.cursor.eat_word("align") {
                align = self.cursor.unsigned()?;
            } else if !self.placement(global.is_some())? {
                let (kind, node) = self.attachment()?;
                let placed = global.filter(|_| kind == Attachment::AbsoluteSymbol);
                self.builder.placed_globals.extend(placed.map(|global| (global, node)));
            }
        }
        self.function_attributes(false)?;
        Ok(align)
    }

    /// Passes a clause that tells a linker where a symbol goes.
    fn placement(&mut self, is_kept: bool) -> Result<bool> {
        match self.cursor.keyword(|word| {
            matches!(word, "section" | "partition" | "code_model" | "comdat").then_some(word)
        }) {
            Some("section") if is_kept => Err(self.builder.own_section()),
            Some("comdat") if self.cursor.peek() != b'(' => Ok(true),
            Some(_) => self.cursor.skip_group().map(|()| true),
            None => Ok(false),
        }
    }

    pub(super) fn check_globals(&self) -> Result<()> {
        let undefined = self
            .globals
            .iter()
            .filter(|(name, (_, defined))| !defined && !self.builder.aliases.contains_key(*name));
        let undefined = undefined.map(|(_, &(id, _))| id).min();
        match undefined.map(|id| &self.builder.module[id]) {
            Some(global) => Err(Error::at(
                global.offset,
                format!("no global variable is named `@{}`", global.name.escape_debug()),
            )
            .help("define it; the address of a function cannot be taken")),
            None => Ok(()),
        }
    }

    /// Reads up to the parenthesis before the parameters.
    fn function_name(&mut self) -> Result<&'a str> {
        let Binding { linkage, visibility, .. } = self.binding();
        let call_conv = self.call_conv()?;
        let mut result = Param::plain(TypeId::VOID);
        self.parameter_attributes(&mut result)?;
        let return_type = self.ty()?;
        let function = &mut self.builder.function;
        (function.linkage, function.visibility, function.call_conv) =
            (linkage, visibility, call_conv);
        function.return_type = return_type;
        function.set_result_attributes(&result);
        self.cursor.name(b'@')
    }

    fn function_tail(&mut self, keep: bool) -> Result<()> {
        let _ = self.cursor.eat_word("unnamed_addr") || self.cursor.eat_word("local_unnamed_addr");
        self.address_space()?;
        self.function_attributes(keep)?;
        while self.placement(keep)? {
            self.function_attributes(keep)?;
        }
        Ok(())
    }

    /// Calls say all that matters about their callees, so a declaration is only passed.
    pub(super) fn function_declaration(&mut self) -> Result<()> {
        while self.cursor.peek() != b'@' {
            self.cursor.skip_group()?;
        }
        self.cursor.name(b'@')?;
        if self.cursor.peek() != b'(' {
            return Err(self.cursor.expected("`(`"));
        }
        self.cursor.skip_group()?;
        self.function_tail(false)
    }

    pub(super) fn function_definition(&mut self) -> Result<()> {
        self.builder.function.offset = self.builder.offset;
        self.builder.function.name = unescape(self.function_name()?).into_owned();
        let mut names = smallvec::SmallVec::<[(Option<Name>, u32); 32]>::new();
        self.builder.function.params.reserve(24);
        self.cursor.expect(b'(')?;
        self.list(b')', |reader| {
            let start = reader.cursor.offset();
            let mut param = Param::plain(reader.ty()?);
            reader.parameter_attributes(&mut param)?;
            reader.builder.function.params.push(param);
            let offset = reader.cursor.offset();
            names.push(if reader.cursor.peek() == b'%' {
                (Some(Name::read(&mut reader.cursor)?), offset)
            } else {
                (None, start)
            });
            Ok(())
        })?;
        self.function_tail(true)?;
        while self.cursor.peek() == b'!' {
            let (kind, node) = self.attachment()?;
            self.builder.attach_to_function(kind, node);
        }
        self.locals.begin_function();
        self.builder.expect_instructions(self.cursor.rest().len() / 40);
        for (index, (name, offset)) in names.into_iter().enumerate() {
            self.builder.offset = offset;
            let param = self.builder.parameter(index)?;
            self.define(name, param)?;
        }
        self.body()
    }
}
