"""What `ccprof diff` blames for a pull request that adds units, changes only flags, or edits a crate."""

import copy
import gzip
import json

import pytest
import support
from diffing import diff, edited, first_cause
from support import CLANG, ccprof


def place_of(cause):
    return cause["kind"], cause["name"], cause.get("file"), cause.get("line")


def saved(path):
    return json.loads(gzip.decompress(path.read_bytes()))


@pytest.mark.parametrize(
    "old, new, flags, largest",
    [
        ("standard-clang-old", "standard-clang-new", "-std=c++17 -> -std=c++20", ""),
        ("standard-gcc-old", "standard-gcc-new", "-std=c++17 -> -std=c++20", ""),
        ("standard-clang-old", "tracing", "+ -DTRACING", "`<regex>`"),
    ],
)
def test_a_flag_never_blames_an_untouched_source(side, old, new, flags, largest):
    (cause,) = diff(side(old), side(new), "--fail-over", "5", status=1)["causes"]
    assert place_of(cause) == ("flags", flags, None, None) and largest in cause["summary"]
    assert {cause["kind"] for cause in diff(side(new), side(old))["causes"]} == {"flags"}


@pytest.mark.parametrize("file, place", [("env.h", ("header", "env.h", 4)), ("b.cc", ("flags", None, None))])
def test_beside_a_flag_an_include_is_blamed_only_in_an_edited_file(side, tmp_path, file, place):
    report = saved(side("tracing"))
    report["baseline"]["digests"] = [[name, digest ^ (name == file)] for name, digest in report["baseline"]["digests"]]
    cause = first_cause(side("standard-clang-old"), edited(report, tmp_path / "new.json"))
    assert (cause["kind"], cause.get("file"), cause.get("line")) == place


def test_a_baseline_tells_an_edited_file_from_an_untouched_one(tmp_path):
    def digests(name, header):
        support.write_files(tmp_path / name, {"a.c": '#include "a.h"\n', "a.h": header})
        support.record(tmp_path / name, CLANG, "-c", "a.c")
        return dict(support.report(tmp_path / name)["baseline"]["digests"])

    old, new = digests("old", "int a;\n"), digests("new", "int b;\n")
    assert old["a.c"] == new["a.c"] and old["a.h"] != new["a.h"]


@pytest.mark.parametrize(
    "new, place, words",
    [
        ("dependency", ("crate", "parser", "Cargo.toml", 7), "`app` now needs `parser v1.0.0`, which brings 1 more crate."),
        ("program", ("unit", "count", "src/bin/count.rs", 2), "the library code that `count::main` uses"),
        ("derives", ("macro", "#[derive(Clone)]", "store/src/lib.rs", 1), "Derives such as"),
        ("items", ("place", "store/src/more.rs", "store/src/more.rs", 1), "has more code, in 482 items"),
        ("line", ("function", "store::count", "store/src/lib.rs", 63), "most of its time is in the code that it uses"),
    ],
)
def test_a_change_to_a_workspace_has_one_cause_with_its_line(side, new, place, words):
    outcome = diff(side("workspace"), side(f"workspace-{new}"), "--fail-over", "5", status=1)
    cause = outcome["causes"][0]
    assert place_of(cause) == place and words in cause["summary"] and cause["delta_ns"] > 0.9 * outcome["delta_ns"]


def test_a_dependency_that_goes_takes_its_crates_with_it(side):
    (cause,) = diff(side("workspace-dependency"), side("workspace"))["causes"]
    assert cause["summary"] == "`app` no longer needs `parser v1.0.0`, which brought 1 more crate." and "file" not in cause


def test_a_crate_that_a_feature_brings_has_the_line_of_the_dependency(side, tmp_path):
    new = saved(side("workspace-dependency"))
    old = copy.deepcopy(new)
    old["baseline"]["units"] = [unit for unit in old["baseline"]["units"] if unit["name"] != "lexer"]
    cause = first_cause(edited(old, tmp_path / "old.json", needs=lambda needs: needs.replace("lexer\n", "")), side("workspace-dependency"))
    assert place_of(cause) == ("crate", "lexer", "Cargo.toml", 7) and cause["summary"] == "`parser` now needs `lexer v1.0.0`."


def test_a_renamed_crate_is_a_rename(side):
    outcome = diff(side("workspace"), side("workspace-renamed"), "--fail-over", "0")
    assert outcome["causes"] == outcome["units"]["added"] == outcome["units"]["removed"] == []
    assert [(unit["was"], unit["name"]) for unit in outcome["units"]["renamed"]] == [("store", "depot")]


def test_a_source_that_another_target_compiles_too_is_not_new(side):
    cause = first_cause(side("standard-clang-old"), side("twice"))
    assert cause["summary"] == "`b.cc` is compiled once more, for `again.o`." and "file" not in cause


def test_a_new_source_is_annotated(side):
    result = ccprof("/", "diff", side("job"), side("job-added"), "--fail-over", "5", "--format", "github", check=False)
    assert result.returncode == 1 and b"::error file=b.cpp,line=1," in result.stdout


@pytest.mark.parametrize("key, damage", [("digests", [["a", -1]]), ("digests", [3]), ("need_sites", [[9999, 1]]), ("need_sites", "text")])
def test_damage_to_what_names_a_cause_is_refused(side, tmp_path, key, damage):
    report = saved(side("workspace"))
    for holder in [report["baseline"], *report["baseline"]["units"]]:
        holder |= {key: damage} if key in holder else {}
    result = ccprof("/", "diff", side("workspace"), edited(report, tmp_path / "damaged.json"), check=False)
    assert result.returncode == 2 and b"damaged.json" in result.stderr and b"is damaged" in result.stderr
