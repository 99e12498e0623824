/* The data behind the page's flame graphs. */
#ifndef CCPROF_RENDER_PAGE_FLAMES_H
#define CCPROF_RENDER_PAGE_FLAMES_H

#include "profile/render/export/stacks.h"
#include "profile/render/page/subjects.h"

struct flames {
    struct stacks scopes;
    /* Each outermost scope of instantiation has a top here, with the sets of its listed runs. */
    struct path_tree templates;
    struct map tops;
};

/* The page's name for each category's kind of bar. */
extern const char *const flames_kinds[CATEGORY_COUNT];

void flames_init(struct flames *flames);
void flames_free(struct flames *flames);
void flames_add_unit(struct flames *flames, const struct build_unit *summary,
                     const struct unit *unit);

/* An object, which the caller owns, of lists of what flame.js calls FlameData. */
json_t *flames_make(struct flames *flames, const struct report *report,
                    struct page_subjects *subjects);

#endif
