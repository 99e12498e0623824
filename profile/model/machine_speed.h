/* How fast a machine was during a build, by a fixed piece of work; see
 * profile/record/speed_probe.h. */
#ifndef CCPROF_MODEL_MACHINE_SPEED_H
#define CCPROF_MODEL_MACHINE_SPEED_H

#include <stdint.h>

struct machine_speed {
    double ns; /* The work's mean time. It means nothing without samples. */
    uint32_t samples;
    uint32_t work;      /* Speeds can be compared only if this is the same. */
    uint32_t processor; /* Its kind; 0 if there were several. */
};

/* Takes in the samples of another run. */
static inline void machine_speed_add(struct machine_speed *speed, struct machine_speed other) {
    if (!speed->samples) {
        *speed = other;
    } else if (other.samples && other.work == speed->work) {
        double all = (double)speed->samples + other.samples;
        speed->ns += (other.ns - speed->ns) * other.samples / all;
        speed->samples = all < UINT32_MAX ? (uint32_t)all : UINT32_MAX;
        speed->processor *= speed->processor == other.processor;
    }
}

#endif
