//! Image intrinsics.

use crate::{Function, InstId, Module, Value};

/// An image intrinsic of any age.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageIntrinsic {
    /// Set if the call was to a retired intrinsic.
    pub retired: Option<Retired>,
}

/// What only a retired intrinsic says. Its address is already laid out: each argument is one
/// 32-bit register, padding included, and goes to the hardware untouched. Its result is never a
/// structure, even with TFE or LWE, and may be narrower or wider than the dmask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

impl Module {
    /// The named parts of the call `id`, whose intrinsic is `image`.
    pub fn image_call<'a>(
        &self,
        _function: &'a Function,
        _id: InstId,
        _image: ImageIntrinsic,
    ) -> ImageCall<'a> {
        unreachable!("no reader makes image calls")
    }
}
