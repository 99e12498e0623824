"""One run of each rustc: what is seen in it, and that it is not harmed."""

import re
import shutil

import pytest
import support
from support import INPUTS, assert_unharmed, row

# Its function need not be slow here.
SOURCE = {"generics.rs": (INPUTS / "generics.rs").read_text().replace("often! { often! { often! {", "{ { {")}
# LTO of the standard library is slow.
WITHOUT_STD = "#![no_std]\n#[panic_handler] fn stop(_: &core::panic::PanicInfo) -> ! { loop {} }\n"
WITHOUT_STD += "".join(f"#[no_mangle] pub fn f{i}(n: u32) -> u32 {{ n.wrapping_mul({i}) }}\n" for i in range(120))
UNSTABLE = ["env", "RUSTC_BOOTSTRAP=1"]
COARSE = "parse_crate expand_crate resolve_crate hir_lowering analysis type_check_crate codegen_crate link_crate".split()
FINE = "lint_checking collect_and_partition_mono_items generate_crate_metadata".split()
BY_ITEM = "typeck mir_borrowck mir_built optimized_mir".split()


@pytest.fixture(scope="module")
def compiled(rustc, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rustc")
    command = [rustc, "-O", "-Ccodegen-units=4", "generics.rs"]
    recording, result = assert_unharmed(folder, SOURCE, command, {"CCPROF_GRANULARITY": 0})
    assert result.returncode == 0, result.stderr
    return recording


@pytest.fixture(scope="module")
def report(compiled):
    return support.report(compiled, ".")


def crate_trace(recording):
    """A link by rust-lld has a trace too."""
    (trace,) = [trace for trace in support.traces_in(recording) if trace.named("parse_crate")]
    return trace


def unseen_phases(report):
    lists = [warning.rsplit(": ", 1)[1] for warning in report["warnings"] if "these phases" in warning]
    return {name for names in lists for name in names.split(", ")}


def test_each_phase_is_seen_or_said_to_be_missing(rustc, report):
    seen = {phase["name"] for phase in report["phases"]}
    version = support.rust_version(rustc)
    assert seen >= set(COARSE) and unseen_phases(report) == set(FINE + BY_ITEM) - seen
    assert version < 85 or report["warnings"] == []


def test_items_are_named_where_the_convention_is_known(rustc, report, compiled):
    if support.rust_version(rustc) < 85:
        assert report["items"] == [] and any("items and macros are not named" in warning for warning in report["warnings"])
        return
    assert {"generics::main", "generics::spread", "generics::table::laborious"} <= {item["name"] for item in report["items"]}
    assert not any("closure" in item["name"] for item in report["items"])
    trace = crate_trace(compiled)
    for phase in set(BY_ITEM) - unseen_phases(report):
        assert "generics::main" in trace.details(phase)


def test_the_item_that_is_slow_to_check_is_the_first(recorded):
    assert support.report(recorded / "rust/generics")["items"][0]["name"] == "generics::table::laborious"


def test_a_generic_functions_instances_are_one_set(report):
    (spread,) = [row for row in report["function_sets"] if re.fullmatch(r"generics::spread(<\$>)?", row["name"])]
    assert spread["instances"] == spread["count"] == 12 and spread["ir_instructions"] > 12 * 20
    assert not any(re.search(r"^_ZN|^_R|::h[0-9a-f]{16}|\[[0-9a-f]{12}", row["name"]) for row in report["functions"])


def test_the_unit_is_the_crate_and_its_link_is_another(report):
    crate, link = sorted(report["units"], key=lambda unit: unit["kind"])
    assert (crate["name"], crate["crate_kind"], crate["status"], link["kind"]) == ("generics", "binary", "ok", "link")
    assert 0 < crate["frontend_ns"] and 0 < crate["backend_ns"] < crate["busy_ns"]
    assert report["build"]["unit_ns"] == crate["busy_ns"] + link["busy_ns"]


def test_the_trace_has_passes_on_each_thread_under_labelled_units(compiled):
    trace = crate_trace(compiled)
    trace.assert_nested()
    selections = trace.named("X86 DAG->DAG Instruction Selection")
    assert "generics::main" in {event["detail"] for event in selections}
    assert len({event["tid"] for event in selections}) > 1
    assert any(event["cat"] == "analysis" for event in trace.spans) and trace.named("InstCombinePass")
    labels = trace.details("LLVM_module_codegen") + trace.details("LLVM_module_optimize")
    assert sum(bool(re.match(r"generics-cgu\.\d+ with \S*\w::\w", label)) for label in labels) >= 4
    assert not any(event.get("args", {}).get("unfinished") for event in trace.spans)


@pytest.mark.parametrize("lto", ["thin", "fat"])
@pytest.mark.parametrize("rustc", support.LTO_RUSTCS)
def test_every_pass_that_llvm_logs_is_counted_through_lto(rustc, tmp_path, lto):
    source, kind = ("fn main() {}", []) if support.FULL else (WITHOUT_STD, ["--crate-type=cdylib", "-Cpanic=abort"])
    command = [*UNSTABLE, rustc, "-O", f"-Clto={lto}", "-Ccodegen-units=2", *kind, "a.rs"]
    recording, _ = assert_unharmed(tmp_path, {"a.rs": source}, command)
    ours = {row["name"]: row["count"] for row in support.report(recording, ".")["passes"]}
    logging = [*command, "-Cllvm-args=-debug-pass=Executions"]
    serial = "-Zno-parallel-backend" if support.rust_version(rustc) >= 85 else "-Zno-parallel-llvm"
    log = support.run([*logging, serial], tmp_path / "work").stderr.decode()
    for name in ("X86 DAG->DAG Instruction Selection", "Greedy Register Allocator", "X86 Assembly Printer"):
        assert ours[name] == log.count(f"Executing Pass '{name}'") > 100
    assert ours["InstCombinePass"] > 100


@pytest.mark.parametrize(
    "source",
    [
        "fn main() { let a: u8 = \"\"; let b = 1; }",
        "fn main() { let s = String::new(); drop(s); drop(s); }",
        "fn main( {",
        "mod missing; fn main() {}",
        "const A: u8 = B; const B: u8 = A; fn main() { let _ = [0; A as usize]; }",
        "struct A<T>(T); impl<T> A<T> { const B: () = panic!(); } fn f<T>() { A::<T>::B } fn main() { f::<u8>() }",
    ],
)
def test_errors_are_the_same(rustc, tmp_path, source):
    recording, result = assert_unharmed(tmp_path, {"a.rs": source}, [rustc, "--edition=2021", "a.rs"])
    report = support.report(recording, ".")
    assert result.returncode == 1 and report["units"][0]["status"] == "failed"
    assert "open_scopes" not in report["units"][0] and not any("did not end" in line for line in report["warnings"])


def test_a_panic_unwinds_through_the_hooks(rustc, tmp_path):
    support.write_files(tmp_path, {"a.rs": 'fn main() { let _: u8 = ""; }'})
    variables = {"RUST_BACKTRACE": 0, "RUSTC_ICE": 0}
    plain, recorded = (
        run([*UNSTABLE, rustc, "-Ztreat-err-as-bug=1", "a.rs"], tmp_path, variables, check=False)
        for run in (support.run, support.preloaded)
    )
    assert plain.returncode == recorded.returncode == 101
    assert re.sub(rb"' \(\d+\)", b"", plain.stderr) == re.sub(rb"' \(\d+\)", b"", recorded.stderr)
    assert support.units(tmp_path)["a"]["status"] == "failed"


def test_stable_still_refuses_unstable_features(rustc, tmp_path):
    source = {"a.rs": "#![feature(never_type)] fn main() {}"}
    for options, refusal in (([], b"E0554"), (["-Ztime-passes"], b"nightly")):
        command = ["env", "RUSTC_BOOTSTRAP=-1" if "nightly" in rustc else "A=", rustc, *options, "a.rs"]
        _, result = assert_unharmed(tmp_path, source, command)
        assert result.returncode == 1 and refusal in result.stderr


def test_the_hosts_own_llvm_profiler_is_left_alone(rustc, tmp_path):
    command = [*UNSTABLE, rustc, "@options", "a.rs"]
    files = {"a.rs": "fn main() {}", "options": "-Zllvm-time-trace\r\n--crate-name\r\nnamed\r\n"}
    recording, _ = assert_unharmed(tmp_path, files, command, ignore=[".json"])
    assert b"RunPass" in next((tmp_path / "work").glob("*.json")).read_bytes()
    report = support.report(recording, ".")
    is_said = any(re.match("named.*LLVM's own profiler", line) for line in report["warnings"])
    assert is_said != any("Instruction Selection" in row["name"] for row in report["passes"])


def test_an_incremental_or_empty_crate_has_the_same_warnings(rustc, report, tmp_path):
    support.write_files(tmp_path, {**SOURCE, "empty.rs": ""})
    support.record(tmp_path, rustc, "-Cincremental=cache", "generics.rs")
    assert unseen_phases(support.report(tmp_path)) == unseen_phases(report)
    support.record(tmp_path, rustc, "--crate-type=staticlib", "empty.rs")
    assert not any("never called" in warning for warning in support.report(tmp_path)["warnings"])


def test_questions_are_no_units(rustc, tmp_path):
    script = f"{rustc} -vV; {rustc} - --crate-name ___ --print=file-names </dev/null; {rustc} --explain E0308"
    support.record(tmp_path, "sh", "-c", script)
    assert support.units(tmp_path) == {} and row(support.report(tmp_path), "tools", "rustc")["count"] == 3


def test_a_killed_compile_names_its_item(tmp_path):
    endless = "#![allow(long_running_const_eval)] fn stuck() { let _ = [0; loop {}]; } fn main() {}"
    support.write_files(tmp_path, {"a.rs": endless})
    process = support.start(["rustc", "-Awarnings", "a.rs"], tmp_path, {"LD_PRELOAD": support.LIBRARY})
    try:
        support.wait_for(lambda: re.search(rb"a::stuck.*eval_to", support.ccprof(tmp_path, "top", check=False).stdout, re.S))
    finally:
        process.kill()
        process.wait()
    unit = support.units(tmp_path)["a"]
    assert unit["status"] == "killed" and "a::stuck" in [scope["detail"] for scope in unit["open_scopes"]]


def test_an_unknown_version_keeps_all_but_the_names_of_items(tmp_path):
    (rustc,) = [rustc for rustc in support.RUSTCS if "rustc-web" in rustc]
    prefix = support.Path(rustc).parent / "usr"
    (driver,) = prefix.glob("lib/*/librustc_driver-*.so")
    image = driver.read_bytes()
    version = re.search(rb"rust\0\0\0.{20,40}?rustc 1\.", image, re.S).end()
    (tmp_path / driver.name).write_bytes(image[:version] + b"999.0" + image[version + 5 :])
    support.write_files(tmp_path, SOURCE)
    command = [prefix / "bin/rustc", "--sysroot", prefix, "generics.rs"]
    support.record(tmp_path, *command, env={"LD_LIBRARY_PATH": tmp_path})
    report = support.report(tmp_path)
    (warning,) = report["warnings"]
    assert "items and macros are not named: rustc 1.999 is newer" in warning and report["items"] == []
    assert row(report, "phases", "typeck")["count"] > 2 and report["functions"]


def test_a_wrong_memory_of_the_symbols_is_not_believed(tmp_path):
    support.write_files(tmp_path, {"a.rs": "fn main() {}"})
    support.preloaded(["rustc", "a.rs"], tmp_path)
    remembered = list((tmp_path / "ccprof-out").glob("*.ccfind"))
    for path in remembered:
        path.write_bytes(path.read_bytes()[4:] + (77).to_bytes(4, "little"))
    shutil.copy(tmp_path / "a.rs", tmp_path / "b.rs")
    support.preloaded(["rustc", "b.rs"], tmp_path)
    report = support.report(tmp_path)
    assert len(remembered) >= 2 and report["warnings"] == [] and row(report, "items", "b::main")
