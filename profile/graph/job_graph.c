#include "profile/graph/job_graph.h"

#include "profile/model/memory_use.h"
#include "profile/processes/commands.h"
#include "profile/util/paths.h"

/* A build tool takes less than this to fill a free slot, if it has anything to run and has a core.
 */
#define SHORTEST_STARVING_NS 50000000
#define DEEPEST_SCRIPT 32

struct maker {
    struct job_graph *graph;
    const struct build *build;
    const struct packages *packages;
    struct job *job;                 /* The one at hand, */
    struct job **last_user;          /* and for each job, the latest that has an edge to it. */
    struct map scripts;              /* The latest job on each package's build script. */
    VECTOR(struct job *) generators; /* Those without a unit, as they began. */
};

/* One that runs commands, and is none: a build tool, or a script with several compiles. */
static bool *find_runners(const struct build *build) {
    bool *is_runner = xcalloc(build->processes.count + 1, sizeof *is_runner);
    AUTO_FREE unsigned *working_children = xcalloc(build->processes.count + 1, sizeof(unsigned));
    for (size_t i = build->processes.count; i-- > 0;) {
        const struct process *process = build->processes.items[i];
        bool is_command = process->unit || tool_is_of_c_toolchain(process->invocation.tool);
        is_runner[i] =
            !is_command && (is_runner[i] || working_children[i] > 1 ||
                            (process->first_child &&
                             (!process->parent || process_role(process) == ROLE_BUILD_TOOL)));
        if (process->parent) {
            is_runner[process->parent->index] |= is_runner[i];
            working_children[process->parent->index] += is_command || working_children[i] > 0;
        }
    }
    return is_runner;
}

static int earliest_first(const void *left, const void *right) {
    const struct process *a = (*(struct job *const *)left)->process;
    const struct process *b = (*(struct job *const *)right)->process;
    int order = COMPARE(process_arrival(a), process_arrival(b));
    return order ? order : COMPARE(a->index, b->index);
}

/* Such as the `tee` after a `make`: it begins and ends with a runner that its shell started too. */
static bool reads_pipe(const struct process *process, const struct process *runner) {
    return runner && process_role(process->parent) != ROLE_BUILD_TOOL && !process->unit &&
           !process->first_child && process->start_ns < runner->start_ns + PIPE_DELAY_NS &&
           process_end(process) + PIPE_DELAY_NS >= process_end(runner);
}

static void find_jobs(struct job_graph *graph, const struct build *build) {
    AUTO_FREE bool *is_runner = find_runners(build);
    AUTO_FREE const struct process **latest_runner =
        xcalloc(build->processes.count + 1, sizeof(void *));
    graph->of_process = xcalloc(build->processes.count + 1, sizeof(void *));
    VECTOR_FOR_EACH (process, &build->processes) {
        if ((*process)->parent && is_runner[(*process)->index])
            latest_runner[(*process)->parent->index] = *process;
    }
    VECTOR_FOR_EACH (item, &build->processes) {
        const struct process *process = *item;
        struct job *job = process->parent ? graph->of_process[process->parent->index] : NULL;
        if (!job && process->parent && reads_pipe(process, latest_runner[process->parent->index]))
            continue;
        if (!job && !is_runner[process->index]) {
            job = arena_allocate(&graph->arena, sizeof *job);
            *job = (struct job){process, .name = commands_name(process)};
            VECTOR_PUSH(&graph->jobs, job);
        }
        graph->of_process[process->index] = job;
        *(job ? &job->busy_ns : &graph->tools_ns) +=
            process->cpu_ns + (process->unit ? 0 : process->waiting_ns);
        uint64_t least_ns = process->cpu_ns < process->wall_ns ? process->cpu_ns : process->wall_ns;
        if (!job && least_ns > graph->longest_tool_ns)
            graph->longest_tool_ns = least_ns;
    }
    VECTOR_FOR_EACH (unit, &build->units) {
        struct job *job = graph->of_process[(*unit)->process->index];
        if (job) {
            VECTOR_PUSH(&job->units, *unit);
            job->busy_ns += (*unit)->waiting_ns;
        }
    }
    VECTOR_SORT(&graph->jobs, earliest_first);
}

static void add_edge(struct maker *self, struct job *needed, const char *file, bool is_metadata) {
    struct job *job = self->job;
    if (!needed || needed->index >= job->index || self->last_user[needed->index] == job)
        return;
    self->last_user[needed->index] = job;
    VECTOR_PUSH(&job->needs, (struct job_edge){needed, file, is_metadata});
    VECTOR_PUSH(&needed->users, (struct job_edge){job, file, is_metadata});
}

static void on_read(void *context, const char *path) {
    struct maker *self = context;
    /* A crate's output goes without its extension, and GCC finds a precompiled header by itself. */
    bool is_crate = MATCHES(path, "*.rmeta", "*.rlib", "*/deps/lib*.so");
    AUTO_FREE char *other = is_crate ? xstrndup(path, (size_t)(strrchr(path, '.') - path))
                            : MATCHES(path, "*.h", "*.h[px][px]", "*.hh")
                                ? concat(path, ".gch", NULL)
                                : NULL;
    struct job **writer = other ? map_find(&self->graph->writers, other) : NULL;
    writer = writer ? writer : map_find(&self->graph->writers, path);
    /* Two commands that run at once may only name one file. */
    if (writer && (is_crate || process_end((*writer)->process) <=
                                   self->job->process->start_ns + FILE_CLOCK_LAG_NS))
        add_edge(self, *writer, map_key(&self->graph->writers, writer), has_suffix(path, ".rmeta"));
}

static void on_write(void *context, const char *path) {
    struct maker *self = context;
    *(struct job **)map_get(&self->graph->writers, path) = self->job;
}

static bool names_file(const struct job *job, const char *path) {
    for (const struct process *at = job->process; at; at = process_next(job->process, at)) {
        for (size_t i = 0; i < at->invocation.words.count; i++) {
            if (strstr(at->invocation.words.items[i], path_last(path)))
                return true;
        }
    }
    return false;
}

/* A script does not say what it writes. Of those that ran as the file changed, it is one that names
 * the file, or else the one that has worked the most. */
static void find_generator(struct maker *self, const struct file_note *input) {
    uint64_t time_ns = input->modified_epoch_ns;
    if (input->fact != FILE_INPUT ||
        time_ns + FILE_CLOCK_LAG_NS < self->job->process->run_epoch_ns ||
        map_find(&self->graph->writers, input->path))
        return;
    struct job *best = NULL;
    bool best_names_it = false;
    VECTOR_FOR_EACH (item, &self->generators) {
        const struct process *process = (*item)->process;
        if (process->start_epoch_ns > time_ns + FILE_CLOCK_LAG_NS ||
            process->end_epoch_ns < time_ns ||
            process->end_epoch_ns > self->job->process->start_epoch_ns)
            continue;
        bool names_it = names_file(*item, input->path);
        if (!best || names_it > best_names_it ||
            (names_it == best_names_it && (*item)->busy_ns > best->busy_ns)) {
            best = *item;
            best_names_it = names_it;
        }
    }
    if (best)
        *(struct job **)map_get(&self->graph->writers, input->path) = best;
}

static void read_notes(struct maker *self, const file_notes *notes) {
    VECTOR_FOR_EACH (note, notes) {
        find_generator(self, note);
        if (note->fact == FILE_INPUT)
            on_read(self, note->path);
    }
}

/* A package's crates need its script's run, and that needs the script. */
static void follow_script(struct maker *self, const struct build_unit *unit) {
    const struct package *package =
        unit->crate_kind[0] ? packages_of(self->packages, self->build, unit) : NULL;
    struct job **script = package ? map_get(&self->scripts, package->folder) : NULL;
    bool is_script = strcmp(unit->crate_kind, CRATE_BUILD_SCRIPT) == 0;
    if (script && (!is_script || unit->kind == UNIT_RUN))
        add_edge(self, *script, "", false);
    if (script && is_script)
        *script = self->job;
}

static void add_files(struct maker *self) {
    struct job *job = self->job;
    VECTOR_FOR_EACH (unit, &job->units) {
        follow_script(self, *unit);
        read_notes(self, &(*unit)->inputs);
    }
    for (int is_writing = 0; is_writing < 2; is_writing++) {
        for (const struct process *at = job->process; at; at = process_next(job->process, at)) {
            if (!is_writing)
                read_notes(self, &at->files);
            (is_writing ? commands_visit_outputs
                        : commands_visit_inputs)(at, is_writing ? on_write : on_read, self);
            if (is_writing && !job->units.count && commands_archive(at)) {
                job->name = commands_archive(at);
                job->is_archive = true;
            }
        }
    }
    const struct build_unit *outermost = NULL;
    VECTOR_FOR_EACH (unit, &job->units) {
        AUTO_FREE char *output = path_resolve(self->build->directory, (*unit)->output);
        if ((*unit)->output[0] && strcmp(output, "/dev/null") != 0)
            on_write(self, output);
        outermost =
            !outermost || (*unit)->process->depth < outermost->process->depth ? *unit : outermost;
    }
    job->name = outermost ? outermost->name : job->name;
    if (!job->units.count || (outermost && outermost->kind == UNIT_RUN))
        VECTOR_PUSH(&self->generators, job);
}

struct moment {
    uint64_t time_ns;
    struct job *job;
    bool is_start;
};

static int in_time_order(const void *left, const void *right) {
    const struct moment *a = left;
    const struct moment *b = right;
    return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
                                    : COMPARE(a->is_start, b->is_start);
}

static bool waited_for(const struct job *job, const struct job *other) {
    VECTOR_FOR_EACH (need, &job->needs) {
        if (process_end(need->job->process) >= process_end(other->process))
            return true;
    }
    return false;
}

/* The last job of what a shell ran before this one, and waited for; or NULL. */
static struct job *job_before(const struct job *job, struct job *const *last_jobs) {
    const struct process *at = job->process;
    for (int level = 0; at->parent && level < DEEPEST_SCRIPT; level++, at = at->parent) {
        const struct process *earlier =
            process_role(at->parent) == ROLE_SHELL ? at->previous_sibling : NULL;
        for (int steps = 0; earlier && steps < DEEPEST_SCRIPT;
             steps++, earlier = earlier->previous_sibling) {
            if (last_jobs[earlier->index] &&
                process_end(earlier) <= at->start_ns + FILE_CLOCK_LAG_NS &&
                earlier->start_ns + earlier->wall_ns / 2 <= at->start_ns)
                return last_jobs[earlier->index];
        }
    }
    return NULL;
}

/* For each process, the job in it that ended last. The caller frees it. */
static struct job **find_last_jobs(const struct job_graph *graph, const struct build *build) {
    struct job **last = xcalloc(build->processes.count + 1, sizeof(void *));
    for (size_t i = build->processes.count; i-- > 0;) {
        const struct process *parent = build->processes.items[i]->parent;
        last[i] = graph->of_process[i] ? graph->of_process[i] : last[i];
        struct job **outer = parent && last[i] ? &last[parent->index] : NULL;
        if (outer && (!*outer || process_end(last[i]->process) > process_end((*outer)->process)))
            *outer = last[i];
    }
    return last;
}

/* What did not start while a slot stood free probably had to wait, whether or not a file shows it.
 * Cargo's crates need no such guess. */
static void add_orders(struct maker *self) {
    struct job_graph *graph = self->graph;
    VECTOR(struct moment) moments = {0};
    VECTOR_FOR_EACH (job, &graph->jobs) {
        VECTOR_PUSH(&moments, (struct moment){process_arrival((*job)->process), *job, true});
        VECTOR_PUSH(
            &moments,
            (struct moment){process_end((*job)->process) + !(*job)->process->wall_ns, *job, false});
    }
    VECTOR_SORT(&moments, in_time_order);
    unsigned running = 0;
    VECTOR_FOR_EACH (moment, &moments) {
        running += moment->is_start ? 1 : -1U;
        graph->most_at_once = running > graph->most_at_once ? running : graph->most_at_once;
    }
    AUTO_FREE struct job **last_jobs = find_last_jobs(graph, self->build);
    uint64_t starving_ns = (uint64_t)(SHORTEST_STARVING_NS * build_slowdown(self->build));
    struct job *barrier = NULL;
    uint64_t last_start_ns = 0;
    uint64_t full_until_ns = 0;
    VECTOR_FOR_EACH (moment, &moments) {
        struct job *job = self->job = moment->job;
        const struct process *runner = job->process->parent;
        if (moment->is_start) {
            last_start_ns = moment->time_ns;
            add_edge(self, job_before(job, last_jobs), NULL, false);
            if (barrier && !waited_for(job, barrier) && runner &&
                process_role(runner) != ROLE_SHELL && !runner->invocation.tool->has_exact_order)
                job->held_by = barrier->index < job->index ? barrier : NULL;
        } else if (running == graph->most_at_once) {
            full_until_ns = moment->time_ns;
        } else if (moment->time_ns >
                   (full_until_ns > last_start_ns ? full_until_ns : last_start_ns) + starving_ns) {
            barrier = job;
        }
        running += moment->is_start ? 1 : -1U;
    }
    free(moments.items);
}

void job_graph_make(struct job_graph *graph, const struct build *build,
                    const struct packages *packages) {
    *graph = (struct job_graph){.writers = MAP_OF(struct job *)};
    if (!build->has_files)
        return;
    find_jobs(graph, build);
    struct maker self = {graph, build, packages,
                         .last_user = xcalloc(graph->jobs.count + 1, sizeof(void *)),
                         .scripts = MAP_OF(struct job *)};
    for (uint32_t i = 0; i < graph->jobs.count; i++)
        graph->jobs.items[i]->index = i;
    VECTOR_FOR_EACH (job, &graph->jobs) {
        self.job = *job;
        add_files(&self);
    }
    add_orders(&self);
    free(self.last_user);
    free(self.generators.items);
    map_free(&self.scripts);
}

void job_graph_free(struct job_graph *graph) {
    VECTOR_FOR_EACH (job, &graph->jobs) {
        free((*job)->units.items);
        free((*job)->needs.items);
        free((*job)->users.items);
    }
    free(graph->jobs.items);
    free(graph->of_process);
    map_free(&graph->writers);
    arena_free(&graph->arena);
}
