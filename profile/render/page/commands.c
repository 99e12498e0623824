#include "profile/render/page/commands.h"

#include "profile/processes/shown_commands.h"
#include "profile/util/shell.h"

#define COMMAND_WORDS 150000

static int costliest_first(const void *left, const void *right) {
    return COMPARE((*(const struct build_unit *const *)right)->busy_ns,
                   (*(const struct build_unit *const *)left)->busy_ns);
}

json_t *page_commands_make(const struct report *report) {
    VECTOR(const struct build_unit *) units = {0};
    VECTOR_FOR_EACH (unit, &report->build.units)
        VECTOR_PUSH(&units, *unit);
    VECTOR_SORT(&units, costliest_first);
    struct map indexes = MAP_OF(size_t);
    json_t *words = must(json_array());
    json_t *commands = must(json_object());
    size_t used = 0;
    for (size_t i = 0; i < units.count && used < COMMAND_WORDS; i++) {
        struct arena arena = {0};
        struct string_list shown =
            shown_command_words(&arena, process_driver(units.items[i]->process));
        json_t *command = must(json_array());
        for (size_t at = 0; at < shown.count; at++, used++) {
            size_t *index = map_get(&indexes, shown.items[at]);
            AUTO_FREE char *word = *index ? NULL : shell_quote(shown.items[at]);
            if (word) {
                json_array_append_new(words, json_string(word));
                *index = json_array_size(words);
                used += strlen(word) / 4;
            }
            json_array_append_new(command, json_integer((json_int_t)*index - 1));
        }
        AUTO_FREE char *key = concat(units.items[i]->name, "\n", units.items[i]->output, NULL);
        json_object_set_new(commands, key, command);
        arena_free(&arena);
    }
    free(units.items);
    map_free(&indexes);
    return must(json_pack("{so so}", "words", words, "of", commands));
}
