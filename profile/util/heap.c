#include "profile/util/heap.h"

void heap_push(heap *self, int64_t key, void *item) {
    struct heap_entry entry = {key, item};
    size_t at = self->count;
    VECTOR_PUSH(self, entry);
    for (; at && self->items[(at - 1) / 2].key > key; at = (at - 1) / 2)
        self->items[at] = self->items[(at - 1) / 2];
    self->items[at] = entry;
}

struct heap_entry heap_pop(heap *self) {
    struct heap_entry least = self->items[0];
    struct heap_entry last = self->items[--self->count];
    size_t at = 0;
    for (size_t child = 1; child < self->count; at = child, child = 2 * at + 1) {
        child += child + 1 < self->count && self->items[child + 1].key < self->items[child].key;
        if (self->items[child].key >= last.key)
            break;
        self->items[at] = self->items[child];
    }
    self->items[at] = last;
    return least;
}
