//! Internal to texelc, with no stable interface: wave emulator and IR interpreter.

pub mod float;
mod interpret;
mod seeded;
pub mod verify;
pub mod wave;
mod word;
pub mod world;
