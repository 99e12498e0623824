/* Names and paths: grouping, fitting, demangling and resolving them. */
#include "profile/model/table.h"
#include "profile/util/demangle.h"
#include "profile/util/memory.h"
#include "profile/util/paths.h"
#include "profile/util/quantities.h"
#include "profile/util/shorten.h"
#include "profile/util/utf8.h"
#include "tests/unit/support.h"

static void assert_owned_equal(char *actual, const char *expected) {
    assert_string_equal(actual, expected);
    free(actual);
}

static void sets_collapse_arguments_but_not_operators(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"std::map<int, std::pair<a, b>>::find<k>", "std::map<$>::find<$>"},
        {"std::__cxx11::list<int>::size() const", "std::list<$>::size"},
        {"operator<<<char>(S<1>&, int)", "operator<<<$>"},
        {"operator<<int>", "operator<<$>"},
        {"A<int>::operator<<(int)", "A<$>::operator<<"},
        {"A<int>::operator->", "A<$>::operator->"},
        {"A<(1 > 2)>::operator()<int>(int) const", "A<$>::operator()<$>"},
        {"my_operator<int>", "my_operator<$>"},
        {"(anonymous namespace)::f<auto (*)() -> int>(int)", "(anonymous namespace)::f<$>"},
        {"f()::(lambda at a.cpp:1:2)::operator()<T>", "f::(lambda at a.cpp:1:2)::operator()<$>"},
        {"broken<a<b", "broken<$>"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_owned_equal(shorten_to_set(cases[i][0]), cases[i][1]);
}

static void rust_sets_collapse_arguments_but_not_paths(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"core::ptr::drop_in_place::<Vec<fn() -> u8>>", "core::ptr::drop_in_place<$>"},
        {"<a::Vec<T,A> as b::Drop>::drop", "<a::Vec<$> as b::Drop>::drop"},
        {"<&T as Debug>::fmt::{closure#0}", "<&T as Debug>::fmt::{closure#0}"},
        {"core::str::<impl str>::parse::<u8>", "core::str::<impl str>::parse<$>"},
        {"broken<a<b", "broken<$>"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_owned_equal(shorten_to_rust_set(cases[i][0]), cases[i][1]);
}

static void long_names_lose_what_matters_least(void **state) {
    (void)state;
    const char *name = "ns::Table<Key<char, Traits<char>>, Value>::insert(Key<char>, bool)";
    assert_owned_equal(shorten_to_fit(name, 80), name);
    assert_owned_equal(shorten_to_fit(name, 40), "ns::Table<Key<…>, Value>::insert(…)");
    assert_owned_equal(shorten_to_fit(name, 25), "ns::Table<…>::insert(…)");
    assert_owned_equal(shorten_to_fit("f<AVeryLongArgument, AnotherOne>", 16), "f<AVeryLongArg…>");
    assert_owned_equal(shorten_to_fit("A<FirstArgument, Second>::f<ThirdArgument, Fourth>", 28),
                       "A<FirstArgu…>::f<ThirdArgu…>");
    assert_owned_equal(shorten_to_fit("a.h > <array> > f<Long, Arguments>", 24),
                       "a.h > <array> > f<…>");
    assert_owned_equal(shorten_to_fit("/usr/include/c++/12/regex", 10), "…/12/regex");
    assert_owned_equal(shorten_to_fit("a\033[2J\n\xff", 40), "a\\x1b[2J\\x0a\\xff");
}

static void any_name_fits_and_stays_text(void **state) {
    (void)state;
    static const char *const pieces[] = {"<", ">", "(",    ")",  "operator", "->",    "::",
                                         "/", "a", "日本", "\n", "\xff",     "__1::", " const"};
    for (uint64_t seed = 1; seed <= 5000; seed++) {
        uint64_t random = seed;
        char name[512] = "";
        char *end = name;
        for (uint32_t count = random_below(&random, 50); count > 0; count--)
            end = stpcpy(end, pieces[random_below(&random, COUNT_OF(pieces))]);
        size_t width = 4 + random_below(&random, 60);
        AUTO_FREE char *fitted = shorten_to_fit(name, width);
        assert_in_range(shorten_width(fitted), 0, width);
        assert_true(utf8_is_text(fitted, strlen(fitted)) && !strchr(fitted, '\n'));
        AUTO_FREE char *set = shorten_to_set(name);
        assert_in_range(strlen(set), 0, strlen(name) * 3);
        AUTO_FREE char *rust_set = shorten_to_rust_set(name);
        assert_in_range(strlen(rust_set), 0, strlen(name) * 3);
    }
}

static void the_top_of_a_table_is_that_of_its_sorted_rows(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 300; seed++) {
        uint64_t random = seed;
        struct map rows = MAP_OF(struct row);
        for (uint32_t count = random_below(&random, 100); count > 0; count--)
            ((struct row *)row_get(&rows, quantity_count(count).text))->total_ns =
                random_below(&random, 20);
        table all = {0};
        table kept = {0};
        table_append(&all, &rows);
        table_append(&kept, &rows);
        size_t top = random_below(&random, 30);
        table_sort(&all);
        table_keep_top(&kept, top);
        assert_int_equal(kept.count, top && top < all.count ? top : all.count);
        for (size_t i = 0; i < kept.count; i++)
            assert_ptr_equal(kept.items[i], all.items[i]);
        free(all.items);
        free(kept.items);
        map_free(&rows);
    }
}

static void symbols_are_demangled_unless_vast(void **state) {
    (void)state;
    assert_owned_equal(demangle("_Z1fIiET_S0_"), "f<int>(int)");
    assert_owned_equal(demangle("_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
    assert_owned_equal(demangle("_ZN1a1b17h0123456789abcdefE.llvm.42"), "a::b");
    assert_owned_equal(demangle("_RNvCs1_5regex3new.7"), "regex::new");
    assert_owned_equal(demangle("_Zbroken"), "_Zbroken");
    assert_owned_equal(demangle_within("loop %a in function _Z1gv"), "loop %a in function g()");

    /* Each parameter is a pair of the one before, so the name doubles 35 times. */
    char vast[1024];
    char *end = stpcpy(vast, "_Z1f1PIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *digit; digit++)
        end += sprintf(end, "S_IS%c_S%c_E", *digit, *digit);
    assert_owned_equal(demangle(vast), vast);
}

static void spellings_of_a_path_resolve_alike(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"/w/build", "../src/./a.h", "/w/src/a.h"},
        {"/w", "/usr//lib/x/../../a.h", "/usr/a.h"},
        {"/", "../../a.h", "/a.h"},
        {"", "../../b/../a.h", "../../a.h"},
        {"", "C:\\src\\x\\..\\a.h", "C:/src/a.h"},
        {"/w", "back\\slash", "/w/back\\slash"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_owned_equal(path_resolve(cases[i][0], cases[i][1]), cases[i][2]);
    assert_string_equal(path_below("/w", "/w/a.h"), "a.h");
    assert_string_equal(path_below("/w", "/work/a.h"), "/work/a.h");
}

static void quantities_round_into_the_next_unit(void **state) {
    (void)state;
    assert_string_equal(quantity_time(999600000).text, "1.00 s");
    assert_string_equal(quantity_time(41000000000).text, "41.0 s");
    assert_string_equal(quantity_time(9960000).text, "10 ms");
    assert_string_equal(quantity_count(1234567).text, "1,234,567");
    assert_string_equal(quantity_share(1, 0).text, "0.0%");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sets_collapse_arguments_but_not_operators),
        cmocka_unit_test(rust_sets_collapse_arguments_but_not_paths),
        cmocka_unit_test(long_names_lose_what_matters_least),
        cmocka_unit_test(any_name_fits_and_stays_text),
        cmocka_unit_test(the_top_of_a_table_is_that_of_its_sorted_rows),
        cmocka_unit_test(symbols_are_demangled_unless_vast),
        cmocka_unit_test(spellings_of_a_path_resolve_alike),
        cmocka_unit_test(quantities_round_into_the_next_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
