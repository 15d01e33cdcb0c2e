//! Attributes of parameters, results, functions and calls.

use super::Reader;
use crate::error::{Result, ensure};
use crate::{CallConv, Error, Param};

/// The string attributes between a group's braces.
pub(super) type Group = crate::Attributes;

/// Groups by their text. One front end writes the same few in every module.
pub(super) type KnownGroups = rustc_hash::FxHashMap<Box<[u8]>, Group>;

#[rustfmt::skip]
fn is_parameter_attribute(word: &str) -> bool {
    matches!(
        word,
        "align" | "alignstack" | "allocalign" | "allocptr" | "byref" | "byval" | "captures"
        | "dead_on_return" | "dead_on_unwind" | "dereferenceable" | "dereferenceable_or_null"
        | "elementtype" | "immarg" | "inalloca" | "initializes" | "inreg" | "nest" | "noalias"
        | "nocapture" | "noext" | "nofpclass" | "nofree" | "nonnull" | "noundef" | "preallocated"
        | "range" | "readnone" | "readonly" | "returned" | "signext" | "sret" | "swiftasync"
        | "swifterror" | "swiftself" | "writable" | "writeonly" | "zeroext"
    )
}

#[rustfmt::skip]
fn is_function_attribute(word: &str) -> bool {
    matches!(
        word,
        "nounwind" | "readnone" | "readonly" | "writeonly" | "willreturn" | "speculatable"
        | "convergent" | "memory" | "align" | "alignstack" | "allockind" | "allocsize"
        | "alwaysinline" | "argmemonly" | "builtin" | "cold" | "denormal_fpenv"
        | "disable_sanitizer_instrumentation" | "hot" | "inaccessiblemem_or_argmemonly"
        | "inaccessiblememonly" | "inlinehint" | "jumptable" | "minsize" | "mustprogress" | "naked"
        | "nobuiltin" | "nocallback" | "nocf_check" | "nocreateundeforpoison" | "nodivergencesource"
        | "noduplicate" | "nofree" | "noimplicitfloat" | "noinline" | "nomerge" | "nonlazybind"
        | "noprofile" | "norecurse" | "noredzone" | "noreturn" | "nosanitize_bounds"
        | "nosanitize_coverage" | "nosync" | "null_pointer_is_valid" | "optdebug" | "optforfuzzing"
        | "optnone" | "optsize" | "returns_twice" | "safestack" | "sanitize_address"
        | "sanitize_memory" | "sanitize_thread" | "skipprofile" | "speculative_load_hardening"
        | "ssp" | "sspreq" | "sspstrong" | "strictfp" | "uwtable" | "vscale_range"
    )
}

impl Reader<'_, '_> {
    /// Passes the attributes of a call's argument or result.
    #[inline(always)]
    pub(super) fn skip_parameter_attributes(&mut self) -> Result<()> {
        if matches!(
            self.cursor.peek(),
            b'a'..=b'e' | b'i' | b'n' | b'p' | b'r' | b's' | b'w' | b'z' | b'"'
        ) && !self.cursor.byte(1).is_ascii_digit()
        {
            self.parameter_attributes(&mut Param::plain(crate::TypeId::VOID))?;
        }
        Ok(())
    }

    pub(super) fn parameter_attributes(&mut self, param: &mut Param) -> Result<()> {
        loop {
            if self.cursor.peek() == b'"' {
                self.string_attribute()?;
                continue;
            }
            let Some(word) =
                self.cursor.keyword(|word| is_parameter_attribute(word).then_some(word))
            else {
                return Ok(());
            };
            match word {
                // Old front ends marked a shader's scalar pointers `byval`.
                "inreg" | "byval" => param.inreg = true,
                "noalias" => param.noalias = true,
                "signext" => param.signext = true,
                "zeroext" => param.zeroext = true,
                "align" => {
                    param.align = 1
                        << self
                            .alignment()
                            .and_then(|align| self.builder.align_log2(align, param.ty))?
                }
                "byref" => {
                    self.cursor.expect(b'(')?;
                    param.byref = Some(self.ty()?);
                    self.cursor.expect(b')')?;
                }
                "dereferenceable" => param.dereferenceable = self.cursor.parenthesized_number()?,
                _ => {}
            }
            self.skip_attribute_arguments()?;
        }
    }

    fn alignment(&mut self) -> Result<u64> {
        if self.cursor.peek() == b'(' {
            self.cursor.parenthesized_number()
        } else {
            self.cursor.unsigned()
        }
    }

    fn skip_attribute_arguments(&mut self) -> Result<()> {
        if self.cursor.peek() == b'(' { self.cursor.skip_group() } else { Ok(()) }
    }

    fn string_attribute(&mut self) -> Result<crate::Attribute> {
        let key = self.cursor.text()?.into();
        let value =
            if self.cursor.eat(b'=') { self.cursor.text()?.into() } else { Default::default() };
        Ok((key, value))
    }

    /// Reads what follows a parameter list. With `keep`, it belongs to the function being defined.
    #[inline]
    pub(super) fn function_attributes(&mut self, keep: bool) -> Result<()> {
        loop {
            match self.cursor.peek() {
                b'#' => {
                    let Some((group, end)) = self.cursor.small_number(1) else { return Ok(()) };
                    self.cursor.advance(end);
                    if keep {
                        self.group_uses.push((self.builder.module.functions.len(), group));
                    }
                }
                b'"' if { self.cursor }.label().is_none() => {
                    let attribute = self.string_attribute()?;
                    if keep {
                        self.builder.function.attributes.push(attribute);
                    }
                }
                b'a'..=b'z'
                    if is_function_attribute(self.cursor.peek_word())
                        && self.cursor.at_word(self.cursor.peek_word()) =>
                {
                    self.word_attribute()?
                }
                _ => return Ok(()),
            }
        }
    }

    fn word_attribute(&mut self) -> Result<()> {
        let start = self.cursor;
        match self.cursor.word() {
            "" => Err(start.expected("an attribute")),
            "denormal_fpenv" => {
                Err(Error::at(start.offset(), "`denormal_fpenv` is newer than LLVM 22")
                    .help("write \"denormal-fp-math\" and \"denormal-fp-math-f32\" instead"))
            }
            "align" => {
                self.cursor.eat(b'=');
                self.alignment().and_then(|align| self.builder.function_alignment(align))
            }
            _ if self.cursor.eat(b'=') => self.alignment().map(drop),
            _ => self.skip_attribute_arguments(),
        }
    }

    pub(super) fn attribute_group(&mut self) -> Result<()> {
        self.cursor.expect(b'#')?;
        let group = self.cursor.unsigned()?;
        self.cursor.expect(b'=')?;
        let line = self.cursor.rest_of_line();
        let members = match self.known_groups.get(line) {
            Some(known) => {
                self.cursor.advance(line.len());
                known.clone()
            }
            None => self.new_group(line)?,
        };
        if !members.is_empty() {
            self.attribute_groups.entry(group).or_default().push(members);
        }
        Ok(())
    }

    /// Reads the braces of a group, and remembers them if they are just the rest of the `line`.
    fn new_group(&mut self, line: &[u8]) -> Result<Group> {
        const MOST_KEPT: usize = 256;
        const LONGEST_KEPT: usize = 4096;
        let (mut members, line_end) =
            (Group::default(), self.cursor.offset() as usize + line.len());
        self.cursor.expect(b'{')?;
        while self.cursor.peek() != b'}' {
            if self.cursor.peek() == b'"' {
                members.push(self.string_attribute()?);
            } else {
                self.word_attribute()?;
            }
        }
        if self.cursor.offset() as usize + 1 == line_end && line.len() <= LONGEST_KEPT {
            if self.known_groups.len() == MOST_KEPT {
                self.known_groups.clear();
            }
            self.known_groups.insert(line.into(), members.clone());
        }
        self.cursor.advance(1);
        Ok(members)
    }

    /// Like LLVM, takes a group that is never defined as empty.
    pub(super) fn apply_attribute_groups(&mut self) -> Result<()> {
        for &(function, group) in &self.group_uses {
            for members in self.attribute_groups.get(&group).into_iter().flatten() {
                self.builder.add_attributes(function, members)?;
            }
        }
        Ok(())
    }

    /// Reads a calling convention, if one is next.
    pub(super) fn call_conv(&mut self) -> Result<CallConv> {
        let offset = self.cursor.offset();
        let known = self.cursor.keyword(|word| match word {
            "fastcc" | "coldcc" | "spir_func" => Some(Some(CallConv::C)),
            "spir_kernel" => Some(Some(CallConv::Kernel)),
            "cc" => Some(None),
            _ => CallConv::from_name(word)
                .or_else(|| CallConv::from_number(word.strip_prefix("cc")?.parse().ok()?))
                .map(Some),
        });
        let word = self.cursor.peek_word();
        match known {
            Some(Some(call_conv)) => Ok(call_conv),
            Some(None) => CallConv::from_number(self.cursor.unsigned()?)
                .ok_or_else(|| Error::at(offset, "this calling convention is not for an AMD GPU")),
            None => {
                ensure!(
                    !word.starts_with("amdgpu") && !word.ends_with("cc"),
                    offset,
                    "unknown calling convention `{word}`; shaders use amdgpu_ps, _vs, _gs, _hs, _es, _ls or _cs"
                );
                Ok(CallConv::C)
            }
        }
    }
}
