/* tune.cmake: functions.cmake, and the calls of it for this project. */
#include "profile/tune/hand_over.h"
#include "profile/util/embed.h"

EMBED(cmake_functions, "profile/tune/functions.cmake");

static void put_escaped(FILE *file, const char *text) {
    for (; *text; text++) {
        if (strchr("\\\"$;", *text))
            fputc('\\', file);
        fputc(*text, file);
    }
}

static void put_word(FILE *file, const char *lead, const char *text) {
    fprintf(file, "%s\"", lead);
    put_escaped(file, text);
    fputc('"', file);
}

/* The file then works in another checkout, and for another build folder. */
static void put_path(const struct tune *tune, FILE *file, const char *lead, const char *path) {
    bool is_made = path_is_below(tune->cmake_folder, path) &&
                   strcmp(tune->cmake_folder, tune->top) != 0 &&
                   !path_is_below(tune->cmake_folder, tune->top);
    const char *below = path_below(is_made ? tune->cmake_folder : tune->top, path);
    fprintf(file, "%s\"%s", lead,
            below == path ? ""
            : is_made     ? "${CMAKE_BINARY_DIR}/"
                          : "${CMAKE_SOURCE_DIR}/");
    put_escaped(file, below);
    fputc('"', file);
}

static void put_batch(struct tune *tune, FILE *file, const struct compile *batch) {
    put_word(file, "  ccprof_unity(", batch->members.items[0]->target->name);
    put_word(file, " ", hand_over_batch_name(tune, batch));
    VECTOR_FOR_EACH (member, &batch->members)
        put_path(tune, file, "\n    ", (*member)->path);
    fputs(")\n", file);
}

static void put_precompiled(struct tune *tune, FILE *file, const struct precompiled *precompiled) {
    const struct target *owner = precompiled->owner->target;
    put_word(file, "  ccprof_precompile(", owner->name);
    put_word(file, " ", hand_over_header_name(tune, precompiled));
    fputs(precompiled->owner->is_cxx ? " CXX" : " C", file);
    VECTOR_FOR_EACH (header, &precompiled->headers)
        put_path(tune, file, "\n    ", *header);
    fputs(")\n", file);
    struct map sharers = {0};
    VECTOR_FOR_EACH (item, &tune->sources) {
        const struct source *source = *item;
        const struct compile *compile = source->compile;
        if (source->target->precompiled != precompiled || compile->members.items[0] != source)
            continue;
        if (source->target != owner && !map_find(&sharers, source->target->name)) {
            put_word(file, "  ccprof_share(", owner->name);
            put_word(file, " ", source->target->name);
            fputs(")\n", file);
        }
        map_get(&sharers, source->target->name);
        if (compile->precompiled)
            continue;
        put_word(file, "  ccprof_skip(", source->target->name);
        if (compile->number)
            fprintf(file, " \"${CMAKE_BINARY_DIR}/ccprof-tune/%s\"",
                    hand_over_batch_name(tune, compile));
        else
            put_path(tune, file, " ", source->path);
        fputs(")\n", file);
    }
    map_free(&sharers);
}

void cmake_write(struct tune *tune, FILE *file) {
    if (!tune->cmake_folder || !hand_over_has_commands(tune)) {
        fputs("# Written by `ccprof tune`, which has proved no fix for a CMake project.\n", file);
        return;
    }
    fputs(cmake_functions, file);
    if (tune->build_type) {
        put_word(file, "set(ccprof_build_type ", tune->build_type);
        fputs(" CACHE INTERNAL \"\")\n", file);
    }
    fputs("function(ccprof_fixes)\n", file);
    compile_list compiles = sources_compiles(tune);
    VECTOR_FOR_EACH (compile, &compiles) {
        if ((*compile)->number)
            put_batch(tune, file, *compile);
    }
    free(compiles.items);
    VECTOR_FOR_EACH (precompiled, &tune->precompileds)
        put_precompiled(tune, file, *precompiled);
    VECTOR_FOR_EACH (relink, &tune->relinks) {
        put_word(file, "  ccprof_link(", path_last(relink->unit->output));
        put_word(file, " ", relink->flag);
        fputs(" \"${CMAKE_SOURCE_DIR}\")\n", file);
    }
    fputs("endfunction()\n", file);
}
