#include "profile/compare/cause_text.h"

#include "profile/compare/replacement_text.h"
#include "profile/util/prose.h"
#include "profile/util/quantities.h"

#include "profile/rules/rule.h"
#include <math.h>

static const char *count_of(struct arena *arena, const struct part_change *change, enum side side,
                            enum measure measure) {
    return say(arena, "%s", quantity_count(change_measure(change, side, measure)).text);
}

/* `from 3 to 5` */
static const char *span_of(struct arena *arena, const struct part_change *change,
                           enum measure measure) {
    return say(arena, "from %s to %s", count_of(arena, change, SIDE_BASE, measure),
               count_of(arena, change, SIDE_NEW, measure));
}

static const char *remedy_of(struct arena *arena, const struct rule *rule) {
    return say(arena, "%s.", rule->remedy);
}

static const char *shown(const struct part_change *change) {
    return part_shown(change->sides[change->sides[SIDE_NEW] ? SIDE_NEW : SIDE_BASE]);
}

static void describe_include(struct arena *arena, const struct cause *cause,
                             struct described_cause *text) {
    bool is_added = cause->part->sides[SIDE_NEW] != NULL;
    const struct part *part = cause->part->sides[is_added];
    const char *header = quote(arena, shown(cause->part));
    const char *includer = quote(arena, part->facts->origin ? part->facts->origin->label
                                                            : cause->unit->sides[SIDE_NEW]->name);
    const char *others = "";
    VECTOR_FOR_EACH (hit, &cause->units) {
        if (!part->facts->origin &&
            strcmp(hit->unit->sides[SIDE_NEW]->name, cause->unit->sides[SIDE_NEW]->name) != 0)
            others = ", among others,";
    }
    const char *below =
        cause->headers_below
            ? say(arena, ", which %s %s more header%s", is_added ? "brings" : "brought",
                  quantity_count(cause->headers_below).text, plural(cause->headers_below))
            : "";
    text->kind = "header";
    text->summary = say(arena, "%s%s %s %s%s.", includer, others,
                        is_added ? "now includes" : "no longer includes", header, below);
    const char *directive = part->facts->name->is_library
                                ? quote(arena, say(arena, "#include %s", shown(cause->part)))
                                : say(arena, "the `#include` of %s", header);
    text->advice = say(arena, "Remove %s from %s%s.", directive, includer,
                       part->facts->origin ? ", or move it to the source files that need it" : "");
}

static void describe_header(struct arena *arena, const struct part_change *change,
                            struct described_cause *text) {
    const char *name = quote(arena, shown(change));
    text->kind = "header";
    text->advice =
        "Move what was added to it into a source file, or into a header that fewer units include.";
    if (change_direction(change, MEASURE_COUNT))
        text->summary = say(arena, "The number of times that a unit reads %s went %s.", name,
                            span_of(arena, change, MEASURE_COUNT));
    else
        text->summary = say(arena, "The steps that it takes to parse %s went %s.", name,
                            span_of(arena, change, MEASURE_WORK));
}

static void describe_template(struct arena *arena, const struct part_change *change,
                              struct described_cause *text) {
    const struct part_name *name = change_name(change);
    const struct part *part = change->sides[change->delta_ns > 0];
    const char *place =
        name->label[0] && !name->is_library ? say(arena, " (%s)", quote(arena, name->label)) : "";
    const char *requester = part && part->facts->origin
                                ? say(arena, ", for %s", quote(arena, part->facts->origin->label))
                                : "";
    text->kind = "template";
    text->summary =
        say(arena, "The steps that it takes to instantiate %s%s went %s%s.",
            quote(arena, name->text), place, span_of(arena, change, MEASURE_WORK), requester);
    text->advice = remedy_of(arena, &costly_template_rule);
}

static void describe_function(struct arena *arena, const struct part_change *change,
                              struct described_cause *text) {
    const char *name = quote(arena, shown(change));
    const struct part *part = change->sides[change->delta_ns > 0];
    const char *pass = part && part->facts->origin ? say(arena, " Its costliest pass is %s.",
                                                         quote(arena, part->facts->origin->text))
                                                   : "";
    enum measure size = change_direction(change, MEASURE_LAST_SIZE) * (double)change->delta_ns > 0
                            ? MEASURE_LAST_SIZE
                            : MEASURE_FIRST_SIZE;
    text->kind = "function";
    text->advice = remedy_of(arena, &costly_function_rule);
    if (change_direction(change, MEASURE_COUNT) && part &&
        part->facts->measures[MEASURE_COUNT] > 1) {
        text->summary = say(arena, "The instances of %s went %s.%s", name,
                            span_of(arena, change, MEASURE_COUNT), pass);
        text->advice = remedy_of(arena, &costly_template_rule);
    } else if (!change->sides[SIDE_BASE] || !change->sides[SIDE_NEW]) {
        text->summary =
            say(arena, "%s is %s, with %s IR instruction%s.%s", name,
                change->sides[SIDE_NEW] ? "new" : "gone",
                count_of(arena, change, change->sides[SIDE_NEW] != NULL, size),
                plural(change_measure(change, change->sides[SIDE_NEW] != NULL, size)), pass);
    } else if (change_direction(change, size)) {
        text->summary = say(arena, "%s %s %s IR instructions.%s", name,
                            change_direction(change, size) > 0 ? "grew" : "shrank",
                            span_of(arena, change, size), pass);
    } else {
        text->summary = say(arena, "The passes that run on %s went %s.%s", name,
                            span_of(arena, change, MEASURE_WORK), pass);
    }
}

static void describe_item(struct arena *arena, const struct cause *cause,
                          struct described_cause *text) {
    const struct part_change *change = cause->part;
    bool is_own_time = change->delta_ns / cause->units.items[0].delta_ns > 0.5;
    text->kind = "function";
    text->summary = say(arena, "%s %s, and %s.", quote(arena, shown(change)),
                        !change->sides[SIDE_BASE]  ? "is new"
                        : !change->sides[SIDE_NEW] ? "is gone"
                                                   : "has changed",
                        is_own_time ? "its time is in rustc's front end"
                                    : "most of its time is in the code that it uses");
    text->advice = is_own_time ? remedy_of(arena, &rust_item_rule)
                               : "Use generic code with fewer types in it.";
}

/* The constant whose evaluation accounts for most of a change in the front end, or NULL. */
static const struct part_change *find_constant(const struct cause *cause) {
    const struct unit_change *unit = cause->units.items[0].unit;
    VECTOR_FOR_EACH (change, &unit->parts) {
        if (change_name(change)->kind == PART_CONSTANT &&
            change_scaled_ns(unit, change) / cause->units.items[0].delta_ns > 0.5)
            return change;
    }
    return NULL;
}

static void describe_constant(struct arena *arena, const struct cause *cause,
                              struct described_cause *text) {
    text->summary = say(arena, "Evaluating %s at compile time takes %s.", quote(arena, text->name),
                        cause->delta_ns > 0 ? "longer" : "less time");
    text->advice = remedy_of(arena, &costly_constant_rule);
}

static void describe_place(struct arena *arena, const struct cause *cause,
                           struct described_cause *text) {
    const struct baseline_place *place = cause->place;
    const struct part_change *constant = place->is_macro ? NULL : find_constant(cause);
    bool is_named = constant && strcmp(change_name(constant)->text, place->name) == 0;
    text->kind = place->is_macro ? "macro" : is_named ? "function" : "place";
    text->summary = say(arena, "%s %s takes %s.", place->is_macro ? "Expanding" : "Compiling",
                        quote(arena, place->name), cause->delta_ns > 0 ? "longer" : "less time");
    text->advice =
        place->is_macro
            ? remedy_of(arena, &costly_macro_rule)
            : "Look for what it now computes, expands or declares, and move that out of headers.";
    if (constant)
        describe_constant(arena, cause, text);
}

/* Time is all that tells of it. */
static void describe_slowdown(struct arena *arena, const struct cause *cause,
                              struct described_cause *text) {
    static const char *const kinds[PART_KIND_COUNT] = {
        [PART_HEADER] = "header",     [PART_TEMPLATE] = "template", [PART_ITEM] = "function",
        [PART_FUNCTION] = "function", [PART_PHASE] = "pass",        [PART_PASS] = "pass"};
    const struct part_change *change = cause->part;
    enum part_kind kind = change_name(change)->kind;
    double base_ns = change_time(change, SIDE_BASE);
    const char *speed =
        base_ns * 1000 < change->delta_ns ? "is new or far slower"
        : change->delta_ns > 0
            ? say(arena, "takes %.1f times as long", 1 + change->delta_ns / base_ns)
            : say(arena, "takes %s less time",
                  quantity_share((uint64_t)-change->delta_ns, (uint64_t)base_ns).text);
    text->kind = kinds[kind] ? kinds[kind] : "unit";
    text->summary = say(arena, "%s%s %s, on input of the same size.",
                        kind == PART_PASS    ? "The pass "
                        : kind == PART_PHASE ? "The phase "
                                             : "",
                        quote(arena, shown(change)), speed);
    text->advice = kind == PART_PASS ? "Look for a change in the compiler, or in a plugin."
                                     : "Look for a change that adds no declaration: a longer loop "
                                       "in a constant, or more macros.";
}

static void describe_items(struct arena *arena, const struct cause *cause,
                           struct described_cause *text) {
    const char *more = cause->delta_ns > 0 ? "more" : "less";
    const char *count =
        cause->items > 1 ? say(arena, ", in %s items", quantity_count(cause->items).text) : "";
    const char *name = quote(arena, cause->name);
    text->kind = cause->root == ROOT_MACRO ? "macro" : "place";
    if (cause->root == ROOT_FILE) {
        text->summary = say(arena, "%s has %s code%s.", name, more, count);
    } else if (macro_is_derive(cause->name)) {
        text->summary = say(arena, "Derives such as %s generate %s code%s.", name, more, count);
        text->advice = "Derive only the traits that are used.";
    } else {
        text->summary = say(arena, "%s generates %s code%s.", name, more, count);
        text->advice = remedy_of(arena, &costly_macro_rule);
    }
}

static void describe_unit(struct arena *arena, const struct cause *cause,
                          struct described_cause *text) {
    const struct baseline_unit *unit = cause->unit->sides[SIDE_NEW];
    const char *name =
        say(arena, "%s%s", baseline_is_link(unit) ? "The link of " : "", quote(arena, unit->title));
    text->kind = "unit";
    if (baseline_has_inside(unit) && cause->unit->has_changed)
        text->summary = say(arena, "%s has %s code, in many small pieces.", name,
                            cause->delta_ns > 0 ? "more" : "less");
    else
        text->summary =
            say(arena, "%s takes %s; %s.", name, cause->delta_ns > 0 ? "longer" : "less time",
                baseline_has_inside(unit) ? "no count in it has changed"
                                          : "it is seen from outside only");
    text->advice = "";
}

static void describe_root(struct arena *arena, const struct cause *cause,
                          struct described_cause *text) {
    if (cause->root == ROOT_FLAGS || cause->root == ROOT_COMPILER) {
        text->kind = "flags";
        text->summary = say(arena, "The %s changed: %s.",
                            cause->root == ROOT_FLAGS                        ? "flags"
                            : baseline_is_link(cause->unit->sides[SIDE_NEW]) ? "linker"
                                                                             : "compiler",
                            quote(arena, cause->name));
    } else if (cause->root == ROOT_INCLUDE) {
        describe_include(arena, cause, text);
    } else if (cause->root == ROOT_MACRO || cause->root == ROOT_FILE) {
        describe_items(arena, cause, text);
    } else if (cause->root == ROOT_UNIT) {
        describe_unit(arena, cause, text);
    } else if (cause->root == ROOT_REPLACEMENT) {
        replacement_text(arena, cause->unit->replacement, text);
    } else if (cause->place) {
        describe_place(arena, cause, text);
    } else if (!cause->part->has_changed) {
        describe_slowdown(arena, cause, text);
    } else if (change_name(cause->part)->kind == PART_ITEM) {
        describe_item(arena, cause, text);
    } else {
        enum part_kind kind = change_name(cause->part)->kind;
        (kind == PART_HEADER     ? describe_header
         : kind == PART_TEMPLATE ? describe_template
                                 : describe_function)(arena, cause->part, text);
    }
}

/* A header's site is the line that includes it, which is not where the header changed. */
static void locate(const struct baseline *new, const struct cause *cause,
                   struct described_cause *text) {
    const struct part *part = cause->part ? cause->part->sides[SIDE_NEW] : NULL;
    const struct baseline_unit *unit = cause->unit->sides[SIDE_NEW];
    struct site site = cause->place && cause->place_side == SIDE_NEW ? cause->place->site
                       : part ? part_site(cause->unit->sides[SIDE_NEW], part)
                              : (struct site){0};
    if (cause->root == ROOT_PART && part && part->facts->name->kind == PART_HEADER) {
        text->file = part->facts->name->is_library ? NULL : part->facts->name->text;
    } else if (cause->root == ROOT_UNIT) {
        text->file = baseline_is_link(unit) || baseline_is_crate(unit) ? NULL : unit->name;
    } else {
        text->file = baseline_file(new, site);
        text->line = site.line;
    }
}

struct described_cause cause_text(struct arena *arena, const struct baseline *new,
                                  const struct cause *cause) {
    struct described_cause text = {.name = cause->name, .advice = ""};
    describe_root(arena, cause, &text);
    locate(new, cause, &text);
    const struct part_change *part = cause->part;
    enum part_kind kind = part && cause->root <= ROOT_PART ? change_name(part)->kind : PART_PROCESS;
    if (kind == PART_FUNCTION)
        text.name = shown(part);
    if (kind == PART_FUNCTION && strstr(cause->name, "<$>") &&
        !baseline_is_crate(cause->unit->sides[SIDE_NEW]))
        text.kind = "template";

    const struct part_change *constant =
        kind == PART_PHASE || cause->root == ROOT_UNIT ? find_constant(cause) : NULL;
    if (constant) {
        text = (struct described_cause){.kind = "function", .name = change_name(constant)->text};
        describe_constant(arena, cause, &text);
    } else if (cause->largest && cause->root != ROOT_INCLUDE && cause->root != ROOT_MACRO &&
               !cause->place && strcmp(change_name(cause->largest)->text, cause->name) != 0) {
        text.summary = say(
            arena, "%s The largest part of that is %s.", text.summary,
            quote(arena, shown(cause->around_largest ? cause->around_largest : cause->largest)));
    }
    if (cause->root <= ROOT_FILE && (cause->unit->reach & FLAGS_SOURCE))
        text.summary = say(arena, "%s Its flags changed too, which may be why.", text.summary);
    if (cause->delta_ns < 0)
        text.advice = "";
    return text;
}
