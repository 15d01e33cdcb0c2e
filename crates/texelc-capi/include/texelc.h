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
 * Do not optimize.
 */
#define TEXELC_FLAG_NO_OPTIMIZE 1

/**
 * Run the compiler's own checkers between its passes.
 */
#define TEXELC_FLAG_SELF_CHECK 2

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
 * The result of `texelc_compile`. It never changes, so any thread may read it.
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
   * The object, assembly or MIR. A zero byte, which `size` does not count, follows it.
   */
  const uint8_t *bytes;
  size_t size;
  /**
   * The input's functions, in its order.
   */
  const struct TexelcShader *const *shaders;
  size_t shader_count;
  const struct TexelcDiagnostic *const *diagnostics;
  size_t diagnostic_count;
} TexelcResult;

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
   * "amdgcn", "amdgcn-mesa-mesa3d" or "amdgcn-amd-amdpal"; NULL takes the input's.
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
 * Compiles `length` bytes of LLVM IR, as text or bitcode. The result is never NULL, and is freed
 * with `texelc_result_free`. A NULL `compiler` compiles on the calling thread with new buffers;
 * NULL `options` are the defaults.
 *
 * # Safety
 * `source` points to `length` bytes. Every other pointer, those in `options` too, is NULL or valid.
 */
struct TexelcResult *texelc_compile(const struct TexelcCompiler *compiler,
                                    const struct TexelcOptions *options,
                                    const uint8_t *source,
                                    size_t length);

/**
 * Frees a result, and all that it points to.
 *
 * # Safety
 * `result` is NULL, or came from `texelc_compile` and is not used again.
 */
void texelc_result_free(struct TexelcResult *result);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TEXELC_H */
