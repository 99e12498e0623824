"""Why cargo ran a crate again, where that time went, and what the next edit will cost."""

import pytest
import support
from recordings.rebuilds.recipes import ONE, members
from recordings.rust.recipes import package
from support import row, text_of
from trying import edit

LIBRARY = {"Cargo.toml": package("a", "0.1.0"), "src/lib.rs": ONE["lib"]}
# Cargo and rustc each escape some of these, in their own ways.
AWKWARD = 'hush "\\n\\\t\x01\n\ré'


def reasons(folder, *options, command="build", **variables):
    support.record(folder, "cargo", command, "--offline", *options, env=variables)
    return {unit["name"]: unit["reason"] for unit in support.report(folder)["units"] if unit["kind"] != "link"}


def test_a_variable_is_named_and_its_value_is_not_recorded(tmp_path):
    script = 'fn main() { for name in ["KEPT", "WATCHED", "TARGET"] { println!("cargo:rerun-if-env-changed={name}"); } }'
    source = 'pub const A: [Option<&str>; 2] = [option_env!("KEPT"), option_env!("READ")];'
    support.write_files(tmp_path, LIBRARY | {"build.rs": script, "src/lib.rs": source})
    support.run(["cargo", "build"], tmp_path, {"KEPT": AWKWARD, "READ": AWKWARD})
    assert reasons(tmp_path, KEPT=AWKWARD, READ=AWKWARD + "x") == {"a": "the variable `READ`, which it reads, changed"}
    assert "the variable `READ`" in text_of(tmp_path, "report")
    assert reasons(tmp_path, KEPT=AWKWARD, WATCHED=AWKWARD) == {
        "a (build script run)": "the variable `WATCHED`, which it reads, changed",
        "a": "its dependency `a (build script run)` was rebuilt",
    }
    assert not any(b"hush" in content for content in support.files_in(tmp_path / "ccprof-out").values())
    edit(tmp_path, {"build.rs": script + " "})
    assert "variable" not in str(reasons(tmp_path, KEPT=AWKWARD, WATCHED=AWKWARD))


@pytest.mark.parametrize("kind", ["lib", "cdylib"])
def test_a_changed_setting_is_named(tmp_path, kind):
    """A dynamic library keeps its folder of fingerprints, where any other gets a new one."""
    support.write_files(tmp_path, LIBRARY | {"Cargo.toml": package("a", "0.1.0", f'[lib]\ncrate-type = ["{kind}"]\n[features]\nfast = []\n')})
    reasons(tmp_path)
    assert reasons(tmp_path, "--features", "fast") == {"a": "its features changed: `+fast`"}
    assert reasons(tmp_path, "--features", "fast", CARGO_PROFILE_DEV_DEBUG=1)["a"].startswith("its profile or its lints changed: `-Cdebuginfo=2 -> -Cdebuginfo=1")
    assert reasons(tmp_path, "--features", "fast", CARGO_PROFILE_DEV_DEBUG=1, RUSTFLAGS="--cfg hush") == {"a": "`RUSTFLAGS`, or `rustflags` in cargo's configuration, changed"}


def test_a_check_is_no_earlier_build(tmp_path):
    support.write_files(tmp_path, LIBRARY)
    reasons(tmp_path, command="check")
    assert reasons(tmp_path)["a"].startswith("the command changed")


def test_choosing_a_package_changes_the_features_of_its_dependency(tmp_path):
    files = members(base=([], ONE), plain=(["base"], ONE), rich=(["base"], ONE))
    files["base/Cargo.toml"] += "[features]\nfast = []\n"
    files["rich/Cargo.toml"] = files["rich/Cargo.toml"].replace(" }", ', features = ["fast"] }')
    support.write_files(tmp_path, files)
    support.run(["cargo", "build"], tmp_path)
    assert reasons(tmp_path, "-p", "plain") == {"base": "its features changed: `-fast`", "plain": "its dependency `base` was rebuilt"}


def test_an_edits_cost_is_an_upper_bound_until_one_is_recorded(tmp_path):
    def costs():
        return {cost["name"]: (cost.get("basis"), cost["total_ns"]) for cost in support.report(tmp_path)["rebuild_costs"]}

    support.write_files(tmp_path, members(base=([], {"lib": "pub mod part;", "part": ONE["lib"]}), user=(["base"], ONE)))
    reasons(tmp_path)
    assert {basis for basis, _ in costs().values()} == {"upper bound"} and support.report(tmp_path)["rebuild"] == []
    assert "upper bound, without the incremental cache" in text_of(tmp_path, "why", "part.rs") and "part.rs [upper bound]" in text_of(tmp_path, "report", "--top", "10")
    edit(tmp_path, {"base/src/part.rs": ""})
    reasons(tmp_path)
    measured = ("measured", support.report(tmp_path)["build"]["unit_ns"])
    support.run(["cargo", "clean"], tmp_path)
    reasons(tmp_path)
    assert (costs()["base/src/part.rs"], costs()["base/src/lib.rs"], costs()["user/src/lib.rs"][0]) == (measured, measured, "upper bound")
    assert "1 recorded edit to other files of its crate" in text_of(tmp_path, "why", "base/src/lib.rs")
    # Another command rebuilds other crates, and no cache spares any work in the last.
    for options, variables, basis in ((["-p", "base"], {}, "upper bound"), ([], {"CARGO_INCREMENTAL": 0}, None)):
        support.run(["cargo", "clean"], tmp_path)
        reasons(tmp_path, *options, **variables)
        assert costs()["base/src/part.rs"][0] == basis


@pytest.mark.parametrize("name", ["moved-lines", "unused-edge", "generic-edit", "missing-watch"])
def test_the_parts_of_a_rebuild_add_up_to_it(recorded, name):
    report = support.report(recorded / "rebuilds" / name)
    whole = sum(part["total_ns"] for part in report["rebuild"])
    assert whole == pytest.approx(report["build"]["cpu_ns"] + report["build"]["waiting_ns"], rel=0.01)
    assert row(report, "rebuild", "in no phase")["total_ns"] < whole / 10
    assert not any("Split off" in finding["advice"] for finding in report["findings"])


def test_the_crates_downstream_have_their_own_column(recorded):
    report = support.report(recorded / "rebuilds/unused-edge")
    following = sum(unit["busy_ns"] for unit in report["units"] if unit["name"] != "base")
    assert following <= sum(part["downstream_ns"] for part in report["rebuild"]) < following + support.units(recorded / "rebuilds/unused-edge")["base"]["busy_ns"] / 2


def test_a_codegen_unit_whose_code_changed_is_not_blamed_on_moved_lines(recorded):
    findings = support.report(recorded / "rebuilds/generic-edit")["findings"]
    assert row({"findings": findings}, "findings", "debug") and not any("same code" in finding["summary"] for finding in findings)


def test_a_feature_is_priced_by_the_crates_that_only_it_brings(recorded):
    advice = " ".join(finding["advice"] for finding in support.report(recorded / "rebuilds/features")["findings"])
    assert "Its feature `big` brings crates that cost" in advice and "cargo tree" not in advice


def test_a_derive_and_a_package_are_found_by_their_usual_names(recorded):
    assert text_of(recorded / "rust/derive", "why", "PartialOrd").startswith("Macro `#[derive(PartialOrd)]`")
    assert "idle_thing" in text_of(recorded / "rust/dependencies", "report", "--section", "dependencies", "--filter", "idle-thing")
    assert text_of(recorded / "rust/dependencies", "export", "--format", "folded", "--unit", "idle-thing")


def test_the_impls_of_one_call_of_a_macro_are_one_item(tmp_path):
    source = "pub trait Known {}\nmacro_rules! know { ($($t:ty)*) => { $(impl Known for $t {})* } }\nknow!(u8 u16 u32);\nknow!(i8 i16);\n"
    support.write_files(tmp_path, {"a.rs": source})
    support.record(tmp_path, "rustc", "--crate-type=lib", "--emit=metadata", "a.rs")
    assert sorted(item["line"] for item in support.report(tmp_path)["items"] if "know!" in item["name"]) == [3, 4]
