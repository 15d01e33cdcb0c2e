//! Variables, loads and stores.

use crate::decorations::Marks;
use crate::error::{Result, ensure, error, invalid};
use crate::pointer::{Pointer, Space};
use crate::translator::Translator;
use crate::types::{Kind, Place, Ty};
use crate::words::Inst;
use spirv::MemoryAccess;
use std::ops::Range;
use texelc_ir::{
    Access, BinaryOp, BlockId, BufferFormat, BufferIntrinsic, BufferOp, Constant, EntityRef, Flags,
    Global, GlobalId, Intrinsic, Linkage, Op, Ordering, Scope, Type, TypeId, Value, Visibility,
    address_space,
};
use texelc_isa::{Generation, cache};

/// A larger variable in a loop is not marked undefined where it starts to live.
const SMALL_VARIABLE: u32 = 64;
/// The bit of a cache policy that keeps an access in its place.
const VOLATILE: u32 = 1 << 31;

/// A variable in scratch memory.
#[derive(Clone, Copy)]
pub struct Variable {
    pub alloca: Value,
    /// The bytes from one scalar to the next.
    pub unit: u32,
    pub first_slot: u32,
    pub scalars: u32,
    /// How many stores with a variable index there have been.
    pub generation: u32,
    /// Some read has needed a load.
    is_loaded: bool,
}

impl Variable {
    /// The slot that lies `offset` scalars behind `base`, if that is known.
    #[inline(always)]
    fn slot(&self, base: Value, offset: i64) -> Option<usize> {
        (base == self.alloca && (offset as u64) < self.scalars.into())
            .then(|| self.first_slot as usize + offset as usize)
    }
}

/// One scalar of a variable.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    address: Option<Value>,
    /// What it was last seen to hold, in which block and generation. Sparing those loads keeps
    /// the IR small, and shows which products go on to a sum.
    known: Option<(Value, BlockId, u32)>,
    pub is_written: bool,
}

pub fn buffer_intrinsic(op: BufferOp, format: BufferFormat, indexed: bool) -> Intrinsic {
    Intrinsic::Buffer(BufferIntrinsic { op, format, indexed, pointer: false })
}

impl Translator<'_, '_> {
    pub fn stack_variable(&mut self, ty: Ty, initializer: Option<u32>) -> Result<Pointer> {
        let place = Place::whole(self.pointee(ty)?.1, Marks::empty());
        let (scalars, unit) = (self.scalar_count(place.ty)? as u32, self.types[place.ty].unit);
        let (alloca, first_slot) =
            (self.b.alloca(scalars.max(1) * unit, unit), self.slots.len() as u32);
        self.slots.resize((first_slot + scalars) as usize, Slot::default());
        self.steps += scalars as usize;
        let space = Space::Stack(self.variables.len() as u32);
        self.variables.push(Variable {
            alloca,
            unit,
            first_slot,
            scalars,
            generation: 0,
            is_loaded: false,
        });
        let pointer = Pointer { space, base: alloca, place, ty };
        if let Some(initializer) = initializer {
            let value = self.pooled(initializer)?.1;
            self.write_pooled(&pointer, value)?;
        }
        Ok(pointer)
    }

    pub fn local_variable(&mut self, inst: Inst) -> Result<()> {
        let initializer = inst.from(3).first().copied();
        let pointer = self.stack_variable(self.ty(inst.at(0)?)?, initializer)?;
        // Otherwise its value from the last round of the loop would seem to be needed.
        let is_small = self.types[pointer.place.ty].scalars <= SMALL_VARIABLE;
        if initializer.is_none() && self.calls.loops.is_inside() && is_small {
            let undefined = self.filled(pointer.place.ty, false)?;
            self.write(pointer, &undefined)?;
        }
        self.add_pointer(inst.at(1)?, pointer)
    }

    /// Gives its address.
    pub fn workgroup_variable(&mut self, id: u32, ty: Ty, is_zeroed: bool) -> Result<Value> {
        let (info, limit) = (self.types[ty], self.target.lds_size());
        ensure!(self.reflection.workgroup_size.is_some(), "only a compute shader has a workgroup");
        if info.size > limit {
            let message = format!("workgroup memory holds at most {limit} bytes on this GPU");
            return Err(error(
                message,
                format!("this variable has {}; make it smaller", info.size),
            ));
        }
        let (module, words) = (&mut *self.b.module, info.size.div_ceil(4).max(1));
        let array = module.types.intern(Type::Array(TypeId::I32, words));
        module.globals.push(Global {
            name: format!("{}.workgroup.{id}", self.outline.name),
            offset: self.b.offset,
            ty: array,
            address_space: address_space::LOCAL,
            align: info.align.max(4),
            is_constant: false,
            fixed_address: None,
            linkage: Linkage::Internal,
            visibility: Visibility::Default,
            initializer: Some(module.constants.intern(array, Constant::Undef)),
        });
        let pointer = module.types.intern(Type::Ptr(address_space::LOCAL));
        let global = Constant::Address(GlobalId::new(module.globals.len() - 1), 0);
        let address = module.constants.intern(pointer, global).into();
        if is_zeroed {
            let (own, last, zero) = (self.local_index(), self.b.i32(words - 1), self.b.i32(0));
            for first in (0..words).step_by(self.workgroup_invocations() as usize) {
                let index = self.with(BinaryOp::Add, own, first.into());
                let index = self.apply(Intrinsic::UMin, [index, last]);
                let word = self.b.ptr_add(address, index, 4);
                self.b.store(zero, word, Access::plain(4));
            }
            self.workgroup_barrier(Scope::Workgroup, Flags::ORDERS_ONLY_LDS);
        }
        Ok(address)
    }

    /// A pointer, with what the memory operands from `index` on say of the access.
    #[inline(always)]
    fn accessed(&mut self, id: u32, inst: Inst, index: usize) -> Result<Pointer> {
        let mut pointer = self.pointer(id)?;
        let access = MemoryAccess::from_bits_retain(inst.from(index).first().copied().unwrap_or(0));
        pointer.place.marks |=
            self.types[pointer.place.ty].marks & (Marks::SHARED | Marks::ALIASED);
        if access.contains(MemoryAccess::VOLATILE) {
            pointer.place.marks |= Marks::VOLATILE;
        }
        if access
            .intersects(MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE)
        {
            pointer.place.marks |= Marks::COHERENT;
        }
        Ok(pointer)
    }

    /// Gives the scalars' place in the pool.
    #[inline]
    pub fn load(&mut self, inst: Inst) -> Result<Range<usize>> {
        let pointer = self.accessed(inst.at(2)?, inst, 3)?;
        self.read(&pointer)
    }

    #[inline]
    pub fn store(&mut self, inst: Inst) -> Result<()> {
        let (pointer, value) = (self.accessed(inst.at(0)?, inst, 2)?, self.pooled(inst.at(1)?)?.1);
        self.write_pooled(&pointer, value)
    }

    pub fn copy_memory(&mut self, inst: Inst) -> Result<()> {
        let (to, mut from) =
            (self.accessed(inst.at(0)?, inst, 2)?, self.accessed(inst.at(1)?, inst, 2)?);
        // The source may have operands of its own, after the target's.
        if inst.operands.len() > 3 && !from.place.marks.is_read_only() {
            from.place.marks |= Marks::COHERENT;
        }
        let value = self.read(&from)?;
        self.write_pooled(&to, value)
    }

    /// The cache policy of a buffer or image access.
    pub fn cache_policy(&self, marks: Marks, is_store: bool) -> u32 {
        let past_near_caches = match self.generation() {
            _ if !marks.intersects(Marks::SHARED) => 0,
            Generation::Gfx12 => 2 << cache::SCOPE_SHIFT,
            // From GFX7 on, stores go through to the device's cache.
            generation if is_store && generation >= Generation::Gfx7 => 0,
            Generation::Gfx10 => cache::GLC | cache::DLC,
            _ => cache::GLC,
        };
        u32::from(past_near_caches) | if marks.contains(Marks::VOLATILE) { VOLATILE } else { 0 }
    }

    /// The policy of a store that may write a part of a word, which GFX6's first cache corrupts.
    pub fn narrow_store_policy(&self, marks: Marks) -> u32 {
        let is_gfx6 = self.generation() == Generation::Gfx6;
        self.cache_policy(marks, true) | if is_gfx6 { cache::GLC.into() } else { 0 }
    }

    /// The byte offset of a scalar in a buffer.
    pub fn buffer_offset(&mut self, pointer: Pointer, offset: i64) -> Value {
        if self.b.bits_of(pointer.base) == Some(0) {
            return self.b.i32(offset as u32);
        }
        let sum = self.with(BinaryOp::Add, pointer.base, offset as u64);
        let may_wrap = offset < 0 || pointer.place.marks.contains(Marks::MAY_GO_BACK);
        self.b.flagged(sum, if may_wrap { Flags::empty() } else { Flags::NUW })
    }

    /// The type in which a scalar lies in memory that others see.
    fn stored_type(&mut self, space: Space, ty: TypeId) -> TypeId {
        match (space, ty) {
            (_, TypeId::I1) => TypeId::I32,
            (Space::Buffer(_), TypeId::HALF) => TypeId::I16,
            (Space::Buffer(_), TypeId::I64 | TypeId::DOUBLE) => self.b.vector_type(TypeId::I32, 2),
            _ => ty,
        }
    }

    /// How a scalar behind a pointer of the IR is accessed.
    fn access(&self, pointer: Pointer, ty: TypeId) -> (Access, Flags) {
        let (mut access, marks) = (Access::plain(self.width(ty) / 8), pointer.place.marks);
        if pointer.space == Space::Physical && marks.contains(Marks::COHERENT) {
            (access.ordering, access.scope) = (Ordering::Monotonic, Scope::Agent);
        }
        match pointer.space {
            Space::PushConstants => (access, Flags::INVARIANT),
            _ if marks.contains(Marks::VOLATILE) => (access, Flags::VOLATILE),
            _ => (access, Flags::empty()),
        }
    }

    /// The address of a scalar of a variable, which has this slot if its place is known.
    #[inline(always)]
    fn stack_address(&mut self, base: Value, slot: Option<usize>, bytes: i64) -> Value {
        let Some(slot) = slot else { return self.advance(base, bytes) };
        if let Some(address) = self.slots[slot].address {
            return address;
        }
        let address = self.in_block(BlockId::ENTRY, |this| this.advance(base, bytes));
        *self.slots[slot].address.insert(address)
    }

    /// Adds what a pointer leads to to the pool, and gives its place there.
    pub fn read(&mut self, pointer: &Pointer) -> Result<Range<usize>> {
        let (ty, marks, start) = (pointer.place.ty, pointer.place.marks, self.pool.len());
        match pointer.space {
            Space::Handle => {
                self.descriptors.marks.insert(pointer.base, marks);
                self.pool.resize(start + self.scalar_count(ty)?, pointer.base);
            }
            Space::Descriptors { of_buffers: false }
                if let Some((element, 1..)) = self.types.sequence(ty) =>
            {
                let (count, each) = (self.scalar_count(ty)? as u32, self.types[element].scalars);
                for scalar in 0..count {
                    let index = self.b.i32(scalar / each);
                    let address = self.array_element(pointer.base, index);
                    self.pool.push(address);
                }
            }
            Space::Descriptors { .. } => {
                return Err(error(
                    "loading an array of buffers, or one with no length, is not supported",
                    "index the array, and load its elements",
                ));
            }
            _ if self.types[ty].scalars == 0
                && matches!(self.types[ty].kind, Kind::Pointer(..)) =>
            {
                return Err(crate::variable_pointer::refusal());
            }
            space => self.with_leaves(space.layout(), pointer.place, |t, leaves| {
                leaves.iter().try_for_each(|&(ty, offset)| {
                    t.read_scalar(pointer, ty, offset).map(|scalar| t.pool.push(scalar))
                })
            })?,
        }
        Ok(start..self.pool.len())
    }

    #[inline(always)]
    pub fn read_scalar(&mut self, pointer: &Pointer, ty: TypeId, offset: i64) -> Result<Value> {
        match pointer.space {
            Space::Input(input) => self.read_input(input, pointer.base, ty, offset),
            Space::Stack(index) => Ok(self.read_stack(pointer.base, index as usize, ty, offset)),
            _ => Ok(self.read_memory(*pointer, ty, offset)),
        }
    }

    #[inline(always)]
    fn read_stack(&mut self, base: Value, index: usize, ty: TypeId, offset: i64) -> Value {
        let variable = &mut self.variables[index];
        let (slot, now, unit) =
            (variable.slot(base, offset), (self.b.block, variable.generation), variable.unit);
        let known = slot.and_then(|slot| self.slots[slot].known);
        if let Some((value, ..)) = known.filter(|known| (known.1, known.2) == now) {
            return value;
        }
        variable.is_loaded = true;
        let address = self.stack_address(base, slot, offset.wrapping_mul(unit.into()));
        let value = self.b.push(Op::Load(Access::plain(unit)), ty, Flags::empty(), &[address]);
        slot.into_iter().for_each(|slot| self.slots[slot].known = Some((value, now.0, now.1)));
        value
    }

    #[inline(never)]
    fn read_memory(&mut self, pointer: Pointer, ty: TypeId, offset: i64) -> Value {
        let (stored, marks) = (self.stored_type(pointer.space, ty), pointer.place.marks);
        let value = match pointer.space {
            Space::Buffer(address) => {
                let descriptor = self.descriptor(address, 0, TypeId::V4I32);
                let (offset, zero) = (self.buffer_offset(pointer, offset), self.b.i32(0));
                // Before GFX8 a scalar load's offset escapes the check of the bounds.
                let is_unchecked =
                    self.options.robust_buffer_access && self.generation() < Generation::Gfx8;
                if marks.is_read_only() && self.width(stored) >= 32 && !is_unchecked {
                    self.b.call_inline(Intrinsic::SBufferLoad, stored, &[descriptor, offset, zero])
                } else {
                    let policy = self.b.i32(self.cache_policy(marks, false));
                    let load = buffer_intrinsic(BufferOp::Load, BufferFormat::Plain, false);
                    let value = self.b.call(load, stored, &[descriptor, offset, zero, policy]);
                    self.b.flagged(
                        value,
                        if marks.is_read_only() { Flags::INVARIANT } else { Flags::empty() },
                    )
                }
            }
            _ => {
                let (address, (access, flags)) =
                    (self.advance(pointer.base, offset), self.access(pointer, stored));
                let value = self.b.load(stored, address, access);
                self.b.flagged(value, flags)
            }
        };
        match ty {
            TypeId::I1 => self.compare(texelc_ir::IntPredicate::Ne, value, 0),
            _ => self.bitcast(value, ty),
        }
    }

    pub fn write(&mut self, pointer: Pointer, value: &[Value]) -> Result<()> {
        let value = self.add_to_pool(value);
        self.write_pooled(&pointer, value)
    }

    fn write_pooled(&mut self, pointer: &Pointer, value: Range<usize>) -> Result<()> {
        if !matches!(
            pointer.space,
            Space::Stack(_) | Space::Workgroup | Space::Physical | Space::Buffer(_)
        ) {
            return Err(invalid("this memory cannot be written"));
        }
        self.check_type(pointer.place.ty, value.clone())?;
        self.with_leaves(pointer.space.layout(), pointer.place, |t, leaves| {
            for (&(ty, offset), scalar) in leaves.iter().zip(value) {
                match pointer.space {
                    Space::Stack(index) => {
                        t.write_stack(pointer.base, index as usize, offset, t.pool[scalar])
                    }
                    _ => t.write_memory(*pointer, ty, offset, t.pool[scalar]),
                }
            }
            Ok(())
        })
    }

    #[inline(never)]
    fn write_memory(&mut self, pointer: Pointer, ty: TypeId, offset: i64, scalar: Value) {
        self.interface.writes_memory |= pointer.space != Space::Workgroup;
        let stored = self.stored_type(pointer.space, ty);
        let scalar = if ty == TypeId::I1 {
            self.resize(scalar, stored, false)
        } else {
            self.bitcast(scalar, stored)
        };
        if let Space::Buffer(address) = pointer.space {
            let descriptor = self.descriptor(address, 0, TypeId::V4I32);
            let (offset, zero) = (self.buffer_offset(pointer, offset), self.b.i32(0));
            let policy = self.b.i32(match self.width(stored) {
                ..32 => self.narrow_store_policy(pointer.place.marks),
                _ => self.cache_policy(pointer.place.marks, true),
            });
            let store = buffer_intrinsic(BufferOp::Store, BufferFormat::Plain, false);
            self.b.call(store, TypeId::VOID, &[scalar, descriptor, offset, zero, policy]);
        } else {
            let (address, (access, flags)) =
                (self.advance(pointer.base, offset), self.access(pointer, stored));
            let store = self.b.store(scalar, address, access);
            self.b.flagged(store, flags);
        }
    }

    #[inline(always)]
    fn write_stack(&mut self, base: Value, index: usize, offset: i64, value: Value) {
        let variable = self.variables[index];
        let slot = variable.slot(base, offset);
        let address = self.stack_address(base, slot, offset.wrapping_mul(variable.unit.into()));
        let op = Op::Store(Access::plain(variable.unit));
        let store = self.b.push(op, TypeId::VOID, Flags::empty(), &[value, address]);
        self.stack_stores.push((index as u32, store));
        match slot {
            Some(slot) => {
                self.slots[slot].known = Some((value, self.b.block, variable.generation));
                self.slots[slot].is_written = true;
            }
            None => self.variables[index].generation += 1,
        }
    }

    /// Takes back the variables whose every read was answered from [`Slot::known`]. Most are, and
    /// they would be a third of the IR.
    pub fn drop_unloaded_variables(&mut self) {
        let Some(first) = self.variables.first() else { return };
        let nowhere = self.b.undef(self.b.ty(first.alloca));
        let mut drop =
            |value: Value| value.as_inst().into_iter().for_each(|id| self.b.replace(id, nowhere));
        for variable in self.variables.iter().filter(|variable| !variable.is_loaded) {
            let slots = &self.slots[variable.first_slot as usize..][..variable.scalars as usize];
            slots
                .iter()
                .filter_map(|slot| slot.address)
                .chain([variable.alloca])
                .for_each(&mut drop);
        }
        let stores = self.stack_stores.iter();
        stores
            .filter(|store| !self.variables[store.0 as usize].is_loaded)
            .for_each(|store| drop(store.1));
    }
}
