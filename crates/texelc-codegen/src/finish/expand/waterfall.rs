//! The loop that runs a memory instruction once for each descriptor that its lanes hold.

use super::super::code::Exit;
use super::super::node::{AND, AND_SAVEEXEC, MOV, exec};
use super::operands::result_count;
use super::{Expander, Lanes, part};
use crate::machine::{self, InstFlags, fits_scalar_load, slots};
use crate::{Error, Result};
use smallvec::SmallVec;
use texelc_isa::{Inst, Modifiers, Opcode, Operand};

/// A descriptor that the loop loads.
struct Fetch {
    descriptor: Operand,
    /// None if the offsets are whole addresses.
    table: Operand,
    constant: u32,
    /// The lanes' offsets, the SGPR that gets the first lane's, and one of its own that may be the same.
    offsets: Operand,
    first: Operand,
    own: Operand,
}

/// The lane masks that the loop works in.
struct Masks {
    matching: Operand,
    spare: Operand,
    /// Whether `matching` has a value yet.
    is_begun: bool,
}

impl Expander<'_> {
    pub(super) fn waterfall(
        &mut self,
        opcode: Opcode,
        inst: &machine::Inst,
        defs: &[machine::Operand],
        sources: &[machine::Operand],
        lanes: Lanes,
    ) -> Result<()> {
        let lacking = || Error::internal("a waterfall loop lacks its registers");
        let is_fetched = InstFlags::FETCHES.map(|flag| inst.flags.contains(flag));
        let fetched = is_fetched.iter().filter(|&&is_fetched| is_fetched).count();
        // Each table has two words of address, and a constant.
        let real = sources.len().checked_sub(3 * fetched).ok_or_else(lacking)?;
        let (sources, mut tables) = (&sources[..real], sources[real..].chunks(3));
        let mut access = Inst::new(opcode, &[], &[]);
        self.build(&mut access, inst, &[], sources)?;
        let divergent = access.srcs[1..3].iter().filter(|source| source.is_vgpr()).count();
        let defs: SmallVec<[Operand; 8]> = slots(defs).map(|slot| self.registers(slot)).collect();
        let (Some(real), &[.., entered, spare, matching], 1..) =
            (defs.len().checked_sub(divergent + fetched + 3), &defs[..], divergent)
        else {
            return Err(lacking());
        };
        access.defs[..result_count(opcode)]
            .iter_mut()
            .zip(&defs[..real])
            .for_each(|(def, &registers)| *def = registers);

        let exec = exec(self.target);
        self.set_lanes(Lanes::Own)?;
        self.emit_mask(MOV, entered, &[exec]);
        match lanes {
            Lanes::Own => {}
            Lanes::All | Lanes::Quads => self.emit_mask(MOV, exec, &[Operand::int(-1)]),
            Lanes::Within(mask) => self.emit_mask(AND, exec, &[exec, mask]),
        }
        let (head, done) = (self.new_label(), self.new_label());
        // Without a lane there is no offset, and a scalar load runs all the same.
        self.code.end_block(match fetched {
            0 => Exit::Jump(head),
            _ => Exit::Branch { test: Opcode::s_cbranch_execz, taken: done, otherwise: head },
        });
        self.place(head);

        let mut masks = Masks { matching, spare, is_begun: false };
        let (mut extras, mut fetches) = (defs[real..].iter(), SmallVec::<[Fetch; 2]>::new());
        let scalars = access.srcs[1..3].iter_mut().zip(is_fetched);
        for (source, is_fetched) in scalars.filter(|(source, _)| source.is_vgpr()) {
            let descriptor = *extras.next().ok_or_else(lacking)?;
            let offsets = std::mem::replace(source, descriptor);
            if !is_fetched {
                self.match_first_lane(descriptor, offsets, &mut masks);
                continue;
            }
            let (&own, table) = extras.next().zip(tables.next()).ok_or_else(lacking)?;
            let shared = fetches.iter().find(|earlier| earlier.offsets == offsets);
            let first = shared.map_or(own, |earlier| earlier.first);
            if first == own {
                self.match_first_lane(own, offsets, &mut masks);
            }
            let (table, constant) = (self.registers(&table[..2]), table[2].value);
            fetches.push(Fetch { descriptor, table, constant, offsets, first, own });
        }
        // Backwards, since the earlier one may change an offset that they share.
        fetches.iter().rev().for_each(|fetch| self.fetch(fetch));
        self.emit_mask(AND_SAVEEXEC, spare, &[matching]);
        self.push(access);
        self.emit_mask([Opcode::s_xor_b32, Opcode::s_xor_b64], exec, &[exec, spare]);
        self.code.end_block(Exit::Branch {
            test: Opcode::s_cbranch_execnz,
            taken: head,
            otherwise: done,
        });
        self.place(done);
        self.emit_mask(MOV, exec, &[entered]);
        Ok(())
    }

    /// Copies the first lane's words to `uniform`, and keeps the lanes that have the same.
    fn match_first_lane(&mut self, uniform: Operand, words: Operand, masks: &mut Masks) {
        let dwords = u32::from(uniform.dwords);
        for index in 0..dwords {
            let (to, from) = (part(uniform, index, 1), part(words, index, 1));
            self.emit(Opcode::v_readfirstlane_b32, to, &[from]);
        }
        let (compare, width) =
            if dwords == 1 { (Opcode::v_cmp_eq_u32, 1) } else { (Opcode::v_cmp_eq_u64, 2) };
        for index in (0..dwords).step_by(2) {
            let result = if masks.is_begun { masks.spare } else { masks.matching };
            self.emit(compare, result, &[part(uniform, index, width), part(words, index, width)]);
            if std::mem::replace(&mut masks.is_begun, true) {
                self.emit_mask(AND, masks.matching, &[masks.matching, masks.spare]);
            }
        }
    }

    fn fetch(&mut self, fetch: &Fetch) {
        let &Fetch { descriptor, table, mut constant, first: mut offset, own, .. } = fetch;
        if !fits_scalar_load(self.target.generation(), constant, !table.is_none()) {
            self.emit(Opcode::s_add_i32, own, &[offset, Operand::int(constant as i32)]);
            (offset, constant) = (own, 0);
        }
        let opcode =
            if descriptor.dwords == 8 { Opcode::s_load_dwordx8 } else { Opcode::s_load_dwordx4 };
        let modifiers = Modifiers::NONE.with_offset(constant as i32);
        let address = if table.is_none() { [offset, table] } else { [table, offset] };
        self.push(Inst::new(opcode, &[descriptor], &address).with_mods(modifiers));
    }
}
