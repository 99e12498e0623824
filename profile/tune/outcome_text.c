#include "profile/tune/outcome.h"

#include <ctype.h>

static uint64_t number_at(const json_t *object, const char *key) {
    json_int_t value = json_integer_value(json_object_get(object, key));
    return value > 0 ? (uint64_t)value : 0;
}

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static void write_price(const struct terminal *terminal, const json_t *outcome, const json_t *fix) {
    const json_t *price = json_object_get(fix, "price");
    const json_t *edit = json_object_get(price, "edit_ns");
    const json_t *wall = json_object_get(price, "wall_ns");
    const json_t *memory = json_object_get(price, "peak_rss_bytes");
    terminal_paragraph(
        terminal, "     ", INK_FAINT,
        "%s after an edit: %s, from %s. The build on %u core%s: at best %s, from %s. Peak memory: "
        "%s, from %s.",
        strcmp(text_at(fix, "kind"), "linker") == 0 ? "A link" : "A compile",
        quantity_time(number_at(edit, "after")).text, quantity_time(number_at(edit, "before")).text,
        (unsigned)number_at(outcome, "cores"), plural(number_at(outcome, "cores")),
        quantity_time(number_at(wall, "after")).text, quantity_time(number_at(wall, "before")).text,
        quantity_bytes(number_at(memory, "after")).text,
        quantity_bytes(number_at(memory, "before")).text);
}

static void write_fix(const struct terminal *terminal, const json_t *outcome, const json_t *fix,
                      size_t number) {
    bool is_verified = json_object_get(fix, "price") != NULL;
    uint64_t ns = number_at(fix, is_verified ? "measured_ns" : "predicted_ns");
    const char *reason = text_at(fix, "reason");
    struct arena arena = {0};
    terminal_paragraph(
        terminal, say(&arena, "%3zu. ", number), INK_PLAIN, "%s %s %s %s (%s). %c%s.",
        text_at(fix, "kind"), quote(&arena, text_at(fix, "name")),
        is_verified ? "saves" : "might have saved", quantity_time(ns).text,
        quantity_share(ns, number_at(outcome, "cpu_ns")).text,
        reason[0] ? toupper((unsigned char)reason[0]) : ' ', reason + (reason[0] != 0));
    arena_free(&arena);
    if (is_verified)
        write_price(terminal, outcome, fix);
}

static void write_fixes(const struct terminal *terminal, const json_t *outcome) {
    const char *latest = "";
    size_t number = 0;
    size_t index;
    const json_t *fix;
    json_array_foreach (json_object_get(outcome, "fixes"), index, fix) {
        const char *status = text_at(fix, "status");
        const char *title = strcmp(status, "rejected") == 0  ? "Rejected"
                            : strcmp(status, "untried") == 0 ? "Not tried"
                            : strcmp(text_at(fix, "kind"), "trade") == 0
                                ? "Trades, which are in neither the total nor the files"
                                : "Proved";
        number = strcmp(title, latest) == 0 ? number + 1 : 1;
        if (number == 1)
            terminal_title(terminal, latest = title);
        write_fix(terminal, outcome, fix, number);
    }
}

void outcome_write_text(const struct terminal *terminal, const json_t *outcome) {
    const json_t *commands = json_object_get(outcome, "commands");
    if (json_array_size(commands))
        terminal_paragraph(terminal, "", INK_STRONG,
                           "These fixes make the build %.0f%% cheaper, give or take %.0f: %s of "
                           "its %s of CPU time.",
                           json_real_value(json_object_get(outcome, "saving_percent")),
                           json_real_value(json_object_get(outcome, "margin_percent")) + 0.5,
                           quantity_time(number_at(outcome, "saving_ns")).text,
                           quantity_time(number_at(outcome, "cpu_ns")).text);
    else
        terminal_paragraph(
            terminal, "", INK_STRONG,
            "Nothing to gain was found: no fix has been proved to make this build cheaper.");
    const char *stopped = text_at(outcome, "stopped");
    terminal_paragraph(terminal, "", INK_PLAIN, "The trials took %s of CPU time%s%s.",
                       quantity_time(number_at(outcome, "used_ns")).text,
                       stopped ? ", and stopped early: " : "", stopped ? stopped : "");
    write_fixes(terminal, outcome);
    if (json_array_size(commands))
        terminal_title(terminal, "To apply them");
    /* A command is copied, and so must not be wrapped. */
    struct terminal wide = {terminal->file, SIZE_MAX / 2, false};
    for (size_t i = 0; i < json_array_size(commands); i++)
        terminal_paragraph(&wide, "  ", INK_PLAIN, "%s",
                           json_string_value(json_array_get(commands, i)));
}
