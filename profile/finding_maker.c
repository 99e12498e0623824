#include "profile/finding_maker.h"

#include "profile/shorten.h"

#define LONGEST_NAME 100
#define LONGEST_PATH 50

const char *say(struct maker *maker, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    return arena_copy(&maker->build->arena, text);
}

const char *quote(struct maker *maker, const char *name) {
    AUTO_FREE char *fitted = shorten_to_fit(name, name[0] == '/' ? LONGEST_PATH : LONGEST_NAME);
    for (char *at = fitted; (at = strchr(at, FINDING_QUOTE));)
        *at = '\'';
    return say(maker, "%c%s%c", FINDING_QUOTE, fitted, FINDING_QUOTE);
}

bool reaches(uint64_t part, uint64_t whole, unsigned percent) {
    return part > 0 && (double)part * 100 >= (double)whole * percent;
}

bool matters(const struct maker *maker, uint64_t ns, unsigned percent) {
    return ns >= SHORTEST_FINDING_NS && reaches(ns, maker->unit_ns, percent);
}

const char *cost(struct maker *maker, uint64_t ns) {
    return say(maker, "%s (%s)", quantity_time(ns).text, quantity_share(ns, maker->unit_ns).text);
}

const char *in_units(struct maker *maker, uint64_t count, const struct build_unit *one) {
    return count == 1 && one
               ? say(maker, "in %s", quote(maker, one->title))
               : say(maker, "in %s unit%s", quantity_count(count).text, plural(count));
}

struct finding *add_finding(struct maker *maker, const char *kind, const char *name, uint64_t ns) {
    struct finding *finding = arena_allocate(&maker->build->arena, sizeof *finding);
    *finding = (struct finding){{.name = name, .total_ns = ns}, kind, .whole_ns = maker->unit_ns};
    VECTOR_PUSH(maker->rows, &finding->row);
    return finding;
}
