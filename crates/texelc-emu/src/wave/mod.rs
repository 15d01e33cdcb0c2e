//! The wave emulator: runs machine code and reports what hardware would get silently wrong.

mod launch;

pub use launch::{
    End, FIRST_TTMP, Finding, FindingKind, Lanes, Launch, Outcome, SCRATCH_POINTER,
    SCRATCH_WAVE_OFFSET, TraceStep, WaveLaunch, WaveOutcome,
};
