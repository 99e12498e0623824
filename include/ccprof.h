/* Scopes of your own in ccprof's recordings, for compilers, plugins and build tools.
 *
 * Link with `pkg-config --cflags --libs ccprof`. The library is static and small. Unless the
 * program runs under `ccprof record` or LD_PRELOAD=libccprof.so, the calls for
 * scopes do nothing.
 *
 * Each thread has its own scopes. No call is fatal, and none may be made from a signal handler.
 * A `message` parameter may be NULL. Otherwise it receives NULL, or a sentence about what went
 * wrong, which the caller passes to ccprof_free. */
#ifndef CCPROF_H
#define CCPROF_H

#ifdef __cplusplus
extern "C" {
#endif

/* Returns 1 if ccprof is loaded in this process, and 0 if not. */
int ccprof_active(void);

/* Begins a scope inside the thread's current one. Time is totalled by `name`. `detail` may be NULL,
 * and says what this run of the scope works on. Both are copied. */
void ccprof_begin(const char *name, const char *detail);

/* Ends the innermost scope, which must be called `name`, and returns 0.
 *
 * If it is called something else, returns -1, and the message has both names. If `name` is open
 * further out, it is ended, with those of your scopes that are inside it. */
int ccprof_end(const char *name, char **message);

/* Returns the time so far of your scopes, and of LLVM's passes if they are being recorded, on all
 * threads. Each line is `parent.child<TAB>nanoseconds`, and parents come first. Pass the result to
 * ccprof_free. It is empty without ccprof, and NULL if there is no memory.
 *
 * If this thread has scopes of yours open, they count up to now, and the message names the
 * outermost and the innermost. */
char *ccprof_pass_tree(char **message);

/* For a program that was built by `ccprof record --count`, whether or not it runs under ccprof.
 * Writes the counts so far of all its loaded modules to a new file at `path`, and returns 0.
 * Returns -1 if that fails, or if nothing in the program is being counted. */
int ccprof_write_counts(const char *path, char **message);

/* Sets those counts to zero. */
void ccprof_reset_counts(void);

/* Frees a string from one of the calls above. NULL is allowed. */
void ccprof_free(char *text);

#ifdef __cplusplus
}
#endif

#endif
