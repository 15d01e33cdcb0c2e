//! Scratch memory: through a buffer descriptor that the shader builds, or where the hardware sets
//! up the base itself, through scratch instructions.

use super::super::node::{Reference, Symbol, exec};
use super::operands::hardware;
use super::{Expander, Lanes, part};
use crate::abi::{DescriptorSource, ScratchSetup};
use crate::machine;
use crate::{Error, Result};
use texelc_isa::elf::RelocationKind;
use texelc_isa::{Flags, Generation, Inst, Modifiers, Opcode::*, Operand, Special};

/// An instruction's own offset stays below this.
const OFFSET_LIMIT: u32 = 4096;

impl Expander<'_> {
    fn scratch_descriptor(&self) -> Result<Operand> {
        let register = self.function.resources.scratch_descriptor;
        register
            .map(|first| hardware(first, 4))
            .ok_or_else(|| Error::internal("no scratch descriptor"))
    }

    pub(super) fn scratch_prologue(&mut self) -> Result<()> {
        match self.info.scratch {
            _ if self.function.resources.scratch_bytes == 0 => Ok(()),
            ScratchSetup::Hardware => Ok(()),
            ScratchSetup::Descriptor { source, wave_offset } => {
                self.make_descriptor(source, wave_offset)
            }
            ScratchSetup::Base { source, wave_offset } => self.make_base(source, wave_offset),
        }
    }

    /// Works in the registers that a descriptor would have, and leaves 0 in the first: before GFX10.3
    /// a scratch instruction must have some address.
    fn make_base(&mut self, source: DescriptorSource, wave_offset: u16) -> Result<()> {
        let own = self.scratch_descriptor()?;
        let first = match source {
            DescriptorSource::Pointer(first) => first,
            DescriptorSource::Table { low, high, offset } => {
                self.load_descriptor(own, low, high, offset);
                self.emit(s_and_b32, part(own, 1, 1), &[part(own, 1, 1), Operand::literal(0xffff)]);
                own.value as u16
            }
            _ => return Err(Error::internal("flat scratch memory has no base")),
        };
        self.set_flat_base(first, wave_offset);
        self.emit(s_mov_b32, part(own, 0, 1), &[Operand::int(0)]);
        Ok(())
    }

    fn uses_descriptor(&self) -> bool {
        matches!(self.info.scratch, ScratchSetup::Descriptor { .. })
    }

    fn make_descriptor(&mut self, source: DescriptorSource, wave_offset: u16) -> Result<()> {
        let descriptor = self.scratch_descriptor()?;
        let word = |index| part(descriptor, index, 1);
        let (base, pointer) = (part(descriptor, 0, 2), Operand::sgprs(0, 2));
        match source {
            DescriptorSource::Table { low, high, offset } => {
                self.load_descriptor(descriptor, low, high, offset)
            }
            DescriptorSource::Given { flat_base } => {
                flat_base.into_iter().for_each(|first| self.set_flat_base(first, wave_offset));
                self.emit(s_mov_b64, base, &[pointer]);
                self.emit(s_mov_b64, part(descriptor, 2, 2), &[Operand::sgprs(2, 2)]);
            }
            DescriptorSource::Pointer(first) => {
                _ = self.emit(s_mov_b64, base, &[Operand::sgprs(first.into(), 2)])
            }
            DescriptorSource::BehindPointer => _ = self.emit(s_load_dwordx2, base, &[pointer]),
            DescriptorSource::Symbols => {
                for index in 0..2 {
                    let symbol = Symbol::ScratchDescriptor(index);
                    let reference = Reference { symbol, kind: RelocationKind::Abs32Lo, addend: 0 };
                    self.emit_reference(s_mov_b32, word(index.into()), &[], reference);
                }
            }
        }
        if !matches!(source, DescriptorSource::Table { .. } | DescriptorSource::Given { .. }) {
            self.emit(s_mov_b32, word(2), &[Operand::int(-1)]);
            self.emit(s_mov_b32, word(3), &[Operand::literal(self.descriptor_flags())]);
        }
        self.emit(s_add_u32, word(0), &[word(0), Operand::sgpr(wave_offset.into())]);
        self.emit(s_addc_u32, word(1), &[word(1), Operand::int(0)]);
        Ok(())
    }

    /// Tells flat instructions where the wave's scratch memory is. The SGPRs from `first` on hold the
    /// queue's base address or, before GFX9, its offset and a lane's size.
    fn set_flat_base(&mut self, first: u16, wave_offset: u16) {
        const REGISTER_LOW: u16 = 20;
        const ALL_BITS: u16 = 31 << 11;
        let [low, high, offset] =
            [first, first + 1, wave_offset].map(|index| Operand::sgpr(index.into()));
        let base =
            [Special::FlatScratchLo, Special::FlatScratchHi].map(|half| Operand::special(half, 1));
        let generation = self.target.generation();
        if generation < Generation::Gfx9 {
            self.emit(s_mov_b32, base[0], &[high]);
            self.emit(s_add_i32, low, &[low, offset]);
            self.emit(s_lshr_b32, base[1], &[low, Operand::int(8)]);
            return;
        }
        let sum = if generation == Generation::Gfx9 { base } else { [low, high] };
        self.emit(s_add_u32, sum[0], &[low, offset]);
        self.emit(s_addc_u32, sum[1], &[high, Operand::int(0)]);
        for (half, register) in sum.into_iter().zip(REGISTER_LOW..).filter(|_| sum != base) {
            let field = Modifiers::NONE.with_simm16(register | ALL_BITS);
            self.push(Inst::new(s_setreg_b32, &[], &[half]).with_mods(field));
        }
    }

    /// The descriptor's last word: dwords, interleaved by lane.
    fn descriptor_flags(&self) -> u32 {
        const ADD_LANE_ID: u32 = 1 << 23;
        const DWORD_ELEMENTS: u32 = 1 << 19;
        let index_stride = if self.target.is_wave32() { 2 } else { 3 };
        let format = match self.target.generation() {
            Generation::Gfx6 | Generation::Gfx7 => 0xf000 | DWORD_ELEMENTS,
            Generation::Gfx8 => DWORD_ELEMENTS,
            Generation::Gfx9 => 0,
            _ => 0x3101_6000,
        };
        format | index_stride << 21 | ADD_LANE_ID
    }

    /// Loads the descriptor from [`DescriptorSource::Table`].
    fn load_descriptor(&mut self, descriptor: Operand, low: u16, high: Option<u32>, offset: i32) {
        let table = part(descriptor, 0, 2);
        match high {
            Some(bits) => _ = self.emit(s_mov_b32, part(table, 1, 1), &[Operand::int(bits as i32)]),
            None => self.program_counter(table),
        }
        self.emit(s_mov_b32, part(table, 0, 1), &[Operand::sgpr(low.into())]);
        self.emit(s_load_dwordx4, descriptor, &[table]).inst.mods =
            Modifiers::NONE.with_offset(offset);
        if self.target.is_wave32() {
            // The driver's index stride is for 64 lanes.
            self.emit(s_bitset0_b32, part(descriptor, 3, 1), &[Operand::int(21)]);
        }
    }

    /// A load if there is a result, or else a store.
    pub(super) fn scratch_access(
        &mut self,
        defs: &[machine::Operand],
        sources: &[machine::Operand],
        modifiers: Modifiers,
    ) -> Result<()> {
        let [address, offset, size, stored @ ..] = sources else {
            return Err(Error::internal("a scratch access lacks operands"));
        };
        let address = self.registers(std::slice::from_ref(address));
        let (result, stored) = (self.registers(defs), self.registers(stored));
        let dwords = result.dwords.max(stored.dwords);
        let is_store = usize::from(result.is_none());
        let width = if size.value < 4 { size.value as usize - 1 } else { 2 };
        let is_flat = !self.uses_descriptor();
        let (mut base, offset) = self.split_offset(offset.value, dwords)?;
        if base.is_none()
            && address.is_none()
            && matches!(self.info.scratch, ScratchSetup::Base { .. })
        {
            base = part(self.scratch_descriptor()?, 0, 1);
        }

        let piece = |tuple: Operand, skip, dwords| {
            if tuple.is_some() { part(tuple, skip, dwords) } else { tuple }
        };
        let step: u8 = if is_flat { 4 } else { 1 };
        // The piece that overwrites the address goes last.
        let overwrites = |&skip: &u32| {
            result.is_some()
                && address.is_some()
                && address.value.wrapping_sub(result.value + skip) < step.into()
        };
        let starts = (0..u32::from(dwords)).step_by(step.into());
        for skip in starts.clone().filter(|skip| !overwrites(skip)).chain(starts.filter(overwrites))
        {
            let count = step.min(dwords - skip as u8);
            let (result, stored) = (piece(result, skip, count), piece(stored, skip, count));
            let modifiers = modifiers.with_offset((offset + 4 * skip) as i32);
            let inst = if is_flat {
                let opcode = SCRATCH[width + usize::from(count) - 1][is_store];
                Inst::new(opcode, &[result], &[address, base, stored]).with_mods(modifiers)
            } else {
                let base = if base.is_some() { base } else { Operand::int(0) };
                let flags = if address.is_some() { Flags::OFFEN } else { Flags::empty() };
                Inst::new(
                    BUFFER[width][is_store],
                    &[result],
                    &[address, self.scratch_descriptor()?, base, stored],
                )
                .with_mods(modifiers.with(flags))
            };
            self.push(inst);
        }
        Ok(())
    }

    /// Puts what an instruction's offset cannot hold into an SGPR. Gives that, and the rest.
    fn split_offset(&mut self, offset: u32, dwords: u8) -> Result<(Operand, u32)> {
        let is_shorter = !self.uses_descriptor() && self.target.generation() == Generation::Gfx10;
        if offset + 4 * u32::from(dwords) <= OFFSET_LIMIT >> u32::from(is_shorter)
            || self.target.generation() >= Generation::Gfx12
        {
            return Ok((Operand::NONE, offset));
        }
        let saved_exec = if self.lanes == Lanes::Own { 0 } else { exec(self.target).dwords };
        let base = self.spare(saved_exec, 1)?;
        // A buffer's scalar offset is not interleaved, so it counts the bytes of all lanes.
        let lanes = if self.uses_descriptor() { self.target.wave_size() } else { 1 };
        // Beside an SGPR alone, a scratch instruction's offset must be a multiple of its size.
        let rest = offset % 4;
        self.emit(s_mov_b32, base, &[Operand::int(((offset - rest) * lanes) as i32)]);
        Ok((base, rest))
    }
}

/// Loads and stores, by rising size.
const BUFFER: [[texelc_isa::Opcode; 2]; 3] = [
    [buffer_load_ubyte, buffer_store_byte],
    [buffer_load_ushort, buffer_store_short],
    [buffer_load_dword, buffer_store_dword],
];
const SCRATCH: [[texelc_isa::Opcode; 2]; 6] = [
    [scratch_load_ubyte, scratch_store_byte],
    [scratch_load_ushort, scratch_store_short],
    [scratch_load_dword, scratch_store_dword],
    [scratch_load_dwordx2, scratch_store_dwordx2],
    [scratch_load_dwordx3, scratch_store_dwordx3],
    [scratch_load_dwordx4, scratch_store_dwordx4],
];
