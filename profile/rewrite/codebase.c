#include "profile/rewrite/codebase.h"

#include "include/tool_names.h"
#include "profile/util/files.h"

void codebase_init(struct codebase *self, const struct rewrite_request *request) {
    *self = (struct codebase){request,
                              .by_path = MAP_OF(struct file *),
                              .words = MAP_OF(meaning_list),
                              .classes = MAP_OF(struct class),
                              .instances = MAP_OF(struct instance),
                              .stated_homes = MAP_OF(struct file *),
                              .spellings = MAP_OF(const char *),
                              .build_ns = plan_cpu_ns(&request->recordings[0]->plan)};
}

struct file *codebase_find(const struct codebase *self, const char *path) {
    struct file **known = map_find(&self->by_path, path);
    return known ? *known : NULL;
}

struct file *codebase_file(struct codebase *self, const char *path, bool is_system) {
    struct file **known = map_get(&self->by_path, path);
    if (*known)
        return *known;
    struct view *view = self->request->view;
    struct file *file = *known = arena_allocate(&self->arena, sizeof *file);
    *file = (struct file){path, self->files.count,
                          .is_source = !is_system && MATCHES(path, C_FAMILY_NAMES) &&
                                       !MATCHES(path, HEADER_NAMES)};
    if (!is_system)
        file->text = files_read(view_has(view, path) ? view_file(view, path) : path, &file->size);
    file->is_system = !file->text;
    return VECTOR_PUSH(&self->files, file);
}

struct inclusion *codebase_include(struct codebase *self, struct inclusion line) {
    struct inclusion *copy = arena_allocate(&self->arena, sizeof *copy);
    *copy = line;
    VECTOR_PUSH(&line.to->includers, copy);
    return VECTOR_PUSH(&line.from->includes, copy);
}

struct need *codebase_need(struct codebase *self, struct need need, struct file *provider) {
    struct need *copy = arena_allocate(&self->arena, sizeof *copy);
    *copy = need;
    if (provider) {
        copy->providers = (file_list){arena_allocate(&self->arena, sizeof(void *)), 1, 1};
        copy->providers.items[0] = provider;
    }
    return VECTOR_PUSH(&need.file->needs, copy);
}

/* A file's own late line comes after what it would have to serve. */
void codebase_reach(const struct codebase *self, const struct file *from, uint8_t *reaches) {
    static VECTOR(const struct file *) open;
    memset(reaches, REACH_NONE, self->files.count);
    reaches[from->index] = REACH_SURE;
    VECTOR_PUSH(&open, from);
    while (open.count) {
        const struct file *file = open.items[--open.count];
        VECTOR_FOR_EACH (item, &file->includes) {
            const struct inclusion *line = *item;
            enum reach reach =
                line->reach < reaches[file->index] ? line->reach : reaches[file->index];
            if (file == from && line->is_late && reach == REACH_SURE)
                reach = REACH_CONDITIONAL;
            if (reach > reaches[line->to->index] && inclusion_is_live(line)) {
                reaches[line->to->index] = (uint8_t)reach;
                VECTOR_PUSH(&open, line->to);
            }
        }
    }
}

enum reach need_reach(const struct need *need, const uint8_t *reaches) {
    enum reach best = REACH_NONE;
    VECTOR_FOR_EACH (provider, &need->providers)
        best = reaches[(*provider)->index] > best ? reaches[(*provider)->index] : best;
    for (size_t i = 0; need->class && i < need->class->declarations.count; i++) {
        const struct class_declaration *at = &need->class->declarations.items[i];
        if ((!at->added_by || !at->added_by->is_off) && reaches[at->file->index] > best &&
            (at->file != need->file || at->offset <= need->offset))
            best = reaches[at->file->index];
    }
    return best;
}

static int in_order(const void *left, const void *right) {
    return COMPARE((*(struct file *const *)left)->order, (*(struct file *const *)right)->order);
}

file_list codebase_includers(const struct codebase *self, const file_list *files) {
    AUTO_FREE bool *is_listed = xcalloc(self->files.count, sizeof *is_listed);
    file_list all = {0};
    VECTOR_FOR_EACH (file, files) {
        if (!is_listed[(*file)->index])
            is_listed[VECTOR_PUSH(&all, *file)->index] = true;
    }
    for (size_t i = 0; i < all.count; i++) {
        VECTOR_FOR_EACH (line, &all.items[i]->includers) {
            if (!is_listed[(*line)->from->index] && inclusion_is_live(*line))
                is_listed[VECTOR_PUSH(&all, (*line)->from)->index] = true;
        }
    }
    VECTOR_SORT(&all, in_order);
    return all;
}

bool codebase_is_piece(const struct file *file) {
    bool is_always_late = file->includers.count > 0;
    VECTOR_FOR_EACH (line, &file->includers)
        is_always_late &= (*line)->is_late;
    return is_always_late || !file->is_guarded || file->is_source;
}

const char *codebase_name(const struct codebase *self, const struct file *file) {
    return file->is_system && file->spelling ? file->spelling
                                             : path_below(self->request->project->top, file->path);
}

bool files_have(const file_list *files, const struct file *wanted) {
    VECTOR_FOR_EACH (file, files) {
        if (*file == wanted)
            return true;
    }
    return false;
}

void files_add(file_list *files, struct file *file) {
    if (!files_have(files, file))
        VECTOR_PUSH(files, file);
}

const struct range *ranges_find(const range_list *ranges, size_t offset) {
    VECTOR_FOR_EACH (range, ranges) {
        if (range->start <= offset && offset < range->end)
            return range;
    }
    return NULL;
}
