/* The packages of a cargo build, who needs each, and what dropping it would save. That is its own
 * cost and that of the packages which it dominates: those to which no other way leads from the
 * workspace. */
#ifndef CCPROF_GRAPH_PACKAGES_H
#define CCPROF_GRAPH_PACKAGES_H

#include "profile/model/build.h"
#include "profile/model/table.h"

typedef VECTOR(struct package *) package_list;

struct package {
    struct row row; /* Its time has its build script and links. It counts its library's compiles. */
    const char *folder;
    const struct build_unit *crate;  /* Its costliest compile but its script's; or NULL. */
    const struct build_unit *second; /* Another compile of the same library, or NULL. */
    bool is_dependency;
    package_list needers;
    package_list needs;
    struct package *dominator;     /* NULL if that is the workspace. */
    struct package *other_version; /* The next of its name, in a ring; or NULL. */
    uint64_t saving_ns;
    uint32_t brings; /* How many others would go with it. */
    uint32_t depth;
    size_t unplaced_needers;
};

struct packages {
    struct map all; /* By folder. */
};

void packages_find(struct packages *packages, const struct build *build);
void packages_free(struct packages *packages);

/* Of a crate, its script's run, or anything that those start. NULL for any other unit. */
struct package *packages_of(const struct packages *packages, const struct build *build,
                            const struct build_unit *unit);

/* What the workspace would have to drop to be rid of a dependency. NULL if no one package will do.
 */
const struct package *package_to_drop(const struct package *package);

/* Whether the build has a later version of it too. */
bool package_is_older(const struct package *package);

/* These two have commas between their items. The caller frees them. */
char *package_needers(const struct package *package);
char *package_features(const struct build_unit *crate);

/* The one feature of the needer's that brings the package, or NULL. */
const char *package_feature_for(const struct build *build, const struct package *needer,
                                const struct package *package);

/* What the packages cost that only this feature of it brings. */
uint64_t package_feature_cost(const struct build *build, const struct package *package,
                              const char *feature);

/* The dependencies of the user's own packages that lead to it. Free the items. */
package_list package_ways_in(const struct package *package);

/* The line of the needer's Cargo.toml that names the package, or 0. */
uint32_t package_manifest_line(const struct build *build, const struct package *needer,
                               const struct package *package);

#endif
