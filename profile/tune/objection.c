#include "profile/tune/objection.h"

#include "profile/prove/examination.h"
#include "profile/util/demangle.h"
#include "profile/util/files.h"
#include "profile/util/json_values.h"
#include "profile/util/prose.h"

#define LONGEST_ERROR 160

const char *objection_first_error(struct arena *arena, const char *errors) {
    const char *end = strchrnul(errors, '\n');
    const char *error = strstr(errors, "error: ");
    const char *start = error && error < end ? error + strlen("error: ") : errors;
    return arena_text(arena, start,
                      end - start < LONGEST_ERROR ? (size_t)(end - start) : LONGEST_ERROR);
}

struct objection objection_to_errors(struct arena *arena, const char *what, const char *errors) {
    return (struct objection){.reason =
                                  say(arena, "%s: %s", what, objection_first_error(arena, errors)),
                              errors,
                              .is_error = true};
}

struct objection objection_with_place(struct arena *arena, struct objection objection) {
    if (objection.step)
        objection.reason = say(arena, "with %s, %s", quote(arena, path_last(objection.step->name)),
                               objection.reason);
    return objection;
}

static const struct substitution *substitution_with(const substitution_list *substitutions,
                                                    const struct step *step) {
    VECTOR_FOR_EACH (substitution, substitutions) {
        bool has_it = substitution->step == step;
        VECTOR_FOR_EACH (old, &substitution->replaced)
            has_it |= *old == step;
        if (has_it)
            return substitution;
    }
    return NULL;
}

static const struct object_symbol *symbol_of(struct step *step, const char *name) {
    for (enum level level = LEVEL_REAL; level <= LEVEL_FRONT_END; level++) {
        const struct object *object = step->made[level] ? step->objects[level] : NULL;
        for (size_t i = 0; object && i < object->symbols.count; i++) {
            if (object->symbols.items[i].is_defined &&
                strcmp(object->symbols.items[i].name, name) == 0)
                return &object->symbols.items[i];
        }
    }
    return NULL;
}

/* The last, since nothing in a batch comes before its first source. */
static const struct step *last_to_define(const struct substitution *substitution,
                                         const char *name) {
    const struct step *found = NULL;
    VECTOR_FOR_EACH (old, &substitution->replaced)
        found = substitution->replaced.count == 1 || symbol_of(*old, name) ? *old : found;
    return found;
}

struct objection objection_to_difference(struct experiment *experiment,
                                         const substitution_list *substitutions,
                                         const struct difference *difference, const char *top,
                                         bool is_shown) {
    struct arena *arena = &experiment->runner->arena;
    const struct substitution *own = substitution_with(substitutions, difference->step);
    const struct step *step = !own ? NULL
                              : own->step != difference->step
                                  ? difference->step
                                  : last_to_define(own, difference->symbol);
    for (size_t i = 0; !own && i < substitutions->count; i++) {
        const struct substitution *each = &substitutions->items[i];
        step = last_to_define(each, difference->symbol);
        own = step && symbol_of((struct step *)step, difference->symbol) ? each : NULL;
    }
    json_t *row =
        difference_describe(difference, &experiment->sides[SIDE_NEW]->view, top, is_shown);
    const char *shown = NULL;
    size_t index;
    const json_t *line;
    json_array_foreach (json_object_get(row, "shown"), index, line)
        shown = say(arena, "%s%s\n", shown ? shown : "", json_string_value(line));
    struct objection objection = {
        own ? step : NULL,
        own ? own->step : NULL,
        say(arena, "%s %s: %s", quote(arena, text_at(row, "symbol")),
            difference->is_certain ? "would change" : "cannot be shown to stay the same",
            difference->reason),
        shown,
        false,
        difference->is_certain};
    json_decref(row);
    return objection;
}

/* An error belongs to the source that it names, or that the lines before it say has included it. */
static void blame_sources(objection_list *objections, struct arena *arena,
                          const struct substitution *batch, const char *log,
                          struct objection model) {
    const struct step *current = NULL;
    size_t first = objections->count;
    FOR_EACH_LINE (at, log) {
        AUTO_FREE char *line = xstrndup(at, strcspn(at, "\n"));
        bool is_error = strstr(line, "error: ") || strstr(line, "Error: ");
        VECTOR_FOR_EACH (old, &batch->replaced) {
            const char *place = strstr(line, (*old)->source);
            if (place && place[strlen((*old)->source)] == ':' && !strstr(line, "note: "))
                current = *old;
        }
        for (size_t i = first; i < objections->count; i++)
            is_error &= objections->items[i].step != current;
        if (!is_error || !current)
            continue;
        model.step = current;
        model.reason = say(arena, "it does not compile: %s", objection_first_error(arena, line));
        VECTOR_PUSH(objections, model);
    }
}

/* A linker quotes the symbols that it has twice, or lacks. */
static bool is_named_by_linker(struct experiment *experiment, struct step *step, const char *log) {
    struct object *object = making_has_output(experiment, step)
                                ? object_open(step->made[LEVEL_REAL], step, false)
                                : NULL;
    bool is_named = false;
    for (size_t i = 0; object && !is_named && i < object->symbols.count; i++) {
        const struct object_symbol *symbol = &object->symbols.items[i];
        AUTO_FREE char *name =
            symbol->is_global && !symbol->is_weak ? demangle(symbol->name) : NULL;
        for (const char *const *lead =
                 symbol->is_defined
                     ? LIST("definition of `", "duplicate symbol: ", "definition of '")
                     : LIST("reference to `", "undefined symbol: ", "reference to '");
             name && *lead; lead++) {
            AUTO_FREE char *text = concat(*lead, name, NULL);
            const char *at = strstr(log, text);
            is_named |= at && strchr("'\n", at[strlen(text)]);
        }
    }
    if (object)
        object_close(object);
    return is_named;
}

void objections_to_failure(objection_list *objections, struct experiment *experiment,
                           const substitution_list *substitutions, const struct order *failed) {
    struct arena *arena = &experiment->runner->arena;
    AUTO_FREE char *text = runner_read_log(failed->log);
    const char *log = view_unspell(&experiment->sides[SIDE_NEW]->view, text ? text : "");
    const struct substitution *own = substitution_with(substitutions, failed->step);
    const char *error = objection_first_error(arena, failed->errors);
    struct objection model = {
        own && own->replaced.count == 1 ? own->replaced.items[0] : NULL, own ? own->step : NULL,
        failed->step->kind == STEP_COMPILE
            ? say(arena, "it does not compile: %s", error)
            : say(arena, "%s does not link: %s", quote(arena, failed->step->name), error),
        failed->errors, .is_error = true};
    size_t count = objections->count;
    if (own && own->replaced.count > 1)
        blame_sources(objections, arena, own, log, model);
    for (size_t i = 0; !own && i < substitutions->count; i++) {
        VECTOR_FOR_EACH (old, &substitutions->items[i].replaced) {
            if ((*old)->kind == STEP_COMPILE && is_named_by_linker(experiment, *old, log))
                VECTOR_PUSH(objections,
                            (struct objection){*old, substitutions->items[i].step, model.reason,
                                               model.shown, .is_error = true});
        }
    }
    if (objections->count == count)
        VECTOR_PUSH(objections, model);
}
