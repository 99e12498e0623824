#include "profile/graph/reasons.h"

#include "profile/util/paths.h"
#include "profile/util/prose.h"

/* A file server's clock may be this far ahead, with no harm. */
#define CLOCK_SKEW_NS 2000000000U

struct verdict {
    const char *text;          /* NULL if none was found. */
    struct rebuild_root *root; /* May be NULL. */
    bool is_downstream;
};

struct finder {
    struct reasons *reasons;
    struct build *build;
    const struct job_graph *graph;
    struct rebuild_root **roots; /* By job. */
    const struct job *job;
};

#define SAY(...) say(&self->build->arena, __VA_ARGS__)

static const struct {
    const char *root;
    const char *reason;
} cargo_changes[CARGO_CHANGE_COUNT] = {
    [CARGO_SOURCE_PATH] = {"version",
                           "its last build was of another version, or in another folder"},
    [CARGO_COMPILER] = {"rustc", "its last build was by another rustc"},
    [CARGO_FEATURES] = {"features", "its features changed"},
    [CARGO_DECLARED_FEATURES] = {"Cargo.toml", "the features that its manifest declares changed"},
    [CARGO_TARGET] = {"Cargo.toml", "its edition or its target's settings changed"},
    [CARGO_PROFILE] = {"profile", "its profile or its lints changed"},
    [CARGO_RUSTFLAGS] = {"RUSTFLAGS",
                         "`RUSTFLAGS`, or `rustflags` in cargo's configuration, changed"},
    [CARGO_CONFIGURATION] = {"config.toml", "cargo's configuration, such as the linker, changed"},
    [CARGO_PLATFORM] = {"--target", "the platform that it is built for changed"},
    [CARGO_DEPENDENCIES] = {"dependencies", "its dependencies changed"},
    [CARGO_OTHER_BUILD] = {"builds", "it is given another build of a dependency than last time"},
};

static const char *shown(const struct finder *self, const char *path) {
    return quote(&self->build->arena, path_below(self->build->directory, path));
}

static struct rebuild_root *root_of(const struct finder *self, enum root_kind kind,
                                    const char *name, const char *detail) {
    AUTO_FREE char *key = text_format("%c%s", 'a' + kind, name);
    struct rebuild_root *root = map_get(&self->reasons->roots, key);
    if (!root->row.name)
        *root = (struct rebuild_root){
            {.name = path_below(self->build->directory, map_key(&self->reasons->roots, root) + 1)},
            kind,
            detail,
            .how = "",
            .is_of_crate = job_crate(self->job) != NULL,
            .is_same = build_file_fact(self->build, FILE_SAME, name) != NULL};
    return root;
}

static bool is_generator(const struct job *job) {
    return !job->units.count && !job->is_archive;
}

static struct verdict on_dependency(const struct finder *self, const struct job_edge *need) {
    const struct job *job = need->job;
    const char *name = job->units.count && job->units.items[0]->crate_kind[0] ? job->name
                       : need->file[0]                                        ? need->file
                                                                              : job->name;
    return (struct verdict){SAY("its dependency %s was rebuilt", shown(self, name)),
                            self->roots[job->index], true};
}

static struct verdict on_input(const struct finder *self, const struct file_note *input,
                               const char *role) {
    struct job *const *found = map_find(&self->graph->writers, input->path);
    const struct job *writer = found && (*found)->index < self->job->index ? *found : NULL;
    const char *name = shown(self, input->path);
    if (input->modified_epoch_ns > self->job->process->end_epoch_ns + CLOCK_SKEW_NS) {
        build_warn(self->build, path_below(self->build->directory, input->path),
                   "has a time in the future, so its reasons may be wrong");
        return (struct verdict){SAY("%s%s has a time in the future", name, role),
                                root_of(self, ROOT_FUTURE, input->path, ""), false};
    }
    if (writer && !is_generator(writer))
        return on_dependency(self, &(struct job_edge){(struct job *)writer, input->path, false});
    if (!writer)
        return (struct verdict){SAY("%s%s was newer than the old output", name, role),
                                root_of(self, ROOT_EDIT, input->path, ""), false};
    struct rebuild_root *root = root_of(self, ROOT_GENERATED, input->path, writer->name);
    return (struct verdict){SAY("%s was rewritten by %s%s", name,
                                quote(&self->build->arena, writer->name),
                                root->is_same ? ", with the same content" : ""),
                            root, false};
}

/* The notes on one output, by their facts. Of several, it has the newest, or one that is missing.
 */
struct notes {
    const struct file_note *of['z' + 1];
};

static void offer(struct notes *notes, const struct file_note *note) {
    const struct file_note **known =
        &notes->of[(unsigned)note->fact < COUNT_OF(notes->of) ? note->fact : 0];
    if (!*known || !note->modified_epoch_ns ||
        ((*known)->modified_epoch_ns && note->modified_epoch_ns > (*known)->modified_epoch_ns))
        *known = note;
}

static bool is_newer(const struct file_note *note, const struct file_note *old) {
    return note && old && old->modified_epoch_ns &&
           note->modified_epoch_ns > old->modified_epoch_ns;
}

static const struct file_note *changed_setting(const struct finder *self,
                                               const struct file_note *old) {
    const struct file_note *note =
        old ? build_file_fact(self->build, FILE_SETTING, old->path) : NULL;
    return note && note->size < CARGO_CHANGE_COUNT ? note : NULL;
}

static struct verdict on_setting(const struct finder *self, const struct file_note *note) {
    struct rebuild_root *root =
        root_of(self, ROOT_SETTING, cargo_changes[note->size].root, self->job->name);
    if (!root->row.total_ns) {
        root->change = (enum cargo_change)note->size;
        root->how = note->text;
    }
    return (struct verdict){SAY("%s%s%s", cargo_changes[note->size].reason,
                                note->text[0] ? ": " : "",
                                note->text[0] ? quote(&self->build->arena, note->text) : ""),
                            root, false};
}

static struct verdict on_variable(const struct finder *self, const char *name) {
    return (struct verdict){
        SAY("the variable %s, which it reads, changed", quote(&self->build->arena, name)),
        root_of(self, ROOT_VARIABLE, name, self->job->name), false};
}

/* A script that has run may have set the variable itself. */
static bool follows_script(const struct job *job) {
    VECTOR_FOR_EACH (need, &job->needs) {
        if (need->file && !need->file[0])
            return true;
    }
    return false;
}

static struct verdict by_files(const struct finder *self, const struct notes *notes,
                               const struct file_note *old) {
    const struct file_note *watched = notes->of[FILE_WATCHED];
    const struct file_note *command =
        old ? build_file_fact(self->build, FILE_COMMAND, old->path) : NULL;
    if (watched && !watched->modified_epoch_ns)
        return (struct verdict){
            SAY("it watches %s, which does not exist", shown(self, watched->path)),
            root_of(self, ROOT_MISSING_WATCH, watched->path, self->job->name), false};
    if (command)
        return (struct verdict){
            SAY("the command changed: %s", quote(&self->build->arena, command->text)),
            root_of(self, ROOT_COMMAND, command->text, ""), false};
    const struct file_note *setting = changed_setting(self, old);
    if (setting && setting->size != CARGO_OTHER_BUILD)
        return on_setting(self, setting);
    if (notes->of[FILE_VARIABLE] && !follows_script(self->job))
        return on_variable(self, notes->of[FILE_VARIABLE]->text);
    if (is_newer(notes->of[FILE_INPUT], old))
        return on_input(self, notes->of[FILE_INPUT], "");
    return is_newer(watched, old) ? on_input(self, watched, ", which it watches,")
                                  : (struct verdict){0};
}

/* Some rules remove the old output first, so a dependency that has a root comes before that. */
static struct verdict by_needs(const struct finder *self, bool has_old) {
    const struct job_edge *best = NULL;
    VECTOR_FOR_EACH (need, &self->job->needs) {
        bool is_better = self->roots[need->job->index] ? !best || !self->roots[best->job->index]
                                                       : has_old && !best;
        best =
            need->file && is_better && (!is_generator(need->job) || self->roots[need->job->index])
                ? need
                : best;
    }
    return best ? on_dependency(self, best) : (struct verdict){0};
}

static struct verdict by_what_is_left(const struct finder *self, const struct notes *notes,
                                      const struct file_note *old, const char *output) {
    const struct file_note *other = notes->of[FILE_OTHER_HASH];
    if (changed_setting(self, old))
        return on_setting(self, changed_setting(self, old));
    if (other && other->modified_epoch_ns + FILE_CLOCK_LAG_NS < self->job->process->run_epoch_ns)
        return (struct verdict){
            .text = "the command changed, and with it the hash in its files' names"};
    if (old && !old->modified_epoch_ns)
        return (struct verdict){.text = output[0]
                                            ? SAY("the output %s was missing", shown(self, output))
                                            : "its output was missing"};
    if (notes->of[FILE_WATCHES_ALL])
        return (struct verdict){
            "it prints no `rerun-if-changed`, so any change in its package runs it",
            root_of(self, ROOT_WATCHES_ALL, self->job->name, self->job->name), false};
    if (is_newer(notes->of[FILE_RULES], old))
        return (struct verdict){
            SAY("the command may have changed, since %s was newer than the old output",
                shown(self, notes->of[FILE_RULES]->path)),
            root_of(self, ROOT_RULES, notes->of[FILE_RULES]->path, ""), false};
    return (struct verdict){.text = "no reason was found"};
}

/* `unit` is NULL for a job that has none. */
static struct verdict judge(const struct finder *self, const struct build_unit *unit,
                            const struct file_note *old, const struct process *noter) {
    struct notes notes = {0};
    for (const struct file_note *note = old ? old + 1 : NULL;
         note && note < noter->files.items + noter->files.count && note->fact != FILE_OUTPUT;
         note++)
        offer(&notes, note);
    for (size_t i = 0; unit && i < unit->inputs.count; i++)
        offer(&notes, &unit->inputs.items[i]);
    struct verdict verdict = by_files(self, &notes, old);
    verdict = verdict.text ? verdict : by_needs(self, old && old->modified_epoch_ns);
    return verdict.text ? verdict
                        : by_what_is_left(self, &notes, old,
                                          !old || (unit && unit->crate_kind[0]) ? "" : old->path);
}

static struct verdict judge_without_unit(const struct finder *self) {
    const struct process *root = self->job->process;
    for (const struct process *at = root; at; at = process_next(root, at)) {
        if (at->files.count && at->files.items->fact == FILE_OUTPUT)
            return judge(self, NULL, at->files.items, at);
    }
    return by_needs(self, false);
}

static struct verdict add_unit(const struct finder *self, const struct build_unit *unit) {
    const struct build_unit *outer = unit;
    for (const struct build_unit *next;
         (next = process_outer_unit(outer->process)) && next != outer;)
        outer = next;
    const struct process *noter = NULL;
    const struct file_note *old = build_old_output(self->build, outer, &noter);
    struct verdict verdict = judge(self, outer, old, noter);
    struct reason *reason = map_get_bytes(&self->reasons->of_units, &unit, sizeof(void *));
    reason->text = outer == unit
                       ? verdict.text
                       : SAY("it is part of %s", quote(&self->build->arena, outer->title));
    reason->root = verdict.root;
    reason->is_downstream = verdict.is_downstream;
    reason->is_same = old && outer == unit && !unit->crate_kind[0] &&
                      build_file_fact(self->build, FILE_SAME, old->path);
    if (verdict.root) {
        bool is_compile = unit->kind == UNIT_COMPILE;
        verdict.root->row.count += is_compile;
        verdict.root->row.total_ns += unit->busy_ns;
        verdict.root->same_compiles += reason->is_same && is_compile;
        verdict.root->same_ns += reason->is_same ? unit->busy_ns : 0;
    }
    return verdict;
}

void reasons_find(struct reasons *reasons, struct build *build, const struct job_graph *graph) {
    *reasons = (struct reasons){MAP_OF(struct reason), MAP_OF(struct rebuild_root)};
    AUTO_FREE struct rebuild_root **roots = xcalloc(graph->jobs.count + 1, sizeof(void *));
    struct finder self = {reasons, build, graph, roots, NULL};
    VECTOR_FOR_EACH (job, &graph->jobs) {
        /* Bazel goes by digests, and shows an action none of its old outputs. */
        if ((*job)->process->workspace)
            continue;
        struct rebuild_root **root = &roots[(self.job = *job)->index];
        if (!self.job->units.count)
            *root = judge_without_unit(&self).root;
        VECTOR_FOR_EACH (unit, &self.job->units) {
            struct rebuild_root *own = add_unit(&self, *unit).root;
            *root = *root ? *root : own;
        }
    }
}

void reasons_free(struct reasons *reasons) {
    map_free(&reasons->of_units);
    map_free(&reasons->roots);
}

const struct build_unit *job_crate(const struct job *job) {
    VECTOR_FOR_EACH (unit, &job->units) {
        if ((*unit)->crate_kind[0] && !process_outer_unit((*unit)->process))
            return *unit;
    }
    return NULL;
}

bool reasons_had_output(const struct build *build, const struct build_unit *unit) {
    const struct file_note *old = build_old_output(build, unit, &(const struct process *){NULL});
    return old && old->modified_epoch_ns;
}

const struct reason *reasons_of(const struct reasons *reasons, const struct build_unit *unit) {
    return map_find_bytes(&reasons->of_units, &unit, sizeof(void *));
}
