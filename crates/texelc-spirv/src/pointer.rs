//! Pointers, the global variables that they start from, and descriptors.

use crate::decorations::{Marks, Name};
use crate::error::{Result, at, ensure, error, invalid, unsupported};
use crate::reflection::ARRAY_OFFSET;
use crate::translator::{Item, Scalars, Translator};
use crate::types::{ImageType, Kind, Layout, Place, Ty};
use crate::words::{Inst, known};
use crate::{Binding, DESCRIPTOR_BYTES, DescriptorKind, UserValue, limits, variable_pointer};
use rustc_hash::FxHashMap;
use spirv::{Dim, Op, StorageClass};
use texelc_ir::{Access, BinaryOp, BlockId, Flags, Intrinsic, TypeId, Value};

/// Under robust access, offsets into buffers stop growing here.
const ROBUST_LIMIT: u32 = 0x7fff_fff0;

/// The memory that a pointer leads into, and what its `base` is.
#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    /// The variable with this index, in scratch memory. The base is a pointer into it.
    Stack(u32),
    /// The input with this index. The base is a number of scalars.
    Input(u32),
    /// The base is a pointer into LDS.
    Workgroup,
    /// The base is a pointer to constant memory.
    PushConstants,
    /// The base is a pointer to global memory.
    Physical,
    /// The buffer whose descriptor lies at this address. The base is a number of bytes.
    Buffer(Value),
    /// An image or a sampler. The base is its descriptor's address.
    Handle,
    /// An array of descriptors, of buffers or not. The base is its binding's address.
    Descriptors { of_buffers: bool },
}

impl Space {
    pub fn layout(self) -> Layout {
        match self {
            Self::Stack(_) | Self::Input(_) | Self::Handle => Layout::Flat,
            Self::Workgroup => Layout::Natural,
            _ => Layout::Explicit,
        }
    }
}

/// An address: `base` holds what is not constant, and `place.offset` the rest.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub space: Space,
    pub base: Value,
    pub place: Place,
    /// The pointer's own type.
    pub ty: Ty,
}

#[derive(Default)]
pub struct Descriptors {
    /// The marks of the variable that a handle was loaded from.
    pub marks: FxHashMap<Value, Marks>,
    /// The last few loads: block, address, offset, type and result.
    recent: Vec<(BlockId, Value, u32, TypeId, Value)>,
}

impl Descriptors {
    pub fn clear(&mut self) {
        self.marks.clear();
        self.recent.clear();
    }
}

impl Translator<'_, '_> {
    /// A load from constant memory.
    pub fn load_constant(&mut self, address: Value, offset: i64, ty: TypeId, align: u32) -> Value {
        let address = self.advance(address, offset);
        let value = self.b.load(ty, address, Access::plain(align));
        self.b.flagged(value, Flags::INVARIANT)
    }

    #[inline]
    pub fn descriptor(&mut self, address: Value, offset: u32, ty: TypeId) -> Value {
        let key = (self.b.block, address, offset, ty);
        let mut recent = self.descriptors.recent.iter().rev().take(8);
        if let Some(known) = recent.find(|known| (known.0, known.1, known.2, known.3) == key) {
            return known.4;
        }
        let loaded = self.load_constant(address, offset.into(), ty, 4);
        self.descriptors.recent.push((key.0, address, offset, ty, loaded));
        loaded
    }

    /// A pointer of the IR, some bytes further on.
    pub fn advance(&mut self, pointer: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let bytes = self.b.bits(self.int_type(self.width(self.b.ty(pointer))), bytes as u64);
        self.b.ptr_add(pointer, bytes, 1)
    }

    /// The storage class and the pointee of a pointer type.
    pub fn pointee(&self, ty: Ty) -> Result<(StorageClass, Ty)> {
        match self.types[ty].kind {
            Kind::Pointer(class, pointee) => Ok((class, self.ty(pointee)?)),
            _ => Err(invalid(format!("the type %{} is not a pointer", self.types[ty].id))),
        }
    }

    #[inline]
    pub fn add_pointer(&mut self, id: u32, pointer: Pointer) -> Result<()> {
        self.pointers.push(pointer);
        self.set(id, Item::Pointer(self.pointers.len() as u32 - 1))
    }

    #[inline(always)]
    pub fn pointer(&mut self, id: u32) -> Result<Pointer> {
        match self.peek(id) {
            Item::Pointer(index) => Ok(self.pointers[index as usize]),
            _ => self.new_pointer(id),
        }
    }

    #[inline(never)]
    fn new_pointer(&mut self, id: u32) -> Result<Pointer> {
        match self.item(id)? {
            Item::Global(offset) => {
                // Its initializer cannot name it.
                self.set(id, Item::Unknown)?;
                let inst = Inst::read(self.words, offset)?;
                let pointer = self.in_block(self.prologue, |this| this.global_variable(inst));
                let pointer = pointer.map_err(at(offset))?;
                self.add_pointer(id, pointer).map(|()| pointer)
            }
            _ => self.pointer_of_value(id),
        }
    }

    fn global_variable(&mut self, inst: Inst) -> Result<Pointer> {
        let [ty, id, class] = inst.first()?;
        let (ty, class) = (self.ty(ty)?, known(StorageClass::from_u32, class, "storage class")?);
        let place = Place::whole(self.pointee(ty)?.1, self.decorations.of(id).marks);
        let initializer = inst.from(3).first().copied();
        let (space, base) = match class {
            StorageClass::Private => return self.stack_variable(ty, initializer),
            StorageClass::Output => {
                let pointer = self.stack_variable(ty, initializer)?;
                return self.add_output(id, pointer).map(|()| pointer);
            }
            StorageClass::Input => (Space::Input(self.add_input(id, place.ty)?), self.b.i32(0)),
            StorageClass::Workgroup => {
                (Space::Workgroup, self.workgroup_variable(id, place.ty, initializer.is_some())?)
            }
            StorageClass::PushConstant => {
                let bytes = self.extent(place)?.min(u32::MAX.into()) as u32;
                self.reflection.push_constant_bytes =
                    self.reflection.push_constant_bytes.max(bytes);
                (Space::PushConstants, self.user_value(UserValue::PushConstants))
            }
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::UniformConstant => {
                return self.resource(id, class, ty, place);
            }
            other => return Err(unsupported(format_args!("the storage class {other:?}"))),
        };
        Ok(Pointer { space, base, place, ty })
    }

    /// Where the last scalar of a block ends.
    fn extent(&mut self, place: Place) -> Result<i64> {
        self.with_leaves(Layout::Explicit, place, |t, leaves| {
            Ok(leaves.iter().map(|&(ty, at)| at + i64::from(t.width(ty) / 8)).max().unwrap_or(0))
        })
    }

    fn resource(
        &mut self,
        id: u32,
        class: StorageClass,
        ty: Ty,
        mut place: Place,
    ) -> Result<Pointer> {
        let decorated = self.decorations.of(id);
        let missing = || invalid(format!("%{id} needs a DescriptorSet and a Binding"));
        let (set, binding) = decorated.set.zip(decorated.binding).ok_or_else(missing)?;
        if set >= limits::SETS || binding >= limits::BINDINGS {
            let message =
                format!("sets are below {}, and bindings below {}", limits::SETS, limits::BINDINGS);
            return Err(error(message, format!("renumber set {set}, binding {binding}")));
        }
        let (element, array_length) = match self.types[place.ty].kind {
            Kind::Array(element, length) => (element, Some(length)),
            _ => (place.ty, None),
        };
        let (info, of_buffers) = (self.types[element], class != StorageClass::UniformConstant);
        let is_buffer_block = self.decorations.of(info.id).marks.contains(Marks::BUFFER_BLOCK);
        let of_image = |image: ImageType, sampled| match (image.dim, image.is_storage) {
            (Dim::DimSubpassData, _) => DescriptorKind::InputAttachment,
            (Dim::DimBuffer, true) => DescriptorKind::StorageTexelBuffer,
            (Dim::DimBuffer, false) => DescriptorKind::UniformTexelBuffer,
            (_, true) => DescriptorKind::StorageImage,
            (_, false) => sampled,
        };
        let kind = match (info.kind, of_buffers) {
            (Kind::Struct(..), true) if class == StorageClass::Uniform && !is_buffer_block => {
                place.marks = Marks::NON_WRITABLE;
                DescriptorKind::UniformBuffer
            }
            (Kind::Struct(..), true) => DescriptorKind::StorageBuffer,
            (Kind::Sampler, false) => DescriptorKind::Sampler,
            (Kind::Image(image), false) => of_image(image, DescriptorKind::SampledImage),
            (Kind::SampledImage(image), false) => {
                of_image(image, DescriptorKind::CombinedImageSampler)
            }
            _ => {
                return Err(invalid(
                    "a descriptor is a block, an image, a sampler or an array of them",
                ));
            }
        };
        let name = self.spell(self.name_of(id, element));
        self.reflection.bindings.push(Binding { name, set, binding, kind, array_length });
        let set = self.user_value(UserValue::DescriptorSet(set));
        let address = self.advance(set, (binding * DESCRIPTOR_BYTES).into());
        let pointer =
            Pointer { space: Space::Descriptors { of_buffers }, base: address, place, ty };
        Ok(if array_length.is_some() { pointer } else { self.one_descriptor(pointer, address) })
    }

    /// The name of a variable, or else that of its type.
    pub fn name_of(&self, id: u32, ty: Ty) -> Name {
        let own = self.decorations.name(id);
        if own.0 == 0 { self.decorations.name(self.types[ty].id) } else { own }
    }

    fn one_descriptor(&mut self, pointer: Pointer, address: Value) -> Pointer {
        match pointer.space {
            Space::Descriptors { of_buffers: true } => {
                Pointer { space: Space::Buffer(address), base: self.b.i32(0), ..pointer }
            }
            _ => Pointer { space: Space::Handle, base: address, ..pointer },
        }
    }

    /// The address of one descriptor of the array whose binding lies at `binding`.
    pub fn array_element(&mut self, binding: Value, index: Value) -> Value {
        let elements = self.descriptor(binding, ARRAY_OFFSET, self.address_type);
        let mut index = self.resize(index, TypeId::I32, false);
        if !self.outline.has_non_uniform && index.as_const().is_none() {
            index = self.apply(Intrinsic::ReadFirstLane, [index]);
        }
        let bytes = self.with(BinaryOp::Mul, index, DESCRIPTOR_BYTES.into());
        let bytes = self.resize(bytes, TypeId::I64, false);
        self.b.ptr_add(elements, bytes, 1)
    }

    pub fn access_chain(&mut self, inst: Inst) -> Result<()> {
        let [ty, id, base] = inst.first()?;
        let (mut pointer, mut indices) = (self.pointer(base)?, inst.from(3));
        if matches!(inst.op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) {
            let (index, stride) = (self.scalar(inst.at(3)?)?, self.types[pointer.ty].stride);
            let stride = match (pointer.space, self.b.bits_of(index)) {
                (_, Some(0)) => Some(0),
                (Space::Workgroup, _) => Some(self.types[pointer.place.ty].size),
                (Space::Physical | Space::Buffer(_), _) => stride,
                _ => return Err(variable_pointer::refusal()),
            };
            let stride = stride.ok_or_else(|| invalid("the pointer's type has no ArrayStride"))?;
            self.step(&mut pointer, index, stride, Flags::empty());
            indices = inst.from(4);
        }
        for &index in indices {
            let (index, layout) = (self.scalar(index)?, pointer.space.layout());
            match (pointer.space, self.types[pointer.place.ty].kind) {
                (Space::Descriptors { .. }, Kind::Array(element, _)) => {
                    let address = self.array_element(pointer.base, index);
                    pointer.place.ty = element;
                    pointer = self.one_descriptor(pointer, address);
                }
                (_, Kind::Struct(..)) => {
                    let index = self.b.bits_of(index);
                    let index =
                        index.ok_or_else(|| invalid("a member's index must be a constant"))?;
                    pointer.place = self.types.member(layout, pointer.place, index)?;
                }
                _ => {
                    let stride;
                    (pointer.place, stride) = self.types.element(layout, pointer.place)?;
                    self.step(&mut pointer, index, stride, Flags::NUW);
                }
            }
        }
        pointer.ty = self.ty(ty)?;
        self.add_pointer(id, pointer)
    }

    /// Adds `index * stride`. `flags` say whether a valid index is never negative.
    #[inline(always)]
    fn step(&mut self, pointer: &mut Pointer, index: Value, stride: u32, flags: Flags) {
        let is_robust =
            self.options.robust_buffer_access && matches!(pointer.space, Space::Buffer(_));
        let bytes = self.b.signed_of(index).map(|index| index.wrapping_mul(stride.into()));
        if let Some(bytes) = bytes.filter(|bytes| !is_robust || (0..1 << 24).contains(bytes)) {
            pointer.place = pointer.place.moved(bytes);
        } else {
            *pointer = self.moved_at_run_time(*pointer, index, stride, flags);
        }
    }

    #[inline(never)]
    fn moved_at_run_time(
        &mut self,
        mut pointer: Pointer,
        index: Value,
        stride: u32,
        flags: Flags,
    ) -> Pointer {
        let is_robust = self.options.robust_buffer_access;
        let narrow = self.resize(index, TypeId::I32, true);
        pointer.base = match pointer.space {
            Space::Physical => self.b.ptr_add(pointer.base, index, stride),
            Space::Stack(variable) => {
                let stride = stride.wrapping_mul(self.variables[variable as usize].unit);
                let moved = self.b.ptr_add(pointer.base, narrow, stride);
                self.b.flagged(moved, Flags::INBOUNDS)
            }
            Space::PushConstants => {
                let bytes = self.with(BinaryOp::Mul, narrow, stride.into());
                let bytes = self.resize(bytes, TypeId::I64, false);
                self.b.ptr_add(pointer.base, bytes, 1)
            }
            Space::Buffer(_) if is_robust && flags.contains(Flags::NUW) => {
                let [most, limit] =
                    [ROBUST_LIMIT / stride.max(1), ROBUST_LIMIT].map(|n| self.b.i32(n));
                let index = self.apply(Intrinsic::UMin, [narrow, most]);
                let bytes = self.with(BinaryOp::Mul, index, stride.into());
                let sum = self.b.binary(BinaryOp::Add, pointer.base, bytes);
                self.apply(Intrinsic::UMin, [sum, limit])
            }
            Space::Buffer(_) | Space::Input(_) => {
                let bytes = self.with(BinaryOp::Mul, narrow, stride.into());
                self.b.binary(BinaryOp::Add, bytes, pointer.base)
            }
            _ => self.b.ptr_add(pointer.base, narrow, stride),
        };
        if flags.is_empty() {
            pointer.place.marks |= Marks::MAY_GO_BACK;
        }
        pointer
    }

    pub fn array_length(&mut self, inst: Inst) -> Result<Scalars> {
        let pointer = self.pointer(inst.at(2)?)?;
        let Space::Buffer(address) = pointer.space else {
            return Err(invalid("only an array in a buffer has an open length"));
        };
        let array = self.types.member(Layout::Explicit, pointer.place, inst.at(3)?.into())?;
        let stride = self.types.element(Layout::Explicit, array)?.1;
        ensure!(stride != 0, "an ArrayStride is 0");
        let (descriptor, start) = (self.descriptor(address, 0, TypeId::V4I32), array.offset as u32);
        let (size, start) = (self.b.extract(descriptor, 2), self.b.i32(start));
        let end = self.apply(Intrinsic::UMax, [size, start]);
        let bytes = self.b.binary(BinaryOp::Sub, end, start);
        Ok(Scalars::from_elem(self.with(BinaryOp::UDiv, bytes, stride.into()), 1))
    }
}
