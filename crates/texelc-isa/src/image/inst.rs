//! An [`Inst`] seen as an image instruction.

use super::{AddressLayout, AddressSlot, Dim, ImageKind, ImageMods, ImageOp};
use crate::{Flags, Generation, Inst, Opcode, Operand, Target};

/// Positions in [`Inst::srcs`].
pub(super) const RESOURCE: usize = 1;
pub(super) const SAMPLER: usize = 2;
pub(super) const DATA: usize = 3;

impl Inst {
    /// The view of an image instruction; `None` for any other.
    ///
    /// ```
    /// use texelc_isa::{Operand, Target, image::AddressArg};
    ///
    /// let target = Target::from_name("gfx1030")?;
    /// let text = "image_sample_l v[0:3], [v9, v4, v7], s[0:7], s[8:11] dmask:0xf dim:2D";
    /// let inst = texelc_isa::parse(text, target)?;
    /// let image = inst.image().unwrap();
    /// let lod = image.address_layout(&target).find(AddressArg::Lod).unwrap();
    /// assert_eq!(image.register(lod), Some(Operand::vgpr(7)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn image(&self) -> Option<ImageInst<'_>> {
        let id =
            u8::try_from(self.mods.image_op()).ok().filter(|_| self.opcode == Opcode::image)?;
        Some(ImageInst { inst: self, op: ImageOp::from_id(id)? })
    }
}

/// An image instruction's operands by name.
#[derive(Clone, Copy, Debug)]
pub struct ImageInst<'a> {
    pub(super) inst: &'a Inst,
    pub(super) op: ImageOp,
}

impl ImageInst<'_> {
    /// The operation.
    pub fn op(&self) -> ImageOp {
        self.op
    }

    /// The registers that are stored, or else those that are loaded.
    pub fn data(&self) -> Operand {
        if self.op.writes_memory() { self.inst.srcs[DATA] } else { self.inst.defs[0] }
    }

    /// The image descriptor.
    pub fn resource(&self) -> Operand {
        self.inst.srcs[RESOURCE]
    }

    /// The sampler descriptor, or [`Operand::NONE`].
    pub fn sampler(&self) -> Operand {
        self.inst.srcs[SAMPLER]
    }

    /// The dimension. Up to GFX9 only the descriptor knows it, and a ray has none.
    pub fn dim(&self, target: &Target) -> Option<Dim> {
        let encoded = target.generation() >= Generation::Gfx10 && !self.op.is_ray();
        encoded.then(|| Dim::ALL[usize::from(self.inst.mods.dim() & 7)])
    }

    /// The address's layout. Where [`ImageInst::dim`] is unknown, it is that of the smallest
    /// dimension that the operation and the `da` bit allow.
    pub fn address_layout(&self, target: &Target) -> AddressLayout {
        let smallest = || match (self.op.kind(), self.has(Flags::DA)) {
            (ImageKind::Gather4, false) => Dim::D2,
            (ImageKind::Gather4, true) => Dim::D2Array,
            (_, false) => Dim::D1,
            (_, true) => Dim::D1Array,
        };
        let dim = self.dim(target).unwrap_or_else(smallest);
        self.op.address_layout(dim, self.op.packing(self.has(Flags::A16), target))
    }

    /// The register that holds an argument; `None` if the address operands end before it.
    pub fn register(&self, slot: AddressSlot) -> Option<Operand> {
        let mut registers = self
            .inst
            .addresses
            .iter()
            .flat_map(|tuple| tuple.value..tuple.value + u32::from(tuple.dwords));
        registers.nth(slot.dword.into()).map(Operand::vgpr)
    }

    pub(super) fn has(&self, flags: Flags) -> bool {
        self.inst.mods.has(flags)
    }

    /// The data's width in assembly, where LWE alone adds no register.
    pub(super) fn written_width(&self, target: &Target) -> u8 {
        self.op.data_dwords(
            self.inst.mods.dmask(),
            self.has(Flags::D16),
            self.has(Flags::TFE),
            target,
        ) as u8
    }

    /// The width that the hardware uses for data that starts at `first`. An LWE status that would
    /// lie past the last register is left out, because assembly allows that.
    pub(super) fn true_width(&self, first: u32, target: &Target) -> u8 {
        let width = self.op.data_dwords(
            self.inst.mods.dmask(),
            self.has(Flags::D16),
            self.has_status(),
            target,
        );
        if first.saturating_add(width) > 256 { self.written_width(target) } else { width as u8 }
    }

    /// Whether the data operand has the width of assembly, of the hardware, or that a compiler
    /// must set aside.
    pub(super) fn has_sound_width(&self, target: &Target) -> bool {
        let reserved = self.op.reserved_dwords(
            self.inst.mods.dmask(),
            self.has(Flags::D16),
            self.has_status(),
            target,
        );
        let width = if self.op.has(ImageMods::NO_RETURN) { 0 } else { self.data().dwords };
        [self.written_width(target), self.true_width(0, target), reserved as u8].contains(&width)
    }

    /// Whether a status dword follows the data.
    pub fn has_status(&self) -> bool {
        self.has(Flags::TFE) || self.has(Flags::LWE) && !self.op.writes_memory()
    }
}

/// Puts the data registers where the operation reads them, writes them, or both.
pub(super) fn set_data(inst: &mut Inst, op: ImageOp, data: Operand) {
    if !op.writes_memory() {
        inst.defs[0] = data;
        return;
    }
    inst.srcs[DATA] = data;
    if let ImageKind::Atomic(atomic) = op.kind()
        && inst.mods.cache() & crate::cache::GLC != 0
    {
        let halved = atomic.compares() && !inst.mods.has(Flags::TFE);
        inst.defs[0] =
            Operand { dwords: if halved { data.dwords.div_ceil(2) } else { data.dwords }, ..data };
    }
}
