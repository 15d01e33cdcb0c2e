//! One hardware instruction, with the facts that every pass asks about it.

use super::code::BlockId;
use super::counters::Counts;
use super::registers::{EXEC, M0, RegSet, SCC, Scalars};
use texelc_isa::elf::RelocationKind;
use texelc_isa::image::{ImageKind, ImageOp, RayOp};
use texelc_isa::{Class, Flags, Form, Inst, Modifiers, Opcode, Operand, OperandType, Target};

/// The part of the GPU that runs an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    VectorAlu,
    Transcendental,
    ScalarAlu,
    /// Branches, waits, messages and modes.
    Control,
    ScalarMemory,
    /// `lds_param_load` and `lds_direct_load`.
    ParamLoad,
    Export,
    Lds,
    Buffer,
    Image,
    /// Flat, global and scratch.
    Flat,
}

impl Unit {
    pub fn is_vector_alu(self) -> bool {
        self <= Unit::Transcendental
    }

    pub fn is_alu(self) -> bool {
        self <= Unit::ScalarAlu
    }

    pub fn is_vector_memory(self) -> bool {
        self >= Unit::Buffer
    }
}

/// What a loader writes into an instruction's literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed)]
pub struct Reference {
    pub symbol: Symbol,
    pub kind: RelocationKind,
    pub addend: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// An index into the module's globals.
    Global(u32),
    /// One of the first two words of the scratch descriptor.
    ScratchDescriptor(u8),
    /// An index into the module's texts.
    Named(u32),
}

/// What an instruction leaves open until a later pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Note {
    None,
    /// A wait that is needed only as far as something is outstanding.
    Wait(Counts),
    /// No instruction: stands for the code that follows the function, and reads its results.
    Epilog,
    Branch(BlockId),
    /// The literal is the distance in bytes to a block, from the end of the last `s_getpc_b64`.
    Distance(BlockId),
    Reference(Reference),
    /// A scalar load of memory that a later store may overwrite.
    ReadsMutable,
    /// A flat instruction whose address is known to be global.
    MissesLds,
    /// Inline assembly, which is neither dropped nor skipped.
    Verbatim,
}

const _: () = assert!(size_of::<Node>() <= 224);

/// Most walks read only what stands before the instruction.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Node {
    pub unit: Unit,
    /// How many bytes of `bits` encode the instruction; 0 if that is left to the encoder.
    encoded_length: u8,
    pub note: Note,
    /// Implied operands are included.
    pub reads: RegSet,
    pub writes: RegSet,
    bits: u64,
    /// Whoever changes it must call [`Node::describe`], unless it has no [`Node::bits`].
    pub inst: Inst,
}

/// An encoding of up to two dwords, and its length in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits(pub u64, pub u8);

impl Bits {
    /// One dword, and whether a literal follows it.
    #[inline(always)]
    pub fn one(word: u32, (has_literal, literal): (bool, u32)) -> Bits {
        Bits(u64::from(word) | u64::from(literal) << 32, 4 << u8::from(has_literal))
    }

    #[inline(always)]
    pub fn two(bits: u64) -> Bits {
        Bits(bits, 8)
    }
}

/// A scalar instruction whose only operand is its immediate.
pub fn immediate(opcode: Opcode, value: u16) -> Inst {
    Inst::new(opcode, &[], &[]).with_mods(Modifiers::NONE.with_simm16(value))
}

/// The exec mask at the wave's width.
pub fn exec(target: Target) -> Operand {
    if target.is_wave32() { Operand::EXEC_LO } else { Operand::EXEC }
}

/// The halves of exec that the wave has.
#[inline]
pub fn lanes(target: Target) -> Scalars {
    if target.is_wave32() { EXEC & EXEC >> 1 } else { EXEC }
}

/// The one of two opcodes, for 32 and 64 bits, that works on lane masks.
pub fn for_mask([narrow, wide]: [Opcode; 2], target: Target) -> Opcode {
    if target.is_wave32() { narrow } else { wide }
}

/// Whether it also writes its address register.
pub fn is_ray_stack(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        ds_bvh_stack_rtn_b32 | ds_bvh_stack_push8_pop1_rtn_b32 | ds_bvh_stack_push8_pop2_rtn_b64
    )
}

pub const MOV: [Opcode; 2] = [Opcode::s_mov_b32, Opcode::s_mov_b64];
pub const AND: [Opcode; 2] = [Opcode::s_and_b32, Opcode::s_and_b64];
pub const AND_SAVEEXEC: [Opcode; 2] = [Opcode::s_and_saveexec_b32, Opcode::s_and_saveexec_b64];

impl Node {
    /// A value whose bytes are all zero. It takes a few stores, where any other takes a call.
    pub const ZEROS: Node =
        Node { unit: Unit::VectorAlu, ..Node::blank(Inst::bare(Opcode::ALL[0], Form::E32)) };

    /// A node whose facts [`Node::describe`] has yet to fill in.
    #[inline(always)]
    pub const fn blank(inst: Inst) -> Node {
        let (reads, writes) = (RegSet::EMPTY, RegSet::EMPTY);
        Node {
            reads,
            writes,
            inst,
            unit: Unit::Control,
            note: Note::None,
            bits: 0,
            encoded_length: 0,
        }
    }

    /// Its encoding, if expansion has made that already.
    #[inline(always)]
    pub fn bits(&self) -> Option<Bits> {
        (self.encoded_length != 0).then_some(Bits(self.bits, self.encoded_length))
    }

    #[inline(always)]
    pub fn set_bits(&mut self, bits: Bits) {
        Bits(self.bits, self.encoded_length) = bits;
    }

    /// For a wait or a hint. It also derives the facts.
    #[inline]
    pub fn set_immediate(&mut self, value: u16, target: Target) {
        self.inst.mods = Modifiers::NONE.with_simm16(value);
        match texelc_isa::template::control(self.inst.opcode, value, target) {
            Some(word) => {
                self.unit = Unit::Control;
                self.set_bits(Bits::one(word, (false, 0)));
            }
            None => self.describe(target),
        }
    }

    /// Whether its [`Node::bits`], if any, are what the encoder gives.
    pub fn has_right_bits(&self, target: Target) -> bool {
        self.bits().is_none_or(|Bits(bits, length)| {
            let own = &[bits as u32, (bits >> 32) as u32][..usize::from(length / 4)];
            texelc_isa::encode(&self.inst, target).is_ok_and(|words| *words == *own)
        })
    }

    /// Derives the facts from the instruction.
    pub fn describe(&mut self, target: Target) {
        use Opcode::*;
        self.encoded_length = 0;
        let Node { reads, writes, inst, .. } = self;
        let opcode = inst.opcode;
        (*reads, *writes) = (RegSet::EMPTY, RegSet::EMPTY);
        if opcode.class() != Class::Sopp {
            inst.defs.iter().for_each(|&def| writes.insert(def));
            inst.srcs[..4].iter().for_each(|&source| reads.insert(source));
        }
        self.unit = match opcode.class() {
            Class::Valu | Class::Vop3p | Class::Interp | Class::Vinterp => {
                if opcode.is_transcendental() { Unit::Transcendental } else { Unit::VectorAlu }
            }
            Class::Sopp => Unit::Control,
            _ if matches!(opcode, s_waitcnt_vscnt | s_waitcnt_expcnt) => Unit::Control,
            _ if matches!(opcode, s_sendmsg_rtn_b32 | s_sendmsg_rtn_b64) => Unit::Control,
            _ if opcode == s_barrier_signal => Unit::Control,
            // Nothing may be moved across a change of mode.
            _ if matches!(opcode, s_setreg_b32 | s_setreg_imm32_b32) => Unit::Control,
            Class::Smem => Unit::ScalarMemory,
            Class::LdsDirect => Unit::ParamLoad,
            Class::Ds => Unit::Lds,
            Class::Buffer | Class::TypedBuffer => Unit::Buffer,
            Class::Flat | Class::Global | Class::Scratch => Unit::Flat,
            Class::Export => Unit::Export,
            Class::Image => {
                inst.addresses.iter().for_each(|address| reads.insert(address));
                let kind = inst.image().map(|access| access.op().kind());
                if let Some(ImageKind::Ray(RayOp::Dual | RayOp::Bvh8)) = kind {
                    // These also return the ray's origin and direction, in place.
                    inst.addresses
                        .iter()
                        .skip(2)
                        .take(2)
                        .for_each(|address| writes.insert(address));
                }
                Unit::Image
            }
            _ => Unit::ScalarAlu,
        };
        let keeps_result = match inst.form {
            Form::E32 | Form::E64 => opcode.is_tied() && self.unit.is_alu(),
            Form::Sdwa => opcode.is_tied() || inst.mods.dst_unused() == 2,
            Form::Dual => {
                for half in inst.halves().into_iter().flatten() {
                    half.sources().for_each(|source| reads.insert(source));
                    reads.insert(if half.opcode.is_tied() { half.defs[0] } else { Operand::NONE });
                }
                false
            }
            _ => inst.defs[0].is_vgpr(),
        };
        if keeps_result {
            reads.insert(inst.defs[0]);
        }
        if self.unit == Unit::Lds && is_ray_stack(opcode) {
            writes.insert(inst.srcs[0]);
        }
        if opcode == v_swap_b32 {
            *reads |= *writes;
            *writes = *reads;
        }
        let when = |holds: bool, registers| if holds { registers } else { 0 };
        let lanes = lanes(target);
        let uses_m0 =
            opcode.reads_m0(target) || inst.mods.has(Flags::GDS | Flags::LDS | Flags::ROW_EN);
        reads.insert_scalars(
            when(opcode.reads_exec(), lanes) | when(opcode.reads_scc(), SCC) | when(uses_m0, M0),
        );
        if opcode.reads_vcc() {
            reads.insert(Operand::vcc(target));
        }
        writes.insert_scalars(
            when(opcode.writes_exec(), lanes)
                | when(opcode.writes_scc(), SCC)
                | when(opcode.writes_m0(), M0),
        );
    }

    pub fn writes_exec(&self) -> bool {
        self.writes.scalars() & EXEC != 0
    }

    /// The data of a vector store or atomic.
    pub fn stored_data(&self) -> Operand {
        match self.unit {
            Unit::Buffer | Unit::Image => self.inst.srcs[3],
            Unit::Flat => self.inst.srcs[2],
            _ => Operand::NONE,
        }
    }

    /// Whether it is a vector load whose result goes to LDS.
    pub fn loads_into_lds(&self) -> bool {
        self.unit.is_vector_memory()
            && self.reads.scalars() & M0 != 0
            && (self.inst.mods.has(Flags::LDS)
                || self.unit == Unit::Flat
                    && self.inst.defs[0].is_none()
                    && self.stored_data().is_none())
    }

    /// The scalar source that a vector instruction reads as one bit per lane.
    pub fn lane_mask(&self) -> Operand {
        match self.inst.opcode.src_types() {
            _ if !self.unit.is_vector_alu() => Operand::NONE,
            [_, _, OperandType::LaneMask] => self.inst.srcs[2],
            _ if self.inst.opcode.reads_vcc() => Operand::VCC,
            _ => Operand::NONE,
        }
    }

    pub fn image_op(&self) -> Option<ImageOp> {
        self.inst.image().map(|image| image.op())
    }

    pub fn is_message(&self) -> bool {
        use Opcode::*;
        matches!(
            self.inst.opcode,
            s_sendmsg | s_sendmsghalt | s_sendmsg_rtn_b32 | s_sendmsg_rtn_b64
        )
    }

    /// Whether it starts only when every vector ALU result has been written.
    pub fn waits_for_vector_alu(&self) -> bool {
        self.unit >= Unit::Export
            || self.inst.opcode == Opcode::s_waitcnt_depctr
                && texelc_isa::Depctr::VaVdst.get(self.inst.mods.simm16()) == 0
    }
}
