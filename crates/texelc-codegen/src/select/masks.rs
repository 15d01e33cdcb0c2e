//! Booleans, which are lane masks in scalar registers. A mask's bits for inactive lanes may hold
//! anything.

use super::operands::Copied;
use super::{Operands, Selector, variables};
use crate::machine::{Operand, OperandKind};
use crate::scalar::{Class, Op, Value};
use texelc_isa::Opcode::{self, *};
use texelc_isa::Target;

pub(super) const NO_LANES: Operand = Operand::constant(0);
pub(super) const ALL_LANES: Operand = Operand::constant(!0);

/// The destination of a lane that waits for no block; none waits for the entry.
pub(super) const NOWHERE: Operand = Operand::constant(0);

/// The scalar instructions that are as wide as the wave.
pub(super) struct MaskOpcodes {
    pub size: u8,
    pub mov: Opcode,
    pub not: Opcode,
    pub and: Opcode,
    pub and_not: Opcode,
    pub or: Opcode,
    pub xor: Opcode,
    pub select: Opcode,
    pub whole_quads: Opcode,
}

impl MaskOpcodes {
    pub fn of(target: Target) -> &'static MaskOpcodes {
        if target.is_wave32() {
            &MaskOpcodes {
                size: 1,
                mov: s_mov_b32,
                not: s_not_b32,
                and: s_and_b32,
                and_not: s_andn2_b32,
                or: s_or_b32,
                xor: s_xor_b32,
                select: s_cselect_b32,
                whole_quads: s_wqm_b32,
            }
        } else {
            &MaskOpcodes {
                size: 2,
                mov: s_mov_b64,
                not: s_not_b64,
                and: s_and_b64,
                and_not: s_andn2_b64,
                or: s_or_b64,
                xor: s_xor_b64,
                select: s_cselect_b64,
                whole_quads: s_wqm_b64,
            }
        }
    }
}

impl Selector<'_> {
    /// A register or a constant.
    pub(super) fn mask(&mut self, value: Value) -> Operand {
        match self.graph[value].op {
            Op::Escape => self.remembered(Copied::Mask(value), |this| {
                let mask = this.new_mask();
                this.emit_vector(
                    v_cmp_ne_u32,
                    &[mask],
                    &mut [Operand::constant(0), this.word(value)],
                );
                mask
            }),
            Op::Alu(_) if self.graph[value].class == Class::Scalar => {
                self.remembered(Copied::Mask(value), |this| {
                    this.set_scc(value);
                    let mask = this.mask_op(this.mask_ops.select, ALL_LANES, NO_LANES);
                    this.scc = Some(value);
                    mask
                })
            }
            _ => self.defined(value),
        }
    }

    pub(super) fn mask_in_register(&mut self, value: Value) -> Operand {
        let mask = self.mask(value);
        if mask.kind == OperandKind::Temp {
            mask
        } else {
            self.unary_mask_op(self.mask_ops.mov, mask)
        }
    }

    pub(super) fn mask_op(&mut self, opcode: Opcode, a: Operand, b: Operand) -> Operand {
        let result = self.new_mask();
        self.emit(opcode, &[result], &[a, b]);
        result
    }

    pub(super) fn unary_mask_op(&mut self, opcode: Opcode, a: Operand) -> Operand {
        let result = self.new_mask();
        self.emit(opcode, &[result], &[a]);
        result
    }

    pub(super) fn is_within_exec(&self, value: Value) -> bool {
        self.state.places[value].within_exec == self.exec_epoch
    }

    /// The active lanes in which `value` equals `wanted`. It may be exec itself.
    pub(super) fn active_lanes_where(&mut self, value: Value, wanted: bool) -> Operand {
        match self.mask(value) {
            mask if mask.kind == OperandKind::Constant => {
                if (mask == ALL_LANES) == wanted {
                    self.exec()
                } else {
                    NO_LANES
                }
            }
            mask if wanted && self.is_within_exec(value) => mask,
            mask => self.mask_op(
                if wanted { self.mask_ops.and } else { self.mask_ops.and_not },
                self.exec(),
                mask,
            ),
        }
    }

    pub(super) fn logic(&mut self, value: Value) {
        let (node, args) = (&self.graph[value], self.graph.args(value));
        let a = self.mask(args[0]);
        let (result, is_within) = if let &[first, second] = args {
            let b = self.mask(second);
            let (first, second) = (self.is_within_exec(first), self.is_within_exec(second));
            let (opcode, is_within) = match node.op {
                Op::And => (self.mask_ops.and, first || second),
                Op::AndNot => (self.mask_ops.and_not, first),
                Op::Or => (self.mask_ops.or, first && second),
                _ => (self.mask_ops.xor, first && second),
            };
            (self.mask_op(opcode, a, b), is_within)
        } else if node.class == Class::Scalar || self.in_whole_wave {
            (self.unary_mask_op(self.mask_ops.not, a), false)
        } else {
            (self.mask_op(self.mask_ops.and_not, self.exec(), a), true)
        };
        self.define(value, result);
        self.state.places[value].within_exec = if is_within { self.exec_epoch } else { 0 };
        if node.class == Class::Scalar || is_within {
            self.scc = Some(value);
        }
    }

    pub(super) fn mask_query(&mut self, value: Value) {
        let args = self.graph.args(value);
        let mask = match self.graph[value].op {
            Op::Ballot => {
                let (mask, mut words) = (self.mask(args[0]), Operands::new());
                self.push_new(&mut words, self.mask_ops.size.into(), true);
                self.emit(self.mask_ops.and, &words, &[mask, self.exec()]);
                return self.define_all(value, &words);
            }
            Op::FromMask => {
                let (mask, mut words) = (self.new_mask(), Operands::new());
                self.push_sgprs(&mut words, args);
                self.emit(self.mask_ops.mov, &[mask], &words);
                mask
            }
            Op::QuadAny => {
                let lanes = self.active_lanes_where(args[0], true);
                self.unary_mask_op(self.mask_ops.whole_quads, lanes)
            }
            _ if self.in_whole_quads => self.state.variables.get(variables::LIVE),
            _ => ALL_LANES,
        };
        self.define(value, mask);
    }
}
