#include "profile/processes/bazel.h"

#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include "profile/util/shell.h"

#define EXECUTION_ROOT "/execroot/"
#define EXTERNAL "/external/"

bool bazel_is_sandbox(const struct process *process) {
    return strcmp(process->tool, "linux-sandbox") == 0;
}

/* `…/execroot/NAME/x` is the workspace's `x`, and other repositories are fetched to `…/external`.
 * The caller frees it. */
static char *in_workspace(const struct process *action, const char *path) {
    const char *root = strstr(path, EXECUTION_ROOT);
    const char *below = path_below(action->output_base, path);
    const char *rest = root ? strchrnul(root + strlen(EXECUTION_ROOT), '/')
                       : below > path && MATCHES(below, "external/*") ? below - 1
                                                                      : NULL;
    return rest ? concat(action->workspace, rest, NULL) : xstrdup(path);
}

static const char *keep(struct build *build, const struct process *action, const char *path) {
    AUTO_FREE char *moved = in_workspace(action, path);
    return arena_copy(&build->arena, moved);
}

/* Bazel tries its sandbox on /bin/true. */
static void check_sandbox(struct build *build, const struct process *sandbox,
                          const char *recording) {
    const struct string_list *words = &sandbox->arguments;
    if (sandbox->first_child || !sandbox->has_ended ||
        strcmp(words->items[words->count - 1], "/bin/true") == 0)
        return;
    /* Its /tmp is a new one. */
    AUTO_FREE char *folder = shell_quote(recording);
    const char *loss = say(&build->arena,
                           "Bazel's sandbox kept its actions from writing to the recording: give "
                           "Bazel `--sandbox_writable_path=%s%s%s`",
                           folder, MATCHES(recording, "/tmp/*") ? " --sandbox_add_mount_pair=" : "",
                           MATCHES(recording, "/tmp/*") ? folder : "");
    build_warn(build, NULL, "%s", loss);
    build->first_loss = build->first_loss ? build->first_loss : loss;
}

/* The client always names it. */
static const char *output_base_of(const struct process *server) {
    for (size_t i = 1; i < server->arguments.count; i++) {
        if (MATCHES(server->arguments.items[i], "--output_base=*"))
            return strchr(server->arguments.items[i], '=') + 1;
    }
    return "";
}

/* The server runs in the workspace. */
void bazel_place_processes(struct build *build, const char *recording) {
    VECTOR_FOR_EACH (item, &build->processes) {
        struct process *process = *item;
        const struct process *parent = process->parent;
        const char *base =
            parent && MATCHES(parent->tool, "bazel(*") && strstr(process->directory, EXECUTION_ROOT)
                ? output_base_of(parent)
                : NULL;
        process->output_base = base ? base : parent ? parent->output_base : NULL;
        process->workspace = base ? parent->directory : parent ? parent->workspace : NULL;
        if (!process->workspace)
            continue;
        if (bazel_is_sandbox(process))
            check_sandbox(build, process, recording);
        process->directory = keep(build, process, process->directory);
        VECTOR_FOR_EACH (note, &process->files)
            note->path = keep(build, process, note->path);
    }
}

static void place(const struct process *process, struct unit *unit, const char **path) {
    AUTO_FREE char *moved = in_workspace(process, *path);
    *path = must((void *)unit_copy_text(unit, moved, strlen(moved)));
}

void bazel_place_unit(const struct process *process, struct unit *unit) {
    if (!process->workspace)
        return;
    place(process, unit, &unit->directory);
    for (size_t i = 0; i < unit->real_path_count; i++)
        place(process, unit, &unit->real_paths[i].to);
}

const char *bazel_external_part(const struct process *process, const char *path) {
    const char *below = process && process->workspace ? path_below(process->workspace, path) : "";
    const char *external = MATCHES(below, "external/*/*", "bazel-out/*/external/*/*")
                               ? strstr(below - 1, EXTERNAL)
                               : NULL;
    return external ? strchr(external + strlen(EXTERNAL), '/') + 1 : NULL;
}
