//! Operations across the lanes of a wave, and on which of them run.

use super::{Inst, Lowerer, Pair, Words};
use crate::machine::InstFlags;
use crate::scalar::Need::{self, M0Operand, SgprOrInline, Tied, Vgpr};
use crate::scalar::{Kind, MachineOp, Marks, Op, Value};
use crate::{Error, Result};
use smallvec::SmallVec;
use texelc_ir::{CallConv, FloatPredicate, IntPredicate};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Feature, Flags, Form, Generation, Modifiers};

impl Lowerer<'_> {
    /// A boolean that follows from which lanes run, and from any operand.
    pub(super) fn lane_query(&mut self, inst: &Inst, op: Op) -> Result<()> {
        let mut args =
            inst.operands.first().map_or_else(Words::new, |&operand| self.words(operand));
        if op == Op::FromMask {
            args.resize(self.mask_words(), Value::ZERO);
        }
        let mask = self.b.unique(op, Kind::Bool, &args);
        self.define(inst, &[mask]);
        Ok(())
    }

    /// The soft form takes whole quads only where something else asks for them.
    pub(super) fn whole_quad_value(&mut self, inst: &Inst, is_needed: bool) -> Result<()> {
        self.map_words(
            inst,
            |this, [word]| if is_needed { this.in_whole_quads(word) } else { word },
        );
        Ok(())
    }

    pub(super) fn strict_value(&mut self, inst: &Inst, in_quads: bool) -> Result<()> {
        self.map_any_words(inst, [0], |this, word| {
            let word = this.b.unique(Op::FromWholeWave, Kind::Word, &word);
            this.b.graph.whole_wave_results.push(word);
            if !in_quads {
                return word;
            }
            this.b.graph[word].marks |= Marks::IN_QUADS;
            this.in_whole_quads(word)
        })
    }

    pub(super) fn set_inactive(&mut self, inst: &Inst) -> Result<()> {
        self.map_any_words(inst, [0, 1], |this, words| {
            let merged = this.b.unique(Op::SetInactive, Kind::Word, &words);
            this.b.graph[merged].marks |= Marks::WHOLE_WAVE;
            merged
        })
    }

    pub(super) fn read_first_lane(&mut self, inst: &Inst) -> Result<()> {
        self.map_any_words(inst, [0], |this, word| {
            this.b.unique(Op::ReadFirstLane, Kind::Word, &word)
        })
    }

    fn mask_words(&self) -> usize {
        self.target.wave_size() as usize / 32
    }

    fn in_whole_quads(&mut self, word: Value) -> Value {
        let marker = self.b.unique(Op::Copy, self.b.graph[word].kind, &[word]);
        self.needs_whole_quads(marker);
        marker
    }

    /// Defines the result word by word from the operands at `positions`, with booleans as words.
    fn map_any_words<const N: usize>(
        &mut self,
        inst: &Inst,
        positions: [usize; N],
        mut compute: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) -> Result<()> {
        let operands = positions.map(|position| self.raw_words(inst.operands[position]));
        let words: Words = (0..operands[0].len())
            .map(|index| compute(self, std::array::from_fn(|n| operands[n][index])))
            .collect();
        self.define_raw(inst, &words);
        Ok(())
    }

    pub(super) fn kill(&mut self, inst: &Inst, op: Op) -> Result<()> {
        if op == Op::Demote && self.abi.info.call_conv != CallConv::Ps {
            return Err(Error::invalid("only a pixel shader has helper lanes to demote to")
                .with_remedy("make the function amdgpu_ps"));
        }
        let keep = self.operand(inst, 0);
        if keep != Value::TRUE {
            let block = self.b.block();
            self.b.root(op, &[keep]);
            self.b.graph.blocks[block].kills = true;
        }
        Ok(())
    }

    pub(super) fn init_exec(&mut self, lanes: Pair) {
        self.b.root(Op::InitExec, &lanes[..self.mask_words()]);
    }

    /// The mask of as many lanes as the seven bits of `input` from `shift` on say.
    pub(super) fn first_lanes(&mut self, input: Value, shift: u32) -> Pair {
        let [shift, seven, ones] = [shift, 7, !0].map(|bits| self.b.word(bits));
        let count = self.b.alu(v_bfe_u32, &[input, shift, seven]);
        let idle = self.shift64(texelc_ir::BinaryOp::Shl, [ones; 2], count);
        let is_full = self.b.alu_imm(v_cmp_ge_u32, count, 64);
        let active = idle.map(|word| self.b.alu(v_not_b32, &[word]));
        self.choose(is_full, [ones; 2], active)
    }

    /// The prologue has done what the call asks, if it is in its place.
    pub(super) fn check_exec_set_up(&self) -> Result<()> {
        match self.is_in_entry() {
            true => Ok(()),
            false => Err(Error::unsupported("exec can be set up only in the first block")
                .with_remedy("move the call there")),
        }
    }

    /// The mask of the active lanes in which the condition holds.
    pub(super) fn lanes_where(&mut self, condition: Value) -> Words {
        let mask = self.b.unique(Op::Ballot, Kind::Tuple, &[condition]);
        self.parts(mask, self.mask_words() as u32)
    }

    pub(super) fn ballot(&mut self, inst: &Inst, condition: Value) -> Result<()> {
        let mut words = self.lanes_where(condition);
        words.resize(inst.ty.words(), Value::ZERO);
        self.define(inst, &words);
        Ok(())
    }

    pub(super) fn compare_mask(&mut self, inst: &Inst, of_floats: bool) -> Result<()> {
        let (operands, number) = (inst.operands, self.immediate(inst, 2) as usize);
        let (bits, a, b) =
            (self.ty(operands[0]).bits(), self.lanes(operands[0])?[0], self.lanes(operands[1])?[0]);
        let condition = if of_floats {
            FloatPredicate::ALL
                .get(number)
                .map(|&predicate| self.compare_floats(predicate, bits, a, b))
        } else {
            IntPredicate::ALL
                .get(number.wrapping_sub(32))
                .map(|&predicate| self.compare_integers(predicate, bits, a, b))
        };
        let condition = condition.ok_or_else(|| {
            Error::invalid(format!("{number} is not a predicate"))
                .with_remedy("floats take 0 to 15, and integers 32 to 41")
        })?;
        self.ballot(inst, condition)
    }

    pub(super) fn write_lane(&mut self, inst: &Inst) -> Result<()> {
        let needs: &[Need] = match v_writelane_b32.bus_room(Form::E64, self.target).holds(2, 0) {
            true => &[SgprOrInline, SgprOrInline, Tied],
            false => &[SgprOrInline, M0Operand, Tied],
        };
        self.exchange(inst, MachineOp::vector(v_writelane_b32, needs), &[0, 1, 2])
    }

    pub(super) fn permute_rows(&mut self, inst: &Inst, opcode: Opcode) -> Result<()> {
        let mut op =
            MachineOp::vector(self.require(opcode)?, &[Vgpr, SgprOrInline, SgprOrInline, Tied]);
        op.modifiers.flags.set(Flags::FI, self.immediate(inst, 4) != 0);
        op.modifiers.flags.set(Flags::BOUND_CTRL, self.immediate(inst, 5) != 0);
        self.exchange(inst, op, &[1, 2, 3, 0])
    }

    pub(super) fn swap_halves(&mut self, inst: &Inst) -> Result<()> {
        let op = MachineOp::vector(self.require(v_permlane64_b32)?, &[Vgpr]);
        if self.target.is_wave32() {
            // There is no other half to swap with.
            self.map_words(inst, |_, [word]| word);
            return Ok(());
        }
        self.exchange(inst, op, &[0])
    }

    pub(super) fn swizzle(&mut self, inst: &Inst) -> Result<()> {
        let pattern = Modifiers::NONE.with_offset((self.immediate(inst, 1) as u16).into());
        self.exchange(inst, MachineOp::vector(ds_swizzle_b32, &[Vgpr]).with(pattern), &[0])
    }

    pub(super) fn dpp8(&self, inst: &Inst) -> Result<MachineOp> {
        if !self.target.has(Feature::Dpp8) {
            return Err(self.lacks("eight-lane DPP"));
        }
        let op = MachineOp { flags: InstFlags::DPP8, ..MachineOp::vector(v_mov_b32, &[Vgpr]) };
        Ok(op.with(Modifiers::NONE.with_dpp8(self.immediate(inst, 1) & 0xff_ffff)))
    }

    /// Runs `op` on each word. `order` gives the operand for each of its needs.
    pub(super) fn exchange(&mut self, inst: &Inst, op: MachineOp, order: &[usize]) -> Result<()> {
        let operands: SmallVec<[Words; 4]> =
            order.iter().map(|&position| self.raw_words(inst.operands[position])).collect();
        let mut words = Words::new();
        for index in 0..inst.ty.bits().div_ceil(32) as usize {
            let args: Words =
                operands.iter().map(|operand| operand[index.min(operand.len() - 1)]).collect();
            let word = self.machine(op, &args);
            self.b.graph.lane_moves.extend(op.flags.contains(InstFlags::DPP).then_some(word));
            words.push(word);
        }
        self.define_raw(inst, &words);
        Ok(())
    }

    /// The control is operand number `at`, and the masks and `bound_ctrl` follow it.
    pub(super) fn dpp(&self, inst: &Inst, at: usize) -> Result<MachineOp> {
        if !self.target.has(Feature::Dpp) {
            return Err(self.lacks("DPP"));
        }
        let [control, rows, banks, writes_zero] =
            [0, 1, 2, 3].map(|index| self.immediate(inst, at + index));
        let is_new = self.target.generation() >= Generation::Gfx10;
        let is_known = match control {
            ..=0xff | 0x101..=0x10f | 0x111..=0x11f | 0x121..=0x12f | 0x140 | 0x141 => true,
            0x130 | 0x134 | 0x138 | 0x13c | 0x142 | 0x143 => !is_new,
            0x150..=0x15f => is_new || self.target.has(Feature::Gfx90aInsts),
            0x160..=0x16f => is_new,
            _ => false,
        };
        if !is_known {
            return Err(self.lacks(format_args!("DPP control {control:#x}")));
        }
        let mut modifiers = Modifiers::NONE
            .with_dpp_ctrl(control as u16)
            .with_row_mask(rows as u8 & 15)
            .with_bank_mask(banks as u8 & 15);
        modifiers.flags.set(Flags::BOUND_CTRL, writes_zero != 0);
        Ok(MachineOp {
            flags: InstFlags::DPP,
            modifiers,
            ..MachineOp::vector(v_mov_b32, &[Vgpr, Tied])
        })
    }
}
