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
mod places;
mod plain;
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
use cranelift_entity::EntityRef;
use masks::MaskOpcodes;
use places::Place;
use plain::Obstacles;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use texelc_isa::Opcode::{s_and_b32, s_xor_b32, v_and_b32, v_xor_b32};
use texelc_isa::Target;
use variables::Variables;

type Operands = SmallVec<[Operand; 24]>;

/// Buffers that last from one function to the next.
#[derive(Default)]
pub struct Selection {
    places: Table<Value, Place>,
    /// A tuple's parts start at the value of its operand.
    parts: Vec<Operand>,
    /// The per-lane copies that [`Op::Escape`] reads.
    escaped: FxHashMap<Value, Temp>,
    copies: operands::Copies,
    /// The upper half of each of [`Graph::short_pointers`], which needs a register beside it.
    address_highs: Vec<Operand>,
    /// The masks that are being collected, and those of the living lanes.
    variables: Variables,
    control: control::State,
}

struct Selector<'a> {
    graph: &'a Graph,
    layout: &'a Layout,
    flow: &'a LaneFlow,
    masks: &'a Masks,
    whole_quad_end: Option<Value>,
    abi: &'a Abi,
    /// What keeps an instruction from [`Selector::plain_alu`].
    obstacles: Obstacles,
    /// The highest sum of [`places::load`]s that every vector instruction takes.
    bus_room: u32,
    target: Target,
    mask_ops: &'static MaskOpcodes,
    /// These two are moved in, which spares each access a load.
    out: machine::Function,
    state: Selection,
    block: BlockId,
    /// Counts the writes of exec.
    exec_epoch: u32,
    /// A temporary that equals exec.
    exec_copy: Option<Operand>,
    /// The whole wave runs each block at the top level.
    is_full_wave: bool,
    /// The boolean in SCC, while only its readers have followed its writer.
    scc: Option<Value>,
    /// What the machine block has put in M0.
    m0: Option<Operand>,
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
        out.blocks.reserve(2 * graph.blocks.len());
        places::reset(&mut self.places, graph, abi.info.target);
        self.variables.clear();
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
            obstacles: Obstacles::of(graph, abi.info.target, options),
            bus_room: plain::bus_room(abi.info.target),
            target: abi.info.target,
            mask_ops: MaskOpcodes::of(abi.info.target),
            out: std::mem::take(out),
            state: std::mem::take(self),
            block: BlockId::ENTRY,
            exec_epoch: 1,
            exec_copy: None,
            is_full_wave: false,
            scc: None,
            m0: None,
            in_whole_quads: false,
            in_whole_wave: false,
            chosen_lanes: None,
            selected_early: Value::ABSENT,
            missing: None,
        };
        let result = selector.function();
        (*out, *self) = (selector.out, selector.state);
        result
    }
}

impl Selector<'_> {
    fn nodes(&mut self) -> Result<()> {
        let graph = self.graph;
        let mut next = graph.next(graph.blocks[self.block].start);
        // Where there is the one, there is not the other.
        let exception = self.whole_quad_end.unwrap_or(self.selected_early);
        if graph[exception].block == self.block
            && !matches!(graph[exception].op, Op::Start | Op::Undefined)
        {
            self.nodes_before(next, Some(exception))?;
            if graph[exception].uses > 0 {
                self.unusual_node(exception, &graph[exception])?;
            }
            next = graph.next(exception);
        }
        self.nodes_before(next, None)?;
        self.out.origins.mark(self.out.operands.len(), || None);
        Ok(())
    }

    #[inline(never)]
    fn nodes_before(&mut self, first: Option<Value>, end: Option<Value>) -> Result<()> {
        let nodes = self.graph.nodes.as_slice();
        let (mut next, end) = (first.unwrap_or(Value::ABSENT), end.unwrap_or(Value::ABSENT));
        while next != end {
            let (value, node) = (next, &nodes[next.index()]);
            next = node.next().unwrap_or(Value::ABSENT);
            match node.op {
                _ if node.uses == 0 => {}
                _ if node.marks.intersects(Marks::WHOLE_WAVE | Marks::ESCAPES) => {
                    self.unusual_node(value, node)?
                }
                Op::Alu(opcode) if self.plain_alu(value, node, opcode) => {}
                Op::Part(index) => self.part(value, node, index),
                _ => self.node(value, node)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn unusual_node(&mut self, value: Value, node: &Node) -> Result<()> {
        if value == self.selected_early {
            return Ok(());
        }
        self.in_whole_wave = node.marks.contains(Marks::WHOLE_WAVE) && node.class != Class::Scalar;
        if self.in_whole_wave {
            self.whole_wave_node(value)?;
        } else {
            self.node(value, node)?;
        }
        self.in_whole_wave = false;
        if node.marks.contains(Marks::ESCAPES) {
            self.keep_per_lane(value);
        }
        if self.whole_quad_end == Some(value) {
            self.leave_whole_quads();
        }
        Ok(())
    }

    #[inline(always)]
    fn part(&mut self, value: Value, node: &Node, index: u8) {
        let first = self.state.places[node.only_arg()].operand.value as usize;
        self.define(value, self.state.parts[first + usize::from(index)]);
    }

    #[inline(never)]
    fn node(&mut self, value: Value, node: &Node) -> Result<()> {
        let graph = self.graph;
        self.out.origins.mark(self.out.operands.len(), || graph.origins.of(value.index()));
        match node.op {
            Op::Part(index) => self.part(value, node, index),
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
            Op::Machine(record) => match &graph.machine_ops[record] {
                record if record.op == machine::Pseudo::Assembly.into() => {
                    self.assembly(value, *record)?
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
            self.state.places[value].within_exec = self.state.places[source].within_exec;
            return self.define(value, mask);
        }
        let word = self.word(source);
        self.define(value, word);
    }

    /// Makes room for a tuple's parts, and returns where they start.
    #[inline(always)]
    fn define_tuple(&mut self, value: Value, count: u32) -> usize {
        let first = self.state.parts.len();
        self.state.parts.extend((0..count).map(|_| Operand::UNDEFINED));
        self.define(value, Operand::constant(first as u32));
        first
    }

    /// Gives a node the results that its instruction defines.
    #[inline]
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
    fn vector_bank(&self) -> Bank {
        if self.in_whole_wave { Bank::WholeWave } else { Bank::Vector }
    }

    #[inline]
    fn new_vgpr(&mut self) -> Operand {
        self.out.new_temp(self.vector_bank(), 1).into()
    }

    fn new_sgpr(&mut self) -> Operand {
        self.out.new_temp(Bank::Scalar, 1).into()
    }

    fn new_mask(&mut self) -> Operand {
        self.out.new_temp(Bank::Scalar, self.mask_ops.size).into()
    }

    /// Appends a tuple of new registers.
    #[inline]
    fn push_new(&mut self, list: &mut Operands, count: u32, is_scalar: bool) {
        let bank = if is_scalar { Bank::Scalar } else { self.vector_bank() };
        for index in 0..count {
            list.push(operands::joined(self.out.new_temp(bank, 1).into(), index > 0));
        }
    }

    fn exec(&self) -> Operand {
        Operand::fixed(Register::EXEC, self.mask_ops.size)
    }

    #[inline(always)]
    fn emit(
        &mut self,
        op: impl Into<machine::Op>,
        defs: &[Operand],
        sources: &[Operand],
    ) -> &mut Inst {
        let first = self.out.operands.len();
        self.out.operands.extend_from_slice(defs);
        self.out.operands.extend_from_slice(sources);
        self.emit_pushed(op.into(), first, defs.len())
    }

    /// For an instruction whose operands are the function's last, from `first` on.
    #[inline(never)]
    fn emit_pushed(&mut self, op: machine::Op, first: usize, def_count: usize) -> &mut Inst {
        let source_count = self.out.operands.len() - first - def_count;
        let mut inst = Inst::new(op, first as u32, def_count as u32, source_count as u32);
        if self.in_whole_wave && matches!(op, machine::Op::Real(opcode) if opcode.reads_exec()) {
            inst.flags |= InstFlags::WHOLE_WAVE;
            self.out.resources.needs_exec_save = true;
        }
        self.scc = None;
        self.out.insts.push_mut(inst)
    }
}
