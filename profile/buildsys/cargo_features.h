/* The features that a manifest asks of a dependency. */
#ifndef CCPROF_BUILDSYS_CARGO_FEATURES_H
#define CCPROF_BUILDSYS_CARGO_FEATURES_H

#include "profile/buildsys/build_system.h"

struct feature_request {
    const char *crate;
    word_list features;
    bool drops_defaults; /* It then has no others. Otherwise it has these as well. */
};

/* Adds the edits to each place where the package lists the crate for its build, and to the
 * workspace's list if it inherits from there. Returns false if it has no such place. */
bool cargo_features_ask(struct build_files *files, const char *package_folder,
                        const struct feature_request *request, edit_list *edits);

#endif
