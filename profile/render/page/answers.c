#include "profile/render/page/answers.h"

#include "profile/query/subject.h"
#include "profile/query/why.h"
#include "profile/query/why_selection.h"
#include "profile/render/page/packing.h"
#include "profile/util/paths.h"

/* The costliest names of each kind have long lists. */
#define FIRST_NAMES 8
#define ROWS_OF_FIRST 60
#define ROWS_OF_REST 20
/* Those that a table shows at first are there whatever their size. */
#define LEAST_NAMES 50
#define MOST_NAMES 1000
/* Each kind has about this much of the page before it is compressed, and more in a large build.
 * Headers have twice that. */
#define LEAST_BYTES 70000
#define BYTES_FOR_UNIT 1000
#define MOST_BYTES 1000000
/* An answer is made from a row for each of its units. */
#define MOST_UNIT_ROWS 150000
#define MOST_EDGES 150000

static uint64_t interest_in(const struct report *report, const struct name *name) {
    const struct row *edits = name->kind == COST_HEADER
                                  ? map_find(&report->analysis.rebuild_costs.files, name->row.name)
                                  : NULL;
    return edits && edits->total_ns > name->row.total_ns ? edits->total_ns
           : name->row.count                             ? name->row.total_ns
                                                         : 0;
}

static void choose(const struct report *report, const struct page_subjects *subjects,
                   enum cost_kind kind, table *chosen) {
    struct arena arena = {0};
    table ranked = {0};
    VECTOR_FOR_EACH (item, &report->analysis.names.of[kind].values) {
        const struct name *name = *item;
        const struct name *shown = page_subjects_stand_in(subjects, name);
        /* The only function of a set is chosen among the sets. */
        bool is_elsewhere =
            name->set != name && page_subjects_stand_in(subjects, name->set) == name;
        if (!shown || is_elsewhere || !interest_in(report, name))
            continue;
        struct row *row = arena_allocate(&arena, sizeof *row);
        *row = (struct row){name->row.name, .total_ns = interest_in(report, name), .subject = name};
        VECTOR_PUSH(&ranked, row);
    }
    table_keep_top(&ranked, MOST_NAMES);
    uint64_t unit_rows = 0;
    for (size_t i = 0; i < ranked.count && (unit_rows < MOST_UNIT_ROWS || i < FIRST_NAMES); i++) {
        VECTOR_PUSH(chosen, (struct row *)ranked.items[i]->subject);
        unit_rows += ((const struct row *)ranked.items[i]->subject)->units;
    }
    free(ranked.items);
    arena_free(&arena);
}

/* A step that reads as its name is spelt needs only that one's number. */
static json_t *pack_step(struct page_subjects *subjects, const struct why_row *row, size_t index) {
    struct why_step step = why_row_step(row, index);
    AUTO_FREE char *text = xstrndup(row->row.name + step.start, step.size);
    const struct name *shown = page_subjects_stand_in(subjects, step.name);
    json_int_t number = page_subjects_number(subjects, shown);
    return shown && strcmp(text, shown->spelling) == 0 ? json_integer(number)
                                                       : json_pack("[Is]", number, text);
}

static json_t *pack_rows(void *subjects, size_t which, const table *rows) {
    json_t *list = must(json_array());
    /* The graph of includes has all of these. */
    for (size_t i = 0; i < rows->count && which != WHY_INCLUDERS; i++) {
        const struct why_row *row = (const struct why_row *)rows->items[i];
        json_t *packed = must(json_pack("[II]", page_microseconds(row->row.total_ns),
                                        (json_int_t)(row->row.count & INT64_MAX)));
        for (size_t step = 0; step < row->step_count; step++)
            json_array_append_new(packed, pack_step(subjects, row, step));
        json_array_append_new(list, packed);
    }
    return list;
}

/* The subject has the answer's other keys. */
static json_t *explain(struct report *report, struct page_subjects *subjects,
                       struct selection *selection, size_t top) {
    json_t *answer = why_explain(selection, &report->analysis, &report->build,
                                 (struct why_form){top, true, pack_rows, subjects});
    for (const char *const *key = LIST("name", "kind", "total_ns", "self_ns", "of_ns", "output",
                                       "file", "line", "includers");
         *key; key++)
        json_object_del(answer, *key);
    return answer;
}

json_t *page_answers_make(struct report *report, struct page_subjects *subjects, bool has_top) {
    json_t *answers = must(json_object());
    if (report->saved)
        return answers;
    table chosen = {0};
    for (enum cost_kind kind = 0; kind < COST_KIND_COUNT; kind++) {
        if (kind != COST_STAGE)
            choose(report, subjects, kind, &chosen);
    }
    if (subject_of_debug_information(&report->analysis))
        VECTOR_PUSH(&chosen, &subject_of_debug_information(&report->analysis)->row);
    selection_list selections = chosen.count
                                    ? selections_make(&report->analysis, &report->build, &chosen)
                                    : (selection_list){0};
    size_t budget = LEAST_BYTES + BYTES_FOR_UNIT * report->build.units.count;
    budget = has_top ? SIZE_MAX : budget < MOST_BYTES ? budget : MOST_BYTES;
    size_t ranks[COST_KIND_COUNT] = {0};
    size_t sizes[COST_KIND_COUNT] = {0};
    for (size_t i = 0; i < selections.count; i++) {
        const struct name *name = (const struct name *)chosen.items[i];
        size_t rank = ranks[name->kind]++;
        if (rank < LEAST_NAMES ||
            sizes[name->kind] / (name->kind == COST_HEADER ? 2 : 1) < budget) {
            size_t before = subjects->bytes;
            json_t *answer = explain(report, subjects, selections.items[i],
                                     has_top              ? report->top
                                     : rank < FIRST_NAMES ? ROWS_OF_FIRST
                                                          : ROWS_OF_REST);
            AUTO_FREE char *key = text_format("%lld", page_subjects_number(subjects, name));
            sizes[name->kind] +=
                json_dumpb(answer, NULL, 0, JSON_COMPACT) + subjects->bytes - before;
            json_object_set_new(answers, key, answer);
        }
        selection_free(selections.items[i]);
    }
    free(selections.items);
    free(chosen.items);
    return answers;
}

bool page_answers_have(const json_t *answers, const struct page_subjects *subjects,
                       const struct name *name) {
    AUTO_FREE char *key = text_format("%lld", page_subjects_known(subjects, name));
    return json_object_get(answers, key) != NULL;
}

static int costliest_first(const void *left, const void *right) {
    const struct include_edge *a = *(const struct include_edge *const *)left;
    const struct include_edge *b = *(const struct include_edge *const *)right;
    return a->row.total_ns != b->row.total_ns ? COMPARE(b->row.total_ns, a->row.total_ns)
           : a->row.units != b->row.units     ? COMPARE(b->row.units, a->row.units)
           : a->includer != b->includer       ? COMPARE(a->includer->index, b->includer->index)
                                              : COMPARE(a->number, b->number);
}

json_t *page_answers_includes(const struct report *report, struct page_subjects *subjects,
                              bool has_top) {
    VECTOR(const struct include_edge *) edges = {0};
    VECTOR_FOR_EACH (edge, &report->analysis.includes.edges.values)
        VECTOR_PUSH(&edges, *edge);
    VECTOR_SORT(&edges, costliest_first);
    size_t kept = has_top || edges.count < MOST_EDGES ? edges.count : MOST_EDGES;
    json_t *list = must(json_array());
    for (size_t i = 0; i < kept; i++) {
        const struct include_edge *edge = edges.items[i];
        json_int_t includer = page_subjects_number(subjects, edge->number ? edge->includer : NULL);
        json_array_append_new(list, json_pack("[IIIII]", includer, (json_int_t)edge->number,
                                              page_subjects_number(subjects, edge->header),
                                              (json_int_t)edge->row.units,
                                              page_microseconds(edge->row.total_ns)));
    }
    free(edges.items);
    return must(json_pack("{so sI}", "edges", list, "leftOut", (json_int_t)(edges.count - kept)));
}
