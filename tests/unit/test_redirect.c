/* Redirects functions whose first instructions are awkward to move. */
#include "companion/redirect.h"
#include "tests/unit/support.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define FUNCTION(name, body)                                                                   \
    int name(int);                                                                             \
    __asm__(".text; .balign 4; .globl " #name "; .type " #name ", %function; " #name ": " body \
            "; .size " #name ", . - " #name)

__asm__(".data; .balign 4; forty: .long 40; .text");
#ifdef __aarch64__
#define RETURN_THREE "mov w0, 3; ret"
FUNCTION(reads_nearby_data, "adrp x1, forty; ldr w1, [x1, :lo12:forty]; add w0, w0, w1; ret");
FUNCTION(branches_at_once, "cbz w0, 1f; mov w0, 7; ret; 1: mov w0, 9; ret");
FUNCTION(is_a_tail_call, "b 1f; nop; 1: add w0, w0, 1; b branches_at_once");
FUNCTION(starts_otherwise, "tbz w0, 1, 1f; mov w0, 42; 1: ret");
FUNCTION(loops_at_entry, "1: subs w0, w0, 1; b.gt 1b; ret");
FUNCTION(loops_from_afar, "1: subs w0, w0, 1; .rept 999; nop; .endr; b.gt 1b; ret");
FUNCTION(loops_from_short_reach, "1: subs w0, w0, 1; .rept 31; nop; .endr; b.gt 1b; ret");
FUNCTION(cannot_move, "ldr w0, 1f; ret; 1: .long 3");
FUNCTION(is_tiny, ".short 0");
#else
#define RETURN_THREE "mov $3, %eax; ret"
FUNCTION(reads_nearby_data, "mov forty(%rip), %eax; add %edi, %eax; ret");
FUNCTION(branches_at_once, "test %edi, %edi; jz 1f; mov $7, %eax; ret; 1: mov $9, %eax; ret");
FUNCTION(is_a_tail_call, "inc %edi; {disp32} jmp branches_at_once");
FUNCTION(starts_otherwise, "push %rax; call 1f; pop %rdx; ret; 1: lea 40(%rdi), %eax; ret");
FUNCTION(loops_at_entry, "nop; 1: dec %edi; nop; nop; jg 1b; mov %edi, %eax; ret");
FUNCTION(loops_from_afar, "1: dec %edi; .skip 999, 0x90; jg 1b; .skip 999, 0x90; ret");
FUNCTION(loops_from_short_reach, ".skip 4, 0x90; 1: .skip 126, 0x90; jg 1b; .skip 999, 0x90; ret");
FUNCTION(cannot_move, "push %rax; call *%rdi; pop %rdx; nop; ret");
FUNCTION(is_tiny, "mov %edi, %eax; ret");
#endif
FUNCTION(is_plain, RETURN_THREE);

int has_no_size(int value);
__asm__(".pushsection .text; .balign 4; .globl has_no_size; .hidden has_no_size; "
        "has_no_size: " RETURN_THREE "; .popsection");

static int (*original)(int);

static int add_a_thousand(int value) {
    return original(value) + 1000;
}

static struct redirect redirect_of(int (*function)(int)) {
    return (struct redirect){{function, 0}, add_a_thousand, (void **)&original};
}

static void divert(int (*function)(int)) {
    struct redirect redirect = redirect_of(function);
    assert_null(redirect_functions(&redirect, 1));
}

static void moved_instructions_keep_their_meaning(void **state) {
    (void)state;
    divert(reads_nearby_data);
    assert_int_equal(reads_nearby_data(2), 1042);
    divert(starts_otherwise);
    assert_int_equal(starts_otherwise(2), 1042);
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
                 {loops_from_afar, "branches into"},
                 {loops_from_short_reach, "branches into"},
                 {cannot_move, "cannot be moved"},
                 {is_tiny, "too short"},
                 {has_no_size, "symbols"},
                 {is_plain, "merged"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct redirect pair[] = {redirect_of(is_plain), redirect_of(cases[i].function)};
        assert_non_null(strstr(redirect_functions(pair, 2), cases[i].reason));
        assert_int_equal(is_plain(0), 3);
    }
}

struct pair {
    long first;
    long second;
};

static int entered, left;
static uintptr_t second_argument;

/* It spoils registers, as any real hook does. */
static bool enter_if_odd(struct watch *watch, const uintptr_t *arguments) {
    (void)watch;
    char text[64];
    snprintf(text, sizeof text, "%f %f", (double)entered, 1.5);
    entered++;
    second_argument = arguments[1];
    return arguments[0] % 2;
}

static void count_leave(void) {
    char text[64];
    snprintf(text, sizeof text, "%f %d", (double)left, left);
    left++;
}

#define WATCHED __attribute__((visibility("default"), noinline, patchable_function_entry(5)))

WATCHED struct pair takes_many(long a, long b, long c, long d, long e, long f, long g, long h,
                               long i, double x);
struct pair takes_many(long a, long b, long c, long d, long e, long f, long g, long h, long i,
                       double x) {
    return (struct pair){a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f, 7 * g + 8 * h + i + (long)x};
}

#define FOUR(name) long name##1, long name##2, long name##3, long name##4

/* On x86-64, sixteen of these are on the stack. */
WATCHED long takes_most(FOUR(a), FOUR(b), FOUR(c), FOUR(d), FOUR(e), long f, long last);
long takes_most(FOUR(a), FOUR(b), FOUR(c), FOUR(d), FOUR(e), long f, long last) {
    return a1 + a2 + a3 + a4 + b1 + b2 + b3 + b4 + c1 + c2 + c3 + c4 + d1 + d2 + d3 + d4 + e1 + e2 +
           e3 + e4 + f + 1000 * last;
}

WATCHED void *never_returns(void *result);
void *never_returns(void *result) {
    pthread_exit(result);
}

static void watch(struct watch *one, void *function) {
    *one = (struct watch){.enter = enter_if_odd, .function = {function, 0}};
    struct watch tiny = {.enter = enter_if_odd, .function = {is_tiny, 0}};
    redirect_watch((struct watch *[]){&tiny, one}, 2, count_leave);
    assert_non_null(strstr(tiny.problem, "too short"));
    assert_null(one->problem);
    entered = left = 0;
}

static void a_watch_keeps_every_argument_and_result(void **state) {
    (void)state;
    static struct watch one;
    watch(&one, takes_many);
    __typeof__(takes_many) *volatile function = takes_many;
    for (long first = 1; first <= 2; first++) {
        struct pair result = function(first, 10, 100, 1000, 10000, 100000, 3, 4, 100, 9.0);
        assert_int_equal(result.first, 654320 + first);
        assert_int_equal(result.second, 162);
    }
    assert_true(entered == 2 && left == 1 && second_argument == 10);
}

static void a_watch_copies_sixteen_words_of_the_stack(void **state) {
    (void)state;
    static struct watch one;
    watch(&one, takes_most);
    __typeof__(takes_most) *volatile function = takes_most;
    assert_int_equal(
        function(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22),
        22231);
    assert_int_equal(left, 1);
}

static void a_watch_hears_of_a_call_that_is_unwound(void **state) {
    (void)state;
    static struct watch one;
    watch(&one, never_returns);
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, NULL, never_returns, (char *)&one + 1), 0);
    pthread_join(thread, &result);
    assert_true(result == (char *)&one + 1 && entered == 1 && left == 1);
}

#define MANY 300
#define SPACING 16
extern char many_functions[];
__asm__(".pushsection .text; .balign 16; .globl many_functions; .hidden many_functions; "
        "many_functions: .rept 300; " RETURN_THREE "; .balign 16; .endr; .popsection");

static void any_number_of_functions_can_be_watched(void **state) {
    (void)state;
    static struct watch watches[MANY];
    struct watch *all[MANY];
    for (size_t i = 0; i < MANY; i++) {
        watches[i] = (struct watch){.enter = enter_if_odd,
                                    .function = {many_functions + i * SPACING, SPACING}};
        all[i] = &watches[i];
    }
    redirect_watch(all, MANY, count_leave);
    entered = left = 0;
    for (size_t i = 0; i < MANY; i++)
        assert_int_equal(((int (*)(int))watches[i].function.entry)(1), 3);
    assert_true(entered == MANY && left == MANY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moved_instructions_keep_their_meaning),
        cmocka_unit_test(one_unsafe_function_leaves_all_untouched),
        cmocka_unit_test(a_watch_keeps_every_argument_and_result),
        cmocka_unit_test(a_watch_copies_sixteen_words_of_the_stack),
        cmocka_unit_test(a_watch_hears_of_a_call_that_is_unwound),
        cmocka_unit_test(any_number_of_functions_can_be_watched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
