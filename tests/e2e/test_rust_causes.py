"""Rust's macros, places and askers, and the findings that rest on them."""

import json
import re

import pytest
import support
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
PACKAGE = '[package]\nname = "{}"\nversion = "{}"\nedition = "2021"\n'


def lines(count, make):
    return "".join(make(i) for i in range(count))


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
    assert report["items"][0]["name"] == "a::SUM"
    why = json.loads(support.ccprof(recording, "why", "a::show", ".", "--format", "json").stdout)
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


ROWS = lines(30, lambda i: f"#[derive(PartialEq, Eq, PartialOrd, Ord)] pub struct Key{i}(u8);\npub fn use{i}(keys: Vec<Key{i}>) -> usize {{ distinct(keys) }}\n")
# The source, what the first finding's words must hold, and its line.
CASES = {
    "a constant": ("#![allow(long_running_const_eval)]\nconst fn walk(n: u32) -> u32 { let mut i = 0; while i < n { i += 1 } i }\npub static STEPS: u32 = walk(300000);\n", ["Evaluating `a::STEPS`"], 3),
    "a muncher": ('#![recursion_limit = "4000"]\nmacro_rules! eat { () => { 0 }; ($first:tt $($rest:tt)*) => { eat!($($rest)*) } }\npub const N: u8 = eat!(' + "x " * 1800 + ");\n", [r"`eat!` in 1,801 calls", "expanding it", "a piece at a time"], 3),
    "a generic function": ("use std::collections::BTreeSet;\nfn distinct<T: Ord>(keys: Vec<T>) -> usize { keys.into_iter().collect::<BTreeSet<_>>().len() }\n" + ROWS, ["The 30 copies of `a::distinct`", "not generic"], 2),
    "overlapping impls": ("pub struct At<const N: usize>;\npub trait Known {}\n" + lines(8000, lambda i: f"impl Known for At<{i}> {{}}\n"), ["impls of `a::Known` do not overlap"], 2),
    "a derive": (lines(150, lambda i: f"#[derive(PartialOrd)] pub enum Shape{i} {{ " + lines(12, lambda v: f"V{v}(u8, u16, u32), ") + f"}} impl PartialEq for Shape{i} {{ fn eq(&self, _: &Self) -> bool {{ true }} }}\n"), [r"`#\[derive\(PartialOrd\)\]` on 150 types", "the code that it generates"], None),
}


@pytest.mark.parametrize("case", CASES)
def test_the_first_finding_names_the_cause(tmp_path, case):
    source, patterns, line = CASES[case]
    if case == "a derive" and not has_places("rustc"):
        patterns = ["Compiling `a`"]
    support.write_files(tmp_path, {"a.rs": source})
    support.record(tmp_path, "rustc", "--edition=2021", "--crate-type=lib", "a.rs")
    first = support.report(tmp_path)["findings"][0]
    assert all(re.search(pattern, f"{first['summary']} {first['advice']}") for pattern in patterns), first
    assert not (line and has_places("rustc")) or (first["file"], first["line"]) == ("a.rs", line)


MACROS = """use proc_macro::TokenStream;
#[proc_macro] pub fn fetch(_: TokenStream) -> TokenStream { std::thread::sleep(std::time::Duration::from_millis(400)); "1".parse().unwrap() }
#[proc_macro] pub fn grind(_: TokenStream) -> TokenStream { (0..40_000_000u64).fold(0, |a, b| a ^ b).to_string().parse().unwrap() }
#[proc_macro_attribute] pub fn keep(_: TokenStream, item: TokenStream) -> TokenStream { item }
#[proc_macro_derive(Load)] pub fn load(item: TokenStream) -> TokenStream {
    let name = item.into_iter().nth(2).unwrap();
    format!("impl {name} {{ pub fn load<T: Ord>(mut all: Vec<T>) -> usize {{ all.sort(); all.len() }} }}").parse().unwrap()
}"""


def test_procedural_macros_are_told_apart_and_their_code_is_followed_into_other_crates(tmp_path):
    support.write_files(tmp_path, {
        "Cargo.toml": PACKAGE.format("app", "0.1.0") + '[dependencies]\nmodel = { path = "model" }\n[profile.dev]\ndebug = 0\n[workspace]\n',
        "src/main.rs": "fn main() { model::Shelf::load(vec![1u8]); model::Shelf::load(vec![1u16]); }",
        "model/Cargo.toml": PACKAGE.format("model", "0.1.0") + '[dependencies]\ntools = { path = "../tools" }\n',
        "model/src/lib.rs": "#[derive(tools::Load)] pub struct Shelf;\n#[tools::keep] pub fn rows() -> u64 { " + "tools::fetch!() + " * 4 + "tools::grind!() }",
        "tools/Cargo.toml": PACKAGE.format("tools", "0.1.0") + "[lib]\nproc-macro = true\n", "tools/src/lib.rs": MACROS})
    support.record(tmp_path, "cargo", "build")
    report = support.report(tmp_path)
    waiting, grinding = (row(report, "findings", name) for name in ("fetch!", "grind!"))
    assert report["findings"][0] == waiting and 0.97 * 1.6e9 <= waiting["saving_ns"] <= waiting["total_ns"] and "waiting" in waiting["summary"]
    assert (waiting["file"], waiting["line"]) == ("model/src/lib.rs", 2) and row(report, "macros", "#[tools::keep]")["count"] == 1
    assert re.search(r"\[profile.dev.build-override\] opt-level = 3.* but add about [\d.]+ m?s to a clean build", grinding["advice"])
    why = json.loads(support.ccprof(tmp_path, "why", "#[derive(Load)]", "--format", "json").stdout)
    assert any("sort" in function["name"] for function in why.get("functions", [])) == has_places("rustc")
