#include "profile/toolchain/invocation.h"

#include "include/tool_names.h"
#include "profile/toolchain/syntax.h"

#include "profile/util/memory.h"
#include "profile/util/paths.h"
#include <fnmatch.h>

#define NO_ARGUMENT ARGUMENT_KIND_COUNT
/* It passes the next word on to clang's own step. */
#define PASS_TO_CLANG "-Xclang"

/* The size of the name before any joined value; or -1 if no pattern matches. */
static int match(const char *word, const char *const *patterns) {
    for (; *patterns; patterns++) {
        char second = (*patterns)[1];
        if ((second == word[1] || second == '*' || second == '[') &&
            fnmatch(*patterns, word, 0) == 0)
            return (int)strcspn(*patterns, "*[");
    }
    return -1;
}

static struct word_class look_up(const struct option_row *rows, const char *word) {
    for (; word[0] && rows->patterns; rows++) {
        int size = match(word, rows->patterns);
        if (size >= 0)
            return (struct word_class){(uint8_t)rows->kind, (uint8_t)size, false};
    }
    return (struct word_class){ARGUMENT_OTHER, (uint8_t)strnlen(word, UINT8_MAX), false};
}

/* Classifies the argument that begins with the first of `count` words, and returns its size. */
static size_t classify(const struct syntax *syntax, const char *const *words, size_t count,
                       struct word_class *result) {
    const char *word = words[0];
    if (word[0] != '-' || !word[1]) {
        *result = (struct word_class){word[0] == '@' ? ARGUMENT_RESPONSE_FILE : ARGUMENT_OPERAND, 0,
                                      false};
        return 1;
    }
    size_t size = 1 + (size_t)syntax->values_after(word);
    const char *next = count > 1 ? words[1] : "";
    int setting = syntax->settings ? match(word, syntax->setting_options) : -1;
    *result = look_up(syntax->options, word);
    if (setting >= 0) {
        uint8_t kind = look_up(syntax->settings, word[setting] ? word + setting : next).kind;
        *result = (struct word_class){kind, (uint8_t)setting, true};
    } else if (strcmp(word, PASS_TO_CLANG) == 0 && count > 3 && strcmp(words[2], word) == 0 &&
               syntax->values_after(next)) {
        result->kind = look_up(syntax->options, next).kind;
        size += 2;
    }
    return size < count ? size : count;
}

bool invocation_next(const struct invocation *self, struct argument *argument) {
    size_t first =
        argument->words ? (size_t)(argument->words - self->words.items) + argument->count : 0;
    while (self->classes && first < self->words.count && self->classes[first].kind == NO_ARGUMENT)
        first++;
    if (!self->classes || first >= self->words.count)
        return false;
    size_t end = first + 1;
    while (end < self->words.count && self->classes[end].kind == NO_ARGUMENT)
        end++;
    struct word_class own = self->classes[first];
    const char *const *words = self->words.items;
    *argument = (struct argument){own.kind, words + first, end - first,
                                  end > first + 1 ? words[end - 1] : words[first] + own.name_size,
                                  own.is_setting};
    return true;
}

/* Clang's driver writes `-x LANGUAGE INPUT` for its step. Otherwise an input is known by its
 * suffix; or failing that, it is the last operand. */
static void find_input(struct invocation *self) {
    const char *named = NULL;
    const char *last = NULL;
    const char *after_language = NULL;
    enum argument_kind previous = NO_ARGUMENT;
    FOR_EACH_ARGUMENT (argument, self) {
        self->language = argument.kind == ARGUMENT_LANGUAGE ? argument.value : self->language;
        if (argument.kind == ARGUMENT_OPERAND) {
            named = !named && MATCHES(argument.value, "-", SOURCE_NAMES, "*.d", "*.rs")
                        ? argument.value
                        : named;
            last = self->language || self->tool->syntax->takes_any_input ? argument.value : last;
            after_language = previous == ARGUMENT_LANGUAGE ? argument.value : after_language;
        }
        previous = argument.kind;
    }
    bool is_step = self->tool->syntax == &clang_step_syntax;
    const char *input = is_step ? (after_language ? after_language : last) : named ? named : last;
    self->input = input && strcmp(input, "-") == 0 ? "stdin" : input;
}

/* GCC compiles a header to an empty assembly file too. A linker's long option may have one dash,
 * and so look like a joined -o. */
static void find_output(struct invocation *self) {
    int best_rank = 1;
    FOR_EACH_ARGUMENT (argument, self) {
        int rank = argument.kind == ARGUMENT_PRECOMPILED_OUTPUT        ? 3
                   : argument.kind != ARGUMENT_OUTPUT                  ? 0
                   : argument.count > 1 || argument.words[0][1] == '-' ? 2
                                                                       : 1;
        if (rank >= best_rank && argument.value[0]) {
            best_rank = rank;
            self->output = argument.value;
        }
    }
}

struct invocation invocation_parse(const struct tool *tool, struct string_list words,
                                   struct word_class *room) {
    struct invocation self = {tool, words, .classes = tool->syntax ? room : NULL};
    if (!self.classes)
        return self;
    for (size_t i = 0; i < words.count; i++)
        room[i] = (struct word_class){.kind = NO_ARGUMENT};
    /* A compiler's own copy of its arguments may lack the program. */
    for (size_t i = words.count && words.items[0][0] != '-'; i < words.count;) {
        size_t size = classify(tool->syntax, words.items + i, words.count - i, &room[i]);
        self.kinds |= (uint64_t)1 << room[i].kind;
        i += size;
    }
    find_input(&self);
    find_output(&self);
    return self;
}

struct argument invocation_last(const struct invocation *self, enum argument_kind kind) {
    struct argument last = {.value = ""};
    for (struct argument at = {0}; invocation_has(self, kind) && invocation_next(self, &at);)
        last = at.kind == kind ? at : last;
    return last;
}

const char *invocation_subcommand(const struct invocation *self) {
    FOR_EACH_ARGUMENT (argument, self) {
        if (argument.kind == ARGUMENT_OPERAND && argument.value[0] != '+')
            return argument.value;
    }
    return "";
}

const char *invocation_setting(const struct invocation *self, const char *name) {
    const char *value = NULL;
    size_t size = strlen(name);
    FOR_EACH_ARGUMENT (argument, self) {
        if (argument.is_setting && strncmp(argument.value, name, size) == 0 &&
            argument.value[size] == '=')
            value = argument.value + size + 1;
    }
    return value;
}

enum argument_kind invocation_kind_of(const struct tool *tool, const char *option) {
    option += MATCHES(option, PASS_TO_CLANG " *") ? strlen(PASS_TO_CLANG " ") : 0;
    AUTO_FREE char *name = xstrndup(option, strcspn(option, " "));
    struct word_class result;
    classify(tool->syntax, (const char *[]){name}, 1, &result);
    return result.kind;
}
