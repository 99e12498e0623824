/* A tool that times its own phases with ccprof.h.
 *
 *   cc own_scopes.c $(pkg-config --cflags --libs ccprof) -o own_scopes
 *   ccprof record -- ./own_scopes a.txt b.txt
 */
#include <ccprof.h>
#include <stdio.h>

static void end(const char *name) {
    char *problem;
    if (ccprof_end(name, &problem) < 0)
        fprintf(stderr, "%s\n", problem);
    ccprof_free(problem);
}

static long count_lines(const char *path) {
    ccprof_begin("read", path);
    long lines = 0;
    FILE *file = fopen(path, "r");
    for (int byte; file && (byte = getc(file)) != EOF;)
        lines += byte == '\n';
    if (file)
        fclose(file);
    end("read");
    return lines;
}

int main(int argc, char **argv) {
    ccprof_begin("count", NULL);
    for (int i = 1; i < argc; i++)
        printf("%ld %s\n", count_lines(argv[i]), argv[i]);
    end("count");

    char *tree = ccprof_pass_tree(NULL);
    fputs(tree ? tree : "", stdout);
    ccprof_free(tree);
    return 0;
}
