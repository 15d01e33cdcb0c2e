//! An image operation, and the ways to find one.

use std::fmt;

use super::Dim;
use super::table::{NO, ROW_OF_OPCODE, ROWS, Row};
use crate::{Feature, Generation, Target};

/// What an image operation does, apart from its modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageKind {
    /// Reads a texel. With [`ImageMods::MSAA`], GFX10's `image_msaa_load`.
    Load,
    /// Reads one channel of four samples (GFX11 and later).
    MsaaLoad,
    /// Writes a texel.
    Store,
    /// Changes a texel atomically.
    Atomic(AtomicOp),
    /// Filters texels.
    Sample,
    /// Reads one channel of the four texels that a filter would.
    Gather4,
    /// Reports the level of detail that a sample would use.
    GetLod,
    /// Reports the image's size.
    GetResInfo,
    /// Tests a ray against a node of a bounding-volume hierarchy.
    Ray(RayOp),
}

/// The change that an image atomic makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum AtomicOp {
    Swap,
    CmpSwap,
    Add,
    Sub,
    ReverseSub,
    SMin,
    UMin,
    SMax,
    UMax,
    And,
    Or,
    Xor,
    Inc,
    Dec,
    FCmpSwap,
    FMin,
    FMax,
    FAdd,
    PackedAddF16,
    PackedAddBf16,
}

impl AtomicOp {
    /// Whether the data is a new value followed by a value to compare with.
    pub const fn compares(self) -> bool {
        matches!(self, AtomicOp::CmpSwap | AtomicOp::FCmpSwap)
    }
}

/// The node that a ray is tested against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RayOp {
    /// A four-wide node at a 32-bit pointer.
    Bvh,
    /// A four-wide node at a 64-bit pointer.
    Bvh64,
    /// Two four-wide nodes. Also rewrites the origin and direction registers.
    Dual,
    /// An eight-wide node. Also rewrites the origin and direction registers.
    Bvh8,
}

bitflags::bitflags! {
    /// The modifiers in an operation's name.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct ImageMods: u16 {
        /// `c`: compares with a depth.
        const COMPARE = 1;
        /// `b`: adds a bias to the level of detail.
        const BIAS = 1 << 1;
        /// `l`: takes the level of detail.
        const LOD = 1 << 2;
        /// `lz`: uses level 0.
        const LOD_ZERO = 1 << 3;
        /// `d` or `cd`: takes gradients.
        const GRADIENTS = 1 << 4;
        /// `cd`: the gradients are per quad.
        const COARSE = 1 << 5;
        /// `cl`: clamps the level of detail.
        const CLAMP = 1 << 6;
        /// `o`: takes texel offsets.
        const OFFSET = 1 << 7;
        /// `g16`: the gradients are 16-bit.
        const G16 = 1 << 8;
        /// `mip`: takes a mip level.
        const MIP = 1 << 9;
        /// `pck`: moves bits without converting the format.
        const PACKED = 1 << 10;
        /// `sgn`: sign-extends packed data.
        const SIGNED = 1 << 11;
        /// `msaa`: only for multisampled images.
        const MSAA = 1 << 12;
        /// `gather4h`: gathers along a row.
        const HORIZONTAL = 1 << 13;
        /// `nortn`: a sample that only warms the cache.
        const NO_RETURN = 1 << 14;
    }
}

/// One row of the image table, such as `sample_c_lz_o`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ImageOp(u8);

/// Every sample has a twin that returns nothing; this bit of the id picks it.
const NO_RETURN_BIT: u8 = 0x80;
const _: () = assert!(ROWS.len() <= NO_RETURN_BIT as usize);

static TABLE: &[Row] = ROWS;

impl ImageOp {
    /// `image_load`.
    pub const LOAD: ImageOp = ImageOp(0);

    /// Every operation that has an opcode of its own: all but the no-return samples.
    pub fn all() -> impl Iterator<Item = ImageOp> + Clone {
        (0..TABLE.len() as u8).map(ImageOp)
    }

    /// The operation of this kind with exactly these modifiers. Float minimum and maximum give
    /// the forms of GFX6, GFX7 and GFX10.
    pub fn find(kind: ImageKind, mods: ImageMods) -> Option<ImageOp> {
        let wanted = mods.difference(ImageMods::NO_RETURN);
        let op = ImageOp::all().find(|op| op.row().mods == wanted && op.kind() == kind)?;
        if mods.contains(ImageMods::NO_RETURN) { op.without_result() } else { Some(op) }
    }

    /// Reads a name such as `llvm.amdgcn.image.sample.c.2d.v4f32.f32`; type suffixes are ignored.
    ///
    /// The dimension is `None` for the ray-tracing intrinsics, which have none.
    /// `bvh.intersect.ray.i64` gives [`RayOp::Bvh64`].
    pub fn from_intrinsic(name: &str) -> Option<(ImageOp, Option<Dim>)> {
        let name = name.strip_prefix("llvm.amdgcn.image.")?;
        let mut end = 0;
        for word in name.split('.') {
            let after = &name[end + word.len()..];
            let next_is = |next| after.split('.').nth(1) == Some(next);
            if word == "ray" {
                let op = ImageOp::from_dotted(&name[..end + word.len()])?;
                return match op.kind() {
                    ImageKind::Ray(RayOp::Bvh64) => None,
                    ImageKind::Ray(RayOp::Bvh) if next_is("i64") => {
                        Some((ImageOp::find(ImageKind::Ray(RayOp::Bvh64), op.mods())?, None))
                    }
                    _ => Some((op, None)),
                };
            }
            if let Some(dim) = Dim::from_name(word) {
                let op = ImageOp::from_dotted(&name[..end.checked_sub(1)?])?;
                let op = if next_is("nortn") { op.without_result()? } else { op };
                return (op.has_intrinsic() && op.takes_dim(dim)).then_some((op, Some(dim)));
            }
            end += word.len() + 1;
        }
        None
    }

    /// Finds an operation by the words of its intrinsic, such as `sample.c.lz` or `getlod`.
    #[doc(hidden)]
    pub fn from_dotted(words: &str) -> Option<ImageOp> {
        let same = |(known, given): (u8, u8)| given == if known == b'_' { b'.' } else { known };
        ImageOp::all().find(|op| {
            let known = op.row().intrinsic;
            known.len() == words.len() && known.bytes().zip(words.bytes()).all(same)
        })
    }

    /// The intrinsic's name without type suffixes. Modifiers that only assembly has are left out.
    pub fn intrinsic_name(self, dim: Dim) -> String {
        let words =
            self.row().intrinsic.trim_end_matches("_g16").replace("bvh64", "bvh").replace('_', ".");
        match self.kind() {
            ImageKind::Ray(_) => format!("llvm.amdgcn.image.{words}"),
            _ if self.has(ImageMods::NO_RETURN) => {
                format!("llvm.amdgcn.image.{words}.{}.nortn", dim.name())
            }
            _ => format!("llvm.amdgcn.image.{words}.{}", dim.name()),
        }
    }

    /// Whether LLVM IR can name this operation.
    pub fn has_intrinsic(self) -> bool {
        !self.mods().intersects(ImageMods::PACKED | ImageMods::G16 | ImageMods::HORIZONTAL)
            && !matches!(self.kind(), ImageKind::Atomic(AtomicOp::ReverseSub | AtomicOp::FCmpSwap))
    }

    /// Whether this operation has an intrinsic for `dim`.
    pub fn takes_dim(self, dim: Dim) -> bool {
        match self.kind() {
            ImageKind::Gather4 => matches!(dim, Dim::D2 | Dim::Cube | Dim::D2Array),
            ImageKind::Ray(_) => false,
            _ if self.has(ImageMods::MSAA) => dim.is_msaa(),
            _ if self.has_sampler() || self.has(ImageMods::MIP) => !dim.is_msaa(),
            _ => true,
        }
    }

    /// Finds an operation by a mnemonic or an alias, preferring one that `generation` has.
    pub fn from_mnemonic(mnemonic: &str, generation: Generation) -> Option<ImageOp> {
        let gfx12 = generation >= Generation::Gfx12;
        let mnemonic = match mnemonic {
            "image_atomic_fmin" | "image_atomic_min_num_flt" if gfx12 => "image_atomic_min_flt",
            "image_atomic_fmax" | "image_atomic_max_num_flt" if gfx12 => "image_atomic_max_flt",
            other => other,
        };
        let mut named = ImageOp::all().filter(|op| {
            op.row().mnemonic == mnemonic || gfx12 && op.row().gfx12_mnemonic == mnemonic
        });
        let first = named.next()?;
        Some(if first.opcode(generation).is_some() { first } else { named.next().unwrap_or(first) })
    }

    /// The operation that `opcode` stands for.
    pub fn from_opcode(opcode: u8, generation: Generation) -> Option<ImageOp> {
        let row = ROW_OF_OPCODE[column(generation)][usize::from(opcode)];
        (row != NO).then_some(ImageOp(row))
    }

    /// The opcode, where the generation has the operation.
    pub fn opcode(self, generation: Generation) -> Option<u8> {
        let opcode = self.row().opcodes[column(generation)];
        (opcode != NO && (generation >= Generation::Gfx10 || self.0 & NO_RETURN_BIT == 0))
            .then_some(opcode)
    }

    /// The mnemonic, such as `image_sample_lz`.
    pub fn mnemonic(self, generation: Generation) -> &'static str {
        if generation >= Generation::Gfx12 {
            self.row().gfx12_mnemonic
        } else {
            self.row().mnemonic
        }
    }

    /// What the operation does.
    #[inline]
    pub fn kind(self) -> ImageKind {
        self.row().kind
    }

    /// Its modifiers.
    #[inline]
    pub fn mods(self) -> ImageMods {
        let mut mods = self.row().mods;
        mods.set(ImageMods::NO_RETURN, self.0 & NO_RETURN_BIT != 0);
        mods
    }

    /// Whether it has all of `mods`.
    #[inline]
    pub fn has(self, mods: ImageMods) -> bool {
        self.mods().contains(mods)
    }

    /// Whether it takes a sampler, and so float coordinates.
    #[inline]
    pub fn has_sampler(self) -> bool {
        matches!(self.kind(), ImageKind::Sample | ImageKind::Gather4 | ImageKind::GetLod)
    }

    /// Whether it counts as a sampler operation: for wait counters, and for GFX12's encoding.
    pub fn uses_sampler_unit(self) -> bool {
        self.has_sampler() || self.has(ImageMods::MSAA)
    }

    /// Whether it differentiates its coordinates across a quad, and so needs whole-quad mode.
    pub fn takes_derivatives(self) -> bool {
        self.has_sampler()
            && !self.mods().intersects(ImageMods::LOD | ImageMods::LOD_ZERO | ImageMods::GRADIENTS)
    }

    /// Whether it is an atomic.
    pub fn is_atomic(self) -> bool {
        matches!(self.kind(), ImageKind::Atomic(_))
    }

    /// Whether it is a ray-tracing operation.
    pub fn is_ray(self) -> bool {
        matches!(self.kind(), ImageKind::Ray(_))
    }

    /// Whether it reads its data registers and writes memory: a store or an atomic.
    pub fn writes_memory(self) -> bool {
        self.kind() == ImageKind::Store || self.is_atomic()
    }

    /// Whether it returns four values of the one channel that dmask picks.
    pub fn gathers(self) -> bool {
        matches!(self.kind(), ImageKind::Gather4 | ImageKind::MsaaLoad)
    }

    /// Whether its data can be 16-bit.
    pub fn takes_d16(self) -> bool {
        use ImageKind::*;
        matches!(self.kind(), Load | MsaaLoad | Store | Sample | Gather4)
            && !self.has(ImageMods::PACKED)
    }

    /// The same operation at level 0: `l` becomes `lz`, and `mip` goes.
    pub fn at_level_zero(self) -> Option<ImageOp> {
        let mods = self.mods();
        if mods.contains(ImageMods::LOD) {
            ImageOp::find(self.kind(), (mods - ImageMods::LOD) | ImageMods::LOD_ZERO)
        } else {
            self.without(ImageMods::MIP)
        }
    }

    /// The same operation without a modifier that it has, such as a bias or an offset.
    pub fn without(self, mods: ImageMods) -> Option<ImageOp> {
        ImageOp::find(self.kind(), self.has(mods).then(|| self.mods() - mods)?)
    }

    /// The `_g16` form of an operation that takes gradients.
    pub fn with_g16(self) -> Option<ImageOp> {
        ImageOp::find(self.kind(), self.mods() | ImageMods::G16)
    }

    /// The no-return form of a sample.
    pub fn without_result(self) -> Option<ImageOp> {
        (self.kind() == ImageKind::Sample).then_some(ImageOp(self.0 | NO_RETURN_BIT))
    }

    /// Values in the data: one per dmask bit, or four for a gather. The hardware reads dmask 0 as 1.
    pub fn channels(self, dmask: u8) -> u32 {
        match self.kind() {
            _ if self.has(ImageMods::NO_RETURN) => 0,
            ImageKind::Ray(RayOp::Dual | RayOp::Bvh8) => 10,
            ImageKind::Ray(_) | ImageKind::Gather4 | ImageKind::MsaaLoad => 4,
            _ => (dmask & 0xf).count_ones().max(1),
        }
    }

    /// Registers that the hardware reads or writes as data. `status` is TFE or LWE.
    pub fn data_dwords(self, dmask: u8, d16: bool, status: bool, target: &Target) -> u32 {
        let channels = self.channels(dmask);
        let packed = d16 && !target.has(Feature::UnpackedD16);
        (if packed { channels.div_ceil(2) } else { channels }) + u32::from(status && channels > 0)
    }

    /// Registers to set aside for the data: [`ImageOp::data_dwords`], or more on the GPUs that
    /// count 16-bit data as 32-bit.
    pub fn reserved_dwords(self, dmask: u8, d16: bool, status: bool, target: &Target) -> u32 {
        let miscounted = match self.kind() {
            ImageKind::Gather4 => target.has(Feature::ImageGather4D16Bug),
            ImageKind::Store => target.has(Feature::ImageStoreD16Bug),
            _ => false,
        };
        self.data_dwords(dmask, d16 && !miscounted, status, target)
    }

    /// A number for dense storage. It may change between versions.
    #[doc(hidden)]
    pub const fn id(self) -> u8 {
        self.0
    }

    /// The inverse of [`ImageOp::id`].
    #[doc(hidden)]
    pub fn from_id(id: u8) -> Option<ImageOp> {
        let plain = id & !NO_RETURN_BIT;
        let op = (usize::from(plain) < TABLE.len()).then_some(ImageOp(plain))?;
        if id == plain { Some(op) } else { op.without_result() }
    }

    #[inline]
    fn row(self) -> &'static Row {
        &TABLE[usize::from(self.0 & !NO_RETURN_BIT)]
    }
}

fn column(generation: Generation) -> usize {
    (generation as usize).saturating_sub(1)
}

impl Default for ImageOp {
    fn default() -> ImageOp {
        ImageOp::LOAD
    }
}

impl fmt::Debug for ImageOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.row().mnemonic)?;
        f.write_str(if self.has(ImageMods::NO_RETURN) { "_nortn" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn op(name: &str) -> ImageOp {
        ImageOp::from_dotted(name).unwrap()
    }

    #[test]
    fn every_intrinsic_name_reads_back() {
        let mut names = std::collections::BTreeSet::new();
        let ops = ImageOp::all().flat_map(|op| [Some(op), op.without_result()]).flatten();
        for op in ops.filter(|op| op.has_intrinsic()) {
            for dim in Dim::ALL.into_iter().filter(|&dim| op.takes_dim(dim)) {
                let name = op.intrinsic_name(dim);
                assert_eq!(
                    ImageOp::from_intrinsic(&format!("{name}.v4f32.f32")),
                    Some((op, Some(dim)))
                );
                names.insert(name);
            }
        }
        assert_eq!(names.len(), 758, "LLVM 22 has these and three for ray tracing");
    }

    #[test]
    fn names_that_are_no_intrinsic_are_refused() {
        for name in [
            "sample.v4f32.v2f32",
            "gather4.3d",
            "load.pck.2d",
            "load.2d.nortn",
            "2d",
            "sample_l.2d",
            "",
        ] {
            assert_eq!(
                ImageOp::from_intrinsic(&format!("llvm.amdgcn.image.{name}")),
                None,
                "{name}"
            );
        }
    }

    #[test]
    fn related_rows() {
        assert_eq!(op("sample.c.l.o").at_level_zero(), Some(op("sample.c.lz.o")));
        assert_eq!(op("store.mip").at_level_zero(), Some(op("store")));
        assert_eq!(op("sample").at_level_zero(), None);
        assert_eq!(op("sample.cd.cl").with_g16(), Some(op("sample.cd.cl.g16")));
        assert!(op("gather4.b.cl.o").takes_derivatives() && !op("sample.cd").takes_derivatives());
    }

    #[test]
    fn data_width_follows_the_gpu() {
        let widths = |gpu| {
            let target = Target::from_name(gpu).unwrap();
            (
                op("gather4").data_dwords(1, true, true, &target),
                op("gather4").reserved_dwords(1, true, false, &target),
            )
        };
        assert_eq!(["tonga", "gfx900", "gfx1030"].map(widths), [(5, 4), (3, 4), (3, 2)]);
    }
}
