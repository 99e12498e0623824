/* What the hooks in GCC's compilers tell each other. Those have one thread, and export their
 * functions for plugins. No hook calls one that allocates, mangles or instantiates. */
#ifndef CCPROF_GCC_GCC_H
#define CCPROF_GCC_GCC_H

#include "hooks/abi.h"
#include "hooks/gcc/trees.h"
#include "preload/spans.h"
#include "preload/thread.h"

extern const struct entry_hook pass_hooks[], function_hooks[], lexer_hooks[], c_declaration_hooks[],
    cxx_declaration_hooks[], template_hooks[], evaluation_hooks[];

/* The scopes that are open between any others: the compile, and its front or back end. */
#define SIDE_DEPTH 2

/* What has been attached, and has passed its checks. Set as the unit begins. */
struct gcc_reach {
    bool has_functions;
    bool has_sources;
    bool lexes_ahead; /* As C++'s front end does. */
    bool is_link;
};
extern struct gcc_reach gcc_reach HIDDEN;

/* NULL unless places and templates are being recorded. */
static inline struct thread *gcc_source_thread(void) {
    return gcc_reach.has_sources ? thread_current() : NULL;
}

/* passes.c */
void passes_watch_helpers(bool has_layout);
/* The passes on the whole unit are over, if they had begun. */
void passes_leave_ipa(struct thread *thread);

/* functions.c: charges the innermost scope to the function that GCC is working on, if any. */
void functions_enter_current(struct thread *thread);
/* ir_sizes_note, for the current function. */
void functions_note_size(struct thread *thread, const struct node *pass);
void functions_measure_current(struct thread *thread, bool is_last);
/* Call it before the early inliner. */
void functions_note_forced_calls(struct thread *thread);

/* lexer.c */
void lexer_start(struct thread *thread);
bool lexer_has_run(void);

/* lookahead.c has what the lexer leaves for a parser that comes after it. */
void lookahead_add_file_change(struct thread *thread, gcc_location position, uint32_t include);
void lookahead_add_tokens(struct thread *thread, gcc_location position);

/* The use of a macro, with all those inside it. */
struct macro_use {
    gcc_location position;
    gcc_location lowest; /* Of its tokens. */
    gcc_location highest;
    uint64_t lexing_ns;
    uint32_t tokens;
    bool is_kept;
};
void lookahead_add_macro(struct thread *thread, const struct macro_use *use);

/* Records it, if it took long enough. The parser may come back to a use, whose lexing and tokens
 * count once. */
void macro_use_keep(struct thread *thread, struct macro_use *use, struct moment start,
                    struct moment end);

/* The parser has come to its latest token, which may be in another macro or another file. */
void lookahead_follow(struct thread *thread);
void lookahead_follow_macros(struct thread *thread);

struct lexing {
    uint64_t ns;
    uint64_t batches; /* Of tokens. */
};

/* The parser has read a declaration, from `start` on. Returns what lexing it had taken. */
struct lexing lookahead_take(struct thread *thread, struct moment start, gcc_location first,
                             gcc_location last);
void lookahead_finish(struct thread *thread);

/* declarations.c: the time so far belongs to no declaration that is still to come. */
void declarations_restart(struct moment now);
void declarations_stop(struct thread *thread);
void declarations_follow_parser(void);
/* The one that is being read has asked for a template. */
void declarations_note_use(void);
/* The place of the one that asked at `position`, or else just that line. */
struct source_place declarations_around(struct thread *thread, gcc_location position);
/* The variable that is most of the unit's initialisation at run time, or NULL. */
const struct source_place *declarations_main_variable(void);

/* templates.c */
void templates_check(void); /* Notes a hook that never fired. */
extern unsigned templates_open HIDDEN;

#endif
