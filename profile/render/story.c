#include "profile/render/story.h"

#include "profile/util/json_values.h"
#include "profile/util/utf8.h"

static const char *const ink_names[] = {[INK_PLAIN] = "plain",
                                        [INK_STRONG] = "strong",
                                        [INK_FAINT] = "hint",
                                        [INK_NAME] = "named",
                                        [INK_ALERT] = "alert"};

struct story story_begin(const char *title) {
    return (struct story){title, must(json_array()), {0}};
}

void story_free(struct story *story) {
    json_decref(story->blocks);
    arena_free(&story->arena);
}

static json_t *add(struct story *story, const char *type, enum ink ink, const char *text) {
    json_t *block = must(json_pack("{ss ss ss}", "type", type, "ink", ink_names[ink], "text",
                                   arena_text(&story->arena, text, strlen(text))));
    json_array_append_new(story->blocks, block);
    return block;
}

void story_headline(struct story *story, const char *text) {
    add(story, "headline", INK_STRONG, text);
}

void story_title(struct story *story, const char *text) {
    add(story, "title", INK_PLAIN, text);
}

void story_line(struct story *story, enum ink ink, const char *text) {
    add(story, "line", ink, text);
}

void story_paragraph(struct story *story, enum ink ink, const char *text) {
    add(story, "paragraph", ink, text);
}

void story_bullet(struct story *story, enum ink ink, unsigned depth, const char *text) {
    json_object_set_new(add(story, "bullet", ink, text), "depth", json_integer(depth));
}

void story_card(struct story *story, struct card card) {
    json_object_update_new(add(story, "card", INK_PLAIN, card.text),
                           json_pack("{ss ss ss* ss* ss*}", "figure", card.figure, "label",
                                     card.label, "place", card.place, "link", card.link, "more",
                                     card.more));
}

void story_command(struct story *story, const char *command) {
    add(story, "command", INK_PLAIN, command);
}

static json_t *last_of(const json_t *list) {
    return json_array_get(list, json_array_size(list) - 1);
}

void story_table(struct story *story, const char *const *headings) {
    json_t *list = must(json_array());
    for (; *headings; headings++)
        json_array_append_new(list, json_string(*headings));
    json_object_update_new(add(story, "table", INK_PLAIN, ""),
                           json_pack("{so s[]}", "headings", list, "rows"));
}

void story_row(struct story *story, const struct quantity *figures, const char *name) {
    json_t *block = last_of(story->blocks);
    json_t *cells = must(json_array());
    for (size_t i = 0; i + 1 < json_array_size(json_object_get(block, "headings")); i++)
        json_array_append_new(cells, json_string(figures[i].text));
    json_array_append_new(json_object_get(block, "rows"),
                          json_pack("{so ss}", "figures", cells, "name",
                                    arena_text(&story->arena, name, strlen(name))));
}

void story_plot(struct story *story, double percent, double margin, bool counts) {
    json_object_update_new(
        last_of(json_object_get(last_of(story->blocks), "rows")),
        json_pack("{sf sf sb}", "percent", percent, "margin", margin, "counts", counts));
}

static bool is(const json_t *block, const char *type) {
    return strcmp(text_at(block, "type"), type) == 0;
}

static enum ink ink_of(const json_t *block) {
    enum ink ink = INK_PLAIN;
    while (ink < INK_ALERT && strcmp(ink_names[ink], text_at(block, "ink")) != 0)
        ink++;
    return ink;
}

static void write_table(const struct terminal *terminal, const json_t *block) {
    const json_t *list = json_object_get(block, "headings");
    struct terminal_table lines = {.figure_count = json_array_size(list) - 1};
    const char *headings[TERMINAL_MOST_FIGURES + 1];
    for (size_t i = 0; i < json_array_size(list); i++)
        headings[i] = json_string_value(json_array_get(list, i));
    terminal_add_headings(&lines, headings);
    size_t index;
    const json_t *row;
    json_array_foreach (json_object_get(block, "rows"), index, row) {
        struct quantity *figures =
            terminal_add_row(&lines, INK_PLAIN, "%s", text_at(row, "name"))->figures;
        for (size_t i = 0; i < lines.figure_count; i++)
            snprintf(figures[i].text, sizeof figures->text, "%s",
                     json_string_value(json_array_get(json_object_get(row, "figures"), i)));
    }
    terminal_print_table(terminal, &lines);
}

/* So far indented, a line cannot end the fence of Markdown's that it is in. */
static void write_command(FILE *file, const json_t *block) {
    FOR_EACH_LINE (line, text_at(block, "text")) {
        fputs(strncmp(line + strspn(line, " \t"), "~~~", strlen("~~~")) == 0 ? "    " : "  ", file);
        utf8_write_inert(file, line, strcspn(line, "\n"));
        fputc('\n', file);
    }
}

static void write_card(const struct terminal *terminal, const json_t *card, size_t number) {
    AUTO_FREE char *lead = text_format("%3zu. ", number);
    const char *place = text_at(card, "place");
    terminal_paragraph(terminal, lead, INK_PLAIN, "%s (%s): %s%s%s", text_at(card, "figure"),
                       text_at(card, "label"), place, place[0] ? ": " : "", text_at(card, "text"));
    if (text_at(card, "more")[0])
        terminal_paragraph(terminal, "     ", INK_FAINT, "%s", text_at(card, "more"));
}

void story_write_text(const struct terminal *terminal, const struct story *story) {
    size_t cards = 0;
    size_t index;
    const json_t *block;
    json_array_foreach (story->blocks, index, block) {
        const char *text = text_at(block, "text");
        cards = is(block, "card") ? cards + 1 : 0;
        fputs(is(block, "paragraph") ? "\n" : "", terminal->file);
        if (is(block, "title"))
            terminal_title(terminal, text);
        else if (is(block, "table"))
            write_table(terminal, block);
        else if (is(block, "card"))
            write_card(terminal, block, cards);
        else if (is(block, "command"))
            write_command(terminal->file, block);
        else
            terminal_paragraph(terminal,
                               !is(block, "bullet")       ? ""
                               : count_at(block, "depth") ? "    - "
                                                          : "  - ",
                               ink_of(block), "%s", text);
    }
}

static void mark_card(FILE *file, const json_t *card, size_t number) {
    const char *place = text_at(card, "place");
    const char *link = text_at(card, "link");
    fprintf(file, "%zu. **%s (%s)** ", number, text_at(card, "figure"), text_at(card, "label"));
    if (place[0])
        fprintf(file, link[0] ? "[%s](%s): " : "%s%s: ", place, link);
    fprintf(file, "%s%s%s\n", text_at(card, "text"), text_at(card, "more")[0] ? "<br>" : "",
            text_at(card, "more"));
}

/* A block of code keeps its columns, and any name as text. */
static void mark_code(const struct terminal *terminal, const json_t *block) {
    fputs("\n~~~\n", terminal->file);
    if (is(block, "table"))
        write_table(&(struct terminal){terminal->file, terminal->width, false}, block);
    else
        write_command(terminal->file, block);
    fputs("~~~\n", terminal->file);
}

void story_write_markdown(const struct terminal *terminal, const struct story *story) {
    FILE *file = terminal->file;
    size_t cards = 0;
    size_t index;
    const json_t *block;
    json_array_foreach (story->blocks, index, block) {
        const char *text = text_at(block, "text");
        cards = is(block, "card") ? cards + 1 : 0;
        if (is(block, "card"))
            mark_card(file, block, cards);
        else if (is(block, "table") || is(block, "command"))
            mark_code(terminal, block);
        else if (is(block, "bullet"))
            fprintf(file, "%s- %s%s\n", count_at(block, "depth") ? "  " : "",
                    ink_of(block) == INK_ALERT ? "\xe2\x9d\x8c " : "", text);
        else
            fprintf(file,
                    is(block, "headline") ? "### %s\n\n"
                    : is(block, "title")  ? "\n**%s**\n\n"
                    : is(block, "line")   ? "%s\n\n"
                                          : "\n%s\n",
                    text);
    }
}
