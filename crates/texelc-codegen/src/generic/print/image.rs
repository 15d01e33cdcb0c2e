//! Spells a legalized image instruction.

use texelc_isa::Feature;
use texelc_isa::image::{AtomicOp, Dim, ImageKind, ImageMods, Packing};

use super::body::Speller;
use super::lines::{Operand, Value};
use super::memory::Direction;
use crate::generic::{ImageOperands, Inst, Type};
use crate::image_plan::{ImageFlags, ImagePlan};
use crate::{Dialect, Error};

impl Speller<'_> {
    pub fn image(&mut self, inst: &Inst, index: u32) -> Vec<Value> {
        let (image, registers) = self.function.image(index, inst);
        let (op, results) = (image.op, self.result_types(inst));
        let d16 = image.flags.contains(ImageFlags::D16);
        let (direction, opcode) = match op.kind() {
            ImageKind::Store if d16 => (Direction::Store, "G_AMDGPU_INTRIN_IMAGE_STORE_D16"),
            ImageKind::Store => (Direction::Store, "G_AMDGPU_INTRIN_IMAGE_STORE"),
            ImageKind::Atomic(_) => (Direction::Both, "G_AMDGPU_INTRIN_IMAGE_LOAD"),
            _ if results.is_empty() => (Direction::Load, "G_AMDGPU_INTRIN_IMAGE_LOAD_NORET"),
            _ if d16 => (Direction::Load, "G_AMDGPU_INTRIN_IMAGE_LOAD_D16"),
            _ => (Direction::Load, "G_AMDGPU_INTRIN_IMAGE_LOAD"),
        };
        let operands = self.image_operands(image, registers);
        let values = self.lines.push(opcode, &results, operands);

        let channel = if d16 { Type::S16 } else { Type::S32 };
        let moved = if op.is_atomic() {
            results[0]
        } else {
            channel.with_lanes(op.channels(image.dmask).max(1))
        };
        let memory =
            self.resource_memory(direction, "Image", moved, (moved.bits() / 8).next_power_of_two());
        let line = self.lines.last();
        line.memory =
            (!matches!(op.kind(), ImageKind::GetResInfo | ImageKind::GetLod)).then_some(memory);
        line.live |= op.writes_memory();
        line.illegal = match () {
            _ if !op.exists_on(&self.info.target) => {
                Some(format!("{op:?}, which {} lacks", self.info.target.gpu()).into())
            }
            _ if op.is_ray() => Some("a ray, which its MIR names by an internal number".into()),
            _ if image.flags.contains(ImageFlags::RETIRED) => {
                Some("a retired intrinsic (see `texelc upgrade`)".into())
            }
            _ if image.flags.contains(ImageFlags::R128) => {
                Some("a 128-bit image descriptor".into())
            }
            _ => None,
        };
        if let Some(fault) = self.fault_of_llc(image, registers) {
            let remedy = "texelc's own machine code does not have this fault";
            self.warnings.push(Error::invalid(fault).or_at(inst.offset).with_remedy(remedy));
        }
        values
    }

    /// The intrinsic's arguments keep their places; those that were packed away become `$noreg`.
    fn image_operands(&self, image: ImagePlan, registers: ImageOperands) -> Vec<Operand> {
        let (op, dim) = (image.op, image.dim.unwrap_or(Dim::D1));
        let has = |flag| i32::from(image.flags.contains(flag));
        let register = |reg| Operand::Typed(self.value(reg));
        let absent = || Operand::text("$noreg");
        let name = op.intrinsic_name(dim);
        let name = if image.dim.is_some() { &name } else { name.trim_end_matches(".1d") };

        let mut operands = vec![Operand::text(format_args!("intrinsic(@{name})"))];
        operands.extend(registers.data.map(register));
        operands.extend((op.kind() == ImageKind::Atomic(AtomicOp::CmpSwap)).then(absent));
        operands.extend((!op.is_atomic()).then(|| Operand::text(image.dmask)));
        operands.extend(registers.address.iter().copied().map(register));
        let places = op.address_layout(dim, Packing::default()).slots().len();
        operands.extend((registers.address.len()..places).map(|_| absent()));
        operands.push(register(registers.resource));
        if let Some(sampler) = registers.sampler {
            operands.extend([register(sampler), Operand::text(-has(ImageFlags::UNORM))]);
        }
        // Without gradients llc looks at the first coordinate instead, unless the GPU has G16.
        let looks_at_coordinate =
            self.options.dialect == Dialect::Llvm14 || !self.info.target.has(Feature::G16);
        let g16 = if looks_at_coordinate && !op.has(ImageMods::GRADIENTS) {
            ImageFlags::A16
        } else {
            ImageFlags::G16
        };
        let status = has(ImageFlags::TFE) | has(ImageFlags::LWE) << 1;
        let widths = has(ImageFlags::A16) | has(g16) << 1;
        operands.extend([status, image.cache_policy.cast_signed(), widths].map(Operand::text));
        operands
    }

    /// What llc gets wrong when it finishes this instruction, from its own MIR too.
    fn fault_of_llc(&self, image: ImagePlan, registers: ImageOperands) -> Option<&'static str> {
        let op = image.op;
        let gathers = op.kind() == ImageKind::Gather4;
        if gathers && op.mods() == ImageMods::BIAS | ImageMods::CLAMP | ImageMods::OFFSET {
            Some("llc leaves this gather out of whole-quad mode, although it takes derivatives")
        } else if gathers
            && image.flags.contains(ImageFlags::D16)
            && self.info.target.has(Feature::ImageGather4D16Bug)
        {
            Some("llc reserves two registers for this gather, and the GPU counts four")
        } else if image.flags.contains(ImageFlags::A16) && self.has_float_bias(image, registers) {
            Some("LLVM 14 leaves this bias a float, and the hardware reads a half")
        } else {
            None
        }
    }

    fn has_float_bias(&self, image: ImagePlan, registers: ImageOperands) -> bool {
        let function = self.function;
        let dwords = match registers.address {
            &[tuple] => function.operands(function.def(tuple)),
            scattered => scattered,
        };
        let bias = dwords.get(usize::from(image.op.has(ImageMods::OFFSET)));
        image.op.has(ImageMods::BIAS)
            && bias.is_some_and(|&bias| function.def(bias).op != crate::generic::Op::BuildVector)
    }
}
