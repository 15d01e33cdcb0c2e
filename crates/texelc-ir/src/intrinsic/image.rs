//! Image intrinsics.

use crate::{Function, InstId, Module, Value};
use texelc_isa::image::{AddressArg, Dim, ImageKind, ImageMods, ImageOp, Packing, RayOp};

/// An image intrinsic of any age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageIntrinsic {
    /// The operation; never a `_g16` form.
    pub op: ImageOp,
    /// `None` for rays and for retired intrinsics.
    pub dim: Option<Dim>,
    /// Set if the call was to a retired intrinsic.
    pub retired: Option<Retired>,
}

/// What only a retired intrinsic says. Its address is already laid out: each argument is one
/// 32-bit register, padding included, and goes to the hardware untouched. Its result is never a
/// structure, even with TFE or LWE, and may be narrower or wider than the dmask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Retired {
    /// The instruction's `da` bit.
    pub da: bool,
    /// The instruction's `r128` bit.
    pub r128: bool,
}

/// The parts of an image call, in the order of its arguments.
#[derive(Clone, Copy, Debug)]
pub struct ImageCall<'a> {
    /// What a store or an atomic writes.
    pub data: Option<Value>,
    /// What `cmpswap` compares with.
    pub compare: Option<Value>,
    /// The channel mask. For atomics and rays, the one that the instruction needs.
    pub dmask: u32,
    /// Scalars, in this order: offset, bias, depth to compare, gradients, coordinates, then LOD,
    /// mip level or clamp. For a ray, all arguments before the descriptor, with their vectors.
    pub address: &'a [Value],
    /// The image descriptor: `<8 x i32>`, or `<4 x i32>`.
    pub resource: Value,
    /// The `<4 x i32>` sampler descriptor.
    pub sampler: Option<Value>,
    /// Coordinates are not normalized. True for every operation without a sampler, unless a
    /// retired call says otherwise.
    pub unorm: bool,
    /// Texture-fail enable.
    pub tfe: bool,
    /// LOD-warning enable.
    pub lwe: bool,
    /// Before GFX12: 1 glc, 2 slc, 4 dlc. From GFX12: the temporal hint and the scope.
    pub cache_policy: u32,
}

impl ImageIntrinsic {
    pub(super) fn signature(self) -> String {
        let op = self.op;
        let mut text = String::with_capacity(192);
        text += match op.kind() {
            ImageKind::Ray(ray) => return ray_signature(ray),
            ImageKind::Atomic(atomic) if atomic.compares() => "Y data:Y compare:Y",
            ImageKind::Atomic(_) => "Y data:Y",
            ImageKind::Store => "void data:D dmask:#i32",
            _ if op.has(ImageMods::NO_RETURN) => "void dmask:#i32",
            _ => "M dmask:#i32",
        };
        for slot in op.address_layout(self.dim.unwrap_or_default(), Packing::default()).slots() {
            let ty = match slot.arg {
                AddressArg::Offset => "i32",
                AddressArg::Compare => "f32",
                AddressArg::Bias => "A",
                arg if arg.is_gradient() => "G",
                _ if op.has_sampler() => "C",
                _ => "K",
            };
            text.extend([" ", slot.arg.name(), ":", ty]);
        }
        text += if op.has_sampler() { " resource:R sampler:H unorm:#i1" } else { " resource:R" };
        text + " texture_fail:#i32 cache_policy:#i32"
    }

    /// How many arguments are data.
    pub(crate) fn data_count(self) -> usize {
        match self.op.kind() {
            ImageKind::Atomic(atomic) if atomic.compares() => 2,
            _ => self.op.writes_memory().into(),
        }
    }
}

fn ray_signature(ray: RayOp) -> String {
    let offsets = match ray {
        RayOp::Dual => "v2i32",
        RayOp::Bvh8 => "i32",
        _ => {
            return "v4i32 node:W extent:f32 origin:v3f32 direction:V inverse:V resource:v4i32"
                .into();
        }
    };
    format!(
        "{{v10i32,v3f32,v3f32}} node:i64 extent:f32 instance_mask:i8 origin:v3f32 direction:v3f32 offsets:{offsets} resource:v4i32"
    )
}

impl Module {
    /// The named parts of the call `id`, whose intrinsic is `image`.
    pub fn image_call<'a>(
        &self,
        function: &'a Function,
        id: InstId,
        image: ImageIntrinsic,
    ) -> ImageCall<'a> {
        let (data, mut rest) = function.args(id).split_at(image.data_count());
        let (op, is_ray) = (image.op, image.op.is_ray());
        let dmask = if is_ray {
            0xf
        } else if op.is_atomic() {
            let dwords = self.types.bits(function[id].ty) / 32 * data.len() as u32;
            (1 << dwords) - 1
        } else {
            rest.split_off_first().map_or(0, |&dmask| self.immediate(dmask))
        };
        let mut last = |present: bool| if present { rest.split_off_last().copied() } else { None };
        let cache_policy = last(!is_ray).map_or(0, |value| self.immediate(value));
        let texture_fail = last(!is_ray).map_or(0, |value| self.immediate(value));
        let unorm = last(op.has_sampler() || image.retired.is_some());
        let sampler = last(op.has_sampler());
        let (address, resource) = rest.split_at(rest.len() - 1);
        ImageCall {
            data: data.first().copied(),
            compare: data.get(1).copied(),
            dmask,
            address,
            resource: resource[0],
            sampler,
            unorm: unorm.is_none_or(|value| self.immediate(value) != 0),
            tfe: texture_fail & 1 != 0,
            lwe: texture_fail & 2 != 0,
            cache_policy,
        }
    }
}
