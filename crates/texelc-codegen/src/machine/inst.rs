//! Machine instructions and pseudo-instructions.

use super::{Operand, Summary, Traits};
use bitflags::bitflags;
use std::ops::Range;
use texelc_isa::{Generation, Modifiers, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Real(Opcode),
    Pseudo(Pseudo),
}

impl From<Opcode> for Op {
    fn from(opcode: Opcode) -> Op {
        Op::Real(opcode)
    }
}

impl From<Pseudo> for Op {
    fn from(pseudo: Pseudo) -> Op {
        Op::Pseudo(pseudo)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pseudo {
    /// The function's first instruction: defines the arguments, each pinned.
    Arguments,
    /// Uses the returned values, each pinned.
    Return,
    /// One definition, and a source per predecessor: logical ones for a vector temporary, linear
    /// ones otherwise. A source is a constant, undefined, or a temporary; that of a vector phi may
    /// be scalar. Allocation removes phis.
    Phi,
    /// Copies source *n* to definition *n*, all at once. Sources may be constants or undefined.
    /// SCC survives.
    Copy,
    /// Leaves the shader, with the export that a pixel shader owes, if SCC is clear.
    ExitIfNoLanes,
    /// Defines a scalar tuple of two with the address of the global whose index in the module is
    /// the first constant source. If the second is 1, it is that of the global's entry in the global
    /// offset table. Clobbers SCC.
    GlobalAddress,
    /// Defines a scalar tuple of two with the first flat address of LDS, or for a constant source of
    /// 0, of scratch memory.
    Aperture,
    /// Reads scratch memory into one tuple. Sources: a vector address or absent, a constant offset
    /// (below 4096 where there is an address), and the constant size in bytes (1, 2 or 4 per
    /// register; short loads zero-extend).
    ScratchLoad,
    /// Sources: those of [`Pseudo::ScratchLoad`], then the data tuple.
    ScratchStore,
    /// Orders memory: waits for earlier accesses, writes back for a release and invalidates for an
    /// acquire. Constant sources: acquire, release, and the scope (1 workgroup, 2 device, 3 system;
    /// 0 orders only LDS).
    Fence,
    /// Writes the constant source, a block's number, to [`Resources::destinations`](super::Resources).
    SetDestination,
    /// Defines the mask of the lanes whose destination is the scalar source.
    LanesBoundFor,
    /// A workgroup barrier in the generation's own form, with the waits that it needs.
    Barrier,
    /// Waits until the counters are at most the constant sources: vector loads, exports, and LDS
    /// with scalar memory.
    Wait,
    /// Defines an SGPR with the symbol whose name is the module's text with the constant source's index.
    LoaderConstant,
    /// Ends the wave if it has a lane: through the trap handler, if the constant source is 1.
    EndWave,
    /// Inline assembly. Sources: its constant index in [`Function::assemblies`](super::Function), and a
    /// slot for each input. A slot for each output is followed by a pinned result for each clobber.
    /// Always early-clobber; clobbers SCC and M0.
    Assembly,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct InstFlags: u16 {
        /// No definition may share a register with a source, a tied one apart.
        const EARLY_CLOBBER = 1;
        /// Runs without helper lanes. The last source is an extra one: the mask of live lanes.
        /// Clobbers SCC.
        const EXACT = 1 << 1;
        /// Runs in every lane of the wave. SCC survives.
        const WHOLE_WAVE = 1 << 2;
        /// A descriptor or scalar offset differs between lanes, so the instruction runs once per
        /// distinct value. Those source slots hold vector temporaries, one slot each. Extra
        /// definition slots follow the real ones: a scalar tuple for each such slot, in order, then
        /// three lane masks to work in. Always early-clobber; clobbers SCC.
        const WATERFALL = 1 << 3;
        /// An image instruction whose address slots may be merged into one where they happen to be
        /// adjacent, which is shorter.
        const SCATTERED = 1 << 4;
        /// In the DPP form; the tied last source gives the lanes that are not written.
        const DPP = 1 << 5;
        /// In the eight-lane DPP form.
        const DPP8 = 1 << 6;
        /// A volatile access: the wave goes on only once it is complete.
        const AWAITED = 1 << 7;
        /// With `WHOLE_WAVE`: runs only in the quads that have an active lane. Clobbers SCC.
        const IN_QUADS = 1 << 8;
        /// Integer arithmetic in the SDWA form. A source marked as negated is sign-extended instead.
        const SDWA = 1 << 9;
        /// With `WATERFALL`: the loop loads the descriptor itself, and its slot holds only its offset
        /// in a table. The table's address and a constant offset are two more source slots, after the
        /// real ones. The descriptor's extra definition is followed by an SGPR for the offset. Without
        /// a table, the slot and that SGPR are pairs, which hold the whole address.
        const FETCHES_RESOURCE = 1 << 10;
        /// The same for the sampler.
        const FETCHES_SAMPLER = 1 << 11;
    }
}

impl InstFlags {
    /// For the first and the second scalar operand.
    pub const FETCHES: [InstFlags; 2] = [Self::FETCHES_RESOURCE, Self::FETCHES_SAMPLER];
}

bitflags! {
    /// What keeps an instruction in its place, beyond its operands, SCC, M0 and exec.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Effects: u8 {
        /// Reads buffer, image or global memory that may change.
        const READS_MEMORY = 1;
        const WRITES_MEMORY = 1 << 1;
        const READS_LDS = 1 << 2;
        const WRITES_LDS = 1 << 3;
        const READS_SCRATCH = 1 << 4;
        const WRITES_SCRATCH = 1 << 5;
        /// Stays in order with others of its kind: exports and messages.
        const ORDERED = 1 << 6;
        const LDS = Self::READS_LDS.bits() | Self::WRITES_LDS.bits();
    }
}

impl Effects {
    /// Whether two instructions with these effects must stay in order.
    pub fn conflicts_with(self, other: Effects) -> bool {
        let writes = Effects::WRITES_MEMORY | Effects::WRITES_LDS | Effects::WRITES_SCRATCH;
        let blocked_by = |effects: Effects| {
            let written = (effects & writes).bits();
            written | written >> 1 | (effects & Effects::ORDERED).bits()
        };
        blocked_by(self) & other.bits() != 0 || blocked_by(other) & self.bits() != 0
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub flags: InstFlags,
    pub effects: Effects,
    pub modifiers: Modifiers,
    /// Filled in by the time that dead code is deleted, for the passes up to the end of allocation.
    pub summary: Summary,
    /// Position of the first definition in the function's operands.
    pub first: u32,
    pub def_count: u32,
    pub source_count: u32,
}

impl Inst {
    #[inline]
    pub fn new(op: Op, first: u32, def_count: u32, source_count: u32) -> Inst {
        let (flags, effects, modifiers, summary) = Default::default();
        Inst { op, flags, effects, modifiers, summary, first, def_count, source_count }
    }

    #[inline]
    pub fn def_range(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.def_count as usize
    }

    #[inline]
    pub fn source_range(&self) -> Range<usize> {
        let start = self.def_range().end;
        start..start + self.source_count as usize
    }

    /// Its definitions and its sources, out of the function's operands.
    #[inline(always)]
    pub fn split<'a>(&self, operands: &'a [Operand]) -> (&'a [Operand], &'a [Operand]) {
        let (defs, sources) = (self.def_count as usize, self.source_count as usize);
        operands[self.first as usize..][..defs + sources].split_at(defs)
    }

    #[inline(always)]
    pub fn split_mut<'a>(
        &self,
        operands: &'a mut [Operand],
    ) -> (&'a mut [Operand], &'a mut [Operand]) {
        let (defs, sources) = (self.def_count as usize, self.source_count as usize);
        operands[self.first as usize..][..defs + sources].split_at_mut(defs)
    }

    /// The result and the sources of what is [`Traits::UNCONSTRAINED`], unless they are the very last
    /// operands. This takes one check of bounds, and a loop over these sources unrolls.
    #[inline(always)]
    pub fn unconstrained<'a>(
        &self,
        operands: &'a [Operand],
    ) -> Option<(&'a Operand, &'a [Operand])> {
        self.summary.has(Traits::UNCONSTRAINED).then_some(())?;
        let first = self.first as usize;
        let [def, sources @ ..] = operands.get(first..first + 4)?.first_chunk::<4>()?;
        Some((def, sources.get(..self.source_count as usize)?))
    }

    #[inline(always)]
    pub fn unconstrained_mut<'a>(
        &self,
        operands: &'a mut [Operand],
    ) -> Option<(&'a mut Operand, &'a mut [Operand])> {
        self.summary.has(Traits::UNCONSTRAINED).then_some(())?;
        let first = self.first as usize;
        let [def, sources @ ..] = operands.get_mut(first..first + 4)?.first_chunk_mut::<4>()?;
        Some((def, sources.get_mut(..self.source_count as usize)?))
    }

    #[inline]
    pub fn is(&self, pseudo: Pseudo) -> bool {
        self.op == Op::Pseudo(pseudo)
    }
}

/// From GFX8 on, a scalar load's immediate offset is below this.
pub const SCALAR_OFFSET_LIMIT: u32 = 1 << 20;

/// Whether a scalar load can have this immediate offset, beside an offset register or alone.
pub fn fits_scalar_load(generation: Generation, offset: u32, has_register: bool) -> bool {
    match generation {
        _ if has_register && generation < Generation::Gfx9 => offset == 0,
        Generation::Gfx6 => offset < 1 << 10 && offset.is_multiple_of(4),
        Generation::Gfx7 => offset.is_multiple_of(4),
        _ => offset < SCALAR_OFFSET_LIMIT,
    }
}
