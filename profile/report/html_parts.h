/* The parts of the pages that only tell a story: those of `diff`, `trend` and `tune`. */
#ifndef CCPROF_REPORT_HTML_PARTS_H
#define CCPROF_REPORT_HTML_PARTS_H

#include <stdio.h>

/* Its names stand between backquotes, and have none of their own. */
void html_write_sentence(FILE *file, const char *sentence);

void html_begin_page(FILE *file, const char *title, const char *headline);
void html_end_page(FILE *file);

/* It ends the one before. */
void html_begin_section(FILE *file, const char *title);

/* `class` is one of the page's style, or empty. */
void html_write_paragraph(FILE *file, const char *class, const char *sentence);

/* As a finding is shown. */
void html_write_card(FILE *file, const char *figure, const char *label, const char *summary,
                     const char *more);

#endif
