"""From a pass to the compiler's own functions: samples, IR sizes, and two builds side by side."""

import json
import re
import shutil

import pytest
from recordings.changes.recipes import GROWN
from support import CLANG, PREFIX, assert_unharmed, ccprof, compile_c, report, row, text_of, why, write_files


def test_a_sampled_functions_total_has_its_callees(tmp_path):
    compile_c(tmp_path, """
        #include <ccprof.h>
        #include <time.h>
        volatile int n;
        void inner(void) { for (clock_t end = clock() + CLOCKS_PER_SEC / 8; clock() < end;) for (int i = 0; i < 1000000; i++) n++; }
        void middle(int depth) { if (depth) middle(depth - 1); else inner(); }
        int main(void) { ccprof_begin("work", 0); middle(3); inner(); }""",
              "host", f"-I{PREFIX}/include", "-xnone", PREFIX / "lib/libccprof-api.a")
    ccprof(tmp_path, "record", "--sample=250", "--", "./host")
    saved = report(tmp_path)
    inner, middle, main = (row(saved, "samples", name) for name in ("inner", "middle", "main"))
    through_middle = middle["total_ns"] - middle["self_ns"]
    assert 0 < through_middle < inner["total_ns"]
    assert inner["total_ns"] <= main["total_ns"] <= sum(each["self_ns"] for each in saved["samples"])
    answer = why(tmp_path, "inner")
    callers = {each["name"]: each["total_ns"] for each in answer["callers"]}
    assert callers == {"middle": through_middle, "main": inner["total_ns"] - through_middle}
    assert [each["name"] for each in answer["scopes"]] == ["work"]
    assert [each["name"] for each in why(tmp_path, "middle")["callees"]] == ["inner"]


@pytest.mark.parametrize("compiler, culprit", [(CLANG, "Loop(Full)?UnrollPass"), ("clang-14", "Loop(Full)?UnrollPass"), ("gcc-12", "cunrolli?")])
def test_why_names_the_pass_that_grew_a_function(tmp_path, compiler, culprit):
    recording, _ = assert_unharmed(tmp_path, {"a.c": GROWN.format(100)}, [compiler, "-O2", "-c", "a.c"], {"CCPROF_IR_SIZES": 1})
    answer = why(tmp_path, "grown", recording)
    (function,) = [each for each in (answer, *answer["also"]) if each["kind"] == "function"]
    steps = function["ir_sizes"]
    assert all(earlier["after"] == later["before"] for earlier, later in zip(steps, steps[1:]))
    worst = max(steps, key=lambda step: step["after"] - step["before"])
    assert re.fullmatch(culprit, worst["name"]) and worst["after"] > 20 * worst["before"]
    assert f"`{worst['name']}` grows it most" in text_of(tmp_path, "why", "grown", recording)
    assert any(re.search("Inliner|inline|integration", step["name"]) and step["after"] > step["before"] for step in steps)


def test_ir_sizes_of_a_crate(tmp_path):
    write_files(tmp_path, {"a.rs": "#[no_mangle] pub fn total(items: &[u32]) -> u32 { items.iter().map(|item| item * 3).sum() }"})
    ccprof(tmp_path, "record", "--ir-sizes", "--", "rustc", "-O", "--crate-type=lib", "a.rs")
    assert "`LoopVectorizePass` grows it most" in text_of(tmp_path, "why", "total")


@pytest.fixture(scope="module")
def two_builds(side, tmp_path_factory):
    folder = tmp_path_factory.mktemp("two")
    for name, build in (("old", "probed-old"), ("new", "probed-new"), ("bare", "probed-bare")):
        shutil.copytree(side(build), folder / name)
    return folder


@pytest.fixture(scope="module")
def two_sampled_builds(tmp_path_factory):
    """Samples cannot be checked in, since their names are read from the compiler's own files."""
    folder = tmp_path_factory.mktemp("sampled")
    for name, rounds in (("old", 100), ("new", 300)):
        write_files(folder, {"a.c": GROWN.format(rounds)})
        ccprof(folder, "record", "-o", name, "--sample=250", "--", CLANG, "-O2", "-c", "a.c")
    return folder


def every_row_of(two_builds, section):
    verdict = json.loads(ccprof(two_builds, "diff", "old", "new", "--section", section, "--format", "json").stdout)
    sides = [{re.sub(r"^(\[[^.]*?)(-[^-.]*\d[^-.]*)?(\..*)?\]$", r"\1]", each["name"]): each for each in report(two_builds, name)[section]} for name in ("old", "new")]
    rows = verdict[section]
    assert {each["name"] for each in rows} == sides[0].keys() | sides[1].keys()
    key = "total_ns" if section in ("functions", "probes") else "self_ns"
    for each in rows:
        old, new = (side.get(each["name"], {key: 0, "count": 0}) for side in sides)
        assert (each["base_ns"], each["base_count"], each["new_count"]) == (old[key], old["count"], new["count"])
        assert each["new_ns"] * verdict["scale"] == pytest.approx(new[key], rel=0.02, abs=10)
        assert abs(each["delta_ns"] - (each["new_ns"] - each["base_ns"])) <= 2 and each["margin_ns"] >= each["base_ns"] // 20
    changes = [abs(each["delta_ns"]) for each in rows]
    assert changes == sorted(changes, reverse=True)
    assert "old new change margin" in text_of(two_builds, "diff", "old", "new", "--section", section)
    return rows


@pytest.mark.parametrize("section", ["passes", "phases", "functions", "probes"])
def test_diff_has_every_row_of_a_section(two_builds, section):
    first = every_row_of(two_builds, section)[0]
    assert section != "functions" or (first["name"] == "grown" and first["delta_ns"] > first["margin_ns"])


def test_diff_has_every_sampled_function(two_sampled_builds):
    assert any(each["name"].startswith("llvm::") for each in every_row_of(two_sampled_builds, "samples"))


@pytest.mark.parametrize("changed, joined", [(1, 1), (2, 0)])
def test_a_probed_function_whose_parameters_changed_is_one_row(two_builds, tmp_path, changed, joined):
    saved = report(two_builds, "old")
    for each in saved["probes"][:changed]:
        each["name"] = each["name"].replace("(", "(long, ", 1)
    (tmp_path / "edited.json").write_text(json.dumps(saved))
    sides = {"edited": tmp_path / "edited.json", "same": "old"}
    rows = {name: json.loads(ccprof(two_builds, "diff", base, "old", "--section", "probes", "--format", "json").stdout)["probes"] for name, base in sides.items()}
    assert len(rows["edited"]) == len(rows["same"]) + changed - joined
    pairs = [(each["base_name"], each["base_count"], each["new_count"]) for each in rows["edited"] if "base_name" in each]
    assert pairs == [(each["name"], each["count"], each["count"]) for each in saved["probes"][:joined]]


def test_diff_of_a_section_takes_saved_reports_and_refuses_what_is_missing(two_builds):
    ccprof(two_builds, "report", "old", "-o", "old.json")
    assert "| " not in text_of(two_builds, "diff", "old.json", "new", "--section", "passes", "--format", "markdown")
    for arguments, cause in ((["bare", "--section", "probes"], b"bare: has no probes"), (["new", "--section", "units"], b"must be passes")):
        result = ccprof(two_builds, "diff", "old", *arguments, check=False)
        assert result.returncode == 2 and cause in result.stderr


def test_folded_stacks_of_two_builds(two_sampled_builds):
    def folded(*arguments):
        return ccprof(two_sampled_builds, "export", "--format", "folded", *arguments).stdout.decode().replace(f"{CLANG};", "clang;").splitlines()

    both = [line.rsplit(" ", 2) for line in folded("new", "--base", "old")]
    for column, name in ((1, "old"), (2, "new")):
        alone = dict(line.rsplit(" ", 1) for line in folded(name))
        assert sorted(int(line[column]) for line in both if line[column] != "0") == sorted(map(int, alone.values()))
    assert len({line[0] for line in both}) == len(both)
