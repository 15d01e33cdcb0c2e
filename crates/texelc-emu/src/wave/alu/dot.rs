//! Dot products of the fields of two registers.

use super::{Alu, Shape, Ty, extend, read_float, write_float};
use crate::dot::{Narrow, products};
use crate::float::to_bfloat;

pub(super) fn find(mnemonic: &str) -> Option<Alu> {
    let mut words = mnemonic.strip_prefix("dot")?.split('_');
    let (count, result, element) = (words.next()?, words.next()?, words.next()?);
    let result = if result == "bf16" { Ty::U16 } else { Ty::from_word(result)? };
    let accumulates = count.ends_with('c');
    let count: u32 = count.trim_end_matches('c').parse().ok()?;
    let bits = 32 / count;
    let alu = match element {
        "f16" | "bf16" | "fp8" | "bf8" => {
            let kinds = [element, words.next().unwrap_or(element)].map(|word| match word {
                "f16" => Narrow::Half,
                "bf16" => Narrow::Brain,
                "fp8" => Narrow::Fp8,
                _ => Narrow::Bf8,
            });
            Alu::new(result, &[Ty::U32, Ty::U32, result], move |mode, a, b, c| match result {
                Ty::U16 => to_bfloat(products(kinds, a, b) + Narrow::Brain.value(c)).into(),
                _ => write_float(mode, result, products(kinds, a, b) + read_float(mode, result, c)),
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
        "i16" | "u16" | "bf16" => Ty::U16,
        _ => Ty::U32,
    };
    Some(Alu { accumulates, shape: Shape::Dot { element }, ..alu })
}
