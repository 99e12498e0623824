#include "profile/tune/outcome.h"

#include "profile/tune/hand_over.h"
#include "profile/util/shell.h"

#include <math.h>

static const char *const status_names[] = {"verified", "rejected", "untried"};

static json_t *pair_of(double before, double after) {
    return must(json_pack("{sI sI}", "before", (json_int_t)before, "after", (json_int_t)after));
}

static json_t *describe_fix(struct tune *tune, const struct tried_fix *fix) {
    const struct price *price = &fix->price;
    const char *reason = fix->reason ? fix->reason : tune->runner.stop;
    json_t *row = must(json_pack(
        "{ss ss ss ss sI sI sI}", "kind", fix_kind_names[fix->kind], "name",
        arena_text(&tune->arena, fix->name, strlen(fix->name)), "status", status_names[fix->status],
        "reason", reason ? arena_text(&tune->arena, reason, strlen(reason)) : "", "predicted_ns",
        (json_int_t)fix->predicted_ns, "measured_ns", (json_int_t)fix->measured_ns, "margin_ns",
        (json_int_t)fix->margin_ns));
    if (fix->status == FIX_VERIFIED)
        json_object_set_new(
            row, "price",
            must(json_pack(
                "{so so so}", "edit_ns", pair_of(price->edit_ns[0], price->edit_ns[1]), "wall_ns",
                pair_of(price->wall_ns[0], price->wall_ns[1]), "peak_rss_bytes",
                pair_of((double)price->peak_rss_bytes[0], (double)price->peak_rss_bytes[1]))));
    return row;
}

static void add_command(struct tune *tune, json_t *commands, const char *const *words,
                        const char *input) {
    size_t count = 0;
    while (words[count])
        count++;
    AUTO_FREE char *command =
        shell_command(&(struct string_list){(const char **)words, count}, SIZE_MAX);
    AUTO_FREE char *from = input ? shell_quote(input) : NULL;
    const char *whole = SAY("%s%s%s", command, from ? " < " : "", from ? from : "");
    json_array_append_new(commands, json_string(arena_text(&tune->arena, whole, strlen(whole))));
}

static json_t *find_commands(struct tune *tune, const char *folder) {
    json_t *commands = must(json_array());
    if (tune->edits.count)
        add_command(tune, commands, LIST("patch", "-p1", "--binary", "-d", tune->top),
                    SAY("%s/" PATCH_FILE, folder));
    if (tune->settings.count)
        add_command(tune, commands,
                    LIST("cargo", "--config", SAY("%s/" CARGO_FILE, folder), "build", "--profile",
                         tune->profile),
                    NULL);
    if (!hand_over_has_commands(tune))
        return commands;
    if (tune->cmake_folder)
        add_command(tune, commands,
                    LIST("cmake", SAY("-DCMAKE_PROJECT_INCLUDE=%s/" CMAKE_FILE, folder),
                         tune->cmake_folder),
                    NULL);
    else
        add_command(tune, commands, LIST("cat", SAY("%s/" MESON_FILE, folder)), NULL);
    return commands;
}

static int best_first(const void *left, const void *right) {
    const struct tried_fix *a = *(struct tried_fix *const *)left;
    const struct tried_fix *b = *(struct tried_fix *const *)right;
    int order = COMPARE(a->status, b->status);
    order = order ? order : COMPARE(a->kind == FIX_TRADE, b->kind == FIX_TRADE);
    return order                       ? order
           : a->status == FIX_VERIFIED ? COMPARE(b->measured_ns, a->measured_ns)
                                       : COMPARE(b->predicted_ns, a->predicted_ns);
}

json_t *outcome_make(struct tune *tune, const char *folder) {
    VECTOR_SORT(&tune->fixes, best_first);
    json_t *fixes = must(json_array());
    double squares = 0;
    VECTOR_FOR_EACH (item, &tune->fixes) {
        const struct tried_fix *fix = *item;
        json_array_append_new(fixes, describe_fix(tune, fix));
        squares += fix->status == FIX_VERIFIED && fix->kind != FIX_TRADE
                       ? fix->margin_ns * fix->margin_ns
                       : 0;
    }
    bool has_source = tune->is_cargo;
    VECTOR_FOR_EACH (item, &tune->sources) {
        const struct source *source = *item;
        has_source |= !source->left_out;
        if (source->left_out && source->left_out[0] && !tune->is_cargo)
            build_warn(&tune->build, source->unit->name, "left out: %s", source->left_out);
    }
    if (!has_source)
        build_warn(&tune->build, NULL, "there is no compile of C or C++ that can be run again");
    json_t *warnings = must(json_array());
    for (size_t i = 0; i < tune->build.warnings.values.count; i++) {
        AUTO_FREE char *warning = build_warning(&tune->build, i);
        json_array_append_new(warnings, json_string(warning));
    }
    double percent = 100 / fmax((double)tune->build.cpu_ns, 1);
    return must(json_pack("{si sf sf sI sI si sI ss* so so so}", "version", TUNE_VERSION,
                          "saving_percent", tune->saved_ns * percent, "margin_percent",
                          sqrt(squares) * percent, "saving_ns", (json_int_t)tune->saved_ns,
                          "cpu_ns", (json_int_t)tune->build.cpu_ns, "cores", (int)tune->build.cores,
                          "used_ns", (json_int_t)tune->runner.used_ns, "stopped", tune->runner.stop,
                          "fixes", fixes, "commands", find_commands(tune, folder), "warnings",
                          warnings));
}
