/* What a limit on memory must know of compilers and linkers. */
#include "hooks/roles.h"
#include "include/job_identity.h"
#include "preload/files.h"
#include "preload/keeper.h"
#include "preload/patterns.h"
#include "preload/settings.h"

/* A cache or a distributor can pose as the compiler. The real one that it runs is the job. */
static bool is_launcher(void) {
    char path[PATH_MAX] = "";
    if (settings()->program)
        file_real_path(settings()->program, path, sizeof path);
    return MATCHES(basename(path), "*cache*", "distcc", "icecc");
}

/* What a job takes from a pipe cannot be read again, and what it gives to one is no message. */
static bool is_stream(const char *word) {
    struct stat status;
    return MATCHES(word, "-", "-o-", "*=-", "*/dev/std*", "*/dev/fd/*", "*/proc/*/fd/*") ||
           (word[0] != '-' && file_status(AT_FDCWD, word + (word[0] == '@'), &status) == 0 &&
            (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
}

bool describe_job(struct kept_job *job) {
    char *const *words = session_arguments();
    size_t count = 0;
    while (words[count])
        count++;
    *job = (struct kept_job){.is_repeatable = true};
    if (!job_identify(settings()->first_folder, (const char *const *)words, count,
                      &job->identity) ||
        is_launcher() || roles_is_own(PROGRAM_CCACHE) || roles_is_own(PROGRAM_SCCACHE))
        return false;
    const char *output = NULL;
    bool prints_result = false;
    for (size_t i = 1; i < count; i++) {
        job->is_repeatable &= !is_stream(words[i]);
        /* Cargo starts the crates that need this one as soon as it hears of the metadata. */
        job->is_listened_to |= MATCHES(words[i], "--json*");
        prints_result |= MATCHES(words[i], "-E", "-M", "-MM");
        output = strcmp(words[i - 1], "-o") == 0 ? words[i] : output;
    }
    job->is_repeatable &= output || !prints_result;
    /* A partial link may replace one of its inputs. */
    for (size_t i = 1; output && i < count; i++)
        job->is_repeatable &= strcmp(words[i], output) != 0 ||
                              MATCHES(words[i - 1], "-o", "-M[TQ]", "*-soname", "-h", "-Xlinker");
    return true;
}
