#include "profile/tune/workspace.h"

#include "profile/processes/crates.h"
#include "profile/read/load.h"
#include "profile/tune/edits.h"
#include "profile/util/files.h"
#include "profile/util/shell.h"

#include <dirent.h>
#include <unistd.h>

/* The word after any `+toolchain`, options and their values. */
static size_t subcommand_of(const struct string_list *words) {
    size_t at = 1;
    while (at < words->count && strchr("+-", words->items[at][0]))
        at += MATCHES(words->items[at], "--config", "--color", "-Z") ? 2 : 1;
    return at;
}

const char *workspace_find(struct workspace *self, struct tune *tune) {
    *self = (struct workspace){.tune = tune};
    VECTOR_FOR_EACH (unit, &tune->build.units) {
        bool is_own = build_unit_is_crate(*unit) && !(*unit)->is_dependency && crates_cargo(*unit);
        bool is_script = strcmp((*unit)->crate_kind, CRATE_BUILD_SCRIPT) == 0;
        if (is_own && !is_script && (!self->crate || (*unit)->busy_ns > self->crate->busy_ns))
            self->crate = *unit;
    }
    if (!self->crate)
        return "cargo compiled no crate of yours";
    self->cargo = crates_cargo(self->crate);
    tune->profile = crates_profile(self->crate);
    const struct string_list *words = &self->cargo->invocation.words;
    size_t at = subcommand_of(words);
    if (at >= words->count ||
        !MATCHES(words->items[at], "[bcrt]", "build", "check", "run", "test", "bench"))
        return "only cargo's build, check, run, test and bench are run again";
    /* Cargo compiles a workspace's members from its top. */
    tune->top = self->crate->process->directory;
    if (access(SAY("%s/Cargo.toml", tune->top), R_OK) < 0)
        return SAY("%s has no Cargo.toml now", tune->top);
    return tune->build.unsuccessful ? "the recorded build did not finish" : NULL;
}

/* What cargo or ccprof made: a target folder, or a recording. */
static bool is_output(struct tune *tune, const char *path) {
    return access(SAY("%s/CACHEDIR.TAG", path), F_OK) == 0 ||
           access(SAY("%s/" CARGO_MARKER "/.", path), F_OK) == 0 ||
           strcmp(path, tune->runner.scratch) == 0;
}

/* The folders above the workspace hold links, so that paths out of it and cargo's settings there
 * still lead where they did. */
bool workspace_copy(struct workspace *self) {
    struct tune *tune = self->tune;
    self->root = replayer_path(&tune->runner, "-copy");
    struct run copy = {.command = {.folder = "/"}};
    words_add(&copy.command.words,
              LIST("cp", "-a", "--reflink=auto", "-t", SAY("%s%s", self->root, tune->top), "--"));
    bool is_made = files_make_folder(SAY("%s%s", self->root, tune->top));
    for (size_t size = 0; is_made && size <= strlen(tune->top);
         size += 1 + strcspn(tune->top + size + (tune->top[size] != 0), "/")) {
        const char *folder = SAY("%.*s", (int)size, tune->top);
        DIR *listing = opendir(size ? folder : "/");
        for (const struct dirent *entry; listing && (entry = readdir(listing));) {
            const char *path = SAY("%s/%s", folder, entry->d_name);
            const char *mirror = SAY("%s%s", self->root, path);
            if (access(mirror, F_OK) == 0 || (!tune->top[size] && is_output(tune, path)))
                continue;
            if (!tune->top[size] && strcmp(entry->d_name, ".git") != 0)
                VECTOR_PUSH(&copy.command.words, path);
            else
                is_made &= symlink(path, mirror) == 0;
        }
        if (listing)
            closedir(listing);
    }
    if (replayer_run(&tune->runner, &copy, 1) && !(is_made && copy.has_succeeded))
        tune->runner.stop =
            SAY("the workspace cannot be copied: %s", replayer_error(&tune->runner, &copy));
    return !tune->runner.stop;
}

/* It must not be written through a link to the user's own. */
static bool write_copy(struct workspace *self, const char *path, const char *bytes, size_t size) {
    struct tune *tune = self->tune;
    char *copy = (char *)SAY("%s%s", self->root, path);
    AUTO_FREE char *root = realpath(self->root, NULL);
    AUTO_FREE char *folder = realpath(SAY("%.*s", (int)(path_last(copy) - copy), copy), NULL);
    return root && folder && path_is_below(root, folder) && unlink(copy) == 0 &&
           files_write(copy, bytes, size);
}

bool workspace_apply(struct workspace *self, const char *path, const line_edit_list *edits) {
    size_t size;
    AUTO_FREE char *text = line_edits_apply(edits, path, &size);
    return text && write_copy(self, path, text, size);
}

static void add_checking(void *context, const struct build_unit *summary, const struct unit *unit) {
    double *ns = map_get_bytes(context, &summary, sizeof(void *));
    for (size_t i = 0; i < unit->node_count; i++)
        *ns += strcmp(unit->nodes[i].name, "analysis") == 0 ? (double)OWN_TIME(&unit->nodes[i]) : 0;
}

static int costliest_first(const void *left, const void *right) {
    return COMPARE((*(struct build_unit *const *)right)->busy_ns,
                   (*(struct build_unit *const *)left)->busy_ns);
}

/* A step goes by what no setting changes, and among those that are alike in that, by its rank. */
static struct map costs_of(struct workspace *self, struct build *build,
                           const struct map *checking) {
    struct tune *tune = self->tune;
    struct map costs = MAP_OF(struct step_cost);
    VECTOR_SORT(&build->units, costliest_first);
    VECTOR_FOR_EACH (item, &build->units) {
        const struct build_unit *unit = *item;
        const struct build_unit *outer =
            unit->crate_kind[0] ? unit : process_outer_unit(unit->process);
        if (!outer)
            continue;
        AUTO_FREE char *features = package_features(outer);
        AUTO_FREE char *key =
            text_format("%s\n%d\n%s\n%s\n", outer->title, unit->kind, features,
                        unit != outer && unit->kind == UNIT_COMPILE ? path_last(unit->name) : "");
        while (map_find(&costs, key))
            key = reconcat(key, key, "'", NULL);
        const double *checking_ns = map_find_bytes(checking, item, sizeof(void *));
        const struct package *package =
            build == &tune->build ? packages_of(&tune->analysis.packages, build, unit) : NULL;
        *(struct step_cost *)map_get(&costs, key) = (struct step_cost){
            (double)unit->cpu_ns, checking_ns ? *checking_ns : 0, (double)unit->wall_ns,
            unit->peak_rss_bytes, package ? package->folder : NULL};
        const char *cache = build != &tune->build
                                ? invocation_setting(&unit->process->invocation, "incremental")
                                : NULL;
        if (cache && path_is_below(tune->runner.scratch, cache) && !strstr(cache, "/../"))
            VECTOR_PUSH(&self->caches, arena_copy(&tune->arena, cache));
    }
    return costs;
}

struct map workspace_recorded_costs(struct workspace *self) {
    struct map checking = MAP_OF(double);
    load_revisit(&self->tune->build, &(struct unit_visitor){add_checking, &checking});
    struct map costs = costs_of(self, &self->tune->build, &checking);
    map_free(&checking);
    return costs;
}

/* The recorded command, made to only build, offline, and in the copy. */
static void add_cargo(struct workspace *self, word_list *command) {
    struct tune *tune = self->tune;
    const struct string_list *words = &self->cargo->invocation.words;
    size_t subcommand = subcommand_of(words);
    VECTOR_PUSH(command, self->cargo->program[0] ? self->cargo->program : "cargo");
    for (size_t i = 1; i < words->count && strcmp(words->items[i], "--") != 0; i++) {
        const char *word = words->items[i];
        const char *manifest = MATCHES(word, "--manifest-path=*") ? strchr(word, '=') + 1
                               : MATCHES(word, "--manifest-path") && i + 1 < words->count
                                   ? words->items[++i]
                                   : NULL;
        AUTO_FREE char *path = manifest ? path_resolve(self->cargo->directory, manifest) : NULL;
        if (path)
            VECTOR_PUSH(command, SAY("--manifest-path=%s%s", self->root, path));
        else if (MATCHES(word, "--target-dir", "--artifact-dir"))
            i++;
        else if (i == subcommand && MATCHES(word, "r", "run"))
            VECTOR_PUSH(command, "build");
        else if (!MATCHES(word, "+*", "--target-dir=*", "--artifact-dir=*", "--locked", "--frozen",
                          "--offline", "--no-run"))
            VECTOR_PUSH(command, word);
    }
    if (MATCHES(words->items[subcommand], "t", "test", "bench"))
        VECTOR_PUSH(command, "--no-run");
    VECTOR_PUSH(command, "--offline");
}

static struct rebuild run_cargo(struct workspace *self, const word_list *settings) {
    struct tune *tune = self->tune;
    const char *recording = replayer_path(&tune->runner, "-recording");
    const char *rustc = self->crate->process->program;
    struct run run = {.command = {.folder = SAY("%s%s", self->root, self->cargo->directory)}};
    words_add(&run.command.words,
              LIST(tune->own_program, "record", "-o", recording, "--", "env",
                   "RUSTC_WRAPPER=", SAY("CARGO_TARGET_DIR=%s/target", tune->runner.scratch),
                   SAY("CARGO_BUILD_BUILD_DIR=%s/target", tune->runner.scratch),
                   SAY("CARGO_BUILD_JOBS=%u", tune->runner.jobs)));
    /* It may be another toolchain's than the default. */
    if (strcmp(path_last(rustc), "rustc") == 0)
        VECTOR_PUSH(&run.command.words, SAY("RUSTC=%s", rustc));
    add_cargo(self, &run.command.words);
    VECTOR_FOR_EACH (setting, settings)
        words_add(&run.command.words, LIST("--config", *setting));
    struct rebuild rebuild = {.costs = MAP_OF(struct step_cost)};
    if (!replayer_run(&tune->runner, &run, 1) || !run.has_succeeded) {
        rebuild.error = tune->runner.stop ? tune->runner.stop : replayer_error(&tune->runner, &run);
        return rebuild;
    }
    struct build build;
    struct map checking = MAP_OF(double);
    AUTO_FREE char *problem = load_profile(
        recording, &(struct load_options){.visitor = {add_checking, &checking}}, &build);
    rebuild.error = problem ? arena_copy(&tune->arena, problem) : NULL;
    rebuild.costs = costs_of(self, &build, &checking);
    rebuild.cpu_ns = (double)build.cpu_ns;
    map_free(&checking);
    build_free(&build);
    files_remove_tree(recording);
    return rebuild;
}

struct rebuild workspace_build(struct workspace *self, const word_list *settings, bool is_clean) {
    struct tune *tune = self->tune;
    while (self->caches.count)
        files_remove_tree(self->caches.items[--self->caches.count]);
    if (is_clean)
        files_remove_tree(SAY("%s/target", tune->runner.scratch));
    return run_cargo(self, settings);
}

struct rebuild workspace_edit(struct workspace *self, const word_list *settings) {
    struct tune *tune = self->tune;
    const struct string_list *words = &self->crate->process->invocation.words;
    size_t at = 1;
    while (at < words->count && !MATCHES(words->items[at], "[!-]*.rs"))
        at++;
    AUTO_FREE char *path = path_resolve(tune->top, at < words->count ? words->items[at] : "");
    AUTO_FREE char *text = files_read(SAY("%s%s", self->root, path), NULL);
    int first = text ? (int)strcspn(text, "\n") : 0;
    AUTO_FREE char *edited = text ? text_format("%.*s\n%s", first, text, text + first) : NULL;
    if (!edited || !write_copy(self, path, edited, strlen(edited)))
        return (struct rebuild){.error = SAY("%s cannot be edited in the copy", path)};
    return run_cargo(self, settings);
}
