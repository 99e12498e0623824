"""Whole cargo builds: their units, their reports, and what a later plain build does."""

import re
import shutil

import pytest
import support
from recordings.rust.recipes import WORKSPACE, package
from support import ccprof, row, text_of

PLAIN = {"CARGO_INCREMENTAL": 0}


def artifacts(folder):
    """Cargo's own records have times in them."""
    files = support.files_in(folder / "target")
    return {name: content for name, content in files.items() if ".fingerprint" not in name and "/." not in "/" + name}


def is_fresh(folder, *options, env=None):
    return b"Compiling" not in support.run(["cargo", "build", *options], folder, env).stderr


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cargo")
    support.write_files(folder, WORKSPACE)
    support.record(folder, "cargo", "build", "--release")
    return folder


@pytest.fixture(scope="module")
def timed(recorded):
    """The same build, with times that stay as they are."""
    return recorded / "rust/workspace"


@pytest.fixture(scope="module")
def report(built):
    return support.report(built)


def test_units_are_crates_with_their_version_and_kind(report):
    units = {(unit["name"], unit["kind"], unit.get("crate_kind"), unit.get("version")) for unit in report["units"]}
    assert {unit for unit in units if unit[1] != "link"} == {
        ("base", "compile", "library", "0.4.0"),
        ("twice", "compile", "proc macro", "0.1.0"),
        ("my_app", "compile", "binary", "1.2.3"),
        ("my-app (build script)", "compile", "build script", "1.2.3"),
        ("my-app (build script run)", "run", "build script", "1.2.3"),
        ("native.c", "compile", None, None),
    }
    assert report["build"]["links"] == 3 and report["build"]["crates"] == 4 and report["warnings"] == []


def test_a_build_scripts_run_leaves_out_its_compilers(timed):
    run, native = (support.units(timed)[name] for name in ("my-app (build script run)", "native.c"))
    assert run["busy_ns"] == run["cpu_ns"] + run["waiting_ns"] < native["busy_ns"]


def test_one_report_has_both_languages(report):
    assert row(report, "functions", "native") and any(header["name"].endswith("stdio.h") for header in report["headers"])
    assert row(report, "phases", "expand_proc_macro")["count"] == 1 and row(report, "items", "my_app::one")
    assert [row["instances"] for row in report["function_sets"] if re.fullmatch(r"base::total(<\$>)?", row["name"])] == [2]
    assert any(re.match(r"my_app-cgu\.\d+ with ", unit["name"]) for unit in report["codegen_units"])
    assert report["critical_path"][-1]["name"] in ("my_app", "cargo")
    assert sum(step["total_ns"] for step in report["critical_path"]) == report["build"]["wall_ns"]


def test_the_text_says_what_is_elapsed_and_what_is_summed(timed):
    text = text_of(timed, "report", "--top", "10", env={"COLUMNS": 200})
    assert "Time is summed over threads, without waits for a core; wall is elapsed." in text
    assert "my_app v1.2.3 (binary) [link]" in text and "my-app v1.2.3 (build script run)" in text


def test_why_explains_a_crate_an_item_and_a_generic_function(timed):
    crate = text_of(timed, "why", "my_app", "--top", "0")
    assert crate.startswith("Crate `my_app`") and all(name in crate for name in ("base::total", "my_app::one", "typeck", "-cgu."))
    assert re.match(r"Place `base::total`.*2 copies.*Who pays.*my_app v1.2.3.*Item `base::total`.*Who pays.*base v0.4.0", text_of(timed, "why", "base::total"))
    assert re.match(r"Functions `core::ptr::drop_in_place<\$>`.*my_app v1.2.3", text_of(timed, "why", "drop_in_place"))


def test_waiting_for_other_threads_is_not_in_the_flame_graph(timed):
    report = support.report(timed)
    lines = ccprof(timed, "export", "--format", "folded").stdout.decode().splitlines()
    stacks = {stack: int(time) for stack, time in (line.rsplit(" ", 1) for line in lines)}
    ccprof(timed, "export", "--format", "chrome", "-o", "whole.json")
    elapsed = 1000 * support.Trace(timed / "whole.json").totals["finish_ongoing_codegen"]["dur"]
    assert stacks.get("rustc;ExecuteCompiler;finish_ongoing_codegen", 0) <= row(report, "phases", "finish_ongoing_codegen")["self_ns"] < elapsed / 2


def test_the_timeline_nests_with_few_rows(built):
    ccprof(built, "export", "--format", "chrome", "-o", built / "target/timeline.json")
    timeline = support.Trace(built / "target/timeline.json")
    timeline.assert_nested()
    assert timeline.named("rustc base v0.4.0") and not any(event["detail"].startswith("_ZN") for event in timeline.spans)


@pytest.mark.parametrize("tracked", [False, True])
def test_a_plain_build_afterwards_rebuilds_nothing(tmp_path, tracked):
    support.write_files(tmp_path, {**WORKSPACE, ".gitignore": "target\n"})
    if tracked:
        support.run(["sh", "-c", "cargo generate-lockfile && git init && git add ."], tmp_path)
    support.record(tmp_path, "cargo", "build")
    assert is_fresh(tmp_path)
    assert b"Compiling" not in support.record(tmp_path, "cargo", "build").stderr and is_fresh(tmp_path)
    assert not tracked or b"ccprof" not in support.run(["git", "status", "--short"], tmp_path).stdout


def test_the_incremental_cache_stays_valid(tmp_path):
    support.write_files(tmp_path, WORKSPACE)
    for build in (["record", "--"], None, ["record", "--"]):
        (tmp_path / "base/src/lib.rs").touch()
        support.run([*([support.CCPROF, *build] if build else []), "cargo", "build", "-p", "base"], tmp_path)
    report = support.report(tmp_path)
    phases = {phase["name"] for phase in report["phases"]}
    assert "load_dep_graph" in phases and not phases & {"typeck", "mir_borrowck"} and report["warnings"] == []


@pytest.mark.parametrize(
    "command, expected",
    [
        (["check"], {("my_app", "binary", "rustc"), ("base", "library", "rustc")}),
        (["clippy"], {("my_app", "binary", "clippy-driver")}),
        (["test", "--workspace"], {("my_app", "test", "rustc"), ("base", "test", "rustc"), ("rust_out", "test", "rustc")}),
        (["doc"], {("my_app", "documentation", "rustdoc"), ("base", "documentation", "rustdoc")}),
    ],
)
def test_cargos_other_commands(tmp_path, command, expected):
    support.write_files(tmp_path, {**WORKSPACE, "Cargo.toml": WORKSPACE["Cargo.toml"] + "[workspace]\n"})
    support.record(tmp_path, "cargo", *command)
    report = support.report(tmp_path)
    assert expected <= {(unit["name"], unit.get("crate_kind"), unit["tool"]) for unit in report["units"]}
    assert report["warnings"] == [] and row(report, "phases", "expand_crate")["count"] == report["build"]["crates"]


@pytest.mark.parametrize("rustc", [rustc for rustc in support.RUSTCS if support.rust_version(rustc) >= 85])
def test_artifacts_are_the_same_byte_for_byte(tmp_path, rustc):
    support.write_files(tmp_path, WORKSPACE)
    variables = {**PLAIN, "RUSTC": rustc}
    support.record(tmp_path, "cargo", "build", env=variables)
    recorded = artifacts(tmp_path)
    assert is_fresh(tmp_path, env=variables) and len(support.report(tmp_path)["units"]) == 9
    shutil.rmtree(tmp_path / "target")
    support.run(["cargo", "build"], tmp_path, variables)
    assert artifacts(tmp_path) == recorded


@pytest.mark.skipif(not support.FULL, reason="it takes a minute")
def test_a_release_build_on_regex_and_serde_json(tmp_path):
    project = shutil.copytree(support.ROOT / "examples/logscan", tmp_path / "logscan")
    support.record(project, "cargo", "build", "--release")
    recorded = artifacts(project)
    report = support.report(project)
    assert {unit["name"] for unit in report["units"]} >= {"regex", "regex_syntax", "serde", "serde_json"} and report["warnings"] == []
    assert any(item["name"].endswith("::CASE_FOLDING_SIMPLE") for item in report["items"])
    assert row(report, "function_sets", "core::ptr::drop_in_place<$>")["instances"] > 300
    assert row(report, "passes", "InstCombinePass")["count"] > 1000
    shutil.rmtree(project / "target")
    support.run(["cargo", "build", "--release"], project)
    assert artifacts(project) == recorded


def test_why_and_export_take_the_names_that_are_printed(built):
    for name in ("my-app", "my_app v1.2.3 (binary)"):
        assert text_of(built, "why", name).startswith("Crate `my_app")
    assert b"typeck" in ccprof(built, "export", "--format", "folded", "--unit", "base v0.4.0").stdout
    assert b'"0.4.0","library"' in ccprof(built, "report", "--section", "units", "--format", "csv").stdout


def test_a_recording_of_anything_in_a_package_is_hidden_from_cargo(tmp_path):
    support.write_files(tmp_path, {"Cargo.toml": package("a", "0.1.0"), "build.rs": "fn main() {}", "src/lib.rs": ""})
    support.run(["cargo", "build"], tmp_path)
    support.record(tmp_path, "true")
    assert is_fresh(tmp_path)


def test_a_workspace_of_all_folders_gets_no_recording_among_them(tmp_path):
    support.write_files(tmp_path, {"Cargo.toml": '[workspace]\nmembers = [\n"*",\n]\n'})
    result = support.record(tmp_path, "cargo", "build", check=False)
    assert result.returncode == 2 and b"with -o" in result.stderr and not (tmp_path / "ccprof-out").exists()
