#include "profile/tune/groups.h"

#include "profile/replay/commands.h"
#include "profile/tune/trial.h"

/* The caller frees it. */
static char *key_of(const struct target *target, const struct step *step, bool across_targets) {
    char *key = text_format("%p %s %s", across_targets ? NULL : (const void *)target,
                            step->language, step->program ? step->program : "");

    FOR_EACH_ARGUMENT (argument, &step->invocation) {
        enum argument_kind kind = argument.kind;
        bool may_differ = kind == ARGUMENT_WARNING || kind == ARGUMENT_INCLUDE_FOLDER ||
                          kind == ARGUMENT_SYSTEM_FOLDER || kind == ARGUMENT_DISPLAY;
        bool is_own =
            kind == ARGUMENT_OPERAND || kind == ARGUMENT_OUTPUT || kind == ARGUMENT_DEPENDENCY_FILE;
        for (size_t i = 0; !is_own && !(across_targets && may_differ) && i < argument.count; i++)
            key = reconcat(key, key, "\n", argument.words[i], NULL);
    }
    return key;
}

struct map groups_find(struct tuning *tuning, bool across_targets) {
    struct configuration *first = tuning_first(tuning);
    struct map groups = MAP_OF(compile_group);
    VECTOR_FOR_EACH (target, &first->files.targets) {
        VECTOR_FOR_EACH (recorded, &(*target)->compiles) {
            struct step *step = trial_current(first, *recorded);
            if (!step || !step->language || step->refusal || step_precompiles(step))
                continue;
            AUTO_FREE char *key =
                key_of(*target, step, across_targets && first->files.system->shares_headers);
            compile_group *group = map_get(&groups, key);
            VECTOR_PUSH(group, (struct member_compile){*target, *recorded, step});
        }
    }
    return groups;
}

void groups_free(struct map *groups) {
    VECTOR_FOR_EACH (group, &groups->values)
        free(((compile_group *)*group)->items);
    map_free(groups);
}

const char *groups_refusal(const struct tuning *tuning, const struct target *target) {
    return tuning->targets_problem ? tuning->targets_problem : target->refusal;
}
