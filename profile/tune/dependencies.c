/* Cargo's dependencies that nothing uses: those on other people's packages, which a clean build
 * pays for, and those between the workspace's own, which each edit does. */
#include "profile/buildsys/cargo.h"
#include "profile/tune/packages.h"
#include "profile/tune/searches.h"
#include "profile/util/files.h"
#include "profile/util/source_text.h"
#include <fts.h>

static bool is_apart(const FTSENT *folder) {
    return folder->fts_name[0] == '.' || files_exist(folder->fts_path, "CACHEDIR.TAG") ||
           files_exist(folder->fts_path, "Cargo.toml");
}

/* Tests and examples count too, though the build may have none. */
static bool is_named_in(struct tuning *tuning, const char *folder, const char *crate) {
    FTS *tree =
        fts_open((char *[]){(char *)view_file(&tuning_first(tuning)->snapshot.view, folder), NULL},
                 FTS_LOGICAL | FTS_NOCHDIR, NULL);
    bool is_named = !tree;
    for (FTSENT *entry; !is_named && (entry = fts_read(tree));) {
        AUTO_FREE char *text =
            entry->fts_info == FTS_F && MATCHES(entry->fts_name, "*.rs", "README*")
                ? files_read(entry->fts_path, NULL)
                : NULL;
        is_named = source_has_word(text, crate);
        if (entry->fts_info == FTS_D && entry->fts_level > 0 && is_apart(entry))
            fts_set(tree, entry, FTS_SKIP);
    }
    if (tree)
        fts_close(tree);
    return is_named;
}

/* A crate may read files outside its package's folder. */
static bool is_named_by(struct tuning *tuning, const struct package *needer, const char *crate) {
    struct configuration *first = tuning_first(tuning);
    VECTOR_FOR_EACH (step, &first->clean->plan.steps) {
        for (size_t i = 0; i < (*step)->reads.count && package_of_step(tuning, *step) == needer;
             i++) {
            AUTO_FREE char *text =
                files_read(view_file(&first->snapshot.view, (*step)->reads.items[i]), NULL);
            if (source_has_word(text, crate))
                return true;
        }
    }
    return is_named_in(tuning, package_folder(tuning, needer), crate);
}

static bool drop_if_unused(struct tuning *tuning, const struct package *needer,
                           const struct package *package, edit_list *edits) {
    const char *folder = package_own_folder(tuning, needer);
    return folder && !is_named_by(tuning, needer, package->row.name) &&
           cargo_drop(&tuning_first(tuning)->files, folder, package->row.name, edits);
}

static void choose_if_unused(struct tuning *tuning, const struct package *package) {
    edit_list edits = {0};
    bool is_unused =
        package->is_dependency && package->crate && package_to_drop(package) == package;
    for (size_t i = 0; is_unused && i < package->needers.count; i++)
        is_unused = drop_if_unused(tuning, package->needers.items[i], package, &edits);
    if (!is_unused) {
        free(edits.items);
        return;
    }
    struct candidate *candidate =
        candidate_open(tuning, FIX_DEPENDENCY, package->crate->title, (double)package->saving_ns);
    candidate->edits = edits;
    if (!candidate_begin(tuning, candidate, 0))
        return;
    candidate->status = FIX_CHOSEN;
    candidate->subject = say(&tuning->arena, "Drop the unused dependency %s", package->row.name);
    candidate->reason = say(
        &tuning->arena, "no source names it%s",
        package->brings ? say(&tuning->arena, ", and %u more go with it", package->brings) : "");
    VECTOR_FOR_EACH (step, &tuning_first(tuning)->clean->plan.steps) {
        const struct package *at = package_of_step(tuning, *step);
        while (at && at != package)
            at = at->dominator;
        if (at)
            VECTOR_PUSH(&candidate->steps, *step);
    }
}

/* An edge spares nothing while another way leads to the same package. */
static void choose_unused_edges(struct tuning *tuning, const struct package *needer) {
    struct arena *arena = &tuning->arena;
    VECTOR_FOR_EACH (item, &needer->needs) {
        const struct package *package = *item;
        edit_list edits = {0};
        if (package->is_dependency || !package->crate || package_reaches(needer, package, true) ||
            !drop_if_unused(tuning, needer, package, &edits))
            continue;
        struct candidate *candidate =
            candidate_open(tuning, FIX_DEPENDENCY,
                           say(arena, "%s, of %s", package->row.name, needer->row.name), 0);
        candidate->edits = edits;
        if (!candidate_begin(tuning, candidate, 0))
            continue;
        candidate->status = FIX_CHOSEN;
        candidate->subject = say(arena, "Drop the unused dependency of %s on %s", needer->row.name,
                                 package->row.name);
        candidate->reason =
            say(arena, "no source of %s names it, so an edit to it need not rebuild that",
                quote(arena, needer->row.name));
        package_give_steps(tuning, needer, false, candidate);
    }
}

void search_dependencies(struct tuning *tuning) {
    VECTOR_FOR_EACH (package, &tuning_packages(tuning)->all.values)
        (tuning->is_for_edits ? choose_unused_edges : choose_if_unused)(tuning, *package);
}
