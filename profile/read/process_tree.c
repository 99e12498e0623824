#include "profile/read/process_tree.h"

#include "profile/read/live.h"
#include "profile/read/losses.h"
#include "profile/util/paths.h"

#include "profile/processes/bazel.h"
#include "profile/util/secrets.h"
#include <sys/wait.h>

/* More than this was not spent on loading, but by a program from before the recording. */
#define LONGEST_LEAD_NS 2000000000U

struct tree {
    struct build *build;
    struct map *images;
    struct map children; /* From a struct child_key to the latest such process. */
    struct map cancelled;
    struct map last_holds; /* The time of each image's last LOG_HOLD. */
    bool is_too_deep;
    bool has_sandbox; /* What that keeps out has a warning of its own. */
};

/* A pid means something only to the parent: it repeats in time, and between containers. */
struct child_key {
    const struct process *parent;
    uint64_t pid;
};

static struct process *process_of(const struct tree *tree, uint64_t image) {
    struct process **process = map_find_bytes(tree->images, &image, sizeof image);
    return process ? *process : NULL;
}

static struct process **child_slot(struct tree *tree, const struct process *parent, uint32_t pid) {
    struct child_key key = {parent, pid};
    return map_get_bytes(&tree->children, &key, sizeof key);
}

static struct process *living_child(struct tree *tree, const struct process *parent, uint32_t pid) {
    struct process *child = *child_slot(tree, parent, pid);
    return child && !child->has_ended ? child : NULL;
}

static void set_program(struct build *build, struct process *process,
                        const struct log_entry *entry) {
    const char *end = entry->strings + entry->header.size - sizeof entry->start;
    size_t count = 0;
    for (const char *at = entry->strings; at < end; at += strlen(at) + 1)
        count++;
    const char **strings = arena_allocate(&build->arena, (count + 2) * sizeof *strings);
    strings[1] = strings[2] = "";
    count = 0;
    for (const char *at = entry->strings; at < end; at += strlen(at) + 1)
        strings[count++] = arena_text(&build->arena, at, strlen(at));

    /* `ccprof record` notes its own start in the process that it then gives to the command. */
    bool has_begun =
        process->command.count && !MATCHES(path_last(process->command.items[0]), "ccprof*");
    process->directory = strings[0];
    process->program = strings[1];
    process->arguments = (struct string_list){strings + 2, count > 2 ? count - 2 : 0};
    process->invocation.words = process->arguments;
    if (!has_begun) {
        process->command = process->arguments;
        process->first_directory = process->directory;
    }
    process->holds = "";
    process->tool = path_last(strings[2]);
    process->blind_spot = entry->start.blind_spot;
}

/* Whether the image was started by a run that --memory-limit stopped. */
static bool is_void(const struct tree *tree, uint64_t image) {
    struct process **process = map_find_bytes(tree->images, &image, sizeof image);
    return process && !*process;
}

static bool is_stopped_later(const struct tree *tree, uint64_t image, uint64_t epoch_ns) {
    const uint64_t *last_ns = map_find_bytes(&tree->last_holds, &image, sizeof image);
    return last_ns && epoch_ns < *last_ns;
}

static void start_image(struct tree *tree, const struct log_entry *entry) {
    const struct log_header *header = &entry->header;
    if (process_of(tree, header->image) ||
        map_find_bytes(&tree->cancelled, &header->image, sizeof header->image))
        return;
    if (is_void(tree, entry->start.parent_image) ||
        is_stopped_later(tree, entry->start.parent_image, header->epoch_ns)) {
        map_get_bytes(tree->images, &header->image, sizeof header->image);
        return;
    }
    struct process *parent = process_of(tree, entry->start.parent_image);
    /* A program that runs others by raw system calls passes on its own parent's name. */
    struct process *unhooked = living_child(tree, parent, entry->start.parent_pid);
    struct process *process = parent && parent->pid == header->pid && !parent->has_ended
                                  ? parent
                                  : living_child(tree, parent, header->pid);
    if (!process) {
        uint64_t lead_ns = entry->start.lead_ns < LONGEST_LEAD_NS ? entry->start.lead_ns : 0;
        process = build_add_process(tree->build, unhooked ? unhooked : parent);
        tree->is_too_deep = process->depth == DEEPEST_NESTING;
        process->pid = header->pid;
        process->start_epoch_ns = time_less(header->epoch_ns, lead_ns);
        if (process->parent && process->start_epoch_ns < process->parent->start_epoch_ns)
            process->start_epoch_ns = process->parent->start_epoch_ns;
        process->run_epoch_ns =
            process->parent ? process->parent->run_epoch_ns : process->start_epoch_ns;
        *child_slot(tree, process->parent, header->pid) = process;
    }
    set_program(tree->build, process, entry);
    tree->has_sandbox |= bazel_is_sandbox(process);
    *(struct process **)map_get_bytes(tree->images, &header->image, sizeof header->image) = process;
    if (entry->start.cores > tree->build->cores)
        tree->build->cores = entry->start.cores;
}

static void end_process(struct process *process, const struct log_entry *entry) {
    const struct log_end *end = &entry->end;
    /* A parent may reap its child long after it exited, and its peak covers more than the child. */
    if (!process->has_ended) {
        process->end_epoch_ns = end->header.epoch_ns;
        process->cpu_ns = end->own_cpu_ns;
        process->waiting_ns = (uint64_t)end->blocked_ms * 1000000;
        process->peak_rss_bytes = end->peak_rss_bytes;
        process->mapped_bytes = entry->large_exit.mapped_bytes;
        process->peak_has_children = end->header.type == LOG_WAIT;
    }
    if (end->total_cpu_ns > process->total_cpu_ns)
        process->total_cpu_ns = end->total_cpu_ns;
    int status = (int)end->status;
    process->has_ended = true;
    process->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    process->exit_code = WIFSIGNALED(status) ? 0 : WEXITSTATUS(status);
    process->status = process->signal      ? STATUS_KILLED
                      : process->exit_code ? STATUS_FAILED
                                           : STATUS_OK;
}

/* The string after an annotation's first, or an empty one. */
static const char *text_of(const struct log_entry *entry) {
    size_t label_size = strlen(entry->strings) + 1;
    return label_size < entry->header.size - sizeof entry->header ? entry->strings + label_size
                                                                  : "";
}

static void set_holds(struct build *build, struct process *process, const struct log_entry *entry) {
    process->holds = arena_text(&build->arena, entry->strings, strlen(entry->strings));
    if (text_of(entry)[0] && process->invocation.words.count > 1)
        process->invocation.words = (struct string_list){process->invocation.words.items + 1,
                                                         process->invocation.words.count - 1};
}

static void expand_response_file(struct build *build, struct process *process,
                                 const struct log_entry *entry) {
    const char *argument = arena_text(&build->arena, entry->strings, strlen(entry->strings));
    struct string_list old = process->invocation.words;
    size_t place = 0;
    while (place < old.count && strcmp(old.items[place], argument) != 0)
        place++;
    if (place == old.count)
        return;
    char **added = must(buildargv(text_of(entry)));
    struct string_list *words = &process->invocation.words;
    *words = (struct string_list){
        arena_allocate(&build->arena, (old.count + (size_t)countargv(added)) * sizeof(char *)), 0};
    for (size_t i = 0; i < old.count; i++) {
        for (char **word = added; i == place && *word; word++) {
            if (**word)
                words->items[words->count++] = arena_text(&build->arena, *word, strlen(*word));
        }
        if (i != place)
            words->items[words->count++] = old.items[i];
    }
    freeargv(added);
}

static void add_speed(struct build *build, const char *text) {
    uint32_t numbers[4];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = (uint32_t)strtoul(text, (char **)&text, 10);
    if (numbers[0])
        machine_speed_add(&build->speed,
                          (struct machine_speed){numbers[0], numbers[1], numbers[2], numbers[3]});
}

static void add_lock(struct build *build, struct process *process, const struct log_entry *entry) {
    uint64_t ns = strtoull(text_of(entry), NULL, 16) % LONGEST_NS;
    if (ns > process->lock_ns)
        process->lock = arena_text(&build->arena, entry->strings, strlen(entry->strings));
    process->lock_ns += ns;
}

static void add_file(struct build *build, struct process *process, const struct log_entry *entry) {
    const char *text = text_of(entry);
    if (strlen(text) < FILE_FACT_SIZE)
        return;
    uint64_t numbers[3];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        char digits[ID_DIGITS + 1] = "";
        numbers[i] = strtoull(memcpy(digits, text + 1 + i * ID_DIGITS, ID_DIGITS), NULL, 16);
    }
    AUTO_FREE char *path =
        path_resolve(process ? process->directory : "",
                     arena_text(&build->arena, entry->strings, strlen(entry->strings)));
    AUTO_FREE char *words = must(secrets_hide_in_flags(text + FILE_FACT_SIZE, ' '));
    struct file_note note = {(enum file_fact)text[0],
                             arena_copy(&build->arena, path),
                             numbers[0],
                             numbers[1],
                             numbers[2],
                             words[0] ? arena_text(&build->arena, words, strlen(words)) : ""};
    build->has_files = true;
    if (process)
        VECTOR_PUSH(&process->files, note);
    else
        build_add_file_fact(build, note);
}

/* Its parent still knows it by its keeper's pid. */
static void hold_process(struct process *process, const struct log_hold *record) {
    struct hold *hold = &process->hold;
    uint64_t epoch_ns = record->header.epoch_ns;
    if (!record->header.pid && hold->since_epoch_ns) {
        hold->stops++;
        hold->lost_cpu_ns += record->lost_cpu_ns;
    }
    hold->since_epoch_ns = hold->since_epoch_ns ? hold->since_epoch_ns : epoch_ns;
    hold->ns = epoch_ns - hold->since_epoch_ns;
    hold->is_waiting = !record->header.pid;
    process->pid = record->header.pid ? record->header.pid : process->pid;
}

/* A wait for memory is no part of the process, unless that ran others before it became the job. */
static void leave_out_hold(struct process *process) {
    struct hold *hold = &process->hold;
    if (hold->is_waiting)
        hold->ns = time_less(process->end_epoch_ns, hold->since_epoch_ns);
    if (!process->first_child || process->first_child->start_epoch_ns >= hold->since_epoch_ns)
        process->start_epoch_ns += hold->ns;
    for (struct process *child = process->first_child; child; child = child->next_sibling) {
        if (child->start_epoch_ns < process->start_epoch_ns)
            child->start_epoch_ns = process->start_epoch_ns;
    }
    for (struct process *at = process; at && hold->lost_cpu_ns; at = at->parent)
        at->total_cpu_ns = time_less(at->total_cpu_ns, hold->lost_cpu_ns);
}

static void add_memory(struct build *build, const struct log_memory *record) {
    uint32_t kills = build->memory.kills + record->kills;
    if (record->header.epoch_ns >= build->memory.epoch_ns)
        build->memory = (struct build_memory){record->capacity_bytes, record->limit_bytes,
                                              record->is_of_cgroup, 0, record->header.epoch_ns};
    build->memory.kills = kills;
}

static void apply(struct tree *tree, const struct log_entry *entry) {
    struct process *process = process_of(tree, entry->header.image);
    if (is_void(tree, entry->header.image))
        return;
    if (entry->header.type == LOG_START) {
        start_image(tree, entry);
    } else if (entry->header.type == LOG_HOLD && process) {
        hold_process(process, &entry->hold);
    } else if (entry->header.type == LOG_MEMORY) {
        add_memory(tree->build, &entry->memory);
    } else if (entry->header.type == LOG_EXIT && process) {
        end_process(process, entry);
    } else if (entry->header.type == LOG_ORIGIN && process) {
        process->remote.source = arena_copy(&tree->build->arena, entry->strings);
    } else if (entry->header.type == LOG_PROGRAM && process) {
        set_holds(tree->build, process, entry);
    } else if (entry->header.type == LOG_RESPONSE && process) {
        expand_response_file(tree->build, process, entry);
    } else if (entry->header.type == LOG_OWNER && process) {
        process->owner = arena_copy(&tree->build->arena, entry->strings);
    } else if (entry->header.type == LOG_FILE) {
        add_file(tree->build, process, entry);
    } else if (entry->header.type == LOG_LOCK && process) {
        add_lock(tree->build, process, entry);
    } else if (entry->header.type == LOG_PACE) {
        add_speed(tree->build, entry->strings);

    } else if (entry->header.type == LOG_WAIT) {
        /* `ccprof record` is no process of the build, so its child has no parent. */
        struct process **child = child_slot(tree, process, entry->header.pid);
        if (*child)
            end_process(*child, entry);
        *child = NULL;
    }
}

/* With no record of its end, a process runs still, or was killed along with its parent. */
static void infer_end(struct process *process, uint64_t last_epoch_ns) {
    struct live_process live;
    bool is_running = live_find(process->pid, process->start_epoch_ns, &live);
    const struct process *parent = process->parent;
    process->status = is_running ? STATUS_RUNNING : STATUS_KILLED;
    process->end_epoch_ns = parent       ? parent->end_epoch_ns
                            : is_running ? live_now_epoch_ns()
                                         : last_epoch_ns;
    if (is_running) {
        process->cpu_ns = live.cpu_ns;
        process->peak_rss_bytes = live.peak_rss_bytes;
    }
}

/* What is left of a total once the children's are taken out includes the subshells, which are
 * forks that were never logged. */
static void divide_cpu(struct process *process) {
    uint64_t children_ns = 0;
    for (const struct process *child = process->first_child; child; child = child->next_sibling)
        children_ns += child->total_cpu_ns;
    if (process->total_cpu_ns > children_ns + process->cpu_ns)
        process->cpu_ns = process->total_cpu_ns - children_ns;
    process->total_cpu_ns = process->cpu_ns + children_ns;
}

static int in_time_order(const void *left, const void *right) {
    const struct log_entry *a = left;
    const struct log_entry *b = right;
    int order = COMPARE(a->header.epoch_ns, b->header.epoch_ns);
    return order ? order : COMPARE(a->order, b->order);
}

bool process_tree_build(struct build *build, struct log_entry *entries, size_t count,
                        struct map *images) {
    if (count == 0)
        return true;
    /* A parent logs the start of a static child once the child is already running. */
    qsort(entries, count, sizeof *entries, in_time_order);
    struct tree tree = {build, images, MAP_OF(struct process *), MAP_OF(uint64_t), MAP_OF(uint64_t),
                        false, false};
    size_t first = build->processes.count;
    for (size_t i = 0; i < count; i++) {
        if (entries[i].header.type == LOG_CANCEL)
            map_get_bytes(&tree.cancelled, &entries[i].header.image, sizeof(uint64_t));
        if (entries[i].header.type == LOG_HOLD)
            *(uint64_t *)map_get_bytes(&tree.last_holds, &entries[i].header.image,
                                       sizeof(uint64_t)) = entries[i].header.epoch_ns;
    }
    for (size_t i = 0; i < count && !tree.is_too_deep; i++)
        apply(&tree, &entries[i]);
    ARRAY_FOR_EACH (entry, entries, count) {
        if (entry->header.type == LOG_LOSS &&
            !(tree.has_sandbox && losses_is_read_only(entry->strings)))
            losses_report(build, entry->strings);
    }

    for (size_t i = first; i < build->processes.count; i++) {
        if (!build->processes.items[i]->has_ended)
            infer_end(build->processes.items[i], entries[count - 1].header.epoch_ns);
        if (build->processes.items[i]->hold.since_epoch_ns)
            leave_out_hold(build->processes.items[i]);
    }
    for (size_t i = build->processes.count; i-- > first;)
        divide_cpu(build->processes.items[i]);
    map_free(&tree.children);
    map_free(&tree.cancelled);
    map_free(&tree.last_holds);
    return !tree.is_too_deep;
}
