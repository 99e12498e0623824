/* What findings say of wall time: why the cores stood idle, or that there are too few. */
#include "profile/analyse/finding_words.h"
#include "profile/tools/tools.h"
#include "profile/util/paths.h"

/* Of the wall time, for a change of schedule to be worth a finding. */
#define LEAST_PERCENT 20
#define LEAST_ORDER_PERCENT 15
/* More cores would help nearly any build, so that is said only of a longer one. */
#define SHORTEST_BUILD_NS 10000000000U

/* The longest step of the critical path. */
struct longest_step {
    const char *name;
    const struct build_unit *unit; /* May be NULL. */
    const char *title;
    uint64_t ns; /* Its work, if there is a chain; or else its elapsed time. */
};

static struct longest_step find_longest_step(const struct words *words,
                                             const struct schedule *schedule) {
    struct longest_step longest = {.name = ""};
    const struct chain_link *link = schedule->forecast.chain.items;
    VECTOR_FOR_EACH (step, &schedule->path) {
        uint64_t ns = step->is_gap ? 0 : link ? link++->ns : step->row.total_ns;
        const struct build_unit *unit = ((const struct process *)step->row.subject)->unit;
        if (ns > longest.ns)
            longest = (struct longest_step){step->row.name, unit, NULL, ns};
    }
    longest.title = quote(words->arena, longest.unit ? longest.unit->title : longest.name);
    return longest;
}

static void on_chain(const struct words *words, const struct forecast *forecast,
                     const struct longest_step *longest) {
    const struct build_unit *unit = longest->unit;
    if (forecast->chain.count)
        SUMMARY("%s One chain of %s command%s has %s of work, and no number of cores makes that "
                "shorter.",
                words->finding->summary, quantity_count(forecast->chain.count).text,
                plural(forecast->chain.count), quantity_time(forecast->chain_ns).text);
    ADVICE("The longest step of the critical path is %s, at %s: split it, or %s.", longest->title,
           quantity_time(longest->ns).text,
           forecast->chain.count && !(unit && build_unit_is_crate(unit))
               ? "have fewer commands wait for it"
           : unit ? language_of(unit)->advice_on_critical_path
                  : "start it earlier");
}

/* Whether most of the chain is in an order that a script gave it, and that no file asks for. */
static bool is_mostly_script(const struct forecast *forecast) {
    uint64_t ns = 0;
    for (size_t i = 1; i < forecast->chain.count; i++) {
        const struct build_job *earlier = forecast->chain.items[i - 1].job;
        VECTOR_FOR_EACH (need, &forecast->chain.items[i].job->needs)
            ns += need->job == earlier && !need->file ? earlier->busy_ns : 0;
    }
    return reaches(ns, forecast->chain_ns, 33);
}

/* If one forecast is clearly shorter than another, that is the saving. */
static bool takes_gain(const struct words *words, uint64_t from_ns, uint64_t to_ns,
                       unsigned percent) {
    bool is_clear = reaches(time_less(from_ns, to_ns), from_ns, percent);
    words->finding->saving_ns = is_clear ? from_ns - to_ns : words->finding->saving_ns;
    return is_clear;
}

static const char *describe_gain(const struct words *words, uint64_t to_ns) {
    return say(words->arena, "on an idle machine the build would take about %s in place of %s",
               quantity_time(to_ns).text, quantity_time(to_ns + words->finding->saving_ns).text);
}

static void on_idleness(const struct words *words, const struct build *build,
                        const struct schedule *schedule, uint64_t wall_ns) {
    const struct forecast *forecast = &schedule->forecast;
    struct longest_step longest = find_longest_step(words, schedule);
    uint64_t job_ns = time_less(schedule->job_ns, schedule->stall.job_ns);
    words->finding->row.name = longest.name;
    words->finding->saving_ns = words->finding->row.total_ns;
    SUMMARY("The %u cores stood idle for %s of the time: %.1f jobs ran at once, on average.",
            build->cores, quantity_share(words->finding->row.total_ns, wall_ns).text,
            (double)job_ns / (double)wall_ns);
    if (!forecast->chain.count || is_mostly_script(forecast)) {
        /* Cargo runs all that it can. */
        if (reaches(wall_ns, job_ns, 97) && !(longest.unit && build_unit_is_crate(longest.unit)))
            ADVICE("If the jobs do not depend on each other, run them in parallel (`-j%u`).",
                   build->cores);
        else
            on_chain(words, forecast, &longest);
    } else if (takes_gain(words, forecast->as_it_ran_ns, forecast->on_own_cores_ns,
                          LEAST_ORDER_PERCENT)) {
        ADVICE("No more than %u ran at once, though more were ready: run them in parallel "
               "(`-j%u`), and %s.",
               words->analysis->jobs.most_at_once, build->cores,
               describe_gain(words, forecast->on_own_cores_ns));
    } else if (takes_gain(words, forecast->on_own_cores_ns, forecast->in_best_order_ns,
                          LEAST_ORDER_PERCENT / 2)) {
        ADVICE("%s has %s of work, and started late: start it earlier, as by listing it first, and "
               "%s.",
               longest.title, quantity_time(longest.ns).text,
               describe_gain(words, forecast->in_best_order_ns));
    } else if (takes_gain(words, forecast->on_own_cores_ns, forecast->by_files_alone_ns,
                          LEAST_ORDER_PERCENT)) {
        words->finding->is_guess = true;
        ADVICE("Some commands seem to have waited for others whose files they do not read. Look "
               "for an order between targets, or a pool; without it, %s.",
               describe_gain(words, forecast->by_files_alone_ns));
    } else {
        words->finding->is_guess = true;
        on_chain(words, forecast, &longest);
    }
}

void finding_words_on_stall(table *rows, struct build *build, const struct schedule *schedule) {
    const struct stall *stall = &schedule->stall;
    if (!stall->ns)
        return;
    const struct process *process = stall->process;
    const struct words *words =
        &(struct words){&build->arena,
                        findings_add(rows, build,
                                     (struct finding){{tool_name(process), .total_ns = stall->ns},
                                                      "stall",
                                                      .whole_ns = build->wall_ns,
                                                      .saving_ns = stall->ns,
                                                      .is_guess = true}),
                        .name = NULL};
    SUMMARY("For %s (%s) of the build nothing ran, while %s waited%s.",
            quantity_time(stall->ns).text, quantity_share(stall->ns, build->wall_ns).text,
            quote(words->arena, tool_name(process)),
            process->lock ? say(words->arena, " for the lock on %s",
                                quote(words->arena, path_below(build->directory, process->lock)))
                          : "");
    if (process->lock)
        ADVICE("Another program held it, such as an editor's check or a second build: give that a "
               "build folder of its own.");
    else
        ADVICE("The recording does not show for what. Look for a download, a lock, a prompt, or a "
               "daemon that did the work unrecorded.");
}

void finding_words_on_schedule(table *rows, struct build *build, const struct analysis *analysis,
                               const struct schedule *schedule) {
    const struct forecast *forecast = &schedule->forecast;
    /* This is the most wall time that a better schedule could save. */
    uint64_t idle_ns = build->cores ? time_less(schedule->idle_core_ns + schedule->stall.job_ns,
                                                build->cores * schedule->stall.ns) /
                                          build->cores
                                    : 0;
    uint64_t wall_ns = time_less(build->wall_ns, schedule->stall.ns);
    uint64_t gain_ns = time_less(forecast->on_own_cores_ns, forecast->on_twice_the_cores_ns);
    bool is_idle = reaches(idle_ns, wall_ns, LEAST_PERCENT);
    if (!schedule->path.count || build->units.count < 3 ||
        (!is_idle && (forecast->on_own_cores_ns < SHORTEST_BUILD_NS ||
                      !reaches(gain_ns, forecast->on_own_cores_ns, LEAST_PERCENT))))
        return;
    const struct words *words = &(struct words){
        &build->arena,
        findings_add(rows, build,
                     (struct finding){{"cores", .total_ns = is_idle ? idle_ns : gain_ns},
                                      "schedule",
                                      .whole_ns = is_idle ? wall_ns : forecast->on_own_cores_ns}),
        analysis, .name = NULL};
    if (is_idle) {
        on_idleness(words, build, schedule, wall_ns);
        return;
    }
    words->finding->saving_ns = gain_ns;
    SUMMARY("The %u core%s busy for %s of the time, with more work ready.", build->cores,
            build->cores == 1 ? " was" : "s were", quantity_share(wall_ns - idle_ns, wall_ns).text);
    ADVICE("More cores would help: with %u, %s, and with any number at least %s.", 2 * build->cores,
           describe_gain(words, forecast->on_twice_the_cores_ns),
           quantity_time(forecast->wall_ns[FORECAST_COUNT - 1]).text);
}
