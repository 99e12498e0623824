/* Decodes the records of a unit file. */
#ifndef CCPROF_READ_UNIT_RECORDS_H
#define CCPROF_READ_UNIT_RECORDS_H

#include "profile/model/unit.h"

/* Fills `unit`, whose strings may point into `bytes`: aligned memory that the unit owns. Returns
 * NULL, or the cause of a failure. */
const char *unit_records_read(struct unit *unit, const struct unit_header *header,
                              const char *bytes, size_t size);

#endif
