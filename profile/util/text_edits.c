#include "profile/util/text_edits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool are_equal(const struct text_edit *a, const struct text_edit *b) {
    return a->start == b->start && a->end == b->end && strcmp(a->text, b->text) == 0;
}

bool edits_overlap(const edit_list *first, const edit_list *second) {
    VECTOR_FOR_EACH (a, first) {
        VECTOR_FOR_EACH (b, second) {
            if (a->start < b->end && b->start < a->end && strcmp(a->path, b->path) == 0 &&
                !are_equal(a, b))
                return true;
        }
    }
    return false;
}

word_list edits_paths(const edit_list *edits) {
    word_list paths = {0};
    VECTOR_FOR_EACH (edit, edits) {
        if (!words_have(&paths, edit->path))
            VECTOR_PUSH(&paths, edit->path);
    }
    return paths;
}

static int earliest_first(const void *left, const void *right) {
    const struct text_edit *a = *(const struct text_edit *const *)left;
    const struct text_edit *b = *(const struct text_edit *const *)right;
    int order = a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->end, b->end);
    return order ? order : COMPARE(a, b);
}

char *edits_apply(const edit_list *edits, const char *path, const char *bytes, size_t *size) {
    VECTOR(const struct text_edit *) own = {0};
    VECTOR_FOR_EACH (edit, edits) {
        if (strcmp(edit->path, path) == 0 && edit->end <= *size)
            VECTOR_PUSH(&own, edit);
    }
    VECTOR_SORT(&own, earliest_first);
    size_t whole = *size;
    size_t done = 0;
    char *result = NULL;
    FILE *stream = must(open_memstream(&result, size));
    for (size_t i = 0; i < own.count; i++) {
        const struct text_edit *edit = own.items[i];
        bool is_repeated = false;
        for (size_t j = i; j-- > 0 && own.items[j]->start == edit->start;)
            is_repeated |= are_equal(own.items[j], edit);
        if (is_repeated)
            continue;
        if (edit->start > done)
            fwrite(bytes + done, 1, edit->start - done, stream);
        fputs(edit->text, stream);
        done = edit->end > done ? edit->end : done;
    }
    fwrite(bytes + done, 1, whole - done, stream);
    fclose(stream);
    free(own.items);
    return result;
}
