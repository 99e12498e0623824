/* A thread's stack of headers. It is apart from the scopes, because a header can begin or end in
 * the middle of a declaration. Every visit is kept: there are few, and chains need them all. */
#ifndef CCPROF_INCLUDES_H
#define CCPROF_INCLUDES_H

#include "preload/scope.h"

/* Notes where the path leads. Returns its string, or NULL. */
const struct string *include_name_file(struct thread *thread, struct text path);

/* The same, and when that file, which the unit reads, was changed. */
const struct string *include_add_input(struct thread *thread, struct text path);

/* `token` identifies the include's end to the hook. */
void include_begin(struct thread *thread, struct text path, void *token);

/* Its record's number, or 0 in the source file. */
uint32_t include_innermost(const struct thread *thread);

/* Ends the innermost include if its token is `token`, and says whether it did. */
bool include_end(struct thread *thread, const void *token);

/* `file` identifies the header. A directive that a guard skipped has no target yet. */
void include_add_directive(struct thread *thread, uint64_t file, struct directive_record directive);

/* For a compiler that has lexed all of its input before it parses any: the parser enters the
 * include with that number, and leaves the innermost. */
void include_begin_parse(struct thread *thread, uint32_t number, struct moment moment);
void include_end_parse(struct thread *thread, struct moment moment);

#endif
