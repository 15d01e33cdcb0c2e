//! Multiply-adds, clamps and output modifiers.

use super::{Combiner, SHARED_USES, Source};
use crate::scalar::prune::release;
use crate::scalar::{Class, Marks, Mods, Op, Value};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Feature, Form, OperandType};

/// The operations that keep a float between 0 and 1, and the bits of 1.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    min: Opcode,
    max: Opcode,
    one: u32,
}

pub(super) const FLOAT: Bounds = Bounds { min: v_min_f32, max: v_max_f32, one: 1f32.to_bits() };
pub(super) const HALF: Bounds = Bounds { min: v_min_f16, max: v_max_f16, one: 0x3c00 };
pub(super) const HALVES: Bounds = Bounds { min: v_pk_min_f16, max: v_pk_max_f16, one: 0x3c00_3c00 };

impl Combiner<'_> {
    pub(super) fn multiply_add(&mut self, value: Value, opcode: Opcode) -> Option<()> {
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

    pub(super) fn clamp_by_median(&mut self, value: Value, bounds: Bounds) -> Option<()> {
        let sources: [Source; 3] = self.sources(value);
        let has = |bits| sources.iter().any(|&source| self.constant(source) == Some(bits));
        let x = sources.into_iter().find(|&source| self.constant(source).is_none())?;
        (has(0) && has(bounds.one)).then(|| self.clamp(value, x, bounds))?
    }

    /// Only with the maximum inside does a NaN become 0, as it does when clamped.
    pub(super) fn clamp_by_bounds(&mut self, value: Value, bounds: Bounds) -> Option<()> {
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
    pub(super) fn output_scale(&mut self, value: Value) -> Option<()> {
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
    pub(super) fn float_median(&mut self, value: Value) -> Option<()> {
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
}
