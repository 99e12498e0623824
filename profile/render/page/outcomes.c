#include "profile/render/page/outcomes.h"

#include "profile/util/files.h"
#include "profile/util/json_values.h"

#define LONGEST_PATCH 200000

static const char *name_of_side(const json_t *outcome, const char *side) {
    return text_at(json_object_get(outcome, side), "name");
}

static json_t *sides_of(const json_t *outcome) {
    if (json_object_get(outcome, "fixes"))
        return json_pack("[ss]", "as recorded", "tuned");
    if (json_object_get(outcome, "steps"))
        return json_pack("[ss]", text_at(outcome, "since"), text_at(outcome, "name"));
    return json_pack("[ss]", name_of_side(outcome, "base"), name_of_side(outcome, "new"));
}

static const char *folder_of(const json_t *outcome) {
    return json_object_get(outcome, "fixes") ? text_at(outcome, "top")
                                             : text_at(json_object_get(outcome, "new"), "folder");
}

static json_t *describe_trend(const json_t *trend) {
    if (!json_object_get(trend, "steps"))
        return NULL;
    json_t *steps = must(json_array());
    size_t index;
    const json_t *step;
    json_array_foreach (json_object_get(trend, "steps"), index, step)
        json_array_append_new(steps, json_pack("{sb sf}", "hasFailed",
                                               json_is_false(json_object_get(step, "passed")),
                                               "direct", number_at(step, "total_percent")));
    return json_pack("{sf so}", "limit", number_at(trend, "limit_percent"), "steps", steps);
}

static const char *text_after(const char *text, const char *mark) {
    const char *found = text ? strstr(text, mark) : NULL;
    return found ? found + strlen(mark) : "";
}

/* The file is a commit, whose message says what the fix's figures do. */
static json_t *describe_patch(struct arena *arena, const json_t *outcome, const json_t *fix) {
    AUTO_FREE char *path = concat(text_at(outcome, "folder"), "/", text_at(fix, "patch"), NULL);
    AUTO_FREE char *commit = files_read(path, NULL);
    const char *subject = text_after(commit, "\nSubject: [PATCH] ");
    const char *changes = text_after(commit, "\n---\n");
    size_t size = strnlen(changes, LONGEST_PATCH);
    return must(json_pack("{sO ss ss ss sb}", "fix", fix, "subject",
                          arena_text(arena, subject, strcspn(subject, "\n")), "path",
                          arena_text(arena, path, strlen(path)), "text",
                          arena_text(arena, changes, size), "isCut", changes[size] != 0));
}

json_t *page_outcome_make(const struct story *story, const json_t *outcome) {
    struct arena arena = {0};
    json_t *patches = must(json_array());
    size_t index;
    const json_t *fix;
    json_array_foreach (json_object_get(outcome, "fixes"), index, fix) {
        if (text_at(fix, "patch")[0])
            json_array_append_new(patches, describe_patch(&arena, outcome, fix));
    }
    arena_free(&arena);
    return must(json_pack("{ss sO ss so so* so sf}", "title", story->title, "blocks", story->blocks,
                          "folder", folder_of(outcome), "sides", sides_of(outcome), "trend",
                          describe_trend(outcome), "patches", patches, "cpu_ns",
                          number_at(outcome, "cpu_ns")));
}
