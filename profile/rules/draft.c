#include "profile/rules/draft.h"

#include "profile/util/shell.h"

#define LEAST_PART_PERCENT 15
/* Of a name's time, for a shared cost to be the main thing to say about it. */
#define LEAST_PAYER_PERCENT 35

struct draft draft_open(struct survey *survey, const struct rule *rule, const char *name,
                        uint64_t ns, uint64_t whole_ns) {
    struct finding *finding = arena_allocate(survey->arena, sizeof *finding);
    *finding = (struct finding){
        {name, .total_ns = ns}, rule, rule ? rule->kind : NULL, "", .whole_ns = whole_ns};
    VECTOR_PUSH(&survey->found, &finding->row);
    return (struct draft){survey, survey->arena, finding, .name = NULL};
}

struct draft draft_open_shared(struct survey *survey, const struct rule *rule,
                               enum shared_kind kind, const struct shared_cost *leader, uint64_t ns,
                               bool (*is_part)(const struct shared_cost *,
                                               const struct shared_cost *leader)) {
    const struct map *payments = &survey->analysis->names.shared[kind].payments;
    struct draft draft = draft_open(survey, rule, leader->row.name, ns, survey->units_ns);
    struct finding *finding = draft.finding;
    finding->payers = arena_allocate(survey->arena, (payments->values.count + 1) * sizeof(void *));
    name_figures paid = {0};
    VECTOR_FOR_EACH (item, &payments->values) {
        const struct payment *payment = *item;
        uint64_t *paid_ns = name_figure(&paid, payment->payer);
        bool was_payer = reaches(*paid_ns, payment->payer->row.total_ns, LEAST_PAYER_PERCENT);
        *paid_ns += is_part(payment->cost, leader) ? payment->ns : 0;
        if (!was_payer && reaches(*paid_ns, payment->payer->row.total_ns, LEAST_PAYER_PERCENT))
            finding->payers[finding->payer_count++] = payment->payer;
    }
    free(paid.items);
    if (leader->file && !leader->file->is_library) {
        finding->file = leader->file->row.name;
        finding->line = leader->line;
        finding->line_ns = leader->line && leader->row.total_ns < ns ? leader->row.total_ns : 0;
    }
    draft.quoted = quote(survey->arena, leader->row.name);
    draft.cost = draft_cost(&draft, ns);
    draft.unit = leader->row.subject;
    draft.where = draft_where(&draft, &leader->row);
    return draft;
}

const char *draft_where(const struct draft *draft, const struct row *row) {
    const struct build_unit *unit = row->subject;
    return row->units == 1 ? say(draft->arena, "in %s", quote(draft->arena, unit->title))
                           : say(draft->arena, "in %s units", quantity_count(row->units).text);
}

void draft_state(const struct draft *draft, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    const char **summary = &draft->finding->summary;
    *summary = say(draft->arena, "%s%s%s", *summary, **summary ? " " : "", text);
}

PRINTS(2, 0)
static void set_advice(const struct draft *draft, const char *format, va_list arguments) {
    AUTO_FREE char *text = text_vformat(format, arguments);
    draft->finding->fix.advice = arena_copy(draft->arena, text);
}

bool draft_advise(const struct draft *draft, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_advice(draft, format, arguments);
    va_end(arguments);
    return true;
}

bool draft_promise(const struct draft *draft, uint64_t saving_ns, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_advice(draft, format, arguments);
    va_end(arguments);
    draft->finding->fix.saving_ns = saving_ns;
    draft->finding->fix.basis = BASIS_RECORDING;
    return true;
}

const char *draft_share(const struct draft *draft, uint64_t ns) {
    return say(draft->arena, "%s", quantity_share(ns, draft->finding->row.total_ns).text);
}

const char *draft_cost(const struct draft *draft, uint64_t ns) {
    return say(draft->arena, "%s (%s)", quantity_time(ns).text,
               quantity_share(ns, draft->finding->whole_ns).text);
}

uint64_t draft_repeated(const struct draft *draft, uint64_t ns) {
    const struct name *set = draft->name->set;
    return (uint64_t)((double)ns * (double)time_less(set->row.total_ns, set->most_in_unit_ns) /
                      (double)set->row.total_ns);
}

const char *draft_pieces(const struct draft *draft, const struct piece *pieces, size_t count,
                         unsigned least_percent) {
    const char *text = "";
    ARRAY_FOR_EACH (piece, pieces, count) {
        if (draft_has(draft, piece->ns, least_percent))
            text = say(draft->arena, "%s%s %s is %s", text, text[0] ? ";" : ":",
                       draft_share(draft, piece->ns), piece->what);
    }
    return text;
}

const char *draft_largest_part(const struct draft *draft) {
    const struct share *part = &draft->parts->blamed;
    return !draft_has(draft, part->ns, LEAST_PART_PERCENT)
               ? ""
               : say(draft->arena, " The largest part is %s, with %s.",
                     quote(draft->arena, part->name->spelling), draft_share(draft, part->ns));
}

static bool is_in_own_file(const struct name *name) {
    return name && name->file && !name->file->is_library;
}

void draft_point_at(const struct draft *draft, const struct name *name) {
    if (is_in_own_file(name)) {
        draft->finding->file = name->file->row.name;
        draft->finding->line = name->line;
    }
}

void draft_point_at_part(const struct draft *draft, const struct name *name, uint64_t ns) {
    if (!ns || !is_in_own_file(name))
        return;
    draft_point_at(draft, name);
    draft->finding->line_ns = ns < draft->finding->row.total_ns ? ns : draft->finding->row.total_ns;
}

void draft_point_at_main_user(const struct draft *draft) {
    struct map users = MAP_OF(struct share);
    struct share largest = {0};
    for (const struct cost_node *node = draft->name->first_node; node; node = node->next) {
        const struct cost_node *user = node->repeats ? NULL : node->parent;
        while (user && !is_in_own_file(user->what))
            user = user->parent;
        struct share *share = user ? map_get_bytes(&users, &user->what, sizeof(void *)) : NULL;
        if (share)
            *share = (struct share){user->what, share->ns + node->total_ns};
        largest = share && share->ns > largest.ns ? *share : largest;
    }
    draft_point_at_part(draft, largest.name, largest.ns);
    map_free(&users);
}

const char *draft_command(const struct draft *draft, const char *command, const char *options) {
    const char *profile = draft->survey->build->path;
    AUTO_FREE char *path = profile ? shell_quote(profile) : NULL;
    const char *text = say(draft->arena, "ccprof %s%s%s%s%s", command, path ? " " : "",
                           path ? path : "", options[0] ? " " : "", options);
    return strchr(text, '`') ? quote(draft->arena, text) : say(draft->arena, "`%s`", text);
}

const char *draft_tune_tries_it(const struct draft *draft) {
    return draft->survey->build->is_from_time_traces
               ? ""
               : say(draft->arena, "; %s tries that", draft_command(draft, "tune", ""));
}
