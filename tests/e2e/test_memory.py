"""Where the memory goes: the `memory` rows, the build's peak, findings, `why`, `diff` and `try`."""

import json
import re
import shutil
import struct

import pytest
import support
import trying
from recordings import RECIPES
from page_data import data_of
from support import ccprof, report, text_of

MB = 1 << 20
PLANTED = [
    *(("header" + end, "header", "schema.h", 2) for end in ("", "-gcc")),
    # Clang gives the line of the primary template.
    ("template", "template", "Chain<.*", 2),
    ("template-gcc", "template", "Chain<.*", 3),
    *(("table" + end, "place", "squares", 3) for end in ("", "-gcc")),
    *(("macro" + end, "macro", "CELLS", 4) for end in ("", "-gcc")),
    *(("function" + end, "function", r"big\(.*", 10) for end in ("", "-gcc")),
    ("constant", "item", "big::GRID", 2),
]


def assert_named(answer, kind, name, line):
    first = answer["memory"][0]
    assert (first["kind"], first["line"]) == (kind, line) and re.fullmatch(name, first["name"]) and first["file"].startswith("big.")
    unit = support.row(answer, "units", first["unit"])
    assert 20 * MB < first["bytes"] and sum(row["bytes"] for row in answer["memory"] if row["unit"] == unit["name"]) < unit["peak_rss_bytes"]


@pytest.mark.parametrize("build, kind, name, line", PLANTED)
def test_the_first_row_names_the_planted_cause(recorded, build, kind, name, line):
    assert_named(report(recorded / "memory" / build), kind, name, line)


@pytest.mark.parametrize("build, kind, name, line", [case for case in PLANTED if support.FULL or case[0] in ("macro", "header-gcc", "constant")])
def test_a_real_compiler_shows_it(tmp_path, build, kind, name, line):
    assert_named(report(support.record_afresh(tmp_path, f"memory/{build}")), kind, name, line)


def test_a_large_parent_does_not_hide_the_rises(tmp_path):
    """The kernel's high-water mark outlasts exec."""
    support.write_files(tmp_path, RECIPES["memory/macro"].files)
    support.record(tmp_path, "python3", "-c", "import os; ballast = b'x' * (250 << 20); os.execvp('clang++-19', ['clang++-19', '-c', 'big.cpp'])")
    assert_named(report(tmp_path), "macro", "CELLS", 4)


def test_files_that_rustc_unmaps_are_not_taken_for_a_rise(tmp_path):
    support.write_files(tmp_path, {"main.rs": 'fn main() { println!("{:?}", std::env::args()); }\n'})
    support.record(tmp_path, "rustc", "-O", "-Ccodegen-units=16", "main.rs")
    assert not [row for row in report(tmp_path)["memory"] if row["kind"] == "function" and row["bytes"] > 16 * MB]


@pytest.mark.parametrize("order, jobs", [("; ", 1), (" & ", 2)])
def test_the_peak_of_the_build_is_of_the_jobs_that_ran_at_once(tmp_path, order, jobs):
    support.compile_c(tmp_path, (support.INPUTS / "scripted_job.c").read_text(), "ld")
    meeting = ["await=two.began", "await=one.began"] if jobs == 2 else ["", ""]
    commands = [f"./ld -o {name} take={size} touch={name}.began {step}" for name, size, step in zip(("one", "two"), (100, 70), meeting)]
    support.record(tmp_path, "sh", "-c", f"{order.join(commands)}; wait")
    answer = report(tmp_path)
    least = (100, 170)[jobs - 1] * MB
    assert least < answer["build"]["peak_rss_bytes"] < least + 16 * MB
    assert [job["name"] for job in answer["build"]["peak_jobs"]] == ["one", "two"][:jobs]
    assert [(row["kind"], row["name"], row["unit"]) for row in answer["memory"]] == [("program", "ld", "one"), ("program", "ld", "two")]


def test_the_trace_and_the_page_have_a_track_that_reaches_the_peak(recorded, tmp_path):
    folder = recorded / "memory/shortage"
    peak = report(folder)["build"]["peak_rss_bytes"]
    ccprof(folder, "export", "--format", "chrome", "-o", tmp_path / "trace.json")
    track = [event for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"] if event["ph"] == "C"]
    values = [event["args"]["MB"] for event in track]
    assert {event["name"] for event in track} == {"memory"} and max(values) == round(peak / MB) and values[-1] == 0
    tracks = data_of(ccprof(folder, "report", "--format", "html").stdout)["timeline"]["tracks"]
    assert [max(size for *_, size in track["spans"]) for track in tracks if track["title"] == "Memory"] == [peak]


def test_the_safe_jobs_fit_and_one_more_would_not(recorded):
    answer = report(recorded / "memory/shortage")
    build, finding = answer["build"], answer["findings"][0]
    each = max(job["bytes"] for job in build["peak_jobs"])
    assert build["free_memory_bytes"] == 256 * MB and build["safe_jobs"] * each < 256 * MB < (build["safe_jobs"] + 1) * each + 64 * MB
    assert finding["kind"] == "memory" and f"`-j{build['safe_jobs']}` is the highest that is safe" in finding["advice"]


@pytest.mark.parametrize("build", ["cxx/parallel", "memory/before"])
def test_an_even_build_has_no_finding_on_memory(recorded, build):
    assert "memory" not in {finding["kind"] for finding in report(recorded / build)["findings"]}


def test_small_links_do_not_make_a_compile_look_large(tmp_path):
    support.compile_c(tmp_path, (support.INPUTS / "scripted_job.c").read_text(), "ld")
    shutil.copy(tmp_path / "ld", tmp_path / "cc1")
    support.record(tmp_path, "sh", "-c", "./cc1 a.c -o a.s take=160; ./cc1 b.c -o b.s take=140; for n in 1 2 3; do ./ld -o $n; done")
    answer = report(tmp_path)
    assert answer["build"]["compiles"] == 2 and "memory" not in {finding["kind"] for finding in answer["findings"]}


@pytest.mark.parametrize("kills", [0, 1])
def test_a_kill_is_laid_to_memory_only_if_the_kernel_counted_one(recorded, tmp_path, kills):
    shutil.copytree(recorded / "memory/killed/ccprof-out", tmp_path / "ccprof-out")
    with open(tmp_path / "ccprof-out/1.done.ccproc", "ab") as log:
        log.write(struct.pack("<4sHHIIQQQQII", b"\xccLOG", 1, 13, 56, 1, 1, 1 << 61, 150 * MB, 0, 1, kills))
    answer = report(tmp_path)
    (finding,) = (finding for finding in answer["findings"] if finding["rule"] == "unfinished")
    assert re.search(r"with a peak of \d+ MB, in EvaluateAsInitializer `forever`", finding["summary"])
    assert ("killed by the kernel for lack of memory" in finding["summary"]) == bool(kills)
    assert ("ran out of memory" in text_of(tmp_path, "report", "--section", "findings")) == bool(kills)
    assert answer["memory"][0]["bytes"] > 20 * MB


@pytest.mark.parametrize("subject", ["big.cpp", "big", "X86 DAG->DAG Instruction Selection"])
def test_why_says_what_takes_the_memory(recorded, subject):
    folder = recorded / "memory/function"
    assert re.search(r"of memory that `big.cpp` needs, \d+ MB goes to the function `big\(int volatile\*\)` at `big.cpp:10`", text_of(folder, "why", subject))


def test_diff_names_the_cause_of_a_rise_also_from_saved_reports(recorded, tmp_path):
    sides = [recorded / "memory" / name / "ccprof-out" for name in ("before", "macro")]
    saved = [tmp_path / "base.json", tmp_path / "new.json"]
    for side, path in zip(sides, saved):
        ccprof(tmp_path, "report", side, "--section", "baseline", "-o", path)
    answers = [json.loads(ccprof(tmp_path, "diff", *pair, "--format", "json").stdout)["memory_causes"] for pair in (sides, saved, sides[::-1])]
    (cause,) = answers[0]
    assert (cause["kind"], cause["name"], cause["file"], cause["line"], cause["unit"]) == ("macro", "CELLS", "big.cpp", 4, "big.cpp")
    assert answers[1] == answers[0] and answers[2] == []
    assert re.search(r"More memory .*`big.cpp:4`.* is from the macro `CELLS`", text_of(tmp_path, "diff", *sides))


def test_diff_names_no_cause_that_an_older_baseline_may_have_had(recorded, tmp_path):
    older = report(recorded / "memory/before", "--section", "baseline")
    for unit in older["baseline"]["units"]:
        unit.pop("memory", None)
    (tmp_path / "base.json").write_text(json.dumps(older))
    (cause,) = json.loads(ccprof(tmp_path, "diff", "base.json", recorded / "memory/function/ccprof-out", "--format", "json").stdout)["memory_causes"]
    assert cause["kind"] == "unit" and "was not recorded on both sides" in cause["summary"]


def test_try_names_the_cause_of_a_rise(tmp_path):
    files = {"big.cpp": RECIPES["memory/before"].files["big.cpp"], "Makefile": "big.o: big.cpp\n\tclang++-19 -c big.cpp\n"}
    trying.recorded_make(tmp_path, files)
    trying.edit(tmp_path, {"big.cpp": RECIPES["memory/macro"].files["big.cpp"]})
    (cause,) = trying.tried(tmp_path, "--budget", "2")["memory_causes"]
    assert (cause["name"], cause["file"], cause["line"]) == ("CELLS", "big.cpp", 4)
