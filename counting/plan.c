#include "counting/plan.h"

#include "counting/flow.h"

#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#define DEEPEST_CALL 32

struct known_node {
    ref node;
    uint32_t number;
};

struct planner {
    FILE *table;
    struct plan *plan;
    size_t point_capacity;
    void *nodes; /* A tree of struct known_node: files, callees and inlined calls. */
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
    file.modified_epoch_ns =
        (uint64_t)status.st_mtim.tv_sec * 1000000000U + (uint64_t)status.st_mtim.tv_nsec;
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

static int by_node(const void *left, const void *right) {
    return memcmp(left, right, sizeof(ref));
}

/* Returns whether the node is new, and else its number in `known`. */
static bool remember(struct planner *planner, struct known_node *known) {
    struct known_node **found = tfind(known, &planner->nodes, by_node);
    if (found) {
        *known = **found;
        return false;
    }
    struct known_node *copy = malloc(sizeof *copy);
    if (copy)
        *copy = *known;
    if (!copy || !tsearch(copy, &planner->nodes, by_node)) {
        free(copy);
        planner->has_failed = true;
    }
    return true;
}

static uint32_t file_of(struct planner *planner, ref scope) {
    struct known_node file = {llvm_c.DIScopeGetFile(scope), planner->file_count};
    if (remember(planner, &file)) {
        put_file(planner, file.node);
        planner->file_count++;
    }
    return file.number;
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
    uint32_t steady[] = {place.line, place.column, place.counter};
    planner->function.shape = XXH32(steady, sizeof steady, planner->function.shape);
}

/* All that is left of a call that rustc inlined is its body, whose start stands for it. */
static void add_location(struct planner *planner, ref location) {
    do {
        ref call = llvm_c.DILocationGetInlinedAt(location);
        struct count_place place = {file_of(planner, llvm_c.DILocationGetScope(location)),
                                    llvm_c.DILocationGetLine(location),
                                    llvm_c.DILocationGetColumn(location), 0,
                                    call ? (uint32_t)(uintptr_t)call | 1 : 0};
        if (place.line)
            add_place(planner, place);
        location = call;
    } while (location && remember(planner, &(struct known_node){location, 0}));
}

static bool is_intrinsic(ref instruction, const char *prefix) {
    size_t size = 0;
    const char *name = llvm_c.IsAIntrinsicInst(instruction)
                           ? llvm_c.GetValueName2(llvm_c.GetCalledValue(instruction), &size)
                           : "";
    return size >= strlen(prefix) && memcmp(name, prefix, strlen(prefix)) == 0;
}

/* Markers that only some levels of optimisation have must not make a line count. */
static bool is_marker(ref instruction) {
    return llvm_c.IsADbgInfoIntrinsic(instruction) || is_intrinsic(instruction, "llvm.lifetime.");
}

/* After one of these, a block may be left by none of its exits, or by two. */
static bool hides_flow(ref instruction) {
    return llvm_c.IsAInvokeInst(instruction) || llvm_c.IsACallBrInst(instruction) ||
           is_intrinsic(instruction, "llvm.coro.suspend") ||
           is_intrinsic(instruction, "llvm.eh.sjlj.");
}

static bool is_real_call(ref instruction) {
    return llvm_c.IsACallInst(instruction) && !llvm_c.IsAIntrinsicInst(instruction);
}

/* Any call may exit, throw, jump or return twice, unless it leads to straight code that no other
 * definition can replace. Most calls in templates do. */
// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_CALL deep
static bool returns_once(struct planner *planner, ref call, unsigned depth) {
    ref callee = llvm_c.IsAFunction(llvm_c.GetCalledValue(call));
    ref block = callee ? llvm_c.GetFirstBasicBlock(callee) : NULL;
    int linkage = block ? llvm_c.GetLinkage(callee) : -1;
    if ((linkage != LLVM_INTERNAL_LINKAGE && linkage != LLVM_LINK_ONCE_ODR_LINKAGE) ||
        !llvm_c.IsAReturnInst(llvm_c.GetBasicBlockTerminator(block)) || depth == DEEPEST_CALL)
        return false;
    struct known_node **known = tfind(&(struct known_node){callee, 0}, &planner->nodes, by_node);
    if (known)
        return (*known)->number;
    bool returns = true;
    for (ref at = llvm_c.GetFirstInstruction(block); at && returns;
         at = llvm_c.GetNextInstruction(at))
        returns = is_real_call(at) ? returns_once(planner, at, depth + 1) : !hides_flow(at);
    remember(planner, &(struct known_node){callee, returns});
    return returns;
}

/* Nothing may follow a call that must be a tail call. */
static bool ends_straight_run(struct planner *planner, ref instruction) {
    return is_real_call(instruction) && !llvm_c.IsTailCall(instruction) &&
           !returns_once(planner, instruction, 0);
}

/* A run of instructions gets its counter once one of them has a place in the source. */
static struct flow_block plan_block(struct planner *planner, ref block, bool has_counter) {
    struct flow_block counted = {block, FLOW_UNCOUNTED, FLOW_UNCOUNTED};
    bool is_first_run = true;
    bool is_hidden = false;
    for (ref at = llvm_c.GetFirstInstruction(block); at; at = llvm_c.GetNextInstruction(at)) {
        if (llvm_c.IsAPHINode(at) || llvm_c.IsALandingPadInst(at) || is_marker(at))
            continue;
        planner->function.shape = planner->function.shape * 31 + llvm_c.GetInstructionOpcode(at);
        ref location = llvm_c.InstructionGetDebugLoc(at);
        unsigned line = location ? llvm_c.DILocationGetLine(location) : 0;
        if (!has_counter && (line || (llvm_c.IsACallInst(at) && llvm_c.IsTailCall(at)))) {
            add_counter(planner, at);
            has_counter = true;
        }
        if (line)
            add_location(planner, location);
        if (has_counter && is_first_run)
            counted.first = planner->function.counter_count - 1;
        is_hidden |= hides_flow(at);
        if (ends_straight_run(planner, at))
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

static void plan_function(struct planner *planner, ref function) {
    ref entry = llvm_c.GetFirstBasicBlock(function);
    ref source = entry ? llvm_c.GetSubprogram(function) : NULL;
    unsigned naked = llvm_c.GetEnumAttributeKindForName("naked", strlen("naked"));
    if (!source || llvm_c.GetEnumAttributeAtIndex(function, LLVM_FUNCTION_INDEX, naked))
        return;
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

bool plan_make(struct plan *plan, ref module) {
    *plan = (struct plan){0};
    struct planner planner = {.table = open_memstream(&plan->table, &plan->table_size),
                              .plan = plan};
    if (!planner.table)
        return false;
    for (ref function = llvm_c.GetFirstFunction(module); function;
         function = llvm_c.GetNextFunction(function))
        plan_function(&planner, function);
    tdestroy(planner.nodes, free);
    return !(ferror(planner.table) | fclose(planner.table)) && !planner.has_failed;
}
