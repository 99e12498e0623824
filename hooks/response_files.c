#include "hooks/response_files.h"

#include "include/tool_names.h"
#include "preload/files.h"
#include "preload/patterns.h"

#define LARGEST_FILE (16 << 20)

void response_files_annotate(const struct annotation *annotation, bool is_known_tool) {
    char *const *arguments = annotation->arguments;
    for (char *const *at = arguments + 1; *arguments && *at; at++) {
        struct stat status;
        /* Opening a named pipe would wake its writer. */
        if (**at != '@' ||
            !(is_known_tool ||
              MATCHES(basename(*arguments), LINKER_NAMES, GCC_NAMES, ASSEMBLER_NAMES)) ||
            file_status(AT_FDCWD, *at + 1, &status) < 0 || !S_ISREG(status.st_mode) ||
            status.st_size > LARGEST_FILE)
            continue;
        int fd = file_open(*at + 1, O_RDONLY | O_NONBLOCK);
        if (fd < 0)
            continue;
        struct text text = file_map(fd);
        file_close(fd);
        session_annotate(annotation, LOG_RESPONSE, *at, text);
        file_unmap(text);
    }
}
