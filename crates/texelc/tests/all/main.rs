//! Tests of the library's public interface.

mod compile;
mod convention;
mod kernels;
mod legacy;
mod mir;
mod spirv;
#[cfg(feature = "emulator")]
mod verify_kernels;
