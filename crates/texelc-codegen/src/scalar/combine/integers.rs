//! Narrow and wide products, scaled sums and medians.

use super::{Combiner, Source, either_way};
use crate::scalar::prune::release;
use crate::scalar::{Class, Marks, Op, Value, low_bits};
use texelc_isa::Opcode::{self, *};

/// The bits of each factor that the quick multiplications read.
const NARROW: u32 = 24;

impl Combiner<'_> {
    pub(super) fn integer_median(&mut self, value: Value, outer: Opcode) -> Option<()> {
        let [bounded, second] = self.graph.plain(value, outer)?;
        let Op::Alu(inner) = self.graph[bounded].op else { return None };
        let [x, first] = self.only_use(value, bounded, inner)?;
        let (a, b) = (self.constant(first)?, self.graph.constant(second)?);
        let (signed_a, signed_b) = (a.cast_signed(), b.cast_signed());
        let median = match (inner, outer) {
            (v_max_i32, v_min_i32) if signed_a <= signed_b => v_med3_i32,
            (v_min_i32, v_max_i32) if signed_b <= signed_a => v_med3_i32,
            (v_max_u32, v_min_u32) if a <= b => v_med3_u32,
            (v_min_u32, v_max_u32) if b <= a => v_med3_u32,
            // LLVM drops the sign from the second step where the first leaves none.
            (v_max_i32, v_min_u32) if 0 <= signed_a && signed_a <= signed_b => v_med3_i32,
            _ => return None,
        };
        self.rewrite(value, median, &[x, first, second.into()])
    }

    /// A product of 24-bit numbers takes a quarter of the time.
    pub(super) fn narrow_product(&mut self, value: Value) -> Option<()> {
        let factors = self.graph.plain::<2>(value, v_mul_lo_u32)?;
        let possible = factors.map(|factor| self.graph.possible_bits(factor));
        let is_signed =
            |at: usize| possible[at] >> (NARROW - 1) == 0 || self.is_sign_extended(factors[at]);
        let opcode = match (possible[0] | possible[1]) >> NARROW {
            0 => v_mul_u32_u24,
            _ if is_signed(0) && is_signed(1) => v_mul_i32_i24,
            _ => return None,
        };
        let sources = factors.map(|factor| self.unextended(factor).unwrap_or(factor).into());
        self.replace(value, opcode, &sources);
        Some(())
    }

    /// Whether the bits above the [`NARROW`] ones repeat the sign.
    fn is_sign_extended(&self, value: Value) -> bool {
        let (graph, spare) = (&*self.graph, 32 - NARROW);
        if let Some([_, _, width]) = graph.plain(value, v_bfe_i32) {
            graph.constant(width).is_some_and(|width| width <= NARROW)
        } else if let Some([amount, _]) = graph.plain(value, v_ashrrev_i32) {
            graph.constant(amount).is_some_and(|amount| amount & 31 >= spare)
        } else {
            graph.constant(value).is_some_and(|bits| bits.leading_ones() > spare)
        }
    }

    /// The word whose [`NARROW`] bits `value` extends, as OpenCL's `mul24` does.
    fn unextended(&self, value: Value) -> Option<Value> {
        let graph = &*self.graph;
        (!graph[value].marks.contains(Marks::WHOLE_WAVE)).then_some(())?;
        if let Some([x, offset, width]) = graph.plain(value, v_bfe_i32) {
            return ([offset, width].map(|it| graph.constant(it)) == [Some(0), Some(NARROW)])
                .then_some(x);
        }
        let [x, mask] = graph.plain(value, v_and_b32)?;
        (graph.constant(mask)? == low_bits(NARROW)).then_some(x)
    }

    /// A 64-bit sum with the whole product of two words, as in the address of a structure in an array.
    pub(super) fn wide_multiply_add(&mut self, value: Value) -> Option<()> {
        // Where only the low word is read, all that feeds the high one is dead.
        (self.graph[value].used_parts >> 1 != 0).then_some(())?;
        let old: [Value; 4] = self.graph.args(value).try_into().ok()?;
        let [a, b, c, d] = old;
        let (opcode, args) = either_way([[a, b], [c, d]]).find_map(|[[low, high], [a, b]]| {
            let [x, y] = self.graph.plain(low, v_mul_lo_u32)?;
            let (_, opcode) = [(v_mul_hi_u32, v_mad_u64_u32), (v_mul_hi_i32, v_mad_i64_i32)]
                .into_iter()
                .find(|&(upper, _)| self.graph.plain(high, upper) == Some([x, y]))?;
            let pays = self.graph[high].class != Class::Scalar
                && self.absorbs(value, low)
                && self.absorbs(value, high);
            (pays && opcode.is_available(self.target)).then_some((opcode, [x, y, a, b]))
        })?;
        self.graph[value].op = Op::Alu(opcode);
        self.graph.args_mut(value).copy_from_slice(&args);
        args.into_iter().for_each(|arg| self.graph[arg].uses += 1);
        old.into_iter().for_each(|arg| release(self.graph, arg, &mut self.work));
        Some(())
    }

    /// The scalar unit adds a word that is shifted by up to four bits.
    pub(super) fn scaled_scalar_sum(&mut self, value: Value) -> Option<()> {
        either_way(self.graph.plain(value, v_add_nc_u32)?).find_map(|[shifted, other]| {
            let [amount, x] = self.only_use(value, shifted, v_lshlrev_b32)?;
            self.constant(amount).filter(|amount| (1..=4).contains(amount))?;
            self.rewrite(value, v_lshl_add_u32, &[x, amount, Source::from(other)])
        })
    }
}
