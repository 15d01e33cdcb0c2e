//! Lowering: legalized generic MIR to scalar SSA. Vectors and wide integers become words, and what
//! the hardware has no instruction for is expanded.

mod atomic;
mod atomic_loop;
mod blocks;
mod buffer;
mod cache;
mod convert;
mod divide;
mod float;
mod image;
mod integer;
mod intrinsic;
mod lanes;
mod math;
mod memory;
mod rounding;
mod stage;
mod values;
mod vector;
mod wide;

use crate::abi::{Abi, FunctionInfo, LdsPlace, StackSlot, lay_out_frame};
use crate::flow::dominators::Dominators;
use crate::generic::{self, Inst, PhysReg};
use crate::machine::{Pseudo, Register};
use crate::scalar::{
    BlockId, Builder, Class, Graph, Kind, MachineOp, Marks, Need, Numbering, Op, Value,
};
use crate::{Error, Options, Result};
use smallvec::SmallVec;
use texelc_ir::{self as ir, EntityRef, Flags, GlobalId, address_space};
use texelc_isa::{Opcode, Target};

type Words = SmallVec<[Value; 16]>;

/// A scalar of up to 64 bits, low word first. The high word of a narrower one means nothing.
type Pair = [Value; 2];

/// Buffers that last from one function to the next.
#[derive(Default)]
pub struct Lowering {
    numbering: Numbering,
    /// For each register its only word, or where its words start in `words`.
    homes: Vec<u32>,
    words: Vec<Value>,
    /// The generic block that each block was made for.
    origins: Vec<generic::BlockId>,
    /// The blocks that dominate the current one.
    path: Vec<BlockId>,
    blocks: blocks::State,
    /// What the last function asked for and does not get.
    pub warnings: Vec<Error>,
}

/// What is to be lowered.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub module: &'a ir::Module,
    pub function: &'a generic::Function,
    pub abi: &'a Abi,
    pub options: &'a Options,
}

struct Lowerer<'a> {
    module: &'a ir::Module,
    function: &'a generic::Function,
    abi: &'a Abi,
    info: &'a FunctionInfo,
    options: &'a Options,
    target: Target,
    b: Builder<'a>,
    homes: &'a mut Vec<u32>,
    words: &'a mut Vec<Value>,

    origins: &'a mut Vec<generic::BlockId>,
    path: &'a mut Vec<BlockId>,
    /// Those of the instruction being lowered.
    flags: Flags,
    warnings: &'a mut Vec<Error>,
    /// Whether each register is read, worked out if that ever matters.
    read_regs: std::cell::OnceCell<Vec<bool>>,
}

impl Lowering {
    pub fn run(
        &mut self,
        input: Input,
        dominators: &mut Dominators,
        graph: &mut Graph,
    ) -> Result<()> {
        let Input { module, function, abi, options } = input;
        let info = &abi.info;
        self.homes.clear();
        self.homes.resize(function.regs.len(), values::NOT_LOWERED);
        self.words.clear();

        self.warnings.clear();
        let b = Builder::new(graph, &mut self.numbering, function.insts.len());
        b.graph.flushes_f32 = info.float_mode.flushes_f32();
        b.graph.lds_bytes = abi.lds.bytes;
        b.graph.result_registers.extend_from_slice(&abi.signature.result_registers);
        let (homes, words) = (&mut self.homes, &mut self.words);
        let (target, flags) = (info.target, Flags::empty());
        let mut lowerer = Lowerer {
            module,
            function,
            abi,
            info,
            options,
            target,
            b,
            homes,
            words,
            origins: &mut self.origins,
            path: &mut self.path,
            flags,
            warnings: &mut self.warnings,
            read_regs: Default::default(),
        };
        lowerer.blocks(&mut self.blocks, dominators)
    }
}

fn register(physical: PhysReg) -> Register {
    match physical {
        PhysReg::Sgpr(index) => Register::sgpr(index),
        PhysReg::Vgpr(index) => Register::vgpr(index),
    }
}

fn narrow(word: Value) -> Pair {
    [word, Value::UNDEFINED]
}

impl Lowerer<'_> {
    /// Lowers anything but a phi or a terminator.
    #[inline(always)]
    fn instruction(&mut self, inst: &Inst) -> Result<()> {
        if self.flags != inst.flags {
            self.flags = inst.flags;
            self.b.marks = Marks::empty();
            self.b.marks.set(Marks::CONTRACT, inst.flags.contains(Flags::CONTRACT));
            self.b.marks.set(Marks::NO_SIGNED_ZERO, inst.flags.contains(Flags::NSZ));
        }
        if self.common_float(inst) {
            return Ok(());
        }
        self.operation(inst).map_err(|error| error.or_at(inst.offset))
    }

    #[inline(never)]
    fn operation(&mut self, inst: &Inst) -> Result<()> {
        use generic::Op as G;
        let operands = self.function.operands(inst);
        match inst.op {
            G::Binary(op) if op.is_float() => return self.float_binary(inst, op),
            G::Binary(op) => return self.integer_binary(inst, op),
            G::Intrinsic(intrinsic) => return self.intrinsic(inst, intrinsic),
            G::Cast(cast) => return self.cast(inst, cast),
            G::AnyExt => return self.resize(inst, None),
            G::FNeg => return self.change_sign(inst, Op::Neg),
            G::ICmp(predicate) => {
                return self.map_lanes(inst, |this, bits, [a, b, _]| {
                    Ok(narrow(this.compare_integers(predicate, bits, a, b)))
                });
            }
            G::FCmp(predicate) => {
                return self.map_lanes(inst, |this, bits, [a, b, _]| {
                    Ok(narrow(this.compare_floats(predicate, bits, a, b)))
                });
            }
            G::Select => return self.select(inst),
            G::BuildVector | G::ConcatVectors | G::Merge | G::Unmerge => return self.regroup(inst),
            G::ExtractElement => return self.extract_element(inst),
            G::InsertElement => return self.insert_element(inst),
            G::Shuffle(_) => return self.shuffle(inst),
            G::PtrAdd => return self.pointer_add(inst),
            G::Load(access) => return self.load(inst, access),
            G::Store(access) => return self.store(inst, access),
            G::AtomicRmw(op, access) => return self.atomic(inst, Some(op), access),
            G::CmpXchg(access, failure) => {
                return self.atomic(
                    inst,
                    None,
                    ir::Access { ordering: atomic::strongest(access.ordering, failure), ..access },
                );
            }
            G::Image(index) => return self.image(inst, index),
            G::GlobalValue(global) => return self.global_address(inst, global),
            G::FrameIndex(slot) => return self.stack_slot(inst, slot),
            G::Fence(ordering, scope) => self.fence(ordering, scope),
            G::Argument(physical) => {
                let argument = self.argument(physical);
                self.define(inst.def, &[argument]);
            }
            G::Undef => self.define_undefined(inst.def),
            G::Constant(bits) => self.define_constant(inst.def, bits),
            G::Freeze => {
                let frozen = self
                    .words(operands[0])
                    .into_iter()
                    .map(|word| if word == Value::UNDEFINED { Value::ZERO } else { word });
                self.define(inst.def, &frozen.collect::<Words>());
            }
            G::InlineAsm(index) => self.comment_assembly(inst, index),
            G::Phi(_) | G::Br | G::CondBr | G::Switch | G::Return | G::Unreachable => {}
        }
        Ok(())
    }

    fn argument(&mut self, physical: PhysReg) -> Value {
        let argument = self.b.unique(Op::Argument, Kind::Word, register(physical).0.into(), &[]);
        if matches!(physical, PhysReg::Vgpr(_)) {
            self.b.graph[argument].class = Class::Divergent;
        }
        self.b.graph.arguments.push(argument);
        argument
    }

    /// Front ends use it to stop LLVM from moving a wave-wide operation, which texelc never does.
    fn comment_assembly(&mut self, inst: &Inst, index: u32) {
        for (def, &(is_scalar, tied)) in
            inst.defs().zip(&self.module.inline_asm[index as usize].outputs)
        {
            let Some(tied) = tied else {
                self.define_undefined(def);
                continue;
            };
            let mut words = self.words(self.function.operands(inst)[tied as usize]);
            words.resize(self.word_count(def), Value::UNDEFINED);
            for word in
                words.iter_mut().filter(|_| is_scalar && self.function.ty(def).element_bits() > 1)
            {
                *word = self.b.unique(Op::ReadFirstLane, Kind::Word, 0, &[*word]);
            }
            self.define(def, &words);
        }
    }

    fn global_address(&mut self, inst: &Inst, id: GlobalId) -> Result<()> {
        let global = &self.module[id];
        let index = id.index() as u32;
        let words: Words = match global.address_space {
            address_space::LOCAL => match self.abi.lds.place(id)? {
                LdsPlace::At(address) => Words::from_elem(self.b.word(address), 1),
                LdsPlace::Symbol => {
                    let symbol = index | global.align.trailing_zeros() << 24;
                    Words::from_elem(self.b.pure(Op::LdsSymbol, Kind::Word, symbol, &[]), 1)
                }
            },
            address_space::GLOBAL | address_space::CONSTANT | address_space::CONSTANT_32BIT => {
                let index = self.b.word(index);
                let address = self.machine(
                    MachineOp::scalar(Pseudo::GlobalAddress, &[Need::Constant], 2),
                    &[index],
                );
                address.pair()[..self.word_count(inst.def)].into()
            }
            space => {
                return Err(Error::new(format!(
                    "the global {:?} is in address space {space}",
                    global.name
                ))
                .with_remedy("put it in address space 1 (global), 3 (LDS) or 4 (constant)"));
            }
        };
        self.define(inst.def, &words);
        Ok(())
    }

    fn stack_slot(&mut self, inst: &Inst, slot: u32) -> Result<()> {
        let generic::StackSlot { size, align } = self.function.stack_slots[slot as usize];
        let slot = StackSlot { size, align, offset: inst.offset };
        let address = lay_out_frame(&mut self.b.graph.scratch_bytes, slot)?;
        self.b.graph.allocas.push((self.b.block, inst.offset));
        self.define_constant(inst.def, address.into());
        Ok(())
    }

    /// An instruction that selection takes as it is. Without results, or with effects, it is kept.
    fn machine(&mut self, op: MachineOp, args: &[Value]) -> Value {
        let index = self.b.graph.machine_ops.len() as u32;
        self.b.graph.machine_ops.push(op);
        match op.results {
            0 => self.b.root(Op::Machine, index, args),
            1 => self.b.unique(Op::Machine, Kind::Word, index, args),
            words => {
                let tuple = self.b.unique(Op::Machine, Kind::Tuple, index, args);
                self.b.add_parts(tuple, words.into());
                tuple
            }
        }
    }

    fn lacks(&self, what: impl std::fmt::Display) -> Error {
        Error::new(format!("{} has no {what}", self.target.gpu())).with_remedy(
            "choose a GPU that has it (`texelc gpus` lists them), or avoid the operation",
        )
    }

    fn require(&self, opcode: Opcode) -> Result<Opcode> {
        match opcode.is_available(self.target) {
            true => Ok(opcode),
            false => Err(self.lacks(format_args!("{}, which this needs", opcode.name()))),
        }
    }

    /// The value of an intrinsic's immediate argument.
    fn immediate(&self, inst: &Inst, index: usize) -> u32 {
        self.function.constant(self.function.operands(inst)[index]).unwrap_or(0) as u32
    }

    /// An immediate argument for a field that holds at most `most`.
    fn immediate_up_to(&self, inst: &Inst, index: usize, name: &str, most: u8) -> Result<u8> {
        let value = self.immediate(inst, index);
        u8::try_from(value).ok().filter(|&value| value <= most).ok_or_else(|| {
            Error::new(format!("there is no {name} {}", value as i32))
                .with_remedy(format!("pass a number from 0 to {most}"))
        })
    }
}
