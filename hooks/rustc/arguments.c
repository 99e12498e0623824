#include "hooks/rustc/arguments.h"

#include "include/unit_format.h"
#include "preload/files.h"
#include "preload/patterns.h"
#include "preload/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_regular_file(const char *path) {
    struct stat status;
    return file_status(AT_FDCWD, path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool append(struct rustc_arguments *arguments, char *item) {
    size_t count = arguments->count;
    char **items = count & (count - 1)
                       ? arguments->items
                       : realloc(arguments->items, (count ? 2 * count : 1) * sizeof *items);
    if (!items)
        return false;
    arguments->items = items;
    items[arguments->count++] = item;
    return true;
}

static bool append_lines(struct rustc_arguments *arguments, const char *path) {
    FILE *file = fopen(path, "re");
    bool appended = file != NULL;
    while (appended) {
        char *line = NULL;
        if (getdelim(&line, &(size_t){0}, '\n', file) < 0) {
            free(line);
            break;
        }
        line[strcspn(line, "\r\n")] = '\0';
        appended = append(arguments, line);
    }
    if (file)
        fclose(file);
    return appended;
}

bool rustc_arguments_read(struct rustc_arguments *arguments, char *const *given) {
    *arguments = (struct rustc_arguments){0};
    for (char *const *at = given + 1; *given && *at; at++) {
        /* What we read from a pipe, rustc would miss. */
        bool is_file = **at == '@' && strncmp(*at, "@/dev/", strlen("@/dev/")) != 0 &&
                       is_regular_file(*at + 1);
        if (!(is_file ? append_lines(arguments, *at + 1) : append(arguments, *at)))
            return false;
    }
    return true;
}

/* The value of an option that starts at `index`, as in `-o x`, `-ox`, `--cfg x` or `--cfg=x`. */
static const char *value_at(const struct rustc_arguments *arguments, size_t index,
                            const char *option) {
    const char *item = arguments->items[index];
    size_t length = strlen(option);
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): no item is NULL
    if (strncmp(item, option, length) != 0)
        return NULL;
    if (!item[length])
        return index + 1 < arguments->count ? arguments->items[index + 1] : NULL;
    if (option[1] != '-')
        return item + length;
    return item[length] == '=' ? item + length + 1 : NULL;
}

static const char *value_of(const struct rustc_arguments *arguments, const char *option) {
    const char *value = NULL;
    for (size_t i = 0; !value && i < arguments->count; i++)
        value = value_at(arguments, i, option);
    return value;
}

bool rustc_arguments_have(const struct rustc_arguments *arguments, const char *flag) {
    for (size_t i = 0; i < arguments->count; i++) {
        // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): no item is NULL
        if (strcmp(arguments->items[i], flag) == 0)
            return true;
    }
    return false;
}

static const char *setting_at(const struct rustc_arguments *arguments, size_t index,
                              const char *name) {
    static const char *const options[] = {"-C", "-Z", "--codegen"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *at = value_at(arguments, index, options[i]);
        const char *wanted = name;
        while (at && *wanted && (*at == *wanted || (*at == '_' && *wanted == '-')))
            at++, wanted++;
        if (at && !*wanted && (!*at || *at == '='))
            return at + (*at == '=');
    }
    return NULL;
}

/* Short options without a value can be written together, as in `-gO`. */
static bool has_letter(const char *item, char letter) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no item is NULL
    return letter && item[0] == '-' && memchr(item + 1, letter, strspn(item + 1, "gOvVh"));
}

const char *rustc_arguments_level(const struct rustc_arguments *arguments, const char *name,
                                  char letter) {
    const char *value = NULL;
    for (size_t i = arguments->count; !value && i-- > 0;)
        value = has_letter(arguments->items[i], letter) ? "2" : setting_at(arguments, i, name);
    return value;
}

const char *rustc_arguments_setting(const struct rustc_arguments *arguments, const char *name) {
    return rustc_arguments_level(arguments, name, '\0');
}

bool rustc_arguments_emit(const struct rustc_arguments *arguments, const char *kind) {
    for (size_t i = 0; i < arguments->count; i++) {
        const char *list = value_at(arguments, i, "--emit");
        for (const char *at = list; at; at = strchr(at + 1, ',')) {
            if (strncmp(at + (at != list), kind, strlen(kind)) == 0)
                return true;
            if (!*at)
                break;
        }
    }
    return !value_of(arguments, "--emit") && strcmp(kind, "link") == 0;
}

static bool only_answers(const struct rustc_arguments *arguments) {
    for (size_t i = 0; i < arguments->count; i++) {
        const char *subject = value_at(arguments, i, "--print");
        const char *lint = value_at(arguments, i, "-W");
        if ((subject && !strstr(subject, "link-args") && !strstr(subject, "native-static-libs")) ||
            (lint && strcmp(lint, "help") == 0) || has_letter(arguments->items[i], 'V') ||
            has_letter(arguments->items[i], 'h'))
            return true;
    }
    return rustc_arguments_have(arguments, "--help") ||
           rustc_arguments_have(arguments, "--version");
}

static const char *find_input(const struct rustc_arguments *arguments) {
    const char *other = NULL;
    for (size_t i = 0; i < arguments->count; i++) {
        const char *item = arguments->items[i];
        const char *extension = strrchr(item, '.');
        if ((item[0] == '-' && item[1]) || (i > 0 && strcmp(arguments->items[i - 1], "-o") == 0))
            continue;
        if (item[0] == '-' || (extension && strcmp(extension, ".rs") == 0))
            return item;
        /* Cargo passes clippy-driver the path of rustc. */
        if (!other && strcmp(basename(item), "rustc") != 0 && is_regular_file(item))
            other = item;
    }
    return other;
}

static char *name_crate(const struct rustc_arguments *arguments, const char *input) {
    const char *given = value_of(arguments, "--crate-name");
    if (given || input[0] == '-')
        return strdup(given ? given : "rust_out");
    char *name = strndup(basename(input), strcspn(basename(input), "."));
    for (char *dash = name; dash && (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

/* rustdoc merges an edition's doc tests into one file, and gives its crate no name. */
static bool is_doc_test(const struct rustc_arguments *arguments, const char *name) {
    return settings_find(environ, "UNSTABLE_RUSTDOC_TEST_PATH") ||
           (!value_of(arguments, "--crate-name") &&
            MATCHES(name, "doctest_20[0-9][0-9]", "doctest_bundle_20[0-9][0-9]",
                    "doctest_runner_20[0-9][0-9]"));
}

/* Cargo names every other binary in a variable. */
static bool is_build_script(const char *name, const char *type) {
    return MATCHES(name, "build_script_*") && type && strcmp(type, "bin") == 0 &&
           !settings_find(environ, "CARGO_BIN_NAME");
}

static const char *kind_of(const struct rustc_arguments *arguments, const char *name) {
    const char *type = value_of(arguments, "--crate-type");
    if (strcmp(program_invocation_short_name, "rustdoc") == 0)
        return CRATE_DOCUMENTATION;

    if (rustc_arguments_have(arguments, "--test") || is_doc_test(arguments, name) ||
        (settings_find(environ, "CARGO_TARGET_TMPDIR") && !type))
        return "test";
    if (is_build_script(name, type))
        return CRATE_BUILD_SCRIPT;
    if (!type || strcmp(type, "bin") == 0)
        return "binary";
    return strcmp(type, "proc-macro") == 0 ? "proc macro" : "library";
}

static char *name_output(const struct rustc_arguments *arguments, const struct crate *crate) {
    bool is_documentation = strcmp(crate->kind, CRATE_DOCUMENTATION) == 0;
    const char *file = value_of(arguments, "-o");
    if (file && !is_documentation)
        return strdup(file);
    const char *folder = file ? file : value_of(arguments, "--out-dir");
    const char *extra = rustc_arguments_setting(arguments, "extra-filename");
    bool is_library = strcmp(crate->kind, "library") == 0 || strcmp(crate->kind, "proc macro") == 0;
    char *output;
    return asprintf(&output, "%s/%s%s%s",
                    folder             ? folder
                    : is_documentation ? "doc"
                                       : ".",
                    is_library ? "lib" : "", crate->name, extra ? extra : "") < 0
               ? NULL
               : output;
}

bool rustc_arguments_crate(const struct rustc_arguments *arguments, struct crate *crate) {
    const char *input = only_answers(arguments) ? NULL : find_input(arguments);
    /* rustfmt only parses. cargo-clippy and `rustdoc --test` start other processes to compile. */
    if (!input || strncmp(program_invocation_short_name, "cargo", strlen("cargo")) == 0 ||
        strstr(program_invocation_short_name, "fmt") ||
        (strcmp(program_invocation_short_name, "rustdoc") == 0 &&
         rustc_arguments_have(arguments, "--test")))
        return false;
    crate->name = crate->own_name = name_crate(arguments, input);
    if (!crate->name)
        return false;
    crate->kind = kind_of(arguments, crate->name);
    crate->is_doc_test = is_doc_test(arguments, crate->name);
    crate->is_dependency = value_of(arguments, "--cap-lints") != NULL;
    crate->version = settings_find(environ, "CARGO_PKG_VERSION");
    crate->output = name_output(arguments, crate);
    const char *folder = value_of(arguments, "--out-dir");
    crate->folder = folder ? folder : ".";
    crate->hash = rustc_arguments_setting(arguments, "extra-filename");
    if (asprintf(&crate->dep_info, "%s/%s%s.d", crate->folder, crate->name,
                 crate->hash ? crate->hash : "") < 0)
        return false;
    const char *package = settings_find(environ, "CARGO_PKG_NAME");
    if (package && strcmp(crate->kind, CRATE_BUILD_SCRIPT) == 0 &&
        asprintf(&crate->name, "%s (" CRATE_BUILD_SCRIPT ")", package) < 0)
        return false;
    return crate->output != NULL;
}
