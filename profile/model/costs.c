#include "profile/model/costs.h"
#include "profile/model/rust_items.h"
#include "profile/util/paths.h"

#define MOST_INSTANCES 100000
/* Past that, one is named once it has this part of the time so far. */
#define LEAST_DIVISOR 100000

struct stand_in {
    struct name name;
    uint32_t number;
};

void names_init(struct names *names, const struct build *build) {
    *names = (struct names){.build = build,
                            .paths = MAP_OF(struct name *),
                            .real_paths = MAP_OF(const char *),
                            .symbols = MAP_OF(struct symbol),
                            .stand_ins = MAP_OF(struct stand_in),
                            .outlines = MAP_OF(uint32_t)};
    for (size_t kind = 0; kind < COST_KIND_COUNT; kind++)
        names->of[kind] = MAP_OF(struct name);
    for (size_t kind = 0; kind < SHARED_KIND_COUNT; kind++)
        shared_view_init(&names->shared[kind]);
    names->of[COST_HEADER] = MAP_OF(struct header);
    names->of[COST_INCLUDE] = MAP_OF(struct include_line);
    names->of[COST_PLACE] = MAP_OF(struct declaration);
    names->of[COST_MACRO] = MAP_OF(struct macro);
    names->of[COST_ITEM] = MAP_OF(struct item);
    names->of[COST_SAMPLED] = MAP_OF(struct sampled_function);
}

void names_free(struct names *names) {
    for (size_t kind = 0; kind < COST_KIND_COUNT; kind++)
        map_free(&names->of[kind]);
    for (size_t kind = 0; kind < SHARED_KIND_COUNT; kind++)
        shared_view_free(&names->shared[kind]);
    map_free(&names->paths);
    map_free(&names->real_paths);
    map_free(&names->symbols);
    map_free(&names->stand_ins);
    map_free(&names->outlines);
    free(names->hashed.slots);
    free(names->open_until.items);
}

struct name *names_get(struct names *names, enum cost_kind kind, const char *text) {
    struct name *name = row_get(&names->of[kind], text);
    if (!name->set)
        *name =
            (struct name){name->row, name, name->row.name, .kind = kind, .index = names->count++};
    return name;
}

/* A crate's builds for the host and for the target share a title, and so a name. */
struct name *names_get_unit(struct names *names, const struct build_unit *unit) {
    bool is_crate = build_unit_is_crate(unit);
    AUTO_FREE char *key = is_crate ? NULL : text_format("%p", (const void *)unit);
    struct name *name = names_get(names, COST_UNIT, is_crate ? unit->title : key);
    name->spelling = unit->title;
    name->row.name = is_crate ? unit->title : unit->name;
    if (is_crate) {
        name->set = names_get(names, COST_CRATE, unit->name);
        name->is_library = name->set->is_library = unit->is_dependency;
    }
    return name;
}

struct name *names_get_at(struct names *names, enum cost_kind kind, const struct name *file,
                          uint32_t line, const char *text) {
    struct name *name =
        map_get_bytes(&names->of[kind], (uint32_t[]){file->index, line}, 2 * sizeof line);
    if (!name->set)
        *name = (struct name){.set = name,
                              .file = file,
                              .line = line,
                              .kind = kind,
                              .is_library = file->is_library,
                              .index = names->count++};
    if (!name->row.name)
        name->spelling = name->row.name = arena_copy(&names->of[kind].arena, text);
    return name;
}

void names_make_room(struct names *names, const struct unit *inside) {
    names->are_full =
        names->has_limit &&
        names->symbols.values.count + names->of[COST_TEMPLATE].values.count >= MOST_INSTANCES;
    if (names->are_full)
        hashed_names_reserve(&names->hashed,
                             inside->function_count + inside->event_count + inside->span_count);
}

bool names_admit(const struct names *names, const struct hashed_name *hashed, uint64_t more_ns) {
    return !names->is_summed &&
           (double)hashed->total_ns + (double)more_ns >= (double)names->summed_ns / LEAST_DIVISOR;
}

void names_promote(struct names *names, struct name *name, const struct hashed_name *hashed) {
    names->unlisted[name->kind]--;
    name->row.count += hashed->count;
    name->row.units += hashed->count;
    name->row.total_ns += (uint64_t)hashed->total_ns;
    float self_ns = name->kind == COST_TEMPLATE ? hashed->self_ns : hashed->total_ns;
    name->row.self_ns += self_ns > 0 ? (uint64_t)self_ns : 0;
}

uint32_t names_stand_in_for(struct names *names, enum cost_kind kind, struct name *set) {
    struct stand_in *stand_in = map_get_bytes(&names->stand_ins, &set, sizeof(void *));
    if (!stand_in->number)
        *stand_in = (struct stand_in){{{.name = set->row.name},
                                       set,
                                       set->spelling,
                                       .kind = kind,
                                       .is_library = kind == COST_FUNCTION && set->is_library,
                                       .index = names->count++},
                                      (uint32_t)names->stand_ins.values.count};
    return stand_in->number;
}

const char *cost_kind_name(enum cost_kind kind) {
    static const char *const names[COST_KIND_COUNT] = {[COST_UNIT] = "unit",
                                                       [COST_FRONT_END] = "front end",
                                                       [COST_BACK_END] = "back end",
                                                       [COST_HEADER] = "header",
                                                       [COST_PRECOMPILED] = "precompiled header",
                                                       [COST_PLACE] = "place",
                                                       [COST_MACRO] = "macro",
                                                       [COST_TEMPLATE] = "template",
                                                       [COST_CONSTANT] = "constant",
                                                       [COST_FUNCTION] = "function",
                                                       [COST_ITEM] = "item",
                                                       [COST_WAITING] = "waiting",
                                                       [COST_CRATE] = "crate",
                                                       [COST_TEMPLATE_SET] = "template set",
                                                       [COST_FUNCTION_SET] = "function set",
                                                       [COST_INCLUDE] = "include",
                                                       [COST_SAMPLED] = "sampled function",
                                                       [COST_PROBE] = "probed function",
                                                       [COST_PHASE] = "phase",
                                                       [COST_PASS] = "pass",
                                                       [COST_STAGE] = "stage",
                                                       [COST_CODEGEN_UNIT] = "codegen unit"};
    return names[kind];
}

char *name_place(const struct name *name) {
    return name->file ? text_format("%s:%u", name->file->row.name, name->line) : NULL;
}

void costs_nest(cost_list *rows) {
    AUTO_FREE struct cost *given = rows->items;
    size_t count = rows->count;
    /* What a row caused can outlast it: a header may end inside a template that it asked for. */
    for (struct cost *row = given + count; row-- > given + 1;) {
        row->total_ns = row->self_ns > row->total_ns ? row->self_ns : row->total_ns;
        given[row->requester].self_ns += row->total_ns;
        given[row->requester].end += ++row->end;
    }
    struct cost *nested = xcalloc(count, sizeof *nested);
    AUTO_FREE uint32_t *places = xcalloc(count, sizeof *places);
    for (size_t i = 0; i < count; i++) {
        struct cost row = given[i];
        /* A row's `end` in `nested` grows as those that it caused are placed. */
        if (i > 0) {
            struct cost *requester = &nested[row.requester = places[row.requester]];
            row.total_ns = row.total_ns < requester->self_ns ? row.total_ns : requester->self_ns;
            requester->self_ns -= row.total_ns;
            places[i] = requester->end;
            requester->end += row.end;
        }
        row.self_ns = row.total_ns;
        row.end = places[i] + 1;
        nested[places[i]] = row;
    }
    *rows = (cost_list){nested, count, count};
}

const struct cost *costs_place_above(const struct cost_table *costs, const struct cost *row) {
    while (row->what->kind != COST_PLACE || row->what->is_library) {
        if (row->requester == NO_INDEX)
            return NULL;
        row = &costs->rows.items[row->requester];
    }
    return row;
}

static void add(struct name *name, const struct cost *row, bool is_outermost, const void *unit) {
    name->row.count += row->count;
    name->row.total_ns += is_outermost ? row->total_ns : 0;
    if (row->count)
        row_count_unit(&name->row, unit);
}

static void add_self_time(struct name *name, uint64_t ns) {
    name->row.self_ns += ns;
    name->set->row.self_ns += name->set != name ? ns : 0;
}

static void add_to_hashed(const struct cost *row, const struct cost *outer) {
    if (row->hashed) {
        row->hashed->count += (uint32_t)row->count;
        row->hashed->total_ns += outer && outer->hashed == row->hashed ? 0 : (float)row->total_ns;
    }
    if (row->what->kind == COST_TEMPLATE && row->hashed)
        row->hashed->self_ns += (float)row->total_ns;
    if (row->what->kind == COST_TEMPLATE && outer && outer->hashed)
        outer->hashed->self_ns -= (float)row->total_ns;
}

void costs_sum(struct names *names, struct cost_table *costs) {
    struct cost *rows = costs->rows.items;
    /* For each kind, the innermost open row; and for each row, the one that it hid. */
    const struct cost *open[COST_KIND_COUNT] = {0};
    AUTO_FREE const struct cost **hidden = xcalloc(costs->rows.count, sizeof(void *));
    for (uint32_t i = 0; i < costs->rows.count; i++) {
        struct cost *row = &rows[i];
        const struct cost *owner = cost_is_step(row->what->kind) ? &rows[row->requester] : row;
        names->unnamed_ns += owner->what->kind <= COST_BACK_END ? row->self_ns : 0;
        if (owner != row)
            continue;
        for (struct name *name = row->what, *last = NULL; name != last;
             last = name, name = name->set) {
            uint64_t *open_until = name_figure(&names->open_until, name);
            row->repeats = names->rows_summed + i < *open_until;
            *open_until = row->repeats ? *open_until : names->rows_summed + row->end;
            add(name, row, !row->repeats, costs->unit);
        }
        if (row->what->kind == COST_MACRO)
            NAME_AS(macro, row->what)->tokens += row->first_size;
        const struct cost **outer = &open[row->what->kind];
        while (*outer && (*outer)->end <= i)
            *outer = hidden[*outer - rows];
        add_self_time(row->what, row->total_ns);
        if (*outer)
            add_self_time((*outer)->what, -row->total_ns);
        add_to_hashed(row, *outer);
        hidden[i] = *outer;
        *outer = row;
    }
    names->rows_summed += costs->rows.count;
    names->summed_ns += rows->total_ns;
    VECTOR_FOR_EACH (step, &costs->steps) {
        add(step->what, step, true, costs->unit);
        add_self_time(step->what, step->self_ns);
    }
}

bool names_is_library_set(const struct names *names, const struct compiler *compiler,
                          const char *set) {
    /* A Rust name that is not mangled is the user's own choice. */
    return compiler->library_sets ? matches_any(set + strspn(set, "<&"), compiler->library_sets)
                                  : strstr(set, "::") && !rust_items_is_own(names->build, set);
}
