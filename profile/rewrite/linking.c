#include "profile/rewrite/linking.h"

#include "profile/rewrite/scan_command.h"

struct question_of_links {
    const struct plan *plan;
    word_list objects; /* The source's. */
    word_list users;   /* The objects of the other units that read the header. */
    bool is_exported;
};

static bool has_any(const word_list *inputs, const word_list *objects) {
    VECTOR_FOR_EACH (input, inputs) {
        VECTOR_FOR_EACH (object, objects) {
            if (*input == *object)
                return true;
        }
    }
    return false;
}

/* Whether an input of a link is one of the objects, or a file of that kind that has one. */
static bool brings(const struct plan *plan, const char *input, enum step_kind kind,
                   const word_list *objects) {
    const struct step *maker = plan_maker(plan, input);
    return has_any(&(word_list){&input, 1, 1}, objects) ||
           (maker && maker->kind == kind && has_any(&maker->inputs, objects));
}

/* An archive serves only what comes before it. */
static bool link_is_served(const struct question_of_links *self, const struct step *link) {
    bool is_wanting = false;
    bool has_object = has_any(&link->inputs, &self->objects);
    VECTOR_FOR_EACH (input, &link->inputs) {
        is_wanting |= brings(self->plan, *input, STEP_ARCHIVE, &self->users);
        is_wanting &= !brings(self->plan, *input, STEP_ARCHIVE, &self->objects) &&
                      !(self->is_exported && brings(self->plan, *input, STEP_LINK, &self->objects));
    }
    return has_object || !is_wanting;
}

/* Nothing shows what will be linked with an object or an archive that no link has taken. */
static bool is_accounted_for(const struct question_of_links *self, const char *user) {
    const word_list one = {&user, 1, 1};
    VECTOR_FOR_EACH (item, &self->plan->steps) {
        const struct step *step = *item;
        if (step->kind == STEP_ARCHIVE && has_any(&step->inputs, &one) &&
            has_any(&step->inputs, &self->objects))
            return true;
        for (size_t i = 0; step->kind == STEP_LINK && i < step->inputs.count; i++) {
            if (brings(self->plan, step->inputs.items[i], STEP_ARCHIVE, &one))
                return true;
        }
    }
    return false;
}

/* Users that we cannot see can only get it from a library. */
static bool is_in_library(const struct question_of_links *self) {
    bool is_in_any = false;
    VECTOR_FOR_EACH (item, &self->plan->steps) {
        const struct step *step = *item;
        bool is_shared = step->kind == STEP_LINK && MATCHES(step->output, "*.so", "*.so.*");
        if ((!is_shared && step->kind != STEP_ARCHIVE) || !has_any(&step->inputs, &self->objects))
            continue;
        if (is_shared && !self->is_exported)
            return false;
        is_in_any = true;
    }
    return is_in_any;
}

static bool serves_in(const struct plan *plan, const struct file *source, const struct file *header,
                      bool is_exported, bool has_unseen_users) {
    struct question_of_links self = {plan, .is_exported = is_exported};
    bool does_serve = true;
    VECTOR_FOR_EACH (item, &plan->steps) {
        const struct step *step = *item;
        if (step->kind != STEP_COMPILE || step_precompiles(step))
            continue;
        if (step_reads(plan, step, source->path))
            VECTOR_PUSH(&self.objects, step->output);
        else if (step->reads_unknown || step_reads(plan, step, header->path))
            VECTOR_PUSH(&self.users, step->output);
        does_serve &= step->source != source->path || !scan_command_is_c(step);
    }
    VECTOR_FOR_EACH (step, &plan->steps)
        does_serve = does_serve && ((*step)->kind != STEP_LINK || link_is_served(&self, *step));
    VECTOR_FOR_EACH (user, &self.users)
        does_serve = does_serve && is_accounted_for(&self, *user);
    does_serve &= !has_unseen_users || !self.objects.count || is_in_library(&self);
    free(self.objects.items);
    free(self.users.items);
    return does_serve;
}

bool linking_serves(struct codebase *self, const struct file *source, struct file *header,
                    bool is_exported) {
    if (!source->is_source || !source->is_editable || !source->is_scanned ||
        source->includers.count)
        return false;
    AUTO_FREE uint8_t *reaches = xmalloc(self->files.count);
    codebase_reach(self, source, reaches);
    file_list users = codebase_includers(self, &(file_list){&header, 1, 1});
    bool has_unseen_users = header->is_installed;
    VECTOR_FOR_EACH (user, &users)
        has_unseen_users |= (*user)->is_installed || ((*user)->is_source && !(*user)->units.count);
    free(users.items);
    bool does_serve = reaches[header->index] == REACH_SURE;
    for (size_t i = 0; does_serve && i < self->request->recording_count; i++)
        does_serve = serves_in(&self->request->recordings[i]->plan, source, header, is_exported,
                               has_unseen_users);
    return does_serve;
}
