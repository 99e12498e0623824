#include "cli/outcome.h"

#include "cli/output.h"
#include "profile/render/page/page.h"
#include "profile/render/verdict_formats.h"

static const char *suffix_of(const char *format) {
    static const char *const suffixes[][2] = {
        {"text", "txt"}, {"markdown", "md"}, {"junit", "xml"}};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        format = strcmp(format, suffixes[i][0]) == 0 ? suffixes[i][1] : format;
    return format;
}

const char *outcome_format(const struct command *command, const char *const *allowed,
                           const char *name, const char *path) {
    AUTO_FREE char *list = xstrdup("");
    for (const char *const *format = allowed; *format; format++) {
        AUTO_FREE char *suffix = concat(".", suffix_of(*format), NULL);
        if (name ? strcmp(name, *format) == 0 : output_is_named(path, suffix))
            return *format;
        list = reconcat(list, list,
                        format == allowed ? ""
                        : format[1]       ? ", "
                                          : " or ",
                        *format, NULL);
    }
    if (name)
        cli_misuse(command, "--format must be %s", list);
    return allowed[0];
}

struct further_file {
    const char *path;
    const char *format;
};

static VECTOR(struct further_file) further_files;

void outcome_add_file(const struct command *command, const char *const *allowed, const char *path) {
    const char *format = outcome_format(command, allowed, NULL, path);
    AUTO_FREE char *suffix = concat(".", suffix_of(format), NULL);
    if (!output_is_named(path, suffix))
        cli_misuse(command, "--also %s: the name must end in .txt, .json, .md, .xml or .html",
                   path);
    VECTOR_PUSH(&further_files, (struct further_file){path, format});
}

static void write_one(const char *format, const char *path, const json_t *outcome,
                      const struct story *story, size_t top) {
    struct output output = output_open(path);
    struct terminal terminal = output_terminal(&output);
    if (strcmp(format, "json") == 0) {
        json_dumpf(outcome, output.file, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
        fputc('\n', output.file);
    } else if (strcmp(format, "html") == 0) {
        page_write_story(output.file, story, outcome);
    } else if (strcmp(format, "junit") == 0) {
        verdict_write_junit(output.file, outcome, story);
    } else if (strcmp(format, "github") == 0) {
        (json_object_get(outcome, "program") ? trial_write_github
                                             : verdict_write_github)(output.file, outcome, top);
    } else {
        (strcmp(format, "markdown") == 0 ? story_write_markdown : story_write_text)(&terminal,
                                                                                    story);
    }
    output_close(&output);
}

void outcome_write(const char *format, const char *path, const json_t *outcome, struct story story,
                   size_t top) {
    write_one(format, path, outcome, &story, top);
    VECTOR_FOR_EACH (file, &further_files)
        write_one(file->format, file->path, outcome, &story, top);
    further_files.count = 0;
    story_free(&story);
}
