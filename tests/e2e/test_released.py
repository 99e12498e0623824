"""What a released ccprof left opens whole. tests/samples/released-1 was made by commit 48af4e3."""

import gzip
import json

import support
from page_data import unpacked
from support import ccprof, row

SAMPLES = support.ROOT / "tests/samples/released-1"
SAVED = SAMPLES / "report.json.gz"
RELEASED = json.loads(gzip.decompress(SAVED.read_bytes()))
# These hold judgements, which a later release may make better.
JUDGED = {"findings", "critical_path", "warnings"}
COUNTS = ("count", "units", "instances", "ir_instructions", "work", "peak_rss_bytes", "kind", "tool", "output", "status", "system")


def test_a_saved_report_comes_back_as_it_was(tmp_path):
    assert support.report(tmp_path, SAVED) == RELEASED
    for form in ("text", "csv", "html"):
        assert b"shape.h" in unpacked(support.ccprof(tmp_path, "report", SAVED, "--format", form).stdout)


def test_a_recording_has_every_row_and_key_that_the_release_found_in_it(tmp_path):
    report = support.report(tmp_path, SAMPLES / "recording")
    (warning,) = report["warnings"]
    assert warning.startswith("tally.c: has times only") and "older ccprof" in warning
    assert set(RELEASED) <= set(report) and set(RELEASED["build"]) <= set(report["build"])
    for key in ("wall_ns", "cpu_ns", "processes", "compiles", "crates", "links", "failures"):
        assert report["build"][key] == RELEASED["build"][key]
    for section, rows in RELEASED.items():
        for old in rows if isinstance(rows, list) and section not in JUDGED else []:
            new = row(report, section, old["name"])
            assert set(old) <= set(new), (section, old)
            assert {key: new[key] for key in COUNTS if key in old} == {key: old[key] for key in COUNTS if key in old}, (section, old)


def test_a_saved_baseline_and_its_recording_compare_as_the_same_build(tmp_path):
    for sides in ([SAVED, SAMPLES / "recording"], [SAMPLES / "recording", SAVED]):
        verdict = json.loads(ccprof(tmp_path, "diff", *sides, "--fail-over", "0", "--format", "json").stdout)
        assert (verdict["verdict"], verdict["causes"], verdict["notes"]) == ("unchanged", [], [])
        assert 0.98 < verdict["scale"] < 1.02


def test_a_counting_run_has_the_same_counts(tmp_path):
    exported = ccprof(tmp_path, "export", SAMPLES / "counted", "--format", "lines").stdout
    assert exported == (SAMPLES / "counted-lines.txt").read_bytes()
    report = support.report(tmp_path, SAMPLES / "counted")
    assert row(report, "hot_functions", "area(int)")["count"] == 1000
    assert [function["name"] for function in report["never_ran"]] == ["unused(int)"]
