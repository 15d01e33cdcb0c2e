//! Reads a line at a glance if an earlier one differed from it only in its local names.
//!
//! Nine lines in ten of a shader are of that kind. All that the rules for an instruction find out
//! follows from the rest of its text, so the earlier line's result is used again.

use super::Reader;
use super::cursor::{Cursor, find_byte};
use crate::build::Operand;
use crate::error::Result;
use crate::{BlockId, Flags, Op, TypeId, Value};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Longer lines, and lines with more names, are read in full each time.
const MAX_WORDS: usize = 64;
const MAX_NAMES: usize = 24;
/// Bounds the memory that a file without repeats can take.
const MAX_PATTERNS: usize = 1 << 15;

/// A use of a local name.
#[derive(Clone, Copy)]
struct Gap {
    offset: u32,
    /// Of type `void` if the name is not known yet.
    operand: Operand,
}

/// The line in hand.
struct Line {
    /// Its text without the names. The part after each name starts a new word.
    words: [u64; MAX_WORDS],
    gaps: [Gap; MAX_NAMES],
    /// Absent if the line cannot be repeated.
    summary: Option<Summary>,
}

#[derive(Clone, Copy)]
struct Summary {
    words: usize,
    gaps: usize,
    hash: u64,
    end: u32,
}

struct Pattern {
    words: Range<u32>,
    parts: Range<u32>,
    op: Op,
    ty: TypeId,
    flags: Flags,
}

/// An operand of a pattern.
#[derive(Clone, Copy)]
enum Part {
    Constant(Value),
    /// The next name, which must have this type.
    Local(TypeId),
}

/// How much the builder held before an instruction.
pub(super) struct Before {
    insts: usize,
    targets: usize,
    notes: usize,
}

pub(super) struct Repeats {
    line: Line,
    by_hash: FxHashMap<u64, u32>,
    patterns: Vec<Pattern>,
    words: Vec<u64>,
    parts: Vec<Part>,
}

impl Default for Repeats {
    fn default() -> Self {
        let gaps = [Gap { offset: 0, operand: Operand::UNKNOWN }; MAX_NAMES];
        Self {
            line: Line { words: [0; MAX_WORDS], gaps, summary: None },
            by_hash: FxHashMap::default(),
            patterns: Vec::new(),
            words: Vec::new(),
            parts: Vec::new(),
        }
    }
}

impl Repeats {
    /// For an instruction whose result does not follow from its text in the plain way.
    pub fn exclude_line(&mut self) {
        self.line.summary = None;
    }
}

fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// Whether the token at `next` is sure to be no part of the instruction before it.
#[inline(always)]
fn starts_anew(next: Cursor, previous: Op) -> bool {
    next.peek() == b'%'
        || previous.is_terminator() && next.peek() != b','
        || ["br ", "call ", "store ", "ret "]
            .iter()
            .any(|word| next.rest().starts_with(word.as_bytes()))
}

impl Reader<'_, '_> {
    /// Fills in [`Line`] from the cursor on.
    #[inline(always)]
    fn scan_line(&mut self) -> Option<Summary> {
        let (line, mut cursor) = (&mut self.repeats.line, self.cursor);
        let (mut words, mut gaps, mut hash) = (0, 0, 0u64);
        loop {
            let word = u64::from_le_bytes(*cursor.window()?);
            let stops = find_byte(word, b'%') | find_byte(word, b'\n');
            let word = word & (stops ^ stops.wrapping_sub(1));
            *line.words.get_mut(words)? = word;
            words += 1;
            hash = (hash.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            if stops == 0 {
                cursor.step(8);
                continue;
            }
            cursor.step(stops.trailing_zeros() as usize / 8);
            if cursor.peek() == b'\n' {
                return Some(Summary {
                    words,
                    gaps,
                    hash: hash ^ hash >> 32,
                    end: cursor.offset(),
                });
            }
            let offset = cursor.offset();
            *line.gaps.get_mut(gaps)? =
                Gap { offset, operand: self.locals.pass_name(&mut cursor)? };
            gaps += 1;
        }
    }

    /// Reads the instruction at the cursor and its attachments, if they repeat an earlier line.
    #[inline(always)]
    pub(super) fn repeated_instruction(&mut self) -> Result<Option<Operand>> {
        let Some(summary) = self.scan_line() else {
            self.repeats.exclude_line();
            return Ok(None);
        };
        let repeats = &mut self.repeats;
        let Some(&index) = repeats.by_hash.get(&summary.hash) else {
            repeats.line.summary = Some(summary);
            return Ok(None);
        };
        let Pattern { ref words, ref parts, op, ty, flags } = repeats.patterns[index as usize];
        let (words, parts) = (&repeats.words[indices(words)], indices(parts));
        let mut next = self.cursor.at(summary.end);
        next.advance(0);
        let is_same = words.len() == summary.words
            && words.iter().zip(&repeats.line.words).all(|(known, word)| known == word);
        if !is_same || !starts_anew(next, op) {
            repeats.exclude_line();
            return Ok(None);
        }
        let function = &self.builder.function;
        let (first_arg, first_target, mut gap) = (function.args.len(), function.targets.len(), 0);
        for part in parts {
            let ty = match self.repeats.parts[part] {
                Part::Constant(value) => {
                    self.builder.function.args.push(value);
                    continue;
                }
                Part::Local(ty) => ty,
            };
            let Gap { offset, mut operand } = self.repeats.line.gaps[gap];
            gap += 1;
            if operand.ty != ty {
                self.cursor = self.cursor.at(offset);
                operand = self.local(ty)?;
            }
            match ty {
                TypeId::LABEL => self.builder.function.targets.push(BlockId(operand.value.0)),
                _ => self.builder.function.args.push(operand.value),
            }
        }
        self.cursor = next;
        Ok(Some(self.builder.push_in_place(op, ty, flags, first_arg, first_target)))
    }

    pub(super) fn before_instruction(&self) -> Before {
        let (function, notes) = (&self.builder.function, self.builder.notes.len());
        Before { insts: function.insts.len(), targets: function.targets.len(), notes }
    }

    /// Keeps the line that was just read in full, if it made one instruction of its operands.
    pub(super) fn remember_line(&mut self, before: Before) -> Option<()> {
        let (repeats, function) = (&mut self.repeats, &self.builder.function);
        let summary = repeats.line.summary.take()?;
        let [inst] = function.insts[before.insts..] else { return None };
        let words = &repeats.line.words[..summary.words];
        let mut next = self.cursor.at(summary.end);
        next.advance(0);
        // A string or a comment might go on in the next line.
        let may_go_on = |&word: &u64| find_byte(word, b'"') | find_byte(word, b'/') != 0;
        if matches!(inst.op, Op::Shuffle(_) | Op::Asm(_) | Op::Ret | Op::Switch)
            || self.builder.notes.len() != before.notes
            || next.offset() != self.cursor.offset()
            || words.iter().any(may_go_on)
            || repeats.patterns.len() == MAX_PATTERNS
        {
            return None;
        }

        let mut parts = smallvec::SmallVec::<[Part; MAX_NAMES]>::new();
        let mut args = &function.args[inst.args_start as usize..];
        let mut targets = function.targets[before.targets..].iter();
        let take_constants = |args: &mut &[Value], parts: &mut smallvec::SmallVec<_>| {
            while let [arg, rest @ ..] = *args
                && arg.as_const().is_some()
            {
                parts.push(Part::Constant(*arg));
                *args = rest;
            }
        };
        for gap in &repeats.line.gaps[..summary.gaps] {
            let operand = self.locals.pass_name(&mut self.cursor.at(gap.offset))?;
            take_constants(&mut args, &mut parts);
            let used = match operand.ty {
                TypeId::VOID => return None,
                TypeId::LABEL => targets.next()?.0,
                _ => args.split_off_first()?.0,
            };
            (used == operand.value.0).then(|| parts.push(Part::Local(operand.ty)))?;
        }
        take_constants(&mut args, &mut parts);
        (args.is_empty() && targets.next().is_none()).then_some(())?;

        let after = |start: usize, count: usize| start as u32..(start + count) as u32;
        repeats.by_hash.insert(summary.hash, repeats.patterns.len() as u32);
        repeats.patterns.push(Pattern {
            words: after(repeats.words.len(), words.len()),
            parts: after(repeats.parts.len(), parts.len()),
            op: inst.op,
            ty: inst.ty,
            flags: inst.flags,
        });
        repeats.words.extend_from_slice(words);
        repeats.parts.extend_from_slice(&parts);
        Some(())
    }
}
