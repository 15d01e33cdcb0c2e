//! Dot products of narrow floats, and sums of differences that slide along bytes.

use super::Lowering;
use crate::dot::Narrow::{self, Bf8, Brain, Fp8, Half};
use crate::dot::products;
use crate::float::{self, Float};
use crate::interpret::integers;
use crate::interpret::program::Slots;
use crate::interpret::pure::{Operands, Pure};
use crate::seeded::Kind;
use texelc_ir::Intrinsic;

/// `[sum, a, b]`
fn dot(x: &Operands, kinds: [Narrow; 2]) -> u64 {
    x.round(products(kinds, x.b, x.c) + x.float(x.a))
}

impl Lowering<'_> {
    pub fn packed(
        &mut self,
        intrinsic: Intrinsic,
        args: &[Slots],
        widths: &[u32],
    ) -> Option<Slots> {
        use Intrinsic::*;
        let pure = match intrinsic {
            QsadPk => return self.sliding_differences(SadU8, args, 16, widths),
            MqsadPk => return self.sliding_differences(MsadU8, args, 16, widths),
            MqsadU32 => return self.sliding_differences(MsadU8, args, 32, widths),
            FDot2 | FDot2F16 => Pure::float(|x| dot(x, [Half; 2])),
            FDot2F32Bf16 => Pure::float(|x| dot(x, [Brain; 2])),
            Dot4Fp8Fp8 => Pure::float(|x| dot(x, [Fp8, Fp8])),
            Dot4Fp8Bf8 => Pure::float(|x| dot(x, [Fp8, Bf8])),
            Dot4Bf8Fp8 => Pure::float(|x| dot(x, [Bf8, Fp8])),
            Dot4Bf8Bf8 => Pure::float(|x| dot(x, [Bf8, Bf8])),
            FDot2Bf16 => Pure::integer(|x| {
                float::to_bfloat(products([Brain; 2], x.b, x.c) + Brain.value(x.a)).into()
            })
            .open(|x| {
                integers::all_if((products([Brain; 2], x.b, x.c) + Brain.value(x.a)).is_nan())
            }),
            _ => return None,
        };
        let inputs = [args[2][0], self.words(&args[0])[0], self.words(&args[1])[0]];
        self.note(&inputs[1..], Kind::Packed);
        let mut sum = self.pure(pure.floats(pure.floats & 1), &inputs, widths[0]);
        if args.get(3).is_some_and(|clamp| self.immediate(clamp) != 0) {
            sum = self.pure(
                Pure::float(|x| float::clamp(x.mode, f32::from_raw(x.a)).raw()),
                &[sum],
                32,
            );
        }
        Some(Slots::from_elem(sum, 1))
    }

    /// `single` gives each of the four sums, which have `bits` bits.
    fn sliding_differences(
        &mut self,
        single: Intrinsic,
        args: &[Slots],
        bits: u32,
        widths: &[u32],
    ) -> Option<Slots> {
        let single = integers::intrinsic(single)?;
        self.note(&[args[0][0], args[1][0]], Kind::Packed);
        let mut sums = self.repack(&args[2], &[bits; 4]);
        for (sum, shift) in sums.iter_mut().zip([0, 8, 16, 24]) {
            let inputs = [args[0][0], self.constant(shift, 32)];
            let bytes = self.pure(Pure::bitwise(1, |x| x.a >> x.b), &inputs, 32);
            *sum = self.pure(single, &[bytes, args[1][0], *sum], bits);
        }
        Some(self.repack(&sums, widths))
    }
}
