#include "profile/analyse/templates.h"

#include "profile/analyse/headers.h"
#include "profile/tools/languages.h"
#include "profile/util/secrets.h"

static struct name *add_to_set(struct names *names, const struct cost_table *costs,
                               const char *text) {
    const struct language *language = language_of(costs->unit);
    AUTO_FREE char *set_text = language->set_of(text);
    struct name *set = names_get(names, COST_TEMPLATE_SET, set_text);
    if (set->instances++ == 0)
        set->is_library = language->is_library(names->build, set_text);
    return set;
}

static void name_new(struct names *names, const struct cost_table *costs, struct cost *row,
                     const char *text) {
    struct minor *minor =
        names->are_full ? minors_get(&names->minors, COST_TEMPLATE, text, strlen(text)) : NULL;
    bool is_known = minor && minor->stand_in;
    struct name *set =
        is_known ? names_stand_in(names, minor)->set : add_to_set(names, costs, text);
    if (!minor || names_admit(names, minor, row->total_ns)) {
        row->what = names_get(names, COST_TEMPLATE, text);
        row->what->set = set;
        if (is_known)
            names_promote(names, row->what, minor);
        return;
    }
    names->unlisted[COST_TEMPLATE] += !is_known;
    minor->stand_in = is_known ? minor->stand_in : names_stand_in_for(names, COST_TEMPLATE, set);
    row->what = names_stand_in(names, row->minor = minor);
}

void templates_name(struct names *names, const struct cost_table *costs, struct cost *row,
                    const char *text, const char *file, uint32_t line) {
    row->what = map_find(&names->of[COST_TEMPLATE], text);
    AUTO_FREE char *shown = row->what ? NULL : must(secrets_hide_in_name(text));
    if (shown && !(row->what = map_find(&names->of[COST_TEMPLATE], shown)))
        name_new(names, costs, row, shown);
    struct name *set = row->what->set;
    if (!set->file && file[0]) {
        set->file = headers_resolve(names, costs->inside, file);
        set->line = line;
        set->is_library = set->file->is_library;
    }
}
