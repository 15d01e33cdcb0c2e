//! Interned constants.

use crate::{GlobalId, TypeId, Types};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, entity_impl};
use rustc_hash::FxHashMap;

/// A constant of a module. Equal scalars of one type have equal ids.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ConstId(u32);
entity_impl!(ConstId, "const");

/// The form of a constant. [`Constants::for_each_scalar`] spares most users the cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// `undef` of any type.
    Undef,
    /// `poison` of any type.
    Poison,
    /// An integer, a float or a pointer, as zero-extended bits. `null` is 0.
    Bits(u128),
    /// A global's address plus bytes. Its type is a pointer, or an integer after `ptrtoint`.
    Address(GlobalId, i64),
    /// A vector, array or structure of zeros.
    Zero,
    /// A vector, array or structure; see [`Constants::members`].
    Aggregate(u32, u32),
    /// An array of `i8`; see [`Constants::bytes`].
    Bytes(u32, u32),
}

/// One scalar of a flattened constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// `undef` or `poison`.
    Undef,
    /// Zero-extended bits.
    Bits(u128),
    /// A global's address plus bytes.
    Address(GlobalId, i64),
}

const FORM_SHIFT: u32 = 30;

/// A place in the table of narrow constants.
#[derive(Clone, Copy, Debug)]
struct Entry {
    bits: u64,
    /// The type, and above it the form if that is not [`Constant::Bits`].
    kind: u32,
    id: PackedOption<ConstId>,
}

/// The constants of a module. `constants[id]` gives a [`Constant`].
#[derive(Clone, Debug, Default)]
pub struct Constants {
    forms: Vec<Constant>,
    types: Vec<TypeId>,
    /// An open-addressed table, at most half full, of those that 64 bits describe.
    narrow: Vec<Entry>,
    others: FxHashMap<(TypeId, Constant), ConstId>,
    members: Vec<ConstId>,
    bytes: Vec<u8>,
}

impl std::ops::Index<ConstId> for Constants {
    type Output = Constant;

    #[inline]
    fn index(&self, id: ConstId) -> &Constant {
        &self.forms[id.index()]
    }
}

impl Constants {
    /// Makes room for so many more scalars.
    pub(crate) fn reserve(&mut self, count: usize) {
        self.forms.reserve(count);
        self.types.reserve(count);
        if 2 * (self.count() + count) > self.narrow.len() {
            self.grow_table((2 * (self.count() + count)).next_power_of_two());
        }
    }

    fn grow_table(&mut self, size: usize) {
        let vacant = Entry { bits: 0, kind: 0, id: None.into() };
        for entry in std::mem::replace(&mut self.narrow, vec![vacant; size]) {
            if entry.id.is_some() {
                let slot = self.slot(entry.kind, entry.bits);
                self.narrow[slot] = entry;
            }
        }
    }

    /// Where a narrow constant is in the table, or belongs.
    #[inline(always)]
    fn slot(&self, kind: u32, bits: u64) -> usize {
        // Both halves of the product count, since floats differ in their high bits.
        let product = u128::from(bits ^ u64::from(kind) << 24) * 0x9e37_79b9_7f4a_7c15;
        let mask = self.narrow.len().wrapping_sub(1);
        let mut slot = ((product >> 64) as usize ^ (product >> 32) as usize) & mask;
        while let Some(entry) = self.narrow.get(slot)
            && (entry.bits != bits || entry.kind != kind)
            && entry.id.is_some()
        {
            slot = (slot + 1) & mask;
        }
        slot
    }

    #[inline]
    fn intern_narrow(&mut self, kind: u32, bits: u64) -> ConstId {
        let slot = self.slot(kind, bits);
        match self.narrow.get(slot).and_then(|entry| entry.id.expand()) {
            Some(id) => id,
            None => self.add_narrow(slot, kind, bits),
        }
    }

    #[inline(never)]
    fn add_narrow(&mut self, mut slot: usize, kind: u32, bits: u64) -> ConstId {
        if 2 * self.count() >= self.narrow.len() {
            self.grow_table((4 * self.count()).next_power_of_two().max(16));
            slot = self.slot(kind, bits);
        }
        let forms =
            [Constant::Bits(bits.into()), Constant::Undef, Constant::Poison, Constant::Zero];
        let ty = TypeId::from_u32(kind & ((1 << FORM_SHIFT) - 1));
        let id = self.push(ty, forms[(kind >> FORM_SHIFT) as usize]);
        self.narrow[slot] = Entry { bits, kind, id: id.into() };
        id
    }

    /// How many constants there are, for side tables.
    pub fn count(&self) -> usize {
        self.forms.len()
    }

    /// The type of a constant.
    #[inline]
    pub fn ty(&self, id: ConstId) -> TypeId {
        self.types[id.index()]
    }

    /// The id of a scalar whose `bits` fit its type.
    #[inline]
    pub fn intern_bits(&mut self, ty: TypeId, bits: u64) -> ConstId {
        self.intern_narrow(ty.as_u32(), bits)
    }

    /// The id of `form` with type `ty`.
    #[inline]
    pub fn intern(&mut self, ty: TypeId, form: Constant) -> ConstId {
        let (number, bits) = match form {
            Constant::Bits(bits) if let Ok(bits) = u64::try_from(bits) => (0, bits),
            Constant::Undef => (1, 0),
            Constant::Poison => (2, 0),
            Constant::Zero => (3, 0),
            _ => return self.intern_other(ty, form),
        };
        self.intern_narrow(ty.as_u32() | number << FORM_SHIFT, bits)
    }

    fn intern_other(&mut self, ty: TypeId, form: Constant) -> ConstId {
        if let Some(&id) = self.others.get(&(ty, form)) {
            return id;
        }
        let id = self.push(ty, form);
        self.others.insert((ty, form), id);
        id
    }

    /// Adds a vector, array or structure.
    pub fn add_aggregate(&mut self, ty: TypeId, members: &[ConstId]) -> ConstId {
        let start = self.members.len() as u32;
        self.members.extend_from_slice(members);
        self.push(ty, Constant::Aggregate(start, self.members.len() as u32))
    }

    /// Adds an array of `i8`.
    pub fn add_bytes(&mut self, ty: TypeId, bytes: &[u8]) -> ConstId {
        let start = self.bytes.len() as u32;
        self.bytes.extend_from_slice(bytes);
        self.push(ty, Constant::Bytes(start, self.bytes.len() as u32))
    }

    fn push(&mut self, ty: TypeId, form: Constant) -> ConstId {
        self.forms.push(form);
        self.types.push(ty);
        ConstId::new(self.forms.len() - 1)
    }

    /// Makes each address of global `n` one in the global `places[n]`, so many bytes further on.
    pub(crate) fn move_addresses(&mut self, places: &[(GlobalId, i64)]) {
        for form in &mut self.forms {
            if let Constant::Address(global, offset) = *form {
                let (to, bytes) = places[global.index()];
                *form = Constant::Address(to, offset.wrapping_add(bytes));
            }
        }
    }

    /// The members of a [`Constant::Aggregate`]; empty for other forms.
    pub fn members(&self, id: ConstId) -> &[ConstId] {
        if let Constant::Aggregate(start, end) = self[id] {
            &self.members[start as usize..end as usize]
        } else {
            &[]
        }
    }

    /// The contents of a [`Constant::Bytes`]; empty for other forms.
    pub fn bytes(&self, id: ConstId) -> &[u8] {
        if let Constant::Bytes(start, end) = self[id] {
            &self.bytes[start as usize..end as usize]
        } else {
            &[]
        }
    }

    /// Calls `visit` with the type, byte offset and value of each scalar of a constant, in order.
    pub fn for_each_scalar(
        &self,
        types: &Types,
        id: ConstId,
        visit: &mut impl FnMut(TypeId, u64, Scalar),
    ) {
        self.flatten(types, id, 0, visit);
    }

    fn flatten(
        &self,
        types: &Types,
        id: ConstId,
        base: u64,
        visit: &mut impl FnMut(TypeId, u64, Scalar),
    ) {
        let ty = self.ty(id);
        match self[id] {
            Constant::Bits(bits) => visit(ty, base, Scalar::Bits(bits)),
            Constant::Address(global, offset) => visit(ty, base, Scalar::Address(global, offset)),
            form @ (Constant::Undef | Constant::Poison | Constant::Zero) => {
                let fill = if form == Constant::Zero { Scalar::Bits(0) } else { Scalar::Undef };
                types.for_each_scalar(ty, base, &mut |ty, offset| visit(ty, offset, fill));
            }
            Constant::Aggregate(..) => {
                let places = (0..).map_while(|index| types.member(ty, index));
                for (&member, (_, offset)) in self.members(id).iter().zip(places) {
                    self.flatten(types, member, base + offset, visit);
                }
            }
            Constant::Bytes(..) => {
                for (offset, &byte) in (base..).zip(self.bytes(id)) {
                    visit(TypeId::I8, offset, Scalar::Bits(byte.into()));
                }
            }
        }
    }

    /// A constant as it lies in memory, with zeros for padding and undefined parts. `None` if it
    /// holds an address, which only a loader knows.
    pub fn memory_image(&self, types: &Types, id: ConstId) -> Option<Vec<u8>> {
        let mut known = true;
        let image = self.image_without_addresses(types, id, |_, _, _, _| known = false);
        known.then_some(image)
    }

    /// The same with zeros for the addresses. `note` gets the type and the place of each, its global
    /// and its offset.
    pub fn image_without_addresses(
        &self,
        types: &Types,
        id: ConstId,
        mut note: impl FnMut(TypeId, u64, GlobalId, i64),
    ) -> Vec<u8> {
        let mut image = vec![0; types.size(self.ty(id)) as usize];
        if let Constant::Undef | Constant::Poison | Constant::Zero = self[id] {
            return image;
        }
        self.for_each_scalar(types, id, &mut |ty, offset, scalar| match scalar {
            Scalar::Undef => {}
            Scalar::Address(global, bytes) => note(ty, offset, global, bytes),
            Scalar::Bits(bits) => {
                let place =
                    image.iter_mut().skip(offset as usize).take(types.store_size(ty) as usize);
                place.zip(bits.to_le_bytes()).for_each(|(to, byte)| *to = byte);
            }
        });
        image
    }
}
