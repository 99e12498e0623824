/* Redirects functions whose first instructions are awkward to move, on x86-64. */
#include "companion/redirect.h"
#include "tests/unit/support.h"

#include <string.h>

#define FUNCTION(name, body)                                                        \
    int name(int);                                                                  \
    __asm__(".text; .globl " #name "; .type " #name ", @function; " #name ": " body \
            "; .size " #name ", . - " #name)

__asm__(".data; forty: .long 40; .text");
FUNCTION(reads_nearby_data, "mov forty(%rip), %eax; add %edi, %eax; ret");
FUNCTION(branches_at_once, "test %edi, %edi; jz 1f; mov $7, %eax; ret; 1: mov $9, %eax; ret");
FUNCTION(is_a_tail_call, "inc %edi; {disp32} jmp branches_at_once");
FUNCTION(loops_at_entry, "nop; 1: dec %edi; nop; nop; jg 1b; mov %edi, %eax; ret");
FUNCTION(calls_at_entry, "push %rax; call reads_nearby_data; pop %rdx; ret");
FUNCTION(is_tiny, "mov %edi, %eax; ret");
FUNCTION(is_plain, "mov $3, %eax; ret");

static int (*original)(int);

static int add_a_thousand(int value) {
    return original(value) + 1000;
}

static struct redirect redirect_of(int (*function)(int)) {
    return (struct redirect){function, add_a_thousand, (void **)&original};
}

static void divert(int (*function)(int)) {
    struct redirect redirect = redirect_of(function);
    assert_null(redirect_functions(&redirect, 1));
}

static void moved_instructions_keep_their_meaning(void **state) {
    (void)state;
    divert(reads_nearby_data);
    assert_int_equal(reads_nearby_data(2), 1042);
    divert(is_a_tail_call);
    assert_int_equal(is_a_tail_call(-1), 1009);
    divert(branches_at_once);
    assert_int_equal(branches_at_once(0), 1009);
    assert_int_equal(branches_at_once(1), 1007);
}

static void one_unsafe_function_leaves_all_untouched(void **state) {
    (void)state;
    const struct {
        int (*function)(int);
        const char *reason;
    } cases[] = {{loops_at_entry, "branches into"},
                 {calls_at_entry, "cannot be moved"},
                 {is_tiny, "too short"},
                 {add_a_thousand, "symbols"},
                 {is_plain, "merged"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct redirect pair[] = {redirect_of(is_plain), redirect_of(cases[i].function)};
        assert_non_null(strstr(redirect_functions(pair, 2), cases[i].reason));
        assert_int_equal(is_plain(0), 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moved_instructions_keep_their_meaning),
        cmocka_unit_test(one_unsafe_function_leaves_all_untouched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
