//! The tests of the public interface.

mod instructions;
mod properties;
