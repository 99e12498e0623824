#include "profile/arguments.h"

#include "profile/paths.h"

#include <string.h>

bool arguments_have(const struct unit_strings *arguments, const char *wanted) {
    for (size_t i = 0; i < arguments->count; i++) {
        if (strcmp(arguments->items[i], wanted) == 0)
            return true;
    }
    return false;
}

bool arguments_match(const struct unit_strings *arguments, const char *const *patterns) {
    for (size_t i = 1; i < arguments->count; i++) {
        if (matches_any(arguments->items[i], patterns))
            return true;
    }
    return false;
}
