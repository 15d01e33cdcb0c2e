//! Tools for working on texelc.

pub mod random;
