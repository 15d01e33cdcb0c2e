//! What each vector ALU operation computes, found from its mnemonic.
//!
//! A mnemonic is a stem and its types (`mad` and `u32_u24`), so one rule serves every width, the
//! packed forms and the scalar unit's float arithmetic. Encodings, modifiers and the exec mask are
//! the business of [`super::vector`].

mod bits;
mod compare;
mod convert;
pub(crate) mod divide;
mod dot;
mod floating;
mod integer;
pub(crate) mod reduction;

pub(super) use compare::comparison;

use crate::float::{Float, FloatMode, Half};
use texelc_isa::OperandType;

/// An operand in every lane. Signed integers are sign-extended, all else is zero-extended.
pub(super) type Values = [u64; 64];

/// The sources of an operation. The result replaces the first, and a carry the second.
pub(super) type Operands = [Values; 4];

type Kernel = Box<dyn Fn(FloatMode, &mut Operands, usize) + Send + Sync>;

/// How an operand is read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ty {
    U16,
    I16,
    U24,
    I24,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
    /// A bit per lane in scalar registers.
    Mask,
}

impl Ty {
    fn from_word(word: &str) -> Option<Ty> {
        Some(match word {
            "u16" | "b16" => Ty::U16,
            "i16" => Ty::I16,
            "u24" => Ty::U24,
            "i24" => Ty::I24,
            "u32" | "b32" => Ty::U32,
            "i32" => Ty::I32,
            "u64" | "b64" => Ty::U64,
            "i64" => Ty::I64,
            "f16" => Ty::F16,
            "f32" => Ty::F32,
            "f64" => Ty::F64,
            _ => return None,
        })
    }

    pub fn bits(self) -> u32 {
        match self {
            Ty::Mask => 1,
            Ty::U16 | Ty::I16 | Ty::F16 => 16,
            Ty::U24 | Ty::I24 => 24,
            Ty::U32 | Ty::I32 | Ty::F32 => 32,
            Ty::U64 | Ty::I64 | Ty::F64 => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Ty::F16 | Ty::F32 | Ty::F64)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Ty::I16 | Ty::I24 | Ty::I32 | Ty::I64)
    }

    /// The low bits of `raw`, extended as this type is.
    #[inline]
    pub fn extend(self, raw: u64) -> u64 {
        extend(raw, self.bits(), self.is_signed())
    }

    /// The nearest integer of this type, which has at most 32 bits.
    pub fn saturate(self, value: i64) -> i64 {
        let count = 1i64 << self.bits().min(32);
        let least = if self.is_signed() { -count / 2 } else { 0 };
        value.clamp(least, least + count - 1)
    }

    /// The type that decides what a constant operand stands for.
    pub fn of_constants(self) -> OperandType {
        match self {
            Ty::U16 | Ty::I16 => OperandType::B16,
            Ty::U24 | Ty::I24 | Ty::U32 | Ty::I32 | Ty::F32 => OperandType::B32,
            Ty::U64 | Ty::Mask => OperandType::B64,
            Ty::I64 => OperandType::I64,
            Ty::F16 => OperandType::F16,
            Ty::F64 => OperandType::F64,
        }
    }
}

#[inline]
pub(super) fn extend(raw: u64, bits: u32, signed: bool) -> u64 {
    let unused = 64 - bits;
    if signed { ((raw << unused) as i64 >> unused) as u64 } else { raw << unused >> unused }
}

/// A mnemonic without its unit's prefix, taken apart.
#[derive(Clone, Copy)]
pub(super) struct Name<'a> {
    pub stem: &'a str,
    /// The first type in the name.
    pub result: Ty,
    /// The last type in the name.
    pub source: Ty,
}

impl<'a> Name<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        let split = |name: &'a str| {
            name.rsplit_once('_').and_then(|(rest, word)| Some((rest, Ty::from_word(word)?)))
        };
        let (rest, source) = split(name)?;
        let (stem, result) = split(rest).unwrap_or((rest, source));
        Some(Name { stem, result, source })
    }
}

/// How registers map to the operands of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Plain,
    /// The kernel runs once for each half of the result.
    Packed,
    /// Each source is a float or a half; the result is a float.
    Mix,
    /// As `Mix`, with the result rounded into the low or the high half.
    MixToHalf {
        high: bool,
    },
    /// The result and the last source have four words. The kernel runs once for each pair of them,
    /// whose number is its fourth source.
    Quad,
    /// The first two sources are whole registers of several `element`s.
    Dot {
        element: Ty,
    },
}

/// A vector ALU operation.
pub(super) struct Alu {
    pub result: Ty,
    pub sources: Vec<Ty>,
    pub shape: Shape,
    /// The last source is the result's register.
    pub accumulates: bool,
    /// The result is the first or the second source, as the third says.
    pub selects: bool,
    /// The result also goes to exec.
    pub writes_exec: bool,
    pub kernel: Kernel,
}

impl Alu {
    /// The operation behind a mnemonic without its `v_`.
    pub fn find(mnemonic: &str) -> Option<Alu> {
        if let Some(rest) = mnemonic.strip_prefix("pk_") {
            return Some(Alu { shape: Shape::Packed, ..Self::find_plain(rest)? });
        }
        Self::find_plain(mnemonic)
    }

    fn find_plain(mnemonic: &str) -> Option<Alu> {
        let irregular = convert::irregular(mnemonic)
            .or_else(|| bits::irregular(mnemonic))
            .or_else(|| dot::find(mnemonic));
        if irregular.is_some() {
            return irregular;
        }
        let name = Name::parse(mnemonic)?;
        compare::find(name).or_else(|| convert::find(name)).or_else(|| match name.source {
            Ty::F16 => floating::find::<Half>(name),
            Ty::F32 => floating::find::<f32>(name),
            Ty::F64 => floating::find::<f64>(name),
            _ => integer::find(name).or_else(|| bits::find(name)),
        })
    }

    fn with_kernel(result: Ty, sources: &[Ty], kernel: Kernel) -> Alu {
        let (sources, shape) = (sources.to_vec(), Shape::Plain);
        Alu {
            result,
            sources,
            shape,
            accumulates: false,
            selects: false,
            writes_exec: false,
            kernel,
        }
    }

    /// An operation on raw bits.
    fn new(
        result: Ty,
        sources: &[Ty],
        lane: impl Fn(FloatMode, u64, u64, u64) -> u64 + Send + Sync + 'static,
    ) -> Alu {
        let kernel = move |mode, [a, b, c, _]: &mut Operands, count: usize| {
            for at in 0..count.min(64) {
                a[at] = lane(mode, a[at], b[at], c[at]);
            }
        };
        Alu::with_kernel(result, sources, Box::new(kernel))
    }

    /// An operation that needs its lane's number or a fourth source, or has a carry.
    fn general(
        result: Ty,
        sources: &[Ty],
        lane: impl Fn(FloatMode, usize, [u64; 4]) -> (u64, bool) + Send + Sync + 'static,
    ) -> Alu {
        let kernel = move |mode, [a, b, c, d]: &mut Operands, count: usize| {
            for at in 0..count.min(64) {
                let (value, carry) = lane(mode, at, [a[at], b[at], c[at], d[at]]);
                (a[at], b[at]) = (value, carry.into());
            }
        };
        Alu::with_kernel(result, sources, Box::new(kernel))
    }

    /// An integer operation. An exact result lets the clamp modifier saturate it.
    fn integer(
        result: Ty,
        sources: &[Ty],
        lane: impl Fn(i64, i64, i64) -> i64 + Send + Sync + 'static,
    ) -> Alu {
        Alu::new(result, sources, move |_, a, b, c| lane(a as i64, b as i64, c as i64) as u64)
    }

    /// A float operation with `count` sources of the result's type.
    fn float<F: Float>(
        count: usize,
        lane: impl Fn(FloatMode, F, F, F) -> F + Send + Sync + 'static,
    ) -> Alu {
        Alu::new(float_ty::<F>(), &[float_ty::<F>(); 3][..count], move |mode, a, b, c| {
            lane(mode, F::from_raw(a), F::from_raw(b), F::from_raw(c)).raw()
        })
    }

    fn accumulating(self) -> Alu {
        Alu { accumulates: true, ..self }
    }
}

fn float_ty<F: Float>() -> Ty {
    match F::BITS {
        16 => Ty::F16,
        32 => Ty::F32,
        _ => Ty::F64,
    }
}

/// The value of a float source whose type is known only at run time.
#[inline]
pub(super) fn read_float(mode: FloatMode, ty: Ty, raw: u64) -> f64 {
    match ty {
        Ty::F16 => mode.input(Half::from_raw(raw)),
        Ty::F64 => mode.input(f64::from_raw(raw)),
        _ => mode.input(f32::from_raw(raw)),
    }
}

/// The bits of a float result whose type is known only at run time.
#[inline]
pub(super) fn write_float(mode: FloatMode, ty: Ty, value: f64) -> u64 {
    match ty {
        Ty::F16 => mode.output::<Half>(value).raw(),
        Ty::F64 => mode.output::<f64>(value).raw(),
        _ => mode.output::<f32>(value).raw(),
    }
}
