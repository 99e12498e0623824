#include "profile/rules/descriptions.h"

#include "profile/attribute/headers.h"
#include "profile/graph/include_cut.h"
#include "profile/util/shell.h"

/* Of a header's cost, for one `#include` to be the line to edit. */
#define LEAST_LINE_PERCENT 50
#define LONGEST_LIST 80
#define MANY_TOKENS 1000
#define MOST_LINES_NAMED 4

bool name_is_unfinished(const struct name *name) {
    const struct build_unit *unit = name->row.subject;
    return name->kind == COST_UNIT && (unit->open_scopes.count || unit->status == STATUS_KILLED);
}

bool unit_has_precompiled(const struct build_unit *unit) {
    return unit->has_precompiled ||
           invocation_has(&unit->process->invocation, ARGUMENT_PRECOMPILED);
}

bool unit_is_optimised(const struct build_unit *unit) {
    const struct invocation *command = &process_driver(unit->process)->invocation;
    const char *level = build_unit_is_crate(unit)
                            ? invocation_setting(&unit->process->invocation, "opt-level")
                            : NULL;
    struct argument flag = invocation_last(command, ARGUMENT_OPTIMISATION);
    return level ? strcmp(level, "0") != 0 : flag.words && strcmp(flag.value, "0") != 0;
}

const char *describe_precompiling(const struct build_unit *unit) {
    return has_suffix(unit->name, ".c") ? ", after any feature macros that the sources define"
                                        : unit_compiler(unit)->with_instantiations;
}

struct arrival describe_arrival(const struct draft *draft) {
    const struct name *header = draft->name;
    struct include_cut cut = include_graph_best_cut(&draft->survey->analysis->includes, header);
    return (struct arrival){cut, cut.line && draft_has(draft, cut.removed_ns, LEAST_LINE_PERCENT),
                            !header->is_library && draft_has(draft, header->row.self_ns, 60)};
}

/* A line in a source serves only that source, which most likely uses the header. */
static void describe_cut(const struct draft *draft) {
    const struct analysis *analysis = draft->survey->analysis;
    table cut = include_cut_find(&analysis->includes, &analysis->names, draft->name);
    const char *list = "";
    size_t count = 0;
    const struct name *costliest = NULL;
    VECTOR_FOR_EACH (row, &cut) {
        const struct name *line = (const struct name *)*row;
        if (line->row.units < 2)
            continue;
        list =
            say(draft->arena, "%s%s%s", list, count++ ? ", " : "",
                quote(draft->arena, say(draft->arena, "%s:%u", line->file->spelling, line->line)));
        costliest = costliest && costliest->row.total_ns >= line->row.total_ns ? costliest : line;
    }
    if (count > 1 && count <= MOST_LINES_NAMED) {
        draft_state(
            draft,
            "Several lines of your headers bring it, and removing one alone saves little: %s.",
            list);
        if (!draft->finding->file && draft_has(draft, costliest->row.total_ns, LEAST_LINE_PERCENT))
            draft_point_at_part(draft, costliest, costliest->row.total_ns);
    }
    free(cut.items);
}

/* A guard skips the header at most of the lines that name it, and those pay nothing. */
void describe_payer(const struct draft *draft) {
    const struct include_edge *payer = NULL;
    VECTOR_FOR_EACH (item, &draft->survey->analysis->includes.edges.values) {
        const struct include_edge *edge = *item;
        if (edge->line && edge->header == draft->name &&
            (!payer || edge->row.total_ns > payer->row.total_ns))
            payer = edge;
    }
    if (payer && draft_has(draft, payer->row.total_ns, LEAST_LINE_PERCENT))
        draft_point_at_part(draft, payer->line, payer->row.total_ns);
    describe_cut(draft);
}

static void describe_header(const struct draft *draft) {
    const struct name *header = draft->name;
    struct arrival arrival = describe_arrival(draft);
    uint64_t ns;
    const struct name *requester = headers_main_requester(header, &ns);
    const char *through = "";
    if (arrival.has_line && header->is_library && draft_has(draft, arrival.cut.removed_ns, 99))
        through = ", and arrives only through this line";
    else if (requester)
        through = say(draft->arena, "; %s arrives first through %s",
                      ns == header->row.total_ns
                          ? "it always"
                          : say(draft->arena, "%s of that", draft_share(draft, ns)),
                      quote(draft->arena, requester->row.name));
    if (arrival.has_line && !(arrival.is_own && header->row.units > 1))
        draft_point_at_part(draft, arrival.cut.line, arrival.cut.removed_ns);
    draft_state(draft, "%s costs %s%s %s%s.%s", draft->quoted, draft->cost,
                header->is_library ? ""
                : arrival.is_own   ? ", mostly for its own contents,"
                                   : " with all that it includes,",
                draft->where, through, draft_largest_part(draft));
}

const char *describe_tokens(const struct draft *draft, const struct name *macro) {
    uint64_t tokens = NAME_AS(macro, macro)->tokens;
    return tokens < MANY_TOKENS * macro->row.count || !macro->row.count
               ? ""
               : say(draft->arena, ", which makes %s tokens in a use",
                     quantity_count(tokens / macro->row.count).text);
}

bool describe_has_templates(const struct draft *draft) {
    uint64_t ns = draft->parts->self_ns[COST_TEMPLATE_SET];
    return draft_has(draft, ns + back_end_time(draft->parts), 50) && draft_has(draft, ns, 15);
}

struct payment describe_evaluated(const struct draft *draft, const struct name *place) {
    return shared_view_paid_by(&draft->survey->analysis->names.shared[SHARED_EVALUATED], place);
}

/* An auto trait has no impl to stop at, so its proof goes through every field and every `await`. */
const char *describe_cure_for_proofs(const struct shared_cost *trait) {
    return MATCHES(trait->row.name, "core::marker::Send", "core::marker::Sync",
                   "core::marker::Unpin", "core::panic::*UnwindSafe")
               ? "Each proof goes through all that a type or a future holds: box the deep one "
                 "once, as "
                 "`Pin<Box<dyn Future + Send>>` or `Box<dyn Trait + Send>`, and use that."
               : "Give its impls fewer bounds, and none that fixes an associated type; or box a "
                 "level "
                 "of the nested type, as `Box<dyn Trait>`.";
}

static void describe_place(const struct draft *draft) {
    const struct declaration *place = NAME_AS(declaration, draft->name);
    const uint64_t *self_ns = draft->parts->self_ns;
    const struct share *macro = &draft->parts->largest[COST_MACRO];
    const struct share *template = &draft->parts->largest[COST_TEMPLATE_SET];
    uint64_t use_ns = place->use_ns * place->name.row.units;
    draft_point_at(draft, draft->name);
    if (draft->finding->file && describe_has_templates(draft) && draft_has(draft, use_ns, 25) &&
        place->use_line != place->name.line) {
        draft_point_at_part(draft, draft->name, use_ns);
        draft->finding->line = place->use_line;
    }
    /* Only clang 16 and later have rows for constants. In others it is the declaration's own time.
     */
    struct payment evaluated = describe_evaluated(draft, draft->name);
    uint64_t assembling_ns = describe_time_in(draft, LIST(ASSEMBLING));
    uint64_t unlisted_ns = time_less(evaluated.ns, self_ns[COST_CONSTANT]);
    const struct piece pieces[] = {
        {time_less(self_ns[COST_PLACE] + self_ns[COST_MACRO] + self_ns[COST_PHASE],
                   unlisted_ns + assembling_ns),
         unit_compiler(draft->unit)->work_on_place},
        {self_ns[COST_TEMPLATE_SET],
         template->name
             ? say(draft->arena, "instantiating %s%s",
                   quote(draft->arena, template->name->spelling),
                   reaches(template->ns, self_ns[COST_TEMPLATE_SET], 75) ? "" : " and others")
             : "instantiating templates"},
        {self_ns[COST_CONSTANT] + unlisted_ns,
         reaches(evaluated.ns, self_ns[COST_CONSTANT], 50)
             ? say(draft->arena, "evaluating %s at compile time",
                   quote(draft->arena, evaluated.cost->row.name))
             : "evaluating constants"},
        {back_end_time(draft->parts) + assembling_ns,
         "compiling it and the library code that it brings in"},
    };
    draft_state(draft, "%s costs %s %s%s.", draft->quoted, draft->cost, draft->where,
                draft_pieces(draft, pieces, COUNT_OF(pieces), 15));
    if (draft_has(draft, macro->ns, 30))
        draft_state(draft, "%s of it is in the macro %s%s.", draft_share(draft, macro->ns),
                    quote(draft->arena, macro->name->spelling),
                    describe_tokens(draft, macro->name));
}

static void describe_template(const struct draft *draft) {
    const struct share *inner = &draft->parts->largest[COST_TEMPLATE_SET];
    uint64_t asked_ns;
    const struct name *requester = headers_main_requester(draft->name, &asked_ns);
    draft_point_at(draft, draft->name);
    /* Clang says where a template is defined from 19 on. */
    if (!draft->finding->file)
        draft_point_at_main_user(draft);
    draft_state(draft, "Instantiating %s costs %s %s%s.", draft->quoted, draft->cost, draft->where,
                requester && draft_has(draft, asked_ns, 50)
                    ? say(draft->arena, ", mostly for %s", quote(draft->arena, requester->row.name))
                    : "");
    if (draft_has(draft, inner->ns, 50))
        draft_state(draft, "%s of that is in %s.", draft_share(draft, inner->ns),
                    quote(draft->arena, inner->name->spelling));
    if (name_is_recursive(draft->name))
        draft_state(draft, "It instantiates itself, at least %s levels deep.",
                    quantity_count(draft->name->deepest).text);
}

static void describe_constant(const struct draft *draft) {
    draft_point_at(draft, draft->name);
    draft_state(draft, "Evaluating %s at compile time costs %s %s.", draft->quoted, draft->cost,
                draft->where);
    const struct cost_node *place = draft->name->first_node->parent;
    struct payment evaluated = describe_evaluated(draft, place ? place->what : NULL);
    if (draft_has(draft, evaluated.ns, 50))
        draft_state(draft, "It calls %s.", quote(draft->arena, evaluated.cost->row.name));
}

static void describe_function(const struct draft *draft) {
    const struct name *name = draft->name;
    bool is_generic = name->instances > 1;
    if (name->has_many_homes) {
        draft_state(draft, "Optimising the functions called %s costs %s %s.", draft->quoted,
                    draft->cost, draft->where);
        return;
    }
    draft_point_at(draft, name);
    draft_state(
        draft, "Optimising %s%s costs %s %s%s.",
        is_generic ? say(draft->arena, "the %s instances of ", quantity_count(name->instances).text)
                   : "",
        draft->quoted, draft->cost, draft->where,
        !is_generic && name->ir_instructions >= LARGE_FUNCTION
            ? say(draft->arena, "; it grows to %s IR instructions",
                  quantity_count(name->ir_instructions).text)
            : "");
}

void describe_pass(const struct draft *draft) {
    const struct share *pass = &draft->parts->largest[COST_PASS];
    if (draft->name->set->kind == COST_FUNCTION_SET && draft_has(draft, pass->ns, 35))
        draft_state(draft, "%s of that is in %s.", draft_share(draft, pass->ns),
                    quote(draft->arena, pass->name->spelling));
}

bool describe_is_back_end(const struct draft *draft) {
    return draft_has(
        draft, draft->finding->is_rest ? back_end_time(draft->parts) : draft->unit->backend_ns, 50);
}

/* Nothing in it stands out, or what does has a finding of its own. */
static void describe_source(const struct draft *draft) {
    bool is_back_end = describe_is_back_end(draft);
    const struct name *step = draft->parts->largest[is_back_end ? COST_PASS : COST_PHASE].name;
    struct share place =
        draft->finding->is_rest ? (struct share){0} : draft->parts->largest[COST_PLACE];
    draft->finding->file = draft->unit->name;
    if (place.name && place.name->file &&
        strcmp(place.name->file->row.name, draft->unit->name) == 0)
        draft_point_at_part(draft, place.name, place.ns);
    draft_state(draft, "%s%s costs %s apart from its headers, spread thinly, and mostly in %s.",
                draft->finding->is_rest ? "The rest of " : "", draft->quoted, draft->cost,
                is_back_end ? unit_compiler(draft->unit)->back_end : "the front end");
    if (step && strcmp(step->spelling, ASSEMBLING) != 0)
        draft_state(draft, "The unit's costliest %s is %s.", is_back_end ? "pass" : "phase",
                    quote(draft->arena, step->spelling));
    if (place.name)
        draft_state(draft, "The largest declaration is %s, with %s.",
                    quote(draft->arena, place.name->spelling), draft_share(draft, place.ns));
}

void describe(const struct draft *draft) {
    static void (*const writers[COST_KIND_COUNT])(const struct draft *) = {
        [COST_HEADER] = describe_header,         [COST_PLACE] = describe_place,
        [COST_TEMPLATE_SET] = describe_template, [COST_CONSTANT] = describe_constant,
        [COST_FUNCTION_SET] = describe_function, [COST_UNIT] = describe_source};
    writers[draft->finding->name->kind](draft);
}

uint64_t describe_time_in(const struct draft *draft, const char *const *phases) {
    uint64_t ns = 0;
    FOR_EACH_NODE (node, root, draft->name)
        ns += node->what->kind == COST_PHASE && matches_any(node->what->row.name, phases)
                  ? node->self_ns
                  : 0;
    return ns;
}

const char *describe_list(const struct draft *draft, char *items) {
    AUTO_FREE char *text = items;
    char *cut = strlen(text) > LONGEST_LIST ? strchr(text + LONGEST_LIST, ',') : NULL;
    if (cut)
        *cut = '\0';
    return say(draft->arena, "%s%s", quote(draft->arena, text), cut ? " and more" : "");
}

void describe_manifest_line(const struct draft *draft, const struct package *direct) {
    const struct build *build = draft->survey->build;
    const struct package *needer = direct->needers.items[0];
    draft->finding->line = package_manifest_line(build, needer, direct);
    if (draft->finding->line)
        draft->finding->file =
            path_below(build->directory, say(draft->arena, "%s/Cargo.toml", needer->folder));
}

const char *describe_forecast(const struct draft *draft, uint64_t to_ns) {
    return say(draft->arena, "on an idle machine the build would take about %s in place of %s",
               quantity_time(to_ns).text,
               quantity_time(to_ns + draft->finding->fix.saving_ns).text);
}

struct draft describe_open_root(struct survey *survey, const struct rule *rule,
                                const struct rebuild_root *root) {
    if (!stands_out(root->row.total_ns, survey->units_ns, LEAST_REBUILD_PERCENT))
        return (struct draft){0};
    struct draft draft =
        draft_open(survey, rule, root->row.name, root->row.total_ns, survey->units_ns);
    draft.quoted = quote(draft.arena, root->row.name);
    draft.cost = describe_units(&draft, root->row.count);
    return draft;
}

const char *describe_units(const struct draft *draft, uint64_t count) {
    return say(draft->arena, "%s unit%s (%s)", quantity_count(count).text, plural(count),
               quantity_time(draft->finding->row.total_ns).text);
}

const char *describe_same_outputs(const struct draft *draft, const struct rebuild_root *root) {
    return !root->same_compiles ? ""
           : root->same_compiles == root->row.count
               ? " They all came out the same as before."
               : say(draft->arena, " %s of them came out the same as before.",
                     quantity_count(root->same_compiles).text);
}

/* At the line of the user's that brings the file to the most units. */
void describe_spread(const struct draft *draft, const struct rebuild_cost *cost) {
    const struct include_edge *widest = NULL;
    VECTOR_FOR_EACH (item, &draft->survey->analysis->includes.edges.values) {
        const struct include_edge *edge = *item;
        if (cost && edge->header == cost->file && edge->line && !edge->is_in_source &&
            edge->visits > (widest ? widest->visits : 0))
            widest = edge;
    }
    if (!widest) {
        AUTO_FREE char *name = shell_quote(draft->finding->row.name);
        draft_advise(draft, "%s lists what it reaches.",
                     draft_command(draft, say(draft->arena, "why %s", name), ""));
        return;
    }
    uint64_t units = widest->visits < widest->row.units ? widest->visits : widest->row.units;
    draft_point_at_part(draft, widest->line,
                        draft->finding->row.total_ns / cost->readers.count * units);
    draft_advise(draft,
                 "The include on this line brings it to %s units: move that to the sources that "
                 "need it, or split off what changes.",
                 quantity_count(units).text);
}
