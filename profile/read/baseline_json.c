#include "profile/read/baseline_json.h"

#include "profile/read/baseline_units.h"
#include "profile/read/saved_secrets.h"
#include "profile/util/json_values.h"

/* A name's kind, text, label and whether it is a library's come first. */
#define MACRO_OF_NAME 4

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
        json_write_item(file,
                        json_pack("[issbs*]", name->kind, name->text, name->label, name->is_library,
                                  name->macro[0] ? name->macro : NULL),
                        name->index);
    }
    fputs("], ", file);
    baseline_units_write(file, baseline);
    fputc('}', file);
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

static void read_speed(struct baseline *baseline, const json_t *saved) {
    double cost = json_number_value(json_object_get(saved, "build_cost"));
    double ns = cost > 0 ? baseline_cpu_ns(baseline) / cost : 0;
    if (ns >= 1 && baseline_is_amount(ns))
        baseline->speed = (struct machine_speed){ns, (uint32_t)count_at(saved, "samples"),
                                                 (uint32_t)count_at(saved, "work"),
                                                 (uint32_t)count_at(saved, "processor")};
}

struct members {
    json_t *small;
    struct json_slice units;
    bool are_packed;
};

static bool add_member(void *context, const char *key, struct json_slice value) {
    struct members *members = context;
    if (strcmp(key, UNITS_KEY) == 0 || strcmp(key, PACKED_UNITS_KEY) == 0)
        *members = (struct members){members->small, value, strcmp(key, PACKED_UNITS_KEY) == 0};
    else
        json_object_set_new(members->small, key, saved_secrets_hide(key, json_slice_parse(value)));
    return true;
}

static char *read_members(const struct members *members, struct baseline *baseline) {
    const json_t *saved = members->small;
    struct json_slice units = members->units;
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
    if (!baseline_units_read(units, members->are_packed, baseline))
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
    baseline->wall_ns = baseline_is_amount(wall_ns) ? (uint64_t)wall_ns : 0;
    return NULL;
}

char *baseline_json_read(struct json_slice saved, struct baseline *baseline) {
    struct members members = {.small = must(json_object())};
    json_slice_each(saved, add_member, &members);
    char *problem = read_members(&members, baseline);
    json_decref(members.small);
    return problem;
}

static bool is_not_packed(void *context, const char *key, struct json_slice value) {
    (void)context;
    (void)value;
    return strcmp(key, PACKED_UNITS_KEY) != 0;
}

bool baseline_json_is_packed(struct json_slice saved) {
    return !json_slice_each(saved, is_not_packed, NULL);
}
