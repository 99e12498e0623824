#include "profile/tools/jobs.h"

#include "profile/model/arguments.h"
#include "profile/tools/crates.h"
#include "profile/tools/distributed.h"
#include "profile/util/paths.h"

/* A link's driver runs it through collect2, and a script can stand before either. */
#define FARTHEST_DRIVER 3
#define FARTHEST_LINKER 6

static bool is_step(const struct process *process) {
    return process &&
           (tool_of(process)->kind == TOOL_COMPILER || tool_of(process)->kind == TOOL_ASSEMBLER);
}

/* With -pipe, the assembler may be the first to start. */
static bool feeds(const struct process *writer, const struct process *reader) {
    if (!is_step(writer) || tool_of(writer)->kind != TOOL_COMPILER || writer->next_step ||
        writer->previous_step == reader)
        return false;
    const char *output = tool_output(writer);
    const char *input = tool_input(reader);
    if (output && strcmp(output, "-") != 0)
        return input && strcmp(input, output) == 0;
    return (!input || strcmp(input, "stdin") == 0) && tool_of(reader)->kind == TOOL_ASSEMBLER &&
           writer->start_epoch_ns <= reader->end_epoch_ns;
}

void jobs_link_steps(struct build *build) {
    VECTOR_FOR_EACH (item, &build->processes) {
        struct process *reader = *item;
        if (!is_step(reader))
            continue;
        reader->previous_step =
            feeds(reader->previous_sibling, reader) ? reader->previous_sibling
            : tool_of(reader)->kind == TOOL_ASSEMBLER && feeds(reader->next_sibling, reader)
                ? reader->next_sibling
                : NULL;
        if (reader->previous_step)
            reader->previous_step->next_step = reader;
    }
}

/* As gcc's link-time compiles are, collect2's trial links, and lld's second start under another
 * name. */
static bool is_part_of_link(const struct process *process) {
    const struct process *at = process->parent;
    if (at && at->last_child != process && strcmp(at->tool, "collect2") == 0 &&
        tool_of(at->last_child)->kind == TOOL_LINKER)
        return true;
    for (int level = 0; at && level < FARTHEST_LINKER; level++, at = at->parent) {
        if (tool_of(at)->kind == TOOL_LINKER || strcmp(at->tool, "lto-wrapper") == 0)
            return true;
    }
    return false;
}

static bool is_link(const struct process *process) {
    const struct unit_strings *words = &process->words;
    return arguments_match(words, LIST("[!-]*")) && !arguments_have(words, "--version") &&
           !arguments_have(words, "--help");
}

bool jobs_is_begun_by(const struct process *process) {
    const struct tool *tool = tool_of(process);
    const struct unit_strings *words = &process->words;
    if (tool->kind == TOOL_OTHER || tool->kind == TOOL_CACHE)
        return crates_is_script(process);
    if (process->previous_step || is_part_of_link(process))
        return false;
    if (tool->kind == TOOL_LINKER)
        return is_link(process);
    if (tool->kind == TOOL_ASSEMBLER)
        return (tool_input(process) || tool_output(process)) &&
               !arguments_match(words, LIST("--version", "--help", "-M"));
    /* A driver that fails without an inside has refused its arguments. */
    bool is_own_step = tool->if_unseen && arguments_match(words, LIST("-[cS]")) &&
                       !process->first_child && !arguments_have(words, "-###") &&
                       process->status != STATUS_FAILED;
    return (tool->kind == TOOL_COMPILER || is_own_step) && tool_input(process);
}

static bool has_unread_file(const struct process *process) {
    return arguments_match(&process->words, LIST("@*"));
}

/* NULL if it may be in a response file that was not recorded. */
static const char *link_output(const struct process *linker) {
    const struct process *at = linker;
    for (int level = 0; level < FARTHEST_DRIVER; level++, at = at->parent) {
        const char *output = tool_output(at);
        if (output || !has_unread_file(at))
            return output ? output : "a.out";
        if (!at->parent || tool_of(at->parent)->kind != TOOL_DRIVER)
            break;
    }
    return NULL;
}

/* Without its plugin in the linker, collect2 runs them, and then the linker. */
struct process *jobs_link_of(const struct process *process) {
    struct process *at = tool_of(process) == &gcc_compiler_tool ? process->parent : NULL;
    for (int level = 0; at && level < FARTHEST_LINKER; level++, at = at->parent) {
        if (tool_of(at)->kind == TOOL_LINKER)
            return at;
        if (strcmp(at->tool, "collect2") == 0)
            return tool_of(at->last_child)->kind == TOOL_LINKER ? at->last_child : NULL;
    }
    return NULL;
}

/* The driver's last step is the link, which gcc runs through collect2. */
static const struct process *link_after(const struct process *step) {
    const struct process *last = tool_driver_of(step)->last_child;
    return last && (tool_of(last)->kind == TOOL_LINKER || strcmp(last->tool, "collect2") == 0)
               ? last
               : NULL;
}

static bool is_probes_file(const char *folder, const char *name) {
    AUTO_FREE char *path = path_resolve(folder, name);
    return MATCHES(path, "*/CMakeFiles/CMakeScratch/*", "*/CMakeFiles/CMakeTmp/*",
                   "*/CMakeFiles/*/CompilerId*", "*/meson-private/*", "*/.sconf_temp/*",
                   "*/conftest", "*/conftest[.0-9]*", "*/flag_check", "*/flag_check.c*",
                   "*/external/*local_config_cc*");
}

/* autoconf's first test is linked into a.out, from an object with a random name. */
static bool links_probe(const struct process *linker) {
    const struct process *at = linker->parent;
    for (int level = 0; at && tool_of(at)->kind == TOOL_DRIVER && level < FARTHEST_DRIVER;
         level++, at = at->parent) {
        const char *source = tool_input(at);
        if (source && is_probes_file(at->directory, source))
            return true;
    }
    return false;
}

static bool is_probe(const struct job *job) {
    return is_probes_file(job->folder, job->name) ||
           (job->output[0] && is_probes_file(job->folder, job->output)) ||
           strcmp(job->name, "/dev/null") == 0 ||
           (strcmp(job->name, "stdin") == 0 && strcmp(job->output, "/dev/null") == 0);
}

static bool describe_link(const struct process *linker, struct job *job) {
    const char *output = link_output(linker);
    job->kind = UNIT_LINK;
    job->name = output ? output : "(a link)";
    job->output = output ? output : "";
    return is_link(linker) && !is_part_of_link(linker) && !links_probe(linker);
}

/* A cache may compile the text that it has preprocessed, and another language's compiler may leave
 * its assembly in the temporary folder. */
static void undo_temporary_name(const struct process *first, struct job *job) {
    const struct process *cache = tool_driver_of(first)->parent;
    const char *source = cache && MATCHES(job->name, "*.i", "*.ii", "*.mi", "*.mii")
                             ? jobs_cached_source(cache)
                             : NULL;
    if (source) {
        const char *output = tool_output(cache);
        job->folder = cache->directory;
        job->name = source;
        job->output = output ? output : job->output;
    } else if (tool_of(first)->kind == TOOL_ASSEMBLER && job->output[0] &&
               MATCHES(job->name, "/tmp/*") && !MATCHES(job->name, "/tmp/*/*")) {
        job->name = job->output;
    }
}

static bool describe_compile(struct process *process, const struct unit *inside, struct job *job) {
    const struct process *first = jobs_first_step(process);
    const struct process *last = first;
    while (last->next_step)
        last = last->next_step;
    if (!inside || first != last || tool_of(first) == &gcc_compiler_tool) {
        const char *input = tool_input(first);
        const char *output = tool_output(last);
        job->name = input ? input : inside && first == last ? inside->name : "stdin";
        job->output = output ? output : tool_of(last)->kind == TOOL_ASSEMBLER ? "a.out" : "";
        job->tool = tool_driver_of(first)->tool;
    }
    undo_temporary_name(first, job);
    const struct unit_strings *words = inside && first == last ? &inside->arguments : &last->words;
    return !arguments_have(words, "-E") && !arguments_have(words, "-Eonly");
}

/* An object that the driver goes on to link has a random name, and a crate has the output of its
 * link. */
static char *identity_of(const struct process *process, const struct job *job, bool is_crate) {
    const struct process *link = job->kind == UNIT_COMPILE ? link_after(process) : NULL;
    const char *output = link ? link_output(link) : job->output;
    if (!output || MATCHES(job->output, "", "/dev/null", "-"))
        return NULL;
    char *path = path_resolve(job->folder, output);
    return link || is_crate ? reconcat(path, path, "\n", job->name, NULL) : path;
}

bool jobs_describe(struct build *build, struct process *process, const struct unit *inside,
                   struct job *job) {
    *job = inside ? (struct job){UNIT_COMPILE,   inside->directory, inside->name,
                                 inside->output, inside->tool,      NULL}
                  : (struct job){UNIT_COMPILE, process->directory, "", "", process->tool, NULL};
    bool is_crate = inside ? unit_is_crate(inside) : crates_is_script(process);
    bool is_job =
        is_crate
            ? crates_describe_job(build, process, inside, job)
            : (tool_of(process)->kind == TOOL_LINKER ? describe_link(process, job)
                                                     : describe_compile(process, inside, job)) &&
                  distributed_rename(build, jobs_first_step(process), job) && !is_probe(job);
    job->identity = is_job ? identity_of(process, job, is_crate) : NULL;
    return is_job;
}

const char *jobs_cached_source(const struct process *process) {
    return tool_of(process)->kind == TOOL_CACHE ? tool_input(process) : NULL;
}
