#include "hooks/clang/arguments.h"

#include "preload/unit.h"

#include <stdlib.h>

struct clang_arguments *clang_arguments_copy(const char *const *items, size_t count) {
    size_t size = sizeof(struct clang_arguments) + count * sizeof *items;
    for (size_t i = 0; i < count; i++)
        size += items[i] ? strlen(items[i]) + 1 : 0;
    struct clang_arguments *copy = malloc(size);
    if (!copy)
        return NULL;
    copy->count = 0;
    char *text = (char *)&copy->items[count];
    for (size_t i = 0; i < count; i++) {
        /* A response file's line ends leave nulls. */
        if (items[i]) {
            copy->items[copy->count++] = text;
            text = stpcpy(text, items[i]) + 1;
        }
    }
    return copy;
}

/* The index of the argument after the last `option`, or 0. */
static size_t index_after(const struct clang_arguments *arguments, const char *option) {
    for (size_t i = arguments ? arguments->count : 0; i > 1; i--) {
        if (strcmp(arguments->items[i - 2], option) == 0)
            return i - 1;
    }
    return 0;
}

const char *clang_arguments_value(const struct clang_arguments *arguments, const char *option) {
    size_t index = index_after(arguments, option);
    return index ? arguments->items[index] : NULL;
}

static bool is_operand(const char *argument) {
    return argument[0] != '-' || argument[1] == '\0';
}

static const char *find_input(const struct clang_arguments *arguments) {
    /* The driver writes `-x LANGUAGE INPUT`. */
    size_t language = index_after(arguments, "-x");
    if (language && language + 1 < arguments->count && is_operand(arguments->items[language + 1]))
        return arguments->items[language + 1];
    /* By hand it can stand anywhere. */
    size_t output = index_after(arguments, "-o");
    for (size_t i = arguments ? arguments->count : 0; i-- > 0;) {
        if ((i != output || !output) && is_operand(arguments->items[i]) &&
            strchr(arguments->items[i], '.'))
            return arguments->items[i];
    }
    return "-";
}

const char *clang_arguments_input(const struct clang_arguments *arguments) {
    const char *input = find_input(arguments);
    return strcmp(input, "-") == 0 ? "stdin" : input;
}

const char *clang_arguments_describe(const struct clang_arguments *arguments) {
    const char *output = clang_arguments_value(arguments, "-o");
    output = output && strcmp(output, "-") != 0 ? output : NULL;
    if (output)
        unit_set(PROPERTY_OUTPUT, output);
    const char *precompiled = clang_arguments_value(arguments, "-include-pch");
    if (precompiled)
        unit_set(PROPERTY_PRECOMPILED, precompiled);
    for (size_t i = 0; arguments && i < arguments->count; i++)
        unit_set(PROPERTY_ARGUMENT, arguments->items[i]);
    return output;
}

bool clang_arguments_have_prefix(const struct clang_arguments *arguments,
                                 const char *const *prefixes) {
    for (size_t i = 0; arguments && i < arguments->count; i++) {
        for (const char *const *prefix = prefixes; *prefix; prefix++) {
            if (strncmp(arguments->items[i], *prefix, strlen(*prefix)) == 0)
                return true;
        }
    }
    return false;
}
