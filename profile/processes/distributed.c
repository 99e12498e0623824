#include "profile/processes/distributed.h"

#include "profile/util/shell.h"

bool distributed_is_daemon(const struct process *process) {
    return strcmp(process->tool, "distccd") == 0;
}

/* A line marker escapes a path as a C string does. */
static const char *unescape(struct arena *arena, const char *text) {
    AUTO_FREE char *path = xstrdup(text);
    size_t size = 0;
    while (*text) {
        if (text[0] == '\\' && strspn(text + 1, "01234567") >= 3) {
            path[size++] = (char)((text[1] - '0') << 6 | (text[2] - '0') << 3 | (text[3] - '0'));
            text += 4;
        } else {
            text += text[0] == '\\' && text[1];
            path[size++] = *text++;
        }
    }
    return arena_text(arena, path, size);
}

static uint64_t distance_ns(const struct process *client, const struct process *worker) {
    return time_less(client->start_epoch_ns, worker->start_epoch_ns) +
           time_less(worker->start_epoch_ns, client->end_epoch_ns);
}

/* Sources in different folders can have one name, and the machines' clocks can differ. */
static void claim_worker(const process_list *workers, const struct process *client) {
    for (const struct process *child = client->first_child; child; child = child->next_sibling) {
        if (!invocation_has(&child->invocation, ARGUMENT_PREPROCESS_ONLY) &&
            invocation_has(&child->invocation, ARGUMENT_COMPILE_ONLY))
            return; /* It compiled on its own machine. */
    }
    struct process *nearest = NULL;
    VECTOR_FOR_EACH (worker, workers) {
        if (!(*worker)->remote.client &&
            (!nearest || distance_ns(client, *worker) < distance_ns(client, nearest)))
            nearest = *worker;
    }
    if (nearest)
        nearest->remote.client = client;
}

/* It outlives the build, which is no failure. */
static void clip_to_children(struct process *daemon) {
    daemon->status = STATUS_OK;
    daemon->has_ended = true;
    if (daemon->first_child)
        daemon->start_epoch_ns = daemon->first_child->start_epoch_ns;
    daemon->end_epoch_ns = daemon->start_epoch_ns;
    for (const struct process *child = daemon->first_child; child; child = child->next_sibling) {
        if (child->end_epoch_ns > daemon->end_epoch_ns)
            daemon->end_epoch_ns = child->end_epoch_ns;
    }
}

void distributed_link(struct build *build) {
    struct map by_source = MAP_OF(process_list);
    VECTOR_FOR_EACH (item, &build->processes) {
        struct process *process = *item;
        if (distributed_is_daemon(process))
            clip_to_children(process);
        if (!process->remote.source)
            continue;
        process->remote.source = unescape(&build->arena, process->remote.source);
        process_list *workers = map_get(&by_source, process->remote.source);
        if (process_driver(process) == process)
            VECTOR_PUSH(workers, process);
    }
    VECTOR_FOR_EACH (process, &build->processes) {
        const char *source = strcmp(process_name(*process), "distcc") == 0
                                 ? candidates_cached_source(*process)
                                 : NULL;
        const process_list *workers = source ? map_find(&by_source, source) : NULL;
        build->has_remote_clients |= source != NULL;
        if (workers)
            claim_worker(workers, *process);
    }
    VECTOR_FOR_EACH (workers, &by_source.values)
        free(((process_list *)*workers)->items);
    map_free(&by_source);
}

void distributed_place_unit(const struct process *process, struct unit *unit) {
    const struct process *client =
        process->remote.source ? process_driver(process)->remote.client : NULL;
    if (client)
        unit->directory = client->directory;
}

bool distributed_rename(struct build *build, struct process *process,
                        struct unit_candidate *candidate) {
    if (!process->remote.source)
        return true;
    const struct process *client = process_driver(process)->remote.client;
    const char *object = client ? client->invocation.output : NULL;
    candidate->folder = client ? client->directory : "";
    candidate->name = process->remote.source;
    candidate->output = object ? object : "";
    process->is_superseded = !client && build->has_remote_clients;
    if (process->is_superseded)
        build_warn(build, candidate->name, "left out: a worker compiled it for another build");
    return !process->is_superseded;
}
