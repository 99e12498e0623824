/* C++'s front end lexes all of its input before it parses any. So what the lexer met is kept by its
 * position, and replayed as the parser gets there. */
#include "hooks/gcc/gcc.h"
#include "preload/includes.h"
#include "preload/list.h"

/* A shorter use, such as NULL, is not worth two readings of the clock. */
#define FEWEST_MACRO_TOKENS 8

struct file_change {
    gcc_location position;
    uint32_t include; /* That begins, or 0 as one ends. */
};

/* Tokens of one file, up to a position. */
struct batch {
    gcc_location position;
    uint64_t lexing_ns;
};

static struct {
    LIST_OF(struct file_change) changes;
    LIST_OF(struct batch) batches;
    LIST_OF(struct macro_use) macros; /* Their tokens' locations fall as their positions rise. */
    struct moment lexed;
    size_t changes_passed;
    size_t batches_passed;
    size_t macros_passed;
    gcc_location next_change; /* 0 until the parser has begun. */
    struct macro_use *open_macro;
    struct moment macro_start;
} self;

void lookahead_add_file_change(struct thread *thread, gcc_location position, uint32_t include) {
    LIST_PUSH(thread, &self.changes, (struct file_change){position, include});
}

void lookahead_add_tokens(struct thread *thread, gcc_location position) {
    struct moment now = moment_now(thread);
    LIST_PUSH(thread, &self.batches, (struct batch){position, moments_apart(self.lexed, now)});
    self.lexed = now;
}

void lookahead_add_macro(struct thread *thread, const struct macro_use *use) {
    if (use->tokens >= FEWEST_MACRO_TOKENS || use->lexing_ns >= thread->granularity_ns)
        LIST_PUSH(thread, &self.macros, *use);
}

static void pass_file_changes(struct thread *thread, gcc_location position, struct moment moment) {
    for (; self.changes_passed < self.changes.count; self.changes_passed++) {
        const struct file_change *change = &self.changes.items[self.changes_passed];
        self.next_change = change->position;
        if (change->position > position)
            return;
        if (change->include)
            include_begin_parse(thread, change->include, moment);
        else
            include_end_parse(thread, moment);
    }
    self.next_change = UINT64_MAX;
}

static struct macro_use *macro_at(gcc_location location) {
    size_t before = 0;
    for (size_t end = self.macros.count; before < end;) {
        size_t middle = before + (end - before) / 2;
        if (self.macros.items[middle].lowest > location)
            before = middle + 1;
        else
            end = middle;
    }
    return before < self.macros.count && self.macros.items[before].highest >= location
               ? &self.macros.items[before]
               : NULL;
}

static void change_macro(struct thread *thread, struct macro_use *macro) {
    struct moment now = moment_now(thread);
    if (self.open_macro)
        macro_use_keep(thread, self.open_macro, self.macro_start, now);
    self.open_macro = macro;
    self.macro_start = now;
}

static struct macro_use *macro_now(void) {
    gcc_location location = location_now();
    const struct macro_use *open = self.open_macro;
    if (location > layout.last_macro_location ||
        (open && location >= open->lowest && location <= open->highest))
        return self.open_macro;
    return location_is_in_macro(location) ? macro_at(location) : NULL;
}

void lookahead_follow_macros(struct thread *thread) {
    struct macro_use *macro = macro_now();
    if (macro != self.open_macro)
        change_macro(thread, macro);
}

void lookahead_follow(struct thread *thread) {
    struct macro_use *macro = macro_now();
    gcc_location position = macro ? macro->position : location_now();
    if (position >= self.next_change && position < layout.first_macro_location) {
        if (self.open_macro)
            change_macro(thread, NULL);
        size_t passed = self.changes_passed;
        struct moment now = moment_now(thread);
        pass_file_changes(thread, position, now);
        if (self.changes_passed != passed)
            declarations_restart(now);
    }
    if (macro != self.open_macro)
        change_macro(thread, macro);
}

struct lexing lookahead_take(struct thread *thread, struct moment start, gcc_location first,
                             gcc_location last) {
    if (first >= self.next_change)
        pass_file_changes(thread, first, start);
    last = last < self.next_change ? last : self.next_change - 1;
    gcc_location file_start =
        self.changes_passed ? self.changes.items[self.changes_passed - 1].position : 0;
    first = first > file_start ? first : file_start;
    struct lexing lexing = {0};
    /* The first batch has the end of what came before. */
    for (; self.batches_passed < self.batches.count &&
           self.batches.items[self.batches_passed].position <= last;
         self.batches_passed++) {
        const struct batch *batch = &self.batches.items[self.batches_passed];
        if (batch->position >= first && lexing.batches++)
            lexing.ns += batch->lexing_ns;
    }
    /* A macro can take long to make a few tokens, in which the parser is never seen. */
    uint64_t macros_ns = 0;
    for (; self.macros_passed < self.macros.count &&
           self.macros.items[self.macros_passed].position <= last;
         self.macros_passed++) {
        struct macro_use *macro = &self.macros.items[self.macros_passed];
        macros_ns += macro->position >= first ? macro->lexing_ns : 0;
        if (macro->position >= first && macro != self.open_macro &&
            macro->lexing_ns >= thread->granularity_ns)
            macro_use_keep(thread, macro, start, start);
    }
    lexing.ns = lexing.ns > macros_ns ? lexing.ns : macros_ns;
    return lexing;
}

void lookahead_finish(struct thread *thread) {
    if (self.open_macro)
        change_macro(thread, NULL);
    pass_file_changes(thread, UINT64_MAX, moment_now(thread));
}
