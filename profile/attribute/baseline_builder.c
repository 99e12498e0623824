#include "profile/attribute/baseline_builder.h"

#include "profile/processes/crates.h"
#include "profile/toolchain/flags.h"
#include "profile/util/prose.h"
#include "profile/util/shell.h"

#include "profile/toolchain/compilers.h"
#include "profile/util/secrets.h"
#include <ctype.h>

#define SHORTEST_PLACE_NS 2000000

struct part_state {
    size_t place;       /* Among the drafts, if the unit has a part of this name. */
    uint64_t origin_ns; /* What that part's origin accounts for. */
    uint64_t label_ns;
};

/* A part while it grows. */
struct draft {
    struct part_facts facts;
    double cpu_ns;
};

struct selection {
    struct baseline_builder *builder;
    struct baseline_unit *unit;
    struct map pass_times; /* By a function's set and a pass. */
    bool is_crate;
};

/* What a row hands down to those that it caused. */
struct owner {
    struct part_name *part;
    struct part_name *file;
    const struct name *declaration; /* The user's that it is in, or NULL. */
    size_t place;                   /* One more than the index of the unit's, or 0. */
};

void baseline_builder_init(struct baseline_builder *builder, struct baseline *baseline) {
    baseline_init(baseline);
    *builder = (struct baseline_builder){baseline, .units = MAP_OF(struct baseline_unit *)};
}

/* A lambda's name has its place, which a comment can move, and a path that differs by checkout. */
static void drop_places(char *name) {
    char *end = name;
    for (const char *at = name; *at;) {
        const char *close = strncmp(at, " at ", strlen(" at ")) == 0 ? strchr(at, ')') : NULL;
        if (close && isdigit((unsigned char)close[-1]))
            at = close;
        *end++ = *at++;
    }
    *end = '\0';
}

static struct part_name *name_of(struct baseline_builder *builder, const struct name *name,
                                 enum part_kind kind) {
    while (builder->names.count <= name->index)
        VECTOR_PUSH(&builder->names, NULL);
    struct part_name **part = &builder->names.items[name->index];
    if (*part)
        return *part;
    AUTO_FREE char *text = xstrdup(kind == PART_ITEM ? NAME_AS(item, name)->path : name->row.name);
    if (kind == PART_TEMPLATE)
        drop_places(text);
    *part = baseline_name(builder->baseline, kind, text);
    (*part)->is_library = name->is_library;
    if (kind == PART_HEADER || kind == PART_ITEM)
        (*part)->label = arena_copy(&builder->baseline->arena, name->spelling);
    else if (kind == PART_TEMPLATE && name->file)
        (*part)->label = say(&builder->baseline->arena, "%s:%u", name->file->spelling, name->line);
    return *part;
}

static struct part_state *state_of(const struct selection *self, struct part_name *name) {
    while (self->builder->states.count <= name->index)
        VECTOR_PUSH(&self->builder->states, (struct part_state){0});
    struct part_state *state = &self->builder->states.items[name->index];
    struct baseline_builder *builder = self->builder;
    if (state->place >= builder->drafts.count ||
        builder->drafts.items[state->place].facts.name != name) {
        *state = (struct part_state){builder->drafts.count, 0, state->label_ns};
        VECTOR_PUSH(&builder->drafts, (struct draft){.facts.name = name});
    }
    return state;
}

/* Valid until the next part is made. */
static struct draft *part_of(const struct selection *self, struct part_name *name) {
    size_t place = state_of(self, name)->place;
    return &self->builder->drafts.items[place];
}

static void offer_origin(const struct selection *self, struct part_name *name,
                         struct part_name *origin, uint64_t ns) {
    if (ns > state_of(self, name)->origin_ns) {
        state_of(self, name)->origin_ns = ns;
        part_of(self, name)->facts.origin = origin;
    }
}

/* A library's templates go with the user's that asked for them, and with a system header. */
static struct part_name *own_part(const struct selection *self, const struct cost *row,
                                  struct owner outer) {
    static const enum part_kind kinds[COST_KIND_COUNT] = {
        [COST_FRONT_END] = PART_SOURCE,  [COST_BACK_END] = PART_MODULE,
        [COST_HEADER] = PART_HEADER,     [COST_TEMPLATE] = PART_TEMPLATE,
        [COST_FUNCTION] = PART_FUNCTION, [COST_ITEM] = PART_ITEM};
    const struct name *set = row->what->set;
    if (!row->is_always_listed || row->what->kind == COST_CONSTANT ||
        (row->what->kind == COST_TEMPLATE &&
         (!outer.file || outer.file->is_library ||
          (set->is_library && outer.part->kind == PART_TEMPLATE))))
        return NULL;
    return name_of(self->builder, set, kinds[row->what->kind]);
}

static struct site site_in(const struct selection *self, const struct name *file, uint32_t line) {
    return file && line && !file->is_library
               ? baseline_site(self->builder->baseline, file->row.name, line)
               : (struct site){0};
}

/* A library's code is changed where the user's asks for it. */
static struct site site_of(const struct selection *self, const struct cost *row,
                           const struct name *declaration) {
    struct site own = row->what->kind == COST_MACRO
                          ? (struct site){0}
                          : site_in(self, row->what->file, row->what->line);
    return own.file || !declaration
               ? own
               : site_in(self, declaration->file, row->line ? row->line : declaration->line);
}

static struct site include_site(const struct selection *self, const struct cost *row,
                                const struct cost *requester, const struct build_unit *unit) {
    return requester->what->kind == COST_HEADER || !row->line
               ? site_in(self, requester->what, row->line)
               : baseline_site(self->builder->baseline, unit->name, row->line);
}

static void open_place(const struct selection *self, const struct cost *row, struct owner *owner) {
    const struct name *outer = owner->declaration;
    if (row->what->kind == COST_PLACE && !row->what->is_library)
        owner->declaration = row->what;
    struct site site =
        row->total_ns < SHORTEST_PLACE_NS ? (struct site){0} : site_of(self, row, outer);
    if (site.file && owner->part && owner->part->kind != PART_MODULE) {
        VECTOR_PUSH(
            &self->unit->places,
            (struct baseline_place){baseline_text(self->builder->baseline, row->what->row.name),
                                    row->what->kind == COST_MACRO, site, owner->part, 0});
        owner->place = self->unit->places.count;
    }
}

static void open_part(const struct selection *self, const struct cost *row, struct part_name *name,
                      struct owner outer) {
    if (row->requester)
        part_of(self, outer.part)->facts.measures[MEASURE_WORK] -= (uint32_t)row->work;
    uint32_t *measures = part_of(self, name)->facts.measures;
    measures[MEASURE_WORK] += (uint32_t)row->work;
    measures[MEASURE_COUNT] += row->requester && name->kind != PART_ITEM;
    measures[MEASURE_FIRST_SIZE] += row->first_size;
    measures[MEASURE_LAST_SIZE] += row->last_size;
    struct part_name *file = outer.file && outer.file->kind == PART_HEADER ? outer.file : NULL;
    if (name->kind == PART_HEADER || name->kind == PART_TEMPLATE)
        offer_origin(self, name, file, name->kind == PART_HEADER ? 1 : row->total_ns);
    if (name->kind == PART_FUNCTION && row->total_ns > 2 * state_of(self, name)->label_ns) {
        state_of(self, name)->label_ns = row->total_ns;
        name->label = arena_copy(&self->builder->baseline->arena, row->what->row.name);
    }
}

/* A crate's table has what a macro generated under that macro. */
static void note_macro(const struct selection *self, struct part_name *name,
                       const struct cost *requester) {
    if (self->is_crate && !name->is_library && !name->macro[0] &&
        requester->what->kind == COST_MACRO)
        name->macro = baseline_text(self->builder->baseline, requester->what->row.name);
}

/* A baseline has the assembler in the rest of its unit's process. */
static bool is_assembling(const struct cost *row) {
    return row->what->category == CATEGORY_LINK && strcmp(row->what->row.name, ASSEMBLING) == 0;
}

static void add_rows(struct selection *self, const struct cost_table *costs) {
    const cost_list *rows = &costs->rows;
    AUTO_FREE struct owner *owners = xcalloc(rows->count, sizeof *owners);
    for (size_t i = 1; i < rows->count; i++) {
        const struct cost *row = &rows->items[i];
        struct owner *owner = &owners[i];
        *owner = owners[row->requester];
        if (row->what->kind == COST_WAITING || is_assembling(row))
            continue;
        /* A header's work is counted as it is read. */
        struct owner reader = *owner;
        if (row->what->kind == COST_TEMPLATE &&
            rows->items[row->requester].what->kind != COST_TEMPLATE &&
            rows->items[row->requester].what->kind != COST_CONSTANT)
            reader.part = reader.file =
                row->reading ? name_of(self->builder, row->reading, PART_HEADER) : owners[1].part;
        struct part_name *name = own_part(self, row, reader);
        owner->file = reader.file;
        if (name) {
            open_part(self, row, name, reader);
            note_macro(self, name, &rows->items[row->requester]);
            if (!part_of(self, name)->facts.site.file)
                part_of(self, name)->facts.site =
                    name->kind == PART_HEADER
                        ? include_site(self, row, &rows->items[row->requester], costs->unit)
                        : site_of(self, row, owner->declaration);
            *owner = (struct owner){name, name->kind == PART_TEMPLATE ? owner->file : name,
                                    name->kind == PART_HEADER ? NULL : owner->declaration, 0};
        } else if (row->what->kind == COST_PLACE || row->what->kind == COST_MACRO) {
            open_place(self, row, owner);
        } else if (row->what->kind == COST_CONSTANT) {
            part_of(self, name_of(self->builder, row->what, PART_CONSTANT))->cpu_ns +=
                (double)row->total_ns;
        } else if (row->what->category == CATEGORY_PASS) {
            struct part_name *key[] = {owner->part, name_of(self->builder, row->what, PART_PASS)};
            uint64_t *ns = map_get_bytes(&self->pass_times, key, sizeof key);
            offer_origin(self, key[0], key[1], *ns += row->total_ns);
        }
        if (owner->part)
            part_of(self, owner->part)->cpu_ns += (double)row->self_ns;
        if (owner->place)
            self->unit->places.items[owner->place - 1].cpu_ns += (double)row->self_ns;
    }
    /* A header can end inside a template that it asked for. */
    VECTOR_FOR_EACH (part, &self->builder->drafts)
        part->facts.measures[MEASURE_WORK] *= part->facts.measures[MEASURE_WORK] <= INT32_MAX;
}

static void add_steps(const struct selection *self, const struct cost_table *costs) {
    VECTOR_FOR_EACH (step, &costs->steps) {
        enum category category = step->what->category;
        /* A linker shares its work out among threads as they come free. */
        if (category == CATEGORY_COMPILER || category == CATEGORY_BLOCKED || is_assembling(step) ||
            (category == CATEGORY_LINK && costs->unit->kind == UNIT_LINK) ||
            strcmp(step->what->row.name, ALL_HEADERS) == 0 ||
            strcmp(step->what->row.name, SCOPE_COLLECTING) == 0)
            continue;
        struct draft *part =
            part_of(self, name_of(self->builder, step->what,
                                  step->what->kind == COST_PHASE ? PART_PHASE : PART_PASS));
        part->cpu_ns += (double)step->self_ns;
        part->facts.measures[MEASURE_WORK] += (uint32_t)step->count;
        /* Saved baselines have a crate's own part of linking in its front end. */
        part = category == CATEGORY_LINK
                   ? part_of(self, baseline_name(self->builder->baseline, PART_SOURCE, ""))
                   : NULL;
        if (part) {
            part->cpu_ns += (double)step->self_ns;
            part->facts.measures[MEASURE_WORK] += (uint32_t)step->count;
        }
    }
}

static void set_flags(struct baseline *baseline, struct baseline_unit *unit,
                      const struct invocation *invocation, bool is_link) {
    AUTO_FREE char *flags = flags_from(invocation, is_link);
    AUTO_FREE char *shown = must(secrets_hide_in_flags(flags, '\n'));
    unit->flags = baseline_text(baseline, shown);
}

/* A crate's link goes by the crate, since its output has a hash. */
static void describe(struct baseline *baseline, struct baseline_unit *unit,
                     const struct build_unit *summary) {
    const struct build_unit *outer =
        summary->kind == UNIT_LINK ? process_outer_unit(summary->process) : NULL;
    const struct build_unit *named = outer && outer->title == summary->title ? outer : summary;
    bool has_package = named->crate_kind[0];
    AUTO_FREE char *kind =
        concat(unit_kind_name(summary->kind), has_package ? " " : "", named->crate_kind, NULL);
    unit->name = arena_copy(&baseline->arena, named->name);
    unit->title = arena_copy(&baseline->arena, summary->title);
    unit->kind = baseline_text(baseline, kind);
    unit->variant =
        arena_copy(&baseline->arena, has_package ? named->crate_version : summary->output);
    unit->cpu_ns = (double)summary->cpu_ns;
    unit->assembler_ns = (double)summary->assembler_ns;
    unit->peak_rss_bytes = summary->peak_rss_bytes;
    if (!unit->compiler)
        unit->compiler = baseline_text(baseline, summary->tool);
    if (!unit->flags && (summary->kind == UNIT_COMPILE || (summary->kind == UNIT_LINK && !outer)))
        set_flags(baseline, unit, &process_driver(summary->process)->invocation,
                  summary->kind == UNIT_LINK);
    unit->flags = unit->flags ? unit->flags : "";

    double rest_ns = unit->cpu_ns;
    VECTOR_FOR_EACH (part, &unit->parts)
        rest_ns -= part->facts->name->kind < PART_PROCESS ? part->cpu_ns : 0;
    struct part_facts rest = {.name = baseline_name(baseline, PART_PROCESS, "")};
    VECTOR_PUSH(&unit->parts, baseline_part(baseline, rest, rest_ns > 0 ? rest_ns : 0));
}

/* The steps of one unit come together. Room is left for the rest of its process. */
static void begin_drafts(struct baseline_builder *builder, struct baseline_unit *next) {
    struct baseline_unit *unit = builder->drafted;
    builder->drafted = next;
    if (!unit || unit == next)
        return;
    VECTOR_RESERVE(&unit->parts, builder->drafts.count + 1);
    VECTOR_FOR_EACH (draft, &builder->drafts)
        baseline_add_part(builder->baseline, unit, draft->facts, draft->cpu_ns);
    builder->drafts.count = 0;
}

void baseline_builder_add(void *context, const struct cost_table *costs) {
    struct baseline_builder *builder = context;
    const struct unit *inside = costs->inside;
    struct baseline_unit **unit = map_get_bytes(&builder->units, &costs->unit, sizeof(void *));
    *unit = *unit ? *unit : baseline_add_unit(builder->baseline);
    begin_drafts(builder, inside ? *unit : NULL);
    if (costs->raisers.count || (inside && inside->rise_count && !(*unit)->raisers.items))
        (*unit)->raisers = raisers_copy(&builder->baseline->arena, &costs->raisers);
    if (!inside) {
        describe(builder->baseline, *unit, costs->unit);
        return;
    }
    (*unit)->compiler =
        baseline_text(builder->baseline, inside->host[0] ? inside->host : inside->tool);
    /* The driver's flags are those that the user wrote, but may be in a file that has gone. */
    const struct process *driver = process_driver(costs->unit->process);
    const struct invocation *written = &driver->invocation;
    bool is_complete = written->words.count > 1 && !process_has_response_file(driver);
    if (costs->unit->kind != UNIT_LINK)
        set_flags(builder->baseline, *unit, is_complete ? written : &inside->invocation, false);
    AUTO_FREE char *needs = crates_needed(&inside->invocation);
    (*unit)->needs = baseline_text(builder->baseline, needs);
    (*unit)->precompiled = baseline_text(builder->baseline, inside->precompiled);
    /* What a harvested trace lists depends on timing. */
    if (inside->harvest[0] || !inside->node_count)
        return;
    struct selection selection = {builder, *unit, MAP_OF(uint64_t),
                                  build_unit_is_crate(costs->unit)};
    add_steps(&selection, costs);
    add_rows(&selection, costs);
    map_free(&selection.pass_times);
}

/* The caller frees it. */
static char *find_refusal(const struct build *build) {
    if (build->is_from_time_traces)
        return xstrdup("clang's own traces lack the counts that a comparison rests on; record the "
                       "build with `ccprof record`");
    VECTOR_FOR_EACH (item, &build->units) {
        if ((*item)->has_counters)
            return xstrdup(
                "was recorded with --count, which adds code to compile; record it without");
    }
    if (build->unsuccessful)
        return build_outcome(build);
    if (build->first_loss)
        return text_format("the recording is incomplete: %s", build->first_loss);
    return build->units.count ? NULL : xstrdup("no compiler ran (was the build up to date?)");
}

static void note_need_sites(struct baseline *baseline, const struct build *build,
                            const struct build_unit *crate, struct baseline_unit *unit) {
    AUTO_FREE char *folder = path_resolve(build->directory, crate->package);
    AUTO_FREE char *manifest = concat(folder, "/Cargo.toml", NULL);
    struct site *site = baseline_allocate_need_sites(baseline, unit);
    FOR_EACH_LINE (name, unit->needs) {
        AUTO_FREE char *key = text_format("%s/%.*s", manifest, (int)strcspn(name, "\n"), name);
        const struct file_note *note = build_file_fact(build, FILE_DEPENDENCY, key);
        *site++ = note ? baseline_site(baseline, path_below(build->directory, manifest),
                                       (uint32_t)note->size)
                       : (struct site){0};
    }
}

static void note_digest(struct baseline *baseline, const struct build *build, const char *file) {
    AUTO_FREE char *path = path_resolve(build->directory, file);
    const struct file_note *note = build_file_fact(build, FILE_CONTENT, path);
    if (note)
        baseline_add_digest(baseline, file, note->digest & BASELINE_DIGEST_MASK);
}

static void note_files(struct baseline_builder *builder, const struct build *build) {
    struct baseline *baseline = builder->baseline;
    VECTOR_FOR_EACH (summary, &build->units) {
        struct baseline_unit **unit = map_find_bytes(&builder->units, summary, sizeof(void *));
        if (unit && (*summary)->package[0] && !(*summary)->is_dependency && (*unit)->needs[0])
            note_need_sites(baseline, build, *summary, *unit);
        note_digest(baseline, build, (*summary)->name);
    }
    VECTOR_FOR_EACH (file, &baseline->files.values)
        note_digest(baseline, build, map_key(&baseline->files, *file));
    VECTOR_FOR_EACH (item, &baseline->names.values) {
        const struct part_name *name = *item;
        if (name->kind == PART_HEADER && !name->is_library)
            note_digest(baseline, build, name->text);
    }
}

void baseline_builder_finish(struct baseline_builder *builder, const struct build *build) {
    struct baseline *baseline = builder->baseline;
    note_files(builder, build);
    VECTOR_FOR_EACH (process, &build->processes) {
        const char *source = candidates_cached_source(*process);
        if (source)
            map_get(&baseline->cached, path_last(source));
    }
    AUTO_FREE char *refusal = find_refusal(build);
    baseline->refusal = refusal ? arena_copy(&baseline->arena, refusal) : NULL;
    baseline->folder = baseline_text(baseline, build->directory);
    baseline->wall_ns = build->wall_ns;
    baseline->speed = build->has_remote_clients ? (struct machine_speed){0} : build->speed;
    map_free(&builder->units);
    free(builder->names.items);
    free(builder->states.items);
    free(builder->drafts.items);
}
