#include "profile/analyse/templates.h"

#include "profile/analyse/headers.h"
#include "profile/tools/languages.h"

struct name *templates_name(struct names *names, const struct cost_table *costs, const char *text,
                            const char *file, uint32_t line) {
    struct name *instance = names_get(names, COST_TEMPLATE, text);
    if (instance->set == instance) {
        const struct language *language = language_of(costs->unit);
        AUTO_FREE char *set_text = language->set_of(text);
        instance->set = names_get(names, COST_TEMPLATE_SET, set_text);
        if (instance->set->instances++ == 0)
            instance->set->is_library = language->is_library(names->build, set_text);
    }
    struct name *set = instance->set;
    if (!set->file && file[0]) {
        set->file = headers_resolve(names, costs->inside, file);
        set->line = line;
        set->is_library = set->file->is_library;
    }
    return instance;
}
