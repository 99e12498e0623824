#include "profile/toolchain/flags.h"

#include "profile/util/map.h"
#include "profile/util/paths.h"
#include "profile/util/secrets.h"

/* Saved baselines have these options with their values, and any other's values apart. */
static const char *const *const with_value =
    LIST("-[DUxCZAWF]", "-include", "-include-pch", "-imacros", "-mllvm", "-Xclang", "-target",
         "-triple", "-target-*", "-arch", "--param", "--cfg", "--crate-type", "--edition",
         "--target", "--cap-lints");
/* Most of a link's arguments name files, often with a hash. */
static const char *const *const change_link =
    LIST("-O*", "--lto-*O[0-9]", "--lto-partitions=*", "-*plugin-opt=O*", "--icf*", "--gc-sections",
         "-static");

/* 0 if it only says where something is, or how to print. */
static unsigned reach_of(enum argument_kind kind) {
    switch (kind) {
    case ARGUMENT_MACRO:
    case ARGUMENT_CONFIGURATION:
    case ARGUMENT_STANDARD:
    case ARGUMENT_FORCED_INCLUDE:
    case ARGUMENT_PRECOMPILED:
        return FLAGS_SOURCE;
    case ARGUMENT_WARNING:
    case ARGUMENT_CAP_LINTS:
        return FLAGS_WARNINGS;
    case ARGUMENT_OPTIMISATION:
    case ARGUMENT_DEBUG:
    case ARGUMENT_LINK_TIME:
    case ARGUMENT_SANITIZER:
    case ARGUMENT_INSTRUMENTATION:
    case ARGUMENT_INCREMENTAL:
    case ARGUMENT_LINKING:
        return FLAGS_CODE;
    case ARGUMENT_OTHER:
    case ARGUMENT_ASSEMBLY_ONLY:
    case ARGUMENT_EMIT:
    case ARGUMENT_CRATE_TYPE:
    case ARGUMENT_LANGUAGE:
    case ARGUMENT_SIDE_OUTPUT:
    case ARGUMENT_MODULES:
    case ARGUMENT_LINKER:
        return FLAGS_OPTION;
    default:
        return 0;
    }
}

/* Of a path, only the last component stays the same. */
static void write_flag(FILE *file, const char *option, const char *value, enum argument_kind kind) {
    AUTO_FREE char *flag = concat(option, value[0] && option[2] ? " " : "", value, NULL);
    size_t kept = strchr(flag, '/') ? strcspn(flag, "= /") : strlen(flag);
    kept += flag[kept] == '=' || flag[kept] == ' ';
    kept += flag[kept] == '"';
    for (char *at = flag; (at = strchr(at, '\n'));)
        *at = ' ';
    fprintf(file, "%.*s%s\n", (int)kept, flag,
            kind == ARGUMENT_INCREMENTAL ? "" : path_last(flag + kept));
}

static bool is_level(const struct argument *argument) {
    return argument->kind == ARGUMENT_OPTIMISATION && !argument->is_setting;
}

char *flags_from(const struct invocation *invocation, bool is_link) {
    size_t levels = 0; /* Only the last counts. */
    FOR_EACH_ARGUMENT (argument, invocation)
        levels += is_level(&argument);
    char *text;
    size_t size;
    FILE *file = must(open_memstream(&text, &size));
    FOR_EACH_ARGUMENT (argument, invocation) {
        if ((is_level(&argument) && --levels) || !reach_of(argument.kind) ||
            (is_link && !matches_any(argument.words[0], change_link)))
            continue;
        if (argument.is_setting)
            write_flag(file, "-C", argument.value, argument.kind);
        for (size_t i = 0; !argument.is_setting && i < argument.count; i++) {
            const char *option = argument.words[i];
            bool has_value = i + 1 < argument.count && matches_any(option, with_value);
            if (option[0] == '-' && option[1])
                write_flag(file, option, has_value ? argument.words[++i] : "", argument.kind);
        }
    }
    fclose(file);
    return must(text);
}

static bool is_for_code(const struct argument *argument, bool with_optimiser) {
    const char *value = argument->value;
    switch (argument->kind) {
    case ARGUMENT_OPTIMISATION:
        return with_optimiser && !MATCHES(value, "codegen-units=*");
    case ARGUMENT_SANITIZER:
    case ARGUMENT_INSTRUMENTATION:
    case ARGUMENT_CONFIGURATION:
    case ARGUMENT_STANDARD:
    case ARGUMENT_CRATE_TYPE:
        return true;
    case ARGUMENT_OTHER:
        return argument->is_setting
                   ? !MATCHES(value, "strip=*", "split-debuginfo=*", "embed-bitcode=*")
               : MATCHES(argument->words[0], "-Xclang")
                   ? !MATCHES(value, "[!-]*", "-include*", "-emit-pch", "-fno-pch*")
                   : !MATCHES(argument->words[0], "-g*", "-f*pch*", "-pipe", "-f*diagnostics*",
                              "-fdebug*", "-f*standalone-debug", "--verbose", "-v");
    default:
        return false;
    }
}

char *flags_for_code(const struct invocation *invocation, bool with_optimiser) {
    char *text;
    size_t size;
    FILE *file = must(open_memstream(&text, &size));
    FOR_EACH_ARGUMENT (argument, invocation) {
        for (size_t i = 0; is_for_code(&argument, with_optimiser) && i < argument.count; i++)
            fprintf(file, "%s%c", argument.words[i], i + 1 < argument.count ? ' ' : '\n');
    }
    fclose(file);
    return must(text);
}

/* The flags of `these` that `others` lacks, with spaces between. Counts their names in `names`. */
static char *only_in(const struct tool *tool, const char *these, const char *others,
                     struct map *names, int sign, unsigned *reach) {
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
        enum argument_kind kind = invocation_kind_of(tool, flag);
        if (map_find(&known, key) || !reach_of(kind))
            continue;
        map_get(&known, key);
        fprintf(file, "%s%s", ftell(file) ? " " : "", flag);
        bool is_macro = kind == ARGUMENT_MACRO && flag[1] == 'D';
        *reach |= is_macro ? FLAGS_VALUES : reach_of(kind);
        if (is_macro)
            *(int64_t *)map_get_bytes(names, flag, strcspn(flag, "=")) += sign;
    }
    fclose(file);
    map_free(&known);
    return must(text);
}

char *flags_compare(const struct tool *tool, const char *base, const char *new, unsigned *reach) {
    *reach = 0;
    if (strcmp(base, new) == 0)
        return NULL;
    struct map macros = MAP_OF(int64_t);
    AUTO_FREE char *gone = only_in(tool, base, new, &macros, -1, reach);
    AUTO_FREE char *added = only_in(tool, new, base, &macros, 1, reach);
    VECTOR_FOR_EACH (balance, &macros.values) {
        if (*(int64_t *)*balance)
            *reach |= FLAGS_SOURCE;
    }
    map_free(&macros);
    if (gone[0] && added[0])
        return concat(gone, " -> ", added, NULL);
    return gone[0] || added[0] ? concat(added[0] ? "+ " : "- ", gone, added, NULL) : NULL;
}
