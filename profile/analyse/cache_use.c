#include "profile/analyse/cache_use.h"

#include "profile/model/arguments.h"
#include "profile/tools/jobs.h"
#include "profile/util/paths.h"

/* sccache's server compiles, and no child of the client. The caller frees it. */
static char *key_of(const char *folder, const char *source, bool is_crate) {
    return is_crate ? xstrdup(source) : path_resolve(folder, source);
}

void cache_use_find(struct map *rows, const struct build *build) {
    *rows = MAP_OF(struct row);
    struct map compiled = MAP_OF(struct row);
    VECTOR_FOR_EACH (unit, &build->units) {
        AUTO_FREE char *key = key_of(build->directory, (*unit)->name, build_unit_is_crate(*unit));
        struct row *row = map_get(&compiled, key);
        row->count++;
        row->total_ns += (*unit)->busy_ns;
    }
    VECTOR_FOR_EACH (item, &build->processes) {
        const struct process *process = *item;
        const char *source = jobs_cached_source(process);
        bool is_crate = arguments_have(&process->words, "--crate-name");
        if (!source || MATCHES(tool_name(process), "distcc", "icecc") ||
            process->status != STATUS_OK ||
            !(is_crate ? arguments_match(&process->words, LIST("--emit*"))
                       : arguments_match(&process->words, LIST("-[cS]"))))
            continue;
        bool has_compile = false;
        for (const struct process *at = process; at; at = process_next(process, at))
            has_compile |= at->unit || at->is_superseded;
        AUTO_FREE char *key = key_of(process->directory, source, is_crate);
        struct row *elsewhere =
            strcmp(tool_name(process), PROGRAM_SCCACHE) == 0 ? map_find(&compiled, key) : NULL;
        uint64_t ns = elsewhere && elsewhere->count ? elsewhere->total_ns / elsewhere->count : 0;
        has_compile = strcmp(tool_name(process), PROGRAM_SCCACHE) == 0 ? ns > 0 : has_compile;
        if (ns) {
            elsewhere->count--;
            elsewhere->total_ns -= ns;
        }
        AUTO_FREE char *name = concat(tool_name(process), has_compile ? " misses" : " hits", NULL);
        struct row *row = row_get(rows, name);
        bool is_client = strcmp(tool_name(process), PROGRAM_SCCACHE) == 0;
        row->count++;
        /* A client waits for its server's look-up. */
        row->total_ns += !is_client    ? process->total_cpu_ns + process->waiting_ns
                         : has_compile ? ns + process->cpu_ns
                                       : process->wall_ns;
        row->self_ns += is_client && !has_compile
                            ? process->wall_ns
                            : process->cpu_ns + (is_client ? 0 : process->waiting_ns);
    }
    map_free(&compiled);
}
