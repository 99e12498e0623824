#include "profile/render/page/subjects.h"

#include "profile/query/subject.h"
#include "profile/rules/rule.h"

/* Of a subject, beside its texts. */
#define FIGURE_BYTES 30

void page_subjects_init(struct page_subjects *self, const struct names *names) {
    *self = (struct page_subjects){must(json_array()), .only_functions = MAP_OF(struct name *)};
    VECTOR_FOR_EACH (item, &names->of[COST_FUNCTION].values) {
        struct name *function = *item;
        if (function->row.count && function->set->instances == 1)
            *(struct name **)map_get_bytes(&self->only_functions, &function->set, sizeof(void *)) =
                function;
    }
}

void page_subjects_free(struct page_subjects *self) {
    json_decref(self->list);
    free(self->numbers.items);
    map_free(&self->only_functions);
}

const struct name *page_subjects_stand_in(const struct page_subjects *self,
                                          const struct name *name) {
    if (!name || name->kind == COST_FRONT_END || name->kind == COST_BACK_END ||
        name->kind == COST_INCLUDE ||
        (name->kind == COST_STAGE && strcmp(name->row.name, DEBUG_INFORMATION) != 0))
        return NULL;
    struct name *const *only = map_find_bytes(&self->only_functions, &name, sizeof(void *));
    return only && (*only)->row.total_ns == name->row.total_ns ? *only : name;
}

static const char *kind_of(const struct name *name) {
    return name->kind == COST_HEADER  ? "file"
           : name->kind == COST_STAGE ? "estimate"
                                      : cost_kind_name(name->kind);
}

json_int_t page_subjects_known(const struct page_subjects *self, const struct name *name) {
    name = page_subjects_stand_in(self, name);
    return name && name->index < self->numbers.count ? (json_int_t)self->numbers.items[name->index]
                                                     : 0;
}

static const struct name *with_place(const struct name *name) {
    return name->file ? name : name->set;
}

/* Its set and its file must have their numbers, if they are others. A crate's builds for the host
 * and for the target are one name, and so it has no output. */
static void add(struct page_subjects *self, const struct name *name) {
    if (!name || page_subjects_known(self, name))
        return;
    const struct build_unit *unit = name->kind == COST_UNIT ? name->row.subject : NULL;
    const char *text = unit ? name->spelling : name->row.name;
    const char *other = unit ? name->row.name : name->spelling;
    self->bytes += strlen(text) + FIGURE_BYTES;
    json_array_append_new(
        self->list,
        must(json_pack(
            "[sssIIIIs]", kind_of(name), text, strcmp(other, text) == 0 ? "" : other,
            (json_int_t)(name->row.total_ns & INT64_MAX), page_subjects_known(self, name->set),
            page_subjects_known(self, with_place(name)->file), (json_int_t)with_place(name)->line,
            unit && !build_unit_is_crate(unit) ? unit->output : "")));
    *name_figure(&self->numbers, name) = json_array_size(self->list);
}

json_int_t page_subjects_number(struct page_subjects *self, const struct name *name) {
    name = page_subjects_stand_in(self, name);
    if (!name || page_subjects_known(self, name))
        return page_subjects_known(self, name);
    const struct name *needed[] = {name->set->file, name->file, name->set, name};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        add(self, page_subjects_stand_in(self, needed[i]));
    return page_subjects_known(self, name);
}

/* One on a set of functions may have been narrowed to a member. */
static const struct name *subject_of_finding(struct analysis *analysis,
                                             const struct finding *finding) {
    const struct name *debugging = strcmp(finding->rule->name, "debug-info") == 0
                                       ? subject_of_debug_information(analysis)
                                       : NULL;
    if (debugging && debugging->row.total_ns == finding->row.total_ns)
        return debugging;
    bool is_narrowed = finding->name && finding->name->kind == COST_FUNCTION_SET &&
                       finding->row.name != finding->name->row.name;
    return is_narrowed ? map_find(&analysis->names.of[COST_FUNCTION], finding->row.name)
                       : finding->name;
}

const struct name *page_subjects_of_row(struct report *report, const struct section *section,
                                        const struct row *row) {
    struct names *names = &report->analysis.names;
    if (!section->fill)
        return (const struct name *)row;
    if (strcmp(section->key, "findings") == 0)
        return subject_of_finding(&report->analysis, (const struct finding *)row);
    if (strcmp(section->key, "units") == 0)
        return names_get_unit(names, row->subject);
    if (strcmp(section->key, "critical_path") != 0 || ((const struct path_step *)row)->is_gap)
        return NULL;
    const struct build_unit *unit = ((const struct process *)row->subject)->unit;
    return unit ? names_get_unit(names, unit) : NULL;
}
