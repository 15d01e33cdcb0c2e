//! Tests of the verifier, and of the compiler with the verifier as its judge.

mod faults;
mod hazard_names;
mod inputs;
mod judge;
mod memory_model;
mod random;
mod short_cuts;
mod toolchain;
mod tools;
