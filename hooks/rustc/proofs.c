/* A proof lasts from the solver's first selection of an impl until it returns. Its trait is the one
 * that most of a sample of its selections are for. Only the front end's first thread is followed.
 */
#include "hooks/rustc/proofs.h"

#include "hooks/abi.h"
#include "hooks/rustc/items.h"
#include "preload/companion.h"
#include "preload/thread.h"
#include "preload/watched.h"

/* A prime, since a solver's steps repeat in patterns. */
#define SELECTIONS_PER_SAMPLE 13
#define ARGUMENTS_SEARCHED 4
#define OBLIGATION_WORDS 9
/* Further apart than this, two frames are in different pieces of rustc's growing stack. */
#define LARGEST_STACK_PIECE (1 << 20)
#define LOWEST_ADDRESS (1 << 16)
#define SMALLEST_BODY 64 /* A smaller function only calls another of these. */

struct trait {
    struct table_entry entry;
    uint64_t id;               /* Its DefId. */
    const struct string *item; /* The latest that needed it, */
    uint64_t item_ns;          /* and the time for that. */
    uint64_t small_items_ns;
    struct weighted_link_record *for_item;
    struct weighted_link_record *for_small_items;
};

static struct {
    struct thread *thread;
    struct table traits;
    uintptr_t frame; /* Of the outermost call of the solver; or 0. */
    bool has_started;
    struct moment start;
    unsigned until_sample;
    struct trait *leader; /* By Boyer and Moore's vote. */
    unsigned lead;
    uint64_t unsampled_ns;
} self;

static abi_any_function *process, *evaluate;

static struct trait *trait_with(uint64_t id) {
    struct trait *trait = (struct trait *)table_chain(&self.traits, hash_mix(0, id));
    while (trait && trait->id != id)
        trait = (struct trait *)trait->entry.next;
    return trait;
}

static struct thread *own_thread(void) {
    return thread_self && thread_self == __atomic_load_n(&self.thread, __ATOMIC_RELAXED)
               ? thread_current()
               : NULL;
}

/* rustc lists a trait's impls before it selects one. */
static bool on_list_impls(struct watch *watch, const uintptr_t *arguments) {
    (void)watch;
    struct thread *first = NULL;
    if (thread_current())
        __atomic_compare_exchange_n(&self.thread, &first, thread_self, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
    uint64_t id;
    if (!own_thread() || !rustc_items_trait_in(arguments, &id) ||
        (!self.traits.buckets && !table_init(&self.traits)))
        return false;
    struct trait *trait = trait_with(id) ? NULL : thread_allocate(thread_self, NULL, sizeof *trait);
    if (trait) {
        *trait = (struct trait){.id = id};
        table_add(&self.traits, &trait->entry, hash_mix(0, id));
    }
    return false;
}

/* The words at that address, if they lie on the stack between here and the solver's call. */
static const uintptr_t *on_stack(uintptr_t address, uintptr_t here) {
    bool is_inside = address % sizeof address == 0 && address > here && address < self.frame &&
                     self.frame - here < LARGEST_STACK_PIECE;
    return is_inside ? (const uintptr_t *)address : NULL; // NOLINT(performance-no-int-to-ptr)
}

/* Rust orders an obligation's fields as it likes. A known trait's DefId, before the address of its
 * arguments, is the bound. */
static struct trait *trait_in(const uintptr_t *words) {
    for (size_t i = 0; words && i + 1 < OBLIGATION_WORDS; i++) {
        struct trait *trait = words[i + 1] >= LOWEST_ADDRESS && words[i + 1] % sizeof *words == 0
                                  ? trait_with(words[i])
                                  : NULL;
        if (trait)
            return trait;
    }
    return NULL;
}

/* The optimiser has rearranged the parameters, and a closure holds only the obligation's address.
 */
static struct trait *find_trait(const uintptr_t *arguments) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    struct trait *trait = NULL;
    for (size_t i = ARGUMENTS_SEARCHED; i-- > ABI_RESULT_ARGUMENTS && !trait;)
        trait = trait_in(on_stack(arguments[i], here));
    const uintptr_t *closure = on_stack(arguments[ABI_RESULT_ARGUMENTS], here);
    for (size_t i = 0; closure && i < 2 && !trait; i++)
        trait = trait_in(on_stack(closure[i], here));
    return trait;
}

static bool on_select(struct watch *watch, const uintptr_t *arguments) {
    (void)watch;
    struct thread *thread = own_thread();
    if (!thread || !self.frame)
        return false;
    if (!self.has_started)
        self.start = moment_now(thread);
    self.has_started = true;
    if (self.until_sample-- > 0)
        return false;
    self.until_sample = SELECTIONS_PER_SAMPLE - 1;
    struct trait *trait = self.traits.buckets ? find_trait(arguments) : NULL;
    if (trait && self.lead == 0)
        self.leader = trait;
    if (trait)
        self.lead = trait == self.leader ? self.lead + 1 : self.lead - 1;
    return false;
}

/* The record is made once it is worth its room. */
static void keep(struct thread *thread, const struct trait *trait, const struct string *item,
                 uint64_t ns, struct weighted_link_record **record) {
    const struct string *name =
        !*record && ns >= thread->granularity_ns ? rustc_items_name_trait(thread, trait->id) : NULL;
    if (name)
        *record = thread_append(
                      thread, RECORD_PROOFS,
                      &(struct weighted_link_record){0, item ? item->number : 0, name->number, 0},
                      sizeof **record, TEXT(""), 0)
                      .record;
    if (*record)
        (*record)->weight = (uint32_t)(ns / 1000);
}

static void charge(struct thread *thread, struct trait *trait, uint64_t ns) {
    const struct string *item = thread->innermost->function;
    if (trait->item != item) {
        trait->small_items_ns += trait->for_item ? 0 : trait->item_ns;
        keep(thread, trait, NULL, trait->small_items_ns, &trait->for_small_items);
        trait->item = item;
        trait->item_ns = 0;
        trait->for_item = NULL;
    }
    keep(thread, trait, item, trait->item_ns += ns, &trait->for_item);
}

/* If an error unwinds past this, the compile is over. */
static struct abi_result prove(ABI_ANY_PARAMETERS, abi_any_function *original) {
    self.frame = (uintptr_t)__builtin_frame_address(0);
    self.has_started = false;
    self.leader = NULL;
    self.lead = 0;
    struct abi_result result = original(ABI_ANY_ARGUMENTS);
    self.frame = 0;
    struct thread *thread = self.has_started ? own_thread() : NULL;
    if (thread)
        self.unsampled_ns += moments_apart(self.start, moment_now(thread));
    if (thread && self.leader) {
        charge(thread, self.leader, self.unsampled_ns);
        self.unsampled_ns = 0;
    }
    return result;
}

static struct abi_result on_process(ABI_ANY_PARAMETERS) {
    return own_thread() && !self.frame ? prove(ABI_ANY_ARGUMENTS, process)
                                       : process(ABI_ANY_ARGUMENTS);
}

static struct abi_result on_evaluate(ABI_ANY_PARAMETERS) {
    return own_thread() && !self.frame ? prove(ABI_ANY_ARGUMENTS, evaluate)
                                       : evaluate(ABI_ANY_ARGUMENTS);
}

enum {
    PROCESS,
    EVALUATE,
    FIRST_WATCHED
};
#define SELECTION "<rustc_trait_selection::traits::select::SelectionContext>::"

/* A build with a profile has some of each kind inlined into others. */
const char *const rustc_proof_functions[RUSTC_PROOF_FUNCTION_COUNT] = {
    [PROCESS] = "?*E19process_obligationsNtB*16FulfillProcessorE*",
    [EVALUATE] = (SELECTION "evaluate_root_obligation"),
    (CALLER_OF("trait_impls_of")),
    (OLD_CALLER_OF("trait_impls_of")),
    "rustc_middle::ty::trait_def::trait_impls_of_provider",
    "?*16SelectionContext11poly_select0B*",
    (SELECTION "poly_select"),
    (SELECTION "confirm_candidate"),
    (SELECTION "assemble_candidates"),
};
#define FIRST_SELECTING 5

void rustc_proofs_attach(const struct function_extent found[RUSTC_PROOF_FUNCTION_COUNT]) {
    LARGE static struct watch watches[RUSTC_PROOF_FUNCTION_COUNT];
    struct watch *chosen[RUSTC_PROOF_FUNCTION_COUNT];
    size_t count = 0;
    if (!rustc_calls_are_on() || !found[PROCESS].entry)
        return;
    for (size_t i = FIRST_WATCHED; i < RUSTC_PROOF_FUNCTION_COUNT; i++) {
        watches[i] =
            (struct watch){i < FIRST_SELECTING ? on_list_impls : on_select, .function = found[i]};
        if (found[i].entry && found[i].size >= SMALLEST_BODY)
            chosen[count++] = &watches[i];
    }
    watched_attach(chosen, count);
    struct redirect redirects[] = {{found[PROCESS], on_process, (void **)&process},
                                   {found[EVALUATE], on_evaluate, (void **)&evaluate}};
    companion_redirect(redirects, found[EVALUATE].entry ? 2 : 1);
}
