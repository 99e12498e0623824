#include "profile/query/memory_section.h"

#include "profile/util/prose.h"
#include "profile/util/quantities.h"

#define MOST_HOLDERS 64
#define MOST_NOTES 3

static void set_number(json_t *object, const char *key, uint64_t value) {
    json_object_set_new(object, key, json_integer((json_int_t)(value & INT64_MAX)));
}

static int largest_first(const void *left, const void *right) {
    const struct raiser *a = (*(struct row *const *)left)->subject;
    const struct raiser *b = (*(struct row *const *)right)->subject;
    int order = COMPARE(b->bytes, a->bytes);
    order = order ? order : strcmp(a->unit->title, b->unit->title);
    return order ? order : strcmp(a->name, b->name);
}

static bool is_about_unit(const struct name *subject, const struct build_unit *unit) {
    return subject->kind == COST_CRATE
               ? build_unit_is_crate(unit) && strcmp(unit->name, subject->row.name) == 0
               : subject->kind == COST_UNIT && subject->row.subject == unit;
}

static bool is_about(const struct name *subject, const struct raiser *raiser) {
    const struct name *what = raiser->what;
    return is_about_unit(subject, raiser->unit) || raiser->asker == subject ||
           (what && (what == subject || what->set == subject)) ||
           (subject->kind == COST_HEADER && raiser->file &&
            strcmp(raiser->file, subject->row.name) == 0) ||
           (subject->kind == COST_PLACE && subject->file && raiser->file &&
            raiser->line == subject->line && strcmp(raiser->file, subject->file->row.name) == 0) ||
           (cost_is_step(subject->kind) && raiser->step &&
            strcmp(raiser->step, subject->row.name) == 0);
}

/* Those about the subject, or all if that is NULL. */
static void select_rows(table *rows, struct arena *arena, const struct analysis *analysis,
                        const struct name *subject) {
    VECTOR_FOR_EACH (list, &analysis->raisers.values) {
        VECTOR_FOR_EACH (raiser, (const raiser_list *)*list) {
            if (subject && !is_about(subject, raiser))
                continue;
            struct row *row = arena_allocate(arena, sizeof *row);
            *row = (struct row){raiser->name, .subject = raiser};
            VECTOR_PUSH(rows, row);
        }
    }
    VECTOR_SORT(rows, largest_first);
}

void memory_section_fill(table *rows, struct arena *arena, const struct analysis *analysis) {
    select_rows(rows, arena, analysis, NULL);
}

void memory_section_describe(json_t *object, const struct row *row) {
    const struct raiser *raiser = row->subject;
    json_object_update_new(
        object,
        must(json_pack("{ss ss ss* so* ss* ss*}", "kind", raiser->kind, "unit", raiser->unit->name,
                       "file", raiser->file, "line",
                       raiser->file ? json_integer(raiser->line) : NULL, "asked_by",
                       raiser->asker ? raiser->asker->spelling : NULL, "step", raiser->step)));
    set_number(object, "bytes", raiser->bytes);
    set_number(object, "of_bytes", raiser->unit->peak_rss_bytes);
}

void memory_section_describe_build(json_t *object, const struct analysis *analysis) {
    const struct memory_use *use = &analysis->memory;
    const struct build_memory *memory = &analysis->names.build->memory;
    set_number(object, "peak_rss_bytes", use->peak.bytes);
    if (!use->peak.bytes)
        return;
    set_number(object, "peak_at_ns", use->peak.time_ns);
    set_number(object, "jobs_at_peak", use->at_peak.count);
    json_t *holders = must(json_array());
    for (size_t i = 0; i < use->at_peak.count && i < MOST_HOLDERS; i++)
        json_array_append_new(holders,
                              json_pack("{ss sI}", "name", use->at_peak.items[i].unit->title,
                                        "bytes", (json_int_t)use->at_peak.items[i].bytes));
    json_object_set_new(object, "peak_jobs", holders);
    if (memory->capacity_bytes) {
        set_number(object, "free_memory_bytes", memory->capacity_bytes);
        set_number(object, "safe_jobs", memory_use_safe_jobs(use, memory->capacity_bytes));
    }
    if (memory->limit_bytes) {
        set_number(object, "memory_limit_bytes", memory->limit_bytes);
        set_number(object, "held_jobs", use->holds.jobs);
        set_number(object, "held_ns", use->holds.ns);
        set_number(object, "stopped_runs", use->holds.stops);
        set_number(object, "stopped_cpu_ns", use->holds.lost_cpu_ns);
    }
}

void memory_section_describe_unit(json_t *object, const struct build_unit *unit) {
    const struct process *held = memory_use_held_for(unit);
    if (held) {
        set_number(object, "held_ns", held->hold.ns);
        set_number(object, "stopped_runs", held->hold.stops);
    }
}

static const char *note_of(struct arena *arena, const struct raiser *raiser) {
    const char *place =
        raiser->file ? quote(arena, say(arena, "%s:%u", raiser->file, raiser->line)) : NULL;
    return say(arena, "Of the %s of memory that %s needs, %s goes to %s%s%s%s%s.",
               quantity_bytes(raiser->unit->peak_rss_bytes).text, quote(arena, raiser->unit->title),
               quantity_bytes(raiser->bytes).text, raiser_phrase(arena, raiser),
               place ? " at " : "", place ? place : "", raiser->step ? ", chiefly in " : "",
               raiser->step ? quote(arena, raiser->step) : "");
}

void memory_section_explain(json_t *answer, struct arena *arena, const struct analysis *analysis,
                            const struct name *subject, size_t top) {
    table all = {0};
    select_rows(&all, arena, analysis, subject);
    json_t *rows = must(json_array());
    VECTOR_FOR_EACH (row, &all) {
        if (top && json_array_size(rows) == top)
            break;
        json_t *object = must(json_pack("{ss}", "name", (*row)->name));
        memory_section_describe(object, *row);
        json_array_append_new(rows, object);
        if (json_array_size(rows) <= MOST_NOTES)
            json_array_append_new(json_object_get(answer, "notes"),
                                  json_string(note_of(arena, (*row)->subject)));
    }
    if (json_array_size(rows))
        json_object_set(answer, "memory", rows);
    json_decref(rows);
    free(all.items);
}
