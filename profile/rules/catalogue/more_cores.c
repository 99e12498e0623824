/* A build that kept its cores busy, and had more work ready. */
#include "profile/rules/descriptions.h"

/* More cores would help nearly any build, so that is said only of a longer one. */
#define SHORTEST_BUILD_NS 10000000000U

static void find(struct survey *survey, const struct rule *rule) {
    const struct build *build = survey->build;
    const struct forecast *forecast = &survey->schedule->forecast;
    uint64_t idle_ns = schedule_idle_time(survey->schedule, build);
    uint64_t wall_ns = time_less(build->wall_ns, survey->schedule->stall.ns);
    uint64_t gain_ns = time_less(forecast->on_own_cores_ns, forecast->on_twice_the_cores_ns);
    if (build->units.count < FEWEST_SCHEDULED_UNITS || survey->analysis->memory.holds.jobs ||
        reaches(idle_ns, wall_ns, LEAST_SCHEDULE_PERCENT) ||
        forecast->on_own_cores_ns < SHORTEST_BUILD_NS ||
        !reaches(gain_ns, forecast->on_own_cores_ns, LEAST_SCHEDULE_PERCENT))
        return;
    struct draft draft = draft_open(survey, rule, "cores", gain_ns, forecast->on_own_cores_ns);
    draft.finding->fix = (struct fix){.saving_ns = gain_ns, BASIS_RECORDING};
    draft_state(&draft, "The %u core%s busy for %s of the time, with more work ready.",
                build->cores, build->cores == 1 ? " was" : "s were",
                quantity_share(wall_ns - idle_ns, wall_ns).text);
    draft_advise(&draft, "More cores would help: with %u, %s, and with any number at least %s.",
                 2 * build->cores, describe_forecast(&draft, forecast->on_twice_the_cores_ns),
                 quantity_time(forecast->wall_ns[FORECAST_COUNT - 1]).text);
}

const struct rule more_cores_rule = {"more-cores", "schedule", .saves_wall_time = true,
                                     .rank = RANK_LAST, .find = find};
