#include "profile/analyse/finding_maker.h"

bool reaches(uint64_t part, uint64_t whole, unsigned percent) {
    return part > 0 && (double)part * 100 >= (double)whole * percent;
}

bool matters(const struct maker *maker, uint64_t ns, unsigned percent) {
    return ns >= SHORTEST_FINDING_NS && reaches(ns, maker->unit_ns, percent);
}

const char *cost(struct maker *maker, uint64_t ns) {
    return say(maker->arena, "%s (%s)", quantity_time(ns).text,
               quantity_share(ns, maker->unit_ns).text);
}

const char *in_units(struct maker *maker, uint64_t count, const struct build_unit *one) {
    return count == 1 && one
               ? say(maker->arena, "in %s", quote(maker->arena, one->title))
               : say(maker->arena, "in %s unit%s", quantity_count(count).text, plural(count));
}

struct finding *add_finding(struct maker *maker, const char *kind, const char *name, uint64_t ns) {
    struct finding *finding = arena_allocate(&maker->build->arena, sizeof *finding);
    *finding = (struct finding){{.name = name, .total_ns = ns}, kind, .whole_ns = maker->unit_ns};
    VECTOR_PUSH(maker->rows, &finding->row);
    return finding;
}
