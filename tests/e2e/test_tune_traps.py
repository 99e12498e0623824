"""ccprof tune: fixes that would change the program are seen through."""

import pytest
import support
from support import run
from tuning import BIG, CLANGXX, COMPILERS, NAMES, ONE, SOURCES, apply, cmake_lists, compiles, fixes, main_of, part, printed, program, recorded_cmake, tune

TEXT = "struct Text { Text(const char *); ~Text(); };\n"
# What stands before the function in each of two sources, and its value in the second.
TRAPS = {
    "a macro that leaks": ("#define LIMIT 5", "#ifndef LIMIT\n#define LIMIT 7\n#endif", "LIMIT"),
    "a captured overload": ("static int pick(int) { return 1; }\nint keep() { return pick(0); }", "static int pick(long) { return 2; }", "pick(0)"),
    "a header's own counter": ('#include "counter.h"\nint early() { return next(); }', '#include "counter.h"', "next()"),
    "a name twice": ("static int helper() { return 1; }\nint keep() { return helper(); }", "static int helper() { return 2; }", "helper()"),
    "a type twice": ("struct Own { int a; };", "struct Own { long b; };", "sizeof(Own)"),
    "a macro in an initialiser": ("#define START 1", "#ifndef START\n#define START 0\n#endif\nint id(int n);\nint start = id(START);", "start"),
    "a macro in a handler": ("#define CODE 5", "#ifndef CODE\n#define CODE 7\n#endif\nint risky() { try { throw 1; } catch (int) { return CODE; } }", "risky()"),
    "a flag beside a clean-up": ("#define TLS true", TEXT + '#ifndef TLS\n#define TLS false\n#endif\nint link(Text, bool);\nint go() { bool tls = TLS; return link("host", tls); }', "go()"),
    "a branch beside a clean-up": ("#define IS ==", TEXT + '#ifndef IS\n#define IS !=\n#endif\nint size(Text);\nint go(int n) { if (size("host") IS n) return size("a"); return n; }', "go(1)"),
    "packing that leaks": ("#pragma pack(1)", "struct Padded { char a; int b; };", "sizeof(Padded)"),
    "a pragma for the optimiser": ('#pragma GCC optimize("fast-math")\n#pragma clang fp reassociate(on)', "double error(double a, double b) { double s = a + b; return b - (s - a); }", "1"),
}
CASES = [(trap, compiler) for n, trap in enumerate(TRAPS) for compiler in (COMPILERS if support.FULL else [COMPILERS[n % 2]])]


@pytest.mark.parametrize("trap, compiler", CASES)
def test_sources_that_would_change_each_other_stay_apart(tmp_path, trap, compiler):
    first, second, value = TRAPS[trap]
    files = {"big.h": BIG, "a.cpp": part("a", first), "b.cpp": part("b", second, value), "counter.h": "#pragma once\nstatic int count;\nstatic int next() { return ++count; }\n"}
    recorded_cmake(tmp_path, files | cmake_lists("add_library(lib SHARED a.cpp b.cpp)"), compiler, "-DCMAKE_CXX_FLAGS=-O2")
    outcome = tune(tmp_path, "--only", "unity")
    (fix,) = outcome["fixes"]
    assert fix["status"] == "rejected" and outcome["commands"] == []
    assert any(words in fix["reason"] for words in ("would change", "does not compile", "before `main`"))


def test_an_archive_keeps_its_stubs_its_registrations_and_its_order(tmp_path):
    others = {
        "clock": part("now", value="1000"),
        "extra": part("unused", 'extern "C" int puts(const char *);\nint announced = puts("registered");'),
        "f0": part("f0", "int now();", "now()"),
        "main": "int now() { return 43; }\n" + main_of(NAMES),
    }
    lists = cmake_lists(f"add_library(lib {SOURCES} clock.cpp extra.cpp)\nadd_executable(app main.cpp)\ntarget_link_libraries(app lib)")
    recorded_cmake(tmp_path, program(**others) | lists)
    outcome = tune(tmp_path, "--only", "unity")
    (fix,) = fixes(outcome, "unity", "verified")
    assert "6 of its 8" in fix["reason"] and "extra.cpp" in fix["reason"]
    apply(tmp_path, outcome)
    run(["ninja", "-C", "b"], tmp_path)
    assert printed(tmp_path) == "43 1 2 3 4 5 "


@pytest.mark.parametrize("compiler", ONE)
def test_a_target_whose_macro_must_come_first_gets_no_shared_header(tmp_path, compiler):
    files = {f"{name}.cpp": '#include "all.h"\nint main() { return mode() != 1; }\n' for name in NAMES}
    files |= {"own.cpp": '#define MODE 2\n#include "all.h"\nint other();\nint main() { return mode() != 2; }\n', "plain.cpp": '#include "all.h"\n'}
    files["all.h"] = f"{BIG}#ifndef MODE\n#define MODE 1\n#endif\nstatic int mode() {{ return MODE; }}\n"
    lists = "".join(f"add_executable({name} {name}.cpp)\n" for name in NAMES) + "add_executable(own own.cpp plain.cpp)"
    recorded_cmake(tmp_path, files | cmake_lists(lists), compiler, "-DCMAKE_CXX_FLAGS=" + ("-Werror -Wno-macro-redefined" if compiler == CLANGXX else ""))
    outcome = tune(tmp_path, "--only", "pch")
    (fix,) = fixes(outcome, "pch", "verified")
    # A source that is added to that target might need its macro first too.
    assert "own.cpp" in fix["reason"] and "own" not in (tmp_path / "ccprof-tune/build.patch").read_text().partition("\n+option")[2]
    apply(tmp_path, outcome)
    assert compiles(tmp_path, "ninja", "-C", "b") == sorted(["cmake_pch.hxx.cxx", *(f"{name}.cpp" for name in NAMES)])
    assert all(printed(tmp_path, f"b/{name}") == "" for name in [*NAMES, "own"])


def test_a_header_does_not_come_before_the_macro_that_hardens_it(tmp_path):
    copying = "#include <string>\n#include <string.h>\nint {0}(const char *s) {{ char b[8]; strcpy(b, s); return *(volatile char *)b; }}\n"
    files = {f"{name}.cpp": "#define _FORTIFY_SOURCE 2\n" + copying.format(name) for name in "abcd"}
    recorded_cmake(tmp_path, files | cmake_lists("add_library(lib a.cpp b.cpp c.cpp d.cpp)"), "g++", "-DCMAKE_CXX_FLAGS=-O2")
    (fix,) = tune(tmp_path, "--only", "pch")["fixes"]
    assert (fix["status"], fix["program"]) == ("rejected", "changed") and fix["shown"].startswith("- ")


def test_a_linker_that_drops_a_table_is_rejected(tmp_path):
    table = 'extern const char *const __start_plugins[] __attribute__((weak)), *const __stop_plugins[] __attribute__((weak));\nint main() { return __stop_plugins - __start_plugins != 1; }\n'
    files = {"main.cpp": table, "plugin.cpp": '__attribute__((used, section("plugins"))) static const char *const entry = "gzip";\n'}
    lists = cmake_lists("add_executable(app main.cpp plugin.cpp)\ntarget_link_options(app PRIVATE -Wl,--gc-sections -static)")
    recorded_cmake(tmp_path, files | lists, CLANGXX)
    assert support.row(tune(tmp_path, "--only", "linker"), "fixes", "lld")["program"] == "changed"


def test_a_quote_in_the_folders_name_is_no_silent_end(tmp_path):
    project = tmp_path / 'a "b"'
    support.write_files(project, program() | {"Makefile": f"app: main.o {SOURCES.replace('.cpp', '.o')}\n\t$(CXX) -o $@ $^\n"})
    support.record(project, "make", "-s")
    outcome = tune(project, "--only", "pch", "--only", "unity")
    apply(project, outcome)
    assert "precompiled.hpp" in compiles(project, "make", "-s") and printed(project, "app") == "0 1 2 3 4 5 "
