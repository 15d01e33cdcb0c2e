//! The legalizer: lays out an image call's data, address and result as one GPU has them.

use smallvec::SmallVec;
use texelc_ir::{CastOp, Flags};
use texelc_isa::image::{AddressArg, Dim, ImageKind, ImageMods, ImageUse, Packing, Part};
use texelc_isa::{Feature, Generation, Target};

use super::builder::{Builder, Regs};
use super::{Image, ImageFlags, Op, Reg, Type};
use crate::abi::Abi;
use crate::{Dialect, Error, Result};

/// An image call with its arguments in registers, as the IR has them.
pub(super) struct Call<'a> {
    /// Without the flags that follow from the types.
    pub image: Image,
    pub flags: Flags,
    pub data: Option<Reg>,
    pub compare: Option<Reg>,
    pub address: &'a [Reg],
    pub resource: Reg,
    pub sampler: Option<Reg>,
    /// The data's type, then the status's or those of a ray's other results.
    pub results: &'a [Type],
    /// Whether the operation may be one that the GPU lacks.
    pub may_be_missing: bool,
}

pub(super) struct Legalizer<'a> {
    builder: &'a mut Builder,
    target: &'a Target,
    nsa_threshold: u32,
    dialect: Dialect,
    /// What fills the unused half of an address dword.
    padding: Option<Reg>,
}

impl<'a> Legalizer<'a> {
    pub fn new(builder: &'a mut Builder, abi: &'a Abi, dialect: Dialect) -> Self {
        Self {
            builder,
            target: &abi.info.target,
            nsa_threshold: if abi.info.target.generation() >= Generation::Gfx12 {
                0
            } else {
                abi.settings.nsa_threshold
            },
            dialect,
            padding: None,
        }
    }

    /// Emits the instruction, and returns a register for each of the call's results.
    pub fn image(mut self, call: &Call) -> Result<Regs> {
        let mut image = self.describe(call)?;
        let loads = !image.op.writes_memory() && !call.results.is_empty();
        if loads && image.dmask == 0 && !image.op.is_ray() {
            if !image.has_status() && !image.op.gathers() {
                self.builder.function.dropped_addresses.extend(call.address);
                return Ok(call.results.iter().map(|&ty| self.builder.undef(ty)).collect());
            }
            image.dmask = 1;
        }

        let mut operands = Regs::new();
        operands.extend(call.data.map(|data| self.data(image, data, call.compare)));
        operands.extend(self.address(image, call.address));
        for descriptor in [call.resource].into_iter().chain(call.sampler) {
            let dwords = Type::S32.with_lanes(self.builder.ty(descriptor).bits() / 32);
            operands.push(self.builder.bitcast(dwords, descriptor));
        }
        let op = Op::Image(self.builder.function.images.len() as u32);
        self.builder.function.images.push(image);
        if !loads || image.op.is_ray() {
            let first = self.builder.push(op, call.flags, call.results, &operands);
            return Ok((first.0..).take(call.results.len()).map(Reg).collect());
        }
        let raw_type = self.result_type(image, call.results[0]);
        let raw = self.builder.push(op, call.flags, &[raw_type], &operands);
        Ok(self.unpack_results(image, raw, call.results))
    }

    /// Completes the descriptor from the types, and checks that the GPU can do what it says.
    fn describe(&self, call: &Call) -> Result<Image> {
        let mut image = call.image;
        let op = image.op;
        let is_half = |reg: Reg| self.builder.ty(reg).element_bits() == 16;
        let extras = op.mods() & (ImageMods::OFFSET | ImageMods::BIAS | ImageMods::COMPARE);
        let first_gradient = call.address.get(extras.iter().count());
        let a16 = call.address.last().is_some_and(|&last| is_half(last));
        let g16 = op.has(ImageMods::GRADIENTS) && first_gradient.is_some_and(|&reg| is_half(reg));
        let data = call.data.map(|data| self.builder.ty(data)).or(call.results.first().copied());
        let d16 = !op.is_atomic() && data.is_some_and(|ty| ty.element_bits() == 16);
        image.flags.set(ImageFlags::A16, a16);
        image.flags.set(ImageFlags::G16, g16);
        image.flags.set(ImageFlags::D16, d16);
        if image.dim.is_some_and(Dim::da) && !image.flags.contains(ImageFlags::RETIRED) {
            image.flags |= ImageFlags::DA;
        }
        if self.builder.ty(call.resource).bits() == 128 {
            image.flags |= ImageFlags::R128;
        }

        let (tfe, lwe) =
            (image.flags.contains(ImageFlags::TFE), image.flags.contains(ImageFlags::LWE));
        // Where GFX12 has no LWE bit, lowering drops the request with a warning.
        let lwe = lwe && (self.target.generation() < Generation::Gfx12 || op.uses_sampler_unit());
        let retired = image.flags.contains(ImageFlags::RETIRED);
        // Old compilers gave the two queries a 16-bit form, which today's assemblers lack.
        let usage = ImageUse::new(
            a16,
            g16,
            d16 && (op.takes_d16() || !retired),
            u32::from(tfe) | u32::from(lwe) << 1,
        );
        if !call.may_be_missing || op.exists_on(self.target) {
            op.check(usage, self.target).map_err(|illegal| Error::new(illegal.to_string()))?;
        }
        let gpu = self.target.gpu();
        if d16 && !self.target.has(Feature::D16) {
            return Err(Error::new(format!("{gpu} has no 16-bit image data"))
                .with_remedy("use 32-bit data"));
        }
        if tfe && op.writes_memory() {
            return Err(Error::new("a store or an atomic cannot return a status (TFE)")
                .with_remedy("pass 0 as texfailctrl"));
        }
        if !d16 && !op.is_atomic() && data.is_some_and(|ty| ty.element_bits() != 32) {
            return Err(Error::new("image data must have channels of 16 or 32 bits")
                .with_remedy("use a vector of i32, and bitcast it"));
        }
        if image.dim.is_none() && !op.is_ray() && self.target.generation() >= Generation::Gfx10 {
            return Err(Error::new(format!(
                "{gpu} encodes an image's dimension, and this call has none"
            ))
            .with_remedy("name it with --dim, or compile for a GPU before GFX10"));
        }
        Ok(image)
    }

    fn data(&mut self, image: Image, data: Reg, compare: Option<Reg>) -> Reg {
        let builder = &mut *self.builder;
        if image.op.kind() != ImageKind::Store {
            return compare.map_or(data, |compare| builder.vector(&[data, compare]));
        }
        let channels = image.op.channels(image.dmask);
        let data = builder.with_lanes(data, channels);
        if !image.flags.contains(ImageFlags::D16) || channels == 1 {
            return data;
        }
        if self.target.has(Feature::UnpackedD16) {
            let halves = builder.lanes(data);
            let dwords: Regs =
                halves.iter().map(|&half| builder.any_extend(Type::S32, half)).collect();
            return builder.vector(&dwords);
        }
        let packed = builder.with_lanes(data, channels.next_multiple_of(2));
        if !self.target.has(Feature::ImageStoreD16Bug) {
            return packed;
        }
        let mut dwords = builder.dwords(packed);
        builder.resize(&mut dwords, channels);
        builder.vector(&dwords)
    }

    fn address(&mut self, image: Image, arguments: &[Reg]) -> Regs {
        if image.op.is_ray() {
            return self.ray_address(image, arguments);
        }
        let dwords = match image.dim {
            // LLVM 14 leaves a lone 16-bit coordinate as it is.
            _ if arguments.len() == 1 && self.dialect == Dialect::Llvm14 => arguments.into(),
            Some(dim) if !image.flags.contains(ImageFlags::RETIRED) => {
                self.pack(image, dim, arguments)
            }
            _ => arguments.into(),
        };
        self.group(image, dwords)
    }

    /// One register for each dword of the address. With any 16-bit argument, all are `<2 x s16>`.
    fn pack(&mut self, image: Image, dim: Dim, arguments: &[Reg]) -> Regs {
        let packing = Packing::new(
            image.flags.contains(ImageFlags::A16),
            image.flags.contains(ImageFlags::G16),
        );
        let dword = if packing.a16 || packing.g16 { Type::V2S16 } else { Type::S32 };
        let layout = image.op.address_layout(dim, packing);
        let mut slots = layout.slots().iter().zip(arguments.iter().copied()).peekable();
        let mut dwords = Regs::new();
        while let Some((slot, mut argument)) = slots.next() {
            if slot.arg == AddressArg::Bias {
                argument = self.bias(argument, packing.a16);
            }
            dwords.push(if self.builder.ty(argument) == Type::S16 {
                let high = match slots.next_if(|(slot, _)| slot.part == Part::High) {
                    Some((_, high)) => high,
                    None => *self.padding.get_or_insert_with(|| self.builder.undef(Type::S16)),
                };
                self.builder.vector(&[argument, high])
            } else {
                self.builder.bitcast(dword, argument)
            });
        }
        dwords
    }

    /// The hardware reads a bias as wide as the coordinates. LLVM 14 does not convert it.
    fn bias(&mut self, bias: Reg, a16: bool) -> Reg {
        match a16 {
            true if self.dialect == Dialect::Llvm14 => bias,
            true => self.builder.cast(CastOp::FpTrunc, Type::S16, bias),
            false => self.builder.cast(CastOp::FpExt, Type::S32, bias),
        }
    }

    /// Joins into one tuple the dwords that cannot, or need not, be scattered.
    fn group(&mut self, image: Image, mut dwords: Regs) -> Regs {
        let count = dwords.len() as u32;
        let slots = self.target.nsa_max_size(image.op.has_sampler());
        let scattered = match () {
            _ if slots == 0 || count < self.nsa_threshold => 0,
            _ if count <= slots => return dwords,
            _ if self.target.has(Feature::PartialNsa) => slots as usize - 1,
            _ => 0,
        };
        let tuple = self.builder.join(&dwords[scattered..]);
        dwords.truncate(scattered);
        dwords.push(tuple);
        dwords
    }

    fn ray_address(&mut self, image: Image, arguments: &[Reg]) -> Regs {
        let builder = &mut *self.builder;
        let (mut dwords, mut halves) = (Regs::new(), Regs::new());
        for &argument in arguments {
            match builder.ty(argument).element_bits() {
                8 => dwords.push(builder.cast(CastOp::ZExt, Type::S32, argument)),
                16 => halves.extend(builder.lanes(argument)),
                _ => dwords.extend(builder.dwords(argument)),
            }
        }
        let a16 = image.flags.contains(ImageFlags::A16);
        let in_operands = image.op.packing(a16, self.target).interleaved_ray;
        for pair in 0..halves.len() / 2 {
            let (low, high) = if in_operands { (pair, pair + 3) } else { (2 * pair, 2 * pair + 1) };
            let packed = builder.vector(&[halves[low], halves[high]]);
            dwords.push(builder.bitcast(Type::S32, packed));
        }
        if !in_operands || self.target.nsa_max_size(false) == 0 {
            return self.group(image, dwords);
        }
        let mut dwords = dwords.into_iter();
        let operand =
            |&size: &u8| builder.vector(&dwords.by_ref().take(size.into()).collect::<Regs>());
        image.op.ray_operand_dwords(a16).iter().map(operand).collect()
    }

    /// The type of what the hardware writes for a call that asks for `wanted`.
    fn result_type(&self, image: Image, wanted: Type) -> Type {
        let d16 = image.flags.contains(ImageFlags::D16);
        let dwords = image.op.data_dwords(image.dmask, d16, image.has_status(), self.target);
        match () {
            _ if !d16 || image.has_status() => Type::S32.with_lanes(dwords),
            _ if !wanted.is_vector() && image.op.channels(image.dmask) == 1 => wanted,
            _ if self.target.has(Feature::UnpackedD16) => Type::S32.with_lanes(dwords),
            _ => Type::S16.with_lanes(2 * dwords),
        }
    }

    fn unpack_results(&mut self, image: Image, raw: Reg, wanted: &[Type]) -> Regs {
        let builder = &mut *self.builder;
        let (raw_type, data_type) = (builder.ty(raw), wanted[0]);
        let mut parts = if image.has_status() { builder.lanes(raw) } else { Regs::new() };
        let status = parts.pop();
        // The lane after the last channel is undefined, so it may as well hold the status. LLVM 19
        // and the compilers of the retired intrinsics leave it there.
        let keeps_status =
            self.dialect <= Dialect::Llvm19 || image.flags.contains(ImageFlags::RETIRED);
        let data = if raw_type == data_type && (status.is_none() || keeps_status) {
            raw
        } else {
            if status.is_none() {
                parts = builder.lanes(raw);
            }
            let mut channels = self.channels(parts, data_type);
            channels.truncate(image.op.channels(image.dmask) as usize);
            self.builder.resize(&mut channels, data_type.lanes());
            self.builder.vector(&channels)
        };
        let mut results: Regs = SmallVec::from_elem(data, 1);
        results.extend(wanted.get(1).map(|&ty| status.unwrap_or_else(|| self.builder.undef(ty))));
        results
    }

    /// The channels in the lanes of a result.
    fn channels(&mut self, parts: Regs, data_type: Type) -> Regs {
        let builder = &mut *self.builder;
        if builder.ty(parts[0]) == data_type.element() {
            parts
        } else if self.target.has(Feature::UnpackedD16) {
            parts.iter().map(|&dword| builder.cast(CastOp::Trunc, Type::S16, dword)).collect()
        } else {
            let dwords = builder.vector(&parts);
            let halves = builder.bitcast(Type::S16.with_lanes(2 * parts.len() as u32), dwords);
            builder.lanes(halves)
        }
    }
}
