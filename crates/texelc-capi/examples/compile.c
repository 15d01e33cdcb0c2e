/* Compiles a shader on several threads at once, and prints its figures.
 *
 *   cc compile.c $(pkg-config --cflags --libs texelc) -pthread -o compile
 *   ./compile shader.ll gfx1030 shader.o
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <texelc.h>

enum { THREADS = 8 };

struct job {
    const TexelcCompiler *compiler;
    const TexelcOptions *options;
    const uint8_t *source;
    size_t length;
    TexelcResult *result;
};

static void *compile(void *argument) {
    struct job *job = argument;
    job->result = texelc_compile(job->compiler, job->options, job->source, job->length);
    return NULL;
}

static void fail(const char *what) {
    perror(what);
    exit(2);
}

static uint8_t *read_file(const char *path, size_t *length) {
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    uint8_t *bytes = size < 0 ? NULL : malloc((size_t)size + 1);
    if (!bytes) fail(path);
    rewind(file);
    *length = fread(bytes, 1, (size_t)size, file);
    fclose(file);
    return bytes;
}

static void report(const char *path, const TexelcResult *result) {
    for (size_t i = 0; i < result->diagnostic_count; i++) {
        const TexelcDiagnostic *d = result->diagnostics[i];
        fprintf(stderr, "%s:%zu:%zu: %s: %s\n", path, d->line, d->column,
                d->is_error ? "error" : "warning", d->message);
        if (*d->help) fprintf(stderr, "help: %s\n", d->help);
    }
    for (size_t i = 0; i < result->shader_count; i++) {
        const TexelcShader *s = result->shaders[i];
        printf("%s: %zu bytes, %u SGPRs, %u VGPRs, %u waves\n", s->name, s->code_size,
               (unsigned)s->sgprs, (unsigned)s->vgprs, (unsigned)s->occupancy);
        for (size_t j = 0; s->reflection && j < s->reflection->binding_count; j++) {
            const TexelcBinding *b = &s->reflection->bindings[j];
            printf("set %u, binding %u: %s %s\n", (unsigned)b->set, (unsigned)b->binding, b->kind, b->name);
        }
    }
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: %s SHADER GPU OUTPUT.o   (texelc %s)\n", argv[0], texelc_version());
        return 2;
    }
    size_t length;
    uint8_t *source = read_file(argv[1], &length);
    TexelcOptions options = {.size = sizeof options, .gpu = argv[2], .emit = TEXELC_EMIT_OBJECT};
    TexelcCompiler *shared = texelc_compiler_new(1);

    /* Half of the threads share a compiler, and the others use none. All get the same bytes. */
    pthread_t threads[THREADS];
    struct job jobs[THREADS];
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (struct job){i % 2 ? shared : NULL, &options, source, length, NULL};
        if (pthread_create(&threads[i], NULL, compile, &jobs[i]) != 0) fail("pthread_create");
    }
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    texelc_compiler_free(shared);
    free(source);

    const TexelcResult *first = jobs[0].result;
    report(argv[1], first);
    int status = first->ok ? 0 : 1;
    for (int i = 1; i < THREADS; i++) {
        const TexelcResult *other = jobs[i].result;
        if (other->size != first->size || memcmp(other->bytes, first->bytes, first->size) != 0) {
            fprintf(stderr, "thread %d got other bytes\n", i);
            status = 3;
        }
    }
    if (status == 0) {
        FILE *file = fopen(argv[3], "wb");
        if (!file || fwrite(first->bytes, 1, first->size, file) != first->size || fclose(file) != 0) fail(argv[3]);
    }
    for (int i = 0; i < THREADS; i++) texelc_result_free(jobs[i].result);
    return status;
}
