#include "profile/tune/header_choice.h"

#include "profile/util/history.h"

/* Shares of the time that it takes to read a header. */
#define MAKING 1.3
#define LOADING 0.1
/* A header changes often if more than so many of so many commits touch it. */
#define MOST_CHANGES 8

typedef VECTOR(const struct name *) name_list;

struct use {
    size_t readers;
    double ns; /* In all of them. */
    const struct compile *latest;
    bool is_owners;
    bool is_taken;
    const struct name *visited_for;
};

struct chooser {
    struct header_facts *facts;
    const compile_list *compiles;
    struct map uses;
    name_list entries; /* The headers that the user's files name. */
};

void header_facts_init(struct header_facts *facts, struct tune *tune) {
    *facts = (struct header_facts){tune, MAP_OF(name_list), NULL};
    VECTOR_FOR_EACH (item, &tune->analysis.includes.edges.values) {
        const struct include_edge *edge = *item;
        bool is_removed = false;
        for (size_t i = 0; edge->line && i < tune->edits.count; i++) {
            const struct edit *edit = &tune->edits.items[i];
            AUTO_FREE char *path = path_resolve(tune->build.directory, edge->includer->row.name);
            is_removed |=
                !edit->insertion && edit->line == edge->number && strcmp(edit->path, path) == 0;
        }
        name_list *included = map_get_bytes(&facts->included, &edge->includer, sizeof(void *));
        if (!is_removed)
            VECTOR_PUSH(included, edge->header);
    }
}

void header_facts_free(struct header_facts *facts) {
    VECTOR_FOR_EACH (list, &facts->included.values)
        free(((name_list *)*list)->items);
    map_free(&facts->included);
    if (facts->changing)
        map_free(facts->changing);
}

static bool changes_often(struct header_facts *facts, const struct name *file) {
    struct tune *tune = facts->tune;
    if (!facts->changing) {
        history_read(tune->top, facts->changing = NEW(tune, struct map));
    }
    AUTO_FREE char *path = path_resolve(tune->build.directory, file->row.name);
    const unsigned *changes = map_find(facts->changing, path);
    return changes && *changes > MOST_CHANGES;
}

static struct use *use_of(struct chooser *self, const struct name *file) {
    return map_find_bytes(&self->uses, &file, sizeof(void *));
}

static void count_uses(struct chooser *self, const struct source *owner) {
    struct map named = {0};
    VECTOR_FOR_EACH (compile, self->compiles) {
        VECTOR_FOR_EACH (member, &(*compile)->members) {
            VECTOR_FOR_EACH (spending, &(*member)->spendings) {
                struct use *use = spending->what->kind == COST_HEADER
                                      ? map_get_bytes(&self->uses, &spending->what, sizeof(void *))
                                      : NULL;
                if (!use || use->latest == *compile)
                    continue;
                *use =
                    (struct use){use->readers + 1, use->ns + spending->ns, *compile,
                                 .is_owners = use->is_owners || (*member)->target == owner->target};
            }
            VECTOR_FOR_EACH (inclusion, &(*member)->inclusions) {
                if (!map_find_bytes(&named, &inclusion->header, sizeof(void *)))
                    VECTOR_PUSH(&self->entries, inclusion->header);
                map_get_bytes(&named, &inclusion->header, sizeof(void *));
            }
        }
    }
    map_free(&named);
}

/* The files that it would add. Free the items. */
static name_list files_of(struct chooser *self, const struct name *header) {
    name_list files = {0};
    VECTOR_PUSH(&files, header);
    use_of(self, header)->visited_for = header;
    for (size_t i = 0; i < files.count; i++) {
        const name_list *included =
            map_find_bytes(&self->facts->included, &files.items[i], sizeof(void *));
        for (size_t j = 0; included && j < included->count; j++) {
            struct use *use = use_of(self, included->items[j]);
            if (use && !use->is_taken && use->visited_for != header) {
                use->visited_for = header;
                VECTOR_PUSH(&files, included->items[j]);
            }
        }
    }
    return files;
}

/* An edit to a file in it compiles all of its users again, also those that never read that file. */
static bool is_steady(struct chooser *self, const struct name *file) {
    size_t readers = use_of(self, file)->readers;
    return file->is_library || readers == self->compiles->count ||
           (2 * readers >= self->compiles->count && !changes_often(self->facts, file));
}

static bool take_if_it_gains(struct chooser *self, const struct name *header) {
    name_list files = files_of(self, header);
    double gain_ns = 0;
    bool is_allowed = true;
    VECTOR_FOR_EACH (file, &files) {
        const struct use *use = use_of(self, *file);
        gain_ns += use->ns - use->ns / (double)use->readers *
                                 (MAKING + LOADING * (double)self->compiles->count);
        is_allowed = is_allowed && is_steady(self, *file);
    }
    VECTOR_FOR_EACH (file, &files)
        use_of(self, *file)->is_taken = is_allowed && gain_ns > 0;
    free(files.items);
    return is_allowed && gain_ns > 0;
}

/* The owner's flags must find it, and a second `#include` must do nothing. */
static bool can_be_precompiled(const struct name *header, const struct use *use) {
    if (!use || use->is_taken || MATCHES(header->spelling, "<cassert>", "<assert.h>", "*[\"\n]*"))
        return false;
    if (header->is_library)
        return use->is_owners || MATCHES(header->row.name, "*/include/c++/*", "/usr/include/*");
    return use->is_owners && MATCHES(header->row.name, "*.h", "*.hh", "*.hpp", "*.hxx") &&
           !NAME_AS(header, header)->repeated_ns;
}

/* What the compile no longer reads, less what it takes to load. */
static double gain_of(struct chooser *self, const struct compile *compile, double whole_ns) {
    double gain_ns = -LOADING * whole_ns;
    VECTOR_FOR_EACH (member, &compile->members) {
        VECTOR_FOR_EACH (spending, &(*member)->spendings) {
            struct use *use = use_of(self, spending->what);
            if (use && use->is_taken && use->latest != compile)
                gain_ns += spending->ns;
            if (use)
                use->latest = compile;
        }
    }
    return gain_ns;
}

static struct header_choice choose(struct header_facts *facts, const compile_list *compiles,
                                   const struct source *owner, bool with_own) {
    struct chooser self = {facts, compiles, MAP_OF(struct use), {0}};
    count_uses(&self, owner);
    struct header_choice choice = {.owner = owner};
    /* The user's come first, as they may set what the libraries' depend on. */
    for (int is_library = !with_own; is_library < 2; is_library++) {
        VECTOR_FOR_EACH (entry, &self.entries) {
            const struct name *header = *entry;
            if (header->is_library != is_library ||
                !can_be_precompiled(header, use_of(&self, header)) ||
                !take_if_it_gains(&self, header))
                continue;
            VECTOR_PUSH(&choice.headers,
                        is_library ? header->spelling : sources_path_of(facts->tune, header));
            choice.has_own_headers |= !is_library;
        }
    }
    double whole_ns = 0;
    VECTOR_FOR_EACH (item, &self.uses.values) {
        struct use *use = *item;
        whole_ns += use->is_taken ? use->ns / (double)use->readers : 0;
        use->latest = NULL;
    }
    choice.making_ns = MAKING * whole_ns;
    choice.predicted_ns = -choice.making_ns;
    VECTOR_FOR_EACH (compile, compiles) {
        double gain_ns = gain_of(&self, *compile, whole_ns);
        if (gain_ns > LOADING * whole_ns) {
            VECTOR_PUSH(&choice.users, *compile);
            choice.predicted_ns += gain_ns;
        }
    }
    free(self.entries.items);
    map_free(&self.uses);
    return choice;
}

/* Once those that read little have dropped out, more headers may be common to the rest. */
struct header_choice header_choice_make(struct header_facts *facts, const compile_list *compiles,
                                        const struct source *owner, bool with_own) {
    struct header_choice first = choose(facts, compiles, owner, with_own);
    if (first.users.count == compiles->count)
        return first;
    struct header_choice second = choose(facts, &first.users, owner, with_own);
    bool is_better = second.predicted_ns > first.predicted_ns;
    header_choice_free(is_better ? &first : &second);
    return is_better ? second : first;
}

void header_choice_free(struct header_choice *choice) {
    free(choice->headers.items);
    free(choice->users.items);
    *choice = (struct header_choice){0};
}
