#include "profile/analyse/explain.h"

#include "profile/util/paths.h"

struct page {
    const struct terminal *terminal;
    const struct evidence *evidence;
    uint64_t unit_ns;
    size_t top;
};

static void say_more(const struct terminal *terminal, size_t shown, size_t count) {
    if (shown < count)
        terminal_paragraph(terminal, "  ", INK_FAINT, "and %s more (--top 0)",
                           quantity_count(count - shown).text);
}

/* A name of several lines is a stack. Frees the table. */
static void print_rows(const struct page *page, const char *title, const char *heading,
                       table rows) {
    size_t shown = page->top && page->top < rows.count ? page->top : rows.count;
    table_sort(&rows);
    struct terminal_table lines = {.figure_count = 2};
    terminal_add_headings(&lines, (const char *[]){"time", "count", heading});
    for (size_t i = 0; i < shown; i++) {
        const char *step = rows.items[i]->name;
        for (bool is_first = true; is_first || *step++; is_first = false) {
            int size = (int)strcspn(step, "\n");
            struct terminal_row *line =
                terminal_add_row(&lines, INK_PLAIN, "%s%.*s", is_first ? "" : "> ", size, step);
            if (is_first) {
                line->figures[0] = quantity_time(rows.items[i]->total_ns);
                line->figures[1] = quantity_count(rows.items[i]->count);
            }
            line->indent = is_first ? 0 : 2;
            step += size;
        }
    }
    if (shown)
        terminal_title(page->terminal, title);
    else
        free(lines.rows.items[--lines.rows.count].name);
    terminal_print_table(page->terminal, &lines);
    say_more(page->terminal, shown, rows.count);
    free(rows.items);
}

static void print_map(const struct page *page, const char *title, const char *heading,
                      const struct map *map) {
    table rows = {0};
    table_append(&rows, map);
    print_rows(page, title, heading, rows);
}

static void print_cost(const struct page *page, const char *kind, const struct row *row,
                       size_t units) {
    terminal_paragraph(page->terminal, "", INK_STRONG, "%s `%s`", kind, row->name);
    terminal_paragraph(page->terminal, "  ", INK_PLAIN,
                       "It costs %s, which is %s of all compiles and links, in %s unit%s.",
                       quantity_time(row->total_ns).text,
                       quantity_share(row->total_ns, page->unit_ns).text,
                       quantity_count(units).text, plural(units));
}

static void advise_on_header(const struct page *page, const struct header *header) {
    struct includer all;
    struct includer main = header_main_includer(header, false, &all);
    const char *share = main.count == all.count ? "All" : "The largest part";
    terminal_title(page->terminal, "Where to look");
    if (main.name)
        terminal_paragraph(page->terminal, "  ", INK_PLAIN,
                           "%s of that time (%s) comes through `%s`.", share,
                           quantity_time(main.total_ns).text, main.name);
    else if (main.unit)
        terminal_paragraph(
            page->terminal, "  ", INK_PLAIN,
            "%s of that time (%s) comes through no other header of yours: see `%s`%s.", share,
            quantity_time(main.total_ns).text, main.unit->name,
            main.count > 1 ? " and the other units above" : "");
    if (!header->is_system && header->row.self_ns > header->row.total_ns / 2)
        terminal_paragraph(page->terminal, "  ", INK_PLAIN,
                           "Most of it is spent on the contents of `%s` itself.", header->row.name);
}

static void explain_header(const struct page *page, const struct header *header) {
    struct map chains = MAP_OF(struct row);
    struct map included = MAP_OF(struct row);
    VECTOR_FOR_EACH (item, &page->evidence->analysis->headers.chains.values) {
        const struct chain *chain = *item;
        struct row *row = NULL;
        if (chain->header == header) {
            AUTO_FREE char *through = chain_describe(chain);
            AUTO_FREE char *name =
                concat(chain->count == 1 ? path_last(chain->unit->name) : "(the source file)",
                       through[0] ? " > " : "", through, NULL);
            row = row_get(&chains, name);
        } else if (chain->parent && chain->parent->header == header) {
            row = row_get(&included, chain->header->spelling);
        }
        if (row) {
            row->count += chain->count;
            row->total_ns += chain->total_ns;
        }
    }
    print_cost(page, "Header", &header->row, header->row.units);
    terminal_paragraph(page->terminal, "  ", INK_PLAIN,
                       "Without the headers that it includes, it costs %s.",
                       quantity_time(header->row.self_ns).text);
    print_map(page, "Who pays", "unit", &page->evidence->header_units);
    print_map(page, "Through which includes", "chain", &chains);
    print_map(page, "What it includes", "header", &included);
    advise_on_header(page, header);
    map_free(&chains);
    map_free(&included);
}

static void explain_template(const struct page *page, const struct subject *subject) {
    const struct evidence *evidence = page->evidence;
    const struct template_set *set = subject->template_set;
    const struct row *row = subject->template ? &subject->template->row : &set->row;
    AUTO_FREE char *place = template_set_place(set);
    print_cost(page, "Template", row, row->units);
    if (place)
        terminal_paragraph(page->terminal, "  ", INK_PLAIN, "It is defined at `%s`.", place);
    print_map(page, "Who pays", "unit", &evidence->template_units);
    print_map(page, "What asks for it", "where, and through which templates", &evidence->stacks);
    print_map(page, "What it asks for", "template", &evidence->callees);

    table instances = {0};
    VECTOR_FOR_EACH (item, &evidence->analysis->templates.rows.values) {
        if (!subject->template && ((struct template_row *)*item)->set == set)
            VECTOR_PUSH(&instances, *item);
    }
    print_rows(page, "Its instances", "template", instances);
}

/* `listed` has the runs that outlasted the granularity. */
static void say_unlisted(const struct page *page, const struct map *listed, uint64_t total_ns) {
    VECTOR_FOR_EACH (row, &listed->values)
        total_ns = time_less(total_ns, ((struct row *)*row)->total_ns);
    if (total_ns)
        terminal_paragraph(page->terminal, "  ", INK_FAINT,
                           "%s went to runs that were too short to list.",
                           quantity_time(total_ns).text);
}

static void explain_item(const struct page *page, const struct row *item) {
    print_cost(page, "Item", item, item->units);
    print_map(page, "Who pays", "unit", &page->evidence->item_units);
    print_map(page, "In which phases", "phase", &page->evidence->item_phases);
    say_unlisted(page, &page->evidence->item_phases, item->total_ns);
}

static void explain_scope(const struct page *page, const struct row *scope) {
    print_cost(page, "Pass or phase", scope, scope->units);
    print_map(page, "Who pays", "unit", &page->evidence->scope_units);
    print_map(page, "On what, in its listed runs", "function or item",
              &page->evidence->scope_details);
}

static void explain_crate(const struct page *page, const struct build *build, const char *name) {
    const struct analysis *inside = &page->evidence->crate;
    struct row whole = {.name = name};
    struct map sides = MAP_OF(struct row);
    VECTOR_FOR_EACH (item, &build->units) {
        const struct build_unit *unit = *item;
        if (!build_unit_is_crate(unit, name))
            continue;
        whole.total_ns += unit->busy_ns;
        whole.units++;
        for (int is_back = 0; is_back <= (unit->backend_ns > 0); is_back++) {
            AUTO_FREE char *side =
                concat(unit->title, is_back ? ": LLVM, on all threads" : ": front end", NULL);
            struct row *row = row_get(&sides, side);
            row->count++;
            row->total_ns += is_back ? unit->backend_ns : unit->frontend_ns;
        }
    }
    print_cost(page, "Crate", &whole, whole.units);
    print_map(page, "On which side", "unit", &sides);
    print_map(page, "Its functions in LLVM, with their instances", "function",
              &inside->functions.sets);
    print_map(page, "Its items in the front end", "item", &inside->items);
    print_map(page, "In which phases", "phase", &inside->phases);
    print_map(page, "In which passes", "pass", &inside->passes);
    print_map(page, "In which codegen units", "codegen unit", &inside->codegen_units);
    map_free(&sides);
}

static void explain_function(const struct page *page, const struct subject *subject) {
    const struct evidence *evidence = page->evidence;
    const struct function_set *set = subject->function_set;
    const struct function_row *function = set->instances == 1 ? set->costliest : subject->function;
    const struct row *row = function ? &function->row : &set->row;
    print_cost(page, function ? "Function" : "Functions", row, evidence->function_unit_count);
    if (function && function->ir_instructions)
        terminal_paragraph(page->terminal, "  ", INK_PLAIN,
                           "It reaches the code generator with %s IR instructions.",
                           quantity_count(function->ir_instructions).text);
    if (evidence->function_place)
        terminal_paragraph(page->terminal, "  ", INK_PLAIN,
                           "A function of this name is defined at `%s`.", evidence->function_place);
    print_map(page, "Who pays", "unit", &evidence->function_units);
    print_map(page, "In which passes", "pass", &evidence->passes);
    say_unlisted(page, &evidence->passes, row->total_ns);

    table instances = {0};
    VECTOR_FOR_EACH (item, &evidence->analysis->functions.rows.values) {
        if (!function && ((struct function_row *)*item)->set == set)
            VECTOR_PUSH(&instances, *item);
    }
    print_rows(page, "Its instances and overloads", "function", instances);
}

static bool begin_part(const struct terminal *terminal, size_t *parts) {
    fputs((*parts)++ ? "\n" : "", terminal->file);
    return true;
}

void explain_subject(const struct terminal *terminal, const struct build *build,
                     const struct evidence *evidence, size_t top) {
    const struct subject *subject = evidence->subject;
    struct page page = {terminal, evidence, build_unit_time(build), top};
    size_t parts = 0;
    if (subject->header && begin_part(terminal, &parts))
        explain_header(&page, subject->header);
    if (subject->crate && begin_part(terminal, &parts))
        explain_crate(&page, build, subject->crate->name);
    if (subject->item && begin_part(terminal, &parts))
        explain_item(&page, subject->item);
    if (subject->template_set && begin_part(terminal, &parts))
        explain_template(&page, subject);
    if (subject->function_set && begin_part(terminal, &parts))
        explain_function(&page, subject);
    if (subject->scope && begin_part(terminal, &parts))
        explain_scope(&page, subject->scope);
    print_map(&page, "In which of the compiler's own functions, by samples", "function",
              &evidence->sampled);
}

void explain_candidates(const struct terminal *terminal, const subject_list *subjects,
                        const char *wanted, size_t top) {
    size_t shown = top && top < subjects->count ? top : subjects->count;
    terminal_paragraph(terminal, "", INK_STRONG, "%s names match `%s`. Ask again with one of them:",
                       quantity_count(subjects->count).text, wanted);
    struct terminal_table lines = {.figure_count = 2};
    terminal_add_headings(&lines, (const char *[]){"time", "kind", "name"});
    for (const struct subject *subject = subjects->items; subject < subjects->items + shown;
         subject++) {
        struct terminal_row *line = terminal_add_row(&lines, INK_PLAIN, "%s", subject->name);
        line->figures[0] = quantity_time(subject->total_ns);
        line->figures[1] = subject->header          ? (struct quantity){"header"}
                           : subject->scope         ? (struct quantity){"pass"}
                           : subject->crate         ? (struct quantity){"crate"}
                           : subject->template_set  ? (struct quantity){"template"}
                           : !subject->function_set ? (struct quantity){"item"}
                                                    : (struct quantity){"function"};
    }
    terminal_print_table(terminal, &lines);
    say_more(terminal, shown, subjects->count);
}
