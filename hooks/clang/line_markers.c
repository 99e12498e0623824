/* A preprocessed source has no includes, but its line markers say where each began and ended. */
#include "hooks/clang/sources.h"
#include "preload/includes.h"

static char token;
static void (*add_note)(void *manager, source_location location, unsigned line, int file,
                        bool is_entry, bool is_exit, int kind);

static void on_add_note(void *manager, source_location location, unsigned line, int file,
                        bool is_entry, bool is_exit, int kind) {
    struct thread *thread = is_entry || is_exit ? sources_thread() : NULL;
    /* At the top, the line would be of another file than the unit's. */
    uint32_t included_at =
        thread && is_entry && include_innermost(thread) ? sources_place(thread, location).line : 0;
    add_note(manager, location, line, file, is_entry, is_exit, kind);
    if (thread && is_exit)
        include_end(thread, &token);
    const char *path = thread && is_entry ? sources_path(thread, location) : NULL;
    if (!path)
        return;
    include_add_directive(thread, (uint64_t)file + 1,
                          (struct directive_record){.includer = include_innermost(thread),
                                                    .target = thread->latest_include + 1,
                                                    .line = included_at});
    include_begin(thread, text_of(path), &token);
}

const struct entry_hook line_marker_hooks[] = {
    /* void SourceManager::AddLineNote(SourceLocation, unsigned, int, bool, bool,
       CharacteristicKind) */
    {{"_ZN5clang13SourceManager11AddLineNoteENS_14SourceLocationEjibbNS_"
      "6SrcMgr18CharacteristicKindE"},
     on_add_note,
     .original = (void **)&add_note},
    {.names = {NULL}},
};
