#include "profile/processes/candidates.h"

#include "profile/processes/crates.h"
#include "profile/processes/distributed.h"
#include "profile/util/paths.h"
#include "profile/util/shell.h"

/* A link's driver runs it through collect2, and a script can stand before either. */
#define FARTHEST_DRIVER 3
#define FARTHEST_LINKER 6

static bool is_step(const struct process *process) {
    return process &&
           (process_role(process) == ROLE_COMPILER || process_role(process) == ROLE_ASSEMBLER);
}

/* With -pipe, the assembler may be the first to start. */
static bool feeds(const struct process *writer, const struct process *reader) {
    if (!is_step(writer) || process_role(writer) != ROLE_COMPILER || writer->next_step ||
        writer->previous_step == reader)
        return false;
    const char *output = writer->invocation.output;
    const char *input = reader->invocation.input;
    if (output && strcmp(output, "-") != 0)
        return input && strcmp(input, output) == 0;
    return (!input || strcmp(input, "stdin") == 0) && process_role(reader) == ROLE_ASSEMBLER &&
           writer->start_epoch_ns <= reader->end_epoch_ns;
}

void candidates_link_steps(struct build *build) {
    VECTOR_FOR_EACH (item, &build->processes) {
        struct process *reader = *item;
        if (!is_step(reader))
            continue;
        reader->previous_step =
            feeds(reader->previous_sibling, reader) ? reader->previous_sibling
            : process_role(reader) == ROLE_ASSEMBLER && feeds(reader->next_sibling, reader)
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
    if (at && at->last_child != process && at->invocation.tool->starts_links &&
        process_role(at->last_child) == ROLE_LINKER)
        return true;
    for (int level = 0; at && level < FARTHEST_LINKER; level++, at = at->parent) {
        if (process_role(at) == ROLE_LINKER || process_role(at) == ROLE_LINK_TIME_DRIVER)
            return true;
    }
    return false;
}

static bool is_link(const struct process *process) {
    const struct invocation *link = &process->invocation;
    return (link->output || invocation_has(link, ARGUMENT_OPERAND) ||
            invocation_has(link, ARGUMENT_RESPONSE_FILE)) &&
           !invocation_has(link, ARGUMENT_QUERY);
}

bool candidates_is_begun_by(const struct process *process) {
    const struct invocation *command = &process->invocation;
    enum tool_role role = process_role(process);
    if (role <= ROLE_CACHE)
        return crates_is_script(process);
    if (process->previous_step || is_part_of_link(process))
        return false;
    if (role == ROLE_LINKER)
        return is_link(process);
    if (role == ROLE_ASSEMBLER)
        return (command->input || command->output) && !invocation_has(command, ARGUMENT_QUERY) &&
               !string_list_has(&command->words, "-M");
    /* A driver that fails without an inside has refused its arguments. */
    bool is_own_step = command->tool->if_unseen && invocation_only_compiles(command) &&
                       !process->first_child && !invocation_has(command, ARGUMENT_QUERY) &&
                       process->status != STATUS_FAILED;
    return (role == ROLE_COMPILER || is_own_step) && command->input;
}

/* NULL if it may be in a response file that was not recorded. */
static const char *link_output(const struct process *linker) {
    const struct process *at = linker;
    for (int level = 0; level < FARTHEST_DRIVER; level++, at = at->parent) {
        const char *output = at->invocation.output;
        if (output || !invocation_has(&at->invocation, ARGUMENT_RESPONSE_FILE))
            return output ? output : "a.out";
        if (!at->parent || process_role(at->parent) != ROLE_DRIVER)
            break;
    }
    return NULL;
}

/* Without its plugin in the linker, collect2 runs them, and then the linker. */
struct process *candidates_link_of(const struct process *process) {
    struct process *at = process->invocation.tool->is_only_run_by_driver ? process->parent : NULL;
    for (int level = 0; at && level < FARTHEST_LINKER; level++, at = at->parent) {
        if (process_role(at) == ROLE_LINKER)
            return at;
        if (at->invocation.tool->starts_links)
            return process_role(at->last_child) == ROLE_LINKER ? at->last_child : NULL;
    }
    return NULL;
}

/* The driver's last step is the link, which gcc runs through collect2. */
static const struct process *link_after(const struct process *step) {
    const struct process *last = process_driver(step)->last_child;
    return last && (process_role(last) == ROLE_LINKER || last->invocation.tool->starts_links)
               ? last
               : NULL;
}

bool candidates_is_probes_file(const char *folder, const char *name) {
    AUTO_FREE char *path = path_resolve(folder, name);
    return MATCHES(path, "*/CMakeFiles/CMakeScratch/*", "*/CMakeFiles/CMakeTmp/*",
                   "*/CMakeFiles/*/CompilerId*", "*/CMakeFiles/_CMakeLTOTest-*",
                   "*/meson-private/*", "*/.sconf_temp/*", "*/conftest", "*/conftest[.0-9]*",
                   "*/flag_check", "*/flag_check.c*", "*/external/*local_config_cc*");
}

/* autoconf's first test is linked into a.out, from an object with a random name. */
static bool links_probe(const struct process *linker) {
    const struct process *at = linker->parent;
    for (int level = 0; at && process_role(at) == ROLE_DRIVER && level < FARTHEST_DRIVER;
         level++, at = at->parent) {
        const char *source = at->invocation.input;
        if (source && candidates_is_probes_file(at->directory, source))
            return true;
    }
    return false;
}

static bool is_probe(const struct unit_candidate *candidate) {
    return candidates_is_probes_file(candidate->folder, candidate->name) ||
           (candidate->output[0] &&
            candidates_is_probes_file(candidate->folder, candidate->output)) ||
           strcmp(candidate->name, "/dev/null") == 0 ||
           (strcmp(candidate->name, "stdin") == 0 && strcmp(candidate->output, "/dev/null") == 0);
}

static bool describe_link(const struct process *linker, struct unit_candidate *candidate) {
    const char *output = link_output(linker);
    candidate->kind = UNIT_LINK;
    candidate->name = output ? output : "(a link)";
    candidate->output = output ? output : "";
    return is_link(linker) && !is_part_of_link(linker) && !links_probe(linker);
}

/* A cache may compile the text that it has preprocessed, and another language's compiler may leave
 * its assembly in the temporary folder. */
static void undo_temporary_name(const struct process *first, struct unit_candidate *candidate) {
    const struct process *cache = process_driver(first)->parent;
    const char *source = cache && MATCHES(candidate->name, "*.i", "*.ii", "*.mi", "*.mii")
                             ? candidates_cached_source(cache)
                             : NULL;
    if (source) {
        const char *output = cache->invocation.output;
        candidate->folder = cache->directory;
        candidate->name = source;
        candidate->output = output ? output : candidate->output;
    } else if (process_role(first) == ROLE_ASSEMBLER && candidate->output[0] &&
               MATCHES(candidate->name, "/tmp/*") && !MATCHES(candidate->name, "/tmp/*/*")) {
        candidate->name = candidate->output;
    }
}

static bool describe_compile(struct process *process, const struct unit *inside,
                             struct unit_candidate *candidate) {
    const struct process *first = candidates_first_step(process);
    const struct process *last = first;
    while (last->next_step)
        last = last->next_step;
    if (!inside || first != last || first->invocation.tool->is_only_run_by_driver) {
        const char *input = first->invocation.input;
        const char *output = last->invocation.output;
        candidate->name = input ? input : inside && first == last ? inside->name : "stdin";
        candidate->output = output ? output : process_role(last) == ROLE_ASSEMBLER ? "a.out" : "";
        candidate->tool = process_driver(first)->tool;
    }
    undo_temporary_name(first, candidate);
    return !invocation_has(inside && first == last ? &inside->invocation : &last->invocation,
                           ARGUMENT_PREPROCESS_ONLY);
}

/* An object that the driver goes on to link has a random name, and a crate has the output of its
 * link. */
static char *identity_of(const struct process *process, const struct unit_candidate *candidate,
                         bool is_crate) {
    const struct process *link = candidate->kind == UNIT_COMPILE ? link_after(process) : NULL;
    const char *output = link ? link_output(link) : candidate->output;
    if (!output || MATCHES(candidate->output, "", "/dev/null", "-"))
        return NULL;
    char *path = path_resolve(candidate->folder, output);
    return link || is_crate ? reconcat(path, path, "\n", candidate->name, NULL) : path;
}

bool candidates_describe(struct build *build, struct process *process, const struct unit *inside,
                         struct unit_candidate *candidate) {
    *candidate = inside ? (struct unit_candidate){UNIT_COMPILE,   inside->directory, inside->name,
                                                  inside->output, inside->tool,      NULL}
                        : (struct unit_candidate){UNIT_COMPILE, process->directory, "",
                                                  "",           process->tool,      NULL};
    bool is_crate = inside ? unit_is_crate(inside) : crates_is_script(process);
    bool is_unit = is_crate
                       ? crates_describe_candidate(build, process, inside, candidate)
                       : (process_role(process) == ROLE_LINKER
                              ? describe_link(process, candidate)
                              : describe_compile(process, inside, candidate)) &&
                             distributed_rename(build, candidates_first_step(process), candidate) &&
                             !is_probe(candidate);
    candidate->identity = is_unit ? identity_of(process, candidate, is_crate) : NULL;
    return is_unit;
}
