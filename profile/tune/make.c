/* tune.mk: rules that take the place of a Makefile's own, with the commands that were proved. */
#include "profile/model/arguments.h"
#include "profile/tools/tools.h"
#include "profile/tune/commands.h"
#include "profile/tune/hand_over.h"

static void put_escaped(FILE *file, const char *text, const char *special) {
    for (; *text; text++) {
        if (*text == '$' || strchr(special, *text))
            fputc(*text == '$' ? '$' : '\\', file);
        fputc(*text, file);
    }
}

static void put_name(FILE *file, const char *lead, const char *name) {
    fputs(lead, file);
    put_escaped(file, name, " #:;%=*?[");
}

/* Frees the words. */
static void put_recipe(FILE *file, word_list *words) {
    AUTO_FREE char *command =
        arguments_as_command(&(struct unit_strings){words->items, words->count}, SIZE_MAX);
    fputs("\n\t", file);
    put_escaped(file, command, "");
    fputc('\n', file);
    free(words->items);
}

/* One file serves each folder of a recursive build. */
static void begin_folder(FILE *file, const char *folder) {
    fputs("\nccprof_folder := ", file);
    put_escaped(file, folder, "#");
    fputs("\nifeq ($(CURDIR),$(ccprof_folder))\n", file);
}

static word_list flags_of(struct tune *tune, const struct source *source) {
    word_list words = {0};
    VECTOR_FOR_EACH (flag, &source->flags)
        VECTOR_PUSH(&words, *flag);
    words_add(&words, LIST(commands_file_map(tune, source, NULL)));
    return words;
}

static const char *made_file(struct tune *tune, const char *folder,
                             const struct precompiled *precompiled) {
    return SAY("%s/%s%s", folder, hand_over_header_name(tune, precompiled),
               commands_precompiled_suffix(precompiled->owner));
}

static void put_precompiled(struct tune *tune, FILE *file, const char *folder,
                            const struct precompiled *precompiled) {
    const char *made = made_file(tune, folder, precompiled);
    const char *header = SAY("%s/%s", folder, hand_over_header_name(tune, precompiled));
    const char *rules = SAY("%s.d", header);
    put_name(file, "\n", made);
    put_name(file, ": ", header);
    word_list words = {0};
    words_add(&words, LIST("env", "-C", precompiled->owner->folder));
    word_list flags = flags_of(tune, precompiled->owner);
    VECTOR_FOR_EACH (flag, &flags)
        VECTOR_PUSH(&words, *flag);
    free(flags.items);
    commands_add_making(&words, precompiled->owner, header, "/dev/null");
    words_add(&words, LIST("-MD", "-MP", "-MF", rules, "-o", made));
    put_recipe(file, &words);
    put_name(file, "-include ", rules);
    fputc('\n', file);
}

/* A batch takes its first member's object, and leaves the others empty, so that no link need
 * change. */
static void put_compile(struct tune *tune, FILE *file, const char *folder,
                        const struct compile *compile) {
    const struct source *first = compile->members.items[0];
    begin_folder(file, first->folder);
    put_name(file, "", first->object);
    fputc(':', file);
    VECTOR_FOR_EACH (member, &compile->members)
        put_name(file, " ", (*member)->spelt);
    word_list words = flags_of(tune, first);
    /* What the Makefile knows of the other members' headers is not this object's. */
    const char *rules =
        compile->number ? SAY("%s/%s.d", folder, hand_over_batch_name(tune, compile)) : NULL;
    for (size_t i = 0; !rules && i < first->output_flags.count; i++)
        VECTOR_PUSH(&words, first->output_flags.items[i]);
    if (rules)
        words_add(&words, LIST("-MD", "-MP", "-MF", rules));
    if (compile->precompiled) {
        put_name(file, " ", made_file(tune, folder, compile->precompiled));
        commands_add_using(tune, &words, first,
                           SAY("%s/%s", folder, hand_over_header_name(tune, compile->precompiled)));
    }
    words_add(&words,
              LIST("-c",
                   compile->number ? SAY("%s/%s", folder, hand_over_batch_name(tune, compile))
                                   : first->spelt,
                   "-o", first->object));
    put_recipe(file, &words);
    if (rules) {
        put_name(file, "-include ", rules);
        fputc('\n', file);
    }
    for (size_t i = 1; i < compile->members.count; i++) {
        put_name(file, "", compile->members.items[i]->object);
        fputc(':', file);
        words = (word_list){0};
        words_add(&words, LIST(first->flags.items[0], "-w", "-c", "-x", "c", "/dev/null", "-o",
                               compile->members.items[i]->object));
        put_recipe(file, &words);
    }
    fputs("endif\n", file);
}

void make_write(struct tune *tune, FILE *file, const char *folder) {
    fputs("# Written by `ccprof tune`. Include it at the end of each Makefile. It has the recorded "
          "flags,\n"
          "# so run `ccprof tune` again after you change them.\n",
          file);
    VECTOR_FOR_EACH (precompiled, &tune->precompileds)
        put_precompiled(tune, file, folder, *precompiled);
    compile_list compiles = sources_compiles(tune);
    VECTOR_FOR_EACH (compile, &compiles) {
        if ((*compile)->number || (*compile)->precompiled)
            put_compile(tune, file, folder, *compile);
    }
    free(compiles.items);
    VECTOR_FOR_EACH (relink, &tune->relinks) {
        const char *output = tool_output(relink->driver);
        begin_folder(file, relink->driver->directory);
        put_name(file, "", output ? output : "a.out");
        fputc(':', file);
        word_list words = {0};
        for (size_t i = 0; i < relink->driver->words.count; i++)
            VECTOR_PUSH(&words, relink->driver->words.items[i]);
        VECTOR_PUSH(&words, relink->flag);
        put_recipe(file, &words);
        fputs("endif\n", file);
    }
}
