"""ccprof tune: its fixes apply, save what it says, and leave the program as it was."""

import json
import os
import shutil
import signal
import subprocess

import pytest
import support
from support import CCPROF, CLANG, ccprof

CLANGXX = CLANG.replace("clang", "clang++")
COMPILERS = [CLANGXX, "g++"]
HEAVY = "#include <map>\n#include <sstream>\n#include <string>\n"
# Each trial compiles many times, so a quick run takes the compilers in turns.
ONE, OTHER = (COMPILERS, COMPILERS) if support.FULL else (COMPILERS[:1], COMPILERS[1:])
AMPLE = ("--budget", "600")


def part(name, before="", value="1", head=""):
    return f"{head}{HEAVY}{before}\nint {name}() {{ std::map<int, int> m; m[1] = {value}; return m[1]; }}\n"


def main_of(names):
    calls = " ".join(f'std::printf("%d ", {name}());' for name in names)
    return "#include <cstdio>\n" + "".join(f"int {name}();\n" for name in names) + f"int main() {{ {calls} }}\n"


def cmake_lists(body):
    return f"cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\n{body}\n"


def configure(folder, build, compiler, *options):
    support.run(["cmake", "-GNinja", "-S", "my src", "-B", build, f"-DCMAKE_CXX_COMPILER={compiler}", *options], folder)


def recorded_cmake(folder, files, compiler, *options):
    support.write_files(folder / "my src", files)
    configure(folder, "old", compiler, *options)
    support.record(folder, "ninja", "-C", "old")


def recorded_library(folder, files, compiler="g++"):
    sources = " ".join(name for name in files if name.endswith(".cpp"))
    recorded_cmake(folder, {**files, "CMakeLists.txt": cmake_lists(f"add_library(lib SHARED {sources})")}, compiler)


def tune(folder, *options):
    return json.loads(ccprof(folder, "tune", "--format", "json", *options).stdout)


def fixes(outcome, kind, status):
    return [fix for fix in outcome["fixes"] if (fix["kind"], fix["status"]) == (kind, status)]


def rebuilt(folder, compiler, *options):
    """Applies all that was handed over, and returns the new build's compiles."""
    if (folder / "ccprof-tune/sources.patch").stat().st_size:
        support.run(["git", "apply", folder / "ccprof-tune/sources.patch"], folder / "my src")
    configure(folder, "new", compiler, f"-DCMAKE_PROJECT_INCLUDE={folder}/ccprof-tune/tune.cmake", *options)
    ccprof(folder, "record", "-o", "after", "--", "ninja", "-C", "new")
    return [unit for unit in support.report(folder, "after")["units"] if unit["kind"] == "compile"]


def printed(folder, program):
    return support.run([folder / program], folder).stdout


def user_files(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for top in ("my src", "old") for path in (folder / top).rglob("*") if path.is_file()}


@pytest.mark.parametrize("compiler", OTHER)
def test_a_batch_is_proved_and_applied_and_nothing_of_the_users_is_written(tmp_path, compiler):
    names = [f"f{i}" for i in range(6)]
    files = {f"{name}.cpp": part(name, '#include <cassert>\n#include "version.h"', f"(assert(version.size()), {i})") for i, name in enumerate(names)}
    files |= {"version.h": '#pragma once\nstatic const std::string version = "1.0";\n', "main.cpp": main_of(names), "CMakeLists.txt": cmake_lists(f"add_library(lib {' '.join(files)})\nadd_executable(app main.cpp)\ntarget_link_libraries(app lib)")}
    recorded_cmake(tmp_path, files, compiler, "-DCMAKE_BUILD_TYPE=Debug")
    before = user_files(tmp_path)
    outcome = tune(tmp_path, "--only", "unity", *AMPLE)
    assert user_files(tmp_path) == before and outcome["warnings"] == []
    (fix,) = fixes(outcome, "unity", "verified")
    assert fix["name"] == "lib" and "6 of its 6" in fix["reason"] and fix["predicted_ns"] > 0
    assert outcome["saving_percent"] == pytest.approx(100 * fix["measured_ns"] / outcome["cpu_ns"], abs=0.1)
    assert set(fix["price"]) == {"edit_ns", "wall_ns", "peak_rss_bytes"} and fix["price"]["peak_rss_bytes"]["after"] > 1 << 24
    assert len(rebuilt(tmp_path, compiler, "-DCMAKE_BUILD_TYPE=Debug")) <= 3
    assert printed(tmp_path, "new/app") == printed(tmp_path, "old/app")
    other = support.run(["cmake", "-DCMAKE_BUILD_TYPE=Release", "new"], tmp_path)
    assert b"proved for the build type" in other.stderr and "unity" not in (tmp_path / "new/build.ninja").read_text()


# What stands before the function in each of two sources, and its value in the second.
TRAPS = {
    "a macro that leaks": ("#define LIMIT 5", "#ifndef LIMIT\n#define LIMIT 7\n#endif", "LIMIT"),
    "a captured overload": ("static int pick(int) { return 1; }\nint keep() { return pick(0); }", "static int pick(long) { return 2; }", "pick(0)"),
    "a header's own counter": ('#include "counter.h"\nint early = next();', '#include "counter.h"', "next()"),
    "a header's own string": ('#include "text.h"\nvoid edit() { text += "x"; }', '#include "text.h"', "text.size()"),
    "a name twice": ("static int helper() { return 1; }\nint keep() { return helper(); }", "static int helper() { return 2; }", "helper()"),
    "a type twice": ("struct Own { int a; };", "struct Own { long b; };", "sizeof(Own)"),
    "a macro in an initialiser": ("#define START 1", "#ifndef START\n#define START 0\n#endif\nint id(int n) { return n; }\nint start = id(START);", "start"),
    "a macro in a handler": ("#define CODE 5", "#ifndef CODE\n#define CODE 7\n#endif\nint risky() { try { throw 1; } catch (int) { return CODE; } }", "risky()"),
    "a flag beside a clean-up": ("#define TLS true", "#ifndef TLS\n#define TLS false\n#endif\nint link(std::string, bool);\nint go() { bool tls = TLS; return link(\"host\", tls); }", "go()"),
    "a branch beside a clean-up": ("#define IS ==", "#ifndef IS\n#define IS !=\n#endif\nint size(std::string);\nint go(int n) { if (size(\"host\") IS n) return size(\"a\"); return n; }", "go(1)"),
    "an offset beside a clean-up": ("#define FIELD x", "#ifndef FIELD\n#define FIELD y\n#endif\nstruct Point { int x, y; };\nint size(std::string);\nint go(Point *p) { return size(\"host\") + p->FIELD; }", "1"),
    "packing that leaks": ("#pragma pack(1)", "struct Padded { char a; int b; };", "sizeof(Padded)"),
}


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("trap", TRAPS)
def test_sources_that_would_change_each_other_stay_apart(tmp_path, trap, compiler):
    first, second, value = TRAPS[trap]
    files = {"a.cpp": part("a", first), "b.cpp": part("b", second, value), "counter.h": "#pragma once\nstatic int count;\nstatic int next() { return ++count; }\n"}
    recorded_library(tmp_path, {**files, "text.h": '#pragma once\nstatic std::string text = "text";\n'}, compiler)
    outcome = tune(tmp_path, "--only", "unity", *AMPLE)
    (fix,) = outcome["fixes"]
    assert fix["status"] == "rejected" and ("would" in fix["reason"] or "does not compile" in fix["reason"]) and outcome["saving_percent"] == 0


def test_an_archive_member_that_registers_itself_is_not_pulled_in(tmp_path):
    names = [f"f{i}" for i in range(4)]
    files = {f"{name}.cpp": part(name) for name in names}
    files["extra.cpp"] = part("unused", '#include <cstdio>\nint announced = std::puts("registered");')
    files |= {"main.cpp": main_of(names), "CMakeLists.txt": cmake_lists(f"add_library(lib {' '.join(files)})\nadd_executable(app main.cpp)\ntarget_link_libraries(app lib)")}
    recorded_cmake(tmp_path, files, "g++")
    (fix,) = fixes(tune(tmp_path, "--only", "unity", *AMPLE), "unity", "verified")
    assert "extra.cpp" in fix["reason"] and "`puts` as it starts" in fix["reason"]
    rebuilt(tmp_path, "g++")
    assert printed(tmp_path, "new/app") == b"1 1 1 1 "


@pytest.mark.parametrize("compiler", ONE)
def test_targets_share_a_precompiled_header_unless_it_would_come_before_their_macro(tmp_path, compiler):
    names = [f"t{i}" for i in range(7)]
    files = {f"{name}.cpp": '#include "all.h"\nint main() { return mode() == 1 ? 0 : 1; }\n' for name in names}
    files["own.cpp"] = '#define MODE 2\n#include "all.h"\nint main() { return mode() == 2 ? 0 : 1; }\n'
    programs = [name[:-4] for name in files]
    files["all.h"] = f"#pragma once\n{HEAVY}#include <regex>\n#ifndef MODE\n#define MODE 1\n#endif\ninline int mode() {{ return MODE; }}\n"
    files["CMakeLists.txt"] = cmake_lists("".join(f"add_executable({name} {name}.cpp)\n" for name in [*programs[:3], "own", *programs[3:-1]]))
    recorded_cmake(tmp_path, files, compiler)
    outcome = tune(tmp_path, "--only", "pch", *AMPLE)
    assert fixes(outcome, "pch", "verified") and "own.cpp" in str(outcome["fixes"])
    assert [unit for unit in rebuilt(tmp_path, compiler) if "cmake_pch" in unit["name"]]
    assert all(printed(tmp_path, f"new/{name}") == b"" for name in programs)


@pytest.mark.parametrize("compiler", ONE)
def test_an_include_moves_to_the_source_that_needs_it(tmp_path, compiler):
    names = [f"f{i}" for i in range(5)]
    files = {f"{name}.cpp": f'#include "inc/my log.h"\r\nint {name}() {{ assert(level()); return __LINE__ > 0; }}\r\n' for name in names}
    files["f0.cpp"] = '#include "inc/my log.h"\r\n\r\nint f0() { return std::regex_constants::icase != 0; }'
    files["inc/my log.h"] = "#pragma once\r\n#include <cassert>\r\n#include <regex>\r\ninline int level() { return 1; }\r\n"
    files |= {"main.cpp": main_of(names), "CMakeLists.txt": cmake_lists(f"add_executable(app main.cpp {'.cpp '.join(names)}.cpp)")}
    recorded_cmake(tmp_path, files, compiler)
    before = user_files(tmp_path)
    (fix,) = fixes(tune(tmp_path, "--only", "include", *AMPLE), "include", "verified")
    assert fix["name"] == "inc/my log.h:3: <regex>" and "1 of its 5" in fix["reason"] and user_files(tmp_path) == before
    shutil.copytree(tmp_path / "my src", tmp_path / "copy")
    support.run(["patch", "-p1", "--binary", "-i", tmp_path / "ccprof-tune/sources.patch"], tmp_path / "copy")
    rebuilt(tmp_path, compiler)
    assert support.files_in(tmp_path / "copy") == support.files_in(tmp_path / "my src")
    assert (tmp_path / "copy/f0.cpp").read_bytes().startswith(b'#include "inc/my log.h"\r\n#include <regex>\r\n')
    assert printed(tmp_path, "new/app") == printed(tmp_path, "old/app")


def test_an_include_that_registers_something_stays(tmp_path):
    files = {f"{name}.cpp": f'#include "all.h"\nint {name}() {{ return 1; }}\n' for name in "abc"}
    files |= {"all.h": '#include "plugin.h"\n', "plugin.h": "#include <regex>\nint enrol();\nstatic int enrolled = enrol();\n"}
    support.write_files(tmp_path, files)
    support.record(tmp_path, "g++", "-c", "a.cpp", "b.cpp", "c.cpp")
    outcome = tune(tmp_path, "--only", "include", *AMPLE)
    assert "before `main`" in support.row(outcome, "fixes", 'all.h:1: "plugin.h"')["reason"]
    assert b'-#include "plugin.h"' not in (tmp_path / "ccprof-tune/sources.patch").read_bytes()


@pytest.mark.parametrize("compiler", COMPILERS)
def test_an_include_that_a_destructor_call_rests_on_stays(tmp_path, compiler):
    source = '#include <string>\nstruct Journal;\n#include "journal.h"\nJournal *open(std::string);\nint main() { delete open("log"); }\n'
    support.write_files(tmp_path, {"a.cpp": source, "journal.h": "#include <regex>\nstruct Journal { ~Journal(); };\n"})
    support.record(tmp_path, compiler, "-O2", "-c", "a.cpp")
    fix = support.row(tune(tmp_path, "--only", "include", *AMPLE), "fixes", 'a.cpp:3: "journal.h"')
    assert fix["status"] == "rejected" and "`main` would be compiled to something else" in fix["reason"]


def test_the_file_for_cmake_leaves_the_projects_policies_alone(tmp_path):
    files = {f"{name}.cpp": part(name) for name in "abcd"}
    body = "add_library(lib SHARED a.cpp b.cpp c.cpp d.cpp)\ncmake_policy(GET CMP0126 newer)\ncmake_policy(GET CMP0077 older)\nfile(WRITE ${CMAKE_BINARY_DIR}/policies ${newer},${older})"
    recorded_cmake(tmp_path, {**files, "CMakeLists.txt": f"cmake_minimum_required(VERSION 3.21)\ncmake_policy(SET CMP0077 OLD)\nproject(p CXX)\n{body}\n"}, "g++")
    assert fixes(tune(tmp_path, "--only", "unity", *AMPLE), "unity", "verified")
    rebuilt(tmp_path, "g++")
    assert (tmp_path / "new/policies").read_text() == (tmp_path / "old/policies").read_text() == "NEW,OLD"


def test_a_makefile_is_offered_nothing_that_cannot_be_applied(tmp_path):
    support.write_files(tmp_path, {"Makefile": "all: a.o b.o c.o d.o\n", **{f"{name}.cpp": part(name) for name in "abcd"}})
    support.record(tmp_path, "make")
    outcome = tune(tmp_path, "--only", "unity", "--only", "pch", *AMPLE)
    assert {(fix["status"], "CMake or Meson" in fix["reason"]) for fix in outcome["fixes"]} == {("untried", True)}
    assert outcome["commands"] == [] and not (tmp_path / "ccprof-tune/tune.mk").exists()


def test_meson_is_told_what_to_change(tmp_path):
    names = [f"f{i}" for i in range(5)]
    files = {f"{name}.cpp": part(name) for name in names} | {"main.cpp": main_of(names)}
    listing = "project('p', 'cpp')\nexecutable('app', {})\n"
    support.write_files(tmp_path, {**files, "meson.build": listing.format(list(files))})
    support.run(["meson", "setup", "old"], tmp_path, {"CXX": "g++"})  # Or else it would find a cache.
    support.record(tmp_path, "ninja", "-C", "old")
    assert fixes(tune(tmp_path, "--only", "unity", *AMPLE), "unity", "verified")
    quoted = (tmp_path / "ccprof-tune/meson.txt").read_text().split("'")[1::2]
    sources = [name for name in files if name not in quoted] + [word for word in quoted if "/unity" in word]
    support.write_files(tmp_path, {"meson.build": listing.format(f"{sources}, cpp_args: {[word for word in quoted if word[0] == '-']}")})
    support.run(["sh", "-c", "CXX=g++ meson setup new && ninja -C new"], tmp_path)
    assert len(sources) < 4 and printed(tmp_path, "new/app") == printed(tmp_path, "old/app")


def test_a_faster_linker(tmp_path):
    lists = "".join(f"add_executable(p{i} $<TARGET_OBJECTS:o>)\ntarget_link_options(p{i} PRIVATE -static-libstdc++)\n" for i in range(6))
    source = "#include <iostream>\nint main() { std::cout << 1; }\n"
    recorded_cmake(tmp_path, {"a.cpp": source, "CMakeLists.txt": cmake_lists("add_library(o OBJECT a.cpp)\n" + lists)}, CLANGXX)
    outcome = tune(tmp_path, "--only", "linker", *AMPLE)
    (fix,) = fixes(outcome, "linker", "verified")
    rebuilt(tmp_path, CLANGXX)
    assert (tmp_path / "new/build.ninja").read_text().count(f"-fuse-ld={fix['name']}") == 6 and printed(tmp_path, "new/p0") == b"1"


def test_a_trade_is_measured_and_kept_out_of_the_total_and_the_files(tmp_path):
    body = "".join(f' m.insert(std::make_pair({i}, std::string("model {i}")));\n' for i in range(120))
    support.write_files(tmp_path, {"a.cpp": f"{HEAVY}void fill(std::map<int, std::string> &m) {{\n{body}}}\n"})
    support.record(tmp_path, "g++", "-O2", "-g", "-c", "a.cpp")
    outcome = tune(tmp_path, "--only", "trade", *AMPLE)
    assert support.row(outcome, "fixes", "-g1")["status"] == "verified" and outcome["saving_percent"] == 0 and outcome["commands"] == []
    assert "-g1" not in str(support.files_in(tmp_path / "ccprof-tune"))


@pytest.fixture
def small(tmp_path):
    recorded_library(tmp_path, {f"{name}.cpp": part(name) for name in "abcd"})
    return tmp_path


def test_with_nothing_to_gain_it_says_so_and_still_writes_its_files(tmp_path):
    support.write_files(tmp_path, {"a.c": "int a;"})
    support.record(tmp_path, "gcc", "-c", "a.c")
    assert ccprof(tmp_path, "tune").stdout.startswith(b"Nothing to gain")
    assert sorted(path.name for path in (tmp_path / "ccprof-tune").iterdir()) == ["sources.patch", "tune.cmake"]


def test_a_changed_source_is_named_and_left_out(small):
    support.write_files(small, {"my src/a.cpp": part("a", value="2")})
    (small / "my src/b.cpp").unlink()
    outcome = tune(small, "--only", "unity", "-j1", *AMPLE)
    assert [warning.split(": ", 2)[2] for warning in outcome["warnings"]] == ["`my src/a.cpp` has changed since the recording", "`my src/b.cpp` has gone since the recording"]
    assert "a.cpp" not in str(support.files_in(small / "ccprof-tune"))


def test_a_compiler_that_is_gone_is_named(tmp_path):
    shutil.copy(shutil.which("gcc"), tmp_path / "my-gcc")
    support.write_files(tmp_path, {"a.c": "int a;"})
    folder = os.path.dirname(support.run(["gcc", "-print-prog-name=cc1"], tmp_path).stdout.decode())
    support.record(tmp_path, "./my-gcc", f"-B{folder}", "-c", "a.c")
    (tmp_path / "my-gcc").unlink()
    assert "my-gcc` is gone" in tune(tmp_path)["warnings"][0]


def test_a_recording_from_elsewhere_needs_trust(tmp_path):
    support.write_files(tmp_path, {"a.c": "int a;"})
    script = f"hostname elsewhere && SECRET=hunter2 {CCPROF} record gcc -c a.c"
    support.run(["unshare", "--map-root-user", "--uts", "sh", "-c", script], tmp_path)
    assert b"hunter2" not in b"".join(support.files_in(tmp_path / "ccprof-out").values())
    for profile, cause in [("ccprof-out", b"on another machine"), (support.ROOT / "tests/samples/version-1", b"--trust")]:
        refused = ccprof(tmp_path, "tune", profile, check=False)
        assert refused.returncode == 2 and cause in refused.stderr and not (tmp_path / "ccprof-tune").exists()
    assert tune(tmp_path, "--trust")["saving_percent"] == 0
    support.record(tmp_path, "gcc", "-c", "a.c")
    next((tmp_path / "ccprof-out").glob("*.ccproc")).chmod(0o666)
    assert b"another user" in ccprof(tmp_path, "tune", check=False).stderr


def test_what_the_budget_cannot_pay_for_is_untried(small):
    outcome = tune(small, "--budget", "0")
    assert outcome["used_ns"] == 0 and {fix["status"] for fix in outcome["fixes"]} == {"untried"}
    outcome = tune(small)
    assert 0 < outcome["used_ns"] <= 4 * outcome["cpu_ns"]


def test_an_interrupt_leaves_the_result_so_far_and_no_scratch_folder(small):
    (small / "scratch").mkdir()
    process = support.start([CCPROF, "tune", "--format", "json", *AMPLE], small, {"TMPDIR": small / "scratch"}, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert b"trying" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    outcome = json.loads(process.communicate()[0])
    assert process.returncode == 0 and outcome["stopped"] == "it was interrupted" and "untried" in {fix["status"] for fix in outcome["fixes"]}
    assert list((small / "scratch").iterdir()) == [] and (small / "ccprof-tune/tune.cmake").exists()


def test_no_fix_reaches_a_source_that_the_recording_lacks(tmp_path):
    names = [f"f{i}" for i in range(6)]
    files = {f"{name}.cpp": f'#include "all.h"\nint {name}() {{ return 1; }}\n' for name in names}
    files |= {"all.h": "#include <regex>\n", "main.cpp": main_of(names), "CMakeLists.txt": cmake_lists(f"add_executable(app main.cpp {' '.join(files)})")}
    support.write_files(tmp_path / "my src", files)
    configure(tmp_path, "old", "g++")
    support.run(["ninja", "-C", "old", "CMakeFiles/app.dir/f0.cpp.o"], tmp_path)
    support.record(tmp_path, "ninja", "-C", "old")
    outcome = tune(tmp_path, "--only", "pch", "--only", "include", *AMPLE)
    assert {(fix["kind"], fix["status"]) for fix in outcome["fixes"] if "f0.cpp.o` was not compiled" in fix["reason"]} == {("pch", "untried"), ("include", "untried")}
