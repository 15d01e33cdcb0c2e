//! The wave emulator: runs machine code and reports what hardware would get silently wrong.

mod launch;

pub use launch::{
    End, Finding, FindingKind, Lanes, Launch, Outcome, TraceStep, WaveLaunch, WaveOutcome,
};
