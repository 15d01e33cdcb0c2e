//! What a memory instruction moves, found from its mnemonic.

use super::alu::extend;
use super::state::Wave;
use crate::world::AtomicOp;
use texelc_isa::Operand;

/// Which part of a register a narrow access uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Whole,
    Low,
    High,
}

/// An untyped piece of data, and its place in registers.
#[derive(Clone, Copy)]
pub(super) struct Width {
    pub bytes: usize,
    signed: bool,
    part: Part,
}

impl Width {
    /// From the end of a mnemonic, such as `sbyte_d16_hi` or `b96`.
    pub fn find(name: &str) -> Option<Width> {
        let (name, part) = match (name.strip_suffix("_d16_hi"), name.strip_suffix("_d16")) {
            (Some(name), _) => (name, Part::High),
            (_, Some(name)) => (name, Part::Low),
            _ => (name, Part::Whole),
        };
        let bytes = match name {
            "byte" | "ubyte" | "sbyte" | "b8" | "u8" | "i8" => 1,
            "short" | "ushort" | "sshort" | "b16" | "u16" | "i16" => 2,
            "dword" | "b32" => 4,
            "b64" => 8,
            "b96" => 12,
            "b128" => 16,
            _ => 4 * name.strip_prefix("dwordx")?.parse::<usize>().ok()?,
        };
        Some(Width { bytes, signed: matches!(name, "sbyte" | "sshort" | "i8" | "i16"), part })
    }

    /// Dword `at` of loaded bytes, extended and merged with the register's `old` value.
    #[inline]
    pub fn loaded_word(self, bytes: &[u8; 64], at: usize, old: u32) -> u32 {
        let word = u32::from_le_bytes(bytes.as_chunks().0[at]);
        let word = extend(word.into(), 8 * self.bytes.min(4) as u32, self.signed) as u32;
        self.part.merge(old, word)
    }

    /// Puts loaded bytes into one lane of `def`, from dword `first` on.
    pub fn unpack(
        self,
        bytes: &[u8; 64],
        wave: &mut Wave,
        def: Operand,
        first: usize,
        lane: usize,
    ) {
        for at in 0..self.bytes.div_ceil(4) {
            let old = wave.lane(def, first + at, lane);
            wave.set_lane(def, first + at, lane, self.loaded_word(bytes, at, old));
        }
    }

    /// The bytes that one lane of `data` stores.
    pub fn pack(self, wave: &Wave, data: Operand, lane: usize) -> [u8; 16] {
        let mut bytes = [0; 16];
        for (at, chunk) in
            bytes.as_chunks_mut().0.iter_mut().enumerate().take(self.bytes.div_ceil(4))
        {
            *chunk = self.part.extract(wave.lane(data, at, lane)).to_le_bytes();
        }
        bytes
    }
}

impl Part {
    pub fn merge(self, old: u32, new: u32) -> u32 {
        match self {
            Part::Whole => new,
            Part::Low => old & !0xffff | new & 0xffff,
            Part::High => old & 0xffff | new << 16,
        }
    }

    pub fn extract(self, word: u32) -> u32 {
        match self {
            Part::Whole => word,
            Part::Low => word & 0xffff,
            Part::High => word >> 16,
        }
    }
}

/// How the channels of a format or image access lie in registers.
#[derive(Clone, Copy)]
pub(super) enum Channels {
    Words,
    /// A register for each 16-bit channel.
    UnpackedHalves,
    PackedHalves,
    /// One channel in the high half.
    HighHalf,
}

impl Channels {
    pub fn new(d16: bool, unpacked: bool) -> Channels {
        match (d16, unpacked) {
            (false, _) => Channels::Words,
            (true, true) => Channels::UnpackedHalves,
            (true, false) => Channels::PackedHalves,
        }
    }

    fn place(self, channel: usize) -> (usize, Part) {
        match self {
            Channels::Words => (channel, Part::Whole),
            Channels::UnpackedHalves => (channel, Part::Low),
            Channels::PackedHalves => (channel / 2, [Part::Low, Part::High][channel % 2]),
            Channels::HighHalf => (0, Part::High),
        }
    }

    /// The registers that `count` channels take.
    pub fn dwords(self, count: usize) -> usize {
        count.checked_sub(1).map_or(0, |last| self.place(last).0 + 1)
    }

    pub fn read(self, wave: &Wave, data: Operand, count: usize, lane: usize) -> [u32; 4] {
        let mut channels = [0; 4];
        for (channel, value) in channels.iter_mut().enumerate().take(count) {
            let (dword, part) = self.place(channel);
            *value = part.extract(wave.lane(data, dword, lane));
        }
        channels
    }

    #[inline]
    pub fn write(self, wave: &mut Wave, def: Operand, channels: &[u32], lane: usize) {
        for (channel, &value) in channels.iter().enumerate() {
            let (dword, part) = self.place(channel);
            let old = if matches!(self, Channels::UnpackedHalves) {
                0
            } else {
                wave.lane(def, dword, lane)
            };
            wave.set_lane(def, dword, lane, part.merge(old, value));
        }
    }
}

/// A scalar, buffer, flat, global or scratch instruction.
#[derive(Clone, Copy)]
pub(super) enum MemoryOp {
    Load { width: Width, by_lane: bool },
    Store { width: Width, by_lane: bool },
    Format { store: bool, count: usize, d16: bool, high: bool },
    Atomic { op: AtomicOp, wide: bool },
}

impl MemoryOp {
    pub fn find(name: &str) -> Option<MemoryOp> {
        let is_scalar = name.starts_with("s_");
        let (_, rest) = name.strip_prefix("s_buffer").unwrap_or(name).split_once('_')?;
        let (verb, rest) = rest.split_once('_')?;
        if is_scalar && verb != "load" {
            return None;
        }
        if let Some(format) = rest.strip_prefix("format_") {
            let count = format.rsplit('_').next()?.len();
            let (d16, high) = (format.contains("d16"), format.contains("hi"));
            return Some(MemoryOp::Format { store: verb == "store", count, d16, high });
        }
        let (rest, by_lane) =
            rest.strip_suffix("_addtid").map_or((rest, false), |rest| (rest, true));
        Some(match verb {
            "load" => {
                MemoryOp::Load { width: Width::find(rest.trim_start_matches("lds_"))?, by_lane }
            }
            "store" => MemoryOp::Store { width: Width::find(rest)?, by_lane },
            "atomic" => {
                let wide = rest.ends_with("_x2") || rest.ends_with("64");
                MemoryOp::Atomic { op: atomic_named(rest.trim_end_matches("_x2"))?, wide }
            }
            _ => return None,
        })
    }
}

/// The operation that the middle of a mnemonic names.
pub(super) fn atomic_named(name: &str) -> Option<AtomicOp> {
    use AtomicOp::*;
    Some(match name {
        "swap" | "wrxchg" => Swap,
        "cmpswap" => CompareSwap,
        "add" => Add,
        "sub" => Sub,
        "rsub" => ReverseSub,
        "csub" | "sub_clamp" | "sub_clamp_u32" => SubClamp,
        "cond_sub" | "cond_sub_u32" => CondSub,
        "smin" => SMin,
        "umin" => UMin,
        "smax" => SMax,
        "umax" => UMax,
        "and" => And,
        "or" => Or,
        "xor" => Xor,
        "inc" => Inc,
        "dec" => Dec,
        "fadd" | "add_f32" | "add_f64" => FAdd,
        "fmin" => FMin,
        "fmax" => FMax,
        "fcmpswap" => FCompareSwap,
        "ordered_add_b64" => OrderedAdd,
        "pk_add_f16" => PackedAddF16,
        "pk_add_bf16" => PackedAddBf16,
        _ => return None,
    })
}
