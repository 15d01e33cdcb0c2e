//! The instructions that go through a sampler, and what their addresses need first.

use super::{Image, Operands, operation, plain_call};
use crate::Stage;
use crate::error::{Result, ensure, invalid};
use crate::reflection::SAMPLER_OFFSET;
use crate::translator::{Scalars, Translator};
use crate::types::Ty;
use crate::words::Inst;
use spirv::Op;
use texelc_ir::{
    BinaryOp, CastOp, Flags, FloatPredicate, ImageCall, IntPredicate, Intrinsic, TypeId, Value,
};
use texelc_isa::Generation;
use texelc_isa::image::{Dim, ImageKind, ImageMods};

/// `IMG_DATA_FORMAT_8_8_8_8`, and the numeric formats that scale, before GFX9.
const BYTE_CHANNELS: u64 = 10;
const UNSIGNED_SCALED: u64 = 2;
const SIGNED_SCALED: u64 = 3;

/// What an opcode's name says.
#[derive(Clone, Copy)]
struct Form {
    kind: ImageKind,
    compares: bool,
    projects: bool,
    is_sparse: bool,
}

impl Form {
    fn of(op: Op) -> Self {
        let is_sparse = op as u32 >= Op::ImageSparseSampleImplicitLod as u32;
        let first =
            if is_sparse { Op::ImageSparseSampleImplicitLod } else { Op::ImageSampleImplicitLod };
        // The eight samples come in the order of these bits.
        let bits = op as u32 - first as u32;
        let (kind, compares, projects) = match op {
            Op::ImageGather | Op::ImageSparseGather => (ImageKind::Gather4, false, false),
            Op::ImageDrefGather | Op::ImageSparseDrefGather => (ImageKind::Gather4, true, false),
            Op::ImageQueryLod => (ImageKind::GetLod, false, false),
            _ => (ImageKind::Sample, bits & 2 != 0, bits & 4 != 0),
        };
        Self { kind, compares, projects, is_sparse }
    }
}

/// The parts of an address, in the hardware's order, without the offset.
#[derive(Default)]
struct Address {
    bias: Option<Value>,
    depth: Option<Value>,
    gradients: [Scalars; 2],
    coordinates: Scalars,
    /// The level, or its lower bound.
    level: Option<Value>,
}

impl Translator<'_, '_> {
    /// The first `count` components of a vector of floats, in 32 bits.
    fn floats(&mut self, id: u32, count: usize) -> Result<Scalars> {
        let all = self.get(id)?;
        ensure!(
            all.len() >= count,
            "%{id} has {} components, and the image needs {count}",
            all.len()
        );
        Ok(all[..count].iter().map(|&x| self.float_resize(x, TypeId::FLOAT)).collect())
    }

    fn optional_float(&mut self, id: Option<u32>) -> Result<Option<Value>> {
        id.map(|id| Ok(self.floats(id, 1)?[0])).transpose()
    }

    pub(super) fn sample(&mut self, inst: Inst, ty: Ty) -> Result<Scalars> {
        let (form, image) = (Form::of(inst.op), self.image_operand(inst.at(2)?)?);
        let gathers = form.kind == ImageKind::Gather4;
        let operands = Operands::read(inst.from(4 + usize::from(form.compares || gathers)))?;
        let sampler = image.sampler.ok_or_else(|| invalid("the image has no sampler"))?;
        ensure!(!image.ty.is_buffer() && !image.ty.is_storage, "this image cannot be sampled");
        let mut mods = ImageMods::empty();
        mods.set(ImageMods::COMPARE, form.compares);
        mods.set(ImageMods::BIAS, operands.bias.is_some());
        mods.set(ImageMods::LOD, operands.lod.is_some());
        mods.set(ImageMods::LOD_ZERO, gathers && operands.lod.or(operands.bias).is_none());
        mods.set(ImageMods::GRADIENTS, operands.gradients.is_some());
        mods.set(ImageMods::CLAMP, operands.min_lod.is_some());
        let has_offset = operands.offset.or(operands.offsets).is_some();
        // From GFX11 on, a gather takes an offset or a level, but not both.
        let moves = has_offset
            && gathers
            && !mods.contains(ImageMods::LOD_ZERO)
            && self.generation() >= Generation::Gfx11;
        mods.set(ImageMods::OFFSET, has_offset && !moves);
        let dim = match self.hardware_dim(image.ty) {
            Dim::Cube | Dim::D2Array if form.kind == ImageKind::GetLod => Dim::D2,
            Dim::D1Array if form.kind == ImageKind::GetLod => Dim::D1,
            dim => dim,
        };
        let op = operation(form.kind, mods, dim)?;
        let has_quads = self.outline.stage == Stage::Fragment;
        ensure!(
            has_quads || !op.takes_derivatives(),
            "only a fragment shader has an implicit level"
        );

        let mut address = self.sample_address(inst, form, image, operands)?;
        address.coordinates.truncate(dim.coordinates().len());
        let (mut resource, mut is_scaled) = (self.image_descriptor(image), None);
        if gathers
            && self.generation() <= Generation::Gfx8
            && self.types[image.ty.texel].element == TypeId::I32
        {
            is_scaled = self.fit_integer_gather(image, &mut resource, &mut address)?;
        }
        let (dmask, count) = match form.kind {
            ImageKind::Gather4 if form.compares => (1, 4),
            ImageKind::Gather4 => (1 << self.constant(inst.at(4)?)?.min(3), 4),
            ImageKind::GetLod => (3, 2),
            _ if form.compares => (1, 1),
            _ => (15, 4),
        };
        let sampler = self.descriptor(sampler, SAMPLER_OFFSET, TypeId::V4I32);
        let steps =
            moves.then(|| self.gathered_texel_size(image, sampler, &address)).transpose()?;
        let sampler = Some(sampler);
        let result_type = self.texel_type(count, form.is_sparse);
        let run = |this: &mut Self, offset: &[Value]| {
            let mut coordinates = address.coordinates.clone();
            for ((position, &step), &texels) in
                coordinates.iter_mut().zip(steps.iter().flatten()).zip(offset)
            {
                let texels = this.b.cast(CastOp::SiToFp, texels, TypeId::FLOAT);
                *position = this.mad(texels, step, *position);
            }
            let mut words: Scalars =
                this.pack_offset(if moves { &[] } else { offset }).into_iter().collect();
            words.extend(address.bias.into_iter().chain(address.depth));
            words.extend(address.gradients.iter().flatten().chain(&coordinates).copied());
            words.extend(address.level);
            let call =
                ImageCall { dmask, sampler, tfe: form.is_sparse, ..plain_call(resource, &words) };
            let result = this.b.image(op, dim, result_type, call);
            this.b.flagged(result, Flags::INVARIANT);
            this.unpack_texel(result, count, form.is_sparse)
        };
        let (mut channels, mut status) = (Scalars::new(), None);
        if let Some(offsets) = operands.offsets {
            ensure!(gathers, "only a gather takes four offsets");
            // The last texel of a gather is the one that its offset names.
            for offset in self.integers(offsets, 8)?.chunks(2) {
                let (texels, code) = run(self, offset);
                channels.push(texels[3]);
                status = status.zip(code).map(|(a, b)| self.b.binary(BinaryOp::Or, a, b)).or(code);
            }
        } else {
            let offset =
                operands.offset.map(|id| self.integers(id, image.ty.axes())).transpose()?;
            (channels, status) = run(self, &offset.unwrap_or_default());
        }
        if let Some(is_scaled) = is_scaled {
            let convert =
                if self.types[image.ty.texel].is_signed { CastOp::FpToSi } else { CastOp::FpToUi };
            for channel in &mut channels {
                let (number, bits) = (
                    self.b.cast(convert, *channel, TypeId::I32),
                    self.bitcast(*channel, TypeId::I32),
                );
                *channel = self.b.select(is_scaled, number, bits);
            }
        }
        if form.kind == ImageKind::GetLod {
            let coordinates = self.floats(inst.at(3)?, image.ty.axes())?;
            channels[1] = self.unbounded_level(channels[1], &coordinates);
        }
        self.image_result(ty, &channels, status, operands)
    }

    /// The width and the height of a texel in the level that a gather with a level or a bias reads.
    fn gathered_texel_size(
        &mut self,
        image: Image,
        sampler: Value,
        address: &Address,
    ) -> Result<[Value; 2]> {
        let [bounds, filters] = [1, 2].map(|word| self.b.extract(sampler, word));
        let fixed = |this: &mut Self, bits| {
            let number = this.b.cast(CastOp::SiToFp, bits, TypeId::FLOAT);
            this.scale(number, 1.0 / 256.0)
        };
        let width = if self.generation() >= Generation::Gfx12 { 13 } else { 12 };
        let [mut least, most] = [0, width].map(|first| {
            let bits = self.field(bounds, first, width);
            fixed(self, bits)
        });
        let lod = if let Some(bias) = address.bias {
            least =
                address.level.map_or(least, |level| self.apply(Intrinsic::MaxNum, [least, level]));
            let op = operation(ImageKind::GetLod, ImageMods::empty(), Dim::D2)?;
            let call = plain_call(self.image_descriptor(image), &address.coordinates[..2]);
            // The level before the clamps has the sampler's bias in it.
            let call = ImageCall { dmask: 2, sampler: Some(sampler), ..call };
            let derived = self.b.image(op, Dim::D2, TypeId::FLOAT, call);
            self.add(derived, bias)
        } else {
            let high = self.with(BinaryOp::Shl, filters, 18);
            let bits = self.with(BinaryOp::AShr, high, 18);
            let bias = fixed(self, bits);
            address.level.map_or(bias, |level| self.add(level, bias))
        };
        // The nearest level; a tie goes down, unless the sampler blends levels.
        let (lod, filter) = (self.clamp(lod, least, most), self.field(filters, 26, 2));
        let [blends, has_levels] = [(IntPredicate::Eq, 2), (IntPredicate::Ne, 0)]
            .map(|(predicate, code)| self.compare(predicate, filter, code));
        let [up, down] = [0.5 + 1.0 / 512.0, 0.5 - 1.0 / 512.0].map(|half| self.number(lod, half));
        let half = self.b.select(blends, up, down);
        let (rounded, zero) = (self.add(lod, half), self.b.i32(0));
        let level = self.b.cast(CastOp::FpToUi, rounded, TypeId::I32);
        let level = self.b.select(has_levels, level, zero);
        let info = self.resource_info(image, zero)?;
        let last = self.with(BinaryOp::Sub, info[3], 1);
        let level = self.apply(Intrinsic::UMin, [level, last]);
        let sizes = self.resource_info(image, level)?;
        Ok([sizes[0], sizes[1]].map(|size| {
            let size = self.b.cast(CastOp::UiToFp, size, TypeId::FLOAT);
            self.apply(Intrinsic::Rcp, [size])
        }))
    }

    /// Six bits for each axis, a byte apart.
    fn pack_offset(&mut self, offset: &[Value]) -> Option<Value> {
        let fields = (0..).step_by(8).zip(offset).map(|(shift, &axis)| {
            let field = self.with(BinaryOp::And, axis, 63);
            self.with(BinaryOp::Shl, field, shift)
        });
        fields.collect::<Scalars>().into_iter().reduce(|a, b| self.b.binary(BinaryOp::Or, a, b))
    }

    fn sample_address(
        &mut self,
        inst: Inst,
        form: Form,
        image: Image,
        operands: Operands,
    ) -> Result<Address> {
        let axes = image.ty.axes();
        let has_layer = image.ty.is_arrayed && form.kind != ImageKind::GetLod;
        let mut coordinates =
            self.floats(inst.at(3)?, axes + usize::from(has_layer || form.projects))?;
        let last = coordinates.drain(axes..).next();
        let mut address = Address {
            bias: self.optional_float(operands.bias)?,
            depth: self.optional_float(form.compares.then(|| inst.at(4)).transpose()?)?,
            level: self.optional_float(operands.lod.or(operands.min_lod))?,
            coordinates,
            ..Address::default()
        };
        if let Some([x, y]) = operands.gradients {
            address.gradients = [self.floats(x, axes)?, self.floats(y, axes)?];
        }
        if let Some(divisor) = last.filter(|_| form.projects) {
            for value in address.coordinates.iter_mut().chain(&mut address.depth) {
                *value = self.div(*value, divisor);
            }
        }
        // The hardware would truncate the layer.
        let layer = last.filter(|_| has_layer).map(|layer| self.apply(Intrinsic::Rint, [layer]));
        if image.ty.is_cube() {
            self.project_on_cube(&mut address, layer);
            return Ok(address);
        }
        if self.is_one_row(image.ty) {
            address.coordinates.push(self.b.float(TypeId::FLOAT, 0.5));
            let zero = self.b.float(TypeId::FLOAT, 0.0);
            address
                .gradients
                .iter_mut()
                .filter(|axes| !axes.is_empty())
                .for_each(|axes| axes.push(zero));
        }
        address.coordinates.extend(layer);
        Ok(address)
    }

    /// Turns a direction into a position from 1 to 2 on a face, and `8 * layer + face`.
    fn project_on_cube(&mut self, address: &mut Address, layer: Option<Value>) {
        use Intrinsic::{CubeId, CubeMa, CubeSc, CubeTc};
        let direction = [0, 1, 2].map(|axis| address.coordinates[axis]);
        let [s, t, major, mut face] =
            [CubeSc, CubeTc, CubeMa, CubeId].map(|part| self.apply(part, direction));
        // `major` is twice the major axis, so the quotients lie within a half of 0.
        let size = self.apply(Intrinsic::Fabs, [major]);
        let inverse = self.apply(Intrinsic::Rcp, [size]);
        let centred = [s, t].map(|along| self.mul(along, inverse));
        for gradient in address.gradients.iter_mut().filter(|gradient| !gradient.is_empty()) {
            let [ds, dt, growth] =
                self.on_face([gradient[0], gradient[1], gradient[2]], face, major);
            let growth = self.scale(growth, 2.0);
            let slope = |(along, position)| {
                let change = self.minus_product(along, position, growth);
                self.mul(change, inverse)
            };
            *gradient = Scalars::from_slice(&[(ds, centred[0]), (dt, centred[1])].map(slope));
        }
        if let Some(mut layer) = layer {
            // Before GFX9 the hardware clamps the sum, which would also change the face.
            if self.generation() <= Generation::Gfx8 {
                let zero = self.number(layer, 0.0);
                layer = self.apply(Intrinsic::MaxNum, [layer, zero]);
            }
            let eight = self.number(layer, 8.0);
            face = self.mad(layer, eight, face);
        }
        let [s, t] = centred.map(|position| self.offset(position, 1.5));
        address.coordinates = Scalars::from_slice(&[s, t, face]);
    }

    /// A vector's components along s, t and the outward axis of a face.
    fn on_face(&mut self, [x, y, z]: [Value; 3], face: Value, major: Value) -> [Value; 3] {
        let is_x = self.compare_float(FloatPredicate::Olt, face, 2.0);
        let is_z = self.compare_float(FloatPredicate::Oge, face, 4.0);
        let one = self.number(major, 1.0);
        let sign = self.apply(Intrinsic::CopySign, [one, major]);
        let [signed_x, signed_y, signed_z] = [x, y, z].map(|axis| self.mul(axis, sign));
        let (against_z, against_y) = (self.b.fneg(signed_z), self.b.fneg(y));
        let by_axis = [
            [against_z, x, signed_x],
            [against_y, signed_z, against_y],
            [signed_x, signed_y, signed_z],
        ];
        by_axis.map(|[on_x, on_y, on_z]| {
            let other = self.b.select(is_z, on_z, on_y);
            self.b.select(is_x, on_x, other)
        })
    }

    /// Before GFX9 a gather of integers picks its texels as the nearest filter would, half a texel
    /// too far on. Moving the position back goes wrong at a cube's edges, so a cube of bytes is read
    /// as scaled floats instead. Gives whether that has happened.
    fn fit_integer_gather(
        &mut self,
        image: Image,
        resource: &mut Value,
        address: &mut Address,
    ) -> Result<Option<Value>> {
        let mut is_scaled = None;
        if image.ty.is_cube() {
            let word = self.b.extract(*resource, 1);
            let format = self.field(word, 20, 6);
            let has_bytes = self.compare(IntPredicate::Eq, format, BYTE_CHANNELS);
            let scaled =
                if self.types[image.ty.texel].is_signed { SIGNED_SCALED } else { UNSIGNED_SCALED };
            let cleared = self.with(BinaryOp::And, word, !(15 << 26));
            let changed = self.with(BinaryOp::Or, cleared, scaled << 26);
            let word = self.b.select(has_bytes, changed, word);
            (*resource, is_scaled) = (self.b.insert(*resource, word, 1), Some(has_bytes));
        }
        let level = self.b.i32(0);
        let sizes = self.resource_info(image, level)?;
        for (position, &size) in address.coordinates.iter_mut().zip(&sizes[..2]) {
            let (size, half) =
                (self.b.cast(CastOp::UiToFp, size, TypeId::FLOAT), self.number(*position, -0.5));
            let step = self.div(half, size);
            let moved = self.add(*position, step);
            *position =
                is_scaled.map_or(moved, |is_scaled| self.b.select(is_scaled, *position, moved));
        }
        Ok(is_scaled)
    }

    /// Where no coordinate changes across the quad, the hardware's level stops short of -inf.
    fn unbounded_level(&mut self, level: Value, coordinates: &[Value]) -> Value {
        let (mut is_still, least) = (self.b.bool(true), self.number(level, f32::MIN.into()));
        for &coordinate in coordinates {
            let width = self.differentiate(Op::FwidthCoarse, coordinate);
            let is_zero = self.compare_float(FloatPredicate::Oeq, width, 0.0);
            is_still = self.b.binary(BinaryOp::And, is_still, is_zero);
        }
        self.b.select(is_still, least, level)
    }
}
