#include "profile/util/memory.h"

#include "profile/util/utf8.h"

#include <obstack.h>
#include <stdio.h>

#define ARENA_CHUNK (64 << 10)

/* libiberty calls this when an allocation fails. Its own status, 1, would mean a failed gate. */
void xexit(int status) {
    (void)status;
    exit(2);
}

void memory_exhausted(void) {
    fputs("ccprof: out of memory\n", stderr);
    exit(2);
}

void *memory_make_room(void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = *capacity ? *capacity * 2 : 4;
    return must(reallocarray(items, *capacity, item_size));
}

char *text_vformat(const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        memory_exhausted();
    return text;
}

char *text_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

/* obstack's macro aligns an address by adding it to a null pointer. */
__attribute__((no_sanitize("pointer-overflow"))) static void *allocate(struct arena *arena,
                                                                       size_t size) {
    if (!arena->blocks) {
        arena->blocks = xmalloc(sizeof *arena->blocks);
        obstack_specify_allocation(arena->blocks, ARENA_CHUNK, sizeof(uint64_t), xmalloc, free);
    }
    if (size > INT32_MAX)
        memory_exhausted();
    return obstack_alloc(arena->blocks, (int)size);
}

void *arena_allocate(struct arena *arena, size_t size) {
    return memset(allocate(arena, size), 0, size);
}

const char *arena_copy(struct arena *arena, const char *text) {
    return arena_copy_bytes(arena, text, strlen(text));
}

const char *arena_copy_bytes(struct arena *arena, const char *bytes, size_t size) {
    char *copy = allocate(arena, size + 1);
    copy[size] = '\0';
    return memcpy(copy, bytes, size);
}

const char *arena_text(struct arena *arena, const char *bytes, size_t size) {
    if (utf8_is_text(bytes, size))
        return arena_copy_bytes(arena, bytes, size);
    char *text = arena_allocate(arena, utf8_repair(NULL, bytes, size, UTF8_ESCAPE) + 1);
    utf8_repair(text, bytes, size, UTF8_ESCAPE);
    return text;
}

void arena_free(struct arena *arena) {
    if (arena->blocks)
        obstack_free(arena->blocks, NULL);
    free(arena->blocks);
    arena->blocks = NULL;
}
