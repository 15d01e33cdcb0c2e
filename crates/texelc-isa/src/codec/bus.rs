//! The constant bus, which carries a vector instruction's scalar registers and its literal. The
//! encoder and the compiler both ask here what fits.

use crate::{Class, Feature, Form, Opcode, Target};

/// What one vector ALU instruction can read besides vector registers and inline constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BusRoom {
    /// Distinct scalar registers and literals. A lane mask and an implied VCC or M0 count.
    pub values: u8,
    /// Whether one of them may be a literal.
    pub literal: bool,
}

impl BusRoom {
    /// Whether it holds this many distinct scalar registers and distinct literals.
    #[inline]
    pub fn holds(self, registers: u32, literals: u32) -> bool {
        registers + literals <= self.values.into() && literals <= self.literal.into()
    }
}

#[doc(hidden)]
impl Opcode {
    /// The room on the constant bus of this vector ALU instruction in `form`. In the short forms
    /// only the first source can use it, apart from a lane mask or a `v_fmaak_f32`'s constant.
    #[inline]
    pub fn bus_room(self, form: Form, target: Target) -> BusRoom {
        use Opcode::{v_ashrrev_i64, v_lshlrev_b64, v_lshrrev_b64};
        let is_narrow = matches!(self, v_lshlrev_b64 | v_lshrrev_b64 | v_ashrrev_i64)
            || self.class() == Class::Interp;
        let literal = match form {
            Form::E32 | Form::Dual => true,
            Form::E64 => target.has(Feature::Vop3Literal),
            _ => false,
        };
        BusRoom { values: if is_narrow { 1 } else { target.constant_bus_limit() as u8 }, literal }
    }
}
