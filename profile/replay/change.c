#include "profile/replay/change.h"

#include "profile/replay/plan.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"
#include "profile/util/spawn.h"
#include <errno.h>

#define SUBMODULE_MODE "160000"
#define PATHS_PER_COMMAND 200
/* Git is given an index of our own, and must then write nothing beside it. */
#define GIT                                                                   \
    "git", "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", \
        "core.hooksPath=/dev/null"

struct listing {
    char *text;
    size_t size;
};

#define FOR_EACH_ENTRY(entry, listing)                                                         \
    for (const char *entry = (listing).text; entry && entry < (listing).text + (listing).size; \
         entry += strlen(entry) + 1)

static struct listing list(const char *folder, const char *const *words) {
    struct listing listing = {0};
    listing.text = spawn_output(folder, words, &listing.size);
    return listing;
}

/* The caller frees it. */
static char *ask(const char *folder, const char *const *words) {
    struct listing answer = list(folder, words);
    if (answer.text && answer.size)
        answer.text[answer.size - 1] = '\0';
    return answer.text;
}

char *change_find_top(const char *folder) {
    return ask(folder, LIST("git", "rev-parse", "--show-toplevel"));
}

struct change change_begin(struct runner *runner, const char *top) {
    return (struct change){top, .stores = {runner_path(runner, ""), runner_path(runner, "")}};
}

const char *change_file(struct change *change, enum side side, const char *path) {
    return say(&change->arena, "%s%s", change->stores[side], path);
}

static bool copy_from_work_tree(struct change *change, enum side side, const char *path) {
    const char *copy = change_file(change, side, path);
    struct stat status;
    return lstat(path, &status) < 0 || S_ISDIR(status.st_mode) || files_exist(copy, "") ||
           (files_make_parent(copy) && files_copy_entry(path, copy));
}

static bool differs(struct change *change, const char *path) {
    const char *files[] = {change_file(change, SIDE_BASE, path),
                           change_file(change, SIDE_NEW, path)};
    struct stat status[2] = {0};
    lstat(files[0], &status[0]);
    lstat(files[1], &status[1]);
    return (status[0].st_mode ^ status[1].st_mode) & (S_IFMT | S_IXUSR) ||
           S_ISLNK(status[0].st_mode) || !files_are_same(files[0], files[1]);
}

static void keep_differing(struct change *change) {
    struct map seen = MAP_OF(bool);
    size_t kept = 0;
    VECTOR_FOR_EACH (path, &change->paths) {
        if (!map_find(&seen, *path) && map_get(&seen, *path) && differs(change, *path))
            change->paths.items[kept++] = *path;
    }
    change->paths.count = kept;
    map_free(&seen);
}

static bool check_out(struct change *change, struct runner *runner, const char *top,
                      const char *revision, const word_list *names) {
    const char *index = say(&change->arena, "GIT_INDEX_FILE=%s", runner_path(runner, ".index"));
    AUTO_FREE char *read = spawn_output(top, LIST("env", index, GIT, "read-tree", revision), NULL);
    bool is_done = read != NULL;
    for (size_t i = 0; is_done && i < names->count; i += PATHS_PER_COMMAND) {
        word_list words = {0};
        words_add(&words,
                  LIST("env", index, GIT, "checkout-index",
                       say(&change->arena, "--prefix=%s/", change_file(change, SIDE_BASE, top)),
                       "--"));
        words_add_count(&words, names->items + i,
                        names->count - i < PATHS_PER_COMMAND ? names->count - i
                                                             : PATHS_PER_COMMAND);
        VECTOR_PUSH(&words, NULL);
        AUTO_FREE char *output = spawn_output(top, words.items, NULL);
        is_done = output != NULL;
        free(words.items);
    }
    return is_done;
}

/* Each difference is `:MODE MODE HASH HASH STATUS`, and then its path. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than submodules nest
static bool add_checkout(struct change *change, struct runner *runner, const char *top,
                         const char *revision, struct untracked_rule rule) {
    AUTO_FREE char *own_index = ask(top, LIST("git", "rev-parse", "--git-path", "index"));
    const char *copy = runner_path(runner, ".index");
    const char *index = say(&change->arena, "GIT_INDEX_FILE=%s", copy);
    if (own_index)
        files_copy(plan_path(top, own_index), copy);
    struct listing tracked = list(top, LIST("env", index, GIT, "diff", "--raw", "-z", "--no-abbrev",
                                            "--no-renames", "--no-relative", "--no-ext-diff",
                                            "--ignore-submodules=none", revision, "--"));
    word_list old_names = {0};
    bool is_done = tracked.text != NULL;
    FOR_EACH_ENTRY(entry, tracked) {
        const char *header = entry;
        entry += strlen(entry) + 1;
        const char *path = plan_path(top, entry);
        if (MATCHES(header, ":" SUBMODULE_MODE " " SUBMODULE_MODE " *") &&
            files_exist(path, ".git")) {
            const char *hash = header + strlen(":" SUBMODULE_MODE " " SUBMODULE_MODE " ");
            is_done &=
                add_checkout(change, runner, path,
                             arena_copy_bytes(&change->arena, hash, strcspn(hash, " ")), rule);
        } else if (!MATCHES(header, ":" SUBMODULE_MODE " *", ":* " SUBMODULE_MODE " *")) {
            VECTOR_PUSH(&change->paths, path);
            if (!has_suffix(header, " A"))
                VECTOR_PUSH(&old_names, entry);
        }
    }
    is_done = is_done && check_out(change, runner, top, revision, &old_names);
    struct listing untracked =
        list(top, LIST("env", index, GIT, "ls-files", "-z", "--others", "--exclude-standard"));
    FOR_EACH_ENTRY(name, untracked) {
        if (!has_suffix(name, "/") && rule.is_added(rule.context, plan_path(top, name)))
            VECTOR_PUSH(&change->paths, plan_path(top, name));
    }
    free(untracked.text);
    free(old_names.items);
    free(tracked.text);
    return is_done;
}

static const char *copy_all(struct change *change, enum side side) {
    VECTOR_FOR_EACH (path, &change->paths) {
        if (!copy_from_work_tree(change, side, *path))
            return say(&change->arena, "%s cannot be copied: %s", *path, strerror(errno));
    }
    return NULL;
}

const char *change_since(struct change *change, struct runner *runner, const char *revision,
                         struct untracked_rule rule) {
    AUTO_FREE char *tree =
        ask(change->top, LIST("git", "rev-parse", "--verify", "--quiet", "--end-of-options",
                              say(&change->arena, "%s^{tree}", revision)));
    if (!tree)
        return say(&change->arena, "%s: git knows no such commit in %s", revision, change->top);
    if (!add_checkout(change, runner, change->top, tree, rule))
        return say(&change->arena, "git cannot compare %s with %s", change->top, revision);
    const char *problem = copy_all(change, SIDE_NEW);
    keep_differing(change);
    return problem;
}

/* An editor or a mailer may have given each line a CR. A hunk's header has none of its own. */
static bool save_clean_patch(const char *patch, const char *copy) {
    size_t size;
    AUTO_FREE char *text = files_read(patch, &size);
    if (!text)
        return false;
    const char *start = files_skip_mark(text);
    const char *header = strstr(start, "\n@@ ");
    bool has_returns = header && strchrnul(header + 1, '\n')[-1] == '\r';
    size_t kept = 0;
    for (const char *at = start; at < text + size; at++) {
        if (!has_returns || at[0] != '\r' || at[1] != '\n')
            text[kept++] = *at;
    }
    if (kept && text[kept - 1] != '\n')
        text[kept++] = '\n';
    return files_write(copy, text, kept);
}

/* Each entry is two counts and a path, with tabs between. Backwards, it has a rename's old name. */
static bool list_patched(struct change *change, const char *folder, const char *patch,
                         const char *depth) {
    for (int is_backwards = 0; is_backwards < 2; is_backwards++) {
        struct listing files =
            list("/", LIST("env", "GIT_DIR=/dev/null", "git", "apply", depth, "-z",
                           is_backwards ? "-R" : "-z", "--numstat", patch));
        FOR_EACH_ENTRY(entry, files) {
            const char *name = strchr(strchrnul(entry, '\t') + 1, '\t');
            if (name && path_is_below(change->top, plan_path(folder, name + 1)))
                VECTOR_PUSH(&change->paths, plan_path(folder, name + 1));
        }
        free(files.text);
    }
    return change->paths.count > 0;
}

static const char *apply_in(struct change *change, struct runner *runner, const char *folder,
                            const char *patch, const char *depth) {
    *change = change_begin(runner, change->top);
    if (!list_patched(change, folder, patch, depth))
        return "is no patch to files of the project";
    const char *problem = copy_all(change, SIDE_BASE);
    problem = problem ? problem : copy_all(change, SIDE_NEW);
    const char *log = runner_path(runner, ".log");
    const char *copy = change_file(change, SIDE_NEW, folder);
    files_make_folder(copy);
    if (problem || spawn_succeeds(copy,
                                  LIST("env", "GIT_DIR=/dev/null", "LANGUAGE=C", "git", "apply",
                                       depth, "--whitespace=nowarn", patch),
                                  log))
        return problem;
    AUTO_FREE char *said = files_read(log, NULL);
    const char *cause = said && strstr(said, "error: ")
                            ? strstr(said, "error: ") + strlen("error: ")
                            : "git apply failed";
    return say(&change->arena, "does not apply: %.*s", (int)strcspn(cause, "\n"), cause);
}

const char *change_by_patch(struct change *change, struct runner *runner, const char *patch) {
    const char *copy = runner_path(runner, ".patch");
    if (!save_clean_patch(patch, copy))
        return say(&change->arena, "%s: %s", patch, strerror(errno));
    AUTO_FREE char *here = realpath(".", NULL);
    const char *folders[] = {change->top, here ? here : change->top};
    AUTO_FREE char *text = files_read(copy, NULL);
    const char *first_problem = text && !text[0] ? NULL : "";
    for (size_t i = 0; first_problem && i < 2 * COUNT_OF(folders); i++) {
        const char *problem = apply_in(change, runner, folders[i % 2], copy, i < 2 ? "-p1" : "-p0");
        first_problem = i && problem ? first_problem : problem;
    }
    keep_differing(change);
    return first_problem ? say(&change->arena, "%s: %s", patch, first_problem) : NULL;
}

void change_apply(struct change *change, enum side side, struct runner *runner, struct view *view) {
    VECTOR_FOR_EACH (path, &change->paths) {
        const char *file = change_file(change, side, *path);
        if (!(files_exist(file, "") ? view_copy_in(view, *path, file)
                                    : view_write(view, *path, NULL, 0)))
            runner_fail(runner, say(&change->arena, "%s cannot be copied to %s: %s", *path,
                                    runner->scratch, strerror(errno)));
    }
}
