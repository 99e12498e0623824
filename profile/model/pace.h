/* How fast a machine was during a build, by a fixed piece of work; see cli/pace.h. */
#ifndef CCPROF_MODEL_PACE_H
#define CCPROF_MODEL_PACE_H

#include <stdint.h>

struct pace {
    double ns; /* The work's mean time. It means nothing without samples. */
    uint32_t samples;
    uint32_t work;      /* Paces can be compared only if this is the same. */
    uint32_t processor; /* Its kind; 0 if there were several. */
};

/* Takes in the samples of another run. */
static inline void pace_add(struct pace *pace, struct pace other) {
    if (!pace->samples) {
        *pace = other;
    } else if (other.samples && other.work == pace->work) {
        double all = (double)pace->samples + other.samples;
        pace->ns += (other.ns - pace->ns) * other.samples / all;
        pace->samples = all < UINT32_MAX ? (uint32_t)all : UINT32_MAX;
        pace->processor *= pace->processor == other.processor;
    }
}

#endif
