/* Gives libFuzzer's input to the commands, as one file of a profile. The working folder holds a
 * sample of each kind; FUZZ_FILE names the one that is replaced. */
#include "cli/cli.h"
#include "include/unit_format.h"
#include "profile/util/paths.h"

#include <setjmp.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
_Noreturn void __wrap_exit(int status);
_Noreturn void __real_exit(int status);

static jmp_buf refusal;
static bool is_in_command;

/* A command exits when it refuses its input, and with one status only. */
void __wrap_exit(int status) {
    if (!is_in_command)
        __real_exit(status);
    if (status != EXIT_BAD_INPUT)
        abort();
    longjmp(refusal, 1);
}

static void run(const struct command *command, const char *const *words) {
    char *arguments[8] = {(char *)command->name};
    volatile int count = 1;
    while (*words)
        arguments[count++] = (char *)*words++;
    optind = 0;
    is_in_command = true;
    if (!setjmp(refusal))
        command->run(count, arguments);
    is_in_command = false;
}

/* Most changes of size would otherwise end at the header's check. */
static void write_input(const char *path, const uint8_t *bytes, size_t size) {
    FILE *file = must(fopen(path, "we"));
    fwrite(bytes, 1, size, file);
    if (has_suffix(path, UNIT_SUFFIX) && size > sizeof(struct unit_header) && size % 8 == 0) {
        fseek(file, offsetof(struct unit_header, used), SEEK_SET);
        fwrite(&(uint64_t){size}, sizeof(uint64_t), 1, file);
    }
    fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *path = must(getenv("FUZZ_FILE"));
    write_input(path, bytes, size);
    bool is_counts = has_suffix(path, ".cccount");
    const char *profile = is_counts || has_suffix(path, ".json") ? path : ".";
    const struct {
        const struct command *command;
        const char *const *words;
    } choices[] = {
        {&report_command, LIST(profile, "--top", "0")},
        {&report_command, LIST(profile, "--format", "json")},
        {&report_command, LIST(profile, "--format", "csv")},
        {&report_command, LIST(profile, "--format", "html")},
        {&export_command, LIST(profile, "--format", is_counts ? "lcov" : "chrome")},
        {&export_command, LIST(profile, "--format", is_counts ? "sample-profile" : "folded")},
        {&export_command, LIST(profile, "--format", is_counts ? "counters" : "passes")},
        {&why_command, LIST("greet.h", profile)},
        {&why_command, LIST("greet<int>", profile)},
        {&why_command, LIST("main", profile)},
        {&why_command, LIST("X86 Assembly Printer", profile)},
        {&diff_command, LIST("../base", profile, "--fail-over", "5")},
        {&diff_command, LIST(profile, "../base", "--format", "markdown")},
        {&diff_command, LIST("../base", profile, "--format", "github", "--count-added")},
        {&trend_command, LIST("../base", profile, profile, "--format", "html")},
    };
    /* One command for each input lets far more inputs be tried. */
    size_t choice = xcrc32(bytes, (int)size, 0) % COUNT_OF(choices);
    run(choices[choice].command, choices[choice].words);
    return 0;
}
