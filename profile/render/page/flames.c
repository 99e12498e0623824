#include "profile/render/page/flames.h"

#include "profile/model/events.h"
#include "profile/util/shorten.h"

/* More than this makes the page slow to open, and adds only what is too thin to see. */
#define THINNEST_DIVISOR 5000
#define MOST_BARS 6000
#define LONGEST_LABEL 160

const char *const flames_kinds[CATEGORY_COUNT] = {
    [CATEGORY_COMPILER] = "tool",     [CATEGORY_FRONTEND] = "frontend",
    [CATEGORY_TEMPLATE] = "template", [CATEGORY_BACKEND] = "backend",
    [CATEGORY_PASS] = "backend",      [CATEGORY_ANALYSIS] = "analysis",
    [CATEGORY_USER] = "own",          [CATEGORY_WAIT] = "frontend",
    [CATEGORY_LINK] = "link",         [CATEGORY_NATIVE] = "native",
    [CATEGORY_BLOCKED] = "tool"};

void flames_init(struct flames *flames) {
    *flames =
        (struct flames){.scopes = {.content = PATH_TREE_ALL}, .tops = MAP_OF(struct path_node *)};
}

void flames_free(struct flames *flames) {
    path_tree_free(&flames->scopes.tree);
    path_tree_free(&flames->templates);
    map_free(&flames->tops);
}

struct grafting {
    struct flames *flames;
    struct path_node **places;       /* Of the unit's nodes among the scopes. */
    VECTOR(struct path_node *) open; /* For each open event, the innermost template; or NULL. */
};

static struct path_node *top_for(struct flames *flames, const struct path_node *scope) {
    struct path_node **top = map_get_bytes(&flames->tops, &scope, sizeof(void *));
    AUTO_FREE char *name = *top ? NULL : text_format("%zu", flames->tops.values.count);
    return name ? *top = must(path_tree_child(&flames->templates, NULL, name, CATEGORY_TEMPLATE))
                : *top;
}

static void enter(struct walk *walk) {
    struct grafting *self = walk->context;
    const struct walk_frame *frame = walk_current(walk);
    struct path_node *outer = self->open.count ? self->open.items[self->open.count - 1] : NULL;
    if (frame->node->category == CATEGORY_TEMPLATE && frame->event->detail[0] &&
        OWN_DURATION(frame->event) > walk->unit->wall_ns / THINNEST_DIVISOR) {
        AUTO_FREE char *set = shorten_to_set(frame->event->detail);
        outer = outer ? outer : top_for(self->flames, self->places[frame->event->node]);
        if (strcmp(outer->name, set) != 0) {
            outer = must(path_tree_child(&self->flames->templates, outer, set, CATEGORY_TEMPLATE));
            outer->total_ns += OWN_DURATION(frame->event);
        }
    }
    VECTOR_PUSH(&self->open, outer);
}

static void leave(struct walk *walk) {
    ((struct grafting *)walk->context)->open.count--;
}

void flames_add_unit(struct flames *flames, const struct build_unit *summary,
                     const struct unit *unit) {
    AUTO_FREE struct path_node **places = xcalloc(unit->node_count + 1, sizeof(void *));
    flames->scopes.places = places;
    stacks_add_unit(&flames->scopes, summary, unit);
    flames->scopes.places = NULL;
    struct grafting grafting = {flames, places, {0}};
    events_walk(unit, enter, leave, &grafting);
    free(grafting.open.items);
}

struct placed {
    const struct path_node *node;
    size_t row;
    uint64_t start_ns;
    uint64_t length_ns;
};

static int widest_first(const void *left, const void *right) {
    return COMPARE((*(const struct path_node *const *)right)->total_ns,
                   (*(const struct path_node *const *)left)->total_ns);
}

/* `kinds` has the kind of bar for each category. A node in `tops` has that one's children. */
static json_t *flame_of(const struct path_tree *tree, const char *const kinds[CATEGORY_COUNT],
                        const struct map *tops) {
    uint64_t total_ns = 0;
    for (const struct path_node *root = tree->top.first_child; root; root = root->next_sibling)
        total_ns += root->total_ns;
    json_t *bars = must(json_array());
    VECTOR(struct placed) pending = {0};
    VECTOR(const struct path_node *) children = {0};
    VECTOR_PUSH(&pending, (struct placed){&tree->top, 0, 0, total_ns});
    for (size_t next = 0; next < pending.count && pending.count < MOST_BARS; next++) {
        struct placed parent = pending.items[next];
        struct path_node *const *top = map_find_bytes(tops, &parent.node, sizeof(void *));
        children.count = 0;
        for (const struct path_node *child = (top ? *top : parent.node)->first_child; child;
             child = child->next_sibling)
            VECTOR_PUSH(&children, child);
        VECTOR_SORT(&children, widest_first);
        uint64_t used_ns = 0;
        VECTOR_FOR_EACH (item, &children) {
            const struct path_node *node = *item;
            uint64_t room_ns = parent.length_ns - used_ns;
            struct placed child = {node, parent.row + 1, parent.start_ns + used_ns,
                                   node->total_ns < room_ns ? node->total_ns : room_ns};
            if (child.length_ns <= total_ns / THINNEST_DIVISOR)
                break;
            AUTO_FREE char *label = shorten_to_fit(node->name, LONGEST_LABEL);
            json_array_append_new(bars, must(json_pack("[IIIss]", (json_int_t)parent.row,
                                                       (json_int_t)(child.start_ns / 1000),
                                                       (json_int_t)(child.length_ns / 1000),
                                                       kinds[node->category], label)));
            VECTOR_PUSH(&pending, child);
            used_ns += child.length_ns;
        }
    }
    free(pending.items);
    free(children.items);
    return bars;
}

static json_t *flame_of_costs(const struct report *report, enum cost_kind kind) {
    static const char *const kinds[CATEGORY_COUNT] = {
        [CATEGORY_TEMPLATE] = "library", [CATEGORY_USER] = "own"};
    struct path_tree tree = {0};
    struct map places = MAP_OF(struct path_node *);
    VECTOR_FOR_EACH (item, &report->analysis.tree.nodes.values) {
        const struct cost_node *node = *item;
        if (node->what->kind != kind)
            continue;
        struct path_node **parent = map_find_bytes(&places, &node->parent, sizeof(void *));
        struct path_node *place =
            must(path_tree_child(&tree, parent ? *parent : NULL, node->what->spelling,
                                 node->what->is_library ? CATEGORY_TEMPLATE : CATEGORY_USER));
        place->total_ns += node->total_ns;
        *(struct path_node **)map_get_bytes(&places, &node, sizeof(void *)) = place;
    }
    json_t *bars = flame_of(&tree, kinds, &(struct map){0});
    map_free(&places);
    path_tree_free(&tree);
    return bars;
}

json_t *flames_make(struct flames *flames, const struct report *report) {
    stacks_add_processes(&flames->scopes, &report->build);
    return must(json_pack("{so so so}", "Scopes",
                          flame_of(&flames->scopes.tree, flames_kinds, &flames->tops), "Headers",
                          flame_of_costs(report, COST_HEADER), "Templates",
                          flame_of_costs(report, COST_TEMPLATE_SET)));
}
