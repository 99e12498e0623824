/* One build, as `ccprof diff` needs it: each unit's CPU time, cut into parts that have names.
 * Beside its time, a part has measures that are the same on any machine under any load. */
#ifndef CCPROF_MODEL_BASELINE_H
#define CCPROF_MODEL_BASELINE_H

#include "profile/model/raisers.h"
#include "profile/util/paths.h"

/* Saved reports have these numbers. */
enum part_kind {
    /* These add up to the unit. */
    PART_HEADER,
    PART_TEMPLATE, /* A set, with the library's templates that it asks for. */
    PART_ITEM,
    PART_SOURCE,   /* The rest of the front end. */
    PART_FUNCTION, /* A set. */
    PART_MODULE,   /* The rest of the back end. */
    PART_PROCESS,  /* The rest of the process; all of one that was seen from outside. */
    /* These cut the front end and the back end in another way. */
    PART_PHASE,
    PART_PASS,
    PART_CONSTANT, /* A long evaluation. */
    PART_KIND_COUNT
};

enum measure {
    MEASURE_COUNT, /* Of inclusions or instances. */
    MEASURE_WORK,
    MEASURE_FIRST_SIZE, /* In IR instructions, before the optimiser */
    MEASURE_LAST_SIZE,  /* and after it. */
    MEASURE_KIND_COUNT
};

struct part_name {
    uint32_t index;
    enum part_kind kind;
    const char *text;
    /* How a header is included, where a template is defined, or a set's costliest function. */
    const char *label;
    const char *macro; /* That generated it, or empty. */
    bool is_library;
    struct part_name *match; /* While two baselines are paired: the other's name for the same. */
};

/* A line in the user's code. */
struct site {
    uint32_t file; /* One more than its index among the baseline's files; 0 if it is not known. */
    uint32_t line;
};

/* A large build has tens of millions of parts, most of which differ only in their times. */
struct part_facts {
    struct part_name *name;
    /* The header that includes a header or asks for a template, or a function's costliest pass. */
    struct part_name *origin;
    uint32_t measures[MEASURE_KIND_COUNT];
    struct site
        site; /* Where a header is included, or the rest is defined or asked for: see part_site. */
};

struct __attribute__((packed, aligned(4))) part {
    const struct part_facts *facts;
    float cpu_ns;
};

/* A declaration or a macro that takes a while. It has no measures, and a faster machine may lack
 * it, so it only tells where in a part a change lies. */
struct baseline_place {
    const char *name;
    bool is_macro;
    struct site site;
    const struct part_name *part; /* That has its time. */
    double cpu_ns;
};

struct baseline_unit {
    const char *name;
    const char *title;
    const char *kind;    /* As in a report, and then a space and the kind of a crate. */
    const char *variant; /* Tells apart those of one name: an output, or a crate's version. */
    const char *compiler;
    const char *flags;             /* One to a line. */
    bool lacks_details;            /* Its places, what it needs and what it loaded are not known. */
    const char *needs;             /* The crates that a crate uses, one to a line. */
    const struct site *need_sites; /* Where its Cargo.toml names each of those; or NULL. */
    const char *precompiled;       /* The header that it loaded, or empty. */
    double cpu_ns;
    double assembler_ns; /* The part of that in a separate assembler. */
    uint64_t peak_rss_bytes;
    raiser_list raisers; /* In the arena. Its items are NULL if they were not recorded. */
    uint32_t first_file; /* Of its parts' sites. It is most often the source. */
    unsigned builds;     /* Its times are the mean of this many. */
    VECTOR(struct part) parts;
    VECTOR(struct baseline_place) places;
};

struct baseline {
    const char *refusal; /* Why it cannot be compared, or NULL. */
    const char *folder;  /* Relative paths start here. It may be empty. */
    uint64_t wall_ns;
    struct machine_speed speed;
    unsigned builds;
    VECTOR(struct baseline_unit *) units;
    struct map cached;   /* The keys are the file names that a compiler cache was asked for. */
    struct map names;    /* Of struct part_name, by index. */
    struct map files;    /* Of uint32_t, as in a site. */
    struct map digests;  /* Of uint32_t, by the name of one of the user's files. */
    struct map contents; /* Its keys are their last components, with their digests. */
    struct map texts;
    struct map facts; /* Its keys are the parts'. */
    struct arena arena;
};

void baseline_init(struct baseline *baseline);
void baseline_free(struct baseline *baseline);

struct baseline_unit *baseline_add_unit(struct baseline *baseline);
struct part_name *baseline_name(struct baseline *baseline, enum part_kind kind, const char *text);
/* NULL if there is none. */
struct part_name *baseline_find_name(const struct baseline *baseline, enum part_kind kind,
                                     const char *text);
struct part baseline_part(struct baseline *baseline, struct part_facts facts, double cpu_ns);
/* For a part that may have a site. */
void baseline_add_part(struct baseline *baseline, struct baseline_unit *unit,
                       struct part_facts facts, double cpu_ns);
struct site part_site(const struct baseline_unit *unit, const struct part *part);
/* Its name as people know it. */
const char *part_shown(const struct part *part);
/* A copy that all equal texts share. */
const char *baseline_text(struct baseline *baseline, const char *text);

struct site baseline_site(struct baseline *baseline, const char *file, uint32_t line);
/* NULL if it is not known. */
const char *baseline_file(const struct baseline *baseline, struct site site);

/* Gives the unit a zeroed site for each of its needs. */
struct site *baseline_allocate_need_sites(struct baseline *baseline, struct baseline_unit *unit);

/* Enough bits to tell an edited file, and too few to give away what it holds. */
#define BASELINE_DIGEST_MASK 0xfffff

void baseline_add_digest(struct baseline *baseline, const char *file, uint32_t digest);
/* Whether the other build is known to have read that file of this one, as it is. It may be NULL. */
bool baseline_shares_file(const struct baseline *baseline, const struct baseline *other,
                          const char *file);

/* Of all the unit's parts. */
uint64_t baseline_work(const struct baseline_unit *unit);

/* What a package's library, its build script and their links have in common, from the name of one
 * or a line of `needs`. The caller frees it. */
char *baseline_package_key(const char *name);

/* Of all its units. */
double baseline_cpu_ns(const struct baseline *baseline);

static inline bool baseline_is_link(const struct baseline_unit *unit) {
    return strncmp(unit->kind, "link", strlen("link")) == 0;
}

static inline bool baseline_is_crate(const struct baseline_unit *unit) {
    return strchr(unit->kind, ' ') != NULL;
}

/* Cargo caps the lints of crates that are not the user's. */
static inline bool baseline_is_dependency(const struct baseline_unit *unit) {
    return strstr(unit->flags, "--cap-lints") != NULL;
}

static inline bool baseline_has_cached(const struct baseline *baseline,
                                       const struct baseline_unit *unit) {
    return !baseline_is_link(unit) && map_find(&baseline->cached, path_last(unit->name));
}

static inline bool part_is_own_function(const struct part *part) {
    return part->facts->name->kind == PART_FUNCTION && !part->facts->name->is_library;
}

/* Whether anything of the unit's inside is known. */
static inline bool baseline_has_inside(const struct baseline_unit *unit) {
    return unit->parts.count > 1;
}

#endif
