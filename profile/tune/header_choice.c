#include "profile/tune/header_choice.h"

#include "profile/rules/fix.h"
#include "profile/util/history.h"

/* Shares of the time that it takes to read a header: to write it out too, and to load it in a unit
 * that did not read it. */
#define WRITING 0.3
#define LOADING 0.1
/* A header changes often if more than so many of git's latest commits touch it. */
#define MOST_CHANGES 8
/* A short list is easier to review, and each further header must add this share to the saving. */
#define MOST_HEADERS 16
#define LEAST_ADDED 0.02

struct use {
    struct shared_item *item;
    size_t readers;
    double ns;          /* In all of them. */
    item_list included; /* By a file of the user's. */
    bool is_owners;
    bool is_entry; /* A file of the user's names it. */
    bool is_taken;
    bool is_chosen;
    unsigned visit;
};

struct chooser {
    struct tuning *tuning;
    const step_list *users;
    struct map uses;
    unsigned visit;
    VECTOR(struct use *) files; /* That the header in hand would add. */
};

static struct use *use_of(struct chooser *self, struct shared_item *item) {
    struct use *use = map_get_bytes(&self->uses, &item, sizeof(void *));
    use->item = item;
    return use;
}

static void count_uses(struct chooser *self, const struct target *owner) {
    struct map edges = MAP_OF(bool);
    VECTOR_FOR_EACH (step, self->users) {
        const struct unit_usage *usage = usage_of(&self->tuning->usage, *step);
        bool is_owners = false;
        VECTOR_FOR_EACH (own, &owner->compiles)
            is_owners |= (*own)->output == (*step)->output;
        VECTOR_FOR_EACH (inclusion, &usage->inclusions) {
            use_of(self, inclusion->header)->is_entry = true;
            if (inclusion->includer && !map_find_bytes(&edges, inclusion, sizeof *inclusion) &&
                map_get_bytes(&edges, inclusion, sizeof *inclusion))
                VECTOR_PUSH(&use_of(self, inclusion->includer)->included, inclusion->header);
        }
        VECTOR_FOR_EACH (spending, &usage->spendings) {
            struct use *use = spending->item->path ? use_of(self, spending->item) : NULL;
            if (!use)
                continue;
            use->readers++;
            use->ns += spending->share * (*step)->cpu_ns;
            use->is_owners |= is_owners;
        }
    }
    map_free(&edges);
}

static void find_files(struct chooser *self, struct use *header) {
    self->files.count = 0;
    VECTOR_PUSH(&self->files, header)->visit = ++self->visit;
    for (size_t i = 0; i < self->files.count; i++) {
        const struct use *file = self->files.items[i];
        const item_list *included =
            file->item->is_library ? &file->item->included : &file->included;
        VECTOR_FOR_EACH (item, included) {
            struct use *use = map_find_bytes(&self->uses, item, sizeof(void *));
            if (use && use->readers && !use->is_taken && use->visit != self->visit)
                VECTOR_PUSH(&self->files, use)->visit = self->visit;
        }
    }
}

/* An edit to a file in it compiles all of its users again, also those that never read that file. */
static bool is_steady(struct chooser *self, const struct use *use) {
    struct project *project = &tuning_first(self->tuning)->project;
    if (use->item->is_library || use->readers == self->users->count)
        return true;
    if (!project->history.value_size)
        history_read(project->top, &project->history);
    const unsigned *changes = map_find(&project->history, use->item->path);
    return 2 * use->readers >= self->users->count && (!changes || *changes <= MOST_CHANGES);
}

static double gain_of(struct chooser *self, struct use *header) {
    double gain_ns = 0;
    find_files(self, header);
    VECTOR_FOR_EACH (file, &self->files) {
        double each_ns = (*file)->ns / (double)(*file)->readers;
        if (!is_steady(self, *file))
            return 0;
        gain_ns += (double)fix_precompiled_saving((uint64_t)((*file)->ns - each_ns)) -
                   each_ns * (WRITING + LOADING * (double)(self->users->count - (*file)->readers));
    }
    return gain_ns;
}

static bool is_named_in_brackets(const struct use *use) {
    return use->item->is_library && use->item->spelling[0] == '<';
}

/* The owner's flags must find it, and a second `#include` must do nothing. */
static bool can_be_precompiled(struct chooser *self, const struct use *use,
                               const struct target *owner, bool with_own) {
    const struct shared_item *header = use->item;
    struct build_files *files = &tuning_first(self->tuning)->files;
    if (!use->is_entry || !use->readers || use->is_taken ||
        MATCHES(header->spelling, "<cassert>", "<assert.h>", "<bits/*", "*[\"';$#\n]*"))
        return false;
    if (is_named_in_brackets(use))
        return use->is_owners || MATCHES(header->path, "*/include/c++/*", "/usr/include/*");
    return with_own && use->is_owners && !header->is_unguarded &&
           MATCHES(header->path, "*.h", "*.hh", "*.hpp", "*.hxx") &&
           (!files->system->spell_header ||
            files->system->spell_header(files, owner, header->path));
}

static void take_best(struct chooser *self, struct header_choice *choice,
                      const struct target *owner, bool with_own) {
    for (size_t count = 0; count < MOST_HEADERS; count++) {
        struct use *best = NULL;
        double best_ns = LEAST_ADDED * choice->predicted_ns;
        VECTOR_FOR_EACH (use, &self->uses.values) {
            double gain_ns =
                can_be_precompiled(self, *use, owner, with_own) ? gain_of(self, *use) : 0;
            best = gain_ns > best_ns ? *use : best;
            best_ns = gain_ns > best_ns ? gain_ns : best_ns;
        }
        if (!best)
            return;
        find_files(self, best);
        best->is_chosen = true;
        choice->predicted_ns += best_ns;
        VECTOR_FOR_EACH (file, &self->files) {
            (*file)->is_taken = true;
            choice->making_ns += (1 + WRITING) * (*file)->ns / (double)(*file)->readers;
            if (!(*file)->item->is_library)
                VECTOR_PUSH(&choice->own_files, (*file)->item->path);
        }
    }
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

struct header_choice header_choice_make(struct tuning *tuning, const step_list *users,
                                        const struct target *owner, bool with_own) {
    struct chooser self = {tuning, users, MAP_OF(struct use), .visit = 0};
    struct header_choice choice = {0};
    count_uses(&self, owner);
    take_best(&self, &choice, owner, with_own);
    /* The user's come first, in their own order, as they may set what the libraries' depend on. */
    word_list libraries = {0};
    VECTOR_FOR_EACH (item, &self.uses.values) {
        struct use *use = *item;
        word_list *list = is_named_in_brackets(use) ? &libraries : &choice.headers;
        if (use->is_chosen)
            VECTOR_PUSH(list, list == &libraries ? use->item->spelling : use->item->path);
        free(use->included.items);
    }
    VECTOR_SORT(&libraries, by_text);
    words_add_count(&choice.headers, libraries.items, libraries.count);
    free(libraries.items);
    free(self.files.items);
    map_free(&self.uses);
    return choice;
}

void header_choice_free(struct header_choice *choice) {
    free(choice->headers.items);
    free(choice->own_files.items);
    *choice = (struct header_choice){0};
}
