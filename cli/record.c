/* ccprof record */
#include "cli/cli.h"
#include "cli/folder.h"
#include "cli/library.h"
#include "cli/probes.h"
#include "cli/summary.h"
#include "cli/supervise.h"
#include "include/count_format.h"
#include "include/sample_format.h"
#include "profile/read/live.h"
#include "profile/util/paths.h"
#include "profile/util/spawn.h"

#include "include/job_protocol.h"
#include "include/recording_folder.h"
#include "profile/model/memory_use.h"
#include "profile/record/limiter.h"
#include "profile/record/memory_capacity.h"
#include "profile/record/tree_meter.h"
#include "profile/util/quantities.h"
#include "profile/util/secrets.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define SMALLEST_LIMIT_BYTES (1 << 20)

struct recording {
    const char *given_folder;
    const char *granularity;
    unsigned sample_hz;
    const char *counting; /* The value of CCPROF_COUNT, or NULL. */
    char *probes;         /* That of CCPROF_PROBE, or NULL. */
    bool ir_sizes;
    bool append;
    bool traces;
    bool limits_memory;
    uint64_t limit_bytes; /* 0 for `auto`, until the capacity is known. */
    char **command;

    struct memory_capacity capacity;
    char *library;
    char *folder;
    uint64_t session;
    char *log_path;
    int log;
    int losses; /* A socket, or negative. */
};

static uint64_t parse_limit(const char *text) {
    uint64_t bytes = memory_size_parse(text);
    if (bytes < SMALLEST_LIMIT_BYTES && strcmp(text, "auto") != 0)
        cli_misuse(&record_command,
                   "--memory-limit takes `auto`, or a size of at least 1M with its unit, such as "
                   "900M, 8G or 1.5G, and not `%s`",
                   text);
    return bytes;
}

static void parse_options(struct recording *recording, int argc, char **argv) {
    const char *folder = getenv("CCPROF_DIR");
    /* Inside another recording, that variable names the other's folder. */
    recording->given_folder =
        folder && *folder && !getenv(PARENT_VARIABLE) ? folder : DEFAULT_PROFILE;
    const char *counting = getenv("CCPROF_COUNT");
    recording->counting = counting && matches_any(counting, LIST("1", "atomic")) ? counting : NULL;
    for (int option; (option = cli_next_option(&record_command, argc, argv)) != -1;) {
        if (option == 'o') {
            recording->given_folder = optarg;
        } else if (option == 'g') {
            cli_number(&record_command, "--granularity", UINT32_MAX);
            recording->granularity = optarg;
        } else if (option == 'c') {
            if (optarg && strcmp(optarg, "atomic") != 0)
                cli_misuse(&record_command, "--count takes no value but `atomic`");
            recording->counting = optarg ? optarg : "1";
        } else if (option == 'm') {
            recording->limits_memory = true;
            recording->limit_bytes = parse_limit(optarg ? optarg : "");
        } else if (option == 'p') {
            recording->probes = probes_add_glob(recording->probes, optarg);
        } else if (option == 's') {
            recording->sample_hz =
                optarg ? (unsigned)cli_number(&record_command, "--sample", MOST_SAMPLE_HZ)
                       : DEFAULT_SAMPLE_HZ;
        }
        recording->append |= option == 'a';
        recording->traces |= option == 't';
        recording->ir_sizes |= option == 'i';
    }
    const char *probes = getenv("CCPROF_PROBE");
    if (!recording->probes && probes && probes[0])
        recording->probes = probes_add_glob(NULL, probes);
    if (optind == argc)
        cli_misuse(&record_command, "no command to record; try `ccprof record -- make`");
    if (recording->sample_hz && strspn(argv[optind], "0123456789") == strlen(argv[optind]))
        cli_misuse(&record_command, "the rate is written as `--sample=%s`", argv[optind]);
    recording->command = argv + optind;
}

static void settle_limit(struct recording *recording) {
    const struct memory_capacity *capacity = &recording->capacity;
    if (!tree_meter_works())
        cli_fail("--memory-limit cannot measure the build: /proc does not list a process's "
                 "children here");
    if (!recording->limit_bytes && !capacity->bytes)
        cli_fail("--memory-limit auto: /proc/meminfo does not say what is available; give a size, "
                 "such as 8G");
    if (!recording->limit_bytes)
        recording->limit_bytes = capacity->bytes;
    else if (capacity->bytes && capacity->bytes < memory_usable(recording->limit_bytes))
        cli_say("warning: the limit is %s, but the %s has only %s free; `--memory-limit auto` goes "
                "by that",
                quantity_bytes(recording->limit_bytes).text,
                capacity->is_of_cgroup ? "cgroup" : "machine",
                quantity_bytes(capacity->bytes).text);
}

static void open_log(struct recording *recording) {
    if (getrandom(&recording->session, sizeof recording->session, 0) < 0)
        cli_fail("cannot draw a name for the recording: %s", strerror(errno));
    recording->session |= 1;
    recording->log_path =
        text_format("%s/%016" PRIx64 LOG_SUFFIX, recording->folder, recording->session);
    recording->log = open(recording->log_path, O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC,
                          recording_file_mode(recording->log_path));
    if (recording->log < 0)
        cli_fail("%s: cannot record there: %s", recording->given_folder, strerror(errno));
}

/* A process that cannot write in the folder says so here. */
static void listen_for_losses(struct recording *recording) {
    struct sockaddr_un address = loss_address(recording->session);
    recording->losses = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (recording->losses >= 0 &&
        bind(recording->losses, (struct sockaddr *)&address, sizeof address) < 0) {
        close(recording->losses);
        recording->losses = -1;
    }
}

static bool log_losses(const struct recording *recording, int log) {
    struct log_loss loss;
    bool is_written = true;
    shutdown(recording->losses, SHUT_RD);
    for (ssize_t size; (size = recv(recording->losses, &loss, sizeof loss, 0)) > 0;) {
        if (size == sizeof loss && loss.header.image == recording->session &&
            loss.header.type == LOG_LOSS && loss.header.size == sizeof loss)
            is_written &= write(log, &loss, sizeof loss) == sizeof loss;
    }
    return is_written;
}

static bool log_speed(const struct recording *recording, const struct speed_probe *probe, int log) {
    if (!probe->samples)
        return true;
    AUTO_FREE char *text = speed_probe_describe(probe);
    struct log_header header = {LOG_MAGIC,          RECORDING_VERSION,
                                LOG_PACE,           (uint32_t)(sizeof header + strlen(text) + 1),
                                (uint32_t)getpid(), recording->session,
                                live_now_epoch_ns()};
    return writev(log, (struct iovec[]){{&header, sizeof header}, {text, strlen(text) + 1}}, 2) ==
           header.size;
}

static bool log_memory(const struct recording *recording, int log) {
    const struct memory_capacity *before = &recording->capacity;
    struct log_memory record = {{LOG_MAGIC, RECORDING_VERSION, LOG_MEMORY, sizeof record,
                                 (uint32_t)getpid(), recording->session, live_now_epoch_ns()},
                                before->bytes,
                                recording->limit_bytes,
                                before->is_of_cgroup,
                                (uint32_t)time_less(memory_capacity_read("").kills, before->kills)};
    return write(log, &record, sizeof record) == sizeof record;
}

/* An empty file of counts tells readers of the mode, even if no counted program runs. */
static void mark_counted(const struct recording *recording) {
    AUTO_FREE char *path =
        text_format("%s/%016" PRIx64 COUNTS_SUFFIX, recording->folder, recording->session);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0)
        close(fd);
}

/* The user's own preloads stay first. Two copies of ours would record everything twice. */
static void set_preload(const char *library) {
    const char *inherited = getenv("LD_PRELOAD");
    AUTO_FREE char *entries = xstrdup(inherited ? inherited : "");
    char *list = xstrdup("");
    for (char *rest = entries, *entry; (entry = strsep(&rest, " :"));) {
        if (entry[0] && strcmp(path_last(entry), LIBRARY_FILE) != 0)
            list = reconcat(list, list, entry, ":", NULL);
    }
    AUTO_FREE char *preload = reconcat(list, list, library, NULL);
    setenv("LD_PRELOAD", preload, 1);
}

/* The library's own execvp starts the command, since it knows which programs cannot take a
 * preload. */
static void become_command(void *context) {
    const struct recording *recording = context;
    AUTO_FREE char *parent = text_format("%016" PRIx64 "%016" PRIx64 "%016x", recording->session,
                                         recording->session, (unsigned)getppid());
    setenv(PARENT_VARIABLE, parent, 1);
    setenv("CCPROF_DIR", recording->folder, 1);
    setenv("CCPROF_TRACE", recording->traces ? "1" : "0", 1);
    if (recording->granularity)
        setenv("CCPROF_GRANULARITY", recording->granularity, 1);
    AUTO_FREE char *sample_hz = text_format("%u", recording->sample_hz);
    if (recording->sample_hz)
        setenv("CCPROF_SAMPLE", sample_hz, 1);
    if (recording->probes)
        setenv("CCPROF_PROBE", recording->probes, 1);
    if (recording->ir_sizes)
        setenv("CCPROF_IR_SIZES", "1", 1);
    if (recording->limits_memory)
        setenv(JOB_VARIABLE, (char[]){JOBS_ARE_KEPT, '\0'}, 1);
    else
        unsetenv(JOB_VARIABLE);
    if (secrets_are_shown)
        setenv("CCPROF_SHOW_VALUES", "1", 1);
    if (recording->counting) {
        setenv("CCPROF_COUNT", recording->counting, 1);
        /* A static ccache or sccache does not load the library, which would see to this. */
        setenv("CCACHE_DISABLE", "1", 1);
        const char *wrapper = getenv("RUSTC_WRAPPER");
        if (wrapper && strcmp(path_last(wrapper), "sccache") == 0)
            setenv("RUSTC_WRAPPER", "", 1);
    }
    set_preload(recording->library);

    void *library = dlopen(recording->library, RTLD_NOW | RTLD_LOCAL);
    __typeof__(execvp) *run = library ? dlsym(library, "execvp") : NULL;
    if (!run) {
        cli_say("%s", dlerror());
        _exit(EXIT_BAD_INPUT);
    }
    run(recording->command[0], recording->command);
    supervise_cannot_run(recording->command[0], errno);
}

static uint64_t ns_of_timeval(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_usec * 1000U;
}

/* Logs how the command ended, and tells whatever outlives it to stop recording. */
static void seal_log(const struct recording *recording, const struct ending *ending) {
    struct log_end end = {
        .header = {LOG_MAGIC, RECORDING_VERSION, LOG_WAIT, sizeof end, (uint32_t)ending->pid,
                   recording->session, live_now_epoch_ns()},
        .total_cpu_ns =
            ns_of_timeval(ending->usage.ru_utime) + ns_of_timeval(ending->usage.ru_stime),
        .peak_rss_bytes = (uint64_t)ending->usage.ru_maxrss * 1024,
        .status = (uint32_t)ending->status,
    };
    struct stat status;
    if (fstat(recording->log, &status) == 0 && status.st_nlink == 0)
        cli_say("warning: %s was removed during the build, and with it all that came before; name "
                "a folder that the build leaves alone with -o",
                recording->given_folder);
    AUTO_FREE char *sealed =
        text_format("%s/%016" PRIx64 SEALED_LOG_SUFFIX, recording->folder, recording->session);
    int log = open(recording->log_path, O_WRONLY | O_APPEND | O_NOFOLLOW);
    /* The build may have made it read-only. */
    log = log < 0 ? recording->log : log;
    errno = 0;
    if (!log_speed(recording, &ending->probe, log) || !log_memory(recording, log) ||
        write(log, &end, sizeof end) != sizeof end || !log_losses(recording, log))
        cli_say("warning: %s: the recording is incomplete: %s", recording->given_folder,
                strerror(errno ? errno : ENOSPC));
    close(log);
    rename(recording->log_path, sealed);
}

static int run(int argc, char **argv) {
    struct recording recording = {0};
    parse_options(&recording, argc, argv);
    /* A typing mistake must not cost the earlier recording. */
    supervise_check_command(recording.command[0]);
    recording.library = library_find();
    recording.capacity = memory_capacity_read("");
    if (recording.limits_memory)
        settle_limit(&recording);
    if (recording.probes)
        probes_check(recording.probes, recording.command, recording.library);
    recording.folder = folder_prepare(recording.given_folder, recording.append);
    open_log(&recording);
    listen_for_losses(&recording);
    if (recording.counting)
        mark_counted(&recording);

    struct limiter *limiter = NULL;
    if (recording.limits_memory &&
        !(limiter = limiter_start(recording.session, recording.limit_bytes, recording.folder)))
        cli_fail("--memory-limit cannot listen for the build's jobs: %s", strerror(errno));

    uint64_t start_epoch_ns = live_now_epoch_ns();
    struct ending ending = supervise_run(become_command, &recording);
    uint64_t held_bytes = limiter ? limiter_finish(limiter) : 0;
    seal_log(&recording, &ending);
    AUTO_FREE char *id = text_format("%016" PRIx64, recording.session);
    summary_say(recording.given_folder, id, live_now_epoch_ns() - start_epoch_ns,
                recording.counting, held_bytes);
    if (ending.status)
        folder_remove_partial_files();
    spawn_end_like(ending.status);
}

const struct command record_command = {
    .name = "record",
    .summary = "Runs a build, and records all its processes",
    .help =
        "usage: ccprof record [OPTION...] -- COMMAND...\n"
        "\n"
        "Runs COMMAND, and records all its processes and the inside of each compiler.\n"
        "The exit status is COMMAND's.\n"
        "\n"
        "  -o, --output DIR      the recording's folder (default: $CCPROF_DIR, or ccprof-out)\n"
        "      --append          add to the recording in DIR, and do not replace it\n"
        "      --traces          also write a Chrome trace of each compile\n"
        "      --granularity US  list events of US microseconds or more; total the rest (default: "
        "500)\n"
        "      --sample[=HZ]     also take native stacks, this many in a second of CPU (default: "
        "97)\n"
        "      --probe GLOB      also time the compiler's functions that match; may repeat\n"
        "      --ir-sizes        also note each function's size after each pass that changes it\n"
        "      --count[=atomic]  add counters to the compiled code, and count what programs run\n"
        "      --memory-limit SIZE|auto\n"
        "                        hold compiles and links back so that the build stays under SIZE,\n"
        "                        such as 900M or 8G, or under what the cgroup or the machine has "
        "free\n"
        "      --show-values     keep the string literals in templates' arguments\n"
        "\n"
        "Examples:\n"
        "  ccprof record -- make -j8\n"
        "  ccprof record -o before -- ninja -C build\n"
        "  ccprof record --memory-limit 8G -- ninja -j32\n"
        "  ccprof record --probe 'llvm::ScalarEvolution::get*' -- clang++ -O2 -c a.cpp\n"
        "  ccprof record --count -- make check\n",
    .short_options = "+:ho:",
    .long_options = (const struct option[]){{"output", required_argument, NULL, 'o'},
                                            {"append", no_argument, NULL, 'a'},
                                            {"traces", no_argument, NULL, 't'},
                                            {"granularity", required_argument, NULL, 'g'},
                                            {"sample", optional_argument, NULL, 's'},
                                            {"probe", required_argument, NULL, 'p'},
                                            {"ir-sizes", no_argument, NULL, 'i'},
                                            {"count", optional_argument, NULL, 'c'},
                                            {"memory-limit", required_argument, NULL, 'm'},
                                            SHOW_VALUES_OPTION,
                                            {"help", no_argument, NULL, 'h'},
                                            {0}},
    .run = run,
};
