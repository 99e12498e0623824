"""Builds that run again, or whose order matters."""

from ..recipe import Recipe
from ..rust.recipes import package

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
    "fan-out": Recipe(sleepers([("first", 0.4, ""), *((name, 0.4, "first") for name in PARTS), ("last", 0.4, " ".join(PARTS))]), "make"),
    "serial": Recipe(sleepers([(name, 0.3, "") for name in PARTS[:4]]), "make -j1", before="taskset -pc 0,1 $$"),
    "chain": Recipe(sleepers([("one", 0.3, ""), ("two", 0.9, "one"), ("three", 0.3, "two")]), "make -j2", before="taskset -pc 0,1 $$"),
    "late-start": Recipe(sleepers([*((name, 0.4, "") for name in PARTS[:6]), ("long", 2.6, "")]), "make -j2", before="taskset -pc 0,1 $$"),
    "locked": Recipe(
        {"Cargo.toml": package("a", "0.1.0"), "src/lib.rs": ""}, "cargo build --offline",
        before="cargo build --offline; exec 3<target/debug/.cargo-lock; flock 3; sleep 2 & exec 3<&-"),
}
