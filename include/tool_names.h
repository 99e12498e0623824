/* Shell patterns for the names of the tools that hold no marker, for hooks and for readers. */
#ifndef CCPROF_TOOL_NAMES_H
#define CCPROF_TOOL_NAMES_H

#define LLD_NAMES "lld", "lld-*", "*[.-]lld", "*[.-]lld-*", "wasm-ld*"
#define LINKER_NAMES LLD_NAMES, "ld", "ld.*", "*-ld", "*-ld.*", "ld-real", "ld64*", "mold"
#define ASSEMBLER_NAMES "as", "*-as", "as[.-]real", "nasm", "yasm"
#define GCC_COMPILER_NAMES \
    "cc1", "cc1plus", "cc1obj", "cc1objplus", "f951", "d21", "gnat1", "go1", "lto1"
#define GCC_NAMES \
    GCC_COMPILER_NAMES, "cc", "c++", "*gcc*", "*g++*", "*-cc", "*-c++", "*gfortran*", "collect2"

#endif
