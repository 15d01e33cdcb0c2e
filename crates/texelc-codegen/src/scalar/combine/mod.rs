//! Joins a vector operation with the single-use operations that feed it, where one instruction
//! does the work of both. Runs once classes are known, since the scalar unit has few such forms.

mod bitwise;
mod floats;
mod integers;

use super::prune::release;
use super::{AccessFlags, AccessId, BlockId, Class, End, Graph, Marks, Mods, Node, Op};
use super::{Space, Value, compare};
use crate::abi::FloatMode;
use floats::{FLOAT, HALF, HALVES};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Feature, Form, Operand, OperandType, Target};

/// A pair in both orders.
fn either_way<T: Copy>([a, b]: [T; 2]) -> impl Iterator<Item = [T; 2]> {
    [[a, b], [b, a]].into_iter()
}

/// The instruction for an outer and an inner operation, whose last operand is the outer one's other.
fn both(outer: Opcode, inner: Opcode) -> Option<Opcode> {
    Some(match (outer, inner) {
        (v_add_nc_u32, v_lshlrev_b32) => v_lshl_add_u32,
        (v_add_nc_u32, v_mul_u32_u24) => v_mad_u32_u24,
        (v_add_nc_u32, v_mul_i32_i24) => v_mad_i32_i24,
        (v_add_nc_u32, v_add_nc_u32) => v_add3_u32,
        (v_add_nc_u32, v_xor_b32) => v_xad_u32,
        (v_or_b32, v_lshlrev_b32) => v_lshl_or_b32,
        (v_or_b32, v_and_b32) => v_and_or_b32,
        (v_or_b32, v_or_b32) => v_or3_b32,
        (v_xor_b32, v_xor_b32) => v_xor3_b32,
        (v_min_f32, v_min_f32) => v_min3_f32,
        (v_max_f32, v_max_f32) => v_max3_f32,
        (v_min_f32, v_max_f32) => v_maxmin_f32,
        (v_max_f32, v_min_f32) => v_minmax_f32,
        (v_min_f16, v_min_f16) => v_min3_f16,
        (v_max_f16, v_max_f16) => v_max3_f16,
        (v_min_u32, v_min_u32) => v_min3_u32,
        (v_max_u32, v_max_u32) => v_max3_u32,
        (v_min_u32, v_max_u32) => v_maxmin_u32,
        (v_max_u32, v_min_u32) => v_minmax_u32,
        (v_min_i32, v_min_i32) => v_min3_i32,
        (v_max_i32, v_max_i32) => v_max3_i32,
        (v_min_i32, v_max_i32) => v_maxmin_i32,
        (v_max_i32, v_min_i32) => v_minmax_i32,
        _ => return None,
    })
}

/// Stands in [`TRIED_WITH`] for what every node has.
const ALWAYS: Marks = Marks::ROOT;

/// For each opcode, the mark with which a rule may start from it. Most nodes have no rule.
static TRIED_WITH: [Marks; Opcode::ALL.len()] = {
    let mut table = [Marks::empty(); Opcode::ALL.len()];
    let mut index = 0;
    while index < table.len() {
        table[index] = match Opcode::ALL[index] {
            v_mul_f32 => Marks::NO_SIGNED_ZERO,
            v_add_f32 | v_sub_f32 | v_add_f16 | v_sub_f16 => Marks::CONTRACT,
            v_med3_f32 | v_med3_f16 | v_min_f32 | v_max_f32 | v_min_f16 | v_max_f16
            | v_pk_min_f16 | v_min_i32 | v_max_i32 | v_min_u32 | v_max_u32 | v_add_nc_u32
            | v_mul_lo_u32 | v_and_b32 | v_or_b32 | v_xor_b32 | v_lshlrev_b32 | v_lshrrev_b32
            | v_ashrrev_i32 | v_cvt_f32_u32 => ALWAYS,
            _ => Marks::empty(),
        };
        index += 1;
    }
    table
};

/// From this many uses on, a value's move to another register pays. Any number from 2 to 6 gives
/// nearly the same code for real shaders.
const SHARED_USES: u32 = 3;

/// An operand with its modifiers.
#[derive(Clone, Copy)]
struct Source {
    value: Value,
    neg: bool,
    abs: bool,
}

impl From<Value> for Source {
    fn from(value: Value) -> Source {
        Source { value, neg: false, abs: false }
    }
}

struct Combiner<'a> {
    graph: &'a mut Graph,
    target: Target,
    float_mode: FloatMode,
    /// Whether `v_mad_f32` gives what a multiplication and an addition give.
    mad_is_exact: bool,
    work: Vec<Value>,
}

#[inline(never)]
pub fn combine(graph: &mut Graph, target: Target, float_mode: FloatMode) {
    let mad_is_exact = float_mode.flushes_f32() && target.has(Feature::MadMacF32);
    let mut combiner = Combiner { graph, target, float_mode, mad_is_exact, work: Vec::new() };
    let granted = if mad_is_exact { ALWAYS | Marks::CONTRACT } else { ALWAYS };
    let may_combine = |node: &Node| {
        if let Op::Alu(opcode) = node.op {
            return TRIED_WITH[opcode as usize].intersects(node.marks | granted);
        }
        matches!(node.op, Op::Not | Op::Add64)
            | matches!(node.op, Op::Memory(_)) & (node.class == Class::Divergent)
    };
    for id in combiner.graph.blocks.keys() {
        let mut cursor = combiner.graph.blocks[id].start;
        while let Some(value) = combiner.graph.advance(&mut cursor, may_combine) {
            combiner.visit(value);
        }
        combiner.face_first_side(id);
    }
}

impl Combiner<'_> {
    /// An opcode that a rule starts from must be in [`TRIED_WITH`].
    #[inline(never)]
    fn visit(&mut self, value: Value) -> Option<()> {
        if let Op::Alu(v_lshlrev_b32 | v_lshrrev_b32 | v_ashrrev_i32) = self.graph[value].op {
            self.unmasked_amount(value);
        }
        let node = &self.graph[value];
        match node.op {
            _ if node.marks.contains(Marks::WHOLE_WAVE) => None,
            Op::Not => self.negated_compare(value),
            Op::Memory(access) => self.buffer_offset(value, access),
            Op::Add64 => self.wide_multiply_add(value),
            Op::Alu(v_and_b32) => {
                self.bit_field(value).or_else(|| self.with_complement(value, v_and_b32))
            }
            Op::Alu(v_ashrrev_i32) => self.signed_field(value),
            Op::Alu(opcode) if node.class != Class::Scalar => self.vector(value, opcode),
            Op::Alu(v_add_nc_u32) => self.scaled_scalar_sum(value),
            _ => None,
        }
    }

    fn vector(&mut self, value: Value, opcode: Opcode) -> Option<()> {
        match opcode {
            v_add_f32 | v_sub_f32 | v_add_f16 | v_sub_f16 => self.multiply_add(value, opcode),
            v_mul_f32 => self.output_scale(value),
            v_med3_f32 => self.clamp_by_median(value, FLOAT),
            v_med3_f16 => self.clamp_by_median(value, HALF),
            v_min_f32 => (self.clamp_by_bounds(value, FLOAT))
                .or_else(|| self.float_median(value))
                .or_else(|| self.triple(value, opcode)),
            v_min_f16 => self.clamp_by_bounds(value, HALF).or_else(|| self.triple(value, opcode)),
            v_pk_min_f16 => self.clamp_by_bounds(value, HALVES),
            v_min_i32 | v_max_i32 | v_min_u32 | v_max_u32 => {
                self.integer_median(value, opcode).or_else(|| self.triple(value, opcode))
            }
            v_add_nc_u32 => (self.funnel_shift(value, opcode))
                .or_else(|| self.bit_choice(value, opcode))
                .or_else(|| self.triple(value, opcode)),
            v_or_b32 => (self.funnel_shift(value, opcode))
                .or_else(|| self.bit_choice(value, opcode))
                .or_else(|| self.with_complement(value, opcode))
                .or_else(|| self.triple(value, opcode)),
            v_xor_b32 => self.bit_choice(value, opcode).or_else(|| self.triple(value, opcode)),
            v_max_f32 | v_max_f16 => self.triple(value, opcode),
            v_lshlrev_b32 => {
                let [amount, sum] = self.graph.plain(value, v_lshlrev_b32)?;
                let [a, b] = self.only_use(value, sum, v_add_nc_u32)?;
                self.rewrite(value, v_add_lshl_u32, &[a, b, amount.into()])
            }
            v_mul_lo_u32 => self.narrow_product(value),
            v_cvt_f32_u32 => self.byte_to_float(value),
            _ => None,
        }
    }

    #[inline(always)]
    fn sources<const N: usize>(&self, value: Value) -> [Source; N] {
        let Node { mods: Mods { neg, abs, .. }, args, .. } = self.graph[value];
        std::array::from_fn(|index| Source {
            value: args[index],
            neg: neg >> index & 1 != 0,
            abs: abs >> index & 1 != 0,
        })
    }

    /// Whether `user` may do the work of `inner`, which then disappears.
    fn absorbs(&self, user: Value, inner: Value) -> bool {
        let (user, inner) = (&self.graph[user], &self.graph[inner]);
        inner.uses == 1
            && inner.block == user.block
            && (inner.class == Class::Scalar || user.class != Class::Scalar)
            && !inner.mods.clamp
            && inner.mods.omod == 0
            && !inner.marks.contains(Marks::WHOLE_WAVE)
    }

    #[inline(always)]
    fn only_use(&self, user: Value, inner: Value, opcode: Opcode) -> Option<[Source; 2]> {
        let is_match = self.graph[inner].op == Op::Alu(opcode) && self.absorbs(user, inner);
        is_match.then(|| self.sources(inner))
    }

    /// Fails if the target lacks `opcode`, or would need a move to feed it.
    fn rewrite(&mut self, value: Value, opcode: Opcode, sources: &[Source]) -> Option<()> {
        let is_scalar = self.graph[value].class == Class::Scalar;
        if !opcode.is_available(self.target) || !(is_scalar || self.fits(opcode, sources)) {
            return None;
        }
        self.replace(value, opcode, sources);
        Some(())
    }

    fn replace(&mut self, value: Value, opcode: Opcode, sources: &[Source]) {
        let mut mods = Mods { neg: 0, abs: 0, ..self.graph[value].mods };
        let mut args = [Value::ABSENT; 3];
        for (index, source) in sources.iter().enumerate() {
            args[index] = source.value;
            self.graph[source.value].uses += 1;
            mods.neg |= u8::from(source.neg) << index;
            mods.abs |= u8::from(source.abs) << index;
        }
        let node = &mut self.graph[value];
        let (old, count) = (std::mem::replace(&mut node.args, args), node.arg_count());
        (node.op, node.mods, node.count) = (Op::Alu(opcode), mods, sources.len() as u32);
        old[..count].iter().for_each(|&arg| release(self.graph, arg, &mut self.work));
    }

    /// How many SGPRs, and how many literals, the sources put on the constant bus.
    fn on_bus(&self, opcode: Opcode, sources: &[Source]) -> (u32, u32) {
        let (mut registers, mut literals) = (0, 0);
        for (index, source) in sources.iter().enumerate() {
            let node = &self.graph[source.value];
            let is_repeat = sources[..index].iter().any(|other| other.value == source.value);
            if node.class == Class::Scalar
                && !is_repeat
                && !self.is_inline(source.value, opcode.src_types()[index])
            {
                *(if node.op.is_constant() { &mut literals } else { &mut registers }) += 1;
            }
        }
        (registers, literals)
    }

    fn fits(&self, opcode: Opcode, sources: &[Source]) -> bool {
        let (registers, literals) = self.on_bus(opcode, sources);
        let has_literal_form =
            opcode == v_mad_f32 && sources.iter().all(|source| !source.neg && !source.abs);
        let (opcode, form) = if has_literal_form && literals > 0 {
            (v_madak_f32, Form::E32)
        } else {
            (opcode, Form::E64)
        };
        opcode.bus_room(form, self.target).holds(registers, literals)
    }

    fn is_inline(&self, value: Value, ty: OperandType) -> bool {
        self.graph
            .constant(value)
            .is_some_and(|bits| Operand::inline(bits.into(), ty, self.target).is_some())
    }

    fn triple(&mut self, value: Value, outer: Opcode) -> Option<()> {
        either_way(self.sources(value)).find_map(|[feeder, other]| {
            let Op::Alu(inner) = self.graph[feeder.value].op else { return None };
            let both = both(outer, inner)?;
            let is_saturating = self.graph[value].mods.clamp && !outer.def_type()?.is_float();
            if feeder.neg || feeder.abs || is_saturating {
                return None;
            }
            let [a, b] = self.only_use(value, feeder.value, inner)?;
            let [a, b] = if inner == v_lshlrev_b32 { [b, a] } else { [a, b] };
            let all = [a, b, other];
            self.rewrite(value, both, &all).or_else(|| {
                let pays = both.is_available(self.target) && self.shares_its_literal(both, &all);
                pays.then(|| self.replace(value, both, &all))
            })
        })
    }

    /// Whether all that does not fit is one literal, whose SGPR others will use too.
    fn shares_its_literal(&self, opcode: Opcode, sources: &[Source; 3]) -> bool {
        let is_shared = |(source, &ty): (&Source, &OperandType)| {
            let node = &self.graph[source.value];
            node.op.is_constant() && !self.is_inline(source.value, ty) && node.uses >= SHARED_USES
        };
        self.on_bus(opcode, sources) == (0, 1)
            && sources.iter().zip(opcode.src_types()).any(is_shared)
    }

    fn constant(&self, source: Source) -> Option<u32> {
        self.graph.constant(source.value).filter(|_| !source.neg && !source.abs)
    }

    /// A buffer load that the scalar unit turns out not to get adds its offset in 32 bits, so a sum
    /// that may wrap can go there too.
    fn buffer_offset(&mut self, value: Value, id: AccessId) -> Option<()> {
        const OFFSET: usize = 5;
        let access = self.graph.accesses[id];
        let has_changed_unit = access.space == Space::Buffer
            && access.flags.contains(AccessFlags::SCALAR)
            && self.graph[value].class == Class::Divergent;
        let sum = has_changed_unit.then(|| self.graph.arg(value, OFFSET))?;
        let [base, bytes] = self.graph.plain(sum, v_add_nc_u32)?;
        let bytes = self.graph.constant(bytes).filter(|&bytes| bytes < 1 << 12)?;
        // An escape stands between a loop's sum and its later users, so `base` is valid here.
        self.graph.accesses[id].offset += bytes as i32;
        self.graph.args_mut(value)[OFFSET] = base;
        self.graph[base].uses += 1;
        release(self.graph, sum, &mut self.work);
        Some(())
    }

    fn invert(&mut self, condition: Value) -> Option<()> {
        let node = &mut self.graph[condition];
        let Op::Alu(opcode) = node.op else { return None };
        node.op = Op::Alu(compare::inverse(opcode).filter(|_| node.uses == 1)?);
        Some(())
    }

    fn negated_compare(&mut self, value: Value) -> Option<()> {
        self.invert(self.graph.arg(value, 0))?;
        self.graph[value].op = Op::Copy;
        Some(())
    }

    /// Narrowing exec to the lanes where a condition holds takes one instruction; before GFX9, to
    /// the others takes two.
    fn face_first_side(&mut self, id: BlockId) {
        if let End::Branch { condition, targets: [taken, otherwise] } = self.graph.blocks[id].end
            && otherwise < taken
            && self.invert(condition).is_some()
        {
            self.graph.blocks[id].end = End::Branch { condition, targets: [otherwise, taken] };
        }
    }
}
