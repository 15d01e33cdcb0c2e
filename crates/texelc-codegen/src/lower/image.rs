//! Image instructions, laid out by their [`ImagePlan`], in the cheapest form that gives exactly the
//! same result.

use super::cache::VOLATILE;
use super::values::Lanes;
use super::{Inst, Lowerer, Words, narrow};
use crate::image_plan::{AddressWord, Channels, ImageFlags, ImagePlan, Piece};
use crate::machine::Effects;
use crate::scalar::{Image, Kind, MachineOp, Marks, Need, Op, Value};
use crate::types::Type;
use crate::{Error, OptLevel, Result};
use smallvec::SmallVec;
use texelc_ir::{self as ir, ImageCall};
use texelc_isa::Opcode::{v_and_b32, v_cvt_f32_f16};
use texelc_isa::image::{Dim, ImageKind, ImageMods, ImageUse, Packing};
use texelc_isa::{Feature, Flags, Generation, Modifiers, cache};

/// The arguments of an address, with the first word of each.
struct Address {
    types: SmallVec<[Type; 16]>,
    words: Words,
}

impl Lowerer<'_> {
    /// Sets a constant sampler up once, at entry, and not in each block that uses it.
    fn keep_sampler(&mut self, sampler: Option<&mut [Value; 4]>) {
        /// Each holds four SGPRs until its last use.
        const MAX_KEPT: usize = 4;
        let graph = &mut *self.b.graph;
        let Some(sampler) =
            sampler.filter(|words| words.iter().all(|&word| graph.constant(word).is_some()))
        else {
            return;
        };
        if let Some(&(_, kept)) =
            self.kept_samplers.iter().find(|(constants, _)| constants == sampler)
        {
            *sampler = kept;
        } else if self.kept_samplers.len() < MAX_KEPT {
            let op = Op::Machine(graph.machine_ops.push(MachineOp::scalar(
                texelc_isa::Opcode::s_mov_b32,
                &[Need::Constant],
                1,
            )));
            let kept = sampler.map(|constant| self.add_at_entry(op, &[constant]));
            self.kept_samplers.push((std::mem::replace(sampler, kept), kept));
        }
    }

    pub(super) fn image(&mut self, inst: &Inst, intrinsic: ir::ImageIntrinsic) -> Result<()> {
        let call = self.module.image_call(self.function, inst.id, intrinsic);
        let mut plan =
            ImagePlan::new(self.module, self.function, inst.id, intrinsic, &call, self.target)?;
        plan.check_operation(self.target)?;
        let reads = !plan.op.writes_memory() && inst.whole.words() > 0;
        if reads && plan.dmask == 0 {
            self.define(inst, &Words::from_elem(Value::UNDEFINED, inst.whole.words()));
            return Ok(());
        }
        if plan.op.gathers() && !plan.dmask.is_power_of_two() && !plan.has(ImageFlags::RETIRED) {
            return Err(Error::invalid(format!(
                "a gather reads one channel, but dmask is {:#x}",
                plan.dmask
            ))
            .with_remedy("pass 1, 2, 4 or 8"));
        }

        let mut args = self.image_data(plan, &call)?;
        let data_words = args.len();
        self.push_address(&mut args, &mut plan, call.address);
        let address_words = args.len() - data_words;
        [call.resource]
            .into_iter()
            .chain(call.sampler)
            .for_each(|descriptor| self.push_words(&mut args, descriptor));
        if self.function.is_raw && self.function.blocks.len() > 1 && call.sampler.is_some() {
            self.keep_sampler(args.last_chunk_mut());
        }
        let record = Image {
            data_words: data_words as u8,
            address_words: address_words as u8,
            descriptor_words: self.ty(call.resource).words() as u8,
            ..self.image_record(plan)
        };
        let op = Op::Image(self.b.graph.images.push(record));
        let node = self.b.unique(op, Kind::Tuple, &args);
        if record.effects.contains(Effects::WRITES_MEMORY) {
            self.b.graph[node].marks |= Marks::ROOT;
        }
        // A GPU without levels of detail takes no derivatives.
        if record.op.takes_derivatives_on(&self.target) {
            self.needs_whole_quads(node);
        }
        if plan.has(ImageFlags::LWE) && !plan.has_sampler_bits(self.target) {
            let cause =
                format!("{} has no LWE for {:?}, so it is ignored", self.target.gpu(), record.op);
            let remedy =
                "clear bit 1 of texfailctrl; only sampler operations report a clamped level";
            self.warnings.push(
                Error::invalid(cause).or_at(self.function[inst.id].offset).with_remedy(remedy),
            );
        }
        let is_as_written = || {
            !plan.has(ImageFlags::D16 | ImageFlags::TFE | ImageFlags::LWE)
                && plan.result_words(self.target) as usize == inst.ty.words()
                && inst.whole == inst.ty
        };
        if !reads || plan.op.is_ray() || is_as_written() {
            self.define_parts(inst, node);
        } else {
            let results = self.image_results(inst, plan, node);
            self.define(inst, &results);
        }
        Ok(())
    }

    /// What a store or an atomic writes.
    fn image_data(&mut self, plan: ImagePlan, call: &ImageCall) -> Result<Words> {
        let Some(data) = call.data else { return Ok(Words::new()) };
        let mut words = self.words(data);
        if plan.op.kind() != ImageKind::Store {
            call.compare.into_iter().for_each(|compare| self.push_words(&mut words, compare));
            return Ok(words);
        }
        let channels = plan.channel_count() as usize;
        match plan.channels(self.target) {
            Channels::Words => words.truncate(channels),
            Channels::Packed => words.truncate(channels.div_ceil(2)),
            Channels::Unpacked => {
                words = self.lanes(data)?.iter().take(channels).map(|lane| lane[0]).collect()
            }
        }
        words.resize(plan.store_words(self.target) as usize, Value::UNDEFINED);
        Ok(words)
    }

    fn push_address(&mut self, words: &mut Words, plan: &mut ImagePlan, arguments: &[ir::Value]) {
        let mut address = Address { types: SmallVec::new(), words: Words::new() };
        for &argument in arguments {
            let home = self.homes.of(argument);
            address.types.push(home.ty);
            address.words.push(home.first);
        }
        if let Some((index, bits)) = plan.bias() {
            let (bias, from) = (narrow(address.words[index]), address.types[index].bits());
            let bias = if from < bits {
                self.widen_float(bias, from, bits)
            } else {
                self.narrow_float(bias, from, bits)
            };
            (address.words[index], address.types[index]) = (bias[0], Type::scalar(bits));
        }
        if plan.has(ImageFlags::RETIRED) {
            self.fit_padded_address(*plan, &mut address);
        } else if self.options.opt_level > OptLevel::O0 {
            self.drop_zero_level(plan, &mut address);
            self.narrow_address(plan, &mut address);
        }
        if plan.has_plain_address() {
            return address.words.iter().for_each(|&word| words.push(word));
        }
        // Only a ray has arguments of several pieces.
        let piece = |this: &mut Self, Piece { argument, index }: Piece| match (
            usize::from(argument),
            index,
        ) {
            (argument, 0) => address.words[argument],
            (argument, index) if address.types[argument].element_bits() == 16 => {
                this.lane(arguments[argument], index.into())[0]
            }
            (argument, index) => this.word_at(arguments[argument], index.into()),
        };
        for word in plan.address_words(&address.types, self.target) {
            words.push(match word {
                AddressWord::Whole(whole) => piece(self, whole),
                AddressWord::Halves(low, high) => {
                    let (low, high) =
                        (piece(self, low), high.map_or(Value::UNDEFINED, |high| piece(self, high)));
                    self.b.pack(low, high)
                }
                AddressWord::Byte(byte) => {
                    let byte = piece(self, byte);
                    self.b.zero_extend(byte, 8)
                }
            });
        }
    }

    /// The hardware reads what the operation needs, however long the caller made the address. From
    /// GFX10 on the instruction states that length.
    fn fit_padded_address(&self, plan: ImagePlan, address: &mut Address) {
        let needed = |dim| plan.op.address_layout(dim, Packing::default()).dwords() as usize;
        let length = match plan.dim.filter(|_| self.target.generation() >= Generation::Gfx10) {
            Some(dim) => needed(dim),
            None => needed(Dim::D1).max(address.words.len()),
        };
        address.words.resize(length, Value::UNDEFINED);
        address.types.resize(length, Type::S32);
    }

    /// A level of 0 needs no register.
    fn drop_zero_level(&mut self, plan: &mut ImagePlan, address: &mut Address) {
        let (Some(op), Some(&level)) = (plan.op.at_level_zero(), address.words.last()) else {
            return;
        };
        let level = if plan.has(ImageFlags::A16) { self.b.low_half(level) } else { level };
        if level == Value::ZERO && op.exists_on(&self.target) {
            plan.op = op;
            address.words.pop();
            address.types.pop();
        }
    }

    /// Coordinates that were all widened from 16 bits go as they were, two to a register.
    fn narrow_address(&mut self, plan: &mut ImagePlan, address: &mut Address) -> Option<()> {
        let (op, graph) = (plan.op, &*self.b.graph);
        let is_plain =
            !op.has(ImageMods::GRADIENTS) && !op.has(ImageMods::BIAS) && !plan.has(ImageFlags::A16);
        plan.dim.filter(|_| is_plain)?;
        let extras =
            usize::from(op.has(ImageMods::OFFSET)) + usize::from(op.has(ImageMods::COMPARE));
        let half_of = |&word: &Value| match op.has_sampler() {
            true => graph
                .plain(word, v_cvt_f32_f16)
                .map(|[half]| half)
                .filter(|_| self.float_mode.f16_f64.input),
            false => graph
                .plain(word, v_and_b32)
                .filter(|&[_, mask]| graph.constant(mask) == Some(0xffff))
                .map(|[half, _]| half),
        };
        half_of(address.words.last()?)?;
        let halves: Words = address.words[extras..].iter().map(half_of).collect::<Option<_>>()?;
        op.check(ImageUse::new(true, false, false, 0), &self.target).ok()?;
        address.words[extras..].copy_from_slice(&halves);
        address.types[extras..].fill(Type::S16);
        plan.flags |= ImageFlags::A16;
        Some(())
    }

    /// The call's data and status, from the registers that a load or a sample writes.
    fn image_results(&mut self, inst: &Inst, plan: ImagePlan, node: Value) -> Words {
        // With an LWE that is dropped there is no status register, and the status is 0.
        let lacks_status =
            plan.has_status() && !plan.has(ImageFlags::TFE) && !plan.has_sampler_bits(self.target);
        let count = plan.result_words(self.target);
        let mut words = self.parts(node, count - u32::from(lacks_status));
        words.resize(count as usize, Value::ZERO);
        // The compilers of the retired intrinsics left the status in the lane after the last channel.
        let is_inline = plan.has(ImageFlags::RETIRED) && inst.ty == Type::S32.with_lanes(count);
        let status = if plan.has_status() && !is_inline { words.pop() } else { None };
        if plan.channels(self.target) == Channels::Unpacked {
            let mut lanes: Lanes = words.into_iter().map(narrow).collect();
            lanes.resize(inst.ty.lanes() as usize, narrow(Value::UNDEFINED));
            words = self.join_lanes(inst.ty, &lanes);
        }
        words.resize(inst.ty.words(), Value::UNDEFINED);
        words.resize(inst.whole.words(), status.unwrap_or(Value::UNDEFINED));
        words
    }

    /// The node's record, but for the sizes of its arguments.
    fn image_record(&self, plan: ImagePlan) -> Image {
        // A sample without a result still writes its registers, so it gets some.
        let has_no_result = plan.op.has(ImageMods::NO_RETURN);
        let mut op = plan.op.without(ImageMods::NO_RETURN).unwrap_or(plan.op);
        if plan.has(ImageFlags::G16) && self.target.has(Feature::G16) {
            op = op.with_g16().unwrap_or(op);
        }
        let is_query = matches!(op.kind(), ImageKind::GetLod | ImageKind::GetResInfo);
        let is_volatile = plan.cache_policy & VOLATILE != 0 && !is_query && !op.is_atomic();
        let effects = match op.kind() {
            _ if is_volatile || op.is_atomic() || has_no_result => {
                Effects::READS_MEMORY | Effects::WRITES_MEMORY
            }
            ImageKind::Store => Effects::WRITES_MEMORY,
            _ if is_query || self.flags.contains(ir::Flags::INVARIANT) => Effects::empty(),
            _ => Effects::READS_MEMORY,
        };
        Image {
            op,
            modifiers: self.image_modifiers(plan).with_image_op(op.id().into()),
            data_words: 0,
            address_words: 0,
            descriptor_words: 0,
            is_awaited: is_volatile,
            has_open_address: plan.has(ImageFlags::RETIRED)
                && self.target.generation() < Generation::Gfx10,
            keeps_dmask: has_no_result
                || is_volatile
                || self.flags.contains(ir::Flags::KEEPS_CHANNELS),
            effects,
        }
    }

    fn image_modifiers(&self, plan: ImagePlan) -> Modifiers {
        let (generation, has_sampler_bits) =
            (self.target.generation(), plan.has_sampler_bits(self.target));
        let pass =
            |own, flag, exists: bool| if exists & plan.has(own) { flag } else { Flags::empty() };
        let flags = pass(ImageFlags::A16, Flags::A16, true)
            | pass(ImageFlags::D16, Flags::D16, true)
            | pass(ImageFlags::TFE, Flags::TFE, true)
            | pass(ImageFlags::LWE, Flags::LWE, has_sampler_bits)
            | pass(ImageFlags::UNORM, Flags::UNORM, has_sampler_bits && !plan.op.is_ray())
            | pass(ImageFlags::DA, Flags::DA, generation < Generation::Gfx10)
            | pass(ImageFlags::R128, Flags::R128, !plan.op.is_ray());
        let policy = if plan.op.is_atomic() {
            // Selection sets it if the result is used. The retired intrinsics always had it.
            self.named_policy(plan.cache_policy) & !cache::GLC
                | u8::from(plan.has(ImageFlags::RETIRED))
        } else {
            self.intrinsic_policy(plan.cache_policy, plan.op.writes_memory())
        };
        let dim = plan.dim.filter(|_| generation >= Generation::Gfx10).map_or(0, |dim| dim as u8);
        Modifiers::NONE.with(flags).with_dmask(plan.dmask).with_dim(dim).with_cache(policy)
    }
}
