//! Builds small functions for tests.

use super::generate::tuple;
use crate::machine::{Bank, Block, BlockId, Exit, Function, Inst, Op, Operand, Pseudo, Register};
use texelc_isa::Opcode;

pub struct Builder {
    pub function: Function,
    pub vgprs: [Operand; 2],
    pub sgprs: [Operand; 2],
}

impl Builder {
    /// A function with two arguments in each bank.
    pub fn new() -> Builder {
        let mut function = Function::default();
        function.blocks.push(Block { logical: true, ..Block::default() });
        (function.resources.input_sgprs, function.resources.input_vgprs) = (2, 2);
        let vgprs = [(); 2].map(|()| Operand::from(function.new_temp(Bank::Vector, 1)));
        let sgprs = [(); 2].map(|()| Operand::from(function.new_temp(Bank::Scalar, 1)));
        let mut builder = Builder { function, vgprs, sgprs };
        let pinned = |index: u16| {
            let at = usize::from(index);
            [vgprs[at].pinned(Register::vgpr(index)), sgprs[at].pinned(Register::sgpr(index))]
        };
        builder.emit(Pseudo::Arguments, &[pinned(0), pinned(1)].concat(), &[]);
        builder
    }

    pub fn emit(&mut self, op: impl Into<Op>, defs: &[Operand], sources: &[Operand]) -> &mut Inst {
        super::generate::append(&mut self.function, op.into(), defs, sources)
    }

    /// Emits an instruction with one tuple of results.
    pub fn results<const N: usize>(
        &mut self,
        op: impl Into<Op>,
        bank: Bank,
        sources: &[Operand],
    ) -> [Operand; N] {
        let defs = [(); N].map(|()| Operand::from(self.function.new_temp(bank, 1)));
        self.emit(op, &tuple(defs), sources);
        defs
    }

    pub fn add(&mut self, a: Operand, b: Operand) -> Operand {
        self.results::<1>(Opcode::v_add_f32, Bank::Vector, &[a, b])[0]
    }

    pub fn export(&mut self, sources: &[Operand]) {
        self.emit(Opcode::exp, &[], sources);
    }

    /// Starts a loop of one block.
    pub fn start_loop(&mut self) {
        let start = self.function.insts.len() as u32;
        let body = BlockId::ENTRY.next();
        let entry = &mut self.function.blocks[BlockId::ENTRY];
        entry.exit = Exit::Jump(body);
        entry.logical_succs.push(body);
        self.function.blocks.push(Block {
            insts: start..start,
            exit: Exit::Jump(body),
            linear_preds: [BlockId::ENTRY, body].into(),
            logical_preds: [BlockId::ENTRY, body].into(),
            logical_succs: [body][..].into(),
            logical: true,
            loop_depth: 1,
            loop_end: Some(body),
        });
    }

    /// A loop whose phi counts up from `first`.
    pub fn counting_loop(&mut self, first: Operand, export: bool) {
        self.start_loop();
        let [count, next] =
            [(); 2].map(|()| Operand::from(self.function.new_temp(Bank::Vector, 1)));
        self.emit(Pseudo::Phi, &[count], &[first, next]);
        self.emit(Opcode::v_add_f32, &[next], &[count, self.vgprs[1]]);
        if export {
            self.export(&[next]);
        }
    }
}

pub fn ops(function: &Function) -> Vec<Op> {
    function.insts.iter().map(|inst| inst.op).collect()
}

pub fn moves(function: &Function) -> u32 {
    function.insts.iter().filter(|inst| inst.is(Pseudo::Copy)).map(|inst| inst.def_count).sum()
}
