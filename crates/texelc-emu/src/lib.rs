//! Internal to texelc, with no stable interface: wave emulator, texture unit and IR interpreter.

#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

pub mod device;
mod dot;
pub mod float;
mod hsa;
mod interpret;
mod matrix;
mod seeded;
pub mod texture;
pub mod verify;
pub mod wave;
mod word;
pub mod world;
