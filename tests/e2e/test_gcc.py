"""What ccprof sees in each GCC. test_places.py has its places, macros and includes."""

import json
import os
import re
import signal
import subprocess

import pytest
import support
from recordings.recipe import branches
from support import CCPROF, CLANG, ccprof, row, text_of

NAMES = """#include <map>
#include <string>
#include <vector>
namespace outer { inline namespace v1 {
template <class T, class U = int> struct Box {
    Box() {}
    ~Box() {}
    template <class V> int put(V) { return 1; }
    int operator+(int) { return 1; }
    struct Part { int f() { return 1; } };
};
} }
namespace { struct Hidden { int field; int method(long) const; }; }
template <class... T> struct Many {};
template <long N, bool B> struct Values {};
template <template <class, class> class C> struct Takes {};
using outer::Box;
int use(std::vector<int> &numbers) {
    numbers.push_back(1);
    Box<unsigned long, const char *const *> box;
    Many<> none;
    Many<int &&, volatile short &, int (*)(long, ...), void(), int[3], char (&)[2][4], decltype(nullptr)> kinds;
    Many<int Hidden::*, int (Hidden::*)(long) const, std::map<std::string, Box<Hidden>>> members;
    Values<-5, true> values;
    Takes<Box> takes;
    return box.put([] {}) + (box + 1) + Box<int>::Part().f();
}
"""
LARGE = f"int large(int *a, int n) {{\n{branches(300)}return n; }}\n"
SMALL = "static int folds(int n) { int a = 1, b = a + 2, c = b * 3, d = c - 4; return n + d; }\nint small(int n) { return folds(n); }\n"


def traced(folder, compiler, source, *flags, name="a.cpp"):
    support.write_files(folder, {name: source})
    out = folder / os.path.basename(compiler)
    support.preloaded([compiler, *flags, "-c", name], folder, {"CCPROF_GRANULARITY": 0, "CCPROF_DIR": out})
    return support.only_trace(out)


def test_templates_are_named_as_clang_names_them(tmp_path, gcc):
    def own_names(compiler):
        trace = traced(tmp_path, compiler, NAMES, "-std=c++17")
        names = trace.details("InstantiateClass") + trace.details("InstantiateFunction")
        # Clang points at a lambda's bracket, and GCC at the end of it.
        return {re.sub(r":\d+\)", ")", name) for name in names if re.match(r"outer::|Many|Values|Takes|std::vector<int>(::push_back)?$", name)}

    names = own_names(gcc)
    assert names == own_names(CLANG) and len(names) > 12 and "std::vector<int>::push_back" in names


def test_the_trace_has_the_phases_and_each_pass_with_its_function(tmp_path, gcc):
    trace = traced(tmp_path, gcc, "#include <cstdio>\n" + LARGE + SMALL, "-O2", "-g")
    trace.assert_nested()
    (frontend,), (backend,), (ipa,) = (trace.named(name) for name in ("Frontend", "Backend", "IPA"))
    assert all(support.contains(frontend, trace.named(name)[0]) for name in ("Preprocess", "Parse", "PerformPendingInstantiations"))
    assert support.contains(backend, ipa) and support.contains(ipa, trace.named("inline")[0])
    for name in ("pre", "expand", "ira", "vartrack"):
        assert sorted(trace.details(name)) == ["_Z5largePii", "_Z5smalli"] and trace.named(name)[0]["cat"] == "pass"
        assert not support.contains(ipa, trace.named(name)[0])
    assert "asan" not in trace.totals and trace.totals["DebugFinish"]["args"]["count"] == 1
    # Once as it is lexed, and once as it is parsed.
    lexed, parsed = [event for event in trace.named("Source") if event["detail"].endswith("/cstdio")]
    assert support.contains(trace.named("Preprocess")[0], lexed) and parsed["ts"] >= lexed["ts"] + lexed["dur"]


def test_the_passes_are_those_that_gcc_says_are_on(tmp_path, gcc):
    trace = traced(tmp_path, gcc, LARGE, "-O1")
    listing = support.run([gcc, "-O1", "-fdump-passes", "-c", "a.cpp"], tmp_path).stderr.decode()
    states = {}
    for name, state in re.findall(r"(?m)^ +(?:tree-|rtl-|ipa-)?(\S.*?)\d* +: +(ON|OFF)", listing):
        states.setdefault(name, set()).add(state)
    assert {"ccp", "fre", "combine"} <= {name for name in trace.totals if "ON" in states.get(name, ())}
    assert not {"pre", "vect", "sched", "asan", "tsan"} & trace.totals.keys() and states["vect"] == {"OFF"}


@pytest.mark.parametrize("language", ["c", "c++"])
def test_a_function_has_its_line_and_its_size_before_and_after(tmp_path, gcc, language):
    support.write_files(tmp_path, {"a.c": SMALL + LARGE})
    support.record(tmp_path, gcc, "-x", language, "-O2", "-c", "a.c")
    report = support.report(tmp_path)
    functions = {function["name"].split("(")[0]: function for function in report["functions"]}
    assert [(functions[name]["line"], functions[name]["count"]) for name in ("folds", "small", "large")] == [(1, 1), (2, 1), (3, 1)]
    assert (functions["folds"]["ir_instructions"], functions["small"]["ir_instructions"]) == (0, 2)
    assert 1500 < functions["large"]["ir_instructions"] < 4000 and report["warnings"] == []
    assert row(report, "phases", "Assemble")["total_ns"] == pytest.approx(row(report, "tools", "as")["cpu_ns"])
    assert [step["name"] for step in report["critical_path"]].count("a.c") == 1 and len(report["units"]) == 1


def test_a_header_has_its_lexing_and_its_declarations(tmp_path, gcc):
    support.write_files(tmp_path, support.RECIPES["gcc/lexed-and-parsed"].files)
    support.record(tmp_path, gcc, "-std=c++17", "-c", "a.cpp")
    report = support.report(tmp_path)
    assertion = row(report, "places", "static_assert")
    assert (assertion["file"], assertion["line"]) == ("parsed.h", 2) and assertion["total_ns"] <= row(report, "headers", "parsed.h")["total_ns"]
    assert row(report, "headers", "lexed.h")["count"] == 1 and "a.cpp:4: <stdio.h>" in text_of(tmp_path, "report", "--section", "includes", "--top", "0")


def test_they_are_most_of_its_cost_and_none_of_its_neighbours(recorded):
    report = support.report(recorded / "gcc/lexed-and-parsed")
    lexed, parsed, innocent = (row(report, "headers", name)["total_ns"] for name in ("lexed.h", "parsed.h", "innocent.h"))
    assert lexed > row(report, "phases", "Preprocess")["total_ns"] / 2 and innocent < min(lexed, parsed) / 10
    assert (report["places"][0]["file"], report["places"][0]["line"]) == ("parsed.h", 2) and report["places"][0]["total_ns"] > 0.8 * parsed


def test_preprocessed_input_has_its_headers(tmp_path):
    support.write_files(tmp_path, {"a.cpp": "#include <map>\n"})
    support.record(tmp_path, "g++", "-save-temps", "-c", "a.cpp")
    report = support.report(tmp_path)
    assert [unit["name"] for unit in report["units"]] == ["a.cpp"] and any(header["name"].endswith("/map") for header in report["headers"]) and report["warnings"] == []


@pytest.mark.parametrize("flags", ["-flto=2 -flto-partition=1to1", "-flto -flto-partition=none", "-flto -fno-use-linker-plugin -ffat-lto-objects"])
def test_link_time_optimisation_belongs_to_its_link(tmp_path, gcc, flags):
    support.write_files(tmp_path, {"a.cpp": f"__attribute__((noinline)) int large(int *a, int n) {{ {branches(20)} return n; }}", "b.cpp": "int large(int *, int);\nint main(int n, char **v) { return large((int *)v, n); }\n"})
    support.record(tmp_path, "sh", "-c", f"{gcc} -O2 {flags} -c a.cpp b.cpp && {gcc} -O2 {flags} a.o b.o -o app", env=support.FINE)
    report = support.report(tmp_path)
    units = {unit["name"]: unit for unit in report["units"]}
    assert {name: unit["kind"] for name, unit in units.items()} == {"a.cpp": "compile", "b.cpp": "compile", "app": "link"}
    assert units["app"]["busy_ns"] > units["app"]["backend_ns"] > 0 and report["warnings"] == []
    parts = {part["name"] for part in report["codegen_units"]}
    assert parts >= ({"app wpa"} if "none" in flags else {"app wpa", "app ltrans0"})
    assert "app" in [unit["name"] for unit in json.loads(ccprof(tmp_path, "why", "large(int*, int)", "--format", "json").stdout)["units"]]
    ccprof(tmp_path, "export", "--format", "chrome", "-o", "timeline.json")
    support.Trace(tmp_path / "timeline.json").assert_nested()


def test_link_time_optimisation_is_much_of_its_link(recorded):
    link = support.units(recorded / "gcc/lto")["app"]
    assert link["cpu_ns"] > link["backend_ns"] > link["cpu_ns"] / 4


def test_fortran_has_phases_passes_and_functions(tmp_path):
    files = {"a.f90": "subroutine scale(a, n)\n real a(n)\n a = a * 2\nend\n"}
    recording, _ = support.assert_unharmed(tmp_path, files, ["gfortran", "-O2", "-g", "-c", "a.f90"])
    report = support.report(tmp_path, recording)
    assert report["warnings"] == [] and report["units"][0]["frontend_ns"] > 0 and row(report, "passes", "expand")["count"] == 1
    assert row(report, "functions", "scale_")["file"] == "a.f90"


@pytest.mark.skipif(not support.FULL, reason="Debian's cross compilers conflict with its multilib")
def test_a_cross_compiler_is_a_host_like_any_other(tmp_path):
    files = {"a.c": "#include <stdio.h>\n" + LARGE}
    recording, _ = support.assert_unharmed(tmp_path, files, ["aarch64-linux-gnu-gcc", "-O2", "-c", "a.c"])
    assert support.warnings(tmp_path, recording) == "" and row(support.report(tmp_path, recording), "functions", "large")["ir_instructions"] > 1000
    assert "a.c:1: <stdio.h>" in text_of(tmp_path, "report", recording, "--section", "includes", "--top", "0")


def test_a_compile_that_hangs_is_named_live_and_after_sigkill(tmp_path, gcc):
    header = "constexpr bool spin() { for (long i = 0; i < 60000; i++) for (long j = 0; j < 60000; j++); return true; }\n"
    header += "template <int N> struct Holder { char a[spin() + N]; };\nHolder<7> holder;\n"
    support.write_files(tmp_path, {"hang.h": header, "a.cpp": '#include "hang.h"\n#include <vector>\n'})
    command = [CCPROF, "record", gcc, "-std=c++17", "-fconstexpr-ops-limit=100000000000", "-c", "a.cpp"]
    recorder = support.start(command, tmp_path, stderr=subprocess.PIPE, start_new_session=True)
    try:
        shown = support.wait_for(lambda: re.search(r"(?s)MB +(\d+).*InstantiateClass  Holder<7>", ccprof(tmp_path, "top", check=False).stdout.decode()))
        os.kill(int(shown[1]), signal.SIGKILL)
        assert "a.cpp did not finish: it was in InstantiateClass Holder<7>" in recorder.communicate()[1].decode()
    finally:
        if recorder.poll() is None:
            os.killpg(recorder.pid, signal.SIGKILL)
    unit = support.units(tmp_path)["a.cpp"]
    assert unit["status"] == "killed" and unit["open_header"] == "hang.h"


def test_samples_hang_under_the_passes(tmp_path):
    support.write_files(tmp_path, {"a.c": "".join(LARGE.replace("large", f"large{i}") for i in range(4))})
    ccprof(tmp_path, "record", "--sample=250", "--", "gcc", "-O2", "-c", "a.c")
    assert re.search(r"OptFunction.*;execute_one_pass|;OptFunction[^;]*;[^;]+;.*\(", ccprof(tmp_path, "export", "--format", "folded").stdout.decode())


def test_work_is_the_same_whenever_gcc_collects_garbage(tmp_path, gcc):
    support.write_files(tmp_path, {"a.cpp": NAMES})
    counts = []
    for heap in (4096, 1 << 20):
        support.record(tmp_path, gcc, "--param", f"ggc-min-heapsize={heap}", "-O1", "-c", "a.cpp")
        report = support.report(tmp_path)
        assert ("garbage collection" in [r["name"] for r in report["phases"] + report["passes"]]) == (heap == 4096)
        counts.append(report["units"][0]["work"])
    assert counts[0] == counts[1]


def test_doctor(tmp_path, gcc):
    text = text_of(tmp_path, "doctor", gcc)
    assert re.search(rf": GCC {support.major_version(gcc)}\.\S+ Its output is the same under ccprof. front end yes: redirected optimiser yes: redirected code generator yes: redirected$", text)


def test_a_missing_header_is_a_failure_and_no_crash(tmp_path):
    support.write_files(tmp_path, {"a.h": "#include <absent>\n", "a.cpp": '#include "a.h"\n'})
    assert b"did not finish" not in support.record(tmp_path, "g++", "-c", "a.cpp", check=False).stderr
    report = support.report(tmp_path)
    assert report["units"][0]["status"] == "failed" and "crashed" not in str(report["findings"])


def test_a_crash_is_named_with_its_pass(tmp_path):
    """The pass stays open, since nothing reads the pipe that it dumps to."""
    support.write_files(tmp_path, {"a.c": "int stuck(int n) { return n + 1; }"})
    os.mkfifo(tmp_path / "dump")
    recorder = support.start([CCPROF, "record", "gcc", "-O2", "-fdump-tree-pre=dump", "-c", "a.c"], tmp_path, stderr=subprocess.PIPE)
    shown = support.wait_for(lambda: re.search(r"(?s)MB +(\d+).*\d\.\d\d s +pre  stuck", ccprof(tmp_path, "top", check=False).stdout.decode()))
    os.kill(int(shown[1]), signal.SIGSEGV)
    assert b"internal compiler error" in recorder.communicate()[1]
    assert re.search(r"`a\.c` crashed after .*, in pre `stuck`", support.report(tmp_path)["findings"][0]["summary"])


def test_the_sample_opens_whole(tmp_path):
    report = support.report(tmp_path, support.ROOT / "tests/samples/version-1-gcc")
    assert report["warnings"] == [] and row(report, "places", "hello")["line"] == 4 and row(report, "headers", "twice.h")["count"] == 1
    assert row(report, "templates", "twice<int>")["count"] == 1 and [row(report, "macros", "TEN")[key] for key in ("count", "tokens")] == [1, 30]
