/* Shell patterns for the names of sources, and of the tools that hold no marker, for hooks and for
 * readers. */
#ifndef CCPROF_TOOL_NAMES_H
#define CCPROF_TOOL_NAMES_H

#define LLD_NAMES "lld", "lld-*", "*[.-]lld", "*[.-]lld-*", "wasm-ld*"
#define LINKER_NAMES LLD_NAMES, "ld", "ld.*", "*-ld", "*-ld.*", "ld-real", "ld64*", "mold"
#define ASSEMBLER_NAMES "as", "*-as", "as[.-]real", "nasm", "yasm"
#define GCC_COMPILER_NAMES \
    "cc1", "cc1plus", "cc1obj", "cc1objplus", "f951", "d21", "gnat1", "go1", "lto1"
#define GCC_NAMES \
    GCC_COMPILER_NAMES, "cc", "c++", "*gcc*", "*g++*", "*-cc", "*-c++", "*gfortran*", "collect2"
#define ARCHIVER_NAMES "ar", "*-ar", "*-ar-[0-9]*"
/* Its first argument, if it adds members. */
#define ARCHIVER_WRITES "*[qr]*"
#define HEADER_NAMES "*.[hH]", "*.hh", "*.h[px+][px+]", "*.in[cl]", "*.[it]pp", "*.tcc", "*.def"
#define C_FAMILY_NAMES HEADER_NAMES, "*.[cCm]", "*.cc", "*.c[px+][px+]", "*.mm", "*.cu"
#define SOURCE_NAMES                                                                            \
    "*.[cCiSsmMfF]", "*.cc", "*.[ch]pp", "*.[ch]xx", "*.c++", "*.ii", "*.mm", "*.h", "*.hh",    \
        "*.cppm", "*.ixx", "*.cu", "*.[fF][0-9]*", "*.for", "*.ad[bs]", "*.go", "*.ll", "*.bc", \
        "*.sx", "*.asm"

#endif
