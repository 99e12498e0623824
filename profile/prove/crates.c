#include "profile/prove/crates.h"

#include "profile/processes/crates.h"
#include "profile/prove/linked.h"
#include "profile/replay/reach.h"
#include "profile/replay/real_build.h"
#include "profile/toolchain/flags.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"
#include "profile/util/source_text.h"
#include "profile/util/spawn.h"

/* Doc comments stay, since a macro may read them. The caller frees it. */
static char *tokens_of(const char *path) {
    size_t size;
    char *text = files_read(path, &size);
    char *end = text;
    bool is_apart = false;
    for (const char *at = text ? files_skip_mark(text) : "", *next; *at; at = next) {
        next = source_token_end(at, DIALECT_RUST);
        bool is_doc = source_is_comment(at) &&
                      (at[2] == '!' || (at[2] == at[1] && at[3] != at[1] && at[3] != '/'));
        bool is_space = strchr(" \t\r\n", *at) || (source_is_comment(at) && !is_doc);
        if (!is_space && is_apart && end > text)
            *end++ = '\n';
        end = is_space ? end : (char *)memmove(end, at, (size_t)(next - at)) + (next - at);
        is_apart = is_space;
    }
    if (text)
        *end = '\0';
    return text;
}

static bool say_the_same(struct experiment *experiment, const char *base, const char *new) {
    const char *files[] = {view_file(&experiment->sides[SIDE_BASE]->view, base),
                           view_file(&experiment->sides[SIDE_NEW]->view, new)};
    if (files_are_same(files[0], files[1]))
        return true;
    AUTO_FREE char *old = MATCHES(new, "*.rs") ? tokens_of(files[0]) : NULL;
    AUTO_FREE char *now = old ? tokens_of(files[1]) : NULL;
    return now && strcmp(old, now) == 0;
}

static bool names_crate(struct experiment *experiment, const struct step *step, const char *name) {
    VECTOR_FOR_EACH (path, &step->reads) {
        AUTO_FREE char *text =
            files_read(view_file(&experiment->sides[SIDE_NEW]->view, *path), NULL);
        if (source_has_word(text, name))
            return true;
    }
    return false;
}

/* A crate that no source names is never loaded. */
static const char *doubt_about_needs(struct experiment *experiment, const struct step_pair *pair) {
    AUTO_FREE char *base = crates_needed(&pair->sides[SIDE_BASE]->invocation);
    AUTO_FREE char *new = crates_needed(&pair->sides[SIDE_NEW]->invocation);
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        FOR_EACH_LINE (line, side ? new : base) {
            AUTO_FREE char *name = xstrndup(line, strcspn(line, "\n"));
            if (!source_has_word(side ? base : new, name) &&
                names_crate(experiment, pair->sides[SIDE_NEW], name))
                return say(&experiment->arena, "it uses `%s` on one side only", name);
        }
    }
    return NULL;
}

static bool runs_in_build(const struct step *step) {
    return MATCHES(step_crate(step)->crate_kind, "proc macro", CRATE_BUILD_SCRIPT);
}

/* For a crate whose files are not recorded, as those of a dependency are not. */
static bool has_same_package(struct experiment *experiment, const struct step *base,
                             const struct step *new) {
    struct view *views[] = {&experiment->sides[SIDE_BASE]->view,
                            &experiment->sides[SIDE_NEW]->view};
    const char *folder = view_unspell(views[SIDE_NEW], step_crate(new)->package);
    return step_crate(new)->is_dependency &&
           strcmp(folder, view_unspell(views[SIDE_BASE], step_crate(base)->package)) == 0 &&
           (!view_has(views[SIDE_NEW], folder) ||
            spawn_succeeds(NULL,
                           LIST("diff", "-rq", view_file(views[SIDE_BASE], folder),
                                view_file(views[SIDE_NEW], folder)),
                           "/dev/null"));
}

/* Debug assertions are on by default only without the optimiser, and cargo names them only where it
 * wants the opposite. The caller frees it. */
static char *code_flags(const struct step *step) {
    char *flags = flags_for_code(&step->invocation, !runs_in_build(step));
    const char *level = invocation_setting(&step->invocation, "opt-level");
    if (!build_unit_is_crate(step->unit) ||
        invocation_setting(&step->invocation, "debug-assertions"))
        return flags;
    return reconcat(flags, flags,
                    "-C debug-assertions=", level && strcmp(level, "0") != 0 ? "off" : "on", "\n",
                    NULL);
}

/* Why the compiler may have been given something else, or NULL. */
static const char *doubt_about(struct examination *examination, const struct step_pair *pair,
                               const char **file) {
    struct experiment *experiment = examination->experiment;
    const struct step *base = pair->sides[SIDE_BASE];
    const struct step *new = pair->sides[SIDE_NEW];
    if (new->unit->kind != UNIT_COMPILE)
        return NULL;
    if (new->reads.count ? base->reads.count != new->reads.count
                         : !has_same_package(experiment, base, new))
        return "it reads other files";
    for (size_t i = 0; i < new->reads.count; i++) {
        *file = new->reads.items[i];
        if (!say_the_same(experiment, base->reads.items[i], *file))
            return "its source differs, and ccprof cannot compare the code that rustc makes of it";
    }
    *file = NULL;
    if (build_unit_is_crate(new->unit) && !real_build_has_same_variables(experiment, base, new))
        return "a variable that it reads with `env!` differs";
    AUTO_FREE char *old = code_flags(base);
    AUTO_FREE char *now = code_flags(new);
    AUTO_FREE char *flags = flags_compare(new->invocation.tool, old, now, &(unsigned){0});
    if (flags)
        return say(&experiment->arena, "its flags differ (%s)", flags);
    AUTO_FREE char *old_all = flags_from(&base->invocation, false);
    AUTO_FREE char *now_all = flags_from(&new->invocation, false);
    examination->is_inexact |= strcmp(old_all, now_all) != 0;
    return build_unit_is_crate(new->unit) ? doubt_about_needs(experiment, pair) : NULL;
}

/* A crate may be built twice, for the program and for the build's own macros. */
static void compare_features(struct examination *examination, struct map *crates) {
    struct arena *arena = &examination->experiment->arena;
    struct map features = MAP_OF(unsigned);
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (step, &examination->experiment->sides[side]->plan.steps) {
            if ((*step)->kind != STEP_CRATE || !build_unit_is_crate((*step)->unit))
                continue;
            *(unsigned *)map_get(crates, (*step)->unit->title) |= 1U << side;
            FOR_EACH_ARGUMENT (argument, &(*step)->invocation) {
                if (argument.kind == ARGUMENT_CONFIGURATION && MATCHES(argument.value, "feature=*"))
                    *(unsigned *)map_get(&features, say(arena, "%s\n%s", (*step)->unit->title,
                                                        argument.value + strlen("feature="))) |=
                        1U << side;
            }
        }
    }
    VECTOR_FOR_EACH (sides, &features.values) {
        const char *key = map_key(&features, *sides);
        const char *crate = arena_copy_bytes(arena, key, strcspn(key, "\n"));
        if (*(unsigned *)*sides != 3 && *(unsigned *)map_get(crates, crate) == 3)
            examination_report(examination, crate, NULL,
                               say(arena, "its feature %s is now %s", strchr(key, '\n') + 1,
                                   *(unsigned *)*sides == 1 ? "off" : "on"),
                               true);
    }
    map_free(&features);
}

/* A library that no crate of the build uses is a product too, and has no link. */
static bool are_programs_identical(struct examination *examination) {
    struct map used = MAP_OF(bool);
    VECTOR_FOR_EACH (step, &examination->experiment->sides[SIDE_NEW]->plan.steps) {
        AUTO_FREE char *needs =
            (*step)->kind == STEP_CRATE ? crates_needed(&(*step)->invocation) : NULL;
        FOR_EACH_LINE (name, needs)
            map_get_bytes(&used, name, strcspn(name, "\n"));
        if ((*step)->kind == STEP_CRATE && (*step)->unit->kind == UNIT_LINK)
            map_get(&used, step_crate(*step)->name);
    }
    size_t links = 0;
    bool are_same = true;
    VECTOR_FOR_EACH (pair, &examination->experiment->pairs) {
        const struct step *step = step_pair_any(pair);
        if (step->kind != STEP_CRATE || runs_in_build(step))
            continue;
        const char *files[2];
        for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++)
            files[side] = pair->sides[side] ? pair->sides[side]->made[LEVEL_REAL] : NULL;
        links += step->unit->kind == UNIT_LINK;
        are_same &= step->unit->kind == UNIT_LINK
                        ? files[0] && files[1] && linked_are_identical(files[0], files[1])
                        : !pair->sides[SIDE_NEW] || !build_unit_is_crate(step->unit) ||
                              map_find(&used, step->unit->name);
    }
    map_free(&used);
    return are_same && links;
}

/* Whether all that cargo has linked for the user is the same in both views, and there is some. */
static bool are_built_programs_identical(struct experiment *experiment) {
    size_t links = 0;
    VECTOR_FOR_EACH (step, &experiment->sides[SIDE_NEW]->plan.steps) {
        if ((*step)->kind != STEP_CRATE || (*step)->unit->kind != UNIT_LINK || runs_in_build(*step))
            continue;
        if (!linked_are_identical(view_file(&experiment->sides[SIDE_BASE]->view, (*step)->output),
                                  view_file(&experiment->sides[SIDE_NEW]->view, (*step)->output)))
            return false;
        links++;
    }
    return links > 0;
}

/* A procedural macro may read any file, and need not tell rustc. */
static void compare_unread_files(struct examination *examination, const word_list *changed) {
    struct experiment *experiment = examination->experiment;
    const struct recorded *built = experiment->sides[SIDE_NEW]->built;
    bool has_macro = false;
    for (size_t i = 0; built && i < built->plan.steps.count; i++) {
        const struct step *step = built->plan.steps.items[i];
        has_macro |=
            step->kind == STEP_CRATE && MATCHES(step_crate(step)->crate_kind, "proc macro");
    }
    for (size_t i = 0; has_macro && i < changed->count; i++) {
        const char *path = changed->items[i];
        if (map_find(&built->spellings, path) ||
            MATCHES(path, PROSE_NAMES, "*.rs", "*/Cargo.*", "*/.cargo/*"))
            continue;
        if (!are_built_programs_identical(experiment))
            examination_report(examination, path_last(path), NULL, "a procedural macro may read it",
                               false);
        return;
    }
}

/* Cargo builds a package that was not asked for only while another needs it. One that is still
 * there can be asked for. */
static bool was_only_needed(struct experiment *experiment, const struct step *step) {
    struct view *views[] = {&experiment->sides[SIDE_BASE]->view,
                            &experiment->sides[SIDE_NEW]->view};
    const char *manifest =
        plan_path(view_unspell(views[SIDE_BASE], step->unit->package), "Cargo.toml");
    const step_list *steps = &experiment->sides[SIDE_BASE]->plan.steps;
    const char *library = "";
    VECTOR_FOR_EACH (own, steps) {
        if ((*own)->kind == STEP_CRATE && strcmp((*own)->unit->package, step->unit->package) == 0 &&
            MATCHES((*own)->unit->crate_kind, "library", "proc macro"))
            library = (*own)->unit->name;
    }
    bool was_needed = false;
    VECTOR_FOR_EACH (other, steps) {
        AUTO_FREE char *needs = (*other)->kind == STEP_CRATE &&
                                        strcmp((*other)->unit->package, step->unit->package) != 0
                                    ? crates_needed(&(*other)->invocation)
                                    : NULL;
        was_needed |= source_has_word(needs, library);
    }
    return was_needed && !MATCHES(step->unit->crate_kind, "binary", "test") &&
           view_files_match(views, manifest);
}

void crates_compare(struct examination *examination, const word_list *changed) {
    struct map crates = MAP_OF(unsigned);
    size_t count = examination->differences.count;
    bool was_inexact = examination->is_inexact;
    compare_features(examination, &crates);
    bool has_other_features = count != examination->differences.count;
    VECTOR_FOR_EACH (pair, &examination->experiment->pairs) {
        const struct step *step = step_pair_any(pair);
        const char *file = NULL;
        if (step->kind != STEP_CRATE || has_other_features)
            continue;
        bool is_on_both = pair->sides[SIDE_BASE] && pair->sides[SIDE_NEW];
        bool is_lone = !is_on_both && build_unit_is_crate(step->unit) &&
                       *(unsigned *)map_get(&crates, step->unit->title) != 3;
        const char *doubt = is_on_both ? doubt_about(examination, pair, &file)
                            : is_lone && pair->sides[SIDE_NEW] ? "it is new"
                            : is_lone && !step->unit->is_dependency &&
                                    !was_only_needed(examination->experiment, step)
                                ? "it is gone"
                                : NULL;
        examination->is_inexact |= !is_on_both;
        if (doubt)
            VECTOR_PUSH(&examination->differences,
                        (struct difference){step->name, step, doubt, .file = file});
    }
    if (are_programs_identical(examination)) {
        examination->differences.count = count;
        examination->is_inexact = was_inexact;
    }
    if (count == examination->differences.count)
        compare_unread_files(examination, changed);
    map_free(&crates);
}
