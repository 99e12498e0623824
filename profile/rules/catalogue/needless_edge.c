/* A crate that was rebuilt after another, of which it uses little or nothing. */
#include "profile/rules/descriptions.h"

#define LEAST_PERCENT 5
/* Of a crate's sources, for one file to be worth a crate of its own. */
#define SMALL_PART_PERCENT 20

static const struct file_note *naming_of(const struct build *build, const struct build_unit *crate,
                                         const struct build_unit *needed) {
    AUTO_FREE char *output = path_resolve(build->directory, crate->output);
    AUTO_FREE char *key = concat(output, "/", needed->name, NULL);
    return build_file_fact(build, FILE_NAMED, key);
}

/* Marks the jobs that would not have run without that edge, and returns their time. A job comes
 * after all that it needs. */
static uint64_t spare(const struct survey *survey, const struct job_edge *cut, bool *is_spared) {
    uint64_t ns = 0;
    VECTOR_FOR_EACH (item, &survey->analysis->jobs.jobs) {
        const struct job *job = *item;
        const struct build_unit *crate = job_crate(job);
        const struct reason *reason = crate ? reasons_of(&survey->schedule->reasons, crate) : NULL;
        bool *own = &is_spared[job->index];
        *own = reason && reason->is_downstream && reasons_had_output(survey->build, crate);
        VECTOR_FOR_EACH (need, &job->needs)
            *own &= need == cut || !need->file || is_spared[need->job->index];
        for (size_t i = 0; *own && i < job->units.count; i++)
            ns += job->units.items[i]->busy_ns;
    }
    return ns;
}

/* Cargo gives all of a package's dependencies to each of its crates. */
static const struct build_unit *other_namer(const struct build *build,
                                            const struct build_unit *crate,
                                            const struct build_unit *needed) {
    VECTOR_FOR_EACH (other, &build->units) {
        const struct file_note *naming =
            build_unit_is_crate(*other) && strcmp((*other)->package, crate->package) == 0
                ? naming_of(build, *other, needed)
                : NULL;
        if (naming && naming->size)
            return *other;
    }
    return NULL;
}

static void point_at_edge(const struct draft *draft, const struct build_unit *crate,
                          const struct build_unit *needed) {
    const struct build *build = draft->survey->build;
    const struct packages *packages = &draft->survey->analysis->packages;
    const struct package *needer = packages_of(packages, build, crate);
    const struct package *package = packages_of(packages, build, needed);
    draft->finding->line = needer && package ? package_manifest_line(build, needer, package) : 0;
    if (needer && draft->finding->line)
        draft->finding->file =
            path_below(build->directory, say(draft->arena, "%s/Cargo.toml", needer->folder));
}

static void explain(const struct draft *draft, const struct build_unit *crate,
                    const struct build_unit *needed, const struct file_note *naming) {
    const char *names[] = {quote(draft->arena, crate->name), quote(draft->arena, needed->name)};
    uint64_t ns = draft->finding->row.total_ns;
    const struct build_unit *other = other_namer(draft->survey->build, crate, needed);
    point_at_edge(draft, crate, needed);
    draft_state(draft, "%s was rebuilt only because it depends on %s, which %s. That cost %s.",
                names[0], names[1],
                naming->size
                    ? say(draft->arena, "only %s names, with %s of its sources",
                          quote(draft->arena, naming->text), quantity_share(naming->size, 100).text)
                    : "none of its sources names",
                draft_cost(draft, ns));
    if (naming->size)
        draft_advise(draft, "If the rest of %s can do without that file, move it to another crate.",
                     names[0]);
    else if (other)
        draft_advise(draft,
                     "%s, of the same package, does name it: give that a package of its own.",
                     quote(draft->arena, other->title));
    else
        draft_promise(draft, ns, "Remove the dependency; %s tries that.",
                      draft_command(draft, "tune", "--goal edit"));
}

/* A file that moves is still rebuilt, and so is whatever needs it: only its old crate is spared. */
static void consider(struct survey *survey, const struct rule *rule, const struct job *job,
                     const struct job_edge *need) {
    const struct build_unit *crate = job_crate(job);
    const struct build_unit *needed = crate ? job_crate(need->job) : NULL;
    const struct file_note *naming = needed ? naming_of(survey->build, crate, needed) : NULL;
    if (!naming || (naming->size && (!naming->text[0] || naming->size > SMALL_PART_PERCENT ||
                                     strcmp(crate->crate_kind, "library") != 0)))
        return;
    AUTO_FREE bool *is_spared = xcalloc(survey->analysis->jobs.jobs.count + 1, sizeof(bool));
    uint64_t ns = spare(survey, need, is_spared);
    ns = naming->size ? crate->busy_ns : ns;
    if (!is_spared[job->index] || !stands_out(ns, survey->units_ns, LEAST_PERCENT))
        return;
    struct draft draft = draft_open(survey, rule, crate->name, ns, survey->units_ns);
    explain(&draft, crate, needed, naming);
}

static void find(struct survey *survey, const struct rule *rule) {
    VECTOR_FOR_EACH (job, &survey->analysis->jobs.jobs) {
        VECTOR_FOR_EACH (need, &(*job)->needs)
            consider(survey, rule, *job, need);
    }
}

const struct rule needless_edge_rule = {"needless-edge", "dependency", .find = find};
