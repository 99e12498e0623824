/* Cargo keeps a fingerprint of each crate's settings, as JSON. A change to most of them also gives
 * the crate another hash, and so a new folder beside the old. */
#ifndef CCPROF_RECORD_FINGERPRINTS_H
#define CCPROF_RECORD_FINGERPRINTS_H

#include "profile/record/noter.h"

/* Notes how each crate's differs from that of its last build. */
void fingerprints_note(const struct noter *noter);

#endif
