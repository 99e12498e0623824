/* The files of a project as one include graph, with what each file needs of the others. All units
 * and configurations are merged in it. */
#ifndef CCPROF_REWRITE_CODEBASE_H
#define CCPROF_REWRITE_CODEBASE_H

#include "profile/rewrite/facts.h"
#include "profile/rewrite/rewrite.h"
#include "profile/rewrite/scanner_search.h"

typedef VECTOR(struct file *) file_list;
typedef VECTOR(struct inclusion *) inclusion_list;
typedef VECTOR(struct need *) need_list;
typedef VECTOR(struct body *) body_list;

struct range {
    size_t start;
    size_t end;
};

typedef VECTOR(struct range) range_list;

/* How surely one file brings another. */
enum reach {
    REACH_NONE,
    REACH_SKIPPED,     /* Through text that no recorded configuration reads. */
    REACH_CONDITIONAL, /* Through an `#if` of the user's. */
    REACH_SURE,
};

/* An edge of the graph. */
struct inclusion {
    struct file *from;
    struct file *to;
    struct range line;    /* With its end of line. Empty in a system header, or if it is added. */
    const char *spelling; /* With its quotes or brackets. */
    enum reach reach;
    bool is_late;       /* It follows code. */
    bool is_in_c_block; /* It follows `extern "C" {`. */
    bool is_pinned;     /* It must stay, whatever is used. */
    struct cut *added_by;
    struct cut *removed_by;
    /* What the latest cut to remove it would lose if it stayed; and how many lines its removal
     * alone changes. */
    double saving_ns;
    double edit_saving_ns;
    size_t price;
};

/* A class of the user's that can be declared in one line. */
struct class {
    const char *keyword; /* Empty if a macro made it. */
    const char *namespaces;
    const char *name;
    struct file *definition; /* May be NULL. */
    VECTOR(struct class_declaration {
        struct file *file;
        size_t offset;
        struct cut *added_by;
    })
    declarations;
};

struct need {
    struct file *file;
    size_t offset;
    const char *name;
    file_list providers; /* Any will do. */
    struct class *class; /* If not NULL, any of its declarations will do. */
    struct body *body;   /* With which it would move, or NULL. */
    bool is_written;     /* The file spells the name. */
    bool is_doubtful;    /* It rests on a word that no parser has seen. */
    bool is_perhaps;     /* As USE_PERHAPS. */
    bool is_effect; /* Its provider changes a unit by being there, and so must stay as it is. */
    struct cut *added_by;
    /* What the file had to begin with, and must keep. */
    enum reach reach;
    struct file *home; /* The header to include for it; or NULL. */
    enum reach home_reach;
};

/* What the units spend on the same code. */
struct repetition {
    double total_ns;
    double most_ns; /* In one. */
    size_t units;
};

/* An inline function in a header. */
struct body {
    struct file *file;
    struct range whole;
    size_t name_offset;
    size_t start; /* Of its initialisers, or its braces. */
    bool is_exported;
    bool is_in_class;
    const char *namespaces;
    const char *classes; /* Each with `::` after it. */
    const char *name;
    VECTOR(size_t) nested_types; /* Words of the result's type that need those classes. */
    struct repetition cost;
    bool is_judged;
    struct file *destination; /* Once it is judged: NULL if it has to stay. */
    struct cut *moved_by;
};

/* An instance of one of the user's templates. */
struct instance {
    struct file *file;   /* That defines the template, */
    struct file *header; /* and that is to have the `extern`, once that is known. */
    bool is_exported;
    bool is_class;
    const char *name; /* With its namespaces, as is the next. */
    const char *declaration;
    file_list argument_files;
    struct repetition cost;
};

/* A declaration outside any class. */
struct spot {
    struct range range;
    bool is_function_definition;
    const char *namespaces;
};

struct file {
    const char *path;
    size_t index;
    const char *text; /* NULL for a system header. */
    size_t size;
    const char *spelling; /* Of a system header, between brackets; or NULL. */
    bool is_system;
    bool is_standard;
    bool is_source;
    bool is_scanned;
    bool is_guarded;
    bool is_read_as_c;
    bool is_editable;
    bool is_vendored;
    bool is_installed;
    bool is_private; /* It says that another header is to be included for it. */
    bool has_effect;
    bool configures; /* It defines a macro that other headers look at. */

    unsigned commits;
    size_t code_start;       /* Of its first token outside any directive. */
    size_t preamble_end;     /* After its guard, or else its opening comment. */
    size_t first_definition; /* Of a macro other than its guard; or its size. */
    uint8_t *reaches;        /* With the accepted cuts, once that has been asked for; or NULL. */
    size_t order;            /* A file comes after those that it includes, but for circles. */
    inclusion_list includes;
    inclusion_list includers;
    need_list needs;
    body_list bodies;
    file_list additions; /* The files that specialise its templates, or have operators for it. */
    range_list conditionals;
    range_list skipped;
    VECTOR(size_t) unseen_includes; /* The places of those in skipped text. */
    VECTOR(size_t) doubts;
    VECTOR(struct spot) spots;
    VECTOR(size_t) insertions; /* Where the rewrites so far have added includes. */
    word_list member_classes;  /* Those of which it defines members. */
    VECTOR(struct code_unit *) units;
};

struct unit_load {
    double ns;
    double commits; /* That have changed its files. */
    bool has_goal;
};

struct code_unit {
    const struct step *step;
    size_t recording;
    struct file *source;
    file_list forced;
    file_list files;
    bool is_scanned;
    word_list folders; /* In which it looks for headers. */
    /* By the indexes of files: whether it reads one, and the time that takes. */
    bool *reads;
    float *file_ns;
    need_list leanings;   /* Those that a file gets only from what came before it. */
    struct unit_load now; /* With the cuts that have been accepted. */
    double fixed_ns;      /* The part of its time that goes with no header. */
};

/* What declares a word. */
struct meaning {
    struct file *file;
    enum name_kind kind;
    const char *scope;
};

typedef VECTOR(struct meaning) meaning_list;

struct codebase {
    const struct rewrite_request *request;
    struct scanner scanner;
    struct map by_path;
    file_list files;
    VECTOR(struct code_unit *) units;
    struct map words;        /* Of meaning_list. */
    struct map classes;      /* By their names, with their namespaces. */
    struct map instances;    /* By their declarations. */
    struct map stated_homes; /* These two are what homes.c has found so far. */
    struct map spellings;
    double build_ns;
    double commits; /* Of all files. */
    struct arena arena;
};

/* A change to the graph. It is switched off to see what another one would do without it. */
struct cut {
    bool is_off;
    inclusion_list removed;
    inclusion_list added;
    need_list declared; /* Each gets a declaration of its class. */
    need_list moved_needs;
    body_list moved;
    struct instance *instance; /* To be made in `instantiator` alone; or NULL. */
    struct file *instantiator;
    const struct file *goal;   /* The header that fewer units are to read, or NULL; */
    size_t units_without_goal; /* and how many no longer do. */
    const struct need *failure;
    double saving_ns;
    double edit_saving_ns;
    size_t freed_units;
};

/* The file that defines it, or else one that declares it. */
static inline struct file *class_owner(const struct class *class) {
    return class->definition ? class->definition : class->declarations.items[0].file;
}

static inline bool cut_is_on(const struct cut *cut) {
    return cut && !cut->is_off;
}

static inline bool inclusion_is_live(const struct inclusion *line) {
    return (!line->added_by || !line->added_by->is_off) && !cut_is_on(line->removed_by);
}

static inline bool need_is_live(const struct need *need) {
    return (!need->added_by || !need->added_by->is_off) &&
           !(need->body && cut_is_on(need->body->moved_by));
}

static inline struct view *codebase_view(const struct codebase *self,
                                         const struct code_unit *unit) {
    return self->request->views[unit->recording];
}

void codebase_init(struct codebase *self, const struct rewrite_request *request);

/* The path is as plan_path gives it. It adds a file that is new, and reads one of the user's. */
struct file *codebase_file(struct codebase *self, const char *path, bool is_system);
struct file *codebase_find(const struct codebase *self, const char *path);

struct inclusion *codebase_include(struct codebase *self, struct inclusion line);
struct need *codebase_need(struct codebase *self, struct need need, struct file *provider);

/* Fills an enum reach for each file. */
void codebase_reach(const struct codebase *self, const struct file *from, uint8_t *reaches);

/* How well the need is met, by the reaches of its file. */
enum reach need_reach(const struct need *need, const uint8_t *reaches);

/* The files that may include any of these, and these themselves, in their order. Free the items. */
file_list codebase_includers(const struct codebase *self, const file_list *files);

/* Whether it is text for the middle or the end of another file, and no header in its own right. */
bool codebase_is_piece(const struct file *file);

/* As a message names it: `<regex>`, or its path in the project. */
const char *codebase_name(const struct codebase *self, const struct file *file);

bool files_have(const file_list *files, const struct file *wanted);

/* Unless it is there. */
void files_add(file_list *files, struct file *file);

/* NULL if there is none. */
const struct range *ranges_find(const range_list *ranges, size_t offset);

#endif
