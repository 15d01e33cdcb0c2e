//! What LDS and the global data share (GDS) do beyond loads, stores and atomics.

use super::{Lowered, Lowering};
use crate::interpret::cross::Cross;
use crate::interpret::integers::{self, all_if};
use crate::interpret::program::{Action, Address, Program, Slot, Slots};
use crate::interpret::pure::Pure;
use crate::seeded::{Kind, Space, mix};
use crate::wave::direct_value;
use crate::world::{AtomicOp, GDS_BASE, Service};
use texelc_ir::{self as ir, CallConv, InstId, Intrinsic, TypeId};
use texelc_isa::Generation;

impl Lowering<'_> {
    /// The global address that stands for one in GDS. Beyond the shader's share it is undefined.
    pub fn gds_address(&mut self, pointer: Slot) -> Slot {
        let size = self.outline.frames[0].function.attribute("amdgpu-gds-size");
        let size =
            size.and_then(|text| text.parse().ok()).filter(|&size| size > 0).unwrap_or(0xffff);
        let size = self.constant(size, 32);
        self.note(&[pointer], Kind::LdsAddress);
        self.pure(
            Pure::integer(|x| GDS_BASE + x.a).open(|x| all_if(x.a >= x.b)),
            &[pointer, size],
            64,
        )
    }

    /// What the seeded world answers to [`Service`].
    fn service(&mut self, service: Service, operands: &[Slot]) -> Slot {
        let start = self.constant(service as u64, 64);
        operands.iter().fold(start, |hash, &word| {
            self.pure(Pure::integer(|x| mix(x.a, x.b)), &[hash, word], 64)
        })
    }

    /// A service that the wave asks once, with its first lane's operand. The answer is also sent as
    /// a message, so that a call counts even where nothing reads it.
    fn wave_service(
        &mut self,
        service: Service,
        fields: &[Slot],
        operand: Slot,
        width: u32,
    ) -> Slots {
        let operand = self.cross(Cross::ReadFirst, &[operand], 32);
        let answer = self.service(service, &[fields, &[operand]].concat());
        let word = self.field(answer, 0, 32);
        self.step(Action::Message(service as u16), &[word], &[]);
        Slots::from_elem(self.field(answer, 0, width), 1)
    }

    /// `None` if the intrinsic is of another kind.
    pub fn data_share(
        &mut self,
        id: InstId,
        intrinsic: Intrinsic,
        args: &[Slots],
        widths: &[u32],
    ) -> Lowered<Option<Slots>> {
        use Intrinsic::*;
        Ok(Some(match intrinsic {
            DsOrderedAdd | DsOrderedSwap => {
                let [index, releases, is_done] =
                    [5, 6, 7].map(|position| self.immediate(&args[position]));
                let stages = [CallConv::Cs, CallConv::Ps, CallConv::Vs, CallConv::Gs];
                let stage = stages
                    .iter()
                    .position(|&stage| stage == self.outline.frames[0].function.call_conv);
                let stage = stage
                    .filter(|_| self.program.target.generation() < Generation::Gfx11)
                    .unwrap_or(0) as u64;
                let swaps = u64::from(intrinsic == DsOrderedSwap);
                let control = releases
                    + 2 * is_done
                    + 4 * stage
                    + 16 * swaps
                    + 64 * (index >> 24).saturating_sub(1);
                let (offset, m0) =
                    (self.constant(4 * (index & 63) + 256 * control, 32), self.uniform(&args[0]));
                self.wave_service(Service::OrderedCount, &[offset, m0[0]], args[1][0], 32)
            }
            DsAddGsReg => self.wave_service(Service::StreamoutAdd, &args[1], args[0][0], widths[0]),
            DsSubGsReg => self.wave_service(Service::StreamoutSub, &args[1], args[0][0], widths[0]),
            DsBvhStack | DsBvhStackPush8 | DsBvhStackPush8Pop2 => {
                let offset = self.constant(self.immediate(&args[3]) & 0xffff, 32);
                let popped =
                    self.service(Service::RayStack, &[&[offset][..], &args[..3].concat()].concat());
                Slots::from_slice(&[self.field(popped, 0, widths[0]), self.field(popped, 16, 32)])
            }
            DsAppend | DsConsume => {
                let mut args = [self.uniform(&args[0]), Slots::from_elem(self.constant(1, 32), 1)];
                let place = self.place(id, 0, &args)?;
                let place = self.aligned(place, 4);
                let op = if intrinsic == DsAppend { ir::AtomicOp::Add } else { ir::AtomicOp::Sub };
                args[0] = self.atomic(place, Some(op), &args[1], None, TypeId::I32)?;
                Slots::from_elem(self.cross(Cross::ReadFirst, &args[0], 32), 1)
            }
            GlobalAtomicOrderedAdd => {
                let place = self.place(id, 0, args)?;
                let (address, mut inputs) = self.aligned(place, 8);
                inputs.extend([args[1][0], self.constant(0, 64)]);
                self.program.traits.writes_memory = true;
                self.step(Action::Atomic(address, AtomicOp::OrderedAdd, None), &inputs, &[64])
            }
            LdsDirectLoad => {
                let m0 = self.uniform(&args[0]);
                self.note(&m0, Kind::LdsAddress);
                self.program.traits.uses_lds = true;
                let address =
                    Slots::from_elem(self.pure(Pure::integer(|x| x.a & 0xfffc), &m0, 32), 1);
                let word = self.load((Address::Pointer(Space::Lds), address), TypeId::I32)?;
                let value =
                    Pure::integer(|x| direct_value(x.a as u32, x.b as u32).unwrap_or(0).into())
                        .open(|x| all_if(direct_value(x.a as u32, x.b as u32).is_none()));
                let value = self.pure(value, &[word[0], m0[0]], 32);
                self.repack(&[value], widths)
            }
            RawBufferLoadLds
            | RawPtrBufferLoadLds
            | StructBufferLoadLds
            | StructPtrBufferLoadLds => self.load_into_lds(id, args, true)?,
            GlobalLoadLds | LoadToLds => self.load_into_lds(id, args, false)?,
            _ => return Ok(None),
        }))
    }

    fn load_into_lds(&mut self, id: InstId, args: &[Slots], is_buffer: bool) -> Lowered<Slots> {
        let (count, bytes) = (args.len(), self.immediate(&args[2]) as u32);
        if !matches!(bytes, 1 | 2 | 4 | 12 | 16) {
            return Err(format!("a load of {bytes} bytes into LDS"));
        }
        let offset = args[count - 2][0];
        let place = if is_buffer {
            let parts = [offset, args[count - 4][0], args[count - 3][0]];
            self.note(&parts, Kind::Integer);
            let sum = self.pure(Pure::integer(|x| x.a + x.b + x.c), &parts, 32);
            self.buffer_place(&args[0], (count == 8).then(|| args[3][0]), sum)
        } else {
            let source = self.pointer_add(&args[0], offset, 1);
            self.place(id, 0, &[source])?
        };
        let (address, inputs) = self.aligned(place, bytes.min(4));
        let offsets: Vec<u32> = (0..bytes).step_by(4).collect();
        let data = self.step(
            Action::Load(address, offsets.clone()),
            &inputs,
            &vec![8 * bytes.min(4); offsets.len()],
        );
        let data = self.each(integers::COPY, &[data], &vec![32; offsets.len()]);

        let base = self.uniform(&args[1]);
        let start = self.pointer_add(&base, offset, 1);
        let destination = self.pointer_add(&start, Program::LANE, bytes.next_power_of_two().max(4));
        let place = self.place(id, 1, &[Slots::new(), destination])?;
        let place = self.aligned(place, 4);
        Ok(self.store(place, &data, offsets))
    }
}
