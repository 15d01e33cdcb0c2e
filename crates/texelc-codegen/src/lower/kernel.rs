//! What a kernel learns of its launch: ids, pointers, and where flat pointers lead.

use super::memory::Place;
use super::{Inst, Lowerer, Words};
use crate::abi::{Launch, SystemValue};
use crate::machine::Pseudo;
use crate::scalar::{MachineOp, Need, Value};
use crate::types::Type;
use crate::{Error, Result};
use texelc_ir::{CallConv, address_space};
use texelc_isa::Opcode::{v_cmp_eq_u32, v_lshrrev_b32, v_or_b32};
use texelc_isa::hsa::Field;
use texelc_isa::{Feature, Generation};

/// Where the hidden arguments have the upper halves of flat pointers, before GFX9.
const SCRATCH_APERTURE: u32 = 192;
const LDS_APERTURE: u32 = 196;

impl<'a> Lowerer<'a> {
    fn launch(&self) -> Result<&'a Launch> {
        self.abi.info.launch.as_ref().ok_or_else(|| {
            Error::unsupported("only a kernel for amdhsa is told this")
                .with_remedy("compile a kernel with `--os amdhsa`; a shader gets its system values as parameters")
        })
    }

    fn user_pair(&mut self, input: Field) -> Result<[Value; 2]> {
        let first = self.launch()?.user_sgpr(input);
        let first = first.ok_or_else(|| Error::internal("a user SGPR is not enabled"))?;
        Ok([self.entry_sgpr(first), self.entry_sgpr(first + 1)])
    }

    pub(super) fn user_input(&mut self, inst: &Inst, input: Field) -> Result<()> {
        let words = self.user_pair(input)?;
        self.define(inst, &words);
        Ok(())
    }

    fn kernel_segment(&mut self) -> Result<[Value; 2]> {
        match self.abi.info.launch {
            Some(_) => self.user_pair(Field::KernargPointer),
            None => Ok([0, 1].map(|index| self.entry_sgpr(index))),
        }
    }

    /// The address of this byte of a kernel's arguments.
    pub(super) fn kernel_address(&mut self, offset: u32) -> Result<Words> {
        let segment = self.kernel_segment()?;
        self.offset_pointer(Type::pointer(address_space::CONSTANT), &segment, offset.into())
    }

    /// The same, to be read.
    pub(super) fn argument_place(&mut self, offset: u32) -> Result<Place> {
        let segment = self.kernel_segment()?;
        let mut place =
            self.place(address_space::CONSTANT, &segment, 1 << offset.trailing_zeros().min(4))?;
        place.access.offset = offset as i32;
        Ok(place)
    }

    pub(super) fn hidden_arguments(&mut self, inst: &Inst) -> Result<()> {
        let address = self.kernel_address(self.launch()?.hidden_start)?;
        self.define(inst, &address);
        Ok(())
    }

    /// Whether a scalar address is one that the hardware has given a kernel, and so starts a word.
    pub(super) fn is_launch_pointer(&self, address: &[Value]) -> bool {
        self.function.call_conv == CallConv::Kernel
            && address[..2].iter().all(|word| self.b.graph.arguments.contains(word))
            && address.get(2) == Some(&Value::ZERO)
    }

    pub(super) fn workgroup_id(&mut self, inst: &Inst, axis: u8) -> Result<()> {
        let Some(index) = self.abi.info.launch.and_then(|launch| launch.workgroup_id(axis.into()))
        else {
            return self.architected(inst, SystemValue::WorkgroupId(axis));
        };
        let id = self.entry_sgpr(index);
        self.define(inst, &[id]);
        Ok(())
    }

    pub(super) fn workitem_id(&mut self, inst: &Inst, axis: usize) -> Result<()> {
        let (register, bits) = self.launch()?.workitem_id(axis);
        if bits.is_empty() {
            return self.known_word(inst, 0);
        }
        let word = self.entry_register(register);
        let field = self.b.shift(v_lshrrev_b32, word, bits.start);
        let id = self.b.zero_extend(field, bits.end - bits.start);
        self.define(inst, &[id]);
        Ok(())
    }

    /// The upper half of the flat pointers into LDS or scratch memory.
    fn aperture(&mut self, space: u32) -> Result<Value> {
        let is_lds = space == address_space::LOCAL;
        if self.target.generation() >= Generation::Gfx9 {
            let is_lds = self.b.word(is_lds.into());
            return Ok(self
                .machine(MachineOp::scalar(Pseudo::Aperture, &[Need::Constant], 2), &[is_lds])
                .part(1));
        }
        if !self.target.has(Feature::Flat) {
            return Err(
                self.lacks("flat addressing, and this pointer's address space is not known")
            );
        }
        let offset =
            self.launch()?.hidden_start + if is_lds { LDS_APERTURE } else { SCRATCH_APERTURE };
        let address = self.kernel_address(offset)?;
        let place = self.place(address_space::CONSTANT, &address, 4)?;
        Ok(self.read(&place, 4)[0])
    }

    pub(super) fn is_in_aperture(&mut self, inst: &Inst, space: u32) -> Result<()> {
        let args = [self.word_at(inst.operands[0], 1), self.aperture(space)?];
        let is_in = self.b.alu(v_cmp_eq_u32, &args);
        self.define(inst, &[is_in]);
        Ok(())
    }

    /// Flat pointers from LDS or scratch ones, whose null is all ones.
    pub(super) fn flatten(&mut self, pointers: &[Value], space: u32) -> Result<Words> {
        let has_base = self.target.has(Feature::ArchitectedFlatScratch)
            || self.abi.info.scratch.sets_flat_base();
        if space == address_space::PRIVATE && !has_base {
            return Err(Error::unsupported(
                "a flat pointer into scratch memory needs a kernel for amdhsa, or GFX11",
            )
            .with_remedy("keep the pointer in address space 5"));
        }
        let (high, mut words) = (self.aperture(space)?, Words::new());
        for &low in pointers {
            let is_null = match self.b.graph.possible_bits(low) {
                u32::MAX => self.b.alu_imm(v_cmp_eq_u32, low, !0),
                _ => Value::FALSE,
            };
            words.extend(self.choose(is_null, [Value::ZERO; 2], [low, high]));
        }
        Ok(words)
    }

    /// The inverse of [`Self::flatten`].
    pub(super) fn unflatten(&mut self, pointers: &[Value]) -> Words {
        let null = self.b.word(!0);
        let offset = |&[low, high]: &[Value; 2]| {
            let any = self.b.alu(v_or_b32, &[low, high]);
            let is_null = self.b.alu(v_cmp_eq_u32, &[any, Value::ZERO]);
            self.b.select(is_null, null, low)
        };
        pointers.as_chunks().0.iter().map(offset).collect()
    }
}
