//! Turns allocated machine IR into hardware instructions.

mod arithmetic;
mod assembly;
mod copies;
mod operands;
mod ordering;
mod recipes;
mod scratch;
mod waterfall;

use super::code::{BlockId, Code, Exit};
use super::node::{AND_SAVEEXEC, MOV, Node, Note, Reference, Symbol, exec, for_mask, immediate};
use super::registers::RegSet;
use crate::abi::FunctionInfo;
use crate::machine::{self, Condition, InstFlags, Op, Pseudo, slots};
use crate::table::Table;
use crate::{Error, Options, Os, Result};
use texelc_ir::CallConv;
use texelc_isa::elf::RelocationKind;
use texelc_isa::{
    Feature, Flags, Form, Generation, Inst, Modifiers, Opcode, Operand, Special, Target,
};

/// Names a block in an exit until its place is known.
type Label = BlockId;

fn label_of(block: machine::BlockId) -> Label {
    BlockId(block.0)
}

#[derive(Debug, Default)]
pub struct Buffers {
    /// The block of each label.
    places: Table<Label, BlockId>,
    copies: copies::Buffers,
    recipes: recipes::Recipes,
}

/// The lanes that exec holds, where the expansion has saved the program's own mask.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lanes {
    Own,
    All,
    /// The quads that have one of the program's own.
    Quads,
    /// The program's own, within this mask.
    Within(Operand),
}

struct Expander<'a> {
    function: &'a machine::Function,
    info: &'a FunctionInfo,
    target: Target,
    os: Os,
    general_paths: bool,
    arithmetic: arithmetic::Arithmetic<'a>,
    code: &'a mut Code,
    buffers: &'a mut Buffers,
    lanes: Lanes,
    no_lanes_exit: Option<Label>,
    epilog: Option<Label>,
    returned: RegSet,
}

pub fn run(
    function: &machine::Function,
    info: &FunctionInfo,
    options: &Options,
    code: &mut Code,
    buffers: &mut Buffers,
) -> Result<()> {
    code.clear();
    code.origins.reset(function.origins.is_on());
    code.nodes.reserve(function.insts.len() * 5 / 4 + 16);
    buffers.recipes.prepare(info.target);
    buffers.places.reset(function.blocks.len(), BlockId::ENTRY);
    let (target, lanes, returned) = (info.target, Lanes::Own, RegSet::EMPTY);
    Expander {
        function,
        info,
        target,
        os: options.os,
        general_paths: options.general_paths,
        arithmetic: arithmetic::Arithmetic::new(function, target),
        code,
        buffers,
        lanes,
        no_lanes_exit: None,
        epilog: None,
        returned,
    }
    .function()
}

/// The first of the SGPRs that allocation leaves to this folder. It promises a lane mask's worth.
pub fn spare_sgprs(resources: &machine::Resources) -> u32 {
    match resources.exec_save {
        Some(register) => register.0.into(),
        None => u32::from(resources.sgprs.max(resources.input_sgprs)).next_multiple_of(2),
    }
}

impl Expander<'_> {
    fn function(&mut self) -> Result<()> {
        let blocks = &self.function.blocks;
        // Blocks that allocation added for an edge's copies go right after their predecessor.
        let is_edge = |block: &&machine::Block| {
            matches!((block.exit, &block.linear_preds[..]), (machine::Exit::Jump(_), &[pred])
                if matches!(blocks[pred].exit, machine::Exit::Branch { .. }))
        };
        let first_edge = blocks.len() - blocks.values().rev().take_while(is_edge).count();
        self.scratch_prologue()?;
        for (id, block) in blocks.iter().take(first_edge) {
            self.block(id, false)?;
            if let machine::Exit::Branch { taken, otherwise, .. } = block.exit {
                let leads_on =
                    matches!(blocks[taken].exit, machine::Exit::Jump(to) if to == id.next());
                for edge in if leads_on { [otherwise, taken] } else { [taken, otherwise] } {
                    if edge.0 as usize >= first_edge {
                        self.block(edge, true)?;
                    }
                }
            }
        }
        if let Some(label) = self.no_lanes_exit {
            self.place(label);
            self.exit_without_lanes();
        }
        if let Some(label) = self.epilog {
            self.place(label);
            let reads = self.returned | RegSet::of(exec(self.target));
            let node = self.push(immediate(Opcode::s_nop, 0));
            (node.note, node.reads) = (Note::Epilog, reads);
            self.code.end_block(Exit::Epilog);
        }
        for block in self.code.blocks.values_mut() {
            block.exit.retarget(|label| self.buffers.places[label]);
        }
        Ok(())
    }

    fn block(&mut self, id: machine::BlockId, is_edge: bool) -> Result<()> {
        let block = &self.function.blocks[id];
        self.place(label_of(id));
        let (mut rest, mut copies) = (self.function.block_insts(block), 0);
        while let Some(next) = rest.first() {
            let mut run = rest;
            if self.code.origins.is_on() {
                let origin = || self.function.origins.of(next.first as usize);
                self.code.origins.mark(self.code.nodes.len(), origin);
                run = &rest[..1];
            }
            if let (Op::Real(opcode), Lanes::Own, false) = (next.op, self.lanes, self.general_paths)
            {
                let recipes = &mut self.buffers.recipes;
                if recipes.learn(opcode, self.target)
                    && let done @ 1.. = self.arithmetic.expand(run, recipes, self.code)
                {
                    rest = &rest[done..];
                    continue;
                }
            }
            self.instruction(next)?;
            copies += u32::from(next.is(Pseudo::Copy));
            if next.flags.contains(InstFlags::AWAITED) {
                self.await_access(next);
            }
            rest = &rest[1..];
        }
        self.code.origins.mark(self.code.nodes.len(), || None);
        self.set_lanes(Lanes::Own)?;
        let exit = match block.exit {
            machine::Exit::EndProgram => {
                self.push(immediate(Opcode::s_endpgm, 0));
                Exit::End
            }
            machine::Exit::Epilog => {
                let epilog = self.epilog.unwrap_or_else(|| self.new_label());
                self.epilog = Some(epilog);
                Exit::Jump(epilog)
            }
            machine::Exit::Jump(target) => Exit::Jump(label_of(target)),
            machine::Exit::Branch { condition, taken, otherwise } => {
                let test = match condition {
                    Condition::Scc => Opcode::s_cbranch_scc1,
                    Condition::ExecZero => Opcode::s_cbranch_execz,
                };
                Exit::Branch { test, taken: label_of(taken), otherwise: label_of(otherwise) }
            }
        };
        let ended = self.code.end_block(exit);
        (ended.is_edge, ended.has_copies) = (is_edge, copies > 1);
        Ok(())
    }

    fn new_label(&mut self) -> Label {
        self.buffers.places.push(BlockId::ENTRY)
    }

    /// Gives `label` to the block that is being filled.
    fn place(&mut self, label: Label) {
        self.buffers.places[label] = self.code.blocks.next_key();
    }

    /// Ends the block with a branch that otherwise runs on into a new one.
    fn branch(&mut self, test: Opcode, taken: Label) {
        let otherwise = self.new_label();
        self.code.end_block(Exit::Branch { test, taken, otherwise });
        self.place(otherwise);
    }

    #[inline]
    fn push(&mut self, inst: Inst) -> &mut Node {
        self.code.push(inst, self.target)
    }

    /// Adds an instruction with one result, in its shortest form.
    fn emit(&mut self, opcode: Opcode, def: Operand, sources: &[Operand]) -> &mut Node {
        let mut inst = Inst::new(opcode, &[def], sources);
        super::shrink::shorten(&mut inst, self.target);
        self.push(inst)
    }

    fn emit_mask(&mut self, opcodes: [Opcode; 2], def: Operand, sources: &[Operand]) {
        self.emit(for_mask(opcodes, self.target), def, sources);
    }

    /// `dwords` of the SGPRs that no value lives in, from the `skip`-th on.
    fn spare(&self, skip: u8, dwords: u8) -> Result<Operand> {
        let resources = &self.function.resources;
        let first = spare_sgprs(resources) + u32::from(skip);
        let end = match resources.exec_save {
            Some(register) => u32::from(register.0) + self.target.wave_size() / 32,
            None => self.target.addressable_sgprs(),
        };
        if first + u32::from(dwords) > end {
            return Err(Error::limit(
                "the shader leaves no scalar register free for its spill code",
            )
            .with_remedy(
                "use fewer uniform values at once, or less than 4 KiB of scratch memory",
            ));
        }
        Ok(Operand::sgprs(first, dwords))
    }

    /// Changes exec for the next instructions. [`Lanes::Quads`] and [`Lanes::Within`] clobber SCC.
    #[inline(always)]
    fn set_lanes(&mut self, lanes: Lanes) -> Result<()> {
        if lanes == self.lanes { Ok(()) } else { self.change_lanes(lanes) }
    }

    #[cold]
    fn change_lanes(&mut self, lanes: Lanes) -> Result<()> {
        let exec = exec(self.target);
        let saved = self.spare(0, exec.dwords)?;
        if std::mem::replace(&mut self.lanes, lanes) != Lanes::Own {
            self.emit_mask(MOV, exec, &[saved]);
        }
        match lanes {
            Lanes::Own => {}
            Lanes::All => {
                self.emit_mask(MOV, saved, &[exec]);
                self.emit_mask(MOV, exec, &[Operand::int(-1)]);
            }
            Lanes::Quads => {
                self.emit_mask(MOV, saved, &[exec]);
                self.emit_mask([Opcode::s_wqm_b32, Opcode::s_wqm_b64], exec, &[exec]);
            }
            Lanes::Within(mask) => self.emit_mask(AND_SAVEEXEC, saved, &[mask]),
        }
        Ok(())
    }

    #[inline(never)]
    fn instruction(&mut self, inst: &machine::Inst) -> Result<()> {
        let (defs, mut sources) = (self.function.defs(inst), self.function.sources(inst));
        let mut lanes = Lanes::Own;
        if inst.flags.contains(InstFlags::WHOLE_WAVE) {
            lanes =
                if inst.flags.contains(InstFlags::IN_QUADS) { Lanes::Quads } else { Lanes::All };
        } else if inst.flags.contains(InstFlags::EXACT)
            && let Some(mask) = slots(sources).last()
        {
            sources = &sources[..sources.len() - mask.len()];
            lanes = Lanes::Within(self.operand(mask, texelc_isa::OperandType::LaneMask)?);
        }
        let pseudo = match inst.op {
            Op::Real(opcode) if inst.flags.contains(InstFlags::WATERFALL) => {
                return self.waterfall(opcode, inst, defs, sources, lanes);
            }
            Op::Real(
                opcode @ (Opcode::ds_ordered_count
                | Opcode::ds_add_gs_reg_rtn
                | Opcode::ds_sub_gs_reg_rtn),
            ) => {
                self.set_lanes(lanes)?;
                return self.alone_in_gds(|this| this.real(opcode, inst, defs, sources));
            }
            Op::Real(opcode) => {
                self.set_lanes(lanes)?;
                return self.real(opcode, inst, defs, sources);
            }
            Op::Pseudo(Pseudo::Copy) => return self.parallel_copy(defs, sources, lanes),
            Op::Pseudo(pseudo) => pseudo,
        };
        self.set_lanes(lanes)?;
        let constant = |index: usize| match sources.get(index) {
            Some(source) if source.kind == machine::OperandKind::Constant => Ok(source.value),
            _ => Err(Error::internal(format_args!("{pseudo:?} lacks its constant {index}"))),
        };
        match pseudo {
            Pseudo::Arguments | Pseudo::Copy => {}
            Pseudo::Phi => return Err(Error::internal("a phi outlived register allocation")),
            Pseudo::Return => {
                for slot in slots(sources) {
                    self.returned.insert(self.registers(slot));
                }
            }
            Pseudo::ExitIfNoLanes => {
                let exit = self.no_lanes_exit.unwrap_or_else(|| self.new_label());
                self.no_lanes_exit = Some(exit);
                self.branch(Opcode::s_cbranch_scc0, exit);
            }
            Pseudo::GlobalAddress => {
                self.global_address(self.registers(defs), constant(0)?, constant(1)? != 0)
            }
            Pseudo::Aperture => {
                let base =
                    if constant(0)? != 0 { Special::SharedBase } else { Special::PrivateBase };
                self.emit(Opcode::s_mov_b64, self.registers(defs), &[Operand::special(base, 2)]);
            }
            Pseudo::ScratchLoad | Pseudo::ScratchStore => {
                self.scratch_access(defs, sources, inst.modifiers)?
            }
            Pseudo::Fence => self.fence(constant(0)? != 0, constant(1)? != 0, constant(2)?),
            Pseudo::SetDestination => {
                self.emit(
                    Opcode::v_mov_b32,
                    self.destinations()?,
                    &[Operand::int(constant(0)? as i32)],
                );
            }
            Pseudo::LanesBoundFor => {
                let sources = [self.registers(sources), self.destinations()?];
                self.push(
                    Inst::new(Opcode::v_cmp_eq_u32, &[self.registers(defs)], &sources)
                        .with_form(Form::E64),
                );
            }
            Pseudo::LoaderConstant => {
                let (symbol, kind) = (Symbol::Named(constant(0)?), RelocationKind::Abs32Lo);
                self.emit_reference(
                    Opcode::s_mov_b32,
                    self.registers(defs),
                    &[],
                    Reference { symbol, kind, addend: 0 },
                );
            }
            Pseudo::EndWave => self.end_wave(constant(0)? != 0),
            Pseudo::Assembly => self.assembly(defs, sources)?,
            Pseudo::Barrier => self.barrier(),
            Pseudo::Wait => self.explicit_wait([constant(0)?, constant(1)?, constant(2)?]),
        }
        Ok(())
    }

    fn destinations(&self) -> Result<Operand> {
        let register = self.function.resources.destinations;
        register
            .map(|register| operands::hardware(register, 1))
            .ok_or_else(|| Error::internal("no VGPR for destinations"))
    }

    /// Adds a scalar instruction whose last source the loader fills in.
    fn emit_reference(
        &mut self,
        opcode: Opcode,
        def: Operand,
        sources: &[Operand],
        reference: Reference,
    ) {
        let mut inst = Inst::new(opcode, &[def], sources);
        inst.srcs[sources.len()] = super::encode::PLACEHOLDER;
        self.push(inst).note = Note::Reference(reference);
    }

    fn global_address(&mut self, pair: Operand, global: u32, is_entry: bool) {
        use RelocationKind::*;
        let (low, high) = (part(pair, 0, 1), part(pair, 1, 1));
        let reference = |kind| Reference { symbol: Symbol::Global(global), kind, addend: 0 };
        if matches!(self.os, Os::Mesa3d | Os::AmdPal) {
            self.emit_reference(Opcode::s_mov_b32, low, &[], reference(Abs32Lo));
            self.emit_reference(Opcode::s_mov_b32, high, &[], reference(Abs32Hi));
            return;
        }
        // Encoding sets the addends, once it knows what stands between these.
        self.program_counter(pair);
        let kinds = if is_entry { [GotPcRel32Lo, GotPcRel32Hi] } else { [Rel32Lo, Rel32Hi] };
        self.emit_reference(Opcode::s_add_u32, low, &[low], reference(kinds[0]));
        self.emit_reference(Opcode::s_addc_u32, high, &[high], reference(kinds[1]));
    }

    fn program_counter(&mut self, pair: Operand) {
        self.emit(Opcode::s_getpc_b64, pair, &[]);
        if self.target.generation() >= Generation::Gfx12 {
            self.emit(Opcode::s_sext_i32_i16, part(pair, 1, 1), &[part(pair, 1, 1)]);
        }
    }

    /// A pixel shader owes the hardware one last export, even when all its lanes are killed.
    fn exit_without_lanes(&mut self) {
        const MRT0: u8 = 0;
        const MRTZ: u8 = 8;
        const NULL: u8 = 9;
        let generation = self.target.generation();
        let has_targets = self.info.color_export || self.info.depth_export;
        let lanes = exec(self.target);
        self.emit_mask(MOV, lanes, &[Operand::int(0)]);
        if self.info.call_conv == CallConv::Ps
            && self.target.has(Feature::Export)
            && (has_targets || generation < Generation::Gfx10)
        {
            let (to, flags) = match generation {
                _ if generation < Generation::Gfx11 => (NULL, Flags::DONE | Flags::VM),
                _ => (if self.info.color_export { MRT0 } else { MRTZ }, Flags::DONE),
            };
            let modifiers = Modifiers::NONE.with(flags).with_export_target(to);
            self.push(Inst::new(Opcode::exp, &[], &[]).with_mods(modifiers));
        }
        // The end reads the empty mask, so that it counts as used.
        self.push(immediate(Opcode::s_endpgm, 0)).reads.insert(lanes);
        self.code.end_block(Exit::End);
    }
}

/// `dwords` registers of a tuple, from its `skip`-th on.
pub fn part(mut tuple: Operand, skip: u32, dwords: u8) -> Operand {
    tuple.value += skip;
    tuple.dwords = dwords;
    tuple
}
