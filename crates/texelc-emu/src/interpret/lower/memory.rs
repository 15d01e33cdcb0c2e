//! Loads, stores and atomics, through pointers and buffers.

use super::variables::pointer_kind;
use super::{Lowered, Lowering, part_widths};
use crate::interpret::program::{Action, Address, Slot, Slots};
use crate::interpret::pure::{Evaluate, Pure};
use crate::interpret::{Order, floats, integers};
use crate::seeded::{Kind, Space};
use crate::world::AtomicOp;
use texelc_ir::address_space::{
    BUFFER_FAT, CONSTANT, CONSTANT_32BIT, FLAT, GLOBAL, LOCAL, PRIVATE,
};
use texelc_ir::{
    self as ir, BufferFormat, BufferIntrinsic, BufferOp, Flags, InstId, IntPredicate, Intrinsic,
    Op, TypeId,
};

/// How a step names a place, and the inputs that do so.
type Place = (Address, Slots);

/// A copy of up to this many bytes gets a slot for each.
const MAX_UNROLLED_BYTES: u64 = 1 << 12;

/// The operation, or the nearest one with a function that computes the new value at any width.
fn scalar_atomic(op: ir::AtomicOp) -> (AtomicOp, Option<Evaluate>) {
    use ir::AtomicOp::*;
    let like =
        |intrinsic| Some(integers::intrinsic(intrinsic).or(floats::intrinsic(intrinsic))?.evaluate);
    match op {
        Xchg => (AtomicOp::Swap, None),
        Add => (AtomicOp::Add, None),
        Sub => (AtomicOp::Sub, None),
        And => (AtomicOp::And, None),
        Nand => (AtomicOp::Swap, Some(|x| !(x.a & x.b))),
        Or => (AtomicOp::Or, None),
        Xor => (AtomicOp::Xor, None),
        SMax => (AtomicOp::SMax, like(Intrinsic::SMax)),
        SMin => (AtomicOp::SMin, like(Intrinsic::SMin)),
        UMax => (AtomicOp::UMax, None),
        UMin => (AtomicOp::UMin, None),
        FAdd | FSub => (AtomicOp::FAdd, None),
        FMax => (AtomicOp::FMax, like(Intrinsic::MaxNum)),
        FMin => (AtomicOp::FMin, like(Intrinsic::MinNum)),
        FMaximum => (AtomicOp::FMax, like(Intrinsic::Maximum)),
        FMinimum => (AtomicOp::FMin, like(Intrinsic::Minimum)),
        IncWrap => (AtomicOp::Inc, None),
        DecWrap => (AtomicOp::Dec, None),
        SubCond => (AtomicOp::CondSub, None),
        SubSat => (AtomicOp::SubClamp, None),
    }
}

impl Lowering<'_> {
    pub fn buffer_place(
        &mut self,
        descriptor: &[Slot],
        index: Option<Slot>,
        offset: Slot,
    ) -> Place {
        let mut inputs = self.words(descriptor);
        for (index, &word) in inputs.iter().enumerate() {
            self.note(&[word], if index == 2 { Kind::Size } else { Kind::Descriptor });
        }
        inputs.extend([index.unwrap_or_else(|| self.constant(0, 32)), offset]);
        self.note(&inputs[4..], Kind::Integer);
        (Address::Buffer { indexed: index.is_some() }, inputs)
    }

    pub fn place(&mut self, id: InstId, argument: usize, args: &[Slots]) -> Lowered<Place> {
        let ty = self.module.type_of(self.function, self.function.args(id)[argument]);
        let mut pointer = args[argument][0];
        let space = self.module.types.address_space(ty).unwrap_or(FLAT);
        let address = match space {
            FLAT => Address::Flat,
            GLOBAL => Address::Pointer(Space::Global),
            CONSTANT | CONSTANT_32BIT => {
                if space == CONSTANT_32BIT {
                    pointer = self.widen_pointer(pointer);
                }
                self.order = Order::plain(Flags::INVARIANT);
                Address::Pointer(Space::Global)
            }
            LOCAL => Address::Pointer(Space::Lds),
            ir::address_space::REGION => {
                return Ok((
                    Address::Pointer(Space::Global),
                    Slots::from_elem(self.gds_address(pointer), 1),
                ));
            }
            PRIVATE => Address::Pointer(Space::Scratch),
            BUFFER_FAT => {
                return Ok(self.buffer_place(&args[argument][..4], None, args[argument][4]));
            }
            space => return Err(format!("memory in address space {space}")),
        };
        self.program.traits.uses_lds |= space == LOCAL;
        self.note(&[pointer], pointer_kind(space));
        Ok((address, Slots::from_elem(pointer, 1)))
    }

    /// The same place, which is undefined unless it is aligned as the IR promises.
    pub fn aligned(&mut self, (address, mut inputs): Place, alignment: u32) -> Place {
        let (last, alignment) = (inputs.len() - 1, self.constant(alignment.min(16).into(), 32));
        let checked = integers::COPY.open(|x| integers::all_if(!x.a.is_multiple_of(x.b)));
        let place = self.stack_places.get(&inputs[last]).copied();
        inputs[last] =
            self.pure(checked, &[inputs[last], alignment], self.program.width(inputs[last]));
        self.stack_places.extend(place.map(|place| (inputs[last], place)));
        (address, inputs)
    }

    /// The byte offset of each slot of a type.
    pub fn offsets(&self, ty: TypeId) -> Lowered<Vec<u32>> {
        let (types, mut offsets) = (&self.module.types, Vec::new());
        types.for_each_scalar(ty, 0, &mut |scalar, offset| {
            offsets.extend((offset as u32..).step_by(4).take(part_widths(types, scalar).len()));
        });
        let packed = !offsets.is_sorted_by(|a, b| a < b)
            || (types.lanes(ty) > 1 && !types.bits(types.scalar(ty)).is_multiple_of(8));
        if packed || types.address_space(ty) == Some(BUFFER_FAT) {
            return Err(format!("`{}` in memory", types.display(ty)));
        }
        Ok(offsets)
    }

    /// The size of a vector whose elements share bytes.
    fn packed_bytes(&self, ty: TypeId) -> Option<u32> {
        let types = &self.module.types;
        let is_packed = types.lanes(ty) > 1 && !types.bits(types.scalar(ty)).is_multiple_of(8);
        is_packed.then(|| types.store_size(ty) as u32)
    }

    pub fn load(&mut self, (address, inputs): Place, ty: TypeId) -> Lowered<Slots> {
        let widths = self.widths(ty)?;
        if let Some(count) = self.packed_bytes(ty) {
            let bytes = self.step(
                Action::Load(address, (0..count).collect()),
                &inputs,
                &vec![8; count as usize],
            );
            self.note(&bytes, Kind::Packed);
            return Ok(self.repack(&bytes, &widths));
        }
        let offsets = self.offsets(ty)?;
        let values = self.step(Action::Load(address, offsets.clone()), &inputs, &widths);
        self.pass_through_stack(inputs[0], &values, &offsets, false);
        Ok(values)
    }

    pub fn store(
        &mut self,
        (address, mut inputs): Place,
        data: &[Slot],
        offsets: Vec<u32>,
    ) -> Slots {
        self.program.traits.writes_memory |= address != Address::Pointer(Space::Scratch);
        self.pass_through_stack(inputs[0], data, &offsets, true);
        inputs.extend_from_slice(data);
        self.step(Action::Store(address, offsets), &inputs, &[])
    }

    /// `None` is a compare-and-swap.
    pub fn atomic(
        &mut self,
        (address, mut inputs): Place,
        op: Option<ir::AtomicOp>,
        data: &Slots,
        compare: Option<&Slots>,
        ty: TypeId,
    ) -> Lowered<Slots> {
        use ir::AtomicOp::*;
        let (types, widths) = (&self.module.types, self.widths(ty)?);
        let data = if op == Some(FSub) {
            self.each_moved(floats::NEGATE, std::slice::from_ref(data), &widths)
        } else {
            data.clone()
        };
        let bits = types.bits(ty);
        let refusal = || {
            format!(
                "the atomic `{}` on `{}`",
                op.map_or("cmpxchg", ir::AtomicOp::name),
                types.display(ty)
            )
        };
        let (operation, evaluate) = match (op, types.scalar(ty)) {
            _ if !matches!(bits, 8 | 16 | 32 | 64) => return Err(refusal()),
            (None, _) => (AtomicOp::CompareSwap, None),
            (Some(FAdd | FSub), TypeId::HALF) if bits <= 32 => (AtomicOp::PackedAddF16, None),
            (Some(FAdd | FSub), TypeId::BFLOAT) if bits <= 32 => (AtomicOp::PackedAddBf16, None),
            (Some(op), element)
                if op == Xchg || (widths.len() == 1 && element != TypeId::BFLOAT) =>
            {
                scalar_atomic(op)
            }
            _ => return Err(refusal()),
        };
        let kind = if types.is_float(ty) { Kind::float(widths[0]) } else { Kind::Integer };
        let zero = Slots::from_elem(self.constant(0, bits), 1);
        for operand in [&data, compare.unwrap_or(&zero)] {
            self.note(operand, kind);
            inputs.extend(self.repack(operand, &[bits]));
        }
        self.program.traits.writes_memory = true;
        let old = self.step(Action::Atomic(address, operation, evaluate), &inputs, &[bits]);
        Ok(self.repack(&old, &widths))
    }

    /// A load, store or atomic instruction.
    pub fn memory(&mut self, id: InstId, args: &[Slots]) -> Lowered<Slots> {
        let inst = self.function[id];
        let type_of =
            |index: usize| self.module.type_of(self.function, self.function.args(id)[index]);
        let data_type = type_of(usize::from(matches!(inst.op, Op::CmpXchg(..))));
        let (Op::Load(access)
        | Op::Store(access)
        | Op::AtomicRmw(_, access)
        | Op::CmpXchg(access, _)) = inst.op
        else {
            return Err("an access of an unknown kind".into());
        };
        (self.order.ordering, self.order.scope) = (access.ordering, access.scope);
        let place = self.place(id, matches!(inst.op, Op::Store(_)).into(), args)?;
        let place = self.aligned(place, access.align());
        match inst.op {
            Op::Store(_) if let Some(count) = self.packed_bytes(data_type) => {
                let bytes = self.repack(&args[0], &vec![8; count as usize]);
                Ok(self.store(place, &bytes, (0..count).collect()))
            }
            Op::Store(_) => {
                let stays = place.0 == Address::Pointer(Space::Scratch);
                let data = if stays { args[0].clone() } else { self.escaped(&args[0], data_type) };
                Ok(self.store(place, &data, self.offsets(data_type)?))
            }
            Op::AtomicRmw(op, _) => self.atomic(place, Some(op), &args[1], None, inst.ty),
            Op::CmpXchg(..) => {
                let mut results = self.atomic(place, None, &args[2], Some(&args[1]), data_type)?;
                results.push(self.pure(
                    integers::compare(IntPredicate::Eq),
                    &[results[0], args[1][0]],
                    1,
                ));
                Ok(results)
            }
            _ => self.load(place, inst.ty),
        }
    }

    /// `memcpy` and `memmove`, or `memset` if `fills`.
    pub fn transfer(&mut self, id: InstId, args: &[Slots], fills: bool) -> Lowered<Slots> {
        let flags = if self.immediate(&args[3]) != 0 { Flags::VOLATILE } else { Flags::empty() };
        self.order = Order::plain(flags);
        let bytes = self.constant_values.get(&args[2][0]);
        let Some(&bytes) = bytes.filter(|&&bytes| bytes <= MAX_UNROLLED_BYTES) else {
            return self.long_transfer(id, args, fills);
        };
        let offsets: Vec<u32> = (0..bytes as u32).collect();
        let data = if fills {
            Slots::from_elem(args[1][0], offsets.len())
        } else {
            let place = self.place(id, 1, args)?;
            let (address, inputs) = self.aligned(place, self.flags.transfer_align());
            self.step(Action::Load(address, offsets.clone()), &inputs, &vec![8; offsets.len()])
        };
        self.order = Order::plain(flags);
        let place = self.place(id, 0, args)?;
        let place = self.aligned(place, self.flags.transfer_align());
        Ok(self.store(place, &data, offsets))
    }

    fn long_transfer(&mut self, id: InstId, args: &[Slots], fills: bool) -> Lowered<Slots> {
        let mut side = |argument: usize| {
            let place = self.place(id, argument, args)?;
            match self.aligned(place, self.flags.transfer_align()) {
                (Address::Buffer { .. }, _) => Err("a long copy or fill of a buffer".to_owned()),
                (address, inputs) => Ok((address, inputs[0])),
            }
        };
        let (to, from) = (side(0)?, (!fills).then(|| side(1)).transpose()?);
        self.order = Order::plain(Flags::empty());
        self.note(&args[2], Kind::Integer);
        self.program.traits.writes_memory = true;
        let inputs = [to.1, from.map_or(args[1][0], |from| from.1), args[2][0]];
        self.step(Action::Transfer(to.0, from.map(|from| from.0)), &inputs, &[8]);
        Ok(Slots::new())
    }

    pub fn buffer(&mut self, id: InstId, buffer: BufferIntrinsic) -> Lowered<Slots> {
        let (call, types) =
            (self.module.buffer_call(self.function, id, buffer), &self.module.types);
        self.order = self.order.with_policy(call.cache_policy);
        let offsets = [self.value(call.offset)?[0], self.value(call.scalar_offset)?[0]];
        self.note(&offsets, Kind::Integer);
        let offset = self.pure(Pure::integer(|x| x.a + x.b), &offsets, 32);
        let [index, data, compare] = [call.index, call.data, call.compare]
            .map(|value| value.map(|value| self.value(value)).transpose());
        let (resource, data) = (self.value(call.resource)?, data?.unwrap_or_default());
        let place = self.buffer_place(&resource, index?.map(|index| index[0]), offset);
        let result_type = self.function[id].ty;
        let ty =
            call.data.map_or(*types.fields(result_type).first().unwrap_or(&result_type), |data| {
                self.module.type_of(self.function, data)
            });
        let mut results = match (buffer.op, buffer.format) {
            (BufferOp::Atomic(op), _) => self.atomic(place, Some(op), &data, None, ty)?,
            (BufferOp::CmpSwap, _) => self.atomic(place, None, &data, compare?.as_ref(), ty)?,
            (BufferOp::Load | BufferOp::AtomicLoad, BufferFormat::Plain) => self.load(place, ty)?,
            (BufferOp::Store, BufferFormat::Plain) => self.store(place, &data, self.offsets(ty)?),
            (op, format) => {
                let widths = self.widths(ty)?;
                if widths.len() > 4 || !matches!(widths[0], 16 | 32) {
                    return Err(format!("a formatted access to `{}`", types.display(ty)));
                }
                let format = (format == BufferFormat::Typed).then_some(call.format as u8);
                let action =
                    Action::Formatted { indexed: buffer.indexed, format, d16: widths[0] == 16 };
                self.program.traits.writes_memory |= op == BufferOp::Store;
                self.step(
                    action,
                    &[place.1, data].concat(),
                    if op == BufferOp::Load { &widths } else { &[] },
                )
            }
        };
        if !types.fields(result_type).is_empty() {
            // Seeded buffers are always resident.
            results.push(self.constant(0, 32));
        }
        Ok(results)
    }

    /// `[base, stride, records, flags]`
    pub fn make_descriptor(&mut self, args: &[Slots], widths: &[u32]) -> Slots {
        let zero = self.constant(0, 32);
        let base = self.repack(&[args[0][0], zero], &[48]);
        let records = self.field(args[2][0], 0, 32);
        self.note(&base, Kind::Descriptor);
        self.repack(&[base[0], args[1][0], records, args[3][0], zero], widths)
    }
}
