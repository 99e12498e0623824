#include "profile/read/raisers_json.h"

#include "profile/util/secrets.h"

json_t *raisers_json_pack(const raiser_list *rows) {
    json_t *saved = rows->items ? must(json_array()) : NULL;
    VECTOR_FOR_EACH (row, rows)
        json_array_append_new(saved,
                              json_pack("[sssII]", row->name, row->kind, row->file ? row->file : "",
                                        (json_int_t)row->line, (json_int_t)row->bytes));
    return saved;
}

raiser_list raisers_json_read(struct arena *arena, json_t *saved) {
    raiser_list rows = {0};
    bool is_sound = json_is_array(saved);
    for (size_t i = 0; is_sound && i < json_array_size(saved); i++) {
        struct raiser row = {0};
        double line;
        double bytes;
        is_sound = json_unpack(json_array_get(saved, i), "[sssFF]", &row.name, &row.kind, &row.file,
                               &line, &bytes) == 0 &&
                   line >= 0 && line <= UINT32_MAX && bytes >= 0 && bytes < (double)LONGEST_NS &&
                   !row.kind[strspn(row.kind, "abcdefghijklmnopqrstuvwxyz ")];
        if (!is_sound)
            break;
        AUTO_FREE char *shown = must(secrets_hide_in_name(row.name));
        VECTOR_PUSH(&rows, (struct raiser){arena_copy(arena, shown), row.kind,
                                           row.file[0] ? row.file : NULL, (uint32_t)line,
                                           .bytes = (uint64_t)bytes});
    }
    raiser_list copy = is_sound ? raisers_copy(arena, &rows) : (raiser_list){0};
    free(rows.items);
    return copy;
}
