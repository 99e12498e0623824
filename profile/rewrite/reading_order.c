#include "profile/rewrite/reading_order.h"

/* When a file was entered and left, counted from 1. */
struct visit {
    uint32_t entered;
    uint32_t left;
    uint32_t next_line;
};

static bool is_followed(const struct code_unit *unit, const struct inclusion *line) {
    return line->reach > REACH_SKIPPED && inclusion_is_live(line) &&
           (line->added_by || unit->reads[line->to->index]);
}

/* Added lines stand last in the list, and nearly first in the text; but all come before the file's
 * own code, which is what a leaning is about. */
static struct unit_load walk(const struct code_unit *unit, struct visit *visits) {
    static VECTOR(const struct file *) open;
    struct unit_load load = {.ns = unit->fixed_ns};
    uint32_t clock = 0;
    for (size_t root = 0; root <= unit->forced.count; root++) {
        const struct file *next =
            root < unit->forced.count ? unit->forced.items[root] : unit->source;
        while (next || open.count) {
            if (next && !visits[next->index].entered) {
                visits[VECTOR_PUSH(&open, next)->index].entered = ++clock;
                load.ns += unit->file_ns[next->index];
                load.commits += next->commits;
            }
            next = NULL;
            if (!open.count)
                break;
            const struct file *file = open.items[open.count - 1];
            struct visit *visit = &visits[file->index];
            const struct inclusion *line = visit->next_line < file->includes.count
                                               ? file->includes.items[visit->next_line++]
                                               : NULL;
            if (!line)
                visits[open.items[--open.count]->index].left = ++clock;
            else if (is_followed(unit, line))
                next = line->to;
        }
    }
    return load;
}

static bool comes_before(const struct visit *visits, const struct file *provider,
                         const struct file *user) {
    return visits[provider->index].entered &&
           visits[provider->index].entered < visits[user->index].left;
}

static bool holds(const struct need *need, const struct visit *visits) {
    VECTOR_FOR_EACH (provider, &need->providers) {
        if (comes_before(visits, *provider, need->file))
            return true;
    }
    for (size_t i = 0; need->class && i < need->class->declarations.count; i++) {
        const struct class_declaration *at = &need->class->declarations.items[i];
        if ((!at->added_by || !at->added_by->is_off) &&
            comes_before(visits, at->file, need->file) &&
            (at->file != need->file || at->offset <= need->offset))
            return true;
    }
    return false;
}

void reading_order_begin(struct codebase *self) {
    VECTOR_FOR_EACH (item, &self->units) {
        struct code_unit *unit = *item;
        AUTO_FREE struct visit *visits = xcalloc(self->files.count, sizeof *visits);
        unit->now = walk(unit, visits);
        unit->fixed_ns = unit->step->cpu_ns > unit->now.ns ? unit->step->cpu_ns - unit->now.ns : 0;
        unit->now.ns += unit->fixed_ns;
        VECTOR_FOR_EACH (file, &unit->files) {
            VECTOR_FOR_EACH (need, &(*file)->needs) {
                if (!(*need)->reach && holds(*need, visits))
                    VECTOR_PUSH(&unit->leanings, *need);
            }
        }
    }
}

/* The files that the line would bring back. */
static void weigh_line(const struct codebase *self, const struct code_unit *unit,
                       struct inclusion *line, struct visit *visits, struct unit_load load) {
    static file_list found;
    struct unit_load with = load;
    found.count = 0;
    visits[VECTOR_PUSH(&found, line->to)->index].entered = 1;
    for (size_t i = 0; i < found.count; i++) {
        with.ns += unit->file_ns[found.items[i]->index];
        with.commits += found.items[i]->commits;
        VECTOR_FOR_EACH (next, &found.items[i]->includes) {
            if (!visits[(*next)->to->index].entered && is_followed(unit, *next))
                visits[VECTOR_PUSH(&found, (*next)->to)->index].entered = 1;
        }
    }
    VECTOR_FOR_EACH (file, &found)
        visits[(*file)->index].entered = 0;
    line->saving_ns += with.ns - load.ns;
    line->edit_saving_ns += reading_order_edit_saving(self, with, load);
}

double reading_order_edit_saving(const struct codebase *self, struct unit_load before,
                                 struct unit_load after) {
    return self->commits > 0
               ? (before.ns * before.commits - after.ns * after.commits) / self->commits
               : 0;
}

struct unit_load reading_order_follow(const struct codebase *self, const struct code_unit *unit,
                                      const struct cut *cut, need_list *unmet) {
    AUTO_FREE struct visit *visits = xcalloc(self->files.count, sizeof *visits);
    struct unit_load load = walk(unit, visits);
    load.has_goal = cut && cut->goal && visits[cut->goal->index].entered;
    for (size_t i = 0; cut && !unit->recording && i < cut->removed.count; i++) {
        struct inclusion *line = cut->removed.items[i];
        if (visits[line->from->index].entered && !visits[line->to->index].entered)
            weigh_line(self, unit, line, visits, load);
    }
    VECTOR_FOR_EACH (need, &unit->leanings) {
        if (visits[(*need)->file->index].entered && need_is_live(*need) && !holds(*need, visits))
            VECTOR_PUSH(unmet, *need);
    }
    return load;
}
