/* What a finding says. It states only what the recording shows. */
#ifndef CCPROF_ANALYSE_FINDING_WORDS_H
#define CCPROF_ANALYSE_FINDING_WORDS_H

#include "profile/analyse/findings.h"

static inline bool reaches(uint64_t part, uint64_t whole, unsigned percent) {
    return part > 0 && (double)part * 100 >= (double)whole * percent;
}

/* A set's finding may become one on the member that stands out in it. */
void finding_words_on_name(struct build *build, struct finding *finding, const struct names *names);
void finding_words_on_schedule(struct build *build, struct finding *finding,
                               const struct schedule *schedule);
void finding_words_on_tool(struct build *build, struct finding *finding);

#endif
