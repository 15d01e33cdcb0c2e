//! The syntax of each instruction.

use super::cursor::{Cursor, unescape};
use super::{Reader, moved_to};
use crate::build::{CalleeId, Operand};
use crate::error::Result;
use crate::{
    Access, AtomicOp, BinaryOp, CastOp, Error, Flags, FloatPredicate, IntPredicate, Op, Ordering,
    Scope, TypeId,
};
use smallvec::SmallVec;

/// The opcodes that are neither arithmetic nor casts, for suggestions.
const OTHER_OPCODES: &str = "call phi br switch ret unreachable select icmp fcmp fneg freeze extractelement insertelement \
    shufflevector extractvalue insertvalue getelementptr alloca load store atomicrmw cmpxchg fence";

impl Reader<'_, '_> {
    pub(super) fn instruction(&mut self) -> Result<Operand> {
        let start = self.cursor;
        let word = self.cursor.peek_word();
        if matches!(self.cursor.byte(word.len()), b':' | b'.' | b'-' | b'$') {
            return Err(not_an_instruction(start));
        }
        self.cursor.advance(word.len());
        if let Some(op) = BinaryOp::from_name(word) {
            let flags = self.flags(word);
            let (a, b) = self.pair()?;
            return self.builder.binary(op, flags, a, b);
        }
        match word {
            "call" => self.call(),
            "tail" | "musttail" | "notail" => {
                self.cursor.expect_word("call").and_then(|()| self.call())
            }
            "phi" => self.phi(),
            "br" => self.branch(),
            "switch" => self.switch(),
            "unreachable" => Ok(self.builder.unreachable()),
            "ret" => match self.ty()? {
                TypeId::VOID => self.builder.ret(None),
                ty => self.value(ty).and_then(|value| self.builder.ret(Some(value))),
            },
            "icmp" | "fcmp" => {
                let flags = self.flags(word);
                let op = self.comparison(word == "fcmp")?;
                let (a, b) = self.pair()?;
                self.builder.compare(op, flags, a, b)
            }
            "select" => {
                let flags = self.flags(word);
                self.typed_values().and_then(|args| self.builder.select(flags, args))
            }
            "fneg" => {
                let flags = self.flags(word);
                self.typed_value().and_then(|a| self.builder.fneg(flags, a))
            }
            "freeze" => self
                .typed_value()
                .map(|a| self.builder.push(Op::Freeze, a.ty, Flags::empty(), &[a])),
            "extractelement" => self
                .typed_values()
                .and_then(|[vector, index]| self.builder.extract_element(vector, index)),
            "insertelement" => {
                self.typed_values().and_then(|args| self.builder.insert_element(args))
            }
            "shufflevector" => self.typed_values().and_then(|args| self.builder.shuffle(args)),
            "extractvalue" => {
                let (aggregate, path) = (self.typed_value()?, self.index_path()?);
                self.builder.extract_value(aggregate, &path)
            }
            "insertvalue" => {
                let ([aggregate, member], path) = (self.typed_values()?, self.index_path()?);
                self.builder.insert_value(aggregate, member, &path)
            }
            "getelementptr" => self.element_pointer(),
            "alloca" => self.alloca(),
            "load" | "store" => self.load_or_store(word == "load"),
            "atomicrmw" => self.atomic(),
            "cmpxchg" => self.compare_exchange(),
            "fence" => {
                let (ordering, scope, flags) = self.scope_and_ordering()?;
                self.builder.fence(ordering, scope, flags)
            }
            _ => {
                let op =
                    CastOp::from_name(word).or((word == "ptrtoaddr").then_some(CastOp::PtrToInt));
                let op = op.ok_or_else(|| not_an_instruction(start))?;
                let (flags, a) = (self.flags(word), self.typed_value()?);
                self.cursor.expect_word("to")?;
                self.ty().and_then(|to| self.builder.cast(op, flags, a, to))
            }
        }
    }

    /// `type a, b`
    #[inline(always)]
    fn pair(&mut self) -> Result<(Operand, Operand)> {
        let a = self.typed_value()?;
        self.cursor.expect(b',')?;
        Ok((a, self.value(a.ty)?))
    }

    #[inline]
    pub(super) fn flags(&mut self, opcode: &str) -> Flags {
        match (self.cursor.peek(), self.cursor.byte(1)) {
            (b'f', b'l') | (b'i', b'0'..=b'9') | (b'<', _) => Flags::empty(),
            _ => {
                std::iter::from_fn(|| self.cursor.keyword(|word| Flags::from_keyword(word, opcode)))
                    .collect()
            }
        }
    }

    pub(super) fn comparison(&mut self, is_float: bool) -> Result<Op> {
        let op = match is_float {
            true => self.cursor.keyword(FloatPredicate::from_name).map(Op::FCmp),
            false => self.cursor.keyword(IntPredicate::from_name).map(Op::ICmp),
        };
        op.ok_or_else(|| {
            self.cursor.expected(if is_float {
                "a predicate such as `oeq` or `ult`"
            } else {
                "a predicate such as `eq` or `slt`"
            })
        })
    }

    fn index_path(&mut self) -> Result<SmallVec<[u64; 4]>> {
        let mut path = SmallVec::new();
        while self.cursor.eat_operand_comma() {
            path.push(self.cursor.unsigned()?);
        }
        Ok(path)
    }

    fn call(&mut self) -> Result<Operand> {
        let mut flags = self.flags("call");
        if matches!(self.cursor.peek(), b'a' | b'c' | b's') || self.cursor.at_word("fastcc") {
            self.call_conv()?;
        }
        self.skip_parameter_attributes()?;
        self.address_space()?;
        let ty = self.ty()?;
        if self.cursor.peek() != b'@' {
            return self.inline_asm(ty);
        }
        let callee = self.callee()?;
        if !matches!(callee, CalleeId::Intrinsic(_)) {
            self.repeats.exclude_line();
        }
        if callee.ignores_arguments() && self.cursor.peek() == b'(' {
            self.cursor.skip_group()?;
            self.call_tail()?;
        } else if let pointers @ 1.. = self.builder.transfer_pointers(callee) {
            flags |= self.transfer_arguments(pointers)?;
        } else if self.builder.takes_text(callee) {
            self.arguments_with_text()?;
        } else {
            self.arguments()?;
        }
        self.builder.call(callee, ty, flags, &self.operands, &self.offsets)
    }

    fn callee(&mut self) -> Result<CalleeId> {
        let (offset, name) = (self.cursor.offset(), self.cursor.name(b'@')?);
        if let Some(&callee) = self.callees.get(name) {
            return Ok(callee);
        }
        let callee = self.builder.callee(&unescape(name)).map_err(moved_to(offset))?;
        self.callees.insert(name, callee);
        Ok(callee)
    }

    #[inline]
    fn arguments(&mut self) -> Result<()> {
        self.operands.clear();
        self.offsets.clear();
        self.cursor.expect(b'(')?;
        self.list(b')', |reader| {
            let ty = reader.ty()?;
            reader.skip_parameter_attributes()?;
            reader.offsets.push(reader.cursor.offset());
            reader.value(ty).map(|arg| reader.operands.push(arg))
        })?;
        self.call_tail()
    }

    /// [`Self::arguments`], which also gives the least alignment among the first `pointers`.
    #[cold]
    fn transfer_arguments(&mut self, pointers: usize) -> Result<Flags> {
        let mut align = u32::MAX;
        self.operands.clear();
        self.offsets.clear();
        self.cursor.expect(b'(')?;
        self.list(b')', |reader| {
            let mut param = crate::Param::plain(reader.ty()?);
            reader.parameter_attributes(&mut param)?;
            if reader.operands.len() < pointers {
                align = align.min(param.align);
            }
            reader.offsets.push(reader.cursor.offset());
            reader.value(param.ty).map(|arg| reader.operands.push(arg))
        })?;
        self.call_tail().map(|()| Flags::of_transfer_align(align))
    }

    /// [`Self::arguments`], of which the last is metadata. Its node may be defined later.
    #[cold]
    fn arguments_with_text(&mut self) -> Result<()> {
        self.repeats.exclude_line();
        self.operands.clear();
        self.offsets.clear();
        self.cursor.expect(b'(')?;
        while !self.cursor.eat_word("metadata") {
            let ty = self.ty()?;
            self.skip_parameter_attributes()?;
            self.value(ty).map(|arg| self.operands.push(arg))?;
            self.cursor
                .expect(b',')
                .map_err(|error| error.help("this intrinsic's last argument is `metadata`"))?;
        }
        self.builder.text_nodes.push(self.cursor.offset());
        self.builder.text_argument(b"").map(|arg| self.operands.push(arg))?;
        self.cursor.expect(b'!')?;
        self.cursor.skip_group()?;
        self.cursor.expect(b')')?;
        self.call_tail()
    }

    /// Passes attributes and operand bundles.
    #[inline]
    fn call_tail(&mut self) -> Result<()> {
        self.function_attributes(false)?;
        if self.cursor.peek() == b'[' { self.cursor.skip_group() } else { Ok(()) }
    }

    fn inline_asm(&mut self, ty: TypeId) -> Result<Operand> {
        if !self.cursor.eat_word("asm") {
            return Err(self
                .cursor
                .expected("the name of an intrinsic")
                .help("calls through pointers are not supported"));
        }
        let side_effects = self.cursor.eat_word("sideeffect");
        for word in ["alignstack", "inteldialect", "unwind"] {
            self.cursor.eat_word(word);
        }
        let text = self.cursor.located_string()?;
        self.cursor.expect(b',')?;
        let constraints = self.cursor.string()?;
        self.arguments()?;
        self.builder.inline_asm(text, constraints, side_effects, ty, &self.operands)
    }

    fn phi(&mut self) -> Result<Operand> {
        let (flags, ty, first) = (self.flags("phi"), self.ty()?, self.builder.function.insts.len());
        self.operands.clear();
        self.labels.clear();
        loop {
            self.cursor.expect(b'[')?;
            self.value(ty).map(|value| self.operands.push(value))?;
            self.cursor.expect(b',')?;
            self.local(TypeId::LABEL).map(|label| self.labels.push(label))?;
            self.cursor.expect(b']')?;
            if !self.cursor.eat_operand_comma() {
                return self.builder.phi(ty, flags, &self.operands, &self.labels, first);
            }
        }
    }

    /// `, label %name`
    fn next_label(&mut self) -> Result<Operand> {
        self.cursor.expect(b',')?;
        self.cursor.expect_word("label")?;
        self.local(TypeId::LABEL)
    }

    fn branch(&mut self) -> Result<Operand> {
        if self.cursor.eat_word("label") {
            return self.local(TypeId::LABEL).map(|target| self.builder.branch(target));
        }
        let (condition, targets) = (self.typed_value()?, [self.next_label()?, self.next_label()?]);
        self.builder.branch_if(condition, targets)
    }

    fn switch(&mut self) -> Result<Operand> {
        self.operands.clear();
        self.labels.clear();
        loop {
            self.typed_value().map(|value| self.operands.push(value))?;
            self.next_label().map(|label| self.labels.push(label))?;
            if self.labels.len() == 1 {
                self.cursor.expect(b'[')?;
            }
            if self.cursor.eat(b']') {
                return self.builder.switch(&self.operands, &self.labels);
            }
        }
    }

    /// The type before the pointer of a `load` or `getelementptr`.
    fn accessed_type(&mut self) -> Result<TypeId> {
        let ty = self.ty()?;
        self.cursor.expect(b',').map_err(|error| {
            error.help("since LLVM 3.7 the element type comes first, as in `load float, ptr %p`")
        })?;
        Ok(ty)
    }

    fn element_pointer(&mut self) -> Result<Operand> {
        let (flags, ty, base) =
            (self.flags("getelementptr"), self.accessed_type()?, self.typed_value()?);
        self.operands.clear();
        while self.cursor.eat_operand_comma() {
            self.typed_value().map(|index| self.operands.push(index))?;
        }
        self.builder.element_pointer(ty, flags, base, &self.operands, false)
    }

    fn alloca(&mut self) -> Result<Operand> {
        let (ty, mut count, mut align, mut space) = (self.ty()?, None, 0, 0);
        while self.cursor.eat_operand_comma() {
            if self.cursor.eat_word("align") {
                align = self.cursor.unsigned()?;
            } else if self.cursor.at_word("addrspace") {
                space = self.address_space()?;
            } else {
                count = Some(self.typed_value()?);
            }
        }
        self.builder.alloca(ty, count, align, space)
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.cursor
            .keyword(Ordering::from_name)
            .ok_or_else(|| self.cursor.expected("an ordering such as `monotonic` or `seq_cst`"))
    }

    fn scope_and_ordering(&mut self) -> Result<(Ordering, Scope, Flags)> {
        let (offset, mut name) = (self.cursor.offset(), String::new());
        if self.cursor.eat_word("syncscope") {
            self.cursor.expect(b'(')?;
            name = self.cursor.string()?;
            self.cursor.expect(b')')?;
        } else if self.cursor.eat_word("singlethread") {
            name = Scope::SingleThread.name().into();
        }
        let (scope, flags) = self.builder.scope(&name).map_err(moved_to(offset))?;
        Ok((self.ordering()?, scope, flags))
    }

    /// Reads the alignment that ends an access.
    fn access(&mut self, ty: TypeId, ordering: Ordering, scope: Scope) -> Result<Access> {
        let align = if self.cursor.eat_option("align") { self.cursor.unsigned()? } else { 0 };
        Ok(Access { align_log2: self.builder.align_log2(align, ty)?, ordering, scope })
    }

    fn load_or_store(&mut self, is_load: bool) -> Result<Operand> {
        let (is_atomic, flags) = (self.cursor.eat_word("atomic"), self.flags("load"));
        let (ty, stored) = match is_load {
            true => (self.accessed_type()?, None),
            false => {
                let value = self.typed_value()?;
                self.cursor.expect(b',')?;
                (value.ty, Some(value))
            }
        };
        let pointer = self.typed_value()?;
        let (ordering, scope, scoped) = if is_atomic {
            self.scope_and_ordering()?
        } else {
            (Ordering::NotAtomic, Scope::System, Flags::empty())
        };
        let access = self.access(ty, ordering, scope)?;
        match stored {
            None => self.builder.load(ty, pointer, access, flags | scoped),
            Some(value) => self.builder.store(value, pointer, access, flags | scoped),
        }
    }

    fn atomic(&mut self) -> Result<Operand> {
        let flags = self.flags("atomicrmw");
        let op = self
            .cursor
            .keyword(AtomicOp::from_name)
            .ok_or_else(|| self.cursor.expected("an operation such as `add` or `xchg`"))?;
        let (args @ [_, value], (ordering, scope, scoped)) =
            (self.typed_values()?, self.scope_and_ordering()?);
        let access = self.access(value.ty, ordering, scope)?;
        self.builder.atomic(op, args, access, flags | scoped)
    }

    fn compare_exchange(&mut self) -> Result<Operand> {
        self.cursor.eat_word("weak");
        let (flags, args @ [_, value, _]) = (self.flags("cmpxchg"), self.typed_values()?);
        let ((ordering, scope, scoped), failure) = (self.scope_and_ordering()?, self.ordering()?);
        let access = self.access(value.ty, ordering, scope)?;
        self.builder.compare_exchange(args, access, failure, flags | scoped)
    }
}

#[cold]
fn not_an_instruction(start: Cursor) -> Box<Error> {
    let word = start.peek_word();
    if start.peek() == b'}' || { start }.label().is_some() {
        return Error::at(start.offset(), "the block before this has no terminator")
            .help("end it with `br`, `switch`, `ret` or `unreachable`");
    }
    if matches!(word, "invoke" | "callbr" | "indirectbr" | "resume" | "landingpad" | "va_arg") {
        return Error::at(start.offset(), format!("`{word}` is not supported in shaders"));
    }
    let error = start.expected("an instruction");
    let known =
        BinaryOp::ALL.iter().map(|op| op.name()).chain(CastOp::ALL.iter().map(|op| op.name()));
    match texelc_isa::suggest::closest(word, known.chain(OTHER_OPCODES.split(' '))) {
        Some(known) => error.help(format!("did you mean `{known}`?")),
        None => error,
    }
}
