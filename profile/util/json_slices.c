#include "profile/util/json_slices.h"

#include <yajl/yajl_parse.h>

struct slicer {
    const char *text;
    bool (*visit)(void *context, const char *key, struct json_slice value);
    void *context;
    yajl_handle parser;
    size_t depth;
    char *key;
    const char *last_end; /* Of the bracket, the key or the item before this member. */
};

static const char *position(const struct slicer *self) {
    return self->text + yajl_get_bytes_consumed(self->parser);
}

static int on_value(void *context) {
    struct slicer *self = context;
    if (self->depth != 1)
        return 1;
    const char *start = self->last_end + strspn(self->last_end, " \t\r\n,:");
    self->last_end = position(self);
    return self->visit(self->context, self->key ? self->key : "",
                       (struct json_slice){start, (size_t)(self->last_end - start)});
}

static int on_boolean(void *context, int value) {
    (void)value;
    return on_value(context);
}

static int on_number(void *context, const char *text, size_t size) {
    (void)text;
    (void)size;
    return on_value(context);
}

static int on_string(void *context, const unsigned char *text, size_t size) {
    return on_number(context, (const char *)text, size);
}

static int on_key(void *context, const unsigned char *text, size_t size) {
    struct slicer *self = context;
    if (self->depth == 1) {
        free(self->key);
        self->key = xmemdup(text, size, size + 1);
        self->last_end = position(self);
    }
    return 1;
}

static int on_begin(void *context) {
    struct slicer *self = context;
    self->last_end = self->depth ? self->last_end : position(self);
    return ++self->depth <= JSON_PARSER_MAX_DEPTH;
}

static int on_end(void *context) {
    ((struct slicer *)context)->depth--;
    return on_value(context);
}

bool json_slice_each(struct json_slice whole,
                     bool (*visit)(void *context, const char *key, struct json_slice value),
                     void *context) {
    static const yajl_callbacks callbacks = {on_value,  on_boolean, NULL,     NULL,
                                             on_number, on_string,  on_begin, on_key,
                                             on_end,    on_begin,   on_end};
    struct slicer self = {whole.text, visit, context, .depth = 0};
    self.parser = must(yajl_alloc(&callbacks, NULL, &self));
    yajl_config(self.parser, yajl_dont_validate_strings, 1);
    bool is_valid =
        yajl_parse(self.parser, (const unsigned char *)whole.text, whole.size) == yajl_status_ok &&
        self.depth == 0 && yajl_complete_parse(self.parser) == yajl_status_ok;
    yajl_free(self.parser);
    free(self.key);
    return is_valid;
}
