/* Why the cores stood idle. */
#include "profile/rules/descriptions.h"

#define LEAST_ORDER_PERCENT 15

/* The longest step of the critical path. */
struct longest_step {
    const char *name;
    const struct build_unit *unit; /* May be NULL. */
    const char *title;
    uint64_t ns; /* Its work, if there is a chain; or else its elapsed time. */
};

static struct longest_step find_longest_step(const struct survey *survey) {
    struct longest_step longest = {.name = ""};
    const struct chain_link *link = survey->schedule->forecast.chain.items;
    VECTOR_FOR_EACH (step, &survey->schedule->path) {
        uint64_t ns = step->is_gap ? 0 : link ? link++->ns : step->row.total_ns;
        const struct build_unit *unit = ((const struct process *)step->row.subject)->unit;
        if (ns > longest.ns)
            longest = (struct longest_step){step->row.name, unit, NULL, ns};
    }
    longest.title = quote(survey->arena, longest.unit ? longest.unit->title : longest.name);
    return longest;
}

static void advise_on_chain(const struct draft *draft, const struct forecast *forecast,
                            const struct longest_step *longest) {
    const struct build_unit *unit = longest->unit;
    if (forecast->chain.count)
        draft_state(
            draft,
            "One chain of %s command%s has %s of work, and no number of cores makes that shorter.",
            quantity_count(forecast->chain.count).text, plural(forecast->chain.count),
            quantity_time(forecast->chain_ns).text);
    draft_advise(draft, "The longest step of the critical path is %s, at %s: split it, or %s.",
                 longest->title, quantity_time(longest->ns).text,
                 forecast->chain.count && !(unit && build_unit_is_crate(unit))
                     ? "have fewer commands wait for it"
                 : unit ? unit_compiler(unit)->advice_on_critical_path
                        : "start it earlier");
}

/* Whether most of the chain is in an order that a script gave it, and that no file asks for. */
static bool is_mostly_script(const struct forecast *forecast) {
    uint64_t ns = 0;
    for (size_t i = 1; i < forecast->chain.count; i++) {
        const struct job *earlier = forecast->chain.items[i - 1].job;
        VECTOR_FOR_EACH (need, &forecast->chain.items[i].job->needs)
            ns += need->job == earlier && !need->file ? earlier->busy_ns : 0;
    }
    return reaches(ns, forecast->chain_ns, 33);
}

/* If one forecast is clearly shorter than another, that is the saving. */
static bool takes_gain(const struct draft *draft, uint64_t from_ns, uint64_t to_ns,
                       unsigned percent) {
    bool is_clear = reaches(time_less(from_ns, to_ns), from_ns, percent);
    draft->finding->fix.saving_ns = is_clear ? from_ns - to_ns : draft->finding->fix.saving_ns;
    return is_clear;
}

static void advise_by_forecast(const struct draft *draft, const struct forecast *forecast,
                               const struct longest_step *longest) {
    if (takes_gain(draft, forecast->as_it_ran_ns, forecast->on_own_cores_ns, LEAST_ORDER_PERCENT)) {
        draft_advise(draft,
                     "No more than %u ran at once, though more were ready: run them in parallel "
                     "(`-j%u`), and %s.",
                     draft->survey->analysis->jobs.most_at_once, draft->survey->build->cores,
                     describe_forecast(draft, forecast->on_own_cores_ns));
        return;
    }
    if (takes_gain(draft, forecast->on_own_cores_ns, forecast->in_best_order_ns,
                   LEAST_ORDER_PERCENT / 2)) {
        draft_advise(draft,
                     "%s has %s of work, and started late: start it earlier, as by listing it "
                     "first, and %s.",
                     longest->title, quantity_time(longest->ns).text,
                     describe_forecast(draft, forecast->in_best_order_ns));
        return;
    }
    draft->finding->fix.basis = BASIS_NONE;
    if (takes_gain(draft, forecast->on_own_cores_ns, forecast->by_files_alone_ns,
                   LEAST_ORDER_PERCENT))
        draft_advise(draft,
                     "Some commands seem to have waited for others whose files they do not read. "
                     "Look for an order between targets, or a pool; without it, %s.",
                     describe_forecast(draft, forecast->by_files_alone_ns));
    else
        advise_on_chain(draft, forecast, longest);
}

static void find(struct survey *survey, const struct rule *rule) {
    const struct schedule *schedule = survey->schedule;
    const struct build *build = survey->build;
    uint64_t idle_ns = schedule_idle_time(schedule, build);
    uint64_t wall_ns = time_less(build->wall_ns, schedule->stall.ns);
    if (!schedule->path.count || build->units.count < FEWEST_SCHEDULED_UNITS ||
        !reaches(idle_ns, wall_ns, LEAST_SCHEDULE_PERCENT))
        return;
    struct longest_step longest = find_longest_step(survey);
    uint64_t job_ns = time_less(schedule->job_ns, schedule->stall.job_ns);
    struct draft draft = draft_open(survey, rule, longest.name, idle_ns, wall_ns);
    draft.finding->fix = (struct fix){.saving_ns = idle_ns, BASIS_RECORDING};
    draft_state(
        &draft, "The %u cores stood idle for %s of the time: %.1f jobs ran at once, on average.",
        build->cores, quantity_share(idle_ns, wall_ns).text, (double)job_ns / (double)wall_ns);
    /* Cargo runs all that it can. */
    bool was_serial =
        reaches(wall_ns, job_ns, 97) && !(longest.unit && build_unit_is_crate(longest.unit));
    if (schedule->forecast.chain.count && !is_mostly_script(&schedule->forecast))
        advise_by_forecast(&draft, &schedule->forecast, &longest);
    else if (was_serial)
        draft_advise(&draft,
                     "If the jobs do not depend on each other, run them in parallel (`-j%u`).",
                     build->cores);
    else
        advise_on_chain(&draft, &schedule->forecast, &longest);
}

const struct rule idle_cores_rule = {"idle-cores", "schedule", .saves_wall_time = true,
                                     .rank = RANK_LAST, .find = find};
