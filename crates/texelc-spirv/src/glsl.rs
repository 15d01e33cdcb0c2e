//! The GLSL.std.450 instructions.

use crate::composite::Matrix;
use crate::error::{Result, ensure, invalid, unsupported};
use crate::translator::{Item, Scalars, Translator};
use crate::types::Ty;
use crate::words::{Inst, known};
use spirv::GlslStd450Op as Glsl;
use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};
use texelc_ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Intrinsic, TypeId, Value};

/// `atan(x) / x` in `x * x` on 0 to 1, highest power first. A minimax fit, whose relative error of
/// 3.6e-5 is well within the 4096 ulp that Vulkan allows.
const ARCTANGENT: [f64; 5] = [0.0248391307, -0.0940960833, 0.186813285, -0.332130601, 1.0];
/// `acos(x) / sqrt(1 - x)` on 0 to 1, with a relative error of 6.5e-6.
const ARCCOSINE: [f64; 5] = [0.00894121367, -0.0363900675, 0.08512324, -0.214245843, FRAC_PI_2];

fn same_as(op: Glsl) -> Option<(Intrinsic, usize)> {
    Some(match op {
        Glsl::Round | Glsl::RoundEven => (Intrinsic::Rint, 1),
        Glsl::Trunc => (Intrinsic::Trunc, 1),
        Glsl::FAbs => (Intrinsic::Fabs, 1),
        Glsl::Floor => (Intrinsic::Floor, 1),
        Glsl::Ceil => (Intrinsic::Ceil, 1),
        Glsl::FMin | Glsl::NMin => (Intrinsic::MinNum, 2),
        Glsl::FMax | Glsl::NMax => (Intrinsic::MaxNum, 2),
        Glsl::UMin => (Intrinsic::UMin, 2),
        Glsl::UMax => (Intrinsic::UMax, 2),
        Glsl::SMin => (Intrinsic::SMin, 2),
        Glsl::SMax => (Intrinsic::SMax, 2),
        _ => return None,
    })
}

impl Translator<'_, '_> {
    pub fn glsl(&mut self, inst: Inst, ty: Ty) -> Result<Scalars> {
        use Glsl::*;
        let ([_, _, set, number], args) = (inst.first()?, inst.from(4));
        ensure!(matches!(self.item(set)?, Item::Glsl), "%{set} is not a set of instructions");
        let (op, to) =
            (known(Glsl::from_u32, number, "GLSL.std.450 instruction")?, self.types[ty].element);
        match same_as(op) {
            Some((intrinsic, 1)) => return self.each::<1>(args, |t, x| t.apply(intrinsic, x)),
            Some((intrinsic, _)) => return self.each::<2>(args, |t, x| t.apply(intrinsic, x)),
            None => {}
        }
        match op {
            Radians => self.each(args, |t, [x]| t.scale(x, PI / 180.0)),
            Degrees => self.each(args, |t, [x]| t.scale(x, 180.0 / PI)),
            Sqrt => self.each(args, |t, [x]| t.sqrt(x)),
            InverseSqrt => self.each(args, |t, [x]| t.inverse_sqrt(x)),
            Exp2 => self.each(args, |t, [x]| t.exp2(x)),
            Log2 => self.each(args, |t, [x]| t.log2(x)),
            Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh
            | Exp | Log => self.each(args, |t, x| t.widened(x, |t, [x]| t.transcendental(op, x))),
            Atan2 => self.each(args, |t, x| t.widened(x, |t, [y, x]| t.arctangent(y, x))),
            Pow => self.each(args, |t, x| t.widened(x, |t, [x, y]| t.power(x, y))),
            Fract => self.each(args, |t, [x]| match t.b.ty(x) {
                TypeId::FLOAT => t.apply(Intrinsic::Fract, [x]),
                _ => {
                    let whole = t.apply(Intrinsic::Floor, [x]);
                    t.b.binary(BinaryOp::FSub, x, whole)
                }
            }),
            FSign => self.each(args, |t, [x]| {
                let (one, minus_one) = (t.number(x, 1.0), t.number(x, -1.0));
                let is_positive = t.compare_float(FloatPredicate::Ogt, x, 0.0);
                let capped = t.b.select(is_positive, one, x);
                let is_negative = t.compare_float(FloatPredicate::Olt, capped, 0.0);
                t.b.select(is_negative, minus_one, capped)
            }),
            SAbs => self.each(args, |t, [x]| {
                let is_poison = t.b.bool(false);
                t.apply(Intrinsic::Abs, [x, is_poison])
            }),
            SSign => self.each(args, |t, [x]| {
                let [low, high] = [u64::MAX, 1].map(|bits| t.b.bits(to, bits));
                t.integer_clamp([x, low, high], true)
            }),
            UClamp | SClamp => self.each(args, |t, x| t.integer_clamp(x, op == SClamp)),
            FClamp | NClamp => self.each(args, |t, [x, low, high]| {
                let is_ordered =
                    t.b.float_of(low).zip(t.b.float_of(high)).is_some_and(|(a, b)| a < b);
                if op == FClamp && is_ordered && to == TypeId::FLOAT && !t.float.is_exact {
                    return t.apply(Intrinsic::FMed3, [x, low, high]);
                }
                t.clamp(x, low, high)
            }),
            FMix => self.each(args, |t, x| t.mix(x)),
            Step => self.each(args, |t, [edge, x]| {
                let (zero, one) = (t.number(x, 0.0), t.number(x, 1.0));
                let is_below = t.b.fcmp(FloatPredicate::Olt, x, edge);
                t.b.select(is_below, zero, one)
            }),
            SmoothStep => self.each(args, |t, [low, high, x]| {
                let (rise, span) = (t.sub(x, low), t.sub(high, low));
                let ratio = t.div(rise, span);
                let ratio = t.clamp_to(ratio, 0.0, 1.0);
                let (square, rest) = (t.mul(ratio, ratio), t.polynomial(ratio, &[-2.0, 3.0]));
                t.mul(square, rest)
            }),
            Fma if self.float.is_exact => self.each::<3>(args, |t, x| t.apply(Intrinsic::Fma, x)),
            Fma => self.each(args, |t, [a, b, c]| t.mad(a, b, c)),
            Ldexp => self.each(args, |t, [x, exponent]| {
                let exponent = t.resize(exponent, TypeId::I32, true);
                t.apply(Intrinsic::Ldexp, [x, exponent])
            }),
            Modf | ModfStruct | Frexp | FrexpStruct => self.split(op, inst, ty),
            FindILsb | FindSMsb | FindUMsb => self.each(args, |t, [x]| {
                let position = t.find_bit(op, x);
                t.resize(position, to, true)
            }),
            Determinant | MatrixInverse => {
                let matrix = self.matrix(inst.at(4)?)?;
                ensure!(matrix.rows == matrix.columns, "the matrix is not square");
                Ok(self.invert(&matrix, op == Determinant))
            }
            Length | Distance | Normalize | Cross | FaceForward | Reflect | Refract => {
                self.geometric(op, inst)
            }
            InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => {
                self.interpolate_at(op, inst)
            }
            IMix => Err(unsupported("the withdrawn instruction IMix")),
            _ => self.packing(op, inst.at(4)?),
        }
    }

    fn integer_clamp(&mut self, [x, low, high]: [Value; 3], is_signed: bool) -> Value {
        let raised =
            self.apply(if is_signed { Intrinsic::SMax } else { Intrinsic::UMax }, [x, low]);
        self.apply(if is_signed { Intrinsic::SMin } else { Intrinsic::UMin }, [raised, high])
    }

    /// Exact at both ends, unless both of those are constants.
    fn mix(&mut self, [x, y, share]: [Value; 3]) -> Value {
        let is_constant = |value: Value| value.as_const().is_some();
        if is_constant(x) && is_constant(y) && !self.float.is_exact {
            let span = self.sub(y, x);
            return if x == y { x } else { self.mad(share, span, x) };
        }
        let kept = if is_constant(share) || self.float.is_exact {
            let one = self.number(x, 1.0);
            let rest = self.sub(one, share);
            self.mul(x, rest)
        } else {
            self.minus_product(x, share, x)
        };
        self.mad(y, share, kept)
    }

    fn polynomial(&mut self, x: Value, coefficients: &[f64]) -> Value {
        let highest = self.number(x, coefficients[0]);
        coefficients[1..].iter().fold(highest, |sum, &next| {
            let next = self.number(x, next);
            self.mad(sum, x, next)
        })
    }

    fn power(&mut self, x: Value, y: Value) -> Value {
        match self.b.float_of(y) {
            Some(1.0) => x,
            Some(0.5) => self.sqrt(x),
            Some(exponent @ (2.0 | 3.0 | 4.0)) => {
                let square = self.mul(x, x);
                if exponent == 2.0 {
                    square
                } else {
                    self.mul(square, if exponent == 3.0 { x } else { square })
                }
            }
            _ => {
                let logarithm = self.log2(x);
                let exponent = self.mul(logarithm, y);
                self.exp2(exponent)
            }
        }
    }

    fn exp(&mut self, x: Value, factor: f64) -> Value {
        let exponent = self.scale(x, factor * LOG2_E);
        self.exp2(exponent)
    }

    fn log(&mut self, x: Value, factor: f64) -> Value {
        let binary = self.log2(x);
        self.scale(binary, factor * LN_2)
    }

    fn transcendental(&mut self, op: Glsl, x: Value) -> Value {
        let one = self.number(x, 1.0);
        match op {
            Glsl::Sin => self.circular(Intrinsic::HwSin, x),
            Glsl::Cos => self.circular(Intrinsic::HwCos, x),
            Glsl::Tan => {
                let [sine, cosine] =
                    [Intrinsic::HwSin, Intrinsic::HwCos].map(|f| self.circular(f, x));
                self.div(sine, cosine)
            }
            Glsl::Atan => self.arctangent(x, one),
            Glsl::Asin => {
                let square = self.minus_product(one, x, x);
                let (cosine, size) = (self.sqrt(square), self.apply(Intrinsic::Fabs, [x]));
                let angle = self.first_quadrant(size, cosine);
                self.apply(Intrinsic::CopySign, [angle, x])
            }
            Glsl::Acos => {
                let size = self.apply(Intrinsic::Fabs, [x]);
                let rest = self.sub(one, size);
                let (root, ratio) = (self.sqrt(rest), self.polynomial(size, &ARCCOSINE));
                let angle = self.mul(root, ratio);
                self.mirror_if_negative(angle, x)
            }
            Glsl::Sinh | Glsl::Cosh => {
                let (up, down) = (self.exp(x, 1.0), self.exp(x, -1.0));
                let sum = if op == Glsl::Sinh { self.sub(up, down) } else { self.add(up, down) };
                self.scale(sum, 0.5)
            }
            Glsl::Tanh => {
                // Beyond this the result rounds to 1, and the quotient would become inf / inf.
                let bounded = self.clamp_to(x, -10.0, 10.0);
                let power = self.exp(bounded, 2.0);
                let (less, more) = (self.sub(power, one), self.add(power, one));
                self.div(less, more)
            }
            Glsl::Asinh | Glsl::Acosh => {
                let size = if op == Glsl::Asinh { self.apply(Intrinsic::Fabs, [x]) } else { x };
                let addend = self.number(x, if op == Glsl::Asinh { 1.0 } else { -1.0 });
                let square = self.mad(x, x, addend);
                let root = self.sqrt(square);
                let sum = self.add(size, root);
                let result = self.log(sum, 1.0);
                self.apply(Intrinsic::CopySign, [result, x])
            }
            Glsl::Atanh => {
                let (more, less) = (self.add(one, x), self.sub(one, x));
                let ratio = self.div(more, less);
                self.log(ratio, 0.5)
            }
            Glsl::Exp => self.exp(x, 1.0),
            _ => self.log(x, 1.0),
        }
    }

    /// The angle of a point whose coordinates are not negative; 0 for the origin.
    fn first_quadrant(&mut self, y: Value, x: Value) -> Value {
        let less = self.apply(Intrinsic::MinNum, [y, x]);
        let mut more = self.apply(Intrinsic::MaxNum, [y, x]);
        if self.b.float_of(x).is_none_or(|x| x == 0.0) {
            let least = self.number(x, f32::MIN_POSITIVE.into());
            more = self.apply(Intrinsic::MaxNum, [more, least]);
        }
        let ratio = self.div(less, more);
        let square = self.mul(ratio, ratio);
        let (factor, right_angle) =
            (self.polynomial(square, &ARCTANGENT), self.number(x, FRAC_PI_2));
        let angle = self.mul(factor, ratio);
        let (rest, is_steep) =
            (self.sub(right_angle, angle), self.b.fcmp(FloatPredicate::Ogt, y, x));
        self.b.select(is_steep, rest, angle)
    }

    fn mirror_if_negative(&mut self, angle: Value, x: Value) -> Value {
        let (half_turn, is_negative) =
            (self.number(x, PI), self.compare_float(FloatPredicate::Olt, x, 0.0));
        let mirrored = self.sub(half_turn, angle);
        self.b.select(is_negative, mirrored, angle)
    }

    fn arctangent(&mut self, y: Value, x: Value) -> Value {
        let height = self.apply(Intrinsic::Fabs, [y]);
        let is_positive = self.b.float_of(x).is_some_and(|x| x > 0.0);
        let width = if is_positive { x } else { self.apply(Intrinsic::Fabs, [x]) };
        let angle = self.first_quadrant(height, width);
        let angle = self.mirror_if_negative(angle, x);
        self.apply(Intrinsic::CopySign, [angle, y])
    }

    /// The instructions with two results, of which the second may go through a pointer.
    fn split(&mut self, op: Glsl, inst: Inst, ty: Ty) -> Result<Scalars> {
        let has_pointer = matches!(op, Glsl::Modf | Glsl::Frexp);
        let pointer = if has_pointer { Some(self.pointer(inst.at(5)?)?) } else { None };
        let second =
            pointer.map(|pointer| pointer.place.ty).or(self.types.members(ty).get(1).map(|m| m.ty));
        let second =
            self.types[second.ok_or_else(|| invalid("the result must be a structure"))?].element;
        let mut seconds = Scalars::new();
        let mut firsts = self.each(inst.from(4), |t, [x]| match op {
            Glsl::Modf | Glsl::ModfStruct => {
                let whole = t.apply(Intrinsic::Trunc, [x]);
                seconds.push(whole);
                t.b.binary(BinaryOp::FSub, x, whole)
            }
            _ => t.widened([x], |t, [x]| {
                let exponent = t.b.call(Intrinsic::FrexpExp, TypeId::I32, &[x]);
                seconds.push(t.resize(exponent, second, true));
                t.apply(Intrinsic::FrexpMant, [x])
            }),
        })?;
        match pointer {
            Some(pointer) => self.write(pointer, &seconds)?,
            None => firsts.extend(seconds),
        }
        Ok(firsts)
    }

    /// -1 if there is no such bit.
    pub fn find_bit(&mut self, op: Glsl, mut x: Value) -> Value {
        let (ty, is_poison) = (self.b.ty(x), self.b.bool(false));
        let last = u64::from(self.width(ty).max(1) - 1);
        if op == Glsl::FindILsb {
            let (position, none) =
                (self.apply(Intrinsic::Cttz, [x, is_poison]), self.b.bits(ty, u64::MAX));
            let is_zero = self.compare(IntPredicate::Eq, x, 0);
            return self.b.select(is_zero, none, position);
        }
        if op == Glsl::FindSMsb {
            let sign = self.with(BinaryOp::AShr, x, last);
            x = self.b.binary(BinaryOp::Xor, x, sign);
        }
        let (last, zeros) = (self.b.bits(ty, last), self.apply(Intrinsic::Ctlz, [x, is_poison]));
        self.b.binary(BinaryOp::Sub, last, zeros)
    }

    /// The determinant of the rows and columns that the masks keep, by expansion along the first
    /// column. The optimizer joins the minors that recur.
    fn minor(&mut self, matrix: &Matrix, rows: u32, columns: u32) -> Value {
        let (column, top) = (columns.trailing_zeros() as usize, rows.trailing_zeros() as usize);
        let (others, mut sum) = (columns & (columns - 1), matrix.at(top, column));
        let kept = (top..4).filter(|row| rows >> row & 1 != 0 && others != 0);
        for (position, row) in kept.enumerate() {
            let (entry, rest) =
                (matrix.at(row, column), self.minor(matrix, rows ^ 1 << row, others));
            sum = match position {
                0 => self.mul(entry, rest),
                2 => self.mad(entry, rest, sum),
                _ => self.minus_product(sum, entry, rest),
            };
        }
        sum
    }

    fn invert(&mut self, matrix: &Matrix, only_determinant: bool) -> Scalars {
        let (size, all) = (matrix.rows, (1 << matrix.rows) - 1);
        let determinant = self.minor(matrix, all, all);
        if only_determinant {
            return Scalars::from_elem(determinant, 1);
        }
        let entry = |index: usize| {
            let (column, row) = (index / size, index % size);
            let minor = self.minor(matrix, all ^ 1 << column, all ^ 1 << row);
            let cofactor = if (row + column) % 2 == 1 { self.b.fneg(minor) } else { minor };
            self.div(cofactor, determinant)
        };
        (0..size * size).map(entry).collect()
    }

    fn length(&mut self, x: &[Value]) -> Value {
        if let [only] = *x {
            return self.apply(Intrinsic::Fabs, [only]);
        }
        let square = self.dot_of(x, x);
        self.sqrt(square)
    }

    fn geometric(&mut self, op: Glsl, inst: Inst) -> Result<Scalars> {
        let a = self.each(inst.from(4), |_, [x]| x)?;
        let b = if matches!(op, Glsl::Length | Glsl::Normalize) {
            a.clone()
        } else {
            self.sized(inst.at(5)?, a.len())?
        };
        let pairs = || a.iter().copied().zip(b.iter().copied());
        Ok(match op {
            Glsl::Length => Scalars::from_elem(self.length(&a), 1),
            Glsl::Distance => {
                let difference: Scalars = pairs().map(|(a, b)| self.sub(a, b)).collect();
                Scalars::from_elem(self.length(&difference), 1)
            }
            Glsl::Normalize => {
                let square = self.dot_of(&a, &a);
                let factor = self.inverse_sqrt(square);
                a.iter().map(|&x| self.mul(x, factor)).collect()
            }
            Glsl::Cross => {
                ensure!(a.len() == 3, "a cross product takes three components");
                let component = |(i, j): (usize, usize)| {
                    let first = self.mul(a[i], b[j]);
                    self.minus_product(first, a[j], b[i])
                };
                [(1, 2), (2, 0), (0, 1)].map(component).into_iter().collect()
            }
            Glsl::FaceForward => {
                let reference = self.sized(inst.at(6)?, a.len())?;
                let cosine = self.dot_of(&reference, &b);
                let faces = self.compare_float(FloatPredicate::Olt, cosine, 0.0);
                let turn = |&x: &Value| {
                    let negated = self.b.fneg(x);
                    self.b.select(faces, x, negated)
                };
                a.iter().map(turn).collect()
            }
            Glsl::Reflect => {
                let cosine = self.dot_of(&a, &b);
                let twice = self.scale(cosine, 2.0);
                pairs().map(|(ray, normal)| self.minus_product(ray, twice, normal)).collect()
            }
            _ => {
                let (ratio, cosine) = (self.scalar(inst.at(6)?)?, self.dot_of(&a, &b));
                let ratio = self.float_resize(ratio, self.b.ty(cosine));
                let (zero, one) = (self.number(cosine, 0.0), self.number(cosine, 1.0));
                let (sine_square, ratio_square) =
                    (self.minus_product(one, cosine, cosine), self.mul(ratio, ratio));
                let square = self.minus_product(one, ratio_square, sine_square);
                let (root, reflects) =
                    (self.sqrt(square), self.compare_float(FloatPredicate::Olt, square, 0.0));
                let bend = self.mad(ratio, cosine, root);
                let component = |(ray, normal)| {
                    let scaled = self.mul(ratio, ray);
                    let bent = self.minus_product(scaled, bend, normal);
                    self.b.select(reflects, zero, bent)
                };
                pairs().map(component).collect()
            }
        })
    }

    fn packing(&mut self, op: Glsl, id: u32) -> Result<Scalars> {
        use Glsl::*;
        let is_signed =
            matches!(op, PackSnorm4x8 | PackSnorm2x16 | UnpackSnorm4x8 | UnpackSnorm2x16);
        let bits = if matches!(op, PackSnorm4x8 | PackUnorm4x8 | UnpackSnorm4x8 | UnpackUnorm4x8) {
            8
        } else {
            16
        };
        let (piece, largest) =
            (self.int_type(bits), f64::from((1 << (bits - u32::from(is_signed))) - 1));
        let parts = match op {
            PackSnorm4x8 | PackUnorm4x8 => self.sized(id, 4)?,
            PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 | PackDouble2x32 => self.sized(id, 2)?,
            _ => self.sized(id, 1)?,
        };
        Ok(match op {
            PackDouble2x32 => self.repack(&parts, TypeId::DOUBLE),
            UnpackDouble2x32 => self.repack(&parts, TypeId::I32),
            PackHalf2x16 => {
                let halves: Scalars =
                    parts.iter().map(|&x| self.float_resize(x, TypeId::HALF)).collect();
                self.repack(&halves, TypeId::I32)
            }
            UnpackHalf2x16 => {
                let halves = self.repack(&parts, TypeId::HALF);
                halves.iter().map(|&x| self.float_resize(x, TypeId::FLOAT)).collect()
            }
            PackSnorm2x16 | PackUnorm2x16 => {
                let pack =
                    if is_signed { Intrinsic::CvtPkNormI16 } else { Intrinsic::CvtPkNormU16 };
                let pair = self.b.vector_type(piece, 2);
                let packed = self.b.call(pack, pair, &parts);
                Scalars::from_elem(self.bitcast(packed, TypeId::I32), 1)
            }
            PackSnorm4x8 | PackUnorm4x8 => {
                let byte = |&x: &Value| {
                    let bounded = self.clamp_to(x, if is_signed { -1.0 } else { 0.0 }, 1.0);
                    let scaled = self.scale(bounded, largest);
                    let rounded = self.apply(Intrinsic::Rint, [scaled]);
                    self.b.cast(
                        if is_signed { CastOp::FpToSi } else { CastOp::FpToUi },
                        rounded,
                        piece,
                    )
                };
                let bytes: Scalars = parts.iter().map(byte).collect();
                self.repack(&bytes, TypeId::I32)
            }
            _ => {
                let pieces = self.repack(&parts, piece);
                let unpack = |&x: &Value| {
                    let number = self.b.cast(
                        if is_signed { CastOp::SiToFp } else { CastOp::UiToFp },
                        x,
                        TypeId::FLOAT,
                    );
                    let (scaled, least) =
                        (self.scale(number, largest.recip()), self.number(number, -1.0));
                    if is_signed { self.apply(Intrinsic::MaxNum, [scaled, least]) } else { scaled }
                };
                pieces.iter().map(unpack).collect()
            }
        })
    }
}
