/* Selects from the cost tables what a comparison needs. Nothing that depends on timing decides
 * which parts there are: a row that a faster machine would lack counts in the one that asked for
 * it. */
#ifndef CCPROF_ATTRIBUTE_BASELINE_BUILDER_H
#define CCPROF_ATTRIBUTE_BASELINE_BUILDER_H

#include "profile/model/baseline.h"
#include "profile/model/costs.h"

struct baseline_builder {
    struct baseline *baseline;
    struct map units;                 /* By the address of their summaries. */
    VECTOR(struct part_name *) names; /* By the index of a cost's name. */
    VECTOR(struct part_state) states; /* By the index of a part's name. */
    struct baseline_unit *drafted;
    VECTOR(struct draft) drafts;
};

void baseline_builder_init(struct baseline_builder *builder, struct baseline *baseline);

/* A visitor of cost tables. */
void baseline_builder_add(void *builder, const struct cost_table *costs);

/* Completes the baseline once all tables are in, and frees the builder. */
void baseline_builder_finish(struct baseline_builder *builder, const struct build *build);

#endif
