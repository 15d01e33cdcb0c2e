//! What scheduling and allocation keep asking about an instruction.

use bitflags::bitflags;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u16 {
        const READS_SCC = 1;
        const WRITES_SCC = 1 << 1;
        const READS_EXEC = 1 << 2;
        const WRITES_EXEC = 1 << 3;
        /// Needed even if its results are not.
        const SIDE_EFFECTS = 1 << 4;
        /// No instruction moves across it.
        const BARRIER = 1 << 5;
        const VECTOR_ALU = 1 << 6;
        const VECTOR_MEMORY = 1 << 7;
        const SCALAR_MEMORY = 1 << 8;
        const LDS = 1 << 9;
        const TRANSCENDENTAL = 1 << 10;
        /// Writes only VGPRs, each lane by itself, and is harmless in lanes that do not need it.
        const LANE_WISE = 1 << 11;
        /// A source is part of a tuple, pinned or tied.
        const BOUND_SOURCES = 1 << 12;
        /// Vector arithmetic from any registers into any one.
        const UNCONSTRAINED = 1 << 13;
        /// Has a lane mask that its short form can only have in VCC.
        const NAMES_MASK = 1 << 14;
        /// Has a short form that overwrites its third source.
        const ACCUMULATES = 1 << 15;
        const MEMORY = Self::VECTOR_MEMORY.bits() | Self::SCALAR_MEMORY.bits() | Self::LDS.bits();
    }
}

bitflags! {
    /// The state other than temporaries and SCC.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct State: u8 {
        const MEMORY = 1;
        const LDS = 1 << 1;
        const SCRATCH = 1 << 2;
        const EXEC = 1 << 3;
        const M0 = 1 << 4;
        /// Modes and the like, which every instruction reads.
        const REST = 1 << 5;
        /// Changed with exec, unless that can only turn lanes off. After a block's first vector
        /// instruction, no write of exec does more.
        const MORE_LANES = 1 << 6;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    pub traits: Traits,
    pub reads: State,
    pub changes: State,
}

impl Traits {
    /// Whether they are those of arithmetic that each lane does by itself, and no others.
    #[inline]
    pub fn are_plain_vector(self) -> bool {
        const WANTED: Traits =
            Traits::VECTOR_ALU.union(Traits::READS_EXEC).union(Traits::LANE_WISE);
        let harmless = Traits::TRANSCENDENTAL | Traits::NAMES_MASK | Traits::ACCUMULATES;
        self.difference(harmless | Traits::UNCONSTRAINED) == WANTED
    }
}

impl Summary {
    #[inline]
    pub fn has(self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    /// Lane-wise arithmetic that depends on nothing but its sources. Unlike
    /// [`Traits::UNCONSTRAINED`], which only marks short cuts, this may decide what code comes out.
    #[inline]
    pub fn is_plain_vector(self) -> bool {
        self.traits.are_plain_vector()
            & (self.reads == State::REST | State::EXEC)
            & self.changes.is_empty()
    }

    #[inline]
    pub fn is_movable(self) -> bool {
        self.changes.is_empty() && !self.has(Traits::SIDE_EFFECTS)
    }
}
