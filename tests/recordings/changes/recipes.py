"""Builds for `ccprof diff` and `ccprof trend` to compare. Where one has a base, its expected text is the comparison."""

import dataclasses
from pathlib import Path

from ..recipe import Recipe, classes, lines
from ..rust.recipes import GENERICS, package

TESTS = Path(__file__).resolve().parents[2]
RELEASED = TESTS / "samples/released-1/gate"
USES = '#include "util.h"\nint {0}(std::vector<int> v) {{ v.push_back([] {{ return 1; }}()); return v[0] + helper(v[1]); }}\n'
PROJECT = {
    "inc/util.h": "#pragma once\n#include <vector>\ninline int helper(int n) { return n + 1; }\n",
    "src/a.cpp": USES.format("a"),
    "src/b.cpp": USES.format("b") + "std::vector<long> more(3);\n",
    "src/loop.cpp": "int loop(int *a, int n) {\n#pragma unroll\nfor (int i = 0; i < 8; i++) if (a[i] > n) n += a[n & i]; else a[i] = n;\nreturn n; }\n",
    "src/mix.cpp": "constexpr unsigned mix(unsigned n) { unsigned h = 1; while (n--) h = h * 31 + n; return h; }\nextern constexpr unsigned table = mix(10);\n",
}
FAN = """template <int D, int I> struct Fan { static const int n = Fan<D - 1, 2 * I>::n + Fan<D - 1, 2 * I + 1>::n; };
template <int I> struct Fan<0, I> { static const int n = 1; };
int fans = Fan<12, 1>::n;"""
STATEMENTS = lines(399, lambda i: f"if (n & {i + 1}) n = n * {i + 1} + n / (n | {i + 1}); else n ^= n >> 3;\n")
LARGE = f"int large(int n) {{ {STATEMENTS} return n; }}\n"
REGEX = "#include <regex>\n"
UNROLLED = {"src/loop.cpp": PROJECT["src/loop.cpp"].replace("< 8", "< 600")}
COMMENTED = {name: "// A comment.\n\n" + text for name, text in PROJECT.items()}
MARKUP = "x`<b>&]]>|*\x1b[2J@team.h"
PUNCTUATION = "a),line=9::b%.h"
HEAVY = {"heavy.h": "#pragma once\n#include <map>\n", **{f"{n}.cpp": f'#include "heavy.h"\nint {n}(std::map<int, int> &m) {{ return m[1]; }}\n' for n in "abcd"}}
LOOP = "constexpr unsigned mix(unsigned n) { unsigned h = 1; for (; n; n--) for (int i = 0; i < 100; i++) h = h * 31 + n; return h; }\n"
LEVELS = "#define M0 1,\n" + lines(10, lambda i: f"#define M{i + 1} M{i} M{i} M{i} M{i}\n")
GROWN = """
int sink(int);
static int step(int x) {{ return sink(x) * sink(x + 1); }}
int grown(int x) {{
#pragma GCC unroll {0}
    for (int i = 0; i < {0}; i++) x += step(x + i);
    return x;
}}
int plain(int x) {{ return x + 1; }}
"""
COMPILERS = {"clang": "clang-19", "gcc": "g++-12"}
RECIPES = {}


def project(changes=None, flags="-O2", compiler="clang-19"):
    """Out of the tree, and by absolute paths, as CMake does it. A file of None is removed."""
    files = {f"checkout/{name}": text for name, text in {**PROJECT, **(changes or {})}.items() if text is not None}
    script = f"top=${{PWD%/build}}/checkout; for f in $top/src/*.cpp; do {compiler} {flags} -fPIC -I$top/inc -c $f || exit; done; clang-19 -shared *.o -o app.so"
    return Recipe(files, script, folder="build")


def more(name, text):
    return {name: PROJECT[name] + text}


def add(name, recipe, base=None):
    RECIPES[name] = dataclasses.replace(recipe, shown=f"diff ../{base}/{RECIPES[base].profile} {recipe.profile}") if base else recipe


def saved(recipe):
    """For a build whose baseline holds nothing of a kind that the others' lack."""
    return dataclasses.replace(recipe, is_saved=True, shown="report baseline.json.gz")


def add_pair(name, old, new):
    add(f"{name}-old", old)
    add(f"{name}-new", new, f"{name}-old")


add("base", project())
for name, recipe in {
    "comments": project(COMMENTED),
    "include": project(more("inc/util.h", REGEX)),
    "template": project(more("src/mix.cpp", FAN)),
    "unrolled": saved(project(UNROLLED)),
    "inlined": project({"inc/util.h": PROJECT["inc/util.h"].replace("{ return", "{" + STATEMENTS + "return")}),
    "constant": project({"src/mix.cpp": PROJECT["src/mix.cpp"].replace("(10)", "(500000)")}),
    "header": project(more("inc/util.h", classes(4000))),
    "instances": project(more("src/mix.cpp", "template <int N> struct Tiny { int a[N], b, c; int f(); };" + lines(3000, lambda i: f"Tiny<{i + 1}> t{i};"))),
    "units": saved(project({"src/a.cpp": None, "src/first.cpp": PROJECT["src/a.cpp"], "src/mix.cpp": None, "src/new.cpp": REGEX})),
    "include-option": saved(project(more("inc/util.h", REGEX), "-O2 -fno-plt")),
    "include-macro": saved(project(more("inc/util.h", REGEX), "-O2 -DUNRELATED")),
    "renamed-header": saved(project({"inc/util.h": None, "inc/tools.h": PROJECT["inc/util.h"] + REGEX, **{name: PROJECT[name].replace("util", "tools") for name in ("src/a.cpp", "src/b.cpp")}})),
    "markup": saved(project({f"inc/{MARKUP}": REGEX, "src/a.cpp": f'#include "{MARKUP}"\n' + PROJECT["src/a.cpp"]})),
}.items():
    add(name, recipe, "base")

add("base-gcc", project(compiler="g++-12"))
for short, compiler in COMPILERS.items():
    base = "base" if short == "clang" else "base-gcc"
    add(f"renamed-{short}", saved(project({"src/a.cpp": None, "src/first.cpp": PROJECT["src/a.cpp"] + REGEX}, compiler=compiler)), base)
    for kind, flags in {"option": "-fno-plt", "macro": "-Wshadow -DUNRELATED", "debug": "-g"}.items():
        add(f"edit-{kind}-{short}", saved(project(more("src/loop.cpp", LARGE + FAN), f"-O2 {flags}", compiler)), base)

    add(f"apart-{short}", Recipe(HEAVY, f"{compiler} -c ?.cpp"))
    precompile = f"{compiler} -x c++-header heavy.h -o heavy.h.{'pch' if short == 'clang' else 'gch'}"
    for name, recipe in {
        "unity": Recipe({**HEAVY, "unity.cxx": "".join(f'#include "{name}.cpp"\n' for name in "abcd")}, f"{compiler} -c unity.cxx"),
        "pch": Recipe(HEAVY, f"{precompile} && {compiler} -include heavy.h -c ?.cpp"),
        "unity-pch": Recipe({**HEAVY, "unity.cxx": "".join(f'#include "{name}.cpp"\n' for name in "abcd")}, f"{precompile} && {compiler} -include heavy.h -c unity.cxx"),
        "used": Recipe({**HEAVY, "heavy.h": HEAVY["heavy.h"] + '#include <regex>\ninline bool is_word(const char *text) { return std::regex_match(text, std::regex("a+")); }\n'}, f"{compiler} -c ?.cpp"),
        "merged": Recipe({"heavy.h": HEAVY["heavy.h"], "a.cpp": "".join(HEAVY[f"{name}.cpp"] for name in "abcd")}, f"{compiler} -c a.cpp"),
    }.items():
        add(f"{name}-{short}", recipe, f"apart-{short}")

    for name, sizes, files in [
        ("loop", (100, 4000), lambda n: {"a.cpp": f"{LOOP}\nextern constexpr unsigned table = mix({n});\n"}),
        ("last-line", (1, 4000), lambda n: {"a.cpp": '#include <vector>\n#include "slow.h"\n#include "innocent.h"\n', "innocent.h": "int innocent();\n", "slow.h": f'{LOOP}static_assert(mix({n}) != 0, "");\n'}),
        ("macro", (2, 10), lambda n: {"a.cpp": f"#include <vector>\n{LEVELS}#define ALL M{n}\nchar table[] = {{ ALL }};\n"}),
    ]:
        add_pair(f"{name}-{short}", *(Recipe(files(n), f"{compiler} -c a.cpp") for n in sizes))

add("include-gcc", saved(project(more("inc/util.h", REGEX), compiler="g++-12")), "base-gcc")
add("comments-gcc", saved(project(COMMENTED, compiler="g++-12")), "base-gcc")
add_pair("level", *(saved(project(UNROLLED, f"-{level} -DAT_{level}")) for level in ("O0", "O2")))
add_pair("moved", saved(project({"src/large.cpp": LARGE})), saved(project(more("src/loop.cpp", LARGE))))
add_pair("compiler", saved(project(compiler="clang-16")), saved(project(compiler="clang-22")))
add_pair("own-header", *(Recipe({"a.cpp": f"#include <iostream>\n{line}", "new.h": classes(9000)}, "clang-19 -c a.cpp") for line in ("", '#include "new.h"\n')))
add_pair("punctuation", *(saved(Recipe({f"inc/{PUNCTUATION}": text, "a.cpp": f'#include <vector>\n#include "inc/{PUNCTUATION}"\n'}, "clang-19 -c a.cpp")) for text in ("\n", REGEX)))
add_pair("probed", *(Recipe({"a.c": GROWN.format(n)}, "clang-19 -O2 -c a.c", options="--probe llvm::SelectionDAG::getNode") for n in (4, 1500)))
add("probed-bare", Recipe({"a.c": GROWN.format(4)}, "clang-19 -O2 -c a.c"))
for count in (1, 100):
    add(f"functions-{count}", Recipe({f"{name}.c": lines(count, lambda i: f"int f{i}(int n) {{ return n * {i}; }}\n") for name in "abc"}, "gcc-12 -c a.c b.c c.c"))


def with_slow_pass(rounds):
    recipe = project(flags="-O2 -fpass-plugin=../slow.so", compiler="clang-22")
    files = {**recipe.files, "slow.cpp": (TESTS / "inputs/slow_pass.cpp").read_text()}
    return dataclasses.replace(recipe, files=files, before=f"clang++-22 $(llvm-config-22 --cxxflags) -shared -fPIC ../slow.cpp -o ../slow.so; export SLOW_PASS_ROUNDS={rounds}")


def with_parser(version, needs):
    derives = lines(100, lambda i: f"#[derive(Clone, Debug, PartialEq, PartialOrd, Hash)] pub struct S{i}(u8, String);")
    files = {"Cargo.toml": package("app", "0.1.0", '[dependencies]\nparser = { path = "parser" }\n'), "src/lib.rs": ""}
    files |= {"parser/Cargo.toml": package("parser", version, f"[dependencies]\n{needs}"), "parser/src/lib.rs": ""}
    return Recipe(files | {"old-tools/Cargo.toml": package("old-tools", "1.0.0"), "old-tools/src/lib.rs": derives}, "cargo build --offline")


def with_instances(count, comment=""):
    source = GENERICS.replace("often! { often! { often! {", "{ { {").replace(" 3 4 5 6 7 8 9 10 11 12", lines(count - 2, lambda i: f" {i + 3}"))
    return Recipe({"Cargo.toml": package("app", "0.1.0"), "build.rs": "fn main() {}", "src/main.rs": comment + source}, "cargo build --offline --release")


add_pair("pass", saved(with_slow_pass(1)), saved(with_slow_pass(1500)))
add_pair("version", with_parser("3.0.0", 'tools = { package = "old-tools", path = "../old-tools" }\n'), with_parser("4.0.0", ""))
add("crate", with_instances(2))
add("crate-comments", saved(with_instances(2, "// A comment.\n")), "crate")
add("crate-instances", with_instances(12), "crate")

# The sources of the baselines that a release saved.
add("released", Recipe({path.name: path.read_text() for path in RELEASED.glob("*.cpp")}, "clang-19 -O2 -c *_clang.cpp && g++ -O2 -c *_gcc.cpp"))
add("released-crate", Recipe({"shapes.rs": (RELEASED / "shapes.rs").read_text()}, "rustc --crate-type lib shapes.rs"))

# What a CI job builds: see tests/e2e/diffing.py.
LIGHT = "#include <vector>\n"
add("job", saved(Recipe({"a.cpp": LIGHT}, "clang-19 -c *.cpp")))
for name, files in {"comment": {"a.cpp": LIGHT + "// A comment.\n"}, "include": {"a.cpp": LIGHT + REGEX}, "added": {"a.cpp": LIGHT, "b.cpp": REGEX}}.items():
    add(f"job-{name}", saved(Recipe(files, "clang-19 -c *.cpp")), "job")

# Each of the first steps adds under a fifth, and all of them more than double it. The last adds heavy includes.
STEPS = [*(f"{number}.json.gz" for number in range(11)), "baseline.json.gz"]
THRICE = "for n in 1 2 3; do clang-19 -c a.cpp -o $n.o; done"
add("history", Recipe(
    {"a.cpp": '#include <new>\n#include <utility>\n#include <type_traits>\n#include <array>\n#include "grows.h"\n',
     **{f"{number}.h": classes(int(2000 * 1.18**number)) for number in range(11)}},
    THRICE,
    before=f"""for step in $(seq 0 10); do
        cp $step.h grows.h
        ccprof record sh -c '{THRICE}'
        ccprof report --section baseline -o $step.json.gz
    done
    printf '#include <%s>\\n' regex future random >>a.cpp""",
    is_saved=True, keep="*.json.gz", shown=f"trend {' '.join(STEPS)} --limit 40"))  # fmt: skip

# Pull requests that add to a build, and those that touch no source.
STANDARD = {
    "a.cc": "#include <algorithm>\n#include <vector>\nint a(std::vector<int> v) { return *std::min_element(v.begin(), v.end()); }\n",
    "env.h": "#include <map>\n#include <memory>\n#ifdef TRACING\n#include <regex>\n#endif\nstruct Env { std::map<int, std::unique_ptr<int>> m; };\n",
    "b.cc": '#include "env.h"\nint b(Env &e) { return e.m.size(); }\n',
}
for short, compiler in COMPILERS.items():
    add_pair(f"standard-{short}", *(saved(Recipe(STANDARD, f"{compiler} -std=c++{year} -c a.cc b.cc")) for year in (17, 20)))
add("tracing", saved(Recipe(STANDARD, "clang-19 -std=c++17 -DTRACING -c a.cc b.cc")), "standard-clang-old")
add("twice", saved(Recipe(STANDARD, "clang-19 -std=c++17 -c a.cc b.cc && clang-19 -std=c++17 -c b.cc -o again.o")), "standard-clang-old")

DERIVED = lines(40, lambda i: f"#[derive(Clone, Debug, PartialEq, PartialOrd, Hash)] pub struct D{i}(u8, String);\n")
IMPLS = lines(60, lambda i: f"pub struct T{i}(u32); impl T{i} {{ pub fn text(&self) -> String {{ format!(\"{{}}\", self.0 * {i}) }} }}\n")
COUNTING = """use std::collections::BTreeMap;
fn main() {
    let mut counts = BTreeMap::<String, usize>::new();
    for word in std::env::args() { *counts.entry(word).or_default() += 1; }
    println!("{counts:?}");
}
"""


def workspace(changes=None, name="store", needs=""):
    """`parser` and `lexer` are vendored, so that cargo takes them for a registry's."""
    files = {
        ".cargo/config.toml": '[source.crates-io]\nreplace-with = "vendor"\n[source.vendor]\ndirectory = "vendor"\n',
        "Cargo.toml": package("app", "0.1.0", f'[dependencies]\n{name} = {{ path = "store" }}\n{needs}'),
        "src/main.rs": f"fn main() {{ println!(\"{{}}\", {name}::first().text()); }}\n",
        "store/Cargo.toml": package(name, "0.1.0"),
        "store/src/lib.rs": IMPLS + "pub fn first() -> T1 { T1(1) }\n",
    }
    for crate, its_needs, source in [("parser", 'lexer = "1"\n', IMPLS), ("lexer", "", DERIVED)]:
        files[f"vendor/{crate}/Cargo.toml"] = package(crate, "1.0.0", f"[dependencies]\n{its_needs}")
        files |= {f"vendor/{crate}/src/lib.rs": source, f"vendor/{crate}/.cargo-checksum.json": '{"files": {}}'}
    return saved(Recipe(files | (changes or {}), "cargo build --offline"))


STORE = workspace().files["store/src/lib.rs"]
add("workspace", workspace())
for name, recipe in {
    "dependency": workspace(needs='parser = "1"\n'),
    "program": workspace({"src/bin/count.rs": COUNTING}),
    "renamed": workspace(name="depot"),
    "derives": workspace({"store/src/lib.rs": DERIVED + STORE}),
    "items": workspace({"store/src/lib.rs": "mod more;\npub use more::*;\n" + STORE, "store/src/more.rs": IMPLS.replace("T", "U") + IMPLS.replace("T", "V")}),
    "line": workspace({"store/src/lib.rs": STORE + COUNTING.replace("fn main", "pub fn count")}),
}.items():
    add(f"workspace-{name}", recipe, "workspace")
