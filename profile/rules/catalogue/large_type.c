/* Templates that are slow because their arguments are very large types. */
#include "profile/rules/descriptions.h"

#define LEAST_PERCENT 15

/* Without an alias, each level of a type that grows has a declaration of its own. */
static bool is_part(const struct shared_cost *cost, const struct shared_cost *leader) {
    return leader->type ? cost == leader : !cost->type && cost->file == leader->file;
}

static void add_finding(struct survey *survey, const struct rule *rule,
                        const struct shared_cost *leader, uint64_t ns) {
    struct draft draft = draft_open_shared(survey, rule, SHARED_LARGE_TYPE, leader, ns, is_part);
    const char *size = say(draft.arena, "%s template arguments", quantity_count(leader->size).text);
    if (leader->type)
        draft_state(&draft, "%s is a %s of %s. The templates that it is given to cost %s %s.",
                    draft.quoted, quote(draft.arena, leader->type), size, draft.cost, draft.where);
    else
        draft_state(&draft,
                    "%s uses a type of at least %s. Such types cost its file %s in templates, %s.",
                    draft.quoted, size, draft.cost, draft.where);
    draft_advise(
        &draft,
        "Make the type smaller: list fewer types in it, or hide a level of it behind a plain "
        "class, a pointer or `std::function`.");
}

static void find(struct survey *survey, const struct rule *rule) {
    struct group {
        const struct shared_cost *leader;
        uint64_t ns;
    };
    struct map groups = MAP_OF(struct group);
    VECTOR_FOR_EACH (item, &survey->analysis->names.shared[SHARED_LARGE_TYPE].costs.values) {
        const struct shared_cost *cost = *item;
        const void *key = cost->type ? (const void *)cost : cost->file;
        struct group *group = map_get_bytes(&groups, &key, sizeof key);
        group->ns += cost->row.total_ns;
        if (!group->leader || cost->row.total_ns > group->leader->row.total_ns)
            group->leader = cost;
    }
    VECTOR_FOR_EACH (item, &groups.values) {
        const struct group *group = *item;
        if (stands_out(group->ns, survey->units_ns, LEAST_PERCENT))
            add_finding(survey, rule, group->leader, group->ns);
    }
    map_free(&groups);
}

const struct rule large_type_rule = {"large-type", "template", .find = find};
