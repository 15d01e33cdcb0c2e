//! Turns a function into a [`Program`], and notes on the way how it uses each value.

mod bfloat;
mod builder;
mod calls;
mod control;
mod data_share;
mod derived;
mod images;
mod kernel;
mod lanes;
mod matrices;
mod memory;
mod outline;
mod packed;
mod values;
mod variables;

use super::order::{Visit, sweep};
use super::program::{Action, Block, Program, Reach, Slots};
use super::{Order, Slot, floats, integers};
use crate::float::FloatMode;
use crate::seeded::{Kind, STAND_INS};
use outline::Outline;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::Cell;
use texelc_ir::{
    BinaryOp, CallConv, CastOp, EntityRef, Flags, Function, GlobalId, InstId, Module, Op, Type,
    TypeId, Types,
};
use texelc_isa::Target;

/// Something in a function that the interpreter cannot run.
#[derive(Clone, Debug)]
pub struct Unsupported {
    /// In the source text.
    pub offset: u32,
    pub what: String,
}

/// Where the object that is judged has put things.
#[derive(Clone, Copy)]
pub struct Placement<'a> {
    /// The address of an LDS variable, if a loader placed it.
    pub lds_symbol: &'a dyn Fn(&str) -> Option<u64>,
    /// The address of another variable, if a symbol names it.
    pub variable: &'a dyn Fn(&str) -> Option<u64>,
    /// The LDS that a kernel's descriptor declares.
    pub own_lds: u32,
}

type Lowered<T> = Result<T, String>;

/// Each slot takes half a kilobyte in each wave.
const MAX_SLOTS: usize = 500_000;
const MAX_SCALARS: u32 = 4096;

struct Lowering<'a> {
    module: &'a Module,
    outline: &'a Outline<'a>,
    placement: Placement<'a>,
    /// The frame at hand, and its function.
    frame: usize,
    function: &'a Function,
    program: Program,
    /// For each frame and instruction.
    values: Vec<Vec<Slots>>,
    /// For a pointer into an alloca: the address that it has if all dynamic indices are 0.
    stack_places: FxHashMap<Slot, u64>,
    /// For such an address, a slot that stands for all that it ever holds.
    cells: FxHashMap<u64, Slot>,
    /// An operand that the IR's checker should have found to be a constant was none.
    lacks_immediate: Cell<bool>,
    /// By bits and width.
    constant_slots: FxHashMap<(Option<u64>, u32), Slot>,
    /// The inverse, for those that are not undefined.
    constant_values: FxHashMap<Slot, u64>,
    /// The slots that are plainly the same in all lanes.
    uniform_slots: FxHashSet<Slot>,
    /// Where the global variables lie that are used.
    addresses: FxHashMap<GlobalId, u64>,
    /// Those that lie where the loader put them.
    found_variables: FxHashSet<GlobalId>,
    /// The end of the last stand-in address, and the room before the next.
    stand_ins_end: u64,
    gap: u64,
    /// The first slot is used as the second is, and is compared with its constants if true.
    flows: Vec<(Slot, Slot, bool)>,
    /// For each slot, the lanes in which its users need it.
    reaches: Vec<Reach>,
    /// Of the instruction at hand.
    flags: Flags,
    order: Order,
    makes_floats: bool,
    passes_poison: bool,
}

/// Whether a function's result fills its register, being marked `signext` or `zeroext`.
pub fn is_extended(module: &Module, function: &Function) -> bool {
    let is_narrow = matches!(module.types[function.return_type], Type::Int(..32));
    is_narrow && function.return_extension.is_some()
}

/// The fast-math flags that a function's attributes put on all its instructions.
fn flags_of(function: &Function) -> Flags {
    let attributes = [
        ("no-nans-fp-math", Flags::NNAN),
        ("no-infs-fp-math", Flags::NINF),
        ("no-signed-zeros-fp-math", Flags::NSZ),
        ("approx-func-fp-math", Flags::AFN),
        ("unsafe-fp-math", Flags::FAST.difference(Flags::NNAN | Flags::NINF)),
    ];
    attributes
        .into_iter()
        .filter(|(name, _)| function.attribute(name) == Some("true"))
        .map(|row| row.1)
        .collect()
}

/// The widths of the slots of a type. What is wider than 64 bits is cut into words.
pub fn part_widths(types: &Types, ty: TypeId) -> Vec<u32> {
    let mut widths = Vec::new();
    types.for_each_scalar(ty, 0, &mut |scalar, _| match types.bits(scalar) {
        bits @ ..=64 => widths.push(bits),
        bits => widths.extend((0..bits).step_by(32).map(|done| (bits - done).min(32))),
    });
    widths
}

pub fn lower(
    module: &Module,
    function: &Function,
    target: Target,
    placement: Placement,
) -> Result<Program, Unsupported> {
    let at = |offset: u32| move |what| Unsupported { offset, what };
    let outline = Outline::new(module, function).map_err(at(function.offset))?;
    let order =
        sweep(&outline.pieces.iter().map(|piece| piece.successors.clone()).collect::<Vec<_>>());
    let blocks: Vec<u32> = order
        .iter()
        .filter_map(|visit| if let Visit::Block(block) = visit { Some(*block) } else { None })
        .collect();
    let mut lowering = Lowering {
        module,
        outline: &outline,
        placement,
        frame: 0,
        function,
        program: Program {
            target,
            mode: FloatMode::of(function).on(target.generation()),
            steps: Vec::new(),
            blocks: outline.pieces.iter().map(|_| Block::default()).collect(),
            order,
            widths: Vec::new(),
            usages: Vec::new(),
            constants: Vec::new(),
            parameters: Vec::new(),
            arguments: Vec::new(),
            variables: Vec::new(),
            system_values: Vec::new(),
            allocations: Vec::new(),
            lds_variables: Vec::new(),
            through_stack: Vec::new(),
            initial_exec: None,
            traits: Default::default(),
        },
        values: outline
            .frames
            .iter()
            .map(|frame| vec![Slots::new(); frame.function.insts.len()])
            .collect(),
        stack_places: FxHashMap::default(),
        cells: FxHashMap::default(),
        lacks_immediate: Cell::new(false),
        constant_slots: FxHashMap::default(),
        constant_values: FxHashMap::default(),
        uniform_slots: FxHashSet::default(),
        addresses: FxHashMap::default(),
        found_variables: FxHashSet::default(),
        stand_ins_end: STAND_INS.start,
        gap: 1,
        flows: Vec::new(),
        reaches: Vec::new(),
        flags: Flags::empty(),
        order: Order::plain(Flags::empty()),
        makes_floats: false,
        passes_poison: false,
    };
    lowering.parameters().map_err(at(function.offset))?;
    lowering.lay_out().map_err(at(function.offset))?;
    let everywhere = flags_of(function);
    for &block in &blocks {
        let (start, piece) = (lowering.program.steps.len(), &outline.pieces[block as usize]);
        let function = lowering.enter(piece.frame);
        for &id in &piece.instructions {
            lowering.flags = function[id].flags | everywhere;
            lowering.order = Order::plain(function[id].flags);
            lowering.makes_floats = module.types.is_float(function[id].ty);
            // A bitcast keeps the elements that are no poison.
            lowering.passes_poison = match function[id].op {
                Op::Cast(cast) => cast != CastOp::Bitcast,
                op => matches!(op, Op::Binary(_)),
            };
            let results = lowering.instruction(id, block).map_err(at(function[id].offset))?;
            if lowering.lacks_immediate.get() {
                return Err(at(function[id].offset)(
                    "an immediate operand that is no constant".into(),
                ));
            }
            lowering.values[piece.frame][id.index()] = lowering.with_range(id, results);
        }
        lowering.program.blocks[block as usize].steps = start..lowering.program.steps.len();
    }
    lowering.connect_phis(&blocks).map_err(at(function.offset))?;
    lowering.spread_usages();
    lowering.spread_reaches();
    lowering.program.allocations.sort_by_key(|each| (each.space, each.range.start, each.range.end));
    let traits = &mut lowering.program.traits;
    traits.is_pixel_shader = function.call_conv == CallConv::Ps;
    traits.needs_helpers &= traits.is_pixel_shader;
    Ok(lowering.program)
}

impl Lowering<'_> {
    fn parameters(&mut self) -> Lowered<()> {
        self.slot(32);
        if self.is_kernel() {
            return self.kernel_parameters();
        } else if !self.function.call_conv.is_shader() {
            return Err(format!("the calling convention `{}`", self.function.call_conv.name()));
        }
        for (index, parameter) in self.function.params.iter().enumerate() {
            let slots = self.slots(parameter.ty)?;
            self.uniform_slots.extend(slots.iter().copied().filter(|_| parameter.inreg));
            self.values[0][index] = slots.clone();
            self.program.parameters.push(slots);
        }
        Ok(())
    }

    fn instruction(&mut self, id: InstId, block: u32) -> Lowered<Slots> {
        let (function, types) = (self.function, &self.module.types);
        let (op, ty) = (function[id].op, function[id].ty);
        if self.program.widths.len() > MAX_SLOTS {
            return Err(format!("a function with more than {MAX_SLOTS} values"));
        }
        let mut widths = self.widths(ty)?;
        if let Op::Phi(_) = op {
            return self.slots(ty);
        }
        let mut args = function
            .args(id)
            .iter()
            .map(|&value| self.value(value))
            .collect::<Lowered<Vec<_>>>()?;
        let type_of = |index: usize| self.module.type_of(function, function.args(id)[index]);
        if matches!(op, Op::Binary(_) | Op::ICmp(_) | Op::Cast(_) | Op::Call(_))
            && let Some(results) = self.wide(id, &args, &widths)?
        {
            return Ok(results);
        }
        let computes = matches!(op, Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::FNeg)
            || matches!(op, Op::Cast(cast) if cast > CastOp::SExt && cast < CastOp::PtrToInt);
        if computes {
            self.require_arithmetic(&[ty, type_of(0)])?;
        }
        let bfloats = self.widen_bfloats(id, &mut args, &mut widths);
        let mut results = match op {
            Op::Binary(op) => self.binary(op, &args, &widths),
            Op::FNeg => self.each_moved(floats::NEGATE, &args, &widths),
            Op::Cast(op) => self.cast(op, &args[0], type_of(0), ty)?,
            Op::Freeze => args[0].clone(),
            Op::ICmp(predicate) => {
                self.note_comparison(&args, Kind::Integer);
                self.each(integers::compare(predicate), &args, &widths)
            }
            Op::FCmp(predicate) => {
                self.note_comparison(&args, Kind::Opaque);
                let predicate = self.constant(predicate as u64, 32);
                self.each(
                    floats::COMPARE,
                    &[&args[..], &[Slots::from_elem(predicate, 1)]].concat(),
                    &widths,
                )
            }
            Op::Select => {
                let parts = widths.len() / args[0].len();
                (0..widths.len())
                    .map(|part| self.select(args[0][part / parts], args[1][part], args[2][part]))
                    .collect()
            }
            Op::ExtractElement => self.extract_element(&args[0], args[1][0], &widths),
            Op::InsertElement => self.insert_element(&args[0], &args[1], args[2][0]),
            Op::Shuffle(_) => {
                let (both, mask) = ([&args[0][..], &args[1]].concat(), function.shuffle_mask(id));
                let parts = widths.len() / mask.len();
                let source = |part: usize| {
                    both.get(mask[part / parts] as usize * parts + part % parts).copied()
                };
                (0..widths.len())
                    .map(|part| source(part).unwrap_or_else(|| self.undefined(widths[part])))
                    .collect()
            }
            Op::ExtractValue(index) => {
                args[0][member_start(types, type_of(0), index)..][..widths.len()].into()
            }
            Op::InsertValue(index) => {
                let mut slots = args[0].clone();
                slots[member_start(types, ty, index)..][..args[1].len()].copy_from_slice(&args[1]);
                slots
            }
            Op::PtrAdd { stride } => self.pointer_add(&args[0], args[1][0], stride),
            Op::Alloca { size, .. } => self.alloca(size, ty)?,
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => {
                self.memory(id, &args)?
            }
            Op::Call(intrinsic) => self.call(id, intrinsic, &args, &widths)?,
            Op::Asm(index) => {
                let (asm, mut slots) = (&self.module.inline_asm[index as usize], Slots::new());
                if asm.has_instructions() {
                    return Err("inline assembly with instructions".into());
                }
                for output in 0..asm.outputs.len() {
                    let widths = part_widths(types, *types.fields(ty).get(output).unwrap_or(&ty));
                    slots.extend(self.repack(
                        asm.input_in(output).map_or(&[][..], |input| &args[input]),
                        &widths,
                    ));
                }
                slots
            }
            Op::Br | Op::CondBr | Op::Switch | Op::Ret | Op::Unreachable => {
                self.terminator(op, &args, block)?;
                Slots::new()
            }
            Op::CallFunction(_) => self.call_function(id, &args, block)?,
            Op::Fence(ordering, scope) => {
                (self.order.ordering, self.order.scope) = (ordering, scope);
                self.step(Action::Fence, &[], &[])
            }
            Op::Param | Op::Phi(_) => Slots::new(),
        };
        self.narrow_bfloats(&mut results[..bfloats]);
        Ok(results)
    }

    /// The results, left open where `!range` does not hold.
    fn with_range(&mut self, id: InstId, results: Slots) -> Slots {
        let function = self.function;
        let widths: Vec<u32> = results.iter().map(|&slot| self.program.width(slot)).collect();
        let types = &self.module.types;
        let Some((low, high)) =
            function.range(id).filter(|_| types.bits(types.scalar(function[id].ty)) <= 64)
        else {
            return results;
        };
        let limits = [low, high].map(|limit| Slots::from_elem(self.constant(limit, widths[0]), 1));
        for &slot in &results {
            let usage = &mut self.program.usages[slot as usize];
            [low, high.wrapping_sub(1)].into_iter().for_each(|end| usage.add_constant(end as u32));
        }
        let checked = integers::COPY.open(|x| {
            let from_low = |value: u64| value.wrapping_sub(x.b) & crate::word::ones(x.width);
            integers::all_if(x.b != x.c && from_low(x.a) >= from_low(x.c))
        });
        let checked =
            self.each(checked, &[results.clone(), limits[0].clone(), limits[1].clone()], &widths);
        self.flows.extend(results.iter().zip(&checked).map(|(&from, &to)| (from, to, true)));
        checked
    }

    fn require_arithmetic(&self, involved: &[TypeId]) -> Lowered<()> {
        let types = &self.module.types;
        match involved.iter().map(|&ty| types.scalar(ty)).find(|&ty| types.bits(ty) > 64) {
            Some(ty) => Err(format!("arithmetic on `{}`", types.display(ty))),
            None => Ok(()),
        }
    }

    fn binary(&mut self, op: BinaryOp, args: &[Slots], widths: &[u32]) -> Slots {
        let Some(pure) = integers::binary(op) else {
            return self.each(floats::binary(op, self.flags), args, widths);
        };
        // A sum or a masked word may be an address or a descriptor, but an index is neither.
        let results = match op {
            BinaryOp::Add | BinaryOp::And | BinaryOp::Or => self.each_moved(pure, args, widths),
            _ => self.each(pure, args, widths),
        };
        let takes_field =
            matches!(op, BinaryOp::And | BinaryOp::LShr | BinaryOp::AShr | BinaryOp::Xor);
        self.note(&args[0], if takes_field { Kind::Packed } else { Kind::Integer });
        self.note(
            &args[1],
            if matches!(op, BinaryOp::And | BinaryOp::Xor) { Kind::Packed } else { Kind::Integer },
        );
        results
    }
}

/// Where a member starts among the slots of an aggregate.
fn member_start(types: &Types, ty: TypeId, index: u32) -> usize {
    let members = (0..index).filter_map(|index| types.member(ty, index));
    members.map(|(member, _)| part_widths(types, member).len()).sum()
}
