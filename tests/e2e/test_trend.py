"""`ccprof trend`, over a history with a slow creep and one large step."""

import json
import re
import shutil

import pytest
import support
from recordings.changes.recipes import STEPS
from support import ccprof

# Each of the first steps adds under a fifth, and all of them more than double it.
LIMIT = ["--limit", "40"]


@pytest.fixture(scope="module")
def history(recorded, tmp_path_factory):
    folder = shutil.copytree(recorded / "changes/history", tmp_path_factory.mktemp("trend") / "history")
    names = [*STEPS[:-1], "<b>`last`.json"]
    ccprof(folder, "report", STEPS[-1], "-o", names[-1])
    return folder, names


def test_each_step_has_its_cause_and_the_creep_is_found(history):
    folder, names = history
    trend = json.loads(ccprof(folder, "trend", *names, *LIMIT, "--format", "json").stdout)
    assert [step["name"] for step in trend["steps"]] == names[1:]
    last = trend["steps"][-1]
    assert last["change_percent"] > 30 and (last["causes"][0]["name"].rsplit("/")[-1], last["causes"][0]["line"]) == ("regex", 6)
    whole = json.loads(ccprof(folder, "diff", names[0], names[-1], "--format", "json").stdout)
    assert trend["change_percent"] == whole["change_percent"] == last["total_percent"]
    assert trend["creep"] and all(row["steps"] > 1 and row["causes"][0]["name"] == "grows.h" for row in trend["creep"])


def test_the_text_and_the_page_tell_the_same(history):
    folder, names = history
    text = support.text_of(folder, "trend", *names, *LIMIT)
    assert re.search(r"^Compile time regressed: .* Creep - From .* none would have failed the gate.*`a.cpp:6`: `a.cpp` now includes `<regex>`", text)
    assert "In 3 units: `a.cpp` (3 times)." in text
    ccprof(folder, "trend", *names, *LIMIT, "-o", "trend.html")
    page = (folder / "trend.html").read_text()
    assert page.count('"percent":') == len(names) and "`\\u003cregex>`" in page and "<b>`" not in page and "<b>'" not in page


def test_a_report_that_cannot_be_compared_is_named(history):
    folder, names = history
    for arguments, cause in [(names[:1], "two reports"), ([*names[:2], "missing.json"], "missing.json: No such"), ([*names, "--format", "csv"], "--format")]:
        result = ccprof(folder, "trend", *arguments, check=False)
        assert (result.returncode, result.stdout) == (2, b"") and cause in result.stderr.decode()


def test_a_step_that_a_new_file_made_names_it(side):
    steps = [side(name) for name in ("job", "job-comment", "job-added")]
    assert re.search(r"Steps - .*Compile time regressed: .* `b.cpp:1`: `b.cpp` is new", support.text_of("/", "trend", *steps))
    assert json.loads(ccprof("/", "trend", *steps, "--no-count-added", "--format", "json").stdout)["steps"][-1]["causes"] == []
