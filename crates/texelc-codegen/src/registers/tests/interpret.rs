//! Runs machine code on a few diverging lanes, by names or by registers. An instruction's results
//! are a hash of what it reads, so that any wrong input shows in the trace.

use crate::machine::{
    Bank, BlockId, Condition, Effects, Exit, Function, Inst, InstFlags, Op, Operand, OperandKind,
    Pseudo, Register,
};
use crate::registers::graph::{Graph, phi_copies};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::{BuildHasher, Hash};
use texelc_isa::Opcode;

const LANES: usize = 3;
type Word = [u32; 64];
/// Which of the simulated lanes take part.
type Mask = [bool; LANES];

fn hash(value: impl Hash) -> u32 {
    (FxBuildHasher.hash_one(value).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

struct Wave<'a> {
    function: &'a Function,
    allocated: bool,
    words: FxHashMap<u32, Word>,
    scratch: FxHashMap<u32, Word>,
    scc: bool,
    /// A hash of all stores so far.
    memory: u32,
    /// The logical block that each lane runs next.
    waits_at: [BlockId; LANES],
    exec: Mask,
}

/// A hash of all that the function stores and returns.
pub fn trace(function: &Function, allocated: bool) -> u32 {
    let (words, scratch) = Default::default();
    let (waits_at, exec) = Default::default();
    let mut wave =
        Wave { function, allocated, words, scratch, scc: false, memory: 0, waits_at, exec };
    let (mut id, mut forks) = (BlockId::ENTRY, 0);
    loop {
        let block = &function.blocks[id];
        wave.exec = wave.waits_at.map(|waits_at| waits_at == id);
        function.block_insts(block).iter().for_each(|inst| wave.execute(inst));
        let uniform = matches!(block.exit, Exit::Branch { condition: Condition::Scc, .. });
        forks += usize::from(block.logical_succs.len() > 1);
        for lane in (0..LANES).filter(|&lane| wave.exec[lane] && !block.logical_succs.is_empty()) {
            let choice =
                if uniform { usize::from(!wave.scc) } else { hash((forks, lane)) as usize };
            wave.waits_at[lane] = block.logical_succs[choice % block.logical_succs.len()];
        }
        if let [to] = block.logical_succs[..] {
            wave.cross(Graph::Logical, id, to);
        }
        let next = match block.exit {
            Exit::EndProgram | Exit::Epilog => return wave.memory,
            Exit::Jump(to) => to,
            Exit::Branch { taken, otherwise, .. } => {
                let skips = !wave.waits_at.contains(&past_detour(function, otherwise));
                if if uniform { wave.scc } else { skips } { taken } else { otherwise }
            }
        };
        wave.cross(Graph::Linear, id, next);
        id = next;
    }
}

fn past_detour(function: &Function, id: BlockId) -> BlockId {
    match function.blocks[id].exit {
        Exit::Jump(to) if !function.blocks[id].logical => to,
        _ => id,
    }
}

impl Wave<'_> {
    fn size(&self, operand: Operand) -> u32 {
        operand.temp().map_or(1, |temp| self.function.temp(temp).size.into())
    }

    fn key(&self, operand: Operand, word: u32) -> u32 {
        let by_register = self.allocated || operand.kind == OperandKind::Fixed;
        word + if by_register { operand.register.0.into() } else { 1024 + operand.value * 2 }
    }

    fn read(&self, operand: Operand, word: u32) -> Word {
        match operand.kind {
            OperandKind::Temp | OperandKind::Fixed => {
                self.words.get(&self.key(operand, word)).copied().unwrap_or([0; 64])
            }
            _ => [if word == 0 { operand.value } else { 0 }; 64],
        }
    }

    fn blend(old: &mut Word, new: Word, lanes: Option<Mask>) {
        match lanes {
            Some(lanes) => {
                (0..LANES).filter(|&lane| lanes[lane]).for_each(|lane| old[lane] = new[lane])
            }
            None => *old = new,
        }
    }

    fn write(&mut self, def: Operand, word: u32, value: Word) {
        let masked = def.temp().is_some_and(|temp| self.function.temp(temp).bank == Bank::Vector);
        let old = self.words.entry(self.key(def, word)).or_insert([0; 64]);
        Self::blend(old, value, masked.then_some(self.exec));
    }

    fn copy(&mut self, pairs: impl Iterator<Item = (Operand, Operand)>) {
        let mut values = Vec::new();
        for (def, source) in pairs {
            values.extend((0..self.size(def)).map(|word| (def, word, self.read(source, word))));
        }
        values.into_iter().for_each(|(def, word, value)| self.write(def, word, value));
    }

    fn cross(&mut self, graph: Graph, from: BlockId, to: BlockId) {
        let moves: Vec<_> = phi_copies(self.function, graph, (from, to)).collect();
        self.copy(moves.into_iter());
    }

    fn execute(&mut self, inst: &Inst) {
        let (defs, sources) = (self.function.defs(inst), self.function.sources(inst));
        match inst.op {
            Op::Pseudo(Pseudo::Phi) => {}
            Op::Pseudo(Pseudo::Copy) => {
                self.copy(defs.iter().copied().zip(sources.iter().copied()))
            }
            Op::Pseudo(Pseudo::ScratchLoad) => {
                let value = self.scratch.get(&sources[1].value).copied().unwrap_or([0; 64]);
                self.write(defs[0], 0, value);
            }
            Op::Pseudo(Pseudo::ScratchStore) => {
                let lanes = (!inst.flags.contains(InstFlags::WHOLE_WAVE)).then_some(self.exec);
                let value = self.read(sources[3], 0);
                Self::blend(self.scratch.entry(sources[1].value).or_insert([0; 64]), value, lanes);
            }
            Op::Real(Opcode::v_readlane_b32) => {
                self.write(defs[0], 0, [self.read(sources[0], 0)[sources[1].value as usize]; 64]);
            }
            Op::Real(Opcode::v_writelane_b32) => {
                let mut page = self.read(defs[0], 0);
                page[sources[1].value as usize] = self.read(sources[0], 0)[0];
                self.write(defs[0], 0, page);
            }
            _ => self.compute(inst),
        }
    }

    fn compute(&mut self, inst: &Inst) {
        let opcode = if let Op::Real(opcode) = inst.op { opcode } else { Opcode::exp };
        let m0 = self.read(Operand::fixed(Register::M0, 1), 0)[0];
        let implied = (
            opcode.reads_scc().then_some(self.scc),
            (opcode == Opcode::v_interp_p1_f32).then_some(m0),
            inst.effects.contains(Effects::READS_MEMORY).then_some(self.memory),
        );
        let mut lanes = [hash((opcode, implied)); LANES];
        for &source in self.function.sources(inst) {
            for word in 0..self.size(source) {
                let value = self.read(source, word);
                lanes = std::array::from_fn(|lane| hash((lanes[lane], value[lane])));
            }
        }
        let active: [u32; LANES] =
            std::array::from_fn(|lane| lanes[lane] * u32::from(self.exec[lane]));
        let all = if opcode.reads_exec() { hash(active) } else { lanes[0] };
        for (index, &def) in self.function.defs(inst).iter().enumerate() {
            let uniform =
                def.temp().is_none_or(|temp| self.function.temp(temp).bank == Bank::Scalar);
            for word in 0..self.size(def) {
                let mut value = [hash((all, index, word)); 64];
                for lane in (0..LANES).filter(|_| !uniform) {
                    value[lane] = hash((lanes[lane], index, lane));
                }
                self.write(def, word, value);
            }
        }
        if opcode.writes_scc() {
            self.scc = all & 1 == 0;
        }
        if inst.effects.contains(Effects::WRITES_MEMORY) || inst.is(Pseudo::Return) {
            self.memory = hash((self.memory, all));
        }
    }
}
