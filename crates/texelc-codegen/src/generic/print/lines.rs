//! The lines of a function's body: instructions in llc's spelling, on values of their own.

use std::borrow::Cow;
use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use crate::generic::{Reg, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(u32);

impl Value {
    /// No line defines it.
    pub const NONE: Value = Value(u32::MAX);
}

pub enum Operand {
    Typed(Value),
    /// A value of the result's type, which llc does not repeat.
    Bare(Value),
    /// A phi's operand, which may have no value yet.
    Later(Reg),
    Text(String),
}

impl Operand {
    pub fn text(text: impl fmt::Display) -> Self {
        Self::Text(text.to_string())
    }

    fn value(&self) -> Option<Value> {
        match *self {
            Self::Typed(value) | Self::Bare(value) => Some(value),
            Self::Later(_) | Self::Text(_) => None,
        }
    }
}

/// What is known of a value, so that taking it apart again leaves no instruction.
#[derive(Clone, Default)]
pub enum Origin {
    #[default]
    Other,
    Undef,
    /// The low bits of this dword.
    Truncated(Value),
    /// A vector of these lanes or shorter vectors.
    Joined(Vec<Value>),
    /// All but the last lane of this vector.
    Shortened(Value),
    /// A dword shifted right by 16.
    HighHalf,
}

pub struct Line {
    defs: Vec<Value>,
    opcode: Cow<'static, str>,
    operands: Vec<Operand>,
    offset: u32,
    /// The memory operand, without its parentheses.
    pub memory: Option<String>,
    /// Whether the line stays though nothing uses its results. Lines without results do.
    pub live: bool,
    /// What llc's selector would not take.
    pub illegal: Option<Cow<'static, str>>,
}

struct ValueInfo {
    ty: Type,
    line: usize,
    origin: Origin,
    class: &'static str,
}

#[derive(Default)]
pub struct Lines {
    lines: Vec<Line>,
    values: Vec<ValueInfo>,
    /// The current block's constants and arithmetic, which llc does not repeat.
    computed: FxHashMap<(String, Type, Vec<Value>), Value>,
    /// The source offset that new lines get.
    pub offset: u32,
}

impl Lines {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values[value.0 as usize].ty
    }

    pub fn origin(&self, value: Value) -> &Origin {
        &self.values[value.0 as usize].origin
    }

    pub fn set_origin(&mut self, value: Value, origin: Origin) -> Value {
        self.values[value.0 as usize].origin = origin;
        value
    }

    /// Gives a value a register class, which an instruction that is already selected needs.
    pub fn set_class(&mut self, value: Value, class: &'static str) -> Value {
        self.values[value.0 as usize].class = class;
        value
    }

    pub fn push(
        &mut self,
        opcode: impl Into<Cow<'static, str>>,
        results: &[Type],
        operands: Vec<Operand>,
    ) -> Vec<Value> {
        let defs: Vec<Value> =
            (self.values.len() as u32..).take(results.len()).map(Value).collect();
        let line = self.lines.len();
        self.values.extend(results.iter().map(|&ty| ValueInfo {
            ty,
            line,
            origin: Origin::Other,
            class: "_",
        }));
        self.lines.push(Line {
            live: defs.is_empty(),
            defs: defs.clone(),
            opcode: opcode.into(),
            operands,
            offset: self.offset,
            memory: None,
            illegal: None,
        });
        defs
    }

    /// The line that was added last.
    pub fn last(&mut self) -> &mut Line {
        let last = self.lines.len() - 1;
        &mut self.lines[last]
    }

    /// Marks the last line as one that llc cannot select, unless it is `legal`.
    pub fn require(&mut self, legal: bool) {
        if legal {
            return;
        }
        let line = &self.lines[self.lines.len() - 1];
        let values =
            line.defs.iter().copied().chain(line.operands.iter().filter_map(Operand::value));
        let mut types: Vec<String> =
            values.take(4).map(|value| self.ty(value).to_string()).collect();
        types.dedup();
        let opcode = line.opcode.rsplit(' ').next().unwrap_or_default();
        self.last().illegal = Some(format!("{opcode} on {}", types.join(" and ")).into());
    }

    /// A line with one result, whose operands show their types.
    pub fn typed(
        &mut self,
        opcode: impl Into<Cow<'static, str>>,
        ty: Type,
        operands: &[Value],
    ) -> Value {
        self.push(opcode, &[ty], operands.iter().copied().map(Operand::Typed).collect())[0]
    }

    /// A line whose result and operands have one type.
    pub fn same(&mut self, opcode: impl Into<Cow<'static, str>>, operands: &[Value]) -> Value {
        let ty = self.ty(operands[0]);
        self.push(opcode, &[ty], operands.iter().copied().map(Operand::Bare).collect())[0]
    }

    pub fn end_block(&mut self) {
        self.computed.clear();
    }

    /// The result of a line without effects, or that of the same line earlier in the block.
    pub fn once(&mut self, opcode: &str, ty: Type, operands: Vec<Operand>) -> Value {
        let key = (opcode.to_owned(), ty, operands.iter().filter_map(Operand::value).collect());
        if let Some(&value) = self.computed.get(&key) {
            return value;
        }
        let value = self.push(key.0.clone(), &[ty], operands)[0];
        self.computed.insert(key, value);
        value
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        let value = self.typed("G_IMPLICIT_DEF", ty, &[]);
        self.set_origin(value, Origin::Undef)
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let number = match ty.bits() {
            1 => format!("i1 {}", bits != 0),
            width => format!("i{width} {}", sign_extend(bits, width)),
        };
        let (value, is_legal) = (
            self.once(&format!("G_CONSTANT {number}"), ty, Vec::new()),
            matches!(ty.bits(), 1 | 16 | 32 | 64),
        );
        if !is_legal {
            self.lines[self.values[value.0 as usize].line].illegal =
                Some(format!("G_CONSTANT on {ty}").into());
        }
        value
    }

    /// Gives phis their operands, and then finds the lines that something needs.
    pub fn finish(&mut self, value_of: impl Fn(Reg) -> Value) {
        for operand in self.lines.iter_mut().flat_map(|line| &mut line.operands) {
            if let Operand::Later(reg) = *operand {
                *operand = Operand::Typed(value_of(reg));
            }
        }
        let mut pending: Vec<usize> =
            (0..self.lines.len()).filter(|&line| self.lines[line].live).collect();
        while let Some(line) = pending.pop() {
            for operand in 0..self.lines[line].operands.len() {
                let Some(value) = self.lines[line].operands[operand].value() else { continue };
                let def = self.values[value.0 as usize].line;
                if !std::mem::replace(&mut self.lines[def].live, true) {
                    pending.push(def);
                }
            }
        }
    }

    /// The source offset of the first line that llc cannot select, and what it is.
    pub fn first_illegal(&self) -> Option<(u32, &str)> {
        let mut live = self.lines.iter().filter(|line| line.live);
        live.find_map(|line| Some((line.offset, line.illegal.as_deref()?)))
    }

    pub fn write(&self, range: std::ops::Range<usize>, out: &mut String) -> fmt::Result {
        for line in self.lines[range].iter().filter(|line| line.live) {
            out.push_str("    ");
            for (index, &def) in line.defs.iter().enumerate() {
                let ValueInfo { ty, class, .. } = &self.values[def.0 as usize];
                let separator = if index + 1 < line.defs.len() { ", " } else { " = " };
                write!(out, "%{}:{class}({ty}){separator}", def.0)?;
            }
            out.push_str(&line.opcode);
            for (index, operand) in line.operands.iter().enumerate() {
                out.push_str(if index == 0 { " " } else { ", " });
                match operand {
                    Operand::Typed(value) => write!(out, "%{}({})", value.0, self.ty(*value))?,
                    Operand::Bare(value) => write!(out, "%{}", value.0)?,
                    Operand::Later(_) => return Err(fmt::Error),
                    Operand::Text(text) => out.push_str(text),
                }
            }
            if let Some(memory) = &line.memory {
                write!(out, " :: ({memory})")?;
            }
            out.push('\n');
        }
        Ok(())
    }
}

/// MIR shows constants and immediates as signed numbers.
pub fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)).cast_signed() >> (64 - width)
}
