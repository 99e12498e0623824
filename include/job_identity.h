/* Which command lines are compiles and links, and how one is known again in a later build. The
 * host asks of its own, and `ccprof record` of those that it has recorded. */
#ifndef CCPROF_JOB_IDENTITY_H
#define CCPROF_JOB_IDENTITY_H

#include "include/job_protocol.h"
#include "include/tool_names.h"

#include <fnmatch.h>
#include <stdbool.h>

/* A job may be run twice, so these are stricter than the names that reports go by. */
#define JOB_NAMES_OF(name) name, "*-" name, name "-[0-9]*", "*-" name "-[0-9]*", name "[.-]real"
#define JOB_NAMES                                                                               \
    JOB_NAMES_OF("gcc"), JOB_NAMES_OF("g++"), JOB_NAMES_OF("clang"), JOB_NAMES_OF("clang++"),   \
        JOB_NAMES_OF("gfortran"), JOB_NAMES_OF("flang"), "cc", "c++", "*-cc", "*-c++", "rustc", \
        "clippy-driver", "llc", "llc-[0-9]*", GCC_COMPILER_NAMES, LINKER_NAMES

#define JOB_WORD_IS(word, ...) job_word_is(word, (const char *const[]){__VA_ARGS__, NULL})

static inline bool job_word_is(const char *word, const char *const *patterns) {
    while (*patterns && fnmatch(*patterns, word, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

static inline const char *job_after_last(const char *text, char mark) {
    const char *last = strrchr(text, mark);
    return last ? last + 1 : text;
}

/* FNV-1a, with the NUL. */
static inline uint64_t job_digest(uint64_t digest, const char *text) {
    do
        digest = (digest ^ (unsigned char)*text) * 0x100000001b3U;
    while (*text++);
    return digest;
}

/* False unless it is a compile or a link. A job keeps its identity when its flags change. */
static inline bool job_identify(const char *folder, const char *const *words, size_t count,
                                struct job_identity *identity) {
    const char *tool = count ? job_after_last(words[0], '/') : "";
    if (!JOB_WORD_IS(tool, JOB_NAMES) || strstr(tool, ".so"))
        return false;
    const char *output = "";
    const char *source = "";
    const char *crate = NULL;
    const char *step = "";
    bool has_input = false;
    for (size_t i = 1; i < count; i++) {
        const char *word = words[i];
        const char *value = i + 1 < count ? words[i + 1] : "";
        if (strcmp(word, "-o") == 0 || strcmp(word, "--crate-name") == 0) {
            *(word[1] == 'o' ? &output : &crate) = value;
            i++;
        } else if (strncmp(word, "extra-filename=", strlen("extra-filename=")) == 0 ||
                   (word[0] == '@' && !output[0])) {
            output = word;
        } else if (word[0] == '-') {
            step = JOB_WORD_IS(word, "-E", "-M", "-MM") ? "-E" : step;
            has_input |= !word[1];
        } else if (JOB_WORD_IS(word, "*.[oa]", "*.obj")) {
            has_input = true;
        } else if (JOB_WORD_IS(word, SOURCE_NAMES, "*.rs") &&
                   strcmp(words[i - 1], "-include") != 0) {
            source = word;
        }
    }
    uint64_t kind = job_digest(job_digest(0xcbf29ce484222325U, step), job_after_last(source, '.'));
    uint64_t named =
        job_digest(kind, crate ? crate : job_after_last(source[0] ? source : output, '/'));
    *identity = (struct job_identity){
        {job_digest(job_digest(job_digest(named, folder), source), output), named, kind}};
    return has_input || source[0] || output[0];
}

#endif
