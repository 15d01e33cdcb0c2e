//! One row of the table, and the macro that turns the rows into [`Opcode`].

use super::shape::{Class, Shape, traits};
use crate::{Feature, Form, Generation, Opcode, Target};

/// The number of an instruction that a generation lacks.
pub(super) const __: u16 = u16::MAX;

/// The table has a column per generation, and one more for gfx90a and its successors.
pub(super) const COLUMNS: usize = 8;

#[inline]
pub(crate) fn column(target: Target) -> usize {
    let later = target.generation() > Generation::Gfx9 || target.has(Feature::Gfx90aInsts);
    target.generation() as usize + usize::from(later)
}

/// A condition on the target's features, on one generation or on all.
#[derive(Clone, Copy)]
pub(super) struct Gate {
    feature: Feature,
    wanted: bool,
    only_on: Option<Generation>,
}

impl Gate {
    #[inline]
    pub fn admits(self, target: Target) -> bool {
        target.has(self.feature) == self.wanted
            || self.only_on.is_some_and(|generation| generation != target.generation())
    }
}

/// The part of a row that is kept at run time. It holds no pointers, so that the table needs no
/// relocations when a process starts.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub shape: Shape,
    pub numbers: [u16; COLUMNS],
    pub gates: [Option<Gate>; 2],
    pub twin: Option<Opcode>,
    pub dual: Option<u8>,
    pub usual_form: Form,
}

pub(super) struct Row {
    pub opcode: Opcode,
    pub facts: Facts,
    pub name: &'static str,
    /// The name from each generation on, where it changes.
    pub renames: [Option<&'static str>; 7],
}

impl Row {
    pub const fn new(
        opcode: Opcode,
        name: &'static str,
        shape: Shape,
        numbers: [u16; COLUMNS],
    ) -> Self {
        let usual_form = if is_usually_short(&shape, numbers) { Form::E32 } else { Form::E64 };
        let facts = Facts { shape, numbers, gates: [None; 2], twin: None, dual: None, usual_form };
        Self { opcode, facts, name, renames: [None; 7] }
    }

    pub const fn named(mut self, from: Generation, name: &'static str) -> Self {
        self.renames[from as usize] = Some(name);
        self
    }

    pub const fn needs(self, feature: Feature) -> Self {
        self.gate(Gate { feature, wanted: true, only_on: None })
    }

    pub const fn needs_on(self, generation: Generation, feature: Feature) -> Self {
        self.gate(Gate { feature, wanted: true, only_on: Some(generation) })
    }

    pub const fn lacks_on(self, generation: Generation, feature: Feature) -> Self {
        self.gate(Gate { feature, wanted: false, only_on: Some(generation) })
    }

    const fn gate(mut self, gate: Gate) -> Self {
        assert!(self.facts.gates[1].is_none());
        self.facts.gates = [Some(gate), self.facts.gates[0]];
        self
    }

    pub const fn twin(mut self, twin: Opcode) -> Self {
        self.facts.twin = Some(twin);
        self
    }

    pub const fn commutes(self) -> Self {
        let opcode = self.opcode;
        self.twin(opcode)
    }

    pub const fn dual(mut self, number: u8) -> Self {
        self.facts.dual = Some(number);
        self
    }
}

const fn is_usually_short(shape: &Shape, numbers: [u16; COLUMNS]) -> bool {
    let [_, gfx7, _, gfx9, gfx90a, gfx10, gfx11, gfx12] = numbers;
    match shape.class {
        Class::Valu => {
            const ABSENT: u16 = __;
            match [gfx10, gfx11, gfx12, gfx7] {
                [ABSENT, ABSENT, ABSENT, ABSENT] => gfx9 < 0x1c0 || gfx90a < 0x1c0,
                [ABSENT, ABSENT, ABSENT, number]
                | [ABSENT, ABSENT, number, _]
                | [ABSENT, number, ..]
                | [number, ..] => {
                    matches!(number, ..0x140 | 0x180..0x200)
                }
            }
        }
        Class::Interp => !shape.has(traits::HIGH),
        class => !matches!(class, Class::Vop3p | Class::Vinterp),
    }
}

macro_rules! instructions {
    ($($shape:expr => { $($name:ident [$($number:tt)*] $($note:ident $arguments:tt)*;)* })*) => {
        /// What an instruction does, whatever the generation.
        ///
        /// A variant is spelled as the mnemonic of GFX10.3, or, for an operation that GFX10
        /// lacks, of the first generation that has it. [`Opcode::mnemonic`] gives the name on a
        /// target. Every image instruction is [`Opcode::image`].
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[allow(non_camel_case_types, missing_docs)]
        #[non_exhaustive]
        #[repr(u16)]
        pub enum Opcode { $($($name,)*)* }

        pub(super) const ROWS: &[Row] = &[$($(
            Row::new($name, stringify!($name), $shape, [$($number),*])$(.$note $arguments)*,
        )*)*];
    };
}
pub(super) use instructions;
