//! Images: loads, stores, atomics and queries. Sampling has a file of its own.

mod query;
mod sample;

use crate::atomic::Change;
use crate::decorations::Marks;
use crate::error::{Result, ensure, invalid, unsupported};
use crate::memory::buffer_intrinsic;
use crate::translator::{Item, Scalars, Translator};
use crate::types::{ImageType, Kind, Ty};
use crate::words::Inst;
use spirv::{ImageOperands, Op};
use texelc_ir::{
    AtomicOp, BinaryOp, BufferFormat, BufferOp, Flags, ImageCall, IntPredicate, TypeId, Value,
};
use texelc_isa::Generation;
use texelc_isa::image::{self as isa, Dim, ImageKind, ImageMods, ImageOp};

/// The GPUs that misread a storage image whose descriptor allows compressed writes.
const WRITE_COMPRESSION_BUG: [&str; 3] = ["gfx1032", "gfx1033", "gfx1035"];
/// That bit, in word 6.
const WRITE_COMPRESS_ENABLE: u64 = 1 << 21;

/// An image operand: its type, and the addresses of its descriptors.
#[derive(Clone, Copy)]
pub struct Image {
    ty: ImageType,
    address: Value,
    sampler: Option<Value>,
}

/// A texel of an image, with its coordinates as the hardware takes them.
#[derive(Clone)]
pub struct TexelPointer {
    image: Image,
    coordinates: Scalars,
    has_level: bool,
    marks: Marks,
}

/// The optional operands of an instruction, as ids.
#[derive(Clone, Copy, Default)]
struct Operands {
    bias: Option<u32>,
    lod: Option<u32>,
    gradients: Option<[u32; 2]>,
    offset: Option<u32>,
    /// One for each texel of a gather.
    offsets: Option<u32>,
    sample: Option<u32>,
    min_lod: Option<u32>,
    marks: Marks,
    /// `SignExtend` or `ZeroExtend`.
    is_signed: Option<bool>,
}

impl Operands {
    fn read(words: &[u32]) -> Result<Self> {
        let Some((&mask, mut rest)) = words.split_first() else { return Ok(Self::default()) };
        let unknown = || unsupported(format_args!("the set of image operands {mask:#x}"));
        let mask = ImageOperands::from_bits(mask).ok_or_else(unknown)?;
        let mut next = |bit| match mask.intersects(bit) {
            true => rest
                .split_off_first()
                .map(|&id| Some(id))
                .ok_or_else(|| invalid("an image operand is missing")),
            false => Ok(None),
        };
        use ImageOperands as O;
        let (bias, lod, gradients) =
            (next(O::BIAS)?, next(O::LOD)?, next(O::GRAD)?.zip(next(O::GRAD)?));
        let offset = next(O::CONST_OFFSET)?.or(next(O::OFFSET)?);
        let (offsets, sample, min_lod) =
            (next(O::CONST_OFFSETS)?, next(O::SAMPLE)?, next(O::MIN_LOD)?);
        let mut marks = Marks::empty();
        marks.set(
            Marks::COHERENT,
            next(O::MAKE_TEXEL_AVAILABLE)?.or(next(O::MAKE_TEXEL_VISIBLE)?).is_some(),
        );
        marks.set(Marks::VOLATILE, mask.contains(O::VOLATILE_TEXEL));
        let (offsets, gradients) = (offsets.or(next(O::OFFSETS)?), gradients.map(<[u32; 2]>::from));
        let is_signed =
            mask.intersects(O::SIGN_EXTEND | O::ZERO_EXTEND).then(|| mask.contains(O::SIGN_EXTEND));
        Ok(Self { bias, lod, gradients, offset, offsets, sample, min_lod, marks, is_signed })
    }
}

impl ImageType {
    /// How many coordinates come before the layer.
    fn axes(self) -> usize {
        match self.dim {
            spirv::Dim::Dim1D | spirv::Dim::DimBuffer => 1,
            spirv::Dim::Dim3D | spirv::Dim::DimCube => 3,
            _ => 2,
        }
    }

    fn is_cube(self) -> bool {
        self.dim == spirv::Dim::DimCube
    }

    fn is_buffer(self) -> bool {
        self.dim == spirv::Dim::DimBuffer
    }
}

fn plain_call(resource: Value, address: &[Value]) -> ImageCall<'_> {
    ImageCall {
        data: None,
        compare: None,
        dmask: 15,
        address,
        resource,
        sampler: None,
        unorm: false,
        tfe: false,
        lwe: false,
        cache_policy: 0,
    }
}

fn operation(kind: ImageKind, mods: ImageMods, dim: Dim) -> Result<ImageOp> {
    let op = ImageOp::find(kind, mods).filter(|op| op.has_intrinsic() && op.takes_dim(dim));
    op.ok_or_else(|| invalid("the image operands do not go together, or not with this image"))
}

impl Translator<'_, '_> {
    fn image_operand(&mut self, id: u32) -> Result<Image> {
        let (ty, scalars) = self.typed(id)?;
        match self.types[ty].kind {
            Kind::Image(ty) | Kind::SampledImage(ty) => {
                Ok(Image { ty, address: scalars[0], sampler: scalars.get(1).copied() })
            }
            _ => Err(invalid(format!("%{id} is not an image"))),
        }
    }

    /// GFX9 lays a one-dimensional image out as one row of a two-dimensional one.
    fn is_one_row(&self, ty: ImageType) -> bool {
        ty.dim == spirv::Dim::Dim1D && self.generation() == Generation::Gfx9
    }

    fn hardware_dim(&self, ty: ImageType) -> Dim {
        let is_arrayed = ty.is_arrayed || ty.dim == spirv::Dim::DimSubpassData;
        match (ty.dim, is_arrayed) {
            (spirv::Dim::Dim3D, _) => Dim::D3,
            (spirv::Dim::DimCube, _) if ty.is_storage => Dim::D2Array,
            (spirv::Dim::DimCube, _) => Dim::Cube,
            (spirv::Dim::Dim1D, false) if !self.is_one_row(ty) => Dim::D1,
            (spirv::Dim::Dim1D, true) if !self.is_one_row(ty) => Dim::D1Array,
            (_, false) if ty.is_multisampled => Dim::D2Msaa,
            (_, true) if ty.is_multisampled => Dim::D2ArrayMsaa,
            (_, false) => Dim::D2,
            (_, true) => Dim::D2Array,
        }
    }

    fn image_descriptor(&mut self, image: Image) -> Value {
        self.descriptor(
            image.address,
            0,
            if image.ty.is_buffer() { TypeId::V4I32 } else { TypeId::V8I32 },
        )
    }

    /// A descriptor with some bits of one word cleared.
    fn without_bits(&mut self, descriptor: Value, word: u32, bits: u64) -> Value {
        let old = self.b.extract(descriptor, word);
        let new = self.with(BinaryOp::And, old, !bits);
        self.b.insert(descriptor, new, word)
    }

    /// The first `count` components of a vector of integers, in 32 bits.
    fn integers(&mut self, id: u32, count: usize) -> Result<Scalars> {
        let all = self.get(id)?;
        ensure!(
            all.len() >= count,
            "%{id} has {} components, and the image needs {count}",
            all.len()
        );
        Ok(all[..count].iter().map(|&x| self.resize(x, TypeId::I32, true)).collect())
    }

    pub fn image(&mut self, inst: Inst, ty: Ty) -> Result<Scalars> {
        use Op::*;
        match inst.op {
            SampledImage => {
                Ok(Scalars::from_slice(&[self.scalar(inst.at(2)?)?, self.scalar(inst.at(3)?)?]))
            }
            Image => Ok(Scalars::from_elem(self.image_operand(inst.at(2)?)?.address, 1)),
            ImageSparseTexelsResident => {
                self.each(inst.from(2), |t, [code]| t.compare(IntPredicate::Eq, code, 0))
            }
            ImageFetch | ImageRead | ImageSparseFetch | ImageSparseRead => {
                let (image, operands) =
                    (self.image_operand(inst.at(2)?)?, Operands::read(inst.from(4))?);
                let texel = self.texel(image, inst.at(3)?, operands)?;
                let (channels, status) =
                    self.read_texel(&texel, matches!(inst.op, ImageSparseFetch | ImageSparseRead))?;
                self.image_result(ty, &channels, status, operands)
            }
            ImageQuerySize | ImageQuerySizeLod | ImageQueryLevels | ImageQuerySamples => {
                let (values, element) = (self.query(inst)?, self.types[ty].element);
                Ok(values.iter().map(|&value| self.resize(value, element, false)).collect())
            }
            ImageQueryFormat | ImageQueryOrder => Err(unsupported(format_args!("Op{:?}", inst.op))),
            _ => self.sample(inst, ty),
        }
    }

    /// Makes a value of type `ty` from a texel's channels and a sparse access's status.
    fn image_result(
        &mut self,
        ty: Ty,
        channels: &[Value],
        status: Option<Value>,
        operands: Operands,
    ) -> Result<Scalars> {
        let texel = if status.is_some() {
            self.types.members(ty).get(1).map(|member| member.ty)
        } else {
            Some(ty)
        };
        let texel =
            self.types[texel.ok_or_else(|| invalid("a sparse result must be a structure"))?];
        let convert = |&channel: &Value| match (
            self.b.module.types.is_float(texel.element),
            self.b.ty(channel),
        ) {
            (true, _) => {
                let float = self.bitcast(channel, TypeId::FLOAT);
                self.float_resize(float, texel.element)
            }
            (false, ty) => {
                let integer = self.bitcast(channel, self.int_type(self.width(ty)));
                self.resize(integer, texel.element, operands.is_signed.unwrap_or(texel.is_signed))
            }
        };
        Ok(status
            .into_iter()
            .chain(channels.iter().take(texel.scalars as usize).map(convert))
            .collect())
    }

    /// The type that an instruction returns `channels` floats in, with a status word or not.
    fn texel_type(&mut self, channels: u32, is_sparse: bool) -> TypeId {
        let data = self.b.vector_type(TypeId::FLOAT, channels);
        if is_sparse {
            self.b.module.types.intern_struct(&[data, TypeId::I32], false)
        } else {
            data
        }
    }

    fn unpack_texel(
        &mut self,
        result: Value,
        channels: u32,
        is_sparse: bool,
    ) -> (Scalars, Option<Value>) {
        let data = if is_sparse { self.b.extract(result, 0) } else { result };
        let channel = |index| if channels == 1 { data } else { self.b.extract(data, index) };
        ((0..channels).map(channel).collect(), is_sparse.then(|| self.b.extract(result, 1)))
    }

    fn texel(
        &mut self,
        image: Image,
        coordinates: u32,
        operands: Operands,
    ) -> Result<TexelPointer> {
        let (ty, is_subpass) = (image.ty, image.ty.dim == spirv::Dim::DimSubpassData);
        // A cube's third coordinate counts faces and layers together.
        let mut coordinates =
            self.integers(coordinates, ty.axes() + usize::from(ty.is_arrayed && !ty.is_cube()))?;
        let mut offsets =
            operands.offset.map_or(Ok(Scalars::new()), |id| self.integers(id, ty.axes()))?;
        if is_subpass {
            let [x, y, layer] = self.pixel_position()?;
            offsets = Scalars::from_slice(&[x, y]);
            coordinates.push(layer);
        }
        for (coordinate, offset) in coordinates.iter_mut().zip(offsets) {
            *coordinate = self.b.binary(BinaryOp::Add, *coordinate, offset);
        }
        if self.is_one_row(ty) {
            coordinates.insert(1, self.b.i32(0));
        }
        let has_level = operands.lod.is_some() && !ty.is_multisampled && !ty.is_buffer();
        if ty.is_multisampled {
            let sample = operands
                .sample
                .ok_or_else(|| invalid("a multisampled image needs a Sample operand"))?;
            coordinates.push(self.word(sample)?);
        } else if let Some(level) = operands.lod.filter(|_| has_level) {
            coordinates.push(self.word(level)?);
        }
        // An image that has passed through a variable may be any of them.
        let unknown = self.decorations.seen & Marks::SHARED;
        let marks = match self.descriptors.marks.get(&image.address) {
            _ if !ty.is_storage => Marks::NON_WRITABLE,
            marks => marks.copied().unwrap_or(unknown) | operands.marks,
        };
        Ok(TexelPointer { image, coordinates, has_level, marks })
    }

    /// Runs a load, a store or an atomic on a texel buffer.
    fn texel_buffer(
        &mut self,
        texel: &TexelPointer,
        op: BufferOp,
        data: &[Value],
        ty: TypeId,
        policy: u32,
    ) -> Value {
        let format = if matches!(op, BufferOp::Load | BufferOp::Store) {
            BufferFormat::Descriptor
        } else {
            BufferFormat::Plain
        };
        let (descriptor, zero, policy) =
            (self.image_descriptor(texel.image), self.b.i32(0), self.b.i32(policy));
        let mut args = Scalars::from_slice(data);
        args.extend([descriptor, texel.coordinates[0], zero, zero, policy]);
        self.b.call(buffer_intrinsic(op, format, true), ty, &args)
    }

    fn is_wide(&self, image: Image) -> bool {
        self.types[image.ty.texel].element == TypeId::I64
    }

    fn read_texel(
        &mut self,
        texel: &TexelPointer,
        is_sparse: bool,
    ) -> Result<(Scalars, Option<Value>)> {
        let (image, policy) = (texel.image, self.cache_policy(texel.marks, false));
        let ty = self.texel_type(4, is_sparse);
        let result = if image.ty.is_buffer() {
            self.texel_buffer(texel, BufferOp::Load, &[], ty, policy)
        } else {
            let (mut resource, dim) = (self.image_descriptor(image), self.hardware_dim(image.ty));
            if image.ty.is_storage && WRITE_COMPRESSION_BUG.contains(&self.target.gpu().name()) {
                resource = self.without_bits(resource, 6, WRITE_COMPRESS_ENABLE);
            }
            let mods = if texel.has_level { ImageMods::MIP } else { ImageMods::empty() };
            let call = ImageCall {
                tfe: is_sparse,
                cache_policy: policy,
                ..plain_call(resource, &texel.coordinates)
            };
            self.b.image(operation(ImageKind::Load, mods, dim)?, dim, ty, call)
        };
        self.b.flagged(
            result,
            if texel.marks.is_read_only() { Flags::INVARIANT } else { Flags::empty() },
        );
        let (mut channels, status) = self.unpack_texel(result, 4, is_sparse);
        if self.is_wide(image) {
            channels = self.repack(&channels[..2], TypeId::I64);
            channels.extend([0, 0, 1].map(|bits| self.b.bits(TypeId::I64, bits)));
        }
        Ok((channels, status))
    }

    /// `channels` have 32 or 64 bits.
    fn write_texel(&mut self, texel: &TexelPointer, channels: &[Value]) -> Result<Value> {
        let (image, policy) = (texel.image, self.narrow_store_policy(texel.marks));
        let count = if self.is_wide(image) { 1 } else { channels.len() };
        let words = self.repack(&channels[..count], TypeId::FLOAT);
        ensure!(words.len() <= 4, "a texel has at most four channels");
        let data = self.b.vector(&words);
        if image.ty.is_buffer() {
            return Ok(self.texel_buffer(texel, BufferOp::Store, &[data], TypeId::VOID, policy));
        }
        let (resource, dim) = (self.image_descriptor(image), self.hardware_dim(image.ty));
        let mods = if texel.has_level { ImageMods::MIP } else { ImageMods::empty() };
        let (data, dmask) = (Some(data), (1 << words.len()) - 1);
        let call = ImageCall {
            data,
            dmask,
            cache_policy: policy,
            ..plain_call(resource, &texel.coordinates)
        };
        Ok(self.b.image(operation(ImageKind::Store, mods, dim)?, dim, TypeId::VOID, call))
    }

    pub fn image_write(&mut self, inst: Inst) -> Result<()> {
        let (image, operands) = (self.image_operand(inst.at(0)?)?, Operands::read(inst.from(3))?);
        let (texel, ty) = (self.texel(image, inst.at(1)?, operands)?, self.typed(inst.at(2)?)?.0);
        let is_signed = operands.is_signed.unwrap_or(self.types[ty].is_signed);
        let channels = self.each(inst.from(2), |t, [channel]| match t.b.ty(channel) {
            TypeId::HALF => t.float_resize(channel, TypeId::FLOAT),
            TypeId::I8 | TypeId::I16 => t.resize(channel, TypeId::I32, is_signed),
            _ => channel,
        })?;
        self.interface.writes_memory = true;
        self.write_texel(&texel, &channels).map(drop)
    }

    pub fn texel_pointer(&mut self, inst: Inst) -> Result<()> {
        let [_, id, image, coordinates, sample] = inst.first()?;
        let pointer = self.pointer(image)?;
        let Kind::Image(ty) = self.types[pointer.place.ty].kind else {
            return Err(invalid(format!("%{image} does not point to an image")));
        };
        let handle = self.read(&pointer)?;
        let image = Image { ty, address: self.pool[handle][0], sampler: None };
        let mut texel = self.texel(
            image,
            coordinates,
            Operands { sample: Some(sample), ..Operands::default() },
        )?;
        texel.marks = Marks::SHARED;
        self.texels.push(texel);
        self.set(id, Item::Texel(self.texels.len() as u32 - 1))
    }

    pub fn image_atomic(&mut self, index: usize, change: Change, ty: TypeId) -> Result<Value> {
        let (texel, cache_policy) = (self.texels[index].clone(), self.atomic_policy(change));
        let (op, data, compare) = match change {
            Change::Load => {
                let first = self.read_texel(&texel, false)?.0[0];
                return Ok(self.bitcast(first, ty));
            }
            Change::Store(value) => return self.write_texel(&texel, &[value]),
            _ if texel.image.ty.is_buffer() => {
                let (op, data) = change.for_buffer();
                return Ok(self.texel_buffer(&texel, op, &data, ty, cache_policy));
            }
            Change::Exchange { new, expected } => (isa::AtomicOp::CmpSwap, new, Some(expected)),
            Change::Apply(op, value) => (image_atomic_op(op), value, None),
        };
        let (resource, dim) =
            (self.image_descriptor(texel.image), self.hardware_dim(texel.image.ty));
        let call = ImageCall {
            data: Some(data),
            compare,
            cache_policy,
            ..plain_call(resource, &texel.coordinates)
        };
        Ok(self.b.image(operation(ImageKind::Atomic(op), ImageMods::empty(), dim)?, dim, ty, call))
    }
}

fn image_atomic_op(op: AtomicOp) -> isa::AtomicOp {
    match op {
        AtomicOp::Add => isa::AtomicOp::Add,
        AtomicOp::Sub => isa::AtomicOp::Sub,
        AtomicOp::SMin => isa::AtomicOp::SMin,
        AtomicOp::UMin => isa::AtomicOp::UMin,
        AtomicOp::SMax => isa::AtomicOp::SMax,
        AtomicOp::UMax => isa::AtomicOp::UMax,
        AtomicOp::And => isa::AtomicOp::And,
        AtomicOp::Or => isa::AtomicOp::Or,
        AtomicOp::Xor => isa::AtomicOp::Xor,
        AtomicOp::FAdd => isa::AtomicOp::FAdd,
        AtomicOp::FMin => isa::AtomicOp::FMin,
        AtomicOp::FMax => isa::AtomicOp::FMax,
        _ => isa::AtomicOp::Swap,
    }
}
