//! Where variables lie, and pointers between address spaces.
//!
//! A variable whose place is the compiler's choice gets a stand-in address, far from every other.
//! Such an address is unknown once it leaves the shader or becomes a number.

use super::{Lowered, Lowering};
use crate::interpret::CONSTANTS_BASE;
use crate::interpret::integers::{self, all_if};
use crate::interpret::program::{Allocation, LdsVariable, Slot, Slots};
use crate::interpret::pure::Pure;
use crate::seeded::{Kind, STAND_INS, Space};
use crate::wave::{PRIVATE_APERTURE, SHARED_APERTURE};
use crate::word::ones;
use texelc_ir::address_space::{
    BUFFER_FAT, BUFFER_RESOURCE, CONSTANT, CONSTANT_32BIT, FLAT, GLOBAL, LOCAL, PRIVATE,
};
use texelc_ir::{EntityRef, Flags, GlobalId, Op, Scalar, TypeId};

const MAX_CONSTANT_BYTES: u64 = 1 << 24;
/// The room between two stand-ins, which keeps a wild index from reaching the next one unnoticed.
const MAX_GAP: u64 = 1 << 20;

/// `[pointer, aperture]`. In LDS and scratch memory the null pointer has all bits set.
const TO_FLAT: Pure = Pure::integer(|x| if x.a == ones(32) { 0 } else { x.b << 32 | x.a });
/// `[pointer, aperture]`
const FROM_FLAT: Pure = Pure::integer(|x| if x.a == 0 { ones(32) } else { x.a })
    .open(|x| all_if(x.a != 0 && x.a >> 32 != x.b));
const ESCAPE: Pure = integers::COPY.open(|x| all_if(is_stand_in(x.a)));

fn is_aperture(pointer: u64) -> bool {
    matches!((pointer >> 32) as u32, SHARED_APERTURE | PRIVATE_APERTURE)
}

pub fn is_stand_in(pointer: u64) -> bool {
    let offset = if is_aperture(pointer) { pointer & ones(32) } else { pointer };
    STAND_INS.contains(&offset) || pointer >> 56 == CONSTANTS_BASE >> 56
}

/// What kind of value a pointer into an address space is.
pub fn pointer_kind(space: u32) -> Kind {
    match space {
        FLAT => Kind::FlatAddress,
        LOCAL => Kind::LdsAddress,
        _ => Kind::Address,
    }
}

impl Lowering<'_> {
    fn stand_in(&mut self, size: u64) -> Lowered<u64> {
        let start = (self.stand_ins_end + self.gap).next_multiple_of(self.gap);
        self.stand_ins_end = start.saturating_add(size);
        match STAND_INS.contains(&self.stand_ins_end) {
            true => Ok(start),
            false => Err("a gigabyte of variables".into()),
        }
    }

    fn allocate(&mut self, space: Space, start: u64, size: u64, contents: Option<Vec<u8>>) -> u64 {
        self.program.allocations.push(Allocation { space, range: start..start + size, contents });
        start
    }

    /// Places the LDS variables that the function uses.
    pub fn lay_out(&mut self) -> Lowered<()> {
        let symbols = self.placement.lds_symbol;
        let (module, function) = (self.module, self.function);
        let (mut used, functions) =
            (Vec::new(), self.outline.frames.iter().map(|frame| frame.function));
        for constant in
            functions.clone().flat_map(|each| each.all_args()).filter_map(|value| value.as_const())
        {
            if self.widths(module.constants.ty(constant)).is_ok() {
                module.constants.for_each_scalar(&module.types, constant, &mut |_, _, scalar| {
                    match scalar {
                        Scalar::Address(id, _) if module[id].address_space == LOCAL => {
                            used.push(id)
                        }
                        _ => {}
                    }
                });
            }
        }
        used.sort_unstable();
        used.dedup();
        let allocas = functions
            .flat_map(|each| &each.insts)
            .filter(|inst| matches!(inst.op, Op::Alloca { .. }));
        let share = STAND_INS.start / 4 / (1 + allocas.count() + used.len()) as u64;
        self.gap = 1 << share.clamp(16, MAX_GAP).ilog2();

        let whole = u64::from(self.program.target.lds_size());
        let fixed = |id: GlobalId| {
            module[id].fixed_address.map(u64::from).or_else(|| symbols(&module[id].name))
        };
        let places: Vec<Option<u64>> = used.iter().map(|&id| fixed(id)).collect();
        let is_static = |id: GlobalId| module.types.size(module[id].ty) != 0;
        let statics = used.iter().filter(|&&id| is_static(id)).count();
        // With nothing beside it, the first variable can only lie at 0.
        let first_is_alone =
            function.attribute("amdgpu-lds-size").is_none() && places.iter().all(Option::is_none);
        let mut dynamic = None;
        for (&id, place) in used.iter().zip(places) {
            let (global, is_dynamic) = (&module[id], !is_static(id));
            let size = if is_dynamic { whole } else { module.types.size(global.ty).min(whole) };
            let start = match place {
                Some(place) => place.min(whole),
                None if first_is_alone && statics == usize::from(!is_dynamic) => 0,
                // All dynamic variables lie at one address.
                None => match dynamic.filter(|_| is_dynamic) {
                    Some(start) => start,
                    None => self.stand_in(size)?,
                },
            };
            if is_dynamic {
                dynamic = Some(start);
            }
            let size = if STAND_INS.contains(&start) { size } else { size.min(whole - start) };
            self.allocate(Space::Lds, start, size, None);
            self.addresses.insert(id, start);
            let (name, range) = (global.name.clone(), start..start + size);
            self.program.lds_variables.push(LdsVariable {
                name,
                range,
                align: global.align,
                is_dynamic,
            });
        }
        self.program.traits.takes_lds = self.takes_lds();
        if used.is_empty() {
            self.allocate(Space::Lds, 0, whole, None);
        } else if self.takes_lds() && dynamic.is_none() {
            let start = u64::from(self.placement.own_lds).min(whole);
            self.allocate(Space::Lds, start, whole - start, None);
        }
        Ok(())
    }

    /// The address of a variable, as a value of the type `ty`.
    pub fn address_of(&mut self, id: GlobalId, ty: TypeId) -> Lowered<u64> {
        let (global, types) = (&self.module[id], &self.module.types);
        let is_flat = global.address_space == LOCAL && types.address_space(ty) == Some(FLAT);
        if let Some(&address) = self.addresses.get(&id) {
            return Ok(address | (u64::from(SHARED_APERTURE) * u64::from(is_flat)) << 32);
        }
        let size = types.size(global.ty);
        let initializer =
            global.initializer.filter(|_| global.is_constant && size <= MAX_CONSTANT_BYTES);
        let contents =
            initializer.and_then(|value| self.module.constants.memory_image(types, value));
        let Some(contents) = contents else {
            return self.find_variable(id).ok_or_else(|| {
                format!("the variable {:?}, whose address only a loader knows", global.name)
            });
        };
        let start = CONSTANTS_BASE + ((id.index() as u64 + 1) << 33);
        self.addresses.insert(id, start);
        Ok(self.allocate(Space::Global, start, size, Some(contents)))
    }

    /// Takes a variable from where the loader put it, and so all that its first contents point at.
    fn find_variable(&mut self, first: GlobalId) -> Option<u64> {
        let (module, mut pending) = (self.module, vec![first]);
        let (place, types) = (self.placement.variable, &module.types);
        while let Some(id) = pending.pop() {
            let (global, size) = (&module[id], types.size(module[id].ty));
            let is_in_memory = matches!(global.address_space, FLAT | GLOBAL | CONSTANT);
            let start = place(&global.name).filter(|_| is_in_memory && size <= MAX_CONSTANT_BYTES);
            let Some(start) = start.filter(|_| self.found_variables.insert(id)) else { continue };
            // An array of another object may be longer than it is declared.
            let size = if size == 0 && global.initializer.is_none() { MAX_GAP } else { size };
            self.allocate(Space::Global, start, size, None);
            self.program.variables.push((id, start..start + size));
            if let Some(value) = global.initializer {
                module
                    .constants
                    .image_without_addresses(types, value, |_, _, id, _| pending.push(id));
            }
        }
        place(&module[first].name).filter(|_| self.found_variables.contains(&first))
    }

    pub fn alloca(&mut self, size: u32, ty: TypeId) -> Lowered<Slots> {
        let start = self.stand_in(size.into())?;
        self.allocate(Space::Scratch, start, size.into(), None);
        let address = match self.module.types.bits(ty) {
            64 => self.constant(u64::from(PRIVATE_APERTURE) << 32 | start, 64),
            _ => self.constant(start, 32),
        };
        self.stack_places.insert(address, start);
        Ok(Slots::from_elem(address, 1))
    }

    /// Notes that `values` go into an alloca at these offsets from `pointer`, or else come out of it.
    /// Unoptimized code passes every input that way, before it shows what kind of value it is.
    pub fn pass_through_stack(
        &mut self,
        pointer: Slot,
        values: &[Slot],
        offsets: &[u32],
        stores: bool,
    ) {
        let Some(&base) = self.stack_places.get(&pointer) else { return };
        for (&value, &offset) in values.iter().zip(offsets) {
            let address = base.wrapping_add(offset.into());
            let cell = self.cells.get(&address).copied().unwrap_or_else(|| self.slot(0));
            self.cells.insert(address, cell);
            let (from, to) = if stores { (value, cell) } else { (cell, value) };
            self.flows.push((from, to, true));
            self.program.through_stack.push((from, to));
        }
    }

    /// A value of the type `ty` as others see it: the addresses in it that only stand in are unknown.
    pub fn escaped(&mut self, value: &[Slot], ty: TypeId) -> Slots {
        let (types, mut pointers) = (&self.module.types, Vec::new());
        types.for_each_scalar(ty, 0, &mut |scalar, _| {
            let may_stand_in = types.address_space(scalar).is_some() && types.bits(scalar) <= 64;
            pointers.extend(super::part_widths(types, scalar).iter().map(|_| may_stand_in));
        });
        let each = |(&slot, may_stand_in): (&Slot, bool)| match may_stand_in {
            true => self.moved(ESCAPE, &[slot], self.program.width(slot)),
            false => slot,
        };
        value.iter().zip(pointers).map(each).collect()
    }

    pub fn pointer_add(&mut self, pointer: &Slots, index: Slot, stride: u32) -> Slots {
        let (mut result, last) = (pointer.clone(), pointer.len() - 1);
        let width = self.program.width(pointer[last]);
        self.note(&[index], Kind::Integer);
        let distance =
            self.constant_values.get(&index).map_or(0, |index| index.wrapping_mul(stride.into()));
        let place = self
            .stack_places
            .get(&pointer[last])
            .map(|place| place.wrapping_add(distance) & ones(32));
        let index = if self.program.width(index) < width {
            self.pure(integers::SIGN_EXTEND, &[index], width)
        } else {
            index
        };
        let stride = self.constant(stride.into(), 32);
        let add = integers::SCALED_ADD.open(|x| {
            let distance = (i128::from(x.signed(x.b)) * i128::from(x.c)).unsigned_abs();
            let sum = (integers::SCALED_ADD.evaluate)(x);
            let leaves = distance >> (x.width - 1) != 0
                || (is_stand_in(x.a)
                    && distance
                        > u128::from(if x.a >> 56 == 0 {
                            MAX_GAP / 2
                        } else {
                            MAX_CONSTANT_BYTES
                        }))
                || (is_aperture(x.a) && sum >> 32 != x.a >> 32);
            all_if(x.flags.contains(Flags::INBOUNDS) && leaves)
        });
        result[last] = self.pure(add, &[pointer[last], index, stride], width);
        self.stack_places.extend(place.map(|place| (result[last], place)));
        self.flows.push((pointer[last], result[last], false));
        result
    }

    pub fn widen_pointer(&mut self, pointer: Slot) -> Slot {
        let text = self.outline.frames[0]
            .function
            .attribute("amdgpu-32bit-address-high-bits")
            .unwrap_or("0");
        let high =
            text.strip_prefix("0x").map_or(text.parse(), |digits| u64::from_str_radix(digits, 16));
        let high = match high {
            Ok(high) => self.constant(high, 32),
            Err(_) => self.undefined(32),
        };
        self.repack(&[pointer, high], &[64])[0]
    }

    pub fn address_space_cast(
        &mut self,
        source: &Slots,
        spaces: (Option<u32>, Option<u32>),
        widths: &[u32],
    ) -> Lowered<Slots> {
        Ok(match (spaces.0.unwrap_or(FLAT), spaces.1.unwrap_or(FLAT)) {
            (FLAT | GLOBAL | CONSTANT, FLAT | GLOBAL | CONSTANT | CONSTANT_32BIT) => {
                self.each_moved(integers::COPY, std::slice::from_ref(source), widths)
            }
            (CONSTANT_32BIT, FLAT | GLOBAL | CONSTANT) => {
                source.iter().map(|&pointer| self.widen_pointer(pointer)).collect()
            }
            (BUFFER_RESOURCE, BUFFER_FAT) if source.len() == 4 => {
                source.iter().copied().chain([self.constant(0, 32)]).collect()
            }
            (FLAT, space @ (LOCAL | PRIVATE)) | (space @ (LOCAL | PRIVATE), FLAT) => {
                let aperture = if space == LOCAL { SHARED_APERTURE } else { PRIVATE_APERTURE };
                let aperture = Slots::from_elem(self.constant(aperture.into(), 32), 1);
                let cast = if widths[0] == 64 { TO_FLAT } else { FROM_FLAT };
                self.each(cast, &[source.clone(), aperture], widths)
            }
            (from, to) => return Err(format!("a cast from address space {from} to {to}")),
        })
    }
}
