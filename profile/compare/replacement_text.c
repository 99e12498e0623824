#include "profile/compare/replacement_text.h"

#include "profile/util/prose.h"
#include "profile/util/quantities.h"

/* `a.cpp` and 3 more */
static const char *members_on(struct arena *arena, const struct replacement *replacement,
                              enum side side) {
    size_t count = 0;
    VECTOR_FOR_EACH (member, &replacement->members)
        count += (*member)->sides[side] != NULL;
    const char *first = quote(arena, replacement->sums[side].title);
    return count == 1 ? first
                      : say(arena, "%s and %s more unit%s", first, quantity_count(count - 1).text,
                            plural(count - 1));
}

static size_t count_lone_crates(const struct replacement *replacement, enum side side) {
    size_t count = 0;
    VECTOR_FOR_EACH (member, &replacement->members) {
        const struct baseline_unit *unit = (*member)->sides[side];
        count +=
            unit && !(*member)->sides[!side] && !baseline_is_link(unit) && !strchr(unit->name, ' ');
    }
    return count;
}

static void describe_version(struct arena *arena, const struct replacement *replacement,
                             struct described_cause *text) {
    struct baseline_unit *const *crate = replacement->root->sides;
    size_t came = count_lone_crates(replacement, SIDE_NEW);
    size_t went = count_lone_crates(replacement, SIDE_BASE);
    text->kind = "crate";
    text->name =
        say(arena, "%.*s", (int)strcspn(crate[SIDE_NEW]->name, " "), crate[SIDE_NEW]->name);
    text->summary =
        say(arena, "%s went from %s to %s%s.", quote(arena, text->name),
            quote(arena, crate[SIDE_BASE]->variant), quote(arena, crate[SIDE_NEW]->variant),
            came + went
                ? say(arena, ", with which %zu crate%s came and %zu went", came, plural(came), went)
                : "");
    text->advice = "Turn off the features of it that you do not use, or keep the other version.";
}

static void add_precompiling(struct arena *arena, const struct replacement *replacement,
                             struct described_cause *text) {
    bool loads[2] = {0};
    VECTOR_FOR_EACH (member, &replacement->members) {
        for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
            const struct baseline_unit *unit = (*member)->sides[side];
            if (unit && unit->lacks_details)
                return;
            loads[side] |= unit && unit->precompiled[0];
        }
    }
    if (loads[SIDE_BASE] != loads[SIDE_NEW])
        text->summary =
            say(arena, "%s They also %s a precompiled header, and this figure is for both changes.",
                text->summary, loads[SIDE_NEW] ? "now use" : "no longer use");
}

void replacement_text(struct arena *arena, const struct replacement *replacement,
                      struct described_cause *text) {
    const struct unit_pair *root = replacement->root;
    bool is_new = root->sides[SIDE_NEW] != NULL;
    text->kind = "unit";
    text->name = root->sides[is_new]->name;
    if (replacement->kind == REPLACED_BY_VERSION && is_new && root->sides[SIDE_BASE]) {
        describe_version(arena, replacement, text);
    } else if (replacement->kind == REPLACED_BY_PRECOMPILING) {
        text->summary = say(arena, "%s is %s precompiled.",
                            quote(arena, root->sides[is_new]->title), is_new ? "now" : "no longer");
        text->advice = is_new ? "Leave out of it what few units use." : "Precompile it again.";
    } else {
        text->summary = say(arena, "%s, so that %s gave way to %s.",
                            replacement->kind == REPLACED_BY_UNITY ? "The unity batches changed"
                                                                   : "Code moved between files",
                            members_on(arena, replacement, SIDE_BASE),
                            members_on(arena, replacement, SIDE_NEW));
        text->advice = "Each unit reads its headers anew, so fewer units cost less.";
        add_precompiling(arena, replacement, text);
    }
}
