/* With CCPROF_IR_SIZES, each change in a function's size. */
#ifndef CCPROF_IR_SIZES_H
#define CCPROF_IR_SIZES_H

#include "preload/scope.h"

/* `pass` is the one that has just run on it, or NULL before one runs. A size of 0 is not known. */
static inline void ir_sizes_note(struct thread *thread, struct string *function, uint32_t size,
                                 const struct node *pass) {
    if (!function || !size)
        return;
    struct ir_size_record record = {0, function->number, pass ? pass->number : 0, function->ir_size,
                                    size};
    if (record.before && record.before != size)
        thread_append(thread, RECORD_IR_SIZE, &record, sizeof record, TEXT(""), 0);
    function->ir_size = size;
}

#endif
