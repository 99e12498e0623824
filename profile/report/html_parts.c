#include "profile/report/html_parts.h"

#include "profile/report/html.h"
#include "profile/util/markup.h"

void html_write_sentence(FILE *file, const char *sentence) {
    AUTO_FREE char *copy = xstrdup(sentence);
    bool is_name = false;
    for (char *rest = copy; rest; is_name = !is_name) {
        fputs(is_name ? "<code>" : "", file);
        markup_write(file, strsep(&rest, "`"));
        fputs(is_name ? "</code>" : "", file);
    }
}

void html_begin_page(FILE *file, const char *title, const char *headline) {
    html_write_head(file, title);
    fprintf(
        file,
        "<body>\n<header class='masthead'><h1><span class='brand'>ccprof</span> %s</h1>"
        "<button id='theme' type='button' onclick='switchTheme()'>Light / dark</button></header>\n"
        "<main class='story'><section>\n",
        title);
    html_write_paragraph(file, "headline", headline);
}

void html_end_page(FILE *file) {
    fputs("</section></main>\n</body>\n</html>\n", file);
}

void html_begin_section(FILE *file, const char *title) {
    fputs("</section>\n<section><h2>", file);
    markup_write(file, title);
    fputs("</h2>\n", file);
}

void html_write_paragraph(FILE *file, const char *class, const char *sentence) {
    fprintf(file, "<p class='%s'>", class);
    html_write_sentence(file, sentence);
    fputs("</p>\n", file);
}

void html_write_card(FILE *file, const char *figure, const char *label, const char *summary,
                     const char *more) {
    fputs("<article class='card'><div class='share'>", file);
    markup_write(file, figure);
    fputs("<small>", file);
    markup_write(file, label);
    fputs("</small></div><div>", file);
    html_write_paragraph(file, "", summary);
    html_write_paragraph(file, "advice", more);
    fputs("</div></article>\n", file);
}
