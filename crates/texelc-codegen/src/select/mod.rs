//! Selection: scalar SSA to machine SSA, a node at a time, with exec masks for the control flow.

mod alu;
mod assembly;
mod control;
mod descriptors;
mod exec;
mod fields;
mod halves;
mod image;
mod lds;
mod masks;
mod memory;
mod operands;
mod scalar_alu;
mod special;
mod variables;
mod wave_sum;

use crate::abi::Abi;
use crate::flow::{lanes::LaneFlow, layout::Layout, masks::Masks};
use crate::forms::Scalar;
use crate::machine::{self, Bank, Inst, InstFlags, Operand, Register, Temp};
use crate::scalar::{BlockId, Class, Graph, Kind, Marks, Node, Op, Value};
use crate::table::Table;
use crate::{Error, Options, Result};
use masks::MaskOpcodes;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use texelc_isa::Opcode::{s_and_b32, s_xor_b32, v_and_b32, v_xor_b32};
use texelc_isa::Target;
use variables::Variables;

type Operands = SmallVec<[Operand; 24]>;

/// Buffers that last from one function to the next.
#[derive(Default)]
pub struct Selection {
    /// Where each value is. A tuple's parts are found at `parts[place.value..]`.
    places: Table<Value, Operand>,
    parts: Vec<Operand>,
    /// For a boolean, the [`Selector::exec_epoch`] during which its mask has no inactive lane set.
    within_exec: Table<Value, u32>,
    /// The per-lane copies that [`Op::Escape`] reads.
    escaped: FxHashMap<Value, Temp>,
    copies: operands::Copies,
    /// The upper half of each of [`Graph::short_pointers`], which needs a register beside it.
    address_highs: Vec<Operand>,
    control: control::State,
}

struct Selector<'a> {
    graph: &'a Graph,
    layout: &'a Layout,
    flow: &'a LaneFlow,
    masks: &'a Masks,
    whole_quad_end: Option<Value>,
    abi: &'a Abi,
    takes_short_cuts: bool,
    target: Target,
    mask_ops: &'static MaskOpcodes,
    out: &'a mut machine::Function,
    state: &'a mut Selection,
    block: BlockId,
    /// The masks that are being collected, and those of the living lanes.
    variables: Variables,
    /// Counts the writes of exec.
    exec_epoch: u32,
    /// A temporary that equals exec.
    exec_copy: Option<Operand>,
    /// The whole wave runs each block at the top level.
    is_full_wave: bool,
    /// The boolean in SCC, while only its readers have followed its writer.
    scc: Option<Value>,
    in_whole_quads: bool,
    /// Whether the node being selected runs in every lane.
    in_whole_wave: bool,
    /// The lanes that run the next atomic, if not all do.
    chosen_lanes: Option<Operand>,
    /// A node that the entry has taken out of its order.
    selected_early: Value,
    /// What an earlier block should have left for this one, and has not.
    missing: Option<&'static str>,
}

impl Selection {
    pub fn run(
        &mut self,
        scalar: &Scalar,
        abi: &Abi,
        options: &Options,
        out: &mut machine::Function,
    ) -> Result<()> {
        let &Scalar { ref graph, ref layout, ref flow, ref masks, whole_quad_end } = scalar;
        out.clear();
        out.reserve(graph.nodes.len());
        out.origins.reset(graph.origins.is_on());
        out.resources.input_sgprs = abi.input_sgprs();
        out.resources.input_vgprs = abi.signature.vgprs;
        out.resources.scratch_bytes = graph.scratch_bytes;
        out.resources.lds_bytes = abi.lds.bytes;
        out.resources.kills = masks.kills_in(BlockId::ENTRY, graph.blocks.next_key());
        self.places.refill(graph.nodes.values().map(operands::first_place));
        self.within_exec.reset(graph.nodes.len(), 0);
        self.parts.clear();
        self.escaped.clear();
        self.address_highs.clear();
        self.copies.clear();
        self.control.reset(graph);
        let mut selector = Selector {
            graph,
            layout,
            flow,
            masks,
            whole_quad_end,
            abi,
            takes_short_cuts: !options.general_paths,
            target: abi.info.target,
            mask_ops: MaskOpcodes::of(abi.info.target),
            out,
            state: self,
            block: BlockId::ENTRY,
            variables: Variables::default(),
            exec_epoch: 1,
            exec_copy: None,
            is_full_wave: false,
            scc: None,
            in_whole_quads: false,
            in_whole_wave: false,
            chosen_lanes: None,
            selected_early: Value::ABSENT,
            missing: None,
        };
        selector.function()
    }
}

impl Selector<'_> {
    fn nodes(&mut self) -> Result<()> {
        let (graph, last_in_quads) = (self.graph, self.whole_quad_end);
        for value in graph.order(self.block) {
            let node = &graph[value];
            self.out
                .origins
                .mark(self.out.operands.len(), || graph.origins.of(value.as_u32() as usize));
            let is_last_in_quads = last_in_quads == Some(value);
            if (node.uses == 0) | (value == self.selected_early)
                || self.takes_short_cuts & !is_last_in_quads && self.plain_float_alu(value, node)
            {
                continue;
            }
            self.in_whole_wave =
                node.marks.contains(Marks::WHOLE_WAVE) && node.class != Class::Scalar;
            match node.op {
                Op::Part(index) => {
                    let tuple = self.state.places[graph.arg(value, 0)];
                    self.define(value, self.state.parts[tuple.value as usize + usize::from(index)]);
                }
                _ if self.in_whole_wave => self.whole_wave_node(value)?,
                _ => self.node(value)?,
            }
            self.in_whole_wave = false;
            if node.marks.contains(Marks::ESCAPES) {
                self.keep_per_lane(value);
            }
            if is_last_in_quads {
                self.leave_whole_quads();
            }
        }
        self.out.origins.mark(self.out.operands.len(), || None);
        Ok(())
    }

    #[inline(never)]
    fn node(&mut self, value: Value) -> Result<()> {
        let node = &self.graph[value];
        match node.op {
            Op::Alu(_) => self.arithmetic(value),
            Op::Copy => self.copy(value),
            Op::Neg(sign) => self.sign_bit(value, [v_xor_b32, s_xor_b32], sign),
            Op::Abs(sign) => self.sign_bit(value, [v_and_b32, s_and_b32], !sign),
            Op::Pack => self.pack(value),
            Op::Add64 | Op::Sub64 => self.wide_sum(value),
            Op::And | Op::Or | Op::Xor | Op::AndNot | Op::Not => self.logic(value),
            Op::Ballot | Op::FromMask | Op::IsLive | Op::QuadAny => self.mask_query(value),
            Op::ReadFirstLane | Op::SetInactive | Op::FromWholeWave => self.lane_transfer(value),
            Op::Kill | Op::Demote => self.kill(value),
            Op::InitExec => self.init_exec(value),
            Op::Return => self.return_values(value),
            Op::Machine(record) => match self.graph.machine_ops[record] {
                record if record.op == machine::Pseudo::Assembly.into() => {
                    self.assembly(value, record)?
                }
                record => self.machine_op(value, record),
            },
            Op::Memory(access) => match self.graph.accesses[access] {
                access if self.is_wave_sum(value, access) => self.wave_sum(value, access),
                access => self.memory(value, access),
            },
            Op::Image(image) => self.image(value, self.graph.images[image]),
            Op::Argument(_) => {}
            Op::Const(_)
            | Op::Undefined
            | Op::LdsSymbol { .. }
            | Op::Start
            | Op::StackSlot(_)
            | Op::Phi
            | Op::Part(_)
            | Op::Escape => {
                return Err(Error::internal(format_args!("{:?} is left to select", node.op)));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn arithmetic(&mut self, value: Value) {
        match self.graph[value] {
            Node { op: Op::Alu(opcode), class: Class::Uniform | Class::Divergent, .. } => {
                self.vector_alu(value, opcode)
            }
            _ => self.scalar_alu(value),
        }
    }

    fn copy(&mut self, value: Value) {
        let source = self.graph.arg(value, 0);
        if self.graph[value].kind == Kind::Bool {
            let mask = self.mask(source);
            self.state.within_exec[value] = self.state.within_exec[source];
            return self.define(value, mask);
        }
        let word = self.word(source);
        self.define(value, word);
    }

    #[inline]
    fn define(&mut self, value: Value, place: Operand) {
        self.state.places[value] = place;
    }

    /// Makes room for a tuple's parts, and returns where they start.
    fn define_tuple(&mut self, value: Value, count: u32) -> usize {
        let first = self.state.parts.len();
        self.state.parts.resize(first + count as usize, Operand::UNDEFINED);
        self.define(value, Operand::constant(first as u32));
        first
    }

    /// Gives a node the results that its instruction defines.
    fn define_all(&mut self, value: Value, defs: &[Operand]) {
        let mut plain = defs.iter().map(|def| def.temp().map_or(*def, Operand::from));
        if self.graph[value].kind == Kind::Tuple {
            self.define_tuple(value, 0);
            self.state.parts.extend(plain);
        } else if let Some(only) = plain.next() {
            self.define(value, only);
        }
    }

    #[inline]
    fn new_vgpr(&mut self) -> Operand {
        let bank = if self.in_whole_wave { Bank::WholeWave } else { Bank::Vector };
        self.out.new_temp(bank, 1).into()
    }

    fn new_sgpr(&mut self) -> Operand {
        self.out.new_temp(Bank::Scalar, 1).into()
    }

    fn new_mask(&mut self) -> Operand {
        self.out.new_temp(Bank::Scalar, self.mask_ops.size).into()
    }

    /// Appends a tuple of new registers.
    fn push_new(&mut self, list: &mut Operands, count: u32, is_scalar: bool) {
        for index in 0..count {
            let temp = if is_scalar { self.new_sgpr() } else { self.new_vgpr() };
            list.push(operands::joined(temp, index > 0));
        }
    }

    fn exec(&self) -> Operand {
        Operand::fixed(Register::EXEC, self.mask_ops.size)
    }

    #[inline]
    fn emit(
        &mut self,
        op: impl Into<machine::Op>,
        defs: &[Operand],
        sources: &[Operand],
    ) -> &mut Inst {
        let mut inst = self.out.make(op, defs, sources);
        if self.in_whole_wave && matches!(inst.op, machine::Op::Real(opcode) if opcode.reads_exec())
        {
            inst.flags |= InstFlags::WHOLE_WAVE;
            self.out.resources.needs_exec_save = true;
        }
        self.scc = None;
        self.out.insts.push_mut(inst)
    }
}
