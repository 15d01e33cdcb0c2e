//! Spells a function's instructions, one after the other.

use std::cell::Cell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use texelc_ir::{self as ir, Intrinsic};

use super::lines::{Lines, Operand, Value};
use crate::abi::{Abi, FunctionInfo};
use crate::generic::{BlockId, Function, Inst, Op, PhysReg, Reg, Type};
use crate::table::Table;
use crate::{Error, Options};

pub struct Speller<'a> {
    pub module: &'a ir::Module,
    pub source: &'a ir::Function,
    /// The text that the module was read from, for the names of values.
    pub text: &'a str,
    pub function: &'a Function,
    pub abi: &'a Abi,
    pub info: &'a FunctionInfo,
    pub options: &'a Options,
    pub lines: Lines,
    pub warnings: Vec<Error>,
    /// Where each block's lines end.
    pub block_ends: Table<BlockId, usize>,
    /// The registers that the entry block reads.
    pub live_in: Vec<PhysReg>,
    /// Vectors that the current block has taken apart.
    pub known_lanes: FxHashMap<Value, Vec<Value>>,
    /// The current block's undefined dword.
    pub undefined_dword: Option<Value>,
    /// The IR values that memory operands name, each with its address space.
    pub named_pointers: BTreeMap<String, u32>,
    /// An argument that the IR's checker should have found to be a constant was none.
    pub lacks_immediate: Cell<bool>,
    /// For each register. Definitions come before all uses but those in phis.
    values: Vec<Value>,
}

impl<'a> Speller<'a> {
    pub fn run(
        module: &'a ir::Module,
        source: &'a ir::Function,
        text: &'a str,
        function: &'a Function,
        abi: &'a Abi,
        options: &'a Options,
    ) -> Self {
        let mut speller = Self {
            module,
            source,
            text,
            named_pointers: BTreeMap::new(),
            function,
            abi,
            info: &abi.info,
            options,
            lines: Lines::default(),
            warnings: Vec::new(),
            block_ends: Table::default(),
            lacks_immediate: Cell::new(false),
            live_in: Vec::new(),
            known_lanes: FxHashMap::default(),
            undefined_dword: None,
            values: vec![Value::NONE; function.regs.len()],
        };
        for block in function.blocks.keys() {
            let prologue = if block == BlockId::ENTRY { &function.prologue[..] } else { &[] };
            for inst in prologue.iter().chain(function.block_insts(block)) {
                speller.lines.offset = inst.offset;
                let results = speller.instruction(inst, block);
                inst.defs()
                    .zip(results)
                    .for_each(|(reg, value)| speller.values[reg.index()] = value);
            }
            speller.block_ends.push(speller.lines.len());
            speller.known_lanes.clear();
            speller.lines.end_block();
            speller.undefined_dword = None;
        }
        let values = &speller.values;
        speller.lines.finish(|reg| values[reg.index()]);
        speller.live_in.sort();
        speller
    }

    pub fn value(&self, reg: Reg) -> Value {
        self.values[reg.index()]
    }

    /// The bits of an intrinsic's immediate argument.
    pub fn immediate(&self, reg: Reg) -> u32 {
        let bits = self.function.constant(reg).unwrap_or_else(|| {
            self.lacks_immediate.set(true);
            0
        });
        bits as u32
    }

    pub fn result_types(&self, inst: &Inst) -> Vec<Type> {
        inst.defs().map(|reg| self.function.ty(reg)).collect()
    }

    /// Returns the values of the results.
    fn instruction(&mut self, inst: &Inst, block: BlockId) -> Vec<Value> {
        let regs = self.function.operands(inst);
        if let Op::Phi(_) = inst.op {
            return vec![self.phi(inst)];
        }
        let operands: Vec<Value> = regs.iter().map(|&reg| self.value(reg)).collect();
        let ty = inst.defs().next().map_or(Type::S32, |reg| self.function.ty(reg));
        let result = match inst.op {
            Op::Argument(register) => {
                self.live_in.push(register);
                let value = self.lines.push("COPY", &[ty], vec![Operand::text(register)])[0];
                self.lines.last().live = self.function.dropped_addresses.contains(&inst.def);
                value
            }
            Op::Undef => self.undef(ty),
            Op::Constant(bits) => self.lines.constant(ty, bits),
            Op::GlobalValue(global) => self.global_address(global, ty),
            Op::FrameIndex(slot) => self.lines.push(
                "G_FRAME_INDEX",
                &[ty],
                vec![Operand::text(format_args!("%stack.{slot}"))],
            )[0],
            Op::Cast(ir::CastOp::Bitcast) => self.bitcast(ty, operands[0]),
            Op::AnyExt => self.any_extend(ty, operands[0]),
            Op::Binary(_)
            | Op::FNeg
            | Op::Cast(_)
            | Op::Freeze
            | Op::ICmp(_)
            | Op::FCmp(_)
            | Op::Select => self.lane_by_lane(ty, &operands, |speller, lanes| {
                speller.scalar(inst, ty.element(), lanes)
            }),
            Op::BuildVector => self.vector(&operands),
            Op::ConcatVectors => self.concatenate(&operands),
            Op::Resize => self.resize(operands[0], ty),
            Op::Pairs => return self.pairs(operands[0]),
            Op::Merge => self.lines.typed("G_MERGE_VALUES", ty, &operands),
            Op::Unmerge => return self.unmerge(operands[0], ty),
            Op::ExtractElement | Op::InsertElement => self.element(inst, &operands),
            Op::Shuffle(_) => self.shuffle(inst, &operands),
            Op::PtrAdd => self.add_to_pointer(operands[0], operands[1]),
            Op::Load(access) => self.load(inst, access, ty),
            Op::Store(access) => return self.store(inst, access),
            Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(..) => {
                return self.atomic(inst, &operands);
            }
            Op::Intrinsic(Intrinsic::Buffer(buffer)) => return self.buffer(inst, buffer),
            Op::Intrinsic(intrinsic) => return self.intrinsic(inst, intrinsic, &operands),
            Op::Image(index) => return self.image(inst, index),
            Op::InlineAsm(index) => return self.inline_asm(inst, index, &operands),
            Op::Phi(_) | Op::Br | Op::CondBr | Op::Switch | Op::Return | Op::Unreachable => {
                self.terminator(inst.op, block, &operands);
                return Vec::new();
            }
        };
        vec![result]
    }

    fn phi(&mut self, inst: &Inst) -> Value {
        let function = self.function;
        let mut edges: Vec<_> =
            function.incoming(inst).iter().zip(function.operands(inst)).collect();
        edges.sort_by_key(|edge| edge.0);
        edges.dedup_by_key(|edge| edge.0);
        let operands =
            edges.into_iter().flat_map(|(&block, &reg)| [Operand::Later(reg), label(block)]);
        self.lines.push("G_PHI", &[function.ty(inst.def)], operands.collect())[0]
    }

    /// Assembly that holds only comments passes its tied inputs on.
    fn inline_asm(&mut self, inst: &Inst, index: u32, inputs: &[Value]) -> Vec<Value> {
        let asm = &self.module.inline_asm[index as usize];
        let outputs = self.result_types(inst).into_iter().enumerate();
        let output = |(output, ty): (usize, Type)| match asm.input_in(output) {
            Some(input) if asm.outputs[output].is_scalar() => self.first_lane(inputs[input]),
            Some(input) => inputs[input],
            None => self.undef(ty),
        };
        outputs.map(output).collect()
    }

    fn terminator(&mut self, op: Op, block: BlockId, operands: &[Value]) {
        let (conditions, targets) = match (op, self.function.successors(block)) {
            (Op::Return, _) => return self.return_values(operands),
            (_, []) => return,
            (Op::CondBr, &[taken, otherwise]) => (operands.to_vec(), vec![taken, otherwise]),
            (_, [default, cases @ ..]) => {
                let equals = |&case| self.compare("G_ICMP", "intpred(eq)", operands[0], case);
                (operands.iter().skip(1).map(equals).collect(), [cases, &[*default]].concat())
            }
        };
        for (&condition, &target) in conditions.iter().zip(&targets) {
            self.lines.push("G_BRCOND", &[], vec![Operand::Typed(condition), label(target)]);
        }
        self.lines.push("G_BR", &[], vec![label(targets[conditions.len()])]);
        self.lines.last().illegal = Some("a branch".into());
    }

    fn return_values(&mut self, values: &[Value]) {
        if values.is_empty() {
            self.lines.push("S_ENDPGM 0", &[], Vec::new());
            return;
        }
        let registers: Vec<PhysReg> =
            self.abi.signature.result_registers.iter().map(|&register| register.into()).collect();
        for (&register, &value) in registers.iter().zip(values) {
            let value = if let PhysReg::Sgpr(_) = register {
                let dword = if self.lines.ty(value).is_vector() {
                    self.bitcast(Type::S32, value)
                } else {
                    value
                };
                self.first_lane(dword)
            } else {
                value
            };
            self.lines.push(format!("{register} = COPY"), &[], vec![Operand::Typed(value)]);
        }
        let uses =
            registers.iter().map(|register| Operand::text(format_args!("implicit {register}")));
        self.lines.push("SI_RETURN_TO_EPILOG", &[], uses.collect());
    }
}

/// llc numbers blocks from 1: it merges the block of the arguments into the entry.
fn label(block: BlockId) -> Operand {
    Operand::text(format_args!("%bb.{}", block.next().0))
}
