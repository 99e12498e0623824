#include "profile/replay/plan.h"

#include "profile/attribute/baseline_builder.h"
#include "profile/attribute/headers.h"
#include "profile/processes/candidates.h"
#include "profile/processes/commands.h"
#include "profile/processes/crates.h"
#include "profile/read/load.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"
#include <unistd.h>

#define FARTHEST_DRIVER 3

struct loader {
    struct recorded *recorded;
    struct view *view;
    struct baseline_builder builder;
    struct map keys;
};

static struct map paths;
static struct map real_folders = {.value_size = sizeof(const char *)};

/* Only its folder is followed through links, so that a link to a file stays that link. */
const char *plan_path(const char *folder, const char *path) {
    AUTO_FREE char *whole = path[0] == '/' ? xstrdup(path) : concat(folder, "/", path, NULL);
    AUTO_FREE char *parent = files_parent(whole);
    const char **known = map_get(&real_folders, parent);
    AUTO_FREE char *real = *known ? NULL : realpath(parent, NULL);
    *known = *known ? *known : arena_copy(&real_folders.arena, real ? real : parent);
    AUTO_FREE char *settled = path_resolve(*known, path_last(whole)[0] ? path_last(whole) : ".");
    return map_key(&paths, map_get(&paths, settled));
}

struct maker {
    struct step *step;
    size_t place; /* In the plan. The steps of two builds have no common clock. */
};

static const struct maker *find_maker(const struct plan *plan, const char *path) {
    return path ? map_find_bytes(&plan->makers, &path, sizeof path) : NULL;
}

struct step *plan_maker(const struct plan *plan, const char *path) {
    const struct maker *maker = find_maker(plan, path);
    return maker ? maker->step : NULL;
}

struct step *plan_earlier_maker(const struct plan *plan, const char *path,
                                const struct step *user) {
    const struct maker *maker = find_maker(plan, path);
    const struct maker *own = find_maker(plan, user->output);
    return maker && maker->step != user &&
                   (maker->step->kind == STEP_COMPILE || !own || maker->place < own->place)
               ? maker->step
               : NULL;
}

void plan_add(struct plan *plan, struct step *step) {
    plan->makers.value_size = sizeof(struct maker);
    *(struct maker *)map_get_bytes(&plan->makers, &step->output, sizeof step->output) =
        (struct maker){step, plan->steps.count};
    VECTOR_PUSH(&plan->steps, step);
}

void plan_free(struct plan *plan) {
    free(plan->steps.items);
    map_free(&plan->makers);
    *plan = (struct plan){0};
}

struct step *step_copy(struct arena *arena, const struct step *step) {
    struct step *copy = arena_allocate(arena, sizeof *copy);
    *copy = *step;
    copy->is_as_recorded = false;
    copy->made_ns = 0;
    memset(copy->made, 0, sizeof copy->made);
    memset(copy->objects, 0, sizeof copy->objects);
    return copy;
}

double plan_cpu_ns(const struct plan *plan) {
    double ns = 0;
    VECTOR_FOR_EACH (step, &plan->steps)
        ns += (*step)->cpu_ns;
    return ns;
}

static bool reads_itself(const struct step *step, const char *path) {
    VECTOR_FOR_EACH (read, &step->reads) {
        if (*read == path)
            return true;
    }
    return false;
}

bool step_reads(const struct plan *plan, const struct step *step, const char *path) {
    const struct step *header = plan_maker(plan, step->precompiled);
    return reads_itself(step, path) || (header && reads_itself(header, path));
}

static const char *real_word(const struct loader *self, const char *word) {
    return self->view ? arena_copy(&self->recorded->build.arena, view_unspell(self->view, word))
                      : word;
}

static const char *real_path(const struct loader *self, const char *folder, const char *path) {
    AUTO_FREE char *whole = path[0] == '/' ? xstrdup(path) : concat(folder, "/", path, NULL);
    return plan_path("", real_word(self, whole));
}

static struct invocation real_invocation(const struct loader *self, const struct tool *tool,
                                         const char *const *words, size_t count) {
    struct arena *arena = &self->recorded->build.arena;
    struct string_list real = {arena_allocate(arena, (count + 1) * sizeof(char *)), count};
    for (size_t i = 0; i < count; i++)
        real.items[i] = real_word(self, words[i]);
    return invocation_parse(
        tool ? tool : tool_recognise(&(struct program){path_last(words[0]), "", "", real}), real,
        arena_allocate(arena, (count + 1) * sizeof(struct word_class)));
}

static void take_command(const struct loader *self, struct step *step,
                         const struct process *process) {
    const struct string_list *words = &process->invocation.words;
    step->folder = real_path(self, process->directory, ".");
    step->program = process->program[0] ? real_word(self, process->program) : NULL;
    step->invocation = real_invocation(self, process->invocation.tool, words->items, words->count);
    if (!words->count || !process->arguments.count ||
        words->items[0] != process->arguments.items[0])
        step->refusal = "its program is a subcommand of another, or is not known";
    else if (invocation_has(&step->invocation, ARGUMENT_RESPONSE_FILE))
        step->refusal = "its response file was not recorded";
}

/* A cache may have run the compiler on text that it had preprocessed, and distcc on another
 * machine. */
static void take_compile(const struct loader *self, struct step *step,
                         const struct process *driver) {
    const struct process *client = driver->remote.client ? driver->remote.client : driver->parent;
    const struct string_list *words =
        client && process_role(client) == ROLE_CACHE ? &client->invocation.words : NULL;
    take_command(self, step, driver);
    step->end_epoch_ns = (words ? client : driver)->end_epoch_ns;
    if (words && words->count > 2 && words->items[1][0] != '-' &&
        strcmp(client->tool, process_name(client)) == 0 &&
        (client->invocation.tool->is_remote ||
         MATCHES(step->invocation.input ? step->invocation.input : "", "*.i", "*.ii"))) {
        step->folder = real_path(self, client->directory, ".");
        step->program = NULL;
        step->farm = client->invocation.tool->is_remote ? client->program : NULL;
        step->invocation =
            real_invocation(self, driver->invocation.tool, words->items + 1, words->count - 1);
    }
    if (process_role(driver) != ROLE_DRIVER || !driver->invocation.tool->compiler)
        step->refusal = "no driver of clang or GCC ran it";
    else if (strcmp(step->unit->name, "stdin") == 0)
        step->refusal = "its source is no file";
    else if (invocation_has(&step->invocation, ARGUMENT_MODULES))
        step->refusal = "it uses modules";
    else if (driver->workspace)
        step->refusal = "Bazel ran it";
    else if (step->unit->status != STATUS_OK)
        step->refusal = "it did not compile";
}

static const char *on_disk(const struct loader *self, const char *path) {
    return self->view ? view_file(self->view, path) : path;
}

/* A shared library is linked by another name than it was made by. */
static const char *through_links(const struct loader *self, const char *path) {
    AUTO_FREE char *real = realpath(on_disk(self, path), NULL);
    const char *made = real ? real_path(self, "", real) : NULL;
    return plan_maker(&self->recorded->plan, made) ? made : path;
}

static const char *find_library(const struct loader *self, const struct step *link,
                                const char *name, bool is_static) {
    FOR_EACH_ARGUMENT (folder, &link->linker) {
        for (int is_archive = is_static; folder.kind == ARGUMENT_LIBRARY_FOLDER && is_archive < 2;
             is_archive++) {
            AUTO_FREE char *file = name[0] == ':' ? concat(folder.value, "/", name + 1, NULL)
                                                  : concat(folder.value, "/lib", name,
                                                           is_archive ? ".a" : ".so", NULL);
            const char *path = plan_path(link->folder, file);
            if (plan_maker(&self->recorded->plan, path) || access(on_disk(self, path), F_OK) == 0)
                return path;
        }
    }
    return NULL;
}

/* WHOLE_ARCHIVES and NO_WHOLE_ARCHIVES stand among them. */
static void find_link_inputs(const struct loader *self, struct step *link) {
    bool is_static = false;
    FOR_EACH_ARGUMENT (argument, &link->linker) {
        const char *word = argument.words[0];
        const char *path = argument.kind == ARGUMENT_OPERAND ? plan_path(link->folder, word)
                           : argument.kind == ARGUMENT_LIBRARY
                               ? find_library(self, link, argument.value, is_static)
                           : MATCHES(word, "-*version-script=*", "-*dynamic-list=*", "--script=*")
                               ? plan_path(link->folder, strchr(word, '=') + 1)
                           : MATCHES(word, "-T?*")               ? plan_path(link->folder, word + 2)
                           : MATCHES(word, "-*no-whole-archive") ? NO_WHOLE_ARCHIVES
                           : MATCHES(word, "-*whole-archive")    ? WHOLE_ARCHIVES
                                                                 : NULL;
        is_static =
            MATCHES(word, "-Bstatic", "-static") || (is_static && !MATCHES(word, "-Bdynamic"));
        if (path)
            VECTOR_PUSH(&link->inputs, path[0] == '/' ? through_links(self, path) : path);
    }
}

static void take_link(const struct loader *self, struct step *step, const struct process *linker) {
    const struct process *driver = linker;
    for (int level = 0;
         level < FARTHEST_DRIVER && driver->parent && process_role(driver->parent) == ROLE_DRIVER;
         level++)
        driver = driver->parent;
    take_command(self, step, driver);
    step->linker = real_invocation(self, linker->invocation.tool, linker->invocation.words.items,
                                   linker->invocation.words.count);
    if (driver != linker && driver->first_child != driver->last_child)
        step->refusal = "its command compiles too";
}

static bool is_run_by_cargo(const struct process *process) {
    while (process->parent && process_role(process) != ROLE_RUSTC && !crates_is_script(process))
        process = process->parent;
    return process_role(process) == ROLE_RUSTC || crates_is_script(process);
}

static struct step *step_of(struct loader *self, const struct build_unit *unit) {
    struct recorded *recorded = self->recorded;
    struct step **known = map_get_bytes(&recorded->steps, &unit, sizeof(void *));
    if (*known)
        return *known;
    bool is_cargos = is_run_by_cargo(unit->process);
    const char *folder = recorded->build.directory;
    struct step *step = *known = arena_allocate(&recorded->build.arena, sizeof *step);
    *step = (struct step){is_cargos                 ? STEP_CRATE
                          : unit->kind == UNIT_LINK ? STEP_LINK
                                                    : STEP_COMPILE,
                          unit,
                          .output =
                              real_path(self, folder, unit->output[0] ? unit->output : unit->name),
                          .cpu_ns = (double)unit->cpu_ns,
                          .work = unit->work,
                          .peak_rss_bytes = unit->peak_rss_bytes,
                          .start_epoch_ns = unit->process->start_epoch_ns,
                          .end_epoch_ns = unit->process->start_epoch_ns + unit->wall_ns};
    if (step->kind == STEP_LINK) {
        take_link(self, step, unit->process);
    } else if (step->kind == STEP_COMPILE) {
        take_compile(self, step, process_driver(unit->process));
        VECTOR_PUSH(&step->reads, step->source = real_path(self, folder, unit->name));
        step->reads_unknown = !unit->insides.count || MATCHES(step->source, "*.[sS]", "*.sx");
    } else {
        take_command(self, step, unit->process);
        step->refusal = "only cargo can run it";
    }
    return step;
}

const struct step *plan_compile_of(struct recorded *recorded, const struct build_unit *unit) {
    struct loader self = {recorded, .view = NULL};
    const struct step *known = step_of(&self, unit);
    if (known->kind == STEP_COMPILE)
        return known;
    struct step *step = step_copy(&recorded->build.arena, known);
    step->kind = STEP_COMPILE;
    step->refusal = NULL;
    step->source = real_path(&self, recorded->build.directory, unit->name);
    take_compile(&self, step, process_driver(unit->process));
    return step;
}

static void add_read(struct loader *self, struct step *step, const struct unit *inside,
                     const char *spelling, struct map *seen) {
    struct names *names = &self->recorded->analysis.names;
    const struct name *file = headers_resolve(names, inside, spelling);
    bool *is_seen = map_get_bytes(seen, &file->index, sizeof file->index);
    if (*is_seen || MATCHES(file->row.name, "/usr/include/*", "/usr/lib*/*"))
        return;
    *is_seen = true;
    const char *path = real_path(self, self->recorded->build.directory, file->row.name);
    const char **spelt = map_get(&self->recorded->spellings, path);
    *spelt = *spelt ? *spelt : arena_copy(&self->recorded->build.arena, real_word(self, spelling));
    if (path != step->source)
        VECTOR_PUSH(&step->reads, path);
}

static const char *language_of(const struct unit *inside) {
    const char *named = inside->invocation.language ? inside->invocation.language : inside->tool;
    return MATCHES(named, "c++", "cc1plus") ? "c++" : MATCHES(named, "c", "cc1") ? "c" : NULL;
}

static void add_table(void *context, const struct cost_table *costs) {
    struct loader *self = context;
    struct step *step = step_of(self, costs->unit);
    const struct unit *inside = costs->inside;
    baseline_builder_add(&self->builder, costs);
    if (inside && step->kind != STEP_LINK) {
        struct map seen = MAP_OF(bool);
        if (step->source && step->invocation.input)
            add_read(self, step, inside,
                     invocation_only_compiles(&step->invocation) ? step->invocation.input
                                                                 : inside->name,
                     &seen);
        for (size_t i = 0; i < inside->include_count; i++)
            add_read(self, step, inside, inside->includes[i].path, &seen);
        for (size_t i = 0; i < inside->input_count; i++)
            add_read(self, step, inside, inside->inputs[i].path, &seen);
        map_free(&seen);
        step->language = step->language ? step->language : language_of(inside);
        step->precompiled = inside->precompiled[0]
                                ? real_path(self, inside->directory, inside->precompiled)
                                : step->precompiled;
        /* Clang's own trace lists only the slow headers. */
        step->reads_unknown |= inside->harvest[0] || inside->is_cut_short || !inside->node_count;
    }
    if (self->recorded->visitor.visit)
        self->recorded->visitor.visit(self->recorded->visitor.context, costs);
}

/* Several commands may add to one archive, and a wrapper run the archiver. */
static void add_archives(struct loader *self, step_list *steps) {
    struct map archives = MAP_OF(struct step *);
    VECTOR_FOR_EACH (item, &self->recorded->build.processes) {
        const struct process *process = *item;
        const struct build_unit *outer = process_outer_unit(process);
        if (!commands_archive(process) || outer ||
            candidates_is_probes_file(process->directory, commands_archive(process)) ||
            (process->parent && commands_archive(process->parent)))
            continue;
        const char *output = real_path(self, process->directory, commands_archive(process));
        struct step **known = map_get(&archives, output);
        if (!*known) {
            *known =
                VECTOR_PUSH(steps, arena_allocate(&self->recorded->build.arena, sizeof **known));
            **known = (struct step){
                STEP_ARCHIVE,
                .name = path_below(real_word(self, self->recorded->build.directory), output),
                .output = output, .start_epoch_ns = process->start_epoch_ns};
            take_command(self, *known, process);
        }
        (*known)->end_epoch_ns = process->end_epoch_ns;
        for (size_t i = 3; i < process->invocation.words.count; i++)
            VECTOR_PUSH(&(*known)->inputs,
                        real_path(self, process->directory, process->invocation.words.items[i]));
    }
    map_free(&archives);
}

static int earliest_first(const void *left, const void *right) {
    const struct step *a = *(struct step *const *)left;
    const struct step *b = *(struct step *const *)right;
    return a->start_epoch_ns != b->start_epoch_ns ? COMPARE(a->start_epoch_ns, b->start_epoch_ns)
                                                  : strcmp(a->output, b->output);
}

/* An object that its driver goes on to link has a random name, and a crate's has a hash. */
static const char *key_of(struct loader *self, const struct step *step) {
    struct arena *arena = &self->recorded->build.arena;
    const char *key = step->output;
    if (step->unit && step->kind == STEP_CRATE) {
        const struct build_unit *crate = step_crate(step);
        const char *level = invocation_setting(&crate->process->invocation, "debuginfo");
        key = say(arena, "%s %d %s", crate->title, step->unit->kind,
                  crate != step->unit && step->unit->kind == UNIT_COMPILE ? path_last(step->name)
                                                                          : "");
        key = map_find(&self->keys, key) ? say(arena, "%s %s", key, level ? level : "") : key;
    } else if (step->kind == STEP_COMPILE && !invocation_only_compiles(&step->invocation) &&
               !step_precompiles(step)) {
        key = say(arena, "%s %s", step->source,
                  step->invocation.output ? step->invocation.output : "");
    }
    while (map_find(&self->keys, key))
        key = say(arena, "%s'", key);
    map_get(&self->keys, key);
    return key;
}

char *plan_load(struct recorded *recorded, const char *profile, struct view *view,
                void (*progress)(size_t, size_t)) {
    struct loader self = {recorded, view, .keys = MAP_OF(bool)};
    recorded->spellings = MAP_OF(const char *);
    recorded->steps = MAP_OF(struct step *);
    baseline_builder_init(&self.builder, &recorded->baseline);
    analysis_init(&recorded->analysis, &recorded->build);
    recorded->analysis.visitor = (struct cost_visitor){add_table, &self};
    char *problem = load_profile(profile,
                                 &(struct load_options){{analysis_add_unit, &recorded->analysis},
                                                        progress,
                                                        .folder = recorded->folder,
                                                        .with_samples = true},
                                 &recorded->build);
    analysis_finish(&recorded->analysis);
    recorded->analysis.visitor = (struct cost_visitor){0};
    baseline_builder_finish(&self.builder, &recorded->build);
    step_list steps = {0};
    VECTOR_FOR_EACH (step, &recorded->steps.values)
        VECTOR_PUSH(&steps, *(struct step **)*step);
    add_archives(&self, &steps);
    VECTOR_SORT(&steps, earliest_first);
    VECTOR_FOR_EACH (step, &steps) {
        (*step)->name = (*step)->unit ? real_word(&self, (*step)->unit->title) : (*step)->name;
        (*step)->key = key_of(&self, *step);
        if ((*step)->kind == STEP_LINK)
            find_link_inputs(&self, *step);
        plan_add(&recorded->plan, *step);
    }
    free(steps.items);
    map_free(&self.keys);
    return problem;
}

bool steps_have_same_command(const struct step *base, const struct step *new) {
    const struct string_list *words[] = {&base->invocation.words, &new->invocation.words};
    return base->folder ==
               new->folder &&strcmp(base->program ? base->program : "",
                                    new->program ? new->program : "") == 0 &&
           words_are_same(words[0]->items, words[0]->count, words[1]->items, words[1]->count);
}
