//! The options for SPIR-V input, as C gives them.

use std::ffi::{CStr, c_char};

use texelc::Diagnostic;
use texelc::spirv::{Options, SpecValue};

/// The value of a specialisation constant.
#[repr(C)]
pub struct TexelcSpecConstant {
    pub id: u32,
    /// As `VkSpecializationInfo` gives them, with zeros above. A boolean is true unless they are 0.
    pub bits: u64,
}

/// How to compile SPIR-V. Zero it, set `size`, and then the fields that you need.
#[repr(C)]
pub struct TexelcSpirvOptions {
    /// `sizeof(TexelcSpirvOptions)`, which lets later versions add fields.
    pub size: usize,
    /// NULL takes the only entry point.
    pub entry_point: *const c_char,
    /// "vertex", "fragment" or "compute", where several entry points have one name; or NULL.
    pub stage: *const c_char,
    pub spec_constants: *const TexelcSpecConstant,
    pub spec_constant_count: usize,
    /// By location: "none", "r32", "rg32", "rgba32", "float16", "unorm16", "snorm16", "uint16" or
    /// "sint16". NULL is "rgba32".
    pub color_formats: [*const c_char; 8],
    /// A bit for each location whose attribute advances with the instance.
    pub instance_attributes: u32,
    /// No index into a buffer, however large, wraps round to an offset within its bounds.
    pub robust_buffer_access: bool,
}

/// # Safety
/// `options` is NULL or points to `size` bytes, whose pointers are NULL or valid.
pub(crate) unsafe fn read(options: *const TexelcSpirvOptions) -> Result<Options, Diagnostic> {
    let mut settings = Options::default();
    if options.is_null() {
        return Ok(settings);
    }
    // SAFETY: every version starts with the size.
    if unsafe { options.cast::<usize>().read() } != size_of::<TexelcSpirvOptions>() {
        return Err(Diagnostic::error(
            "the SPIR-V options' size is not one that this library knows",
        )
        .with_help("set `size` to sizeof(TexelcSpirvOptions)"));
    }
    // SAFETY: the size shows that the whole structure is there.
    let options = unsafe { &*options };
    let text = |text: *const c_char| {
        // SAFETY: the caller's strings end in a zero.
        (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
    };
    let unknown =
        |name: &str, known| Diagnostic::error(format!("{name:?} is unknown")).with_help(known);
    settings.entry_point = text(options.entry_point);
    if let Some(name) = text(options.stage) {
        settings.stage = Some(name.parse().map_err(|known| unknown(&name, known))?);
    }
    for (location, name) in (0..).zip(options.color_formats.map(text)) {
        let Some(name) = name else { continue };
        settings
            .color_formats
            .push((location, name.parse().map_err(|known| unknown(&name, known))?));
    }
    if options.spec_constant_count > 0 && options.spec_constants.is_null() {
        return Err(Diagnostic::error("the specialisation constants are NULL"));
    }
    for index in 0..options.spec_constant_count {
        // SAFETY: the caller gives this many.
        let constant = unsafe { &*options.spec_constants.add(index) };
        settings.spec_constants.push((constant.id, SpecValue::Bits(constant.bits)));
    }
    settings.instance_attributes =
        (0..32).filter(|location| options.instance_attributes >> location & 1 != 0).collect();
    settings.robust_buffer_access = options.robust_buffer_access;
    Ok(settings)
}
