#include "profile/rewrite/needs.h"

#include "profile/rewrite/doubts.h"
#include "profile/rewrite/homes.h"

bool needs_are_paired(const struct file *source, const struct file *header) {
    const char *names[] = {path_last(source->path), path_last(header->path)};
    size_t size = strcspn(names[1], ".");
    return !header->is_system && strcspn(names[0], ".") == size &&
           strncmp(names[0], names[1], size) == 0;
}

static bool is_spelt_by_user(const struct file *file) {
    VECTOR_FOR_EACH (line, &file->includers) {
        if (!(*line)->from->is_system)
            return true;
    }
    return false;
}

/* No name leads to a specialisation, an initialiser or a pragma. */
static void add_unnamed_needs(struct codebase *self, struct file *file, const uint8_t *reaches) {
    AUTO_FREE bool *is_added = xcalloc(self->files.count, sizeof *is_added);
    for (size_t i = 0, count = file->needs.count; i < count; i++) {
        const struct need *need = file->needs.items[i];
        for (size_t at = 0; need->is_written && need->providers.count &&
                            at < need->providers.items[0]->additions.count;
             at++) {
            struct file *other = need->providers.items[0]->additions.items[at];
            if (other == file || is_added[other->index] || !reaches[other->index] ||
                other->is_standard || !is_spelt_by_user(other))
                continue;
            is_added[other->index] = true;
            codebase_need(self, (struct need){file, need->offset, need->name, .is_doubtful = true},
                          other);
        }
    }
    VECTOR_FOR_EACH (item, &self->files) {
        struct file *other = *item;
        if (other != file && reaches[other->index] && other->has_effect)
            codebase_need(self, (struct need){file, 0, other->path, .is_effect = true}, other);
    }
}

/* A file that is only a piece of text takes what it needs from those that include it. */
static void hand_up(struct codebase *self, const struct need *need) {
    VECTOR_FOR_EACH (line, &need->file->includers) {
        struct need copy = *need;
        copy.file = (*line)->from;
        copy.offset = (*line)->line.start;
        copy.body = NULL;
        if (!copy.file->is_system && copy.file->order > need->file->order &&
            !files_have(&need->providers, copy.file))
            codebase_need(self, copy, NULL);
    }
}

static void hand_up_doubts(struct codebase *self, struct file *file, const uint8_t *reaches) {
    VECTOR_FOR_EACH (line, &file->includes) {
        struct file *piece = (*line)->to;
        if (!piece->text || piece->is_scanned || piece == file)
            continue;
        size_t own = piece->needs.count;
        doubts_add_needs(self, piece, reaches);
        for (size_t i = own; i < piece->needs.count; i++) {
            struct need *need = piece->needs.items[i];
            need->file = file;
            need->offset = (*line)->line.start;
            need->is_written = false;
            VECTOR_PUSH(&file->needs, need);
        }
        piece->needs.count = own;
    }
}

static struct file *first_provider(const struct need *need, const uint8_t *reaches) {
    if (need->class)
        return class_owner(need->class);
    VECTOR_FOR_EACH (provider, &need->providers) {
        if (reaches[(*provider)->index] == need->reach)
            return *provider;
    }
    return need->providers.items[0];
}

static void settle_file(struct codebase *self, struct file *file, const uint8_t *reaches) {
    struct map homes = MAP_OF(struct file *);
    VECTOR_FOR_EACH (item, &file->needs) {
        struct need *need = *item;
        need->reach = need_reach(need, reaches);
        if (need->reach == REACH_SKIPPED && !need->is_doubtful && !need->is_effect)
            need->reach = REACH_NONE;
        struct file *provider = first_provider(need, reaches);
        struct file **home = map_get_bytes(&homes, &provider->index, sizeof provider->index);
        if (!*home && !need->is_effect)
            *home = homes_find(self, file, reaches, provider);
        need->home = need->is_effect ? NULL : *home;
        need->home_reach = need->home && need->is_written && !need->class &&
                                   need->providers.count == 1 && homes_is_strict(need->home)
                               ? reaches[need->home->index]
                               : REACH_NONE;
        need->home_reach = need->home_reach < need->reach ? need->home_reach : need->reach;
        if (!need->reach && (codebase_is_piece(file) || !file->is_editable))
            hand_up(self, need);
    }
    map_free(&homes);
}

/* A header that declares nothing is there to hand on what it includes. */
static void pin_lines(struct file *file) {
    bool is_umbrella =
        !file->is_source && file->code_start == file->size && file->first_definition == file->size;
    VECTOR_FOR_EACH (item, &file->includes) {
        struct inclusion *line = *item;
        const struct file *header = line->to;
        line->is_pinned |= !file->is_editable || !file->is_scanned || is_umbrella ||
                           (!header->is_system && !header->is_guarded) || header->has_effect ||
                           header->configures || needs_are_paired(file, header) ||
                           (file->configures && line->line.start > file->first_definition);
    }
}

void needs_settle(struct codebase *self) {
    AUTO_FREE uint8_t *reaches = xmalloc(self->files.count + 1);
    file_list files = codebase_includers(self, &self->files);
    homes_mark_standard(self);
    VECTOR_FOR_EACH (file, &files) {
        if ((*file)->text)
            doubts_add_meanings(self, *file);
    }
    VECTOR_FOR_EACH (item, &files) {
        struct file *file = *item;
        pin_lines(file);
        if (!file->text)
            continue;
        codebase_reach(self, file, reaches);
        /* An unbuilt file that reads nothing that could change is of no concern. */
        bool is_concerned = file->is_scanned;
        for (size_t i = 0; i < self->files.count && !is_concerned; i++)
            is_concerned =
                reaches[i] && self->files.items[i]->is_editable && self->files.items[i]->is_scanned;
        if (!is_concerned)
            continue;
        doubts_add_needs(self, file, reaches);
        if (file->is_scanned)
            hand_up_doubts(self, file, reaches);
        add_unnamed_needs(self, file, reaches);
        settle_file(self, file, reaches);
    }
    free(files.items);
}
