"""ccprof tune: what it hands over, what it leaves alone, and how it spends its budget."""

import json
import os
import shutil
import signal
import subprocess

import pytest
import support
from support import CCPROF, ccprof, run, write_files
from trying import GIT, commit, state_of
from tuning import APP, NAMES, OTHER, SOURCES, apply, cmake_lists, compiles, configure, fixes, main_of, part, printed, program, recorded_cmake, tune


@pytest.fixture
def small(tmp_path):
    return recorded_cmake(tmp_path / "my src", program() | APP)


@pytest.mark.parametrize("compiler", OTHER)
def test_a_fix_is_proved_by_the_real_build_and_handed_over_as_a_commit(tmp_path, compiler):
    # Its stamp differs after any patch, and at any time.
    stamp = """execute_process(COMMAND git describe --always --dirty WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} OUTPUT_VARIABLE tag OUTPUT_STRIP_TRAILING_WHITESPACE)
string(TIMESTAMP now)
target_compile_definitions(app PRIVATE STAMP="${tag}-${now}")"""
    lists = cmake_lists(f"add_library(lib {SOURCES})\nadd_executable(app main.cpp)\ntarget_link_libraries(app lib)\n{stamp}")
    project = recorded_cmake(tmp_path / "my src", program(main="const char *stamp = STAMP;\n" + main_of(NAMES)) | lists, compiler, "-DCMAKE_BUILD_TYPE=Debug")
    before = state_of(project)
    outcome = tune(project, "--only", "unity", "-o", tmp_path / "out")
    assert state_of(project) == before and outcome["warnings"] == []
    (fix,) = fixes(outcome, "unity", "verified")
    assert (fix["name"], fix["program"], outcome["program"]) == ("lib", "equivalent", "equivalent") and "6 of its 6" in fix["reason"]
    assert outcome["saving_percent"] == pytest.approx(100 * fix["measured_ns"] / outcome["cpu_ns"], abs=0.1)
    assert set(fix["price"]) == {"edit_ns", "wall_ns", "peak_rss_bytes"} and "edit_saving_percent" in outcome
    assert str(tmp_path) not in (tmp_path / "out/build.patch").read_text() and (tmp_path / "out/sources.patch").read_text() == ""

    run([*GIT, "clone", "-q", project, tmp_path / "clone"], tmp_path)
    run([*GIT, "am", *(tmp_path / "out/patches").iterdir()], tmp_path / "clone")
    message = run(["git", "log", "-1", "--format=%B"], tmp_path / "clone").stdout.decode()
    assert message.startswith("Compile the sources of lib in batches\n") and "less CPU time" in message and "average edit" in message
    apply(project, outcome)
    assert (project / "CMakeLists.txt").read_text() == (tmp_path / "clone/CMakeLists.txt").read_text()
    assert all(name.startswith(("unity_", "main")) for name in compiles(project, "ninja", "-C", "b")) and printed(project) == "0 1 2 3 4 5 "
    for option in ("-DCMAKE_BUILD_TYPE=Release", "-DP_FAST_BUILD=OFF"):
        configure(project, "b", compiler, "-DCMAKE_BUILD_TYPE=Debug", option)
        assert "unity" not in (project / "b/build.ninja").read_text()


def test_on_any_kernel_it_proves_the_same_and_writes_nothing_of_the_users(tmp_path, kernel):
    if not kernel:
        pytest.skip("the other tests have this kernel")
    project = recorded_cmake(tmp_path / "p", program(f1=part("f1", "const char *file = __FILE__;")) | APP, "g++", "-DCMAKE_CXX_FLAGS=-fstack-usage")
    before = state_of(project)
    outcome = json.loads(run([*kernel, CCPROF, "tune", "--only", "unity", "--format", "json", "-o", tmp_path / "out"], project).stdout)
    assert fixes(outcome, "unity", "verified") and state_of(project) == before
    patch = (tmp_path / "out/build.patch").read_text()
    assert str(tmp_path) not in patch and "f1.cpp" in patch.partition("\n+option")[2]


def test_a_fix_that_fails_the_check_is_found_and_dropped(tmp_path):
    twice = {f"g{name}": part(f"g{name}") for name in NAMES}
    lists = cmake_lists(f"add_executable(app main.cpp {SOURCES})\nadd_library(other SHARED {' '.join(f'{name}.cpp' for name in twice)})")
    recorded_cmake(tmp_path, program(**twice) | lists)
    outcome = tune(tmp_path, "--only", "unity", "--check", "! ls b/CMakeFiles/other.dir/Unity || { echo 'error: not that one'; false; }")
    (bad,) = fixes(outcome, "unity", "rejected")
    assert (bad["name"], bad["reason"]) == ("other", "the check fails with it: not that one") and "error: not that one" in bad["shown"]
    assert [fix["name"] for fix in fixes(outcome, "unity", "verified")] == ["app"]
    assert "TARGET other" not in (tmp_path / "ccprof-tune/build.patch").read_text() and "not that one" in (tmp_path / "ccprof-tune/details.md").read_text()


def test_a_check_that_always_fails_blames_no_fix(small):
    result = ccprof(small, "tune", "--only", "unity", "--check", "echo 'error: broken'; false", check=False)
    assert result.returncode == 2 and b"the check fails even without a fix: broken" in result.stderr
    assert (small / "ccprof-tune/build.patch").read_text() == ""


def test_a_fix_must_hold_in_each_recording(tmp_path):
    leaking = part("f0", "#ifndef NDEBUG\n#define LEVEL 9\n#endif", "0")
    files = program(f0=leaking, f1=part("f1", "#ifndef LEVEL\n#define LEVEL 1\n#endif", "LEVEL"))
    recorded_cmake(tmp_path, files | APP, "g++", "-DCMAKE_BUILD_TYPE=Release")
    configure(tmp_path, "debug", "g++", "-DCMAKE_BUILD_TYPE=Debug")
    ccprof(tmp_path, "record", "-o", "ccprof-debug", "--", "ninja", "-C", "debug")
    outcome = tune(tmp_path, "ccprof-out", "ccprof-debug", "--only", "unity")
    (fix,) = outcome["fixes"]
    assert (fix["status"], fix["program"], outcome["commands"]) == ("rejected", "changed", []) and fix["reason"].startswith("in `debug`, `f1()`")


def test_for_edits_a_batch_is_not_worth_its_price(tmp_path):
    commit(tmp_path, program() | APP)
    for n in range(30):
        commit(tmp_path, {"f1.cpp": part("f1", f"// {n}")})
    bodies = "".join(f"int work{n}(int x) {{ return x * {n}; }}\n" for n in range(1500))
    recorded_cmake(tmp_path, {"f0.cpp": part("f0", bodies, "0")})
    (fix,) = tune(tmp_path, "--only", "unity", "--goal", "edit")["fixes"]
    assert fix["status"] == "rejected" and "the average edit would cost" in fix["reason"]


@pytest.mark.parametrize("way", ["patch", "tune.cmake"])
def test_a_second_run_builds_on_the_fixes_that_were_applied(small, way):
    outcome = tune(small, "--only", "unity")
    if way == "patch":
        apply(small, outcome)
    configure(small, "b", "g++", *([f"-DCMAKE_PROJECT_INCLUDE={small}/ccprof-tune/tune.cmake"] if way != "patch" else []))
    run(["ninja", "-C", "b", "clean"], small)
    support.record(small, "ninja", "-C", "b")
    again = tune(small, "--only", "unity")
    assert again["commands"] == [] and not list((small / "ccprof-tune/patches").iterdir())
    configure(small)
    run(["ninja", "-C", "b", "clean"], small)
    assert len(compiles(small, "ninja", "-C", "b")) < 4


def test_a_short_budget_is_named_and_a_later_run_goes_on(small):
    text = ccprof(small, "tune", "--budget", "0").stdout.decode()
    assert text.startswith("Nothing was proved: the budget ran out.") and "more than the budget has" in " ".join(text.split())
    process = support.start([CCPROF, "tune", "--format", "json", "--only", "unity"], small, {"TMPDIR": small.parent}, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    while b"building a copy" not in process.stderr.readline():
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    outcome = json.loads(process.communicate()[0])
    (fix,) = outcome["fixes"]
    assert (process.returncode, outcome["stopped"], fix["status"], outcome["commands"]) == (0, "it was interrupted", "untried", [])
    assert [path.name for path in small.parent.iterdir()] == [small.name]
    trials = json.loads((small / "ccprof-tune/state.json").read_text())["trials"]
    outcome = tune(small, "--only", "unity")
    assert fixes(outcome, "unity", "verified") and "stopped" not in outcome
    assert json.loads((small / "ccprof-tune/state.json").read_text())["trials"] == trials != {}
    before = support.files_in(small / "ccprof-tune")
    assert "an earlier run" in str(tune(small, "--budget", "0")["warnings"]) and support.files_in(small / "ccprof-tune") == before


def test_a_compile_that_waits_is_not_charged_for_it(tmp_path):
    slow = f"#!/bin/sh\n[ ! -e {tmp_path}/busy ] || sleep 2\nexec g++ \"$@\"\n"
    write_files(tmp_path, {"slow": slow})
    (tmp_path / "slow").chmod(0o755)
    files = {"big.h": "struct S0 { int a, b; int f(int) const; };\n#include <string>\n", "a.cpp": part("a", "static int one;"), "b.cpp": part("b", "static int one;")}
    recorded_cmake(tmp_path / "p", files | cmake_lists("add_library(lib a.cpp b.cpp)"), tmp_path / "slow")
    (tmp_path / "busy").touch()
    outcome = tune(tmp_path / "p", "--only", "unity", "--budget", "30")
    assert fixes(outcome, "unity", "rejected") and "stopped" not in outcome


def test_a_file_that_is_edited_meanwhile_is_named_and_its_patch_is_the_proved_one(small):
    process = support.start([CCPROF, "tune", "--format", "json", "--only", "unity"], small, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert b"trying unity" in process.stderr.readline()
    write_files(small, {"CMakeLists.txt": "# A remark.\n" + APP["CMakeLists.txt"], "f1.cpp": "not C++"})
    outcome = json.loads(process.communicate()[0])
    assert len(outcome["warnings"]) == 1 and "CMakeLists.txt" in outcome["warnings"][0] and "while `tune` ran" in outcome["warnings"][0]
    apply(small, outcome)
    assert (small / "CMakeLists.txt").read_text().startswith("# A remark.\n" + APP["CMakeLists.txt"])


@pytest.fixture
def trivial(tmp_path):
    write_files(tmp_path, {"a.c": "int a;"})
    support.record(tmp_path, "gcc", "-c", "a.c")
    return tmp_path


def test_with_nothing_to_gain_it_says_so_and_still_writes_its_files(trivial):
    assert ccprof(trivial, "tune").stdout.startswith(b"Nothing to gain")
    assert sorted(path.name for path in (trivial / "ccprof-tune").iterdir()) == ["build.patch", "details.md", "sources.patch", "state.json", "tune.cmake"]


def test_it_overwrites_only_what_it_wrote(trivial):
    write_files(trivial, {"mine/sources.patch": "my own work", "notes": "my own work", "other/keep": "my own work"})
    (trivial / "other/tune.cmake").symlink_to("../notes")
    tune(trivial)
    write_files(trivial, {"ccprof-tune/tune.cmake": "my own work"})
    for folder, name in [("mine", "sources.patch"), ("other", "tune.cmake"), ("ccprof-tune", "tune.cmake")]:
        result = ccprof(trivial, "tune", "-o", folder, check=False)
        assert result.returncode == 2 and f"{folder}/{name}: is not as `tune` wrote it".encode() in result.stderr
        assert (trivial / folder / name).read_text() == "my own work"


def test_a_recording_of_part_of_a_build_is_refused_in_words(small):
    (small / "f0.cpp").touch()
    support.record(small, "ninja", "-C", "b")
    assert support.text_of(small, "tune").startswith("Nothing was proved: the recording is not of a whole, clean build")


def test_a_compiler_that_is_gone_is_named(tmp_path):
    shutil.copy(shutil.which("gcc"), tmp_path / "my-gcc")
    write_files(tmp_path, {"a.c": "int a;"})
    folder = os.path.dirname(run(["gcc", "-print-prog-name=cc1"], tmp_path).stdout.decode())
    support.record(tmp_path, "./my-gcc", f"-B{folder}", "-c", "a.c")
    (tmp_path / "my-gcc").unlink()
    assert "my-gcc is gone" in str(tune(tmp_path)["warnings"])


def test_a_recording_from_elsewhere_needs_trust(tmp_path):
    write_files(tmp_path, {"a.c": "int a;"})
    script = f"hostname elsewhere && SECRET=hunter2 {CCPROF} record gcc -c a.c"
    run(["unshare", "--map-root-user", "--uts", "sh", "-c", script], tmp_path)
    assert b"hunter2" not in b"".join(support.files_in(tmp_path / "ccprof-out").values())
    for profile, cause in [("ccprof-out", b"on another machine"), (support.ROOT / "tests/samples/version-1", b"--trust")]:
        refused = ccprof(tmp_path, "tune", profile, check=False)
        assert refused.returncode == 2 and cause in refused.stderr and not (tmp_path / "ccprof-tune").exists()
    assert tune(tmp_path, "--trust")["saving_percent"] == 0
    support.record(tmp_path, "gcc", "-c", "a.c")
    next((tmp_path / "ccprof-out").glob("*.ccproc")).chmod(0o666)
    assert b"another user" in ccprof(tmp_path, "tune", check=False).stderr


def test_a_trade_is_measured_and_kept_out_of_the_total_and_the_files(tmp_path):
    body = "".join(f' m.insert(std::make_pair({i}, std::string("model {i}")));\n' for i in range(60))
    write_files(tmp_path, {"a.cpp": f"#include <map>\n#include <string>\nvoid fill(std::map<int, std::string> &m) {{\n{body}}}\n"})
    support.record(tmp_path, "g++", "-O1", "-g", "-c", "a.cpp")
    outcome = tune(tmp_path, "--only", "trade")
    assert support.row(outcome, "fixes", "-g1")["margin_ns"] > 0 and outcome["saving_percent"] == 0 and outcome["commands"] == []
    assert "-g1" not in (tmp_path / "ccprof-tune/tune.cmake").read_text()


def test_the_flag_that_a_finding_advises_is_measured(tmp_path):
    support.record_afresh(tmp_path, "cxx/warning-analysis")
    assert "-w for a.c" in [fix["name"] for fix in tune(tmp_path, "--only", "trade")["fixes"]]
