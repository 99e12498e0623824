"""Builds that run again, or whose order matters."""

from ..recipe import Recipe, lines
from ..rust.recipes import VENDORING, code, package, vendored

SOURCES = {
    "inc/deep.h": "#pragma once\nenum { DEEP = 1 };\n",
    "inc/wide.h": '#pragma once\n#include <cstdio>\n#include "deep.h"\n',
    **{f"{name}.cpp": f'#include "inc/wide.h"\n#include "version.h"\nint {name}() {{ return DEEP + VERSION; }}\n' for name in "abc"},
    "main.cpp": "int a();\nint main() { return a(); }\n",
    "gen.sh": "sleep 0.05; echo '#define VERSION 1' > version.h\n",
}
RULES = {
    "make": {"Makefile": """FLAGS = -O0
app: main.o libabc.a
	g++-12 main.o -L. -labc -o $@
libabc.a: a.o b.o c.o
	rm -f $@
	ar rcs $@ $^
%.o: %.cpp Makefile
	g++-12 $(FLAGS) -MMD -c $<
a.o b.o c.o: version.h
version.h: {always}
	sh gen.sh
.PHONY: always
-include *.d
"""},
    "ninja": {"build.ninja": """FLAGS = -O0
rule cxx
  command = clang++-19 $FLAGS -MD -MF $out.d -c $in -o $out
  depfile = $out.d
  deps = gcc
rule run
  command = $line
build always: phony
build version.h: run {always}
  line = sh gen.sh
build a.o: cxx a.cpp || version.h
build b.o: cxx b.cpp || version.h
build c.o: cxx c.cpp || version.h
build main.o: cxx main.cpp
build libabc.a: run a.o b.o c.o
  line = rm -f libabc.a && ar rcs libabc.a a.o b.o c.o
build app: run main.o libabc.a
  line = clang++-19 main.o libabc.a -o app
"""},
}
CRATES = {
    "Cargo.toml": package("app", "0.1.0", '[dependencies]\nbase = { path = "base" }\nside = { path = "side" }\n[workspace]\n'),
    "src/main.rs": "fn main() { base::part::one(); }",
    "base/Cargo.toml": package("base", "0.1.0"), "base/src/lib.rs": "pub mod part;", "base/src/part.rs": "pub fn one() {}",
    "base/build.rs": 'fn main() { println!("cargo:rerun-if-changed=schema.txt"); }',
    "base/schema.txt": "", "side/Cargo.toml": package("side", "0.1.0"), "side/src/lib.rs": "",
}


def members(**crates):
    """Each is its dependencies, and its sources. The one with a `main` is the program."""
    files = {"Cargo.toml": f"[workspace]\nresolver = '2'\nmembers = {list(crates)}\n"}
    for name, (needs, sources) in crates.items():
        files[f"{name}/Cargo.toml"] = package(name, "0.1.0", "[dependencies]\n" + "".join(f'{need} = {{ path = "../{need}" }}\n' for need in needs))
        files |= {f"{name}/src/{file}.rs": text for file, text in sources.items()}
    return files


def sorters(count):
    """Each brings many of the library's instances, for a type of its own."""
    body = "let mut v: Vec<K> = (0..n).map(K).collect(); v.sort_by(|a, b| a.0.cmp(&b.0)); v.len()"
    return lines(count, lambda i: f"pub mod m{i} {{ pub struct K(u32); pub fn f(n: u32) -> usize {{ {body} }} }}\n")


def program_of(*calls):
    return {"main": f"fn main() {{ let _ = ({', '.join(calls)},); }}\n"}


ONE = {"lib": "pub fn one() -> u32 {\n    1\n}\n"}
SORTERS = {"Cargo.toml": package("a", "0.1.0"), "src/lib.rs": sorters(6)}
UNUSED_EDGE = members(base=([], ONE), side=(["base"], {"lib": code(60)}), app=(["base", "side"], program_of("base::one()", "side::f0")))
SMALL_PART = members(base=([], ONE), side=(["base"], {"lib": "pub mod extra;\n" + code(60), "extra": "pub fn two() -> u32 { base::one() * 2 }\n"}))
GENERIC = members(
    base=([], {"lib": "pub fn run<T: Ord + Clone>(items: &[T]) -> usize {\n    let mut v = items.to_vec(); v.sort(); v.into_iter().collect::<std::collections::BTreeSet<T>>().len()\n}\n"}),
    app=(["base"], program_of("base::run(&[1u8])", 'base::run(&["a"])')))
CODEC = {
    ".cargo/config.toml": VENDORING,
    **vendored("tables", "1.0.0", 80),
    **vendored("codec", "1.0.0", 0, '[features]\ndefault = ["big", "text"]\nbig = ["dep:tables"]\ntext = []\nextra = []\n[dependencies]\ntables = { version = "1", optional = true }\n'),
    "vendor/codec-1.0.0/src/lib.rs": '#[cfg(feature = "text")] pub fn is_big() -> bool { cfg!(feature = "big") }\n',
    "src/lib.rs": "pub use codec::is_big;\n",
}
CARGO = "cargo build --offline"
COMMIT = "git add -A && git -c user.name=Test -c user.email=test@example.org commit -qm edit"
# A file's time is coarser than the clock.
LATER = "sleep 0.05"


def project(tool, always=""):
    return {**SOURCES, **{name: text.format(always=always) for name, text in RULES[tool].items()}}


def sleepers(rules):
    """Each rule is a target, its seconds, and what it needs."""
    text = "all: " + " ".join(name for name, _, _ in rules) + "\n"
    text += "".join(f"{name}: {needs}\n\tsleep {seconds}; cat /dev/null {needs}; as empty.s -o {name}.o; echo > {name}\n" for name, seconds, needs in rules)
    return {"Makefile": text, "empty.s": ""}


PARTS = [f"part{i}" for i in range(8)]
RECIPES = {
    **{f"clean-{tool}": Recipe(project(tool), f"{tool} -j1") for tool in RULES},
    **{f"edited-{tool}": Recipe(project(tool), tool, before=f"{tool}; {LATER}; sed -i s/1/2/ inc/deep.h") for tool in RULES},
    **{f"generator-{tool}": Recipe(project(tool, "always"), f"{tool} -j3", before=f"ccprof record {tool} -j3") for tool in RULES},
    "touched": Recipe(project("ninja"), "ninja", before=f"ccprof record ninja; {LATER}; touch inc/deep.h"),
    "flag": Recipe(project("ninja"), "ninja", before="ccprof record ninja; sed -i s/-O0/-O1/ build.ninja"),
    "future": Recipe(project("make"), "make", before="make; touch -d '1 hour' inc/deep.h"),
    "history": Recipe(project("ninja"), "ninja", before=f"git init -q; {COMMIT}; for i in 1 2 3; do echo >> inc/deep.h; {COMMIT}; done"),
    "clean-cargo": Recipe(CRATES, "cargo build --offline"),
    "missing-watch": Recipe(CRATES, "cargo build --offline", before="cargo build --offline; rm base/schema.txt"),
    "moved-lines": Recipe(SORTERS, CARGO, before=f"{CARGO}; {LATER}; sed -i '1i // A note.' src/lib.rs"),
    "unused-edge": Recipe(UNUSED_EDGE, CARGO, before=f"{CARGO}; {LATER}; sed -i s/1/2/ base/src/lib.rs"),
    "small-part": Recipe(SMALL_PART, CARGO, before=f"{CARGO}; {LATER}; sed -i s/1/2/ base/src/lib.rs"),
    "generic-edit": Recipe(GENERIC, CARGO, before=f"{CARGO}; {LATER}; sed -i 's/v.sort();/v.sort_by(|a, b| b.cmp(a));/' base/src/lib.rs"),
    "features": Recipe(CODEC | {"Cargo.toml": package("app", "0.1.0", '[dependencies]\ncodec = "1"\n')}, CARGO),
    "rustflags": Recipe(CRATES, f"env RUSTFLAGS=-Cforce-frame-pointers {CARGO}", before=CARGO),
    "variable": Recipe(CRATES | {"side/src/lib.rs": 'pub const V: Option<&str> = option_env!("STAMP");'}, f"env STAMP=2 {CARGO}", before=CARGO),
    "fan-out": Recipe(sleepers([("first", 0.4, ""), *((name, 0.4, "first") for name in PARTS), ("last", 0.4, " ".join(PARTS))]), "make"),
    "serial": Recipe(sleepers([(name, 0.3, "") for name in PARTS[:4]]), "make -j1", before="taskset -pc 0,1 $$"),
    "chain": Recipe(sleepers([("one", 0.3, ""), ("two", 0.9, "one"), ("three", 0.3, "two")]), "make -j2", before="taskset -pc 0,1 $$"),
    "late-start": Recipe(sleepers([*((name, 0.4, "") for name in PARTS[:6]), ("long", 2.6, "")]), "make -j2", before="taskset -pc 0,1 $$"),
    "locked": Recipe(
        {"Cargo.toml": package("a", "0.1.0"), "src/lib.rs": ""}, "cargo build --offline",
        before="cargo build --offline; exec 3<target/debug/.cargo-lock; flock 3; sleep 2 & exec 3<&-"),
}
