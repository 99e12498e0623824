"""A cargo build's dependencies and profile: what reports say of them, and what `ccprof tune` proves."""

import json
import re

import pytest
import support
from support import ccprof, row


def code(count):
    return "".join(f"#[derive(Debug, Clone)] pub struct S{i}(String, Vec<u8>);\npub fn f{i}(s: &S{i}) -> String {{ format!(\"{{:?}}\", vec![s.clone()]) }}\n" for i in range(count))


def package(name, version, rest=""):
    return f'[package]\nname = "{name}"\nversion = "{version}"\nedition = "2021"\n{rest}'


def vendored(name, version, size, rest=""):
    folder = f"vendor/{name}-{version}"
    return {f"{folder}/Cargo.toml": package(name, version, rest), f"{folder}/src/lib.rs": code(size), f"{folder}/.cargo-checksum.json": '{"files": {}}'}


# idle brings deep alone; both it and parser need shared; and there are two versions of text.
FILES = {
    ".cargo/config.toml": '[source.crates-io]\nreplace-with = "here"\n[source.here]\ndirectory = "vendor"\n',
    **vendored("parser", "1.0.0", 130, '[features]\nfast = []\n[dependencies]\nshared = "1"\ntext = "1"\n'),
    **vendored("idle-thing", "1.0.0", 25, '[dependencies]\nshared = "1"\ndeep = "1"\n'),
    **vendored("deep", "1.0.0", 25), **vendored("shared", "1.0.0", 1), **vendored("text", "1.0.0", 25), **vendored("text", "2.0.0", 1),
    "app/Cargo.toml": package("app", "0.1.0", '[dependencies]\r\nparser = { version = "1", features = ["fast"] }\r\nidle-thing = "1"\r\ntext = "2"\r\n'),
    "app/src/lib.rs": "pub use {parser::f0 as parse, text::f0 as print};\n" + code(60),
}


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


def test_advice_is_about_the_users_own_files(built):
    report = support.report(built)
    parser, debug = (row(report, "findings", name) for name in ("parser", "debug"))
    (versions,) = [finding for finding in report["findings"] if "is built beside" in finding["summary"]]
    assert (parser["file"], parser["line"]) == ("Cargo.toml", 6) and "Dropping it would save" in parser["advice"] and "`fast`" in parser["advice"]
    assert "`debug = 0` in `[profile.dev]`" in debug["advice"] and 0.05 < debug["saving_ns"] / debug["of_ns"] < 0.6
    assert "Move `parser` to the version that `app` has" in versions["advice"]
    assert not any("vendor" in finding.get("file", "") for finding in report["findings"])


def test_a_crate_that_is_built_twice_is_named(tmp_path):
    manifest = package("app", "0.1.0", '[dependencies]\nparser = { version = "1", features = ["fast"] }\n[build-dependencies]\nparser = "1"\n')
    support.write_files(tmp_path, {**FILES, "app/Cargo.toml": manifest, "app/src/lib.rs": "", "app/build.rs": "fn main() {}"})
    support.record(tmp_path / "app", "cargo", "check", "--offline")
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
