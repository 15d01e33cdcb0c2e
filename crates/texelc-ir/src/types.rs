//! Interned types and their layout in AMDGPU memory.

use crate::CastOp;
use cranelift_entity::{EntityRef, entity_impl};
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::LazyLock;

/// Address space numbers, as LLVM 7 and later assign them. The readers renumber older input.
pub mod address_space {
    /// Generic 64-bit addresses.
    pub const FLAT: u32 = 0;
    /// Video memory.
    pub const GLOBAL: u32 = 1;
    /// The global data share.
    pub const REGION: u32 = 2;
    /// The local data share (LDS).
    pub const LOCAL: u32 = 3;
    /// Video memory that does not change while the shader runs.
    pub const CONSTANT: u32 = 4;
    /// Scratch memory of one lane.
    pub const PRIVATE: u32 = 5;
    /// Constant memory behind a 32-bit pointer.
    pub const CONSTANT_32BIT: u32 = 6;
    /// A buffer descriptor with an offset.
    pub const BUFFER_FAT: u32 = 7;
    /// A 128-bit buffer descriptor.
    pub const BUFFER_RESOURCE: u32 = 8;
    /// A buffer descriptor with an index and an offset.
    pub const BUFFER_STRIDED: u32 = 9;

    /// The width of a pointer into `space`.
    pub fn pointer_bits(space: u32) -> u32 {
        match space {
            REGION | LOCAL | PRIVATE | CONSTANT_32BIT => 32,
            BUFFER_FAT => 160,
            BUFFER_RESOURCE => 128,
            BUFFER_STRIDED => 192,
            _ => 64,
        }
    }
}

/// An interned type: equal ids mean equal types. Structures lose their names.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(u32);
entity_impl!(TypeId, "type");

#[allow(missing_docs)]
impl TypeId {
    pub const VOID: Self = Self(0);
    pub const I1: Self = Self(1);
    pub const I8: Self = Self(2);
    pub const I16: Self = Self(3);
    pub const I32: Self = Self(4);
    pub const I64: Self = Self(5);
    pub const HALF: Self = Self(6);
    pub const BFLOAT: Self = Self(7);
    pub const FLOAT: Self = Self(8);
    pub const DOUBLE: Self = Self(9);
    pub const V4I32: Self = Self(10);
    pub const V8I32: Self = Self(11);
    pub const V4F32: Self = Self(12);
    /// What the readers give a block's name in place of a type.
    pub(crate) const LABEL: Self = Self(u32::MAX - 1);

    /// Whether the id means the same in every module.
    pub fn is_universal(self) -> bool {
        self.index() < PREDEFINED.len() || self == Self::LABEL
    }

    /// A few types as one number, if they mean the same in every module.
    #[inline(always)]
    pub(crate) fn pack(first: Self, others: impl ExactSizeIterator<Item = Self>) -> Option<u128> {
        const BITS: usize = PREDEFINED.len().next_power_of_two().ilog2() as usize;
        let (fits, mut highest) = (others.len() + 1 < 128 / BITS, first);
        let packed = others.fold(1 << BITS | u128::from(first.0), |packed, ty| {
            highest = highest.max(ty);
            packed << BITS | u128::from(ty.0)
        });
        (fits && highest.index() < PREDEFINED.len()).then_some(packed)
    }
}

/// These have the same ids in every module.
const PREDEFINED: &[Type] = &[
    Type::Void,
    Type::Int(1),
    Type::Int(8),
    Type::Int(16),
    Type::Int(32),
    Type::Int(64),
    Type::Half,
    Type::BFloat,
    Type::Float,
    Type::Double,
    Type::Vector(TypeId::I32, 4),
    Type::Vector(TypeId::I32, 8),
    Type::Vector(TypeId::FLOAT, 4),
    Type::Vector(TypeId::I32, 2),
    Type::Vector(TypeId::I32, 3),
    Type::Vector(TypeId::I32, 16),
    Type::Vector(TypeId::FLOAT, 2),
    Type::Vector(TypeId::FLOAT, 3),
    Type::Vector(TypeId::HALF, 2),
    Type::Vector(TypeId::HALF, 4),
    Type::Vector(TypeId::I16, 2),
    Type::Ptr(address_space::FLAT),
    Type::Ptr(address_space::GLOBAL),
    Type::Ptr(address_space::LOCAL),
    Type::Ptr(address_space::CONSTANT),
    Type::Ptr(address_space::PRIVATE),
    Type::Ptr(address_space::CONSTANT_32BIT),
    Type::Ptr(address_space::BUFFER_RESOURCE),
];

/// The shape of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// No value.
    Void,
    /// An integer of this many bits.
    Int(u32),
    /// IEEE binary16.
    Half,
    /// The upper half of a `float`.
    BFloat,
    /// IEEE binary32.
    Float,
    /// IEEE binary64.
    Double,
    /// A pointer into this address space.
    Ptr(u32),
    /// Element type (a scalar) and length (at least 1).
    Vector(TypeId, u32),
    /// Element type and length.
    Array(TypeId, u32),
    /// A structure, with a number that tells it from others; see [`Types::fields`].
    Struct(u32),
}

#[derive(Clone, Debug)]
struct Entry {
    shape: Type,
    /// A vector's element, or else the type itself.
    scalar: TypeId,
    bits: u32,
    align: u32,
    size: u64,
    scalars: u64,
    depth: u32,
    fields: u32,
}

#[derive(Clone, Debug)]
struct Structure {
    fields: Vec<TypeId>,
    offsets: Vec<u64>,
    packed: bool,
}

/// The types of a module. `types[id]` gives a [`Type`].
#[derive(Clone, Debug)]
pub struct Types {
    entries: Vec<Entry>,
    ids: FxHashMap<Type, TypeId>,
    structures: Vec<Structure>,
    structure_numbers: FxHashMap<(Vec<TypeId>, bool), u32>,
}

impl Default for Types {
    fn default() -> Self {
        static FIRST: LazyLock<Types> = LazyLock::new(|| {
            let mut types = Types {
                entries: Vec::new(),
                ids: FxHashMap::with_capacity_and_hasher(48, Default::default()),
                structures: Vec::new(),
                structure_numbers: FxHashMap::default(),
            };
            PREDEFINED.iter().for_each(|&shape| _ = types.intern(shape));
            types
        });
        FIRST.clone()
    }
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, ty: TypeId) -> &Type {
        &self.entries[ty.index()].shape
    }
}

impl Types {
    /// How many types there are, for side tables.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// The id of `shape`.
    pub fn intern(&mut self, shape: Type) -> TypeId {
        if let Some(&id) = self.ids.get(&shape) {
            return id;
        }
        let id = TypeId::new(self.entries.len());
        self.entries.push(self.lay_out(shape));
        self.ids.insert(shape, id);
        id
    }

    /// The id of the structure with these fields.
    pub fn intern_struct(&mut self, fields: &[TypeId], packed: bool) -> TypeId {
        let next = self.structures.len() as u32;
        let number = *self.structure_numbers.entry((fields.to_vec(), packed)).or_insert(next);
        if number == next {
            let mut end = 0u64;
            let place = |&field: &TypeId| {
                let offset = if packed { end } else { round_up(end, self.align(field)) };
                end = offset.saturating_add(self.size(field));
                offset
            };
            let offsets = fields.iter().map(place).collect();
            self.structures.push(Structure { fields: fields.to_vec(), offsets, packed });
        }
        self.intern(Type::Struct(number))
    }

    fn lay_out(&self, shape: Type) -> Entry {
        let scalar =
            if let Type::Vector(element, _) = shape { element } else { TypeId::new(self.count()) };
        let register = |bits: u32, max_align: u32, scalars: u32| {
            let bytes = bits.div_ceil(8);
            let align = bytes.next_power_of_two().min(max_align);
            Entry {
                shape,
                scalar,
                bits,
                align,
                size: round_up(bytes.into(), align),
                scalars: scalars.into(),
                depth: 0,
                fields: 0,
            }
        };
        match shape {
            Type::Void => register(0, 1, 0),
            Type::Int(bits) => register(bits, 8, 1),
            Type::Half | Type::BFloat => register(16, 2, 1),
            Type::Float => register(32, 4, 1),
            Type::Double => register(64, 8, 1),
            Type::Ptr(space) => register(address_space::pointer_bits(space), 32, 1),
            Type::Vector(element, len) => {
                register(self.bits(element).saturating_mul(len), u32::MAX, len)
            }
            Type::Array(element, len) => {
                let Entry { align, size, scalars, depth, fields, .. } =
                    self.entries[element.index()];
                let (size, scalars) =
                    (size.saturating_mul(len.into()), scalars.saturating_mul(len.into()));
                Entry { shape, scalar, bits: 0, align, size, scalars, depth: depth + 1, fields }
            }
            Type::Struct(number) => {
                let Structure { fields, offsets, packed } = &self.structures[number as usize];
                let widest = fields.iter().map(|&field| self.align(field)).max();
                let align = widest.filter(|_| !packed).unwrap_or(1);
                let last = fields.last().zip(offsets.last());
                let end =
                    last.map_or(0, |(&field, offset)| offset.saturating_add(self.size(field)));
                let scalars = fields.iter().fold(0u64, |sum, field| {
                    sum.saturating_add(self.entries[field.index()].scalars)
                });
                let inner = fields.iter().map(|field| &self.entries[field.index()]);
                let depth = inner.clone().map(|entry| entry.depth).max().unwrap_or(0) + 1;
                let fields = inner.fold(0u32, |sum, entry| sum.saturating_add(entry.fields + 1));
                Entry {
                    shape,
                    scalar,
                    bits: 0,
                    align,
                    size: round_up(end, align),
                    scalars,
                    depth,
                    fields,
                }
            }
        }
    }

    /// How deeply aggregates nest in `ty`, and how many fields it takes to spell it out.
    pub(crate) fn complexity(&self, ty: TypeId) -> (u32, u32) {
        let entry = &self.entries[ty.index()];
        (entry.depth, entry.fields)
    }

    /// Whether `shape` has been interned.
    pub(crate) fn contains(&self, shape: Type) -> bool {
        self.ids.contains_key(&shape)
    }

    /// `element` in the shape of `like`: a vector of the same length, or a scalar.
    pub(crate) fn shaped_like(&mut self, like: TypeId, element: TypeId) -> TypeId {
        if let Type::Vector(_, len) = self[like] {
            self.intern(Type::Vector(element, len))
        } else {
            element
        }
    }

    /// Whether `op` turns a value of type `from` into one of type `to`.
    pub(crate) fn can_cast(&self, op: CastOp, from: TypeId, to: TypeId) -> bool {
        let (from_bits, to_bits) = (self.bits(from), self.bits(to));
        let (from_space, to_space) = (self.address_space(from), self.address_space(to));
        let same_shape = self.lanes(from) == self.lanes(to)
            && (self.scalar(from) == from) == (self.scalar(to) == to);
        match op {
            CastOp::Bitcast => from_bits == to_bits && from_bits != 0 && from_space == to_space,
            _ if !same_shape => false,
            CastOp::Trunc => self.is_int(from) && self.is_int(to) && from_bits > to_bits,
            CastOp::ZExt | CastOp::SExt => {
                self.is_int(from) && self.is_int(to) && from_bits < to_bits
            }
            CastOp::FpToUi | CastOp::FpToSi => self.is_float(from) && self.is_int(to),
            CastOp::UiToFp | CastOp::SiToFp => self.is_int(from) && self.is_float(to),
            CastOp::FpTrunc => self.is_float(from) && self.is_float(to) && from_bits > to_bits,
            CastOp::FpExt => self.is_float(from) && self.is_float(to) && from_bits < to_bits,
            CastOp::PtrToInt => from_space.is_some() && self.is_int(to),
            CastOp::IntToPtr => self.is_int(from) && to_space.is_some(),
            CastOp::AddrSpaceCast => {
                from_space.is_some() && to_space.is_some() && from_space != to_space
            }
        }
    }

    /// Whether `ty` is a structure that has no padding by decree.
    pub(crate) fn is_packed(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Struct(number) if self.structures[number as usize].packed)
    }

    /// The width of a scalar or a whole vector; 0 for arrays, structures and void.
    #[inline]
    pub fn bits(&self, ty: TypeId) -> u32 {
        self.entries[ty.index()].bits
    }

    /// The distance in bytes between neighbours in an array, padding included.
    #[inline]
    pub fn size(&self, ty: TypeId) -> u64 {
        self.entries[ty.index()].size
    }

    /// The bytes that a store writes: 12 for `<3 x float>`, whose [`size`](Self::size) is 16.
    pub fn store_size(&self, ty: TypeId) -> u64 {
        match self.bits(ty) {
            0 => self.size(ty),
            bits => bits.div_ceil(8).into(),
        }
    }

    /// The natural alignment in bytes.
    pub fn align(&self, ty: TypeId) -> u32 {
        self.entries[ty.index()].align
    }

    /// A vector's element type; any other type unchanged.
    #[inline]
    pub fn scalar(&self, ty: TypeId) -> TypeId {
        self.entries[ty.index()].scalar
    }

    /// A vector's length; 1 for any other type.
    #[inline]
    pub fn lanes(&self, ty: TypeId) -> u32 {
        if let Type::Vector(_, len) = self[ty] { len } else { 1 }
    }

    /// Whether `ty` is an integer or a vector of them.
    #[inline]
    pub fn is_int(&self, ty: TypeId) -> bool {
        matches!(self[self.scalar(ty)], Type::Int(_))
    }

    /// Whether `ty` is a floating-point type or a vector of one.
    #[inline]
    pub fn is_float(&self, ty: TypeId) -> bool {
        (TypeId::HALF..=TypeId::DOUBLE).contains(&self.scalar(ty))
    }

    /// The address space of a pointer or a vector of pointers.
    #[inline]
    pub fn address_space(&self, ty: TypeId) -> Option<u32> {
        if let Type::Ptr(space) = self[self.scalar(ty)] { Some(space) } else { None }
    }

    /// A structure's fields; empty for any other type.
    pub fn fields(&self, ty: TypeId) -> &[TypeId] {
        if let Type::Struct(number) = self[ty] {
            &self.structures[number as usize].fields
        } else {
            &[]
        }
    }

    /// How many fields or elements a structure, array or vector has; 0 for a scalar.
    pub fn member_count(&self, ty: TypeId) -> u32 {
        match self[ty] {
            Type::Vector(_, len) | Type::Array(_, len) => len,
            _ => self.fields(ty).len() as u32,
        }
    }

    /// The type and byte offset of a field or element, if there is one at `index`.
    pub fn member(&self, ty: TypeId, index: u32) -> Option<(TypeId, u64)> {
        match self[ty] {
            Type::Vector(element, len) if index < len => {
                Some((element, u64::from(self.bits(element)) * u64::from(index) / 8))
            }
            Type::Array(element, len) if index < len => {
                Some((element, self.size(element).saturating_mul(index.into())))
            }
            Type::Struct(number) => {
                let structure = &self.structures[number as usize];
                Some((*structure.fields.get(index as usize)?, structure.offsets[index as usize]))
            }
            _ => None,
        }
    }

    /// How many scalars a value of this type flattens to.
    #[inline]
    pub fn scalar_count(&self, ty: TypeId) -> u32 {
        u32::try_from(self.entries[ty.index()].scalars).unwrap_or(u32::MAX)
    }

    /// Where member `index` starts among the flattened scalars of `ty`.
    pub fn scalar_index(&self, ty: TypeId, index: u32) -> u32 {
        match self[ty] {
            Type::Vector(element, _) | Type::Array(element, _) => {
                self.scalar_count(element) * index
            }
            _ => self
                .fields(ty)
                .iter()
                .take(index as usize)
                .map(|&field| self.scalar_count(field))
                .sum(),
        }
    }

    /// Calls `visit` with the type and byte offset (from `base`) of each scalar in `ty`, in order.
    pub fn for_each_scalar(&self, ty: TypeId, base: u64, visit: &mut impl FnMut(TypeId, u64)) {
        match self[ty] {
            _ if self.scalar_count(ty) == 0 => {}
            Type::Vector(..) | Type::Array(..) | Type::Struct(_) => {
                for (member, offset) in (0..).map_while(|index| self.member(ty, index)) {
                    self.for_each_scalar(member, base + offset, visit);
                }
            }
            _ => visit(ty, base),
        }
    }

    /// `ty` in LLVM's syntax.
    pub fn display(&self, ty: TypeId) -> impl fmt::Display + '_ {
        fmt::from_fn(move |f| self.write(f, ty))
    }

    fn write(&self, f: &mut fmt::Formatter, ty: TypeId) -> fmt::Result {
        match self[ty] {
            Type::Void => f.write_str("void"),
            Type::Int(bits) => write!(f, "i{bits}"),
            Type::Half => f.write_str("half"),
            Type::BFloat => f.write_str("bfloat"),
            Type::Float => f.write_str("float"),
            Type::Double => f.write_str("double"),
            Type::Ptr(0) => f.write_str("ptr"),
            Type::Ptr(space) => write!(f, "ptr addrspace({space})"),
            Type::Vector(element, len) => write!(f, "<{len} x {}>", self.display(element)),
            Type::Array(element, len) => write!(f, "[{len} x {}]", self.display(element)),
            Type::Struct(number) => {
                let Structure { fields, packed, .. } = &self.structures[number as usize];
                f.write_str(if *packed { "<{" } else { "{" })?;
                for (index, &field) in fields.iter().enumerate() {
                    f.write_str(if index == 0 { " " } else { ", " })?;
                    self.write(f, field)?;
                }
                f.write_str(if *packed { " }>" } else { " }" })
            }
        }
    }
}

fn round_up(size: u64, align: u32) -> u64 {
    size.checked_next_multiple_of(align.into()).unwrap_or(u64::MAX)
}
