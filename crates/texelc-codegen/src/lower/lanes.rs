//! Operations across the lanes of a wave, and on which of them run.

use super::{Lowerer, Words};
use crate::generic::{self, Inst};
use crate::machine::InstFlags;
use crate::scalar::Need::{self, M0Operand, SgprOrInline, Tied, Vgpr};
use crate::scalar::{Kind, MachineOp, Marks, Op, Value};
use crate::{Error, Result};
use texelc_ir::Intrinsic::{self, *};
use texelc_ir::{CallConv, FloatPredicate, IntPredicate};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Feature, Flags, Generation, Modifiers};

impl Lowerer<'_> {
    /// Returns `None` for any other intrinsic.
    pub(super) fn lane_intrinsic(
        &mut self,
        inst: &Inst,
        intrinsic: Intrinsic,
    ) -> Option<Result<()>> {
        match intrinsic {
            Kill | WqmDemote => {
                return Some(
                    self.kill(inst, if intrinsic == Kill { Op::Kill } else { Op::Demote }),
                );
            }
            Permlane64 if self.target.is_wave32() && v_permlane64_b32.is_available(self.target) => {
                // There is no other half to swap with.
                self.map_words(inst, |_, [word]| word)
            }
            ICmpMask | FCmpMask => return Some(self.compare_mask(inst)),
            ReadLane | WriteLane | MovDpp | UpdateDpp | MovDpp8 | Permlane16 | PermlaneX16
            | Permlane64 | DsSwizzle | DsPermute | DsBpermute => {
                return Some(self.exchange(inst, intrinsic));
            }
            InitExec | InitExecFromInput if self.origins[self.b.block as usize] != 0 => {
                return Some(Err(Error::new("exec can be set up only in the first block")
                    .with_remedy("move the call there")));
            }
            InitExec | InitExecFromInput => {}
            PsLive | LiveMask | WqmVote | InverseBallot => {
                let (op, mut args) = match intrinsic {
                    WqmVote => (Op::QuadAny, self.words(self.function.operands(inst)[0])),
                    InverseBallot => (Op::FromMask, self.words(self.function.operands(inst)[0])),
                    _ => (Op::IsLive, Words::new()),
                };
                if op == Op::FromMask {
                    args.resize(self.mask_words(), Value::ZERO);
                }
                let mask = self.b.unique(op, Kind::Bool, 0, &args);
                self.define(inst.def, &[mask]);
            }
            Ballot => self.ballot(inst, self.operand(inst, 0)),
            SoftWqm => self.map_words(inst, |_, [word]| word),
            Wqm => self.map_words(inst, |this, [word]| this.in_whole_quads(word)),
            StrictWwm | StrictWqm => self.map_any_words(inst, [0], |this, [word]| {
                let word = this.b.unique(Op::FromWholeWave, Kind::Word, 0, &[word]);
                if intrinsic == StrictWwm {
                    return word;
                }
                this.b.graph[word].marks |= Marks::IN_QUADS;
                this.in_whole_quads(word)
            }),
            SetInactive => self.map_any_words(inst, [0, 1], |this, words| {
                let merged = this.b.unique(Op::SetInactive, Kind::Word, 0, &words);
                this.b.graph[merged].marks |= Marks::WHOLE_WAVE;
                merged
            }),
            ReadFirstLane => self.map_any_words(inst, [0], |this, word| {
                this.b.unique(Op::ReadFirstLane, Kind::Word, 0, &word)
            }),
            _ => return None,
        }
        Some(Ok(()))
    }

    fn mask_words(&self) -> usize {
        self.target.wave_size() as usize / 32
    }

    fn in_whole_quads(&mut self, word: Value) -> Value {
        let marker = self.b.unique(Op::Copy, self.b.graph[word].kind, 0, &[word]);
        self.needs_whole_quads(marker);
        marker
    }

    /// Defines the result word by word from the operands at `positions`, with booleans as words.
    fn map_any_words<const N: usize>(
        &mut self,
        inst: &Inst,
        positions: [usize; N],
        mut compute: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) {
        let operands =
            positions.map(|position| self.raw_words(self.function.operands(inst)[position]));
        let words: Words = (0..operands[0].len())
            .map(|index| compute(self, std::array::from_fn(|n| operands[n][index])))
            .collect();
        self.define_raw(inst.def, &words);
    }

    fn kill(&mut self, inst: &Inst, op: Op) -> Result<()> {
        if op == Op::Demote && self.info.call_conv != CallConv::Ps {
            return Err(Error::new("only a pixel shader has helper lanes to demote to")
                .with_remedy("make the function amdgpu_ps"));
        }
        let keep = self.operand(inst, 0);
        if keep != Value::TRUE {
            self.b.root(op, 0, &[keep]);
            self.b.graph.blocks[self.b.block as usize].kills = true;
        }
        Ok(())
    }

    pub(super) fn init_exec(&mut self, inst: &Inst) {
        let words = if inst.op == generic::Op::Intrinsic(InitExec) {
            self.lane(self.function.operands(inst)[0], 0)
        } else {
            let [shift, seven, ones] =
                [self.immediate(inst, 1), 7, !0].map(|bits| self.b.word(bits));
            let count = self.b.alu(v_bfe_u32, &[self.operand(inst, 0), shift, seven]);
            let idle = self.shift64(texelc_ir::BinaryOp::Shl, [ones; 2], count);
            let is_full = self.b.alu_imm(v_cmp_ge_u32, count, 64);
            let active = idle.map(|word| self.b.alu(v_not_b32, &[word]));
            self.choose(is_full, [ones; 2], active)
        };
        self.b.root(Op::InitExec, 0, &words[..self.mask_words()]);
    }

    fn ballot(&mut self, inst: &Inst, condition: Value) {
        let (mask, mut words) =
            (self.b.unique(Op::Ballot, Kind::Tuple, 0, &[condition]), Words::new());
        self.push_parts(&mut words, mask, self.mask_words() as u32);
        words.resize(self.word_count(inst.def), Value::ZERO);
        self.define_raw(inst.def, &words);
    }

    fn compare_mask(&mut self, inst: &Inst) -> Result<()> {
        let (operands, number) = (self.function.operands(inst), self.immediate(inst, 2) as usize);
        let (bits, a, b) = (
            self.function.ty(operands[0]).bits(),
            self.lanes(operands[0])?[0],
            self.lanes(operands[1])?[0],
        );
        let condition = if inst.op == generic::Op::Intrinsic(FCmpMask) {
            FloatPredicate::ALL
                .get(number)
                .map(|&predicate| self.compare_floats(predicate, bits, a, b))
        } else {
            IntPredicate::ALL
                .get(number.wrapping_sub(32))
                .map(|&predicate| self.compare_integers(predicate, bits, a, b))
        };
        let condition = condition.ok_or_else(|| {
            Error::new(format!("{number} is not a predicate"))
                .with_remedy("floats take 0 to 15, and integers 32 to 41")
        })?;
        self.ballot(inst, condition);
        Ok(())
    }

    fn exchange(&mut self, inst: &Inst, intrinsic: Intrinsic) -> Result<()> {
        let vector = |opcode: Opcode, needs: &'static [Need]| {
            self.require(opcode).map(|opcode| MachineOp::vector(opcode, needs))
        };
        // `order` gives the operand for each need.
        let (op, order): (MachineOp, &[usize]) = match intrinsic {
            ReadLane => (MachineOp::scalar(v_readlane_b32, &[Vgpr, SgprOrInline], 1), &[0, 1]),
            WriteLane if self.target.constant_bus_limit() == 1 => {
                (vector(v_writelane_b32, &[SgprOrInline, M0Operand, Tied])?, &[0, 1, 2])
            }
            WriteLane => {
                (vector(v_writelane_b32, &[SgprOrInline, SgprOrInline, Tied])?, &[0, 1, 2])
            }
            MovDpp => (self.dpp(inst, 1)?, &[0, 0]),
            UpdateDpp => (self.dpp(inst, 2)?, &[1, 0]),
            MovDpp8 if self.target.has(Feature::Dpp8) => {
                let op = MachineOp { flags: InstFlags::DPP8, ..vector(v_mov_b32, &[Vgpr])? };
                (op.with(Modifiers::NONE.with_dpp8(self.immediate(inst, 1) & 0xff_ffff)), &[0])
            }
            MovDpp8 => return Err(self.lacks("eight-lane DPP")),
            Permlane16 | PermlaneX16 => {
                let opcode =
                    if intrinsic == Permlane16 { v_permlane16_b32 } else { v_permlanex16_b32 };
                let mut op = vector(opcode, &[Vgpr, SgprOrInline, SgprOrInline, Tied])?;
                op.modifiers.flags.set(Flags::FI, self.immediate(inst, 4) != 0);
                op.modifiers.flags.set(Flags::BOUND_CTRL, self.immediate(inst, 5) != 0);
                (op, &[1, 2, 3, 0])
            }
            Permlane64 => (vector(v_permlane64_b32, &[Vgpr])?, &[0]),
            DsSwizzle => (
                vector(ds_swizzle_b32, &[Vgpr])?
                    .with(Modifiers::NONE.with_offset(self.immediate(inst, 1) as u16 as i32)),
                &[0],
            ),
            DsPermute => (vector(ds_permute_b32, &[Vgpr, Vgpr])?, &[0, 1]),
            _ => (vector(ds_bpermute_b32, &[Vgpr, Vgpr])?, &[0, 1]),
        };
        let operands: Vec<Words> = order
            .iter()
            .map(|&position| self.raw_words(self.function.operands(inst)[position]))
            .collect();
        let mut words = Words::new();
        for index in 0..self.function.ty(inst.def).bits().div_ceil(32) as usize {
            let args: Words =
                operands.iter().map(|operand| operand[index.min(operand.len() - 1)]).collect();
            words.push(self.machine(op, &args));
        }
        self.define_raw(inst.def, &words);
        Ok(())
    }

    /// The control is operand number `at`, and the masks and `bound_ctrl` follow it.
    fn dpp(&self, inst: &Inst, at: usize) -> Result<MachineOp> {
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
