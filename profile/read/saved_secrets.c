#include "profile/read/saved_secrets.h"

#include "profile/processes/shown_commands.h"
#include "profile/util/paths.h"
#include "profile/util/secrets.h"

static char *hide_in_command(const char *command) {
    char **words = must(buildargv(command));
    struct string_list arguments = {(const char **)words, (size_t)countargv(words)};
    struct process process = {.tool = words[0] ? path_last(words[0]) : "",
                              .program = "",
                              .holds = "",
                              .arguments = arguments,
                              .invocation.words = arguments};
    struct arena arena = {0};
    process_parse(&process, &arena);
    char *shown = shown_command(&process, SIZE_MAX);
    arena_free(&arena);
    freeargv(words);
    return shown;
}

/* It is a name, or a change of flags such as `-DKEY=1 -> -DKEY=2`. If its middle was cut out,
 * nothing tells what its end is part of. */
static char *hide_in_name(const char *name) {
    if (!MATCHES(name, "[-+]*"))
        return must(secrets_hide_in_name(name));
    AUTO_FREE char *start = xstrdup(name);
    char *cut = strstr(start, "\xe2\x80\xa6");
    if (cut)
        cut[strlen("\xe2\x80\xa6")] = '\0';
    return must(secrets_hide_in_flags(start, ' '));
}

static char *hide_in_sentence(const char *sentence) {
    AUTO_FREE char *copy = xstrdup(sentence);
    char *result = xstrdup("");
    bool is_name = false;
    for (char *rest = copy, *piece; (piece = strsep(&rest, "`")); is_name = !is_name) {
        AUTO_FREE char *shown = is_name ? hide_in_name(piece) : NULL;
        result = reconcat(result, result, shown ? shown : piece, rest ? "`" : "", NULL);
    }
    return result;
}

static char *hide_in_text(const char *key, const char *text) {
    if (strcmp(key, "command") == 0)
        return hide_in_command(text);
    if (strcmp(key, "flags") == 0)
        return must(secrets_hide_in_flags(text, '\n'));
    if (MATCHES(key, "summary", "advice", "reason"))
        return hide_in_sentence(text);
    return MATCHES(key, "name", "detail", "names", "places") ? hide_in_name(text) : NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): jansson bounds the depth
json_t *saved_secrets_hide(const char *key, json_t *value) {
    size_t index;
    const char *inner_key;
    json_t *inner;
    if (secrets_are_shown)
        return value;
    json_array_foreach (value, index, inner)
        saved_secrets_hide(key, inner);
    json_object_foreach (value, inner_key, inner)
        saved_secrets_hide(inner_key, inner);
    AUTO_FREE char *shown =
        json_is_string(value) ? hide_in_text(key, json_string_value(value)) : NULL;
    if (shown)
        json_string_set(value, shown);
    return value;
}
