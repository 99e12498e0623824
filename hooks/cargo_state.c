#include "hooks/cargo_state.h"

#include "preload/log_file.h"
#include "preload/settings.h"

#include <unistd.h>

#define LONGEST_VARIABLE 256
/* A fingerprint has about 60 bytes for each dependency. */
#define LONGEST_WORDS 16384

struct text cargo_state_read(const char *path) {
    int fd = file_open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return (struct text){0};
    struct text text = file_map(fd);
    file_close(fd);
    return text;
}

void cargo_state_note(const struct annotation *annotation, enum file_fact fact, const char *path,
                      struct text words) {
    size_t size = words.size <= LONGEST_WORDS ? words.size : 0;
    char text[FILE_FACT_SIZE + size];
    memset(text, '0', FILE_FACT_SIZE);
    text[0] = (char)fact;
    if (size)
        memcpy(text + FILE_FACT_SIZE, words.data, size);
    session_annotate(annotation, LOG_FILE, path, (struct text){text, sizeof text});
}

static int digit_value(char digit) {
    return digit >= 'a' ? digit - 'a' + 10 : digit - '0';
}

/* Reads one character, and moves past it. JSON has `\u` only for those that control a terminal. */
static char take_unescaped(const char **at, const char *end) {
    static const char letters[] = "nrtbf";
    char first = *(*at)++;
    if (first != '\\' || *at == end)
        return first;
    char second = *(*at)++;
    if (second == 'u' && end - *at >= 4) {
        *at += 4;
        return (char)(16 * digit_value((*at)[-2]) + digit_value((*at)[-1]));
    }
    const char *letter = second ? strchr(letters, second) : NULL;
    if (!letter)
        return second;
    return "\n\r\t\b\f"[letter - letters];
}

static bool is_escaped_form(struct text escaped, const char *value) {
    const char *end = escaped.data + escaped.size;
    for (const char *at = escaped.data; at < end; value++) {
        if (!*value || take_unescaped(&at, end) != *value)
            return false;
    }
    return !*value;
}

void cargo_state_compare_variable(const struct annotation *annotation, const char *output,
                                  struct text name, struct text old) {
    char variable[LONGEST_VARIABLE];
    if (!name.size || name.size >= sizeof variable || memchr(name.data, '\\', name.size))
        return;
    *(char *)mempcpy(variable, name.data, name.size) = '\0';
    const char *value = settings_find(environ, variable);
    if (value && old.data ? !is_escaped_form(old, value) : value || old.data)
        cargo_state_note(annotation, FILE_VARIABLE, output, name);
}
