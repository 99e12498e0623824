/* The prober's one export: which functions are probed, and why not the others. */
#include "companion/probing/calls.h"
#include "companion/probing/matches.h"
#include "companion/probing/returns.h"
#include "companion/redirect.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_FILES 1024
/* A function can have several symbols, each with a name of its own. */
#define MOST_NAMES (4 * MOST_PROBES)

static struct globs globs;
static struct probe_glob_record tallies[MOST_GLOBS];
static struct probe probes[MOST_PROBES];
static size_t probe_count;
/* The names that lead to the code of another. */
static struct probe aliases[MOST_NAMES];
static size_t alias_count;
static struct preceded functions[MOST_PROBES];
static size_t function_count;
static const void *files[MOST_FILES];
static size_t file_count;

/* The probes run on these, or they look at their own return addresses. */
static bool is_runtime(const char *path) {
    return fnmatch("@(ld-*|linux-*|libccprof*|@(libc|libdl|libpthread|librt|libgcc_s|libunwind|"
                   "libelf|libZy*|lib?(l|ub|hw)san|lib[amt]san|libclang_rt)[-.]*)",
                   basename(path), FNM_EXTMATCH) == 0;
}

static bool is_no_plain_function(const char *symbol) {
    return fnmatch("@(__*|_Unwind_*|uw_*|unw_*|OUTLINED_FUNCTION_*|_start|_init|_fini|*setjmp|"
                   "vfork|?(get|set|swap)context|rust_psm_*)",
                   symbol, FNM_EXTMATCH) == 0;
}

static struct probe *find_name(struct probe *list, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(list[i].name, name) == 0)
            return &list[i];
    }
    return NULL;
}

static void add_alias(const char *name, const char *problem) {
    char *copy =
        alias_count == MOST_NAMES || find_name(aliases, alias_count, name) ? NULL : strdup(name);
    if (copy)
        aliases[alias_count++] = (struct probe){0, copy, problem};
}

static void add_match(const struct match *match) {
    tallies[match->glob].matches++;
    const struct preceded *same = functions;
    while (same < functions + function_count && same->function.entry != match->function.entry)
        same++;
    if (same == functions + MOST_PROBES) {
        tallies[match->glob].left_out++;
        return;
    }
    char name[LONGEST_PROBE_NAME];
    matches_name(match->symbol, name);
    if (is_no_plain_function(match->symbol)) {
        add_alias(name, "it may not be called as a function is");
    } else if (same < functions + function_count) {
        if (strcmp(((const struct probe *)same->context)->name, name) != 0)
            add_alias(name, "the linker has merged it with another match, which has its calls");
    } else {
        struct probe *probe = find_name(probes, probe_count, name);
        if (!probe && (probes[probe_count].name = strdup(name))) {
            probe = &probes[probe_count++];
            probe->number = (uint32_t)probe_count;
        }
        if (probe)
            functions[function_count++] = (struct preceded){match->function, probe, NULL};
    }
}

static int note_file(struct dl_phdr_info *file, size_t size, void *unused) {
    (void)size;
    (void)unused;
    const void *start = NULL;
    for (int i = 0; !start && i < file->dlpi_phnum; i++) {
        if (file->dlpi_phdr[i].p_type == PT_LOAD) // NOLINTNEXTLINE(performance-no-int-to-ptr)
            start = (const void *)(file->dlpi_addr + file->dlpi_phdr[i].p_vaddr);
    }
    size_t known = 0;
    while (known < file_count && files[known] != start)
        known++;
    if (known == file_count && known < MOST_FILES && !is_runtime(file->dlpi_name))
        files[file_count++] = start;
    return 0;
}

static const char *start(const char *list, probe_locator *locate) {
    static char copy[LONGEST_PROBES + 1];
    snprintf(copy, sizeof copy, "%s", list);
    for (char *rest = copy, *glob; (glob = strsep(&rest, PROBE_SEPARATORS));) {
        if (glob[0] && globs.count == MOST_GLOBS)
            return "there are more than 256 globs";
        if (glob[0])
            globs.texts[globs.count++] = glob;
    }
    return calls_start(locate);
}

static const char *attach(const char *list, const char *cache, probe_locator *locate) {
    static bool has_started;
    static const char *problem;
    problem = has_started ? problem : start(list, locate);
    has_started = true;
    if (problem)
        return problem;
    size_t file = file_count;
    dl_iterate_phdr(note_file, NULL);
    for (; file < file_count; file++) {
        size_t first = function_count;
        matches_find(files[file], &globs, cache, add_match);
        redirect_precede(functions + first, function_count - first, returns_entry);
        for (size_t i = first; i < function_count; i++) {
            struct probe *probe = functions[i].context;
            probe->problem = functions[i].problem ? functions[i].problem : probe->problem;
        }
    }
    return NULL;
}

static uint32_t append_text(record_appender *append, const char *text) {
    struct string_record record = {.size = text ? (uint32_t)strlen(text) : 0};
    return record.size ? append(RECORD_STRING, &record, sizeof record, text) : 0;
}

static void report_glob(record_appender *append, size_t index) {
    char near[NEAR_NAMES * LONGEST_PROBE_NAME + 1] = "";
    char *end = near;
    for (size_t i = 0; !tallies[index].matches && i < NEAR_NAMES && globs.near[index][i].name; i++)
        end = stpcpy(stpcpy(end, globs.near[index][i].name), "\n");
    struct probe_glob_record record = tallies[index];
    record.glob = append_text(append, globs.texts[index]);
    record.near = append_text(append, near);
    append(RECORD_PROBE_GLOB, &record, sizeof record, NULL);
}

static void report(record_appender *append) {
    for (size_t i = 0; i < globs.count; i++)
        report_glob(append, i);
    for (size_t i = 0; i < probe_count + alias_count; i++) {
        const struct probe *probe = i < probe_count ? &probes[i] : &aliases[i - probe_count];
        struct probe_record record = {0, append_text(append, probe->name),
                                      append_text(append, probe->problem)};
        append(RECORD_PROBE, &record, sizeof record, NULL);
    }
    calls_report(append);
}

__attribute__((visibility("default")))
const struct prober ccprof_prober = {COMPANION_ABI, attach, report};
