"""`ccprof diff`. Its verdicts are tested on tests/recordings/changes, and only what it counts on fresh builds."""

import gzip
import json
import re
import shutil
import xml.etree.ElementTree as xml

import pytest
import support
from diffing import diff, edited, first_cause
from recordings.changes.recipes import COMMENTED, more, project
from support import CLANG, ccprof


@pytest.fixture(scope="module")
def base(side):
    return side("base")


@pytest.fixture(scope="module")
def with_regex(side):
    return side("include")


@pytest.fixture(scope="module")
def saved(base):
    return support.report(base, ".")


def build(folder, *arguments, **options):
    return support.record_afresh(folder, project(*arguments, **options)) / "ccprof-out"


@pytest.mark.parametrize("compiler", [CLANG, *support.GCCS])
def test_the_counts_that_it_goes_by_change_with_the_code_and_with_nothing_else(tmp_path, compiler):
    def counts(name, changes):
        report = support.report(build(tmp_path / name, changes, compiler=compiler), ".")
        work = {unit["name"].rsplit("/")[-1]: unit["work"] for unit in report["units"] if unit["kind"] == "compile"}
        return work, {row["name"]: row["ir_instructions"] for row in report["functions"]}

    work, sizes = counts("base", {})
    assert counts("commented", COMMENTED) == (work, sizes) and sizes["loop(int*, int)"] > 0
    more_work, same_sizes = counts("new", more("inc/util.h", "#include <map>\n"))
    assert {name for name in work if more_work[name] > work[name]} == {"a.cpp", "b.cpp"} and same_sizes == sizes


@pytest.mark.parametrize("old, new", [("base", "comments"), ("base-gcc", "comments-gcc"), ("crate", "crate-comments")])
def test_another_checkout_with_more_comments_is_unchanged(side, old, new):
    outcome = diff(side(old), side(new), "--fail-over", "5", "--fail-unit-over", "50", "--fail-memory-over", "10")
    assert (outcome["version"], outcome["verdict"], outcome["change_percent"]) == (1, "unchanged", 0)
    assert outcome["causes"] == outcome["notes"] == [] and len(outcome["gates"]) == 3


def test_a_slower_machine_is_no_regression(base, saved, tmp_path):
    slow = edited(saved, tmp_path / "slow.json", lambda kind, name, time: time * 2.5, cpu_ns=lambda time: time * 2.5)
    outcome = diff(base, slow, "--fail-over", "0")
    assert outcome["verdict"] == "unchanged" and outcome["scale"] == 2.5


@pytest.mark.parametrize("old, new", [("base", "include"), ("base-gcc", "include-gcc")])
def test_a_new_include_is_the_one_root_of_all_its_headers(side, old, new):
    base, with_regex = side(old), side(new)
    cause = first_cause(base, with_regex)
    assert cause["kind"] == "header" and cause["name"].endswith("/regex") and cause["delta_ns"] > 0
    assert sorted(name[-5:] for name in cause["units"]) == ["a.cpp", "b.cpp"]
    outcome = diff(base, with_regex)
    assert cause["delta_ns"] > 0.9 * outcome["delta_ns"] and outcome["passed"]


def test_the_markdown_says_what_to_undo(base, with_regex, tmp_path):
    result = ccprof(tmp_path, "diff", base, with_regex, "--fail-over", "5%", "-o", "comment.md", check=False)
    text = (tmp_path / "comment.md").read_text()
    assert result.returncode == 1 and b"comment.md" in result.stderr and text.startswith("### Compile time regressed: +")
    assert re.search(r"^1\. \*\*\+[\d.]+% .*util.h:4`: .*now includes `<regex>`.*Remove `#include <regex>` from `\S*inc/util.h`", text, re.M)


def test_an_improvement_is_shown_and_passes(base, with_regex):
    outcome = diff(with_regex, base, "--fail-over", "0")
    assert outcome["verdict"] == "improved" and outcome["causes"][0]["delta_ns"] < 0
    assert re.search(r"Faster 1\. -.*no longer includes `<regex>`", support.text_of("/", "diff", with_regex, base))


@pytest.mark.parametrize(
    "old, new, kind, name",
    [
        ("base", "template", "template", "Fan<$>"),
        ("base", "unrolled", "function", "loop(int*, int)"),
        ("base", "inlined", "function", "helper(int)"),
        ("base", "constant", "function", "table"),
        ("base", "header", "header", "util.h"),
        ("base", "instances", "template", "Tiny<$>"),
        ("pass-old", "pass-new", "pass", "SlowPass"),
        ("level-old", "level-new", "flags", "-O0 -DAT_O0 -> -O2 -DAT_O2"),
    ],
)
def test_a_plant_is_caught_and_named_first(side, old, new, kind, name):
    cause = first_cause(side(old), side(new))
    assert (cause["kind"], cause["name"].rsplit("/")[-1]) == (kind, name)


@pytest.mark.skipif(not support.FULL, reason="compiling against LLVM's headers is slow")
def test_a_plugins_pass_is_recorded_under_its_name(tmp_path):
    assert support.row(support.report(support.record_afresh(tmp_path, "changes/pass-old")), "passes", "SlowPass")["units"] == 3


def test_a_macros_value_and_another_compiler_are_stated(base, saved, side, tmp_path):
    stamped = [edited(saved, tmp_path / f"{n}.json", flags=lambda flags, n=n: f"{flags}-DBUILD={n}\n") for n in (1, 2)]
    outcome = diff(*stamped, "--fail-over", "0", "--show-values")
    assert outcome["notes"] == ["The flags differ (`-DBUILD=1 -> -DBUILD=2`) in 5 units."] and outcome["causes"] == []
    for other in ("compiler-old", "base-gcc"):
        notes = diff(base, side(other))["notes"]
        assert any(re.match(r"The compiler differs \(`LLVM 19\S+ -> (LLVM 16|GCC 12)\S+`\) in 4 units", note) for note in notes)


def test_added_and_removed_units_count_unless_they_are_left_out(base, side):
    new = side("units")
    outcome = diff(base, new, "--fail-over", "5", "--no-count-added")
    names = {key: [unit["name"].rsplit("/")[-1] for unit in units] for key, units in outcome["units"].items()}
    assert names == {"added": ["new.cpp"], "removed": ["mix.cpp"], "renamed": ["first.cpp"], "cached": []}
    assert outcome["verdict"] == "unchanged" and len(outcome["notes"]) == 3
    assert re.match(r"The compile time of the units that both sides have is unchanged; the whole build.*: \+", support.text_of("/", "diff", base, new, "--no-count-added"))
    counted = diff(base, new, "--fail-over", "5", status=1)
    assert counted == diff(base, new, "--fail-over", "5", "--no-count-added", "--count-added", "--top", "1", status=1)
    cause = counted["causes"][0]
    assert (cause["kind"], cause["file"], cause["line"]) == ("unit", cause["name"], 1) and re.search("new.cpp` is new.* goes to `<regex>`", cause["summary"])


def test_a_cache_hit_on_one_side_is_told_apart(tmp_path):
    sides = []
    for name, files in (("cold", {}), ("warm", {"src/mix.cpp": "int changed;"})):
        shutil.rmtree(tmp_path / "here", ignore_errors=True)
        recording = build(tmp_path / "here", files, "-O0", f"CCACHE_DIR={tmp_path}/cache ccache {CLANG}")
        sides.append(shutil.move(recording, tmp_path / name))
    outcome = diff(*sides)
    assert len(outcome["units"]["cached"]) == 3 and outcome["units"]["removed"] == []
    unknown = ccprof(tmp_path, "diff", *reversed(sides), check=False)
    assert unknown.returncode == 2 and b"from a cache" in unknown.stderr


@pytest.mark.parametrize("new", ["include-option", "include-macro", "renamed-clang", "renamed-header"])
def test_another_change_does_not_hide_a_new_include(base, side, new):
    assert first_cause(base, side(new))["name"].endswith("/regex")


def test_a_function_that_moves_out_of_a_removed_file_is_not_new(side):
    apart, merged = side("moved-old"), side("moved-new")
    for sides in ((apart, merged), (merged, apart)):
        assert not any(cause["name"].startswith("large") for cause in diff(*sides)["causes"])


def test_only_the_last_level_of_optimisation_counts_and_a_links_flags_do(tmp_path):
    for name, first, last in (("slow", 2, 0), ("fast", 0, 2)):
        support.write_files(tmp_path, {"a.c": "int main(void) { return 0; }"})
        ccprof(tmp_path, "record", "-o", name, "--", CLANG, f"-O{first}", f"-O{last}", f"-Wl,-O{last}", "-xc", "a.c")
    assert diff(tmp_path / "slow", tmp_path / "fast")["notes"][:2] == [
        f"The flags differ (`{change}`) in 1 unit." for change in ("-O0 -Wl,-O0 -> -O2 -Wl,-O2", "-O0 -> -O2")
    ]


def test_a_further_build_must_be_of_the_same_code(base, with_regex):
    result = ccprof("/", "diff", base, base, "--new", with_regex, check=False)
    assert result.returncode == 2 and b"not builds of the same code" in result.stderr


def test_a_saved_baseline_gives_the_recordings_result(base, with_regex, tmp_path):
    ccprof(tmp_path, "report", base, "--section", "baseline", "-o", "small.json.gz")
    whole = support.report(with_regex, ".")
    (tmp_path / "windows.json").write_bytes(b"\xef\xbb\xbf" + json.dumps(whole, indent=1, sort_keys=True).replace("\n", "\r\n").encode())
    ccprof(tmp_path, "report", "windows.json", "-o", "again.json")
    direct = diff(base, with_regex)
    for new in ("windows.json", "again.json"):
        outcome = diff(tmp_path / "small.json.gz", tmp_path / new)
        assert outcome["change_percent"] == pytest.approx(direct["change_percent"], rel=0.01)
        assert outcome["causes"][0]["summary"] == direct["causes"][0]["summary"]
    assert set(json.loads(gzip.decompress((tmp_path / "small.json.gz").read_bytes()))) == {"version", "build", "warnings", "baseline"}


def test_the_released_sample_can_be_compared():
    samples = support.ROOT / "tests/samples"
    assert diff(samples / "report-version-1.json", samples / "version-1", "--fail-over", "0")["verdict"] == "unchanged"


def test_more_builds_narrow_the_margin(base, with_regex):
    one = diff(base, with_regex)
    four = diff(base, with_regex, *["--base", base, "--new", with_regex] * 3)
    # Four builds halve the noise, and leave any doubt about the machine.
    assert four["base"]["builds"] == 4 and 0.45 < four["margin_percent"] / one["margin_percent"] < 0.98


def test_the_gates_on_a_unit_and_on_memory(base, with_regex, saved, tmp_path):
    build_gate, unit_gate = diff(base, with_regex, "--fail-over", "100000", "--fail-unit-over", "20", status=1)["gates"]
    assert build_gate["failures"] == [] and len(unit_gate["failures"]) == 2
    heavy = edited(saved, tmp_path / "heavy.json", peak_rss_bytes=lambda size: size * 1.5 if size > 50e6 else size)
    (gate,) = diff(base, heavy, "--fail-memory-over", "40", status=1)["gates"]
    assert len(gate["failures"]) >= 4 and "rose by 50%" in gate["failures"][0]
    diff(base, heavy, "--fail-memory-over", "60")


def test_names_stay_text_in_every_format(base, side):
    new = side("markup")
    shown = "]]>|*\\x1b[2J@team.h`"
    outputs = {form: ccprof("/", "diff", base, new, "--format", form, "--fail-over", "5", check=False).stdout for form in ("text", "markdown", "junit")}
    assert not any(b"\x1b" in output for output in outputs.values()) and shown in outputs["markdown"].decode()
    assert "<b>" not in re.sub("`[^`]*`", "", outputs["markdown"].decode())
    suite = xml.fromstring(outputs["junit"]).find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", "1") and shown in suite.find("testcase/failure").text


def test_what_cannot_be_compared_never_passes(base, saved, tmp_path):
    (tmp_path / "empty").mkdir()
    support.write_files(tmp_path, {"other.c": "int a;"})
    ccprof(tmp_path, "record", "-o", "idle", "--", "true")
    ccprof(tmp_path, "record", "-o", "other", "--", CLANG, "-ftime-trace", "-c", "other.c")
    ccprof(tmp_path, "record", "-o", "late", "--", "sh", "-c", f"{CLANG} -c other.c; exit 3", check=False)
    ccprof(tmp_path, "record", "-o", "killed", "--", "sh", "-c", f"{CLANG} -c other.c; kill -9 $PPID $$", check=False)
    support.write_files(tmp_path, {"mix.cpp": "error"})
    ccprof(tmp_path, "record", "-o", "broken", "--", "sh", "-c", f"{CLANG} -c other.c mix.cpp || exit", check=False)
    ccprof(tmp_path, "report", "broken", "-o", "broken.json")
    ccprof(tmp_path, "report", base, "--top", "3", "-o", "cut.json")
    next(shutil.copytree(base, tmp_path / "damaged").glob("a.cpp.*")).write_bytes(b"CCPRUNIT")
    edited(saved, tmp_path / "edited.json").write_text(json.dumps(saved).replace('"parts": "', '"parts": "99999 0 1;'))
    causes = {
        "missing": "No such file", "empty": "holds no", "idle": "no compiler ran", "other": "no compile in common",
        "late": "`sh` exited with status 3", "killed": "did not finish", "broken": "mix.cpp` failed", "broken.json": "mix.cpp` failed",
        "cut.json": "without its baseline", "damaged": "incomplete", "other.json": "clang's own traces", "edited.json": "damaged",
    }  # fmt: skip
    for side, cause in causes.items():
        for sides in ((base, side), (side, base)):
            result = ccprof(tmp_path, "diff", *sides, "--fail-over", "5", check=False)
            assert (result.returncode, result.stdout) == (2, b"") and side in result.stderr.decode(), side
            assert cause in result.stderr.decode()
    for percent in ("-1", "five", "nan", "1e2", ""):
        assert b"takes a percentage" in ccprof(tmp_path, "diff", base, base, "--fail-over", percent, check=False).stderr


def test_more_instances_of_a_generic_function_are_named(side):
    cause = first_cause(side("crate"), side("crate-instances"))
    assert cause["name"].startswith("app::spread") and "from 2 to 12" in cause["summary"]
