"""What `ccprof try` says of the program, on real compilers."""

import pytest
from support import CLANG, CLANGS, FULL, GCCS, spread
from trying import commit, edit, makefile, recorded_make, symbols, tried

COMPILERS = GCCS + CLANGS
PAIR = [GCCS[-1], CLANG]
SAME = ("identical", "equivalent")

SHAPE_H = """#pragma once
#include <cassert>
#include <cstdio>
#include <cstddef>
struct Log;
struct Guard { int *count; ~Guard() { ++*count; } };
struct Shape {
    int sides;
    char tag;
    long scale;
    Shape(int sides) : sides(sides), tag('s'), scale(3) {}
    virtual ~Shape() { puts("gone"); }
    virtual int corners() const { return sides; }
    long area(long side) const {
        assert(side > 0);
        int count = 0;
        Guard guard{&count};
        auto twice = [&](long x) { return 2 * x + count; };
        return twice(side) * scale + corners();
    }
};
"""
OUTLINED_H = """#pragma once
#include <cassert>
#include <cstdio>
#include <cstddef>
struct Log;
struct Guard { int *count; ~Guard() { ++*count; } };
struct Shape {
    int sides;
    char tag;
    long scale;
    Shape(int sides);
    virtual ~Shape();
    virtual int corners() const { return sides; }
    long area(long side) const;
};
"""
SHAPE_CPP = '#include "shape.h"\nint perimeter(const Shape &shape) { return shape.sides * 7; }\n'
BODIES = """Shape::Shape(int sides) : sides(sides), tag('s'), scale(3) {}
Shape::~Shape() { puts("gone"); }
long Shape::area(long side) const {
    assert(side > 0);
    int count = 0;
    Guard guard{&count};
    auto twice = [&](long x) { return 2 * x + count; };
    return twice(side) * scale + corners();
}
"""
MAIN_CPP = """#include "shape.h"
int perimeter(const Shape &);
static const int primes[] = {2, 3, 5, 7};
const char *greeting = "hello";
double ratio = 1.5;
int started = puts("start");
int pick(int n) {
    switch (n) { case 0: return puts("a"); case 1: return 11; case 2: return 17; case 3: return 19; case 4: return 23; }
    return primes[n & 3];
}
int main(int argc, char **) {
    Shape shape(argc + 3);
    if (argc) assert(argc < 9);
    bool verify = true;
    char word[] = "some letters to copy onto the stack, which are too many for a register";
    printf("%s %s %ld %d %g %d\\n", greeting, word, shape.area(argc), perimeter(shape), ratio * 0.25, verify);
    return pick(argc) == 0;
}
"""
SHAPES = {"shape.h": SHAPE_H, "shape.cpp": SHAPE_CPP, "main.cpp": MAIN_CPP, "unused.h": "#include <iostream>\n"}
OUTLINED = {"shape.h": OUTLINED_H, "shape.cpp": SHAPE_CPP + BODIES}
HARMLESS = {
    "comment": ({"shape.h": "// One line.\n/* And\n   two. */\n" + SHAPE_H, "main.cpp": "\n" + MAIN_CPP}, ["identical"]),
    "comment after code": ({"main.cpp": "// Why.\n" + MAIN_CPP.replace("argc < 9);", "argc < 9); // So.")}, ["identical"]),
    "broken line": ({"main.cpp": MAIN_CPP.replace("**) {", "**)\n{").replace("    if (argc) assert", "    if (argc)\n        assert")}, ["identical"]),
    "crlf": ({"shape.h": "\ufeff\r\n" + SHAPE_H.replace("\n", "\r\n")}, ["identical"]),
    "unused include": ({"shape.h": SHAPE_H.replace("<cstddef>", "<cstddef>\n#include <map>")}, SAME),
    "streams": ({"shape.h": SHAPE_H.replace("<cstddef>", '<cstddef>\n#include "unused.h"')}, SAME),
    "forward declaration": ({"shape.h": SHAPE_H.replace("struct Log;", "struct Log;\nclass Other;")}, ["identical"]),
    "moved bodies": (OUTLINED, ["equivalent"]),
    "new header": ({"shape.h": '#pragma once\n#include "inner.h"\n', "inner.h": SHAPE_H}, ["identical"]),
}
# The file, the text and what it becomes, and a part of the name that must be given.
MUTATIONS = [
    ("main.cpp", "5, 7}", "5, 8}", "primes"),
    ("main.cpp", '"hello"', '"hellp"', "greeting"),
    ("main.cpp", "ratio = 1.5", "ratio = 1.25", "ratio"),
    ("main.cpp", "0.25", "0.5", "main"),
    ("main.cpp", '"start"', '"stark"', ""),
    ("main.cpp", 'int started = puts("start");', "int started = 6;", ""),
    ("main.cpp", "case 2: return 17; case 3:", "case 3: return 17; case 2:", "pick"),
    ("main.cpp", "verify = true", "verify = false", "main"),
    ("main.cpp", "for a register", "for a registex", "main"),
    ("main.cpp", "argc < 9", "argc <= 9", "main"),
    ("main.cpp", "double ratio", "alignas(64) double ratio", "ratio"),
    ("main.cpp", "double ratio", '__attribute__((section(".data.fast"))) double ratio', "ratio"),
    ("shape.h", "++*count", "--*count", "Guard"),
    ("shape.h", "char tag;\n    long scale;", "long scale;\n    char tag;", "Shape"),
    ("shape.h", "struct Shape {", "#pragma pack(1)\nstruct Shape {", "Shape"),
    ("shape.h", "return sides;", "return sides + 1;", "corners"),
    ("shape.cpp", "tag('s')", "tag('t')", "Shape::Shape"),
    ("shape.cpp", 'puts("gone")', 'perror("gone")', "~Shape"),
    ("shape.cpp", "2 * x + count", "2 * x - count", "area"),
    ("shape.cpp", "    Guard guard{&count};\n", "", "area"),
]


def together(mutations):
    """Unless the tests are full, those in one file share a run if each must give another name. A layout changes all names."""
    groups = []
    for mutation in mutations:
        is_alone = FULL or mutation[3] in ("", "Shape")
        group = next((group for group in groups if not is_alone and group[0][0] == mutation[0] and not {"", "Shape", mutation[3]} & {each[3] for each in group}), None)
        if group:
            group.append(mutation)
        else:
            groups.append([mutation])
    return [tuple(group) for group in groups]


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    """Gives the project as a compiler has built it, without any earlier edit."""
    folders = {}

    def built_by(compiler, flags="-O2 -g"):
        if (compiler, flags) not in folders:
            files = {**SHAPES, "Makefile": makefile(compiler, ["main.cpp", "shape.cpp"], flags)}
            folders[compiler, flags] = recorded_make(tmp_path_factory.mktemp("shapes"), files)
        folder = folders[compiler, flags]
        edit(folder, SHAPES)
        (folder / "inner.h").unlink(missing_ok=True)
        return folder

    return built_by


@pytest.mark.parametrize("compiler, case", spread(COMPILERS, [*HARMLESS, "moved bodies", "streams", "moved bodies"]))
def test_a_harmless_edit_keeps_the_program(shapes, compiler, case):
    folder = shapes(compiler)
    files, verdicts = HARMLESS[case]
    edit(folder, files)
    outcome = tried(folder, "--fail-changed", "--budget", "20")
    assert outcome["program"] in verdicts and not outcome["differences"]


@pytest.mark.parametrize("compiler, flags", spread(PAIR, ["-O2 -flto", "-O0", "-Os -fPIC -fvisibility=hidden", "-O2 -flto"]))
def test_moved_bodies_keep_the_program_under_any_flags(shapes, compiler, flags):
    folder = shapes(compiler, flags)
    edit(folder, OUTLINED)
    assert tried(folder)["program"] in SAME


@pytest.mark.parametrize("compiler, mutations", spread(PAIR, together(MUTATIONS)), ids=lambda value: str(value)[:50])
def test_no_mutation_hides_behind_moved_bodies(shapes, compiler, mutations):
    folder = shapes(compiler)
    files = {**SHAPES, **OUTLINED}
    for name, old, new, _ in mutations:
        assert old in files[name]
        files[name] = files[name].replace(old, new)
    edit(folder, files)
    outcome = tried(folder, "--fail-changed", status=1)
    assert outcome["program"] == "changed"
    for *_, symbol in mutations:
        assert any(symbol in each for each in symbols(outcome)), outcome["differences"]


def judged(tmp_path, before, after):
    edit(recorded_make(tmp_path, before), after)
    return tried(tmp_path)


def with_a_moved_body(tmp_path, compiler, body, before="", after=""):
    """Judges `answer` going from its header to a source, while other code goes from `before` to `after`."""
    main = '#include "core.h"\nint main(int n, char **) { return answer(n); }\n'
    files = {"core.h": f"inline int answer(int x) {body}\n", "core.cpp": '#include "core.h"\n', "main.cpp": before + main}
    moved = {"core.h": "int answer(int x);\n", "core.cpp": f'#include "core.h"\nint answer(int x) {body}\n', "main.cpp": after + main}
    return judged(tmp_path, {**files, "Makefile": makefile(compiler, ["main.cpp", "core.cpp"])}, moved)


@pytest.mark.parametrize("compiler", PAIR)
def test_a_body_may_move_with_its_static_variables_and_its_hints(tmp_path, compiler):
    body = "{ static int first = x; static thread_local int calls; volatile int copy = x; return first + ++calls + __builtin_popcount(copy); }"
    assert with_a_moved_body(tmp_path, compiler, body)["program"] == "equivalent"


def test_a_lambda_that_is_renamed_by_moving_is_no_certain_change(tmp_path):
    body = "{ auto get = [x] { return x; }; return get() + *typeid(get).name(); }"
    commit(tmp_path, {"GNUmakefile": "include Makefile\nCXXFLAGS += -include typeinfo\n"})
    assert with_a_moved_body(tmp_path, CLANG, body)["program"] == "unknown"


# What the code is, and one edit to it that a compile without the optimiser does not show.
UNSEEN = {
    "constant": ("static int g(int x) {\n if (__builtin_constant_p(x))\n  return 11;\n return x;\n}\nint f() { return g(4); }\n", "11", "12"),
    "position": ("int f() {\n#ifdef __PIE__\n return 11;\n#endif\n return 2;\n}\n", "11", "12"),
    "volatile": ("volatile int a;\nint b;\nvoid f() { a = 1; a = 2; b = 1; b = 2; }\n", "volatile int a;\n", "int a;\nvolatile "),
    "alignment": ("int f() { return 1; }\n", "int", "__attribute__((aligned(4096))) int"),
    "const": ('extern "C" int rand();\nint f() { return rand() + rand(); }\n', "int rand", "__attribute__((const)) int rand"),
}


@pytest.mark.parametrize("compiler, case", spread(PAIR, UNSEEN))
def test_what_only_the_real_flags_show_does_not_hide_behind_a_moved_body(tmp_path, compiler, case):
    code, old, new = UNSEEN[case]
    assert with_a_moved_body(tmp_path, compiler, "{ return 3 * x; }", code, code.replace(old, new))["program"] not in SAME


def test_a_stack_that_the_link_makes_executable_is_a_change(tmp_path):
    before = {"main.cpp": "int main() {}\n", "Makefile": makefile("g++", ["main.cpp"])}
    assert symbols(judged(tmp_path, before, {"Makefile": makefile("g++", ["main.cpp"], link="$^ -Wl,-z,execstack")})) == ["its stack"]


def test_a_compile_whose_object_is_written_over_is_not_the_same(tmp_path):
    rules = "app:\n\tcc -c a.c -o t.o && cc t.o -o app\n\tcc -c b.c -o t.o && cc t.o -o b.so\n"
    outcome = judged(tmp_path, {"a.c": "int main() { return 1; }\n", "b.c": "int main() {}\n", "Makefile": rules}, {"a.c": "int main() { return 2; }\n"})
    assert (outcome["program"], symbols(outcome)) == ("unknown", ["a.c"])


def test_only_the_first_difference_in_a_function_is_shown(tmp_path):
    main = "#define N 17\nint g(int);\nint f() { return g(N) + g(1) + g(2) + g(N); }\n"
    files = {"main.cpp": main, "rest.cpp": "int g(int x) { return x; }\nint main() {}\n"}
    (row,) = judged(tmp_path, {**files, "Makefile": makefile("g++", files)}, {"main.cpp": main.replace("17", "18")})["differences"]
    assert [line[0] for line in row["shown"]] == ["-", "+"]


@pytest.mark.parametrize("compiler", COMPILERS if FULL else PAIR)
def test_a_macro_that_only_flips_a_branch_is_shown_at_its_line(tmp_path, compiler):
    main = '#include "tls.h"\nvoid connect(bool);\nint main() {\n#if TLS\n connect(true);\n#else\n connect(false);\n#endif\n}\n'
    files = {"tls.h": "#define TLS 1\n", "main.cpp": main, "net.cpp": "void connect(bool) {}\n"}
    outcome = judged(tmp_path, {**files, "Makefile": makefile(compiler, ["main.cpp", "net.cpp"])}, {"tls.h": "\n"})
    (row,) = outcome["differences"]
    assert (outcome["program"], row["symbol"], row["unit"], row["file"], row["line"]) == ("changed", "main", "main.cpp", "main.cpp", 7)
    assert {line[0] for line in row["shown"]} == {"-", "+"}


def test_deleting_an_incomplete_type_is_a_change(tmp_path):
    main = '#include "journal.h"\nstruct Journal;\nJournal *open_journal();\nint main() { delete open_journal(); }\n'
    files = {
        "journal.h": "struct Journal { ~Journal(); };\n",
        "journal.cpp": '#include "journal.h"\nJournal::~Journal() {}\nJournal *open_journal() { return new Journal; }\n',
        "main.cpp": main,
        "Makefile": makefile(CLANG, ["main.cpp", "journal.cpp"]),
    }
    assert symbols(judged(tmp_path, files, {"main.cpp": main.partition("\n")[2]})) == ["main"]


def test_lost_hardening_is_a_change(tmp_path):
    main = "#define _FORTIFY_SOURCE 2\n#include <string.h>\nint main(int, char **v) { char b[8]; strcpy(b, v[0]); return *(volatile char *)b; }\n"
    files = {"main.cpp": main, "Makefile": makefile("g++", ["main.cpp"])}
    assert judged(tmp_path, files, {"main.cpp": "#include <string.h>\n" + main})["program"] == "changed"


def batched(tmp_path, compiler, sources, order=None, rest=()):
    """Judges one batch in place of the sources."""
    batch = "".join(f'#include "{name}"\n' for name in order or sources)
    before = {**sources, **dict(rest), "Makefile": makefile(compiler, [*sources, *dict(rest)])}
    return judged(tmp_path, before, {"batch.cpp": batch, "Makefile": makefile(compiler, ["batch.cpp", *dict(rest)])})


@pytest.mark.parametrize("compiler", PAIR)
def test_a_plain_batch_is_equivalent(tmp_path, compiler):
    sources = {
        "a.cpp": '#include <string>\nstatic int calls;\nint a(const char *s) { return ++calls + std::string(s).size(); }\n',
        "b.cpp": '#include <string>\nint a(const char *);\nstd::string name = "a name that is too long for the object";\nint b() { return a(name.c_str()); }\n',
    }
    assert batched(tmp_path, compiler, sources, rest={"main.cpp": "int b();\nint main() { return b(); }\n"})["program"] == "equivalent"


@pytest.mark.parametrize("compiler", PAIR)
def test_a_variable_that_a_batch_makes_shared_is_a_change(tmp_path, compiler):
    sources = {f"{name}.cpp": f'#include "count.h"\nint {name}() {{ return ++calls; }}\n' for name in "ab"}
    commit(tmp_path, {"count.h": "#pragma once\nstatic int calls;\n"})
    outcome = batched(tmp_path, compiler, sources, rest={"main.cpp": "int a(), b();\nint main() { return a() + b(); }\n"})
    assert (outcome["program"], symbols(outcome)) == ("changed", ["calls"])


def test_a_pragma_for_the_optimiser_that_leaks_is_a_change(tmp_path):
    sources = {
        "kernel.cpp": '#pragma GCC optimize("fast-math")\nint scale(int x) { return 2 * x; }\n',
        "kahan.cpp": "double error(double a, double b) { double s = a + b; double t = s - a; return b - t; }\n",
    }
    outcome = batched(tmp_path, "g++", sources, rest={"main.cpp": "double error(double, double);\nint main() { return error(1e16, 1); }\n"})
    assert outcome["program"] == "changed" and "kahan.cpp" in str(outcome["differences"])


INITIALISED = {
    "first.cpp": 'extern "C" int puts(const char *);\nint first = puts("first");\n',
    "second.cpp": 'extern "C" int puts(const char *);\nint second = puts("second");\n',
    "main.cpp": "int main() {}\n",
}


def test_another_order_of_initialisers_is_a_change(tmp_path):
    before = {**INITIALISED, "Makefile": makefile("g++", INITIALISED)}
    outcome = judged(tmp_path, before, {"Makefile": makefile("g++", ["second.cpp", "first.cpp", "main.cpp"])})
    assert outcome["program"] == "changed" and "order" in outcome["differences"][0]["reason"]


def test_initialisers_that_a_batch_swaps_are_never_the_same(tmp_path):
    sources = {name: INITIALISED[name] for name in ["first.cpp", "second.cpp"]}
    outcome = batched(tmp_path, "g++", sources, ["second.cpp", "first.cpp"], rest={"main.cpp": "int main() {}\n"})
    assert outcome["program"] == "changed"


def test_a_member_of_an_archive_that_is_newly_linked_counts(tmp_path):
    archive = "libcore.a: noisy.o\n\tar rcs $@ $^\napp: libcore.a\n"
    files = {
        "core.h": "inline int answer() { return 42; }\n",
        "noisy.cpp": '#include "core.h"\nextern "C" int puts(const char *);\nint noise = puts("noise");\n',
        "main.cpp": '#include "core.h"\nint main() { return answer() != 42; }\n',
        "Makefile": makefile("g++", ["main.cpp"], more=archive),
    }
    moved = {"core.h": "int answer();\n", "noisy.cpp": files["noisy.cpp"] + "int answer() { return 42; }\n"}
    outcome = judged(tmp_path, files, moved)
    assert outcome["program"] == "changed" and outcome["differences"][0]["unit"] == "noisy.cpp"


def test_a_body_may_move_into_a_shared_library(tmp_path):
    library = "libcore.so: core.o\n\t$(CXX) -shared -o $@ $^\napp: libcore.so\n"
    files = {
        "core.h": "inline int answer(int x) { return x + 42; }\n",
        "core.cpp": '#include "core.h"\nint other() { return 1; }\n',
        "main.cpp": '#include "core.h"\nint main(int n, char **) { return answer(n); }\n',
        "Makefile": makefile("g++", ["main.cpp"], "-O2 -fPIC", "main.o -L. -lcore", library),
    }
    moved = {"core.h": "int answer(int x);\n", "core.cpp": files["core.cpp"] + "int answer(int x) { return x + 42; }\n"}
    assert judged(tmp_path, files, moved)["program"] == "equivalent"
    edit(tmp_path, {"core.cpp": moved["core.cpp"].replace("42", "43")})
    assert symbols(tried(tmp_path)) == ["answer(int)"]


def test_streams_that_an_initialiser_may_now_use_too_early_are_not_the_same(tmp_path):
    early = "#include <iostream>\nint greet();\nint greeted = greet();\n"
    files = {
        "early.cpp": early,
        "main.cpp": '#include <iostream>\nint greet() { std::cout << "hello"; return 1; }\nint main() {}\n',
        "Makefile": makefile("g++-12", ["early.cpp", "main.cpp"]),
    }
    assert judged(tmp_path, files, {"early.cpp": early.partition("\n")[2]})["program"] == "unknown"


def test_a_qualifier_that_only_the_optimiser_heeds_is_not_the_same(tmp_path):
    main = "SHARED int flag;\nint main() { flag = 1; flag = 2; return 0; }\n"
    files = {"shared.h": "#define SHARED volatile\n", "main.cpp": '#include "shared.h"\n' + main, "Makefile": makefile(CLANG, ["main.cpp"])}
    assert judged(tmp_path, files, {"shared.h": "#define SHARED\n"})["program"] not in SAME


@pytest.mark.parametrize("flags, verdict", [("-O2 -g", "identical"), ("-O2 -Wall -DUNUSED", "identical"), ("-O1", "changed"), ("-O2 -ffast-math", "changed")])
def test_flags_count_by_what_they_do_to_the_code(tmp_path, flags, verdict):
    files = {"main.cpp": "double f(double a, double b) { return (a + b) - a; }\nint main(int n, char **) { return f(n, 1) > 2 ? 0 : n; }\n"}
    outcome = judged(tmp_path, {**files, "Makefile": makefile("g++", files)}, {"Makefile": makefile("g++", files, flags)})
    assert outcome["program"] == verdict


@pytest.mark.parametrize("link, verdict", [("", "identical"), ("-Wl,--gc-sections", "changed")])
def test_another_linker_must_keep_a_table_that_only_its_bounds_name(tmp_path, link, verdict):
    files = {
        "main.cpp": 'extern "C" const char *const __start_plugins[] __attribute__((weak));\nint main() { return !__start_plugins; }\n',
        "plugin.cpp": '__attribute__((used, section("plugins"))) static const char *const entry = "gzip";\n',
    }
    before = {**files, "Makefile": makefile("g++", files, link=f"$^ {link} -Wl,--no-as-needed")}
    outcome = judged(tmp_path, before, {"Makefile": makefile("g++", files, link=f"$^ {link} -Wl,--no-as-needed -fuse-ld=lld")})
    assert (outcome["program"], symbols(outcome)) == (verdict, ["plugins"] if link else [])


def test_an_edited_header_that_is_no_longer_read_takes_no_hint_with_it(tmp_path):
    unused = "inline int bits(unsigned x) { return __builtin_popcount(x); }\n"
    files = {
        "casts.h": '#include "other.h"\n' + unused, "other.h": "", "core.h": '#include "casts.h"\ninline int answer(int x) { return x + 1; }\n',
        "core.cpp": '#include "core.h"\n', "main.cpp": '#include "core.h"\nint main(int n, char **) { return answer(n); }\n',
        "Makefile": makefile(CLANG, ["main.cpp", "core.cpp"]),
    }
    edits = {"casts.h": unused, "core.h": "int answer(int x);\n", "core.cpp": '#include "core.h"\nint answer(int x) { return x + 1; }\n'}
    assert judged(tmp_path, files, edits)["program"] == "equivalent"
