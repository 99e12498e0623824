#include "profile/analyse/headers.h"

#include "profile/analyse/include_times.h"
#include "profile/util/paths.h"
#include "profile/util/utf8.h"

/* In a chain, a longer path is shown without its folders. */
#define LONGEST_STEP 32

void headers_init(struct headers *headers, const struct build *build) {
    *headers = (struct headers){build, MAP_OF(struct header), MAP_OF(struct header *),
                                MAP_OF(struct chain)};
}

void headers_free(struct headers *headers) {
    map_free(&headers->rows);
    map_free(&headers->by_spelling);
    map_free(&headers->chains);
}

/* Where the file is on this machine, its links can be followed too. */
static char *canonical_path(const char *folder, const char *path) {
    AUTO_FREE char *joined = path[0] == '/' ? xstrdup(path) : concat(folder, "/", path, NULL);
    char *real = path[0] == '/' || folder[0] ? realpath(joined, NULL) : NULL;
    if (real && utf8_is_text(real, strlen(real)))
        return real;
    free(real);
    return path_resolve(folder, path);
}

/* CMake passes a project's own folders with -isystem too. Those lie around its sources. */
static bool is_near_source(const struct headers *headers, const struct unit *unit,
                           const char *folder) {
    AUTO_FREE char *up = concat(unit->name, "/../../..", NULL);
    AUTO_FREE char *project = path_resolve(unit->directory, up);
    bool is_deep = project[0] && strchr(project + 1, '/');
    return (is_deep && path_below(project, folder) != folder) ||
           path_below(headers->build->directory, folder) != folder;
}

/* The path's part below the system folder that holds it, or NULL. */
static const char *below_system_folder(const struct headers *headers, const struct unit *unit,
                                       const char *path) {
    const char *shortest = NULL;
    const struct unit_strings *arguments = &unit->arguments;
    for (size_t i = 0; i + 1 < arguments->count; i++) {
        const char *option = arguments->items[i];
        if (option[0] != '-' || option[1] != 'i' || !has_suffix(option, "-isystem"))
            continue;
        AUTO_FREE char *folder = canonical_path(unit->directory, arguments->items[i + 1]);
        const char *below = path_below(folder, path);
        if (below != path && below > shortest &&
            (strcmp(option, "-isystem") != 0 || !is_near_source(headers, unit, folder)))
            shortest = below;
    }
    return shortest;
}

/* Clang's own traces do not have the command line. */
static const char *below_usual_folder(const char *path) {
    static const char *const places[] = {
        "/usr/include/*", "/usr/lib*", "/usr/local/include/*", "/opt/homebrew/*", "*/include/c++/*",
        "*/lib/clang/*",  "*.sdk/*",   "*Program Files*",      "*.xctoolchain/*", NULL};
    if (!matches_any(path, places))
        return NULL;
    const char *below = path_last(path);
    for (const char *at = path; (at = strcasestr(at, "/include/")); at++)
        below = at + strlen("/include/");
    if (strncmp(below, "c++/", strlen("c++/")) == 0 && strchr(below + strlen("c++/"), '/'))
        below = strchr(below + strlen("c++/"), '/') + 1;
    return below;
}

static struct header *find_header(struct headers *headers, const struct unit *unit,
                                  const char *path) {
    AUTO_FREE char *canonical = canonical_path(unit->directory, path);
    struct header *header =
        row_get(&headers->rows, path_below(headers->build->directory, canonical));
    if (header->spelling)
        return header;
    const char *below = below_system_folder(headers, unit, canonical);
    below = below ? below : below_usual_folder(canonical);
    header->is_system = below != NULL;
    AUTO_FREE char *spelling = below ? concat("<", below, ">", NULL) : xstrdup(header->row.name);
    header->spelling = arena_copy(&headers->rows.arena, spelling);
    return header;
}

struct header *headers_resolve(struct headers *headers, const struct unit *unit, const char *path) {
    AUTO_FREE char *key = path[0] == '/' ? NULL : concat(unit->directory, "\n", path, NULL);
    struct header **header = map_get(&headers->by_spelling, key ? key : path);
    if (!*header)
        *header = find_header(headers, unit, path);
    return *header;
}

const struct header *headers_locate(struct headers *headers, const struct unit *unit,
                                    const char *detail, unsigned long *line) {
    const char *path = detail + (detail[0] == '<');
    const char *colon = path;
    while ((colon = strchr(colon, ':')) && (colon[1] < '0' || colon[1] > '9'))
        colon++;
    if (!colon || strcspn(path, "<(") < (size_t)(colon - path))
        return NULL;
    *line = strtoul(colon + 1, NULL, 10);
    AUTO_FREE char *file = xstrndup(path, (size_t)(colon - path));
    return headers_resolve(headers, unit, file);
}

char *headers_place(struct headers *headers, const struct unit *unit, const char *detail) {
    unsigned long line;
    const struct header *file = headers_locate(headers, unit, detail, &line);
    return file ? text_format("%s:%lu", file->spelling, line) : NULL;
}

static struct chain *extend_chain(struct headers *headers, struct chain *parent,
                                  struct header *header, const struct build_unit *summary) {
    const void *key[] = {parent, header};
    struct chain *chain = map_get_bytes(&headers->chains, key, sizeof key);
    if (chain->header)
        return chain;
    *chain = (struct chain){
        .header = header, .parent = parent, .next = header->first_chain, .unit = summary};
    header->first_chain = chain;
    for (int level = 0; parent && level < DEEPEST_INCLUDE; level++, parent = parent->parent)
        chain->repeats |= parent->header == header;
    return chain;
}

void headers_add_unit(struct headers *headers, const struct build_unit *summary,
                      const struct unit *unit) {
    AUTO_FREE uint64_t *times = include_times(headers, unit);
    AUTO_FREE uint64_t *inside = xcalloc(unit->include_count + 1, sizeof *inside);
    AUTO_FREE struct chain **chains = xcalloc(unit->include_count + 1, sizeof(void *));
    for (size_t i = 0; i < unit->include_count; i++) {
        if (unit->includes[i].parent != NO_INDEX)
            inside[unit->includes[i].parent] += times[i];
    }
    for (size_t i = 0; i < unit->include_count; i++) {
        const struct unit_include *include = &unit->includes[i];
        struct header *header = headers_resolve(headers, unit, include->path);
        struct chain *outer = include->parent == NO_INDEX ? NULL : chains[include->parent];
        struct chain *chain = chains[i] = extend_chain(headers, outer, header, summary);
        chain->count++;
        chain->total_ns += times[i];
        chain->self_ns += time_less(times[i], inside[i]);
        header->row.count++;
        header->row.total_ns += chain->repeats ? 0 : times[i];
        header->row.self_ns += time_less(times[i], inside[i]);
        row_count_unit(&header->row, summary);
    }
}

static bool is_commoner(const struct chain *a, const struct chain *b) {
    return a->count != b->count ? a->count > b->count : a->total_ns > b->total_ns;
}

size_t header_commonest_chains(const struct header *header, const struct chain **chains,
                               size_t capacity) {
    size_t count = 0;
    for (const struct chain *chain = header->first_chain; chain; chain = chain->next) {
        size_t place = count < capacity ? count++ : capacity;
        for (; place > 0 && is_commoner(chain, chains[place - 1]); place--) {
            if (place < capacity)
                chains[place] = chains[place - 1];
        }
        if (place < capacity)
            chains[place] = chain;
    }
    return count;
}

uint64_t headers_largest_part(const struct headers *headers, const struct chain *root) {
    uint64_t largest_ns = 0;
    VECTOR_FOR_EACH (item, &headers->chains.values) {
        const struct chain *chain = *item;
        uint64_t ns = chain->header->is_system ? chain->total_ns : chain->self_ns;
        for (int level = 0; ns > largest_ns && chain && level < DEEPEST_INCLUDE; level++) {
            largest_ns = chain == root ? ns : largest_ns;
            chain = chain->parent;
        }
    }
    return largest_ns;
}

char *chain_describe(const struct chain *chain) {
    char *text = xstrdup("");
    int level = 0;
    for (const struct chain *at = chain->parent; at && level++ < DEEPEST_INCLUDE; at = at->parent) {
        const char *name = at->header->spelling;
        bool is_long = !at->header->is_system && strlen(name) > LONGEST_STEP;
        text = reconcat(text, is_long ? path_last(name) : name, text[0] ? " > " : "", text, NULL);
    }
    return text;
}

struct includer header_main_includer(const struct header *header, bool directly,
                                     struct includer *all) {
    struct map includers = MAP_OF(struct includer);
    struct includer best = {0};
    *all = best;
    for (const struct chain *chain = header->first_chain; chain; chain = chain->next) {
        const struct chain *own = chain->parent;
        for (int level = 0; own && own->header->is_system && level < DEEPEST_INCLUDE; level++)
            own = own->parent;
        if (chain->repeats || (directly && own != chain->parent))
            continue;
        struct includer *includer = map_get(&includers, own ? own->header->row.name : "");
        includer->name = own ? own->header->row.name : NULL;
        includer->unit = chain->unit;
        includer->total_ns += chain->total_ns;
        includer->count += chain->count;
        all->total_ns += chain->total_ns;
        all->count += chain->count;
        if (includer->total_ns >= best.total_ns)
            best = *includer;
    }
    map_free(&includers);
    return best;
}
