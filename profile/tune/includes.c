/* `#include` lines to remove, or to move to the sources that need them. */
#include "profile/tune/commands.h"
#include "profile/tune/edits.h"
#include "profile/tune/trial.h"
#include "profile/util/quantities.h"

#define MOST_TRIALS 6
/* Of the build: what a line must save, and what the trials may use before other kinds have their
 * turn. */
#define LEAST_SAVING 0.02
#define MOST_SPENT 1.0

struct candidate {
    const struct name *line;
    const struct name *header;
    double predicted_ns;
};

struct attempt {
    struct tune *tune;
    const struct candidate *candidate;
    const char *path;
    const char *directive;
    source_list readers;
    line_edit_list edits;
    const char *tree;
};

/* If the line is an `#include` and nothing more, its header with the brackets or quotes; or NULL.
 */
static const char *directive_at(struct tune *tune, const struct lines *lines, size_t line) {
    const char *at = line && line <= lines->count ? lines->starts.items[line - 1] : "";
    const char *whole = SAY("%.*s", (int)strcspn(at, "\r\n"), at);
    char header[256];
    if (sscanf(whole, " # include %255[^\r\n]", header) != 1 || !strchr("<\"", header[0]))
        return NULL;
    int end = (int)strcspn(header + 1, ">\"") + 2;
    const char *rest = header[end - 1] ? header + end + strspn(header + end, " \t") : "?";
    /* A comment can say that it must stay. */
    return !*rest || (MATCHES(rest, "//*[!\\\\]") && !strstr(rest, "pragma"))
               ? SAY("%.*s", end, header)
               : NULL;
}

/* Its own path, or NULL if it is not the project's to edit. */
static const char *editable_path(struct tune *tune, const char *path) {
    AUTO_FREE char *real = realpath(path, NULL);
    AUTO_FREE char *top = realpath(tune->top, NULL);
    AUTO_FREE char *made = tune->cmake_folder ? realpath(tune->cmake_folder, NULL) : NULL;
    return real && top && path_is_below(top, real) &&
                   !(made && strcmp(made, top) != 0 && path_is_below(made, real))
               ? arena_copy(&tune->arena, real)
               : NULL;
}

/* From the folder of `from`, so that it needs no flag. */
static const char *relative_path(struct tune *tune, const char *from, const char *to) {
    size_t common = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        common = from[i] == '/' ? i + 1 : common;
    const char *path = to + common;
    for (const char *at = from + common; (at = strchr(at, '/')); at++)
        path = SAY("../%s", path);
    return path;
}

/* After the last of the includes that open the source, outside any `#if`. */
static bool move_to(struct attempt *self, const struct source *source) {
    struct tune *tune = self->tune;
    const char *path = editable_path(tune, source->path);
    const char *header = editable_path(tune, sources_path_of(tune, self->candidate->header));
    if (!path || strcmp(path, self->path) == 0 || (self->directive[0] != '<' && !header))
        return false;
    struct lines lines = edits_read_lines(path);
    size_t after = 0;
    int depth = 0;
    for (size_t line = 1; line <= lines.count; line++) {
        char word[8] = "";
        const char *text = lines.starts.items[line - 1];
        if (after && text[strspn(text, " \t")] != '#' &&
            !strchr("/*\r\n", text[strspn(text, " \t")]))
            break;
        if (text[strspn(text, " \t")] == '#' && sscanf(text, " # %7[a-z]", word) == 1)
            depth += (strncmp(word, "if", 2) == 0) - (strcmp(word, "endif") == 0);
        after =
            depth == 0 && directive_at(tune, &lines, line) && lines.starts.items[line][-1] == '\n'
                ? line
                : after;
    }
    edits_free_lines(&lines);
    const char *insertion = self->directive[0] == '<'
                                ? SAY("#include %s", self->directive)
                                : SAY("#include \"%s\"", relative_path(tune, path, header));
    VECTOR_FOR_EACH (edit, &self->edits) {
        if (edit->insertion && strcmp(edit->path, path) == 0 &&
            strcmp(edit->insertion, insertion) == 0)
            return true;
    }
    if (after)
        VECTOR_PUSH(&self->edits, (struct edit){path, (uint32_t)after, insertion});
    return after > 0;
}

/* Those who include the header from outside the build must still be able to. Returns the objection.
 */
static const char *try_header_alone(struct attempt *self) {
    struct tune *tune = self->tune;
    const struct source *source = self->readers.items[0];
    if (strcmp(self->path, source->path) == 0 || !self->candidate->line->file->row.count)
        return NULL;
    const char *header = sources_path_of(tune, self->candidate->line->file);
    struct run runs[] = {{.command = oldcmd_try_file(tune, source, self->tree, header, "")},
                         {.command = oldcmd_try_file(tune, source, tune->tree, header, "")}};
    replayer_run(&tune->runner, runs, 1);
    if (!runs[0].has_succeeded)
        replayer_run(&tune->runner, runs + 1, 1);
    free(runs[1].command.words.items);
    return runs[1].has_succeeded
               ? SAY("the header itself needs it: %s", replayer_error(&tune->runner, runs))
               : NULL;
}

/* Returns the objection, or NULL. */
static const char *check(struct attempt *self, const compile_list *compiles, size_t *moves) {
    struct tune *tune = self->tune;
    const char *objection = try_header_alone(self);
    if (objection || !trial_check(tune, compiles))
        return objection;
    compile_list again = {0};
    VECTOR_FOR_EACH (compile, compiles) {
        const struct source *source = (*compile)->members.items[0];
        if (!(*compile)->objection)
            continue;
        VECTOR_PUSH(&again, *compile);
        if (!objection && (again.count == compiles->count || !move_to(self, source)))
            objection = SAY("with %s, %s", QUOTE(source->unit->name), (*compile)->objection);
    }
    *moves = again.count;
    if (!objection && again.count && !(self->tree = edits_make_tree(tune, &self->edits)))
        objection = "its files cannot be copied";
    VECTOR_FOR_EACH (compile, compiles)
        (*compile)->tree = self->tree;
    for (size_t i = !objection && trial_check(tune, &again) ? 0 : again.count;
         i < again.count && !objection; i++) {
        if (again.items[i]->objection)
            objection = SAY("with %s, %s", QUOTE(again.items[i]->members.items[0]->unit->name),
                            again.items[i]->objection);
    }
    free(again.items);
    return objection;
}

/* The lines that are gone no longer name a header for a precompiled one. */
static void forget_line(const struct attempt *self) {
    VECTOR_FOR_EACH (source, &self->readers) {
        size_t kept = 0;
        VECTOR_FOR_EACH (inclusion, &(*source)->inclusions) {
            if (inclusion->includer != self->candidate->line->file ||
                inclusion->line != self->candidate->line->line)
                (*source)->inclusions.items[kept++] = *inclusion;
        }
        (*source)->inclusions.count = kept;
    }
}

static void prove(struct attempt *self, struct tried_fix *fix) {
    struct tune *tune = self->tune;
    VECTOR_FOR_EACH (edit, &tune->edits)
        VECTOR_PUSH(&self->edits, *edit);
    VECTOR_PUSH(&self->edits, (struct edit){self->path, self->candidate->line->line, NULL});
    self->tree = edits_make_tree(tune, &self->edits);
    compile_list compiles = {0};
    VECTOR_FOR_EACH (source, &self->readers)
        VECTOR_PUSH(&compiles, trial_copy(tune, (*source)->compile))->tree = self->tree;
    size_t moves = 0;
    const char *objection =
        self->tree ? check(self, &compiles, &moves) : "its files cannot be copied";
    if (!objection && !tune->runner.stop && trial_time(tune, fix, &compiles, NULL)) {
        /* An edit is for all of its readers or for none. */
        VECTOR_FOR_EACH (compile, &compiles)
            objection = objection ? objection : (*compile)->objection;
    }
    if (objection) {
        trial_reject(tune, fix, objection);
    } else if (fix->status == FIX_VERIFIED) {
        trial_accept(tune, fix, &compiles);
        forget_line(self);
        line_edit_list former = tune->edits;
        tune->edits = self->edits;
        self->edits = former;
        tune->tree = self->tree;
        fix->reason =
            moves ? SAY("the line moves to the %zu of its %zu units that need it", moves,
                        compiles.count)
                  : SAY("the line goes: %s",
                        compiles.count > 1 ? SAY("none of its %zu units needs it", compiles.count)
                                           : "nothing needs it");
    }
    free(compiles.items);
    free(self->edits.items);
}

/* Returns whether it was a candidate after all. */
static bool try_candidate(struct tune *tune, const struct candidate *candidate, double room_ns) {
    const struct name *line = candidate->line;
    struct attempt self = {tune, candidate,
                           .path = editable_path(tune, sources_path_of(tune, line->file))};
    if (!self.path)
        return false;
    struct lines lines = edits_read_lines(self.path);
    self.directive = directive_at(tune, &lines, line->line);
    edits_free_lines(&lines);
    const struct source *unproved = NULL;
    double cost_ns = 0;
    VECTOR_FOR_EACH (source, &tune->sources) {
        if (!source_reads(*source, line->file))
            continue;
        VECTOR_PUSH(&self.readers, *source);
        unproved = (*source)->left_out ? *source : unproved;
        cost_ns += (*source)->compile->cost_ns;
    }
    /* A source's first include is, by custom, its own header or what it tests. */
    const struct inclusion *first =
        self.readers.count == 1 ? self.readers.items[0]->inclusions.items : NULL;
    bool is_own_header = first && first->includer == line->file && first->line == line->line &&
                         !first->header->is_library;
    bool is_candidate = !is_own_header && self.directive && self.readers.count &&
                        candidate->predicted_ns > cost_ns / 8;
    struct tried_fix *fix = is_candidate
                                ? trial_open(tune, FIX_INCLUDE,
                                             SAY("%s:%u: %s", path_below(tune->top, self.path),
                                                 line->line, self.directive),
                                             candidate->predicted_ns)
                                : NULL;
    double share = 1 - candidate->predicted_ns / (cost_ns + 1);
    if (fix && unproved)
        fix->reason = SAY("%s reads that file, and is left out", QUOTE(unproved->unit->name));
    else if (fix && tune->if_incomplete && line->file->row.count)
        fix->reason = tune->if_incomplete;
    else if (fix && room_ns <= 0)
        fix->reason = "other kinds of fix needed the rest of the budget; `--only include` tries it";
    else if (fix && trial_begin(tune, fix, trial_cost(&self.readers, share > 0 ? share : 0)))
        prove(&self, fix);
    free(self.readers.items);
    return is_candidate;
}

static int most_predicted_first(const void *left, const void *right) {
    return COMPARE(((const struct candidate *)right)->predicted_ns,
                   ((const struct candidate *)left)->predicted_ns);
}

void try_includes(struct tune *tune) {
    VECTOR(struct candidate) candidates = {0};
    struct map seen = {0};
    double whole_ns = (double)tune->build.cpu_ns;
    VECTOR_FOR_EACH (item, &tune->analysis.includes.edges.values) {
        const struct include_edge *edge = *item;
        const struct name *line = edge->line;
        /* A source that includes another is a batch already. */
        double saving_ns = line && line->row.units &&
                                   !MATCHES(edge->header->row.name, "*.c", "*.cc", "*.c[px][px]") &&
                                   !map_find_bytes(&seen, &line, sizeof(void *))
                               ? (double)NAME_AS(include_line, line)->saving_ns *
                                     (1 - (double)NAME_AS(include_line, line)->needing_units /
                                              (double)line->row.units)
                               : 0;
        map_get_bytes(&seen, &line, sizeof(void *));
        if (saving_ns >= LEAST_SAVING * whole_ns)
            VECTOR_PUSH(&candidates, (struct candidate){line, edge->header, saving_ns});
    }
    VECTOR_SORT(&candidates, most_predicted_first);
    double until_ns =
        tune->is_only_kind ? tune->runner.budget_ns : tune->runner.used_ns + MOST_SPENT * whole_ns;
    for (size_t i = 0, trials = 0; i < candidates.count && trials < MOST_TRIALS; i++)
        trials += try_candidate(tune, &candidates.items[i], until_ns - tune->runner.used_ns);
    free(candidates.items);
    map_free(&seen);
}
