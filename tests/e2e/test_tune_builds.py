"""ccprof tune: the patches for each build system, as their user would apply them."""

import time

import pytest
import support
from support import run, write_files
from trying import commit
from tuning import APP, BIG, NAMES, ONE, SOURCES, apply, cmake_lists, compiles, configure, fixes, part, printed, program, recorded_cmake, tune

OUTPUT = "0 1 2 3 4 5 "
OBJECTS = SOURCES.replace(".cpp", ".o")
# It stands in for Qt's.
MOC = "#!/bin/sh\nwhile [ $# -gt 0 ]; do [ \"$1\" = -o ] && echo 'int meta() { return 2; }' > \"$2\"; shift; done; exit 0\n"
RICH_LISTS = f"""cmake_minimum_required(VERSION 3.21)\r
cmake_policy(SET CMP0077 OLD)\r
project(p CXX)\r
cmake_policy(GET CMP0126 newer)\r
cmake_policy(GET CMP0077 older)\r
file(WRITE ${{CMAKE_BINARY_DIR}}/policies ${{newer}},${{older}})\r
set(Qt5Core_VERSION_MAJOR 5)\r
set(Qt5Core_VERSION_MINOR 7)\r
add_executable(Qt5::moc IMPORTED GLOBAL)\r
set_target_properties(Qt5::moc PROPERTIES IMPORTED_LOCATION ${{CMAKE_SOURCE_DIR}}/moc)\r
include(CheckIPOSupported)\r
check_ipo_supported()\r
add_subdirectory(lib)\r
add_executable(app main.cpp $<TARGET_OBJECTS:parts>)"""
LIBRARY_LISTS = f"""add_custom_command(OUTPUT made.cpp COMMAND ${{CMAKE_COMMAND}} -E copy ${{CMAKE_CURRENT_SOURCE_DIR}}/made.in made.cpp DEPENDS made.in)
add_library(parts OBJECT {SOURCES} ${{CMAKE_CURRENT_BINARY_DIR}}/made.cpp)
set_target_properties(parts PROPERTIES AUTOMOC ON)
"""


def test_cmake_keeps_generated_sources_automoc_object_libraries_and_policies(tmp_path):
    files = program(f1=part("f1", "int made();", "made()"), f2=part("f2", '#include "f2.h"', "meta()"))
    files |= {"made.in": "int made() { return 1; }\n", "f2.h": "#define Q_OBJECT\nstruct Window {\n    Q_OBJECT\n};\nint meta();\n", "CMakeLists.txt": LIBRARY_LISTS}
    write_files(tmp_path, {"moc": MOC})
    (tmp_path / "moc").chmod(0o755)
    recorded_cmake(tmp_path, {name if name == "main.cpp" else f"lib/{name}": text for name, text in files.items()} | {"CMakeLists.txt": RICH_LISTS})
    outcome = tune(tmp_path, "--only", "unity")
    configure(tmp_path, "fresh", "g++", f"-DCMAKE_PROJECT_INCLUDE={tmp_path}/ccprof-tune/tune.cmake")
    assert not {f"{name}.cpp" for name in NAMES} & set(compiles(tmp_path, "ninja", "-C", "fresh")) and printed(tmp_path, "fresh/app") == OUTPUT
    assert (tmp_path / "fresh/policies").read_text() == "NEW,OLD"
    assert b"another compiler or build type" in b" ".join(configure(tmp_path, "fresh", "g++", "-DCMAKE_BUILD_TYPE=Release").stderr.split())
    apply(tmp_path, outcome)
    assert b"\n" not in (tmp_path / "CMakeLists.txt").read_bytes().replace(b"\r\n", b"")
    write_files(tmp_path, {"lib/made.in": "int made() { return 7; }\n"})
    run(["ninja", "-C", "b"], tmp_path)
    assert printed(tmp_path) == "0 7 2 3 4 5 "


def test_a_fix_with_which_an_edit_would_be_missed_is_dropped(tmp_path):
    """CMake 3.25 and ninja lose what a batch reads, if its folder's name has a space."""
    files = {f"my lib/{name}": text for name, text in program().items()} | {"my lib/CMakeLists.txt": f"add_executable(app main.cpp {SOURCES})\n"}
    recorded_cmake(tmp_path, files | cmake_lists('add_subdirectory("my lib")'))
    (fix,) = tune(tmp_path, "--only", "unity")["fixes"]
    assert fix["status"] == "rejected" and "the build would no longer compile" in fix["reason"]


@pytest.mark.skipif(not support.FULL, reason="in a build this short, tune sometimes proves no header")
def test_with_several_build_types_only_the_recorded_one_changes(tmp_path):
    commit(tmp_path, program() | APP)
    run(["cmake", "-GNinja Multi-Config", "-B", "b"], tmp_path)
    support.record(tmp_path, "cmake", "--build", "b", "--config", "Release")
    outcome = tune(tmp_path, "--only", "pch")
    assert "a recording of each" in tune(tmp_path, "--only", "unity", "-o", "ccprof-other")["fixes"][0]["reason"]
    apply(tmp_path, outcome)
    assert "cmake_pch.hxx.cxx" in compiles(tmp_path, "cmake", "--build", "b", "--config", "Release")
    assert "cmake_pch.hxx.cxx" not in compiles(tmp_path, "cmake", "--build", "b", "--config", "Debug")
    assert printed(tmp_path, "b/Release/app") == printed(tmp_path, "b/Debug/app") == OUTPUT


def test_a_precompiled_header_that_would_defeat_the_cache_is_left_out(tmp_path, monkeypatch):
    monkeypatch.setenv("CCACHE_DIR", str(tmp_path / "cache"))
    commit(tmp_path / "p", program() | APP)
    configure(tmp_path / "p", "b", "g++", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache")
    support.record(tmp_path / "p", "env", f"CCACHE_DIR={tmp_path}/cache", "ninja", "-C", "b")
    (fix,) = tune(tmp_path / "p", "--only", "pch")["fixes"]
    assert fix["status"] == "untried" and "ccache" in fix["reason"]


# GNU ld is slow with many sections.
LINKED = {"a.cpp": r'asm(".macro part\n.pushsection .text.f\\@, \"ax\"\n.globl f\\@\nf\\@: nop\n.popsection\n.endm\n.rept 40000\npart\n.endr"); int main() {}'}
LINKERS = {
    "cmake": (cmake_lists("add_library(o OBJECT a.cpp)\n" + "".join(f"add_executable(p{n} $<TARGET_OBJECTS:o>)\n" for n in range(4))), "cmake -GNinja -B b", "ninja -C b"),
    "meson": ({"meson.build": "project('p', 'cpp')\nforeach n : ['0', '1', '2', '3']\n  executable('p' + n, 'a.cpp')\nendforeach\n"}, "meson setup b", "ninja -C b"),
    "make": ({"Makefile": "all: b/p0 b/p1 b/p2 b/p3\nb/p%: a.o\n\t$(CXX) $(LDFLAGS) -o $@ $^\n.SECONDARY:\n"}, "mkdir b", "make -s"),
}


@pytest.mark.parametrize("system", LINKERS if support.FULL else ["meson"])
def test_a_faster_linker_is_named_once(tmp_path, system):
    files, setup, build = LINKERS[system]
    commit(tmp_path, LINKED | files)
    run(setup.split(), tmp_path, {"CXX": "g++"})
    support.record(tmp_path, *build.split())
    outcome = tune(tmp_path, "--only", "linker")
    (fix,) = fixes(outcome, "linker", "verified")
    apply(tmp_path, outcome)
    (tmp_path / "b/p3").unlink()
    run(build.split(), tmp_path)
    assert {"lld": b"LLD", "gold": b"gold"}[fix["name"]] in (tmp_path / "b/p3").read_bytes()


@pytest.mark.parametrize("kind", ["pch", "unity"])
def test_meson_gets_real_edits(tmp_path, kind):
    listing = f"project('p', 'cpp')  # executable('app')\n\nexecutable('app',\n    {['main.cpp', *SOURCES.split()]},\n    link_with: shared_library('extra', 'extra.cpp'), # No.\n)\n"
    commit(tmp_path, program(extra="int extra;") | {"meson.build": listing})
    run(["meson", "setup", "b"], tmp_path, {"CXX": "g++"})  # Or else it would find a cache.
    support.record(tmp_path, "ninja", "-C", "b")
    outcome = tune(tmp_path, "--only", kind)
    apply(tmp_path, outcome)
    assert any(kind in name for name in compiles(tmp_path, "ninja", "-C", "b")) and printed(tmp_path) == OUTPUT
    run(["meson", "setup", "--reconfigure", "--buildtype=release", "b"], tmp_path)
    assert not any(kind in name for name in compiles(tmp_path, "ninja", "-C", "b"))


@pytest.mark.parametrize("compiler", ONE)
def test_make_keeps_its_recipes_its_prerequisites_and_its_variables(tmp_path, compiler):
    objects = " ".join(f"b/{name}.o" for name in ["main", *NAMES])
    rules = f"CXX = {compiler}\napp: {objects}\n\t$(CXX) -o $@ $^\nb/%.o: %.cpp limit.h\n\t@mkdir -p $(@D)\n\t$(CXX) $(CXXFLAGS) -c $< -o $@\nclean:\n\trm -rf b app"
    commit(tmp_path, program(f5=part("f5", '#include "limit.h"', "LIMIT")) | {"limit.h": "#define LIMIT 5\n", "Makefile": rules})
    before = set(tmp_path.iterdir())
    support.record(tmp_path, "make", "-s")
    outcome = tune(tmp_path, "--only", "pch")
    apply(tmp_path, outcome)
    assert "precompiled.hpp" in compiles(tmp_path, "make", "-s") and printed(tmp_path, "app") == OUTPUT
    for name, text, output in [("limit.h", "#define LIMIT 6\n", "0 1 2 3 4 6 "), ("big.h", BIG.replace("b + 0;", "b + 1;"), "1 2 3 4 5 7 ")]:
        time.sleep(0.05)
        write_files(tmp_path, {name: text})
        run(["make", "-s"], tmp_path)
        assert printed(tmp_path, "app") == output
    run(["make", "-s", "clean"], tmp_path)
    assert {path.name for path in set(tmp_path.iterdir()) - before} == {"ccprof-out", "ccprof-tune"}
    lines = run(["make", "-n", "CXXFLAGS=-O1"], tmp_path).stdout.decode().splitlines()
    assert sum("-O1" in line and "-include precompiled.hpp" in line for line in lines) >= len(NAMES)


@pytest.mark.skipif(not support.FULL, reason="autotools are slow")
def test_automake_is_changed_in_its_template(tmp_path):
    files = {f"{name}.cpp": f"#include <regex>\nint {name}() {{ return {n}; }}\n" for n, name in enumerate(NAMES)}
    files["configure.ac"] = "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign subdir-objects])\nAC_PROG_CXX\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n"
    commit(tmp_path, files | {"main.cpp": program()["main.cpp"], "Makefile.am": f"bin_PROGRAMS = app\napp_SOURCES = main.cpp {SOURCES}\n"})
    run(["sh", "-c", "autoreconf -i && mkdir b && cd b && ../configure CXXFLAGS=-O0"], tmp_path)
    support.record(tmp_path, "make", "-sC", "b")
    outcome = tune(tmp_path, "--only", "pch")
    apply(tmp_path, outcome)
    assert run(["git", "diff", "--name-only"], tmp_path).stdout == b"Makefile.am\n"
    assert "precompiled.hpp" in compiles(tmp_path, "make", "-sC", "b") and printed(tmp_path) == OUTPUT
    run(["make", "-sC", "b", "clean"], tmp_path)
    assert not list(tmp_path.glob("b/precompiled*"))


def test_another_build_tool_gets_words_and_no_command(tmp_path):
    rules = "rule cc\n  command = g++ -c $in -o $out\nrule ld\n  command = g++ $in -o $out\n"
    rules += "".join(f"build {name}.o: cc {name}.cpp\n" for name in ["main", *NAMES]) + f"build app: ld main.o {OBJECTS}\n"
    write_files(tmp_path, program() | {"build.ninja": rules})
    support.record(tmp_path, "ninja")
    outcome = tune(tmp_path, "--only", "unity", "--only", "pch")
    assert {(fix["kind"], fix["status"], "yourself" in fix["reason"]) for fix in outcome["fixes"]} == {("pch", "untried", True), ("unity", "untried", True)}
    assert outcome["commands"] == [] and all(fix["predicted_ns"] > 0 for fix in outcome["fixes"])
