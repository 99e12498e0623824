/* libiberty's headers. Debian has them in a folder; Red Hat has only these two, and no folder. */
#ifndef CCPROF_UTIL_LIBIBERTY_H
#define CCPROF_UTIL_LIBIBERTY_H

#include "config.h"

/* Without this, libiberty declares a basename of its own. */
#define HAVE_DECL_BASENAME 1
#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#include <libiberty/libiberty.h>
#else
#include <demangle.h>
#include <libiberty.h>
#endif

#endif
