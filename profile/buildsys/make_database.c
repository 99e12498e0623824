#include "profile/buildsys/make_database.h"

#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include "profile/util/word_list.h"

#define START_OF_DATABASE "# Make data base"

struct make_database make_database_read(struct arena *arena, const char *text) {
    struct make_database database = {MAP_OF(const char *), MAP_OF(const char *), MAP_OF(bool)};
    /* A make that this one has run prints its own first. */
    for (const char *later; (later = strstr(text + (*text != '\0'), START_OF_DATABASE));)
        text = later;
    const char *target = NULL;
    bool is_rule = true;
    FOR_EACH_LINE (at, text) {
        const char *line = arena_copy_bytes(arena, at, strcspn(at, "\n"));
        size_t name_size = strcspn(line, " :");
        if (line[0] == '\t' && target) {
            const char **recipe = map_get(&database.recipes, target);
            *recipe = say(arena, "%s%s\n", *recipe ? *recipe : "", line + 1);
        } else if (line[0] == '#' || !line[0]) {
            is_rule = !line[0] || (is_rule && strcmp(line, "# Not a target:") != 0);
            target = line[0] ? target : NULL;
        } else if (strncmp(line + name_size, " = ", 3) == 0) {
            *(const char **)map_get_bytes(&database.variables, line, name_size) =
                line + name_size + 3;
        } else if (line[name_size] == ':') {
            target = arena_copy_bytes(arena, line, name_size);
            if (is_rule && line[name_size + 1] != ':')
                map_get(&database.rules, target);
        }
    }
    return database;
}

void make_database_free(struct make_database *database) {
    map_free(&database->recipes);
    map_free(&database->variables);
    map_free(&database->rules);
}

bool make_database_uses(const struct make_database *database, const char *text,
                        const char *variable) {
    struct map seen = MAP_OF(bool);
    word_list texts = {0};
    VECTOR_PUSH(&texts, text);
    for (size_t i = 0; i < texts.count; i++) {
        for (const char *at = texts.items[i]; (at = strchr(at, '$')); at++) {
            size_t size = at[1] == '(' || at[1] == '{' ? strcspn(at + 2, ")}:$ ") : 0;
            if (!size || map_find_bytes(&seen, at + 2, size))
                continue;
            const char **value = map_find_bytes(&database->variables, at + 2, size);
            map_get_bytes(&seen, at + 2, size);
            if (value)
                VECTOR_PUSH(&texts, *value);
        }
    }
    bool is_used = map_find(&seen, variable) != NULL;
    map_free(&seen);
    free(texts.items);
    return is_used;
}

/* A reference to a variable may hold spaces. */
static size_t word_size(const char *text) {
    size_t size = 0;
    for (int depth = 0; text[size] && (depth > 0 || !strchr(" \t", text[size])); size++)
        depth += (strchr("({", text[size]) != NULL) - (strchr(")}", text[size]) != NULL);
    return size;
}

/* NULL unless it is told to compile. */
static const char *without_files(struct arena *arena, const char *command) {
    const char *kept = "";
    bool compiles = false;
    bool is_value = false;
    for (const char *at = command + strspn(command, " \t\\@+"); *at && *at != '`';
         at += word_size(at), at += strspn(at, " \t")) {
        const char *word = arena_copy_bytes(arena, at, word_size(at));
        bool is_file = is_value || MATCHES(word, "*$[<@*^?]*", "*$[({][<@*^?]*", "?(OUTPUT_OPTION)",
                                           "-M*", "-[co]", "\\\\");
        compiles |= MATCHES(word, "-c", "*$[({]COMPILE.*");
        is_value = MATCHES(word, "-o", "-M[FTQ]");
        kept = is_file ? kept : say(arena, "%s%s%s", kept, kept[0] ? " " : "", word);
    }
    return compiles ? kept : NULL;
}

const char *make_database_compiler(const struct make_database *database, struct arena *arena,
                                   const char *target) {
    const char **recipe = map_find(&database->recipes, target);
    AUTO_FREE char *copy = xstrdup(recipe ? *recipe : "");
    for (char *at = copy; (at = strstr(at, "\\\n"));)
        memset(at, ' ', 2);
    const char *found = NULL;
    for (char *command, *rest = copy; !found && (command = strsep(&rest, "\n;&|"));)
        found = without_files(arena, command);
    return found;
}
