/* The few types and macros that all code in the host uses. */
#ifndef CCPROF_BASE_H
#define CCPROF_BASE_H

#include "preload/weak_imports.h"

#include "include/times.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden"))) /* Saves a hook a load of its address. */
#define NOINLINE __attribute__((noinline))
#define COLD __attribute__((cold, noinline))
#define HOT __attribute__((always_inline)) static inline
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
/* For a large zeroed variable. The link puts these last, so that the rest share one page. */
#define LARGE __attribute__((section(".bss.large")))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CALLER __builtin_return_address(0)

/* Bytes that need not end in a NUL. It is passed as llvm::StringRef is. */
struct text {
    const char *data;
    size_t size;
};

#define TEXT(literal) ((struct text){literal, sizeof(literal) - 1})

static inline struct text text_of(const char *string) {
    return (struct text){string, strlen(string)};
}

static inline bool text_equal(struct text a, struct text b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* Reads the digits at `*text`, and moves past them. From glibc 2.38 on, strtoul has a new name. */
static inline uint64_t take_number(const char **text) {
    uint64_t number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text)
        number = number > UINT32_MAX ? number : number * 10 + (uint64_t)(**text - '0');
    return number;
}

static inline void restore_errno(const int *saved) {
    errno = *saved;
}

/* Gives the host its errno back as the enclosing block is left. */
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int kept_errno = errno

/* Returns the end of the digits, to which it adds no NUL. */
static inline char *put_decimal(char *text, unsigned number) {
    char *end = text + 1;
    for (unsigned rest = number; rest >= 10; rest /= 10)
        end++;
    for (char *digit = end; digit > text; number /= 10)
        *--digit = (char)('0' + number % 10);
    return end;
}

#endif
