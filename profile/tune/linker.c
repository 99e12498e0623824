/* A faster linker that is installed. */
#include "profile/tune/searches.h"
#include "profile/tune/trial.h"
#include "profile/util/quantities.h"

/* Fastest first, with the share of GNU ld's time that each saves. */
static const struct linker {
    const char *name;
    double saving;
} linkers[] = {{"lld", 0.75}, {"mold", 0.7}, {"gold", 0.55}};

/* It must use a linker that nobody chose, and leave no compiling to that. */
static bool may_change(const struct step *link) {
    return link && !link->refusal && !link->linker.tool->is_fast &&
           link->invocation.tool->role == ROLE_DRIVER &&
           !invocation_has(&link->invocation, ARGUMENT_LINKER) &&
           !invocation_has(&link->invocation, ARGUMENT_LINK_TIME);
}

static bool is_installed(struct tuning *tuning, const struct step *link, const char *flag) {
    struct task task = {&tuning_first(tuning)->sides[SIDE_BASE].view,
                        tuning_first(tuning)->files.top, link->program, .words = {0}};
    words_add(&task.words, LIST(link->invocation.words.items[0], flag, "-Wl,--version", "-o",
                                runner_path(tuning->runner, "")));
    return runner_run(tuning->runner, &task, 1) && task.has_succeeded;
}

/* It is named once, for all links, so all must pass. */
static bool try_linker(struct tuning *tuning, const target_list *targets,
                       const struct linker *linker, double links_ns) {
    struct configuration *first = tuning_first(tuning);
    struct arena *arena = &tuning->arena;
    const char *flag = say(arena, "-fuse-ld=%s", linker->name);
    if (links_ns * linker->saving < SLIGHTEST_FIX * tuning_build_ns(tuning) ||
        !is_installed(tuning, targets->items[0]->link, flag))
        return false;
    struct candidate *candidate =
        candidate_open(tuning, FIX_LINKER, linker->name, links_ns * linker->saving);
    candidate->reason = tuning->targets_problem;
    if (candidate->reason || !candidate_begin(tuning, candidate, 2 * links_ns))
        return true;
    struct trial trial = trial_begin(tuning, first);
    VECTOR_FOR_EACH (target, targets)
        trial_add_flags(&trial, trial_current(first, (*target)->link), LIST(flag), "");
    if (trial_check(&trial) && trial.objections.count) {
        candidate_reject(tuning, candidate, objection_with_place(arena, trial.objections.items[0]));
    } else if (!tuning->runner->stop && trial_time(&trial, candidate) &&
               trial_judge(&trial, candidate, SLIGHTEST_FIX * tuning_build_ns(tuning))) {
        struct build_change *change = candidate->change = arena_allocate(arena, sizeof *change);
        *change = (struct build_change){CHANGE_LINKER, .language = "c", .linker = linker->name};
        VECTOR_FOR_EACH (step, &first->recorded.plan.steps)
            change->language = (*step)->language && strcmp((*step)->language, "c++") == 0
                                   ? "c++"
                                   : change->language;
        VECTOR_FOR_EACH (target, targets)
            VECTOR_PUSH(&candidate->steps, VECTOR_PUSH(&change->targets, *target)->link);
        candidate->status = FIX_CHOSEN;
        candidate->subject = say(arena, "Link with %s where it is installed", linker->name);
        candidate->reason = say(arena, "%zu link%s %s", targets->count,
                                targets->count == 1 ? " uses" : "s use", quote(arena, flag));
        trial_accept(&trial);
    }
    trial_end(&trial);
    return candidate->status != FIX_REJECTED;
}

void search_linkers(struct tuning *tuning) {
    target_list targets = {0};
    double links_ns = 0;
    VECTOR_FOR_EACH (target, &tuning_first(tuning)->files.targets) {
        if (may_change((*target)->link))
            links_ns += VECTOR_PUSH(&targets, *target)->link->cpu_ns;
    }
    for (size_t i = 0; targets.count && i < COUNT_OF(linkers) &&
                       !try_linker(tuning, &targets, &linkers[i], links_ns);)
        i++;
    free(targets.items);
}
