"""C and C++ builds by clang, most with one planted cause. gcc/ has GCC's builds of the same projects."""

from benchmarks import reports

from ..recipe import Recipe, branches, classes, lines

CHURN = "constexpr unsigned churn(unsigned n) { unsigned h = 1; for (unsigned i = 0; i < n; ++i) h = h * 31 + i; return h | 1; }\n"
ASSERTION = {"a.cpp": CHURN + "int fine() { return 1; }\nstatic_assert(churn(100000) != 0);\n"}
STEPS = "-std=c++20 -fconstexpr-steps=100000000 -c a.cpp"
LESSER = "#define LESSER(a, b) __builtin_choose_expr(__builtin_constant_p((a) - (b)), ((a) < (b) ? (a) : (b)), ({ __typeof__(a) x = (a); __typeof__(b) y = (b); x < y ? x : y; }))\n"
WORD = 'inline bool is_word(const char *s) { return std::regex_match(s, std::regex("[a-z]+")); }\n'
THREE = {f"{name}.cpp": f'#include "big.h"\nint {name}(int *a) {{ return big(a, *a); }}\n' for name in "abc"}
PRECOMPILED = {"all.h": "#include <regex>\n" + WORD, **{f"{name}.cpp": f"int {name}();\n" for name in "abc"}}
USE_PRECOMPILED = "-x c++-header all.h -o all.pch && for s in a b c; do clang++-22 -include-pch all.pch -c $s.cpp; done"
FAN = """#pragma once
template <int Depth, int Id> struct Fan {
    static const int size = Fan<Depth - 1, Id * 2>::size + Fan<Depth - 1, Id * 2 + 1>::size;
};
template <int Id> struct Fan<0, Id> { static const int size = 1; };
"""
SYSTEM = ["<map>", "<sstream>", "<random>", "<thread>"]
SUM = "".join(f"n += a[{i}] * n;" for i in range(1000))
# For each compiler's account of declarations, macros and `#include` lines.
PLACES = {
    "twice.h": "#pragma once\n" + classes(700, "T"),
    "once.h": '#pragma once\n#include "inner.h"\n#include "twice.h"\n',
    "inner.h": '#ifndef INNER\n#define INNER\n#include "once.h"\n' + classes(700, "I") + "#endif\n",
    "last.h": f"namespace deep {{\ninline int last(int *a, int n) {{ {SUM} return n; }}\n}}\ninline int end(int *a, int n) {{ {SUM} return n; }}",
    "next.h": "int innocent();\n",
    "a.cpp": f"""#include "once.h"
#include "./twice.h"
#include "last.h"
#include "next.h"
#include <map>
#include <string>
#define TEN(x) x x x x x x x x x x
#define COUNTERS(name) int name##_a(int n) {{ TEN(TEN(TEN(n++;))) return n; }} int name##_b(int n) {{ TEN(TEN(TEN(n--;))) return n; }}
int before;
COUNTERS(made)
int lookup(int n) {{
    std::map<int, std::string> names;
    return names[n].size();
}}
std::string greeting = std::to_string(lookup(1)) + "{"x" * 40}" + std::to_string(lookup(2));
""",
}
PRAGMA = {"a.c": f'#define QUIET _Pragma("GCC diagnostic push") _Pragma("pack(4)") int quiet;\nQUIET\nint one(int *a, int n) {{ {SUM} return n; }}\nint two(int *a, int n) {{ {SUM} return n; }}\n'}
DEEP = "a/folder/that/is/nested/far/more/deeply/than/any/column/of/any/table/is/wide/" * 2
PAGE = {
    "lib/slow.h": "#pragma once\n#include <map>\n",
    "a.cpp": '#include "lib/slow.h"\n// A private remark.\nint fill() { std::map<int, long> m; ' + lines(12, lambda i: f"m[{i}] = m.size(); ") + "return m.erase(1); }\n",
    f"{DEEP}b.cpp": '#include "lib/slow.h"\nint b;',
    "twice.cpp": "int twice;",
    "Makefile": f"all: a.o b.o one.o two.o\nC = $(CXX) -O2 -I. -c $< -o $@\na.o: a.cpp; $(C)\nb.o: {DEEP}b.cpp; $(C)\none.o two.o: twice.cpp; $(C)\n",
}
BLOCKED = "mkfifo slow.h; (exec 3> slow.h; sleep 1; echo 'int x;' >&3) & {} -c a.c"
HOT = """#include <ccprof.h>
volatile int n;
__attribute__((noinline)) void hot(void) { n++; }
__attribute__((noinline)) void loop(void) { while (n < 3000000) hot(); }
int main(void) { ccprof_begin("all", 0); loop(); }"""
BUILD_HOT = 'top=$(dirname "$(command -v ccprof)")/..; cc -O1 -I"$top/include" hot.c "$top/lib/libccprof-api.a"'


def each(names, text):
    return {f"{name}.cpp": text.replace("NAME", str(name)) for name in names}


def traced(flags, functions):
    source = lines(functions, lambda i: f"int f{i}(int n) {{ while (n % {i + 2}) n = n * 3 + 1; return n; }}\n")
    files = {**each("ab", "#include <cstdio>\n#include <utility>\n"), "c.cpp": source}
    return Recipe(files, f"clang-19 {flags} -ftime-trace -c *.cpp && mkdir traces && mv *.json traces && gzip -n9 traces/*", keep="traces/*")


RECIPES = {
    "nested-macros": Recipe(
        {"a.c": LESSER + "int easy(int a) { return a; }\nint budget(int *v) {\n return " + "LESSER(" * 7 + "v[0]" + lines(7, lambda i: f", v[{i + 1}])") + ";\n}\n"},
        "clang-22 -c a.c"),
    "array-of-bytes": Recipe(
        {"a.c": "int version(void) { return 1; }\nconst unsigned char font[] = {\n" + lines(15000, lambda r: lines(20, lambda i: f"{(r * 31 + i * 7) % 256},") + "\n") + "};\n"},
        "clang-22 -c a.c"),
    "library-template": Recipe(
        {"all.h": "#include <regex>\n", **{f"{name}.cpp": f'#include "all.h"\nbool {name}(const char *s) {{ return std::regex_match(s, std::regex("{name}+")); }}\n' for name in "abcd"}},
        "clang++-22 -c a.cpp b.cpp c.cpp d.cpp"),
    "two-includes": Recipe(
        {**{f"{name}.h": "#pragma once\n#include <map>\n" for name in ("one", "two")}, **{f"{name}.cpp": f'#include "one.h"\n#include "two.h"\nint {name};\n' for name in "abc"}},
        "clang++-22 -c a.cpp b.cpp c.cpp"),
    "overloads": Recipe(
        {"log.h": "struct Log {};\nLog &operator<<(Log &, int);\n" + lines(400, lambda i: f"struct R{i} {{ int v; }};\nLog &operator<<(Log &, const R{i} &);\n"),
         "a.cpp": '#include "log.h"\n' + lines(24, lambda i: f"void dump{i}(Log &l, int v) {{\n" + " l << v << v << v << v << v;\n" * 10 + "}\n")},
        "clang++-22 -c a.cpp"),
    "assertion": Recipe(ASSERTION, f"clang++-22 {STEPS}"),
    # It has no scope for an evaluation.
    "assertion-14": Recipe(ASSERTION, f"clang++-14 {STEPS}"),
    "shared-assertion": Recipe(
        {"slow.h": CHURN + "static_assert(churn(100000) > 0);\n", "innocent.h": "int innocent();\n",
         "a.cpp": '#include "slow.h"\n#include "innocent.h"\n', "sub/b.cpp": '#include "../slow.h"\n'},
        "clang-19 -c a.cpp sub/b.cpp"),
    "constant": Recipe(
        {"a.cpp": "constexpr long f() { long s = 0; for (int i = 0; i < 200000; i++) s += i; return s; }\nconstexpr long table = f();"},
        "clang-19 -fconstexpr-steps=9000000 -c a.cpp"),
    "static-map": Recipe(
        {"a.cpp": "#include <map>\n#include <string>\nextern const std::map<std::string, std::string> openings = {\n" + lines(1000, lambda i: f'{{"key{i}", "value {i}"}},\n') + "};\n"},
        "clang++-22 -O2 -c a.cpp"),
    "warning-analysis": Recipe(
        {"a.c": "int next(void);\nvoid use(int);\nint run(const int *pc) {\n static void *const ops[] = {" + lines(300, lambda i: f"&&op{i},") + "};\n goto *ops[*pc++];\n"
         + lines(300, lambda i: f"op{i}: {{ int a, b, c, d; a = next(); if (a) b = 1; else b = next(); c = a + b; d = c; if (d == {i}) return 0; use(d); goto *ops[*pc++]; }}\n") + "}\n"},
        "clang-22 -Wall -c a.c"),
    "no-guard": Recipe(
        {"api.h": lines(1500, lambda i: f"int call{i}(int, const char *, long);\n"), "a.c": lines(40, lambda i: f'#include "part{i}.h"\n'),
         **{f"part{i}.h": f'#pragma once\n#include "api.h"\nint part{i}(void);\n' for i in range(40)}},
        "clang-22 -c a.c"),
    "debug-info": Recipe(
        {"a.cpp": "static inline void step0(long &c) { c += 3; }\n" + lines(16, lambda i: f"static inline void step{i + 1}(long &c) {{ step{i}(c); step{i}(c); }}\n")
         + "long total(long c) { step16(c); return c; }\n"},
        "clang++-22 -O2 -g -c a.cpp"),
    "pch-templates": Recipe(PRECOMPILED, f"clang++-22 {USE_PRECOMPILED}"),
    "pch-instantiated": Recipe(PRECOMPILED, f"clang++-22 -fpch-instantiate-templates {USE_PRECOMPILED}"),
    "inline-function": Recipe(
        {"big.h": f"\n__attribute__((noinline)) inline int big(int *a, int n) {{ {branches(200)} return n; }}\n", **THREE},
        "clang++-22 -O2 -c a.cpp b.cpp c.cpp"),
    "unused-include": Recipe(
        {"big.h": "#include <cstddef>\n#include <map>\ninline int big(int *a, int n) { return a[n]; }\n", **THREE},
        "clang++-22 -c a.cpp b.cpp c.cpp"),
    "include-for-body": Recipe(
        {"big.h": "#include <map>\ninline int big(int *a, int n) { return sizeof(std::map<int, int>) + a[n]; }\n", **THREE},
        "clang++-22 -c a.cpp b.cpp c.cpp"),
    "used-include": Recipe(
        {"a.h": "#include <map>\n", **each("abc", '#include "a.h"\nint NAME(std::map<int, int> &m) { return m.size(); }\n')},
        "clang++-22 -c *.cpp"),
    "skipped-include": Recipe(
        {"heavy.h": "#pragma once\n#include <map>\n", "late.h": '#include "heavy.h"\n#include <map>\n', **each("abc", '#include "heavy.h"\n#include "late.h"\n')},
        "clang-19 -c *.cpp"),
    "umbrella-header": Recipe(
        {**{f"part{i}.h": classes(300, f"S{i}_") for i in range(8)}, "all.h": lines(8, lambda i: f'#include "part{i}.h"\n'), **each("abc", '#include "all.h"\n')},
        "clang-19 -c *.cpp"),
    "system-headers": Recipe({f"{i}.cpp": "".join(f"#include {name}\n" for name in SYSTEM[i:] + SYSTEM[:i]) for i in range(4)}, "clang++-22 -c *.cpp"),
    "one-large-header": Recipe({"all.h": classes(5000), "a.cpp": '\n#include "all.h"\n'}, "clang-19 -c a.cpp"),
    "sanitizer": Recipe({"a.cpp": f"int big(int *a, int n) {{ {branches(100)} return n; }}\n"}, "clang++-22 -O1 -fsanitize=address,undefined -c a.cpp"),
    "frequent-macro": Recipe(
        {"a.c": "#define TEN(x) x x x x x x x x x x\n#define CHECK(n) TEN(TEN(TEN(n++;)))\n" + lines(60, lambda i: f"static inline void f{i}(int n) {{ CHECK(n) }}\n")},
        "clang-22 -c a.c"),
    "shared-template": Recipe({"fan.h": FAN, **each("abc", '#include "fan.h"\nint NAME() { return Fan<11, 1>::size; }')}, "clang-19 -c *.cpp"),
    "trivial": Recipe({"a.c": "int a;"}, "clang-22 -c a.c"),
    "blocked": Recipe({"a.c": '#include "b.h"\n', "b.h": '#include "slow.h"\n'}, BLOCKED.format("clang-19")),
    "killed": Recipe(
        {"a.cpp": "constexpr long spin(long turns = 0) { while (turns >= 0) turns++; return turns; }\nconstexpr long forever = spin();"},
        "ulimit -t 1; clang-19 -std=c++20 -fconstexpr-steps=2147483647 -c a.cpp; true"),
    "sleeping-tool": Recipe({"a.c": "int a;"}, "sleep 1; clang-22 -c a.c"),
    "one-core": Recipe(
        each(range(6), "#include <utility>\nint fNAME(int *a, int n) { " + branches(60) + " return n; }"),
        "for i in 0 1 2 3; do clang-19 -O1 -c $i.cpp & done; g++ -c 4.cpp & g++ -pipe -c 5.cpp; wait", before="taskset -pc 0 $$"),
    "pipe": Recipe({"a.c": "int main(void) { return 0; }"}, "sh -c 'for i in 1 2 3 4; do clang-19 -c a.c -o $i.o; done' 2>&1 | cat"),
    # A header, a template and a function. `link` is another way to `inc`.
    "three-plants": Recipe(
        {"inc/slow.h": "#pragma once\n" + classes(9000),
         "inc/util.h": '#pragma once\n#include "slow.h"\n',
         "inc/text.h": "#pragma once\n#include <map>\ninline int shared(int n) { return n * n + 1; }\n",
         "inc/fan.h": FAN,
         "a.cpp": '#include "inc/util.h"\n#include "inc/text.h"\nint a(int n) { return shared(n); }',
         "sub/b.cpp": '#include "../link/util.h"\n#include "../sub/../inc/text.h"\nint b(int n) { return shared(n); }',
         "fan.cpp": '#include "inc/fan.h"\n\nint fans() { return Fan<13, 1>::size; }',
         "big.cpp": f"int enormous(int *a, int n) {{\n{branches(600)}return n; }}",
         "Makefile": "app.so: a.o sub/b.o fan.o big.o\n\t$(CXX) -shared $^ -o $@\n"},
        "make CXX=clang-19 'CXXFLAGS=-O2 -fPIC'", before="ln -s inc link", shown="report --top 6"),
    "parallel": Recipe(
        {**{name: f"#include <map>\nint f{i}(std::map<int, int> &m) {{ return m[1]; }}" for i, name in enumerate(["one.cpp", "two.cpp", "sub/two.cpp"])},
         "c.c": "int c;", "d.s": ".data\n", "Makefile": "a.so: one.o two.o sub/two.o c.o d.o\n\t$(CXX) -shared $^ -o $@\n"},
        "make -j3 CXX=clang-19 CC=gcc 'CXXFLAGS=-O2 -fPIC'"),
    **{f"places-{version}": Recipe(PLACES, f"clang-{version} -std=c++17 -O1 -c a.cpp") for version in (14, 22)},
    "pragma-in-macro": Recipe(PRAGMA, "clang-22 -c a.c"),
    "page": Recipe(PAGE, "make -j2 CXX=clang-19"),
    "markup": Recipe({"<i>.h": "#include <map>\n", **each("ab", '#include "<i>.h"\nint NAME;')}, "for s in a b; do clang-19 -c $s.cpp; done"),
    "replicated": Recipe({f"{reports.MARK}.cpp": reports.SOURCE}, f"clang++-19 -O2 -c {reports.MARK}.cpp"),
    "hot-probe": Recipe({"hot.c": HOT}, "./a.out", before=BUILD_HOT, options="--probe hot"),
    "cold-probe": Recipe({"hot.c": HOT}, "./a.out", before=BUILD_HOT, options="--probe loop"),
    "traced-front": traced("-emit-llvm -Xclang -disable-llvm-passes", 1500),
    "traced-back": traced("-O2", 100),
}  # fmt: skip
