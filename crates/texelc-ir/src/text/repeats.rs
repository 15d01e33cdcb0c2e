//! Reads a line at a glance if an earlier one differed from it only in its local names.
//!
//! Nine lines in ten of a shader are of that kind. All that the rules for an instruction find out
//! follows from the rest of its text, so the earlier line's result is used again. A pattern
//! whose types and constants mean the same everywhere also serves later modules.

use super::Reader;
use super::cursor::Cursor;
use super::locals::Locals;
use crate::build::Operand;
use crate::error::Result;
use crate::{BlockId, Constant, Flags, Op, TypeId, Value};
use rustc_hash::FxHashMap;

/// Longer lines, lines with more names, and the last of a file are read in full each time.
const MAX_BYTES: usize = 448;
const MAX_WORDS: usize = 64;
const MAX_NAMES: usize = 32;
/// Bounds the memory that a file without repeats can take.
const MAX_PATTERNS: usize = 1 << 15;
/// With more than these, the next module starts afresh, so that the table stays in the cache.
const MAX_KEPT: usize = 1 << 13;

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

#[derive(Clone, Copy)]
struct Pattern {
    first_word: u32,
    first_part: u32,
    word_count: u8,
    part_count: u8,
    names_blocks: bool,
    op: Op,
    ty: TypeId,
    flags: Flags,
    /// The module whose ids its constants have.
    module: u32,
    /// Where its constants are spelt out, if it may serve other modules.
    lasting: Option<u32>,
}

impl Pattern {
    #[inline(always)]
    fn parts(self) -> std::ops::Range<usize> {
        self.first_part as usize..self.first_part as usize + usize::from(self.part_count)
    }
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
    patterns: FxHashMap<u64, Pattern>,
    words: Vec<u64>,
    parts: Vec<Part>,
    constants: Vec<(TypeId, Constant)>,
    module: u32,
    /// How many patterns were made, replaced ones included.
    made: usize,
}

impl Default for Repeats {
    fn default() -> Self {
        let gaps = [Gap { offset: 0, operand: Operand::UNKNOWN }; MAX_NAMES];
        Self {
            line: Line { words: [0; MAX_WORDS], gaps, summary: None },
            patterns: FxHashMap::default(),
            words: Vec::new(),
            parts: Vec::new(),
            constants: Vec::new(),
            module: 0,
            made: 0,
        }
    }
}

impl Repeats {
    pub fn start_module(&mut self) {
        if self.made > MAX_KEPT || self.module == u32::MAX {
            self.patterns.clear();
            self.words.clear();
            self.parts.clear();
            self.constants.clear();
            (self.made, self.module) = (0, 0);
        }
        self.module += 1;
        self.line.summary = None;
    }

    /// For an instruction whose result does not follow from its text in the plain way.
    pub fn exclude_line(&mut self) {
        self.line.summary = None;
    }
}

/// The lowest bit of the result is the top bit of the first byte of `word` that is one of two
/// ASCII characters.
#[inline(always)]
fn find_bytes(word: u64, bytes: [u8; 2]) -> u64 {
    let [a, b] = bytes
        .map(|byte| (word ^ u64::from_le_bytes([byte; 8])).wrapping_sub(0x0101_0101_0101_0101));
    (a | b) & !word & 0x8080_8080_8080_8080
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

/// Gives a pattern's constants their ids in another module.
#[inline(never)]
fn intern_constants(parts: &mut [Part], spelt: &[(TypeId, Constant)], module: &mut crate::Module) {
    let constants = parts.iter_mut().filter(|part| matches!(part, Part::Constant(_)));
    for (part, &(ty, form)) in constants.zip(spelt) {
        *part = Part::Constant(module.constants.intern(ty, form).into());
    }
}

/// Appends a pattern's constants to `spelt`, if all its parts mean the same in every module.
fn spell_out(
    parts: &[Part],
    module: &crate::Module,
    spelt: &mut Vec<(TypeId, Constant)>,
) -> Option<()> {
    parts.iter().try_for_each(|&part| match part {
        Part::Local(ty) => ty.is_universal().then_some(()),
        Part::Constant(value) => {
            use Constant::{Bits, Poison, Undef, Zero};
            let id = value.as_const()?;
            let (ty, form) = (module.constants.ty(id), module.constants[id]);
            let is_universal = ty.is_universal() && matches!(form, Bits(_) | Undef | Poison | Zero);
            is_universal.then(|| spelt.push((ty, form)))
        }
    })
}

impl Line {
    /// Takes in the line that starts at `start`.
    #[inline(never)]
    fn scan(&mut self, start: Cursor, locals: &Locals) -> Option<Summary> {
        let text = start.window::<{ MAX_BYTES + 16 }>()?;
        let (mut at, mut words, mut gaps, mut hash) = (0, 0, 0, 0u64);
        while at < MAX_BYTES {
            let word = u64::from_le_bytes(*text[at..].first_chunk()?);
            let stops = find_bytes(word, *b"%\n");
            let word = word & (stops ^ stops.wrapping_sub(1));
            *self.words.get_mut(words)? = word;
            words += 1;
            hash = hash.rotate_left(11).wrapping_add(word);
            if stops == 0 {
                at += 8;
                continue;
            }
            at += stops.trailing_zeros() as usize / 8;
            let offset = start.offset() + at as u32;
            if text[at] == b'\n' {
                return Some(Summary { words, gaps, hash: hash ^ hash >> 32, end: offset });
            }
            let (operand, length) = locals.so_far(text[at..].first_chunk()?, start.at(offset))?;
            *self.gaps.get_mut(gaps)? = Gap { offset, operand };
            (at, gaps) = (at + length, gaps + 1);
        }
        None
    }
}

impl Reader<'_, '_> {
    /// Reads the instruction at the cursor and its attachments, if they repeat an earlier line.
    #[inline(always)]
    pub(super) fn repeated_instruction(&mut self) -> Result<Option<Operand>> {
        let Repeats { line, patterns, words, parts, constants, module, .. } = &mut *self.repeats;
        let summary = line.scan(self.cursor, &self.locals);
        let serves =
            |pattern: &&mut Pattern| pattern.module == *module || pattern.lasting.is_some();
        let found = summary.and_then(|it| Some((it, patterns.get_mut(&it.hash).filter(serves)?)));
        let Some((summary, pattern)) = found else {
            line.summary = summary;
            return Ok(None);
        };
        let words = &words[pattern.first_word as usize..][..pattern.word_count.into()];
        let mut next = self.cursor.at(summary.end);
        next.advance(0);
        if *words != line.words[..summary.words] || !starts_anew(next, pattern.op) {
            line.summary = None;
            return Ok(None);
        }
        if pattern.module != *module {
            let spelt = &constants[pattern.lasting.unwrap_or(0) as usize..];
            intern_constants(&mut parts[pattern.parts()], spelt, &mut self.builder.module);
            pattern.module = *module;
        }
        let (function, pattern) = (&mut self.builder.function, *pattern);
        let (first_arg, first_target) = (function.args.len(), function.targets.len());
        let (mut gap, mut is_complete) = (0, !pattern.names_blocks);
        if is_complete {
            function.args.extend(parts[pattern.parts()].iter().map(|&part| match part {
                Part::Constant(value) => value,
                Part::Local(ty) => {
                    let operand = line.gaps[gap % MAX_NAMES].operand;
                    (gap, is_complete) = (gap + 1, is_complete & (operand.ty == ty));
                    operand.value
                }
            }));
        }
        if !is_complete {
            function.args.truncate(first_arg);
            self.append_one_by_one(pattern)?;
        }
        self.cursor = next;
        let Pattern { op, ty, flags, .. } = pattern;
        Ok(Some(self.builder.push_in_place(op, ty, flags, first_arg, first_target)))
    }

    /// For a line that names blocks, or values that are not defined yet or have the wrong type.
    #[inline(never)]
    fn append_one_by_one(&mut self, pattern: Pattern) -> Result<()> {
        let mut gap = 0;
        for part in pattern.parts() {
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
        Ok(())
    }

    pub(super) fn before_instruction(&self) -> Before {
        let (function, notes) = (&self.builder.function, self.builder.notes.len());
        Before { insts: function.insts.len(), targets: function.targets.len(), notes }
    }

    /// Keeps the line that was just read in full, if it made one instruction of its operands.
    pub(super) fn remember_line(&mut self, before: Before) -> Option<()> {
        let (repeats, function) = (&mut *self.repeats, &self.builder.function);
        let summary = repeats.line.summary.take()?;
        let [inst] = function.insts[before.insts..] else { return None };
        let words = &repeats.line.words[..summary.words];
        let mut next = self.cursor.at(summary.end);
        next.advance(0);
        // A string or a comment might go on in the next line.
        let may_go_on = |&word: &u64| find_bytes(word, *b"\"/") != 0;
        if matches!(inst.op, Op::Shuffle(_) | Op::Asm(_) | Op::Ret | Op::Switch)
            || self.builder.notes.len() != before.notes
            || next.offset() != self.cursor.offset()
            || words.iter().any(may_go_on)
            || repeats.made >= MAX_PATTERNS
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
            let name = self.cursor.at(gap.offset);
            let (operand, _) = self.locals.so_far(name.window()?, name)?;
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

        // Reading an `alloca` or a `bfloat` also leaves a mark on the module.
        let (module, first_constant) = (&self.builder.module, repeats.constants.len() as u32);
        let is_lasting = inst.ty.is_universal()
            && !matches!(inst.op, Op::Alloca { .. })
            && !module.names_bfloat
            && spell_out(&parts, module, &mut repeats.constants).is_some();
        repeats.made += 1;
        let pattern = Pattern {
            first_word: repeats.words.len() as u32,
            first_part: repeats.parts.len() as u32,
            word_count: words.len() as u8,
            part_count: parts.len().try_into().ok()?,
            names_blocks: function.targets.len() != before.targets,
            op: inst.op,
            ty: inst.ty,
            flags: inst.flags,
            module: repeats.module,
            lasting: is_lasting.then_some(first_constant),
        };
        repeats.patterns.insert(summary.hash, pattern);
        repeats.words.extend_from_slice(words);
        repeats.parts.extend_from_slice(&parts);
        Some(())
    }
}
