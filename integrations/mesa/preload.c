/* Makes texelc the code generator of RADV's LLVM back end, from LD_PRELOAD. See docs/mesa.md.
 *
 * The driver makes a target machine, and then a pass manager that compiles for it. This library
 * stands in for the LLVM functions involved: it notes which GPU each pass manager is for, and when
 * one runs, it writes texelc's object where LLVM's would go. It links to no LLVM, so it is harmless
 * in a process that has another one, or none. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <texelc.h>
#include <unistd.h>

#define DRIVER "libvulkan_radeon.so"
#define MESA_VERSION "Mesa 22.3."
#define LLVM_LIBRARY "libLLVM-15.so"

/* llvm::legacy::PassManager's constructor, destructor and run(), and llvm::raw_ostream::write(). */
#define CONSTRUCT "_ZN4llvm6legacy11PassManagerC1Ev"
#define DESTROY "_ZN4llvm6legacy11PassManagerD1Ev"
#define RUN "_ZN4llvm6legacy11PassManager3runERNS_6ModuleE"
#define WRITE "_ZN4llvm11raw_ostream5writeEPKcm"

/* The driver keeps the object's stream just before the pass manager: LLVM's 64 bytes, and 24 of its own. */
enum { STREAM_DISTANCE = 64 + 24 };

#define EXPORTED __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

typedef struct {
    char gpu[32];
    char features[256];
} Machine;

/* A pass manager of the driver's. */
typedef struct Generator {
    struct Generator *next;
    void *passes;
    Machine machine;
} Generator;

static struct {
    void *(*write_bitcode)(void *module);
    const uint8_t *(*buffer_start)(void *buffer);
    size_t (*buffer_size)(void *buffer);
    void (*dispose_buffer)(void *buffer);
    void *(*write)(void *stream, const uint8_t *bytes, size_t size);
} llvm;

/* These, and `llvm`, change only under the lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Generator *generators;
static enum { UNSEEN, UNDERSTOOD, FOREIGN } driver_state;
static void *driver_base;
static pthread_key_t compilers;

static _Thread_local Machine last_machine;
static _Thread_local const void *last_printed;

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value && strcmp(value, "0") != 0;
}

/* Says why LLVM has to do the work, or ends the process if it may not. */
static void give_up(const char *cause, const char *remedy)
{
    bool is_strict = is_set("TEXELC_MESA_STRICT");
    fprintf(stderr, "texelc: %s%s%s; %s\n", cause, *remedy ? ": " : "", remedy,
            is_strict ? "stopping, as TEXELC_MESA_STRICT asks" : "LLVM takes over");
    if (is_strict)
        _exit(EXIT_FAILURE);
}

/* The function that `caller` would have reached without this library. Drivers are loaded with
 * RTLD_LOCAL, so RTLD_NEXT alone does not find their LLVM. */
static void *original(const void *caller, const char *name)
{
    Dl_info own, info;
    void *library = dladdr(caller, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *function = library ? dlsym(library, name) : NULL;
    if (library)
        dlclose(library);
    if (!function || (dladdr(function, &info) && dladdr(&lock, &own) && info.dli_fbase == own.dli_fbase))
        function = dlsym(RTLD_NEXT, name);
    if (!function) {
        fprintf(stderr, "texelc: LLVM's %s is nowhere to be found; unset LD_PRELOAD\n", name);
        abort();
    }
    return function;
}

/* For dl_iterate_phdr: whether the driver's constants hold the version. */
static int has_version(struct dl_phdr_info *library, size_t size, void *path)
{
    (void)size;
    if (strcmp(library->dlpi_name, path) != 0)
        return 0;
    for (const ElfW(Phdr) *part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD && part->p_flags & PF_R
            && memmem((void *)(library->dlpi_addr + part->p_vaddr), part->p_filesz, MESA_VERSION, strlen(MESA_VERSION)))
            return 1;
    return 0;
}

static void free_compiler(void *compiler)
{
    texelc_compiler_free(compiler);
}

/* NULL if the driver's structures are the ones that this file knows; otherwise why not. */
static const char *examine(const Dl_info *driver)
{
    if (sizeof(void *) != 8 || !dl_iterate_phdr(has_version, (void *)driver->dli_fname))
        return "this RADV is not the 64-bit one of " MESA_VERSION "x";
    /* Never closed, so that the addresses below stay valid. */
    void *library = dlopen(driver->dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    Dl_info owner;
    if (!library || !(llvm.write = dlsym(library, WRITE)) || !dladdr(llvm.write, &owner)
        || !strstr(owner.dli_fname, LLVM_LIBRARY))
        return "this RADV does not use " LLVM_LIBRARY;
    llvm.write_bitcode = dlsym(library, "LLVMWriteBitcodeToMemoryBuffer");
    llvm.buffer_start = dlsym(library, "LLVMGetBufferStart");
    llvm.buffer_size = dlsym(library, "LLVMGetBufferSize");
    llvm.dispose_buffer = dlsym(library, "LLVMDisposeMemoryBuffer");
    if (!llvm.write_bitcode || !llvm.buffer_start || !llvm.buffer_size || !llvm.dispose_buffer)
        return "this LLVM cannot write bitcode";
    if (pthread_key_create(&compilers, free_compiler) != 0)
        return "the process has no thread-local key left";
    driver_base = driver->dli_fbase;
    return NULL;
}

/* Whether the pass manager is one that a known driver makes. Other users of LLVM go unremarked. */
static bool is_understood(const void *caller, void *passes)
{
    Dl_info driver, stream_class;
    if (!dladdr(caller, &driver) || !strstr(driver.dli_fname, DRIVER))
        return false;
    if (driver_state == UNSEEN) {
        const char *objection = examine(&driver);
        driver_state = objection ? FOREIGN : UNDERSTOOD;
        if (objection)
            give_up(objection, "build Mesa with the change in docs/mesa.md");
    }
    if (driver_state == FOREIGN)
        return false;
    /* A stream starts with the address of its virtual functions, which are the driver's own. */
    if (!dladdr(*(void **)((char *)passes - STREAM_DISTANCE), &stream_class) || stream_class.dli_fbase != driver_base) {
        give_up("this RADV keeps its output in another place", "build Mesa with the change in docs/mesa.md");
        return false;
    }
    return true;
}

/* Where the list has the pass manager, or else its end. */
static Generator **find(const void *passes)
{
    Generator **link = &generators;
    while (*link && (*link)->passes != passes)
        link = &(*link)->next;
    return link;
}

/* Keeps a module under a name that no other thread or process chooses. */
static void dump(const char *folder, const char *gpu, const uint8_t *bitcode, size_t size)
{
    static atomic_uint count;
    char *path;
    if (asprintf(&path, "%s/%ld-%u.%s.bc", folder, (long)getpid(), count++, gpu) < 0)
        return;
    FILE *file = fopen(path, "wb");
    bool is_written = file && fwrite(bitcode, 1, size, file) == size;
    if ((file && fclose(file) != 0) || !is_written) {
        fprintf(stderr, "texelc: cannot write %s: %m\n", path);
        remove(path);
    }
    free(path);
}

static bool compile(void *passes, void *module, const Machine *machine)
{
    TexelcCompiler *compiler = pthread_getspecific(compilers);
    if (!compiler)
        pthread_setspecific(compilers, compiler = texelc_compiler_new(1));
    TexelcOptions options = {.size = sizeof options, .gpu = machine->gpu, .features = machine->features};
    /* The driver prints a module just before it compiles it whenever it wants the assembly too. */
    if (last_printed == module)
        options.flags |= TEXELC_FLAG_LISTING;
    last_printed = NULL;

    void *bitcode = llvm.write_bitcode(module);
    const char *folder = getenv("TEXELC_MESA_DUMP");
    if (folder && *folder)
        dump(folder, machine->gpu, llvm.buffer_start(bitcode), llvm.buffer_size(bitcode));
    TexelcResult *result = texelc_compile(compiler, &options, llvm.buffer_start(bitcode), llvm.buffer_size(bitcode));
    llvm.dispose_buffer(bitcode);

    bool ok = result->ok;
    if (ok)
        llvm.write((char *)passes - STREAM_DISTANCE, result->bytes, result->size);
    for (size_t i = 0; !ok && i < result->diagnostic_count; i++)
        if (result->diagnostics[i]->is_error) {
            give_up(result->diagnostics[i]->message, result->diagnostics[i]->help);
            break;
        }
    texelc_result_free(result);
    return ok;
}

EXPORTED void *LLVMCreateTargetMachine(void *target, const char *triple, const char *gpu, const char *features,
                                       int level, int relocation, int code_model)
{
    snprintf(last_machine.gpu, sizeof last_machine.gpu, "%s", gpu ? gpu : "");
    snprintf(last_machine.features, sizeof last_machine.features, "%s", features ? features : "");
    __typeof__(LLVMCreateTargetMachine) *create = original(CALLER, "LLVMCreateTargetMachine");
    return create(target, triple, gpu, features, level, relocation, code_model);
}

EXPORTED char *LLVMPrintModuleToString(void *module)
{
    last_printed = module;
    __typeof__(LLVMPrintModuleToString) *print = original(CALLER, "LLVMPrintModuleToString");
    return print(module);
}

EXPORTED void construct(void *passes) __asm__(CONSTRUCT);
void construct(void *passes)
{
    ((__typeof__(construct) *)original(CALLER, CONSTRUCT))(passes);
    pthread_mutex_lock(&lock);
    Generator *generator = is_understood(CALLER, passes) ? malloc(sizeof *generator) : NULL;
    if (generator) {
        *generator = (Generator){generators, passes, last_machine};
        generators = generator;
    }
    pthread_mutex_unlock(&lock);
}

EXPORTED void destroy(void *passes) __asm__(DESTROY);
void destroy(void *passes)
{
    pthread_mutex_lock(&lock);
    Generator **link = find(passes), *generator = *link;
    if (generator)
        *link = generator->next;
    pthread_mutex_unlock(&lock);
    free(generator);
    ((__typeof__(destroy) *)original(CALLER, DESTROY))(passes);
}

EXPORTED bool run(void *passes, void *module) __asm__(RUN);
bool run(void *passes, void *module)
{
    pthread_mutex_lock(&lock);
    const Generator *generator = *find(passes);
    pthread_mutex_unlock(&lock);
    /* Only the thread that runs a pass manager may destroy it, so the entry stays. */
    if (generator && compile(passes, module, &generator->machine))
        return false;
    return ((__typeof__(run) *)original(CALLER, RUN))(passes, module);
}
