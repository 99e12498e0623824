#include "hooks/llvm/program.h"

#include "hooks/llvm/back_end.h"
#include "hooks/roles.h"
#include "include/tool_names.h"
#include "preload/companion.h"
#include "preload/files.h"
#include "preload/libc.h"
#include "preload/patterns.h"
#include "preload/probes.h"
#include "preload/session.h"

#include <dlfcn.h>
#include <stdlib.h>

/* The smallest library that can hold a pass manager is LLVMCore, in a build that splits LLVM. */
#define SMALLEST_LLVM (2 << 20)

static bool awaits_llvm;

static bool is_lld(void) {
    return MATCHES(program_invocation_short_name, LLD_NAMES) || roles_is_own(PROGRAM_LLD);
}

static bool has_argument(const char *part) {
    for (char *const *at = session_arguments(); *at; at++) {
        if (strstr(*at, part))
            return true;
    }
    return false;
}

static void end_unit(int status, void *unused) {
    (void)unused;
    unit_close(status == 0 ? UNIT_SUCCEEDED : UNIT_FAILED);
}

/* A linker goes by its output, and another program by the first file that it is given. */
static void open_unit(void) {
    KEEP_ERRNO;
    const char *input = NULL;
    const char *output = NULL;
    char *const *arguments = session_arguments();
    for (char *const *at = arguments + 1; *arguments && *at; at++) {
        struct stat status;
        if (strcmp(at[-1], "-o") == 0 || strcmp(at[-1], "--output") == 0)
            output = *at;
        else if (strncmp(*at, "--output=", strlen("--output=")) == 0)
            output = *at + strlen("--output=");
        else if (!input && **at != '-' && file_status(AT_FDCWD, *at, &status) == 0 &&
                 S_ISREG(status.st_mode))
            input = *at;
    }
    bool is_linker = is_lld() || MATCHES(program_invocation_short_name, LINKER_NAMES);
    const char *name = is_linker ? output : input;
    if (!unit_open(name ? name : program_invocation_short_name, UNIT_OPEN))
        return;
    on_exit(end_unit, NULL);
    if (output && strcmp(output, "-") != 0)
        unit_set(PROPERTY_OUTPUT, output);
}

void llvm_program_attach(struct llvm *llvm) {
    struct back_end_host host = {TRACE_INSIDE_LLVM, has_argument("time-trace"), open_unit};
    if (is_lld()) {
        if (has_argument("--version") || has_argument("--help"))
            return;
        open_unit();
        unit_close_on_quick_exit();
        host = (struct back_end_host){TRACE_LINKER, host.has_own_profiler, NULL};
        llvm_describe(llvm);
    }
    back_end_attach(llvm, host);
    probes_attach();
}

static bool attach(void) {
    if (!libc_can_record_units())
        return false;
    void *entry =
        symbols_has_large_file(SMALLEST_LLVM) ? symbols_find(RTLD_NEXT, MANGLED_LEGACY_RUN) : NULL;
    /* An LLVM that is there already may be in use by the time that it registers a destructor. */
    awaits_llvm = !entry;
    /* Clang attaches itself when it compiles, and often does something else. */
    struct llvm *llvm =
        entry && !roles_is_own(PROGRAM_CLANG) ? llvm_in(RTLD_NEXT, LLVM_LEGACY_RUN) : NULL;
    if (llvm)
        llvm_program_attach(llvm);
    return llvm != NULL;
}

const struct host llvm_program_host = {.attach = attach};

COLD static void look_into(const void *address) {
    KEEP_ERRNO;
    struct loaded_file file;
    if (!symbols_library_at(address, &file) || file.end - file.start < SMALLEST_LLVM ||
        back_end_is_attached() || unit_was_opened() || !symbols_has_name(&file, MANGLED_LEGACY_RUN))
        return;
    void *scope = symbols_library_scope(&file, MANGLED_LEGACY_RUN);
    uintptr_t entry = scope ? (uintptr_t)symbols_find(scope, MANGLED_LEGACY_RUN) : 0;
    struct llvm *llvm =
        entry >= file.start && entry < file.end ? llvm_in(scope, LLVM_LEGACY_RUN) : NULL;
    if (!llvm)
        return;
    companion_vouch_for(&file);
    llvm_program_attach(llvm);
    companion_vouch_for(NULL);
}

/* A program that opens LLVM with dlopen may call nothing that we can interpose. But LLVM's static
 * constructors call this, at a time when no thread can be in the library yet. Later calls
 * find it attached. */
EXPORT int __cxa_atexit(void (*destructor)(void *), void *object, void *library);
int __cxa_atexit(void (*destructor)(void *), void *object, void *library) {
    static void *latest;
    if (awaits_llvm && library &&
        __atomic_exchange_n(&latest, library, __ATOMIC_RELAXED) != library)
        look_into(library);
    return LIBC(__cxa_atexit)(destructor, object, library);
}
