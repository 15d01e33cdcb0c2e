//! Types, with pointers typed or opaque.

use super::{Reader, moved_to};
use crate::error::{Result, ensure};
use crate::{Error, TypeId};

impl Reader<'_, '_> {
    pub(super) fn ty(&mut self) -> Result<TypeId> {
        let ty = self.base_type()?;
        if matches!(self.cursor.peek(), b'*' | b'a' | b'(') {
            self.type_suffixes(ty)
        } else {
            Ok(ty)
        }
    }

    fn base_type(&mut self) -> Result<TypeId> {
        let start = self.cursor;
        match self.cursor.peek() {
            b'i' => {
                let (bits, end) =
                    self.cursor.small_number(1).ok_or_else(|| start.expected("a type"))?;
                self.cursor.advance(end);
                match bits {
                    32 => Ok(TypeId::I32),
                    _ => self.builder.int_type(bits).map_err(moved_to(start.offset())),
                }
            }
            b'<' | b'[' | b'{' => self.nested(Self::aggregate_type),
            b'%' => self.nested(Self::named_type),
            _ => match self.cursor.word() {
                "ptr" => self.address_space().map(|space| self.builder.pointer_type(space)),
                "void" => Ok(TypeId::VOID),
                "float" => Ok(TypeId::FLOAT),
                "half" => Ok(TypeId::HALF),
                "bfloat" => Ok(self.builder.bfloat()),
                "double" => Ok(TypeId::DOUBLE),
                word @ ("fp128" | "x86_fp80" | "ppc_fp128" | "token" | "target" | "metadata"
                | "label") => Err(Error::at(
                    start.offset(),
                    format!("shaders have no values of type `{word}`"),
                )),
                _ => Err(start.expected("a type")),
            },
        }
    }

    /// `addrspace(N)`, or 0.
    pub(super) fn address_space(&mut self) -> Result<u32> {
        let offset = self.cursor.offset();
        let space = if self.cursor.eat_word("addrspace") {
            self.cursor.parenthesized_number()?
        } else {
            0
        };
        ensure!(space < 1 << 24, offset, "address spaces are below 2^24");
        Ok(space as u32)
    }

    fn at_pointer_suffix(&self) -> bool {
        self.cursor.peek() == b'*' || self.cursor.at_word("addrspace")
    }

    /// A function type stands for its result, which is all that a call needs of it.
    fn type_suffixes(&mut self, mut ty: TypeId) -> Result<TypeId> {
        loop {
            if self.cursor.peek() == b'(' {
                self.cursor.skip_group()?;
            } else if self.at_pointer_suffix() {
                let space = self.address_space()?;
                self.cursor.expect(b'*')?;
                ty = self.builder.pointer_type(space);
            } else {
                return Ok(ty);
            }
        }
    }

    fn aggregate_type(&mut self) -> Result<TypeId> {
        let offset = self.cursor.offset();
        let angled = self.cursor.eat(b'<');
        if self.cursor.eat(b'{') {
            let mut fields = Vec::new();
            self.list(b'}', |reader| reader.ty().map(|field| fields.push(field)))?;
            if angled {
                self.cursor.expect(b'>')?;
            }
            return self.builder.struct_type(&fields, angled).map_err(moved_to(offset));
        }
        if !angled {
            self.cursor.advance(1);
        }
        let len = self.cursor.unsigned()?;
        self.cursor.expect_word("x")?;
        let element = self.ty()?;
        self.cursor.expect(if angled { b'>' } else { b']' })?;
        let ty = if angled {
            self.builder.vector_type(element, len)
        } else {
            self.builder.array_type(element, len)
        };
        ty.map_err(moved_to(offset))
    }

    /// Definitions are read when first needed, because they may name types that follow them.
    fn named_type(&mut self) -> Result<TypeId> {
        let offset = self.cursor.offset();
        let name = self.cursor.name(b'%')?;
        if self.at_pointer_suffix() {
            return Ok(TypeId::VOID);
        }
        let definition = match self.named_types.get(name) {
            Some(&(_, Some(ty))) => return Ok(ty),
            Some(&(definition, None)) => self.cursor.at(definition),
            None => {
                return Err(Error::at(
                    offset,
                    format!(
                        "expected a type, and none is defined as `%{}` above",
                        name.escape_debug()
                    ),
                ));
            }
        };
        ensure!(!definition.at_word("opaque"), offset, "this type is opaque, so it has no size");
        let resume = std::mem::replace(&mut self.cursor, definition);
        let ty = self.ty()?;
        self.cursor = resume;
        self.named_types.insert(name, (definition.offset(), Some(ty)));
        Ok(ty)
    }

    pub(super) fn type_definition(&mut self) -> Result<()> {
        let name = self.cursor.name(b'%')?;
        self.cursor.expect(b'=')?;
        self.cursor.expect_word("type")?;
        let is_new = self.named_types.insert(name, (self.cursor.offset(), None)).is_none();
        ensure!(is_new, self.builder.offset, "this type is defined twice");
        self.cursor.eat(b'%');
        self.cursor.skip_group()?;
        self.type_suffixes(TypeId::VOID).map(drop)
    }
}
