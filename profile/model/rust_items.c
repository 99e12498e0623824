#include "profile/model/rust_items.h"

#include "profile/util/paths.h"

#define IMPL "::{impl#"

static const char *shared_copy(struct build *build, const char **last, const char *text) {
    return *last = strcmp(*last, text) == 0 ? *last : arena_copy(&build->arena, text);
}

void rust_items_note(struct build *build, const struct unit *crate) {
    bool is_dependency = invocation_has(&crate->invocation, ARGUMENT_CAP_LINTS);
    build->rust_items.value_size = sizeof(struct rust_item);
    if (!is_dependency) {
        map_get(&build->own_crates, crate->name);
        if (invocation_has(&crate->invocation, ARGUMENT_CRATE_NAME))
            map_get(&build->own_crates,
                    invocation_last(&crate->invocation, ARGUMENT_CRATE_NAME).value);
    }
    const char *last_file = "";
    const char *last_macro = "";
    for (size_t i = 0; i < crate->description_count; i++) {
        const struct unit_description *own = &crate->descriptions[i];
        struct rust_item *item = map_get(&build->rust_items, own->subject);
        if (item->file)
            continue;
        AUTO_FREE char *file =
            own->place.file[0] ? path_resolve(crate->directory, own->place.file) : NULL;
        *item = (struct rust_item){
            own->place.name[0] ? arena_copy(&build->arena, own->place.name) : "",
            shared_copy(build, &last_macro, own->macro),
            shared_copy(build, &last_file, file ? file : ""), own->place.line, is_dependency};
    }
}

const struct rust_item *rust_items_find(const struct build *build, const char *path) {
    return map_find(&build->rust_items, path);
}

/* A derive nests impls for helpers of its own, which all go by the outermost. */
char *rust_items_name(const struct build *build, const char *path) {
    char *name = xstrdup("");
    bool is_derived = false;
    const char *rest = path;
    for (const char *impl, *end; (impl = strstr(rest, IMPL)) && (end = strchr(impl, '}'));
         rest = end + 1) {
        const struct rust_item *item =
            map_find_bytes(&build->rust_items, path, (size_t)(end + 1 - path));
        const char *own = item ? item->impl_name : "";
        AUTO_FREE char *before =
            xstrndup(rest, (size_t)((own[0] || is_derived ? impl : end + 1) - rest));
        if (is_derived || !own[0])
            name = reconcat(name, name, before, NULL);
        else if (own[0] == '<' && !MATCHES(own, "<impl from *"))
            name = reconcat(name, own, NULL);
        else
            name = reconcat(name, name, before, "::", own, NULL);
        is_derived |= own[0] && MATCHES(item->macro, "#[[]derive(*");
    }
    return reconcat(name, name, rest, NULL);
}

static bool starts_with_own(const struct build *build, const char *path) {
    path += strspn(path, "<&*[(");
    path += MATCHES(path, "mut *", "dyn *") ? strlen("mut ") : 0;
    return map_find_bytes(&build->own_crates, path, strcspn(path, ":")) != NULL;
}

/* An impl is the user's if its type or its trait is. */
bool rust_items_is_own(const struct build *build, const char *name) {
    const char *trait = name[0] == '<' ? strstr(name, " as ") : NULL;
    return starts_with_own(build, name) ||
           (trait && starts_with_own(build, trait + strlen(" as ")));
}
