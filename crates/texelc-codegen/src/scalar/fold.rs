//! Constant folding and algebraic identities, applied as nodes are made.

use super::bits::low_bits;
use super::compare::{self, Compared, EQUAL, GREATER, LESS};
use super::{Builder, ShortArgs, Value};
use texelc_isa::Opcode::{self, *};

impl Builder<'_> {
    /// A simpler value for an operation without modifiers. If it commutes, a lone constant must be
    /// the second argument. `constants` are the bits of the first two.
    #[inline(always)]
    pub(super) fn fold(
        &mut self,
        opcode: Opcode,
        args: ShortArgs,
        constants: [Option<u32>; 2],
    ) -> Option<Value> {
        if opcode.is_compare() {
            return self.fold_compare(opcode, args, constants[0], constants[1]?);
        }
        let bits = |arg| if arg == Value::ABSENT { Some(0) } else { self.graph.constant(arg) };
        if let Some(a) = constants[0]
            && let (Some(b), Some(c)) = (bits(args[1]), bits(args[2]))
        {
            return evaluate(opcode, [a, b, c]).map(|result| self.word(result));
        }
        match (opcode, constants) {
            (v_add_nc_u32 | v_or_b32 | v_xor_b32 | v_sub_nc_u32 | v_max_u32, [_, Some(0)]) => {
                Some(args[0])
            }
            (v_mul_lo_u32 | v_mul_hi_u32 | v_mul_hi_i32 | v_min_u32, [_, Some(0)]) => {
                Some(Value::ZERO)
            }
            (v_sub_nc_u32, [_, Some(c)]) => Some(self.wrapping_add(args[0], c.wrapping_neg())),
            (v_add_nc_u32, [_, Some(c)]) => {
                let [base, first] = self.graph.plain(args[0], v_add_nc_u32)?;
                Some(self.wrapping_add(base, self.graph.constant(first)?.wrapping_add(c)))
            }
            (v_mul_lo_u32, [_, Some(c)]) if c.is_power_of_two() => {
                Some(self.shift(v_lshlrev_b32, args[0], c.trailing_zeros()))
            }
            (v_xor_b32, [_, Some(u32::MAX)]) => Some(self.alu(v_not_b32, &[args[0]])),
            (v_or_b32, [_, Some(u32::MAX)]) => Some(args[1]),
            (v_and_b32, [_, Some(mask)]) => self.fold_and(args[0], mask),
            (v_lshlrev_b32 | v_lshrrev_b32 | v_ashrrev_i32, [Some(0), _] | [_, Some(0)]) => {
                Some(args[1])
            }
            (v_lshlrev_b32 | v_lshrrev_b32, [Some(amount), _]) => {
                let [first, x] = self.graph.plain(args[1], opcode)?;
                let total = (self.graph.constant(first)? & 31) + (amount & 31);
                Some(if total < 32 { self.shift(opcode, x, total) } else { Value::ZERO })
            }
            _ => None,
        }
    }

    /// An addition that the instruction being lowered makes no promise about.
    #[inline(never)]
    fn wrapping_add(&mut self, x: Value, constant: u32) -> Value {
        let constant = self.word(constant);
        self.add(x, constant, false)
    }

    #[inline(never)]
    fn fold_and(&mut self, x: Value, mask: u32) -> Option<Value> {
        let possible = self.graph.possible_bits(x);
        if possible & mask == 0 {
            return Some(Value::ZERO);
        }
        if possible & !mask == 0 {
            return Some(x);
        }
        let [inner, first] = self.graph.plain(x, v_and_b32)?;
        Some(self.alu_imm(v_and_b32, inner, self.graph.constant(first)? & mask))
    }

    #[inline(never)]
    fn fold_compare(
        &mut self,
        opcode: Opcode,
        args: ShortArgs,
        a: Option<u32>,
        b: u32,
    ) -> Option<Value> {
        if args[2] != Value::ABSENT || opcode.src_types()[0].is_float() {
            return None;
        }
        let choice = self.graph.plain(args[0], v_cndmask_b32);
        if a.is_none() && choice.is_none() {
            return None;
        }
        let (compared, outcomes) = compare::describe(opcode)?;
        let holds_for = |a: u32| {
            let order =
                if compared == Compared::I32 { (a as i32).cmp(&(b as i32)) } else { a.cmp(&b) };
            let outcome = [LESS, EQUAL, GREATER][(order as i8 + 1) as usize];
            if outcomes & outcome != 0 { Value::TRUE } else { Value::FALSE }
        };
        if let Some(a) = a {
            return Some(holds_for(a));
        }
        let [otherwise, then, condition] = choice?;
        let (then, otherwise) = (self.graph.constant(then)?, self.graph.constant(otherwise)?);
        Some(self.select(condition, holds_for(then), holds_for(otherwise)))
    }
}

#[inline(never)]
fn evaluate(opcode: Opcode, [a, b, c]: [u32; 3]) -> Option<u32> {
    let (x, y, z) = (f32::from_bits(a), f32::from_bits(b), f32::from_bits(c));
    // Denormals depend on the float mode, and NaNs on the hardware.
    let float = |result: f32| {
        let is_plain = |value: &f32| value.is_normal() || *value == 0.0;
        [x, y, z, result].iter().all(is_plain).then_some(result.to_bits())
    };
    Some(match opcode {
        v_add_nc_u32 => a.wrapping_add(b),
        v_sub_nc_u32 => a.wrapping_sub(b),
        v_mul_lo_u32 => a.wrapping_mul(b),
        v_mul_hi_u32 => ((u64::from(a) * u64::from(b)) >> 32) as u32,
        v_mul_hi_i32 => ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u32,
        v_and_b32 => a & b,
        v_or_b32 => a | b,
        v_xor_b32 => a ^ b,
        v_not_b32 => !a,
        v_lshlrev_b32 => b.wrapping_shl(a),
        v_lshrrev_b32 => b.wrapping_shr(a),
        v_ashrrev_i32 => (b as i32).wrapping_shr(a) as u32,
        v_min_u32 => a.min(b),
        v_max_u32 => a.max(b),
        v_min_i32 => (a as i32).min(b as i32) as u32,
        v_max_i32 => (a as i32).max(b as i32) as u32,
        v_bfe_u32 => a.wrapping_shr(b) & low_bits(c & 31),
        v_bfe_i32 if b == 0 && (1..32).contains(&c) => ((a << (32 - c)) as i32 >> (32 - c)) as u32,
        v_bcnt_u32_b32 => a.count_ones().wrapping_add(b),
        v_bfrev_b32 => a.reverse_bits(),
        v_cvt_f32_i32 => (a as i32 as f32).to_bits(),
        v_cvt_f32_u32 => (a as f32).to_bits(),
        v_cvt_i32_f32 => x as i32 as u32,
        v_cvt_u32_f32 => x as u32,
        v_add_f32 => float(x + y)?,
        v_sub_f32 => float(x - y)?,
        v_mul_f32 => float(x * y)?,
        v_fma_f32 => float(x.mul_add(y, z))?,
        v_frexp_mant_f32 if x.is_normal() => a & 0x807f_ffff | 0.5f32.to_bits(),
        v_frexp_exp_i32_f32 if x.is_normal() => (a >> 23 & 0xff).wrapping_sub(126),
        v_cvt_f16_f32 => exact_half(x)?,
        v_cvt_pkrtz_f16_f32 => exact_half(x)? | exact_half(y)? << 16,
        _ => return None,
    })
}

/// The half that equals `value` and is not a denormal.
fn exact_half(value: f32) -> Option<u32> {
    let half = half::f16::from_f32(value);
    (half.to_f32() == value && (half.is_normal() || value == 0.0)).then_some(half.to_bits().into())
}
