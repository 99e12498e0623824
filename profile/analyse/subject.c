#include "profile/analyse/subject.h"

#include "profile/util/demangle.h"
#include "profile/util/paths.h"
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
    struct map found;
};

static bool ends_in(const char *name, const char *wanted, char separator) {
    if (!has_suffix(name, wanted))
        return false;
    size_t start = strlen(name) - strlen(wanted);
    return start == 0 || name[start - 1] == separator;
}

static bool matches_set(const struct search *search, const char *name) {
    if (search->closeness == WHOLE_NAME || search->closeness == PART_OF_INSTANCE)
        return strcmp(name, search->wanted) == 0;
    AUTO_FREE char *bare = shorten_without_arguments(name);
    if (search->closeness == LAST_COMPONENTS)
        return ends_in(bare, search->wanted, ':') || ends_in(name, search->wanted, ':');
    return strstr(bare, search->wanted) || strstr(name, search->wanted);
}

static bool matches_instance(const struct search *search, const char *name, const char *set) {
    if (strcmp(name, set) == 0)
        return false;
    if (search->closeness == WHOLE_NAME)
        return strcmp(name, search->wanted) == 0;
    return search->closeness == PART_OF_INSTANCE && strstr(name, search->wanted);
}

static bool matches_header(const struct search *search, const struct header *header) {
    const char *name = header->row.name;
    if (search->closeness == WHOLE_NAME)
        return strcmp(name, search->wanted) == 0 || strcmp(header->spelling, search->wanted) == 0;
    if (search->closeness == LAST_COMPONENTS)
        return ends_in(name, search->wanted, '/') || ends_in(search->wanted, name, '/');
    return strstr(name, search->wanted) != NULL;
}

static struct subject *found(struct search *search, const struct row *row) {
    struct subject *subject = map_get(&search->found, row->name);
    subject->name = row->name;
    subject->total_ns += row->total_ns;
    return subject;
}

static void search_rust(struct search *search, const struct analysis *analysis) {
    const struct row *titled = map_find(&analysis->crate_titles, search->wanted);
    if (titled)
        found(search, titled)->crate = titled;
    /* Cargo shows the name of a crate's package, which may have dashes. */
    AUTO_FREE char *own_name = xstrdup(search->wanted);
    for (char *dash = own_name; (dash = strchr(dash, '-'));)
        *dash = '_';
    VECTOR_FOR_EACH (item, &analysis->crates.values) {
        if (matches_set(search, ((struct row *)*item)->name) ||
            strcmp(((struct row *)*item)->name, own_name) == 0)
            found(search, *item)->crate = *item;
    }
    VECTOR_FOR_EACH (item, &analysis->items.values) {
        if (matches_set(search, ((struct row *)*item)->name))
            found(search, *item)->item = *item;
    }
}

/* Their names are many and long, so they are not matched in part unless nothing else is. */
static void search_scopes(struct search *search, const struct analysis *analysis) {
    const struct map *maps[] = {&analysis->passes, &analysis->phases};
    bool in_part = search->closeness == PART_OF_INSTANCE && search->found.values.count == 0;
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        VECTOR_FOR_EACH (item, &maps[i]->values) {
            const struct row *row = *item;
            if (in_part ? strstr(row->name, search->wanted) != NULL
                        : strcmp(row->name, search->wanted) == 0)
                found(search, row)->scope = row;
        }
    }
}

static void search_all(struct search *search, const struct analysis *analysis) {
    VECTOR_FOR_EACH (item, &analysis->headers.rows.values) {
        const struct header *header = *item;
        if (header->row.count && matches_header(search, header))
            found(search, &header->row)->header = header;
    }
    VECTOR_FOR_EACH (item, &analysis->templates.sets.values) {
        if (matches_set(search, ((struct row *)*item)->name))
            found(search, *item)->template_set = *item;
    }
    VECTOR_FOR_EACH (item, &analysis->functions.sets.values) {
        if (matches_set(search, ((struct row *)*item)->name))
            found(search, *item)->function_set = *item;
    }
    VECTOR_FOR_EACH (item, &analysis->templates.rows.values) {
        const struct template_row *template = *item;
        if (matches_instance(search, template->row.name, template->set->row.name)) {
            struct subject *subject = found(search, &template->row);
            subject->template = template;
            subject->template_set = template->set;
        }
    }
    VECTOR_FOR_EACH (item, &analysis->functions.rows.values) {
        const struct function_row *function = *item;
        if (matches_instance(search, function->row.name, function->set->row.name)) {
            struct subject *subject = found(search, &function->row);
            subject->function = function;
            subject->function_set = function->set;
        }
    }
}

static int costliest_first(const void *left, const void *right) {
    const struct subject *a = left;
    const struct subject *b = right;
    return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns)
                                      : strcmp(a->name, b->name);
}

subject_list subjects_matching(const struct analysis *analysis, const char *wanted) {
    /* A symbol may have been copied from a trace. */
    AUTO_FREE char *name = demangle(wanted);
    struct search search = {name, WHOLE_NAME, MAP_OF(struct subject)};
    /* A name that was shortened for a report, or spaced in another way, still has its set's. */
    AUTO_FREE char *set =
        (analysis->crates.values.count ? shorten_to_rust_set : shorten_to_set)(name);
    for (int step = 0; step < 2 * CLOSENESS_COUNT && search.found.values.count == 0; step++) {
        search.wanted = step < CLOSENESS_COUNT || !set[strspn(set, "<$>")] ? name : set;
        search.closeness = step % CLOSENESS_COUNT;
        search_all(&search, analysis);
        search_rust(&search, analysis);
        search_scopes(&search, analysis);
    }
    subject_list subjects = {0};
    VECTOR_FOR_EACH (subject, &search.found.values)
        VECTOR_PUSH(&subjects, *(struct subject *)*subject);
    VECTOR_SORT(&subjects, costliest_first);
    map_free(&search.found);
    return subjects;
}
