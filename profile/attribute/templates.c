#include "profile/attribute/templates.h"

#include "profile/attribute/headers.h"
#include "profile/toolchain/compilers.h"
#include "profile/util/secrets.h"

static struct name *add_to_set(struct names *names, const struct cost_table *costs,
                               const char *text) {
    const struct compiler *compiler = unit_compiler(costs->unit);
    AUTO_FREE char *set_text = compiler->set_of(text);
    struct name *set = names_get(names, COST_TEMPLATE_SET, set_text);
    if (set->instances++ == 0)
        set->is_library = names_is_library_set(names, compiler, set_text);
    return set;
}

static void name_new(struct names *names, const struct cost_table *costs, struct cost *row,
                     const char *text) {
    struct hashed_name *hashed =
        names->are_full ? hashed_names_get(&names->hashed, COST_TEMPLATE, text, strlen(text))
                        : NULL;
    bool is_known = hashed && hashed->stand_in;
    struct name *set =
        is_known ? names_stand_in(names, hashed)->set : add_to_set(names, costs, text);
    if (!hashed || names_admit(names, hashed, row->total_ns)) {
        row->what = names_get(names, COST_TEMPLATE, text);
        row->what->set = set;
        if (is_known)
            names_promote(names, row->what, hashed);
        return;
    }
    names->unlisted[COST_TEMPLATE] += !is_known;
    hashed->stand_in = is_known ? hashed->stand_in : names_stand_in_for(names, COST_TEMPLATE, set);
    row->what = names_stand_in(names, row->hashed = hashed);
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
