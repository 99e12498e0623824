"""`ccprof tune` on cargo's edits and features. One crate has nearly all of the cost, so that no verdict rests on noise."""

import pytest
import support
from recordings.rebuilds.recipes import CODEC, ONE, SORTERS, members, program_of, sorters
from recordings.rust.recipes import VENDORING, package, vendored
from trying import commit, edit
from tuning import apply, fixes, tune

wide = pytest.mark.skipif(not support.FULL, reason="it builds many times")


def compiled(folder, *options):
    support.record(folder, "cargo", "build", "--offline", *options)
    return sorted(unit["name"] for unit in support.report(folder)["units"] if unit["kind"] == "compile")


def test_an_unused_edge_goes_from_a_recording_of_an_edit(tmp_path):
    files = members(base=([], ONE), side=(["base"], {"lib": "pub struct Side;\n"}))
    commit(tmp_path, files)
    compiled(tmp_path)
    commit(tmp_path, {"base/src/lib.rs": ONE["lib"].replace("1", "2")})
    assert compiled(tmp_path) == ["base", "side"]
    before = support.files_in(tmp_path / "base")
    outcome = tune(tmp_path, "--goal", "edit", "--only", "dependency")
    (fix,) = outcome["fixes"]
    assert (fix["name"], fix["status"], fix["is_trade"]) == ("base, of side", "verified", False) and support.files_in(tmp_path / "base") == before
    assert [(row["file"], row["commits"]) for row in outcome["edits"]] == [("base/src/lib.rs", 2)] * 5 and outcome["edit_saving_percent"] > 0
    apply(tmp_path, outcome)
    compiled(tmp_path, "--locked")
    edit(tmp_path, {"base/src/lib.rs": ONE["lib"]})
    assert compiled(tmp_path, "--locked") == ["base"]


@wide
def test_an_edge_stays_if_a_test_names_it_or_another_way_leads_there(tmp_path):
    files = members(base=([], ONE), side=(["base"], ONE), user=(["base"], {"lib": "pub use base::one;"}), app=(["base", "user"], program_of("user::one()")))
    support.write_files(tmp_path, files | {"side/tests/one.rs": "use base::one;"})
    compiled(tmp_path)
    assert tune(tmp_path, "--goal", "edit", "--only", "dependency")["fixes"] == []


@wide
def test_less_debug_information_is_a_trade_with_a_patch_of_its_own(tmp_path):
    support.write_files(tmp_path, SORTERS)
    compiled(tmp_path)
    outcome = tune(tmp_path, "--goal", "edit")
    assert (outcome["commands"], outcome["edit_saving_percent"], outcome["edits_from_history"]) == ([], 0, False)
    (trade,) = (fix for fix in fixes(outcome, "trade", "verified") if fix["name"] == "profile.dev.debug = 0")
    assert trade["is_trade"] and "no lines in a backtrace" in trade["reason"]
    apply(tmp_path, {"commands": [trade["command"]]})
    assert (tmp_path / "Cargo.toml").read_text().endswith("[profile.dev]\ndebug = 0\n")


INLINE = '{ version = "1", default-features = false, features = ["text"] }'


def listing(old, new, marks=wide):
    return pytest.param(old, new, marks=marks, id=old.replace("\n", " "))


@pytest.mark.parametrize(
    "old, new",
    [
        listing('[dependencies]\ncodec = "1" # Ours.\n', f"[dependencies]\ncodec = {INLINE} # Ours.\n", marks=()),
        listing('[dependencies]\r\ncodec = {features=[\r\n"extra"], version = "1"}\r\n', f"[dependencies]\r\ncodec = {INLINE}\r\n"),
        listing('[dependencies.codec]\nfeatures = ["extra"]\nversion = "1"', '[dependencies.codec]\nversion = "1"\ndefault-features = false\nfeatures = ["text"]\n'),
        listing('[dependencies]\ncodec.version = "1"\n', '[dependencies]\ncodec.version = "1"\ncodec.default-features = false\ncodec.features = ["text"]\n'),
        listing('[dependencies]\ncodec.workspace = true\n[workspace.dependencies]\ncodec = "1"\n', f'[dependencies]\ncodec.workspace = true\ncodec.features = ["text"]\n[workspace.dependencies]\ncodec = {INLINE}\n'),
    ],
)
def test_a_feature_that_nothing_needs_is_a_trade(tmp_path, old, new):
    support.write_files(tmp_path, CODEC | {"Cargo.toml": package("app", "0.1.0", old)})
    assert compiled(tmp_path) == ["app", "codec", "tables"]
    outcome = tune(tmp_path, "--only", "feature")
    (fix,) = outcome["fixes"]
    assert (fix["status"], fix["is_trade"], fix["program"]) == ("verified", True, "changed") and fix["name"].startswith("codec without big")
    assert (outcome["commands"], outcome["saving_percent"]) == ([], 0)
    apply(tmp_path, {"commands": [fix["command"]]})
    assert (tmp_path / "Cargo.toml").read_bytes().decode() == package("app", "0.1.0", new)
    assert compiled(tmp_path, "--locked") == ["app", "codec"]


@wide
def test_the_check_also_judges_a_trade_of_features(tmp_path):
    test = "#[test] fn is_big() { assert!(app::is_big()); }"
    support.write_files(tmp_path, CODEC | {"Cargo.toml": package("app", "0.1.0", '[dependencies]\ncodec = "1"\n'), "tests/big.rs": test})
    compiled(tmp_path)
    (fix,) = tune(tmp_path, "--only", "feature", "--check", "cargo test --offline --tests")["fixes"]
    assert fix["status"] == "rejected" and "the check fails" in fix["reason"]


# With one function, no hash of cargo's can change the order of the program's code.
BARE_MAIN = '#![no_main]\n#[no_mangle] extern "C" fn main() -> i32 { std::mem::size_of::<big::S0>() as i32 }\n'


@wide
def test_a_crate_for_the_script_and_the_program_is_built_once(tmp_path):
    needs = '[dependencies]\nbig = { version = "1", features = ["fast"] }\n[build-dependencies]\nbig = "1"\n'
    files = {".cargo/config.toml": VENDORING, **vendored("big", "1.0.0", 60, "[features]\nfast = []\n"), "build.rs": "fn main() {}"}
    support.write_files(tmp_path, files | {"Cargo.toml": package("app", "0.1.0", needs), "src/main.rs": BARE_MAIN})
    assert compiled(tmp_path).count("big") == 2
    outcome = tune(tmp_path, "--only", "feature")
    (fix,) = (fix for fix in fixes(outcome, "feature", "verified") if fix["name"] == "one build of big")
    assert not fix["is_trade"] and outcome["program"] == "identical"
    apply(tmp_path, outcome)
    support.run(["cargo", "clean"], tmp_path)
    assert compiled(tmp_path).count("big") == 1


def test_a_setting_that_keeps_the_program_is_in_the_patches(tmp_path):
    profile = "[profile.dev.build-override]\nopt-level = {}\ndebug = 0\n"
    script = sorters(3) + "fn main() { let n = std::env::args().count() as u32; assert!(m0::f(n) + m1::f(n) + m2::f(n) > 0); }"
    support.write_files(tmp_path, {"Cargo.toml": package("a", "0.1.0", profile.format(3)), "build.rs": script, "src/lib.rs": ""})
    compiled(tmp_path)
    outcome = tune(tmp_path, "--only", "profile")
    (fix,) = fixes(outcome, "profile", "verified")
    assert (tmp_path / "ccprof-tune/tune.toml").read_text().splitlines()[1:] == [fix["name"]]
    apply(tmp_path, outcome)
    assert (tmp_path / "Cargo.toml").read_text() == package("a", "0.1.0", profile.format(0))


@wide
def test_a_package_that_only_an_unused_edge_brought_may_go(tmp_path):
    needs = '[dependencies]\nbase = { path = "base" }\n[workspace]\n'
    files = {"base/Cargo.toml": package("base", "0.1.0"), "base/build.rs": "fn main() {}", "base/src/lib.rs": ONE["lib"]}
    support.write_files(tmp_path, files | {"Cargo.toml": package("a", "0.1.0", needs), "src/lib.rs": "pub struct A;"})
    compiled(tmp_path)
    assert [fix["status"] for fix in tune(tmp_path, "--goal", "edit", "--only", "dependency")["fixes"]] == ["verified"]
