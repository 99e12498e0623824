#include "profile/analyse/templates.h"

#include "profile/model/events.h"
#include "profile/util/paths.h"
#include "profile/util/shorten.h"

#define DEEPEST_IN_TREE 64

struct open_template {
    struct template_row *template;
    uint64_t nested_ns;
    struct template_set *blamed; /* May be NULL. */
    const struct header *asker;
    struct path_node *node;
};

struct visit {
    struct templates *templates;
    const struct build_unit *summary;
    VECTOR(struct open_template) stack;
};

void templates_init(struct templates *templates, struct headers *headers) {
    *templates = (struct templates){.headers = headers,
                                    .rows = MAP_OF(struct template_row),
                                    .sets = MAP_OF(struct template_set),
                                    .askers = MAP_OF(uint64_t)};
}

void templates_free(struct templates *templates) {
    map_free(&templates->rows);
    map_free(&templates->sets);
    map_free(&templates->askers);
}

bool templates_is_library(const char *set, const struct header *file) {
    return file ? file->is_system : matches_any(set, LIST("std::*", "__*", "boost::*", "Eigen::*"));
}

static struct template_set *set_of(struct templates *templates, const struct walk *walk) {
    const struct unit_event *event = walk_current(walk)->event;
    AUTO_FREE char *name = shorten_to_set(event->detail);
    struct template_set *set = row_get(&templates->sets, name);
    if (set->instances++ == 0)
        set->is_library = templates_is_library(name, NULL);
    if (!set->file && event->file[0]) {
        set->file = headers_resolve(templates->headers, walk->unit, event->file);
        set->line = event->line;
        set->is_library = templates_is_library(name, set->file);
    }
    return set;
}

static bool is_named_template(const struct walk_frame *frame) {
    return frame->node->category == CATEGORY_TEMPLATE && frame->event->detail[0];
}

static struct open_template begin_stack(struct visit *visit, const struct walk *walk,
                                        struct template_set *set) {
    const struct unit_include *include =
        events_include_at(walk->unit, walk_current(walk)->event->start_ns);
    const struct header *asker =
        include ? headers_resolve(visit->templates->headers, walk->unit, include->path) : NULL;
    return (struct open_template){.blamed = asker && asker->is_system ? NULL : set, .asker = asker};
}

static void enter(struct walk *walk) {
    struct visit *visit = walk->context;
    const struct unit_event *event = walk_current(walk)->event;
    if (!is_named_template(walk_current(walk)))
        return;
    struct template_row *template = row_get(&visit->templates->rows, event->detail);
    if (!template->set)
        template->set = set_of(visit->templates, walk);
    struct template_set *set = template->set;

    size_t depth = visit->stack.count;
    struct open_template open =
        depth ? visit->stack.items[depth - 1] : begin_stack(visit, walk, set);
    if (depth)
        visit->stack.items[depth - 1].nested_ns += event->duration_ns;
    open.template = template;
    open.nested_ns = 0;
    if (!set->is_library)
        open.blamed = set;
    if (visit->templates->tree && depth < DEEPEST_IN_TREE) {
        open.node = must(path_tree_child(visit->templates->tree, open.node, set->row.name,
                                         set->is_library ? CATEGORY_TEMPLATE : CATEGORY_USER));
        open.node->total_ns += event->duration_ns;
    }
    VECTOR_PUSH(&visit->stack, open);
    template->open++;
    set->open++;
}

static void count(struct row *row, unsigned *open, const struct visit *visit, uint64_t total_ns,
                  uint64_t self_ns) {
    row->count++;
    row->self_ns += self_ns;
    row->total_ns += --*open == 0 ? total_ns : 0;
    row_count_unit(row, visit->summary);
}

static void blame(struct templates *templates, const struct open_template *open, uint64_t self_ns) {
    struct template_set *set = open->blamed;
    set->blamed_ns += self_ns;
    set->blamed_own_ns += set == open->template->set ? self_ns : 0;
    if (!open->asker || open->asker->is_system)
        return;
    const void *key[] = {set, open->asker};
    uint64_t *asked_ns = map_get_bytes(&templates->askers, key, sizeof key);
    *asked_ns += self_ns;
    if (*asked_ns > set->asker_ns) {
        set->asker = open->asker;
        set->asker_ns = *asked_ns;
    }
}

static void leave(struct walk *walk) {
    struct visit *visit = walk->context;
    if (!is_named_template(walk_current(walk)))
        return;
    const struct open_template *open = &visit->stack.items[--visit->stack.count];
    struct template_row *template = open->template;
    uint64_t total_ns = walk_current(walk)->event->duration_ns;
    uint64_t self_ns = time_less(total_ns, open->nested_ns);
    count(&template->row, &template->open, visit, total_ns, self_ns);
    count(&template->set->row, &template->set->open, visit, total_ns, self_ns);
    if (open->blamed)
        blame(visit->templates, open, self_ns);
}

void templates_add_unit(struct templates *templates, const struct build_unit *summary,
                        const struct unit *unit) {
    struct visit visit = {.templates = templates, .summary = summary};
    events_walk(unit, enter, leave, &visit);
    free(visit.stack.items);
}

char *template_set_place(const struct template_set *set) {
    return set->file ? text_format("%s:%u", set->file->row.name, set->line) : NULL;
}
