#include "profile/read/baseline_json.h"

#include "profile/read/raisers_json.h"
#include "profile/read/saved_secrets.h"
#include "profile/util/json_values.h"
#include <ctype.h>
#include <math.h>

/* A name, an origin, a time in microseconds, the measures, a file and a line. */
#define LEAST_NUMBERS 3
#define SITE_NUMBERS (LEAST_NUMBERS + MEASURE_KIND_COUNT)
#define PART_NUMBERS (SITE_NUMBERS + 2)
/* A name's kind, text, label and whether it is a library's come first. */
#define MACRO_OF_NAME 4

/* Takes the reference. */
static void write_item(FILE *file, json_t *item, size_t index) {
    fputs(index ? ",\n" : "\n", file);
    json_dumpf(must(item), file, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(item);
}

/* printf would take most of the time of saving a large build. */
static char *put_number(char *end, uint64_t number) {
    char digits[sizeof "18446744073709551615"];
    char *first = digits + sizeof digits;
    *--first = ' ';
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    return mempcpy(end, first, (size_t)(digits + sizeof digits - first));
}

/* A large build has millions of parts, which as JSON values would not fit in memory. */
static json_t *pack_parts(const struct baseline_unit *unit) {
    AUTO_FREE char *text = xmalloc(unit->parts.count * (PART_NUMBERS + 1) * sizeof "4294967295");
    char *end = text;
    VECTOR_FOR_EACH (part, &unit->parts) {
        const struct part_facts *facts = part->facts;
        end = put_number(end, facts->name->index);
        end = put_number(end, facts->origin ? facts->origin->index + 1 : 0);
        end = put_number(end, (uint64_t)((double)part->cpu_ns / 1000 + 0.5));
        size_t count = MEASURE_KIND_COUNT;
        while (!facts->site.file && count > 0 && facts->measures[count - 1] == 0)
            count--;
        for (size_t i = 0; i < count; i++)
            end = put_number(end, facts->measures[i]);
        if (facts->site.file)
            end = put_number(put_number(end, part_site(unit, part).file), facts->site.line);
        end[-1] = ';';
    }
    return json_stringn_nocheck(text, (size_t)(end - text));
}

static json_t *pack_places(const struct baseline_unit *unit) {
    json_t *places = must(json_array());
    VECTOR_FOR_EACH (place, &unit->places)
        json_array_append_new(places,
                              json_pack("[sbIIII]", place->name, place->is_macro,
                                        (json_int_t)place->site.file, (json_int_t)place->site.line,
                                        (json_int_t)place->part->index,
                                        (json_int_t)(place->cpu_ns / 1000 + 0.5)));
    return places;
}

/* NULL if it has none. */
static json_t *pack_need_sites(const struct baseline_unit *unit) {
    const struct site *site = unit->need_sites;
    json_t *sites = site ? must(json_array()) : NULL;
    FOR_EACH_LINE (name, site ? unit->needs : NULL) {
        json_array_append_new(sites,
                              json_pack("[II]", (json_int_t)site->file, (json_int_t)site->line));
        site++;
    }
    return sites;
}

static json_t *pack_digests(const struct map *digests) {
    json_t *rows = must(json_array());
    VECTOR_FOR_EACH (digest, &digests->values)
        json_array_append_new(
            rows, json_pack("[sI]", map_key(digests, *digest), (json_int_t) * (uint32_t *)*digest));
    return rows;
}

static json_t *pack_keys(const struct map *map) {
    json_t *keys = must(json_array());
    VECTOR_FOR_EACH (value, &map->values)
        json_array_append_new(keys, json_string(map_key(map, *value)));
    return keys;
}

/* As the build's cost in pieces of the fixed work, which is the same however its times are scaled.
 */
static json_t *pack_speed(const struct baseline *baseline) {
    const struct machine_speed *speed = &baseline->speed;
    return !speed->samples
               ? NULL
               : json_pack("{sf sI sI sI}", "build_cost", baseline_cpu_ns(baseline) / speed->ns,
                           "samples", (json_int_t)speed->samples, "work", (json_int_t)speed->work,
                           "processor", (json_int_t)speed->processor);
}

void baseline_json_write(FILE *file, const struct baseline *baseline) {
    json_t *head =
        must(json_pack("{ss? ss sI so* so so so}", "flaw", baseline->refusal, "folder",
                       baseline->folder, "wall_ns", (json_int_t)baseline->wall_ns, "pace",
                       pack_speed(baseline), "cached", pack_keys(&baseline->cached), "files",
                       pack_keys(&baseline->files), "digests", pack_digests(&baseline->digests)));
    fputc('{', file);
    json_dumpf(head, file, JSON_EMBED);
    json_decref(head);
    fputs(", \"names\": [", file);
    VECTOR_FOR_EACH (item, &baseline->names.values) {
        const struct part_name *name = *item;
        write_item(file,
                   json_pack("[issbs*]", name->kind, name->text, name->label, name->is_library,
                             name->macro[0] ? name->macro : NULL),
                   name->index);
    }
    fputs("], \"units\": [", file);
    for (size_t i = 0; i < baseline->units.count; i++) {
        const struct baseline_unit *unit = baseline->units.items[i];
        write_item(file,
                   json_pack("{ss ss ss ss ss ss ss ss sI sI so so so* so* so*}", "name",
                             unit->name, "title", unit->title, "kind", unit->kind, "variant",
                             unit->variant, "compiler", unit->compiler, "flags", unit->flags,
                             "needs", unit->needs, "precompiled", unit->precompiled, "cpu_ns",
                             (json_int_t)unit->cpu_ns, "peak_rss_bytes",
                             (json_int_t)(unit->peak_rss_bytes & INT64_MAX), "parts",
                             pack_parts(unit), "places", pack_places(unit), "need_sites",
                             pack_need_sites(unit), "assembler_share",
                             unit->assembler_ns > 0
                                 ? json_real(round(unit->assembler_ns / unit->cpu_ns * 1e4) / 1e4)
                                 : NULL,
                             "memory", raisers_json_pack(&unit->raisers)),
                   i);
    }
    fputs("]}", file);
}

static bool read_name(struct baseline *baseline, json_t *saved) {
    double kind;
    const char *text;
    const char *label;
    int is_library;
    size_t index = baseline->names.values.count;
    if (json_unpack(saved, "[Fssb]", &kind, &text, &label, &is_library) < 0 || kind < 0 ||
        kind >= PART_KIND_COUNT)
        return false;
    struct part_name *name = baseline_name(baseline, (enum part_kind)kind, text);
    name->label = arena_copy(&baseline->arena, label);
    name->is_library = is_library;
    const char *macro = json_string_value(json_array_get(saved, MACRO_OF_NAME));
    name->macro = macro ? baseline_text(baseline, macro) : "";
    return name->index == index;
}

static bool read_parts(struct baseline *baseline, struct baseline_unit *unit, const char *at) {
    void **names = baseline->names.values.items;
    size_t name_count = baseline->names.values.count;
    size_t part_count = 0;
    for (const char *end = at; (end = strchr(end, ';')); end++)
        part_count++;
    VECTOR_RESERVE(&unit->parts, part_count);
    while (*at) {
        uint64_t numbers[PART_NUMBERS] = {0};
        size_t count = 0;
        for (; isdigit((unsigned char)*at); at += *at == ' ') {
            uint64_t number = strtoull(at, (char **)&at, 10);
            if (count < PART_NUMBERS)
                numbers[count++] = number;
        }
        if (*at++ != ';' || count < LEAST_NUMBERS || numbers[0] >= name_count ||
            numbers[1] > name_count || numbers[2] >= LONGEST_NS / 1000 ||
            numbers[SITE_NUMBERS] > baseline->files.values.count)
            return false;
        struct part_facts facts = {
            names[numbers[0]],
            numbers[1] ? names[numbers[1] - 1] : NULL,
            {0},
            {(uint32_t)numbers[SITE_NUMBERS], (uint32_t)numbers[SITE_NUMBERS + 1]}};
        for (size_t i = 0; i < MEASURE_KIND_COUNT; i++)
            facts.measures[i] = (uint32_t)numbers[LEAST_NUMBERS + i];
        baseline_add_part(baseline, unit, facts, (double)numbers[2] * 1000);
    }
    return unit->parts.count > 0;
}

static bool is_amount(double value) {
    return value >= 0 && value < (double)LONGEST_NS;
}

static bool read_place(struct baseline *baseline, struct baseline_unit *unit, json_t *saved) {
    const char *name;
    int is_macro;
    double file;
    double line;
    double part;
    double microseconds;
    if (json_unpack(saved, "[sbFFFF]", &name, &is_macro, &file, &line, &part, &microseconds) < 0 ||
        file < 1 || file > (double)baseline->files.values.count || line < 0 || line > UINT32_MAX ||
        part < 0 || part >= (double)baseline->names.values.count || !is_amount(microseconds * 1000))
        return false;
    VECTOR_PUSH(&unit->places, (struct baseline_place){baseline_text(baseline, name),
                                                       is_macro,
                                                       {(uint32_t)file, (uint32_t)line},
                                                       baseline->names.values.items[(size_t)part],
                                                       microseconds * 1000});
    return true;
}

static bool read_need_sites(struct baseline *baseline, struct baseline_unit *unit, json_t *saved) {
    struct site *sites = baseline_allocate_need_sites(baseline, unit);
    size_t index = 0;
    FOR_EACH_LINE (name, unit->needs) {
        double file;
        double line;
        if (json_unpack(json_array_get(saved, index), "[FF]", &file, &line) < 0 || file < 0 ||
            file > (double)baseline->files.values.count || line < 0 || line > UINT32_MAX)
            return false;
        sites[index++] = (struct site){(uint32_t)file, (uint32_t)line};
    }
    return true;
}

/* 0.1.0 took a bare -W to have a value, and kept rustc's long spelling of -C. The caller frees it.
 */
static char *updated_flags(const char *flags) {
    char *text = xstrdup("");
    FOR_EACH_LINE (line, flags) {
        AUTO_FREE char *flag = xstrndup(line, strcspn(line, "\n"));
        size_t skipped = MATCHES(flag, "-W-*")          ? strlen("-W")
                         : MATCHES(flag, "--codegen=*") ? strlen("--codegen=")
                                                        : 0;
        text = reconcat(text, text,
                        !skipped         ? ""
                        : flag[1] == 'W' ? "-W\n"
                                         : "-C",
                        flag + skipped, "\n", NULL);
    }
    return text;
}

static bool read_unit(struct baseline *baseline, json_t *saved) {
    struct baseline_unit *unit = baseline_add_unit(baseline);
    const char *parts;
    double peak;
    unit->precompiled = NULL;
    if (json_unpack(saved, "{ss ss ss ss ss ss sF sF ss s?s s?s}", "name", &unit->name, "title",
                    &unit->title, "kind", &unit->kind, "variant", &unit->variant, "compiler",
                    &unit->compiler, "flags", &unit->flags, "cpu_ns", &unit->cpu_ns,
                    "peak_rss_bytes", &peak, "parts", &parts, "needs", &unit->needs, "precompiled",
                    &unit->precompiled) < 0 ||
        !is_amount(unit->cpu_ns) || !is_amount(peak))
        return false;
    unit->lacks_details = !unit->precompiled;
    AUTO_FREE char *flags = updated_flags(unit->flags);
    unit->flags = flags;
    const char **texts[] = {&unit->name,     &unit->title, &unit->kind,  &unit->variant,
                            &unit->compiler, &unit->flags, &unit->needs, &unit->precompiled};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = baseline_text(baseline, *texts[i] ? *texts[i] : "");
    unit->peak_rss_bytes = (uint64_t)peak;
    unit->assembler_ns = fmin(fmax(number_at(saved, "assembler_share"), 0), 1) * unit->cpu_ns;
    unit->raisers = raisers_json_read(&baseline->arena, json_object_get(saved, "memory"));
    size_t index;
    json_t *place;
    json_array_foreach (json_object_get(saved, "places"), index, place) {
        if (!read_place(baseline, unit, place))
            return false;
    }
    json_t *sites = json_object_get(saved, "need_sites");
    return (!sites || read_need_sites(baseline, unit, sites)) && read_parts(baseline, unit, parts);
}

static void read_speed(struct baseline *baseline, const json_t *saved) {
    double cost = json_number_value(json_object_get(saved, "build_cost"));
    double ns = cost > 0 ? baseline_cpu_ns(baseline) / cost : 0;
    if (ns >= 1 && is_amount(ns))
        baseline->speed = (struct machine_speed){ns, (uint32_t)count_at(saved, "samples"),
                                                 (uint32_t)count_at(saved, "work"),
                                                 (uint32_t)count_at(saved, "processor")};
}

static bool add_unit(void *baseline, const char *key, struct json_slice text) {
    (void)key;
    json_t *saved = saved_secrets_hide("", json_slice_parse(text));
    bool is_sound = read_unit(baseline, saved);
    json_decref(saved);
    return is_sound;
}

struct members {
    json_t *small;
    struct json_slice units;
};

static bool add_member(void *context, const char *key, struct json_slice value) {
    struct members *members = context;
    if (strcmp(key, "units") == 0)
        members->units = value;
    else
        json_object_set_new(members->small, key, saved_secrets_hide(key, json_slice_parse(value)));
    return true;
}

static char *read_members(const json_t *saved, struct json_slice units, struct baseline *baseline) {
    const json_t *names = json_object_get(saved, "names");
    if (!json_is_array(names) || !units.text || units.text[0] != '[')
        return xstrdup("`" BASELINE_KEY "` lacks its names or its units");
    size_t index;
    json_t *item;
    json_array_foreach (json_object_get(saved, "files"), index, item) {
        if (!json_is_string(item) ||
            baseline_site(baseline, json_string_value(item), 0).file != index + 1)
            return text_format("file %zu of `" BASELINE_KEY "` is damaged", index + 1);
    }
    json_array_foreach (names, index, item) {
        if (!read_name(baseline, item))
            return text_format("name %zu of `" BASELINE_KEY "` is damaged", index + 1);
    }
    if (!json_slice_each(units, add_unit, baseline))
        return text_format("unit %zu of `" BASELINE_KEY "` is damaged", baseline->units.count);
    json_array_foreach (json_object_get(saved, "cached"), index, item) {
        if (json_is_string(item))
            map_get(&baseline->cached, json_string_value(item));
    }
    json_array_foreach (json_object_get(saved, "digests"), index, item) {
        const char *file;
        double digest;
        if (json_unpack(item, "[sF]", &file, &digest) < 0 || digest < 0 ||
            digest > BASELINE_DIGEST_MASK)
            return text_format("digest %zu of `" BASELINE_KEY "` is damaged", index + 1);
        baseline_add_digest(baseline, file, (uint32_t)digest);
    }
    const char *refusal = json_string_value(json_object_get(saved, "flaw"));
    double wall_ns = json_number_value(json_object_get(saved, "wall_ns"));
    baseline->refusal = refusal ? arena_copy(&baseline->arena, refusal) : NULL;
    baseline->folder = baseline_text(baseline, text_at(saved, "folder"));
    read_speed(baseline, json_object_get(saved, "pace"));
    baseline->wall_ns = is_amount(wall_ns) ? (uint64_t)wall_ns : 0;
    return NULL;
}

char *baseline_json_read(struct json_slice saved, struct baseline *baseline) {
    struct members members = {.small = must(json_object())};
    json_slice_each(saved, add_member, &members);
    char *problem = read_members(members.small, members.units, baseline);
    json_decref(members.small);
    return problem;
}
