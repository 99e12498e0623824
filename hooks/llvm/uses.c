#include "hooks/llvm/uses.h"

#include "hooks/llvm/ir.h"
#include "preload/names.h"

/* A virtual table is a constant in a variable, at which a wide pointer may point. */
#define DEEPEST_CONSTANT 4
/* What has more users is no one's. */
#define MOST_USES 32

struct search {
    struct thread *thread;
    const struct llvm *llvm;
    void *function;
    const struct string *symbol;
    void *last_user;
    unsigned uses;
};

bool llvm_uses_are_wanted;

static void *follow(const struct search *search, enum llvm_symbol step, void *from) {
    return from ? LLVM_CALL(search->llvm, step, void *(void *), from) : NULL;
}

static void add_use(struct search *search, void *user) {
    struct thread *thread = search->thread;
    if (!user || user == search->function || user == search->last_user)
        return;
    search->last_user = user;
    if (!search->symbol)
        search->symbol = names_string(thread, llvm_ir_symbol(search->llvm, search->function));
    const struct string *from = names_string(thread, llvm_ir_symbol(search->llvm, user));
    if (from && search->symbol)
        thread_append(thread, RECORD_USE,
                      &(struct link_record){0, from->number, search->symbol->number},
                      sizeof(struct link_record), TEXT(""), 0);
}

static void add_uses(struct search *search) {
    void *next[DEEPEST_CONSTANT + 1] = {follow(search, LLVM_FIRST_USE, search->function)};
    for (int depth = 0; depth >= 0 && search->uses < MOST_USES;) {
        void *user = follow(search, LLVM_USER, next[depth]);
        next[depth] = follow(search, LLVM_NEXT_USE, next[depth]);
        void *instruction = follow(search, LLVM_AS_INSTRUCTION, user);
        void *before = search->last_user;
        if (!user)
            depth--;
        else if (instruction)
            add_use(search, follow(search, LLVM_BLOCK_PARENT,
                                   follow(search, LLVM_INSTRUCTION_PARENT, instruction)));
        else if (depth < DEEPEST_CONSTANT && !follow(search, LLVM_AS_FUNCTION, user))
            next[++depth] = follow(search, LLVM_FIRST_USE, user);
        search->uses += user && (!instruction || before != search->last_user);
    }
}

void llvm_uses_record(struct thread *thread, const struct llvm *llvm, void *module) {
    static const enum llvm_symbol needed[] = {
        LLVM_FIRST_FUNCTION, LLVM_NEXT_FUNCTION, LLVM_FIRST_USE,      LLVM_NEXT_USE,
        LLVM_USER,           LLVM_AS_FUNCTION,   LLVM_AS_INSTRUCTION, LLVM_INSTRUCTION_PARENT,
        LLVM_BLOCK_PARENT,   LLVM_VALUE_NAME};
    if (!llvm_uses_are_wanted || !llvm_has_all(llvm, needed, COUNT_OF(needed)))
        return;
    struct search search = {thread, llvm, .function = NULL};
    for (void *at = follow(&search, LLVM_FIRST_FUNCTION, module); at;
         at = follow(&search, LLVM_NEXT_FUNCTION, at)) {
        struct text name = llvm_ir_symbol(llvm, at);
        search = (struct search){thread, llvm, .function = at};
        if (name.size < strlen("llvm.") || memcmp(name.data, "llvm.", strlen("llvm.")) != 0)
            add_uses(&search);
    }
}
