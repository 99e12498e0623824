/* What findings say of wall time: why the cores stood idle, or that there are too few. */
#include "profile/analyse/finding_words.h"

/* Of the wall time, for a change of schedule to be worth a finding. */
#define LEAST_PERCENT 20
#define LEAST_ORDER_PERCENT 15
/* More cores would help nearly any build, so that is said only of a longer one. */
#define SHORTEST_BUILD_NS 10000000000U

static const char *title_of(const struct words *words, const struct path_step *step) {
    const struct build_unit *unit = ((const struct process *)step->row.subject)->unit;
    return quote(words->arena, unit && !step->is_gap ? unit->title : step->row.name);
}

static const struct path_step *longest_step(const struct schedule *schedule) {
    const struct path_step *longest = schedule->path.items;
    VECTOR_FOR_EACH (step, &schedule->path)
        longest = !step->is_gap && (longest->is_gap || step->row.total_ns > longest->row.total_ns)
                      ? step
                      : longest;
    return longest;
}

static void on_chain(const struct words *words, const struct schedule *schedule) {
    const struct path_step *longest = longest_step(schedule);
    const struct build_unit *unit = ((const struct process *)longest->row.subject)->unit;
    bool is_known = schedule->forecast.chain.count > 0;
    if (is_known)
        SUMMARY("%s One chain of %s command%s takes %s, and no number of cores makes that shorter.",
                words->finding->summary, quantity_count(schedule->forecast.chain.count).text,
                plural(schedule->forecast.chain.count),
                quantity_time(schedule->forecast.chain_ns).text);
    ADVICE("The longest step of the critical path is %s, at %s: split it, or %s.",
           title_of(words, longest), quantity_time(longest->row.total_ns).text,
           is_known && !(unit && build_unit_is_crate(unit)) ? "have fewer commands wait for it"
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

static void on_idleness(const struct words *words, const struct build *build,
                        const struct schedule *schedule) {
    const struct forecast *forecast = &schedule->forecast;
    const struct path_step *longest = longest_step(schedule);
    const struct build_unit *unit = ((const struct process *)longest->row.subject)->unit;
    uint64_t *saving_ns = &words->finding->saving_ns;
    words->finding->row.name = longest->row.name;
    *saving_ns = words->finding->row.total_ns;
    SUMMARY("The %u cores stood idle for %s of the time: %.1f jobs ran at once, on average.",
            build->cores, quantity_share(words->finding->row.total_ns, build->wall_ns).text,
            (double)schedule->job_ns / (double)build->wall_ns);
    if (!forecast->chain.count || is_mostly_script(forecast)) {
        /* Cargo runs all that it can. */
        if (reaches(build->wall_ns, schedule->job_ns, 97) && !(unit && build_unit_is_crate(unit)))
            ADVICE("If the jobs do not depend on each other, run them in parallel (`-j%u`).",
                   build->cores);
        else
            on_chain(words, schedule);
    } else if (words->analysis->jobs.most_at_once < build->cores &&
               reaches(time_less(build->wall_ns, forecast->on_own_cores_ns), build->wall_ns,
                       LEAST_ORDER_PERCENT) &&
               reaches(time_less(forecast->wall_ns[0], forecast->on_own_cores_ns), build->wall_ns,
                       LEAST_ORDER_PERCENT)) {
        *saving_ns = build->wall_ns - forecast->on_own_cores_ns;
        ADVICE("No more than %u ran at once, though more were ready: run them in parallel "
               "(`-j%u`), and the build "
               "would take about %s.",
               words->analysis->jobs.most_at_once, build->cores,
               quantity_time(forecast->on_own_cores_ns).text);
    } else if (reaches(time_less(forecast->on_own_cores_ns, forecast->in_best_order_ns),
                       build->wall_ns, LEAST_ORDER_PERCENT / 2)) {
        *saving_ns = forecast->on_own_cores_ns - forecast->in_best_order_ns;
        ADVICE("%s takes %s, and started late, after %s: start it earlier, as by listing it first, "
               "and the build "
               "would take about %s.",
               title_of(words, longest), quantity_time(longest->row.total_ns).text,
               quantity_time(longest->start_ns).text,
               quantity_time(time_less(build->wall_ns, *saving_ns)).text);
    } else {
        words->finding->is_guess = true;
        on_chain(words, schedule);
    }
}

void finding_words_on_schedule(table *rows, struct build *build, const struct analysis *analysis,
                               const struct schedule *schedule) {
    const struct forecast *forecast = &schedule->forecast;
    /* This is the most wall time that a better schedule could save. */
    uint64_t idle_ns = build->cores ? schedule->idle_core_ns / build->cores : 0;
    uint64_t gain_ns = time_less(forecast->on_own_cores_ns, forecast->on_twice_the_cores_ns);
    bool is_idle = reaches(idle_ns, build->wall_ns, LEAST_PERCENT);
    if (!schedule->path.count || build->units.count < 3 ||
        (!is_idle &&
         (build->wall_ns < SHORTEST_BUILD_NS || !reaches(gain_ns, build->wall_ns, LEAST_PERCENT))))
        return;
    const struct words *words = &(struct words){
        &build->arena,
        findings_add(rows, build,
                     (struct finding){{"cores", .total_ns = is_idle ? idle_ns : gain_ns},
                                      "schedule",
                                      .whole_ns = build->wall_ns}),
        analysis, .name = NULL};
    if (is_idle) {
        on_idleness(words, build, schedule);
        return;
    }
    words->finding->saving_ns = gain_ns;
    SUMMARY("The %u core%s busy for %s of the time, with more work ready.", build->cores,
            build->cores == 1 ? " was" : "s were",
            quantity_share(build->wall_ns - idle_ns, build->wall_ns).text);
    ADVICE("More cores would help: on %u the build would take about %s, and on any number at least "
           "%s.",
           2 * build->cores, quantity_time(forecast->on_twice_the_cores_ns).text,
           quantity_time(forecast->wall_ns[FORECAST_COUNT - 1]).text);
}
