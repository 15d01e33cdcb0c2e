//! What a node needs beyond its arguments: memory accesses, image operations, and instructions
//! that selection takes as they are.

use super::{Class, MAX_OFFSET, Value};
use crate::machine::{self, Effects, InstFlags};
use bitflags::bitflags;
use texelc_isa::Opcode::{self, *};
use texelc_isa::image::ImageOp;
use texelc_isa::{Feature, Generation, Modifiers, Target};

/// Where an argument of a [`MachineOp`] must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Vgpr,
    /// A VGPR that the result overwrites.
    Tied,
    /// This many arguments, in one tuple of VGPRs.
    Vgprs(u8),
    /// All further arguments, in a tuple that the result overwrites.
    TiedRest,
    Sgpr,
    /// This many arguments, in one tuple of SGPRs.
    Sgprs(u8),
    SgprOrInline,
    Constant,
    /// A constant, which numbers the trap temporary that is read instead.
    TrapTemporary,
    /// In M0, and not an operand.
    M0,
    /// In M0, and named as an operand.
    M0Operand,
}

#[derive(Clone, Copy, Debug)]
pub struct MachineOp {
    pub op: machine::Op,
    pub modifiers: Modifiers,
    pub flags: InstFlags,
    pub effects: Effects,
    /// One per operand.
    pub needs: &'static [Need],
    /// A bit for each operand whose high half is read, and for each that is negated.
    pub high_halves: u8,
    pub negated: u8,
    /// Words in the result.
    pub results: u8,
    /// [`Class::Scalar`] for a result in SGPRs; otherwise it diverges.
    pub class: Class,
    /// Whether helper lanes must not run it.
    pub exact: bool,
}

impl MachineOp {
    /// An instruction with one result per lane.
    pub fn vector(op: impl Into<machine::Op>, needs: &'static [Need]) -> MachineOp {
        MachineOp {
            op: op.into(),
            modifiers: Modifiers::NONE,
            flags: InstFlags::empty(),
            effects: Effects::empty(),
            needs,
            high_halves: 0,
            negated: 0,
            results: 1,
            class: Class::Divergent,
            exact: false,
        }
    }

    pub fn scalar(op: impl Into<machine::Op>, needs: &'static [Need], results: u8) -> MachineOp {
        MachineOp { results, class: Class::Scalar, ..MachineOp::vector(op, needs) }
    }

    /// An instruction without a result that no memory access may cross.
    pub fn barrier(op: impl Into<machine::Op>, needs: &'static [Need]) -> MachineOp {
        MachineOp { effects: Effects::all(), ..MachineOp::scalar(op, needs, 0) }
    }

    pub fn with(self, modifiers: Modifiers) -> MachineOp {
        MachineOp { modifiers, ..self }
    }
}

/// A kind of memory. A node's first arguments are the address, and the rest the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Lds,
    Scratch,
    /// The address's two words, then an unsigned offset.
    Global,
    /// The address's two words.
    Flat,
    /// The descriptor's four words, the index or absent, the offset, and the scalar offset.
    Buffer,
}

impl Space {
    pub fn address_args(self) -> usize {
        match self {
            Space::Lds | Space::Scratch => 1,
            Space::Flat => 2,
            Space::Global => 3,
            Space::Buffer => 7,
        }
    }
}

/// The instructions through which the vector unit reaches a buffer, global or flat address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorMemory {
    Buffer,
    Global,
    Flat,
}

impl VectorMemory {
    pub fn of(space: Space, target: Target) -> VectorMemory {
        match space {
            Space::Global if target.has(Feature::FlatGlobal) => VectorMemory::Global,
            Space::Global if target.generation() >= Generation::Gfx8 => VectorMemory::Flat,
            Space::Flat => VectorMemory::Flat,
            _ => VectorMemory::Buffer,
        }
    }

    /// The lowest constant that is worth keeping apart from a 64-bit address. Only a global access can
    /// have a scalar base, which a constant that does not fit would take from it.
    pub fn least_offset(self, target: Target) -> i32 {
        if self == VectorMemory::Global {
            -1 << target.global_offset_bits()
        } else {
            -MAX_OFFSET.cast_signed()
        }
    }

    /// `bytes` is 1, 2, 4, 8, 12 or 16. A short load zero-extends.
    pub fn opcode(self, is_store: bool, bytes: u32) -> Opcode {
        #[rustfmt::skip]
        const OPCODES: [[[Opcode; 6]; 2]; 3] = [
            [[buffer_load_ubyte, buffer_load_ushort, buffer_load_dword, buffer_load_dwordx2, buffer_load_dwordx3, buffer_load_dwordx4],
             [buffer_store_byte, buffer_store_short, buffer_store_dword, buffer_store_dwordx2, buffer_store_dwordx3, buffer_store_dwordx4]],
            [[global_load_ubyte, global_load_ushort, global_load_dword, global_load_dwordx2, global_load_dwordx3, global_load_dwordx4],
             [global_store_byte, global_store_short, global_store_dword, global_store_dwordx2, global_store_dwordx3, global_store_dwordx4]],
            [[flat_load_ubyte, flat_load_ushort, flat_load_dword, flat_load_dwordx2, flat_load_dwordx3, flat_load_dwordx4],
             [flat_store_byte, flat_store_short, flat_store_dword, flat_store_dwordx2, flat_store_dwordx3, flat_store_dwordx4]],
        ];
        let column = if bytes < 4 { bytes - 1 } else { 1 + bytes / 4 };
        OPCODES[self as usize][usize::from(is_store)][column as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Part *n* is the word at the offset plus 4*n*. Selection reads only the parts in use.
    Load,
    /// Likewise; absent words are not written.
    Store,
    /// One instruction that selection cannot split: short or formatted.
    Single { opcode: Opcode, results: u8 },
    /// The second opcode serves if the old value is not used.
    Atomic { opcodes: [Opcode; 2], results: u8 },
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct AccessFlags: u16 {
        /// Reads memory that does not change while the shader runs.
        const INVARIANT = 1;
        /// The scalar unit may do it, if the address is uniform.
        const SCALAR = 1 << 1;
        /// Volatile, atomic or swizzled: it is not joined with others.
        const ALONE = 1 << 2;
        /// Volatile or atomic: it stays in order with other accesses.
        const ORDERED = 1 << 3;
        /// The last result is a status word.
        const STATUS = 1 << 4;
        /// It is complete before the wave goes on.
        const AWAITED = 1 << 5;
        /// A load whose one word of data is the LDS address that the result goes to.
        const INTO_LDS = 1 << 6;
        /// Only during lowering: a load that is invariant and scalar if the function writes nothing.
        const PLAIN = 1 << 7;
        /// An atomic load or store, which one instruction must do.
        const WHOLE = 1 << 8;
        const VOLATILE = Self::ALONE.bits() | Self::ORDERED.bits() | Self::AWAITED.bits();
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub space: Space,
    pub action: Action,
    pub flags: AccessFlags,
    /// Bytes added to the address.
    pub offset: i32,
    /// The address plus `offset` is a multiple of this.
    pub align: u32,
    pub cache: u8,
    /// For a typed access, its format. A typed [`Action::Load`] has one for each width, 1 to 4 words.
    pub formats: [u8; 4],
    /// Words that a load reads, or an atomic returns, even if they are not used.
    pub least_words: u8,
    /// For scratch memory, the size of an access shorter than a word; otherwise 0.
    pub short_bytes: u8,
    /// For [`Space::Lds`]: it goes to the global data share instead.
    pub is_gds: bool,
}

impl Access {
    /// The flags of the instructions that carry it out, as far as they follow from the access.
    pub fn inst_flags(&self) -> InstFlags {
        let is_awaited = self.flags.contains(AccessFlags::AWAITED);
        if is_awaited { InstFlags::AWAITED } else { InstFlags::empty() }
    }

    pub fn effects(&self, writes: bool) -> Effects {
        let (read, write) = match self.space {
            Space::Lds => (Effects::READS_LDS, Effects::WRITES_LDS),
            Space::Scratch => (Effects::READS_SCRATCH, Effects::WRITES_SCRATCH),
            Space::Global | Space::Buffer => (Effects::READS_MEMORY, Effects::WRITES_MEMORY),
            Space::Flat => (
                Effects::READS_MEMORY | Effects::READS_LDS | Effects::READS_SCRATCH,
                Effects::WRITES_MEMORY | Effects::WRITES_LDS | Effects::WRITES_SCRATCH,
            ),
        };
        match self.action {
            _ if self.flags.contains(AccessFlags::INTO_LDS) => read | Effects::LDS,
            _ if self.flags.contains(AccessFlags::ORDERED) => read | write,
            Action::Atomic { .. } => read | write,
            _ if writes => write,
            // The wait counts go by this effect to tell a flat access from a global one.
            _ if self.space == Space::Flat => read,
            _ if self.flags.contains(AccessFlags::INVARIANT) => Effects::empty(),
            _ => read,
        }
    }
}

/// The node's arguments are the data, the address, the descriptor and the sampler. Its parts are
/// the registers that the instruction writes.
#[derive(Clone, Copy, Debug)]
pub struct Image {
    pub op: ImageOp,
    pub modifiers: Modifiers,
    pub data_words: u8,
    pub address_words: u8,
    pub descriptor_words: u8,
    /// Every channel is read, used or not.
    pub keeps_dmask: bool,
    /// A volatile access, which is complete before the wave goes on.
    pub is_awaited: bool,
    /// The call has no dimension, so the descriptor's may need more address words than there are.
    pub has_open_address: bool,
    pub effects: Effects,
}

impl Image {
    /// A node's arguments as the data, the address, the descriptor and the sampler.
    pub fn split<'a>(&self, args: &'a [Value]) -> [&'a [Value]; 4] {
        let (data, rest) = args.split_at(self.data_words.into());
        let (address, rest) = rest.split_at(self.address_words.into());
        let (resource, sampler) = rest.split_at(self.descriptor_words.into());
        [data, address, resource, sampler]
    }
}
