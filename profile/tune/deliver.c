#include "profile/tune/deliver.h"

#include "profile/buildsys/cargo.h"
#include "profile/buildsys/cmake.h"
#include "profile/util/files.h"
#include "profile/util/quantities.h"
#include "profile/util/spawn.h"
#include <ctype.h>
#include <math.h>

#define WIDEST_LINE 72
#define LONGEST_FILE_NAME 48

static void write_paragraph(FILE *file, const char *text) {
    size_t column = 0;
    fputc('\n', file);
    for (size_t size; (size = strcspn(text += strspn(text, " \n"), " \n")); text += size) {
        /* `git am` takes a line that starts so for the start of the patch. */
        bool is_break = column && column + 1 + size > WIDEST_LINE &&
                        !MATCHES(text, "---*", "diff -*", "Index: *");
        fprintf(file, "%s%.*s", is_break ? "\n" : column ? " " : "", (int)size, text);
        column = (is_break || !column ? 0 : column + 1) + size;
    }
    fputc('\n', file);
}

static const char *time_of(struct arena *arena, double ns) {
    return arena_copy(arena, quantity_time((uint64_t)fmax(ns, 0)).text);
}

static const char *measure_of(struct tuning *tuning, const struct candidate *fix) {
    struct arena *arena = &tuning->arena;
    const struct price *prices = fix->prices;
    const char *saving =
        fix->measured_ns > fix->margin_ns
            ? say(arena, "A clean build takes %s less CPU time (%s), give or take %s.",
                  time_of(arena, fix->measured_ns),
                  quantity_share((uint64_t)fix->measured_ns, (uint64_t)tuning_whole_ns(tuning))
                      .text,
                  time_of(arena, fix->margin_ns))
        : tuning_times_edits(tuning)
            ? "It is for edits, and not for a clean build."
            : say(arena, "The compiler has less to do, though it saves under %s of a clean build.",
                  time_of(arena, 2 * fix->margin_ns));
    return say(arena,
               "%s The average edit takes %s, from %s. The largest step needs %s of memory, from "
               "%s. The program is %s.",
               saving, time_of(arena, prices[SIDE_NEW].edit_ns),
               time_of(arena, prices[SIDE_BASE].edit_ns),
               quantity_bytes((uint64_t)prices[SIDE_NEW].peak_rss_bytes).text,
               quantity_bytes((uint64_t)prices[SIDE_BASE].peak_rss_bytes).text,
               sameness_names[fix->program]);
}

/* Whoever applies them is their author. */
static const char *find_author(struct tuning *tuning) {
    AUTO_FREE char *identity =
        spawn_output(tuning_first(tuning)->files.top, LIST("git", "var", "GIT_AUTHOR_IDENT"), NULL);
    const char *end = identity ? strchr(identity, '>') : NULL;
    return end ? arena_copy_bytes(&tuning->arena, identity, (size_t)(end + 1 - identity))
               : "ccprof <ccprof@localhost>";
}

static const char *commit_of(struct tuning *tuning, const struct candidate *fix, const char *author,
                             const char *patch) {
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *file = must(open_memstream(&text, &size));
    fprintf(file,
            "From %040d Mon Sep 17 00:00:00 2001\nFrom: %s\nSubject: [PATCH] %.*s\nContent-Type: "
            "text/plain; charset=UTF-8\n",
            0, author, (int)strcspn(fix->subject, "\n"), fix->subject);
    if (fix->reason)
        write_paragraph(file, say(&tuning->arena, "%c%s%s", toupper((unsigned char)fix->reason[0]),
                                  fix->reason + 1, has_suffix(fix->reason, ".") ? "" : "."));
    write_paragraph(file, measure_of(tuning, fix));
    fprintf(file, "---\n%s", patch);
    fclose(file);
    return arena_copy(&tuning->arena, text);
}

static const char *file_name_of(struct arena *arena, const char *folder, size_t number,
                                const char *subject) {
    char name[LONGEST_FILE_NAME + 1] = "";
    size_t size = 0;
    for (; *subject && size < LONGEST_FILE_NAME; subject++) {
        if (isalnum((unsigned char)*subject) || (size && name[size - 1] != '-'))
            name[size++] = (char)(isalnum((unsigned char)*subject) ? tolower(*subject) : '-');
    }
    return say(arena, "%s/%04zu-%.*s.patch", folder, number,
               (int)(size - (size && name[size - 1] == '-')), name);
}

/* `git am` takes paths from the top of the checkout. */
static const char *write_series(struct tuning *tuning, struct result_folder *folder,
                                const candidate_list *fixes) {
    struct configuration *first = tuning_first(tuning);
    AUTO_FREE char *checkout =
        first->project.tracked.values.count ? change_find_top(first->files.top) : NULL;
    const char *author = fixes->count ? find_author(tuning) : NULL;
    const char *problem = NULL;
    struct patches before = {0};
    for (size_t i = 0; i < fixes->count && !problem; i++) {
        struct patches after = patches_make(tuning, fixes, i + 1);
        const char *patch = patches_diff(tuning, &before.all_edits, &after.all_edits,
                                         checkout ? checkout : first->files.top);
        fixes->items[i]->patch =
            file_name_of(&tuning->arena, "patches", i + 1, fixes->items[i]->subject);
        problem = result_folder_write(folder, fixes->items[i]->patch,
                                      commit_of(tuning, fixes->items[i], author, patch));
        patches_free(&before);
        before = after;
    }
    patches_free(&before);
    return problem;
}

/* Each is for the files as the proved fixes leave them. `path` leads to the folder from the top. */
static const char *write_trades(struct tuning *tuning, struct result_folder *folder,
                                const struct patches *proved, const char *path) {
    struct arena *arena = &tuning->arena;
    const char *problem = NULL;
    size_t number = 0;
    VECTOR_FOR_EACH (item, &tuning->candidates) {
        struct candidate *trade = *item;
        if (problem || !trade->is_trade || trade->status != FIX_VERIFIED ||
            (!trade->change && !trade->edits.count))
            continue;
        candidate_list together = tuning_with_trade(tuning, trade);
        struct patches patches = patches_make(tuning, &together, together.count);
        const char *name = file_name_of(arena, "trades", ++number, trade->name);
        problem = result_folder_write(folder, name,
                                      patches_diff(tuning, &proved->all_edits, &patches.all_edits,
                                                   tuning_first(tuning)->files.top));
        trade->patch = name;
        trade->command = patches_command(arena, path, name);
        patches_free(&patches);
        free(together.items);
    }
    return problem;
}

static void warn_of_later_edits(struct tuning *tuning, const edit_list *edits) {
    struct configuration *first = tuning_first(tuning);
    word_list paths = edits_paths(edits);
    VECTOR_FOR_EACH (path, &paths) {
        const char *old = build_files_read(&first->files, *path);
        AUTO_FREE char *now = files_read(*path, NULL);
        if (strcmp(old ? old : "", now ? now : "") != 0)
            build_warn(
                &first->recorded.build, path_below(first->files.top, *path),
                "it has changed while `tune` ran; its patch was proved on the text from before");
    }
    free(paths.items);
}

const char *deliver(struct tuning *tuning, struct result_folder *folder, word_list *commands) {
    struct build_files *files = &tuning_first(tuning)->files;
    struct runner *runner = tuning->runner;
    /* What is proved must be written, whatever has ended the search. */
    const char *stop = runner->stop;
    runner->stop = NULL;
    runner->budget_ns = INFINITY;
    candidate_list fixes = tuning_with_status(tuning, FIX_VERIFIED);
    struct patches patches = patches_make(tuning, &fixes, fixes.count);
    AUTO_FREE char *real = must(realpath(folder->path, NULL));
    bool is_cargo = files->system == &cargo_system;
    const char *own_file = plan_path(real, is_cargo ? CARGO_FILE : CMAKE_FILE);
    const char *const texts[][2] = {
        {SOURCES_PATCH, patches_diff(tuning, &(edit_list){0}, &patches.source_edits, files->top)},
        {BUILD_PATCH, patches_diff(tuning, &patches.source_edits, &patches.all_edits, files->top)},
        {path_last(own_file), (is_cargo ? cargo_configuration_file
                                        : cmake_included_file)(files, &patches.changes, own_file)},
    };
    const char *problem = NULL;
    for (size_t i = 0; i < COUNT_OF(texts) && !problem; i++)
        problem = result_folder_write(folder, texts[i][0], texts[i][1]);
    problem = problem ? problem : write_series(tuning, folder, &fixes);
    const char *path = strcmp(real, files->top) == 0 ? "." : path_below(files->top, real);
    problem = problem ? problem : write_trades(tuning, folder, &patches, path);
    *commands = patches_commands(tuning, &patches, path);
    warn_of_later_edits(tuning, &patches.all_edits);
    runner->stop = runner->has_failed && runner->stop ? runner->stop : stop;
    patches_free(&patches);
    free(fixes.items);
    return problem;
}
