#include "profile/attribute/places.h"

#include "profile/attribute/headers.h"
#include "profile/attribute/steps.h"
#include "profile/attribute/templates.h"
#include "profile/model/events.h"
#include "profile/toolchain/compilers.h"
#include "profile/util/demangle.h"
#include "profile/util/paths.h"
#include "profile/util/secrets.h"

struct placed_span {
    const struct unit_span *span;
    uint32_t outer; /* The span around it, or NO_INDEX. */
    uint32_t row;
};

#define END_OF(record) ((record)->start_ns + (record)->duration_ns)

static uint32_t row_of_include(const struct unit *inside, const struct unit_include *include) {
    return include ? FIRST_INCLUDE + (uint32_t)(include - inside->includes) : IN_FRONT_END;
}

/* Thousands of records share the text of a few paths, so its address is enough to go by. */
const struct name *places_file(struct places *self, const struct unit_place *place) {
    __auto_type recent = &self->recent_files[(uintptr_t)place->file % RECENT_FILES];
    if (recent->path != place->file) {
        recent->path = place->file;
        recent->file = headers_resolve(self->names, self->costs->inside, place->file);
    }
    return recent->file;
}

/* `symbol` names a function's place. */
static struct name *name_of(struct places *self, const struct unit_place *place,
                            const char *symbol) {
    const struct name *file = places_file(self, place);
    struct name *name =
        map_find_bytes(&self->names->of[COST_PLACE], (uint32_t[]){file->index, place->line},
                       2 * sizeof place->line);
    /* One record of a place may name it, and another not. */
    if (name && !(NAME_AS(declaration, name)->is_unnamed && (place->name[0] || symbol[0])))
        return name;
    if (name)
        name->row.name = NULL;
    AUTO_FREE char *function = demangle(symbol);
    /* The demangler gives up on the very largest. */
    symbol = strncmp(function, "_Z", strlen("_Z")) == 0 ? "" : symbol;
    AUTO_FREE char *text = place->name[0] ? must(secrets_hide_in_name(place->name))
                           : symbol[0]    ? unit_compiler(self->costs->unit)->set_of(function)
                           : place->kind == DECLARATION_ASSERTION
                               ? xstrdup("static_assert")
                               : text_format("%s:%u", path_last(file->row.name), place->line);
    name = names_get_at(self->names, COST_PLACE, file, place->line, text);
    NAME_AS(declaration, name)->declares = place->kind;
    NAME_AS(declaration, name)->is_unnamed =
        !place->name[0] && !symbol[0] && place->kind != DECLARATION_ASSERTION;
    return name;
}

/* A place counts once in a unit, however many rows it has. */
static uint32_t add_place(struct places *self, struct name *place, uint32_t requester,
                          uint64_t total_ns) {
    bool *is_counted = map_get_bytes(&self->rows, &place->index, sizeof place->index);
    uint32_t row = costs_add(
        self->costs, (struct cost){place, requester, .total_ns = total_ns, .count = !*is_counted});
    *is_counted = true;
    return row;
}

/* Its time is what its rows add up to. */
static uint32_t outside_includes(struct places *self, struct name *place, enum compiler_end side) {
    uint32_t *row = map_get_bytes(&self->rows, (uint32_t[]){place->index, side}, 2 * sizeof *row);
    if (*row)
        return *row;
    /* A file that the unit has not read came with its precompiled header. */
    if (side == IN_FRONT_END && self->precompiled &&
        !map_find_bytes(&self->rows, &place->file->index, sizeof place->index)) {
        uint32_t *outer = map_get_bytes(&self->rows, (uint32_t[]){self->precompiled->index, side},
                                        2 * sizeof *row);
        *outer = *outer ? *outer : add_place(self, self->precompiled, side, 0);
        return *row = add_place(self, place, *outer, 0);
    }
    return *row = add_place(self, place, side, 0);
}

uint32_t places_row_of(struct places *self, const struct unit_definition *definition,
                       enum compiler_end side) {
    return definition && definition->place.file[0]
               ? outside_includes(self, name_of(self, &definition->place, definition->symbol), side)
               : side;
}

static void add_to_includes(struct cost *rows, uint32_t row, uint64_t ns) {
    for (int level = 0; row != IN_FRONT_END && level < DEEPEST_INCLUDE;
         level++, row = rows[row].requester)
        rows[row].total_ns += ns;
}

/* The parser looks a token ahead, and so may be in another header as it finishes a declaration.
 * Gives that time to the header that the declaration began in, and returns the declaration's own,
 * which leaves out any header that lies wholly inside it. */
static uint64_t give_back(const struct places *self, const struct unit_span *span, uint32_t owner) {
    const struct unit *inside = self->costs->inside;
    struct cost *rows = self->costs->rows.items;
    const struct unit_include *first =
        inside->includes + events_includes_begun(inside, span->start_ns);
    const struct unit_include *end = inside->includes + events_includes_begun(inside, END_OF(span));
    uint32_t last = row_of_include(inside, events_include_at(inside, END_OF(span)));
    uint64_t own_ns = OWN_DURATION(span);
    if (first >= end && last == owner)
        return own_ns;
    double busy_share = (double)own_ns / (double)(span->duration_ns + 1);
    for (int side = 0; side < 2; side++) {
        uint32_t row = side ? last : owner;
        for (int level = 0; row != IN_FRONT_END && level < DEEPEST_INCLUDE;
             level++, row = rows[row].requester) {
            const struct unit_include *include = &inside->includes[row - FIRST_INCLUDE];
            uint64_t from_ns = side ? include->start_ns : span->start_ns;
            uint64_t until_ns = END_OF(include) < END_OF(span) ? END_OF(include) : END_OF(span);
            if (!side || include >= first)
                rows[row].total_ns =
                    time_less(rows[row].total_ns,
                              (uint64_t)(busy_share * (double)time_less(until_ns, from_ns)));
        }
    }
    for (uint64_t until_ns = 0; first < end; first++) {
        if (first->start_ns < until_ns || END_OF(first) > END_OF(span))
            continue;
        until_ns = END_OF(first);
        own_ns = time_less(own_ns, OWN_DURATION(first));
        add_to_includes(rows, rows[row_of_include(inside, first)].requester, OWN_DURATION(first));
    }
    add_to_includes(rows, owner, own_ns);
    return own_ns;
}

static uint32_t add_deferred(struct places *self, const struct unit_span *span) {
    if (!span->place.file[0])
        return IN_FRONT_END;
    struct name *place = name_of(self, &span->place, "");
    uint32_t row = outside_includes(self, place, IN_FRONT_END);
    uint64_t ns = OWN_DURATION(span) + span->elsewhere_ns;
    self->costs->rows.items[row].total_ns += ns;
    if (span->root[0]) {
        struct cost root = {.requester = row, .total_ns = ns, .count = 1, .line = span->use_line};
        templates_name(self->names, self->costs, &root, span->root, "", 0);
        root.total_ns = 0;
        uintptr_t key[] = {row, root.hashed ? (uintptr_t)root.hashed : root.what->index,
                           span->use_line};
        uint32_t *known = map_get_bytes(&self->rows, key, sizeof key);
        *known = *known ? *known : costs_add(self->costs, root);
        row = *known;
        ns = self->costs->rows.items[row].total_ns += ns;
    }
    if (ns > NAME_AS(declaration, place)->use_ns) {
        NAME_AS(declaration, place)->use_ns = ns;
        NAME_AS(declaration, place)->use_line = span->use_line;
    }
    return row;
}

/* What lies in a library's header is that header's. */
static uint32_t add_span(struct places *self, const struct unit_span *span,
                         const struct placed_span *outer) {
    const struct unit *inside = self->costs->inside;
    if (span->kind == SPAN_DEFERRED)
        return add_deferred(self, span);
    uint32_t requester =
        outer ? outer->row : row_of_include(inside, events_include_at(inside, span->start_ns));
    uint64_t total_ns = span->kind == SPAN_DECLARATION && !outer ? give_back(self, span, requester)
                                                                 : OWN_DURATION(span);
    if (outer && END_OF(span) > END_OF(outer->span))
        total_ns = time_less(total_ns, END_OF(span) - END_OF(outer->span));
    total_ns += span->elsewhere_ns;
    if (self->costs->rows.items[requester].what->is_library ||
        (span->kind != SPAN_WARNINGS && !span->place.file[0]))
        return requester;
    if (span->kind == SPAN_DECLARATION)
        return add_place(self, name_of(self, &span->place, ""), requester, total_ns);
    struct name *what = span->kind == SPAN_MACRO
                            ? names_get(self->names, COST_MACRO, span->place.name)
                            : steps_name(self->names, WARNING_ANALYSES, CATEGORY_FRONTEND);
    return costs_add(self->costs,
                     (struct cost){what, requester, .total_ns = total_ns, .count = !span->use_line,
                                   .first_size = span->tokens, .line = span->place.line});
}

static int outer_first(const void *left, const void *right) {
    const struct unit_span *a = ((const struct placed_span *)left)->span;
    const struct unit_span *b = ((const struct placed_span *)right)->span;
    return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns)
                                      : COMPARE(a->kind, b->kind);
}

/* There are only so many kinds to nest. */
static uint32_t span_around(const struct places *self, uint32_t index, uint64_t time_ns) {
    while (index != NO_INDEX && END_OF(self->spans.items[index].span) <= time_ns)
        index = self->spans.items[index].outer;
    return index;
}

static void add_spans(struct places *self) {
    const struct unit *inside = self->costs->inside;
    for (size_t i = 0; i < inside->span_count; i++) {
        if (inside->spans[i].kind != SPAN_EVALUATION)
            VECTOR_PUSH(&self->spans, (struct placed_span){.span = &inside->spans[i]});
    }
    VECTOR_SORT(&self->spans, outer_first);
    for (uint32_t i = 0; i < self->spans.count; i++) {
        struct placed_span *placed = &self->spans.items[i];
        uint32_t outer = span_around(self, i - 1, placed->span->start_ns);
        placed->outer =
            outer != NO_INDEX && self->spans.items[outer].span->kind < placed->span->kind
                ? outer
                : NO_INDEX;
        placed->row = add_span(self, placed->span,
                               placed->outer == NO_INDEX ? NULL : &self->spans.items[outer]);
    }
}

static void add_definitions(struct places *self) {
    const struct unit *inside = self->costs->inside;
    const struct unit_definition *root = NULL;
    for (size_t i = 0; i < inside->definition_count; i++) {
        const struct unit_definition *own = &inside->definitions[i];
        const struct definition *caller =
            own->caller[0] ? map_find(&self->definitions, own->caller) : NULL;
        bool is_root = own->place.file[0] && (!places_file(self, &own->place)->is_library ||
                                              (own->place.name[0] && !caller));
        /* What a function needs comes just after it, such as the members in a virtual table. */
        root = is_root || (own->caller[0] && own->caller == own->symbol) || !root ? own
               : caller                                                           ? caller->root
                                                                                  : root;
        if (own->symbol[0])
            *(struct definition *)map_get(&self->definitions, own->symbol) =
                (struct definition){&own->place, root};
        uint32_t row = own->making_ns ? places_row_of(self, root, IN_FRONT_END) : IN_FRONT_END;
        self->costs->rows.items[row].total_ns += row == IN_FRONT_END ? 0 : own->making_ns;
    }
}

void places_add_rows(struct places *self, struct names *names, struct cost_table *costs) {
    const struct unit *inside = costs->inside;
    *self = (struct places){names, costs, .rows = MAP_OF(uint32_t),
                            .definitions = MAP_OF(struct definition)};
    if (inside->precompiled[0])
        self->precompiled = names_get(
            names, COST_PRECOMPILED, headers_resolve(names, inside, inside->precompiled)->row.name);
    for (size_t i = 0; self->precompiled && i <= inside->include_count; i++) {
        const struct name *file = i < inside->include_count
                                      ? costs->rows.items[FIRST_INCLUDE + i].what
                                      : headers_resolve(names, inside, inside->name);
        map_get_bytes(&self->rows, &file->index, sizeof file->index);
    }
    add_spans(self);
    add_definitions(self);
}

void places_free(struct places *self) {
    free(self->spans.items);
    map_free(&self->rows);
    map_free(&self->definitions);
}

void places_find_requester(const struct places *self, uint64_t time_ns, struct cost *row) {
    const struct unit *inside = self->costs->inside;
    uint32_t begun = 0;
    for (uint32_t end = (uint32_t)self->spans.count; begun < end;) {
        uint32_t middle = begun + (end - begun) / 2;
        if (self->spans.items[middle].span->start_ns <= time_ns)
            begun = middle + 1;
        else
            end = middle;
    }
    uint32_t index = span_around(self, begun - 1, time_ns);
    const struct unit_span *span = index == NO_INDEX ? NULL : self->spans.items[index].span;
    const struct unit_include *include = events_include_at(inside, time_ns);
    row->requester = row_of_include(inside, include);
    row->reading = include ? self->costs->rows.items[row->requester].what : NULL;
    if (span &&
        !(include && include->start_ns > span->start_ns && END_OF(include) <= END_OF(span))) {
        row->requester = self->spans.items[index].row;
        row->line = span->kind == SPAN_DEFERRED ? span->use_line : span->place.line;
    }
}
