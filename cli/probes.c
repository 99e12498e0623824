#include "cli/probes.h"

#include "cli/cli.h"
#include "profile/record/compiler_check.h"
#include "profile/util/paths.h"
#include "profile/util/quantities.h"

char *probes_add_glob(char *globs, const char *glob) {
    if (!glob[strspn(glob, PROBE_SEPARATORS)])
        cli_misuse(&record_command, "--probe needs a function's name, or a glob");
    globs = reconcat(globs, globs ? globs : "", globs ? ";" : "", glob, NULL);
    if (strlen(globs) > LONGEST_PROBES)
        cli_misuse(&record_command, "the probes' globs are longer than the limit of %d bytes",
                   LONGEST_PROBES);
    return globs;
}

/* NULL unless it is plain from the command, which may start with a cache. */
static const char *compiler_of(char *const *command) {
    command += command[1] && MATCHES(path_last(command[0]), "ccache", "sccache");
    const char *name = path_last(command[0]);
    if (strcmp(name, "cargo") == 0 && !(command[1] && command[1][0] == '+'))
        return getenv("RUSTC") ? getenv("RUSTC") : "rustc";
    return MATCHES(name, "clang", "clang[-+]*", "*gcc", "*gcc-[0-9]*", "*[gc]++", "*[gc]++-[0-9]*",
                   "cc", "*gfortran*", "rustc", "opt", "opt-[0-9]*", "llc", "llc-[0-9]*")
               ? command[0]
               : NULL;
}

void probes_check(const char *globs, char *const *command, const char *library) {
    const char *compiler = compiler_of(command);
    if (compiler && compiler_check_has_too_many_probes(compiler, library, globs))
        cli_fail("--probe matches more functions of %s than the limit of %s; narrow the globs",
                 compiler, quantity_count(MOST_PROBES).text);
}
