#include "cli/trust.h"

#include "cli/loading.h"
#include "include/owner.h"
#include "profile/util/paths.h"

#include "cli/output.h"
#include "profile/replay/plan.h"
#include <dirent.h>
#include <sys/stat.h>

/* The logs hold the commands. */
static bool are_logs_own(const char *folder) {
    DIR *listing = opendir(folder);
    bool are_own = listing != NULL;
    for (const struct dirent *entry; are_own && (entry = readdir(listing));) {
        struct stat status;
        are_own = !has_suffix(entry->d_name, LOG_SUFFIX) ||
                  (fstatat(dirfd(listing), entry->d_name, &status, 0) == 0 &&
                   status.st_uid == getuid() && !(status.st_mode & S_IWOTH));
    }
    if (listing)
        closedir(listing);
    return are_own;
}

static void require_trust(const struct command *command, const struct build *build,
                          const char *profile, bool is_given) {
    if (build->is_from_time_traces)
        cli_fail("%s: clang's own traces hold no commands; record the build with `ccprof record`",
                 profile);
    char own[OWNER_DIGITS + 1];
    owner_describe(own);
    const char *doubt = are_logs_own(profile) ? NULL : "another user has made it, or can change it";
    VECTOR_FOR_EACH (process, &build->processes) {
        const char *owner = (*process)->owner;
        if (!doubt && (owner ? strcmp(owner, own) != 0 : !(*process)->parent))
            doubt = owner ? "was recorded by another user or on another machine"
                          : "does not say who recorded it";
    }
    if (doubt && !is_given)
        cli_fail("%s: %s, and %s would run the commands in it; give --trust if you trust them",
                 profile, doubt, command->name);
}

void trust_load(const struct command *command, struct recorded *recorded, const char *profile,
                bool is_trusted) {
    output_protect(profile);
    char *problem = plan_load(recorded, profile, NULL, cli_progress);
    if (problem)
        cli_fail("%s", problem);
    require_trust(command, &recorded->build, profile, is_trusted);
}
