/* All that the optimiser and the code generator spent on each function, alone and in sets that
 * share a template. A row's count is the number of times that a unit compiled it. */
#ifndef CCPROF_FUNCTIONS_H
#define CCPROF_FUNCTIONS_H

#include "profile/model/build.h"
#include "profile/model/table.h"

struct function_set {
    struct row row;
    uint64_t instances;
    uint64_t ir_instructions; /* Of all of them. */
    bool is_rust;
    bool is_generic; /* Its instances are not merely one function in several crates. */
    const struct function_row *costliest;
};

/* A constructor's or destructor's symbols share a name, and so a row. So do the instances of a Rust
 * function whose symbols do not spell out its type arguments. */
struct function_row {
    struct row row;
    struct function_set *set;
    uint64_t ir_instructions; /* The most that reached the code generator in any unit. */
    const struct build_unit *costliest_unit;
};

struct function_symbol {
    struct row row;
    struct function_row *function;
    bool is_rust;
    uint64_t ir_instructions;
    const struct build_unit *costliest_unit;
    uint64_t costliest_ns;
};

struct functions {
    struct map symbols;
    struct map rows; /* These two are empty until functions_name. */
    struct map sets;
};

void functions_init(struct functions *functions);
void functions_free(struct functions *functions);
void functions_add_unit(struct functions *functions, const struct build_unit *summary,
                        const struct unit *unit);

/* The length of a symbol without what LTO adds as it shares a function between modules. */
size_t functions_key_size(const char *symbol);

bool functions_is_rust_library(const char *set);

/* NULL if no time went to it. */
const struct function_symbol *functions_find(const struct functions *functions, const char *symbol);

/* Demangles the symbols, on all cores, and fills the rows and the sets. Call it once. */
void functions_name(struct functions *functions);

#endif
