//! Internal to texelc, with no stable interface: wave emulator, texture unit and IR interpreter.

pub mod float;
pub mod wave;
pub mod world;
