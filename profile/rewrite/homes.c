#include "profile/rewrite/homes.h"

#include "profile/util/files.h"
#include "profile/util/prose.h"

/* Where several have a type, the first is the one that is known for it. */
static const char *const c_headers[] = {
    "stddef", "stdint", "stdio",  "time",    "errno", "limits",    "stdlib",   "string",
    "stdarg", "math",   "signal", "assert",  "ctype", "float",     "inttypes", "locale",
    "setjmp", "wchar",  "wctype", "stdbool", "fenv",  "stdatomic", "stdalign"};

/* Every standard library brings these with nearly any other. */
#define EVER_PRESENT                                                                        \
    "<utility>", "<type_traits>", "<initializer_list>", "<new>", "<exception>", "<iosfwd>", \
        "<cstddef>", "<cstdint>", "<ios>", "<compare>", "<concepts>", "<*.h>"
#define HOME_NOTE "@headername{"

static size_t rank_as_c_header(const struct file *file) {
    for (size_t i = 0; file->spelling && i < COUNT_OF(c_headers); i++) {
        size_t size = strlen(c_headers[i]);
        if (strncmp(file->spelling + 1, c_headers[i], size) == 0 &&
            strcmp(file->spelling + 1 + size, ".h>") == 0)
            return i;
    }
    return COUNT_OF(c_headers);
}

void homes_mark_standard(struct codebase *self) {
    VECTOR_FOR_EACH (item, &self->files) {
        struct file *file = *item;
        file->is_standard = file->is_system && file->spelling &&
                            (rank_as_c_header(file) < COUNT_OF(c_headers) ||
                             (strstr(file->path, "/c++/") && file->spelling[1] != '_' &&
                              !strpbrk(file->spelling, "./")));
    }
}

bool homes_is_strict(const struct file *home) {
    return !home->is_standard || !MATCHES(home->spelling, EVER_PRESENT);
}

bool homes_is_forward_header(const struct file *file) {
    return MATCHES(path_last(file->path), "*[fF]wd*", "*[fF]orward.*", "*[fF]orwards.*") &&
           !MATCHES(file->path, "*/bits/*", "*/__*");
}

static bool is_named_by_project(const struct file *file) {
    VECTOR_FOR_EACH (line, &file->includers) {
        if ((*line)->from->is_editable && !(*line)->added_by)
            return true;
    }
    return false;
}

/* What is in a folder such as `detail` is for the files around that. */
static bool is_hidden_from(const struct file *file, const struct file *user) {
    for (const char *const *name =
             LIST("/internal/", "/detail/", "/details/", "/impl/", "/private/");
         *name; name++) {
        const char *at = strstr(file->path, *name);
        if (at && strncmp(file->path, user->path, (size_t)(at - file->path) + 1) != 0)
            return true;
    }
    return false;
}

static bool is_public(const struct file *file, const struct file *user) {
    if (file->is_system || file->is_vendored)
        return file->is_standard || is_named_by_project(file) || homes_is_forward_header(file);
    VECTOR_FOR_EACH (line, &user->includes) {
        if ((*line)->to == file)
            return true;
    }
    return !codebase_is_piece(file) && !file->is_private && !is_hidden_from(file, user);
}

static struct file *standard_header(const struct codebase *self, const char *name, size_t size) {
    VECTOR_FOR_EACH (file, &self->files) {
        if ((*file)->is_standard && strlen((*file)->spelling) == size + 2 &&
            strncmp((*file)->spelling + 1, name, size) == 0)
            return *file;
    }
    return NULL;
}

/* libstdc++ says in a comment whose part a file is, and libc++ by its folder. */
static struct file *stated_home(struct codebase *self, const struct file *part) {
    struct file **known = map_get_bytes(&self->stated_homes, &part->index, sizeof part->index);
    if (*known || !strstr(part->path, "/c++/"))
        return *known == part ? NULL : *known;
    AUTO_FREE char *text = files_read(part->path, NULL);
    const char *note = text ? strstr(text, HOME_NOTE) : NULL;
    const char *folder = strstr(part->path, "/__");
    const char *name = note ? note + strlen(HOME_NOTE) : folder ? folder + strlen("/__") : "";
    struct file *home = standard_header(self, name, strcspn(name, "},/"));
    *known = home ? home : self->files.items[part->index];
    return home;
}

/* `size_t` is in <stddef.h>, which C++ spells <cstddef> if the project does. */
static struct file *as_project_spells(const struct codebase *self, const struct file *user,
                                      const uint8_t *reaches, struct file *home) {
    if (!home || user->is_read_as_c || rank_as_c_header(home) == COUNT_OF(c_headers))
        return home;
    AUTO_FREE char *name = concat("c", c_headers[rank_as_c_header(home)], NULL);
    struct file *wrapper = standard_header(self, name, strlen(name));
    VECTOR_FOR_EACH (line, &user->includes) {
        if ((*line)->to->is_standard && strcmp((*line)->to->spelling, home->spelling) == 0)
            return (*line)->to;
    }
    return wrapper && reaches[wrapper->index] && is_named_by_project(wrapper) ? wrapper : home;
}

struct file *homes_find(struct codebase *self, const struct file *user, const uint8_t *reaches,
                        struct file *provider) {
    bool is_reached = reaches[provider->index] != REACH_NONE;
    struct file *best =
        provider->is_system && !provider->is_standard ? stated_home(self, provider) : NULL;
    file_list nearest = {0};
    VECTOR_PUSH(&nearest, provider);
    for (size_t from = 0; !best && from < nearest.count;) {
        size_t until = nearest.count;
        for (; from < until; from++) {
            struct file *file = nearest.items[from];
            if (is_public(file, user) && (!best || rank_as_c_header(file) < rank_as_c_header(best)))
                best = file;
            VECTOR_FOR_EACH (line, &file->includers) {
                struct file *outer = (*line)->from;
                if (outer != user && !outer->is_source && (!is_reached || reaches[outer->index]))
                    files_add(&nearest, outer);
            }
        }
    }
    free(nearest.items);
    return as_project_spells(self, user, reaches, best);
}

static bool finds(const struct code_unit *unit, const char *name, const struct file *header) {
    VECTOR_FOR_EACH (folder, &unit->folders) {
        if (files_exist(*folder, name))
            return plan_path(*folder, name) == header->path;
    }
    return false;
}

static bool leads_to(const struct file *user, const char *spelling, const struct file *header) {
    AUTO_FREE char *name = xstrndup(spelling + 1, strlen(spelling) - 2);
    const char *folder = plan_path(user->path, "..");
    if (spelling[0] == '"' && files_exist(folder, name))
        return plan_path(folder, name) == header->path;
    VECTOR_FOR_EACH (unit, &user->units) {
        if (!finds(*unit, name, header))
            return false;
    }
    return user->units.count > 0;
}

static size_t common_folders(const char *a, const char *b) {
    size_t count = 0;
    for (; *a && *a == *b; a++, b++)
        count += *a == '/';
    return count - (strchr(a, '/') || strchr(b, '/'));
}

/* As the nearest file that includes it does. */
static const char *spell_own(struct codebase *self, const struct file *user,
                             const struct file *header) {
    const struct inclusion *best = NULL;
    VECTOR_FOR_EACH (item, &header->includers) {
        const struct inclusion *line = *item;
        if (line->from->text && line->spelling[0] && !line->added_by &&
            (!best || common_folders(line->from->path, user->path) >
                          common_folders(best->from->path, user->path)) &&
            leads_to(user, line->spelling, header))
            best = line;
    }
    if (best)
        return best->spelling;
    const char *spelling =
        say(&self->arena, "\"%s\"", path_below(plan_path(user->path, ".."), header->path));
    for (size_t i = 0;
         spelling[1] == '/' && user->units.count && i < user->units.items[0]->folders.count; i++)
        spelling = say(&self->arena, "\"%s\"",
                       path_below(user->units.items[0]->folders.items[i], header->path));
    return spelling[1] != '/' && leads_to(user, spelling, header) ? spelling : NULL;
}

const char *homes_spell(struct codebase *self, const struct file *user, const struct file *header) {
    if (header->is_system)
        return header->spelling;
    const char **known = map_get_bytes(&self->spellings, (size_t[]){user->index, header->index},
                                       2 * sizeof user->index);
    if (!*known)
        *known = spell_own(self, user, header);
    *known = *known ? *known : "";
    return (*known)[0] ? *known : NULL;
}
