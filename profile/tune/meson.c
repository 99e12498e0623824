/* meson.txt: what to change in each target of meson.build, which no outside file can do. */
#include "profile/tune/commands.h"
#include "profile/tune/hand_over.h"

static void put_string(FILE *file, const char *lead, const char *text, const char *end) {
    fprintf(file, "%s'", lead);
    for (; *text; text++)
        fprintf(file, "%s%c", strchr("'\\", *text) ? "\\" : "", *text);
    fprintf(file, "'%s", end);
}

static void put_target(struct tune *tune, FILE *file, const char *folder,
                       const struct source *first, const compile_list *compiles) {
    const struct target *target = first->target;
    const char *language = first->is_cxx ? "cpp" : "c";
    bool has_batch = false;
    VECTOR_FOR_EACH (item, compiles)
        has_batch |= (*item)->number && (*item)->members.items[0]->target == target;
    if (!has_batch && !target->precompiled)
        return;
    fprintf(file, "\nIn the target that makes %s:\n", target->name);
    VECTOR_FOR_EACH (item, compiles) {
        if (!(*item)->number || (*item)->members.items[0]->target != target)
            continue;
        put_string(file, "  add the source ",
                   SAY("%s/%s", folder, hand_over_batch_name(tune, *item)), ", and remove\n");
        VECTOR_FOR_EACH (member, &(*item)->members)
            put_string(file, "    ", path_below(tune->top, (*member)->path), "\n");
    }
    if (target->precompiled)
        put_string(file, SAY("  add %s_pch: ", language),
                   SAY("%s/%s", folder, hand_over_header_name(tune, target->precompiled)), "\n");
    if (target->precompiled && first->is_clang)
        put_string(file, SAY("  add to %s_args: ", language), "-fpch-instantiate-templates", "\n");
    if (oldcmd_file_map(tune, first, NULL))
        put_string(file, SAY("  add to %s_args: ", language), oldcmd_file_map(tune, first, NULL),
                   "\n");
}

void meson_write(struct tune *tune, FILE *file, const char *folder) {
    fputs("Written by `ccprof tune`: the changes to make in meson.build.\n", file);
    compile_list compiles = sources_compiles(tune);
    struct map done = {0};
    VECTOR_FOR_EACH (compile, &compiles) {
        const struct source *first = (*compile)->members.items[0];
        if (!map_find_bytes(&done, &first->target, sizeof(void *)))
            put_target(tune, file, folder, first, &compiles);
        map_get_bytes(&done, &first->target, sizeof(void *));
    }
    VECTOR_FOR_EACH (relink, &tune->relinks)
        put_string(file,
                   SAY("\nIn the target that makes %s:\n  add to link_args: ",
                       path_last(relink->unit->output)),
                   relink->flag, "\n");
    map_free(&done);
    free(compiles.items);
}
