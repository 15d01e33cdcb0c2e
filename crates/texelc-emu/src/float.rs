//! The GPU's floating-point arithmetic, for the emulator and the IR interpreter alike.
//!
//! Rounding is to nearest even. What hardware only approximates (reciprocals, roots, exponentials,
//! sines) is computed in double precision and rounded, so results are repeatable but are not the
//! hardware's last bits. A NaN result is quiet, with any payload.

/// How denormals of one width are treated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Denormals {
    pub flush_inputs: bool,
    pub flush_outputs: bool,
}

impl Denormals {
    pub const KEEP: Self = Self { flush_inputs: false, flush_outputs: false };
    pub const FLUSH: Self = Self { flush_inputs: true, flush_outputs: true };

    /// From a two-bit field of the mode register.
    pub fn from_field(field: u32) -> Self {
        Self { flush_inputs: field & 1 == 0, flush_outputs: field & 2 == 0 }
    }
}

/// The part of the mode register that arithmetic depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode {
    pub single: Denormals,
    pub half_and_double: Denormals,
    /// Clamping turns NaN into 0.
    pub dx10_clamp: bool,
    /// The `ieee` bit: output modifiers do nothing, and min and max pass a signalling NaN on.
    pub ieee_bit: bool,
}

impl Default for FloatMode {
    fn default() -> Self {
        Self::IEEE
    }
}

impl FloatMode {
    /// A shader's default: denormals are kept.
    pub const IEEE: Self = Self {
        single: Denormals::KEEP,
        half_and_double: Denormals::KEEP,
        dx10_clamp: true,
        ieee_bit: false,
    };
    pub const FLUSH: Self =
        Self { single: Denormals::FLUSH, half_and_double: Denormals::FLUSH, ..Self::IEEE };

    /// The mode that a function's attributes ask for. Hardware keeps the sign when it flushes, so
    /// the only mode that suits `positive-zero` is the one that keeps denormals.
    pub fn of(function: &texelc_ir::Function) -> FloatMode {
        let read = |name: &str| {
            let value = function.attribute(name)?;
            let (output, input) = value.split_once(',').unwrap_or((value, value));
            let flushes = |mode: &str| mode == "preserve-sign";
            Some(Denormals { flush_inputs: flushes(input), flush_outputs: flushes(output) })
        };
        let bit =
            |name: &str, default: bool| function.attribute(name).map_or(default, |v| v == "true");
        let half_and_double = read("denormal-fp-math").unwrap_or(Denormals::KEEP);
        FloatMode {
            single: read("denormal-fp-math-f32").unwrap_or(half_and_double),
            half_and_double,
            dx10_clamp: bit("amdgpu-dx10-clamp", true),
            ieee_bit: bit("amdgpu-ieee", !function.call_conv.is_shader()),
        }
    }

    /// The mode as a GPU has it: GFX12 lacks both bits, and acts as a shader's default.
    pub fn on(self, generation: texelc_isa::Generation) -> FloatMode {
        match generation >= texelc_isa::Generation::Gfx12 {
            true => Self { dx10_clamp: true, ieee_bit: false, ..self },
            false => self,
        }
    }

    fn denormals<F: Float>(self) -> Denormals {
        if F::BITS == 32 { self.single } else { self.half_and_double }
    }

    /// The value of an operand, after flushing.
    #[inline]
    pub fn input<F: Float>(self, x: F) -> f64 {
        if self.denormals::<F>().flush_inputs { flush(x) } else { x }.widen()
    }

    /// A result, rounded and flushed.
    #[inline]
    pub fn output<F: Float>(self, x: f64) -> F {
        let x = F::narrow(x);
        if is_nan(x) {
            return F::from_raw(x.raw() | 1 << (F::FRACTION_BITS - 1));
        }
        if self.denormals::<F>().flush_outputs { flush(x) } else { x }
    }

    /// The mode of the single-precision instructions that never see denormals.
    pub fn flushing_single(self) -> Self {
        Self { single: Denormals::FLUSH, ..self }
    }
}

/// The bits of a half-precision number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Half(pub u16);

/// [`Half`], `f32` or `f64`.
pub trait Float: Copy {
    const BITS: u32;
    const FRACTION_BITS: u32;
    const SIGN: u64 = 1 << (Self::BITS - 1);
    const INFINITY: u64 = (Self::SIGN - 1) >> Self::FRACTION_BITS << Self::FRACTION_BITS;
    /// From the low bits of `raw`.
    fn from_raw(raw: u64) -> Self;
    fn raw(self) -> u64;
    fn widen(self) -> f64;
    /// Rounds once, to nearest even.
    fn narrow(x: f64) -> Self;
}

impl Float for Half {
    const BITS: u32 = 16;
    const FRACTION_BITS: u32 = 10;
    fn from_raw(raw: u64) -> Self {
        Half(raw as u16)
    }
    fn raw(self) -> u64 {
        self.0.into()
    }
    fn widen(self) -> f64 {
        half::f16::from_bits(self.0).to_f64()
    }
    fn narrow(x: f64) -> Self {
        Half(half::f16::from_f32(rounded_to_odd(x)).to_bits())
    }
}

impl Float for f32 {
    const BITS: u32 = 32;
    const FRACTION_BITS: u32 = 23;
    #[inline]
    fn from_raw(raw: u64) -> Self {
        f32::from_bits(raw as u32)
    }
    #[inline]
    fn raw(self) -> u64 {
        self.to_bits().into()
    }
    #[inline]
    fn widen(self) -> f64 {
        self.into()
    }
    #[inline]
    fn narrow(x: f64) -> Self {
        x as f32
    }
}

impl Float for f64 {
    const BITS: u32 = 64;
    const FRACTION_BITS: u32 = 52;
    fn from_raw(raw: u64) -> Self {
        f64::from_bits(raw)
    }
    fn raw(self) -> u64 {
        self.to_bits()
    }
    fn widen(self) -> f64 {
        self
    }
    fn narrow(x: f64) -> Self {
        x
    }
}

/// Turns a denormal into a zero of the same sign.
#[inline]
pub fn flush<F: Float>(x: F) -> F {
    if x.raw() & F::INFINITY == 0 { F::from_raw(x.raw() & F::SIGN) } else { x }
}

/// Applies `operation` to the flushed operand and rounds: `floor`, `ceil`, `trunc` and the like.
#[inline]
pub fn unary<F: Float>(mode: FloatMode, x: F, operation: impl Fn(f64) -> f64) -> F {
    mode.output(operation(mode.input(x)))
}

/// Conversion between widths.
#[inline]
pub fn convert<F: Float, To: Float>(mode: FloatMode, x: F) -> To {
    mode.output(mode.input(x))
}

#[inline]
pub fn add<F: Float>(mode: FloatMode, a: F, b: F) -> F {
    mode.output(mode.input(a) + mode.input(b))
}

#[inline]
pub fn sub<F: Float>(mode: FloatMode, a: F, b: F) -> F {
    mode.output(mode.input(a) - mode.input(b))
}

#[inline]
pub fn mul<F: Float>(mode: FloatMode, a: F, b: F) -> F {
    mode.output(mode.input(a) * mode.input(b))
}

/// Correctly rounded division.
pub fn div<F: Float>(mode: FloatMode, a: F, b: F) -> F {
    mode.output(mode.input(a) / mode.input(b))
}

/// Multiplication in which zero times anything is zero.
pub fn mul_legacy(mode: FloatMode, a: f32, b: f32) -> f32 {
    if mode.input(a) == 0.0 || mode.input(b) == 0.0 { 0.0 } else { mul(mode, a, b) }
}

/// `a * b + c`, rounded once.
#[inline]
pub fn fma<F: Float>(mode: FloatMode, a: F, b: F, c: F) -> F {
    let (a, b, c) = (mode.input(a), mode.input(b), mode.input(c));
    mode.output(if F::BITS == 64 { a.mul_add(b, c) } else { sum_rounded_to_odd(a * b, c) })
}

/// The rounded sum, and what the rounding left out.
#[inline]
pub fn exact_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_part = sum - a;
    (sum, (a - (sum - b_part)) + (b - b_part))
}

/// A sum that can be rounded again, to a narrower type, without the error of rounding twice.
#[inline]
pub fn sum_rounded_to_odd(a: f64, b: f64) -> f64 {
    let (sum, error) = exact_sum(a, b);
    if error == 0.0 || !sum.is_finite() {
        return sum;
    }
    f64::from_bits((sum.to_bits() - u64::from((error < 0.0) != (sum < 0.0))) | 1)
}

/// `a * b + c`, rounded twice and without denormals.
#[inline]
pub fn mad<F: Float>(a: F, b: F, c: F) -> F {
    add(FloatMode::FLUSH, mul(FloatMode::FLUSH, a, b), c)
}

/// The smaller operand, or the one that is a number; -0 is below +0.
#[inline]
pub fn min<F: Float>(mode: FloatMode, a: F, b: F) -> F {
    if mode.ieee_bit && (is_signalling(a) || is_signalling(b)) {
        return F::narrow(f64::NAN);
    }
    let (a, b) = (mode.input(a), mode.input(b));
    mode.output(if b.is_nan() || a < b || (a == b && a.is_sign_negative()) { a } else { b })
}

/// The larger operand, or the one that is a number; +0 is above -0.
#[inline]
pub fn max<F: Float>(mode: FloatMode, a: F, b: F) -> F {
    if mode.ieee_bit && (is_signalling(a) || is_signalling(b)) {
        return F::narrow(f64::NAN);
    }
    let (a, b) = (mode.input(a), mode.input(b));
    mode.output(if b.is_nan() || a > b || (a == b && b.is_sign_negative()) { a } else { b })
}

/// Like [`min`], but NaN wins.
pub fn minimum<F: Float>(mode: FloatMode, a: F, b: F) -> F {
    if is_nan(a) || is_nan(b) { F::narrow(f64::NAN) } else { min(mode, a, b) }
}

/// Like [`max`], but NaN wins.
pub fn maximum<F: Float>(mode: FloatMode, a: F, b: F) -> F {
    if is_nan(a) || is_nan(b) { F::narrow(f64::NAN) } else { max(mode, a, b) }
}

#[inline]
pub fn is_nan<F: Float>(x: F) -> bool {
    x.raw() & !F::SIGN > F::INFINITY
}

#[inline]
fn is_signalling<F: Float>(x: F) -> bool {
    is_nan(x) && x.raw() >> (F::FRACTION_BITS - 1) & 1 == 0
}

/// The median, or the minimum if an operand is NaN.
pub fn med3<F: Float>(mode: FloatMode, a: F, b: F, c: F) -> F {
    if is_nan(a) || is_nan(b) || is_nan(c) {
        return min(mode, min(mode, a, b), c);
    }
    max(mode, min(mode, a, b), min(mode, max(mode, a, b), c))
}

/// The `clamp` modifier: limits to the range from +0 to 1.
#[inline]
pub fn clamp<F: Float>(mode: FloatMode, x: F) -> F {
    match x.widen() {
        value if value > 1.0 => F::narrow(1.0),
        value if value > 0.0 || (value.is_nan() && !mode.dx10_clamp) => x,
        _ => F::from_raw(0),
    }
}

/// `x - floor(x)`, kept below 1.
pub fn fract<F: Float>(mode: FloatMode, x: F) -> F {
    let result = unary(mode, x, |x| x - x.floor());
    if result.widen() == 1.0 { F::from_raw(result.raw() - 1) } else { result }
}

pub fn rcp<F: Float>(mode: FloatMode, x: F) -> F {
    unary(mode.flushing_single(), x, f64::recip)
}

pub fn rsq<F: Float>(mode: FloatMode, x: F) -> F {
    unary(mode.flushing_single(), x, |x| x.sqrt().recip())
}

pub fn sqrt<F: Float>(mode: FloatMode, x: F) -> F {
    unary(mode.flushing_single(), x, f64::sqrt)
}

pub fn exp2<F: Float>(mode: FloatMode, x: F) -> F {
    unary(mode.flushing_single(), x, f64::exp2)
}

pub fn log2<F: Float>(mode: FloatMode, x: F) -> F {
    unary(mode.flushing_single(), x, f64::log2)
}

/// The sine of `x` whole turns.
pub fn sin<F: Float>(mode: FloatMode, x: F) -> F {
    unary(mode, x, |x| (x % 1.0 * std::f64::consts::TAU).sin())
}

/// The cosine of `x` whole turns.
pub fn cos<F: Float>(mode: FloatMode, x: F) -> F {
    unary(mode, x, |x| (x % 1.0 * std::f64::consts::TAU).cos())
}

/// `x * 2^exponent`, rounded once.
pub fn ldexp<F: Float>(mode: FloatMode, x: F, exponent: i32) -> F {
    let (mantissa, own) = split(mode.input(x));
    let power = |exponent: i32| f64::from_bits(((exponent + 1023) as u64) << 52);
    let total = own.saturating_add(exponent).clamp(-1100, 1100);
    mode.output(mantissa * power(total / 2) * power(total - total / 2))
}

/// A mantissa from 0.5 up to 1 and its exponent; zeros, infinities and NaN get exponent 0.
pub fn frexp<F: Float>(mode: FloatMode, x: F) -> (F, i32) {
    let (mantissa, exponent) = split(mode.input(x));
    (F::narrow(mantissa), exponent)
}

fn split(x: f64) -> (f64, i32) {
    if x == 0.0 || !x.is_finite() {
        return (x, 0);
    }
    let (normal, bias) = if x.is_normal() { (x, 1022) } else { (x * (1u64 << 54) as f64, 1076) };
    let bits = normal.to_bits();
    (f64::from_bits(bits & !(0x7ff << 52) | 1022 << 52), (bits >> 52 & 0x7ff) as i32 - bias)
}

/// The bit that `x` has in the mask of a class test.
pub fn class<F: Float>(x: F) -> u32 {
    let magnitude = x.raw() & !F::SIGN;
    let rank = match magnitude {
        _ if is_nan(x) => return 1 << (magnitude >> (F::FRACTION_BITS - 1) & 1),
        0 => 0,
        _ if magnitude & F::INFINITY == 0 => 1,
        _ if magnitude < F::INFINITY => 2,
        _ => 3,
    };
    if x.raw() & F::SIGN == 0 { 1 << (6 + rank) } else { 1 << (5 - rank) }
}

/// Converts to half precision, rounding towards zero.
pub fn half_towards_zero(mode: FloatMode, x: f32) -> Half {
    let value = mode.input(x);
    let near = Half::narrow(value);
    mode.output(Half(near.0 - u16::from(near.widen().abs() > value.abs())).widen())
}

/// Two halves in a word, rounded towards zero.
pub fn pkrtz(mode: FloatMode, low: f32, high: f32) -> u32 {
    u32::from(half_towards_zero(mode, low).0) | u32::from(half_towards_zero(mode, high).0) << 16
}

pub fn to_unorm16(x: f64) -> u16 {
    (x.clamp(0.0, 1.0) * 65535.0).round_ties_even() as u16
}

pub fn to_snorm16(x: f64) -> u16 {
    (x.clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16 as u16
}

/// The results of the four cube-map instructions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cube {
    pub id: f32,
    pub sc: f32,
    pub tc: f32,
    /// Twice the major axis.
    pub ma: f32,
}

pub fn cube(mode: FloatMode, x: f32, y: f32, z: f32) -> Cube {
    let (x, y, z) = (mode.input(x), mode.input(y), mode.input(z));
    let (id, sc, tc, major) = if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z < 0.0 { (5.0, -x, -y, z) } else { (4.0, x, -y, z) }
    } else if y.abs() >= x.abs() {
        if y < 0.0 { (3.0, x, -z, y) } else { (2.0, x, z, y) }
    } else if x < 0.0 {
        (1.0, z, -y, x)
    } else {
        (0.0, -z, -y, x)
    };
    Cube { id, sc: mode.output(sc), tc: mode.output(tc), ma: mode.output(2.0 * major) }
}

/// The nearest `bfloat`.
pub fn to_bfloat(value: f64) -> u16 {
    half::bf16::from_f32(rounded_to_odd(value)).to_bits()
}

/// Keeps a second rounding from seeing a false tie. The compiler has its own, which this one judges.
fn rounded_to_odd(value: f64) -> f32 {
    let near = value as f32;
    let cut = near.to_bits() - u32::from(f64::from(near).abs() > value.abs());
    f32::from_bits(cut | u32::from(f64::from(near) != value))
}
