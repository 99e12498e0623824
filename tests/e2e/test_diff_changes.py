"""Changes that people really make, in small; and what `ccprof diff` says when it cannot tell."""

import json
import re
import shutil

import pytest
import support
from diffing import diff, edited, first_cause, with_recorded_times
from recordings import folder_of, run_in_place
from support import CLANG, ccprof

# From `enum part_kind`.
REST = 6
each_compiler = pytest.mark.parametrize("family, base", [("clang", "base"), ("gcc", "base-gcc")])
each_family = pytest.mark.parametrize("family", ["clang", "gcc"])


def place_of(cause):
    return f"{cause['file'].rsplit('/')[-1]}:{cause['line']}"


def assert_inverse(base, new, kind, summary):
    """The new build is far cheaper, by one cause, whichever side it is on."""
    gain, loss = diff(base, new, "--fail-over", "5"), diff(new, base, "--fail-over", "5", status=1)
    assert (gain["verdict"], gain["conclusive"], loss["verdict"]) == ("improved", True, "regressed")
    for outcome in (gain, loss):
        assert outcome["causes"][0]["kind"] == kind and summary in outcome["causes"][0]["summary"]
        assert outcome["units"]["added"] == outcome["units"]["removed"] == [] and outcome["replaced"]
        # All of the units' time is in the figure, that of the ones that came and went too.
        raw = (outcome["new"]["cpu_ns"] / outcome["scale"] / outcome["base"]["cpu_ns"] - 1) * 100
        assert abs(outcome["whole_build_percent"] - raw) < outcome["margin_percent"]
    return gain


@each_family
def test_a_unity_build_takes_the_place_of_its_sources(side, family):
    assert_inverse(side(f"apart-{family}"), side(f"unity-{family}"), "unit", "unity batches")


@each_family
def test_batches_do_not_take_the_credit_for_a_precompiled_header(side, family):
    assert "also now use a precompiled header" in diff(side(f"apart-{family}"), side(f"unity-pch-{family}"))["causes"][0]["summary"]
    assert "precompiled" not in diff(side(f"apart-{family}"), side(f"unity-{family}"))["causes"][0]["summary"]


@each_family
def test_new_code_pays_for_what_it_asks_of_a_new_include(side, family):
    shares = {place_of(cause): cause["delta_ns"] for cause in diff(side(f"apart-{family}"), side(f"used-{family}"))["causes"]}
    assert shares.keys() == {"heavy.h:3", "heavy.h:4"} and shares["heavy.h:4"] > shares["heavy.h:3"] / 2


@each_family
def test_a_precompiled_header_counts_with_the_making_of_it(side, family):
    base, new = side(f"apart-{family}"), side(f"pch-{family}")
    outcome = diff(base, new)
    (cause,) = outcome["causes"]
    assert cause["summary"] == "`heavy.h` is now precompiled." and len(cause["units"]) == 5 and outcome["units"]["added"] == []
    raw = (outcome["new"]["cpu_ns"] / outcome["scale"] / outcome["base"]["cpu_ns"] - 1) * 100
    assert abs(outcome["change_percent"] - raw) < outcome["margin_percent"] and outcome["change_percent"] == outcome["whole_build_percent"]
    assert diff(new, base)["causes"][0]["summary"] == "`heavy.h` is no longer precompiled."


@each_family
def test_merged_files_are_no_addition_and_no_removal(side, family):
    assert_inverse(side(f"apart-{family}"), side(f"merged-{family}"), "unit", "Code moved between files")


def test_a_crates_version_counts_with_the_crates_that_come_with_it(side):
    gain = assert_inverse(side("version-old"), side("version-new"), "crate", "`parser` went from")
    assert gain["causes"][0]["summary"] == "`parser` went from `3.0.0` to `4.0.0`, with which 0 crates came and 1 went."


@each_family
def test_a_slow_part_is_kept_out_of_the_scale(side, family):
    outcome = diff(side(f"loop-{family}-old"), side(f"loop-{family}-new"), "--fail-over", "50", status=1)
    assert 0.25 < outcome["scale"] < 4 and (outcome["causes"][0]["name"], place_of(outcome["causes"][0])) == ("table", "a.cpp:3")


@each_family
def test_the_last_line_of_a_header_is_not_the_next_headers(side, family):
    cause = first_cause(side(f"last-line-{family}-old"), side(f"last-line-{family}-new"))
    assert (cause["kind"], cause["name"], place_of(cause)) == ("place", "static_assert", "slow.h:2")


@each_family
def test_a_macro_that_expands_to_more_is_named(side, family):
    cause = first_cause(side(f"macro-{family}-old"), side(f"macro-{family}-new"))
    assert (cause["kind"], cause["name"]) in [("macro", "ALL"), ("place", "table")] and place_of(cause) == "a.cpp:14"


@each_compiler
def test_a_heavy_include_has_its_line_also_in_a_renamed_file(side, family, base):
    cause = first_cause(side(base), side(f"renamed-{family}"))
    assert cause["name"].endswith("/regex") and place_of(cause) == "first.cpp:3"


@each_compiler
@pytest.mark.parametrize("flag", ["option", "macro", "debug"])
def test_an_edit_beside_a_flag_is_the_cause(side, family, base, flag):
    cause = first_cause(side(base), side(f"edit-{flag}-{family}"))
    assert cause["kind"] in ("function", "template") and re.match("large|Fan", cause["name"]) and cause["file"].endswith("loop.cpp")


def test_another_compiler_has_no_new_code_and_no_new_pass(side):
    outcome = diff(side("compiler-old"), side("compiler-new"))
    assert {cause["summary"].split(":")[0] for cause in outcome["causes"] if cause["name"] != "app.so"} <= {"The compiler changed"} and outcome["margin_percent"] > 5


def test_the_same_commit_in_another_folder_renames_nothing(tmp_path):
    def built(name, files):
        support.write_files(tmp_path / name, files)
        support.write_files(tmp_path / f"build-{name}", {"made/made.c": ""})
        support.record(tmp_path / f"build-{name}", "sh", "-c", f"cd .. && {CLANG} -c {name}/*/*.c build-{name}/made/made.c")
        return tmp_path / f"build-{name}/ccprof-out"

    files = {"one/a.c": "int a;", "one/b.c": "int b;", "two/c.c": "int c;"}
    base = built("main", files)
    assert diff(base, built("copy", files))["units"] == {"added": [], "removed": [], "renamed": [], "cached": []}
    moved = {name.replace("one/b", "two/b"): text for name, text in files.items()}
    assert [unit["name"].rsplit("/")[-1] for unit in diff(base, built("moved", moved))["units"]["renamed"]] == ["b.c"]


@pytest.fixture(scope="module")
def pair(side):
    return side("base"), side("include")


def test_a_compiler_that_is_slower_at_everything_is_no_slower_machine(pair, tmp_path):
    saved = support.report(pair[0], ".")
    saved["baseline"]["pace"]["build_cost"] *= 4
    slow = edited(saved, tmp_path / "slow.json", lambda kind, name, time: time * 4, cpu_ns=lambda time: time * 4)
    outcome = diff(pair[0], slow, "--fail-over", "50", status=1)
    assert (outcome["scale"], round(outcome["change_percent"]), outcome["causes"][0]["name"]) == (1, 300, "all work")


@pytest.mark.parametrize("functions, slower_us, verdict", [(1, 11000, "unchanged"), (1, 40000, "regressed"), (100, 11000, "regressed")])
def test_a_pass_with_few_runs_must_slow_by_more(side, tmp_path, functions, slower_us, verdict):
    saved = support.report(side(f"functions-{functions}"), ".")

    def timed(name, reload_us):
        times = {"reload": reload_us, "ira": 50000, "expand": 50000}
        return edited(saved, tmp_path / name, lambda kind, text, time: times.get(text, time), cpu_ns=lambda time: 200_000_000)

    assert diff(timed("base.json", 17000), timed("new.json", 17000 + slower_us))["verdict"] == verdict


@pytest.mark.parametrize("rest_us, verdict", [(50000, "regressed"), (10000, "unchanged")])
def test_time_that_load_moves_from_the_rest_of_a_process_into_a_pass_is_no_change(side, tmp_path, rest_us, verdict):
    saved = support.report(side("functions-100"), ".")

    def timed(name, reload_us, rest_us):
        times = {"reload": reload_us, "ira": 50000, "expand": 50000}
        return edited(saved, tmp_path / name, lambda kind, text, time: rest_us if kind == REST else times.get(text, time), cpu_ns=lambda time: 200_000_000)

    assert diff(timed("base.json", 17000, 50000), timed("new.json", 47000, rest_us))["verdict"] == verdict


def limit_at(pair, margins):
    """So many margins above the estimate."""
    known = diff(*pair)
    return ["--fail-over", f"{known['change_percent'] + margins * known['margin_percent']:.2f}"]


def told(*arguments):
    result = ccprof("/", "diff", *arguments, check=False)
    return result.returncode, " ".join(result.stdout.decode().split())


def test_an_estimate_over_the_limit_fails_if_counts_show_its_cause(pair):
    limit = limit_at(pair, -0.5)
    outcome = diff(*pair, *limit, status=1)
    assert (outcome["verdict"], outcome["conclusive"], outcome["passed"]) == ("regressed", False, False)
    # Half a margin is one standard deviation.
    assert re.match(r"Compile time probably regressed: .* is 84% sure that it is over the limit\. - About \d more builds", told(*pair, *limit)[1])
    for form, failure in [("junit", '<failure message="The build takes about'), ("github", "::error title=ccprof diff::Compile time probably")]:
        text = told(*pair, *limit, "--format", form)[1]
        assert failure in text and " sure that" in text


@pytest.mark.parametrize("old, new", [("pass-old", "pass-new"), ("compiler-new", "compiler-old"), ("compiler-old", "compiler-new")])
def test_timing_alone_must_be_over_the_limit_by_its_margin(side, old, new):
    pair = side(old), side(new)
    known = diff(*pair)
    limit = max(0, known["change_percent"] - known["margin_percent"] / 2)
    status, text = told(*pair, "--fail-over", f"{limit:.2f}")
    assert status == 0 and (known["change_percent"] < 0 or re.match("Compile time passes, but may be over the limit: .* Only timing puts it over", text))


def test_the_headline_agrees_with_the_exit_status(pair, tmp_path):
    heavy = edited(support.report(pair[0], "."), tmp_path / "heavy.json", peak_rss_bytes=lambda size: size * 2)
    for arguments, status, headline in [
        ([*pair], 0, "Compile time regressed: +"),
        ([*pair, *limit_at(pair, -2)], 1, "Compile time regressed: +"),
        ([*pair, *limit_at(pair, 2)], 0, "Compile time rose, within the limit: +"),
        ([*pair, *limit_at(pair, 0.5)], 0, "Compile time passes, but may be over the limit: +"),
        ([*pair, *limit_at(pair, 0.5), "--fail-inconclusive"], 1, "Compile time fails, since it may be over the limit: +"),
        ([*pair, *limit_at(pair, 2), "--fail-unit-over", "20"], 1, "A unit's compile time regressed. Compile time changed by +"),
        ([pair[0], heavy, "--fail-memory-over", "50"], 1, "A unit's peak memory regressed. Compile time changed by +0.0%"),
    ]:
        result = told(*arguments)
        assert (result[0], result[1][: len(headline)]) == (status, headline) and "remainder" not in result[1]


def test_one_run_writes_several_formats(pair, tmp_path):
    result = ccprof(tmp_path, "diff", *pair, "--fail-over", "5", "--format", "github", "--also", "a.md", "--also", "a.json", check=False)
    assert result.returncode == 1 and result.stdout.startswith(b"::error") and (tmp_path / "a.md").read_text().startswith("### Compile time regressed")
    assert json.loads((tmp_path / "a.json").read_text()) == diff(*pair, "--fail-over", "5", status=1)
    refused = ccprof(tmp_path, "diff", *pair, "--also", "a.pdf", check=False)
    assert (refused.returncode, refused.stdout) == (2, b"") and b"a.pdf: the name must end in" in refused.stderr


def test_a_limit_just_over_the_estimate_is_undecided(pair):
    limit = limit_at(pair, 0.75)
    outcome = diff(*pair, *limit)
    assert (outcome["verdict"], outcome["conclusive"], outcome["passed"], outcome["more_builds"]) == ("regressed", False, True, 1)
    assert re.search("cannot tell if it passes .* About 1 more build of each side", support.text_of("/", "diff", *pair, *limit))
    assert not diff(*pair, *limit, "--fail-inconclusive", status=1)["passed"]
    assert b'failures="1"' in ccprof("/", "diff", *pair, *limit, "--fail-inconclusive", "--format", "junit", check=False).stdout
    diff(*pair, *limit, "--bisect", status=125)
    assert diff(*pair, "--fail-over", "5", "--fail-inconclusive", "--bisect", status=1)["conclusive"]
    for mistake in (["missing", pair[1]], [*pair, "--no-such"], [pair[0]]):
        assert ccprof("/", "diff", *mistake, "--bisect", check=False).returncode == 125


def test_markdown_and_github_lead_to_the_line(pair, tmp_path):
    top = folder_of("changes/include") / "checkout"
    github = {"GITHUB_WORKSPACE": top, "GITHUB_SERVER_URL": "https://example.org", "GITHUB_REPOSITORY": "a/b", "GITHUB_SHA": "f00"}
    gitlab = {"CI_PROJECT_DIR": top, "CI_PROJECT_URL": "https://example.org/a/b", "CI_COMMIT_SHA": "f00"}
    unset = {name: "" for name in github | gitlab}
    for variables, start in [(github, "https://example.org/a/b/blob/f00/"), (gitlab, "https://example.org/a/b/-/blob/f00/")]:
        assert f"util.h:4`]({start}inc/util.h#L4): " in support.text_of("/", "diff", *pair, "--format", "markdown", env=unset | variables)
    for name, profile in zip(("old", "new"), pair):
        shutil.copytree(profile, tmp_path / "checkout" / name)
    in_checkout = run_in_place("changes/include", tmp_path, "cd checkout; ccprof diff old new --format markdown", ccprof=support.PREFIX)
    assert b"util.h:4`](inc/util.h#L4): " in in_checkout
    lines = ccprof("/", "diff", *pair, "--format", "github", "--fail-over", "5", env=github, check=False).stdout.decode().splitlines()
    assert re.fullmatch(r"::error title=ccprof diff::Compile time regressed: \+[\d.]+%25 .*%0AThe build takes .*", lines[0])
    assert re.fullmatch(r"::error file=inc/util.h,line=4,title=Compile time \+[\d.]+%25 [^:,]*::.*now includes `<regex>`.*%0ARemove .*", lines[1])


def test_a_files_name_cannot_break_out_of_a_link_or_an_annotation(side):
    old, new = side("punctuation-old"), side("punctuation-new")
    assert "](inc/a%29%2Cline%3D9%3A%3Ab%25.h#L1)" in support.text_of("/", "diff", old, new, "--format", "markdown")
    assert " file=inc/a)%2Cline=9%3A%3Ab%25.h,line=1," in support.text_of("/", "diff", old, new, "--format", "github")


def test_the_recipe_for_git_bisect_finds_the_commit(recorded, tmp_path):
    def git(*words):
        return support.run(["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *words], tmp_path, env=path).stdout.decode()

    path = {"PATH": f"{with_recorded_times(recorded, tmp_path / 'prefix')}/bin:/usr/bin:/bin"}
    git("init", "-q")
    support.write_files(tmp_path, {"Makefile": f"a.o: a.cpp\n\t{CLANG} -c a.cpp\nclean:\n\trm -f a.o\n"})
    lines = ["#include <vector>", "// one", "// two", "#error broken", "", "// three", "#include <regex>", "// four"]
    for count, line in enumerate(lines, 1):
        (tmp_path / "a.cpp").write_text("\n".join(text for text in lines[:count] if text != "#error broken" or text == line))
        git("add", "Makefile", "a.cpp")
        git("commit", "-qm", f"Add `{line}`")
    git("tag", "v1.0", f"HEAD~{len(lines) - 1}")
    (recipe,) = re.findall(r"```sh\n(git switch[^`]*git bisect run[^`]*)```", (support.ROOT / "docs/diff.md").read_text())
    found = support.run(["sh", "-ec", recipe], tmp_path, env=path).stdout.decode()
    assert re.search(r"is the first bad commit\n.*Add `#include <regex>`", found, re.S)


def test_a_released_baseline_raises_no_alarm_for_what_is_now_seen(side):
    """tests/samples/released-1/gate has the sources, and what the release saved of their build."""
    sample = support.ROOT / "tests/samples/released-1/gate"
    new = side("released")
    for sides in ((sample / "baseline.json.gz", new), (new, sample / "baseline.json.gz")):
        outcome = diff(*sides, "--fail-over", "1")
        assert outcome["verdict"] == "unchanged" and any("from outside only" in note for note in outcome["notes"])


def test_a_released_baseline_of_a_crate_raises_none_for_its_macros_and_traits(side):
    sample = support.ROOT / "tests/samples/released-1/gate"
    new = side("released-crate")
    for sides in ((sample / "crate.json.gz", new), (new, sample / "crate.json.gz")):
        outcome = diff(*sides)
        assert any("by its time alone" in note for note in outcome["notes"])
        assert not [cause for cause in outcome["causes"] if cause["kind"] in ("macro", "place", "function")]
