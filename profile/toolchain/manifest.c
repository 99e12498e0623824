#include "profile/toolchain/manifest.h"

#include "profile/util/files.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"

/* Returns the end of the string that opens at `at`. */
static const char *skip_string(const char *at) {
    size_t quotes = at[1] == at[0] && at[2] == at[0] ? 3 : 1;
    const char *end = at + quotes;
    while (*end && strncmp(end, at, quotes) != 0)
        end += 1 + (*at == '"' && end[0] == '\\' && end[1]);
    return *end ? end + quotes : end;
}

/* Returns the first of `ends` that is in no string, comment or bracket. */
static const char *skip_until(const char *at, const char *ends) {
    for (int depth = 0; *at && (depth > 0 || !strchr(ends, *at));) {
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        at = *at == '"' || *at == '\'' ? skip_string(at)
             : *at == '#'              ? strchrnul(at, '\n')
                                       : at + 1;
    }
    return at;
}

static const char *key_of(struct arena *arena, const char *start, const char *end) {
    char *key = arena_allocate(arena, (size_t)(end - start) + 1);
    for (char *at = key; start < end; start++) {
        if (!strchr(" \t\"'", *start))
            *at++ = *start;
    }
    return key;
}

struct manifest manifest_read(const char *path) {
    struct manifest manifest = {0};
    struct arena *arena = &manifest.arena;
    AUTO_FREE char *text = files_read(path, NULL);
    const char *table = "";
    uint32_t line = 1;
    for (const char *at = text ? files_skip_mark(text) : "", *end; *at; at = end) {
        const char *key = at + strspn(at, " \t");
        struct manifest_entry entry = {.line = line, .start = (size_t)(at - text)};
        end = skip_until(key, "\n");
        if (*key == '[') {
            const char *name = key + strspn(key, "[");
            entry.key = table = key_of(arena, name, skip_until(name, "]\n"));
        } else if (*skip_until(key, "=\n") == '=') {
            const char *value = skip_until(key, "=\n") + 1;
            entry.key =
                say(arena, "%s%s%s", table, table[0] ? "." : "", key_of(arena, key, value - 1));
            entry.value = arena_copy_bytes(arena, value, (size_t)(end - value));
        }
        end += *end != '\0';
        entry.end = (size_t)(end - text);
        if (*key == '[' || entry.value)
            VECTOR_PUSH(&manifest.entries, entry);
        for (; at < end; at++)
            line += *at == '\n';
    }
    return manifest;
}

void manifest_free(struct manifest *manifest) {
    free(manifest->entries.items);
    arena_free(&manifest->arena);
}

const struct manifest_entry *manifest_find(const struct manifest *manifest, const char *key) {
    VECTOR_FOR_EACH (entry, &manifest->entries) {
        if (strcmp(entry->key, key) == 0)
            return entry;
    }
    return NULL;
}

bool manifest_names_crate(const char *package, size_t size, const char *crate) {
    for (; size && (*package == *crate || (*package == '-' && *crate == '_')); size--)
        package++, crate++;
    return !size && !*crate;
}

bool manifest_is_dependency(const struct manifest_entry *entry, const char *crate) {
    if (!MATCHES(entry->key, "dependencies.*", "*[a-z][-_]dependencies.*",
                 "target.*.dependencies.*"))
        return false;
    const char *name = strstr(entry->key, "dependencies.") + strlen("dependencies.");
    return manifest_names_crate(name, strcspn(name, "."), crate);
}

word_list manifest_strings(struct manifest *manifest, const char *value) {
    word_list strings = {0};
    for (const char *at = value ? value : "", *end; *at; at = end) {
        bool is_string = *at == '"' || *at == '\'';
        end = is_string ? skip_string(at) : *at == '#' ? strchrnul(at, '\n') : at + 1;
        if (is_string)
            VECTOR_PUSH(&strings, key_of(&manifest->arena, at, end));
    }
    return strings;
}

size_t manifest_value_size(const char *value) {
    const char *end = *value == '{' ? skip_until(value + 1, "}")
                      : *value      ? skip_string(value)
                                    : value;
    return (size_t)(end - value) + (*value == '{' && *end);
}

manifest_entries manifest_fields(struct manifest *manifest, const char *value) {
    manifest_entries fields = {0};
    for (const char *at = value + strspn(value, " \t"); *at == '{' || *at == ',';) {
        const char *key = at + 1;
        for (key += strspn(key, " \t\r\n"); *key == '#'; key += strspn(key, " \t\r\n"))
            key = strchrnul(key, '\n');
        const char *equals = skip_until(key, "=}");
        if (*equals != '=')
            break;
        at = skip_until(equals + 1, ",}");
        const char *end = at;
        while (strchr(" \t", end[-1]))
            end--;
        VECTOR_PUSH(&fields,
                    (struct manifest_entry){
                        key_of(&manifest->arena, key, equals),
                        arena_copy_bytes(&manifest->arena, equals + 1, (size_t)(end - equals - 1)),
                        .start = (size_t)(key - value), .end = (size_t)(end - value)});
    }
    return fields;
}

word_list manifest_feature(struct manifest *manifest, const char *feature) {
    const struct manifest_entry *entry =
        manifest_find(manifest, say(&manifest->arena, "features.%s", feature));
    return manifest_strings(manifest, entry ? entry->value : NULL);
}

void manifest_add_implied(struct manifest *manifest, const char *feature, word_list *implied) {
    size_t done = implied->count;
    if (!words_have(implied, feature))
        VECTOR_PUSH(implied, feature);
    for (; done < implied->count; done++) {
        word_list listed = manifest_feature(manifest, implied->items[done]);
        VECTOR_FOR_EACH (each, &listed) {
            if (!words_have(implied, *each))
                VECTOR_PUSH(implied, *each);
        }
        free(listed.items);
    }
}

static bool is_optional(const struct manifest *manifest, const char *crate) {
    VECTOR_FOR_EACH (entry, &manifest->entries) {
        if (entry->value && manifest_is_dependency(entry, crate) &&
            (has_suffix(entry->key, ".optional")
                 ? MATCHES(entry->value, "*true*")
                 : MATCHES(entry->value, "*optional = true*", "*optional=true*")))
            return true;
    }
    return false;
}

/* `NAME?/FEATURE` does not turn the dependency on. */
bool manifest_feature_brings(struct manifest *manifest, const char *feature, const char *crate) {
    word_list implied = {0};
    manifest_add_implied(manifest, feature, &implied);
    bool brings = false;
    VECTOR_FOR_EACH (each, &implied) {
        const char *name = *each + (MATCHES(*each, "dep:*") ? strlen("dep:") : 0);
        brings |= manifest_names_crate(name, strcspn(name, "/"), crate);
    }
    free(implied.items);
    return brings && is_optional(manifest, crate);
}
