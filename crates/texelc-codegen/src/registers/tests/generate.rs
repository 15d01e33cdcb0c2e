//! Seeded random machine code with every kind of constraint and of control flow.

use crate::machine::{
    Bank, Block, BlockId, Condition, Effects, Exit, Function, Inst, InstFlags, Op, Operand,
    OperandFlags, Pseudo, Register, Temp,
};
use fastrand::Rng;
use texelc_isa::Opcode;

pub fn tuple(operands: impl IntoIterator<Item = Operand>) -> Vec<Operand> {
    let joined = |(index, operand): (usize, Operand)| match index {
        0 => operand,
        _ => operand.with(OperandFlags::JOINED),
    };
    operands.into_iter().enumerate().map(joined).collect()
}

/// Adds an instruction to the last block.
pub fn append<'a>(
    function: &'a mut Function,
    op: Op,
    defs: &[Operand],
    sources: &[Operand],
) -> &'a mut Inst {
    let inst = function.make(op, defs, sources);
    function.blocks.values_mut().last().unwrap().insts.end += 1;
    function.insts.push(inst);
    function.insts.last_mut().unwrap()
}

/// The kinds of temporary, as positions in a [`Scope`].
const KINDS: [(Bank, u8); 4] =
    [(Bank::Vector, 1), (Bank::Scalar, 1), (Bank::Scalar, 2), (Bank::WholeWave, 1)];
const VECTOR: usize = 0;
const SCALAR: usize = 1;
const MASK: usize = 2;
const WHOLE: usize = 3;

/// The temporaries that may be used, by kind.
type Scope = [Vec<Temp>; 4];

struct Generator {
    rng: Rng,
    function: Function,
    scope: Scope,
    /// How far back uses reach, which sets the pressure.
    reach: usize,
}

pub fn random_function(seed: u64) -> Function {
    let mut rng = Rng::with_seed(seed);
    let reach = [3, 8, 20, 60][rng.usize(..4)];
    let mut generator =
        Generator { rng, function: Function::default(), scope: Scope::default(), reach };
    generator.open(true, &[], &[]);
    let mut arguments = Vec::new();
    for index in 0..4 {
        arguments.push(generator.define(VECTOR).pinned(Register::vgpr(index)));
        arguments.push(generator.define(SCALAR).pinned(Register::sgpr(index)));
    }
    arguments.push(generator.define(MASK).pinned(Register::sgpr(4)));
    (generator.function.resources.input_sgprs, generator.function.resources.input_vgprs) = (6, 4);
    generator.emit(Pseudo::Arguments, &arguments, &[]);
    generator.region(3);
    let mut results = Vec::new();
    for index in 0..generator.rng.u16(1..6) {
        results.push(generator.pick(VECTOR).pinned(Register::vgpr(index)));
        results.push(generator.pick(SCALAR).pinned(Register::sgpr(index)));
    }
    generator.emit(Pseudo::Return, &[], &results);
    generator.close(generator.current(), Exit::Epilog);
    generator.function
}

impl Generator {
    fn current(&self) -> BlockId {
        BlockId(self.function.blocks.len() as u32 - 1)
    }

    fn open(
        &mut self,
        logical: bool,
        linear_preds: &[BlockId],
        logical_preds: &[BlockId],
    ) -> BlockId {
        let start = self.function.insts.len() as u32;
        let (linear_preds, insts) = (linear_preds.into(), start..start);
        self.function.blocks.push(Block { insts, logical, linear_preds, ..Block::default() });
        let id = self.current();
        logical_preds.iter().for_each(|&pred| self.link_logically(pred, id));
        id
    }

    fn link_logically(&mut self, from: BlockId, to: BlockId) {
        self.function.blocks[from].logical_succs.push(to);
        self.function.blocks[to].logical_preds.push(from);
    }

    fn close(&mut self, block: BlockId, exit: Exit) {
        self.function.blocks[block].exit = exit;
    }

    fn emit(&mut self, op: impl Into<Op>, defs: &[Operand], sources: &[Operand]) -> &mut Inst {
        append(&mut self.function, op.into(), defs, sources)
    }

    fn define(&mut self, kind: usize) -> Operand {
        let temp = self.function.new_temp(KINDS[kind].0, KINDS[kind].1);
        self.scope[kind].push(temp);
        temp.into()
    }

    fn pick_from(rng: &mut Rng, temps: &[Temp], reach: usize) -> Operand {
        temps[rng.usize(temps.len().saturating_sub(reach)..temps.len())].into()
    }

    fn pick(&mut self, kind: usize) -> Operand {
        Self::pick_from(
            &mut self.rng,
            &self.scope[kind],
            if kind == WHOLE { 2 } else { self.reach },
        )
    }

    fn pick_tuple(&mut self, kind: usize, len: usize) -> Vec<Operand> {
        let temps = &self.scope[kind];
        if temps.len() >= len && self.rng.bool() {
            return tuple(temps[temps.len() - len..].iter().map(|&temp| temp.into()));
        }
        let picked: Vec<_> = (0..len)
            .map(|index| match self.rng.u8(..12) {
                0 if kind == VECTOR => Operand::UNDEFINED,
                1 if index > 0 && kind == VECTOR && len > 2 => self.pick(SCALAR),
                _ => self.pick(kind),
            })
            .collect();
        // A tuple of nothing but scalar and undefined words would be a scalar one.
        let first = self.pick(kind);
        tuple([first].into_iter().chain(picked.into_iter().skip(1)))
    }

    fn define_tuple(&mut self, kind: usize, len: usize) -> Vec<Operand> {
        tuple((0..len).map(|_| self.define(kind)))
    }

    fn simple(&mut self, op: impl Into<Op>, defs: &[usize], sources: &[usize]) -> &mut Inst {
        let sources: Vec<_> = sources.iter().map(|&kind| self.pick(kind)).collect();
        let defs: Vec<_> = defs.iter().map(|&kind| self.define(kind)).collect();
        self.emit(op, &defs, &sources)
    }

    fn instruction(&mut self) {
        match self.rng.u8(..22) {
            0..4 => _ = self.simple(Opcode::v_fma_f32, &[VECTOR], &[VECTOR, SCALAR, VECTOR]),
            4 => _ = self.simple(Opcode::s_add_u32, &[SCALAR], &[SCALAR, SCALAR]),
            5 => _ = self.simple(Opcode::s_and_b64, &[MASK], &[MASK, MASK]),
            6 => _ = self.simple(Opcode::v_cmp_lt_f32, &[MASK], &[VECTOR, VECTOR]),
            7 => _ = self.simple(Opcode::v_cndmask_b32, &[VECTOR], &[VECTOR, VECTOR, MASK]),
            8 => _ = self.simple(Opcode::v_add_co_u32, &[VECTOR, MASK], &[VECTOR, VECTOR]),
            9 => _ = self.simple(Pseudo::Copy, &[VECTOR, VECTOR, MASK], &[VECTOR, SCALAR, MASK]),
            10 => {
                self.simple(Opcode::s_cmp_eq_u32, &[], &[SCALAR, SCALAR]);
                self.simple(Opcode::s_cselect_b32, &[SCALAR], &[SCALAR, SCALAR]);
            }
            11 => {
                let (kind, bits) = (self.rng.usize(..WHOLE), self.rng.u32(..99));
                let def = self.define(kind);
                self.emit(Pseudo::Copy, &[def], &[Operand::constant(bits)]);
            }
            12 => {
                let sources = [self.pick(VECTOR), self.pick(MASK).pinned(Register::VCC)];
                let mut defs = vec![self.define(VECTOR)];
                if self.rng.bool() {
                    defs.push(self.define(MASK).pinned(Register::VCC));
                }
                self.emit(Opcode::v_div_fmas_f32, &defs, &sources);
            }
            13 => {
                let (address, len) = (self.pick_tuple(SCALAR, 2), 1 << self.rng.u8(..4));
                let defs = self.define_tuple(SCALAR, len);
                self.emit(Opcode::s_load_dwordx4, &defs, &address);
            }
            14 | 15 => {
                let source = self.pick(SCALAR);
                self.emit(Opcode::s_mov_b32, &[Operand::fixed(Register::M0, 1)], &[source]);
                self.simple(Opcode::v_interp_p1_f32, &[VECTOR], &[VECTOR]);
            }
            16 if self.rng.u8(..4) == 0 => {
                self.simple(Pseudo::Copy, &[WHOLE], &[SCALAR]);
                self.simple(Opcode::v_add_f32, &[WHOLE], &[WHOLE, WHOLE]).flags =
                    InstFlags::WHOLE_WAVE;
                self.simple(Pseudo::Copy, &[VECTOR], &[WHOLE]);
            }
            16..19 => self.image(),
            _ => {
                let len = self.rng.usize(1..5);
                let sources =
                    [self.pick_tuple(VECTOR, len), vec![self.pick(MASK), self.pick(SCALAR)]];
                self.emit(Opcode::buffer_store_dword, &[], &sources.concat()).effects =
                    Effects::WRITES_MEMORY;
            }
        }
    }

    fn image(&mut self) {
        let [address, data, results] = [(); 3].map(|()| self.rng.usize(1..5));
        let descriptor = 4 << self.rng.u8(..2);
        let mut sources =
            [self.pick_tuple(VECTOR, address), self.pick_tuple(SCALAR, descriptor)].concat();
        if self.rng.u8(..3) == 0 {
            let mut data = self.pick_tuple(VECTOR, data);
            data[0].flags |= OperandFlags::TIED;
            sources.extend(data);
        }
        let defs = self.define_tuple(VECTOR, results);
        let (early, mutable) = (self.rng.u8(..3) == 0, self.rng.bool());
        let inst = self.emit(Opcode::image, &defs, &sources);
        inst.flags.set(InstFlags::EARLY_CLOBBER, early);
        inst.effects.set(Effects::READS_MEMORY, mutable);
    }

    fn region(&mut self, depth: u32) {
        for _ in 0..self.rng.u8(1..4) {
            (0..self.rng.u8(..14)).for_each(|_| self.instruction());
            match self.rng.u8(..if depth == 0 { 1 } else { 5 }) {
                1 => self.uniform_if(depth - 1),
                2 => self.divergent_if(depth - 1),
                3 => self.divergent_loop(depth - 1),
                _ => {}
            }
        }
    }

    fn phi_source(&mut self, kind: usize, scope: &Scope) -> Operand {
        match self.rng.u8(..8) {
            0 => Operand::constant(self.rng.u32(..99)),
            1 if kind == VECTOR => Self::pick_from(&mut self.rng, &scope[SCALAR], self.reach),
            _ => Self::pick_from(&mut self.rng, &scope[kind], self.reach),
        }
    }

    fn phis(&mut self, kinds: &[usize], scopes: [&Scope; 2]) {
        for _ in 0..self.rng.usize(..self.reach) {
            let kind = kinds[self.rng.usize(..kinds.len())];
            let sources = scopes.map(|scope| self.phi_source(kind, scope));
            let def = self.define(kind);
            self.emit(Pseudo::Phi, &[def], &sources);
        }
    }

    /// Returns an arm's last block and its scope there, and restores the scope.
    fn arm(&mut self, depth: u32) -> (BlockId, Scope) {
        let outer = self.scope.clone();
        self.region(depth);
        (self.current(), std::mem::replace(&mut self.scope, outer))
    }

    fn uniform_if(&mut self, depth: u32) {
        self.simple(Opcode::s_cmp_eq_u32, &[], &[SCALAR, SCALAR]);
        let fork = self.current();
        let taken = self.open(true, &[fork], &[fork]);
        let (first_end, first) = self.arm(depth);
        let otherwise = self.open(true, &[fork], &[fork]);
        let (second_end, second) = self.arm(depth);
        let join = self.open(true, &[first_end, second_end], &[first_end, second_end]);
        self.close(fork, Exit::Branch { condition: Condition::Scc, taken, otherwise });
        self.close(first_end, Exit::Jump(join));
        self.close(second_end, Exit::Jump(join));
        self.phis(&[VECTOR, SCALAR, MASK], [&first, &second]);
    }

    fn divergent_if(&mut self, depth: u32) {
        let skip =
            |taken, otherwise| Exit::Branch { condition: Condition::ExecZero, taken, otherwise };
        let (fork, outer) = (self.current(), self.scope.clone());
        let then = self.open(true, &[fork], &[fork]);
        let (then_end, first) = self.arm(depth);
        let invert = self.open(false, &[fork, then_end], &[]);
        self.phis(&[SCALAR, MASK], [&outer, &first]);
        let between = self.scope.clone();
        let other = self.open(true, &[invert], &[fork]);
        let (other_end, second) = self.arm(depth);
        let join = self.open(true, &[invert, other_end], &[then_end, other_end]);
        self.close(fork, skip(invert, then));
        self.close(then_end, Exit::Jump(invert));
        self.close(invert, skip(join, other));
        self.close(other_end, Exit::Jump(join));
        self.phis(&[VECTOR], [&first, &second]);
        self.phis(&[SCALAR, MASK], [&between, &second]);
    }

    fn divergent_loop(&mut self, depth: u32) {
        let (before, outer) = (self.current(), self.scope.clone());
        let header = self.open(true, &[before], &[before]);
        self.phis(&[VECTOR, VECTOR, SCALAR, MASK], [&outer, &outer]);
        let phis = self.function.block_insts(&self.function.blocks[header]).to_vec();
        self.region(depth);
        let fork = self.current();
        let leave = self.open(true, &[fork], &[fork]);
        let latch = self.open(true, &[leave], &[fork]);
        let (_, inner) = self.arm(0);
        for phi in phis {
            let info = self.function.temps[self.function.defs(&phi)[0].value as usize];
            let kind = KINDS.iter().position(|&kind| kind == (info.bank, info.size)).unwrap();
            self.function.operands[phi.first as usize + 2] = self.phi_source(kind, &inner);
        }
        self.link_logically(latch, header);
        self.function.blocks[header].linear_preds.push(latch);
        self.function.blocks[header].loop_end = Some(latch);
        let after = self.open(true, &[latch], &[leave]);
        self.close(before, Exit::Jump(header));
        self.close(fork, Exit::Jump(leave));
        self.close(leave, Exit::Jump(latch));
        self.close(
            latch,
            Exit::Branch { condition: Condition::ExecZero, taken: after, otherwise: header },
        );
    }
}
