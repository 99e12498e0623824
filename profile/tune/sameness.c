#include "profile/tune/sameness.h"

#include "profile/util/demangle.h"
#include "profile/util/prose.h"

struct tally {
    const struct print *before; /* The latest source's. */
    const struct print *after;
    size_t source;
    size_t in_source; /* How often it is in that one, */
    size_t most;      /* in any one, */
    size_t all;       /* and in all. */
    size_t now;
    bool is_used;
};

struct comparison {
    struct arena *arena;
    struct map tallies;
    const char *objection;
    bool *is_to_blame;
};

/* Global symbols go by their names, and the rest by their contents. */
static struct tally *tally_of(struct comparison *self, const struct print *print) {
    bool is_named = print->kind <= PRINT_WEAK || print->kind == PRINT_UNDEFINED;
    uint64_t key[] = {is_named ? PRINT_STRONG : print->kind,
                      is_named ? (uintptr_t)print->name : print->hash};
    return map_get_bytes(&self->tallies, key, sizeof key);
}

static void object(struct comparison *self, const struct tally *tally, const struct print *print,
                   const char *what) {
    if (tally->before)
        self->is_to_blame[tally->source] = true;
    if (self->objection)
        return;
    AUTO_FREE char *name = demangle(print->name);
    self->objection = name[0] && name[0] != '.'
                          ? say(self->arena, "%s %s", quote(self->arena, name), what)
                          : say(self->arena, "a constant %s", what);
}

static bool differ(const struct print *a, const struct print *b) {
    return a->hash != b->hash;
}

static void judge_global(struct comparison *self, const struct tally *tally) {
    const struct print *before = tally->before;
    bool is_defined = tally->after && tally->after->kind != PRINT_UNDEFINED;
    if (!before) {
        if (is_defined && tally->after->kind == PRINT_STRONG)
            object(self, tally, tally->after, "would be defined in one more place");
    } else if (!is_defined &&
               (before->kind == PRINT_STRONG ||
                (!assembly_is_library(before->name) && (tally->after || !tally->is_used)))) {
        object(self, tally, before, "would no longer be defined");
    }
}

static void judge(struct comparison *self, const struct tally *tally) {
    const struct print *print = tally->before ? tally->before : tally->after;
    if (print->kind == PRINT_STEP) {
        if (tally->now < tally->most || tally->now > tally->all)
            object(self, tally, print, "would change in what runs before `main`");
    } else if (print->kind == PRINT_LOCAL || print->kind == PRINT_STATE) {
        if (!tally->before != !tally->after && !assembly_is_library(print->name))
            object(self, tally, print,
                   tally->before ? "would be compiled to something else" : "would be added");
        else if (print->kind == PRINT_STATE && tally->now != tally->all &&
                 !assembly_is_library(print->name))
            object(self, tally, print, "would be one variable, where each source had its own");
    } else {
        judge_global(self, tally);
    }
}

const char *sameness_object(struct arena *arena, const struct fingerprint *const *sources,
                            size_t count, const struct fingerprint *changed, bool *is_to_blame) {
    struct comparison self = {.arena = arena, .tallies = MAP_OF(struct tally)};
    self.is_to_blame = is_to_blame;
    VECTOR_FOR_EACH (print, &changed->prints) {
        tally_of(&self, print)->after = print;
        tally_of(&self, print)->now++;
    }
    for (size_t i = 0; i < count; i++) {
        VECTOR_FOR_EACH (print, &sources[i]->prints) {
            if (print->kind == PRINT_UNDEFINED)
                continue;
            struct tally *tally = tally_of(&self, print);
            tally->in_source = tally->source == i ? tally->in_source + 1 : 1;
            tally->most = tally->in_source > tally->most ? tally->in_source : tally->most;
            tally->all++;
            tally->source = i;
            tally->before = print;
            tally->is_used |= print->is_used;
            if (print->kind <= PRINT_WEAK && tally->after && tally->after->kind <= PRINT_WEAK &&
                differ(tally->after, print))
                object(&self, tally, print, "would be compiled to something else");
        }
    }
    /* What is gone can be blamed on a source, and says more than what is new. */
    for (int is_new = 0; is_new < 2; is_new++) {
        VECTOR_FOR_EACH (item, &self.tallies.values) {
            if ((((struct tally *)*item)->before == NULL) == is_new)
                judge(&self, *item);
        }
    }
    map_free(&self.tallies);
    return self.objection;
}

/* A macro may have numbered it, and would go on counting in a batch. */
static bool has_number(const char *symbol) {
    AUTO_FREE char *name = demangle(symbol);
    return strpbrk(name, "0123456789") != NULL;
}

const char *sameness_join(struct union_of_prints *others, const struct fingerprint *source) {
    others->prints.value_size = sizeof(struct print);
    VECTOR_FOR_EACH (print, &source->prints) {
        const struct print *other =
            print->kind < PRINT_STEP ? map_find_bytes(&others->prints, &print->name, sizeof(char *))
                                     : NULL;
        if (!other ||
            (!differ(other, print) && print->kind != PRINT_STRONG && print->kind != PRINT_STATE))
            continue;
        if (print->kind <= PRINT_WEAK ||
            (print->name[0] != '.' && !assembly_is_library(print->name) &&
             !has_number(print->name)))
            return print->name;
    }
    VECTOR_FOR_EACH (print, &source->prints) {
        if (print->kind < PRINT_STEP)
            *(struct print *)map_get_bytes(&others->prints, &print->name, sizeof(char *)) = *print;
    }
    return NULL;
}
