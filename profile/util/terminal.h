/* Text for people: paragraphs and tables that fit a width, in which no name can act on the
 * terminal. */
#ifndef CCPROF_UTIL_TERMINAL_H
#define CCPROF_UTIL_TERMINAL_H

#include "profile/util/memory.h"
#include "profile/util/quantities.h"

#include <stdio.h>

#define TERMINAL_MOST_FIGURES 8

struct terminal {
    FILE *file;
    size_t width;
    bool colour;
};

enum ink {
    INK_PLAIN,
    INK_STRONG,
    INK_FAINT,
    INK_NAME,
    INK_ALERT
};

/* Wraps the text. Its first line follows `lead`, and the others line up with it. A name between
 * backquotes is kept whole, and coloured. */
void terminal_paragraph(const struct terminal *terminal, const char *lead, enum ink ink,
                        const char *format, ...) PRINTS(4, 5);

/* An empty line, and a title. */
void terminal_title(const struct terminal *terminal, const char *title);

struct terminal_row {
    struct quantity figures[TERMINAL_MOST_FIGURES];
    char *name;
    enum ink ink;
    unsigned indent;
};

/* Figures on the left, and a name in the room that is left. Set `figure_count`, and zero the rest.
 */
struct terminal_table {
    size_t figure_count;
    VECTOR(struct terminal_row) rows;
};

/* The row is the caller's to fill, until the next is added. */
struct terminal_row *terminal_add_row(struct terminal_table *table, enum ink ink,
                                      const char *format, ...) PRINTS(3, 4);

/* Adds the headings of the figures, and then the name's. */
void terminal_add_headings(struct terminal_table *table, const char *const *headings);

/* Prints the table, and frees its rows. */
void terminal_print_table(const struct terminal *terminal, struct terminal_table *table);

#endif
