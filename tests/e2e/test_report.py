"""`ccprof report` and `ccprof why`, on a project with a planted header, template and function."""

import csv
import io
import json
import re

import pytest
import support
from support import CCPROF, CLANG, ccprof, row, text_of

SECTIONS = "headers templates template_sets functions function_sets passes phases items tools".split()


@pytest.fixture(scope="module")
def built(recorded):
    return recorded / "cxx/three-plants"


@pytest.fixture(scope="module")
def report(built):
    return support.report(built)


def test_a_fresh_recording_has_the_same_names_and_counts(report, tmp_path):
    def counted(report):
        own_headers = [(h["name"], h["count"], [(chain["through"], chain["count"]) for chain in h["chains"]]) for h in report["headers"] if not h["system"]]
        functions = [(f["name"], f["count"], f["file"], f["line"]) for f in report["functions"]]
        return sorted(own_headers), sorted(functions), sorted((tool["name"], tool["count"]) for tool in report["tools"])

    fresh = support.report(support.record_afresh(tmp_path, "cxx/three-plants"))
    assert counted(fresh) == counted(report) and all(counted(fresh))
    assert row(fresh, "template_sets", "Fan<$>")["instances"] >= 127 and row(fresh, "functions", "enormous(int*, int)")["ir_instructions"] > 5000


def test_each_plant_tops_its_list(report):
    assert max(report["headers"], key=lambda header: header["self_ns"])["name"] == "inc/slow.h"
    assert {"inc/slow.h", "inc/util.h"} <= {header["name"] for header in report["headers"][:4]}
    assert report["templates"][0]["name"] == "Fan<13, 1>"
    assert report["template_sets"][0]["name"] == "Fan<$>"
    assert report["functions"][0]["name"] == "enormous(int*, int)"
    assert report["function_sets"][0]["name"] == "enormous"
    assert report["functions"][0]["ir_instructions"] > 5000


def test_every_section_has_its_keys_and_its_order(report):
    for section in SECTIONS:
        times = [row["total_ns"] for row in report[section]]
        assert times == sorted(times, reverse=True) and (times or section == "items")
        assert all(row["count"] > 0 and 0 <= row["self_ns"] <= row["total_ns"] for row in report[section])
    assert row(report, "tools", CLANG)["count"] == 5
    assert row(report, "passes", "InstCombinePass") and row(report, "phases", "ParseClass")["count"] > 18000


def test_findings_blame_the_users_files(report):
    said = {finding["name"]: finding["summary"] for finding in report["findings"]}
    assert re.search(r"costs .* its own contents, in 2 units; it always arrives first through `inc/util.h`", said["inc/slow.h"])
    assert [row(report, "findings", "Fan<$>")[key] for key in ("file", "line")] == ["inc/fan.h", 2] and "in `fan.cpp`" in said["Fan<$>"]
    assert "in `big.cpp`" in said["enormous(int*, int)"]
    (system,) = [summary for summary in said.values() if "<map>" in summary]
    assert re.fullmatch(r"`<map>` costs [\d.]+ m?s \([\d.]+%\) in 2 units(; it always arrives first through `inc/text.h`|, and arrives only through this line)\.", system)


def test_spellings_of_a_header_are_one_row_with_its_chains(report):
    assert sorted(h["name"] for h in report["headers"] if not h["system"]) == ["inc/fan.h", "inc/slow.h", "inc/text.h", "inc/util.h"]
    slow, util = row(report, "headers", "inc/slow.h"), row(report, "headers", "inc/util.h")
    assert [(chain["through"], chain["count"]) for chain in slow["chains"]] == [("inc/util.h", 2)]
    assert util["self_ns"] == util["total_ns"] - slow["total_ns"]


def test_recursion_counts_once(report):
    fans = row(report, "template_sets", "Fan<$>")
    assert fans["total_ns"] == fans["self_ns"] == row(report, "templates", "Fan<13, 1>")["total_ns"]
    assert fans["instances"] >= 127


def test_a_function_that_is_compiled_again_says_how_often(report):
    assert row(report, "functions", "shared(int)")["count"] == 2
    backend_ns = sum(unit["backend_ns"] for unit in report["units"])
    assert backend_ns / 2 < sum(function["total_ns"] for function in report["functions"]) <= backend_ns


def test_the_critical_path_leaves_out_what_only_held_the_core(report):
    steps = report["critical_path"]
    units = [step["name"] for step in steps if step["name"] not in ("make", CLANG)]
    slowest = max((unit for unit in report["units"] if unit["kind"] == "compile"), key=lambda unit: unit["busy_ns"])
    assert units == [slowest["name"], "app.so"] and report["build"]["critical_path_from"] == "dependencies"
    assert sum(step["total_ns"] for step in steps) == report["build"]["wall_ns"]


def test_why_leads_to_the_file_to_change(built):
    header = text_of(built, "why", "slow")
    assert "a.cpp" in header and "sub/b.cpp" in header and "arrives first through `inc/util.h`" in header
    assert "arrives first through `inc/text.h`" in text_of(built, "why", "<map>")
    template = text_of(built, "why", "Fan")
    assert "defined at `inc/fan.h:2`" in template and "fan.cpp:3, in fans" in template
    assert "> Fan<$>, at inc/fan.h:2" in text_of(built, "why", "Fan<12, 2>")
    function = text_of(built, "why", "_Z8enormousPii")
    assert "defined at `big.cpp:1`" in function and "Instruction Selection" in function


def test_why_does_not_guess_at_a_header(built):
    result = ccprof(built, "why", "<nonesuch>", check=False)
    assert result.returncode == 2 and b"matches `<nonesuch>`\n" in result.stderr


def test_empty_results_say_why(tmp_path):
    support.record(tmp_path, "true")
    assert "No compiler ran" in text_of(tmp_path, "report")
    assert "record with --sample" in text_of(tmp_path, "report", "--section", "samples")
    assert "record with --count" in text_of(tmp_path, "report", "--section", "hot_lines")
    assert b"takes clang, GCC or rustc" in ccprof(tmp_path, "why", "a.h", check=False).stderr


def test_a_function_that_is_only_declared_is_not_compiled(tmp_path):
    support.write_files(tmp_path, {"a.c": "int other(void); int own(void) { return other(); }"})
    support.record(tmp_path, "sh", "-c", f"{CLANG} -O2 -c a.c && ld -shared -olibrary a.o")
    report = support.report(tmp_path)
    assert {unit["name"] for unit in report["units"]} == {"a.c", "library"}
    assert [function["name"] for function in report["functions"]] == ["own"]


def test_why_lists_candidates_or_says_that_there_are_none(built):
    several = text_of(built, "why", "inc/")
    assert "4 names match" in several and "header inc/slow.h" in several
    result = ccprof(built, "why", "nonesuch", check=False)
    assert result.returncode == 2 and b"matches `nonesuch`" in result.stderr


@pytest.mark.parametrize("columns", [40, 80, 200])
@pytest.mark.parametrize("command", [["report"], ["why", "map"], ["why", ".h"]])
def test_text_fits_the_terminal(built, command, columns):
    lines = ccprof(built, *command, env={"COLUMNS": columns}).stdout.decode().splitlines()
    assert len(lines) > 10 and max(map(len, lines)) <= columns and "\x1b" not in "".join(lines)


@pytest.mark.parametrize("variables, coloured", [({}, True), ({"NO_COLOR": 1}, False)])
def test_colour_is_for_terminals_that_want_it(built, variables, coloured):
    shown = support.Terminal([CCPROF, "report", "--top", "10"], built, env=variables).read_until()
    assert (b"\x1b[" in shown) == coloured
    shown = re.sub(rb"\x1b\[\d*m", b"", shown)
    assert shown.index(b"Findings") < shown.index(b"Units") < shown.index(b"Critical path")


def test_section_top_and_filter(built, report):
    chosen = support.report(built, "--section", "headers", "--filter", "inc/*", "--top", "2")
    assert set(chosen) == {"version", "build", "headers", "left_out", "filter", "warnings"}
    assert chosen["headers"] == [h for h in report["headers"] if h["name"].startswith("inc/")][:2]
    assert len(report["headers"]) > 20 and f"and {len(report['headers']) - 10} more" in text_of(built, "report", "--top", "10")
    assert "No row matches" in text_of(built, "report", "--filter", "nonesuch")
    result = ccprof(built, "report", "--section", "header", check=False)
    assert result.returncode == 2 and b"template_sets" in result.stderr


def test_csv_has_the_same_rows(built, report):
    rows = list(csv.DictReader(io.StringIO(ccprof(built, "report", "--format", "csv").stdout.decode())))
    for section in SECTIONS:
        ours = [(row["name"], int(row["total_ns"])) for row in rows if row["section"] == section]
        assert ours == [(row["name"], row["total_ns"]) for row in report[section]]


@pytest.mark.parametrize("save", [bytes, lambda text: b"\xef\xbb\xbf" + json.dumps(json.loads(text), indent=4, sort_keys=True).replace("\n", "\r\n").encode()])
def test_a_saved_report_prints_as_the_recording_does(built, tmp_path, save):
    ccprof(built, "report", "-o", tmp_path / "saved.json")
    (tmp_path / "saved.json").write_bytes(save((tmp_path / "saved.json").read_bytes()))
    for format in ("text", "csv"):
        assert ccprof(tmp_path, "report", "saved.json", "--format", format, "--top", "10").stdout == ccprof(built, "report", "--format", format, "--top", "10").stdout.partition(b"`ccprof why NAME`")[0]


def test_the_default_text_is_brief_and_says_how_to_see_the_rest(built):
    brief, whole = (ccprof(built, "report", *options, env={"COLUMNS": 200}).stdout.decode() for options in ([], ["--top", "10"]))
    titles = [re.findall(r"(?m)^\n(\w[\w ]+)$", text) for text in (brief, whole)]
    assert titles[0] == ["Findings", "Units", "Headers", "Places"] and set(titles[0]) < set(titles[1])
    assert brief.count("\n") < 60 and "`ccprof report --top 10` shows every table" in brief
    assert brief.partition("\nUnits\n")[0] == whole.partition("\nUnits\n")[0]


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda text: text[: len(text) // 2], "cut off"),
        (lambda text: text.replace(b'"version": 1', b'"version": 2'), "newer ccprof"),
        (lambda text: text.replace(b'{"name": "Fan<$>"', b'{"nom": "Fan<$>"'), "has no name"),
    ],
)
def test_a_bad_saved_report(built, tmp_path, change, cause):
    (tmp_path / "saved.json").write_bytes(change(ccprof(built, "report", "--format", "json").stdout))
    result = ccprof(tmp_path, "report", "saved.json", check=False)
    assert result.returncode == 2 and re.search(f"saved.json: .*{cause}", result.stderr.decode())


def test_the_sample_of_report_version_1_opens_whole(tmp_path):
    sample = support.ROOT / "tests/samples/report-version-1.json"
    assert support.report(tmp_path, sample) == json.loads(sample.read_text())
    assert "greet.h" in text_of(tmp_path, "report", sample)


def test_a_pipe_is_neither_the_critical_path_nor_a_busy_core(recorded):
    folder = recorded / "cxx/pipe"
    report = support.report(folder)
    build = report["build"]
    assert [step["tool"] for step in report["critical_path"]].count(CLANG) == 4
    assert build["wall_ns_by_cores"]["1"] < 1.2 * build["wall_ns"]
    assert build["idle_core_ns"] >= 0.9 * (build["cores"] - 1) * build["wall_ns"]
    # A compiler's time includes the loading of its libraries.
    assert all(unit["wall_ns"] > 0.8 * unit["cpu_ns"] for unit in report["units"])
    assert "[3.o]" in text_of(folder, "report") and "in 4 units" in text_of(folder, "why", "main")


def test_names_can_be_given_as_a_report_prints_them(built):
    assert "Template `Fan<$>`" in text_of(built, "why", "Fan<\u2026>")
    assert "Function `enormous" in text_of(built, "why", "enormous(\u2026)")
    assert support.report(built, "--filter", "int*")["functions"][0]["name"] == "enormous(int*, int)"
    assert support.report(built, "--filter", "bits/stl_*")["headers"]


def test_a_partial_report_says_so_when_it_is_read_again(built, report, tmp_path):
    saved = tmp_path / "saved.json.gz"
    ccprof(built, "report", "--section", "headers", "--top", "2", "-o", saved)
    assert f"and {len(report['headers']) - 2} more" in text_of(built, "report", saved)
    assert b"saved without `units`" in ccprof(built, "report", saved, "--section", "units", check=False).stderr
    assert b"a saved report works" in ccprof(built, "why", "slow", saved, check=False).stderr
