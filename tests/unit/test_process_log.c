/* From a log to processes, lanes and the critical path. */
#include "profile/graph/schedule.h"
#include "profile/read/process_log.h"
#include "profile/render/export/lanes.h"
#include "tests/unit/support.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define SECOND 1000000000ULL

static char bytes[1 << 16];
static size_t size;

static struct log_header header(enum log_type type, size_t record_size, uint32_t pid,
                                uint64_t image, unsigned second) {
    return (struct log_header){
        LOG_MAGIC, RECORDING_VERSION, (uint16_t)type, (uint32_t)record_size, pid,
        image,     second * SECOND};
}

static void start(uint64_t image, uint64_t parent, uint32_t pid, unsigned second,
                  const char *name) {
    struct log_start record = {
        header(LOG_START, sizeof record + 4 + strlen(name), pid, image, second),
        parent,
        0,
        0,
        BLIND_NONE,
        2};
    memcpy(mempcpy(mempcpy(bytes + size, &record, sizeof record), "/\0", 3), name,
           strlen(name) + 1);
    size += record.header.size;
}

static void reap(uint64_t parent, uint32_t pid, unsigned second) {
    struct log_end record = {.header = header(LOG_WAIT, sizeof record, pid, parent, second),
                             .total_cpu_ns = SECOND};
    memcpy(bytes + size, &record, sizeof record);
    size += sizeof record;
}

static void job(uint64_t image, unsigned from, unsigned until, const char *name) {
    start(image, 1, (uint32_t)image, from, name);
    reap(1, (uint32_t)image, until);
}

static void load(struct build *build) {
    int fd = memfd_create("log", 0);
    assert_int_equal(write(fd, bytes, size), size);
    AUTO_FREE char *path = text_format("/proc/self/fd/%d", fd);
    struct map images = MAP_OF(struct process *);
    build_init(build);
    process_log_read(path, build, &images);
    build_finish(build);
    map_free(&images);
    close(fd);
}

static void write_small_build(void) {
    size = 0;
    start(1, 0, 1, 100, "make");
    job(2, 100, 102, "generate");
    job(3, 102, 108, "slow");
    job(4, 102, 104, "quick");
    job(5, 109, 110, "link");
    reap(0, 1, 110);
}

static void the_path_and_the_idle_time_of_a_small_build(void **state) {
    (void)state;
    write_small_build();
    struct build build;
    struct schedule schedule;
    load(&build);
    schedule_analyse(&schedule, &build, &(struct job_graph){0});
    static const struct {
        const char *name;
        uint64_t seconds;
    } expected[] = {{"generate", 2}, {"slow", 6}, {"make", 1}, {"link", 1}};
    assert_int_equal(schedule.path.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_string_equal(schedule.path.items[i].row.name, expected[i].name);
        assert_int_equal(schedule.path.items[i].row.total_ns, expected[i].seconds * SECOND);
    }
    assert_int_equal(schedule.underused_ns, 8 * SECOND);
    assert_int_equal(schedule.idle_core_ns, 8 * SECOND);
    schedule_free(&schedule);
    build_free(&build);
}

static void a_pid_that_is_used_again_is_another_process(void **state) {
    (void)state;
    size = 0;
    start(1, 0, 1, 100, "make");
    start(2, 1, 7, 101, "sh");
    start(3, 2, 7, 102, "exec'd");
    reap(1, 7, 103);
    start(4, 1, 7, 104, "again");
    reap(1, 7, 106);
    struct build build;
    load(&build);
    assert_int_equal(build.processes.count, 3);
    assert_string_equal(build.processes.items[1]->tool, "exec'd");
    assert_int_equal(build.processes.items[1]->wall_ns, 2 * SECOND);
    assert_int_equal(build.processes.items[2]->start_ns, 4 * SECOND);
    build_free(&build);
}

static void assert_lanes_nest(const struct build *build) {
    uint32_t lane_count;
    AUTO_FREE struct lane_place *places = lanes_assign(build, &lane_count);
    VECTOR_FOR_EACH (a, &build->processes) {
        VECTOR_FOR_EACH (b, &build->processes) {
            if (a != b && places[(*a)->index].lane == places[(*b)->index].lane &&
                places[(*a)->index].depth == places[(*b)->index].depth)
                assert_true((*a)->start_ns >= (*b)->start_ns + (*b)->wall_ns ||
                            (*b)->start_ns >= (*a)->start_ns + (*a)->wall_ns);
        }
    }
}

static void random_builds_have_lanes_that_nest_and_a_path_as_long_as_they_are(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 300; seed++) {
        uint64_t random = seed;
        size = 0;
        start(1, 0, 1, 100, "make");
        for (uint32_t image = 2; image < 30; image++) {
            uint32_t parent = 1 + random_below(&random, image - 1);
            unsigned from = 100 + image * 3;
            start(image, parent, image, from, "job");
            reap(parent, image, from + 1 + random_below(&random, 20));
        }
        reap(0, 1, 220);
        /* Damage must do no worse than lose processes. */
        if (seed % 2)
            ((uint8_t *)bytes)[random_below(&random, (uint32_t)size)] ^=
                (uint8_t)(1U << random_below(&random, 7));
        struct build build;
        struct schedule schedule;
        load(&build);
        schedule_analyse(&schedule, &build, &(struct job_graph){0});
        assert_in_range(build.processes.count, 26, 29);
        assert_lanes_nest(&build);
        uint64_t path_ns = 0;
        VECTOR_FOR_EACH (step, &schedule.path)
            path_ns += step->row.total_ns;
        assert_int_equal(path_ns, build.wall_ns);
        schedule_free(&schedule);
        build_free(&build);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_path_and_the_idle_time_of_a_small_build),
        cmocka_unit_test(a_pid_that_is_used_again_is_another_process),
        cmocka_unit_test(random_builds_have_lanes_that_nest_and_a_path_as_long_as_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
