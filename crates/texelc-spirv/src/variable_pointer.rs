//! Pointers as values, which selects, phis and variables can then hold.
//!
//! A physical pointer is its address. A pointer into a storage buffer is three words: the address
//! of the descriptor, and an offset. One into workgroup memory is the complement of its address,
//! which leaves 0 free for the null pointer.

use crate::decorations::Marks;
use crate::error::{Result, ensure, error, invalid};
use crate::pointer::{Pointer, Space};
use crate::translator::{Item, Scalars, Translator};
use crate::types::{Place, Ty};
use crate::words::Inst;
use spirv::{Op, StorageClass};
use texelc_ir::{BinaryOp, CastOp, Error, IntPredicate, Type, TypeId, Value, address_space};

pub fn refusal() -> Box<Error> {
    error(
        "only a pointer into a storage buffer or workgroup memory can be chosen at run time",
        "choose between indices or values instead",
    )
}

impl Translator<'_, '_> {
    #[cold]
    pub fn pointer_value(&mut self, id: u32) -> Result<(Ty, Scalars)> {
        let pointer = match self.item(id)? {
            Item::Pointer(_) | Item::Global(_) => self.pointer(id)?,
            Item::Texel(_) => return Err(refusal()),
            _ => return Err(invalid(format!("%{id} is not a value"))),
        };
        let Pointer { space, base, place, ty } = pointer;
        let scalars = match (space, self.pointee(ty)?.0) {
            (Space::Physical, StorageClass::PhysicalStorageBuffer) => {
                let address = self.advance(base, place.offset);
                Scalars::from_elem(self.b.cast(CastOp::PtrToInt, address, TypeId::I64), 1)
            }
            (Space::Workgroup, StorageClass::Workgroup) => {
                let address = self.advance(base, place.offset);
                let address = self.b.cast(CastOp::PtrToInt, address, TypeId::I32);
                Scalars::from_elem(self.not(address), 1)
            }
            (Space::Buffer(descriptor), StorageClass::StorageBuffer) => {
                let address = self.b.cast(CastOp::PtrToInt, descriptor, TypeId::I64);
                let mut words = self.repack(&[address], TypeId::I32);
                words.push(self.buffer_offset(pointer, place.offset));
                words
            }
            _ => return Err(refusal()),
        };
        Ok((ty, scalars))
    }

    /// The reverse of [`pointer_value`](Self::pointer_value).
    pub fn pointer_of_value(&mut self, id: u32) -> Result<Pointer> {
        let (ty, scalars) = self.typed(id)?;
        let (class, pointee) = self.pointee(ty)?;
        let mut place = Place::whole(pointee, Marks::empty());
        let (space, base) = match (class, &scalars[..]) {
            (StorageClass::PhysicalStorageBuffer, &[address]) => {
                (Space::Physical, self.pointer_into(address_space::GLOBAL, address))
            }
            (StorageClass::Workgroup, &[complement]) => {
                let address = self.not(complement);
                (Space::Workgroup, self.pointer_into(address_space::LOCAL, address))
            }
            (StorageClass::StorageBuffer, &[low, high, offset]) => {
                // It may lead into any of the buffers.
                place.marks = self.decorations.seen & Marks::SHARED | Marks::MAY_GO_BACK;
                let address = self.of_words(&[low, high], TypeId::I64);
                (Space::Buffer(self.pointer_into(address_space::CONSTANT, address)), offset)
            }
            _ => return Err(refusal()),
        };
        Ok(Pointer { space, base, place, ty })
    }

    fn pointer_into(&mut self, space: u32, address: Value) -> Value {
        let ty = self.b.module.types.intern(Type::Ptr(space));
        self.b.cast(CastOp::IntToPtr, address, ty)
    }

    /// `OpPtrEqual`, `OpPtrNotEqual` and `OpPtrDiff`.
    pub fn compare_pointers(&mut self, inst: Inst, result: Ty) -> Result<Scalars> {
        let (ty, first) = self.typed(inst.at(2)?)?;
        let (class, pointee) = self.pointee(ty)?;
        let second = self.sized(inst.at(3)?, first.len())?;
        let pairs = || first.iter().copied().zip(second.iter().copied());
        let (a, b) = pairs().next_back().ok_or_else(refusal)?;
        if inst.op != Op::PtrDiff {
            let always = self.b.bool(true);
            let is_same = pairs().fold(always, |so_far, (a, b)| {
                let is_same = self.b.icmp(IntPredicate::Eq, a, b);
                self.b.binary(BinaryOp::And, so_far, is_same)
            });
            let answer = if inst.op == Op::PtrEqual { is_same } else { self.not(is_same) };
            return Ok(Scalars::from_elem(answer, 1));
        }
        let (bytes, stride) = match class {
            StorageClass::Workgroup => {
                (self.b.binary(BinaryOp::Sub, b, a), self.types[pointee].size)
            }
            _ => (self.b.binary(BinaryOp::Sub, a, b), self.types[ty].stride.unwrap_or(0)),
        };
        ensure!(stride != 0, "the pointer's type has no ArrayStride");
        let elements = self.with(BinaryOp::SDiv, bytes, stride.into());
        Ok(Scalars::from_elem(self.resize(elements, self.types[result].element, true), 1))
    }
}
