//! Reads a line at a glance if an earlier one differed from it only in its local names.
//!
//! Nine lines in ten of a shader are of that kind. All that the rules for an instruction find out
//! follows from the rest of its text, so the earlier line's result is used again. A pattern
//! whose types and constants mean the same everywhere also serves later modules.

use super::Reader;
use super::cursor::{Cursor, is_name_byte};
use super::line::{Line, Summary, Window};
use super::locals::{Locals, ResultName};
use super::patterns::{Head, Part, Patterns, Shape, unpack};
use super::piece::{Piece, find};
use crate::build::{Builder, Operand};
use crate::error::Result;
use crate::{BlockId, Inst, Op, TypeId, Value};

/// How much the builder held before an instruction.
pub(super) struct Before {
    insts: usize,
    targets: usize,
    notes: usize,
}

#[derive(Default)]
pub(super) struct Repeats {
    line: Line,
    /// That of the line in hand, after where its window starts. Absent if it cannot be repeated.
    summary: Option<(u32, Summary)>,
    patterns: Patterns,
}

/// The token after a `newline`, if it is sure to be no part of the instruction before.
#[inline(never)]
fn next_line(newline: Cursor, ends_block: bool) -> Option<u32> {
    let mut next = newline;
    next.advance(0);
    let starts_anew = next.peek() == b'%'
        || ends_block && next.peek() != b','
        || ["br ", "call ", "store ", "ret ", "tail call "]
            .iter()
            .any(|word| next.rest().starts_with(word.as_bytes()));
    starts_anew.then_some(next.offset())
}

impl Repeats {
    pub fn start_module(&mut self) {
        self.patterns.start_module();
    }

    /// For an instruction whose result does not follow from its text in the plain way.
    pub fn exclude_line(&mut self) {
        self.summary = None;
    }

    /// Reads lines for as long as they repeat earlier ones, use only values that are known, and
    /// have nothing wrong with them. The line after those may be left in hand.
    #[inline(never)]
    pub fn plain_lines(&mut self, cursor: &mut Cursor, locals: &mut Locals, builder: &mut Builder) {
        let end = builder.function.insts.len() + builder.room();
        self.summary = None;
        while builder.function.insts.len() < end
            && let Some(text) = cursor.window()
            && let Some((name, start)) = ResultName::read(text)
            && let Some(summary) = self.line.scan(text, start, locals, cursor)
        {
            let first_arg = builder.function.args.len();
            if self.add_plainly(text, summary, name, cursor, locals, builder).is_none() {
                builder.function.args.truncate(first_arg);
                self.summary = Some((cursor.offset(), summary));
                return;
            }
        }
    }

    /// Where it fails, it has at most added operands.
    #[inline(always)]
    fn add_plainly(
        &mut self,
        text: &Window,
        summary: Summary,
        name: ResultName,
        cursor: &mut Cursor,
        locals: &mut Locals,
        Builder { module, function, .. }: &mut Builder,
    ) -> Option<()> {
        let (&Head { op, ty, flags, shape }, parts) =
            self.patterns.find(summary.hash, &self.line.pieces[..summary.pieces], module)?;
        let (args_start, mut fits) = (function.args.len() as u32, true);
        function.args.extend(parts.iter().map(|part| {
            let (constant, ty, piece) = unpack(part);
            fits &= self.line.operands[piece].ty == ty;
            Value(self.line.operands[piece].value.0 | constant.0)
        }));
        (fits && shape == if name == ResultName::NONE { Shape::Effect } else { Shape::Value })
            .then_some(())?;
        let newline = cursor.offset() + summary.end as u32;
        let next = match u32::from_le_bytes(*text[summary.end..].first_chunk()?) {
            next if next == u32::from_le_bytes(*b"\n  %") => newline + 3,
            _ => next_line(cursor.at(newline), false)?,
        };
        let result = Operand { value: Value(function.insts.len() as u32), ty };
        locals.define_new(name, result, text)?;
        let args_end = args_start + parts.len() as u32;
        function.insts.push(Inst { op, ty, flags, offset: cursor.offset(), args_start, args_end });
        *cursor = cursor.at(next);
        Some(())
    }
}

impl Reader<'_, '_> {
    /// Reads the instruction at the cursor and its attachments, if they repeat an earlier line. It
    /// follows [`Repeats::plain_lines`], and the name of the result.
    pub(super) fn repeated_instruction(&mut self) -> Result<Option<Operand>> {
        let (Repeats { line, summary: in_hand, patterns }, cursor) =
            (&mut *self.repeats, self.cursor);
        if in_hand.is_none() {
            let summary =
                cursor.window().and_then(|text| line.scan(text, 0, &self.locals, &cursor));
            *in_hand = summary.map(|summary| (cursor.offset(), summary));
        }
        let Some((window, summary)) = *in_hand else { return Ok(None) };
        let pieces = &line.pieces[..summary.pieces];
        let Some((&Head { op, ty, flags, .. }, parts)) =
            patterns.find(summary.hash, pieces, &mut self.builder.module)
        else {
            return Ok(None);
        };
        let newline = cursor.at(window + summary.end as u32);
        *in_hand = None;
        let Some(next) = next_line(newline, op.is_terminator()) else { return Ok(None) };
        let (builder, locals) = (&mut *self.builder, &mut self.locals);
        let (first_arg, first_target) =
            (builder.function.args.len(), builder.function.targets.len());
        for (constant, ty, piece) in parts.iter().map(unpack) {
            let mut operand = line.operands[piece];
            if operand.ty != ty {
                let mut name = cursor.at(window + u32::from(line.places[piece]));
                operand = locals.read_use(&mut name, ty, builder)?;
            }
            match ty {
                TypeId::LABEL => builder.function.targets.push(BlockId(operand.value.0)),
                _ => builder.function.args.push(Value(operand.value.0 | constant.0)),
            }
        }
        self.cursor = cursor.at(next);
        Ok(Some(builder.push_in_place(op, ty, flags, first_arg, first_target)))
    }

    pub(super) fn before_instruction(&self) -> Before {
        let (function, notes) = (&self.builder.function, self.builder.notes.len());
        Before { insts: function.insts.len(), targets: function.targets.len(), notes }
    }

    /// Keeps the line that was just read in full, if it made one instruction of its operands.
    pub(super) fn remember_line(&mut self, before: Before) -> Option<()> {
        let (Repeats { line, summary, patterns }, function) =
            (&mut *self.repeats, &self.builder.function);
        let (window, summary) = summary.take()?;
        let [inst] = function.insts[before.insts..] else { return None };
        let pieces = &line.pieces[..summary.pieces];
        let mut next = self.cursor.at(window + summary.end as u32);
        next.advance(0);
        // A string or a comment might go on in the next line.
        let may_go_on = |&piece: &Piece| find(piece, *b"\"/") != 0;
        if matches!(inst.op, Op::Shuffle(_) | Op::Asm(_) | Op::Ret | Op::Switch)
            || self.builder.notes.len() != before.notes
            || next.offset() != self.cursor.offset()
            || pieces.iter().any(may_go_on)
        {
            return None;
        }

        let mut parts = smallvec::SmallVec::<[Part; 32]>::new();
        let mut args = &function.args[inst.args_start as usize..];
        let mut targets = function.targets[before.targets..].iter();
        let take_constants = |args: &mut &[Value], parts: &mut smallvec::SmallVec<_>| {
            while let [arg, rest @ ..] = *args
                && let Some(constant) = arg.as_const()
            {
                parts.push(Part::Constant(constant));
                *args = rest;
            }
        };
        for piece in (0..pieces.len()).filter(|&piece| find(pieces[piece], *b"%%") != 0) {
            let cursor = self.cursor.at(window + u32::from(line.places[piece]));
            let (operand, length) =
                self.locals.so_far(cursor.rest()[1..].first_chunk()?, || cursor)?;
            take_constants(&mut args, &mut parts);
            let used = match operand.ty {
                _ if is_name_byte(cursor.byte(1 + length)) => return None,
                TypeId::VOID => return None,
                TypeId::LABEL => targets.next()?.0,
                _ => args.split_off_first()?.0,
            };
            (used == operand.value.0).then(|| parts.push(Part::Name(piece, operand.ty)))?;
        }
        take_constants(&mut args, &mut parts);
        (args.is_empty() && targets.next().is_none()).then_some(())?;

        let shape = match inst.ty {
            _ if inst.op.is_terminator() || matches!(inst.op, Op::Phi(_)) || inst.op.is_rare() => {
                Shape::Noted
            }
            TypeId::VOID => Shape::Effect,
            _ => Shape::Value,
        };
        // Reading an `alloca` or a `bfloat` also leaves a mark on the module.
        let module = &self.builder.module;
        let is_lasting = !matches!(inst.op, Op::Alloca { .. }) && !module.names_bfloat;
        let op = if let Op::Phi(_) = inst.op { Op::Phi(0) } else { inst.op };
        let head = Head { op, ty: inst.ty, flags: inst.flags, shape };
        patterns.add(summary.hash, pieces, head, &parts, module, is_lasting);
        Some(())
    }
}
