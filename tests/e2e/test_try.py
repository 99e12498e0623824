"""`ccprof try`: which units it compiles, when it needs the build tool, what it says, and what it leaves alone."""

import os
import re
import signal
import subprocess

import pytest
from support import CCPROF, CLANG, FULL, ccprof, record, run, start, wait_for
from trying import GIT, commit, edit, makefile, recorded_make, state_of, structs, symbols, tried

SOURCES = {
    "log.h": '#pragma once\n#include "heavy.h"\nint level();\n',
    "heavy.h": structs("Heavy", 1500),
    "log.cpp": '#include "log.h"\nint level() { return 2; }\n',
    "main.cpp": '#include "log.h"\nconst char *file = __FILE__;\nint other();\nint main() { return level() - other(); }\n',
    "other.cpp": "int other() { return 2; }\n",
}
NAMES = ["main.cpp", "log.cpp", "other.cpp"]
PROJECT = {**SOURCES, "Makefile": makefile(CLANG, NAMES), "README.md": "Words.\n"}
LIGHT = {"log.h": "#pragma once\nint level();\n"}
CMAKE = "cmake_minimum_required(VERSION 3.19)\nproject(p CXX)\nadd_executable(app main.cpp log.cpp other.cpp)\n"


@pytest.fixture
def project(tmp_path):
    return recorded_make(tmp_path / "my project", PROJECT)


def method(outcome):
    return outcome["method"]["units"], "why_built" in outcome["method"]


def test_it_compiles_only_what_the_change_reaches_and_names_the_cause(project):
    edit(project, {**LIGHT, "README.md": "Other words.\n"})
    outcome = tried(project, "--fail-over", "0", "--fail-changed")
    assert (outcome["version"], outcome["verdict"], outcome["program"], outcome["passed"]) == (1, "improved", "identical", True)
    assert method(outcome) == (2, False)
    cause = outcome["causes"][0]
    assert (cause["kind"], cause["name"], sorted(cause["units"])) == ("header", "heavy.h", ["log.cpp", "main.cpp"])
    assert [(row["name"], row["base_units"], row["new_units"]) for row in outcome["edits"]["files"]] == [("heavy.h", 2, 0)]
    assert outcome["memory"]["new_bytes"] < outcome["memory"]["base_bytes"]


def test_every_format_tells_the_same(project, tmp_path):
    edit(project, {**LIGHT, "other.cpp": "int other() { return 3; }\n"})
    text = ccprof(project, "try").stdout.decode()
    assert re.match(r"This change makes the build [\d.]+% cheaper, give or take [\d.]+ points: [\d.]+ m?s less, in 3 units.\nThe program has changed.\n", text)
    assert "`other()` in `other.cpp:1`: its code differs." in text and "An edit to `heavy.h` now rebuilds 0 units, down from 2." in text
    for name in ("comment.md", "page.html"):
        assert ccprof(project, "try", "--fail-changed", "-o", tmp_path / name, check=False).returncode == 1
        assert "The program has changed." in (tmp_path / name).read_text()
    assert (tmp_path / "comment.md").read_text().startswith("### This change makes")
    lines = ccprof(project, "try", "--fail-changed", "--format", "github", check=False).stdout.decode().splitlines()
    assert lines[0].startswith("::error title=ccprof try::") and lines[1].startswith("::error file=other.cpp,line=1,")


def test_the_recording_may_be_of_the_new_side_or_of_neither(tmp_path):
    commit(tmp_path, {**PROJECT, **LIGHT})
    edit(tmp_path, SOURCES)
    record(tmp_path, "make", "-s")
    outcome = tried(tmp_path, "--fail-over", "5", status=1)
    assert (outcome["verdict"], outcome["program"], method(outcome)) == ("regressed", "identical", (2, False))
    assert (outcome["causes"][0]["file"], outcome["causes"][0]["line"]) == ("log.h", 2)
    commit(tmp_path, {"other.cpp": '#include "log.h"\nint other() { return sizeof(Heavy1); }\n'})
    edit(tmp_path, {"heavy.h": SOURCES["heavy.h"].replace("Heavy1 { int a,", "Heavy1 { int z, a,")})
    assert symbols(tried(tmp_path)) == ["other()"]


def test_objects_that_were_built_again_since_do_not_stand_for_the_base(project):
    edit(project, {"other.cpp": "int other() { return 3; }\n"})
    run(["make", "-s"], project)
    assert symbols(tried(project)) == ["other()"]


def test_an_archive_whose_members_are_gone_is_made_again_after_them(tmp_path):
    rules = "app: libcore.a\nlibcore.a: log.o other.o\n\tar rc $@ $^\n"
    recorded_make(tmp_path, {**SOURCES, **LIGHT, "Makefile": makefile(CLANG, ["main.cpp"], more=rules)})
    run(["rm", "log.o", "other.o"], tmp_path)
    edit(tmp_path, {"main.cpp": SOURCES["main.cpp"].replace(" - ", " + ")})
    outcome = tried(tmp_path)
    assert (symbols(outcome), method(outcome)) == (["main"], (1, False))


def test_the_recorded_command_runs_without_the_ccprof_that_recorded_it(tmp_path):
    commit(tmp_path / "p", {"main.cpp": "int main() {}\n", "Makefile": makefile(CLANG, ["main.cpp"])})
    ccprof(tmp_path / "p", "record", "-o", "taken", "--", "make", "-s")
    (tmp_path / "p/taken").rename(tmp_path / "recording")
    assert tried(tmp_path / "p", "../recording", "--check", "test -e app && ! test -e taken")["check"]["passed"]


def test_no_change_runs_nothing(project):
    os.utime(project / "log.h")
    assert ccprof(project, "try").stdout == b"No file has changed.\nThe program is identical.\n"
    (project / "empty.patch").write_text("")
    assert tried(project, "--patch", "empty.patch")["method"]["files"] == 0


@pytest.mark.parametrize("saved", ["with CRLF and a BOM", "without prefixes", *["plainly"] * FULL])
def test_a_patch_is_judged_as_it_was_saved_and_outside_git(project, tmp_path, saved):
    edit(project, {"log.h": '#pragma once\n#include "level.h"\n', "level.h": "int level();\n"})
    run(["git", "add", "-N", "level.h"], project)
    patch = run(["git", "diff", *["--no-prefix"] * (saved == "without prefixes")], project).stdout
    (tmp_path / "fix.patch").write_bytes(b"\xef\xbb\xbf" + patch.replace(b"\n", b"\r\n") if "CRLF" in saved else patch)
    edit(project, {"log.h": SOURCES["log.h"], "level.h": None})
    run(["rm", "-rf", ".git"], project)
    outcome = tried(project, "--patch", "../fix.patch")
    assert (outcome["verdict"], outcome["program"], method(outcome)) == ("improved", "identical", (2, False))


def test_bad_input_is_named(project, tmp_path):
    (tmp_path / "stale.patch").write_text("--- a/log.h\n+++ b/log.h\n@@ -1 +1 @@\n-gone\n+new\n")
    for arguments, message in [
        (["--patch", "../stale.patch"], "../stale.patch: does not apply: patch failed: log.h:1"),
        (["--patch", "Makefile"], "Makefile: is no patch"),
        (["--patch", "none"], "none: No such file"),
        (["--base", "nowhere"], "nowhere: git knows no such commit"),
        (["elsewhere"], "elsewhere: no such recording"),
        (["--base", "HEAD", "--patch", "x"], "not both"),
    ]:
        result = ccprof(project, "try", *arguments, check=False)
        assert result.returncode == 2 and message in result.stderr.decode()


def test_a_side_that_does_not_compile_gets_its_own_error_at_its_true_line(project):
    edit(project, {"log.cpp": "// One.\n// Two.\n" + SOURCES["log.cpp"], "log.h": "#pragma once\n#define level 1\n"})
    edit(project, {"main.cpp": SOURCES["main.cpp"].replace("level()", "0")})
    result = ccprof(project, "try", check=False)
    assert result.returncode == 2 and not result.stdout
    assert b"log.cpp does not compile with the change:\nlog.cpp:4:5: error:" in result.stderr


def test_renamed_and_new_sources_are_built_by_the_build_tool(project):
    run([*GIT, "mv", "other.cpp", "rest.cpp"], project)
    edit(project, {"Makefile": makefile(CLANG, ["main.cpp", "log.cpp", "rest.cpp"])})
    outcome = tried(project)
    assert outcome["program"] == "identical" and method(outcome)[1]
    edit(project, {"slow.cpp": structs("Slow", 4000), "Makefile": makefile(CLANG, ["main.cpp", "log.cpp", "rest.cpp", "slow.cpp"])})
    outcome = tried(project, "--fail-over", "5", status=1)
    assert (outcome["causes"][0]["kind"], outcome["causes"][0]["name"]) == ("unit", "slow.cpp")


@pytest.mark.parametrize("edited", [{"limit.txt": "4\n"}, {"twice.h": "#define TIMES 3\n"}])
def test_what_a_generator_reads_or_is_made_of_needs_the_build_tool(tmp_path, edited):
    rules = "main.o: limit.inc\nlimit.inc: maker limit.txt\n\t./maker <limit.txt >$@\nmaker: maker.o\n\t$(CXX) -o $@ $^\n"
    maker = '#include <stdio.h>\n#include "twice.h"\nint main() { printf("%d\\n", (getchar() - 48) * TIMES); }\n'
    files = {"limit.txt": "3\n", "twice.h": "#define TIMES 2\n", "maker.cpp": maker, "main.cpp": 'int limit =\n#include "limit.inc"\n;\nint main() { return limit; }\n'}
    edit(recorded_make(tmp_path, {**files, "Makefile": makefile("g++", ["main.cpp"], more=rules)}), edited)
    assert "limit" in symbols(tried(tmp_path))


# How main.o is made, and from which files. Each comes to depend on limit.h, which only other.cpp is seen to read.
HIDDEN_READERS = {
    "assembly": (f"{CLANG} -c main.S", {"main.S": '#include "limit.h"\n.data\n.globl main\nmain: .long LIMIT\n'}),
    "preprocessor": ("cc -E main.c -o main.i && cc -c main.i", {"main.c": '#include "limit.h"\nint main() { return LIMIT; }\n'}),
    "assembler": ("cc -S main.c && cc -c main.s", {"main.c": '#include "limit.h"\nint main() { return LIMIT; }\n'}),
    "redirection": ("cat <limit.h >copy.inc && cc -c main.c", {"main.c": '#include "copy.inc"\nint main() { return LIMIT; }\n'}),
}


@pytest.mark.parametrize("case", HIDDEN_READERS)
def test_a_header_that_reaches_a_unit_unseen_still_counts(tmp_path, case):
    recipe, files = HIDDEN_READERS[case]
    rules = makefile("g++", ["main.c", "other.cpp"], more=f"main.o:\n\t{recipe}\n")
    recorded_make(tmp_path, {**files, "limit.h": "#define LIMIT 1\n", "other.cpp": '#include "limit.h"\n', "Makefile": rules})
    edit(tmp_path, {"limit.h": "#define LIMIT 2\n"})
    assert tried(tmp_path)["program"] == "changed"


def test_a_new_header_reaches_a_unit_that_only_asks_for_it(tmp_path):
    files = {"main.cpp": 'int main() {\n#if __has_include("extra.h")\nreturn 1;\n#endif\n}\n', "other.cpp": "\n"}
    edit(recorded_make(tmp_path, {**files, "Makefile": makefile("g++", files)}), {"extra.h": "\n", "other.cpp": '#include "extra.h"\n'})
    assert symbols(tried(tmp_path)) == ["main"]


def test_sources_that_were_only_checked_out_again_are_not_reached(project):
    for name in SOURCES:
        (project / name).unlink()
    run(["git", "checkout", "."], project)
    edit(project, {"other.cpp": "// Why.\n" + SOURCES["other.cpp"]})
    assert method(tried(project)) == (1, False)


def test_a_header_in_a_submodule_is_part_of_the_change(tmp_path):
    commit(tmp_path / "library", {"answer.h": "#define ANSWER 0\n"})
    folder = tmp_path / "p"
    commit(folder, {"main.cpp": '#include "lib/answer.h"\nint main() { return ANSWER; }\n'})
    run([*GIT, "submodule", "-q", "add", tmp_path / "library", "lib"], folder)
    edit(recorded_make(folder, {"Makefile": makefile("g++", ["main.cpp"])}), {"lib/answer.h": "#define ANSWER 1\n"})
    assert symbols(tried(folder)) == ["main"]


def test_a_command_needs_no_recording_and_a_check_runs_on_the_new_side(tmp_path):
    commit(tmp_path, {**SOURCES, "CMakeLists.txt": CMAKE})
    edit(tmp_path, LIGHT)
    build = ["--", "sh", "-c", "cmake -GNinja -B b && ninja -C b"]
    outcome = tried(tmp_path, "--check", "b/app && ! grep heavy log.h", *build)
    assert (outcome["verdict"], outcome["program"], outcome["check"]["passed"], method(outcome)) == ("improved", "identical", True, (2, True))
    assert not (tmp_path / "b").exists()
    assert tried(tmp_path, "--check", "echo broken; false", *build, status=1)["check"]["output"] == "broken\n"


@pytest.mark.parametrize("driver", ["g++", CLANG.replace("clang", "clang++")])
def test_a_precompiled_header_is_made_again_for_each_side(tmp_path, driver):
    commit(tmp_path, {**SOURCES, "CMakeLists.txt": CMAKE + "target_precompile_headers(app PRIVATE heavy.h)\n"})
    run(["cmake", "-GNinja", "-Bb", f"-DCMAKE_CXX_COMPILER={driver}"], tmp_path)
    record(tmp_path, "ninja", "-Cb")
    edit(tmp_path, {"heavy.h": SOURCES["heavy.h"] + "#define return return 1 +\n"})
    outcome = tried(tmp_path)
    assert method(outcome) == (4, False) and "other()" in symbols(outcome)


@pytest.mark.parametrize("edited", [LIGHT, {"CMakeLists.txt": CMAKE + "target_precompile_headers(app PRIVATE heavy.h)\n"}], ids=["replayed", "built"])
def test_nothing_of_the_users_is_written(tmp_path, kernel, edited):
    folder = tmp_path / "real/p"
    commit(folder, {**SOURCES, "CMakeLists.txt": CMAKE})
    (tmp_path / "link").symlink_to("real")
    cache = {"CCACHE_DIR": tmp_path / "cache"}
    flags = f"-fstack-usage -Wa,-al={tmp_path}/link/p/listing"
    run(["cmake", "-GNinja", f"-S{folder}", f"-B{tmp_path}/real/build", f"-DCMAKE_CXX_FLAGS={flags}", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"], folder, cache)
    record(folder, "ninja", "-C../build", env=cache)
    edit(folder, edited)
    before = state_of(tmp_path)
    result = run([*kernel, CCPROF, "try", "--fail-changed"], tmp_path / "link/p", cache)
    assert b"The program is identical." in result.stdout and state_of(tmp_path) == before


HELD_MAKE = 'trap "go=1" USR1; echo $$ >"$TMPDIR/started"; until [ "$go" ]; do sleep 0.05; done; exec make -s'


def held_run(project, tmp_path, *before):
    """Starts a run whose build waits for SIGUSR1. Returns it and the two processes that wait."""
    edit(project, LIGHT)
    (tmp_path / "tmp").mkdir()
    process = start([*before, CCPROF, "try", "--", "sh", "-c", HELD_MAKE], project, {"TMPDIR": tmp_path / "tmp"}, stdout=subprocess.PIPE)
    wait_for(lambda: len([path for path in (tmp_path / "tmp").glob("*/*.own/started") if path.read_text()]) == 2)
    return process, [int(path.read_text()) for path in (tmp_path / "tmp").glob("*/*.own/started")]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_no_folder_and_no_process_outlives_it(project, tmp_path, number):
    process, children = held_run(project, tmp_path)
    process.send_signal(number)
    assert process.wait() == -number
    if number == signal.SIGKILL:
        edit(project, SOURCES)
        wait_for(lambda: ccprof(project, "try", env={"TMPDIR": tmp_path / "tmp"}) and not any((tmp_path / "tmp").iterdir()))
    assert not any((tmp_path / "tmp").iterdir())
    assert not any(os.path.exists(f"/proc/{pid}") for pid in children)


def test_it_keeps_to_its_cores_outlives_a_hang_up_and_ignores_a_later_edit(project, tmp_path):
    core = min(os.sched_getaffinity(0))
    process, children = held_run(project, tmp_path, "nohup", "taskset", "-c", core)
    assert [os.sched_getaffinity(pid) for pid in children] == [{core}] * 2
    process.send_signal(signal.SIGHUP)
    edit(project, {"other.cpp": "broken", "log.h": "broken"})
    for pid in children:
        os.kill(pid, signal.SIGUSR1)
    assert b"The program is identical." in process.communicate()[0] and process.returncode == 0


def test_a_file_that_cannot_be_copied_is_named(project):
    edit(project, LIGHT)
    result = run(["sh", "-c", f"trap '' XFSZ; ulimit -f 8; exec {CCPROF} try"], project, check=False)
    assert result.returncode == 2 and b"cannot be copied to" in result.stderr and b"File too large" in result.stderr


@pytest.mark.parametrize("kilobytes", [40, 1500], ids=["while it copies", "while it compiles"])
def test_a_disk_that_fills_is_named_and_left_empty(project, tmp_path, kilobytes):
    edit(project, {"other.cpp": "char large[4 << 20] = {1};\n" + SOURCES["other.cpp"]})
    (tmp_path / "small").mkdir()
    script = f"mount -t tmpfs -o size={kilobytes}k none $TMPDIR && {CCPROF} try; echo $?; ls -A $TMPDIR"
    result = run(["unshare", "--map-root-user", "--mount", "sh", "-c", script], project, {"TMPDIR": tmp_path / "small"})
    assert result.stdout == b"2\n" and re.search(rb"the disk of the scratch folder .* is full", result.stderr)


def test_a_copy_has_the_users_list_of_distcc_hosts(project, tmp_path):
    edit(tmp_path, {"farm/hosts": "localhost/3\n"})
    assert tried(project, "--check", "grep localhost/3 $DISTCC_DIR/hosts", env={"DISTCC_DIR": tmp_path / "farm"})["check"]["passed"]


def test_a_budget_that_is_too_short_gives_no_verdict(project):
    edit(project, LIGHT)
    result = ccprof(project, "try", "--budget", "0", check=False)
    assert (result.returncode, result.stdout) == (2, b"") and b"the budget ran out" in result.stderr


def test_a_recording_from_elsewhere_needs_trust(project):
    edit(project, LIGHT)
    for log in (project / "ccprof-out").glob("*.ccproc"):
        log.chmod(0o666)
    assert b"--trust" in ccprof(project, "try", check=False).stderr
    assert tried(project, "--trust")["program"] == "identical"


def crate(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}'


CARGO = {
    "Cargo.toml": crate("app", '[workspace]\n[dependencies]\ncodec = { path = "codec" }\nother = { path = "other" }\n'),
    "src/main.rs": 'fn main() {\n    assert!(codec::strict() || other::one() == 1);\n}\n',
    "codec/Cargo.toml": crate("codec", "[features]\nstrict = []\n"),
    "codec/src/lib.rs": 'pub fn strict() -> bool { cfg!(feature = "strict") }\n',
    "other/Cargo.toml": crate("other"),
    "other/src/lib.rs": "pub fn one() -> u8 { 1 }\n",
}
CARGO_CHANGES = {
    "comment": ({"codec/src/lib.rs": "// Why.\n" + CARGO["codec/src/lib.rs"]}, "identical", 2),
    "code": ({"other/src/lib.rs": "pub fn one() -> u8 { 2 }\n"}, "unknown", 2),
    "feature": ({"Cargo.toml": CARGO["Cargo.toml"].replace('"codec" }', '"codec", features = ["strict"] }')}, "changed", 2),
    "debug information": ({"Cargo.toml": CARGO["Cargo.toml"] + "[profile.dev]\ndebug = 1\n"}, "equivalent", 3),
    "checks": ({"Cargo.toml": CARGO["Cargo.toml"] + "[profile.dev]\noverflow-checks = false\n"}, "unknown", 3),
}


MACRO = 'use proc_macro::TokenStream;\n#[proc_macro]\npub fn limit(_: TokenStream) -> TokenStream { std::fs::read_to_string("limit.txt").unwrap().parse().unwrap() }\n'
READERS_OF_A_FILE = {
    "build script": {
        "Cargo.toml": crate("app"),
        "build.rs": 'fn main() { println!("cargo:rustc-env=LIMIT={}", std::fs::read_to_string("limit.txt").unwrap()); }\n',
        "src/main.rs": 'fn main() { println!(env!("LIMIT")); }\n',
    },
    "macro": {
        "Cargo.toml": crate("app", '[dependencies]\nreader = { path = "reader" }\n'),
        "reader/Cargo.toml": crate("reader", "[lib]\nproc-macro = true\n"),
        "reader/src/lib.rs": MACRO,
        "src/main.rs": "fn main() { std::process::exit(reader::limit!()); }\n",
    },
}


@pytest.mark.parametrize("case", READERS_OF_A_FILE)
def test_a_file_that_reaches_a_crate_unseen_still_counts(tmp_path, case):
    commit(tmp_path, {**READERS_OF_A_FILE[case], "limit.txt": "1"})
    edit(tmp_path, {"limit.txt": "2"})
    assert tried(tmp_path, "--budget", "20", "--", "cargo", "build", "--offline")["program"] == "unknown"


@pytest.mark.parametrize("case", [case for case in CARGO_CHANGES if FULL or case != "checks"])
def test_cargo_builds_both_sides(tmp_path, case):
    files, program, units = CARGO_CHANGES[case]
    edit(tmp_path, CARGO)
    run(["cargo", "generate-lockfile", "--offline"], tmp_path)
    commit(tmp_path, {})
    record(tmp_path, "cargo", "build", "--offline")
    edit(tmp_path, files)
    before = state_of(tmp_path)
    outcome = tried(tmp_path, "--budget", "30")
    assert (outcome["program"], outcome["method"]["units"]) == (program, units), outcome["differences"]
    assert state_of(tmp_path) == before
