"""Changes that people really make, to the two projects of the gate's trial."""

from typing import Iterator

from .gate_projects import CXX, PACKAGE, RUST, Project, repeated
from .gate_trial import Files, Series


def _replaced(files: Files, name: str, old: str, new: str) -> Files:
    assert old in files[name], (name, old)
    return {**files, name: files[name].replace(old, new, 1)}


def _added(files: Files, name: str, text: str) -> Files:
    return _replaced(files, name, "// end", text + "\n// end")


def _without(files: Files, *names: str) -> Files:
    return {name: text for name, text in files.items() if name not in names}


def _planted(project: Project, files: Files) -> Iterator[tuple[str, Files]]:
    for plant in project.plants:
        for name, (old, new) in plant.edits.items():
            yield plant.title, _replaced(files, name, old, new)


MAKEFILE = """CXX = c++
FLAGS = -O2
SOURCES = $(wildcard *.cpp)
app.so: $(SOURCES:.cpp=.o)
	$(CXX) -shared $^ -o $@
%.o: %.cpp
	$(CXX) $(FLAGS) -fPIC -c $<
"""


def cxx_changes(compiler: str, other_compiler: str) -> Series:
    base = {**CXX.files, "Makefile": MAKEFILE.replace("c++", compiler)}
    sources = sorted(name for name in base if name.endswith(".cpp"))
    suffix = "pch" if "clang" in compiler else "gch"
    precompile = f"\n$(SOURCES:.cpp=.o): all.h.{suffix}\nall.h.{suffix}:\n\t$(CXX) $(FLAGS) -fPIC -x c++-header all.h -o $@\n"
    heavy = _added(base, "named.cpp", "#include <random>")

    def flags(text: str, files: Files = base) -> Files:
        return _replaced(files, "Makefile", "-O2", text)

    changes = dict(_planted(CXX, base)) | {
        "a unity build": {
            **_replaced(base, "Makefile", "$(wildcard *.cpp)", "unity.cpp"),
            "unity.cpp": "".join(f'#include "{name}"\n' for name in sources),
        },
        "a precompiled header": {
            **base,
            "Makefile": base["Makefile"].replace("-c $<", "-include all.h -c $<") + precompile,
            "all.h": "".join(f"#include <{name}>\n" for name in ("algorithm", "deque", "map", "string", "vector")),
        },
        "two files merged": {**_without(base, "queued.cpp"), "mapped.cpp": base["mapped.cpp"] + base["queued.cpp"]},
        "a new file": {**base, "more.cpp": base["mapped.cpp"].replace("mapped", "more")},
        "a file removed": _without(base, "sorted.cpp"),
        "an include in a renamed file": {**_without(heavy, "named.cpp"), "titled.cpp": heavy["named.cpp"]},
        "an include beside a harmless flag": flags("-O2 -fno-plt", heavy),
        "a slow assertion in a header": _added(
            base, "common.h", "constexpr int spin(int n) { int h = 1; while (n--) h = h % 97 * 3; return h; }\nstatic_assert(spin(60000), \"\");"
        ),
        "a macro that expands to more": _added(
            base, "table.cpp", "#define M0 1,\n" + "".join(f"#define M{i + 1} M{i} M{i} M{i} M{i}\n" for i in range(9)) + "char big[] = {M9};"
        ),
        "-O0": flags("-O0"),
        "debug information": flags("-O2 -g"),
        "a sanitizer": flags("-O2 -fsanitize=address"),
        "warnings": flags("-O2 -Wall -Wextra"),
        "a newer standard": flags("-O2 -std=c++20"),
        "another version of the compiler": _replaced(base, "Makefile", compiler, other_compiler),
    }
    return Series(compiler, CXX.command, base, changes)


def cargo_changes() -> Series:
    base = RUST.files
    derives = repeated("#[derive(Clone, Debug, PartialEq, Hash)] pub struct S@(u8, String);", 150)
    tools = {"tools/Cargo.toml": PACKAGE.format("tools"), "tools/src/lib.rs": derives}
    needs = '[dependencies]\ntools = { path = "../tools" }\n'
    changes = dict(_planted(RUST, base)) | {
        "a new dependency": {**base, **tools, "words/Cargo.toml": base["words/Cargo.toml"] + needs},
        "another version of a crate": {
            **base,
            **tools,
            "words/Cargo.toml": base["words/Cargo.toml"].replace("0.1.0", "0.2.0") + needs,
        },
        "opt-level 1": _replaced(base, "Cargo.toml", "[profile.release]", "[profile.release]\nopt-level = 1"),
        "one codegen unit": _replaced(base, "Cargo.toml", "[profile.release]", "[profile.release]\ncodegen-units = 1"),
    }
    return Series("cargo", RUST.command, base, changes)
