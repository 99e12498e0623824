#include "profile/graph/cache_use.h"

#include "profile/processes/unit_candidate.h"
#include "profile/util/paths.h"
#include "profile/util/shell.h"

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
        const char *source = candidates_cached_source(process);
        const struct invocation *command = &process->invocation;
        bool is_crate = invocation_has(command, ARGUMENT_CRATE_NAME);
        bool is_client = command->tool->has_server;
        if (!source || command->tool->is_remote || process->status != STATUS_OK ||
            !(is_crate ? invocation_has(command, ARGUMENT_EMIT)
                       : invocation_only_compiles(command)))
            continue;
        bool has_compile = false;
        for (const struct process *at = process; at; at = process_next(process, at))
            has_compile |= at->unit || at->is_superseded;
        AUTO_FREE char *key = key_of(process->directory, source, is_crate);
        struct row *elsewhere = is_client ? map_find(&compiled, key) : NULL;
        uint64_t ns = elsewhere && elsewhere->count ? elsewhere->total_ns / elsewhere->count : 0;
        has_compile = is_client ? ns > 0 : has_compile;
        if (ns) {
            elsewhere->count--;
            elsewhere->total_ns -= ns;
        }
        AUTO_FREE char *name =
            concat(process_name(process), has_compile ? " misses" : " hits", NULL);
        struct row *row = row_get(rows, name);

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
