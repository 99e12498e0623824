#include "profile/util/prose.h"

#include "profile/util/shorten.h"

#define LONGEST_NAME 100
#define LONGEST_PATH 50

const char *say(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    return arena_copy(arena, text);
}

const char *quote(struct arena *arena, const char *name) {
    AUTO_FREE char *fitted = shorten_to_fit(name, name[0] == '/' ? LONGEST_PATH : LONGEST_NAME);
    for (char *at = fitted; (at = strchr(at, '`'));)
        *at = '\'';
    /* An empty pair would open a longer quotation in Markdown. */
    return say(arena, "`%s`", fitted[0] ? fitted : " ");
}
