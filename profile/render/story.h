/* An outcome for people, as a list of blocks: that of `diff`, `trend`, `try` or `tune`. It is told
 * once, and shown as text, as Markdown, or as a view of the page. Every name in a sentence is inert
 * and between backquotes. */
#ifndef CCPROF_RENDER_STORY_H
#define CCPROF_RENDER_STORY_H

#include "profile/util/prose.h"
#include "profile/util/terminal.h"
#include <jansson.h>

struct story {
    const char *title;
    json_t *blocks;
    struct arena arena; /* For its teller. */
};

/* A figure, with what it is of. */
struct card {
    const char *figure;
    const char *label;
    const char *place; /* `file:line`; this and the next two may be NULL. */
    const char *link;  /* To that place. */
    const char *more;
    const char *text;
};

struct story story_begin(const char *title);
void story_free(struct story *story);

void story_headline(struct story *story, const char *text);
void story_title(struct story *story, const char *text);
/* A line follows the last block directly, and a paragraph stands apart. */
void story_line(struct story *story, enum ink ink, const char *text);
void story_paragraph(struct story *story, enum ink ink, const char *text);
void story_bullet(struct story *story, enum ink ink, unsigned depth, const char *text);
void story_card(struct story *story, struct card card);
/* It is to be copied, and so is never wrapped. */
void story_command(struct story *story, const char *command);

/* The last heading is that of the names, and NULL follows it. Rows go to the latest table. */
void story_table(struct story *story, const char *const *headings);
void story_row(struct story *story, const struct quantity *figures, const char *name);

/* Has the page draw the latest table as a chart: its latest row, at so many percent. */
void story_plot(struct story *story, double percent, double margin, bool counts);

void story_write_text(const struct terminal *terminal, const struct story *story);
void story_write_markdown(const struct terminal *terminal, const struct story *story);

#endif
