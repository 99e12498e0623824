/* The outcome for people: as text, and as a page. */
#include "profile/query/report.h"

#include "profile/render/verdict_formats.h"
#include "profile/util/json_values.h"
#include "profile/util/markup.h"

#include <ctype.h>

struct writer {
    struct story *story;
    const json_t *outcome;
    struct arena arena;
};

static struct quantity time_at(const json_t *object, const char *key) {
    return quantity_time(count_at(object, key));
}

static const char *describe_price(struct writer *self, const json_t *fix) {
    const json_t *price = json_object_get(fix, "price");
    const json_t *edit = json_object_get(price, "edit_ns");
    const json_t *wall = json_object_get(price, "wall_ns");
    const json_t *memory = json_object_get(price, "peak_rss_bytes");
    uint64_t cores = count_at(self->outcome, "cores");
    return !price ? ""
                  : say(&self->arena,
                        "%s after an edit: %s, from %s. The build on %u core%s: at best %s, from "
                        "%s. Peak memory: %s, from %s.",
                        strcmp(text_at(fix, "kind"), "linker") == 0 ? "A link" : "A compile",
                        time_at(edit, "after").text, time_at(edit, "before").text, (unsigned)cores,
                        plural(cores), time_at(wall, "after").text, time_at(wall, "before").text,
                        quantity_bytes(count_at(memory, "after")).text,
                        quantity_bytes(count_at(memory, "before")).text);
}

static void write_title(const struct writer *self, const char *title) {
    story_title(self->story, title);
}

static void write_fix(struct writer *self, const json_t *fix, size_t number) {
    const char *price = describe_price(self, fix);
    uint64_t ns = count_at(fix, price[0] ? "measured_ns" : "predicted_ns");
    struct quantity share = quantity_share(ns, count_at(self->outcome, "cpu_ns"));
    const char *reason = text_at(fix, "reason");
    const char *summary =
        say(&self->arena, "%s %s %s %s (%s). %c%s.", text_at(fix, "kind"),
            quote(&self->arena, text_at(fix, "name")), price[0] ? "saves" : "might have saved",
            quantity_time(ns).text, share.text, reason[0] ? toupper((unsigned char)reason[0]) : ' ',
            reason + (reason[0] != 0));
    (void)number;
    story_card(self->story, (struct card){share.text, price[0] ? "of CPU time" : "predicted",
                                          .more = price, .text = summary});
}

static void write_fixes(struct writer *self) {
    const char *latest = "";
    size_t number = 0;
    size_t index;
    const json_t *fix;
    json_array_foreach (json_object_get(self->outcome, "fixes"), index, fix) {
        const char *status = text_at(fix, "status");
        const char *title = strcmp(status, "rejected") == 0  ? "Rejected"
                            : strcmp(status, "untried") == 0 ? "Not tried"
                            : strcmp(text_at(fix, "kind"), "trade") == 0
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
    if (json_array_size(commands))
        write_title(self, "To apply them");
    for (size_t i = 0; i < json_array_size(commands); i++)
        story_command(self->story, json_string_value(json_array_get(commands, i)));
}

struct story tuning_tell(const json_t *outcome) {
    struct story story = story_begin("tune");
    struct writer self = {&story, outcome, {0}};
    const char *headline =
        json_array_size(json_object_get(outcome, "commands"))
            ? say(&self.arena,
                  "These fixes make the build %.0f%% cheaper, give or take %.0f: %s of its %s of "
                  "CPU time.",
                  json_real_value(json_object_get(outcome, "saving_percent")),
                  json_real_value(json_object_get(outcome, "margin_percent")) + 0.5,
                  time_at(outcome, "saving_ns").text, time_at(outcome, "cpu_ns").text)
            : "Nothing to gain was found: no fix has been proved to make this build cheaper.";
    const char *stopped = text_at(outcome, "stopped");
    const char *trials =
        say(&self.arena, "The trials took %s of CPU time%s%s.", time_at(outcome, "used_ns").text,
            stopped[0] ? ", and stopped early: " : "", stopped);
    story_headline(&story, headline);
    story_line(&story, INK_PLAIN, trials);
    write_fixes(&self);
    write_commands(&self);
    arena_free(&self.arena);
    return story;
}
