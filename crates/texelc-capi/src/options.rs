//! Options as C gives them.

use std::ffi::{CStr, c_char};

use texelc::{Diagnostic, Dialect, Emit, Gpu, OptLevel, Options};

use crate::TexelcSpirvOptions;

/// A relocatable ELF object.
pub const TEXELC_EMIT_OBJECT: u32 = 0;
/// Assembly text.
pub const TEXELC_EMIT_ASSEMBLY: u32 = 1;
/// Legalized generic MIR for llc 22.
pub const TEXELC_EMIT_MIR: u32 = 2;
/// LLVM IR as text, before any optimization.
pub const TEXELC_EMIT_IR: u32 = 3;
/// A linked code object (`.hsaco`), which an HSA runtime loads as it is.
pub const TEXELC_EMIT_CODE_OBJECT: u32 = 4;

/// Do not optimize.
pub const TEXELC_FLAG_NO_OPTIMIZE: u32 = 1;
/// Run the compiler's own checkers between its passes.
pub const TEXELC_FLAG_SELF_CHECK: u32 = 2;
/// Compiling: put the assembly in the object's section `.AMDGPU.disasm`, where Mesa looks for it.
/// Disassembling: give each line's offset and dwords in a comment.
pub const TEXELC_FLAG_LISTING: u32 = 4;
/// Compiling: estimate each shader's `cycles`, which takes time.
pub const TEXELC_FLAG_CYCLES: u32 = 8;
/// Assembling and disassembling: the machine code is bare, and not in an ELF object.
pub const TEXELC_FLAG_RAW_CODE: u32 = 16;

/// How to compile. Zero it, set `size`, and then the fields that you need.
#[repr(C)]
pub struct TexelcOptions {
    /// `sizeof(TexelcOptions)`, which lets later versions add fields.
    pub size: usize,
    /// Such as "gfx1030"; NULL takes the input's "target-cpu".
    pub gpu: *const c_char,
    /// Such as "+wavefrontsize64,-nsa-encoding"; or NULL.
    pub features: *const c_char,
    /// "amdgcn", "amdgcn-mesa-mesa3d", "amdgcn-amd-amdpal" or "amdgcn-amd-amdhsa"; NULL takes the input's.
    pub triple: *const c_char,
    /// A `TEXELC_EMIT_` value.
    pub emit: u32,
    /// `TEXELC_FLAG_` bits.
    pub flags: u32,
    /// The entry point and the pipeline's state, for SPIR-V input; or NULL.
    pub spirv: *const TexelcSpirvOptions,
}

/// The size of the options before they had `spirv`.
const FIRST_SIZE: usize = std::mem::offset_of!(TexelcOptions, spirv);

/// The options, read.
#[derive(Default)]
pub(crate) struct Request {
    pub options: Options,
    flags: u32,
}

impl Request {
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

/// # Safety
/// `options` is NULL or points to `size` bytes, whose strings are NULL or end in a zero.
pub(crate) unsafe fn read(options: *const TexelcOptions) -> Result<Request, Diagnostic> {
    let mut settings = Options::default();
    if options.is_null() {
        return Ok(Request::default());
    }
    // SAFETY: every version starts with the size.
    let size = unsafe { options.cast::<usize>().read() };
    if size != FIRST_SIZE && size != size_of::<TexelcOptions>() {
        return Err(Diagnostic::error("the options' size is not one that this library knows")
            .with_help("set `size` to sizeof(TexelcOptions), with the header of this version or an older one"));
    }
    // SAFETY: `size` bytes are there, and zeros are the default of every field.
    let options = unsafe {
        let mut whole: TexelcOptions = std::mem::zeroed();
        std::ptr::copy_nonoverlapping(options.cast(), (&raw mut whole).cast::<u8>(), size);
        whole
    };
    // SAFETY: the caller vouches for the pointer.
    settings.spirv = unsafe { crate::spirv::read(options.spirv) }?;
    let [gpu, features, triple] = [options.gpu, options.features, options.triple].map(|text| {
        // SAFETY: the caller's strings end in a zero.
        (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy())
    });
    let gpu = gpu.map(|name| Gpu::from_name(&name)).transpose();
    settings.gpu = gpu.map_err(|error| Diagnostic::error(error.to_string()))?;
    settings.features = features.unwrap_or_default().into();
    settings.os = triple.map(|triple| texelc::os_of_triple(&triple)).transpose()?;
    settings.emit = match options.emit {
        TEXELC_EMIT_OBJECT => Emit::Object,
        TEXELC_EMIT_ASSEMBLY => Emit::Assembly,
        TEXELC_EMIT_MIR => Emit::Mir(Dialect::Llvm22),
        TEXELC_EMIT_IR => Emit::Ir,
        TEXELC_EMIT_CODE_OBJECT => Emit::CodeObject,
        other => return Err(Diagnostic::error(format!("{other} is no TEXELC_EMIT_ value"))),
    };
    if options.flags >= 2 * TEXELC_FLAG_RAW_CODE {
        return Err(Diagnostic::error(format!(
            "the flags {:#x} are not all TEXELC_FLAG_ bits",
            options.flags
        )));
    }
    if options.flags & TEXELC_FLAG_NO_OPTIMIZE != 0 {
        settings.opt_level = OptLevel::O0;
    }
    settings.self_check = options.flags & TEXELC_FLAG_SELF_CHECK != 0;
    settings.embed_listing = options.flags & TEXELC_FLAG_LISTING != 0;
    Ok(Request { options: settings, flags: options.flags })
}
