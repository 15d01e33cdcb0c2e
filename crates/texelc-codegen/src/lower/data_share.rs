//! What LDS and the global data share (GDS) do beyond loads, stores and atomics: counters, the
//! stack of a ray's traversal, and loads that go straight into LDS.

use super::memory::Place;
use super::{Inst, Lowerer, Words};
use crate::machine::{Effects, InstFlags, Pseudo};
use crate::scalar::Need::{self, M0, Tied, Vgpr, Vgprs};
use crate::scalar::{
    Access, AccessFlags, Action, Kind, MachineOp, Marks, Op, Space, Value, VectorMemory,
};
use crate::{Error, Result};
use texelc_ir::{CallConv, address_space};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Feature, Flags, Generation, Modifiers};

impl Lowerer<'_> {
    pub(super) fn require_gds(&self) -> Result<()> {
        match self.target.has(Feature::Gds) {
            true => Ok(()),
            false => Err(self.lacks("global data share (address space 2)")),
        }
    }

    /// An instruction that changes shared state, and so stays in its place and leaves helper lanes out.
    fn stateful(
        &mut self,
        opcode: Opcode,
        needs: &'static [Need],
        results: u8,
        modifiers: Modifiers,
        args: &[Value],
    ) -> Result<Value> {
        let mut op = MachineOp::vector(self.require(opcode)?, needs).with(modifiers);
        op.flags.set(InstFlags::EARLY_CLOBBER, opcode == ds_ordered_count);
        let node =
            self.machine(MachineOp { results, effects: Effects::all(), exact: true, ..op }, args);
        self.b.graph[node].marks |= Marks::ROOT;
        Ok(node)
    }

    /// `ds.append` and `ds.consume`.
    pub(super) fn count_lanes(&mut self, inst: &Inst, opcode: Opcode) -> Result<()> {
        if self.space_of(inst.operands[0]) != address_space::LOCAL {
            return Err(Error::unsupported("this counter is supported only in LDS")
                .with_remedy("use address space 3, or `atomicrmw`"));
        }
        let old = self.stateful(opcode, &[M0], 1, Modifiers::NONE, &[self.operand(inst, 0)])?;
        self.define(inst, &[old]);
        Ok(())
    }

    /// `ds.ordered.add` and `ds.ordered.swap`, which waves run in the order of their launch.
    pub(super) fn ordered_count(&mut self, inst: &Inst, swaps: bool) -> Result<()> {
        self.require_gds()?;
        let generation = self.target.generation();
        let [index, releases, is_done] = [5, 6, 7].map(|position| self.immediate(inst, position));
        let (counter, count) = (index & 0xff_ffff, index >> 24);
        let counts = if generation >= Generation::Gfx10 { 1..=4 } else { 0..=0 };
        if counter > 63 || !counts.contains(&count) || is_done > releases {
            return Err(Error::invalid("these are not the operands of an ordered counter").with_remedy(
                "give a counter below 64, from GFX10 on plus 1 to 4 dwords times 2^24; a wave that is done must also release",
            ));
        }
        let stage = match self.abi.info.call_conv {
            _ if generation >= Generation::Gfx11 => 0,
            CallConv::Ps => 1,
            CallConv::Vs => 2,
            CallConv::Gs => 3,
            CallConv::Cs => 0,
            _ => return Err(self.lacks("ordered counter for this stage")),
        };
        let control = releases
            | is_done << 1
            | stage << 2
            | u32::from(swaps) << 4
            | count.saturating_sub(1) << 6;
        let modifiers =
            Modifiers::NONE.with(Flags::GDS).with_offset((counter << 2 | control << 8) as i32);
        let old = self.stateful(
            ds_ordered_count,
            &[Vgpr, M0],
            1,
            modifiers,
            &[self.operand(inst, 1), self.operand(inst, 0)],
        )?;
        self.define(inst, &[old]);
        Ok(())
    }

    /// Adds to or subtracts from one of GFX11's streamout registers.
    pub(super) fn streamout_register(&mut self, inst: &Inst, opcode: Opcode) -> Result<()> {
        let offset = self.immediate_up_to(inst, 1, "streamout register at the byte", 63)?;
        let modifiers = Modifiers::NONE.with(Flags::GDS).with_offset(offset.into());
        let amount = self.b.unique(Op::ReadFirstLane, Kind::Word, &[self.operand(inst, 0)]);
        let old = self.stateful(opcode, &[Vgpr, Vgpr], 2, modifiers, &[Value::ABSENT, amount])?;
        self.define(inst, &old.pair()[..inst.ty.words()]);
        Ok(())
    }

    /// GFX12's streamout: an addition to the upper word, if the lower holds the wave's ticket.
    pub(super) fn ordered_add(&mut self, inst: &Inst) -> Result<()> {
        let place = self.place(address_space::GLOBAL, &self.words(inst.operands[0]), 8)?;
        let action = Action::Atomic {
            opcodes: [self.require(global_atomic_ordered_add_b64)?; 2],
            results: 2,
        };
        let access = Access {
            action,
            flags: AccessFlags::ALONE | AccessFlags::ORDERED,
            least_words: 2,
            ..place.access
        };
        let node = self.access(access, place.address(), &self.words(inst.operands[1]));
        let old = self.parts(node, 2);
        self.define(inst, &old);
        Ok(())
    }

    /// The result's first word is the new address, in the old one's register.
    pub(super) fn ray_stack(&mut self, inst: &Inst, opcode: Opcode) -> Result<()> {
        let args: Words =
            inst.operands[..3].iter().flat_map(|&operand| self.words(operand)).collect();
        let needs: &[Need] =
            if args.len() == 6 { &[Tied, Vgpr, Vgprs(4)] } else { &[Tied, Vgpr, Vgprs(8)] };
        let modifiers = Modifiers::NONE.with_offset((self.immediate(inst, 3) as u16).into());
        let popped = inst.ty.words() as u32;
        let node = self.stateful(opcode, needs, 1 + popped as u8, modifiers, &args)?;
        let words: Words = (1..=popped).chain([0]).map(|index| node.part(index)).collect();
        self.define(inst, &words);
        Ok(())
    }

    /// `lds.direct.load`, which writes whole quads, active or not.
    pub(super) fn direct_load(&mut self, inst: &Inst) -> Result<()> {
        let op = MachineOp {
            effects: Effects::READS_LDS,
            ..MachineOp::vector(self.require(lds_direct_load)?, &[M0])
        };
        if inst.ty.bits() > 32 {
            return Err(Error::invalid("a direct load gives at most 32 bits")
                .with_remedy("load each word by itself"));
        }
        // It takes another way to LDS than the stores before it.
        let counts = [63, 63, 0].map(|count| self.b.word(count));
        self.machine(MachineOp::barrier(Pseudo::Wait, &[Need::Constant; 3]), &counts);
        let everywhere = self.machine(op, &[self.operand(inst, 0)]);
        self.b.graph[everywhere].marks |= Marks::WHOLE_WAVE;
        let word = self.b.unique(Op::FromWholeWave, Kind::Word, &[everywhere]);
        self.b.graph.whole_wave_results.push(word);
        self.define_raw(inst, &[word]);
        Ok(())
    }

    /// A load whose lanes land side by side in LDS. The operands are the source, the LDS address and
    /// the size; a buffer's index and offsets; and last an offset for both sides and the cache policy.
    pub(super) fn load_into_lds(&mut self, inst: &Inst, is_buffer: bool) -> Result<()> {
        let (count, bytes) = (inst.operands.len(), self.immediate(inst, 2));
        let (offset, policy) = (self.immediate(inst, count - 2), self.immediate(inst, count - 1));
        let (source, space) = (self.words(inst.operands[0]), self.space_of(inst.operands[0]));
        // An instruction's own offset would move both addresses, so it stays 0.
        let buffer_place = |this: &mut Self, descriptor: &[Value], index, variable, scalar| {
            let variable = this.b.alu_imm(v_add_nc_u32, variable, offset);
            Place::new(Space::Buffer, &[descriptor, &[index, variable, scalar]].concat(), 0)
        };
        let place = match space {
            _ if is_buffer => {
                let index = if count == 8 { self.operand(inst, 3) } else { Value::ABSENT };
                let [variable, scalar] = [4, 3].map(|back| self.operand(inst, count - back));
                buffer_place(self, &source, index, variable, scalar)
            }
            address_space::BUFFER_FAT => {
                buffer_place(self, &source[1..], Value::ABSENT, source[0], Value::ZERO)
            }
            address_space::FLAT | address_space::GLOBAL | address_space::CONSTANT => {
                let offset = self.constant(i64::from(offset as i32) as u64);
                let [low, high] = self.add64([source[0], source[1]], offset);
                Place::new(Space::Global, &[low, high, Value::ZERO], 0)
            }
            _ => {
                return Err(Error::invalid(format!(
                    "address space {space} cannot be loaded into LDS"
                ))
                .with_remedy("use address space 1 (global) or 7 (buffer)"));
            }
        };
        let opcode = self.opcode_into_lds(place.access.space, bytes)?;
        let flags = AccessFlags::ALONE | AccessFlags::ORDERED | AccessFlags::INTO_LDS;
        let (action, cache) =
            (Action::Single { opcode, results: 0 }, self.intrinsic_policy(policy, false));
        let destination = self.b.alu_imm(v_add_nc_u32, self.operand(inst, 1), offset);
        self.access(
            Access { action, flags, cache, ..place.access },
            place.address(),
            &[destination],
        );
        Ok(())
    }

    fn opcode_into_lds(&self, space: Space, bytes: u32) -> Result<Opcode> {
        let (family, target) = (VectorMemory::of(space, self.target), self.target);
        let is_there = target.generation() < Generation::Gfx11
            && (space == Space::Buffer || family == VectorMemory::Global);
        if !(is_there
            && (matches!(bytes, 1 | 2 | 4)
                || matches!(bytes, 12 | 16) && target.has(Feature::Gfx950Insts)))
        {
            return Err(self.lacks(format_args!("such load of {bytes} bytes into LDS")));
        }
        Ok(match bytes {
            _ if space == Space::Buffer || !target.has(Feature::Gfx940Insts) => {
                family.opcode(false, bytes)
            }
            1 => global_load_lds_ubyte,
            2 => global_load_lds_ushort,
            4 => global_load_lds_dword,
            12 => global_load_lds_dwordx3,
            _ => global_load_lds_dwordx4,
        })
    }
}
