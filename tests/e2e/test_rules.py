"""Each rule in profile/rules/catalogue has a case: a build that must give its finding."""

import re

import pytest
import support
from recordings import RECIPES
from scripted import Process, compile_of, write_recording


def case(rule, build, place, *facts, is_first=True):
    """`build` names a checked-in recording, or is a scripted process. `place` and each fact are patterns: one for the
    whole of the finding's `FILE:LINE`, and the others for a part of its summary and advice."""
    return pytest.param(rule, build, place, facts, is_first, id=f"{rule}, {build if isinstance(build, str) else 'scripted'}")


def make(seconds, *jobs):
    return Process("make", 0, seconds, 0, list(jobs))


TOKENS = r"`LESSER`, which makes [\d,]{7,} tokens"
CASES = [
    case("assembler", "gcc/assembler", "a.c", "in the assembler"),
    case("build-script", "rust/busy-script", "", r"`app v0.1.0 \(build script run\)`", "rerun-if-changed"),
    case("built-twice", "rust/built-twice", "", "`parser v1.0.0` is built twice, with different features", is_first=False),
    case("changed-command", "rebuilds/flag", "", "`-O0 -> -O1`", "rebuilt 4 units"),
    case("changed-setting", "rebuilds/rustflags", "", "`RUSTFLAGS`", "rebuilt 4 units"),
    case("changed-setting", "rebuilds/variable", "", "`STAMP`, which `side` reads", "rebuilt 2 units", is_first=False),
    *(case("constexpr-function", f"spread/tables-{host}", "table.h:3", "`Table::Table`", "20 constants", "Estimated saving") for host in ("clang", "gcc")),
    case("costly-declaration", "spread/global-regex", "a.cpp:5", "`slashes`", "basic_regex"),
    case("costly-phase", "spread/thin-crate", "", "No one item or function of `a` stands out", "costliest phase", is_first=False),
    case("forced-inlining", "spread/forced-clang", "a.c:2", "`search` is marked `always_inline`", "copied 96 times"),
    case("forced-inlining", "spread/forced-gcc", "a.c:2", "`search` is marked `always_inline`", "copied 160 times"),
    case("forced-inlining", "spread/forced-rust", "a.rs:2", r"`a::run` is marked `#\[inline\(always\)\]`", "copied 160 times"),
    case("large-type", "spread/wide-clang", "any.h:3", "`Any` is a `std::variant` of 60 template"),
    case("large-type", "spread/wide-gcc", "any.h:3", "`Any` is a `std::variant` of 40 template"),
    case("recursive-template", "spread/recursion", "a.cpp:3", "`fields<", "levels deep"),
    case("repeated-lto", "spread/lto-gcc", "support.c", "same 30 functions again in 3 links"),
    case("repeated-lto", "spread/lto-lld", "", "same 30 functions again in 3 links"),
    case("repeated-proof", "spread/send", r"a.rs:\d+", "`core::marker::Send`", "for 150 items", "Pin<Box<dyn Future", is_first=False),
    case("rust-item", "spread/doubling", "a.rs:5", "`a::pipeline`", "bounds of the trait `a::Stage`"),
    case("costly-constant", "cxx/constant", "a.cpp:2", "Evaluating `table`", is_first=False),
    case("costly-crate", "rust/large-script", "", r"`model v0.1.0 \(build script\)`", "in the front end"),
    case("costly-crate", "rust/dependencies", "Cargo.toml:6", "`parser v1.0.0`", "Dropping it would save", "`fast`", is_first=False),
    *(case("costly-declaration", build, "a.c:3", "`budget`", TOKENS) for build in ("cxx/nested-macros", "gcc/nested-macros")),
    *(case("costly-declaration", build, "a.c:2", "`font`", "its initialiser") for build in ("cxx/array-of-bytes", "gcc/array-of-bytes", "gcc/array-in-cxx")),
    *(case("costly-declaration", build, "a.cpp:3", "`static_assert`") for build in ("cxx/assertion", "cxx/assertion-14", "gcc/assertion")),
    case("costly-declaration", "cxx/static-map", "a.cpp:3", "`openings`"),
    case("costly-function", "cxx/three-plants", "big.cpp:1", r"`enormous\(int\*, int\)`", "in `big.cpp`", "IR instructions", is_first=False),
    case("costly-header", "cxx/one-large-header", "a.cpp:2", "`all.h`", "its own contents", "Split it"),
    case("costly-macro", "cxx/frequent-macro", r"a.c:\d+", "`CHECK`", "in 60 uses"),
    case("costly-pass", "cxx/warning-analysis", "a.c:3", "`run`", "-Wno-uninitialized"),
    case("costly-pass", "cxx/debug-info", "a.cpp:18", "`total", "`-g1`"),
    case("costly-pass", "gcc/debug-info", "a.cpp:3", "`fill", "`-g1`"),
    case("costly-pass", "gcc/static-map", "a.cpp:3", "openings", "-Wno-mismatched-dealloc"),
    *(case("costly-pass", build, "a.cpp:1", "`big", "-fno-sanitize") for build in ("cxx/sanitizer", "gcc/sanitizer")),
    *(case("costly-source", build, r"a.cpp:\d+", r"`a\.cpp`", "front end", "--sample") for build in ("cxx/overloads", "gcc/overloads")),
    case("costly-template", "spread/instances", "a.cpp:1", r"`Row<\$>`", "distinct instances"),
    case("costly-tool", "cxx/sleeping-tool", "", "`sleep`", "mostly waiting"),
    case("costly-tool", make(4, Process("python3 gen.py", 0, 3, 3), compile_of("a", 3, 4, 1)), "", r"`python3` takes 3.00 s \(75%\)", r"in 1 run\."),
    case("debug-info", "rust/dependencies", "", "of it is in dependencies", r"`debug = 0` in `\[profile.dev\]`", is_first=False),
    case("debug-info", "rebuilds/moved-lines", "", "Of the 12 codegen units that were redone, 12 came out with the same code", "--goal edit", is_first=False),
    case("downstream-code", "rebuilds/generic-edit", "base/src/lib.rs:1", r"`app v0.1.0 \(binary\)`", "`base::run`", is_first=False),
    case("duplicate-version", "rust/dependencies", "Cargo.toml:6", "`text v1.0.0`", "Move `parser` to the version that `app` has", is_first=False),
    case("edited-crate", "rebuilds/unused-edge", "", "`base/src/lib.rs` had changed, and cargo rebuilt 3 crates", "compiling 2 crates downstream"),
    case("frequent-edit", "rebuilds/history", "inc/wide.h:3", "`inc/deep.h`", "3 units", "4 of the latest commits", is_first=False),
    case("future-time", "rebuilds/future", "", "`inc/deep.h`", "3 units"),
    case("heavy-header", "cxx/three-plants", r"inc/slow.h(:\d+)?", "its own contents, in 2 units", "always arrives first through `inc/util.h`", is_first=False),
    case("idle-cores", "rebuilds/serial", "", "No more than 1 ran at once", "`-j2`", is_first=False),
    case("idle-cores", "rebuilds/chain", "", "The longest step of the critical path is `empty.s`.*split it", is_first=False),
    case("idle-cores", "rebuilds/late-start", "", "started late.*start it earlier", is_first=False),
    case("include-for-bodies", "cxx/include-for-body", "big.h:1", "`<map>`", "to one source file"),
    *(case("include-guard", build, "api.h:1", "read 40 times", "guard") for build in ("cxx/no-guard", "gcc/no-guard", "gcc/no-guard-in-cxx")),
    *(case("library-template", build, r"\w.cpp:2", "4 units each make the same library code", "basic_regex") for build in ("cxx/library-template", "gcc/library-template")),
    case("more-cores", make(12, *(compile_of(f"s{i}", i // 2, i // 2 + 1, 1) for i in range(24))), "", "with 4", r"6.00 s in place of 12.0 s", is_first=False),
    case("needless-edge", "rebuilds/unused-edge", "side/Cargo.toml:6", "`side` .* `base`, which none of its sources names", "Estimated saving", is_first=False),
    case("needless-edge", "rebuilds/small-part", "side/Cargo.toml:6", "only `side/src/extra.rs` names", is_first=False),
    case("pch-leftovers", "cxx/pch-templates", "all.h:2", "in 3 units", "with `-fpch-instantiate-templates`, so"),
    *(case("regenerated", f"rebuilds/generator-{tool}", "", "`version.h`, rewritten by `gen.sh` with the same content, rebuilt 3 units") for tool in ("make", "ninja")),
    *(case("repeated-definition", build, "big.h:2", "`big", "in 3 units", "source file", "Estimated saving") for build in ("cxx/inline-function", "gcc/inline-function")),
    case("repeated-definition", "cxx/shared-assertion", "slow.h:2", "`static_assert`", "in 2 units"),
    case("pch-leftovers", "gcc/pch-templates", "all.h:2", "`is_word`", "source file"),
    case("repeated-instantiation", "cxx/shared-template", "fan.h:2", r"`Fan<\$>`", "in 3 units", "one source file only"),
    case("repeated-source", "gcc/same-source", "support.c", "compiled 3 times", "once, in a library"),
    case("shared-header", "cxx/two-includes", "one.h:2", "`<map>`", "`one.h:2`, `two.h:2`"),
    case("rust-generic", "rust/generic-function", "a.rs:2", "The 12 copies of `a::distinct`", "not generic"),
    case("rust-item", "rust/constant", "a.rs:3", "Evaluating `a::STEPS`"),
    case("rust-item", "rust/generics", "generics.rs:21", "in `typeck`", "grows to 5,185 IR instructions", "Split it", is_first=False),
    case("rust-item", "rust/many-impls", "a.rs:2", "impls of `a::Known` do not overlap"),
    case("rust-macro", "rust/muncher", "a.rs:3", "`eat!` in 1,801 calls", "expanding it", "less input"),
    case("rust-macro", "rust/derive", r"a.rs:\d+", r"`#\[derive\(PartialOrd\)\]` on 60 types", "the code that it generates"),
    case("rust-macro", "rust/proc-macros", "model/src/lib.rs:2", "`fetch!` in 4 calls", "waiting"),
    case("rust-macro", "rust/proc-macros", "model/src/lib.rs:2", "`grind!`", r"\[profile.dev.build-override\] opt-level = 3.* now take [\d.]+ m?s of a clean build", is_first=False),
    case("shared-header", "cxx/used-include", "a.h:1", "`<map>`", "in 3 units", "Precompile it"),
    case("shared-header", "cxx/umbrella-header", "", "`all.h` costs .* with all that it includes, in 3 units"),
    case("slow-link", make(4, compile_of("a", 0, 1, 1), Process("ld a.o -o app", 1, 4, 3)), "", r"Linking `app` with `ld` costs 3.00 s \(75%\)"),
    case("stall", "rebuilds/locked", "", "`cargo` waited for the lock on `target/debug/.cargo-lock`"),
    case("start-up", "cxx/trivial", "a.c", "starting and ending the compiler"),
    case("system-headers", "cxx/system-headers", "", "`<map>`", "`<sstream>`", "`<random>`", "`<thread>`", "Precompile them"),
    case("memory-hog", "memory/function-gcc", "big.cpp:10", r"`big.cpp` needs \d+ MB", r"the function `big\(", "`-j3` is safe", is_first=False),
    case("memory-shortage", "memory/shortage", "big.cpp:4", "4 jobs held", "the 256 MB that the machine had free", "`-j2`", is_first=False),
    case("unfinished", "cxx/killed", "", "`a.cpp` was killed", "EvaluateAsInitializer `forever`"),
    case("unseen-source", make(2, compile_of("a", 0, 2, 2)), "a.c", r"`a.c` costs 2.00 s", "from outside only"),
    *(case("unused-include", build, "big.h:2", "`<map>`", "only through this line", "Estimated saving") for build in ("cxx/unused-include", "gcc/unused-include")),
    *(case("waiting", build, "", "in `a.c`") for build in ("cxx/blocked", "gcc/blocked")),
    case("watched-path", "rebuilds/missing-watch", "", "watches `base/schema.txt`, which does not exist"),
    *(case("wide-edit", f"rebuilds/edited-{tool}", "inc/wide.h:3", "`inc/deep.h`", "rebuilt 3 units", is_first=False) for tool in ("make", "ninja")),
]


def words_of(finding):
    return f"{finding['summary']} {finding['advice']}"


@pytest.mark.parametrize("rule, build, place, facts, is_first", CASES)
def test_a_rule_finds_its_case(recorded, tmp_path, rule, build, place, facts, is_first):
    folder = recorded / build if isinstance(build, str) else write_recording(tmp_path, build)
    findings = support.report(folder)["findings"]
    found = [finding for finding in findings if finding["rule"] == rule and all(re.search(fact, words_of(finding)) for fact in facts)]
    assert found, [f"{finding['rule']}: {words_of(finding)}" for finding in findings]
    finding = found[0]
    said = ":".join(str(finding[key]) for key in ("file", "line") if key in finding)
    assert re.fullmatch(place, said)
    if is_first:
        assert finding == findings[0] and finding["total_ns"] > finding["of_ns"] / 5
    if "line" in finding:
        assert f"{findings.index(finding) + 1}. {said}: " in support.text_of(folder, "report", "--section", "findings", "--top", "0")


def test_each_rule_has_a_case():
    files = (support.ROOT / "profile/rules/catalogue").glob("*.c")
    assert {path.stem.replace("_", "-") for path in files} == {case.values[0] for case in CASES}


def test_each_rule_and_each_kind_of_fix_has_a_page_that_the_command_prints():
    rules = {path.stem.replace("_", "-") for path in (support.ROOT / "profile/rules/catalogue").glob("*.c")}
    kinds = re.findall(r"\w+", re.search(r"--only must be ([a-z, ]*)", support.ccprof("/", "tune", "--only", "?", check=False).stderr.decode())[1])
    listed = [line.split()[0] for line in support.ccprof("/", "explain").stdout.decode().splitlines()]
    assert sorted(listed) == sorted(rules | set(kinds) - {"or"})
    manual = (support.ROOT / "docs/rules.md").read_text()
    for name in listed:
        page = support.ccprof("/", "explain", name).stdout.decode()
        assert f"### {page}" in manual and page.count("\n\n") >= 3 and "\n#" not in page
    refused = support.ccprof("/", "explain", "nothing", check=False)
    assert refused.returncode == 2 and b"`ccprof explain` lists them" in refused.stderr


def test_a_finding_names_its_rule_and_all_headers_to_precompile(recorded):
    (finding,) = (row for row in support.report(recorded / "cxx/system-headers")["findings"] if row["rule"] == "system-headers")
    assert {"<map>", "<sstream>", "<random>", "<thread>"} <= set(finding["headers"])
    assert "[system-headers]" in support.text_of(recorded / "cxx/system-headers", "report")


@pytest.mark.parametrize("name", [name for name, recipe in RECIPES.items() if not recipe.is_saved and not recipe.shown])
def test_a_saving_is_stated_only_if_it_is_derived(recorded, name):
    for finding in support.report(recorded / name)["findings"]:
        assert finding["saving_ns"] == 0 or not finding["saving_is_guess"]
        assert finding["saving_ns"] <= finding["total_ns"] or finding["kind"] == "schedule"


def test_findings_too_close_to_tell_apart_keep_their_order(tmp_path):
    orders = []
    for number, seconds in enumerate([(1.0, 1.1, 1.05), (1.1, 1.0, 1.05), (1.0, 1.05, 1.1)]):
        build = make(1.1, *(compile_of(name, 0, end, end) for name, end in zip("abc", seconds)))
        orders.append([finding["name"] for finding in support.report(write_recording(tmp_path / str(number), build))["findings"] if finding["kind"] == "unit"])
    assert orders == [["a.c", "b.c", "c.c"]] * 3
