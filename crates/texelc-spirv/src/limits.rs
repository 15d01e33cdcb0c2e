//! The largest modules that are translated. Each limit is far above real shaders.

/// The bound on ids; SPIR-V's own universal limit.
pub const IDS: u32 = 1 << 22;
/// Types inside each other, and calls inside each other.
pub const NESTING: u32 = 64;
/// Scalars in one value, or in one variable outside buffers and workgroup memory.
pub const SCALARS: u32 = 1 << 16;
/// Words read, scalars handled and instructions made, with every call expanded.
pub const STEPS: usize = 1 << 23;
/// Descriptor sets.
pub const SETS: u32 = 32;
/// Binding numbers.
pub const BINDINGS: u32 = 1 << 20;
/// Locations of attributes and varyings, and the parameters between two stages.
pub const LOCATIONS: u32 = 32;
/// Colour attachments.
pub const COLOR_TARGETS: u32 = 8;
/// Invocations in a workgroup.
pub const WORKGROUP: u32 = 1024;
