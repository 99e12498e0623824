#include "profile/prove/difference.h"

#include "profile/compare/pairing.h"
#include "profile/util/demangle.h"
#include "profile/util/prose.h"
#include "profile/util/spawn.h"
#include <inttypes.h>

#define MOST_LINES 4
/* Two listings are back in step once so many lines agree, which is looked for so far. */
#define LINES_IN_STEP 2
#define FARTHEST_STEP 40

typedef VECTOR(const char *) line_list;

/* An instruction's line is its address, a colon, a tab and its text. Jumps and comments name
 * addresses, which move with any change before them. */
static line_list disassemble(struct arena *arena, const struct atom *atom) {
    AUTO_FREE char *text =
        spawn_output(NULL,
                     LIST("objdump", "--disassemble", "--reloc", "--no-show-raw-insn", "--section",
                          atom->section_name, atom->object->path),
                     NULL);
    line_list lines = {0};
    FOR_EACH_LINE (line, text) {
        AUTO_FREE char *own = xstrndup(line, strcspn(line, "\n"));
        char *code = strstr(own, ":\t");
        if (strstr(own, ": R_") && lines.count && !strchr(strrchr(own, '\t'), '.')) {
            const char *name = strrchr(own, '\t') + 1;
            AUTO_FREE char *symbol = xstrndup(name, strcspn(name, "+-"));
            AUTO_FREE char *shown = demangle(symbol);
            lines.items[lines.count - 1] =
                say(arena, "%s  # %s", lines.items[lines.count - 1], shown);
        } else if (code && own[0] == ' ') {
            size_t size = strcspn(code + 2, "#<");
            size = code[2 + size] == '<' ? strcspn(code + 2, " ") : size;
            while (size && code[1 + size] == ' ')
                size--;
            VECTOR_PUSH(&lines, arena_text(arena, code + 2, size));
        }
    }
    return lines;
}

static bool are_in_step(const line_list sides[2], size_t base, size_t new) {
    for (size_t i = 0; i < LINES_IN_STEP; i++) {
        if (base + i >= sides[SIDE_BASE].count || new + i >= sides[SIDE_NEW].count ||
            strcmp(sides[SIDE_BASE].items[base + i], sides[SIDE_NEW].items[new + i]) != 0)
            return false;
    }
    return true;
}

/* Cuts both listings where their first difference ends. */
static void keep_first_difference(line_list sides[2], size_t first) {
    for (size_t skipped = 1; skipped < FARTHEST_STEP; skipped++) {
        for (size_t base = 0; base <= skipped; base++) {
            if (are_in_step(sides, first + base, first + skipped - base)) {
                sides[SIDE_BASE].count = first + base;
                sides[SIDE_NEW].count = first + skipped - base;
                return;
            }
        }
    }
}

static void add_code(struct arena *arena, json_t *shown, const struct difference *difference) {
    line_list sides[] = {disassemble(arena, difference->atoms[SIDE_BASE]),
                         disassemble(arena, difference->atoms[SIDE_NEW])};
    size_t first = 0;
    while (first < sides[0].count && first < sides[1].count &&
           strcmp(sides[0].items[first], sides[1].items[first]) == 0)
        first++;
    keep_first_difference(sides, first);
    while (sides[0].count > first && sides[1].count > first &&
           strcmp(sides[0].items[sides[0].count - 1], sides[1].items[sides[1].count - 1]) == 0) {
        sides[0].count--;
        sides[1].count--;
    }
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        for (size_t i = first; i < sides[side].count && i <= first + MOST_LINES; i++)
            json_array_append_new(
                shown, json_sprintf("%c %s", "-+"[side],
                                    i < first + MOST_LINES ? sides[side].items[i] : "..."));
        free(sides[side].items);
    }
}

/* It may differ only in its place, or in what it points to. */
static bool has_other_bytes(const struct difference *difference) {
    struct atom *const *atoms = difference->atoms;
    unsigned char bytes[2] = {0};
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++)
        bytes[side] = atoms[side]->bytes && difference->offset < atoms[side]->size
                          ? atoms[side]->bytes[difference->offset]
                          : 0;
    return bytes[SIDE_BASE] != bytes[SIDE_NEW] || atoms[SIDE_BASE]->size != atoms[SIDE_NEW]->size;
}

/* Text may be a secret, so only numbers are shown. */
static void add_data(struct arena *arena, json_t *shown, const struct difference *difference) {
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        const struct atom *atom = difference->atoms[side];
        uint64_t start = difference->offset - difference->offset % sizeof(uint32_t);
        const char *bytes = "";
        for (uint64_t at = start; at < atom->size && at < start + sizeof(uint32_t); at++)
            bytes = say(arena, "%s %02x", bytes, atom->bytes ? atom->bytes[at] : 0);
        json_array_append_new(shown, json_sprintf("%c at byte %" PRIu64 " of %" PRIu64 ":%s",
                                                  "-+"[side], start, atom -> size, bytes));
    }
}

static void add_place(struct arena *arena, json_t *row, const struct difference *difference,
                      struct view *view, const char *top) {
    const struct atom *atom = difference->atoms[SIDE_NEW];
    AUTO_FREE char *place =
        spawn_output(NULL,
                     LIST("addr2line", "-e", atom->object->path, "-j", atom->section_name,
                          say(arena, "%" PRIx64, difference->offset)),
                     NULL);
    char *colon = place ? strrchr(place, ':') : NULL;
    long line = colon ? strtol(colon + 1, NULL, 10) : 0;
    if (line <= 0)
        return;
    *colon = '\0';
    const char *file =
        path_below(top, plan_path(atom->object->step->folder, view_unspell(view, place)));
    json_object_set_new(row, "file", json_string(arena_text(arena, file, strlen(file))));
    json_object_set_new(row, "line", json_integer(line));
}

json_t *difference_describe(const struct difference *difference, struct view *view, const char *top,
                            bool is_detailed) {
    struct arena arena = {0};
    AUTO_FREE char *symbol = demangle(difference->symbol);
    const struct step *step = difference->step;
    const char *unit = !step ? "" : step->source ? path_below(top, step->source) : step->name;
    const char *file = difference->file ? path_below(top, difference->file) : NULL;
    json_t *row = must(
        json_pack("{ss ss ss* ss}", "symbol", arena_text(&arena, symbol, strlen(symbol)), "unit",
                  unit, "file", file ? arena_text(&arena, file, strlen(file)) : NULL, "reason",
                  arena_text(&arena, difference->reason, strlen(difference->reason))));
    const struct atom *atom =
        is_detailed && difference->atoms[SIDE_BASE] ? difference->atoms[SIDE_NEW] : NULL;
    json_t *shown = must(json_array());
    if (atom && atom->flags & SHF_EXECINSTR) {
        add_place(&arena, row, difference, view, top);
        add_code(&arena, shown, difference);
    } else if (atom && atom->name && has_other_bytes(difference)) {
        add_data(&arena, shown, difference);
    }
    if (json_array_size(shown))
        json_object_set(row, "shown", shown);
    json_decref(shown);
    arena_free(&arena);
    return row;
}
