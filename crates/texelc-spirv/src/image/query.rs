//! An image's size, levels and samples.

use super::{Image, operation, plain_call};
use crate::error::Result;
use crate::translator::{Scalars, Translator};
use crate::words::Inst;
use spirv::Op;
use texelc_ir::{BinaryOp, Intrinsic, TypeId, Value};
use texelc_isa::Generation;
use texelc_isa::image::{ImageKind, ImageMods};

impl Translator<'_, '_> {
    /// The width, the height, the depth or the layers, and the number of levels.
    pub(super) fn resource_info(&mut self, image: Image, level: Value) -> Result<Scalars> {
        let (resource, dim) = (self.image_descriptor(image), self.hardware_dim(image.ty));
        let op = operation(ImageKind::GetResInfo, ImageMods::empty(), dim)?;
        let info = self.b.image(op, dim, TypeId::V4F32, plain_call(resource, &[level]));
        let floats = self.unpack_texel(info, 4, false).0;
        Ok(self.repack(&floats, TypeId::I32))
    }

    pub(super) fn query(&mut self, inst: Inst) -> Result<Scalars> {
        let image = self.image_operand(inst.at(2)?)?;
        if image.ty.is_buffer() {
            return Ok(Scalars::from_elem(self.buffer_size(image), 1));
        }
        if inst.op == Op::ImageQuerySamples {
            // The field for the last level holds their logarithm.
            let (descriptor, one) = (self.image_descriptor(image), self.b.i32(1));
            let word = self.b.extract(descriptor, 3);
            let first = if self.generation() >= Generation::Gfx12 { 15 } else { 16 };
            let logarithm = self.field(word, first, 4);
            return Ok(Scalars::from_elem(self.b.binary(BinaryOp::Shl, one, logarithm), 1));
        }
        let level =
            if inst.op == Op::ImageQuerySizeLod { self.word(inst.at(3)?)? } else { self.b.i32(0) };
        let mut info = self.resource_info(image, level)?;
        if inst.op == Op::ImageQueryLevels {
            return Ok(Scalars::from_elem(info[3], 1));
        }
        if self.is_one_row(image.ty) {
            info.remove(1);
        } else if image.ty.is_cube() {
            info[2] = self.with(BinaryOp::UDiv, info[2], 6);
        }
        info.truncate(
            image.ty.axes() - usize::from(image.ty.is_cube()) + usize::from(image.ty.is_arrayed),
        );
        Ok(info)
    }

    /// GFX8 counts a buffer's records in bytes, whatever its stride.
    fn buffer_size(&mut self, image: Image) -> Value {
        let descriptor = self.image_descriptor(image);
        let records = self.b.extract(descriptor, 2);
        if self.generation() != Generation::Gfx8 {
            return records;
        }
        let (word, one) = (self.b.extract(descriptor, 1), self.b.i32(1));
        let stride = self.field(word, 16, 14);
        let stride = self.apply(Intrinsic::UMax, [stride, one]);
        self.b.binary(BinaryOp::UDiv, records, stride)
    }
}
