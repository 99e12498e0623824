"""Why a build ran, what an edit would cost, and what more cores would give: on make, ninja and cargo."""

import os
import shutil
import time

import pytest
import support
from recordings.rebuilds.recipes import CRATES, RULES, project
from support import row, why

BUILDS = pytest.mark.parametrize("tool", RULES)


def path_of(report):
    return [step["name"] for step in report["critical_path"] if "is_gap" not in step]


def edit(path, old="", new=""):
    time.sleep(0.03)
    path.write_text(path.read_text().replace(old, new))


def rebuilt(folder, *command):
    support.record(folder, *command)
    report = support.report(folder)
    return report, {unit["name"]: unit["reason"] for unit in report["units"] if unit["kind"] != "link" or "title" not in unit}


@BUILDS
def test_a_clean_build_says_what_each_edit_would_cost(tmp_path, tool):
    support.write_files(tmp_path, project(tool))
    report, reasons = rebuilt(tmp_path, tool, "-j1")
    assert reasons["a.cpp"] == "the output `a.o` was missing" and "rebuild" not in [finding["kind"] for finding in report["findings"]]
    costs = {cost["name"]: (cost["units"], cost["links"]) for cost in report["rebuild_costs"]}
    assert costs == {"inc/deep.h": (3, 2), "inc/wide.h": (3, 2), "version.h": (3, 2), "a.cpp": (1, 2), "b.cpp": (1, 2), "c.cpp": (1, 2), "main.cpp": (1, 1)}
    times = {unit["name"]: unit["busy_ns"] for unit in report["units"]}
    assert row(report, "rebuild_costs", "main.cpp")["total_ns"] == times["main.cpp"] + times["app"]
    for name, expected in (("deep.h", {"a.cpp", "b.cpp", "c.cpp", "libabc.a", "app"}), ("main.cpp", {"main.cpp", "app"})):
        assert {unit["name"] for unit in why(tmp_path, name)["reruns"]} == expected


@BUILDS
def test_the_critical_path_follows_the_files(recorded, tool):
    path = path_of(support.report(recorded / f"rebuilds/clean-{tool}"))
    assert path[0] == "gen.sh" and path[1] in ("a.cpp", "b.cpp", "c.cpp") and path[2:] == ["libabc.a", "app"]


@BUILDS
def test_an_edited_header_is_the_root(tmp_path, tool):
    support.write_files(tmp_path, project(tool))
    support.run([tool], tmp_path)
    edit(tmp_path / "inc/deep.h", "1", "2")
    report, reasons = rebuilt(tmp_path, tool)
    assert reasons == {"app": "its dependency `libabc.a` was rebuilt", **{f"{name}.cpp": "`inc/deep.h` was newer than the old output" for name in "abc"}}
    assert not row(report, "units", "a.cpp").get("output_is_same") and "`inc/deep.h` was newer" in support.text_of(tmp_path, "report")

    edit(tmp_path / "inc/deep.h")
    assert row(rebuilt(tmp_path, tool)[0], "units", "a.cpp")["output_is_same"]


@pytest.mark.parametrize("name, is_same", [("edited-make", False), ("edited-ninja", False), ("touched", True)])
def test_an_edit_costs_all_that_it_rebuilt(recorded, name, is_same):
    report = support.report(recorded / "rebuilds" / name)
    finding = row(report, "findings", "inc/deep.h")
    assert finding["total_ns"] == report["build"]["unit_ns"] and ("came out the same as before" in finding["summary"]) == is_same


@pytest.mark.parametrize("name", ["generator-make", "generator-ninja", "missing-watch", "future"])
def test_all_of_a_needless_rebuild_can_be_saved(recorded, name):
    first = support.report(recorded / "rebuilds" / name)["findings"][0]
    assert first["saving_ns"] == first["total_ns"] == first["of_ns"]


@BUILDS
@pytest.mark.parametrize("was_recorded", [True, False])
def test_a_changed_flag_is_the_reason(tmp_path, tool, was_recorded):
    support.write_files(tmp_path, project(tool))
    support.record(tmp_path, tool) if was_recorded else support.run([tool], tmp_path)
    support.record(tmp_path, tool)
    (rules,) = RULES[tool]
    edit(tmp_path / rules, "-O0", "-O1")
    _, reasons = rebuilt(tmp_path, tool)
    assert reasons["main.cpp"] == ("the command changed: `-O0 -> -O1`" if was_recorded else f"the command may have changed, since `{rules}` was newer than the old output")


@BUILDS
def test_a_generator_that_always_runs_is_the_reason(tmp_path, tool):
    support.write_files(tmp_path, project(tool, "always"))
    support.record(tmp_path, tool, "-j3")
    _, reasons = rebuilt(tmp_path, tool, "-j3")
    assert reasons["b.cpp"] == "`version.h` was rewritten by `gen.sh`, with the same content" and "main.cpp" not in reasons


def test_odd_times_and_missing_things_cost_a_warning_at_most(tmp_path):
    support.write_files(tmp_path, project("make"))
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


def test_a_files_cost_is_weighed_by_the_commits_that_change_it(tmp_path):
    report = support.report(support.record_afresh(tmp_path, "rebuilds/history"))
    deep = row(report, "rebuild_costs", "inc/deep.h")
    assert (deep["commits"], deep["weighted_ns"], report["rebuild_costs"][0]) == (4, 4 * deep["total_ns"], deep)
    support.ccprof(tmp_path, "record", "--", shutil.which("sh"), "-c", "PATH=/usr/bin:/bin; g++ -c a.cpp b.cpp", env={"PATH": "/nonexistent"})
    assert {cost["commits"] for cost in support.report(tmp_path)["rebuild_costs"]} == {0}


def test_the_wall_time_is_predicted_for_any_number_of_cores(recorded):
    report = support.report(recorded / "rebuilds/fan-out")
    by_cores = report["build"]["wall_ns_by_cores"]
    assert list(by_cores) == [str(2**i) for i in range(9)]
    for cores, rounds in ((2, 6), (4, 4), (8, 3), (256, 3)):
        assert by_cores[str(cores)] / by_cores["1"] == pytest.approx(rounds / 10, rel=0.25)
    assert len(path_of(report)) == 3


def test_the_critical_path_of_cargo_has_a_build_script_and_its_run(recorded):
    assert path_of(support.report(recorded / "rebuilds/clean-cargo")) == ["base (build script)", "base (build script run)", "base", "app"]


def test_cargos_reasons(tmp_path):
    support.write_files(tmp_path, CRATES)
    report, reasons = rebuilt(tmp_path, "cargo", "build")
    assert set(reasons.values()) == {"its output was missing"} and row(report, "rebuild_costs", "base/src/part.rs")["units"] == 2

    edit(tmp_path / "base/src/part.rs")
    assert rebuilt(tmp_path, "cargo", "build")[1] == {"base": "`base/src/part.rs` was newer than the old output", "app": "its dependency `base` was rebuilt"}
    edit(tmp_path / "base/schema.txt")
    assert rebuilt(tmp_path, "cargo", "build")[1]["base (build script run)"] == "`base/schema.txt`, which it watches, was newer than the old output"
    (tmp_path / "base/schema.txt").unlink()
    _, reasons = rebuilt(tmp_path, "cargo", "build")
    assert reasons["base"] == "its dependency `base (build script run)` was rebuilt" and "`base/schema.txt`" in reasons["base (build script run)"]
