/* Identifies this program image within a recording. */
#ifndef CCPROF_SESSION_H
#define CCPROF_SESSION_H

#include "preload/base.h"

/* A number that no other process, container or machine is likely to draw. */
uint64_t session_new_id(void);

#endif
