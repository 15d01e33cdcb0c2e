//! Everything outside a workgroup: memory, images, attributes, exports and messages.
//!
//! The wave emulator and the IR interpreter both talk to a [`World`], in terms that do not depend
//! on how operands are packed into registers. LDS and scratch belong to the workgroup and never
//! reach it. A `thread` is `wave index * wave size + lane`.

use crate::float::{self, Float, FloatMode, Half};
use texelc_isa::Access;
use texelc_isa::image::{self, Dim, ImageOp};

/// An element of a buffer, as an instruction names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferPlace {
    pub descriptor: [u32; 4],
    /// The element index, if the access is a structured one.
    pub index: Option<u32>,
    /// The wrapping sum of the vector, scalar and immediate byte offsets.
    pub offset: u32,
}

/// Where an untyped access goes. Scalar and vector accesses look the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Global(u64),
    Buffer(BufferPlace),
}

/// A buffer access that converts through a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FormatAccess {
    pub place: BufferPlace,
    /// The instruction's format (`dfmt | nfmt << 4` before GFX10); `None` takes the descriptor's.
    pub format: Option<u8>,
    /// Each channel is 16 bits, in the low half of its own word.
    pub d16: bool,
}

/// The operation of an atomic read-modify-write: those of images, and those that only buffers and
/// LDS have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Swap,
    CompareSwap,
    Add,
    Sub,
    /// `data - old`.
    ReverseSub,
    SMin,
    UMin,
    SMax,
    UMax,
    And,
    Or,
    Xor,
    /// Counts up, and wraps to 0 after `data`.
    Inc,
    /// Counts down, and wraps to `data` after 0.
    Dec,
    /// Subtracts, and stops at 0.
    SubClamp,
    /// Subtracts only if that does not wrap.
    CondSub,
    FAdd,
    FMin,
    FMax,
    FCompareSwap,
    PackedAddF16,
    PackedAddBf16,
    /// If the lower word holds the ticket in that of `data`, it passes to the next of 4,096, and the
    /// upper words are added.
    OrderedAdd,
}

/// The global address at which a world sees the global data share.
pub const GDS_BASE: u64 = 0x7e03_0000_0000;

/// A fixed-function unit whose state only a driver and the other waves would give a meaning. No
/// `s_sendmsg` has these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    OrderedCount = 0x8000,
    StreamoutAdd,
    StreamoutSub,
    RayStack,
}

impl From<image::AtomicOp> for AtomicOp {
    fn from(op: image::AtomicOp) -> AtomicOp {
        use image::AtomicOp as Image;
        match op {
            Image::CmpSwap => AtomicOp::CompareSwap,
            Image::Add => AtomicOp::Add,
            Image::Sub => AtomicOp::Sub,
            Image::ReverseSub => AtomicOp::ReverseSub,
            Image::SMin => AtomicOp::SMin,
            Image::UMin => AtomicOp::UMin,
            Image::SMax => AtomicOp::SMax,
            Image::UMax => AtomicOp::UMax,
            Image::And => AtomicOp::And,
            Image::Or => AtomicOp::Or,
            Image::Xor => AtomicOp::Xor,
            Image::Inc => AtomicOp::Inc,
            Image::Dec => AtomicOp::Dec,
            Image::FCmpSwap => AtomicOp::FCompareSwap,
            Image::FMin => AtomicOp::FMin,
            Image::FMax => AtomicOp::FMax,
            Image::FAdd => AtomicOp::FAdd,
            Image::PackedAddF16 => AtomicOp::PackedAddF16,
            Image::PackedAddBf16 => AtomicOp::PackedAddBf16,
            _ => AtomicOp::Swap,
        }
    }
}

/// One lane's atomic operation with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    pub op: AtomicOp,
    /// 64 bits rather than 32.
    pub wide: bool,
    pub data: u64,
    /// What a compare-and-swap expects; otherwise 0.
    pub compare: u64,
}

impl Atomic {
    /// The value that memory holds afterwards, if it held `old`.
    pub fn apply(&self, old: u64) -> u64 {
        let unused = if self.wide { 0 } else { 32 };
        let (old, data) = (old << unused >> unused, self.data << unused >> unused);
        let signed = |value: u64| (value << unused) as i64;
        let pick = |take_data: bool| if take_data { data } else { old };
        let new = match self.op {
            AtomicOp::Swap => data,
            AtomicOp::CompareSwap => pick(old == self.compare << unused >> unused),
            AtomicOp::Add => old.wrapping_add(data),
            AtomicOp::Sub => old.wrapping_sub(data),
            AtomicOp::ReverseSub => data.wrapping_sub(old),
            AtomicOp::SMin => pick(signed(data) < signed(old)),
            AtomicOp::UMin => old.min(data),
            AtomicOp::SMax => pick(signed(data) > signed(old)),
            AtomicOp::UMax => old.max(data),
            AtomicOp::And => old & data,
            AtomicOp::Or => old | data,
            AtomicOp::Xor => old ^ data,
            AtomicOp::Inc if old >= data => 0,
            AtomicOp::Inc => old + 1,
            AtomicOp::Dec if old == 0 || old > data => data,
            AtomicOp::Dec => old - 1,
            AtomicOp::SubClamp => old.saturating_sub(data),
            AtomicOp::CondSub => old.checked_sub(data).unwrap_or(old),
            AtomicOp::OrderedAdd if old as u32 != data as u32 => old,
            AtomicOp::OrderedAdd => {
                ((old >> 32) + (data >> 32)) << 32 | old.wrapping_add(1) & 0xfff
            }
            AtomicOp::FAdd | AtomicOp::FMin | AtomicOp::FMax | AtomicOp::FCompareSwap => {
                if self.wide { self.apply_float::<f64>(old) } else { self.apply_float::<f32>(old) }
            }
            AtomicOp::PackedAddF16 => {
                each_half(old, data, |a, b| float::add(FloatMode::IEEE, Half(a), Half(b)).0)
            }
            AtomicOp::PackedAddBf16 => each_half(old, data, |a, b| {
                (half::bf16::from_bits(a) + half::bf16::from_bits(b)).to_bits()
            }),
        };
        new << unused >> unused
    }

    fn apply_float<F: Float>(&self, old: u64) -> u64 {
        let (old, data) = (F::from_raw(old), F::from_raw(self.data));
        match self.op {
            AtomicOp::FAdd => float::add(FloatMode::IEEE, old, data),
            AtomicOp::FMin => float::min(FloatMode::IEEE, old, data),
            AtomicOp::FMax => float::max(FloatMode::IEEE, old, data),
            _ if old.widen() == F::from_raw(self.compare).widen() => data,
            _ => old,
        }
        .raw()
    }
}

fn each_half(a: u64, b: u64, operation: impl Fn(u16, u16) -> u16) -> u64 {
    let half = |shift: u32| u64::from(operation((a >> shift) as u16, (b >> shift) as u16)) << shift;
    half(0) | half(16)
}

/// What all lanes of an image operation share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageAccess {
    pub op: ImageOp,
    pub dim: Dim,
    /// The last four words are 0 for a 128-bit descriptor.
    pub resource: [u32; 8],
    /// All 0 if the operation takes no sampler.
    pub sampler: [u32; 4],
    pub dmask: u8,
    pub unorm: bool,
    /// Each channel of [`ImageLane::data`] is 16 bits, in the low half of its own word.
    pub d16: bool,
    pub tfe: bool,
    pub lwe: bool,
    /// The thread that lane 0 is.
    pub first_thread: u32,
}

impl ImageAccess {
    /// What the operation does to a texel.
    pub fn kind(&self) -> Access {
        match self.op.kind() {
            image::ImageKind::Atomic(_) => Access::Atomic,
            image::ImageKind::Store => Access::Store,
            image::ImageKind::GetResInfo => Access::Other,
            _ => Access::Load,
        }
    }
}

/// One lane of an image operation. What the operation does not take is 0.
///
/// 16-bit operands arrive widened: halves as `f32`, integers zero-extended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ImageLane {
    pub offset: u32,
    pub bias: f32,
    pub compare: f32,
    /// The derivatives of each coordinate along x, then along y.
    pub gradients: [[f32; 3]; 2],
    /// In the dimension's order, with slice, face and fragment; `f32` bits if there is a sampler.
    pub coords: [u32; 4],
    /// The lod or the lod clamp as `f32` bits, or the integer mip level.
    pub level: u32,
    /// Stores and results: a word per set dmask bit, lowest first, or a gather's four texels.
    /// Atomics: the operand's words and then the expected value's; the old value comes back.
    pub data: [u32; 4],
    /// The status word that TFE and LWE return.
    pub status: u32,
}

/// One lane of a ray-tracing query, with 16-bit directions widened.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ray {
    pub node: u64,
    pub extent: f32,
    pub origin: [f32; 3],
    pub direction: [f32; 3],
    pub inverse_direction: [f32; 3],
}

/// An export instruction, without its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Export {
    pub target: u8,
    /// The instruction's four enable bits.
    pub enabled: u8,
    /// Words 0 and 1 hold two 16-bit channels each (before GFX11).
    pub compressed: bool,
    pub done: bool,
    pub valid_mask: bool,
    /// The thread that lane 0 is.
    pub first_thread: u32,
}

/// What a shader can observe and change outside its workgroup.
pub trait World {
    /// Reads `bytes.len()` bytes: 1 to 64 of them.
    fn load(&mut self, place: Place, bytes: &mut [u8]);

    fn store(&mut self, thread: u32, place: Place, bytes: &[u8]);

    /// Returns the old value.
    fn atomic(&mut self, thread: u32, place: Place, atomic: Atomic) -> u64;

    /// Returns all four channels; the caller keeps those it wants.
    fn load_format(&mut self, access: &FormatAccess) -> [u32; 4];

    /// Stores the first `channels.len()` channels.
    fn store_format(&mut self, thread: u32, access: &FormatAccess, channels: &[u32]);

    /// The status word of a buffer load with TFE.
    fn buffer_status(&mut self, _place: BufferPlace) -> u32 {
        0
    }

    /// The dimension of an image, which instructions before GFX10 leave to the descriptor.
    /// `array` is the instruction's `da` bit.
    fn image_dim(&mut self, op: ImageOp, resource: &[u32; 8], array: bool) -> Dim;

    /// Runs an image operation for the lanes in `active`. `lanes` has an entry per lane of the
    /// wave. Where the operation takes implicit derivatives, `coords` is also filled in for the
    /// other lanes of each active lane's quad (`lane & !3` and the three after it).
    fn image(&mut self, access: &ImageAccess, active: u64, lanes: &mut [ImageLane]);

    fn intersect_ray(&mut self, descriptor: [u32; 4], ray: &Ray) -> [u32; 4];

    /// GFX12's test of two nodes, or of an eight-wide one (whose second offset is 0). It returns
    /// ten words and then the new origin and direction, or `None` in a world without such nodes.
    fn intersect_wide_ray(
        &mut self,
        _descriptor: [u32; 4],
        _ray: &Ray,
        _instance_mask: u8,
        _offsets: [u32; 2],
    ) -> Option<[u32; 16]> {
        None
    }

    /// P0, P10 and P20 of the primitive that covers `thread`, which is the same within a quad.
    /// `primitive_mask` is the value of m0.
    fn attribute(
        &mut self,
        thread: u32,
        primitive_mask: u32,
        attribute: u8,
        channel: u8,
    ) -> [u32; 3];

    /// `lanes` has an entry per lane of the wave. It is called even if `active` is 0.
    fn export(&mut self, export: &Export, active: u64, lanes: &[[u32; 4]]);

    /// `s_sendmsg` with its immediate and m0. Freeing VGPRs is not passed on.
    fn message(&mut self, wave: u32, message: u16, m0: u32);

    /// A stand-in for what a unit answers to the instruction's offset and operands, or `None` in a
    /// world without one.
    fn service(&mut self, _service: Service, _operands: &[u32]) -> Option<u64> {
        None
    }

    /// Why the wave cannot go on after its last access, if so.
    fn take_fault(&mut self) -> Option<String> {
        None
    }
}
