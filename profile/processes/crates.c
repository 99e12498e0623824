#include "profile/processes/crates.h"

#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include "profile/util/shell.h"

#define HASH_DIGITS 16
#define DEEPEST_PROBE 4

bool crates_is_script(const struct process *process) {
    return process->parent && process->arguments.count &&
           matches_any(process->arguments.items[0], LIST("*/build/*/build[-_]script[-_]*"));
}

/* Cargo keeps a script in `build/PACKAGE-HASH/`, or in `build/PACKAGE/HASH/out/`. The caller frees
 * it. */
static char *package_of(const char *script) {
    const char *name = script;
    for (const char *at = script; (at = strstr(at, "/build/")); at++)
        name = at + strlen("/build/");
    size_t length = strcspn(name, "/");
    if (length > HASH_DIGITS + 1 && name[length - HASH_DIGITS - 1] == '-' &&
        strspn(name + length - HASH_DIGITS, "0123456789abcdef") == HASH_DIGITS)
        length -= HASH_DIGITS + 1;
    return xstrndup(name, length);
}

static bool is_probe(const struct process *process) {
    const struct process *at = process->parent;
    /* A script that runs cargo is building something. */
    for (int level = 0; at && level < DEEPEST_PROBE && at->invocation.tool != &cargo_tool;
         level++, at = at->parent) {
        if (crates_is_script(at))
            return true;
    }
    return false;
}

/* sccache asks for no more than that, to learn a crate's sources. */
static bool only_lists_sources(const struct invocation *rustc) {
    FOR_EACH_ARGUMENT (argument, rustc) {
        if (argument.kind == ARGUMENT_EMIT &&
            (!MATCHES(argument.value, "dep-info*") || strchr(argument.value, ',')))
            return false;
    }
    return invocation_has(rustc, ARGUMENT_EMIT);
}

bool crates_describe_candidate(struct build *build, const struct process *process,
                               const struct unit *inside, struct unit_candidate *candidate) {
    if (!inside) {
        AUTO_FREE char *package = package_of(process->arguments.items[0]);
        candidate->kind = UNIT_RUN;
        candidate->name = say(&build->arena, "%s (" CRATE_BUILD_SCRIPT " run)", package);
    }
    return !is_probe(process) && !(inside && only_lists_sources(&inside->invocation));
}

/* `serde v1.0.152 (build script)`. Nearly every crate is a library, so that goes without saying. */
static void entitle(struct build *build, struct build_unit *summary) {
    const char *role = strstr(summary->name, " (");
    bool says_kind = !role && strcmp(summary->crate_kind, "library") != 0;
    AUTO_FREE char *title = text_format("%.*s%s%s%s%s%s", (int)strcspn(summary->name, " "),
                                        summary->name, summary->crate_version[0] ? " v" : "",
                                        summary->crate_version, says_kind ? " (" : "",
                                        says_kind ? summary->crate_kind
                                        : role    ? role
                                                  : "",
                                        says_kind ? ")" : "");
    summary->title = arena_copy(&build->arena, title);
}

const struct process *crates_cargo(const struct build_unit *crate) {
    const struct process *at = crate->process->parent;
    for (int level = 0; at && level < DEEPEST_PROBE; level++, at = at->parent) {
        if (at->invocation.tool == &cargo_tool)
            return at;
    }
    return NULL;
}

/* The profiles of tests and benchmarks inherit from the other two. */
const char *crates_profile(const struct build_unit *crate) {
    const struct process *process = crates_cargo(crate);
    if (!process)
        return NULL;
    const struct invocation *cargo = &process->invocation;
    if (invocation_has(cargo, ARGUMENT_PROFILE))
        return invocation_last(cargo, ARGUMENT_PROFILE).value;
    return invocation_has(cargo, ARGUMENT_RELEASE) ||
                   MATCHES(invocation_subcommand(cargo), "bench", "install")
               ? "release"
               : "dev";
}

struct crate_reuse crates_reuse(const struct unit *unit) {
    uint32_t numbers[4];
    const char *at = unit->reuse;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        char *end;
        numbers[i] = (uint32_t)strtoul(at, &end, 10);
        at = end;
    }
    return (struct crate_reuse){numbers[0], numbers[1], numbers[2],
                                numbers[3] <= 100 ? numbers[3] : 0};
}

bool crates_has_debug(const struct build_unit *crate) {
    struct argument level = invocation_last(&crate->process->invocation, ARGUMENT_DEBUG);
    return level.words && !MATCHES(level.value, "debuginfo=0", "debuginfo=none");
}

bool crates_is_incremental(const struct build_unit *unit) {
    return build_unit_is_crate(unit) &&
           invocation_has(&unit->process->invocation, ARGUMENT_INCREMENTAL);
}

void crates_describe(struct build *build, struct build_unit *summary, const struct unit *unit) {
    summary->name = arena_copy(&build->arena, unit->name);
    summary->crate_kind = arena_copy(&build->arena, unit->crate_kind);
    summary->crate_version = arena_copy(&build->arena, unit->crate_version);
    summary->package = arena_copy(&build->arena, unit->package);
    summary->is_dependency = invocation_has(&unit->invocation, ARGUMENT_CAP_LINTS);
    summary->reused_codegen_units = crates_reuse(unit).reused;
    summary->redone_codegen_units = crates_reuse(unit).redone;
    entitle(build, summary);
}

/* A dependency can be given another name, so its file's is taken: `NAME=FOLDER/libCRATE-HASH.rlib`.
 */
char *crates_needed(const struct invocation *rustc) {
    char *names = xstrdup("");
    FOR_EACH_ARGUMENT (argument, rustc) {
        const char *file = path_last(argument.value);
        if (argument.kind == ARGUMENT_CRATE && MATCHES(file, "lib?*.*")) {
            AUTO_FREE char *name =
                xstrndup(file + strlen("lib"), strcspn(file, "-.") - strlen("lib"));
            names = reconcat(names, names, name, "\n", NULL);
        }
    }
    return names;
}

/* The folder of a script, as a key. */
static const struct build_unit **script_in(struct map *scripts, const char *script) {
    return map_get_bytes(scripts, script, (size_t)(path_last(script) - script));
}

void crates_finish(struct build *build) {
    struct map scripts = MAP_OF(const struct build_unit *);
    VECTOR_FOR_EACH (item, &build->units) {
        if (strcmp((*item)->crate_kind, CRATE_BUILD_SCRIPT) == 0)
            *script_in(&scripts, (*item)->output) = *item;
    }
    VECTOR_FOR_EACH (item, &build->units) {
        struct build_unit *unit = *item;
        const struct process *process = unit->process;
        const struct build_unit *outer = process_outer_unit(process);
        if (unit->kind == UNIT_RUN) {
            const struct build_unit *script =
                *script_in(&scripts, build_display_path(build, process->directory,
                                                        process->arguments.items[0]));
            unit->crate_kind = CRATE_BUILD_SCRIPT;
            unit->crate_version = script ? script->crate_version : "";
            unit->is_dependency = script && script->is_dependency;
            entitle(build, unit);
        } else if (unit->kind == UNIT_LINK && outer && build_unit_is_crate(outer)) {
            unit->title = outer->title;
        }
    }
    map_free(&scripts);
}
