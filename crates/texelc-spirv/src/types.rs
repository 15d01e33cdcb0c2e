//! SPIR-V's types, the scalars that they flatten to, and their layouts in memory.

use crate::decorations::{Decorated, Marks};
use crate::error::{Result, ensure, error, invalid, unsupported};
use crate::limits;
use crate::translator::{Item, Translator, emptied};
use crate::words::{Inst, known};
use smallvec::SmallVec;
use spirv::{Dim, Op, StorageClass};
use texelc_ir::TypeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ty(u32);

#[derive(Clone, Copy, PartialEq)]
pub struct ImageType {
    pub dim: Dim,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    pub is_storage: bool,
    /// The type of a channel.
    pub texel: Ty,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// `void`, or a function's type.
    Nothing,
    Scalar,
    Vector(Ty, u32),
    /// The column's type, and the number of columns.
    Matrix(Ty, u32),
    /// A length of 0 is left open.
    Array(Ty, u32),
    /// The first of its members in [`Types::members`], and their number.
    Struct(u32, u32),
    /// The pointee is an id, since it may be declared later.
    Pointer(StorageClass, u32),
    Image(ImageType),
    Sampler,
    /// Its two scalars are an image and a sampler.
    SampledImage(ImageType),
}

#[derive(Clone, Copy)]
pub struct TypeInfo {
    pub id: u32,
    pub kind: Kind,
    /// How many scalars a value has.
    pub scalars: u32,
    /// Their type, or `VOID` if they differ.
    pub element: TypeId,
    pub is_signed: bool,
    /// The bytes of its widest scalar, but at least 4.
    pub unit: u32,
    /// Its size and alignment in workgroup memory.
    pub size: u32,
    pub align: u32,
    /// Those of its members, at any depth.
    pub marks: Marks,
    /// The `ArrayStride`.
    pub stride: Option<u32>,
    depth: u32,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub ty: Ty,
    /// Where it starts among the structure's scalars.
    pub first_scalar: u32,
    /// Where it starts in workgroup memory.
    pub natural_offset: u32,
    pub decorated: Decorated,
}

#[derive(Default)]
pub struct Types {
    infos: Vec<TypeInfo>,
    members: Vec<Member>,
    /// See [`Translator::with_leaves`].
    leaves: Vec<Leaf>,
}

impl std::ops::Index<Ty> for Types {
    type Output = TypeInfo;

    #[inline]
    fn index(&self, ty: Ty) -> &TypeInfo {
        &self.infos[ty.0 as usize]
    }
}

/// How the parts of a variable are placed.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// One scalar after another, counted in scalars.
    Flat,
    /// Each part at its own alignment, in bytes.
    Natural,
    /// As the decorations say, in bytes.
    Explicit,
}

/// A part of a variable.
#[derive(Clone, Copy)]
pub struct Place {
    pub ty: Ty,
    pub offset: i64,
    /// Those of the variable and of the members on the way here.
    pub marks: Marks,
    /// The `MatrixStride` of the nearest member.
    matrix_stride: Option<u32>,
    /// It is a column of a row-major matrix.
    is_strided: bool,
}

impl Place {
    pub fn whole(ty: Ty, marks: Marks) -> Self {
        Self { ty, offset: 0, marks, matrix_stride: None, is_strided: false }
    }

    pub fn moved(self, distance: i64) -> Self {
        Self { offset: self.offset.wrapping_add(distance), ..self }
    }
}

/// The type and the offset of a scalar.
pub type Leaf = (TypeId, i64);

impl Types {
    pub fn clear(&mut self) {
        self.infos.clear();
        self.members.clear();
    }

    pub fn members(&self, ty: Ty) -> &[Member] {
        match self[ty].kind {
            Kind::Struct(first, count) => &self.members[first as usize..][..count as usize],
            _ => &[],
        }
    }

    /// The element type and the length of a vector, matrix or array.
    pub fn sequence(&self, ty: Ty) -> Option<(Ty, u32)> {
        match self[ty].kind {
            Kind::Vector(ty, count) | Kind::Matrix(ty, count) | Kind::Array(ty, count) => {
                Some((ty, count))
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub fn member(&self, layout: Layout, place: Place, index: u64) -> Result<Place> {
        let member = usize::try_from(index).ok().and_then(|at| self.members(place.ty).get(at));
        let member = member.ok_or_else(move || invalid(format!("there is no member {index}")))?;
        let offset = match layout {
            Layout::Flat => Some(member.first_scalar),
            Layout::Natural => Some(member.natural_offset),
            Layout::Explicit => member.decorated.offset,
        };
        let offset = offset.ok_or_else(|| invalid("a member of a block has no Offset"))?;
        let marks = (place.marks - Marks::ROW_MAJOR) | member.decorated.marks;
        let start = place.moved(offset.into()).offset;
        let matrix_stride = member.decorated.stride;
        Ok(Place { ty: member.ty, offset: start, marks, matrix_stride, is_strided: false })
    }

    /// The first element of a vector, matrix or array, and the distance to the next.
    #[inline(always)]
    pub fn element(&self, layout: Layout, place: Place) -> Result<(Place, u32)> {
        let (ty, _) = self.sequence(place.ty).ok_or_else(|| invalid("a scalar is indexed"))?;
        let (mut element, info) = (Place { ty, ..place }, &self[ty]);
        let stride = match (layout, self[place.ty].kind) {
            (Layout::Flat, _) => Some(info.scalars),
            (Layout::Natural, _) => Some(info.size),
            (_, Kind::Array(..)) => self[place.ty].stride,
            (_, Kind::Matrix(..)) if place.marks.contains(Marks::ROW_MAJOR) => {
                element.is_strided = true;
                self.sequence(ty).map(|(scalar, _)| self[scalar].size)
            }
            (_, Kind::Vector(..)) if !place.is_strided => Some(info.size),
            _ => place.matrix_stride,
        };
        let missing = || invalid("an array or a matrix in a block has no stride");
        Ok((element, stride.ok_or_else(missing)?))
    }

    /// Appends the type and the offset of each scalar. Returns how many parts it has visited.
    #[inline(always)]
    fn flatten(&self, layout: Layout, place: Place, leaves: &mut Vec<Leaf>) -> Result<usize> {
        let info = &self[place.ty];
        let stride = match info.kind {
            _ if layout == Layout::Flat && info.element != TypeId::VOID => 1,
            Kind::Scalar | Kind::Pointer(StorageClass::PhysicalStorageBuffer, _) => 0,
            Kind::Vector(..) => self.element(layout, place)?.1,
            _ => return self.flatten_parts(layout, place, leaves),
        };
        for index in 0..i64::from(info.scalars) {
            leaves.push((info.element, place.offset.wrapping_add(index * i64::from(stride))));
        }
        Ok(1)
    }

    fn flatten_parts(&self, layout: Layout, place: Place, leaves: &mut Vec<Leaf>) -> Result<usize> {
        let (info, mut visited) = (&self[place.ty], 1);
        match info.kind {
            _ if info.scalars == 0 => {}
            Kind::Struct(_, count) => {
                for index in 0..count.into() {
                    visited += self.flatten(layout, self.member(layout, place, index)?, leaves)?;
                }
            }
            Kind::Matrix(_, count) | Kind::Array(_, count) => {
                let (first, stride) = self.element(layout, place)?;
                for index in 0..i64::from(count) {
                    visited +=
                        self.flatten(layout, first.moved(index * i64::from(stride)), leaves)?;
                    ensure!(visited <= limits::STEPS, "a type has too many empty parts");
                }
            }
            _ => return Err(invalid("an image, a sampler or a logical pointer lies in memory")),
        }
        ensure!(visited <= limits::STEPS, "a type has too many empty parts");
        Ok(visited)
    }
}

impl Translator<'_, '_> {
    /// How many scalars a value of type `ty` has, if that is within the limit.
    #[inline(always)]
    pub fn scalar_count(&self, ty: Ty) -> Result<usize> {
        #[cold]
        fn too_large() -> Box<texelc_ir::Error> {
            let message =
                format!("a value or a variable holds at most {} scalars", limits::SCALARS);
            error(message, "keep it in a buffer")
        }
        match self.types[ty].scalars {
            count @ ..=limits::SCALARS => Ok(count as usize),
            _ => Err(too_large()),
        }
    }

    /// Shows the scalars of a place to `work`.
    #[inline(always)]
    pub fn with_leaves<T>(
        &mut self,
        layout: Layout,
        place: Place,
        work: impl FnOnce(&mut Self, &[Leaf]) -> Result<T>,
    ) -> Result<T> {
        self.scalar_count(place.ty)?;
        let mut leaves = emptied(&mut self.types.leaves);
        self.steps += self.types.flatten(layout, place, &mut leaves)? + leaves.len();
        let result = work(self, &leaves);
        self.types.leaves = leaves;
        result
    }

    /// The types of the scalars of a value.
    pub fn leaves(&mut self, ty: Ty) -> Result<SmallVec<[TypeId; 16]>> {
        self.with_leaves(Layout::Flat, Place::whole(ty, Marks::empty()), |_, leaves| {
            Ok(leaves.iter().map(|leaf| leaf.0).collect())
        })
    }

    #[inline(never)]
    pub fn declare_type(&mut self, inst: Inst) -> Result<()> {
        let id = inst.at(0)?;
        let mut info = TypeInfo {
            id,
            kind: Kind::Nothing,
            scalars: 0,
            element: TypeId::VOID,
            is_signed: false,
            unit: 4,
            size: 0,
            align: 1,
            marks: Marks::empty(),
            stride: None,
            depth: 0,
        };
        let scalar = |kind, element, size: u32| TypeInfo {
            kind,
            scalars: 1,
            element,
            unit: size.max(4),
            size,
            align: size,
            ..info
        };
        info = match inst.op {
            Op::TypeVoid | Op::TypeFunction => info,
            Op::TypeBool => scalar(Kind::Scalar, TypeId::I1, 4),
            Op::TypeInt | Op::TypeFloat => {
                let (bits, is_int) = (inst.at(1)?, inst.op == Op::TypeInt);
                let element = match (is_int, bits) {
                    (false, _) if inst.operands.len() > 2 => {
                        return Err(unsupported("a floating-point encoding other than IEEE's"));
                    }
                    (true, 8) => TypeId::I8,
                    (true, 16) => TypeId::I16,
                    (true, 32) => TypeId::I32,
                    (true, 64) => TypeId::I64,
                    (false, 16) => TypeId::HALF,
                    (false, 32) => TypeId::FLOAT,
                    (false, 64) => TypeId::DOUBLE,
                    _ => return Err(unsupported(format_args!("a number of {bits} bits"))),
                };
                let is_signed = is_int && inst.at(2)? != 0;
                TypeInfo { is_signed, ..scalar(Kind::Scalar, element, bits / 8) }
            }
            Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => {
                TypeInfo { id, ..self.sequence_type(inst)? }
            }
            Op::TypeStruct => self.struct_type(inst, info)?,
            Op::TypePointer | Op::TypeForwardPointer => {
                let class = known(StorageClass::from_u32, inst.at(1)?, "storage class")?;
                let kind = Kind::Pointer(class, inst.from(2).first().copied().unwrap_or(0));
                let stride = self.decorations.of(id).stride;
                if let Item::Type(forward) = self.peek(id)
                    && self.types[forward].kind == Kind::Pointer(class, 0)
                {
                    self.types.infos[forward.0 as usize].kind = kind;
                    return Ok(());
                }
                match class {
                    StorageClass::PhysicalStorageBuffer => {
                        TypeInfo { stride, ..scalar(kind, TypeId::I64, 8) }
                    }
                    StorageClass::Workgroup => TypeInfo { stride, ..scalar(kind, TypeId::I32, 4) },
                    StorageClass::StorageBuffer => {
                        TypeInfo { stride, scalars: 3, size: 12, ..scalar(kind, TypeId::I32, 4) }
                    }
                    _ => TypeInfo { kind, stride, ..info },
                }
            }
            Op::TypeSampler => scalar(Kind::Sampler, self.address_type, 8),
            Op::TypeImage => scalar(Kind::Image(self.image_type(inst)?), self.address_type, 8),
            _ => match self.types[self.ty(inst.at(1)?)?].kind {
                Kind::Image(image) => TypeInfo {
                    scalars: 2,
                    ..scalar(Kind::SampledImage(image), self.address_type, 8)
                },
                _ => return Err(invalid("a sampled image needs an image type")),
            },
        };
        if info.depth > limits::NESTING {
            let message = format!("types nest at most {} deep", limits::NESTING);
            return Err(error(message, "flatten this one"));
        }
        self.types.infos.push(info);
        self.set(id, Item::Type(Ty(self.types.infos.len() as u32 - 1)))
    }

    fn image_type(&self, inst: Inst) -> Result<ImageType> {
        let [_, texel, dim, _depth, arrayed, multisampled, sampled] = inst.first()?;
        let (texel, dim) = (self.ty(texel)?, known(Dim::from_u32, dim, "dimension")?);
        if matches!(dim, Dim::DimRect | Dim::DimTileImageDataEXT) {
            return Err(unsupported(format_args!("an image of the dimension {dim:?}")));
        }
        let (is_arrayed, is_multisampled) = (arrayed != 0, multisampled != 0);
        let is_flat = matches!(dim, Dim::Dim2D | Dim::DimSubpassData);
        ensure!(is_flat || !is_multisampled, "an image of {dim:?} cannot be multisampled");
        let has_layers = matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::DimCube);
        ensure!(has_layers || !is_arrayed, "an image of {dim:?} cannot be an array");
        let is_number =
            matches!(self.types[texel].element, TypeId::I32 | TypeId::I64 | TypeId::FLOAT);
        ensure!(is_number, "a texel's channels must be 32-bit numbers, or 64-bit integers");
        Ok(ImageType { dim, is_arrayed, is_multisampled, is_storage: sampled == 2, texel })
    }

    fn sequence_type(&mut self, inst: Inst) -> Result<TypeInfo> {
        let ty = self.ty(inst.at(1)?)?;
        let part = self.types[ty];
        let count = match inst.op {
            Op::TypeRuntimeArray => 0,
            Op::TypeArray => self.constant(inst.at(2)?)?,
            _ => inst.at(2)?,
        };
        let (kind, fits) = match (inst.op, part.kind) {
            (Op::TypeVector, kind) => (Kind::Vector(ty, count), kind == Kind::Scalar),
            (Op::TypeMatrix, kind) => (Kind::Matrix(ty, count), matches!(kind, Kind::Vector(..))),
            _ => (Kind::Array(ty, count), true),
        };
        let has_length = match kind {
            Kind::Array(..) => count > 0 || inst.op == Op::TypeRuntimeArray,
            _ => (2..=4).contains(&count),
        };
        ensure!(fits && has_length, "Op{:?} cannot have {count} elements of this type", inst.op);
        let size = part.size.saturating_mul(count);
        Ok(TypeInfo {
            kind,
            scalars: part.scalars.saturating_mul(count),
            size,
            align: if inst.op == Op::TypeVector && count != 3 { size.min(16) } else { part.align },
            stride: self.decorations.of(inst.at(0)?).stride,
            depth: part.depth + 1,
            ..part
        })
    }

    fn struct_type(&mut self, inst: Inst, mut info: TypeInfo) -> Result<TypeInfo> {
        let round_up = |size: u32, align| size.checked_next_multiple_of(align).unwrap_or(u32::MAX);
        info.kind = Kind::Struct(self.types.members.len() as u32, inst.from(1).len() as u32);
        for (index, &member) in (0..).zip(inst.from(1)) {
            let (ty, decorated) = (self.ty(member)?, *self.decorations.of_member(info.id, index));
            let part = self.types[ty];
            let (first_scalar, natural_offset) = (info.scalars, round_up(info.size, part.align));
            self.types.members.push(Member { ty, first_scalar, natural_offset, decorated });
            let is_alike = index == 0 || info.element == part.element;
            info.element = if is_alike { part.element } else { TypeId::VOID };
            info.scalars = info.scalars.saturating_add(part.scalars);
            info.size = natural_offset.saturating_add(part.size);
            (info.unit, info.align) = (info.unit.max(part.unit), info.align.max(part.align));
            info.marks |= part.marks | decorated.marks;
            info.depth = info.depth.max(part.depth + 1);
        }
        Ok(TypeInfo { size: round_up(info.size, info.align), ..info })
    }
}
