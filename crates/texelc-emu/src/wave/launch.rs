//! What goes into a run of a workgroup, and what comes out.

use super::journal::Entry;
use crate::float::FloatMode;
use std::fmt;

/// What to put in the first two SGPRs of a Mesa shader that gets a pointer to its scratch memory.
pub const SCRATCH_POINTER: u64 = 0x8000_7e00_0000_0000;
/// What to put in the SGPR that holds the wave's scratch offset.
pub const SCRATCH_WAVE_OFFSET: u32 = 0x4_0000;
/// In [`WaveLaunch::sgprs`], the number of `ttmp0`.
pub const FIRST_TTMP: u16 = 108;

/// A value per lane. A wave of 32 uses the first half.
pub type Lanes = [u32; 64];

/// The state in which a wave starts. Registers that are not given hold undefined junk.
#[derive(Clone, Debug, Default)]
pub struct WaveLaunch {
    /// Register numbers and values.
    pub sgprs: Vec<(u16, u32)>,
    pub vgprs: Vec<(u16, Lanes)>,
    /// In a pixel shader, the covered pixels: the other lanes are helpers.
    pub exec: u64,
}

/// One workgroup.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub waves: Vec<WaveLaunch>,
    /// Turns on the findings about helper lanes and derivatives.
    pub pixel_shader: bool,
    /// The float mode, where the object leaves it to the driver.
    pub float_mode: FloatMode,
    /// Skips all findings, which is faster.
    pub unchecked: bool,
    /// The code's results are used and not only compared. So an access beyond LDS or scratch memory
    /// is a fault, as is a trap, and no junk stands in for what the emulator lacks.
    pub is_strict: bool,
    /// The first bytes of LDS; the rest holds junk.
    pub lds: Vec<u8>,
    /// How much LDS the workgroup gets, if less than all.
    pub lds_limit: Option<u32>,
    /// For each wave, the lane that [`WaveOutcome::journal`] follows.
    pub watched_lanes: Vec<usize>,
    /// Chooses the junk.
    pub seed: u64,
    /// How many instructions all waves together may run.
    pub max_steps: u64,
    /// Records [`Outcome::trace`].
    pub trace: bool,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    /// Every wave reached `s_endpgm`, or the end of a function that returns values.
    Finished,
    OutOfSteps,
    /// The emulator lacks the instruction, or does not know its bytes, so the run proves nothing.
    Unsupported {
        offset: u32,
        instruction: String,
    },
    /// The code cannot go on: it left the function or its memory, or reached `v_illegal`.
    Fault {
        offset: u32,
        reason: String,
    },
}

/// A kind of mistake that hardware would not report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FindingKind {
    /// A register is used while a memory operation on it may be in flight.
    MissingWait,
    /// The named hazard lacks its cure.
    Hazard(&'static str),
    /// A register beyond what the object declares.
    BeyondDeclared,
    /// A store outside the declared scratch memory. The source may be at fault, by a wild index.
    ScratchOverrun,
    /// A store outside the declared LDS, of which the same holds.
    LdsOverrun,
    /// A derivative reads a helper lane that was not computed. The code is at fault only if the
    /// source has the whole quad active there.
    UncomputedDerivative,
    /// A helper lane stores to memory, or takes part in an atomic.
    HelperStore,
}

/// A mistake, reported once for each instruction and kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub kind: FindingKind,
    /// The instruction's byte offset in the code.
    pub offset: u32,
    pub instruction: String,
    /// What is wrong, and the cure.
    pub message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at {:#x}, `{}`: {}", self.offset, self.instruction, self.message)
    }
}

/// The state in which a wave ended.
#[derive(Clone, Debug, Default)]
pub struct WaveOutcome {
    pub sgprs: Vec<u32>,
    pub vgprs: Vec<Lanes>,
    pub exec: u64,
    /// Covered pixels that the last export with a valid mask left out.
    pub killed: u64,
    /// What the watched lane did to memory, unless there is none or it did too much to record.
    pub journal: Option<Vec<Entry>>,
}

/// One executed instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TraceStep {
    pub wave: u32,
    pub offset: u32,
    /// The exec mask before the instruction.
    pub exec: u64,
}

/// The result of a run.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub end: End,
    pub findings: Vec<Finding>,
    pub waves: Vec<WaveOutcome>,
    pub lds: Vec<u8>,
    pub steps: u64,
    pub trace: Vec<TraceStep>,
}
