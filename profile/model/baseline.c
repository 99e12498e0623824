#include "profile/model/baseline.h"

/* So that units can share facts that are alike but for their sources. */
#define FIRST_FILE UINT32_MAX

void baseline_init(struct baseline *baseline) {
    *baseline = (struct baseline){
        .builds = 1, .folder = "", .names = MAP_OF(struct part_name), .files = MAP_OF(uint32_t)};
}

void baseline_free(struct baseline *baseline) {
    VECTOR_FOR_EACH (unit, &baseline->units) {
        free((*unit)->parts.items);
        free((*unit)->places.items);
    }
    free(baseline->units.items);
    map_free(&baseline->cached);
    map_free(&baseline->names);
    map_free(&baseline->files);
    map_free(&baseline->texts);
    map_free(&baseline->facts);
    arena_free(&baseline->arena);
}

struct baseline_unit *baseline_add_unit(struct baseline *baseline) {
    struct baseline_unit *unit = arena_allocate(&baseline->arena, sizeof *unit);
    *unit = (struct baseline_unit){.needs = "", .precompiled = "", .builds = 1};
    VECTOR_PUSH(&baseline->units, unit);
    return unit;
}

struct part_name *baseline_name(struct baseline *baseline, enum part_kind kind, const char *text) {
    AUTO_FREE char *key = concat((char[]){(char)('a' + kind), '\0'}, text, NULL);
    struct part_name *name = map_get(&baseline->names, key);
    if (!name->text)
        *name = (struct part_name){.index = (uint32_t)baseline->names.values.count - 1,
                                   .kind = kind,
                                   .text = map_key(&baseline->names, name) + 1,
                                   .label = ""};
    return name;
}

struct part baseline_part(struct baseline *baseline, struct part_facts facts, double cpu_ns) {
    /* With no value, a key lies where that would. */
    return (struct part){map_get_bytes(&baseline->facts, &facts, sizeof facts), (float)cpu_ns};
}

void baseline_add_part(struct baseline *baseline, struct baseline_unit *unit,
                       struct part_facts facts, double cpu_ns) {
    unit->first_file = unit->first_file ? unit->first_file : facts.site.file;
    facts.site.file =
        facts.site.file && facts.site.file == unit->first_file ? FIRST_FILE : facts.site.file;
    VECTOR_PUSH(&unit->parts, baseline_part(baseline, facts, cpu_ns));
}

struct site part_site(const struct baseline_unit *unit, const struct part *part) {
    struct site site = part->facts->site;
    return (struct site){site.file == FIRST_FILE ? unit->first_file : site.file, site.line};
}

const char *baseline_text(struct baseline *baseline, const char *text) {
    return map_key(&baseline->texts, map_get(&baseline->texts, text));
}

struct site baseline_site(struct baseline *baseline, const char *file, uint32_t line) {
    uint32_t *number = map_get(&baseline->files, file);
    *number = *number ? *number : (uint32_t)baseline->files.values.count;
    return (struct site){*number, line};
}

const char *baseline_file(const struct baseline *baseline, struct site site) {
    return site.file ? map_key(&baseline->files, baseline->files.values.items[site.file - 1])
                     : NULL;
}

double baseline_cpu_ns(const struct baseline *baseline) {
    double cpu_ns = 0;
    VECTOR_FOR_EACH (unit, &baseline->units)
        cpu_ns += (*unit)->cpu_ns;
    return cpu_ns;
}
