//! Makes slots and steps, and works out backwards what their users need of them.

use super::variables::pointer_kind;
use super::{Lowered, Lowering, MAX_SCALARS, part_widths};
use crate::interpret::cross::Cross;
use crate::interpret::floats::is_relaxed;
use crate::interpret::program::{Action, Address, Exit, Reach, Slot, Slots, Step, SystemValue};
use crate::interpret::pure::Pure;
use crate::seeded::{Kind, Space, Usage};
use crate::word::{Word, ones};
use texelc_ir::TypeId;
use texelc_isa::Feature;

impl Lowering<'_> {
    pub fn slot(&mut self, width: u32) -> Slot {
        self.program.widths.push(width);
        self.program
            .usages
            .push(Usage { site: self.program.usages.len() as u32, ..Usage::default() });
        self.reaches.push(Reach::Any);
        self.program.widths.len() as Slot - 1
    }

    pub fn widths(&self, ty: TypeId) -> Lowered<Vec<u32>> {
        let types = &self.module.types;
        if types.scalar_count(ty) > MAX_SCALARS || types.size(ty) > 8 * u64::from(MAX_SCALARS) {
            return Err(format!("a value of more than {MAX_SCALARS} elements"));
        }
        Ok(part_widths(types, ty))
    }

    pub fn slots(&mut self, ty: TypeId) -> Lowered<Slots> {
        let slots: Slots = self.widths(ty)?.into_iter().map(|width| self.slot(width)).collect();
        if let Some(space) = self.module.types.address_space(ty) {
            self.note(&slots, pointer_kind(space));
        }
        Ok(slots)
    }

    fn fixed(&mut self, bits: Option<u64>, width: u32) -> Slot {
        if let Some(&slot) = self.constant_slots.get(&(bits, width)) {
            return slot;
        }
        let slot = self.slot(width);
        self.uniform_slots.insert(slot);
        self.constant_slots.insert((bits, width), slot);
        self.constant_values.extend(bits.map(|bits| (slot, bits)));
        self.program.constants.push((slot, bits.map_or(Word::UNKNOWN, Word::known)));
        slot
    }

    pub fn constant(&mut self, bits: u64, width: u32) -> Slot {
        self.fixed(Some(bits & ones(width)), width)
    }

    pub fn undefined(&mut self, width: u32) -> Slot {
        self.fixed(None, width)
    }

    pub fn is_undefined(&self, slot: Slot) -> bool {
        self.constant_slots.get(&(None, self.program.width(slot))) == Some(&slot)
    }

    /// The value of an argument that the checker has found to be a constant. If it is none, the
    /// instruction is refused once it has been lowered.
    pub fn immediate(&self, argument: &[Slot]) -> u64 {
        self.constant_values.get(&argument[0]).copied().unwrap_or_else(|| {
            self.lacks_immediate.set(true);
            0
        })
    }

    pub fn system_value(&mut self, value: SystemValue, width: u32) -> Slot {
        let slot = self.slot(width);
        self.program.system_values.push((value, slot));
        slot
    }

    /// Adds a step whose outputs have these widths.
    pub fn step(&mut self, action: Action, inputs: &[Slot], widths: &[u32]) -> Slots {
        let outputs: Slots = widths.iter().map(|&width| self.slot(width)).collect();
        let accesses = matches!(
            action,
            Action::Load(..)
                | Action::Store(..)
                | Action::Atomic(..)
                | Action::Formatted { .. }
                | Action::Image(_)
                | Action::Fence
        );
        self.program.traits.orders |= accesses && !self.order.is_plain();
        let keeps_uniformity = matches!(
            action,
            Action::Pure(_)
                | Action::Wide(_)
                | Action::Load(Address::Pointer(Space::Global) | Address::Buffer { .. }, _)
        );
        if keeps_uniformity && inputs.iter().all(|slot| self.uniform_slots.contains(slot)) {
            self.uniform_slots.extend(outputs.iter().copied());
        }
        self.program.steps.push(Step {
            action,
            inputs: inputs.into(),
            outputs: outputs.clone(),
            reach: Reach::Any,
            is_derivative: false,
            has_plain_use: true,
            order: self.order,
        });
        outputs
    }

    pub fn pure(&mut self, mut pure: Pure, inputs: &[Slot], width: u32) -> Slot {
        (pure.flags, pure.passes_poison) = (self.flags, self.passes_poison);
        pure.approximate |= pure.float_result && is_relaxed(self.flags);
        self.program.traits.approximates |= pure.approximate;
        self.program.traits.computes_floats |= pure.float_result || pure.floats != 0;
        for (index, &slot) in inputs.iter().enumerate() {
            if pure.floats >> index & 1 != 0 {
                self.note(&[slot], Kind::float(self.program.width(slot)));
            }
        }
        self.step(Action::Pure(pure), inputs, &[width])[0]
    }

    /// A step whose result is used much as its inputs are.
    pub fn moved(&mut self, pure: Pure, inputs: &[Slot], width: u32) -> Slot {
        let result = self.pure(pure, inputs, width);
        self.flows.extend(inputs.iter().map(|&input| (input, result, false)));
        result
    }

    pub fn cross(&mut self, cross: Cross, inputs: &[Slot], width: u32) -> Slot {
        let result = self.step(Action::Cross(cross), inputs, &[width])[0];
        self.flows.extend(inputs.first().map(|&input| (input, result, true)));
        result
    }

    /// Applies `pure` element by element. A scalar argument serves every element.
    pub fn each(&mut self, pure: Pure, args: &[Slots], widths: &[u32]) -> Slots {
        (0..widths.len())
            .map(|index| self.pure(pure, &elements(args, index), widths[index]))
            .collect()
    }

    pub fn each_moved(&mut self, pure: Pure, args: &[Slots], widths: &[u32]) -> Slots {
        (0..widths.len())
            .map(|index| self.moved(pure, &elements(args, index), widths[index]))
            .collect()
    }

    pub fn note(&mut self, slots: &[Slot], kind: Kind) {
        for &slot in slots {
            self.program.usages[slot as usize].merge(&Usage::of(kind));
        }
    }

    pub fn note_comparison(&mut self, sides: &[Slots], kind: Kind) {
        for (&a, &b) in sides[0].iter().zip(&sides[1]) {
            self.note(&[a, b], kind);
            for (slot, other) in [(a, b), (b, a)] {
                if let Some(&constant) = self.constant_values.get(&other) {
                    self.program.usages[slot as usize].add_constant(constant as u32);
                }
            }
        }
    }

    /// Notes that `slots` must be computed in these lanes.
    pub fn need(&mut self, slots: &[Slot], reach: Reach) {
        self.program.traits.needs_helpers |= reach == Reach::Helpers;
        for &slot in slots {
            self.reaches[slot as usize] = self.reaches[slot as usize].max(reach);
        }
    }

    pub fn spread_usages(&mut self) {
        // Each round crosses one phi.
        for &(from, to, compared) in (0..4).flat_map(|_| self.flows.iter().rev()) {
            let mut usage = self.program.usages[to as usize].clone();
            if !compared {
                usage.constants.clear();
                // A word that integer arithmetic makes a float of is none itself.
                let own = self.program.usage(from).kind;
                if matches!(own, Kind::Integer | Kind::Packed) && !usage.kind.is_place() {
                    continue;
                }
            }
            self.program.usages[from as usize].merge(&usage);
        }
        // Where variables fill LDS, a seeded address would lie in none of them.
        // The flat pointers that a host hands to a kernel lead to global memory.
        if !self.program.lds_variables.is_empty()
            || self.is_kernel()
            || !self.program.target.has(Feature::Flat)
        {
            let flat =
                self.program.usages.iter_mut().filter(|usage| usage.kind == Kind::FlatAddress);
            flat.for_each(|usage| usage.kind = Kind::Address);
        }
    }

    pub fn spread_reaches(&mut self) {
        let mut plain = vec![false; self.reaches.len()];
        for block in &self.program.blocks {
            let moved = block.edges.iter().flat_map(|edge| edge.moves.iter().map(|pair| &pair.1));
            let used = match &block.exit {
                Exit::Branch(slot, _) => std::slice::from_ref(slot),
                Exit::Return(slots) => slots,
                Exit::Unreachable => &[],
            };
            moved.chain(used).for_each(|&slot| plain[slot as usize] = true);
        }
        for step in self.program.steps.iter_mut().rev() {
            let reaches = step.outputs.iter().map(|&slot| self.reaches[slot as usize]);
            let needed = reaches.fold(Reach::Any, Reach::max);
            let only_reads = match &step.action {
                Action::Load(..) | Action::Formatted { .. } => true,
                Action::Image(image) => !image.access.op.writes_memory(),
                _ => false,
            };
            step.reach = match step.action {
                Action::Pure(_) | Action::Wide(_) | Action::Attribute { .. } => needed,
                Action::Cross(cross) if cross != Cross::SetInactive => needed,
                _ if only_reads && needed == Reach::Quads => needed,
                _ => needed.min(Reach::Helpers),
            };
            step.has_plain_use =
                step.reach == Reach::Any || step.outputs.iter().any(|&slot| plain[slot as usize]);
            let differentiates = step.is_derivative
                || matches!(&step.action, Action::Image(image) if image.differentiates);
            for &slot in &step.inputs {
                self.reaches[slot as usize] = self.reaches[slot as usize].max(step.reach);
                plain[slot as usize] |= step.has_plain_use && !differentiates;
            }
        }
    }
}

fn elements(args: &[Slots], index: usize) -> Slots {
    args.iter().map(|slots| slots[index % slots.len()]).collect()
}
