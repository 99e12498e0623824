/* Puts a file of the sources into the program, as a string. */
#ifndef CCPROF_UTIL_EMBED_H
#define CCPROF_UTIL_EMBED_H

#define EMBED(name, path)                                                       \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n" \
            ".popsection");                                                     \
    extern const char name[] __attribute__((visibility("hidden")))

#endif
