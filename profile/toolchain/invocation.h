/* A command line, parsed once by the table of its tool. Nothing else looks at the spelling of a
 * compiler's options. */
#ifndef CCPROF_TOOLCHAIN_INVOCATION_H
#define CCPROF_TOOLCHAIN_INVOCATION_H

#include "profile/toolchain/tool.h"
#include "profile/util/string_list.h"
#include <stdint.h>

struct invocation {
    const struct tool *tool; /* Never NULL. */
    /* From the tool's subcommand on, and with the words of its response files. */
    struct string_list words;
    const struct word_class *classes; /* One for each word; NULL if the tool has no syntax. */
    uint64_t kinds;                   /* A bit for each that it has. */
    /* These are NULL if the command line names none. Standard input is "stdin". */
    const char *input;
    const char *output;
    const char *language; /* As -x has it. */
};

struct word_class {
    uint8_t kind;      /* ARGUMENT_KIND_COUNT if the word is a value, or the program. */
    uint8_t name_size; /* Where a joined value begins. */
    bool is_setting;
};

/* `room` has a place for each word, and must last as long as the result. */
struct invocation invocation_parse(const struct tool *tool, struct string_list words,
                                   struct word_class *room);

/* Steps to the next argument. Start with a zeroed one. */
bool invocation_next(const struct invocation *invocation, struct argument *argument);

#define FOR_EACH_ARGUMENT(each, invocation) \
    for (struct argument each = {0}; invocation_next(invocation, &each);)

static inline bool invocation_has(const struct invocation *invocation, enum argument_kind kind) {
    return invocation->kinds >> kind & 1;
}

/* Whether it is to stop with an object or with assembly. */
static inline bool invocation_only_compiles(const struct invocation *invocation) {
    return invocation_has(invocation, ARGUMENT_COMPILE_ONLY) ||
           invocation_has(invocation, ARGUMENT_ASSEMBLY_ONLY);
}

/* The last argument of the kind; with no words, and an empty value, if there is none. */
struct argument invocation_last(const struct invocation *invocation, enum argument_kind kind);

/* The first operand, after any `+toolchain`; or empty. */
const char *invocation_subcommand(const struct invocation *invocation);

/* The value of rustc's last `-C NAME=VALUE`, or NULL. */
const char *invocation_setting(const struct invocation *invocation, const char *name);

/* The kind of one option, which may have its value after a space. */
enum argument_kind invocation_kind_of(const struct tool *tool, const char *option);

#endif
