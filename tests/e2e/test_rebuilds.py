"""Why a build ran, what an edit would cost, and what more cores would give: on make, ninja and cargo."""

import json
import os
import re
import shutil
import time

import pytest
import support
from support import row

SOURCES = {
    "inc/deep.h": "#pragma once\nenum { DEEP = 1 };\n",
    "inc/wide.h": '#pragma once\n#include <map>\n#include "deep.h"\n',
    **{f"{name}.cpp": f'#include "inc/wide.h"\n#include "version.h"\nint {name}() {{ return DEEP + VERSION; }}\n' for name in "abc"},
    "main.cpp": "int a();\nint main() { return a(); }\n",
    "gen.sh": "sleep 0.05; echo '#define VERSION 1' > version.h\n",
}
RULES = {
    "make": {"Makefile": """FLAGS = -O0
app: main.o libabc.a
	{cxx} main.o -L. -labc -o $@
libabc.a: a.o b.o c.o
	rm -f $@
	ar rcs $@ $^
%.o: %.cpp Makefile
	{cxx} $(FLAGS) -MMD -c $<
a.o b.o c.o: version.h
version.h: {always}
	sh gen.sh
.PHONY: always
-include *.d
"""},
    "ninja": {"build.ninja": """FLAGS = -O0
rule cxx
  command = {cxx} $FLAGS -MD -MF $out.d -c $in -o $out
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
  line = {cxx} main.o libabc.a -o app
"""},
}
BUILDS = pytest.mark.parametrize("tool, cxx", [("make", "g++"), ("ninja", "clang++-19")])
PACKAGE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'


def project(folder, tool, cxx, always=""):
    support.write_files(folder, {**SOURCES, **{name: text.format(cxx=cxx, always=always) for name, text in RULES[tool].items()}})


def edit(path, old="", new=""):
    time.sleep(0.03)
    path.write_text(path.read_text().replace(old, new))


def rebuilt(folder, *command):
    support.record(folder, *command)
    report = support.report(folder)
    return report, {unit["name"]: unit["reason"] for unit in report["units"] if unit["kind"] != "link" or "title" not in unit}


@BUILDS
def test_a_clean_build_says_what_each_edit_would_cost(tmp_path, tool, cxx):
    project(tmp_path, tool, cxx)
    report, reasons = rebuilt(tmp_path, tool, "-j1")
    assert reasons["a.cpp"] == "the output `a.o` was missing" and "rebuild" not in [finding["kind"] for finding in report["findings"]]
    costs = {cost["name"]: (cost["units"], cost["links"]) for cost in report["rebuild_costs"]}
    assert costs == {"inc/deep.h": (3, 2), "inc/wide.h": (3, 2), "version.h": (3, 2), "a.cpp": (1, 2), "b.cpp": (1, 2), "c.cpp": (1, 2), "main.cpp": (1, 1)}
    times = {unit["name"]: unit["busy_ns"] for unit in report["units"]}
    assert row(report, "rebuild_costs", "main.cpp")["total_ns"] == times["main.cpp"] + times["app"]
    for name, expected in (("deep.h", {"a.cpp", "b.cpp", "c.cpp", "libabc.a", "app"}), ("main.cpp", {"main.cpp", "app"})):
        why = json.loads(support.ccprof(tmp_path, "why", name, "--format", "json").stdout)
        assert {unit["name"] for unit in why["reruns"]} == expected
    path = [step["name"] for step in report["critical_path"] if "is_gap" not in step]
    assert path[0] == "gen.sh" and path[1] in ("a.cpp", "b.cpp", "c.cpp") and path[2:] == ["libabc.a", "app"]


@BUILDS
def test_an_edited_header_is_the_root(tmp_path, tool, cxx):
    project(tmp_path, tool, cxx)
    support.run([tool], tmp_path)
    edit(tmp_path / "inc/deep.h", "1", "2")
    report, reasons = rebuilt(tmp_path, tool)
    assert reasons == {"app": "its dependency `libabc.a` was rebuilt", **{f"{name}.cpp": "`inc/deep.h` was newer than the old output" for name in "abc"}}
    finding = row(report, "findings", "inc/deep.h")
    assert "rebuilt 3 units" in finding["summary"] and "the same" not in finding["summary"] and (finding["file"], finding["line"]) == ("inc/wide.h", 3)
    assert finding["total_ns"] == report["build"]["unit_ns"] and "`inc/deep.h` was newer" in support.text_of(tmp_path, "report")

    edit(tmp_path / "inc/deep.h")
    report, _ = rebuilt(tmp_path, tool)
    assert "They all came out the same as before" in row(report, "findings", "inc/deep.h")["summary"] and row(report, "units", "a.cpp")["output_is_same"]


@BUILDS
@pytest.mark.parametrize("was_recorded", [True, False])
def test_a_changed_flag_is_the_reason(tmp_path, tool, cxx, was_recorded):
    project(tmp_path, tool, cxx)
    support.record(tmp_path, tool) if was_recorded else support.run([tool], tmp_path)
    support.record(tmp_path, tool)
    (rules,) = RULES[tool]
    edit(tmp_path / rules, "-O0", "-O1")
    _, reasons = rebuilt(tmp_path, tool)
    assert reasons["main.cpp"] == ("the command changed: `-O0 -> -O1`" if was_recorded else f"the command may have changed, since `{rules}` was newer than the old output")


@BUILDS
def test_a_generator_that_always_runs_is_the_first_finding(tmp_path, tool, cxx):
    project(tmp_path, tool, cxx, always="always")
    support.record(tmp_path, tool, "-j3")
    report, reasons = rebuilt(tmp_path, tool, "-j3")
    assert reasons["b.cpp"] == "`version.h` was rewritten by `gen.sh`, with the same content" and "main.cpp" not in reasons
    first = report["findings"][0]
    assert first["summary"].startswith("`version.h`, rewritten by `gen.sh` with the same content, rebuilt 3 units") and first["saving_ns"] == first["of_ns"]


def test_odd_times_and_missing_things_cost_a_warning_at_most(tmp_path):
    project(tmp_path, "make", "g++")
    support.run(["make"], tmp_path)
    os.utime(tmp_path / "inc/deep.h", (time.time() + 3600,) * 2)
    (tmp_path / ".git").mkdir()
    report, reasons = rebuilt(tmp_path, "make")
    assert reasons["a.cpp"] == "`inc/deep.h` has a time in the future" and ["future" in line for line in report["warnings"]] == [True]
    (tmp_path / "ccprof-out/0000000000000000.ccmemo").write_text("[1")
    _, reasons = rebuilt(tmp_path, "sh", "-c", "g++ -c main.cpp && rm -r inc main.cpp main.o")
    assert reasons == {"main.cpp": "no reason was found"}


def test_an_old_recording_has_none_of_it():
    report = support.report(support.ROOT / "tests/samples/released-1", "recording")
    assert "rebuild_costs" not in report and "wall_ns_by_cores" not in report["build"] and not any("reason" in unit for unit in report["units"])
    assert report["build"]["critical_path_from"] == "times" and report["critical_path"]


def test_the_file_that_is_edited_most_for_its_cost_is_a_finding(tmp_path):
    project(tmp_path, "ninja", "g++")
    commit = "git add -A && git -c user.name=Test -c user.email=test@example.org commit -qm edit"
    support.run(["sh", "-ec", f"git init -q; {commit}; for i in 1 2 3; do echo >> inc/deep.h; {commit}; done"], tmp_path)
    report, _ = rebuilt(tmp_path, "ninja")
    worst = report["rebuild_costs"][0]
    assert (worst["name"], worst["commits"], worst["weighted_ns"]) == ("inc/deep.h", 4, 4 * worst["total_ns"])
    finding = row(report, "findings", "inc/deep.h")
    assert (finding["kind"], finding["file"], finding["line"]) == ("edit", "inc/wide.h", 3)
    support.ccprof(tmp_path, "record", "--", shutil.which("sh"), "-c", "PATH=/usr/bin:/bin; g++ -c a.cpp b.cpp", env={"PATH": "/nonexistent"})
    assert {cost["commits"] for cost in support.report(tmp_path)["rebuild_costs"]} == {0}


def sleepers(folder, rules, *options):
    """Each rule is a target, its seconds, and what it needs."""
    text = "all: " + " ".join(name for name, _, _ in rules) + "\n"
    text += "".join(f"{name}: {needs}\n\tsleep {seconds}; cat /dev/null {needs}; cc -c empty.c -o {name}.o; echo > {name}\n" for name, seconds, needs in rules)
    support.write_files(folder, {"Makefile": text, "empty.c": ""})
    support.record(folder, "make", *options)
    return support.report(folder)


def test_the_wall_time_is_predicted_for_any_number_of_cores(tmp_path):
    parts = [f"part{i}" for i in range(8)]
    report = sleepers(tmp_path, [("first", 0.4, ""), *((name, 0.4, "first") for name in parts), ("last", 0.4, " ".join(parts))])
    by_cores = report["build"]["wall_ns_by_cores"]
    assert list(by_cores) == [str(2**i) for i in range(9)]
    for cores, rounds in ((2, 6), (4, 4), (8, 3), (256, 3)):
        assert by_cores[str(cores)] / by_cores["1"] == pytest.approx(rounds / 10, rel=0.25)
    assert len([step for step in report["critical_path"] if "is_gap" not in step]) == 3


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core is never idle")
@pytest.mark.parametrize("rules, jobs, advice", [
    ([(f"part{i}", 0.3, "") for i in range(4)], 1, r"No more than 1 ran at once.*\(`-j2`\)"),
    ([("one", 0.3, ""), ("two", 0.9, "one"), ("three", 0.3, "two")], 2, "The longest step of the critical path is `empty.c`.*split it"),
    ([*((f"part{i}", 0.4, "") for i in range(6)), ("long", 2.6, "")], 2, "started late.*start it earlier"),
])
def test_findings_tell_the_kinds_of_idleness_apart(tmp_path, rules, jobs, advice):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    try:
        report = sleepers(tmp_path, rules, f"-j{jobs}")
    finally:
        os.sched_setaffinity(0, cores)
    (finding,) = [finding for finding in report["findings"] if finding["kind"] == "schedule"]
    assert re.search(advice, finding["advice"])


CRATES = {
    "Cargo.toml": PACKAGE.format("app") + '[dependencies]\nbase = { path = "base" }\nside = { path = "side" }\n[workspace]\n',
    "src/main.rs": "fn main() { base::part::one(); }",
    "base/Cargo.toml": PACKAGE.format("base"), "base/src/lib.rs": "pub mod part;", "base/src/part.rs": "pub fn one() {}",
    "base/build.rs": 'fn main() { println!("cargo:rerun-if-changed=schema.txt"); std::thread::sleep(std::time::Duration::from_millis(500)); }',
    "base/schema.txt": "", "side/Cargo.toml": PACKAGE.format("side"), "side/src/lib.rs": "",
}


def test_cargos_reasons(tmp_path):
    support.write_files(tmp_path, CRATES)
    report, reasons = rebuilt(tmp_path, "cargo", "build")
    assert set(reasons.values()) == {"its output was missing"} and row(report, "rebuild_costs", "base/src/part.rs")["units"] == 2
    path = [step["name"] for step in report["critical_path"] if "is_gap" not in step]
    assert path == ["base (build script)", "base (build script run)", "base", "app"]

    edit(tmp_path / "base/src/part.rs")
    assert rebuilt(tmp_path, "cargo", "build")[1] == {"base": "`base/src/part.rs` was newer than the old output", "app": "its dependency `base` was rebuilt"}
    edit(tmp_path / "base/schema.txt")
    assert rebuilt(tmp_path, "cargo", "build")[1]["base (build script run)"] == "`base/schema.txt`, which it watches, was newer than the old output"
    (tmp_path / "base/schema.txt").unlink()
    report, reasons = rebuilt(tmp_path, "cargo", "build")
    assert reasons["base"] == "its dependency `base (build script run)` was rebuilt"
    first = report["findings"][0]
    assert "watches `base/schema.txt`, which does not exist" in first["summary"] and first["total_ns"] == first["of_ns"]
    assert rebuilt(tmp_path, "cargo", "build", "--config", "profile.dev.debug=0")[1]["side"].startswith("the command changed")
