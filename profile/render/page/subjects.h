/* The names that the page links to. Each stands once, and all else has its number, so that a link
 * never depends on how a name is spelt. */
#ifndef CCPROF_RENDER_PAGE_SUBJECTS_H
#define CCPROF_RENDER_PAGE_SUBJECTS_H

#include "profile/query/report.h"

struct page_subjects {
    json_t *list; /* Of what names.js calls SubjectData. */
    size_t bytes; /* About what that takes. */
    name_figures numbers;
    struct map only_functions; /* By their sets. */
};

void page_subjects_init(struct page_subjects *self, const struct names *names);
void page_subjects_free(struct page_subjects *self);

/* Whose view stands for the name: a set of one function is that function. NULL if it has no view.
 */
const struct name *page_subjects_stand_in(const struct page_subjects *self,
                                          const struct name *name);

/* Adds the name if need be. Numbers count from 1; NULL, and a name that has no view, get 0. */
json_int_t page_subjects_number(struct page_subjects *self, const struct name *name);
/* The same, but 0 for one that has not been added. */
json_int_t page_subjects_known(const struct page_subjects *self, const struct name *name);

/* What a row of a section is about, or NULL. The page finds the rest by their kinds and paths. */
const struct name *page_subjects_of_row(struct report *report, const struct section *section,
                                        const struct row *row);

#endif
