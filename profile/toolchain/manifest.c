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
