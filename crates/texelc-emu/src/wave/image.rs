//! Image instructions: unpacks registers into the named operands that the world takes.

use super::journal::{Deed, Reached};
use super::launch::FindingKind;
use super::machine::{Machine, Stop};
use super::memory_op::Channels;
use super::state::{Wave, lanes_of, whole_quads};
use crate::float::{Float, Half};
use crate::world::{ImageAccess, ImageLane, Ray};
use smallvec::SmallVec;
use texelc_isa::image::{AddressArg, AddressSlot, Dim, ImageKind, ImageOp, Part, RayOp};
use texelc_isa::{Feature, Flags, Generation, Inst, Operand};

/// The origin and the direction, if the instruction is a ray test that rewrites them.
pub(super) fn rewritten_ray(inst: &Inst) -> impl Iterator<Item = Operand> {
    let kind = inst.image().map(|image| image.op().kind());
    let rewrites = matches!(kind, Some(ImageKind::Ray(RayOp::Dual | RayOp::Bvh8)));
    inst.addresses.iter().skip(2).take(if rewrites { 2 } else { 0 })
}

/// The vector register of each dword of an address.
struct Address(SmallVec<[usize; 16]>);

impl Address {
    /// The last operand runs on for as long as the operation needs, whatever width it shows.
    fn new(inst: &Inst, dwords: usize) -> Address {
        let each = |operand: Operand| (operand.value as usize..).take(operand.dwords.into());
        let mut registers: SmallVec<_> = inst.addresses.iter().flat_map(each).collect();
        let next = registers.last().map_or(0, |last| last + 1);
        registers.extend((next..).take(dwords.saturating_sub(registers.len())));
        registers.truncate(dwords);
        Address(registers)
    }

    /// An argument in one lane; a 16-bit one is widened as a float or as an integer.
    #[inline]
    fn read(&self, wave: &Wave, slot: &AddressSlot, is_float: bool, lane: usize) -> u32 {
        let word = wave.vgprs[self.0[usize::from(slot.dword)]][lane];
        let half = match slot.part {
            Part::Full => return word,
            Part::Low => word as u16,
            Part::High => (word >> 16) as u16,
        };
        if is_float { (Half(half).widen() as f32).to_bits() } else { half.into() }
    }
}

impl Machine<'_> {
    pub(super) fn image(&mut self, inst: &Inst) -> Result<(), Stop> {
        let op = inst.image().ok_or(Stop::Unsupported)?.op();
        let (target, mods, exec) = (self.program.target(), inst.mods, self.wave.exec());
        if exec == 0 {
            return Ok(());
        }
        let mut resource: [u32; 8] = self.wave.descriptor(inst.srcs[1]);
        if mods.has(Flags::R128) {
            resource[4..].fill(0);
        }
        let dim = match self.generation() {
            Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx8 | Generation::Gfx9 => {
                self.world.image_dim(op, &resource, mods.has(Flags::DA))
            }
            _ => Dim::ALL[usize::from(mods.dim() & 7)],
        };
        let layout = op.address_layout(dim, op.packing(mods.has(Flags::A16), &target));
        let address = Address::new(inst, layout.dwords() as usize);
        self.check_image_registers(inst, op, &address);
        if let ImageKind::Ray(ray) = op.kind() {
            return self.intersect_ray(inst, ray, layout.slots(), &address);
        }

        let mut lanes = [ImageLane::default(); 64];
        // A GPU without the extended samples has no level of detail to derive.
        let derives = op.takes_derivatives_on(&target);
        let filled = if derives { whole_quads(exec) } else { exec };
        let (mut undefined, is_float) = (0, op.has_sampler());
        for slot in layout.slots() {
            let coordinate = dim.coordinates().iter().position(|&arg| arg == slot.arg);
            let missing = self.wave.undefined[address.0[usize::from(slot.dword)]];
            undefined |= missing;
            if derives && coordinate.is_some_and(|at| at < dim.gradients()) {
                self.check_quad_sources(filled, missing);
            }
            for lane in lanes_of(if coordinate.is_some() { filled } else { exec }) {
                let word = address.read(self.wave, slot, is_float, lane);
                set_argument(&mut lanes[lane], slot.arg, coordinate, word);
            }
        }
        let access = ImageAccess {
            op,
            dim,
            resource,
            sampler: if op.has_sampler() { self.wave.descriptor(inst.srcs[2]) } else { [0; 4] },
            dmask: mods.dmask(),
            unorm: mods.has(Flags::UNORM),
            d16: mods.has(Flags::D16),
            tfe: mods.has(Flags::TFE),
            lwe: mods.has(Flags::LWE),
            first_thread: self.wave.thread(0),
        };
        let channels = Channels::new(access.d16, target.has(Feature::UnpackedD16));
        let mut count = op.channels(access.dmask) as usize;
        if op.writes_memory() {
            self.check_helper_store();
            lanes_of(exec).for_each(|lane| {
                lanes[lane].data = channels.read(self.wave, inst.srcs[3], count, lane)
            });
        }
        let watched = lanes_of(exec).find(|&lane| self.wave.journal.watches(lane));
        if let Some(lane) = watched.filter(|_| !op.has_sampler()) {
            let reached = Reached::Texel(Box::new((access, lanes[lane])));
            self.record(inst, Deed::Access(access.kind(), reached));
        }
        self.world.image(&access, exec, &mut lanes[..self.wave.size]);

        if matches!(op.kind(), ImageKind::Atomic(atomic) if atomic.compares()) {
            count = count.div_ceil(2);
        }
        let def = inst.defs[0];
        for lane in lanes_of(exec) {
            channels.write(self.wave, def, &lanes[lane].data[..count], lane);
            if access.tfe || access.lwe {
                // The hardware only ever sets bits of the status, so the code must clear it first.
                let at = channels.dwords(count);
                self.wave.set_lane(
                    def,
                    at,
                    lane,
                    self.wave.lane(def, at, lane) | lanes[lane].status,
                );
            }
        }
        self.wave.mark_written(def, exec, undefined);
        if op.is_atomic() {
            self.wave.excuse_helpers(def);
        }
        Ok(())
    }

    /// Checks the registers that the hardware counts, which may be more than the operands show.
    fn check_image_registers(&mut self, inst: &Inst, op: ImageOp, address: &Address) {
        let (mods, declared) = (inst.mods, self.program.config().vgprs);
        let data = if inst.defs[0].is_some() { inst.defs[0] } else { inst.srcs[3] };
        let status = mods.has(Flags::TFE | Flags::LWE);
        let counted =
            op.reserved_dwords(mods.dmask(), mods.has(Flags::D16), status, &self.program.target());
        let data_end = if data.is_vgpr() { data.value + counted } else { 0 };
        let end = address.0.iter().fold(data_end, |end, &register| end.max(register as u32 + 1));
        if end > declared {
            self.report(FindingKind::BeyondDeclared, || {
                format!("the hardware counts registers up to v{} here, but the object declares {declared}", end - 1)
            });
        }
    }

    fn intersect_ray(
        &mut self,
        inst: &Inst,
        op: RayOp,
        slots: &[AddressSlot],
        address: &Address,
    ) -> Result<(), Stop> {
        use AddressArg::*;
        let (exec, def, descriptor) =
            (self.wave.exec(), inst.defs[0], self.wave.descriptor(inst.srcs[1]));
        for lane in lanes_of(exec) {
            let word = |arg| {
                let slot = slots.iter().find(|slot| slot.arg == arg);
                slot.map_or(0, |slot| address.read(self.wave, slot, true, lane))
            };
            let vector = |args: [AddressArg; 3]| args.map(|arg| f32::from_bits(word(arg)));
            let ray = Ray {
                node: u64::from(word(Node)) | u64::from(word(NodeHigh)) << 32,
                extent: f32::from_bits(word(Extent)),
                origin: vector([OriginX, OriginY, OriginZ]),
                direction: vector([DirX, DirY, DirZ]),
                inverse_direction: vector([InvDirX, InvDirY, InvDirZ]),
            };
            if matches!(op, RayOp::Bvh | RayOp::Bvh64) {
                let words = self.world.intersect_ray(descriptor, &ray);
                Channels::Words.write(self.wave, def, &words, lane);
                continue;
            }
            let (mask, offsets) = (word(InstanceMask) as u8, [NodeOffset0, NodeOffset1].map(word));
            let words = self.world.intersect_wide_ray(descriptor, &ray, mask, offsets);
            let words = words.ok_or(Stop::Unsupported)?;
            Channels::Words.write(self.wave, def, &words[..10], lane);
            for (operand, vector) in rewritten_ray(inst).zip(words[10..].chunks(3)) {
                Channels::Words.write(self.wave, operand, vector, lane);
            }
        }
        self.wave.mark_written(def, exec, 0);
        Ok(())
    }
}

#[inline]
fn set_argument(lane: &mut ImageLane, arg: AddressArg, coordinate: Option<usize>, word: u32) {
    use AddressArg::*;
    let value = f32::from_bits(word);
    match (coordinate, arg) {
        (Some(at), _) => lane.coords[at] = word,
        (_, Offset) => lane.offset = word,
        (_, Bias) => lane.bias = value,
        (_, Compare) => lane.compare = value,
        (_, DsDh) => lane.gradients[0][0] = value,
        (_, DtDh) => lane.gradients[0][1] = value,
        (_, DrDh) => lane.gradients[0][2] = value,
        (_, DsDv) => lane.gradients[1][0] = value,
        (_, DtDv) => lane.gradients[1][1] = value,
        (_, DrDv) => lane.gradients[1][2] = value,
        _ => lane.level = word,
    }
}
