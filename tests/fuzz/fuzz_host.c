/* Gives libFuzzer's input to the readers that run inside a build: as a program that is about to be
 * started, and as a file of rustc's arguments. */
#include "hooks/rustc/arguments.h"
#include "preload/executable.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    FILE *file = fopen("input", "we");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0 ||
        executable_inspect(file_open("input", O_RDONLY)) >= BLIND_COUNT)
        abort();
    struct rustc_arguments arguments;
    struct crate crate;
    if (rustc_arguments_read(&arguments, (char *const[]){"rustc", "@input", NULL}) &&
        rustc_arguments_crate(&arguments, &crate)) {
        rustc_arguments_emit(&arguments, "link");
        rustc_arguments_level(&arguments, "debuginfo", 'g');
    }
    /* A compiler keeps its one list until it exits. */
    for (size_t i = 0; i < arguments.count; i++)
        free(arguments.items[i]);
    free(arguments.items);
    return 0;
}
