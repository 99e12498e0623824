/* A report may have been saved with its secrets: by --show-values, or by 0.1.0. */
#ifndef CCPROF_READ_SAVED_SECRETS_H
#define CCPROF_READ_SAVED_SECRETS_H

#include <jansson.h>

/* Hides them in any part of one, which stood under `key`, and returns that. It may be NULL. */
json_t *saved_secrets_hide(const char *key, json_t *value);

#endif
