/* Times and shares, as a verdict holds them. */
#ifndef CCPROF_DIFF_FIGURES_H
#define CCPROF_DIFF_FIGURES_H

#include <jansson.h>
#include <math.h>

static inline double percent_of(double part, double whole) {
    return round(part / fmax(whole, 1) * 10000) / 100 + 0.0;
}

static inline json_int_t rounded_ns(double ns) {
    return (json_int_t)fmax(fmin(ns, 0x1p62), -0x1p62);
}

/* 0 if there is none. */
static inline double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

#endif
