//! What the C example cannot show: a panic, and the header's currency. `.ci/c-api` runs the rest from C.

use std::ffi::CStr;
use std::path::Path;
use std::ptr::null;

use super::*;

fn first_message(result: &TexelcResult) -> &str {
    assert!(!result.ok && result.size == 0 && result.diagnostic_count > 0);
    // SAFETY: the result is alive, and has a diagnostic.
    unsafe { CStr::from_ptr((**result.diagnostics).message) }.to_str().unwrap()
}

#[test]
fn a_panic_becomes_an_error() {
    let result = guarded(|| panic!("a bug"));
    assert!(first_message(&result).starts_with("internal compiler error"));
}

#[test]
fn bad_arguments_become_errors() {
    let size = size_of::<TexelcOptions>();
    let good = || TexelcOptions {
        size,
        gpu: c"tonga".as_ptr(),
        features: null(),
        triple: null(),
        emit: 0,
        flags: 0,
        spirv: null(),
    };
    let source = b"; empty".as_ptr();
    let cases = [
        (good(), null(), "NULL"),
        (TexelcOptions { size: 0, ..good() }, source, "size"),
        (TexelcOptions { gpu: c"tongo".as_ptr(), ..good() }, source, "did you mean tonga"),
        (TexelcOptions { gpu: null(), ..good() }, source, "no GPU"),
        (TexelcOptions { triple: c"x86_64".as_ptr(), ..good() }, source, "x86_64"),
        (TexelcOptions { emit: 9, ..good() }, source, "TEXELC_EMIT_"),
        (TexelcOptions { flags: 32, ..good() }, source, "TEXELC_FLAG_"),
    ];
    for (options, source, expected) in cases {
        // SAFETY: the pointers are NULL or valid, and the result is a box.
        let result = unsafe { Box::from_raw(texelc_compile(null(), &options, source, 7)) };
        assert!(first_message(&result).contains(expected), "{}", first_message(&result));
    }
}

#[test]
fn the_first_versions_options_are_still_read() {
    #[repr(C)]
    struct First(usize, [*const c_char; 3], [u32; 2], [u8; 8]);
    let options =
        First(size_of::<First>() - 8, [c"tonga".as_ptr(), null(), null()], [0; 2], [255; 8]);
    let source = "define amdgpu_cs void @main() { ret void }";
    // SAFETY: the options have the size that they state, and the result is a box.
    unsafe {
        let options = (&raw const options).cast();
        let result = Box::from_raw(texelc_compile(null(), options, source.as_ptr(), source.len()));
        assert!(result.ok && (**result.shaders).reflection.is_null());
    }
}

#[test]
fn spirv_takes_options_and_gives_its_interface() {
    let source = include_bytes!("../../../examples/blur/blur.frag.spv");
    let compile = |entry_point: &CStr, format: &CStr| {
        // SAFETY: zeros are the defaults, the pointers are valid, and the result is a box.
        unsafe {
            let mut spirv: TexelcSpirvOptions = std::mem::zeroed();
            (spirv.size, spirv.entry_point) = (size_of_val(&spirv), entry_point.as_ptr());
            spirv.color_formats[0] = format.as_ptr();
            let mut options: TexelcOptions = std::mem::zeroed();
            (options.size, options.gpu) = (size_of_val(&options), c"gfx900".as_ptr());
            options.spirv = &spirv;
            Box::from_raw(texelc_compile(null(), &options, source.as_ptr(), source.len()))
        }
    };
    assert!(first_message(&compile(c"other", c"r32")).contains("no entry point"));
    assert!(first_message(&compile(c"main", c"r33")).contains("\"r33\" is unknown"));
    let result = compile(c"main", c"float16");
    // SAFETY: the result is alive, and the shader has a colour and a binding.
    unsafe {
        let reflection = &*(**result.shaders).reflection;
        assert_eq!(CStr::from_ptr(reflection.stage), c"fragment");
        assert_eq!(CStr::from_ptr((*reflection.color_targets).format), c"float16");
        assert_eq!(CStr::from_ptr((*reflection.bindings).kind), c"combined_image_sampler");
        let registers = std::slice::from_raw_parts(reflection.registers, reflection.register_count);
        let formats =
            registers.iter().find(|each| CStr::from_ptr(each.name) == c"SPI_SHADER_COL_FORMAT");
        assert_eq!(formats.unwrap().value, 4);
    }
}

type Tool = unsafe extern "C" fn(*const TexelcOptions, *const u8, usize) -> *mut TexelcResult;

unsafe extern "C" fn compile(
    options: *const TexelcOptions,
    source: *const u8,
    length: usize,
) -> *mut TexelcResult {
    // SAFETY: the caller vouches for the pointers.
    unsafe { texelc_compile(null(), options, source, length) }
}

fn run(tool: Tool, gpu: Option<&CStr>, flags: u32, source: &[u8]) -> Box<TexelcResult> {
    // SAFETY: zeros are the defaults, the pointers are valid, and the result is a box.
    unsafe {
        let mut options: TexelcOptions = std::mem::zeroed();
        (options.size, options.flags) = (size_of_val(&options), flags);
        options.gpu = gpu.map_or(null(), CStr::as_ptr);
        Box::from_raw(tool(&options, source.as_ptr(), source.len()))
    }
}

fn bytes(result: &TexelcResult) -> &[u8] {
    assert!(result.ok);
    // SAFETY: the result is alive.
    unsafe { std::slice::from_raw_parts(result.bytes, result.size) }
}

#[test]
fn the_listing_and_the_cycles_come_on_request() {
    let source =
        b"define amdgpu_ps float @main(float %x) { %y = fmul float %x, 3.0  ret float %y }";
    let line = b"main:\n\tv_mul_f32_e32 v0, 0x40400000, v0                   ; 0A0000FF 40400000\n";
    for flags in [0, options::TEXELC_FLAG_LISTING, TEXELC_FLAG_CYCLES] {
        let result = run(compile, Some(c"tonga"), flags, source);
        let has_listing = bytes(&result).windows(line.len()).any(|part| part == line);
        assert_eq!(has_listing, flags == options::TEXELC_FLAG_LISTING);
        // SAFETY: the result is alive, and has a shader.
        let shader = unsafe { &**result.shaders };
        assert_eq!(shader.instructions, 1);
        assert_eq!(shader.cycles, if flags == TEXELC_FLAG_CYCLES { 4 } else { 0 });
    }
}

#[test]
fn code_is_assembled_and_listed_bare_or_in_an_object() {
    let (gpu, raw) = (Some(c"gfx1030"), options::TEXELC_FLAG_RAW_CODE);
    let code = run(texelc_assemble, gpu, raw, b"s_endpgm");
    assert_eq!(bytes(&code), [0, 0, 0x81, 0xbf]);
    assert_eq!(bytes(&run(texelc_disassemble, gpu, raw, bytes(&code))), b"\ts_endpgm\n");
    let object = run(texelc_assemble, gpu, 0, b"s_endpgm");
    let listed = run(texelc_disassemble, None, options::TEXELC_FLAG_LISTING, bytes(&object));
    let text = str::from_utf8(bytes(&listed)).unwrap().to_lowercase();
    assert!(text.contains("s_endpgm") && text.contains("bf810000"), "{text}");

    let failures: [(Tool, _, _, &[u8], _); 4] = [
        (texelc_assemble, None, 0, b"s_endpgm", "no GPU"),
        (texelc_assemble, gpu, raw, b"s_mov_b32 s0, far@abs32@lo", "only a loader"),
        (texelc_disassemble, None, raw, bytes(&code), "no GPU"),
        (texelc_disassemble, gpu, 0, bytes(&code), "ELF"),
    ];
    for (tool, gpu, flags, source, expected) in failures {
        let result = run(tool, gpu, flags, source);
        assert!(first_message(&result).contains(expected), "{}", first_message(&result));
    }
}

#[test]
fn the_header_matches_the_source() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let mut generated = Vec::new();
    bindings.generate().unwrap().write(&mut generated);
    if std::fs::read(root.join("include/texelc.h")).unwrap_or_default() != generated {
        let fresh = std::env::temp_dir().join("texelc.h");
        std::fs::write(&fresh, generated).unwrap();
        panic!("include/texelc.h is stale; review {} and copy it there", fresh.display());
    }
}
