/* A mutation test of the comparison of objects: no byte and no relocation may change unseen. */
#include "profile/prove/match.h"
#include "profile/util/files.h"
#include "profile/util/spawn.h"
#include "tests/unit/support.h"
#include <unistd.h>

static const char source[] =
    "int puts(const char *);\n"
    "void take(void *), release(int *);\n"
    "extern int outside;\n"
    "static const short primes[] = {2, 3, 5, 7, 11};\n"
    "static int calls = 3;\n"
    "const char *names[] = {\"one\", \"two\"};\n"
    "__thread long own = 5;\n"
    "__attribute__((used, section(\"table\"))) static void *const entry = names;\n"
    "__attribute__((constructor)) static void start(void) { puts(\"start\"); }\n"
    "double scale(double x) { return x * 1.25 + own; }\n"
    "int pick(int n) {\n"
    "    __attribute__((cleanup(release))) int held = n;\n"
    "    switch (n) {\n"
    "    case 0: return puts(\"zero\"); case 1: return outside; case 2: return ++calls;\n"
    "    case 3: take(&held); return 1; case 4: return puts(names[n & 1]); case 5: return 9;\n"
    "    }\n"
    "    return primes[n % 5];\n"
    "}\n";

struct bench {
    char folder[sizeof "/tmp/ccprof-test-XXXXXX"];
    char *path;
    char *bytes;
    size_t size;
    struct object *plain;
    bool splits_constants;
    size_t mutations;
};

static bool matches_with(struct bench *bench, size_t offset, unsigned char flipped) {
    bench->bytes[offset] = (char)(bench->bytes[offset] ^ flipped);
    assert_true(files_write(bench->path, bench->bytes, bench->size));
    bench->bytes[offset] = (char)(bench->bytes[offset] ^ flipped);
    struct object *mutant = object_open(bench->path, NULL, bench->splits_constants);
    bool is_same = mutant && match_objects(bench->plain, mutant);
    if (mutant)
        object_close(mutant);
    bench->mutations++;
    return is_same;
}

/* A section's symbol and its first label are one place. */
static bool has_alias_beside(const struct bench *bench, size_t offset) {
    Elf64_Rela entry;
    memcpy(&entry, bench->bytes + offset, sizeof entry);
    const struct object_symbol *own = &bench->plain->symbols.items[ELF64_R_SYM(entry.r_info)];
    const struct object_symbol *other = &bench->plain->symbols.items[ELF64_R_SYM(entry.r_info) ^ 1];
    return own->section && own->section == other->section && own->value == other->value;
}

static void mutate_section(struct bench *bench, const GElf_Shdr *header, const char *name) {
    /* What lies between two constants is no part of either, and nor is how entries are framed. */
    bool has_padding =
        header->sh_flags & SHF_MERGE || (bench->splits_constants && strcmp(name, ".rodata") == 0);
    for (size_t at = 0;
         header->sh_flags & SHF_ALLOC && header->sh_type != SHT_NOBITS && at < header->sh_size;
         at++) {
        if (strcmp(name, ".eh_frame") != 0 &&
            !(has_padding && !bench->bytes[header->sh_offset + at]) &&
            matches_with(bench, header->sh_offset + at, 0x40))
            fail_msg("byte %zu of %s can change unseen", at, name);
    }
    static const size_t fields[] = {offsetof(Elf64_Rela, r_offset), offsetof(Elf64_Rela, r_info),
                                    offsetof(Elf64_Rela, r_info) + 4,
                                    offsetof(Elf64_Rela, r_addend)};
    for (size_t at = 0;
         header->sh_type == SHT_RELA && !MATCHES(name, "*debug*") && at < header->sh_size;
         at += sizeof(Elf64_Rela)) {
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            if (matches_with(bench, header->sh_offset + at + fields[i], 1) &&
                !(i == 2 && has_alias_beside(bench, header->sh_offset + at)))
                fail_msg("field %zu of relocation %zu of %s can change unseen", i,
                         at / sizeof(Elf64_Rela), name);
        }
    }
}

static void mutate_all(const char *const *flags, bool splits_constants) {
    struct bench bench = {"/tmp/ccprof-test-XXXXXX", .splits_constants = splits_constants};
    assert_non_null(mkdtemp(bench.folder));
    AUTO_FREE char *input = concat(bench.folder, "/plain.c", NULL);
    AUTO_FREE char *plain = concat(bench.folder, "/plain.o", NULL);
    AUTO_FREE char *mutant = bench.path = concat(bench.folder, "/mutant.o", NULL);
    assert_true(files_write(input, source, strlen(source)));
    word_list words = {0};
    words_add(&words, LIST("cc", "-c", "-g", "-fexceptions", "-fPIC", input, "-o", plain));
    words_add(&words, flags);
    VECTOR_PUSH(&words, NULL);
    assert_true(spawn_succeeds(NULL, words.items, "/dev/null"));
    AUTO_FREE char *bytes = bench.bytes = files_read(plain, &bench.size);
    bench.plain = object_open(plain, NULL, splits_constants);
    assert_non_null(bench.plain);
    assert_true(matches_with(&bench, 0, 0));
    GElf_Shdr header;
    const char *name;
    for (Elf_Scn *section = NULL;
         (section = elf_symbols_next_section(bench.plain->elf, section, &header, &name));) {
        mutate_section(&bench, &header, name);
        if (strcmp(name, ".debug_info") == 0)
            assert_true(matches_with(&bench, header.sh_offset + header.sh_size / 2, 0x40));
    }
    assert_true(bench.mutations > 400);
    object_close(bench.plain);
    free(words.items);
    files_remove_tree(bench.folder);
}

static void in_a_real_object(void **state) {
    (void)state;
    mutate_all(LIST("-O2"), false);
}

static void in_sections(void **state) {
    (void)state;
    mutate_all(LIST("-O2", "-ffunction-sections", "-fdata-sections", "-Wa,-L"), false);
}

static void without_the_optimiser(void **state) {
    (void)state;
    mutate_all(LIST("-O0", "-ffunction-sections", "-fdata-sections", "-Wa,-L"), true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_a_real_object),
        cmocka_unit_test(in_sections),
        cmocka_unit_test(without_the_optimiser),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
