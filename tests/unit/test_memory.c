/* Who may run under a limit on memory, and how much memory there is. */
#include "profile/record/admission.h"
#include "profile/record/memory_capacity.h"
#include "profile/util/files.h"
#include "profile/util/memory.h"
#include "tests/unit/support.h"

#define ROOM 100
#define JOBS 200
#define SLOTS 16
#define MB ((uint64_t)1 << 20)

struct queue {
    struct claim claims[SLOTS];
    uint64_t needs[SLOTS];
    size_t count;
};

static void arrive(struct queue *queue, uint64_t expected, uint64_t need) {
    queue->claims[queue->count] = (struct claim){.expected_bytes = expected, .is_repeatable = true};
    queue->needs[queue->count++] = need;
}

static void leave(struct queue *queue, size_t index) {
    for (queue->count--; index < queue->count; index++) {
        queue->claims[index] = queue->claims[index + 1];
        queue->needs[index] = queue->needs[index + 1];
    }
}

static size_t start_all(struct queue *queue) {
    size_t started = 0;
    while (admission_start_next(queue->claims, queue->count, ROOM) < queue->count)
        started++;
    return started;
}

static void a_stream_of_small_jobs_does_not_starve_a_large_one(void **state) {
    (void)state;
    for (uint64_t large = 50; large <= 150; large += 10) {
        struct queue queue = {0};
        for (int i = 0; i < 9; i++)
            arrive(&queue, 10, 10);
        assert_int_equal(start_all(&queue), 9);
        arrive(&queue, large, large);
        /* It is running once those before it have ended, whatever has come since. */
        for (int i = 0; i < 9; i++) {
            if (queue.count < SLOTS)
                arrive(&queue, 10, 10);
            start_all(&queue);
            leave(&queue, 0);
        }
        start_all(&queue);
        assert_int_equal(queue.needs[0], large);
        assert_int_equal(queue.claims[0].state, JOB_RUNNING);
    }
}

static void a_small_job_passes_one_that_waits(void **state) {
    (void)state;
    struct queue queue = {0};
    arrive(&queue, 60, 60);
    arrive(&queue, 60, 60);
    arrive(&queue, 30, 30);
    arrive(&queue, 20, 20);
    assert_int_equal(start_all(&queue), 2);
    assert_int_equal(queue.claims[2].state, JOB_RUNNING);
}

static void the_youngest_that_can_be_repeated_is_stopped(void **state) {
    (void)state;
    struct queue queue = {0};
    for (int i = 0; i < 3; i++)
        arrive(&queue, 10, 45);
    start_all(&queue);
    queue.claims[2].is_repeatable = false;
    for (int i = 0; i < 3; i++)
        queue.claims[i].held_bytes = 45;
    assert_int_equal(admission_stop_next(queue.claims, 3, ROOM), 1);
    assert_int_equal(admission_stop_next(queue.claims, 3, ROOM), 3);
    assert_true(queue.claims[1].expected_bytes > 45);
}

/* Each running job grows by 1 in a step, and ends once it has what it needs. */
static void wrong_estimates_never_keep_a_build_from_ending(void **state) {
    (void)state;
    for (uint64_t first_seed = 1; first_seed <= 50; first_seed++) {
        uint64_t seed = first_seed;
        struct queue queue = {0};
        unsigned arrived = 0;
        for (unsigned step = 0; arrived < JOBS || queue.count; step++) {
            assert_true(step < JOBS * 2 * ROOM);
            for (; arrived < JOBS && queue.count < SLOTS; arrived++) {
                uint64_t expected = random_below(&seed, 30);
                arrive(&queue, expected, 1 + random_below(&seed, arrived % 10 ? 30 : 150));
            }
            for (size_t i;
                 (i = admission_stop_next(queue.claims, queue.count, ROOM)) < queue.count;) {
                queue.claims[i].state = JOB_WAITING;
                queue.claims[i].held_bytes = 0;
            }
            start_all(&queue);
            uint64_t held = 0;
            size_t running = 0;
            for (size_t i = queue.count; i-- > 0;) {
                if (queue.claims[i].state != JOB_RUNNING)
                    continue;
                running++;
                held += queue.claims[i].held_bytes;
                if (++queue.claims[i].held_bytes > queue.needs[i])
                    leave(&queue, i);
            }
            assert_true(running == 1 || (running > 1 && held <= ROOM));
        }
    }
}

/* The list has paths and their texts in turn. */
static struct memory_capacity capacity_with(const char *const *files) {
    char root[] = "/tmp/ccprof-capacity-XXXXXX";
    assert_non_null(mkdtemp(root));
    for (; *files; files += 2) {
        AUTO_FREE char *path = concat(root, files[0], NULL);
        assert_true(files_write(path, files[1], strlen(files[1])));
    }
    struct memory_capacity capacity = memory_capacity_read(root);
    files_remove_tree(root);
    return capacity;
}

#define CAPACITY_WITH(...)                                                                     \
    capacity_with((const char *const[]){"/proc/meminfo",                                       \
                                        "MemTotal: 9999999 kB\nMemAvailable:    1048576 kB\n", \
                                        "/proc/vmstat", "oom_kill 7\n", __VA_ARGS__, NULL})

static void the_tightest_cgroup_or_the_machine_sets_the_capacity(void **state) {
    (void)state;
    struct memory_capacity plain = CAPACITY_WITH("/proc/self/cgroup", "0::/\n");
    assert_true(plain.bytes == 1024 * MB && !plain.is_of_cgroup && plain.kills == 7);

    struct memory_capacity nested = CAPACITY_WITH(
        "/proc/self/cgroup", "0::/ci/job\n", "/sys/fs/cgroup/ci/job/memory.max", "max\n",
        "/sys/fs/cgroup/ci/job/memory.events", "oom 5\noom_kill 2\noom_group_kill 9\n",
        "/sys/fs/cgroup/ci/memory.max", "524288000\n", "/sys/fs/cgroup/ci/memory.current",
        "314572800\n", "/sys/fs/cgroup/ci/memory.stat",
        "file 1\ninactive_file 104857600\nactive_file 104857600\n");
    assert_true(nested.bytes == 400 * MB && nested.is_of_cgroup && nested.kills == 2);

    /* A container sees its own cgroup as the root of the mount. */
    struct memory_capacity old = CAPACITY_WITH(
        "/proc/self/cgroup", "5:cpu,cpuacct:/x\n4:memory:/docker/abc\n0::/\n",
        "/sys/fs/cgroup/memory/memory.limit_in_bytes", "209715200\n",
        "/sys/fs/cgroup/memory/memory.oom_control", "oom_kill_disable 0\noom_kill 3\n");
    assert_true(old.bytes == 200 * MB && old.is_of_cgroup && old.kills == 3);

    struct memory_capacity unlimited =
        CAPACITY_WITH("/proc/self/cgroup", "4:memory:/\n",
                      "/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    assert_true(unlimited.bytes == 1024 * MB && !unlimited.is_of_cgroup);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stream_of_small_jobs_does_not_starve_a_large_one),
        cmocka_unit_test(a_small_job_passes_one_that_waits),
        cmocka_unit_test(the_youngest_that_can_be_repeated_is_stopped),
        cmocka_unit_test(wrong_estimates_never_keep_a_build_from_ending),
        cmocka_unit_test(the_tightest_cgroup_or_the_machine_sets_the_capacity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
