/* Notes what the hosts know of a program that is starting. */
#include "hooks/hosts.h"
#include "hooks/old_outputs.h"
#include "hooks/response_files.h"
#include "hooks/roles.h"

void annotate_program(const struct annotation *annotation) {
    struct role role = roles_annotate(annotation);
    response_files_annotate(annotation, role.name != NULL);
    old_outputs_annotate(annotation);
    for (const struct host *const *host = hosts; *host; host++) {
        if ((*host)->annotate)
            (*host)->annotate(annotation);
    }
}
