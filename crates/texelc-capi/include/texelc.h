/* The C interface of texelc. Generated from src/ by cbindgen; a test keeps it current. */

#ifndef TEXELC_H
#define TEXELC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * A relocatable ELF object.
 */
#define TEXELC_EMIT_OBJECT 0

/**
 * Assembly text.
 */
#define TEXELC_EMIT_ASSEMBLY 1

/**
 * Legalized generic MIR for llc 22.
 */
#define TEXELC_EMIT_MIR 2

/**
 * LLVM IR as text, before any optimization.
 */
#define TEXELC_EMIT_IR 3

/**
 * A linked code object (`.hsaco`), which an HSA runtime loads as it is.
 */
#define TEXELC_EMIT_CODE_OBJECT 4

/**
 * Do not optimize.
 */
#define TEXELC_FLAG_NO_OPTIMIZE 1

/**
 * Run the compiler's own checkers between its passes.
 */
#define TEXELC_FLAG_SELF_CHECK 2

/**
 * Compiling: put the assembly in the object's section `.AMDGPU.disasm`, where Mesa looks for it.
 * Disassembling: give each line's offset and dwords in a comment.
 */
#define TEXELC_FLAG_LISTING 4

/**
 * Compiling: estimate each shader's `cycles`, which takes time.
 */
#define TEXELC_FLAG_CYCLES 8

/**
 * Assembling and disassembling: the machine code is bare, and not in an ELF object.
 */
#define TEXELC_FLAG_RAW_CODE 16

/**
 * Buffers that are kept between compilations. Threads may share one, and then take turns; give
 * each thread its own to compile at the same time.
 */
typedef struct TexelcCompiler TexelcCompiler;

/**
 * What a result's pointers point into.
 */
typedef struct TexelcStorage TexelcStorage;

/**
 * A value that the driver puts in scalar registers.
 */
typedef struct TexelcUserData {
  /**
   * Such as "descriptor_set" or "push_constants".
   */
  const char *value;
  /**
   * For "descriptor_set", its number.
   */
  uint32_t set;
  /**
   * The first SGPR that holds it, and how many do. An address has its low word first.
   */
  uint32_t sgpr;
  uint32_t words;
} TexelcUserData;

/**
 * A variable that descriptors stand behind.
 */
typedef struct TexelcBinding {
  const char *name;
  /**
   * Such as "combined_image_sampler" or "storage_buffer".
   */
  const char *kind;
  uint32_t set;
  /**
   * Its 64 bytes start at `64 * binding` in the set.
   */
  uint32_t binding;
  bool is_array;
  /**
   * 0 if the module leaves it open.
   */
  uint32_t array_length;
} TexelcBinding;

/**
 * One location of a vertex shader's inputs.
 */
typedef struct TexelcAttribute {
  const char *name;
  /**
   * Its descriptor lies at `16 * location` behind "vertex_attributes".
   */
  uint32_t location;
  bool per_instance;
} TexelcAttribute;

/**
 * Four words that pass from a vertex shader to a fragment shader.
 */
typedef struct TexelcVarying {
  const char *name;
  /**
   * The stages are matched by this, such as "location", and by `index`.
   */
  const char *semantic;
  uint32_t index;
  /**
   * The number of the parameter export, or of the SPI_PS_INPUT_CNTL register.
   */
  uint32_t parameter;
  bool flat;
} TexelcVarying;

/**
 * A colour that a fragment shader exports.
 */
typedef struct TexelcColorTarget {
  const char *name;
  const char *format;
  uint32_t location;
  /**
   * 1 for the second source of a blend.
   */
  uint32_t index;
  /**
   * The export's target.
   */
  uint32_t target;
} TexelcColorTarget;

/**
 * The bits of a hardware register that the shader decides.
 */
typedef struct TexelcRegister {
  /**
   * AMD's name, such as "SPI_PS_INPUT_ENA".
   */
  const char *name;
  uint32_t value;
} TexelcRegister;

/**
 * What a driver must know to run a shader that was compiled from SPIR-V; see docs/spirv.md.
 * The elements of its arrays keep their sizes in later versions.
 */
typedef struct TexelcReflection {
  /**
   * All of this and the specialisation constants, as `texelc compile --reflect` prints them.
   */
  const char *json;
  /**
   * "vertex", "fragment" or "compute".
   */
  const char *stage;
  /**
   * Zeros unless it is a compute shader.
   */
  uint32_t workgroup_size[3];
  /**
   * The fragment shader must run once for each sample.
   */
  bool per_sample;
  uint32_t push_constant_bytes;
  const struct TexelcUserData *user_data;
  size_t user_data_count;
  const struct TexelcBinding *bindings;
  size_t binding_count;
  const struct TexelcAttribute *attributes;
  size_t attribute_count;
  const struct TexelcVarying *varyings;
  size_t varying_count;
  const struct TexelcColorTarget *color_targets;
  size_t color_target_count;
  const struct TexelcRegister *registers;
  size_t register_count;
} TexelcReflection;

/**
 * One compiled function.
 */
typedef struct TexelcShader {
  const char *name;
  /**
   * The machine code. Where it names a global variable, the object's relocations apply to it.
   */
  const uint8_t *code;
  size_t code_size;
  /**
   * 32 or 64 lanes.
   */
  uint32_t wave_size;
  uint32_t instructions;
  uint32_t sgprs;
  uint32_t vgprs;
  /**
   * Waves that one SIMD can hold at once.
   */
  uint32_t occupancy;
  /**
   * For each lane.
   */
  uint32_t scratch_bytes;
  /**
   * Without that of external variables, which the loader places.
   */
  uint32_t lds_bytes;
  uint32_t spilled_sgprs;
  uint32_t spilled_vgprs;
  /**
   * NULL unless the input is SPIR-V.
   */
  const struct TexelcReflection *reflection;
  /**
   * A static estimate for one wave, to compare code by; 0 without `TEXELC_FLAG_CYCLES`.
   */
  uint64_t cycles;
} TexelcShader;

/**
 * One problem with the input or the options.
 */
typedef struct TexelcDiagnostic {
  /**
   * False for a warning.
   */
  bool is_error;
  /**
   * From 1; both 0 if the problem has no place in a text. The column counts characters.
   */
  size_t line;
  size_t column;
  /**
   * The cause, in UTF-8.
   */
  const char *message;
  /**
   * The remedy; empty if none is known.
   */
  const char *help;
} TexelcDiagnostic;

/**
 * What a call gives. It never changes, so any thread may read it.
 */
typedef struct TexelcResult {
  /**
   * Private to the library.
   */
  struct TexelcStorage *storage;
  /**
   * If false, there are no bytes and no shaders, and at least one diagnostic is an error.
   */
  bool ok;
  /**
   * The object, the code or the text. A zero byte, which `size` does not count, follows it.
   */
  const uint8_t *bytes;
  size_t size;
  /**
   * The compiled functions, in the input's order.
   */
  const struct TexelcShader *const *shaders;
  size_t shader_count;
  const struct TexelcDiagnostic *const *diagnostics;
  size_t diagnostic_count;
} TexelcResult;

/**
 * The value of a specialisation constant.
 */
typedef struct TexelcSpecConstant {
  uint32_t id;
  /**
   * As `VkSpecializationInfo` gives them, with zeros above. A boolean is true unless they are 0.
   */
  uint64_t bits;
} TexelcSpecConstant;

/**
 * How to compile SPIR-V. Zero it, set `size`, and then the fields that you need.
 */
typedef struct TexelcSpirvOptions {
  /**
   * `sizeof(TexelcSpirvOptions)`, which lets later versions add fields.
   */
  size_t size;
  /**
   * NULL takes the only entry point.
   */
  const char *entry_point;
  /**
   * "vertex", "fragment" or "compute", where several entry points have one name; or NULL.
   */
  const char *stage;
  const struct TexelcSpecConstant *spec_constants;
  size_t spec_constant_count;
  /**
   * By location: "none", "r32", "rg32", "rgba32", "float16", "unorm16", "snorm16", "uint16" or
   * "sint16". NULL is "rgba32".
   */
  const char *color_formats[8];
  /**
   * A bit for each location whose attribute advances with the instance.
   */
  uint32_t instance_attributes;
  /**
   * No index into a buffer, however large, wraps round to an offset within its bounds.
   */
  bool robust_buffer_access;
} TexelcSpirvOptions;

/**
 * How to compile. Zero it, set `size`, and then the fields that you need.
 */
typedef struct TexelcOptions {
  /**
   * `sizeof(TexelcOptions)`, which lets later versions add fields.
   */
  size_t size;
  /**
   * Such as "gfx1030"; NULL takes the input's "target-cpu".
   */
  const char *gpu;
  /**
   * Such as "+wavefrontsize64,-nsa-encoding"; or NULL.
   */
  const char *features;
  /**
   * "amdgcn", "amdgcn-mesa-mesa3d", "amdgcn-amd-amdpal" or "amdgcn-amd-amdhsa"; NULL takes the input's.
   */
  const char *triple;
  /**
   * A `TEXELC_EMIT_` value.
   */
  uint32_t emit;
  /**
   * `TEXELC_FLAG_` bits.
   */
  uint32_t flags;
  /**
   * The entry point and the pipeline's state, for SPIR-V input; or NULL.
   */
  const struct TexelcSpirvOptions *spirv;
} TexelcOptions;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The library's version, such as "0.1.0".
 */
const char *texelc_version(void);

/**
 * Makes a compiler that spreads a large input's functions over at most `threads` threads, the
 * calling one included; 0 means one for each core.
 */
struct TexelcCompiler *texelc_compiler_new(size_t threads);

/**
 * Frees a compiler. Its results stay valid.
 *
 * # Safety
 * `compiler` is NULL, or came from `texelc_compiler_new` and is not used again.
 */
void texelc_compiler_free(struct TexelcCompiler *compiler);

/**
 * Compiles `length` bytes of SPIR-V, or of LLVM IR as text or bitcode. The result is never NULL,
 * and is freed with `texelc_result_free`. A NULL `compiler` compiles on the calling thread with new
 * buffers; NULL `options` are the defaults.
 *
 * # Safety
 * `source` points to `length` bytes. Every other pointer, those in `options` too, is NULL or valid.
 */
struct TexelcResult *texelc_compile(const struct TexelcCompiler *compiler,
                                    const struct TexelcOptions *options,
                                    const uint8_t *source,
                                    size_t length);

/**
 * Assembles `length` bytes of text to an ELF object, or with `TEXELC_FLAG_RAW_CODE` to bare code.
 * Of the options it reads `gpu`, `features` and `flags`. The result is as `texelc_compile`'s.
 *
 * # Safety
 * `source` points to `length` bytes. Every other pointer, those in `options` too, is NULL or valid.
 */
struct TexelcResult *texelc_assemble(const struct TexelcOptions *options,
                                     const uint8_t *source,
                                     size_t length);

/**
 * Lists an ELF object, or with `TEXELC_FLAG_RAW_CODE` bare code, as assembly. Of the options it
 * reads `gpu`, `features` and `flags`. An object names its GPU, but not its wave size: from GFX10
 * on, wave64 code needs the feature "+wavefrontsize64". The result is as `texelc_compile`'s.
 *
 * # Safety
 * `code` points to `length` bytes. Every other pointer, those in `options` too, is NULL or valid.
 */
struct TexelcResult *texelc_disassemble(const struct TexelcOptions *options,
                                        const uint8_t *code,
                                        size_t length);

/**
 * Frees a result, and all that it points to.
 *
 * # Safety
 * `result` is NULL, or came from this library and is not used again.
 */
void texelc_result_free(struct TexelcResult *result);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TEXELC_H */
