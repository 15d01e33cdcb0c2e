//! A short cut for most instructions: vector arithmetic on 32-bit operands that fit as they are.

use super::Selector;
use super::fields::takes_fields;
use super::places::{Place, load};
use crate::Options;
use crate::machine::{Bank, Inst, Operand, OperandFlags, Temp};
use crate::registers::unconstrained_summary;
use crate::scalar::{Class, Graph, Kind, Mods, Node, Value};
use bitflags::bitflags;
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Feature, Flags, OperandType, Target};

bitflags! {
    /// Why an opcode may need the general path.
    #[derive(Clone, Copy)]
    pub(super) struct Obstacles: u8 {
        /// Every opcode has this.
        const ANY = 1;
        /// It has other operands, or more results.
        const SHAPE = 1 << 1;
        /// Only its form with a carry may exist.
        const CARRY = 1 << 2;
        /// It may read halves in place of floats.
        const MIXED = 1 << 3;
        /// It may read a field in place of a word.
        const FIELDS = 1 << 4;
    }
}

static OBSTACLES: [Obstacles; Opcode::ALL.len()] = {
    let mut table = [Obstacles::ANY; Opcode::ALL.len()];
    let mut index = 0;
    while index < table.len() {
        let opcode = Opcode::ALL[index];
        let own = match opcode {
            _ if !has_plain_shape(opcode) => Obstacles::SHAPE,
            v_add_nc_u32 | v_sub_nc_u32 => Obstacles::CARRY.union(Obstacles::FIELDS),
            v_fma_f32 => Obstacles::MIXED,
            _ if takes_fields(opcode) => Obstacles::FIELDS,
            _ => Obstacles::empty(),
        };
        table[index] = table[index].union(own);
        index += 1;
    }
    table
};

const fn has_plain_shape(opcode: Opcode) -> bool {
    use OperandType::*;
    let reads_words = matches!(
        opcode.src_types(),
        [B32 | F32] | [B32 | F32, B32 | F32] | [B32 | F32, B32 | F32, B32 | F32]
    );
    let has_one_result = !opcode.has_carry_out()
        && matches!(opcode.def_type(), Some(B32 | F32 | F16 | PackedB16 | PackedF16 | LaneMask));
    let is_usual = matches!(opcode.class(), texelc_isa::Class::Valu)
        && !(opcode.reads_vcc() || opcode.is_tied() || opcode.has_scalar_result());
    reads_words && has_one_result && is_usual || matches!(opcode, v_cndmask_b32)
}

impl Obstacles {
    /// Those that count in this function.
    pub(super) fn of(graph: &Graph, target: Target, options: &Options) -> Obstacles {
        let mut obstacles = Obstacles::SHAPE;
        obstacles.set(Obstacles::ANY, options.general_paths || graph.origins.is_on());
        obstacles.set(Obstacles::CARRY, !target.has(Feature::AddNoCarry));
        obstacles.set(Obstacles::MIXED, graph.widens_halves);
        obstacles.set(Obstacles::FIELDS, target.has(Feature::Sdwa));
        obstacles
    }
}

pub(super) fn bus_room(target: Target) -> u32 {
    // The GPUs whose long forms hold a literal have room for two values.
    if target.has(Feature::Vop3Literal) { load::SGPR + load::LITERAL } else { load::SGPR }
}

impl Selector<'_> {
    /// Selects the node if it is such a one, and returns whether it is.
    #[inline(always)]
    pub(super) fn plain_alu(&mut self, value: Value, node: &Node, opcode: Opcode) -> bool {
        let obstacles = OBSTACLES[opcode as usize] & self.obstacles;
        let (Some(args), false) = (node.short_args(), node.class == Class::Scalar) else {
            return false;
        };
        if !obstacles.is_empty() && self.is_obstructed(value, obstacles) {
            return false;
        }
        let places = &self.state.places;
        let (a, b, c) = (&places[args[0]], &places[args[1]], &places[args[2]]);
        let result = Operand::from(Temp(self.out.temps.len() as u32));
        let (operands, load) =
            ([result, a.operand, b.operand, c.operand], a.load + b.load + c.load);
        if load > self.bus_room && !(load == load::LITERAL && self.takes_literal(node, opcode)) {
            return false;
        }

        let (out, count) = (&mut self.out, node.arg_count());
        let first = out.operands.len();
        out.operands.extend(operands);
        out.operands.truncate(first + 1 + count);
        let inst = Inst::new(opcode.into(), first as u32, 1, count as u32);
        if node.kind == Kind::Bool {
            out.insts.push(inst);
            out.new_temp(Bank::Scalar, self.mask_ops.size);
            self.state.places[value] =
                Place { operand: result, load: load::SGPR, within_exec: self.exec_epoch };
        } else {
            out.insts.push(Inst { summary: unconstrained_summary(opcode), ..inst });
            out.new_temp(Bank::Vector, 1);
            self.state.places[value] = Place { operand: result, load: load::NONE, within_exec: 0 };
        }
        if node.mods != Mods::NONE {
            self.modify_last(node.mods);
        }
        self.scc = None;
        true
    }

    #[inline(never)]
    fn is_obstructed(&self, value: Value, obstacles: Obstacles) -> bool {
        !Obstacles::FIELDS.contains(obstacles) || self.reads_field(value)
    }

    /// Before GFX10, only a short form holds a literal.
    #[inline(never)]
    fn takes_literal(&self, node: &Node, opcode: Opcode) -> bool {
        let sources = node
            .short_args()
            .unwrap_or([Value::ABSENT; 3])
            .map(|arg| self.state.places[arg].operand);
        node.mods == Mods::NONE && self.is_short(opcode, &[], &sources[..node.arg_count()])
    }

    #[inline(never)]
    fn modify_last(&mut self, mods: Mods) {
        let Some(inst) = self.out.insts.last_mut() else { return };
        inst.modifiers = inst.modifiers.with_omod(mods.omod);
        inst.modifiers.flags.set(Flags::CLAMP, mods.clamp);
        for (index, source) in (0..3).zip(&mut self.out.operands[inst.source_range()]) {
            let flag = |mask: u8, flag: OperandFlags| {
                OperandFlags::from_bits_retain((mask >> index & 1) * flag.bits())
            };
            source.flags |= flag(mods.neg, OperandFlags::NEG) | flag(mods.abs, OperandFlags::ABS);
        }
    }
}
