/* The events of a trace, one at a time, as a streaming parser comes to them. */
#ifndef CCPROF_READ_TIME_TRACE_EVENTS_H
#define CCPROF_READ_TIME_TRACE_EVENTS_H

#include "profile/util/memory.h"

enum trace_text {
    TRACE_NAME,
    TRACE_PHASE,
    TRACE_DETAIL,
    TRACE_FILE,
    TRACE_ARGUMENT_NAME,
    TRACE_TEXT_COUNT
};

enum trace_number {
    TRACE_START,
    TRACE_DURATION,
    TRACE_PID,
    TRACE_TID,
    TRACE_LINE,
    TRACE_COUNT,
    TRACE_NUMBER_COUNT
};

/* What is missing or of another type is empty, or -1. */
struct trace_event {
    const char *texts[TRACE_TEXT_COUNT];
    double numbers[TRACE_NUMBER_COUNT];
};

struct trace_reader {
    void (*visit)(void *context, const struct trace_event *event);
    void *context;
    struct arena texts; /* Those of the events. The caller frees it. */
    bool has_events;    /* There is a list of them, which may be empty. */
    double beginning_us;
};

/* Fails if the text is not valid JSON. */
bool trace_reader_read(struct trace_reader *reader, const char *text, size_t size);

#endif
