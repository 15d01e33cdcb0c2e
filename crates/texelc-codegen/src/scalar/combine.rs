//! Joins a vector operation with the single-use operations that feed it, where one instruction
//! does the work of both. Runs once classes are known, since the scalar unit has few such forms.

use super::prune::release;
use super::{AccessFlags, AccessId, BlockId, Class, End, Graph, Marks, Mods, Node, Op};
use super::{Space, Value, compare};
use crate::abi::FloatMode;
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Feature, Form, Operand, OperandType, Target};

/// The instruction for an outer and an inner operation, whose last operand is the outer one's other.
fn both(outer: Opcode, inner: Opcode) -> Option<Opcode> {
    Some(match (outer, inner) {
        (v_add_nc_u32, v_lshlrev_b32) => v_lshl_add_u32,
        (v_add_nc_u32, v_mul_u32_u24) => v_mad_u32_u24,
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

/// The operations that keep a float between 0 and 1, and the bits of 1.
#[derive(Clone, Copy)]
struct Bounds {
    min: Opcode,
    max: Opcode,
    one: u32,
}

const FLOAT: Bounds = Bounds { min: v_min_f32, max: v_max_f32, one: 1f32.to_bits() };
const HALF: Bounds = Bounds { min: v_min_f16, max: v_max_f16, one: 0x3c00 };
const HALVES: Bounds = Bounds { min: v_pk_min_f16, max: v_pk_max_f16, one: 0x3c00_3c00 };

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
        matches!(node.op, Op::Not)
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
            Op::Alu(v_and_b32) => self.bit_field(value),
            Op::Alu(v_ashrrev_i32) => self.signed_field(value),
            Op::Alu(opcode) if node.class != Class::Scalar => self.vector(value, opcode),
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
            v_add_nc_u32 | v_or_b32 => {
                self.funnel_shift(value, opcode).or_else(|| self.triple(value, opcode))
            }
            v_xor_b32 | v_max_f32 | v_max_f16 => self.triple(value, opcode),
            v_lshlrev_b32 => {
                let [amount, sum] = self.graph.plain(value, v_lshlrev_b32)?;
                let [a, b] = self.only_use(value, sum, v_add_nc_u32)?;
                self.rewrite(value, v_add_lshl_u32, &[a, b, amount.into()])
            }
            v_mul_lo_u32 => {
                let args = self.graph.plain::<2>(value, opcode)?;
                let is_narrow = args.iter().all(|&arg| self.graph.possible_bits(arg) >> 24 == 0);
                is_narrow.then(|| self.graph[value].op = Op::Alu(v_mul_u32_u24))
            }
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
        let sources: [Source; 2] = self.sources(value);
        (0..2).find_map(|index| {
            let (feeder, other) = (sources[index], sources[1 - index]);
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

    fn multiply_add(&mut self, value: Value, opcode: Opcode) -> Option<()> {
        let is_half = matches!(opcode, v_add_f16 | v_sub_f16);
        let is_exact = self.mad_is_exact && !is_half;
        if !is_exact && !self.graph[value].marks.contains(Marks::CONTRACT) {
            return None;
        }
        let mut sources: [Source; 2] = self.sources(value);
        sources[1].neg ^= matches!(opcode, v_sub_f32 | v_sub_f16);
        let first =
            usize::from(self.graph[sources[1].value].uses < self.graph[sources[0].value].uses);
        [first, 1 - first].into_iter().find_map(|index| {
            let product = sources[index];
            let (node, multiply) =
                (self.graph[product.value], if is_half { v_mul_f16 } else { v_mul_f32 });
            // A product with two uses goes too if both take it in.
            let is_near = node.uses <= 2 && node.block == self.graph[value].block;
            if node.op != Op::Alu(multiply) || !is_near || node.mods.clamp || node.mods.omod != 0 {
                return None;
            }
            let [mut a, mut b] = self.sources(product.value);
            let may_fuse = node.marks.contains(Marks::CONTRACT);
            let fused = match is_half {
                _ if product.abs => return None,
                _ if is_exact => v_mad_f32,
                true if may_fuse => v_fma_f16,
                false if may_fuse && self.target.has(Feature::FastFmaF32) => v_fma_f32,
                _ => return None,
            };
            a.neg ^= product.neg;
            if let Some(bits) = self.constant(b).filter(|_| a.neg && !is_half) {
                // The short forms take a literal, but no sign.
                let negated = self.graph.add_word(bits ^ 1 << 31);
                if self.is_inline(negated, OperandType::F32)
                    >= self.is_inline(b.value, OperandType::F32)
                {
                    (a.neg, b) = (false, negated.into());
                }
            }
            let all = [a, b, sources[1 - index]];
            self.rewrite(value, fused, &all).or_else(|| {
                let pays =
                    fused.is_available(self.target) && self.pays_with_moves(fused, &all, node.uses);
                pays.then(|| self.replace(value, fused, &all))
            })
        })
    }

    /// Whether a multiply-add whose sources do not fit is no worse than its parts. A product of two
    /// SGPRs needs a move anyway, and the move of a literal or of a shared addend often serves again.
    fn pays_with_moves(&self, fused: Opcode, sources: &[Source; 3], product_uses: u32) -> bool {
        let is_shared = self.graph[sources[2].value].uses >= SHARED_USES;
        match self.on_bus(fused, sources) {
            (2, 0) if self.on_bus(fused, &sources[..2]) == (2, 0) => true,
            (0 | 1, 1) => product_uses == 1,
            (2, 0) | (0, 2) => product_uses == 1 && is_shared,
            _ => false,
        }
    }

    fn constant(&self, source: Source) -> Option<u32> {
        self.graph.constant(source.value).filter(|_| !source.neg && !source.abs)
    }

    fn clamp_by_median(&mut self, value: Value, bounds: Bounds) -> Option<()> {
        let sources: [Source; 3] = self.sources(value);
        let has = |bits| sources.iter().any(|&source| self.constant(source) == Some(bits));
        let x = sources.into_iter().find(|&source| self.constant(source).is_none())?;
        (has(0) && has(bounds.one)).then(|| self.clamp(value, x, bounds))?
    }

    /// Only with the maximum inside does a NaN become 0, as it does when clamped.
    fn clamp_by_bounds(&mut self, value: Value, bounds: Bounds) -> Option<()> {
        let [inner, upper] = self.graph.plain(value, bounds.min)?;
        let [a, b] = self
            .only_use(value, inner, bounds.max)
            .filter(|_| self.graph.constant(upper) == Some(bounds.one))?;
        let x = if self.constant(b) == Some(0) {
            a
        } else {
            self.constant(a).filter(|&c| c == 0).map(|_| b)?
        };
        self.clamp(value, x, bounds)
    }

    /// Without DX10 clamping the bit would pass a NaN on.
    fn clamp(&mut self, value: Value, x: Source, bounds: Bounds) -> Option<()> {
        if !self.float_mode.dx10_clamp {
            return None;
        }
        self.rewrite(value, bounds.max, &[x, x])?;
        self.graph[value].mods.clamp = true;
        // Both operands count as one reader here.
        self.graph[x.value].uses -= 1;
        let moved = self.float_producer(value, x, bounds.max);
        let mode =
            if bounds.max == v_max_f32 { self.float_mode.f32 } else { self.float_mode.f16_f64 };
        let moved =
            moved.filter(|opcode| opcode.takes_clamp(self.target) && !mode.are_lost_between());
        match moved {
            Some(_) => self.become_copy(value, x.value, Mods::CLAMP),
            None => self.graph[x.value].uses += 1,
        }
        Some(())
    }

    /// The opcode of `x`, if its result is a float like that of `like` that only `user` reads, and an output modifier
    /// costs it no move.
    fn float_producer(&self, user: Value, x: Source, like: Opcode) -> Option<Opcode> {
        let Op::Alu(opcode) = self.graph[x.value].op else { return None };
        let args = self.graph.args(x.value);
        let is_vector = self.graph[x.value].class != Class::Scalar;
        let is_alike = (opcode.def_type(), opcode.class()) == (like.def_type(), like.class());
        let is_plain = is_vector && !x.neg && !x.abs && is_alike;
        let keeps_form = opcode.bus_room(Form::E64, self.target).literal
            || args.iter().all(|&arg| {
                self.graph.constant(arg).is_none() || self.is_inline(arg, OperandType::F32)
            });
        (is_plain && keeps_form && self.absorbs(user, x.value)).then_some(opcode)
    }

    fn become_copy(&mut self, value: Value, source: Value, added: Mods) {
        let mods = &mut self.graph[source].mods;
        (mods.clamp, mods.omod) = (added.clamp, added.omod);
        (self.graph[value].op, self.graph[value].mods) = (Op::Copy, Mods::NONE);
        self.graph.set_args(value, &[source]);
    }

    /// The hardware scales only while it flushes denormals outside IEEE mode, and turns -0 into +0.
    fn output_scale(&mut self, value: Value) -> Option<()> {
        let may_scale = self.float_mode.flushes_f32()
            && !self.float_mode.ieee
            && self.graph[value].marks.contains(Marks::NO_SIGNED_ZERO);
        let [x, factor] = self.graph.plain(value, v_mul_f32).filter(|_| may_scale)?;
        let factor = f32::from_bits(self.graph.constant(factor)?);
        let omod = 1 + [2.0, 4.0, 0.5].iter().position(|&scale| scale == factor)? as u8;
        self.float_producer(value, x.into(), v_mul_f32).filter(|opcode| opcode.takes_omod())?;
        let factor = self.graph.arg(value, 1);
        release(self.graph, factor, &mut self.work);
        self.become_copy(value, x, Mods { omod, ..Mods::NONE });
        Some(())
    }

    /// With the maximum inside, a NaN becomes the lower bound in either form.
    fn float_median(&mut self, value: Value) -> Option<()> {
        let [inner, upper] = self.graph.plain(value, v_min_f32)?;
        let [x, lower] = self.only_use(value, inner, v_max_f32)?;
        let [least, most] =
            [self.constant(lower)?, self.graph.constant(upper)?].map(f32::from_bits);
        let is_plain = [least, most].iter().all(|bound| !bound.is_subnormal()) && least < most;
        let sources = [x, lower, upper.into()];
        // One literal goes to an SGPR at worst, where others may share it.
        let pays = self.fits(v_med3_f32, &sources) || self.on_bus(v_med3_f32, &sources) == (0, 1);
        (is_plain && pays).then(|| self.replace(value, v_med3_f32, &sources))
    }

    fn integer_median(&mut self, value: Value, outer: Opcode) -> Option<()> {
        let (inner, median) = match outer {
            v_min_i32 => (v_max_i32, v_med3_i32),
            v_max_i32 => (v_min_i32, v_med3_i32),
            v_min_u32 => (v_max_u32, v_med3_u32),
            _ => (v_min_u32, v_med3_u32),
        };
        let [bounded, second] = self.graph.plain(value, outer)?;
        let [x, first] = self.only_use(value, bounded, inner)?;
        let bias = if median == v_med3_i32 { 1 << 31 } else { 0 };
        let (a, b) = (self.constant(first)? ^ bias, self.graph.constant(second)? ^ bias);
        let is_ordered = if matches!(outer, v_min_i32 | v_min_u32) { a <= b } else { b <= a };
        is_ordered.then(|| self.rewrite(value, median, &[x, first, second.into()]))?
    }

    fn bit_field(&mut self, value: Value) -> Option<()> {
        let [shifted, mask] = self.graph.plain(value, v_and_b32)?;
        let mask = self.graph.constant(mask).filter(|&mask| super::is_low_mask(mask))?;
        let [amount, x] = self.only_use(value, shifted, v_lshrrev_b32)?;
        self.constant(amount)?;
        let width = self.graph.add_word(mask.count_ones());
        self.rewrite(value, v_bfe_u32, &[x, amount, width.into()])
    }

    /// A shift reads only five bits of its amount, which shading languages mask themselves.
    fn unmasked_amount(&mut self, value: Value) -> Option<()> {
        let masked = self.graph.arg(value, 0);
        let [amount, mask] = self.graph.plain(masked, v_and_b32)?;
        let [own, inner, source] = [value, masked, amount].map(|node| &self.graph[node]);
        let is_plain = !(own.marks | inner.marks).contains(Marks::WHOLE_WAVE)
            && (own.class != Class::Scalar || source.class == Class::Scalar);
        self.graph.constant(mask).filter(|mask| mask & 31 == 31 && is_plain)?;
        self.graph.args_mut(value)[0] = amount;
        self.graph[amount].uses += 1;
        release(self.graph, masked, &mut self.work);
        Some(())
    }

    /// `(x << a) >> b`, with the sign.
    fn signed_field(&mut self, value: Value) -> Option<()> {
        let [down, raised] = self.graph.plain(value, v_ashrrev_i32)?;
        // Even where the first shift stays, the field no longer waits for it.
        let [up, x] = self.graph.plain(raised, v_lshlrev_b32)?;
        let (near, own) = (self.graph[raised], self.graph[value]);
        let is_alike = (near.block, near.class, near.marks) == (own.block, own.class, own.marks);
        (is_alike || self.absorbs(value, raised)).then_some(())?;
        let (up, down) = (self.graph.constant(up)?, self.graph.constant(down)?);
        (0 < up && up <= down && down < 32).then_some(())?;
        let [offset, width] = [down - up, 32 - down].map(|bits| self.graph.add_word(bits));
        self.rewrite(value, v_bfe_i32, &[x.into(), offset.into(), width.into()])
    }

    /// `a << n` joined with `b >> (32 - n)`.
    fn funnel_shift(&mut self, value: Value, opcode: Opcode) -> Option<()> {
        let [first, second] = self.graph.plain(value, opcode)?;
        [(first, second), (second, first)].into_iter().find_map(|(high, low)| {
            let [up, a] = self.only_use(value, high, v_lshlrev_b32)?;
            let [down, b] = self.only_use(value, low, v_lshrrev_b32)?;
            let is_whole = matches!((self.constant(up)?, self.constant(down)?), (up @ 1..32, down) if down == 32 - up);
            let is_vector = [high, low].iter().all(|&half| self.graph[half].class != Class::Scalar);
            (is_whole && is_vector).then(|| self.rewrite(value, v_alignbit_b32, &[a, b, down]))?
        })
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

    fn byte_to_float(&mut self, value: Value) -> Option<()> {
        let [field] = self.graph.plain(value, v_cvt_f32_u32)?;
        let constant = |value| self.graph.constant(value);
        let (x, offset) = if let Some([x, mask]) = self.graph.plain(field, v_and_b32) {
            (x, (constant(mask)? == 0xff).then_some(0)?)
        } else if let Some([amount, x]) = self.graph.plain(field, v_lshrrev_b32) {
            (x, constant(amount).filter(|&amount| amount == 24)?)
        } else {
            let [x, offset, width] = self.graph.plain(field, v_bfe_u32)?;
            (x, constant(offset).filter(|&offset| offset % 8 == 0 && constant(width) == Some(8))?)
        };
        let opcodes = [v_cvt_f32_ubyte0, v_cvt_f32_ubyte1, v_cvt_f32_ubyte2, v_cvt_f32_ubyte3];
        let opcode = *opcodes.get(offset as usize / 8).filter(|_| self.absorbs(value, field))?;
        self.rewrite(value, opcode, &[x.into()])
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
