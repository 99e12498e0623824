/* Makes each mistake that ccprof.h reports, and prints what it is told. */
#include <ccprof.h>
#include <stdio.h>

static void end(const char *name) {
    char *message;
    int result = ccprof_end(name, &message);
    printf("%d %s\n", result, message ? message : "ok");
    ccprof_free(message);
}

int main(void) {
    end("early");
    ccprof_begin("outer", NULL);
    ccprof_begin("a.b", "left open");
    end("stranger");

    char *message;
    char *tree = ccprof_pass_tree(&message);
    printf("%s\n%s", message ? message : "ok", tree);
    ccprof_free(message);
    ccprof_free(tree);

    end("outer");
    end("outer");
    return ccprof_active() ? 0 : 3;
}
