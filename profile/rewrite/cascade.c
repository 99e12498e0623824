#include "profile/rewrite/cascade.h"

#include "profile/rewrite/bodies.h"
#include "profile/rewrite/forward.h"
#include "profile/rewrite/homes.h"
#include "profile/rewrite/reading_order.h"

/* A repair for a leaning file may call for others. */
#define MOST_ROUNDS 4

struct repair {
    struct codebase *codebase;
    struct cut *cut;
    unsigned means;
    uint8_t *reaches;
    uint8_t *other_reaches;
    bool *has_changed; /* What each file reaches. */
};

static bool holds_line(const struct need *need, const struct inclusion *line) {
    return need_is_live(need) && !need->class &&
           (need->home == line->to || files_have(&need->providers, line->to));
}

bool cascade_may_remove(struct codebase *self, const struct inclusion *line, unsigned means) {
    /* A C header may get its linkage from the block, and would lose that if it moved. */
    if (line->is_pinned || line->added_by || line->removed_by ||
        (line->is_in_c_block && !line->to->is_system && !line->from->is_read_as_c))
        return false;
    VECTOR_FOR_EACH (item, &line->from->needs) {
        struct need *need = *item;
        if (holds_line(need, line) && need->is_written &&
            !(means & MAY_OUTLINE && need->body && bodies_destination(self, need->body)))
            return false;
    }
    return true;
}

static void move_body(struct codebase *self, struct cut *cut, struct body *body) {
    if (body->moved_by)
        return;
    body->moved_by = cut;
    VECTOR_FOR_EACH (need, &body->file->needs) {
        if ((*need)->body != body || files_have(&(*need)->providers, body->destination))
            continue;
        struct need copy = **need;
        copy.file = body->destination;
        copy.offset = copy.file->size;
        copy.body = NULL;
        copy.added_by = cut;
        copy.reach = copy.reach ? copy.reach : REACH_CONDITIONAL;
        VECTOR_PUSH(&cut->moved_needs, codebase_need(self, copy, NULL));
    }
}

/* What is needed under an `#if` may be included under it too. */
static bool has_conditional_line(const struct need *need) {
    if (!ranges_find(&need->file->conditionals, need->offset))
        return false;
    VECTOR_FOR_EACH (line, &need->file->includes) {
        if ((*line)->reach != REACH_SURE &&
            (need->is_doubtful || (*line)->reach != REACH_SKIPPED) &&
            ((*line)->to == need->home || files_have(&need->providers, (*line)->to)))
            return true;
    }
    return false;
}

/* A file that names a stream and loses its own header of streams should have <iosfwd>, although
 * this library brings that with nearly any other. */
static bool lacks_stream_names(const struct need *need) {
    bool had_any = false;
    if (!need->is_written || !need->home || !need->home->is_standard ||
        strcmp(need->home->spelling, "<iosfwd>") != 0)
        return false;
    VECTOR_FOR_EACH (line, &need->file->includes) {
        if (!(*line)->to->is_standard || !MATCHES((*line)->to->spelling, "<*stream>", "<ios*>"))
            continue;
        if (inclusion_is_live(*line))
            return false;
        had_any |= cut_is_on((*line)->removed_by);
    }
    return had_any;
}

static bool is_met(const struct need *need, const uint8_t *reaches) {
    return !need->reach || !need_is_live(need) ||
           (need_reach(need, reaches) >= need->reach && !lacks_stream_names(need) &&
            (!need->home_reach || reaches[need->home->index] >= need->home_reach)) ||
           has_conditional_line(need);
}

static bool was_removed(const struct file *file, const struct file *header) {
    VECTOR_FOR_EACH (line, &file->includes) {
        if ((*line)->to == header && ((*line)->removed_by || (*line)->added_by))
            return true;
    }
    return false;
}

/* A header that another platform may lack moves only from a line that was there for all. */
static bool is_portable(const struct repair *self, const struct need *need,
                        const struct file *header) {
    VECTOR_FOR_EACH (line, &self->cut->removed) {
        if ((*line)->to == header)
            return true;
    }
    if (header->is_standard)
        return true;
    return header->is_system ? !need->is_doubtful && need->reach == REACH_SURE &&
                                   !ranges_find(&need->file->conditionals, need->offset)
                             : need->reach == REACH_SURE || need->reach == REACH_NONE;
}

static bool add_include(struct repair *self, const struct need *need, struct file *header) {
    struct file *file = need->file;
    if (!header || header == file || was_removed(file, header) ||
        !is_portable(self, need, header) ||
        (file->is_installed && header->is_editable && !header->is_installed))
        return false;
    const char *spelling = homes_spell(self->codebase, file, header);
    codebase_reach(self->codebase, header, self->other_reaches);
    if (!spelling || self->other_reaches[file->index] > REACH_SKIPPED ||
        !need_reach(need, self->other_reaches))
        return false;
    VECTOR_PUSH(
        &self->cut->added,
        codebase_include(
            self->codebase,
            (struct inclusion){file, header, {0, 0}, spelling, REACH_SURE, .added_by = self->cut}));
    return true;
}

static bool declare(struct repair *self, struct need *need) {
    struct class *class = need->class;
    bool is_own = class_owner(class)->is_editable;
    if (need->file->is_source)
        return false;
    VECTOR_FOR_EACH (at, &class->declarations) {
        if (at->file != class->definition && homes_is_forward_header(at->file) &&
            add_include(self, need, at->file))
            return true;
    }

    if (!(self->means & MAY_DECLARE) || !is_own || !class->keyword[0] || !forward_is_possible(need))
        return false;
    VECTOR_PUSH(&class->declarations, (struct class_declaration){need->file, 0, self->cut});
    VECTOR_PUSH(&self->cut->declared, need);
    return true;
}

static bool meet(struct repair *self, struct need *need) {
    const struct file *file = need->file;
    if (!file->is_scanned && self->means & MAY_BREAK_UNBUILT)
        return true;
    if (file->is_editable && file->is_scanned && (file->is_guarded || file->is_source) &&
        ((need->class && declare(self, need)) || add_include(self, need, need->home)))
        return true;
    self->cut->failure = need;
    return false;
}

/* A header that is needed whole may bring others, and the names of classes, along. */
static bool is_more_urgent(const struct need *need, const struct need *other) {
    if (!other || !need->class != !other->class)
        return !other || !need->class;
    bool is_forward = need->home && homes_is_forward_header(need->home);
    if (is_forward != (other->home && homes_is_forward_header(other->home)))
        return !is_forward;
    if (need->is_written != other->is_written && !need->class)
        return need->is_written;
    return !need->class && need->home && other->home && need->home->order > other->home->order;
}

static const uint8_t *former_reaches(struct repair *self, struct file *file) {
    if (!file->reaches) {
        self->cut->is_off = true;
        codebase_reach(self->codebase, file, file->reaches = xmalloc(self->codebase->files.count));
        self->cut->is_off = false;
    }
    return file->reaches;
}

/* Most cuts are absorbed after a few files, which reach the same in another way. */
static bool is_touched(const struct repair *self, const struct file *file,
                       const file_list *edited) {
    VECTOR_FOR_EACH (line, &file->includes) {
        if (self->has_changed[(*line)->to->index] || (*line)->to->order > file->order)
            return true;
    }
    return files_have(edited, file);
}

static bool repair_file(struct repair *self, struct file *file) {
    for (size_t round = 0; round <= file->needs.count; round++) {
        struct need *first = NULL;
        codebase_reach(self->codebase, file, self->reaches);
        VECTOR_FOR_EACH (need, &file->needs) {
            if (!is_met(*need, self->reaches) && is_more_urgent(*need, first))
                first = *need;
        }
        if (first && (file->is_scanned || !(self->means & MAY_BREAK_UNBUILT))) {
            if (!meet(self, first))
                return false;
            continue;
        }
        self->has_changed[file->index] =
            memcmp(self->reaches, former_reaches(self, file), self->codebase->files.count) != 0;
        return true;
    }
    return false;
}

file_list cascade_files(const struct cut *cut) {
    file_list files = {0};
    VECTOR_FOR_EACH (line, &cut->removed)
        files_add(&files, (*line)->from);
    VECTOR_FOR_EACH (body, &cut->moved) {
        files_add(&files, (*body)->file);
        files_add(&files, (*body)->destination);
    }
    VECTOR_FOR_EACH (line, &cut->added)
        files_add(&files, (*line)->from);
    VECTOR_FOR_EACH (need, &cut->declared)
        files_add(&files, (*need)->file);
    if (cut->instance) {
        files_add(&files, cut->instance->header);
        files_add(&files, cut->instantiator);
    }
    return files;
}

typedef VECTOR(struct code_unit *) unit_list;

static unit_list units_of(const struct codebase *self, const file_list *files) {
    unit_list units = {0};
    VECTOR_FOR_EACH (unit, &self->units) {
        VECTOR_FOR_EACH (file, files) {
            if ((*unit)->reads[(*file)->index]) {
                VECTOR_PUSH(&units, *unit);
                break;
            }
        }
    }
    return units;
}

static double repeated_ns(const struct repetition *cost) {
    return cost->total_ns - cost->most_ns;
}

/* Sets the cut's figures, and adds the leanings that it breaks. */
static void weigh(const struct repair *repair, need_list *unmet) {
    const struct codebase *self = repair->codebase;
    struct cut *cut = repair->cut;
    file_list files = cascade_files(cut);
    VECTOR_FOR_EACH (line, &cut->removed)
        (*line)->saving_ns = (*line)->edit_saving_ns = 0;
    unit_list units = units_of(self, &files);
    double code_ns = cut->instance ? repeated_ns(&cut->instance->cost) : 0;
    VECTOR_FOR_EACH (body, &cut->moved)
        code_ns += repeated_ns(&(*body)->cost);
    cut->saving_ns = code_ns;
    cut->edit_saving_ns = 0;
    cut->freed_units = cut->units_without_goal = 0;
    VECTOR_FOR_EACH (item, &units) {
        const struct code_unit *unit = *item;
        if (repair->means & MAY_BE_ROUGH && code_ns <= 0 &&
            !repair->has_changed[unit->source->index] && !unit->forced.count)
            continue;
        struct unit_load load = reading_order_follow(self, unit, cut, unmet);
        if (unit->recording)
            continue;
        cut->saving_ns += unit->now.ns - load.ns;
        cut->freed_units += load.ns < unit->now.ns - 1 || load.commits < unit->now.commits;
        cut->units_without_goal +=
            cut->goal && unit->reads[cut->goal->index] && !load.has_goal && load.ns < unit->now.ns;
        load.ns -= code_ns / (double)units.count;
        cut->edit_saving_ns += reading_order_edit_saving(self, unit->now, load);
    }
    free(files.items);
    free(units.items);
}

static bool repair_all(struct repair *self) {
    file_list edited = cascade_files(self->cut);
    file_list concerned = codebase_includers(self->codebase, &edited);
    bool is_whole = true;
    for (size_t i = 0; i < concerned.count && is_whole; i++)
        is_whole =
            !is_touched(self, concerned.items[i], &edited) || repair_file(self, concerned.items[i]);
    free(edited.items);
    free(concerned.items);
    need_list unmet = {0};
    for (int round = 0; is_whole; round++) {
        unmet.count = 0;
        weigh(self, &unmet);
        if (!unmet.count)
            break;
        is_whole = round < MOST_ROUNDS;
        for (size_t i = 0; i < unmet.count && is_whole; i++) {
            codebase_reach(self->codebase, unmet.items[i]->file, self->reaches);
            is_whole = need_reach(unmet.items[i], self->reaches) > REACH_SKIPPED ||
                       meet(self, unmet.items[i]);
        }
    }
    free(unmet.items);
    return is_whole;
}

static void add_holding_bodies(struct codebase *self, struct cut *cut,
                               const struct inclusion *line) {
    VECTOR_FOR_EACH (item, &line->from->needs) {
        const struct need *need = *item;
        if (holds_line(need, line) && need->body && bodies_destination(self, need->body))
            move_body(self, cut, VECTOR_PUSH(&cut->moved, need->body));
    }
}

bool cascade_apply(struct codebase *self, struct cut *cut, unsigned means) {
    AUTO_FREE uint8_t *reaches = xmalloc(2 * self->files.count);
    AUTO_FREE bool *has_changed = xcalloc(self->files.count, sizeof *has_changed);
    cut->failure = NULL;
    VECTOR_FOR_EACH (body, &cut->moved)
        move_body(self, cut, *body);
    VECTOR_FOR_EACH (line, &cut->removed) {
        (*line)->removed_by = cut;
        if (means & MAY_OUTLINE)
            add_holding_bodies(self, cut, *line);
    }
    return repair_all(
        &(struct repair){self, cut, means, reaches, reaches + self->files.count, has_changed});
}

void cascade_undo(struct cut *cut) {
    VECTOR_FOR_EACH (line, &cut->removed)
        (*line)->removed_by = NULL;
    VECTOR_FOR_EACH (line, &cut->added) {
        (*line)->from->includes.count--;
        (*line)->to->includers.count--;
    }
    VECTOR_FOR_EACH (need, &cut->declared)
        (*need)->class->declarations.count--;
    VECTOR_FOR_EACH (need, &cut->moved_needs)
        (*need)->file->needs.count--;
    VECTOR_FOR_EACH (body, &cut->moved)
        (*body)->moved_by = NULL;
    free(cut->added.items);
    free(cut->declared.items);
    free(cut->moved_needs.items);
    free(cut->moved.items);
    cut->added = (inclusion_list){0};
    cut->declared = cut->moved_needs = (need_list){0};
    cut->moved = (body_list){0};
}

void cascade_accept(struct codebase *self, const struct cut *cut) {
    file_list files = cascade_files(cut);
    unit_list units = units_of(self, &files);
    need_list unmet = {0};
    VECTOR_FOR_EACH (unit, &units)
        (*unit)->now = reading_order_follow(self, *unit, NULL, &unmet);
    VECTOR_FOR_EACH (file, &self->files) {
        free((*file)->reaches);
        (*file)->reaches = NULL;
    }
    free(files.items);
    free(units.items);
    free(unmet.items);
}

bool cascade_holds(struct codebase *self, struct cut *cut, double *saving_ns) {
    AUTO_FREE uint8_t *reaches = xmalloc(self->files.count);
    file_list edited = cascade_files(cut);
    file_list concerned = codebase_includers(self, &edited);
    unit_list units = units_of(self, &edited);
    need_list unmet = {0};
    need_list unmet_without = {0};
    VECTOR_FOR_EACH (file, &concerned) {
        codebase_reach(self, *file, reaches);
        VECTOR_FOR_EACH (need, &(*file)->needs) {
            if (!is_met(*need, reaches))
                VECTOR_PUSH(&unmet, *need);
        }
    }
    *saving_ns = 0;
    VECTOR_FOR_EACH (unit, &units) {
        double with_ns = reading_order_follow(self, *unit, NULL, &unmet).ns;
        cut->is_off = true;
        *saving_ns += reading_order_follow(self, *unit, NULL, &unmet_without).ns - with_ns;
        cut->is_off = false;
    }
    free(edited.items);
    free(concerned.items);
    free(units.items);
    free(unmet.items);
    free(unmet_without.items);
    return !unmet.count;
}
