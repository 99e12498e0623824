#include "profile/read/time_trace_events.h"

#include <jansson.h>
#include <yajl/yajl_parse.h>

/* How many objects and lists are open around a value. */
enum depth {
    IN_DOCUMENT = 1,
    IN_EVENTS,
    IN_EVENT,
    IN_ARGUMENTS
};

enum meaning {
    MEANS_NOTHING,
    MEANS_TEXT,
    MEANS_NUMBER,
    MEANS_BEGINNING,
    MEANS_LIST,
    MEANS_OBJECT
};

#define KEY(text, depth, meaning, index) \
    { text, sizeof(text) - 1, depth, meaning, index }

static const struct key {
    const char *text;
    size_t size;
    enum depth depth;
    enum meaning meaning;
    unsigned index;
} keys[] = {
    KEY("pid", IN_EVENT, MEANS_NUMBER, TRACE_PID),
    KEY("tid", IN_EVENT, MEANS_NUMBER, TRACE_TID),
    KEY("ph", IN_EVENT, MEANS_TEXT, TRACE_PHASE),
    KEY("ts", IN_EVENT, MEANS_NUMBER, TRACE_START),
    KEY("dur", IN_EVENT, MEANS_NUMBER, TRACE_DURATION),
    KEY("name", IN_EVENT, MEANS_TEXT, TRACE_NAME),
    KEY("args", IN_EVENT, MEANS_OBJECT, 0),
    KEY("detail", IN_ARGUMENTS, MEANS_TEXT, TRACE_DETAIL),
    KEY("file", IN_ARGUMENTS, MEANS_TEXT, TRACE_FILE),
    KEY("line", IN_ARGUMENTS, MEANS_NUMBER, TRACE_LINE),
    KEY("count", IN_ARGUMENTS, MEANS_NUMBER, TRACE_COUNT),
    KEY("name", IN_ARGUMENTS, MEANS_TEXT, TRACE_ARGUMENT_NAME),
    KEY("traceEvents", IN_DOCUMENT, MEANS_LIST, 0),
    KEY("beginningOfTime", IN_DOCUMENT, MEANS_BEGINNING, 0),
};

static const struct key other_key = {.meaning = MEANS_NOTHING};
static const struct trace_event blank = {{"", "", "", "", ""}, {-1, -1, -1, -1, -1, -1}};

struct parser {
    struct trace_reader *reader;
    unsigned depth;
    unsigned known_depth; /* Below this lies something that no trace of clang's has. */
    const struct key *key;
    struct trace_event event;
};

static int on_key(void *context, const unsigned char *text, size_t size) {
    struct parser *self = context;
    self->key = &other_key;
    for (size_t i = 0; i < COUNT_OF(keys) && self->depth == self->known_depth; i++) {
        if (keys[i].size == size && keys[i].text[0] == (char)text[0] &&
            keys[i].depth == self->depth && memcmp(keys[i].text, text, size) == 0) {
            self->key = &keys[i];
            break;
        }
    }
    return 1;
}

/* Each item of the list is an event, though only an object has anything in it. */
static int end_value(struct parser *self) {
    self->key = &other_key;
    if (self->depth == IN_EVENTS && self->known_depth == IN_EVENTS) {
        self->reader->visit(self->reader->context, &self->event);
        self->event = blank;
    }
    return 1;
}

static int on_null(void *context) {
    return end_value(context);
}

static int on_boolean(void *context, int value) {
    (void)value;
    return end_value(context);
}

static int on_double(void *context, double value) {
    struct parser *self = context;
    if (self->key->meaning == MEANS_NUMBER)
        self->event.numbers[self->key->index] = value;
    else if (self->key->meaning == MEANS_BEGINNING)
        self->reader->beginning_us = value;
    return end_value(self);
}

static int on_integer(void *context, long long value) {
    return on_double(context, (double)value);
}

static int on_string(void *context, const unsigned char *text, size_t size) {
    struct parser *self = context;
    if (self->key->meaning == MEANS_TEXT)
        self->event.texts[self->key->index] =
            arena_copy_bytes(&self->reader->texts, (const char *)text, size);
    return end_value(self);
}

static int begin(struct parser *self, bool is_known) {
    self->known_depth += is_known && self->known_depth == self->depth;
    self->key = &other_key;
    return ++self->depth <= JSON_PARSER_MAX_DEPTH;
}

static int on_object(void *context) {
    struct parser *self = context;
    return begin(self, self->depth == 0 || self->depth == IN_EVENTS ||
                           self->key->meaning == MEANS_OBJECT);
}

static int on_list(void *context) {
    struct parser *self = context;
    self->reader->has_events |= self->key->meaning == MEANS_LIST;
    return begin(self, self->key->meaning == MEANS_LIST);
}

static int on_end(void *context) {
    struct parser *self = context;
    self->known_depth -= self->known_depth == self->depth;
    self->depth--;
    return end_value(self);
}

bool trace_reader_read(struct trace_reader *reader, const char *text, size_t size) {
    static const yajl_callbacks callbacks = {on_null, on_boolean, on_integer, on_double,
                                             NULL,    on_string,  on_object,  on_key,
                                             on_end,  on_list,    on_end};
    struct parser self = {reader, .key = &other_key, .event = blank};
    yajl_handle handle = must(yajl_alloc(&callbacks, NULL, &self));
    yajl_config(handle, yajl_dont_validate_strings, 1);
    bool is_valid = yajl_parse(handle, (const unsigned char *)text, size) == yajl_status_ok &&
                    yajl_complete_parse(handle) == yajl_status_ok;
    yajl_free(handle);
    return is_valid;
}
