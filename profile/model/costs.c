#include "profile/model/costs.h"

void names_init(struct names *names, const struct build *build) {
    *names = (struct names){.build = build,
                            .paths = MAP_OF(struct name *),
                            .folders = MAP_OF(const char *),
                            .symbols = MAP_OF(struct symbol)};
    for (size_t kind = 0; kind < COST_KIND_COUNT; kind++)
        names->of[kind] = MAP_OF(struct name);
}

void names_free(struct names *names) {
    for (size_t kind = 0; kind < COST_KIND_COUNT; kind++)
        map_free(&names->of[kind]);
    map_free(&names->paths);
    map_free(&names->folders);
    map_free(&names->symbols);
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
        given[row->asker].self_ns += row->total_ns;
        given[row->asker].end += ++row->end;
    }
    struct cost *nested = xcalloc(count, sizeof *nested);
    AUTO_FREE uint32_t *places = xcalloc(count, sizeof *places);
    for (size_t i = 0; i < count; i++) {
        struct cost row = given[i];
        /* A row's `end` in `nested` grows as those that it caused are placed. */
        if (i > 0) {
            struct cost *asker = &nested[row.asker = places[row.asker]];
            row.total_ns = row.total_ns < asker->self_ns ? row.total_ns : asker->self_ns;
            asker->self_ns -= row.total_ns;
            places[i] = asker->end;
            asker->end += row.end;
        }
        row.self_ns = row.total_ns;
        row.end = places[i] + 1;
        nested[places[i]] = row;
    }
    *rows = (cost_list){nested, count, count};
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

void costs_sum(struct names *names, struct cost_table *costs) {
    struct cost *rows = costs->rows.items;
    /* For each kind, the innermost open row; and for each row, the one that it hid. */
    const struct cost *open[COST_KIND_COUNT] = {0};
    AUTO_FREE const struct cost **hidden = xcalloc(costs->rows.count, sizeof(void *));
    for (uint32_t i = 0; i < costs->rows.count; i++) {
        struct cost *row = &rows[i];
        const struct cost *owner = cost_is_step(row->what->kind) ? &rows[row->asker] : row;
        names->unnamed_ns += owner->what->kind <= COST_BACK_END ? row->self_ns : 0;
        if (owner != row)
            continue;
        for (struct name *name = row->what, *last = NULL; name != last;
             last = name, name = name->set) {
            row->repeats = names->rows_summed + i < name->open_until;
            name->open_until = row->repeats ? name->open_until : names->rows_summed + row->end;
            add(name, row, !row->repeats, costs->unit);
        }
        row->what->tokens += row->what->kind == COST_MACRO ? row->first_size : 0;
        const struct cost **outer = &open[row->what->kind];
        while (*outer && (*outer)->end <= i)
            *outer = hidden[*outer - rows];
        add_self_time(row->what, row->total_ns);
        if (*outer)
            add_self_time((*outer)->what, -row->total_ns);
        hidden[i] = *outer;
        *outer = row;
    }
    names->rows_summed += costs->rows.count;
    VECTOR_FOR_EACH (step, &costs->steps) {
        add(step->what, step, true, costs->unit);
        add_self_time(step->what, step->self_ns);
    }
}
