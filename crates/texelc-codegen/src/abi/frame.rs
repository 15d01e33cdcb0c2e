//! The frame: where a lane's stack slots lie in its scratch memory. Spills follow them.

use crate::{Error, Result};

/// Scratch memory per lane that the wave's size field can describe on every generation, less room
/// for spills.
pub const MAX_FRAME_BYTES: u32 = 128 * 1024 - 4096;

/// The memory of one `alloca`. Both figures are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct StackSlot {
    pub size: u32,
    pub align: u32,
    /// Where the `alloca` stands in the source.
    pub offset: u32,
}

/// Gives a slot the next address, and adds it to the frame's size `bytes`.
pub fn lay_out_frame(bytes: &mut u32, slot: StackSlot) -> Result<u32> {
    let address = u64::from(*bytes).next_multiple_of(slot.align.max(4).into());
    let end = address + u64::from(slot.size).next_multiple_of(4);
    if end > MAX_FRAME_BYTES.into() {
        let cause = format!("allocas take at most {MAX_FRAME_BYTES} bytes in all");
        return Err(Error::limit(cause)
            .or_at(slot.offset)
            .with_remedy("keep large arrays in a buffer"));
    }
    *bytes = end as u32;
    Ok(address as u32)
}
