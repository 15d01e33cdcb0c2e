//! The WMMA instructions, which multiply two matrices and add a third: D = A × B + C. A wave's lanes
//! share each matrix, so an operand's registers depend on the wave size and the generation.

use super::{Opcode, traits::MATRIX};
use crate::{Generation, OperandType, Place, Target};

#[doc(hidden)]
impl Opcode {
    /// Whether it is a WMMA instruction.
    #[inline]
    pub const fn is_matrix(self) -> bool {
        self.shape().has(MATRIX)
    }

    /// Whether it is a dot product.
    pub fn is_dot_product(self) -> bool {
        self.name().starts_with("v_dot")
    }

    /// The registers of the ALU operand in `place`, whose type is `ty`.
    #[inline]
    pub fn operand_dwords(self, place: Place, ty: OperandType, target: Target) -> u8 {
        if self.is_matrix() { self.matrix_dwords(place, target) } else { ty.dwords(target) }
    }

    /// The registers of a WMMA instruction's operand.
    #[cold]
    pub fn matrix_dwords(self, place: Place, target: Target) -> u8 {
        let is_dense = target.generation() >= Generation::Gfx12;
        let (row_bits, rows_in_a_lane) = match (place, self) {
            (Place::Src(0 | 1), Self::v_wmma_i32_16x16x16_iu4) => (64, !is_dense),
            (Place::Src(0 | 1), Self::v_wmma_i32_16x16x16_iu8 | Self::v_wmma_i32_16x16x32_iu4) => {
                (128, !is_dense)
            }
            (Place::Src(0 | 1), _) => (256, !is_dense),
            // GFX11 gives a 16-bit sum half of a register, and leaves the other half.
            (_, Self::v_wmma_f16_16x16x16_f16 | Self::v_wmma_bf16_16x16x16_bf16) if is_dense => {
                (256, false)
            }
            _ => (512, false),
        };
        let lanes_to_a_row = if rows_in_a_lane { 1 } else { target.wave_size() / 16 };
        (row_bits / lanes_to_a_row).div_ceil(32) as u8
    }
}
