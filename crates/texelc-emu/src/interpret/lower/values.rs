//! Constants, casts and vector elements.

use super::variables::is_stand_in;
use super::{Lowered, Lowering};
use crate::interpret::integers;
use crate::interpret::program::{Slot, Slots};
use crate::interpret::{floats, part_widths};
use crate::seeded::Kind;
use texelc_ir::{CastOp, EntityRef, Flags, IntPredicate, Scalar, TypeId, Value, ValueKind};

impl Lowering<'_> {
    pub fn value(&mut self, value: Value) -> Lowered<Slots> {
        let (constants, types) = (&self.module.constants, &self.module.types);
        let id = match value.kind() {
            ValueKind::Inst(id) => return Ok(self.values[self.frame][id.index()].clone()),
            ValueKind::Const(id) => id,
        };
        self.widths(constants.ty(id))?;
        let (mut scalars, mut slots) = (Vec::new(), Slots::new());
        constants.for_each_scalar(types, id, &mut |ty, _, scalar| scalars.push((ty, scalar)));
        for (ty, scalar) in scalars {
            let bits = match scalar {
                Scalar::Undef => None,
                Scalar::Bits(bits) => Some(bits),
                Scalar::Address(global, offset) => {
                    let address = self.address_of(global, ty)?.wrapping_add_signed(offset);
                    Some(address.into()).filter(|_| !types.is_int(ty) || !is_stand_in(address))
                }
            };
            for (shift, width) in (0..).step_by(32).zip(part_widths(types, ty)) {
                slots.push(match bits {
                    Some(bits) => self.constant(bits.checked_shr(shift).unwrap_or(0) as u64, width),
                    None => self.undefined(width),
                });
            }
        }
        Ok(slots)
    }

    /// The same bits in slots of other widths. What `slots` lacks is undefined.
    pub fn repack(&mut self, slots: &[Slot], widths: &[u32]) -> Slots {
        let (mut sources, mut used) = (slots.iter().copied().peekable(), 0);
        let mut results = Slots::new();
        for &width in widths {
            let (mut result, mut filled) = (None, 0);
            while filled < width {
                let source =
                    sources.peek().copied().unwrap_or_else(|| self.undefined(width - filled));
                let available = self.program.width(source) - used;
                let taken = available.min(width - filled);
                let piece = self.field(source, used, taken);
                result = Some(match result {
                    None => piece,
                    Some(low) => {
                        let shift = self.constant(filled.into(), 32);
                        self.moved(integers::JOIN, &[low, piece, shift], filled + taken)
                    }
                });
                (filled, used) = (filled + taken, (used + taken) % self.program.width(source));
                sources.next_if(|_| taken == available);
            }
            results.extend(result);
        }
        results
    }

    pub fn field(&mut self, source: Slot, shift: u32, width: u32) -> Slot {
        if shift == 0 && width == self.program.width(source) {
            return source;
        }
        let shift = self.constant(shift.into(), 32);
        self.moved(integers::FIELD, &[source, shift], width)
    }

    /// A value as 32-bit words.
    pub fn words(&mut self, slots: &[Slot]) -> Slots {
        let bits: u32 = slots.iter().map(|&slot| self.program.width(slot)).sum();
        self.repack(slots, &vec![32; bits.div_ceil(32) as usize])
    }

    pub fn select(&mut self, condition: Slot, if_true: Slot, if_false: Slot) -> Slot {
        let has_flags = self.flags.intersects(Flags::FAST) && self.makes_floats;
        let result = self.pure(
            integers::SELECT.moves_floats(if has_flags { 0b11 } else { 0 }),
            &[if_true, if_false, condition],
            self.program.width(if_true),
        );
        self.flows.extend([(if_true, result, true), (if_false, result, true)]);
        result
    }

    pub fn compare_with(&mut self, predicate: IntPredicate, slot: Slot, constant: usize) -> Slot {
        let constant = self.constant(constant as u64, 64);
        self.pure(integers::compare(predicate), &[slot, constant], 1)
    }

    pub fn extract_element(&mut self, vector: &[Slot], index: Slot, widths: &[u32]) -> Slots {
        let mut results: Slots = widths.iter().map(|&width| self.undefined(width)).collect();
        if let Some(&index) = self.constant_values.get(&index) {
            return vector.chunks(widths.len()).nth(index as usize).map_or(results, Slots::from);
        }
        self.note(&[index], Kind::Integer);
        for (position, element) in vector.chunks(widths.len()).enumerate() {
            let here = self.compare_with(IntPredicate::Eq, index, position);
            results = results
                .iter()
                .zip(element)
                .map(|(&other, &part)| self.select(here, part, other))
                .collect();
        }
        results
    }

    pub fn insert_element(&mut self, vector: &[Slot], element: &[Slot], index: Slot) -> Slots {
        let (mut results, length) = (Slots::from(vector), vector.len() / element.len());
        if let Some(&index) =
            self.constant_values.get(&index).filter(|&&index| index < length as u64)
        {
            results[index as usize * element.len()..][..element.len()].copy_from_slice(element);
            return results;
        }
        self.note(&[index], Kind::Integer);
        let inside = self.compare_with(IntPredicate::Ult, index, length);
        for (position, result) in results.iter_mut().enumerate() {
            let here = self.compare_with(IntPredicate::Eq, index, position / element.len());
            let (chosen, poison) = (
                self.select(here, element[position % element.len()], *result),
                self.undefined(self.program.width(*result)),
            );
            *result = self.select(inside, chosen, poison);
        }
        results
    }

    pub fn cast(&mut self, op: CastOp, source: &Slots, from: TypeId, to: TypeId) -> Lowered<Slots> {
        let (types, widths) = (&self.module.types, self.widths(to)?);
        let args = std::slice::from_ref(source);
        if let Some(pure) = floats::cast(op) {
            self.note(source, if pure.floats == 0 { Kind::Integer } else { Kind::Opaque });
            return Ok(match types.scalar(to) {
                TypeId::BFLOAT => self.cast_to_bfloat(pure, source),
                _ => self.each(pure, args, &widths),
            });
        }
        let spaces = (types.address_space(from), types.address_space(to));
        let is_wide = types.bits(types.scalar(from)).max(types.bits(types.scalar(to))) > 64;
        Ok(match op {
            CastOp::AddrSpaceCast => self.address_space_cast(source, spaces, &widths)?,
            CastOp::PtrToInt if !is_wide => {
                let escaped = self.escaped(source, from);
                self.each_moved(integers::COPY, &[escaped], &widths)
            }
            _ if types.bits(from) == types.bits(to) => self.repack(source, &widths),
            _ if is_wide && (op == CastOp::SExt || types.lanes(to) > 1) => {
                return Err(format!("`{}` of more than 64 bits", op.name()));
            }
            _ if is_wide => {
                let zeros = std::iter::repeat_n(self.constant(0, 32), widths.len());
                self.repack(&source.iter().copied().chain(zeros).collect::<Slots>(), &widths)
            }
            CastOp::SExt | CastOp::ZExt => {
                self.note(source, Kind::Integer);
                self.each(
                    if op == CastOp::SExt { integers::SIGN_EXTEND } else { integers::RESIZE },
                    args,
                    &widths,
                )
            }
            _ => self.each_moved(integers::RESIZE, args, &widths),
        })
    }
}
