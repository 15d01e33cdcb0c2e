//! Scalar operands of memory instructions. One that differs between lanes asks for a waterfall loop,
//! which expansion makes; see [`InstFlags::WATERFALL`].

use super::operands::joined;
use super::{Operands, Selector};
use crate::machine::{InstFlags, Operand, SCALAR_OFFSET_LIMIT, fits_scalar_load};
use crate::scalar::{AccessFlags, Action, Class, Op, Space, Value};
use smallvec::SmallVec;

/// What the loop needs for an instruction's scalar operands.
#[derive(Default)]
pub(super) struct Descriptors {
    /// How many operands there have been.
    count: usize,
    /// The tuples of SGPRs that it fills.
    sizes: SmallVec<[u32; 4]>,
    tables: SmallVec<[Operand; 6]>,
    flags: InstFlags,
}

/// Where a descriptor lies, less a constant.
enum Place {
    /// Only the offset diverges.
    InTable {
        table: [Value; 2],
        offset: Value,
    },
    At([Value; 2]),
}

impl Selector<'_> {
    /// Pushes a scalar operand, or an absent one for no values. If it differs between lanes, it
    /// goes in VGPRs, for [`Self::waterfall`].
    pub(super) fn push_descriptor(
        &mut self,
        sources: &mut Operands,
        values: &[Value],
        descriptors: &mut Descriptors,
    ) {
        descriptors.count += 1;
        if values.is_empty() {
            sources.push(Operand::ABSENT);
        } else if self.diverges(values) {
            self.push_divergent(sources, values, descriptors);
        } else {
            self.push_sgprs(sources, values);
        }
    }

    #[cold]
    fn push_divergent(
        &mut self,
        sources: &mut Operands,
        values: &[Value],
        descriptors: &mut Descriptors,
    ) {
        descriptors.sizes.push(values.len() as u32);
        // The vector load is dead code then, unless something else reads it.
        let Some((place, constant)) = self.place_of(values) else {
            return self.push_own_vgprs(sources, values);
        };
        let mut table = Operands::new();
        match place {
            Place::InTable { table: address, offset } => {
                sources.push(self.vgpr(offset));
                self.push_scalar_address(&mut table, &address);
                descriptors.sizes.push(1);
            }
            Place::At(address) => {
                self.push_own_vgprs(sources, &address);
                table.extend([Operand::ABSENT; 2]);
                descriptors.sizes.push(2);
            }
        }
        descriptors.tables.extend(table.into_iter().chain([Operand::constant(constant)]));
        descriptors.flags |= InstFlags::FETCHES[descriptors.count - 1];
    }

    fn push_own_vgprs(&mut self, sources: &mut Operands, values: &[Value]) {
        for (index, &value) in values.iter().enumerate() {
            sources.push(joined(self.own_vgpr(self.defined(value)), index > 0));
        }
    }

    /// Where a descriptor's words were loaded from, if a scalar load can get them again.
    fn place_of(&self, words: &[Value]) -> Option<(Place, u32)> {
        let graph = self.graph;
        let Op::Part(first) = graph[words[0]].op else { return None };
        let load = graph.arg(words[0], 0);
        let Op::Memory(access) = graph[load].op else { return None };
        let access = &graph.accesses[access];
        let is_in_place = |(index, &word): (u8, &Value)| {
            graph[word].op == Op::Part(index) && graph.arg(word, 0) == load
        };
        let is_fetchable = (access.space, access.action) == (Space::Global, Action::Load)
            && access.flags == AccessFlags::INVARIANT | AccessFlags::SCALAR
            && matches!(words.len(), 4 | 8)
            && (first..).zip(words).all(is_in_place);
        let constant = u32::try_from(access.offset).ok()? + 4 * u32::from(first);
        // A scalar load drops the two low bits of each term.
        (is_fetchable && constant.is_multiple_of(4) && constant < SCALAR_OFFSET_LIMIT)
            .then_some(())?;
        let is_scalar = |value: Value| graph[value].class == Class::Scalar;
        let place = match *graph.args(load) {
            [low, high, offset] if is_scalar(low) && is_scalar(high) => {
                graph.possible_bits(offset).is_multiple_of(4).then_some(())?;
                Place::InTable { table: [low, high], offset }
            }
            [offset, high, Value::ZERO] if is_scalar(high) => {
                Place::InTable { table: [Value::ZERO, high], offset }
            }
            [low, high, Value::ZERO]
                if fits_scalar_load(self.target.generation(), constant, false) =>
            {
                Place::At([low, high])
            }
            _ => return None,
        };
        Some((place, constant))
    }

    /// Adds what a loop over the distinct descriptors needs, if any diverges. `flags` are the
    /// instruction's so far.
    #[inline(always)]
    pub(super) fn waterfall(
        &mut self,
        defs: &mut Operands,
        sources: &mut Operands,
        descriptors: &Descriptors,
        flags: InstFlags,
    ) -> InstFlags {
        if descriptors.sizes.is_empty() {
            flags
        } else {
            self.add_loop(defs, sources, descriptors, flags)
        }
    }

    #[cold]
    fn add_loop(
        &mut self,
        defs: &mut Operands,
        sources: &mut Operands,
        descriptors: &Descriptors,
        flags: InstFlags,
    ) -> InstFlags {
        if defs.is_empty() {
            defs.push(Operand::ABSENT);
        }
        descriptors.sizes.iter().for_each(|&size| self.push_new(defs, size, true));
        defs.extend([(); 3].map(|()| self.new_mask()));
        let before_mask = sources.len() - usize::from(flags.contains(InstFlags::EXACT));
        sources.insert_from_slice(before_mask, &descriptors.tables);
        flags | descriptors.flags | InstFlags::WATERFALL | InstFlags::EARLY_CLOBBER
    }
}
