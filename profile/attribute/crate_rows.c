#include "profile/attribute/crate_rows.h"

#include "profile/attribute/headers.h"
#include "profile/attribute/symbols.h"
#include "profile/model/rust_items.h"
#include "profile/util/paths.h"

struct asked {
    struct name *owner; /* A place or a macro. NULL if none is known to ask, or several do. */
    bool is_own;        /* It is the owner's own code, and no library's. */
    bool is_shared;
    uint32_t last_use; /* One more than the index of one by this function, or 0. */
};

struct use {
    struct asked *used;
    uint32_t previous;
};

static void locate(const struct crate_rows *self, struct name *name, const struct rust_item *item) {
    if (item && item->file[0] && !name->file) {
        struct name *file = headers_resolve(self->names, self->costs->inside, item->file);
        file->is_library = item->is_dependency;
        name->file = file;
        name->line = item->line;
    }
}

static struct name *name_by_path(const struct crate_rows *self, enum cost_kind kind,
                                 const char *path) {
    const struct build *build = self->names->build;
    uint32_t known = self->names->count;
    struct arena *arena = &self->names->of[kind].arena;
    struct name *name = map_find(&self->names->of[kind], path);
    if (name)
        return name;
    AUTO_FREE char *text = rust_items_name(build, path);
    /* The impls that one call of a macro writes have one name and one line, and so are one item. */
    const struct rust_item *item =
        kind == COST_ITEM && strstr(text, "<impl from ") ? rust_items_find(build, path) : NULL;
    AUTO_FREE char *key = item ? text_format("%s %s:%u", text, item->file, item->line) : NULL;
    name = names_get(self->names, kind, key ? key : path);
    if (name->index < known)
        return name;
    if (kind == COST_ITEM)
        NAME_AS(item, name)->path = key ? arena_copy(arena, path) : name->row.name;
    if (strcmp(text, path) != 0)
        name->spelling = name->row.name = arena_copy(arena, text);
    name->is_library = !rust_items_is_own(build, path);
    locate(self, name, rust_items_find(build, path));
    return name;
}

const struct name *crate_rows_name_item(const struct crate_rows *self, const char *path) {
    return name_by_path(self, COST_ITEM, path);
}

/* NULL unless the item is the user's. */
static struct name *owner_of(const struct crate_rows *self, const char *path) {
    const struct rust_item *item = rust_items_find(self->names->build, path);
    if (self->costs->unit->is_dependency || !rust_items_is_own(self->names->build, path))
        return NULL;
    if (!item || !item->macro[0])
        return name_by_path(self, COST_PLACE, path);
    struct name *macro = names_get(self->names, COST_MACRO, item->macro);
    locate(self, macro, item);
    return macro;
}

/* A place counts once in a unit, and a macro once for each call. */
static uint32_t row_of(struct crate_rows *self, struct name *owner, enum compiler_end side) {
    if (!owner)
        return side;
    uint32_t *rows = map_get_bytes(&self->owners, &owner->index, sizeof owner->index);
    bool is_first = !rows[IN_FRONT_END] && !rows[IN_BACK_END];
    if (!rows[side])
        rows[side] =
            costs_add(self->costs,
                      (struct cost){owner, side, .count = is_first && owner->kind == COST_PLACE});
    return rows[side];
}

static void add_macros(struct crate_rows *self) {
    const struct unit *inside = self->costs->inside;
    for (size_t i = 0; i < inside->macro_count; i++) {
        const struct unit_function *record = &inside->macros[i];
        uint32_t index =
            row_of(self, names_get(self->names, COST_MACRO, record->name), IN_FRONT_END);
        self->costs->rows.items[index].count += record->calls;
        /* Its expansion is a row of its own, so that what else it has adds to that. */
        *(uint32_t *)map_get(&self->subjects, record->name) = index;
        costs_add(self->costs, (struct cost){names_get(self->names, COST_PHASE, SCOPE_MACRO), index,
                                             .total_ns = OWN_TIME(record), .count = record->calls});
    }
    /* The last is the costliest call. */
    for (size_t i = inside->description_count; i-- > 0;) {
        const struct unit_description *call = &inside->descriptions[i];
        uint32_t index = crate_rows_find(self, call->subject);
        if (index)
            locate(self, self->costs->rows.items[index].what,
                   &(struct rust_item){.file = call->place.file, .line = call->place.line});
    }
}

void crate_rows_begin(struct crate_rows *self, struct names *names, struct cost_table *costs) {
    const struct unit *inside = costs->inside;
    *self = (struct crate_rows){names, costs, MAP_OF(uint32_t),
                                MAP_OF(uint32_t[COMPILER_END_COUNT]), MAP_OF(struct asked)};
    if (!costs->unit->is_dependency)
        add_macros(self);
    VECTOR_FOR_EACH (step, &costs->steps) {
        if (!self->subjects.values.count && strcmp(step->what->row.name, SCOPE_PROC_MACRO) == 0)
            costs_add(costs, (struct cost){step->what, IN_FRONT_END, .total_ns = step->self_ns,
                                           .count = step->count});
    }
    for (size_t i = 0; i < inside->item_count; i++) {
        const struct unit_function *item = &inside->items[i];
        if (!item->work)
            continue;
        uint32_t requester = row_of(self, owner_of(self, item->name), IN_FRONT_END);
        *(uint32_t *)map_get(&self->subjects, item->name) =
            costs_add(costs, (struct cost){name_by_path(self, COST_ITEM, item->name), requester,
                                           .total_ns = OWN_TIME(item), .count = item->work,
                                           .work = item->work, .is_always_listed = true});
    }
}

void crate_rows_free(struct crate_rows *self) {
    map_free(&self->subjects);
    map_free(&self->owners);
    map_free(&self->requesters);
}

uint32_t crate_rows_find(const struct crate_rows *self, const char *detail) {
    const uint32_t *row = map_find(&self->subjects, detail);
    return row ? *row : 0;
}

static struct asked *asked_for(struct crate_rows *self, const struct symbol *symbol) {
    return map_get_bytes(&self->requesters, &symbol, sizeof(void *));
}

static void own(struct crate_rows *self, const struct symbol *symbol, struct name *owner) {
    struct asked *asked = asked_for(self, symbol);
    if (asked->is_own)
        return;
    *asked = (struct asked){owner, .is_own = true};
    if (owner->kind == COST_PLACE) {
        NAME_AS(declaration, owner)->declares = DECLARATION_FUNCTION;
        owner->instances +=
            !symbol->is_compiled && !strstr(symbol->function->set->row.name, "{closure");
    }
}

/* rustc says whose instance a symbol is. Where it cannot, the symbol's own name must do. */
static void find_owners(struct crate_rows *self) {
    const struct unit *inside = self->costs->inside;
    for (size_t i = 0; i < inside->instance_count; i++) {
        const struct unit_link *link = &inside->instances[i];
        const struct symbol *symbol = symbols_find(self->names, link->to);
        struct name *owner = symbol ? owner_of(self, link->from) : NULL;
        if (!owner)
            continue;
        own(self, symbol, owner);
        symbol->function->is_library = symbol->function->set->is_library = false;
        locate(self, symbol->function, rust_items_find(self->names->build, link->from));
        locate(self, symbol->function->set, rust_items_find(self->names->build, link->from));
    }
    for (size_t i = 0; inside->use_count && !inside->instance_count && i < inside->function_count;
         i++) {
        const struct symbol *symbol = symbols_find(self->names, inside->functions[i].name);
        const char *set = symbol->function->set->row.name;
        const char *closure = strstr(set, "::{");
        AUTO_FREE char *path = xstrndup(set, closure ? (size_t)(closure - set) : strlen(set));
        struct name *owner = owner_of(self, path);
        if (owner)
            own(self, symbol, owner);
    }
}

/* A library's function has an owner if every way to it starts at that one. Each is reached at most
 * twice: as it gets an owner, and as it turns out to be shared. */
void crate_rows_find_requesters(struct crate_rows *self) {
    const struct unit *inside = self->costs->inside;
    find_owners(self);
    VECTOR(struct asked *) reached = {0};
    VECTOR_FOR_EACH (asked, &self->requesters.values)
        VECTOR_PUSH(&reached, *asked);
    AUTO_FREE struct use *uses = xcalloc(inside->use_count + 1, sizeof *uses);
    for (uint32_t i = 0; i < inside->use_count; i++) {
        const struct symbol *from = symbols_find(self->names, inside->uses[i].from);
        const struct symbol *to = from ? symbols_find(self->names, inside->uses[i].to) : NULL;
        if (to) {
            uses[i] = (struct use){asked_for(self, to), asked_for(self, from)->last_use};
            asked_for(self, from)->last_use = i + 1;
        }
    }
    while (reached.count) {
        const struct asked *user = reached.items[--reached.count];
        for (uint32_t next = user->last_use; next; next = uses[next - 1].previous) {
            struct asked *used = uses[next - 1].used;
            if (used->is_own || used->is_shared || (user->owner && used->owner == user->owner))
                continue;
            used->is_shared = user->is_shared || used->owner;
            used->owner = used->is_shared ? NULL : user->owner;
            VECTOR_PUSH(&reached, used);
        }
    }
    free(reached.items);
}

uint32_t crate_rows_requester_of(struct crate_rows *self, const struct symbol *symbol) {
    const struct asked *asked = map_find_bytes(&self->requesters, &symbol, sizeof(void *));
    return row_of(self, asked ? asked->owner : NULL, IN_BACK_END);
}

void crate_rows_share_making(struct crate_rows *self) {
    struct cost_table *costs = self->costs;
    size_t count = costs->rows.count;
    AUTO_FREE uint64_t *sizes = xcalloc(count, sizeof *sizes);
    double whole = 0;
    VECTOR_FOR_EACH (row, &costs->rows) {
        sizes[row->requester == NO_INDEX ? 0 : row->requester] +=
            row->what->kind == COST_FUNCTION ? row->first_size : 0;
        whole += row->what->kind == COST_FUNCTION ? row->first_size : 0;
    }
    VECTOR_FOR_EACH (step, &costs->steps) {
        bool is_making = MATCHES(step->what->row.name, SCOPE_MAKE_IR, SCOPE_COLLECT_INSTANCES);
        for (size_t i = COMPILER_END_COUNT; is_making && i < count; i++) {
            uint32_t requester =
                sizes[i] ? row_of(self, costs->rows.items[i].what, IN_FRONT_END) : 0;
            if (requester)
                costs_add(costs, (struct cost){step->what, requester,
                                               .total_ns = (uint64_t)((double)step->self_ns *
                                                                      (double)sizes[i] / whole)});
        }
    }
}
