"""LLVM in other places than a shared clang: links, tools, unknown programs and static compilers."""

import collections
import re
from pathlib import Path

import pytest
import support
from support import INPUTS, assert_unharmed, row

SOURCES = {
    "a.c": "int sum(int *, int); int first(int *a, int n) { return sum(a, n) + sum(a + 1, n / 2); }",
    "b.c": "int sum(int *a, int n) { int s = 0; while (n--) s += a[n] * n; return s; }",
}
IR = {"a.ll": "define i32 @twice(i32 %n) {\n %m = add i32 %n, %n\n ret i32 %m\n}\n"}
SELECTION = "X86 DAG->DAG Instruction Selection"
CC1 = "-cc1 -triple x86_64-pc-linux-gnu -O2 -emit-obj -std=c++20 -o a.o a.cpp".split()
TEMPLATES = {
    "a.cpp": '#include "a.h"\nint work(int *a, int n) { while (n--) a[n] += Deep<40>::value * n; return Deep<3>::value; }',
    "a.h": "template <int N> struct Deep { static const int value = Deep<N - 1>::value + 1; };\n"
    "template <> struct Deep<0> { static const int value = 0; };",
}


def rust_lld():
    """rustup's is built with LTO. Debian's Rust has none of its own."""
    sysroot = Path(support.run(["rustc", "--print", "sysroot"], "/").stdout.decode().strip())
    return [str(path) for path in sysroot.glob("lib/rustlib/*/bin/gcc-ld/ld.lld") if not path.is_symlink()]


def bitcode(folder, clang, lto):
    support.write_files(folder, SOURCES)
    support.run([clang, "-O2", "-fPIC", f"-flto={lto}", "-c", *SOURCES], folder)
    return {name: (folder / name).read_bytes() for name in ("a.o", "b.o")}


def pass_counts(trace):
    spans = [event for event in trace.spans if event["name"].endswith(("Pass", "Analysis")) or event.get("cat") == "pass"]
    return collections.Counter(event["detail"] if event["name"] in ("RunPass", "RunLoopPass") else event["name"] for event in spans)


@pytest.mark.parametrize("lto", ["full", "thin"])
@pytest.mark.parametrize("clang, linker", [("clang-19", "ld.lld-19"), ("clang-22", "ld.lld-22"), *(("clang-19", lld) for lld in rust_lld())])
def test_a_link_has_the_passes_and_phases_of_llds_own_trace(tmp_path, clang, linker, lto):
    command = [linker, "-shared", "--threads=2", "a.o", "b.o", "-o", "both.so"]
    recording, result = assert_unharmed(tmp_path, bitcode(tmp_path, clang, lto), command, {"CCPROF_GRANULARITY": 0})
    support.run([*command, "--time-trace=theirs.json", "--time-trace-granularity=0"], tmp_path)
    theirs, ours = support.Trace(tmp_path / "theirs.json"), support.only_trace(recording)
    assert result.returncode == 0 and ours.notes == []
    expected = pass_counts(theirs)
    assert expected["InstCombinePass"] and expected[SELECTION] == 2
    assert {name: len(ours.named(name)) for name in expected} == expected
    assert {event["name"] for event in theirs.spans} - {"RunPass", "RunLoopPass"} <= {event["name"] for event in ours.spans}
    ours.assert_nested()

    report = support.report(recording, ".")
    (unit,) = report["units"]
    assert (unit["name"], unit["kind"], unit["status"]) == ("both.so", "link", "ok") and unit["backend_ns"] > 0 == unit["frontend_ns"]
    assert row(report, "functions", "sum")["ir_instructions"] > 5 and row(report, "phases", "Write output file")


@pytest.mark.parametrize("lto", ["full", "thin"])
@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_gnu_linkers_show_their_passes_through_llvmgold(tmp_path, linker, lto):
    command = ["clang-22", "-O2", f"-flto={lto}", f"-fuse-ld={linker}", "-shared", "a.o", "b.o", "-o", "both.so"]
    recording, result = assert_unharmed(tmp_path, bitcode(tmp_path, "clang-22", lto), command)
    report = support.report(recording, ".")
    assert result.returncode == 0 and [(unit["name"], unit["kind"]) for unit in report["units"]] == [("both.so", "link")]
    assert row(report, "passes", SELECTION)["count"] == 2 and row(report, "passes", "InstCombinePass") and report["warnings"] == []
    assert {"first", "sum"} <= {function["name"] for function in report["functions"]}


def test_a_failed_link_and_llds_own_trace_are_as_they_were(tmp_path):
    files = bitcode(tmp_path, "clang-22", "thin")
    recording, result = assert_unharmed(tmp_path, files, ["ld.lld-22", "a.o", "-e", "first"])
    assert b"undefined symbol" in result.stderr and support.units(recording, ".")["a.out"]["status"] == "failed"
    for linker in ["ld.lld-22", *rust_lld()]:
        assert_unharmed(tmp_path, files, [linker, "-shared", "a.o", "b.o", "--time-trace=t.json", "--time-trace-granularity=0"], ignore=[".json"])
        assert pass_counts(support.Trace(tmp_path / "work/t.json"))[SELECTION] == 2


def test_a_tool_that_gives_llvm_no_work_is_no_unit(tmp_path):
    support.record(tmp_path, "sh", "-c", "ld.lld-22 --version; ld.lld-22 -v; llvm-ar-22 --version; opt-22 --version")
    assert support.units(tmp_path) == {} and support.report(tmp_path)["warnings"] == []


@pytest.mark.parametrize(
    "command, expected",
    [
        (["opt-22", "-O2", "-S", "a.ll"], "InstCombinePass"),
        (["opt-19", "-passes=instcombine", "-time-trace", "-time-trace-file=t.json", "a.ll", "-o", "a.bc"], "InstCombinePass"),
        (["llc-22", "a.ll", "-o", "-"], SELECTION),
        (["llc-19", "a.ll", "-filetype=obj"], SELECTION),
        (["lli-22", "-entry-function=twice", "a.ll"], SELECTION),
    ],
)
def test_llvms_own_tools(tmp_path, command, expected):
    recording, result = assert_unharmed(tmp_path, IR, command, ignore=[".json"])
    report = support.report(recording, ".")
    assert [(unit["name"], unit["tool"]) for unit in report["units"]] == [("a.ll", command[0])]
    assert report["warnings"] == ([] if result.returncode == 0 else [report["build"]["outcome"]])
    assert row(report, "passes", expected) and row(report, "functions", "twice")


@pytest.mark.parametrize("version", [19, 22])
def test_an_unknown_program_that_opens_llvm_under_another_name(tmp_path, version):
    support.run(["cc", INPUTS / "jit.c", "-o", "mystery"], tmp_path)
    (tmp_path / "engine.so").write_bytes(next(Path("/usr/lib").glob(f"*/libLLVM.so.{version}.*")).read_bytes())
    recording, result = assert_unharmed(tmp_path, {}, [tmp_path / "mystery", tmp_path / "engine.so"])
    report = support.report(recording, ".")
    assert b"answer:" in result.stdout and report["units"][0]["tool"] == "mystery" and report["warnings"] == []
    assert row(report, "passes", "InstCombinePass") and row(report, "passes", SELECTION) and row(report, "functions", "answer")
    (tmp_path / "engine.so").unlink()


@pytest.fixture(scope="module")
def static_cc1(tmp_path_factory):
    def configuration(*options):
        return support.run(["llvm-config-22", "--link-static", *options], "/", check=False).stdout.decode().split()

    folder = tmp_path_factory.mktemp("static")
    (libraries,) = map(Path, configuration("--libdir"))
    archives = [*libraries.glob("libclang[A-Z]*.a"), *libraries.glob("libLLVM*.a")]
    link = ["-fuse-ld=lld", "-Wl,--gc-sections", *archives, "-lz3", "-lz", "-lzstd", "-lxml2"]
    support.run(["clang++-22", *configuration("--cxxflags"), INPUTS / "static_cc1.cpp", "-o", "cc1", *link], folder)
    support.run(["strip", "cc1", "-o", "stripped"], folder)
    yield folder
    for name in ("cc1", "stripped"):
        (folder / name).unlink()


@pytest.mark.parametrize("program, way", [("cc1", "redirected"), ("stripped", "harvested")])
def test_a_static_clang_shows_all_that_its_own_trace_does(static_cc1, tmp_path, program, way):
    command = [static_cc1 / program, *CC1]
    recording, result = assert_unharmed(tmp_path, TEMPLATES, command, {"CCPROF_GRANULARITY": 0})
    support.run([*command, "-ftime-trace=t.json", "-ftime-trace-granularity=0"], tmp_path / "work")
    theirs, ours = support.Trace(tmp_path / "work/t.json"), support.only_trace(recording)
    assert result.returncode == 0 and sorted(ours.details("InstantiateClass")) == sorted(theirs.details("InstantiateClass"))

    report = support.report(recording, ".")
    assert [unit["name"] for unit in report["units"]] == ["a.cpp"] and report["warnings"] == []
    assert row(report, "headers", "a.h") and row(report, "template_sets", "Deep<$>")["instances"] == 40
    assert row(report, "functions", "work(int*, int)")
    for name in ("InstCombinePass", SELECTION):
        assert row(report, "passes", name)["count"] == pass_counts(theirs)[name] > 0
    said = support.preloaded(command, tmp_path / "work", {"CCPROF_DEBUG": 1}).stderr
    assert f"front end: {way}".encode() in said


@pytest.mark.parametrize(
    "old, new, warnings",
    [
        (b"LLVM22.", b"LLVM99.", ["a.cpp: has only what -ftime-trace shows: this LLVM is not among the versions that this ccprof knows"]),
        (b"_Z18getPollyPluginInfov", b"plugin_info.lto_priv.10", []),
    ],
)
def test_a_static_clang_that_is_newer_or_was_built_with_gccs_lto_is_harvested(static_cc1, tmp_path, old, new, warnings):
    program = tmp_path / "cc1"
    program.write_bytes((static_cc1 / "cc1").read_bytes().replace(old, new))
    program.chmod(0o755)
    recording, _ = assert_unharmed(tmp_path, TEMPLATES, [program, *CC1])
    said = support.preloaded([program, *CC1], tmp_path / "work", {"CCPROF_DEBUG": 1}).stderr
    program.unlink()
    assert b"front end: harvested" in said and support.report(recording, ".")["warnings"] == warnings


@pytest.mark.parametrize("program", ["cc1", "stripped"])
def test_a_static_clang_fails_as_it_did(static_cc1, tmp_path, program):
    recording, result = assert_unharmed(tmp_path, {"a.cpp": "int a = b;"}, [static_cc1 / program, *CC1])
    assert result.returncode == 1 and support.units(recording, ".")["a.cpp"]["status"] == "failed"


@pytest.mark.parametrize("option", ["-fembed-bitcode=all", "-print-stats", "-ftime-trace=own.json"])
def test_harvesting_is_skipped_where_it_would_show(static_cc1, tmp_path, option):
    recording, _ = assert_unharmed(tmp_path, TEMPLATES, [static_cc1 / "stripped", *CC1, option], ignore=[".json"])
    (warning,) = support.report(recording, ".")["warnings"]
    assert re.match("a.cpp: has times only: .* is not given -ftime-trace, since", warning)


@pytest.mark.parametrize("command", ["clang-real", "clang.real", "cc", "llvm clang"])
def test_a_static_driver_is_known_under_any_name_and_its_options_are_no_source(static_cc1, tmp_path, command):
    name, *subcommand = command.split()
    (tmp_path / name).write_bytes((static_cc1 / "stripped").read_bytes() + b"USAGE: llvm [subcommand]" * len(subcommand))
    (tmp_path / name).chmod(0o755)
    options = "-c a.cpp -MD -MF a.d -I ../include -o a.o -MT b.cpp".split()
    recording, result = assert_unharmed(tmp_path, TEMPLATES, [tmp_path / name, *subcommand, *options], {"CCPROF_GRANULARITY": 0})
    (tmp_path / name).unlink()
    report = support.report(recording, ".")
    assert result.returncode == 0 and [unit["name"] for unit in report["units"]] == ["a.cpp"] and report["warnings"] == []
    assert row(report, "template_sets", "Deep<$>")["instances"] == 40


def test_a_static_clang_that_the_loader_is_told_to_run(static_cc1, tmp_path):
    recording, _ = assert_unharmed(tmp_path, TEMPLATES, ["ld.so", static_cc1 / "cc1", *CC1])
    assert row(support.report(recording, "."), "headers", "a.h")


def test_passes_come_from_llvms_handler_when_there_is_no_room_for_ours(tmp_path):
    crowd = ["-print-after-all", "-print-before-all", "-verify-each", "-debug-pass-manager", "-print-changed", "-verify-analysis-invalidation"]
    command = ["opt-22", "-O2", *crowd, "-S", "a.ll"]
    recording, _ = assert_unharmed(tmp_path, IR, command, {"CCPROF_GRANULARITY": 0})
    trace = support.only_trace(recording)
    assert trace.notes == [] and {(event["cat"], event["detail"]) for event in trace.named("InstCombinePass")} == {("pass", "twice")}
    assert trace.named("DominatorTreeAnalysis")[0]["cat"] == "analysis"
    assert b"own handler" in support.preloaded(command, tmp_path / "work", {"CCPROF_DEBUG": 1}).stderr


def test_the_search_for_llvm_leaves_the_loader_alone(tmp_path):
    """A large library registers a destructor while another thread is inside dlopen, and while an error is pending."""
    files = {
        "large.cpp": "#include <string>\nchar pad[3 << 20];\nint lazy() { static std::string text(99, 'a'); return text.size(); }",
        "plugin.cpp": "#include <thread>\nint lazy();\nint started = (std::thread(lazy).join(), 1);",
        "main.cpp": """#include <cstdio>\n#include <dlfcn.h>\nint lazy();
            int main(int, char **file) { bool opened = dlopen(file[1], RTLD_NOW); lazy(); std::puts(opened ? "opened" : dlerror()); }""",
    }
    support.write_files(tmp_path, files)
    for name in ("large", "plugin"):
        support.run(["c++", "-shared", "-fPIC", f"{name}.cpp", "-o", f"{name}.so"], tmp_path)
    support.run(["c++", "main.cpp", tmp_path / "large.so", "-o", "main"], tmp_path)
    assert support.preloaded(["timeout", "-sKILL", "20", "./main", "./plugin.so"], tmp_path).stdout == b"opened\n"
    assert b"No such file" in support.preloaded(["./main", "./missing.so"], tmp_path).stdout
