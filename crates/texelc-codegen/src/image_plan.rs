//! The image plan: how one GPU lays out an image call's address, data and result. It is a pure
//! function of the call and the target. Lowering and selection follow it, and so does the MIR
//! export, through which LLVM's legalizer tests try it.

use crate::types::{Type, leaves};
use crate::{Error, Result};
use smallvec::SmallVec;
use texelc_ir as ir;
use texelc_isa::image::{AddressArg, Dim, ImageMods, ImageOp, ImageUse, Packing, Part};
use texelc_isa::{Feature, Generation, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImagePlan {
    /// The intrinsic's operation: never a `_g16` form.
    pub op: ImageOp,
    /// `None` for a ray, and before GFX10 for a retired intrinsic.
    pub dim: Option<Dim>,
    /// For an operation that reads, 0 means that it reads nothing and is left out.
    pub dmask: u8,
    pub flags: ImageFlags,
    /// The intrinsic's operand. Before GFX12: 1 glc, 2 slc, 4 dlc. From GFX12: the temporal hint and
    /// the scope.
    pub cache_policy: u32,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ImageFlags: u16 {
        /// Coordinates, bias and level are 16-bit; or a ray's direction is.
        const A16 = 1 << 0;
        /// The operation has gradients, and they are 16-bit.
        const G16 = 1 << 1;
        const D16 = 1 << 2;
        const TFE = 1 << 3;
        const LWE = 1 << 4;
        const UNORM = 1 << 5;
        const DA = 1 << 6;
        /// The descriptor has 128 bits, or a retired call asks for the bit.
        const R128 = 1 << 7;
        /// From a retired intrinsic: the address is as the caller padded it.
        const RETIRED = 1 << 8;
    }
}

/// A word of an address argument or, if its lanes are 16-bit, one of those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub argument: u8,
    pub index: u8,
}

/// What one register of the address holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressWord {
    Whole(Piece),
    /// The low half, and the high half unless that is padding.
    Halves(Piece, Option<Piece>),
    /// A byte, zero-extended.
    Byte(Piece),
}

pub type AddressWords = SmallVec<[AddressWord; 16]>;

/// How channels lie in the data registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    Words,
    /// Two halves to a register.
    Packed,
    /// A half in the low bits of each register.
    Unpacked,
}

impl ImagePlan {
    /// Describes a call, and refuses what no GPU of the target's generation could encode.
    pub fn new(
        module: &ir::Module,
        function: &ir::Function,
        id: ir::InstId,
        intrinsic: ir::ImageIntrinsic,
        call: &ir::ImageCall,
        target: Target,
    ) -> Result<ImagePlan> {
        let (op, types) = (intrinsic.op, &module.types);
        let bits = |ty| types.bits(types.scalar(ty));
        let is_half = |value: &ir::Value| bits(module.type_of(function, *value)) == 16;
        let data = call.data.map(|data| module.type_of(function, data));
        let data_bits =
            data.or_else(|| leaves(types, function[id].ty).first().map(|leaf| leaf.0)).map(bits);
        let extras = op.mods() & (ImageMods::OFFSET | ImageMods::BIAS | ImageMods::COMPARE);
        let first_gradient = call.address.get(extras.bits().count_ones() as usize);
        let retired = intrinsic.retired;
        let is_short = types.bits(module.type_of(function, call.resource)) == 128;
        let flags = [
            (ImageFlags::A16, call.address.last().is_some_and(is_half)),
            (ImageFlags::G16, op.has(ImageMods::GRADIENTS) && first_gradient.is_some_and(is_half)),
            (ImageFlags::D16, !op.is_atomic() && data_bits == Some(16)),
            (ImageFlags::TFE, call.tfe),
            (ImageFlags::LWE, call.lwe),
            (ImageFlags::UNORM, call.unorm),
            (
                ImageFlags::DA,
                retired.map_or(intrinsic.dim.is_some_and(Dim::da), |retired| retired.da),
            ),
            (ImageFlags::R128, is_short || retired.is_some_and(|retired| retired.r128)),
            (ImageFlags::RETIRED, retired.is_some()),
        ];
        let flags = flags.into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag)).collect();
        let (dmask, cache_policy) = ((call.dmask & 0xf) as u8, call.cache_policy);
        let mut plan = ImagePlan { op, dim: intrinsic.dim, dmask, flags, cache_policy };
        if plan.dmask == 0
            && !op.writes_memory()
            && data_bits.is_some()
            && (plan.has_status() || op.gathers())
        {
            // The hardware needs a channel before it gives a status, or gathers.
            plan.dmask = 1;
        }
        plan.check_form(data_bits, target)?;
        Ok(plan)
    }

    fn check_form(self, data_bits: Option<u32>, target: Target) -> Result<()> {
        let (op, gpu) = (self.op, target.gpu());
        let (cause, remedy) = match data_bits {
            _ if self.has(ImageFlags::D16)
                && !target.has(Feature::D16)
                && op.exists_on(&target) =>
            {
                self.check_operation(target)?;
                (format!("{gpu} has no 16-bit image data"), "use 32-bit data")
            }
            _ if self.has(ImageFlags::TFE) && op.writes_memory() => (
                "a store or an atomic cannot return a status (TFE)".into(),
                "pass 0 as texfailctrl",
            ),
            Some(bits) if !op.is_atomic() && bits != 16 && bits != 32 => (
                "image data must have channels of 16 or 32 bits".into(),
                "use a vector of i32, and bitcast it",
            ),
            _ if self.dim.is_none() && !op.is_ray() && target.generation() >= Generation::Gfx10 => {
                (
                    format!("{gpu} encodes an image's dimension, and this call has none"),
                    "name it with --dim, or compile for a GPU before GFX10",
                )
            }
            _ => return Ok(()),
        };
        Err(Error::invalid(cause).with_remedy(remedy))
    }

    /// Refuses an operation, or a width of its operands, that the GPU lacks.
    pub fn check_operation(self, target: Target) -> Result<()> {
        // Old compilers gave the two queries a 16-bit form, which today's assemblers lack.
        let d16 =
            self.has(ImageFlags::D16) && (self.op.takes_d16() || !self.has(ImageFlags::RETIRED));
        let lwe = self.has(ImageFlags::LWE) && self.has_sampler_bits(target);
        let status = u32::from(self.has(ImageFlags::TFE)) | u32::from(lwe) << 1;
        let usage =
            ImageUse::new(self.has(ImageFlags::A16), self.has(ImageFlags::G16), d16, status);
        self.op.check(usage, &target).map_err(|illegal| Error::invalid(illegal.to_string()))
    }

    pub fn has(self, flags: ImageFlags) -> bool {
        self.flags.intersects(flags)
    }

    /// Whether a status word follows the data.
    pub fn has_status(self) -> bool {
        self.has(ImageFlags::TFE | ImageFlags::LWE)
    }

    /// Whether the encoding has LWE and UNORM, which GFX12 keeps for the sampler.
    pub fn has_sampler_bits(self, target: Target) -> bool {
        target.generation() < Generation::Gfx12 || self.op.uses_sampler_unit()
    }

    /// Which address argument is the bias, and the width that the hardware reads it in.
    pub fn bias(self) -> Option<(usize, u32)> {
        let bits = if self.has(ImageFlags::A16) { 16 } else { 32 };
        let is_typed = self.op.has(ImageMods::BIAS) && !self.has(ImageFlags::RETIRED);
        is_typed.then_some((self.op.has(ImageMods::OFFSET).into(), bits))
    }

    /// Whether each argument of the address is one register, as it is.
    pub fn has_plain_address(self) -> bool {
        !self.op.is_ray() && !self.has(ImageFlags::A16 | ImageFlags::G16)
    }

    /// The address's registers, given the types of its arguments once the bias has its width.
    pub fn address_words(self, arguments: &[Type], target: Target) -> AddressWords {
        let first_of = |argument: usize| Piece { argument: argument as u8, index: 0 };
        let Some(dim) = self.dim.filter(|_| {
            !self.has(ImageFlags::RETIRED) && self.has(ImageFlags::A16 | ImageFlags::G16)
        }) else {
            return match self.op.is_ray() {
                true => self.ray_words(arguments, target),
                false => (0..arguments.len()).map(first_of).map(AddressWord::Whole).collect(),
            };
        };
        let packing = Packing::new(self.has(ImageFlags::A16), self.has(ImageFlags::G16));
        let mut words = AddressWords::new();
        for (argument, (slot, &ty)) in
            self.op.address_layout(dim, packing).slots().iter().zip(arguments).enumerate()
        {
            match words.last_mut() {
                _ if ty != Type::S16 => words.push(AddressWord::Whole(first_of(argument))),
                Some(AddressWord::Halves(_, high))
                    if slot.part == Part::High && slot.arg != AddressArg::Bias =>
                {
                    *high = Some(first_of(argument))
                }
                _ => words.push(AddressWord::Halves(first_of(argument), None)),
            }
        }
        words
    }

    /// A 16-bit direction and its inverse come last: one after the other, or lane by lane.
    fn ray_words(self, arguments: &[Type], target: Target) -> AddressWords {
        let (mut words, mut halves) = (AddressWords::new(), SmallVec::<[Piece; 6]>::new());
        for (argument, ty) in (0..).zip(arguments) {
            let pieces = |count: u32| (0..count as u8).map(move |index| Piece { argument, index });
            match ty.element_bits() {
                8 => words.extend(pieces(1).map(AddressWord::Byte)),
                16 => halves.extend(pieces(ty.lanes())),
                _ => words.extend(pieces(ty.bits() / 32).map(AddressWord::Whole)),
            }
        }
        let is_interleaved = self.op.packing(self.has(ImageFlags::A16), &target).interleaved_ray;
        words.extend((0..halves.len() / 2).map(|pair| {
            let (low, high) =
                if is_interleaved { (pair, pair + 3) } else { (2 * pair, 2 * pair + 1) };
            AddressWord::Halves(halves[low], Some(halves[high]))
        }));
        words
    }

    /// The channels that a store writes or a load gives.
    pub fn channel_count(self) -> u32 {
        self.op.channels(self.dmask)
    }

    pub fn channels(self, target: Target) -> Channels {
        match self.has(ImageFlags::D16) {
            false => Channels::Words,
            true if target.has(Feature::UnpackedD16) => Channels::Unpacked,
            true => Channels::Packed,
        }
    }

    /// The registers of a store's data, with any padding that the hardware counts.
    pub fn store_words(self, target: Target) -> u32 {
        self.op.reserved_dwords(self.dmask, self.has(ImageFlags::D16), false, &target)
    }

    /// The registers that a load or a sample writes, the status last.
    pub fn result_words(self, target: Target) -> u32 {
        self.op.data_dwords(self.dmask, self.has(ImageFlags::D16), self.has_status(), &target)
    }
}

/// Whether a ray's address is grouped by its operands, rather than like any other.
pub fn has_ray_operands(op: ImageOp, target: Target) -> bool {
    op.is_ray() && target.generation() >= Generation::Gfx11 && target.nsa_max_size(false) > 0
}

/// The sizes of the tuples that hold an address of `words` registers: one tuple, or scattered
/// registers (NSA) of which the last may be a tuple. Fewer than `threshold` stay together where
/// the encoding leaves the choice.
pub fn address_groups(
    op: ImageOp,
    a16: bool,
    words: usize,
    target: Target,
    threshold: u32,
) -> SmallVec<[u8; 16]> {
    if has_ray_operands(op, target) {
        return op.ray_operand_dwords(a16).into();
    }
    let slots = target.nsa_max_size(op.uses_sampler_unit()) as usize;
    let is_short = words < threshold as usize && target.generation() < Generation::Gfx12;
    let scattered = match words {
        _ if slots == 0 || is_short => 0,
        _ if words <= slots => words - 1,
        _ if target.has(Feature::PartialNsa) => slots - 1,
        _ => 0,
    };
    let mut groups = SmallVec::from_elem(1, scattered);
    groups.push((words - scattered) as u8);
    groups
}
