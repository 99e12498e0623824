"""Clang's own -ftime-trace output as a profile."""

import csv
import gzip
import io
import json

import pytest
import support
from support import ccprof

SOURCE = support.INPUTS / "everything.cpp"


def span(name, ts, dur, detail=None):
    arguments = {} if detail is None else {"args": {"detail": detail}}
    return {"pid": 1, "tid": 0, "ph": "X", "ts": ts, "dur": dur, "name": name, **arguments}


def trace(*events):
    whole = [span("Frontend", 0, 900_000), span("ExecuteCompiler", 0, 1_000_000)]
    return json.dumps({"traceEvents": [*events, *whole]})


@pytest.fixture(scope="module")
def both(clang, tmp_path_factory):
    """One compile, seen by clang and by ccprof."""
    folder = tmp_path_factory.mktemp("both")
    flags = ["-std=c++20", "-O2", "-ftime-trace", "-ftime-trace-granularity=0"]
    ccprof(folder, "record", "--granularity", "0", clang, *flags, "-c", SOURCE)
    return folder


def test_it_gives_the_rows_that_a_recording_does(both):
    theirs, ours = support.report(both, "everything.json"), support.report(both)
    assert [unit["name"] for unit in theirs["units"]] == [str(SOURCE)]
    for section in ("templates", "functions", "phases"):
        counts = [{row["name"]: row["count"] for row in report[section]} for report in (theirs, ours)]
        # Clang's own printing adds evaluations, and names no function in a module pass. Its
        # trace cannot tell a function that is only declared.
        differing = {name for name, count in counts[0].items() if counts[1].get(name) != count and not name.startswith(("llvm.", "__cxa_", "__gxx_", "std::terminate"))}
        assert len(counts[0]) > 5 and differing <= {"EvaluateKnownConstInt", "isIntegerConstantExpr"}
    assert {row["name"] for row in theirs["headers"]} == {row["name"] for row in ours["headers"]}
    assert "X86 DAG->DAG Instruction Selection" in {row["name"] for row in theirs["passes"]}


def test_the_totals_are_clangs(both):
    totals = support.Trace(both / "everything.json").totals
    (unit,) = support.report(both, "everything.json")["units"]
    assert unit["frontend_ns"] == pytest.approx(totals["Frontend"]["dur"] * 1000, rel=0.001)
    assert unit["backend_ns"] == pytest.approx(totals["Backend"]["dur"] * 1000, rel=0.001)


def test_why_and_export_take_it_too(both):
    assert b"crossing.h" in ccprof(both, "why", "<map>", "everything.json").stdout
    ccprof(both, "export", "everything.json", "--format", "chrome", "-o", "timeline")
    support.Trace(both / "timeline").assert_nested()


def test_a_folder_tree_with_other_json_and_bad_traces(tmp_path):
    good = trace(span("Source", 10, 500, "C:\\src\\x\\..\\a.h"), span("Source", 600, 700, "C:/src/a.h"))
    files = {
        "a/one.json": good,
        "a/b/two.json.gz": gzip.compress(good.encode()),
        "saved.json": b"\xef\xbb\xbf" + json.dumps(json.loads(good), indent=2).replace("\n", "\r\n").encode(),
        "cut.json": good[:100],
        "cut2.json.gz": gzip.compress(good.encode())[:60],
        "broken.json": good.replace("[", "[,", 1),
        "compile_commands.json": "[]",
        "ninja.json": json.dumps({"traceEvents": [span("a.o", 0, 1)]}),
        ".cache/three.json": good,
    }
    support.write_files(tmp_path / "build", files)
    report = support.report(tmp_path, "build")
    assert sorted(unit["name"] for unit in report["units"]) == ["build/a/b/two", "build/a/one", "build/saved"]
    assert [(h["name"], h["count"], h["total_ns"]) for h in report["headers"]] == [("C:/src/a.h", 6, 3_600_000)]
    assert [warning.split(" at line")[0] for warning in report["warnings"]] == [
        "build/broken.json: left out: not valid JSON",
        "build/compile_commands.json: left out: not a trace from -ftime-trace",
        "build/cut.json: left out: the file is cut off",
        "build/cut2.json.gz: left out: the file is cut off",
        "build/ninja.json: left out: a trace, but not of one compile by clang",
    ]


def test_a_template_or_header_inside_itself_counts_once(tmp_path):
    events = [span("InstantiateClass", 20, 30, "A<1>"), span("InstantiateClass", 10, 80, "A<1>")]
    events += [span("Source", 200, 10, "a.h"), span("Source", 100, 200, "a.h")]
    support.write_files(tmp_path, {"a.json": trace(*events)})
    report = support.report(tmp_path, "a.json")
    for section, total in (("templates", 80_000), ("template_sets", 80_000), ("headers", 200_000)):
        assert [(r["count"], r["total_ns"], r["self_ns"]) for r in report[section]] == [(2, total, total)]


@pytest.mark.parametrize(
    "files, path, message",
    [
        ({}, "absent", "absent: No such file or directory"),
        ({"empty/.keep": ""}, "empty", "empty: holds no recording and no trace"),
        ({"a.json": '{"a": 1}'}, "a.json", "a.json: not a trace from -ftime-trace"),
        ({"a.json": trace()[:50]}, "a.json", "a.json: the file is cut off"),
        ({"a.json": trace().encode("utf-16")}, "a.json", "a.json: not UTF-8"),
        ({"a.json": '{"traceEvents":' + "[" * 100000}, "a.json", "maximum parsing depth"),
        ({"d/out/x.ccproc": ""}, "d", "d: holds no recording itself, but d/out does"),
    ],
)
def test_bad_input_is_named(tmp_path, files, path, message):
    support.write_files(tmp_path, files)
    result = ccprof(tmp_path, "report", path, check=False)
    assert (result.returncode, result.stdout) == (2, b"") and message in result.stderr.decode()


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.json", "wb") as file:
        file.truncate(2 << 30)
    assert b"huge.json: larger than the limit" in ccprof(tmp_path, "report", "huge.json", check=False).stderr


def test_hostile_names_stay_text(tmp_path):
    names = ["=cmd|' /C calc'!A0", '"quoted", too', "\x1b]0;title\x07\r\nline", "\u202egpj.exe"]
    events = [span("InstantiateClass", i * 200_000, 100_000, name) for i, name in enumerate(names)]
    support.write_files(tmp_path, {"a.json": trace(*events)})
    assert {row["name"] for row in support.report(tmp_path, "a.json")["templates"]} == set(names)
    for command in (["report"], ["why", "title"], ["export", "--format", "folded"]):
        shown = ccprof(tmp_path, *command, "a.json").stdout.decode()
        assert not set(shown) & set("\x1b\x07\r\u202e")
    table = ccprof(tmp_path, "report", "a.json", "--format", "csv", "--section", "templates").stdout
    assert {row["name"] for row in csv.DictReader(io.StringIO(table.decode()))} == {
        "'=cmd|' /C calc'!A0",
        '"quoted", too',
        "\\x1b]0;title\\x07\\x0d\\x0aline",
        "\\u202egpj.exe",
    }


def test_a_slip_at_the_very_end_is_not_taken_for_a_cut(tmp_path):
    (tmp_path / "a.json").write_text('{"traceEvents": [],}')
    assert b"not valid JSON at line 1, column 20" in ccprof(tmp_path, "report", "a.json", check=False).stderr
