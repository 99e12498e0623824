#include "profile/render/page/details.h"

#include "profile/query/why.h"
#include "profile/util/files.h"
#include "profile/util/json_values.h"
#include "profile/util/paths.h"
#include "profile/util/shell.h"

#include "profile/processes/shown_commands.h"
#include <sys/stat.h>

#define ROWS_IN_ANSWER 12
/* Each kind has about this much of the page. */
#define ANSWER_BYTES 280000
/* An answer is made from a row for each of its units. */
#define MOST_UNIT_ROWS 150000
#define MOST_NAMES 1000
#define COMMAND_WORDS 150000
#define CONTEXT_LINES 3
#define LONGEST_LINE 200
#define LARGEST_SOURCE (16 << 20)

static const struct {
    const char *view;
    enum cost_kind kind;
} views[] = {{"unit", COST_UNIT},
             {"crate", COST_CRATE},
             {"file", COST_HEADER},
             {"place", COST_PLACE},
             {"macro", COST_MACRO},
             {"template", COST_TEMPLATE_SET},
             {"function", COST_FUNCTION_SET},
             {"item", COST_ITEM},
             {"phase", COST_PHASE},
             {"pass", COST_PASS}};

static uint64_t interest_in(const struct report *report, const struct name *name) {
    const struct row *edits = name->kind == COST_HEADER
                                  ? map_find(&report->analysis.rebuild_costs.files, name->row.name)
                                  : NULL;
    return edits && edits->total_ns > name->row.total_ns ? edits->total_ns
           : name->row.count                             ? name->row.total_ns
                                                         : 0;
}

static void choose(struct report *report, enum cost_kind kind, table *subjects) {
    struct arena arena = {0};
    table ranked = {0};
    VECTOR_FOR_EACH (item, &report->analysis.names.of[kind].values) {
        struct row *row = arena_allocate(&arena, sizeof *row);
        *row = (struct row){((struct row *)*item)->name, .total_ns = interest_in(report, *item),
                            .subject = *item};
        if (row->total_ns)
            VECTOR_PUSH(&ranked, row);
    }
    table_keep_top(&ranked, MOST_NAMES);
    uint64_t unit_rows = 0;
    for (size_t i = 0; i < ranked.count && (unit_rows < MOST_UNIT_ROWS || i < ROWS_IN_ANSWER);
         i++) {
        VECTOR_PUSH(subjects, (struct row *)ranked.items[i]->subject);
        unit_rows += ((const struct row *)ranked.items[i]->subject)->units;
    }
    free(ranked.items);
    arena_free(&arena);
}

json_t *page_details_answers(struct report *report) {
    json_t *details = must(json_object());
    table subjects = {0};
    for (size_t i = 0; i < COUNT_OF(views) && !report->saved; i++)
        choose(report, views[i].kind, &subjects);
    json_t *answers = subjects.count ? why_answer_each(&report->analysis, &report->build, &subjects,
                                                       ROWS_IN_ANSWER)
                                     : NULL;
    size_t next = 0;
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        json_t *list = must(json_array());
        size_t budget = views[i].kind == COST_HEADER || views[i].kind == COST_UNIT
                            ? 2 * ANSWER_BYTES
                            : ANSWER_BYTES;
        for (size_t size = 0;
             next < subjects.count && ((struct name *)subjects.items[next])->kind == views[i].kind;
             next++) {
            size += size < budget ? json_dumpb(json_array_get(answers, next), NULL, 0, JSON_COMPACT)
                                  : 0;
            if (size < budget)
                json_array_append_new(list, json_pack("[sO]", subjects.items[next]->name,
                                                      json_array_get(answers, next)));
        }
        json_object_set_new(details, views[i].view, list);
    }
    json_decref(answers);
    free(subjects.items);
    return details;
}

static int costliest_first(const void *left, const void *right) {
    return COMPARE((*(const struct build_unit *const *)right)->busy_ns,
                   (*(const struct build_unit *const *)left)->busy_ns);
}

json_t *page_details_commands(const struct report *report) {
    VECTOR(const struct build_unit *) units = {0};
    VECTOR_FOR_EACH (unit, &report->build.units)
        VECTOR_PUSH(&units, *unit);
    VECTOR_SORT(&units, costliest_first);
    struct map indexes = MAP_OF(size_t);
    json_t *words = must(json_array());
    json_t *commands = must(json_object());
    size_t used = 0;
    for (size_t i = 0; i < units.count && used < COMMAND_WORDS; i++) {
        struct arena arena = {0};
        struct string_list shown =
            shown_command_words(&arena, process_driver(units.items[i]->process));
        json_t *command = must(json_array());
        for (size_t at = 0; at < shown.count; at++, used++) {
            size_t *index = map_get(&indexes, shown.items[at]);
            AUTO_FREE char *word = *index ? NULL : shell_quote(shown.items[at]);
            if (word) {
                json_array_append_new(words, json_string(word));
                *index = json_array_size(words);
                used += strlen(word) / 4;
            }
            json_array_append_new(command, json_integer((json_int_t)*index - 1));
        }
        AUTO_FREE char *key = concat(units.items[i]->name, "\n", units.items[i]->output, NULL);
        json_object_set_new(commands, key, command);
        arena_free(&arena);
    }
    free(units.items);
    map_free(&indexes);
    return must(json_pack("{so so}", "words", words, "of", commands));
}

void page_details_add_source(json_t *sources, const char *folder, const json_t *row) {
    const char *file = text_at(row, "file");
    uint64_t wanted = count_at(row, "line");
    AUTO_FREE char *path = path_resolve(folder, file);
    struct stat status;
    if (!wanted || stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
        status.st_size > LARGEST_SOURCE)
        return;
    AUTO_FREE char *text = files_read(path, NULL);
    if (!json_object_get(sources, file))
        json_object_set_new(sources, file, json_object());
    struct arena arena = {0};
    uint64_t number = 0;
    FOR_EACH_LINE (line, text ? files_skip_mark(text) : NULL) {
        if (++number > wanted + CONTEXT_LINES)
            break;
        size_t size = strcspn(line, "\r\n");
        AUTO_FREE char *key = number + CONTEXT_LINES >= wanted
                                  ? text_format("%llu", (unsigned long long)number)
                                  : NULL;
        if (key)
            json_object_set_new(
                json_object_get(sources, file), key,
                json_string(arena_text(&arena, line, size < LONGEST_LINE ? size : LONGEST_LINE)));
    }
    arena_free(&arena);
}
