//! Image instructions, in the cheapest form that gives exactly the same result.

use super::cache::VOLATILE;
use super::{Lowerer, Words};
use crate::generic::{self, ImageFlags, Inst};
use crate::machine::Effects;
use crate::scalar::{Image, Kind, Marks, Op, Value};
use crate::{Error, OptLevel, Result};
use texelc_isa::Opcode::{v_and_b32, v_cvt_f32_f16};
use texelc_isa::image::{Dim, ImageKind, ImageMods, ImageUse, Packing, Part};
use texelc_isa::{Feature, Flags, Generation, Modifiers, cache};

impl Lowerer<'_> {
    pub(super) fn image(&mut self, inst: &Inst, index: u32) -> Result<()> {
        let (mut image, operands) = self.function.image(index, inst);
        let is_retired = image.flags.contains(ImageFlags::RETIRED);
        if image.op.gathers() && !image.dmask.is_power_of_two() && !is_retired {
            return Err(Error::new(format!(
                "a gather reads one channel, but dmask is {:#x}",
                image.dmask
            ))
            .with_remedy("pass 1, 2, 4 or 8"));
        }
        let (mut args, mut address) = (Words::new(), Words::new());
        operands.address.iter().for_each(|&part| self.push_words(&mut address, part));
        if image.flags.contains(ImageFlags::RETIRED) {
            self.fit_padded_address(image, &mut address);
        } else if self.options.opt_level > OptLevel::O0 {
            self.drop_zero_level(&mut image, &mut address);
            self.narrow_address(&mut image, &mut address);
        }
        operands.data.into_iter().for_each(|data| self.push_words(&mut args, data));
        let data_words = args.len() as u8;
        args.extend_from_slice(&address);
        [operands.resource]
            .into_iter()
            .chain(operands.sampler)
            .for_each(|descriptor| self.push_words(&mut args, descriptor));

        // A sample without a result still writes its registers, so it gets some.
        let has_no_result = image.op.has(ImageMods::NO_RETURN);
        let mut op = image.op.without(ImageMods::NO_RETURN).unwrap_or(image.op);
        if image.flags.contains(ImageFlags::G16) && self.target.has(Feature::G16) {
            op = op.with_g16().unwrap_or(op);
        }
        let is_query = matches!(op.kind(), ImageKind::GetLod | ImageKind::GetResInfo);
        let is_volatile = image.cache_policy & VOLATILE != 0 && !is_query && !op.is_atomic();
        let is_invariant = self.flags.contains(texelc_ir::Flags::INVARIANT) || is_query;
        let effects = match op.kind() {
            _ if is_volatile => Effects::READS_MEMORY | Effects::WRITES_MEMORY,
            ImageKind::Store => Effects::WRITES_MEMORY,
            _ if op.is_atomic() || has_no_result => Effects::READS_MEMORY | Effects::WRITES_MEMORY,
            _ if is_invariant => Effects::empty(),
            _ => Effects::READS_MEMORY,
        };
        let record = Image {
            op,
            modifiers: self.image_modifiers(image).with_image_op(op.id().into()),
            data_words,
            address_words: address.len() as u8,
            descriptor_words: self.word_count(operands.resource) as u8,
            is_awaited: is_volatile,
            has_open_address: image.flags.contains(ImageFlags::RETIRED)
                && self.target.generation() < Generation::Gfx10,
            keeps_dmask: has_no_result
                || is_volatile
                || self.flags.contains(texelc_ir::Flags::KEEPS_CHANNELS),
            effects,
        };
        let node = self.b.unique(Op::Image, Kind::Tuple, self.b.graph.images.len() as u32, &args);
        self.b.graph.images.push(record);
        if effects.contains(Effects::WRITES_MEMORY) {
            self.b.graph[node].marks |= Marks::ROOT;
        }
        if op.takes_derivatives() {
            self.needs_whole_quads(node);
        }
        let (mut parts, words) =
            (Words::new(), inst.defs().map(|def| self.word_count(def)).sum::<usize>());
        let drops_lwe = image.flags.contains(ImageFlags::LWE) && !record.modifiers.has(Flags::LWE);
        if drops_lwe {
            let cause = format!("{} has no LWE for {op:?}, so it is ignored", self.target.gpu());
            let remedy =
                "clear bit 1 of texfailctrl; only sampler operations report a clamped level";
            self.warnings.push(Error::at(inst.offset, cause).with_remedy(remedy));
        }
        // With LWE alone there is then no status register, and the status is 0.
        let lacks_status =
            drops_lwe && !image.flags.contains(ImageFlags::TFE) && !op.writes_memory();
        self.push_parts(&mut parts, node, (words as u32).saturating_sub(lacks_status.into()));
        parts.resize(words, Value::ZERO);
        let mut rest = &parts[..];
        for def in inst.defs() {
            let own;
            (own, rest) = rest.split_at(self.word_count(def));
            self.define(def, own);
        }
        Ok(())
    }

    /// The hardware reads what the operation needs, however long the caller made the address. From
    /// GFX10 on the instruction states that length.
    fn fit_padded_address(&self, image: generic::Image, address: &mut Words) {
        let needed = |dim| image.op.address_layout(dim, Packing::default()).dwords() as usize;
        let length = match image.dim.filter(|_| self.target.generation() >= Generation::Gfx10) {
            Some(dim) => needed(dim),
            None => needed(Dim::D1).max(address.len()),
        };
        address.resize(length, Value::UNDEFINED);
    }

    /// A level of 0 needs no register.
    fn drop_zero_level(&mut self, image: &mut generic::Image, address: &mut Words) {
        let (Some(op), Some(dim)) = (image.op.at_level_zero(), image.dim) else { return };
        let packing = Packing::new(
            image.flags.contains(ImageFlags::A16),
            image.flags.contains(ImageFlags::G16),
        );
        let Some(&level) = image.op.address_layout(dim, packing).slots().last() else { return };
        let word = address[usize::from(level.dword)];
        let value = match level.part {
            Part::Full => word,
            Part::Low => self.b.low_half(word),
            Part::High => self.b.high_half(word),
        };
        if value != Value::ZERO || !op.exists_on(&self.target) {
            return;
        }
        image.op = op;
        address.pop();
        if level.part == Part::High {
            address.push(self.b.low_half(word));
        }
    }

    /// Coordinates that were all widened from 16 bits go as they were, two to a register.
    fn narrow_address(&mut self, image: &mut generic::Image, address: &mut Words) -> Option<()> {
        let op = image.op;
        let is_plain = !op.has(ImageMods::GRADIENTS)
            && !op.has(ImageMods::BIAS)
            && !image.flags.contains(ImageFlags::A16);
        image.dim.filter(|_| {
            is_plain && op.check(ImageUse::new(true, false, false, 0), &self.target).is_ok()
        })?;
        let extras =
            usize::from(op.has(ImageMods::OFFSET)) + usize::from(op.has(ImageMods::COMPARE));
        let graph = &*self.b.graph;
        let half_of = |&word: &Value| match op.has_sampler() {
            true => graph
                .plain(word, v_cvt_f32_f16)
                .map(|[half]| half)
                .filter(|_| self.info.float_mode.f16_f64.input),
            false => graph
                .plain(word, v_and_b32)
                .filter(|&[_, mask]| graph.constant(mask) == Some(0xffff))
                .map(|[half, _]| half),
        };
        let halves: Words = address[extras..].iter().map(half_of).collect::<Option<_>>()?;
        address.truncate(extras);
        address.extend(
            halves
                .chunks(2)
                .map(|pair| self.b.pack(pair[0], pair.get(1).copied().unwrap_or(Value::UNDEFINED))),
        );
        image.flags |= ImageFlags::A16;
        Some(())
    }

    fn image_modifiers(&self, image: generic::Image) -> Modifiers {
        let generation = self.target.generation();
        let is_encoded = generation < Generation::Gfx12 || image.op.uses_sampler_unit();
        let bits = [
            (ImageFlags::A16, Flags::A16, true),
            (ImageFlags::D16, Flags::D16, true),
            (ImageFlags::TFE, Flags::TFE, true),
            (ImageFlags::LWE, Flags::LWE, is_encoded),
            (ImageFlags::UNORM, Flags::UNORM, is_encoded && !image.op.is_ray()),
            (ImageFlags::DA, Flags::DA, generation < Generation::Gfx10),
            (ImageFlags::R128, Flags::R128, !image.op.is_ray()),
        ];
        let set =
            bits.into_iter().filter(|&(flag, _, exists)| exists && image.flags.contains(flag));
        let policy = if image.op.is_atomic() {
            // Selection sets it if the result is used. The retired intrinsics always had it.
            self.named_policy(image.cache_policy) & !cache::GLC
                | u8::from(image.flags.contains(ImageFlags::RETIRED))
        } else {
            self.intrinsic_policy(image.cache_policy, image.op.writes_memory())
        };
        let dim = image.dim.filter(|_| generation >= Generation::Gfx10).map_or(0, |dim| dim as u8);
        Modifiers::NONE
            .with(set.map(|(_, flag, _)| flag).collect())
            .with_dmask(image.dmask)
            .with_dim(dim)
            .with_cache(policy)
    }
}
