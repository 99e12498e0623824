#include "profile/rules/manual.h"

#include "profile/util/embed.h"

#define HEADING "\n### "

EMBED(manual_text, "docs/rules.md");

char *manual_page(const char *name) {
    AUTO_FREE char *heading = concat(HEADING, name, "\n\n", NULL);
    const char *start = strchr(name, '\n') ? NULL : strstr(manual_text, heading);
    if (!start)
        return NULL;
    start += strlen(heading);
    const char *end = strstr(start, "\n\n##");
    return xstrndup(start, end ? (size_t)(end + 1 - start) : strlen(start));
}

word_list manual_names(struct arena *arena) {
    word_list names = {0};
    for (const char *at = manual_text; (at = strstr(at, HEADING));) {
        at += strlen(HEADING);
        VECTOR_PUSH(&names, arena_copy_bytes(arena, at, strcspn(at, "\n")));
    }
    return names;
}
