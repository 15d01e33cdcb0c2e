//! Dot products of the fields of two registers.

use super::{Alu, Shape, Ty, extend, read_float, write_float};
use crate::float::FloatMode;

pub(super) fn find(mnemonic: &str) -> Option<Alu> {
    let mut words = mnemonic.strip_prefix("dot")?.split('_');
    let (count, result, element) = (words.next()?, Ty::from_word(words.next()?)?, words.next()?);
    let accumulates = count.ends_with('c');
    let count: u32 = count.trim_end_matches('c').parse().ok()?;
    let bits = 32 / count;
    let alu = match element {
        "f16" | "bf16" => {
            let brain = element == "bf16";
            Alu::new(result, &[Ty::U32, Ty::U32, result], move |mode, a, b, c| {
                let value = |half: u64| match brain {
                    true => read_float(FloatMode::IEEE, Ty::F32, half << 16),
                    false => read_float(FloatMode::IEEE, Ty::F16, half),
                };
                let products = value(a) * value(b) + value(a >> 16) * value(b >> 16);
                write_float(mode, result, products + read_float(mode, result, c))
            })
        }
        // The fourth operand has a bit per source that says whether it is signed.
        "i16" | "u16" | "i8" | "u8" | "i4" | "u4" | "iu8" | "iu4" => {
            let (chosen, signed) = (element.starts_with("iu"), element.starts_with('i'));
            Alu::general(result, &[Ty::U32, Ty::U32, result], move |_, _, [a, b, c, signs]| {
                let signs = if chosen { signs } else { 3 * u64::from(signed) };
                let product = |at: u32| {
                    let field =
                        |word: u64, sign| extend(word >> (at * bits), bits, signs & sign != 0);
                    field(a, 1) as i64 * field(b, 2) as i64
                };
                (((0..count).map(product).sum::<i64>() + c as i64) as u64, false)
            })
        }
        _ => return None,
    };
    let element = match element {
        "f16" => Ty::F16,
        "i16" | "u16" => Ty::U16,
        _ => Ty::U32,
    };
    Some(Alu { accumulates, shape: Shape::Dot { element }, ..alu })
}
