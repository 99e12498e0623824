#include "profile/report/baseline_json.h"

#include <ctype.h>
#include <inttypes.h>

/* A name, an origin, a time in microseconds, and the measures. */
#define PART_NUMBERS (3 + MEASURE_KIND_COUNT)

/* Takes the reference. */
static void write_item(FILE *file, json_t *item, size_t index) {
    fputs(index ? ",\n" : "\n", file);
    json_dumpf(must(item), file, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(item);
}

/* A large build has millions of parts, which as JSON values would not fit in memory. */
static json_t *pack_parts(const struct baseline_unit *unit) {
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *file = must(open_memstream(&text, &size));
    VECTOR_FOR_EACH (part, &unit->parts) {
        fprintf(file, "%" PRIu32 " %" PRIu32 " %" PRIu64, part->name->index,
                part->origin ? part->origin->index + 1 : 0, (uint64_t)(part->cpu_ns / 1000 + 0.5));
        size_t count = MEASURE_KIND_COUNT;
        while (count > 0 && part->measures[count - 1] == 0)
            count--;
        for (size_t i = 0; i < count; i++)
            fprintf(file, " %" PRIu32, part->measures[i]);
        fputc(';', file);
    }
    fclose(file);
    return json_stringn_nocheck(must(text), size);
}

void baseline_json_write(FILE *file, const struct baseline *baseline) {
    json_t *cached = must(json_array());
    VECTOR_FOR_EACH (source, &baseline->cached.values)
        json_array_append_new(cached, json_string(map_key(&baseline->cached, *source)));
    json_t *head = must(json_pack("{ss? sI so}", "flaw", baseline->refusal, "wall_ns",
                                  (json_int_t)baseline->wall_ns, "cached", cached));
    fputc('{', file);
    json_dumpf(head, file, JSON_EMBED);
    json_decref(head);
    fputs(", \"names\": [", file);
    VECTOR_FOR_EACH (item, &baseline->names.values) {
        const struct part_name *name = *item;
        write_item(file, json_pack("[issb]", name->kind, name->text, name->label, name->is_library),
                   name->index);
    }
    fputs("], \"units\": [", file);
    for (size_t i = 0; i < baseline->units.count; i++) {
        const struct baseline_unit *unit = baseline->units.items[i];
        write_item(
            file,
            json_pack("{ss ss ss ss ss ss sI sI so}", "name", unit->name, "title", unit->title,
                      "kind", unit->kind, "variant", unit->variant, "compiler", unit->compiler,
                      "flags", unit->flags, "cpu_ns", (json_int_t)unit->cpu_ns, "peak_rss_bytes",
                      (json_int_t)(unit->peak_rss_bytes & INT64_MAX), "parts", pack_parts(unit)),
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
    return name->index == index;
}

static bool read_parts(struct baseline *baseline, struct baseline_unit *unit, const char *at) {
    void **names = baseline->names.values.items;
    size_t name_count = baseline->names.values.count;
    while (*at) {
        uint64_t numbers[PART_NUMBERS] = {0};
        size_t count = 0;
        for (; isdigit((unsigned char)*at); at += *at == ' ') {
            uint64_t number = strtoull(at, (char **)&at, 10);
            if (count < PART_NUMBERS)
                numbers[count++] = number;
        }
        if (*at++ != ';' || count < 3 || numbers[0] >= name_count || numbers[1] > name_count ||
            numbers[2] >= LONGEST_NS / 1000)
            return false;
        struct part part = {names[numbers[0]],
                            numbers[1] ? names[numbers[1] - 1] : NULL,
                            (double)numbers[2] * 1000,
                            {0}};
        for (size_t i = 0; i < MEASURE_KIND_COUNT; i++)
            part.measures[i] = (uint32_t)numbers[3 + i];
        VECTOR_PUSH(&unit->parts, part);
    }
    return unit->parts.count > 0;
}

static bool is_amount(double value) {
    return value >= 0 && value < (double)LONGEST_NS;
}

static bool read_unit(struct baseline *baseline, json_t *saved) {
    struct baseline_unit *unit = baseline_add_unit(baseline);
    const char *parts;
    double peak;
    if (json_unpack(saved, "{ss ss ss ss ss ss sF sF ss}", "name", &unit->name, "title",
                    &unit->title, "kind", &unit->kind, "variant", &unit->variant, "compiler",
                    &unit->compiler, "flags", &unit->flags, "cpu_ns", &unit->cpu_ns,
                    "peak_rss_bytes", &peak, "parts", &parts) < 0 ||
        !is_amount(unit->cpu_ns) || !is_amount(peak))
        return false;
    const char **texts[] = {&unit->name,    &unit->title,    &unit->kind,
                            &unit->variant, &unit->compiler, &unit->flags};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = baseline_text(baseline, *texts[i]);
    unit->peak_rss_bytes = (uint64_t)peak;
    return read_parts(baseline, unit, parts);
}

char *baseline_json_read(const json_t *saved, struct baseline *baseline) {
    const json_t *names = json_object_get(saved, "names");
    const json_t *units = json_object_get(saved, "units");
    if (!json_is_array(names) || !json_is_array(units))
        return xstrdup("`" BASELINE_KEY "` lacks its names or its units");
    size_t index;
    json_t *item;
    json_array_foreach (names, index, item) {
        if (!read_name(baseline, item))
            return text_format("name %zu of `" BASELINE_KEY "` is damaged", index + 1);
    }
    json_array_foreach (units, index, item) {
        if (!read_unit(baseline, item))
            return text_format("unit %zu of `" BASELINE_KEY "` is damaged", index + 1);
    }
    json_array_foreach (json_object_get(saved, "cached"), index, item) {
        if (json_is_string(item))
            map_get(&baseline->cached, json_string_value(item));
    }
    const char *refusal = json_string_value(json_object_get(saved, "flaw"));
    double wall_ns = json_number_value(json_object_get(saved, "wall_ns"));
    baseline->refusal = refusal ? arena_copy(&baseline->arena, refusal) : NULL;
    baseline->wall_ns = is_amount(wall_ns) ? (uint64_t)wall_ns : 0;
    return NULL;
}
