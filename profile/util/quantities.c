#include "profile/util/quantities.h"

#include <inttypes.h>
#include <stdio.h>

static struct quantity with_unit(double value, const char *unit) {
    struct quantity result;
    snprintf(result.text, sizeof result.text, "%.*f%s", value < 9.95 ? 1 : 0, value, unit);
    return result;
}

struct quantity quantity_time(uint64_t ns) {
    double seconds = (double)ns / 1e9;
    struct quantity result = {"0"};
    if (seconds >= 2 * 3600)
        return with_unit(seconds / 3600, " h");
    if (seconds >= 300)
        return with_unit(seconds / 60, " min");
    if (seconds >= 0.9995)
        snprintf(result.text, sizeof result.text, "%.*f s", seconds < 9.995 ? 2 : seconds < 99.95,
                 seconds);
    else if (ns >= 99500)
        return with_unit(seconds * 1e3, " ms");
    else if (ns > 0)
        return with_unit(seconds * 1e6, " us");
    return result;
}

struct quantity quantity_bytes(uint64_t bytes) {
    double megabytes = (double)bytes / (1 << 20);
    return megabytes >= 1000 ? with_unit(megabytes / 1024, " GB") : with_unit(megabytes, " MB");
}

struct quantity quantity_count(uint64_t count) {
    char digits[24];
    int size = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct quantity result = {""};
    char *end = result.text;
    for (int i = 0; i < size; i++) {
        if (i > 0 && (size - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    return result;
}

struct quantity quantity_share(uint64_t part, uint64_t whole) {
    return with_unit(whole ? 100.0 * (double)part / (double)whole : 0, "%");
}
