/* Times and shares, as a verdict holds them. */
#ifndef CCPROF_COMPARE_FIGURES_H
#define CCPROF_COMPARE_FIGURES_H

#include <jansson.h>
#include <math.h>

static inline double percent_of(double part, double whole) {
    return round(part / fmax(whole, 1) * 10000) / 100 + 0.0;
}

static inline json_int_t rounded_ns(double ns) {
    return (json_int_t)fmax(fmin(ns, 0x1p62), -0x1p62);
}

#endif
