//! Variables, pointers and buffers.

use super::{Lowered, Lowering, part_widths};
use crate::interpret::program::{Action, Address, Allocation, Slot, Slots};
use crate::interpret::pure::{Evaluate, Pure};
use crate::interpret::{CONSTANTS_BASE, floats, integers};
use crate::seeded::{Kind, Space};
use crate::world::AtomicOp;
use texelc_ir::address_space::{
    BUFFER_FAT, BUFFER_RESOURCE, CONSTANT, CONSTANT_32BIT, FLAT, GLOBAL, LOCAL, PRIVATE,
};
use texelc_ir::{
    self as ir, BufferFormat, BufferIntrinsic, BufferOp, EntityRef, GlobalId, InstId, IntPredicate,
    Intrinsic, Op, TypeId,
};

/// How a step names a place, and the inputs that do so.
type Place = (Address, Slots);

const MAX_CONSTANT_BYTES: u64 = 1 << 24;
const MAX_COPIED_BYTES: u64 = 1 << 14;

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
    fn allocate(&mut self, space: Space, start: u64, size: u64, contents: Option<Vec<u8>>) -> u64 {
        self.program.allocations.push(Allocation {
            space,
            range: start..start.saturating_add(size),
            contents,
        });
        start
    }

    /// Where the next variable of a space may start.
    fn top(&self, space: Space) -> Option<u64> {
        self.program
            .allocations
            .iter()
            .rfind(|allocation| allocation.space == space)
            .map(|allocation| allocation.range.end)
    }

    pub fn address_of(&mut self, id: GlobalId) -> Lowered<u64> {
        if let Some(address) = self.addresses[id.index()] {
            return Ok(address);
        }
        let (global, types) = (&self.module[id], &self.module.types);
        let size = types.size(global.ty);
        let address = if global.address_space == LOCAL {
            let variables =
                self.module.globals.iter().filter(|global| global.address_space == LOCAL);
            self.program.traits.lds_layout_unknown = variables.count() > 1;
            let start = self
                .top(Space::Lds)
                .unwrap_or(0)
                .min(1 << 31)
                .next_multiple_of(global.align.max(4).into());
            self.allocate(
                Space::Lds,
                start,
                if size == 0 { self.program.target.lds_size().into() } else { size },
                None,
            )
        } else {
            let initializer =
                global.initializer.filter(|_| global.is_constant && size <= MAX_CONSTANT_BYTES);
            let contents =
                initializer.and_then(|value| self.module.constants.memory_image(types, value));
            let contents = contents.ok_or_else(|| {
                format!("the variable {:?}, whose address only a loader knows", global.name)
            })?;
            self.allocate(
                Space::Global,
                CONSTANTS_BASE + ((id.index() as u64 + 1) << 33),
                size,
                Some(contents),
            )
        };
        self.addresses[id.index()] = Some(address);
        Ok(address)
    }

    pub fn alloca(&mut self, size: u32) -> Slots {
        // The gap keeps a wild index from reaching the next variable unnoticed.
        let start = (self.top(Space::Scratch).unwrap_or(0) + (1 << 20)).next_multiple_of(1 << 16);
        self.allocate(Space::Scratch, start, size.into(), None);
        Slots::from_elem(self.constant(start, 32), 1)
    }

    pub fn pointer_add(&mut self, pointer: &Slots, index: Slot, stride: u32) -> Slots {
        let (mut result, last) = (pointer.clone(), pointer.len() - 1);
        let width = self.program.width(pointer[last]);
        self.note(&[index], Kind::Integer);
        let index = if self.program.width(index) < width {
            self.pure(integers::SIGN_EXTEND, &[index], width)
        } else {
            index
        };
        let stride = self.constant(stride.into(), 32);
        result[last] = self.pure(integers::SCALED_ADD, &[pointer[last], index, stride], width);
        self.flows.push((pointer[last], result[last], false));
        result
    }

    fn widen_pointer(&mut self, pointer: Slot) -> Slot {
        let text = self.function.attribute("amdgpu-32bit-address-high-bits").unwrap_or("0");
        let high =
            text.strip_prefix("0x").map_or(text.parse(), |digits| u64::from_str_radix(digits, 16));
        let high = self.constant(high.unwrap_or(0), 32);
        self.repack(&[pointer, high], &[64])[0]
    }

    pub fn address_space_cast(
        &mut self,
        source: &Slots,
        spaces: (Option<u32>, Option<u32>),
        widths: &[u32],
    ) -> Lowered<Slots> {
        Ok(match (spaces.0.unwrap_or(FLAT), spaces.1.unwrap_or(FLAT)) {
            (FLAT | GLOBAL | CONSTANT, FLAT | GLOBAL | CONSTANT | CONSTANT_32BIT) => {
                self.each_moved(integers::COPY, std::slice::from_ref(source), widths)
            }
            (CONSTANT_32BIT, FLAT | GLOBAL | CONSTANT) => {
                source.iter().map(|&pointer| self.widen_pointer(pointer)).collect()
            }
            (BUFFER_RESOURCE, BUFFER_FAT) if source.len() == 4 => {
                source.iter().copied().chain([self.constant(0, 32)]).collect()
            }
            (from, to) => return Err(format!("a cast from address space {from} to {to}")),
        })
    }

    pub fn buffer_place(
        &mut self,
        descriptor: &[Slot],
        index: Option<Slot>,
        offset: Slot,
    ) -> Place {
        let mut inputs = self.words(descriptor);
        self.note(&inputs, Kind::Descriptor);
        inputs.extend([index.unwrap_or_else(|| self.constant(0, 32)), offset]);
        self.note(&inputs[4..], Kind::Integer);
        (Address::Buffer { indexed: index.is_some() }, inputs)
    }

    fn place(&mut self, id: InstId, argument: usize, args: &[Slots]) -> Lowered<Place> {
        let ty = self.module.type_of(self.function, self.function.args(id)[argument]);
        let mut pointer = args[argument][0];
        let space = match self.module.types.address_space(ty).unwrap_or(FLAT) {
            FLAT | GLOBAL | CONSTANT => Space::Global,
            CONSTANT_32BIT => {
                pointer = self.widen_pointer(pointer);
                Space::Global
            }
            LOCAL => Space::Lds,
            PRIVATE => Space::Scratch,
            BUFFER_FAT => {
                return Ok(self.buffer_place(&args[argument][..4], None, args[argument][4]));
            }
            space => return Err(format!("memory in address space {space}")),
        };
        if space == Space::Lds
            && !self.module.globals.iter().any(|global| global.address_space == LOCAL)
            && !self.program.traits.uses_lds
        {
            self.allocate(space, 0, self.program.target.lds_size().into(), None);
        }
        self.program.traits.uses_lds |= space == Space::Lds;
        self.note(&[pointer], Kind::Address);
        Ok((Address::Pointer(space), Slots::from_elem(pointer, 1)))
    }

    /// The same place, which is undefined unless it is aligned as the IR promises.
    pub fn aligned(&mut self, (address, mut inputs): Place, alignment: u32) -> Place {
        let (last, alignment) = (inputs.len() - 1, self.constant(alignment.min(16).into(), 32));
        let checked = integers::COPY.open(|x| integers::all_if(!x.a.is_multiple_of(x.b)));
        inputs[last] =
            self.pure(checked, &[inputs[last], alignment], self.program.width(inputs[last]));
        (address, inputs)
    }

    /// The byte offset of each slot of a type.
    fn offsets(&self, ty: TypeId) -> Lowered<Vec<u32>> {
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

    pub fn load(&mut self, (address, inputs): Place, ty: TypeId) -> Lowered<Slots> {
        let widths = self.widths(ty)?;
        Ok(self.step(Action::Load(address, self.offsets(ty)?), &inputs, &widths))
    }

    fn store(&mut self, (address, mut inputs): Place, data: &[Slot], offsets: Vec<u32>) -> Slots {
        self.program.traits.writes_memory |= address != Address::Pointer(Space::Scratch);
        inputs.extend_from_slice(data);
        self.step(Action::Store(address, offsets), &inputs, &[])
    }

    /// `None` is a compare-and-swap.
    fn atomic(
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
        let mut place = self.place(id, matches!(inst.op, Op::Store(_)).into(), args)?;
        if let Op::Load(access)
        | Op::Store(access)
        | Op::AtomicRmw(_, access)
        | Op::CmpXchg(access, _) = inst.op
        {
            place = self.aligned(place, access.align());
        }
        match inst.op {
            Op::Store(_) => Ok(self.store(place, &args[0], self.offsets(data_type)?)),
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
        let bytes =
            self.constant_values.get(&args[2][0]).filter(|&&bytes| bytes <= MAX_COPIED_BYTES);
        let offsets: Vec<u32> =
            (0..*bytes.ok_or("a block of memory whose size is large or no constant")? as u32)
                .collect();
        let data = if fills {
            Slots::from_elem(args[1][0], offsets.len())
        } else {
            let (address, inputs) = self.place(id, 1, args)?;
            self.step(Action::Load(address, offsets.clone()), &inputs, &vec![8; offsets.len()])
        };
        let place = self.place(id, 0, args)?;
        Ok(self.store(place, &data, offsets))
    }

    pub fn buffer(&mut self, id: InstId, buffer: BufferIntrinsic) -> Lowered<Slots> {
        let (call, types) =
            (self.module.buffer_call(self.function, id, buffer), &self.module.types);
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
            (BufferOp::Load, BufferFormat::Plain) => self.load(place, ty)?,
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
