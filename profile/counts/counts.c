#include "profile/counts/counts.h"

#include "profile/counts/count_file.h"
#include "profile/util/demangle.h"
#include "profile/util/paths.h"
#include "profile/util/shell.h"
#include "profile/util/shorten.h"

#include <dirent.h>

static int has_count_suffix(const struct dirent *entry) {
    return has_suffix(entry->d_name, COUNTS_SUFFIX);
}

typedef VECTOR(char *) path_list;

static path_list list_files(const char *path) {
    path_list paths = {0};
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, has_count_suffix, alphasort);
    if (count < 0 && (has_suffix(path, COUNTS_SUFFIX) || count_file_has_magic(path)))
        VECTOR_PUSH(&paths, xstrdup(path));
    for (int i = 0; i < count; i++) {
        VECTOR_PUSH(&paths, concat(path, "/", entries[i]->d_name, NULL));
        free(entries[i]);
    }
    free(entries);
    return paths;
}

static void free_paths(path_list *paths) {
    VECTOR_FOR_EACH (path, paths)
        free(*path);
    free(paths->items);
}

bool counts_are_in(const char *path) {
    path_list paths = list_files(path);
    free_paths(&paths);
    return paths.count > 0;
}

/* The lines of two versions of a file are not the same lines. */
static void mark_outdated(struct counts *counts, struct build *build) {
    struct map latest_by_path = MAP_OF(struct counted_file *);
    VECTOR_FOR_EACH (item, &counts->files.values) {
        struct counted_file *file = *item;
        struct counted_file **latest = map_get(&latest_by_path, file->path);
        bool is_later =
            !*latest || file->version.modified_epoch_ns > (*latest)->version.modified_epoch_ns;
        struct counted_file *earlier = is_later ? *latest : file;
        *latest = is_later ? file : *latest;
        if (earlier) {
            earlier->is_outdated = true;
            build_warn(build, file->path,
                       "changed between builds; only the counts of its latest version are used");
        }
    }
    map_free(&latest_by_path);
}

static int by_place(const void *left, const void *right) {
    const struct counted_place *a = left;
    const struct counted_place *b = right;
    if (a->file != b->file)
        return strcmp(a->file->path, b->file->path);
    return a->line != b->line       ? COMPARE(a->line, b->line)
           : a->column != b->column ? COMPARE(a->column, b->column)
                                    : COMPARE(a->site, b->site);
}

/* Joins the neighbours that are in one place. */
static void fold(counted_places *places, bool adds) {
    VECTOR_SORT(places, by_place);
    size_t kept = 0;
    VECTOR_FOR_EACH (place, places) {
        struct counted_place *last = kept ? &places->items[kept - 1] : NULL;
        if (!last || by_place(last, place) != 0)
            places->items[kept++] = *place;
        else if (adds)
            last->count += place->count;
        else if (place->count > last->count)
            last->count = place->count;
    }
    places->count = kept;
}

/* A place can be in several straight runs, as a call and the use of its result are. */
counted_places counts_places_of(const struct counted_function *function) {
    counted_places places = {0};
    for (size_t i = 0; i < function->place_count; i++) {
        struct counted_place place = function->places[i];
        place.count = function->counters[place.counter];
        if (!place.file->is_outdated)
            VECTOR_PUSH(&places, place);
    }
    fold(&places, false);
    return places;
}

void counts_keep_lines(counted_places *places) {
    VECTOR_FOR_EACH (place, places)
        place->column = place->site = 0;
    fold(places, false);
}

static int by_definition(const void *left, const void *right) {
    const struct counted_function *a = *(struct counted_function *const *)left;
    const struct counted_function *b = *(struct counted_function *const *)right;
    int order =
        a->file == b->file ? COMPARE(a->line, b->line) : strcmp(a->file->path, b->file->path);
    return order ? order : strcmp(a->symbol, b->symbol);
}

/* Numbers a key from 1. */
static uint32_t number_of(struct map *numbers, const char *key) {
    uint32_t *number = map_get(numbers, key);
    *number = *number ? *number : (uint32_t)numbers->values.count;
    return *number;
}

/* The same for two functions from one text, whatever they are called. All that a macro or the
 * compiler wrote is in one place, and such a function goes by its name. The caller frees it. */
static char *describe_text(const struct counted_function *function, const counted_places *own,
                           const char *name) {
    if (!name[0] || own->count < 2 || (own->count == 2 && own->items[0].line == own->items[1].line))
        return xstrdup(name);
    const struct counted_place *last = &own->items[own->count - 1];
    return text_format("%u %u:%u %u:%u", function->line, own->items[1].line, own->items[1].column,
                       last->line, last->column);
}

/* Builds of a symbol add up, and so do instances of a template. The symbols of one destructor call
 * each other, and the functions from one macro share its place, so of those the most counts. Rust
 * has neither, and its front end inlines one function into another. */
static void add_up(struct counts *counts) {
    enum {
        SYMBOL,
        NAME,
        TEMPLATE,
        TEXT,
        LEVEL_COUNT
    };
    struct map numbers = MAP_OF(uint32_t);
    VECTOR(uint32_t) groups = {0}; /* For each function, at each level. */
    VECTOR_FOR_EACH (item, &counts->builds.values) {
        struct counted_function *function = *item;
        if (function->file->is_outdated)
            continue;
        const char *symbol = has_suffix(function->file->name, ".rs") ? "" : function->symbol;
        AUTO_FREE char *name = demangle(symbol);
        AUTO_FREE char *template = shorten_to_set(name);
        counted_places own = counts_places_of(function);
        AUTO_FREE char *text = describe_text(function, &own, template);
        for (const char *const *key = LIST(symbol, name, template, text); *key; key++)
            VECTOR_PUSH(&groups, number_of(&numbers, *key));
        VECTOR_FOR_EACH (place, &own) {
            place->counter = (uint32_t)counts->functions.count;
            VECTOR_PUSH(&counts->places, *place);
        }
        free(own.items);
        VECTOR_PUSH(&counts->functions, function);
    }
    for (size_t level = SYMBOL; groups.items && level <= LEVEL_COUNT; level++) {
        VECTOR_FOR_EACH (place, &counts->places)
            place->site =
                level < LEVEL_COUNT ? groups.items[place->counter * LEVEL_COUNT + level] : 0;
        fold(&counts->places, level != NAME && level != LEVEL_COUNT);
    }
    free(groups.items);
    map_free(&numbers);
    VECTOR_SORT(&counts->functions, by_definition);
    VECTOR_FOR_EACH (place, &counts->places)
        VECTOR_PUSH(&counts->lines, *place);
    counts_keep_lines(&counts->lines);
}

/* make leaves alone an object that is newer than its source. */
static void warn_of_old_objects(struct build *build) {
    struct map outputs = MAP_OF(bool);
    VECTOR_FOR_EACH (unit, &build->units)
        *(bool *)map_get(&outputs, path_last((*unit)->output)) = true;
    VECTOR_FOR_EACH (item, &build->processes) {
        const struct process *process = *item;
        bool packs = (process->unit && process->unit->kind == UNIT_LINK) ||
                     process_role(process) == ROLE_ARCHIVER;
        for (size_t i = 1; packs && i < process->arguments.count; i++) {
            const char *path = process->arguments.items[i];
            if (path[0] != '/' && has_suffix(path, ".o") && !has_suffix(path, ".rcgu.o") &&
                !map_find(&outputs, path_last(path)))
                build_warn(build, path,
                           "was not compiled in this recording, so it may have no counters");
        }
    }
    map_free(&outputs);
}

void counts_load(struct counts *counts, const char *path, struct build *build) {
    path_list paths = list_files(path);
    *counts = (struct counts){.was_counted = paths.count > 0,
                              .files = MAP_OF(struct counted_file),
                              .builds = MAP_OF(struct counted_function)};
    VECTOR_FOR_EACH (file, &paths) {
        const char *problem = count_file_read(*file, counts);
        if (problem)
            build_warn(build, NULL, "%s: some counts are left out: %s", *file, problem);
    }
    free_paths(&paths);
    mark_outdated(counts, build);
    add_up(counts);
    if (counts->was_counted)
        warn_of_old_objects(build);
    VECTOR_FOR_EACH (unit, &build->units) {
        if (counts->was_counted && (*unit)->kind == UNIT_COMPILE && (*unit)->status == STATUS_OK &&
            !(*unit)->is_counted)
            build_warn(build, (*unit)->name, "was not counted (compiled by %s)", (*unit)->tool);
    }
}

void counts_free(struct counts *counts) {
    free(counts->functions.items);
    free(counts->places.items);
    free(counts->lines.items);
    map_free(&counts->files);
    map_free(&counts->builds);
    arena_free(&counts->arena);
}
