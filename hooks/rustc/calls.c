#include "hooks/rustc/calls.h"

#include "hooks/abi.h"

#include <stdio.h>
#include <stdlib.h>

#define LARGEST_VECTOR (1U << 26)
#define LOWEST_ADDRESS (1U << 16)

struct rustc_calls rustc_calls;
unsigned rustc_minor;
static bool are_on;

/* In the order of the structure, and then the other name of `span_of`. Printing may intern a
 * symbol, by whose number rustc orders nothing. */
const char *const rustc_call_names[RUSTC_CALL_NAME_COUNT] = {
    "<rustc_middle::ty::context::TyCtxt>::def_path",
    "<rustc_hir::definitions::DefPath>::to_string_no_crate_verbose",
    "<rustc_middle::ty::context::TyCtxt>::def_path_debug_str",
    (CALLER_OF("source_span")),
    "<rustc_span::span_encoding::Span>::source_callsite",
    "<rustc_span::span_encoding::Span>::source_callee",
    "<rustc_span::hygiene::ExpnKind>::descr",
    "rustc_span::source_map::get_source_map",
    "<rustc_span::source_map::SourceMap>::span_to_diagnostic_string",
    (OLD_CALLER_OF("source_span")),
};

void rustc_calls_start(const struct function_extent found[RUSTC_CALL_NAME_COUNT], unsigned minor) {
    rustc_minor = minor;
    rustc_calls =
        (struct rustc_calls){found[0].entry, found[1].entry,
                             found[2].entry, found[3].entry ? found[3].entry : found[9].entry,
                             found[4].entry, found[5].entry,
                             found[6].entry, found[7].entry,
                             found[8].entry};
    bool has_all = true;
    for (size_t i = 0; i < RUSTC_CALL_NAME_COUNT; i++)
        has_all &= found[i].entry || strstr(rustc_call_names[i], CALLER_MARK);
    if (ABI_RESULT_ARGUMENTS == 0)
        unit_note("items and macros are not named: ccprof knows how to call rustc on x86-64 only");
    else if (minor > RUSTC_NEWEST_CHECKED)
        unit_note(
            "items and macros are not named: rustc 1.%u is newer than this ccprof, which knows "
            "the calling convention of 1.%u to 1.%u",
            minor, RUSTC_OLDEST_CHECKED, RUSTC_NEWEST_CHECKED);
    else if (minor < RUSTC_OLDEST_CHECKED)
        unit_note(
            "items and macros are not named: ccprof knows the calling convention of rustc 1.%u "
            "to 1.%u only",
            RUSTC_OLDEST_CHECKED, RUSTC_NEWEST_CHECKED);
    else if (!has_all)
        unit_note("items and macros are not named: this rustc lacks the functions that print them");
    else
        are_on = true;
}

bool rustc_calls_are_on(void) {
    return __atomic_load_n(&are_on, __ATOMIC_RELAXED);
}

void rustc_calls_give_up(void) {
    __atomic_store_n(&are_on, false, __ATOMIC_RELAXED);
    unit_note("items and macros are not named: this rustc passes or prints them in an unknown way");
}

static bool is_sound(const struct rust_vector *vector) {
    return vector->size <= vector->capacity && vector->capacity < LARGEST_VECTOR &&
           (vector->capacity == 0 || (uintptr_t)vector->data >= LOWEST_ADDRESS);
}

bool rust_vector_free(const struct rust_vector *vector) {
    if (!is_sound(vector))
        rustc_calls_give_up();
    else if (vector->capacity)
        free(vector->data);
    return is_sound(vector);
}

bool rust_string_take(const struct rust_vector *string, char text[LONGEST_RUST_NAME]) {
    size_t size = !is_sound(string)                  ? 0
                  : string->size < LONGEST_RUST_NAME ? string->size
                                                     : LONGEST_RUST_NAME - 1;
    *(char *)mempcpy(text, size ? string->data : "", size) = '\0';
    return rust_vector_free(string);
}
