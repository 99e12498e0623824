#include "profile/rules/findings.h"

#include "profile/rules/descriptions.h"
#include "profile/rules/draft.h"
#include "profile/rules/ranking.h"
#include "profile/util/shell.h"

#define MOST_FINDINGS 6
#define MOST_OF_A_KIND 3
#define SMALL_FUNCTION 50 /* IR instructions. */
#define MOST_SHARED_PERCENT 10
#define LEAST_REST_PERCENT 20 /* Of its unit. */
/* Of a set, for the finding to be about one of its functions. */
#define LEAST_MEMBER_PERCENT 75
#define LONGEST_NAME_IN_COMMAND 40

/* A name of the kind is a finding if it has `least_percent` of the build, unless another inside it
 * is blamed for `yields_at_percent` of it. */
static const struct subject {
    const char *kind;
    unsigned least_percent;
    unsigned yields_at_percent;
} subjects[COST_KIND_COUNT] = {
    [COST_HEADER] = {"header", 2, 60},     [COST_TEMPLATE_SET] = {"template", 2, 60},
    [COST_CONSTANT] = {"constant", 2, 60}, [COST_FUNCTION_SET] = {"function", 2, 100},
    [COST_ITEM] = {"item", 2, 100},        [COST_PHASE] = {"macro", 5, 100},
    [COST_WAITING] = {"waiting", 5, 100},  [COST_CRATE] = {"crate", 10, 33},
    [COST_UNIT] = {"unit", 10, 15},        [COST_PLACE] = {"place", 2, 60},
    [COST_MACRO] = {"macro", 3, 60},       [COST_PRECOMPILED] = {"header", 2, 101},
};

struct selector {
    struct survey survey;
    bool *is_claimed;     /* For each node of the tree. */
    uint64_t room_ns;     /* What the findings so far have left of the build. */
    name_figures offered; /* While a composition is found. */
};

static uint64_t blamed_time(const struct name *name) {
    uint64_t ns = 0;
    for (const struct cost_node *node = name->first_node; node; node = node->next)
        ns += node->blamed == name && !node->repeats ? node->total_ns : 0;
    return ns;
}

static uint64_t self_time(const struct name *name) {
    uint64_t ns = 0;
    for (const struct cost_node *node = name->first_node; node; node = node->next)
        ns += node->self_ns;
    return ns;
}

/* What a finding on the name would state, or 0 if it can be none. */
static uint64_t time_at_stake(const struct names *names, const struct name *name,
                              const struct name *largest) {
    const struct row *row = &name->row;
    if (!name->first_node || !row->count ||
        (name->is_library && blamed_time(name) < row->total_ns / 2))
        return 0;
    /* A unit's first function pays for loading the optimiser, and is often its `main`. */
    if (name->kind == COST_FUNCTION_SET && row->total_ns / row->count < SHORTEST_FINDING_NS &&
        (strcmp(row->name, "main") == 0 ||
         (name->ir_instructions && name->ir_instructions < SMALL_FUNCTION)))
        return 0;
    if (name->kind == COST_CRATE)
        return names->of[COST_CRATE].values.count > 1 || name == largest->set ? row->total_ns : 0;
    if (name->kind == COST_PHASE)
        return strcmp(row->name, SCOPE_PROC_MACRO) == 0 ? self_time(name) : 0;
    /* A single use of a macro of C's is its place's. */
    if (name->kind == COST_MACRO && !build_unit_is_crate(row->subject))
        return row->count > 2 * row->units ? row->total_ns : 0;
    return name->kind == COST_UNIT ? name->first_node->total_ns : row->total_ns;
}

static void offer(struct selector *self, struct share *largest, const struct name *name,
                  uint64_t ns) {
    uint64_t sum_ns = *name_figure(&self->offered, name) += ns;
    if (sum_ns > largest->ns)
        *largest = (struct share){name, sum_ns};
}

static struct composition find_composition(struct selector *self, const struct name *name) {
    struct composition parts = {0};
    const struct remedy *remedies = unit_compiler(name->row.subject)->remedies;
    FOR_EACH_NODE (node, root, name) {
        if (self->is_claimed[node->index])
            continue;
        parts.self_ns[node->what->kind] +=
            time_less(node->self_ns, node->thin_functions_ns + node->thin_templates_ns);
        parts.self_ns[COST_FUNCTION_SET] += node->thin_functions_ns;
        parts.self_ns[COST_TEMPLATE_SET] += node->thin_templates_ns;
        if (node->blamed != name && node->blamed != root->blamed)
            offer(self, &parts.blamed, node->blamed, node->self_ns);
    }
    self->offered.count = 0;
    FOR_EACH_NODE (node, root, name) {
        /* A unit has all its steps' time, and a function only that of their listed runs. */
        if (node->what == name || node->repeats || self->is_claimed[node->index] ||
            (node->what->kind == COST_PASS && name->kind == COST_UNIT && node->parent != root))
            continue;
        offer(self, &parts.largest[node->what->kind], node->what, node->total_ns);
        for (size_t i = 0; cost_is_step(node->what->kind) && remedies[i].steps; i++)
            parts.remedies_ns[i] +=
                matches_any(node->what->row.name, remedies[i].steps) ? node->total_ns : 0;
    }
    self->offered.count = 0;
    return parts;
}

/* A finding on a set of functions may become one on the member that stands out in it. */
static const struct name *narrow(const struct survey *survey, struct finding *finding) {
    const struct name *set = finding->name;
    const struct map *functions = &survey->analysis->names.of[COST_FUNCTION];
    for (size_t i = 0; set->kind == COST_FUNCTION_SET && i < functions->values.count; i++) {
        const struct name *member = functions->values.items[i];
        if (member->set == set && member->row.count &&
            reaches(member->row.total_ns, set->row.total_ns, LEAST_MEMBER_PERCENT)) {
            finding->row = member->row;
            return member;
        }
    }
    return set;
}

static void explain(const struct survey *survey, struct finding *finding,
                    const struct composition *parts) {
    struct arena *arena = survey->arena;
    const struct name *name = narrow(survey, finding);
    const struct build_unit *unit = name->row.subject;
    struct draft draft = {
        survey, arena, finding, name, parts, unit, .quoted = quote(arena, name->spelling)};
    draft.cost = draft_cost(&draft, finding->row.total_ns);
    draft.where = draft_where(&draft, &name->row);
    AUTO_FREE char *word = shell_quote(name->spelling);
    draft.why = strlen(word) < LONGEST_NAME_IN_COMMAND
                    ? draft_command(&draft, say(arena, "why %s", word), "")
                    : "`ccprof why` with its name";
    finding->fix = (struct fix){0};
    finding->summary = "";
    const struct rule *const *rule = rules;
    while (!((*rule)->subjects & ABOUT(finding->name->kind)) || !(*rule)->explain(&draft))
        rule++;
    finding->rule = *rule;
    finding->kind = (*rule)->kind ? (*rule)->kind : subjects[finding->name->kind].kind;
}

static void consider(struct selector *self, const struct name *name, uint64_t ns) {
    struct composition parts = find_composition(self, name->set);
    /* A declaration is an answer too where the blame within it is split. */
    struct share place = parts.largest[COST_PLACE];
    bool has_place =
        name->kind == COST_HEADER && place.ns > parts.blamed.ns && !place.name->is_library;
    bool yields =
        reaches(has_place ? place.ns : parts.blamed.ns, ns, subjects[name->kind].yields_at_percent);
    if (yields && name->kind != COST_UNIT)
        return;
    struct finding *finding =
        draft_open(&self->survey, NULL, name->row.name, ns, self->survey.units_ns).finding;
    finding->name = name;
    finding->is_rest = yields && !name_is_unfinished(name);
    explain(&self->survey, finding, &parts);
}

/* The largest unit is always looked at, so that no slow build is without a finding. */
static void consider_names(struct selector *self) {
    const struct names *names = &self->survey.analysis->names;
    uint64_t whole_ns = self->survey.units_ns;
    const struct name *largest = NULL;
    VECTOR_FOR_EACH (item, &names->of[COST_UNIT].values) {
        const struct name *unit = *item;
        largest = unit->row.total_ns > (largest ? largest->row.total_ns : 0) ? unit : largest;
    }
    for (size_t kind = 0; largest && kind < COST_KIND_COUNT; kind++) {
        for (size_t i = 0; subjects[kind].kind && i < names->of[kind].values.count; i++) {
            const struct name *name = names->of[kind].values.items[i];
            unsigned least_percent = name == largest->set ? 0 : subjects[kind].least_percent;
            uint64_t ns = reaches(name->row.total_ns, whole_ns, least_percent)
                              ? time_at_stake(names, name, largest)
                              : 0;
            if (name_is_unfinished(name))
                consider(self, name, name->row.total_ns);
            else if (stands_out(ns, whole_ns, least_percent))
                consider(self, name, ns);
        }
    }
}

static uint64_t claim_below(struct selector *self, const struct cost_node *root, bool claims,
                            bool with_waiting) {
    uint64_t ns = 0;
    for (const struct cost_node *node = root; node; node = cost_tree_next(root, node)) {
        if (!with_waiting && node->what->kind == COST_WAITING)
            continue;
        ns += self->is_claimed[node->index] ? node->self_ns : 0;
        self->is_claimed[node->index] |= claims;
    }
    return ns;
}

static uint64_t claim_name(struct selector *self, const struct name *name, bool claims) {
    uint64_t ns = 0;
    for (const struct cost_node *root = name->first_node; root; root = root->next)
        ns += root->repeats ? 0 : claim_below(self, root, claims, true);
    return ns;
}

/* Returns the time in its rows that was claimed already, and with `claims` claims the rest. */
static uint64_t claim_rows(struct selector *self, const struct finding *finding, bool claims) {
    if (finding->name)
        return claim_name(self, finding->name->set, claims);
    uint64_t ns = 0;
    const struct map *nodes = &self->survey.analysis->tree.nodes;
    for (size_t i = 0; finding->rule->claims && i < nodes->values.count; i++)
        ns += finding->rule->claims(nodes->values.items[i])
                  ? claim_below(self, nodes->values.items[i], claims, false)
                  : 0;
    for (size_t i = 0; i < finding->payer_count; i++)
        ns += claim_name(self, finding->payers[i], claims);
    return ns;
}

/* Returns whether enough of the unit is left. */
static bool take_rest(struct selector *self, struct finding *finding) {
    uint64_t *ns = &finding->row.total_ns;
    finding->is_rest = finding->shared_ns > 0;
    *ns = time_less(*ns, finding->shared_ns);
    finding->shared_ns = 0;
    if (!stands_out(*ns, finding->whole_ns, subjects[COST_UNIT].least_percent) ||
        (finding->is_rest && !reaches(*ns, finding->name->row.total_ns, LEAST_REST_PERCENT)))
        return false;
    struct composition parts = find_composition(self, finding->name);
    explain(&self->survey, finding, &parts);
    return true;
}

static bool claim(struct selector *self, struct finding *finding) {
    const struct name *name = finding->name;
    if (!name && !finding->rule->claims && !finding->rule->cuts_across && !finding->payers)
        return true;
    if (finding->rule->is_last_resort &&
        !reaches(self->room_ns, self->survey.units_ns, 100 - MOST_SHARED_PERCENT))
        return false;
    finding->shared_ns = claim_rows(self, finding, false);
    const uint64_t *ns = &finding->row.total_ns;
    bool is_unfinished = name && name_is_unfinished(name);
    if (name && name->kind == COST_UNIT && !is_unfinished &&
        (finding->is_rest || reaches(finding->shared_ns, *ns, MOST_SHARED_PERCENT)) &&
        !take_rest(self, finding))
        return false;
    if (!is_unfinished &&
        (*ns > self->room_ns || reaches(finding->shared_ns, *ns, MOST_SHARED_PERCENT)))
        return false;
    claim_rows(self, finding, true);
    self->room_ns = time_less(self->room_ns, *ns);
    return true;
}

static bool has_room(const table *kept, const struct finding *finding) {
    size_t alike = 0;
    VECTOR_FOR_EACH (other, kept)
        alike += strcmp(((struct finding *)*other)->kind, finding->kind) == 0;
    const struct name *name = finding->name;
    bool is_slight =
        name && !name_is_unfinished(name) && name->kind != COST_FUNCTION_SET &&
        !reaches(finding->row.total_ns, finding->whole_ns, subjects[name->kind].least_percent);
    return alike < MOST_OF_A_KIND && !(is_slight && kept->count) &&
           (kept->count < MOST_FINDINGS || finding->is_rest || finding->rule->rank == RANK_LAST);
}

/* A shared cost explains those that pay for it. A unit that has something to name inside it waits.
 */
enum turn {
    TURN_OF_SHARED,
    TURN_OF_NAMES,
    TURN_OF_RESTS,
    TURN_COUNT
};

static enum turn turn_of(const struct finding *finding) {
    if (finding->payers)
        return TURN_OF_SHARED;
    return finding->is_rest || finding->rule->is_last_resort || finding_is_own_crate(finding)
               ? TURN_OF_RESTS
               : TURN_OF_NAMES;
}

/* Adds what it shares and saves, once that is settled. */
static void finish(const struct draft *draft) {
    struct finding *finding = draft->finding;
    /* A forecast that rests on a guess is in the advice alone. */
    if (finding->fix.basis == BASIS_NONE)
        finding->fix.saving_ns = 0;
    /* An `#include` that goes may take other headers with it, which are not this finding's. */
    if (!finding->rule->saves_wall_time && finding->fix.saving_ns > finding->row.total_ns)
        finding->fix.saving_ns = finding->row.total_ns;
    if (finding->line_ns && !draft_has(draft, finding->line_ns, 99))
        draft_state(draft, "This line pays %s of it.", quantity_time(finding->line_ns).text);
    if (draft_has(draft, finding->shared_ns, 2))
        draft_state(draft, "Other findings have %s of this too.",
                    quantity_time(finding->shared_ns).text);
    if (!finding->rule->saves_wall_time && finding->fix.saving_ns)
        draft_advise(draft, "%s Estimated saving: %s.", finding->fix.advice,
                     draft_cost(draft, finding->fix.saving_ns));
}

void findings_make(table *rows, struct arena *arena, const struct analysis *analysis,
                   const struct schedule *schedule) {
    const struct build *build = analysis->names.build;
    struct selector self = {{build, analysis, schedule, build_unit_time(build), arena, {0}},
                            xcalloc(analysis->tree.nodes.values.count + 1, sizeof(bool)),
                            build_unit_time(build),
                            {0}};
    consider_names(&self);
    for (const struct rule *const *rule = rules; *rule; rule++) {
        if ((*rule)->find)
            (*rule)->find(&self.survey, *rule);
    }
    ranking_sort(&self.survey.found);
    for (enum turn turn = 0; turn < TURN_COUNT; turn++) {
        VECTOR_FOR_EACH (row, &self.survey.found) {
            struct finding *finding = (struct finding *)*row;
            if (!finding || turn_of(finding) != turn)
                continue;
            *row = NULL;
            if (has_room(rows, finding) && claim(&self, finding))
                VECTOR_PUSH(rows, &finding->row);
        }
    }
    ranking_sort(rows);
    VECTOR_FOR_EACH (row, rows)
        finish(&(struct draft){&self.survey, arena, .finding = (struct finding *)*row});
    free(self.survey.found.items);
    free(self.is_claimed);
    free(self.offered.items);
}
