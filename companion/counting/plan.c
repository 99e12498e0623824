#include "companion/counting/plan.h"

#include "companion/counting/calls.h"
#include "companion/counting/flow.h"
#include "include/times.h"

#include <fcntl.h>
#include <limits.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct planner {
    FILE *table;
    struct plan *plan;
    size_t point_capacity;
    struct counting_choices choices;
    struct known known;  /* Files, callees and inlined calls. */
    struct known silent; /* Blocks, and instructions in one, after which no counter may go. */
    uint32_t file_count;
    bool has_failed;
    struct count_function function;
    struct count_place latest;
};

static void put_record(struct planner *planner, enum count_record type, const void *record,
                       size_t size) {
    putc((int)type, planner->table);
    fwrite(record, size, 1, planner->table);
}

static void put_text(struct planner *planner, const char *text, size_t size) {
    if (size)
        fwrite(text, strnlen(text, size), 1, planner->table);
    putc('\0', planner->table);
}

/* The hash keeps apart the counts of two versions of a file, whose lines differ. */
static struct count_file describe_source(const char *path) {
    struct count_file file = {0};
    struct stat status;
    int fd =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return file;
    void *text = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (text == MAP_FAILED)
        return file;
    file.content_hash = XXH64(text, (size_t)status.st_size, 0) | 1;
    file.modified_epoch_ns = ns_of(status.st_mtim);
    munmap(text, (size_t)status.st_size);
    return file;
}

static void put_file(struct planner *planner, ref node) {
    unsigned folder_size = 0;
    unsigned name_size = 0;
    const char *folder = node ? llvm_c.DIFileGetDirectory(node, &folder_size) : "";
    const char *name = node ? llvm_c.DIFileGetFilename(node, &name_size) : "";
    bool is_relative = folder_size && name_size && name[0] != '/';
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s%.*s", is_relative ? (int)folder_size : 0,
             is_relative ? folder : "", is_relative ? "/" : "", (int)name_size,
             name_size ? name : "");
    struct count_file file = describe_source(path);
    put_record(planner, COUNT_FILE, &file, sizeof file);
    put_text(planner, folder, folder_size);
    put_text(planner, name, name_size);
}

static uint32_t file_of(struct planner *planner, ref scope) {
    ref file = llvm_c.DIScopeGetFile(scope);
    const uint32_t *number = known_find(&planner->known, file);
    if (number)
        return *number;
    known_add(&planner->known, file, planner->file_count);
    put_file(planner, file);
    return planner->file_count++;
}

static void add_counter(struct planner *planner, ref instruction) {
    struct plan *plan = planner->plan;
    if (plan->point_count == planner->point_capacity) {
        size_t capacity = 2 * planner->point_capacity + 64;
        ref *points = reallocarray(plan->points, capacity, sizeof(ref));
        planner->has_failed |= !points;
        if (!points)
            return;
        plan->points = points;
        planner->point_capacity = capacity;
    }
    plan->points[plan->point_count++] = instruction;
    planner->function.counter_count++;
}

static void add_term(void *context, struct count_term term) {
    struct planner *planner = context;
    struct plan *plan = planner->plan;
    plan->points[plan->point_count - planner->function.counter_count + term.sum] = NULL;
    put_record(planner, COUNT_TERM, &term, sizeof term);
}

static void add_place(struct planner *planner, struct count_place place) {
    place.counter = planner->function.counter_count - 1;
    if (memcmp(&place, &planner->latest, sizeof place) == 0)
        return;
    planner->latest = place;
    put_record(planner, COUNT_PLACE, &place, sizeof place);
    uint32_t identity[] = {place.line, place.column, place.counter};
    planner->function.shape = XXH32(identity, sizeof identity, planner->function.shape);
}

/* All that is left of a call that rustc inlined is its body, whose start stands for it. */
static void add_location(struct planner *planner, ref location) {
    for (;;) {
        ref call = llvm_c.DILocationGetInlinedAt(location);
        struct count_place place = {file_of(planner, llvm_c.DILocationGetScope(location)),
                                    llvm_c.DILocationGetLine(location),
                                    llvm_c.DILocationGetColumn(location), 0,
                                    call ? (uint32_t)(uintptr_t)call | 1 : 0};
        if (place.line)
            add_place(planner, place);
        if (!call || known_find(&planner->known, call))
            return;
        known_add(&planner->known, call, 0);
        location = call;
    }
}

/* A run of instructions gets its counter once one of them has a place in the source. */
static struct flow_block plan_block(struct planner *planner, ref block, bool has_counter) {
    struct flow_block counted = {block, FLOW_UNCOUNTED, FLOW_UNCOUNTED};
    if (!has_counter && known_find(&planner->silent, block))
        return counted;
    bool is_first_run = true;
    bool is_hidden = false;
    for (ref at = llvm_c.GetFirstInstruction(block); at; at = llvm_c.GetNextInstruction(at)) {
        if (llvm_c.IsAPHINode(at) || llvm_c.IsALandingPadInst(at) || calls_is_marker(at))
            continue;
        planner->function.shape = planner->function.shape * 31 + llvm_c.GetInstructionOpcode(at);
        ref location = llvm_c.InstructionGetDebugLoc(at);
        unsigned line = location ? llvm_c.DILocationGetLine(location) : 0;
        if (!has_counter && line) {
            add_counter(planner, at);
            has_counter = true;
        }
        if (line)
            add_location(planner, location);
        if (has_counter && is_first_run)
            counted.first = planner->function.counter_count - 1;
        is_hidden |= calls_hides_flow(at);

        if (llvm_c.IsACallInst(at) && known_find(&planner->silent, at))
            return counted;
        if (calls_ends_straight_run(&planner->known, at))
            has_counter = is_first_run = false;
    }
    if (has_counter && !is_hidden)
        counted.last = planner->function.counter_count - 1;
    return counted;
}

static void plan_blocks(struct planner *planner, ref function) {
    struct flow_block *blocks = calloc(llvm_c.CountBasicBlocks(function), sizeof *blocks);
    size_t count = 0;
    for (ref block = llvm_c.GetFirstBasicBlock(function); blocks && block;
         block = llvm_c.GetNextBasicBlock(block), count++)
        blocks[count] = plan_block(planner, block, count == 0);
    planner->has_failed |= !blocks;
    if (!planner->has_failed)
        flow_find_sums(blocks, count, add_term, planner);
    free(blocks);
}

/* A doc test's lines claim to be in the file that holds its text, which they are not. */
static bool is_doc_test(const struct planner *planner, ref source) {
    ref file = planner->choices.is_doc_test ? llvm_c.DIScopeGetFile(source) : NULL;
    unsigned folder_size = 0;
    unsigned size = 0;
    const char *name = file ? llvm_c.DIFileGetFilename(file, &size) : NULL;
    if (!size)
        return false;
    llvm_c.DIFileGetDirectory(file, &folder_size);
    return (!folder_size && name[0] != '/') ||
           memmem(name, size, "/rustdoctest", strlen("/rustdoctest"));
}

static void plan_function(struct planner *planner, ref function) {
    ref entry = llvm_c.GetFirstBasicBlock(function);
    ref source = entry ? llvm_c.GetSubprogram(function) : NULL;
    unsigned naked = llvm_c.GetEnumAttributeKindForName("naked", strlen("naked"));
    if (!source || llvm_c.GetEnumAttributeAtIndex(function, LLVM_FUNCTION_INDEX, naked) ||
        is_doc_test(planner, source))
        return;
    calls_find_tails(&planner->known, function, planner->choices.is_optimised, &planner->silent);
    planner->function =
        (struct count_function){file_of(planner, source), llvm_c.DISubprogramGetLine(source), 0, 0};
    planner->latest = (struct count_place){0};
    add_counter(planner, llvm_c.GetFirstInstruction(entry));
    if (planner->function.line)
        add_place(planner, (struct count_place){.file = planner->function.file,
                                                .line = planner->function.line});
    plan_blocks(planner, function);
    size_t size;
    const char *symbol = llvm_c.GetValueName2(function, &size);
    put_record(planner, COUNT_FUNCTION, &planner->function, sizeof planner->function);
    put_text(planner, symbol, size);
}

bool plan_make(struct plan *plan, ref module, struct counting_choices choices) {
    *plan = (struct plan){0};
    struct planner planner = {
        .table = open_memstream(&plan->table, &plan->table_size), .plan = plan, .choices = choices};
    if (!planner.table)
        return false;
    for (ref function = llvm_c.GetFirstFunction(module); function;
         function = llvm_c.GetNextFunction(function))
        plan_function(&planner, function);
    known_free(&planner.known);
    known_free(&planner.silent);
    return !(ferror(planner.table) | fclose(planner.table)) && !planner.has_failed &&
           !planner.known.has_failed && !planner.silent.has_failed;
}
