/* A faster linker that is installed. */
#include "profile/tune/trial.h"
#include "profile/util/demangle.h"
#include "profile/util/quantities.h"
#include "profile/util/shell.h"

#include <fcntl.h>
#include <gelf.h>
#include <math.h>
#include <unistd.h>

struct link {
    const struct build_unit *unit;
    const struct process *driver;
    const char *output; /* That of its latest trial. */
};
typedef VECTOR(struct link) link_list;

/* Fastest first, with the share of GNU ld's time that each saves. */
static const struct linker {
    const char *name;
    double saving;
} linkers[] = {{"lld", 0.75}, {"mold", 0.7}, {"gold", 0.55}};

static bool has_word(const struct string_list *words, const char *const *patterns) {
    for (size_t i = 1; i < words->count; i++) {
        if (matches_any(words->items[i], patterns))
            return true;
    }
    return false;
}

/* Its command must only link, with a linker that it did not choose, and write only its output. */
static const struct process *driver_of(const struct build_unit *unit) {
    const struct process *driver = unit->process->parent;
    driver = driver && strcmp(driver->tool, "collect2") == 0 ? driver->parent : driver;
    if (unit->kind != UNIT_LINK || unit->status != STATUS_OK ||
        !MATCHES(unit->tool, "ld", "*-ld", "*ld.bfd") || !driver ||
        process_role(driver) != ROLE_DRIVER || driver->first_child != driver->last_child ||
        has_word(&driver->invocation.words,
                 LIST("@*", "-fuse-ld=*", "--ld-path=*", "-flto*", "-T*", "*-Map*", "*-implib*",
                      "*,-T*", "*,-o*", "*--output*", "-save-temps*", "-r", "-o?*")))
        return NULL;
    return driver;
}

static struct run run_of(struct tune *tune, struct link *link, const char *flag) {
    const struct string_list *words = &link->driver->invocation.words;
    struct run run = {.command = {.folder = link->driver->directory}};
    for (size_t i = 0; i < words->count; i++) {
        if (strcmp(words->items[i], "-o") == 0 ||
            (i + 1 < words->count && strcmp(words->items[i], "-Xlinker") == 0 &&
             strstr(words->items[i + 1], "-dependency-file=")))
            i++;
        else if (!strstr(words->items[i], "-dependency-file"))
            VECTOR_PUSH(&run.command.words, words->items[i]);
    }
    link->output = replayer_path(&tune->runner, ".out");
    words_add(&run.command.words, LIST("-o", link->output, flag));
    return run;
}

/* Sets the bit `side` for each function that the file defines. Those that start with one underscore
 * and are not mangled are the linker's own, or the C library's. */
static bool count_functions(struct map *functions, const char *path, int side) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool is_elf = elf && elf_kind(elf) == ELF_K_ELF;
    for (Elf_Scn *section = NULL; is_elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        Elf_Data *data = gelf_getshdr(section, &header) &&
                                 (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
                             ? elf_getdata(section, NULL)
                             : NULL;
        GElf_Sym symbol;
        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
                symbol.st_size && !MATCHES(name, "_[!Z]*", "*$*"))
                *(int *)map_get(functions, name) |= side;
        }
    }
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    return is_elf;
}

/* Linkers can differ in which objects they take from archives. Returns the objection, or NULL. */
static const char *compare_outputs(struct tune *tune, const struct link *link) {
    AUTO_FREE char *built = path_resolve(tune->build.directory, link->unit->output);
    struct map functions = MAP_OF(int);
    const char *objection =
        count_functions(&functions, built, 1) && count_functions(&functions, link->output, 2)
            ? NULL
            : SAY("%s is gone", QUOTE(link->unit->name));
    for (size_t i = 0; !objection && i < functions.values.count; i++) {
        int sides = *(int *)functions.values.items[i];
        AUTO_FREE char *name =
            sides == 3 ? NULL : demangle(map_key(&functions, functions.values.items[i]));
        if (name)
            objection = SAY("%s would %s %s", QUOTE(link->unit->name), sides == 1 ? "lose" : "gain",
                            QUOTE(name));
    }
    map_free(&functions);
    unlink(link->output);
    return objection;
}

static void prove(struct tune *tune, struct tried_fix *fix, link_list *links, const char *flag) {
    run_list runs = {0};
    for (size_t i = 0; i < links->count; i++) {
        if (i % 3 == 0)
            VECTOR_PUSH(&runs,
                        run_of(tune,
                               &(struct link){links->items[i].unit, links->items[i].driver, NULL},
                               NULL));
        VECTOR_PUSH(&runs, run_of(tune, &links->items[i], flag));
    }
    struct speed speed = {0};
    double costs_ns[2] = {0};
    const char *first_objection = NULL;
    size_t known = tune->relinks.count;
    const struct run *run = runs.items;
    for (size_t i = replayer_run(&tune->runner, runs.items, runs.count) ? 0 : links->count;
         i < links->count; i++, run++) {
        const struct link *link = &links->items[i];
        double recorded_ns = (double)link->driver->total_cpu_ns;
        if (i % 3 == 0 && run++->has_succeeded)
            speed_add(&speed, run[-1].cpu_ns, recorded_ns);
        const char *objection = run->has_succeeded
                                    ? compare_outputs(tune, link)
                                    : SAY("%s does not link: %s", QUOTE(link->unit->name),
                                          replayer_error(&tune->runner, run));
        first_objection = first_objection ? first_objection : objection;
        if (objection)
            continue;
        costs_ns[0] += recorded_ns;
        costs_ns[1] += run->cpu_ns;
        fix->price.peak_rss_bytes[0] = (uint64_t)fmax((double)fix->price.peak_rss_bytes[0],
                                                      (double)link->unit->peak_rss_bytes);
        fix->price.peak_rss_bytes[1] =
            (uint64_t)fmax((double)fix->price.peak_rss_bytes[1], (double)run->peak_rss_bytes);
        VECTOR_PUSH(&tune->relinks, (struct relink){link->unit, link->driver, flag});
    }
    free(runs.items);
    size_t count = tune->relinks.count - known;
    double factor =
        count && speed.ratios.count ? trial_judge(tune, fix, &speed, costs_ns[0], costs_ns[1]) : 0;
    if (fix->status != FIX_VERIFIED) {
        trial_reject(tune, fix,
                     fix->reason       ? fix->reason
                     : first_objection ? first_objection
                                       : "the build's own links fail now");
        tune->relinks.count = known;
        return;
    }
    fix->price.edit_ns[0] = costs_ns[0] / (double)count;
    fix->price.edit_ns[1] = costs_ns[1] * factor / (double)count;
    fix->price.wall_ns[0] = trial_wall_time(tune);
    tune->saved_ns += fix->measured_ns;
    fix->price.wall_ns[1] = trial_wall_time(tune);
    fix->reason =
        SAY("%zu link%s use%s %s%s%s", count, plural(count), count == 1 ? "s" : "", QUOTE(flag),
            first_objection ? ". Some do without: " : "", first_objection ? first_objection : "");
}

static bool is_installed(struct tune *tune, const struct link *link, const char *flag) {
    struct run run = {.command = {.folder = link->driver->directory}};
    words_add(&run.command.words, LIST(link->driver->invocation.words.items[0], flag,
                                       "-Wl,--version", "-o", replayer_path(&tune->runner, "")));
    return replayer_run(&tune->runner, &run, 1) && run.has_succeeded;
}

void try_linkers(struct tune *tune) {
    link_list links = {0};
    double cost_ns = 0;
    VECTOR_FOR_EACH (unit, &tune->build.units) {
        const struct process *driver = driver_of(*unit);
        /* Rust's links are its profile's to change. */
        if (!driver || process_outer_unit((*unit)->process))
            continue;
        VECTOR_PUSH(&links, (struct link){*unit, driver, NULL});
        cost_ns += (double)(*unit)->cpu_ns;
    }
    for (size_t i = 0; i < COUNT_OF(linkers) && !tune->relinks.count; i++) {
        const char *flag = SAY("-fuse-ld=%s", linkers[i].name);
        double predicted_ns = cost_ns * linkers[i].saving;
        if (!links.count || predicted_ns < 2 * SLIGHTEST_FIX * (double)tune->build.cpu_ns ||
            !is_installed(tune, links.items, flag))
            continue;
        struct tried_fix *fix = trial_open(tune, FIX_LINKER, linkers[i].name, predicted_ns);
        if (!trial_begin(tune, fix, cost_ns))
            break;
        prove(tune, fix, &links, flag);
    }
    free(links.items);
}
