#include "hooks/rustc/spans.h"

/* A span is a position or an index, a length, and a context or a parent, of 32, 16 and 16 bits. */
#define LENGTH_OF(span) ((uint16_t)((span) >> 32))
#define HAS_PARENT 0x8000U
#define IS_INTERNED 0xffffU
#define POSITION_AND_LENGTH 0x7fffffffffffU
/* rustc counts a column from the start of its line, and generated code can be one line. */
#define MOST_COLUMNS (20U << 20)

static bool tracks_parents;
static uint64_t columns_counted;

bool rust_span_is_written(rust_span span) {
    return span >> 48 == 0 || (LENGTH_OF(span) != IS_INTERNED && LENGTH_OF(span) & HAS_PARENT);
}

void rustc_spans_start(bool is_incremental) {
    tracks_parents = is_incremental;
}

static const void *source_map(void) {
    static const uintptr_t *shared;
    const uintptr_t *map = __atomic_load_n(&shared, __ATOMIC_RELAXED);
    if (!map)
        __atomic_store_n(&shared, map = rustc_calls.source_map(), __ATOMIC_RELAXED);
    /* An Arc opens with two counts. */
    return map ? map + 2 : NULL;
}

/* Cuts the number after the last colon off the text. */
static uint32_t cut_number(char *text) {
    char *colon = strrchr(text, ':');
    if (!colon)
        return 0;
    *colon = '\0';
    return (uint32_t)take_number(&(const char *){colon + 1 + (colon[1] == ' ')});
}

void rustc_spans_locate(rust_span span, bool is_call_site, struct rust_place *place) {
    place->line = 0;
    /* To read a span that has a parent is a dependency on that, which the cache would keep. */
    bool is_interned = LENGTH_OF(span) == IS_INTERNED;
    if (!is_interned && LENGTH_OF(span) & HAS_PARENT)
        span &= POSITION_AND_LENGTH;
    if ((is_interned && is_call_site && tracks_parents) || !source_map() ||
        __atomic_load_n(&columns_counted, __ATOMIC_RELAXED) > MOST_COLUMNS)
        return;
    /* `FILE:LINE:COLUMN: LINE:COLUMN` */
    struct rust_vector text = {0};
    ASK_HOST;
    rustc_calls.print_span(&text, source_map(), span);
    if (!rust_string_take(&text, place->file))
        return;
    uint32_t last_column = cut_number(place->file);
    cut_number(place->file);
    place->column = cut_number(place->file);
    place->line = cut_number(place->file);
    place->line *= place->file[0] != '<';
    if (__atomic_add_fetch(&columns_counted, (uint64_t)place->column + last_column,
                           __ATOMIC_RELAXED) > MOST_COLUMNS)
        unit_note("some items lack their lines, which are too long to search");
}

bool rustc_spans_name_macro(const struct expansion *expansion, char name[LONGEST_RUST_NAME],
                            bool *has_path) {
    struct rust_vector text = {0};
    ASK_HOST;
    rustc_calls.print_macro(&text, &expansion->kind);
    if (!rust_string_take(&text, name) || !name[0])
        return false;
    bool is_derive = strncmp(name, "#[derive(", strlen("#[derive(")) == 0;
    bool is_function_like = name[strlen(name) - 1] == '!';
    char *colon = strrchr(name, ':');
    *has_path = colon != NULL;
    if (colon && (is_derive || is_function_like))
        memmove(name + (is_derive ? strlen("#[derive(") : 0), colon + 1, strlen(colon));
    return is_function_like || name[0] == '#';
}

static uint32_t number_of(struct thread *thread, const char *text) {
    const struct string *string = text ? names_string(thread, text_of(text)) : NULL;
    return string ? string->number : 0;
}

void rustc_spans_describe(struct thread *thread, const struct string *subject,
                          const struct rust_place *place, const char *macro, const char *name) {
    struct description_record record = {
        .subject = subject->number,
        .macro = number_of(thread, macro),
        .place = {number_of(thread, name), number_of(thread, place->line ? place->file : NULL),
                  place->line}};
    thread_append(thread, RECORD_DESCRIPTION, &record, sizeof record, TEXT(""), 0);
}
