#include "profile/read/losses.h"

#include "profile/util/paths.h"

#include <errno.h>

static unsigned long number_of(const char *loss) {
    return strtoul(loss + strcspn(loss, "0123456789"), NULL, 10);
}

bool losses_is_read_only(const char *loss) {
    return MATCHES(loss, LOST_PROCESSES "-*") && number_of(loss) == EROFS;
}

void losses_report(struct build *build, const char *loss) {
    unsigned long number = number_of(loss);
    int error = (int)(number % 1000);
    const char *cause = error == EACCES || error == EPERM || error == EROFS
                            ? " (the recording's folder became read-only during the build)"
                            : "";
    AUTO_FREE char *warning =
        MATCHES(loss, LOST_UNIT "-*")
            ? text_format("the inside of at least one compile could not be recorded: %s%s",
                          strerror(error), cause)
        : MATCHES(loss, LOST_USER "-*")
            ? text_format(
                  "what ran as another user (uid %lu) is missing, since that user cannot write in "
                  "the recording's folder: record as that user, or name a folder within its reach "
                  "with -o",
                  number)
        : MATCHES(loss, LOST_LIBRARY "-*")
            ? text_format("what ran after a change of user or of root folder is missing, since "
                          "libccprof.so "
                          "could not be read there (%s): install ccprof within its reach",
                          strerror(error))
        : error == ENOENT
            ? xstrdup("the recording was removed during the build, and lacks all that came before")
            : text_format("some processes could not be recorded: %s%s", strerror(error), cause);
    build_warn(build, NULL, "%s", warning);
    if (!build->first_loss)
        build->first_loss = arena_copy(&build->arena, warning);
}
