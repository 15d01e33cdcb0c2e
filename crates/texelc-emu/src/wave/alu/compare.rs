//! Comparisons.

use super::{Alu, Name, Ty, read_float};
use crate::float::{self, Float, FloatMode, Half};

const LESS: u64 = 1;
const EQUAL: u64 = 2;
const GREATER: u64 = 4;
const UNORDERED: u64 = 8;
const ANY: u64 = 15;

pub(super) fn find(name: Name) -> Option<Alu> {
    let (kind, condition) = name.stem.split_once('_')?;
    let writes_exec = match kind {
        "cmp" | "cmps" => false,
        "cmpx" | "cmpsx" => true,
        _ => return None,
    };
    Some(Alu { writes_exec, ..comparison(condition, name.source)? })
}

/// The comparison that a condition such as `nge` or `class` names.
pub(in crate::wave) fn comparison(condition: &str, ty: Ty) -> Option<Alu> {
    if condition == "class" {
        let class = match ty {
            Ty::F16 => |raw| float::class(Half::from_raw(raw)),
            Ty::F64 => |raw| float::class(f64::from_raw(raw)),
            _ => |raw| float::class(f32::from_raw(raw)),
        };
        let classes = if ty == Ty::F16 { Ty::U16 } else { Ty::U32 };
        return Some(Alu::new(Ty::Mask, &[ty, classes], move |_, a, wanted, _| {
            u64::from(u64::from(class(a)) & wanted != 0)
        }));
    }
    let accepted =
        outcomes(condition).or_else(|| Some(ANY ^ outcomes(condition.strip_prefix('n')?)?))?;
    let holds = move |less: bool, equal: bool, greater: bool| {
        let outcome =
            u64::from(less) * LESS + u64::from(equal) * EQUAL + u64::from(greater) * GREATER;
        u64::from(accepted & if outcome == 0 { UNORDERED } else { outcome } != 0)
    };
    Some(if ty.is_float() {
        Alu::new(Ty::Mask, &[ty; 2], move |mode: FloatMode, a, b, _| {
            let (a, b) = (read_float(mode, ty, a), read_float(mode, ty, b));
            holds(a < b, a == b, a > b)
        })
    } else {
        let flip = u64::from(ty.is_signed()) << 63;
        Alu::new(Ty::Mask, &[ty; 2], move |_, a, b, _| {
            holds(a ^ flip < b ^ flip, a == b, a ^ flip > b ^ flip)
        })
    })
}

fn outcomes(condition: &str) -> Option<u64> {
    Some(match condition {
        "f" => 0,
        "lt" => LESS,
        "eq" => EQUAL,
        "le" => LESS | EQUAL,
        "gt" => GREATER,
        "lg" | "ne" => LESS | GREATER,
        "ge" => GREATER | EQUAL,
        "o" => ANY ^ UNORDERED,
        "u" => UNORDERED,
        "t" | "tru" => ANY,
        _ => return None,
    })
}
