"""`--sample`, and `ccprof doctor`."""

import concurrent.futures
import os
import re

import pytest
import support
from page_data import unpacked
from support import CLANG, INPUTS, assert_unharmed, ccprof, row, text_of

FAST = {"CCPROF_SAMPLE": 1000}
LARGE = "int large(int *a, int n) {" + "".join(f"if (a[{i}] > n) n += a[n & {i}] * {i}; else a[{i}] = n;" for i in range(900)) + "return n; }"


def folded(folder, *arguments):
    lines = ccprof(folder, "export", "--format", "folded", *arguments).stdout.decode().splitlines()
    return {stack: int(time) for stack, time in (line.rsplit(" ", 1) for line in lines)}


@pytest.fixture(scope="module")
def manners(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manners")
    support.run(["cc", "-D_GNU_SOURCE", INPUTS / "signal_manners.c", "-o", "manners"], folder)
    return folder / "manners"


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sampled")
    support.write_files(folder, {"large.c": LARGE})
    script = f"{CLANG} -O2 -c large.c && gcc -O2 -c large.c -o gcc.o && rustc {INPUTS}/generics.rs"
    ccprof(folder, "record", "--sample=250", "--", "sh", "-c", script)
    return folder


def test_native_stacks_hang_under_the_scope_that_was_open(sampled):
    stacks = folded(sampled)
    selecting = [stack for stack in stacks if "Instruction Selection;" in stack and stack.startswith(CLANG)]
    assert any("llvm::SelectionDAGISel::" in stack for stack in selecting)
    assert not any("ExecuteCompilerInvocation" in stack or ";main;" in stack for stack in selecting)
    assert any(re.search(r"^rustc;ExecuteCompiler;.*;typeck;.*rustc_hir_typeck::", stack) for stack in stacks)
    assert any(re.search(r"^(gcc|cc1);ExecuteCompiler;.*;ira;.*ira_", stack) for stack in stacks)


def test_samples_share_out_a_scopes_time_and_add_none(sampled):
    inside = sum(time for stack, time in folded(sampled, "--unit", "large.o").items() if "GVNPass" in stack.split(";"))
    assert inside == pytest.approx(row(support.report(sampled), "passes", "GVNPass")["total_ns"], rel=0.01)


def test_samples_reach_the_report_the_page_and_why(sampled):
    report = support.report(sampled)
    assert {CLANG, "cc1", "rustc"} <= {row["tool"] for row in report["samples"]} and report["warnings"] == []
    assert b"llvm::SelectionDAGISel::" in unpacked(ccprof(sampled, "report", "--format", "html").stdout)
    for name in ("X86 DAG->DAG Instruction Selection", "large"):
        assert re.search("compiler's own functions, by samples.* llvm::", text_of(sampled, "why", name, "--top", "0"))


@pytest.mark.parametrize("deed", ["nothing", "handle", "reuse", "exec", "block", "coroutine", "cancel", "vfork", "handle-in-iso-c", "lock"])
def test_the_hosts_signals_and_descriptors_are_its_own(manners, tmp_path, deed):
    recording, result = assert_unharmed(tmp_path, {}, [manners, deed], FAST)
    assert result.stdout.endswith(b"replaced\n" if deed == "exec" else b"0 interruptions, 0 signals\n")
    assert any(stack.endswith(";burn") and ";main;" not in stack for stack in folded(recording, "."))
    assert deed.startswith("handle") or any(stack.endswith(";main;burn") for stack in folded(recording, "."))


def test_a_host_that_opens_many_libraries_with_thread_local_storage(tmp_path, manners):
    support.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", "0.so"], tmp_path, input=b"__thread int own;")
    libraries = [tmp_path / f"{number}.so" for number in range(1, 40)]
    for library in libraries:
        library.write_bytes((tmp_path / "0.so").read_bytes())
    for _ in range(3):
        assert support.preloaded([manners, "open", *libraries], tmp_path, FAST).stdout.endswith(b"0 interruptions, 0 signals\n")


def test_a_host_with_a_sanitizer_is_left_alone(tmp_path):
    support.run(["gcc", "-D_GNU_SOURCE", "-fsanitize=address", "-static-libasan", INPUTS / "signal_manners.c", "-o", "checked"], tmp_path)
    recording, result = assert_unharmed(tmp_path, {}, [tmp_path / "checked"], FAST)
    assert result.returncode == 0 and not list(recording.glob("*.ccsamp"))


def test_a_file_that_has_changed_gives_no_names(tmp_path):
    build = ["cc", "-D_GNU_SOURCE", INPUTS / "signal_manners.c", "-o", "manners"]
    support.run(build, tmp_path)
    ccprof(tmp_path, "record", "--sample", "--", "./manners")
    assert row(support.report(tmp_path), "samples", "burn")
    support.run([*build, "-O1"], tmp_path)
    report = support.report(tmp_path)
    assert row(report, "samples", "[manners]") and "has changed since it was sampled" in report["warnings"][0]
    (samples,) = tmp_path.glob("ccprof-out/*.ccsamp")
    samples.write_bytes(samples.read_bytes() + b"\xff" * 16)
    assert any("damaged" in warning for warning in support.report(tmp_path)["warnings"])


def test_a_hung_compile_shows_where_it_is(tmp_path):
    support.write_files(tmp_path, {"a.cpp": "constexpr int spin() { for (;;) {} }\nconstexpr int forever = spin();"})
    command = ["clang++-19", "-std=c++23", "-fconstexpr-steps=2000000000", "-c", "a.cpp"]
    process = support.start(command, tmp_path, {"LD_PRELOAD": support.LIBRARY, **FAST})
    try:
        support.wait_for(lambda: re.search(rb"[1-9]\.\d\d s +EvaluateAs.*\n +at \S", ccprof(tmp_path, "top", check=False).stdout))
    finally:
        process.kill()
        process.wait()
    assert any("clang" in frame["name"] for frame in support.units(tmp_path)["a.cpp"]["native_stack"])


@pytest.mark.parametrize("command", [[CLANG, "-O2", "-c", INPUTS / "everything.cpp", "-std=c++20"], ["rustc", "-O", "--emit=obj", "-Ccodegen-units=1", "a.rs"]], ids=["clang", "rustc"])
def test_many_sampled_compiles_end_well(tmp_path, command):
    def compile_in(name, run):
        support.write_files(tmp_path / name, {"a.rs": 'fn main() { println!("{:?}", std::env::args().collect::<Vec<_>>()); }'})
        run([*command, "-o", "a.o"], tmp_path / name, FAST)
        return (tmp_path / name / "a.o").read_bytes(), bool(list((tmp_path / name).glob("ccprof-out/*.ccsamp")))

    plain, _ = compile_in("plain", support.run)
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        outcomes = pool.map(lambda index: compile_in(str(index), support.preloaded), range(200 if support.FULL else 4))
        assert set(outcomes) == {(plain, True)}


def test_the_doctor_says_what_it_sees_and_by_which_way(tmp_path):
    text = text_of(tmp_path, "doctor", CLANG, "rustc", "ld.lld-22", "opt-22", "llc-22", "gcc")
    assert text.count("Its output is the same under ccprof.") == 6 and list(tmp_path.iterdir()) == []
    assert re.match(rf"{CLANG}: LLVM 19\S+ Its .*? front end yes: interposed optimiser yes: callbacks code generator yes: redirected rustc: rustc 1\.", text)
    assert re.search(r"gcc: GCC \S+ Its .* front end yes: redirected optimiser yes", text)
    table = ccprof(tmp_path, "doctor", "--table", "ld.lld-22").stdout.decode()
    assert table.endswith("| `ld.lld-22` | same | has none | yes: callbacks | yes: redirected |\n")


def test_the_doctor_searches_the_path_and_notices_harm(tmp_path):
    support.write_files(tmp_path, {"clang-99": '#!/bin/sh\necho "$CCPROF_DIR" >output\n', "broken": "#!/bin/sh\necho no luck; exit 1\n"})
    for name in ("clang-99", "broken"):
        (tmp_path / name).chmod(0o755)
    os.symlink("clang-99", tmp_path / "cc")
    found = ccprof(tmp_path, "doctor", env={"PATH": tmp_path}, check=False)
    assert found.returncode == 1 and found.stdout.startswith(b"clang-99\n  Its output file differs") and b"\ncc" not in found.stdout
    for name, cause in (("./broken", b"`no luck`"), ("missing", b"No such file")):
        result = ccprof(tmp_path, "doctor", name, check=False)
        assert result.returncode == 2 and cause in result.stdout
