"""A build with more functions than a report has room to name."""

import base64
import json
import shutil

import pytest
import support
from benchmarks import reports
from support import ccprof

UNITS = 1800


@pytest.fixture(scope="module")
def vast(recorded, tmp_path_factory):
    """Units 0 to 299 are read last. All of those have the same names, which no other has."""
    folder = tmp_path_factory.mktemp("vast")
    shutil.copytree(recorded / "cxx/replicated/ccprof-out", folder / "ccprof-out")
    (folder / "many").mkdir()
    reports.replicate(folder / "ccprof-out", folder / "many", range(UNITS), lambda index: max(index, 299))
    ccprof(folder, "report", "many", "-o", "saved.json")
    return folder, support.report(folder, "saved.json", "--top", "100000000"), support.report(folder, "many", "--top", "0")


@pytest.mark.parametrize("section", ["functions", "templates"])
def test_it_lists_each_that_matters_with_its_whole_cost_and_counts_the_others(vast, section):
    _, cut, whole = vast
    listed, every = ({row["name"]: row for row in report[section]} for report in (cut, whole))
    assert "left_out" not in whole and len(listed) < 0.9 * len(every)
    assert len(listed) + cut["left_out"][section] == pytest.approx(len(every), rel=0.02)
    assert max(row["total_ns"] for name, row in every.items() if name not in listed) < whole["build"]["unit_ns"] / 100000
    assert any(row["count"] == 300 for row in listed.values())
    for name, row in listed.items():
        for key in every[name].keys() - {"file"}:
            assert row[key] == (pytest.approx(every[name][key], rel=1e-4, abs=2000) if key.endswith("_ns") else every[name][key])


def test_all_other_figures_are_whole(vast):
    _, cut, whole = vast
    times = lambda rows: {row["name"]: (row["total_ns"], row["self_ns"]) for row in rows}
    assert times(cut["function_sets"]) == times(whole["function_sets"])
    for section in ("build", "template_sets", "headers", "includes", "places", "passes", "findings"):
        assert cut[section] == whole[section]


def test_a_finding_is_as_in_a_small_build_of_such_units(vast):
    folder, cut, _ = vast
    (folder / "few").mkdir()
    reports.replicate(folder / "ccprof-out", folder / "few", range(UNITS // 5))
    shares = lambda report: {row["name"]: row["saving_ns"] / row["of_ns"] for row in report["findings"] if row["kind"] in ("headers", "header", "template", "function")}
    small = shares(support.report(folder, "few", "--section", "findings"))
    assert small and {name: shares(cut).get(name) for name in small} == pytest.approx(small, abs=0.01)


def test_one_that_is_not_listed_can_be_asked_for(vast):
    folder, cut, whole = vast
    listed = {row["name"] for row in cut["functions"]}
    minor = next(row for row in whole["functions"] if row["name"] not in listed)
    assert minor in support.report(folder, "many", "--section", "functions", "--filter", minor["name"])["functions"]


def test_the_saved_report_is_compared_as_the_recording_is(vast):
    assert "is unchanged" in support.text_of(vast[0], "diff", "saved.json", "many", "--fail-over", "1").lower()


def test_functions_that_were_not_saved_are_not_taken_for_new(vast):
    result = ccprof(vast[0], "diff", "saved.json", "many", "--section", "functions", check=False)
    assert result.returncode == 2 and b"saved.json: lacks its cheapest functions" in result.stderr


def blocks_of(path):
    return [json.loads(reports.unpack(base64.b64decode(block))) for block in json.loads(path.read_text())["baseline"]["packed_units"]]


def packed(units):
    return base64.b64encode(reports.pack(json.dumps(units).encode())).decode()


@pytest.fixture(scope="module")
def baseline(vast):
    ccprof(vast[0], "report", "saved.json", "--section", "baseline", "-o", "baseline.json")
    return vast[0] / "baseline.json"


def test_its_baseline_is_packed_and_loses_nothing_when_it_is_saved_again(vast, baseline):
    units = [unit for block in blocks_of(baseline) for unit in block]
    assert len(units) == UNITS and baseline.stat().st_size < 2000 * UNITS
    assert units == [unit for block in blocks_of(vast[0] / "saved.json") for unit in block]
    kinds = [name[0] for name in json.loads(baseline.read_text())["baseline"]["names"]]
    parts = zip(units[7]["parts"].split(";")[:-1], units[7]["times"].split(), strict=True)
    assert sum(1000 * int(time) for part, time in parts if kinds[int(part.split()[0])] <= 6) == pytest.approx(units[7]["cpu_ns"], rel=1e-3)


def with_blocks(baseline, path, blocks):
    saved = json.loads(baseline.read_text())
    saved["baseline"]["packed_units"] = blocks
    path.write_text(json.dumps(saved))


def test_a_secret_in_a_packed_unit_is_hidden_when_it_is_saved_again(baseline, tmp_path):
    with_blocks(baseline, tmp_path / "shown.json", [packed([blocks_of(baseline)[0][0] | {"flags": "-DKEY=hunter2\n"}])])
    ccprof(tmp_path, "report", "shown.json", "--section", "baseline", "-o", "again.json")
    (unit,) = json.loads((tmp_path / "again.json").read_text())["baseline"]["units"]
    assert unit["flags"].startswith("-DKEY=[hidden")


def test_a_damaged_block_is_refused(baseline, tmp_path):
    unit = blocks_of(baseline)[0][0]
    good = packed([unit])
    for damaged in (good[:-40], "not base64!", 7, packed({}), packed([unit | {"times": "1 2 "}])):
        with_blocks(baseline, tmp_path / "damaged.json", [good, damaged, good])
        result = ccprof(tmp_path, "diff", "damaged.json", "damaged.json", check=False)
        assert result.returncode == 2 and b"damaged.json: unit 2 of `baseline` is damaged" in result.stderr
