#include "profile/record/compiler_check.h"

#include "profile/read/recording.h"
#include "profile/util/files.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include "profile/util/spawn.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MOST_ARGUMENTS 16
#define PRINTED_FILE "printed"
#define OUTPUT_FILE "output"

const char *const compiler_check_parts[COMPILER_CHECK_PART_COUNT] = {"front end", "optimiser",
                                                                     "code generator"};

static const char c_source[] = "struct pair { int a, b; };\nint sum(struct pair *p, int n) { int s "
                               "= 0; while (n--) s += p[n].a * p[n].b; return s; }\n";
static const char ir_source[] =
    "define i32 @twice(i32 %n) {\n  %m = add i32 %n, %n\n  ret i32 %m\n}\n";
static const char fortran_source[] = "integer function twice(n)\n  twice = n + n\nend\n";
static const char rust_source[] =
    "pub fn sum(items: &[u32]) -> u32 { items.iter().map(|item| item * 3).sum() }\n#[no_mangle] "
    "pub fn seven(items: &[u32]) -> u32 { sum(items) + 7 }\n";

/* An input that must fail in the same way with ccprof. A list of these ends with a NULL name. */
struct fault {
    const char *name;
    const char *source;
};

/* They are for C and C++ alike. A missing header is fatal, and so stands alone. */
static const struct fault c_faults[] = {
    {"a missing header", "int before;\n#include \"absent.h\"\n"},
    {"errors in the source",
     "#define ADD(a, b) (a + b)\n#warning first\nint f(void) { return ADD(1, unknown); }\n"
     "#ifdef __cplusplus\ntemplate <class T> struct S { typename T::type m; };\nS<int> s;\n#endif\n"
     "int g(void) { return ADD(1); }\n#if 1\n"},
    {"an error in the back end",
     "void gone(void) __attribute__((error(\"it is gone\")));\nvoid f(void) { gone(); }\n"},
    {0}};
static const struct fault link_faults[] = {
    {"an undefined symbol", "__attribute__((visibility(\"hidden\"))) int absent(void);\nint "
                            "f(void) { return absent(); }\n"},
    {"an error in the back end", "void f(void) { __asm__(\"no_such_instruction\"); }\n"},
    {0}};
static const struct fault ir_faults[] = {
    {"errors in the source", "define i32 @f() {\n  ret i32 %unknown\n}\n"}, {0}};
static const struct fault fortran_faults[] = {
    {"errors in the source", "integer function f(n)\n  implicit none\n  f = unknown +\nend\n"},
    {0}};
static const struct fault rust_faults[] = {
    {"a missing module", "mod absent;\n"},
    {"errors in the source",
     "macro_rules! text { () => { \"one\" } }\npub fn f() -> u32 { text!() }\n"
     "pub fn g(a: String) -> (String, String) { (a, a) }\n"},
    {"an error in an instance",
     "struct S<T>(T);\nimpl<T> S<T> { const N: usize = [0][std::mem::size_of::<T>()]; }\n"
     "#[no_mangle] pub fn f() -> usize { S::<u8>::N }\n"},
    {0}};

/* The first whose pattern matches the compiler's name is taken. */
static const struct recipe {
    const char *pattern;
    const char *input;
    const char *source;
    const struct fault *faults;
    const char *arguments[6];
    bool lacks[COMPILER_CHECK_PART_COUNT];
} recipes[] = {
    {"*rustc*",
     "input.rs",
     rust_source,
     rust_faults,
     {"-O", "--crate-type=lib", "--emit=obj", "input.rs"},
     {false}},
    {"*lld*", "input.c", c_source, link_faults, {"-shared", "input.o"}, {true}},
    {"opt*", "input.ll", ir_source, ir_faults, {"-O2", "input.ll"}, {true, false, true}},
    {"llc*", "input.ll", ir_source, ir_faults, {"input.ll"}, {true, true}},
    {"*gfortran*",
     "input.f90",
     fortran_source,
     fortran_faults,
     {"-O2", "-c", "input.f90"},
     {false}},
    {"*[gc]++*", "input.c", c_source, c_faults, {"-O2", "-c", "-xc++", "input.c"}, {false}},
    {"*cc1", "input.c", c_source, c_faults, {"-cc1", "-O2", "-emit-obj", "input.c"}, {false}},
    {"*", "input.c", c_source, c_faults, {"-O2", "-c", "-xc", "input.c"}, {false}},
};

struct contents {
    char *bytes;
    size_t size;
};

struct result {
    int status; /* As wait gives it, or a negative errno. */
    struct contents printed;
    struct contents output;
};

static struct contents take_file(const char *folder, const char *name) {
    AUTO_FREE char *path = concat(folder, "/", name, NULL);
    struct contents contents = {0};
    contents.bytes = files_read(path, &contents.size);
    contents.bytes = contents.bytes ? contents.bytes : xstrdup("");
    unlink(path);
    return contents;
}

static unsigned timeout_seconds;

/* Returns its status, or -ETIMEDOUT. */
static int await(pid_t pid, const sigset_t *signals) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int status;
    for (time_t end = now.tv_sec + timeout_seconds; waitpid(pid, &status, WNOHANG) == 0;) {
        clock_gettime(CLOCK_MONOTONIC, &now);
        int signal = now.tv_sec > end ? 0 : sigtimedwait(signals, NULL, &(struct timespec){1, 0});
        if (signal < 0 || signal == SIGCHLD)
            continue;
        kill(-pid, SIGKILL);
        waitpid(pid, &status, 0);
        if (signal)
            raise(signal);
        return -ETIMEDOUT;
    }
    return status;
}

static int spawn_and_wait(const char *const *arguments, const char *folder,
                          const char *const *environment) {
    static const int watched[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t signals;
    sigset_t mask;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&signals, watched[i]);
    sigprocmask(SIG_BLOCK, &signals, &mask);
    AUTO_FREE char *log = concat(folder, "/" PRINTED_FILE, NULL);
    pid_t pid = spawn_start(
        &(struct spawn){arguments[0], arguments, environment, folder, log, .mask = &mask});
    int status = pid < 0 ? pid : await(pid, &signals);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return status;
}

/* `variables` end with NULL, and come before the user's, which they so override. */
static struct result run_in(const char *folder, const char *const *arguments,
                            const char *const *variables) {
    VECTOR(const char *) environment = {0};
    for (; *variables; variables++)
        VECTOR_PUSH(&environment, *variables);
    for (char **at = environ; *at; at++) {
        if (!matches_any(*at, LIST("CCPROF_*", "LD_PRELOAD=*")))
            VECTOR_PUSH(&environment, *at);
    }
    VECTOR_PUSH(&environment, NULL);
    struct result result = {.status = spawn_and_wait(arguments, folder, environment.items)};
    free(environment.items);
    result.printed = take_file(folder, PRINTED_FILE);
    result.output = take_file(folder, OUTPUT_FILE);
    return result;
}

static void free_result(struct result *result) {
    free(result->printed.bytes);
    free(result->output.bytes);
}

static bool are_same(struct contents a, struct contents b) {
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

/* NULL if there is none. */
static const char *difference_of(const struct result *plain, const struct result *other) {
    return other->status == -ETIMEDOUT                 ? "running time"
           : other->status != plain->status            ? "exit status"
           : !are_same(other->output, plain->output)   ? "output file"
           : !are_same(other->printed, plain->printed) ? "printed text"
                                                       : NULL;
}

/* NULL if it succeeded. */
static const char *failure_of(struct arena *arena, const char *program,
                              const struct result *result) {
    if (result->status == -ETIMEDOUT)
        return say(arena,
                   "it did not finish within %u s, even without ccprof (`--timeout` allows more)",
                   timeout_seconds);
    if (result->status < 0)
        return say(arena, "%s cannot be run: %s", quote(arena, program), strerror(-result->status));
    const char *line =
        say(arena, "%.*s", (int)strcspn(result->printed.bytes, "\n"), result->printed.bytes);
    return result->status ? say(arena, "it fails without ccprof too%s%s", line[0] ? ", with " : "",
                                line[0] ? quote(arena, line) : "")
                          : NULL;
}

/* A linker's input is bitcode, from the clang that is named like it: beside it, or on PATH. */
static const char *make_input(struct arena *arena, const char *folder, const char *compiler,
                              const struct recipe *recipe, const char *source) {
    FILE *file = fopen(say(arena, "%s/%s", folder, recipe->input), "we");
    if (!file || fputs(source, file) < 0 || fclose(file) != 0)
        return say(arena, "%s cannot be written: %s", quote(arena, folder), strerror(errno));
    const char *name = path_last(compiler);
    if (!strstr(name, "lld"))
        return NULL;
    const char *clang = say(arena, "%.*sclang%s", (int)(name - compiler), compiler,
                            strstr(name, "lld") + strlen("lld"));
    if (access(clang, X_OK) < 0)
        clang = path_last(clang);
    struct result result =
        run_in(folder, LIST(clang, "-O2", "-fPIC", "-flto", "-c", recipe->input), LIST(NULL));
    const char *failure =
        result.status
            ? say(arena, "it needs bitcode from %s, which cannot be had", quote(arena, clang))
            : NULL;
    free_result(&result);
    return failure;
}

static const char *way_of(const struct unit *unit, const char *part) {
    for (size_t i = 0; i < unit->hooks.count; i++) {
        if (strncmp(unit->hooks.items[i], part, strlen(part)) == 0 &&
            unit->hooks.items[i][strlen(part)])
            return unit->hooks.items[i] + strlen(part) + strlen(": ");
    }
    return "recorded";
}

/* A hook counts only if it has fired. Each part is known by a pass of LLVM's or of GCC's. */
static void visit_unit(void *context, const struct build_unit *summary, const struct unit *unit) {
    (void)summary;
    struct compiler_check *check = context;
    check->host = arena_copy(&check->arena, unit->host);
    ARRAY_FOR_EACH (node, unit->nodes, unit->node_count) {
        size_t part = category_is_frontend(node->category)            ? 0
                      : MATCHES(node->name, "InstCombinePass", "ccp") ? 1
                      : MATCHES(node->name, "*Instruction Selection*", "expand")
                          ? 2
                          : COMPILER_CHECK_PART_COUNT;
        if (part < COMPILER_CHECK_PART_COUNT && !check->sights[part])
            check->sights[part] =
                say(&check->arena, "yes: %s", way_of(unit, compiler_check_parts[part]));
    }
    if (check->sights[0] && !unit_is_crate(unit) && !unit->definition_count)
        VECTOR_PUSH(&check->notes, "places, macros and the lines of includes are not seen");
}

static void read_recording(struct compiler_check *check, const char *folder,
                           const struct recipe *recipe) {
    struct build build;
    build_init(&build);
    free(recording_load(folder, &(struct load_options){.visitor = {visit_unit, check}}, &build));
    bool has_any = false;
    for (size_t part = 0; part < COMPILER_CHECK_PART_COUNT; part++) {
        has_any |= check->sights[part] != NULL;
        if (!check->sights[part])
            check->sights[part] = recipe->lacks[part] ? "has none" : "no";
    }
    for (size_t i = 0; i < build.warnings.values.count; i++) {
        AUTO_FREE char *warning = build_warning(&build, i);
        VECTOR_PUSH(&check->notes, arena_copy(&check->arena, warning));
    }
    if (!has_any && check->notes.count == 0)
        VECTOR_PUSH(
            &check->notes,
            build.processes.count
                ? "ccprof finds no LLVM or GCC in it to attach to, and has its time and memory "
                  "only. `ccprof record --sample` shows its functions."
                : "It did not load ccprof's library: it may be linked statically, or with "
                  "another C library.");
    build_free(&build);
}

/* A compiler's small input, in a temporary folder. */
struct trial {
    const struct recipe *recipe;
    const char *folder;
    const char *arguments[MOST_ARGUMENTS];
    const char *failure;
};

static struct trial prepare(struct arena *arena, const char *compiler) {
    struct trial trial = {.recipe = recipes};
    while (!matches_any(path_last(compiler), LIST(trial.recipe->pattern)))
        trial.recipe++;
    AUTO_FREE char *here = getcwd(NULL, 0);
    if (strchr(compiler, '/') && compiler[0] != '/')
        compiler = say(arena, "%s/%s", here ? here : ".", compiler);
    trial.folder =
        say(arena, "%s/ccprof-doctor-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir);
    trial.failure =
        !mkdtemp((char *)trial.folder)
            ? say(arena, "%s cannot be made: %s", quote(arena, trial.folder), strerror(errno))
            : make_input(arena, trial.folder, compiler, trial.recipe, trial.recipe->source);
    size_t count = 0;
    trial.arguments[count++] = compiler;
    for (const char *const *argument = trial.recipe->arguments; *argument; argument++)
        trial.arguments[count++] = *argument;
    trial.arguments[count++] = "-o";
    trial.arguments[count] = OUTPUT_FILE;
    return trial;
}

static void try_twice(struct compiler_check *check, const struct trial *trial,
                      const char *library) {
    const char *folder = trial->folder;
    const char *const *arguments = trial->arguments;
    struct result plain = run_in(folder, arguments, LIST(NULL));
    check->failure = failure_of(&check->arena, arguments[0], &plain);
    if (!check->failure && plain.output.size == 0)
        check->failure = "it writes no output";
    if (!check->failure) {
        const char *preload = say(&check->arena, "LD_PRELOAD=%s", library);
        struct result recorded =
            run_in(folder, arguments, LIST(preload, "CCPROF_DIR=out", "CCPROF_GRANULARITY=0"));
        check->difference = difference_of(&plain, &recorded);
        read_recording(check, say(&check->arena, "%s/out", folder), trial->recipe);
        free_result(&recorded);
    }
    free_result(&plain);
}

static void try_fault(struct compiler_check *check, const struct trial *trial, const char *library,
                      const struct fault *fault) {
    struct arena *arena = &check->arena;
    if (make_input(arena, trial->folder, trial->arguments[0], trial->recipe, fault->source))
        return;
    struct result plain = run_in(trial->folder, trial->arguments, LIST(NULL));
    struct result recorded = run_in(
        trial->folder, trial->arguments,
        LIST(say(arena, "LD_PRELOAD=%s", library), "CCPROF_DIR=faults", "CCPROF_GRANULARITY=0"));
    const char *difference = plain.status >= 0 ? difference_of(&plain, &recorded) : NULL;
    if (difference) {
        /* An error may name a temporary file, and so never be the same. */
        struct result again = run_in(trial->folder, trial->arguments, LIST(NULL));
        if (!difference_of(&plain, &again) || recorded.status != plain.status)
            check->difference = say(arena, "%s for %s", difference, fault->name);
        free_result(&again);
    }
    free_result(&recorded);
    free_result(&plain);
}

struct compiler_check compiler_check_run(const char *compiler, const char *library,
                                         unsigned seconds) {
    timeout_seconds = seconds;
    struct compiler_check check = {.host = ""};
    struct trial trial = prepare(&check.arena, compiler);
    check.failure = trial.failure;
    if (!check.failure)
        try_twice(&check, &trial, library);
    for (const struct fault *fault = trial.recipe->faults;
         fault->name && !check.failure && !check.difference; fault++)
        try_fault(&check, &trial, library, fault);
    files_remove_tree(trial.folder);
    return check;
}

bool compiler_check_has_too_many_probes(const char *compiler, const char *library,
                                        const char *globs) {
    timeout_seconds = COMPILER_CHECK_SECONDS;
    struct arena arena = {0};
    struct trial trial = prepare(&arena, compiler);
    struct result result =
        run_in(trial.folder, trial.arguments,
               LIST(say(&arena, "LD_PRELOAD=%s", library), "CCPROF_DIR=out", "CCPROF_TRACE=0",
                    "CCACHE_DISABLE=1", say(&arena, "CCPROF_PROBE=%s", globs)));
    struct build build;
    build_init(&build);
    free(recording_load(say(&arena, "%s/out", trial.folder), &(struct load_options){0}, &build));
    bool has_too_many = build.has_too_many_probes;
    build_free(&build);
    free_result(&result);
    files_remove_tree(trial.folder);
    arena_free(&arena);
    return has_too_many;
}

void compiler_check_free(struct compiler_check *check) {
    free(check->notes.items);
    arena_free(&check->arena);
}
