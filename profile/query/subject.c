#include "profile/query/subject.h"

#include "profile/attribute/headers.h"
#include "profile/attribute/symbols.h"
#include "profile/model/events.h"
#include "profile/toolchain/compilers.h"
#include "profile/toolchain/manifest.h"
#include "profile/util/demangle.h"
#include "profile/util/paths.h"
#include "profile/util/secrets.h"
#include "profile/util/shorten.h"

/* From the closest match to the loosest. The first that finds anything decides. */
enum closeness {
    WHOLE_NAME,
    LAST_COMPONENTS, /* Of a path, or of a qualified name without its arguments. */
    PART_OF_SET,
    PART_OF_INSTANCE,
    CLOSENESS_COUNT
};

struct search {
    const char *wanted;
    enum closeness closeness;
    table found;
};

static bool ends_in(const char *name, const char *wanted, char separator) {
    if (!has_suffix(name, wanted))
        return false;
    size_t start = strlen(name) - strlen(wanted);
    return start == 0 || name[start - 1] == separator;
}

static bool matches_set(const struct search *search, const char *name) {
    if (search->closeness == PART_OF_INSTANCE)
        return strcmp(name, search->wanted) == 0;
    AUTO_FREE char *bare = shorten_without_arguments(name);
    if (search->closeness == WHOLE_NAME)
        return strcmp(name, search->wanted) == 0 || strcmp(bare, search->wanted) == 0;
    if (search->closeness == LAST_COMPONENTS)
        return ends_in(bare, search->wanted, ':') || ends_in(name, search->wanted, ':');
    return strstr(bare, search->wanted) || strstr(name, search->wanted);
}

static bool matches_instance(const struct search *search, const struct name *name) {
    if (search->closeness == PART_OF_INSTANCE
            ? !strstr(name->row.name, search->wanted)
            : search->closeness != WHOLE_NAME || strcmp(name->row.name, search->wanted) != 0)
        return false;
    return strcmp(name->row.name, name->set->row.name) != 0;
}

static bool matches_header(const struct search *search, const struct name *header) {
    const char *name = header->row.name;
    if (search->closeness == WHOLE_NAME)
        return strcmp(name, search->wanted) == 0 || strcmp(header->spelling, search->wanted) == 0;
    if (search->closeness == LAST_COMPONENTS)
        return ends_in(name, search->wanted, '/') || ends_in(search->wanted, name, '/');
    return strstr(name, search->wanted) != NULL;
}

/* People say `Deserialize` for the derive more often than for its trait. */
static bool matches_macro(const struct search *search, const char *name) {
    bool is_derive = MATCHES(name, "#[[]derive(*)]");
    const char *start = name + (is_derive ? strlen("#[derive(") : strspn(name, "#["));
    AUTO_FREE char *bare = xstrndup(start, strcspn(start, ")]!"));
    return ((is_derive || search->closeness != WHOLE_NAME) && ends_in(bare, search->wanted, ':')) ||
           matches_set(search, name);
}

static bool matches(const struct search *search, const struct name *name, bool is_last_resort) {
    switch (name->kind) {
    case COST_HEADER:
        return matches_header(search, name);
    case COST_UNIT:
        return name->set != name && search->closeness == WHOLE_NAME &&
               matches_instance(search, name);
    case COST_TEMPLATE:
    case COST_FUNCTION:
        return matches_instance(search, name);
    case COST_INCLUDE:
        return false;
    case COST_PLACE: {
        AUTO_FREE char *place = search->closeness <= LAST_COMPONENTS && strchr(search->wanted, ':')
                                    ? name_place(name)
                                    : NULL;
        return (place && ends_in(place, search->wanted, '/')) ||
               matches_set(search, name->row.name);
    }
    case COST_PROBE: {
        AUTO_FREE char *set = shorten_to_set(name->row.name);
        return strcmp(name->row.name, search->wanted) == 0 || matches_set(search, set);
    }
    case COST_ITEM:
        return matches_set(search, name->row.name) ||
               strcmp(NAME_AS(item, name)->path, search->wanted) == 0;
    case COST_MACRO:
        return matches_macro(search, name->row.name);
    case COST_CRATE:
        return manifest_names_crate(search->wanted, strlen(search->wanted), name->row.name) ||
               matches_set(search, name->row.name);
    /* Their names are many and long, so they are not matched in part unless nothing else is. */
    case COST_PHASE:
    case COST_PASS:
        return name->category != CATEGORY_BLOCKED &&
               (is_last_resort ? strstr(name->row.name, search->wanted) != NULL
                               : strcmp(name->row.name, search->wanted) == 0);
    default:
        return !cost_is_step(name->kind) && matches_set(search, name->row.name);
    }
}

static void find(struct search *search, const struct names *names, bool among_compiler_functions) {
    bool is_last_resort = false;
    for (enum cost_kind kind = 0; kind < COST_KIND_COUNT; kind++) {
        is_last_resort |=
            kind == COST_PHASE && search->closeness == PART_OF_INSTANCE && !search->found.count;
        if (cost_is_compiler_function(kind) != among_compiler_functions)
            continue;
        VECTOR_FOR_EACH (item, &names->of[kind].values) {
            if (((struct row *)*item)->count && matches(search, *item, is_last_resort))
                VECTOR_PUSH(&search->found, *item);
        }
    }
}

table subjects_matching(const struct names *names, const char *wanted) {
    /* A symbol may have been copied from a trace. */
    AUTO_FREE char *name = demangle(wanted);
    struct search search = {.wanted = name};
    /* A name that was shortened for a report, or spaced in another way, still has its set's. */
    AUTO_FREE char *set =
        (names->of[COST_CRATE].values.count ? shorten_to_rust_set : shorten_to_set)(name);
    for (int step = 0; step < 2 * CLOSENESS_COUNT && search.found.count == 0; step++) {
        search.wanted = step < CLOSENESS_COUNT || !set[strspn(set, "<$>")] ? name : set;
        search.closeness = step % CLOSENESS_COUNT;
        /* A compiler has its own copies of the library that it compiles. */
        find(&search, names, false);
        if (!search.found.count)
            find(&search, names, true);
    }
    table_sort(&search.found);
    return search.found;
}

table subjects_sources(const struct rebuild_costs *costs, const char *wanted) {
    table found = {0};
    VECTOR_FOR_EACH (item, &costs->files.values) {
        const struct rebuild_cost *cost = *item;
        if (strcmp(cost->row.name, wanted) == 0)
            found.count = 0;
        if (!cost->file->row.count && ends_in(cost->row.name, wanted, '/'))
            VECTOR_PUSH(&found, (struct row *)&cost->file->row);
        if (strcmp(cost->row.name, wanted) == 0)
            break;
    }
    return found;
}

static bool are_alike(const struct name *a, const struct name *b) {
    if (cost_is_compiler_function(a->kind) && a->kind != b->kind) {
        AUTO_FREE char *set = shorten_to_set((a->kind == COST_PROBE ? a : b)->row.name);
        if (strcmp(set, (a->kind == COST_PROBE ? b : a)->row.name) == 0)
            return true;
    }
    const struct name *place = a->kind == COST_PLACE ? a : b;
    AUTO_FREE char *bare = shorten_without_arguments((place == a ? b : a)->row.name);
    return strcmp(a->row.name, b->row.name) == 0 ||
           (place->kind == COST_PLACE && strcmp(place->row.name, bare) == 0);
}

bool subjects_are_one(const table *subjects) {
    VECTOR_FOR_EACH (subject, subjects) {
        if (!are_alike((const struct name *)*subject, (const struct name *)subjects->items[0]))
            return false;
    }
    return true;
}

struct name *subject_of_debug_information(struct analysis *analysis) {
    uint64_t ns = analysis->debug_ns[0] + analysis->debug_ns[1];
    struct name *name = ns ? names_get(&analysis->names, COST_STAGE, DEBUG_INFORMATION) : NULL;
    if (name)
        name->row = (struct row){name->row.name, .count = 1, .total_ns = ns, .self_ns = ns};
    return name;
}

const struct name *subject_of_include(struct names *names, const struct unit *unit,
                                      const struct unit_include *include) {
    return headers_resolve(names, unit, include->path);
}

const struct name *subject_of_step(const struct names *names, const char *step,
                                   enum category category) {
    const struct name *name =
        map_find(&names->of[category == CATEGORY_NATIVE ? COST_SAMPLED : COST_PHASE], step);
    return name ? name
                : map_find(&names->of[category == CATEGORY_NATIVE ? COST_PROBE : COST_PASS], step);
}

/* A vast build has no name for a cheap instance, but has one for its set. */
static const struct name *template_called(const struct names *names, const struct build_unit *unit,
                                          const char *detail) {
    AUTO_FREE char *shown = must(secrets_hide_in_name(detail));
    const struct name *instance = map_find(&names->of[COST_TEMPLATE], shown);
    AUTO_FREE char *set = instance ? NULL : unit_compiler(unit)->set_of(shown);
    return instance ? instance : map_find(&names->of[COST_TEMPLATE_SET], set);
}

const struct name *subject_of_detail(const struct names *names, const struct build_unit *unit,
                                     enum category category, const char *detail) {
    if (!detail[0])
        return NULL;
    if (category == CATEGORY_TEMPLATE)
        return template_called(names, unit, detail);
    if (category == CATEGORY_FRONTEND) {
        const struct name *item = map_find(&names->of[COST_ITEM], detail);
        /* A dependency's macros have no rows. */
        return item || !build_unit_is_crate(unit) || unit->is_dependency
                   ? item
                   : map_find(&names->of[COST_MACRO], detail);
    }
    AUTO_FREE char *text = events_function_of(detail);
    const struct symbol *symbol = symbols_find(names, text);
    return symbol ? symbol->function : NULL;
}
