#include "profile/prove/product.h"

typedef VECTOR(struct member) member_list;

struct linker {
    struct examination *examination;
    const struct plan *plan;
    struct product *product;
    member_list waiting; /* Members of archives that are not linked so far. */
};

static void add_member(struct product *product, struct member member) {
    VECTOR_PUSH(&product->members, member);
    FOR_EACH_GLOBAL(symbol, member.object) {
        struct link_name *name = map_get(&product->names, symbol->name);
        name->is_used |= !symbol->is_defined;
        name->is_needed |= !symbol->is_defined && !symbol->is_weak;
        if (symbol->is_defined &&
            (!name->definition || (name->definition->is_weak && !symbol->is_weak)))
            name->definition = symbol;
    }
}

static bool is_needed(const struct product *product, const struct object *object) {
    FOR_EACH_GLOBAL(symbol, object) {
        const struct link_name *name =
            symbol->is_defined ? map_find(&product->names, symbol->name) : NULL;
        if (name && name->is_needed && !name->definition && !name->in_library)
            return true;
    }
    return false;
}

static void take_needed(struct linker *self, size_t first) {
    for (size_t before = SIZE_MAX; before != self->waiting.count;) {
        before = self->waiting.count;
        size_t kept = first;
        for (size_t i = first; i < before; i++) {
            if (is_needed(self->product, self->waiting.items[i].object))
                add_member(self->product, self->waiting.items[i]);
            else
                self->waiting.items[kept++] = self->waiting.items[i];
        }
        self->waiting.count = kept;
    }
}

static struct member member_at(struct linker *self, const char *path) {
    struct step *step = plan_maker(self->plan, path);
    if (step && step->kind == STEP_COMPILE) {
        struct object *object = examination_object(self->examination, step, LEVEL_REAL);
        self->product->is_whole &= object != NULL;
        return (struct member){step, object};
    }
    return (struct member){NULL,
                           !step && MATCHES(path, "*.o") ? examination_foreign_object(path) : NULL};
}

static void add_archive(struct linker *self, const struct step *archive, bool is_whole) {
    size_t first = self->waiting.count;
    VECTOR_FOR_EACH (path, &archive->inputs) {
        struct member member = member_at(self, *path);
        if (member.object && is_whole)
            add_member(self->product, member);
        else if (member.object)
            VECTOR_PUSH(&self->waiting, member);
    }
    take_needed(self, first);
}

// NOLINTBEGIN(misc-no-recursion): a link takes only libraries that come before it in its plan
static void add_library(struct linker *self, enum side side, const struct step *step) {
    struct product library = product_of_step(self->examination, side, step);
    self->product->is_whole &= library.is_whole;
    VECTOR_FOR_EACH (item, &library.names.values) {
        const struct link_name *its = *item;
        struct link_name *name = map_get(&self->product->names, map_key(&library.names, its));
        name->is_needed |= its->is_needed && !its->definition;
        if (its->definition && !name->in_library && its->definition->visibility != STV_HIDDEN)
            name->in_library = its->definition;
    }
    product_free(&library);
}

static void add_inputs(struct linker *self, enum side side, const struct step *link) {
    bool takes_whole_archives = false;
    VECTOR_FOR_EACH (path, &link->inputs) {
        const struct step *maker = plan_earlier_maker(self->plan, *path, link);
        struct member member = member_at(self, *path);
        if ((*path)[0] != '/')
            takes_whole_archives = strcmp(*path, WHOLE_ARCHIVES) == 0;
        else if (member.object)
            add_member(self->product, member);
        else if (maker && maker->kind == STEP_ARCHIVE)
            add_archive(self, maker, takes_whole_archives);
        else if (maker && maker->kind == STEP_LINK)
            add_library(self, side, maker);
    }
    /* As lld does, or any linker in a group. */
    take_needed(self, 0);
    VECTOR_FOR_EACH (member, &self->waiting) {
        FOR_EACH_GLOBAL(symbol, member->object) {
            if (symbol->is_defined)
                ((struct link_name *)map_get(&self->product->names, symbol->name))
                    ->is_in_unlinked_member = true;
        }
    }
}

struct product product_of_step(struct examination *examination, enum side side,
                               const struct step *step) {
    struct product product = {step, .names = MAP_OF(struct link_name), .is_whole = true};
    struct linker self = {examination, &examination->experiment->sides[side]->plan, &product, {0}};
    if (step->kind == STEP_ARCHIVE)
        add_archive(&self, step, true);
    else
        add_inputs(&self, side, step);
    free(self.waiting.items);
    return product;
}
// NOLINTEND(misc-no-recursion)

struct product product_of_objects(struct examination *examination, const step_list *steps) {
    struct product product = {.names = MAP_OF(struct link_name), .is_whole = true};
    VECTOR_FOR_EACH (step, steps) {
        struct object *object = examination_object(examination, *step, LEVEL_REAL);
        product.is_whole &= object != NULL;
        if (object)
            add_member(&product, (struct member){*step, object});
    }
    return product;
}

void product_free(struct product *product) {
    free(product->members.items);
    map_free(&product->names);
}

const struct link_name *product_name(const struct product *product, const char *name) {
    static const struct link_name none;
    const struct link_name *known = map_find(&product->names, name);
    return known ? known : &none;
}

bool product_is_library(const struct product *product) {
    return !product_name(product, "main")->definition || !product->step ||
           product->step->kind != STEP_LINK;
}
