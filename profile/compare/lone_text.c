#include "profile/compare/lone_text.h"

#include "profile/rules/rule.h"
#include "profile/util/prose.h"
#include "profile/util/quantities.h"

/* Less than this share of its unit, or this time, is not worth naming. */
#define SMALLEST_COST 0.1
#define SMALLEST_COST_NS 20e6
#define MOST_COSTS 2

/* What one line of the unit costs: a header, with all of a library that it brings; or one of the
 * user's functions or templates with what it asks of a library. */
struct line_cost {
    const struct part *part; /* The one to name. */
    double ns;
    double library_ns; /* The part of that which is in a library's templates and functions. */
};

/* The header that a template is read in; and for a library's, the one that the user's code
 * includes. */
static const struct part *root_of(const struct map *headers, const struct part *part) {
    for (int level = 0; level < DEEPEST_INCLUDE && !part_is_in_back_end(part->facts->name->kind);
         level++) {
        const struct part *const *outer =
            map_find_bytes(headers, &part->facts->origin, sizeof(void *));
        if (!outer ||
            (part->facts->name->kind == PART_HEADER && !(*outer)->facts->name->is_library))
            break;
        part = *outer;
    }
    return part;
}

static bool is_better_name(const struct part *part, const struct part *other) {
    return !other || (part->facts->name->is_library == other->facts->name->is_library
                          ? part->cpu_ns > other->cpu_ns
                          : other->facts->name->is_library);
}

static int costliest_first(const void *left, const void *right) {
    return COMPARE((*(struct line_cost *const *)right)->ns, (*(struct line_cost *const *)left)->ns);
}

/* The values are line costs, the costliest first. */
static struct map find_line_costs(const struct baseline_unit *unit) {
    struct map headers = MAP_OF(const struct part *);
    VECTOR_FOR_EACH (part, &unit->parts) {
        if (part->facts->name->kind == PART_HEADER)
            *(const struct part **)map_get_bytes(&headers, &part->facts->name, sizeof(void *)) =
                part;
    }
    struct map costs = MAP_OF(struct line_cost);
    VECTOR_FOR_EACH (part, &unit->parts) {
        if (part->facts->name->kind > PART_PROCESS || part_is_rest(part->facts->name->kind))
            continue;
        const struct part *root = root_of(&headers, part);
        struct site site = part_site(unit, root);
        struct line_cost *cost =
            site.file
                ? map_get_bytes(&costs, (uint32_t[]){site.file, site.line, 0}, 3 * sizeof(uint32_t))
                : map_get_bytes(&costs, &root, sizeof(void *));
        cost->part = is_better_name(root, cost->part) ? root : cost->part;
        cost->ns += part->cpu_ns;
        cost->library_ns += part->facts->name->is_library ? part->cpu_ns : 0;
    }
    map_free(&headers);
    VECTOR_SORT(&costs.values, costliest_first);
    return costs;
}

static bool is_mostly_library(const struct line_cost *cost) {
    const struct part_name *name = cost->part->facts->name;
    return name->kind != PART_HEADER && (name->is_library || cost->library_ns > cost->ns / 2);
}

static const char *name_of(struct arena *arena, const struct line_cost *cost) {
    const struct part_name *name = cost->part->facts->name;
    const char *shown = quote(arena, name->macro[0] ? name->macro : part_shown(cost->part));
    return is_mostly_library(cost) && !name->is_library
               ? say(arena, "the library code that %s uses", shown)
               : shown;
}

static const char *advice_on(struct arena *arena, const struct line_cost *cost) {
    const struct part_name *name = cost->part->facts->name;
    if (is_mostly_library(cost) && !name->macro[0])
        return "See whether a lighter part of the library would do.";
    if (name->kind == PART_HEADER)
        return say(arena,
                   name->is_library ? "See whether it can do without %s."
                                    : "Move what it does not need out of %s.",
                   quote(arena, name->label));
    const struct rule *rule = name->macro[0]                ? &costly_macro_rule
                              : name->kind == PART_TEMPLATE ? &costly_template_rule
                              : name->kind == PART_ITEM     ? &rust_item_rule
                                                            : &costly_function_rule;
    return say(arena, "%s.", rule->remedy);
}

/* Adds what is costly in a new unit, and the line of that if it is in the unit's source. */
static void tell_costs(struct arena *arena, const struct baseline *baseline,
                       const struct baseline_unit *unit, struct described_cause *text) {
    struct map costs = find_line_costs(unit);
    size_t count = 0;
    for (; count < costs.values.count && count < MOST_COSTS; count++) {
        const struct line_cost *cost = costs.values.items[count];
        if (cost->ns < SMALLEST_COST * unit->cpu_ns || cost->ns < SMALLEST_COST_NS)
            break;
        const char *share =
            say(arena, "%s", quantity_share((uint64_t)cost->ns, (uint64_t)unit->cpu_ns).text);
        const char *name = name_of(arena, cost);
        text->summary =
            count ? say(arena, "%s, and %s to %s", text->summary, share, name)
                  : say(arena, "%s Of its time, %s goes to %s", text->summary, share, name);
        text->advice = count ? text->advice : advice_on(arena, cost);
    }
    text->summary = say(arena, "%s%s", text->summary, count ? "." : "");
    for (size_t i = 0; i < costs.values.count && !text->line && (i < count || !text->file); i++) {
        struct site site = part_site(unit, ((struct line_cost *)costs.values.items[i])->part);
        const char *file = baseline_file(baseline, site);
        if (file && (!text->file || strcmp(file, text->file) == 0)) {
            text->file = file;
            text->line = site.line;
        }
    }
    map_free(&costs);
}

static const char *costliest_other(struct arena *arena, const struct lone_group *group) {
    const struct baseline_unit *costliest = group->root;
    VECTOR_FOR_EACH (member, &group->members) {
        const struct baseline_unit *unit = (*member)->sides[group->side];
        costliest = unit->cpu_ns > costliest->cpu_ns ? unit : costliest;
    }
    return costliest == group->root
               ? ""
               : say(arena, " The costliest is %s.", quote(arena, costliest->title));
}

static struct described_cause describe_need(struct arena *arena, const struct baseline *baseline,
                                            const struct lone_group *group) {
    bool is_added = group->side == SIDE_NEW;
    const char *needer = quote(
        arena, say(arena, "%.*s", (int)strcspn(group->needer->name, " "), group->needer->name));
    const char *others =
        group->brought ? say(arena, ", which %s %s more crate%s", is_added ? "brings" : "brought",
                             quantity_count(group->brought).text, plural(group->brought))
                       : "";
    struct described_cause text = {
        .kind = "crate",
        .name = group->root->name,
        .summary = say(arena, "%s %s %s%s.%s", needer, is_added ? "now needs" : "no longer needs",
                       quote(arena, group->root->title), others,
                       is_added && group->brought ? costliest_other(arena, group) : ""),
        .advice = ""};
    if (is_added) {
        text.file = baseline_file(baseline, group->site);
        text.line = group->site.line;
        text.advice =
            baseline_is_dependency(group->needer)
                ? say(arena, "Turn off the feature of %s that asks for it.", needer)
            : baseline_is_dependency(group->root)
                ? "Turn off the features of it that you do not use, or choose a lighter crate."
                : "";
    }
    return text;
}

struct described_cause lone_text(struct arena *arena, const struct baseline *baseline,
                                 const struct lone_group *group) {
    if (group->needer)
        return describe_need(arena, baseline, group);
    const struct baseline_unit *unit = group->root;
    bool is_added = group->side == SIDE_NEW;
    const char *title = quote(arena, unit->title);
    struct described_cause text = {.kind = "unit", .name = unit->name, .advice = ""};
    if (group->is_repeated) {
        text.summary = say(arena, "%s is %s, for %s.", title,
                           is_added ? "compiled once more" : "no longer compiled again",
                           quote(arena, unit->variant));
        text.advice = is_added ? "Compile it once, into a library that the targets share." : "";
        return text;
    }
    text.summary = say(arena, "%s%s is %s.", baseline_is_link(unit) ? "The link of " : "", title,
                       is_added ? "new" : "gone");
    if (is_added && !baseline_is_link(unit) && !baseline_is_dependency(unit)) {
        text.file = baseline_is_crate(unit) ? NULL : unit->name;
        tell_costs(arena, baseline, unit, &text);
    }
    return text;
}
