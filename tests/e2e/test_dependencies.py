"""A cargo build's dependencies and profile: what reports say of them, and what `ccprof tune` proves."""

import json
import re

import pytest
import support
from recordings.rust.recipes import DEPENDENCIES as FILES
from support import ccprof, row


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dependencies")
    support.write_files(folder, FILES)
    support.record(folder / "app", "cargo", "build", "--offline")
    return folder / "app"


def test_dropping_a_dependency_saves_what_only_it_brings(built):
    rows = {row["title"]: row for row in support.report(built)["dependencies"]}
    idle, deep, parser, old = (rows[title] for title in ("idle_thing v1.0.0", "deep v1.0.0", "parser v1.0.0", "text v1.0.0"))
    assert len(rows) == 6 and (idle["brings"], idle["saving_ns"]) == (1, idle["total_ns"] + deep["total_ns"])
    assert (parser["needed_by"], parser["features"], parser["saving_ns"]) == ("app", "fast", parser["total_ns"] + old["total_ns"])
    assert sorted(rows["shared v1.0.0"]["needed_by"].split(", ")) == ["idle_thing", "parser"] and old["other_version"] == "2.0.0"
    assert re.search(r"features fast\..*Who needs it.*app v0.1.0.*What only it brings.*text v1.0.0", support.text_of(built, "why", "parser"))


def test_debug_information_is_a_part_of_the_build(recorded):
    debug = row(support.report(recorded / "rust/dependencies"), "findings", "debug")
    assert 0.05 < debug["saving_ns"] / debug["of_ns"] < 0.6


def test_the_line_that_lists_a_dependency_is_recorded(built):
    """Only a finding shows it, so this reads the log, as docs/format.md has it."""
    (log,) = built.glob("ccprof-out/*.ccproc")
    facts = re.findall(rb"/app/Cargo\.toml/(\w+)\0d\w{16}(\w{16})", log.read_bytes())
    assert {name: int(line, 16) for name, line in facts} == {b"parser": 6, b"idle_thing": 7, b"text": 8}


def test_a_crate_that_is_built_twice_is_named(tmp_path):
    support.record_afresh(tmp_path / "app", "rust/built-twice")
    assert row(support.report(tmp_path / "app"), "dependencies", "parser")["count"] == 2
    assert re.search("built with no features.*built again with the features fast", support.text_of(tmp_path / "app", "why", "parser"))


def test_tune_proves_settings_and_an_unused_dependency_and_only_reads_the_workspace(built, tmp_path):
    before = support.files_in(built.parent)
    outcome = json.loads(ccprof(built, "tune", "-o", tmp_path / "out", "--format", "json", "--budget", "300").stdout)
    assert support.files_in(built.parent) == before and outcome["warnings"] == []
    dropped = row(outcome, "fixes", "idle_thing v1.0.0")
    assert (dropped["kind"], dropped["status"]) == ("dependency", "verified") and dropped["price"]["edit_ns"]["before"] > 0
    assert [fix["name"] for fix in outcome["fixes"] if fix["kind"] == "dependency"] == ["idle_thing v1.0.0"]
    settings = (tmp_path / "out/tune.toml").read_text().splitlines()[1:]
    tried = [fix for fix in outcome["fixes"] if fix["kind"] == "profile"]
    assert len(tried) == 2 and all(fix["status"] != "untried" for fix in tried)
    assert sorted(settings) == sorted(fix["name"] for fix in tried if fix["status"] == "verified")
    assert 0 < outcome["saving_percent"] < 80

    support.write_files(tmp_path, FILES)
    support.run(["patch", "-p1", "--binary", "-i", tmp_path / "out/sources.patch"], tmp_path / "app")
    support.record(tmp_path / "app", "cargo", "--config", tmp_path / "out/tune.toml", "build", "--offline")
    assert {unit["name"] for unit in support.report(tmp_path / "app")["units"]} == {"app", "parser", "shared", "text"}


def test_tune_says_why_it_tries_nothing(built, tmp_path):
    outcome = json.loads(ccprof(built, "tune", "-o", tmp_path, "--format", "json", "--budget", "1").stdout)
    assert (outcome["stopped"], outcome["fixes"], outcome["saving_percent"]) == ("the budget ran out", [], 0)
    assert (tmp_path / "sources.patch").read_text() == "" and (tmp_path / "tune.toml").read_text().count("\n") == 1
