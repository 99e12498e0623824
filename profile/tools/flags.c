#include "profile/tools/flags.h"

#include "profile/util/map.h"
#include "profile/util/paths.h"
#include "profile/util/secrets.h"

static const char *const *const take_value =
    LIST("-[DUxCZAWF]", "-include", "-include-pch", "-imacros", "-mllvm", "-Xclang", "-target",
         "-triple", "-target-*", "-arch", "--param", "--cfg", "--crate-type", "--edition",
         "--target", "--cap-lints");
static const char *const *const say_where =
    LIST("-[oILl]", "-M[FTQJ]", "-i[sqd]*", "-internal-*", "-main-file-name", "-dependency-file",
         "-resource-dir", "-dump*", "--out-dir", "--extern", "--crate-name", "--check-cfg",
         "--sysroot", "--remap-path-prefix");
static const char *const *const change_nothing = LIST(
    "-[cIL]*/*", "-c", "-I*", "-M*", "-o*", "-f*color*", "--color*", "-*-dir=*", "-*prefix-map=*",
    "-frandom-seed=*", "-fmessage-length*", "-Cmetadata=*", "-Cextra-filename=*", "--json*",
    "--error-format*", "--diagnostic-width*", "--remap-path*");
static const char *const *const change_source =
    LIST("-[DU]*", "-include*", "-Xclang -include*", "-imacros*", "-std=*", "-stdlib=*", "--cfg*",
         "--edition*");
static const char *const *const change_warnings =
    LIST("-[WAFw]*", "-pedantic*", "--cap-lints*", "--allow*", "--warn*", "--deny*");
static const char *const *const change_code =
    LIST("-O*", "-Wl,*", "-g", "-g[0-3]", "-ggdb*", "-gline*", "-gmlt", "-f*sanitize=*", "-f*lto*",
         "-fprofile-*", "-fcoverage-mapping", "--coverage", "-fanalyzer", "--lto-*",
         "-*plugin-opt=*", "--icf*", "-static", "-Copt-level*", "-Cdebuginfo*", "-Clto*",
         "-Ccodegen-units*", "-Cincremental*", "-Cinstrument-coverage*");

/* Most of a link's arguments name files, often with a hash. */
static const char *const *const change_link =
    LIST("-O*", "--lto-*O[0-9]", "--lto-partitions=*", "-*plugin-opt=O*", "--icf*", "--gc-sections",
         "-static");

static size_t last_level(const struct unit_strings *arguments) {
    size_t last = arguments->count;
    while (last > 0 && strncmp(arguments->items[last - 1], "-O", 2) != 0)
        last--;
    return last - 1;
}

char *flags_from(const struct unit_strings *arguments, bool is_link) {
    size_t level = last_level(arguments);
    char *text;
    size_t size;
    FILE *file = must(open_memstream(&text, &size));
    for (size_t i = 0; i < arguments->count; i++) {
        const char *option = arguments->items[i];
        bool has_value = i + 1 < arguments->count && matches_any(option, take_value);
        if (option[0] != '-' || (!has_value && matches_any(option, say_where))) {
            i += option[0] == '-' && !strchr(option, '/');
            continue;
        }
        const char *value = has_value ? arguments->items[++i] : "";
        AUTO_FREE char *flag = concat(option, has_value && option[2] ? " " : "", value, NULL);
        if (matches_any(flag, change_nothing) || (is_link && !matches_any(flag, change_link)) ||
            (strncmp(flag, "-O", 2) == 0 && i != level))
            continue;
        /* Of a path, only the last component stays the same. */
        size_t kept = strchr(flag, '/') ? strcspn(flag, "= /") : strlen(flag);
        kept += flag[kept] == '=' || flag[kept] == ' ';
        kept += flag[kept] == '"';
        for (char *at = flag; (at = strchr(at, '\n'));)
            *at = ' ';
        fprintf(file, "%.*s%s\n", (int)kept, flag,
                strncmp(flag, "-Cincremental=", kept) == 0 ? "" : path_last(flag + kept));
    }
    fclose(file);
    return must(text);
}

/* The flags of `these` that `others` lacks, with spaces between. Counts their names in `names`. */
static char *only_in(const char *these, const char *others, struct map *names, int sign,
                     unsigned *reach) {
    struct map known = {0};
    AUTO_FREE char *keys = must(secrets_flags_key(others));
    FOR_EACH_LINE (at, keys)
        map_get_bytes(&known, at, strcspn(at, "\n"));
    char *text;
    size_t size;
    FILE *file = must(open_memstream(&text, &size));
    FOR_EACH_LINE (at, these) {
        AUTO_FREE char *flag = xstrndup(at, strcspn(at, "\n"));
        AUTO_FREE char *key = must(secrets_flags_key(flag));
        if (map_find(&known, key))
            continue;
        map_get(&known, key);
        fprintf(file, "%s%s", ftell(file) ? " " : "", flag);
        bool is_macro = strncmp(flag, "-D", 2) == 0;
        *reach |= is_macro                             ? FLAGS_VALUES
                  : matches_any(flag, change_code)     ? FLAGS_CODE
                  : matches_any(flag, change_warnings) ? FLAGS_WARNINGS
                  : matches_any(flag, change_source)   ? FLAGS_SOURCE
                                                       : FLAGS_OPTION;
        if (is_macro)
            *(int64_t *)map_get_bytes(names, flag, strcspn(flag, "=")) += sign;
    }
    fclose(file);
    map_free(&known);
    return must(text);
}

char *flags_compare(const char *base, const char *new, unsigned *reach) {
    *reach = 0;
    if (strcmp(base, new) == 0)
        return NULL;
    struct map macros = MAP_OF(int64_t);
    AUTO_FREE char *gone = only_in(base, new, &macros, -1, reach);
    AUTO_FREE char *added = only_in(new, base, &macros, 1, reach);
    VECTOR_FOR_EACH (balance, &macros.values) {
        if (*(int64_t *)*balance)
            *reach |= FLAGS_SOURCE;
    }
    map_free(&macros);
    if (gone[0] && added[0])
        return concat(gone, " -> ", added, NULL);
    return gone[0] || added[0] ? concat(added[0] ? "+ " : "- ", gone, added, NULL) : NULL;
}
