/* What an edit to a crate cost, and on what. */
#include "profile/rules/descriptions.h"

#define PARTS_SHOWN 3

/* `: 40% is …; 20% is …`, largest first. The crates downstream are one part, but for their links.
 */
static const char *largest_parts(const struct draft *draft, const struct rebuild_split *split) {
    struct piece pieces[CRATE_PART_COUNT + 1];
    for (enum crate_part part = 0; part < CRATE_PART_COUNT; part++)
        pieces[part] =
            (struct piece){split->ns[part] - (part == PART_LINK ? 0 : split->downstream_ns[part]),
                           crate_part_names[part]};
    pieces[CRATE_PART_COUNT] =
        (struct piece){split->all_downstream_ns - split->downstream_ns[PART_LINK],
                       say(draft->arena, "compiling %u crate%s downstream",
                           split->downstream_crates, plural(split->downstream_crates))};
    const char *text = "";
    for (int shown = 0; shown < PARTS_SHOWN; shown++) {
        struct piece *largest = pieces;
        for (struct piece *piece = pieces; piece < pieces + COUNT_OF(pieces); piece++)
            largest = piece->ns > largest->ns ? piece : largest;
        text = say(draft->arena, "%s%s %s is %s", text, shown ? ";" : ":",
                   quantity_share(largest->ns, split->total_ns).text, largest->what);
        largest->ns = 0;
    }
    return text;
}

static void find(struct survey *survey, const struct rule *rule) {
    const struct reasons *reasons = &survey->schedule->reasons;
    const struct rebuild_root *costliest = NULL;
    uint64_t edits_ns = 0;
    size_t edits = 0;
    VECTOR_FOR_EACH (item, &reasons->roots.values) {
        const struct rebuild_root *root = *item;
        if (root->kind != ROOT_EDIT || !root->is_of_crate)
            continue;
        edits++;
        edits_ns += root->row.total_ns;
        costliest = !costliest || root->row.total_ns > costliest->row.total_ns ? root : costliest;
    }
    struct rebuild_split split = crate_times_split(&survey->analysis->rebuild_costs.crate_times,
                                                   survey->build, &survey->analysis->jobs, reasons);
    if (!costliest || !split.crates || !stands_out(edits_ns, survey->units_ns, 50))
        return;
    struct draft draft = draft_open(survey, rule, costliest->row.name, edits_ns, survey->units_ns);
    draft_state(&draft, "%s%s had changed, and cargo rebuilt %u crate%s in %s%s.",
                quote(draft.arena, costliest->row.name),
                edits > 1 ? say(draft.arena, " and %zu more", edits - 1) : "", split.crates,
                plural(split.crates), quantity_time(split.total_ns).text,
                largest_parts(&draft, &split));
    draft_advise(&draft, "Section `rebuild` has all the parts. %s tries what shortens an edit.",
                 draft_command(&draft, "tune", "--goal edit"));
}

const struct rule edited_crate_rule = {"edited-crate", "edit", .rank = RANK_FIRST, .find = find};
