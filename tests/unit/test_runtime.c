/* Drives the runtime as a hook would, and reads back what it wrote. */
#include "preload/includes.h"
#include "preload/settings.h"
#include "preload/thread.h"
#include "profile/model/totals.h"
#include "profile/read/unit_file.h"
#include "tests/unit/support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRANULARITY_US 50000

static void outlast_granularity(void) {
    usleep(GRANULARITY_US + 1000);
}

static struct thread *start(void) {
    assert_true(unit_open("unit", UNIT_CRASHED));
    return thread_current();
}

static struct unit read_back(bool remove) {
    char *path = only_match(settings()->directory, "unit.*" UNIT_SUFFIX);
    struct unit unit;
    assert_null(unit_file_read(path, UTF8_ESCAPE, &unit));
    unit_settle(&unit, 0);
    if (remove)
        unlink(path);
    free(path);
    return unit;
}

static struct unit finish(void) {
    unit_close(UNIT_SUCCEEDED);
    return read_back(true);
}

static void begin(struct thread *thread, const char *name) {
    assert_non_null(scope_begin(thread, text_of(name), CATEGORY_FRONTEND));
}

static struct name_total total_of(const struct unit *unit, const char *name) {
    size_t count;
    struct name_total *totals = totals_by_name(unit, &count);
    struct name_total found = {0};
    for (size_t i = 0; i < count; i++) {
        if (strcmp(totals[i].name, name) == 0)
            found = totals[i];
    }
    free(totals);
    return found;
}

static void random_nestings_are_totalled_with_recursion_once(void **state) {
    (void)state;
    static const char *const names[] = {"a", "b", "a name that is longer than a word"};
    for (uint64_t seed = 1; seed <= 20; seed++) {
        uint64_t random = seed;
        uint64_t all[3] = {0};
        uint64_t outermost[3] = {0};
        uint32_t open[3] = {0};
        uint32_t stack[3000];
        size_t depth = 0;
        struct thread *thread = start();
        for (size_t step = 0; step < COUNT_OF(stack) || depth > 0; step++) {
            if (step < COUNT_OF(stack) && (depth == 0 || random_below(&random, 100) < 40 + seed)) {
                uint32_t name = stack[depth++] = random_below(&random, 3);
                all[name]++;
                outermost[name] += open[name]++ == 0;
                begin(thread, names[name]);
            } else {
                open[stack[--depth]]--;
                scope_end(thread);
            }
        }
        struct unit unit = finish();
        for (size_t name = 0; name < 3; name++) {
            struct name_total total = total_of(&unit, names[name]);
            assert_int_equal(total.count, all[name]);
            assert_int_equal(total.outermost_count, outermost[name]);
            assert_in_range(total.total_ns, total.self_ns, unit.wall_ns);
        }
        unit_free(&unit);
    }
}

static unsigned renderings;

static uint32_t render_saved_text(struct thread *thread, struct scope *scope) {
    renderings++;
    return names_string(thread, text_of(scope->saved[0]))->number;
}

static void begin_late(struct thread *thread, enum category category, const char *detail) {
    struct scope *scope = scope_begin(thread, TEXT("late"), category);
    scope->render = render_saved_text;
    scope->saved[0] = (void *)detail;
}

static void only_slow_scopes_and_busy_templates_are_rendered(void **state) {
    (void)state;
    struct thread *thread = start();
    renderings = 0;
    begin_late(thread, CATEGORY_FRONTEND, "slow");
    outlast_granularity();
    begin_late(thread, CATEGORY_TEMPLATE, "busy");
    assert_int_equal(renderings, 1);
    for (int i = 0; i < SCOPE_TEMPLATE_WORK; i++) {
        begin_late(thread, CATEGORY_TEMPLATE, "quick");
        scope_end(thread);
    }
    scope_end(thread);
    scope_end(thread);

    struct unit unit = finish();
    assert_int_equal(renderings, 2);
    assert_int_equal(unit.event_count, 3);
    assert_string_equal(unit.nodes[unit.events[0].node].name, SCOPE_WAITING);
    assert_in_range(unit.events[0].duration_ns, GRANULARITY_US * 900, unit.events[2].duration_ns);
    assert_string_equal(unit.events[1].detail, "busy");
    assert_int_equal(unit.events[1].work, SCOPE_TEMPLATE_WORK);
    assert_string_equal(unit.events[2].detail, "slow");
    unit_free(&unit);
}

static void a_missed_end_is_counted_and_its_closure_never_runs(void **state) {
    (void)state;
    struct thread *thread = start();
    renderings = 0;
    begin(thread, "outer");
    begin_late(thread, CATEGORY_FRONTEND, "dead");
    outlast_granularity();
    scope_end_at(thread, 0);
    scope_end(thread);
    struct unit unit = finish();
    assert_int_equal(renderings, 0);
    assert_int_equal(total_of(&unit, "outer").count, 1);
    assert_non_null(strstr(unit.notes.items[0], "2 scopes did not end"));
    unit_free(&unit);
}

static void a_function_gets_the_self_time_of_its_scopes(void **state) {
    (void)state;
    struct thread *thread = start();
    begin(thread, "inliner");
    scope_set_function(thread, TEXT("caller"));
    begin(thread, "inherits");
    begin(thread, "analysis");
    scope_set_function(thread, TEXT("callee"));
    for (int i = 0; i < 3; i++)
        scope_end(thread);
    struct unit unit = finish();
    assert_int_equal(unit.function_count, 2);
    assert_int_equal(unit.functions[0].work, 2);
    assert_int_equal(unit.functions[1].total_ns, total_of(&unit, "analysis").total_ns);
    assert_int_equal(unit.functions[0].total_ns + unit.functions[1].total_ns,
                     total_of(&unit, "inliner").total_ns);
    unit_free(&unit);
}

static void *run_scopes(void *unused) {
    struct thread *thread = thread_current();
    for (int i = 0; thread && i < 100; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        scope_begin(thread, text_of(name), CATEGORY_PASS);
        scope_end(thread);
    }
    return unused;
}

static void hundreds_of_threads_share_a_unit(void **state) {
    (void)state;
    assert_true(unit_open("unit", UNIT_CRASHED));
    pthread_t threads[300];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_scopes, NULL), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    struct unit unit = finish();
    assert_int_equal(unit.thread_count, COUNT_OF(threads));
    assert_int_equal(total_of(&unit, "99").count, COUNT_OF(threads));
    unit_free(&unit);
}

static void *run_scopes_until(void *is_over) {
    while (!__atomic_load_n((bool *)is_over, __ATOMIC_RELAXED))
        run_scopes(NULL);
    return NULL;
}

static void units_close_and_the_process_forks_while_threads_record(void **state) {
    (void)state;
    bool is_over = false;
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_scopes_until, &is_over), 0);
    for (int round = 0; round < 20; round++) {
        begin(start(), "own");
        usleep(2000);
        pid_t child = fork();
        if (child == 0)
            _exit(thread_current() || unit_acquire());
        int status;
        waitpid(child, &status, 0);
        assert_int_equal(status, 0);
        struct unit unit = finish();
        assert_int_equal(total_of(&unit, "own").count, 1);
        unit_free(&unit);
    }
    __atomic_store_n(&is_over, true, __ATOMIC_RELAXED);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

static void recording_stops_at_the_deepest_nesting_that_a_reader_takes(void **state) {
    (void)state;
    struct thread *thread = start();
    for (int i = 0; i < DEEPEST_NESTING; i++)
        begin(thread, "deep");
    assert_null(scope_begin(thread, TEXT("deeper"), CATEGORY_FRONTEND));
    struct unit unit = finish();
    assert_true(unit.is_cut_short);
    unit_free(&unit);
}

static void a_forked_child_records_nothing_into_its_parents_unit(void **state) {
    (void)state;
    begin(start(), "parent");
    pid_t child = fork();
    if (child == 0)
        _exit(thread_current() || unit_is_open());
    int status;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    struct unit unit = read_back(false);
    assert_int_equal(unit.status, STATUS_RUNNING);
    unit_free(&unit);
    unit = finish();
    unit_free(&unit);
}

static void a_killed_writer_leaves_its_totals_and_open_scopes(void **state) {
    (void)state;
    pid_t child = fork();
    if (child == 0) {
        struct thread *thread = start();
        include_begin(thread, TEXT("open.h"), NULL);
        begin(thread, "outer");
        scope_add_detail(thread, TEXT("in two "));
        scope_add_detail(thread, TEXT("parts"));
        begin(thread, "ended");
        scope_end(thread);
        for (int i = 0; i < 1000; i++) {
            begin(thread, "inner");
            scope_add_detail(thread, TEXT("enough to outgrow the first stack"));
        }
        raise(SIGKILL);
    }
    waitpid(child, NULL, 0);
    struct unit unit = read_back(true);
    assert_int_equal(unit.status, STATUS_KILLED);
    assert_int_equal(total_of(&unit, "ended").count, 1);
    assert_int_equal(total_of(&unit, "inner").count, 1000);
    assert_true(unit.events[unit.event_count - 1].open && unit.includes[0].open);
    assert_string_equal(unit.events[unit.event_count - 1].detail, "in two parts");
    assert_string_equal(unit.events[unit.event_count - 1000].detail,
                        "enough to outgrow the first stack");
    unit_free(&unit);
}

static char folder[] = "/tmp/ccprof-test-XXXXXX";

/* The runtime reads its settings in a constructor. */
__attribute__((constructor(101))) static void choose_settings(void) {
    char granularity[16];
    snprintf(granularity, sizeof granularity, "%d", GRANULARITY_US);
    setenv("CCPROF_GRANULARITY", granularity, 1);
    setenv("CCPROF_DIR", mkdtemp(folder), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_writer_leaves_its_totals_and_open_scopes),
        cmocka_unit_test(random_nestings_are_totalled_with_recursion_once),
        cmocka_unit_test(only_slow_scopes_and_busy_templates_are_rendered),
        cmocka_unit_test(a_missed_end_is_counted_and_its_closure_never_runs),
        cmocka_unit_test(a_function_gets_the_self_time_of_its_scopes),
        cmocka_unit_test(a_forked_child_records_nothing_into_its_parents_unit),
        cmocka_unit_test(hundreds_of_threads_share_a_unit),
        cmocka_unit_test(units_close_and_the_process_forks_while_threads_record),
        cmocka_unit_test(recording_stops_at_the_deepest_nesting_that_a_reader_takes),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(folder);
    return failures;
}
