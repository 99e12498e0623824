#include "profile/rewrite/instances.h"

#include "profile/rewrite/layout.h"
#include "profile/rewrite/linking.h"
#include "profile/rewrite/needs.h"
#include "profile/util/prose.h"

/* With two, the one instantiation of all members costs about what it saves. */
#define FEWEST_UNITS 3

static const char *replace_all(struct arena *arena, const char *text, const char *old,
                               const char *new) {
    for (const char *at; (at = strstr(text, old));)
        text = say(arena, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
    return text;
}

const char *instances_spell(struct arena *arena, const char *name) {
    static const char *const changes[][2] = {
        {"> >", ">>"},
        {"std::__cxx11::", "std::"},
        {"std::__1::", "std::"},
        {"std::basic_string<char, std::char_traits<char>, std::allocator<char>>", "std::string"},
        {"std::basic_string<char>", "std::string"},
        {" >", ">"}};
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        name = replace_all(arena, name, changes[i][0], changes[i][1]);
    return name;
}

/* Compilers and demanglers differ in their spaces. */
static const char *key_of(struct arena *arena, const char *name, size_t size) {
    return replace_all(arena, arena_copy_bytes(arena, name, size), " ", "");
}

struct map instances_by_name(const struct codebase *self) {
    struct map by_name = MAP_OF(struct instance *);
    VECTOR_FOR_EACH (item, &self->instances.values) {
        struct instance *instance = *item;
        const char *name = instances_spell(&by_name.arena, instance->name);
        *(struct instance **)map_get(&by_name, key_of(&by_name.arena, name, strlen(name))) =
            instance;
    }
    return by_name;
}

struct instance *instances_find(const struct map *by_name, const char *function) {
    if (!by_name->values.count)
        return NULL;
    struct arena arena = {0};
    const char *start = instances_spell(&arena, function);
    struct instance *found = NULL;
    int depth = 0;
    for (const char *at = start; *at && (depth || *at != '(') && !found; at++) {
        depth += (*at == '<') - (*at == '>');
        start = !depth && strchr(" *&", *at) ? at + 1 : start;
        struct instance **known =
            !depth && *at == '>'
                ? map_find(by_name, key_of(&arena, start, (size_t)(at + 1 - start)))
                : NULL;
        /* Each unit still makes the class itself, and its member templates. */
        if (known &&
            (!(*known)->is_class || (at[1] == ':' && at[1 + strcspn(at + 1, "<(")] != '<')))
            found = *known;
    }
    arena_free(&arena);
    return found;
}

static bool has_all(struct codebase *self, const struct file *header,
                    const struct instance *instance) {
    AUTO_FREE uint8_t *reaches = xmalloc(self->files.count);
    codebase_reach(self, header, reaches);
    bool has_each = header->is_editable && header->is_guarded && !header->is_source &&
                    reaches[instance->file->index] == REACH_SURE;
    VECTOR_FOR_EACH (file, &instance->argument_files)
        has_each &= reaches[(*file)->index] == REACH_SURE;
    VECTOR_FOR_EACH (unit, &header->units) {
        const char *standard = invocation_last(&(*unit)->step->invocation, ARGUMENT_STANDARD).value;
        has_each &= !MATCHES(standard, "*++98", "*++03");
    }
    /* Under an `#if`, the template may not be there in another configuration. */
    VECTOR_FOR_EACH (spot, &instance->file->spots)
        has_each &= !ranges_find(&instance->file->conditionals, spot->range.start);
    return has_each && !header->is_read_as_c;
}

struct file *instances_place(struct codebase *self, struct instance *instance) {
    instance->header = has_all(self, instance->file, instance) ? instance->file : NULL;
    VECTOR_FOR_EACH (file, &instance->argument_files) {
        if (!instance->header && has_all(self, *file, instance))
            instance->header = *file;
    }
    if (!instance->header || instance->cost.units < FEWEST_UNITS)
        return NULL;
    /* With no source of the header's own, one that includes it itself is the next best. */
    for (int pass = 0; pass < 2; pass++) {
        VECTOR_FOR_EACH (line, &instance->header->includers) {
            struct file *source = (*line)->from;
            if (inclusion_is_live(*line) && (pass || needs_are_paired(source, instance->header)) &&
                linking_serves(self, source, instance->header, instance->is_exported))
                return source;
        }
    }
    return NULL;
}

/* Before the `#endif` of its guard, if it has one. */
static size_t find_end(const struct file *header) {
    size_t end = header->size;
    FOR_EACH_LINE (line, header->text) {
        const char *hash = line + strspn(line, " \t");
        size_t offset = (size_t)(line - header->text);
        if (*hash == '#' &&
            strncmp(hash + 1 + strspn(hash + 1, " \t"), "endif", strlen("endif")) == 0)
            end = ranges_find(&header->conditionals, offset) ? header->size : offset;
    }
    return end;
}

void instances_write(struct codebase *self, const struct cut *cut, edit_list *edits) {
    const struct file *header = cut->instance->header;
    const struct file *source = cut->instantiator;
    const char *declaration = instances_spell(&self->arena, cut->instance->declaration);
    size_t end = find_end(header);
    bool has_gap = layout_is_blank_before(header, end);
    layout_insert(
        self, edits, header, end,
        say(&self->arena, "%s%s%s", has_gap ? "" : "\n",
            layout_format(self, header, say(&self->arena, "extern template %s;\n", declaration)),
            has_gap && end < header->size ? "\n" : ""));
    layout_insert(
        self, edits, source, source->size,
        say(&self->arena, "\n%s",
            layout_format(self, source, say(&self->arena, "template %s;\n", declaration))));
}
