#include "profile/compare/row_changes.h"

#include "profile/compare/figures.h"
#include "profile/compare/noise.h"
#include "profile/read/samples.h"
#include "profile/util/json_values.h"
#include "profile/util/prose.h"
#include "profile/util/shorten.h"

struct row_change {
    const char *name;
    const char *base_name; /* If it differs. */
    double times_ns[2];
    double totals_ns[2];
    double counts[2];
    double delta_ns;
    bool is_joined; /* To another, which has its figures. */
};

const char *const row_change_headings[] = {"old",       "new", "change", "",  "margin",
                                           "old calls", "new", "name",   NULL};

/* Self times add up, and so show where a change lies. A probe is asked for with all that it calls.
 */
static bool goes_by_self_time(const char *section) {
    return !MATCHES(section, "functions", "probes");
}

struct adding {
    struct row_changes *changes;
    enum side side;
    bool has_rows;
};

static void add_row(void *context, json_t *row) {
    struct adding *adding = context;
    struct row_changes *changes = adding->changes;
    AUTO_FREE char *name = samples_without_version(text_at(row, "name"));
    struct row_change *change = map_get(&changes->rows, name);
    change->name = map_key(&changes->rows, change);
    change->times_ns[adding->side] +=
        (double)count_at(row, goes_by_self_time(changes->section->key) ? "self_ns" : "total_ns");
    change->totals_ns[adding->side] += (double)count_at(row, "total_ns");
    change->counts[adding->side] += (double)count_at(row, "count");
    adding->has_rows = true;
}

bool row_changes_add(struct row_changes *changes, enum side side, struct report *report) {
    struct adding adding = {changes, side, false};
    changes->rows.value_size = sizeof(struct row_change);
    changes->builds[side]++;
    report_rows(report, changes->section, 0, add_row, &adding);
    return adding.has_rows;
}

/* The rows of one function's name that only one side has. */
struct overloads {
    struct row_change *latest[2];
    unsigned counts[2];
};

/* A function whose parameters have changed would top the table twice, as gone and as new. */
static void join_changed_signatures(struct map *rows) {
    struct map names = MAP_OF(struct overloads);
    VECTOR_FOR_EACH (item, &rows->values) {
        struct row_change *change = *item;
        enum side side = change->counts[SIDE_NEW] > 0 ? SIDE_NEW : SIDE_BASE;
        if (side == SIDE_NEW && change->counts[SIDE_BASE] > 0)
            continue;
        AUTO_FREE char *set = shorten_to_set(change->name);
        struct overloads *overloads = map_get(&names, set);
        overloads->latest[side] = change;
        overloads->counts[side]++;
    }
    VECTOR_FOR_EACH (item, &names.values) {
        const struct overloads *overloads = *item;
        struct row_change *old = overloads->latest[SIDE_BASE];
        struct row_change *new = overloads->latest[SIDE_NEW];
        if (overloads->counts[SIDE_BASE] != 1 || overloads->counts[SIDE_NEW] != 1)
            continue;
        new->base_name = old->name;
        new->times_ns[SIDE_BASE] = old->times_ns[SIDE_BASE];
        new->totals_ns[SIDE_BASE] = old->totals_ns[SIDE_BASE];
        new->counts[SIDE_BASE] = old->counts[SIDE_BASE];
        old->is_joined = true;
    }
    map_free(&names);
}

static int largest_change_first(const void *left, const void *right) {
    const struct row_change *a = *(struct row_change *const *)left;
    const struct row_change *b = *(struct row_change *const *)right;
    int order = COMPARE(fabs(b->delta_ns), fabs(a->delta_ns));
    return order ? order : strcmp(a->name, b->name);
}

/* Two standard deviations. A count of samples varies by its square root, and a few by more. */
static double margin_of(const struct row_changes *changes, const struct comparison *comparison,
                        const struct row_change *change) {
    double stake_ns = fmax(change->times_ns[SIDE_BASE], change->times_ns[SIDE_NEW]);
    double error = comparison->machine_scale == comparison->scale ? comparison->error
                                                                  : comparison->machine_error;
    double samples = change->counts[SIDE_BASE] + change->counts[SIDE_NEW];
    double chance_ns = strcmp(changes->section->key, "samples") == 0 && samples > 0
                           ? 2 * (change->times_ns[SIDE_BASE] + change->times_ns[SIDE_NEW]) /
                                 samples * (sqrt(samples) + 1)
                           : 2 * sqrt(stake_ns * NOISE_LUMP_NS);
    return comparison->noise * hypot(2 * error * stake_ns, chance_ns) + comparison->bias * stake_ns;
}

void row_changes_judge(struct row_changes *changes, const struct comparison *comparison,
                       json_t *verdict) {
    if (strcmp(changes->section->key, "probes") == 0)
        join_changed_signatures(&changes->rows);
    VECTOR_FOR_EACH (item, &changes->rows.values) {
        struct row_change *change = *item;
        for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
            double divisor =
                changes->builds[side] * (side == SIDE_NEW ? comparison->machine_scale : 1);
            change->times_ns[side] /= divisor;
            change->totals_ns[side] /= divisor;
            change->counts[side] /= changes->builds[side];
        }
        change->delta_ns = change->times_ns[SIDE_NEW] - change->times_ns[SIDE_BASE];
    }
    VECTOR_SORT(&changes->rows.values, largest_change_first);
    json_t *rows = must(json_array());
    VECTOR_FOR_EACH (item, &changes->rows.values) {
        const struct row_change *change = *item;
        const double *times_ns = change->times_ns;
        if (change->is_joined)
            continue;
        json_array_append_new(
            rows,
            json_pack("{ss ss* sI sI sI so* sI sI sI sI sI}", "name", change->name, "base_name",
                      change->base_name, "base_ns", rounded_ns(times_ns[SIDE_BASE]), "new_ns",
                      rounded_ns(times_ns[SIDE_NEW]), "delta_ns", rounded_ns(change->delta_ns),
                      "change_percent",
                      times_ns[SIDE_BASE] > 0
                          ? json_real(percent_of(change->delta_ns, times_ns[SIDE_BASE]))
                          : NULL,
                      "margin_ns", rounded_ns(margin_of(changes, comparison, change)), "base_count",
                      rounded_ns(change->counts[SIDE_BASE]), "new_count",
                      rounded_ns(change->counts[SIDE_NEW]), "base_total_ns",
                      rounded_ns(change->totals_ns[SIDE_BASE]), "new_total_ns",
                      rounded_ns(change->totals_ns[SIDE_NEW])));
    }
    json_object_set_new(verdict, "section", json_string(changes->section->key));
    json_object_set_new(verdict, changes->section->key, rows);
    map_free(&changes->rows);
}

const char *row_changes_legend(struct arena *arena, const json_t *verdict) {
    const char *section = text_at(verdict, "section");
    return say(arena,
               "%s time, with the machine's speed left out of the new. A change within its margin, "
               "marked ?, may be noise; more builds (`--base`, `--new`) narrow that.%s",
               goes_by_self_time(section) ? "Self" : "Total",
               strcmp(section, "samples") == 0 ? " The calls are samples." : "");
}

void row_changes_figures(const json_t *row, struct quantity figures[ROW_CHANGE_FIGURES]) {
    double delta_ns = number_at(row, "delta_ns");
    const char *doubt = fabs(delta_ns) > number_at(row, "margin_ns") ? "" : "?";
    figures[0] = quantity_time(count_at(row, "base_ns"));
    figures[1] = quantity_time(count_at(row, "new_ns"));
    snprintf(figures[2].text, sizeof figures->text, "%c%.30s", delta_ns < 0 ? '-' : '+',
             quantity_time((uint64_t)fabs(delta_ns)).text);
    if (json_object_get(row, "change_percent"))
        snprintf(figures[3].text, sizeof figures->text, "%+.0f%%%s",
                 number_at(row, "change_percent"), doubt);
    else
        snprintf(figures[3].text, sizeof figures->text, "new%s", doubt);
    figures[4] = quantity_time(count_at(row, "margin_ns"));
    figures[5] = quantity_count(count_at(row, "base_count"));
    figures[6] = quantity_count(count_at(row, "new_count"));
}
