/* From the recordings to the rewrites: scan, settle what each file needs, search, and write. */
#include "profile/rewrite/rewrite.h"

#include "profile/rewrite/directives.h"
#include "profile/rewrite/forward.h"
#include "profile/rewrite/include_lines.h"
#include "profile/rewrite/instances.h"
#include "profile/rewrite/messages.h"
#include "profile/rewrite/needs.h"
#include "profile/rewrite/outline.h"
#include "profile/rewrite/ownership.h"
#include "profile/rewrite/reading_order.h"

#include "profile/rewrite/scanning.h"
#include "profile/rewrite/search.h"
#include "profile/rewrite/weights.h"
#include <math.h>

/* Of the budget. The search gets the rest, and on a tiny build a moment more. */
#define SCANNING_SHARE 0.85
#define LEAST_SEARCH_NS 200e6

static struct rewrite *add_rewrite(struct codebase *self, const struct cut *cut,
                                   rewrite_list *rewrites) {
    struct rewrite *rewrite = VECTOR_PUSH(rewrites, arena_allocate(&self->arena, sizeof *rewrite));
    *rewrite = (struct rewrite){search_kind(cut), .saving_ns = cut->saving_ns,
                                .edit_saving_ns = cut->edit_saving_ns};
    messages_write(self, cut, rewrite);
    return rewrite;
}

static void write_choices(struct codebase *self, const struct choices *choices,
                          rewrite_list *rewrites) {
    size_t first = rewrites->count;
    VECTOR_FOR_EACH (choice, &choices->accepted)
        choice->cut->is_off = true;
    VECTOR_FOR_EACH (choice, &choices->accepted) {
        struct cut *cut = choice->cut;
        struct rewrite *rewrite = add_rewrite(self, cut, rewrites);
        cut->is_off = false;
        include_lines_write(self, cut, &rewrite->edits);
        forward_write(self, cut, &rewrite->edits);
        outline_write(self, cut, &rewrite->edits);
        if (cut->instance)
            instances_write(self, cut, &rewrite->edits);
        VECTOR_FOR_EACH (index, &choice->needs)
            VECTOR_PUSH(&rewrite->needs, rewrites->items[first + *index]);
    }
    VECTOR_FOR_EACH (cut, &choices->refused)
        add_rewrite(self, *cut, rewrites);
}

static bool has_compiles(const struct plan *plan) {
    VECTOR_FOR_EACH (step, &plan->steps) {
        if ((*step)->kind == STEP_COMPILE)
            return true;
    }
    return false;
}

const char *rewrite_propose(const struct rewrite_request *request, rewrite_list *rewrites) {
    static struct codebase codebase;
    struct runner *runner = request->runner;
    if (!has_compiles(&request->recordings[0]->plan) ||
        (request->only && !MATCHES(request->only, "include", "forward", "outline", "extern")))
        return NULL;
    double limit_ns = runner->used_ns + request->budget_ns;
    codebase_init(&codebase, request);
    const char *omission = scanner_search(request, &codebase.scanner);
    if (omission)
        return omission;
    omission = scanning_run(&codebase, SCANNING_SHARE * request->budget_ns);
    if (runner->stop)
        return omission;
    directives_read(&codebase);
    ownership_mark(&codebase);
    weights_read(&codebase);
    needs_settle(&codebase);
    reading_order_begin(&codebase);
    struct choices choices = search_cuts(
        &codebase, fmax(limit_ns - runner->used_ns,
                        fmax(LEAST_SEARCH_NS, (1 - SCANNING_SHARE) * request->budget_ns)));
    write_choices(&codebase, &choices, rewrites);
    return omission || !choices.is_cut_short
               ? omission
               : "The budget was too short to weigh every change to the sources.";
}
