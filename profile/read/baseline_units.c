#include "profile/read/baseline_units.h"

#include "profile/read/raisers_json.h"
#include "profile/read/saved_secrets.h"
#include "profile/util/json_values.h"
#include "profile/util/packed_text.h"
#include "profile/util/pipeline.h"

#include <ctype.h>
#include <math.h>
#include <stdatomic.h>

/* A name, an origin, a time in microseconds, the measures, a file and a line. */
#define LEAST_NUMBERS 3
#define SITE_NUMBERS (LEAST_NUMBERS + MEASURE_KIND_COUNT)
#define PART_NUMBERS (SITE_NUMBERS + 2)
/* With more parts than this, about 20 MB of text, the units are packed. */
#define MOST_PLAIN_PARTS 1000000
#define PARTS_IN_BLOCK 100000
#define MOST_BLOCK_BYTES ((size_t)256 << 20)
#define MOST_UNPACKED_BYTES ((size_t)4 << 30)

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

static uint64_t microseconds_of(const struct part *part) {
    return (uint64_t)((double)part->cpu_ns / 1000 + 0.5);
}

static json_t *pack_times(const struct baseline_unit *unit) {
    AUTO_FREE char *text = xmalloc(unit->parts.count * sizeof "18446744073709551615");
    char *end = text;
    VECTOR_FOR_EACH (part, &unit->parts)
        end = put_number(end, microseconds_of(part));
    return json_stringn_nocheck(text, (size_t)(end - text));
}

/* A large build has millions of parts, which as JSON values would not fit in memory. */
static json_t *pack_parts(const struct baseline_unit *unit, bool has_times) {
    AUTO_FREE char *text = xmalloc(unit->parts.count * (PART_NUMBERS + 1) * sizeof "4294967295");
    char *end = text;
    VECTOR_FOR_EACH (part, &unit->parts) {
        const struct part_facts *facts = part->facts;
        end = put_number(end, facts->name->index);
        end = put_number(end, facts->origin ? facts->origin->index + 1 : 0);
        end = put_number(end, has_times ? microseconds_of(part) : 0);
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

/* Without their times, most of a unit's parts read as another unit's do, and so compress well. */
static json_t *pack_unit(const struct baseline_unit *unit, bool has_times_apart) {
    json_t *assembler_share = unit->assembler_ns > 0
                                  ? json_real(round(unit->assembler_ns / unit->cpu_ns * 1e4) / 1e4)
                                  : NULL;
    return json_pack("{ss ss ss ss ss ss ss ss sI sI so so* so so* so* so*}", "name", unit->name,
                     "title", unit->title, "kind", unit->kind, "variant", unit->variant, "compiler",
                     unit->compiler, "flags", unit->flags, "needs", unit->needs, "precompiled",
                     unit->precompiled, "cpu_ns", (json_int_t)unit->cpu_ns, "peak_rss_bytes",
                     (json_int_t)(unit->peak_rss_bytes & INT64_MAX), "parts",
                     pack_parts(unit, !has_times_apart), "times",
                     has_times_apart ? pack_times(unit) : NULL, "places", pack_places(unit),
                     "need_sites", pack_need_sites(unit), "assembler_share", assembler_share,
                     "memory", raisers_json_pack(&unit->raisers));
}

struct packing {
    FILE *file;
    const struct baseline *baseline;
    VECTOR(size_t) block_ends; /* Among the units. */
};

static void pack_block(void *context, size_t index, void *item) {
    const struct packing *packing = context;
    size_t first = index ? packing->block_ends.items[index - 1] : 0;
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *file = must(open_memstream(&text, &size));
    fputc('[', file);
    for (size_t i = first; i < packing->block_ends.items[index]; i++)
        json_write_item(file, pack_unit(packing->baseline->units.items[i], true), i - first);
    fputc(']', file);
    if (fclose(file) != 0)
        memory_exhausted();
    *(char **)item = packed_text_make(text, size);
}

static void write_block(void *context, size_t index, void *item) {
    AUTO_FREE char *packed = *(char **)item;
    fprintf(((struct packing *)context)->file, "%s\n\"%s\"", index ? "," : "", packed);
}

void baseline_units_write(FILE *file, const struct baseline *baseline) {
    struct packing packing = {file, baseline, {0}};
    size_t parts = 0;
    for (size_t i = 0; i < baseline->units.count; i++) {
        parts += baseline->units.items[i]->parts.count;
        if (parts / PARTS_IN_BLOCK > packing.block_ends.count || i + 1 == baseline->units.count)
            VECTOR_PUSH(&packing.block_ends, i + 1);
    }
    bool is_packed = parts > MOST_PLAIN_PARTS;
    fprintf(file, "\"%s\": [", is_packed ? PACKED_UNITS_KEY : UNITS_KEY);
    if (is_packed)
        pipeline_run(&(struct pipeline){.count = packing.block_ends.count,
                                        .item_size = sizeof(char *),
                                        .read = pack_block,
                                        .fold = write_block,
                                        .context = &packing});
    for (size_t i = 0; !is_packed && i < baseline->units.count; i++)
        json_write_item(file, pack_unit(baseline->units.items[i], false), i);
    fputc(']', file);
    free(packing.block_ends.items);
}

/* strtoull would take most of the time of reading. */
static uint64_t take_number(const char **at) {
    uint64_t number = 0;
    for (; isdigit((unsigned char)**at); ++*at)
        number = number < UINT64_MAX / 10 ? number * 10 + (uint64_t)(**at - '0') : UINT64_MAX;
    *at += **at == ' ';
    return number;
}

/* `times` is NULL if the parts have their own. */
static bool read_parts(struct baseline *baseline, struct baseline_unit *unit, const char *at,
                       const char *times) {
    void **names = baseline->names.values.items;
    size_t name_count = baseline->names.values.count;
    size_t part_count = 0;
    for (const char *end = at; (end = strchr(end, ';')); end++)
        part_count++;
    VECTOR_RESERVE(&unit->parts, part_count);
    while (*at) {
        uint64_t numbers[PART_NUMBERS] = {0};
        size_t count = 0;
        while (isdigit((unsigned char)*at)) {
            uint64_t number = take_number(&at);
            if (count < PART_NUMBERS)
                numbers[count++] = number;
        }
        if (times)
            numbers[2] = isdigit((unsigned char)*times) ? take_number(&times) : UINT64_MAX;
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

static bool read_place(struct baseline *baseline, struct baseline_unit *unit, json_t *saved) {
    const char *name;
    int is_macro;
    double file;
    double line;
    double part;
    double microseconds;
    if (json_unpack(saved, "[sbFFFF]", &name, &is_macro, &file, &line, &part, &microseconds) < 0 ||
        file < 1 || file > (double)baseline->files.values.count || line < 0 || line > UINT32_MAX ||
        part < 0 || part >= (double)baseline->names.values.count ||
        !baseline_is_amount(microseconds * 1000))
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
        !baseline_is_amount(unit->cpu_ns) || !baseline_is_amount(peak))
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
    return (!sites || read_need_sites(baseline, unit, sites)) &&
           read_parts(baseline, unit, parts, json_string_value(json_object_get(saved, "times")));
}

static bool add_unit(void *baseline, const char *key, struct json_slice text) {
    (void)key;
    json_t *saved = saved_secrets_hide("", json_slice_parse(text));
    bool is_sound = read_unit(baseline, saved);
    json_decref(saved);
    return is_sound;
}

struct unpacking {
    struct baseline *baseline;
    VECTOR(struct json_slice) blocks;
    size_t bytes;
    atomic_bool has_failed;
};

struct block {
    json_t *units; /* NULL if it is damaged. */
    size_t bytes;
};

static bool list_block(void *context, const char *key, struct json_slice text) {
    (void)key;
    VECTOR_PUSH(&((struct unpacking *)context)->blocks, text);
    return true;
}

static void unpack_block(void *context, size_t index, void *item) {
    struct unpacking *unpacking = context;
    struct block *block = item;
    json_t *packed =
        unpacking->has_failed ? NULL : json_slice_parse(unpacking->blocks.items[index]);
    AUTO_FREE char *text =
        json_is_string(packed)
            ? packed_text_open(json_string_value(packed), MOST_BLOCK_BYTES, &block->bytes)
            : NULL;
    json_decref(packed);
    block->units =
        text ? saved_secrets_hide("", json_slice_parse((struct json_slice){text, block->bytes}))
             : NULL;
}

static void add_block(void *context, size_t index, void *item) {
    struct unpacking *unpacking = context;
    struct block *block = item;
    unpacking->bytes += block->units ? block->bytes : 0;
    if (!unpacking->has_failed &&
        (!json_is_array(block->units) || unpacking->bytes > MOST_UNPACKED_BYTES))
        unpacking->has_failed = !read_unit(unpacking->baseline, NULL);
    for (index = 0; !unpacking->has_failed && index < json_array_size(block->units); index++)
        unpacking->has_failed =
            !read_unit(unpacking->baseline, json_array_get(block->units, index));
    json_decref(block->units);
}

bool baseline_units_read(struct json_slice list, bool is_packed, struct baseline *baseline) {
    if (!is_packed)
        return json_slice_each(list, add_unit, baseline);
    struct unpacking unpacking = {.baseline = baseline};
    json_slice_each(list, list_block, &unpacking);
    pipeline_run(&(struct pipeline){.count = unpacking.blocks.count,
                                    .item_size = sizeof(struct block),
                                    .read = unpack_block,
                                    .fold = add_block,
                                    .context = &unpacking});
    free(unpacking.blocks.items);
    return !unpacking.has_failed;
}
