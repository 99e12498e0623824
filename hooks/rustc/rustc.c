/* rustc, and the tools that are built on its library: a process that compiles a crate is a unit.
 * Its threads start at once, so all is attached before its main runs. */
#include "hooks/hosts.h"
#include "hooks/llvm/back_end.h"
#include "hooks/llvm/counting.h"
#include "hooks/llvm/uses.h"
#include "hooks/rustc/arguments.h"
#include "hooks/rustc/cache.h"
#include "hooks/rustc/counting.h"
#include "hooks/rustc/dep_info.h"
#include "hooks/rustc/items.h"
#include "hooks/rustc/phases.h"
#include "hooks/rustc/spans.h"
#include "preload/companion.h"
#include "preload/probes.h"
#include "preload/settings.h"

#include <stdlib.h>
#include <unistd.h>

#define DRIVER_LIBRARY "librustc_driver-"
#define VERSION_PREFIX "rustc 1."

static struct rustc_arguments arguments;
static bool had_cache;

/* The library's metadata opens with the version that built it, which is its own. Returns the minor
 * version, or 0 if that is compressed, as it was before 1.73. */
static unsigned describe_host(const void *driver) {
    char start[128] = "";
    const char *problem;
    const struct companion *companion = companion_load(&problem);
    size_t size =
        companion ? companion->read_section(driver, ".rustc", start, sizeof start - 1) : 0;
    char *version = memmem(start, size, VERSION_PREFIX, strlen(VERSION_PREFIX));
    if (!version)
        return 0;
    version[strlen(VERSION_PREFIX) + strspn(version + strlen(VERSION_PREFIX),
                                            "0123456789.-abcdefghijklmnopqrstuvwxyz")] = '\0';
    unit_set(PROPERTY_HOST, version);
    return (unsigned)take_number(&(const char *){version + strlen(VERSION_PREFIX)});
}

static bool emits(const char *kind) {
    return rustc_arguments_emit(&arguments, kind);
}

static void end_unit(int status, void *unused) {
    (void)unused;
    if (status == 0 && unit_is_open()) {
        rustc_phases_check(had_cache,
                           emits("link") && !rustc_arguments_setting(&arguments, "no-link"));
        rustc_cache_count();
        rustc_dep_info_after();
    }
    unit_close(status == 0 ? UNIT_SUCCEEDED : UNIT_FAILED);
}

static void attach_llvm(const void *driver) {
    struct llvm *llvm = llvm_for(driver, LLVM_LEGACY_RUN);
    if (llvm)
        back_end_attach(llvm,
                        (struct back_end_host){
                            TRACE_INSIDE_LLVM,
                            rustc_arguments_setting(&arguments, "llvm-time-trace") != NULL, NULL});
    else
        unit_note(
            "the optimiser and the code generator are missing: this rustc has no shared LLVM");
}

static bool generates_code(const struct crate *crate) {
    return strcmp(crate->kind, CRATE_DOCUMENTATION) != 0 &&
           (emits("link") || emits("obj") || emits("asm") || emits("llvm-"));
}

static void begin_unit(const void *driver, const struct crate *crate) {
    if (generates_code(crate))
        rustc_counting_prepare(&arguments, crate, driver);
    if (!unit_open(crate->name, UNIT_OPEN))
        return;
    counting_describe();
    if (emits("dep-info"))
        rustc_dep_info_before(crate);
    const char *cache = rustc_arguments_setting(&arguments, "incremental");
    had_cache = rustc_cache_start(cache, crate->own_name);
    rustc_spans_start(cache != NULL);
    rustc_items_start(crate->name, generates_code(crate) && !crate->is_dependency);
    llvm_uses_are_wanted = !crate->is_dependency;
    on_exit(end_unit, NULL);
    unit_set(PROPERTY_OUTPUT, crate->output);
    unit_set(PROPERTY_CRATE_KIND, crate->kind);
    if (crate->version)
        unit_set(PROPERTY_CRATE_VERSION, crate->version);
    const char *package = settings_find(environ, "CARGO_MANIFEST_DIR");
    if (package)
        unit_set(PROPERTY_PACKAGE, package);
    for (size_t i = 0; i < arguments.count; i++)
        unit_set(PROPERTY_ARGUMENT, arguments.items[i]);
    rustc_phases_attach(driver, describe_host(driver));
    if (generates_code(crate))
        attach_llvm(driver);
    probes_attach();
}

static bool attach(void) {
    struct loaded_file driver;
    if (!symbols_library(DRIVER_LIBRARY, &driver))
        return false;
    struct crate crate;
    if (rustc_arguments_read(&arguments, session_arguments()) &&
        rustc_arguments_crate(&arguments, &crate))
        begin_unit((const void *)driver.start, &crate); // NOLINT(performance-no-int-to-ptr)
    return true;
}

const struct host rustc_host = {.attach = attach};
