#include "profile/render/export/chrome.h"

#include "profile/util/rust_symbols.h"
#include "profile/util/utf8.h"

#include "profile/util/secrets.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_RUST_DETAIL (32 << 10)

struct chrome chrome_begin(FILE *file) {
    fputs("{\"traceEvents\":[", file);
    return (struct chrome){.file = file};
}

bool chrome_end(struct chrome *chrome, uint64_t start_epoch_ns) {
    fprintf(chrome->file, "\n],\"beginningOfTime\":%" PRIu64 "}\n", start_epoch_ns / 1000);
    return !chrome->failed && !ferror(chrome->file);
}

/* Takes the reference. */
static void put_value(struct chrome *chrome, json_t *value) {
    chrome->failed |= !value || json_dumpf(value, chrome->file, JSON_ENCODE_ANY) < 0;
    json_decref(value);
}

/* The prefix needs no escape. */
static void put_after(struct chrome *chrome, const char *prefix, const char *text) {
    /* Jansson takes 60 instructions a byte, which for long template names is 2% of a compile.
     * Nearly every name needs no escape. */
    static const char escaped[] = "\"\\\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17"
                                  "\20\21\22\23\24\25\26\27\30\31\32\33\34\35\36\37";
    size_t plain = strcspn(text, escaped);
    if (text[plain]) {
        put_value(chrome, json_sprintf("%s%s", prefix, text));
        return;
    }
    fputc('"', chrome->file);
    fputs(prefix, chrome->file);
    fwrite(text, 1, plain, chrome->file);
    fputc('"', chrome->file);
}

static void put_text(struct chrome *chrome, const char *text) {
    put_after(chrome, "", text);
}

static void put_name(struct chrome *chrome, const char *name) {
    if (!secrets_are_in_name(name)) {
        put_text(chrome, name);
        return;
    }
    char *shown = secrets_hide_in_name(name);
    put_value(chrome, shown ? json_string(shown) : NULL);
    free(shown);
}

/* Writes an event's first fields, as far as the key of its name. */
static void open_event(struct chrome *chrome, struct chrome_row row, char phase,
                       uint64_t start_us) {
    fprintf(chrome->file,
            "%s\n{\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",\"ph\":\"%c\",\"ts\":%" PRIu64
            ",\"name\":",
            chrome->has_events ? "," : "", row.pid, row.tid, phase, start_us);
    chrome->has_events = true;
}

/* Copies the text with each Rust symbol in it demangled, and cuts it short if it must. */
static void demangle_rust_within(const char *text, char *result, size_t size) {
    static const char separators[] = " ,()";
    char *end = result;
    while (*text) {
        size_t length = strcspn(text, separators);
        length += length == 0;
        if (length >= size - (size_t)(end - result))
            break;
        *(char *)mempcpy(end, text, length) = '\0';
        char name[4096];
        if (rust_symbol_demangle(end, name, sizeof name) && utf8_is_text(name, strlen(name)) &&
            strlen(name) < size - (size_t)(end - result))
            end = stpcpy(end, name);
        else
            end += length;
        text += length;
    }
    *end = '\0';
}

void chrome_span(struct chrome *chrome, struct chrome_row row, const struct chrome_span *span) {
    /* Rounding both ends the same way keeps events nested. */
    uint64_t start_us = (row.origin_ns + span->start_ns) / 1000;
    uint64_t end_us = (row.origin_ns + span->start_ns + span->duration_ns) / 1000;
    open_event(chrome, row, 'X', start_us);
    put_text(chrome, span->name);
    fprintf(chrome->file, ",\"cat\":\"%s\",\"dur\":%" PRIu64, span->category, end_us - start_us);

    /* Speedscope groups events by their arguments, so those hold nothing that varies. For
     * ClangBuildAnalyzer, the detail must be the first. */
    if (span->detail[0] || span->unfinished || span->more) {
        fputs(",\"args\":{\"detail\":", chrome->file);
        char demangled[LONGEST_RUST_DETAIL];
        if (span->has_rust_symbols)
            demangle_rust_within(span->detail, demangled, sizeof demangled);
        put_name(chrome, span->has_rust_symbols ? demangled : span->detail);
        if (span->more) {
            fputc(',', chrome->file);
            chrome->failed |= json_dumpf(span->more, chrome->file, JSON_COMPACT | JSON_EMBED) < 0;
        }
        fputs(span->unfinished ? ",\"unfinished\":true}" : "}", chrome->file);
    }
    fputc('}', chrome->file);
}

void chrome_name(struct chrome *chrome, struct chrome_row row, const char *key, const char *name) {
    open_event(chrome, row, 'M', 0);
    fprintf(chrome->file, "\"%s\",\"cat\":\"\",\"args\":{\"name\":", key);
    put_text(chrome, name);
    fputs("}}", chrome->file);
}

void chrome_megabytes(struct chrome *chrome, struct chrome_row row, const char *name,
                      uint64_t bytes) {
    open_event(chrome, row, 'C', row.origin_ns / 1000);
    put_text(chrome, name);
    fprintf(chrome->file, ",\"cat\":\"memory\",\"args\":{\"MB\":%" PRIu64 "}}",
            (bytes + (1 << 19)) >> 20);
}

void chrome_note(struct chrome *chrome, struct chrome_row row, const char *note) {
    open_event(chrome, row, 'i', row.origin_ns / 1000);
    fputs("\"ccprof note\",\"cat\":\"note\",\"s\":\"p\",\"args\":{\"detail\":", chrome->file);
    put_text(chrome, note);
    fputs("}}", chrome->file);
}

void chrome_totals(struct chrome *chrome, struct chrome_row row, const struct name_total *totals,
                   size_t count) {
    for (size_t i = 0; i < count; i++, row.tid++) {
        const struct name_total *total = &totals[i];
        uint64_t total_us = total->total_ns / 1000;
        uint64_t runs = total->outermost_count;
        open_event(chrome, row, 'X', 0);
        put_after(chrome, "Total ", total->name);
        fprintf(chrome->file,
                ",\"dur\":%" PRIu64 ",\"args\":{\"count\":%" PRIu64 ",\"avg ms\":%" PRIu64 "}}",
                total_us, runs, runs ? total_us / runs / 1000 : 0);
    }
}

struct chrome_span chrome_span_of_event(const struct unit *unit, const struct unit_event *event) {
    static const char *const categories[CATEGORY_COUNT] = {
        [CATEGORY_COMPILER] = "compiler", [CATEGORY_FRONTEND] = "frontend",
        [CATEGORY_TEMPLATE] = "template", [CATEGORY_BACKEND] = "backend",
        [CATEGORY_PASS] = "pass",         [CATEGORY_ANALYSIS] = "analysis",
        [CATEGORY_USER] = "user",         [CATEGORY_WAIT] = "wait",
        [CATEGORY_LINK] = "link",         [CATEGORY_NATIVE] = "native",
        [CATEGORY_BLOCKED] = "waiting",
    };
    const struct unit_node *node = &unit->nodes[event->node];
    return (struct chrome_span){.name = node->name,
                                .category = categories[node->category],
                                .detail = event->detail,
                                .start_ns = event->start_ns,
                                .duration_ns = event->duration_ns,
                                .unfinished = event->open,
                                .has_rust_symbols =
                                    unit_is_crate(unit) && category_is_backend(node->category)};
}

struct chrome_span chrome_span_of_probe(const struct unit_probe_event *event) {
    return (struct chrome_span){.name = event->probe->name,
                                .category = "probe",
                                .detail = "",
                                .start_ns = event->start_ns,
                                .duration_ns = event->duration_ns};
}

struct chrome_span chrome_span_of_include(const struct unit *unit, size_t index) {
    const struct unit_include *include = &unit->includes[index % unit->include_count];
    bool is_lexing = index < unit->include_count;
    return (struct chrome_span){
        .name = is_lexing && !include->lexing.duration_ns ? NULL : "Source",
        .category = "include",
        .detail = include->path,
        .start_ns = is_lexing ? include->lexing.start_ns : include->start_ns,
        .duration_ns = is_lexing ? include->lexing.duration_ns : include->duration_ns,
        .unfinished = !is_lexing && include->open};
}

/* An include can end inside a scope, so each thread's includes have a row of their own. Rows past
 * the real threads are numbered from `spare_tid`. */
static void write_includes(struct chrome *chrome, const struct unit *unit, uint32_t spare_tid) {
    uint32_t named_thread = NO_INDEX;
    for (size_t i = 0; i < 2 * unit->include_count; i++) {
        const struct unit_include *include = &unit->includes[i % unit->include_count];
        struct chrome_row row = {unit->pid, spare_tid + include->thread, 0};
        struct chrome_span span = chrome_span_of_include(unit, i);
        if (!span.name || (span.duration_ns < unit->granularity_ns && !span.unfinished))
            continue;
        if (include->thread != named_thread)
            chrome_name(chrome, row, "thread_name", "includes");
        named_thread = include->thread;
        chrome_span(chrome, row, &span);
    }
}

static void write_events(struct chrome *chrome, const struct unit *unit, bool whole_compile) {
    /* Of two events that start in one microsecond, some viewers take the first for the outer. */
    for (size_t i = unit->event_count; i-- > 0;) {
        const struct unit_event *event = &unit->events[i];
        const struct unit_node *node = &unit->nodes[event->node];
        bool listed = event->duration_ns >= unit->granularity_ns || event->open || whole_compile;
        if (listed && (node->category == CATEGORY_COMPILER) == whole_compile) {
            struct chrome_row row = {unit->pid, unit->threads[node->thread].tid, 0};
            struct chrome_span span = chrome_span_of_event(unit, event);
            chrome_span(chrome, row, &span);
        }
    }
}

bool chrome_write_unit(FILE *file, const struct unit *unit) {
    size_t total_count;
    struct name_total *totals = totals_by_name(unit, &total_count);
    if (!totals)
        return false;
    struct chrome chrome = chrome_begin(file);
    struct chrome_row first_row = {unit->pid, unit->thread_count ? unit->threads[0].tid : 0, 0};
    uint32_t spare_tid = 0;
    chrome_name(&chrome, first_row, "process_name", unit->tool);
    for (size_t i = 0; i < unit->thread_count; i++) {
        const struct unit_thread *thread = &unit->threads[i];
        chrome_name(&chrome, (struct chrome_row){unit->pid, thread->tid, 0}, "thread_name",
                    thread->name);
        spare_tid = thread->tid >= spare_tid ? thread->tid + 1 : spare_tid;
    }
    for (size_t i = 0; i < unit->notes.count; i++)
        chrome_note(&chrome, first_row, unit->notes.items[i]);
    write_includes(&chrome, unit, spare_tid);
    /* ClangBuildAnalyzer needs ExecuteCompiler to come last. */
    write_events(&chrome, unit, false);
    for (size_t i = unit->probe_event_count; i-- > 0;) {
        uint32_t thread = unit->nodes[unit->probe_events[i].node].thread;
        struct chrome_span span = chrome_span_of_probe(&unit->probe_events[i]);
        chrome_span(&chrome, (struct chrome_row){unit->pid, unit->threads[thread].tid, 0}, &span);
    }
    write_events(&chrome, unit, true);
    struct chrome_row totals_row = {unit->pid, spare_tid + (uint32_t)unit->thread_count, 0};
    chrome_totals(&chrome, totals_row, totals, total_count);
    free(totals);
    return chrome_end(&chrome, unit->start_epoch_ns);
}

bool chrome_write_harvest(FILE *file, const char *harvest) {
    json_t *trace = json_loads(harvest, JSON_ALLOW_NUL, NULL);
    size_t index;
    json_t *event;
    bool is_whole = trace != NULL;
    json_array_foreach (json_object_get(trace, "traceEvents"), index, event) {
        json_t *detail = json_object_get(json_object_get(event, "args"), "detail");
        if (!json_is_string(detail) || !secrets_are_in_name(json_string_value(detail)))
            continue;
        char *shown = secrets_hide_in_name(json_string_value(detail));
        is_whole &= json_string_set(detail, shown) == 0;
        free(shown);
    }
    is_whole = is_whole && json_dumpf(trace, file, JSON_COMPACT) == 0;
    json_decref(trace);
    return is_whole;
}
