//! Where each temporary would best be defined, so that its first constrained use needs no move. Other
//! allocators call these affinities, or coalescing hints.

use crate::machine::{
    Bank, Function, Inst, InstFlags, Operand, OperandFlags, Pseudo, Temp, Traits,
};
use crate::registers::liveness::Liveness;
use crate::registers::reset;
use crate::registers::slot::{Alignment, Shape, slot_at, width};
use crate::registers::traits::for_each_mask;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    None,
    /// A lane mask that gets an instruction the short encoding in VCC.
    Vcc,
    Register(u16),
    /// The register of the phi, copy or tied result that the temporary turns into.
    Follow(Temp),
    /// A place in a tuple.
    Member {
        tuple: u32,
        offset: u16,
    },
}

/// A source tuple.
#[derive(Clone, Debug)]
pub struct Tuple {
    pub operands: Range<u32>,
    pub position: u32,
    pub shape: Shape,
    /// Its first register, once one of its members has chosen it.
    pub planned: Option<u16>,
    /// The result that overwrites it.
    pub tied_to: Option<Temp>,
    /// Scattered addresses, which are only shorter when they are adjacent.
    pub optional: bool,
}

#[derive(Default)]
pub struct Wishes {
    pub of: Vec<Wish>,
    pub tuples: Vec<Tuple>,
}

/// Whether a tuple is all that one scalar load returns, which lies side by side anyway.
#[inline]
fn is_loaded_descriptor(function: &Function, liveness: &Liveness, tuple: &[Operand]) -> bool {
    let [head, _, ..] = tuple else { return false };
    let is_free = !head.has(OperandFlags::PINNED | OperandFlags::TIED);
    head.temp().filter(|_| is_free).is_some_and(|temp| {
        let load = &function.insts[liveness.span(temp).start as usize];
        let is_same = |(def, member): (&Operand, &Operand)| def.temp() == member.temp();
        load.summary.has(Traits::SCALAR_MEMORY)
            && load.def_count as usize == tuple.len()
            && function.defs(load).iter().zip(tuple).all(is_same)
    })
}

impl Wishes {
    /// Walks backwards, so that an earlier use overrides a later one.
    #[inline(never)]
    pub fn collect(&mut self, function: &Function, liveness: &Liveness, alignment: Alignment) {
        reset(&mut self.of, function.temps.len(), Wish::None);
        self.tuples.clear();
        for (id, block) in function.blocks.iter().rev() {
            for output in liveness.outputs.of(id) {
                self.follow(function, output.source(), output.def());
            }
            let (mut rest, asked) =
                (function.block_insts(block), Traits::UNCONSTRAINED | Traits::NAMES_MASK);
            while let Some(index) =
                rest.iter().rposition(|it| it.summary.traits & asked != Traits::UNCONSTRAINED)
            {
                let (inst, position) = (&rest[index], block.insts.start + index as u32);
                rest = &rest[..index];
                if inst.is(Pseudo::Copy) {
                    for (def, source) in inst.def_range().zip(inst.source_range()) {
                        if function.operands[source].has(OperandFlags::LAST) {
                            self.follow(function, source, def);
                        }
                    }
                }
                if inst.summary.has(Traits::BOUND_SOURCES) {
                    self.collect_slots(function, liveness, inst, position, alignment);
                }
                if inst.def_count > 1 && inst.summary.has(Traits::VECTOR_MEMORY | Traits::LDS) {
                    self.collect_joined(function, inst, position, alignment);
                }
                if inst.flags.contains(InstFlags::SCATTERED) {
                    self.collect_scattered(function, inst, position, alignment);
                }
                for_each_mask(function, inst, |temp| {
                    if self.of[temp.index()] == Wish::None {
                        self.of[temp.index()] = Wish::Vcc;
                    }
                });
            }
        }
    }

    fn follow(&mut self, function: &Function, source: usize, def: usize) {
        if let (Some(from), Some(to)) =
            (function.operands[source].temp(), function.operands[def].temp())
            && function.temp(from).bank == function.temp(to).bank
        {
            self.of[from.index()] = Wish::Follow(to);
        }
    }

    /// Where a load's results meet other values in phis, those had better lie side by side too.
    fn collect_joined(
        &mut self,
        function: &Function,
        inst: &Inst,
        position: u32,
        alignment: Alignment,
    ) {
        let slot = slot_at(function, inst.first as usize, inst.def_range().end);
        let (tuple, mut is_wished) = (self.tuples.len() as u32, false);
        for (offset, def) in (0..).zip(&function.operands[slot.clone()]) {
            if let Some(Wish::Follow(phi)) = def.temp().map(|temp| self.of[temp.index()])
                && self.of[phi.index()] == Wish::None
            {
                (self.of[phi.index()], is_wished) = (Wish::Member { tuple, offset }, true);
            }
        }
        if is_wished {
            let shape = alignment.shape(function, inst, &function.operands[slot.clone()]);
            let operands = slot.start as u32..slot.end as u32;
            self.tuples.push(Tuple {
                operands,
                position,
                shape,
                planned: None,
                tied_to: None,
                optional: false,
            });
        }
    }

    /// Only addresses that nothing else has a wish for can all be adjacent for free.
    fn collect_scattered(
        &mut self,
        function: &Function,
        inst: &Inst,
        position: u32,
        alignment: Alignment,
    ) {
        let is_vector = |source: &&Operand| {
            source.temp().is_some_and(|temp| function.temp(temp).bank == Bank::Vector)
        };
        let sources = function.sources(inst);
        let addresses = &sources[..sources.iter().take_while(is_vector).count()];
        if addresses.len() < 2
            || addresses.iter().any(|address| self.of[address.value as usize] != Wish::None)
        {
            return;
        }
        let tuple = self.tuples.len() as u32;
        for (offset, address) in (0..).zip(addresses) {
            self.of[address.value as usize] = Wish::Member { tuple, offset };
        }
        let first = inst.source_range().start as u32;
        self.tuples.push(Tuple {
            operands: first..first + addresses.len() as u32,
            position,
            shape: alignment.of(Bank::Vector, addresses.len() as u16),
            planned: None,
            tied_to: None,
            optional: true,
        });
    }

    fn collect_slots(
        &mut self,
        function: &Function,
        liveness: &Liveness,
        inst: &Inst,
        position: u32,
        alignment: Alignment,
    ) {
        let Range { start: mut next, end } = inst.source_range();
        while next < end {
            let slot = slot_at(function, next, end);
            next = slot.end;
            let operands = &function.operands[slot.clone()];
            let head = operands[0];
            let tied = head.has(OperandFlags::TIED);
            if is_loaded_descriptor(function, liveness, operands) {
                continue;
            } else if head.has(OperandFlags::PINNED) || operands.len() > 1 {
                let shape = alignment.shape(function, inst, operands);
                let tuple = self.tuples.len() as u32;
                let mut offset = shape.size;
                for &operand in operands.iter().rev() {
                    offset -= width(function, operand);
                    let Some(temp) = operand.temp() else { continue };
                    self.of[temp.index()] = if head.has(OperandFlags::PINNED) {
                        Wish::Register(head.register.0 + offset)
                    } else {
                        Wish::Member { tuple, offset }
                    };
                }
                let operands = slot.start as u32..slot.end as u32;
                let tied_to = function.operands[inst.first as usize].temp().filter(|_| tied);
                self.tuples.push(Tuple {
                    operands,
                    position,
                    shape,
                    planned: None,
                    tied_to,
                    optional: false,
                });
            } else if tied && head.has(OperandFlags::LAST) {
                self.follow(function, slot.start, inst.first as usize);
            }
        }
    }
}
