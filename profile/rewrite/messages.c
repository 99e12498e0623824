#include "profile/rewrite/messages.h"

#include "profile/rewrite/instances.h"
#include "profile/util/prose.h"

#define MOST_NAMED 4

struct teller {
    struct codebase *codebase;
    struct arena *arena;
    const struct cut *cut;
    struct rewrite *rewrite;
};

static void add_name(word_list *names, const char *name) {
    if (!words_have(names, name))
        VECTOR_PUSH(names, name);
}

/* "`a`, `b` and 3 more". It frees the list. */
static const char *join(struct arena *arena, word_list names) {
    const char *text = "";
    size_t named = names.count > MOST_NAMED ? MOST_NAMED - 1 : names.count;
    for (size_t i = 0; i < named; i++)
        text = say(arena, "%s%s%s", text,
                   !i                     ? ""
                   : i + 1 == names.count ? " and "
                                          : ", ",
                   quote(arena, names.items[i]));
    free(names.items);
    return named < names.count ? say(arena, "%s and %zu more", text, names.count - named) : text;
}

static void remark(const struct teller *self, const char *sentence) {
    const char *earlier = self->rewrite->remarks;
    self->rewrite->remarks = earlier ? say(self->arena, "%s %s", earlier, sentence) : sentence;
}

static const char *short_name(const struct teller *self, const struct file *file) {
    return file->is_system ? codebase_name(self->codebase, file) : path_last(file->path);
}

/* What the cut removes, and where from. */
static void name_lines(const struct teller *self, const char **header, const char **place) {
    const struct cut *cut = self->cut;
    const struct inclusion *first = cut->removed.items[0];
    file_list files = {0};
    file_list headers = {0};
    VECTOR_FOR_EACH (line, &cut->removed) {
        files_add(&files, (*line)->from);
        files_add(&headers, (*line)->to);
    }
    *header = headers.count == 1 ? short_name(self, first->to)
              : cut->units_without_goal && cut->units_without_goal * 2 >= cut->freed_units
                  ? say(self->arena, "%zu includes that bring %s", cut->removed.count,
                        short_name(self, cut->goal))
              : headers.count == 2
                  ? say(self->arena, "%s and %s", short_name(self, headers.items[0]),
                        short_name(self, headers.items[1]))
                  : say(self->arena, "%zu includes", cut->removed.count);
    *place = files.count == 1 ? codebase_name(self->codebase, first->from)
                              : say(self->arena, "%zu files", files.count);
    free(files.items);
    free(headers.items);
}

static bool is_source_of_removal(const struct cut *cut, const struct file *file) {
    VECTOR_FOR_EACH (line, &cut->removed) {
        if ((*line)->from == file)
            return true;
    }
    return false;
}

static void tell_removal(const struct teller *self) {
    const struct cut *cut = self->cut;
    const struct inclusion *first = cut->removed.items[0];
    const char *header;
    const char *place;
    name_lines(self, &header, &place);
    size_t narrowings = 0;
    bool is_moved = false;
    const struct inclusion *narrower = NULL;
    VECTOR_FOR_EACH (line, &cut->added) {
        is_moved |= (*line)->to == first->to;
        narrower = (*line)->from == first->from ? *line : narrower;
        narrowings += (*line)->from == first->from;
    }
    self->rewrite->name = say(self->arena, "%s in %s", header, place);
    if (cut->declared.count == 1 && cut->removed.count == 1)
        self->rewrite->subject =
            say(self->arena, "Declare %s in %s, in place of including %s",
                cut->declared.items[0]->class->name, short_name(self, first->from), header);
    else if (cut->removed.count > 1 || cut->declared.count)
        self->rewrite->subject = say(self->arena, "Take %s out of %s", header, place);
    else if (narrowings == 1)
        self->rewrite->subject = say(self->arena, "Include %s in place of %s in %s",
                                     short_name(self, narrower->to), header, place);
    else if (is_moved)
        self->rewrite->subject =
            say(self->arena, "Move %s from %s to the files that use it", header, place);
    else
        self->rewrite->subject =
            say(self->arena,
                narrowings ? "Include only the parts of %s that %s uses" : "Remove %s from %s",
                header, place);
}

static void tell_cascade(const struct teller *self) {
    const struct cut *cut = self->cut;
    word_list classes = {0};
    word_list leaners = {0};
    word_list installed = {0};
    VECTOR_FOR_EACH (need, &cut->declared)
        add_name(&classes, (*need)->class->name);
    VECTOR_FOR_EACH (line, &cut->added) {
        if (!is_source_of_removal(cut, (*line)->from))
            add_name(&leaners, codebase_name(self->codebase, (*line)->from));
    }
    VECTOR_FOR_EACH (line, &cut->removed) {
        if ((*line)->from->is_installed)
            add_name(&installed, codebase_name(self->codebase, (*line)->from));
    }
    if (cut->freed_units > 1)
        remark(self, say(self->arena, "%zu units read less.", cut->freed_units));
    if (classes.count)
        remark(self,
               say(self->arena, "A declaration is enough for %s.", join(self->arena, classes)));
    if (leaners.count)
        remark(self, say(self->arena, "%s now %s.", join(self->arena, leaners),
                         leaners.count > 1 ? "include what they use" : "includes what it uses"));
    self->rewrite->narrows_installed_header = installed.count > 0;
    if (installed.count)
        remark(self, say(self->arena,
                         "%s %s installed: code outside the project that leaned on the removed "
                         "include will need its own.",
                         join(self->arena, installed), installed.count > 1 ? "are" : "is"));
}

static void tell_bodies(const struct teller *self) {
    const struct body *first = self->cut->moved.items[0];
    word_list names = {0};
    bool is_one_source = true;
    VECTOR_FOR_EACH (body, &self->cut->moved) {
        add_name(&names, say(self->arena, "%s%s", (*body)->classes, (*body)->name));
        is_one_source &= (*body)->destination == first->destination;
    }
    const char *what = names.count == 1 ? names.items[0]
                                        : say(self->arena, "%zu functions", self->cut->moved.count);
    const char *where = is_one_source ? short_name(self, first->destination) : "their sources";
    self->rewrite->subject = say(self->arena, "Move %s to %s", what, where);
    if (self->cut->removed.count) {
        const char *header;
        const char *place;
        name_lines(self, &header, &place);
        self->rewrite->subject = say(self->arena, "%s, and %s with %s", self->rewrite->subject,
                                     header, self->cut->moved.count > 1 ? "them" : "it");
    }
    self->rewrite->name = is_one_source ? say(self->arena, "%s in %s", what,
                                              codebase_name(self->codebase, first->file))
                                        : what;
    remark(self, say(self->arena, "Other units can no longer inline %s, which may slow a hot path.",
                     join(self->arena, names)));
}

static void tell_instance(const struct teller *self) {
    const struct instance *instance = self->cut->instance;
    const char *name = self->rewrite->name = instances_spell(self->arena, instance->name);
    self->rewrite->subject = say(self->arena, "Instantiate %s once, in %s", name,
                                 short_name(self, self->cut->instantiator));
    remark(self, say(self->arena, "%zu units each made it, and now link to that one.",
                     instance->cost.units));
}

void messages_write(struct codebase *self, const struct cut *cut, struct rewrite *rewrite) {
    const struct teller teller = {self, &self->arena, cut, rewrite};
    if (cut->instance)
        tell_instance(&teller);
    else if (cut->moved.count)
        tell_bodies(&teller);
    else
        tell_removal(&teller);
    tell_cascade(&teller);
    const struct need *failure = cut->failure;
    if (failure)
        rewrite->refusal =
            say(&self->arena, "%s, which was not %s, may need it for %s",
                quote(&self->arena, codebase_name(self, failure->file)),
                failure->file->units.count ? "read" : "built",
                quote(&self->arena, path_below(self->request->project->top, failure->name)));
}
