//! Tests of the verifier, and of the compiler with the verifier as its judge.

mod judge;
mod random;
