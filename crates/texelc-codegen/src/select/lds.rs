//! LDS accesses.

use super::memory::Words;
use super::{Operands, Selector};
use crate::machine::{InstFlags, Operand};
use crate::scalar::{Access, Action, Value};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Feature, Flags, Generation, Modifiers};

/// One instruction: `count` words from word `first` on, and for a paired one as many from `second`.
struct Piece {
    opcodes: [Opcode; 2],
    first: u32,
    second: Option<u32>,
    count: u32,
}

impl Selector<'_> {
    pub(super) fn lds(&mut self, value: Value, access: Access) {
        let (address, data) = (self.graph.arg(value, 0), &self.graph.args(value)[1..]);
        if let Some((opcode, results)) = self.single_opcode(value, access) {
            let (base, offset) = self.lds_address(address, access.offset as u32, 0xffff);
            let (mut defs, mut sources) = (Operands::new(), Operands::new());
            sources.push(base);
            let width = usize::from(opcode.data_dwords(self.target)[0]).max(1);
            data.chunks(width).for_each(|operand| self.push_vgprs(&mut sources, operand));
            self.push_new(&mut defs, results, false);
            self.emit_lds(
                opcode,
                &defs,
                &mut sources,
                Modifiers::NONE.with_offset(offset as i32),
                access,
            );
            return self.define_all(value, &defs);
        }
        let mut words = self.words_of(value, access);
        while words.left != 0 {
            let piece = self.lds_piece(&words, access);
            let (base, modifiers) = self.piece_address(address, &piece, access);
            let (mut defs, mut sources) = (Operands::new(), Operands::new());
            sources.push(base);
            let is_store = access.action == Action::Store;
            for first in [piece.first].into_iter().chain(piece.second) {
                if is_store {
                    self.push_vgprs(&mut sources, &data[first as usize..][..piece.count as usize]);
                }
                self.cover(&mut words, first, piece.count, (!is_store).then_some(&mut defs), false);
            }
            self.emit_lds(
                piece.opcodes[usize::from(is_store)],
                &defs,
                &mut sources,
                modifiers,
                access,
            );
        }
    }

    fn lds_piece(&self, words: &Words, access: Access) -> Piece {
        let (first, run) = words.next_run();
        let align = 1 << (access.align | (4 * first)).trailing_zeros();
        let is_wide = align >= 16 && self.target.has(Feature::CiInsts);
        // GFX6 checks the bounds of the base alone, so only an offset that lowering allowed is safe.
        let pairs = self.target.generation() > Generation::Gfx6;
        let piece = |opcodes, count, second| Piece { opcodes, first, second, count };
        let others = words.left & (words.left - 1);
        let next = others.trailing_zeros();
        match run {
            4.. if is_wide => piece([ds_read_b128, ds_write_b128], 4, None),
            3 if is_wide => piece([ds_read_b96, ds_write_b96], 3, None),
            4.. if align >= 8 && pairs => piece([ds_read2_b64, ds_write2_b64], 2, Some(first + 2)),
            2.. if align >= 8 => piece([ds_read_b64, ds_write_b64], 2, None),
            _ if others != 0 && pairs => piece([ds_read2_b32, ds_write2_b32], 1, Some(next)),
            _ => piece([ds_read_b32, ds_write_b32], 1, None),
        }
    }

    fn piece_address(
        &mut self,
        address: Value,
        piece: &Piece,
        access: Access,
    ) -> (Operand, Modifiers) {
        let offset = access.offset as u32 + 4 * piece.first;
        let Some(second) = piece.second else {
            let limit = if self.target.generation() > Generation::Gfx6
                || self.graph.possible_bits(address) >> 31 == 0
            {
                0xffff
            } else {
                0
            };
            let (base, offset) = self.lds_address(address, offset, limit);
            return (base, Modifiers::NONE.with_offset(offset as i32));
        };
        let (unit, gap) = (4 * piece.count, (second - piece.first) / piece.count);
        let limit = [256 * unit - 1, 128 * unit - 1]
            .into_iter()
            .find(|&limit| (offset & limit) / unit + gap < 256);
        let (base, offset) = self.lds_address(address, offset, limit.unwrap_or(0) & !(unit - 1));
        (
            base,
            Modifiers::NONE
                .with_offset((offset / unit) as i32)
                .with_offset1((offset / unit + gap) as u8),
        )
    }

    /// A VGPR, and the bits of `offset` under `field`, which add up to the address.
    fn lds_address(&mut self, address: Value, offset: u32, field: u32) -> (Operand, u32) {
        (self.vgpr_plus(address, offset & !field), offset & field)
    }

    fn emit_lds(
        &mut self,
        opcode: Opcode,
        defs: &[Operand],
        sources: &mut Operands,
        mut modifiers: Modifiers,
        access: Access,
    ) {
        let writes = sources.len() > 1;
        // Helper lanes store too: old drivers take derivatives through LDS.
        let is_atomic = matches!(access.action, Action::Atomic { .. });
        let exact = if is_atomic || writes && access.is_gds {
            self.without_helpers(sources)
        } else {
            InstFlags::empty()
        };
        if access.is_gds {
            modifiers = modifiers.with(Flags::GDS);
            self.set_m0(Operand::constant(self.abi.settings.gds_bytes));
        } else if opcode.reads_m0(self.target) {
            self.set_m0(Operand::constant(!0));
        }
        let inst = self.emit(opcode, defs, sources);
        inst.flags |= exact;
        (inst.modifiers, inst.effects) = (modifiers, access.effects(writes));
    }
}
