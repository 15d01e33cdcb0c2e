//! Image instructions: the dmask narrowed to the channels in use, and the address in registers.

use super::descriptors::Descriptors;
use super::operands::joined;
use super::{Operands, Selector};
use crate::image_plan::{address_groups, has_ray_operands};
use crate::machine::{InstFlags, Operand, OperandFlags, Register};
use crate::scalar::{Image, Value};
use texelc_isa::image::{ImageKind, RayOp};
use texelc_isa::{Feature, Flags, Opcode, cache};

impl Selector<'_> {
    #[inline(never)]
    pub(super) fn image(&mut self, value: Value, mut image: Image) {
        let node = &self.graph[value];
        let [data, address, resource, sampler] = image.split(self.graph.args(value));
        let (mut defs, mut sources) = (Operands::new(), Operands::new());
        let mut flags = self.push_address(&mut sources, &image, address);
        self.out.resources.has_open_addresses |= image.has_open_address;
        let mut descriptors = Descriptors::default();
        self.push_descriptor(&mut sources, resource, &mut descriptors);
        self.push_descriptor(&mut sources, sampler, &mut descriptors);

        if image.op.writes_memory() {
            let returns = image.op.is_atomic()
                && (node.used_parts != 0 || image.modifiers.cache() & cache::GLC != 0);
            if returns {
                image.modifiers = image.modifiers.with_cache(image.modifiers.cache() | cache::GLC);
                self.push_tied(&mut sources, data);
                self.push_new(&mut defs, data.len() as u32, false);
            } else {
                self.push_vgprs(&mut sources, data);
            }
            flags |= self.without_helpers(&mut sources);
            self.define_all(value, &defs);
        } else {
            self.image_results(value, &mut image, &mut defs, &mut sources);
            flags |= self.replay_flags();
            if matches!(image.op.kind(), ImageKind::Ray(RayOp::Dual | RayOp::Bvh8)) {
                self.update_ray(&mut defs, &mut sources);
                flags.remove(InstFlags::EARLY_CLOBBER);
            }
        }
        let flags = self.waterfall(&mut defs, &mut sources, &descriptors, flags);
        let inst = self.emit(Opcode::image, &defs, &sources);
        inst.flags |= flags;
        inst.flags.set(InstFlags::AWAITED, image.is_awaited);
        (inst.modifiers, inst.effects) = (image.modifiers, image.effects);
    }

    fn push_address(
        &mut self,
        sources: &mut Operands,
        image: &Image,
        mut address: &[Value],
    ) -> InstFlags {
        let (a16, threshold) = (image.modifiers.has(Flags::A16), self.abi.settings.nsa_threshold);
        let groups = address_groups(image.op, a16, address.len(), self.target, threshold);
        for &size in &groups {
            let group;
            (group, address) = address.split_at(size.into());
            self.push_vgprs(sources, group);
        }
        // A ray's operands stay apart even where they are neighbours.
        let may_join = groups.len() > 1 && !has_ray_operands(image.op, self.target);
        if may_join { InstFlags::SCATTERED } else { InstFlags::empty() }
    }

    /// Defines the registers that a load or a sample writes, and pushes its data slot.
    fn image_results(
        &mut self,
        value: Value,
        image: &mut Image,
        defs: &mut Operands,
        sources: &mut Operands,
    ) {
        let (op, dmask) = (image.op, image.modifiers.dmask());
        let (d16, status) =
            (image.modifiers.has(Flags::D16), image.modifiers.has(Flags::TFE | Flags::LWE));
        let words = op.data_dwords(dmask, d16, status, &self.target);
        let mut kept = crate::scalar::low_bits(words);
        if !d16 && !op.gathers() && !op.is_ray() && !image.keeps_dmask {
            let channels = (0..4).filter(|channel| dmask >> channel & 1 != 0);
            let status_bit = u32::from(status) << (words - 1);
            let used = self.graph[value].used_parts & kept & !status_bit;
            let narrowed = channels.enumerate().filter(|&(part, _)| used >> part & 1 != 0);
            image.modifiers = image
                .modifiers
                .with_dmask(narrowed.map(|(_, channel)| 1 << channel).sum::<u8>().max(1));
            kept = used.max(1) | status_bit;
        }
        let reserved = op.reserved_dwords(image.modifiers.dmask(), d16, status, &self.target);
        self.push_new(defs, reserved, false);
        let first = self.define_tuple(value, words);
        for (part, def) in (0..words as usize).filter(|part| kept >> part & 1 != 0).zip(&*defs) {
            self.state.parts[first + part] = Operand::new(def.kind, def.value);
        }
        if status {
            self.push_status_zeros(sources, reserved, kept.count_ones() - 1);
        } else {
            sources.push(Operand::ABSENT);
        }
    }

    /// These rays overwrite their origin and direction, which follow four other address words. Only
    /// one slot can be tied, so both are pinned instead.
    fn update_ray(&mut self, defs: &mut Operands, sources: &mut Operands) {
        for (index, source) in (0..6).zip(&mut sources[4..]) {
            let (register, updated) = (Register::vgpr(index), self.new_vgpr());
            let flags = source.flags;
            let word = if source.temp().is_some() {
                *source
            } else {
                self.fresh_vgpr(Operand::constant(0))
            };
            *source = word.with(flags).pinned(register);
            defs.push(updated.with(flags).pinned(register));
            self.state.parts.push(updated);
        }
    }

    /// A load that fails leaves its registers as they were, so they start as zeros.
    pub(super) fn push_status_zeros(&mut self, sources: &mut Operands, count: u32, status: u32) {
        for index in 0..count {
            let word = match index == status || self.target.has(Feature::PrtStrictNull) {
                true => self.fresh_vgpr(Operand::constant(0)),
                false => Operand::UNDEFINED,
            };
            sources.push(if index == 0 {
                word.with(OperandFlags::TIED)
            } else {
                joined(word, true)
            });
        }
    }
}
