/* `diff --section`: every row of one section of two builds, side by side. */
#ifndef CCPROF_COMPARE_ROW_CHANGES_H
#define CCPROF_COMPARE_ROW_CHANGES_H

#include "profile/compare/comparison.h"
#include "profile/query/report.h"

#define ROW_CHANGE_SECTIONS "passes", "phases", "functions", "probes", "samples"

/* Set the section, and zero the rest. */
struct row_changes {
    const struct section *section;
    struct map rows;
    unsigned builds[2];
};

/* Adds one more build of that side. Returns whether it has any row. */
bool row_changes_add(struct row_changes *changes, enum side side, struct report *report);

/* Gives the verdict `section`, and the rows under that section's key. It frees the changes. */
void row_changes_judge(struct row_changes *changes, const struct comparison *comparison,
                       json_t *verdict);

/* The sentence that goes above the table. */
const char *row_changes_legend(struct arena *arena, const json_t *verdict);

#define ROW_CHANGE_FIGURES 7
extern const char *const row_change_headings[];
void row_changes_figures(const json_t *row, struct quantity figures[ROW_CHANGE_FIGURES]);

#endif
