//! Intrinsics that compute, and those for a stage's inputs and outputs.

use super::{Lowered, Lowering};
use crate::interpret::cross::Cross;
use crate::interpret::program::{Action, Reach, Slot, Slots, SystemValue};
use crate::interpret::pure::Pure;
use crate::interpret::{Order, floats, integers};
use crate::seeded::Kind;
use crate::wave::{FREE_VGPRS, PRIVATE_APERTURE, SHARED_APERTURE};
use crate::word::ones;
use crate::world::Export;
use texelc_ir::{CallConv, Flags, InstId, Intrinsic};
use texelc_isa::{Feature, Generation};

impl Lowering<'_> {
    pub fn call(
        &mut self,
        id: InstId,
        intrinsic: Intrinsic,
        args: &[Slots],
        widths: &[u32],
    ) -> Lowered<Slots> {
        use Intrinsic::*;
        if let Some(results) = self.arithmetic(id, intrinsic, args, widths)? {
            return Ok(results);
        }
        if let Some(results) = self.packed(intrinsic, args, widths) {
            return Ok(results);
        }
        if let Some(results) = self.lanes(intrinsic, args, widths) {
            return Ok(results);
        }
        if let Some(results) = self.derived(id, intrinsic, args, widths)? {
            return Ok(results);
        }
        if let Some(results) = self.data_share(id, intrinsic, args, widths)? {
            return Ok(results);
        }
        if let Some(results) = self.matrix(intrinsic, args, widths) {
            return results;
        }
        if let Some(value) = self.is_kernel().then(|| self.kernel_value(intrinsic)).flatten() {
            return Ok(Slots::from_elem(value, 1));
        }
        let result = match intrinsic {
            IsShared | IsPrivate => {
                let aperture =
                    if intrinsic == IsShared { SHARED_APERTURE } else { PRIVATE_APERTURE };
                let inputs = [args[0][0], self.constant(aperture.into(), 32)];
                self.pure(Pure::integer(|x| (x.a >> 32 == x.b).into()), &inputs, 1)
            }
            Image(image) => return self.image(id, image, widths),
            Buffer(buffer) => return self.buffer(id, buffer),
            SBufferLoad => {
                self.order = Order::plain(Flags::INVARIANT)
                    .with_policy(self.immediate(&args[2]) as u32 & 0xff);
                let descriptor = self.uniform(&args[0]);
                let place = self.buffer_place(&descriptor, None, args[1][0]);
                let place = self.aligned(place, (widths.iter().sum::<u32>() / 8).clamp(1, 4));
                return self.load(place, self.function[id].ty);
            }
            MakeBufferRsrc => return Ok(self.make_descriptor(args, widths)),
            MemCpy | MemMove | MemSet => return self.transfer(id, args, intrinsic == MemSet),
            Export | ExportCompressed => {
                return Ok(self.export(args, intrinsic == ExportCompressed));
            }
            SSendMsg => {
                let (message, m0) = (self.immediate(&args[0]) as u16, self.uniform(&args[1]));
                if message == FREE_VGPRS && self.program.target.generation() >= Generation::Gfx11 {
                    return Ok(Slots::new());
                }
                return Ok(self.step(Action::Message(message), &m0, &[]));
            }
            SBarrier | SBarrierSignal | SBarrierWait => {
                self.program.traits.has_barrier = true;
                if intrinsic != SBarrierWait {
                    self.step(Action::Signal, &[], &[]);
                }
                if intrinsic != SBarrierSignal {
                    self.step(Action::Barrier, &[], &[]);
                }
                return Ok(Slots::new());
            }
            WaveBarrier | SWaitcnt | SSleep | SNop | SSetPrio | SWaitLoad | SWaitStore
            | SWaitSample | SWaitBvh | SWaitExp | SWaitDs | SWaitKm | SWaitExportReady
            | SDcacheInv | SDcacheInvVol | SDcacheWb | SDcacheWbVol | BufferWbinvl1
            | BufferWbinvl1Vol | BufferWbinvl1Sc | STraceData | STraceDataImm | SIncPerfLevel
            | SDecPerfLevel | DebugTrap => {
                return Ok(Slots::new());
            }
            ReadCycleCounter | SMemTime | SMemRealTime | SGetPc | SGetReg | GroupStaticSize => {
                self.undefined(widths[0])
            }
            RelocConstant => {
                let name = self.module.text_of(self.function.args(id)[0]);
                self.constant(crate::seeded::loader_constant(name), 32)
            }
            WavefrontSize => self.constant(self.program.target.wave_size().into(), 32),
            ImplicitBufferPtr => self.system_value(SystemValue::ImplicitBuffer, 64),
            WorkgroupIdX | WorkgroupIdY | WorkgroupIdZ
                if self.program.target.has(Feature::ArchitectedSgprs) =>
            {
                let axis =
                    u32::from(intrinsic != WorkgroupIdX) + u32::from(intrinsic == WorkgroupIdZ);
                self.system_value(SystemValue::WorkgroupId(axis), 32)
            }
            WaveId => self.system_value(SystemValue::WaveId, 32),
            _ => self
                .interpolation(intrinsic, args)
                .ok_or_else(|| format!("`llvm.{}`", intrinsic.name()))?,
        };
        Ok(Slots::from_elem(result, 1))
    }

    fn arithmetic(
        &mut self,
        id: InstId,
        intrinsic: Intrinsic,
        args: &[Slots],
        widths: &[u32],
    ) -> Lowered<Option<Slots>> {
        use Intrinsic::*;
        let (half, mut args) = (widths.len() / 2, args.to_vec());
        let results = if let Some(pure) = integers::intrinsic(intrinsic) {
            let packed = !matches!(
                intrinsic,
                Abs | SMin | SMax | UMin | UMax | UAddSat | USubSat | SAddSat | SSubSat
            );
            args.iter().for_each(|slots| {
                self.note(slots, if packed { Kind::Packed } else { Kind::Integer })
            });
            self.each(pure, &args, widths)
        } else if let Some((op, overflows)) = integers::with_overflow(intrinsic) {
            [self.binary(op, &args, &widths[..half]), self.each(overflows, &args, &widths[half..])]
                .concat()
                .into()
        } else if let Some(mut pure) = floats::intrinsic(intrinsic) {
            if matches!(intrinsic, Ldexp | Powi) {
                self.note(&args[1], Kind::Integer);
                args[1] = self.each(integers::SIGN_EXTEND, &args[1..], &vec![64; widths.len()]);
            }
            // Without 16-bit instructions, these are rounded twice.
            pure.approximate |= widths[0] == 16
                && !self.program.target.has(Feature::Insts16Bit)
                && matches!(intrinsic, Fma | Exp2 | Log2);
            self.note(&args[0], Kind::float(self.program.width(args[0][0])));
            self.each(pure, &args, widths)
        } else if let Some(pure) = floats::packing(intrinsic) {
            let both = [Slots::from(args.concat())];
            self.note(&both[0], Kind::Integer);
            self.each(pure, &both, widths)
        } else if let (Frexp, Some(mantissa), Some(exponent)) =
            (intrinsic, floats::intrinsic(FrexpMant), floats::intrinsic(FrexpExp))
        {
            [
                self.each(mantissa, &args, &widths[..half]),
                self.each(exponent, &args, &widths[half..]),
            ]
            .concat()
            .into()
        } else {
            return Ok(self
                .dot_product(intrinsic, &args)
                .map(|result| Slots::from_elem(result, 1)));
        };
        let first = self.module.type_of(self.function, self.function.args(id)[0]);
        self.require_arithmetic(&[self.function[id].ty, first])?;
        Ok(Some(results))
    }

    fn dot_product(&mut self, intrinsic: Intrinsic, args: &[Slots]) -> Option<Slot> {
        use Intrinsic::*;
        let width = match intrinsic {
            SDot2 | UDot2 => 16,
            SDot4 | UDot4 | SuDot4 => 8,
            SDot8 | UDot8 | SuDot8 => 4,
            _ => return None,
        };
        let signed = !matches!(intrinsic, UDot2 | UDot4 | UDot8);
        let (a, b, signs) = match args {
            [a_signed, a, b_signed, b, _, _] => {
                (a, b, self.immediate(a_signed) | self.immediate(b_signed) << 1)
            }
            _ => (&args[0], &args[1], if signed { 3 } else { 0 }),
        };
        let inputs = [self.words(a)[0], self.words(b)[0], self.constant(width | signs << 8, 32)];
        self.note(&inputs, Kind::Packed);
        let products = self.pure(integers::DOT, &inputs, 64);
        let add = match (self.immediate(&args[args.len() - 1]) != 0, signed) {
            (false, _) => Pure::integer(|x| x.a.wrapping_add(x.b)),
            (true, false) => Pure::integer(|x| (x.a + x.b).min(ones(32))),
            (true, true) => {
                Pure::integer(|x| integers::saturate((x.signed(x.a) + x.b as i64).into(), 32))
            }
        };
        Some(self.pure(add, &[args[args.len() - 2][0], products], 32))
    }

    fn export(&mut self, args: &[Slots], compressed: bool) -> Slots {
        let [target, enabled, done, valid_mask] =
            [0, 1, args.len() - 2, args.len() - 1].map(|index| self.immediate(&args[index]) as u8);
        let words = self.repack(&args[2..args.len() - 2].concat(), &[32; 4]);
        // The targets of dual-source blending take data from the neighbouring lane.
        if matches!(target, 21 | 22) && self.function.call_conv == CallConv::Ps {
            for (_, word) in words.chunks(1).enumerate().filter(|&(at, _)| enabled >> at & 1 != 0) {
                self.need(word, Reach::Helpers);
                self.need(word, Reach::Quads);
            }
        }
        let export = Export {
            target,
            enabled: enabled & 15,
            compressed,
            done: done != 0,
            valid_mask: valid_mask != 0,
            first_thread: 0,
        };
        self.program.traits.exports = true;
        self.step(Action::Export(export), &words, &[])
    }

    /// `place` is the channel and the attribute.
    fn attribute(&mut self, place: &[Slots], m0: &Slots, vertex: Option<u8>) -> Slot {
        let (channel, attribute) =
            (self.immediate(&place[0]) as u8, self.immediate(&place[1]) as u8);
        let m0 = self.uniform(m0);
        self.step(Action::Attribute { attribute, channel, vertex }, &m0, &[32])[0]
    }

    /// One half of a word as a `float`; without `high`, the word itself.
    fn half_of(&mut self, word: Slot, high: Option<&Slots>) -> Slot {
        let Some(high) = high else { return word };
        let half = self.field(word, 16 * self.immediate(high) as u32, 16);
        self.pure(floats::CONVERT, &[half], 32)
    }

    fn interpolation(&mut self, intrinsic: Intrinsic, args: &[Slots]) -> Option<Slot> {
        use Intrinsic::*;
        let m0 = args.last()?;
        let (inputs, width) = match intrinsic {
            InterpMov => {
                return Some(self.attribute(
                    &args[1..],
                    m0,
                    Some((self.immediate(&args[0]) as u8 % 3 + 1) % 3),
                ));
            }
            LdsParamLoad => {
                let result = self.attribute(args, m0, None);
                self.need(&[result], Reach::Quads);
                return Some(result);
            }
            InterpP1 | InterpP1F16 => {
                let high = (intrinsic == InterpP1F16).then(|| &args[3]);
                let [p0, p10] = [0, 1].map(|vertex| self.attribute(&args[1..], m0, Some(vertex)));
                ([self.half_of(p10, high), args[0][0], self.half_of(p0, high)], 32)
            }
            InterpP2 | InterpP2F16 => {
                let high = (intrinsic == InterpP2F16).then(|| &args[4]);
                let p20 = self.attribute(&args[2..], m0, Some(2));
                (
                    [self.half_of(p20, high), args[1][0], args[0][0]],
                    if high.is_some() { 16 } else { 32 },
                )
            }
            InterpInregP10 | InterpInregP10F16 | InterpP10RtzF16 => {
                let (p10, p0) = (
                    self.cross(Cross::QuadLane(1), &args[0], 32),
                    self.cross(Cross::QuadLane(0), &args[2], 32),
                );
                ([self.half_of(p10, args.get(3)), args[1][0], self.half_of(p0, args.get(3))], 32)
            }
            InterpInregP2 | InterpInregP2F16 | InterpP2RtzF16 => {
                let p20 = self.cross(Cross::QuadLane(2), &args[0], 32);
                (
                    [self.half_of(p20, args.get(3)), args[1][0], args[2][0]],
                    if args.len() > 3 { 16 } else { 32 },
                )
            }
            _ => return None,
        };
        // No manual says if a half is rounded once, or as a float first.
        let pure = if intrinsic == InterpP10RtzF16 || width == 16 {
            floats::FMA.approximate()
        } else {
            floats::FMA
        };
        Some(self.pure(pure, &inputs, width))
    }
}
