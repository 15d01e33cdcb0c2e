//! Lays a machine instruction's slots out as a hardware instruction's operands.

use super::super::encode::PLACEHOLDER;
use super::super::node::{Note, Reference, Symbol, Unit, is_ray_stack};
use super::super::shrink;
use super::Expander;
use crate::machine::{
    self, Effects, InstFlags, OperandFlags as Marks, OperandKind as Kind, Register, slots,
};
use crate::{Error, Result};
use texelc_isa::elf::RelocationKind;
use texelc_isa::image::{Dim, Packing};
use texelc_isa::{
    Addresses, Class, Flags, Form, Generation, Inst, Opcode, Operand, OperandFlags, OperandType,
};

/// `dwords` registers from `register` on.
#[inline]
pub const fn hardware(register: Register, dwords: u8) -> Operand {
    let mut operand = match register {
        Register(index @ 256..) => Operand::vgpr(index as u32 - 256),
        Register::VCC => Operand::VCC_LO,
        Register(107) => Operand::VCC_HI,
        Register::M0 => Operand::M0,
        Register::NULL => return Operand::NULL,
        Register::EXEC => Operand::EXEC_LO,
        Register::EXEC_HI => Operand::EXEC_HI,
        Register(index @ 108..) => {
            let mut temporary = Operand::sgpr(index as u32 - 108);
            temporary.kind = texelc_isa::OperandKind::Ttmp;
            temporary
        }
        Register(index) => Operand::sgpr(index as u32),
    };
    operand.dwords = dwords;
    operand
}

#[inline]
pub fn modifiers(marks: Marks) -> OperandFlags {
    let flag = |mark, flag| if marks.contains(mark) { flag } else { OperandFlags::empty() };
    flag(Marks::NEG, OperandFlags::NEG)
        | flag(Marks::ABS, OperandFlags::ABS)
        | flag(Marks::HIGH, OperandFlags::HI)
}

/// How many registers one operand covers.
#[inline]
pub fn width(function: &machine::Function, operand: &machine::Operand) -> u8 {
    match operand.kind {
        Kind::Fixed => operand.value as u8,
        Kind::Temp if operand.register.vgpr_index().is_none() => {
            function.temps[operand.value as usize].size
        }
        _ => 1,
    }
}

impl Expander<'_> {
    #[inline]
    pub(super) fn width(&self, operand: &machine::Operand) -> u8 {
        width(self.function, operand)
    }

    /// The registers of a slot.
    #[inline(always)]
    pub(super) fn registers(&self, slot: &[machine::Operand]) -> Operand {
        match slot {
            [] | [machine::Operand { kind: Kind::Absent, .. }, ..] => Operand::NONE,
            [only] => hardware(only.register, self.width(only)),
            // The members of a tuple lie side by side.
            [first, .., last] => {
                let before_last = last.register.0.wrapping_sub(first.register.0) as u8;
                hardware(first.register, before_last.wrapping_add(self.width(last)))
            }
        }
    }

    #[inline(always)]
    pub(super) fn operand(&self, slot: &[machine::Operand], ty: OperandType) -> Result<Operand> {
        let first = slot[0];
        let mut operand = match first.kind {
            Kind::Constant if ty == OperandType::F64 && first.has(Marks::HIGH) => {
                let inline = Operand::inline(u64::from(first.value) << 32, ty, self.target);
                let signs = modifiers(first.flags - Marks::HIGH);
                return Ok(inline.unwrap_or(Operand::literal(first.value)).with(signs));
            }
            Kind::Constant => self.constant(first.value, ty)?,
            Kind::LdsSymbol => PLACEHOLDER,
            _ => self.registers(slot),
        };
        operand.flags = modifiers(first.flags);
        Ok(operand)
    }

    fn constant(&self, bits: u32, ty: OperandType) -> Result<Operand> {
        let wide = i64::from(bits as i32) as u64;
        let signed = (ty == OperandType::I64).then_some(Operand::literal(bits));
        Operand::constant(wide, ty, self.target).or(signed).ok_or_else(|| {
            Error::internal(format_args!("an operand of type {ty:?} cannot hold {wide:#x}"))
        })
    }

    #[inline]
    pub(super) fn real(
        &mut self,
        opcode: Opcode,
        inst: &machine::Inst,
        defs: &[machine::Operand],
        sources: &[machine::Operand],
    ) -> Result<()> {
        let mut built = Inst::new(opcode, &[], &[]);
        self.build(&mut built, inst, defs, sources)?;
        let symbol = sources.iter().find(|source| source.kind == Kind::LdsSymbol);
        match symbol {
            Some(_) => shrink::choose_form(&mut built, self.target),
            None => shrink::shorten(&mut built, self.target),
        }
        let node = self.push(built);
        if let Some(symbol) = symbol {
            node.note = lds_address(symbol.value);
        } else if node.unit == Unit::ScalarMemory && inst.effects == Effects::READS_MEMORY {
            node.note = Note::ReadsMutable;
        } else if opcode.class() == Class::Flat && !inst.effects.intersects(Effects::LDS) {
            node.note = Note::MissesLds;
        }
        Ok(())
    }

    /// Fills in the operands and modifiers. [`shrink`] has yet to settle the form.
    pub(super) fn build(
        &self,
        built: &mut Inst,
        inst: &machine::Inst,
        defs: &[machine::Operand],
        mut sources: &[machine::Operand],
    ) -> Result<()> {
        let opcode = built.opcode;
        built.mods = inst.modifiers;
        for (def, slot) in built.defs[..result_count(opcode)].iter_mut().zip(slots(defs)) {
            *def = self.operand(slot, OperandType::B32)?;
        }
        let mut first = 0;
        if opcode == Opcode::image {
            let count = slots(sources).count().saturating_sub(3);
            let length = slots(sources).take(count).map(<[_]>::len).sum();
            built.addresses = self.addresses(built, &sources[..length], inst.flags)?;
            (first, sources) = (1, &sources[length..]);
            // Only retired calls have open addresses, and their gathers keep any dmask.
            built.mods.flags.set(Flags::ANY_DMASK, self.function.resources.has_open_addresses);
        }
        let types = opcode.src_types();
        // The VCC that `v_div_fmas` reads follows the three sources that it names.
        let end = if opcode.is_valu() { 3 } else { 4 };
        for (position, slot) in (first..end).zip(slots(sources)) {
            if slot[0].has(Marks::TIED) && !self.names_tied_source(built, position) {
                break;
            }
            let ty = types.get(position).copied().unwrap_or(OperandType::B32);
            built.srcs[position] = self.operand(slot, ty)?;
        }
        if is_ray_stack(opcode) {
            // The result's first register is the address's.
            built.defs[0] = super::part(built.defs[0], 1, built.defs[0].dwords - 1);
        } else if opcode.class() == Class::Vinterp {
            // It waits for nothing, until the wait counts say otherwise.
            built.mods = built.mods.with_wait_exp(7);
        } else if inst.flags.contains(InstFlags::DPP) {
            built.form = Form::Dpp16;
        } else if inst.flags.contains(InstFlags::DPP8) {
            built.form = Form::Dpp8;
        } else if inst.flags.contains(InstFlags::SDWA) {
            built.form = Form::Sdwa;
            for source in built.srcs.iter_mut().filter(|source| source.has(OperandFlags::NEG)) {
                source.flags = OperandFlags::SEXT;
            }
        }
        Ok(())
    }

    /// Whether the hardware has a source field for a slot that shares the result's registers.
    fn names_tied_source(&self, inst: &Inst, position: usize) -> bool {
        let opcode = inst.opcode;
        let has_data = opcode.data_dwords(self.target)[0] > 0;
        match opcode.class() {
            Class::Image => {
                position < 3 || inst.image().is_some_and(|image| image.op().writes_memory())
            }
            Class::Buffer | Class::TypedBuffer => position < 3 || has_data,
            Class::Flat | Class::Global | Class::Scratch | Class::Smem => position < 2 || has_data,
            Class::Ds => position < 1 || has_data,
            _ => position < opcode.src_types().len(),
        }
    }

    fn addresses(
        &self,
        inst: &Inst,
        mut operands: &[machine::Operand],
        flags: InstFlags,
    ) -> Result<Addresses> {
        // A retired intrinsic's address may be padded beyond what assembly can spell. These GPUs
        // encode only its first register.
        if self.target.generation() < Generation::Gfx10
            && operands.len() > 4
            && let Some(op) = inst.image().map(|image| image.op())
        {
            let longest = if op.has_sampler() {
                op.address_layout(Dim::D3, Packing::default()).dwords().max(4)
            } else {
                4
            };
            operands = &operands[..operands.len().min(longest as usize)];
        }
        let mut list = Addresses::NONE;
        let adjacent = operands.windows(2).all(|pair| pair[0].register.0 + 1 == pair[1].register.0);
        let mut add = |slot: &[machine::Operand]| {
            let registers = self.registers(slot);
            registers.is_vgpr() && list.push(registers.value as u8, registers.dwords)
        };
        // GFX12 has no contiguous form, and no tuple has 13 to 15 registers.
        let can_merge = self.target.generation() < Generation::Gfx12 && operands.len() <= 12;
        let fits = if flags.contains(InstFlags::SCATTERED) && adjacent && can_merge {
            add(operands)
        } else {
            slots(operands).all(add)
        };
        if fits { Ok(list) } else { Err(Error::internal("an image address has no encoding")) }
    }
}

/// The results that have a field. The address registers that a ray query updates have none.
pub fn result_count(opcode: Opcode) -> usize {
    if opcode == Opcode::image { 1 } else { 2 }
}

pub fn lds_address(global: u32) -> Note {
    Note::Reference(Reference {
        symbol: Symbol::Global(global),
        kind: RelocationKind::Abs32Lo,
        addend: 0,
    })
}
