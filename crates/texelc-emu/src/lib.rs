//! Internal to texelc, with no stable interface: wave emulator and IR interpreter.

#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

pub mod float;
mod interpret;
mod seeded;
pub mod verify;
pub mod wave;
mod word;
pub mod world;
