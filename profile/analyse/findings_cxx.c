/* Findings on headers, templates and constants. */
#include "profile/analyse/finding_maker.h"

static void find_system_header(struct maker *maker, const struct header *header) {
    struct includer all;
    struct includer main = header_main_includer(header, true, &all);
    if (!matters(maker, all.total_ns, 2))
        return;
    struct finding *finding = add_finding(maker, "header", header->row.name, all.total_ns);
    const char *name = quote(maker->arena, header->spelling);
    const char *share =
        main.count == all.count
            ? all.count > 1 ? "all " : ""
            : say(maker->arena, "%s of it ", quantity_share(main.total_ns, all.total_ns).text);
    const char *through = main.name
                              ? say(maker->arena, "through %s", quote(maker->arena, main.name))
                              : "included directly";
    uint64_t units = all.count < header->row.units ? all.count : header->row.units;
    finding->summary = say(maker->arena, "%s costs %s %s, %s%s.", name, cost(maker, all.total_ns),
                           in_units(maker, units, main.unit), share, through);
    if (main.name)
        finding->advice =
            say(maker->arena,
                "If %s does not need it, move it to the sources that do; otherwise precompile it.",
                quote(maker->arena, main.name));
    else
        finding->advice = units > 1 ? "Remove the include where it is not needed, or precompile it."
                                    : "Remove the include if it is not needed.";
}

static void find_own_header(struct maker *maker, const struct header *header) {
    const struct row *row = &header->row;
    struct includer all;
    struct includer main = header_main_includer(header, false, &all);
    struct finding *finding = add_finding(maker, "header", row->name, row->self_ns);
    const char *through = main.name ? say(maker->arena, ", %s through %s",
                                          main.count == all.count ? "always" : "most of all",
                                          quote(maker->arena, main.name))
                                    : "";
    finding->summary =
        say(maker->arena, "%s costs %s by itself, apart from what it includes, %s%s.",
            quote(maker->arena, row->name), cost(maker, row->self_ns),
            in_units(maker, row->units, row->subject), through);
    finding->advice = "Move its definitions into a source file, or include it in fewer places.";
}

/* A header that the sources include themselves, and whose cost is spread over all that it brings.
 */
static void find_umbrella(struct maker *maker, const struct headers *headers,
                          const struct header *header) {
    const struct chain *direct = header->first_chain;
    while (direct && direct->parent)
        direct = direct->next;
    if (!direct || direct->count < 3 || !matters(maker, direct->total_ns, 10) ||
        reaches(headers_largest_part(headers, direct), direct->total_ns, 50))
        return;
    const struct row *row = &header->row;
    struct finding *finding = add_finding(maker, "header", row->name, row->total_ns);
    finding->summary = say(maker->arena, "%s costs %s with all that it includes, %s.",
                           quote(maker->arena, row->name), cost(maker, row->total_ns),
                           in_units(maker, row->units, row->subject));
    finding->advice = "Precompile it, or split it so that each source includes only what it needs.";
}

static void find_headers(struct maker *maker, const struct headers *headers) {
    VECTOR_FOR_EACH (item, &headers->rows.values) {
        const struct header *header = *item;
        if (header->is_system && matters(maker, header->row.total_ns, 2))
            find_system_header(maker, header);
        else if (!header->is_system && matters(maker, header->row.self_ns, 2))
            find_own_header(maker, header);
        if (!header->is_system)
            find_umbrella(maker, headers, header);
    }
}

static void find_template(struct maker *maker, const struct template_set *set) {
    struct finding *finding = add_finding(maker, "template", set->row.name, set->blamed_ns);
    AUTO_FREE char *place = set->is_library ? NULL : template_set_place(set);
    const char *origin = "";
    if (set->asker && reaches(set->asker_ns, set->blamed_ns, 50))
        origin = say(maker->arena, ", mostly for %s", quote(maker->arena, set->asker->row.name));
    uint64_t library_ns = set->blamed_ns - set->blamed_own_ns;
    if (!set->is_library && reaches(library_ns, set->blamed_ns, 50))
        origin = say(maker->arena, "%s; %s of that is in the library templates that it uses",
                     origin, quantity_share(library_ns, set->blamed_ns).text);
    finding->summary =
        say(maker->arena, "Instantiating %s%s costs %s %s%s.", quote(maker->arena, set->row.name),
            place ? say(maker->arena, " (%s)", quote(maker->arena, place)) : "",
            cost(maker, set->blamed_ns), in_units(maker, set->row.units, set->row.subject), origin);
    if (set->row.units > 1 && set->row.count >= 2 * set->instances)
        finding->advice = "The units repeat each other's work: use it in one source file only, or "
                          "declare it `extern template` and instantiate it once.";
    else if (set->instances >= 10)
        finding->advice = say(maker->arena,
                              "It has at least %s distinct instances: give it fewer, or move "
                              "what does not depend on its arguments out of it.",
                              quantity_count(set->instances).text);
    else
        finding->advice =
            "`ccprof why` with its name shows its units and instances, and what it asks for.";
}

void findings_in_cxx(struct maker *maker, const struct analysis *analysis) {
    find_headers(maker, &analysis->headers);
    VECTOR_FOR_EACH (set, &analysis->templates.sets.values) {
        if (matters(maker, ((struct template_set *)*set)->blamed_ns, 2))
            find_template(maker, *set);
    }
    VECTOR_FOR_EACH (item, &analysis->constants.values) {
        const struct row *row = *item;
        if (!matters(maker, row->total_ns, 2))
            continue;
        struct finding *finding = add_finding(maker, "constant", row->name, row->total_ns);
        finding->summary = say(maker->arena, "Evaluating %s at compile time costs %s %s.",
                               quote(maker->arena, row->name), cost(maker, row->total_ns),
                               in_units(maker, row->units, row->subject));
        finding->advice = "Compute it in one source file, in a generator, or at run time.";
    }
}
