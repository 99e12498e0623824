/* ccprof report */
#include "profile/query/report.h"
#include "cli/outcome.h"
#include "profile/render/report_formats.h"

#include "cli/cli.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "profile/read/baseline_json.h"
#include "profile/render/page/page.h"
#include "profile/util/paths.h"

struct request {
    struct report report;
    struct page page;
};

static void write_text(const struct output *output, struct request *request) {
    struct terminal terminal = output_terminal(output);
    report_write_text(&terminal, &request->report);
}

static void write_json(const struct output *output, struct request *request) {
    report_write_json(output->file, &request->report);
}

static void write_csv(const struct output *output, struct request *request) {
    report_write_csv(output->file, &request->report);
}

static void write_html(const struct output *output, struct request *request) {
    page_write_report(output->file, &request->report, &request->page);
}

static const struct format {
    const char *name;
    size_t default_top;
    void (*write)(const struct output *output, struct request *request);
} formats[] = {{"text", 10, write_text},
               {"json", 0, write_json},
               {"csv", 0, write_csv},
               {"html", 5000, write_html}};

static const struct format *format_called(const char *name) {
    const struct format *format = formats;
    while (strcmp(name, format->name) != 0)
        format++;
    return format;
}

static const struct section *section_called(const char *name) {
    if (report_section_called(name))
        return report_section_called(name);
    char *keys = xstrdup("");
    for (size_t i = 0; i < section_count; i++)
        keys = reconcat(keys, keys, i ? ", " : "", sections[i].key, NULL);
    cli_misuse(&report_command, "no section is called `%s`; there are %s", name, keys);
}

static void say_warnings(const struct report *report) {
    json_t *warnings = report_warnings(report);
    for (size_t i = 0; i < json_array_size(warnings); i++)
        cli_say("warning: %s", json_string_value(json_array_get(warnings, i)));
    json_decref(warnings);
}

static int run(int argc, char **argv) {
    struct request request = {0};
    struct report *report = &request.report;
    const char *format_name = NULL;
    const char *path = NULL;
    const char *source = NULL;
    bool has_top = false;
    for (int option; (option = cli_next_option(&report_command, argc, argv)) != -1;) {
        if (option == 'o')
            path = optarg;
        else if (option == 's' && strcmp(optarg, BASELINE_KEY) == 0)
            report->baseline_only = true;
        else if (option == 's')
            report->only = section_called(optarg);
        else if (option == 'S')
            source = optarg;
        else if (option == 'L')
            request.page.has_sources = true;
        else if (option == 'F')
            report->filter = optarg;
        else if (option == 't')
            report->top = cli_number(&report_command, "--top", UINT32_MAX);
        else
            format_name = optarg;
        has_top |= option == 't';
    }
    const struct format *format = format_called(
        outcome_format(&report_command, LIST("text", "json", "csv", "html"),
                       format_name || !report->baseline_only ? format_name : "json", path));
    if (report->baseline_only && (format->write != write_json || report->only))
        cli_misuse(&report_command, "the baseline is JSON, and stands alone");
    if (request.page.has_sources && format->write != write_html)
        cli_misuse(&report_command, "--sources is for the page: add `--format html`");
    request.page.has_top = has_top;
    report->is_brief = !has_top && !report->only && !report->filter;
    report->wants_every_name = has_top && !report->top;
    report->top = has_top ? report->top : format->default_top;
    report->wants_baseline =
        report->baseline_only ||
        (format->write == write_json && !report->only && !report->top && !report->filter);
    if (format->write == write_html)
        page_init(&request.page, report);

    const char *profile = cli_operand(&report_command, argc, argv, DEFAULT_PROFILE);
    char *problem = report_load(report, profile, cli_progress);
    if (problem)
        cli_fail("%s", problem);
    output_protect_build(profile, &report->build);
    if (source) {
        listing_write(&report->counts, source, path);
    } else {
        struct output output = output_open(path);
        format->write(&output, &request);
        output_close(&output);
    }
    say_warnings(report);
    page_free(&request.page);
    report_free(report);
    return EXIT_SUCCESS;
}

const struct command report_command = {
    .name = "report",
    .summary = "Says where the time went",
    .help =
        "usage: ccprof report [PROFILE] [OPTION...]\n"
        "\n"
        "Says where the time went. PROFILE is a recording (default: ccprof-out), a file or folder\n"
        "of clang's own -ftime-trace output, or a report that was saved as JSON.\n"
        "\n"
        "  --format FORMAT     text, json, csv or html (default: as FILE ends, or else text)\n"
        "  --section NAME      only one of findings, rebuild, units, dependencies, headers,\n"
        "                      includes, rebuild_costs, places, macros, templates,\n"
        "                      template_sets, functions, function_sets, inlined, evaluated,\n"
        "                      traits, passes, codegen_units, phases, items, samples, probes,\n"
        "                      unprobed, hot_lines, hot_functions, never_ran, memory, caches,\n"
        "                      tools, critical_path, processes, and baseline (for diff)\n"
        "  --sources           put the lines around each place into the page\n"
        "  --source FILE       instead, print a source file with its counts in the margin\n"
        "  --top N             the most rows in a section, or 0 for all\n"
        "                      (default: in text a summary, or 10 of one section; what fits\n"
        "                      in HTML; in JSON and CSV all but the cheapest of a vast build)\n"
        "  --filter GLOB       only rows whose name matches GLOB, or holds it\n"
        "  --show-values       " SHOW_VALUES_HELP "  -o, --output FILE   write to FILE\n"
        "\n"
        "Examples:\n"
        "  ccprof report\n"
        "  ccprof report --format html -o report.html\n"
        "  ccprof report --section headers --filter 'src/*' --top 30\n",
    .short_options = ":ho:",
    .long_options = (const struct option[]){{"format", required_argument, NULL, 'f'},
                                            {"section", required_argument, NULL, 's'},
                                            {"source", required_argument, NULL, 'S'},
                                            {"sources", no_argument, NULL, 'L'},
                                            {"top", required_argument, NULL, 't'},
                                            {"filter", required_argument, NULL, 'F'},
                                            {"output", required_argument, NULL, 'o'},
                                            SHOW_VALUES_OPTION,
                                            {"help", no_argument, NULL, 'h'},
                                            {0}},
    .run = run,
};
