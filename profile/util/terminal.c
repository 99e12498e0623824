#include "profile/util/terminal.h"

#include "profile/util/shorten.h"

#include <stdarg.h>

#define GAP 2
/* Figures are dropped from the right until a name has this much room. */
#define NARROWEST_NAME 24

static void put(const struct terminal *terminal, enum ink ink, const char *text) {
    static const char *const codes[] = {
        [INK_STRONG] = "1", [INK_FAINT] = "2", [INK_NAME] = "36", [INK_ALERT] = "31"};
    if (terminal->colour && ink != INK_PLAIN && text[0])
        fprintf(terminal->file, "\033[%sm%s\033[0m", codes[ink], text);
    else
        fputs(text, terminal->file);
}

/* The length of the word here. Spaces between backquotes do not end it. */
static size_t word_size(const char *text) {
    size_t size = strcspn(text, " `");
    while (text[size] == '`') {
        const char *close = strchr(text + size + 1, '`');
        size = close ? (size_t)(close - text) + 1 : size + 1;
        size += strcspn(text + size, " `");
    }
    return size;
}

static void put_word(const struct terminal *terminal, enum ink ink, char *word) {
    char *open = strchr(word, '`');
    char *close = open ? strrchr(open + 1, '`') : NULL;
    if (!close || !terminal->colour) {
        put(terminal, ink, word);
        return;
    }
    *open = *close = '\0';
    put(terminal, ink, word);
    put(terminal, INK_NAME, open + 1);
    put(terminal, ink, close + 1);
}

void terminal_paragraph(const struct terminal *terminal, const char *lead, enum ink ink,
                        const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    size_t indent = shorten_width(lead);
    size_t room = terminal->width - indent;
    size_t used = 0;
    put(terminal, ink, lead);
    for (const char *at = text; *(at += strspn(at, " ")); at += word_size(at)) {
        AUTO_FREE char *raw = xstrndup(at, word_size(at));
        AUTO_FREE char *word = shorten_to_fit(raw, room);
        size_t width = shorten_width(word) -
                       (terminal->colour && strchr(word, '`') != strrchr(word, '`') ? 2 : 0);
        if (used && used + 1 + width > room) {
            fprintf(terminal->file, "\n%*s", (int)indent, "");
            used = 0;
        }
        fputs(used ? " " : "", terminal->file);
        put_word(terminal, ink, word);
        used += width + (used > 0);
    }
    fputc('\n', terminal->file);
}

void terminal_title(const struct terminal *terminal, const char *title) {
    fputc('\n', terminal->file);
    terminal_paragraph(terminal, "", INK_STRONG, "%s", title);
}

struct terminal_row *terminal_add_row(struct terminal_table *table, enum ink ink,
                                      const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    VECTOR_PUSH(&table->rows,
                (struct terminal_row){.name = text_vformat(format, arguments), .ink = ink});
    va_end(arguments);
    return &table->rows.items[table->rows.count - 1];
}

void terminal_add_headings(struct terminal_table *table, const char *const *headings) {
    struct terminal_row *row =
        terminal_add_row(table, INK_FAINT, "%s", headings[table->figure_count]);
    for (size_t i = 0; i < table->figure_count; i++)
        snprintf(row->figures[i].text, sizeof row->figures[i].text, "%s", headings[i]);
}

void terminal_print_table(const struct terminal *terminal, struct terminal_table *table) {
    size_t widths[TERMINAL_MOST_FIGURES] = {0};
    size_t used = GAP;
    size_t shown = 0;
    for (; shown < table->figure_count; shown++) {
        VECTOR_FOR_EACH (row, &table->rows) {
            size_t width = GAP + strlen(row->figures[shown].text);
            widths[shown] = width > widths[shown] ? width : widths[shown];
        }
        if (shown > 0 && used + widths[shown] + NARROWEST_NAME > terminal->width)
            break;
        used += widths[shown];
    }
    VECTOR_FOR_EACH (row, &table->rows) {
        size_t taken = used + row->indent;
        AUTO_FREE char *name =
            shorten_to_fit(row->name, terminal->width > taken + 4 ? terminal->width - taken : 4);
        char *line = xstrdup("");
        for (size_t i = 0; i < shown; i++) {
            AUTO_FREE char *cell = text_format("%*s", (int)widths[i], row->figures[i].text);
            line = reconcat(line, line, cell, NULL);
        }
        AUTO_FREE char *whole = text_format("%s%*s%s", line, (int)(GAP + row->indent), "", name);
        put(terminal, row->ink, whole);
        fputc('\n', terminal->file);
        free(line);
        free(row->name);
    }
    free(table->rows.items);
    *table = (struct terminal_table){0};
}
