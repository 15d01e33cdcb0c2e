//! The wave emulator: runs machine code and reports what hardware would get silently wrong.
//!
//! A [`Program`] is decoded once, into steps that each know what they do and which registers they
//! touch. [`Program::run`] then runs one workgroup against a [`crate::world::World`], a wave at a
//! time from barrier to barrier. Memory operations take effect at once; the checks in `check`
//! follow the executed path and report where hardware would not have been ready.

mod alu;
mod check;
mod config;
mod control;
mod cross_lane;
mod image;
mod journal;
mod launch;
mod lds;
mod link;
mod machine;
mod matrix;
mod memory;
mod memory_op;
mod object;
mod pixel;
mod program;
mod registers;
mod scalar;
mod services;
mod state;
mod survey;
#[cfg(test)]
pub(crate) mod tests;
mod vector;

pub(crate) use alu::{divide as division, reduction::segment_of};
pub use config::{Config, MAX_SCRATCH_BYTES};
pub use control::FREE_VGPRS;
pub use journal::{Deed, Entry, Reached};
pub use launch::{
    End, FIRST_TTMP, Finding, FindingKind, Lanes, Launch, Outcome, SCRATCH_POINTER,
    SCRATCH_WAVE_OFFSET, TraceStep, WaveLaunch, WaveOutcome,
};
pub use link::Image;
pub use memory::{PRIVATE_APERTURE, SCRATCH_DESCRIPTOR, SHARED_APERTURE};
pub use object::{IMAGE_BASE, LoadError, Loaded};
pub use program::Program;
pub(crate) use services::direct_value;
pub use state::{lanes_of, whole_quads};
pub use survey::{Block, Breach, Live, Loop, Survey, SurveyedStep};
