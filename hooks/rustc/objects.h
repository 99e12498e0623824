/* Compares two objects of one codegen unit. */
#ifndef CCPROF_RUSTC_OBJECTS_H
#define CCPROF_RUSTC_OBJECTS_H

#include "preload/base.h"

/* Whether they differ in no more than their debug information. False unless both are ELF files of
 * 64 bits. */
bool rustc_objects_have_same_code(struct text old, struct text new);

#endif
