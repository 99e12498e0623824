#include "profile/read/samples.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#define LARGEST_FILE ((uint64_t)4 << 30)
#define LARGEST_RECORD 8192
/* The writer's limit. */
#define MOST_MODULES 256

struct module {
    uint64_t start;
    uint64_t end;
    uint64_t base;
    struct symbol_file *file;
};

struct reader {
    struct symboliser *symboliser;
    struct build *build;
    struct process *process;
    VECTOR(struct module) modules;
};

static bool read_module(struct reader *reader, const struct sample_module *record) {
    const char *path = (const char *)(record + 1);
    if (record->header.size <= sizeof *record || path[record->header.size - sizeof *record - 1] ||
        record->build_id_size > LONGEST_BUILD_ID || reader->modules.count == MOST_MODULES)
        return false;
    struct symbol_file *file = symboliser_file(reader->symboliser, record, path);
    if (symboliser_problem(file))
        build_warn(reader->build, NULL, "%s: %s", path, symboliser_problem(file));
    VECTOR_PUSH(&reader->modules, (struct module){record->start, record->end, record->base, file});
    return true;
}

static const struct native_function *function_at(const struct reader *reader, uint64_t address) {
    VECTOR_FOR_EACH (module, &reader->modules) {
        if (address >= module->start && address < module->end)
            return symboliser_function(reader->symboliser, module->file, address - module->base);
    }
    return symboliser_function(reader->symboliser, NULL, 0);
}

static bool read_stack(struct reader *reader, const struct sample_stack *record) {
    const uint64_t *addresses = (const uint64_t *)(record + 1);
    size_t count = (record->header.size - sizeof *record) / sizeof *addresses;
    if (record->header.size <= sizeof *record || count > MOST_SAMPLE_FRAMES ||
        record->cpu_ns >= LONGEST_NS >> 24)
        return false;
    const struct native_frame *frame = NULL;
    for (size_t i = count; i-- > 0;) {
        /* A return address can be the first of the next function. */
        struct native_frame key = {function_at(reader, addresses[i] - (i > 0)), frame};
        if ((i > 0 && key.function->is_return_stub) ||
            (frame && frame->function == key.function && key.function->name[0] == '['))
            continue;
        struct native_frame *shared =
            map_get_bytes(&reader->build->native_frames, &key, sizeof key);
        *shared = key;
        frame = shared;
    }
    VECTOR_PUSH(&reader->process->samples,
                (struct native_sample){frame, record->unit_start_epoch_ns, record->cpu_ns,
                                       record->node, record->detail});
    return true;
}

const char *samples_read(const char *path, struct symboliser *symboliser, struct build *build,
                         struct process *process) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return strerror(errno);
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && (uint64_t)status.st_size > LARGEST_FILE) {
        fclose(file);
        return "larger than the limit of 4 GiB";
    }
    build->native_frames.value_size = sizeof(struct native_frame);
    struct reader reader = {symboliser, build, process, {0}};
    AUTO_FREE struct sample_header *record = xmalloc(LARGEST_RECORD);
    bool is_sound = true;
    /* A record that is cut off is one that a full disk or a running writer left. */
    while (is_sound && fread(record, sizeof *record, 1, file) == 1) {
        is_sound = record->size > sizeof *record && record->size <= LARGEST_RECORD &&
                   record->size % 8 == 0;
        if (!is_sound || fread(record + 1, record->size - sizeof *record, 1, file) != 1)
            break;
        if (record->type == SAMPLE_MODULE)
            is_sound = read_module(&reader, (const struct sample_module *)record);
        else if (record->type == SAMPLE_STACK)
            is_sound = read_stack(&reader, (const struct sample_stack *)record);
    }
    fclose(file);
    free(reader.modules.items);
    return is_sound ? NULL : "the file is damaged";
}

char *samples_without_version(const char *name) {
    size_t size = strcspn(name, ".]");
    const char *dash = memrchr(name, '-', size);
    if (dash && strcspn(dash, "0123456789") < (size_t)(name + size - dash))
        size = (size_t)(dash - name);
    return name[0] == '[' ? text_format("%.*s]", (int)size, name) : xstrdup(name);
}

const struct unit_node *sample_node(const struct native_sample *sample, const struct unit *unit) {
    bool is_inside = sample->unit_start_epoch_ns == unit->start_epoch_ns && sample->node >= 1 &&
                     sample->node <= unit->node_count;
    return is_inside ? &unit->nodes[sample->node - 1] : NULL;
}

const char *sample_detail(const struct native_sample *sample, const struct unit *unit) {
    return sample_node(sample, unit) && sample->detail < unit->string_count
               ? unit->strings[sample->detail]
               : "";
}

size_t sample_functions(const struct native_sample *sample, const struct unit_node *node,
                        const struct native_function *functions[MOST_SAMPLE_FRAMES]) {
    bool is_pass = node && (node->category == CATEGORY_PASS || node->category == CATEGORY_ANALYSIS);
    const struct native_frame *frame = sample->innermost;
    size_t count = 0;
    /* The innermost frame stays, even if it is one of those at which a scope begins. */
    do
        functions[count++] = frame->function;
    while ((frame = frame->caller) && !(node && frame->function->is_ours) &&
           !(is_pass && frame->function->runs_passes));
    for (size_t i = 0; i < count / 2; i++) {
        const struct native_function *outer = functions[count - 1 - i];
        functions[count - 1 - i] = functions[i];
        functions[i] = outer;
    }
    return count;
}
