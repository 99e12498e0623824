#include "preload/entries.h"

#include "preload/companion.h"

#define MOST_NAMES 40

const char *entries_attach(const struct entry_hook *const *lists, void *scope,
                           const void *static_code) {
    const char *names[MOST_NAMES];
    const struct entry_hook *owners[MOST_NAMES];
    size_t count = 0;
    for (; *lists; lists++) {
        for (const struct entry_hook *hook = *lists; hook->names[0]; hook++) {
            for (size_t i = 0; i < MOST_SIGNATURES && hook->names[i]; i++, count++) {
                names[count] = hook->names[i];
                owners[count] = hook;
            }
        }
    }
    struct function_extent found[MOST_NAMES] = {0};
    const char *problem = static_code ? companion_find(static_code, names, found, count) : NULL;
    struct redirect redirects[MOST_NAMES];
    size_t redirect_count = 0;
    for (size_t i = 0; i < count && !problem; i++) {
        const struct entry_hook *hook = owners[i];
        if (!static_code)
            found[i].entry = symbols_find(scope, names[i]);
        if (!found[i].entry) {
            problem = i + 1 == count || owners[i + 1] != hook
                          ? "this compiler lacks a function that they need"
                          : NULL;
            continue;
        }
        if (hook->has_first_name)
            *hook->has_first_name = names[i] == hook->names[0];
        if (hook->may_be_wrapper)
            found[i] = companion_unwrap(found[i]);
        if (hook->replacement)
            redirects[redirect_count++] =
                (struct redirect){found[i], hook->replacement, hook->original};
        else
            *hook->original = found[i].entry;
        while (i + 1 < count && owners[i + 1] == hook)
            i++;
    }
    return problem || !redirect_count ? problem : companion_redirect(redirects, redirect_count);
}
