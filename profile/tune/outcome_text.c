/* The outcome for people: as text, and as a page. */
#include "profile/report/html_parts.h"
#include "profile/report/report.h"
#include "profile/tune/outcome.h"
#include "profile/util/markup.h"

#include <ctype.h>

struct writer {
    const struct terminal *terminal;
    const json_t *outcome;
    bool is_page;
    struct arena arena;
};

static struct quantity time_at(const json_t *object, const char *key) {
    return quantity_time(report_number(object, key));
}

static const char *describe_price(struct writer *self, const json_t *fix) {
    const json_t *price = json_object_get(fix, "price");
    const json_t *edit = json_object_get(price, "edit_ns");
    const json_t *wall = json_object_get(price, "wall_ns");
    const json_t *memory = json_object_get(price, "peak_rss_bytes");
    uint64_t cores = report_number(self->outcome, "cores");
    return !price ? ""
                  : say(&self->arena,
                        "%s after an edit: %s, from %s. The build on %u core%s: at best %s, from "
                        "%s. Peak memory: %s, from %s.",
                        strcmp(report_text(fix, "kind"), "linker") == 0 ? "A link" : "A compile",
                        time_at(edit, "after").text, time_at(edit, "before").text, (unsigned)cores,
                        plural(cores), time_at(wall, "after").text, time_at(wall, "before").text,
                        quantity_bytes(report_number(memory, "after")).text,
                        quantity_bytes(report_number(memory, "before")).text);
}

static void write_title(const struct writer *self, const char *title) {
    if (self->is_page)
        html_begin_section(self->terminal->file, title);
    else
        terminal_title(self->terminal, title);
}

static void write_fix(struct writer *self, const json_t *fix, size_t number) {
    const char *price = describe_price(self, fix);
    uint64_t ns = report_number(fix, price[0] ? "measured_ns" : "predicted_ns");
    struct quantity share = quantity_share(ns, report_number(self->outcome, "cpu_ns"));
    const char *reason = report_text(fix, "reason");
    const char *summary =
        say(&self->arena, "%s %s %s %s (%s). %c%s.", report_text(fix, "kind"),
            quote(&self->arena, report_text(fix, "name")), price[0] ? "saves" : "might have saved",
            quantity_time(ns).text, share.text, reason[0] ? toupper((unsigned char)reason[0]) : ' ',
            reason + (reason[0] != 0));
    if (self->is_page) {
        html_write_card(self->terminal->file, share.text, price[0] ? "of CPU time" : "predicted",
                        summary, price);
        return;
    }
    terminal_paragraph(self->terminal, say(&self->arena, "%3zu. ", number), INK_PLAIN, "%s",
                       summary);
    if (price[0])
        terminal_paragraph(self->terminal, "     ", INK_FAINT, "%s", price);
}

static void write_fixes(struct writer *self) {
    const char *latest = "";
    size_t number = 0;
    size_t index;
    const json_t *fix;
    json_array_foreach (json_object_get(self->outcome, "fixes"), index, fix) {
        const char *status = report_text(fix, "status");
        const char *title = strcmp(status, "rejected") == 0  ? "Rejected"
                            : strcmp(status, "untried") == 0 ? "Not tried"
                            : strcmp(report_text(fix, "kind"), "trade") == 0
                                ? "Trades, which are in neither the total nor the files"
                                : "Proved";
        number = strcmp(title, latest) == 0 ? number + 1 : 1;
        if (number == 1)
            write_title(self, latest = title);
        write_fix(self, fix, number);
    }
}

static void write_commands(const struct writer *self) {
    const json_t *commands = json_object_get(self->outcome, "commands");
    FILE *file = self->terminal->file;
    if (json_array_size(commands))
        write_title(self, "To apply them");
    /* A command is copied, and so must not be wrapped. */
    struct terminal wide = {file, SIZE_MAX / 2, false};
    for (size_t i = 0; i < json_array_size(commands); i++) {
        const char *command = json_string_value(json_array_get(commands, i));
        if (self->is_page) {
            fputs("<pre>", file);
            markup_write(file, command);
            fputs("</pre>\n", file);
        } else {
            terminal_paragraph(&wide, "  ", INK_PLAIN, "%s", command);
        }
    }
}

void outcome_write(const struct terminal *terminal, const json_t *outcome, bool is_page) {
    struct writer self = {terminal, outcome, is_page, {0}};
    const char *headline =
        json_array_size(json_object_get(outcome, "commands"))
            ? say(&self.arena,
                  "These fixes make the build %.0f%% cheaper, give or take %.0f: %s of its %s of "
                  "CPU time.",
                  json_real_value(json_object_get(outcome, "saving_percent")),
                  json_real_value(json_object_get(outcome, "margin_percent")) + 0.5,
                  time_at(outcome, "saving_ns").text, time_at(outcome, "cpu_ns").text)
            : "Nothing to gain was found: no fix has been proved to make this build cheaper.";
    const char *stopped = report_text(outcome, "stopped");
    const char *trials =
        say(&self.arena, "The trials took %s of CPU time%s%s.", time_at(outcome, "used_ns").text,
            stopped[0] ? ", and stopped early: " : "", stopped);
    if (is_page) {
        html_begin_page(terminal->file, "tune", headline);
        html_write_paragraph(terminal->file, "hint", trials);
        const json_t *warnings = json_object_get(outcome, "warnings");
        for (size_t i = 0; i < json_array_size(warnings); i++)
            html_write_paragraph(terminal->file, "alert",
                                 json_string_value(json_array_get(warnings, i)));
    } else {
        terminal_paragraph(terminal, "", INK_STRONG, "%s", headline);
        terminal_paragraph(terminal, "", INK_PLAIN, "%s", trials);
    }
    write_fixes(&self);
    write_commands(&self);
    if (is_page)
        html_end_page(terminal->file);
    arena_free(&self.arena);
}
