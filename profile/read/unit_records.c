#include "profile/read/unit_records.h"

#include "profile/read/record_reader.h"
#include "profile/util/utf8.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define HEADER_NOTES 2

static const char *copy_text(struct reader *reader, const char *bytes, size_t size) {
    const char *text = unit_copy_text(reader->unit, bytes, size);
    reader->out_of_memory |= !text;
    return text ? text : "";
}

/* The text that follows a record's fixed part, or NULL if it does not fit. */
static const char *trailing_text(struct reader *reader, const void *record, size_t fixed_size,
                                 size_t size) {
    const char *bytes = (const char *)record + fixed_size;
    if (size >= RECORD_TAG_SIZE(*(const uint32_t *)record) - fixed_size || bytes[size])
        return NULL;
    return utf8_is_text(bytes, size) ? bytes : copy_text(reader, bytes, size);
}

static bool read_string(struct reader *reader, const void *bytes) {
    const struct string_record *record = bytes;
    const char *text = trailing_text(reader, record, sizeof *record, record->size);
    reader->strings[++reader->string_count] = text;
    return text != NULL;
}

static bool read_property(struct reader *reader, const void *bytes) {
    const struct property_record *record = bytes;
    const char *value = trailing_text(reader, record, sizeof *record, record->size);
    struct unit *unit = reader->unit;
    const char **fields[] = {
        [PROPERTY_NAME] = &unit->name,
        [PROPERTY_OUTPUT] = &unit->output,
        [PROPERTY_TOOL] = &unit->tool,
        [PROPERTY_DIRECTORY] = &unit->directory,
        [PROPERTY_HOST] = &unit->host,
        [PROPERTY_HARVEST] = &unit->harvest,
        [PROPERTY_PRECOMPILED] = &unit->precompiled,
        [PROPERTY_CRATE_KIND] = &unit->crate_kind,
        [PROPERTY_CRATE_VERSION] = &unit->crate_version,
        [PROPERTY_PACKAGE] = &unit->package,
        [PROPERTY_REUSE] = &unit->reuse,
    };
    struct string_list *list = record->key == PROPERTY_ARGUMENT        ? &unit->arguments
                               : record->key == PROPERTY_HOOK          ? &unit->hooks
                               : record->key == PROPERTY_NOTE          ? &unit->notes
                               : record->key == PROPERTY_SYSTEM_FOLDER ? &unit->system_folders
                                                                       : NULL;
    if (value && list)
        list->items[list->count++] = value;
    else if (value && record->key < sizeof fields / sizeof *fields && fields[record->key])
        *fields[record->key] = value;
    return value != NULL;
}

static bool read_thread(struct reader *reader, const void *bytes) {
    const struct thread_record *record = bytes;
    struct unit *unit = reader->unit;
    const char *name = copy_text(reader, record->name, strnlen(record->name, sizeof record->name));
    unit->threads[unit->thread_count++] = (struct unit_thread){record->tid, name};
    if (record->last_seen_ns > unit->wall_ns)
        unit->wall_ns = record->last_seen_ns;
    return record->last_seen_ns < LONGEST_NS;
}

static bool read_stack(struct reader *reader, const void *bytes) {
    const struct stack_record *record = bytes;
    uint64_t size = sizeof *record + (uint64_t)record->frame_capacity * sizeof(struct stack_frame) +
                    record->text_capacity;
    if (!names_one(record->thread, reader->unit->thread_count) ||
        record->depth > record->frame_capacity || size > RECORD_TAG_SIZE(record->tag))
        return false;
    reader->stacks[record->thread - 1] = record;
    return true;
}

static bool read_node(struct reader *reader, const void *bytes) {
    const struct node_record *record = bytes;
    struct unit *unit = reader->unit;
    uint32_t thread = record->thread_and_category >> 8;
    uint32_t category = record->thread_and_category & 0xff;
    if (record->parent > unit->node_count || record->name > reader->string_count ||
        !names_one(thread, unit->thread_count) ||
        (record->total_ns | record->stalled_ns | record->count) >= LONGEST_NS)
        return false;
    /* A later ccprof may know more categories. */
    if (category >= CATEGORY_COUNT)
        category = record->parent && category_is_backend(unit->nodes[record->parent - 1].category)
                       ? CATEGORY_PASS
                       : CATEGORY_FRONTEND;
    unit->nodes[unit->node_count++] = (struct unit_node){.name = reader->strings[record->name],
                                                         .parent = record->parent - 1,
                                                         .thread = thread - 1,
                                                         .category = category,
                                                         .count = record->count,
                                                         .total_ns = record->total_ns,
                                                         .stalled_ns = record->stalled_ns};
    return true;
}

static bool read_event(struct reader *reader, const void *bytes) {
    const struct event_record *record = bytes;
    struct unit *unit = reader->unit;
    if (!names_one(record->node, unit->node_count) || record->detail > reader->string_count ||
        record->file > reader->string_count ||
        (record->start_ns | record->duration_ns | record->stalled_ns) >= LONGEST_NS)
        return false;
    unit->events[unit->event_count++] = (struct unit_event){
        .detail = reader->strings[record->detail],
        .file = reader->strings[record->file],
        .line = record->line,
        .node = record->node - 1,
        .start_ns = record->start_ns,
        .duration_ns = record->duration_ns,
        .stalled_ns = record->stalled_ns,
        .work = record->work & ~EVENT_IS_ALWAYS_LISTED,
        .is_always_listed = record->work & EVENT_IS_ALWAYS_LISTED,
    };
    return true;
}

static bool read_visit(const struct reader *reader, const struct include_record *record,
                       struct unit_include *include) {
    bool open = record->duration_ns == INCLUDE_OPEN;
    include->open = open && !reader->stopped;
    include->start_ns = record->start_ns;
    include->duration_ns = open ? 0 : record->duration_ns;
    include->stalled_ns = record->stalled_ns;
    include->work = record->work;
    return (include->start_ns | include->duration_ns | include->stalled_ns | include->work) <
           LONGEST_NS;
}

static bool read_include(struct reader *reader, const void *bytes) {
    const struct include_record *record = bytes;
    struct unit *unit = reader->unit;
    if (!names_one(record->thread, unit->thread_count) || record->parent > unit->include_count ||
        record->path > reader->string_count)
        return false;
    struct unit_include *include = &unit->includes[unit->include_count++];
    *include = (struct unit_include){.path = reader->strings[record->path],
                                     .parent = record->parent - 1,
                                     .thread = record->thread - 1};
    return read_visit(reader, record, include);
}

static void set_lexing_aside(struct unit_include *include) {
    include->lexing =
        (struct interval){include->start_ns, include->duration_ns, include->stalled_ns};
}

static bool read_parse(struct reader *reader, const void *bytes) {
    const struct include_record *record = bytes;
    if (record->parent != reader->parsed_count + 1 || record->parent > reader->unit->include_count)
        return false;
    struct unit_include *include = &reader->unit->includes[reader->parsed_count++];
    set_lexing_aside(include);
    return read_visit(reader, record, include);
}

/* The compile ended before the parser came to them. They stay last in time. */
static void add_unparsed_includes(struct reader *reader) {
    struct unit *unit = reader->unit;
    for (size_t i = reader->parsed_count; i && i < unit->include_count; i++) {
        struct unit_include *include = &unit->includes[i];
        set_lexing_aside(include);
        include->start_ns = unit->wall_ns;
        include->duration_ns = include->stalled_ns = 0;
    }
}

/* GCC's hooks give a record a new name in place, which in a live file can be past what was read. */
static const char *changing_string(const struct reader *reader, uint32_t number) {
    return number <= reader->string_count ? reader->strings[number] : reader->is_open ? "" : NULL;
}

static bool read_function(struct reader *reader, const void *bytes) {
    const struct function_record *record = bytes;
    struct unit *unit = reader->unit;
    const char *name = changing_string(reader, record->name);
    if (!name || (record->total_ns | record->stalled_ns) >= LONGEST_NS)
        return false;
    uint32_t type = RECORD_TAG_TYPE(record->tag);
    struct unit_function *function = type == RECORD_ITEM ? &unit->items[unit->item_count++]
                                     : type == RECORD_MACRO
                                         ? &unit->macros[unit->macro_count++]
                                         : &unit->functions[unit->function_count++];
    *function = (struct unit_function){.name = name,
                                       .total_ns = record->total_ns,
                                       .stalled_ns = record->stalled_ns,
                                       .work = record->work,
                                       .ir_instructions = record->ir_instructions,
                                       .first_ir_instructions = record->first_ir_instructions,
                                       .calls = record->calls};
    return true;
}

static bool read_place(const struct reader *reader, const struct source_place *record,
                       struct unit_place *place) {
    *place = (struct unit_place){
        changing_string(reader, record->name), changing_string(reader, record->file), record->line,
        record->kind < DECLARATION_KIND_COUNT ? record->kind : DECLARATION_OTHER};
    return place->name && place->file;
}

static bool read_span(struct reader *reader, const void *bytes) {
    const struct span_record *record = bytes;
    if (record->kind >= SPAN_KIND_COUNT)
        return true;
    struct unit_span *span = &reader->unit->spans[reader->unit->span_count++];
    bool is_deferred = record->kind == SPAN_DEFERRED;
    *span = (struct unit_span){.kind = record->kind,
                               .use_line = record->use_line,
                               .tokens = is_deferred ? 0 : record->tokens,
                               .root = changing_string(reader, is_deferred ? record->root : 0),
                               .start_ns = record->start_ns,
                               .duration_ns = record->duration_ns,
                               .stalled_ns = record->stalled_ns};
    span->elsewhere_ns = RECORD_TAG_SIZE(record->tag) < sizeof *record ? 0 : record->elsewhere_ns;
    return span->root && read_place(reader, &record->place, &span->place) &&
           (span->start_ns | span->duration_ns | span->stalled_ns | span->elsewhere_ns) <
               LONGEST_NS;
}

static bool read_definition(struct reader *reader, const void *bytes) {
    const struct definition_record *record = bytes;
    struct unit_definition *definition =
        &reader->unit->definitions[reader->unit->definition_count++];
    *definition = (struct unit_definition){changing_string(reader, record->symbol),
                                           changing_string(reader, record->caller),
                                           .making_ns = (uint64_t)record->making_us * 1000};
    return definition->symbol && definition->caller &&
           read_place(reader, &record->place, &definition->place);
}

static bool read_description(struct reader *reader, const void *bytes) {
    const struct description_record *record = bytes;
    struct unit_description *description =
        &reader->unit->descriptions[reader->unit->description_count++];
    description->subject = changing_string(reader, record->subject);
    description->macro = changing_string(reader, record->macro);
    return description->subject && description->macro &&
           read_place(reader, &record->place, &description->place);
}

static bool read_link(struct reader *reader, const void *bytes) {
    const struct link_record *record = bytes;
    struct unit *unit = reader->unit;
    uint32_t type = RECORD_TAG_TYPE(record->tag);
    struct unit_link *link = type == RECORD_USE        ? &unit->uses[unit->use_count++]
                             : type == RECORD_INSTANCE ? &unit->instances[unit->instance_count++]
                                                       : &unit->real_paths[unit->real_path_count++];
    *link = (struct unit_link){changing_string(reader, record->from),
                               changing_string(reader, record->to)};
    return link->from && link->to;
}

static bool read_weighted_link(struct reader *reader, const void *bytes) {
    const struct weighted_link_record *record = bytes;
    struct unit *unit = reader->unit;
    struct unit_weighted_link *link = RECORD_TAG_TYPE(record->tag) == RECORD_PROOFS
                                          ? &unit->proofs[unit->proof_count++]
                                          : &unit->forced_calls[unit->forced_calls_count++];
    *link = (struct unit_weighted_link){changing_string(reader, record->from),
                                        changing_string(reader, record->to), record->weight};
    return link->from && link->to;
}

static bool read_input(struct reader *reader, const void *bytes) {
    const struct input_record *record = bytes;
    const char *path = changing_string(reader, record->path);
    reader->unit->inputs[reader->unit->input_count++] =
        (struct unit_input){path, record->modified_epoch_ns};
    return path != NULL;
}

static bool read_directive(struct reader *reader, const void *bytes) {
    const struct directive_record *record = bytes;
    reader->unit->directives[reader->unit->directive_count++] =
        (struct unit_directive){record->includer - 1, record->target - 1, record->line};
    return record->includer <= reader->unit->include_count;
}

static bool read_rise(struct reader *reader, const void *bytes) {
    const struct rise_record *record = bytes;
    struct unit *unit = reader->unit;
    const char *subject = changing_string(reader, record->subject);
    if (!subject || !names_one(record->thread, unit->thread_count) ||
        record->node > unit->node_count || record->from_bytes > record->to_bytes ||
        (record->time_ns | record->to_bytes | record->mapped_bytes | record->faults) >= LONGEST_NS)
        return false;
    unit->rises[unit->rise_count++] =
        (struct unit_rise){record->thread - 1,   record->node - 1,   subject,
                           record->time_ns,      record->from_bytes, record->to_bytes,
                           record->mapped_bytes, record->faults};
    return true;
}

static const struct {
    size_t size;
    bool (*read)(struct reader *reader, const void *record);
} record_types[RECORD_TYPE_COUNT] = {
    [RECORD_STRING] = {sizeof(struct string_record), read_string},
    [RECORD_PROPERTY] = {sizeof(struct property_record), read_property},
    [RECORD_THREAD] = {sizeof(struct thread_record), read_thread},
    [RECORD_STACK] = {sizeof(struct stack_record), read_stack},
    [RECORD_NODE] = {sizeof(struct node_record), read_node},
    [RECORD_EVENT] = {sizeof(struct event_record), read_event},
    [RECORD_INCLUDE] = {sizeof(struct include_record), read_include},
    [RECORD_FUNCTION] = {sizeof(struct function_record), read_function},
    [RECORD_ITEM] = {sizeof(struct function_record), read_function},
    [RECORD_SPAN] = {offsetof(struct span_record, elsewhere_ns), read_span},
    [RECORD_DEFINITION] = {sizeof(struct definition_record), read_definition},
    [RECORD_DIRECTIVE] = {sizeof(struct directive_record), read_directive},
    [RECORD_PARSE] = {sizeof(struct include_record), read_parse},
    [RECORD_MACRO] = {sizeof(struct function_record), read_function},
    [RECORD_DESCRIPTION] = {sizeof(struct description_record), read_description},
    [RECORD_INSTANCE] = {sizeof(struct link_record), read_link},
    [RECORD_INPUT] = {sizeof(struct input_record), read_input},
    [RECORD_USE] = {sizeof(struct link_record), read_link},
    [RECORD_REAL_PATH] = {sizeof(struct link_record), read_link},
    [RECORD_FORCED_CALLS] = {sizeof(struct weighted_link_record), read_weighted_link},
    [RECORD_PROOFS] = {sizeof(struct weighted_link_record), read_weighted_link},
    [RECORD_PROBE_GLOB] = {sizeof(struct probe_glob_record), read_probe_glob},
    [RECORD_PROBE] = {sizeof(struct probe_record), read_probe},
    [RECORD_PROBE_CALLS] = {sizeof(struct probe_calls_record), read_probe_calls},
    [RECORD_PROBE_EVENT] = {sizeof(struct probe_event_record), read_probe_event},
    [RECORD_IR_SIZE] = {sizeof(struct ir_size_record), read_ir_size},
    [RECORD_RISE] = {sizeof(struct rise_record), read_rise},
};

static uint32_t tag_at(const char *bytes) {
    return *(const uint32_t *)(const void *)bytes;
}

/* Checks that the records tile the bytes, and counts them. Open scopes count as events. */
static bool count_records(const char *bytes, size_t size, size_t counts[RECORD_TYPE_COUNT]) {
    for (size_t at = 0; at < size; at += RECORD_TAG_SIZE(tag_at(bytes + at))) {
        if (size - at < RECORD_ALIGNMENT)
            return false;
        uint32_t type = RECORD_TAG_TYPE(tag_at(bytes + at));
        size_t record_size = RECORD_TAG_SIZE(tag_at(bytes + at));
        if (record_size == 0 || record_size > size - at)
            return false;
        if (type >= RECORD_TYPE_COUNT)
            continue;
        if (record_size < record_types[type].size)
            return false;
        counts[type]++;
        if (type == RECORD_STACK)
            counts[RECORD_EVENT] += record_size / sizeof(struct stack_frame);
    }
    return true;
}

static void *allocate(struct reader *reader, size_t count, size_t size) {
    void *items = unit_allocate(reader->unit, count, size);
    reader->out_of_memory |= !items;
    return items;
}

static void allocate_tables(struct reader *reader, const size_t counts[RECORD_TYPE_COUNT]) {
    struct unit *unit = reader->unit;
    size_t properties = counts[RECORD_PROPERTY];
    reader->strings = allocate(reader, counts[RECORD_STRING] + 1, sizeof(char *));
    reader->stacks = allocate(reader, counts[RECORD_THREAD], sizeof(void *));
    unit->arguments.items = allocate(reader, properties, sizeof(char *));
    unit->system_folders.items = allocate(reader, properties, sizeof(char *));
    unit->hooks.items = allocate(reader, properties, sizeof(char *));
    unit->notes.items = allocate(reader, properties + HEADER_NOTES, sizeof(char *));
    unit->threads = allocate(reader, counts[RECORD_THREAD], sizeof *unit->threads);
    unit->nodes = allocate(reader, counts[RECORD_NODE], sizeof *unit->nodes);
    unit->events = allocate(reader, counts[RECORD_EVENT], sizeof *unit->events);
    unit->includes = allocate(reader, counts[RECORD_INCLUDE], sizeof *unit->includes);
    unit->functions = allocate(reader, counts[RECORD_FUNCTION], sizeof *unit->functions);
    unit->items = allocate(reader, counts[RECORD_ITEM], sizeof *unit->items);
    unit->macros = allocate(reader, counts[RECORD_MACRO], sizeof *unit->macros);
    unit->descriptions = allocate(reader, counts[RECORD_DESCRIPTION], sizeof *unit->descriptions);
    unit->instances = allocate(reader, counts[RECORD_INSTANCE], sizeof *unit->instances);
    unit->real_paths = allocate(reader, counts[RECORD_REAL_PATH], sizeof *unit->real_paths);
    unit->uses = allocate(reader, counts[RECORD_USE], sizeof *unit->uses);
    unit->forced_calls = allocate(reader, counts[RECORD_FORCED_CALLS], sizeof *unit->forced_calls);
    unit->proofs = allocate(reader, counts[RECORD_PROOFS], sizeof *unit->proofs);
    unit->inputs = allocate(reader, counts[RECORD_INPUT], sizeof *unit->inputs);
    unit->spans = allocate(reader, counts[RECORD_SPAN], sizeof *unit->spans);
    unit->definitions = allocate(reader, counts[RECORD_DEFINITION], sizeof *unit->definitions);
    unit->directives = allocate(reader, counts[RECORD_DIRECTIVE], sizeof *unit->directives);
    unit->probe_globs = allocate(reader, counts[RECORD_PROBE_GLOB], sizeof *unit->probe_globs);
    unit->probes = allocate(reader, counts[RECORD_PROBE], sizeof *unit->probes);
    unit->probe_calls = allocate(reader, counts[RECORD_PROBE_CALLS], sizeof *unit->probe_calls);
    unit->probe_events = allocate(reader, counts[RECORD_PROBE_EVENT], sizeof *unit->probe_events);
    unit->ir_sizes = allocate(reader, counts[RECORD_IR_SIZE], sizeof *unit->ir_sizes);
    unit->rises = allocate(reader, counts[RECORD_RISE], sizeof *unit->rises);
}

/* A live stack changes as it is read, and can refer to records past those that were. So what does
 * not fit is left out, and is no damage. */
static void add_open_scopes(struct reader *reader, const struct stack_record *stack) {
    struct unit *unit = reader->unit;
    const struct stack_frame *frames = (const struct stack_frame *)(stack + 1);
    const char *text = (const char *)(frames + stack->frame_capacity);
    size_t text_left = stack->text_capacity;
    /* Where recording stopped early, only the outermost scope is known to have gone on. */
    for (size_t depth = reader->stopped && stack->depth ? 1 : stack->depth; depth-- > 0;) {
        const struct stack_frame *frame = &frames[depth];
        if (!names_one(frame->node, unit->node_count) || frame->start_ns >= LONGEST_NS)
            continue;
        const char *detail = "";
        if (names_one(frame->detail, reader->string_count)) {
            detail = reader->strings[frame->detail];
        } else if (frame->text_size &&
                   (uint64_t)frame->text_offset + frame->text_size <= text_left) {
            detail = copy_text(reader, text + frame->text_offset, frame->text_size);
            text_left = frame->text_offset;
        }
        unit->events[unit->event_count++] = (struct unit_event){
            .detail = detail,
            .file = "",
            .node = frame->node - 1,
            .open = true,
            .start_ns = frame->start_ns,
            .work = (uint32_t)(stack->work - frame->work_before),
        };
    }
}

static void add_header_notes(struct reader *reader, const struct unit_header *header) {
    struct string_list *notes = &reader->unit->notes;
    char note[256];
    if (header->stop_errno) {
        snprintf(note, sizeof note, "recording stopped before the compile did: %s",
                 strerror((int)(header->stop_errno % 4096)));
        notes->items[notes->count++] = copy_text(reader, note, strlen(note));
    }
    if (header->mismatches) {
        snprintf(note, sizeof note,
                 "%" PRIu32 " scopes did not end as they began, so some times may be misplaced",
                 header->mismatches);
        notes->items[notes->count++] = copy_text(reader, note, strlen(note));
    }
}

/* Either the strings, or all else. */
static bool read_records(struct reader *reader, const char *bytes, size_t size, bool are_strings) {
    for (size_t at = 0; at < size; at += RECORD_TAG_SIZE(tag_at(bytes + at))) {
        uint32_t type = RECORD_TAG_TYPE(tag_at(bytes + at));
        if ((type == RECORD_STRING) == are_strings && type < RECORD_TYPE_COUNT &&
            record_types[type].read && !record_types[type].read(reader, bytes + at))
            return false;
    }
    return true;
}

const char *unit_records_read(struct unit *unit, const struct unit_header *header,
                              const char *bytes, size_t size) {
    static const char damaged[] = "the file is damaged";
    static const char no_memory[] = "there is not enough memory to read it";
    size_t counts[RECORD_TYPE_COUNT] = {0};
    if ((header->wall_ns | header->cpu_ns | header->peak_rss_bytes) >= LONGEST_NS ||
        header->start_epoch_ns >= 2 * LONGEST_NS || !count_records(bytes, size, counts))
        return damaged;
    struct reader reader = {
        .unit = unit, .stopped = header->stop_errno != 0, .is_open = header->state == UNIT_OPEN};
    allocate_tables(&reader, counts);
    if (reader.out_of_memory)
        return no_memory;

    reader.strings[0] = "";
    if (!read_records(&reader, bytes, size, true) || !read_records(&reader, bytes, size, false))
        return damaged;
    for (size_t thread = 0; thread < unit->thread_count; thread++) {
        if (reader.stacks[thread])
            add_open_scopes(&reader, reader.stacks[thread]);
    }
    add_unparsed_includes(&reader);
    unit->strings = reader.strings;
    unit->string_count = reader.string_count + 1;
    add_header_notes(&reader, header);
    return reader.out_of_memory ? no_memory : unit_check_nesting(unit);
}
