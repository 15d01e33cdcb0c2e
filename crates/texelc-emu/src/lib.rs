//! Internal to texelc, with no stable interface: wave emulator, texture unit and IR interpreter.

pub mod float;
mod interpret;
mod seeded;
pub mod verify;
pub mod wave;
mod word;
pub mod world;
