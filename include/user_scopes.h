/* How the library behind ccprof.h reaches libccprof.so. Programs hold a static copy of that
 * library, so this table may grow at its end, but never change. */
#ifndef CCPROF_USER_SCOPES_H
#define CCPROF_USER_SCOPES_H

#define USER_SCOPES_SYMBOL "ccprof_user_scopes"

/* As in ccprof.h, except that `message` and `name` are never NULL. Strings come from malloc. */
struct user_scopes {
    unsigned size;
    void (*begin)(const char *name, const char *detail);
    int (*end)(const char *name, char **message);
    char *(*pass_tree)(char **message);
};

#endif
