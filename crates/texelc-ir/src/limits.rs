//! The largest input that the readers take. Each limit is far above real shaders.

/// Bytes in a file.
pub const FILE_BYTES: usize = 1 << 28;
/// Instructions in a module, after the readers have expanded it.
pub const INSTRUCTIONS: usize = 1 << 23;
/// Types, constants and metadata inside each other.
pub const NESTING: u32 = 64;
/// Bits in an integer type.
pub const INTEGER_BITS: u32 = 256;
/// Scalars in a value: a vector, or an array or structure that is held in registers.
pub const VALUE_SCALARS: u32 = 1024;
/// Fields in a structure, those of the structures inside it included.
pub const STRUCT_FIELDS: u32 = 1 << 12;
/// Bytes in all initialized globals together, and in one `alloca`.
pub const OBJECT_BYTES: u64 = 1 << 26;
/// The number in a name such as `%7`.
pub const VALUE_NUMBER: u32 = 1 << 23;
