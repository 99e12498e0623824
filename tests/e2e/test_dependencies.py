"""A cargo build's dependencies and profile: what reports say of them, and what `ccprof tune` proves."""

import re

import pytest
import support
from recordings.rust.recipes import DEPENDENCIES as FILES
from support import row
from tuning import apply, fixes, tune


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


def test_tune_edits_the_manifest_and_only_reads_the_workspace(built, tmp_path):
    before = support.files_in(built.parent)
    outcome = tune(built, "-o", tmp_path / "out", "--only", "dependency", "--only", "profile")
    assert support.files_in(built.parent) == before and outcome["warnings"] == []
    (dropped,) = fixes(outcome, "dependency", "verified")
    assert dropped["name"] == "idle_thing v1.0.0" and dropped["price"]["edit_ns"]["before"] > 0
    assert outcome["fixes"] == [dropped] and "debug" not in (tmp_path / "out/tune.toml").read_text()

    support.write_files(tmp_path, FILES | {"app/Cargo.lock": (built / "Cargo.lock").read_text()})
    apply(tmp_path / "app", outcome)
    support.record(tmp_path / "app", "cargo", "build", "--offline", "--locked")
    assert {unit["name"] for unit in support.report(tmp_path / "app")["units"]} == {"app", "parser", "shared", "text"}


def test_tune_keeps_a_dependency_that_only_turns_a_feature_on(tmp_path):
    def crate(name, more, text):
        return {f"{name}/Cargo.toml": f'[package]\nname = "{name.rpartition("/")[2]}"\nversion = "0.1.0"\nedition = "2021"\n{more}', f"{name}/.cargo-checksum.json": '{"files":{}}'} | text

    files = crate("v/codec", "[features]\nstrict = []\n", {"v/codec/src/lib.rs": 'pub fn strict() -> bool { cfg!(feature = "strict") }'})
    files |= crate("v/policy", '[dependencies]\ncodec = { version = "0.1", features = ["strict"] }\n', {"v/policy/src/lib.rs": ""})
    files |= crate("p", '[dependencies]\ncodec = "0.1"\npolicy = "0.1"\n', {"p/src/main.rs": 'fn main() { println!("{}", codec::strict()); }'})
    support.write_files(tmp_path, files | {"p/.cargo/config.toml": '[source.crates-io]\nreplace-with = "v"\n[source.v]\ndirectory = "../v"\n'})
    (tmp_path / "link").symlink_to("p")
    support.record(tmp_path / "link", "cargo", "build", "--offline", "--manifest-path", tmp_path / "link/Cargo.toml")
    lock = (tmp_path / "p/Cargo.lock").read_text()
    (fix,) = tune(tmp_path / "link", "--only", "dependency")["fixes"]
    assert (fix["status"], fix["program"]) == ("rejected", "changed") and 'its feature "strict" is now off' in fix["reason"]
    assert (tmp_path / "p/Cargo.lock").read_text() == lock
