#include "profile/render/page/flames.h"

#include "profile/model/events.h"
#include "profile/query/subject.h"
#include "profile/render/page/packing.h"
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

struct flame {
    const struct path_tree *tree;
    const char *const *kinds; /* Of bar, for each category. */
    struct map tops;          /* A node in it has that one's children. */
    struct map named;         /* The names of the nodes that stand for one of the cost tree. */
    const struct names *names;
    struct page_subjects *subjects;
};

static const struct name *name_of(const struct flame *flame, const struct path_node *node) {
    const struct name *const *named = map_find_bytes(&flame->named, &node, sizeof(void *));
    if (named)
        return *named;
    const struct name *step = node->category == CATEGORY_COMPILER
                                  ? NULL
                                  : subject_of_step(flame->names, node->name, node->category);
    return step || node->category != CATEGORY_TEMPLATE
               ? step
               : map_find(&flame->names->of[COST_TEMPLATE_SET], node->name);
}

static json_t *describe_bar(const struct flame *flame, const struct placed *bar) {
    AUTO_FREE char *label = shorten_to_fit(bar->node->name, LONGEST_LABEL);
    return must(json_pack("[IIIssI]", (json_int_t)bar->row - 1, page_microseconds(bar->start_ns),
                          page_microseconds(bar->length_ns), flame->kinds[bar->node->category],
                          label, page_subjects_number(flame->subjects, name_of(flame, bar->node))));
}

static json_t *bars_of(const struct flame *flame) {
    const struct path_tree *tree = flame->tree;
    uint64_t total_ns = 0;
    for (const struct path_node *root = tree->top.first_child; root; root = root->next_sibling)
        total_ns += root->total_ns;
    json_t *bars = must(json_array());
    VECTOR(struct placed) pending = {0};
    VECTOR(const struct path_node *) children = {0};
    VECTOR_PUSH(&pending, (struct placed){&tree->top, 0, 0, total_ns});
    for (size_t next = 0; next < pending.count && pending.count < MOST_BARS; next++) {
        struct placed parent = pending.items[next];
        struct path_node *const *top = map_find_bytes(&flame->tops, &parent.node, sizeof(void *));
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
            json_array_append_new(bars, describe_bar(flame, &child));
            VECTOR_PUSH(&pending, child);
            used_ns += child.length_ns;
        }
    }
    free(pending.items);
    free(children.items);
    return bars;
}

static json_t *flame_of_costs(const struct report *report, struct page_subjects *subjects,
                              enum cost_kind kind) {
    static const char *const kinds[CATEGORY_COUNT] = {
        [CATEGORY_TEMPLATE] = "library", [CATEGORY_USER] = "own"};
    struct path_tree tree = {0};
    struct flame flame = {&tree,   kinds, {0}, MAP_OF(struct name *), &report->analysis.names,
                          subjects};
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
        *(struct name **)map_get_bytes(&flame.named, &place, sizeof(void *)) = node->what;
    }
    json_t *bars = bars_of(&flame);
    map_free(&flame.named);
    map_free(&places);
    path_tree_free(&tree);
    return bars;
}

json_t *flames_make(struct flames *flames, const struct report *report,
                    struct page_subjects *subjects) {
    stacks_add_processes(&flames->scopes, &report->build);
    json_t *scopes = bars_of(&(struct flame){
        &flames->scopes.tree, flames_kinds, flames->tops, {0}, &report->analysis.names, subjects});
    json_t *headers = flame_of_costs(report, subjects, COST_HEADER);
    json_t *templates = flame_of_costs(report, subjects, COST_TEMPLATE_SET);
    return must(
        json_pack("{so so so}", "Scopes", scopes, "Headers", headers, "Templates", templates));
}
