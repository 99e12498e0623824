#include "profile/distributed.h"

#include "profile/toolchain.h"

struct client {
    const struct process *process;
    const struct process *worker;
};

typedef VECTOR(struct client) client_list;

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
static const struct process *claim_client(client_list *clients, const struct process *worker) {
    struct client *nearest = NULL;
    VECTOR_FOR_EACH (client, clients) {
        if (client->worker == worker)
            return client->process;
        if (!client->worker && (!nearest || distance_ns(client->process, worker) <
                                                distance_ns(nearest->process, worker)))
            nearest = client;
    }
    if (nearest)
        nearest->worker = worker;
    return nearest ? nearest->process : NULL;
}

static void clip_to_children(struct process *daemon) {
    if (daemon->first_child)
        daemon->start_epoch_ns = daemon->first_child->start_epoch_ns;
    daemon->end_epoch_ns = daemon->start_epoch_ns;
    for (const struct process *child = daemon->first_child; child; child = child->next_sibling) {
        if (child->end_epoch_ns > daemon->end_epoch_ns)
            daemon->end_epoch_ns = child->end_epoch_ns;
    }
}

void distributed_link(struct build *build) {
    struct map by_source = MAP_OF(client_list);
    VECTOR_FOR_EACH (process, &build->processes) {
        const char *source = strcmp(toolchain_tool_name(*process), "distcc") == 0
                                 ? toolchain_cached_source(*process)
                                 : NULL;
        client_list *clients = source ? map_get(&by_source, source) : NULL;
        if (clients)
            VECTOR_PUSH(clients, (struct client){*process, NULL});
        if (distributed_is_daemon(*process))
            clip_to_children(*process);
    }
    VECTOR_FOR_EACH (item, &build->processes) {
        struct process *process = *item;
        if (!process->remote.source)
            continue;
        const char *source = unescape(&build->arena, process->remote.source);
        client_list *clients = map_find(&by_source, source);
        const struct process *client =
            clients ? claim_client(clients, toolchain_driver_of(process)) : NULL;
        const char *output = client ? toolchain_output_of(client) : NULL;
        process->remote =
            (struct remote_job){source, client ? client->directory : "", output ? output : ""};
    }
    VECTOR_FOR_EACH (clients, &by_source.values)
        free(((client_list *)*clients)->items);
    map_free(&by_source);
}
