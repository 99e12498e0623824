#include "profile/util/secrets.h"

#include "include/literals.h"

#include <stdlib.h>

bool secrets_are_shown;

bool secrets_are_in_name(const char *name) {
    return !secrets_are_shown && literals_find(name, name).start;
}

char *secrets_hide_in_name(const char *name) {
    if (!secrets_are_in_name(name))
        return strdup(name);
    char *copy = malloc(literals_hide(NULL, name) + 1);
    if (copy)
        literals_hide(copy, name);
    return copy;
}

/* The digest takes in the name, so that it does not tell which two macros have one value. */
static void put_hidden(FILE *file, const char *text, const char *name) {
    const char *equals = name ? strchr(name, '=') : NULL;
    bool is_hidden = equals && literals_skip(equals + 1, HIDDEN_PREFIX ":") &&
                     strlen(equals + 1) == strlen(HIDDEN_PREFIX ":01234567]");
    if (!equals || !equals[1] || is_hidden)
        fputs(text, file);
    else
        fprintf(file, "%.*s" HIDDEN_FORMAT, (int)(equals + 1 - text), text,
                XXH32(name, strlen(name), 0));
}

/* The name that the flag defines, or NULL. Another flag may pass it on, as `-Wp,-DKEY=1` does. */
static const char *name_defined_by(const char *flag) {
    static const char *const options[] = {"-D",       "/D",      "--define-macro", "--D",
                                          "--defsym", "-defsym", "--cfg",          "--env-set"};
    for (const char *at = flag; *at; at += strcspn(at, " ,="), at += *at != '\0') {
        for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
            const char *name = at > flag && *at == '/' ? NULL : literals_skip(at, options[i]);
            name = name ? name + strspn(name, " ,=") : NULL;
            /* Cargo's features are in its manifest. */
            if (name && !(literals_skip(at, "--cfg") && literals_skip(name, "feature=")))
                return name;
        }
    }
    return NULL;
}

/* A space in a value ends it only if no quote is open, and an option follows. */
static size_t size_of_flag(const char *flags, char separator) {
    size_t size = 0;
    for (bool is_quoted = false; flags[size]; size++) {
        is_quoted ^= flags[size] == '"' && (size == 0 || flags[size - 1] != '\\');
        if (flags[size] == separator &&
            (separator != ' ' || (!is_quoted && flags[size + 1] == '-')))
            break;
    }
    return size;
}

static char *hide(const char *text, char separator, const char *(*name_in)(const char *)) {
    char *result = NULL;
    char *copy = strdup(text);
    size_t size;
    FILE *file = copy ? open_memstream(&result, &size) : NULL;
    for (char *at = copy; file && *at;) {
        char *end = at + size_of_flag(at, separator);
        bool has_more = *end != '\0';
        *end = '\0';
        put_hidden(file, at, name_in(at));
        if (has_more)
            fputc(separator, file);
        at = end + has_more;
    }
    if (file)
        fclose(file);
    free(copy);
    return result;
}

static const char *whole(const char *definition) {
    return definition;
}

char *secrets_hide_value(const char *definition) {
    return secrets_are_shown ? strdup(definition) : hide(definition, '\0', whole);
}

char *secrets_hide_in_flag(const char *flag) {
    return secrets_hide_in_flags(flag, '\0');
}

char *secrets_hide_in_flags(const char *flags, char separator) {
    return secrets_are_shown ? strdup(flags) : hide(flags, separator, name_defined_by);
}

char *secrets_flags_key(const char *flags) {
    return hide(flags, '\n', name_defined_by);
}
