#include "profile/tune/trial.h"

#include "profile/tune/commands.h"
#include "profile/tune/sameness.h"
#include "profile/util/files.h"
#include "profile/util/quantities.h"

#include "profile/tune/hand_over.h"
#include <math.h>
#include <unistd.h>

/* Of a compile's cost, that of its check. */
#define CHECK_SHARE 0.6
/* Of the compiles that a fix replaces, those that are run again to find the machine's speed. */
#define SAMPLE_SHARE 0.3
/* By how much one compile's time varies, where too few were run to tell. */
#define USUAL_SPREAD 0.08
#define LEAST_MARGIN 0.02
#define FEWEST_TURNS 3 /* Of each job that times compiles. */

const char *const fix_kind_names[FIX_KIND_COUNT] = {"linker",     "include", "unity", "pch",
                                                    "dependency", "profile", "trade"};

struct tried_fix *trial_open(struct tune *tune, enum fix_kind kind, const char *name,
                             double predicted_ns) {
    struct tried_fix *fix = NEW(tune, struct tried_fix);
    *fix = (struct tried_fix){kind, name, FIX_UNTRIED, .predicted_ns = predicted_ns};
    VECTOR_PUSH(&tune->fixes, fix);
    return fix;
}

void trial_reject(struct tune *tune, struct tried_fix *fix, const char *reason) {
    if (!tune->runner.stop) {
        fix->status = FIX_REJECTED;
        fix->reason = reason;
    }
}

bool trial_begin(struct tune *tune, struct tried_fix *fix, double cost_ns) {
    bool needs_build_files =
        fix->kind == FIX_LINKER || fix->kind == FIX_UNITY || fix->kind == FIX_PCH;
    if (needs_build_files && !tune->is_cargo && !tune->cmake_folder &&
        !hand_over_is_for_meson(tune)) {
        fix->reason = "ccprof can apply it only to a build by CMake or Meson";
        return false;
    }
    bool fits = cost_ns < replayer_room(&tune->runner);
    if (fits)
        tune->announce(SAY("trying %s: %s", fix_kind_names[fix->kind], fix->name));
    else if (!tune->runner.stop)
        fix->reason = SAY("trying it takes about %s, which is more than was left of `--budget`",
                          quantity_time((uint64_t)cost_ns).text);
    return fits;
}

double trial_cost(const source_list *sources, double share) {
    double cost_ns = 0;
    VECTOR_FOR_EACH (item, sources) {
        const struct source *source = *item;
        double own_ns = source->compile->cost_ns / (double)source->compile->members.count;
        cost_ns += (source->plain ? 0 : (double)source->unit->cpu_ns * CHECK_SHARE) +
                   own_ns * (share * (1 + CHECK_SHARE) + SAMPLE_SHARE);
    }
    return cost_ns;
}

struct compile *trial_copy(struct tune *tune, const struct compile *compile) {
    struct compile *copy = NEW(tune, struct compile);
    *copy = (struct compile){
        .precompiled = compile->precompiled, .tree = tune->tree, .number = compile->number};
    VECTOR_FOR_EACH (member, &compile->members)
        VECTOR_PUSH(&copy->members, *member);
    return copy;
}

/* Runs them to assembly, and shows each to `take` with its fingerprint, or NULL. A few at a time,
 * as the files are large. */
static bool run_checks(struct tune *tune, const compile_list *compiles,
                       void (*take)(struct tune *, struct compile *, const struct run *,
                                    struct fingerprint *)) {
    size_t most = 32 * (size_t)tune->runner.jobs;
    for (size_t first = 0; first < compiles->count && !tune->runner.stop; first += most) {
        run_list runs = {0};
        word_list outputs = {0};
        for (size_t i = first; i < compiles->count && i < first + most; i++) {
            const char *output = VECTOR_PUSH(&outputs, replayer_path(&tune->runner, ".s"));
            VECTOR_PUSH(&runs, (struct run){.command = oldcmd_compile(tune, compiles->items[i],
                                                                      PURPOSE_CHECK, output)});
        }
        for (size_t i = replayer_run(&tune->runner, runs.items, runs.count) ? 0 : runs.count;
             i < runs.count; i++) {
            AUTO_FREE char *text =
                runs.items[i].has_succeeded ? files_read(outputs.items[i], NULL) : NULL;
            struct fingerprint *fingerprint = text ? NEW(tune, struct fingerprint) : NULL;
            if (text)
                *fingerprint = assembly_fingerprint(text, &tune->symbols);
            unlink(outputs.items[i]);
            take(tune, compiles->items[first + i], &runs.items[i], fingerprint);
        }
        free(runs.items);
        free(outputs.items);
    }
    return !tune->runner.stop;
}

static void take_plain(struct tune *tune, struct compile *compile, const struct run *run,
                       struct fingerprint *fingerprint) {
    struct source *source = compile->members.items[0];
    source->plain = fingerprint;
    if (!fingerprint)
        source->left_out = SAY("it does not compile again, without an optimiser: %s",
                               replayer_error(&tune->runner, run));
}

bool trial_learn(struct tune *tune, const source_list *sources) {
    compile_list unknown = {0};
    VECTOR_FOR_EACH (source, sources) {
        if ((*source)->plain || (*source)->left_out)
            continue;
        struct compile *plain = VECTOR_PUSH(&unknown, NEW(tune, struct compile));
        VECTOR_PUSH(&plain->members, *source);
    }
    run_checks(tune, &unknown, take_plain);
    free(unknown.items);
    return !tune->runner.stop;
}

/* Before the first error in a member, a compiler says from which line of the batch that was
 * included. */
static void blame_errors(struct compile *batch, const struct run *run) {
    AUTO_FREE char *log = files_read(run->log, NULL);
    size_t member = batch->members.count;
    for (char *rest = log, *line; (line = strsep(&rest, "\n"));) {
        const char *from = strstr(line, "-batch.c");
        const char *number = from && strstr(line, " from ") ? strchr(from, ':') : NULL;
        member = number ? strtoul(number + 1, NULL, 10) - 1 : member;
        for (size_t i = 0; i < batch->members.count; i++) {
            const char *name = strstr(line, path_last(batch->members.items[i]->path));
            if (name && name > line && name[-1] == '/' &&
                name[strlen(path_last(batch->members.items[i]->path))] == ':' &&
                strstr(name, " error: "))
                member = i;
        }
        if (strstr(line, " error: ") && member < batch->members.count)
            batch->is_to_blame[member] = true;
    }
}

static void fail(struct tune *tune, struct compile *compile, const struct run *run) {
    compile->objection = SAY("it does not compile: %s", replayer_error(&tune->runner, run));
    if (compile->members.count > 1)
        blame_errors(compile, run);
}

static void take_changed(struct tune *tune, struct compile *compile, const struct run *run,
                         struct fingerprint *fingerprint) {
    size_t count = compile->members.count;
    compile->is_to_blame = arena_allocate(&tune->arena, count * sizeof(bool));
    if (!fingerprint) {
        fail(tune, compile, run);
        return;
    }
    AUTO_FREE const struct fingerprint **plain = xcalloc(count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        plain[i] = compile->members.items[i]->plain;
    compile->objection =
        sameness_object(&tune->arena, plain, count, fingerprint, compile->is_to_blame);
    free(fingerprint->prints.items);
}

bool trial_check(struct tune *tune, const compile_list *compiles) {
    source_list members = {0};
    VECTOR_FOR_EACH (compile, compiles) {
        VECTOR_FOR_EACH (member, &(*compile)->members)
            VECTOR_PUSH(&members, *member);
    }
    trial_learn(tune, &members);
    compile_list sound = {0};
    VECTOR_FOR_EACH (compile, compiles) {
        (*compile)->objection = NULL;
        VECTOR_FOR_EACH (member, &(*compile)->members)
            (*compile)->objection =
                (*member)->plain ? (*compile)->objection : "it cannot be replayed";
        if (!(*compile)->objection)
            VECTOR_PUSH(&sound, *compile);
    }
    run_checks(tune, &sound, take_changed);
    free(sound.items);
    free(members.items);
    return !tune->runner.stop;
}

void speed_add(struct speed *speed, double now_ns, double recorded_ns) {
    speed->now_ns += now_ns;
    speed->recorded_ns += recorded_ns;
    VECTOR_PUSH(&speed->ratios, now_ns / (recorded_ns + 1));
}

double trial_judge(struct tune *tune, struct tried_fix *fix, struct speed *speed, double before_ns,
                   double after_ns) {
    double factor = (speed->recorded_ns + 1) / (speed->now_ns + 1);
    double squares = 2 * USUAL_SPREAD * USUAL_SPREAD;
    VECTOR_FOR_EACH (ratio, &speed->ratios)
        squares += (*ratio * factor - 1) * (*ratio * factor - 1);
    double count = (double)speed->ratios.count;
    free(speed->ratios.items);
    /* Only what remains was measured now, so an error in the speed is an error in that. */
    fix->measured_ns = before_ns - after_ns * factor;
    fix->margin_ns = after_ns * factor *
                     fmax(2 * sqrt(squares / (count + 1) * 2 / fmax(count, 1)), LEAST_MARGIN);
    fix->status = FIX_VERIFIED;
    if (fix->measured_ns <= fix->margin_ns)
        trial_reject(tune, fix,
                     fix->measured_ns < -fix->margin_ns ? "it is slower"
                                                        : "it saves no more than the times vary");
    return factor;
}

double trial_wall_time(const struct tune *tune) {
    double longest_ns = 0;
    VECTOR_FOR_EACH (item, &tune->sources) {
        const struct compile *compile = (*item)->compile;
        longest_ns =
            fmax(longest_ns,
                 compile->cost_ns + (compile->precompiled ? compile->precompiled->cost_ns : 0));
    }
    double cpu_ns = (double)tune->build.cpu_ns - tune->saved_ns;
    return fmax(cpu_ns / fmax(tune->build.cores, 1), longest_ns);
}

static compile_list replaced_by(const compile_list *compiles) {
    compile_list replaced = {0};
    VECTOR_FOR_EACH (compile, compiles) {
        VECTOR_FOR_EACH (member, &(*compile)->members) {
            if (!(*compile)->objection && (*member)->compile->members.items[0] == *member)
                VECTOR_PUSH(&replaced, (*member)->compile);
        }
    }
    return replaced;
}

/* Spread over the list, and at least one. */
static compile_list sample_of(const compile_list *compiles, double share) {
    compile_list sample = {0};
    double owed_ns = 0;
    struct compile *cheapest = NULL;
    VECTOR_FOR_EACH (item, compiles) {
        struct compile *compile = *item;
        cheapest = cheapest && cheapest->cost_ns < compile->cost_ns ? cheapest : compile;
        owed_ns += compile->cost_ns * share;
        if (owed_ns >= compile->cost_ns * 0.6) {
            VECTOR_PUSH(&sample, compile);
            owed_ns -= compile->cost_ns;
        }
    }
    if (!sample.count && cheapest)
        VECTOR_PUSH(&sample, cheapest);
    return sample;
}

/* Returns the order in which they ran, with the result of each in `runs`. */
static compile_list run_in_turns(struct tune *tune, const compile_list *sides, run_list *runs) {
    compile_list order = {0};
    for (size_t done[2] = {0}; done[0] < sides[0].count || done[1] < sides[1].count;) {
        size_t side =
            done[0] == sides[0].count ||
            (done[1] < sides[1].count && done[1] * sides[0].count < done[0] * sides[1].count);
        const struct compile *compile = VECTOR_PUSH(&order, sides[side].items[done[side]++]);
        VECTOR_PUSH(runs,
                    (struct run){.command = oldcmd_compile(tune, compile, PURPOSE_BUILD,
                                                           replayer_path(&tune->runner, ".o"))});
    }
    AUTO_FREE const char **outputs = xcalloc(runs->count + 1, sizeof(char *));
    for (size_t i = 0; i < runs->count; i++)
        outputs[i] = runs->items[i].command.words.items[runs->items[i].command.words.count - 1];
    /* A compile that outlasts the others has its core's other thread to itself, and seems cheaper.
     */
    unsigned jobs = tune->runner.jobs;
    size_t busy = sides[1].count / FEWEST_TURNS;
    tune->runner.jobs = busy < 1 ? 1 : busy < jobs ? (unsigned)busy : jobs;
    replayer_run(&tune->runner, runs->items, runs->count);
    tune->runner.jobs = jobs;
    for (size_t i = 0; i < runs->count; i++)
        unlink(outputs[i]);
    return order;
}

static void set_price(struct tune *tune, struct tried_fix *fix, const compile_list *compiles,
                      const struct precompiled *made) {
    struct price *price = &fix->price;
    struct map replaced = {0};
    double count = 0;
    double longest_ns = 0;
    VECTOR_FOR_EACH (item, compiles) {
        const struct compile *compile = *item;
        for (size_t i = 0; !compile->objection && i < compile->members.count; i++, count++) {
            const struct compile *sides[] = {compile->members.items[i]->compile, compile};
            for (size_t side = 0; side < 2; side++) {
                price->edit_ns[side] += sides[side]->cost_ns;
                if (sides[side]->peak_rss_bytes > price->peak_rss_bytes[side])
                    price->peak_rss_bytes[side] = sides[side]->peak_rss_bytes;
            }
            map_get_bytes(&replaced, &compile->members.items[i], sizeof(void *));
            longest_ns = fmax(longest_ns, compile->cost_ns + (made ? made->cost_ns : 0));
        }
    }
    price->edit_ns[0] /= count;
    price->edit_ns[1] /= count;
    price->wall_ns[0] = trial_wall_time(tune);
    /* The longest compile may be one that stays. */
    VECTOR_FOR_EACH (source, &tune->sources)
        longest_ns = fmax(longest_ns, map_find_bytes(&replaced, source, sizeof(void *))
                                          ? 0
                                          : (*source)->compile->cost_ns);
    map_free(&replaced);
    double cpu_ns = (double)tune->build.cpu_ns - tune->saved_ns - fix->measured_ns;
    price->wall_ns[1] = fmax(longest_ns, cpu_ns / fmax(tune->build.cores, 1));
}

static double cost_of(const compile_list *compiles) {
    double cost_ns = 0;
    VECTOR_FOR_EACH (compile, compiles)
        cost_ns += (*compile)->objection ? 0 : (*compile)->cost_ns;
    return cost_ns;
}

bool trial_time(struct tune *tune, struct tried_fix *fix, const compile_list *compiles,
                struct precompiled *made) {
    compile_list replaced = replaced_by(compiles);
    bool has_plenty =
        replayer_room(&tune->runner) > 3 * (double)tune->build.cpu_ns + 3 * cost_of(&replaced);
    compile_list sides[2] = {sample_of(&replaced, has_plenty ? 1 : SAMPLE_SHARE), {0}};
    free(replaced.items);
    VECTOR_FOR_EACH (compile, compiles) {
        if (!(*compile)->objection)
            VECTOR_PUSH(&sides[1], *compile);
    }
    run_list runs = {0};
    compile_list order = run_in_turns(tune, sides, &runs);
    struct speed speed = {0};
    for (size_t i = 0; i < order.count && !tune->runner.stop; i++) {
        struct compile *compile = order.items[i];
        const struct run *run = &runs.items[i];
        if (compile->members.items[0]->compile != compile && !run->has_succeeded) {
            fail(tune, compile, run);
        } else if (compile->members.items[0]->compile != compile) {
            compile->cost_ns = run->cpu_ns;
            compile->peak_rss_bytes = run->peak_rss_bytes;
        } else if (run->has_succeeded) {
            speed_add(&speed, run->cpu_ns, compile->cost_ns);
        }
    }
    replaced = replaced_by(compiles);
    if (!tune->runner.stop && replaced.count && speed.ratios.count) {
        double factor = trial_judge(tune, fix, &speed, cost_of(&replaced),
                                    cost_of(compiles) + (made ? made->cost_ns : 0));
        VECTOR_FOR_EACH (compile, compiles)
            (*compile)->cost_ns *= factor;
        if (made)
            made->cost_ns *= factor;
        set_price(tune, fix, compiles, made);
    } else {
        free(speed.ratios.items);
        const char *objection = compiles->count ? compiles->items[0]->objection : NULL;
        trial_reject(tune, fix, objection ? objection : "the build's own commands fail now");
    }
    free(replaced.items);
    free(sides[0].items);
    free(sides[1].items);
    free(order.items);
    free(runs.items);
    return !tune->runner.stop;
}

void trial_accept(struct tune *tune, const struct tried_fix *fix, const compile_list *compiles) {
    VECTOR_FOR_EACH (compile, compiles) {
        VECTOR_FOR_EACH (member, &(*compile)->members)
            (*member)->compile = (*compile)->objection ? (*member)->compile : *compile;
    }
    tune->saved_ns += fix->measured_ns;
}
