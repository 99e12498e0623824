/* Proposes changes to the C and C++ sources of a project. It proves nothing. */
#ifndef CCPROF_REWRITE_REWRITE_H
#define CCPROF_REWRITE_REWRITE_H

#include "profile/replay/project.h"

#include "profile/util/text_edits.h"

/* A change that is worth one commit. */
struct rewrite {
    const char *kind;    /* "include", "forward", "outline" or "extern". */
    const char *name;    /* For a row of a table: `<regex> in src/log.h`, without the backquotes. */
    const char *subject; /* Of its commit. */
    const char
        *remarks;    /* Sentences for the body of that, or NULL. Names stand between backquotes. */
    edit_list edits; /* With all that the files which leaned on the old text need. */
    VECTOR(struct rewrite *) needs; /* Earlier ones, without which it would not compile or save. */
    double saving_ns;               /* Of a clean build, once all earlier ones are applied. */
    double edit_saving_ns;          /* Of the average edit, likewise. */
    bool narrows_installed_header;  /* Code outside the project may lean on what it removes. */
    const char *refusal; /* Why it must not be tried, although it would save much; or NULL. */
};

typedef VECTOR(struct rewrite *) rewrite_list;

struct rewrite_request {
    struct runner *runner; /* All CPU time is charged to it. */
    double budget_ns;
    struct project *project;
    struct recorded *const *recordings; /* Configurations of the project; the first is its own. */
    size_t recording_count;
    struct view *view; /* Has the files, unchanged. It is only read. */
    const char *only;  /* One kind, or NULL. */
    bool is_for_edits; /* The goal is the average edit, and not the clean build. */
    struct view *const
        *views; /* One for each recording, with its build folder. The first is `view`. */
};

/* Adds rewrites that can all be applied together, in the order in which to apply them. They last
 * until the program ends. Returns NULL, or in a sentence what was not looked at and why. */
const char *rewrite_propose(const struct rewrite_request *request, rewrite_list *rewrites);

#endif
