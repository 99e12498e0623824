/* A unit's raisers, as a saved baseline has them: rows of name, kind, file, line and bytes. */
#ifndef CCPROF_READ_RAISERS_JSON_H
#define CCPROF_READ_RAISERS_JSON_H

#include "profile/model/raisers.h"

#include <jansson.h>

/* A list with no items is one that is not known, and so is NULL. */
json_t *raisers_json_pack(const raiser_list *rows);

/* `saved` may be NULL. The result lives in the arena, and is not known if a row is damaged. */
raiser_list raisers_json_read(struct arena *arena, json_t *saved);

#endif
