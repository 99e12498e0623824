/* The reader of unit files, on the sample of each format version, whole and damaged. */
#include "profile/read/unit_file.h"
#include "profile/render/export/chrome.h"
#include "tests/unit/support.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

static char packed[1 << 20];
static size_t packed_size;
static char sample[1 << 20];
static size_t sample_size;

static int load_sample(void **state) {
    (void)state;
    char *path = only_match(getenv("SAMPLES"), "version-1/hello.cpp.*" UNIT_SUFFIX);
    FILE *file = fopen(path, "r");
    packed_size = fread(packed, 1, sizeof packed, file);
    fclose(file);
    free(path);

    /* Unpacked, no checksum hides damage from the reader's own checks. */
    struct unit_header header;
    memcpy(&header, packed, sizeof header);
    sample_size =
        sizeof header + ZSTD_decompress(sample + sizeof header, sizeof sample - sizeof header,
                                        packed + sizeof header, header.packed_size);
    header.packed_size = 0;
    memcpy(sample, &header, sizeof header);
    return sample_size != header.used;
}

static const char *read_bytes(const void *bytes, size_t size, struct unit *unit) {
    int fd = memfd_create("unit", 0);
    assert_int_equal(write(fd, bytes, size), size);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    const char *problem = unit_file_read(path, UTF8_ESCAPE, unit);
    close(fd);
    return problem;
}

static void assert_trace_is_json(struct unit *unit) {
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    unit_settle(unit, 0);
    assert_true(chrome_write_unit(file, unit));
    fclose(file);
    json_t *trace = json_loadb(text, size, 0, NULL);
    assert_non_null(trace);
    json_decref(trace);
    free(text);
}

static void version_1_opens_whole(void **state) {
    (void)state;
    struct unit unit;
    assert_null(read_bytes(packed, packed_size, &unit));
    assert_string_equal(unit.name, "hello.cpp");
    assert_string_equal(unit.output, "hello.o");
    assert_int_equal(unit.status, STATUS_OK);
    assert_string_equal(unit.includes[0].path, "./greet.h");
    assert_string_equal(unit.functions[0].name, "_Z5hellov");
    assert_string_equal(unit.nodes[unit.events[unit.event_count - 1].node].name, "ExecuteCompiler");
    assert_int_equal(unit.notes.count, 0);
    assert_trace_is_json(&unit);
    unit_free(&unit);
}

static void each_kind_of_bad_file_gets_its_cause(void **state) {
    (void)state;
    struct unit unit;
    assert_string_equal(read_bytes("a text file", 11, &unit), "not a ccprof recording");
    for (size_t size = 1; size < packed_size; size += size / 2 + 1) {
        assert_string_equal(read_bytes(packed, size, &unit), "the file is cut off");
        assert_string_equal(read_bytes(sample, size, &unit), "the file is cut off");
    }
    packed[packed_size / 2] ^= 1;
    assert_string_equal(read_bytes(packed, packed_size, &unit), "the file is damaged");
    packed[packed_size / 2] ^= 1;
    struct unit_header header;
    memcpy(&header, sample, sizeof header);
    header.version = RECORDING_VERSION + 1;
    assert_non_null(strstr(read_bytes(&header, sizeof header, &unit), "newer ccprof"));
}

static void a_scope_of_an_unknown_category_is_kept(void **state) {
    (void)state;
    static uint64_t words[sizeof sample / sizeof(uint64_t)];
    char *later = memcpy(words, sample, sample_size);
    size_t nodes = 0;
    for (size_t at = sizeof(struct unit_header); at < sample_size;) {
        struct node_record *record = (struct node_record *)(void *)(later + at);
        if (RECORD_TAG_TYPE(record->tag) == RECORD_NODE && nodes++ > 0)
            record->thread_and_category |= 0xff;
        at += RECORD_TAG_SIZE(record->tag);
    }
    struct unit unit;
    assert_null(read_bytes(later, sample_size, &unit));
    assert_true(nodes > 1 && unit.node_count == nodes);
    assert_trace_is_json(&unit);
    unit_free(&unit);
}

static void damage_is_refused_or_harmless(void **state) {
    (void)state;
    static char damaged[sizeof sample];
    unsigned refused = 0;
    for (uint64_t seed = 1; seed <= 1000; seed++) {
        uint64_t random = seed;
        memcpy(damaged, sample, sample_size);
        for (int i = 0; i < 3; i++)
            damaged[random_below(&random, (uint32_t)sample_size)] =
                (char)random_below(&random, 256);
        struct unit unit;
        if (read_bytes(damaged, sample_size, &unit)) {
            refused++;
        } else {
            assert_trace_is_json(&unit);
            unit_free(&unit);
        }
    }
    assert_in_range(refused, 100, 900);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_opens_whole),
        cmocka_unit_test(each_kind_of_bad_file_gets_its_cause),
        cmocka_unit_test(a_scope_of_an_unknown_category_is_kept),
        cmocka_unit_test(damage_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, load_sample, NULL);
}
