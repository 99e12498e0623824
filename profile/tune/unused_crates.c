#include "profile/tune/unused_crates.h"

#include "profile/tune/edits.h"
#include "profile/util/files.h"

#include <ctype.h>
#include <fts.h>
#include <unistd.h>

static bool is_letter(char byte) {
    return byte == '_' || isalnum((unsigned char)byte);
}

static bool has_word(const char *text, const char *word) {
    for (const char *at = text; at && (at = strstr(at, word)); at++) {
        if ((at == text || !is_letter(at[-1])) && !is_letter(at[strlen(word)]))
            return true;
    }
    return false;
}

/* Its tests and examples count too, though this build may not compile them. */
static bool is_named_in(struct tune *tune, const char *folder, const char *crate) {
    FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    bool is_named = !tree;
    for (FTSENT *entry; !is_named && (entry = fts_read(tree));) {
        AUTO_FREE char *text = entry->fts_info == FTS_F && MATCHES(entry->fts_name, "*.rs")
                                   ? files_read(entry->fts_path, NULL)
                                   : NULL;
        is_named = has_word(text, crate);
        if (entry->fts_info == FTS_D && entry->fts_level > 0 &&
            (entry->fts_name[0] == '.' ||
             access(SAY("%s/CACHEDIR.TAG", entry->fts_path), F_OK) == 0))
            fts_set(tree, entry, FTS_SKIP);
    }
    if (tree)
        fts_close(tree);
    return is_named;
}

/* A table of its own or an open bracket goes on, and `package =` gives it another name. */
static bool is_whole_entry(const char *manifest, uint32_t number) {
    struct lines lines = edits_read_lines(manifest);
    const char *start = number <= lines.count ? lines.starts.items[number - 1] : "[";
    AUTO_FREE char *line = xstrndup(start, strcspn(start, "\n"));
    edits_free_lines(&lines);
    int depth = 0;
    for (const char *at = line; *at && *at != '#'; at++)
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    return depth == 0 && line[strspn(line, " \t")] != '[' && !strstr(line, "package");
}

bool unused_crate_find(struct tune *tune, const struct package *package, line_edit_list *edits) {
    size_t count = edits->count;
    bool is_unused =
        package->is_dependency && package->crate && package_to_drop(package) == package;
    for (size_t i = 0; is_unused && i < package->needers.count; i++) {
        const struct package *needer = package->needers.items[i];
        struct edit edit = {SAY("%s/Cargo.toml", needer->folder),
                            package_manifest_line(&tune->build, needer, package), NULL};
        is_unused = edit.line && path_is_below(tune->top, edit.path) &&
                    is_whole_entry(edit.path, edit.line) &&
                    !is_named_in(tune, needer->folder, package->row.name);
        VECTOR_PUSH(edits, edit);
    }
    edits->count = is_unused ? edits->count : count;
    return is_unused;
}
