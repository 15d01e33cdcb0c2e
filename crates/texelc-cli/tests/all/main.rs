//! Runs the `texelc` binary as a user does.

mod compile;
mod llc;
mod sandbox;
mod streams;
