"""Rust's macros, places and askers, and the findings that rest on them."""

import json
import re

import pytest
import support
from recordings.recipe import lines
from support import assert_unharmed, row

NAMED = [rustc for rustc in support.RUSTCS if support.rust_version(rustc) >= 85]
SOURCE = """#[derive(Debug, Clone)]
/// Not this struct Other.
pub struct Apple(pub u8);
pub fn both() { println!("x"); show(1u8); show(2u16); show("three"); }
fn show<T: std::fmt::Debug>(value: T) { let all = vec![value]; dbg!(&all); }
pub const SUM: u64 = { let mut i = 0; while i < 60000 { i += 1 } i };
macro_rules! make { ($name:ident) => { pub struct $name; impl $name { pub fn new() -> Self { $name } } } }
make!(Pear);
make!(Plum);
/* é */ impl<'a, T: Fn() -> u8> From<&'a T>
    for Apple where T: Copy { fn from(make: &T) -> Apple { Apple(make()) } }
impl Apple { pub fn own(&self) -> u8 { self.0 } }
pub static NAME: &str = concat!(stringify!(a), env!("PATH"));
"""


def has_places(rustc):
    """Debian's have no symbol table."""
    return "rustc-web" not in rustc and b"source tarball" not in support.run([rustc, "-V"], "/").stdout


@pytest.mark.parametrize("text", [SOURCE, "\ufeff" + SOURCE.replace("\n", "\r\n")], ids=["plain", "BOM and CRLF"])
@pytest.mark.parametrize("rustc", NAMED)
def test_macros_items_and_instances_have_their_names_and_lines(rustc, tmp_path, text):
    recording, result = assert_unharmed(tmp_path, {"a.rs": text}, [rustc, "--edition=2021", "--crate-type=lib", "a.rs"])
    report = support.report(recording, ".")
    assert result.returncode == 0 and report["warnings"] == []
    macros = {macro["name"]: (macro["count"], macro["line"]) for macro in report["macros"]}
    assert macros.pop("make!") in ((2, 8), (2, 9))
    assert macros == {"#[derive]": (1, 1), "#[derive(Debug)]": (1, 1), "#[derive(Clone)]": (1, 1), "println!": (1, 4), "vec!": (1, 5), "dbg!": (1, 5), "concat!": (1, 13)}
    assert row(report, "items", "a::SUM") and row(report, "phases", "eval_to_allocation_raw")
    why = json.loads(support.ccprof(recording, "why", "a::show", ".", "--top", "0", "--format", "json").stdout)
    assert why["kind"] == "place" and "It is compiled in 3 copies." in why["notes"]
    assert any(function["name"].startswith(("alloc::", "<alloc::", "core::")) for function in why["functions"])
    if has_places(rustc):
        items = {item["name"]: (item["path"], item["line"]) for item in report["items"] if "line" in item}
        assert items["<Apple as From<&'a T>>::from"] == ("a::{impl#0}::from", 11) and items["a::Apple::own"][1] == 12
        assert items["<Apple as Clone>::clone"][1] == 1 and "a::<impl from make!>::new" in items
        assert (why["file"], why["line"]) == ("a.rs", 5) and row(report, "places", "a::both")["kind"] == "function"


@pytest.mark.parametrize("rustc", NAMED)
def test_the_incremental_cache_has_the_same_dependencies_and_its_reuse_is_counted(rustc, tmp_path):
    source = SOURCE + "pub mod far { pub fn one() -> u8 { 1 } }\n"
    command = ["env", "RUSTC_BOOTSTRAP=1", rustc, "--edition=2021", "--crate-type=lib", "-Cincremental=cache", "-Zincremental-info", "a.rs"]
    totals = []
    for name, run in (("plain", support.run), ("recorded", support.preloaded)):
        support.write_files(tmp_path / name, {"a.rs": source})
        result = run(command, tmp_path / name)
        totals.append(re.findall(rb"Total (?:Node|Edge) Count: \d+", result.stdout + result.stderr))
    assert totals[0] == totals[1] != []
    folder = tmp_path / "recorded"
    clean = support.units(folder)["a"]
    (folder / "a.rs").write_text(source.replace("{ 1 }", "{ 2 }"))
    support.record(folder, *command)
    edited = support.units(folder)["a"]
    assert clean["reused_codegen_units"] == 0 and (edited["redone_codegen_units"], edited["reused_codegen_units"]) == (1, clean["redone_codegen_units"] - 1)


@pytest.mark.parametrize("source", ["missing!();", "macro_rules! m { () => { mod gone; } } m!();", "macro_rules! m { () => { m!(); } } m!();", "#[derive(Nothing)] struct A;", 'include!("a.rs");'])
@pytest.mark.parametrize("rustc", NAMED)
def test_a_macro_that_fails_fails_in_the_same_way(rustc, tmp_path, source):
    recording, result = assert_unharmed(tmp_path, {"a.rs": source}, [rustc, "--crate-type=lib", "a.rs"])
    assert result.returncode == 1 and not re.search("did not end|not named", support.warnings(recording, "."))


def test_generated_code_on_one_line_is_not_searched_for_ever(tmp_path):
    support.write_files(tmp_path, {"a.rs": lines(4000, lambda i: f"pub const A{i}: u8 = 1; ")})
    support.record(tmp_path, "rustc", "--crate-type=lib", "--emit=metadata", "a.rs")
    assert ("too long to search" in support.warnings(tmp_path)) == has_places("rustc")


def test_procedural_macros_are_told_apart_and_their_code_is_followed_into_other_crates(tmp_path):
    report = support.report(support.record_afresh(tmp_path, "rust/proc-macros"))
    macros = {macro["name"]: (macro["count"], macro["file"], macro["line"]) for macro in report["macros"]}
    assert [macros[name] for name in ("fetch!", "grind!", "#[tools::keep]")] == [(count, "model/src/lib.rs", 2) for count in (4, 1, 1)]
    # Each call of fetch! sleeps for 0.4 s.
    assert row(report, "units", "model")["waiting_ns"] >= 0.97 * 1.6e9 <= row(report, "macros", "fetch!")["total_ns"]
    functions = support.why(tmp_path, "#[derive(Load)]", "--top", "0").get("functions", [])
    assert any("sort" in function["name"] for function in functions) == has_places("rustc")


def test_all_that_a_macro_waits_can_be_saved(recorded):
    waiting = row(support.report(recorded / "rust/proc-macros"), "findings", "fetch!")
    assert 0.97 * 1.6e9 <= waiting["saving_ns"] <= waiting["total_ns"]
