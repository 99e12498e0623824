"""`ccprof export`, and what every reader does with a bad recording."""

import gzip
import re
import shutil

import pytest
import support
from recordings import folder_of
from support import CLANG, ccprof, contains

SOURCES = ["one.cpp", "two.cpp", "sub/two.cpp"]


@pytest.fixture(scope="module")
def built(recorded):
    return recorded / "cxx/parallel"


@pytest.fixture
def copy(built, tmp_path):
    return shutil.copytree(built / "ccprof-out", tmp_path / "ccprof-out")


def export_trace(folder, *options):
    said = ccprof(folder, "export", "--format", "chrome", "-o", "trace.json", *options).stderr
    return support.Trace(folder / "trace.json"), said.decode()


def test_the_timeline_has_every_unit_and_parallel_jobs_on_lanes(built):
    trace, said = export_trace(built)
    trace.assert_nested()
    assert said == "" and trace.notes == []
    compiles = [trace.named(f"{CLANG} {source}")[0] for source in SOURCES]
    assert len({event["tid"] for event in compiles}) == 3
    for process in compiles:
        assert process["args"]["folder"] == str(folder_of("cxx/parallel")) and "-O2" in process["detail"]
        (inside,) = [e for e in trace.named("ExecuteCompiler") if e["tid"] == process["tid"] and contains(process, e)]
        assert inside["dur"] > process["dur"] / 2
    assert trace.named("make") and trace.named("cc1 c.c") and trace.named("ld a.so")
    assert any(detail.endswith("/map") for detail in trace.details("Source"))
    assert trace.totals["ExecuteCompiler"]["args"]["count"] == 4


def test_a_timeline_that_is_too_large_says_what_it_left_out(built):
    whole, _ = export_trace(built)
    small, said = export_trace(built, "--max-size", "0")
    left_out = int(re.search(r"([\d,]+) events shorter than", said)[1].replace(",", ""))
    assert len(small.spans) < 20 and left_out >= len(whole.spans) - len(small.spans) > 100
    assert small.notes[0] in said and "--unit" in said
    assert all(small.named(f"{CLANG} {source}") for source in SOURCES)


def test_one_unit_in_full(built):
    assert export_trace(built, "--unit", "two.cpp")[0].details("ExecuteCompiler") == ["two.o"]
    assert export_trace(built, "--unit", "sub/")[0].details("ExecuteCompiler") == ["sub/two.o"]
    for name, message in (("two", "2 units match"), ("zero", "no unit matches"), ("d.s", "times only")):
        result = ccprof(built, "export", "--format", "chrome", "--unit", name, check=False)
        assert result.returncode == 2 and message in result.stderr.decode()


def test_a_gz_output_is_compressed(built):
    ccprof(built, "export", "--format", "passes", "-o", "passes.gz")
    plain = ccprof(built, "export", "--format", "passes").stdout
    assert gzip.decompress((built / "passes.gz").read_bytes()) == plain


def test_the_pass_tree_has_parents_first_and_summed_times(built):
    lines = ccprof(built, "export", "--format", "passes").stdout.decode().splitlines()
    times = {}
    for path, time in (line.split("\t") for line in lines):
        parent = path.rpartition(".")[0]
        assert path not in times and (not parent or times[parent] >= int(time))
        times[path] = int(time)
    assert "X86 DAG->DAG Instruction Selection" in times and "Frontend" not in times
    combining = sum(time for path, time in times.items() if path.endswith(".InstCombinePass"))
    assert combining == support.row(support.report(built), "passes", "InstCombinePass")["total_ns"]


def test_folded_stacks_hold_self_times(built):
    lines = ccprof(built, "export", "--format", "folded").stdout.decode().splitlines()
    times = {stack: int(time) for stack, time in (line.rsplit(" ", 1) for line in lines)}
    assert len(times) == len(lines) and times["as"] > 0
    front = sum(t for stack, t in times.items() if stack.split(";")[1:3] == ["ExecuteCompiler", "Frontend"])
    assert front == sum(unit["frontend_ns"] for unit in support.units(built).values())


def test_the_json_report_has_the_promised_keys(built):
    report = support.report(built)
    assert report["version"] == 1 and report["warnings"] == []
    assert report["build"]["processes"] == len(support.processes(built))
    costs = [unit["busy_ns"] for unit in report["units"]]
    assert len(costs) == 6 and costs == sorted(costs, reverse=True)
    unit = support.units(built)["one.cpp"]
    assert (unit["tool"], unit["status"], "open_scopes" in unit) == (CLANG, "ok", False)
    assert unit["wall_ns"] > unit["frontend_ns"] + unit["backend_ns"] > unit["frontend_ns"] > 0
    assert unit["peak_rss_bytes"] > 30 << 20 and unit["cpu_ns"] > 0
    assert unit["work"] == support.units(built)["two.cpp"]["work"] > 1000


@pytest.mark.parametrize("output", ["/dev/full", "absent/file"])
def test_an_output_that_cannot_be_written(built, output):
    result = ccprof(built, "export", "--format", "folded", "-o", output, check=False)
    assert result.returncode == 2 and f"{output}: cannot write".encode() in result.stderr


def newer(content):
    offset = 8 if content.startswith(b"CCPRUNIT") else 4
    return content[:offset] + b"\x02" + content[offset + 1 :]


DAMAGE = [
    (lambda content: content[:40], "cut off"),
    (lambda content: b"", "empty"),
    (lambda content: b"Dear diary, " * 20, "not a ccprof recording"),
    (newer, "newer ccprof"),
]


@pytest.mark.parametrize(
    "damage, cause",
    [*DAMAGE, (lambda c: c[:-100], "cut off"), (lambda c: c[:999] + b"oops" + c[1003:], "damaged")],
)
def test_one_damaged_file_costs_only_its_own_unit(copy, damage, cause):
    (victim,) = copy.glob("one.cpp.*")
    victim.write_bytes(damage(victim.read_bytes()))
    before = support.files_in(copy)
    report = support.report(copy.parent)
    (warning,) = report["warnings"]
    assert victim.name in warning and cause in warning
    assert sorted(u["name"] for u in report["units"] if u["work"]) == ["c.c", "sub/two.cpp", "two.cpp"]
    assert support.files_in(copy) == before


def test_a_compiler_packs_its_unit_with_a_checksum(tmp_path):
    support.write_files(tmp_path, {"a.cpp": "#include <map>"})
    ccprof(tmp_path, "record", "--granularity", "0", CLANG, "-c", "a.cpp")
    (unit,) = tmp_path.glob("ccprof-out/*.ccunit")
    # The frame follows the header, and opens with Zstandard's magic number and its flags.
    frame = unit.read_bytes()[96:]
    assert frame[:4] == b"\x28\xb5\x2f\xfd" and frame[4] & 4


def test_units_outlive_a_damaged_or_missing_log(copy):
    (log,) = copy.glob("*.ccproc")
    log.write_bytes(log.read_bytes()[:-10])
    report = support.report(copy.parent)
    assert len(report["units"]) == 6 and log.name in report["warnings"][0]
    log.unlink()
    report = support.report(copy.parent)
    assert len(report["units"]) == 4 and report["build"]["cpu_ns"] > 0
    export_trace(copy.parent)[0].assert_nested()


@pytest.mark.parametrize("damage, cause", DAMAGE)
@pytest.mark.parametrize("command", [["report"], ["export", "--format", "folded"], ["top"]])
def test_a_recording_with_nothing_readable_is_an_error(tmp_path, built, command, damage, cause):
    (unit,) = built.glob("ccprof-out/one.cpp.*")
    support.write_files(tmp_path, {f"ccprof-out/{unit.name}": damage(unit.read_bytes())})
    result = ccprof(tmp_path, *command, check=False)
    assert result.returncode == 2 and result.stdout == b""
    assert unit.name in result.stderr.decode() and cause in result.stderr.decode()


def test_recordings_merge_by_being_copied(copy, tmp_path):
    support.write_files(tmp_path, {"shard.c": "int shard;"})
    ccprof(tmp_path, "record", "-o", "shard", CLANG, "-c", "shard.c")
    shutil.copytree(tmp_path / "shard", copy, dirs_exist_ok=True)
    assert len(support.units(tmp_path)) == 7


def test_the_sample_of_format_version_1_opens_whole(tmp_path):
    sample = support.ROOT / "tests/samples/version-1"
    assert support.report(tmp_path, sample)["warnings"] == []
    assert {n: u["kind"] for n, u in support.units(tmp_path, sample).items()} == {
        "hello.cpp": "compile",
        "hello.so": "link",
    }
    names = [row["name"] for row in support.processes(tmp_path, sample)]
    assert names == ["make", "clang++-19", "clang++-19", "ld"]
