#include "profile/model/baseline.h"

/* So that units can share facts that are alike but for their sources. */
#define FIRST_FILE UINT32_MAX

void baseline_init(struct baseline *baseline) {
    *baseline = (struct baseline){.builds = 1,
                                  .folder = "",
                                  .names = MAP_OF(struct part_name),
                                  .files = MAP_OF(uint32_t),
                                  .digests = MAP_OF(uint32_t)};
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
    map_free(&baseline->digests);
    map_free(&baseline->contents);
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

/* The caller frees it. */
static char *name_key(enum part_kind kind, const char *text) {
    return concat((char[]){(char)('a' + kind), '\0'}, text, NULL);
}

struct part_name *baseline_find_name(const struct baseline *baseline, enum part_kind kind,
                                     const char *text) {
    AUTO_FREE char *key = name_key(kind, text);
    return map_find(&baseline->names, key);
}

struct part_name *baseline_name(struct baseline *baseline, enum part_kind kind, const char *text) {
    AUTO_FREE char *key = name_key(kind, text);
    struct part_name *name = map_get(&baseline->names, key);
    if (!name->text)
        *name = (struct part_name){.index = (uint32_t)baseline->names.values.count - 1,
                                   .kind = kind,
                                   .text = map_key(&baseline->names, name) + 1,
                                   .label = "",
                                   .macro = ""};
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

const char *part_shown(const struct part *part) {
    const struct part_name *name = part->facts->name;
    bool has_label = name->kind == PART_HEADER || name->kind == PART_ITEM ||
                     (name->kind == PART_FUNCTION && part->facts->measures[MEASURE_COUNT] == 1 &&
                      !strchr(name->text, '$'));
    return has_label && name->label[0] ? name->label : name->text;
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

struct site *baseline_allocate_need_sites(struct baseline *baseline, struct baseline_unit *unit) {
    size_t count = 1;
    FOR_EACH_LINE (name, unit->needs)
        count++;
    struct site *sites = arena_allocate(&baseline->arena, count * sizeof *sites);
    unit->need_sites = sites;
    return sites;
}

/* The rest of a path may differ by checkout. The caller frees it. */
static char *content_key(const char *file, uint32_t digest) {
    return text_format("%x %s", digest, path_last(file));
}

void baseline_add_digest(struct baseline *baseline, const char *file, uint32_t digest) {
    AUTO_FREE char *key = content_key(file, digest);
    *(uint32_t *)map_get(&baseline->digests, file) = digest;
    map_get(&baseline->contents, key);
}

bool baseline_shares_file(const struct baseline *baseline, const struct baseline *other,
                          const char *file) {
    const uint32_t *digest = file ? map_find(&baseline->digests, file) : NULL;
    AUTO_FREE char *key = digest ? content_key(file, *digest) : NULL;
    return key && map_find(&other->contents, key);
}

uint64_t baseline_work(const struct baseline_unit *unit) {
    uint64_t work = 0;
    VECTOR_FOR_EACH (part, &unit->parts)
        work += part->facts->name->kind < PART_PROCESS ? part->facts->measures[MEASURE_WORK] : 0;
    return work;
}

/* A package's name may have dashes. */
char *baseline_package_key(const char *name) {
    char *key = xstrndup(name, strcspn(name, " \n"));
    for (char *at = key; (at = strchr(at, '-'));)
        *at = '_';
    return key;
}

double baseline_cpu_ns(const struct baseline *baseline) {
    double cpu_ns = 0;
    VECTOR_FOR_EACH (unit, &baseline->units)
        cpu_ns += (*unit)->cpu_ns;
    return cpu_ns;
}
