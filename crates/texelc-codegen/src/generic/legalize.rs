//! Carries out an [`ImagePlan`] on virtual registers, in the shapes that llc's legalizer leaves.

use smallvec::SmallVec;
use texelc_ir::{CastOp, Flags};
use texelc_isa::Target;
use texelc_isa::image::ImageKind;

use super::builder::{Builder, Regs};
use super::{Op, Reg, Type};
use crate::Dialect;
use crate::abi::Abi;
use crate::image_plan::{AddressWord, Channels, ImageFlags, ImagePlan, Piece, address_groups};

/// An image call with its arguments in registers, as the IR has them.
pub(super) struct Call<'a> {
    pub plan: ImagePlan,
    pub flags: Flags,
    pub data: Option<Reg>,
    pub compare: Option<Reg>,
    pub address: &'a [Reg],
    pub resource: Reg,
    pub sampler: Option<Reg>,
    /// The data's type, then the status's or those of a ray's other results.
    pub results: &'a [Type],
}

pub(super) struct Legalizer<'a> {
    builder: &'a mut Builder,
    target: Target,
    nsa_threshold: u32,
    dialect: Dialect,
}

impl<'a> Legalizer<'a> {
    pub fn new(builder: &'a mut Builder, abi: &Abi, dialect: Dialect) -> Self {
        Self {
            builder,
            target: abi.info.target,
            nsa_threshold: abi.settings.nsa_threshold,
            dialect,
        }
    }

    /// Emits the instruction, and returns a register for each of the call's results.
    pub fn image(mut self, call: &Call) -> Regs {
        let plan = call.plan;
        let reads = !plan.op.writes_memory() && !call.results.is_empty();
        if reads && plan.dmask == 0 {
            self.builder.function.dropped_addresses.extend(call.address);
            return call.results.iter().map(|&ty| self.builder.undef(ty)).collect();
        }
        // llc joins an atomic's data before the address, and repacks a store's after it.
        let data = call
            .data
            .map(|data| call.compare.map_or(data, |compare| self.builder.vector(&[data, compare])));
        let address = self.address(plan, call.address.into());
        let is_store = plan.op.kind() == ImageKind::Store;
        let mut operands = Regs::new();
        operands.extend(data.map(|data| if is_store { self.store_data(plan, data) } else { data }));
        operands.extend(address);
        for descriptor in [call.resource].into_iter().chain(call.sampler) {
            let dwords = Type::S32.with_lanes(self.builder.ty(descriptor).bits() / 32);
            operands.push(self.builder.bitcast(dwords, descriptor));
        }
        let op = Op::Image(self.builder.function.images.len() as u32);
        self.builder.function.images.push(plan);
        if !reads || plan.op.is_ray() {
            let first = self.builder.push(op, call.flags, call.results, &operands);
            return (first.0..).take(call.results.len()).map(Reg).collect();
        }
        let raw_type = self.result_type(plan, call.results[0]);
        let raw = self.builder.push(op, call.flags, &[raw_type], &operands);
        self.unpack_results(plan, raw, call.results)
    }

    fn store_data(&mut self, plan: ImagePlan, data: Reg) -> Reg {
        let (builder, channels) = (&mut *self.builder, plan.channel_count());
        let data = builder.with_lanes(data, channels);
        let mut dwords = match plan.channels(self.target) {
            Channels::Words => return data,
            _ if channels == 1 => return data,
            Channels::Unpacked => {
                let halves = builder.lanes(data);
                halves.iter().map(|&half| builder.any_extend(Type::S32, half)).collect()
            }
            Channels::Packed => {
                let packed = builder.with_lanes(data, channels.next_multiple_of(2));
                if plan.store_words(self.target) == channels.div_ceil(2) {
                    return packed;
                }
                if channels == 3 {
                    let mut halves = builder.lanes(data);
                    builder.resize(&mut halves, 6);
                    let padded = builder.vector(&halves);
                    return builder.bitcast(Type::S32.with_lanes(3), padded);
                }
                builder.dwords(packed)
            }
        };
        builder.resize(&mut dwords, plan.store_words(self.target));
        builder.vector(&dwords)
    }

    fn address(&mut self, plan: ImagePlan, mut arguments: Regs) -> Regs {
        // LLVM 14 leaves a lone 16-bit coordinate as it is, and does not narrow a bias.
        let is_old = self.dialect == Dialect::Llvm14;
        if is_old && arguments.len() == 1 {
            return arguments;
        }
        if let Some((index, bits)) = plan.bias().filter(|&(_, bits)| bits == 32 || !is_old) {
            let cast = if bits == 16 { CastOp::FpTrunc } else { CastOp::FpExt };
            arguments[index] = self.builder.cast(cast, Type::scalar(bits), arguments[index]);
        }
        let dwords = self.address_dwords(plan, &arguments);
        let groups = address_groups(
            plan.op,
            plan.has(ImageFlags::A16),
            dwords.len(),
            self.target,
            self.nsa_threshold,
        );
        let mut dwords = dwords.into_iter();
        groups
            .iter()
            .map(|&size| self.builder.join(&dwords.by_ref().take(size.into()).collect::<Regs>()))
            .collect()
    }

    /// With any 16-bit coordinate or gradient, all are `<2 x s16>`. A ray's are all `s32`.
    fn address_dwords(&mut self, plan: ImagePlan, arguments: &[Reg]) -> Regs {
        let builder = &mut *self.builder;
        let types: Vec<Type> = arguments.iter().map(|&argument| builder.ty(argument)).collect();
        let split = |&argument: &Reg| match builder.ty(argument).element_bits() {
            ..32 => builder.lanes(argument),
            _ => builder.dwords(argument),
        };
        let pieces: Vec<Regs> = arguments.iter().map(split).collect();
        let piece = |Piece { argument, index }| pieces[usize::from(argument)][usize::from(index)];
        let has_halves = plan.has(ImageFlags::A16 | ImageFlags::G16) && !plan.op.is_ray();
        let (ty, mut padding) = (if has_halves { Type::V2S16 } else { Type::S32 }, None);
        let dword = |word: AddressWord| {
            let dword = match word {
                AddressWord::Whole(whole) => piece(whole),
                AddressWord::Byte(byte) => builder.cast(CastOp::ZExt, Type::S32, piece(byte)),
                AddressWord::Halves(low, high) => {
                    let high = high.map_or_else(
                        || *padding.get_or_insert_with(|| builder.undef(Type::S16)),
                        piece,
                    );
                    builder.vector(&[piece(low), high])
                }
            };
            builder.bitcast(ty, dword)
        };
        plan.address_words(&types, self.target).into_iter().map(dword).collect()
    }

    /// The type of what the hardware writes for a call that asks for `wanted`.
    fn result_type(&self, plan: ImagePlan, wanted: Type) -> Type {
        let dwords = plan.result_words(self.target);
        match plan.channels(self.target) {
            _ if plan.has_status() => Type::S32.with_lanes(dwords),
            Channels::Words => Type::S32.with_lanes(dwords),
            _ if !wanted.is_vector() && plan.channel_count() == 1 => wanted,
            Channels::Unpacked => Type::S32.with_lanes(dwords),
            Channels::Packed => Type::S16.with_lanes(2 * dwords),
        }
    }

    fn unpack_results(&mut self, plan: ImagePlan, raw: Reg, wanted: &[Type]) -> Regs {
        let builder = &mut *self.builder;
        let (raw_type, data_type) = (builder.ty(raw), wanted[0]);
        let mut parts = if plan.has_status() { builder.lanes(raw) } else { Regs::new() };
        let status = parts.pop();
        // The lane after the last channel is undefined, so it may as well hold the status.
        let data = if raw_type == data_type {
            raw
        } else if data_type.is_vector()
            && data_type.element() == Type::S16
            && plan.channels(self.target) == Channels::Packed
        {
            let pairs: Regs =
                parts.iter().map(|&dword| builder.bitcast(Type::V2S16, dword)).collect();
            let halves = if status.is_some() { builder.join(&pairs) } else { raw };
            builder.with_lanes(halves, data_type.lanes())
        } else {
            if status.is_none() {
                parts = builder.lanes(raw);
            }
            let channel = |&part: &Reg| builder.cast(CastOp::Trunc, data_type.element(), part);
            let mut channels: Regs = parts.iter().map(channel).collect();
            builder.resize(&mut channels, data_type.lanes());
            builder.vector(&channels)
        };
        let mut results: Regs = SmallVec::from_elem(data, 1);
        results.extend(wanted.get(1).map(|&ty| status.unwrap_or_else(|| self.builder.undef(ty))));
        results
    }
}
