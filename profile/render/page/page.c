#include "profile/render/page/page.h"

#include "profile/query/why.h"
#include "profile/render/page/answers.h"
#include "profile/render/page/commands.h"
#include "profile/render/page/outcomes.h"
#include "profile/render/page/packing.h"
#include "profile/render/page/sections.h"
#include "profile/render/page/sources.h"
#include "profile/rules/manual.h"
#include "profile/util/embed.h"
#include "profile/util/json_values.h"
#include "profile/util/paths.h"

#define PAGE "profile/render/page/"

EMBED(page_markup, PAGE "page.html");
EMBED(page_style, PAGE "page.css");
EMBED(page_format, PAGE "format.js");
EMBED(page_elements, PAGE "elements.js");
EMBED(page_theme, PAGE "theme.js");
EMBED(page_address, PAGE "address.js");
EMBED(page_names, PAGE "names.js");
EMBED(page_links, PAGE "links.js");
EMBED(page_source, PAGE "source.js");
EMBED(page_painter, PAGE "painter.js");
EMBED(page_chart, PAGE "chart.js");
EMBED(page_gestures, PAGE "gestures.js");
EMBED(page_timeline, PAGE "timeline.js");
EMBED(page_flame, PAGE "flame.js");
EMBED(page_findings, PAGE "findings.js");
EMBED(page_overview, PAGE "overview.js");
EMBED(page_tables, PAGE "tables.js");
EMBED(page_search, PAGE "search.js");
EMBED(page_includes, PAGE "includes.js");
EMBED(page_subject, PAGE "subject.js");
EMBED(page_map, PAGE "map.js");
EMBED(page_views, PAGE "views.js");
EMBED(page_trend, PAGE "trend.js");
EMBED(page_patches, PAGE "patches.js");
EMBED(page_story, PAGE "story.js");

static void visit_unit(void *context, const struct build_unit *summary, const struct unit *unit) {
    struct page *page = context;
    flames_add_unit(&page->flames, summary, unit);
    page_timeline_add_unit(&page->timeline, summary, unit);
}

void page_init(struct page *page, struct report *report) {
    flames_init(&page->flames);
    page->timeline.names = &report->analysis.names;
    report->visitor = (struct unit_visitor){visit_unit, page};
}

void page_free(struct page *page) {
    flames_free(&page->flames);
    page_timeline_free(&page->timeline);
}

/* Those of the findings that are shown. */
static json_t *gather_manual(const json_t *shown) {
    json_t *pages = must(json_object());
    for (size_t i = 0; i < json_array_size(shown); i++) {
        const json_t *rows = json_object_get(json_array_get(shown, i), "rows");
        for (size_t row = 0; json_object_get(json_array_get(rows, row), "rule"); row++) {
            const char *rule = text_at(json_array_get(rows, row), "rule");
            AUTO_FREE char *text = manual_page(rule);
            if (text)
                json_object_set_new(pages, rule, json_string(text));
        }
    }
    return pages;
}

static json_t *gather_choices(struct report *report) {
    const char *filter = report->filter ? report->filter : text_at(report->saved, "filter");
    const char *profile = report->build.path ? report->build.path : "";
    struct arena *arena = &report->build.arena;
    return must(json_pack("{sb ss ss ss}", "isSaved", report->saved != NULL, "filter",
                          arena_text(arena, filter, strlen(filter)), "only",
                          report->only ? report->only->title : "", "profile",
                          arena_text(arena, profile, strlen(profile))));
}

static json_t *gather_data(struct report *report, struct page *page) {
    struct page_subjects subjects;
    page_subjects_init(&subjects, &report->analysis.names);
    json_t *data = gather_choices(report);
    json_t *build = report_build(report);
    json_t *shown = page_sections_make(report, &subjects, page->has_top);
    json_t *answers = page_answers_make(report, &subjects, page->has_top);
    json_t *tables = must(json_array());
    for (const struct why_table *list = why_tables; list->key; list++)
        json_array_append_new(tables, json_pack("[sss]", list->key, list->title, list->heading));
    json_object_set_new(data, "includes", page_answers_includes(report, &subjects, page->has_top));
    json_object_set_new(data, "flames", flames_make(&page->flames, report, &subjects));
    json_object_set_new(data, "timeline",
                        page_timeline_make(&page->timeline, report, &subjects, answers));
    if (page->has_sources)
        json_object_set_new(data, "sources",
                            page_sources_make(report, text_at(build, "folder"), shown));
    json_object_update_new(
        data, must(json_pack("{so so so so so so so sO}", "manual", gather_manual(shown), "build",
                             build, "warnings", report_warnings(report), "sections", shown,
                             "answers", answers, "commands", page_commands_make(report),
                             "whyTables", tables, "subjects", subjects.list)));
    page_subjects_free(&subjects);
    return data;
}

/* Writes the markup as far as `slot`, and returns what follows it. */
static const char *write_until(FILE *file, const char *markup, const char *slot) {
    const char *found = strstr(markup, slot);
    fwrite(markup, 1, (size_t)(found - markup), file);
    return found + strlen(slot);
}

/* Takes the data. NULL ends the scripts, which follow those that every page has. */
static void write_page(FILE *file, json_t *data, void (*write_data)(FILE *, const json_t *),
                       const char *const *scripts) {
    const char *rest = write_until(file, page_markup, "/* style */");
    fputs(page_style, file);
    rest = write_until(file, rest, "/* data */");
    write_data(file, data);
    json_decref(data);
    rest = write_until(file, rest, "/* scripts */");
    fprintf(file, "%s%s%s", page_format, page_elements, page_theme);
    for (; *scripts; scripts++)
        fputs(*scripts, file);
    fputs(rest, file);
}

void page_write_report(FILE *file, struct report *report, struct page *page) {
    write_page(file, gather_data(report, page), page_write_packed,
               LIST(page_address, page_names, page_links, page_source, page_painter, page_chart,
                    page_gestures, page_timeline, page_flame, page_findings, page_overview,
                    page_tables, page_search, page_includes, page_subject, page_map, page_views));
}

void page_write_story(FILE *file, const struct story *story, const json_t *outcome) {
    write_page(file, page_outcome_make(story, outcome), page_write_plain,
               LIST(page_trend, page_patches, page_story));
}
