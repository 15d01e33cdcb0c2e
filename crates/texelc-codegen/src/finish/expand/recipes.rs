//! What the short cut for arithmetic knows about an opcode on one target.

use super::super::node::{Node, Unit};
use super::super::registers::Scalars;
use super::super::shrink;
use texelc_isa::template::Template;
use texelc_isa::{Form, Inst, Opcode, OperandType, Target};

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Recipe {
    /// The opcode has not come up yet.
    Unknown,
    /// Vector arithmetic on dwords alone.
    Plain(Vector),
    /// The same with lane masks among its operands.
    Masked(Vector),
    Scalar(Scalar),
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Vector {
    pub unit: Unit,
    pub sources: u8,
    pub has_carry: bool,
    pub is_compare: bool,
    /// A bit for each source that takes `neg`, and for each that takes `abs`.
    pub negates: u8,
    pub takes_abs: u8,
    /// How many scalar registers and literals it can read.
    pub bus: u8,
    /// With the first two sources in order, and swapped. One of three dwords has a short form only
    /// where the third is its result.
    pub short: [Option<(Opcode, Template)>; 2],
    pub long: Template,
}

#[derive(Clone, Copy, Debug)]
pub struct Scalar {
    /// What no operand names.
    pub reads: Scalars,
    pub writes: Scalars,
    /// The registers of the result and of each source; 0 for one that it lacks.
    pub result: u8,
    pub sources: [u8; 2],
    pub template: Template,
}

#[derive(Debug)]
pub struct Recipes {
    target: Option<Target>,
    /// For each opcode, its place in `recipes`.
    places: Box<[u16; Opcode::ALL.len()]>,
    recipes: Vec<Recipe>,
}

impl Default for Recipes {
    fn default() -> Self {
        Recipes { target: None, places: Box::new([0; _]), recipes: vec![Recipe::Unknown] }
    }
}

impl Recipes {
    pub fn prepare(&mut self, target: Target) {
        if self.target.replace(target) != Some(target) {
            self.places.fill(0);
            self.recipes.truncate(1);
        }
    }

    #[inline(always)]
    pub fn of(&self, opcode: Opcode) -> &Recipe {
        &self.recipes[usize::from(self.places[opcode as usize])]
    }

    /// Returns whether the opcode has a recipe.
    #[inline]
    pub fn learn(&mut self, opcode: Opcode, target: Target) -> bool {
        if self.places[opcode as usize] == 0 {
            self.places[opcode as usize] = self.recipes.len() as u16;
            self.recipes.push(recipe(opcode, target).unwrap_or(Recipe::Other));
        }
        !matches!(self.of(opcode), Recipe::Other)
    }
}

#[cold]
#[inline(never)]
fn recipe(opcode: Opcode, target: Target) -> Option<Recipe> {
    let mut bare = Node::blank(Inst::new(opcode, &[], &[]));
    bare.describe(target);
    match bare.unit {
        Unit::VectorAlu | Unit::Transcendental => vector(opcode, bare.unit, target),
        // The encoder must see where the program counter is read.
        Unit::ScalarAlu if opcode != Opcode::s_getpc_b64 => Template::of_scalar(opcode, target)
            .map(|template| {
                let (reads, writes) = (bare.reads.scalars(), bare.writes.scalars());
                let dwords = |ty: Option<OperandType>| ty.map_or(0, |ty| ty.dwords(target));
                let sources = [0, 1].map(|at| dwords(opcode.src_types().get(at).copied()));
                let result = dwords(opcode.def_type());
                Recipe::Scalar(Scalar { reads, writes, result, sources, template })
            }),
        _ => None,
    }
}

fn vector(opcode: Opcode, unit: Unit, target: Target) -> Option<Recipe> {
    let long = Template::of_vector(opcode, Form::E64, target).filter(|_| !opcode.is_tied())?;
    let (types, has_carry) = (opcode.src_types(), opcode.has_carry_out());
    let takes_mask = types.get(2) == Some(&OperandType::LaneMask);
    let short = match shrink::multiply_adds(opcode) {
        Some([accumulate, ..]) => [Some(accumulate); 2],
        None if types.len() == 3 && !takes_mask => [None; 2],
        None => [Some(opcode), opcode.commuted()],
    };
    let with_template = |opcode| Some((opcode, Template::of_vector(opcode, Form::E32, target)?));
    let negates = (0..3).map(|at| u8::from(opcode.takes_float_modifiers(at)) << at).sum();
    let vector = Vector {
        unit,
        sources: types.len() as u8,
        has_carry,
        is_compare: opcode.is_compare(),
        negates,
        takes_abs: if has_carry { 0 } else { negates },
        bus: opcode.bus_room(Form::E64, target).values,
        short: short.map(|opcode| opcode.and_then(with_template)),
        long,
    };
    match types.len() {
        1..=3 if !(takes_mask || has_carry || vector.is_compare) => Some(Recipe::Plain(vector)),
        2..=3 if takes_mask || types.len() == 2 => Some(Recipe::Masked(vector)),
        _ => None,
    }
}
