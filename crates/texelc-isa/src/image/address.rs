//! Which argument of an image operation lies in which half of which address register.

use super::{Dim, ImageKind, ImageMods, ImageOp, RayOp};
use crate::{Feature, Generation, Target};

/// One named value in an image instruction's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressArg {
    /// Texel offsets, six bits in each byte.
    Offset,
    /// Added to the level of detail.
    Bias,
    /// The depth to compare with.
    Compare,
    /// The horizontal gradient of s.
    DsDh,
    /// The horizontal gradient of t.
    DtDh,
    /// The horizontal gradient of r.
    DrDh,
    /// The vertical gradient of s.
    DsDv,
    /// The vertical gradient of t.
    DtDv,
    /// The vertical gradient of r.
    DrDv,
    /// The first coordinate.
    S,
    /// The second coordinate.
    T,
    /// The third coordinate.
    R,
    /// A cube's face, plus 8 times its layer.
    Face,
    /// The array layer.
    Slice,
    /// The sample of a multisampled texel.
    Fragment,
    /// The level of detail.
    Lod,
    /// The lowest level of detail.
    Clamp,
    /// The mip level.
    Mip,
    /// The node pointer, or its low half.
    Node,
    /// The high half of a 64-bit node pointer.
    NodeHigh,
    /// The ray's length.
    Extent,
    /// Which instances the ray can hit.
    InstanceMask,
    /// The ray's origin, x.
    OriginX,
    /// The ray's origin, y.
    OriginY,
    /// The ray's origin, z.
    OriginZ,
    /// The ray's direction, x.
    DirX,
    /// The ray's direction, y.
    DirY,
    /// The ray's direction, z.
    DirZ,
    /// The reciprocal of the ray's direction, x.
    InvDirX,
    /// The reciprocal of the ray's direction, y.
    InvDirY,
    /// The reciprocal of the ray's direction, z.
    InvDirZ,
    /// The offset of the first node.
    NodeOffset0,
    /// The offset of the second node.
    NodeOffset1,
}

use AddressArg::*;

const GRADIENTS: [[AddressArg; 3]; 2] = [[DsDh, DtDh, DrDh], [DsDv, DtDv, DrDv]];

impl AddressArg {
    /// A short name, such as `dsdh`.
    pub const fn name(self) -> &'static str {
        match self {
            Offset => "offset",
            Bias => "bias",
            Compare => "zcompare",
            DsDh => "dsdh",
            DtDh => "dtdh",
            DrDh => "drdh",
            DsDv => "dsdv",
            DtDv => "dtdv",
            DrDv => "drdv",
            S => "s",
            T => "t",
            R => "r",
            Face => "face",
            Slice => "slice",
            Fragment => "fragid",
            Lod => "lod",
            Clamp => "clamp",
            Mip => "mip",
            Node => "node",
            NodeHigh => "node.hi",
            Extent => "extent",
            InstanceMask => "instance_mask",
            OriginX => "origin.x",
            OriginY => "origin.y",
            OriginZ => "origin.z",
            DirX => "dir.x",
            DirY => "dir.y",
            DirZ => "dir.z",
            InvDirX => "inv_dir.x",
            InvDirY => "inv_dir.y",
            InvDirZ => "inv_dir.z",
            NodeOffset0 => "offset0",
            NodeOffset1 => "offset1",
        }
    }

    /// Whether this is one of the six gradients.
    pub const fn is_gradient(self) -> bool {
        matches!(self, DsDh | DtDh | DrDh | DsDv | DtDv | DrDv)
    }
}

/// The part of a register that holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// All 32 bits.
    Full,
    /// Bits 0 to 15.
    Low,
    /// Bits 16 to 31.
    High,
}

/// Where one argument lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct AddressSlot {
    /// The argument.
    pub arg: AddressArg,
    /// Its dword, counted from the start of the address.
    pub dword: u8,
    /// Its part of that dword.
    pub part: Part,
}

/// Which arguments are 16-bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Packing {
    /// Coordinates, bias, lod, clamp and mip; or a ray's direction and its reciprocal.
    pub a16: bool,
    /// Gradients.
    pub g16: bool,
    /// A 16-bit direction shares each dword with its reciprocal (GFX11 and later).
    pub interleaved_ray: bool,
}

impl Packing {
    /// The packing for these argument widths. For rays, use [`ImageOp::packing`].
    pub const fn new(a16: bool, g16: bool) -> Packing {
        Packing { a16, g16, interleaved_ray: false }
    }
}

/// A 3D `sample_c_d_cl_o` and the widest rays have this many arguments.
const MAX_ARGS: usize = 12;

/// An address, argument by argument. Except for rays, the order is also the intrinsic's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressLayout {
    slots: [AddressSlot; MAX_ARGS],
    len: u8,
    dwords: u8,
}

impl AddressLayout {
    /// The arguments in address order.
    pub fn slots(&self) -> &[AddressSlot] {
        &self.slots[..usize::from(self.len)]
    }

    /// The address's length in dwords.
    pub fn dwords(&self) -> u32 {
        self.dwords.into()
    }

    /// Where `arg` lies, if the operation takes it.
    pub fn find(&self, arg: AddressArg) -> Option<AddressSlot> {
        self.slots().iter().copied().find(|slot| slot.arg == arg)
    }

    /// Adds arguments that start in a new dword, two to a dword if they are `halves`.
    fn group<'a>(&mut self, args: impl IntoIterator<Item = &'a AddressArg>, halves: bool) {
        for (index, &arg) in args.into_iter().enumerate() {
            let part = match (halves, index % 2) {
                (false, _) => Part::Full,
                (true, 0) => Part::Low,
                (true, _) => Part::High,
            };
            self.dwords += u8::from(part != Part::High);
            self.slots[usize::from(self.len)] = AddressSlot { arg, dword: self.dwords - 1, part };
            self.len += 1;
        }
    }
}

impl ImageOp {
    /// The packing of this instruction on `target`, given its a16 bit.
    pub fn packing(self, a16: bool, target: &Target) -> Packing {
        Packing {
            a16,
            g16: self.has(ImageMods::G16) || a16 && !target.has(Feature::G16),
            interleaved_ray: target.generation() >= Generation::Gfx11,
        }
    }

    /// Lays out the address. Rays and `get_resinfo` ignore `dim`.
    pub fn address_layout(self, dim: Dim, packing: Packing) -> AddressLayout {
        let unused = AddressSlot { arg: S, dword: 0, part: Part::Full };
        let mut layout = AddressLayout { slots: [unused; MAX_ARGS], len: 0, dwords: 0 };
        match self.kind() {
            ImageKind::GetResInfo => layout.group(&[Mip], packing.a16),
            ImageKind::Ray(ray) => lay_out_ray(&mut layout, ray, packing),
            _ => {
                let mods = self.mods();
                let present =
                    |modifier, arg: &'static AddressArg| mods.contains(modifier).then_some(arg);
                layout.group(present(ImageMods::OFFSET, &Offset), false);
                layout.group(present(ImageMods::BIAS, &Bias), packing.a16);
                layout.group(present(ImageMods::COMPARE, &Compare), false);
                if mods.contains(ImageMods::GRADIENTS) {
                    for direction in &GRADIENTS {
                        layout.group(&direction[..dim.gradients()], packing.g16);
                    }
                }
                let level = present(ImageMods::LOD, &Lod)
                    .or(present(ImageMods::CLAMP, &Clamp))
                    .or(present(ImageMods::MIP, &Mip));
                layout.group(dim.coordinates().iter().chain(level), packing.a16);
            }
        }
        layout
    }

    /// For a ray on GFX11 and later, the dwords in each scattered address operand; else empty.
    pub fn ray_operand_dwords(self, a16: bool) -> &'static [u8] {
        match (self.kind(), a16) {
            (ImageKind::Ray(RayOp::Bvh), false) => &[1, 1, 3, 3, 3],
            (ImageKind::Ray(RayOp::Bvh), true) => &[1, 1, 3, 3],
            (ImageKind::Ray(RayOp::Bvh64), false) => &[2, 1, 3, 3, 3],
            (ImageKind::Ray(RayOp::Bvh64), true) => &[2, 1, 3, 3],
            (ImageKind::Ray(RayOp::Dual), _) => &[2, 2, 3, 3, 2],
            (ImageKind::Ray(RayOp::Bvh8), _) => &[2, 2, 3, 3, 1],
            _ => &[],
        }
    }
}

fn lay_out_ray(layout: &mut AddressLayout, ray: RayOp, packing: Packing) {
    layout.group(if ray == RayOp::Bvh { &[Node][..] } else { &[Node, NodeHigh] }, false);
    if matches!(ray, RayOp::Dual | RayOp::Bvh8) {
        layout.group(&[Extent, InstanceMask, OriginX, OriginY, OriginZ, DirX, DirY, DirZ], false);
        layout.group(&[NodeOffset0, NodeOffset1][..if ray == RayOp::Dual { 2 } else { 1 }], false);
        return;
    }
    layout.group(&[Extent, OriginX, OriginY, OriginZ], false);
    if packing.a16 && packing.interleaved_ray {
        layout.group(&[DirX, InvDirX, DirY, InvDirY, DirZ, InvDirZ], true);
    } else {
        layout.group(&[DirX, DirY, DirZ, InvDirX, InvDirY, InvDirZ], packing.a16);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picture(name: &str, dim: Dim, a16: bool, g16: bool) -> String {
        let layout =
            ImageOp::from_dotted(name).unwrap().address_layout(dim, Packing::new(a16, g16));
        let words = layout.slots().iter().map(|slot| {
            format!("{}{}", if slot.part == Part::High { '|' } else { ' ' }, slot.arg.name())
        });
        words.collect::<String>().trim().to_owned()
    }

    #[test]
    fn halves_pair_only_within_a_group() {
        assert_eq!(
            picture("sample.c.b.cl.o", Dim::D2, true, true),
            "offset bias zcompare s|t clamp"
        );
        assert_eq!(
            picture("sample.d", Dim::D3, false, true),
            "dsdh|dtdh drdh dsdv|dtdv drdv s t r"
        );
        assert_eq!(picture("load.mip", Dim::D2Array, true, false), "s|t slice|mip");
        assert_eq!(picture("getresinfo", Dim::Cube, false, false), "mip");
    }

    #[test]
    fn ray_operands_cover_the_address() {
        for op in ImageOp::all().filter(|op| op.is_ray()) {
            for a16 in [false, true] {
                let dwords = op.address_layout(Dim::D1, Packing::new(a16, false)).dwords();
                assert_eq!(u32::from(op.ray_operand_dwords(a16).iter().sum::<u8>()), dwords);
            }
        }
    }
}
