#include "profile/graph/packages.h"

#include "profile/util/files.h"
#include "profile/util/paths.h"

#define FEATURE "feature=\""

/* Cargo compiles a dependency in its own folder, and runs any script in its package's. The caller
 * frees it. */
static char *folder_of(const struct build *build, const struct build_unit *unit) {
    while (!unit->crate_kind[0]) {
        unit = process_outer_unit(unit->process);
        if (!unit)
            return NULL;
    }
    if (!unit->package[0] && !unit->is_dependency && unit->kind != UNIT_RUN)
        return unit->crate_version[0] ? xstrndup(unit->name, strcspn(unit->name, " ")) : NULL;
    return path_resolve(build->directory,
                        unit->package[0] ? unit->package : unit->process->directory);
}

struct package *packages_of(const struct packages *packages, const struct build *build,
                            const struct build_unit *unit) {
    AUTO_FREE char *folder = folder_of(build, unit);
    return folder ? map_find(&packages->all, folder) : NULL;
}

static void add_unit(struct packages *packages, const struct build *build,
                     const struct build_unit *unit) {
    AUTO_FREE char *folder = folder_of(build, unit);
    if (!folder)
        return;
    struct package *package = map_get(&packages->all, folder);
    package->folder = map_key(&packages->all, package);
    package->row.total_ns += unit->busy_ns;
    package->row.name = package->row.name ? package->row.name : unit->name;
    package->is_dependency |= unit->is_dependency;
    if (!build_unit_is_crate(unit) || strcmp(unit->crate_kind, CRATE_BUILD_SCRIPT) == 0)
        return;
    const struct build_unit *other = package->crate;
    bool is_costlier = !other || unit->busy_ns > other->busy_ns;
    package->crate = is_costlier ? unit : other;
    if (other && strcmp(other->title, unit->title) == 0)
        package->second = is_costlier ? other : unit;
    package->row.name = package->crate->name;
    package->row.count = 1 + (package->second != NULL);
}

/* `--extern NAME=FOLDER/libCRATE-HASH.rmeta` is the output of another unit. */
static void add_needs(struct packages *packages, const struct build *build,
                      const struct map *outputs, const struct build_unit *unit) {
    struct package *needer = packages_of(packages, build, unit);
    for (struct argument argument = {0};
         needer && invocation_next(&unit->process->invocation, &argument);) {
        const char *file = path_last(argument.value);
        struct package *const *found = argument.kind == ARGUMENT_CRATE
                                           ? map_find_bytes(outputs, file, strcspn(file, "."))
                                           : NULL;
        bool is_new = found && *found && *found != needer;
        VECTOR_FOR_EACH (known, &needer->needs)
            is_new &= !found || *known != *found;
        if (is_new) {
            VECTOR_PUSH(&needer->needs, *found);
            VECTOR_PUSH(&(*found)->needers, needer);
            (*found)->unplaced_needers += needer->is_dependency;
        }
    }
}

static struct package *common_dominator(struct package *a, struct package *b) {
    while (a && b && a != b) {
        struct package **deeper = a->depth > b->depth ? &a : &b;
        *deeper = (*deeper)->dominator;
    }
    return a == b ? a : NULL;
}

/* Each dependency is placed after all that need it. */
static void find_savings(struct packages *packages) {
    package_list order = {0};
    VECTOR_FOR_EACH (item, &packages->all.values) {
        struct package *package = *item;
        package->saving_ns = package->is_dependency ? package->row.total_ns : 0;
        if (package->is_dependency && !package->unplaced_needers)
            VECTOR_PUSH(&order, package);
    }
    for (size_t i = 0; i < order.count; i++) {
        struct package *package = order.items[i];
        VECTOR_FOR_EACH (needer, &package->needers) {
            struct package *way = (*needer)->is_dependency ? *needer : NULL;
            package->dominator =
                needer == package->needers.items ? way : common_dominator(package->dominator, way);
        }
        package->depth = package->dominator ? package->dominator->depth + 1 : 0;
        VECTOR_FOR_EACH (needed, &package->needs) {
            if (--(*needed)->unplaced_needers == 0 && (*needed)->is_dependency)
                VECTOR_PUSH(&order, *needed);
        }
    }
    while (order.count) {
        const struct package *package = order.items[--order.count];
        if (package->dominator) {
            package->dominator->saving_ns += package->saving_ns;
            package->dominator->brings += package->brings + 1;
        }
    }
    free(order.items);
}

static void find_versions(struct packages *packages) {
    struct map firsts = MAP_OF(struct package *);
    VECTOR_FOR_EACH (item, &packages->all.values) {
        struct package *package = *item;
        if (!package->crate || !package->is_dependency)
            continue;
        struct package **first = map_get(&firsts, package->row.name);
        if (*first) {
            package->other_version = (*first)->other_version ? (*first)->other_version : *first;
            (*first)->other_version = package;
        }
        *first = *first ? *first : package;
    }
    map_free(&firsts);
}

void packages_find(struct packages *packages, const struct build *build) {
    *packages = (struct packages){MAP_OF(struct package)};
    struct map outputs = MAP_OF(struct package *);
    VECTOR_FOR_EACH (unit, &build->units) {
        add_unit(packages, build, *unit);
        if (build_unit_is_crate(*unit))
            *(struct package **)map_get(&outputs, path_last((*unit)->output)) =
                packages_of(packages, build, *unit);
    }
    VECTOR_FOR_EACH (unit, &build->units) {
        if (build_unit_is_crate(*unit))
            add_needs(packages, build, &outputs, *unit);
    }
    find_savings(packages);
    find_versions(packages);
    map_free(&outputs);
}

void packages_free(struct packages *packages) {
    VECTOR_FOR_EACH (item, &packages->all.values) {
        free(((struct package *)*item)->needers.items);
        free(((struct package *)*item)->needs.items);
    }
    map_free(&packages->all);
}

const struct package *package_to_drop(const struct package *package) {
    while (package->dominator)
        package = package->dominator;
    VECTOR_FOR_EACH (needer, &package->needers) {
        if ((*needer)->is_dependency)
            return NULL;
    }
    return package->needers.count ? package : NULL;
}

char *package_needers(const struct package *package) {
    char *text = xstrdup("");
    for (size_t i = package->needers.count; i-- > 0;)
        text = reconcat(text, text, text[0] ? ", " : "", package->needers.items[i]->row.name, NULL);
    return text;
}

char *package_features(const struct build_unit *crate) {
    char *text = xstrdup("");
    FOR_EACH_ARGUMENT (argument, &crate->process->invocation) {
        if (argument.kind != ARGUMENT_CONFIGURATION || !MATCHES(argument.value, FEATURE "*\""))
            continue;
        const char *start = argument.value + strlen(FEATURE);
        AUTO_FREE char *feature = xstrndup(start, strcspn(start, "\""));
        text = reconcat(text, text, text[0] ? ", " : "", feature, NULL);
    }
    return text;
}

uint32_t package_manifest_line(const struct build *build, const struct package *needer,
                               const struct package *package) {
    AUTO_FREE char *path = concat(needer->folder, "/Cargo.toml/", package->row.name, NULL);
    const struct file_note *note = build_file_fact(build, FILE_DEPENDENCY, path);
    return note ? (uint32_t)note->size : 0;
}

const char *package_feature_for(const struct build *build, const struct package *needer,
                                const struct package *package) {
    AUTO_FREE char *path = concat(needer->folder, "/Cargo.toml/", package->row.name, NULL);
    const struct file_note *note = build_file_fact(build, FILE_FEATURE, path);
    return note ? note->text : NULL;
}

uint64_t package_feature_cost(const struct build *build, const struct package *package,
                              const char *feature) {
    uint64_t ns = 0;
    VECTOR_FOR_EACH (needed, &package->needs) {
        bool goes = true;
        VECTOR_FOR_EACH (needer, &(*needed)->needers) {
            /* Another that needs it must go with the feature too. */
            const struct package *way = *needer == package ? *needed : *needer;
            while (way->dominator && way->dominator != package)
                way = way->dominator;
            const char *own =
                way->dominator == package ? package_feature_for(build, package, way) : NULL;
            goes &= own && strcmp(own, feature) == 0;
        }
        ns += goes ? (*needed)->saving_ns : 0;
    }
    return ns;
}

static void add_once(package_list *list, struct package *package) {
    VECTOR_FOR_EACH (known, list) {
        if (*known == package)
            return;
    }
    VECTOR_PUSH(list, package);
}

package_list package_ways_in(const struct package *package) {
    package_list reached = {0};
    package_list ways = {0};
    VECTOR_PUSH(&reached, (struct package *)package);
    for (size_t i = 0; i < reached.count; i++) {
        struct package *at = reached.items[i];
        VECTOR_FOR_EACH (needer, &at->needers) {
            if ((*needer)->is_dependency)
                add_once(&reached, *needer);
            else
                add_once(&ways, at);
        }
    }
    free(reached.items);
    return ways;
}

bool package_is_older(const struct package *package) {
    const struct package *other = package->other_version;
    return other && package->needers.count && other->needers.count &&
           strverscmp(package->crate->crate_version, other->crate->crate_version) < 0;
}
