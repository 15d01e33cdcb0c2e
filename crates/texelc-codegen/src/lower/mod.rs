//! Lowering: LLVM IR to scalar SSA, in one walk. Structures, vectors and wide integers become words,
//! and what the hardware has no instruction for is expanded (legalization).

mod aggregate;
mod assembly;
mod atomic;
mod atomic_loop;
mod blocks;
mod buffer;
mod cache;
mod constants;
mod convention;
mod convert;
mod data_share;
mod derived;
mod divide;
mod float;
mod hardware;
mod homes;
mod image;
mod indexed;
mod instruction;
mod integer;
mod intrinsic;
mod kernel;
mod lanes;
mod math;
mod matrix;
mod memory;
mod multiword;
mod pointer;
mod rounding;
mod single;
mod stage;
mod switch;
mod values;
mod vector;
mod wide;
mod words;

use crate::abi::{Abi, FloatMode};
use crate::flow::dominators::Dominators;
use crate::scalar::{Builder, Graph, Numbering, Value};
use crate::types::Type;
use crate::{Error, Job, Options, Result};
use smallvec::SmallVec;
use std::cell::{Cell, OnceCell};
use texelc_ir::{self as ir, Flags};
use texelc_isa::Target;

type Words = SmallVec<[Value; 16]>;

/// A scalar of up to 64 bits, low word first. The high word of a narrower one means nothing.
type Pair = [Value; 2];

fn narrow(word: Value) -> Pair {
    [word, Value::UNDEFINED]
}

/// Buffers that last from one function to the next.
#[derive(Default)]
pub struct Lowering {
    homes: homes::Homes,
    blocks: blocks::State,
    /// What the last function asked for and does not get.
    pub warnings: Vec<Error>,
}

/// The IR instruction that is being lowered.
#[derive(Clone, Copy)]
struct Inst<'a> {
    id: ir::InstId,
    operands: &'a [ir::Value],
    /// The result's type. A structure counts as a vector of its words.
    whole: Type,
    /// The same or, for a structure, that of its first member.
    ty: Type,
}

struct Lowerer<'a> {
    module: &'a ir::Module,
    function: &'a ir::Function,
    abi: &'a Abi,
    options: &'a Options,
    target: Target,
    float_mode: FloatMode,
    b: Builder<'a>,
    homes: homes::Homes,
    state: &'a mut blocks::State,
    warnings: &'a mut Vec<Error>,
    /// Those of the instruction being lowered.
    flags: Flags,
    /// Whether any value so far is a `bfloat`, a structure, an array or an integer beyond 64 bits,
    /// which few operations take as they are.
    has_met_odd_type: Cell<bool>,
    /// How often each instruction's result is read, worked out if that ever matters.
    use_counts: OnceCell<Vec<u8>>,
    /// The characters and instructions of the inline assembly so far.
    assembly_size: usize,
    /// Constant samplers, and the registers that hold them.
    kept_samplers: Vec<([Value; 4], [Value; 4])>,
    /// The scaled square roots of floats, with the numbers that they are of.
    roots: rustc_hash::FxHashMap<Value, Value>,
    /// The node before the first export of dual-source blending, and that export.
    first_source: Option<[Value; 2]>,
}

impl Lowering {
    pub fn run(
        &mut self,
        Job { module, function, options }: Job,
        abi: &Abi,
        numbering: &mut Numbering,
        dominators: &mut Dominators,
        graph: &mut Graph,
    ) -> Result<()> {
        graph.clear();
        graph.nodes.reserve(function.insts.len() * 3 / 2);
        graph.origins.reset(options.lines);
        graph.vgpr_bits = abi.info.launch.map_or([!0; 3], |launch| launch.vgpr_bits());
        self.homes.reset(module, function);
        self.warnings.clear();
        let mut lowerer = Lowerer {
            module,
            function,
            abi,
            options,
            target: abi.info.target,
            float_mode: abi.info.float_mode,
            b: Builder::new(graph, numbering, function.insts.len()),
            homes: std::mem::take(&mut self.homes),
            state: &mut self.blocks,
            warnings: &mut self.warnings,
            flags: Flags::empty(),
            has_met_odd_type: Cell::new(false),
            use_counts: OnceCell::new(),
            assembly_size: 0,
            kept_samplers: Vec::new(),
            first_source: None,
            roots: Default::default(),
        };
        let result = lowerer.blocks(dominators);
        self.homes = lowerer.homes;
        result
    }
}
