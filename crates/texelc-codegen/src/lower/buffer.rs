//! The buffer intrinsics.

use super::cache::VOLATILE;
use super::memory::Place;
use super::values::Lanes;
use super::{Inst, Lowerer, Words, narrow};
use crate::scalar::{Access, AccessFlags, Action, Space, Value, VectorMemory};
use crate::types::Type;
use crate::{Error, Result};
use texelc_ir::{AtomicOp, BufferFormat, BufferIntrinsic, BufferOp, address_space};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Feature, Generation, cache};

/// By format source, direction, width and channels.
#[rustfmt::skip]
const FORMATTED: [[[[Opcode; 4]; 2]; 2]; 2] = [
    [[[buffer_load_format_x, buffer_load_format_xy, buffer_load_format_xyz, buffer_load_format_xyzw],
      [buffer_load_format_d16_x, buffer_load_format_d16_xy, buffer_load_format_d16_xyz, buffer_load_format_d16_xyzw]],
     [[buffer_store_format_x, buffer_store_format_xy, buffer_store_format_xyz, buffer_store_format_xyzw],
      [buffer_store_format_d16_x, buffer_store_format_d16_xy, buffer_store_format_d16_xyz, buffer_store_format_d16_xyzw]]],
    [[[tbuffer_load_format_x, tbuffer_load_format_xy, tbuffer_load_format_xyz, tbuffer_load_format_xyzw],
      [tbuffer_load_format_d16_x, tbuffer_load_format_d16_xy, tbuffer_load_format_d16_xyz, tbuffer_load_format_d16_xyzw]],
     [[tbuffer_store_format_x, tbuffer_store_format_xy, tbuffer_store_format_xyz, tbuffer_store_format_xyzw],
      [tbuffer_store_format_d16_x, tbuffer_store_format_d16_xy, tbuffer_store_format_d16_xyz, tbuffer_store_format_d16_xyzw]]],
];

impl Lowerer<'_> {
    pub(super) fn buffer_place(
        &mut self,
        descriptor: &[Value],
        index: Value,
        offset: Value,
        scalar_offset: Value,
        is_swizzled: bool,
    ) -> Place {
        // *swizzled-wrap*: before GFX9 the hardware's sum of the two offsets does not wrap.
        let may_wrap = !is_swizzled || self.target.generation() >= Generation::Gfx9;
        let (variable, constant) = self.b.peel_offset(offset, may_wrap);
        let address = [
            descriptor[0],
            descriptor[1],
            descriptor[2],
            descriptor[3],
            index,
            variable,
            scalar_offset,
        ];
        Place::new(Space::Buffer, &address, constant)
    }

    pub(super) fn scalar_buffer_load(&mut self, inst: &Inst) -> Result<()> {
        let (variable, constant) = self.b.peel_offset(self.operand(inst, 1), false);
        let descriptor = self.homes.words(inst.operands[0]);
        let address = [
            descriptor[0],
            descriptor[1],
            descriptor[2],
            descriptor[3],
            Value::ABSENT,
            variable,
            Value::ZERO,
        ];
        let mut place = Place::new(Space::Buffer, &address, constant);
        let (policy, bytes) = (self.immediate(inst, 2), inst.ty.bits().div_ceil(8));
        place.access.flags = match bytes {
            _ if policy & VOLATILE != 0 => AccessFlags::VOLATILE,
            4.. => AccessFlags::INVARIANT | AccessFlags::SCALAR,
            _ => AccessFlags::INVARIANT,
        };
        place.access.cache = self.intrinsic_policy(policy, false);
        self.read_result(inst, &place);
        Ok(())
    }

    /// If a typed load just copies words, the formats that do so for one to four of them. Loads of
    /// this kind can be joined.
    fn word_formats(&self, inst: &Inst, format: u8) -> Option<[u8; 4]> {
        // Those for unsigned integers, and the steps to signed ones and to floats.
        let (unsigned, steps) = match self.target.generation() {
            Generation::Gfx10 => ([20, 62, 72, 75], [0, 1, 2]),
            Generation::Gfx11 | Generation::Gfx12 => ([20, 48, 58, 61], [0, 1, 2]),
            _ => ([0x44, 0x4b, 0x4d, 0x4e], [0, 0x10, 0x30]),
        };
        let ty = inst.ty;
        let own = unsigned
            .get(ty.lanes() as usize - 1)
            .filter(|_| ty.element_bits() == 32 && self.second_type(inst).is_none())?;
        let step = steps.into_iter().find(|step| own + step == format)?;
        Some(unsigned.map(|format| format + step))
    }

    pub(super) fn buffer(&mut self, inst: &Inst, mut buffer: BufferIntrinsic) -> Result<()> {
        let operands = inst.operands;
        let data_count = match buffer.op {
            BufferOp::Load | BufferOp::AtomicLoad => 0,
            BufferOp::CmpSwap => 2,
            _ => 1,
        };
        let (descriptor, at) =
            (self.words(operands[data_count]), data_count + 1 + usize::from(buffer.indexed));
        let index = if buffer.indexed { self.operand(inst, at - 1) } else { Value::ABSENT };
        let policy = self.immediate(inst, operands.len() - 1);
        let swizzled = if self.target.generation() >= Generation::Gfx12 { 1 << 6 } else { 1 << 3 };
        let is_swizzled = policy & swizzled != 0;
        let [offset, scalar_offset] = [at, at + 1].map(|at| self.operand(inst, at));
        let mut place = self.buffer_place(&descriptor, index, offset, scalar_offset, is_swizzled);
        place.access.cache = self.intrinsic_policy(policy, buffer.op == BufferOp::Store);
        place.access.flags.set(AccessFlags::VOLATILE, policy & VOLATILE != 0);
        if is_swizzled {
            place.access.flags |= AccessFlags::ALONE;
        }
        place
            .access
            .flags
            .set(AccessFlags::INVARIANT, self.flags.contains(texelc_ir::Flags::INVARIANT));
        if buffer.format == BufferFormat::Typed {
            let format = self.immediate_up_to(inst, at + 2, "buffer format", 127)?;
            place.access.formats = [format; 4];
            if let Some(formats) =
                (buffer.op == BufferOp::Load).then(|| self.word_formats(inst, format)).flatten()
            {
                place.access.formats = formats;
                buffer.format = BufferFormat::Plain;
            }
        }

        let mut data = Words::new();
        operands[..data_count].iter().for_each(|&operand| data.extend(self.raw_words(operand)));
        let ty = if data_count == 0 { inst.ty } else { self.ty(operands[0]) };
        let bytes = ty.bits().div_ceil(8);
        match buffer.op {
            BufferOp::Atomic(_) | BufferOp::CmpSwap => {
                place.access.cache = self.named_policy(policy) & !cache::GLC;
                let op = if let BufferOp::Atomic(op) = buffer.op { Some(op) } else { None };

                let old = self.atomic_instruction(&place, op, ty, data, inst).ok_or_else(|| {
                    let lacks_only_result = op == Some(AtomicOp::FAdd)
                        && ty.bits() == 32
                        && self.target.has(Feature::AtomicFaddNoReturn)
                        && !self.target.has(Feature::AtomicFaddReturn);
                    self.lacks(format_args!(
                        "buffer atomic {} on {ty}{}",
                        op.map_or("cmpswap", AtomicOp::name),
                        if lacks_only_result { " that returns the old value" } else { "" }
                    ))
                })?;
                self.define(inst, &old);
            }
            _ if buffer.format != BufferFormat::Plain || self.second_type(inst).is_some() => {
                return self.single_instruction(inst, buffer, place, ty);
            }
            BufferOp::Store => self.write(&place, &data, bytes),
            BufferOp::Load | BufferOp::AtomicLoad => {
                if buffer.op == BufferOp::AtomicLoad {
                    place.access.flags |= AccessFlags::ALONE | AccessFlags::ORDERED;
                }
                self.read_result(inst, &place);
            }
        }
        Ok(())
    }

    /// A formatted access, or a load with a status word.
    fn single_instruction(
        &mut self,
        inst: &Inst,
        buffer: BufferIntrinsic,
        mut place: Place,
        ty: Type,
    ) -> Result<()> {
        let is_store = buffer.op == BufferOp::Store;
        let is_half = ty.element_bits() == 16 && buffer.format != BufferFormat::Plain;
        let channels = if is_half { ty.lanes() } else { ty.bits() / 32 };
        let opcode = match (buffer.format, ty.bits() / 8) {
            (BufferFormat::Plain, bytes @ (1 | 2 | 4 | 8 | 12 | 16)) => {
                VectorMemory::Buffer.opcode(false, bytes)
            }
            (BufferFormat::Descriptor | BufferFormat::Typed, _)
                if (1..=4).contains(&channels) && (is_half || ty.bits() == 32 * channels) =>
            {
                let typed = usize::from(buffer.format == BufferFormat::Typed);
                self.require(
                    FORMATTED[typed][usize::from(is_store)][usize::from(is_half)]
                        [channels as usize - 1],
                )?
            }
            _ => {
                return Err(Error::invalid(format!("one buffer instruction cannot move {ty}"))
                    .with_remedy("use one to four channels of 16 or 32 bits"));
            }
        };
        let is_unpacked = is_half && self.target.has(Feature::UnpackedD16);
        let has_status = self.second_type(inst).is_some();
        if has_status && self.target.has(Feature::Gfx90aInsts) {
            return Err(self.lacks("status word (TFE)"));
        }
        place.access.flags.set(AccessFlags::STATUS, has_status);
        let data: Words = match (is_store, is_unpacked) {
            (true, true) => self.lanes(inst.operands[0])?.iter().map(|lane| lane[0]).collect(),
            (true, false) => self.words(inst.operands[0]),
            (false, _) => Words::new(),
        };
        let results =
            if is_store { 0 } else { opcode.result_dwords(self.target) + u8::from(has_status) };
        let node = self.access(
            Access { action: Action::Single { opcode, results }, ..place.access },
            place.address(),
            &data,
        );
        if is_store {
            return Ok(());
        }
        let mut parts = self.parts(node, results.into());
        let status = if has_status { parts.pop() } else { None };
        let mut words = match is_unpacked {
            true => self.join_lanes(ty, &parts.into_iter().map(narrow).collect::<Lanes>()),
            false => self.unpack_raw(ty, &parts),
        };
        words.extend(status);
        self.define(inst, &words);
        Ok(())
    }

    pub(super) fn make_descriptor(&mut self, inst: &Inst) -> Result<()> {
        let base = self.words(inst.operands[0]);
        let &[low, high] = &base[..] else {
            return Err(Error::invalid("a buffer's base must be a 64-bit pointer")
                .with_remedy("cast it to address space 1"));
        };
        let space = inst.ty.address_space();
        if !matches!(space, Some(address_space::BUFFER_FAT | address_space::BUFFER_RESOURCE)) {
            return Err(Error::invalid("the result must be a buffer pointer or a buffer resource")
                .with_remedy("return `ptr addrspace(7)` or `ptr addrspace(8)`"));
        }
        let second = self.b.pack(high, self.operand(inst, 1));
        let words = [Value::ZERO, low, second, self.operand(inst, 2), self.operand(inst, 3)];
        self.define(inst, &words[words.len().saturating_sub(inst.ty.words())..]);
        Ok(())
    }
}
