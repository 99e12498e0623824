/* The templates and functions whose arguments are very large types, by the user's alias for the
 * type; or, without one, by the declaration that asked. */
#include "profile/attribute/headers.h"
#include "profile/attribute/views.h"
#include "profile/util/secrets.h"

/* The standard containers' own workings stay below these. */
#define WIDE_LIST 20
#define MANY_PARTS 120
/* A symbol also spells out the default arguments, and the parameters. */
#define MANY_PARTS_OF_FUNCTION 600
#define VERY_MANY_INSTANCES 100
#define DEEPEST_LIST 64

struct type_size {
    uint32_t parts;  /* All template arguments, at any depth. */
    uint32_t widest; /* Those of its longest list. */
};

struct alias {
    const struct unit_description *description;
    struct type_size size;
    char *argument; /* The name that its first argument starts with. */
};
typedef VECTOR(struct alias) alias_list;

static struct type_size measure(const char *name) {
    struct type_size size = {0};
    uint32_t widths[DEEPEST_LIST];
    size_t depth = 0;
    for (const char *at = name; (at = strpbrk(at, "<,>")); at++) {
        if (*at == '>') {
            depth -= depth > 0;
            continue;
        }
        depth += *at == '<';
        size.parts += depth > 0;
        if (!depth || depth > DEEPEST_LIST)
            continue;
        widths[depth - 1] = *at == '<' ? 1 : widths[depth - 1] + 1;
        size.widest = widths[depth - 1] > size.widest ? widths[depth - 1] : size.widest;
    }
    return size;
}

static bool is_large(struct type_size size, uint32_t many_parts) {
    return size.widest >= WIDE_LIST || size.parts >= many_parts;
}

/* Clang prints an alias's type as C would. */
static const char *skip_keyword(const char *type) {
    static const char *const keywords[] = {"const ", "class ", "struct ", "union ", "enum "};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        type += strncmp(type, keywords[i], strlen(keywords[i])) == 0 ? strlen(keywords[i]) : 0;
    return type;
}

static alias_list find_aliases(const struct unit *inside) {
    alias_list aliases = {0};
    for (size_t i = 0; i < inside->description_count; i++) {
        const struct unit_description *description = &inside->descriptions[i];
        struct type_size size = measure(description->subject);
        if (!description->place.file[0] || !is_large(size, MANY_PARTS))
            continue;
        const char *argument = skip_keyword(strchr(description->subject, '<') + 1);
        VECTOR_PUSH(&aliases, (struct alias){description, size,
                                             xstrndup(argument, strcspn(argument, "<,> "))});
    }
    return aliases;
}

/* The largest that could be a part of the name. */
static const struct alias *alias_in(const alias_list *aliases, const char *name,
                                    struct type_size size) {
    const struct alias *found = NULL;
    VECTOR_FOR_EACH (alias, aliases) {
        if (alias->size.parts <= size.parts + 1 && alias->size.widest <= size.widest &&
            (!found || alias->size.parts > found->size.parts) && strstr(name, alias->argument))
            found = alias;
    }
    return found;
}

static struct shared_cost *cost_of_place(struct names *names, const struct name *place) {
    return shared_view_get(
        &names->shared[SHARED_LARGE_TYPE],
        &(struct shared_cost){{.name = place->row.name}, place->file, .line = place->line});
}

static struct shared_cost *cost_of_alias(struct names *names, const struct unit *inside,
                                         const struct alias *alias) {
    struct shared_view *view = &names->shared[SHARED_LARGE_TYPE];
    const struct unit_place *at = &alias->description->place;
    AUTO_FREE char *name = must(secrets_hide_in_name(at->name));
    struct shared_cost *cost = shared_view_get(
        view, &(struct shared_cost){
                  {.name = name}, headers_resolve(names, inside, at->file), .line = at->line});
    const char *type = skip_keyword(alias->description->subject);
    AUTO_FREE char *template = xstrndup(type, strcspn(type, "<"));
    cost->type = cost->type ? cost->type : arena_copy(&view->costs.arena, template);
    return cost;
}

struct search {
    struct names *names;
    const struct cost_table *costs;
    alias_list aliases;
    struct shared_cost *costliest; /* Of those that the unit has a part in. */
    /* Functions, and what a library's class asks for on behalf of its implicit members. */
    VECTOR(const struct cost *) unasked;
};

static void charge(struct search *search, struct shared_cost *cost, const struct cost *row) {
    const struct cost *payer = row;
    while (payer->what->kind != COST_PLACE && payer->requester != NO_INDEX)
        payer = &search->costs->rows.items[payer->requester];
    row_count_unit(&cost->row, search->costs->unit);
    cost->row.count++;
    cost->row.self_ns = cost->row.total_ns += row->total_ns;
    shared_view_charge(&search->names->shared[SHARED_LARGE_TYPE], cost,
                       payer->what->kind == COST_PLACE ? payer->what : row->what->set,
                       row->total_ns);
    if (!search->costliest || cost->row.total_ns > search->costliest->row.total_ns)
        search->costliest = cost;
}

/* GCC instantiates a function's recursion one level after another, so that shows only in their
 * number. */
static bool explains_itself(const struct name *name) {
    return name_is_recursive(name) || (name->kind == COST_TEMPLATE && !name->set->is_library &&
                                       name->set->instances >= VERY_MANY_INSTANCES);
}

static bool is_mostly_recursion(const struct cost_table *costs, const struct cost *row) {
    uint64_t ns = 0;
    for (const struct cost *at = row; at < costs->rows.items + row->end;) {
        ns += explains_itself(at->what) ? at->total_ns : 0;
        at = explains_itself(at->what) ? costs->rows.items + at->end : at + 1;
    }
    return ns > row->total_ns / 2;
}

/* Returns whether the row is of a large type. */
static bool add_row(struct search *search, const struct cost *row) {
    const char *name = row->what->row.name;
    if (strnlen(name, 2 * WIDE_LIST) < 2 * WIDE_LIST)
        return false;
    /* The demangler gives up on the very largest. */
    bool is_vast = strncmp(name, "_Z", strlen("_Z")) == 0;
    struct type_size size =
        is_vast ? (struct type_size){UINT32_MAX - 1, UINT32_MAX} : measure(name);
    if (!is_large(size, row->what->kind == COST_FUNCTION ? MANY_PARTS_OF_FUNCTION : MANY_PARTS))
        return false;
    if (is_mostly_recursion(search->costs, row))
        return true;
    const struct cost *place = costs_place_above(search->costs, row);
    const struct alias *alias = alias_in(&search->aliases, name, size);
    if (!alias && (!place || row->what->kind == COST_FUNCTION)) {
        VECTOR_PUSH(&search->unasked, row);
        return true;
    }
    struct shared_cost *cost = alias ? cost_of_alias(search->names, search->costs->inside, alias)
                                     : cost_of_place(search->names, place->what);
    size = alias ? alias->size : size;
    uint32_t figure = size.widest >= WIDE_LIST ? size.widest : size.parts;
    if (figure > cost->size && (alias || row->what->kind == COST_TEMPLATE))
        cost->size = figure;
    charge(search, cost, row);
    return true;
}

static void add_rows(struct search *search, enum cost_kind kind) {
    for (uint32_t i = 0; i < search->costs->rows.count;) {
        const struct cost *row = &search->costs->rows.items[i];
        bool is_done =
            row->what->kind == COST_HEADER
                ? row->what->is_library
                : explains_itself(row->what) || (row->what->kind == kind && add_row(search, row));
        i = is_done ? row->end : i + 1;
    }
}

void view_large_types(struct names *names, const struct cost_table *costs) {
    if (unit_is_crate(costs->inside))
        return;
    struct search search = {names, costs, find_aliases(costs->inside), .costliest = NULL};
    add_rows(&search, COST_TEMPLATE);
    /* Functions have long names and are many, so they wait for a template that is large. */
    if (search.costliest)
        add_rows(&search, COST_FUNCTION);
    for (size_t i = 0; search.costliest && i < search.unasked.count; i++)
        charge(&search, search.costliest, search.unasked.items[i]);
    VECTOR_FOR_EACH (alias, &search.aliases)
        free(alias->argument);
    free(search.aliases.items);
    free(search.unasked.items);
}
