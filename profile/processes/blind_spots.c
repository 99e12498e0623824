#include "profile/processes/blind_spots.h"

#include "profile/util/paths.h"
#include "profile/util/shell.h"

/* A client that hands its work to a daemon. Each list is of patterns, and ends in NULL. */
static const struct daemon {
    const char *name;
    const char *clients[4];
    const char *client_classes[3]; /* A launcher that ends by running java with one of these. */
    const char *servers[3];
    const char *without_daemon[4]; /* Arguments with which a client runs no compiler through it. */
    const char *remedy;
    bool drops_preload; /* Only our own hook in the daemon can give it back to the compilers. */
} daemons[] = {
    {.name = "sccache",
     .clients = {"sccache"},
     .servers = {"sccache"},
     .without_daemon = {"--stop-server", "--*-stats"},
     .remedy = "run `sccache --stop-server`, and record again",
     .drops_preload = true},
    {.name = "Bazel",
     .clients = {"bazel", "bazelisk", "bazel-*"},
     .servers = {"bazel(*", "java"},
     .without_daemon = {"--batch", "shutdown"},
     .remedy = "run `bazel shutdown`, and record `bazel --batch build "
               "--sandbox_writable_path=FOLDER ...`, where FOLDER is the recording's whole path"},
    {.name = "Buck2",
     .clients = {"buck2"},
     .servers = {"buck2*"},
     .without_daemon = {"--no-buckd", "kill"},
     .remedy = "run `buck2 kill`, and record again"},
    {.name = "Gradle",
     .clients = {"gradle", "gradlew"},
     .client_classes = {"org.gradle.*Main", "*/gradle-*.jar"},
     .servers = {"java"},
     .without_daemon = {"--no-daemon", "--stop"},
     .remedy = "run `gradle --stop`, and record `gradle --no-daemon ...`"},
};

static bool has_argument(const struct process *process, const char *const *patterns) {
    for (size_t i = 1; i < process->arguments.count; i++) {
        if (matches_any(process->arguments.items[i], patterns))
            return true;
    }
    return false;
}

static bool is_client(const struct daemon *daemon, const struct process *process) {
    return matches_any(process_name(process), daemon->clients) ||
           (strcmp(process->tool, "java") == 0 && has_argument(process, daemon->client_classes));
}

static bool has_compiler_below(const struct process *root) {
    for (const struct process *at = root; at; at = process_next(root, at)) {
        if (at->unit)
            return true;
    }
    return false;
}

/* A daemon that the build itself started is a child of the client that did. */
static void check_daemon(struct build *build, const struct daemon *daemon) {
    bool was_used = false;
    bool is_static = false;
    VECTOR_FOR_EACH (item, &build->processes) {
        const struct process *process = *item;
        if (!is_client(daemon, process))
            continue;
        if (process->blind_spot == BLIND_STATIC && has_compiler_below(process))
            return;
        for (const struct process *child = process->first_child; child;
             child = child->next_sibling) {
            if (matches_any(child->tool, daemon->servers))
                return;
        }
        was_used |= !has_argument(process, daemon->without_daemon);
        is_static |= process->blind_spot == BLIND_STATIC;
    }
    if (was_used && is_static && daemon->drops_preload)
        build_warn(build, NULL,
                   "this %s is linked statically and takes LD_PRELOAD from the compilers that it "
                   "runs, so they are missing: record without it, or with a dynamically linked one",
                   daemon->name);
    else if (was_used)
        build_warn(
            build, NULL,
            "%s's daemon was already running, so the compilers that it ran may be missing: %s",
            daemon->name, daemon->remedy);
}

/* If it wrote to this folder, its command is here as a build of its own. */
static bool hides_its_command(const struct build *build, const struct process *recorder) {
    if (strcmp(recorder->tool, "ccprof") != 0 || recorder->arguments.count < 3 ||
        strcmp(recorder->arguments.items[1], "record") != 0 || recorder->status != STATUS_OK)
        return false;
    VECTOR_FOR_EACH (item, &build->processes) {
        if (!(*item)->parent && (*item)->start_epoch_ns > recorder->start_epoch_ns &&
            (*item)->start_epoch_ns < recorder->end_epoch_ns)
            return false;
    }
    return true;
}

void blind_spots_report(struct build *build) {
    for (size_t i = 0; i < COUNT_OF(daemons); i++)
        check_daemon(build, &daemons[i]);
    VECTOR_FOR_EACH (item, &build->processes) {
        const struct process *process = *item;
        if (hides_its_command(build, process))
            build_warn(build, NULL,
                       "a `ccprof record` inside this one kept what it ran in its own folder; copy "
                       "its files here to merge the two");
        else if (process->blind_spot == BLIND_FOREIGN)
            build_warn(build, process->tool,
                       "is 32-bit or uses another C library, so what it ran is not recorded");
        else if (process->blind_spot == BLIND_SANITIZED)
            build_warn(build, process->tool,
                       "uses AddressSanitizer's shared library, so what it ran is not recorded");
        else if (process->blind_spot == BLIND_PRIVILEGED)
            build_warn(
                build, process->tool,
                "is set-user-ID or set-group-ID, so what it ran is not recorded: put `ccprof "
                "record --append` after it in the command");
    }
}
